/* Tensors' sizes as index expressions, and each linalg.generic as a nest of loops over those. */
#ifndef TUFF_PASSES_TENSOR_NEST_H
#define TUFF_PASSES_TENSOR_NEST_H

#include "ir/dialect/linalg.h"
#include "passes/tensor/expr.h"

typedef struct tuff_shapes {
    tuff_builder host; /* where dynamic sizes are computed */
    tuff_algebra algebra;
    tuff_map sizes, nests;
} tuff_shapes;

/* With the builder's cursor for the host's. Memory comes from its scratch arena. */
tuff_shapes *tuff_new_shapes(const tuff_builder *b);
const tuff_expr **tuff_new_exprs(tuff_shapes *s, uint32_t count);

/* Of a ranked tensor or memref. Each is a number, or a product of one and of dynamic sizes. */
tuff_exprs tuff_sizes_of(tuff_shapes *s, tuff_value *shaped);
/* An estimate, if a size is dynamic. */
int64_t tuff_bytes_in(tuff_shapes *s, tuff_value *shaped);
/* Any index that the host computes. */
const tuff_expr *tuff_host_index(tuff_shapes *s, tuff_value *index);

/* The `concerns` of a pass that works only on linalg.generic. */
bool tuff_is_generic(tuff_opcode code);

/* Whether it is a tensor.collapse_shape, expand_shape or cast between ranked tensors. */
bool tuff_is_reshape(const tuff_op *op);
/* Where an element lies on the other side of a reshape. */
tuff_exprs tuff_reshape_indices(tuff_shapes *s, const tuff_op *reshape, tuff_exprs indices,
                                bool to_result);

/* How the terms of a reduction can be put together. */
typedef enum tuff_reduction_kind {
    TUFF_IN_ORDER,  /* only by running the body on each in turn */
    TUFF_COMBINING, /* each result by an associative and commutative op */
    TUFF_SELECTING  /* the body picks an extreme, and perhaps its index */
} tuff_reduction_kind;

/* Whether a selection from terms with a NaN among them depends on their order. */
typedef enum tuff_nan_order {
    TUFF_NANS_IN_ANY_ORDER,
    TUFF_NANS_STAY, /* it does: the first is its extreme, and no later term changes anything */
    TUFF_NANS_PASS  /* it does in some other way, and may show no trace of the NaN */
} tuff_nan_order;

typedef struct tuff_accumulation {
    tuff_opcode combiner;
    tuff_value_list terms; /* of the body; a selection has one, its candidate */
} tuff_accumulation;

/* A sum of products of two factors, each of which reads one operand. */
typedef struct tuff_contraction {
    tuff_value *factors[2]; /* of the body; NULL if the nest is no contraction */
    uint32_t operands[2];
    uint32_t sides[2]; /* the parallel loops that only that operand has; the others are a batch */
} tuff_contraction;

/* Sets of loops are bits. A loop with a static size of 1 is in none of them. */
typedef struct tuff_nest {
    tuff_linalg linalg;
    tuff_exprs extents;
    uint32_t parallel, reduced; /* those that the outputs have, and those that they lack */
    bool writes_each_once;      /* every output has each parallel loop as one subscript */
    tuff_reduction_kind kind;
    bool keeps_first; /* a selection whose ties go to the term that it meets first */
    tuff_nan_order nan_order;
    tuff_accumulation *accumulations; /* for each result */
    tuff_contraction contraction;
} tuff_nest;

const tuff_nest *tuff_nest_of(tuff_shapes *s, const tuff_op *generic);
/* reduction.c: fills in the last five fields. */
void tuff_classify_reduction(tuff_arena *arena, tuff_nest *nest);

static inline bool tuff_is_reduction(tuff_shapes *s, const tuff_op *op)
{
    return op->code == TUFF_LINALG_GENERIC && tuff_nest_of(s, op)->reduced != 0;
}

static inline bool tuff_reads_operand(const tuff_nest *nest, uint32_t operand)
{
    return nest->linalg.body->arguments[operand]->uses != NULL;
}

/* The loops that an operand's subscripts, or one affine expression, depend on. */
uint32_t tuff_loops_in(const tuff_attr *map);

/* Whether the target has only descriptors, and none can span a tensor or a memref of this type. A
 * dynamic size counts as 1. */
bool tuff_is_past_range(const tuff_target *target, const tuff_type *type);
/* An affine expression of its dimensions and symbols. `*is_exact` is cleared if a division in it
 * holds only where the result is a subscript. */
const tuff_expr *tuff_affine_expr(tuff_algebra *a, const tuff_attr *expression,
                                  tuff_exprs dimensions, tuff_exprs symbols, bool *is_exact);
/* An operand's subscripts in one iteration. */
tuff_exprs tuff_subscripts_of(tuff_shapes *s, const tuff_nest *nest, uint32_t operand,
                              tuff_exprs loops);

/* Some loops of a nest, outermost first, whose iterations are numbered as one. */
typedef struct tuff_axes {
    uint32_t count;
    uint8_t loops[TUFF_MAX_LOOPS];
    const tuff_expr *extents[TUFF_MAX_LOOPS], *total;
} tuff_axes;

/* Ordered by descending `keys`, one for each loop; in the nest's order if those are NULL. */
tuff_axes tuff_axes_of(tuff_shapes *s, const tuff_nest *nest, uint32_t loops, const int64_t *keys);
/* The number of an iteration, and the other way round. */
const tuff_expr *tuff_number_along(tuff_shapes *s, const tuff_axes *axes, tuff_exprs loops);
void tuff_set_along(tuff_shapes *s, const tuff_axes *axes, const tuff_expr *number,
                    const tuff_expr **loops);
/* The first iteration, to be changed; and any iteration, with a variable for each loop. */
const tuff_expr **tuff_first_iteration(tuff_shapes *s, const tuff_nest *nest);
tuff_exprs tuff_any_iteration(tuff_shapes *s, const tuff_nest *nest);
/* The iteration of a parallel generic that gives an element of its result. */
tuff_exprs tuff_iteration_writing(tuff_shapes *s, const tuff_value *result, tuff_exprs subscripts);
/* An estimate of the iterations of those loops. */
int64_t tuff_trips_of(const tuff_nest *nest, uint32_t loops);

/* Whether it is a contraction with enough on both sides to be worth tiles. */
bool tuff_is_matrix_product(const tuff_nest *nest);
/* A factor as it is stored, before it is widened. */
tuff_value *tuff_narrow_factor(const tuff_nest *nest, uint32_t side);
/* The target's largest matrix units that take those factors, if it has some and pins the size of
 * its subgroups; or NULL. */
const tuff_matrix_shape *tuff_units_for(const tuff_target *target, const tuff_nest *nest);
/* Whether it slides a window over an operand, as a convolution or a pooling does. */
bool tuff_has_window(const tuff_nest *nest, uint32_t operand);

#endif
