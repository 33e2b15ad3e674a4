/* The syntax of linalg's structured ops. A named op's text leaves out its body, which the parser
 * builds from its row. */
#include "ir/dialect/linalg_rows.h"

#include "ir/dialect/structured.h"

/* ins(%a : t) outs(%b : u). An op that is not segmented keeps them all in its first group. */

static void parse_operands(tuff_parser *p, tuff_parsed_op *op)
{
    uint32_t inputs = 0;
    for (uint32_t group = TUFF_LINALG_INPUTS; group <= TUFF_LINALG_OUTPUTS; group++) {
        inputs = op->names[TUFF_LINALG_INPUTS].count;
        if (!tuff_accept(p, group == TUFF_LINALG_INPUTS ? "ins" : "outs"))
            continue;
        tuff_expect(p, "(");
        tuff_parse_typed_operands(p, op, op->info->code == TUFF_LINALG_REDUCE ? 0 : group);
        tuff_expect(p, ")");
    }
    if (op->info->code == TUFF_LINALG_REDUCE && op->names[0].count != 2 * inputs)
        tuff_parse_error(p, "'linalg.reduce' needs as many outputs as inputs");
}

static void print_operands(tuff_printer *p, const tuff_op *op)
{
    uint32_t inputs = tuff_linalg_input_count(op);
    const tuff_span spans[] = {{0, inputs}, {inputs, op->operand_count - inputs}};
    for (uint32_t group = TUFF_LINALG_INPUTS; group <= TUFF_LINALG_OUTPUTS; group++) {
        if (spans[group].count == 0)
            continue;
        tuff_print(p, group == TUFF_LINALG_INPUTS ? " ins(" : " outs(");
        tuff_print_typed_operands(p, op, spans[group]);
        tuff_print(p, ")");
    }
}

/* Adds a body with an argument for each operand, and returns a builder that is inside it. */
static tuff_builder add_body(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_builder b = tuff_builder_for(tuff_parser_module(p));
    b.location = op->location;
    tuff_at_end(&b, tuff_new_block(b.module, tuff_add_empty_region(p, op), TUFF_NO_TYPES));
    for (uint32_t group = 0; group < tuff_group_count(op->info->shape); group++)
        for (uint32_t i = 0; i < op->types[group].count; i++)
            tuff_add_argument(b.module, b.cursor.block, tuff_body_type(op->types[group].items[i]));
    return b;
}

static void add_named_body(tuff_parser *p, tuff_parsed_op *op)
{
    const tuff_attr *kind = tuff_parsed_get(op, TUFF_KEY_KIND);
    tuff_builder b = add_body(p, op);
    /* Otherwise the verifier will object to the operands, before it looks at the body. */
    if (b.cursor.block->argument_count == tuff_named_input_count(op->info, kind) + 1)
        tuff_build_named_body(&b, op->info, kind, tuff_parsed_get(op, TUFF_KEY_CAST));
    else
        tuff_make_plain(&b, TUFF_LINALG_YIELD, TUFF_NO_VALUES, TUFF_NO_TYPES);
}

#define OPERAND_GROUPS \
    .operands = {{TUFF_ANY, TUFF_VARIADIC}, {TUFF_RANKED, TUFF_VARIADIC}}, .segmented = true
#define LOOP_NEST \
    .results = {{TUFF_A_TENSOR, TUFF_VARIADIC}}, .regions = 1, .verify = tuff_verify_linalg

/* linalg.generic {indexing_maps = [...], iterator_types = [...]} ins() outs() attrs = {} {...} -> t
 */

static void parse_generic(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_loop_traits(p, op, &tuff_linalg_iterator_enum);
    tuff_parse_attr_dict(p, op, NULL);
    parse_operands(p, op);
    if (tuff_accept(p, "attrs")) {
        tuff_expect(p, "=");
        tuff_parse_attr_dict(p, op, NULL);
    }
    tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    tuff_parse_arrow_types(p, &op->results);
}

static void print_generic(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " {");
    if (tuff_get(op, TUFF_KEY_DOC))
        tuff_print(p, "doc = %a, ", tuff_get(op, TUFF_KEY_DOC));
    tuff_print(p, "indexing_maps = %a, iterator_types = %a", tuff_get(op, TUFF_KEY_INDEXING_MAPS),
               tuff_cases_as_strings(p, tuff_get(op, TUFF_KEY_ITERATOR_TYPES)));
    if (tuff_get(op, TUFF_KEY_LIBRARY_CALL))
        tuff_print(p, ", library_call = %a", tuff_get(op, TUFF_KEY_LIBRARY_CALL));
    tuff_print(p, "}");
    print_operands(p, op);
    tuff_print(p, op->extra ? " attrs = %a " : " ", op->extra);
    tuff_print_region(p, &op->regions[0], 0);
    tuff_print_result_types(p, op);
}

static const tuff_shape generic = {
    OPERAND_GROUPS,
    LOOP_NEST,
    .attrs = {{TUFF_KEY_INDEXING_MAPS, TUFF_ATTR_ARRAY},
              {TUFF_KEY_ITERATOR_TYPES, TUFF_ATTR_ARRAY},
              {TUFF_KEY_DOC, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_LIBRARY_CALL, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT}},
    .parse = parse_generic,
    .print = print_generic,
};

static void verify_inside(tuff_module *module, const tuff_op *op)
{
    if (!tuff_is_linalg(tuff_parent(op)))
        tuff_invalid(module, op, "must be directly in the body of a linalg op");
}

static const tuff_shape yield = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, IF_GROUP(0, LITERAL(":"), TYPES(0))),
    .verify = verify_inside,
};

static const tuff_shape loop_index = {
    .results = {{TUFF_AN_INDEX}},
    .attrs = {{TUFF_KEY_DIM, TUFF_ATTR_INTEGER, .scalar = TUFF_I64}},
    .syntax = SYNTAX(ATTR(DIM), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_inside,
};

/* linalg.name kind=#k indexing_maps = [...] {attrs} ins() outs() -> t */

static void parse_setting(tuff_parser *p, tuff_parsed_op *op, tuff_key key)
{
    if (tuff_slot_of(op->info->shape, key) < 0 || !tuff_accept(p, tuff_key_names[key]))
        return;
    tuff_expect(p, "=");
    tuff_parsed_set(op, key, tuff_parse_attr(p));
}

static void parse_named(tuff_parser *p, tuff_parsed_op *op)
{
    parse_setting(p, op, TUFF_KEY_KIND);
    parse_setting(p, op, TUFF_KEY_INDEXING_MAPS);
    if (tuff_accept(p, "<")) {
        tuff_parse_attr_dict(p, op, NULL);
        tuff_expect(p, ">");
    }
    tuff_parse_attr_dict(p, op, NULL);
    parse_operands(p, op);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_arrow_types(p, &op->results);
    add_named_body(p, op);
}

static void print_named(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *maps = tuff_get(op, TUFF_KEY_INDEXING_MAPS);
    if (tuff_get(op, TUFF_KEY_KIND))
        tuff_print(p, " kind=%a", tuff_get(op, TUFF_KEY_KIND));
    if (maps && (op->code == TUFF_LINALG_CONTRACT ||
                 maps != tuff_default_maps(tuff_printer_module(p)->ctx, op)))
        tuff_print(p, " indexing_maps = %a", maps);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_KIND, TUFF_KEY_INDEXING_MAPS));
    print_operands(p, op);
    tuff_print_result_types(p, op);
}

/* clang-format off */
#define NAMED_OP   OPERAND_GROUPS, LOOP_NEST, .parse = parse_named, .print = print_named
#define MAPS       {TUFF_KEY_INDEXING_MAPS, TUFF_ATTR_ARRAY, TUFF_IMPLIED}
#define CAST       {TUFF_KEY_CAST, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT, .enumeration = &tuff_type_fn_enum}
#define KIND       {TUFF_KEY_KIND, TUFF_ATTR_ENUM, .enumeration = &tuff_elementwise_enum}
#define STEPS(key) {TUFF_KEY_##key, TUFF_ATTR_DENSE, TUFF_MAY_BE_ABSENT}
/* clang-format on */

static const tuff_shape named = {NAMED_OP};
static const tuff_shape casting = {NAMED_OP, .attrs = {CAST}};
static const tuff_shape mapped = {NAMED_OP, .attrs = {MAPS, CAST}, .implied = tuff_default_maps};
static const tuff_shape elementwise = {NAMED_OP, .attrs = {KIND, MAPS},
                                       .implied = tuff_default_maps};
static const tuff_shape windowed = {NAMED_OP, .attrs = {STEPS(STRIDES), STEPS(DILATIONS)}};

/* linalg.reduce { arith.addf } ins() outs() dimensions = [1] {attrs} (%a: t, %b: t) {...}
 * Map, transpose and broadcast have parts of this. Their results are their tensor outputs. */

/* The op of the short form takes a map's inputs, or a reduce's output and then its input. */
static void add_short_body(tuff_parser *p, tuff_parsed_op *op, const tuff_parsed_op *payload)
{
    tuff_builder b = add_body(p, op);
    tuff_values arguments = tuff_arguments(b.cursor.block);
    if (arguments.count == 0)
        tuff_parse_error(p, "expected 'outs'");
    tuff_value *out = arguments.items[--arguments.count];
    if (op->info->code == TUFF_LINALG_REDUCE)
        arguments = tuff_joined_values(b.module, TUFF_VALUES(out), arguments);
    tuff_op *inner = tuff_make(&b, &(tuff_draft){.info = payload->info,
                                                 .operands = arguments,
                                                 .results = TUFF_TYPES(out->type)});
    memcpy(inner->slots, payload->slots, inner->slot_count * sizeof *inner->slots);
    inner->extra = payload->extra;
    tuff_make_plain(&b, TUFF_LINALG_YIELD, tuff_results(inner), TUFF_NO_TYPES);
}

static void parse_long_body(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_declared_list arguments = {0};
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
        TUFF_PUSH(tuff_parser_arena(p), &arguments, tuff_parse_declared(p));
    tuff_parse_region(p, op, &arguments, TUFF_FOREIGN);
}

static void parse_inferred(tuff_parser *p, tuff_parsed_op *op)
{
    bool has_text = op->info->linalg->form == TUFF_BODY_WRITTEN;
    tuff_parsed_op payload = {.location = op->location};
    if (has_text && tuff_accept(p, "{")) {
        payload.info = tuff_parse_op_info(p);
        if (payload.info->shape->segmented)
            tuff_parse_error(p, "'%s' needs the long form, with a body", payload.info->name);
        tuff_parse_attr_dict(p, &payload, NULL);
        tuff_expect(p, "}");
    }
    tuff_parse_attr_dict(p, op, NULL);
    parse_operands(p, op);
    tuff_key key = op->info->shape->attrs[0].key;
    if (key != TUFF_NO_KEY) {
        tuff_expect(p, tuff_key_names[key]);
        tuff_expect(p, "=");
        tuff_parse_steps(p, op, SYNTAX({TUFF_STEP_ATTR, key}));
    }
    tuff_parse_attr_dict(p, op, NULL);

    bool reduces = op->info->code == TUFF_LINALG_REDUCE;
    const tuff_type_list *types = &op->types[reduces ? 0 : TUFF_LINALG_OUTPUTS];
    for (uint32_t i = reduces ? types->count / 2 : 0; i < types->count; i++)
        if (tuff_is_tensor(types->items[i]))
            TUFF_PUSH(tuff_parser_arena(p), &op->results, types->items[i]);
    if (payload.info)
        add_short_body(p, op, &payload);
    else if (has_text)
        parse_long_body(p, op);
    else
        add_named_body(p, op);
}

static void print_inferred(tuff_printer *p, const tuff_op *op)
{
    tuff_key key = op->info->shape->attrs[0].key;
    print_operands(p, op);
    if (key != TUFF_NO_KEY) {
        tuff_print(p, " %s =", tuff_key_names[key]);
        tuff_print_steps(p, op, SYNTAX({TUFF_STEP_ATTR, key}));
    }
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(key));
    if (op->info->linalg->form != TUFF_BODY_WRITTEN)
        return;
    tuff_values arguments = tuff_arguments(tuff_body(op, 0));
    for (uint32_t i = 0; i < arguments.count; i++) {
        tuff_print(p, i > 0 ? ", " : " (");
        tuff_print_argument(p, arguments.items[i], NULL);
    }
    tuff_print(p, ") ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS);
}

#define INFERRED LOOP_NEST, .parse = parse_inferred, .print = print_inferred

static const tuff_shape map = {INFERRED, .operands = {{TUFF_RANKED, TUFF_VARIADIC}, {TUFF_RANKED}}};
static const tuff_shape reduce = {INFERRED, .operands = {{TUFF_RANKED, TUFF_VARIADIC}},
                                  .attrs = {TUFF_INDEX_LIST(DIMENSIONS)}};
static const tuff_shape transpose = {INFERRED, .operands = {{TUFF_RANKED}, {TUFF_RANKED}},
                                     .attrs = {TUFF_INDEX_LIST(PERMUTATION)}};
static const tuff_shape broadcast = {INFERRED, .operands = {{TUFF_RANKED}, {TUFF_RANKED}},
                                     .attrs = {TUFF_INDEX_LIST(DIMENSIONS)}};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/linalg.def"
