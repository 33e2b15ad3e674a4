/* Reads an op by the steps of its syntax. print_steps.c is the mirror of this file. */
#include "ir/constraint.h"
#include "ir/text/parser.h"

static const tuff_slot_shape *slot_of(const tuff_parsed_op *op, const tuff_step *step)
{
    return &op->info->shape->attrs[tuff_slot_of(op->info->shape, step->subject)];
}

static void parse_group(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_arity arity = op->info->shape->operands[group].arity;
    if (arity == TUFF_VARIADIC)
        tuff_parse_operands(p, op, group);
    else if (arity == TUFF_ONE || tuff_sees_sigil(p, '%'))
        tuff_parse_operand(p, op, group);
}

static void parse_group_types(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_arity arity = tuff_group_shape_of(op->info->shape, group)->arity;
    bool is_result = group >= TUFF_MAX_GROUPS;
    if (arity != TUFF_ONE && (is_result ? !tuff_sees_type(p) : op->names[group].count == 0))
        return;
    tuff_type_list *types = is_result ? &op->results : &op->types[group];
    if (is_result)
        tuff_parse_frame_of(op)->given_results |= 1U << (group - TUFF_MAX_GROUPS);
    if (arity == TUFF_VARIADIC) {
        tuff_parse_types(p, types);
    } else {
        const tuff_type *type = tuff_parse_type(p);
        TUFF_PUSH(p->arena, types, type);
    }
}

static void parse_function_type(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_type_list inputs = {0};
    uint32_t group_count = tuff_parse_frame_of(op)->group_count, total = 0, next = 0;
    tuff_parse_op_type(p, &inputs, &op->results);
    for (uint32_t g = 0; g < group_count; g++)
        total += op->names[g].count;
    if (total != inputs.count)
        tuff_parsed_op_error(p, op, "has %u operands, but its type lists %u", total, inputs.count);
    for (uint32_t g = 0; g < group_count; g++)
        for (uint32_t i = 0; i < op->names[g].count; i++, next++)
            TUFF_PUSH(p->arena, &op->types[g], inputs.items[next]);
}

static const tuff_attr *case_attr(tuff_parser *p, const tuff_slot_shape *slot, uint32_t value)
{
    return slot->kind == TUFF_ATTR_ENUM ? tuff_enum_attr(p->ctx, slot->enumeration, value)
                                        : tuff_int_attr(p->ctx, slot->scalar, value);
}

static const tuff_attr *parse_slot(tuff_parser *p, const tuff_slot_shape *slot)
{
    if (tuff_sees_sigil(p, '#'))
        return tuff_parse_attr(p);
    switch (slot->kind) {
    case TUFF_ATTR_INTEGER: {
        const tuff_type *type = tuff_scalar_type(p->ctx, slot->scalar);
        return tuff_scalar_attr(p->ctx, type, tuff_parse_scalar(p, type));
    }
    case TUFF_ATTR_DENSE_ARRAY:
        tuff_expect(p, "[");
        return tuff_parse_array_elements(p, tuff_scalar_type(p->ctx, slot->scalar), "]");
    case TUFF_ATTR_ENUM:
        return case_attr(p, slot, tuff_parse_bracketed_enum(p, slot->enumeration));
    default:
        return tuff_parse_attr(p);
    }
}

static const char *bracket(char c)
{
    return c == '[' ? "[" : c == ']' ? "]" : c == '(' ? "(" : ")";
}

static void parse_mixed_list(tuff_parser *p, tuff_parsed_op *op, const tuff_step *step)
{
    tuff_int_list ints = {0};
    tuff_expect(p, bracket(step->text[0]));
    for (uint32_t i = 0; tuff_list_goes_on(p, i, bracket(step->text[1])); i++) {
        const char *at = p->token.text;
        int64_t item = TUFF_DYNAMIC;
        if (tuff_sees_sigil(p, '%'))
            tuff_parse_operand(p, op, step[1].subject);
        else if ((item = tuff_parse_int(p)) == TUFF_DYNAMIC)
            tuff_error_at(p, at, "this integer is too large");
        TUFF_PUSH(p->arena, &ints, item);
    }
    tuff_parsed_set(op, step->subject, tuff_ints_attr(p->ctx, TUFF_I64, ints.items, ints.count));
}

static void parse_async(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_parse_frame_of(op)->is_async = tuff_accept(p, "async");
    if (tuff_parse_frame_of(op)->is_async && op->named_results == 0)
        tuff_parsed_op_error(p, op, "is async, and needs a name for its token");
    if (tuff_accept(p, "[")) {
        tuff_parse_operands(p, op, group);
        tuff_expect(p, "]");
    }
}

static bool sees_slot(tuff_parser *p, const tuff_slot_shape *slot)
{
    switch (slot->kind) {
    case TUFF_ATTR_INTEGER:
        return tuff_sees_integer(p) || tuff_sees(p, "true") || tuff_sees(p, "false");
    case TUFF_ATTR_ARRAY:
    case TUFF_ATTR_DENSE_ARRAY:
        return tuff_sees(p, "[");
    case TUFF_ATTR_ENUM:
        return tuff_sees(p, "<");
    case TUFF_ATTR_STRING:
        return tuff_sees_sigil(p, '"');
    case TUFF_ATTR_SYMBOL:
        return tuff_sees_sigil(p, '@');
    case TUFF_ATTR_TYPE:
        return tuff_sees_type(p);
    default:
        return tuff_sees_sigil(p, '#');
    }
}

/* Whether the text at hand is the start of that step. */
static bool sees_step(tuff_parser *p, const tuff_parsed_op *op, const tuff_step *step)
{
    switch (step->kind) {
    case TUFF_STEP_LITERAL:
        return tuff_sees(p, step->text);
    case TUFF_STEP_OPERANDS:
        return tuff_sees_sigil(p, '%');
    case TUFF_STEP_TYPES:
        return tuff_sees_type(p);
    case TUFF_STEP_ATTR:
        return sees_slot(p, slot_of(op, step));
    case TUFF_STEP_ENUM_NAME:
        return tuff_sees_enum_name(p, slot_of(op, step)->enumeration);
    case TUFF_STEP_ENUM_STRING:
        return tuff_sees_sigil(p, '"');
    case TUFF_STEP_SYMBOL_NAME:
        return tuff_sees_sigil(p, '@');
    case TUFF_STEP_MIXED_LIST:
        return tuff_sees(p, bracket(step->text[0]));
    case TUFF_STEP_REGION:
        return tuff_sees(p, "{");
    default:
        return tuff_sees_sigil(p, '^');
    }
}

static void parse_enum_step(tuff_parser *p, tuff_parsed_op *op, const tuff_step *step)
{
    const tuff_slot_shape *slot = slot_of(op, step);
    uint32_t value = tuff_parse_enum_name(p, slot->enumeration);
    tuff_parsed_set(op, step->subject, case_attr(p, slot, value));
}

/* Returns the next step. */
static const tuff_step *parse_step(tuff_parser *p, tuff_parsed_op *op, const tuff_step *step)
{
    switch (step->kind) {
    case TUFF_STEP_LITERAL:
        tuff_expect(p, step->text);
        break;
    case TUFF_STEP_OPERANDS:
        parse_group(p, op, step->subject);
        break;
    case TUFF_STEP_TYPES:
        parse_group_types(p, op, step->subject);
        break;
    case TUFF_STEP_FUNCTION_TYPE:
        parse_function_type(p, op);
        break;
    case TUFF_STEP_ATTR:
        tuff_parsed_set(op, step->subject, parse_slot(p, slot_of(op, step)));
        break;
    case TUFF_STEP_ENUM_NAME:
    case TUFF_STEP_ENUM_STRING:
        parse_enum_step(p, op, step);
        break;
    case TUFF_STEP_SYMBOL_NAME:
        tuff_parsed_set(op, step->subject, tuff_parse_symbol_name(p));
        break;
    case TUFF_STEP_ATTR_DICT:
        tuff_parse_attr_dict(p, op, step->text);
        break;
    case TUFF_STEP_MIXED_LIST:
        parse_mixed_list(p, op, step);
        return step + 2;
    case TUFF_STEP_REGION:
        tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
        break;
    case TUFF_STEP_SUCCESSOR: {
        tuff_block *successor = tuff_parse_block_use(p);
        TUFF_PUSH(p->arena, &op->successors, successor);
        break;
    }
    case TUFF_STEP_IF_GROUP:
    case TUFF_STEP_IF_ATTR:
        if (!sees_step(p, op, step + 1))
            return tuff_skip_optional_steps(step);
        if (step->kind == TUFF_STEP_IF_ATTR && slot_of(op, step)->kind == TUFF_ATTR_UNIT)
            tuff_parsed_set(op, step->subject, tuff_unit_attr(p->ctx));
        break;
    case TUFF_STEP_ASYNC:
        parse_async(p, op, step->subject);
        break;
    default:
        break;
    }
    return step + 1;
}

void tuff_parse_steps(tuff_parser *p, tuff_parsed_op *op, const tuff_step *steps)
{
    while (steps->kind != TUFF_STEP_END)
        steps = parse_step(p, op, steps);
}
