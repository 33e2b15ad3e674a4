/* The circular functions and their inverses. */
#include "passes/expansions/coefficients.h"
#include "passes/expansions/expansions.h"

/* An angle of quadrant * pi/2 + rest, with |rest| <= pi/4. Whole turns do not count. */
typedef struct angle {
    tuff_value *quadrant, *rest;
} angle;

/* Cody and Waite: pi/2 is taken out in pieces, whose multiples are exact. */
static angle reduce_moderate(tuff_builder *b, tuff_value *x)
{
    tuff_coefficients pieces = quadrant_terms[is_double(x)];
    tuff_value *count = f_nearest(b, x, 1 / acos(0));
    for (uint32_t i = 0; i < pieces.count; i++)
        x = f_madc(b, count, -pieces.items[i], x);
    return (angle){tuff_cast(b, TUFF_ARITH_FPTOSI, count, tuff_scalar_type(b->ctx, TUFF_I32)), x};
}

/* Payne and Hanek: x is an integer times 2^n, so the bits of 1 / (2 pi) down to the nth give only
 * whole turns. The integer is multiplied by a window of those that follow. Numbers of several
 * words have the most significant first. */

enum { TABLE_WORDS = TUFF_COUNT(turns_per_radian), MAX_WINDOW = 6 };

/* Each bit of the word's number picks between two halves of what is left of the table. */
static void read_window(tuff_builder *b, tuff_value *first_bit, unsigned index_bits,
                        tuff_value **window, unsigned count)
{
    tuff_value *words[TABLE_WORDS];
    for (unsigned i = 0; i < count + (1u << index_bits); i++)
        words[i] = tuff_const_i32(b, turns_per_radian[i]);
    for (unsigned step = 1u << (index_bits - 1); step != 0; step /= 2) {
        tuff_value *bit = tuff_binary_int(b, TUFF_ARITH_ANDI, first_bit, 32 * step);
        tuff_value *is_set = tuff_cmpi_int(b, TUFF_NE, bit, 0);
        for (unsigned i = 0; i < count + step; i++)
            words[i] = tuff_select(b, is_set, words[i + step], words[i]);
    }
    tuff_value *left = tuff_binary_int(b, TUFF_ARITH_ANDI, first_bit, 31);
    tuff_value *right = tuff_binary_int(b, TUFF_ARITH_XORI, left, 31);
    for (unsigned i = 0; i < count; i++) {
        tuff_value *upper = tuff_binary(b, TUFF_ARITH_SHLI, words[i], left);
        tuff_value *halved = tuff_binary_int(b, TUFF_ARITH_SHRUI, words[i + 1], 1);
        tuff_value *lower = tuff_binary(b, TUFF_ARITH_SHRUI, halved, right);
        window[i] = tuff_binary(b, TUFF_ARITH_ORI, upper, lower);
    }
}

static tuff_value *add_with_carry(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value **carry)
{
    tuff_value *sum = tuff_binary(b, TUFF_ARITH_ADDI, x, y);
    tuff_value *wrapped = tuff_resize(b, tuff_cmpi(b, TUFF_ULT, sum, x), x->type, false);
    *carry = tuff_binary(b, TUFF_ARITH_ADDI, *carry, wrapped);
    return sum;
}

/* sum += digit * words, dropping what overflows. */
static void add_product(tuff_builder *b, tuff_value **sum, tuff_value *digit,
                        tuff_value *const *words, unsigned count)
{
    tuff_value *carry = tuff_const_i32(b, 0);
    for (unsigned i = count; i-- > 0;) {
        tuff_op *product =
            tuff_make_plain(b, TUFF_ARITH_MULUI_EXTENDED, TUFF_VALUES(digit, words[i]),
                            TUFF_TYPES(digit->type, digit->type));
        tuff_value *high = product->results[1];
        tuff_value *low = add_with_carry(b, product->results[0], carry, &high);
        sum[i] = add_with_carry(b, low, sum[i], &high);
        carry = high;
    }
}

/* From a fraction of a turn. A negative rest is complemented first, or its words would cancel. */
static angle angle_of_turn(tuff_builder *b, const tuff_type *type, tuff_value **turn,
                           unsigned count)
{
    tuff_value *rounded = tuff_binary_int(b, TUFF_ARITH_ADDI, turn[0], 1 << 29);
    tuff_value *quadrant = tuff_binary_int(b, TUFF_ARITH_SHRUI, rounded, 30);
    tuff_value *taken = tuff_binary_int(b, TUFF_ARITH_SHLI, quadrant, 30);
    turn[0] = tuff_binary(b, TUFF_ARITH_SUBI, turn[0], taken);
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_SHRSI, turn[0], 31);
    tuff_value *size = tuff_const_float(b, type, 0);
    for (unsigned i = count; i-- > 0;) {
        tuff_value *word = tuff_binary(b, TUFF_ARITH_XORI, turn[i], sign);
        size = f_madc(b, size, 0x1p-32, tuff_cast(b, TUFF_ARITH_UITOFP, word, type));
    }
    tuff_value *radians = f_mulc(b, size, 4 * acos(0) * 0x1p-32);
    return (angle){quadrant, tuff_negate_if(b, tuff_cmpi_int(b, TUFF_NE, sign, 0), radians)};
}

static angle reduce_huge(tuff_builder *b, tuff_value *x)
{
    tuff_float_format format = tuff_float_format_of(x->type);
    tuff_float_words words = tuff_words_of(b, x);
    unsigned count = words.low ? MAX_WINDOW : 3, index_bits = words.low ? 5 : 3;
    int64_t fraction_bits = format.exponent_shift + (words.low ? 32 : 0);
    int64_t leading_one = INT64_C(1) << format.exponent_shift;

    tuff_value *biased = tuff_binary_int(b, TUFF_ARITH_SHRUI, words.high, format.exponent_shift);
    tuff_value *first_bit =
        tuff_binary_int(b, TUFF_ARITH_ADDI, biased, 32 - format.bias - fraction_bits);
    tuff_value *window[MAX_WINDOW], *turn[MAX_WINDOW];
    read_window(b, first_bit, index_bits, window, count);
    for (unsigned i = 0; i < count; i++)
        turn[i] = tuff_const_i32(b, 0);

    tuff_value *fraction = tuff_binary_int(b, TUFF_ARITH_ANDI, words.high, leading_one - 1);
    tuff_value *top = tuff_binary_int(b, TUFF_ARITH_ORI, fraction, leading_one);
    add_product(b, turn, words.low ? words.low : top, window, count);
    if (words.low)
        add_product(b, turn, top, window + 1, count - 1);
    angle result = angle_of_turn(b, x->type, turn, count);
    result.rest = f_selectc(b, f_cmpc(b, TUFF_F_UEQ, x, INFINITY), NAN, result.rest);
    return result;
}

typedef struct point {
    tuff_value *sine, *cosine;
} point;

static tuff_value *has_bit(tuff_builder *b, tuff_value *word, int bit)
{
    return tuff_cmpi_int(b, TUFF_NE, tuff_binary_int(b, TUFF_ARITH_ANDI, word, bit), 0);
}

/* For x >= 0. */
static point on_circle(tuff_builder *b, tuff_value *x)
{
    tuff_value *is_moderate = f_cmpc(b, TUFF_F_OLT, x, is_double(x) ? 0x1p20 : 0x1p12);
    const tuff_type *i32 = tuff_scalar_type(b->ctx, TUFF_I32);
    tuff_op *branch = tuff_if_begin(b, is_moderate, TUFF_TYPES(i32, x->type));
    angle moderate = reduce_moderate(b, x);
    tuff_if_else(b, branch, TUFF_VALUES(moderate.quadrant, moderate.rest));
    angle huge = reduce_huge(b, x);
    tuff_values reduced = tuff_end(b, branch, TUFF_VALUES(huge.quadrant, huge.rest));
    tuff_value *quadrant = reduced.items[0], *rest = reduced.items[1];

    tuff_value *sine = tuff_odd_polynomial(b, rest, sin_terms);
    tuff_value *square = f_mul(b, rest, rest);
    tuff_value *series = tuff_polynomial(b, square, cos_terms);
    tuff_value *cosine = f_mad(b, square, series, tuff_const_float(b, x->type, 1));

    tuff_value *is_odd = has_bit(b, quadrant, 1), *is_below = has_bit(b, quadrant, 2);
    tuff_value *is_left = tuff_binary(b, TUFF_ARITH_XORI, is_odd, is_below);
    tuff_value *height = tuff_negate_if(b, is_below, tuff_select(b, is_odd, cosine, sine));
    return (point){height, tuff_negate_if(b, is_left, tuff_select(b, is_odd, sine, cosine))};
}

tuff_value *tuff_sin(tuff_builder *b, tuff_value *x)
{
    return on_circle(b, x).sine;
}

tuff_value *tuff_cos(tuff_builder *b, tuff_value *x)
{
    return on_circle(b, f_abs(b, x)).cosine;
}

tuff_value *tuff_tan(tuff_builder *b, tuff_value *x)
{
    point at = on_circle(b, x);
    return f_div(b, at.sine, at.cosine);
}

bool tuff_expand_sincos(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    point at;
    if (tuff_may_approximate(op)) {
        at.sine = f_instruction(b, TUFF_MATH_SIN, x);
        at.cosine = f_instruction(b, TUFF_MATH_COS, x);
    } else {
        at = on_circle(b, f_abs(b, x));
        at.sine = tuff_times_sign(b, at.sine, x);
    }
    tuff_replace_op(op, TUFF_VALUES(at.sine, at.cosine));
    return true;
}

/* The inverses. */

/* right_angles * pi/2 - x, where `condition` holds; else x. */
static tuff_value *reflect_if(tuff_builder *b, tuff_value *condition, int right_angles,
                              tuff_value *x)
{
    const double *terms = terms_for(x, right_angle_terms);
    tuff_value *small = f_subc(b, right_angles * terms[1], x);
    return tuff_select(b, condition, f_addc(b, small, right_angles * terms[0]), x);
}

/* Of asin x and acos x, for x >= 0: the first up to 1/2, and the second above, where `is_steep`.
 * There acos x = 2 asin(sqrt((1 - x) / 2)). */
static tuff_value *small_arc(tuff_builder *b, tuff_value *x, tuff_value *is_steep)
{
    tuff_value *half_chord = f_sqrt(b, f_mulc(b, f_subc(b, 1, x), 0.5));
    tuff_value *arc = tuff_odd_polynomial(b, tuff_select(b, is_steep, half_chord, x), asin_terms);
    arc = tuff_select(b, is_steep, f_add(b, arc, arc), arc);
    return f_selectc(b, f_cmpc(b, TUFF_F_OGT, x, 1), NAN, arc);
}

tuff_value *tuff_asin(tuff_builder *b, tuff_value *x)
{
    tuff_value *is_steep = f_cmpc(b, TUFF_F_OGT, x, 0.5);
    return reflect_if(b, is_steep, 1, small_arc(b, x, is_steep));
}

tuff_value *tuff_acos(tuff_builder *b, tuff_value *x)
{
    tuff_value *size = f_abs(b, x);
    tuff_value *is_steep = f_cmpc(b, TUFF_F_OGT, size, 0.5);
    tuff_value *arc = small_arc(b, size, is_steep);
    arc = reflect_if(b, tuff_not(b, is_steep), 1, arc);
    return reflect_if(b, f_cmpc(b, TUFF_F_OLT, x, 0), 2, arc);
}

tuff_value *tuff_atan(tuff_builder *b, tuff_value *x)
{
    tuff_value *is_steep = f_cmpc(b, TUFF_F_OGT, x, 1);
    tuff_value *slope = tuff_select(b, is_steep, f_divc(b, 1, x), x);
    return reflect_if(b, is_steep, 1, tuff_odd_polynomial(b, slope, atan_terms));
}

/* least / most, where both may be zero or infinite, or too large for a device to divide by. */
static tuff_value *slope_of(tuff_builder *b, tuff_value *least, tuff_value *most)
{
    tuff_value *one = tuff_const_float(b, most->type, 1);
    tuff_value *scale = f_selectc(b, f_cmpc(b, TUFF_F_OGT, most, 0x1p100), 0.25, one);
    tuff_value *rise = f_mul(b, least, scale), *run = f_mul(b, most, scale);
    tuff_value *slope = f_div(b, rise, run);
    slope = tuff_select(b, tuff_cmpf(b, TUFF_F_OEQ, least, most), one, slope);
    return f_selectc(b, f_cmpc(b, TUFF_F_OEQ, most, 0), 0, slope);
}

bool tuff_expand_atan2(tuff_builder *b, tuff_op *op)
{
    tuff_value *y = tuff_operand(op, 0), *x = tuff_operand(op, 1);
    tuff_value *height = f_abs(b, y), *width = f_abs(b, x);
    tuff_value *is_steep = tuff_cmpf(b, TUFF_F_OGT, height, width);
    tuff_value *least = tuff_select(b, is_steep, width, height);
    tuff_value *most = tuff_select(b, is_steep, height, width);
    tuff_value *arc = tuff_odd_polynomial(b, slope_of(b, least, most), atan_terms);
    arc = reflect_if(b, is_steep, 1, arc);
    arc = reflect_if(b, tuff_is_negative(b, x), 2, arc);
    arc = tuff_times_sign(b, arc, y);
    if (!tuff_has_fastmath(op, TUFF_FAST_NNAN))
        arc = f_selectc(b, tuff_cmpf(b, TUFF_F_UNO, x, y), NAN, arc);
    return tuff_replace(op, arc);
}
