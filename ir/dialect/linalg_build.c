/* Reading any structured op as a nest of loops, and building a linalg.generic. */
#include "ir/dialect/linalg_rows.h"

#include "ir/affine_expr.h"

const tuff_enum tuff_linalg_iterator_enum = {
    "linalg", "iterator_type",
    (const tuff_enum_case[]){{"parallel", false}, {"reduction", true}, {NULL}}};

uint32_t tuff_linalg_input_count(const tuff_op *op)
{
    if (op->rare->group_sizes)
        return op->rare->group_sizes[TUFF_LINALG_INPUTS];
    return op->code == TUFF_LINALG_REDUCE ? op->operand_count / 2 : op->operand_count - 1;
}

tuff_linalg tuff_linalg_of(tuff_context *ctx, const tuff_op *op)
{
    const tuff_attr *maps = tuff_get(op, TUFF_KEY_INDEXING_MAPS);
    const tuff_attr *iterators = tuff_get(op, TUFF_KEY_ITERATOR_TYPES);
    tuff_linalg nest = {op, tuff_linalg_input_count(op), .body = tuff_body(op, 0),
                        .maps = (maps ? maps : tuff_default_maps(ctx, op))->items};
    nest.output_count = op->operand_count - nest.input_count;
    if (iterators) {
        nest.loop_count = (uint32_t)iterators->count;
        for (uint32_t i = 0; i < nest.loop_count; i++)
            nest.reductions |= (uint32_t)(iterators->items[i]->bits != 0) << i;
        return nest;
    }
    /* A named op reduces over the loops that its output lacks. */
    const tuff_attr *output = nest.maps[op->operand_count - 1];
    nest.loop_count = output->variant;
    nest.reductions = (uint32_t)((UINT64_C(1) << nest.loop_count) - 1);
    for (size_t i = 0; i < output->count; i++)
        nest.reductions &= ~tuff_affine_trend(output->items[i], true);
    return nest;
}

tuff_operand_axis tuff_loop_axis(const tuff_linalg *nest, uint32_t loop)
{
    tuff_operand_axis first = {TUFF_ABSENT};
    for (uint32_t i = 0; i < nest->op->operand_count; i++)
        for (uint32_t axis = 0; axis < nest->maps[i]->count; axis++) {
            const tuff_attr *subscript = nest->maps[i]->items[axis];
            if (subscript->variant != TUFF_AFFINE_EXPR_DIMENSION || subscript->bits != loop)
                continue;
            if (tuff_operand(nest->op, i)->type->sizes[axis] != TUFF_DYNAMIC)
                return (tuff_operand_axis){i, axis};
            if (first.operand == TUFF_ABSENT)
                first = (tuff_operand_axis){i, axis};
        }
    return first;
}

int64_t tuff_static_loop_size(const tuff_linalg *nest, uint32_t loop)
{
    tuff_operand_axis source = tuff_loop_axis(nest, loop);
    return tuff_operand(nest->op, source.operand)->type->sizes[source.axis];
}

tuff_value *tuff_loop_size(tuff_builder *b, const tuff_linalg *nest, uint32_t loop)
{
    tuff_operand_axis source = tuff_loop_axis(nest, loop);
    return tuff_tensor_size(b, tuff_operand(nest->op, source.operand), source.axis);
}

tuff_op *tuff_generic_begin(tuff_builder *b, tuff_values inputs, tuff_values outputs,
                            const tuff_attr *const *maps, uint32_t reductions)
{
    tuff_values operands = tuff_joined_values(b->module, inputs, outputs);
    uint32_t loop_count = operands.count > 0 ? maps[0]->variant : 0;
    const tuff_attr *iterators[TUFF_MAX_LOOPS];
    for (uint32_t i = 0; i < loop_count; i++)
        iterators[i] = tuff_enum_attr(b->ctx, &tuff_linalg_iterator_enum, reductions >> i & 1);
    bool on_tensors = outputs.count > 0 && tuff_is_tensor(outputs.items[0]->type);
    const tuff_draft draft = {
        .code = TUFF_LINALG_GENERIC,
        .operands = operands,
        .group_sizes = (const uint32_t[]){inputs.count, outputs.count},
        .results = on_tensors ? tuff_types_of(b->module, outputs) : TUFF_NO_TYPES,
        .attrs = {{TUFF_KEY_INDEXING_MAPS, tuff_array_attr(b->ctx, maps, operands.count)},
                  {TUFF_KEY_ITERATOR_TYPES, tuff_array_attr(b->ctx, iterators, loop_count)}},
    };
    tuff_op *generic = tuff_make(b, &draft);
    tuff_at_end(b, tuff_new_block(b->module, &generic->regions[0], TUFF_NO_TYPES));
    for (uint32_t i = 0; i < operands.count; i++)
        tuff_add_argument(b->module, b->cursor.block, tuff_body_type(operands.items[i]->type));
    return generic;
}

tuff_values tuff_generic_end(tuff_builder *b, tuff_op *generic, tuff_values yielded)
{
    tuff_make_plain(b, TUFF_LINALG_YIELD, yielded, TUFF_NO_TYPES);
    b->cursor = (tuff_cursor){generic->block, generic->next};
    return tuff_results(generic);
}

tuff_value *tuff_linalg_index(tuff_builder *b, uint32_t loop)
{
    const tuff_type *index = tuff_scalar_type(b->ctx, TUFF_INDEX);
    return tuff_compute(
        b, &(tuff_draft){TUFF_LINALG_INDEX, .results = TUFF_TYPES(index),
                         .attrs = {{TUFF_KEY_DIM, tuff_int_attr(b->ctx, TUFF_I64, loop)}}});
}
