/* Image ops, by the formulas of Vulkan's chapter on them. A device may weigh texels more coarsely.
 */
#include "machine/images.h"

#include "backend/interp/interpreter.h"
#include "ir/dialect/arith.h"

#include <inttypes.h>
#include <math.h>

enum { CHANNELS = 4, FRACTION_ONE = 255 };

/* One level of an image, as a thread uses it. */
typedef struct surface {
    tuff_here here;
    tuff_allocation *image;
    const tuff_texel_format *format;
    tuff_level level;
} surface;

/* Input 0 is an image, with or without its sampler. */
static surface surface_of(tuff_here here, int64_t level)
{
    tuff_allocation *image =
        tuff_live_allocation(here, *tuff_input_at(here.thread, here.site, 0).bits);
    const tuff_image_shape *image_shape = &image->image_shape;
    if (level < 0 || level >= image_shape->levels)
        tuff_fault(here.thread, here.site,
                   "out of bounds: level %" PRId64 " of an image that has %u", level,
                   image_shape->levels);
    return (surface){here, image, image_shape->format, tuff_level_of(image_shape, (uint32_t)level)};
}

static bool is_inside(const surface *s, int64_t x, int64_t y)
{
    return x >= 0 && x < s->level.width && y >= 0 && y < s->level.height;
}

static unsigned char *reach_texel(const surface *s, int64_t x, int64_t y, tuff_access_kind how)
{
    if (!is_inside(s, x, y))
        tuff_fault(s->here.thread, s->here.site,
                   "out of bounds: texel (%" PRId64 ", %" PRId64 ") of an image of %u by %u", x, y,
                   s->level.width, s->level.height);
    uint64_t size = (uint64_t)s->format->channels * s->image->granule;
    uint64_t begin = s->level.bytes.begin + (uint64_t)(y * s->level.width + x) * size;
    return tuff_reach_observed(s->here, s->image, (tuff_extent){begin, begin + size}, how, NULL);
}

/* Channels. A double holds any of them exactly. */

static double decode_channel(const tuff_texel_format *format, uint64_t bits)
{
    switch (format->encoding) {
    case TUFF_TEXEL_FLOAT:
        return tuff_float_from_bits(format->stored, bits);
    case TUFF_TEXEL_FRACTION:
        return (double)bits / FRACTION_ONE;
    case TUFF_TEXEL_SIGNED:
        return (double)tuff_sign_extend(bits, 8 * tuff_scalar_bytes(format->stored));
    default:
        return (double)bits;
    }
}

static uint64_t encode_channel(const tuff_texel_format *format, const tuff_type *type,
                               uint64_t bits)
{
    if (format->encoding > TUFF_TEXEL_FRACTION)
        return bits;
    double value = tuff_float_from_bits(type->width == 32 ? TUFF_F32 : TUFF_F16, bits);
    if (format->encoding == TUFF_TEXEL_FLOAT)
        return tuff_float_to_bits(format->stored, value);
    return (uint64_t)lrint(fmin(fmax(value, 0), 1) * FRACTION_ONE);
}

/* Adds a weighted texel to `colour`. Without `bytes` it is the border's, which is zero. The
 * channels that a format lacks are 0, but for an alpha of 1. */
static void add_texel(const surface *s, const unsigned char *bytes, double weight,
                      double colour[CHANNELS])
{
    for (uint32_t c = 0; c < CHANNELS; c++) {
        uint64_t bits = 0;
        if (bytes && c < s->format->channels)
            memcpy(&bits, bytes + c * s->image->granule, s->image->granule);
        colour[c] += weight * (c < s->format->channels ? decode_channel(s->format, bits)
                                                       : c == CHANNELS - 1);
    }
}

static void give_colour(tuff_here here, const double colour[CHANNELS])
{
    tuff_datum result = tuff_output_at(here.thread, here.site, 0);
    const tuff_type *type = result.type->element;
    for (uint32_t c = 0; c < CHANNELS; c++)
        result.bits[c] =
            type->kind == TUFF_TYPE_FLOAT
                ? tuff_float_to_bits(type->width == 32 ? TUFF_F32 : TUFF_F16, colour[c])
                : tuff_truncate((uint64_t)(int64_t)colour[c], type->width);
}

/* Single texels. */

static int64_t coordinate(tuff_here here, uint32_t axis)
{
    return tuff_sign_extend(tuff_input_at(here.thread, here.site, 1).bits[axis], 32);
}

static void read_texel(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    surface s = surface_of(here, site->input_count > 2 ? tuff_int_input(t, site, 2) : 0);
    double colour[CHANNELS] = {-0.0, -0.0, -0.0, -0.0};
    add_texel(&s, reach_texel(&s, coordinate(here, 0), coordinate(here, 1), TUFF_TO_READ), 1,
              colour);
    give_colour(here, colour);
}

static void write_texel(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    surface s = surface_of(here, 0);
    tuff_datum colour = tuff_input_at(t, site, 2);
    unsigned char *bytes = reach_texel(&s, coordinate(here, 0), coordinate(here, 1), TUFF_TO_WRITE);
    for (uint32_t c = 0; c < s.format->channels; c++) {
        uint64_t bits = encode_channel(s.format, colour.type->element, colour.bits[c]);
        memcpy(bytes + c * s.image->granule, &bits, s.image->granule);
    }
}

static void query_size(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    surface s = surface_of(here, site->input_count > 1 ? tuff_int_input(t, site, 1) : 0);
    tuff_output_at(t, site, 0).bits[0] = s.level.width;
    tuff_output_at(t, site, 0).bits[1] = s.level.height;
}

/* Sampling. */

static int64_t wrapped(tuff_edge edge, int64_t i, int64_t size)
{
    int64_t in_two_periods = (i % (2 * size) + 2 * size) % (2 * size);
    switch (edge) {
    case TUFF_CLAMP:
        return tuff_min(tuff_max(i, 0), size - 1);
    case TUFF_REPEAT:
        return in_two_periods % size;
    case TUFF_MIRROR:
        return tuff_min(in_two_periods, 2 * size - 1 - in_two_periods);
    default:
        return i;
    }
}

/* A coordinate in texels. One that is huge or not a number becomes one that an integer can hold. */
static double scaled_coordinate(tuff_here here, uint32_t axis, uint32_t size, bool is_linear)
{
    const double far = 0x1p40;
    double u = tuff_float_from_bits(TUFF_F32, tuff_input_at(here.thread, here.site, 1).bits[axis]);
    return fmin(fmax(u * size - (is_linear ? 0.5 : 0), -far), far);
}

static void sample_level(tuff_here here, uint64_t sampler, int64_t level, double weight,
                         double colour[CHANNELS])
{
    surface s = surface_of(here, level);
    bool is_linear = sampler & TUFF_SAMPLER_LINEAR;
    tuff_edge edge = (tuff_edge)(sampler / TUFF_SAMPLER_EDGE);
    double u = scaled_coordinate(here, 0, s.level.width, is_linear);
    double v = scaled_coordinate(here, 1, s.level.height, is_linear);
    double right = is_linear ? u - floor(u) : 0, below = is_linear ? v - floor(v) : 0;
    for (int corner = 0; corner < 4; corner++) {
        int dx = corner % 2, dy = corner / 2;
        double share = weight * (dx ? right : 1 - right) * (dy ? below : 1 - below);
        int64_t x = wrapped(edge, (int64_t)floor(u) + dx, s.level.width);
        int64_t y = wrapped(edge, (int64_t)floor(v) + dy, s.level.height);
        if (share != 0)
            add_texel(&s, is_inside(&s, x, y) ? reach_texel(&s, x, y, TUFF_TO_READ) : NULL, share,
                      colour);
    }
}

static void sample(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    uint64_t sampler = tuff_input_at(t, site, 0).bits[1];
    if (!(sampler & TUFF_SAMPLER_IS_SET))
        tuff_fault(t, site, "the sampler was never set");
    double last = surface_of(here, 0).image->image_shape.levels - 1;
    double level =
        fmin(fmax(tuff_float_from_bits(TUFF_F32, *tuff_input_at(t, site, 2).bits), 0), last);
    if (!(sampler & TUFF_SAMPLER_LINEAR_LEVELS))
        level = ceil(level + 0.5) - 1;
    double beyond = level - floor(level), colour[CHANNELS] = {0};
    sample_level(here, sampler, (int64_t)level, 1 - beyond, colour);
    if (beyond > 0)
        sample_level(here, sampler, (int64_t)level + 1, beyond, colour);
    give_colour(here, colour);
}

static void drop_sampler(tuff_thread *t, const tuff_site *site)
{
    *tuff_output_at(t, site, 0).bits = *tuff_input_at(t, site, 0).bits;
}

const tuff_behaviour tuff_image_behaviours[] = {
    {TUFF_SPIRV_SAMPLED_IMAGE, tuff_act_concatenate},
    {TUFF_SPIRV_IMAGE, drop_sampler},
    {TUFF_SPIRV_IMAGE_FETCH, read_texel},
    {TUFF_SPIRV_IMAGE_READ, read_texel},
    {TUFF_SPIRV_IMAGE_WRITE, write_texel},
    {TUFF_SPIRV_IMAGE_SAMPLE_EXPLICIT_LOD, sample},
    {TUFF_SPIRV_IMAGE_QUERY_SIZE, query_size},
    {TUFF_SPIRV_IMAGE_QUERY_SIZE_LOD, query_size},
    {0},
};
