/* Deep copies of ops. */
#include "ir/ir.h"

typedef struct op_pair {
    const tuff_op *original;
    tuff_op *copy;
} op_pair;

typedef struct cloner {
    tuff_module *module;
    tuff_map *map;
    /* In a region of several blocks, or an unknown op's, a value or a block may be used before the
     * walk has copied it. The copies made there are looked at again in the end. */
    uint32_t unordered_depth;
    TUFF_LIST(op_pair) unsettled;
    tuff_value_list operands; /* of the op at hand */
    tuff_type_list results;
} cloner;

static void record_copy(cloner *c, const tuff_value *old, tuff_value *copy)
{
    copy->name = old->name;
    copy->origin = old->origin;
    tuff_map_put(&c->module->scratch, c->map, old, copy);
}

/* Without what is in its regions. */
static tuff_op *copy_shell(cloner *c, const tuff_op *op)
{
    tuff_arena *scratch = &c->module->scratch;
    c->operands.count = c->results.count = 0;
    for (uint32_t i = 0; i < op->operand_count; i++)
        TUFF_PUSH(scratch, &c->operands, tuff_mapped(c->map, tuff_operand(op, i)));
    for (uint32_t i = 0; i < op->result_count; i++)
        TUFF_PUSH(scratch, &c->results, op->results[i]->type);
    tuff_op *copy = tuff_new_op(c->module, op->location,
                                &(tuff_draft){.info = op->info,
                                              .operands = TUFF_VALUES_IN(c->operands),
                                              .group_sizes = op->rare->group_sizes,
                                              .results = TUFF_TYPES_IN(c->results),
                                              .regions = op->region_count,
                                              .successors = op->rare->successors,
                                              .successor_count = op->successor_count});
    for (uint32_t i = 0; i < op->slot_count; i++)
        copy->slots[i] = op->slots[i];
    copy->extra = op->extra;
    tuff_set_properties(c->module, copy, op->rare->properties);
    if (c->unordered_depth > 0 || op->successor_count > 0)
        TUFF_PUSH(scratch, &c->unsettled, ((op_pair){op, copy}));
    return copy;
}

static void copy_blocks(cloner *c, const tuff_region *from, tuff_region *to);

static tuff_op *copy_op(cloner *c, const tuff_op *op)
{
    tuff_op *copy = copy_shell(c, op);
    for (uint32_t i = 0; i < op->result_count; i++)
        record_copy(c, op->results[i], copy->results[i]);
    for (uint32_t i = 0; i < op->region_count; i++)
        copy_blocks(c, &op->regions[i], &copy->regions[i]);
    return copy;
}

static void copy_blocks(cloner *c, const tuff_region *from, tuff_region *to)
{
    tuff_module *module = c->module;
    bool is_unordered = from->first != from->last || from->op->code == TUFF_FOREIGN;
    c->unordered_depth += is_unordered;
    TUFF_EACH_BLOCK (block, from) {
        tuff_block *copy = tuff_new_block(module, to, TUFF_NO_TYPES);
        tuff_map_put(&module->scratch, c->map, block, copy);
        for (uint32_t i = 0; i < block->argument_count; i++) {
            const tuff_value *argument = block->arguments[i];
            record_copy(c, argument, tuff_add_argument(module, copy, argument->type));
        }
        TUFF_EACH_OP (op, block)
            tuff_place_op(module, copy_op(c, op), copy, NULL);
    }
    c->unordered_depth -= is_unordered;
}

static void settle(const cloner *c)
{
    for (uint32_t k = 0; k < c->unsettled.count; k++) {
        const tuff_op *op = c->unsettled.items[k].original;
        tuff_op *copy = c->unsettled.items[k].copy;
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_mapped(c->map, tuff_operand(op, i));
            if (value != tuff_operand(copy, i))
                tuff_set_operand(copy, i, value);
        }
        for (uint32_t i = 0; i < op->successor_count; i++) {
            tuff_block *block = tuff_map_get(c->map, op->rare->successors[i]);
            if (block)
                copy->rare->successors[i] = block;
        }
    }
}

tuff_op *tuff_clone_op(tuff_module *module, const tuff_op *op, tuff_map *map)
{
    cloner c = {module, map};
    tuff_op *copy = copy_op(&c, op);
    settle(&c);
    return copy;
}
