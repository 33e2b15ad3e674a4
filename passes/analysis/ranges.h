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
    /* Narrows a value's range to what the caller knows or assumes. May be NULL. */
    void (*limit)(const tuff_value *value, tuff_range *range, void *data);
    /* Whether to learn from the conditions of branches and loops, and to follow long chains, which
     * takes longer. */
    bool follows_control;

    tuff_range **by_id; /* what is known of the first `id_count` values */
    uint32_t id_count;
    tuff_map known; /* of the others; and for a block, the op up to which all are known */
    uint32_t depth;
    bool is_catching_up;
    uint32_t guesses;          /* at what loops carry, so far */
    struct tuff_ranges *outer; /* while a guess is tried: for what is outside its loop */
    const tuff_op *loop;
} tuff_ranges;

/* For a pass that may ask about most of a function's values, which must be numbered. */
void tuff_ranges_reserve(tuff_ranges *ranges);

/* For a scalar integer or index. */
tuff_range tuff_range_of(tuff_ranges *ranges, const tuff_value *value);
/* The same for an operand, with what the branches around the op say of it. */
tuff_range tuff_range_at(tuff_ranges *ranges, const tuff_op *op, uint32_t i);

/* Far past any device's workgroup. */
enum { TUFF_MOST_THREADS = 1 << 16 };
/* Of a workgroup, along the axis that a gpu op asks about. */
int64_t tuff_most_threads(const tuff_op *query);

static inline bool tuff_is_multiple(tuff_ranges *ranges, const tuff_value *value, uint64_t power)
{
    return tuff_range_of(ranges, value).zeros >= tuff_trailing_zeros(power);
}

#endif
