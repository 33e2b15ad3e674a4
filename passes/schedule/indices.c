/* Index expressions as ops. Terms are added oldest first and the constant last, so that what a loop
 * does not change can leave it, and the constant can become part of an address. */
#include "passes/schedule/codegen.h"

#include <stdlib.h>

/* The second word of a key for tuff_memoized. */
static const char is_negative, is_clamped, is_bounded, is_small;

static tuff_value *atom_value(tuff_codegen *c, const tuff_atom *atom)
{
    tuff_value *value = atom->value ? atom->value : tuff_memoized(c, atom, NULL, NULL);
    if (value)
        return value;
    tuff_builder *b = c->b;
    if (atom->head) {
        tuff_value *head = atom_value(c, atom->head), *rest = atom_value(c, atom->rest);
        return tuff_memoize(c, atom, NULL, NULL, tuff_binary(b, TUFF_ARITH_MULI, head, rest));
    }
    tuff_value *x = tuff_index_value(c, atom->x), *y = tuff_index_value(c, atom->y);
    if (atom->y->min < 1) /* the size of an empty tensor, which is not read */
        y = tuff_binary_int(b, TUFF_ARITH_MAXUI, y, 1);
    tuff_opcode code = atom->kind == TUFF_ATOM_QUOTIENT ? TUFF_ARITH_DIVUI : TUFF_ARITH_REMUI;
    return tuff_memoize(c, atom, NULL, NULL, tuff_binary(b, code, x, y));
}

/* A product of dynamic sizes, such as a count of rows, is computed and checked on the host. The
 * kernel then knows a bound on it, and need not compare and divide in 64 bits. */
static tuff_value *bounded_size(tuff_codegen *c, const tuff_expr *size)
{
    enum { LARGEST = 1 << 30 };
    tuff_value *known = tuff_memoized(c, size, &is_bounded, NULL);
    if (known)
        return known;
    tuff_builder *host = &c->shapes->host;
    tuff_value *value = tuff_index_value(&(tuff_codegen){host, c->shapes, c->a}, size);
    tuff_assert(
        host, tuff_cmpi_int(host, TUFF_ULE, value, LARGEST),
        "the dynamic sizes of this op multiply to more than 2^30; add +index64 to the target");
    return tuff_memoize(c, size, &is_bounded, NULL,
                        tuff_binary_int(c->b, TUFF_ARITH_MINUI, value, LARGEST));
}

static tuff_value *term_value(tuff_codegen *c, tuff_term term)
{
    const tuff_atom *atom = term.atom;
    if (!c->launch || !tuff_term_multiplies_sizes(term) || c->b->target->index64)
        return tuff_binary_int(c->b, TUFF_ARITH_MULI, atom_value(c, atom), term.factor);
    tuff_value *size = bounded_size(c, tuff_expr_scale(c->a, atom->last, llabs(term.factor), 0));
    return tuff_binary_int(c->b, TUFF_ARITH_MULI, size, term.factor < 0 ? -1 : 1);
}

static bool is_within_a_tensor(tuff_codegen *c, tuff_term term)
{
    TUFF_EACH_NESTED_OP (op, c->group->op) {
        bool reads = op->code == TUFF_LINALG_GENERIC || op->code == TUFF_TENSOR_EXTRACT;
        for (uint32_t i = 0; reads && i < op->operand_count; i++) {
            tuff_value *tensor = tuff_operand(op, i);
            if (tensor->type->kind != TUFF_TYPE_TENSOR)
                continue;
            tuff_exprs sizes = tuff_sizes_of(c->shapes, tensor);
            if (tuff_term_is_within(c->a, term, tuff_expr_product(c->a, sizes, tensor->type->rank)))
                return true;
        }
    }
    return false;
}

static bool is_small_atom(tuff_codegen *c, const tuff_atom *atom)
{
    if (atom->kind == TUFF_ATOM_VALUE || tuff_memoized(c, atom, &is_small, NULL))
        return true;
    bool holds = atom->head
                     ? is_small_atom(c, atom->head) && is_small_atom(c, atom->rest)
                     : tuff_has_small_products(c, atom->x) && tuff_has_small_products(c, atom->y);
    return holds && tuff_memoize(c, atom, &is_small, NULL, c);
}

bool tuff_has_small_products(tuff_codegen *c, const tuff_expr *x)
{
    for (const tuff_term *term = x->terms; term < x->terms + x->count; term++)
        if (!is_small_atom(c, term->atom) ||
            (tuff_term_multiplies_sizes(*term) && !is_within_a_tensor(c, *term)))
            return false;
    return true;
}

void tuff_accept_products(tuff_codegen *c, const tuff_expr *x)
{
    for (uint32_t i = 0; i < x->count; i++)
        if (x->terms[i].atom->kind != TUFF_ATOM_VALUE)
            tuff_memoize(c, x->terms[i].atom, &is_small, NULL, c);
}

void tuff_allow_large_products(tuff_codegen *c, const tuff_expr *x)
{
    for (const tuff_term *term = x->terms; term < x->terms + x->count; term++) {
        if (!tuff_term_multiplies_sizes(*term) || is_within_a_tensor(c, *term))
            continue;
        const tuff_expr *size = tuff_expr_scale(c->a, term->atom->last, llabs(term->factor), 0);
        if (tuff_memoized(c, size, &is_bounded, NULL))
            continue;
        tuff_value *sizes = atom_value(c, term->atom);
        tuff_memoize(c, size, &is_bounded, NULL,
                     tuff_binary_int(c->b, TUFF_ARITH_MULI, sizes, llabs(term->factor)));
    }
}

tuff_value *tuff_index_value(tuff_codegen *c, const tuff_expr *x)
{
    tuff_builder *b = c->b;
    if (x->count == 0)
        return tuff_const_index(b, x->constant);
    tuff_value *value = tuff_memoized(c, x, NULL, NULL);
    if (value)
        return value;
    if (x->constant != 0) {
        value = tuff_index_value(c, tuff_expr_add(c->a, x, -1, tuff_number(c, x->constant)));
        return tuff_memoize(c, x, NULL, NULL,
                            tuff_binary_int(b, TUFF_ARITH_ADDI, value, x->constant));
    }
    for (uint32_t i = 0; i < x->count; i++) {
        tuff_value *term = term_value(c, x->terms[i]);
        value = value ? tuff_binary(b, TUFF_ARITH_ADDI, value, term) : term;
    }
    return tuff_memoize(c, x, NULL, NULL, value);
}

/* The terms' common factor goes, so that the lanes of an aligned vector get one comparison. */
tuff_value *tuff_is_less(tuff_codegen *c, const tuff_expr *x, const tuff_expr *y)
{
    if (tuff_expr_is_below(c->a, x, y))
        return tuff_const_bool(c->b, true);
    if (tuff_expr_is_below(c->a, y, tuff_expr_scale(c->a, x, 1, 1)))
        return tuff_const_bool(c->b, false);
    const tuff_expr *difference = tuff_expr_add(c->a, x, -1, y);
    if (difference->count == 0)
        return tuff_const_bool(c->b, difference->constant < 0);
    difference = tuff_expr_divide_by(c->a, difference, tuff_expr_stride(difference)).quotient;
    tuff_value *test = tuff_memoized(c, difference, &is_negative, NULL);
    if (test)
        return test;
    bool is_reversed = difference->terms[0].factor < 0;
    const tuff_expr *terms =
        tuff_expr_add(c->a, difference, -1, tuff_number(c, difference->constant));
    tuff_value *left = tuff_index_value(c, tuff_expr_scale(c->a, terms, is_reversed ? -1 : 1, 0));
    test = is_reversed ? tuff_cmpi_int(c->b, TUFF_SGT, left, difference->constant)
                       : tuff_cmpi_int(c->b, TUFF_SLT, left, -difference->constant);
    tuff_map_put(c->b->scratch, &c->tests, test, difference);
    return tuff_memoize(c, difference, &is_negative, NULL, test);
}

tuff_value *tuff_logic(tuff_codegen *c, tuff_opcode code, tuff_value *x, tuff_value *y)
{
    tuff_value *known = tuff_memoized(c, x, y, tuff_rows[code]);
    return known ? known : tuff_memoize(c, x, y, tuff_rows[code], tuff_binary(c->b, code, x, y));
}

tuff_value *tuff_join_guards(tuff_codegen *c, tuff_value *guard, tuff_value *other)
{
    tuff_value *both = guard && other ? tuff_logic(c, TUFF_ARITH_ANDI, guard, other)
                       : guard        ? guard
                                      : other;
    return both && tuff_is_constant_int(both, -1) ? NULL : both;
}

const tuff_expr *tuff_clamp(tuff_codegen *c, const tuff_expr *x, const tuff_expr *extent)
{
    if (x->min >= 0 && tuff_expr_is_below(c->a, x, extent))
        return x;
    const tuff_expr *last = tuff_expr_scale(c->a, extent, 1, -1);
    if (x->count == 0 && last->count == 0)
        return last;
    const tuff_expr *known = tuff_memoized(c, x, &is_clamped, extent);
    if (known)
        return known;
    tuff_value *index = tuff_index_value(c, x), *most = tuff_index_value(c, last);
    const tuff_expr *clamped =
        tuff_expr_variable(c->a, tuff_binary(c->b, TUFF_ARITH_MINUI, index, most), extent);
    return tuff_memoize(c, x, &is_clamped, extent, (void *)clamped);
}

tuff_clamped tuff_lane_index(tuff_codegen *c, const tuff_expr *run, int64_t width, int64_t lane,
                             const tuff_expr *extent)
{
    if (!tuff_expr_is_multiple(extent, width))
        return tuff_lane_index(c, tuff_expr_scale(c->a, run, width, lane), 1, 0, extent);
    const tuff_expr *runs = tuff_expr_divide_by(c->a, extent, width).quotient;
    tuff_value *guard = tuff_join_guards(c, tuff_is_less(c, run, runs), NULL);
    return (tuff_clamped){tuff_expr_scale(c->a, tuff_clamp(c, run, runs), width, lane), guard};
}
