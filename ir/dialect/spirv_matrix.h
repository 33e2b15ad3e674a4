/* The spirv dialect's cooperative matrices. */
#ifndef TUFF_IR_DIALECT_SPIRV_MATRIX_H
#define TUFF_IR_DIALECT_SPIRV_MATRIX_H

#include "ir/dialect/spirv.h"

extern const tuff_enum tuff_matrix_layout_enum, tuff_matrix_operands_enum;

/* The flags of the second. They are SPIR-V's, which old headers lack. */
enum {
    TUFF_MATRIX_A_SIGNED = 1,
    TUFF_MATRIX_B_SIGNED = 2,
    TUFF_MATRIX_C_SIGNED = 4,
    TUFF_MATRIX_RESULT_SIGNED = 8,
    TUFF_MATRIX_SATURATES = 16
};

/* For a !gpu.mma_matrix: the type that its elements are computed in, which has no sign, and the
 * !spirv.coopmatrix of those. */
const tuff_type *tuff_signless_element(tuff_context *ctx, const tuff_type *matrix);
const tuff_type *tuff_cooperative_type(tuff_context *ctx, const tuff_type *matrix);

/* `stride` is an i32 that counts what `pointer` points to, from one row or column to the next. */
tuff_value *tuff_cooperative_load(tuff_builder *b, const tuff_type *type, tuff_value *pointer,
                                  tuff_value *stride, bool column_major);
void tuff_cooperative_store(tuff_builder *b, tuff_value *pointer, tuff_value *matrix,
                            tuff_value *stride, bool column_major);

#endif
