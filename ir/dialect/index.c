/* The index dialect. Its ops compute what their arith equivalents do. */
#include "ir/dialect/arith.h"
#include "ir/syntax.h"

const tuff_enum tuff_index_predicate_enum = {"index", "cmp_predicate", tuff_int_predicate_cases,
                                             .is_spaced = true};

static const tuff_shape index_constant = {
    .results = {{TUFF_AN_INDEX}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ATTR_INTEGER, .scalar = TUFF_INDEX}},
    .syntax = SYNTAX(ATTR_DICT, ATTR(VALUE)),
};

static const tuff_shape bool_constant = {
    .results = {{TUFF_BOOL}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ATTR_INTEGER, .scalar = TUFF_I1}},
    .syntax = SYNTAX(ATTR_DICT, ATTR(VALUE)),
};

static const tuff_shape size_query = {.results = {{TUFF_AN_INDEX}}, .syntax = SYNTAX(ATTR_DICT)};

static const tuff_shape binary = {
    .operands = {{TUFF_AN_INDEX}, {TUFF_AN_INDEX}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), ATTR_DICT),
};

static const tuff_shape comparison = {
    .operands = {{TUFF_AN_INDEX}, {TUFF_AN_INDEX}},
    .results = {{TUFF_BOOL}},
    .attrs = {{TUFF_KEY_PRED, TUFF_ATTR_ENUM, .enumeration = &tuff_index_predicate_enum}},
    .syntax = SYNTAX(ENUM_NAME(PRED), LITERAL("("), OPERANDS(0), LITERAL(","), OPERANDS(1),
                     LITERAL(")"), ATTR_DICT),
};

static const tuff_shape cast = {
    .operands = {{TUFF_INTEGER_OR_INDEX}},
    .results = {{TUFF_INTEGER_OR_INDEX}},
    .syntax = tuff_cast_syntax,
    .verify = tuff_verify_index_cast,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/index.def"
