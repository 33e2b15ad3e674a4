/* An emulated collective has barriers, which the whole workgroup must reach. So all its threads
 * go through the control flow around one, and a mask says for which of them that counts.
 *
 *   scf.if %c {                              %x = scf.if %c { memref.load ... } else { 0 }
 *     %x = memref.load ...              ->   %s = gpu.subgroup_reduce add %x    (with mask %c)
 *     %s = gpu.subgroup_reduce add %x        scf.if %c { memref.store %s ... }
 *     memref.store %s ...
 *   }
 *
 * A loop goes on until the last thread is done with it. */
#include "ir/dialect/scf.h"
#include "passes/collective/collective.h"

typedef struct lockstep {
    tuff_collective *c;
    tuff_builder *b;
    const tuff_uniformities *uniformities;
    tuff_map involved; /* the collectives, and the ops around them */
} lockstep;

/* A NULL mask is true for every thread. */
static void visit_block(lockstep *l, tuff_block *block, tuff_value *mask);

/* What an idle thread has instead. Zeros, since it still computes with them. */
static tuff_values blanks(tuff_builder *b, tuff_values like)
{
    tuff_value **values = TUFF_NEW(b->scratch, tuff_value *, like.count);
    for (uint32_t i = 0; i < like.count; i++) {
        const tuff_type *type = like.items[i]->type;
        values[i] = tuff_is_scalar(tuff_lane_type(type)) ? tuff_const_bits(b, type, 0)
                                                         : tuff_poison(b, type);
    }
    return (tuff_values){values, like.count};
}

/* Whether making its memref takes a load or a check of sizes, which an idle thread could fail. */
static bool inspects_memref(const tuff_op *op)
{
    bool inspects = op->code == TUFF_MEMREF_LOAD || op->code == TUFF_MEMREF_CAST ||
                    op->code == TUFF_MEMREF_EXPAND_SHAPE || op->code == TUFF_MEMREF_RESHAPE ||
                    op->code == TUFF_MEMREF_COLLAPSE_SHAPE;
    return inspects && tuff_result(op)->type->kind == TUFF_TYPE_MEMREF &&
           !tuff_is_memref(tuff_result(op)->type->element);
}

/* Other ops that make a name for memory touch none, and some names cannot pass through a branch. */
static bool is_harmless(const tuff_op *op)
{
    if (op->region_count != 0 || inspects_memref(op))
        return false;
    const tuff_type *type = op->result_count != 0 ? tuff_result(op)->type : NULL;
    return (tuff_is(op, TUFF_PURE) && !tuff_is(op, TUFF_MAY_TRAP)) ||
           (type && (tuff_is_memref(type) || tuff_is_handle(type)));
}

tuff_op *tuff_guard_op(tuff_builder *b, tuff_op *op, tuff_value *mask)
{
    if (!mask || is_harmless(op))
        return op;
    tuff_before(b, op);
    tuff_op *branch = tuff_if_begin(b, mask, tuff_types_of(b->module, tuff_results(op)));
    for (uint32_t i = 0; i < op->result_count; i++)
        tuff_replace_uses(op->results[i], branch->results[i]);
    tuff_insert(b, op);
    if (op->result_count != 0)
        tuff_if_else(b, branch, tuff_results(op));
    tuff_end(b, branch, blanks(b, tuff_results(op)));
    return branch;
}

/* Whether a thread takes arm `i` of an scf.if or an scf.index_switch. */
static tuff_value *takes_arm(tuff_builder *b, const tuff_op *choice, uint32_t i)
{
    tuff_value *selector = tuff_operand(choice, 0);
    if (choice->code == TUFF_SCF_IF)
        return i == TUFF_IF_THEN ? selector : tuff_not(b, selector);
    const int64_t *cases = tuff_get(choice, TUFF_KEY_CASES)->ints;
    if (i > 0)
        return tuff_cmpi_int(b, TUFF_EQ, selector, cases[i - 1]);
    tuff_value *is_other = tuff_const_bool(b, true);
    for (uint32_t k = 0; k + 1 < choice->region_count; k++)
        is_other = tuff_both(b, is_other, tuff_cmpi_int(b, TUFF_NE, selector, cases[k]));
    return is_other;
}

/* The arms run one after the other, and the op is left to choose among their results. */
static void flatten_choice(lockstep *l, tuff_op *choice, tuff_value *mask)
{
    for (uint32_t i = 0; i < choice->region_count; i++) {
        tuff_block *arm = tuff_body(choice, i);
        if (!arm)
            continue;
        tuff_before(l->b, choice);
        visit_block(l, arm, tuff_both(l->b, mask, takes_arm(l->b, choice, i)));
        tuff_move_ops(l->b->module, arm->first, arm->last, choice->block, choice);
    }
}

/* The same loop as an scf.while, whose counter never wraps. */
static tuff_op *as_while(tuff_builder *b, tuff_op *loop)
{
    tuff_module *module = b->module;
    tuff_block *body = tuff_body(loop, 0);
    tuff_value *lower = tuff_operand(loop, TUFF_LOOP_LOWER);
    tuff_value *upper = tuff_operand(loop, TUFF_LOOP_UPPER);
    tuff_value *step = tuff_operand(loop, TUFF_LOOP_STEP);
    tuff_before(b, loop);
    tuff_value *runs = tuff_cmpi(b, tuff_for_is_unsigned(loop) ? TUFF_ULT : TUFF_SLT, lower, upper);
    tuff_values initial = tuff_span_values(module, loop, tuff_initial_operands(loop));
    tuff_op *twin =
        tuff_while_begin(b, tuff_joined_values(module, TUFF_VALUES(runs, lower), initial),
                         tuff_types_of(module, tuff_arguments(body)));
    tuff_values state = tuff_arguments(b->cursor.block);
    state = tuff_while_do(b, twin, state.items[0], tuff_values_from(state, 1));
    for (uint32_t i = 0; i < state.count; i++)
        tuff_replace_uses(body->arguments[i], state.items[i]);
    tuff_move_ops(module, body->first, body->last, b->cursor.block, NULL);
    runs = tuff_cmpi(b, TUFF_UGT, tuff_binary(b, TUFF_ARITH_SUBI, upper, state.items[0]), step);
    tuff_value *next = tuff_binary(b, TUFF_ARITH_ADDI, state.items[0], step);
    tuff_values results = tuff_end(
        b, twin,
        tuff_joined_values(module, TUFF_VALUES(runs, next), tuff_operands(module, body->last)));
    tuff_replace_op(loop, tuff_values_from(results, 1));
    return twin;
}

/* Makes the scf.while carry the results that a thread left it with, and whether it has left. */
static void prolong_loop(lockstep *l, tuff_op *loop, tuff_value *mask)
{
    tuff_builder *b = l->b;
    tuff_module *module = b->module;
    tuff_block *before = tuff_body(loop, TUFF_WHILE_BEFORE);
    tuff_block *after = tuff_body(loop, TUFF_WHILE_AFTER);
    tuff_op *test = before->last;
    tuff_before(b, loop);
    uint32_t count = loop->result_count;
    tuff_values added = tuff_joined_values(module, blanks(b, tuff_results(loop)),
                                           TUFF_VALUES(mask ? mask : tuff_const_bool(b, true)));
    const tuff_type *flag = added.items[count]->type;
    tuff_add_result(module, loop, flag);
    tuff_add_argument(module, after, flag);
    tuff_value **kept = TUFF_NEW(b->scratch, tuff_value *, added.count);
    for (uint32_t i = 0; i < added.count; i++) {
        tuff_append_operand(module, loop, added.items[i]);
        kept[i] = tuff_add_argument(module, before, added.items[i]->type);
        tuff_append_operand(module, after->last, after->arguments[i]);
    }
    visit_block(l, before, kept[count]);
    visit_block(l, after, after->arguments[count]);

    /* The condition comes first among the test's operands, and last among what is carried. */
    tuff_before(b, test);
    tuff_op *branch = tuff_if_begin(b, kept[count], tuff_types_of(module, added));
    tuff_values offered = tuff_operands(module, test);
    tuff_if_else(
        b, branch,
        tuff_joined_values(module, tuff_values_from(offered, 1), TUFF_VALUES(offered.items[0])));
    tuff_values state = tuff_end(b, branch, (tuff_values){kept, added.count});
    l->c->op = test;
    tuff_value *goes_on =
        tuff_reduce_workgroup(l->c, &(tuff_reduction){TUFF_ARITH_ORI}, state.items[count]);
    tuff_splice_operands(module, test, (tuff_span){0, test->operand_count},
                         tuff_joined_values(module, TUFF_VALUES(goes_on), state));
}

/* Whether all threads go the same way through the op. Idle ones agree with the rest only on
 * constants. */
static bool is_uniform(const lockstep *l, const tuff_op *op, const tuff_value *mask)
{
    static const tuff_uniformities only_constants = {0};
    return tuff_has_uniform_control(mask ? &only_constants : l->uniformities, op);
}

static void visit_structured(lockstep *l, tuff_op *op, tuff_value *mask)
{
    if (!tuff_is_structured(op))
        tuff_unsupported(l->b->module, op, "holds a subgroup op; run --vulkan-pipeline instead");
    if (is_uniform(l, op, mask)) {
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                visit_block(l, block, mask);
    } else if (tuff_is(op, TUFF_LOOP)) {
        prolong_loop(l, op->code == TUFF_SCF_FOR ? as_while(l->b, op) : op, mask);
    } else {
        flatten_choice(l, op, mask);
    }
}

static void visit_block(lockstep *l, tuff_block *block, tuff_value *mask)
{
    for (tuff_op *op = block->first, *next; op != block->last; op = next) {
        next = op->next;
        if (!tuff_map_get(&l->involved, op)) {
            tuff_guard_op(l->b, op, mask);
        } else if (op->region_count != 0) {
            visit_structured(l, op, mask);
        } else if (mask) {
            tuff_map_put(l->b->scratch, &l->c->masks, op, mask);
        }
    }
}

void tuff_run_in_lockstep(tuff_collective *c, const tuff_op_list *ops,
                          const tuff_uniformities *uniformities)
{
    lockstep l = {c, c->b, uniformities};
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        if (!tuff_is(op, TUFF_CONVERGENT) || tuff_waits_for_workgroup(op))
            continue;
        for (; op != c->kernel && !tuff_map_get(&l.involved, op); op = tuff_parent(op))
            tuff_map_put(c->b->scratch, &l.involved, op, op);
    }
    visit_block(&l, tuff_body(c->kernel, 0), NULL);
}
