/* The helper functions that make images, samplers, arrays of them, and pointers to structs. */
#include "program/program.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

enum { MAX_SIDE = 1 << 16 };

/* Among those that suit the same texels, the first is taken for an image of Unknown format. */
static const tuff_texel_format formats[] = {
    [TUFF_FORMAT_RGBA32F] = {SpvImageFormatRgba32f, 4, TUFF_F32, TUFF_TEXEL_FLOAT},
    [TUFF_FORMAT_RG32F] = {SpvImageFormatRg32f, 2, TUFF_F32, TUFF_TEXEL_FLOAT},
    [TUFF_FORMAT_R32F] = {SpvImageFormatR32f, 1, TUFF_F32, TUFF_TEXEL_FLOAT},
    [TUFF_FORMAT_RGBA16F] = {SpvImageFormatRgba16f, 4, TUFF_F16, TUFF_TEXEL_FLOAT},
    [TUFF_FORMAT_R16F] = {SpvImageFormatR16f, 1, TUFF_F16, TUFF_TEXEL_FLOAT},
    [TUFF_FORMAT_RGBA8] = {SpvImageFormatRgba8, 4, TUFF_I8, TUFF_TEXEL_FRACTION},
    [TUFF_FORMAT_R8] = {SpvImageFormatR8, 1, TUFF_I8, TUFF_TEXEL_FRACTION},
    [TUFF_FORMAT_RGBA32I] = {SpvImageFormatRgba32i, 4, TUFF_I32, TUFF_TEXEL_SIGNED},
    [TUFF_FORMAT_R32I] = {SpvImageFormatR32i, 1, TUFF_I32, TUFF_TEXEL_SIGNED},
    [TUFF_FORMAT_RGBA32UI] = {SpvImageFormatRgba32ui, 4, TUFF_I32, TUFF_TEXEL_UNSIGNED},
    [TUFF_FORMAT_R32UI] = {SpvImageFormatR32ui, 1, TUFF_I32, TUFF_TEXEL_UNSIGNED},
    [TUFF_FORMAT_RGBA8I] = {SpvImageFormatRgba8i, 4, TUFF_I8, TUFF_TEXEL_SIGNED},
    [TUFF_FORMAT_RGBA8UI] = {SpvImageFormatRgba8ui, 4, TUFF_I8, TUFF_TEXEL_UNSIGNED},
};

tuff_image_format tuff_runtime_format(const tuff_texel_format *format)
{
    return (tuff_image_format)(format - formats);
}

/* Images. Texels are a memref of height x width x channels, or height x width for one channel. */

static bool holds_texels(tuff_datum texels, const tuff_texel_format *format)
{
    const tuff_descriptor *shape = tuff_descriptor_of(texels);
    tuff_scalar scalar;
    return (shape->rank == 2 || shape->rank == 3) &&
           (shape->rank == 2 ? 1 : shape->axes[2].size) == format->channels &&
           tuff_scalar_of(texels.type->element, &scalar) && scalar == format->stored;
}

static const tuff_texel_format *choose_format(tuff_here here, const tuff_type *image,
                                              tuff_datum texels)
{
    bool reads_floats = image->element->kind == TUFF_TYPE_FLOAT;
    for (const tuff_texel_format *format = formats; format < formats + TUFF_COUNT(formats);
         format++)
        if ((image->image.format == format->spirv ||
             image->image.format == SpvImageFormatUnknown) &&
            reads_floats == (format->encoding <= TUFF_TEXEL_FRACTION) &&
            holds_texels(texels, format))
            return format;
    tuff_fault(here.thread, here.site, "no supported format makes a %s from a memref of %s",
               tuff_type_text(here.thread, image), tuff_show_shape(here, texels));
}

static unsigned char *reach_level(tuff_here here, tuff_allocation *image, int64_t number,
                                  tuff_datum texels, tuff_access_kind how)
{
    const tuff_image_shape *image_shape = &image->image_shape;
    if (number < 0 || number >= image_shape->levels)
        tuff_fault(here.thread, here.site, "an image of %u levels has no level %" PRId64,
                   image_shape->levels, number);
    tuff_level level = tuff_level_of(image_shape, (uint32_t)number);
    const tuff_descriptor *shape = tuff_descriptor_of(texels);
    if (!holds_texels(texels, image_shape->format) || shape->axes[0].size != level.height ||
        shape->axes[1].size != level.width)
        tuff_fault(here.thread, here.site,
                   "level %" PRId64 " of the image needs a memref of %ux%ux%ux%s, not of %s",
                   number, level.height, level.width, image_shape->format->channels,
                   tuff_scalar_name(image_shape->format->stored), tuff_show_shape(here, texels));
    return tuff_reach(here, image, level.bytes, how);
}

static void write_level(tuff_here here, tuff_allocation *image, int64_t number, tuff_datum texels)
{
    const unsigned char *packed = tuff_gather_elements(here, texels);
    unsigned char *bytes = reach_level(here, image, number, texels, TUFF_TO_WRITE);
    tuff_extent level = tuff_level_of(&image->image_shape, (uint32_t)number).bytes;
    memcpy(bytes, packed, level.end - level.begin);
}

static void create_image(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum texels = tuff_input_at(t, site, 0), result = tuff_output_at(t, site, 0);
    const tuff_texel_format *format = choose_format(here, result.type, texels);
    int64_t height = tuff_descriptor_of(texels)->axes[0].size;
    int64_t width = tuff_descriptor_of(texels)->axes[1].size;
    if (tuff_min(width, height) < 1 || tuff_max(width, height) > MAX_SIDE)
        tuff_fault(t, site, "an image cannot be %" PRId64 " by %" PRId64, width, height);
    if (site->input_count > 32 || tuff_max(width, height) >> (site->input_count - 1) == 0)
        tuff_fault(t, site, "an image of %" PRId64 " by %" PRId64 " cannot have %u levels", width,
                   height, site->input_count);

    tuff_image_shape image_shape = {format, (uint32_t)width, (uint32_t)height, site->input_count};
    uint64_t size = tuff_level_of(&image_shape, image_shape.levels - 1).bytes.end;
    tuff_allocation *image = tuff_allocate_bytes(here, size, texels.type->element, TUFF_ON_HEAP);
    image->image_shape = image_shape;
    for (uint32_t i = 0; i < image_shape.levels; i++)
        write_level(here, image, i, tuff_input_at(t, site, i));
    *result.bits = image->handle;
}

static tuff_allocation *image_input(tuff_thread *t, const tuff_site *site)
{
    return tuff_live_allocation((tuff_here){t, site}, *tuff_input_at(t, site, 0).bits);
}

static int64_t optional_input(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    return i < site->input_count ? tuff_int_input(t, site, i) : 0;
}

static void write_image(tuff_thread *t, const tuff_site *site)
{
    write_level((tuff_here){t, site}, image_input(t, site), optional_input(t, site, 2),
                tuff_input_at(t, site, 1));
}

static void read_image(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum texels = tuff_input_at(t, site, 1);
    tuff_scatter_elements(
        here, texels,
        reach_level(here, image_input(t, site), optional_input(t, site, 2), texels, TUFF_TO_READ));
}

static void destroy_image(tuff_thread *t, const tuff_site *site)
{
    tuff_free_allocation(t->machine, image_input(t, site), site);
}

/* Samplers and composites. */

static void create_sampler(tuff_thread *t, const tuff_site *site)
{
    int64_t edge = optional_input(t, site, 1);
    if (edge < TUFF_CLAMP || edge > TUFF_ZERO)
        tuff_fault(
            t, site,
            "a sampler's edge is 0 (clamp), 1 (repeat), 2 (mirror) or 3 (zero), not %" PRId64,
            edge);
    *tuff_output_at(t, site, 0).bits =
        TUFF_SAMPLER_IS_SET | (uint64_t)edge * TUFF_SAMPLER_EDGE |
        (optional_input(t, site, 0) ? TUFF_SAMPLER_LINEAR : 0) |
        (optional_input(t, site, 2) ? TUFF_SAMPLER_LINEAR_LEVELS : 0);
}

static _Noreturn void refuse_result(const tuff_thread *t, const tuff_site *site)
{
    tuff_fault(t, site, "these arguments do not make a %s",
               tuff_type_text(t, site->outputs[0].type));
}

static void combine(tuff_thread *t, const tuff_site *site)
{
    const tuff_type *type = site->outputs[0].type;
    if (type->kind != TUFF_TYPE_SPIRV_SAMPLED_IMAGE || type->element != site->inputs[0].type)
        refuse_result(t, site);
    tuff_act_concatenate(t, site);
}

static void make_array(tuff_thread *t, const tuff_site *site)
{
    const tuff_type *type = site->outputs[0].type;
    if (type->kind != TUFF_TYPE_SPIRV_ARRAY || type->length != site->input_count)
        refuse_result(t, site);
    for (uint32_t i = 0; i < site->input_count; i++)
        if (site->inputs[i].type != type->element)
            refuse_result(t, site);
    tuff_act_concatenate(t, site);
}

static tuff_pointer point_to_block(tuff_thread *t, const tuff_site *site, uint32_t input)
{
    tuff_datum memref = tuff_input_at(t, site, input);
    if (!tuff_is_memref(memref.type) || !tuff_is_scalar(tuff_lane_type(memref.type->element)) ||
        !tuff_is_dense(tuff_descriptor_of(memref)))
        refuse_result(t, site);
    return (tuff_pointer){tuff_descriptor_of(memref)->handle,
                          tuff_extent_of((tuff_here){t, site}, memref)};
}

/* A block lies in a memref's own bytes. An array takes an argument for each element, or one whole.
 */
static void make_pointer(tuff_thread *t, const tuff_site *site)
{
    tuff_datum result = tuff_output_at(t, site, 0);
    if (result.type->kind != TUFF_TYPE_SPIRV_POINTER)
        refuse_result(t, site);
    const tuff_type *target = result.type->element;
    bool is_split = target->kind == TUFF_TYPE_SPIRV_ARRAY && site->inputs[0].type != target;
    const tuff_type *part = is_split ? target->element : target;
    bool is_block = part->kind == TUFF_TYPE_SPIRV_STRUCT;
    if (site->input_count != (is_split ? target->length : 1) ||
        (!is_block && !tuff_is_image_or_sampler(target)))
        refuse_result(t, site);
    if (is_block && !is_split) {
        *tuff_pointer_of(result) = point_to_block(t, site, 0);
        return;
    }
    size_t size = tuff_register_count(is_block ? result.type : part);
    uint64_t *parts = TUFF_NEW(tuff_temporaries(t), uint64_t, size * site->input_count);
    for (uint32_t i = 0; i < site->input_count; i++) {
        if (is_block)
            ((tuff_pointer *)parts)[i] = point_to_block(t, site, i);
        else if (site->inputs[i].type == part)
            tuff_copy_registers((tuff_datum){parts + i * size, part},
                                tuff_input_at(t, site, i).bits);
        else
            refuse_result(t, site);
    }
    *tuff_pointer_of(result) =
        tuff_point_to_copy((tuff_here){t, site}, parts, size * site->input_count);
}

const tuff_helper tuff_resource_helpers[] = {
    {"tuffCreateImage*", "m+>g", create_image},
    {"tuffWriteImage*", "gmi?>", write_image},
    {"tuffReadImage*", "gmi?>", read_image},
    {"tuffDestroyImage*", "g>", destroy_image},
    {"tuffCreateSampler*", "i?i?i?>s", create_sampler},
    {"tuffSampledImage*", "gs>.", combine},
    {"tuffArray*", ".+>.", make_array},
    {"tuffPointer*", ".+>.", make_pointer},
    {0},
};
