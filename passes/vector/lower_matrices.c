/* Lowers the gpu.subgroup_mma ops of a kernel, which needs structured control flow.
 *
 *   %d = gpu.subgroup_mma_compute %a, %b, %c
 *   ->
 *   %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c
 *
 * The target's matrix units are used if one shape that they take divides every matrix in the
 * kernel, and the kernel is known to keep Vulkan's rules for them: whole subgroups, and aligned
 * accesses. Any other kernel gets scalar arithmetic. This file decides; the option `explain` says
 * why. */
#include "passes/vector/matrices.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/interface.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/spirv_attributes.h"
#include "passes/analysis/ranges.h"
#include "passes/analysis/uniformity.h"

enum { MATRIX_ALIGNMENT = 16 }; /* in bytes, unless a line is shorter */

static bool is_access(const tuff_op *op)
{
    return op->code == TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX ||
           op->code == TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX;
}

/* What neither way can do. */

static void check_access(tuff_builder *b, const tuff_op *op)
{
    tuff_matrix_access access = tuff_matrix_access_of(b->module, op);
    const tuff_type *memref = access.memref->type;
    if (tuff_lane_type(memref->element) != tuff_signless_element(b->ctx, access.matrix) ||
        memref->rank == 0 ||
        access.matrix->sizes[!access.is_transposed] % access.element_lanes != 0)
        tuff_unsupported(b->module, op, "cannot keep '%s' in '%s'",
                         tuff_show_type(b->module, access.matrix),
                         tuff_show_type(b->module, memref));
}

static void check_product(tuff_builder *b, const tuff_op *op)
{
    const tuff_type *factor = tuff_mma_misfit_factor(op), *sum = tuff_result(op)->type->element;
    if (factor)
        tuff_unsupported(b->module, op, "cannot add products of '%s' to '%s'",
                         tuff_show_type(b->module, factor), tuff_show_type(b->module, sum));
}

static void check_op(tuff_builder *b, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX:
    case TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX:
        check_access(b, op);
        return;
    case TUFF_GPU_SUBGROUP_MMA_COMPUTE:
        check_product(b, op);
        return;
    case TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE:
        if (tuff_result(op)->type->variant != tuff_operand(op, 0)->type->variant)
            tuff_unsupported(b->module, op, "cannot change what a matrix is used for");
        return;
    case TUFF_GPU_SUBGROUP_MMA_CONSTANT_MATRIX:
    case TUFF_ARITH_SELECT:
    case TUFF_UB_POISON:
    case TUFF_SCF_YIELD:
    case TUFF_SCF_CONDITION:
        return;
    default:
        if (!tuff_is_structured(op))
            tuff_unsupported(b->module, op, "cannot take or give a '!gpu.mma_matrix' in a kernel");
    }
}

/* Whether the units can do it. */

static bool suits_op(tuff_builder *b, const tuff_matrix_shape *sizes, const tuff_op *op)
{
    if (op->code == TUFF_GPU_SUBGROUP_MMA_COMPUTE)
        return tuff_shape_taking(b->target, sizes, tuff_operands(b->module, op));
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!tuff_shape_taking(b->target, sizes, TUFF_VALUES(op->results[i])))
            return false;
    return true;
}

/* Whether the subscripts, or a subview's offsets, move by a multiple of `multiple` elements. A
 * stride that is not known yet is taken to be one, like the start of a buffer. */
static bool moves_by_multiple(tuff_ranges *ranges, const tuff_type *memref, tuff_values subscripts,
                              uint64_t multiple)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!tuff_strides_of(memref, strides, &offset) || (uint64_t)offset % multiple != 0)
        return false;
    for (uint32_t i = 0; i < subscripts.count; i++)
        if (tuff_range_of(ranges, subscripts.items[i]).zeros +
                tuff_trailing_zeros((uint64_t)strides[i]) <
            tuff_trailing_zeros(multiple))
            return false;
    return true;
}

static bool is_aligned(tuff_builder *b, tuff_ranges *ranges, const tuff_matrix_shape *sizes,
                       const tuff_op *op)
{
    tuff_matrix_access access = tuff_matrix_access_of(b->module, op);
    int64_t block[2];
    tuff_block_sizes(sizes, access.matrix->variant, block);
    int64_t length = block[!access.is_transposed];
    int64_t bytes = tuff_min(length * (access.matrix->element->width / 8), MATRIX_ALIGNMENT);
    uint64_t multiple = tuff_max(bytes / tuff_storage_bytes(access.memref->type->element), 1);
    if (length % access.element_lanes != 0 || access.line_stride < 0 ||
        (uint64_t)access.line_stride % multiple != 0 ||
        !moves_by_multiple(ranges, access.memref->type, access.subscripts, multiple))
        return false;

    for (tuff_op *view = access.memref->op; view && tuff_is(view, TUFF_VIEW);
         view = tuff_operand(view, 0)->op) {
        if (!tuff_get(view, TUFF_KEY_STATIC_OFFSETS))
            continue;
        tuff_before(b, view);
        tuff_values offsets =
            tuff_mixed_values(b, view, TUFF_KEY_STATIC_OFFSETS, TUFF_SLICE_OFFSETS);
        if (view->code == TUFF_MEMREF_SUBVIEW
                ? !moves_by_multiple(ranges, tuff_operand(view, 0)->type, offsets, multiple)
                : !tuff_is_multiple(ranges, offsets.items[0], multiple))
            return false;
    }
    return true;
}

/* The lanes that every subgroup of the kernel is sure to fill, or 0. Where the target leaves their
 * number open, it is taken to be at most `likely`, and the runtime checks that. */
static uint32_t full_lanes(tuff_builder *b, const tuff_op *kernel, uint32_t likely)
{
    const tuff_attr *size = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE);
    uint32_t pinned = tuff_entry_point_abi_of(b->module, kernel).subgroup_size;
    uint32_t least = pinned ? pinned : tuff_target_least_subgroup(b->target);
    uint32_t most = pinned ? pinned : tuff_target_most_subgroup(b->target);
    most = (uint32_t)tuff_max(least, tuff_min(most, likely));
    return size && tuff_target_fills_subgroups(b->target, most, size->ints[0]) ? least : 0;
}

/* Why a kernel gets scalar arithmetic. */
typedef struct obstacle {
    const tuff_op *op;
    const char *reason;
} obstacle;

static bool suits_all(tuff_builder *b, const tuff_matrix_shape *sizes, const tuff_op_list *ops)
{
    for (uint32_t i = 0; i < ops->count; i++)
        if (!suits_op(b, sizes, ops->items[i]))
            return false;
    return true;
}

static const tuff_op *first_unaligned(tuff_builder *b, tuff_ranges *ranges,
                                      const tuff_matrix_shape *sizes, const tuff_op_list *ops)
{
    for (uint32_t i = 0; i < ops->count; i++)
        if (is_access(ops->items[i]) && !is_aligned(b, ranges, sizes, ops->items[i]))
            return ops->items[i];
    return NULL;
}

static uint64_t volume_of(const tuff_matrix_shape *shape)
{
    return shape ? (uint64_t)shape->m * shape->n * shape->k : 0;
}

/* The largest shape that will do. If none will, `why` says why. */
static const tuff_matrix_shape *choose_shape(tuff_builder *b, const tuff_op *kernel,
                                             const tuff_op_list *ops, obstacle *why)
{
    if (!b->target->cooperativeMatrix) {
        *why = (obstacle){kernel, "the target lacks cooperativeMatrix"};
        return NULL;
    }
    if (full_lanes(b, kernel, TUFF_COMMON_SUBGROUP) == 0) {
        *why = (obstacle){kernel, tuff_target_fills_subgroups(b->target, 1, 1)
                                      ? "the workgroup's x size is not a constant multiple of the "
                                        "subgroup's"
                                      : "the target lacks computeFullSubgroups"};
        return NULL;
    }
    *why = (obstacle){kernel, "no shape of the target's suits all the kernel's matrices"};
    const tuff_matrix_shape *best = NULL;
    tuff_ranges ranges = {b};
    for (uint32_t i = 0; i < b->target->matrix_shape_count; i++) {
        const tuff_matrix_shape *shape = &b->target->matrix_shapes[i];
        if (volume_of(shape) <= volume_of(best) || !suits_all(b, shape, ops))
            continue;
        const tuff_op *unaligned = first_unaligned(b, &ranges, shape, ops);
        if (unaligned)
            *why = (obstacle){unaligned, "this address or leading dimension may be unaligned"};
        else
            best = shape;
    }
    return best;
}

/* The lanes that every subgroup is sure to have, if they can pass values to each other. Down a
 * column, the lanes of a vector in memory would belong to several of them. */
static uint32_t count_sharers(tuff_builder *b, const tuff_op *kernel, const tuff_op_list *ops)
{
    uint32_t lanes = full_lanes(b, kernel, UINT32_MAX);
    if (lanes == 0 || !b->target->subgroupShuffle)
        return 1;
    for (uint32_t i = 0; i < ops->count; i++)
        if (tuff_get(ops->items[i], TUFF_KEY_TRANSPOSE) &&
            tuff_matrix_access_of(b->module, ops->items[i]).element_lanes > 1)
            return 1;
    return lanes;
}

static bool is_reached_by_all(const tuff_uniformities *uniformities, const tuff_op *op,
                              const tuff_op *kernel)
{
    for (op = tuff_parent(op); op != kernel; op = tuff_parent(op))
        if (!tuff_is_structured(op) || !tuff_has_uniform_control(uniformities, op))
            return false;
    return true;
}

/* Much code gives 32 threads to each matrix, and updates it in place. Where those are several
 * subgroups, each repeats the work, so all must have loaded the old matrix before one stores. */
static void hold_back_stores(tuff_builder *b, const tuff_op *kernel, const tuff_op_list *ops)
{
    if (tuff_target_least_subgroup(b->target) >= TUFF_COMMON_SUBGROUP)
        return;
    tuff_uniformities uniformities = tuff_analyze_uniformity(b, kernel);
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        if (op->code == TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX &&
            is_reached_by_all(&uniformities, op, kernel)) {
            tuff_before(b, op);
            tuff_barrier(b);
        }
    }
}

static bool touches_matrix(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_matrix(tuff_operand(op, i)))
            return true;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (tuff_is_matrix(op->results[i]))
            return true;
    return false;
}

static void lower_matrices(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    if (!tuff_may_hold_type(b->module, TUFF_TYPE_MMA_MATRIX))
        return;
    tuff_op_list ops = {0};
    TUFF_EACH_NESTED_OP (op, kernel)
        if (touches_matrix(op))
            TUFF_PUSH(b->scratch, &ops, op);
    if (ops.count == 0 || tuff_get_named(kernel, TUFF_FULL_SUBGROUPS_ATTR))
        return;
    for (uint32_t i = 0; i < ops.count; i++)
        check_op(b, ops.items[i]);
    for (uint32_t i = 0; i < tuff_body(kernel, 0)->argument_count; i++)
        if (tuff_is_matrix(tuff_body(kernel, 0)->arguments[i]))
            tuff_unsupported(b->module, kernel, "cannot take a '!gpu.mma_matrix' as an argument");

    hold_back_stores(b, kernel, &ops);
    tuff_at_start(b, tuff_body(kernel, 0));
    obstacle why;
    const tuff_matrix_shape *shape = choose_shape(b, kernel, &ops, &why);
    if (shape) {
        tuff_set_named(b->module, kernel, TUFF_FULL_SUBGROUPS_ATTR, tuff_unit_attr(b->ctx));
        tuff_replace_matrices((tuff_matrix_job){b, &tuff_matrix_units, shape}, kernel, &ops);
        return;
    }
    if (tuff_pass_option(b, use, "explain"))
        tuff_report_at(b->module, TUFF_SEVERITY_REMARK, why.op->location,
                       "kernel @%s multiplies matrices without matrix units: %s",
                       tuff_symbol_name(kernel), why.reason);
    tuff_matrix_job job = {b, &tuff_matrix_scalars, .sharers = count_sharers(b, kernel, &ops)};
    tuff_replace_matrices(job, kernel, &ops);
}

const tuff_pass tuff_pass_lower_matrices = {
    .name = "lower-matrices",
    .summary =
        "Run gpu.subgroup_mma ops on the target's matrix units, or else as scalar arithmetic",
    .options = "explain",
    .scope = TUFF_ON_KERNELS,
    .run = lower_matrices,
};
