/* The tensor dialect: its syntax and its rules. */
#include "ir/dialect/tensor.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/structured.h"

#define OF_TYPE(g) ATTR_DICT, LITERAL(":"), TYPES(g)
#define RESULT TUFF_RESULT(0)

static const tuff_type *type_of(const tuff_op *op, uint32_t operand)
{
    return tuff_operand(op, operand)->type;
}

static void verify_same_element(tuff_module *module, const tuff_op *op, const tuff_type *a,
                                const tuff_type *b)
{
    if (a->element != b->element)
        tuff_invalid(module, op, "cannot change the element type: %s to %s",
                     tuff_show_type(module, a), tuff_show_type(module, b));
}

/* `actual` may know more or less than these sizes do. */
static void verify_sizes(tuff_module *module, const tuff_op *op, const tuff_type *actual,
                         uint32_t rank, const int64_t *sizes)
{
    const tuff_type *expected = tuff_tensor_type(module->ctx, actual->element, rank, sizes);
    if (!tuff_may_have_same_sizes(actual, expected))
        tuff_invalid(module, op, "needs the type %s, not %s", tuff_show_type(module, expected),
                     tuff_show_type(module, actual));
}

/* New tensors. */

static void verify_empty(tuff_module *module, const tuff_op *op)
{
    tuff_verify_dynamic_sizes(module, op, tuff_result(op)->type,
                              op->operand_count - (op->code == TUFF_TENSOR_SPLAT));
}

static const tuff_shape empty = {
    .operands = {TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .syntax = SYNTAX(LITERAL("("), OPERANDS(0), LITERAL(")"), OF_TYPE(RESULT)),
    .verify = verify_empty,
};

static const tuff_shape splat = {
    .operands = {{TUFF_ELEMENT_OF, .of = RESULT}, TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .syntax = SYNTAX(OPERANDS(0), IF_GROUP(1, SUBSCRIPTS(1)), OF_TYPE(RESULT)),
    .verify = verify_empty,
};

static void verify_from_elements(tuff_module *module, const tuff_op *op)
{
    if (tuff_element_count(tuff_result(op)->type) != op->operand_count)
        tuff_invalid(module, op, "needs a static shape of %u elements, not %s", op->operand_count,
                     tuff_show_type(module, tuff_result(op)->type));
}

static const tuff_shape from_elements = {
    .operands = {{TUFF_ELEMENT_OF, TUFF_VARIADIC, RESULT}},
    .results = {{TUFF_A_TENSOR}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(RESULT)),
    .verify = verify_from_elements,
};

/* A body that takes subscripts and yields the element there. */
static void verify_element_body(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    const tuff_op *last = tuff_verify_body(module, op, 0, type->rank, TUFF_TENSOR_YIELD);
    tuff_verify_counters(module, op);
    if (type_of(last, 0) != type->element)
        tuff_invalid(module, last, "must yield an element of %s, not %s",
                     tuff_show_type(module, type), tuff_show_type(module, type_of(last, 0)));
}

static void verify_generate(tuff_module *module, const tuff_op *op)
{
    verify_empty(module, op);
    verify_element_body(module, op);
}

static const tuff_shape generate = {
    .operands = {TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .regions = 1,
    .syntax = SYNTAX(OPERANDS(0), REGION(0), OF_TYPE(RESULT)),
    .verify = verify_generate,
};

static void verify_yield(tuff_module *module, const tuff_op *op)
{
    tuff_verify_ends_region_of(module, op, TUFF_PARENTS(TUFF_TENSOR_GENERATE, TUFF_TENSOR_PAD));
}

static const tuff_shape yield = {
    .operands = {{TUFF_ANY}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(0)),
    .verify = verify_yield,
};

static void verify_pad(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = type_of(op, 0), *result = tuff_result(op)->type;
    const int64_t *low =
        tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_LOW, TUFF_PAD_LOW, source->rank);
    const int64_t *high =
        tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_HIGH, TUFF_PAD_HIGH, source->rank);
    int64_t sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < source->rank; i++)
        sizes[i] = tuff_static_sum(source->sizes[i], tuff_static_sum(low[i], high[i]));
    verify_same_element(module, op, source, result);
    verify_sizes(module, op, result, source->rank, sizes);
    verify_element_body(module, op);
}

static const tuff_shape pad = {
    .operands = {{TUFF_A_TENSOR}, TUFF_INDICES, TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {TUFF_INDEX_LIST(STATIC_LOW), TUFF_INDEX_LIST(STATIC_HIGH), TUFF_FLAG(NOFOLD)},
    .segmented = true,
    .regions = 1,
    .syntax =
        SYNTAX(OPERANDS(0), IF_ATTR(NOFOLD, LITERAL("nofold")), LITERAL("low"),
               MIXED_LIST(TUFF_PAD_LOW, STATIC_LOW, "[]"), LITERAL("high"),
               MIXED_LIST(TUFF_PAD_HIGH, STATIC_HIGH, "[]"), REGION(0), TUFF_CONVERSION("to")),
    .verify = verify_pad,
};

static void verify_concat(tuff_module *module, const tuff_op *op)
{
    const tuff_type *result = tuff_result(op)->type;
    uint64_t axis = tuff_get_bits(op, TUFF_KEY_DIM);
    if (op->operand_count == 0 || axis >= result->rank)
        tuff_invalid(module, op, "needs an operand, and a dimension below its rank");
    int64_t sizes[TUFF_MAX_RANK], total = 0;
    memcpy(sizes, result->sizes, result->rank * sizeof *sizes);
    sizes[axis] = TUFF_DYNAMIC;
    for (uint32_t k = 0; k < op->operand_count; k++) {
        const tuff_type *piece = type_of(op, k);
        verify_same_element(module, op, piece, result);
        verify_sizes(module, op, piece, result->rank, sizes);
        total = tuff_static_sum(total, piece->sizes[axis]);
        for (uint32_t i = 0; i < result->rank; i++)
            if (i != axis && sizes[i] == TUFF_DYNAMIC)
                sizes[i] = piece->sizes[i];
    }
    sizes[axis] = total;
    verify_sizes(module, op, result, result->rank, sizes);
}

static const tuff_shape concat = {
    .operands = {{TUFF_A_TENSOR, TUFF_VARIADIC}},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {{TUFF_KEY_DIM, TUFF_ATTR_INTEGER, .scalar = TUFF_I64}},
    .syntax = SYNTAX(LITERAL("dim"), LITERAL("("), ATTR(DIM), LITERAL(")"), OPERANDS(0), ATTR_DICT,
                     LITERAL(":"), FUNCTION_TYPE),
    .verify = verify_concat,
};

/* Elements. */

static void verify_access(tuff_module *module, const tuff_op *op)
{
    uint32_t tensor = op->code == TUFF_TENSOR_INSERT;
    tuff_verify_subscripts(module, op, type_of(op, tensor), op->operand_count - tensor - 1);
}

static const tuff_shape extract = {
    .operands = {{TUFF_A_TENSOR}, TUFF_INDICES},
    .results = {{TUFF_ELEMENT_OF}},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(TUFF_EXTRACT_INDICES), OF_TYPE(0)),
    .verify = verify_access,
};

static const tuff_shape insert = {
    .operands = {{TUFF_ELEMENT_OF, .of = TUFF_INSERT_DESTINATION}, {TUFF_A_TENSOR}, TUFF_INDICES},
    .results = {{TUFF_SAME_AS, .of = TUFF_INSERT_DESTINATION}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL("into"), OPERANDS(TUFF_INSERT_DESTINATION),
                     SUBSCRIPTS(TUFF_INSERT_INDICES), OF_TYPE(TUFF_INSERT_DESTINATION)),
    .verify = verify_access,
};

/* The picked tensor has the axes of the coordinates but the last, and then those of the whole, of
 * which the chosen ones have size 1 or are all left out. */
static void verify_picking(tuff_module *module, const tuff_op *op, tuff_key key,
                           const tuff_type *whole, const tuff_type *picked)
{
    const tuff_type *coordinates = type_of(op, op->operand_count - 1);
    const tuff_attr *list = tuff_get(op, key);
    uint32_t chosen = tuff_verify_axes(module, op, key, whole->rank), rank = coordinates->rank - 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->ints[i] < list->ints[i - 1])
            tuff_invalid(module, op, "needs '%s' in increasing order", tuff_key_names[key]);
    if (chosen == 0 || coordinates->rank == 0 || coordinates->sizes[rank] != (int64_t)list->count ||
        !tuff_is_integer_or_index(coordinates->element))
        tuff_invalid(module, op, "needs integer coordinates whose last size is the length of '%s'",
                     tuff_key_names[key]);
    int64_t sizes[2 * TUFF_MAX_RANK];
    memcpy(sizes, coordinates->sizes, rank * sizeof *sizes);
    bool keeps_chosen = picked->rank == rank + whole->rank;
    for (uint32_t i = 0; i < whole->rank; i++)
        if (keeps_chosen || !(chosen >> i & 1))
            sizes[rank++] = chosen >> i & 1 ? 1 : whole->sizes[i];
    verify_same_element(module, op, whole, picked);
    verify_sizes(module, op, picked, rank, sizes);
}

static void verify_gather(tuff_module *module, const tuff_op *op)
{
    verify_picking(module, op, TUFF_KEY_GATHER_DIMS, type_of(op, 0), tuff_result(op)->type);
}

static void verify_scatter(tuff_module *module, const tuff_op *op)
{
    verify_picking(module, op, TUFF_KEY_SCATTER_DIMS, type_of(op, 1), type_of(op, 0));
    if (!tuff_get(op, TUFF_KEY_UNIQUE))
        tuff_invalid(module, op, "needs the attribute 'unique'");
}

#define PICKING(g, keyword, key)                                            \
    SUBSCRIPTS(g), LITERAL(keyword), LITERAL("("), ATTR(key), LITERAL(")"), \
        IF_ATTR(UNIQUE, LITERAL("unique")), ATTR_DICT, LITERAL(":"), FUNCTION_TYPE

static const tuff_shape gather = {
    .operands = {{TUFF_A_TENSOR}, {TUFF_A_TENSOR}},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {TUFF_INDEX_LIST(GATHER_DIMS), TUFF_FLAG(UNIQUE)},
    .syntax = SYNTAX(OPERANDS(0), PICKING(1, "gather_dims", GATHER_DIMS)),
    .verify = verify_gather,
};

static const tuff_shape scatter = {
    .operands = {{TUFF_A_TENSOR}, {TUFF_A_TENSOR}, {TUFF_A_TENSOR}},
    .results = {{TUFF_SAME_AS, .of = TUFF_INSERT_DESTINATION}},
    .attrs = {TUFF_INDEX_LIST(SCATTER_DIMS), TUFF_FLAG(UNIQUE)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL("into"), OPERANDS(TUFF_INSERT_DESTINATION),
                     PICKING(TUFF_INSERT_INDICES, "scatter_dims", SCATTER_DIMS)),
    .verify = verify_scatter,
};

/* Slices. */

static void verify_slice(tuff_module *module, const tuff_op *op)
{
    const tuff_type *whole = tuff_slice_whole(op)->type, *part = tuff_slice_part(op)->type;
    tuff_verify_slice(module, op, whole);
    verify_same_element(module, op, whole, part);
    const int64_t *sizes = tuff_get(op, TUFF_KEY_STATIC_SIZES)->ints;
    uint32_t dropped = tuff_dropped_dimensions(op);
    bool fits = part->rank + (uint32_t)__builtin_popcount(dropped) == whole->rank;
    for (uint32_t i = 0; i < whole->rank; i++)
        fits &= sizes[i] == 1 || !(dropped >> i & 1);
    if (!fits)
        tuff_invalid(module, op,
                     "needs the type %s or that with dimensions of size 1 left out, not %s",
                     tuff_show_type(
                         module, tuff_tensor_type(module->ctx, part->element, whole->rank, sizes)),
                     tuff_show_type(module, part));
    if (op->code == TUFF_TENSOR_PARALLEL_INSERT_SLICE &&
        tuff_parent(op)->code != TUFF_SCF_FORALL_IN_PARALLEL)
        tuff_invalid(module, op, "must be directly inside an scf.forall.in_parallel");
}

static const tuff_shape extract_slice = {
    .operands = {{TUFF_A_TENSOR}, TUFF_INDICES, TUFF_INDICES, TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {TUFF_SLICE_SLOTS},
    .segmented = true,
    .syntax = SYNTAX(OPERANDS(0), TUFF_SLICE_SYNTAX(TUFF_SLICE_OFFSETS), TUFF_CONVERSION("to")),
    .verify = verify_slice,
};

#define SLICE_INSERTION                                                                       \
    .operands = {{TUFF_A_TENSOR}, {TUFF_A_TENSOR}, TUFF_INDICES, TUFF_INDICES, TUFF_INDICES}, \
    .attrs = {TUFF_SLICE_SLOTS}, .segmented = true, .verify = verify_slice,                   \
    .syntax = SYNTAX(OPERANDS(0), LITERAL("into"), OPERANDS(TUFF_INSERT_DESTINATION),         \
                     TUFF_SLICE_SYNTAX(TUFF_INSERT_INDICES), OF_TYPE(0), LITERAL("into"),     \
                     TYPES(TUFF_INSERT_DESTINATION))

static const tuff_shape insert_slice = {
    SLICE_INSERTION,
    .results = {{TUFF_SAME_AS, .of = TUFF_INSERT_DESTINATION}},
};

static const tuff_shape parallel_insert = {SLICE_INSERTION};

/* Reshapes and casts. */

static void verify_regrouping(tuff_module *module, const tuff_op *op)
{
    bool expands = op->code == TUFF_TENSOR_EXPAND_SHAPE;
    const tuff_type *fewer = expands ? type_of(op, 0) : tuff_result(op)->type;
    const tuff_type *more = expands ? tuff_result(op)->type : type_of(op, 0);
    verify_same_element(module, op, type_of(op, 0), tuff_result(op)->type);
    tuff_verify_reassociation(module, op, fewer, more);
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(op, starts);
    const tuff_type *collapsed = tuff_collapsed_type(module->ctx, more, starts, fewer->rank);
    if (collapsed != fewer)
        tuff_invalid(module, op, "has types that disagree: %s collapses to %s, not to %s",
                     tuff_show_type(module, more), tuff_show_type(module, collapsed),
                     tuff_show_type(module, fewer));
    if (expands)
        tuff_verify_output_shape(module, op);
}

static const tuff_shape collapse = {
    .operands = {{TUFF_A_TENSOR}},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {{TUFF_KEY_REASSOCIATION, TUFF_ATTR_ARRAY}},
    .syntax = tuff_collapse_syntax,
    .verify = verify_regrouping,
};

static const tuff_shape expand = {
    .operands = {{TUFF_A_TENSOR}, TUFF_INDICES},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {{TUFF_KEY_REASSOCIATION, TUFF_ATTR_ARRAY}, TUFF_INDEX_LIST(STATIC_OUTPUT_SHAPE)},
    .syntax = tuff_expand_syntax,
    .verify = verify_regrouping,
};

static void verify_reshape(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = type_of(op, 0), *result = tuff_result(op)->type;
    verify_same_element(module, op, source, result);
    tuff_verify_shape_operand(module, op);
    if (tuff_is_ranked(source) && tuff_is_ranked(result) &&
        !tuff_may_be_equal(tuff_element_count(source), tuff_element_count(result)))
        tuff_invalid(module, op, "cannot change the number of elements: %s to %s",
                     tuff_show_type(module, source), tuff_show_type(module, result));
}

static const tuff_shape reshape = {
    .operands = {{TUFF_ANY_TENSOR}, {TUFF_A_TENSOR}},
    .results = {{TUFF_ANY_TENSOR}},
    .syntax = tuff_reshape_syntax,
    .verify = verify_reshape,
};

static void verify_cast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = type_of(op, 0), *result = tuff_result(op)->type;
    const tuff_type *from = source->element, *to = result->element;
    bool keeps_bits = op->code == TUFF_TENSOR_BITCAST && from->width == to->width &&
                      from->kind != TUFF_TYPE_INDEX && to->kind != TUFF_TYPE_INDEX;
    if ((from != to && !keeps_bits) || !tuff_may_have_same_sizes(source, result))
        tuff_invalid(module, op, "cannot cast %s to the incompatible %s",
                     tuff_show_type(module, source), tuff_show_type(module, result));
}

static const tuff_shape cast = {
    .operands = {{TUFF_ANY_TENSOR}},
    .results = {{TUFF_ANY_TENSOR}},
    .syntax = tuff_cast_syntax,
    .verify = verify_cast,
};

/* Questions about a tensor. */

static void verify_dim(tuff_module *module, const tuff_op *op)
{
    if (type_of(op, 0)->kind == TUFF_TYPE_TENSOR && type_of(op, 0)->rank == 0)
        tuff_invalid(module, op, "needs a tensor that has dimensions");
}

static const tuff_shape dim = {
    .operands = {{TUFF_ANY_TENSOR}, {TUFF_AN_INDEX}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = tuff_dim_syntax,
    .verify = verify_dim,
};

static const tuff_shape rank = {
    .operands = {{TUFF_ANY_TENSOR}},
    .results = {{TUFF_AN_INDEX}},
    .syntax = SYNTAX(OPERANDS(0), OF_TYPE(0)),
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/tensor.def"
