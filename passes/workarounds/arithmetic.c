/* Ways around drivers' faults in arithmetic. docs/drivers.md describes each fault. */
#include "passes/workarounds/workarounds.h"

static tuff_value *to_i32(tuff_builder *b, tuff_value *x)
{
    return tuff_resize(b, x, tuff_scalar_type(b->ctx, TUFF_I32), false);
}

/* skipsF16Rounding. The driver cannot see through a step that changes nothing but the payloads of
 * some NaNs. */
static bool hide_truncation(tuff_builder *b, tuff_op *op)
{
    enum { LAST_NAN = 0xfe00 };
    const tuff_type *type = tuff_result(op)->type;
    if (type->width != 16 || tuff_has_fastmath(op, TUFF_FAST_AFN) ||
        !tuff_truncates_natively(b, op))
        return false;
    b->fastmath = TUFF_FAST_AFN;
    tuff_value *half = tuff_cast(b, TUFF_ARITH_TRUNCF, tuff_operand(op, 0), type);
    tuff_value *bits = tuff_cast(b, TUFF_ARITH_BITCAST, half, tuff_scalar_type(b->ctx, TUFF_I16));
    tuff_value *hidden = tuff_binary_int(b, TUFF_ARITH_MINUI, bits, LAST_NAN);
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_BITCAST, hidden, type));
}

/* misreadsNarrowIntegers. */

/* At the top of its word, a value has no bits above it to be counted. */
static bool count_at_top(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    const tuff_op *extension = tuff_made_by(x, TUFF_ARITH_EXTUI);
    if (!extension || x->type->width != 32)
        return false;
    unsigned spare_bits = 32 - tuff_operand(extension, 0)->type->width;
    tuff_set_operand(op, 0, tuff_binary_int(b, TUFF_ARITH_SHLI, x, spare_bits));
    return true;
}

/* A magnitude is the nearer distance to 0 or 2^width. */
static bool take_nearer_distance(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (tuff_width_at(b, type) >= 32)
        return false;
    tuff_value *x = to_i32(b, tuff_operand(op, 0));
    tuff_value *negated = tuff_binary(b, TUFF_ARITH_SUBI, tuff_const_i32(b, 1 << type->width), x);
    tuff_value *magnitude = tuff_binary(b, TUFF_ARITH_MINUI, x, negated);
    return tuff_replace(op, tuff_resize(b, magnitude, type, false));
}

/* miscomparesInt64. With their sign bits flipped, signed numbers are in unsigned order. */
static bool compare_unsigned(tuff_builder *b, tuff_op *op)
{
    tuff_int_predicate predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    if (predicate < TUFF_SLT || predicate > TUFF_SGE || tuff_emulates_i64(b->target) ||
        tuff_width_at(b, tuff_operand(op, 0)->type) != 64)
        return false;
    tuff_value *x = tuff_binary_int(b, TUFF_ARITH_XORI, tuff_operand(op, 0), INT64_MIN);
    tuff_value *y = tuff_binary_int(b, TUFF_ARITH_XORI, tuff_operand(op, 1), INT64_MIN);
    return tuff_replace(op, tuff_cmpi(b, predicate - TUFF_SLT + TUFF_ULT, x, y));
}

/* crashesOnFloatBroadcasts. */
static bool broadcast_reversed(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    bool is_float = x->type->kind == TUFF_TYPE_FLOAT || tuff_made_by(x, TUFF_ARITH_BITCAST);
    if (op->operand_count != 1 || !is_float || x->type->width != 32)
        return false;
    tuff_value *word = tuff_cast(b, TUFF_ARITH_BITCAST, x, tuff_scalar_type(b->ctx, TUFF_I32));
    word = tuff_unary(b, TUFF_SPIRV_BIT_REVERSE, word);
    const tuff_attr *kind = tuff_get(op, TUFF_KEY_BROADCAST_TYPE);
    word = tuff_compute(b, &(tuff_draft){op->code, .operands = TUFF_VALUES(word),
                                         .results = TUFF_TYPES(word->type),
                                         .attrs = {{TUFF_KEY_BROADCAST_TYPE, kind}}});
    word = tuff_unary(b, TUFF_SPIRV_BIT_REVERSE, word);
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_BITCAST, word, x->type));
}

/* misroundsF64. */
static bool round_from_floor(tuff_builder *b, tuff_op *op)
{
    return is_double(tuff_result(op)) && tuff_round_from_floor(b, op);
}

/* losesHugeDivisors. A quarter of any divisor is within Vulkan's range, and quartering is exact for
 * every dividend that does not give zero anyway. */
static bool scale_division(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    double largest = ldexp(1, tuff_float_format_of(y->type).bias - 1);
    if (y->type->width < 32 || tuff_may_divide_loosely(op) ||
        fabs(tuff_constant_float(b, y)) <= largest)
        return false;
    tuff_value *is_huge = f_cmpc(b, TUFF_F_OGT, f_abs(b, y), largest);
    tuff_value *scale = f_selectc(b, is_huge, 0.25, tuff_const_float(b, y->type, 1));
    x = f_mul(b, x, scale);
    y = f_mul(b, y, scale);
    return tuff_replace(op, tuff_binary(b, TUFF_SPIRV_F_DIV, x, y));
}

/* clang-format off */
const tuff_workaround tuff_arithmetic_workarounds[TUFF_OPCODE_COUNT] = {
    [TUFF_ARITH_TRUNCF]   = {TUFF_FEATURE_skipsF16Rounding,       hide_truncation},
    [TUFF_MATH_CTPOP]     = {TUFF_FEATURE_misreadsNarrowIntegers, count_at_top},
    [TUFF_MATH_ABSI]      = {TUFF_FEATURE_misreadsNarrowIntegers, take_nearer_distance},
    [TUFF_ARITH_CMPI]     = {TUFF_FEATURE_miscomparesInt64,       compare_unsigned},
    [TUFF_GPU_SUBGROUP_BROADCAST] = {TUFF_FEATURE_crashesOnFloatBroadcasts, broadcast_reversed},
    [TUFF_MATH_TRUNC]     = {TUFF_FEATURE_misroundsF64,           round_from_floor},
    [TUFF_MATH_ROUNDEVEN] = {TUFF_FEATURE_misroundsF64,           round_from_floor},
    [TUFF_ARITH_DIVF]     = {TUFF_FEATURE_losesHugeDivisors,      scale_division},
    /* A costly one runs without its fault too, to record that the kernel went without. */
    [TUFF_MATH_FMA]       = {TUFF_FEATURE_none,                   tuff_fuse_by_hand},
};
/* clang-format on */
