/* What the files that lower 64-bit types share. */
#ifndef TUFF_PASSES_WIDE_WIDE_H
#define TUFF_PASSES_WIDE_WIDE_H

#include "passes/analysis/ranges.h"
#include "passes/pass.h"

/* A size, or an index that is taken for one, may always be this large. */
enum { TUFF_LEAST_INDEX_LIMIT = INT32_MAX / 2 };

static inline bool tuff_fits_signed_word(tuff_range range)
{
    return range.min >= INT32_MIN && range.max <= INT32_MAX;
}

static inline bool tuff_fits_unsigned_word(tuff_range range)
{
    return range.min >= 0 && range.max <= UINT32_MAX;
}

static inline bool tuff_holds_indices(const tuff_value *value)
{
    return tuff_lane_type(value->type)->kind == TUFF_TYPE_INDEX;
}

/* index_limits.c */

/* Whether the op gives the same low word, and the same effects, from the low words of the indices
 * that it takes. */
bool tuff_is_exact_in_words(tuff_ranges *ranges, const tuff_op *op);

/* Records on the kernel the limits on its launches that make most of its ops exact in that way.
 * Returns the other ops, and leaves in `ranges` what holds within those limits. */
tuff_op_list tuff_limit_launches(tuff_builder *b, tuff_op *kernel, tuff_ranges *ranges);

#endif
