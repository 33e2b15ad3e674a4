/* The rules of the spirv dialect that its shapes cannot state. */
#include "ir/dialect/spirv_verify.h"

#include "ir/dialect/spirv.h"

#include <spirv/unified1/GLSL.std.450.h>

static void expect_type(tuff_module *module, const tuff_op *op, const char *what,
                        const tuff_type *actual, const tuff_type *expected)
{
    if (actual != expected)
        tuff_invalid(module, op, "%s must be %s, not %s", what, tuff_show_type(module, expected),
                     tuff_show_type(module, actual));
}

static const tuff_type *pair_of(tuff_module *module, tuff_scalar scalar)
{
    return tuff_vector_1d_type(module->ctx, tuff_scalar_type(module->ctx, scalar), 2);
}

static bool is_fixed_integer(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_INTEGER && type->width > 1;
}

static void verify_initial_value(tuff_module *module, const tuff_op *op, const tuff_type *pointer)
{
    const tuff_attr *value = tuff_get_named(op, TUFF_INITIAL_VALUE);
    if (!value)
        return;
    const tuff_type *item = pointer->element;
    int64_t count = 1;
    if (item->kind == TUFF_TYPE_SPIRV_ARRAY) {
        count = item->length;
        item = item->element;
    }
    count *= tuff_element_count(item);
    if (pointer->variant != SpvStorageClassPrivate && pointer->variant != SpvStorageClassFunction)
        tuff_invalid(module, op, "can have a " TUFF_INITIAL_VALUE " only in private memory");
    if (value->kind != TUFF_ATTR_DENSE || value->type->element != tuff_lane_type(item) ||
        tuff_element_count(value->type) != count)
        tuff_invalid(module, op, "needs a dense " TUFF_INITIAL_VALUE " of %lld x %s",
                     (long long)count, tuff_show_type(module, tuff_lane_type(item)));
}

static const tuff_type *spec_constant_type(tuff_module *module, const tuff_op *op,
                                           const tuff_attr *reference)
{
    const tuff_op *constant =
        reference->kind == TUFF_ATTR_SYMBOL ? tuff_resolve(op, reference) : NULL;
    if (!constant || constant->code != TUFF_SPIRV_SPEC_CONSTANT)
        tuff_invalid(module, op, "names %s, which is not a spirv.SpecConstant",
                     tuff_show_attr(module, reference));
    tuff_verify_spec_constant(module, constant);
    return tuff_get(constant, TUFF_KEY_DEFAULT_VALUE)->type;
}

void tuff_verify_global_variable(tuff_module *module, const tuff_op *op)
{
    const tuff_type *pointer = tuff_get(op, TUFF_KEY_TYPE)->type;
    if (pointer->kind != TUFF_TYPE_SPIRV_POINTER || pointer->variant == SpvStorageClassFunction ||
        pointer->variant == SpvStorageClassGeneric)
        tuff_invalid(module, op, "cannot have the type %s", tuff_show_type(module, pointer));
    if (!tuff_get(op, TUFF_KEY_BINDING) != !tuff_get(op, TUFF_KEY_DESCRIPTOR_SET))
        tuff_invalid(module, op, "needs both a descriptor set and a binding, or neither");
    verify_initial_value(module, op, pointer);

    const tuff_attr *initializer = tuff_get(op, TUFF_KEY_INITIALIZER);
    if (initializer)
        expect_type(module, op, "initializer", spec_constant_type(module, op, initializer),
                    pointer->element);
    const tuff_attr *size = tuff_get_named(op, TUFF_SIZED_BY);
    if (!size)
        return;
    expect_type(module, op, "size", spec_constant_type(module, op, size),
                tuff_scalar_type(module->ctx, TUFF_I32));
    if (pointer->variant != SpvStorageClassWorkgroup ||
        pointer->element->kind != TUFF_TYPE_SPIRV_ARRAY ||
        !tuff_is_scalar(tuff_lane_type(pointer->element->element)))
        tuff_invalid(module, op, "can have " TUFF_SIZED_BY " only as a Workgroup array of numbers");
}

void tuff_verify_spec_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_DEFAULT_VALUE);
    const tuff_attr *id = tuff_get_named(op, TUFF_SPEC_ID);
    if ((value->kind != TUFF_ATTR_INTEGER && value->kind != TUFF_ATTR_FLOAT) ||
        value->type->kind == TUFF_TYPE_INDEX)
        tuff_invalid(module, op, "needs a boolean, an integer or a float as its default");
    if (id && (id->kind != TUFF_ATTR_INTEGER || id->bits > INT32_MAX))
        tuff_invalid(module, op, "needs a " TUFF_SPEC_ID " that is not negative");
}

void tuff_verify_symbol_use(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *reference = op->slots[0];
    const tuff_type *type = tuff_result(op)->type;
    if (op->code == TUFF_SPIRV_MLIR_REFERENCEOF) {
        expect_type(module, op, "result", type, spec_constant_type(module, op, reference));
        return;
    }
    const tuff_op *global = tuff_referenced_symbol(op);
    if (!global || global->code != TUFF_SPIRV_GLOBAL_VARIABLE)
        tuff_invalid(module, op, "names %s, which is not a spirv.GlobalVariable",
                     tuff_show_attr(module, reference));
    expect_type(module, op, "result", type, tuff_get(global, TUFF_KEY_TYPE)->type);
}

void tuff_verify_variable(tuff_module *module, const tuff_op *op)
{
    const tuff_type *pointer = tuff_result(op)->type;
    if (pointer->variant != SpvStorageClassFunction ||
        tuff_get_bits(op, TUFF_KEY_STORAGE_CLASS) != SpvStorageClassFunction)
        tuff_invalid(module, op, "must be in the Function storage class");
    verify_initial_value(module, op, pointer);
}

void tuff_verify_spirv_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    bool is_number = value->kind == TUFF_ATTR_INTEGER || value->kind == TUFF_ATTR_FLOAT ||
                     value->kind == TUFF_ATTR_DENSE;
    if (!is_number || tuff_lane_type(value->type)->kind == TUFF_TYPE_INDEX)
        tuff_invalid(module, op, "must hold integers or floats");
    expect_type(module, op, "result", tuff_result(op)->type, value->type);
}

void tuff_verify_access_chain(tuff_module *module, const tuff_op *op)
{
    const tuff_type *base = tuff_operand(op, 0)->type, *part = base->element;
    if (op->operand_count < 2)
        tuff_invalid(module, op, "needs at least one index");
    for (uint32_t i = 1; i < op->operand_count; i++) {
        const tuff_value *index = tuff_operand(op, i);
        if (!is_fixed_integer(index->type))
            tuff_invalid(module, op, "index %u must be an integer, not %s", i - 1,
                         tuff_show_type(module, index->type));
        const tuff_type *inner = tuff_indexed_type(part, index);
        if (!inner)
            tuff_invalid(module, op,
                         "index %u names no part of %s; a struct takes an i32 spirv.Constant",
                         i - 1, tuff_show_type(module, part));
        part = inner;
    }
    expect_type(module, op, "result", tuff_result(op)->type,
                tuff_pointer_type(module->ctx, part, base->variant));
}

static void verify_writable(tuff_module *module, const tuff_op *op)
{
    uint32_t storage_class = tuff_operand(op, 0)->type->variant;
    if (storage_class == SpvStorageClassUniformConstant || storage_class == SpvStorageClassInput ||
        storage_class == SpvStorageClassPushConstant)
        tuff_invalid(module, op, "cannot write to %s memory",
                     tuff_enum_name(&tuff_storage_class_enum, storage_class));
}

void tuff_verify_pointer_access(tuff_module *module, const tuff_op *op)
{
    bool is_aligned = tuff_get_bits(op, TUFF_KEY_MEMORY_ACCESS) & SpvMemoryAccessAlignedMask;
    if (is_aligned ? !tuff_is_power_of_two(tuff_get_bits(op, TUFF_KEY_ALIGNMENT))
                   : tuff_get(op, TUFF_KEY_ALIGNMENT) != NULL)
        tuff_invalid(module, op, "takes an alignment, a power of two, exactly when it is Aligned");
    const tuff_type *last = tuff_operand(op, 0)->type->element;
    while (last->kind == TUFF_TYPE_SPIRV_STRUCT && last->count != 0)
        last = last->members[last->count - 1];
    if (last->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY)
        tuff_invalid(module, op, "cannot move a whole runtime array");
    if (op->code == TUFF_SPIRV_STORE)
        verify_writable(module, op);
}

/* Vulkan takes an order together with the memory that it is for, and neither alone. */
void tuff_verify_memory_order(tuff_module *module, const tuff_op *op)
{
    const uint64_t orders = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                            SpvMemorySemanticsAcquireReleaseMask;
    for (uint32_t i = 0; i < op->slot_count; i++) {
        const tuff_attr *attr = op->slots[i];
        if (attr->enumeration == &tuff_scope_enum) {
            if (attr->bits == SpvScopeCrossDevice)
                tuff_invalid(module, op, "cannot have the scope CrossDevice under Vulkan");
        } else if ((attr->bits != 0 || op->code == TUFF_SPIRV_MEMORY_BARRIER) &&
                   (!tuff_is_power_of_two(attr->bits & orders) || !(attr->bits & ~orders))) {
            tuff_invalid(module, op, "needs one memory order and at least one kind of memory");
        }
    }
}

void tuff_verify_spirv_atomic(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    bool is_float = type->kind == TUFF_TYPE_FLOAT;
    bool fits =
        op->code == TUFF_SPIRV_EXT_ATOMIC_F_ADD
            ? is_float
            : is_fixed_integer(type) || (is_float && op->code == TUFF_SPIRV_ATOMIC_EXCHANGE);
    if (!fits || type->width < 32)
        tuff_invalid(module, op, "cannot work on %s", tuff_show_type(module, type));
    uint32_t storage_class = tuff_operand(op, 0)->type->variant;
    if (storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate)
        tuff_invalid(module, op, "cannot work on private memory");
    verify_writable(module, op);
    tuff_verify_memory_order(module, op);
}

void tuff_verify_composite_construct(tuff_module *module, const tuff_op *op)
{
    const tuff_type *whole = tuff_result(op)->type;
    /* A cooperative matrix is made from the one value that fills it. */
    bool is_complete = whole->kind == TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX
                           ? op->operand_count == 1
                           : op->operand_count != 0 && !tuff_part_type(whole, op->operand_count);
    if (!is_complete || !tuff_part_type(whole, op->operand_count - 1))
        tuff_invalid(module, op, "cannot make %s from %u parts", tuff_show_type(module, whole),
                     op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_type *part = tuff_part_type(whole, i);
        /* A kernel has no bf16 outside a matrix. */
        if (whole->kind == TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX &&
            part == tuff_scalar_type(module->ctx, TUFF_BF16))
            part = tuff_scalar_type(module->ctx, TUFF_F32);
        expect_type(module, op, "part", tuff_operand(op, i)->type, part);
    }
}

const tuff_type *tuff_part_at(const tuff_type *composite, const tuff_attr *indices)
{
    if (indices->kind != TUFF_ATTR_ARRAY || indices->count == 0)
        return NULL;
    for (size_t i = 0; composite && i < indices->count; i++) {
        const tuff_attr *index = indices->items[i];
        bool is_index = index->kind == TUFF_ATTR_INTEGER && index->bits <= INT32_MAX;
        composite = is_index ? tuff_part_type(composite, (int64_t)index->bits) : NULL;
    }
    return composite;
}

void tuff_verify_composite_part(tuff_module *module, const tuff_op *op)
{
    const tuff_type *whole = tuff_operand(op, op->operand_count - 1)->type;
    const tuff_type *part = tuff_part_at(whole, tuff_get(op, TUFF_KEY_INDICES));
    if (!part)
        tuff_invalid(module, op, "indices name no part of %s", tuff_show_type(module, whole));
    const tuff_value *value = op->operand_count == 1 ? tuff_result(op) : tuff_operand(op, 0);
    expect_type(module, op, "part", value->type, part);
}

void tuff_verify_spirv_bitcast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *types[] = {tuff_operand(op, 0)->type, tuff_result(op)->type};
    int64_t bits[2];
    for (int i = 0; i < 2; i++) {
        const tuff_type *lane = tuff_lane_type(types[i]);
        bool has_bits = lane->kind == TUFF_TYPE_FLOAT || is_fixed_integer(lane);
        bits[i] = has_bits ? lane->width * tuff_element_count(types[i]) : -i;
    }
    if (bits[0] != bits[1] || types[0] == types[1])
        tuff_invalid(module, op, "needs two different types of one size, not %s and %s",
                     tuff_show_type(module, types[0]), tuff_show_type(module, types[1]));
}

/* Checks the first operand, and returns the type of its image. */
static const tuff_type *image_operand(tuff_module *module, const tuff_op *op, bool has_sampler,
                                      unsigned use)
{
    const tuff_type *given = tuff_operand(op, 0)->type;
    if (given->kind != (has_sampler ? TUFF_TYPE_SPIRV_SAMPLED_IMAGE : TUFF_TYPE_SPIRV_IMAGE))
        tuff_invalid(module, op, "needs a !spirv.%simage, not %s", has_sampler ? "sampled_" : "",
                     tuff_show_type(module, given));
    const tuff_type *image = has_sampler ? given->element : given;
    if (image->image.dimension != SpvDim2D || image->image.arrayed || image->image.multisampled ||
        image->element->width != 32)
        tuff_unsupported(module, op,
                         "takes only Dim2D, NonArrayed, SingleSampled images of 32-bit values");
    if (image->image.sampled != use)
        tuff_invalid(module, op, "needs an image that is %s",
                     use == TUFF_IMAGE_FOR_STORAGE ? "NoSampler" : "NeedSampler");
    return image;
}

void tuff_verify_image_pairing(tuff_module *module, const tuff_op *op)
{
    bool splits = op->code == TUFF_SPIRV_IMAGE;
    const tuff_type *image = image_operand(module, op, splits, TUFF_IMAGE_FOR_SAMPLING);
    const tuff_type pair = {TUFF_TYPE_SPIRV_SAMPLED_IMAGE, .element = image};
    expect_type(module, op, "result", tuff_result(op)->type,
                splits ? image : tuff_intern_type(module->ctx, &pair));
    if (!splits && tuff_operand(op, 1)->type->kind != TUFF_TYPE_SAMPLER)
        tuff_invalid(module, op, "needs a !tuff.sampler as its second operand");
}

void tuff_verify_texel_access(tuff_module *module, const tuff_op *op)
{
    bool samples = op->code == TUFF_SPIRV_IMAGE_SAMPLE_EXPLICIT_LOD;
    bool has_levels = samples || op->code == TUFF_SPIRV_IMAGE_FETCH;
    bool writes = op->code == TUFF_SPIRV_IMAGE_WRITE;
    const tuff_type *image = image_operand(
        module, op, samples, has_levels ? TUFF_IMAGE_FOR_SAMPLING : TUFF_IMAGE_FOR_STORAGE);
    tuff_scalar coordinate = samples ? TUFF_F32 : TUFF_I32;
    expect_type(module, op, "coordinate", tuff_operand(op, 1)->type, pair_of(module, coordinate));
    const tuff_value *texel = writes ? tuff_operand(op, 2) : tuff_result(op);
    expect_type(module, op, "texel", texel->type,
                tuff_vector_1d_type(module->ctx, image->element, 4));

    bool names_level = tuff_get_bits(op, TUFF_KEY_IMAGE_OPERANDS) != 0;
    if (names_level ? !has_levels : samples)
        tuff_invalid(module, op, "%s [\"Lod\"]", samples ? "needs" : "cannot take");
    if (op->operand_count != 2U + writes + names_level)
        tuff_invalid(module, op, "takes a level exactly when it has [\"Lod\"]");
    if (names_level)
        expect_type(module, op, "level", tuff_operand(op, 2)->type,
                    tuff_scalar_type(module->ctx, coordinate));
}

void tuff_verify_image_size(tuff_module *module, const tuff_op *op)
{
    image_operand(module, op, false,
                  op->operand_count == 1 ? TUFF_IMAGE_FOR_STORAGE : TUFF_IMAGE_FOR_SAMPLING);
    expect_type(module, op, "result", tuff_result(op)->type, pair_of(module, TUFF_I32));
}

/* In Vulkan, bits are counted only in words, and no transcendental function takes an f64. */
static bool takes_width(const tuff_op_info *info, uint32_t width)
{
    if (info->spirv == SpvOpBitCount || info->spirv == SpvOpBitReverse ||
        info->glsl == GLSLstd450FindUMsb)
        return width == 32;
    return width <= 32 || info->glsl < GLSLstd450Sin || info->glsl > GLSLstd450Log2;
}

static void verify_instruction(tuff_module *module, const tuff_op *op, tuff_type_kind kind)
{
    const tuff_type *type = tuff_result(op)->type;
    bool is_matrix = type->kind == TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX && !op->info->glsl;
    const tuff_type *lane = is_matrix ? type->element : tuff_lane_type(type);
    if (lane->kind != kind || tuff_is_bool(lane) || !takes_width(op->info, lane->width))
        tuff_invalid(module, op, "cannot work on %s", tuff_show_type(module, type));
}

void tuff_verify_float_instruction(tuff_module *module, const tuff_op *op)
{
    verify_instruction(module, op, TUFF_TYPE_FLOAT);
}

void tuff_verify_integer_instruction(tuff_module *module, const tuff_op *op)
{
    verify_instruction(module, op, TUFF_TYPE_INTEGER);
}

void tuff_verify_load_exponent(tuff_module *module, const tuff_op *op)
{
    const tuff_type *word = tuff_scalar_type(module->ctx, TUFF_I32);
    expect_type(module, op, "exponent", tuff_operand(op, 1)->type,
                tuff_with_element(module->ctx, tuff_result(op)->type, word));
}

void tuff_verify_half_packing(tuff_module *module, const tuff_op *op)
{
    const tuff_type *word = tuff_scalar_type(module->ctx, TUFF_I32),
                    *pair = pair_of(module, TUFF_F32);
    bool packs = op->code == TUFF_SPIRV_GL_PACK_HALF2X16;
    expect_type(module, op, "operand", tuff_operand(op, 0)->type, packs ? pair : word);
    expect_type(module, op, "result", tuff_result(op)->type, packs ? word : pair);
}

void tuff_verify_dot(tuff_module *module, const tuff_op *op)
{
    tuff_context *ctx = module->ctx;
    expect_type(module, op, "operands", tuff_operand(op, 0)->type,
                tuff_get(op, TUFF_KEY_FORMAT)
                    ? tuff_scalar_type(ctx, TUFF_I32)
                    : tuff_vector_1d_type(ctx, tuff_scalar_type(ctx, TUFF_I8), 4));
}
