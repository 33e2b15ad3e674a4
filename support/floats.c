/* Between doubles and the bits of the two 16-bit float formats. */
#include "support/floats.h"

#include <math.h>

enum { DOUBLE_FRACTION_BITS = 52, HALF_SIGN = 0x8000 };

typedef struct half_format {
    int fraction_bits, bias;
    uint32_t infinity;
} half_format;

static half_format half_format_of(tuff_scalar format)
{
    return format == TUFF_F16 ? (half_format){10, 15, 0x7c00} : (half_format){7, 127, 0x7f80};
}

double tuff_half_from_bits(tuff_scalar format, uint64_t bits)
{
    half_format half = half_format_of(format);
    uint32_t one = 1U << half.fraction_bits, fraction = bits & (one - 1);
    int exponent = (int)((bits & half.infinity) >> half.fraction_bits);
    double magnitude;
    if ((bits & half.infinity) == half.infinity)
        magnitude = tuff_float_from_bits(
            TUFF_F64, tuff_float_to_bits(TUFF_F64, INFINITY) |
                          (uint64_t)fraction << (DOUBLE_FRACTION_BITS - half.fraction_bits));
    else if (exponent == 0)
        magnitude = ldexp(fraction, 1 - half.bias - half.fraction_bits);
    else
        magnitude = ldexp(one + fraction, exponent - half.bias - half.fraction_bits);
    return copysign(magnitude, bits & HALF_SIGN ? -1 : 1);
}

uint64_t tuff_half_to_bits(tuff_scalar format, double value)
{
    half_format half = half_format_of(format);
    uint32_t sign = signbit(value) ? HALF_SIGN : 0, one = 1U << half.fraction_bits;
    if (isnan(value)) {
        uint64_t payload =
            tuff_float_to_bits(TUFF_F64, value) >> (DOUBLE_FRACTION_BITS - half.fraction_bits);
        return sign | half.infinity | one / 2 | ((uint32_t)payload & (one - 1));
    }
    int exponent = (int)tuff_max(ilogb(value), 1 - half.bias);
    if (exponent > half.bias)
        return sign | half.infinity;
    /* The significand's leading one adds to the exponent field, as does a carry out of it. */
    double significand = nearbyint(ldexp(fabs(value), half.fraction_bits - exponent));
    return sign | ((uint32_t)(exponent + half.bias - 1) * one + (uint32_t)significand);
}
