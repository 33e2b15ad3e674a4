/* Reductions over a whole workgroup, through workgroup memory. */
#include "passes/collective/collective.h"
#include "passes/collective/tree.h"

tuff_value *tuff_accumulate_slots(tuff_builder *b, const tuff_reduction *how,
                                  const tuff_slots *array, tuff_value *total, tuff_value *first,
                                  tuff_value *end, tuff_value *step)
{
    tuff_op *loop = tuff_for_begin(b, first, end, step, TUFF_VALUES(total));
    tuff_values state = tuff_arguments(b->cursor.block);
    tuff_value *next =
        tuff_combine(b, how, state.items[1], tuff_load_slot(b, array, state.items[0]));
    return tuff_end(b, loop, TUFF_VALUES(next)).items[0];
}

/* Each full subgroup leaves its total, and each then combines them all, so one barrier does. */
static tuff_value *by_subgroups(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    enum { MOST_SERIAL_SLOTS = 4 };
    tuff_builder *b = c->b;
    tuff_value *partial = tuff_reduce_subgroup(c, how, x);
    uint32_t count = c->most_threads / c->least;
    if (count == 1) {
        tuff_barrier(b); /* the op orders memory, whatever the sizes are */
        return partial;
    }
    tuff_slots array = tuff_take_slots(c, x->type, count);
    tuff_value *subgroup = tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_ID);
    tuff_value *leads = tuff_group_op(c, TUFF_SPIRV_GROUP_ELECT, tuff_scalar_type(b->ctx, TUFF_I1),
                                      TUFF_NO_VALUES, 0);
    tuff_op *branch = tuff_if_begin(b, leads, TUFF_NO_TYPES);
    tuff_store_slot(b, &array, subgroup, partial);
    tuff_end(b, branch, TUFF_NO_VALUES);
    tuff_barrier(b);

    tuff_value *size = tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE);
    tuff_value *end = tuff_binary(b, TUFF_ARITH_DIVUI, tuff_thread_count(b), size);
    if (count <= MOST_SERIAL_SLOTS) {
        tuff_value *one = tuff_const_i32(b, 1),
                   *first = tuff_load_slot(b, &array, tuff_const_i32(b, 0));
        return tuff_release_slots(b, &array,
                                  tuff_accumulate_slots(b, how, &array, first, one, end, one));
    }
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    tuff_value *share = tuff_neutral(b, how->combiner, x->type);
    if (count <= c->least) {
        tuff_value *has_slot = tuff_cmpi(b, TUFF_ULT, lane, end);
        tuff_value *slot = tuff_select(b, has_slot, lane, tuff_const_i32(b, 0));
        share = tuff_select(b, has_slot, tuff_load_slot(b, &array, slot), share);
    } else {
        share = tuff_accumulate_slots(b, how, &array, share, lane, end, size);
    }
    return tuff_release_slots(b, &array, tuff_reduce_subgroup(c, how, share));
}

/* Subgroups of any sizes. Each deals all the threads' slots out to the lanes that it has. */
static tuff_value *by_lanes(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    tuff_slots array = tuff_share_all(c, x);
    tuff_value *one = tuff_const_i32(b, 1);
    const tuff_reduction before = {TUFF_ARITH_ADDI, .operation = SpvGroupOperationExclusiveScan};
    tuff_value *rank = tuff_reduce_subgroup(c, &before, one);
    tuff_value *lanes = tuff_reduce_subgroup(c, &(tuff_reduction){TUFF_ARITH_ADDI}, one);
    tuff_value *neutral = tuff_neutral(b, how->combiner, x->type);
    tuff_value *share =
        tuff_accumulate_slots(b, how, &array, neutral, rank, tuff_thread_count(b), lanes);
    return tuff_release_slots(b, &array, tuff_reduce_subgroup(c, how, share));
}

typedef struct tree {
    const tuff_reduction *how;
    tuff_slots array;
} tree;

static void join_slots(tuff_builder *b, tuff_value *own, tuff_value *next, const void *data)
{
    const tree *t = data;
    tuff_value *left = tuff_load_slot(b, &t->array, own),
               *right = tuff_load_slot(b, &t->array, next);
    tuff_store_slot(b, &t->array, own, tuff_combine(b, t->how, left, right));
}

static tuff_value *by_tree(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    const tree t = {how, tuff_share_all(c, x)};
    tuff_value *thread = tuff_thread_number(b);
    tuff_combine_slots(b, thread, tuff_thread_count(b), c->most_threads, join_slots, &t);
    return tuff_release_slots(b, &t.array, tuff_load_slot(b, &t.array, tuff_const_i32(b, 0)));
}

/* Only the tree keeps the order of the threads, which Vulkan does not tie to that of the lanes. */
tuff_value *tuff_reduce_workgroup(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    if (c->most_threads == 1)
        return x;
    if (how->region || c->is_emulated || !tuff_can_reduce_subgroup(c, how, x->type))
        return by_tree(c, how, x);
    if (c->is_full)
        return by_subgroups(c, how, x);
    return c->b->target->subgroupArithmetic ? by_lanes(c, how, x) : by_tree(c, how, x);
}
