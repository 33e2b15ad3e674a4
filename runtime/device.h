/* A logical device with its queue, and the way to call it. */
#ifndef TUFF_RUNTIME_DEVICE_H
#define TUFF_RUNTIME_DEVICE_H

#include "runtime/disk_cache.h"
#include "runtime/features.h"
#include "runtime/heap.h"

enum { TUFF_KERNEL_BUCKETS = 256 };

/* The kernels that have been loaded, by the hash of their code. It holds a reference to each. */
typedef struct tuff_kernel_table {
    tuff_mutex lock;
    size_t count, count_after_sweep;
    tuff_kernel *buckets[TUFF_KERNEL_BUCKETS];
} tuff_kernel_table;

struct tuff_device {
    tuff_object object;
    tuff_allocator allocator;
    tuff_vulkan_driver vk;
    VkPhysicalDevice physical;
    VkDevice handle;
    tuff_vulkan_options adopted; /* its `device` is null if the device is ours */
    atomic_bool is_lost;
    atomic_uint samplers;

    VkQueue queue;
    uint32_t queue_family, timestamp_bits;
    tuff_mutex queue_lock;

    tuff_abilities abilities;
    char target_text[TUFF_TARGET_TEXT_MAX];
    tuff_heaps heaps;
    tuff_kernel_table kernels;
    tuff_disk_cache disk_cache;
};

/* As tuff_driver_status, and remembers that the device was lost. */
tuff_status tuff_device_status(tuff_device *device, VkResult result, const char *call,
                               tuff_failure *failure);

/* Fails if the device is NULL, or if any call has found it lost. */
tuff_status tuff_device_health(tuff_device *device, tuff_failure *failure);

/* Calls vk`name` with the device and these arguments, and has a status as its value. */
#define TUFF_CALL(device, failure, name, ...)                                                \
    tuff_device_status(device, (device)->vk.name((device)->handle, __VA_ARGS__), "vk" #name, \
                       failure)

/* Calls vkCreate`kind`. A failure leaves `*made` null, which is safe to destroy. */
#define TUFF_CREATE(device, failure, kind, info, made)                                             \
    tuff_device_clear_on_failure(TUFF_CALL(device, failure, Create##kind, info, NULL, made), made, \
                                 sizeof *(made))
tuff_status tuff_device_clear_on_failure(tuff_status status, void *handle, size_t size);

/* The fence signals when these commands, if there are any, and all before them are done. */
tuff_status tuff_device_submit(tuff_device *device, VkCommandBuffer commands, VkFence fence,
                               tuff_failure *failure);

/* For clean-up: returns only when the fence's submission is over, one way or another. */
void tuff_device_outwait(tuff_device *device, VkFence fence);

#endif
