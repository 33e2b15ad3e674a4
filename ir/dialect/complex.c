/* The complex dialect: its shapes and verifiers. */
#include "ir/dialect/arith.h"
#include "ir/syntax.h"

static const tuff_type *part_of(tuff_context *ctx, const tuff_type *type)
{
    return type->kind == TUFF_TYPE_COMPLEX ? tuff_scalar_type(ctx, type->variant) : NULL;
}

static const tuff_type *checked_part(tuff_module *module, const tuff_op *op, const tuff_type *type)
{
    if (type->kind != TUFF_TYPE_COMPLEX)
        tuff_invalid(module, op, "needs a complex number, but has %s",
                     tuff_show_type(module, type));
    return part_of(module->ctx, type);
}

static void check_part(tuff_module *module, const tuff_op *op, const tuff_type *whole,
                       const tuff_type *part)
{
    if (checked_part(module, op, whole) != part)
        tuff_invalid(module, op, "needs a part of the type that %s has",
                     tuff_show_type(module, whole));
}

static void verify_operand(tuff_module *module, const tuff_op *op)
{
    checked_part(module, op, tuff_operand(op, 0)->type);
}

static void verify_to_real(tuff_module *module, const tuff_op *op)
{
    check_part(module, op, tuff_operand(op, 0)->type, tuff_result(op)->type);
}

static void verify_creation(tuff_module *module, const tuff_op *op)
{
    check_part(module, op, tuff_result(op)->type, tuff_operand(op, 0)->type);
}

static void verify_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    for (size_t i = 0; i < 2; i++) {
        if (value->count != 2 || value->items[i]->kind != TUFF_ATTR_FLOAT)
            tuff_invalid(module, op, "needs a list of two floats");
        check_part(module, op, tuff_result(op)->type, value->items[i]->type);
    }
}

static void verify_power(tuff_module *module, const tuff_op *op)
{
    verify_operand(module, op);
    if (tuff_operand(op, 1)->type->kind != TUFF_TYPE_INTEGER)
        tuff_invalid(module, op, "needs an integer as its exponent");
}

static void verify_bitcast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    const tuff_type *other = from->kind == TUFF_TYPE_COMPLEX ? to : from;
    checked_part(module, op, other == to ? from : to);
    if (from->width != to->width || other->kind == TUFF_TYPE_INDEX)
        tuff_invalid(module, op, "needs two numbers of one width");
}

#define BOTH_OPERANDS OPERANDS(0), LITERAL(","), OPERANDS(1)
#define FLAGS_AND_TYPE TUFF_FASTMATH_SYNTAX, ATTR_DICT, LITERAL(":"), TYPES(0)

/* Only the complex type is written. If it is none, the verifier says so. */
static const tuff_type *parsed_part(tuff_parser *p, const tuff_type *type)
{
    const tuff_type *part = part_of(tuff_parser_context(p), type);
    return part ? part : type;
}

static const tuff_step unary_syntax[] = {OPERANDS(0), FLAGS_AND_TYPE, {TUFF_STEP_END}};
static const tuff_step creation_syntax[] = {
    BOTH_OPERANDS, ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0)), {TUFF_STEP_END}};

static void parse_to_real(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, unary_syntax);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, parsed_part(p, op->types[0].items[0]));
}

static void print_to_real(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, unary_syntax);
}

static void parse_creation(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, creation_syntax);
    tuff_type_group(p, op, 0, parsed_part(p, op->results.items[0]));
}

static void print_creation(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, creation_syntax);
}

static const tuff_shape constant = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ATTR_ARRAY}},
    .syntax = SYNTAX(ATTR(VALUE), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_constant,
};

static const tuff_shape creation = {
    .operands = {{TUFF_ANY}, {TUFF_SAME_AS}},
    .results = {{TUFF_ANY}},
    .parse = parse_creation,
    .print = print_creation,
    .verify = verify_creation,
};

static const tuff_shape to_real = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .parse = parse_to_real,
    .print = print_to_real,
    .verify = verify_to_real,
};

static const tuff_shape comparison = {
    .operands = {{TUFF_ANY}, {TUFF_SAME_AS}},
    .results = {{TUFF_BOOL}},
    .syntax = SYNTAX(BOTH_OPERANDS, ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_operand,
};

static const tuff_shape unary = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = unary_syntax,
    .verify = verify_operand,
};

static const tuff_shape binary = {
    .operands = {{TUFF_ANY}, {TUFF_SAME_AS}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(BOTH_OPERANDS, FLAGS_AND_TYPE),
    .verify = verify_operand,
};

static const tuff_shape integer_power = {
    .operands = {{TUFF_ANY}, {TUFF_ANY}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {{TUFF_KEY_FASTMATH, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT,
               .enumeration = &tuff_fastmath_enum}},
    .syntax = SYNTAX(BOTH_OPERANDS, FLAGS_AND_TYPE, LITERAL(","), TYPES(1)),
    .verify = verify_power,
};

static const tuff_shape bitcast = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .syntax = tuff_cast_syntax,
    .verify = verify_bitcast,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/complex.def"
