/* Makes and adopts buffers. */
#include "runtime/buffer.h"

#include "runtime/device.h"

static void finalize(tuff_object *object)
{
    tuff_heap_free(object->device, ((tuff_buffer *)object)->range);
    tuff_buffer_release(((tuff_buffer *)object)->whole);
}

static uint64_t padded(uint64_t bytes)
{
    return tuff_round_up(bytes + (bytes == 0), TUFF_BUFFER_PADDING);
}

tuff_status tuff_buffer_make(tuff_device *device, tuff_pool *pool, uint64_t bytes,
                             tuff_buffer **buffer, tuff_failure *failure)
{
    *buffer = NULL;
    tuff_buffer *made = tuff_object_create(device, sizeof *made, finalize);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status =
        tuff_heap_allocate(device, pool, device->heaps.buffer_types, bytes, &made->range, failure);
    if (status != TUFF_OK) {
        tuff_buffer_release(made);
        return status;
    }
    const tuff_heap_block *block = made->range->block;
    made->handle = block->buffer;
    made->usage = tuff_heap_buffer_usage(device);
    made->offset = made->range->offset;
    made->size = bytes;
    made->padded_size = padded(bytes);
    made->mapping = block->mapping ? block->mapping + made->offset : NULL;
    *buffer = made;
    return TUFF_OK;
}

void tuff_buffer_release(tuff_buffer *buffer)
{
    tuff_object_release((tuff_object *)buffer);
}

const char *tuff_buffer_objection(const tuff_buffer *buffer, const tuff_device *device,
                                  VkBufferUsageFlags usage)
{
    if (!buffer)
        return "the buffer is NULL";
    if (buffer->object.device != device)
        return "the buffer belongs to another device";
    if ((buffer->usage & usage) != usage)
        return "the adopted buffer lacks the VkBufferUsageFlags for this";
    return NULL;
}

tuff_status tuff_buffer_create(tuff_device *device, uint64_t bytes, tuff_buffer **buffer,
                               tuff_failure *failure)
{
    *buffer = NULL;
    tuff_status status = tuff_device_health(device, failure);
    if (status == TUFF_OK)
        status = tuff_buffer_make(device, &device->heaps.device, bytes, buffer, failure);
    *buffer = tuff_object_hand_out(*buffer, status);
    return status;
}

tuff_status tuff_buffer_adopt(tuff_device *device, VkBuffer handle, VkBufferUsageFlags usage,
                              uint64_t offset, uint64_t bytes, tuff_buffer **buffer,
                              tuff_failure *failure)
{
    *buffer = NULL;
    tuff_status status = tuff_device_health(device, failure);
    if (status != TUFF_OK)
        return status;
    if (!handle || bytes == 0 || (offset | bytes) % 4 != 0 || (offset | bytes) > INT64_MAX / 2)
        return TUFF_FAIL(
            failure, TUFF_INVALID,
            "adopting a buffer needs its handle, and a range of one or more whole 4-byte words");
    tuff_buffer *made = tuff_object_create(device, sizeof *made, NULL);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    made->handle = handle;
    made->usage = usage;
    made->offset = offset;
    made->size = made->padded_size = bytes;
    *buffer = tuff_object_hand_out(made, TUFF_OK);
    return TUFF_OK;
}

tuff_status tuff_buffer_slice(tuff_buffer *whole, uint64_t offset, uint64_t bytes,
                              tuff_buffer **slice, tuff_failure *failure)
{
    *slice = NULL;
    if (!whole || offset % TUFF_BUFFER_PADDING != 0 || offset >= whole->padded_size ||
        offset > whole->size || bytes > whole->size - offset)
        return TUFF_FAIL(failure, TUFF_INVALID,
                         "a slice lies inside a buffer, and starts at a multiple of %d bytes",
                         TUFF_BUFFER_PADDING);
    tuff_buffer *made = tuff_object_create(whole->object.device, sizeof *made, finalize);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_object_retain(&whole->object);
    made->whole = whole;
    made->handle = whole->handle;
    made->usage = whole->usage;
    made->offset = whole->offset + offset;
    made->size = bytes;
    made->padded_size =
        (uint64_t)tuff_min((int64_t)padded(bytes), (int64_t)(whole->padded_size - offset));
    made->mapping = whole->mapping ? whole->mapping + offset : NULL;
    atomic_init(&made->has_been_used, true);
    *slice = tuff_object_hand_out(made, TUFF_OK);
    return TUFF_OK;
}

void tuff_buffer_destroy(tuff_buffer *buffer)
{
    tuff_object_take_back(buffer);
}

uint64_t tuff_buffer_size(const tuff_buffer *buffer)
{
    return buffer->size;
}

void *tuff_buffer_mapping(const tuff_buffer *buffer)
{
    return buffer->mapping;
}
