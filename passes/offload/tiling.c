/* The iterations are cut into tiles, and the tiles are numbered with the axis of contiguous memory
 * fastest. So neighbouring threads reach neighbouring memory, and no shape leaves threads idle. */
#include "passes/offload/tiling.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"
#include "passes/control/control.h"

static tuff_value *add(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ADDI, x, y);
}

static tuff_value *multiply(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_MULI, x, y);
}

/* Numbering tiles. */

static tuff_tiling count_trips(tuff_builder *b, tuff_op *loop, tuff_thread_tile tile)
{
    tuff_tiling s = {loop, .tile = tile};
    s.lower = tuff_parallel_bounds(b, loop, TUFF_LOOP_LOWER);
    s.steps = tuff_parallel_bounds(b, loop, TUFF_LOOP_STEP);
    tuff_values upper = tuff_parallel_bounds(b, loop, TUFF_LOOP_UPPER);
    tuff_value **trips = TUFF_NEW(b->scratch, tuff_value *, upper.count);
    for (uint32_t i = 0; i < upper.count; i++) {
        tuff_value *span = tuff_binary(b, TUFF_ARITH_SUBI, upper.items[i], s.lower.items[i]);
        span = tuff_binary_int(b, TUFF_ARITH_MAXSI, span, 0);
        trips[i] = tuff_binary(b, TUFF_ARITH_CEILDIVUI, span, s.steps.items[i]);
    }
    s.trips = (tuff_values){trips, upper.count};
    return s;
}

static void push_digit(tuff_builder *b, tuff_tiling *s, tuff_digit next)
{
    TUFF_PUSH(b->scratch, &s->digits, next);
    s->tiles = s->tiles ? multiply(b, s->tiles, next.base) : next.base;
}

/* The last digit of an axis, which takes what is left of it. */
static void push_rest_of_axis(tuff_builder *b, tuff_tiling *s, uint32_t axis, int64_t iterations)
{
    int64_t trips = 0;
    s->has_edges |= iterations > 1 &&
                    !(tuff_constant_int(s->trips.items[axis], &trips) && trips % iterations == 0);
    push_digit(b, s,
               (tuff_digit){axis, tuff_groups_of(b, s->trips.items[axis], iterations), iterations});
}

static void number_tiles(tuff_builder *b, tuff_tiling *s, const tuff_loop_schedule *schedule)
{
    tuff_thread_tile tile = s->tile;
    int64_t columns = tile.columns, rows = tile.rows;
    if (rows > 1) {
        /* A workgroup covers a patch, not a strip, so that its threads share loads in the cache. */
        int64_t across = schedule->threads_along_row,
                down = tuff_max(schedule->threads / across, 1);
        push_digit(b, s, (tuff_digit){tile.column_axis, tuff_const_index(b, across), columns});
        push_digit(b, s, (tuff_digit){tile.row_axis, tuff_const_index(b, down), rows});
        columns *= across;
        rows *= down;
    }
    push_rest_of_axis(b, s, tile.column_axis, columns);
    if (rows > 1)
        push_rest_of_axis(b, s, tile.row_axis, rows);
    for (uint32_t axis = s->trips.count; axis-- > 0;)
        if (axis != tile.column_axis && (rows == 1 || axis != tile.row_axis))
            push_rest_of_axis(b, s, axis, 1);
}

tuff_tiling tuff_tile_loop(tuff_builder *b, tuff_op *loop, tuff_thread_tile tile,
                           const tuff_loop_schedule *schedule)
{
    tuff_tiling s = count_trips(b, loop, tile);
    number_tiles(b, &s, schedule);
    return s;
}

/* For each axis, how many iterations come before tile number `n`. */
static tuff_value **position_of(tuff_builder *b, const tuff_tiling *s, tuff_value *n)
{
    tuff_value **position = TUFF_NEW(b->scratch, tuff_value *, s->trips.count);
    for (uint32_t i = 0; i < s->digits.count; i++) {
        const tuff_digit *d = &s->digits.items[i];
        tuff_value *units = n;
        if (i + 1 < s->digits.count) {
            units = tuff_binary(b, TUFF_ARITH_REMUI, n, d->base);
            n = tuff_binary(b, TUFF_ARITH_DIVUI, n, d->base);
        }
        tuff_value *part = tuff_binary_int(b, TUFF_ARITH_MULI, units, d->iterations);
        position[d->axis] = position[d->axis] ? add(b, position[d->axis], part) : part;
    }
    return position;
}

static tuff_values counters_at(tuff_builder *b, const tuff_tiling *s, tuff_value *const *position)
{
    tuff_value **counters = TUFF_NEW(b->scratch, tuff_value *, s->trips.count);
    for (uint32_t i = 0; i < s->trips.count; i++)
        counters[i] = add(b, multiply(b, position[i], s->steps.items[i]), s->lower.items[i]);
    return (tuff_values){counters, s->trips.count};
}

/* A thread's work. */

/* The op that is all of a reduction's region; else TUFF_FOREIGN. */
static tuff_opcode combiner_in(const tuff_block *region)
{
    const tuff_op *op = region->first;
    if (op->next != region->last || !tuff_is_combiner(op->code) ||
        tuff_operand(region->last, 0) != tuff_result(op))
        return TUFF_FOREIGN;
    const tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    return x != y && x->block == region && y->block == region ? op->code : TUFF_FOREIGN;
}

/* If every reduction has a known neutral value, a thread has its results from the start. */
static tuff_values no_progress(tuff_builder *b, const tuff_op *loop)
{
    tuff_value_list sums = {0};
    bool all_neutral = true;
    for (uint32_t i = 0; i < loop->result_count; i++) {
        const tuff_type *type = loop->results[i]->type;
        const tuff_block *region = tuff_body(tuff_body(loop, 0)->last, i);
        tuff_opcode combiner = combiner_in(region);
        tuff_builder flagged = *b;
        flagged.fastmath = (uint32_t)tuff_get_bits(region->first, TUFF_KEY_FASTMATH);
        all_neutral &= combiner != TUFF_FOREIGN;
        TUFF_PUSH(b->scratch, &sums,
                  all_neutral ? tuff_neutral(&flagged, combiner, type)
                              : tuff_const_bits(b, type, 0));
    }
    if (sums.count == 0)
        return TUFF_NO_VALUES;
    return tuff_joined_values(b->module, TUFF_VALUES(tuff_const_bool(b, all_neutral)),
                              TUFF_VALUES_IN(sums));
}

static tuff_values accumulate(tuff_builder *b, const tuff_op *loop, tuff_values progress,
                              tuff_values terms)
{
    if (progress.count == 0)
        return progress;
    tuff_op *branch = tuff_if_begin(b, progress.items[0], tuff_types_of(b->module, terms));
    tuff_if_else(
        b, branch,
        tuff_reduce_pair(b, tuff_body(loop, 0)->last, tuff_values_from(progress, 1), terms));
    tuff_values sums = tuff_end(b, branch, terms);
    return tuff_joined_values(b->module, TUFF_VALUES(tuff_const_bool(b, true)), sums);
}

static tuff_values run_iteration(tuff_builder *b, const tuff_tiling *s, tuff_value *const *position,
                                 tuff_values progress)
{
    tuff_values counters = counters_at(b, s, position);
    tuff_values terms = tuff_copy_block(b, tuff_body(s->loop, 0), counters, &(tuff_map){0});
    return accumulate(b, s->loop, progress, terms);
}

static tuff_values run_whole_tile(tuff_builder *b, const tuff_tiling *s,
                                  tuff_value *const *position, tuff_values progress)
{
    tuff_values terms = tuff_emit_tile(b, s->loop, s->tile, counters_at(b, s, position));
    return accumulate(b, s->loop, progress, terms);
}

tuff_values tuff_run_tile(tuff_builder *b, const tuff_tiling *s, tuff_value *n,
                          tuff_values progress)
{
    tuff_value **position = position_of(b, s, n);
    if (!s->has_edges)
        return run_whole_tile(b, s, position, progress);

    const uint32_t axes[] = {s->tile.row_axis, s->tile.column_axis};
    const uint32_t sizes[] = {s->tile.rows, s->tile.columns};
    const uint32_t first = s->tile.rows == 1;
    tuff_value *ends[2] = {0}, *is_whole = tuff_const_bool(b, true);
    for (uint32_t i = first; i < 2; i++) {
        ends[i] = tuff_binary_int(b, TUFF_ARITH_ADDI, position[axes[i]], sizes[i]);
        tuff_value *is_inside = tuff_cmpi(b, TUFF_ULE, ends[i], s->trips.items[axes[i]]);
        is_whole = tuff_binary(b, TUFF_ARITH_ANDI, is_inside, is_whole);
    }
    tuff_op *branch = tuff_if_begin(b, is_whole, tuff_types_of(b->module, progress));
    tuff_if_else(b, branch, run_whole_tile(b, s, position, progress));

    tuff_op *loops[2] = {0};
    for (uint32_t i = first; i < 2; i++) {
        tuff_value *end = tuff_binary(b, TUFF_ARITH_MINUI, ends[i], s->trips.items[axes[i]]);
        loops[i] = tuff_for_begin(b, position[axes[i]], end, tuff_const_index(b, 1), progress);
        position[axes[i]] = tuff_for_counter(loops[i]);
        progress = tuff_carried_arguments(loops[i]);
    }
    progress = run_iteration(b, s, position, progress);
    for (uint32_t i = 2; i-- > first;)
        progress = tuff_end(b, loops[i], progress);
    return tuff_end(b, branch, progress);
}

/* Along a single axis only the last tile is an edge, so the loop over tiles can leave it out. */
static bool has_one_edge(const tuff_tiling *s)
{
    return s->has_edges && s->trips.count == 1;
}

static tuff_value *whole_tiles(tuff_builder *b, const tuff_tiling *s)
{
    return tuff_binary_int(b, TUFF_ARITH_DIVUI, s->trips.items[0], s->tile.columns);
}

tuff_value *tuff_busy_threads(tuff_builder *b, const tuff_tiling *s)
{
    if (!has_one_edge(s))
        return s->tiles;
    tuff_value *rest = tuff_binary_int(b, TUFF_ARITH_REMUI, s->trips.items[0], s->tile.columns);
    return tuff_binary(b, TUFF_ARITH_MAXUI, whole_tiles(b, s), rest);
}

tuff_values tuff_stride_over_tiles(tuff_builder *b, const tuff_tiling *s, tuff_value *first,
                                   tuff_value *stride)
{
    tuff_tiling inside = *s;
    if (has_one_edge(s)) {
        inside.has_edges = false;
        inside.tiles = whole_tiles(b, s);
    }
    tuff_op *loop = tuff_for_begin(b, first, inside.tiles, stride, no_progress(b, s->loop));
    tuff_values progress = tuff_end(
        b, loop, tuff_run_tile(b, &inside, tuff_for_counter(loop), tuff_carried_arguments(loop)));
    if (!has_one_edge(s))
        return progress;

    tuff_value *done = tuff_binary_int(b, TUFF_ARITH_MULI, inside.tiles, s->tile.columns);
    loop = tuff_for_begin(b, add(b, done, first), s->trips.items[0], stride, progress);
    tuff_value *position = tuff_for_counter(loop);
    return tuff_end(b, loop, run_iteration(b, s, &position, tuff_carried_arguments(loop)));
}

/* Launches. */

tuff_offloaded tuff_offload_begin(tuff_builder *b, tuff_value *workgroups, uint32_t threads)
{
    tuff_value *one = tuff_const_index(b, 1), *size = tuff_const_index(b, threads);
    tuff_offloaded l = {tuff_launch_begin(b, (tuff_value *[]){workgroups, one, one},
                                          (tuff_value *[]){size, one, one}),
                        .threads = threads};
    l.workgroup = b->cursor.block->arguments[TUFF_LAUNCH_BLOCK_ID];
    l.local = b->cursor.block->arguments[TUFF_LAUNCH_THREAD_ID];
    l.global = add(b, tuff_binary_int(b, TUFF_ARITH_MULI, l.workgroup, threads), l.local);
    return l;
}

void tuff_offload_end(tuff_builder *b, const tuff_offloaded *l)
{
    tuff_erase_dead_ops(l->op);
    tuff_after(b, l->op);
}
