/* What the files of the memref dialect share. */
#ifndef TUFF_IR_DIALECT_MEMREF_VIEWS_H
#define TUFF_IR_DIALECT_MEMREF_VIEWS_H

#include "ir/dialect/memref.h"

extern const tuff_shape tuff_subview_shape, tuff_reinterpret_shape, tuff_expand_shape,
    tuff_collapse_shape, tuff_reshape_shape, tuff_transpose_shape, tuff_view_shape;

/* What a type says of a memref's layout. Any of the numbers may be TUFF_DYNAMIC. */
typedef struct tuff_static_layout {
    uint32_t rank;
    int64_t offset, sizes[TUFF_MAX_RANK], strides[TUFF_MAX_RANK];
} tuff_static_layout;

/* Fails at `op` if the layout is not strided. */
tuff_static_layout tuff_static_layout_of(tuff_module *module, const tuff_op *op,
                                         const tuff_type *memref);

/* The layout of a slice, before any dimension is dropped. */
tuff_static_layout tuff_slice_layout(const tuff_static_layout *source, const int64_t *offsets,
                                     const int64_t *sizes, const int64_t *strides);

/* A memref with that layout, and the element type and memory space of `like`. */
const tuff_type *tuff_strided_type(tuff_context *ctx, const tuff_type *like,
                                   const tuff_static_layout *layout);

/* What tuff_dropped_dimensions gives for a subview, whose strides tell its axes of size 1 apart. */
uint32_t tuff_dropped_by_subview(const tuff_op *subview);

/* Fails unless the op's first operand and its result have one element type and memory space. */
void tuff_verify_same_memory(tuff_module *module, const tuff_op *op);

#endif
