/* Reductions over a whole workgroup, through workgroup memory. */
#include "ir/dialect/memref.h"
#include "passes/collective/collective.h"
#include "passes/collective/tree.h"

/* An array of values of one type, held as words. */
typedef struct slots {
    tuff_value *memory;
    const tuff_type *type;
    uint32_t words; /* in each */
    bool reused;    /* it may be written again, once every thread has read it */
} slots;

/* An op that runs once, and needs little, has memory of its own, which saves it a barrier. The
 * others share. */
static slots take_slots(tuff_collective *c, const tuff_type *type, uint32_t count)
{
    enum { MOST_PRIVATE_SLOTS = 64 };
    tuff_builder *b = c->b;
    slots array = {.type = type,
                   .words = tuff_width_at(b, type) > 32 ? 2 : 1,
                   .reused = tuff_parent(c->op) != c->kernel || count > MOST_PRIVATE_SLOTS};
    int64_t length = (int64_t)count * array.words;
    tuff_value **shared = &c->shared_slots[array.words - 1];
    if (array.reused && *shared && (*shared)->type->sizes[0] >= length)
        array.memory = *shared;
    else
        array.memory = tuff_add_workgroup_attribution(b->module, c->kernel,
                                                      tuff_scalar_type(b->ctx, TUFF_I32), length);
    if (array.reused)
        *shared = array.memory;
    return array;
}

static tuff_value *word_index(tuff_builder *b, const slots *array, tuff_value *slot, uint32_t word)
{
    tuff_value *first = tuff_binary_int(b, TUFF_ARITH_MULI, slot, array->words);
    tuff_value *index = tuff_binary_int(b, TUFF_ARITH_ADDI, first, word);
    return tuff_resize(b, index, tuff_scalar_type(b->ctx, TUFF_INDEX), false);
}

static void store(tuff_builder *b, const slots *array, tuff_value *slot, tuff_value *x)
{
    tuff_packed packed = tuff_pack(b, x);
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *word =
            tuff_cast(b, TUFF_ARITH_BITCAST, packed.words[i], array->memory->type->element);
        tuff_value *index = word_index(b, array, slot, i);
        tuff_memref_store(b, word, array->memory, TUFF_VALUES(index));
    }
}

static tuff_value *load(tuff_builder *b, const slots *array, tuff_value *slot)
{
    tuff_packed packed = {.count = array->words};
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *index = word_index(b, array, slot, i);
        packed.words[i] = tuff_memref_load(b, array->memory, TUFF_VALUES(index));
    }
    return tuff_unpack(b, packed, array->type);
}

static tuff_value *finish(tuff_builder *b, const slots *array, tuff_value *total)
{
    if (array->reused)
        tuff_barrier(b);
    return total;
}

/* Combines `total` with the slots first, first + step... below `end`. */
static tuff_value *accumulate(tuff_builder *b, const tuff_reduction *how, const slots *array,
                              tuff_value *total, tuff_value *first, tuff_value *end,
                              tuff_value *step)
{
    tuff_op *loop = tuff_for_begin(b, first, end, step, TUFF_VALUES(total));
    tuff_values state = tuff_arguments(b->cursor.block);
    tuff_value *next = tuff_combine(b, how, state.items[1], load(b, array, state.items[0]));
    return tuff_end(b, loop, TUFF_VALUES(next)).items[0];
}

static tuff_value *thread_number(tuff_builder *b)
{
    return tuff_resize(b, tuff_linear_thread_id(b), tuff_scalar_type(b->ctx, TUFF_I32), false);
}

static tuff_value *thread_count(tuff_builder *b)
{
    return tuff_resize(b, tuff_workgroup_threads(b), tuff_scalar_type(b->ctx, TUFF_I32), false);
}

/* Leaves each thread's value in its slot, for all to read. */
static slots share_all(tuff_collective *c, tuff_value *x)
{
    slots array = take_slots(c, x->type, c->most_threads);
    store(c->b, &array, thread_number(c->b), x);
    tuff_barrier(c->b);
    return array;
}

/* At the kernel's start, each thread posts its subgroup and its lane, and reads those of all. */
tuff_value *const *tuff_present_lanes(tuff_collective *c)
{
    enum { LANES = 32 * TUFF_BALLOT_WORDS };
    if (c->present[0])
        return c->present;
    tuff_builder *b = c->b;
    tuff_cursor resume = b->cursor;
    tuff_at_start(b, tuff_body(c->kernel, 0));
    tuff_value *first =
        tuff_binary_int(b, TUFF_ARITH_MULI, tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_ID), LANES);
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    slots array = share_all(c, tuff_binary(b, TUFF_ARITH_ADDI, first, lane));
    tuff_value *zero = tuff_const_i32(b, 0), *one = tuff_const_i32(b, 1);
    tuff_value *words[TUFF_BALLOT_WORDS] = {zero, zero, zero, zero};
    tuff_values ballot = {words, tuff_ballot_words(c)};
    tuff_op *loop = tuff_for_begin(b, zero, thread_count(b), one, ballot);
    tuff_values state = tuff_arguments(b->cursor.block);
    tuff_value *other = tuff_binary(b, TUFF_ARITH_SUBI, load(b, &array, state.items[0]), first);
    tuff_value *word = tuff_binary_int(b, TUFF_ARITH_SHRUI, other, 5);
    tuff_value *bit =
        tuff_binary(b, TUFF_ARITH_SHLI, one, tuff_binary_int(b, TUFF_ARITH_ANDI, other, 31));
    for (uint32_t i = 0; i < ballot.count; i++) {
        tuff_value *added = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, word, i), bit, zero);
        words[i] = tuff_binary(b, TUFF_ARITH_ORI, state.items[1 + i], added);
    }
    memcpy(c->present, tuff_end(b, loop, ballot).items, ballot.count * sizeof *c->present);
    finish(b, &array, NULL);
    b->cursor = resume;
    return c->present;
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
    slots array = take_slots(c, x->type, count);
    tuff_value *subgroup = tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_ID);
    tuff_value *leads = tuff_group_op(c, TUFF_SPIRV_GROUP_ELECT, tuff_scalar_type(b->ctx, TUFF_I1),
                                      TUFF_NO_VALUES, 0);
    tuff_op *branch = tuff_if_begin(b, leads, TUFF_NO_TYPES);
    store(b, &array, subgroup, partial);
    tuff_end(b, branch, TUFF_NO_VALUES);
    tuff_barrier(b);

    tuff_value *size = tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE);
    tuff_value *end = tuff_binary(b, TUFF_ARITH_DIVUI, thread_count(b), size);
    if (count <= MOST_SERIAL_SLOTS) {
        tuff_value *one = tuff_const_i32(b, 1), *first = load(b, &array, tuff_const_i32(b, 0));
        return finish(b, &array, accumulate(b, how, &array, first, one, end, one));
    }
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    tuff_value *share = tuff_neutral(b, how->combiner, x->type);
    if (count <= c->least) {
        tuff_value *has_slot = tuff_cmpi(b, TUFF_ULT, lane, end);
        tuff_value *slot = tuff_select(b, has_slot, lane, tuff_const_i32(b, 0));
        share = tuff_select(b, has_slot, load(b, &array, slot), share);
    } else {
        share = accumulate(b, how, &array, share, lane, end, size);
    }
    return finish(b, &array, tuff_reduce_subgroup(c, how, share));
}

/* Subgroups of any sizes. Each deals all the threads' slots out to the lanes that it has. */
static tuff_value *by_lanes(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    slots array = share_all(c, x);
    tuff_value *one = tuff_const_i32(b, 1);
    const tuff_reduction before = {TUFF_ARITH_ADDI, .operation = SpvGroupOperationExclusiveScan};
    tuff_value *rank = tuff_reduce_subgroup(c, &before, one);
    tuff_value *lanes = tuff_reduce_subgroup(c, &(tuff_reduction){TUFF_ARITH_ADDI}, one);
    tuff_value *neutral = tuff_neutral(b, how->combiner, x->type);
    tuff_value *share = accumulate(b, how, &array, neutral, rank, thread_count(b), lanes);
    return finish(b, &array, tuff_reduce_subgroup(c, how, share));
}

typedef struct tree {
    const tuff_reduction *how;
    slots array;
} tree;

static void join_slots(tuff_builder *b, tuff_value *own, tuff_value *next, const void *data)
{
    const tree *t = data;
    tuff_value *left = load(b, &t->array, own), *right = load(b, &t->array, next);
    store(b, &t->array, own, tuff_combine(b, t->how, left, right));
}

static tuff_value *by_tree(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    const tree t = {how, share_all(c, x)};
    tuff_value *thread = thread_number(b);
    tuff_combine_slots(b, thread, thread_count(b), c->most_threads, join_slots, &t);
    return finish(b, &t.array, load(b, &t.array, tuff_const_i32(b, 0)));
}

/* Only the tree keeps the order of the threads, which Vulkan does not tie to that of the lanes. */
tuff_value *tuff_reduce_workgroup(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    if (c->most_threads == 1)
        return x;
    if (how->region || !tuff_can_reduce_subgroup(c, how, x->type))
        return by_tree(c, how, x);
    if (c->is_full)
        return by_subgroups(c, how, x);
    return c->b->target->subgroupArithmetic ? by_lanes(c, how, x) : by_tree(c, how, x);
}
