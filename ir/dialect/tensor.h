/* The tensor dialect, and the two that give tensors a home: ml_program and bufferization. */
#ifndef TUFF_IR_DIALECT_TENSOR_H
#define TUFF_IR_DIALECT_TENSOR_H

#include "ir/dialect/shaped.h"

/* Operand groups. An op that reads one tensor has it in group 0. */
enum { TUFF_EXTRACT_TENSOR, TUFF_EXTRACT_INDICES };
enum { TUFF_INSERT_SOURCE, TUFF_INSERT_DESTINATION, TUFF_INSERT_INDICES }; /* slices, scatter too */
enum { TUFF_PAD_LOW = 1, TUFF_PAD_HIGH };
enum { TUFF_ALLOC_TENSOR_SIZES, TUFF_ALLOC_TENSOR_COPY };
enum { TUFF_MATERIALIZE_SOURCE, TUFF_MATERIALIZE_DESTINATION };
enum { TUFF_DEALLOC_MEMREFS, TUFF_DEALLOC_CONDITIONS, TUFF_DEALLOC_RETAINED };

/* If not, the passes on tensors have nothing to do. */
bool tuff_may_hold_tensors(const tuff_module *module);

/* The size of an axis of a ranked tensor or memref, as an index at the cursor: a constant, or what
 * the ops that made it were given, or else a tensor.dim or memref.dim of the earliest such value.
 */
tuff_value *tuff_tensor_size(tuff_builder *b, tuff_value *tensor, uint32_t axis);
/* All of them, in the scratch arena. */
tuff_values tuff_tensor_sizes(tuff_builder *b, tuff_value *tensor);

/* Whether it is a builtin.unrealized_conversion_cast between tensors or memrefs that differ only in
 * the sign of their integers, as TOSA leaves. */
bool tuff_changes_sign(tuff_context *ctx, const tuff_op *op);

/* One element of a dense tensor, as a constant. */
tuff_value *tuff_const_element(tuff_builder *b, const tuff_attr *dense, size_t index);

/* The type of a tensor with each of `count` groups of axes made one. */
const tuff_type *tuff_collapsed_type(tuff_context *ctx, const tuff_type *tensor,
                                     const uint32_t *starts, uint32_t count);

/* Takes a value for every size, and uses those that `type` leaves dynamic. */
tuff_value *tuff_tensor_empty(tuff_builder *b, const tuff_type *type, tuff_values sizes);
/* One with the sizes of a tensor or memref. */
tuff_value *tuff_tensor_empty_like(tuff_builder *b, tuff_value *shaped, const tuff_type *element);
tuff_value *tuff_tensor_extract(tuff_builder *b, tuff_value *tensor, tuff_values indices);
tuff_value *tuff_tensor_insert(tuff_builder *b, tuff_value *value, tuff_value *tensor,
                               tuff_values indices);

/* bufferization.to_tensor %memref restrict */
tuff_value *tuff_to_tensor(tuff_builder *b, tuff_value *memref);
/* bufferization.materialize_in_destination %tensor in writable %memref */
tuff_op *tuff_materialize(tuff_builder *b, tuff_value *tensor, tuff_value *memref);

/* An ml_program.global has TUFF_KEY_TYPE, and may have TUFF_KEY_VALUE and TUFF_KEY_IS_MUTABLE. */

/* The global that a load or a store names. */
static inline tuff_op *tuff_global_of(const tuff_op *access)
{
    return tuff_resolve(access, tuff_get(access, TUFF_KEY_GLOBAL));
}

/* Whether its value is #ml_program.extern. */
bool tuff_is_extern(const tuff_op *global);

/* For the rows of tensor.def. */
tuff_value *tuff_fold_tensor_dim(tuff_builder *b, tuff_op *op);
tuff_value *tuff_fold_tensor_extract(tuff_builder *b, tuff_op *op);

#endif
