/* What the parts of roll-wide-vectors share. */
#ifndef TUFF_PASSES_VECTOR_ROLL_H
#define TUFF_PASSES_VECTOR_ROLL_H

#include "ir/dialect/memref.h"
#include "passes/control/control.h"
#include "passes/vector/lowering.h"

enum { TUFF_WIDEST_UNROLLED = 1024 };

typedef struct tuff_roller {
    tuff_builder *b;
    tuff_op *kernel;
    tuff_map vectors; /* what is known of each */
} tuff_roller;

typedef struct tuff_lane_position {
    tuff_value *along[TUFF_MAX_RANK];
} tuff_lane_position;

static inline bool tuff_is_wide_vector(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_VECTOR && tuff_element_count(type) > TUFF_WIDEST_UNROLLED;
}

static inline bool tuff_is_transfer(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_TRANSFER_READ || op->code == TUFF_VECTOR_TRANSFER_WRITE;
}

static inline bool tuff_packs_lanes(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_EXPANDLOAD || op->code == TUFF_VECTOR_COMPRESSSTORE;
}

/* Opens a loop for each size, which tuff_nest_end closes. Returns what the innermost carries. */
tuff_values tuff_lanes_begin(tuff_builder *b, const int64_t *sizes, uint32_t rank,
                             tuff_lane_position *at, tuff_values initial);

/* A private array of that shape, which for a scalar has rank 0. */
const tuff_type *tuff_lane_array_type(tuff_builder *b, const tuff_type *type);
tuff_value *tuff_new_lane_array(tuff_builder *b, const tuff_type *type);
/* The subscripts of its first element. */
tuff_values tuff_origin_of(tuff_builder *b, const tuff_value *array);

/* Whether each lane of the op's results is a short formula in lanes of its operands. */
bool tuff_has_lane_formula(const tuff_op *op);
/* For such an op, once its operands have been noted. */
void tuff_note_formula(tuff_roller *r, const tuff_op *op);
/* For a vector.load of an array that nothing writes any more. */
void tuff_note_array(tuff_roller *r, const tuff_value *vector, tuff_value *array);
/* Whether the vector is wide, and its lanes can be had without writing each out. */
bool tuff_is_rolled(tuff_roller *r, const tuff_value *vector);

/* These take any vector. Its array is filled where it is defined. */
tuff_value *tuff_rolled_lane(tuff_roller *r, tuff_value *vector, const tuff_lane_position *at);
tuff_value *tuff_lane_array_of(tuff_roller *r, tuff_value *vector);
/* One lane of a result of an op with a formula, though that be a scalar. */
tuff_value *tuff_formula_lane(tuff_roller *r, const tuff_value *result,
                              const tuff_lane_position *at);

/* The vector that an op reads or writes; NULL if it is no access, or one for lower-vector. */
tuff_value *tuff_accessed_vector(const tuff_op *op);
/* Stores lane `at`, or else loads it, that far from the op's subscripts in memory. */
tuff_value *tuff_access_lane(tuff_roller *r, const tuff_op *op, const tuff_lane_position *at,
                             const tuff_lane_position *distance);

#endif
