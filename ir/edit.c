/* Creating and changing ops: the only code that writes links. */
#include "ir/ir.h"

#include <string.h>

static void link_use(tuff_use *use, tuff_op *user, tuff_value *value)
{
    *use = (tuff_use){value, user, value->uses, &value->uses};
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

/* The use still names its value, so an erased op can be read. */
static void unlink_use(tuff_use *use)
{
    if (!use->link)
        return;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->link = NULL;
}

/* Takes the next array from one allocation. */
static void *carve(char **memory, size_t count, size_t size)
{
    void *array = *memory;
    *memory += count * size;
    return array;
}

static inline void set_slot(tuff_op *op, uint32_t slot, const tuff_attr *value)
{
    bool is_default = value && value->bits == 0 &&
                      op->info->shape->attrs[slot].presence == TUFF_DEFAULTS_TO_ZERO &&
                      (value->kind == TUFF_ATTR_ENUM || value->kind == TUFF_ATTR_INTEGER);
    op->slots[slot] = is_default ? NULL : value;
}

static const tuff_attr *setting_of(const tuff_draft *draft, tuff_key key)
{
    for (int i = 0; i < TUFF_MAX_SETTINGS && draft->attrs[i].key != TUFF_NO_KEY; i++)
        if (draft->attrs[i].key == key)
            return draft->attrs[i].value;
    return NULL;
}

static const tuff_rare_parts no_rare_parts;

static tuff_rare_parts *own_rare_parts(tuff_module *module, tuff_op *op)
{
    if (op->rare == &no_rare_parts)
        op->rare = TUFF_NEW(&module->arena, tuff_rare_parts, 1);
    return (tuff_rare_parts *)op->rare;
}

/* The arrays that few ops have. */
static TUFF_RARE void add_structure(tuff_module *module, tuff_op *op, const tuff_draft *draft)
{
    const tuff_shape *shape = op->info->shape;
    op->region_count = draft->regions ? draft->regions : shape->regions;
    op->regions = tuff_alloc_raw(&module->arena, op->region_count, sizeof(tuff_region));
    for (uint32_t i = 0; i < op->region_count; i++)
        op->regions[i] = (tuff_region){op};

    op->successor_count = draft->successor_count;
    if (op->successor_count > 0)
        own_rare_parts(module, op)->successors = tuff_duplicate(
            &module->arena, draft->successors, op->successor_count * sizeof(tuff_block *));

    if (shape->segmented) {
        uint32_t groups = tuff_group_count(shape);
        uint32_t *sizes = TUFF_NEW(&module->arena, uint32_t, groups);
        if (draft->group_sizes)
            memcpy(sizes, draft->group_sizes, groups * sizeof(uint32_t));
        own_rare_parts(module, op)->group_sizes = sizes;
    }
}

tuff_op *tuff_new_op(tuff_module *module, tuff_location location, const tuff_draft *draft)
{
    const tuff_op_info *info = draft->info ? draft->info : tuff_rows[draft->code];
    const tuff_shape *shape = info->shape;
    uint32_t operands = draft->operands.count, results = draft->results.count;
    size_t size = sizeof(tuff_op) + operands * sizeof(tuff_use) +
                  results * (sizeof(tuff_value *) + sizeof(tuff_value));
    uint8_t slots = 0;
    int8_t fastmath_slot = -1;
    for (; slots < TUFF_MAX_SLOTS && shape->attrs[slots].key != TUFF_NO_KEY; slots++)
        if (shape->attrs[slots].key == TUFF_KEY_FASTMATH)
            fastmath_slot = (int8_t)slots;

    tuff_op *op = tuff_alloc_raw(&module->arena, 1, size + slots * sizeof *op->slots);
    char *memory = (char *)(op->slots + slots);
    *op = (tuff_op){.location = location,
                    .rare = &no_rare_parts,
                    .slot_count = slots,
                    .fastmath_slot = fastmath_slot,
                    .code = info->code,
                    .operand_count = operands,
                    .result_count = results,
                    .info = info};
    module->opcodes[info->code / 64] |= UINT64_C(1) << info->code % 64;

    for (uint32_t i = 0; i < slots; i++)
        set_slot(op, i, setting_of(draft, shape->attrs[i].key));

    op->results = carve(&memory, results, sizeof(tuff_value *));
    for (uint32_t i = 0; i < results; i++) {
        const tuff_type *type = draft->results.items[i];
        tuff_value *result = op->results[i] = carve(&memory, 1, sizeof *result);
        *result = (tuff_value){type, .op = op, .index = i, .id = module->value_count++};
        module->has_held_tensors |= tuff_is_tensor(type);
    }

    op->operands = carve(&memory, operands, sizeof(tuff_use));
    for (uint32_t i = 0; i < operands; i++)
        link_use(&op->operands[i], op, draft->operands.items[i]);

    op->regions = carve(&memory, 0, sizeof(tuff_region));
    if (draft->regions | shape->regions | draft->successor_count | shape->segmented)
        add_structure(module, op, draft);
    return op;
}

tuff_value *tuff_new_placeholder(tuff_module *module, const tuff_type *type)
{
    tuff_value *value = TUFF_NEW_RAW(&module->arena, tuff_value);
    *value = (tuff_value){type, .id = module->value_count++};
    module->has_held_tensors |= tuff_is_tensor(type);
    return value;
}

tuff_block *tuff_new_block(tuff_module *module, tuff_region *region, tuff_types arguments)
{
    tuff_block *block = TUFF_NEW(&module->arena, tuff_block, 1);
    block->arguments = tuff_alloc_raw(&module->arena, arguments.count, sizeof(tuff_value *));
    block->argument_capacity = arguments.count;
    for (uint32_t i = 0; i < arguments.count; i++)
        tuff_add_argument(module, block, arguments.items[i]);
    if (region)
        tuff_place_block(block, region, NULL);
    return block;
}

void tuff_set(tuff_op *op, tuff_key key, const tuff_attr *value)
{
    int slot = tuff_slot_of(op->info->shape, key);
    assert(slot >= 0 || !value);
    if (slot >= 0)
        set_slot(op, (uint32_t)slot, value);
}

void tuff_set_named(tuff_module *module, tuff_op *op, const char *name, const tuff_attr *value)
{
    int slot = tuff_slot_named(op->info->shape, name);
    if (slot >= 0)
        set_slot(op, (uint32_t)slot, value);
    else
        op->extra = tuff_dictionary_with(module->ctx, op->extra, name, value);
}

void tuff_set_properties(tuff_module *module, tuff_op *op, const tuff_attr *properties)
{
    if (properties != op->rare->properties)
        own_rare_parts(module, op)->properties = properties;
}

static void declare_symbol(tuff_module *module, tuff_op *op)
{
    const tuff_attr *name = tuff_get(op, TUFF_KEY_SYM_NAME);
    if (name && op->block)
        tuff_map_put(&module->arena, &op->block->ops_by_attr, name, op);
}

void tuff_rename_symbol(tuff_module *module, tuff_op *op, const tuff_attr *name)
{
    tuff_set(op, TUFF_KEY_SYM_NAME, name);
    declare_symbol(module, op);
}

void tuff_detach_op(tuff_op *op)
{
    if (!op->block)
        return;
    if (op->block->last_pooled == op)
        op->block->last_pooled = op->prev;
    *(op->prev ? &op->prev->next : &op->block->first) = op->next;
    *(op->next ? &op->next->prev : &op->block->last) = op->prev;
    op->block = NULL;
    op->pooled = false;
}

static inline void link_op(tuff_op *op, tuff_block *block, tuff_op *before)
{
    op->block = block;
    op->next = before;
    op->prev = before ? before->prev : block->last;
    *(op->prev ? &op->prev->next : &block->first) = op;
    *(before ? &before->prev : &block->last) = op;
}

void tuff_place_op(tuff_module *module, tuff_op *op, tuff_block *block, tuff_op *before)
{
    if (before == op)
        return;
    tuff_detach_op(op);
    link_op(op, block, before && before->pooled ? block->last_pooled->next : before);
    if (tuff_is(op, TUFF_SYMBOL))
        declare_symbol(module, op);
}

void tuff_pool_op(tuff_module *module, tuff_op *constant, tuff_block *block)
{
    tuff_detach_op(constant);
    link_op(constant, block, block->first);
    constant->pooled = true;
    if (!block->last_pooled)
        block->last_pooled = constant;
    tuff_map_put(&module->arena, &block->ops_by_attr, constant->slots[0], constant);
}

void tuff_move_ops(tuff_module *module, tuff_op *first, const tuff_op *end, tuff_block *block,
                   tuff_op *before)
{
    while (first != end) {
        tuff_op *next = first->next;
        tuff_place_op(module, first, block, before);
        first = next;
    }
}

static void unlink_block(tuff_block *block)
{
    if (!block->region)
        return;
    *(block->prev ? &block->prev->next : &block->region->first) = block->next;
    *(block->next ? &block->next->prev : &block->region->last) = block->prev;
    block->region = NULL;
}

void tuff_place_block(tuff_block *block, tuff_region *region, tuff_block *before)
{
    if (before == block)
        return;
    unlink_block(block);
    block->region = region;
    block->next = before;
    block->prev = before ? before->prev : region->last;
    *(block->prev ? &block->prev->next : &region->first) = block;
    *(before ? &before->prev : &region->last) = block;
}

void tuff_move_blocks(tuff_region *from, tuff_region *to)
{
    while (from->first)
        tuff_place_block(from->first, to, NULL);
}

static void drop_operands(tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        unlink_use(&op->operands[i]);
}

void tuff_erase_op(tuff_op *op)
{
    drop_operands(op);
    if (op->region_count != 0)
        TUFF_EACH_NESTED_OP (inner, op)
            drop_operands(inner);
    tuff_detach_op(op);
}

void tuff_erase_block(tuff_block *block)
{
    while (block->last)
        tuff_erase_op(block->last);
    unlink_block(block);
}

void tuff_set_operand(tuff_op *op, uint32_t i, tuff_value *value)
{
    unlink_use(&op->operands[i]);
    link_use(&op->operands[i], op, value);
}

/* Keeps its place in its value's list. */
static void move_use(tuff_use *from, tuff_use *to)
{
    *to = *from;
    *to->link = to;
    if (to->next)
        to->next->link = &to->next;
}

void tuff_splice_operands(tuff_module *module, tuff_op *op, tuff_span old, tuff_values values)
{
    uint32_t count = op->operand_count - old.count + values.count;
    uint32_t tail = op->operand_count - old.first - old.count;
    tuff_use *from = op->operands, *to = from;
    if (count > op->operand_count && count > op->rare->operand_capacity) {
        to = TUFF_NEW(&module->arena, tuff_use, 2 * (size_t)count);
        own_rare_parts(module, op)->operand_capacity = 2 * count;
        for (uint32_t i = 0; i < old.first; i++)
            move_use(&from[i], &to[i]);
    }
    for (uint32_t i = 0; i < old.count; i++)
        unlink_use(&from[old.first + i]);
    if (to != from || values.count != old.count)
        for (uint32_t step = 0; step < tail; step++) {
            uint32_t i = values.count > old.count ? tail - 1 - step : step;
            move_use(&from[old.first + old.count + i], &to[old.first + values.count + i]);
        }
    for (uint32_t i = 0; i < values.count; i++)
        link_use(&to[old.first + i], op, values.items[i]);
    op->operands = to;
    op->operand_count = count;
}

void tuff_append_operand(tuff_module *module, tuff_op *op, tuff_value *value)
{
    tuff_splice_operands(module, op, (tuff_span){op->operand_count, 0}, TUFF_VALUES(value));
}

void tuff_set_group(tuff_module *module, tuff_op *op, uint32_t group, tuff_values values)
{
    tuff_splice_operands(module, op, tuff_operand_group(op, group), values);
    if (op->rare->group_sizes)
        op->rare->group_sizes[group] = values.count;
}

void tuff_replace_uses(tuff_value *old, tuff_value *value)
{
    while (old != value && old->uses) {
        tuff_use *use = old->uses;
        unlink_use(use);
        link_use(use, use->user, value);
    }
}

tuff_value *tuff_detach_uses(tuff_module *module, tuff_value *value)
{
    tuff_value *placeholder = tuff_new_placeholder(module, value->type);
    tuff_replace_uses(value, placeholder);
    return placeholder;
}

void tuff_replace_op(tuff_op *op, tuff_values values)
{
    assert(values.count == op->result_count);
    for (uint32_t i = 0; i < values.count; i++)
        tuff_replace_uses(op->results[i], values.items[i]);
    tuff_erase_op(op);
}

static tuff_value *append_value(tuff_module *module, tuff_value ***values, uint32_t *count,
                                uint32_t *capacity, const tuff_type *type)
{
    if (*count == *capacity)
        *values = tuff_grow(&module->arena, *values, capacity, sizeof(tuff_value *));
    tuff_value *value = tuff_new_placeholder(module, type);
    value->index = *count;
    (*values)[(*count)++] = value;
    return value;
}

tuff_value *tuff_add_argument(tuff_module *module, tuff_block *block, const tuff_type *type)
{
    tuff_value *value = append_value(module, &block->arguments, &block->argument_count,
                                     &block->argument_capacity, type);
    value->block = block;
    return value;
}

tuff_values tuff_insert_arguments(tuff_module *module, tuff_block *block, uint32_t place,
                                  tuff_types types)
{
    uint32_t moved = block->argument_count - place;
    for (uint32_t i = 0; i < types.count; i++)
        tuff_add_argument(module, block, types.items[i]);
    tuff_values tail = tuff_values_from(tuff_arguments(block), place);
    tuff_values turned =
        tuff_joined_values(module, tuff_values_from(tail, moved), (tuff_values){tail.items, moved});
    for (uint32_t i = 0; i < turned.count; i++) {
        block->arguments[place + i] = turned.items[i];
        turned.items[i]->index = place + i;
    }
    return (tuff_values){turned.items, types.count};
}

tuff_value *tuff_add_result(tuff_module *module, tuff_op *op, const tuff_type *type)
{
    uint32_t *capacity = &own_rare_parts(module, op)->result_capacity;
    *capacity = (uint32_t)tuff_max(*capacity, op->result_count);
    tuff_value *value = append_value(module, &op->results, &op->result_count, capacity, type);
    value->op = op;
    return value;
}

static tuff_value **adopt_values(tuff_module *module, tuff_values values, tuff_op *op,
                                 tuff_block *block)
{
    tuff_value **list = TUFF_NEW(&module->arena, tuff_value *, values.count);
    for (uint32_t i = 0; i < values.count; i++) {
        list[i] = values.items[i];
        list[i]->op = op;
        list[i]->block = block;
        list[i]->index = i;
    }
    return list;
}

void tuff_set_arguments(tuff_module *module, tuff_block *block, tuff_values arguments)
{
    block->arguments = adopt_values(module, arguments, NULL, block);
    block->argument_count = block->argument_capacity = arguments.count;
}

void tuff_set_results(tuff_module *module, tuff_op *op, tuff_values results)
{
    op->results = adopt_values(module, results, op, NULL);
    op->result_count = results.count;
    if (op->rare->result_capacity != 0)
        own_rare_parts(module, op)->result_capacity = 0;
}

static uint32_t number_list(tuff_values values, uint32_t next)
{
    for (uint32_t i = 0; i < values.count; i++)
        values.items[i]->id = next++;
    return next;
}

static uint32_t number_inside(const tuff_op *op, uint32_t next)
{
    const tuff_region *end = op->regions + op->region_count;
    for (const tuff_region *region = op->regions; region < end; region++)
        TUFF_EACH_BLOCK (block, region)
            next = number_list(tuff_arguments(block), next);
    for (const tuff_region *region = op->regions; region < end; region++) {
        TUFF_EACH_BLOCK (block, region) {
            TUFF_EACH_OP (inner, block) {
                next = number_list(tuff_results(inner), next);
                if (inner->region_count != 0)
                    next = number_inside(inner, next);
            }
        }
    }
    return next;
}

void tuff_number_values(tuff_module *module, const tuff_op *op)
{
    module->value_count = number_inside(op, 0);
    module->numbered_part = op == module->root ? NULL : op;
}

uint32_t tuff_number_blocks(const tuff_region *region)
{
    uint32_t count = 0;
    TUFF_EACH_BLOCK (block, region)
        block->number = count++;
    return count;
}
