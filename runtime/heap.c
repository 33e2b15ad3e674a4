/* A segregated-fit allocator. A block is a list of ranges in address order, and a freed range
 * merges with free neighbours at once, so both allocating and freeing take constant time. Only
 * coherent memory is mapped, which every device has, so nothing is ever flushed. */
#include "runtime/heap.h"

#include "runtime/device.h"

#include <inttypes.h>

enum {
    PAGE = 16 << 10,
    GROWTH = 16,
    USUAL_BLOCK = 2 << 20,
    BLOCKS_OF_A_SIZE = 256,
    MOST_DOUBLINGS = 6,
    MOST_EMPTY_BYTES = 512 << 20,
    TRIES_IN_A_BIN = 32,
    NO_TYPE = VK_MAX_MEMORY_TYPES,
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT
};

static unsigned bin_of(uint64_t size)
{
    unsigned bin = 0;
    while (size >>= 1)
        bin++;
    return bin;
}

static bool is_whole_block(const tuff_heap_range *range)
{
    return !range->before && !range->after;
}

static void add_to_bin(tuff_heap_range *range)
{
    tuff_heap *heap = range->block->heap;
    tuff_heap_range **bin = &heap->bins[bin_of(range->size)];
    range->is_free = true;
    range->previous = NULL;
    range->next = *bin;
    if (*bin)
        (*bin)->previous = range;
    *bin = range;
    if (is_whole_block(range))
        heap->empty_bytes += range->size;
}

static void remove_from_bin(tuff_heap_range *range)
{
    tuff_heap *heap = range->block->heap;
    if (range->previous)
        range->previous->next = range->next;
    else
        heap->bins[bin_of(range->size)] = range->next;
    if (range->next)
        range->next->previous = range->previous;
    range->is_free = false;
    if (is_whole_block(range))
        heap->empty_bytes -= range->size;
}

/* The tightest of a few. Any range in a higher bin is large enough; one in the size's own may be.
 */
static tuff_heap_range *find_free_range(const tuff_heap *heap, uint64_t size, bool may_share)
{
    tuff_heap_range *best = NULL;
    for (unsigned bin = bin_of(size); bin < TUFF_HEAP_BINS && !best; bin++) {
        tuff_heap_range *range = heap->bins[bin];
        for (int tries = 0; range && tries < TRIES_IN_A_BIN; tries++, range = range->next)
            if (range->size >= size && (may_share || !range->block->is_shared) &&
                (!best || range->size < best->size))
                best = range;
    }
    return best;
}

static void destroy_block(tuff_device *device, tuff_heap_range *whole)
{
    tuff_heap_block *block = whole->block;
    block->heap->bytes -= whole->size;
    device->heaps.block_count--;
    device->vk.DestroyBuffer(device->handle, block->buffer, NULL);
    device->vk.FreeMemory(device->handle, block->memory, NULL);
    tuff_rt_free(&device->allocator, block);
    tuff_rt_free(&device->allocator, whole);
}

static void destroy_empty_blocks(tuff_device *device, tuff_heap *heap)
{
    for (unsigned bin = 0; bin < TUFF_HEAP_BINS && heap->empty_bytes > 0; bin++) {
        for (tuff_heap_range *range = heap->bins[bin], *next; range; range = next) {
            next = range->next;
            if (is_whole_block(range)) {
                remove_from_bin(range);
                destroy_block(device, range);
            }
        }
    }
}

VkBufferUsageFlags tuff_heap_buffer_usage(const tuff_device *device)
{
    bool has_addresses = device->abilities.target.bufferDeviceAddress;
    return TUFF_BUFFER_USAGE | (has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
}

static tuff_status create_buffer(tuff_device *device, uint64_t size, VkBuffer *buffer,
                                 VkMemoryRequirements *needs, tuff_failure *failure)
{
    const VkBufferCreateInfo info = {TUFF_VK(BUFFER_CREATE_INFO), .size = size,
                                     .usage = tuff_heap_buffer_usage(device)};
    tuff_status status = TUFF_CREATE(device, failure, Buffer, &info, buffer);
    if (status == TUFF_OK)
        device->vk.GetBufferMemoryRequirements(device->handle, *buffer, needs);
    return status;
}

static tuff_status give_memory(tuff_device *device, tuff_heap_block *block, uint64_t size,
                               tuff_failure *failure)
{
    const tuff_heap *heap = block->heap;
    VkMemoryRequirements needs = {.size = size};
    tuff_status status = TUFF_OK;
    if (heap->holds_buffers)
        status = create_buffer(device, size, &block->buffer, &needs, failure);
    const VkMemoryAllocateFlagsInfo flags = {TUFF_VK(MEMORY_ALLOCATE_FLAGS_INFO),
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    bool has_address = heap->holds_buffers && device->abilities.target.bufferDeviceAddress;
    const VkMemoryAllocateInfo info = {TUFF_VK(MEMORY_ALLOCATE_INFO),
                                       .pNext = has_address ? &flags : NULL,
                                       .allocationSize = needs.size, .memoryTypeIndex = heap->type};
    VkDeviceMemory memory;
    if (status == TUFF_OK)
        status = TUFF_CALL(device, failure, AllocateMemory, &info, NULL, &memory);
    if (status != TUFF_OK)
        return status;
    block->memory = memory;
    if (heap->holds_buffers)
        status = TUFF_CALL(device, failure, BindBufferMemory, block->buffer, memory, 0);
    void *mapping = NULL;
    if (status == TUFF_OK && heap->is_mapped)
        status = TUFF_CALL(device, failure, MapMemory, memory, 0, VK_WHOLE_SIZE, 0, &mapping);
    block->mapping = mapping;
    return status;
}

static void note_peak(tuff_heaps *heaps)
{
    uint64_t bytes = 0;
    for (uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; type++)
        bytes += heaps->device.heaps[type].bytes;
    heaps->peak_bytes = bytes > heaps->peak_bytes ? bytes : heaps->peak_bytes;
}

static tuff_status add_block(tuff_device *device, tuff_heap *heap, uint64_t size, bool is_shared,
                             tuff_failure *failure)
{
    uint32_t limit = device->abilities.properties.limits.maxMemoryAllocationCount;
    if (device->heaps.block_count >= limit)
        return TUFF_FAIL(failure, TUFF_NO_MEMORY,
                         "out of device memory: the device's maxMemoryAllocationCount of %" PRIu32
                         " is used up",
                         limit);
    tuff_heap_block *block = tuff_rt_allocate(&device->allocator, sizeof *block);
    tuff_heap_range *whole = block ? tuff_rt_allocate(&device->allocator, sizeof *whole) : NULL;
    if (!whole) {
        tuff_rt_free(&device->allocator, block);
        return TUFF_FAIL_NO_MEMORY(failure);
    }
    block->heap = heap;
    block->is_shared = is_shared;
    whole->block = block;
    whole->size = size;
    heap->bytes += size;
    device->heaps.block_count++;
    tuff_status status = give_memory(device, block, size, failure);
    if (status == TUFF_OK)
        add_to_bin(whole);
    else
        destroy_block(device, whole);
    note_peak(&device->heaps);
    return status;
}

/* A range of more than a page gets a block that just holds it, while there are few blocks. Shared
 * blocks start at a page, and grow until they pass a size that grows with the number of blocks. So
 * few bytes lie unused, and yet 80 GB take fewer than the 4096 blocks that devices promise. */
static tuff_status find_or_grow(tuff_device *device, tuff_heap *heap, uint64_t size,
                                tuff_heap_range **found, tuff_failure *failure)
{
    int64_t doublings = tuff_min(device->heaps.block_count / BLOCKS_OF_A_SIZE, MOST_DOUBLINGS);
    int64_t usual = (int64_t)USUAL_BLOCK << doublings;
    bool is_small = size <= (uint64_t)(doublings == 0 ? PAGE : usual / 4);
    if ((*found = find_free_range(heap, size, is_small || doublings > 0)))
        return TUFF_OK;
    destroy_empty_blocks(device, heap); /* they are too small */
    tuff_status status = TUFF_NO_MEMORY;
    if (is_small) {
        int64_t last = heap->last_shared_bytes;
        heap->last_shared_bytes =
            last >= usual || doublings > 0 ? usual : tuff_max(GROWTH * last, PAGE);
        status = add_block(device, heap, (uint64_t)heap->last_shared_bytes, true, NULL);
    }
    if (status != TUFF_OK)
        status = add_block(device, heap, size, false, failure);
    *found = status == TUFF_OK ? find_free_range(heap, size, true) : NULL;
    return status;
}

/* Takes the first `size` bytes of a free range. */
static tuff_status carve(tuff_device *device, tuff_heap_range *range, uint64_t size,
                         tuff_failure *failure)
{
    tuff_heap_range *rest = NULL;
    if (range->size > size) {
        rest = tuff_rt_allocate(&device->allocator, sizeof *rest);
        if (!rest)
            return TUFF_FAIL_NO_MEMORY(failure);
    }
    remove_from_bin(range);
    if (rest) {
        *rest = (tuff_heap_range){range->block, range->offset + size, range->size - size, range,
                                  range->after};
        if (rest->after)
            rest->after->before = rest;
        range->after = rest;
        range->size = size;
        add_to_bin(rest);
    }
    return TUFF_OK;
}

/* The first type with `required` that has as much of `preferred` as any: LOCAL counts most. */
static uint32_t find_type(const tuff_device *device, uint32_t type_bits, uint32_t required,
                          uint32_t preferred)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->heaps.properties;
    uint32_t found = NO_TYPE, best = 0;
    for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[type].propertyFlags;
        uint32_t merit = 1 + !!(flags & preferred & CACHED) + 2 * !!(flags & preferred & LOCAL);
        if (type_bits >> type & 1 && (flags & required) == required && merit > best) {
            found = type;
            best = merit;
        }
    }
    return found;
}

static tuff_status check_size(const tuff_device *device, const tuff_heap *heap, uint64_t bytes,
                              tuff_failure *failure)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->heaps.properties;
    /* A driver may exceed its maxMemoryAllocationSize, as NVIDIA's does, and else must say so. That
     * is tried only within a stated maxBufferSize. */
    bool may_try = heap->holds_buffers && device->abilities.largest_buffer != UINT64_MAX;
    const struct {
        const char *name;
        uint64_t most;
    } limits[] = {
        {"maxMemoryAllocationSize", may_try ? UINT64_MAX : device->abilities.largest_allocation},
        {"maxBufferSize", heap->holds_buffers ? device->abilities.largest_buffer : UINT64_MAX},
        {"heap size", memory->memoryHeaps[memory->memoryTypes[heap->type].heapIndex].size},
    };
    for (size_t i = 0; i < TUFF_COUNT(limits); i++)
        if (bytes > limits[i].most - limits[i].most % TUFF_HEAP_ALIGNMENT)
            return TUFF_FAIL(failure, TUFF_NO_MEMORY,
                             "out of device memory: cannot allocate %" PRIu64
                             " bytes, since the device's %s is %" PRIu64,
                             bytes, limits[i].name, limits[i].most);
    return TUFF_OK;
}

static tuff_status allocate_in(tuff_device *device, tuff_heap *heap, uint64_t bytes,
                               tuff_heap_range **range, tuff_failure *failure)
{
    uint64_t size = tuff_round_up(bytes + (bytes == 0), TUFF_HEAP_ALIGNMENT);
    tuff_status status = check_size(device, heap, bytes, failure);
    tuff_heap_range *found = NULL;
    if (status == TUFF_OK)
        status = find_or_grow(device, heap, size, &found, failure);
    if (found)
        status = carve(device, found, size, failure);
    *range = status == TUFF_OK ? found : NULL;
    return status;
}

/* The types whose memory comes from another of the device's heaps than that type's does. */
static uint32_t types_elsewhere(const VkPhysicalDeviceMemoryProperties *memory, uint32_t type)
{
    uint32_t bits = 0;
    for (uint32_t other = 0; other < memory->memoryTypeCount; other++)
        if (memory->memoryTypes[other].heapIndex != memory->memoryTypes[type].heapIndex)
            bits |= UINT32_C(1) << other;
    return bits;
}

tuff_status tuff_heap_allocate(tuff_device *device, tuff_pool *pool, uint32_t type_bits,
                               uint64_t bytes, tuff_heap_range **range, tuff_failure *failure)
{
    tuff_status status = TUFF_NO_MEMORY;
    tuff_mutex_lock(&device->heaps.lock);
    uint32_t type = find_type(device, type_bits, pool->required, pool->preferred);
    while (status == TUFF_NO_MEMORY && type != NO_TYPE) {
        status = allocate_in(device, &pool->heaps[type], bytes, range, failure);
        if (status == TUFF_NO_MEMORY) {
            type_bits &= types_elsewhere(&device->heaps.properties, type);
            type = find_type(device, type_bits, pool->required, pool->preferred);
        }
    }
    tuff_mutex_unlock(&device->heaps.lock);
    return status;
}

static void absorb_next(tuff_device *device, tuff_heap_range *range)
{
    tuff_heap_range *absorbed = range->after;
    range->size += absorbed->size;
    range->after = absorbed->after;
    if (range->after)
        range->after->before = range;
    tuff_rt_free(&device->allocator, absorbed);
}

void tuff_heap_free(tuff_device *device, tuff_heap_range *range)
{
    if (!range)
        return;
    tuff_mutex_lock(&device->heaps.lock);
    if (range->after && range->after->is_free) {
        remove_from_bin(range->after);
        absorb_next(device, range);
    }
    if (range->before && range->before->is_free) {
        range = range->before;
        remove_from_bin(range);
        absorb_next(device, range);
    }
    if (is_whole_block(range) && range->block->heap->empty_bytes + range->size > MOST_EMPTY_BYTES)
        destroy_block(device, range);
    else
        add_to_bin(range);
    tuff_mutex_unlock(&device->heaps.lock);
}

uint64_t tuff_device_peak_bytes(tuff_device *device)
{
    if (!device)
        return 0;
    tuff_mutex_lock(&device->heaps.lock);
    uint64_t bytes = device->heaps.peak_bytes;
    tuff_mutex_unlock(&device->heaps.lock);
    return bytes;
}

bool tuff_heap_is_cached(const tuff_device *device, const tuff_heap_range *range)
{
    return device->heaps.properties.memoryTypes[range->block->heap->type].propertyFlags & CACHED;
}

static void init_pool(tuff_pool *pool, bool holds_buffers, uint32_t required, uint32_t preferred)
{
    pool->required = required;
    pool->preferred = preferred;
    for (uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; type++)
        pool->heaps[type] = (tuff_heap){type, holds_buffers, .is_mapped = required & MAPPABLE};
}

tuff_status tuff_heaps_init(tuff_device *device, tuff_failure *failure)
{
    tuff_heaps *heaps = &device->heaps;
    device->vk.GetPhysicalDeviceMemoryProperties(device->physical, &heaps->properties);

    VkBuffer sample; /* all buffers of one usage accept the same types */
    VkMemoryRequirements needs;
    tuff_status status = create_buffer(device, TUFF_HEAP_ALIGNMENT, &sample, &needs, failure);
    if (status != TUFF_OK)
        return status;
    device->vk.DestroyBuffer(device->handle, sample, NULL);

    /* A discrete GPU may map its memory too, but the host would read it across the bus. */
    VkPhysicalDeviceType kind = device->abilities.properties.deviceType;
    uint32_t unified = find_type(device, needs.memoryTypeBits, LOCAL | MAPPABLE, CACHED);
    bool is_unified = unified != NO_TYPE && (kind == VK_PHYSICAL_DEVICE_TYPE_CPU ||
                                             kind == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    if (find_type(device, needs.memoryTypeBits, MAPPABLE, 0) == NO_TYPE)
        return TUFF_FAIL(failure, TUFF_INTERNAL,
                         "the device lacks a kind of memory that Vulkan guarantees");
    heaps->buffer_types = needs.memoryTypeBits;
    init_pool(&heaps->device, true, is_unified ? MAPPABLE : 0, is_unified ? LOCAL | CACHED : LOCAL);
    init_pool(&heaps->host, true, MAPPABLE, CACHED);
    init_pool(&heaps->images, false, 0, LOCAL);
    return TUFF_OK;
}

void tuff_heaps_release(tuff_device *device)
{
    for (uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; type++) {
        destroy_empty_blocks(device, &device->heaps.device.heaps[type]);
        destroy_empty_blocks(device, &device->heaps.host.heaps[type]);
        destroy_empty_blocks(device, &device->heaps.images.heaps[type]);
    }
}
