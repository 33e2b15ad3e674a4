/* Reading and building memref ops. */
#include "ir/dialect/memref_views.h"

uint32_t tuff_memref_operand(const tuff_op *op)
{
    if (op->code == TUFF_MEMREF_STORE) /* what it stores may be a memref too */
        return TUFF_STORE_MEMREF;
    uint32_t i = 0;
    while (i < op->operand_count && !tuff_is_memref(tuff_operand(op, i)->type))
        i++;
    return i;
}

tuff_value *tuff_viewed_memref(const tuff_value *memref)
{
    const tuff_op *op = memref->op;
    bool is_retyped = tuff_made_by(memref, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST) &&
                      op->operand_count == 1 && op->result_count == 1 &&
                      tuff_is_memref(tuff_operand(op, 0)->type);
    bool is_view = op && (op->code == TUFF_MEMREF_DISTINCT_OBJECTS || is_retyped ||
                          (tuff_is(op, TUFF_VIEW) && memref->index == 0));
    return is_view ? tuff_operand(op, memref->index) : NULL;
}

tuff_value *tuff_memref_root(tuff_value *memref)
{
    for (tuff_value *source; (source = tuff_viewed_memref(memref));)
        memref = source;
    return memref;
}

bool tuff_is_contiguous(const tuff_type *memref)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!memref->layout)
        return memref->kind == TUFF_TYPE_MEMREF;
    if (!tuff_strides_of(memref, strides, &offset))
        return false;
    uint64_t inner = 1;
    for (uint32_t i = memref->rank; i-- > 0;) {
        if (memref->sizes[i] != 1 && (uint64_t)strides[i] != inner)
            return false;
        if (memref->sizes[i] == TUFF_DYNAMIC)
            return i == 0;
        inner *= (uint64_t)memref->sizes[i];
    }
    return true;
}

uint64_t tuff_static_extent(const tuff_type *memref)
{
    const uint64_t most = UINT64_C(1) << 62;
    int64_t strides[TUFF_MAX_RANK], offset;
    if (tuff_element_count(memref) == 0)
        return 0;
    if (tuff_dynamic_size_count(memref) > 0 || !tuff_strides_of(memref, strides, &offset) ||
        offset < 0)
        return UINT64_MAX;
    uint64_t elements = (uint64_t)offset + 1, size = (uint64_t)tuff_storage_bytes(memref->element);
    for (uint32_t i = 0; i < memref->rank && elements < most; i++) {
        uint64_t steps = (uint64_t)memref->sizes[i] - 1, stride = (uint64_t)tuff_max(strides[i], 0);
        if (strides[i] == TUFF_DYNAMIC)
            return UINT64_MAX;
        elements += steps > most / (stride + 1) ? most : steps * stride;
    }
    return elements > most / size ? most : elements * size;
}

/* `value`, if there is one, then the memref and its subscripts. */
static tuff_values access_operands(tuff_builder *b, tuff_value *value, tuff_value *memref,
                                   tuff_values indices)
{
    tuff_value **operands = TUFF_NEW(b->scratch, tuff_value *, indices.count + 2);
    uint32_t count = 0;
    if (value)
        operands[count++] = value;
    operands[count++] = memref;
    for (uint32_t i = 0; i < indices.count; i++)
        operands[count++] = indices.items[i];
    return (tuff_values){operands, count};
}

tuff_value *tuff_memref_load(tuff_builder *b, tuff_value *memref, tuff_values indices)
{
    tuff_values operands = access_operands(b, NULL, memref, indices);
    return tuff_apply(b, TUFF_MEMREF_LOAD, memref->type->element, operands);
}

tuff_op *tuff_memref_store(tuff_builder *b, tuff_value *value, tuff_value *memref,
                           tuff_values indices)
{
    tuff_values operands = access_operands(b, value, memref, indices);
    return tuff_make_plain(b, TUFF_MEMREF_STORE, operands, TUFF_NO_TYPES);
}

tuff_value *tuff_memref_dim(tuff_builder *b, tuff_value *memref, uint32_t dimension)
{
    tuff_value *which = tuff_const_index(b, dimension);
    return tuff_apply(b, TUFF_MEMREF_DIM, which->type, TUFF_VALUES(memref, which));
}

tuff_value *tuff_memref_allocate(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                                 tuff_values dynamic_sizes)
{
    const tuff_draft draft = {.code = code,
                              .operands = dynamic_sizes,
                              .group_sizes = (const uint32_t[]){dynamic_sizes.count, 0},
                              .results = TUFF_TYPES(type)};
    return tuff_compute(b, &draft);
}

tuff_value *tuff_memref_subview(tuff_builder *b, tuff_value *source, tuff_values offsets,
                                tuff_values sizes, tuff_values strides)
{
    int64_t numbers[3][TUFF_MAX_RANK];
    tuff_static_values(offsets, numbers[0]);
    tuff_static_values(sizes, numbers[1]);
    tuff_static_values(strides, numbers[2]);
    tuff_static_layout whole = {.rank = source->type->rank};
    tuff_strides_of(source->type, whole.strides, &whole.offset);
    tuff_static_layout part = tuff_slice_layout(&whole, numbers[0], numbers[1], numbers[2]);
    return tuff_make_slice(b, TUFF_MEMREF_SUBVIEW, tuff_strided_type(b->ctx, source->type, &part),
                           TUFF_VALUES(source), (tuff_slice){offsets, sizes, strides}, NULL);
}

tuff_value *tuff_memref_reinterpret(tuff_builder *b, tuff_value *source, const tuff_type *type,
                                    tuff_value *offset, tuff_values sizes, tuff_values strides)
{
    int64_t known_strides[TUFF_MAX_RANK], known_offset;
    tuff_strides_of(type, known_strides, &known_offset);
    return tuff_make_slice(b, TUFF_MEMREF_REINTERPRET_CAST, type, TUFF_VALUES(source),
                           (tuff_slice){TUFF_VALUES(offset), sizes, strides},
                           (const int64_t *[]){&known_offset, type->sizes, known_strides});
}

tuff_op *tuff_memref_metadata(tuff_builder *b, tuff_value *memref)
{
    const tuff_type *type = memref->type;
    const tuff_type *results[TUFF_METADATA_SIZES + 2 * TUFF_MAX_RANK];
    uint32_t count = TUFF_METADATA_SIZES + 2 * type->rank;
    results[TUFF_METADATA_BASE] =
        tuff_memref_type(b->ctx, type->element, 0, NULL, NULL, type->space);
    for (uint32_t i = TUFF_METADATA_OFFSET; i < count; i++)
        results[i] = tuff_scalar_type(b->ctx, TUFF_INDEX);
    return tuff_make_plain(b, TUFF_MEMREF_EXTRACT_STRIDED_METADATA, TUFF_VALUES(memref),
                           (tuff_types){results, count});
}

tuff_op *tuff_memref_global(tuff_builder *b, tuff_block *block, tuff_op *next,
                            const tuff_attr *name, const tuff_type *type, const tuff_attr *value)
{
    const tuff_draft draft = {
        TUFF_MEMREF_GLOBAL,
        .attrs = {{TUFF_KEY_SYM_NAME, name},
                  {TUFF_KEY_SYM_VISIBILITY, tuff_string_attr(b->ctx, "private")},
                  {TUFF_KEY_TYPE, tuff_attr_for_type(b->ctx, type)},
                  {TUFF_KEY_INITIAL_VALUE, value}}};
    tuff_op *global = tuff_new_op(b->module, b->location, &draft);
    tuff_place_op(b->module, global, block, next);
    return global;
}

tuff_value *tuff_get_global(tuff_builder *b, const tuff_op *global)
{
    const tuff_draft draft = {TUFF_MEMREF_GET_GLOBAL,
                              .results = TUFF_TYPES(tuff_get(global, TUFF_KEY_TYPE)->type),
                              .attrs = {{TUFF_KEY_NAME, tuff_flat_reference(b->ctx, global)}}};
    return tuff_compute(b, &draft);
}
