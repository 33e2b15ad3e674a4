/* Attention in one kernel, which never stores the scores (Dao et al., FlashAttention). A workgroup
 * has some queries, and walks the keys a block at a time. It keeps each query's greatest score so
 * far, and its sum and output relative to that; when the greatest rises, both are scaled down.
 *
 * Matrix units hide which lane has which element. So a block's scores pass through workgroup
 * memory to a lane or two for each query, which leave the weights in their place. */
#include "passes/schedule/tiles.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/vector.h"

#include <math.h>

enum { SCORE_BYTES = 4, SCORE_PADDING = 4, HALF_RUN = 8, MMA_MULF = 1, MAX_OUTPUTS = 64 };

typedef struct attention {
    tuff_codegen *c;
    const tuff_schedule *s;
    const tuff_attention *found;
    const tuff_nest *first, *second;
    const tuff_matrix_shape *units;
    tuff_product_axes axes; /* of the first product: the queries are its rows */
    tuff_axes head;         /* of the values */
    tuff_tile queries, keys, values;
    int64_t subgroups, lanes, segment; /* the lanes of a query, and the scores that each has */
    int64_t pitch, scores_at, scales_at, bytes;

    const tuff_expr *batch, *block, *subgroup, *row, *part; /* the thread's query, and its share */
    tuff_value *scores, *weights, *pairs, *scales;          /* the first three are one memory */
    tuff_pair_map places; /* of the second product, for a query and a key */
} attention;

static int64_t padded_size(const tuff_expr *size)
{
    int64_t padded = 16;
    while (padded < size->constant)
        padded *= 2;
    return padded;
}

static attention plan(const tuff_survey *survey, const tuff_schedule *s)
{
    tuff_shapes *shapes = survey->shapes;
    const tuff_attention *found = survey->group->attention;
    attention t = {.s = s,
                   .found = found,
                   .first = found->domain->root,
                   .second = survey->group->domain->root};
    t.units = tuff_units_for(survey->target, t.first);
    t.axes = tuff_product_axes_of(shapes, t.first, survey->scoring, NULL, (int)found->query_side);
    uint32_t head = t.second->contraction.sides[found->value_side];
    t.head = tuff_axes_of(shapes, t.second, head, NULL);

    const tuff_type *half = tuff_narrow_factor(t.first, 0)->type;
    int64_t depth = padded_size(t.axes.depth.total);
    t.queries = tuff_tile_of(half, s->m, depth, t.axes.is_depth_minor[0]);
    t.keys = tuff_tile_of(half, s->n, depth, t.axes.is_depth_minor[1]);
    t.values = tuff_tile_of(
        half, padded_size(t.head.total), s->n,
        tuff_is_minor_in(&survey->factors[found->value_side], t.second->reduced, head));
    t.subgroups = s->m / s->rows;
    t.lanes = tuff_max(survey->target->subgroupSize / s->rows, 1);
    t.segment = s->n / t.lanes;
    t.pitch = s->n + SCORE_PADDING;

    /* The queries lie where the scores will, and at the end the outputs lie over both. */
    t.scores_at = tuff_tile_bytes(&t.keys) + tuff_tile_bytes(&t.values);
    t.scales_at = t.scores_at + tuff_max(s->m * t.pitch * SCORE_BYTES, tuff_tile_bytes(&t.queries));
    t.bytes = tuff_max(t.scales_at + s->m * SCORE_BYTES,
                       tuff_unpacking_bytes(t.subgroups, t.units->m, t.values.lines));
    return t;
}

const char *tuff_attention_objection(const tuff_survey *survey, const tuff_schedule *s)
{
    int64_t subgroup = survey->target->subgroupSize;
    if (!tuff_is_power_of_two(s->m * s->n * s->rows) || s->rows > tuff_min(s->m, subgroup))
        return "its tiles must be powers of two, with a lane for each query";
    attention t = plan(survey, s);
    if (s->rows % t.units->m != 0 || s->n % t.units->n != 0 || t.segment % t.units->k != 0 ||
        t.segment < HALF_RUN || s->rows < HALF_RUN || t.keys.depth % t.units->k != 0)
        return "its tiles do not suit the matrix units";
    if (s->rows * t.values.lines > MAX_OUTPUTS * subgroup || t.segment > MAX_OUTPUTS)
        return "a thread would hold too much";
    return tuff_workgroup_objection(survey->target, t.subgroups * subgroup, t.bytes);
}

/* Operands. */

static const tuff_expr **first_loops(const attention *t, const tuff_expr *query,
                                     const tuff_expr *key)
{
    tuff_shapes *shapes = t->c->shapes;
    const tuff_expr **loops = tuff_first_iteration(shapes, t->first);
    tuff_set_along(shapes, &t->axes.batch, t->batch, loops);
    tuff_set_along(shapes, &t->axes.sides[0], query, loops);
    tuff_set_along(shapes, &t->axes.sides[1], key, loops);
    return loops;
}

static const tuff_expr **second_loops(attention *t, const tuff_expr *query, const tuff_expr *key,
                                      const tuff_expr *element)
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

static tuff_value *first_factor(const attention *t, uint32_t side, const tuff_expr *line,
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
    attention *t = data;
    return tuff_factor_at(t->c, t->second, t->found->value_side,
                          second_loops(t, tuff_number(t->c, 0), depth, line));
}

static tuff_fetched fetch_first(attention *t, uint32_t side, const tuff_expr *block)
{
    const tuff_tile *tile = side ? &t->keys : &t->queries;
    const tuff_operand_source source = {side ? key_at : query_at,  t,
                                        t->axes.sides[side].total, t->axes.depth.total,
                                        tile->is_depth_minor,      HALF_RUN};
    return tuff_fetch(t->c, tile, &source, block, tuff_number(t->c, 0));
}

/* What the softmax takes, given the product of a query and a key. */
static tuff_value *score_at(attention *t, const tuff_expr *query, const tuff_expr *key,
                            tuff_value *dot)
{
    tuff_point *point = tuff_new_point(t->found->domain, first_loops(t, query, key), NULL);
    tuff_finish_accumulators(t->c, point, t->first, &dot);
    return tuff_convert(t->c->b, tuff_value_at(t->c, point, t->found->scores), dot->type);
}

/* Blocks that are masked whole. */

static const tuff_value *without_casts(const tuff_value *value)
{
    while (tuff_made_by(value, TUFF_ARITH_EXTF) || tuff_made_by(value, TUFF_ARITH_TRUNCF))
        value = tuff_operand(value->op, 0);
    return value;
}

/* An expression that is negative wherever the score may be above minus infinity; or NULL. */
static const tuff_expr *unmasked_where(tuff_codegen *c, const tuff_value *score, uint32_t depth)
{
    const tuff_op *op = without_casts(score)->op;
    if (op && op->code == TUFF_ARITH_ADDF && depth > 0) {
        const tuff_expr *found = unmasked_where(c, tuff_operand(op, 1), depth - 1);
        return found ? found : unmasked_where(c, tuff_operand(op, 0), depth - 1);
    }
    const tuff_expr *test =
        op && op->code == TUFF_ARITH_SELECT ? tuff_map_get(&c->tests, tuff_operand(op, 0)) : NULL;
    if (test && tuff_constant_float(c->b, tuff_operand(op, 2)) == -INFINITY)
        return test;
    if (test && tuff_constant_float(c->b, tuff_operand(op, 1)) == -INFINITY)
        return tuff_expr_scale(c->a, test, -1, -1);
    return NULL;
}

/* Whether a block of keys may count for any of the workgroup's queries; NULL if all blocks may. */
static tuff_value *is_block_unmasked(attention *t, const tuff_expr *block)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b;
    const tuff_type *index = tuff_scalar_type(b->ctx, TUFF_INDEX);
    const tuff_expr *query =
        tuff_expr_variable(c->a, tuff_new_placeholder(b->module, index), tuff_number(c, t->s->m));
    const tuff_expr *key =
        tuff_expr_variable(c->a, tuff_new_placeholder(b->module, index), tuff_number(c, t->s->n));
    uint32_t loads = c->loads.count;
    tuff_op *holder = tuff_if_begin(b, tuff_const_bool(b, true), TUFF_NO_TYPES);
    tuff_value *dot = tuff_new_placeholder(b->module, tuff_scalar_type(b->ctx, TUFF_F32));
    const tuff_expr *test =
        unmasked_where(c,
                       score_at(t, tuff_scaled_plus(c, t->block, t->s->m, query),
                                tuff_scaled_plus(c, block, t->s->n, key), dot),
                       2);
    tuff_end(b, holder, TUFF_NO_VALUES);

    /* It is least at a corner, if it is linear in the two and needs nothing else from there. */
    const tuff_expr *least = test;
    for (uint32_t i = 0; test && least && i < test->count; i++) {
        const tuff_term *term = &test->terms[i];
        const tuff_expr *own = term->atom == query->terms[0].atom ? query
                               : term->atom == key->terms[0].atom ? key
                                                                  : NULL;
        if (own)
            least = tuff_expr_scale(c->a, tuff_scaled_plus(c, own, -term->factor, least), 1,
                                    tuff_min(term->factor * own->max, 0));
        else if (term->atom->value && tuff_is_defined_inside(term->atom->value, holder))
            least = NULL;
        else if (!term->atom->value && term->atom->id > query->terms[0].atom->id)
            least = NULL;
    }
    tuff_erase_op(holder);
    c->loads.count = loads;
    return least ? tuff_is_less(c, least, tuff_number(c, 0)) : NULL;
}

/* One past the last block of keys that counts. */
static tuff_value *count_blocks(attention *t, const tuff_expr *blocks)
{
    tuff_codegen *c = t->c;
    const tuff_expr *block;
    tuff_op *loop = tuff_loop_begin(c, blocks, TUFF_VALUES(tuff_const_index(c->b, 0)), &block);
    tuff_value *counts = is_block_unmasked(t, block);
    tuff_value *end = tuff_index_value(c, tuff_expr_scale(c->a, block, 1, 1));
    end = counts ? tuff_select(c->b, counts, end, tuff_carried_in(loop).items[0]) : end;
    end = tuff_end(c->b, loop, TUFF_VALUES(end)).items[0];
    tuff_value *all = tuff_index_value(c, blocks);
    return counts ? tuff_binary(c->b, TUFF_ARITH_MINUI, end, all) : all;
}

/* A block of keys. What it carries is the greatest score, the sum, and the matrices of outputs. */

enum { GREATEST, SUM, OUTPUTS };

static tuff_value *across_lanes(attention *t, tuff_builder *b, tuff_opcode code, tuff_value *value)
{
    for (int64_t distance = t->s->rows; distance < t->c->subgroup; distance *= 2)
        value = tuff_binary(b, code, value, tuff_shuffle_xor(t->c, value, distance));
    return value;
}

/* The weights are rounded to f16, so the device's own power of two is close enough. */
static tuff_value *exp_of_difference(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    tuff_value *difference = tuff_binary(b, TUFF_ARITH_SUBF, x, y);
    tuff_value *log2_e = tuff_const_float(b, x->type, 1.4426950408889634);
    tuff_builder quick = *b;
    quick.fastmath = TUFF_FAST_AFN;
    return tuff_unary(&quick, TUFF_MATH_EXP2, tuff_binary(b, TUFF_ARITH_MULF, difference, log2_e));
}

static tuff_value *pack_halves(tuff_builder *b, tuff_value *const pair[2])
{
    tuff_value *both =
        tuff_from_lanes(b, tuff_vector_1d_type(b->ctx, pair[0]->type, 2), (tuff_values){pair, 2});
    return tuff_apply(b, TUFF_SPIRV_GL_PACK_HALF2X16, tuff_scalar_type(b->ctx, TUFF_I32),
                      TUFF_VALUES(both));
}

static const tuff_expr *own_query(attention *t)
{
    return tuff_scaled_plus(t->c, t->subgroup, t->s->rows, t->row);
}

static void publish_scale(attention *t, tuff_value *scale)
{
    tuff_codegen *c = t->c;
    tuff_op *branch =
        tuff_if_begin(c->b, tuff_is_less(c, t->part, tuff_number(c, 1)), TUFF_NO_TYPES);
    tuff_store_run(c, TUFF_VALUES(scale), t->scales, own_query(t));
    tuff_end(c->b, branch, TUFF_NO_VALUES);
}

/* With a pitch of 0, each row of the matrix that is loaded has its query's scale throughout. */
static void scale_outputs(attention *t, tuff_value **outputs)
{
    tuff_codegen *c = t->c;
    const tuff_attr *times = tuff_enum_attr(c->b->ctx, &tuff_mma_elementwise_enum, MMA_MULF);
    for (int64_t i = 0; i < t->s->rows / t->units->m; i++) {
        const tuff_expr *at = tuff_expr_scale(c->a, t->subgroup, t->s->rows, i * t->units->m);
        tuff_value *scales = tuff_load_matrix(c, outputs[i]->type, t->scales, at, 0, true);
        outputs[i] = tuff_compute(c->b, &(tuff_draft){TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE,
                                                      .operands = TUFF_VALUES(outputs[i], scales),
                                                      .results = TUFF_TYPES(scales->type),
                                                      .attrs = {{TUFF_KEY_OP_TYPE, times}}});
    }
}

static const tuff_expr *scores_of_matrix(attention *t, int64_t i)
{
    return tuff_expr_scale(t->c->a, t->subgroup, t->s->rows * t->pitch, i * t->units->m * t->pitch);
}

static void multiply_keys(attention *t, tuff_value *const *queries)
{
    tuff_codegen *c = t->c;
    const tuff_expr *zero = tuff_number(c, 0);
    tuff_value *keys =
        tuff_load_factor(c, &t->keys, zero, TUFF_MATRIX_USE_B, zero, t->s->n, 0, t->keys.depth);
    tuff_value *none = tuff_zero_matrix(c->b, t->scores->type->element, t->units->m, t->s->n);
    for (int64_t i = 0; i < t->s->rows / t->units->m; i++)
        tuff_store_matrix(c, tuff_matrix_product(c->b, queries[i], keys, none), t->scores,
                          scores_of_matrix(t, i), t->pitch);
}

static void weigh(attention *t, const tuff_expr *block, tuff_value **carried)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b, unordered = *b;
    unordered.fastmath = TUFF_FAST_NNAN; /* a NaN reaches the sum through its own weight */
    const tuff_expr *at =
        tuff_scaled_plus(c, own_query(t), t->pitch, tuff_expr_scale(c->a, t->part, t->segment, 0));
    tuff_values dots = tuff_load_run(c, t->scores, at, t->segment);
    tuff_value *lowest = tuff_const_float(b, dots.items[0]->type, -INFINITY);
    tuff_clamped query = tuff_lane_index(c, tuff_scaled_plus(c, t->block, t->s->m, own_query(t)), 1,
                                         0, t->axes.sides[0].total);
    const tuff_expr *first_run = tuff_expr_scale(
        c->a, tuff_scaled_plus(c, block, t->lanes, t->part), t->segment / HALF_RUN, 0);

    tuff_value **scores = TUFF_NEW(b->scratch, tuff_value *, t->segment),
               *greatest = carried[GREATEST];
    for (int64_t i = 0; i < t->segment; i++) {
        tuff_clamped key = tuff_lane_index(c, tuff_expr_scale(c->a, first_run, 1, i / HALF_RUN),
                                           HALF_RUN, i % HALF_RUN, t->axes.sides[1].total);
        scores[i] = score_at(t, query.index, key.index, dots.items[i]);
        scores[i] = key.guard ? tuff_select(b, key.guard, scores[i], lowest) : scores[i];
        greatest = tuff_binary(&unordered, TUFF_ARITH_MAXNUMF, greatest, scores[i]);
    }
    greatest = across_lanes(t, &unordered, TUFF_ARITH_MAXNUMF, greatest);
    tuff_value *is_masked = tuff_cmpf(b, TUFF_F_OEQ, greatest, lowest);
    tuff_value *base = tuff_select(b, is_masked, tuff_const_float(b, lowest->type, 0), greatest);
    tuff_value *scale = exp_of_difference(b, carried[GREATEST], base);
    tuff_value *sum = tuff_binary(b, TUFF_ARITH_MULF, carried[SUM], scale);
    for (int64_t i = 0; i < t->segment; i++) {
        scores[i] = exp_of_difference(b, scores[i], base);
        sum = tuff_binary(b, TUFF_ARITH_ADDF, sum, scores[i]);
    }
    for (int64_t i = 0; i < t->segment / 2; i++)
        scores[i] = pack_halves(b, scores + 2 * i);
    tuff_store_run(c, (tuff_values){scores, (uint32_t)t->segment / 2}, t->pairs, at);
    publish_scale(t, scale);
    carried[GREATEST] = greatest;
    carried[SUM] = sum;
}

static void multiply_values(attention *t, tuff_value **outputs)
{
    tuff_codegen *c = t->c;
    const tuff_expr *zero = tuff_number(c, 0);
    int64_t step = t->units->k;
    const tuff_type *type =
        tuff_matrix_type_of(c->b->ctx, t->keys.element, TUFF_MATRIX_USE_A, t->units->m, step);
    for (int64_t key = 0; key < t->s->n; key += step) {
        tuff_value *values = tuff_load_factor(c, &t->values, zero, TUFF_MATRIX_USE_B, zero,
                                              t->values.lines, key, step);
        int64_t in_row = key / t->segment * 2 * t->segment + key % t->segment;
        for (int64_t i = 0; i < t->s->rows / t->units->m; i++) {
            const tuff_expr *at = tuff_expr_scale(c->a, scores_of_matrix(t, i), 2, in_row);
            tuff_value *weights = tuff_load_matrix(c, type, t->weights, at, 2 * t->pitch, false);
            outputs[i] = tuff_matrix_product(c->b, weights, values, outputs[i]);
        }
    }
}

static void take_block(attention *t, const tuff_expr *block, const tuff_expr *blocks,
                       tuff_value *const *queries, tuff_value **carried)
{
    tuff_codegen *c = t->c;
    const tuff_expr *zero = tuff_number(c, 0);
    const tuff_operand_source source = {
        value_at, t, t->head.total, t->axes.sides[1].total, t->values.is_depth_minor, HALF_RUN};
    tuff_fetched values = tuff_fetch(c, &t->values, &source, zero, block);
    tuff_fetched keys =
        fetch_first(t, 1, tuff_clamp(c, tuff_expr_scale(c->a, block, 1, 1), blocks));
    tuff_barrier(c->b);
    multiply_keys(t, queries);
    tuff_barrier(c->b);
    weigh(t, block, carried);
    tuff_stage(c, &values, zero);
    tuff_stage(c, &keys, zero);
    tuff_barrier(c->b);
    scale_outputs(t, carried + OUTPUTS);
    multiply_values(t, carried + OUTPUTS);
}

/* The skeleton. */

static void finish_run(void *data, const tuff_expr *row, const tuff_expr *run, tuff_values sums)
{
    attention *t = data;
    tuff_codegen *c = t->c;
    const tuff_expr *first = tuff_scaled_plus(c, t->block, t->subgroups, t->subgroup);
    tuff_clamped query = tuff_lane_index(c, tuff_scaled_plus(c, first, t->s->rows, row), 1, 0,
                                         t->axes.sides[0].total);
    for (uint32_t i = 0; i < sums.count; i++) {
        tuff_clamped element = tuff_lane_index(c, run, sums.count, i, t->head.total);
        tuff_point *point = tuff_new_point(
            c->group->domain, second_loops(t, query.index, tuff_number(c, 0), element.index), NULL);
        tuff_finish_accumulators(c, point, t->second, &sums.items[i]);
        tuff_store_outputs(c, point, false, tuff_both(c, query.guard, element.guard));
    }
}

/* The last queries come first: under a causal mask they have the most keys. */
static void begin_kernel(attention *t)
{
    tuff_codegen *c = t->c;
    const tuff_expr *blocks = tuff_expr_divide_up(c->a, t->axes.sides[0].total, t->s->m);
    tuff_kernel_begin(c, tuff_expr_multiply(c->a, t->axes.batch.total, blocks),
                      t->subgroups * c->b->target->subgroupSize, true);
    tuff_division place = tuff_expr_divide(c->a, c->workgroup, t->axes.batch.total);
    const tuff_expr *block =
        tuff_scaled_plus(c, place.quotient, -1, tuff_expr_scale(c->a, blocks, 1, -1));
    t->batch = place.remainder;
    t->block = tuff_expr_variable(c->a, tuff_index_value(c, block), blocks);
    tuff_division id = tuff_expr_divide_by(c->a, c->thread, c->subgroup);
    tuff_division lane = tuff_expr_divide_by(c->a, id.remainder, t->s->rows);
    t->subgroup = id.quotient;
    t->row = lane.remainder;
    t->part = lane.quotient;

    const tuff_type *half = t->keys.element, *single = tuff_scalar_type(c->b->ctx, TUFF_F32);
    t->keys.memory = tuff_shared_view(c, half, 0, t->keys.size);
    t->values.memory = tuff_shared_view(c, half, tuff_tile_bytes(&t->keys), t->values.size);
    t->queries.memory = tuff_shared_view(c, half, t->scores_at, t->queries.size);
    t->scores = tuff_shared_view(c, single, t->scores_at, t->s->m * t->pitch);
    t->weights = tuff_shared_view(c, half, t->scores_at, 2 * t->s->m * t->pitch);
    t->pairs = tuff_shared_view(c, tuff_scalar_type(c->b->ctx, TUFF_I32), t->scores_at,
                                t->s->m * t->pitch);
    t->scales = tuff_shared_view(c, single, t->scales_at, t->s->m);
}

static tuff_values walk_keys(attention *t, tuff_values initial)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b;
    const tuff_expr *zero = tuff_number(c, 0);
    tuff_fetched fetched[] = {fetch_first(t, 0, t->block), {0}};
    fetched[1] = fetch_first(t, 1, zero);
    for (uint32_t i = 0; i < 2; i++)
        tuff_stage(c, &fetched[i], zero);
    tuff_barrier(b);
    tuff_value **queries = TUFF_NEW(b->scratch, tuff_value *, initial.count);
    for (int64_t i = 0; i < initial.count - OUTPUTS; i++)
        queries[i] =
            tuff_load_factor(c, &t->queries, zero, TUFF_MATRIX_USE_A,
                             tuff_expr_scale(c->a, t->subgroup, t->s->rows, i * t->units->m),
                             t->units->m, 0, t->queries.depth);

    const tuff_expr *blocks = tuff_expr_divide_up(c->a, t->axes.sides[1].total, t->s->n);
    tuff_value *end = count_blocks(t, blocks), *one = tuff_const_index(b, 1);
    tuff_op *loop = tuff_for_begin(b, tuff_const_index(b, 0), end, one, initial);
    tuff_keep_rolled(c, loop);
    tuff_value **carried =
        tuff_duplicate(b->scratch, tuff_carried_in(loop).items, initial.count * sizeof *carried);
    take_block(t, tuff_expr_variable(c->a, tuff_body(loop, 0)->arguments[0], blocks), blocks,
               queries, carried);
    return tuff_end(b, loop, (tuff_values){carried, initial.count});
}

void tuff_emit_attention(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s)
{
    attention t = plan(survey, s);
    tuff_builder *b = c->b;
    t.c = c;
    begin_kernel(&t);
    const tuff_type *single = t.scores->type->element;
    uint32_t count = (uint32_t)(OUTPUTS + s->rows / t.units->m);
    tuff_value **state = TUFF_NEW(b->scratch, tuff_value *, count);
    state[GREATEST] = tuff_const_float(b, single, -INFINITY);
    state[SUM] = tuff_const_float(b, single, 0);
    for (uint32_t i = OUTPUTS; i < count; i++)
        state[i] = tuff_zero_matrix(b, single, t.units->m, t.values.lines);

    tuff_values initial = {state, count};
    tuff_value *has_keys = tuff_is_less(c, tuff_number(c, 0), t.axes.sides[1].total);
    tuff_op *branch = tuff_if_begin(b, has_keys, tuff_types_of(b->module, initial));
    tuff_if_else(b, branch, walk_keys(&t, initial));
    memcpy(state, tuff_end(b, branch, initial).items, count * sizeof *state);

    tuff_value *one = tuff_const_float(b, single, 1);
    tuff_value *sum = across_lanes(&t, b, TUFF_ARITH_ADDF, state[SUM]);
    tuff_barrier(b);
    publish_scale(&t, tuff_select(b, has_keys, tuff_binary(b, TUFF_ARITH_DIVF, one, sum), one));
    tuff_barrier(b);
    scale_outputs(&t, state + OUTPUTS);
    tuff_unpack_sums(c, tuff_values_from(initial, OUTPUTS), t.head.total, finish_run, &t);
    tuff_kernel_end(c, "");
}
