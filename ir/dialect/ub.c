/* The ub dialect: a value that is never used, and a place that is never reached. */
#include "ir/syntax.h"

static const tuff_shape poison = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT}},
    .syntax = SYNTAX(ATTR_DICT, IF_ATTR(VALUE, LITERAL("<"), ATTR(VALUE), LITERAL(">")),
                     LITERAL(":"), TYPES(TUFF_RESULT(0))),
};

static const tuff_shape unreachable_end = {.syntax = SYNTAX(ATTR_DICT)};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/ub.def"
