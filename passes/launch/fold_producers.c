/* Folds the expression behind an operand, from its leaves up. */
#include "passes/launch/fold_producers.h"

#include "ir/dialect/affine.h"

/* What lies deeper is taken to be known only at run time, which is always right. */
enum { MAX_DEPTH = 64 };

/* An affine.apply, min or max has no fold, since a kernel has none by the time it is optimised. */
static bool fold_affine(tuff_builder *b, tuff_op *op, tuff_value **result)
{
    if (op->code != TUFF_AFFINE_APPLY && op->code != TUFF_AFFINE_MIN && op->code != TUFF_AFFINE_MAX)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!tuff_constant_of(tuff_operand(op, i)))
            return false;
    *result = tuff_expand_affine_op(b, op);
    return true;
}

static void fold_expression(tuff_builder *b, tuff_op *op, tuff_map *settled, unsigned depth)
{
    if (!op || depth == MAX_DEPTH || tuff_is(op, TUFF_CONSTANT) || !tuff_is(op, TUFF_PURE) ||
        op->result_count > TUFF_MAX_FOLDED || tuff_map_get(settled, op))
        return;
    tuff_map_put(b->scratch, settled, op, op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        fold_expression(b, tuff_operand(op, i)->op, settled, depth + 1);

    tuff_value *results[TUFF_MAX_FOLDED];
    tuff_before(b, op);
    if (fold_affine(b, op, results) || tuff_fold(b, op, results))
        tuff_replace_op(op, (tuff_values){results, op->result_count});
}

tuff_value *tuff_fold_producers(tuff_builder *b, tuff_op *op, uint32_t i, tuff_map *settled)
{
    tuff_builder folder = *b;
    fold_expression(&folder, tuff_operand(op, i)->op, settled, 0);
    return tuff_operand(op, i);
}
