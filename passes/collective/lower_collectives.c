/* lower-collectives: each op that threads run together takes the best form that the target has.
 *
 *   %s = gpu.subgroup_reduce add %x   ->   %s = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x
 *
 * If the target has no form for one, or its subgroups are too small, the kernel's are emulated.
 *
 * It needs kernels without calls, and their workgroup sizes. It leaves spirv.GroupNonUniform ops
 * and gpu.subgroup_broadcast, on scalars of the types that need no further feature, and only those
 * that the target's subgroup bits allow. The ops are listed first, so none is lowered twice. */
#include "ir/dialect/vector.h"
#include "ir/kernel/interface.h"
#include "ir/kernel/spirv_attributes.h"
#include "passes/collective/collective.h"

/* A lowering gives the result for one lane of the op's first operand, which may be a vector. */
typedef tuff_value *lowering(tuff_collective *c, tuff_value *x);

static tuff_value *number_operand(tuff_collective *c, uint32_t i)
{
    tuff_value *operand = tuff_operand(c->op, i);
    int64_t number;
    if (tuff_spirv_constant_int(operand, &number))
        return tuff_const_i32(c->b, number);
    return tuff_resize(c->b, operand, tuff_scalar_type(c->b->ctx, TUFF_I32), false);
}

/* gpu.shuffle and gpu.rotate. */

static tuff_shuffle_mode mode_of(const tuff_op *shuffle)
{
    return (tuff_shuffle_mode)tuff_get_bits(shuffle, TUFF_KEY_MODE);
}

/* Whether both this lane and the one that it reads lie within the width. */
static tuff_value *is_valid(tuff_collective *c)
{
    tuff_builder *b = c->b;
    tuff_value *furthest = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    if (c->op->code == TUFF_GPU_ROTATE)
        return tuff_cmpi_int(b, TUFF_ULT, furthest, (int64_t)tuff_get_bits(c->op, TUFF_KEY_WIDTH));
    tuff_value *width = number_operand(c, TUFF_SHUFFLE_WIDTH);
    width = tuff_binary(b, TUFF_ARITH_MINUI, width, tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE));
    tuff_value *source =
        tuff_source_lane(c, mode_of(c->op), number_operand(c, TUFF_SHUFFLE_OFFSET));
    return tuff_cmpi(b, TUFF_ULT, tuff_binary(b, TUFF_ARITH_MAXUI, furthest, source), width);
}

/* The op leaves open what an invalid read gives. Kernels written for CUDA count on their own value.
 */
static tuff_value *lower_shuffle(tuff_collective *c, tuff_value *x)
{
    tuff_value *read = tuff_shuffle(c, x, mode_of(c->op), number_operand(c, TUFF_SHUFFLE_OFFSET));
    return tuff_select(c->b, is_valid(c), read, x);
}

static tuff_value *lower_rotate(tuff_collective *c, tuff_value *x)
{
    uint32_t width = (uint32_t)tuff_get_bits(c->op, TUFF_KEY_WIDTH);
    return tuff_rotate(c, x, tuff_const_i32(c->b, (int64_t)tuff_get_bits(c->op, TUFF_KEY_OFFSET)),
                       width);
}

/* The other exchanges. */

static tuff_value *lower_broadcast(tuff_collective *c, tuff_value *x)
{
    return tuff_broadcast_lane(c, x, c->op->operand_count > 1 ? number_operand(c, 1) : NULL);
}

static tuff_value *lower_group_shuffle(tuff_collective *c, tuff_value *x)
{
    tuff_opcode code = c->op->code;
    tuff_shuffle_mode mode = code == TUFF_SPIRV_GROUP_SHUFFLE_XOR    ? TUFF_SHUFFLE_XOR
                             : code == TUFF_SPIRV_GROUP_SHUFFLE_UP   ? TUFF_SHUFFLE_UP
                             : code == TUFF_SPIRV_GROUP_SHUFFLE_DOWN ? TUFF_SHUFFLE_DOWN
                                                                     : TUFF_SHUFFLE_IDX;
    return tuff_shuffle(c, x, mode, number_operand(c, 1));
}

static tuff_value *lower_group_rotate(tuff_collective *c, tuff_value *x)
{
    return tuff_rotate(c, x, number_operand(c, 1), tuff_group_cluster_size(c->op));
}

static tuff_value *lower_quad_swap(tuff_collective *c, tuff_value *x)
{
    int64_t direction = 0;
    tuff_spirv_constant_int(tuff_operand(c->op, 1), &direction);
    return tuff_swap_in_quad(c, x, (uint32_t)direction);
}

/* Reductions. */

static tuff_value *lower_subgroup_reduce(tuff_collective *c, tuff_value *x)
{
    tuff_reduction how = {tuff_reduction_combiner(c->b->module, c->op, TUFF_KEY_OP, x->type),
                          .cluster = (uint32_t)tuff_get_bits(c->op, TUFF_KEY_CLUSTER_SIZE),
                          .stride = (uint32_t)tuff_get_bits(c->op, TUFF_KEY_CLUSTER_STRIDE)};
    return tuff_reduce_subgroup(c, &how, x);
}

static tuff_value *lower_group_reduce(tuff_collective *c, tuff_value *x)
{
    tuff_reduction how = {tuff_group_combiner(c->op->code),
                          .cluster = tuff_group_cluster_size(c->op), .as_instruction = true};
    if (how.cluster == 0)
        how.operation = (SpvGroupOperation)tuff_get_bits(c->op, TUFF_KEY_GROUP_OPERATION);
    return tuff_reduce_subgroup(c, &how, x);
}

/* The op that a region applies to its two arguments, if that is all, and their order no matter. */
static tuff_opcode sole_combiner(const tuff_block *region)
{
    const tuff_op *op = tuff_operand(region->last, 0)->op;
    bool is_sole = op && op == region->first && op->next == region->last &&
                   tuff_is_combiner(op->code) && tuff_operand(op, 0)->block == region &&
                   tuff_operand(op, 1)->block == region &&
                   tuff_operand(op, 0) != tuff_operand(op, 1);
    return is_sole ? op->code : TUFF_FOREIGN;
}

static tuff_value *lower_all_reduce(tuff_collective *c, tuff_value *x)
{
    tuff_reduction how = {.region = tuff_body(c->op, 0)};
    if (!how.region)
        how.combiner = tuff_reduction_combiner(c->b->module, c->op, TUFF_KEY_OP, x->type);
    else if (how.region->next)
        tuff_unsupported(c->b->module, c->op, "has branches; run --structure-control-flow first");
    else if (sole_combiner(how.region) != TUFF_FOREIGN)
        how = (tuff_reduction){sole_combiner(how.region)};
    c->converged = true;
    return tuff_reduce_workgroup(c, &how, x);
}

static tuff_value *lower_vote(tuff_collective *c, tuff_value *x)
{
    return tuff_vote(c, c->op->code, x);
}

static lowering *lanewise_lowering(tuff_opcode code)
{
    switch (code) {
    case TUFF_GPU_SHUFFLE:
        return lower_shuffle;
    case TUFF_GPU_ROTATE:
        return lower_rotate;
    case TUFF_GPU_SUBGROUP_BROADCAST:
    case TUFF_SPIRV_GROUP_BROADCAST:
        return lower_broadcast;
    case TUFF_SPIRV_GROUP_SHUFFLE:
    case TUFF_SPIRV_GROUP_SHUFFLE_XOR:
    case TUFF_SPIRV_GROUP_SHUFFLE_UP:
    case TUFF_SPIRV_GROUP_SHUFFLE_DOWN:
        return lower_group_shuffle;
    case TUFF_SPIRV_GROUP_ROTATE_KHR:
        return lower_group_rotate;
    case TUFF_SPIRV_GROUP_QUAD_SWAP:
        return lower_quad_swap;
    case TUFF_GPU_SUBGROUP_REDUCE:
        return lower_subgroup_reduce;
    case TUFF_GPU_ALL_REDUCE:
        return lower_all_reduce;
    case TUFF_SPIRV_GROUP_ALL:
    case TUFF_SPIRV_GROUP_ANY:
        return lower_vote;
    default:
        return tuff_group_combiner(code) != TUFF_FOREIGN ? lower_group_reduce : NULL;
    }
}

static tuff_values lower_lanewise(tuff_collective *c, lowering *lower)
{
    tuff_value *operand = tuff_operand(c->op, 0);
    const tuff_type *lane = tuff_lane_type(operand->type);
    tuff_scalar scalar;
    if (!tuff_held_as(lane, &scalar))
        tuff_unsupported(c->b->module, c->op, "cannot pass %s between threads",
                         tuff_show_type(c->b->module, lane));
    tuff_values lanes = tuff_to_lanes(c->b, operand);
    tuff_value **results = TUFF_NEW(c->b->scratch, tuff_value *, lanes.count);
    for (uint32_t i = 0; i < lanes.count; i++)
        results[i] = lower(c, lanes.items[i]);
    return (tuff_values){results, lanes.count};
}

static tuff_values only(tuff_builder *b, tuff_value *value)
{
    return (tuff_values){tuff_duplicate(b->scratch, &value, sizeof value), 1};
}

static tuff_values as_result(tuff_collective *c, tuff_value *number)
{
    return only(c->b, tuff_resize(c->b, number, tuff_result(c->op)->type, false));
}

static tuff_value *emulate_election(tuff_collective *c)
{
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    return tuff_cmpi(c->b, TUFF_EQ, lane, tuff_first_active_lane(c));
}

/* The lanes of the op's first result; none if the op stays. */
static tuff_values build_result(tuff_collective *c)
{
    tuff_op *op = c->op;
    lowering *lanewise = lanewise_lowering(op->code);
    if (lanewise)
        return lower_lanewise(c, lanewise);
    switch (op->code) {
    case TUFF_SPIRV_GROUP_ALL_EQUAL:
        return only(c->b, tuff_all_equal(c, tuff_to_lanes(c->b, tuff_operand(op, 0))));
    case TUFF_SPIRV_GROUP_BALLOT:
        return tuff_ballot(c, tuff_operand(op, 0));
    case TUFF_SPIRV_GROUP_BALLOT_BIT_COUNT:
    case TUFF_SPIRV_GROUP_BALLOT_FIND_LSB:
    case TUFF_SPIRV_GROUP_BALLOT_FIND_MSB:
        return as_result(c, tuff_query_ballot(c));
    case TUFF_SPIRV_GROUP_ELECT:
        return c->is_emulated ? only(c->b, emulate_election(c)) : TUFF_NO_VALUES;
    case TUFF_GPU_SUBGROUP_SIZE:
        return c->least == c->most ? as_result(c, tuff_subgroup_query(c, op->code))
                                   : TUFF_NO_VALUES;
    case TUFF_GPU_LANE_ID:
    case TUFF_GPU_SUBGROUP_ID:
    case TUFF_GPU_NUM_SUBGROUPS:
        c->uses_subgroups = true;
        return c->is_emulated ? as_result(c, tuff_subgroup_query(c, op->code)) : TUFF_NO_VALUES;
    default:
        return TUFF_NO_VALUES;
    }
}

static void take_up(tuff_collective *c, tuff_op *op, const tuff_uniformities *uniformities)
{
    c->op = op;
    tuff_before(c->b, op);
    /* A ballot is surer: not every device brings lanes together again where it could. */
    c->converged =
        tuff_get(op, TUFF_KEY_UNIFORM) ||
        (c->b->target->subgroupBallot ? tuff_parent(op) == c->kernel
                                      : !tuff_map_get(&uniformities->partly_reached, op));
}

static void lower(tuff_collective *c, tuff_op *op, const tuff_uniformities *uniformities)
{
    uint64_t span = tuff_lanes_spanned(op);
    if (span > c->most)
        tuff_unsupported(c->b->module, op, "spans %llu lanes, but a subgroup has at most %u",
                         (unsigned long long)span, c->most);
    c->widest_span = (uint32_t)tuff_max(c->widest_span, (int64_t)span);
    take_up(c, op, uniformities);
    tuff_values lanes = build_result(c);
    if (lanes.count == 0)
        return;
    if (op->result_count > 1)
        tuff_replace_uses(op->results[1], is_valid(c));
    tuff_replace_with_lanes(c->b, tuff_result(op), lanes);
    tuff_erase_op(op);
}

/* What the code takes for granted of its subgroups, for the runtime to hold the device to. */
static void record_needs(tuff_collective *c, tuff_entry_point_abi abi)
{
    tuff_module *module = c->b->module;
    abi.subgroup_size = c->most;
    if (c->least == c->most)
        tuff_set_named(module, c->kernel, TUFF_ENTRY_POINT_ABI,
                       tuff_entry_point_abi_attr(module->ctx, &abi));
    if (c->widest_span > c->least)
        tuff_set_named(module, c->kernel, TUFF_LEAST_SUBGROUP_ATTR,
                       tuff_int_attr(module->ctx, TUFF_I32, c->widest_span));
    if (c->is_full)
        tuff_set_named(module, c->kernel, TUFF_FULL_SUBGROUPS_ATTR, tuff_unit_attr(module->ctx));
}

static bool asks_of_subgroups(tuff_opcode code)
{
    return code == TUFF_GPU_SUBGROUP_SIZE || code == TUFF_GPU_LANE_ID ||
           code == TUFF_GPU_SUBGROUP_ID || code == TUFF_GPU_NUM_SUBGROUPS;
}

static void measure_workgroup(tuff_collective *c)
{
    tuff_builder *b = c->b;
    int64_t limit = b->target->maxComputeWorkGroupInvocations, sizes[TUFF_AXIS_COUNT];
    bool is_known[TUFF_AXIS_COUNT];
    if (tuff_is_oversized(b, c->kernel))
        limit = TUFF_MOST_COARSENED_THREADS;
    tuff_at_start(b, tuff_body(c->kernel, 0));
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        is_known[axis] = tuff_constant_int(tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, axis), &sizes[axis]);
        sizes[axis] = is_known[axis] ? tuff_min(tuff_max(sizes[axis], 1), limit) : limit;
    }
    int64_t rows = tuff_min(sizes[1] * sizes[2], limit);
    c->most_threads = (uint32_t)tuff_min(sizes[0] * rows, limit);
    c->is_full = is_known[0] && tuff_target_fills_subgroups(b->target, c->most, sizes[0]);
}

/* Emulation. */

/* Whether the target has instructions for the op, which is found by building them aside. */
static bool can_lower(tuff_collective *c, tuff_op *op, const tuff_uniformities *uniformities)
{
    const tuff_target *target = c->b->target;
    if (tuff_waits_for_workgroup(op) || (target->subgroupShuffle && target->subgroupBallot))
        return true;
    /* Where all exchanges are emulated, so are the queries, for kernels to agree on the size. */
    bool has_exchanges =
        tuff_can_shuffle(c) || target->subgroupBallot || target->subgroupArithmetic;
    if (!target->subgroupBasic || (asks_of_subgroups(op->code) && !has_exchanges))
        return false;
    take_up(c, op, uniformities);
    tuff_op *aside = tuff_if_begin(c->b, tuff_const_bool(c->b, true), TUFF_NO_TYPES);
    build_result(c);
    tuff_erase_op(aside);
    return !c->falls_short;
}

/* Matrix units work only with the device's own subgroups. */
static bool needs_emulation(tuff_collective c, const tuff_op_list *ops,
                            const tuff_uniformities *uniformities)
{
    const tuff_target *target = c.b->target;
    bool has_size = c.most == tuff_target_most_subgroup(target) ||
                    (c.most >= target->minSubgroupSize && c.most <= target->maxSubgroupSize);
    bool is_short = !has_size || tuff_is_oversized(c.b, c.kernel);
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        if (op->code == TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_MUL_ADD)
            return false;
        is_short = is_short || tuff_lanes_spanned(op) > c.most || !can_lower(&c, op, uniformities);
    }
    return is_short;
}

static void widen_scope(tuff_builder *b, tuff_op *op, tuff_key key)
{
    if (tuff_get(op, key) && tuff_get_bits(op, key) == SpvScopeSubgroup)
        tuff_set(op, key, tuff_enum_attr(b->ctx, &tuff_scope_enum, SpvScopeWorkgroup));
}

static void emulate(tuff_collective *c, const tuff_op_list *ops, tuff_entry_point_abi abi)
{
    tuff_builder *b = c->b;
    uint32_t usual = (uint32_t)tuff_min(tuff_max(TUFF_COMMON_SUBGROUP, c->least), c->most);
    c->least = c->most = abi.subgroup_size ? usual : tuff_subgroup_to_fit(c->kernel, usual);
    if (abi.subgroup_size != 0) {
        abi.subgroup_size = 0;
        tuff_set_named(b->module, c->kernel, TUFF_ENTRY_POINT_ABI,
                       tuff_entry_point_abi_attr(b->ctx, &abi));
    }
    int64_t threads;
    tuff_at_start(b, tuff_body(c->kernel, 0));
    c->is_full = tuff_constant_int(tuff_thread_count(b), &threads) && threads % c->most == 0;
    c->is_emulated = true;

    const tuff_target *real = b->target;
    tuff_target bare = *real;
    tuff_target_set(&bare, TUFF_FEATURE_subgroupBasic, false);
    b->target = &bare;
    tuff_uniformities uniformities = tuff_analyze_uniformity(b, c->kernel);
    tuff_run_in_lockstep(c, ops, &uniformities);
    for (uint32_t i = 0; i < ops->count; i++)
        lower(c, ops->items[i], &uniformities);
    TUFF_EACH_NESTED_OP (op, c->kernel) {
        widen_scope(b, op, TUFF_KEY_EXECUTION_SCOPE);
        widen_scope(b, op, TUFF_KEY_MEMORY_SCOPE);
    }
    b->target = real;
    tuff_run_pass_on(b, c->kernel, &(tuff_pass_use){&tuff_pass_scalarize_vectors});
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list ops = {0};
    TUFF_EACH_NESTED_OP (op, kernel) {
        bool is_convergent = tuff_is(op, TUFF_CONVERGENT);
        if (!is_convergent && !asks_of_subgroups(op->code))
            continue;
        if (!tuff_enclosing(op, TUFF_GPU_ALL_REDUCE))
            TUFF_PUSH(b->scratch, &ops, op);
        else if (is_convergent)
            tuff_unsupported(b->module, op, "cannot be part of the region of a gpu.all_reduce");
    }
    if (ops.count == 0)
        return;

    tuff_entry_point_abi abi = tuff_entry_point_abi_of(b->module, kernel);
    tuff_collective c = {b, kernel, .least = abi.subgroup_size, .most = abi.subgroup_size};
    if (abi.subgroup_size == 0) {
        c.least = tuff_target_least_subgroup(b->target);
        c.most = tuff_target_most_subgroup(b->target);
    }
    measure_workgroup(&c);
    tuff_survey_workgroup_memory(&c);
    tuff_uniformities uniformities = {0};
    if (!b->target->subgroupBallot)
        uniformities = tuff_analyze_uniformity(b, kernel);
    if (needs_emulation(c, &ops, &uniformities)) {
        emulate(&c, &ops, abi);
    } else {
        for (uint32_t i = 0; i < ops.count; i++)
            lower(&c, ops.items[i], &uniformities);
        if (c.uses_subgroups)
            record_needs(&c, abi);
    }
    tuff_erase_dead_ops(kernel);
}

static bool may_be_collective(tuff_opcode code)
{
    return code == TUFF_FOREIGN || (tuff_rows[code]->traits & TUFF_CONVERGENT) ||
           asks_of_subgroups(code);
}

const tuff_pass tuff_pass_lower_collectives = {
    .name = "lower-collectives",
    .summary = "Give shuffles, reductions, scans and votes the best form that the target has",
    .scope = TUFF_ON_KERNELS,
    .run = run,
    .concerns = may_be_collective,
};
