/* Between doubles and the bits of each float format. */
#ifndef TUFF_SUPPORT_FLOATS_H
#define TUFF_SUPPORT_FLOATS_H

#include "support/common.h"

#include <string.h>

/* A format is a float's tuff_scalar, or one of these: the minifloats, which have at most 8 bits. */
enum { TUFF_FIRST_MINIFLOAT = 32, TUFF_F8E8M0FNU = TUFF_FIRST_MINIFLOAT, TUFF_MINIFLOAT_END = 43 };

typedef enum tuff_float_specials {
    TUFF_HAS_INFINITIES, /* and NaNs, as IEEE 754 has them */
    TUFF_NAN_IS_ALL_ONES,
    TUFF_NAN_IS_MINUS_ZERO,
    TUFF_ONLY_FINITE,
    TUFF_ONLY_EXPONENT /* no sign and no zero; NaN is all ones */
} tuff_float_specials;

/* A format of fewer than 32 bits. */
typedef struct tuff_narrow_float {
    const char *name;
    int width, fraction_bits, bias;
    tuff_float_specials specials;
} tuff_narrow_float;

const tuff_narrow_float *tuff_narrow_float_of(unsigned format);
uint32_t tuff_largest_bits(const tuff_narrow_float *f); /* of the largest finite number */
double tuff_least_normal(const tuff_narrow_float *f);

/* What a larger number becomes: infinity, or failing that NaN, or failing that the largest. */
static inline uint32_t tuff_overflow_bits(const tuff_narrow_float *f)
{
    return tuff_largest_bits(f) + (f->specials != TUFF_ONLY_FINITE);
}

double tuff_narrow_from_bits(unsigned format, uint64_t bits);
uint64_t tuff_narrow_to_bits(unsigned format, double value);

/* Floats of any format. Rounding is to nearest, ties to even; but f8E8M0FNU keeps just the
 * exponent, as upstream's --arith-expand does. */
static inline double tuff_float_from_bits(tuff_scalar format, uint64_t bits)
{
    if (format == TUFF_F32) {
        uint32_t word = (uint32_t)bits;
        float single;
        memcpy(&single, &word, sizeof single);
        return single;
    }
    if (format != TUFF_F64)
        return tuff_narrow_from_bits(format, bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t tuff_float_to_bits(tuff_scalar format, double value)
{
    if (format == TUFF_F32) {
        float single = (float)value;
        uint32_t word;
        memcpy(&word, &single, sizeof word);
        return word;
    }
    if (format != TUFF_F64)
        return tuff_narrow_to_bits(format, value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
