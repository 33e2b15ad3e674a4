/* Conversions to, from and between floats, each rounded once and as the op says.
 *
 * Where a value must pass through f32 on its way to 16 bits, the first step rounds to odd: it sets
 * the last digit if it loses any, which keeps the second from seeing a tie that is not one. */
#include "passes/arith/legalize.h"

enum {
    F32_INFINITY = 0x7f800000,
    F16_INFINITY = 0x7c00,
    F16_NAN = 0x7e00,
    F16_LEAST_NORMAL = 0x0400,
    F16_SIGN = 0x8000,
    F16_SHIFT = 13, /* the digits that f32 has more */
    F16_REBIAS = (127 - 15) << 23,
    BF16_QUIET = 0x40
};

static const tuff_type *f32_type(tuff_builder *b)
{
    return tuff_scalar_type(b->ctx, TUFF_F32);
}

static tuff_value *float_from(tuff_builder *b, tuff_value *word)
{
    return tuff_float_of(b, (tuff_float_words){word});
}

/* 16-bit floats in integer arithmetic. */

static tuff_value *decode_f16(tuff_builder *b, tuff_value *x)
{
    tuff_value *top = tuff_words_of(b, x).high;
    tuff_value *unsigned_top = tuff_binary_int(b, TUFF_ARITH_ANDI, top, INT32_MAX);
    tuff_value *bits = tuff_binary_int(b, TUFF_ARITH_SHRUI, unsigned_top, 16);
    tuff_value *aligned = tuff_binary_int(b, TUFF_ARITH_SHLI, bits, F16_SHIFT);
    tuff_value *normal = tuff_binary_int(b, TUFF_ARITH_ADDI, aligned, F16_REBIAS);
    tuff_value *special = tuff_binary_int(b, TUFF_ARITH_ORI, aligned, F32_INFINITY);
    tuff_value *small = f_mulc(b, tuff_cast(b, TUFF_ARITH_UITOFP, bits, f32_type(b)), 0x1p-24);
    tuff_value *subnormal = tuff_words_of(b, small).high;
    tuff_value *word =
        tuff_select(b, tuff_cmpi_int(b, TUFF_UGE, bits, F16_INFINITY), special, normal);
    word = tuff_select(b, tuff_cmpi_int(b, TUFF_ULT, bits, F16_LEAST_NORMAL), subnormal, word);
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_ANDI, top, INT32_MIN);
    return float_from(b, tuff_binary(b, TUFF_ARITH_ORI, word, sign));
}

/* word / 2^shift, to the nearest integer and ties to even. */
static tuff_value *shift_rounding(tuff_builder *b, tuff_value *word, unsigned shift)
{
    tuff_value *kept = tuff_binary_int(b, TUFF_ARITH_SHRUI, word, shift);
    tuff_value *parity = tuff_binary_int(b, TUFF_ARITH_ANDI, kept, 1);
    tuff_value *nearly_half = tuff_binary_int(b, TUFF_ARITH_ADDI, word, (1 << (shift - 1)) - 1);
    tuff_value *biased = tuff_binary(b, TUFF_ARITH_ADDI, nearly_half, parity);
    return tuff_binary_int(b, TUFF_ARITH_SHRUI, biased, shift);
}

static tuff_value *encode_f16(tuff_builder *b, tuff_value *word)
{
    const int least_normal = F16_REBIAS + (F16_LEAST_NORMAL << F16_SHIFT);
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MAX);
    tuff_value *rebiased = tuff_binary_int(b, TUFF_ARITH_SUBI, size, F16_REBIAS);
    tuff_value *rounded = shift_rounding(b, rebiased, F16_SHIFT);
    tuff_value *normal = tuff_binary_int(b, TUFF_ARITH_MINUI, rounded, F16_INFINITY);

    tuff_value *small = float_from(b, tuff_binary_int(b, TUFF_ARITH_MINUI, size, least_normal));
    tuff_value *units = f_instruction(b, TUFF_MATH_ROUNDEVEN, f_mulc(b, small, 0x1p24));
    tuff_value *subnormal = tuff_cast(b, TUFF_ARITH_FPTOUI, units, word->type);

    tuff_value *bits =
        tuff_select(b, tuff_cmpi_int(b, TUFF_ULT, size, least_normal), subnormal, normal);
    tuff_value *is_nan = tuff_cmpi_int(b, TUFF_UGT, size, F32_INFINITY);
    bits = tuff_select(b, is_nan, tuff_const_i32(b, F16_NAN), bits);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, word, 16);
    return tuff_binary(b, TUFF_ARITH_ORI, bits,
                       tuff_binary_int(b, TUFF_ARITH_ANDI, upper, F16_SIGN));
}

static tuff_value *encode_bf16(tuff_builder *b, tuff_value *word)
{
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MAX);
    tuff_value *is_nan = tuff_cmpi_int(b, TUFF_UGT, size, F32_INFINITY);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, word, 16);
    tuff_value *quiet = tuff_binary_int(b, TUFF_ARITH_ORI, upper, BF16_QUIET);
    return tuff_select(b, is_nan, quiet, shift_rounding(b, word, 16));
}

bool tuff_expand_extf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *single;
    const tuff_type *type = tuff_result(op)->type;
    if (x->type->variant == TUFF_BRAIN_FLOAT)
        single = float_from(b, tuff_words_of(b, x).high);
    else if (tuff_is_emulated(b->target, x->type))
        single = decode_f16(b, x);
    else if (type->width > 2 * x->type->width)
        single = tuff_cast(b, TUFF_ARITH_EXTF, x, f32_type(b));
    else
        return false;
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_EXTF, single, type));
}

/* Rounding in a direction: to nearest, and then to a neighbour if that was the wrong way. Floats of
 * one sign are in the order of their bits. */

typedef struct rounded {
    tuff_value *bits;
    tuff_value *excess; /* of its magnitude over that of the original; NaN for inf and NaN */
} rounded;

static rounded measure(tuff_builder *b, tuff_value *x, const tuff_type *type, tuff_value *bits)
{
    tuff_value *narrow = tuff_cast(b, TUFF_ARITH_BITCAST, bits, type);
    tuff_value *size = f_abs(b, tuff_cast(b, TUFF_ARITH_EXTF, narrow, x->type));
    return (rounded){bits, f_sub(b, size, f_abs(b, x))};
}

static rounded round_to_nearest(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    tuff_value *nearest = tuff_cast(b, TUFF_ARITH_TRUNCF, x, type);
    const tuff_type *integer = tuff_integer_type(b->ctx, type->width);
    return measure(b, x, type, tuff_cast(b, TUFF_ARITH_BITCAST, nearest, integer));
}

static tuff_value *step_if(tuff_builder *b, tuff_value *condition, tuff_value *bits, int step)
{
    return tuff_select(b, condition, tuff_binary_int(b, TUFF_ARITH_ADDI, bits, step), bits);
}

static tuff_value *bits_toward_zero(tuff_builder *b, rounded nearest)
{
    return step_if(b, f_cmpc(b, TUFF_F_OGT, nearest.excess, 0), nearest.bits, -1);
}

static tuff_value *round_to_odd(tuff_builder *b, tuff_value *x)
{
    rounded nearest = round_to_nearest(b, x, f32_type(b));
    tuff_value *bits = bits_toward_zero(b, nearest);
    tuff_value *odd = tuff_binary_int(b, TUFF_ARITH_ORI, bits, 1);
    return float_from(b, tuff_select(b, f_cmpc(b, TUFF_F_ONE, nearest.excess, 0), odd, bits));
}

static tuff_value *bits_in_mode(tuff_builder *b, tuff_value *x, const tuff_type *type,
                                tuff_rounding mode)
{
    rounded nearest = round_to_nearest(b, x, type);
    if (mode == TUFF_ROUND_TOWARD_ZERO)
        return bits_toward_zero(b, nearest);
    tuff_value *is_short = f_cmpc(b, TUFF_F_OLT, nearest.excess, 0);
    if (mode == TUFF_ROUND_TO_NEAREST_AWAY) {
        rounded next = measure(b, x, type, tuff_binary_int(b, TUFF_ARITH_ADDI, nearest.bits, 1));
        tuff_value *is_tie = tuff_cmpf(b, TUFF_F_OEQ, next.excess, f_neg(b, nearest.excess));
        return step_if(b, tuff_binary(b, TUFF_ARITH_ANDI, is_short, is_tie), nearest.bits, 1);
    }
    tuff_value *outward = step_if(b, is_short, nearest.bits, 1);
    tuff_value *inward = bits_toward_zero(b, nearest);
    tuff_value *goes_out = f_cmpc(b, mode == TUFF_ROUND_UPWARD ? TUFF_F_OGT : TUFF_F_OLT, x, 0);
    return tuff_select(b, goes_out, outward, inward);
}

/* From f32. */
static tuff_value *nearest_16_bits(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    tuff_value *word = tuff_words_of(b, x).high;
    word = type->variant == TUFF_BRAIN_FLOAT ? encode_bf16(b, word) : encode_f16(b, word);
    return tuff_resize(b, word, tuff_scalar_type(b->ctx, TUFF_I16), false);
}

/* Without a rounding mode, some devices round to f16 toward zero. */
bool tuff_truncates_natively(const tuff_builder *b, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (tuff_operand(op, 0)->type->width > 2 * type->width || tuff_is_emulated(b->target, type) ||
        tuff_get_bits(op, TUFF_KEY_ROUNDINGMODE) != TUFF_ROUND_TO_NEAREST_EVEN)
        return false;
    return type->width == 32 || tuff_has_fastmath(op, TUFF_FAST_AFN) ||
           tuff_target_float_widths(b->target, TUFF_ROUND_TO_EVEN) & 16;
}

bool tuff_expand_truncf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    const tuff_type *type = tuff_result(op)->type;
    tuff_rounding mode = (tuff_rounding)tuff_get_bits(op, TUFF_KEY_ROUNDINGMODE);
    if (x->type->width > 2 * type->width) {
        tuff_set_operand(op, 0, round_to_odd(b, x));
        return true;
    }
    bool to_nearest = mode == TUFF_ROUND_TO_NEAREST_EVEN;
    if (tuff_truncates_natively(b, op))
        return false;
    tuff_value *bits = to_nearest ? nearest_16_bits(b, x, type) : bits_in_mode(b, x, type, mode);
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_BITCAST, bits, type));
}

/* Integers to floats. */

/* Rounds an integer to odd in the digits that an f32 has. That treats both signs alike, so it can
 * be done in two's complement. */
static tuff_value *fit_to_f32(tuff_builder *b, tuff_value *x, bool is_signed)
{
    enum { F32_DIGITS = 24 };
    tuff_value *magnitude = is_signed ? tuff_unary(b, TUFF_MATH_ABSI, x) : x;
    tuff_value *unused = tuff_unary(b, TUFF_MATH_CTLZ, magnitude);
    tuff_value *kept = tuff_binary_int(b, TUFF_ARITH_MINUI, unused, x->type->width - F32_DIGITS);
    tuff_value *spare =
        tuff_const_bits(b, x->type, tuff_truncate(UINT64_MAX, x->type->width - F32_DIGITS));
    tuff_value *mask = tuff_binary(b, TUFF_ARITH_SHRUI, spare, kept);
    tuff_value *lost = tuff_binary(b, TUFF_ARITH_ANDI, x, mask);
    tuff_value *marked =
        tuff_binary(b, TUFF_ARITH_ORI, x, tuff_binary(b, TUFF_ARITH_ADDI, lost, mask));
    return tuff_binary(b, TUFF_ARITH_ANDI, marked, tuff_not(b, mask));
}

/* An integer that f32 would round is infinite in f16, so only bf16 needs care. */
bool tuff_expand_int_to_float(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    const tuff_type *type = tuff_result(op)->type;
    bool is_signed = op->code == TUFF_ARITH_SITOFP;
    if (x->type->width >= 32 && type->width >= 32)
        return false;
    if (x->type->width < 32)
        x = tuff_resize(b, x, tuff_scalar_type(b->ctx, TUFF_I32), is_signed);
    else if (type->variant == TUFF_BRAIN_FLOAT)
        x = fit_to_f32(b, x, is_signed);
    tuff_value *wide = tuff_cast(b, op->code, x, type->width < 32 ? f32_type(b) : type);
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_TRUNCF, wide, type));
}
