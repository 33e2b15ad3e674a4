/* Which of an allocation's bytes are current on the host and on the device, and the transfers that
 * keep it so. Each side gets its memory only once it is used there. An image always travels whole.
 */
#include "program/instance.h"

enum {
    LEAST_UPLOAD = 256,
    LEAST_DOWNLOAD = 64 << 10, /* this much takes little longer than the wait for one byte */
    BYTES_A_MISS = 256         /* moving them costs about as much as a slow access */
};

static tuff_extent_set set_of_all(const tuff_allocation *allocation)
{
    return (tuff_extent_set){1, {tuff_all_of(allocation)}};
}

static tuff_shared_global *shared_global_of(const tuff_instance *instance,
                                            const tuff_allocation *allocation)
{
    const tuff_global *global = allocation->lifetime == TUFF_FOR_PROGRAM ? allocation->key : NULL;
    return global ? &instance->program->shared[global->number] : NULL;
}

/* Whether anything but this run can change it, or see it changed. */
static bool is_outside_state(const tuff_machine *machine, const tuff_allocation *allocation)
{
    return allocation->key || allocation->run != machine->run_count;
}

tuff_residency *tuff_residency_of(tuff_here here, tuff_allocation *allocation)
{
    if (allocation->residency)
        return allocation->residency;
    tuff_residency *r = tuff_host_allocate_or_halt(here.thread, sizeof *r);
    const tuff_shared_global *shared = shared_global_of(tuff_instance_of(here.thread), allocation);
    if (shared && shared->is_only_on_device)
        *r = (tuff_residency){{shared->buffer}, .owner = TUFF_PROGRAMS_BUFFER, .is_filled = true};
    else
        r->current = set_of_all(allocation);
    if (allocation->is_written || (allocation->is_borrowed && !allocation->contents))
        r->dirty = r->current;
    return allocation->residency = r;
}

void tuff_release_residency(tuff_machine *machine, tuff_allocation *allocation)
{
    tuff_residency *r = allocation->residency;
    ((tuff_instance *)machine->host.user)->has_stale_bindings |= r->is_bound;
    if (r->memory.buffer && r->owner == TUFF_OWN_BUFFER)
        tuff_return_buffer(machine->host.user, r->memory);
    tuff_image_destroy(r->image);
    tuff_host_free(machine->arena.heap, r, sizeof *r);
}

/* Transfers. */

static void upload(tuff_here here, const tuff_allocation *allocation, tuff_extent extent)
{
    tuff_stream *stream = tuff_instance_of(here.thread)->stream;
    const tuff_residency *r = allocation->residency;
    if (!r->image)
        tuff_require_success(here, tuff_stream_upload(stream, r->memory.buffer, extent.begin,
                                                      allocation->bytes + extent.begin,
                                                      tuff_length_of(extent)));
    for (uint32_t i = 0; i < allocation->image_shape.levels; i++) {
        tuff_extent level = tuff_level_of(&allocation->image_shape, i).bytes;
        tuff_require_success(here, tuff_stream_upload_image(stream, r->image, i,
                                                            allocation->bytes + level.begin,
                                                            tuff_length_of(level)));
    }
}

static void download(tuff_here here, const tuff_allocation *allocation, tuff_extent extent)
{
    tuff_stream *stream = tuff_instance_of(here.thread)->stream;
    const tuff_residency *r = allocation->residency;
    if (extent.begin >= extent.end)
        return;
    if (!r->image)
        tuff_require_success(here, tuff_stream_download(stream, allocation->bytes + extent.begin,
                                                        r->memory.buffer, extent.begin,
                                                        tuff_length_of(extent)));
    for (uint32_t i = 0; i < allocation->image_shape.levels; i++) {
        tuff_extent level = tuff_level_of(&allocation->image_shape, i).bytes;
        tuff_require_success(here,
                             tuff_stream_download_image(stream, allocation->bytes + level.begin,
                                                        r->image, i, tuff_length_of(level)));
    }
}

/* To the host. */

static tuff_extent extent_to_add(const tuff_allocation *allocation, const tuff_extent_set *set,
                                 tuff_extent wanted, uint64_t step)
{
    return allocation->image_shape.format ? tuff_all_of(allocation)
                                          : tuff_extent_to_add(set, wanted, step, allocation->size);
}

static void make_current(tuff_here here, tuff_allocation *allocation, tuff_extent wanted)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_residency *r = allocation->residency;
    if (tuff_extent_covering(&r->current, wanted))
        return;
    tuff_extent added = extent_to_add(allocation, &r->current, wanted, LEAST_DOWNLOAD);
    uint64_t next = added.begin;
    tuff_forbid_replay(here);
    tuff_stream_tag(instance->stream, r->writer);
    for (uint32_t i = 0; i < r->current.count && r->current.items[i].begin < added.end; i++) {
        download(here, allocation, (tuff_extent){next, r->current.items[i].begin});
        next = r->current.items[i].end > next ? r->current.items[i].end : next;
    }
    download(here, allocation, (tuff_extent){next, added.end});
    tuff_stream_tag(instance->stream, instance->launch);
    tuff_wait_for_device(here);
    tuff_add_extent(&r->current, added);
}

/* One that is small and has never left the host needs no record. */
void tuff_reach_on_host(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                        bool to_write)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    if (is_outside_state(here.thread->machine, allocation) && !allocation->is_constant)
        tuff_forbid_replay(here);
    tuff_provide_bytes(here, allocation);
    to_write &= !allocation->is_constant;
    if (!allocation->residency && !allocation->key && allocation->size <= LEAST_UPLOAD) {
        *(to_write ? &allocation->writable : &allocation->readable) = tuff_all_of(allocation);
        return;
    }
    tuff_residency *r = tuff_residency_of(here, allocation);
    if (tuff_length_of(extent) == 0)
        return;
    bool will_move = to_write && r->owner == TUFF_PROGRAMS_BUFFER; /* to a buffer of its own */
    instance->has_stale_replays |= will_move;
    instance->has_stale_bindings |=
        will_move || (r->is_bound && (to_write || !tuff_extent_covering(&r->current, extent)));
    if (r->misses++ > allocation->size / BYTES_A_MISS)
        extent = tuff_all_of(allocation);
    if (to_write && !tuff_extent_covering(&r->dirty, extent)) {
        tuff_extent added = extent_to_add(allocation, &r->dirty, extent, LEAST_UPLOAD);
        make_current(here, allocation, added);
        tuff_add_extent(&r->dirty, added);
    }
    make_current(here, allocation, extent);
    if (to_write)
        allocation->writable = *tuff_extent_covering(&r->dirty, extent);
    else
        allocation->readable = *tuff_extent_covering(&r->current, extent);
}

unsigned char *tuff_reach_to_replace(tuff_here here, tuff_allocation *allocation,
                                     tuff_extent extent)
{
    tuff_provide_bytes(here, allocation);
    if (tuff_covers(extent, tuff_all_of(allocation)) && !allocation->is_constant)
        tuff_residency_of(here, allocation)->current = set_of_all(allocation);
    return tuff_reach(here, allocation, extent, TUFF_TO_WRITE);
}

/* To the device. */

/* What nobody has written is zero on both sides. */
static tuff_status give_contents(tuff_stream *stream, tuff_buffer *buffer,
                                 const tuff_allocation *allocation)
{
    if (!allocation->contents)
        return tuff_stream_fill(stream, buffer, 0, allocation->size, &(uint8_t){0}, 1);
    if (allocation->contents_size == allocation->size)
        return tuff_stream_upload(stream, buffer, 0, allocation->contents, allocation->size);
    return tuff_stream_fill(stream, buffer, 0, allocation->size, allocation->contents,
                            allocation->contents_size);
}

enum { SMALL_GLOBAL = 16 << 10, SLICE_ALIGNMENT = 256 };

/* Its room among the small constants, such as biases, which would leave much of a block unused if
 * each had a buffer; or 0. */
static uint64_t room_of(const tuff_global *global)
{
    bool is_small =
        global->is_constant && !global->last_use && global->contents_size <= SMALL_GLOBAL;
    return is_small ? tuff_round_up(global->contents_size, SLICE_ALIGNMENT) : 0;
}

static tuff_status make_shared_buffer(tuff_program *program, const tuff_allocation *allocation,
                                      tuff_buffer **buffer, tuff_failure *failure)
{
    const tuff_global *global = allocation->key;
    if (!room_of(global) || allocation->size != global->contents_size)
        return tuff_buffer_create(program->device, allocation->size, buffer, failure);
    if (!program->small_constants) {
        uint64_t total = 0;
        for (uint32_t i = 0; i < program->code->globals.count; i++) {
            program->shared[i].offset = total;
            total += room_of(program->code->globals.items[i]);
        }
        tuff_status status =
            tuff_buffer_create(program->device, total, &program->small_constants, failure);
        if (status != TUFF_OK)
            return status;
    }
    return tuff_buffer_slice(program->small_constants, program->shared[global->number].offset,
                             allocation->size, buffer, failure);
}

/* A device's streams share a queue, so after the flush all of them see the contents. */
static tuff_buffer *shared_buffer(tuff_here here, tuff_shared_global *shared,
                                  const tuff_allocation *allocation)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_program *program = instance->program;
    tuff_status made = TUFF_OK, filled = TUFF_OK;
    tuff_failure failure;
    tuff_mutex_lock(&program->sharing_lock);
    tuff_buffer *buffer = shared->buffer;
    if (!buffer) {
        made = make_shared_buffer(program, allocation, &buffer, &failure);
        if (made == TUFF_OK)
            filled = give_contents(instance->stream, buffer, allocation);
        if (made == TUFF_OK && filled == TUFF_OK)
            filled = tuff_stream_flush(instance->stream);
        if (filled == TUFF_OK)
            shared->buffer = buffer;
        else
            tuff_buffer_destroy(buffer);
    }
    tuff_mutex_unlock(&program->sharing_lock);
    if (made != TUFF_OK)
        tuff_fail(here, made, "%s", failure.message);
    tuff_require_success(here, filled);
    return buffer;
}

static void fill_device_copy(tuff_here here, tuff_allocation *allocation, tuff_extent replaced)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_shared_global *shared = shared_global_of(instance, allocation);
    const tuff_image_shape *image_shape = &allocation->image_shape;
    tuff_residency *r = allocation->residency;
    tuff_extent all = tuff_all_of(allocation);
    if (image_shape->format) {
        const tuff_image_options options = {
            sizeof options, tuff_runtime_format(image_shape->format), image_shape->width,
            image_shape->height, image_shape->levels};
        tuff_require_success(here, tuff_image_create(instance->stream, &options, &r->image));
    } else if (shared && (allocation->is_constant || shared->bytes)) {
        r->memory.buffer = shared_buffer(here, shared, allocation);
        r->owner = TUFF_PROGRAMS_BUFFER;
    } else {
        if (!r->memory.buffer)
            r->memory = tuff_take_buffer(here, allocation);
        if (!(allocation->uses & TUFF_FOR_TENSORS) && !tuff_covers(replaced, all) &&
            !tuff_extent_covering(&r->dirty, all))
            tuff_require_success(here,
                                 give_contents(instance->stream, r->memory.buffer, allocation));
    }
    r->is_filled = true;
}

static void unshare(tuff_here here, tuff_allocation *allocation)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_residency *r = allocation->residency;
    tuff_forbid_replay(here);
    tuff_pooled_buffer own = tuff_take_buffer(here, allocation);
    tuff_status status =
        tuff_stream_copy(instance->stream, own.buffer, 0, r->memory.buffer, 0, allocation->size);
    if (status != TUFF_OK)
        tuff_return_buffer(instance, own);
    tuff_require_success(here, status);
    r->memory = own;
    r->owner = TUFF_OWN_BUFFER;
    instance->has_stale_replays = instance->has_stale_bindings = true;
}

tuff_residency *tuff_move_to_device(tuff_here here, tuff_allocation *allocation, unsigned access,
                                    tuff_extent replaced)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_residency *r = tuff_residency_of(here, allocation);
    bool writes = access & TUFF_ACCESS_WRITE;
    if (instance->is_recording && is_outside_state(here.thread->machine, allocation)) {
        if (!r->is_filled || (access && r->dirty.count))
            tuff_forbid_replay(here);
        else if (allocation->lifetime == TUFF_FOR_PROGRAM && !allocation->is_constant)
            instance->recorded->global_access[((const tuff_global *)allocation->key)->number] |=
                access;
    }
    if (!r->is_filled)
        fill_device_copy(here, allocation, replaced);
    if (!access)
        return r;
    if (r->owner == TUFF_PROGRAMS_BUFFER && (writes || r->dirty.count))
        unshare(here, allocation);
    for (uint32_t i = 0; i < r->dirty.count; i++)
        if (!tuff_covers(replaced, r->dirty.items[i]))
            upload(here, allocation, r->dirty.items[i]);
    r->dirty.count = 0;
    r->misses = 0;
    allocation->writable = (tuff_extent){0};
    if (writes) {
        r->current.count = 0;
        r->writer = instance->launch;
        allocation->readable = (tuff_extent){0};
        allocation->is_written = true;
    }
    return r;
}
