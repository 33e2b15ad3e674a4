/* Between doubles and the bits of the float formats that C lacks. */
#include "support/floats.h"

#include <math.h>

enum { SINGLE_FRACTION_BITS = 23, DOUBLE_FRACTION_BITS = 52 };

static const tuff_narrow_float f16 = {"f16", 16, 10, 15, TUFF_HAS_INFINITIES};
static const tuff_narrow_float bf16 = {"bf16", 16, 7, 127, TUFF_HAS_INFINITIES};

/* Compiled programs store places in this table, so rows are only appended. */
static const tuff_narrow_float minifloats[TUFF_MINIFLOAT_END - TUFF_FIRST_MINIFLOAT] = {
    {"f8E8M0FNU", 8, 0, 127, TUFF_ONLY_EXPONENT},
    {"f8E5M2", 8, 2, 15, TUFF_HAS_INFINITIES},
    {"f8E4M3", 8, 3, 7, TUFF_HAS_INFINITIES},
    {"f8E3M4", 8, 4, 3, TUFF_HAS_INFINITIES},
    {"f8E4M3FN", 8, 3, 7, TUFF_NAN_IS_ALL_ONES},
    {"f8E5M2FNUZ", 8, 2, 16, TUFF_NAN_IS_MINUS_ZERO},
    {"f8E4M3FNUZ", 8, 3, 8, TUFF_NAN_IS_MINUS_ZERO},
    {"f8E4M3B11FNUZ", 8, 3, 11, TUFF_NAN_IS_MINUS_ZERO},
    {"f6E2M3FN", 6, 3, 1, TUFF_ONLY_FINITE},
    {"f6E3M2FN", 6, 2, 3, TUFF_ONLY_FINITE},
    {"f4E2M1FN", 4, 1, 1, TUFF_ONLY_FINITE},
};

const tuff_narrow_float *tuff_narrow_float_of(unsigned format)
{
    if (format >= TUFF_FIRST_MINIFLOAT && format < TUFF_MINIFLOAT_END)
        return &minifloats[format - TUFF_FIRST_MINIFLOAT];
    return format == TUFF_F16 ? &f16 : &bf16;
}

uint32_t tuff_largest_bits(const tuff_narrow_float *f)
{
    uint32_t ones = (1U << (f->width - 1)) - 1;
    switch (f->specials) {
    case TUFF_HAS_INFINITIES:
        return ones - (1U << f->fraction_bits);
    case TUFF_NAN_IS_ALL_ONES:
        return ones - 1;
    case TUFF_ONLY_EXPONENT:
        return 2 * ones;
    default:
        return ones;
    }
}

double tuff_least_normal(const tuff_narrow_float *f)
{
    return ldexp(1, (f->specials != TUFF_ONLY_EXPONENT) - f->bias);
}

double tuff_narrow_from_bits(unsigned format, uint64_t bits)
{
    const tuff_narrow_float *f = tuff_narrow_float_of(format);
    if (f->specials == TUFF_ONLY_EXPONENT)
        return bits > tuff_largest_bits(f) ? NAN : ldexp(1, (int)bits - f->bias);
    uint32_t sign = 1U << (f->width - 1), size = bits & (sign - 1);
    uint32_t one = 1U << f->fraction_bits, fraction = size & (one - 1);
    int exponent = (int)(size >> f->fraction_bits);
    double magnitude;
    if (f->specials == TUFF_NAN_IS_MINUS_ZERO && bits == sign)
        magnitude = NAN;
    else if (size > tuff_largest_bits(f))
        magnitude = tuff_float_from_bits(
            TUFF_F64, tuff_float_to_bits(TUFF_F64, INFINITY) |
                          (uint64_t)fraction << (DOUBLE_FRACTION_BITS - f->fraction_bits));
    else if (exponent == 0)
        magnitude = ldexp(fraction, 1 - f->bias - f->fraction_bits);
    else
        magnitude = ldexp(one + fraction, exponent - f->bias - f->fraction_bits);
    return copysign(magnitude, bits & sign ? -1 : 1);
}

/* Without the sign, and perhaps beyond the format's range. */
static int64_t unbounded_bits(const tuff_narrow_float *f, double value)
{
    if (f->specials == TUFF_ONLY_EXPONENT)
        return (int64_t)(tuff_float_to_bits(TUFF_F32, fabs(value)) >> SINGLE_FRACTION_BITS);
    if (!isfinite(value))
        return INT64_MAX;
    int exponent = (int)tuff_max(ilogb(value), 1 - f->bias);
    /* The significand's leading one adds to the exponent field, as does a carry out of it. */
    double significand = nearbyint(ldexp(fabs(value), f->fraction_bits - exponent));
    return ((int64_t)(exponent + f->bias - 1) << f->fraction_bits) + (int64_t)significand;
}

uint64_t tuff_narrow_to_bits(unsigned format, double value)
{
    const tuff_narrow_float *f = tuff_narrow_float_of(format);
    uint64_t bits = (uint64_t)tuff_min(unbounded_bits(f, value), tuff_overflow_bits(f));
    if (isnan(value) && f->specials == TUFF_HAS_INFINITIES) {
        uint64_t one = UINT64_C(1) << f->fraction_bits, wide = tuff_float_to_bits(TUFF_F64, value);
        bits |= one / 2 | (wide >> (DOUBLE_FRACTION_BITS - f->fraction_bits) & (one - 1));
    }
    bool has_sign =
        f->specials == TUFF_NAN_IS_MINUS_ZERO ? bits != 0 : f->specials != TUFF_ONLY_EXPONENT;
    return has_sign && signbit(value) ? bits | 1U << (f->width - 1) : bits;
}
