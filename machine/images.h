/* Images and samplers as values. An image is an allocation's handle. */
#ifndef TUFF_MACHINE_IMAGES_H
#define TUFF_MACHINE_IMAGES_H

#include "machine/memory.h"

typedef enum tuff_texel_encoding {
    TUFF_TEXEL_FLOAT,
    TUFF_TEXEL_FRACTION, /* a byte that reads as 0 to 1 */
    TUFF_TEXEL_SIGNED,
    TUFF_TEXEL_UNSIGNED
} tuff_texel_encoding;

typedef struct tuff_texel_format {
    uint32_t spirv; /* a SpvImageFormat */
    uint32_t channels;
    tuff_scalar stored;
    tuff_texel_encoding encoding;
} tuff_texel_format;

/* A sampler is these bits, with its edge mode above them. */
enum {
    TUFF_SAMPLER_IS_SET = 1,
    TUFF_SAMPLER_LINEAR = 2,
    TUFF_SAMPLER_LINEAR_LEVELS = 4,
    TUFF_SAMPLER_EDGE = 8,
    TUFF_SAMPLER_KINDS = 4 * TUFF_SAMPLER_EDGE
};
typedef enum tuff_edge { TUFF_CLAMP, TUFF_REPEAT, TUFF_MIRROR, TUFF_ZERO } tuff_edge;

typedef struct tuff_level {
    uint32_t width, height;
    tuff_extent bytes;
} tuff_level;

static inline tuff_level tuff_level_of(const tuff_image_shape *image_shape, uint32_t number)
{
    uint64_t texel =
        (uint64_t)image_shape->format->channels * tuff_scalar_bytes(image_shape->format->stored);
    tuff_level level = {0};
    for (uint32_t i = 0; i <= number; i++) {
        level.width = (uint32_t)tuff_max(image_shape->width >> i, 1);
        level.height = (uint32_t)tuff_max(image_shape->height >> i, 1);
        level.bytes.begin = level.bytes.end;
        level.bytes.end += texel * level.width * level.height;
    }
    return level;
}

#endif
