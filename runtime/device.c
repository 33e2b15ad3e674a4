/* Opens, adopts and closes a device, and guards its queue. */
#include "runtime/device.h"

#include "runtime/kernel.h"
#include "runtime/probe.h"

#include <string.h>

tuff_status tuff_device_status(tuff_device *device, VkResult result, const char *call,
                               tuff_failure *failure)
{
    if (result == VK_SUCCESS)
        return TUFF_OK;
    if (result == VK_ERROR_DEVICE_LOST)
        atomic_store(&device->is_lost, true);
    return tuff_driver_status(result, call, failure);
}

tuff_status tuff_device_health(tuff_device *device, tuff_failure *failure)
{
    if (!device)
        return TUFF_FAIL(failure, TUFF_INVALID, "the device is NULL");
    if (atomic_load_explicit(&device->is_lost, memory_order_relaxed))
        return TUFF_FAIL(failure, TUFF_DEVICE_LOST, "the device was lost");
    return TUFF_OK;
}

tuff_status tuff_device_clear_on_failure(tuff_status status, void *handle, size_t size)
{
    if (status != TUFF_OK)
        memset(handle, 0, size);
    return status;
}

static void lock_queue(tuff_device *device)
{
    tuff_mutex_lock(&device->queue_lock);
    if (device->adopted.lock_queue)
        device->adopted.lock_queue(device->adopted.user);
}

static void unlock_queue(tuff_device *device)
{
    if (device->adopted.unlock_queue)
        device->adopted.unlock_queue(device->adopted.user);
    tuff_mutex_unlock(&device->queue_lock);
}

tuff_status tuff_device_submit(tuff_device *device, VkCommandBuffer commands, VkFence fence,
                               tuff_failure *failure)
{
    const VkSubmitInfo info = {TUFF_VK(SUBMIT_INFO), .commandBufferCount = commands ? 1 : 0,
                               .pCommandBuffers = &commands};
    lock_queue(device);
    VkResult result = device->vk.QueueSubmit(device->queue, 1, &info, fence);
    if (result == VK_ERROR_DEVICE_LOST) /* it counts as submitted, and the wait is finite */
        device->vk.QueueWaitIdle(device->queue);
    unlock_queue(device);
    return tuff_device_status(device, result, "vkQueueSubmit", failure);
}

void tuff_device_outwait(tuff_device *device, VkFence fence)
{
    if (TUFF_CALL(device, NULL, WaitForFences, 1, &fence, VK_TRUE, UINT64_MAX) == TUFF_OK)
        return;
    lock_queue(device);
    device->vk.QueueWaitIdle(device->queue);
    unlock_queue(device);
}

static void finalize(tuff_object *object)
{
    tuff_device *device = (tuff_device *)object;
    if (device->handle) {
        tuff_kernel_table_release(&device->kernels);
        tuff_heaps_release(device);
        if (!device->adopted.device)
            device->vk.DestroyDevice(device->handle, NULL);
    }
    tuff_driver_release(&device->vk);
    tuff_mutex_release(&device->queue_lock);
    tuff_mutex_release(&device->heaps.lock);
    tuff_mutex_release(&device->kernels.lock);
}

static tuff_status open_own(tuff_device *device, const char *wanted, tuff_failure *failure)
{
    tuff_vulkan_driver *vk = &device->vk;
    tuff_status status =
        tuff_driver_choose(vk, wanted, &device->physical, &device->queue_family, failure);
    if (status == TUFF_OK)
        status = tuff_abilities_enable(&device->abilities, vk, device->physical,
                                       device->queue_family, &device->handle, failure);
    if (status != TUFF_OK)
        return status;
    tuff_driver_load_device(vk, device->handle);
    vk->GetDeviceQueue(device->handle, device->queue_family, 0, &device->queue);
    return TUFF_OK;
}

static tuff_status open_adopted(tuff_device *device, const tuff_vulkan_options *vulkan,
                                tuff_failure *failure)
{
    device->adopted = *vulkan;
    device->physical = vulkan->physical_device;
    device->handle = vulkan->device;
    device->queue = vulkan->queue;
    device->queue_family = vulkan->queue_family;
    tuff_driver_load_device(&device->vk, device->handle);
    return tuff_abilities_read(&device->abilities, &device->vk, device->physical,
                               vulkan->device_info, failure);
}

static tuff_status read_queue_family(tuff_device *device, tuff_failure *failure)
{
    VkQueueFamilyProperties family;
    if (!tuff_driver_queue_family(&device->vk, device->physical, device->queue_family, &family) ||
        !(family.queueFlags & VK_QUEUE_COMPUTE_BIT))
        return TUFF_FAIL(failure, TUFF_INVALID, "queue family %u cannot compute",
                         (unsigned)device->queue_family);
    device->timestamp_bits = family.timestampValidBits;
    return TUFF_OK;
}

static tuff_status open_device(tuff_device *device, const tuff_vulkan_options *vulkan,
                               const tuff_device_options *options, tuff_failure *failure)
{
    tuff_status status = tuff_driver_init(&device->vk, &device->allocator, vulkan, failure);
    if (status == TUFF_OK)
        status = vulkan->device ? open_adopted(device, vulkan, failure)
                                : open_own(device, options->device, failure);
    if (status == TUFF_OK)
        status = read_queue_family(device, failure);
    if (status == TUFF_OK)
        status = tuff_heaps_init(device, failure);
    if (status == TUFF_OK && device->abilities.driver == TUFF_DRIVER_OTHER)
        status = tuff_probe_fma(device, &device->abilities.target.splitsFma, failure);
    if (status != TUFF_OK)
        return status;
    tuff_disk_cache_init(&device->disk_cache, options);
    tuff_target_format_file(&device->abilities.target, tuff_device_name(device),
                            device->target_text, sizeof device->target_text);
    return TUFF_OK;
}

static tuff_status check_options(const tuff_vulkan_options *vulkan, const tuff_allocator *allocator,
                                 tuff_failure *failure)
{
    if (vulkan->device &&
        !(vulkan->instance && vulkan->physical_device && vulkan->device_info && vulkan->queue))
        return TUFF_FAIL(
            failure, TUFF_INVALID,
            "adopting a device needs its instance, physical_device, device_info and queue");
    if (!vulkan->lock_queue != !vulkan->unlock_queue)
        return TUFF_FAIL(failure, TUFF_INVALID,
                         "give both lock_queue and unlock_queue, or neither");
    if (!allocator->allocate != !allocator->release)
        return TUFF_FAIL(failure, TUFF_INVALID, "an allocator needs both its functions");
    return TUFF_OK;
}

tuff_status tuff_device_adopt(const tuff_vulkan_options *vulkan, const tuff_device_options *options,
                              tuff_device **device, tuff_failure *failure)
{
    *device = NULL;
    tuff_vulkan_options handles;
    tuff_device_options settings;
    tuff_status status = tuff_rt_read_options(&handles, sizeof handles, vulkan, failure);
    if (status == TUFF_OK)
        status = tuff_rt_read_options(&settings, sizeof settings, options, failure);
    if (status != TUFF_OK)
        return status;
    tuff_allocator allocator = settings.allocator ? *settings.allocator : (tuff_allocator){0};
    status = check_options(&handles, &allocator, failure);
    if (status != TUFF_OK)
        return status;

    tuff_device *made = tuff_rt_allocate(&allocator, sizeof *made);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    made->object = (tuff_object){.references = 1, .device = made, .finalize = finalize};
    made->allocator = allocator;
    tuff_mutex_init(&made->queue_lock);
    tuff_mutex_init(&made->heaps.lock);
    tuff_mutex_init(&made->kernels.lock);
    status = open_device(made, &handles, &settings, failure);
    if (status == TUFF_OK)
        *device = made;
    else
        tuff_device_destroy(made);
    return status;
}

tuff_status tuff_device_create(const tuff_device_options *options, tuff_device **device,
                               tuff_failure *failure)
{
    return tuff_device_adopt(NULL, options, device, failure);
}

void tuff_device_destroy(tuff_device *device)
{
    tuff_object_release((tuff_object *)device);
}

const char *tuff_device_name(const tuff_device *device)
{
    return device->abilities.properties.deviceName;
}

const char *tuff_device_target(const tuff_device *device)
{
    return device->target_text;
}
