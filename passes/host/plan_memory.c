/* --plan-memory: makes the temporaries of a function views of one allocation, the arena.
 *
 *   %a = memref.alloc() : memref<64xf32>     %arena = memref.alloc() {tuff.arena} : memref<512xi8>
 *   %b = memref.alloc() : memref<64xf32>     %a = memref.view %arena[%c0][] {tuff.distinct}
 *   ...                                  ->  %b = memref.view %arena[%c256][] {tuff.distinct}
 *   memref.dealloc %a                        ...
 *   memref.dealloc %b                        memref.dealloc %arena
 *
 * A temporary is freed in the block that allocates it, and only launches and copies touch it. It is
 * live from the first of those to the last. If sizes are dynamic, the order of the buffers is
 * planned for a guess at them, and host code works out the offsets. */
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "passes/control/control.h"
#include "passes/host/host.h"
#include "passes/host/planner.h"
#include "passes/optimize/optimize.h"

enum {
    ALIGNMENT = 256,       /* every device can bind a buffer at a multiple of this */
    ARENA_LIMIT = 1 << 30, /* and can allocate this much at once */
    GUESSED_SIZE = 64,     /* of a dynamic dimension */
    MAX_SIZE_DEPTH = 32    /* of the ops that compute one */
};
#define LARGEST_TEMPORARY (UINT64_C(1) << 36)

typedef struct temporary {
    tuff_op *alloc, *dealloc;
    tuff_op_list users; /* launches and copies */
    uint32_t number;    /* among the plan's buffers, once it has been used */
    bool has_been_used;
    tuff_value *offset, *end; /* in a dynamic arena */
} temporary;

typedef TUFF_LIST(temporary *) temporary_list;

/* The temporaries of one block. */
typedef struct planner {
    tuff_builder *b;
    tuff_block *block;
    tuff_op *first, *last; /* of its ops, those between which the arena lives */
    temporary_list temporaries;
    tuff_map used_by;     /* an op of an allocation's block, to a temporary_list */
    tuff_map early;       /* a value to one that is equal, and at hand before `first` */
    tuff_map tried;       /* the ops that were to be copied there */
    tuff_map since_first; /* the results of `first` and of the block's later ops */
    bool is_dynamic;
    TUFF_LIST(tuff_planned_buffer) buffers;
    TUFF_LIST(bool) is_independent;
    uint32_t last_dependent; /* step */
} planner;

/* Finding temporaries. */

static tuff_op *launch_around(tuff_op *op)
{
    tuff_op *launch = op->code == TUFF_GPU_LAUNCH_FUNC ? op : tuff_enclosing(op, TUFF_GPU_LAUNCH);
    return launch && launch->result_count == 0 ? launch : NULL;
}

/* False unless it is a temporary. */
static bool find_users(tuff_builder *b, temporary *t)
{
    bool is_on_device = false;
    tuff_value_list views = {0};
    TUFF_PUSH(b->scratch, &views, tuff_result(t->alloc));
    for (uint32_t i = 0; i < views.count; i++) {
        TUFF_EACH_USE (use, views.items[i]) {
            tuff_op *user = use->user, *launch = launch_around(user);
            if (launch || user->code == TUFF_MEMREF_COPY)
                TUFF_PUSH(b->scratch, &t->users, launch ? launch : user);
            else if (tuff_is(user, TUFF_VIEW) && tuff_use_index(use) == 0)
                TUFF_PUSH(b->scratch, &views, tuff_result(user));
            else if (user->code == TUFF_MEMREF_DEALLOC && user->block == t->alloc->block)
                t->dealloc = user;
            else if (user->code != TUFF_MEMREF_DIM)
                return false;
            is_on_device |= launch != NULL;
        }
    }
    return is_on_device && t->dealloc;
}

/* For a dynamic type, a guess. */
static uint64_t bytes_of(const tuff_type *type)
{
    double bytes = (double)tuff_storage_bytes(type->element);
    for (uint32_t i = 0; i < type->rank; i++)
        bytes *= type->sizes[i] == TUFF_DYNAMIC ? GUESSED_SIZE : (double)type->sizes[i];
    return bytes < LARGEST_TEMPORARY ? tuff_round_up((uint64_t)bytes, ALIGNMENT)
                                     : LARGEST_TEMPORARY;
}

static bool fits_an_arena(const tuff_op *alloc)
{
    const tuff_type *type = tuff_result(alloc)->type;
    return tuff_get_named(alloc, TUFF_TENSOR_ATTR) && !tuff_get_named(alloc, TUFF_ARENA_ATTR) &&
           !type->layout && !type->space && tuff_is_scalar(tuff_lane_type(type->element)) &&
           tuff_get_bits(alloc, TUFF_KEY_ALIGNMENT) <= ALIGNMENT && bytes_of(type) > 0 &&
           (alloc->operand_count > 0 || bytes_of(type) < LARGEST_TEMPORARY);
}

static bool can_run_early(const tuff_builder *b, const tuff_op *op)
{
    int64_t axis;
    if (op->code == TUFF_MEMREF_DIM)
        return tuff_constant_int(tuff_operand(op, 1), &axis) &&
               (uint64_t)axis < tuff_operand(op, 0)->type->rank;
    return op->result_count == 1 && tuff_is_speculatable(b, op) && !tuff_is(op, TUFF_VIEW);
}

/* Computes a size again at the cursor, which is before the arena. NULL if that cannot be done. */
static tuff_value *early_value(planner *p, tuff_value *value, uint32_t depth)
{
    tuff_builder *b = p->b;
    tuff_op *op = tuff_map_get(&p->since_first, value);
    if (!op)
        return value;
    tuff_value *known = tuff_map_get(&p->early, value);
    if (known || depth == MAX_SIZE_DEPTH || tuff_map_get(&p->tried, op) || !can_run_early(b, op))
        return known;
    tuff_map_put(b->scratch, &p->tried, op, op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!early_value(p, tuff_operand(op, i), depth + 1))
            return NULL;
    tuff_copy_op(b, op, &p->early);
    return tuff_mapped(&p->early, value);
}

static bool has_early_sizes(planner *p, const tuff_op *alloc)
{
    if (p->first)
        tuff_before(p->b, p->first);
    for (uint32_t i = 0; i < alloc->operand_count; i++)
        if (!early_value(p, tuff_operand(alloc, i), 0))
            return false;
    return true;
}

static void note_use(planner *p, temporary *t, tuff_op *user)
{
    while (user->block != t->alloc->block)
        user = tuff_parent(user);
    temporary_list *used = tuff_map_get(&p->used_by, user);
    if (!used) {
        used = TUFF_NEW(p->b->scratch, temporary_list, 1);
        tuff_map_put(p->b->scratch, &p->used_by, user, used);
    }
    TUFF_PUSH(p->b->scratch, used, t);
}

/* Each launch or copy is a step. It depends on the steps before it if it uses a buffer that one of
 * them was the first to use, and so wrote. */
static void add_step(planner *p, const temporary_list *used)
{
    uint32_t step = p->is_independent.count;
    bool is_independent = true;
    for (uint32_t i = 0; used && i < used->count; i++) {
        temporary *t = used->items[i];
        if (!t->has_been_used) {
            t->has_been_used = true;
            t->number = p->buffers.count;
            const tuff_planned_buffer buffer = {step, step, bytes_of(tuff_result(t->alloc)->type)};
            TUFF_PUSH(p->b->scratch, &p->buffers, buffer);
            TUFF_PUSH(p->b->scratch, &p->temporaries, t);
        }
        assert(t->number < p->buffers.count);
        tuff_planned_buffer *buffer = &p->buffers.items[t->number];
        buffer->last = step;
        is_independent &= buffer->first == step || buffer->first < p->last_dependent;
    }
    TUFF_PUSH(p->b->scratch, &p->is_independent, is_independent);
    if (!is_independent)
        p->last_dependent = step;
}

/* `outer` is the op of the planned block that is, or holds, `op`. A dynamic size in a nested block
 * may only be reasonable there, so it waits for that block's own plan. */
static void scan(planner *p, tuff_op *op, tuff_op *outer)
{
    tuff_builder *b = p->b;
    if (op->code == TUFF_MEMREF_ALLOC && fits_an_arena(op) &&
        (op->operand_count == 0 || op == outer)) {
        temporary *t = TUFF_NEW(b->scratch, temporary, 1);
        t->alloc = op;
        if (!find_users(b, t) || !has_early_sizes(p, op))
            return;
        p->first = p->first ? p->first : outer;
        p->is_dynamic |= op->operand_count > 0;
        for (uint32_t i = 0; i < t->users.count; i++)
            note_use(p, t, t->users.items[i]);
        return;
    }
    const temporary_list *used = tuff_map_get(&p->used_by, op);
    if (used) {
        p->last = outer;
        add_step(p, used);
    }
    if (!tuff_runs_in_order(op))
        return;
    uint32_t steps = p->is_independent.count;
    for (uint32_t i = 0; i < op->region_count; i++)
        if (tuff_body(op, i) && !tuff_body(op, i)->next)
            TUFF_EACH_OP (inner, tuff_body(op, i))
                scan(p, inner, outer);
    if (used && p->is_independent.count > steps)
        add_step(p, used);
}

/* Rewriting. */

static tuff_value *allocate_arena(planner *p, int64_t bytes, tuff_values dynamic_bytes)
{
    tuff_builder *b = p->b;
    const tuff_type *type =
        tuff_memref_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_I8), 1, &bytes, NULL, NULL);
    tuff_before(b, p->first);
    tuff_value *arena = tuff_allocate_buffer(b, type, dynamic_bytes);
    tuff_set_named(b->module, arena->op, TUFF_ARENA_ATTR, tuff_unit_attr(b->ctx));
    tuff_after(b, p->last);
    tuff_deallocate(b, arena);
    return arena;
}

static tuff_value *view_of(tuff_builder *b, const temporary *t, tuff_value *arena,
                           tuff_value *offset)
{
    tuff_values operands = tuff_joined_values(b->module, TUFF_VALUES(arena, offset),
                                              tuff_operands(b->module, t->alloc));
    return tuff_apply(b, TUFF_MEMREF_VIEW, tuff_result(t->alloc)->type, operands);
}

static void plan_static(planner *p, const tuff_memory_plan *plan)
{
    tuff_builder *b = p->b;
    tuff_arena_sizes sizes = tuff_plan_memory(b->scratch, plan);
    tuff_value **arenas = TUFF_NEW(b->scratch, tuff_value *, sizes.count);
    for (uint32_t i = 0; i < sizes.count; i++)
        arenas[i] = allocate_arena(p, (int64_t)sizes.items[i], TUFF_NO_VALUES);
    for (uint32_t i = 0; i < p->temporaries.count; i++) {
        const temporary *t = p->temporaries.items[i];
        tuff_before(b, t->alloc);
        tuff_value *offset = tuff_const_index(b, (int64_t)plan->buffers[i].offset);
        tuff_value *view = view_of(b, t, arenas[plan->buffers[i].arena], offset);
        tuff_mark_distinct(b, view->op);
        tuff_erase_op(t->dealloc);
        tuff_replace(t->alloc, view);
    }
}

static tuff_value *dynamic_bytes_of(planner *p, const tuff_op *alloc)
{
    tuff_builder *b = p->b;
    const tuff_type *type = tuff_result(alloc)->type;
    int64_t factor = tuff_storage_bytes(type->element);
    for (uint32_t i = 0; i < type->rank; i++)
        factor *= type->sizes[i] == TUFF_DYNAMIC ? 1 : type->sizes[i];
    tuff_value *bytes = tuff_const_index(b, factor);
    for (uint32_t i = 0; i < alloc->operand_count; i++)
        bytes = tuff_binary(b, TUFF_ARITH_MULI, early_value(p, tuff_operand(alloc, i), 0), bytes);
    /* An assertion that is still to come may refuse a negative size, with a better message. */
    bytes = tuff_binary_int(b, TUFF_ARITH_MAXSI, bytes, 0);
    bytes = tuff_binary_int(b, TUFF_ARITH_ADDI, bytes, ALIGNMENT - 1);
    return tuff_binary_int(b, TUFF_ARITH_ANDI, bytes, -ALIGNMENT);
}

/* Gives each temporary its offset, and returns the bytes of them all. */
static tuff_value *compute_offsets(planner *p, const tuff_stacked_buffer *stack)
{
    tuff_builder *b = p->b;
    tuff_before(b, p->first);
    tuff_value *total = tuff_const_index(b, 0);
    for (uint32_t i = 0; i < p->temporaries.count; i++) {
        temporary *t = p->temporaries.items[stack[i].number];
        t->offset = tuff_const_index(b, 0);
        for (uint32_t k = 0; k < stack[i].below.count; k++) {
            tuff_value *end = p->temporaries.items[stack[i].below.items[k]]->end;
            t->offset = tuff_binary(b, TUFF_ARITH_MAXUI, t->offset, end);
        }
        t->end = tuff_binary(b, TUFF_ARITH_ADDI, t->offset, dynamic_bytes_of(p, t->alloc));
        total = tuff_binary(b, TUFF_ARITH_MAXUI, total, t->end);
    }
    return total;
}

/* If the arena turns out too large for one allocation, the temporaries keep their own. */
static void plan_dynamic(planner *p, tuff_memory_plan *plan)
{
    tuff_builder *b = p->b;
    plan->arena_limit = INT64_MAX;
    tuff_plan_memory(b->scratch, plan);
    tuff_value *total = compute_offsets(p, tuff_stack_buffers(b->scratch, plan));
    tuff_value *is_too_large = tuff_cmpi_int(b, TUFF_UGT, total, ARENA_LIMIT);
    tuff_value *bytes = tuff_select(b, is_too_large, tuff_const_index(b, 0), total);
    tuff_value *arena = allocate_arena(p, TUFF_DYNAMIC, TUFF_VALUES(bytes));
    for (uint32_t i = 0; i < p->temporaries.count; i++) {
        const temporary *t = p->temporaries.items[i];
        tuff_value *own = tuff_result(t->alloc);
        tuff_before(b, t->alloc);
        tuff_op *choice = tuff_if_begin(b, is_too_large, TUFF_TYPES(own->type));
        tuff_mark_distinct(b, choice);
        tuff_replace_uses(own, tuff_result(choice));
        tuff_insert(b, t->alloc);
        tuff_if_else(b, choice, TUFF_VALUES(own));
        tuff_end(b, choice, TUFF_VALUES(view_of(b, t, arena, t->offset)));

        tuff_before(b, t->dealloc);
        choice = tuff_if_begin(b, is_too_large, TUFF_NO_TYPES);
        tuff_insert(b, t->dealloc);
        tuff_end(b, choice, TUFF_NO_VALUES);
    }
}

static void plan_block(tuff_builder *b, tuff_block *block)
{
    planner p = {b, block};
    TUFF_EACH_OP (op, block) {
        scan(&p, op, op);
        for (uint32_t i = 0; p.first && i < op->result_count; i++)
            tuff_map_put(b->scratch, &p.since_first, op->results[i], op);
    }
    tuff_memory_plan plan = {p.buffers.items, p.buffers.count, p.is_independent.count,
                             p.is_independent.items, ARENA_LIMIT};
    if (p.buffers.count > 1 && p.is_dynamic)
        plan_dynamic(&p, &plan);
    else if (p.buffers.count > 1)
        plan_static(&p, &plan);
}

static void plan_regions(tuff_builder *b, tuff_op *owner)
{
    for (uint32_t i = 0; i < owner->region_count; i++) {
        tuff_block *block = tuff_body(owner, i);
        if (!block || block->next)
            continue;
        plan_block(b, block);
        TUFF_EACH_OP (op, block)
            if (tuff_runs_in_order(op))
                plan_regions(b, op);
    }
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    if (!b->is_on_device && tuff_may_hold(b->module, TUFF_MEMREF_DEALLOC))
        plan_regions(b, function);
}

const tuff_pass tuff_pass_plan_memory = {
    .name = "plan-memory",
    .summary = "Put the temporaries of launches in one arena",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run,
};
