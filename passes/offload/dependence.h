/* Whether the iterations of an scf.for on memrefs can run in any order. */
#ifndef TUFF_PASSES_OFFLOAD_DEPENDENCE_H
#define TUFF_PASSES_OFFLOAD_DEPENDENCE_H

#include "passes/analysis/alias.h"
#include "passes/analysis/ranges.h"

/* Whether memory from two different sites of host code is known not to overlap. */
bool tuff_are_apart(const tuff_allocation_site *x, const tuff_allocation_site *y);

/* Whether no iteration of `loop` touches what another writes, provided that tuff_check_overlaps
 * holds for `outer`, which is that loop or one around it. */
bool tuff_is_independent(tuff_ranges *ranges, const tuff_op *outer, const tuff_op *loop);
/* For a loop that is so: a condition at the cursor, that what it writes overlaps neither itself nor
 * its other memrefs. NULL if that is known. */
tuff_value *tuff_check_overlaps(tuff_ranges *ranges, const tuff_op *outer);

#endif
