/* The vector dialect: products, reductions, and the masks that limit them. */
#include "ir/dialect/gpu.h"
#include "ir/dialect/structured.h"
#include "ir/dialect/vector_shapes.h"

#include <inttypes.h>

const tuff_enum tuff_vector_kind_enum = {"vector", "kind", tuff_combining_cases};

const tuff_enum tuff_iterator_type_enum = {
    "vector", "iterator_type",
    (const tuff_enum_case[]){
        {"parallel", TUFF_ITERATOR_PARALLEL}, {"reduction", TUFF_ITERATOR_REDUCTION}, {NULL, 0}}};

/* clang-format off */
#define KIND_SLOT(presence) \
    {TUFF_KEY_KIND, TUFF_ATTR_ENUM, presence, .enumeration = &tuff_vector_kind_enum}
/* clang-format on */

static void verify_kind(tuff_module *module, const tuff_op *op)
{
    tuff_reduction_combiner(module, op, TUFF_KEY_KIND, tuff_result(op)->type);
}

static void verify_fma(tuff_module *module, const tuff_op *op)
{
    if (tuff_result(op)->type->kind != TUFF_TYPE_VECTOR)
        tuff_invalid(module, op, "takes vectors; for scalars there is 'math.fma'");
}

const tuff_shape tuff_vector_fma_shape = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_SAME_AS, .of = 0}, {TUFF_SAME_AS, .of = 0}},
    .results = {{TUFF_SAME_AS, .of = 0}},
    .syntax = SYNTAX(TWO_OPERANDS, LITERAL(","), OPERANDS(2), ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_fma,
};

/* Reductions and scans. */

static void verify_reduction(tuff_module *module, const tuff_op *op)
{
    if (tuff_operand(op, 0)->type->rank > 1)
        tuff_invalid(module, op, "takes a 1-D vector; for more there is 'vector.multi_reduction'");
    verify_kind(module, op);
}

const tuff_shape tuff_vector_reduction_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_ELEMENT_OF, TUFF_OPTIONAL, 0}},
    .results = {{TUFF_ELEMENT_OF, .of = 0}},
    .attrs = {KIND_SLOT(TUFF_REQUIRED), TUFF_FASTMATH_SLOT},
    .syntax = SYNTAX(ATTR(KIND), LITERAL(","), OPERANDS(0), IF_GROUP(1, LITERAL(","), OPERANDS(1)),
                     TUFF_FASTMATH_SYNTAX, ATTR_DICT, SOURCE_AND_RESULT("into")),
    .verify = verify_reduction,
};

/* `value` must be the first operand without the dimensions listed. */
static void require_reduced(tuff_module *module, const tuff_op *op, const char *what,
                            const tuff_value *value, const int64_t *dimensions, size_t count)
{
    const tuff_type *source = tuff_ranked_operand(module, op, 0);
    uint32_t reduced = 0;
    for (size_t i = 0; i < count; i++) {
        if (dimensions[i] < 0 || dimensions[i] >= source->rank)
            tuff_invalid(module, op, "reduces dimension %" PRId64 " of a vector of rank %u",
                         dimensions[i], source->rank);
        reduced |= 1U << dimensions[i];
    }
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank = 0;
    for (uint32_t axis = 0; axis < source->rank; axis++)
        if (!(reduced >> axis & 1))
            sizes[rank++] = source->sizes[axis];
    tuff_require_vector(module, op, what, value, source->element, rank, sizes,
                        op->code == TUFF_VECTOR_MULTI_REDUCTION);
    verify_kind(module, op);
}

static void verify_multi_reduction(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *dimensions = tuff_get(op, TUFF_KEY_REDUCTION_DIMS);
    require_reduced(module, op, "result", tuff_result(op), dimensions->ints, dimensions->count);
}

const tuff_shape tuff_vector_multi_reduction_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_SAME_AS, .of = TUFF_RESULT(0)}},
    .results = {{TUFF_ANY}},
    .attrs = {KIND_SLOT(TUFF_REQUIRED), INT_LIST_SLOT(REDUCTION_DIMS)},
    .syntax = SYNTAX(ATTR(KIND), LITERAL(","), TWO_OPERANDS, ATTR_DICT, ATTR(REDUCTION_DIMS),
                     SOURCE_AND_RESULT("to")),
    .verify = verify_multi_reduction,
};

static void verify_scan(tuff_module *module, const tuff_op *op)
{
    int64_t dimension = tuff_int_of(tuff_get(op, TUFF_KEY_REDUCTION_DIM));
    require_reduced(module, op, "initial value", tuff_operand(op, 1), &dimension, 1);
}

const tuff_shape tuff_vector_scan_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_A_VECTOR}},
    .results = {{TUFF_SAME_AS, .of = 0}, {TUFF_SAME_AS, .of = 1}},
    .attrs = {KIND_SLOT(TUFF_REQUIRED),
              {TUFF_KEY_REDUCTION_DIM, TUFF_ATTR_INTEGER, .scalar = TUFF_I64},
              {TUFF_KEY_INCLUSIVE, TUFF_ATTR_INTEGER, .scalar = TUFF_I1}},
    .syntax = SYNTAX(ATTR(KIND), LITERAL(","), TWO_OPERANDS, ATTR_DICT, LITERAL(":"), TYPES(0),
                     LITERAL(","), TYPES(1)),
    .verify = verify_scan,
};

/* vector.outerproduct. */

static const tuff_step outerproduct_syntax[] = {
    TWO_OPERANDS, IF_GROUP(2, LITERAL(","), OPERANDS(2)),
    ATTR_DICT,    LITERAL(":"),
    TYPES(0),     LITERAL(","),
    TYPES(1),     {TUFF_STEP_END}};

/* Returns the rank, which is 1 if the right side is a scalar. */
static uint32_t outerproduct_sizes(const tuff_type *left, const tuff_type *right, int64_t sizes[2])
{
    sizes[0] = tuff_element_count(left);
    sizes[1] = right->kind == TUFF_TYPE_VECTOR ? tuff_element_count(right) : 1;
    return right->kind == TUFF_TYPE_VECTOR ? 2 : 1;
}

static void parse_outerproduct(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, outerproduct_syntax);
    const tuff_type *left = tuff_parsed_vector_type(p, op, 0);
    int64_t sizes[2];
    uint32_t rank = outerproduct_sizes(left, op->types[1].items[0], sizes);
    tuff_infer_vector_result(p, op, left->element, rank, sizes);
}

static void print_outerproduct(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, outerproduct_syntax);
}

static void verify_outerproduct(tuff_module *module, const tuff_op *op)
{
    const tuff_type *element = tuff_operand(op, 0)->type->element;
    int64_t sizes[2];
    uint32_t rank = outerproduct_sizes(tuff_operand(op, 0)->type, tuff_operand(op, 1)->type, sizes);
    tuff_require_vector(module, op, "first operand", tuff_operand(op, 0), element, 1, sizes, false);
    tuff_require_vector(module, op, "second operand", tuff_operand(op, 1), element, rank - 1,
                        sizes + 1, true);
    tuff_require_vector(module, op, "result", tuff_result(op), element, rank, sizes, false);
    verify_kind(module, op);
}

const tuff_shape tuff_vector_outerproduct_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_ANY}, {TUFF_SAME_AS, TUFF_OPTIONAL, TUFF_RESULT(0)}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {KIND_SLOT(TUFF_DEFAULTS_TO_ZERO)},
    .parse = parse_outerproduct,
    .print = print_outerproduct,
    .verify = verify_outerproduct,
};

/* vector.contract. */

enum { CONTRACTION_OPERANDS = 3 };

static const tuff_step contracted_operands[] = {
    TWO_OPERANDS, LITERAL(","), OPERANDS(2), {TUFF_STEP_END}};
static const tuff_step contracted_types[] = {LITERAL(":"),    TYPES(0), LITERAL(","),   TYPES(1),
                                             LITERAL("into"), TYPES(2), {TUFF_STEP_END}};

static void parse_contract(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_loop_traits(p, op, &tuff_iterator_type_enum);
    tuff_parse_steps(p, op, contracted_operands);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_steps(p, op, contracted_types);
}

static void print_contract(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " {indexing_maps = %a, iterator_types = %a, ",
               tuff_get(op, TUFF_KEY_INDEXING_MAPS),
               tuff_cases_as_strings(p, tuff_get(op, TUFF_KEY_ITERATOR_TYPES)));
    tuff_print(p, "kind = #vector.kind<%s>}",
               tuff_enum_name(&tuff_vector_kind_enum, (uint32_t)tuff_get_bits(op, TUFF_KEY_KIND)));
    tuff_print_steps(p, op, contracted_operands);
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_INDEXING_MAPS, TUFF_KEY_ITERATOR_TYPES, TUFF_KEY_KIND));
    tuff_print_steps(p, op, contracted_types);
}

uint32_t tuff_contraction_sizes(const tuff_op *op, int64_t sizes[TUFF_MAX_RANK])
{
    for (uint32_t i = 0; i < CONTRACTION_OPERANDS; i++) {
        const tuff_attr *map = tuff_get(op, TUFF_KEY_INDEXING_MAPS)->items[i];
        for (size_t axis = 0; axis < map->count; axis++)
            sizes[map->items[axis]->bits] = tuff_operand(op, i)->type->sizes[axis];
    }
    return (uint32_t)tuff_get(op, TUFF_KEY_ITERATOR_TYPES)->count;
}

/* Returns the iterators that the map of operand `i` uses, as bits, and records their sizes. */
static uint32_t verify_indexing_map(tuff_module *module, const tuff_op *op, uint32_t i,
                                    int64_t sizes[TUFF_MAX_RANK])
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_INDEXING_MAPS)->items[i];
    const tuff_type *type = tuff_operand(op, i)->type;
    size_t iterators = tuff_get(op, TUFF_KEY_ITERATOR_TYPES)->count;
    if (map->kind != TUFF_ATTR_AFFINE_MAP || map->variant != iterators || map->bits != 0 ||
        map->count != type->rank)
        tuff_invalid(module, op, "needs indexing map #%u to have %zu dimensions and %u results", i,
                     iterators, type->rank);
    uint32_t used = 0;
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        const tuff_attr *result = map->items[axis];
        if (result->variant != TUFF_AFFINE_EXPR_DIMENSION || used >> result->bits & 1)
            tuff_invalid(module, op, "needs indexing map #%u to list distinct dimensions", i);
        used |= 1U << result->bits;
        if (sizes[result->bits] && sizes[result->bits] != type->sizes[axis])
            tuff_invalid(module, op, "gives iterator %u the sizes %" PRId64 " and %" PRId64,
                         (unsigned)result->bits, sizes[result->bits], type->sizes[axis]);
        sizes[result->bits] = type->sizes[axis];
    }
    return used;
}

static void verify_contracted_elements(tuff_module *module, const tuff_op *op)
{
    const tuff_type *left = tuff_ranked_operand(module, op, 0)->element;
    const tuff_type *right = tuff_ranked_operand(module, op, 1)->element;
    const tuff_type *sum = tuff_lane_type(tuff_result(op)->type);
    bool widens = left->kind == sum->kind && left->width < sum->width;
    if (left != right || (left != sum && !widens))
        tuff_invalid(module, op, "cannot add products of '%s' and '%s' to '%s'",
                     tuff_show_type(module, left), tuff_show_type(module, right),
                     tuff_show_type(module, sum));
    tuff_reduction_combiner(module, op, TUFF_KEY_KIND, left);
    verify_kind(module, op);
}

static void verify_contract(tuff_module *module, const tuff_op *op)
{
    verify_contracted_elements(module, op);
    const tuff_attr *iterators = tuff_get(op, TUFF_KEY_ITERATOR_TYPES);
    if (iterators->count > TUFF_MAX_RANK)
        tuff_unsupported(module, op, "has more than %d iterators", TUFF_MAX_RANK);
    if (tuff_get(op, TUFF_KEY_INDEXING_MAPS)->count != CONTRACTION_OPERANDS)
        tuff_invalid(module, op, "needs an indexing map for each of its 3 operands");

    int64_t sizes[TUFF_MAX_RANK] = {0};
    uint32_t read = verify_indexing_map(module, op, 0, sizes);
    read |= verify_indexing_map(module, op, 1, sizes);
    uint32_t kept = verify_indexing_map(module, op, 2, sizes);
    for (uint32_t i = 0; i < iterators->count; i++) {
        const tuff_attr *iterator = iterators->items[i];
        if (iterator->enumeration != &tuff_iterator_type_enum)
            tuff_invalid(module, op,
                         "needs each iterator type to be \"parallel\" or \"reduction\"");
        if (!(read >> i & 1))
            tuff_invalid(module, op, "uses iterator %u in neither factor", i);
        if (iterator->bits == TUFF_ITERATOR_REDUCTION ? kept >> i & 1
                                                      : !(kept >> i & 1) && sizes[i] > 1)
            tuff_invalid(module, op, "needs the result to have iterator %u just if it is parallel",
                         i);
    }
}

const tuff_shape tuff_vector_contract_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_A_VECTOR}, {TUFF_NUMBER_LIKE}},
    .results = {{TUFF_SAME_AS, .of = 2}},
    .attrs = {{TUFF_KEY_INDEXING_MAPS, TUFF_ATTR_ARRAY},
              {TUFF_KEY_ITERATOR_TYPES, TUFF_ATTR_ARRAY},
              KIND_SLOT(TUFF_DEFAULTS_TO_ZERO)},
    .parse = parse_contract,
    .print = print_contract,
    .verify = verify_contract,
};

/* Making masks. */

/* A 0-D mask has one bound, as if it had one dimension. */
static const tuff_type *verify_bound_count(tuff_module *module, const tuff_op *op, size_t count)
{
    const tuff_type *type = tuff_result(op)->type;
    if (!tuff_is_bool(type->element))
        tuff_invalid(module, op, "gives a vector of i1, not '%s'", tuff_show_type(module, type));
    if (count != (type->rank ? type->rank : 1))
        tuff_invalid(module, op, "has %zu bounds for '%s'", count, tuff_show_type(module, type));
    return type;
}

static void verify_create_mask(tuff_module *module, const tuff_op *op)
{
    verify_bound_count(module, op, op->operand_count);
}

static void verify_constant_mask(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *bounds = tuff_get(op, TUFF_KEY_MASK_DIM_SIZES);
    const tuff_type *type = verify_bound_count(module, op, bounds->count);
    for (size_t axis = 0; axis < bounds->count; axis++) {
        int64_t size = type->rank ? type->sizes[axis] : 1;
        if (bounds->ints[axis] < 0 || bounds->ints[axis] > size)
            tuff_invalid(module, op, "has the bound %" PRId64 " for a dimension of size %" PRId64,
                         bounds->ints[axis], size);
        if ((bounds->ints[axis] == 0) != (bounds->ints[0] == 0))
            tuff_invalid(module, op, "needs all its bounds to be 0 if one is");
    }
}

const tuff_shape tuff_vector_create_mask_shape = {
    .operands = {{TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_A_VECTOR}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_create_mask,
};

const tuff_shape tuff_vector_constant_mask_shape = {
    .results = {{TUFF_A_VECTOR}},
    .attrs = {INT_LIST_SLOT(MASK_DIM_SIZES)},
    .syntax = SYNTAX(ATTR(MASK_DIM_SIZES), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_constant_mask,
};

/* vector.mask. */

static const tuff_step mask_operands[] = {
    OPERANDS(0), IF_GROUP(1, LITERAL(","), OPERANDS(1)), {TUFF_STEP_END}};

static void parse_mask(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, mask_operands);
    tuff_block *body = tuff_parse_region(p, op, NULL, TUFF_VECTOR_YIELD)->first;
    /* A yield that is left out passes on the results of the masked op. */
    if (body && body->last->code == TUFF_VECTOR_YIELD && body->last->operand_count == 0)
        tuff_splice_operands(tuff_parser_module(p), body->last, (tuff_span){0, 0},
                             tuff_results(body->first));
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    tuff_type_group(p, op, 0, tuff_parse_type(p));
    tuff_parse_arrow_types(p, &op->results);
    if (op->names[1].count > 0 && op->results.count == 0)
        tuff_parse_error(p, "expected a result type for the value that passes through");
    if (op->results.count > 0)
        tuff_type_group(p, op, 1, op->results.items[0]);
}

static void print_mask(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, mask_operands);
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_TERMINATOR);
    tuff_print_attr_dict(p, op, NULL, NULL);
    tuff_print(p, " : %t", tuff_operand(op, 0)->type);
    tuff_print_arrow_types(p, tuff_types_of(tuff_printer_module(p), tuff_results(op)));
}

/* The type of the mask that `op` takes, or NULL if it cannot be masked. */
static const tuff_type *mask_type_for(tuff_context *ctx, const tuff_op *op)
{
    const tuff_type *flag = tuff_scalar_type(ctx, TUFF_I1);
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    int64_t sizes[TUFF_MAX_RANK];
    switch (op->code) {
    case TUFF_VECTOR_TRANSFER_READ:
        return tuff_transfer_mask_type(ctx, map, tuff_result(op)->type);
    case TUFF_VECTOR_TRANSFER_WRITE:
        return tuff_transfer_mask_type(ctx, map, tuff_operand(op, TUFF_WRITE_VALUE)->type);
    case TUFF_VECTOR_REDUCTION:
    case TUFF_VECTOR_MULTI_REDUCTION:
        return tuff_with_element(ctx, tuff_operand(op, 0)->type, flag);
    case TUFF_VECTOR_GATHER:
    case TUFF_VECTOR_OUTERPRODUCT:
        return tuff_with_element(ctx, tuff_result(op)->type, flag);
    case TUFF_VECTOR_CONTRACT:
        return tuff_vector_type(ctx, flag, tuff_contraction_sizes(op, sizes), sizes);
    default:
        return NULL;
    }
}

static void verify_masked_op(tuff_module *module, const tuff_op *op, const tuff_op *masked)
{
    const tuff_op *yield = masked->next;
    if (yield->next)
        tuff_invalid(module, op, "can mask only one op");
    if (masked->info->shape->verify)
        masked->info->shape->verify(module, masked); /* its mask's type depends on it */
    const tuff_type *expected = mask_type_for(module->ctx, masked);
    if (!expected)
        tuff_invalid(module, op, "cannot mask '%s'", masked->info->name);
    tuff_require_type(module, op, "mask", tuff_operand(op, 0), expected);
    if (yield->operand_count != masked->result_count ||
        (masked->result_count > 0 && tuff_operand(yield, 0) != tuff_result(masked)))
        tuff_invalid(module, op, "must yield the result of the op that it masks");
}

static void verify_mask(tuff_module *module, const tuff_op *op)
{
    const tuff_block *body = tuff_body(op, 0);
    const tuff_type *mask = tuff_ranked_operand(module, op, 0);
    if (!body || body->argument_count > 0 || body->last->code != TUFF_VECTOR_YIELD)
        tuff_invalid(module, op, "needs a body with no arguments that ends with 'vector.yield'");
    if (body->first != body->last)
        verify_masked_op(module, op, body->first);
    if (body->last->operand_count != op->result_count)
        tuff_invalid(module, op, "has %u results, but yields %u", op->result_count,
                     body->last->operand_count);
    for (uint32_t i = 0; i < op->result_count; i++)
        tuff_require_type(module, op, "result", op->results[i], tuff_operand(body->last, i)->type);

    const tuff_value *passed = tuff_group_operand(op, 1);
    if (!passed)
        return;
    if (op->result_count != 1 || passed->type != tuff_result(op)->type)
        tuff_invalid(module, op, "needs one result, of the type of the value that passes through");
    tuff_require_type(module, op, "result", passed,
                      tuff_with_element(module->ctx, mask, tuff_lane_type(passed->type)));
}

const tuff_shape tuff_vector_mask_shape = {
    .operands = {{TUFF_BOOL_LIKE}, {TUFF_A_VECTOR, TUFF_OPTIONAL}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .regions = 1,
    .parse = parse_mask,
    .print = print_mask,
    .verify = verify_mask,
};

static void verify_yield(tuff_module *module, const tuff_op *op)
{
    if (!tuff_parent(op) || tuff_parent(op)->code != TUFF_VECTOR_MASK)
        tuff_invalid(module, op, "must be directly inside a 'vector.mask'");
}

const tuff_shape tuff_vector_yield_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .syntax = SYNTAX(ATTR_DICT, IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0))),
    .verify = verify_yield,
};
