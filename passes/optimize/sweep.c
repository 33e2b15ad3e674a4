/* Dead code, by mark and sweep: everything is dead until an effect is found to need it. So a value
 * that a loop carries only to compute its own next value goes too. Most functions hold no such
 * cycle, and one backward walk does for them. */
#include "passes/optimize/optimize.h"

#include "ir/dialect/scf.h"

typedef struct marker {
    tuff_builder *b;
    const tuff_op *function;
    bool *is_live;                  /* by value id */
    tuff_map running;               /* the ops with regions that must stay */
    const tuff_block *last_running; /* spares most ops a look at that map */
    tuff_value_list pending;
} marker;

static void mark(marker *m, tuff_value *value)
{
    if (m->is_live[value->id])
        return;
    m->is_live[value->id] = true;
    TUFF_PUSH(m->b->scratch, &m->pending, value);
}

static void mark_operands(marker *m, const tuff_op *op, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        mark(m, tuff_operand(op, i));
}

static void mark_control(marker *m, const tuff_op *op)
{
    if (op->code == TUFF_SCF_WHILE)
        mark_operands(m, tuff_body(op, TUFF_WHILE_BEFORE)->last, 1);
    else if (tuff_is_structured(op))
        mark_operands(m, op, op->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : 1);
    else
        mark_operands(m, op, op->operand_count);
    if (tuff_is(op, TUFF_PURE_ON_TENSORS))
        mark_operands(m, tuff_body(op, 0)->last, tuff_body(op, 0)->last->operand_count);
}

static bool is_needed_with_parent(const tuff_op *terminator)
{
    return !tuff_is_structured(tuff_parent(terminator)) && terminator->code != TUFF_LINALG_YIELD;
}

/* An op must run, and so must all that are around it. */
static void mark_op(marker *m, tuff_op *op)
{
    if (op->region_count == 0) {
        mark_operands(m, op, op->operand_count);
        if (op->block == m->last_running)
            return;
        m->last_running = op->block;
        op = tuff_parent(op);
    }
    for (; op != m->function && !tuff_map_get(&m->running, op); op = tuff_parent(op)) {
        tuff_map_put(m->b->scratch, &m->running, op, op);
        mark_control(m, op);
    }
}

static void mark_carried(marker *m, const tuff_op *loop, uint32_t i)
{
    mark(m, tuff_operand(loop, tuff_initial_operands(loop).first + i));
    mark(m, tuff_operand(tuff_body(loop, loop->region_count - 1)->last, i));
}

/* Marks what a live value is made from. */
static void trace(marker *m, const tuff_value *value)
{
    tuff_op *op = value->op ? value->op : value->block->region->op;
    mark_op(m, op);
    if (op->code == TUFF_SCF_FOR && value != tuff_for_counter(op)) {
        uint32_t i = value->index - !value->op;
        mark(m, op->results[i]);
        mark_carried(m, op, i);
    } else if (op->code == TUFF_SCF_WHILE && value->block == tuff_body(op, TUFF_WHILE_BEFORE)) {
        mark_carried(m, op, value->index);
    } else if (op->code == TUFF_SCF_WHILE) {
        mark(m, op->results[value->index]);
        mark(m, tuff_operand(tuff_body(op, TUFF_WHILE_BEFORE)->last, value->index + 1));
    } else if (op->code == TUFF_SCF_IF || op->code == TUFF_SCF_INDEX_SWITCH) {
        for (uint32_t i = 0; i < op->region_count; i++)
            mark(m, tuff_operand(tuff_body(op, i)->last, value->index));
    }
}

/* The values whose flag is set, after the first `first`, which always stay. */
static tuff_values kept(tuff_builder *b, tuff_values values, uint32_t first, const bool *keep)
{
    tuff_value **list = TUFF_NEW(b->scratch, tuff_value *, values.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < values.count; i++)
        if (i < first || keep[i - first])
            list[count++] = values.items[i];
    return (tuff_values){list, count};
}

static void keep_operands(tuff_builder *b, tuff_op *op, tuff_span span, const bool *keep)
{
    tuff_splice_operands(b->module, op, span,
                         kept(b, tuff_span_values(b->module, op, span), 0, keep));
}

static void keep_arguments(tuff_builder *b, tuff_block *block, uint32_t first, const bool *keep)
{
    tuff_set_arguments(b->module, block, kept(b, tuff_arguments(block), first, keep));
}

static void keep_carried(tuff_builder *b, tuff_op *loop, const bool *keep)
{
    tuff_op *yield = tuff_body(loop, loop->region_count - 1)->last;
    keep_operands(b, loop, tuff_initial_operands(loop), keep);
    keep_operands(b, yield, tuff_yielded_operands(yield), keep);
    keep_arguments(b, tuff_body(loop, 0), loop->code == TUFF_SCF_FOR, keep);
}

static void keep_results(tuff_builder *b, tuff_op *op, const bool *keep)
{
    tuff_set_results(b->module, op, kept(b, tuff_results(op), 0, keep));
    if (op->code == TUFF_SCF_FOR) {
        keep_carried(b, op, keep);
        return;
    }
    if (op->code == TUFF_SCF_WHILE)
        keep_arguments(b, tuff_body(op, TUFF_WHILE_AFTER), 0, keep);
    for (uint32_t i = 0; i < (op->code == TUFF_SCF_WHILE ? 1 : op->region_count); i++) {
        tuff_op *terminator = tuff_body(op, i)->last;
        keep_operands(b, terminator, tuff_yielded_operands(terminator), keep);
    }
}

static uint32_t count_live(const marker *m, tuff_values values)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < values.count; i++)
        count += m->is_live[values.items[i]->id];
    return count;
}

/* NULL if all are live. */
static const bool *liveness_of(const marker *m, tuff_values values)
{
    if (count_live(m, values) == values.count)
        return NULL;
    bool *flags = TUFF_NEW(m->b->scratch, bool, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        flags[i] = m->is_live[values.items[i]->id];
    return flags;
}

static void drop_dead_values(const marker *m, tuff_op *op)
{
    const bool *keep = liveness_of(m, tuff_results(op));
    if (keep)
        keep_results(m->b, op, keep);
    keep = op->code == TUFF_SCF_WHILE ? liveness_of(m, tuff_carried_arguments(op)) : NULL;
    if (keep)
        keep_carried(m->b, op, keep);
}

static bool is_dead(const marker *m, const tuff_op *op)
{
    if (op->region_count > 0)
        return !tuff_map_get(&m->running, op);
    return count_live(m, tuff_results(op)) == 0 && tuff_is_removable(op);
}

static bool uses_every_result(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!op->results[i]->uses)
            return false;
    return true;
}

/* Erases the ops whose results are unused, from the last. That leaves nothing dead as long as uses
 * only lead forwards and outwards, so it gives up, with false, where a cycle could be dead. */
static bool sweep_if_acyclic(const tuff_region *region)
{
    if (region->first != region->last)
        return false;
    for (tuff_op *op = region->first ? region->first->last : NULL; op; op = tuff_previous_op(op)) {
        if (op->region_count == 0) {
            if (!tuff_has_used_result(op) && tuff_is_removable(op))
                tuff_erase_op(op);
            continue;
        }
        if (!tuff_is_structured(op) || op->code == TUFF_SCF_WHILE || !uses_every_result(op))
            return false;
        bool does_something = op->result_count > 0;
        for (uint32_t i = 0; i < op->region_count; i++) {
            if (!sweep_if_acyclic(&op->regions[i]))
                return false;
            const tuff_block *body = tuff_body(op, i);
            does_something |= body && body->first != body->last;
        }
        if (!does_something)
            tuff_erase_op(op);
    }
    return true;
}

void tuff_sweep_function(tuff_builder *b, tuff_op *function)
{
    if (sweep_if_acyclic(&function->regions[0]))
        return;
    marker m = {b, function, TUFF_NEW(b->scratch, bool, b->module->value_count)};
    TUFF_EACH_NESTED_OP (op, function) {
        if (op->info->eval)
            continue; /* arithmetic, which is most ops, is never needed for itself */
        bool is_root = tuff_is(op, TUFF_TERMINATOR)
                           ? is_needed_with_parent(op)
                           : !tuff_is_structured(op) && !tuff_is_removable(op);
        if (is_root)
            mark_op(&m, op);
    }
    while (m.pending.count > 0)
        trace(&m, m.pending.items[--m.pending.count]);

    for (tuff_op *op = tuff_walk_into(function, function); op;) {
        if (is_dead(&m, op)) {
            tuff_op *next = tuff_walk_past(op, function);
            tuff_erase_op(op);
            op = next;
            continue;
        }
        if (tuff_is_structured(op))
            drop_dead_values(&m, op);
        op = tuff_walk_into(op, function);
    }
}
