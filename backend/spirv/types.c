/* Types and constants. A layout is part of a type in the IR, so a laid-out struct or array and its
 * plain twin get an id each, and each is decorated once, when it is declared. */
#include "backend/spirv/emitter.h"

static _Noreturn void refuse_type(tuff_emitter *e, const tuff_type *type)
{
    tuff_unsupported(e->module, e->op, "uses %s, which a kernel cannot hold",
                     tuff_show_type(e->module, type));
}

unsigned tuff_device_width(const tuff_emitter *e, const tuff_type *scalar)
{
    return scalar->kind == TUFF_TYPE_INDEX ? e->module->device_index_bits : scalar->width;
}

static uint32_t declare_scalar(tuff_emitter *e, const tuff_type *type)
{
    static const SpvCapability capabilities[TUFF_SCALAR_COUNT] = {
        [TUFF_I8] = SpvCapabilityInt8,     [TUFF_I16] = SpvCapabilityInt16,
        [TUFF_I32] = SpvCapabilityShader,  [TUFF_I64] = SpvCapabilityInt64,
        [TUFF_F16] = SpvCapabilityFloat16, [TUFF_F32] = SpvCapabilityShader,
        [TUFF_F64] = SpvCapabilityFloat64,
    };
    tuff_scalar scalar;
    if (!tuff_scalar_of(type, &scalar) || scalar == TUFF_BF16)
        refuse_type(e, type);
    if (scalar == TUFF_I1)
        return tuff_put_unique(e, SpvOpTypeBool, 0, NULL, 0);
    if (scalar == TUFF_INDEX)
        return tuff_type_id(e, tuff_integer_type(e->ctx, tuff_device_width(e, type)));
    tuff_need_capability(e, capabilities[scalar], tuff_scalar_name(scalar));
    if (type->kind == TUFF_TYPE_INTEGER)
        return tuff_put_unique(e, SpvOpTypeInt, 0,
                               TUFF_WORDS(type->width, type->variant == TUFF_SIGNED));
    e->float_widths |= type->width;
    return tuff_put_unique(e, SpvOpTypeFloat, 0, TUFF_WORDS(type->width));
}

static uint32_t declare_array(tuff_emitter *e, const tuff_type *type)
{
    uint32_t element = tuff_type_id(e, type->element), id;
    if (type->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY) {
        id = tuff_new_id(e);
        tuff_put(e, TUFF_SECTION_DECLARATIONS, SpvOpTypeRuntimeArray, TUFF_WORDS(id, element));
    } else {
        uint32_t length = tuff_word_id(e, type->length);
        id = tuff_new_id(e);
        tuff_put(e, TUFF_SECTION_DECLARATIONS, SpvOpTypeArray, TUFF_WORDS(id, element, length));
    }
    if (type->stride != 0)
        tuff_decorate_with(e, id, SpvDecorationArrayStride, type->stride);
    return id;
}

static void decorate_member(tuff_emitter *e, uint32_t id, uint32_t member, tuff_placement placement)
{
    if (placement.offset != TUFF_ABSENT)
        tuff_put(e, TUFF_SECTION_DECORATIONS, SpvOpMemberDecorate,
                 TUFF_WORDS(id, member, SpvDecorationOffset, placement.offset));
    if (e->vulkan_memory_model) /* under which it is each access that says so */
        placement.decorations &= ~(1U << SpvDecorationCoherent);
    for (uint32_t rest = placement.decorations; rest != 0; rest &= rest - 1)
        tuff_put(e, TUFF_SECTION_DECORATIONS, SpvOpMemberDecorate,
                 TUFF_WORDS(id, member, tuff_trailing_zeros(rest)));
}

static uint32_t declare_struct(tuff_emitter *e, const tuff_type *type)
{
    uint32_t *operands = TUFF_NEW(e->arena, uint32_t, 1 + type->count);
    for (uint32_t i = 0; i < type->count; i++)
        operands[1 + i] = tuff_type_id(e, type->members[i]);
    uint32_t id = operands[0] = tuff_new_id(e);
    tuff_put(e, TUFF_SECTION_DECLARATIONS, SpvOpTypeStruct, operands, 1 + type->count);
    if (type->variant != TUFF_NO_BLOCK)
        tuff_decorate(e, id,
                      type->variant == TUFF_BLOCK ? SpvDecorationBlock : SpvDecorationBufferBlock);
    for (uint32_t i = 0; type->placements && i < type->count; i++)
        decorate_member(e, id, i, type->placements[i]);
    return id;
}

const tuff_type *tuff_texel_scalar(tuff_emitter *e, const tuff_type *image)
{
    tuff_type scalar = *image->element;
    if (scalar.kind == TUFF_TYPE_INTEGER && scalar.variant == TUFF_SIGNLESS &&
        image->image.format < SpvImageFormatRgba32ui)
        scalar.variant = TUFF_SIGNED;
    return tuff_intern_type(e->ctx, &scalar);
}

static bool is_basic_format(SpvImageFormat format)
{
    return format <= SpvImageFormatRgba8Snorm ||
           (format >= SpvImageFormatRgba32i && format <= SpvImageFormatR32i) ||
           (format >= SpvImageFormatRgba32ui && format <= SpvImageFormatR32ui);
}

/* The formats come in order: floats, then signed integers, then unsigned ones. */
static bool format_holds(SpvImageFormat format, const tuff_type *scalar)
{
    if (format == SpvImageFormatUnknown)
        return true;
    if (format < SpvImageFormatRgba32i)
        return scalar->kind == TUFF_TYPE_FLOAT;
    return scalar->kind == TUFF_TYPE_INTEGER &&
           (scalar->variant == TUFF_SIGNED) == (format < SpvImageFormatRgba32ui);
}

static uint32_t declare_image(tuff_emitter *e, const tuff_type *type)
{
    tuff_image_traits image = type->image;
    if (!is_basic_format(image.format))
        tuff_need_capability(e, SpvCapabilityStorageImageExtendedFormats, "this image format");
    if (!format_holds(image.format, tuff_texel_scalar(e, type)))
        tuff_invalid(e->module, e->op, "uses %s, whose format does not hold that kind of number",
                     tuff_show_type(e->module, type));
    uint32_t texel = tuff_type_id(e, tuff_texel_scalar(e, type));
    return tuff_put_unique(e, SpvOpTypeImage, 0,
                           TUFF_WORDS(texel, image.dimension, image.depth, image.arrayed,
                                      image.multisampled, image.sampled, image.format));
}

/* Only a matrix holds a bf16 as such. */
uint32_t tuff_component_id(tuff_emitter *e, const tuff_type *type)
{
#ifdef TUFF_HAVE_BFLOAT16
    if (type == tuff_scalar_type(e->ctx, TUFF_BF16)) {
        tuff_need_capability(e, SpvCapabilityBFloat16TypeKHR, "a matrix of bf16");
        tuff_need_capability(e, SpvCapabilityBFloat16CooperativeMatrixKHR, "a matrix of bf16");
        return tuff_put_unique(e, SpvOpTypeFloat, 0, TUFF_WORDS(16, SpvFPEncodingBFloat16KHR));
    }
#endif
    return tuff_type_id(e, type);
}

static uint32_t declare_matrix(tuff_emitter *e, const tuff_type *type)
{
    tuff_need_feature(e, TUFF_FEATURE_cooperativeMatrix, "a cooperative matrix");
#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
    tuff_need_capability(e, SpvCapabilityCooperativeMatrixKHR, "a cooperative matrix");
    uint32_t element = tuff_component_id(e, type->element);
    uint32_t scope = tuff_word_id(e, SpvScopeSubgroup);
    uint32_t rows = tuff_word_id(e, (uint32_t)type->sizes[0]);
    uint32_t columns = tuff_word_id(e, (uint32_t)type->sizes[1]);
    uint32_t use = tuff_word_id(e, type->variant);
    return tuff_put_unique(e, SpvOpTypeCooperativeMatrixKHR, 0,
                           TUFF_WORDS(element, scope, rows, columns, use));
#else
    refuse_type(e, type);
#endif
}

static uint32_t declare_type(tuff_emitter *e, const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_VECTOR:
        if (type->rank != 1 || type->sizes[0] < 2 || type->sizes[0] > 4)
            refuse_type(e, type);
        return tuff_put_unique(
            e, SpvOpTypeVector, 0,
            TUFF_WORDS(tuff_type_id(e, type->element), (uint32_t)type->sizes[0]));
    case TUFF_TYPE_SPIRV_POINTER:
        return tuff_put_unique(e, SpvOpTypePointer, 0,
                               TUFF_WORDS(type->variant, tuff_type_id(e, type->element)));
    case TUFF_TYPE_SPIRV_ARRAY:
    case TUFF_TYPE_SPIRV_RUNTIME_ARRAY:
        return declare_array(e, type);
    case TUFF_TYPE_SPIRV_STRUCT:
        return declare_struct(e, type);
    case TUFF_TYPE_SPIRV_IMAGE:
        return declare_image(e, type);
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE:
        return tuff_put_unique(e, SpvOpTypeSampledImage, 0,
                               TUFF_WORDS(tuff_type_id(e, type->element)));
    case TUFF_TYPE_SAMPLER:
        return tuff_put_unique(e, SpvOpTypeSampler, 0, NULL, 0);
    case TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX:
        return declare_matrix(e, type);
    default:
        return declare_scalar(e, type);
    }
}

uint32_t tuff_type_id(tuff_emitter *e, const tuff_type *type)
{
    uint32_t id = tuff_recall(e, type);
    return id ? id : tuff_remember(e, type, declare_type(e, type));
}

uint32_t tuff_scalar_type_id(tuff_emitter *e, tuff_scalar scalar)
{
    return tuff_type_id(e, tuff_scalar_type(e->ctx, scalar));
}

uint32_t tuff_literal_words(const tuff_emitter *e, const tuff_type *type, uint64_t bits,
                            uint32_t words[2])
{
    unsigned width = tuff_device_width(e, type);
    if (type->kind == TUFF_TYPE_INTEGER && type->variant == TUFF_SIGNED)
        bits = (uint64_t)tuff_sign_extend(bits, width);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return width == 64 ? 2 : 1;
}

static uint32_t scalar_constant_id(tuff_emitter *e, const tuff_type *type, uint64_t bits)
{
    uint32_t type_id = tuff_type_id(e, type), words[2];
    if (tuff_is_bool(type))
        return tuff_put_unique(e, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, NULL, 0);
    uint32_t count = tuff_literal_words(e, type, bits, words);
    return tuff_put_unique(e, SpvOpConstant, type_id, words, count);
}

uint32_t tuff_word_id(tuff_emitter *e, uint32_t word)
{
    return scalar_constant_id(e, tuff_scalar_type(e->ctx, TUFF_I32), word);
}

/* Takes its scalars from `value`, from number `*next` on. */
static uint32_t constant_from(tuff_emitter *e, const tuff_type *type, const tuff_attr *value,
                              size_t *next)
{
    if (!type->element)
        return scalar_constant_id(e, type, tuff_element_of(value, (*next)++));
    uint32_t type_id = tuff_type_id(e, type);
    uint32_t count = type->kind == TUFF_TYPE_VECTOR ? (uint32_t)type->sizes[0] : type->length;
    uint32_t *parts = TUFF_NEW(e->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = constant_from(e, type->element, value, next);
    return tuff_put_unique(e, SpvOpConstantComposite, type_id, parts, count);
}

uint32_t tuff_constant_id(tuff_emitter *e, const tuff_type *type, const tuff_attr *value)
{
    if (value->kind == TUFF_ATTR_RESOURCE)
        tuff_unsupported(e->module, e->op, "holds a dense_resource, which was not expanded");
    if (!type->element)
        return scalar_constant_id(e, type, tuff_element_of(value, 0));
    if (tuff_is_splat(value) && tuff_element_of(value, 0) == 0)
        return tuff_put_unique(e, SpvOpConstantNull, tuff_type_id(e, type), NULL, 0);
    size_t next = 0;
    return constant_from(e, type, value, &next);
}
