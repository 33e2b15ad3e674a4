/* A linalg.generic that stays on the host becomes loops, in the order of its iterators. They still
 * work on tensors, and --bufferize then finds that they can update them in place.
 *
 *   %r = scf.for %i = %c0 to %n step %c1 iter_args(%out = %init) {
 *     %x = tensor.extract %in[%i]
 *     ...
 *     %next = tensor.insert %y into %out[%i]
 *     scf.yield %next
 *   } */
#include "passes/host/bufferize.h"

#include "ir/dialect/affine.h"
#include "ir/dialect/linalg.h"
#include "ir/dialect/scf.h"
#include "passes/control/control.h"

static void replace_indices(tuff_op *generic, tuff_value *const *counters)
{
    for (tuff_op *op = tuff_walk_into(generic, generic), *next; op; op = next) {
        next = tuff_is_linalg(op) ? tuff_walk_past(op, generic) : tuff_walk_into(op, generic);
        if (op->code == TUFF_LINALG_INDEX)
            tuff_replace(op, counters[tuff_get_bits(op, TUFF_KEY_DIM)]);
    }
}

/* One iteration, which returns the outputs as it leaves them. */
static tuff_values iterate(tuff_builder *b, const tuff_linalg *nest, tuff_values counters,
                           tuff_values outputs)
{
    uint32_t count = nest->input_count + nest->output_count;
    tuff_values *subscripts = TUFF_NEW(b->scratch, tuff_values, count);
    tuff_value **elements = TUFF_NEW(b->scratch, tuff_value *, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_input = i < nest->input_count;
        elements[i] = is_input ? tuff_operand(nest->op, i) : outputs.items[i - nest->input_count];
        if (is_input && !nest->body->arguments[i]->uses)
            continue;
        subscripts[i] = tuff_expand_affine_map(b, nest->maps[i], counters);
        if (tuff_is_tensor(elements[i]->type) && nest->body->arguments[i]->uses)
            elements[i] = tuff_tensor_extract(b, elements[i], subscripts[i]);
    }
    tuff_values yielded = tuff_splice_block(b, nest->body, (tuff_values){elements, count});
    tuff_value **updated = TUFF_NEW(b->scratch, tuff_value *, outputs.count);
    for (uint32_t i = 0; i < outputs.count; i++)
        updated[i] = tuff_tensor_insert(b, yielded.items[i], outputs.items[i],
                                        subscripts[nest->input_count + i]);
    return (tuff_values){updated, outputs.count};
}

void tuff_lower_to_loops(tuff_builder *b, tuff_op *generic)
{
    tuff_linalg nest = tuff_linalg_of(b->ctx, generic);
    if (tuff_nesting_of(generic) + nest.loop_count > TUFF_MAX_NESTING)
        tuff_unsupported(b->module, generic, "would nest loops more than %d deep",
                         TUFF_MAX_NESTING);
    tuff_value *sizes[TUFF_MAX_LOOPS], *counters[TUFF_MAX_LOOPS] = {0};
    for (uint32_t i = 0; i < nest.loop_count; i++)
        sizes[i] = tuff_loop_size(b, &nest, i);
    tuff_value *zero = tuff_const_index(b, 0), *one = tuff_const_index(b, 1);
    tuff_values outputs = tuff_group_values(b->module, generic, TUFF_LINALG_OUTPUTS);
    for (uint32_t i = 0; i < nest.loop_count; i++) {
        tuff_op *loop = tuff_for_begin(b, zero, sizes[i], one, outputs);
        counters[i] = tuff_for_counter(loop);
        outputs = tuff_carried_arguments(loop);
    }
    replace_indices(generic, counters);
    outputs = iterate(b, &nest, (tuff_values){counters, nest.loop_count}, outputs);
    for (uint32_t i = 0; i < nest.loop_count; i++)
        outputs = tuff_end(b, b->cursor.block->region->op, outputs);
    tuff_replace_op(generic, outputs);
}
