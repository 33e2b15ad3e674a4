/* Prints ops, regions and whole modules, and the pieces that a dialect's print functions use. */
#include "ir/text/printer.h"

void tuff_print_operands(tuff_printer *p, const tuff_op *op, tuff_span span)
{
    for (uint32_t i = 0; i < span.count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_value(p, tuff_operand(op, span.first + i));
    }
}

void tuff_print_operand_types(tuff_printer *p, const tuff_op *op, tuff_span span)
{
    for (uint32_t i = 0; i < span.count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_type(p, tuff_operand(op, span.first + i)->type);
    }
}

void tuff_print_typed_operands(tuff_printer *p, const tuff_op *op, tuff_span span)
{
    if (span.count == 0)
        return;
    tuff_print_operands(p, op, span);
    tuff_spell(p, " : ");
    tuff_print_operand_types(p, op, span);
}

void tuff_print_successor(tuff_printer *p, const tuff_op *op, uint32_t i, tuff_span operands)
{
    tuff_print(p, "%b", op->rare->successors[i]);
    if (operands.count == 0)
        return;
    tuff_spell_char(p, '(');
    tuff_print_typed_operands(p, op, operands);
    tuff_spell_char(p, ')');
}

void tuff_print_assignments(tuff_printer *p, tuff_values declared, const tuff_op *op,
                            tuff_span span)
{
    tuff_spell_char(p, '(');
    for (uint32_t i = 0; i < span.count; i++) {
        tuff_spell_comma(p, i);
        tuff_print(p, "%v = %v", declared.items[i], tuff_operand(op, span.first + i));
    }
    tuff_spell_char(p, ')');
}

void tuff_spell_op_type(tuff_printer *p, const tuff_op *op)
{
    tuff_spell_char(p, '(');
    tuff_print_operand_types(p, op, (tuff_span){0, op->operand_count});
    tuff_spell(p, ") -> ");
    if (op->result_count == 1)
        tuff_spell_result_types(p, (tuff_types){&tuff_result(op)->type, 1});
    else
        tuff_spell_result_types(p, tuff_types_of(p->module, tuff_results(op)));
}

static void spell_trailing_location(tuff_printer *p, tuff_location location)
{
    if (!(p->flags & TUFF_PRINT_LOCATIONS))
        return;
    tuff_spell(p, " loc(");
    if (location.origin) {
        tuff_spell_location(p, location.origin);
    } else if (location.position != 0) {
        tuff_report place;
        tuff_locate(p->module, location, &place);
        const char *file = place.file ? place.file : "";
        tuff_spell_string(p, file, strlen(file));
        tuff_print(p, ":%d:%d", (int64_t)place.line, (int64_t)place.column);
    } else {
        tuff_spell(p, "unknown");
    }
    tuff_spell_char(p, ')');
}

void tuff_print_argument_tail(tuff_printer *p, const tuff_value *argument, const tuff_attr *attrs)
{
    if (attrs && attrs->count > 0)
        tuff_print(p, " %a", attrs);
    spell_trailing_location(p, (tuff_location){argument->name, argument->origin});
}

void tuff_print_argument(tuff_printer *p, const tuff_value *argument, const tuff_attr *attrs)
{
    tuff_print(p, "%v: %t", argument, argument->type);
    tuff_print_argument_tail(p, argument, attrs);
}

/* (%a: t {attrs}, ...). `names` and `attrs` may be NULL. */
static void spell_declarations(tuff_printer *p, tuff_types types, const tuff_block *names,
                               const tuff_attr *attrs)
{
    tuff_spell_char(p, '(');
    for (uint32_t i = 0; i < types.count; i++) {
        tuff_spell_comma(p, i);
        const tuff_attr *own = attrs && attrs->items[i]->count > 0 ? attrs->items[i] : NULL;
        if (names)
            tuff_print_argument(p, names->arguments[i], own);
        else
            tuff_print(p, own ? "%t %a" : "%t", types.items[i], own);
    }
    tuff_spell_char(p, ')');
}

void tuff_print_function_signature(tuff_printer *p, const tuff_op *op)
{
    const tuff_type *type = tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type;
    const tuff_attr *result_attrs = tuff_get(op, TUFF_KEY_RES_ATTRS);
    spell_declarations(p, tuff_inputs_of(type), tuff_body(op, 0), tuff_get(op, TUFF_KEY_ARG_ATTRS));
    if (result_attrs && result_attrs->count > 0) {
        tuff_spell(p, " -> ");
        spell_declarations(p, tuff_outputs_of(type), NULL, result_attrs);
    } else {
        tuff_print_arrow_types(p, tuff_outputs_of(type));
    }
}

/* Some of an op's slots, sorted by name. */
typedef struct entries {
    uint32_t count;
    const char *names[TUFF_MAX_SLOTS + 1];
    const tuff_attr *values[TUFF_MAX_SLOTS + 1];
} entries;

static void add_entry(entries *list, const char *name, const tuff_attr *value)
{
    uint32_t i = list->count++;
    for (; i > 0 && strcmp(list->names[i - 1], name) > 0; i--) {
        list->names[i] = list->names[i - 1];
        list->values[i] = list->values[i - 1];
    }
    list->names[i] = name;
    list->values[i] = value;
}

/* Both as one dictionary. `more` may be NULL. */
static void spell_merged(tuff_printer *p, const entries *list, const tuff_attr *more)
{
    size_t i = 0, k = 0, more_count = more ? more->count : 0;
    tuff_spell_char(p, '{');
    while (i < list->count || k < more_count) {
        tuff_spell_comma(p, i + k);
        if (k == more_count ||
            (i < list->count && strcmp(list->names[i], more->items[k]->text) < 0)) {
            tuff_spell_entry(p, list->names[i], list->values[i]);
            i++;
        } else {
            tuff_spell_entry(p, more->items[k]->text, more->items[k + 1]);
            k += 2;
        }
    }
    tuff_spell_char(p, '}');
}

static bool is_among(tuff_key key, const tuff_key *keys)
{
    while (keys && *keys != TUFF_NO_KEY && *keys != key)
        keys++;
    return keys && *keys == key;
}

void tuff_print_attr_dict(tuff_printer *p, const tuff_op *op, const char *keyword,
                          const tuff_key *shown)
{
    const tuff_slot_shape *slots = op->info->shape->attrs;
    entries list;
    list.count = 0;
    for (uint32_t i = 0; i < TUFF_MAX_SLOTS && slots[i].key != TUFF_NO_KEY; i++)
        if (tuff_is_worth_showing(&slots[i], op->slots[i]) && !is_among(slots[i].key, shown))
            add_entry(&list, tuff_key_names[slots[i].key], op->slots[i]);
    if (list.count == 0 && !op->extra)
        return;
    tuff_print(p, keyword ? " %s " : " ", keyword);
    spell_merged(p, &list, op->extra);
}

const tuff_attr *tuff_slot_or_default(tuff_printer *p, const tuff_op *op, uint32_t i)
{
    const tuff_slot_shape *slot = &op->info->shape->attrs[i];
    if (!op->slots[i] && slot->presence == TUFF_IMPLIED)
        return op->info->shape->implied(p->module->ctx, op);
    if (op->slots[i] || slot->presence != TUFF_DEFAULTS_TO_ZERO)
        return op->slots[i];
    return slot->kind == TUFF_ATTR_ENUM ? tuff_enum_attr(p->module->ctx, slot->enumeration, 0)
                                        : tuff_int_attr(p->module->ctx, slot->scalar, 0);
}

static void gather_slots(tuff_printer *p, const tuff_op *op, bool discardable, entries *list)
{
    const tuff_shape *shape = op->info->shape;
    list->count = 0;
    for (uint32_t i = 0; i < TUFF_MAX_SLOTS && shape->attrs[i].key != TUFF_NO_KEY; i++) {
        const tuff_attr *value = tuff_slot_or_default(p, op, i);
        if (value && shape->attrs[i].is_discardable == discardable)
            add_entry(list, tuff_key_names[shape->attrs[i].key], value);
    }
}

static void spell_properties(tuff_printer *p, const tuff_op *op)
{
    entries list;
    gather_slots(p, op, false, &list);
    if (op->info->shape->segmented) {
        int64_t sizes[TUFF_MAX_GROUPS];
        uint32_t count = tuff_group_count(op->info->shape);
        for (uint32_t g = 0; g < count; g++)
            sizes[g] = op->rare->group_sizes[g];
        add_entry(&list, "operandSegmentSizes",
                  tuff_ints_attr(p->module->ctx, TUFF_I32, sizes, count));
    }
    if (list.count == 0 && !op->rare->properties)
        return;
    tuff_spell(p, " <");
    spell_merged(p, &list, op->rare->properties);
    tuff_spell_char(p, '>');
}

static void spell_discardable(tuff_printer *p, const tuff_op *op)
{
    entries list;
    gather_slots(p, op, true, &list);
    if (list.count == 0 && !op->extra)
        return;
    tuff_spell_char(p, ' ');
    spell_merged(p, &list, op->extra);
}

static void spell_generic(tuff_printer *p, const tuff_op *op)
{
    tuff_spell_string(p, op->info->name, strlen(op->info->name));
    tuff_spell_char(p, '(');
    tuff_print_operands(p, op, (tuff_span){0, op->operand_count});
    tuff_spell_char(p, ')');
    for (uint32_t i = 0; i < op->successor_count; i++)
        tuff_print(p, i > 0 ? ", %b" : "[%b", op->rare->successors[i]);
    if (op->successor_count > 0)
        tuff_spell_char(p, ']');
    spell_properties(p, op);
    for (uint32_t i = 0; i < op->region_count; i++) {
        tuff_spell(p, i > 0 ? ", " : " (");
        tuff_print_region(p, &op->regions[i], 0);
    }
    if (op->region_count > 0)
        tuff_spell_char(p, ')');
    spell_discardable(p, op);
    tuff_spell(p, " : ");
    tuff_spell_op_type(p, op);
}

static void spell_custom(tuff_printer *p, const tuff_op *op)
{
    const char *name = op->info->name, *dialect = p->default_dialect;
    if (dialect && name[0] == dialect[0]) {
        size_t size = strlen(dialect);
        if (strncmp(name, dialect, size) == 0 && name[size] == '.')
            name += size + 1;
    }
    tuff_spell(p, name);
    if (op->info->shape->syntax)
        tuff_print_steps(p, op, op->info->shape->syntax);
    else
        op->info->shape->print(p, op);
}

static void spell_op(tuff_printer *p, const tuff_op *op)
{
    const tuff_shape *shape = op->info->shape;
    uint32_t named_before = p->named.count;
    tuff_name_counters counters_before = p->next;
    tuff_spell_results(p, op);
    if (op->region_count > 0)
        tuff_name_regions(p, op);
    if ((p->flags & TUFF_PRINT_GENERIC) || (!shape->syntax && !shape->print))
        spell_generic(p, op);
    else
        spell_custom(p, op);
    spell_trailing_location(p, op->location);
    tuff_pop_values(&p->named, named_before);
    p->next = counters_before;
}

static void spell_label(tuff_printer *p, const tuff_block *block)
{
    tuff_print_newline(p);
    tuff_print(p, "%b", block);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        tuff_spell(p, i > 0 ? ", " : "(");
        tuff_print_argument(p, block->arguments[i], NULL);
    }
    tuff_spell(p, block->argument_count > 0 ? "):" : ":");
}

static bool is_implied(const tuff_op *op)
{
    return tuff_is(op, TUFF_TERMINATOR) && op->operand_count == 0 && op->region_count == 0 &&
           op->successor_count == 0 && !op->extra;
}

void tuff_print_region(tuff_printer *p, const tuff_region *region, unsigned flags)
{
    const char *outer_dialect = p->default_dialect;
    p->default_dialect = region->op->info->shape->default_dialect;
    bool shows_empty = (p->flags & TUFF_PRINT_GENERIC) || region->op->code == TUFF_FOREIGN;
    tuff_spell_char(p, '{');
    TUFF_EACH_BLOCK (block, region) {
        if (block->prev || (!(flags & TUFF_HIDE_ARGUMENTS) &&
                            (block->argument_count > 0 || (!block->first && shows_empty))))
            spell_label(p, block);
        p->indent++;
        TUFF_EACH_OP (op, block) {
            if ((flags & TUFF_HIDE_TERMINATOR) && !op->next && !block->next && is_implied(op))
                break;
            tuff_print_newline(p);
            spell_op(p, op);
        }
        p->indent--;
    }
    tuff_print_newline(p);
    tuff_spell_char(p, '}');
    p->default_dialect = outer_dialect;
}

static void insert_text(tuff_text *text, size_t at, const tuff_text *inserted)
{
    size_t moved = text->size - at;
    tuff_append_bytes(text, inserted->bytes, inserted->size);
    memmove(text->bytes + at + inserted->size, text->bytes + at, moved);
    memcpy(text->bytes + at, inserted->bytes, inserted->size);
}

void tuff_print_op(tuff_module *module, const tuff_op *op, tuff_print_options options,
                   tuff_text *out)
{
    unsigned flags = options.flags;
    bool is_root = op == module->root && !(flags & TUFF_PRINT_LOCAL_SCOPE);
    size_t start = out->size;
    if (is_root &&
        flags < TUFF_ELIDE_ELEMENTS) /* a good guess, which saves copying as the text grows */
        tuff_reserve_text(out, module->source.size + module->source.size / 4);
    tuff_text definitions = {.arena = &module->scratch};
    tuff_printer p = {.module = module,
                      .out = out,
                      .arena = &module->scratch,
                      .flags = flags,
                      .most_elements = options.most_elements,
                      .default_dialect = "builtin",
                      .definitions = is_root ? &definitions : NULL};
    tuff_name_results(&p, op);
    spell_op(&p, op);
    tuff_pop_values(&p.named, 0);
    tuff_spell_char(&p, '\n');
    if (is_root)
        tuff_spell_resources(&p,
                             flags & TUFF_ELIDE_RESOURCES ? options.longest_resource : UINT64_MAX);
    if (definitions.size > 0)
        insert_text(out, start, &definitions);
    out->bytes[out->size] = '\0';
}
