/* The roots of a kernel's memrefs. Each is defined at the kernel's entry, so that an access
 * anywhere can name it, and each has a view of one dimension. */
#include "passes/memory/place.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/interface.h"

static const tuff_type *row_type(tuff_builder *b, const tuff_type *element, int64_t length,
                                 const tuff_type *like)
{
    return tuff_memref_type(b->ctx, element, 1, &length, NULL, like->space);
}

static tuff_value *flatten(tuff_builder *b, tuff_value *memref, tuff_value *length)
{
    const tuff_type *type = memref->type;
    int64_t known;
    if (!tuff_constant_int(length, &known) || known < 0)
        known = TUFF_DYNAMIC;
    tuff_value *zero = tuff_const_index(b, 0);
    tuff_value *one = tuff_const_index(b, 1);
    return tuff_memref_reinterpret(b, memref, row_type(b, type->element, known, type), zero,
                                   TUFF_VALUES(length), TUFF_VALUES(one));
}

static tuff_value *flat_of(tuff_builder *b, tuff_value *memref, const tuff_geometry *geometry)
{
    if (memref->type->rank == 1 && !memref->type->layout)
        return memref;
    uint64_t bytes = tuff_static_extent(memref->type);
    if (bytes == UINT64_MAX)
        return flatten(b, memref, tuff_geometry_extent(b, geometry));
    return flatten(b, memref,
                   tuff_const_index(b, (int64_t)bytes / tuff_storage_bytes(memref->type->element)));
}

/* A memref<2x4xf32> as a memref<vector<2x4xf32>>, or the other way round. */
static tuff_value *type_cast(tuff_builder *b, tuff_value *memref, const tuff_type *vector,
                             bool to_lanes)
{
    const tuff_attr *space = memref->type->space;
    const tuff_type *whole = tuff_memref_type(b->ctx, vector, 0, NULL, NULL, space);
    const tuff_type *lanes =
        tuff_memref_type(b->ctx, vector->element, vector->rank, vector->sizes, NULL, space);
    const tuff_type *from = to_lanes ? whole : lanes;
    tuff_geometry g = tuff_dense_geometry(b, from, TUFF_NO_VALUES);
    tuff_value *first =
        tuff_memref_reinterpret(b, memref, from, g.offset, (tuff_values){g.sizes, g.rank},
                                (tuff_values){g.strides, g.rank});
    return tuff_apply(b, TUFF_VECTOR_TYPE_CAST, to_lanes ? lanes : whole, TUFF_VALUES(first));
}

tuff_value *tuff_flat_as(tuff_builder *b, tuff_value *flat, tuff_value *shift,
                         const tuff_type *element)
{
    const tuff_type *own = flat->type->element;
    bool is_shifted = own == tuff_scalar_type(b->ctx, TUFF_I8) && !tuff_is_constant_int(shift, 0);
    if (own == element && !is_shifted)
        return flat;
    tuff_value *count = tuff_memref_dim(b, flat, 0);
    tuff_value *bytes = tuff_binary_int(b, TUFF_ARITH_MULI, count, tuff_storage_bytes(own));
    tuff_value *rest = tuff_binary(b, TUFF_ARITH_SUBI, bytes, shift);
    tuff_value *length = tuff_binary_int(b, TUFF_ARITH_DIVUI, rest, tuff_storage_bytes(element));

    if (own->kind == TUFF_TYPE_VECTOR)
        flat = type_cast(b, flat, own, true);
    if (flat->type->element == tuff_scalar_type(b->ctx, TUFF_I8)) {
        if (own->kind == TUFF_TYPE_VECTOR)
            flat = flatten(b, flat, bytes);
        const tuff_type *type = row_type(b, element, TUFF_DYNAMIC, flat->type);
        return tuff_apply(b, TUFF_MEMREF_VIEW, type, TUFF_VALUES(flat, shift, length));
    }
    if (element->kind == TUFF_TYPE_VECTOR)
        flat = type_cast(b, flat, element, false);
    return flatten(b, flat, length);
}

static tuff_place *add_root(tuff_view_folder *f, tuff_root root, tuff_geometry geometry)
{
    tuff_builder *b = f->b;
    tuff_place *place = TUFF_NEW(b->scratch, tuff_place, 1);
    place->root = tuff_const_index(b, f->roots.count);
    place->descriptor = place->shift = tuff_const_index(b, 0);
    place->geometry = geometry;
    place->flat = root.flat;
    TUFF_PUSH(b->scratch, &f->roots, root);
    return place;
}

static bool is_strided(const tuff_type *type)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    return tuff_strides_of(type, strides, &offset);
}

static void check_type(tuff_view_folder *f, const tuff_op *owner, const tuff_type *type)
{
    tuff_module *module = f->b->module;
    tuff_scalar scalar;
    if (type->kind == TUFF_TYPE_UNRANKED_MEMREF)
        tuff_unsupported(module, owner, "needs to know the rank of %s; cast it before the launch",
                         tuff_show_type(module, type));
    if (!tuff_held_as(tuff_lane_type(type->element), &scalar))
        tuff_unsupported(module, owner, "uses %s, whose elements a kernel cannot hold",
                         tuff_show_type(module, type));
}

static tuff_place *place_argument(tuff_view_folder *f, tuff_value *memref)
{
    tuff_builder *b = f->b;
    const tuff_type *type = memref->type;
    bool is_array = tuff_is_memref(type->element);
    check_type(f, f->kernel, is_array ? type->element : type);
    if (is_array && (type->rank != 1 || type->layout || type->sizes[0] <= 0))
        tuff_unsupported(b->module, f->kernel,
                         "takes %s, but an array of buffers needs one dimension, of a static size "
                         "above 0, and the identity layout",
                         tuff_show_type(b->module, type));
    tuff_geometry geometry = tuff_geometry_of(b, memref);
    tuff_value *flat = is_array ? NULL : flat_of(b, memref, &geometry);
    tuff_place *place = add_root(f, (tuff_root){memref, flat}, geometry);
    const tuff_attr *global = tuff_argument_attr(f->kernel, memref->index, TUFF_STANDS_FOR_ATTR);
    if (global)
        tuff_map_put_pair(b->scratch, &f->shared_roots, type, global, place);
    return place;
}

tuff_place *tuff_place_buffer(tuff_view_folder *f, const tuff_place *array, tuff_value *descriptor)
{
    tuff_builder *b = f->b;
    int64_t number;
    if (!tuff_constant_int(array->root, &number) || number < 0)
        tuff_fail_at(b->module, TUFF_UNSUPPORTED, b->location,
                     "control flow cannot choose between arrays of buffers, only between buffers");
    tuff_value *buffer =
        tuff_memref_load(b, f->roots.items[number].memref, TUFF_VALUES(descriptor));
    tuff_place *place = TUFF_NEW(b->scratch, tuff_place, 1);
    *place = *array;
    place->descriptor = descriptor;
    place->geometry = tuff_geometry_of(b, buffer);
    place->flat = flat_of(b, buffer, &place->geometry);
    return place;
}

/* Every op that names one global, or dynamic shared memory, gets the same root. */
static tuff_place *place_shared(tuff_view_folder *f, tuff_op *op)
{
    tuff_builder *b = f->b;
    const tuff_attr *name = tuff_get(op, TUFF_KEY_NAME);
    tuff_place *place = tuff_map_get_pair(&f->shared_roots, tuff_result(op)->type, name);
    if (place)
        return place;
    tuff_map clones = {0};
    tuff_value *memref = tuff_result(tuff_insert(b, tuff_clone_op(b->module, op, &clones)));
    tuff_geometry geometry = tuff_geometry_of(b, memref);
    place = add_root(f, (tuff_root){memref, flat_of(b, memref, &geometry)}, geometry);
    tuff_map_put_pair(b->scratch, &f->shared_roots, memref->type, name, place);
    return place;
}

static int64_t upper_bound(tuff_view_folder *f, const tuff_value *size)
{
    int64_t bound;
    if (tuff_constant_int(size, &bound))
        return bound;
    return tuff_range_of(&f->ranges, size).max;
}

/* The most elements that an allocation can need, since a kernel's memory has a fixed size. */
static int64_t most_elements(tuff_view_folder *f, const tuff_op *op, const tuff_geometry *g)
{
    enum { LIMIT = 1 << 24 };
    const tuff_type *type = tuff_result(op)->type;
    bool is_dense = !type->layout || !is_strided(type);
    int64_t count = is_dense ? 1 : upper_bound(f, g->offset) + 1;
    for (uint32_t i = 0; i < g->rank && count <= LIMIT; i++) {
        int64_t size = tuff_max(tuff_min(upper_bound(f, g->sizes[i]), LIMIT + 1), 1);
        int64_t stride = is_dense ? count : tuff_min(upper_bound(f, g->strides[i]), LIMIT);
        count += (size - 1) * tuff_max(stride, 0);
    }
    if (count > LIMIT)
        tuff_unsupported(f->b->module, op,
                         "in a kernel needs a size that is known, when it is compiled, to be at "
                         "most %d elements",
                         LIMIT);
    return tuff_max(count, 1);
}

/* No view can show a layout that is not strided, so the identity does as well. */
static tuff_geometry allocation_geometry(tuff_builder *b, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_values sizes = tuff_group_values(b->module, op, TUFF_ALLOC_SIZES);
    tuff_geometry dense = tuff_dense_geometry(b, type, sizes);
    if (!type->layout || !is_strided(type))
        return dense;
    if (op->operand_count > sizes.count)
        tuff_unsupported(b->module, op, "in a kernel needs a static offset and static strides");
    tuff_geometry geometry = tuff_static_geometry(b, type);
    geometry.sizes = dense.sizes;
    return geometry;
}

static tuff_place *place_allocation(tuff_view_folder *f, tuff_op *op)
{
    tuff_builder *b = f->b;
    tuff_cursor entry = b->cursor;
    tuff_before(b, op);
    tuff_geometry geometry = allocation_geometry(b, op);
    const tuff_type *type = tuff_result(op)->type;
    const tuff_type *row = row_type(b, type->element, most_elements(f, op, &geometry), type);
    b->cursor = entry;
    tuff_value *memref = tuff_memref_allocate(b, TUFF_MEMREF_ALLOCA, row, TUFF_NO_VALUES);
    return add_root(f, (tuff_root){memref, memref, op}, geometry);
}

static tuff_place *place_poison(tuff_builder *b, const tuff_type *type)
{
    tuff_place *place = TUFF_NEW(b->scratch, tuff_place, 1);
    tuff_value *zeros[TUFF_MAX_RANK];
    place->root = tuff_const_index(b, -1);
    place->descriptor = place->shift = tuff_const_index(b, 0);
    for (uint32_t i = 0; i < type->rank; i++)
        zeros[i] = place->shift;
    place->geometry = tuff_dense_geometry(b, type, (tuff_values){zeros, type->rank});
    return place;
}

tuff_place *tuff_place_root(tuff_view_folder *f, tuff_value *memref)
{
    tuff_builder *b = f->b;
    tuff_op *op = memref->op;
    tuff_at_start(b, tuff_body(f->kernel, 0));
    b->location = op ? op->location : f->kernel->location;
    if (!op)
        return place_argument(f, memref);
    if (op->code == TUFF_UB_POISON)
        return place_poison(b, memref->type);
    check_type(f, op, memref->type);
    if (op->code == TUFF_MEMREF_ALLOC || op->code == TUFF_MEMREF_ALLOCA)
        return place_allocation(f, op);
    if (op->code == TUFF_MEMREF_GET_GLOBAL || op->code == TUFF_GPU_DYNAMIC_SHARED_MEMORY)
        return place_shared(f, op);
    tuff_unsupported(b->module, op, "makes a memref, which it cannot do in a kernel");
}
