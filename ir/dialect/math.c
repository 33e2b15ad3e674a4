/* The math dialect: its shapes and identities. */
#include "ir/dialect/arith.h"
#include "ir/syntax.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

/* Shapes. */

#define FLAGS_AND_TYPE TUFF_FASTMATH_SYNTAX, ATTR_DICT, LITERAL(":"), TYPES(0)

static const tuff_shape integer_unary = {
    .operands = {{TUFF_INTEGER_LIKE}},
    .results = {{TUFF_SAME_AS}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)),
};

static const tuff_shape classification = {
    .operands = {{TUFF_FLOAT_LIKE}},
    .results = {{TUFF_BOOL_SHAPED_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(OPERANDS(0), FLAGS_AND_TYPE),
};

static const tuff_shape sine_and_cosine = {
    .operands = {{TUFF_FLOAT_LIKE}},
    .results = {{TUFF_SAME_AS}, {TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(OPERANDS(0), FLAGS_AND_TYPE),
};

static const tuff_shape integer_power = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_INTEGER_LIKE}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax =
        SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), FLAGS_AND_TYPE, LITERAL(","), TYPES(1)),
    .verify = tuff_verify_same_lanes,
};

static const tuff_shape float_ternary = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_SAME_AS}, {TUFF_SAME_AS}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax =
        SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2), FLAGS_AND_TYPE),
};

static const tuff_shape clamp = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_SAME_AS}, {TUFF_SAME_AS}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(OPERANDS(0), LITERAL("to"), LITERAL("["), OPERANDS(1), LITERAL(","),
                     OPERANDS(2), LITERAL("]"), FLAGS_AND_TYPE),
};

/* Identities. */

static tuff_value *fold_idempotent(tuff_builder *b, tuff_op *op)
{
    (void)b;
    return tuff_made_by(tuff_operand(op, 0), op->code) ? tuff_operand(op, 0) : NULL;
}

/* The powers that one rounding gives. */
static tuff_value *fold_powf(tuff_builder *b, tuff_op *op)
{
    tuff_value *base = tuff_operand(op, 0);
    double exponent = tuff_constant_float(b, tuff_operand(op, 1));
    if (exponent == 0)
        return tuff_const_float(b, base->type, 1);
    if (exponent == 2)
        return tuff_binary(b, TUFF_ARITH_MULF, base, base);
    return exponent == 1 ? base : NULL;
}

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/math.def"
