/* A batch's Vulkan objects are made when it is first used, and reused from then on. */
#include "runtime/batch.h"

#include <string.h>

enum { SMALLEST_DESCRIPTOR_POOL = 256 };

static tuff_status add_command_buffer(tuff_batch *batch, tuff_failure *failure)
{
    tuff_device *device = batch->device;
    const VkCommandPoolCreateInfo pool = {TUFF_VK(COMMAND_POOL_CREATE_INFO),
                                          .queueFamilyIndex = device->queue_family};
    tuff_status status =
        batch->pool ? TUFF_OK : TUFF_CREATE(device, failure, CommandPool, &pool, &batch->pool);
    if (status != TUFF_OK)
        return status;
    const VkCommandBufferAllocateInfo info = {
        TUFF_VK(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = batch->pool, .commandBufferCount = 1,
        .level = batch->is_recording ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                     : VK_COMMAND_BUFFER_LEVEL_PRIMARY};
    VkCommandBuffer commands;
    status = TUFF_CALL(device, failure, AllocateCommandBuffers, &info, &commands);
    if (status == TUFF_OK)
        batch->commands = commands;
    return status;
}

static tuff_status ready_objects(tuff_batch *batch, tuff_failure *failure)
{
    tuff_device *device = batch->device;
    const VkFenceCreateInfo fence = {TUFF_VK(FENCE_CREATE_INFO)};
    const VkQueryPoolCreateInfo queries = {TUFF_VK(QUERY_POOL_CREATE_INFO),
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = 2 * TUFF_BATCH_COMMANDS};
    tuff_status status = batch->commands
                             ? TUFF_CALL(device, failure, ResetCommandPool, batch->pool, 0)
                             : add_command_buffer(batch, failure);
    if (status == TUFF_OK && !batch->is_recording)
        status = batch->fence ? TUFF_CALL(device, failure, ResetFences, 1, &batch->fence)
                              : TUFF_CREATE(device, failure, Fence, &fence, &batch->fence);
    if (status == TUFF_OK && batch->is_timed && !batch->timestamps)
        status = TUFF_CREATE(device, failure, QueryPool, &queries, &batch->timestamps);
    return status;
}

tuff_status tuff_batch_begin(tuff_batch *batch, tuff_failure *failure)
{
    tuff_device *device = batch->device;
    tuff_status status = ready_objects(batch, failure);
    if (status != TUFF_OK)
        return status;
    /* Room from the start, since how many repeats `recent` misses depends on addresses. */
    size_t usual_objects = batch->is_recording ? 0 : 4 * TUFF_BATCH_COMMANDS;
    if (!tuff_rt_reserve(&device->allocator, &batch->objects, usual_objects, sizeof(tuff_object *)))
        return TUFF_FAIL_NO_MEMORY(failure);
    const VkCommandBufferInheritanceInfo inheritance = {TUFF_VK(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo info = {TUFF_VK(COMMAND_BUFFER_BEGIN_INFO),
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (batch->is_recording) {
        info.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        info.pInheritanceInfo = &inheritance;
    }
    status = tuff_device_status(device, device->vk.BeginCommandBuffer(batch->commands, &info),
                                "vkBeginCommandBuffer", failure);
    if (status != TUFF_OK)
        return status;
    batch->hazards = (tuff_hazards){0};
    batch->pipeline = VK_NULL_HANDLE;
    if (batch->timestamps)
        device->vk.CmdResetQueryPool(batch->commands, batch->timestamps, 0,
                                     2 * TUFF_BATCH_COMMANDS);
    if (device->adopted.device && !batch->is_recording)
        tuff_barrier_record(device, batch->commands, TUFF_BARRIER_OUTSIDE);
    return TUFF_OK;
}

tuff_status tuff_batch_end(tuff_batch *batch, tuff_failure *failure)
{
    tuff_device *device = batch->device;
    if (!batch->is_recording)
        tuff_barrier_record(device, batch->commands, TUFF_BARRIER_OUTSIDE);
    return tuff_device_status(device, device->vk.EndCommandBuffer(batch->commands),
                              "vkEndCommandBuffer", failure);
}

void tuff_batch_reset(tuff_batch *batch)
{
    tuff_descriptor_pool *pools = batch->descriptor_pools.items;
    for (size_t i = 0; i < batch->descriptor_pools.count; i++) {
        if (pools[i].used > 0)
            batch->device->vk.ResetDescriptorPool(batch->device->handle, pools[i].handle, 0);
        pools[i].used = 0;
    }
    for (size_t i = 0; i < batch->objects.count; i++)
        tuff_object_release(((tuff_object **)batch->objects.items)[i]);
    batch->objects.count = batch->completions.count = 0;
    memset(batch->recent, 0, sizeof batch->recent);
    batch->command_count = 0;
    batch->staging_used = batch->fresh_bytes = 0;
}

void tuff_batch_release(tuff_batch *batch)
{
    tuff_device *device = batch->device;
    device->vk.DestroyCommandPool(device->handle, batch->pool, NULL);
    tuff_batch_reset(batch);
    const tuff_descriptor_pool *pools = batch->descriptor_pools.items;
    for (size_t i = 0; i < batch->descriptor_pools.count; i++)
        device->vk.DestroyDescriptorPool(device->handle, pools[i].handle, NULL);
    device->vk.DestroyQueryPool(device->handle, batch->timestamps, NULL);
    device->vk.DestroyFence(device->handle, batch->fence, NULL);
    tuff_buffer_release(batch->staging);
    tuff_rt_free(&device->allocator, batch->descriptor_pools.items);
    tuff_rt_free(&device->allocator, batch->objects.items);
    tuff_rt_free(&device->allocator, batch->completions.items);
}

tuff_status tuff_batch_keep(tuff_batch *batch, tuff_object *object, tuff_failure *failure)
{
    const tuff_object **recent = &batch->recent[(uintptr_t)object % TUFF_RECENT_OBJECTS];
    if (*recent == object)
        return TUFF_OK;
    if (!tuff_rt_append(&batch->device->allocator, &batch->objects, &object, sizeof object))
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_object_retain(object);
    *recent = object;
    return TUFF_OK;
}

tuff_status tuff_batch_use(tuff_batch *batch, tuff_buffer *buffer, uint64_t begin, uint64_t bytes,
                           bool writes, tuff_failure *failure)
{
    if (!atomic_load_explicit(&buffer->has_been_used, memory_order_relaxed)) {
        atomic_store_explicit(&buffer->has_been_used, true, memory_order_relaxed);
        batch->fresh_bytes += buffer->size;
    }
    tuff_hazards_note(&batch->hazards, (tuff_resource_access){(uint64_t)buffer->handle, begin,
                                                              begin + bytes, writes});
    return tuff_batch_keep(batch, &buffer->object, failure);
}

static tuff_status add_descriptor_pool(tuff_batch *batch, uint32_t capacity, tuff_failure *failure)
{
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, capacity},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, capacity},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, capacity},
                                          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, capacity},
                                          {VK_DESCRIPTOR_TYPE_SAMPLER, capacity},
                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, capacity}};
    const VkDescriptorPoolCreateInfo info = {
        TUFF_VK(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = capacity,
        .poolSizeCount = TUFF_COUNT(sizes), .pPoolSizes = sizes};
    tuff_descriptor_pool pool = {.capacity = capacity};
    if (!tuff_rt_reserve(&batch->device->allocator, &batch->descriptor_pools, 1, sizeof pool))
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status = TUFF_CREATE(batch->device, failure, DescriptorPool, &info, &pool.handle);
    if (status == TUFF_OK)
        tuff_rt_append(&batch->device->allocator, &batch->descriptor_pools, &pool, sizeof pool);
    return status;
}

/* On Vulkan 1.0 asking too much of a pool is undefined, so their use is counted here. Each new pool
 * is twice the last, which keeps them few. */
tuff_status tuff_batch_allocate_sets(tuff_batch *batch, const tuff_kernel *kernel,
                                     VkDescriptorSet *sets, tuff_failure *failure)
{
    uint32_t needed = (uint32_t)tuff_max(kernel->descriptor_count, kernel->set_count),
             next_capacity = SMALLEST_DESCRIPTOR_POOL;
    for (size_t i = 0;; i++) {
        if (i == batch->descriptor_pools.count) {
            tuff_status status =
                add_descriptor_pool(batch, (uint32_t)tuff_max(needed, next_capacity), failure);
            if (status != TUFF_OK)
                return status;
        }
        tuff_descriptor_pool *pool = (tuff_descriptor_pool *)batch->descriptor_pools.items + i;
        next_capacity = 2 * pool->capacity;
        if (needed > pool->capacity - pool->used)
            continue;
        pool->used += needed;
        const VkDescriptorSetAllocateInfo info = {
            TUFF_VK(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = pool->handle,
            .descriptorSetCount = kernel->set_count, .pSetLayouts = kernel->set_layouts};
        return TUFF_CALL(batch->device, failure, AllocateDescriptorSets, &info, sets);
    }
}
