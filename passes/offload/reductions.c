/* Parallel loops with reductions. A fixed number of threads stride over the tiles, and each
 * workgroup combines its threads' results in workgroup memory. The host combines those of the
 * workgroups. But if the results only go to memory a second launch does, and nothing waits. */
#include "passes/offload/tiling.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "passes/collective/tree.h"
#include "passes/control/control.h"

enum { MAX_TAIL_OPS = 64 };

static const tuff_op *reduce_of(const tuff_op *loop)
{
    return tuff_body(loop, 0)->last;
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

typedef struct tree {
    const tuff_op *reduce;
    tuff_values slots; /* an array for each reduction */
} tree;

static void join_slots(tuff_builder *b, tuff_value *own, tuff_value *next, const void *data)
{
    const tree *t = data;
    tuff_values left = load_each(b, t->slots, own), right = load_each(b, t->slots, next);
    store_each(b, tuff_reduce_pair(b, t->reduce, left, right), t->slots, own);
}

/* Only the first `busy` threads of the launch have results. */
static tuff_values reduce_workgroup(tuff_builder *b, const tuff_op *loop, const tuff_offloaded *l,
                                    tuff_value *busy, tuff_values sums)
{
    tuff_value_list slots = {0};
    for (uint32_t i = 0; i < sums.count; i++)
        TUFF_PUSH(
            b->scratch, &slots,
            tuff_add_workgroup_attribution(b->module, l->op, sums.items[i]->type, l->threads));
    const tree t = {reduce_of(loop), TUFF_VALUES_IN(slots)};
    store_each(b, sums, t.slots, l->local);
    tuff_barrier(b);
    tuff_value *earlier = tuff_binary(b, TUFF_ARITH_SUBI, l->global, l->local);
    tuff_value *rest = tuff_binary(b, TUFF_ARITH_SUBI, busy, earlier);
    tuff_value *count = tuff_binary_int(b, TUFF_ARITH_MINUI, rest, l->threads);
    tuff_combine_slots(b, l->local, count, l->threads, join_slots, &t);
    return load_each(b, t.slots, tuff_const_index(b, 0));
}

static tuff_op *begin_first_thread(tuff_builder *b, const tuff_offloaded *l)
{
    return tuff_if_begin(b, tuff_cmpi_int(b, TUFF_EQ, l->local, 0), TUFF_NO_TYPES);
}

/* Combines into `sums` the partial results `first`, `first + stride` and so on. */
static tuff_values add_partials(tuff_builder *b, const tuff_op *loop, tuff_values partials,
                                tuff_value *first, tuff_value *count, int64_t stride,
                                tuff_values sums)
{
    tuff_op *pass = tuff_for_begin(b, first, count, tuff_const_index(b, stride), sums);
    tuff_values parts = load_each(b, partials, tuff_for_counter(pass));
    return tuff_end(b, pass,
                    tuff_reduce_pair(b, reduce_of(loop), tuff_carried_arguments(pass), parts));
}

/* The tail of a loop: the ops just after it that compute from its results and store them. */

static uint32_t count_uses(tuff_values values)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < values.count; i++)
        TUFF_EACH_USE (use, values.items[i])
            count++;
    return count;
}

static bool can_join_tail(tuff_builder *b, const tuff_op *op)
{
    return (op->code == TUFF_MEMREF_STORE || op->info->eval) && !tuff_find_obstacle_at(b, op).op;
}

/* Empty if anything else needs the results, or an op with effects stands between. */
static tuff_op_list find_tail(tuff_builder *b, tuff_op *loop)
{
    tuff_op_list tail = {0};
    tuff_map members = {0};
    tuff_map_put(b->scratch, &members, loop, loop);
    uint32_t open_uses = count_uses(tuff_results(loop)), looked_at = 0;
    for (tuff_op *op = loop->next; open_uses > 0; op = op->next) {
        uint32_t uses = 0;
        for (uint32_t i = 0; i < op->operand_count; i++)
            uses += tuff_operand(op, i)->op && tuff_map_get(&members, tuff_operand(op, i)->op);
        if (tuff_is(op, TUFF_TERMINATOR) || looked_at++ == MAX_TAIL_OPS ||
            !(uses > 0 ? can_join_tail(b, op) : tuff_is(op, TUFF_PURE)))
            return (tuff_op_list){0};
        if (uses == 0)
            continue;
        open_uses += count_uses(tuff_results(op)) - uses;
        tuff_map_put(b->scratch, &members, op, op);
        TUFF_PUSH(b->scratch, &tail, op);
    }
    return tail;
}

static void replace_results(tuff_op *loop, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++)
        tuff_replace_uses(loop->results[i], values.items[i]);
}

static void finish_on_device(tuff_builder *b, tuff_op *loop, tuff_values partials,
                             tuff_value *count, uint32_t threads, tuff_op_list tail)
{
    tuff_values initial = tuff_parallel_bounds(b, loop, TUFF_LOOP_INITIAL);
    tuff_after(b, tail.items[tail.count - 1]);
    tuff_offloaded l = tuff_offload_begin(b, tuff_const_index(b, 1), threads);

    tuff_value *has_work = tuff_cmpi(b, TUFF_ULT, l.local, count);
    tuff_op *branch = tuff_if_begin(b, has_work, tuff_types_of(b->module, initial));
    tuff_values sums = load_each(b, partials, l.local);
    tuff_value *second = tuff_binary_int(b, TUFF_ARITH_ADDI, l.local, threads);
    tuff_if_else(b, branch, add_partials(b, loop, partials, second, count, threads, sums));
    sums = reduce_workgroup(b, loop, &l, count, tuff_end(b, branch, initial));

    tuff_op *first_thread = begin_first_thread(b, &l);
    branch = tuff_if_begin(b, has_work, tuff_types_of(b->module, initial));
    tuff_if_else(b, branch, tuff_reduce_pair(b, reduce_of(loop), initial, sums));
    replace_results(loop, tuff_end(b, branch, initial));
    for (uint32_t i = 0; i < tail.count; i++)
        tuff_insert(b, tail.items[i]);
    tuff_end(b, first_thread, TUFF_NO_VALUES);
    tuff_offload_end(b, &l);
}

static tuff_values allocate_partials(tuff_builder *b, const tuff_op *loop, tuff_opcode code,
                                     int64_t length)
{
    tuff_value **partials = TUFF_NEW(b->scratch, tuff_value *, loop->result_count);
    for (uint32_t i = 0; i < loop->result_count; i++) {
        const tuff_type *type =
            tuff_memref_type(b->ctx, loop->results[i]->type, 1, &length, NULL, NULL);
        partials[i] = tuff_apply(b, code, type, TUFF_NO_VALUES);
    }
    return (tuff_values){partials, loop->result_count};
}

void tuff_launch_reduction(tuff_builder *b, tuff_op *loop, const tuff_loop_schedule *schedule)
{
    uint32_t threads = schedule->threads;
    int64_t most_threads = (int64_t)schedule->most_workgroups * threads;
    tuff_tiling s = tuff_tile_loop(b, loop, schedule->tile, schedule);
    tuff_op_list tail = find_tail(b, loop);
    tuff_values partials = allocate_partials(
        b, loop, tail.count > 0 ? TUFF_GPU_ALLOC : TUFF_MEMREF_ALLOC, schedule->most_workgroups);
    tuff_value *busy = tuff_binary_int(b, TUFF_ARITH_MINUI, tuff_busy_threads(b, &s), most_threads);
    tuff_value *workgroups = tuff_groups_of(b, busy, threads);

    /* With fewer workgroups than the most, no thread has a second tile. */
    tuff_offloaded l = tuff_offload_begin(b, workgroups, threads);
    tuff_value *stride = tuff_const_index(b, most_threads);
    tuff_values sums = tuff_values_from(tuff_stride_over_tiles(b, &s, l.global, stride), 1);
    sums = reduce_workgroup(b, loop, &l, busy, sums);
    tuff_op *first_thread = begin_first_thread(b, &l);
    store_each(b, sums, partials, l.workgroup);
    tuff_end(b, first_thread, TUFF_NO_VALUES);
    tuff_offload_end(b, &l);

    if (tail.count > 0) {
        finish_on_device(b, loop, partials, workgroups, threads, tail);
    } else {
        tuff_values initial = tuff_parallel_bounds(b, loop, TUFF_LOOP_INITIAL);
        tuff_value *zero = tuff_const_index(b, 0);
        replace_results(loop, add_partials(b, loop, partials, zero, workgroups, 1, initial));
    }
    for (uint32_t i = 0; i < partials.count; i++)
        tuff_make_plain(b, tail.count > 0 ? TUFF_GPU_DEALLOC : TUFF_MEMREF_DEALLOC,
                        TUFF_VALUES(partials.items[i]), TUFF_NO_TYPES);
}
