/* What a device supports, as one declared value. The compiler reads it and never asks a driver. */
#ifndef TUFF_SUPPORT_TARGET_H
#define TUFF_SUPPORT_TARGET_H

#include "support/common.h"

#define TUFF_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

/* Each feature is a bool and each limit a uint32_t, under its Vulkan name. */
typedef struct tuff_target {
    uint32_t vulkan_version, spirv_version; /* made by TUFF_VERSION, as in a SPIR-V header */
    bool shaderInt64, index64;
} tuff_target;

#endif
