/* Memref addressing, and --expand-strided-metadata, which spells it out in the IR.
 *
 *   %v = memref.subview %m[%i] [4] [1]   ->   %v = memref.reinterpret_cast %m
 *                                                      to offset: [%i], sizes: [4], strides: [1]
 */
#include "passes/geometry.h"

#include "ir/dialect/memref.h"
#include "passes/pass.h"

static tuff_geometry new_geometry(tuff_builder *b, uint32_t rank)
{
    tuff_value **values = TUFF_NEW(b->scratch, tuff_value *, 2 * rank + 1);
    return (tuff_geometry){.rank = rank, .sizes = values, .strides = values + rank};
}

static tuff_value *constant_if_static(tuff_builder *b, int64_t number)
{
    return number == TUFF_DYNAMIC ? NULL : tuff_const_index(b, number);
}

tuff_geometry tuff_static_geometry(tuff_builder *b, const tuff_type *type)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!tuff_strides_of(type, strides, &offset))
        tuff_fail_at(b->module, TUFF_UNSUPPORTED, b->location,
                     "the layout of %s is not strided; run mlir-opt --normalize-memrefs first",
                     tuff_show_type(b->module, type));
    tuff_geometry g = new_geometry(b, type->rank);
    g.offset = constant_if_static(b, offset);
    for (uint32_t i = 0; i < g.rank; i++) {
        g.sizes[i] = constant_if_static(b, type->sizes[i]);
        g.strides[i] = constant_if_static(b, strides[i]);
    }
    return g;
}

const tuff_type *tuff_ranked_type(tuff_context *ctx, const tuff_type *type, uint32_t rank)
{
    if (type->kind == TUFF_TYPE_MEMREF)
        return type;
    int64_t unknown[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        unknown[i] = TUFF_DYNAMIC;
    const tuff_attr *layout = tuff_strided_attr(ctx, TUFF_DYNAMIC, unknown, rank);
    return tuff_memref_type(ctx, type->element, rank, unknown, layout, type->space);
}

static bool is_complete(const tuff_geometry *g)
{
    bool complete = g->offset != NULL;
    for (uint32_t i = 0; i < g->rank; i++)
        complete &= g->sizes[i] && g->strides[i];
    return complete;
}

/* Gives `g` the values that it lacks. */
static void complete(tuff_geometry *g, tuff_value *offset, tuff_value *const *sizes,
                     tuff_value *const *strides)
{
    g->offset = g->offset ? g->offset : offset;
    for (uint32_t i = 0; i < g->rank; i++) {
        g->sizes[i] = g->sizes[i] ? g->sizes[i] : sizes[i];
        g->strides[i] = g->strides[i] ? g->strides[i] : strides[i];
    }
}

tuff_geometry tuff_geometry_of(tuff_builder *b, tuff_value *memref)
{
    tuff_geometry g = tuff_static_geometry(b, memref->type);
    if (!is_complete(&g)) {
        tuff_value **results = tuff_memref_metadata(b, memref)->results;
        tuff_value **sizes = results + TUFF_METADATA_SIZES;
        complete(&g, results[TUFF_METADATA_OFFSET], sizes, sizes + g.rank);
    }
    return g;
}

/* Strides for the dimensions from `first` up to `end`, each a whole step of the next. */
static void nest_strides(tuff_builder *b, tuff_geometry *g, uint32_t first, uint32_t end,
                         tuff_value *innermost)
{
    for (uint32_t i = end; i-- > first;)
        g->strides[i] = i + 1 == end
                            ? innermost
                            : tuff_binary(b, TUFF_ARITH_MULI, g->strides[i + 1], g->sizes[i + 1]);
}

tuff_geometry tuff_dense_geometry(tuff_builder *b, const tuff_type *type, tuff_values dynamic_sizes)
{
    tuff_geometry g = new_geometry(b, type->rank);
    g.offset = tuff_const_index(b, 0);
    for (uint32_t i = 0, next = 0; i < g.rank; i++)
        g.sizes[i] = type->sizes[i] == TUFF_DYNAMIC ? dynamic_sizes.items[next++]
                                                    : tuff_const_index(b, type->sizes[i]);
    nest_strides(b, &g, 0, g.rank, tuff_const_index(b, 1));
    return g;
}

tuff_value *tuff_linear_index(tuff_builder *b, const tuff_geometry *geometry,
                              tuff_values subscripts)
{
    tuff_value *index = geometry->offset;
    for (uint32_t i = 0; i < geometry->rank; i++) {
        /* These two would fold anyway, but nearly every access has them. */
        tuff_value *step = subscripts.items[i];
        if (!tuff_is_constant_int(geometry->strides[i], 1))
            step = tuff_binary(b, TUFF_ARITH_MULI, step, geometry->strides[i]);
        index =
            tuff_is_constant_int(index, 0) ? step : tuff_binary(b, TUFF_ARITH_ADDI, index, step);
    }
    return index;
}

tuff_value *tuff_geometry_extent(tuff_builder *b, const tuff_geometry *geometry)
{
    tuff_value *last[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < geometry->rank; i++)
        last[i] = tuff_binary_int(b, TUFF_ARITH_SUBI, geometry->sizes[i], 1);
    tuff_value *index = tuff_linear_index(b, geometry, (tuff_values){last, geometry->rank});
    return tuff_binary_int(b, TUFF_ARITH_ADDI, index, 1);
}

tuff_value *tuff_size_at(tuff_builder *b, const tuff_geometry *geometry, tuff_value *dimension)
{
    tuff_value *size = geometry->rank ? geometry->sizes[0] : tuff_poison(b, dimension->type);
    for (uint32_t i = 1; i < geometry->rank; i++) {
        tuff_value *is_this = tuff_cmpi_int(b, TUFF_EQ, dimension, i);
        size = tuff_select(b, is_this, geometry->sizes[i], size);
    }
    return size;
}

void tuff_replace_metadata(tuff_op *op, const tuff_geometry *geometry)
{
    tuff_value **sizes = op->results + TUFF_METADATA_SIZES, **strides = sizes + geometry->rank;
    tuff_replace_uses(op->results[TUFF_METADATA_OFFSET], geometry->offset);
    for (uint32_t i = 0; i < geometry->rank; i++) {
        tuff_replace_uses(sizes[i], geometry->sizes[i]);
        tuff_replace_uses(strides[i], geometry->strides[i]);
    }
}

/* Each of the following fills in `g`, which has the rank of the view's result. */

static void slice(tuff_builder *b, const tuff_op *op, const tuff_geometry *source, tuff_geometry *g)
{
    tuff_values offsets = tuff_mixed_values(b, op, TUFF_KEY_STATIC_OFFSETS, TUFF_SLICE_OFFSETS);
    tuff_values sizes = tuff_mixed_values(b, op, TUFF_KEY_STATIC_SIZES, TUFF_SLICE_SIZES);
    tuff_values steps = tuff_mixed_values(b, op, TUFF_KEY_STATIC_STRIDES, TUFF_SLICE_STRIDES);
    if (op->code == TUFF_MEMREF_REINTERPRET_CAST) {
        complete(g, offsets.items[0], sizes.items, steps.items);
        return;
    }
    uint32_t dropped = tuff_dropped_dimensions(op);
    g->offset = tuff_linear_index(b, source, offsets);
    for (uint32_t i = 0, kept = 0; i < source->rank; i++) {
        if (dropped >> i & 1)
            continue;
        g->sizes[kept] = sizes.items[i];
        g->strides[kept++] = tuff_binary(b, TUFF_ARITH_MULI, source->strides[i], steps.items[i]);
    }
}

static void expand(tuff_builder *b, const tuff_op *op, const tuff_geometry *source,
                   tuff_geometry *g)
{
    tuff_values sizes =
        tuff_mixed_values(b, op, TUFF_KEY_STATIC_OUTPUT_SHAPE, TUFF_EXPAND_OUTPUT_SHAPE);
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(op, starts);
    g->offset = source->offset;
    for (uint32_t i = 0; i < g->rank; i++)
        g->sizes[i] = sizes.items[i];
    if (source->rank == 0)
        nest_strides(b, g, 0, g->rank, tuff_const_index(b, 1));
    for (uint32_t i = 0; i < source->rank; i++)
        nest_strides(b, g, starts[i], starts[i + 1], source->strides[i]);
    for (uint32_t i = 0; i < source->rank; i++)
        tuff_assert(
            b, tuff_expansion_fits(b, op, i, source->sizes[i]),
            "'memref.expand_shape' has sizes whose product is not the size that they split");
}

static tuff_value *count_elements(tuff_builder *b, const tuff_geometry *g)
{
    tuff_value *count = tuff_const_index(b, 1);
    for (uint32_t i = 0; i < g->rank; i++)
        count = tuff_binary(b, TUFF_ARITH_MULI, count, g->sizes[i]);
    return count;
}

/* A group steps as its innermost dimension does, not counting those of size 1. */
static void collapse(tuff_builder *b, const tuff_op *op, const tuff_geometry *source,
                     tuff_geometry *g)
{
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(op, starts);
    const tuff_type *type = tuff_operand(op, 0)->type;
    bool may_have_gaps = !tuff_is_contiguous(type);
    tuff_value *has_gaps = tuff_const_bool(b, false);
    g->offset = source->offset;
    for (uint32_t i = 0; i < g->rank; i++) {
        uint32_t j = starts[i + 1] - 1;
        g->sizes[i] = source->sizes[j];
        g->strides[i] = source->strides[j];
        while (j-- > starts[i]) {
            if (may_have_gaps) {
                tuff_value *is_first = tuff_cmpi_int(b, TUFF_EQ, g->sizes[i], 1);
                g->strides[i] = tuff_select(b, is_first, source->strides[j], g->strides[i]);
                tuff_value *span = tuff_binary(b, TUFF_ARITH_MULI, g->strides[i], g->sizes[i]);
                tuff_value *skips = tuff_cmpi(b, TUFF_NE, source->strides[j], span);
                skips = tuff_binary(b, TUFF_ARITH_ANDI, skips,
                                    tuff_cmpi_int(b, TUFF_NE, source->sizes[j], 1));
                has_gaps = tuff_binary(b, TUFF_ARITH_ORI, has_gaps, skips);
            } else if (tuff_is_constant_int(g->sizes[i], 1) && type->layout) {
                g->strides[i] = source->strides[j];
            }
            g->sizes[i] = tuff_binary(b, TUFF_ARITH_MULI, g->sizes[i], source->sizes[j]);
        }
    }
    if (tuff_is_constant_int(has_gaps, 0))
        return;
    tuff_value *is_empty = tuff_cmpi_int(b, TUFF_EQ, count_elements(b, g), 0);
    tuff_assert(b, tuff_binary(b, TUFF_ARITH_ORI, tuff_not(b, has_gaps), is_empty),
                "'memref.collapse_shape' groups dimensions that are not contiguous");
}

static void transpose(const tuff_op *op, const tuff_geometry *source, tuff_geometry *g)
{
    const tuff_attr *permutation = tuff_get(op, TUFF_KEY_PERMUTATION);
    g->offset = source->offset;
    for (uint32_t i = 0; i < g->rank; i++) {
        g->sizes[i] = source->sizes[permutation->items[i]->bits];
        g->strides[i] = source->strides[permutation->items[i]->bits];
    }
}

static tuff_geometry reshape(tuff_builder *b, const tuff_op *op, const tuff_geometry *source,
                             const tuff_type *type)
{
    tuff_value *sizes[TUFF_MAX_RANK];
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->rank; i++) {
        tuff_value *at = tuff_const_index(b, i);
        tuff_value *size = tuff_memref_load(b, tuff_operand(op, 1), TUFF_VALUES(at));
        size = tuff_resize(b, size, at->type, true);
        if (type->sizes[i] == TUFF_DYNAMIC)
            sizes[count++] = size;
        else
            tuff_assert(b, tuff_cmpi_int(b, TUFF_EQ, size, type->sizes[i]),
                        "'memref.reshape' is given a size that its type contradicts");
    }
    tuff_geometry g = tuff_dense_geometry(b, type, (tuff_values){sizes, count});
    if (tuff_is_ranked(tuff_operand(op, 0)->type)) {
        tuff_value *elements = count_elements(b, source);
        tuff_assert(b, tuff_cmpi(b, TUFF_EQ, elements, count_elements(b, &g)),
                    "'memref.reshape' cannot change the number of elements");
    }
    return g;
}

tuff_value *tuff_are_sizes_equal(tuff_builder *b, const tuff_geometry *x, const tuff_geometry *y)
{
    tuff_value *are_equal = tuff_const_bool(b, true);
    for (uint32_t i = 0; i < x->rank; i++)
        are_equal = tuff_both(b, are_equal, tuff_cmpi(b, TUFF_EQ, x->sizes[i], y->sizes[i]));
    return are_equal;
}

/* An offset matters only if there is an element, and a stride if there is a second. */
static void check_cast(tuff_builder *b, const tuff_geometry *from, const tuff_geometry *to)
{
    tuff_value *fits = tuff_cmpi(b, TUFF_EQ, from->offset, to->offset);
    for (uint32_t i = 0; i < to->rank; i++) {
        tuff_value *is_same = tuff_cmpi(b, TUFF_EQ, from->strides[i], to->strides[i]);
        tuff_value *is_single = tuff_cmpi_int(b, TUFF_EQ, to->sizes[i], 1);
        fits = tuff_both(b, fits, tuff_binary(b, TUFF_ARITH_ORI, is_same, is_single));
    }
    for (uint32_t i = 0; i < to->rank; i++)
        fits = tuff_binary(b, TUFF_ARITH_ORI, fits, tuff_cmpi_int(b, TUFF_EQ, to->sizes[i], 0));
    tuff_assert(b, tuff_both(b, fits, tuff_are_sizes_equal(b, from, to)),
                "'memref.cast' claims sizes or a layout that the memref lacks");
}

static bool is_open(const tuff_value *memref)
{
    return !tuff_is_ranked(memref->type) || tuff_static_extent(memref->type) == UINT64_MAX;
}

bool tuff_may_check_geometry(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_MEMREF_CAST:
    case TUFF_MEMREF_COLLAPSE_SHAPE:
        return is_open(tuff_operand(op, 0));
    case TUFF_MEMREF_EXPAND_SHAPE:
        return is_open(tuff_operand(op, 0)) || is_open(tuff_result(op));
    case TUFF_MEMREF_COPY:
        return is_open(tuff_operand(op, 0)) || is_open(tuff_operand(op, 1));
    default:
        return op->code == TUFF_MEMREF_RESHAPE;
    }
}

tuff_geometry tuff_view_geometry(tuff_builder *b, const tuff_op *view, const tuff_geometry *source)
{
    const tuff_type *type = tuff_result(view)->type;
    if (type->kind == TUFF_TYPE_UNRANKED_MEMREF)
        return *source;
    tuff_geometry g = new_geometry(b, type->rank);
    switch (view->code) {
    case TUFF_MEMREF_SUBVIEW:
    case TUFF_MEMREF_REINTERPRET_CAST:
        slice(b, view, source, &g);
        break;
    case TUFF_MEMREF_EXPAND_SHAPE:
        expand(b, view, source, &g);
        break;
    case TUFF_MEMREF_COLLAPSE_SHAPE:
        collapse(b, view, source, &g);
        break;
    case TUFF_MEMREF_TRANSPOSE:
        transpose(view, source, &g);
        break;
    case TUFF_MEMREF_RESHAPE:
        return reshape(b, view, source, type);
    case TUFF_MEMREF_VIEW:
        return tuff_dense_geometry(b, type, tuff_group_values(b->module, view, TUFF_VIEW_SIZES));
    case TUFF_MEMREF_EXTRACT_STRIDED_METADATA:
    case TUFF_VECTOR_TYPE_CAST:
        return tuff_dense_geometry(b, type, TUFF_NO_VALUES);
    default:
        if (source->rank != type->rank)
            tuff_invalid(b->module, view, "casts a memref of rank %u to %s", source->rank,
                         tuff_show_type(b->module, type));
        g = *source;
        if (type == tuff_operand(view, 0)->type)
            return g;
    }
    /* The type may know more than the values show. */
    tuff_geometry known = tuff_static_geometry(b, type);
    complete(&known, g.offset, g.sizes, g.strides);
    if (view->code == TUFF_MEMREF_CAST)
        check_cast(b, &g, &known);
    return known;
}

static bool is_expanded(const tuff_op *op)
{
    return op->code == TUFF_MEMREF_SUBVIEW || op->code == TUFF_MEMREF_EXPAND_SHAPE ||
           op->code == TUFF_MEMREF_COLLAPSE_SHAPE || op->code == TUFF_MEMREF_TRANSPOSE ||
           (op->code == TUFF_MEMREF_RESHAPE && tuff_result(op)->type->kind == TUFF_TYPE_MEMREF);
}

static bool expand_view(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (!is_expanded(op))
        return false;
    tuff_value *memref = tuff_operand(op, 0);
    tuff_geometry source = {0};
    if (tuff_is_ranked(memref->type))
        source = tuff_geometry_of(b, memref);
    tuff_geometry g = tuff_view_geometry(b, op, &source);
    tuff_values sizes = {g.sizes, g.rank}, strides = {g.strides, g.rank};
    return tuff_replace(
        op, tuff_memref_reinterpret(b, memref, tuff_result(op)->type, g.offset, sizes, strides));
}

const tuff_pass tuff_pass_expand_strided_metadata = {
    .name = "expand-strided-metadata",
    .summary = "Turn subviews, reshapes and transposes into memref.reinterpret_cast",
    .scope = TUFF_ON_FUNCTIONS,
    .rewrite = expand_view,
};
