/* The ml_program dialect: globals that hold values, such as a model's weights and state. */
#include "ir/dialect/tensor.h"

#include "ir/syntax.h"

bool tuff_is_extern(const tuff_op *global)
{
    static const char spelling[] = "#ml_program.extern";
    const tuff_attr *value = tuff_get(global, TUFF_KEY_VALUE);
    return value && value->kind == TUFF_ATTR_OPAQUE &&
           strcspn(value->text, "<") == strlen(spelling) &&
           strncmp(value->text, spelling, strlen(spelling)) == 0;
}

/* ml_program.global private mutable @name(value) : t */

static const tuff_step *const global_tail =
    SYNTAX(IF_ATTR(IS_MUTABLE, LITERAL("mutable")), SYMBOL_NAME(SYM_NAME),
           IF_ATTR(VALUE, LITERAL("("), ATTR(VALUE), LITERAL(")")), LITERAL(":"), ATTR(TYPE));

static void parse_global(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_visibility(p, op);
    tuff_parse_steps(p, op, global_tail);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_global(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *visibility = tuff_get(op, TUFF_KEY_SYM_VISIBILITY);
    tuff_print(p, " %s", visibility ? visibility->text : "public");
    tuff_print_steps(p, op, global_tail);
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_SYM_VISIBILITY, TUFF_KEY_TYPE,
                                   TUFF_KEY_VALUE, TUFF_KEY_IS_MUTABLE));
}

static void verify_global(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    const tuff_type *type = tuff_get(op, TUFF_KEY_TYPE)->type;
    if (!value && !tuff_get(op, TUFF_KEY_IS_MUTABLE))
        tuff_invalid(module, op, "is not mutable, so it needs an initial value");
    if (!value || tuff_is_extern(op) || (value->type == type && tuff_is_scalar(type)))
        return;
    bool is_elements = value->kind == TUFF_ATTR_DENSE || value->kind == TUFF_ATTR_RESOURCE;
    if (!is_elements ||
        (value->type != type && (!tuff_is_tensor(type) || value->type->element != type->element ||
                                 !tuff_may_have_same_sizes(value->type, type))))
        tuff_invalid(module, op, "needs an initial value of type %s, or #ml_program.extern",
                     tuff_show_type(module, type));
}

static const tuff_shape global = {
    .attrs = {{TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING},
              {TUFF_KEY_TYPE, TUFF_ATTR_TYPE},
              TUFF_FLAG(IS_MUTABLE),
              {TUFF_KEY_VALUE, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_SYM_VISIBILITY, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT}},
    .parse = parse_global,
    .print = print_global,
    .verify = verify_global,
};

static void verify_access(tuff_module *module, const tuff_op *op)
{
    const tuff_op *found = tuff_global_of(op);
    const tuff_attr *name = tuff_get(op, TUFF_KEY_GLOBAL);
    if (!found || found->code != TUFF_ML_PROGRAM_GLOBAL)
        tuff_invalid(module, op, "refers to %s, which is not an ml_program.global",
                     tuff_show_attr(module, name));
    bool stores = op->code == TUFF_ML_PROGRAM_GLOBAL_STORE;
    bool is_mutable = tuff_get(found, TUFF_KEY_IS_MUTABLE) != NULL;
    if (is_mutable ? op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST : stores)
        tuff_invalid(module, op, "refers to %s, which is %smutable", tuff_show_attr(module, name),
                     is_mutable ? "" : "not ");
    const tuff_type *type = (stores ? tuff_operand(op, 0) : tuff_result(op))->type;
    if (type != tuff_get(found, TUFF_KEY_TYPE)->type)
        tuff_invalid(module, op, "has the type %s, but %s is a %s", tuff_show_type(module, type),
                     tuff_show_attr(module, name),
                     tuff_show_type(module, tuff_get(found, TUFF_KEY_TYPE)->type));
}

static const tuff_shape load = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_GLOBAL, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR(GLOBAL), LITERAL(":"), TYPES(TUFF_RESULT(0)), ATTR_DICT),
    .verify = verify_access,
};

static const tuff_shape store = {
    .operands = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_GLOBAL, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR(GLOBAL), LITERAL("="), OPERANDS(0), LITERAL(":"), TYPES(0), ATTR_DICT),
    .verify = verify_access,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/ml_program.def"
