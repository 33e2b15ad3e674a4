/* --offload-parallel-loops: turns the parallel loops of host code into launches.
 *
 *   scf.parallel (%i) = (%c0) to (%n) step (%c1) {   ->   gpu.launch ... {
 *     ... %x[%i] ...                                        %i = 4 * (256 * block + thread)
 *   }                                                       scf.if %i < %n { ... %x[%i to %i + 3] }
 *
 * Loops that are nested perfectly become one. choose.c then picks a schedule, which is plain data,
 * and the other files emit it. */
#include "passes/offload/tiling.h"

#include "ir/dialect/scf.h"
#include "passes/control/control.h"
#include "passes/launch/fold_producers.h"

static void launch_tiles(tuff_builder *b, tuff_op *loop, const tuff_loop_schedule *schedule)
{
    uint32_t threads = schedule->threads;
    tuff_tiling s = tuff_tile_loop(b, loop, schedule->tile, schedule);
    tuff_offloaded l = tuff_offload_begin(b, tuff_groups_of(b, s.tiles, threads), threads);
    int64_t tiles = 0;
    tuff_op *guard = NULL;
    if (!tuff_constant_int(s.tiles, &tiles) || tiles % threads != 0)
        guard = tuff_if_begin(b, tuff_cmpi(b, TUFF_ULT, l.global, s.tiles), TUFF_NO_TYPES);
    tuff_run_tile(b, &s, l.global, TUFF_NO_VALUES);
    if (guard)
        tuff_end(b, guard, TUFF_NO_VALUES);
    tuff_offload_end(b, &l);
}

tuff_op *tuff_only_inner_loop(const tuff_block *block)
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

static void launch_workgroups(tuff_builder *b, tuff_op *loop, const tuff_loop_schedule *schedule)
{
    const tuff_thread_tile single = {tuff_body(loop, 0)->argument_count - 1, .columns = 1,
                                     .rows = 1};
    tuff_tiling outer = tuff_tile_loop(b, loop, single, schedule);
    tuff_offloaded l = tuff_offload_begin(b, outer.tiles, schedule->threads);
    tuff_run_tile(b, &outer, l.workgroup, TUFF_NO_VALUES);
    tuff_op *copy = tuff_only_inner_loop(b->cursor.block);
    tuff_before(b, copy);
    tuff_tiling inner = tuff_tile_loop(b, copy, schedule->tile, schedule);
    tuff_stride_over_tiles(b, &inner, l.local, tuff_const_index(b, schedule->threads));
    tuff_erase_op(copy);
    tuff_offload_end(b, &l);
}

static void (*const emitters[])(tuff_builder *, tuff_op *, const tuff_loop_schedule *) = {
    [TUFF_THREAD_FOR_EACH_TILE] = launch_tiles,
    [TUFF_WORKGROUP_FOR_EACH_ITERATION] = launch_workgroups,
    [TUFF_STRIDED_REDUCTION] = tuff_launch_reduction,
};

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
    tuff_op *inner = tuff_only_inner_loop(body);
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

/* Folds what the loop computes from constants, which can rid it of a type that the target lacks.
 * Takes its constants from outside it, so that they do not hide a perfect nest. */
static void fold_constants(tuff_builder *b, tuff_op *loop)
{
    tuff_map settled = {0};
    tuff_run_pass_on(b, loop, &(tuff_pass_use){&tuff_pass_convert_index_to_arith});
    tuff_before(b, loop);
    TUFF_EACH_NESTED_OP (op, loop)
        for (uint32_t i = 0; i < op->operand_count; i++) {
            const tuff_value *value = tuff_fold_producers(b, op, i, &settled);
            if (tuff_made_by(value, TUFF_ARITH_CONSTANT))
                tuff_set_operand(op, i, tuff_const(b, tuff_constant_of(value)));
        }
    tuff_erase_dead_ops(loop);
}

static tuff_obstacle prepare(tuff_builder *b, tuff_op *loop)
{
    tuff_obstacle found = tuff_find_obstacle(b, loop);
    while (!found.op && absorb_inner_loop(b, loop))
        continue;
    return found;
}

bool tuff_offload_loop(tuff_builder *b, tuff_op *loop)
{
    tuff_obstacle obstacle = prepare(b, loop);
    if (obstacle.op) {
        tuff_report_host_work(b->module, obstacle.op->location,
                              "a parallel loop stays on the host: '%s' op %s",
                              obstacle.op->info->name, obstacle.reason);
        return false;
    }

    tuff_before(b, loop);
    tuff_loop_schedule schedule = tuff_choose_loop_schedule(b, loop);
    emitters[schedule.family](b, loop, &schedule);
    tuff_erase_op(loop);
    return true;
}

static bool offload(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    return op->code == TUFF_SCF_PARALLEL && !tuff_is_device_code(op->block) &&
           tuff_offload_loop(b, op);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_lower_affine(b, function);
    tuff_rewrite_all(b, function, replace_forall, NULL);
    /* Not in the rewrite, which must erase no op before its own. */
    TUFF_EACH_NESTED_OP (op, function)
        if (op->code == TUFF_SCF_PARALLEL && !tuff_is_device_code(op->block))
            fold_constants(b, op);
    tuff_rewrite_all(b, function, offload, NULL);
}

const tuff_pass tuff_pass_offload_parallel_loops = {
    .name = "offload-parallel-loops",
    .summary = "Turn scf.parallel, scf.forall and affine.parallel in host code into launches",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .run = run,
};
