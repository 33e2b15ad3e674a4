/* The memref types, allocations and views that stand for those of tensors. */
#include "passes/host/bufferize.h"

#include "ir/dialect/memref_views.h"
#include "ir/dialect/scf.h"

const tuff_type *tuff_bufferized_type(tuff_context *ctx, const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_TENSOR)
        return tuff_memref_type(ctx, type->element, type->rank, type->sizes, NULL, NULL);
    if (type->kind == TUFF_TYPE_UNRANKED_TENSOR)
        return tuff_intern_type(ctx,
                                &(tuff_type){TUFF_TYPE_UNRANKED_MEMREF, .element = type->element});
    if (type->kind != TUFF_TYPE_FUNCTION)
        return type;
    tuff_type function = *type;
    const tuff_type **members = TUFF_NEW(&ctx->arena, const tuff_type *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = tuff_bufferized_type(ctx, type->members[i]);
    function.members = members;
    return tuff_intern_type(ctx, &function);
}

static tuff_value *allocate_row(tuff_builder *b, const tuff_type *element, tuff_value *length)
{
    const tuff_type *type =
        tuff_memref_type(b->ctx, element, 1, (const int64_t[]){TUFF_DYNAMIC}, NULL, NULL);
    return tuff_allocate_buffer(b, type, TUFF_VALUES(length));
}

/* No op allocates an unranked memref, so this reshapes a row of as many elements. */
static tuff_value *allocate_unranked(tuff_builder *b, tuff_value *like)
{
    tuff_value *zero = tuff_const_index(b, 0), *one = tuff_const_index(b, 1);
    tuff_value *rank = tuff_apply(b, TUFF_MEMREF_RANK, one->type, TUFF_VALUES(like));
    tuff_value *shape = allocate_row(b, one->type, rank);
    tuff_op *loop = tuff_for_begin(b, zero, rank, one, TUFF_VALUES(one));
    tuff_value *axis = tuff_for_counter(loop);
    tuff_value *size = tuff_apply(b, TUFF_MEMREF_DIM, one->type, TUFF_VALUES(like, axis));
    tuff_memref_store(b, size, shape, TUFF_VALUES(axis));
    tuff_value *product =
        tuff_binary(b, TUFF_ARITH_MULI, tuff_carried_arguments(loop).items[0], size);
    tuff_value *count = tuff_end(b, loop, TUFF_VALUES(product)).items[0];

    tuff_value *row = allocate_row(b, like->type->element, count);
    const tuff_type *type = tuff_intern_type(
        b->ctx, &(tuff_type){TUFF_TYPE_UNRANKED_MEMREF, .element = like->type->element});
    tuff_value *memref = tuff_apply(b, TUFF_MEMREF_RESHAPE, type, TUFF_VALUES(row, shape));
    tuff_deallocate(b, shape);
    return memref;
}

tuff_value *tuff_allocate_like(tuff_builder *b, tuff_value *shaped)
{
    const tuff_type *like = shaped->type;
    if (like->kind == TUFF_TYPE_UNRANKED_MEMREF)
        return allocate_unranked(b, shaped);
    const tuff_type *type =
        tuff_memref_type(b->ctx, like->element, like->rank, like->sizes, NULL, NULL);
    tuff_values sizes = tuff_dynamic_values(b, tuff_tensor_sizes(b, shaped), like->sizes);
    return tuff_allocate_buffer(b, type, sizes);
}

/* Views. */

static tuff_value *slice_like(tuff_builder *b, const tuff_op *op, tuff_value *memref)
{
    const int64_t *numbers[] = {tuff_get(op, TUFF_KEY_STATIC_OFFSETS)->ints,
                                tuff_get(op, TUFF_KEY_STATIC_SIZES)->ints,
                                tuff_get(op, TUFF_KEY_STATIC_STRIDES)->ints};
    tuff_static_layout whole = tuff_static_layout_of(b->module, op, memref->type);
    tuff_static_layout part = tuff_slice_layout(&whole, numbers[0], numbers[1], numbers[2]);
    uint32_t dropped = tuff_dropped_dimensions(op);
    part.rank = 0;
    for (uint32_t i = 0; i < whole.rank; i++) {
        if (dropped >> i & 1)
            continue;
        part.sizes[part.rank] = part.sizes[i];
        part.strides[part.rank++] = part.strides[i];
    }
    const tuff_type *type = tuff_strided_type(b->ctx, memref->type, &part);
    return tuff_make_slice(b, TUFF_MEMREF_SUBVIEW, type, TUFF_VALUES(memref), tuff_slice_of(b, op),
                           numbers);
}

/* False unless the axes of each group are known to nest without gaps. */
static bool collapse_strides(const tuff_static_layout *from, const uint32_t *starts,
                             tuff_static_layout *to)
{
    for (uint32_t i = 0; i < to->rank; i++) {
        uint32_t inner = starts[i + 1] - 1;
        while (inner > starts[i] && from->sizes[inner] == 1)
            inner--;
        int64_t next = to->strides[i] = from->strides[inner];
        for (uint32_t j = inner + 1; j-- > starts[i];) {
            if (j < inner && (next == TUFF_DYNAMIC || from->strides[j] != next))
                return false;
            next = tuff_static_product(next, from->sizes[j]);
        }
    }
    return true;
}

static void expand_strides(const tuff_static_layout *from, const uint32_t *starts,
                           tuff_static_layout *to)
{
    for (uint32_t j = 0; j < to->rank; j++)
        to->strides[j] = 1; /* as from rank 0 */
    for (uint32_t i = 0; i < from->rank; i++) {
        int64_t stride = from->strides[i];
        for (uint32_t j = starts[i + 1]; j-- > starts[i];) {
            to->strides[j] = stride;
            stride = tuff_static_product(stride, to->sizes[j]);
        }
    }
}

/* The type of a reshape or a cast of a strided memref; NULL if it cannot have one. */
static const tuff_type *strided_result(tuff_builder *b, const tuff_op *view,
                                       const tuff_type *source)
{
    const tuff_type *result = tuff_result(view)->type;
    if (result->kind != TUFF_TYPE_TENSOR)
        return NULL;
    const tuff_static_layout from = tuff_static_layout_of(b->module, view, source);
    tuff_static_layout to = from;
    to.rank = result->rank;
    for (uint32_t i = 0; i < to.rank; i++)
        to.sizes[i] = result->sizes[i];
    uint32_t starts[TUFF_MAX_RANK + 1];
    if (view->code != TUFF_TENSOR_CAST)
        tuff_reassociation_starts(view, starts);
    if (view->code == TUFF_TENSOR_EXPAND_SHAPE)
        expand_strides(&from, starts, &to);
    if (view->code == TUFF_TENSOR_COLLAPSE_SHAPE && !collapse_strides(&from, starts, &to))
        return NULL;
    return tuff_strided_type(b->ctx, source, &to);
}

tuff_value *tuff_view_like(tuff_builder *b, const tuff_op *view, tuff_value *memref)
{
    if (view->code == TUFF_TENSOR_EXTRACT_SLICE || view->code == TUFF_TENSOR_INSERT_SLICE)
        return slice_like(b, view, memref);
    const tuff_type *type = memref->type->layout
                                ? strided_result(b, view, memref->type)
                                : tuff_bufferized_type(b->ctx, tuff_result(view)->type);
    if (!type || view->code == TUFF_TENSOR_CAST)
        return type ? tuff_cast(b, TUFF_MEMREF_CAST, memref, type) : NULL;
    bool expands = view->code == TUFF_TENSOR_EXPAND_SHAPE;
    tuff_values sizes = tuff_values_from(tuff_operands(b->module, view), 1);
    const tuff_draft draft = {
        expands ? TUFF_MEMREF_EXPAND_SHAPE : TUFF_MEMREF_COLLAPSE_SHAPE,
        .operands = tuff_joined_values(b->module, TUFF_VALUES(memref), sizes),
        .results = TUFF_TYPES(type),
        .attrs = {{TUFF_KEY_REASSOCIATION, tuff_get(view, TUFF_KEY_REASSOCIATION)},
                  {expands ? TUFF_KEY_STATIC_OUTPUT_SHAPE : TUFF_NO_KEY,
                   tuff_get(view, TUFF_KEY_STATIC_OUTPUT_SHAPE)}}};
    return tuff_compute(b, &draft);
}
