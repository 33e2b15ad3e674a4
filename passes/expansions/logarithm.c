/* Logarithms, powers, roots and the inverse hyperbolic functions.
 *
 * With x = 2^n * m and m near 1, ln x = n ln 2 + 2 atanh(s), where s = (m - 1) / (m + 1). */
#include "passes/expansions/coefficients.h"
#include "passes/expansions/expansions.h"

typedef struct logarithm {
    tuff_value *doublings; /* n, as a float */
    tuff_value *rest;      /* ln m */
} logarithm;

static tuff_float_parts near_one(tuff_builder *b, tuff_value *x)
{
    tuff_float_parts parts = tuff_decompose(b, x, sqrt(0.5));
    parts.exponent = tuff_cast(b, TUFF_ARITH_SITOFP, parts.exponent, x->type);
    return parts;
}

/* With f = m - 1, which is exact, 2s = f - sf. So the division's error reaches only a small term.
 */
static logarithm logarithm_of(tuff_builder *b, tuff_value *x)
{
    tuff_float_parts parts = near_one(b, x);
    tuff_value *f = f_addc(b, parts.fraction, -1);
    tuff_value *s = f_div(b, f, f_addc(b, f, 2));
    tuff_value *square = f_mul(b, s, s);
    tuff_value *series = f_mul(b, square, tuff_polynomial(b, square, atanh_terms));
    tuff_value *slope = f_madc(b, series, 2, f_neg(b, f));
    return (logarithm){parts.exponent, f_mad(b, s, slope, f)};
}

/* doublings * unit + rest */
static tuff_value *assemble(tuff_builder *b, logarithm parts, const tuff_coefficients unit[2])
{
    const double *terms = terms_for(parts.rest, unit);
    return f_madc(b, parts.doublings, terms[0], f_madc(b, parts.doublings, terms[1], parts.rest));
}

/* `result`, unless x is not a positive finite number. */
static tuff_value *with_edges(tuff_builder *b, tuff_value *x, tuff_value *result)
{
    result = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, x, INFINITY), x, result);
    result = f_selectc(b, f_cmpc(b, TUFF_F_OEQ, x, 0), -INFINITY, result);
    return f_selectc(b, f_cmpc(b, TUFF_F_OLT, x, 0), NAN, result);
}

tuff_value *tuff_log(tuff_builder *b, tuff_value *x)
{
    return with_edges(b, x, assemble(b, logarithm_of(b, x), ln2_terms));
}

tuff_value *tuff_log2(tuff_builder *b, tuff_value *x)
{
    logarithm parts = logarithm_of(b, x);
    return with_edges(b, x, f_madc(b, parts.rest, 1 / log(2), parts.doublings));
}

tuff_value *tuff_log10(tuff_builder *b, tuff_value *x)
{
    logarithm parts = logarithm_of(b, x);
    parts.rest = f_mulc(b, parts.rest, log10(exp(1)));
    return with_edges(b, x, assemble(b, parts, log10_2_terms));
}

/* What 1 + x loses to rounding is put back by the derivative. */
tuff_value *tuff_log1p(tuff_builder *b, tuff_value *x)
{
    tuff_value *sum = f_addc(b, x, 1);
    tuff_value *lost = f_sub(b, x, f_addc(b, sum, -1));
    logarithm parts = logarithm_of(b, sum);
    parts.rest = f_add(b, parts.rest, f_div(b, lost, sum));
    return with_edges(b, sum, assemble(b, parts, ln2_terms));
}

/* log1p(argument); but where x is so large that its square could overflow, ln 2x. */
static tuff_value *area(tuff_builder *b, tuff_value *x, tuff_value *argument)
{
    tuff_value *is_huge = f_cmpc(b, TUFF_F_OGT, x, 0x1p56);
    tuff_value *result = tuff_log1p(b, tuff_select(b, is_huge, x, argument));
    return tuff_select(b, is_huge, f_addc(b, result, log(2)), result);
}

tuff_value *tuff_asinh(tuff_builder *b, tuff_value *x)
{
    tuff_value *square = f_mul(b, x, x);
    tuff_value *root = f_sqrt(b, f_addc(b, square, 1));
    return area(b, x, f_add(b, x, f_div(b, square, f_addc(b, root, 1))));
}

tuff_value *tuff_acosh(tuff_builder *b, tuff_value *x)
{
    tuff_value *above = f_addc(b, x, -1);
    tuff_value *root = f_sqrt(b, f_mul(b, above, f_addc(b, x, 1)));
    tuff_value *result = area(b, x, f_add(b, above, root));
    return f_selectc(b, f_cmpc(b, TUFF_F_OLT, x, 1), NAN, result);
}

/* 2x / (1 - x) is split so that the division's error is small where x is. */
tuff_value *tuff_atanh(tuff_builder *b, tuff_value *x)
{
    tuff_value *twice = f_add(b, x, x);
    tuff_value *argument = f_mad(b, twice, f_div(b, x, f_subc(b, 1, x)), twice);
    tuff_value *result = f_mulc(b, tuff_log1p(b, argument), 0.5);
    return f_selectc(b, f_cmpc(b, TUFF_F_OGT, x, 1), NAN, result);
}

/* Roots. */

tuff_value *tuff_rsqrt(tuff_builder *b, tuff_value *x)
{
    return f_divc(b, 1, f_sqrt(b, x));
}

/* x = 8^n * m, with 1 <= m < 8. Each of Newton's steps doubles the digits of the root of m. */
tuff_value *tuff_cbrt(tuff_builder *b, tuff_value *x)
{
    tuff_float_parts parts = tuff_decompose(b, x, 1);
    tuff_value *third = tuff_binary_int(b, TUFF_ARITH_FLOORDIVSI, parts.exponent, 3);
    tuff_value *taken = tuff_binary_int(b, TUFF_ARITH_MULI, third, 3);
    tuff_value *left = tuff_binary(b, TUFF_ARITH_SUBI, parts.exponent, taken);
    tuff_value *cube = f_mul(b, parts.fraction, tuff_power_of_two(b, x->type, left));
    tuff_value *root = tuff_polynomial(b, cube, cbrt_terms);
    for (int steps = is_double(x) ? 3 : 2; steps > 0; steps--) {
        tuff_value *square = f_mul(b, root, root);
        tuff_value *shortfall = f_mad(b, f_neg(b, square), root, cube);
        root = f_madc(b, f_div(b, shortfall, square), 1.0 / 3, root);
    }
    root = f_mul(b, root, tuff_power_of_two(b, x->type, third));
    root = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, x, INFINITY), x, root);
    return tuff_select(b, f_cmpc(b, TUFF_F_OEQ, x, 0), x, root);
}

/* Powers. exp(y ln x) magnifies the error in ln x by as much as the exponent range, so the
 * logarithm is computed in pairs. */

/* s, by a first quotient and the exact remainder that it leaves. */
static tuff_pair ratio_as_pair(tuff_builder *b, tuff_value *m)
{
    tuff_value *numerator = f_addc(b, m, -1), *denominator = f_addc(b, m, 1);
    tuff_value *lower_head = tuff_leading_digits(b, denominator);
    tuff_value *lower_tail = f_sub(b, m, f_addc(b, lower_head, -1));
    tuff_value *head = tuff_leading_digits(b, f_div(b, numerator, denominator));
    tuff_value *minus_head = f_neg(b, head);
    tuff_value *rest =
        f_mad(b, minus_head, lower_tail, f_mad(b, minus_head, lower_head, numerator));
    return (tuff_pair){head, f_div(b, rest, denominator)};
}

static tuff_pair half_logarithm_as_pair(tuff_builder *b, tuff_value *x)
{
    const double *third = terms_for(x, third_terms), *ln2 = terms_for(x, ln2_terms);
    tuff_float_parts parts = near_one(b, x);
    tuff_pair s = ratio_as_pair(b, parts.fraction);
    tuff_pair square = tuff_pair_product(b, s, s);
    tuff_value *z = f_add(b, square.head, square.tail);
    tuff_value *series = f_mul(b, z, tuff_polynomial(b, z, atanh_tail_terms));
    tuff_value *nearly_a_third = tuff_const_float(b, x->type, third[0]);
    tuff_pair factor = {nearly_a_third, f_addc(b, series, third[1])};
    tuff_pair cubic = tuff_pair_product(b, tuff_pair_product(b, square, s), factor);
    tuff_pair of_fraction = tuff_pair_sum(b, s, cubic);
    tuff_value *head = f_mulc(b, parts.exponent, ln2[0] / 2);
    tuff_pair of_exponent = {head, f_mulc(b, parts.exponent, ln2[1] / 2)};
    return tuff_pair_sum(b, of_exponent, of_fraction);
}

/* x^y for a positive finite x. A y beyond the limit gives what an infinite one does. */
static tuff_value *positive_power(tuff_builder *b, tuff_value *x, tuff_value *y, bool approximate)
{
    const double limit = 0x1p70;
    y = f_at_most(b, f_at_least(b, y, -limit), limit);
    if (approximate)
        return tuff_unary(b, TUFF_MATH_EXP2, f_mul(b, y, f_instruction(b, TUFF_MATH_LOG2, x)));
    tuff_pair twice_y = tuff_split_pair(b, f_add(b, y, y));
    return tuff_exp_of_pair(b, tuff_pair_product(b, twice_y, half_logarithm_as_pair(b, x)));
}

/* The special cases are those of C's pow. */
bool tuff_expand_powf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1), *size = f_abs(b, x);
    tuff_value *result = positive_power(b, size, y, tuff_may_approximate(op));

    tuff_value *is_zero = f_cmpc(b, TUFF_F_OEQ, size, 0);
    tuff_value *is_infinite = f_cmpc(b, TUFF_F_OEQ, size, INFINITY);
    tuff_value *is_edge = tuff_binary(b, TUFF_ARITH_ORI, is_zero, is_infinite);
    tuff_value *vanishes = tuff_binary(b, TUFF_ARITH_XORI, is_zero, f_cmpc(b, TUFF_F_OLT, y, 0));
    tuff_value *edge = f_selectc(b, vanishes, 0, tuff_const_float(b, x->type, INFINITY));
    result = tuff_select(b, is_edge, edge, result);

    tuff_value *is_root = has_fraction(b, y);
    tuff_value *is_not_even = has_fraction(b, f_mulc(b, y, 0.5));
    tuff_value *is_odd = tuff_both(b, is_not_even, tuff_not(b, is_root));
    tuff_value *is_negative = tuff_is_negative(b, x);
    result = tuff_negate_if(b, tuff_both(b, is_negative, is_odd), result);
    tuff_value *is_below_zero = tuff_both(b, is_negative, tuff_not(b, is_edge));
    result = f_selectc(b, tuff_both(b, is_below_zero, is_root), NAN, result);

    if (!tuff_has_fastmath(op, TUFF_FAST_NNAN))
        result = f_selectc(b, tuff_cmpf(b, TUFF_F_UNO, x, y), NAN, result);
    result = f_selectc(b, f_cmpc(b, TUFF_F_OEQ, x, 1), 1, result);
    return tuff_replace(op, f_selectc(b, f_cmpc(b, TUFF_F_OEQ, y, 0), 1, result));
}
