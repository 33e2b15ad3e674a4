/* Kernels: finding them, and what their attributes say. */
#ifndef TUFF_IR_KERNEL_H
#define TUFF_IR_KERNEL_H

#include "ir/ir.h"

bool tuff_is_kernel(const tuff_op *op);
/* Every kernel in the module, in order, in `arena`. */
tuff_op_list tuff_kernels(const tuff_module *module, tuff_arena *arena);

/* An attribute of one of a function's arguments. NULL is absent, and removes. */
const tuff_attr *tuff_argument_attr(const tuff_op *function, uint32_t i, const char *name);
void tuff_set_argument_attr(tuff_module *module, tuff_op *function, uint32_t i, const char *name,
                            const tuff_attr *value);
/* Adds a parameter after the last, and so before a gpu.func's attributions. */
tuff_value *tuff_add_parameter(tuff_module *module, tuff_op *function, const tuff_type *type);

/* The target of the code in `op`: the one given in the flags, or else the nearest tuff.target or
 * spirv.target_env around it, or else the fallback. */
void tuff_target_of(tuff_module *module, const tuff_op *op, tuff_target *target);

/* The signature of a kernel whose bindings are assigned, in the scratch arena. */
const tuff_signature *tuff_kernel_signature(tuff_module *module, const tuff_op *kernel);

#endif
