/* The pool of an instance's buffers. A recording writes its temporaries each time that it is
 * replayed, so their buffers may serve only other temporaries, which no call sees from another. */
#include "program/instance.h"

static uint64_t current_recording(const tuff_instance *instance)
{
    return instance->recorded ? instance->machine.run_count : 0;
}

static bool may_take(const tuff_instance *instance, tuff_pooled_buffer spare,
                     const tuff_allocation *allocation)
{
    return (allocation->uses & TUFF_TEMPORARY) || !spare.recording ||
           spare.recording == current_recording(instance);
}

/* An arena may shrink from one call to the next. Other memory must not hold on to far too much. */
static bool fits(tuff_pooled_buffer spare, const tuff_allocation *allocation)
{
    uint64_t size = tuff_buffer_size(spare.buffer);
    bool may_be_larger = (allocation->uses & TUFF_TEMPORARY) &&
                         ((allocation->uses & TUFF_FOR_TENSORS) || spare.recording);
    return size >= allocation->size && (may_be_larger || size - allocation->size <= size / 8);
}

static void discard(tuff_instance *instance, tuff_pooled_buffer buffer)
{
    instance->has_stale_replays |= buffer.recording != 0;
    tuff_buffer_destroy(buffer.buffer);
}

static tuff_pooled_buffer remove_spare(tuff_instance *instance, uint32_t i)
{
    tuff_pooled_buffer spare = instance->spares[i];
    instance->spares[i] = instance->spares[--instance->spare_count];
    return spare;
}

/* The new buffer takes the place of those that were too small. An arena that has grown once may
 * well grow again, as a sequence does. */
static tuff_pooled_buffer make_buffer(tuff_here here, const tuff_allocation *allocation)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    uint64_t size = allocation->size;
    for (uint32_t i = instance->spare_count; i-- > 0;) {
        uint64_t old = tuff_buffer_size(instance->spares[i].buffer);
        if (old >= allocation->size || !may_take(instance, instance->spares[i], allocation))
            continue;
        if ((allocation->uses & TUFF_TEMPORARY) && (allocation->uses & TUFF_FOR_TENSORS))
            size = (uint64_t)tuff_max((int64_t)size, (int64_t)(old + old / 8));
        discard(instance, remove_spare(instance, i));
    }
    tuff_buffer *buffer;
    tuff_failure failure;
    tuff_status status = tuff_buffer_create(instance->program->device, size, &buffer, &failure);
    if (status == TUFF_NO_MEMORY) { /* finished work may still hold some */
        tuff_release_spares(instance);
        tuff_wait_for_device(here);
        status = tuff_buffer_create(instance->program->device, allocation->size, &buffer, &failure);
    }
    if (status != TUFF_OK)
        tuff_fail(here, status, "%s", failure.message);
    return (tuff_pooled_buffer){buffer};
}

tuff_pooled_buffer tuff_take_buffer(tuff_here here, const tuff_allocation *allocation)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    const tuff_pooled_buffer *spares = instance->spares, *best = NULL;
    for (const tuff_pooled_buffer *spare = spares; spare < spares + instance->spare_count; spare++)
        if (may_take(instance, *spare, allocation) && fits(*spare, allocation) &&
            (!best || tuff_buffer_size(spare->buffer) < tuff_buffer_size(best->buffer)))
            best = spare;
    tuff_pooled_buffer taken =
        best ? remove_spare(instance, (uint32_t)(best - spares)) : make_buffer(here, allocation);
    if (!taken.recording)
        taken.recording = current_recording(instance);
    return taken;
}

void tuff_return_buffer(tuff_instance *instance, tuff_pooled_buffer buffer)
{
    if (instance->spare_count == TUFF_MOST_SPARES)
        discard(instance, buffer);
    else
        instance->spares[instance->spare_count++] = buffer;
}

void tuff_release_spares(tuff_instance *instance)
{
    while (instance->spare_count > 0)
        discard(instance, remove_spare(instance, 0));
}
