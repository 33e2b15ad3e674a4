/* Conversions to, from and between floats, each rounded once and as the op says.
 *
 * Where a value must pass through f32 on its way to fewer bits, the first step rounds to odd: it
 * sets the last digit if it loses any, which keeps the second from seeing a tie that is not one. */
#include "passes/expansions/expansions.h"

enum {
    F32_INFINITY = 0x7f800000,
    F32_NAN = 0x7fc00000,
    F32_FRACTION_BITS = 23,
    F32_BIAS = 127,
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

/* Narrow floats in integer arithmetic. */

/* What a format's exponent field lacks of that of an f32, in place. */
static int rebias(const tuff_narrow_float *f)
{
    return (F32_BIAS - f->bias) << F32_FRACTION_BITS;
}

/* An f32 has the same exponents, but the least is that of a subnormal one. */
static tuff_value *decode_exponent(tuff_builder *b, tuff_value *top)
{
    tuff_value *field = tuff_binary_int(b, TUFF_ARITH_SHRUI, top, 1);
    tuff_value *word = tuff_binary_int(b, TUFF_ARITH_MAXUI, field, 1 << (F32_FRACTION_BITS - 1));
    tuff_value *is_nan = tuff_cmpi_int(b, TUFF_EQ, field, F32_INFINITY);
    return tuff_select(b, is_nan, tuff_const_i32(b, F32_NAN), word);
}

/* From a word that has the narrow float at its top, to the bits of an f32. */
static tuff_value *decode(tuff_builder *b, tuff_value *top, const tuff_narrow_float *f)
{
    if (f->specials == TUFF_ONLY_EXPONENT)
        return decode_exponent(b, top);
    tuff_value *unsigned_top = tuff_binary_int(b, TUFF_ARITH_ANDI, top, INT32_MAX);
    tuff_value *bits = tuff_binary_int(b, TUFF_ARITH_SHRUI, unsigned_top, 32 - f->width);
    tuff_value *aligned =
        tuff_binary_int(b, TUFF_ARITH_SHLI, bits, F32_FRACTION_BITS - f->fraction_bits);
    tuff_value *word = tuff_binary_int(b, TUFF_ARITH_ADDI, aligned, rebias(f));
    if (f->specials == TUFF_HAS_INFINITIES || f->specials == TUFF_NAN_IS_ALL_ONES) {
        tuff_value *special = tuff_binary_int(b, TUFF_ARITH_ORI, aligned, F32_INFINITY);
        word =
            tuff_select(b, tuff_cmpi_int(b, TUFF_UGE, bits, tuff_overflow_bits(f)), special, word);
    }
    tuff_value *units = tuff_cast(b, TUFF_ARITH_UITOFP, bits, f32_type(b));
    tuff_value *small = f_mulc(b, units, ldexp(1, 1 - f->bias - f->fraction_bits));
    tuff_value *subnormal = tuff_words_of(b, small).high;
    word = tuff_select(b, tuff_cmpi_int(b, TUFF_ULT, bits, 1 << f->fraction_bits), subnormal, word);
    if (f->specials == TUFF_NAN_IS_MINUS_ZERO) {
        tuff_value *is_nan = tuff_cmpi_int(b, TUFF_EQ, top, INT32_MIN);
        word = tuff_select(b, is_nan, tuff_const_i32(b, F32_NAN), word);
    }
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_ANDI, top, INT32_MIN);
    return tuff_binary(b, TUFF_ARITH_ORI, word, sign);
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

static tuff_value *encode(tuff_builder *b, tuff_value *word, const tuff_narrow_float *f)
{
    if (f->specials == TUFF_ONLY_EXPONENT)
        return tuff_binary_int(b, TUFF_ARITH_SHRUI, word, F32_FRACTION_BITS);
    const int least_normal = rebias(f) + (1 << F32_FRACTION_BITS);
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MAX);
    tuff_value *rebiased = tuff_binary_int(b, TUFF_ARITH_SUBI, size, rebias(f));
    tuff_value *rounded = shift_rounding(b, rebiased, F32_FRACTION_BITS - f->fraction_bits);
    tuff_value *normal = tuff_binary_int(b, TUFF_ARITH_MINUI, rounded, tuff_overflow_bits(f));

    tuff_value *small = float_from(b, tuff_binary_int(b, TUFF_ARITH_MINUI, size, least_normal));
    tuff_value *scaled = f_mulc(b, small, ldexp(1, f->bias + f->fraction_bits - 1));
    tuff_value *units = f_instruction(b, TUFF_MATH_ROUNDEVEN, scaled);
    tuff_value *subnormal = tuff_cast(b, TUFF_ARITH_FPTOUI, units, word->type);

    tuff_value *bits =
        tuff_select(b, tuff_cmpi_int(b, TUFF_ULT, size, least_normal), subnormal, normal);
    if (f->specials == TUFF_HAS_INFINITIES) {
        tuff_value *is_nan = tuff_cmpi_int(b, TUFF_UGT, size, F32_INFINITY);
        uint32_t nan = tuff_overflow_bits(f) | 1U << (f->fraction_bits - 1);
        bits = tuff_select(b, is_nan, tuff_const_i32(b, nan), bits);
    }
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, word, 32 - f->width);
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_ANDI, upper, 1 << (f->width - 1));
    if (f->specials == TUFF_NAN_IS_MINUS_ZERO)
        sign = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, bits, 0), bits, sign);
    return tuff_binary(b, TUFF_ARITH_ORI, bits, sign);
}

static tuff_value *encode_bf16(tuff_builder *b, tuff_value *word)
{
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MAX);
    tuff_value *is_nan = tuff_cmpi_int(b, TUFF_UGT, size, F32_INFINITY);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, word, 16);
    tuff_value *quiet = tuff_binary_int(b, TUFF_ARITH_ORI, upper, BF16_QUIET);
    return tuff_select(b, is_nan, quiet, shift_rounding(b, word, 16));
}

static const tuff_narrow_float *narrow_format(const tuff_type *type)
{
    return tuff_narrow_float_of(tuff_evaluated_as(type));
}

/* An f32 holds every number of a narrower format, so this rounds at most once. */
static tuff_value *through_f32(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    tuff_value *single = tuff_cast(b, TUFF_ARITH_EXTF, x, f32_type(b));
    return tuff_resize(b, single, type, true);
}

bool tuff_expand_scaling(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *scale = tuff_operand(op, 1);
    const tuff_type *type = tuff_result(op)->type;
    if (!tuff_is_minifloat(scale->type))
        scale = tuff_cast(b, TUFF_ARITH_TRUNCF, scale, tuff_minifloat_type(b->ctx, TUFF_F8E8M0FNU));
    if (op->code == TUFF_ARITH_SCALING_EXTF) {
        tuff_value *wide = tuff_cast(b, TUFF_ARITH_EXTF, x, type);
        return tuff_replace(op, f_mul(b, wide, through_f32(b, scale, type)));
    }
    tuff_value *quotient = f_div(b, x, through_f32(b, scale, x->type));
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_TRUNCF, quotient, type));
}

bool tuff_expand_extf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *single;
    const tuff_type *type = tuff_result(op)->type;
    if (x->type->variant == TUFF_BRAIN_FLOAT)
        single = float_from(b, tuff_words_of(b, x).high);
    else if (tuff_is_emulated(b->target, x->type))
        single = float_from(b, decode(b, tuff_words_of(b, x).high, narrow_format(x->type)));
    else if (type->width > 2 * x->type->width)
        single = tuff_cast(b, TUFF_ARITH_EXTF, x, f32_type(b));
    else
        return false;
    return tuff_replace(op, through_f32(b, single, type));
}

/* Rounding in a direction: to nearest, and then to a neighbour if that was the wrong way. Floats of
 * one sign are in the order of their bits. Magnitudes are compared and never subtracted, since a
 * device may flush a small difference. */

typedef struct rounded {
    tuff_value *bits;
    tuff_value *size, *exact_size; /* in the original's type */
} rounded;

static rounded measure(tuff_builder *b, tuff_value *x, const tuff_type *type, tuff_value *bits)
{
    tuff_value *narrow = tuff_cast(b, TUFF_ARITH_BITCAST, bits, type);
    tuff_value *size = f_abs(b, tuff_cast(b, TUFF_ARITH_EXTF, narrow, x->type));
    return (rounded){bits, size, f_abs(b, x)};
}

static tuff_value *compare_sizes(tuff_builder *b, tuff_float_predicate predicate, rounded r)
{
    return tuff_cmpf(b, predicate, r.size, r.exact_size);
}

/* Large neighbours are halved, so that their sum cannot overflow. */
static tuff_value *is_halfway(tuff_builder *b, rounded below, rounded above)
{
    tuff_value *x = below.exact_size, *is_large = f_cmpc(b, TUFF_F_OGT, x, 1);
    tuff_value *scale = f_selectc(b, is_large, 0.5, tuff_const_float(b, x->type, 1));
    tuff_value *lower = f_mul(b, below.size, scale), *upper = f_mul(b, above.size, scale);
    tuff_value *sum = f_add(b, lower, upper), *scaled = f_mul(b, x, scale);
    return tuff_cmpf(b, TUFF_F_OEQ, sum, f_mulc(b, scaled, 2));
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
    return step_if(b, compare_sizes(b, TUFF_F_OGT, nearest), nearest.bits, -1);
}

static tuff_value *round_to_odd(tuff_builder *b, tuff_value *x)
{
    rounded nearest = round_to_nearest(b, x, f32_type(b));
    tuff_value *bits = bits_toward_zero(b, nearest);
    tuff_value *odd = tuff_binary_int(b, TUFF_ARITH_ORI, bits, 1);
    return float_from(b, tuff_select(b, compare_sizes(b, TUFF_F_ONE, nearest), odd, bits));
}

static tuff_value *bits_in_mode(tuff_builder *b, tuff_value *x, const tuff_type *type,
                                tuff_rounding mode)
{
    rounded nearest = round_to_nearest(b, x, type);
    if (mode == TUFF_ROUND_TOWARD_ZERO)
        return bits_toward_zero(b, nearest);
    tuff_value *is_short = compare_sizes(b, TUFF_F_OLT, nearest);
    if (mode == TUFF_ROUND_TO_NEAREST_AWAY) {
        rounded next = measure(b, x, type, tuff_binary_int(b, TUFF_ARITH_ADDI, nearest.bits, 1));
        tuff_value *is_tie = is_halfway(b, nearest, next);
        return step_if(b, tuff_binary(b, TUFF_ARITH_ANDI, is_short, is_tie), nearest.bits, 1);
    }
    tuff_value *outward = step_if(b, is_short, nearest.bits, 1);
    tuff_value *inward = bits_toward_zero(b, nearest);
    tuff_value *goes_out = f_cmpc(b, mode == TUFF_ROUND_UPWARD ? TUFF_F_OGT : TUFF_F_OLT, x, 0);
    return tuff_select(b, goes_out, outward, inward);
}

/* From f32. */
static tuff_value *nearest_bits(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    tuff_value *word = tuff_words_of(b, x).high;
    word = type->variant == TUFF_BRAIN_FLOAT ? encode_bf16(b, word)
                                             : encode(b, word, narrow_format(type));
    return tuff_resize(b, word, tuff_integer_type(b->ctx, type->width), false);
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
    if (x->type->width != 32 && type->width < 32) {
        bool is_scale = type->variant == TUFF_F8E8M0FNU; /* the exponent of the nearest f32 */
        x = is_double(x) && !is_scale ? round_to_odd(b, x) : tuff_resize(b, x, f32_type(b), true);
        tuff_set_operand(op, 0, x);
        return true;
    }
    bool to_nearest = mode == TUFF_ROUND_TO_NEAREST_EVEN;
    if (tuff_truncates_natively(b, op))
        return false;
    tuff_value *bits = to_nearest ? nearest_bits(b, x, type) : bits_in_mode(b, x, type, mode);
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

/* Quantised weights are converted by the billion, and a conversion to f16 runs at an eighth of the
 * rate of a sum. From 1024 to 2047 an f16's last bit is 1, so a byte is added to the bits of 1536.
 */
static tuff_value *half_from_byte(tuff_builder *b, tuff_value *word, const tuff_type *half)
{
    enum { MIDDLE = 1536, MIDDLE_BITS = 0x6600 };
    tuff_value *sum = tuff_binary_int(b, TUFF_ARITH_ADDI, word, MIDDLE_BITS);
    sum = tuff_resize(b, sum, tuff_scalar_type(b->ctx, TUFF_I16), false);
    return f_addc(b, tuff_cast(b, TUFF_ARITH_BITCAST, sum, half), -MIDDLE);
}

/* A bf16 holds a byte exactly, so nothing is rounded. */
static tuff_value *bf16_from_byte(tuff_builder *b, tuff_value *word, const tuff_type *bf16)
{
    tuff_value *single = tuff_cast(b, TUFF_ARITH_SITOFP, word, f32_type(b));
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, tuff_words_of(b, single).high, 16);
    return tuff_cast(b, TUFF_ARITH_BITCAST,
                     tuff_resize(b, upper, tuff_scalar_type(b->ctx, TUFF_I16), false), bf16);
}

/* An integer that f32 would round overflows f16, so only the other formats need care. */
bool tuff_expand_int_to_float(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    const tuff_type *type = tuff_result(op)->type;
    bool is_signed = op->code == TUFF_ARITH_SITOFP;
    if (x->type->width >= 32 && type->width >= 32)
        return false;
    bool is_byte = x->type->width <= 8;
    if (x->type->width < 32)
        x = tuff_resize(b, x, tuff_scalar_type(b->ctx, TUFF_I32), is_signed);
    else if (tuff_evaluated_as(type) != TUFF_F16)
        x = fit_to_f32(b, x, is_signed);
    if (is_byte && type->variant == TUFF_BRAIN_FLOAT)
        return tuff_replace(op, bf16_from_byte(b, x, type));
    /* Under --fast-math a driver could multiply before it subtracts. */
    if (is_byte && type->width == 16 && b->target->shaderFloat16 && !b->module->flags.fast_math)
        return tuff_replace(op, half_from_byte(b, x, type));
    tuff_value *wide = tuff_cast(b, op->code, x, type->width < 32 ? f32_type(b) : type);
    return tuff_replace(op, tuff_cast(b, TUFF_ARITH_TRUNCF, wide, type));
}
