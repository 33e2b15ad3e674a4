/* Deep copies of ops and regions. A value may be used in a block that comes before its own, so
 * the operands of a copy are mapped once all of it exists. */
#include "ir/ir.h"

#include <string.h>

tuff_value *tuff_mapped(const tuff_map *map, tuff_value *value)
{
    tuff_value *copy = tuff_map_get(map, value);
    return copy ? copy : value;
}

static void record_copy(tuff_module *module, tuff_map *map, const tuff_value *old, tuff_value *copy)
{
    copy->name = old->name;
    tuff_map_put(&module->scratch, map, old, copy);
}

static tuff_block *copy_blocks(tuff_module *module, const tuff_region *from, tuff_region *to,
                               tuff_map *map, bool skip_mapped);

static tuff_op *copy_op(tuff_module *module, const tuff_op *op, tuff_map *map)
{
    tuff_arena_mark mark = tuff_arena_save(&module->scratch);
    tuff_draft draft = {.info = op->info,
                        .group_sizes = op->group_sizes,
                        .regions = op->region_count,
                        .successors = op->successors,
                        .successor_count = op->successor_count};
    draft.operands = tuff_operands(module, op);
    draft.results = tuff_types_of(module, tuff_results(op));
    tuff_op *copy = tuff_new_op(module, op->location, &draft);
    tuff_arena_restore(&module->scratch, mark);

    memcpy(copy->slots, op->slots, tuff_slot_count(op->info->shape) * sizeof(const tuff_attr *));
    copy->extra = op->extra;
    copy->properties = op->properties;
    for (uint32_t i = 0; i < op->result_count; i++)
        record_copy(module, map, op->results[i], copy->results[i]);
    for (uint32_t i = 0; i < op->region_count; i++)
        copy_blocks(module, &op->regions[i], &copy->regions[i], map, false);
    return copy;
}

/* Returns the first copy. */
static tuff_block *copy_blocks(tuff_module *module, const tuff_region *from, tuff_region *to,
                               tuff_map *map, bool skip_mapped)
{
    tuff_block *first = NULL;
    TUFF_EACH_BLOCK (block, from) {
        tuff_block *copy = tuff_new_block(module, to, TUFF_NO_TYPES);
        tuff_map_put(&module->scratch, map, block, copy);
        first = first ? first : copy;
        for (uint32_t i = 0; i < block->argument_count; i++) {
            const tuff_value *argument = block->arguments[i];
            if (!skip_mapped || !tuff_map_get(map, argument))
                record_copy(module, map, argument, tuff_add_argument(module, copy, argument->type));
        }
        TUFF_EACH_OP (op, block)
            tuff_place_op(module, copy_op(module, op, map), copy, NULL);
    }
    return first;
}

static void map_references(tuff_op *root, const tuff_map *map)
{
    for (tuff_op *op = root; op; op = tuff_walk_into(op, root)) {
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_map_get(map, tuff_operand(op, i));
            if (value)
                tuff_set_operand(op, i, value);
        }
        for (uint32_t i = 0; i < op->successor_count; i++) {
            tuff_block *block = tuff_map_get(map, op->successors[i]);
            if (block)
                op->successors[i] = block;
        }
    }
}

tuff_op *tuff_clone_op(tuff_module *module, const tuff_op *op, tuff_map *map)
{
    tuff_op *copy = copy_op(module, op, map);
    map_references(copy, map);
    return copy;
}

void tuff_clone_region(tuff_module *module, const tuff_region *from, tuff_region *to, tuff_map *map)
{
    for (tuff_block *block = copy_blocks(module, from, to, map, true); block; block = block->next)
        TUFF_EACH_OP (op, block)
            map_references(op, map);
}
