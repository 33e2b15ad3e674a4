/* The arithmetic of a reduction: starting it, adding a term, merging two partial results, and
 * finishing. One that combines starts from its neutral value, and takes its `outs` at the end. The
 * others start from their `outs`, which a selection may see any number of times.
 *
 * What a selection makes of NaNs may depend on their order. Such a one ends as a NaN if it has met
 * any, and then takes that row again, in order. */
#include "passes/schedule/codegen.h"

#include "ir/dialect/arith.h"

#include <math.h>

const tuff_type *tuff_accumulator_type(tuff_context *ctx, const tuff_nest *nest, uint32_t result)
{
    const tuff_type *type = nest->linalg.op->results[result]->type->element;
    bool is_narrow_sum = nest->kind == TUFF_COMBINING && type->width < 32 &&
                         nest->accumulations[result].combiner == TUFF_ARITH_ADDF;
    return is_narrow_sum ? tuff_scalar_type(ctx, TUFF_F32) : type;
}

tuff_value *tuff_multiply_add(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *sum)
{
    x = tuff_resize(b, x, sum->type, true);
    y = tuff_resize(b, y, sum->type, true);
    if (sum->type->kind != TUFF_TYPE_FLOAT)
        return tuff_binary(b, TUFF_ARITH_ADDI, sum, tuff_binary(b, TUFF_ARITH_MULI, x, y));
    tuff_builder fusing = *b;
    fusing.fastmath = TUFF_FAST_CONTRACT;
    return tuff_apply(&fusing, TUFF_MATH_FMA, sum->type, TUFF_VALUES(x, y, sum));
}

static tuff_value *argument_for(const tuff_nest *nest, uint32_t result)
{
    return nest->linalg.body->arguments[nest->linalg.input_count + result];
}

/* Runs the body on the accumulators, with whatever else the frame has. */
static void run_body(tuff_codegen *c, tuff_frame *frame, tuff_value **accumulators)
{
    const tuff_linalg *linalg = &frame->nest->linalg;
    for (uint32_t i = 0; i < linalg->output_count; i++)
        tuff_set_in_frame(c, frame, argument_for(frame->nest, i), accumulators[i]);
    tuff_run_frame(c, frame, TUFF_ALL_INPUTS);
    for (uint32_t i = 0; i < linalg->output_count; i++)
        accumulators[i] = tuff_in_frame(c, frame, tuff_operand(linalg->body->last, i));
}

/* The same, for terms that may come in any order. */
static void run_unordered(tuff_codegen *c, tuff_frame *frame, tuff_value **accumulators)
{
    tuff_value *before = accumulators[0];
    run_body(c, frame, accumulators);
    if (frame->nest->kind != TUFF_SELECTING || frame->nest->nan_order != TUFF_NANS_PASS)
        return;
    tuff_value *term = tuff_in_frame(c, frame, frame->nest->accumulations[0].terms.items[0]);
    tuff_value *has_nan = tuff_cmpf(c->b, TUFF_F_UNO, before, term);
    accumulators[0] =
        tuff_select(c->b, has_nan, tuff_const_float(c->b, term->type, NAN), accumulators[0]);
}

void tuff_start_accumulators(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                             tuff_value **accumulators)
{
    for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
        const tuff_type *type = tuff_accumulator_type(c->b->ctx, nest, i);
        if (nest->kind != TUFF_COMBINING)
            accumulators[i] = tuff_start_at(c, row, nest->linalg.op, i);
        else if (nest->contraction.factors[0])
            accumulators[i] = tuff_const_bits(c->b, type, 0); /* as in tiles, and not -0 */
        else
            accumulators[i] = tuff_neutral(c->b, nest->accumulations[i].combiner, type);
    }
}

void tuff_accumulate(tuff_codegen *c, tuff_point *point, const tuff_nest *nest,
                     tuff_value **accumulators)
{
    tuff_frame frame = {nest, tuff_loops_at(point, nest->linalg.op), point};
    if (nest->kind != TUFF_COMBINING) {
        run_unordered(c, &frame, accumulators);
        return;
    }
    tuff_run_frame(c, &frame, TUFF_ALL_INPUTS);
    if (nest->contraction.factors[0]) {
        tuff_value *x = tuff_in_frame(c, &frame, tuff_narrow_factor(nest, 0));
        tuff_value *y = tuff_in_frame(c, &frame, tuff_narrow_factor(nest, 1));
        accumulators[0] = tuff_multiply_add(c->b, x, y, accumulators[0]);
        return;
    }
    for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
        const tuff_accumulation *how = &nest->accumulations[i];
        for (uint32_t k = 0; k < how->terms.count; k++) {
            tuff_value *term = tuff_in_frame(c, &frame, how->terms.items[k]);
            term = tuff_resize(c->b, term, accumulators[i]->type, true);
            accumulators[i] = tuff_binary(c->b, how->combiner, accumulators[i], term);
        }
    }
}

/* The body sees the result with the lower index first, so ties go as they would in order. */
static void merge_selections(tuff_codegen *c, const tuff_nest *nest, tuff_value **accumulators,
                             tuff_value *const *others)
{
    tuff_builder *b = c->b;
    tuff_value *is_swapped = nest->linalg.output_count == 2
                                 ? tuff_cmpi(b, TUFF_SLT, others[1], accumulators[1])
                                 : tuff_const_bool(b, false);
    tuff_frame frame = {nest};
    for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
        tuff_value *later = tuff_select(b, is_swapped, accumulators[i], others[i]);
        accumulators[i] = tuff_select(b, is_swapped, others[i], accumulators[i]);
        tuff_set_in_frame(c, &frame, nest->accumulations[i].terms.items[0], later);
    }
    run_unordered(c, &frame, accumulators);
}

void tuff_merge_accumulators(tuff_codegen *c, const tuff_nest *nest, tuff_value **accumulators,
                             tuff_value *const *others)
{
    if (nest->kind == TUFF_SELECTING) {
        merge_selections(c, nest, accumulators, others);
        return;
    }
    for (uint32_t i = 0; i < nest->linalg.output_count; i++)
        accumulators[i] =
            tuff_binary(c->b, nest->accumulations[i].combiner, accumulators[i], others[i]);
}

/* The loop carries the accumulators, and then the column. */
static tuff_values take_in_order(tuff_codegen *c, tuff_point *row, const tuff_nest *nest)
{
    tuff_builder *b = c->b;
    tuff_domain *d = row->domain;
    uint32_t count = nest->linalg.output_count;
    tuff_value **next = TUFF_NEW(b->scratch, tuff_value *, count + 1);
    tuff_values carried = {next, count + 1};
    tuff_start_accumulators(c, row, nest, next);
    next[count] = tuff_const_index(b, 0);
    tuff_value *end = tuff_index_value(c, d->columns.total);

    tuff_op *loop = tuff_while_begin(b, carried, tuff_types_of(b->module, carried));
    tuff_values last = tuff_arguments(b->cursor.block);
    tuff_value *goes_on = tuff_cmpi(b, TUFF_ULT, last.items[count], end);
    if (nest->nan_order == TUFF_NANS_STAY)
        goes_on = tuff_both(b, goes_on, tuff_cmpf(b, TUFF_F_ORD, last.items[0], last.items[0]));
    memcpy(next, tuff_while_do(b, loop, goes_on, last).items, carried.count * sizeof *next);

    const tuff_expr **loops = tuff_first_iteration(c->shapes, d->root);
    memcpy(loops, row->loops, d->root->linalg.loop_count * sizeof *loops);
    tuff_set_along(c->shapes, &d->columns, tuff_expr_variable(c->a, next[count], d->columns.total),
                   loops);
    tuff_point *point = tuff_new_point(d, loops, row);
    run_body(c, &(tuff_frame){nest, tuff_loops_at(point, nest->linalg.op), point}, next);
    next[count] = tuff_binary_int(b, TUFF_ARITH_ADDI, next[count], 1);
    return (tuff_values){tuff_end(b, loop, carried).items, count};
}

void tuff_retake_if_nan(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                        tuff_value **accumulators)
{
    if (nest->kind != TUFF_SELECTING || nest->nan_order == TUFF_NANS_IN_ANY_ORDER)
        return;
    tuff_builder *b = c->b;
    tuff_values found = {accumulators, nest->linalg.output_count};
    tuff_value *has_nan = tuff_cmpf(b, TUFF_F_UNO, accumulators[0], accumulators[0]);
    tuff_op *branch = tuff_if_begin(b, has_nan, tuff_types_of(b->module, found));
    tuff_if_else(b, branch, take_in_order(c, row, nest));
    memcpy(accumulators, tuff_end(b, branch, found).items, found.count * sizeof *accumulators);
}

void tuff_finish_accumulators(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                              tuff_value *const *accumulators)
{
    tuff_builder *b = c->b;
    for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
        tuff_value *result = nest->linalg.op->results[i], *total = accumulators[i];
        if (nest->kind == TUFF_COMBINING) {
            tuff_value *start =
                tuff_resize(b, tuff_start_at(c, row, result->op, i), total->type, true);
            /* A sum of products has started from a zero already. */
            uint64_t bits;
            bool is_included =
                nest->contraction.factors[0] && tuff_constant_lanes(b, start, &bits) && bits == 0;
            total =
                is_included ? total : tuff_binary(b, nest->accumulations[i].combiner, start, total);
        }
        tuff_set_value_at(c, row, result, tuff_resize(b, total, result->type->element, true));
    }
}
