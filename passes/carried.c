/* Splitting the values that structured control flow carries. Each list of operands and each list
 * of arguments or results is rewritten on its own, by type alone, so they still agree. */
#include "passes/pass.h"

static bool split_operands(tuff_builder *b, tuff_op *op, uint32_t first,
                           const tuff_splitter *splitter)
{
    tuff_value_list operands = {0};
    bool any = false;
    tuff_before(b, op);
    for (uint32_t i = first; i < op->operand_count; i++) {
        tuff_value *value = tuff_operand(op, i);
        tuff_type_list types = {0};
        if (!splitter->part_types(b, value->type, &types, splitter->data)) {
            TUFF_PUSH(b->scratch, &operands, value);
            continue;
        }
        tuff_value_list parts = {0};
        splitter->split(b, value, &parts, splitter->data);
        for (uint32_t k = 0; k < parts.count; k++)
            TUFF_PUSH(b->scratch, &operands, parts.items[k]);
        any = true;
    }
    if (any)
        tuff_splice_operands(b->module, op, (tuff_span){first, op->operand_count - first},
                             TUFF_VALUES_IN(operands));
    return any;
}

/* Redefines the results of `op`, or else the arguments of `block`, and joins at the cursor. */
static bool split_definitions(tuff_builder *b, tuff_op *op, tuff_block *block, uint32_t first,
                              const tuff_splitter *splitter)
{
    tuff_values old = op ? tuff_results(op) : tuff_arguments(block);
    tuff_value_list values = {0};
    uint32_t *starts = TUFF_NEW(b->scratch, uint32_t, old.count + 1);
    bool any = false;
    for (uint32_t i = 0; i < old.count; i++) {
        tuff_type_list types = {0};
        if (i >= first && splitter->part_types(b, old.items[i]->type, &types, splitter->data)) {
            for (uint32_t k = 0; k < types.count; k++)
                TUFF_PUSH(b->scratch, &values, tuff_new_placeholder(b->module, types.items[k]));
            any = true;
        } else {
            TUFF_PUSH(b->scratch, &values, old.items[i]);
        }
        starts[i + 1] = values.count;
    }
    if (!any)
        return false;

    if (op)
        tuff_set_results(b->module, op, TUFF_VALUES_IN(values));
    else
        tuff_set_arguments(b->module, block, TUFF_VALUES_IN(values));
    for (uint32_t i = 0; i < old.count; i++) {
        tuff_value *whole = old.items[i];
        tuff_values parts = tuff_values_from((tuff_values){values.items, starts[i + 1]}, starts[i]);
        if (whole->uses && (parts.count != 1 || parts.items[0] != whole))
            tuff_replace_uses(whole, splitter->join(b, whole->type, parts, splitter->data));
    }
    return true;
}

bool tuff_split_carried_values(tuff_builder *b, tuff_op *op, const tuff_splitter *splitter)
{
    /* What comes first and is not carried: bounds and counter, or a condition or an index. */
    bool is_for = op->code == TUFF_SCF_FOR;
    uint32_t control_operands = is_for ? 3 : op->code != TUFF_SCF_WHILE;

    bool any = split_operands(b, op, control_operands, splitter);
    for (uint32_t i = 0; i < op->region_count; i++) {
        tuff_block *body = tuff_body(op, i);
        if (!body)
            continue;
        tuff_at_start(b, body);
        any |= split_definitions(b, NULL, body, is_for, splitter);
        any |= split_operands(b, body->last, body->last->code == TUFF_SCF_CONDITION, splitter);
    }
    tuff_after(b, op);
    any |= split_definitions(b, op, NULL, 0, splitter);
    tuff_before(b, op);
    return any;
}
