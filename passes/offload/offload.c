/* Turns the parallel loops of host code into launches.
 *
 * The iterations are cut into tiles, one to a thread, and the tiles are numbered with the axis of
 * contiguous memory fastest. So neighbouring threads reach neighbouring memory, and no shape leaves
 * threads idle. A loop over tiles with a parallel loop inside gets a workgroup for each tile.
 *
 * For reductions a fixed number of threads stride over the tiles. Each workgroup combines its
 * threads' results in workgroup memory, and the host combines those of the workgroups. */
#include "passes/offload/offload.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "passes/control/control.h"

enum {
    MOST_THREADS = 256,        /* in a workgroup */
    THREADS_ALONG_A_ROW = 32,  /* of a workgroup whose threads have tiles of several rows */
    REDUCING_WORKGROUPS = 1024 /* enough to fill a large GPU once */
};

/* A thread's number is read as digits, each of which counts along an axis. */
typedef struct digit {
    uint32_t axis;
    tuff_value *base;
    int64_t iterations; /* that one unit of it stands for */
} digit;

typedef struct schedule {
    tuff_op *loop;
    tuff_values lower, steps, trips;
    tuff_tile tile;
    TUFF_LIST(digit) digits; /* the fastest first */
    tuff_value *tiles;       /* the product of their bases */
    bool has_edges;          /* tiles that reach past the last iteration */
} schedule;

static tuff_value *add(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ADDI, x, y);
}

static tuff_value *multiply(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_MULI, x, y);
}

static tuff_value *groups_of(tuff_builder *b, tuff_value *count, int64_t size)
{
    return tuff_binary_int(b, TUFF_ARITH_CEILDIVUI, count, size);
}

static uint32_t workgroup_size(const tuff_target *target)
{
    uint32_t size = MOST_THREADS;
    while (size > 1 && (size > target->maxComputeWorkGroupInvocations ||
                        size > target->maxComputeWorkGroupSize[0]))
        size /= 2;
    return size;
}

/* Scheduling. */

static schedule count_trips(tuff_builder *b, tuff_op *loop)
{
    schedule s = {loop, .tile = {.columns = 1, .rows = 1}};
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
    s.tile.column_axis = upper.count - 1;
    return s;
}

static void push_digit(tuff_builder *b, schedule *s, digit next)
{
    TUFF_PUSH(b->scratch, &s->digits, next);
    s->tiles = s->tiles ? multiply(b, s->tiles, next.base) : next.base;
}

/* The last digit of an axis, which takes what is left of it. */
static void push_rest_of_axis(tuff_builder *b, schedule *s, uint32_t axis, int64_t iterations)
{
    int64_t trips = 0;
    s->has_edges |= iterations > 1 &&
                    !(tuff_constant_int(s->trips.items[axis], &trips) && trips % iterations == 0);
    push_digit(b, s, (digit){axis, groups_of(b, s->trips.items[axis], iterations), iterations});
}

static void number_tiles(tuff_builder *b, schedule *s)
{
    tuff_tile tile = s->tile;
    int64_t columns = tile.columns, rows = tile.rows;
    if (rows > 1) {
        /* A workgroup covers a patch, not a strip, so that its threads share loads in the cache. */
        int64_t down = tuff_max(workgroup_size(b->target) / THREADS_ALONG_A_ROW, 1);
        push_digit(b, s,
                   (digit){tile.column_axis, tuff_const_index(b, THREADS_ALONG_A_ROW), columns});
        push_digit(b, s, (digit){tile.row_axis, tuff_const_index(b, down), rows});
        columns *= THREADS_ALONG_A_ROW;
        rows *= down;
    }
    push_rest_of_axis(b, s, tile.column_axis, columns);
    if (rows > 1)
        push_rest_of_axis(b, s, tile.row_axis, rows);
    for (uint32_t axis = s->trips.count; axis-- > 0;)
        if (axis != tile.column_axis && (rows == 1 || axis != tile.row_axis))
            push_rest_of_axis(b, s, axis, 1);
}

/* For each axis, how many iterations come before tile number `n`. */
static tuff_value **position_of(tuff_builder *b, const schedule *s, tuff_value *n)
{
    tuff_value **position = TUFF_NEW(b->scratch, tuff_value *, s->trips.count);
    for (uint32_t i = 0; i < s->digits.count; i++) {
        const digit *d = &s->digits.items[i];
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

static tuff_values counters_at(tuff_builder *b, const schedule *s, tuff_value *const *position)
{
    tuff_value **counters = TUFF_NEW(b->scratch, tuff_value *, s->trips.count);
    for (uint32_t i = 0; i < s->trips.count; i++)
        counters[i] = add(b, multiply(b, position[i], s->steps.items[i]), s->lower.items[i]);
    return (tuff_values){counters, s->trips.count};
}

/* A thread's work. Its `progress` is whether it has run an iteration yet, and then the results of
 * its reductions, since those have no known neutral value. A loop with no reductions has none. */

static tuff_values no_progress(tuff_builder *b, const tuff_op *loop)
{
    tuff_value_list progress = {0};
    if (loop->result_count > 0)
        TUFF_PUSH(b->scratch, &progress, tuff_const_bool(b, false));
    for (uint32_t i = 0; i < loop->result_count; i++)
        TUFF_PUSH(b->scratch, &progress, tuff_const_bits(b, loop->results[i]->type, 0));
    return TUFF_VALUES_IN(progress);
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

static tuff_values run_iteration(tuff_builder *b, const schedule *s, tuff_value *const *position,
                                 tuff_values progress)
{
    tuff_values counters = counters_at(b, s, position);
    tuff_values terms = tuff_copy_block(b, tuff_body(s->loop, 0), counters, &(tuff_map){0});
    return accumulate(b, s->loop, progress, terms);
}

static tuff_values run_whole_tile(tuff_builder *b, const schedule *s, tuff_value *const *position,
                                  tuff_values progress)
{
    if (s->tile.columns * s->tile.rows == 1)
        return run_iteration(b, s, position, progress);
    tuff_values terms = tuff_emit_tile(b, s->loop, s->tile, counters_at(b, s, position));
    return accumulate(b, s->loop, progress, terms);
}

static tuff_values run_tile(tuff_builder *b, const schedule *s, tuff_value *n, tuff_values progress)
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

/* Runs the tiles `first`, `first + stride` and so on. */
static tuff_values stride_over_tiles(tuff_builder *b, const schedule *s, tuff_value *first,
                                     tuff_value *stride)
{
    tuff_op *loop = tuff_for_begin(b, first, s->tiles, stride, no_progress(b, s->loop));
    return tuff_end(b, loop, run_tile(b, s, tuff_for_counter(loop), tuff_carried_arguments(loop)));
}

/* Launches. */

typedef struct launch {
    tuff_op *op;
    tuff_value *workgroup, *local, *global; /* the thread's numbers */
} launch;

static launch begin_launch(tuff_builder *b, tuff_value *workgroups, uint32_t threads)
{
    tuff_value *one = tuff_const_index(b, 1), *size = tuff_const_index(b, threads);
    launch l = {tuff_launch_begin(b, (tuff_value *[]){workgroups, one, one},
                                  (tuff_value *[]){size, one, one})};
    l.workgroup = b->cursor.block->arguments[TUFF_LAUNCH_BLOCK_ID];
    l.local = b->cursor.block->arguments[TUFF_LAUNCH_THREAD_ID];
    l.global = add(b, tuff_binary_int(b, TUFF_ARITH_MULI, l.workgroup, threads), l.local);
    return l;
}

static void end_launch(tuff_builder *b, const launch *l)
{
    tuff_erase_dead_ops(l->op);
    tuff_after(b, l->op);
}

static void launch_tiles(tuff_builder *b, const schedule *s)
{
    uint32_t threads = workgroup_size(b->target);
    launch l = begin_launch(b, groups_of(b, s->tiles, threads), threads);
    int64_t tiles = 0;
    tuff_op *guard = NULL;
    if (!tuff_constant_int(s->tiles, &tiles) || tiles % threads != 0)
        guard = tuff_if_begin(b, tuff_cmpi(b, TUFF_ULT, l.global, s->tiles), TUFF_NO_TYPES);
    run_tile(b, s, l.global, TUFF_NO_VALUES);
    if (guard)
        tuff_end(b, guard, TUFF_NO_VALUES);
    end_launch(b, &l);
}

static tuff_values load_each(tuff_builder *b, tuff_values memrefs, tuff_value *index)
{
    tuff_value **values = TUFF_NEW(b->scratch, tuff_value *, memrefs.count);
    for (uint32_t i = 0; i < memrefs.count; i++)
        values[i] = tuff_memref_load(b, memrefs.items[i], TUFF_VALUES(index));
    return (tuff_values){values, memrefs.count};
}

static void store_each(tuff_builder *b, tuff_values values, tuff_values memrefs, tuff_value *index)
{
    for (uint32_t i = 0; i < memrefs.count; i++)
        tuff_memref_store(b, values.items[i], memrefs.items[i], TUFF_VALUES(index));
}

/* Leaves the result in the workgroup's first thread. The threads that had work come first. */
static tuff_values reduce_workgroup(tuff_builder *b, const schedule *s, const launch *l,
                                    uint32_t threads, tuff_values sums)
{
    tuff_value_list shared = {0};
    for (uint32_t i = 0; i < sums.count; i++)
        TUFF_PUSH(b->scratch, &shared,
                  tuff_add_workgroup_attribution(b->module, l->op, sums.items[i]->type, threads));
    store_each(b, sums, TUFF_VALUES_IN(shared), l->local);
    for (uint32_t distance = threads / 2; distance > 0; distance /= 2) {
        tuff_barrier(b);
        tuff_value *is_in_half = tuff_cmpi_int(b, TUFF_ULT, l->local, distance);
        tuff_value *partner = tuff_binary_int(b, TUFF_ARITH_ADDI, l->global, distance);
        tuff_value *has_partner = tuff_cmpi(b, TUFF_ULT, partner, s->tiles);
        tuff_value *combines = tuff_binary(b, TUFF_ARITH_ANDI, is_in_half, has_partner);
        tuff_op *branch = tuff_if_begin(b, combines, tuff_types_of(b->module, sums));
        tuff_value *slot = tuff_binary_int(b, TUFF_ARITH_ADDI, l->local, distance);
        tuff_values others = load_each(b, TUFF_VALUES_IN(shared), slot);
        tuff_values combined = tuff_reduce_pair(b, tuff_body(s->loop, 0)->last, sums, others);
        store_each(b, combined, TUFF_VALUES_IN(shared), l->local);
        tuff_if_else(b, branch, combined);
        sums = tuff_end(b, branch, sums);
    }
    return sums;
}

static tuff_values launch_reduction(tuff_builder *b, const schedule *s)
{
    uint32_t threads = workgroup_size(b->target);
    tuff_value *workgroups =
        tuff_binary_int(b, TUFF_ARITH_MINUI, groups_of(b, s->tiles, threads), REDUCING_WORKGROUPS);
    tuff_value_list partials = {0};
    for (uint32_t i = 0; i < s->loop->result_count; i++) {
        const tuff_type *type =
            tuff_memref_type(b->ctx, s->loop->results[i]->type, 1,
                             (const int64_t[]){REDUCING_WORKGROUPS}, NULL, NULL);
        TUFF_PUSH(b->scratch, &partials,
                  tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, type, TUFF_NO_VALUES));
    }

    /* With fewer workgroups than the most, no thread has a second tile. */
    launch l = begin_launch(b, workgroups, threads);
    tuff_value *stride = tuff_const_index(b, (int64_t)REDUCING_WORKGROUPS * threads);
    tuff_values sums = tuff_values_from(stride_over_tiles(b, s, l.global, stride), 1);
    sums = reduce_workgroup(b, s, &l, threads, sums);
    tuff_op *leader = tuff_if_begin(b, tuff_cmpi_int(b, TUFF_EQ, l.local, 0), TUFF_NO_TYPES);
    store_each(b, sums, TUFF_VALUES_IN(partials), l.workgroup);
    tuff_end(b, leader, TUFF_NO_VALUES);
    end_launch(b, &l);

    tuff_value *zero = tuff_const_index(b, 0), *one = tuff_const_index(b, 1);
    tuff_op *loop = tuff_for_begin(b, zero, workgroups, one,
                                   tuff_parallel_bounds(b, s->loop, TUFF_LOOP_INITIAL));
    tuff_values parts = load_each(b, TUFF_VALUES_IN(partials), tuff_for_counter(loop));
    sums = tuff_reduce_pair(b, tuff_body(s->loop, 0)->last, tuff_carried_arguments(loop), parts);
    tuff_values results = tuff_end(b, loop, sums);
    for (uint32_t i = 0; i < partials.count; i++)
        tuff_make_plain(b, TUFF_MEMREF_DEALLOC, TUFF_VALUES(partials.items[i]), TUFF_NO_TYPES);
    return results;
}

/* The parallel loop in a block that has nothing else but pure ops and no reductions; or NULL. */
static tuff_op *only_inner_loop(const tuff_block *block)
{
    tuff_op *inner = NULL;
    for (tuff_op *op = block->first; op != block->last; op = op->next) {
        if (op->code == TUFF_SCF_PARALLEL && op->result_count == 0 && !inner)
            inner = op;
        else if (!tuff_is(op, TUFF_PURE))
            return NULL;
    }
    bool fits = inner && tuff_body(inner, 0)->argument_count <= TUFF_MAX_OFFLOADED_AXES;
    return fits && block->last->operand_count == 0 ? inner : NULL;
}

/* A workgroup for each iteration, whose threads share out the loop inside it. */
static void launch_workgroups(tuff_builder *b, const schedule *outer)
{
    uint32_t threads = workgroup_size(b->target);
    launch l = begin_launch(b, outer->tiles, threads);
    run_tile(b, outer, l.workgroup, TUFF_NO_VALUES);
    tuff_op *loop = only_inner_loop(b->cursor.block);
    tuff_before(b, loop);
    schedule inner = count_trips(b, loop);
    inner.tile = tuff_choose_tile(b, loop, inner.trips, false);
    number_tiles(b, &inner);
    stride_over_tiles(b, &inner, l.local, tuff_const_index(b, threads));
    tuff_erase_op(loop);
    end_launch(b, &l);
}

/* Preparing a loop. */

static tuff_op *convert_forall(tuff_builder *b, tuff_op *forall)
{
    tuff_values lower = tuff_parallel_bounds(b, forall, TUFF_LOOP_LOWER);
    tuff_values upper = tuff_parallel_bounds(b, forall, TUFF_LOOP_UPPER);
    tuff_values steps = tuff_parallel_bounds(b, forall, TUFF_LOOP_STEP);
    tuff_op *loop = tuff_parallel_begin(b, lower, upper, steps, TUFF_NO_VALUES);
    tuff_splice_block(b, tuff_body(forall, 0), tuff_arguments(b->cursor.block));
    tuff_make_plain(b, TUFF_SCF_REDUCE, TUFF_NO_VALUES, TUFF_NO_TYPES);
    tuff_erase_op(forall);
    return loop;
}

static bool replace_forall(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    return op->code == TUFF_SCF_FORALL && tuff_body(op, 0)->argument_count > 0 &&
           !tuff_is_device_code(op->block) && convert_forall(b, op);
}

/* Gives `outer` the axes of the loop inside it, if those do not depend on its own. */
static bool absorb_inner_loop(tuff_builder *b, tuff_op *outer)
{
    tuff_block *body = tuff_body(outer, 0);
    tuff_op *inner = only_inner_loop(body);
    if (!inner ||
        body->argument_count + tuff_body(inner, 0)->argument_count > TUFF_MAX_OFFLOADED_AXES)
        return false;
    for (uint32_t i = 0; i < inner->operand_count; i++)
        if (tuff_defining_block(tuff_operand(inner, i)) == body)
            return false;

    for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_STEP; group++)
        tuff_set_group(b->module, outer, group,
                       tuff_joined_values(b->module, tuff_group_values(b->module, outer, group),
                                          tuff_group_values(b->module, inner, group)));
    uint32_t first = body->argument_count;
    for (uint32_t i = 0; i < tuff_body(inner, 0)->argument_count; i++)
        tuff_add_argument(b->module, body, body->arguments[0]->type);
    tuff_before(b, inner);
    tuff_splice_block(b, tuff_body(inner, 0), tuff_values_from(tuff_arguments(body), first));
    tuff_erase_op(inner);
    return true;
}

/* With room for the last stride over the tiles. */
enum { LARGEST_INDEX = INT32_MAX - 2 * REDUCING_WORKGROUPS * MOST_THREADS };

static tuff_value *and_fits(tuff_builder *b, tuff_value *others_fit, tuff_value *index)
{
    tuff_value *shifted = tuff_binary_int(b, TUFF_ARITH_ADDI, index, LARGEST_INDEX);
    tuff_value *fits = tuff_cmpi_int(b, TUFF_ULE, shifted, 2 * (int64_t)LARGEST_INDEX);
    return tuff_binary(b, TUFF_ARITH_ANDI, fits, others_fit);
}

/* Whether signed 32-bit indices hold its counts, and the indices that it takes from the host. A
 * constant in the body is widened if it has to be. */
static tuff_value *indices_fit(tuff_builder *b, const schedule *s)
{
    tuff_value *fit = tuff_const_bool(b, true), *tiles = tuff_const_index(b, 1);
    tuff_map seen = {0};
    for (const tuff_op *op = s->loop; op; op = tuff_walk_into(op, s->loop))
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_operand(op, i);
            if (value->type->kind != TUFF_TYPE_INDEX || tuff_map_get(&seen, value) ||
                (op != s->loop && tuff_constant_of(value)) ||
                tuff_is_defined_inside(value, s->loop))
                continue;
            tuff_map_put(b->scratch, &seen, value, value);
            fit = and_fits(b, fit, value);
        }
    for (uint32_t i = 0; i < s->trips.count; i++)
        fit = and_fits(b, fit, s->trips.items[i]);
    /* Held at one past the largest, the product cannot wrap. */
    for (uint32_t i = 0; i < s->digits.count; i++) {
        tuff_value *product = multiply(b, s->digits.items[i].base, tiles);
        tiles = tuff_binary_int(b, TUFF_ARITH_MINUI, product, LARGEST_INDEX + 1);
    }
    return and_fits(b, fit, tiles);
}

static void require_indices_fit(tuff_builder *b, const schedule *s)
{
    tuff_value *fit = indices_fit(b, s);
    if (tuff_is_constant_int(fit, -1))
        return;
    const tuff_attr *message = tuff_string_attr(
        b->ctx,
        "this parallel loop needs indices of more than 32 bits; add +index64 to the target");
    tuff_make(b, &(tuff_draft){TUFF_CF_ASSERT, .operands = TUFF_VALUES(fit),
                               .attrs = {{TUFF_KEY_MSG, message}}});
}

static tuff_obstacle prepare(tuff_ranges *ranges, tuff_op *loop)
{
    tuff_builder *b = ranges->b;
    tuff_obstacle found = tuff_find_obstacle(b, loop);
    if (found.op)
        return found;
    tuff_run_pass_on(b, loop, &(tuff_pass_use){&tuff_pass_convert_index_to_arith});
    if (!b->target->index64) {
        found = tuff_widen_indices(ranges, loop);
        found = found.op ? found : tuff_find_obstacle(b, loop);
    }
    if (found.op)
        return found;
    /* The launch takes whatever the body uses from outside, so only constants are let out. */
    for (tuff_op *op = tuff_walk_into(loop, loop), *next = NULL; op; op = next) {
        next = tuff_walk_into(op, loop);
        if (op->code == TUFF_ARITH_CONSTANT)
            tuff_place_op(b->module, op, loop->block, loop);
    }
    while (absorb_inner_loop(b, loop))
        continue;
    return found;
}

static bool offload(tuff_builder *b, tuff_op *loop, void *ranges)
{
    if (loop->code != TUFF_SCF_PARALLEL || tuff_is_device_code(loop->block))
        return false;
    tuff_obstacle obstacle = prepare(ranges, loop);
    if (obstacle.op) {
        tuff_report_at(b->module, TUFF_REPORT_REMARK, obstacle.op->location,
                       "a parallel loop stays on the host: '%s' op %s", obstacle.op->info->name,
                       obstacle.reason);
        return false;
    }

    tuff_before(b, loop);
    schedule s = count_trips(b, loop);
    bool has_two_levels = only_inner_loop(tuff_body(loop, 0)) != NULL;
    if (!has_two_levels)
        s.tile = tuff_choose_tile(b, loop, s.trips, loop->result_count == 0);
    number_tiles(b, &s);
    if (!b->target->index64)
        require_indices_fit(b, &s);

    tuff_values results = {0};
    if (has_two_levels)
        launch_workgroups(b, &s);
    else if (loop->result_count == 0)
        launch_tiles(b, &s);
    else
        results = launch_reduction(b, &s);
    tuff_replace_op(loop, results);
    return true;
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    if (tuff_is_device_code(function->block))
        return;
    tuff_lower_affine(b, function);
    tuff_rewrite_all(b, function, replace_forall, NULL);
    tuff_rewrite_all(b, function, offload, &(tuff_ranges){b});
}

const tuff_pass tuff_pass_offload_parallel_loops = {
    .name = "offload-parallel-loops",
    .summary = "Turn scf.parallel, scf.forall and affine.parallel in host code into launches",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run,
};
