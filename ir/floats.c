/* Between doubles and the bits of each float format. */
#include "ir/attributes.h"

#include <math.h>
#include <string.h>

enum { DOUBLE_FRACTION_BITS = 52, HALF_SIGN = 0x8000 };

/* The two 16-bit formats, which C lacks. */
typedef struct half_format {
    int fraction_bits, bias;
    uint32_t infinity;
} half_format;

static half_format half_format_of(tuff_scalar format)
{
    return format == TUFF_F16 ? (half_format){10, 15, 0x7c00} : (half_format){7, 127, 0x7f80};
}

static double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t double_to_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double half_from_bits(half_format half, uint32_t bits)
{
    uint32_t one = 1U << half.fraction_bits, fraction = bits & (one - 1);
    int exponent = (int)((bits & half.infinity) >> half.fraction_bits);
    double magnitude;
    if ((bits & half.infinity) == half.infinity)
        magnitude =
            double_from_bits(double_to_bits(INFINITY) |
                             (uint64_t)fraction << (DOUBLE_FRACTION_BITS - half.fraction_bits));
    else if (exponent == 0)
        magnitude = ldexp(fraction, 1 - half.bias - half.fraction_bits);
    else
        magnitude = ldexp(one + fraction, exponent - half.bias - half.fraction_bits);
    return copysign(magnitude, bits & HALF_SIGN ? -1 : 1);
}

static uint32_t half_to_bits(half_format half, double value)
{
    uint32_t sign = signbit(value) ? HALF_SIGN : 0, one = 1U << half.fraction_bits;
    if (isnan(value)) {
        uint64_t payload = double_to_bits(value) >> (DOUBLE_FRACTION_BITS - half.fraction_bits);
        return sign | half.infinity | one / 2 | ((uint32_t)payload & (one - 1));
    }
    int exponent = (int)tuff_max(ilogb(value), 1 - half.bias);
    if (exponent > half.bias)
        return sign | half.infinity;
    /* The significand's leading one adds to the exponent field, as does a carry out of it. */
    double significand = nearbyint(ldexp(fabs(value), half.fraction_bits - exponent));
    return sign | ((uint32_t)(exponent + half.bias - 1) * one + (uint32_t)significand);
}

double tuff_float_from_bits(tuff_scalar format, uint64_t bits)
{
    if (format == TUFF_F64)
        return double_from_bits(bits);
    uint32_t word = (uint32_t)bits;
    if (format != TUFF_F32)
        return half_from_bits(half_format_of(format), word);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

uint64_t tuff_float_to_bits(tuff_scalar format, double value)
{
    if (format == TUFF_F64)
        return double_to_bits(value);
    if (format != TUFF_F32)
        return half_to_bits(half_format_of(format), value);
    float rounded = (float)value;
    uint32_t word;
    memcpy(&word, &rounded, sizeof word);
    return word;
}
