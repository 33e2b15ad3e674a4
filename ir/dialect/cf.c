/* The cf dialect: branches between blocks, and assertions. */
#include "ir/dialect/cf.h"

#include "ir/dialect/structured.h"

const tuff_span *tuff_successor_operands(tuff_module *module, const tuff_op *branch)
{
    tuff_span *spans = TUFF_NEW(&module->scratch, tuff_span, branch->successor_count);
    if (branch->code == TUFF_CF_BR) {
        spans[0] = (tuff_span){0, branch->operand_count};
        return spans;
    }
    spans[0] = tuff_operand_group(branch, TUFF_BRANCH_FIRST_OPERANDS);
    if (branch->code == TUFF_CF_COND_BR) {
        spans[1] = tuff_operand_group(branch, TUFF_BRANCH_OTHER_OPERANDS);
        return spans;
    }
    const int64_t *counts = tuff_get(branch, TUFF_KEY_CASE_OPERAND_SEGMENTS)->ints;
    for (uint32_t i = 1; i < branch->successor_count; i++)
        spans[i] = (tuff_span){spans[i - 1].first + spans[i - 1].count, (uint32_t)counts[i - 1]};
    return spans;
}

static void verify_edges(tuff_module *module, const tuff_op *op)
{
    const tuff_span *spans = tuff_successor_operands(module, op);
    for (uint32_t i = 0; i < op->successor_count; i++)
        tuff_verify_passed(module, op, spans[i], tuff_arguments(op->rare->successors[i]),
                           "the arguments of its successor");
}

static const tuff_shape assertion = {
    .operands = {{TUFF_BOOL}},
    .attrs = {{TUFF_KEY_MSG, TUFF_ATTR_STRING}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), ATTR(MSG), ATTR_DICT),
};

/* cf.br ^next(%x : t) */

static void parse_jump(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_successor(p, op, 0);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_jump(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " ");
    tuff_print_successor(p, op, 0, (tuff_span){0, op->operand_count});
    tuff_print_attr_dict(p, op, NULL, NULL);
}

static const tuff_shape jump = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .successors = 1,
    .parse = parse_jump,
    .print = print_jump,
    .verify = verify_edges,
};

/* cf.cond_br %c weights([9, 1]), ^yes, ^no */

static const tuff_step *const conditional_head =
    SYNTAX(OPERANDS(TUFF_BRANCH_SELECTOR), IF_ATTR(BRANCH_WEIGHTS, LITERAL("weights"), LITERAL("("),
                                                   ATTR(BRANCH_WEIGHTS), LITERAL(")")));

static void parse_conditional(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, conditional_head);
    tuff_expect(p, ",");
    tuff_parse_successor(p, op, TUFF_BRANCH_FIRST_OPERANDS);
    tuff_expect(p, ",");
    tuff_parse_successor(p, op, TUFF_BRANCH_OTHER_OPERANDS);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_conditional(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, conditional_head);
    for (uint32_t i = 0; i < 2; i++) {
        tuff_print(p, ", ");
        tuff_print_successor(p, op, i, tuff_operand_group(op, TUFF_BRANCH_FIRST_OPERANDS + i));
    }
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_BRANCH_WEIGHTS));
}

static void verify_conditional(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *weights = tuff_get(op, TUFF_KEY_BRANCH_WEIGHTS);
    if (weights && weights->count != 0 && weights->count != 2)
        tuff_invalid(module, op, "needs 2 branch weights, but has %zu", weights->count);
    verify_edges(module, op);
}

static const tuff_shape conditional = {
    .operands = {{TUFF_BOOL}, {TUFF_ANY, TUFF_VARIADIC}, {TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_BRANCH_WEIGHTS, TUFF_ATTR_DENSE_ARRAY, TUFF_MAY_BE_ABSENT, TUFF_I32}},
    .segmented = true,
    .successors = 2,
    .parse = parse_conditional,
    .print = print_conditional,
    .verify = verify_conditional,
};

/* cf.switch %x : i32, [default: ^other, 1: ^one] */

static void parse_cases(tuff_parser *p, tuff_parsed_op *op, const tuff_type *type)
{
    tuff_context *ctx = tuff_parser_context(p);
    TUFF_LIST(uint64_t) values = {0};
    tuff_int_list counts = {0};
    while (tuff_accept(p, ",")) {
        uint64_t value = tuff_truncate((uint64_t)tuff_parse_int(p), type->width);
        tuff_expect(p, ":");
        uint32_t before = op->names[TUFF_BRANCH_OTHER_OPERANDS].count;
        tuff_parse_successor(p, op, TUFF_BRANCH_OTHER_OPERANDS);
        TUFF_PUSH(tuff_parser_arena(p), &values, value);
        TUFF_PUSH(tuff_parser_arena(p), &counts,
                  op->names[TUFF_BRANCH_OTHER_OPERANDS].count - before);
    }
    tuff_parsed_set(op, TUFF_KEY_CASE_OPERAND_SEGMENTS,
                    tuff_ints_attr(ctx, TUFF_I32, counts.items, counts.count));
    if (values.count > 0) {
        const tuff_type *vector = tuff_vector_1d_type(ctx, type, values.count);
        tuff_parsed_set(op, TUFF_KEY_CASE_VALUES,
                        tuff_dense_attr(ctx, vector, values.items, values.count));
    }
}

static bool is_flag_type(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_INTEGER && type->variant == TUFF_SIGNLESS && type->width >= 1 &&
           type->width <= 64;
}

static void parse_multiway(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_operand(p, op, TUFF_BRANCH_SELECTOR);
    tuff_expect(p, ":");
    const tuff_type *type = tuff_parse_type(p);
    if (!is_flag_type(type))
        tuff_parse_error(p,
                         "the flag of a 'cf.switch' must be a signless integer of at most 64 bits");
    tuff_type_group(p, op, TUFF_BRANCH_SELECTOR, type);
    tuff_expect(p, ",");
    tuff_expect(p, "[");
    tuff_expect(p, "default");
    tuff_expect(p, ":");
    tuff_parse_successor(p, op, TUFF_BRANCH_FIRST_OPERANDS);
    parse_cases(p, op, type);
    tuff_expect(p, "]");
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_multiway(tuff_printer *p, const tuff_op *op)
{
    const tuff_value *flag = tuff_operand(op, TUFF_BRANCH_SELECTOR);
    const tuff_span *spans = tuff_successor_operands(tuff_printer_module(p), op);
    tuff_print(p, " %v : %t, [", flag, flag->type);
    for (uint32_t i = 0; i < op->successor_count; i++) {
        tuff_print(p, i > 0 ? "," : "");
        tuff_print_newline(p);
        if (i == 0)
            tuff_print(p, "  default: ");
        else
            tuff_print(p, "  %d: ", tuff_sign_extend(tuff_case_bits(op, i - 1), flag->type->width));
        tuff_print_successor(p, op, i, spans[i]);
    }
    tuff_print_newline(p);
    tuff_print(p, "]");
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_CASE_VALUES, TUFF_KEY_CASE_OPERAND_SEGMENTS));
}

static bool segments_cover(const tuff_attr *segments, uint32_t cases, uint32_t operands)
{
    int64_t total = 0;
    for (size_t i = 0; i < segments->count; i++) {
        if (segments->ints[i] < 0)
            return false;
        total += segments->ints[i];
    }
    return segments->count == cases && total == operands;
}

static void verify_multiway(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_operand(op, TUFF_BRANCH_SELECTOR)->type;
    if (!is_flag_type(type))
        tuff_invalid(module, op,
                     "needs a flag that is a signless integer of at most 64 bits, not %s",
                     tuff_show_type(module, type));

    const tuff_attr *values = tuff_get(op, TUFF_KEY_CASE_VALUES);
    uint32_t cases = op->successor_count - 1;
    if (values && values->type->element != type)
        tuff_invalid(module, op, "needs case values of its flag's type, %s",
                     tuff_show_type(module, type));
    if ((values ? tuff_element_count(values->type) : 0) != cases)
        tuff_invalid(module, op, "needs one value for each of its %u cases", cases);
    if (!segments_cover(tuff_get(op, TUFF_KEY_CASE_OPERAND_SEGMENTS), cases,
                        tuff_operand_group(op, TUFF_BRANCH_OTHER_OPERANDS).count))
        tuff_invalid(module, op, "needs 'case_operand_segments' to count each case's operands");
    verify_edges(module, op);
}

static const tuff_shape multiway = {
    .operands = {{TUFF_ANY}, {TUFF_ANY, TUFF_VARIADIC}, {TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_CASE_VALUES, TUFF_ATTR_DENSE, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_CASE_OPERAND_SEGMENTS, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I32}},
    .segmented = true,
    .successors = 1,
    .more_successors = true,
    .parse = parse_multiway,
    .print = print_multiway,
    .verify = verify_multiway,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/cf.def"
