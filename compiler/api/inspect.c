/* The public API: reading ops, blocks and values. */
#include "compiler/api/api.h"

tuff_op *tuff_module_root(tuff_module *module)
{
    return module ? module->root : NULL;
}

const char *tuff_op_name(const tuff_op *op)
{
    return op ? op->info->name : NULL;
}

size_t tuff_op_operand_count(const tuff_op *op)
{
    return op ? op->operand_count : 0;
}

tuff_value *tuff_op_operand(const tuff_op *op, size_t i)
{
    return op && i < op->operand_count ? op->operands[i].value : NULL;
}

size_t tuff_op_result_count(const tuff_op *op)
{
    return op ? op->result_count : 0;
}

tuff_value *tuff_op_result(const tuff_op *op, size_t i)
{
    return op && i < op->result_count ? op->results[i] : NULL;
}

size_t tuff_op_region_count(const tuff_op *op)
{
    return op ? op->region_count : 0;
}

tuff_block *tuff_op_block(const tuff_op *op, size_t region)
{
    return op && region < op->region_count ? op->regions[region].first : NULL;
}

tuff_value *tuff_op_argument(const tuff_op *op, size_t i)
{
    return tuff_block_argument(tuff_op_block(op, 0), i);
}

tuff_block *tuff_op_successor(const tuff_op *op, size_t i)
{
    return op && i < op->successor_count ? op->rare->successors[i] : NULL;
}

const tuff_attr *tuff_op_attr(const tuff_op *op, const char *name)
{
    return op && name ? tuff_get_named(op, name) : NULL;
}

const char *tuff_op_attr_name(const tuff_op *op, size_t i)
{
    if (!op)
        return NULL;
    const tuff_shape *shape = op->info->shape;
    for (uint32_t slot = 0; slot < op->slot_count; slot++)
        if (op->slots[slot] && i-- == 0)
            return tuff_key_names[shape->attrs[slot].key];
    const tuff_attr *dictionaries[] = {op->rare->properties, op->extra};
    for (size_t d = 0; d < TUFF_COUNT(dictionaries); d++) {
        size_t count = dictionaries[d] ? dictionaries[d]->count / 2 : 0;
        if (i < count)
            return dictionaries[d]->items[2 * i]->text;
        i -= count;
    }
    return NULL;
}

tuff_op *tuff_op_parent(const tuff_op *op)
{
    return op ? tuff_parent(op) : NULL;
}

tuff_op *tuff_op_next(const tuff_op *op)
{
    return op && op->block ? op->next : NULL;
}

tuff_op *tuff_op_walk(const tuff_op *op, const tuff_op *root)
{
    return root && tuff_contains(root, op) ? tuff_walk_into(op, root) : NULL;
}

tuff_op *tuff_block_first_op(const tuff_block *block)
{
    return block ? block->first : NULL;
}

tuff_block *tuff_block_next(const tuff_block *block)
{
    return block ? block->next : NULL;
}

tuff_value *tuff_block_argument(const tuff_block *block, size_t i)
{
    return block && i < block->argument_count ? block->arguments[i] : NULL;
}

const tuff_type *tuff_value_type(const tuff_value *value)
{
    return value ? value->type : NULL;
}

tuff_op *tuff_value_op(const tuff_value *value)
{
    return value ? value->op : NULL;
}

const tuff_use *tuff_value_first_use(const tuff_value *value)
{
    return value ? value->uses : NULL;
}

const tuff_use *tuff_use_next(const tuff_use *use)
{
    return use ? use->next : NULL;
}

tuff_op *tuff_use_op(const tuff_use *use)
{
    return use ? use->user : NULL;
}
