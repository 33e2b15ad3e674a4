/* What the math dialect's ops compute. */
#include "support/evaluate_inline.h"

#define TUFF_EVAL(name, value) TUFF_DEFINE_EVAL(tuff_eval_##name, value)
#define TUFF_EVAL_FLOAT(name, value) TUFF_EVAL(name, TUFF_FLOAT_OUT(value))

/* Integers. */

static unsigned count_ones(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static unsigned significant_bits(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits >>= 1)
        count++;
    return count;
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

TUFF_EVAL(absi, magnitude(TUFF_SIGNED_IN(0)))
TUFF_EVAL(ctpop, count_ones(in[0]))
TUFF_EVAL(ctlz, lane->result_bits - significant_bits(in[0]))
TUFF_EVAL(cttz, in[0] ? count_ones(~in[0] & (in[0] - 1)) : lane->result_bits)

/* With a negative exponent the result is a fraction, and so 0, unless the base is 1 or -1. */
const char *tuff_eval_ipowi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    bool reciprocal = TUFF_SIGNED_IN(1) < 0;
    if (reciprocal && in[0] == 0)
        return TUFF_DIVISION_BY_ZERO;
    uint64_t power = !reciprocal || magnitude(TUFF_SIGNED_IN(0)) == 1;
    for (uint64_t base = in[0], rest = in[1]; rest; rest >>= 1, base *= base)
        if (rest & 1)
            power *= base;
    *out = tuff_truncate(power, lane->result_bits);
    return NULL;
}

/* Floats. Like upstream, these call the C library in f32 for all but f64. */

#define SINGLE_IN(i) ((float)TUFF_FLOAT_IN(i))
#define FROM_LIBRARY(name, function)                                            \
    TUFF_EVAL_FLOAT(name, lane->result == TUFF_F64 ? function(TUFF_FLOAT_IN(0)) \
                                                   : function##f(SINGLE_IN(0)))
#define FROM_LIBRARY_2(name, function)                                                            \
    TUFF_EVAL_FLOAT(name, lane->result == TUFF_F64 ? function(TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1)) \
                                                   : function##f(SINGLE_IN(0), SINGLE_IN(1)))

FROM_LIBRARY(acos, acos)
FROM_LIBRARY(acosh, acosh)
FROM_LIBRARY(asin, asin)
FROM_LIBRARY(asinh, asinh)
FROM_LIBRARY(atan, atan)
FROM_LIBRARY(atanh, atanh)
FROM_LIBRARY(cbrt, cbrt)
FROM_LIBRARY(ceil, ceil)
FROM_LIBRARY(cos, cos)
FROM_LIBRARY(cosh, cosh)
FROM_LIBRARY(erf, erf)
FROM_LIBRARY(erfc, erfc)
FROM_LIBRARY(exp, exp)
FROM_LIBRARY(exp2, exp2)
FROM_LIBRARY(expm1, expm1) /* upstream's exp(x) - 1 differs only by the digits that it loses */
FROM_LIBRARY(floor, floor)
FROM_LIBRARY(log, log)
FROM_LIBRARY(log10, log10)
FROM_LIBRARY(log1p, log1p)
FROM_LIBRARY(log2, log2)
FROM_LIBRARY(round, round)
FROM_LIBRARY(roundeven, nearbyint)
FROM_LIBRARY(sin, sin)
FROM_LIBRARY(sinh, sinh)
FROM_LIBRARY(tan, tan)
FROM_LIBRARY(tanh, tanh)
FROM_LIBRARY(trunc, trunc)
FROM_LIBRARY_2(atan2, atan2)
FROM_LIBRARY_2(powf, pow)

static double rounded(const tuff_lane *lane, double value)
{
    return tuff_float_from_bits(lane->result, tuff_float_to_bits(lane->result, value));
}

static double least_normal(uint8_t format)
{
    if (format == TUFF_F32 || format == TUFF_F64)
        return format == TUFF_F64 ? 0x1p-1022 : 0x1p-126;
    return tuff_least_normal(tuff_narrow_float_of(format));
}

static double integer_power_of(const tuff_lane *lane, double base, int64_t exponent)
{
    double power = 1;
    for (uint64_t rest = magnitude(exponent); rest; rest >>= 1, base = rounded(lane, base * base))
        if (rest & 1)
            power = rounded(lane, power * base);
    return exponent < 0 ? 1 / power : power;
}

TUFF_EVAL(isnan, isnan(TUFF_FLOAT_IN(0)) != 0)
TUFF_EVAL(isinf, isinf(TUFF_FLOAT_IN(0)) != 0)
TUFF_EVAL(isfinite, isfinite(TUFF_FLOAT_IN(0)) != 0)
TUFF_EVAL(isnormal,
          isfinite(TUFF_FLOAT_IN(0)) && fabs(TUFF_FLOAT_IN(0)) >= least_normal(lane->first))
TUFF_EVAL(copysign, TUFF_WITH_SIGN(in[0] ^ ((in[0] ^ in[1]) & tuff_sign_bit(lane->result_bits)),
                                   copysign(TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1))))
TUFF_EVAL_FLOAT(rsqrt, 1 / rounded(lane, sqrt(TUFF_FLOAT_IN(0))))
TUFF_EVAL_FLOAT(fpowi, integer_power_of(lane, TUFF_FLOAT_IN(0), TUFF_SIGNED_IN(1)))

/* A product of narrower floats is exact. Their sum is rounded to odd, which keeps the rounding to
 * their own type from seeing a tie that is not one. */
static double multiply_add(const tuff_lane *lane, double x, double y, double z)
{
    if (lane->result == TUFF_F64)
        return fma(x, y, z);
    double product = x * y, sum = product + z, from_z = sum - product;
    double error = (product - (sum - from_z)) + (z - from_z);
    bool is_odd = tuff_float_to_bits(TUFF_F64, sum) & 1;
    return fabs(error) > 0 && !is_odd ? nextafter(sum, copysign(INFINITY, error)) : sum;
}

TUFF_EVAL_FLOAT(fma, lane->result == TUFF_F32
                         ? fmaf(SINGLE_IN(0), SINGLE_IN(1), SINGLE_IN(2))
                         : multiply_add(lane, TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1), TUFF_FLOAT_IN(2)))

const char *tuff_eval_sincos(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    uint64_t angle = in[0];
    tuff_eval_sin(lane, &angle, &out[0]);
    return tuff_eval_cos(lane, &angle, &out[1]);
}

/* As MLIR 22 defines and lowers it: the first bound limits from above, the second from below. */
const char *tuff_eval_clampf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    uint64_t operands[] = {0, in[2]};
    tuff_eval_minimumf(lane, in, &operands[0]);
    return tuff_eval_maximumf(lane, operands, out);
}
