/* The way into Vulkan: an instance, its functions and its physical devices. */
#ifndef TUFF_RUNTIME_DRIVER_H
#define TUFF_RUNTIME_DRIVER_H

#include "runtime/base.h"

#define TUFF_VK(name) .sType = VK_STRUCTURE_TYPE_##name

typedef struct tuff_vulkan_driver {
    const tuff_allocator *allocator;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    VkInstance instance;
    bool owns_instance;
    uint32_t api_version;

    /* NULL on a Vulkan 1.0 without VK_KHR_get_physical_device_properties2. */
    PFN_vkGetPhysicalDeviceFeatures2 GetPhysicalDeviceFeatures2;
    PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
#define INSTANCE(name) PFN_vk##name name;
#define DEVICE(name) PFN_vk##name name;
#include "runtime/driver.def"
} tuff_vulkan_driver;

typedef struct tuff_extensions {
    uint32_t count;
    VkExtensionProperties *items; /* the caller frees them */
} tuff_extensions;

/* Makes an instance, or takes the one in `options`. Release it even if this fails. */
tuff_status tuff_driver_init(tuff_vulkan_driver *vk, const tuff_allocator *allocator,
                             const tuff_vulkan_options *options, tuff_failure *failure);
void tuff_driver_release(tuff_vulkan_driver *vk);
void tuff_driver_load_device(tuff_vulkan_driver *vk, VkDevice device);

/* Finds the device that tuff_device_options.device asks for, and a queue family that computes. */
tuff_status tuff_driver_choose(const tuff_vulkan_driver *vk, const char *wanted,
                               VkPhysicalDevice *chosen, uint32_t *queue_family,
                               tuff_failure *failure);

bool tuff_is_lavapipe(const char *device_name);

/* False if there is no such family. */
bool tuff_driver_queue_family(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                              uint32_t family, VkQueueFamilyProperties *properties);

/* A physical device's extensions, or with VK_NULL_HANDLE the instance's. */
tuff_status tuff_driver_extensions(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                                   tuff_extensions *extensions, tuff_failure *failure);
bool tuff_extensions_include(const tuff_extensions *extensions, const char *name);

/* The status for what a Vulkan call returned, with a message that names the call. */
tuff_status tuff_driver_status(VkResult result, const char *call, tuff_failure *failure);

#endif
