/* --order-groups: moves a small group up to others that it does not depend on. Such a level of
 * groups needs no barrier inside it, so its kernels run at once.
 *
 *   %k = group (%x)             %k = group (%x)
 *   %r = group (%k)      ->     %q = group (%x)
 *   %q = group (%x)             %r = group (%k)
 *
 * A large group fills the device alone, and would only take its memory sooner. Nothing passes an
 * assertion or another effect, but for those on globals, which a group never touches. */
#include "passes/host/bufferize.h"

enum {
    SMALL_RESULTS = 1 << 16, /* elements */
    MOST_LEVELS = 4,         /* that a group moves up by */
    MAX_DEPTH = 8            /* of the ops that move along with it */
};

typedef struct orderer {
    tuff_builder *b;
    tuff_op_list levels; /* the last group of each */
    uint32_t first;      /* the first level after the last effect */
    tuff_map ready;      /* for an op, a uint32_t: the first level whose end it comes before */
} orderer;

static void set_ready(orderer *o, const tuff_op *op, uint32_t level)
{
    tuff_arena *scratch = o->b->scratch;
    tuff_map_put(scratch, &o->ready, op, tuff_duplicate(scratch, &level, sizeof level));
}

/* For a group, the level after its own. 0 for what is not made in this block. */
static uint32_t ready_at(const orderer *o, const tuff_value *value)
{
    const uint32_t *level = value->op ? tuff_map_get(&o->ready, value->op) : NULL;
    return level ? *level : 0;
}

/* The first level at which an op could stand, if what it uses moved with it. */
static uint32_t earliest_level(const orderer *o, const tuff_op *op, uint32_t depth)
{
    uint32_t level = o->first;
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            const tuff_value *value = tuff_operand(inner, i);
            uint32_t ready = ready_at(o, value);
            if (ready > level && depth < MAX_DEPTH && tuff_can_run_anywhere(o->b, value->op))
                ready = (uint32_t)tuff_min(ready, earliest_level(o, value->op, depth + 1));
            level = (uint32_t)tuff_max(level, ready);
        }
    return level;
}

/* To the end of that level. */
static void move_up(orderer *o, tuff_op *op, uint32_t level)
{
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
        for (uint32_t i = 0; i < inner->operand_count; i++)
            if (ready_at(o, tuff_operand(inner, i)) > level)
                move_up(o, tuff_operand(inner, i)->op, level);
    tuff_detach_op(op);
    tuff_after(o->b, o->levels.items[level]);
    o->levels.items[level] = tuff_insert(o->b, op);
    set_ready(o, op, level);
}

/* An update stays behind the readers of what it updates, so that it can be made in place. */
static bool should_move(const tuff_op *group)
{
    double elements = 0;
    for (uint32_t i = 0; i < group->result_count; i++) {
        const tuff_type *type = group->results[i]->type;
        if (tuff_dynamic_size_count(type) > 0 || tuff_yielded_insertion(group->results[i]))
            return false;
        elements += (double)tuff_element_count(type);
    }
    return group->result_count > 0 && elements <= SMALL_RESULTS && tuff_is_removable(group);
}

static void place_group(orderer *o, tuff_op *group)
{
    uint32_t count = o->levels.count, level = earliest_level(o, group, 0);
    if (level < count && should_move(group)) {
        level = (uint32_t)tuff_max(level, (int64_t)count - MOST_LEVELS);
        move_up(o, group, level);
    } else {
        level = count;
        TUFF_PUSH(o->b->scratch, &o->levels, group);
    }
    set_ready(o, group, level + 1);
}

static bool is_on_global(const tuff_op *op)
{
    return op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD || op->code == TUFF_ML_PROGRAM_GLOBAL_STORE;
}

static void order_block(tuff_builder *b, tuff_block *block)
{
    orderer o = {b};
    for (tuff_op *op = block->first, *next; op; op = next) {
        next = op->next;
        if (tuff_is_group(op)) {
            place_group(&o, op);
            continue;
        }
        set_ready(&o, op, o.levels.count);
        if (!is_on_global(op) && !tuff_is_removable(op))
            o.first = o.levels.count;
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (inner, &op->regions[i])
                order_block(b, inner);
    }
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    TUFF_EACH_BLOCK (block, &function->regions[0])
        order_block(b, block);
}

const tuff_pass tuff_pass_order_groups = {
    .name = "order-groups",
    .summary = "Put small groups that do not depend on each other side by side",
    .scope = TUFF_ON_FUNCTIONS,
    .concerns = tuff_is_generic,
    .run = run,
};
