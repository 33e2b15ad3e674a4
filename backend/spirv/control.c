/* Structured control flow. What an scf op carries becomes phis, with no variables in between. */
#include "backend/spirv/emitter.h"
#include "ir/dialect/scf.h"

/* The values that reach a join from one block. */
typedef struct arrival {
    uint32_t label;
    uint32_t *values;
} arrival;

static void begin_block(tuff_emitter *e, uint32_t label)
{
    tuff_put(e, TUFF_SECTION_CODE, SpvOpLabel, TUFF_WORDS(label));
    e->label = label;
}

static void branch(tuff_emitter *e, uint32_t label)
{
    tuff_put(e, TUFF_SECTION_CODE, SpvOpBranch, TUFF_WORDS(label));
}

static void continue_in(tuff_emitter *e, uint32_t label)
{
    branch(e, label);
    begin_block(e, label);
}

static void branch_if(tuff_emitter *e, uint32_t condition, uint32_t yes, uint32_t no)
{
    tuff_put(e, TUFF_SECTION_CODE, SpvOpBranchConditional, TUFF_WORDS(condition, yes, no));
}

static uint32_t *operand_ids(tuff_emitter *e, const tuff_op *op)
{
    uint32_t *ids = TUFF_NEW(e->arena, uint32_t, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        ids[i] = tuff_value_id(e, tuff_operand(op, i));
    return ids;
}

/* Returns the ids of the terminator's operands. */
static uint32_t *emit_region(tuff_emitter *e, const tuff_op *op, uint32_t region)
{
    const tuff_block *body = tuff_body(op, region);
    if (body->next)
        tuff_unsupported(e->module, op, "still holds branches; run --structure-control-flow");
    tuff_emit_block(e, body);
    e->op = op;
    return operand_ids(e, body->last);
}

static uint32_t phi_type(tuff_emitter *e, const tuff_value *value)
{
    if (tuff_is_handle(value->type))
        tuff_unsupported(e->module, e->op,
                         "cannot carry %s in a kernel; carry an index into an array instead",
                         tuff_show_type(e->module, value->type));
    return tuff_type_id(e, value->type);
}

static arrival emit_arm(tuff_emitter *e, const tuff_op *op, uint32_t region, uint32_t label,
                        uint32_t merge)
{
    begin_block(e, label);
    uint32_t *values = emit_region(e, op, region);
    branch(e, merge);
    return (arrival){e->label, values};
}

static void join(tuff_emitter *e, const tuff_op *op, uint32_t merge, const arrival *arrivals)
{
    begin_block(e, merge);
    uint32_t *pairs = TUFF_NEW(e->arena, uint32_t, 2 * (size_t)op->region_count);
    for (uint32_t i = 0; i < op->result_count; i++) {
        uint32_t count = 0;
        for (uint32_t k = 0; k < op->region_count; k++) {
            pairs[count++] = arrivals[k].values[i];
            pairs[count++] = arrivals[k].label;
        }
        const tuff_value *result = op->results[i];
        tuff_set_value_id(e, result,
                          tuff_put_value(e, SpvOpPhi, phi_type(e, result), pairs, count));
    }
}

static void begin_selection(tuff_emitter *e, uint32_t merge)
{
    tuff_put(e, TUFF_SECTION_CODE, SpvOpSelectionMerge,
             TUFF_WORDS(merge, SpvSelectionControlMaskNone));
}

static void emit_if(tuff_emitter *e, const tuff_op *op)
{
    uint32_t condition = tuff_value_id(e, tuff_operand(op, 0));
    uint32_t yes = tuff_new_id(e), merge = tuff_new_id(e);
    uint32_t no = tuff_body(op, 1) ? tuff_new_id(e) : merge;
    begin_selection(e, merge);
    branch_if(e, condition, yes, no);
    arrival arrivals[2] = {emit_arm(e, op, 0, yes, merge)};
    if (no != merge)
        arrivals[1] = emit_arm(e, op, 1, no, merge);
    join(e, op, merge, arrivals);
}

static void emit_switch(tuff_emitter *e, const tuff_op *op)
{
    const tuff_value *index = tuff_operand(op, 0);
    const int64_t *cases = tuff_get(op, TUFF_KEY_CASES)->ints;
    uint32_t selector = tuff_value_id(e, index), merge = tuff_new_id(e);
    uint32_t first_label = e->id_count;
    e->id_count += op->region_count;

    begin_selection(e, merge);
    tuff_open_instruction choice = tuff_open(e, TUFF_SECTION_CODE, SpvOpSwitch);
    tuff_add_word(e, choice, selector);
    tuff_add_word(e, choice, first_label);
    for (uint32_t i = 1; i < op->region_count; i++) {
        int64_t value = cases[i - 1];
        if (value != tuff_sign_extend((uint64_t)value, e->module->device_index_bits))
            tuff_unsupported(e->module, op, "has the case %lld, which needs the target's index64",
                             (long long)value);
        uint32_t literal[2], count = tuff_literal_words(e, index->type, (uint64_t)value, literal);
        for (uint32_t k = 0; k < count; k++)
            tuff_add_word(e, choice, literal[k]);
        tuff_add_word(e, choice, first_label + i);
    }
    tuff_close(e, choice);

    arrival *arrivals = TUFF_NEW(e->arena, arrival, op->region_count);
    for (uint32_t i = 0; i < op->region_count; i++)
        arrivals[i] = emit_arm(e, op, i, first_label + i, merge);
    join(e, op, merge, arrivals);
}

typedef struct loop {
    uint32_t header, latch, merge;
    uint32_t first_phi; /* its place in the code */
} loop;

enum { PHI_WORDS = 7, PHI_BACK_VALUE = 5 };

/* Opens the header with a phi for each argument. Their values from the latch are filled in later.
 */
static loop begin_loop(tuff_emitter *e, tuff_values arguments, const uint32_t *first_ids)
{
    loop result = {.header = tuff_new_id(e)};
    result.latch = tuff_new_id(e);
    result.merge = tuff_new_id(e);
    uint32_t entry = e->label;
    continue_in(e, result.header);
    result.first_phi = e->sections[TUFF_SECTION_CODE].count;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const tuff_value *argument = arguments.items[i];
        uint32_t phi = tuff_put_value(e, SpvOpPhi, phi_type(e, argument),
                                      TUFF_WORDS(first_ids[i], entry, 0, result.latch));
        tuff_set_value_id(e, argument, phi);
    }
    return result;
}

static void declare_loop(tuff_emitter *e, const tuff_op *op, const loop *at)
{
    tuff_put(e, TUFF_SECTION_CODE, SpvOpLoopMerge,
             TUFF_WORDS(at->merge, at->latch,
                        tuff_get_named(op, TUFF_ROLLED_ATTR) ? SpvLoopControlDontUnrollMask
                                                             : SpvLoopControlMaskNone));
}

static void set_back_value(tuff_emitter *e, const loop *at, uint32_t phi, uint32_t value)
{
    e->sections[TUFF_SECTION_CODE].items[at->first_phi + phi * PHI_WORDS + PHI_BACK_VALUE] = value;
}

static void define_as(tuff_emitter *e, tuff_values values, const uint32_t *ids)
{
    for (uint32_t i = 0; i < values.count; i++)
        e->value_ids[values.items[i]->id] = ids[i];
}

static void emit_for(tuff_emitter *e, const tuff_op *op)
{
    tuff_values arguments = tuff_arguments(tuff_body(op, 0));
    uint32_t *operands = operand_ids(e, op);
    uint32_t lower = operands[0], upper = operands[1], step = operands[2];
    const tuff_value *variable = arguments.items[0];
    operands[2] = lower; /* next to the first values of those that are carried */
    loop at = begin_loop(e, arguments, operands + 2);

    uint32_t counter = tuff_value_id(e, variable), body = tuff_new_id(e);
    uint32_t type = tuff_type_id(e, variable->type);
    bool is_unsigned = tuff_for_is_unsigned(op);
    uint32_t goes_on = tuff_emit_cmpi(e, is_unsigned ? TUFF_ULT : TUFF_SLT, counter, upper);
    declare_loop(e, op, &at);
    branch_if(e, goes_on, body, at.merge);
    begin_block(e, body);
    const uint32_t *yielded = emit_region(e, op, 0);

    continue_in(e, at.latch);
    set_back_value(e, &at, 0, tuff_put_value(e, SpvOpIAdd, type, TUFF_WORDS(counter, step)));
    for (uint32_t i = 0; i < op->result_count; i++) {
        set_back_value(e, &at, 1 + i, yielded[i]);
        e->value_ids[op->results[i]->id] = tuff_value_id(e, arguments.items[1 + i]);
    }
    branch(e, at.header);
    begin_block(e, at.merge);
}

/* A loop whose second region only yields leaves from its latch. A waterfall relies on that: some
 * drivers mix up the lanes of different iterations in a block that ends with a break. */
static void emit_while(tuff_emitter *e, const tuff_op *op)
{
    const tuff_block *second = tuff_body(op, 1);
    bool tests_at_latch = second->first == second->last;
    loop at = begin_loop(e, tuff_arguments(tuff_body(op, 0)), operand_ids(e, op));
    declare_loop(e, op, &at);
    continue_in(e, tuff_new_id(e));
    const uint32_t *tested = emit_region(e, op, 0);
    define_as(e, tuff_arguments(second), tested + 1);
    define_as(e, tuff_results(op), tested + 1);
    if (!tests_at_latch) {
        uint32_t body = tuff_new_id(e);
        branch_if(e, tested[0], body, at.merge);
        begin_block(e, body);
    }
    const uint32_t *yielded = emit_region(e, op, 1);
    for (uint32_t i = 0; i < op->operand_count; i++)
        set_back_value(e, &at, i, yielded[i]);

    continue_in(e, at.latch);
    if (tests_at_latch)
        branch_if(e, tested[0], at.header, at.merge);
    else
        branch(e, at.header);
    begin_block(e, at.merge);
}

void tuff_emit_block(tuff_emitter *e, const tuff_block *block)
{
    for (const tuff_op *op = tuff_first_unpooled(block); op != block->last; op = tuff_next_op(op)) {
        e->op = op;
        if (op->region_count != 0)
            tuff_emit_line(e, op);
        if (op->code == TUFF_SCF_IF)
            emit_if(e, op);
        else if (op->code == TUFF_SCF_FOR)
            emit_for(e, op);
        else if (op->code == TUFF_SCF_WHILE)
            emit_while(e, op);
        else if (op->code == TUFF_SCF_INDEX_SWITCH)
            emit_switch(e, op);
        else
            tuff_emit_instruction(e, op);
    }
}
