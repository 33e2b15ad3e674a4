/* Ops without regions. Most are one instruction, which their row names. */
#include "backend/spirv/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

void tuff_set_value_id(tuff_emitter *e, const tuff_value *value, uint32_t id)
{
    e->value_ids[value->id] = id;
    tuff_emit_value_name(e, id, value);
}

static void decorate_non_uniform(tuff_emitter *e, const tuff_op *op, uint32_t id)
{
    if (!op->extra || !tuff_dictionary_get(op->extra, TUFF_NON_UNIFORM))
        return;
    tuff_need_capability(e, SpvCapabilityShaderNonUniform, "a non-uniform descriptor");
    tuff_decorate(e, id, SpvDecorationNonUniform);
}

/* SPIR-V wants the pair made in the very block that uses it, so each use makes its own. */
static uint32_t pair_image_with_sampler(tuff_emitter *e, const tuff_op *op)
{
    uint32_t type = tuff_type_id(e, tuff_result(op)->type);
    uint32_t image = tuff_value_id(e, tuff_operand(op, 0));
    uint32_t sampler = tuff_value_id(e, tuff_operand(op, 1));
    uint32_t id = tuff_put_value(e, SpvOpSampledImage, type, TUFF_WORDS(image, sampler));
    decorate_non_uniform(e, op, id);
    return id;
}

/* Whether the op is written where its result is used, and not where it stands. */
static bool is_deferred(const tuff_op *op)
{
    return op->code == TUFF_UB_POISON || op->code == TUFF_SPIRV_MLIR_ADDRESSOF ||
           op->code == TUFF_SPIRV_MLIR_REFERENCEOF || op->code == TUFF_SPIRV_SAMPLED_IMAGE ||
           op->code == TUFF_ARITH_CONSTANT || op->code == TUFF_SPIRV_CONSTANT;
}

static uint32_t declare_value(tuff_emitter *e, const tuff_value *value)
{
    const tuff_op *op = value->op;
    if (!op)
        tuff_unsupported(e->module, e->op, "uses an argument of type %s, which has no binding",
                         tuff_show_type(e->module, value->type));
    switch (op->code) {
    case TUFF_UB_POISON:
        return tuff_put_unique(e, SpvOpConstantNull, tuff_type_id(e, value->type), NULL, 0);
    case TUFF_SPIRV_MLIR_ADDRESSOF:
        return tuff_global_id(e, tuff_referenced_symbol(op));
    case TUFF_SPIRV_MLIR_REFERENCEOF:
        return tuff_spec_constant_id(e, tuff_referenced_symbol(op));
    default:
        return tuff_constant_id(e, value->type, tuff_get(op, TUFF_KEY_VALUE));
    }
}

static TUFF_RARE uint32_t deferred_id(tuff_emitter *e, const tuff_value *value)
{
    if (tuff_made_by(value, TUFF_SPIRV_SAMPLED_IMAGE))
        return pair_image_with_sampler(e, value->op);
    return e->value_ids[value->id] = declare_value(e, value);
}

uint32_t tuff_value_id(tuff_emitter *e, const tuff_value *value)
{
    return e->value_ids[value->id] != 0 ? e->value_ids[value->id] : deferred_id(e, value);
}

static uint32_t operand_id(tuff_emitter *e, const tuff_op *op, uint32_t i)
{
    return tuff_value_id(e, tuff_operand(op, i));
}

static uint32_t result_type_id(tuff_emitter *e, const tuff_op *op)
{
    return tuff_type_id(e, tuff_result(op)->type);
}

/* The instruction on the op's own operands. */
static uint32_t emit_as(tuff_emitter *e, const tuff_op *op, SpvOp code, uint32_t type)
{
    uint32_t few[4];
    uint32_t *operands = op->operand_count <= TUFF_COUNT(few)
                             ? few
                             : TUFF_NEW(e->arena, uint32_t, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[i] = operand_id(e, op, i);
    return tuff_put_value(e, code, type, operands, op->operand_count);
}

static _Noreturn void refuse(tuff_emitter *e, const tuff_op *op)
{
    tuff_unsupported(e->module, op, "cannot run in a kernel");
}

uint32_t tuff_emit_cmpi(tuff_emitter *e, tuff_int_predicate predicate, uint32_t x, uint32_t y)
{
    static const SpvOp codes[] = {
        [TUFF_EQ] = SpvOpIEqual,        [TUFF_NE] = SpvOpINotEqual,
        [TUFF_SLT] = SpvOpSLessThan,    [TUFF_SLE] = SpvOpSLessThanEqual,
        [TUFF_SGT] = SpvOpSGreaterThan, [TUFF_SGE] = SpvOpSGreaterThanEqual,
        [TUFF_ULT] = SpvOpULessThan,    [TUFF_ULE] = SpvOpULessThanEqual,
        [TUFF_UGT] = SpvOpUGreaterThan, [TUFF_UGE] = SpvOpUGreaterThanEqual,
    };
    return tuff_put_value(e, codes[predicate], tuff_scalar_type_id(e, TUFF_I1), TUFF_WORDS(x, y));
}

static uint32_t emit_integer_comparison(tuff_emitter *e, const tuff_op *op)
{
    tuff_int_predicate predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    if (tuff_is_bool(tuff_operand(op, 0)->type)) {
        if (predicate != TUFF_EQ && predicate != TUFF_NE)
            refuse(e, op);
        SpvOp code = predicate == TUFF_EQ ? SpvOpLogicalEqual : SpvOpLogicalNotEqual;
        return emit_as(e, op, code, result_type_id(e, op));
    }
    uint32_t x = operand_id(e, op, 0), y = operand_id(e, op, 1);
    return tuff_emit_cmpi(e, predicate, x, y);
}

static uint32_t emit_float_comparison(tuff_emitter *e, const tuff_op *op)
{
    static const SpvOp codes[TUFF_F_TRUE + 1] = {
        [TUFF_F_OEQ] = SpvOpFOrdEqual,         [TUFF_F_ONE] = SpvOpFOrdNotEqual,
        [TUFF_F_OGT] = SpvOpFOrdGreaterThan,   [TUFF_F_OGE] = SpvOpFOrdGreaterThanEqual,
        [TUFF_F_OLT] = SpvOpFOrdLessThan,      [TUFF_F_OLE] = SpvOpFOrdLessThanEqual,
        [TUFF_F_UEQ] = SpvOpFUnordEqual,       [TUFF_F_UNE] = SpvOpFUnordNotEqual,
        [TUFF_F_UGT] = SpvOpFUnordGreaterThan, [TUFF_F_UGE] = SpvOpFUnordGreaterThanEqual,
        [TUFF_F_ULT] = SpvOpFUnordLessThan,    [TUFF_F_ULE] = SpvOpFUnordLessThanEqual,
    };
    SpvOp code = codes[tuff_get_bits(op, TUFF_KEY_PREDICATE)];
    if (code == SpvOpNop)
        refuse(e, op);
    uint32_t id = emit_as(e, op, code, result_type_id(e, op));
    tuff_control_floats(e, op, id);
    return id;
}

/* Types that differ in the IR may be one in SPIR-V, which has no cast that does nothing. */
static uint32_t emit_cast(tuff_emitter *e, const tuff_op *op, SpvOp code)
{
    uint32_t type = result_type_id(e, op);
    if (type == tuff_type_id(e, tuff_operand(op, 0)->type))
        return operand_id(e, op, 0);
    return emit_as(e, op, code, type);
}

static void define_parts(tuff_emitter *e, const tuff_op *op, uint32_t composite)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        const tuff_value *part = op->results[i];
        if (part->uses)
            tuff_set_value_id(e, part,
                              tuff_put_value(e, SpvOpCompositeExtract, tuff_type_id(e, part->type),
                                             TUFF_WORDS(composite, i)));
    }
}

static void emit_wide_product(tuff_emitter *e, const tuff_op *op, SpvOp code)
{
    uint32_t half = result_type_id(e, op);
    uint32_t pair = tuff_put_unique(e, SpvOpTypeStruct, 0, TUFF_WORDS(half, half));
    define_parts(e, op, emit_as(e, op, code, pair));
}

static void emit_sum_and_carry(tuff_emitter *e, const tuff_op *op)
{
    uint32_t sum = emit_as(e, op, SpvOpIAdd, result_type_id(e, op));
    tuff_set_value_id(e, op->results[0], sum);
    tuff_set_value_id(e, op->results[1], tuff_emit_cmpi(e, TUFF_ULT, sum, operand_id(e, op, 0)));
}

static uint32_t emit_extended(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
#ifdef TUFF_HAVE_FMA
    /* Unlike GLSL's, this one is sure to round once. */
    tuff_feature fma = type->width == 16   ? TUFF_FEATURE_shaderFmaFloat16
                       : type->width == 32 ? TUFF_FEATURE_shaderFmaFloat32
                                           : TUFF_FEATURE_shaderFmaFloat64;
    if (op->info->glsl == GLSLstd450Fma && tuff_is_scalar(type) &&
        tuff_target_has(e->target, fma)) {
        tuff_need_feature(e, fma, "a fused multiply-add");
        tuff_need_capability(e, SpvCapabilityFMAKHR, "a fused multiply-add");
        return emit_as(e, op, SpvOpFmaKHR, result_type_id(e, op));
    }
#endif
    if (op->info->glsl == GLSLstd450PackHalf2x16 && e->target->packHalfRoundsToEven)
        tuff_need_feature(e, TUFF_FEATURE_packHalfRoundsToEven, "a conversion to f16");
    if (e->glsl == 0) {
        e->glsl = tuff_new_id(e);
        tuff_put_string(e, TUFF_SECTION_IMPORTS, SpvOpExtInstImport, e->glsl, "GLSL.std.450");
    }
    uint32_t operands[5] = {e->glsl, op->info->glsl};
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[2 + i] = operand_id(e, op, i);
    return tuff_put_value(e, SpvOpExtInst, tuff_type_id(e, type), operands, 2 + op->operand_count);
}

/* The order that spirv.def describes. A literal that is not an enumeration comes last. */
static uint32_t emit_spirv_row(tuff_emitter *e, const tuff_op *op)
{
    tuff_need_instruction(e, op);
    tuff_words words = {0};
    uint32_t next = 0;
    if (op->operand_count != 0 && tuff_operand(op, 0)->type->kind == TUFF_TYPE_SPIRV_POINTER)
        TUFF_PUSH(e->arena, &words, operand_id(e, op, next++));
    const tuff_attr *trailing = NULL;
    for (uint32_t i = 0; i < op->slot_count; i++) {
        const tuff_slot_shape *slot = &op->info->shape->attrs[i];
        if (slot->kind == TUFF_ATTR_ENUM && slot->presence == TUFF_REQUIRED)
            TUFF_PUSH(e->arena, &words, tuff_enum_operand(e, op->slots[i]));
        else
            trailing = op->slots[i];
    }
    while (next < op->operand_count)
        TUFF_PUSH(e->arena, &words, operand_id(e, op, next++));
    if (trailing && trailing->kind == TUFF_ATTR_ARRAY)
        for (size_t i = 0; i < trailing->count; i++)
            TUFF_PUSH(e->arena, &words, (uint32_t)trailing->items[i]->bits);
    else if (trailing && trailing->kind == TUFF_ATTR_TYPE)
        TUFF_PUSH(e->arena, &words, tuff_type_id(e, trailing->type));
    else if (trailing)
        TUFF_PUSH(e->arena, &words, (uint32_t)trailing->bits);

    if (op->result_count != 0)
        return tuff_put_value(e, op->info->spirv, result_type_id(e, op), words.items, words.count);
    tuff_put(e, TUFF_SECTION_CODE, op->info->spirv, words.items, words.count);
    return 0;
}

static uint32_t emit_row(tuff_emitter *e, const tuff_op *op)
{
    const tuff_op_info *row = op->info;
    bool on_bools = row->spirv_bool && tuff_is_bool(tuff_operand(op, 0)->type);
    uint32_t id;
    if (on_bools)
        id = emit_as(e, op, row->spirv_bool, result_type_id(e, op));
    else if (row->glsl)
        id = emit_extended(e, op);
    else if (row->spirv && tuff_is_in_dialect(op->code, "spirv"))
        id = emit_spirv_row(e, op);
    else if (row->spirv)
        id = emit_as(e, op, row->spirv, result_type_id(e, op));
    else if ((id = tuff_emit_builtin(e, op)) == 0)
        refuse(e, op);
    tuff_control_floats(e, op, id);
    return id;
}

static uint32_t emit_select(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (!tuff_is_scalar(type))
        tuff_unsupported(e->module, op, "cannot choose between values of %s in a kernel",
                         tuff_show_type(e->module, type));
    return emit_row(e, op);
}

static uint32_t emit_broadcast(tuff_emitter *e, const tuff_op *op)
{
    tuff_need_capability(e, SpvCapabilityGroupNonUniformBallot, "a broadcast");
    const tuff_attr *scope = tuff_enum_attr(e->ctx, &tuff_scope_enum, SpvScopeSubgroup);
    uint32_t words[3] = {tuff_enum_operand(e, scope)};
    for (uint32_t i = 0; i < op->operand_count; i++)
        words[1 + i] = operand_id(e, op, i);
    SpvOp code =
        op->operand_count == 1 ? SpvOpGroupNonUniformBroadcastFirst : SpvOpGroupNonUniformBroadcast;
    return tuff_put_value(e, code, result_type_id(e, op), words, 1 + op->operand_count);
}

static uint32_t emit_construction(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *whole = tuff_result(op)->type;
    if (whole->kind != TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX ||
        whole->element != tuff_scalar_type(e->ctx, TUFF_BF16))
        return emit_row(e, op);
    uint32_t filler = emit_as(e, op, SpvOpFConvert, tuff_component_id(e, whole->element));
    return tuff_put_value(e, SpvOpCompositeConstruct, result_type_id(e, op), &filler, 1);
}

/* Returns the id of the op's only result; 0 if it has none, or has defined its results itself. */
static uint32_t emit_op(tuff_emitter *e, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_CMPI:
        return emit_integer_comparison(e, op);
    case TUFF_ARITH_CMPF:
        return emit_float_comparison(e, op);
    case TUFF_ARITH_REMSI: /* with this feature, legalization leaves negative operands to it */
        e->needs[TUFF_FEATURE_maintenance8] = e->target->maintenance8;
        return emit_row(e, op);
    case TUFF_ARITH_SELECT:
        return emit_select(e, op);
    case TUFF_ARITH_INDEX_CAST:
        return emit_cast(e, op, SpvOpSConvert);
    case TUFF_ARITH_INDEX_CASTUI:
        return emit_cast(e, op, SpvOpUConvert);
    case TUFF_ARITH_BITCAST:
    case TUFF_SPIRV_BITCAST:
        return emit_cast(e, op, SpvOpBitcast);
    case TUFF_ARITH_ADDUI_EXTENDED:
        emit_sum_and_carry(e, op);
        return 0;
    case TUFF_ARITH_MULSI_EXTENDED:
        emit_wide_product(e, op, SpvOpSMulExtended);
        return 0;
    case TUFF_ARITH_MULUI_EXTENDED:
        emit_wide_product(e, op, SpvOpUMulExtended);
        return 0;
    case TUFF_VECTOR_FROM_ELEMENTS:
        return emit_as(e, op, SpvOpCompositeConstruct, result_type_id(e, op));
    case TUFF_VECTOR_TO_ELEMENTS:
        define_parts(e, op, operand_id(e, op, 0));
        return 0;
    case TUFF_GPU_SUBGROUP_BROADCAST:
        return emit_broadcast(e, op);
    case TUFF_SPIRV_COMPOSITE_CONSTRUCT:
        return emit_construction(e, op);
    case TUFF_SPIRV_CONVERT_U_TO_PTR:
        tuff_need_storage(e, tuff_result(op)->type);
        return emit_row(e, op);
    case TUFF_SPIRV_VARIABLE:
        return tuff_emit_variable(e, op);
    default:
        return !tuff_is(op, TUFF_LANEWISE) && tuff_emit_access(e, op) ? 0 : emit_row(e, op);
    }
}

void tuff_emit_instruction(tuff_emitter *e, const tuff_op *op)
{
    if (is_deferred(op))
        return;
    tuff_emit_line(e, op);
    uint32_t id = emit_op(e, op);
    if (id != 0)
        tuff_set_value_id(e, tuff_result(op), id);
    if (op->extra && op->result_count == 1)
        decorate_non_uniform(e, op, e->value_ids[tuff_result(op)->id]);
}
