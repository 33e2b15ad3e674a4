/* Moving and copying the contents of blocks, and the parts of parallel loops. */
#include "passes/control/control.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"

uint32_t tuff_nesting_of(const tuff_op *op)
{
    uint32_t depth = 0;
    while ((op = tuff_parent(op)))
        depth++;
    return depth;
}

tuff_values tuff_splice_block(tuff_builder *b, tuff_block *block, tuff_values arguments)
{
    for (uint32_t i = 0; i < block->argument_count; i++)
        tuff_replace_uses(block->arguments[i], arguments.items[i]);
    while (block->first != block->last)
        tuff_insert(b, block->first);
    tuff_values passed = tuff_operands(b->module, block->last);
    tuff_erase_op(block->last);
    return passed;
}

void tuff_copy_op(tuff_builder *b, const tuff_op *op, tuff_map *map)
{
    if (op->code == TUFF_ARITH_CONSTANT) {
        tuff_value *shared = tuff_const(b, tuff_get(op, TUFF_KEY_VALUE));
        tuff_map_put(b->scratch, map, tuff_result(op), shared);
        return;
    }
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, op, map));
    tuff_builder folder = *b;
    tuff_value *folded[TUFF_MAX_FOLDED] = {0};
    tuff_before(&folder, copy);
    if (!tuff_fold(&folder, copy, folded))
        return;
    for (uint32_t i = 0; i < op->result_count; i++)
        tuff_map_put(b->scratch, map, op->results[i], folded[i]);
    tuff_erase_op(copy);
}

tuff_values tuff_copy_block(tuff_builder *b, const tuff_block *block, tuff_values arguments,
                            tuff_map *map)
{
    for (uint32_t i = 0; i < arguments.count; i++)
        tuff_map_put(b->scratch, map, block->arguments[i], arguments.items[i]);
    for (const tuff_op *op = block->first; op != block->last; op = op->next)
        tuff_copy_op(b, op, map);
    return tuff_mapped_operands(b, block->last, (tuff_span){0, block->last->operand_count}, map);
}

tuff_values tuff_mapped_operands(tuff_builder *b, const tuff_op *op, tuff_span span,
                                 const tuff_map *map)
{
    tuff_value **copies = TUFF_NEW(b->scratch, tuff_value *, span.count);
    for (uint32_t i = 0; i < span.count; i++)
        copies[i] = tuff_mapped(map, tuff_operand(op, span.first + i));
    return (tuff_values){copies, span.count};
}

tuff_values tuff_parallel_bounds(tuff_builder *b, const tuff_op *loop, uint32_t group)
{
    if (loop->code == TUFF_SCF_PARALLEL || group == TUFF_LOOP_INITIAL)
        return tuff_group_values(b->module, loop, group);
    return tuff_mixed_values(b, loop, tuff_forall_bound_keys[group], group);
}

tuff_values tuff_reduce_pair(tuff_builder *b, const tuff_op *reduce, tuff_values x, tuff_values y)
{
    tuff_value **combined = TUFF_NEW(b->scratch, tuff_value *, x.count);
    for (uint32_t i = 0; i < x.count; i++) {
        tuff_values pair = TUFF_VALUES(x.items[i], y.items[i]);
        combined[i] = tuff_copy_block(b, tuff_body(reduce, i), pair, &(tuff_map){0}).items[0];
    }
    return (tuff_values){combined, x.count};
}

tuff_values tuff_nest_begin(tuff_builder *b, tuff_values lower, tuff_values upper,
                            tuff_values steps, tuff_values initial, tuff_value **counters)
{
    if (tuff_nesting_of(b->cursor.block->region->op) + upper.count >= TUFF_MAX_NESTING)
        tuff_fail_at(b->module, TUFF_UNSUPPORTED, b->location,
                     "this would nest loops more than %d deep", TUFF_MAX_NESTING);
    for (uint32_t i = 0; i < upper.count; i++) {
        tuff_value *first = lower.count > 0 ? lower.items[i] : tuff_const_index(b, 0);
        tuff_value *step = steps.count > 0 ? steps.items[i] : tuff_const_index(b, 1);
        tuff_op *loop = tuff_for_begin(b, first, upper.items[i], step, initial);
        counters[i] = tuff_for_counter(loop);
        initial = tuff_carried_arguments(loop);
    }
    return initial;
}

tuff_values tuff_nest_end(tuff_builder *b, uint32_t depth, tuff_values yielded)
{
    while (depth-- > 0)
        yielded = tuff_end(b, b->cursor.block->region->op, yielded);
    return yielded;
}

tuff_op *tuff_parallel_begin(tuff_builder *b, tuff_values lower, tuff_values upper,
                             tuff_values steps, tuff_values initial)
{
    tuff_op *loop =
        tuff_make_plain(b, TUFF_SCF_PARALLEL, TUFF_NO_VALUES, tuff_types_of(b->module, initial));
    tuff_set_group(b->module, loop, TUFF_LOOP_LOWER, lower);
    tuff_set_group(b->module, loop, TUFF_LOOP_UPPER, upper);
    tuff_set_group(b->module, loop, TUFF_LOOP_STEP, steps);
    tuff_set_group(b->module, loop, TUFF_LOOP_INITIAL, initial);
    tuff_at_end(b, tuff_new_block(b->module, &loop->regions[0], tuff_types_of(b->module, steps)));
    return loop;
}
