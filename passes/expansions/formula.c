/* Polynomials, the bits of floats, and arithmetic on pairs. */
#include "passes/expansions/formula.h"

#include "ir/dialect/vector.h"

tuff_value *tuff_polynomial(tuff_builder *b, tuff_value *x, const tuff_coefficients table[2])
{
    tuff_coefficients terms = table[is_double(x)];
    tuff_value *sum = tuff_const_float(b, x->type, terms.items[terms.count - 1]);
    for (uint32_t i = terms.count - 1; i-- > 0;)
        sum = f_mad(b, sum, x, tuff_const_float(b, x->type, terms.items[i]));
    return sum;
}

tuff_value *tuff_odd_polynomial(tuff_builder *b, tuff_value *x, const tuff_coefficients table[2])
{
    tuff_value *square = f_mul(b, x, x);
    tuff_value *correction = f_mul(b, square, tuff_polynomial(b, square, table));
    return f_mad(b, correction, x, x);
}

tuff_float_format tuff_float_format_of(const tuff_type *type)
{
    tuff_scalar scalar = tuff_lane_scalar(type);
    unsigned exponent_bits = scalar == TUFF_F16 ? 5 : scalar == TUFF_F64 ? 11 : 8;
    return (tuff_float_format){31 - exponent_bits, (1 << (exponent_bits - 1)) - 1};
}

/* An f64 is taken apart as an i64 where the target has that, and else as a vector of two words,
 * which lavapipe crashes on when its subgroups have 16 lanes. Constants fold by the first way. */

tuff_float_words tuff_words_of(tuff_builder *b, tuff_value *x)
{
    const tuff_type *i32 = tuff_scalar_type(b->ctx, TUFF_I32);
    unsigned width = x->type->width;
    if (width == 64 && !b->target->shaderInt64 && !tuff_constant_of(x)) {
        const tuff_type *two_words = tuff_vector_1d_type(b->ctx, i32, 2);
        tuff_values words = tuff_to_lanes(b, tuff_cast(b, TUFF_SPIRV_BITCAST, x, two_words));
        return (tuff_float_words){words.items[1], words.items[0]};
    }
    tuff_value *bits = tuff_cast(b, TUFF_ARITH_BITCAST, x, tuff_integer_type(b->ctx, width));
    tuff_value *low = tuff_resize(b, bits, i32, false);
    if (width < 64)
        return (tuff_float_words){tuff_binary_int(b, TUFF_ARITH_SHLI, low, 32 - width)};
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, bits, 32);
    return (tuff_float_words){tuff_resize(b, upper, i32, false), low};
}

tuff_value *tuff_join_words(tuff_builder *b, tuff_value *high, tuff_value *low,
                            const tuff_type *type)
{
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHLI, tuff_resize(b, high, type, false), 32);
    return tuff_binary(b, TUFF_ARITH_ORI, upper, tuff_resize(b, low, type, false));
}

tuff_value *tuff_float_of(tuff_builder *b, tuff_float_words words)
{
    if (!words.low)
        return tuff_cast(b, TUFF_ARITH_BITCAST, words.high, tuff_scalar_type(b->ctx, TUFF_F32));
    const tuff_type *f64 = tuff_scalar_type(b->ctx, TUFF_F64);
    if (b->target->shaderInt64 || (tuff_constant_of(words.high) && tuff_constant_of(words.low))) {
        tuff_value *bits =
            tuff_join_words(b, words.high, words.low, tuff_scalar_type(b->ctx, TUFF_I64));
        return tuff_cast(b, TUFF_ARITH_BITCAST, bits, f64);
    }
    const tuff_type *two_words = tuff_vector_1d_type(b->ctx, words.high->type, 2);
    tuff_value *vector = tuff_from_lanes(b, two_words, TUFF_VALUES(words.low, words.high));
    return tuff_cast(b, TUFF_SPIRV_BITCAST, vector, f64);
}

tuff_value *tuff_is_negative(tuff_builder *b, tuff_value *x)
{
    return tuff_cmpi_int(b, TUFF_SLT, tuff_words_of(b, x).high, 0);
}

tuff_value *tuff_is_nan(tuff_builder *b, tuff_value *x)
{
    return tuff_apply(b, TUFF_MATH_ISNAN, tuff_scalar_type(b->ctx, TUFF_I1), TUFF_VALUES(x));
}

tuff_value *tuff_negate_if(tuff_builder *b, tuff_value *condition, tuff_value *x)
{
    return tuff_select(b, condition, f_neg(b, x), x);
}

tuff_value *tuff_times_sign(tuff_builder *b, tuff_value *x, tuff_value *sign)
{
    tuff_value *bit = tuff_binary_int(b, TUFF_ARITH_ANDI, tuff_words_of(b, sign).high, INT32_MIN);
    tuff_float_words words = tuff_words_of(b, x);
    words.high = tuff_binary(b, TUFF_ARITH_XORI, words.high, bit);
    return tuff_float_of(b, words);
}

tuff_value *tuff_power_of_two(tuff_builder *b, const tuff_type *type, tuff_value *n)
{
    tuff_float_format format = tuff_float_format_of(type);
    tuff_value *biased = tuff_binary_int(b, TUFF_ARITH_ADDI, n, format.bias);
    tuff_value *high = tuff_binary_int(b, TUFF_ARITH_SHLI, biased, format.exponent_shift);
    tuff_value *low = type->width == 64 ? tuff_const_i32(b, 0) : NULL;
    return tuff_float_of(b, (tuff_float_words){high, low});
}

tuff_value *tuff_scale(tuff_builder *b, tuff_value *x, tuff_value *n)
{
    tuff_value *half = tuff_binary_int(b, TUFF_ARITH_SHRSI, n, 1);
    tuff_value *rest = tuff_binary(b, TUFF_ARITH_SUBI, n, half);
    tuff_value *halfway = f_mul(b, x, tuff_power_of_two(b, x->type, half));
    return f_mul(b, halfway, tuff_power_of_two(b, x->type, rest));
}

tuff_float_parts tuff_decompose(tuff_builder *b, tuff_value *x, double least)
{
    enum { SUBNORMAL_BOOST = 64 };
    tuff_float_format format = tuff_float_format_of(x->type);
    tuff_value *is_subnormal = f_cmpc(b, TUFF_F_OLT, x, ldexp(1, 1 - format.bias));
    tuff_value *boosted = f_mulc(b, x, ldexp(1, SUBNORMAL_BOOST));
    tuff_float_words words = tuff_words_of(b, tuff_select(b, is_subnormal, boosted, x));
    tuff_float_words origin = tuff_words_of(b, tuff_const_float(b, x->type, least));

    tuff_value *distance = tuff_binary(b, TUFF_ARITH_SUBI, words.high, origin.high);
    tuff_value *exponent = tuff_binary_int(b, TUFF_ARITH_SHRSI, distance, format.exponent_shift);
    tuff_value *field = tuff_binary_int(b, TUFF_ARITH_SHLI, exponent, format.exponent_shift);
    words.high = tuff_binary(b, TUFF_ARITH_SUBI, words.high, field);
    tuff_value *fraction = tuff_float_of(b, words);
    tuff_value *unboosted = tuff_binary_int(b, TUFF_ARITH_ADDI, exponent, -SUBNORMAL_BOOST);
    return (tuff_float_parts){fraction, tuff_select(b, is_subnormal, unboosted, exponent)};
}

/* Keeps 12 of 24 digits, or 26 of 53. */
tuff_value *tuff_leading_digits(tuff_builder *b, tuff_value *x)
{
    tuff_float_words words = tuff_words_of(b, x);
    if (words.low)
        words.low = tuff_binary_int(b, TUFF_ARITH_ANDI, words.low, -(1 << 27));
    else
        words.high = tuff_binary_int(b, TUFF_ARITH_ANDI, words.high, -(1 << 12));
    return tuff_float_of(b, words);
}

tuff_pair tuff_split_pair(tuff_builder *b, tuff_value *x)
{
    tuff_value *head = tuff_leading_digits(b, x);
    return (tuff_pair){head, f_sub(b, x, head)};
}

/* The new head is close to `large`, so their difference is exact. */
static tuff_pair gather(tuff_builder *b, tuff_value *large, tuff_value *small)
{
    tuff_value *head = tuff_leading_digits(b, f_add(b, large, small));
    return (tuff_pair){head, f_add(b, f_sub(b, large, head), small)};
}

tuff_pair tuff_pair_product(tuff_builder *b, tuff_pair x, tuff_pair y)
{
    tuff_value *heads = f_mul(b, x.head, y.head);
    tuff_value *whole_y = f_add(b, y.head, y.tail);
    tuff_value *rest = f_mad(b, x.tail, whole_y, f_mul(b, x.head, y.tail));
    return gather(b, heads, rest);
}

tuff_pair tuff_pair_sum(tuff_builder *b, tuff_pair x, tuff_pair y)
{
    tuff_pair heads = gather(b, x.head, y.head);
    tuff_value *tails = f_add(b, x.tail, y.tail);
    return (tuff_pair){heads.head, f_add(b, heads.tail, tails)};
}
