/* What the files of the vector dialect share. */
#ifndef TUFF_IR_DIALECT_VECTOR_SHAPES_H
#define TUFF_IR_DIALECT_VECTOR_SHAPES_H

#include "ir/dialect/vector.h"
#include "ir/syntax.h"

/* clang-format off */
#define INT_LIST_SLOT(key) {TUFF_KEY_##key, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64}
#define SOURCE_AND_RESULT(word) LITERAL(":"), TYPES(0), LITERAL(word), TYPES(TUFF_RESULT(0))
#define TWO_OPERANDS       OPERANDS(0), LITERAL(","), OPERANDS(1)
/* clang-format on */

/* vector_arithmetic.c */
extern const tuff_shape tuff_vector_fma_shape, tuff_vector_reduction_shape,
    tuff_vector_multi_reduction_shape, tuff_vector_scan_shape, tuff_vector_outerproduct_shape,
    tuff_vector_contract_shape, tuff_vector_constant_mask_shape, tuff_vector_create_mask_shape,
    tuff_vector_mask_shape, tuff_vector_yield_shape;

/* vector_memory.c */
extern const tuff_shape tuff_vector_load_shape, tuff_vector_store_shape,
    tuff_vector_masked_load_shape, tuff_vector_masked_store_shape, tuff_vector_gather_shape,
    tuff_vector_scatter_shape, tuff_vector_transfer_read_shape, tuff_vector_transfer_write_shape,
    tuff_vector_type_cast_shape;

/* The type of the mask of a transfer with that map, which must have been verified. */
const tuff_type *tuff_transfer_mask_type(tuff_context *ctx, const tuff_attr *map,
                                         const tuff_type *vector);

/* Fails unless `value`, which the message calls `what`, has the type. */
void tuff_require_type(tuff_module *module, const tuff_op *op, const char *what,
                       const tuff_value *value, const tuff_type *expected);
/* The same for a vector of that element and shape. With no sizes, the bare element will also do if
 * `or_scalar`. */
void tuff_require_vector(tuff_module *module, const tuff_op *op, const char *what,
                         const tuff_value *value, const tuff_type *element, uint32_t rank,
                         const int64_t *sizes, bool or_scalar);
/* The type of an operand, which must be a vector of one dimension or more. */
const tuff_type *tuff_ranked_operand(tuff_module *module, const tuff_op *op, uint32_t i);

/* Gives the op a result whose type the text leaves out. */
void tuff_infer_vector_result(tuff_parser *p, tuff_parsed_op *op, const tuff_type *element,
                              uint32_t rank, const int64_t *sizes);
/* The type that was read for an operand group, which must be a vector. */
const tuff_type *tuff_parsed_vector_type(tuff_parser *p, const tuff_parsed_op *op, uint32_t group);

#endif
