/* The two methods of lower-matrices, and what they share. */
#ifndef TUFF_PASSES_VECTOR_MATRICES_H
#define TUFF_PASSES_VECTOR_MATRICES_H

#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/spirv_matrix.h"
#include "passes/pass.h"

/* The grid of values that stand for a matrix in one thread. They are listed row by row. */
typedef struct tuff_matrix_parts {
    const tuff_type *type;
    uint32_t rows, columns;
} tuff_matrix_parts;

/* An op that is being lowered, with the cursor before it. */
typedef struct tuff_matrix_job {
    tuff_builder *b;
    const struct tuff_matrix_method *method;
    const tuff_matrix_shape *shape; /* for the units: the m, n and k of the blocks */
    uint32_t sharers;               /* for scalars: the lanes that a matrix is spread over */
    const tuff_op *op;
} tuff_matrix_job;

typedef struct tuff_matrix_method {
    tuff_matrix_parts (*parts_of)(const tuff_matrix_job *job, const tuff_type *matrix);
    void (*access)(const tuff_matrix_job *job, tuff_value **parts); /* loads or stores them */
    void (*multiply)(const tuff_matrix_job *job, tuff_value **result);
    /* One part of the result of an elementwise op. */
    tuff_value *(*map)(const tuff_matrix_job *job, const tuff_type *type, tuff_values operands);
} tuff_matrix_method;

extern const tuff_matrix_method tuff_matrix_units, tuff_matrix_scalars;

static inline bool tuff_is_matrix(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_MMA_MATRIX;
}

/* matrix_parts.c */

/* `ops` are those of the kernel that take or give a matrix, in order. */
void tuff_replace_matrices(tuff_matrix_job job, tuff_op *kernel, const tuff_op_list *ops);
tuff_values tuff_operand_parts(const tuff_matrix_job *job, uint32_t i);

/* A load or a store. In memory its matrix is a series of lines: rows, or columns if transposed. */
typedef struct tuff_matrix_access {
    const tuff_type *matrix;
    tuff_value *memref;
    tuff_values subscripts;
    bool is_transposed;
    int64_t line_stride;   /* in elements of the memref */
    int64_t element_lanes; /* above 1 if those are vectors */
} tuff_matrix_access;

tuff_matrix_access tuff_matrix_access_of(tuff_module *module, const tuff_op *op);
/* The subscripts of the element that is `distance` after the first. The last of them may pass the
 * end of its dimension, which means nothing once views are folded. */
tuff_values tuff_matrix_subscripts(tuff_builder *b, const tuff_matrix_access *access,
                                   tuff_value *distance);

/* matrix_units.c */

/* The rows and columns of a block of a matrix with that use. */
void tuff_block_sizes(const tuff_matrix_shape *shape, uint32_t use, int64_t sizes[2]);
/* The target's shape with the m, n and k of `sizes` that takes all the matrices; NULL if none. */
const tuff_matrix_shape *tuff_shape_taking(const tuff_target *target,
                                           const tuff_matrix_shape *sizes, tuff_values matrices);

#endif
