/* Kernels: finding them, and what their attributes say. */
#ifndef TUFF_IR_KERNEL_KERNEL_H
#define TUFF_IR_KERNEL_KERNEL_H

#include "ir/ir.h"

bool tuff_is_kernel(const tuff_op *op);
/* Every kernel in the module, in order, in `arena`. */
tuff_op_list tuff_kernels(const tuff_module *module, tuff_arena *arena);
/* Like tuff_walk_into, but it enters only symbol tables. */
tuff_op *tuff_next_symbol(const tuff_op *op, const tuff_op *root);

/* An attribute of one of a function's arguments. NULL is absent, and removes. */
const tuff_attr *tuff_argument_attrs(const tuff_op *function, uint32_t i); /* may be NULL */
const tuff_attr *tuff_argument_attr(const tuff_op *function, uint32_t i, const char *name);
void tuff_set_argument_attr(tuff_module *module, tuff_op *function, uint32_t i, const char *name,
                            const tuff_attr *value);
/* Gives a unit attribute to each argument that is chosen. */
void tuff_mark_arguments(tuff_module *module, tuff_op *function, const bool *chosen,
                         const char *name);
/* To change many at once: a dictionary or NULL for each argument, in the scratch arena. */
const tuff_attr **tuff_all_argument_attrs(tuff_module *module, const tuff_op *function);
void tuff_set_all_argument_attrs(tuff_module *module, tuff_op *function,
                                 const tuff_attr **dictionaries);
/* Adds parameters after the last, and so before a gpu.func's attributions. */
tuff_values tuff_add_parameters(tuff_module *module, tuff_op *function, tuff_types types);

#define TUFF_TARGET_ATTR "tuff.target"
#define TUFF_INDEX64_ATTR "tuff.index64" /* on a kernel: its own target has +index64 */

/* The target of the code in `op`: the one given in the flags, or else the nearest tuff.target or
 * spirv.target_env around it, or else the fallback. It lasts as long as the module. */
const tuff_target *tuff_target_of(tuff_module *module, const tuff_op *op);
/* Writes that target on `op` as its tuff.target. */
void tuff_record_target(tuff_module *module, tuff_op *op);
/* The nearest module, from `op` outwards, that declares a target; NULL if none does. */
const tuff_op *tuff_target_declarer(const tuff_op *op);

/* The signature of a kernel whose bindings are assigned, in the scratch arena. */
const tuff_signature *tuff_kernel_signature(tuff_module *module, const tuff_op *kernel);

#endif
