/* The affine dialect. Unlike upstream, it takes any index as a dimension or a symbol: tuff only
 * computes these maps, and never reasons about them. */
#include "ir/dialect/affine.h"

#include "ir/affine_expr.h"
#include "ir/dialect/arith.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/structured.h"

/* A map or a set, and its inputs: #map(%d0, %d1)[%s0] */

static void parse_inputs(tuff_parser *p, tuff_parsed_op *op, uint32_t group, const tuff_attr *map)
{
    tuff_expect(p, "(");
    tuff_parse_operands(p, op, group);
    tuff_expect(p, ")");
    uint32_t dimensions = op->names[group].count;
    if (tuff_accept(p, "[")) {
        tuff_parse_operands(p, op, group);
        tuff_expect(p, "]");
    }
    uint32_t symbols = op->names[group].count - dimensions;
    if (dimensions != map->variant || symbols != map->bits)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location,
                     "'%s' op needs %u dimension and %u symbol operands, but has %u and %u",
                     op->info->name, map->variant, (uint32_t)map->bits, dimensions, symbols);
}

static const tuff_attr *parse_applied(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                                      tuff_attr_kind kind)
{
    const tuff_attr *map = tuff_parse_attr(p);
    if (map->kind != kind)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location, "'%s' op needs an %s",
                     op->info->name, kind == TUFF_ATTR_AFFINE_MAP ? "affine map" : "integer set");
    parse_inputs(p, op, group, map);
    return map;
}

static void print_applied(tuff_printer *p, const tuff_op *op, const tuff_attr *map, uint32_t first)
{
    tuff_print(p, " %a(", map);
    tuff_print_operands(p, op, (tuff_span){first, map->variant});
    tuff_print(p, ")");
    if (map->bits > 0) {
        tuff_print(p, "[");
        tuff_print_operands(p, op, (tuff_span){first + map->variant, (uint32_t)map->bits});
        tuff_print(p, "]");
    }
}

static void verify_inputs(tuff_module *module, const tuff_op *op, tuff_key key, uint32_t count)
{
    uint32_t inputs = tuff_affine_input_count(tuff_get(op, key));
    if (inputs != count)
        tuff_invalid(module, op, "needs %u operands for its '%s', but has %u", inputs,
                     tuff_key_names[key], count);
}

/* affine.apply, min and max */

static void parse_apply(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_MAP, parse_applied(p, op, 0, TUFF_ATTR_AFFINE_MAP));
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_apply(tuff_printer *p, const tuff_op *op)
{
    print_applied(p, op, tuff_get(op, TUFF_KEY_MAP), 0);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_MAP));
}

static void verify_apply(tuff_module *module, const tuff_op *op)
{
    verify_inputs(module, op, TUFF_KEY_MAP, op->operand_count);
    size_t results = tuff_get(op, TUFF_KEY_MAP)->count;
    if (results == 0 || (op->code == TUFF_AFFINE_APPLY && results > 1))
        tuff_invalid(module, op, "cannot take a map with %zu results", results);
}

static const tuff_shape apply = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_AN_INDEX}},
    .attrs = {{TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_apply,
    .print = print_apply,
    .verify = verify_apply,
};

/* affine.store %x, %m[%i + 1, symbol(%n)] : memref<...>, and the other accesses */

static void parse_subscripted(tuff_parser *p, tuff_parsed_op *op, uint32_t memref)
{
    tuff_parse_operand(p, op, memref);
    tuff_expect(p, "[");
    tuff_parsed_set(op, TUFF_KEY_MAP, tuff_parse_affine_values(p, op, memref + 1, "]"));
}

static void print_subscripted(tuff_printer *p, const tuff_op *op, uint32_t memref)
{
    tuff_print(p, " %v[", tuff_operand(op, memref));
    tuff_print_affine_values(p, tuff_get(op, TUFF_KEY_MAP), op, memref + 1);
    tuff_print(p, "]");
}

static const tuff_step *types_of_access(tuff_opcode code)
{
    static const tuff_step steps[][5] = {
        {LITERAL(":"), TYPES(0)},
        {LITERAL(":"), TYPES(1)},
        {LITERAL(":"), TYPES(0), LITERAL(","), TYPES(TUFF_RESULT(0))},
        {LITERAL(":"), TYPES(1), LITERAL(","), TYPES(0)},
    };
    bool is_vector = code == TUFF_AFFINE_VECTOR_LOAD || code == TUFF_AFFINE_VECTOR_STORE;
    return steps[2 * is_vector + tuff_affine_memref_operand(code)];
}

static void parse_access(tuff_parser *p, tuff_parsed_op *op)
{
    uint32_t memref = tuff_affine_memref_operand(op->info->code);
    if (memref > 0) {
        tuff_parse_operand(p, op, 0);
        tuff_expect(p, ",");
    }
    parse_subscripted(p, op, memref);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_steps(p, op, types_of_access(op->info->code));
}

static void print_access(tuff_printer *p, const tuff_op *op)
{
    uint32_t memref = tuff_affine_memref_operand(op->code);
    if (memref > 0)
        tuff_print(p, " %v,", tuff_operand(op, 0));
    print_subscripted(p, op, memref);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_MAP));
    tuff_print_steps(p, op, types_of_access(op->code));
}

static void verify_access(tuff_module *module, const tuff_op *op)
{
    uint32_t memref = tuff_affine_memref_operand(op->code);
    verify_inputs(module, op, TUFF_KEY_MAP, op->operand_count - memref - 1);
    uint32_t rank = tuff_operand(op, memref)->type->rank;
    size_t subscripts = tuff_get(op, TUFF_KEY_MAP)->count;
    if (subscripts != rank)
        tuff_invalid(module, op, "has %zu indices for a memref of rank %u", subscripts, rank);
}

static void verify_vector_access(tuff_module *module, const tuff_op *op)
{
    verify_access(module, op);
    const tuff_type *memref = tuff_operand(op, tuff_affine_memref_operand(op->code))->type;
    const tuff_type *vector = (op->result_count > 0 ? tuff_result(op) : tuff_operand(op, 0))->type;
    if (memref->element != vector->element)
        tuff_invalid(module, op, "needs a memref and a vector with the same element type");
}

static const tuff_shape load = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_ELEMENT_OF, TUFF_ONE, 0}},
    .attrs = {{TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_access,
    .print = print_access,
    .verify = verify_access,
};

static const tuff_shape store = {
    .operands = {{TUFF_ELEMENT_OF, TUFF_ONE, 1}, {TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_access,
    .print = print_access,
    .verify = verify_access,
};

static const tuff_shape vector_load = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {{TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_access,
    .print = print_access,
    .verify = verify_vector_access,
};

static const tuff_shape vector_store = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_access,
    .print = print_access,
    .verify = verify_vector_access,
};

/* affine.prefetch %m[%i], read, locality<3>, data : memref<...> */

static void parse_prefetch(tuff_parser *p, tuff_parsed_op *op)
{
    parse_subscripted(p, op, 0);
    tuff_parse_prefetch_hints(p, op);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_steps(p, op, types_of_access(TUFF_AFFINE_PREFETCH));
}

static void print_prefetch(tuff_printer *p, const tuff_op *op)
{
    print_subscripted(p, op, 0);
    tuff_print_prefetch_hints(p, op);
    tuff_print_attr_dict(
        p, op, NULL,
        TUFF_KEYS(TUFF_KEY_MAP, TUFF_KEY_IS_WRITE, TUFF_KEY_LOCALITY_HINT, TUFF_KEY_IS_DATA_CACHE));
    tuff_print_steps(p, op, types_of_access(TUFF_AFFINE_PREFETCH));
}

static void verify_prefetch(tuff_module *module, const tuff_op *op)
{
    verify_access(module, op);
    tuff_verify_prefetch_hints(module, op);
}

static const tuff_shape prefetch = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_IS_WRITE, TUFF_ATTR_INTEGER, TUFF_REQUIRED, TUFF_I1},
              {TUFF_KEY_LOCALITY_HINT, TUFF_ATTR_INTEGER, TUFF_REQUIRED, TUFF_I32},
              {TUFF_KEY_IS_DATA_CACHE, TUFF_ATTR_INTEGER, TUFF_REQUIRED, TUFF_I1},
              {TUFF_KEY_MAP, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_prefetch,
    .print = print_prefetch,
    .verify = verify_prefetch,
};

/* affine.if #set(%i)[%n] -> t {...} else {...} */

static void parse_if(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_CONDITION, parse_applied(p, op, 0, TUFF_ATTR_INTEGER_SET));
    tuff_parse_arrow_types(p, &op->results);
    tuff_parse_arms(p, op, TUFF_AFFINE_YIELD);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_if(tuff_printer *p, const tuff_op *op)
{
    print_applied(p, op, tuff_get(op, TUFF_KEY_CONDITION), 0);
    tuff_print_result_types(p, op);
    tuff_print_arms(p, op);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_CONDITION));
}

static void verify_if(tuff_module *module, const tuff_op *op)
{
    verify_inputs(module, op, TUFF_KEY_CONDITION, op->operand_count);
    tuff_verify_arms(module, op, TUFF_AFFINE_YIELD);
}

static const tuff_shape if_else = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_CONDITION, TUFF_ATTR_INTEGER_SET}},
    .regions = 2,
    .parse = parse_if,
    .print = print_if,
    .verify = verify_if,
};

/* affine.for %i = max #lower(%j) to %n step 2 iter_args(%x = %y) -> (t) {...} */

/* What differs between the two bounds of a loop, by operand group. */
static const struct side {
    const char *introducer, *extreme;
    tuff_key for_map, parallel_map, parallel_groups;
} sides[] = {
    {"=", "max", TUFF_KEY_LOWER_BOUND_MAP, TUFF_KEY_LOWER_BOUNDS_MAP, TUFF_KEY_LOWER_BOUNDS_GROUPS},
    {"to", "min", TUFF_KEY_UPPER_BOUND_MAP, TUFF_KEY_UPPER_BOUNDS_MAP,
     TUFF_KEY_UPPER_BOUNDS_GROUPS},
};

static const tuff_attr *parse_for_bound(tuff_parser *p, tuff_parsed_op *op, uint32_t group)
{
    tuff_context *ctx = tuff_parser_context(p);
    tuff_expect(p, sides[group].introducer);
    bool has_extreme = tuff_accept(p, sides[group].extreme);
    if (tuff_sees_sigil(p, '%')) {
        tuff_parse_operand(p, op, group);
        const tuff_attr *symbol = tuff_affine_symbol(ctx, 0);
        return tuff_affine_map(ctx, 0, 1, &symbol, 1);
    }
    if (tuff_sees_integer(p)) {
        const tuff_attr *constant = tuff_affine_constant(ctx, tuff_parse_int(p));
        return tuff_affine_map(ctx, 0, 0, &constant, 1);
    }
    const tuff_attr *map = parse_applied(p, op, group, TUFF_ATTR_AFFINE_MAP);
    if (map->count > 1 && !has_extreme)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location,
                     "'affine.for' op needs '%s' before a bound with several results",
                     sides[group].extreme);
    return map;
}

static void parse_for(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_context *ctx = tuff_parser_context(p);
    tuff_declared_list arguments = {0};
    tuff_declared counter = {.name = tuff_parse_name(p), .type = tuff_scalar_type(ctx, TUFF_INDEX)};
    TUFF_PUSH(tuff_parser_arena(p), &arguments, counter);
    for (uint32_t group = 0; group < TUFF_COUNT(sides); group++)
        tuff_parsed_set(op, sides[group].for_map, parse_for_bound(p, op, group));
    int64_t step = tuff_accept(p, "step") ? tuff_parse_int(p) : 1;
    tuff_parsed_set(op, TUFF_KEY_STEP, tuff_int_attr(ctx, TUFF_INDEX, step));
    tuff_parse_iter_args(p, op, TUFF_AFFINE_FOR_INITIAL, &arguments);
    tuff_parse_region(p, op, &arguments, TUFF_AFFINE_YIELD);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_for_bound(tuff_printer *p, const tuff_op *op, uint32_t group)
{
    const tuff_attr *map = tuff_get(op, sides[group].for_map);
    tuff_span inputs = tuff_operand_group(op, group);
    tuff_print(p, " %s", sides[group].introducer);
    if (map->count > 1)
        tuff_print(p, " %s", sides[group].extreme);
    uint32_t kind = map->count == 1 ? map->items[0]->variant : TUFF_AFFINE_EXPR_ADD;
    if (kind == TUFF_AFFINE_EXPR_CONSTANT && inputs.count == 0)
        tuff_print(p, " %d", (int64_t)map->items[0]->bits);
    else if (kind == TUFF_AFFINE_EXPR_SYMBOL && inputs.count == 1)
        tuff_print(p, " %v", tuff_operand(op, inputs.first));
    else
        print_applied(p, op, map, inputs.first);
}

static void print_for(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %v", tuff_body(op, 0)->arguments[0]);
    for (uint32_t group = 0; group < TUFF_COUNT(sides); group++)
        print_for_bound(p, op, group);
    int64_t step = tuff_int_of(tuff_get(op, TUFF_KEY_STEP));
    if (step != 1)
        tuff_print(p, " step %d", step);
    tuff_print_iter_args(p, op, tuff_operand_group(op, TUFF_AFFINE_FOR_INITIAL));
    tuff_print_body(p, op, 0);
    tuff_print_attr_dict(
        p, op, NULL, TUFF_KEYS(TUFF_KEY_LOWER_BOUND_MAP, TUFF_KEY_UPPER_BOUND_MAP, TUFF_KEY_STEP));
}

static void verify_for(tuff_module *module, const tuff_op *op)
{
    for (uint32_t group = 0; group < TUFF_COUNT(sides); group++) {
        verify_inputs(module, op, sides[group].for_map, tuff_operand_group(op, group).count);
        if (tuff_get(op, sides[group].for_map)->count == 0)
            tuff_invalid(module, op, "needs at least one result in the map of each bound");
    }
    tuff_verify_step(module, op, tuff_int_of(tuff_get(op, TUFF_KEY_STEP)));
    tuff_verify_counted_loop(module, op, tuff_operand_group(op, TUFF_AFFINE_FOR_INITIAL),
                             tuff_scalar_type(module->ctx, TUFF_INDEX), TUFF_AFFINE_YIELD);
}

static const tuff_shape for_loop = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_LOWER_BOUND_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_UPPER_BOUND_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_STEP, TUFF_ATTR_INTEGER, TUFF_REQUIRED, TUFF_INDEX}},
    .segmented = true,
    .regions = 1,
    .parse = parse_for,
    .print = print_for,
    .verify = verify_for,
};

/* affine.parallel (%i, %j) = (0, max(%a, 1)) to (8, %b) step (1, 2) reduce ("addf") -> (t) {...}
 *
 * All the lower bounds are the results of one map, and a list tells how many of those each
 * induction variable takes. The upper bounds are the same. */

typedef struct bounds {
    tuff_attr_list results;
    TUFF_LIST(uint64_t) groups;
    tuff_name_list dimensions, symbols;
    tuff_pair_map positions; /* a name, and one of those two lists, to its expression */
} bounds;

/* The expression for an input of the whole map, which gains it if it is new. */
static const tuff_attr *input_for(tuff_parser *p, bounds *all, tuff_value_name name, bool is_symbol)
{
    tuff_context *ctx = tuff_parser_context(p);
    tuff_arena *arena = tuff_parser_arena(p);
    tuff_name_list *names = is_symbol ? &all->symbols : &all->dimensions;
    const tuff_attr *key = tuff_string_attr(
        ctx, tuff_format(arena, "%.*s#%u", (int)name.size, name.text, name.result));
    const tuff_attr *input = tuff_map_get_pair(&all->positions, key, names);
    if (input)
        return input;
    input = is_symbol ? tuff_affine_symbol(ctx, names->count)
                      : tuff_affine_dimension(ctx, names->count);
    TUFF_PUSH(arena, names, name);
    tuff_map_put_pair(arena, &all->positions, key, names, input);
    return input;
}

/* `expression` of `map`, whose inputs are `names` from `first`, in terms of the inputs of the whole
 * map. */
static const tuff_attr *renumber(tuff_parser *p, bounds *all, const tuff_attr *map,
                                 const tuff_attr *expression, const tuff_value_name *names,
                                 uint32_t first)
{
    switch (expression->variant) {
    case TUFF_AFFINE_EXPR_CONSTANT:
        return expression;
    case TUFF_AFFINE_EXPR_DIMENSION:
        return input_for(p, all, names[first + expression->bits], false);
    case TUFF_AFFINE_EXPR_SYMBOL:
        return input_for(p, all, names[first + map->variant + expression->bits], true);
    default: {
        const tuff_attr *x = renumber(p, all, map, expression->items[0], names, first);
        const tuff_attr *y = renumber(p, all, map, expression->items[1], names, first);
        return tuff_affine_binary(tuff_parser_context(p), expression->variant, x, y);
    }
    }
}

static void parse_bound_group(tuff_parser *p, tuff_parsed_op *op, const char *extreme, bounds *all)
{
    const char *closer = NULL;
    if (tuff_accept(p, extreme)) {
        tuff_expect(p, "(");
        closer = ")";
    }
    uint32_t first = op->names[0].count;
    const tuff_attr *map = tuff_parse_affine_values(p, op, 0, closer);
    for (size_t i = 0; i < map->count; i++) {
        const tuff_attr *result = renumber(p, all, map, map->items[i], op->names[0].items, first);
        TUFF_PUSH(tuff_parser_arena(p), &all->results, result);
    }
    TUFF_PUSH(tuff_parser_arena(p), &all->groups, map->count);
    op->names[0].count = first;
    op->types[0].count = 0;
}

static void parse_parallel_bounds(tuff_parser *p, tuff_parsed_op *op, const struct side *side)
{
    tuff_context *ctx = tuff_parser_context(p);
    bounds all = {0};
    tuff_expect(p, side->introducer);
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
        parse_bound_group(p, op, side->extreme, &all);

    for (uint32_t i = 0; i < all.dimensions.count; i++)
        TUFF_PUSH(tuff_parser_arena(p), &op->names[0], all.dimensions.items[i]);
    for (uint32_t i = 0; i < all.symbols.count; i++)
        TUFF_PUSH(tuff_parser_arena(p), &op->names[0], all.symbols.items[i]);
    tuff_parsed_set(op, side->parallel_map,
                    tuff_affine_map(ctx, all.dimensions.count, all.symbols.count, all.results.items,
                                    all.results.count));
    int64_t count = all.groups.count;
    const tuff_type sketch = {.kind = TUFF_TYPE_TENSOR,
                              .element = tuff_scalar_type(ctx, TUFF_I32),
                              .rank = 1,
                              .sizes = &count};
    tuff_parsed_set(
        op, side->parallel_groups,
        tuff_dense_attr(ctx, tuff_intern_type(ctx, &sketch), all.groups.items, all.groups.count));
}

static int64_t parse_reduction_kind(tuff_parser *p)
{
    return tuff_parse_enum_name(p, &tuff_atomic_kind_enum);
}

/* An array of integers: `keyword (a, b)`, or else `fallback_count` ones. */
static const tuff_attr *parse_list(tuff_parser *p, const char *keyword,
                                   int64_t (*parse_item)(tuff_parser *p), uint32_t fallback_count)
{
    tuff_context *ctx = tuff_parser_context(p);
    tuff_attr_list items = {0};
    bool is_written = tuff_accept(p, keyword);
    if (is_written)
        tuff_expect(p, "(");
    for (uint32_t i = 0; is_written ? tuff_list_goes_on(p, i, ")") : i < fallback_count; i++) {
        const tuff_attr *item = tuff_int_attr(ctx, TUFF_I64, is_written ? parse_item(p) : 1);
        TUFF_PUSH(tuff_parser_arena(p), &items, item);
    }
    return tuff_array_attr(ctx, items.items, items.count);
}

static void parse_parallel(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_declared_list counters = tuff_parse_counters(p);
    for (uint32_t i = 0; i < TUFF_COUNT(sides); i++)
        parse_parallel_bounds(p, op, &sides[i]);
    tuff_parsed_set(op, TUFF_KEY_STEPS, parse_list(p, "step", tuff_parse_int, counters.count));
    tuff_parsed_set(op, TUFF_KEY_REDUCTIONS, parse_list(p, "reduce", parse_reduction_kind, 0));
    tuff_parse_arrow_types(p, &op->results);
    tuff_parse_region(p, op, &counters, TUFF_AFFINE_YIELD);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_parallel_bounds(tuff_printer *p, const tuff_op *op, const struct side *side,
                                  uint32_t first_operand)
{
    const tuff_attr *map = tuff_get(op, side->parallel_map);
    const tuff_attr *const *results = map->items;
    tuff_print(p, " %s (", side->introducer);
    for (uint32_t i = 0; i < tuff_body(op, 0)->argument_count; i++) {
        uint32_t count = (uint32_t)tuff_element_of(tuff_get(op, side->parallel_groups), i);
        const tuff_attr *group = tuff_affine_map(tuff_printer_module(p)->ctx, map->variant,
                                                 (uint32_t)map->bits, results, count);
        tuff_print(p, i > 0 ? ", " : "");
        if (count > 1)
            tuff_print(p, "%s(", side->extreme);
        tuff_print_affine_values(p, group, op, first_operand);
        tuff_print(p, count > 1 ? ")" : "");
        results += count;
    }
    tuff_print(p, ")");
}

static void print_steps(tuff_printer *p, const tuff_attr *steps)
{
    bool all_one = true;
    for (size_t i = 0; i < steps->count; i++)
        all_one &= steps->items[i]->bits == 1;
    if (all_one)
        return;
    for (size_t i = 0; i < steps->count; i++)
        tuff_print(p, i > 0 ? ", %d" : " step (%d", tuff_int_of(steps->items[i]));
    tuff_print(p, ")");
}

static void print_parallel(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " (%V)", tuff_arguments(tuff_body(op, 0)));
    print_parallel_bounds(p, op, &sides[0], 0);
    print_parallel_bounds(p, op, &sides[1],
                          tuff_affine_input_count(tuff_get(op, TUFF_KEY_LOWER_BOUNDS_MAP)));
    print_steps(p, tuff_get(op, TUFF_KEY_STEPS));
    const tuff_attr *kinds = tuff_get(op, TUFF_KEY_REDUCTIONS);
    for (size_t i = 0; i < kinds->count; i++)
        tuff_print(p, i > 0 ? ", \"%s\"" : " reduce (\"%s\"",
                   tuff_enum_name(&tuff_atomic_kind_enum, (uint32_t)kinds->items[i]->bits));
    if (kinds->count > 0)
        tuff_print(p, ") -> (%T)", tuff_types_of(tuff_printer_module(p), tuff_results(op)));
    tuff_print_body(p, op, 0);
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_REDUCTIONS, TUFF_KEY_STEPS, TUFF_KEY_LOWER_BOUNDS_MAP,
                                   TUFF_KEY_LOWER_BOUNDS_GROUPS, TUFF_KEY_UPPER_BOUNDS_MAP,
                                   TUFF_KEY_UPPER_BOUNDS_GROUPS));
}

static bool groups_cover(const tuff_op *op, const struct side *side, size_t rank)
{
    const tuff_attr *groups = tuff_get(op, side->parallel_groups);
    const tuff_type *element = groups->type->element;
    if (element->kind != TUFF_TYPE_INTEGER || element->width != 32 ||
        tuff_element_count(groups->type) != (int64_t)rank)
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < rank; i++) {
        if (tuff_element_of(groups, i) == 0)
            return false;
        total += tuff_element_of(groups, i);
    }
    return total == tuff_get(op, side->parallel_map)->count;
}

static void verify_reductions(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *kinds = tuff_get(op, TUFF_KEY_REDUCTIONS);
    if (kinds->count != op->result_count)
        tuff_invalid(module, op, "needs a reduction for each of its %u results", op->result_count);
    for (uint32_t i = 0; i < op->result_count; i++) {
        const tuff_attr *kind = kinds->items[i];
        const tuff_type *type = op->results[i]->type;
        if (kind->kind != TUFF_ATTR_INTEGER || kind->bits > TUFF_ATOMIC_XORI ||
            tuff_atomic_combiner_of((tuff_atomic_kind)kind->bits, type) == TUFF_FOREIGN)
            tuff_invalid(module, op, "has a reduction that does not suit result #%u, of type %s", i,
                         tuff_show_type(module, type));
    }
}

static void verify_parallel(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *steps = tuff_get(op, TUFF_KEY_STEPS);
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i]->kind != TUFF_ATTR_INTEGER)
            tuff_invalid(module, op, "needs integers for its steps");
        tuff_verify_step(module, op, tuff_int_of(steps->items[i]));
    }
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < TUFF_COUNT(sides); i++) {
        if (!groups_cover(op, &sides[i], steps->count))
            tuff_invalid(module, op, "needs two bounds and a step for each induction variable");
        inputs += tuff_affine_input_count(tuff_get(op, sides[i].parallel_map));
    }
    if (inputs != op->operand_count)
        tuff_invalid(module, op, "needs %u operands for its bounds, but has %u", inputs,
                     op->operand_count);
    verify_reductions(module, op);
    tuff_verify_yielding_body(module, op, 0, (uint32_t)steps->count, TUFF_AFFINE_YIELD);
    tuff_verify_counters(module, op);
}

static const tuff_shape parallel = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_REDUCTIONS, TUFF_ATTR_ARRAY},
              {TUFF_KEY_LOWER_BOUNDS_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_LOWER_BOUNDS_GROUPS, TUFF_ATTR_DENSE},
              {TUFF_KEY_UPPER_BOUNDS_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_UPPER_BOUNDS_GROUPS, TUFF_ATTR_DENSE},
              {TUFF_KEY_STEPS, TUFF_ATTR_ARRAY}},
    .regions = 1,
    .parse = parse_parallel,
    .print = print_parallel,
    .verify = verify_parallel,
};

static void verify_yield(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op,
                               TUFF_PARENTS(TUFF_AFFINE_FOR, TUFF_AFFINE_IF, TUFF_AFFINE_PARALLEL));
}

static const tuff_shape yield = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = tuff_yield_syntax,
    .verify = verify_yield,
};

/* affine.delinearize_index and linearize_index. A basis may leave out the outermost size. */

static void verify_basis(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *basis = tuff_get(op, TUFF_KEY_STATIC_BASIS);
    bool is_linearize = op->code == TUFF_AFFINE_LINEARIZE_INDEX;
    uint32_t rank =
        is_linearize ? tuff_operand_group(op, TUFF_AFFINE_INDICES).count : op->result_count;
    if (rank != basis->count && rank != basis->count + 1)
        tuff_invalid(module, op, "has %u indices for a basis of %zu sizes", rank, basis->count);
    uint32_t dynamic = 0;
    for (size_t i = 0; i < basis->count; i++) {
        dynamic += basis->ints[i] == TUFF_DYNAMIC;
        if (!is_linearize && basis->ints[i] != TUFF_DYNAMIC && basis->ints[i] <= 0)
            tuff_invalid(module, op, "needs positive sizes in its basis");
    }
    if (dynamic != tuff_operand_group(op, TUFF_AFFINE_BASIS).count)
        tuff_invalid(module, op, "needs an operand for each of its %u dynamic sizes", dynamic);
}

static const tuff_shape delinearize = {
    .operands = {{TUFF_AN_INDEX}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_AN_INDEX, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_STATIC_BASIS, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64}},
    .syntax = SYNTAX(OPERANDS(TUFF_AFFINE_INDICES), LITERAL("into"),
                     MIXED_LIST(TUFF_AFFINE_BASIS, STATIC_BASIS, "()"), ATTR_DICT, LITERAL(":"),
                     TYPES(TUFF_RESULT(0))),
    .verify = verify_basis,
};

static const tuff_step *const linearized =
    SYNTAX(SUBSCRIPTS(TUFF_AFFINE_INDICES), LITERAL("by"),
           MIXED_LIST(TUFF_AFFINE_BASIS, STATIC_BASIS, "()"));

static void parse_linearize(tuff_parser *p, tuff_parsed_op *op)
{
    if (tuff_accept(p, "disjoint"))
        tuff_parsed_set(op, TUFF_KEY_DISJOINT, tuff_unit_attr(tuff_parser_context(p)));
    tuff_parse_steps(p, op, linearized);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    tuff_parse_types(p, &op->results);
}

/* Upstream's generic form has `disjoint = false` in place of an absent unit. */
static void print_linearize(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *disjoint = tuff_get(op, TUFF_KEY_DISJOINT);
    bool is_disjoint = disjoint && (disjoint->kind == TUFF_ATTR_UNIT || disjoint->bits != 0);
    tuff_print(p, is_disjoint ? " disjoint " : " ");
    tuff_print_steps(p, op, linearized);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_DISJOINT, TUFF_KEY_STATIC_BASIS));
    tuff_print(p, " : index");
}

static void verify_linearize(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *disjoint = tuff_get(op, TUFF_KEY_DISJOINT);
    if (disjoint && disjoint->kind != TUFF_ATTR_UNIT &&
        !(disjoint->kind == TUFF_ATTR_INTEGER && tuff_is_bool(disjoint->type)))
        tuff_invalid(module, op, "needs 'disjoint' to be a unit or a boolean");
    verify_basis(module, op);
}

static const tuff_shape linearize = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_AN_INDEX}},
    .attrs = {{TUFF_KEY_STATIC_BASIS, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64},
              {TUFF_KEY_DISJOINT, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT}},
    .segmented = true,
    .parse = parse_linearize,
    .print = print_linearize,
    .verify = verify_linearize,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/affine.def"
