/* Finds a contraction's operand that is the same for a whole batch, as front ends make of a weight.
 *
 *   %all = linalg.broadcast ins(%w)
 *   linalg.generic (b, m, k), (b, k, n) ins(%x, %all)  =>  (b, m, k), (0, k, n) ins(%x, %all)
 *
 * The batch then counts among the other operand's rows, and tiles span it. */
#include "ir/affine_expr.h"
#include "passes/tensor/fusion.h"

#include <string.h>

enum { MAX_DEPTH = 8 };

/* The only operand that a generic's results are made from, element by element; or -1. */
static int only_source(const tuff_nest *nest)
{
    int source = -1;
    TUFF_EACH_NESTED_OP (op, nest->linalg.op)
        if (op->code == TUFF_LINALG_INDEX)
            return -1;
    for (uint32_t i = 0; i < nest->linalg.op->operand_count; i++) {
        if (!tuff_reads_operand(nest, i) || nest->linalg.maps[i]->count == 0)
            continue;
        if (source >= 0)
            return -1;
        source = (int)i;
    }
    return nest->reduced || !nest->writes_each_once ? -1 : source;
}

/* Whether an element of the tensor may change with a variable of its subscripts. */
static bool varies(tuff_shapes *s, tuff_value *tensor, tuff_exprs subscripts,
                   const tuff_expr *variable)
{
    for (uint32_t depth = 0; depth < MAX_DEPTH && tensor->op; depth++) {
        const tuff_op *op = tensor->op;
        const tuff_nest *nest = op->code == TUFF_LINALG_GENERIC ? tuff_nest_of(s, op) : NULL;
        int source = nest ? only_source(nest) : tuff_is_reshape(op) ? 0 : -1;
        if (source < 0)
            break;
        subscripts = nest ? tuff_subscripts_of(s, nest, (uint32_t)source,
                                               tuff_iteration_writing(s, tensor, subscripts))
                          : tuff_reshape_indices(s, op, subscripts, false);
        tensor = tuff_operand(op, (uint32_t)source);
    }
    for (uint32_t i = 0; i < tensor->type->rank; i++)
        if (tuff_expr_depends_on(subscripts[i], variable))
            return true;
    return false;
}

void tuff_fold_broadcast_batch(tuff_shapes *s, tuff_op *generic)
{
    const tuff_nest *nest = tuff_nest_of(s, generic);
    const tuff_contraction *c = &nest->contraction;
    uint32_t batch = nest->parallel & ~(c->sides[0] | c->sides[1]);
    if (!c->factors[0] || !batch || tuff_trips_of(nest, batch) == 0)
        return;
    tuff_context *ctx = s->host.ctx;
    tuff_exprs loops = tuff_any_iteration(s, nest);
    const tuff_attr **maps =
        tuff_duplicate(s->algebra.arena, nest->linalg.maps, generic->operand_count * sizeof *maps);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t i = c->operands[side];
        tuff_exprs subscripts = tuff_subscripts_of(s, nest, i, loops);
        const tuff_attr *kept[TUFF_MAX_LOOPS], *results[TUFF_MAX_RANK];
        for (uint32_t k = 0; k < nest->linalg.loop_count; k++)
            kept[k] = batch >> k & 1 && !varies(s, tuff_operand(generic, i), subscripts, loops[k])
                          ? tuff_affine_constant(ctx, 0)
                          : tuff_affine_dimension(ctx, k);
        for (size_t k = 0; k < maps[i]->count; k++)
            results[k] = tuff_affine_substitute(ctx, maps[i]->items[k], kept);
        maps[i] = tuff_affine_map(ctx, nest->linalg.loop_count, 0, results, maps[i]->count);
    }
    if (memcmp(maps, nest->linalg.maps, generic->operand_count * sizeof *maps) == 0)
        return;
    tuff_set(generic, TUFF_KEY_INDEXING_MAPS, tuff_array_attr(ctx, maps, generic->operand_count));
    tuff_map_put(s->algebra.arena, &s->nests, generic, NULL);
}
