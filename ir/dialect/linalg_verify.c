/* The rules of a structured op: first those that its maps rest on, then those of any loop nest. */
#include "ir/dialect/linalg_rows.h"

#include "ir/affine_expr.h"
#include "ir/dialect/structured.h"

#include <inttypes.h>

static const tuff_type *type_of(const tuff_op *op, uint32_t operand)
{
    return tuff_operand(op, operand)->type;
}

static void verify_operands(tuff_module *module, const tuff_op *op)
{
    uint32_t inputs = tuff_linalg_input_count(op), outputs = op->operand_count - inputs;
    bool has_tensors = false, has_memrefs = false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_type *type = type_of(op, i);
        has_tensors |= tuff_is_tensor(type);
        has_memrefs |= tuff_is_memref(type);
        if (!tuff_is_ranked(type) && (i >= inputs || tuff_is_tensor(type) || tuff_is_memref(type)))
            tuff_invalid(module, op, "operand #%u must be a ranked tensor or memref, but is '%s'",
                         i, tuff_show_type(module, type));
    }
    if (has_tensors && has_memrefs)
        tuff_invalid(module, op, "cannot mix tensors and memrefs");
    tuff_verify_passed(module, op, (tuff_span){inputs, has_tensors ? outputs : 0}, tuff_results(op),
                       "its results");
}

static void verify_steps(tuff_module *module, const tuff_op *op, tuff_key key)
{
    const tuff_attr *steps = tuff_get(op, key);
    if (steps && (steps->type->element != tuff_scalar_type(module->ctx, TUFF_I64) ||
                  steps->type->rank != 1 || steps->type->sizes[0] != tuff_window_rank(op->info)))
        tuff_invalid(module, op, "needs %u numbers of type i64 in '%s'", tuff_window_rank(op->info),
                     tuff_key_names[key]);
}

static void verify_named(tuff_module *module, const tuff_op *op)
{
    uint32_t inputs = tuff_named_input_count(op->info, tuff_get(op, TUFF_KEY_KIND));
    if (tuff_linalg_input_count(op) != inputs || op->operand_count != inputs + 1)
        tuff_invalid(module, op, "needs %u input%s and one output", inputs, inputs == 1 ? "" : "s");
    verify_steps(module, op, TUFF_KEY_STRIDES);
    verify_steps(module, op, TUFF_KEY_DILATIONS);
    if (op->code == TUFF_LINALG_FILL && tuff_is_ranked(type_of(op, 0)))
        tuff_invalid(module, op, "needs a scalar input");
    if (op->code == TUFF_LINALG_CONTRACT && !tuff_get(op, TUFF_KEY_INDEXING_MAPS))
        tuff_invalid(module, op, "needs the attribute 'indexing_maps'");
    uint32_t rank = type_of(op, inputs)->rank;
    if (op->code == TUFF_LINALG_BROADCAST)
        tuff_verify_axes(module, op, TUFF_KEY_DIMENSIONS, rank);
    if (op->code == TUFF_LINALG_TRANSPOSE &&
        tuff_verify_axes(module, op, TUFF_KEY_PERMUTATION, rank) != (1U << rank) - 1)
        tuff_invalid(module, op, "needs a permutation of %u dimensions", rank);
}

static void verify_iterators(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *iterators = tuff_get(op, TUFF_KEY_ITERATOR_TYPES);
    for (size_t i = 0; i < iterators->count; i++)
        if (iterators->items[i]->enumeration != &tuff_linalg_iterator_enum)
            tuff_invalid(module, op,
                         "needs each iterator type to be \"parallel\" or \"reduction\"");
    if (iterators->count > TUFF_MAX_LOOPS)
        tuff_unsupported(module, op, "has more than %d loops", TUFF_MAX_LOOPS);
}

static void verify_given_maps(tuff_module *module, const tuff_op *op, const tuff_attr *maps)
{
    if (maps->count != op->operand_count)
        tuff_invalid(module, op, "needs an indexing map for each of its %u operands, but has %zu",
                     op->operand_count, maps->count);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_attr *map = maps->items[i];
        if (map->kind != TUFF_ATTR_AFFINE_MAP || map->bits != 0)
            tuff_invalid(module, op, "needs an affine map with no symbols for operand #%u", i);
        if (map->variant > TUFF_MAX_LOOPS)
            tuff_unsupported(module, op, "has more than %d loops", TUFF_MAX_LOOPS);
        for (size_t k = 0; op->info->linalg->form == TUFF_BODY_PRODUCT && k < map->count; k++)
            if (map->items[k]->variant != TUFF_AFFINE_EXPR_DIMENSION)
                tuff_invalid(module, op, "needs subscripts that are loops for operand #%u", i);
    }
    /* A matmul may transpose or broadcast its inputs, but keeps its loops and its output. */
    uint32_t last = op->operand_count - 1;
    if (op->info->linalg->subscripts) {
        const tuff_attr *usual = tuff_default_maps(module->ctx, op)->items[last];
        if (maps->items[last]->variant != usual->variant ||
            maps->items[last]->count != usual->count)
            tuff_invalid(module, op, "needs an output map like %s", tuff_show_attr(module, usual));
    }
}

/* A subscript where the loops in `at_end` are at their last step, and the others at their first. */
static bool subscript_at(tuff_context *ctx, const tuff_attr *subscript, const int64_t *sizes,
                         uint32_t loop_count, uint32_t at_end, int64_t *value)
{
    const tuff_attr *corner[TUFF_MAX_LOOPS];
    for (uint32_t i = 0; i < loop_count; i++)
        corner[i] = tuff_affine_constant(ctx, at_end >> i & 1 ? sizes[i] - 1 : 0);
    const tuff_attr *result = tuff_affine_substitute(ctx, subscript, corner);
    *value = (int64_t)result->bits;
    return result->variant == TUFF_AFFINE_EXPR_CONSTANT;
}

/* `sizes` are the loops'. They count for other subscripts than plain loops only if `all_run`. */
static void verify_axis(tuff_module *module, const tuff_linalg *nest, const int64_t *sizes,
                        bool all_run, tuff_operand_axis at)
{
    const tuff_attr *subscript = nest->maps[at.operand]->items[at.axis];
    int64_t size = type_of(nest->op, at.operand)->sizes[at.axis], reached;
    if (subscript->variant == TUFF_AFFINE_EXPR_DIMENSION) {
        if (!tuff_may_be_equal(size, sizes[subscript->bits]))
            tuff_invalid(module, nest->op,
                         "needs the size %" PRId64 " in dimension %u of operand #%u, not %" PRId64,
                         sizes[subscript->bits], at.axis, at.operand, size);
        return;
    }
    for (int grows = 0; all_run && grows < 2; grows++)
        if (subscript_at(module->ctx, subscript, sizes, nest->loop_count,
                         tuff_affine_trend(subscript, grows), &reached) &&
            (reached < 0 || (size != TUFF_DYNAMIC && reached >= size)))
            tuff_invalid(module, nest->op,
                         "runs out of bounds: it reaches element %" PRId64
                         " of dimension %u of operand #%u",
                         reached, at.axis, at.operand);
}

static void verify_sizes(tuff_module *module, const tuff_linalg *nest)
{
    const tuff_op *op = nest->op;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        uint32_t rank = tuff_is_ranked(type_of(op, i)) ? type_of(op, i)->rank : 0;
        if (nest->maps[i]->variant != nest->loop_count)
            tuff_invalid(module, op, "has %u loops, but the map of operand #%u has %u dimensions",
                         nest->loop_count, i, nest->maps[i]->variant);
        if (nest->maps[i]->count != rank)
            tuff_invalid(module, op, "needs operand #%u to have rank %zu, but it is '%s'", i,
                         nest->maps[i]->count, tuff_show_type(module, type_of(op, i)));
    }
    int64_t sizes[TUFF_MAX_LOOPS];
    bool all_run = true;
    for (uint32_t loop = 0; loop < nest->loop_count; loop++) {
        if (tuff_loop_axis(nest, loop).operand == TUFF_ABSENT)
            tuff_invalid(module, op, "has no operand that gives the size of loop d%u", loop);
        sizes[loop] = tuff_static_loop_size(nest, loop);
        all_run &= sizes[loop] > 0;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        for (uint32_t axis = 0; axis < nest->maps[i]->count; axis++)
            verify_axis(module, nest, sizes, all_run, (tuff_operand_axis){i, axis});
}

static void verify_body(tuff_module *module, const tuff_linalg *nest)
{
    const tuff_op *op = nest->op;
    const tuff_op *last = tuff_verify_body(module, op, 0, op->operand_count, TUFF_LINALG_YIELD);
    tuff_values arguments = tuff_arguments(nest->body);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (arguments.items[i]->type != tuff_body_type(type_of(op, i)))
            tuff_invalid(module, op, "needs argument #%u of its body to be an element of %s", i,
                         tuff_show_type(module, type_of(op, i)));
    tuff_verify_passed(module, last, (tuff_span){0, last->operand_count},
                       tuff_values_from(arguments, nest->input_count), "the output elements");
    TUFF_EACH_OP (inner, nest->body)
        if (inner->code == TUFF_LINALG_INDEX &&
            tuff_get_bits(inner, TUFF_KEY_DIM) >= nest->loop_count)
            tuff_invalid(module, inner, "needs one of the %u loops around it", nest->loop_count);
}

void tuff_verify_linalg(tuff_module *module, const tuff_op *op)
{
    if (op->code == TUFF_LINALG_REDUCE) {
        if (op->operand_count == 0 || op->operand_count % 2 != 0)
            tuff_invalid(module, op, "needs as many outputs as inputs, and at least one");
        tuff_verify_axes(module, op, TUFF_KEY_DIMENSIONS, type_of(op, 0)->rank);
    } else if (op->code == TUFF_LINALG_GENERIC) {
        verify_iterators(module, op);
    } else if (op->code != TUFF_LINALG_MAP) {
        verify_named(module, op);
    }
    verify_operands(module, op);
    if (tuff_get(op, TUFF_KEY_INDEXING_MAPS))
        verify_given_maps(module, op, tuff_get(op, TUFF_KEY_INDEXING_MAPS));
    tuff_linalg nest = tuff_linalg_of(module->ctx, op);
    verify_sizes(module, &nest);
    verify_body(module, &nest);
}
