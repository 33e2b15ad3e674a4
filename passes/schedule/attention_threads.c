/* Attention's products in threads' registers. A thread has a few queries, and shares them with its
 * neighbouring lanes: each takes some of the keys in the first product, and some of the head in the
 * second. Between the two, the weights pass through workgroup memory. A thread carries its queries'
 * statistics, and then their outputs. */
#include "passes/schedule/attention.h"

#include "ir/dialect/gpu.h"

#include <math.h>

enum { STEP = 8 /* terms in one round of a loop */, MAX_KEYS = 16 };

typedef struct in_threads {
    tuff_tile weights;
    tuff_share scoring[2], weighting[2]; /* the queries and the keys; the weights and the values */
} in_threads;

static tuff_tile weights_of(const tuff_attention_job *t)
{
    return tuff_tile_of(t->single, t->s->m, t->s->n, false);
}

static const char *plan(tuff_attention_job *t, const tuff_target *target)
{
    const tuff_schedule *s = t->s;
    tuff_tile weights = weights_of(t);
    t->lanes = s->columns;
    t->threads = s->m / s->rows * t->lanes;
    t->stride = 1;
    t->bytes = tuff_tile_bytes(&t->queries) + tuff_tile_bytes(&t->keys) +
               tuff_tile_bytes(&t->values) + tuff_tile_bytes(&weights);
    if (t->lanes == 1 || t->lanes > tuff_min(s->n, t->values.lines) || s->n < STEP ||
        t->lanes > tuff_target_full_subgroup(target, (uint32_t)t->threads))
        return "several lanes of a full subgroup must share a query, each with a key and an output";
    bool is_much = s->n / t->lanes > MAX_KEYS ||
                   s->rows * tuff_max(s->n, t->values.lines) > TUFF_ATTENTION_OUTPUTS * t->lanes;
    return is_much ? "a thread would hold too much" : NULL;
}

static tuff_value **zeros(const tuff_attention_job *t, int64_t count)
{
    tuff_value **values = TUFF_NEW(t->c->b->scratch, tuff_value *, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = tuff_const_float(t->c->b, t->single, 0);
    return values;
}

static tuff_values begin(tuff_attention_job *t)
{
    tuff_codegen *c = t->c;
    in_threads *w = t->own = TUFF_NEW(c->b->scratch, in_threads, 1);
    w->weights = weights_of(t);
    tuff_tile *tiles[] = {&t->queries, &t->keys, &w->weights, &t->values};
    const tuff_expr *team = tuff_expr_divide_by(c->a, c->thread, t->lanes).quotient;
    int64_t used = 0;
    for (uint32_t i = 0; i < TUFF_COUNT(tiles); i++) {
        int64_t peers = i % 2 ? t->lanes : t->threads / t->lanes;
        (i < 2 ? w->scoring : w->weighting)[i % 2] =
            (tuff_share){tiles[i], i % 2 ? t->lane : team, peers, tiles[i]->lines / peers};
        tiles[i]->memory = tuff_shared_view(c, t->single, used, tiles[i]->size);
        used += tuff_tile_bytes(tiles[i]);
    }
    int64_t count = t->s->rows * (TUFF_STATISTICS + w->weighting[1].lines);
    tuff_value **carried = zeros(t, count);
    for (int64_t i = 0; i < t->s->rows; i++)
        carried[i * TUFF_STATISTICS + TUFF_GREATEST] =
            tuff_const_float(c->b, t->single, t->found->least_max);
    return (tuff_values){carried, (uint32_t)count};
}

static void multiply(tuff_codegen *c, const tuff_share sides[2], const tuff_expr *depth,
                     tuff_value **sums)
{
    tuff_values all = {sums, (uint32_t)(sides[0].lines * sides[1].lines)};
    const tuff_expr *round;
    tuff_op *loop = tuff_loop_begin(c, tuff_expr_divide_up(c->a, depth, STEP), all, &round);
    memcpy(sums, tuff_carried_in(loop).items, all.count * sizeof *sums);
    tuff_multiply_in_threads(c, sides, tuff_expr_scale(c->a, round, STEP, 0), STEP, sums);
    memcpy(sums, tuff_end(c->b, loop, all).items, all.count * sizeof *sums);
}

static tuff_clamped query_of(const tuff_attention_job *t, int64_t i)
{
    const in_threads *w = t->own;
    return tuff_line_of(t->c, &w->scoring[0], t->block, i, t->axes.sides[0].total);
}

/* A thread's keys are lines of the first product, and depths of the second. */
static void store_weights(const tuff_attention_job *t, tuff_value *const *weights)
{
    tuff_codegen *c = t->c;
    const in_threads *w = t->own;
    int64_t keys = w->scoring[1].lines, run = tuff_run_of(&w->scoring[0]);
    const tuff_expr *zero = tuff_number(c, 0);
    for (int64_t k = 0; k < keys; k++)
        for (int64_t i = 0; i < t->s->rows; i += run) {
            tuff_value *lanes[TUFF_LONGEST_RUN];
            for (int64_t lane = 0; lane < run; lane++)
                lanes[lane] = weights[(i + lane) * keys + k];
            tuff_clamped key = tuff_line_of(c, &w->scoring[1], zero, k, tuff_number(c, t->s->n));
            tuff_clamped query = tuff_line_of(c, &w->scoring[0], zero, i, tuff_number(c, t->s->m));
            tuff_store_run(c, (tuff_values){lanes, (uint32_t)run}, w->weights.memory,
                           tuff_scaled_plus(c, key.index, w->weights.pitch, query.index));
        }
}

static void take_block(tuff_attention_job *t, const tuff_expr *block, const tuff_fetched fetched[2],
                       tuff_value **carried)
{
    tuff_codegen *c = t->c;
    const in_threads *w = t->own;
    int64_t count = w->scoring[1].lines, elements = w->weighting[1].lines;
    tuff_value **scores = zeros(t, t->s->rows * count);
    tuff_value **outputs = carried + t->s->rows * TUFF_STATISTICS;
    tuff_barrier(c->b);
    multiply(c, w->scoring, t->axes.depth.total, scores);

    tuff_clamped keys[MAX_KEYS];
    for (int64_t k = 0; k < count; k++)
        keys[k] = tuff_line_of(c, &w->scoring[1], block, k, t->axes.sides[1].total);
    for (int64_t i = 0; i < t->s->rows; i++) {
        tuff_value *scale = tuff_weigh(t, query_of(t, i).index, keys, scores + i * count, count,
                                       carried + i * TUFF_STATISTICS);
        for (int64_t k = i * elements; k < (i + 1) * elements; k++)
            outputs[k] = tuff_binary(c->b, TUFF_ARITH_MULF, outputs[k], scale);
    }
    store_weights(t, scores);
    tuff_stage(c, &fetched[0], tuff_number(c, 0));
    tuff_barrier(c->b);
    tuff_stage(c, &fetched[1], tuff_number(c, 0));
    multiply(c, w->weighting, tuff_number(c, t->s->n), outputs);
}

static void finish(tuff_attention_job *t, tuff_value **carried)
{
    tuff_codegen *c = t->c;
    const tuff_share *head = &((const in_threads *)t->own)->weighting[1];
    tuff_value **output = carried + t->s->rows * TUFF_STATISTICS;
    for (int64_t i = 0; i < t->s->rows; i++) {
        tuff_clamped query = query_of(t, i);
        tuff_value *scale = tuff_finish_query(t, query, carried + i * TUFF_STATISTICS);
        for (int64_t k = 0; k < head->lines; k++)
            tuff_finish_output(t, query, tuff_line_of(c, head, tuff_number(c, 0), k, t->head.total),
                               tuff_binary(c->b, TUFF_ARITH_MULF, *output++, scale));
        tuff_flush_stores(c);
    }
}

const tuff_attention_method tuff_attention_in_threads = {plan, begin, NULL, take_block, finish};
