/* The pieces that a dialect's parse functions are made of. */
#include "ir/text/parser.h"

tuff_module *tuff_parser_module(tuff_parser *p)
{
    return p->module;
}

tuff_context *tuff_parser_context(tuff_parser *p)
{
    return p->ctx;
}

tuff_arena *tuff_parser_arena(tuff_parser *p)
{
    return p->arena;
}

static inline void parse_name_into(tuff_parser *p, tuff_value_name *name)
{
    if (*p->token.text != '%')
        tuff_expected(p, "a value's %name");
    *name = (tuff_value_name){.text = p->token.text,
                              .size = p->token.size,
                              .position = (uint32_t)(p->token.text - p->start) + 1};
    tuff_advance(p);
    if (p->token.text[0] == '#' && tuff_char_is(p->token.text[1], TUFF_CHAR_DIGIT)) {
        tuff_lex_from(p, p->token.text + 1);
        name->result = (uint32_t)tuff_parse_unsigned(p, INT32_MAX);
    }
}

tuff_value_name tuff_parse_name(tuff_parser *p)
{
    tuff_value_name name;
    parse_name_into(p, &name);
    return name;
}

tuff_value_name *tuff_add_name(tuff_parser *p, tuff_name_list *names)
{
    TUFF_PUSH(p->arena, names, (tuff_value_name){0});
    tuff_value_name *name = &names->items[names->count - 1];
    parse_name_into(p, name);
    return name;
}

void tuff_parse_operand(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_add_name(p, &op->names[group]);
}

void tuff_parse_operands(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    if (!tuff_sees_sigil(p, '%'))
        return;
    tuff_parse_operand(p, op, group);
    while (tuff_sees(p, ",") && tuff_peek(p) == '%') {
        tuff_advance(p);
        tuff_parse_operand(p, op, group);
    }
}

void tuff_parse_typed_operands(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    if (!tuff_sees_sigil(p, '%'))
        return;
    tuff_parse_operands(p, op, group);
    tuff_expect(p, ":");
    tuff_parse_types(p, &op->types[group]);
    if (op->types[group].count != op->names[group].count)
        tuff_parse_error(p, "expected one type for each operand");
}

void tuff_type_group(tuff_parser *p, tuff_parsed_op *op, uint32_t group, const tuff_type *type)
{
    while (op->types[group].count < op->names[group].count)
        TUFF_PUSH(p->arena, &op->types[group], type);
}

void tuff_parse_successor(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_block *successor = tuff_parse_block_use(p);
    TUFF_PUSH(p->arena, &op->successors, successor);
    if (tuff_accept(p, "(")) {
        tuff_parse_typed_operands(p, op, group);
        tuff_expect(p, ")");
    }
}

/* NULL if there is none, or it is empty. */
static const tuff_attr *parse_optional_dictionary(tuff_parser *p)
{
    const tuff_attr *dictionary = tuff_sees(p, "{") ? tuff_parse_dictionary(p) : NULL;
    return dictionary && dictionary->count > 0 ? dictionary : NULL;
}

static tuff_declared parse_unnamed(tuff_parser *p)
{
    tuff_declared declared = {.type = tuff_parse_type(p)};
    declared.attrs = parse_optional_dictionary(p);
    declared.location = tuff_parse_trailing_location(p);
    return declared;
}

tuff_declared tuff_parse_declared(tuff_parser *p)
{
    tuff_value_name name = tuff_parse_name(p);
    tuff_expect(p, ":");
    tuff_declared declared = parse_unnamed(p);
    declared.name = name;
    return declared;
}

void tuff_parse_assignments(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                            tuff_declared_list *declared)
{
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
        tuff_declared left = {.name = tuff_parse_name(p)};
        left.location = tuff_parse_trailing_location(p);
        TUFF_PUSH(p->arena, declared, left);
        tuff_expect(p, "=");
        tuff_parse_operand(p, op, group);
    }
}

/* In the IR, a default is absent. */
static void set_slot(tuff_parsed_op *op, int slot, const tuff_attr *value)
{
    const tuff_slot_shape *shape = &op->info->shape->attrs[slot];
    bool is_default = value && shape->presence == TUFF_DEFAULTS_TO_ZERO && value->bits == 0 &&
                      value->kind == shape->kind &&
                      (value->kind != TUFF_ATTR_ENUM || value->enumeration == shape->enumeration);
    op->slots[slot] = is_default ? NULL : value;
}

void tuff_parsed_set(tuff_parsed_op *op, tuff_key key, const tuff_attr *value)
{
    set_slot(op, tuff_slot_of(op->info->shape, key), value);
}

const tuff_attr *tuff_parsed_get(const tuff_parsed_op *op, tuff_key key)
{
    int slot = tuff_slot_of(op->info->shape, key);
    return slot < 0 ? NULL : op->slots[slot];
}

/* Generic form has a plain integer for some enumerations, and true or false for some units. */
static const tuff_attr *as_stored(tuff_parser *p, const tuff_slot_shape *slot,
                                  const tuff_attr *value)
{
    if (value->kind != TUFF_ATTR_INTEGER || value->bits > UINT32_MAX)
        return value;
    if (slot->kind == TUFF_ATTR_UNIT && tuff_is_bool(value->type))
        return value->bits ? tuff_unit_attr(p->ctx) : NULL;
    if (slot->kind == TUFF_ATTR_ENUM && !slot->enumeration->dialect &&
        value->type == tuff_integer_type(p->ctx, slot->enumeration->integer_width))
        return tuff_enum_attr(p->ctx, slot->enumeration, (uint32_t)value->bits);
    return value;
}

bool tuff_parsed_set_named(tuff_parser *p, tuff_parsed_op *op, const tuff_attr *name,
                           const tuff_attr *value)
{
    const tuff_shape *shape = op->info->shape;
    if (shape->segmented && (strcmp(name->text, "operandSegmentSizes") == 0 ||
                             strcmp(name->text, "operand_segment_sizes") == 0)) {
        tuff_parse_frame_of(op)->segment_sizes = value;
        return true;
    }
    int slot = tuff_slot_named(shape, name->text);
    if (slot < 0)
        return false;
    value = as_stored(p, &shape->attrs[slot], value);
    if (op->slots[slot] && op->slots[slot] != value)
        tuff_parsed_op_error(p, op, "is given two values for '%s'", name->text);
    set_slot(op, slot, value);
    return true;
}

void tuff_parsed_add_all(tuff_parser *p, tuff_parsed_op *op, const tuff_attr *given)
{
    tuff_attr_list extra = {0};
    for (size_t i = 0; op->extra && i < op->extra->count; i++)
        TUFF_PUSH(p->arena, &extra, op->extra->items[i]);
    for (size_t i = 0; i < given->count; i += 2) {
        if (!tuff_parsed_set_named(p, op, given->items[i], given->items[i + 1])) {
            TUFF_PUSH(p->arena, &extra, given->items[i]);
            TUFF_PUSH(p->arena, &extra, given->items[i + 1]);
        }
    }
    if (extra.count > 0)
        op->extra = tuff_make_dictionary(p, extra, p->previous_end - 1);
}

void tuff_parse_attr_dict(tuff_parser *p, tuff_parsed_op *op, const char *keyword)
{
    if (keyword ? tuff_accept(p, keyword) : tuff_sees(p, "{"))
        tuff_parsed_add_all(p, op, tuff_parse_dictionary(p));
}

void tuff_parse_visibility(tuff_parser *p, tuff_parsed_op *op)
{
    static const char *const visibilities[] = {"private", "public", "nested"};
    for (size_t i = 0; i < TUFF_COUNT(visibilities); i++) {
        if (tuff_accept(p, visibilities[i])) {
            tuff_parsed_set(op, TUFF_KEY_SYM_VISIBILITY, tuff_string_attr(p->ctx, visibilities[i]));
            break;
        }
    }
}

/* Appends their types, and sets the op's array of their attributes if any has some. */
static void gather_declared(tuff_parser *p, tuff_parsed_op *op, tuff_key key,
                            const tuff_declared_list *declared, tuff_type_list *types)
{
    bool any = false;
    for (uint32_t i = 0; i < declared->count; i++) {
        TUFF_PUSH(p->arena, types, declared->items[i].type);
        any |= declared->items[i].attrs != NULL;
    }
    if (!any)
        return;
    const tuff_attr *empty = tuff_make_dictionary(p, (tuff_attr_list){0}, p->token.text);
    const tuff_attr **items = TUFF_NEW(p->arena, const tuff_attr *, declared->count);
    for (uint32_t i = 0; i < declared->count; i++)
        items[i] = declared->items[i].attrs ? declared->items[i].attrs : empty;
    tuff_parsed_set(op, key, tuff_array_attr(p->ctx, items, declared->count));
}

static void parse_declarations(tuff_parser *p, tuff_declared_list *list, bool may_be_named)
{
    tuff_expect(p, "(");
    bool named = may_be_named && tuff_sees_sigil(p, '%');
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
        tuff_declared declared = named ? tuff_parse_declared(p) : parse_unnamed(p);
        TUFF_PUSH(p->arena, list, declared);
    }
}

void tuff_parse_function_signature(tuff_parser *p, tuff_parsed_op *op,
                                   tuff_declared_list *arguments)
{
    tuff_declared_list results = {0};
    parse_declarations(p, arguments, true);
    if (tuff_accept(p, "->")) {
        if (tuff_sees(p, "(")) {
            parse_declarations(p, &results, false);
        } else {
            tuff_declared only = {.type = tuff_parse_type(p)};
            TUFF_PUSH(p->arena, &results, only);
        }
    }
    tuff_type_list inputs = {0}, outputs = {0};
    gather_declared(p, op, TUFF_KEY_ARG_ATTRS, arguments, &inputs);
    gather_declared(p, op, TUFF_KEY_RES_ATTRS, &results, &outputs);
    const tuff_type *type =
        tuff_function_type(p->ctx, TUFF_TYPES_IN(inputs), TUFF_TYPES_IN(outputs));
    tuff_parsed_set(op, TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(p->ctx, type));
}
