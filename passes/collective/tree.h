/* The tree by which a workgroup combines what its threads have left in an array of slots. */
#ifndef TUFF_PASSES_COLLECTIVE_TREE_H
#define TUFF_PASSES_COLLECTIVE_TREE_H

#include "ir/dialect/gpu.h"

/* Combines slot `next` into slot `own`, which comes before it. */
typedef void tuff_join_slots(tuff_builder *b, tuff_value *own, tuff_value *next, const void *data);

/* Leaves in slot 0 the total of the first `count` slots, at most `most`, in their order. At each
 * level a thread joins its run of slots with the next run. A barrier must come before it. */
static inline void tuff_combine_slots(tuff_builder *b, tuff_value *thread, tuff_value *count,
                                      uint32_t most, tuff_join_slots *join, const void *data)
{
    for (uint32_t run = 1; run < most; run *= 2) {
        tuff_value *own = tuff_binary_int(b, TUFF_ARITH_MULI, thread, 2 * run);
        tuff_value *next = tuff_binary_int(b, TUFF_ARITH_ADDI, own, run);
        tuff_op *branch = tuff_if_begin(b, tuff_cmpi(b, TUFF_ULT, next, count), TUFF_NO_TYPES);
        join(b, own, next, data);
        tuff_end(b, branch, TUFF_NO_VALUES);
        tuff_barrier(b);
    }
}

#endif
