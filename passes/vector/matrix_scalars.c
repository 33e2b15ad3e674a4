/* Matrices with no matrix units: the parts of one are the scalars that a thread holds.
 *
 * Its rows are dealt out to the first few lanes of a subgroup, the sharers, and every further lane
 * repeats the work of one of those. With a single sharer each thread has all of the matrix, which
 * is slow, but needs nothing of the target. A thread with no row left repeats the last one. */
#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"
#include "passes/vector/matrices.h"

static uint32_t own_rows(const tuff_matrix_job *job, const tuff_type *matrix)
{
    return (uint32_t)(tuff_round_up(matrix->sizes[0], job->sharers) / job->sharers);
}

static tuff_matrix_parts scalars_of(const tuff_matrix_job *job, const tuff_type *matrix)
{
    return (tuff_matrix_parts){tuff_signless_element(job->b->ctx, matrix), own_rows(job, matrix),
                               (uint32_t)matrix->sizes[1]};
}

/* The number in the matrix of the thread's own row `i`. */
static tuff_value *row_number(const tuff_matrix_job *job, const tuff_type *matrix, uint32_t i)
{
    tuff_builder *b = job->b;
    tuff_value *row = tuff_const_index(b, (int64_t)i * job->sharers);
    if (job->sharers == 1)
        return row;
    tuff_value *lane = tuff_apply(b, TUFF_GPU_LANE_ID, row->type, TUFF_NO_VALUES);
    row = tuff_binary(b, TUFF_ARITH_ADDI, tuff_binary_int(b, TUFF_ARITH_REMUI, lane, job->sharers),
                      row);
    return tuff_binary_int(b, TUFF_ARITH_MINUI, row, matrix->sizes[0] - 1);
}

static void wait_for_subgroup(tuff_builder *b)
{
    tuff_control_barrier(b, SpvScopeSubgroup,
                         SpvMemorySemanticsUniformMemoryMask |
                             SpvMemorySemanticsWorkgroupMemoryMask);
}

/* Accesses one element of the memref. Its lanes are the scalars `step` apart from `first`. */
static void access_element(const tuff_matrix_job *job, const tuff_matrix_access *access,
                           tuff_value *distance, tuff_value **first, uint32_t step)
{
    tuff_builder *b = job->b;
    tuff_values at = tuff_matrix_subscripts(b, access, distance);
    uint32_t count = (uint32_t)access->element_lanes;
    if (job->op->result_count > 0) {
        tuff_values lanes = tuff_to_lanes(b, tuff_memref_load(b, access->memref, at));
        for (uint32_t i = 0; i < count; i++)
            first[i * step] = lanes.items[i];
        return;
    }
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = first[i * step];
    tuff_value *element =
        tuff_from_lanes(b, access->memref->type->element, (tuff_values){lanes, count});
    tuff_memref_store(b, element, access->memref, at);
}

/* A store is one event for the subgroup: no lane is still loading before it, or loads ahead. */
static void access_scalars(const tuff_matrix_job *job, tuff_value **scalars)
{
    tuff_builder *b = job->b;
    tuff_matrix_access access = tuff_matrix_access_of(b->module, job->op);
    tuff_matrix_parts own = scalars_of(job, access.matrix);
    uint32_t lanes = (uint32_t)access.element_lanes;
    bool across = access.is_transposed, is_store = job->op->result_count == 0;
    if (is_store)
        wait_for_subgroup(b);
    for (uint32_t i = 0; i < own.rows; i += across ? lanes : 1) {
        tuff_value *row = row_number(job, access.matrix, i);
        tuff_value *start = across ? tuff_binary_int(b, TUFF_ARITH_DIVUI, row, lanes)
                                   : tuff_binary_int(b, TUFF_ARITH_MULI, row, access.line_stride);
        for (uint32_t j = 0; j < own.columns; j += across ? 1 : lanes) {
            tuff_value *distance = tuff_binary_int(b, TUFF_ARITH_ADDI, start,
                                                   across ? j * access.line_stride : j / lanes);
            access_element(job, &access, distance, &scalars[i * own.columns + j],
                           across ? own.columns : 1);
        }
    }
    if (is_store)
        wait_for_subgroup(b);
}

/* The one of `count` scalars, `step` apart, that `index` picks. It takes selects, since some
 * drivers are very slow to compile an array with a variable index. */
static tuff_value *pick(tuff_builder *b, tuff_value *const *scalars, uint32_t count, uint32_t step,
                        tuff_value *index)
{
    tuff_value *picked = scalars[0];
    for (uint32_t i = 1; i < count; i++)
        picked = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, index, i), scalars[i * step], picked);
    return picked;
}

/* A scalar of operand `i`, in the type of the sum. */
static tuff_value *widened(const tuff_matrix_job *job, uint32_t i, tuff_value *scalar)
{
    const tuff_type *sum = tuff_signless_element(job->b->ctx, tuff_result(job->op)->type);
    if (sum->kind == TUFF_TYPE_FLOAT)
        return tuff_cast(job->b, TUFF_ARITH_EXTF, scalar, sum);
    return tuff_resize(job->b, scalar, sum,
                       tuff_operand(job->op, i)->type->element->variant != TUFF_UNSIGNED);
}

/* Row `k` of the right factor, from the lane that holds it. */
static tuff_value **right_row(const tuff_matrix_job *job, tuff_values right, tuff_value *k)
{
    tuff_builder *b = job->b;
    tuff_matrix_parts own = scalars_of(job, tuff_operand(job->op, 1)->type);
    const tuff_attr *how = tuff_enum_attr(b->ctx, &tuff_broadcast_type_enum, TUFF_SPECIFIC_LANE);
    tuff_value *own_row = tuff_binary_int(b, TUFF_ARITH_DIVUI, k, job->sharers);
    tuff_value *holder = tuff_binary_int(b, TUFF_ARITH_REMUI, k, job->sharers);
    tuff_value **row = TUFF_NEW(b->scratch, tuff_value *, own.columns);
    for (uint32_t j = 0; j < own.columns; j++) {
        row[j] = widened(job, 1, pick(b, right.items + j, own.rows, own.columns, own_row));
        if (job->sharers > 1)
            row[j] = tuff_compute(b, &(tuff_draft){TUFF_GPU_SUBGROUP_BROADCAST,
                                                   .operands = TUFF_VALUES(row[j], holder),
                                                   .results = TUFF_TYPES(row[j]->type),
                                                   .attrs = {{TUFF_KEY_BROADCAST_TYPE, how}}});
    }
    return row;
}

/* A loop adds one term to every sum each time round. */
static void multiply_scalars(const tuff_matrix_job *job, tuff_value **sums)
{
    tuff_builder *b = job->b;
    tuff_matrix_parts own = scalars_of(job, tuff_result(job->op)->type);
    uint32_t depth = (uint32_t)tuff_operand(job->op, 0)->type->sizes[1];
    tuff_values left = tuff_operand_parts(job, 0);
    tuff_values right = tuff_operand_parts(job, 1);
    tuff_values initial = tuff_operand_parts(job, 2);
    tuff_value *zero = tuff_const_i32(b, 0);
    tuff_value *end = tuff_const_i32(b, depth);
    tuff_value *one = tuff_const_i32(b, 1);

    tuff_op *loop = tuff_for_begin(b, zero, end, one, initial);
    tuff_value **ys = right_row(job, right, tuff_for_counter(loop));
    for (uint32_t i = 0; i < own.rows; i++) {
        tuff_value *x =
            widened(job, 0, pick(b, left.items + i * depth, depth, 1, tuff_for_counter(loop)));
        for (uint32_t j = 0, at = i * own.columns; j < own.columns; j++, at++) {
            tuff_value *term =
                tuff_binary(b, tuff_combiner_of(TUFF_COMBINE_MUL, own.type), x, ys[j]);
            sums[at] = tuff_binary(b, tuff_combiner_of(TUFF_COMBINE_ADD, own.type),
                                   tuff_carried_arguments(loop).items[at], term);
        }
    }
    tuff_end(b, loop, (tuff_values){sums, initial.count});
    for (uint32_t i = 0; i < initial.count; i++)
        sums[i] = loop->results[i];
}

static tuff_value *map_scalar(const tuff_matrix_job *job, const tuff_type *type,
                              tuff_values operands)
{
    tuff_opcode code = tuff_mma_elementwise_op(job->op);
    if (code == TUFF_ARITH_SUBI && operands.count == 1)
        return tuff_binary(job->b, code, tuff_const_int(job->b, type, 0), operands.items[0]);
    return tuff_apply(job->b, code, type, operands);
}

const tuff_matrix_method tuff_matrix_scalars = {scalars_of, access_scalars, multiply_scalars,
                                                map_scalar};
