/* From Vulkan's feature structs to a target, and back. */
#ifndef TUFF_RUNTIME_FEATURES_H
#define TUFF_RUNTIME_FEATURES_H

#include "runtime/driver.h"
#include "support/target.h"

/* What a logical device can do. */
typedef struct tuff_abilities {
    tuff_target target;
    VkPhysicalDeviceProperties properties;
    tuff_known_driver driver;
    uint64_t largest_allocation, largest_buffer;
    uint32_t push_descriptors; /* that one set can hold; 0 if sets cannot be pushed */
    uint32_t pinned_subgroups; /* that a workgroup can hold; 0 if their size cannot be pinned */
} tuff_abilities;

/* Makes a logical device with every feature that a target can name, and no other. */
tuff_status tuff_abilities_enable(tuff_abilities *abilities, const tuff_vulkan_driver *vk,
                                  VkPhysicalDevice physical, uint32_t queue_family,
                                  VkDevice *device, tuff_failure *failure);

/* Finds what a logical device that was made from `info` can do. */
tuff_status tuff_abilities_read(tuff_abilities *abilities, const tuff_vulkan_driver *vk,
                                VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                tuff_failure *failure);

#endif
