/* The family that takes any group. A thread has a small tile of rows. If there are reductions,
 * several threads may share those rows: each walks some of the columns, once for each stage of
 * reductions, and they merge what they found. A walk that is unrolled whole reads memory once,
 * since later stages find its values still there. */
#include "passes/schedule/codegen.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "passes/host/host.h"

enum { MAX_TILE = 64, MAX_UNROLLED = 1024, RADIX = 8 };

typedef struct row {
    tuff_point *point;
    tuff_value *guard;
    tuff_value **accumulators; /* of all reductions */
} row;

/* A point of a row, in a walk. */
typedef struct cell {
    tuff_point *point;
    tuff_clamped column;
} cell;

typedef struct nest_job {
    tuff_codegen *c;
    tuff_domain *domain;
    const tuff_schedule *s;
    tuff_axes x, y, columns;
    const tuff_partials *from, *to; /* either may be NULL */
    const tuff_expr *lane, *part;
    row *rows;
    uint32_t row_count, accumulator_count;
    cell *cells; /* of a walk that is unrolled whole */
} nest_job;

/* Calls `visit` for each reduction of a stage, or of all for 0, with its first accumulator. */
typedef void reduction_fn(nest_job *j, const tuff_nest *nest, uint32_t first, void *data);

static uint32_t each_reduction(nest_job *j, uint32_t stage, reduction_fn *visit, void *data)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < j->domain->members.count; i++) {
        const tuff_member *member = j->domain->members.items[i];
        if (!tuff_is_reduction(j->c->shapes, member->op))
            continue;
        if (visit && (stage == 0 || member->stage == stage))
            visit(j, tuff_nest_of(j->c->shapes, member->op), first, data);
        first += member->op->result_count;
    }
    return first;
}

/* Its elements are computed next. */
static row *enter_row(nest_job *j, uint32_t i)
{
    j->c->owns_row = j->rows[i].guard;
    j->c->owns_column = NULL;
    return &j->rows[i];
}

/* Placing threads. */

static const tuff_expr *tile_count(tuff_codegen *c, const tuff_axes *x, const tuff_axes *y,
                                   const tuff_schedule *s)
{
    const tuff_expr *runs = tuff_expr_divide_up(c->a, x->total, s->x * s->run);
    return tuff_expr_multiply(c->a, tuff_expr_scale(c->a, runs, s->run, 0),
                              tuff_expr_divide_up(c->a, y->total, s->y));
}

static void place_rows(nest_job *j, const tuff_expr *tile)
{
    tuff_codegen *c = j->c;
    const tuff_schedule *s = j->s;
    tuff_division place = {.remainder = tile, .quotient = tuff_number(c, 0)};
    if (s->run > 1) {
        tuff_division in_run = tuff_expr_divide_by(c->a, tile, s->run);
        tuff_division runs =
            tuff_expr_divide(c->a, in_run.quotient, tuff_expr_divide_up(c->a, j->y.total, s->y));
        place = (tuff_division){runs.remainder,
                                tuff_scaled_plus(c, runs.quotient, s->run, in_run.remainder)};
    } else if (j->y.count > 0) {
        place = tuff_expr_divide(c->a, tile, tuff_expr_divide_up(c->a, j->x.total, s->x));
    }

    j->row_count = (uint32_t)(s->x * s->y);
    j->rows = TUFF_NEW(c->b->scratch, row, j->row_count);
    for (uint32_t i = 0; i < j->row_count; i++) {
        tuff_clamped x = tuff_lane_index(c, place.remainder, s->x, i % s->x, j->x.total);
        tuff_clamped y = tuff_lane_index(c, place.quotient, s->y, i / s->x, j->y.total);
        const tuff_expr **loops = tuff_first_iteration(c->shapes, j->domain->root);
        tuff_set_along(c->shapes, &j->x, x.index, loops);
        tuff_set_along(c->shapes, &j->y, y.index, loops);
        j->rows[i] =
            (row){tuff_new_point(j->domain, loops, NULL), tuff_join_guards(c, x.guard, y.guard),
                  TUFF_NEW(c->b->scratch, tuff_value *, j->accumulator_count + 1)};
    }
}

/* Returns the thread's tile. */
static const tuff_expr *begin_kernel(nest_job *j)
{
    tuff_codegen *c = j->c;
    const tuff_schedule *s = j->s;
    int64_t tiles_each = s->threads / s->lanes;
    const tuff_expr *groups = tuff_expr_divide_up(c->a, tile_count(c, &j->x, &j->y, s), tiles_each);
    tuff_kernel_begin(c, tuff_expr_scale(c->a, groups, s->parts, 0), s->threads,
                      s->lanes > 1 && c->b->target->subgroupShuffle);

    tuff_division low = tuff_expr_divide_by(c->a, c->thread, s->stride);
    tuff_division high = tuff_expr_divide_by(c->a, low.quotient, s->lanes);
    tuff_division group = tuff_expr_divide_by(c->a, c->workgroup, s->parts);
    j->lane = high.remainder;
    j->part = group.remainder;
    return tuff_scaled_plus(c, group.quotient, tiles_each,
                            tuff_scaled_plus(c, high.quotient, s->stride, low.remainder));
}

/* Walking the columns. */

typedef void cell_fn(nest_job *j, row *r, const cell *at, uint32_t stage);

static cell *cells_of_round(nest_job *j, const tuff_expr *round, int64_t steps)
{
    tuff_codegen *c = j->c;
    const tuff_schedule *s = j->s;
    const tuff_expr *first = tuff_scaled_plus(c, round, s->parts, j->part);
    first = tuff_scaled_plus(c, first, s->lanes * steps, j->lane);
    cell *cells = TUFF_NEW(c->b->scratch, cell, steps * s->width * j->row_count + 1), *next = cells;
    for (int64_t i = 0; i < steps * s->width; i++) {
        const tuff_expr *run = tuff_expr_scale(c->a, first, 1, i / s->width * s->lanes);
        tuff_clamped column = tuff_lane_index(c, run, s->width, i % s->width, j->columns.total);
        for (uint32_t k = 0; k < j->row_count; k++) {
            const tuff_expr **loops = tuff_first_iteration(c->shapes, j->domain->root);
            memcpy(loops, j->rows[k].point->loops,
                   j->domain->root->linalg.loop_count * sizeof *loops);
            tuff_set_along(c->shapes, &j->columns, column.index, loops);
            *next++ = (cell){tuff_new_point(j->domain, loops, j->rows[k].point), column};
        }
    }
    return cells;
}

static tuff_values live_accumulators(const nest_job *j)
{
    tuff_value_list all = {0};
    for (uint32_t i = 0; i < j->row_count * j->accumulator_count; i++)
        if (j->rows[i / j->accumulator_count].accumulators[i % j->accumulator_count])
            TUFF_PUSH(j->c->b->scratch, &all,
                      j->rows[i / j->accumulator_count].accumulators[i % j->accumulator_count]);
    return TUFF_VALUES_IN(all);
}

static void set_live_accumulators(nest_job *j, tuff_values values)
{
    for (uint32_t i = 0, next = 0; i < j->row_count * j->accumulator_count; i++)
        if (j->rows[i / j->accumulator_count].accumulators[i % j->accumulator_count])
            j->rows[i / j->accumulator_count].accumulators[i % j->accumulator_count] =
                values.items[next++];
}

static void walk(nest_job *j, cell_fn *visit, uint32_t stage)
{
    tuff_codegen *c = j->c;
    const tuff_schedule *s = j->s;
    const tuff_expr *all =
        tuff_expr_divide_up(c->a, j->columns.total, s->width * s->lanes * s->parts);
    bool is_whole = all->count == 0 && all->constant <= s->unroll;
    int64_t steps = is_whole ? all->constant : s->unroll;
    const tuff_expr *round = tuff_number(c, 0);
    tuff_op *loop = NULL;
    if (!is_whole) {
        const tuff_expr *rounds =
            tuff_expr_divide_up(c->a, j->columns.total, s->width * s->lanes * s->parts * steps);
        loop = tuff_loop_begin(c, rounds, live_accumulators(j), &round);
        set_live_accumulators(j, tuff_carried_in(loop));
    }
    if (loop || !j->cells)
        j->cells = cells_of_round(j, round, steps);
    for (int64_t i = 0; i < steps * s->width * j->row_count; i++) {
        row *r = enter_row(j, (uint32_t)(i % j->row_count));
        c->owns_column = j->cells[i].column.guard;
        visit(j, r, &j->cells[i], stage);
    }
    tuff_flush_stores(c);
    if (loop)
        set_live_accumulators(j, tuff_end(c->b, loop, live_accumulators(j)));
}

typedef struct term {
    row *row;
    const cell *at;
} term;

static tuff_exprs partial_subscripts(tuff_codegen *c, const tuff_partials *partials,
                                     const tuff_expr *part, tuff_exprs loops)
{
    const tuff_expr **subscripts = tuff_new_exprs(c->shapes, 2);
    subscripts[0] = part;
    subscripts[1] = tuff_number_along(c->shapes, &partials->rows, loops);
    return subscripts;
}

static void add_term(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    tuff_codegen *c = j->c;
    const term *t = data;
    uint32_t count = nest->linalg.output_count;
    tuff_value **kept = t->row->accumulators + first;
    tuff_value **added = tuff_duplicate(c->b->scratch, kept, count * sizeof *kept);
    if (j->from) {
        tuff_exprs at = partial_subscripts(c, j->from, t->at->column.index, t->row->point->loops);
        tuff_value **partial = TUFF_NEW(c->b->scratch, tuff_value *, count);
        for (uint32_t i = 0; i < count; i++)
            partial[i] = tuff_load_element(c, j->from->buffers.items[first + i], at);
        tuff_merge_accumulators(c, nest, added, partial);
    } else {
        tuff_accumulate(c, t->at->point, nest, added);
    }
    tuff_value *guard = t->at->column.guard;
    for (uint32_t i = 0; i < count; i++)
        kept[i] = guard ? tuff_select(c->b, guard, added[i], kept[i]) : added[i];
}

static void add_terms(nest_job *j, row *r, const cell *at, uint32_t stage)
{
    each_reduction(j, stage, add_term, &(term){r, at});
}

static void store_wide(nest_job *j, row *r, const cell *at, uint32_t stage)
{
    (void)stage;
    tuff_store_outputs(j->c, at->point, true, tuff_join_guards(j->c, r->guard, at->column.guard));
}

/* Merging the threads of a row. */

/* What is exchanged has whole words, so that neighbouring threads do not share one. */
static const tuff_type *exchanged_type(tuff_context *ctx, const tuff_type *type)
{
    bool is_float = type->kind == TUFF_TYPE_FLOAT;
    return tuff_scalar_type(ctx, type->width > 32 ? (is_float ? TUFF_F64 : TUFF_I64)
                                 : is_float       ? TUFF_F32
                                                  : TUFF_I32);
}

typedef struct exchange {
    int64_t distance, count; /* between the threads, and how many there are */
    tuff_value_list slots;   /* for each value, in the order of the visits */
    uint32_t next;
    int64_t bytes;
} exchange;

static void shuffle(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    tuff_builder *b = j->c->b;
    const exchange *e = data;
    tuff_value **others = TUFF_NEW(b->scratch, tuff_value *, nest->linalg.output_count);
    for (uint32_t r = 0; r < j->row_count; r++) {
        tuff_value **own = j->rows[r].accumulators + first;
        for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
            tuff_value *sent = tuff_resize(b, own[i], exchanged_type(b->ctx, own[i]->type), true);
            others[i] =
                tuff_resize(b, tuff_shuffle_xor(j->c, sent, e->distance), own[i]->type, true);
        }
        tuff_merge_accumulators(j->c, nest, own, others);
    }
}

static void publish(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    tuff_codegen *c = j->c;
    exchange *e = data;
    for (uint32_t r = 0; r < j->row_count; r++)
        for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
            tuff_value *own = j->rows[r].accumulators[first + i];
            const tuff_type *type = exchanged_type(c->b->ctx, own->type);
            tuff_value *slots = tuff_shared_view(c, type, e->bytes, c->threads);
            e->bytes += (int64_t)tuff_round_up(c->threads * tuff_storage_bytes(type), 8);
            TUFF_PUSH(c->b->scratch, &e->slots, slots);
            tuff_store_run(c, TUFF_VALUES(tuff_resize(c->b, own, type, true)), slots, c->thread);
        }
}

/* Each thread takes them in one order, so all get the same bits. */
static void collect(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    tuff_codegen *c = j->c;
    exchange *e = data;
    const tuff_expr *digit = tuff_expr_divide_by(c->a, c->thread, e->distance).quotient;
    digit = tuff_expr_divide_by(c->a, digit, e->count).remainder;
    const tuff_expr *lowest = tuff_scaled_plus(c, digit, -e->distance, c->thread);
    uint32_t count = nest->linalg.output_count;
    tuff_value **others = TUFF_NEW(c->b->scratch, tuff_value *, count);
    for (uint32_t r = 0; r < j->row_count; r++, e->next += count) {
        tuff_value **own = j->rows[r].accumulators + first;
        for (int64_t peer = 0; peer < e->count; peer++) {
            const tuff_expr *at = tuff_expr_scale(c->a, lowest, 1, peer * e->distance);
            for (uint32_t i = 0; i < count; i++)
                (peer ? others : own)[i] =
                    tuff_resize(c->b, tuff_load_run(c, e->slots.items[e->next + i], at, 1).items[0],
                                own[i]->type, true);
            if (peer)
                tuff_merge_accumulators(c, nest, own, others);
        }
    }
}

static void merge_lanes(nest_job *j, uint32_t stage)
{
    int64_t distance = j->s->stride, end = distance * j->s->lanes;
    for (; distance < tuff_min(end, j->c->subgroup); distance *= 2)
        each_reduction(j, stage, shuffle, &(exchange){distance});
    for (; distance < end; distance *= RADIX) {
        exchange e = {distance, tuff_min(end / distance, RADIX)};
        if (j->c->shared)
            tuff_barrier(j->c->b);
        each_reduction(j, stage, publish, &e);
        tuff_barrier(j->c->b);
        each_reduction(j, stage, collect, &e);
    }
}

/* Stages. */

static void start(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    (void)data;
    for (uint32_t r = 0; r < j->row_count; r++)
        tuff_start_accumulators(j->c, enter_row(j, r)->point, nest,
                                j->rows[r].accumulators + first);
}

static tuff_value *is_first_lane(nest_job *j, const row *r)
{
    return tuff_join_guards(j->c, r->guard, tuff_is_less(j->c, j->lane, tuff_number(j->c, 1)));
}

static void finish(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    (void)data;
    for (uint32_t k = 0; k < j->row_count; k++) {
        row *r = enter_row(j, k);
        if (!j->to) {
            tuff_retake_if_nan(j->c, r->point, nest, r->accumulators + first);
            tuff_finish_accumulators(j->c, r->point, nest, r->accumulators + first);
        }
        for (uint32_t i = first; i < first + nest->linalg.output_count; i++) {
            if (j->to)
                tuff_store_partial(j->c, j->to, i, j->part, r->point->loops, r->accumulators[i],
                                   is_first_lane(j, r));
            r->accumulators[i] = NULL;
        }
    }
}

/* Computes, outside the next walk, what a row has once that stage is done. */
static void prepare_rows(nest_job *j, uint32_t stage)
{
    for (uint32_t i = 0; i < j->domain->members.count; i++) {
        const tuff_member *member = j->domain->members.items[i];
        for (uint32_t r = 0; r < j->row_count && !member->is_wide && member->stage == stage; r++)
            tuff_value_at(j->c, enter_row(j, r)->point, tuff_result(member->op));
    }
}

static void compute_tile(nest_job *j, const tuff_expr *tile)
{
    uint32_t stages = 0;
    bool has_wide_output = false;
    for (uint32_t i = 0; i < j->domain->members.count; i++)
        stages = (uint32_t)tuff_max(stages, j->domain->members.items[i]->stage);
    for (uint32_t i = 0; i < j->c->group->outputs.count; i++)
        has_wide_output |= tuff_member_of(j->domain, j->c->group->outputs.items[i].value)->is_wide;
    j->accumulator_count = each_reduction(j, 0, NULL, NULL);

    place_rows(j, tile);
    for (uint32_t stage = 1; stage <= stages; stage++) {
        each_reduction(j, stage, start, NULL);
        walk(j, add_terms, stage);
        merge_lanes(j, stage);
        each_reduction(j, stage, finish, NULL);
        if (!j->to)
            prepare_rows(j, stage);
    }
    if (has_wide_output)
        walk(j, store_wide, 0);
    for (uint32_t r = 0; r < j->row_count && !j->to; r++)
        tuff_store_outputs(j->c, enter_row(j, r)->point, false, is_first_lane(j, &j->rows[r]));
    /* Every lane of a row reads what the first is about to replace. */
    if (j->s->lanes > 1 && j->c->stores.count > 0 && tuff_updates_in_place(j->c))
        tuff_barrier(j->c->b);
    tuff_flush_stores(j->c);
}

/* Where the last run of elements is short, the others need no checks and make whole vectors. */
static void emit_kernel(nest_job *j)
{
    tuff_codegen *c = j->c;
    const tuff_expr *tile = begin_kernel(j);
    if (!j->from && !j->domain->root->reduced && !j->y.count && j->s->run == 1 &&
        !tuff_expr_is_multiple(j->x.total, j->s->x)) {
        nest_job whole = *j;
        const tuff_expr *runs = tuff_expr_divide_by(c->a, j->x.total, j->s->x).quotient;
        whole.x.total = tuff_expr_scale(c->a, runs, j->s->x, 0);
        tuff_op *branch = tuff_if_begin(c->b, tuff_is_less(c, tile, runs), TUFF_NO_TYPES);
        compute_tile(&whole, tuff_clamp(c, tile, runs));
        tuff_if_else(c->b, branch, TUFF_NO_VALUES);
        compute_tile(j, tile);
        tuff_end(c->b, branch, TUFF_NO_VALUES);
    } else {
        compute_tile(j, tile);
    }
    tuff_kernel_end(c, j->from ? ", sum of parts" : "");
}

void tuff_emit_loops(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s)
{
    tuff_loop_axes axes = tuff_loop_axes_of(survey);
    tuff_domain *d = c->group->domain;
    bool has_two_axes = s->y > 1 || s->run > 1;
    nest_job j = {c,
                  d,
                  s,
                  has_two_axes ? axes.x : axes.all,
                  has_two_axes ? axes.y : tuff_axes_of(c->shapes, d->root, 0, NULL),
                  axes.columns};
    if (s->parts == 1) {
        emit_kernel(&j);
        return;
    }
    tuff_partials partials = tuff_partials_begin(c, &axes.all, s->parts);
    j.to = &partials;
    emit_kernel(&j);
    tuff_partials_end(c, &partials);
}

const char *tuff_loops_objection(const tuff_survey *survey, const tuff_schedule *s)
{
    if (!tuff_is_power_of_two(s->lanes) || !tuff_is_power_of_two(s->stride) ||
        s->threads % (s->lanes * s->stride) != 0)
        return "its lanes and their stride must be powers of two that divide its threads";
    if (s->x * s->y > MAX_TILE || s->x * s->y * s->width * s->unroll > MAX_UNROLLED)
        return "a thread would hold too much";
    const tuff_expr *columns = survey->group->domain->columns.total;
    if (survey->is_in_order &&
        (s->lanes > 1 || !tuff_expr_is_multiple(columns, s->width * s->unroll)))
        return "its terms must be taken in order";
    if (survey->passes == 0 && s->lanes * s->width * s->unroll > 1)
        return "it has no columns";
    int64_t slots = s->lanes > 1 ? tuff_max(s->threads, 2) * s->x * s->y : 0;
    return tuff_workgroup_objection(survey->target, s->threads, slots * survey->accumulator_bytes);
}

/* Reductions in parts. */

static void allocate_partials(nest_job *j, const tuff_nest *nest, uint32_t first, void *data)
{
    (void)first;
    tuff_builder *b = j->c->b;
    tuff_partials *partials = data;
    const tuff_expr *sizes[] = {tuff_number(j->c, partials->count), partials->rows.total};
    for (uint32_t i = 0; i < nest->linalg.output_count; i++) {
        tuff_value *buffer =
            tuff_scratch_buffer(j->c, tuff_accumulator_type(b->ctx, nest, i), sizes, 2);
        TUFF_PUSH(b->scratch, &partials->buffers, buffer);
    }
}

tuff_partials tuff_partials_begin(tuff_codegen *c, const tuff_axes *rows, int64_t count)
{
    tuff_partials partials = {*rows, count};
    each_reduction(&(nest_job){c, c->group->domain}, 0, allocate_partials, &partials);
    return partials;
}

void tuff_store_partial(tuff_codegen *c, const tuff_partials *partials, uint32_t accumulator,
                        const tuff_expr *part, tuff_exprs loops, tuff_value *value,
                        tuff_value *guard)
{
    tuff_store_element(c, value, partials->buffers.items[accumulator],
                       partial_subscripts(c, partials, part, loops), guard);
}

void tuff_partials_end(tuff_codegen *c, const tuff_partials *partials)
{
    tuff_domain *d = c->group->domain;
    int64_t bytes = 0;
    for (uint32_t i = 0; i < partials->buffers.count; i++)
        bytes += tuff_max(partials->buffers.items[i]->type->element->width / 8, 4);
    tuff_schedule s =
        tuff_schedule_for_partials(c->b->target, &partials->rows, partials->count, bytes);
    tuff_axes none = tuff_axes_of(c->shapes, d->root, 0, NULL), parts = none;
    parts.total = tuff_number(c, partials->count);
    emit_kernel(&(nest_job){c, d, &s, partials->rows, none, parts, .from = partials});
    for (uint32_t i = 0; i < partials->buffers.count; i++)
        tuff_deallocate(c->b, partials->buffers.items[i]);
}
