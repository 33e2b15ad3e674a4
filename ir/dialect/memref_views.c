/* The memref ops that give memory another shape: their syntax, and the layouts that they give. */
#include "ir/dialect/memref_views.h"

#include "ir/syntax.h"

tuff_static_layout tuff_static_layout_of(tuff_module *module, const tuff_op *op,
                                         const tuff_type *memref)
{
    tuff_static_layout layout = {.rank = memref->rank};
    if (!tuff_strides_of(memref, layout.strides, &layout.offset))
        tuff_invalid(module, op, "needs a strided layout, which %s does not have",
                     tuff_show_type(module, memref));
    for (uint32_t i = 0; i < memref->rank; i++)
        layout.sizes[i] = memref->sizes[i];
    return layout;
}

const tuff_type *tuff_strided_type(tuff_context *ctx, const tuff_type *like,
                                   const tuff_static_layout *layout)
{
    const tuff_attr *strides =
        tuff_strided_attr(ctx, layout->offset, layout->strides, layout->rank);
    return tuff_memref_type(ctx, like->element, layout->rank, layout->sizes, strides, like->space);
}

static const tuff_type *source_type(const tuff_op *op)
{
    return tuff_operand(op, 0)->type;
}

void tuff_verify_same_memory(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = source_type(op), *result = tuff_result(op)->type;
    if (source->element != result->element || source->space != result->space)
        tuff_invalid(module, op, "cannot change the element type or the memory space: %s to %s",
                     tuff_show_type(module, source), tuff_show_type(module, result));
}

static _Noreturn void reject_result(tuff_module *module, const tuff_op *op,
                                    const tuff_static_layout *expected, const char *or_else)
{
    const tuff_type *type = tuff_strided_type(module->ctx, source_type(op), expected);
    tuff_invalid(module, op, "must have the result type %s%s, not %s", tuff_show_type(module, type),
                 or_else, tuff_show_type(module, tuff_result(op)->type));
}

/* memref.subview and memref.reinterpret_cast. */

tuff_static_layout tuff_slice_layout(const tuff_static_layout *source, const int64_t *offsets,
                                     const int64_t *sizes, const int64_t *strides)
{
    tuff_static_layout slice = {.rank = source->rank, .offset = source->offset};
    for (uint32_t i = 0; i < source->rank; i++) {
        slice.offset =
            tuff_static_sum(slice.offset, tuff_static_product(offsets[i], source->strides[i]));
        slice.sizes[i] = sizes[i];
        slice.strides[i] = tuff_static_product(strides[i], source->strides[i]);
    }
    return slice;
}

/* Finds the dimensions of size 1 that `full` must lose to become `result`. Two that have the same
 * stride are interchangeable, so the first that fits is kept. */
static bool match_dimensions(const tuff_static_layout *full, const tuff_type *result,
                             uint32_t *dropped)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!tuff_strides_of(result, strides, &offset))
        return false;
    bool is_empty = tuff_element_count(result) == 0;
    uint32_t kept = 0;
    *dropped = 0;
    for (uint32_t i = 0; i < full->rank; i++) {
        if (kept < result->rank && full->sizes[i] == result->sizes[kept] &&
            (is_empty || full->strides[i] == strides[kept]))
            kept++;
        else if (full->sizes[i] == 1)
            *dropped |= 1U << i;
        else
            return false;
    }
    return kept == result->rank && offset == full->offset;
}

static tuff_static_layout sliced(const tuff_static_layout *source, const tuff_op *subview)
{
    return tuff_slice_layout(source, tuff_get(subview, TUFF_KEY_STATIC_OFFSETS)->ints,
                             tuff_get(subview, TUFF_KEY_STATIC_SIZES)->ints,
                             tuff_get(subview, TUFF_KEY_STATIC_STRIDES)->ints);
}

uint32_t tuff_dropped_by_subview(const tuff_op *subview)
{
    tuff_static_layout source = {.rank = source_type(subview)->rank};
    tuff_strides_of(source_type(subview), source.strides, &source.offset);
    tuff_static_layout full = sliced(&source, subview);
    uint32_t dropped = 0;
    match_dimensions(&full, tuff_result(subview)->type, &dropped);
    return dropped;
}

static void verify_subview(tuff_module *module, const tuff_op *op)
{
    tuff_static_layout source = tuff_static_layout_of(module, op, source_type(op));
    tuff_verify_slice(module, op, source_type(op));
    tuff_verify_same_memory(module, op);
    tuff_static_layout full = sliced(&source, op);
    uint32_t dropped;
    if (!match_dimensions(&full, tuff_result(op)->type, &dropped))
        reject_result(module, op, &full, " or that with dimensions of size 1 left out");
}

static bool admits(int64_t in_type, int64_t given)
{
    return in_type == TUFF_DYNAMIC || in_type == given;
}

static void verify_reinterpret_cast(tuff_module *module, const tuff_op *op)
{
    tuff_static_layout result = tuff_static_layout_of(module, op, tuff_result(op)->type);
    const int64_t *offset =
        tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_OFFSETS, TUFF_SLICE_OFFSETS, 1);
    const int64_t *sizes =
        tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_SIZES, TUFF_SLICE_SIZES, result.rank);
    const int64_t *strides = tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_STRIDES,
                                                    TUFF_SLICE_STRIDES, result.rank);
    tuff_verify_same_memory(module, op);
    tuff_static_layout given = {.rank = result.rank, .offset = *offset};
    bool is_empty = tuff_element_count(tuff_result(op)->type) == 0;
    bool agrees = admits(result.offset, *offset);
    for (uint32_t i = 0; i < result.rank; i++) {
        given.sizes[i] = sizes[i];
        given.strides[i] = strides[i];
        agrees &= admits(result.sizes[i], sizes[i]);
        agrees &= is_empty || admits(result.strides[i], strides[i]);
    }
    if (!agrees)
        reject_result(module, op, &given, " or a more dynamic one");
}

/* clang-format off */
#define OFFSETS         MIXED_LIST(TUFF_SLICE_OFFSETS, STATIC_OFFSETS, "[]")
#define SIZES           MIXED_LIST(TUFF_SLICE_SIZES, STATIC_SIZES, "[]")
#define STRIDES         MIXED_LIST(TUFF_SLICE_STRIDES, STATIC_STRIDES, "[]")
/* clang-format on */

const tuff_shape tuff_subview_shape = {
    .operands = {{TUFF_A_MEMREF}, TUFF_INDICES, TUFF_INDICES, TUFF_INDICES},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {TUFF_SLICE_SLOTS},
    .segmented = true,
    .syntax = SYNTAX(OPERANDS(0), TUFF_SLICE_SYNTAX(TUFF_SLICE_OFFSETS), TUFF_CONVERSION("to")),
    .verify = verify_subview,
};

static void parse_reinterpret_cast(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op,
                     SYNTAX(OPERANDS(0), LITERAL("to"), LITERAL("offset"), LITERAL(":"), OFFSETS,
                            LITERAL(","), LITERAL("sizes"), LITERAL(":"), SIZES, LITERAL(","),
                            LITERAL("strides"), LITERAL(":"), STRIDES, TUFF_CONVERSION("to")));
}

/* By hand, since the steps would put a space before each colon. */
static void print_reinterpret_cast(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %v to offset:", tuff_operand(op, 0));
    tuff_print_steps(p, op, SYNTAX(OFFSETS));
    tuff_print(p, ", sizes:");
    tuff_print_steps(p, op, SYNTAX(SIZES));
    tuff_print(p, ", strides:");
    tuff_print_steps(p, op, SYNTAX(STRIDES));
    tuff_print_attr_dict(
        p, op, NULL,
        TUFF_KEYS(TUFF_KEY_STATIC_OFFSETS, TUFF_KEY_STATIC_SIZES, TUFF_KEY_STATIC_STRIDES));
    tuff_print(p, " : %t to %t", source_type(op), tuff_result(op)->type);
}

const tuff_shape tuff_reinterpret_shape = {
    .operands = {{TUFF_ANY_MEMREF}, TUFF_INDICES, TUFF_INDICES, TUFF_INDICES},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {TUFF_SLICE_SLOTS},
    .segmented = true,
    .parse = parse_reinterpret_cast,
    .print = print_reinterpret_cast,
    .verify = verify_reinterpret_cast,
};

/* memref.expand_shape and memref.collapse_shape. */

/* The layout of `more` with each group made one dimension. */
static tuff_static_layout collapse(tuff_module *module, const tuff_op *op, const tuff_type *more)
{
    tuff_static_layout from = tuff_static_layout_of(module, op, more);
    tuff_static_layout to = {.offset = from.offset};
    to.rank = (uint32_t)tuff_get(op, TUFF_KEY_REASSOCIATION)->count;
    uint32_t starts[TUFF_MAX_RANK + 1] = {0};
    tuff_reassociation_starts(op, starts);
    for (uint32_t i = 0; i < to.rank; i++) {
        to.sizes[i] = 1;
        to.strides[i] = from.strides[starts[i]];
        for (uint32_t j = starts[i + 1]; j-- > starts[i];) {
            if (from.sizes[j] == 1)
                continue;
            if (to.sizes[i] == 1)
                to.strides[i] = from.strides[j];
            else if (tuff_element_count(more) != 0 &&
                     !tuff_may_be_equal(from.strides[j],
                                        tuff_static_product(to.strides[i], to.sizes[i])))
                tuff_invalid(module, op, "groups dimensions of %s that are not contiguous",
                             tuff_show_type(module, more));
            to.sizes[i] = from.sizes[j] == TUFF_DYNAMIC || to.sizes[i] == TUFF_DYNAMIC
                              ? TUFF_DYNAMIC
                              : tuff_static_product(to.sizes[i], from.sizes[j]);
        }
    }
    return to;
}

static void verify_regrouping(tuff_module *module, const tuff_op *op, const tuff_type *fewer,
                              const tuff_type *more)
{
    tuff_verify_same_memory(module, op);
    tuff_verify_reassociation(module, op, fewer, more);
    tuff_static_layout actual = tuff_static_layout_of(module, op, fewer);
    tuff_static_layout expected = collapse(module, op, more);
    bool agrees = actual.offset == expected.offset;
    for (uint32_t i = 0; i < actual.rank; i++) {
        agrees &= actual.sizes[i] == expected.sizes[i];
        agrees &= actual.sizes[i] == 1 || tuff_element_count(fewer) == 0 ||
                  tuff_may_be_equal(actual.strides[i], expected.strides[i]);
    }
    if (!agrees)
        tuff_invalid(module, op, "has types that disagree: %s collapses to %s, not to %s",
                     tuff_show_type(module, more),
                     tuff_show_type(module, tuff_strided_type(module->ctx, more, &expected)),
                     tuff_show_type(module, fewer));
}

static void verify_collapse_shape(tuff_module *module, const tuff_op *op)
{
    verify_regrouping(module, op, tuff_result(op)->type, source_type(op));
}

static void verify_expand_shape(tuff_module *module, const tuff_op *op)
{
    verify_regrouping(module, op, source_type(op), tuff_result(op)->type);
    tuff_verify_output_shape(module, op);
}

const tuff_shape tuff_collapse_shape = {
    .operands = {{TUFF_A_MEMREF}},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {{TUFF_KEY_REASSOCIATION, TUFF_ATTR_ARRAY}},
    .syntax = tuff_collapse_syntax,
    .verify = verify_collapse_shape,
};

const tuff_shape tuff_expand_shape = {
    .operands = {{TUFF_A_MEMREF}, TUFF_INDICES},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {{TUFF_KEY_REASSOCIATION, TUFF_ATTR_ARRAY}, TUFF_INDEX_LIST(STATIC_OUTPUT_SHAPE)},
    .syntax = tuff_expand_syntax,
    .verify = verify_expand_shape,
};

/* memref.reshape and memref.view. */

static void verify_identity_layout(tuff_module *module, const tuff_op *op, const tuff_type *type)
{
    if (type->layout)
        tuff_invalid(module, op, "needs the identity layout, which %s does not have",
                     tuff_show_type(module, type));
}

static void verify_reshape(tuff_module *module, const tuff_op *op)
{
    const tuff_type *result = tuff_result(op)->type;
    tuff_verify_same_memory(module, op);
    verify_identity_layout(module, op, source_type(op));
    verify_identity_layout(module, op, result);
    tuff_verify_shape_operand(module, op);
}

const tuff_shape tuff_reshape_shape = {
    .operands = {{TUFF_ANY_MEMREF}, {TUFF_A_MEMREF}},
    .results = {{TUFF_ANY_MEMREF}},
    .syntax = tuff_reshape_syntax,
    .verify = verify_reshape,
};

static void verify_view(tuff_module *module, const tuff_op *op)
{
    const tuff_type *source = source_type(op), *result = tuff_result(op)->type;
    if (source->rank != 1 || source->element != tuff_scalar_type(module->ctx, TUFF_I8))
        tuff_invalid(module, op, "needs a 1-D memref of i8, not %s",
                     tuff_show_type(module, source));
    verify_identity_layout(module, op, source);
    verify_identity_layout(module, op, result);
    if (source->space != result->space)
        tuff_invalid(module, op, "cannot change the memory space: %s to %s",
                     tuff_show_type(module, source), tuff_show_type(module, result));
    tuff_verify_dynamic_sizes(module, op, result, tuff_operand_group(op, TUFF_VIEW_SIZES).count);
}

const tuff_shape tuff_view_shape = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX}, TUFF_INDICES},
    .results = {{TUFF_A_MEMREF}},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(TUFF_VIEW_BYTE_SHIFT), SUBSCRIPTS(TUFF_VIEW_SIZES),
                     TUFF_CONVERSION("to")),
    .verify = verify_view,
};

/* memref.transpose. */

static const tuff_step *const transpose_tail = SYNTAX(TUFF_CONVERSION("to"));

static void parse_transpose(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_operand(p, op, 0);
    tuff_parsed_set(op, TUFF_KEY_PERMUTATION, tuff_parse_bare_affine_map(p));
    tuff_parse_steps(p, op, transpose_tail);
}

static void print_transpose(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION);
    tuff_print(p, " %v (", tuff_operand(op, 0));
    for (size_t i = 0; i < map->count; i++)
        tuff_print(p, i ? ", d%d" : "d%d", (int64_t)i);
    tuff_print(p, ") -> (");
    for (size_t i = 0; i < map->count; i++)
        tuff_print(p, i ? ", d%d" : "d%d", (int64_t)map->items[i]->bits);
    tuff_print(p, ")");
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_PERMUTATION));
    tuff_print(p, " : %t to %t", source_type(op), tuff_result(op)->type);
}

static void verify_transpose(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION);
    tuff_static_layout source = tuff_static_layout_of(module, op, source_type(op));
    tuff_static_layout expected = source;
    bool permutes = map->variant == source.rank && map->count == source.rank;
    uint32_t seen = 0, dropped;
    for (uint32_t i = 0; permutes && i < source.rank; i++) {
        const tuff_attr *from = map->items[i];
        permutes = from->variant == TUFF_AFFINE_EXPR_DIMENSION && !(seen >> from->bits & 1);
        if (permutes) {
            seen |= 1U << from->bits;
            expected.sizes[i] = source.sizes[from->bits];
            expected.strides[i] = source.strides[from->bits];
        }
    }
    if (!permutes)
        tuff_invalid(module, op, "needs a permutation of %u dimensions", source.rank);
    tuff_verify_same_memory(module, op);
    if (!match_dimensions(&expected, tuff_result(op)->type, &dropped) || dropped)
        reject_result(module, op, &expected, "");
}

const tuff_shape tuff_transpose_shape = {
    .operands = {{TUFF_A_MEMREF}},
    .results = {{TUFF_A_MEMREF}},
    .attrs = {{TUFF_KEY_PERMUTATION, TUFF_ATTR_AFFINE_MAP}},
    .parse = parse_transpose,
    .print = print_transpose,
    .verify = verify_transpose,
};
