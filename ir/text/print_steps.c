/* Prints an op by the steps of its syntax. parse_steps.c is the mirror of this file. */
#include "ir/text/printer.h"

static char last_char(const tuff_printer *p)
{
    return p->out->bytes[p->out->size - 1];
}

/* Anything but a literal has a space before it, unless it follows an opening bracket. */
static inline void spell_space(tuff_printer *p)
{
    char last = last_char(p);
    if (last != '(' && last != '[' && last != '<' && last != ' ')
        tuff_spell_char(p, ' ');
}

/* A comma or a closer never has a space before it, and an opener only after a separator. */
static void spell_literal(tuff_printer *p, const char *text)
{
    char c = text[0], last = last_char(p);
    bool is_closer = c == ',' || c == ')' || c == ']' || c == '>';
    bool is_opener = c == '(' || c == '[' || c == '<';
    bool after_separator = last == ',' || last == ':' || last == '=' ||
                           (last == '>' && p->out->bytes[p->out->size - 2] == '-');
    if (is_opener ? after_separator : !is_closer)
        spell_space(p);
    tuff_spell_short(p, text);
}

/* The results in a group. Only the last group can vary. */
static tuff_span result_span(const tuff_op *op, uint32_t result)
{
    uint32_t rest = result < op->result_count ? op->result_count - result : 0;
    bool varies = op->info->shape->results[result].arity == TUFF_VARIADIC;
    return (tuff_span){result, varies || rest == 0 ? rest : 1};
}

static tuff_span span_of(const tuff_op *op, uint32_t group)
{
    return group < TUFF_MAX_GROUPS ? tuff_operand_group(op, group)
                                   : result_span(op, group - TUFF_MAX_GROUPS);
}

static void spell_group(tuff_printer *p, const tuff_op *op, const tuff_step *step)
{
    tuff_span span = span_of(op, step->subject);
    if (span.count > 0)
        spell_space(p);
    if (step->kind == TUFF_STEP_OPERANDS) {
        tuff_print_operands(p, op, span);
    } else if (step->subject < TUFF_MAX_GROUPS) {
        tuff_print_operand_types(p, op, span);
    } else {
        for (uint32_t i = 0; i < span.count; i++) {
            tuff_spell_comma(p, i);
            tuff_spell_type(p, op->results[span.first + i]->type);
        }
    }
}

static void spell_slot(tuff_printer *p, const tuff_op *op, const tuff_step *step,
                       bool after_literal)
{
    uint32_t i = (uint32_t)tuff_slot_of(op->info->shape, step->subject);
    const tuff_slot_shape *slot = &op->info->shape->attrs[i];
    const tuff_attr *value = tuff_slot_or_default(p, op, i);
    bool is_bracketed = step->kind == TUFF_STEP_ATTR && slot->kind == TUFF_ATTR_ENUM;
    if (!value)
        return;
    if (!is_bracketed || !after_literal || !tuff_char_is(last_char(p), TUFF_CHAR_WORD))
        spell_space(p);
    if (step->kind == TUFF_STEP_SYMBOL_NAME) {
        tuff_print(p, "%n", value);
    } else if (step->kind != TUFF_STEP_ATTR || is_bracketed) {
        const char *quote = step->kind == TUFF_STEP_ENUM_STRING ? "\"" : "";
        tuff_spell(p, is_bracketed ? "<" : quote);
        tuff_spell_enum_name(p, slot->enumeration, (uint32_t)value->bits);
        tuff_spell(p, is_bracketed ? ">" : quote);
    } else if (slot->kind == TUFF_ATTR_INTEGER) {
        tuff_print_attr_without_type(p, value);
    } else if (slot->kind == TUFF_ATTR_DENSE_ARRAY) {
        tuff_spell_char(p, '[');
        tuff_spell_array_elements(p, value);
        tuff_spell_char(p, ']');
    } else {
        tuff_spell_attr(p, value);
    }
}

static void spell_mixed_list(tuff_printer *p, const tuff_op *op, const tuff_step *step)
{
    const tuff_attr *items = tuff_get(op, step->subject);
    uint32_t next = tuff_operand_group(op, step[1].subject).first;
    tuff_spell_char(p, step->text[0]);
    for (size_t i = 0; i < items->count; i++) {
        tuff_spell_comma(p, i);
        if (items->ints[i] == TUFF_DYNAMIC)
            tuff_spell_value(p, tuff_operand(op, next++));
        else
            tuff_spell_int(p, items->ints[i]);
    }
    tuff_spell_char(p, step->text[1]);
}

static void spell_async(tuff_printer *p, const tuff_op *op, uint32_t group)
{
    tuff_span span = tuff_operand_group(op, group);
    if (op->result_count > 0 &&
        op->results[op->result_count - 1]->type->kind == TUFF_TYPE_ASYNC_TOKEN)
        tuff_spell(p, " async");
    if (span.count == 0)
        return;
    tuff_spell(p, " [");
    tuff_print_operands(p, op, span);
    tuff_spell_char(p, ']');
}

static bool is_present(const tuff_op *op, const tuff_step *condition)
{
    if (condition->kind == TUFF_STEP_IF_GROUP)
        return span_of(op, condition->subject).count > 0;
    int i = tuff_slot_of(op->info->shape, condition->subject);
    return tuff_is_worth_showing(&op->info->shape->attrs[i], op->slots[i]);
}

static bool shows_attribute(const tuff_step *step)
{
    return step->kind == TUFF_STEP_ATTR || step->kind == TUFF_STEP_ENUM_NAME ||
           step->kind == TUFF_STEP_ENUM_STRING || step->kind == TUFF_STEP_SYMBOL_NAME ||
           step->kind == TUFF_STEP_MIXED_LIST || step->kind == TUFF_STEP_IF_ATTR;
}

static bool has_attributes(const tuff_op *op)
{
    for (uint32_t i = op->slot_count; i-- > 0;)
        if (op->slots[i])
            return true;
    return op->extra != NULL;
}

static void spell_other_attrs(tuff_printer *p, const tuff_op *op, const char *keyword,
                              const tuff_step *steps)
{
    tuff_key shown[2 * TUFF_MAX_SLOTS + 1];
    size_t count = 0;
    while (steps->kind != TUFF_STEP_END) {
        bool is_optional = steps->kind == TUFF_STEP_IF_GROUP || steps->kind == TUFF_STEP_IF_ATTR;
        if (is_optional && !is_present(op, steps)) {
            steps = tuff_skip_optional_steps(steps);
            continue;
        }
        if (shows_attribute(steps))
            shown[count++] = steps->subject;
        steps++;
    }
    shown[count] = TUFF_NO_KEY;
    tuff_print_attr_dict(p, op, keyword, shown);
}

/* Returns the next step. */
static const tuff_step *spell_step(tuff_printer *p, const tuff_op *op, const tuff_step *step,
                                   const tuff_step *steps)
{
    switch (step->kind) {
    case TUFF_STEP_LITERAL:
        spell_literal(p, step->text);
        break;
    case TUFF_STEP_OPERANDS:
    case TUFF_STEP_TYPES:
        spell_group(p, op, step);
        break;
    case TUFF_STEP_FUNCTION_TYPE:
        spell_space(p);
        tuff_spell_op_type(p, op);
        break;
    case TUFF_STEP_ATTR:
    case TUFF_STEP_ENUM_NAME:
    case TUFF_STEP_ENUM_STRING:
    case TUFF_STEP_SYMBOL_NAME:
        spell_slot(p, op, step, step > steps && step[-1].kind == TUFF_STEP_LITERAL);
        break;
    case TUFF_STEP_ATTR_DICT:
        if (has_attributes(op))
            spell_other_attrs(p, op, step->text, steps);
        break;
    case TUFF_STEP_MIXED_LIST:
        if (step == steps || step[-1].kind != TUFF_STEP_OPERANDS || last_char(p) == ']')
            spell_space(p);
        spell_mixed_list(p, op, step);
        return step + 2;
    case TUFF_STEP_REGION:
        spell_space(p);
        tuff_print_region(p, &op->regions[step->subject], 0);
        break;
    case TUFF_STEP_SUCCESSOR:
        spell_space(p);
        tuff_print(p, "%b", op->rare->successors[step->subject]);
        break;
    case TUFF_STEP_IF_GROUP:
    case TUFF_STEP_IF_ATTR:
        return is_present(op, step) ? step + 1 : tuff_skip_optional_steps(step);
    case TUFF_STEP_ASYNC:
        spell_async(p, op, step->subject);
        break;
    default:
        break;
    }
    return step + 1;
}

void tuff_print_steps(tuff_printer *p, const tuff_op *op, const tuff_step *steps)
{
    for (const tuff_step *step = steps; step->kind != TUFF_STEP_END;)
        step = spell_step(p, op, step, steps);
}
