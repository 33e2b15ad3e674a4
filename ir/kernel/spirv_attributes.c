/* The spirv dialect's attributes, as the structs that they hold. */
#include "ir/kernel/spirv_attributes.h"

static const tuff_attr *holding(tuff_context *ctx, tuff_attr_kind kind, const void *data,
                                size_t size)
{
    return tuff_intern_attr(ctx, &(tuff_attr){kind, .text = data, .count = size});
}

static const void *held(tuff_module *module, const tuff_op *op, const tuff_attr *attr,
                        tuff_attr_kind kind, const char *name)
{
    if (attr->kind != kind)
        tuff_invalid(module, op, "needs a %s, not %.80s", name, tuff_show_attr(module, attr));
    return attr->text;
}

tuff_entry_point_abi tuff_entry_point_abi_of(tuff_module *module, const tuff_op *kernel)
{
    const tuff_attr *attr = tuff_get_named(kernel, TUFF_ENTRY_POINT_ABI);
    if (!attr)
        return (tuff_entry_point_abi){0};
    return *(const tuff_entry_point_abi *)held(module, kernel, attr, TUFF_ATTR_ENTRY_POINT_ABI,
                                               "#spirv.entry_point_abi");
}

const tuff_attr *tuff_entry_point_abi_attr(tuff_context *ctx, const tuff_entry_point_abi *abi)
{
    return holding(ctx, TUFF_ATTR_ENTRY_POINT_ABI, abi, sizeof *abi);
}

tuff_interface_var_abi tuff_read_interface_var_abi(tuff_module *module, const tuff_op *op,
                                                   const tuff_attr *attr)
{
    return *(const tuff_interface_var_abi *)held(module, op, attr, TUFF_ATTR_INTERFACE_VAR_ABI,
                                                 "#spirv.interface_var_abi");
}

const tuff_attr *tuff_interface_var_abi_attr(tuff_context *ctx, const tuff_interface_var_abi *abi)
{
    return holding(ctx, TUFF_ATTR_INTERFACE_VAR_ABI, abi, sizeof *abi);
}

void tuff_copy_declared_limits(tuff_target *to, const tuff_target *from)
{
    to->maxComputeSharedMemorySize = from->maxComputeSharedMemorySize;
    to->maxComputeWorkGroupInvocations = from->maxComputeWorkGroupInvocations;
    memcpy(to->maxComputeWorkGroupSize, from->maxComputeWorkGroupSize, sizeof(uint32_t[3]));
}

void tuff_apply_target_env(const tuff_attr *attr, tuff_target *target)
{
    const tuff_target *declared = (const void *)attr->items[1]->text;
    tuff_target merged = *declared;
#define TUFF_LIMIT(name, ...) merged.name = target->name;
#define TUFF_AXES(name, ...) memcpy(merged.name, target->name, sizeof merged.name);
#include "support/target.def"
    tuff_copy_declared_limits(&merged, declared);
    *target = merged;
    tuff_target_settle(target);
}
