/* The arith dialect: its enumerations, shapes and verifiers. */
#include "ir/dialect/arith.h"
#include "ir/dialect/arith_fold.h"
#include "ir/syntax.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

/* Enumerations. A case that stands for several flags comes before them. */

static const tuff_enum_case fastmath_cases[] = {
    {"none", 0},
    {"fast", TUFF_FAST_ALL},
    {"reassoc", TUFF_FAST_REASSOC},
    {"nnan", TUFF_FAST_NNAN},
    {"ninf", TUFF_FAST_NINF},
    {"nsz", TUFF_FAST_NSZ},
    {"arcp", TUFF_FAST_ARCP},
    {"contract", TUFF_FAST_CONTRACT},
    {"afn", TUFF_FAST_AFN},
    {NULL},
};

static const tuff_enum_case overflow_cases[] = {
    {"none", 0}, {"nsw", TUFF_NO_SIGNED_WRAP}, {"nuw", TUFF_NO_UNSIGNED_WRAP}, {NULL}};

const tuff_enum_case tuff_int_predicate_cases[] = {
    {"eq", TUFF_EQ},
    {"ne", TUFF_NE},
    {"slt", TUFF_SLT},
    {"sle", TUFF_SLE},
    {"sgt", TUFF_SGT},
    {"sge", TUFF_SGE},
    {"ult", TUFF_ULT},
    {"ule", TUFF_ULE},
    {"ugt", TUFF_UGT},
    {"uge", TUFF_UGE},
    {NULL},
};

static const tuff_enum_case float_predicate_cases[] = {
    {"false", TUFF_F_FALSE},
    {"oeq", TUFF_F_OEQ},
    {"ogt", TUFF_F_OGT},
    {"oge", TUFF_F_OGE},
    {"olt", TUFF_F_OLT},
    {"ole", TUFF_F_OLE},
    {"one", TUFF_F_ONE},
    {"ord", TUFF_F_ORD},
    {"ueq", TUFF_F_UEQ},
    {"ugt", TUFF_F_UGT},
    {"uge", TUFF_F_UGE},
    {"ult", TUFF_F_ULT},
    {"ule", TUFF_F_ULE},
    {"une", TUFF_F_UNE},
    {"uno", TUFF_F_UNO},
    {"true", TUFF_F_TRUE},
    {NULL},
};

static const tuff_enum_case rounding_cases[] = {
    {"to_nearest_even", TUFF_ROUND_TO_NEAREST_EVEN},
    {"downward", TUFF_ROUND_DOWNWARD},
    {"upward", TUFF_ROUND_UPWARD},
    {"toward_zero", TUFF_ROUND_TOWARD_ZERO},
    {"to_nearest_away", TUFF_ROUND_TO_NEAREST_AWAY},
    {NULL},
};

const tuff_enum tuff_fastmath_enum = {"arith", "fastmath", fastmath_cases, .is_flags = true};
const tuff_enum tuff_overflow_enum = {"arith", "overflow", overflow_cases, .is_flags = true};
static const tuff_enum int_predicates = {.cases = tuff_int_predicate_cases, .integer_width = 64};
static const tuff_enum float_predicates = {.cases = float_predicate_cases, .integer_width = 64};
static const tuff_enum rounding_modes = {.cases = rounding_cases, .integer_width = 32};

/* Constants. */

static void parse_constant(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_attr_dict(p, op, NULL);
    const tuff_attr *value = tuff_parse_attr(p);
    if (!value->type || value->kind == TUFF_ATTR_TYPE)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location,
                     "'arith.constant' op needs a number or dense elements, with a type");
    tuff_parsed_set(op, TUFF_KEY_VALUE, value);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, value->type);
}

static void print_constant(tuff_printer *p, const tuff_op *op)
{
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_VALUE));
    tuff_print(p, " %a", tuff_get(op, TUFF_KEY_VALUE));
}

static void verify_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    const tuff_type *type = tuff_result(op)->type;
    bool is_number = value->kind == TUFF_ATTR_INTEGER || value->kind == TUFF_ATTR_FLOAT;
    bool is_elements = value->kind == TUFF_ATTR_DENSE || value->kind == TUFF_ATTR_RESOURCE;
    if (!(is_number || is_elements) || value->type != type || tuff_is_memref(type))
        tuff_invalid(module, op, "needs a value of its result type %s, but has %s",
                     tuff_show_type(module, type), tuff_show_attr(module, value));
}

static const tuff_shape constant = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ANY_ATTR}},
    .parse = parse_constant,
    .print = print_constant,
    .verify = verify_constant,
};

/* Arithmetic. */

/* clang-format off */
#define TWO(constraint)  .operands = {{constraint}, {TUFF_SAME_AS}}
#define BOTH_OPERANDS    OPERANDS(0), LITERAL(","), OPERANDS(1)
#define OPERAND_TYPE     ATTR_DICT, LITERAL(":"), TYPES(0)
#define CAST_TYPES       OPERAND_TYPE, LITERAL("to"), TYPES(TUFF_RESULT(0))
#define OVERFLOW_SYNTAX  IF_ATTR(OVERFLOW_FLAGS, LITERAL("overflow"), ATTR(OVERFLOW_FLAGS))
#define ENUM_SLOT(key, presence, cases) \
    {TUFF_KEY_##key, TUFF_ATTR_ENUM, presence, .enumeration = &(cases)}
/* clang-format on */

const tuff_shape tuff_integer_binary_shape = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_SAME_AS}},
    .syntax = SYNTAX(BOTH_OPERANDS, OPERAND_TYPE),
};

static const tuff_shape wrapping_binary = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_SAME_AS}},
    .attrs = {ENUM_SLOT(OVERFLOW_FLAGS, TUFF_DEFAULTS_TO_ZERO, tuff_overflow_enum)},
    .syntax = SYNTAX(BOTH_OPERANDS, OVERFLOW_SYNTAX, OPERAND_TYPE),
};

static const tuff_shape exact_binary = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_SAME_AS}},
    .attrs = {{TUFF_KEY_IS_EXACT, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}},
    .syntax = SYNTAX(BOTH_OPERANDS, IF_ATTR(IS_EXACT, LITERAL("exact")), OPERAND_TYPE),
};

static const tuff_shape sum_and_carry = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_SAME_AS}, {TUFF_BOOL_SHAPED_AS}},
    .syntax = SYNTAX(BOTH_OPERANDS, OPERAND_TYPE, LITERAL(","), TYPES(TUFF_RESULT(1))),
};

static const tuff_shape low_and_high = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_SAME_AS}, {TUFF_SAME_AS}},
    .syntax = SYNTAX(BOTH_OPERANDS, OPERAND_TYPE),
};

const tuff_shape tuff_float_unary_shape = {
    .operands = {{TUFF_FLOAT_LIKE}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(OPERANDS(0), TUFF_FASTMATH_SYNTAX, OPERAND_TYPE),
};

const tuff_shape tuff_float_binary_shape = {
    TWO(TUFF_FLOAT_LIKE),
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(BOTH_OPERANDS, TUFF_FASTMATH_SYNTAX, OPERAND_TYPE),
};

/* Comparison and selection. */

static const tuff_shape integer_comparison = {
    TWO(TUFF_INTEGER_LIKE),
    .results = {{TUFF_BOOL_SHAPED_AS}},
    .attrs = {ENUM_SLOT(PREDICATE, TUFF_REQUIRED, int_predicates)},
    .syntax = SYNTAX(ENUM_NAME(PREDICATE), LITERAL(","), BOTH_OPERANDS, OPERAND_TYPE),
};

static const tuff_shape float_comparison = {
    TWO(TUFF_FLOAT_LIKE),
    .results = {{TUFF_BOOL_SHAPED_AS}},
    .attrs = {ENUM_SLOT(PREDICATE, TUFF_REQUIRED, float_predicates), TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(ENUM_NAME(PREDICATE), LITERAL(","), BOTH_OPERANDS, TUFF_FASTMATH_SYNTAX,
                     OPERAND_TYPE),
};

static const tuff_step select_operands[] = {BOTH_OPERANDS, LITERAL(","), OPERANDS(2),
                                            ATTR_DICT,     LITERAL(":"), {TUFF_STEP_END}};

/* The condition's type is written only if it has a shape. */
static void parse_select(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, select_operands);
    const tuff_type *condition = tuff_scalar_type(tuff_parser_context(p), TUFF_I1);
    const tuff_type *type = tuff_parse_type(p);
    if (tuff_accept(p, ",")) {
        condition = type;
        type = tuff_parse_type(p);
    }
    tuff_type_group(p, op, 0, condition);
    tuff_type_group(p, op, 1, type);
}

static void print_select(tuff_printer *p, const tuff_op *op)
{
    const tuff_type *condition = tuff_operand(op, 0)->type;
    tuff_print_steps(p, op, select_operands);
    if (!tuff_is_bool(condition))
        tuff_print(p, " %t,", condition);
    tuff_print(p, " %t", tuff_result(op)->type);
}

static bool have_same_lanes(tuff_module *module, const tuff_type *x, const tuff_type *y)
{
    return tuff_with_element(module->ctx, x, tuff_number_type(y)) == y;
}

static void verify_select(tuff_module *module, const tuff_op *op)
{
    const tuff_type *condition = tuff_operand(op, 0)->type, *type = tuff_result(op)->type;
    if (!tuff_is_bool(condition) && !have_same_lanes(module, condition, type))
        tuff_invalid(module, op, "needs a condition that is i1 or has the shape of %s, but has %s",
                     tuff_show_type(module, type), tuff_show_type(module, condition));
}

static const tuff_shape selection = {
    .operands = {{TUFF_BOOL_LIKE}, {TUFF_ANY}, {TUFF_SAME_AS, .of = 1}},
    .results = {{TUFF_SAME_AS, .of = 1}},
    .parse = parse_select,
    .print = print_select,
    .verify = verify_select,
};

/* Casts. */

void tuff_verify_same_lanes(tuff_module *module, const tuff_op *op)
{
    const tuff_type *operand = tuff_operand(op, op->operand_count - 1)->type;
    const tuff_type *result = tuff_result(op)->type;
    if (!have_same_lanes(module, operand, result))
        tuff_invalid(module, op, "needs %s and %s to have the same shape",
                     tuff_show_type(module, operand), tuff_show_type(module, result));
}

static const tuff_type *source_lane(const tuff_op *op)
{
    return tuff_number_type(tuff_operand(op, 0)->type);
}

static const tuff_type *result_lane(const tuff_op *op)
{
    return tuff_number_type(tuff_result(op)->type);
}

static void verify_cast(tuff_module *module, const tuff_op *op, bool holds, const char *rule)
{
    tuff_verify_same_lanes(module, op);
    if (!holds)
        tuff_invalid(module, op, "cannot cast %s to %s: %s",
                     tuff_show_type(module, tuff_operand(op, 0)->type),
                     tuff_show_type(module, tuff_result(op)->type), rule);
}

static void verify_extension(tuff_module *module, const tuff_op *op)
{
    verify_cast(module, op, result_lane(op)->width > source_lane(op)->width,
                "the result must be wider");
}

static void verify_truncation(tuff_module *module, const tuff_op *op)
{
    verify_cast(module, op, result_lane(op)->width < source_lane(op)->width,
                "the result must be narrower");
}

static void verify_float_truncation(tuff_module *module, const tuff_op *op)
{
    verify_truncation(module, op);
    bool takes_modes = op->code == TUFF_ARITH_TRUNCF && !tuff_is_minifloat(result_lane(op));
    if (tuff_get_bits(op, TUFF_KEY_ROUNDINGMODE) != TUFF_ROUND_TO_NEAREST_EVEN && !takes_modes)
        tuff_unsupported(module, op, "cannot round to %s in a chosen direction",
                         tuff_show_type(module, result_lane(op)));
}

/* The scale is the last operand, so the other rules compare only its shape with the result's. */
static void verify_scaling(tuff_module *module, const tuff_op *op)
{
    verify_cast(module, op,
                have_same_lanes(module, tuff_operand(op, 0)->type, tuff_result(op)->type),
                "their shapes must be equal");
    if (op->code == TUFF_ARITH_SCALING_EXTF)
        verify_extension(module, op);
    else
        verify_float_truncation(module, op);
}

void tuff_verify_index_cast(tuff_module *module, const tuff_op *op)
{
    verify_cast(module, op, result_lane(op)->kind != source_lane(op)->kind,
                "exactly one of them must be an index");
}

static void verify_bitcast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = source_lane(op), *to = result_lane(op);
    verify_cast(module, op, from->kind != TUFF_TYPE_INDEX && to->kind != TUFF_TYPE_INDEX,
                "an index has no fixed width");
    verify_cast(module, op, from->width == to->width, "their widths must be equal");
}

const tuff_step tuff_cast_syntax[] = {OPERANDS(0), CAST_TYPES, {TUFF_STEP_END}};

#define CAST(from, to, rule) .operands = {{from}}, .results = {{to}}, .verify = rule

static const tuff_shape integer_extension = {
    CAST(TUFF_FIXED_INTEGER_LIKE, TUFF_FIXED_INTEGER_LIKE, verify_extension),
    .syntax = tuff_cast_syntax,
};

static const tuff_shape integer_truncation = {
    CAST(TUFF_FIXED_INTEGER_LIKE, TUFF_FIXED_INTEGER_LIKE, verify_truncation),
    .attrs = {ENUM_SLOT(OVERFLOW_FLAGS, TUFF_DEFAULTS_TO_ZERO, tuff_overflow_enum)},
    .syntax = SYNTAX(OPERANDS(0), OVERFLOW_SYNTAX, CAST_TYPES),
};

static const tuff_shape float_extension = {
    CAST(TUFF_FLOAT_LIKE, TUFF_FLOAT_LIKE, verify_extension),
    .attrs = {ENUM_SLOT(FASTMATH, TUFF_MAY_BE_ABSENT, tuff_fastmath_enum)},
    .syntax = SYNTAX(OPERANDS(0), TUFF_FASTMATH_SYNTAX, CAST_TYPES),
};

static const tuff_shape float_truncation = {
    CAST(TUFF_FLOAT_LIKE, TUFF_FLOAT_LIKE, verify_float_truncation),
    .attrs = {ENUM_SLOT(ROUNDINGMODE, TUFF_MAY_BE_ABSENT, rounding_modes),
              ENUM_SLOT(FASTMATH, TUFF_MAY_BE_ABSENT, tuff_fastmath_enum)},
    .syntax = SYNTAX(OPERANDS(0), IF_ATTR(ROUNDINGMODE, ENUM_NAME(ROUNDINGMODE)),
                     TUFF_FASTMATH_SYNTAX, CAST_TYPES),
};

#define SCALING                                                                         \
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_FLOAT_LIKE}}, .results = {{TUFF_FLOAT_LIKE}}, \
    .verify = verify_scaling
#define SCALING_TYPES OPERAND_TYPE, LITERAL(","), TYPES(1), LITERAL("to"), TYPES(TUFF_RESULT(0))

static const tuff_shape scaling_extension = {
    SCALING,
    .attrs = {ENUM_SLOT(FASTMATH, TUFF_MAY_BE_ABSENT, tuff_fastmath_enum)},
    .syntax = SYNTAX(BOTH_OPERANDS, TUFF_FASTMATH_SYNTAX, SCALING_TYPES),
};

static const tuff_shape scaling_truncation = {
    SCALING,
    .attrs = {ENUM_SLOT(ROUNDINGMODE, TUFF_MAY_BE_ABSENT, rounding_modes),
              ENUM_SLOT(FASTMATH, TUFF_MAY_BE_ABSENT, tuff_fastmath_enum)},
    .syntax = SYNTAX(BOTH_OPERANDS, IF_ATTR(ROUNDINGMODE, ENUM_NAME(ROUNDINGMODE)),
                     TUFF_FASTMATH_SYNTAX, SCALING_TYPES),
};

static const tuff_shape integer_to_float = {
    CAST(TUFF_FIXED_INTEGER_LIKE, TUFF_FLOAT_LIKE, tuff_verify_same_lanes),
    .syntax = tuff_cast_syntax,
};

static const tuff_shape float_to_integer = {
    CAST(TUFF_FLOAT_LIKE, TUFF_FIXED_INTEGER_LIKE, tuff_verify_same_lanes),
    .syntax = tuff_cast_syntax,
};

static const tuff_shape index_cast = {
    CAST(TUFF_INTEGER_LIKE, TUFF_INTEGER_LIKE, tuff_verify_index_cast),
    .syntax = tuff_cast_syntax,
};

static const tuff_shape bitcast = {
    CAST(TUFF_NUMBER_LIKE, TUFF_NUMBER_LIKE, verify_bitcast),
    .syntax = tuff_cast_syntax,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/arith.def"
