/* Reductions, scans and products as scalar arithmetic. Floating-point addition is not associative,
 * so each combines its terms in the order of upstream's lowering for a CPU. */
#include "ir/dialect/gpu.h"
#include "passes/expansions/formula.h"
#include "passes/vector/lowering.h"

tuff_opcode tuff_vector_combiner(tuff_builder *b, const tuff_op *op)
{
    return tuff_reduction_combiner(b->module, op, TUFF_KEY_KIND, tuff_result(op)->type);
}

/* `next`, unless the mask turns that lane off and leaves `total`. */
static tuff_value *unless_masked(const tuff_vector_job *job, int64_t lane, tuff_value *next,
                                 tuff_value *total)
{
    return job->mask ? tuff_select(job->b, job->mask[lane], next, total) : next;
}

tuff_value *tuff_empty_total(tuff_builder *b, tuff_opcode combiner, const tuff_type *type)
{
    return combiner == TUFF_ARITH_ADDF ? tuff_const_bits(b, type, 0)
                                       : tuff_neutral(b, combiner, type);
}

/* The lane of the result that position `at` goes to, when the axes in `reduced` are left out. */
static int64_t kept_lane(const tuff_type *source, uint32_t reduced, const int64_t *at)
{
    int64_t lane = 0;
    for (uint32_t axis = 0; axis < source->rank; axis++)
        if (!(reduced >> axis & 1))
            lane = lane * source->sizes[axis] + at[axis];
    return lane;
}

/* Upstream moves the reduced axes to the front, in the op's own order, unless they are there
 * already. */
uint32_t tuff_order_reduced_axes(const tuff_op *op, uint32_t order[TUFF_MAX_RANK])
{
    const tuff_attr *dimensions = tuff_get(op, TUFF_KEY_REDUCTION_DIMS);
    uint32_t reduced = 0, count = 0;
    for (size_t i = 0; i < (dimensions ? dimensions->count : 1); i++) {
        uint32_t axis = dimensions ? (uint32_t)dimensions->ints[i] : 0;
        if (!(reduced >> axis & 1))
            order[count++] = axis;
        reduced |= 1U << axis;
    }
    uint32_t moved = tuff_is_power_of_two(reduced + 1) ? 0 : reduced;
    count = moved ? count : 0;
    for (uint32_t axis = 0; axis < tuff_operand(op, 0)->type->rank; axis++)
        if (!(moved >> axis & 1))
            order[count++] = axis;
    return reduced;
}

/* vector.reduction and vector.multi_reduction. */
void tuff_lower_reduction(const tuff_vector_job *job)
{
    const tuff_op *op = job->op;
    const tuff_type *source = tuff_operand(op, 0)->type;
    uint32_t order[TUFF_MAX_RANK] = {0};
    uint32_t reduced = tuff_order_reduced_axes(op, order);
    int64_t sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < source->rank; i++)
        sizes[i] = source->sizes[order[i]];

    tuff_opcode combiner = tuff_vector_combiner(job->b, job->op);
    tuff_value *const *terms = tuff_operand_lanes(job, 0);
    /* Any other total may as well start with its first term. */
    if (op->operand_count > 1)
        tuff_start_from_operand(job, 1);
    else if (job->mask || combiner == TUFF_ARITH_ADDF)
        job->lanes[0] = tuff_empty_total(job->b, combiner, source->element);

    int64_t steps[TUFF_MAX_RANK] = {0}, at[TUFF_MAX_RANK] = {0};
    do {
        for (uint32_t i = 0; i < source->rank; i++)
            at[order[i]] = steps[i];
        int64_t lane = tuff_lane_number_at(source, at);
        tuff_value **total = &job->lanes[kept_lane(source, reduced, at)];
        tuff_value *next =
            *total ? tuff_binary(job->b, combiner, *total, terms[lane]) : terms[lane];
        *total = unless_masked(job, lane, next, *total);
    } while (tuff_next_position(steps, sizes, source->rank));
}

/* As upstream has it, an inclusive scan ignores its initial value, and the second result is the
 * last slice of the first. */
void tuff_lower_scan(const tuff_vector_job *job)
{
    const tuff_type *source = tuff_operand(job->op, 0)->type;
    uint32_t axis = (uint32_t)tuff_get_bits(job->op, TUFF_KEY_REDUCTION_DIM);
    bool is_inclusive = tuff_get_bits(job->op, TUFF_KEY_INCLUSIVE);
    int64_t stride = 1;
    for (uint32_t inner = axis + 1; inner < source->rank; inner++)
        stride *= source->sizes[inner];

    tuff_opcode combiner = tuff_vector_combiner(job->b, job->op);
    tuff_value *const *terms = tuff_operand_lanes(job, 0);
    tuff_value *const *initial = tuff_operand_lanes(job, 1);
    tuff_value **totals = job->lanes + tuff_element_count(source);
    int64_t at[TUFF_MAX_RANK] = {0}, lane = 0;
    do {
        int64_t line = kept_lane(source, 1U << axis, at);
        if (at[axis] == 0)
            totals[line] = is_inclusive ? terms[lane] : initial[line];
        else
            totals[line] = tuff_binary(job->b, combiner, totals[line],
                                       terms[is_inclusive ? lane : lane - stride]);
        job->lanes[lane++] = totals[line];
    } while (tuff_next_position(at, source->sizes, source->rank));
}

tuff_value *tuff_add_product(tuff_builder *b, const tuff_op *op, tuff_value *x, tuff_value *y,
                             tuff_value *total)
{
    tuff_opcode combiner = tuff_vector_combiner(b, op);
    if (total && combiner == TUFF_ARITH_ADDF)
        return f_mad(b, x, y, total);
    tuff_value *product = tuff_binary(b, tuff_combiner_of(TUFF_COMBINE_MUL, x->type), x, y);
    return total ? tuff_binary(b, combiner, product, total) : product;
}

void tuff_lower_outerproduct(const tuff_vector_job *job)
{
    tuff_builder *b = job->b;
    tuff_values left = tuff_to_lanes(b, tuff_operand(job->op, 0));
    tuff_values right = tuff_to_lanes(b, tuff_operand(job->op, 1));
    tuff_value *const *totals = job->op->operand_count > 2 ? tuff_operand_lanes(job, 2) : NULL;
    for (uint32_t lane = 0; lane < left.count * right.count; lane++) {
        tuff_value *x = left.items[lane / right.count], *y = right.items[lane % right.count];
        tuff_value *next = tuff_add_product(b, job->op, x, y, totals ? totals[lane] : NULL);
        job->lanes[lane] = totals ? unless_masked(job, lane, next, totals[lane]) : next;
    }
}

tuff_value *tuff_widen_factor(tuff_builder *b, const tuff_op *op, tuff_value *factor)
{
    const tuff_type *wide = tuff_lane_type(tuff_result(op)->type);
    return tuff_cast(b, wide->kind == TUFF_TYPE_FLOAT ? TUFF_ARITH_EXTF : TUFF_ARITH_EXTSI, factor,
                     wide);
}

static tuff_value **widened_factor(const tuff_vector_job *job, uint32_t i)
{
    tuff_values narrow = tuff_to_lanes(job->b, tuff_operand(job->op, i));
    tuff_value **lanes = TUFF_NEW(job->b->scratch, tuff_value *, narrow.count);
    for (uint32_t lane = 0; lane < narrow.count; lane++)
        lanes[lane] = tuff_widen_factor(job->b, job->op, narrow.items[lane]);
    return lanes;
}

/* The lane of operand `i` that a contraction uses when its iterators are `at`. */
static int64_t contracted_lane(const tuff_op *op, uint32_t i, const int64_t *at)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_INDEXING_MAPS)->items[i];
    int64_t position[TUFF_MAX_RANK] = {0};
    for (size_t axis = 0; axis < map->count; axis++)
        position[axis] = at[map->items[axis]->bits];
    return tuff_lane_number_at(tuff_operand(op, i)->type, position);
}

/* Upstream takes the product of a matrix with a matrix or a vector, batched or not, as dot
 * products, and adds the accumulator to each. Any other sum starts from the accumulator. */
bool tuff_adds_accumulator_last(tuff_builder *b, const tuff_op *op)
{
    const tuff_attr *iterators = tuff_get(op, TUFF_KEY_ITERATOR_TYPES);
    uint32_t kept = tuff_result(op)->type->rank;
    bool has_free_axis =
        tuff_operand(op, 0)->type->rank + tuff_operand(op, 1)->type->rank < 2 * iterators->count;
    return tuff_vector_combiner(b, op) == TUFF_ARITH_ADDF && has_free_axis &&
           iterators->count == kept + 1 && iterators->items[kept]->bits == TUFF_ITERATOR_REDUCTION;
}

void tuff_lower_contraction(const tuff_vector_job *job)
{
    tuff_builder *b = job->b;
    tuff_opcode combiner = tuff_vector_combiner(job->b, job->op);
    tuff_value **left = widened_factor(job, 0);
    tuff_value **right = widened_factor(job, 1);
    tuff_values initial = tuff_to_lanes(b, tuff_operand(job->op, 2));
    bool accumulator_is_last = !job->mask && tuff_adds_accumulator_last(b, job->op);
    for (uint32_t lane = 0; lane < initial.count; lane++)
        job->lanes[lane] = accumulator_is_last ? tuff_empty_total(b, combiner, left[0]->type)
                                               : initial.items[lane];

    int64_t sizes[TUFF_MAX_RANK], at[TUFF_MAX_RANK] = {0}, step = 0;
    uint32_t rank = tuff_contraction_sizes(job->op, sizes);
    do {
        tuff_value **total = &job->lanes[contracted_lane(job->op, 2, at)];
        tuff_value *product = tuff_add_product(b, job->op, left[contracted_lane(job->op, 0, at)],
                                               right[contracted_lane(job->op, 1, at)], NULL);
        *total = unless_masked(job, step++, tuff_binary(b, combiner, *total, product), *total);
    } while (tuff_next_position(at, sizes, rank));

    for (uint32_t lane = 0; accumulator_is_last && lane < initial.count; lane++)
        job->lanes[lane] = tuff_binary(b, combiner, job->lanes[lane], initial.items[lane]);
}
