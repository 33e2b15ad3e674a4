/* Contractions and convolutions in tiles. A workgroup walks the sum a block at a time: it fetches
 * the next block of each operand into registers while it multiplies the present ones out of
 * workgroup memory. Sums stay in each thread's registers, or in each subgroup's matrices.
 *
 * Matrix units would idle at each barrier until their factors were loaded. So their loop is
 * pipelined: it loads the factors of a step while it multiplies those of the step before. */
#include "passes/schedule/tiles.h"

#include "ir/dialect/gpu.h"
#include "passes/host/host.h"

enum {
    RUN = TUFF_LONGEST_RUN,
    RUN_THREADS = 8, /* that lie along a row of results before the next row */
    BAND = 8,        /* rows of tiles that are started together, and share operands in the cache */
    SHORT_WALK = 16, /* rounds, which a driver would take seconds to unroll whole */
    PACKED_REUSE = 512,
    MAX_SUMS = 128, /* in a thread */
    CROWDED = 176   /* words of sums and fetched operands in a thread */
};

typedef struct product product;

typedef struct side {
    const product *p;
    uint32_t number; /* 0 for the rows of the result, 1 for its columns */
    tuff_tile tile;
    tuff_operand_source source;
    const tuff_expr *block;
    tuff_share share; /* a thread's or a subgroup's */
    tuff_fetched fetched;
} side;

struct product {
    tuff_codegen *c;
    const tuff_schedule *s;
    const tuff_nest *nest;
    tuff_product_axes axes;
    const tuff_matrix_shape *units; /* or NULL */
    const tuff_type *sum;
    int64_t threads;
    side sides[2];
    const tuff_expr *batch, *part, *rounds;
    bool is_pipelined;
    const tuff_partials *partials; /* or NULL */
};

static product plan(const tuff_survey *survey, const tuff_schedule *s)
{
    const tuff_nest *nest = survey->group->domain->root;
    product p = {.s = s, .nest = nest};
    p.axes = tuff_product_axes_of(survey->shapes, nest, survey->factors, &survey->written, -1);
    p.units = s->family == TUFF_UNITS ? tuff_units_for(survey->target, nest) : NULL;
    p.sum = tuff_accumulator_type(survey->shapes->host.ctx, nest, 0);
    if (p.sum->width < 32)
        p.sum = tuff_scalar_type(survey->shapes->host.ctx, TUFF_I32);
    p.threads = p.units ? survey->target->subgroupSize : 1;
    for (uint32_t i = 0; i < 2; i++) {
        const tuff_type *element = p.units ? tuff_narrow_factor(nest, 0)->type : p.sum;
        int64_t lines = i ? s->n : s->m, own = i ? s->columns : s->rows;
        bool is_depth_minor = p.units && p.axes.is_depth_minor[i];
        int64_t depth = is_depth_minor ? s->k : tuff_divide_up(s->k, s->slices);
        p.sides[i] = (side){.number = i,
                            .share = {.peers = lines / own, .lines = own},
                            .tile = tuff_tile_of(element, lines, depth, is_depth_minor)};
        p.threads *= p.sides[i].share.peers;
    }
    return p;
}

const char *tuff_product_objection(const tuff_survey *survey, const tuff_schedule *s)
{
    const tuff_nest *nest = survey->group->domain->root;
    if (!nest->contraction.factors[0] || survey->accumulators != 1 || survey->has_wide_member)
        return "it is no lone contraction";
    if (s->m % s->rows != 0 || s->n % s->columns != 0 || s->stages > 2 ||
        !tuff_is_power_of_two(s->m / s->rows * s->n / s->columns * s->k))
        return "its depth and the threads along each side must be powers of two, in one stage or "
               "two";
    if ((s->rows > 2 && s->rows % RUN != 0) || (s->columns > 2 && s->columns % RUN != 0))
        return "a thread's rows and columns must make whole vectors";
    product p = plan(survey, s);
    const tuff_matrix_shape *units = p.units;
    if (s->family == TUFF_UNITS && !units)
        return "the target has no matrix units for it";
    if (s->slices > 1 && (!units || s->stages > 1 || s->k % (s->slices * units->k) != 0))
        return "slices must be whole steps of the matrix units, in one stage";
    int64_t subgroup = units ? survey->target->subgroupSize : 1;
    if (s->rows * s->columns > MAX_SUMS * subgroup)
        return "a thread would hold too much";
    int64_t bytes =
        s->stages * (tuff_tile_bytes(&p.sides[0].tile) + tuff_tile_bytes(&p.sides[1].tile));
    if (units) {
        int64_t least = TUFF_VECTOR_BYTES / tuff_storage_bytes(p.sides[0].tile.element);
        if (s->rows % units->m != 0 || s->columns % units->n != 0 || s->k % units->k != 0 ||
            units->m * s->columns % subgroup != 0 || (s->k | s->rows | s->columns) % least != 0)
            return "its tiles do not suit the matrix units";
        bytes = tuff_max(bytes, tuff_unpacking_bytes(p.threads / subgroup, units->m, s->columns));
    }
    return tuff_workgroup_objection(survey->target, p.threads, bytes);
}

/* Operands and results. */

static const tuff_expr **iteration_in_batch(const product *p)
{
    const tuff_expr **loops = tuff_first_iteration(p->c->shapes, p->nest);
    tuff_set_along(p->c->shapes, &p->axes.batch, p->batch, loops);
    return loops;
}

static tuff_value *operand_at(void *data, const tuff_expr *line, const tuff_expr *depth)
{
    const side *of = data;
    const product *p = of->p;
    const tuff_expr **loops = iteration_in_batch(p);
    tuff_set_along(p->c->shapes, &p->axes.sides[of->number], line, loops);
    tuff_set_along(p->c->shapes, &p->axes.depth, depth, loops);
    return tuff_factor_at(p->c, p->nest, p->axes.factors[of->number], loops);
}

static void finish(product *p, tuff_clamped row, tuff_clamped column, tuff_value *sum)
{
    tuff_codegen *c = p->c;
    const tuff_expr **loops = iteration_in_batch(p);
    tuff_set_along(c->shapes, &p->axes.sides[0], row.index, loops);
    tuff_set_along(c->shapes, &p->axes.sides[1], column.index, loops);
    tuff_value *guard = tuff_join_guards(c, row.guard, column.guard);
    sum = tuff_resize(c->b, sum, tuff_accumulator_type(c->b->ctx, p->nest, 0), true);
    if (p->partials) {
        tuff_store_partial(c, p->partials, 0, p->part, loops, sum, guard);
        return;
    }
    c->owns_row = guard;
    tuff_point *point = tuff_new_point(c->group->domain, loops, NULL);
    tuff_finish_accumulators(c, point, p->nest, &sum);
    tuff_store_outputs(c, point, false, guard);
}

/* In threads' registers. */

static void multiply_in_threads(product *p, const tuff_expr *copy, tuff_value **sums)
{
    const tuff_share shares[] = {p->sides[0].share, p->sides[1].share};
    tuff_multiply_in_threads(p->c, shares, tuff_expr_scale(p->c->a, copy, p->s->k, 0), p->s->k,
                             sums);
}

static tuff_clamped line_of(const product *p, const side *of, int64_t i)
{
    return tuff_line_of(p->c, &of->share, of->block, i, p->axes.sides[of->number].total);
}

static void finish_in_threads(product *p, tuff_values sums)
{
    for (int64_t i = 0; i < p->s->rows; i++) {
        tuff_clamped row = line_of(p, &p->sides[0], i);
        for (int64_t k = 0; k < p->s->columns; k++)
            finish(p, row, line_of(p, &p->sides[1], k), sums.items[i * p->s->columns + k]);
        if (i % RUN == RUN - 1)
            tuff_flush_stores(p->c);
    }
}

/* On matrix units. A subgroup has one matrix of sums for each unit's height. */

/* Those of one step along the depth: the right one, and then each on the left. */
static tuff_value **load_factors(product *p, const tuff_expr *copy, int64_t depth)
{
    tuff_codegen *c = p->c;
    const tuff_share *left = &p->sides[0].share, *right = &p->sides[1].share;
    int64_t height = p->units->m, step = p->units->k;
    tuff_value **factors = TUFF_NEW(c->b->scratch, tuff_value *, 1 + left->lines / height);
    factors[0] = tuff_load_factor(c, right->tile, copy, TUFF_MATRIX_USE_B,
                                  tuff_expr_scale(c->a, right->own, right->lines, 0), right->lines,
                                  depth % right->tile->depth, step);
    for (int64_t i = 0; i < left->lines / height; i++)
        factors[1 + i] = tuff_load_factor(c, left->tile, copy, TUFF_MATRIX_USE_A,
                                          tuff_expr_scale(c->a, left->own, left->lines, i * height),
                                          height, depth % left->tile->depth, step);
    return factors;
}

/* With the factors on the left from `first` to below `end`. There may be no factors. */
static void add_products(product *p, tuff_value *const *factors, int64_t first, int64_t end,
                         tuff_value **sums)
{
    for (int64_t i = first; factors && i < end; i++)
        sums[i] = tuff_matrix_product(p->c->b, factors[1 + i], factors[0], sums[i]);
}

static void finish_run(void *data, const tuff_expr *row, const tuff_expr *run, tuff_values sums)
{
    product *p = data;
    const tuff_expr *places[] = {row, run};
    const int64_t widths[] = {1, sums.count};
    for (uint32_t lane = 0; lane < sums.count; lane++) {
        tuff_clamped at[2];
        for (uint32_t i = 0; i < 2; i++) {
            const side *of = &p->sides[i];
            const tuff_expr *block =
                tuff_scaled_plus(p->c, of->block, of->share.peers, of->share.own);
            at[i] = tuff_lane_index(
                p->c, tuff_scaled_plus(p->c, block, of->share.lines / widths[i], places[i]),
                widths[i], lane % widths[i], p->axes.sides[i].total);
        }
        finish(p, at[0], at[1], sums.items[lane]);
    }
}

/* The skeleton. */

static void begin_kernel(product *p)
{
    tuff_codegen *c = p->c;
    const tuff_expr *across = tuff_expr_divide_up(c->a, p->axes.sides[1].total, p->s->n);
    const tuff_expr *down = tuff_expr_divide_up(c->a, p->axes.sides[0].total, p->s->m);
    int64_t band = BAND;
    while (!tuff_expr_is_multiple(down, band))
        band--;
    const tuff_expr *sizes[] = {p->axes.batch.total, tuff_number(c, p->s->parts),
                                tuff_expr_divide_by(c->a, down, band).quotient, across,
                                tuff_number(c, band)};
    const tuff_expr *at[TUFF_COUNT(sizes)];
    tuff_kernel_begin(c, tuff_expr_product(c->a, sizes, TUFF_COUNT(sizes)), p->threads, p->units);
    tuff_delinearize(c->a, c->workgroup, sizes, TUFF_COUNT(sizes), at);
    p->batch = at[0];
    p->part = at[1];
    p->sides[0].block = tuff_scaled_plus(c, at[2], band, at[4]);
    p->sides[1].block = at[3];

    int64_t along = tuff_min(p->sides[1].share.peers, RUN_THREADS);
    const tuff_expr *peer = tuff_expr_divide_by(c->a, c->thread, tuff_max(c->subgroup, 1)).quotient;
    tuff_division low = tuff_expr_divide_by(c->a, peer, along);
    tuff_division high = tuff_expr_divide_by(c->a, low.quotient, p->sides[0].share.peers);
    p->sides[0].share.own = high.remainder;
    p->sides[1].share.own = tuff_scaled_plus(c, high.quotient, along, low.remainder);

    int64_t used = 0;
    for (uint32_t i = 0; i < 2; i++) {
        side *of = &p->sides[i];
        of->share.tile = &of->tile;
        of->tile.memory = tuff_shared_view(c, of->tile.element, used, p->s->stages * of->tile.size);
        used += p->s->stages * tuff_tile_bytes(&of->tile);
    }
}

static uint32_t count_sums(const product *p)
{
    return (uint32_t)(p->units ? p->s->rows / p->units->m : p->s->rows * p->s->columns);
}

/* The sums, and after them the factors that a pipelined loop carries. */
static tuff_value **zeros_for(const product *p)
{
    tuff_builder *b = p->c->b;
    const tuff_matrix_shape *u = p->units;
    const tuff_type *element = p->sides[0].tile.element;
    uint32_t count = count_sums(p);
    tuff_value **zeros = TUFF_NEW(b->scratch, tuff_value *, 2 * count + 1);
    zeros[0] = u ? tuff_zero_matrix(b, p->sum, TUFF_MATRIX_USE_C, u->m, p->s->columns)
                 : tuff_const_bits(b, p->sum, 0);
    if (p->is_pipelined) {
        zeros[count] = tuff_zero_matrix(b, element, TUFF_MATRIX_USE_B, u->k, p->s->columns);
        zeros[count + 1] = tuff_zero_matrix(b, element, TUFF_MATRIX_USE_A, u->m, u->k);
    }
    for (uint32_t i = 1; i < count; i++) {
        zeros[i] = zeros[0];
        zeros[count + 1 + i] = zeros[count + 1];
    }
    return zeros;
}

/* The slice that starts at `depth` in a round. */
static void fetch(product *p, side *of, const tuff_expr *round, int64_t depth)
{
    tuff_algebra *a = p->c->a;
    const tuff_expr *block = tuff_expr_add(a, round, 1, tuff_expr_multiply(a, p->part, p->rounds));
    of->fetched =
        tuff_fetch(p->c, &of->tile, &of->source, of->block,
                   tuff_expr_scale(a, block, p->s->k / of->tile.depth, depth / of->tile.depth));
}

/* One block of the sum, which is staged. `next` is the round to stage meanwhile, or NULL. `held`
 * are the factors of the step before, or NULL. Returns those of its own last step.
 *
 * A barrier comes after each fetch, so that a driver cannot put that off until its values are
 * needed. */
static tuff_value **take_round(product *p, const tuff_expr *round, const tuff_expr *next,
                               tuff_value **held, tuff_value **sums)
{
    tuff_codegen *c = p->c;
    const tuff_expr *copy = tuff_expr_divide_by(c->a, round, p->s->stages).remainder;
    const tuff_expr *other =
        tuff_expr_divide_by(c->a, tuff_expr_scale(c->a, round, 1, 1), p->s->stages).remainder;
    int64_t k = p->s->k, step = p->units ? p->units->k : k, count = count_sums(p);
    int64_t slice = tuff_min(p->sides[0].tile.depth, p->sides[1].tile.depth);
    for (int64_t depth = 0; depth < k; depth += step) {
        for (side *of = p->sides; of < p->sides + 2; of++) {
            int64_t ahead = depth + of->tile.depth;
            if (depth % of->tile.depth == 0 && (ahead < k || next))
                fetch(p, of, ahead < k ? round : next, ahead % k);
        }
        /* A few products run while the stores before the barrier finish. */
        bool begins_slice = depth % slice == 0;
        int64_t early = !p->is_pipelined ? count : begins_slice ? count / 4 : 0;
        add_products(p, held, 0, early, sums);
        if (begins_slice)
            tuff_barrier(c->b);
        tuff_value **factors = p->units ? load_factors(p, copy, depth) : NULL;
        add_products(p, held, early, count, sums);
        held = factors;
        if (!p->units)
            multiply_in_threads(p, copy, sums);

        int64_t end = depth + step;
        if (end % slice != 0 || (end == k && !next))
            continue;
        if (p->s->stages == 1)
            tuff_barrier(c->b);
        for (side *of = p->sides; of < p->sides + 2; of++)
            if (end % of->tile.depth == 0)
                tuff_stage(c, &of->fetched, other);
    }
    return held;
}

/* A pipelined loop starts with factors of zero, and its last round comes after it. In any other,
 * the last round fetches its own block again, which costs less than a branch. */
static void walk_depth(product *p, tuff_value **sums)
{
    tuff_codegen *c = p->c;
    uint32_t count = count_sums(p);
    tuff_value **held = NULL;
    const tuff_expr *round = tuff_number(c, 0);
    for (side *of = p->sides; of < p->sides + 2; of++)
        fetch(p, of, round, 0);
    for (side *of = p->sides; of < p->sides + 2; of++)
        tuff_stage(c, &of->fetched, round);

    if (!tuff_expr_is(p->rounds, 1)) {
        tuff_values carried = {sums, p->is_pipelined ? 2 * count + 1 : count};
        const tuff_expr *trips = tuff_expr_scale(c->a, p->rounds, 1, -p->is_pipelined);
        tuff_op *loop = tuff_loop_begin(c, trips, carried, &round);
        memcpy(sums, tuff_carried_in(loop).items, carried.count * sizeof *sums);
        held = p->is_pipelined ? sums + count : NULL;
        const tuff_expr *next = tuff_clamp(c, tuff_expr_scale(c->a, round, 1, 1), p->rounds);
        tuff_value **last = take_round(p, round, next, held, sums);
        if (held) {
            tuff_keep_rolled(c, loop);
            memcpy(held, last, (count + 1) * sizeof *held);
        } else {
            add_products(p, last, 0, count, sums);
        }
        memcpy(sums, tuff_end(c->b, loop, carried).items, carried.count * sizeof *sums);
        if (!held)
            return;
        round =
            trips->count ? tuff_expr_variable(c->a, tuff_index_value(c, trips), p->rounds) : trips;
    }
    add_products(p, take_round(p, round, NULL, held, sums), 0, count, sums);
}

/* Where carried factors would not fit in registers, a long loop is better left to the driver, which
 * unrolls it. */
static bool suits_pipelining(const product *p)
{
    int64_t words = p->s->m * p->s->n;
    for (const side *of = p->sides; of < p->sides + 2; of++)
        words += of->tile.lines * of->tile.depth * tuff_storage_bytes(of->tile.element) / 4;
    return p->units &&
           (words <= CROWDED * p->threads || tuff_expr_estimate(p->rounds) <= SHORT_WALK);
}

static void emit_kernel(product *p)
{
    tuff_codegen *c = p->c;
    begin_kernel(p);
    p->rounds = tuff_expr_divide_up(c->a, p->axes.depth.total, p->s->k * p->s->parts);
    p->is_pipelined = suits_pipelining(p);
    tuff_value **state = zeros_for(p);
    tuff_values sums = {state, count_sums(p)};
    tuff_values zeros = {tuff_duplicate(c->b->scratch, state, sums.count * sizeof *state),
                         sums.count};
    tuff_op *branch = NULL;
    if (p->axes.depth.total->min == 0) {
        tuff_value *depth = tuff_index_value(c, p->axes.depth.total);
        branch = tuff_if_begin(c->b, tuff_cmpi_int(c->b, TUFF_NE, depth, 0),
                               tuff_types_of(c->b->module, zeros));
    }
    walk_depth(p, state);
    if (branch) {
        tuff_if_else(c->b, branch, sums);
        sums = tuff_end(c->b, branch, zeros);
    }
    if (p->units)
        tuff_unpack_sums(c, sums, p->axes.sides[1].total, finish_run, p);
    else
        finish_in_threads(p, sums);
    tuff_kernel_end(c, "");
}

/* Scalar loads would keep matrix units waiting, so a ragged operand that is read often is copied
 * first. Returns the copy, or NULL. */
static tuff_value *prepare_source(product *p, const tuff_survey *survey, side *of)
{
    uint32_t i = of->number, factor = p->axes.factors[i];
    int64_t narrowest =
        tuff_min(survey->factors[factor].element_bytes, tuff_storage_bytes(of->tile.element));
    of->p = p;
    of->source = (tuff_operand_source){operand_at,
                                       of,
                                       p->axes.sides[i].total,
                                       p->axes.depth.total,
                                       p->axes.is_depth_minor[i],
                                       p->units ? TUFF_VECTOR_BYTES / narrowest : RUN};
    bool is_worth_it = p->units && tuff_is_ragged(&of->source) &&
                       tuff_expr_estimate(p->axes.sides[!i].total) >= PACKED_REUSE &&
                       !tuff_has_window(p->nest, p->nest->contraction.operands[factor]);
    return is_worth_it ? tuff_pack_operand(p->c, &of->source, of->tile.element, p->axes.batch.total,
                                           &p->batch)
                       : NULL;
}

/* The partial sums lie as the kernel writes them. */
static tuff_partials begin_partials(const product *p)
{
    int64_t keys[TUFF_MAX_LOOPS], key = TUFF_MAX_LOOPS;
    const tuff_axes *order[] = {&p->axes.batch, &p->axes.sides[0], &p->axes.sides[1]};
    for (size_t i = 0; i < TUFF_COUNT(order); i++)
        for (uint32_t k = 0; k < order[i]->count; k++)
            keys[order[i]->loops[k]] = key--;
    tuff_axes rows = tuff_axes_of(p->c->shapes, p->nest, p->nest->parallel, keys);
    return tuff_partials_begin(p->c, &rows, p->s->parts);
}

void tuff_emit_product(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s)
{
    product p = plan(survey, s);
    p.c = c;
    tuff_value *copies[2];
    for (uint32_t i = 0; i < 2; i++)
        copies[i] = prepare_source(&p, survey, &p.sides[i]);
    tuff_partials partials;
    if (s->parts > 1) {
        partials = begin_partials(&p);
        p.partials = &partials;
    }
    emit_kernel(&p);
    for (uint32_t i = 0; i < 2; i++)
        if (copies[i])
            tuff_deallocate(c->b, copies[i]);
    if (p.partials)
        tuff_partials_end(c, p.partials);
}
