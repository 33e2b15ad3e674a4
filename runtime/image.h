/* Images and samplers. An image stays in the general layout, which suits every use. */
#ifndef TUFF_RUNTIME_IMAGE_H
#define TUFF_RUNTIME_IMAGE_H

#include "runtime/batch.h"

#include <spirv/unified1/spirv.h>

typedef struct tuff_format_facts {
    const char *name;
    VkFormat vulkan;
    SpvImageFormat spirv;
    uint8_t texel_bytes;
    bool is_integer;
} tuff_format_facts;

struct tuff_image {
    tuff_object object;
    tuff_heap_range *range;
    VkImage handle;
    VkImageView view;
    const tuff_format_facts *format;
    VkFormatFeatureFlags features;
    uint32_t width, height, levels;
};

struct tuff_sampler {
    tuff_object object;
    VkSampler handle;
    VkSampler for_integers; /* its twin with an integer border; null if it has no border */
    bool blends;
};

/* Keeps the image, and notes that the batch's current command uses it. */
tuff_status tuff_batch_use_image(tuff_batch *batch, tuff_image *image, bool writes,
                                 tuff_failure *failure);

#endif
