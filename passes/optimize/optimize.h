/* What the optimiser's files share. */
#ifndef TUFF_PASSES_OPTIMIZE_OPTIMIZE_H
#define TUFF_PASSES_OPTIMIZE_OPTIMIZE_H

#include "passes/analysis/alias.h"
#include "passes/analysis/ranges.h"
#include "passes/pass.h"

/* A cheaper value for an integer op with one result, built at the cursor; or NULL. */
tuff_value *tuff_simplify_with_ranges(tuff_ranges *ranges, tuff_op *op);

/* Leaves the values that a loop or a choice only passes on without uses, for the sweep. */
void tuff_bypass_unchanged(tuff_builder *b, tuff_op *op);

/* Erases all in a function that no effect depends on: ops, results and loop-carried values. */
void tuff_sweep_function(tuff_builder *b, tuff_op *function);

/* Erases the private symbols inside `root` that `may_go` accepts and that nothing live refers to.
 */
void tuff_erase_dead_symbols(tuff_builder *b, tuff_op *root,
                             bool (*may_go)(const tuff_op *symbol, void *data), void *data);

/* The iterations of an scf.for with constant bounds. False if they are not, or its counter wraps.
 */
bool tuff_trip_count(const tuff_builder *b, const tuff_op *loop, uint64_t *count);

/* Whether running the op where it would not have run can do no harm. */
bool tuff_is_speculatable(const tuff_builder *b, const tuff_op *op);

/* The scalars in a private array that is small enough to be kept in registers; else 0. */
int64_t tuff_promotable_lanes(tuff_allocation_site allocation);
/* Turns each private array of `root` whose subscripts are all constant into values. */
void tuff_promote_private_arrays(tuff_builder *b, tuff_op *root);
/* Keeps the places that loops inside `root` keep storing to in registers. `harmless` may be NULL,
 * or hold loads that are known to read nothing that is stored there. */
void tuff_promote_loop_accesses(tuff_builder *b, tuff_op *root, const tuff_map *harmless);

#endif
