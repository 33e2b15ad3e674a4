/* Reading the IR: walks, operand groups, attributes, symbols, and errors at an op. */
#include "ir/ir.h"
#include "support/packing.h"

#include "ir/text/words.h"

#include <string.h>

/* The first op in `block` or a block after it, in this region or a later one of the same op. */
static inline tuff_op *first_op_from(const tuff_region *region, const tuff_block *block)
{
    const tuff_region *end = region->op->regions + region->op->region_count;
    for (;;) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (++region == end)
            return NULL;
        block = region->first;
    }
}

tuff_op *tuff_walk_across(const tuff_op *op, const tuff_op *root)
{
    tuff_op *inner = op->region_count ? first_op_from(op->regions, op->regions->first) : NULL;
    return inner ? inner : tuff_walk_past(op, root);
}

tuff_op *tuff_walk_past(const tuff_op *op, const tuff_op *root)
{
    for (; op != root; op = op->block->region->op) {
        tuff_op *next = op->next ? op->next : first_op_from(op->block->region, op->block->next);
        if (next)
            return next;
    }
    return NULL;
}

uint32_t tuff_group_count(const tuff_shape *shape)
{
    uint32_t count = 0;
    while (count < TUFF_MAX_GROUPS && shape->operands[count].constraint != TUFF_NO_MORE)
        count++;
    return count;
}

/* In a shape that is not segmented, at most one group varies, and takes what the others leave. */
static inline uint32_t group_size(const tuff_op *op, uint32_t group)
{
    const tuff_shape *shape = op->info->shape;
    if (op->rare->group_sizes)
        return op->rare->group_sizes[group];
    if (shape->operands[group].arity == TUFF_ONE)
        return 1;
    uint32_t others = tuff_group_count(shape) - 1;
    return op->operand_count > others ? op->operand_count - others : 0;
}

tuff_span tuff_operand_group(const tuff_op *op, uint32_t group)
{
    tuff_span span = {0, group_size(op, group)};
    for (uint32_t i = 0; i < group; i++)
        span.first += group_size(op, i);
    return span;
}

tuff_value *tuff_group_operand(const tuff_op *op, uint32_t group)
{
    tuff_span span = tuff_operand_group(op, group);
    return span.count ? tuff_operand(op, span.first) : NULL;
}

tuff_values tuff_span_values(tuff_module *module, const tuff_op *op, tuff_span span)
{
    tuff_value **values = tuff_alloc_raw(&module->scratch, span.count, sizeof(tuff_value *));
    for (uint32_t i = 0; i < span.count; i++)
        values[i] = tuff_operand(op, span.first + i);
    return (tuff_values){values, span.count};
}

tuff_values tuff_group_values(tuff_module *module, const tuff_op *op, uint32_t group)
{
    return tuff_span_values(module, op, tuff_operand_group(op, group));
}

tuff_values tuff_operands(tuff_module *module, const tuff_op *op)
{
    return tuff_span_values(module, op, (tuff_span){0, op->operand_count});
}

tuff_values tuff_joined_values(tuff_module *module, tuff_values leading, tuff_values rest)
{
    uint32_t count = leading.count + rest.count;
    tuff_value **all = TUFF_NEW(&module->scratch, tuff_value *, count);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i < leading.count ? leading.items[i] : rest.items[i - leading.count];
    return (tuff_values){all, count};
}

tuff_types tuff_types_of(tuff_module *module, tuff_values values)
{
    const tuff_type **types = TUFF_NEW(&module->scratch, const tuff_type *, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        types[i] = values.items[i]->type;
    return (tuff_types){types, values.count};
}

tuff_op *tuff_enclosing(const tuff_op *op, tuff_opcode code)
{
    tuff_op *outer = tuff_parent(op);
    while (outer && outer->code != code)
        outer = tuff_parent(outer);
    return outer;
}

tuff_op *tuff_enclosing_with(const tuff_op *op, uint32_t traits)
{
    tuff_op *outer = tuff_parent(op);
    while (outer && !tuff_is(outer, traits))
        outer = tuff_parent(outer);
    return outer;
}

bool tuff_contains(const tuff_op *outer, const tuff_op *op)
{
    while (op && op != outer)
        op = tuff_parent(op);
    return op != NULL;
}

bool tuff_is_defined_inside(const tuff_value *value, const tuff_op *outer)
{
    return tuff_contains(outer, tuff_block_parent(tuff_defining_block(value)));
}

bool tuff_is_device_code(const tuff_block *block)
{
    const tuff_op *op = tuff_block_parent(block);
    while (op && op->code != TUFF_GPU_FUNC && op->code != TUFF_GPU_MODULE &&
           op->code != TUFF_GPU_LAUNCH)
        op = tuff_parent(op);
    return op != NULL;
}

unsigned tuff_index_bits(const tuff_module *module, const tuff_block *block)
{
    return tuff_is_device_code(block) ? module->device_index_bits : 64;
}

bool tuff_constant_int(const tuff_value *value, int64_t *number)
{
    const tuff_attr *constant = tuff_constant_of(value);
    if (!constant || constant->kind != TUFF_ATTR_INTEGER)
        return false;
    *number = tuff_int_of(constant);
    return true;
}

enum { ALIGNMENT_BYTES = 4 }; /* with which a blob starts */

const unsigned char *tuff_resource_bytes(tuff_module *module, const tuff_op *op,
                                         const tuff_attr *constant)
{
    const tuff_attr *blob = tuff_dictionary_get(module->resources, constant->text);
    if (blob && tuff_is_packed_size(constant->type, blob->count - ALIGNMENT_BYTES))
        return tuff_unpack_bits(&module->arena, constant->type,
                                (const unsigned char *)blob->text + ALIGNMENT_BYTES);
    size_t size = (size_t)tuff_storage_bytes(constant->type->element);
    if (!blob || blob->count != ALIGNMENT_BYTES + size * (size_t)tuff_element_count(constant->type))
        tuff_invalid(module, op, "needs the resource '%s', which %s", constant->text,
                     blob ? "has the wrong size" : "the file does not hold");
    return (const unsigned char *)blob->text + ALIGNMENT_BYTES;
}

uint64_t tuff_constant_element(tuff_module *module, const tuff_op *op, const tuff_attr *constant,
                               size_t index)
{
    if (constant->kind == TUFF_ATTR_DENSE || constant->kind == TUFF_ATTR_INTEGER ||
        constant->kind == TUFF_ATTR_FLOAT)
        return tuff_element_of(constant, index);
    if (constant->kind != TUFF_ATTR_RESOURCE)
        tuff_unsupported(module, op, "has a kind of constant that cannot be run");

    const tuff_attr *blob = tuff_dictionary_get(module->resources, constant->text);
    if (blob && tuff_is_packed_size(constant->type, blob->count - ALIGNMENT_BYTES))
        return tuff_packed_element(constant->type,
                                   (const unsigned char *)blob->text + ALIGNMENT_BYTES, index);
    size_t size = (size_t)tuff_storage_bytes(constant->type->element);
    const unsigned char *bytes = tuff_resource_bytes(module, op, constant) + index * size;
    uint64_t bits = 0;
    while (size-- > 0)
        bits = bits << 8 | bytes[size];
    return bits;
}

bool tuff_is_constant_int(const tuff_value *value, int64_t number)
{
    int64_t actual;
    return tuff_constant_int(value, &actual) && actual == number;
}

static const uint8_t key_sizes[TUFF_KEY_COUNT] = {
#define TUFF_KEY(key, name) [TUFF_KEY_##key] = sizeof(name) - 1,
#include "ir/keys.def"
#undef TUFF_KEY
};

static int find_slot(const tuff_shape *shape, const char *name, size_t size)
{
    for (int i = 0; i < TUFF_MAX_SLOTS && shape->attrs[i].key != TUFF_NO_KEY; i++) {
        tuff_key key = shape->attrs[i].key;
        if (key_sizes[key] == size && memcmp(tuff_key_names[key], name, size) == 0)
            return i;
    }
    return -1;
}

int tuff_slot_named(const tuff_shape *shape, const char *name)
{
    return find_slot(shape, name, strlen(name));
}

const tuff_attr *tuff_find_named(const tuff_op *op, const char *name, size_t size)
{
    const tuff_attr *attr = op->extra ? tuff_dictionary_find(op->extra, name, size) : NULL;
    if (attr)
        return attr;
    int slot = find_slot(op->info->shape, name, size);
    if (slot >= 0)
        return op->slots[slot];
    return op->rare->properties ? tuff_dictionary_find(op->rare->properties, name, size) : NULL;
}

tuff_op *tuff_find_symbol(const tuff_op *table, const tuff_attr *name)
{
    const tuff_block *body = table->region_count ? tuff_body(table, 0) : NULL;
    tuff_op *op = body ? tuff_map_get(&body->ops_by_attr, name) : NULL;
    return op && op->block == body && tuff_get(op, TUFF_KEY_SYM_NAME) == name ? op : NULL;
}

tuff_op *tuff_resolve(const tuff_op *from, const tuff_attr *reference)
{
    tuff_op *op = tuff_enclosing_with(from, TUFF_SYMBOL_TABLE);
    for (size_t i = 0; op && i < reference->count; i++)
        op = tuff_is(op, TUFF_SYMBOL_TABLE) ? tuff_find_symbol(op, reference->items[i]) : NULL;
    return op;
}

const tuff_attr *tuff_flat_reference(tuff_context *ctx, const tuff_op *symbol)
{
    return tuff_symbol_attr(ctx, NULL, tuff_get(symbol, TUFF_KEY_SYM_NAME));
}

const char *tuff_symbol_name(const tuff_op *op)
{
    const tuff_attr *name = tuff_get(op, TUFF_KEY_SYM_NAME);
    return name ? name->text : "";
}

const tuff_attr *tuff_fresh_name(tuff_module *module, const tuff_op *table, const char *stem)
{
    const tuff_attr *name = tuff_string_attr(module->ctx, stem);
    if (!tuff_find_symbol(table, name))
        return name;
    /* The last suffix of each stem is kept, so that many of one name cost linear time. */
    uint32_t *suffix = tuff_map_get_pair(&module->suffixes, table, name);
    if (!suffix) {
        suffix = TUFF_NEW(&module->arena, uint32_t, 1);
        tuff_map_put_pair(&module->arena, &module->suffixes, table, name, suffix);
    }
    do {
        tuff_text text = {.arena = &module->scratch};
        tuff_append(&text, stem);
        tuff_append(&text, "_");
        tuff_append_int(&text, ++*suffix);
        name = tuff_string_attr(module->ctx, text.bytes);
    } while (tuff_find_symbol(table, name));
    return name;
}

static const char *message_about(tuff_module *module, const tuff_op *op, const char *format,
                                 va_list arguments)
{
    tuff_text text = {.arena = &module->scratch};
    tuff_appendf(&text, "'%s' op ", op->info->name);
    tuff_appendv(&text, format, arguments);
    return text.bytes;
}

void tuff_invalid(tuff_module *module, const tuff_op *op, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = message_about(module, op, format, arguments);
    va_end(arguments);
    tuff_fail_at(module, TUFF_INVALID, op->location, "%s", message);
}

void tuff_unsupported(tuff_module *module, const tuff_op *op, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = message_about(module, op, format, arguments);
    va_end(arguments);
    tuff_fail_at(module, TUFF_UNSUPPORTED, op->location, "%s", message);
}

/* The op that stands at its place in the source, of which it may be the lowering. */
static const tuff_op_info *as_written(tuff_module *module, const tuff_op *op)
{
    if (!module->source.text || op->location.position == 0 ||
        op->location.position > module->source.size)
        return op->info;
    const char *name = module->source.text + op->location.position - 1;
    name += *name == '"';
    size_t size = 0;
    while (tuff_char_is(name[size], TUFF_CHAR_WORD))
        size++;
    const tuff_op_info *written = tuff_find_op(module->ctx, name, size);
    return written ? written : op->info;
}

void tuff_lacks(tuff_module *module, const tuff_op *op, const char *feature, const char *what)
{
    tuff_fail_at(module, TUFF_UNSUPPORTED, op->location,
                 "'%s' op uses %s, which needs %s; the target lacks it",
                 as_written(module, op)->name, what, feature);
}
