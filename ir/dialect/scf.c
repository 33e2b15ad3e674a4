/* The scf dialect: loops and choices with regions. */
#include "ir/dialect/scf.h"

#include "ir/dialect/shaped.h"
#include "ir/dialect/structured.h"

#include <stdlib.h>

static tuff_types result_types(tuff_printer *p, const tuff_op *op)
{
    return tuff_types_of(tuff_printer_module(p), tuff_results(op));
}

/* Terminators. Their parents check what they pass. */

static void verify_yield(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op,
                               TUFF_PARENTS(TUFF_SCF_EXECUTE_REGION, TUFF_SCF_FOR, TUFF_SCF_IF,
                                            TUFF_SCF_INDEX_SWITCH, TUFF_SCF_WHILE));
}

static const tuff_shape yield = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = tuff_yield_syntax,
    .verify = verify_yield,
};

static void verify_condition(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op, TUFF_PARENTS(TUFF_SCF_WHILE));
}

static const tuff_shape condition = {
    .operands = {{TUFF_BOOL}, {TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(LITERAL("("), OPERANDS(0), LITERAL(")"), ATTR_DICT,
                     IF_GROUP(1, OPERANDS(1), LITERAL(":"), TYPES(1))),
    .verify = verify_condition,
};

/* scf.execute_region -> t no_inline {...} */

static void parse_execute_region(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_arrow_types(p, &op->results);
    if (tuff_accept(p, "no_inline"))
        tuff_parsed_set(op, TUFF_KEY_NO_INLINE, tuff_unit_attr(tuff_parser_context(p)));
    tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_execute_region(tuff_printer *p, const tuff_op *op)
{
    tuff_print_result_types(p, op);
    tuff_print(p, tuff_get(op, TUFF_KEY_NO_INLINE) ? " no_inline " : " ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_NO_INLINE));
}

static void verify_execute_region(tuff_module *module, const tuff_op *op)
{
    if (!tuff_body(op, 0) || tuff_body(op, 0)->argument_count > 0)
        tuff_invalid(module, op, "needs an entry block with no arguments");
    TUFF_EACH_BLOCK (block, &op->regions[0]) {
        const tuff_op *last = block->last;
        if (last && last->code == TUFF_SCF_YIELD)
            tuff_verify_passed(module, last, tuff_yielded_operands(last), tuff_results(op),
                               "the results of its parent");
    }
}

static const tuff_shape execute_region = {
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_NO_INLINE, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}},
    .regions = 1,
    .parse = parse_execute_region,
    .print = print_execute_region,
    .verify = verify_execute_region,
};

/* scf.if %c -> (t) {...} else {...} */

static void parse_if(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_operand(p, op, 0);
    tuff_parse_arrow_types(p, &op->results);
    tuff_parse_arms(p, op, TUFF_SCF_YIELD);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_if(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %v", tuff_operand(op, 0));
    if (op->result_count > 0)
        tuff_print(p, " -> (%T)", result_types(p, op));
    tuff_print_arms(p, op);
    tuff_print_attr_dict(p, op, NULL, NULL);
}

static void verify_if(tuff_module *module, const tuff_op *op)
{
    tuff_verify_arms(module, op, TUFF_SCF_YIELD);
}

static const tuff_shape if_else = {
    .operands = {{TUFF_BOOL}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .regions = 2,
    .parse = parse_if,
    .print = print_if,
    .verify = verify_if,
};

/* scf.index_switch %i -> t case 1 {...} default {...} */

static void parse_index_switch(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_operand(p, op, 0);
    tuff_parse_attr_dict(p, op, NULL);
    if (tuff_accept(p, "->"))
        tuff_parse_types(p, &op->results);

    tuff_int_list cases = {0};
    while (tuff_accept(p, "case")) {
        int64_t value = tuff_parse_int(p);
        TUFF_PUSH(tuff_parser_arena(p), &cases, value);
        tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    }
    tuff_parsed_set(op, TUFF_KEY_CASES,
                    tuff_ints_attr(tuff_parser_context(p), TUFF_I64, cases.items, cases.count));

    /* The default is written last, but is the first region. */
    tuff_expect(p, "default");
    tuff_region *fallback = tuff_parse_region(p, op, NULL, TUFF_SCF_YIELD);
    for (uint32_t i = cases.count; i > 0; i--)
        op->regions.items[i] = op->regions.items[i - 1];
    op->regions.items[0] = fallback;
}

static void print_index_switch(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %v", tuff_operand(op, 0));
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_CASES));
    if (op->result_count > 0)
        tuff_print(p, " -> %T", result_types(p, op));
    const tuff_attr *cases = tuff_get(op, TUFF_KEY_CASES);
    for (uint32_t i = 0; i < cases->count; i++) {
        tuff_print_newline(p);
        tuff_print(p, "case %d ", cases->ints[i]);
        tuff_print_region(p, &op->regions[i + 1], TUFF_HIDE_ARGUMENTS);
    }
    tuff_print_newline(p);
    tuff_print(p, "default");
    tuff_print_body(p, op, 0);
}

static int compare_cases(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void verify_index_switch(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *cases = tuff_get(op, TUFF_KEY_CASES);
    if (cases->count != op->region_count - 1)
        tuff_invalid(module, op, "has %u case regions, but %zu case values", op->region_count - 1,
                     cases->count);
    for (uint32_t i = 0; i < op->region_count; i++)
        tuff_verify_yielding_body(module, op, i, 0, TUFF_SCF_YIELD);
    if (cases->count < 2)
        return;

    int64_t *sorted = tuff_duplicate(&module->scratch, cases->ints, cases->count * sizeof *sorted);
    qsort(sorted, cases->count, sizeof *sorted, compare_cases);
    for (size_t i = 1; i < cases->count; i++)
        if (sorted[i] == sorted[i - 1])
            tuff_invalid(module, op, "has the duplicate case value %lld", (long long)sorted[i]);
}

static const tuff_shape index_switch = {
    .operands = {{TUFF_AN_INDEX}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_CASES, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64}},
    .regions = 1,
    .more_regions = true,
    .parse = parse_index_switch,
    .print = print_index_switch,
    .verify = verify_index_switch,
};

/* scf.for unsigned %i = %a to %b step %c iter_args(%x = %y) -> (t) : i32 {...} */

static const tuff_step *const for_bounds =
    SYNTAX(LITERAL("="), OPERANDS(TUFF_LOOP_LOWER), LITERAL("to"), OPERANDS(TUFF_LOOP_UPPER),
           LITERAL("step"), OPERANDS(TUFF_LOOP_STEP));

static void parse_for(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_context *ctx = tuff_parser_context(p);
    if (tuff_accept(p, "unsigned"))
        tuff_parsed_set(op, TUFF_KEY_UNSIGNED_CMP, tuff_unit_attr(ctx));
    tuff_declared_list arguments = {0};
    tuff_declared counter = {.name = tuff_parse_name(p)};
    TUFF_PUSH(tuff_parser_arena(p), &arguments, counter);
    tuff_parse_steps(p, op, for_bounds);
    tuff_parse_iter_args(p, op, TUFF_LOOP_INITIAL, &arguments);

    const tuff_type *type =
        tuff_accept(p, ":") ? tuff_parse_type(p) : tuff_scalar_type(ctx, TUFF_INDEX);
    arguments.items[0].type = type;
    tuff_type_group(p, op, TUFF_LOOP_LOWER, type);
    tuff_parse_region(p, op, &arguments, TUFF_SCF_YIELD);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_for(tuff_printer *p, const tuff_op *op)
{
    const tuff_value *counter = tuff_for_counter(op);
    tuff_print(p, tuff_for_is_unsigned(op) ? " unsigned %v" : " %v", counter);
    tuff_print_steps(p, op, for_bounds);
    tuff_print_iter_args(p, op, tuff_initial_operands(op));
    if (counter->type->kind != TUFF_TYPE_INDEX)
        tuff_print(p, " : %t", counter->type);
    tuff_print_body(p, op, 0);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_UNSIGNED_CMP));
}

static void verify_for(tuff_module *module, const tuff_op *op)
{
    tuff_verify_counted_loop(module, op, tuff_initial_operands(op),
                             tuff_operand(op, TUFF_LOOP_LOWER)->type, TUFF_SCF_YIELD);
}

static const tuff_shape for_loop = {
    .operands = {{TUFF_INTEGER_OR_INDEX},
                 {TUFF_SAME_AS, TUFF_ONE, TUFF_LOOP_LOWER},
                 {TUFF_SAME_AS, TUFF_ONE, TUFF_LOOP_LOWER},
                 {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_UNSIGNED_CMP, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}},
    .regions = 1,
    .parse = parse_for,
    .print = print_for,
    .verify = verify_for,
};

/* scf.while (%x = %y) : (t) -> u {...} do {...} */

static void parse_while(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_declared_list arguments = {0};
    if (tuff_sees(p, "("))
        tuff_parse_assignments(p, op, 0, &arguments);
    tuff_expect(p, ":");
    const tuff_type *type = tuff_parse_type(p);
    if (type->kind != TUFF_TYPE_FUNCTION)
        tuff_parse_error(p, "expected a function type after the ':' of an 'scf.while'");
    tuff_type_assignments(p, op, 0, &arguments, tuff_inputs_of(type));
    tuff_types outputs = tuff_outputs_of(type);
    for (uint32_t i = 0; i < outputs.count; i++)
        TUFF_PUSH(tuff_parser_arena(p), &op->results, outputs.items[i]);

    tuff_parse_region(p, op, arguments.count > 0 ? &arguments : NULL, TUFF_FOREIGN);
    tuff_expect(p, "do");
    tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    tuff_parse_attr_dict(p, op, "attributes");
}

static void print_while(tuff_printer *p, const tuff_op *op)
{
    if (op->operand_count > 0) {
        tuff_print(p, " ");
        tuff_print_assignments(p, tuff_carried_arguments(op), op, tuff_initial_operands(op));
    }
    tuff_print_steps(p, op, SYNTAX(LITERAL(":"), FUNCTION_TYPE));
    tuff_print_body(p, op, TUFF_WHILE_BEFORE);
    tuff_print(p, " do ");
    tuff_print_region(p, &op->regions[TUFF_WHILE_AFTER], 0);
    tuff_print_attr_dict(p, op, "attributes", NULL);
}

static void verify_while(tuff_module *module, const tuff_op *op)
{
    const tuff_op *test =
        tuff_verify_body(module, op, TUFF_WHILE_BEFORE, op->operand_count, TUFF_SCF_CONDITION);
    const tuff_op *repeat =
        tuff_verify_body(module, op, TUFF_WHILE_AFTER, op->result_count, TUFF_SCF_YIELD);
    tuff_values carried = tuff_carried_arguments(op);
    tuff_verify_passed(module, op, tuff_initial_operands(op), carried,
                       "the arguments of its first region");
    tuff_verify_passed(module, test, tuff_yielded_operands(test), tuff_results(op),
                       "the results of its loop");
    tuff_verify_passed(module, test, tuff_yielded_operands(test), tuff_arguments(repeat->block),
                       "the arguments of the 'do' region");
    tuff_verify_passed(module, repeat, tuff_yielded_operands(repeat), carried,
                       "the arguments of its loop's first region");
}

static const tuff_shape while_loop = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .regions = 2,
    .parse = parse_while,
    .print = print_while,
    .verify = verify_while,
};

/* scf.parallel (%i) = (%a) to (%b) step (%c) init (%x) -> t {...} */

static const char *const bound_introducers[] = {"=", "to", "step", "init"};

static void parse_parallel(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_declared_list counters = tuff_parse_counters(p);
    for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_INITIAL; group++) {
        if (group == TUFF_LOOP_INITIAL && !tuff_sees(p, "init"))
            break;
        tuff_expect(p, bound_introducers[group]);
        tuff_expect(p, "(");
        tuff_parse_operands(p, op, group);
        tuff_expect(p, ")");
    }
    tuff_parse_arrow_types(p, &op->results);
    for (uint32_t i = 0; i < op->results.count; i++)
        TUFF_PUSH(tuff_parser_arena(p), &op->types[TUFF_LOOP_INITIAL], op->results.items[i]);
    tuff_parse_region(p, op, &counters, TUFF_SCF_REDUCE);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_parallel(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " (%V)", tuff_arguments(tuff_body(op, 0)));
    for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_INITIAL; group++) {
        tuff_span span = tuff_operand_group(op, group);
        if (span.count == 0)
            continue;
        tuff_print(p, " %s (", bound_introducers[group]);
        tuff_print_operands(p, op, span);
        tuff_print(p, ")");
    }
    tuff_print_result_types(p, op);
    tuff_print_body(p, op, 0);
    tuff_print_attr_dict(p, op, NULL, NULL);
}

static void verify_parallel(tuff_module *module, const tuff_op *op)
{
    tuff_span steps = tuff_operand_group(op, TUFF_LOOP_STEP);
    if (steps.count == 0 || tuff_operand_group(op, TUFF_LOOP_LOWER).count != steps.count ||
        tuff_operand_group(op, TUFF_LOOP_UPPER).count != steps.count)
        tuff_invalid(module, op, "needs as many lower and upper bounds as steps, and at least one");
    for (uint32_t i = 0; i < steps.count; i++) {
        int64_t step = 0;
        if (tuff_constant_int(tuff_operand(op, steps.first + i), &step))
            tuff_verify_step(module, op, step);
    }
    tuff_verify_passed(module, op, tuff_operand_group(op, TUFF_LOOP_INITIAL), tuff_results(op),
                       "its results");
    tuff_verify_yielding_body(module, op, 0, steps.count, TUFF_SCF_REDUCE);
    tuff_verify_counters(module, op);
}

static const tuff_shape parallel = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .segmented = true,
    .regions = 1,
    .parse = parse_parallel,
    .print = print_parallel,
    .verify = verify_parallel,
};

/* scf.reduce(%x, %y : t, u) {...}, {...} */

static void parse_reduce(tuff_parser *p, tuff_parsed_op *op)
{
    if (tuff_accept(p, "(")) {
        tuff_parse_typed_operands(p, op, 0);
        tuff_expect(p, ")");
        do
            tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
        while (tuff_accept(p, ","));
    }
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_reduce(tuff_printer *p, const tuff_op *op)
{
    if (op->operand_count > 0) {
        tuff_print(p, "(");
        tuff_print_typed_operands(p, op, tuff_yielded_operands(op));
        tuff_print(p, ")");
    }
    for (uint32_t i = 0; i < op->region_count; i++) {
        tuff_print(p, i > 0 ? ", " : " ");
        tuff_print_region(p, &op->regions[i], 0);
    }
    tuff_print_attr_dict(p, op, NULL, NULL);
}

static void verify_reduce(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op, TUFF_PARENTS(TUFF_SCF_PARALLEL));
    if (op->region_count != op->operand_count)
        tuff_invalid(module, op, "needs one region for each of its %u operands", op->operand_count);
    for (uint32_t i = 0; i < op->region_count; i++) {
        const tuff_op *last = tuff_verify_body(module, op, i, 2, TUFF_SCF_REDUCE_RETURN);
        const tuff_type *type = tuff_operand(op, i)->type;
        if (last->block->arguments[0]->type != type || last->block->arguments[1]->type != type ||
            tuff_operand(last, 0)->type != type)
            tuff_invalid(module, op,
                         "needs region #%u to take two values of type %s and return one", i,
                         tuff_show_type(module, type));
    }
}

static const tuff_shape reduce = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .more_regions = true,
    .parse = parse_reduce,
    .print = print_reduce,
    .verify = verify_reduce,
};

static void verify_reduce_return(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op, TUFF_PARENTS(TUFF_SCF_REDUCE));
}

static const tuff_shape reduce_return = {
    .operands = {{TUFF_ANY}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_reduce_return,
};

/* scf.forall (%i) in (4) {...}, or scf.forall (%i) = (1) to (%n) step (2) {...} */

const tuff_key tuff_forall_bound_keys[] = {TUFF_KEY_STATIC_LOWER_BOUND, TUFF_KEY_STATIC_UPPER_BOUND,
                                           TUFF_KEY_STATIC_STEP, TUFF_NO_KEY};

static const tuff_step *const forall_lists[] = {
    SYNTAX(MIXED_LIST(TUFF_LOOP_LOWER, STATIC_LOWER_BOUND, "()")),
    SYNTAX(MIXED_LIST(TUFF_LOOP_UPPER, STATIC_UPPER_BOUND, "()")),
    SYNTAX(MIXED_LIST(TUFF_LOOP_STEP, STATIC_STEP, "()")),
};

static const tuff_attr *repeated(tuff_module *module, int64_t value, size_t count)
{
    int64_t *ints = TUFF_NEW(&module->scratch, int64_t, count);
    for (size_t i = 0; i < count; i++)
        ints[i] = value;
    return tuff_ints_attr(module->ctx, TUFF_I64, ints, count);
}

static void parse_forall(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_module *module = tuff_parser_module(p);
    tuff_declared_list counters = tuff_parse_counters(p);
    if (tuff_accept(p, "in")) {
        tuff_parse_steps(p, op, forall_lists[TUFF_LOOP_UPPER]);
        tuff_parsed_set(op, TUFF_KEY_STATIC_LOWER_BOUND, repeated(module, 0, counters.count));
        tuff_parsed_set(op, TUFF_KEY_STATIC_STEP, repeated(module, 1, counters.count));
    } else {
        for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_STEP; group++) {
            tuff_expect(p, bound_introducers[group]);
            tuff_parse_steps(p, op, forall_lists[group]);
        }
    }
    if (tuff_accept(p, "shared_outs")) {
        tuff_parse_assignments(p, op, TUFF_LOOP_INITIAL, &counters);
        tuff_parse_arrow_types(p, &op->results);
        tuff_type_assignments(p, op, TUFF_LOOP_INITIAL, &counters, TUFF_TYPES_IN(op->results));
    }
    tuff_parse_region(p, op, &counters, TUFF_SCF_FORALL_IN_PARALLEL);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_forall(tuff_printer *p, const tuff_op *op)
{
    tuff_module *module = tuff_printer_module(p);
    tuff_values counters = tuff_arguments(tuff_body(op, 0));
    counters.count -= op->result_count;
    bool is_normalized =
        tuff_get(op, TUFF_KEY_STATIC_LOWER_BOUND) == repeated(module, 0, counters.count) &&
        tuff_get(op, TUFF_KEY_STATIC_STEP) == repeated(module, 1, counters.count);
    tuff_print(p, " (%V)", counters);
    for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_STEP; group++) {
        if (is_normalized && group != TUFF_LOOP_UPPER)
            continue;
        tuff_print(p, " %s ", is_normalized ? "in" : bound_introducers[group]);
        tuff_print_steps(p, op, forall_lists[group]);
    }
    if (op->result_count > 0) {
        tuff_print(p, " shared_outs");
        tuff_print_assignments(p, tuff_shared_outs(op), op,
                               tuff_operand_group(op, TUFF_LOOP_INITIAL));
        tuff_print(p, " -> (%T)", result_types(p, op));
    }
    tuff_print_body(p, op, 0);
    tuff_print_attr_dict(p, op, NULL, tuff_forall_bound_keys);
}

static void verify_forall(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *steps = tuff_get(op, TUFF_KEY_STATIC_STEP);
    for (uint32_t group = TUFF_LOOP_LOWER; group <= TUFF_LOOP_STEP; group++) {
        const tuff_attr *list = tuff_get(op, tuff_forall_bound_keys[group]);
        uint32_t dynamic = tuff_count_dynamic(list->ints, list->count);
        if (list->count != steps->count || dynamic != tuff_operand_group(op, group).count)
            tuff_invalid(module, op, "needs two bounds and a step for each induction variable");
    }
    for (size_t i = 0; i < steps->count; i++)
        if (steps->ints[i] != TUFF_DYNAMIC)
            tuff_verify_step(module, op, steps->ints[i]);
    const tuff_attr *mapping = tuff_get(op, TUFF_KEY_MAPPING);
    if (mapping && mapping->count > 0 && mapping->count < steps->count)
        tuff_invalid(module, op, "needs a mapping for each induction variable");
    tuff_span initial = tuff_operand_group(op, TUFF_LOOP_INITIAL);
    tuff_verify_passed(module, op, initial, tuff_results(op), "its results");
    tuff_verify_body(module, op, 0, (uint32_t)steps->count + initial.count,
                     TUFF_SCF_FORALL_IN_PARALLEL);
    tuff_verify_passed(module, op, initial, tuff_shared_outs(op), "its shared_outs");
    tuff_verify_counters(module, op);
}

static const tuff_shape forall = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_A_TENSOR, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_STATIC_LOWER_BOUND, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64},
              {TUFF_KEY_STATIC_UPPER_BOUND, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64},
              {TUFF_KEY_STATIC_STEP, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64},
              {TUFF_KEY_MAPPING, TUFF_ATTR_ARRAY, TUFF_MAY_BE_ABSENT}},
    .segmented = true,
    .regions = 1,
    .parse = parse_forall,
    .print = print_forall,
    .verify = verify_forall,
};

/* scf.forall.in_parallel {...} */

static void parse_in_parallel(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_region *region = tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    if (!region->first)
        tuff_new_block(tuff_parser_module(p), region, TUFF_NO_TYPES);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_in_parallel(tuff_printer *p, const tuff_op *op)
{
    if (tuff_body(op, 0)->first)
        tuff_print_body(p, op, 0);
    else
        tuff_print(p, " {}");
    tuff_print_attr_dict(p, op, NULL, NULL);
}

static void verify_in_parallel(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op, TUFF_PARENTS(TUFF_SCF_FORALL));
    const tuff_block *body = tuff_body(op, 0);
    if (!body || body->argument_count > 0)
        tuff_invalid(module, op, "needs one block with no arguments");
    const tuff_op *loop = tuff_parent(op);
    TUFF_EACH_OP (inner, body)
        if (inner->code != TUFF_TENSOR_PARALLEL_INSERT_SLICE ||
            tuff_slice_whole(inner)->block != tuff_body(loop, 0))
            tuff_invalid(module, inner, "is no insertion into one of its loop's shared_outs");
}

static const tuff_shape in_parallel = {
    .regions = 1,
    .parse = parse_in_parallel,
    .print = print_in_parallel,
    .verify = verify_in_parallel,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/scf.def"
