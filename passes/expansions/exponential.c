/* The exponential, and the functions that are made from it. */
#include "passes/expansions/coefficients.h"
#include "passes/expansions/expansions.h"

/* e^x = 2^exponent * (1 + excess), where |excess| < 0.42. */
typedef struct exponential {
    tuff_value *exponent, *excess;
} exponential;

/* Beyond this every exponential is 0 or infinite, and within it tuff_scale has the range. */
static tuff_value *bounded(tuff_builder *b, tuff_value *x)
{
    double limit = tuff_float_format_of(x->type).bias * 1.25;
    return f_at_most(b, f_at_least(b, x, -limit), limit);
}

/* 2^whole * e^rest, for a small rest. */
static exponential from_parts(tuff_builder *b, tuff_value *whole, tuff_value *rest)
{
    tuff_value *square = f_mul(b, rest, rest);
    tuff_value *excess = f_mad(b, square, tuff_polynomial(b, rest, expm1_terms), rest);
    tuff_value *exponent =
        tuff_cast(b, TUFF_ARITH_FPTOSI, whole, tuff_scalar_type(b->ctx, TUFF_I32));
    return (exponential){exponent, excess};
}

/* Takes the nearest multiple of ln 2 out of a bounded x + tail. */
static exponential reduce_sum(tuff_builder *b, tuff_value *x, tuff_value *tail)
{
    const double *ln2 = terms_for(x, ln2_terms);
    tuff_value *whole = f_nearest(b, f_add(b, x, tail), 1 / log(2));
    tuff_value *exact = f_madc(b, whole, -ln2[0], x);
    return from_parts(b, whole, f_add(b, exact, f_madc(b, whole, -ln2[1], tail)));
}

static exponential reduce(tuff_builder *b, tuff_value *x)
{
    return reduce_sum(b, x, tuff_const_float(b, x->type, -0.0));
}

static tuff_value *value_of(tuff_builder *b, exponential power)
{
    return tuff_scale(b, f_addc(b, power.excess, 1), power.exponent);
}

tuff_value *tuff_exp(tuff_builder *b, tuff_value *x)
{
    return value_of(b, reduce(b, bounded(b, x)));
}

/* The f32 instruction is 2^(x / ln 2), and magnifies the rounding of that quotient. Here the
 * quotient is rounded to so few digits that what it misses can be worked out, fused or not, and
 * e^missed is 1 + missed. It falls a little short, so that it overflows no sooner than e^x. */
bool tuff_correct_exp(tuff_builder *b, tuff_op *op)
{
    const double keeps_13_places = 0x1.8p10, ln2_head = 11.0 / 16, just_short = 1 - 0x1p-20;
    tuff_value *x = tuff_operand(op, 0);
    if (is_double(x) || tuff_may_approximate(op))
        return false;
    tuff_value *bias = tuff_const_float(b, x->type, keeps_13_places);
    tuff_value *quotient = f_sub(b, f_madc(b, x, just_short / log(2), bias), bias);
    tuff_value *missed = f_madc(b, quotient, ln2_head - log(2), f_madc(b, quotient, -ln2_head, x));
    bool is_trusted = tuff_trusts_instruction(b, op);
    tuff_value *power = (is_trusted ? tuff_unary : f_instruction)(b, TUFF_MATH_EXP2, quotient);
    tuff_value *corrected = f_mad(b, power, missed, power);
    if (!is_trusted) {
        const double first_to_overflow = 0x1.62e43p6, rounds_to_zero = -104;
        tuff_value *finite = f_selectc(b, f_cmpc(b, TUFF_F_OLT, x, rounds_to_zero), 0, corrected);
        tuff_value *is_finite = f_cmpc(b, TUFF_F_OLT, x, first_to_overflow);
        return tuff_replace(op, tuff_select(b, is_finite, finite, f_addc(b, x, INFINITY)));
    }
    tuff_value *is_in_range = f_cmpc(b, TUFF_F_OLT, f_abs(b, quotient), 128);
    return tuff_replace(op, tuff_select(b, is_in_range, corrected, power));
}

/* For a bounded x, in a formula that shrinks the error of the f32 instruction. */
static tuff_value *rough_exp(tuff_builder *b, tuff_value *x)
{
    return f_instruction(b, TUFF_MATH_EXP, x);
}

tuff_value *tuff_exp_of_pair(tuff_builder *b, tuff_pair x)
{
    tuff_value *head = bounded(b, x.head);
    tuff_value *tail = f_selectc(b, tuff_cmpf(b, TUFF_F_UNE, head, x.head), 0, x.tail);
    return value_of(b, reduce_sum(b, head, tail));
}

tuff_value *tuff_exp2(tuff_builder *b, tuff_value *x)
{
    x = bounded(b, x);
    tuff_value *whole = f_nearest(b, x, 1);
    return value_of(b, from_parts(b, whole, f_mulc(b, f_sub(b, x, whole), log(2))));
}

/* 2^n * excess + (2^n - 1), computed at half its size, since 2^n itself may overflow. */
tuff_value *tuff_expm1(tuff_builder *b, tuff_value *x)
{
    const double rounds_to_minus_one = -40, overflows = is_double(x) ? 710 : 89;
    exponential power = reduce(b, f_at_most(b, f_at_least(b, x, rounds_to_minus_one), overflows));
    tuff_value *below = tuff_binary_int(b, TUFF_ARITH_ADDI, power.exponent, -1);
    tuff_value *scale = tuff_power_of_two(b, x->type, below);
    tuff_value *half = f_mad(b, scale, power.excess, f_addc(b, scale, -0.5));
    tuff_value *whole = f_add(b, half, half);
    return tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, power.exponent, 0), power.excess, whole);
}

/* Hyperbolic functions. Near 0 the exponentials would cancel, so a polynomial takes over. */

/* (e^x + sign * e^-x) / 2, for x >= 0. It is finite a little further than e^x is. */
static tuff_value *hyperbolic(tuff_builder *b, tuff_value *x, double sign)
{
    exponential power = reduce(b, bounded(b, x));
    power.exponent = tuff_binary_int(b, TUFF_ARITH_ADDI, power.exponent, -1);
    tuff_value *half = value_of(b, power);
    return f_add(b, half, f_divc(b, sign / 4, half));
}

tuff_value *tuff_sinh(tuff_builder *b, tuff_value *x)
{
    tuff_value *near = tuff_odd_polynomial(b, x, sinh_terms);
    tuff_value *far = hyperbolic(b, x, -1);
    return tuff_select(b, f_cmpc(b, TUFF_F_OLT, x, 1), near, far);
}

tuff_value *tuff_cosh(tuff_builder *b, tuff_value *x)
{
    return hyperbolic(b, f_abs(b, x), 1);
}

tuff_value *tuff_tanh(tuff_builder *b, tuff_value *x)
{
    const double rounds_to_one = 20;
    tuff_value *near = tuff_odd_polynomial(b, x, tanh_terms);
    tuff_value *power = rough_exp(b, f_mulc(b, f_at_most(b, x, rounds_to_one), 2));
    /* The divisor is an ordinary number, so a bare reciprocal will do, which needs no branch. */
    tuff_builder quick = *b;
    quick.fastmath |= is_double(x) ? 0 : TUFF_FAST_ARCP | TUFF_FAST_CONTRACT;
    tuff_value *far = f_subc(b, 1, f_divc(&quick, 2, f_addc(b, power, 1)));
    return tuff_select(b, f_cmpc(b, TUFF_F_OLT, x, 0.625), near, far);
}

/* The error function. */

tuff_value *tuff_erf(tuff_builder *b, tuff_value *x)
{
    const double rounds_to_one = is_double(x) ? 6 : 4;
    tuff_value *near = f_mad(b, x, tuff_polynomial(b, f_mul(b, x, x), erf_terms), x);
    tuff_value *past_one = f_addc(b, f_at_most(b, x, rounds_to_one), -1);
    tuff_value *rest = rough_exp(b, tuff_polynomial(b, past_one, erf_tail_terms));
    tuff_value *far = f_subc(b, 1, rest);
    return tuff_select(b, f_cmpc(b, TUFF_F_OLT, x, 1), near, far);
}

/* The exponential magnifies any error in x^2, so that is taken as a pair. */
tuff_value *tuff_erfc(tuff_builder *b, tuff_value *x)
{
    const double rounds_to_zero = is_double(x) ? 27.3 : 10.1;
    tuff_value *size = f_at_most(b, f_abs(b, x), rounds_to_zero);
    tuff_value *below = f_addc(b, size, -3), *above = f_addc(b, size, 3);
    tuff_value *scaled = tuff_polynomial(b, f_div(b, below, above), erfc_terms);
    tuff_value *factor = f_div(b, scaled, f_addc(b, f_add(b, size, size), 1));

    tuff_pair root = tuff_split_pair(b, size);
    tuff_value *head = f_neg(b, f_mul(b, root.head, root.head));
    tuff_value *tail = f_neg(b, f_mul(b, root.tail, f_add(b, size, root.head)));
    tuff_value *result = f_mul(b, factor, value_of(b, reduce_sum(b, head, tail)));
    tuff_value *mirrored = f_subc(b, 2, result);
    return tuff_select(b, f_cmpc(b, TUFF_F_OLT, x, 0), mirrored, result);
}
