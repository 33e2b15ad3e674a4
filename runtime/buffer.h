/* A buffer is a range of a VkBuffer: one of a heap's, or an application's. */
#ifndef TUFF_RUNTIME_BUFFER_H
#define TUFF_RUNTIME_BUFFER_H

#include "runtime/heap.h"

/* Kernels reach narrow elements by whole words, and may load 16 bytes at once. */
enum { TUFF_BUFFER_PADDING = 16 };

struct tuff_buffer {
    tuff_object object;
    tuff_heap_range *range; /* NULL if it was adopted, or is a slice */
    tuff_buffer *whole;     /* of a slice */
    VkBuffer handle;
    VkBufferUsageFlags usage;
    uint64_t offset, size, padded_size;
    char *mapping;
    atomic_bool has_been_used;
};

/* For the runtime's own buffers, which end with tuff_buffer_release. */
tuff_status tuff_buffer_make(tuff_device *device, tuff_pool *pool, uint64_t bytes,
                             tuff_buffer **buffer, tuff_failure *failure);
void tuff_buffer_release(tuff_buffer *buffer);

/* NULL if the device may use the buffer in this way, and otherwise why not. */
const char *tuff_buffer_objection(const tuff_buffer *buffer, const tuff_device *device,
                                  VkBufferUsageFlags usage);

#endif
