/* Pieces of the control flow passes that other passes use. */
#ifndef TUFF_PASSES_CONTROL_CONTROL_H
#define TUFF_PASSES_CONTROL_CONTROL_H

#include "passes/pass.h"

/* Lowers the affine ops inside `root`. A pass that moves code into other regions does this first,
 * since upstream restricts where the operands of an affine op are defined. */
void tuff_lower_affine(tuff_builder *b, tuff_op *root);

/* Makes a region one block of structured control flow. The regions inside it stay as they are. */
void tuff_structure_region(tuff_builder *b, tuff_region *region);
/* The same for each region of `root` and inside it. */
void tuff_structure_all(tuff_builder *b, tuff_op *root);

/* How many ops are around this one. */
uint32_t tuff_nesting_of(const tuff_op *op);

/* Moves all of a block but its terminator to the cursor, with `arguments` for its own. Erases the
 * terminator, and returns what that passed. */
tuff_values tuff_splice_block(tuff_builder *b, tuff_block *block, tuff_values arguments);
/* The same with a copy, which leaves the block as it is. Ops that fold are not copied. `map` is as
 * for tuff_clone_op. */
tuff_values tuff_copy_block(tuff_builder *b, const tuff_block *block, tuff_values arguments,
                            tuff_map *map);
/* Copies one op to the cursor in that way. */
void tuff_copy_op(tuff_builder *b, const tuff_op *op, tuff_map *map);
/* The copies of some operands, in the scratch arena. */
tuff_values tuff_mapped_operands(tuff_builder *b, const tuff_op *op, tuff_span span,
                                 const tuff_map *map);

/* The bounds of an scf.parallel or an scf.forall, by group. Constants are made at the cursor. */
tuff_values tuff_parallel_bounds(tuff_builder *b, const tuff_op *loop, uint32_t group);

/* Combines two values for each region of an scf.reduce, at the cursor. */
tuff_values tuff_reduce_pair(tuff_builder *b, const tuff_op *reduce, tuff_values x, tuff_values y);

/* A nest of scf.for, with the cursor in the innermost. Without `lower` and `steps` they count from
 * 0 by 1. Fills in `counters`, and returns the carried values; the second returns the results. */
tuff_values tuff_nest_begin(tuff_builder *b, tuff_values lower, tuff_values upper,
                            tuff_values steps, tuff_values initial, tuff_value **counters);
tuff_values tuff_nest_end(tuff_builder *b, uint32_t depth, tuff_values yielded);
/* Replaces an scf.parallel or an scf.forall by such a nest. */
void tuff_lower_parallel_loop(tuff_builder *b, tuff_op *op);
/* The same for a structured linalg op. */
void tuff_lower_to_loops(tuff_builder *b, tuff_op *op);

/* An scf.parallel, with the cursor in its empty body. */
tuff_op *tuff_parallel_begin(tuff_builder *b, tuff_values lower, tuff_values upper,
                             tuff_values steps, tuff_values initial);

#endif
