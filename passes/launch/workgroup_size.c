/* Writes each kernel's workgroup size, and the size of its dynamic shared memory, into the kernel,
 * since Vulkan fixes both when it makes a pipeline.
 *
 *   gpu.launch_func @m::@k threads in (%c64, ...)
 *   gpu.func @k() kernel
 *   ->
 *   gpu.launch_func @m::@k threads in (%c64, ...)
 *   gpu.func @k() kernel attributes {
 *       known_block_size = [64, 1, 1]}
 *
 * Launches that differ in either get a copy of the kernel each. A size that is known only at run
 * time becomes a trailing parameter, which later becomes a specialization constant. A kernel that
 * nothing launches and that declares no size takes all three axes that way. */
#include "ir/dialect/gpu.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/spirv_attributes.h"
#include "passes/analysis/launches.h"
#include "passes/launch/fold_producers.h"

#include <inttypes.h>

/* What a launch fixes: the threads along each axis, then the bytes of dynamic shared memory. */
enum { SHARED_BYTES = TUFF_AXIS_COUNT, EXTENT_COUNT };

/* Any of them may be TUFF_DYNAMIC. */
typedef struct extents {
    int64_t of[EXTENT_COUNT];
} extents;

/* A kernel for one set of extents, and its launches. */
typedef struct variant {
    extents extents;
    tuff_op *kernel;
    tuff_op_list launches;
} variant;

static uint32_t group_of(uint32_t extent)
{
    return extent == SHARED_BYTES ? TUFF_LAUNCH_SHARED_BYTES : TUFF_LAUNCH_BLOCK + extent;
}

static const char *show_size(tuff_builder *b, const extents *size)
{
    tuff_text text = {.arena = b->scratch};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        tuff_append(&text, axis ? " x " : "");
        if (size->of[axis] == TUFF_DYNAMIC)
            tuff_append(&text, "?");
        else
            tuff_append_int(&text, size->of[axis]);
    }
    return text.bytes;
}

/* Fails at `op` unless the kernel's target can run a workgroup of that size, if need be with
 * --coarsen-threads. */
static void check_limits(tuff_builder *b, const tuff_op *op, const tuff_op *kernel,
                         const extents *size)
{
    const tuff_target *target = tuff_target_of(b->module, kernel);
    int64_t total = 1;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
        total = tuff_multiply_static(total, size->of[axis] < 1 ? TUFF_DYNAMIC : size->of[axis]);
    if (total != TUFF_DYNAMIC && total <= TUFF_MOST_COARSENED_THREADS)
        return;
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t along = size->of[axis] == TUFF_DYNAMIC ? 1 : size->of[axis];
        if (along < 1)
            tuff_invalid(b->module, op,
                         "has a workgroup of %s threads, but needs at least 1 along each axis",
                         show_size(b, size));
        if (along > target->maxComputeWorkGroupSize[axis])
            tuff_unsupported(b->module, op,
                             "has a workgroup of %s threads, but the target allows %u along %c "
                             "(maxComputeWorkGroupSize)",
                             show_size(b, size), target->maxComputeWorkGroupSize[axis],
                             "xyz"[axis]);
        threads *= (uint64_t)along;
        if (threads > target->maxComputeWorkGroupInvocations)
            tuff_unsupported(b->module, op,
                             "has a workgroup of %s threads, but the target allows %u in all "
                             "(maxComputeWorkGroupInvocations)",
                             show_size(b, size), target->maxComputeWorkGroupInvocations);
    }
}

/* What the kernel's own attributes say. */
static extents declared_extents(tuff_builder *b, const tuff_op *kernel)
{
    tuff_entry_point_abi abi = tuff_entry_point_abi_of(b->module, kernel);
    const tuff_attr *known = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE);
    extents declared = {{0}};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size = abi.workgroup_size[axis];
        if (known && size != 0 && size != known->ints[axis])
            tuff_invalid(b->module, kernel,
                         "has %" PRId64 " threads along %c in its " TUFF_ENTRY_POINT_ABI
                         ", but %" PRId64 " in its known_block_size",
                         size, "xyz"[axis], known -> ints[axis]);
        declared.of[axis] = known ? known->ints[axis] : size != 0 ? size : TUFF_DYNAMIC;
    }
    check_limits(b, kernel, kernel, &declared);
    return declared;
}

/* The launch's operand in that group, or TUFF_DYNAMIC; 0 if it has none. */
static int64_t launched_size(tuff_builder *b, tuff_op *launch, uint32_t group, tuff_map *settled)
{
    tuff_span operand = tuff_operand_group(launch, group);
    int64_t size = 0;
    if (operand.count != 0 &&
        !tuff_constant_int(tuff_fold_producers(b, launch, operand.first, settled), &size))
        return TUFF_DYNAMIC;
    return size;
}

static void assert_size(tuff_builder *b, tuff_op *launch, const tuff_op *kernel,
                        uint32_t first_group, uint32_t axis, int64_t size)
{
    const char *message =
        tuff_format(b->scratch, "kernel @%s must be launched with %" PRId64 " %s along %c",
                    tuff_symbol_name(kernel), size,
                    first_group == TUFF_LAUNCH_GRID ? "workgroups" : "threads", "xyz"[axis]);
    tuff_before(b, launch);
    tuff_value *agrees =
        tuff_cmpi_int(b, TUFF_EQ, tuff_group_operand(launch, first_group + axis), size);
    tuff_assert(b, agrees, message);
}

/* The optimiser believes a kernel's known_grid_size, so a launch must keep to it. */
static void check_grid(tuff_builder *b, tuff_op *launch, const tuff_op *kernel, tuff_map *settled)
{
    const tuff_attr *known = tuff_get(kernel, TUFF_KEY_KNOWN_GRID_SIZE);
    for (uint32_t axis = 0; known && axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size = known->ints[axis];
        int64_t asked = launched_size(b, launch, TUFF_LAUNCH_GRID + axis, settled);
        if (asked == TUFF_DYNAMIC)
            assert_size(b, launch, kernel, TUFF_LAUNCH_GRID, axis, size);
        else if (asked != size)
            tuff_invalid(b->module, launch,
                         "asks for %" PRId64 " workgroups along %c, but kernel @%s has %" PRId64
                         " in its known_grid_size",
                         asked, "xyz"[axis], tuff_symbol_name(kernel), size);
    }
}

static extents extents_of_launch(tuff_builder *b, tuff_op *launch, const tuff_op *kernel,
                                 const extents *declared, tuff_map *settled)
{
    tuff_refuse_clusters(b->module, launch);
    check_grid(b, launch, kernel, settled);
    extents asked = {{0}};
    for (uint32_t i = 0; i < EXTENT_COUNT; i++)
        asked.of[i] = launched_size(b, launch, group_of(i), settled);
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size = declared->of[axis];
        if (size == TUFF_DYNAMIC || size == asked.of[axis])
            continue;
        if (asked.of[axis] != TUFF_DYNAMIC)
            tuff_invalid(b->module, launch,
                         "asks for a workgroup of %s threads, but kernel @%s declares %s",
                         show_size(b, &asked), tuff_symbol_name(kernel), show_size(b, declared));
        assert_size(b, launch, kernel, TUFF_LAUNCH_BLOCK, axis, size);
        asked.of[axis] = size;
    }
    if (asked.of[SHARED_BYTES] < 0 && asked.of[SHARED_BYTES] != TUFF_DYNAMIC)
        tuff_invalid(b->module, launch, "asks for %" PRId64 " bytes of dynamic shared memory",
                     asked.of[SHARED_BYTES]);
    check_limits(b, launch, kernel, &asked);
    return asked;
}

/* Adds a parameter for one extent, and has each launch pass it. */
static void pass_at_run_time(tuff_builder *b, const variant *v, uint32_t extent)
{
    bool is_bytes = extent == SHARED_BYTES;
    const tuff_type *type = tuff_scalar_type(b->ctx, is_bytes ? TUFF_I32 : TUFF_INDEX);
    uint32_t number = tuff_add_parameters(b->module, v->kernel, TUFF_TYPES(type)).items[0]->index;
    tuff_set_argument_attr(
        b->module, v->kernel, number, is_bytes ? TUFF_SHARED_BYTES_ATTR : TUFF_WORKGROUP_SIZE_ATTR,
        is_bytes ? tuff_unit_attr(b->ctx) : tuff_int_attr(b->ctx, TUFF_I32, extent));
    for (uint32_t i = 0; i < v->launches.count; i++) {
        tuff_op *launch = v->launches.items[i];
        tuff_before(b, launch);
        tuff_value *size = tuff_resize(b, tuff_group_operand(launch, group_of(extent)), type, true);
        tuff_values arguments = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
        tuff_set_group(b->module, launch, TUFF_LAUNCH_ARGUMENTS,
                       tuff_joined_values(b->module, arguments, TUFF_VALUES(size)));
    }
}

static bool fold_size_query(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    tuff_value *folded[TUFF_MAX_FOLDED];
    return op->code == TUFF_GPU_BLOCK_DIM && tuff_fold(b, op, folded) &&
           tuff_replace(op, folded[0]);
}

static void write_extents(tuff_builder *b, const variant *v)
{
    const int64_t *of = v->extents.of;
    tuff_entry_point_abi abi = tuff_entry_point_abi_of(b->module, v->kernel);
    bool is_static = true;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        abi.workgroup_size[axis] = of[axis] == TUFF_DYNAMIC ? 1 : (uint32_t)of[axis];
        is_static &= of[axis] != TUFF_DYNAMIC;
    }
    tuff_set_named(b->module, v->kernel, TUFF_ENTRY_POINT_ABI,
                   tuff_entry_point_abi_attr(b->ctx, &abi));
    if (is_static)
        tuff_set(v->kernel, TUFF_KEY_KNOWN_BLOCK_SIZE,
                 tuff_ints_attr(b->ctx, TUFF_I32, of, TUFF_AXIS_COUNT));
    if (of[SHARED_BYTES] > 0)
        tuff_set_named(b->module, v->kernel, TUFF_SHARED_BYTES_ATTR,
                       tuff_int_attr(b->ctx, TUFF_I32, of[SHARED_BYTES]));
    for (uint32_t i = 0; i < EXTENT_COUNT; i++)
        if (of[i] == TUFF_DYNAMIC)
            pass_at_run_time(b, v, i);
    if (tuff_may_hold(b->module, TUFF_GPU_BLOCK_DIM))
        tuff_rewrite_all(b, v->kernel, fold_size_query, NULL);
}

/* A copy of `kernel` under a new name, placed after `previous`. */
static tuff_op *copy_kernel(tuff_module *module, const tuff_op *kernel, const tuff_op *previous)
{
    tuff_op *copy = tuff_clone_op(module, kernel, &(tuff_map){0});
    tuff_set(copy, TUFF_KEY_SYM_NAME,
             tuff_fresh_name(module, tuff_parent(kernel), tuff_symbol_name(kernel)));
    tuff_place_op(module, copy, kernel->block, previous->next);
    return copy;
}

static void specialize_for_launches(tuff_builder *b, tuff_op *kernel, const tuff_op_list *launches,
                                    tuff_map *settled)
{
    extents declared = declared_extents(b, kernel);
    variant *variants = TUFF_NEW(b->scratch, variant, launches->count), *end = variants;
    tuff_map by_extents = {0};
    for (uint32_t i = 0; i < launches->count; i++) {
        tuff_op *launch = launches->items[i];
        extents asked = extents_of_launch(b, launch, kernel, &declared, settled);
        const tuff_attr *key = tuff_ints_attr(b->ctx, TUFF_I64, asked.of, EXTENT_COUNT);
        variant *v = tuff_map_get(&by_extents, key);
        if (!v) {
            v = end++;
            *v = (variant){asked,
                           v == variants ? kernel : copy_kernel(b->module, kernel, v[-1].kernel)};
            tuff_map_put(b->scratch, &by_extents, key, v);
        }
        TUFF_PUSH(b->scratch, &v->launches, launch);
        tuff_set(launch, TUFF_KEY_KERNEL,
                 tuff_symbol_attr(b->ctx, tuff_get(launch, TUFF_KEY_KERNEL)->items[0],
                                  tuff_get(v->kernel, TUFF_KEY_SYM_NAME)));
    }
    for (const variant *v = variants; v < end; v++)
        write_extents(b, v);
}

/* For a kernel that is launched from outside the module. */
static void specialize_alone(tuff_builder *b, tuff_op *kernel)
{
    variant only = {declared_extents(b, kernel), kernel};
    if (tuff_may_hold(b->module, TUFF_GPU_DYNAMIC_SHARED_MEMORY) &&
        !tuff_get_named(kernel, TUFF_SHARED_BYTES_ATTR))
        TUFF_EACH_NESTED_OP (op, kernel)
            if (op->code == TUFF_GPU_DYNAMIC_SHARED_MEMORY)
                only.extents.of[SHARED_BYTES] = TUFF_DYNAMIC;
    write_extents(b, &only);
}

/* Whether an earlier run gave it parameters. For any other kernel a second run changes nothing. */
static bool takes_extents(const tuff_op *kernel)
{
    uint32_t count = tuff_leading_arguments(kernel).count;
    return count > 0 && (tuff_argument_attr(kernel, count - 1, TUFF_WORKGROUP_SIZE_ATTR) ||
                         tuff_argument_attr(kernel, count - 1, TUFF_SHARED_BYTES_ATTR));
}

/* Takes each kernel that is launched to a list of its launches. */
static tuff_map launches_by_kernel(tuff_builder *b, tuff_op *root)
{
    tuff_map by_kernel = {0};
    tuff_launches_list all = tuff_find_launches(b, root);
    for (uint32_t i = 0; i < all.count; i++)
        tuff_map_put(b->scratch, &by_kernel, all.items[i]->kernel, &all.items[i]->ops);
    return by_kernel;
}

static void set_workgroup_sizes(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_map by_kernel = launches_by_kernel(b, root), settled = {0};
    tuff_op_list kernels = tuff_kernels(b->module, b->scratch);
    for (uint32_t i = 0; i < kernels.count; i++) {
        tuff_op *kernel = kernels.items[i];
        const tuff_op_list *launches = tuff_map_get(&by_kernel, kernel);
        if (takes_extents(kernel) || tuff_get_named(kernel, TUFF_COARSENED_ATTR))
            continue;
        if (launches)
            specialize_for_launches(b, kernel, launches, &settled);
        else
            specialize_alone(b, kernel);
    }
}

const tuff_pass tuff_pass_set_workgroup_size = {
    .name = "set-workgroup-size",
    .summary = "Write the workgroup size into each kernel, with a copy for each size launched",
    .scope = TUFF_ON_MODULE,
    .run = set_workgroup_sizes,
};
