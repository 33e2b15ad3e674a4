/* Vectors as lists of lanes. */
#include "ir/dialect/vector.h"

/* The lanes of a vector, if no op is needed to take it apart. Otherwise none. */
static tuff_values known_lanes(tuff_builder *b, tuff_value *vector)
{
    if (tuff_made_by(vector, TUFF_VECTOR_FROM_ELEMENTS))
        return tuff_operands(b->module, vector->op);
    const tuff_attr *constant = tuff_constant_of(vector);
    if (!constant && !tuff_made_by(vector, TUFF_UB_POISON))
        return TUFF_NO_VALUES;

    const tuff_type *element = vector->type->element;
    uint32_t count = (uint32_t)tuff_element_count(vector->type);
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, count);
    /* Poison may be any value, and a constant needs no place of its own. */
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = tuff_const_bits(
            b, element, constant ? tuff_constant_element(b->module, vector->op, constant, i) : 0);
    return (tuff_values){lanes, count};
}

tuff_values tuff_to_lanes(tuff_builder *b, tuff_value *value)
{
    if (value->type->kind != TUFF_TYPE_VECTOR)
        return (tuff_values){tuff_duplicate(b->scratch, &value, sizeof value), 1};
    tuff_values known = known_lanes(b, value);
    if (known.count > 0)
        return known;

    uint32_t count = (uint32_t)tuff_element_count(value->type);
    const tuff_type **types = TUFF_NEW(b->scratch, const tuff_type *, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = value->type->element;
    return tuff_results(tuff_make_plain(b, TUFF_VECTOR_TO_ELEMENTS, TUFF_VALUES(value),
                                        (tuff_types){types, count}));
}

tuff_value *tuff_from_lanes(tuff_builder *b, const tuff_type *type, tuff_values lanes)
{
    if (type->kind != TUFF_TYPE_VECTOR)
        return lanes.items[0];
    return tuff_apply(b, TUFF_VECTOR_FROM_ELEMENTS, type, lanes);
}

void tuff_replace_with_lanes(tuff_builder *b, tuff_value *vector, tuff_values lanes)
{
    for (tuff_use *use = vector->uses, *next; use; use = next) {
        next = use->next;
        if (use->user->code != TUFF_VECTOR_TO_ELEMENTS)
            continue;
        if (b->cursor.before == use->user)
            b->cursor.before = use->user->next;
        tuff_replace_op(use->user, lanes);
    }
    if (vector->uses)
        tuff_replace_uses(vector, tuff_from_lanes(b, vector->type, lanes));
}

bool tuff_forward_lanes(tuff_builder *b, tuff_op *op)
{
    if (op->code != TUFF_VECTOR_TO_ELEMENTS)
        return false;
    tuff_values lanes = known_lanes(b, tuff_operand(op, 0));
    if (lanes.count > 0)
        tuff_replace_op(op, lanes);
    return lanes.count > 0;
}
