/* The attributes of upstream's spirv dialect that describe an interface.
 * A reader that is given another kind of attribute fails at `op`. */
#ifndef TUFF_IR_KERNEL_SPIRV_ATTRIBUTES_H
#define TUFF_IR_KERNEL_SPIRV_ATTRIBUTES_H

#include "ir/ir.h"

#define TUFF_ENTRY_POINT_ABI "spirv.entry_point_abi"

/* #spirv.entry_point_abi. Zeros stand for what it leaves out. */
typedef struct tuff_entry_point_abi {
    uint32_t workgroup_size[3], subgroup_size, target_width;
} tuff_entry_point_abi;

/* All zeros if the kernel has none. */
tuff_entry_point_abi tuff_entry_point_abi_of(tuff_module *module, const tuff_op *kernel);
const tuff_attr *tuff_entry_point_abi_attr(tuff_context *ctx, const tuff_entry_point_abi *abi);

/* #spirv.interface_var_abi. */
typedef struct tuff_interface_var_abi {
    uint32_t set, binding;
    uint32_t storage_class; /* TUFF_ABSENT if it has none */
} tuff_interface_var_abi;

tuff_interface_var_abi tuff_read_interface_var_abi(tuff_module *module, const tuff_op *op,
                                                   const tuff_attr *attr);
const tuff_attr *tuff_interface_var_abi_attr(tuff_context *ctx, const tuff_interface_var_abi *abi);

/* Sets all that a #spirv.target_env can express, and leaves the other limits as they are. */
void tuff_apply_target_env(const tuff_attr *attr, tuff_target *target);
/* The limits that it can express. */
void tuff_copy_declared_limits(tuff_target *to, const tuff_target *from);

#endif
