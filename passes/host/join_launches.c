/* Makes one launch of several that do not depend on each other. Each keeps a range of workgroups,
 * and they share their workgroup memory.
 *
 *   gpu.launch blocks(%b) in 32 { q(%b) }          gpu.launch blocks(%b) in 40 {
 *   gpu.launch blocks(%b) in 8 { k(%b) }     ->      scf.if (%b < 32) { q(%b) }
 *                                                    scf.if (%b - 32 <u 8) { k(%b - 32) } }
 */
#include "ir/dialect/gpu.h"
#include "ir/kernel/interface.h"
#include "ir/kernel/kernel.h"
#include "passes/host/host.h"

enum {
    MOST_JOINED = 4,
    MOST_WAITING = 8,  /* launches that a later one may still join */
    SPARE_BYTES = 4096 /* of workgroup memory, which keep no other workgroup off a core */
};

/* Launches that will be one. */
typedef struct joint {
    tuff_op *launches[MOST_JOINED];
    uint32_t count, buffers;
    int64_t workgroups, threads, shared_bytes;
} joint;

static int64_t size_at(const tuff_op *launch, uint32_t group)
{
    int64_t size;
    return tuff_constant_int(tuff_group_operand(launch, group), &size) ? size : 0;
}

static uint32_t count_buffers(tuff_builder *b, const tuff_op *launch)
{
    tuff_map seen = {0};
    uint32_t count = 0;
    TUFF_EACH_NESTED_OP (op, launch)
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_operand(op, i);
            if (!tuff_is_memref(value->type) || tuff_map_get(&seen, value))
                continue;
            tuff_map_put(b->scratch, &seen, value, value);
            count += !tuff_is_defined_inside(value, launch);
        }
    return count;
}

/* Whether it is as tuff_kernel_begin makes them: along x, with at most one array of bytes. */
static bool is_plain(const tuff_op *launch)
{
    const tuff_block *body = tuff_body(launch, 0);
    tuff_values shared = tuff_workgroup_attributions(launch);
    if (body->next || launch->operand_count != 2 * TUFF_AXIS_COUNT || shared.count > 1 ||
        body->argument_count != TUFF_LAUNCH_CLUSTER_ID + shared.count)
        return false;
    for (uint32_t i = 0; i < TUFF_LAUNCH_CLUSTER_ID; i++)
        if (body->arguments[i]->uses && i != TUFF_LAUNCH_BLOCK_ID && i != TUFF_LAUNCH_THREAD_ID)
            return false;
    for (uint32_t i = 0; i < launch->operand_count; i++) {
        int64_t size = size_at(launch, TUFF_LAUNCH_GRID + i);
        if (i % TUFF_AXIS_COUNT == 0 ? size <= 0 : size != 1)
            return false;
    }
    return shared.count == 0 ||
           (shared.items[0]->type->rank == 1 && shared.items[0]->type->element->width == 8);
}

static joint joint_of(tuff_builder *b, tuff_op *launch)
{
    tuff_values shared = tuff_workgroup_attributions(launch);
    return (joint){{launch},
                   .count = 1,
                   .buffers = count_buffers(b, launch),
                   .workgroups = size_at(launch, TUFF_LAUNCH_GRID),
                   .threads = size_at(launch, TUFF_LAUNCH_BLOCK),
                   .shared_bytes = shared.count ? shared.items[0]->type->sizes[0] : 0};
}

/* A kernel with much workgroup memory also has many registers, and would slow a light one down. */
static bool try_add(const tuff_target *target, joint *j, const joint *one)
{
    int64_t least = tuff_min(j->shared_bytes, one->shared_bytes);
    int64_t most = tuff_max(j->shared_bytes, one->shared_bytes);
    if (j->count == MOST_JOINED || j->threads != one->threads || most > 2 * least + SPARE_BYTES ||
        j->buffers + one->buffers >= target->maxPerStageDescriptorStorageBuffers ||
        j->workgroups + one->workgroups > target->maxComputeWorkGroupCount[0])
        return false;
    j->launches[j->count++] = one->launches[0];
    j->buffers += one->buffers;
    j->workgroups += one->workgroups;
    j->shared_bytes = most;
    return true;
}

/* Moves the body of a launch to the cursor, for the workgroups of `whole` from `first` on. */
static void take_body(tuff_builder *b, const tuff_op *whole, const tuff_op *launch, int64_t first)
{
    tuff_block *body = tuff_body(launch, 0);
    tuff_value *const *ids = tuff_body(whole, 0)->arguments;
    int64_t count = size_at(launch, TUFF_LAUNCH_GRID);
    b->location = launch->location;
    tuff_value *own = tuff_binary_int(b, TUFF_ARITH_SUBI, ids[TUFF_LAUNCH_BLOCK_ID], first);
    tuff_op *branch = tuff_if_begin(b, tuff_cmpi_int(b, TUFF_ULT, own, count), TUFF_NO_TYPES);
    /* The minimum shows the range to analyses that do not follow branches. */
    tuff_replace_uses(body->arguments[TUFF_LAUNCH_BLOCK_ID],
                      tuff_binary_int(b, TUFF_ARITH_MINUI, own, count - 1));
    tuff_replace_uses(body->arguments[TUFF_LAUNCH_THREAD_ID], ids[TUFF_LAUNCH_THREAD_ID]);
    if (body->argument_count > TUFF_LAUNCH_CLUSTER_ID)
        tuff_replace_uses(body->arguments[TUFF_LAUNCH_CLUSTER_ID], ids[TUFF_LAUNCH_CLUSTER_ID]);
    tuff_move_ops(b->module, body->first, body->last, b->cursor.block, b->cursor.before);
    tuff_end(b, branch, TUFF_NO_VALUES);
}

static void join(tuff_builder *b, const joint *j)
{
    tuff_before(b, j->launches[0]);
    tuff_value *one = tuff_const_index(b, 1), *grid = tuff_const_index(b, j->workgroups);
    tuff_value *threads = tuff_const_index(b, j->threads);
    tuff_op *whole =
        tuff_launch_begin(b, (tuff_value *[]){grid, one, one}, (tuff_value *[]){threads, one, one});
    if (j->shared_bytes > 0)
        tuff_add_workgroup_attribution(b->module, whole, tuff_scalar_type(b->ctx, TUFF_I8),
                                       j->shared_bytes);
    tuff_text label = {b->scratch};
    for (int64_t i = 0, first = 0; i < j->count; i++) {
        const tuff_attr *name = tuff_get_named(j->launches[i], TUFF_LABEL_ATTR);
        tuff_appendf(&label, "%s%s", i ? " and " : "",
                     name && name->kind == TUFF_ATTR_STRING ? name->text : "kernel");
        take_body(b, whole, j->launches[i], first);
        first += size_at(j->launches[i], TUFF_LAUNCH_GRID);
        tuff_erase_op(j->launches[i]);
    }
    tuff_set_named(b->module, whole, TUFF_LABEL_ATTR, tuff_string_attr(b->ctx, label.bytes));
    tuff_set_named(b->module, whole, TUFF_UNSHARED_BUFFERS_ATTR, tuff_unit_attr(b->ctx));
}

void tuff_join_launches(tuff_builder *b, tuff_op_list launches)
{
    TUFF_LIST(joint) joints = {0};
    for (uint32_t i = 0; i < launches.count && launches.count > 1; i++) {
        if (!is_plain(launches.items[i]))
            continue;
        joint one = joint_of(b, launches.items[i]);
        uint32_t k = (uint32_t)tuff_max((int64_t)joints.count - MOST_WAITING, 0);
        while (k < joints.count && !try_add(b->target, &joints.items[k], &one))
            k++;
        if (k == joints.count)
            TUFF_PUSH(b->scratch, &joints, one);
    }
    for (uint32_t i = 0; i < joints.count; i++)
        if (joints.items[i].count > 1)
            join(b, &joints.items[i]);
}
