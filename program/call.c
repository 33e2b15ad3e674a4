/* tuff_call: passes the arguments, runs or replays the function, and hands out its results. */
#include "program/instance.h"

#include <stdlib.h>
#include <string.h>

/* A call of this many launches is worth sending to the device at once. */
enum { LAUNCHES_TO_FLUSH = 8 };

typedef struct request {
    tuff_instance *instance;
    const char *name;
    const tuff_callable *callee;
    const tuff_argument *arguments;
    size_t count, result_count;
    tuff_invocation call;
} request;

/* Arguments. Memrefs that overlap must lie in one allocation, as those of one buffer do. */

typedef struct placed_argument {
    tuff_outside_memory memory;
    uint32_t number;
    struct placed_argument *first; /* of its group, in memory; that one's extent is the group's */
    uint64_t begin;
    uint32_t group; /* of a first: the group's number, plus 1 */
} placed_argument;

static int by_place(const void *first, const void *second)
{
    const tuff_outside_memory *a = &(*(placed_argument *const *)first)->memory,
                              *b = &(*(placed_argument *const *)second)->memory;
    if (a->buffer != b->buffer)
        return (uintptr_t)a->buffer < (uintptr_t)b->buffer ? -1 : 1;
    return (a->extent.begin > b->extent.begin) - (a->extent.begin < b->extent.begin);
}

static void find_overlaps(tuff_arena *arena, placed_argument *memrefs, uint32_t count)
{
    placed_argument **sorted = TUFF_NEW(arena, placed_argument *, count + 1), *first = NULL;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = &memrefs[i];
    qsort(sorted, count, sizeof(placed_argument *), by_place);
    for (uint32_t i = 0; i < count; i++) {
        tuff_outside_memory *memory = &sorted[i]->memory;
        if (memory->buffer)
            memory->extent = (tuff_extent){0, tuff_buffer_size(memory->buffer)};
        if (!first || first->memory.buffer != memory->buffer ||
            first->memory.extent.end <= memory->extent.begin)
            first = sorted[i];
        if (first->memory.extent.end < memory->extent.end)
            first->memory.extent.end = memory->extent.end;
        sorted[i]->first = first;
    }
}

/* Groups are numbered in the arguments' order, which does not depend on addresses. */
static void read_arguments(request *r)
{
    tuff_invocation *call = &r->call;
    tuff_here here = call->here;
    tuff_arena *arena = tuff_temporaries(here.thread);
    placed_argument *memrefs = TUFF_NEW(arena, placed_argument, r->count + 1);
    uint32_t count = 0;
    memset(here.thread->registers, 0, call->entry->start.parameter_size * sizeof(uint64_t));
    for (uint32_t i = 0; i < r->count; i++) {
        const tuff_import import = {here, call->entry->start.name, "argument", i,
                                    tuff_input_at(here.thread, here.site, i)};
        tuff_outside_memory memory = tuff_import_value(&import, &r->arguments[i]);
        if (tuff_has_descriptor(import.value.type))
            memrefs[count++] = (placed_argument){memory, i, .begin = memory.extent.begin};
    }
    find_overlaps(arena, memrefs, count);
    call->groups = TUFF_NEW(arena, tuff_argument_group, count + 1);
    for (const placed_argument *a = memrefs; a < memrefs + count; a++) {
        tuff_datum memref = tuff_input_at(here.thread, here.site, a->number);
        if (!a->first->group) {
            call->groups[call->group_count++] =
                (tuff_argument_group){a->first->memory, memref.type->element};
            a->first->group = call->group_count;
        }
        tuff_descriptor_of(memref)->handle = a->first->group - 1;
        tuff_descriptor_of(memref)->base += a->begin - a->first->memory.extent.begin;
    }
}

static void borrow_arguments(tuff_invocation *call)
{
    tuff_here here = call->here;
    for (tuff_argument_group *group = call->groups; group < call->groups + call->group_count;
         group++)
        group->handle = tuff_borrow(here, group->memory, group->element)->handle;
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum memref = tuff_input_at(here.thread, here.site, i);
        if (tuff_has_descriptor(memref.type))
            tuff_descriptor_of(memref)->handle =
                call->groups[tuff_descriptor_of(memref)->handle].handle;
    }
}

/* Whether the function could write a tensor argument through a memref. */
static bool is_exposed(const tuff_invocation *call, uint32_t number)
{
    tuff_here here = call->here;
    tuff_datum tensor = tuff_input_at(here.thread, here.site, number);
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum other = tuff_input_at(here.thread, here.site, i);
        if (!tuff_has_descriptor(other.type) || tuff_was(call->entry, i, TUFF_WAS_TENSOR) ||
            tuff_descriptor_of(other)->handle != tuff_descriptor_of(tensor)->handle)
            continue;
        tuff_extent a = tuff_extent_of(here, tensor), b = tuff_extent_of(here, other);
        if (a.begin < b.end && b.begin < a.end)
            return true;
    }
    return false;
}

/* A memref that is passed twice must still be one. */
static bool share_earlier_copy(const tuff_invocation *call, const tuff_datum *originals,
                               uint32_t number)
{
    tuff_here here = call->here;
    tuff_datum memref = tuff_input_at(here.thread, here.site, number);
    for (uint32_t i = 0; i < number; i++) {
        if (!originals[i].bits || tuff_was(call->entry, i, TUFF_WAS_TENSOR) ||
            originals[i].type->element != memref.type->element ||
            originals[i].type->rank != memref.type->rank ||
            memcmp(originals[i].bits, memref.bits, tuff_export_bytes(memref)) != 0)
            continue;
        tuff_datum copy = {tuff_input_at(here.thread, here.site, i).bits, memref.type};
        if (!tuff_layout_mismatch(here, copy)) {
            tuff_copy_registers(memref, copy.bits);
            return true;
        }
    }
    return false;
}

/* Passes as a copy a memref that lacks its type's layout, and a tensor that could change. Returns
 * the originals of those. */
static tuff_datum *conform_arguments(const tuff_invocation *call)
{
    tuff_here here = call->here;
    tuff_datum *originals =
        TUFF_NEW(tuff_temporaries(here.thread), tuff_datum, here.site->input_count + 1);
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum memref = tuff_input_at(here.thread, here.site, i);
        if (!tuff_has_descriptor(memref.type))
            continue;
        bool is_misfit = tuff_is_ranked(memref.type) && tuff_layout_mismatch(here, memref);
        bool needs_copy = tuff_was(call->entry, i, TUFF_WAS_TENSOR)
                              ? is_misfit || is_exposed(call, i)
                              : is_misfit && !share_earlier_copy(call, originals, i);
        if (!needs_copy)
            continue;
        originals[i] = tuff_copy_descriptor(here, memref);
        tuff_allocation *copy = tuff_move_to_copy(here, memref);
        if (here.thread->machine->host.device)
            tuff_residency_of(here, copy); /* which keeps track of what it has been given */
        copy->is_written = false;
        copy->writable = (tuff_extent){0};
    }
    return originals;
}

static void copy_back(tuff_here here, const tuff_datum *originals)
{
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum memref = tuff_input_at(here.thread, here.site, i);
        const tuff_allocation *copy =
            originals[i].bits
                ? tuff_allocation_at(here.thread->machine, tuff_descriptor_of(memref)->handle)
                : NULL;
        if (copy && copy->is_written)
            tuff_copy_elements(here, originals[i], memref);
    }
}

/* What the function wrote on the other side goes back to the caller's memory. */
static void return_arguments(const tuff_invocation *call)
{
    tuff_here here = call->here;
    for (const tuff_argument_group *group = call->groups; group < call->groups + call->group_count;
         group++) {
        tuff_allocation *memory = tuff_allocation_at(here.thread->machine, group->handle);
        if (memory && memory->is_written && group->memory.buffer)
            tuff_move_to_device(here, memory, TUFF_ACCESS_READ, (tuff_extent){0});
        else if (memory && memory->is_written)
            tuff_reach(here, memory, tuff_all_of(memory), TUFF_TO_READ);
    }
}

/* Results. */

/* A result has an allocation to itself, so one that the call did not make is copied. */
static void take_memory(tuff_here here, tuff_call_result *result)
{
    tuff_machine *machine = here.thread->machine;
    tuff_extent_of(here, result->value);
    tuff_allocation *memory = tuff_live_allocation(here, tuff_descriptor_of(result->value)->handle);
    if (!memory->newer || memory->key || memory->run != machine->run_count ||
        machine->code->stores_memrefs)
        memory = tuff_move_to_copy(here, result->value);
    tuff_keep_allocation(memory);
    result->allocation = memory;
    result->exported = tuff_export_value(
        result->value, result->value.bits + tuff_register_count(result->value.type));
    if (!machine->host.device) {
        result->exported.as.memref.host = memory->bytes;
        return;
    }
    tuff_residency *r = tuff_move_to_device(here, memory, TUFF_ACCESS_READ, (tuff_extent){0});
    r->memory.recording = 0;
    result->exported.as.memref.buffer = r->memory.buffer;
}

static void make_results(const tuff_invocation *call)
{
    tuff_here here = call->here;
    for (uint32_t i = 0; i < here.site->output_count; i++) {
        tuff_datum value = tuff_output_at(here.thread, here.site, i);
        size_t size = sizeof(tuff_call_result) + 2 * tuff_export_bytes(value);
        tuff_call_result *result = call->results[i] = tuff_host_allocate_or_halt(here.thread, size);
        *result = (tuff_call_result){tuff_instance_of(here.thread),
                                     .value = {(void *)(result + 1), value.type}, .size = size};
        tuff_copy_registers(result->value, value.bits);
        if (tuff_has_descriptor(value.type))
            take_memory(here, result);
        else
            result->exported =
                tuff_export_value(value, result->value.bits + tuff_register_count(value.type));
    }
}

void tuff_free_unused_result(tuff_call_result *result)
{
    if (!result || result->is_held || result->is_recorded)
        return;
    tuff_machine *machine = &result->instance->machine;
    if (result->allocation)
        tuff_free_allocation(machine, result->allocation, NULL);
    tuff_host_free(machine->arena.heap, result, result->size);
}

void tuff_result_destroy(tuff_call_result *result)
{
    if (!result)
        return;
    tuff_instance *instance = result->instance;
    result->is_held = false;
    tuff_free_unused_result(result);
    tuff_instance_release(instance);
}

tuff_argument tuff_result_value(const tuff_call_result *result)
{
    return result ? result->exported : tuff_argument_host(NULL, 0);
}

size_t tuff_result_bytes(const tuff_call_result *result)
{
    tuff_argument value = tuff_result_value(result);
    if (value.kind != TUFF_ARGUMENT_MEMREF)
        return value.kind == TUFF_ARGUMENT_SCALAR ? tuff_scalar_bytes(value.as.scalar.type)
                                                  : value.as.bytes.size;
    size_t bytes = tuff_element_bytes(result->value.type->element);
    for (uint32_t axis = 0; axis < value.as.memref.rank; axis++)
        bytes *= (size_t)value.as.memref.sizes[axis];
    return bytes;
}

typedef struct reading {
    tuff_call_result *result;
    void *to;
    size_t bytes;
} reading;

/* The buffer may have been written since the host last saw it: by a replay, or as an argument. */
static void read_result(void *data)
{
    const reading *r = data;
    tuff_call_result *result = r->result;
    tuff_here here = {&result->instance->machine.host_thread, &(tuff_site){"tuff_result_read"}};
    const tuff_argument *value = &result->exported;
    size_t size = tuff_result_bytes(result);
    if (size != r->bytes || (size && !r->to))
        tuff_fail(here, TUFF_INVALID, "the result takes %zu bytes, but was given %zu", size,
                  r->to ? r->bytes : 0);
    if (result->allocation) {
        tuff_datum to = tuff_copy_descriptor(here, result->value);
        tuff_outside_memory memory = {NULL, {(uintptr_t)r->to, (uintptr_t)r->to + size}};
        tuff_lay_out_densely(here, tuff_descriptor_of(to));
        tuff_allocation *target = tuff_borrow(here, memory, to.type->element);
        tuff_descriptor_of(to)->handle = target->handle;
        tuff_descriptor_of(to)->base = 0;
        if (result->instance->stream)
            tuff_move_to_device(here, result->allocation, TUFF_ACCESS_WRITE, (tuff_extent){0});
        tuff_copy_elements(here, to, result->value);
        tuff_free_allocation(here.thread->machine, target, NULL);
    } else if (size) {
        memcpy(r->to,
               value->kind == TUFF_ARGUMENT_SCALAR ? result->value.bits : value->as.bytes.host,
               size);
    }
    tuff_wait_for_device(here);
}

tuff_status tuff_result_read(tuff_call_result *result, void *to, size_t bytes, tuff_error *error)
{
    if (!result)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_INVALID, "the result is NULL");
    return tuff_instance_try(result->instance, read_result, &(reading){result, to, bytes}, error);
}

/* The call. */

static void run(tuff_invocation *call, tuff_replay *replay)
{
    tuff_instance *instance = tuff_instance_of(call->here.thread);
    uint64_t launches = instance->launches;
    borrow_arguments(call);
    if (replay)
        tuff_begin_watching(call, replay);
    const tuff_datum *originals = conform_arguments(call);
    tuff_machine_run(&instance->machine);
    copy_back(call->here, originals);
    make_results(call);
    if (replay)
        tuff_end_watching(call, replay);
    return_arguments(call);
    if (instance->launches - launches >= LAUNCHES_TO_FLUSH)
        tuff_require_success(call->here, tuff_stream_flush(instance->stream));
}

static void check_request(const request *r)
{
    tuff_here here = r->call.here;
    const tuff_function *function = &r->callee->description;
    if (r->count != function->argument_count || r->result_count != function->result_count)
        tuff_fail(here, TUFF_INVALID,
                  "'%s' takes %zu arguments and gives %zu results, not %zu and %zu", function->name,
                  function->argument_count, function->result_count, r->count, r->result_count);
    for (uint32_t i = 0; i < function->result_count; i++)
        if (function->results[i].lanes == 0)
            tuff_fail(here, TUFF_UNSUPPORTED, "'%s' returns %s, which cannot leave the program",
                      function->name, tuff_type_text(here.thread, here.site->outputs[i].type));
}

static void make_call(void *data)
{
    request *r = data;
    r->call.entry = r->callee->entry;
    r->call.here = tuff_machine_begin(&r->instance->machine, r->call.entry);
    check_request(r);
    read_arguments(r);
    tuff_replay *replay = tuff_find_replay(&r->call);
    if (replay && replay->recording)
        tuff_run_replay(&r->call, replay);
    else
        run(&r->call, replay);
}

static void refuse_name(void *data)
{
    const request *r = data;
    const tuff_program *program = r->instance->program;
    tuff_here here = {&r->instance->machine.host_thread};
    tuff_fail(here, TUFF_INVALID, "the program has no function '%s'; it has: %s",
              r->name ? r->name : "", tuff_show_functions(tuff_temporaries(here.thread), program));
}

tuff_status tuff_call(tuff_instance *instance, const char *function, const tuff_argument *arguments,
                      size_t count, tuff_call_result **results, size_t result_count,
                      tuff_error *error)
{
    result_count = results ? result_count : 0;
    for (size_t i = 0; i < result_count; i++)
        results[i] = NULL;
    if (!instance)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_INVALID, "the instance is NULL");
    request r = {instance,
                 function,
                 (const tuff_callable *)tuff_program_function(instance->program, function),
                 arguments,
                 arguments ? count : 0,
                 result_count,
                 {.results = results}};
    tuff_status status = tuff_instance_try(instance, r.callee ? make_call : refuse_name, &r, error);
    for (size_t i = 0; i < result_count; i++) {
        if (status == TUFF_OK) {
            results[i]->is_held = true;
            instance->references++;
        } else {
            tuff_free_unused_result(results[i]);
            results[i] = NULL;
        }
    }
    return status;
}
