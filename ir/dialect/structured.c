/* Syntax and rules that ops with loops, regions or branches have in common. */
#include "ir/dialect/structured.h"

const tuff_step tuff_yield_syntax[] = {
    ATTR_DICT, IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0)), {TUFF_STEP_END}};

tuff_declared_list tuff_parse_counters(tuff_parser *p)
{
    const tuff_type *index = tuff_scalar_type(tuff_parser_context(p), TUFF_INDEX);
    tuff_declared_list counters = {0};
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
        tuff_declared counter = {.name = tuff_parse_name(p), .type = index};
        TUFF_PUSH(tuff_parser_arena(p), &counters, counter);
    }
    return counters;
}

void tuff_type_assignments(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                           tuff_declared_list *arguments, tuff_types types)
{
    uint32_t count = op->names[group].count;
    if (types.count != count)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location,
                     "'%s' op has %u initial values, but %u types for them", op->info->name, count,
                     types.count);
    for (uint32_t i = 0; i < count; i++) {
        arguments->items[arguments->count - count + i].type = types.items[i];
        TUFF_PUSH(tuff_parser_arena(p), &op->types[group], types.items[i]);
    }
}

void tuff_parse_iter_args(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                          tuff_declared_list *arguments)
{
    if (!tuff_accept(p, "iter_args"))
        return;
    tuff_parse_assignments(p, op, group, arguments);
    if (!tuff_sees(p, "->"))
        tuff_expect(p, "->");
    tuff_parse_arrow_types(p, &op->results);
    tuff_type_assignments(p, op, group, arguments, TUFF_TYPES_IN(op->results));
}

void tuff_print_iter_args(tuff_printer *p, const tuff_op *op, tuff_span initial)
{
    if (initial.count == 0)
        return;
    tuff_print(p, " iter_args");
    tuff_print_assignments(p, tuff_values_from(tuff_arguments(tuff_body(op, 0)), 1), op, initial);
    tuff_print(p, " -> (%T)", tuff_types_of(tuff_printer_module(p), tuff_results(op)));
}

/* Other items stay as they are. */
static const tuff_attr *cases_from_strings(tuff_parser *p, const tuff_attr *list,
                                           const tuff_enum *enumeration)
{
    if (!list || list->kind != TUFF_ATTR_ARRAY)
        return list;
    tuff_context *ctx = tuff_parser_context(p);
    const tuff_attr **cases = TUFF_NEW(tuff_parser_arena(p), const tuff_attr *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        cases[i] = list->items[i];
        for (const tuff_enum_case *known = enumeration->cases; known->name; known++)
            if (list->items[i] == tuff_string_attr(ctx, known->name))
                cases[i] = tuff_enum_attr(ctx, enumeration, known->value);
    }
    return tuff_array_attr(ctx, cases, list->count);
}

void tuff_parse_loop_traits(tuff_parser *p, tuff_parsed_op *op, const tuff_enum *iterator_types)
{
    const tuff_attr *traits = tuff_parse_attr(p);
    if (traits->kind != TUFF_ATTR_DICTIONARY)
        tuff_parse_error(p, "expected a dictionary with 'indexing_maps' and 'iterator_types'");
    tuff_parsed_add_all(p, op, traits);
    tuff_parsed_set(
        op, TUFF_KEY_ITERATOR_TYPES,
        cases_from_strings(p, tuff_parsed_get(op, TUFF_KEY_ITERATOR_TYPES), iterator_types));
}

const tuff_attr *tuff_cases_as_strings(tuff_printer *p, const tuff_attr *list)
{
    tuff_module *module = tuff_printer_module(p);
    const tuff_attr **names = TUFF_NEW(&module->scratch, const tuff_attr *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const tuff_attr *item = list->items[i];
        names[i] =
            tuff_string_attr(module->ctx, tuff_enum_name(item->enumeration, (uint32_t)item->bits));
    }
    return tuff_array_attr(module->ctx, names, list->count);
}

void tuff_parse_arms(tuff_parser *p, tuff_parsed_op *op, tuff_opcode terminator)
{
    tuff_parse_region(p, op, NULL, terminator);
    if (tuff_accept(p, "else"))
        tuff_parse_region(p, op, NULL, terminator);
    else
        tuff_add_empty_region(p, op);
}

void tuff_print_arms(tuff_printer *p, const tuff_op *op)
{
    tuff_print_body(p, op, 0);
    if (tuff_body(op, 1)) {
        tuff_print(p, " else");
        tuff_print_body(p, op, 1);
    }
}

void tuff_print_result_types(tuff_printer *p, const tuff_op *op)
{
    tuff_print_arrow_types(p, tuff_types_of(tuff_printer_module(p), tuff_results(op)));
}

void tuff_print_body(tuff_printer *p, const tuff_op *op, uint32_t region)
{
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[region], TUFF_HIDE_ARGUMENTS | TUFF_HIDE_TERMINATOR);
}

void tuff_verify_passed(tuff_module *module, const tuff_op *op, tuff_span passed,
                        tuff_values receivers, const char *receiver)
{
    if (passed.count != receivers.count)
        tuff_invalid(module, op, "passes %u operands to %s, of which there are %u", passed.count,
                     receiver, receivers.count);
    for (uint32_t i = 0; i < passed.count; i++) {
        const tuff_type *given = tuff_operand(op, passed.first + i)->type;
        const tuff_type *expected = receivers.items[i]->type;
        if (given != expected)
            tuff_invalid(module, op, "passes a value of type %s as #%u of %s, which has type %s",
                         tuff_show_type(module, given), i, receiver,
                         tuff_show_type(module, expected));
    }
}

void tuff_verify_ends_region_of(tuff_module *module, const tuff_op *op, const tuff_opcode *parents)
{
    const tuff_op *parent = tuff_parent(op);
    for (; *parents != TUFF_FOREIGN; parents++)
        if (parent->code == *parents)
            return;
    tuff_invalid(module, op, "cannot be the terminator of a region of '%s'", parent->info->name);
}

const tuff_op *tuff_verify_body(tuff_module *module, const tuff_op *op, uint32_t region,
                                uint32_t argument_count, tuff_opcode terminator)
{
    const tuff_block *body = tuff_body(op, region);
    if (!body || body->next)
        tuff_invalid(module, op, "needs exactly one block in region #%u", region);
    if (body->argument_count != argument_count)
        tuff_invalid(module, op, "needs %u arguments in region #%u, but has %u", argument_count,
                     region, body->argument_count);
    if (!body->last || body->last->code != terminator)
        tuff_invalid(module, op, "needs '%s' as the terminator of region #%u",
                     tuff_rows[terminator]->name, region);
    return body->last;
}

void tuff_verify_yielding_body(tuff_module *module, const tuff_op *op, uint32_t region,
                               uint32_t argument_count, tuff_opcode terminator)
{
    const tuff_op *yield = tuff_verify_body(module, op, region, argument_count, terminator);
    tuff_verify_passed(module, yield, (tuff_span){0, yield->operand_count}, tuff_results(op),
                       "the results of its parent");
}

void tuff_verify_arms(tuff_module *module, const tuff_op *op, tuff_opcode terminator)
{
    tuff_verify_yielding_body(module, op, 0, 0, terminator);
    if (tuff_body(op, 1))
        tuff_verify_yielding_body(module, op, 1, 0, terminator);
    else if (op->result_count > 0)
        tuff_invalid(module, op, "needs an else region, since it has results");
}

void tuff_verify_counted_loop(tuff_module *module, const tuff_op *op, tuff_span initial,
                              const tuff_type *counter, tuff_opcode terminator)
{
    tuff_verify_passed(module, op, initial, tuff_results(op), "its results");
    tuff_verify_yielding_body(module, op, 0, initial.count + 1, terminator);
    tuff_values arguments = tuff_arguments(tuff_body(op, 0));
    if (arguments.items[0]->type != counter)
        tuff_invalid(module, op, "needs an induction variable of type %s, as its bounds have",
                     tuff_show_type(module, counter));
    tuff_verify_passed(module, op, initial, tuff_values_from(arguments, 1), "its iter_args");
}

void tuff_verify_step(tuff_module *module, const tuff_op *op, int64_t step)
{
    if (step <= 0)
        tuff_invalid(module, op, "needs a positive step, not %lld", (long long)step);
}

void tuff_verify_counters(tuff_module *module, const tuff_op *op)
{
    const tuff_block *body = tuff_body(op, 0);
    uint32_t shared = op->code == TUFF_SCF_FORALL ? op->result_count : 0;
    for (uint32_t i = 0; i < body->argument_count - shared; i++)
        if (body->arguments[i]->type->kind != TUFF_TYPE_INDEX)
            tuff_invalid(module, op, "needs induction variables of type index");
}
