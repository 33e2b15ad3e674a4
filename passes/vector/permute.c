/* The ops that only move lanes: for each, where a lane of the result comes from. */
#include "passes/vector/lowering.h"

#include <string.h>

int64_t tuff_slice_offset(const tuff_op *op, uint32_t axis)
{
    const tuff_attr *offsets = tuff_get(op, TUFF_KEY_OFFSETS);
    return axis < offsets->count ? tuff_int_of(offsets->items[axis]) : 0;
}

static uint32_t source_of_inserted(const tuff_op *op, const int64_t *at, int64_t *from)
{
    const tuff_type *part = tuff_operand(op, 0)->type, *whole = tuff_result(op)->type;
    uint32_t missing = whole->rank - part->rank;
    for (uint32_t axis = 0; axis < whole->rank; axis++) {
        int64_t inner = at[axis] - tuff_slice_offset(op, axis);
        if (inner < 0 || inner >= (axis < missing ? 1 : part->sizes[axis - missing]))
            return 1;
    }
    for (uint32_t axis = 0; axis < part->rank; axis++)
        from[axis] = at[missing + axis] - tuff_slice_offset(op, missing + axis);
    return 0;
}

/* Returns the operand that position `at` of a result comes from. `from` starts as a copy of `at`,
 * and becomes the position in that operand. */
static uint32_t source_of(const tuff_op *op, uint32_t result, const int64_t *at, int64_t *from)
{
    const tuff_type *first = tuff_operand(op, 0)->type;
    uint32_t rank = tuff_result(op)->type->rank;
    switch (op->code) {
    case TUFF_VECTOR_BROADCAST:
        for (uint32_t axis = 0; axis < first->rank; axis++)
            from[axis] = first->sizes[axis] == 1 ? 0 : at[rank - first->rank + axis];
        return 0;
    case TUFF_VECTOR_TRANSPOSE:
        for (uint32_t axis = 0; axis < rank; axis++)
            from[tuff_get(op, TUFF_KEY_PERMUTATION)->ints[axis]] = at[axis];
        return 0;
    case TUFF_VECTOR_SHUFFLE: {
        int64_t first_size = first->rank ? first->sizes[0] : 1;
        int64_t pick = tuff_max(tuff_get(op, TUFF_KEY_MASK)->ints[at[0]], 0); /* -1 is poison */
        from[0] = pick < first_size ? pick : pick - first_size;
        return pick >= first_size;
    }
    case TUFF_VECTOR_INTERLEAVE:
        from[rank - 1] = at[rank - 1] / 2;
        return at[rank - 1] % 2;
    case TUFF_VECTOR_DEINTERLEAVE:
        from[rank - 1] = at[rank - 1] * 2 + result;
        return 0;
    case TUFF_VECTOR_EXTRACT_STRIDED_SLICE:
        for (uint32_t axis = 0; axis < rank; axis++)
            from[axis] += tuff_slice_offset(op, axis);
        return 0;
    default:
        return source_of_inserted(op, at, from);
    }
}

void tuff_lower_permutation(const tuff_vector_job *job)
{
    const tuff_op *op = job->op;
    tuff_value *const *sources[2] = {tuff_operand_lanes(job, 0)};
    sources[1] = op->operand_count > 1 ? tuff_operand_lanes(job, 1) : sources[0];

    const tuff_type *type = tuff_result(op)->type;
    tuff_value **next = job->lanes;
    for (uint32_t result = 0; result < op->result_count; result++) {
        int64_t at[TUFF_MAX_RANK] = {0}, from[TUFF_MAX_RANK];
        do {
            memcpy(from, at, sizeof at);
            uint32_t operand = source_of(op, result, at, from);
            *next++ = sources[operand][tuff_lane_number_at(tuff_operand(op, operand)->type, from)];
        } while (tuff_next_position(at, type->sizes, type->rank));
    }
}
