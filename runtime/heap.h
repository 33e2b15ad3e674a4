/* Device memory, handed out in ranges of a few large blocks. */
#ifndef TUFF_RUNTIME_HEAP_H
#define TUFF_RUNTIME_HEAP_H

#include "runtime/base.h"
#include "support/system.h"

enum {
    TUFF_HEAP_ALIGNMENT = 256, /* the most that a device may ask of a descriptor's offset */
    TUFF_HEAP_BINS = 64,
    TUFF_BUFFER_USAGE = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT
};

typedef struct tuff_heap tuff_heap;

typedef struct tuff_heap_block {
    tuff_heap *heap;
    VkDeviceMemory memory;
    VkBuffer buffer; /* over all of it, so that a new tuff_buffer costs no Vulkan call */
    char *mapping;
    bool is_shared; /* it was made for small ranges */
} tuff_heap_block;

typedef struct tuff_heap_range {
    tuff_heap_block *block;
    uint64_t offset, size;
    struct tuff_heap_range *before, *after;  /* its neighbours in the block */
    struct tuff_heap_range *previous, *next; /* in its bin, while it is free */
    bool is_free;
} tuff_heap_range;

struct tuff_heap {
    uint32_t type;
    bool holds_buffers, is_mapped;
    int64_t last_shared_bytes;
    uint64_t bytes, empty_bytes;           /* in all its blocks, and in those that are unused */
    tuff_heap_range *bins[TUFF_HEAP_BINS]; /* free ranges, by the logarithm of their size */
};

/* The memory for one use: a heap of each type, of which the best that has room is taken. */
typedef struct tuff_pool {
    VkMemoryPropertyFlags required, preferred;
    tuff_heap heaps[VK_MAX_MEMORY_TYPES];
} tuff_pool;

typedef struct tuff_heaps {
    tuff_mutex lock;
    VkPhysicalDeviceMemoryProperties properties;
    uint32_t buffer_types; /* the memoryTypeBits of every buffer */
    uint32_t block_count;
    uint64_t peak_bytes; /* of the first pool */
    tuff_pool device;    /* mapped where memory is unified */
    tuff_pool host;
    tuff_pool images; /* apart from buffers, as devices may require */
} tuff_heaps;

VkBufferUsageFlags tuff_heap_buffer_usage(const tuff_device *device);

tuff_status tuff_heaps_init(tuff_device *device, tuff_failure *failure);
void tuff_heaps_release(tuff_device *device);

/* Whether the host reads this range's mapping at full speed. */
bool tuff_heap_is_cached(const tuff_device *device, const tuff_heap_range *range);

tuff_status tuff_heap_allocate(tuff_device *device, tuff_pool *pool, uint32_t type_bits,
                               uint64_t bytes, tuff_heap_range **range, tuff_failure *failure);
void tuff_heap_free(tuff_device *device, tuff_heap_range *range);

#endif
