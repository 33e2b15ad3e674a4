/* Promises and assumptions about a kernel's arguments, kept as attributes. */
#include "passes/launch/variant.h"

#include "ir/dialect/spirv.h"

tuff_value *tuff_fast_variant(tuff_builder *b, tuff_op *kernel)
{
    const tuff_attr *name = tuff_get_named(kernel, TUFF_FAST_VARIANT_ATTR);
    tuff_op *flag = name && name->kind == TUFF_ATTR_SYMBOL ? tuff_resolve(kernel, name) : NULL;
    if (!flag || flag->code != TUFF_SPIRV_SPEC_CONSTANT) {
        const char *stem = tuff_format(b->scratch, "%s_fast", tuff_symbol_name(kernel));
        flag = tuff_add_spec_constant(b, kernel, stem, TUFF_FAST_SPECIALIZATION,
                                      tuff_bool_attr(b->ctx, false));
        name = tuff_flat_reference(b->ctx, flag);
        tuff_set_named(b->module, kernel, TUFF_FAST_VARIANT_ATTR, name);
    }
    return tuff_reference_of(b, flag);
}

void tuff_assume_distinct(tuff_builder *b, tuff_op *kernel, uint32_t i)
{
    tuff_set_argument_attr(b->module, kernel, i, TUFF_FAST_DISTINCT_ATTR, tuff_unit_attr(b->ctx));
}

static void raise_number(tuff_builder *b, tuff_op *kernel, uint32_t i, const char *name,
                         uint32_t number)
{
    if (number > tuff_argument_number(kernel, i, name))
        tuff_set_argument_attr(b->module, kernel, i, name, tuff_int_attr(b->ctx, TUFF_I32, number));
}

void tuff_assume_alignment(tuff_builder *b, tuff_op *kernel, uint32_t i, uint32_t bytes)
{
    raise_number(b, kernel, i, TUFF_FAST_ALIGNMENT_ATTR, bytes);
}

void tuff_require_alignment(tuff_builder *b, tuff_op *kernel, uint32_t i, uint32_t bytes)
{
    const tuff_type *type = tuff_body(kernel, 0)->arguments[i]->type;
    bytes = (uint32_t)tuff_min(bytes, TUFF_WIDE_BYTES);
    /* A promise covers the first element, but the runtime's check takes in the strides too. */
    tuff_type promised = *type;
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!tuff_strides_of(type, strides, &offset))
        return;
    promised.layout = tuff_strided_attr(b->ctx, 0, strides, type->rank);
    if (tuff_layout_is_aligned(&promised, bytes, true))
        raise_number(b, kernel, i, TUFF_ALIGNMENT_ATTR, bytes);
}

bool tuff_layout_is_aligned(const tuff_type *memref, uint32_t bytes, bool surely)
{
    int64_t numbers[TUFF_MAX_RANK + 1];
    if (memref->kind != TUFF_TYPE_MEMREF || !tuff_is_scalar(tuff_lane_type(memref->element)) ||
        !tuff_strides_of(memref, numbers + 1, &numbers[0]))
        return false;
    uint64_t element = (uint64_t)tuff_storage_bytes(memref->element);
    for (uint32_t i = 0; i < tuff_max(memref->rank, 1); i++) {
        uint64_t step = numbers[i] != TUFF_DYNAMIC ? (uint64_t)numbers[i] : surely;
        if (step * element % bytes != 0)
            return false;
    }
    return true;
}
