/* Memref addressing: where each element of a memref lies, and how each kind of view changes that.
 * Host code and kernels both get their view arithmetic from here. */
#ifndef TUFF_PASSES_GEOMETRY_H
#define TUFF_PASSES_GEOMETRY_H

#include "ir/builder.h"

/* Index values, in elements. The offset counts from the memref's base. */
typedef struct tuff_geometry {
    uint32_t rank;
    tuff_value *offset, **sizes, **strides;
} tuff_geometry;

/* A ranked `type` itself; for an unranked one, the type of that rank that says nothing more. */
const tuff_type *tuff_ranked_type(tuff_context *ctx, const tuff_type *type, uint32_t rank);

/* What a strided memref type says; NULL for each value that it leaves dynamic. */
tuff_geometry tuff_static_geometry(tuff_builder *b, const tuff_type *type);
/* The same, with the dynamic values asked of the memref. */
tuff_geometry tuff_geometry_of(tuff_builder *b, tuff_value *memref);
/* Row-major with no gaps. `dynamic_sizes` has a value for each size that `type` leaves dynamic. */
tuff_geometry tuff_dense_geometry(tuff_builder *b, const tuff_type *type,
                                  tuff_values dynamic_sizes);

/* The geometry of a view's first result. A result of no rank has the geometry of its source. */
tuff_geometry tuff_view_geometry(tuff_builder *b, const tuff_op *view, const tuff_geometry *source);

/* Whether lowering that view, or a copy, may assert what its types leave open. */
bool tuff_may_check_geometry(const tuff_op *op);

/* The elements from the base to the one at these subscripts. */
tuff_value *tuff_linear_index(tuff_builder *b, const tuff_geometry *geometry,
                              tuff_values subscripts);
/* The elements from the base to the end of the last one, if it is not empty. */
tuff_value *tuff_geometry_extent(tuff_builder *b, const tuff_geometry *geometry);

/* One of the sizes, by an index that need not be constant. */
tuff_value *tuff_size_at(tuff_builder *b, const tuff_geometry *geometry, tuff_value *dimension);

/* Replaces the offset, sizes and strides that a memref.extract_strided_metadata gives. */
void tuff_replace_metadata(tuff_op *op, const tuff_geometry *geometry);

/* An i1, for two of one rank. */
tuff_value *tuff_are_sizes_equal(tuff_builder *b, const tuff_geometry *x, const tuff_geometry *y);

#endif
