/* What the parts of lower-vector share. Each part computes an op's results lane by lane. */
#ifndef TUFF_PASSES_VECTOR_LOWERING_H
#define TUFF_PASSES_VECTOR_LOWERING_H

#include "ir/dialect/vector.h"
#include "passes/pass.h"

/* An op that is being lowered, with the cursor where its replacement goes. */
typedef struct tuff_vector_job {
    tuff_builder *b;
    const tuff_op *op;
    tuff_value *const *mask; /* the lanes of the mask of a vector.mask around it, or NULL */
    tuff_value **lanes;      /* to be filled: those of its first result, then of its second */
    bool checks_bounds;      /* whatever runs the code does */
} tuff_vector_job;

typedef void tuff_vector_lowering(const tuff_vector_job *job);

/* Fills the lanes with those of operand `i`. */
static inline void tuff_start_from_operand(const tuff_vector_job *job, uint32_t i)
{
    tuff_values lanes = tuff_to_lanes(job->b, tuff_operand(job->op, i));
    for (uint32_t lane = 0; lane < lanes.count; lane++)
        job->lanes[lane] = lanes.items[lane];
}

/* permute.c */
tuff_vector_lowering tuff_lower_permutation;
/* reduce.c */
tuff_vector_lowering tuff_lower_reduction, tuff_lower_scan, tuff_lower_outerproduct,
    tuff_lower_contraction;
/* access.c */
tuff_vector_lowering tuff_lower_plain_access, tuff_lower_masked_access, tuff_lower_gather,
    tuff_lower_transfer;

static inline tuff_value *const *tuff_operand_lanes(const tuff_vector_job *job, uint32_t i)
{
    return tuff_to_lanes(job->b, tuff_operand(job->op, i)).items;
}

/* Steps `at`, which starts as zeros, through a shape in row-major order. False after the last. */
static inline bool tuff_next_position(int64_t *at, const int64_t *sizes, uint32_t rank)
{
    while (rank-- > 0) {
        if (++at[rank] < sizes[rank])
            return true;
        at[rank] = 0;
    }
    return false;
}

static inline int64_t tuff_lane_number_at(const tuff_type *vector, const int64_t *at)
{
    int64_t lane = 0;
    for (uint32_t axis = 0; axis < vector->rank; axis++)
        lane = lane * vector->sizes[axis] + at[axis];
    return lane;
}

/* Counts `lanes` against what one function may grow to, and fails at `op` once that is spent. */
void tuff_spend_lanes(tuff_module *module, const tuff_op *op, int64_t lanes, int64_t *spent);

bool tuff_is_of_vector_dialect(tuff_opcode code);

/* One lane of a lanewise op, with as many operands and result types. */
tuff_draft tuff_lane_draft(const tuff_op *op, tuff_value *const *operands,
                           const tuff_type *const *types);

/* Lists the axes of a reduction from the slowest to the fastest. Returns the reduced ones as bits.
 */
uint32_t tuff_order_reduced_axes(const tuff_op *op, uint32_t order[TUFF_MAX_RANK]);

/* How far along an axis a vector.create_mask or vector.constant_mask is set. */
tuff_value *tuff_mask_bound(tuff_builder *b, const tuff_op *op, uint32_t axis);

/* Where a strided slice starts along an axis. */
int64_t tuff_slice_offset(const tuff_op *op, uint32_t axis);

/* The scalar op of a reduction, a scan or a product. */
tuff_opcode tuff_vector_combiner(tuff_builder *b, const tuff_op *op);
/* x * y, and then `total` combined with that, unless it is NULL. */
tuff_value *tuff_add_product(tuff_builder *b, const tuff_op *op, tuff_value *x, tuff_value *y,
                             tuff_value *total);
/* A factor of a vector.contract, in the type of the sum. Integers are taken as signed. */
tuff_value *tuff_widen_factor(tuff_builder *b, const tuff_op *op, tuff_value *factor);
/* For a vector.contract with no mask. */
bool tuff_adds_accumulator_last(tuff_builder *b, const tuff_op *op);

/* Where a total starts without an accumulator. For a sum that is +0, though -0 is neutral. */
tuff_value *tuff_empty_total(tuff_builder *b, tuff_opcode combiner, const tuff_type *type);

/* Whether all the flags are set. It knows that a later lane of a vector.create_mask implies the
 * earlier ones. */
tuff_value *tuff_all_set(tuff_builder *b, tuff_values flags);

#endif
