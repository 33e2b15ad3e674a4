/* Attention's products on matrix units. Those hide which lane has which element. So a block's
 * scores pass through workgroup memory to a lane or two for each query, which leave the weights in
 * their place. A thread carries its query's statistics, and then the matrices of outputs. */
#include "passes/schedule/attention.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv.h"

#include <math.h>

enum { SCORE_BYTES = 4, SCORE_PADDING = 4, HALF_RUN = 8, MMA_MULF = 1, MAX_KEYS = 64 };
#define SLACK 5.5 /* so that weights stay below 256 */

typedef struct on_units {
    const tuff_matrix_shape *units;
    int64_t matrices, segment; /* of outputs in a subgroup; the scores that a lane has */
    int64_t pitch, scores_at, scales_at;
    const tuff_expr *subgroup, *query;             /* the second is among the workgroup's */
    tuff_value *scores, *weights, *pairs, *scales; /* the first three are one memory */
    tuff_value **queries;
} on_units;

static on_units layout_of(const tuff_attention_job *t)
{
    const tuff_schedule *s = t->s;
    on_units u = {t->found->units, s->rows / t->found->units->m, s->n / t->lanes,
                  s->n + SCORE_PADDING};
    /* The queries lie where the scores will, and at the end the outputs lie over both. */
    u.scores_at = tuff_tile_bytes(&t->keys) + tuff_tile_bytes(&t->values);
    u.scales_at =
        u.scores_at + tuff_max(s->m * u.pitch * SCORE_BYTES, tuff_tile_bytes(&t->queries));
    return u;
}

static const char *plan(tuff_attention_job *t, const tuff_target *target)
{
    const tuff_schedule *s = t->s;
    int64_t subgroup = target->subgroupSize;
    if (s->rows > subgroup || s->columns > 1)
        return "a subgroup's lanes go to its queries, at least one to each";
    t->threads = s->m / s->rows * subgroup;
    t->lanes = subgroup / s->rows;
    t->stride = s->rows;
    t->slack = target->subgroupVote ? SLACK : 0;
    on_units u = layout_of(t);
    t->bytes = tuff_max(u.scales_at + s->m * SCORE_BYTES,
                        tuff_unpacking_bytes(s->m / s->rows, u.units->m, t->values.lines));
    if (s->rows % u.units->m != 0 || s->n % u.units->n != 0 || u.segment % u.units->k != 0 ||
        u.segment < HALF_RUN || s->rows < HALF_RUN || t->keys.depth % u.units->k != 0)
        return "its tiles do not suit the matrix units";
    bool is_much =
        s->rows * t->values.lines > TUFF_ATTENTION_OUTPUTS * subgroup || u.segment > MAX_KEYS;
    return is_much ? "a thread would hold too much" : NULL;
}

static tuff_values begin(tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    on_units *u = t->own = TUFF_NEW(c->b->scratch, on_units, 1);
    *u = layout_of(t);
    u->subgroup = tuff_expr_divide_by(c->a, c->thread, c->subgroup).quotient;
    u->query = tuff_scaled_plus(c, u->subgroup, t->s->rows,
                                tuff_expr_divide_by(c->a, c->thread, t->s->rows).remainder);

    const tuff_type *half = t->keys.element;
    int64_t scores = t->s->m * u->pitch;
    t->keys.memory = tuff_shared_view(c, half, 0, t->keys.size);
    t->values.memory = tuff_shared_view(c, half, tuff_tile_bytes(&t->keys), t->values.size);
    t->queries.memory = tuff_shared_view(c, half, u->scores_at, t->queries.size);
    u->scores = tuff_shared_view(c, t->single, u->scores_at, scores);
    u->weights = tuff_shared_view(c, half, u->scores_at, 2 * scores);
    u->pairs = tuff_shared_view(c, tuff_scalar_type(c->b->ctx, TUFF_I32), u->scores_at, scores);
    u->scales = tuff_shared_view(c, t->single, u->scales_at, t->s->m);

    uint32_t count = (uint32_t)(TUFF_STATISTICS + u->matrices);
    tuff_value **carried = TUFF_NEW(c->b->scratch, tuff_value *, count);
    carried[TUFF_GREATEST] = tuff_const_float(c->b, t->single, t->found->least_max);
    carried[TUFF_SUM] = tuff_const_float(c->b, t->single, 0);
    for (uint32_t i = TUFF_STATISTICS; i < count; i++)
        carried[i] =
            tuff_zero_matrix(c->b, t->single, TUFF_MATRIX_USE_C, u->units->m, t->values.lines);
    return (tuff_values){carried, count};
}

/* The first query of one of the subgroup's matrices, times a pitch. */
static const tuff_expr *start_of_matrix(const tuff_attention_job *t, int64_t i, int64_t pitch)
{
    const on_units *u = t->own;
    return tuff_expr_scale(t->c->a, u->subgroup, t->s->rows * pitch, i * u->units->m * pitch);
}

static void take_queries(tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    on_units *u = t->own;
    tuff_barrier(c->b);
    u->queries = TUFF_NEW(c->b->scratch, tuff_value *, u->matrices);
    for (int64_t i = 0; i < u->matrices; i++)
        u->queries[i] =
            tuff_load_factor(c, &t->queries, tuff_number(c, 0), TUFF_MATRIX_USE_A,
                             start_of_matrix(t, i, 1), u->units->m, 0, t->queries.depth);
}

static tuff_clamped query_in_block(const tuff_attention_job *t, const tuff_expr *query)
{
    return tuff_lane_index(t->c, tuff_scaled_plus(t->c, t->block, t->s->m, query), 1, 0,
                           t->axes.sides[0].total);
}

static tuff_value *pack_weights(tuff_builder *b, const tuff_type *half, tuff_value *const pair[2])
{
    const tuff_type *word = tuff_scalar_type(b->ctx, TUFF_I32);
    if (half->variant != TUFF_BRAIN_FLOAT)
        return tuff_pack_halves(b, pair);
    /* Weights are small, so adding half a unit rounds them. A NaN is still in their sum. */
    tuff_value *bits[2];
    for (uint32_t i = 0; i < 2; i++)
        bits[i] = tuff_binary_int(b, TUFF_ARITH_ADDI,
                                  tuff_cast(b, TUFF_ARITH_BITCAST, pair[i], word), 1 << 15);
    tuff_value *low = tuff_binary_int(b, TUFF_ARITH_SHRUI, bits[0], 16);
    return tuff_binary(b, TUFF_ARITH_ORI, low,
                       tuff_binary_int(b, TUFF_ARITH_ANDI, bits[1], -(1 << 16)));
}

static void publish_scale(const tuff_attention_job *t, tuff_value *scale)
{
    tuff_codegen *c = t->c;
    const on_units *u = t->own;
    tuff_op *branch =
        tuff_if_begin(c->b, tuff_is_less(c, t->lane, tuff_number(c, 1)), TUFF_NO_TYPES);
    tuff_store_run(c, TUFF_VALUES(scale), u->scales, u->query);
    tuff_end(c->b, branch, TUFF_NO_VALUES);
}

/* With a pitch of 0, each row of the matrix that is loaded has its query's scale throughout. */
static void scale_outputs(const tuff_attention_job *t, tuff_value **outputs)
{
    tuff_codegen *c = t->c;
    const on_units *u = t->own;
    const tuff_attr *times = tuff_enum_attr(c->b->ctx, &tuff_mma_elementwise_enum, MMA_MULF);
    for (int64_t i = 0; i < u->matrices; i++) {
        tuff_value *scales =
            tuff_load_matrix(c, outputs[i]->type, u->scales, start_of_matrix(t, i, 1), 0, true);
        outputs[i] = tuff_compute(c->b, &(tuff_draft){TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE,
                                                      .operands = TUFF_VALUES(outputs[i], scales),
                                                      .results = TUFF_TYPES(scales->type),
                                                      .attrs = {{TUFF_KEY_OP_TYPE, times}}});
    }
}

static void multiply_keys(const tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    const on_units *u = t->own;
    const tuff_expr *zero = tuff_number(c, 0);
    tuff_value *keys =
        tuff_load_factor(c, &t->keys, zero, TUFF_MATRIX_USE_B, zero, t->s->n, 0, t->keys.depth);
    tuff_value *none = tuff_zero_matrix(c->b, t->single, TUFF_MATRIX_USE_C, u->units->m, t->s->n);
    for (int64_t i = 0; i < u->matrices; i++)
        tuff_store_matrix(c, tuff_matrix_product(c->b, u->queries[i], keys, none), u->scores,
                          start_of_matrix(t, i, u->pitch), u->pitch);
}

static void weigh(tuff_attention_job *t, const tuff_expr *block, tuff_value **statistics)
{
    tuff_codegen *c = t->c;
    const on_units *u = t->own;
    const tuff_expr *at =
        tuff_scaled_plus(c, u->query, u->pitch, tuff_expr_scale(c->a, t->lane, u->segment, 0));
    tuff_value **scores =
        tuff_duplicate(c->b->scratch, tuff_load_run(c, u->scores, at, u->segment).items,
                       u->segment * sizeof *scores);
    const tuff_expr *first_run = tuff_scaled_plus(c, block, t->lanes, t->lane);
    tuff_clamped keys[MAX_KEYS];
    for (int64_t i = 0; i < u->segment; i++)
        keys[i] = tuff_lane_index(
            c, tuff_expr_scale(c->a, first_run, u->segment / HALF_RUN, i / HALF_RUN), HALF_RUN,
            i % HALF_RUN, t->axes.sides[1].total);
    tuff_value *scale =
        tuff_weigh(t, query_in_block(t, u->query).index, keys, scores, u->segment, statistics);
    for (int64_t i = 0; i < u->segment / 2; i++)
        scores[i] = pack_weights(c->b, t->keys.element, scores + 2 * i);
    tuff_store_run(c, (tuff_values){scores, (uint32_t)u->segment / 2}, u->pairs, at);
    publish_scale(t, scale);
}

static void multiply_values(const tuff_attention_job *t, tuff_value **outputs)
{
    tuff_codegen *c = t->c;
    const on_units *u = t->own;
    const tuff_expr *zero = tuff_number(c, 0);
    int64_t step = u->units->k;
    const tuff_type *type =
        tuff_matrix_type_of(c->b->ctx, t->keys.element, TUFF_MATRIX_USE_A, u->units->m, step);
    for (int64_t key = 0; key < t->s->n; key += step) {
        tuff_value *values = tuff_load_factor(c, &t->values, zero, TUFF_MATRIX_USE_B, zero,
                                              t->values.lines, key, step);
        int64_t in_row = key / u->segment * 2 * u->segment + key % u->segment;
        for (int64_t i = 0; i < u->matrices; i++) {
            const tuff_expr *at = tuff_expr_scale(c->a, start_of_matrix(t, i, u->pitch), 2, in_row);
            tuff_value *weights = tuff_load_matrix(c, type, u->weights, at, 2 * u->pitch, false);
            outputs[i] = tuff_matrix_product(c->b, weights, values, outputs[i]);
        }
    }
}

/* With slack, the greatest scores seldom change after the first block (Zadouri et al.,
 * FlashAttention-4), and the outputs are scaled only when one has. */
static void scale_outputs_if(const tuff_attention_job *t, tuff_value *has_risen,
                             tuff_value **outputs)
{
    tuff_builder *b = t->c->b;
    const on_units *u = t->own;
    if (t->slack == 0) {
        scale_outputs(t, outputs);
        return;
    }
    const tuff_attr *scope = tuff_enum_attr(b->ctx, &tuff_scope_enum, SpvScopeSubgroup);
    tuff_value *has_any =
        tuff_compute(b, &(tuff_draft){TUFF_SPIRV_GROUP_ANY, .operands = TUFF_VALUES(has_risen),
                                      .results = TUFF_TYPES(has_risen->type),
                                      .attrs = {{TUFF_KEY_EXECUTION_SCOPE, scope}}});
    size_t bytes = (size_t)u->matrices * sizeof *outputs;
    tuff_values old = {tuff_duplicate(b->scratch, outputs, bytes), (uint32_t)u->matrices};
    tuff_op *branch = tuff_if_begin(b, has_any, tuff_types_of(b->module, old));
    scale_outputs(t, outputs);
    tuff_if_else(b, branch, (tuff_values){outputs, old.count});
    memcpy(outputs, tuff_end(b, branch, old).items, bytes);
}

static void take_block(tuff_attention_job *t, const tuff_expr *block, const tuff_fetched fetched[2],
                       tuff_value **carried)
{
    tuff_codegen *c = t->c;
    tuff_barrier(c->b);
    multiply_keys(t);
    tuff_barrier(c->b);
    tuff_value *before = carried[TUFF_GREATEST];
    weigh(t, block, carried);
    for (uint32_t i = 0; i < 2; i++)
        tuff_stage(c, &fetched[i], tuff_number(c, 0));
    tuff_barrier(c->b);
    scale_outputs_if(t, tuff_cmpf(c->b, TUFF_F_OGT, carried[TUFF_GREATEST], before),
                     carried + TUFF_STATISTICS);
    multiply_values(t, carried + TUFF_STATISTICS);
}

static void finish_run(void *data, const tuff_expr *row, const tuff_expr *run, tuff_values sums)
{
    tuff_attention_job *t = data;
    const on_units *u = t->own;
    tuff_clamped query = query_in_block(t, tuff_scaled_plus(t->c, u->subgroup, t->s->rows, row));
    for (uint32_t i = 0; i < sums.count; i++)
        tuff_finish_output(t, query, tuff_lane_index(t->c, run, sums.count, i, t->head.total),
                           sums.items[i]);
}

static void finish(tuff_attention_job *t, tuff_value **carried)
{
    const on_units *u = t->own;
    tuff_value **outputs = carried + TUFF_STATISTICS;
    tuff_value *scale = tuff_finish_query(t, query_in_block(t, u->query), carried);
    tuff_barrier(t->c->b);
    publish_scale(t, scale);
    tuff_barrier(t->c->b);
    scale_outputs(t, outputs);
    tuff_unpack_sums(t->c, (tuff_values){outputs, (uint32_t)u->matrices}, t->head.total, finish_run,
                     t);
}

const tuff_attention_method tuff_attention_on_units = {plan, begin, take_queries, take_block,
                                                       finish};
