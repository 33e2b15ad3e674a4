/* The public API: the builder's cursor and location, and changes to ops that exist. */
#include "compiler/api/api.h"

#include <string.h>

tuff_builder *tuff_module_builder(tuff_module *module)
{
    return module ? &tuff_hosted(module)->builder : NULL;
}

void tuff_builder_move_before(tuff_builder *b, tuff_op *op)
{
    if (!tuff_check_op(b, __func__, op))
        return;
    b->cursor = (tuff_cursor){op->block, op};
    b->location = op->location;
}

void tuff_builder_move_after(tuff_builder *b, tuff_op *op)
{
    if (!tuff_check_op(b, __func__, op))
        return;
    b->cursor = (tuff_cursor){op->block, op->next};
    b->location = op->location;
}

void tuff_builder_move_to_end(tuff_builder *b, tuff_block *block)
{
    if (tuff_check_block(b, __func__, block))
        tuff_at_end(b, block);
}

void tuff_builder_set_location(tuff_builder *b, const char *file, uint32_t line, uint32_t column)
{
    if (!tuff_is_sound(b))
        return;
    b->location = (tuff_location){0};
    if (!file)
        return;
    const tuff_type *number = tuff_type_scalar(b, TUFF_I64);
    const tuff_attr *items[3];
    items[0] = tuff_attr_string(b, file);
    items[1] = tuff_attr_int(b, number, line);
    items[2] = tuff_attr_int(b, number, column);
    b->location.origin = tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_LOCATION, TUFF_LOCATION_FILE,
                                                       .count = TUFF_COUNT(items), .items = items});
}

void tuff_builder_report(tuff_builder *b, tuff_severity severity, const char *message)
{
    if (!b)
        return;
    if ((unsigned)severity > TUFF_SEVERITY_REMARK)
        tuff_builder_refuse(b, __func__, "%d is not a tuff_severity", (int)severity);
    /* A note may follow the error that it explains. */
    bool is_late_note = message && severity == TUFF_SEVERITY_NOTE;
    if (!is_late_note && !tuff_check_given(b, __func__, message, "the message"))
        return;
    tuff_report_at(b->module, severity, b->location, "%s", message);
    if (severity == TUFF_SEVERITY_ERROR)
        b->module->status = TUFF_INVALID;
}

static void mark_changed(tuff_builder *b)
{
    tuff_hosted(b->module)->is_verified = false;
}

static const tuff_attr *case_of(tuff_module *module, const tuff_op *op, const char *name,
                                const tuff_enum *enumeration, const tuff_attr *value)
{
    for (const tuff_enum_case *c = enumeration->cases; c->name; c++)
        if (value->kind == TUFF_ATTR_STRING ? strcmp(c->name, value->text) == 0
                                            : c->value == value->bits)
            return tuff_enum_attr(module->ctx, enumeration, c->value);
    tuff_invalid(module, op, "has no %s called %s", name, tuff_show_attr(module, value));
}

/* The attribute that a plain string or integer stands for in that slot. */
static const tuff_attr *adapt(tuff_module *module, const tuff_op *op, const char *name,
                              const tuff_slot_shape *slot, const tuff_attr *value)
{
    bool is_string = value->kind == TUFF_ATTR_STRING;
    if (slot->kind == TUFF_ATTR_SYMBOL && is_string)
        return tuff_symbol_attr(module->ctx, NULL, value);
    if (slot->kind == TUFF_ATTR_ENUM && (is_string || value->kind == TUFF_ATTR_INTEGER))
        return case_of(module, op, name, slot->enumeration, value);
    if (slot->key == TUFF_KEY_SYM_NAME && !is_string)
        tuff_invalid(module, op, "needs a string for its %s", name);
    return value;
}

typedef struct change {
    tuff_builder *b;
    tuff_op *op;
    const char *name;
    const tuff_attr *value;
} change;

static void set_attr(void *data)
{
    change *c = data;
    tuff_module *module = c->b->module;
    const tuff_shape *shape = c->op->info->shape;
    int slot = tuff_slot_named(shape, c->name);
    if (slot >= 0 && c->value)
        c->value = adapt(module, c->op, c->name, &shape->attrs[slot], c->value);
    if (slot >= 0 && shape->attrs[slot].key == TUFF_KEY_SYM_NAME)
        tuff_rename_symbol(module, c->op, c->value);
    else if (tuff_dictionary_get(c->op->rare->properties, c->name))
        tuff_set_properties(
            module, c->op,
            tuff_dictionary_with(module->ctx, c->op->rare->properties, c->name, c->value));
    else
        tuff_set_named(module, c->op, c->name, c->value);
}

void tuff_op_set_attr(tuff_builder *b, tuff_op *op, const char *name, const tuff_attr *value)
{
    if (!tuff_check_owner(b, __func__, op) || !tuff_check_given(b, __func__, name, "the name") ||
        (value && !tuff_check_attr(b, __func__, value)))
        return;
    if (!*name)
        tuff_builder_refuse(b, __func__, "the name is empty");
    mark_changed(b);
    tuff_attempt(b, set_attr, &(change){b, op, name, value});
}

void tuff_op_set_operand(tuff_builder *b, tuff_op *op, size_t i, tuff_value *value)
{
    if (!tuff_check_op(b, __func__, op) || !tuff_check_values(b, __func__, &value, 1))
        return;
    if (i >= op->operand_count) {
        tuff_builder_refuse(b, __func__, "this '%s' has no operand %zu", op->info->name, i);
        return;
    }
    mark_changed(b);
    tuff_set_operand(op, (uint32_t)i, value);
}

tuff_block *tuff_op_add_block(tuff_builder *b, tuff_op *op, size_t region,
                              const tuff_type *const *argument_types, size_t count)
{
    if (!tuff_check_owner(b, __func__, op) || !tuff_check_types(b, __func__, argument_types, count))
        return NULL;
    if (region >= op->region_count) {
        tuff_builder_refuse(b, __func__, "this '%s' has no region %zu", op->info->name, region);
        return NULL;
    }
    return tuff_try_block(b, &op->regions[region], (tuff_types){argument_types, (uint32_t)count});
}

static void clone_op(void *data)
{
    change *c = data;
    tuff_check_nesting(c->b->module, c->op);
    c->op = tuff_insert(c->b, tuff_clone_op(c->b->module, c->op, &(tuff_map){0}));
}

tuff_op *tuff_op_clone(tuff_builder *b, const tuff_op *op)
{
    if (!tuff_check_op(b, __func__, op) || !tuff_check_cursor(b, __func__))
        return NULL;
    mark_changed(b);
    change c = {b, (tuff_op *)op};
    return tuff_attempt(b, clone_op, &c) ? c.op : NULL;
}

/* The cursor must not follow an op that leaves its place. */
static void step_over(tuff_builder *b, const tuff_op *op)
{
    if (b->cursor.before == op)
        b->cursor.before = op->next;
}

static void move_op(void *data)
{
    change *c = data;
    tuff_place_op(c->b->module, c->op, c->b->cursor.block, c->b->cursor.before);
}

void tuff_op_move(tuff_builder *b, tuff_op *op)
{
    if (!tuff_check_op(b, __func__, op) || !tuff_check_cursor(b, __func__))
        return;
    if (tuff_contains(op, b->cursor.block->region->op))
        tuff_builder_refuse(b, __func__, "the cursor is inside the op");
    mark_changed(b);
    step_over(b, op);
    tuff_attempt(b, move_op, &(change){b, op});
}

void tuff_value_replace_uses(tuff_builder *b, tuff_value *old, tuff_value *value)
{
    if (!tuff_check_values(b, __func__, (tuff_value *[]){old, value}, 2))
        return;
    mark_changed(b);
    tuff_replace_uses(old, value);
}

/* An op outside `op` that uses one of the values; NULL if there is none. */
static const tuff_op *user_outside(const tuff_op *op, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++)
        TUFF_EACH_USE (use, values.items[i])
            if (!tuff_contains(op, use->user))
                return use->user;
    return NULL;
}

/* The IR may not be valid just now, so even a value from inside the op could have such a use. */
static const tuff_op *remaining_user(const tuff_op *op)
{
    const tuff_op *user = NULL;
    for (const tuff_op *inner = op; inner && !user; inner = tuff_walk_into(inner, op)) {
        user = user_outside(op, tuff_results(inner));
        for (uint32_t i = 0; i < inner->region_count; i++)
            TUFF_EACH_BLOCK (block, &inner->regions[i])
                user = user ? user : user_outside(op, tuff_arguments(block));
    }
    return user;
}

void tuff_op_replace(tuff_builder *b, tuff_op *op, tuff_value *const *values, size_t count)
{
    if (!tuff_check_op(b, __func__, op) || !tuff_check_values(b, __func__, values, count))
        return;
    if (count != 0 && count != op->result_count) {
        tuff_builder_refuse(b, __func__, "%zu values were given for the %u results of this '%s'",
                            count, (unsigned)op->result_count, op->info->name);
        return;
    }
    mark_changed(b);
    for (size_t i = 0; i < count; i++)
        tuff_replace_uses(op->results[i], values[i]);
    const tuff_op *user = remaining_user(op);
    if (user) {
        tuff_builder_refuse(b, __func__, "a '%s' still uses a value of this '%s'", user->info->name,
                            op->info->name);
        return;
    }
    step_over(b, op);
    tuff_erase_op(op);
}
