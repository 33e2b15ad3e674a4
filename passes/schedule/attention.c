/* The skeleton of attention, and its softmax. Where queries are few, as in decoding, several
 * workgroups take turns at the blocks of keys, and a second kernel merges what they found. */
#include "passes/schedule/attention.h"

#include "ir/dialect/arith.h"
#include "passes/host/host.h"

#include <math.h>

enum {
    MAX_PARTS = 64,
    SCORE_STEPS = 6, /* from a sum to its score, that are looked through */
    MERGING_THREADS = 128,
    MERGING_LANES = 4,
    PARTIAL_PADDING = 4
};

static const tuff_attention_method *method_of(const tuff_attention_job *t)
{
    return t->found->units ? &tuff_attention_on_units : &tuff_attention_in_threads;
}

static int64_t padded_size(const tuff_expr *size)
{
    assert(size);
    int64_t padded = 16;
    while (padded < size->constant)
        padded *= 2;
    return padded;
}

static const char *plan(tuff_attention_job *t, const tuff_survey *survey, const tuff_schedule *s)
{
    tuff_shapes *shapes = survey->shapes;
    const tuff_attention *found = survey->group->attention;
    *t = (tuff_attention_job){.s = s,
                              .found = found,
                              .first = found->domain->root,
                              .second = survey->group->domain->root,
                              .single = tuff_scalar_type(shapes->host.ctx, TUFF_F32)};
    t->axes = tuff_product_axes_of(shapes, t->first, survey->scoring, NULL, (int)found->query_side);
    uint32_t head = t->second->contraction.sides[found->value_side];
    t->head = tuff_axes_of(shapes, t->second, head, NULL);

    /* Units load a tile either way round. Threads load neighbouring lines. */
    bool has_units = found->units != NULL;
    const tuff_type *element = has_units ? tuff_narrow_factor(t->first, 0)->type : t->single;
    int64_t depth = padded_size(t->axes.depth.total);
    t->are_values_depth_minor =
        tuff_is_minor_in(&survey->factors[found->value_side], t->second->reduced, head);
    t->queries = tuff_tile_of(element, s->m, depth, has_units && t->axes.is_depth_minor[0]);
    t->keys = tuff_tile_of(element, s->n, depth, has_units && t->axes.is_depth_minor[1]);
    t->values = tuff_tile_of(element, padded_size(t->head.total), s->n,
                             has_units && t->are_values_depth_minor);
    return method_of(t)->plan(t, survey->target);
}

const char *tuff_attention_objection(const tuff_survey *survey, const tuff_schedule *s)
{
    if (!tuff_is_power_of_two(s->m * s->n * s->rows * s->columns) || s->rows > s->m)
        return "its tiles must be powers of two";
    if (s->parts > MAX_PARTS)
        return "it has too many parts";
    tuff_attention_job t;
    const char *objection = plan(&t, survey, s);
    return objection ? objection : tuff_workgroup_objection(survey->target, t.threads, t.bytes);
}

/* Operands. */

static const tuff_expr **first_loops(const tuff_attention_job *t, const tuff_expr *query,
                                     const tuff_expr *key)
{
    tuff_shapes *shapes = t->c->shapes;
    const tuff_expr **loops = tuff_first_iteration(shapes, t->first);
    tuff_set_along(shapes, &t->axes.batch, t->batch, loops);
    tuff_set_along(shapes, &t->axes.sides[0], query, loops);
    tuff_set_along(shapes, &t->axes.sides[1], key, loops);
    return loops;
}

static const tuff_expr **second_loops(tuff_attention_job *t, const tuff_expr *query,
                                      const tuff_expr *key, const tuff_expr *element)
{
    tuff_arena *scratch = t->c->b->scratch;
    const tuff_expr **loops = tuff_map_get_pair(&t->places, query, key);
    if (!loops) {
        tuff_point *point = tuff_new_point(t->found->domain, first_loops(t, query, key), NULL);
        loops = tuff_solve_loops(point, t->second->linalg.op);
        tuff_map_put_pair(scratch, &t->places, query, key, loops);
    }
    loops = tuff_duplicate(scratch, loops, t->second->linalg.loop_count * sizeof *loops);
    tuff_set_along(t->c->shapes, &t->head, element, loops);
    return loops;
}

static tuff_value *first_factor(const tuff_attention_job *t, uint32_t side, const tuff_expr *line,
                                const tuff_expr *depth)
{
    const tuff_expr *zero = tuff_number(t->c, 0);
    const tuff_expr **loops = first_loops(t, side ? zero : line, side ? line : zero);
    tuff_set_along(t->c->shapes, &t->axes.depth, depth, loops);
    return tuff_factor_at(t->c, t->first, t->axes.factors[side], loops);
}

static tuff_value *query_at(void *data, const tuff_expr *line, const tuff_expr *depth)
{
    return first_factor(data, 0, line, depth);
}

static tuff_value *key_at(void *data, const tuff_expr *line, const tuff_expr *depth)
{
    return first_factor(data, 1, line, depth);
}

static tuff_value *value_at(void *data, const tuff_expr *line, const tuff_expr *depth)
{
    tuff_attention_job *t = data;
    return tuff_factor_at(t->c, t->second, t->found->value_side,
                          second_loops(t, tuff_number(t->c, 0), depth, line));
}

static int64_t vector_of(const tuff_tile *tile)
{
    return TUFF_VECTOR_BYTES / tuff_storage_bytes(tile->element);
}

static tuff_fetched fetch_first(tuff_attention_job *t, uint32_t side, const tuff_expr *block)
{
    const tuff_tile *tile = side ? &t->keys : &t->queries;
    const tuff_operand_source source = {side ? key_at : query_at,     t,
                                        t->axes.sides[side].total,    t->axes.depth.total,
                                        t->axes.is_depth_minor[side], vector_of(tile)};
    return tuff_fetch(t->c, tile, &source, block, tuff_number(t->c, 0));
}

static tuff_fetched fetch_values(tuff_attention_job *t, const tuff_expr *block)
{
    const tuff_operand_source source = {value_at,
                                        t,
                                        t->head.total,
                                        t->axes.sides[1].total,
                                        t->are_values_depth_minor,
                                        vector_of(&t->values)};
    return tuff_fetch(t->c, &t->values, &source, tuff_number(t->c, 0), block);
}

/* The softmax. */

/* A score in f32. One that is only scaled and masked is not rounded on its way from the sum. */
static tuff_value *unrounded(tuff_attention_job *t, tuff_value *score, uint32_t depth)
{
    tuff_builder *b = t->c->b;
    const tuff_op *op = depth > 0 ? score->op : NULL;
    bool is_rounding = op && op->code == TUFF_ARITH_TRUNCF && score->type->width == 16 &&
                       !tuff_get(op, TUFF_KEY_ROUNDINGMODE);
    if (is_rounding || (op && op->code == TUFF_ARITH_EXTF))
        return unrounded(t, tuff_operand(op, 0), depth - 1);
    bool is_scaling = op && (op->code == TUFF_ARITH_MULF || op->code == TUFF_ARITH_DIVF) &&
                      score->type->width >= 16 && tuff_constant_of(tuff_operand(op, 1));
    if (score->type->width > 32 || !(is_scaling || (op && op->code == TUFF_ARITH_SELECT)))
        return tuff_resize(b, score, t->single, true);
    tuff_value *x = unrounded(t, tuff_operand(op, op->operand_count - 2), depth - 1);
    tuff_value *y = unrounded(t, tuff_operand(op, op->operand_count - 1), depth - 1);
    return is_scaling ? tuff_binary(b, op->code, x, y) : tuff_select(b, tuff_operand(op, 0), x, y);
}

tuff_value *tuff_score_at(tuff_attention_job *t, const tuff_expr *query, const tuff_expr *key,
                          tuff_value *dot)
{
    tuff_point *point = tuff_new_point(t->found->domain, first_loops(t, query, key), NULL);
    tuff_finish_accumulators(t->c, point, t->first, &dot);
    return unrounded(t, tuff_value_at(t->c, point, t->found->scores), SCORE_STEPS);
}

static tuff_value *across_lanes(tuff_attention_job *t, tuff_builder *b, tuff_opcode code,
                                tuff_value *value)
{
    for (int64_t distance = t->stride; distance < t->stride * t->lanes; distance *= 2)
        value = tuff_binary(b, code, value, tuff_shuffle_xor(t->c, value, distance));
    return value;
}

/* Units take the weights as f16, so there the device's own power of two is close enough. */
static tuff_value *exp_of_difference(const tuff_attention_job *t, tuff_value *x, tuff_value *y)
{
    tuff_builder *b = t->c->b, quick = *b;
    tuff_value *difference = tuff_binary(b, TUFF_ARITH_SUBF, x, y);
    if (!t->found->units)
        return tuff_unary(b, TUFF_MATH_EXP, difference);
    tuff_value *log2_e = tuff_const_float(b, x->type, 1.4426950408889634);
    quick.fastmath = TUFF_FAST_AFN;
    return tuff_unary(&quick, TUFF_MATH_EXP2, tuff_binary(b, TUFF_ARITH_MULF, difference, log2_e));
}

/* What weights are relative to: 0 while every score is masked. */
static tuff_value *base_for(tuff_builder *b, tuff_value *greatest)
{
    tuff_value *is_masked =
        tuff_cmpf(b, TUFF_F_OEQ, greatest, tuff_const_float(b, greatest->type, -INFINITY));
    return tuff_select(b, is_masked, tuff_const_float(b, greatest->type, 0), greatest);
}

tuff_value *tuff_weigh(tuff_attention_job *t, const tuff_expr *query, const tuff_clamped *keys,
                       tuff_value **dots, int64_t count, tuff_value **statistics)
{
    tuff_builder *b = t->c->b, unordered = *b;
    unordered.fastmath = TUFF_FAST_NNAN; /* a NaN reaches the sum through its own weight */
    tuff_value *lowest = tuff_const_float(b, t->single, -INFINITY);
    tuff_value *greatest = statistics[TUFF_GREATEST];
    for (int64_t i = 0; i < count; i++) {
        dots[i] = tuff_score_at(t, query, keys[i].index, dots[i]);
        dots[i] = keys[i].guard ? tuff_select(b, keys[i].guard, dots[i], lowest) : dots[i];
        greatest = tuff_binary(&unordered, TUFF_ARITH_MAXNUMF, greatest, dots[i]);
    }
    greatest = across_lanes(t, &unordered, TUFF_ARITH_MAXNUMF, greatest);
    if (t->slack > 0) {
        tuff_value *limit = tuff_binary(b, TUFF_ARITH_ADDF, statistics[TUFF_GREATEST],
                                        tuff_const_float(b, t->single, t->slack));
        greatest = tuff_select(b, tuff_cmpf(b, TUFF_F_OGT, greatest, limit), greatest,
                               statistics[TUFF_GREATEST]);
    }
    tuff_value *base = base_for(b, greatest);
    tuff_value *scale = exp_of_difference(t, statistics[TUFF_GREATEST], base);
    tuff_value *sum = tuff_binary(b, TUFF_ARITH_MULF, statistics[TUFF_SUM], scale);
    for (int64_t i = 0; i < count; i++) {
        dots[i] = exp_of_difference(t, dots[i], base);
        sum = tuff_binary(b, TUFF_ARITH_ADDF, sum, dots[i]);
    }
    statistics[TUFF_GREATEST] = greatest;
    statistics[TUFF_SUM] = sum;
    return scale;
}

/* Results. A part leaves a row for each query: its outputs, and then its statistics. */

static tuff_exprs partial_at(const tuff_attention_job *t, const tuff_expr *part,
                             const tuff_expr *query, const tuff_expr *element)
{
    const tuff_expr *subscripts[] = {part, t->batch, query, element};
    return tuff_duplicate(t->c->b->scratch, subscripts, sizeof subscripts);
}

static const tuff_expr *statistic(const tuff_attention_job *t, int64_t which)
{
    return tuff_expr_scale(t->c->a, t->head.total, 1, which);
}

static tuff_value *has_keys(const tuff_attention_job *t)
{
    return tuff_is_less(t->c, tuff_number(t->c, 0), t->axes.sides[1].total);
}

static tuff_value *final_scale(const tuff_attention_job *t, tuff_value *sum)
{
    tuff_builder *b = t->c->b;
    tuff_value *one = tuff_const_float(b, t->single, 1);
    if (t->found->least_sum > 0)
        sum = tuff_binary(b, TUFF_ARITH_ADDF, sum,
                          tuff_const_float(b, t->single, t->found->least_sum));
    return tuff_select(b, has_keys(t), tuff_binary(b, TUFF_ARITH_DIVF, one, sum), one);
}

tuff_value *tuff_finish_query(tuff_attention_job *t, tuff_clamped query,
                              tuff_value *const *statistics)
{
    tuff_codegen *c = t->c;
    tuff_value *all[] = {statistics[TUFF_GREATEST],
                         across_lanes(t, c->b, TUFF_ARITH_ADDF, statistics[TUFF_SUM])};
    if (!t->partials)
        return final_scale(t, all[TUFF_SUM]);
    tuff_value *guard =
        tuff_join_guards(c, query.guard, tuff_is_less(c, t->lane, tuff_number(c, 1)));
    for (int64_t i = 0; i < TUFF_STATISTICS; i++)
        tuff_store_element(c, all[i], t->partials,
                           partial_at(t, t->part, query.index, statistic(t, i)), guard);
    tuff_flush_stores(c);
    return tuff_const_float(c->b, t->single, 1);
}

static void store_output(tuff_attention_job *t, const tuff_expr *query, const tuff_expr *element,
                         tuff_value *output, tuff_value *guard)
{
    tuff_codegen *c = t->c;
    tuff_point *point =
        tuff_new_point(c->group->domain, second_loops(t, query, tuff_number(c, 0), element), NULL);
    c->owns_row = guard;
    tuff_finish_accumulators(c, point, t->second, &output);
    tuff_store_outputs(c, point, false, guard);
}

void tuff_finish_output(tuff_attention_job *t, tuff_clamped query, tuff_clamped element,
                        tuff_value *output)
{
    tuff_value *guard = tuff_join_guards(t->c, query.guard, element.guard);
    if (t->partials)
        tuff_store_element(t->c, output, t->partials,
                           partial_at(t, t->part, query.index, element.index), guard);
    else
        store_output(t, query.index, element.index, output, guard);
}

/* Of the `i`th part that the lane takes. */
static tuff_value *load_partial(tuff_attention_job *t, int64_t i, const tuff_expr *query,
                                const tuff_expr *element)
{
    const tuff_expr *part = tuff_expr_scale(t->c->a, t->lane, 1, i * t->lanes);
    return tuff_load_element(t->c, t->partials, partial_at(t, part, query, element));
}

/* A few lanes share an output, since the kernel is too short to hide a long chain of loads. */
static void emit_merging_kernel(tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b;
    t->stride = 1;
    t->lanes = tuff_min(t->s->parts & -t->s->parts, MERGING_LANES);
    int64_t outputs = MERGING_THREADS / t->lanes, parts = t->s->parts / t->lanes;
    const tuff_expr *sizes[] = {t->axes.batch.total, t->axes.sides[0].total, t->head.total};
    const tuff_expr *count = tuff_expr_product(c->a, sizes, TUFF_COUNT(sizes)), *at[3];
    tuff_kernel_begin(c, tuff_expr_divide_up(c->a, count, outputs), MERGING_THREADS, true);
    tuff_division place = tuff_expr_divide_by(c->a, c->thread, t->lanes);
    tuff_clamped own =
        tuff_lane_index(c, tuff_scaled_plus(c, c->workgroup, outputs, place.quotient), 1, 0, count);
    tuff_delinearize(c->a, own.index, sizes, TUFF_COUNT(sizes), at);
    t->lane = place.remainder;
    t->batch = at[0];
    t->places = (tuff_pair_map){0};

    tuff_value *greatest[MAX_PARTS], *base = tuff_const_float(b, t->single, -INFINITY);
    for (int64_t i = 0; i < parts; i++) {
        greatest[i] = load_partial(t, i, at[1], statistic(t, TUFF_GREATEST));
        base = tuff_binary(b, TUFF_ARITH_MAXNUMF, base, greatest[i]);
    }
    base = base_for(b, across_lanes(t, b, TUFF_ARITH_MAXNUMF, base));
    tuff_value *sum = tuff_const_float(b, t->single, 0), *output = sum;
    for (int64_t i = 0; i < parts; i++) {
        tuff_value *scale = exp_of_difference(t, greatest[i], base);
        sum = tuff_multiply_add(b, scale, load_partial(t, i, at[1], statistic(t, TUFF_SUM)), sum);
        output = tuff_multiply_add(b, scale, load_partial(t, i, at[1], at[2]), output);
    }
    sum = across_lanes(t, b, TUFF_ARITH_ADDF, sum);
    output = across_lanes(t, b, TUFF_ARITH_ADDF, output);
    store_output(t, at[1], at[2], tuff_binary(b, TUFF_ARITH_MULF, output, final_scale(t, sum)),
                 tuff_join_guards(c, own.guard, tuff_is_less(c, t->lane, tuff_number(c, 1))));
    tuff_kernel_end(c, ", sum of parts");
}

/* The skeleton. */

/* The last queries come first: under a causal mask they have the most keys. */
static void begin_kernel(tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    const tuff_expr *blocks = tuff_expr_divide_up(c->a, t->axes.sides[0].total, t->s->m);
    const tuff_expr *sizes[] = {blocks, t->axes.batch.total, tuff_number(c, t->s->parts)}, *at[3];
    tuff_kernel_begin(c, tuff_expr_product(c->a, sizes, TUFF_COUNT(sizes)), t->threads, true);
    tuff_delinearize(c->a, c->workgroup, sizes, TUFF_COUNT(sizes), at);
    const tuff_expr *block = tuff_scaled_plus(c, at[0], -1, tuff_expr_scale(c->a, blocks, 1, -1));
    t->block = tuff_expr_variable(c->a, tuff_index_value(c, block), blocks);
    t->batch = at[1];
    t->part = at[2];
    t->lane = tuff_expr_divide_by(c->a, tuff_expr_divide_by(c->a, c->thread, t->stride).quotient,
                                  t->lanes)
                  .remainder;
}

static tuff_values walk_keys(tuff_attention_job *t, tuff_values initial)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b;
    const tuff_expr *blocks = tuff_expr_divide_up(c->a, t->axes.sides[1].total, t->s->n);
    tuff_fetched fetched[2];
    fetched[0] = fetch_first(t, 0, t->block);
    fetched[1] = fetch_first(t, 1, t->partials ? tuff_clamp(c, t->part, blocks) : t->part);
    for (uint32_t i = 0; i < 2; i++)
        tuff_stage(c, &fetched[i], tuff_number(c, 0));
    if (method_of(t)->take_queries)
        method_of(t)->take_queries(t);

    tuff_value *end = tuff_count_unmasked_blocks(t, blocks), *start = tuff_index_value(c, t->part);
    tuff_op *loop = tuff_for_begin(b, start, end, tuff_const_index(b, t->s->parts), initial);
    tuff_keep_rolled(c, loop);
    tuff_value **carried =
        tuff_duplicate(b->scratch, tuff_carried_in(loop).items, initial.count * sizeof *carried);
    const tuff_expr *block = tuff_expr_variable(c->a, tuff_body(loop, 0)->arguments[0], blocks);
    fetched[0] = fetch_values(t, block);
    fetched[1] =
        fetch_first(t, 1, tuff_clamp(c, tuff_expr_scale(c->a, block, 1, t->s->parts), blocks));
    method_of(t)->take_block(t, block, fetched, carried);
    return tuff_end(b, loop, (tuff_values){carried, initial.count});
}

void tuff_emit_attention(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s)
{
    tuff_builder *b = c->b;
    tuff_attention_job t;
    plan(&t, survey, s);
    t.c = c;
    const tuff_expr *sizes[] = {tuff_number(c, s->parts), t.axes.batch.total, t.axes.sides[0].total,
                                statistic(&t, PARTIAL_PADDING)};
    if (s->parts > 1)
        t.partials = tuff_scratch_buffer(c, t.single, sizes, TUFF_COUNT(sizes));

    begin_kernel(&t);
    tuff_values initial = method_of(&t)->begin(&t);
    tuff_op *branch = tuff_if_begin(b, has_keys(&t), tuff_types_of(b->module, initial));
    tuff_if_else(b, branch, walk_keys(&t, initial));
    tuff_values last = tuff_end(b, branch, initial);
    method_of(&t)->finish(&t,
                          tuff_duplicate(b->scratch, last.items, last.count * sizeof *last.items));
    tuff_kernel_end(c, "");
    if (t.partials) {
        emit_merging_kernel(&t);
        tuff_deallocate(b, t.partials);
    }
}
