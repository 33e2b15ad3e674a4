/* The runtime inside an application that has its own Vulkan objects. */
#ifndef TUFF_RUNTIME_VULKAN_H
#define TUFF_RUNTIME_VULKAN_H

#include "tuff/runtime.h"

#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tuff_vulkan_options {
    size_t size;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* NULL: the loader's */

    /* With a null `device` tuff makes its own instance and device, and ignores all below. */
    VkInstance instance;
    uint32_t api_version; /* that the instance asked for */
    VkPhysicalDevice physical_device;
    VkDevice device;
    const VkDeviceCreateInfo *device_info; /* that made the device: tuff uses what it enabled */
    VkQueue queue;
    uint32_t queue_family;

    /* Called around each use of the queue, for an application that submits from other threads. */
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *user;
} tuff_vulkan_options;

/* The application's objects stay its own, and must outlive all that is made from the result. Work
 * on the queue is ordered by submission, with full barriers before and after tuff's, so call
 * tuff_stream_flush before you submit what depends on it. */
TUFF_API tuff_status tuff_device_adopt(const tuff_vulkan_options *vulkan,
                                       const tuff_device_options *options, tuff_device **device,
                                       tuff_failure *failure);

/* A buffer over part of the application's own, which must outlive the work on it. `usage` is what
 * it was made with: storage, and for copies the two transfer bits. Kernels may reach narrow
 * elements by whole words, so `offset` and `bytes` are multiples of 4. */
TUFF_API tuff_status tuff_buffer_adopt(tuff_device *device, VkBuffer handle,
                                       VkBufferUsageFlags usage, uint64_t offset, uint64_t bytes,
                                       tuff_buffer **buffer, tuff_failure *failure);

#ifdef __cplusplus
}
#endif

#endif
