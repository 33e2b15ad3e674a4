/* Finds the blocks of keys that a mask hides whole, where the mask compares indices. */
#include "passes/schedule/attention.h"

#include "ir/dialect/arith.h"

#include <math.h>

/* An expression that is negative wherever the score may be above minus infinity; or NULL. */
static const tuff_expr *unmasked_where(tuff_codegen *c, const tuff_value *score, uint32_t depth)
{
    const tuff_op *op = tuff_without_float_casts(score)->op;
    if (op && op->code == TUFF_ARITH_ADDF && depth > 0) {
        const tuff_expr *found = unmasked_where(c, tuff_operand(op, 1), depth - 1);
        return found ? found : unmasked_where(c, tuff_operand(op, 0), depth - 1);
    }
    const tuff_expr *test =
        op && op->code == TUFF_ARITH_SELECT ? tuff_map_get(&c->tests, tuff_operand(op, 0)) : NULL;
    if (test && tuff_constant_float(c->b, tuff_operand(op, 2)) == -INFINITY)
        return test;
    if (test && tuff_constant_float(c->b, tuff_operand(op, 1)) == -INFINITY)
        return tuff_expr_scale(c->a, test, -1, -1);
    return NULL;
}

/* Whether a block of keys may count for any of the workgroup's queries; NULL if all blocks may. */
static tuff_value *is_block_unmasked(tuff_attention_job *t, const tuff_expr *block)
{
    tuff_codegen *c = t->c;
    tuff_builder *b = c->b;
    const tuff_type *index = tuff_scalar_type(b->ctx, TUFF_INDEX);
    const tuff_expr *query =
        tuff_expr_variable(c->a, tuff_new_placeholder(b->module, index), tuff_number(c, t->s->m));
    const tuff_expr *key =
        tuff_expr_variable(c->a, tuff_new_placeholder(b->module, index), tuff_number(c, t->s->n));
    uint32_t loads = c->loads.count;
    tuff_op *holder = tuff_if_begin(b, tuff_const_bool(b, true), TUFF_NO_TYPES);
    tuff_value *dot = tuff_new_placeholder(b->module, t->single);
    const tuff_expr *test =
        unmasked_where(c,
                       tuff_score_at(t, tuff_scaled_plus(c, t->block, t->s->m, query),
                                     tuff_scaled_plus(c, block, t->s->n, key), dot),
                       2);
    tuff_end(b, holder, TUFF_NO_VALUES);

    /* It is least at a corner, if it is linear in the two and needs nothing else from there. */
    const tuff_expr *least = test;
    for (uint32_t i = 0; test && least && i < test->count; i++) {
        const tuff_term *term = &test->terms[i];
        const tuff_expr *own = term->atom == query->terms[0].atom ? query
                               : term->atom == key->terms[0].atom ? key
                                                                  : NULL;
        if (own)
            least = tuff_expr_scale(c->a, tuff_scaled_plus(c, own, -term->factor, least), 1,
                                    tuff_min(term->factor * own->max, 0));
        else if (term->atom->value && tuff_is_defined_inside(term->atom->value, holder))
            least = NULL;
        else if (!term->atom->value && term->atom->id > query->terms[0].atom->id)
            least = NULL;
    }
    tuff_erase_op(holder);
    c->loads.count = loads;
    return least ? tuff_is_less(c, least, tuff_number(c, 0)) : NULL;
}

tuff_value *tuff_count_unmasked_blocks(tuff_attention_job *t, const tuff_expr *blocks)
{
    tuff_codegen *c = t->c;
    const tuff_expr *block;
    tuff_op *loop = tuff_loop_begin(c, blocks, TUFF_VALUES(tuff_const_index(c->b, 0)), &block);
    tuff_value *counts = is_block_unmasked(t, block);
    tuff_value *end = tuff_index_value(c, tuff_expr_scale(c->a, block, 1, 1));
    end = counts ? tuff_select(c->b, counts, end, tuff_carried_in(loop).items[0]) : end;
    end = tuff_end(c->b, loop, TUFF_VALUES(end)).items[0];
    tuff_value *all = tuff_index_value(c, blocks);
    return counts ? tuff_binary(c->b, TUFF_ARITH_MINUI, end, all) : all;
}
