/* Replays calls. A run is repeatable if its host code had no effect but work for the device, and
 * read nothing but its arguments' shapes, its scalars and constants. The next call with the same of
 * those, and the same buffers, is recorded; the ones after that run no host code at all.
 *
 * A recording owns its results, so it cannot be replayed while the caller holds one. Another is
 * then made beside it. */
#include "program/instance.h"

#include <string.h>

enum { MOST_ALIKE = 4 };

static void forget(tuff_instance *instance, tuff_replay **slot)
{
    tuff_replay *replay = *slot;
    if (!replay)
        return;
    for (uint32_t i = 0; replay->recording && i < replay->entry->call->output_count; i++) {
        replay->results[i]->is_recorded = false;
        tuff_free_unused_result(replay->results[i]);
    }
    tuff_recording_destroy(replay->recording);
    tuff_host_free(instance->machine.arena.heap, replay, replay->size);
    *slot = NULL;
}

void tuff_forget_replays(tuff_instance *instance)
{
    for (uint32_t i = 0; i < TUFF_MOST_REPLAYS; i++)
        forget(instance, &instance->replays[i]);
    for (uint32_t i = 0; i < instance->spare_count; i++)
        instance->spares[i].recording = 0;
    instance->has_stale_replays = false;
}

/* Finding. */

/* The arguments' registers, and then each group's buffer and size. */
static uint64_t *make_key(const tuff_invocation *call, size_t *words)
{
    size_t count = call->entry->start.parameter_size;
    uint64_t *key = TUFF_NEW(tuff_temporaries(call->here.thread), uint64_t,
                             count + 2 * (size_t)call->group_count + 1);
    memcpy(key, call->here.thread->registers, count * sizeof *key);
    for (uint32_t i = 0; i < call->group_count; i++) {
        key[count++] = (uintptr_t)call->groups[i].memory.buffer;
        key[count++] = tuff_length_of(call->groups[i].memory.extent);
    }
    *words = count;
    return key;
}

static tuff_replay *remember(const tuff_invocation *call, const uint64_t *key, size_t words)
{
    tuff_instance *instance = tuff_instance_of(call->here.thread);
    tuff_replay **slot = instance->replays;
    for (tuff_replay **other = slot; *slot && other < instance->replays + TUFF_MOST_REPLAYS;
         other++)
        if (!*other || (*other)->last_run < (*slot)->last_run)
            slot = other;
    forget(instance, slot);
    uint32_t result_count = call->here.site->output_count;
    size_t size = sizeof **slot + words * sizeof *key +
                  call->group_count * sizeof *(*slot)->staged +
                  result_count * sizeof(tuff_call_result *) + instance->machine.code->globals.count;
    tuff_replay *replay = *slot = tuff_host_allocate_or_halt(call->here.thread, size);
    *replay = (tuff_replay){call->entry, memcpy(replay + 1, key, words * sizeof *key), words, size};
    replay->staged = (void *)(replay->key + words);
    replay->results = (void *)(replay->staged + call->group_count);
    replay->global_access = (void *)(replay->results + result_count);
    return replay;
}

static bool is_held(const tuff_replay *replay)
{
    for (uint32_t i = 0; replay->recording && i < replay->entry->call->output_count; i++)
        if (replay->results[i]->is_held)
            return true;
    return false;
}

tuff_replay *tuff_find_replay(const tuff_invocation *call)
{
    tuff_instance *instance = tuff_instance_of(call->here.thread);
    if (!instance->stream || instance->options.never_replay ||
        instance->machine.code->stores_memrefs)
        return NULL;
    if (instance->has_stale_replays)
        tuff_forget_replays(instance);
    size_t words, held = 0;
    const uint64_t *key = make_key(call, &words);
    tuff_replay *found = NULL;
    for (uint32_t i = 0; i < TUFF_MOST_REPLAYS && !(found && found->recording); i++) {
        tuff_replay *replay = instance->replays[i];
        if (!replay || replay->entry != call->entry || replay->key_words != words ||
            memcmp(replay->key, key, words * sizeof *key) != 0)
            continue;
        if (is_held(replay))
            held++;
        else
            found = replay;
    }
    if (!found && held < MOST_ALIKE) {
        found = remember(call, key, words);
        found->was_repeatable = held > 0;
    }
    if (found)
        found->last_run = instance->machine.run_count;
    return found;
}

/* Replaying. */

static void *host_memory(const tuff_argument_group *group)
{
    return (void *)(uintptr_t)group->memory.extent.begin;
}

void tuff_run_replay(const tuff_invocation *call, tuff_replay *replay)
{
    tuff_here here = call->here;
    tuff_instance *instance = tuff_instance_of(here.thread);
    const tuff_argument_group *groups = call->groups;
    for (uint32_t i = 0; i < call->group_count; i++)
        if (replay->staged[i].buffer)
            tuff_require_success(here,
                                 tuff_stream_upload(instance->stream, replay->staged[i].buffer, 0,
                                                    host_memory(&groups[i]),
                                                    tuff_length_of(groups[i].memory.extent)));
    for (uint32_t i = 0; i < instance->machine.code->globals.count; i++)
        if (replay->global_access[i])
            tuff_move_to_device(here, instance->machine.globals[i], replay->global_access[i],
                                (tuff_extent){0});
    tuff_require_success(here, tuff_stream_replay(instance->stream, replay->recording));
    instance->launches += replay->launches;

    bool has_downloads = false;
    for (uint32_t i = 0; i < call->group_count; i++) {
        if (!replay->staged[i].is_written)
            continue;
        tuff_require_success(here, tuff_stream_download(instance->stream, host_memory(&groups[i]),
                                                        replay->staged[i].buffer, 0,
                                                        tuff_length_of(groups[i].memory.extent)));
        has_downloads = true;
    }
    if (has_downloads)
        tuff_wait_for_device(here);
    for (uint32_t i = 0; i < here.site->output_count; i++)
        call->results[i] = replay->results[i];
}

/* Recording. */

void tuff_begin_watching(const tuff_invocation *call, tuff_replay *replay)
{
    tuff_here here = call->here;
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_machine *machine = &instance->machine;
    /* A run that was not repeatable may have left windows through which the next would pass unseen.
     */
    for (uint32_t i = 0; !instance->is_repeatable && i < machine->code->globals.count; i++)
        if (machine->globals[i] && !machine->globals[i]->is_constant)
            machine->globals[i]->readable = machine->globals[i]->writable = (tuff_extent){0};
    instance->is_repeatable = true;
    replay->launches = instance->launches;
    if (!replay->was_repeatable)
        return;
    instance->recorded = replay;
    for (uint32_t i = 0; i < call->group_count; i++) {
        tuff_allocation *memory = tuff_live_allocation(here, call->groups[i].handle);
        tuff_residency *r = tuff_move_to_device(here, memory, TUFF_ACCESS_READ, (tuff_extent){0});
        replay->staged[i].buffer = call->groups[i].memory.buffer ? NULL : r->memory.buffer;
    }
    if (!instance->is_repeatable)
        return;
    tuff_require_success(here, tuff_stream_begin_recording(instance->stream));
    instance->is_recording = true;
}

static tuff_status end_recording(tuff_instance *instance, tuff_recording **recording)
{
    instance->is_recording = false;
    instance->recorded = NULL;
    tuff_status status = tuff_stream_end_recording(instance->stream, recording);
    return status == TUFF_OK ? tuff_stream_replay(instance->stream, *recording) : status;
}

tuff_status tuff_abandon_recording(tuff_instance *instance)
{
    tuff_recording *recording = NULL;
    tuff_status status = instance->is_recording ? end_recording(instance, &recording) : TUFF_OK;
    tuff_recording_destroy(recording);
    instance->recorded = NULL;
    instance->is_repeatable = false;
    return status;
}

void tuff_forbid_replay(tuff_here here)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    if (instance->is_recording)
        tuff_require_success(here, tuff_abandon_recording(instance));
    instance->recorded = NULL;
    instance->is_repeatable = false;
}

void tuff_end_watching(const tuff_invocation *call, tuff_replay *replay)
{
    tuff_instance *instance = tuff_instance_of(call->here.thread);
    for (uint32_t i = 0; i < call->group_count; i++) {
        const tuff_allocation *memory =
            tuff_allocation_at(&instance->machine, call->groups[i].handle);
        if (!memory) /* the function has freed its argument */
            tuff_forbid_replay(call->here);
        replay->staged[i].is_written = memory && memory->is_written && replay->staged[i].buffer;
    }
    replay->was_repeatable = instance->is_repeatable;
    replay->launches = instance->launches - replay->launches;
    if (!instance->is_recording)
        return;
    tuff_recording *recording;
    tuff_status status = end_recording(instance, &recording);
    if (status != TUFF_OK)
        tuff_recording_destroy(recording);
    tuff_require_success(call->here, status);
    replay->recording = recording;
    for (uint32_t i = 0; i < call->here.site->output_count; i++) {
        replay->results[i] = call->results[i];
        replay->results[i]->is_recorded = true;
    }
}
