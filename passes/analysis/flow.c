/* How values pass through scf.if, for, while and index_switch. */
#include "passes/analysis/flow.h"

#include "ir/dialect/scf.h"

static tuff_value *yielded(const tuff_op *op, uint32_t region, uint32_t i)
{
    const tuff_op *terminator = tuff_body(op, region)->last;
    return tuff_operand(terminator, tuff_yielded_operands(terminator).first + i);
}

void tuff_add_sources(tuff_arena *arena, const tuff_value *value, tuff_value_list *sources)
{
    const tuff_op *op = tuff_owner_of(value);
    uint32_t i = value->index - (op->code == TUFF_SCF_FOR && !value->op);
    bool starts_while = op->code == TUFF_SCF_WHILE && value->block == tuff_body(op, 0);
    if (op->code == TUFF_ARITH_SELECT) {
        TUFF_PUSH(arena, sources, tuff_operand(op, 1));
        TUFF_PUSH(arena, sources, tuff_operand(op, 2));
    } else if (op->code == TUFF_SCF_FOR || starts_while) {
        TUFF_PUSH(arena, sources, tuff_operand(op, tuff_initial_operands(op).first + i));
        TUFF_PUSH(arena, sources, yielded(op, op->region_count - 1, i));
    } else if (op->code == TUFF_SCF_WHILE) {
        TUFF_PUSH(arena, sources, yielded(op, TUFF_WHILE_BEFORE, i));
    } else {
        for (uint32_t region = 0; region < op->region_count; region++)
            TUFF_PUSH(arena, sources, yielded(op, region, i));
    }
}

tuff_value *tuff_destination_of(const tuff_op *op, uint32_t i)
{
    const tuff_op *parent = tuff_parent(op);
    switch (op->code) {
    case TUFF_SCF_FOR:
        return i < TUFF_LOOP_INITIAL ? NULL : op->results[i - TUFF_LOOP_INITIAL];
    case TUFF_SCF_WHILE:
        return tuff_carried_arguments(op).items[i];
    case TUFF_SCF_CONDITION:
        return i == 0 ? NULL : parent->results[i - 1];
    case TUFF_SCF_YIELD:
        return parent->code == TUFF_SCF_WHILE ? tuff_carried_arguments(parent).items[i]
                                              : parent->results[i];
    default:
        return NULL;
    }
}

tuff_value *tuff_counterpart_of(const tuff_value *value)
{
    const tuff_op *op = tuff_owner_of(value);
    if (op->code != TUFF_SCF_FOR && op->code != TUFF_SCF_WHILE)
        return NULL;
    const tuff_block *last = tuff_body(op, op->region_count - 1);
    uint32_t counters = op->code == TUFF_SCF_FOR;
    if (value->op)
        return last->arguments[counters + value->index];
    return value->block == last && value->index >= counters ? op->results[value->index - counters]
                                                            : NULL;
}
