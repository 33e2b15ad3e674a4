/* The memref dialect: allocations, globals, accesses and casts. Views are in memref_views.c. */
#include "ir/dialect/memref_views.h"

#include "ir/syntax.h"

#include <inttypes.h>

/* clang-format off */
#define ALIGNMENT   {TUFF_KEY_ALIGNMENT, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I64}
#define NONTEMPORAL {TUFF_KEY_NONTEMPORAL, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I1}
#define OF_TYPE(g)  ATTR_DICT, LITERAL(":"), TYPES(g)
/* clang-format on */

static void verify_alignment(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *alignment = tuff_get(op, TUFF_KEY_ALIGNMENT);
    if (!alignment)
        return;
    int64_t bytes = tuff_int_of(alignment);
    bool may_be_zero = op->code == TUFF_MEMREF_REALLOC || tuff_is(op, TUFF_ALLOCATES);
    if (bytes < 0 || !(tuff_is_power_of_two(alignment->bits) || (bytes == 0 && may_be_zero)))
        tuff_invalid(module, op, "needs an alignment that is a power of two, not %" PRId64, bytes);
}

/* Allocation. */

static uint32_t symbol_count(const tuff_attr *layout)
{
    if (!layout)
        return 0;
    if (layout->kind == TUFF_ATTR_AFFINE_MAP)
        return (uint32_t)layout->bits;
    uint32_t count = 0;
    for (size_t i = 0; layout->kind == TUFF_ATTR_STRIDED && i < layout->count; i++)
        count += layout->ints[i] == TUFF_DYNAMIC;
    return count;
}

void tuff_verify_allocated(tuff_module *module, const tuff_op *op, uint32_t sizes_group)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_verify_dynamic_sizes(module, op, type, tuff_operand_group(op, sizes_group).count);
    uint32_t symbols = tuff_operand_group(op, sizes_group + 1).count;
    if (symbols != symbol_count(type->layout))
        tuff_invalid(module, op, "needs %u operands for the symbols of its layout, but has %u",
                     symbol_count(type->layout), symbols);
}

static void verify_allocation(tuff_module *module, const tuff_op *op)
{
    tuff_verify_allocated(module, op, TUFF_ALLOC_SIZES);
    verify_alignment(module, op);
}

static const tuff_shape allocation = {
    .operands = {TUFF_INDICES, TUFF_INDICES},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {ALIGNMENT},
    .segmented = true,
    .syntax = SYNTAX(LITERAL("("), OPERANDS(TUFF_ALLOC_SIZES), LITERAL(")"),
                     IF_GROUP(TUFF_ALLOC_SYMBOLS, SUBSCRIPTS(TUFF_ALLOC_SYMBOLS)),
                     OF_TYPE(TUFF_RESULT(0))),
    .verify = verify_allocation,
};

static void verify_reallocation(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = tuff_operand(op, 0)->type, *result = tuff_result(op)->type;
    if (source->rank != 1 || result->rank != 1 || source->layout || result->layout)
        tuff_invalid(module, op, "works on 1-D memrefs with the identity layout");
    tuff_verify_same_memory(module, op);
    tuff_verify_dynamic_sizes(module, op, result, op->operand_count - 1);
    verify_alignment(module, op);
}

static const tuff_shape reallocation = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_OPTIONAL}},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {ALIGNMENT},
    .syntax = SYNTAX(OPERANDS(0), IF_GROUP(1, LITERAL("("), OPERANDS(1), LITERAL(")")), OF_TYPE(0),
                     LITERAL("to"), TYPES(TUFF_RESULT(0))),
    .verify = verify_reallocation,
};

static const tuff_shape dealloc = {
    .operands = {{TUFF_ANY_MEMREF}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(0)),
};

static void parse_alloca_scope(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_arrow_types(p, &op->results);
    tuff_parse_region(p, op, NULL, TUFF_MEMREF_ALLOCA_SCOPE_RETURN);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_alloca_scope(tuff_printer *p, const tuff_op *op)
{
    if (op->result_count > 0)
        tuff_print(p, " -> (%T)", tuff_types_of(tuff_printer_module(p), tuff_results(op)));
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS | TUFF_HIDE_TERMINATOR);
    tuff_print_attr_dict(p, op, NULL, NULL);
}

/* Returns the body, which has that terminator and that many arguments. */
static const tuff_block *verify_body(tuff_module *module, const tuff_op *op, tuff_opcode terminator,
                                     uint32_t arguments)
{
    const tuff_block *body = tuff_body(op, 0);
    if (!body || !body->last || body->last->code != terminator)
        tuff_invalid(module, op, "needs a body that ends with %s", tuff_rows[terminator]->name);
    if (body->argument_count != arguments)
        tuff_invalid(module, op, "needs a body with %u arguments, not %u", arguments,
                     body->argument_count);
    return body;
}

static void verify_alloca_scope(tuff_module *module, const tuff_op *op)
{
    verify_body(module, op, TUFF_MEMREF_ALLOCA_SCOPE_RETURN, 0);
}

static const tuff_shape alloca_scope = {
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .regions = 1,
    .parse = parse_alloca_scope,
    .print = print_alloca_scope,
    .verify = verify_alloca_scope,
};

static bool operands_match_results(const tuff_op *giver, const tuff_op *taker)
{
    bool match = giver->operand_count == taker->result_count;
    for (uint32_t i = 0; match && i < giver->operand_count; i++)
        match = tuff_operand(giver, i)->type == taker->results[i]->type;
    return match;
}

static void verify_terminator(tuff_module *module, const tuff_op *op)
{
    tuff_opcode owner = op->code == TUFF_MEMREF_ATOMIC_YIELD ? TUFF_MEMREF_GENERIC_ATOMIC_RMW
                                                             : TUFF_MEMREF_ALLOCA_SCOPE;
    if (tuff_parent(op)->code != owner)
        tuff_invalid(module, op, "must be directly inside a %s", tuff_rows[owner]->name);
    if (!operands_match_results(op, tuff_parent(op)))
        tuff_invalid(module, op, "must pass on values of the result types of its %s",
                     tuff_rows[owner]->name);
}

static const tuff_shape scope_return = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(ATTR_DICT, IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0))),
    .verify = verify_terminator,
};

/* Globals. */

static bool is_static_memref(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_MEMREF && tuff_dynamic_size_count(type) == 0;
}

static void parse_global(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_context *ctx = tuff_parser_context(p);
    if (tuff_sees_sigil(p, '"'))
        tuff_parsed_set(op, TUFF_KEY_SYM_VISIBILITY, tuff_parse_string(p));
    if (tuff_accept(p, "constant"))
        tuff_parsed_set(op, TUFF_KEY_CONSTANT, tuff_unit_attr(ctx));
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    tuff_expect(p, ":");
    const tuff_type *type = tuff_parse_type(p);
    if (!is_static_memref(type))
        tuff_parse_error(p, "a global must be a memref of a static shape");
    tuff_parsed_set(op, TUFF_KEY_TYPE, tuff_attr_for_type(ctx, type));
    if (tuff_accept(p, "=")) {
        const tuff_attr *value = tuff_accept(p, "uninitialized")
                                     ? tuff_unit_attr(ctx)
                                     : tuff_parse_attr_of_type(p, tuff_contents_type(ctx, type));
        tuff_parsed_set(op, TUFF_KEY_INITIAL_VALUE, value);
    }
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_global(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_INITIAL_VALUE);
    if (tuff_get(op, TUFF_KEY_SYM_VISIBILITY))
        tuff_print(p, " %a", tuff_get(op, TUFF_KEY_SYM_VISIBILITY));
    tuff_print(p, "%s %n : %t", tuff_get(op, TUFF_KEY_CONSTANT) ? " constant" : "",
               tuff_get(op, TUFF_KEY_SYM_NAME), tuff_get(op, TUFF_KEY_TYPE)->type);
    if (value && value->kind == TUFF_ATTR_UNIT) {
        tuff_print(p, " = uninitialized");
    } else if (value) {
        tuff_print(p, " = ");
        tuff_print_attr_without_type(p, value);
    }
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_SYM_VISIBILITY, TUFF_KEY_TYPE,
                                   TUFF_KEY_INITIAL_VALUE, TUFF_KEY_CONSTANT));
}

static void verify_global(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_get(op, TUFF_KEY_TYPE)->type;
    const tuff_attr *value = tuff_get(op, TUFF_KEY_INITIAL_VALUE);
    if (!is_static_memref(type))
        tuff_invalid(module, op, "must be a memref of a static shape, not %s",
                     tuff_show_type(module, type));
    verify_alignment(module, op);
    if (value && tuff_get_named(op, TUFF_EXTERN_ATTR))
        tuff_invalid(module, op, "is " TUFF_EXTERN_ATTR ", so it takes no '=' and no value");
    if (!value || value->kind == TUFF_ATTR_UNIT)
        return;
    const tuff_type *contents = tuff_contents_type(module->ctx, type);
    if ((value->kind != TUFF_ATTR_DENSE && value->kind != TUFF_ATTR_RESOURCE) ||
        value->type != contents)
        tuff_invalid(module, op, "needs dense elements of type %s for its initial value",
                     tuff_show_type(module, contents));
}

static const tuff_shape global = {
    .attrs = {{TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING},
              {TUFF_KEY_SYM_VISIBILITY, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_TYPE, TUFF_ATTR_TYPE},
              {TUFF_KEY_INITIAL_VALUE, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_CONSTANT, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT},
              ALIGNMENT},
    .parse = parse_global,
    .print = print_global,
    .verify = verify_global,
};

static void verify_get_global(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *name = tuff_get(op, TUFF_KEY_NAME);
    const tuff_op *found = name->count == 1 ? tuff_resolve(op, name) : NULL;
    if (!found || found->code != TUFF_MEMREF_GLOBAL)
        tuff_invalid(module, op, "refers to %s, which is not a memref.global",
                     tuff_show_attr(module, name));
    const tuff_type *type = tuff_get(found, TUFF_KEY_TYPE)->type;
    if (type != tuff_result(op)->type)
        tuff_invalid(module, op, "has the type %s, but %s is a %s",
                     tuff_show_type(module, tuff_result(op)->type), tuff_show_attr(module, name),
                     tuff_show_type(module, type));
}

static const tuff_shape get_global = {
    .results = {{TUFF_A_MEMREF}},
    .attrs = {{TUFF_KEY_NAME, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR(NAME), LITERAL(":"), TYPES(TUFF_RESULT(0)), ATTR_DICT),
    .verify = verify_get_global,
};

/* Accesses. */

static void verify_access(tuff_module *module, const tuff_op *op)
{
    uint32_t memref = op->code == TUFF_MEMREF_STORE || op->code == TUFF_MEMREF_ATOMIC_RMW;
    tuff_verify_subscripts(module, op, tuff_operand(op, memref)->type,
                           op->operand_count - memref - 1);
    verify_alignment(module, op);
}

static const tuff_shape load = {
    .operands = {{TUFF_A_MEMREF}, TUFF_INDICES},
    .results = {{TUFF_ELEMENT_OF, .of = TUFF_LOAD_MEMREF}},
    .attrs = {NONTEMPORAL, ALIGNMENT},
    .syntax = SYNTAX(OPERANDS(TUFF_LOAD_MEMREF), SUBSCRIPTS(TUFF_LOAD_INDICES),
                     OF_TYPE(TUFF_LOAD_MEMREF)),
    .verify = verify_access,
};

static const tuff_shape store = {
    .operands = {{TUFF_ELEMENT_OF, .of = TUFF_STORE_MEMREF}, {TUFF_A_MEMREF}, TUFF_INDICES},
    .attrs = {NONTEMPORAL, ALIGNMENT},
    .syntax = SYNTAX(OPERANDS(TUFF_STORE_VALUE), LITERAL(","), OPERANDS(TUFF_STORE_MEMREF),
                     SUBSCRIPTS(TUFF_STORE_INDICES), OF_TYPE(TUFF_STORE_MEMREF)),
    .verify = verify_access,
};

static void verify_atomic(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    verify_access(module, op);
    if (type->kind != TUFF_TYPE_INTEGER && type->kind != TUFF_TYPE_FLOAT)
        tuff_invalid(module, op, "works on integers and floats, not on %s",
                     tuff_show_type(module, type));
}

static void verify_atomic_rmw(tuff_module *module, const tuff_op *op)
{
    verify_atomic(module, op);
    const tuff_type *type = tuff_result(op)->type;
    tuff_atomic_kind kind = (tuff_atomic_kind)tuff_get_bits(op, TUFF_KEY_KIND);
    if (kind != TUFF_ATOMIC_ASSIGN && tuff_atomic_combiner_of(kind, type) == TUFF_FOREIGN)
        tuff_invalid(module, op, "cannot apply '%s' to %s",
                     tuff_enum_name(&tuff_atomic_kind_enum, kind), tuff_show_type(module, type));
}

static const tuff_shape atomic_rmw = {
    .operands = {{TUFF_ELEMENT_OF, .of = TUFF_STORE_MEMREF}, {TUFF_A_MEMREF}, TUFF_INDICES},
    .results = {{TUFF_ELEMENT_OF, .of = TUFF_STORE_MEMREF}},
    .attrs = {{TUFF_KEY_KIND, TUFF_ATTR_ENUM, .enumeration = &tuff_atomic_kind_enum}},
    .syntax = SYNTAX(ENUM_NAME(KIND), OPERANDS(TUFF_STORE_VALUE), LITERAL(","),
                     OPERANDS(TUFF_STORE_MEMREF), SUBSCRIPTS(TUFF_STORE_INDICES), ATTR_DICT,
                     LITERAL(":"), LITERAL("("), TYPES(TUFF_STORE_VALUE), LITERAL(","),
                     TYPES(TUFF_STORE_MEMREF), LITERAL(")"), LITERAL("->"), TYPES(TUFF_RESULT(0))),
    .verify = verify_atomic_rmw,
};

static void verify_generic_atomic_rmw(tuff_module *module, const tuff_op *op)
{
    verify_atomic(module, op);
    const tuff_block *body = verify_body(module, op, TUFF_MEMREF_ATOMIC_YIELD, 1);
    if (body->arguments[0]->type != tuff_result(op)->type)
        tuff_invalid(module, op, "needs a body whose argument has the type %s",
                     tuff_show_type(module, tuff_result(op)->type));
    TUFF_EACH_NESTED_OP (inner, op)
        if (!tuff_is(inner, TUFF_PURE | TUFF_NESTED_EFFECTS | TUFF_TERMINATOR))
            tuff_invalid(module, inner,
                         "has side effects, so it cannot be in a memref.generic_atomic_rmw");
}

static const tuff_shape generic_atomic_rmw = {
    .operands = {{TUFF_A_MEMREF}, TUFF_INDICES},
    .results = {{TUFF_ELEMENT_OF, .of = TUFF_LOAD_MEMREF}},
    .regions = 1,
    .syntax = SYNTAX(OPERANDS(TUFF_LOAD_MEMREF), SUBSCRIPTS(TUFF_LOAD_INDICES), LITERAL(":"),
                     TYPES(TUFF_LOAD_MEMREF), REGION(0), ATTR_DICT),
    .verify = verify_generic_atomic_rmw,
};

static const tuff_shape atomic_yield = {
    .operands = {{TUFF_ANY}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(0)),
    .verify = verify_terminator,
};

static void verify_copy(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = tuff_operand(op, TUFF_COPY_SOURCE)->type;
    const tuff_type *target = tuff_operand(op, TUFF_COPY_TARGET)->type;
    if (source->element != target->element || !tuff_may_have_same_sizes(source, target))
        tuff_invalid(module, op, "needs one shape and element type, but has %s and %s",
                     tuff_show_type(module, source), tuff_show_type(module, target));
}

static const tuff_shape copy = {
    .operands = {{TUFF_ANY_MEMREF}, {TUFF_ANY_MEMREF}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), OF_TYPE(0), LITERAL("to"), TYPES(1)),
    .verify = verify_copy,
};

/* Reads one of two keywords, as a boolean. */
static const tuff_attr *parse_choice(tuff_parser *p, const char *yes, const char *no)
{
    tuff_expect(p, ",");
    bool is_yes = tuff_accept(p, yes);
    if (!is_yes && !tuff_accept(p, no))
        tuff_parse_error(p, "expected '%s' or '%s'", yes, no);
    return tuff_bool_attr(tuff_parser_context(p), is_yes);
}

void tuff_parse_prefetch_hints(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_IS_WRITE, parse_choice(p, "write", "read"));
    tuff_parse_steps(
        p, op,
        SYNTAX(LITERAL(","), LITERAL("locality"), LITERAL("<"), ATTR(LOCALITY_HINT), LITERAL(">")));
    tuff_parsed_set(op, TUFF_KEY_IS_DATA_CACHE, parse_choice(p, "data", "instr"));
}

void tuff_print_prefetch_hints(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, ", %s, locality<%d>, %s", tuff_get_bits(op, TUFF_KEY_IS_WRITE) ? "write" : "read",
               tuff_int_of(tuff_get(op, TUFF_KEY_LOCALITY_HINT)),
               tuff_get_bits(op, TUFF_KEY_IS_DATA_CACHE) ? "data" : "instr");
}

void tuff_verify_prefetch_hints(tuff_module *module, const tuff_op *op)
{
    if (tuff_get_bits(op, TUFF_KEY_LOCALITY_HINT) > 3)
        tuff_invalid(module, op, "needs a locality from 0 to 3");
}

static void parse_prefetch(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, SYNTAX(OPERANDS(TUFF_LOAD_MEMREF), SUBSCRIPTS(TUFF_LOAD_INDICES)));
    tuff_parse_prefetch_hints(p, op);
    tuff_parse_steps(p, op, SYNTAX(OF_TYPE(TUFF_LOAD_MEMREF)));
}

static void print_prefetch(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %v[", tuff_operand(op, TUFF_LOAD_MEMREF));
    tuff_print_operands(p, op, tuff_operand_group(op, TUFF_LOAD_INDICES));
    tuff_print(p, "]");
    tuff_print_prefetch_hints(p, op);
    tuff_print_attr_dict(
        p, op, NULL, TUFF_KEYS(TUFF_KEY_IS_WRITE, TUFF_KEY_LOCALITY_HINT, TUFF_KEY_IS_DATA_CACHE));
    tuff_print(p, " : %t", tuff_operand(op, TUFF_LOAD_MEMREF)->type);
}

static void verify_prefetch(tuff_module *module, const tuff_op *op)
{
    verify_access(module, op);
    tuff_verify_prefetch_hints(module, op);
}

static const tuff_shape prefetch = {
    .operands = {{TUFF_A_MEMREF}, TUFF_INDICES},
    .attrs = {{TUFF_KEY_IS_WRITE, TUFF_ATTR_INTEGER, .scalar = TUFF_I1},
              {TUFF_KEY_LOCALITY_HINT, TUFF_ATTR_INTEGER, .scalar = TUFF_I32},
              {TUFF_KEY_IS_DATA_CACHE, TUFF_ATTR_INTEGER, .scalar = TUFF_I1}},
    .parse = parse_prefetch,
    .print = print_prefetch,
    .verify = verify_prefetch,
};

/* Casts and promises. */

static bool may_have_same_layout(const tuff_type *a, const tuff_type *b)
{
    if (a->kind != b->kind || a->layout == b->layout)
        return true;
    int64_t a_strides[TUFF_MAX_RANK], b_strides[TUFF_MAX_RANK], a_offset, b_offset;
    bool may = tuff_strides_of(a, a_strides, &a_offset) &&
               tuff_strides_of(b, b_strides, &b_offset) && tuff_may_be_equal(a_offset, b_offset);
    for (uint32_t i = 0; may && i < a->rank; i++)
        may = a->sizes[i] == 1 || b->sizes[i] == 1 || tuff_may_be_equal(a_strides[i], b_strides[i]);
    return may;
}

static void verify_cast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = tuff_operand(op, 0)->type, *result = tuff_result(op)->type;
    tuff_verify_same_memory(module, op);
    if (source->kind == TUFF_TYPE_UNRANKED_MEMREF && result->kind == TUFF_TYPE_UNRANKED_MEMREF)
        tuff_invalid(module, op, "cannot cast one unranked memref to another");
    if (!tuff_may_have_same_sizes(source, result) || !may_have_same_layout(source, result))
        tuff_invalid(module, op, "cannot cast %s to the incompatible %s",
                     tuff_show_type(module, source), tuff_show_type(module, result));
}

static const tuff_shape cast = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_ANY_MEMREF}},
    .syntax = tuff_cast_syntax,
    .verify = verify_cast,
};

static void verify_memory_space_cast(tuff_module *module, const tuff_op *op)
{
    tuff_type moved = *tuff_operand(op, 0)->type;
    moved.space = tuff_result(op)->type->space;
    if (tuff_intern_type(module->ctx, &moved) != tuff_result(op)->type)
        tuff_invalid(module, op, "can change nothing but the memory space");
}

static const tuff_shape memory_space_cast = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_ANY_MEMREF}},
    .syntax = tuff_cast_syntax,
    .verify = verify_memory_space_cast,
};

static const tuff_shape assume_alignment = {
    .operands = {{TUFF_A_MEMREF}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {{TUFF_KEY_ALIGNMENT, TUFF_ATTR_INTEGER, .scalar = TUFF_I32}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), ATTR(ALIGNMENT), OF_TYPE(0)),
    .verify = verify_alignment,
};

static void parse_distinct_objects(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, SYNTAX(OPERANDS(0), OF_TYPE(0)));
    op->results = op->types[0];
}

static void print_distinct_objects(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, SYNTAX(OPERANDS(0), OF_TYPE(0)));
}

static void verify_distinct_objects(tuff_module *module, const tuff_op *op)
{
    if (op->operand_count == 0 || !operands_match_results(op, op))
        tuff_invalid(module, op, "needs one or more operands, and a result of the type of each");
}

static const tuff_shape distinct_objects = {
    .operands = {{TUFF_A_MEMREF, TUFF_VARIADIC}},
    .results = {{TUFF_A_MEMREF, TUFF_VARIADIC}},
    .parse = parse_distinct_objects,
    .print = print_distinct_objects,
    .verify = verify_distinct_objects,
};

/* Questions about a memref. */

static void verify_dim(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_operand(op, 0)->type;
    if (type->kind == TUFF_TYPE_MEMREF && type->rank == 0)
        tuff_invalid(module, op, "needs a memref that has dimensions");
}

static const tuff_shape dim = {
    .operands = {{TUFF_ANY_MEMREF}, {TUFF_AN_INDEX}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = tuff_dim_syntax,
    .verify = verify_dim,
};

/* A size that the memref's type has, or that the op which made it was given. */
static tuff_value *known_size(tuff_builder *b, const tuff_value *memref, int64_t dimension)
{
    const tuff_type *type = memref->type;
    if (type->kind != TUFF_TYPE_MEMREF || dimension < 0 || dimension >= type->rank)
        return NULL;
    if (type->sizes[dimension] != TUFF_DYNAMIC)
        return tuff_const_index(b, type->sizes[dimension]);
    uint32_t nth = tuff_count_dynamic(type->sizes, (size_t)dimension);
    if (tuff_made_by(memref, TUFF_MEMREF_SUBVIEW))
        return tuff_group_values(b->module, memref->op, TUFF_SLICE_SIZES).items[nth];
    return memref->op && memref->op->info->shape == &allocation ? tuff_operand(memref->op, nth)
                                                                : NULL;
}

static tuff_value *fold_dim(tuff_builder *b, tuff_op *op)
{
    const tuff_value *memref = tuff_operand(op, 0);
    int64_t dimension;
    if (!tuff_constant_int(tuff_operand(op, 1), &dimension))
        return NULL;
    tuff_value *size = known_size(b, memref, dimension);
    if (!size && tuff_made_by(memref, TUFF_MEMREF_CAST))
        size = known_size(b, tuff_operand(memref->op, 0), dimension);
    return size;
}

static const tuff_shape rank = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(0)),
};

#define QUERY_SYNTAX \
    SYNTAX(OPERANDS(0), LITERAL(":"), TYPES(0), LITERAL("->"), TYPES(TUFF_RESULT(0)), ATTR_DICT)

static const tuff_shape extract_pointer = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = QUERY_SYNTAX,
};

static void verify_metadata(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = tuff_operand(op, 0)->type;
    uint32_t count = TUFF_METADATA_SIZES + 2 * tuff_static_layout_of(module, op, source).rank;
    const tuff_type *base =
        tuff_memref_type(module->ctx, source->element, 0, NULL, NULL, source->space);
    bool is_right = op->result_count == count && tuff_result(op)->type == base;
    for (uint32_t i = TUFF_METADATA_OFFSET; is_right && i < count; i++)
        is_right = op->results[i]->type->kind == TUFF_TYPE_INDEX;
    if (!is_right)
        tuff_invalid(module, op, "must give a %s and %u indices", tuff_show_type(module, base),
                     count - 1);
}

static const tuff_shape metadata = {
    .operands = {{TUFF_A_MEMREF}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = QUERY_SYNTAX,
    .verify = verify_metadata,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/memref.def"
