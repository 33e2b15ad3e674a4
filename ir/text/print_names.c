/* Names values as upstream does: %arg0 for an entry block's argument, %c4, %c4_i32, %true or %cst
 * for a constant, and a number for the rest. A region's numbers follow those of the one around. */
#include "ir/text/printer.h"

/* A name is a number, shifted past one of these. A constant's number is its suffix plus one. */
enum { NUMBERED, ARGUMENT, CONSTANT, KIND_BITS = 2 };

static void give_name(tuff_printer *p, tuff_value *value, unsigned kind, uint32_t number)
{
    tuff_push_value(p->arena, &p->named, value, number << KIND_BITS | kind);
}

static const tuff_attr *value_of(const tuff_op *constant)
{
    return tuff_get(constant, TUFF_KEY_VALUE);
}

static bool has_own_name(const tuff_printer *p, const tuff_op *op)
{
    return op->code == TUFF_ARITH_CONSTANT && !(p->flags & TUFF_PRINT_GENERIC) &&
           op->result_count == 1 && value_of(op);
}

static void name_constant(tuff_printer *p, const tuff_op *op)
{
    const void *stem = value_of(op);
    if (value_of(op)->kind != TUFF_ATTR_INTEGER)
        stem = p; /* all of these are %cst */
    const tuff_value *holder = tuff_map_get(&p->plain_names, stem);
    bool is_taken = holder && tuff_is_stacked(&p->named, holder);
    if (!is_taken)
        tuff_map_put(p->arena, &p->plain_names, stem, tuff_result(op));
    give_name(p, tuff_result(op), CONSTANT, is_taken ? ++p->next.suffixes : 0);
}

void tuff_name_results(tuff_printer *p, const tuff_op *op)
{
    if (has_own_name(p, op)) {
        name_constant(p, op);
    } else if (op->result_count > 0) {
        for (uint32_t i = 0; i < op->result_count; i++)
            give_name(p, op->results[i], NUMBERED, p->next.values);
        p->next.values++;
    }
}

void tuff_name_regions(tuff_printer *p, const tuff_op *op)
{
    for (uint32_t r = 0; r < op->region_count; r++) {
        tuff_number_blocks(&op->regions[r]);
        TUFF_EACH_BLOCK (block, &op->regions[r]) {
            for (uint32_t i = 0; i < block->argument_count; i++) {
                if (block->prev)
                    give_name(p, block->arguments[i], NUMBERED, p->next.values++);
                else
                    give_name(p, block->arguments[i], ARGUMENT, p->next.arguments++);
            }
            TUFF_EACH_OP (inner, block)
                tuff_name_results(p, inner);
        }
    }
}

static void spell_constant_name(tuff_printer *p, const tuff_attr *value)
{
    if (value->kind != TUFF_ATTR_INTEGER) {
        tuff_spell(p, "cst");
        return;
    }
    bool is_boolean = tuff_is_bool(value->type) && value->type->variant == TUFF_SIGNLESS;
    if (!is_boolean)
        tuff_spell_char(p, 'c');
    tuff_spell_scalar(p, value->type, value->bits);
    if (!is_boolean && value->type->kind != TUFF_TYPE_INDEX)
        tuff_print(p, "_%t", value->type);
}

/* Without the #1 of a result. */
static void spell_name(tuff_printer *p, const tuff_value *value)
{
    if (!tuff_is_stacked(&p->named, value)) {
        tuff_spell(p, "%outer");
        return;
    }
    uint32_t name = p->named.items[value->id].note;
    uint32_t kind = name & ((1U << KIND_BITS) - 1), number = name >> KIND_BITS;
    tuff_spell_char(p, '%');
    if (kind == ARGUMENT)
        tuff_spell(p, "arg");
    if (kind == CONSTANT) {
        spell_constant_name(p, value_of(value->op));
        if (number-- == 0)
            return;
        tuff_spell_char(p, '_');
    }
    tuff_spell_unsigned(p, number);
}

void tuff_spell_value(tuff_printer *p, const tuff_value *value)
{
    spell_name(p, value);
    if (value->op && value->op->result_count > 1) {
        tuff_spell_char(p, '#');
        tuff_spell_unsigned(p, value->index);
    }
}

void tuff_spell_results(tuff_printer *p, const tuff_op *op)
{
    if (op->result_count == 0)
        return;
    spell_name(p, tuff_result(op));
    if (op->result_count > 1)
        tuff_print(p, ":%d", (int64_t)op->result_count);
    tuff_spell(p, " = ");
}
