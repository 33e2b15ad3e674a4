/* How values pass through scf.if, for, while and index_switch. */
#ifndef TUFF_PASSES_ANALYSIS_FLOW_H
#define TUFF_PASSES_ANALYSIS_FLOW_H

#include "ir/ir.h"

/* The op that a value is a result of, or has in a region as an argument. */
static inline tuff_op *tuff_owner_of(const tuff_value *value)
{
    return value->block && value->block->region ? value->block->region->op : value->op;
}

/* Adds the values that a select or one of those ops may pass on as `value`, which is no counter. */
void tuff_add_sources(tuff_arena *arena, const tuff_value *value, tuff_value_list *sources);

/* The other way round: a value that such an op, or its terminator, passes operand i on as. NULL for
 * any other operand. */
tuff_value *tuff_destination_of(const tuff_op *op, uint32_t i);

/* The value with the same sources: a loop's result for an argument, or the reverse. May be NULL. */
tuff_value *tuff_counterpart_of(const tuff_value *value);

#endif
