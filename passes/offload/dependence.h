/* Whether the iterations of an scf.for on memrefs can run in any order. */
#ifndef TUFF_PASSES_OFFLOAD_DEPENDENCE_H
#define TUFF_PASSES_OFFLOAD_DEPENDENCE_H

#include "passes/analysis/alias.h"
#include "passes/analysis/ranges.h"

/* A condition at the cursor, that memory from two sites of host code does not overlap. NULL if that
 * is known. */
tuff_value *tuff_check_apart(tuff_builder *b, const tuff_allocation_site *x,
                             const tuff_allocation_site *y);

/* The same, that a memref does not overlap itself, as one with a stride of 0 does. */
tuff_value *tuff_check_layout(tuff_builder *b, tuff_value *memref);

/* Whether no iteration of `loop` touches what another writes, provided that tuff_check_overlaps
 * holds for `outer`, which is that loop or one around it. */
bool tuff_is_independent(tuff_ranges *ranges, const tuff_op *outer, const tuff_op *loop);
/* For a loop that is so: a condition at the cursor, that what it writes overlaps neither itself nor
 * its other memrefs. NULL if that is known. */
tuff_value *tuff_check_overlaps(tuff_ranges *ranges, const tuff_op *outer);

#endif
