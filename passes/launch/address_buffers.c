/* --address-large-buffers: a buffer that no descriptor can span is passed by its device address,
 * and a kernel with more than 2^31 elements in one gets 64-bit indices.
 *
 * Where a tensor's size is dynamic, the host picks between two copies of the kernel, so that the
 * usual sizes pay nothing:
 *
 *                                    scf.if %is_large {
 *   gpu.launch_func @k args(%x)  ->    gpu.launch_func @k_large args(%x)
 *                                    } else {
 *                                      gpu.launch_func @k args(%x) */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/interface.h"
#include "passes/analysis/launches.h"
#include "passes/geometry.h"
#include "passes/pass.h"

#define CHOSEN_ATTR "tuff.chosen_by_size" /* on both copies */

enum { LARGEST_DISTANCE = 256 }; /* from a bound address to a memref's base */

static bool is_plain_memref(const tuff_type *type)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    return type->kind == TUFF_TYPE_MEMREF && tuff_is_scalar(tuff_lane_type(type->element)) &&
           tuff_strides_of(type, strides, &offset);
}

static bool has_dynamic_extent(const tuff_type *type)
{
    return is_plain_memref(type) && tuff_static_extent(type) == UINT64_MAX;
}

static void pass_by_address(tuff_builder *b, tuff_op *kernel, uint32_t i, bool needs_wide_indices)
{
    tuff_set_argument_attr(b->module, kernel, i, TUFF_BY_ADDRESS_ATTR, tuff_unit_attr(b->ctx));
    if (needs_wide_indices)
        tuff_set_named(b->module, kernel, TUFF_INDEX64_ATTR, tuff_unit_attr(b->ctx));
}

static void address_static(tuff_builder *b, tuff_op *kernel, uint64_t range)
{
    tuff_values parameters = tuff_leading_arguments(kernel);
    for (uint32_t i = 0; i < parameters.count; i++) {
        const tuff_type *type = parameters.items[i]->type;
        uint64_t bytes = is_plain_memref(type) ? tuff_static_extent(type) : UINT64_MAX;
        if (bytes == UINT64_MAX)
            continue;
        bool has_many = bytes / (uint64_t)tuff_storage_bytes(type->element) > INT32_MAX;
        if (bytes > range || has_many)
            pass_by_address(b, kernel, i, has_many);
    }
}

static tuff_value *passes_large_buffer(tuff_builder *b, const tuff_op *launch, int64_t range)
{
    tuff_values arguments = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
    tuff_value *is_large = tuff_const_bool(b, false);
    for (uint32_t i = 0; i < arguments.count; i++) {
        const tuff_type *type = arguments.items[i]->type;
        if (!has_dynamic_extent(type))
            continue;
        int64_t most = (range - LARGEST_DISTANCE) / tuff_storage_bytes(type->element);
        tuff_geometry geometry = tuff_geometry_of(b, arguments.items[i]);
        tuff_value *elements = tuff_geometry_extent(b, &geometry);
        tuff_value *is_past = tuff_cmpi_int(b, TUFF_SGT, elements, tuff_min(most, INT32_MAX));
        is_large = tuff_binary(b, TUFF_ARITH_ORI, is_large, is_past);
    }
    return is_large;
}

/* NULL if none of its buffers has a dynamic extent. */
static tuff_op *copy_for_large_buffers(tuff_builder *b, tuff_op *kernel)
{
    tuff_values parameters = tuff_leading_arguments(kernel);
    tuff_op *copy = NULL;
    for (uint32_t i = 0; i < parameters.count; i++) {
        if (!has_dynamic_extent(parameters.items[i]->type))
            continue;
        if (!copy) {
            const char *stem = tuff_format(b->scratch, "%s_large", tuff_symbol_name(kernel));
            copy = tuff_clone_op(b->module, kernel, &(tuff_map){0});
            tuff_set(copy, TUFF_KEY_SYM_NAME,
                     tuff_fresh_name(b->module, tuff_parent(kernel), stem));
            tuff_place_op(b->module, copy, kernel->block, kernel->next);
        }
        pass_by_address(b, copy, i, true);
    }
    return copy;
}

static void address_dynamic(tuff_builder *b, const tuff_launches *launches, int64_t range)
{
    tuff_op *kernel = launches->kernel;
    if (tuff_get_named(kernel, CHOSEN_ATTR))
        return;
    tuff_op *large = copy_for_large_buffers(b, kernel);
    if (!large)
        return;
    tuff_set_named(b->module, kernel, CHOSEN_ATTR, tuff_unit_attr(b->ctx));
    tuff_set_named(b->module, large, CHOSEN_ATTR, tuff_unit_attr(b->ctx));
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        tuff_op *launch = launches->ops.items[i];
        tuff_before(b, launch);
        tuff_op *choice = tuff_if_begin(b, passes_large_buffer(b, launch, range), TUFF_NO_TYPES);
        tuff_op *other = tuff_insert(b, tuff_clone_op(b->module, launch, &(tuff_map){0}));
        tuff_set(other, TUFF_KEY_KERNEL,
                 tuff_symbol_attr(b->ctx, tuff_get(launch, TUFF_KEY_KERNEL)->items[0],
                                  tuff_get(large, TUFF_KEY_SYM_NAME)));
        tuff_if_else(b, choice, TUFF_NO_VALUES);
        tuff_insert(b, launch);
        tuff_end(b, choice, TUFF_NO_VALUES);
    }
}

static bool come_from_tensors(const tuff_launches *launches)
{
    for (uint32_t i = 0; i < launches->ops.count; i++)
        if (!tuff_get_named(launches->ops.items[i], TUFF_LABEL_ATTR) ||
            launches->ops.items[i]->result_count > 0)
            return false;
    return true;
}

/* A target that nobody chose has the least range of any device. A hand-written kernel then keeps
 * its descriptors, which a host of its own may count on, and each launch checks the real range. */
static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    bool knows_range = b->module->target_was_given || b->module->flags.fallback;
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root)) {
        const tuff_target *target = tuff_is_kernel(op) ? tuff_target_of(b->module, op) : NULL;
        if (target && tuff_target_has_addresses(target))
            address_static(b, op, knows_range ? target->maxStorageBufferRange : UINT32_MAX);
    }
    tuff_launches_list all = tuff_find_launches(b, root);
    for (uint32_t i = 0; i < all.count; i++) {
        const tuff_target *target = tuff_target_of(b->module, all.items[i]->kernel);
        if (!tuff_target_has_addresses(target) || !come_from_tensors(all.items[i]))
            continue;
        address_static(b, all.items[i]->kernel, target->maxStorageBufferRange);
        address_dynamic(b, all.items[i], target->maxStorageBufferRange);
    }
}

const tuff_pass tuff_pass_address_large_buffers = {
    .name = "address-large-buffers",
    .summary = "Pass the buffers that no descriptor can span by their device addresses",
    .scope = TUFF_ON_MODULE,
    .run = run,
};
