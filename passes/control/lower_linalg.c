/* A structured linalg op that does not become a kernel becomes loops, in the order of its
 * iterators. On tensors they carry the outputs, which --bufferize then updates in place.
 *
 *   %r = scf.for %i = %c0 to %n step %c1 iter_args(%out = %init) {
 *     %x = tensor.extract %in[%i]
 *     ...
 *     %next = tensor.insert %y into %out[%i]
 *     scf.yield %next
 *   } */
#include "passes/control/control.h"

#include "ir/dialect/affine.h"
#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"

/* One iteration, which returns the carried tensors as it leaves them. */
static tuff_values iterate(tuff_builder *b, const tuff_linalg *nest, tuff_values counters,
                           tuff_values carried)
{
    tuff_values operands = tuff_operands(b->module, nest->op);
    operands.count -= carried.count;
    operands = tuff_joined_values(b->module, operands, carried);
    tuff_values *subscripts = TUFF_NEW(b->scratch, tuff_values, operands.count);
    tuff_value **elements = TUFF_NEW(b->scratch, tuff_value *, operands.count);
    for (uint32_t i = 0; i < operands.count; i++) {
        bool is_read = nest->body->arguments[i]->uses != NULL;
        elements[i] = operands.items[i];
        if (is_read || i >= nest->input_count)
            subscripts[i] = tuff_expand_affine_map(b, nest->maps[i], counters);
        if (is_read && tuff_is_tensor(elements[i]->type))
            elements[i] = tuff_tensor_extract(b, elements[i], subscripts[i]);
        else if (is_read && tuff_is_memref(elements[i]->type))
            elements[i] = tuff_memref_load(b, elements[i], subscripts[i]);
    }
    tuff_values yielded = tuff_splice_block(b, nest->body, (tuff_values){elements, operands.count});
    tuff_value **updated = TUFF_NEW(b->scratch, tuff_value *, carried.count);
    for (uint32_t i = 0, k = nest->input_count; i < yielded.count; i++, k++) {
        if (carried.count > 0)
            updated[i] = tuff_tensor_insert(b, yielded.items[i], operands.items[k], subscripts[k]);
        else
            tuff_memref_store(b, yielded.items[i], operands.items[k], subscripts[k]);
    }
    return (tuff_values){updated, carried.count};
}

void tuff_lower_to_loops(tuff_builder *b, tuff_op *op)
{
    tuff_linalg nest = tuff_linalg_of(b->ctx, op);
    tuff_value *sizes[TUFF_MAX_LOOPS], *counters[TUFF_MAX_LOOPS] = {0};
    for (uint32_t i = 0; i < nest.loop_count; i++)
        sizes[i] = tuff_loop_size(b, &nest, i);
    tuff_values carried =
        tuff_values_from(tuff_operands(b->module, op), op->operand_count - op->result_count);
    carried = tuff_nest_begin(b, TUFF_NO_VALUES, (tuff_values){sizes, nest.loop_count},
                              TUFF_NO_VALUES, carried, counters);
    for (tuff_op *inner = nest.body->first; inner; inner = inner->next)
        if (inner->code == TUFF_LINALG_INDEX)
            tuff_replace(inner, counters[tuff_get_bits(inner, TUFF_KEY_DIM)]);
    carried = iterate(b, &nest, (tuff_values){counters, nest.loop_count}, carried);
    tuff_replace_op(op, tuff_nest_end(b, nest.loop_count, carried));
}
