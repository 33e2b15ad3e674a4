/* Between doubles and the bits of each float format. */
#ifndef TUFF_SUPPORT_FLOATS_H
#define TUFF_SUPPORT_FLOATS_H

#include "support/common.h"

#include <string.h>

/* f16 and bf16, which C lacks. */
double tuff_half_from_bits(tuff_scalar format, uint64_t bits);
uint64_t tuff_half_to_bits(tuff_scalar format, double value);

/* Floats of any of the four formats. Rounding is to nearest, ties to even. */
static inline double tuff_float_from_bits(tuff_scalar format, uint64_t bits)
{
    if (format == TUFF_F32) {
        uint32_t word = (uint32_t)bits;
        float single;
        memcpy(&single, &word, sizeof single);
        return single;
    }
    if (format != TUFF_F64)
        return tuff_half_from_bits(format, bits);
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
        return tuff_half_to_bits(format, value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
