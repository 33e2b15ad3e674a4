/* What is known about the integers in a function: the range of each, and a power of two that
 * divides it. Facts hold under wrapping arithmetic. Each is worked out when first asked for. */
#ifndef TUFF_PASSES_ANALYSIS_RANGES_H
#define TUFF_PASSES_ANALYSIS_RANGES_H

#include "ir/builder.h"

typedef struct tuff_range {
    int64_t min, max; /* as signed numbers, so a true i1 is -1 */
    uint32_t zeros;   /* its low bits that are zero: 64 for the number zero */
} tuff_range;

/* Starts as {b}, with the builder in the function. Memory comes from the scratch arena. */
typedef struct tuff_ranges {
    tuff_builder *b;
    /* The low bits of a value that the caller knows or assumes to be zero. May be NULL. */
    uint32_t (*assumed_zeros)(const tuff_value *value, void *data);
    void *data;

    tuff_map known; /* of values */
    uint32_t depth;
} tuff_ranges;

/* For a scalar integer or index. */
tuff_range tuff_range_of(tuff_ranges *ranges, const tuff_value *value);

static inline bool tuff_is_multiple(tuff_ranges *ranges, const tuff_value *value, uint64_t power)
{
    return tuff_range_of(ranges, value).zeros >= tuff_trailing_zeros(power);
}

#endif
