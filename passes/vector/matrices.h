/* The two ways in which lower-matrices can go, and what they share. */
#ifndef TUFF_PASSES_VECTOR_MATRICES_H
#define TUFF_PASSES_VECTOR_MATRICES_H

#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/spirv_matrix.h"
#include "passes/pass.h"

/* Each is given the ops of a kernel that take or give a matrix, in order. */

/* Cuts every matrix into blocks of the m, n and k of `shape`, for the target's matrix units. */
void tuff_use_matrix_units(tuff_builder *b, tuff_op *kernel, const tuff_op_list *ops,
                           const tuff_matrix_shape *shape);
/* Uses loops over private arrays, which any target can run. */
void tuff_emulate_matrices(tuff_builder *b, tuff_op *kernel, const tuff_op_list *ops);

static inline bool tuff_is_matrix(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_MMA_MATRIX;
}

/* The rows and columns of a block of a matrix with that use. */
void tuff_block_sizes(const tuff_matrix_shape *shape, uint32_t use, int64_t sizes[2]);

/* The target's shape with the m, n and k of `sizes` that takes all the matrices; NULL if none. */
const tuff_matrix_shape *tuff_shape_taking(const tuff_target *target,
                                           const tuff_matrix_shape *sizes, tuff_values matrices);

/* The operand of a gpu.subgroup_mma_constant_matrix, without its sign. */
tuff_value *tuff_matrix_filler(tuff_builder *b, const tuff_op *op);

/* A load or a store. In memory its matrix is a series of lines: rows, or columns if transposed. */
typedef struct tuff_matrix_access {
    const tuff_type *matrix;
    tuff_value *memref;
    tuff_values subscripts;
    bool is_transposed;
    int64_t lines, line_length;
    int64_t line_stride;   /* in elements of the memref */
    int64_t element_lanes; /* above 1 if those are vectors */
} tuff_matrix_access;

tuff_matrix_access tuff_matrix_access_of(tuff_module *module, const tuff_op *op);
/* The subscripts of the element that is `distance` after the first. The last of them may pass the
 * end of its dimension, which means nothing once views are folded. */
tuff_values tuff_matrix_subscripts(tuff_builder *b, const tuff_matrix_access *access,
                                   tuff_value *distance);

#endif
