/* Prints affine expressions, maps and sets. */
#include "ir/text/printer.h"

/* Where variables are values: the op, and its operands for the first dimension and symbol. */
typedef struct variables {
    const tuff_op *op;
    uint32_t dimensions, symbols;
} variables;

static void spell_expr(tuff_printer *p, const tuff_attr *x, const variables *values,
                       bool is_factor);

static bool is_negative_constant(const tuff_attr *x)
{
    return x->variant == TUFF_AFFINE_EXPR_CONSTANT && (int64_t)x->bits < 0 &&
           (int64_t)x->bits != INT64_MIN;
}

static void spell_leaf(tuff_printer *p, const tuff_attr *x, const variables *values)
{
    bool is_symbol = x->variant == TUFF_AFFINE_EXPR_SYMBOL;
    if (x->variant == TUFF_AFFINE_EXPR_CONSTANT) {
        tuff_spell_int(p, (int64_t)x->bits);
    } else if (values) {
        uint32_t operand = (is_symbol ? values->symbols : values->dimensions) + (uint32_t)x->bits;
        tuff_print(p, is_symbol ? "symbol(%v)" : "%v", tuff_operand(values->op, operand));
    } else {
        tuff_print(p, is_symbol ? "s%d" : "d%d", (int64_t)x->bits);
    }
}

/* What is added, as a subtraction where it has a negative constant. */
static void spell_addend(tuff_printer *p, const tuff_attr *y, const variables *values)
{
    if (is_negative_constant(y)) {
        tuff_print(p, " - %d", -(int64_t)y->bits);
    } else if (y->variant == TUFF_AFFINE_EXPR_MUL && is_negative_constant(y->items[1])) {
        int64_t factor = -(int64_t)y->items[1]->bits;
        tuff_spell(p, " - ");
        spell_expr(p, y->items[0], values,
                   factor != 1 || y->items[0]->variant == TUFF_AFFINE_EXPR_ADD);
        if (factor != 1)
            tuff_print(p, " * %d", factor);
    } else {
        tuff_spell(p, " + ");
        spell_expr(p, y, values, y->variant == TUFF_AFFINE_EXPR_ADD);
    }
}

static void spell_expr(tuff_printer *p, const tuff_attr *x, const variables *values, bool is_factor)
{
    if (x->count == 0) {
        spell_leaf(p, x, values);
        return;
    }
    const tuff_attr *left = x->items[0], *right = x->items[1];
    if (is_factor)
        tuff_spell_char(p, '(');
    if (x->variant == TUFF_AFFINE_EXPR_ADD) {
        spell_expr(p, left, values, false);
        spell_addend(p, right, values);
    } else if (x->variant == TUFF_AFFINE_EXPR_MUL && is_negative_constant(right) &&
               (int64_t)right->bits == -1) {
        tuff_spell_char(p, '-');
        spell_expr(p, left, values, true);
    } else {
        spell_expr(p, left, values, true);
        tuff_print(p, " %s ", tuff_affine_operators[x->variant]);
        spell_expr(p, right, values, true);
    }
    if (is_factor)
        tuff_spell_char(p, ')');
}

void tuff_spell_affine_expr(tuff_printer *p, const tuff_attr *expression)
{
    spell_expr(p, expression, NULL, false);
}

static void spell_variables(tuff_printer *p, const tuff_attr *map)
{
    tuff_spell_char(p, '(');
    for (int64_t i = 0; i < map->variant; i++)
        tuff_print(p, i > 0 ? ", d%d" : "d%d", i);
    tuff_spell_char(p, ')');
    for (int64_t i = 0; i < (int64_t)map->bits; i++)
        tuff_print(p, i > 0 ? ", s%d" : "[s%d", i);
    if (map->bits > 0)
        tuff_spell_char(p, ']');
}

static void spell_results(tuff_printer *p, const tuff_attr *map, const variables *values)
{
    for (size_t i = 0; i < map->count; i++) {
        tuff_spell_comma(p, i);
        spell_expr(p, map->items[i], values, false);
    }
}

void tuff_spell_affine_map(tuff_printer *p, const tuff_attr *map)
{
    tuff_spell(p, "affine_map<");
    spell_variables(p, map);
    tuff_spell(p, " -> (");
    spell_results(p, map, NULL);
    tuff_spell(p, ")>");
}

void tuff_spell_integer_set(tuff_printer *p, const tuff_attr *set)
{
    tuff_spell(p, "affine_set<");
    spell_variables(p, set);
    tuff_spell(p, " : (");
    for (size_t i = 0; i < set->count; i += 2) {
        tuff_spell_comma(p, i);
        spell_expr(p, set->items[i], NULL, false);
        tuff_spell(p, set->items[i + 1]->bits ? " == 0" : " >= 0");
    }
    tuff_spell(p, ")>");
}

void tuff_print_affine_values(tuff_printer *p, const tuff_attr *map, const tuff_op *op,
                              uint32_t first_operand)
{
    spell_results(p, map, &(variables){op, first_operand, first_operand + map->variant});
}
