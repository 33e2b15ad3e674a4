/* The func dialect. */
#include "ir/syntax.h"
#include "support/spelling.h"

#include <string.h>

#define ARG_AND_RES_ATTRS                                       \
    {TUFF_KEY_ARG_ATTRS, TUFF_ATTR_ARRAY, TUFF_MAY_BE_ABSENT},  \
    {                                                           \
        TUFF_KEY_RES_ATTRS, TUFF_ATTR_ARRAY, TUFF_MAY_BE_ABSENT \
    }
#define NO_INLINE                                              \
    {                                                          \
        TUFF_KEY_NO_INLINE, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT \
    }

static void parse_function(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_visibility(p, op);
    tuff_declared_list arguments = {0};
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    tuff_parse_function_signature(p, op, &arguments);
    tuff_parse_attr_dict(p, op, "attributes");
    if (!tuff_sees(p, "{")) {
        tuff_add_empty_region(p, op);
        return;
    }
    bool are_named = arguments.count > 0 && arguments.items[0].name.size > 0;
    if (!tuff_parse_region(p, op, are_named ? &arguments : NULL, TUFF_FOREIGN)->first)
        tuff_parse_error(p, "a function's body cannot be empty");
}

static void print_function(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *visibility = tuff_get(op, TUFF_KEY_SYM_VISIBILITY);
    if (visibility)
        tuff_print(p, " %s", visibility->text);
    tuff_print(p, " %n", tuff_get(op, TUFF_KEY_SYM_NAME));
    tuff_print_function_signature(p, op);
    tuff_print_attr_dict(p, op, "attributes",
                         TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_SYM_VISIBILITY,
                                   TUFF_KEY_FUNCTION_TYPE, TUFF_KEY_ARG_ATTRS, TUFF_KEY_RES_ATTRS));
    if (tuff_body(op, 0)) {
        tuff_print(p, " ");
        tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS);
    }
}

static const tuff_type *type_of(const tuff_op *function)
{
    return tuff_get(function, TUFF_KEY_FUNCTION_TYPE)->type;
}

static void verify_function(tuff_module *module, const tuff_op *op)
{
    const tuff_block *entry = tuff_body(op, 0);
    const tuff_attr *visibility = tuff_get(op, TUFF_KEY_SYM_VISIBILITY);
    if (entry && entry->argument_count != type_of(op)->input_count)
        tuff_invalid(module, op, "has %u parameters, but its entry block has %u arguments",
                     type_of(op)->input_count, entry->argument_count);
    if (!entry && (!visibility || strcmp(visibility->text, "public") == 0))
        tuff_invalid(module, op, "has no body, so it must be declared 'private'");
}

static const tuff_shape function_shape = {
    .attrs = {{TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING},
              {TUFF_KEY_FUNCTION_TYPE, TUFF_ATTR_TYPE},
              {TUFF_KEY_SYM_VISIBILITY, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT},
              ARG_AND_RES_ATTRS,
              NO_INLINE},
    .regions = 1,
    .default_dialect = "func",
    .parse = parse_function,
    .print = print_function,
    .verify = verify_function,
};

/* `values` are the op's arguments or results, which `whose` says must have those types. */
static void verify_types(tuff_module *module, const tuff_op *op, const char *noun,
                         tuff_values values, tuff_types types, const char *whose)
{
    if (values.count != types.count)
        tuff_invalid(module, op, "has %u %s%s, but %s %u", values.count, noun,
                     values.count == 1 ? "" : "s", whose, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        if (values.items[i]->type != types.items[i])
            tuff_invalid(module, op, "%s #%u is '%s', but %s '%s'", noun, i,
                         tuff_show_type(module, values.items[i]->type), whose,
                         tuff_show_type(module, types.items[i]));
}

static void verify_against_callee(tuff_module *module, const tuff_op *op, uint32_t group,
                                  const tuff_type *callee)
{
    verify_types(module, op, "argument", tuff_group_values(module, op, group),
                 tuff_inputs_of(callee), "the callee takes");
    verify_types(module, op, "result", tuff_results(op), tuff_outputs_of(callee),
                 "the callee returns");
}

static _Noreturn void reject_callee(tuff_module *module, const tuff_op *op, const tuff_attr *name)
{
    const tuff_op *table = tuff_enclosing_with(op, TUFF_SYMBOL_TABLE);
    tuff_spelling spelling = {.typed = name->text, .length = name->count};
    for (const tuff_op *other = table ? tuff_body(table, 0)->first : NULL; other;
         other = other->next)
        if (other->code == TUFF_FUNC_FUNC)
            tuff_spelling_offer(&spelling, tuff_symbol_name(other));
    if (spelling.best)
        tuff_invalid(module, op, "names '@%s', but there is no such func.func; did you mean '@%s'?",
                     name->text, spelling.best);
    tuff_invalid(module, op, "names '@%s', but its module has no such func.func", name->text);
}

static const tuff_op *named_function(tuff_module *module, const tuff_op *op, tuff_key key)
{
    const tuff_attr *reference = tuff_get(op, key);
    if (reference->count != 1)
        tuff_invalid(module, op, "can only name a function of its own module");
    const tuff_op *function = tuff_resolve(op, reference);
    if (!function || function->code != TUFF_FUNC_FUNC)
        reject_callee(module, op, reference->items[0]);
    return function;
}

static void verify_call(tuff_module *module, const tuff_op *op)
{
    verify_against_callee(module, op, 0, type_of(named_function(module, op, TUFF_KEY_CALLEE)));
}

static const tuff_shape call_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_CALLEE, TUFF_ATTR_SYMBOL}, ARG_AND_RES_ATTRS, NO_INLINE},
    .syntax = SYNTAX(ATTR(CALLEE), LITERAL("("), OPERANDS(0), LITERAL(")"), ATTR_DICT, LITERAL(":"),
                     FUNCTION_TYPE),
    .verify = verify_call,
};

static const tuff_step *const indirect_call_steps =
    SYNTAX(OPERANDS(0), LITERAL("("), OPERANDS(1), LITERAL(")"), ATTR_DICT, LITERAL(":"), TYPES(0));

static void parse_indirect_call(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, indirect_call_steps);
    const tuff_type *callee = op->types[0].items[0];
    if (callee->kind != TUFF_TYPE_FUNCTION)
        tuff_parse_error(p, "expected the callee's function type");
    for (uint32_t i = 0; i < callee->count; i++) {
        tuff_type_list *list = i < callee->input_count ? &op->types[1] : &op->results;
        TUFF_PUSH(tuff_parser_arena(p), list, callee->members[i]);
    }
}

static void print_indirect_call(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, indirect_call_steps);
}

static void verify_indirect_call(tuff_module *module, const tuff_op *op)
{
    const tuff_type *callee = tuff_operand(op, 0)->type;
    if (callee->kind != TUFF_TYPE_FUNCTION)
        tuff_invalid(module, op, "calls '%s', which is not a function",
                     tuff_show_type(module, callee));
    verify_against_callee(module, op, 1, callee);
}

static const tuff_shape indirect_call_shape = {
    .operands = {{TUFF_ANY}, {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {ARG_AND_RES_ATTRS},
    .parse = parse_indirect_call,
    .print = print_indirect_call,
    .verify = verify_indirect_call,
};

static void verify_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = type_of(named_function(module, op, TUFF_KEY_VALUE));
    verify_types(module, op, "result", tuff_results(op), TUFF_TYPES(type), "the function is");
}

static const tuff_shape constant_shape = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR_DICT, ATTR(VALUE), LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_constant,
};

static void verify_return(tuff_module *module, const tuff_op *op)
{
    const tuff_op *function = tuff_parent(op);
    if (!function || function->code != TUFF_FUNC_FUNC)
        tuff_invalid(module, op, "must be directly inside a 'func.func'");
    verify_types(module, op, "operand", tuff_operands(module, op),
                 tuff_outputs_of(type_of(function)), "the function returns");
}

static const tuff_shape return_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(ATTR_DICT, IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0))),
    .verify = verify_return,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/func.def"
