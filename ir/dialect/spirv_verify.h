/* The rules of the spirv dialect that its shapes cannot state. */
#ifndef TUFF_IR_DIALECT_SPIRV_VERIFY_H
#define TUFF_IR_DIALECT_SPIRV_VERIFY_H

#include "ir/ir.h"

typedef void tuff_verify_fn(tuff_module *module, const tuff_op *op);

tuff_verify_fn tuff_verify_global_variable, tuff_verify_spec_constant, tuff_verify_symbol_use,
    tuff_verify_variable, tuff_verify_spirv_constant, tuff_verify_access_chain,
    tuff_verify_pointer_access, tuff_verify_memory_order, tuff_verify_spirv_atomic,
    tuff_verify_composite_construct, tuff_verify_composite_part, tuff_verify_spirv_bitcast,
    tuff_verify_image_pairing, tuff_verify_texel_access, tuff_verify_image_size,
    tuff_verify_float_instruction, tuff_verify_integer_instruction, tuff_verify_load_exponent,
    tuff_verify_half_packing, tuff_verify_dot;

/* The type that an array of integer attributes leads to; NULL if it leads nowhere. */
const tuff_type *tuff_part_at(const tuff_type *composite, const tuff_attr *indices);

#endif
