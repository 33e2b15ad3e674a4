/* A loop that repeats only small tensor ops, as a program that is tiled by hand does, would spend
 * its time on launches. --find-small-ops marks it, so that fusion leaves it alone and --bufferize
 * makes loops of its ops. --offload-small-ops then launches the loops that are independent.
 *
 *   scf.for %i ... {                        ->   gpu.launch ... {
 *     scf.for %k ... {                             %i = ...
 *       linalg.matmul ... outs(tile %i)            scf.for %k ... { the product, in loops }
 *
 * The rest runs on the host, which is done with such an op before a launch would have started. */
#include "passes/offload/dependence.h"
#include "passes/offload/offload.h"

#include "ir/affine_expr.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "passes/analysis/flow.h"
#include "passes/control/control.h"
#include "passes/tensor/group.h"

#include <math.h>

enum {
    SMALL_OP = 256, /* the iterations that take the host about as long as a launch */
    MANY_LAUNCHES = 256,
    LEAST_THREADS = 16,
    ENOUGH_THREADS = 4096,
    LEAST_INNER_STEPS = 8 * TUFF_SMALL_TILE, /* of a launch that host code repeats */
    MOST_BOUNDED_STEPS = 1 << 14             /* of a thread, for a driver that ends long loops */
};

/* Estimates. */

static double most(tuff_ranges *ranges, const tuff_value *index)
{
    int64_t max = tuff_range_of(ranges, index).max;
    return max > INT32_MAX ? INFINITY : (double)tuff_max(max, 0);
}

/* Of the regions of any op. */
static double trips_of(tuff_ranges *ranges, const tuff_op *op)
{
    if (op->code != TUFF_SCF_FOR)
        return tuff_is(op, TUFF_LOOP) ? TUFF_TYPICAL_SIZE : 1;
    double span = most(ranges, tuff_operand(op, TUFF_LOOP_UPPER));
    tuff_range step = tuff_range_of(ranges, tuff_operand(op, TUFF_LOOP_STEP));
    span -= (double)tuff_max(tuff_range_of(ranges, tuff_operand(op, TUFF_LOOP_LOWER)).min, 0);
    return isinf(span) ? TUFF_TYPICAL_SIZE : ceil(fmax(span, 0) / (double)tuff_max(step.min, 1));
}

/* The iterations of all loops in an op, and its own. */
static double steps_of(tuff_ranges *ranges, const tuff_op *op)
{
    double steps = tuff_is(op, TUFF_LOOP);
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            TUFF_EACH_OP (inner, block)
                steps += steps_of(ranges, inner);
    return steps * trips_of(ranges, op);
}

/* A tensor that a loop carries is taken to keep its size. */
static double most_along(tuff_ranges *ranges, tuff_value *shaped, uint32_t axis)
{
    for (;;) {
        const tuff_value *size = tuff_tensor_size(ranges->b, shaped, axis);
        shaped = tuff_made_by(size, TUFF_TENSOR_DIM) ? tuff_operand(size->op, 0) : NULL;
        const tuff_op *loop = shaped ? tuff_owner_of(shaped) : NULL;
        if (!loop || loop->code != TUFF_SCF_FOR || !tuff_is_ranked(shaped->type) ||
            axis >= shaped->type->rank)
            return most(ranges, size);
        shaped = tuff_operand(loop, TUFF_LOOP_INITIAL + shaped->index - !shaped->op);
    }
}

/* Of a generic, or of the first operand of an op that copies. */
static double size_of(tuff_ranges *ranges, tuff_op *op)
{
    double size = 1;
    tuff_before(ranges->b, op);
    if (op->code != TUFF_LINALG_GENERIC) {
        for (uint32_t axis = 0; axis < tuff_operand(op, 0)->type->rank; axis++)
            size *= most_along(ranges, tuff_operand(op, 0), axis);
        return size;
    }
    tuff_linalg nest = tuff_linalg_of(ranges->b->ctx, op);
    for (uint32_t i = 0; i < nest.loop_count; i++) {
        tuff_operand_axis along = tuff_loop_axis(&nest, i);
        size *= most_along(ranges, tuff_operand(op, along.operand), along.axis);
    }
    return size;
}

/* Finding the loops. */

static bool needs_kernel(tuff_opcode code)
{
    return code == TUFF_LINALG_GENERIC || code == TUFF_TENSOR_INSERT_SLICE;
}

/* Whether the device may be at work on the loop's data anyway. */
static bool may_launch(const tuff_op *op)
{
    bool passes_memory = false;
    for (uint32_t i = 0; op->code == TUFF_FUNC_CALL && i < op->operand_count; i++)
        passes_memory |= tuff_is_ranked(tuff_operand(op, i)->type);
    return op->code == TUFF_GPU_LAUNCH || op->code == TUFF_GPU_LAUNCH_FUNC || tuff_is_group(op) ||
           (passes_memory && tuff_body(tuff_resolve(op, tuff_get(op, TUFF_KEY_CALLEE)), 0));
}

/* A nest of several loops likely has work for threads, so its ops may be larger. */
static bool repeats_small_ops(tuff_ranges *ranges, const tuff_op *loop)
{
    double launches = 0, largest = 0, small = SMALL_OP;
    TUFF_EACH_NESTED_OP (op, loop) {
        if (may_launch(op))
            return false;
        if (!needs_kernel(op->code))
            continue;
        double runs = 1;
        for (const tuff_op *around = op; around != loop;) {
            around = tuff_parent(around);
            runs *= trips_of(ranges, around);
            small = around != loop && tuff_is(around, TUFF_LOOP) ? TUFF_SMALL_TILE : small;
        }
        launches += runs;
        largest = fmax(largest, size_of(ranges, op));
    }
    return launches >= MANY_LAUNCHES && largest <= small;
}

static bool has_kernel_in_loop(const tuff_op *root)
{
    TUFF_EACH_NESTED_OP (op, root)
        if (needs_kernel(op->code) && tuff_enclosing_with(op, TUFF_LOOP))
            return true;
    return false;
}

static bool lower_parallel_loop(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if ((op->code != TUFF_SCF_PARALLEL && op->code != TUFF_SCF_FORALL) || !has_kernel_in_loop(op))
        return false;
    tuff_lower_parallel_loop(b, op);
    return true;
}

/* An output that is overwritten need not be copied first. */
static void drop_unread_outputs(tuff_builder *b, tuff_op *generic)
{
    tuff_linalg nest = tuff_linalg_of(b->ctx, generic);
    tuff_before(b, generic);
    for (uint32_t i = nest.input_count; i < generic->operand_count; i++) {
        tuff_value *output = tuff_operand(generic, i);
        if (!nest.body->arguments[i]->uses && tuff_made_by(output, TUFF_BUFFERIZATION_TO_TENSOR) &&
            nest.maps[i] == tuff_identity_map(b->ctx, nest.loop_count))
            tuff_set_operand(generic, i, tuff_tensor_empty_like(b, output, output->type->element));
    }
}

static void mark(tuff_builder *b, tuff_op *loop)
{
    tuff_set_named(b->module, loop, TUFF_SMALL_OPS_ATTR, tuff_unit_attr(b->ctx));
    TUFF_EACH_NESTED_OP (op, loop)
        if (op->code == TUFF_LINALG_GENERIC)
            drop_unread_outputs(b, op);
}

static void run_on(tuff_builder *b, tuff_op *function, const tuff_pass *pass)
{
    tuff_number_values(b->module, function);
    tuff_run_pass_on(b, function, &(tuff_pass_use){pass});
}

static void find(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    /* Whether a loop can be launched shows only once it is too late to keep its ops' kernels. */
    if (b->module->flags.require_device || !has_kernel_in_loop(function))
        return;
    TUFF_EACH_NESTED_OP (op, function)
        if (tuff_is_group(op))
            return;
    tuff_lower_affine(b, function);
    tuff_rewrite_all(b, function, lower_parallel_loop, NULL);
    run_on(b, function, &tuff_pass_convert_index_to_arith);
    run_on(b, function, &tuff_pass_canonicalize);
    tuff_ranges ranges = {b};
    bool has_found = false;
    for (tuff_op *op = function; op;) {
        bool is_found = tuff_is(op, TUFF_LOOP) && repeats_small_ops(&ranges, op);
        if (is_found)
            mark(b, op);
        has_found |= is_found;
        op = is_found ? tuff_walk_past(op, function) : tuff_walk_into(op, function);
    }
    tuff_erase_dead_ops(function);
    if (has_found) {
        run_on(b, function, &tuff_pass_loop_invariant_code_motion);
        run_on(b, function, &tuff_pass_cse);
    }
}

const tuff_pass tuff_pass_find_small_ops = {
    .name = "find-small-ops",
    .summary = "Mark the loops that repeat only tensor ops too small for a launch each",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .run = find,
    .concerns = needs_kernel,
};

/* Choosing loops to launch. */

/* Independent loops, each of which holds the next and nothing else that touches memory. */
typedef struct band {
    uint32_t count;
    tuff_op *loops[TUFF_MAX_OFFLOADED_AXES];
    double threads; /* 0 if it is not worth a launch */
} band;

static tuff_op *next_in_band(const tuff_op *outer, const tuff_op *loop)
{
    tuff_op *inner = NULL;
    TUFF_EACH_OP (op, tuff_body(loop, 0))
        if (op->code == TUFF_SCF_FOR && !inner)
            inner = op;
        else if (!tuff_is(op, TUFF_PURE) && op->code != TUFF_CF_ASSERT)
            return NULL;
    for (uint32_t i = 0; inner && i < inner->operand_count; i++)
        if (tuff_is_defined_inside(tuff_operand(inner, i), outer))
            return NULL;
    return inner;
}

static band band_from(tuff_ranges *ranges, tuff_op *outer, double least_steps)
{
    band found = {.threads = 1};
    double steps = outer->code == TUFF_SCF_FOR ? steps_of(ranges, outer) : -1;
    for (tuff_op *loop = outer; steps >= least_steps && found.count < TUFF_MAX_OFFLOADED_AXES &&
                                loop && tuff_is_independent(ranges, outer, loop);
         loop = next_in_band(outer, loop)) {
        found.loops[found.count++] = loop;
        found.threads *= trips_of(ranges, loop);
    }
    bool is_too_long =
        ranges->b->target->endsLongLoops && steps > found.threads * MOST_BOUNDED_STEPS;
    return found.threads < LEAST_THREADS || is_too_long || tuff_find_obstacle(ranges->b, outer).op
               ? (band){0}
               : found;
}

static bool has_wider_band(tuff_ranges *ranges, const band *outer)
{
    TUFF_EACH_NESTED_OP (op, outer->loops[outer->count - 1])
        if (band_from(ranges, op, LEAST_INNER_STEPS).threads > outer->threads)
            return true;
    return false;
}

/* Launching them. */

static bool accesses_memory(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        if (tuff_is_memref(op->results[i]->type))
            return false;
    return tuff_is(op, TUFF_READS | TUFF_WRITES | TUFF_NESTED_EFFECTS);
}

/* A thread goes on after an assertion fails, so it must skip the accesses that follow. */
static void guard_accesses(tuff_builder *b, tuff_block *block)
{
    tuff_value *holds = NULL;
    for (tuff_op *op = block->first, *next; op; op = next) {
        next = op->next;
        tuff_before(b, op);
        if (op->code == TUFF_CF_ASSERT)
            holds = tuff_both(b, holds, tuff_operand(op, 0));
        if (!holds || !accesses_memory(op))
            continue;
        tuff_op *branch = tuff_if_begin(b, holds, tuff_types_of(b->module, tuff_results(op)));
        tuff_value **unused = TUFF_NEW(b->scratch, tuff_value *, op->result_count);
        for (uint32_t i = 0; i < op->result_count; i++)
            tuff_replace_uses(op->results[i], branch->results[i]);
        tuff_if_else(b, branch, tuff_results(tuff_insert(b, op)));
        for (uint32_t i = 0; i < op->result_count; i++)
            unused[i] = tuff_const_bits(b, op->results[i]->type, 0);
        tuff_end(b, branch, (tuff_values){unused, op->result_count});
    }
}

static void launch(tuff_builder *b, const band *chosen)
{
    tuff_value *bounds[TUFF_LOOP_INITIAL][TUFF_MAX_OFFLOADED_AXES];
    for (uint32_t group = 0; group < TUFF_LOOP_INITIAL; group++)
        for (uint32_t i = 0; i < chosen->count; i++)
            bounds[group][i] = tuff_operand(chosen->loops[i], group);
    tuff_op *parallel = tuff_parallel_begin(
        b, (tuff_values){bounds[0], chosen->count}, (tuff_values){bounds[1], chosen->count},
        (tuff_values){bounds[2], chosen->count}, TUFF_NO_VALUES);
    tuff_value *const *counters = b->cursor.block->arguments;
    tuff_before(b, tuff_make_plain(b, TUFF_SCF_REDUCE, TUFF_NO_VALUES, TUFF_NO_TYPES));
    for (uint32_t i = 0; i < chosen->count; i++) {
        if (i > 0)
            tuff_before(b, chosen->loops[i]);
        tuff_splice_block(b, tuff_body(chosen->loops[i], 0), TUFF_VALUES(counters[i]));
    }
    for (uint32_t i = 0; i < chosen->count; i++)
        tuff_erase_op(chosen->loops[i]);
    for (tuff_op *op = parallel; op; op = tuff_walk_into(op, parallel)) {
        if (op->code == TUFF_MEMREF_ALLOC) /* it is now a thread's, and not for the planner */
            tuff_set_named(b->module, op, TUFF_TENSOR_ATTR, NULL);
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                guard_accesses(b, block);
    }
    tuff_offload_loop(b, parallel);
}

static bool is_temporary(tuff_value *memref)
{
    const tuff_op *maker = tuff_memref_root(memref)->op;
    return maker && tuff_get_named(maker, TUFF_TENSOR_ATTR);
}

/* A small copy would follow its source to the device, and the host would wait to read it. */
static bool expand_copy(tuff_builder *b, tuff_op *op, void *ranges)
{
    if (op->code != TUFF_MEMREF_COPY || tuff_is_device_code(op->block))
        return false;
    tuff_value *from = tuff_operand(op, TUFF_COPY_SOURCE), *to = tuff_operand(op, TUFF_COPY_TARGET);
    if (!tuff_is_ranked(from->type) || !tuff_is_ranked(to->type) ||
        !(is_temporary(from) || is_temporary(to)) ||
        tuff_memref_root(from) == tuff_memref_root(to) || size_of(ranges, op) > TUFF_SMALL_TILE)
        return false;
    tuff_value *counters[TUFF_MAX_RANK];
    tuff_values sizes = tuff_tensor_sizes(b, from), indices = {counters, sizes.count};
    tuff_nest_begin(b, TUFF_NO_VALUES, sizes, TUFF_NO_VALUES, TUFF_NO_VALUES, counters);
    tuff_memref_store(b, tuff_memref_load(b, from, indices), to, indices);
    tuff_nest_end(b, sizes.count, TUFF_NO_VALUES);
    tuff_erase_op(op);
    return true;
}

/* Returns whether the host is left with any element to compute. */
static bool place(tuff_ranges *ranges, tuff_op *op, double least_steps)
{
    tuff_builder *b = ranges->b;
    band found = band_from(ranges, op, least_steps);
    if (found.count > 0 && (found.threads >= ENOUGH_THREADS || !has_wider_band(ranges, &found))) {
        tuff_before(b, op);
        tuff_value *are_apart = tuff_check_overlaps(ranges, op);
        if (are_apart) {
            tuff_op *branch = tuff_if_begin(b, are_apart, TUFF_NO_TYPES);
            tuff_if_else(b, branch, TUFF_NO_VALUES);
            tuff_insert(b, tuff_clone_op(b->module, op, &(tuff_map){0}));
            tuff_end(b, branch, TUFF_NO_VALUES);
            tuff_rewrite_all(b, branch, expand_copy, ranges);
            tuff_before(b, tuff_body(branch, TUFF_IF_THEN)->last);
        }
        launch(b, &found);
        return false;
    }
    if (expand_copy(b, op, ranges))
        return true;
    bool stays = op->code == TUFF_MEMREF_STORE;
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            for (tuff_op *inner = block->first, *next; inner; inner = next) {
                next = inner->next;
                stays |= place(ranges, inner, LEAST_INNER_STEPS);
            }
    return stays;
}

static void offload(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    for (tuff_op *op = function, *next; op; op = next) {
        bool is_marked = tuff_is(op, TUFF_LOOP) && tuff_get_named(op, TUFF_SMALL_OPS_ATTR);
        next = is_marked || op->code == TUFF_GPU_LAUNCH ? tuff_walk_past(op, function)
                                                        : tuff_walk_into(op, function);
        if (!is_marked)
            continue;
        tuff_set_named(b->module, op, TUFF_SMALL_OPS_ATTR, NULL);
        tuff_location location = op->location;
        if (place(&(tuff_ranges){b}, op, 0))
            tuff_report_host_work(b->module, location,
                                  "linalg ops stay on the host: they are too small for a launch "
                                  "each, and their loop cannot be one launch");
    }
}

const tuff_pass tuff_pass_offload_small_ops = {
    .name = "offload-small-ops",
    .summary = "Launch the independent loops among those that --find-small-ops marked",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .run = offload,
    .concerns = needs_kernel,
};
