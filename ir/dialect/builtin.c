/* The builtin dialect. */
#include "ir/syntax.h"

#include <string.h>

static void verify_module(tuff_module *module, const tuff_op *op)
{
    if (!tuff_body(op, 0) || tuff_body(op, 0)->argument_count > 0)
        tuff_invalid(module, op, "needs one block, with no arguments");
    for (size_t i = 0; op->extra && i < op->extra->count; i += 2)
        if (!strchr(op->extra->items[i]->text, '.'))
            tuff_invalid(module, op, "attribute '%s' needs a dialect's prefix, as in 'my.%s'",
                         op->extra->items[i]->text, op->extra->items[i]->text);
}

static const tuff_shape module_shape = {
    .attrs = {{TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_SYM_VISIBILITY, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT}},
    .regions = 1,
    .default_dialect = "builtin",
    .syntax = SYNTAX(IF_ATTR(SYM_NAME, SYMBOL_NAME(SYM_NAME)), KEYWORD_ATTR_DICT, REGION(0)),
    .verify = verify_module,
};

static void verify_cast(tuff_module *module, const tuff_op *op)
{
    if (op->result_count == 0)
        tuff_invalid(module, op, "needs at least one result");
}

/* A chain of casts that comes back to the type that it started from does nothing. */
static tuff_value *fold_cast(tuff_builder *b, tuff_op *op)
{
    (void)b;
    if (op->operand_count != 1 || op->result_count != 1)
        return NULL;
    tuff_value *source = tuff_operand(op, 0);
    const tuff_op *inner = tuff_made_by(source, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST);
    if (source->type != tuff_result(op)->type && inner && inner->operand_count == 1 &&
        inner->result_count == 1)
        source = tuff_operand(inner, 0);
    return source->type == tuff_result(op)->type ? source : NULL;
}

static const tuff_shape cast_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0)), LITERAL("to"),
                     TYPES(TUFF_RESULT(0)), ATTR_DICT),
    .verify = verify_cast,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/builtin.def"
