/* Uniformity analysis. As in SPIR-V, a value is uniform if it is equal in the threads that run the
 * same dynamic instance of its op. So a divergent branch or exit changes nothing inside its op: it
 * makes only the results diverge, and what is stored to private memory under it.
 *
 * Memory that threads share gives them equal values from equal addresses, since anything else is a
 * data race. Private memory has one level for all its contents, kept as that of its root.
 *
 * Every level starts at the strongest claim and only rises, so sweeps reach a fixed point. */
#include "passes/analysis/uniformity.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/spirv.h"

/* Each sweep takes divergence once around each loop. Real kernels need two or three; after this
 * many the analysis gives up on what loops carry, which keeps it linear. */
enum { PATIENT_SWEEPS = 12 };

typedef struct analysis {
    tuff_builder *b;
    tuff_uniformities result;
    tuff_map written_globals;
    bool changed, gave_up;
} analysis;

static tuff_uniformity weaker(tuff_uniformity a, tuff_uniformity b)
{
    return a > b ? a : b;
}

tuff_uniformity tuff_uniformity_of(const tuff_uniformities *all, const tuff_value *value)
{
    if (tuff_constant_of(value))
        return TUFF_WORKGROUP_UNIFORM;
    return value->id < all->levels.count ? all->levels.items[value->id] : TUFF_DIVERGENT;
}

void tuff_copy_uniformity(tuff_builder *b, tuff_uniformities *all, const tuff_value *from,
                          const tuff_value *to)
{
    while (all->levels.count <= to->id)
        TUFF_PUSH(b->scratch, &all->levels, TUFF_DIVERGENT);
    all->levels.items[to->id] = (uint8_t)tuff_uniformity_of(all, from);
}

static tuff_uniformity operand_level(const analysis *a, const tuff_op *op, uint32_t i)
{
    return a->result.levels.items[tuff_operand(op, i)->id];
}

static tuff_uniformity weakest_operand(const analysis *a, const tuff_op *op, uint32_t count)
{
    tuff_uniformity level = TUFF_WORKGROUP_UNIFORM;
    for (uint32_t i = 0; i < count; i++)
        level = weaker(level, operand_level(a, op, i));
    return level;
}

static void raise_value(analysis *a, const tuff_value *value, tuff_uniformity level)
{
    if (level > a->result.levels.items[value->id]) {
        a->result.levels.items[value->id] = (uint8_t)level;
        a->changed = true;
    }
}

static void raise_values(analysis *a, tuff_values values, tuff_uniformity level)
{
    for (uint32_t i = 0; i < values.count; i++)
        raise_value(a, values.items[i], level);
}

/* The operands of `op` from `first` on become `values`, under a choice of level `control`. */
static void flow(analysis *a, const tuff_op *op, uint32_t first, tuff_values values,
                 tuff_uniformity control)
{
    for (uint32_t i = 0; i < values.count; i++)
        raise_value(a, values.items[i], weaker(control, operand_level(a, op, first + i)));
}

static bool is_address(const tuff_type *type)
{
    return tuff_is_memref(type) || type->kind == TUFF_TYPE_SPIRV_POINTER;
}

/* The value that first named this memory, if it is private; else NULL. */
static const tuff_value *private_root(const tuff_value *address)
{
    while (address->op && tuff_is(address->op, TUFF_VIEW) && address->index == 0)
        address = tuff_operand(address->op, 0);
    const tuff_type *type = address->type;
    bool is_private =
        type->kind == TUFF_TYPE_SPIRV_POINTER
            ? type->variant == SpvStorageClassFunction || type->variant == SpvStorageClassPrivate
            : tuff_space_of(type) == TUFF_SPACE_PRIVATE ||
                  (address->op && tuff_is(address->op, TUFF_ALLOCATES) &&
                   tuff_space_of(type) != TUFF_SPACE_WORKGROUP);
    return is_private ? address : NULL;
}

/* Several ops may name one global, so a write to it is kept apart from any of them. */
static const tuff_attr *global_name(const tuff_op *op)
{
    const tuff_attr *name = tuff_get(op, TUFF_KEY_VARIABLE);
    return name ? name : tuff_get(op, TUFF_KEY_NAME);
}

static void raise_contents(analysis *a, const tuff_value *root, tuff_uniformity level)
{
    raise_value(a, root, level);
    const tuff_attr *global = root->op ? global_name(root->op) : NULL;
    if (global && !tuff_map_get(&a->written_globals, global)) {
        tuff_map_put(a->b->scratch, &a->written_globals, global, a);
        a->changed = true;
    }
}

/* Whether the op passes memory on in a way that private_root cannot follow. */
static bool loses_track(const tuff_op *op)
{
    if (tuff_is(op, TUFF_VIEW | TUFF_READS | TUFF_WRITES))
        return op->result_count > 1 && is_address(op->results[1]->type);
    return !tuff_is(op, TUFF_PURE) || op->result_count == 0 || is_address(tuff_result(op)->type);
}

static void note_private_writes(analysis *a, const tuff_op *op, tuff_uniformity control)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_value *operand = tuff_operand(op, i);
        const tuff_value *root = is_address(operand->type) ? private_root(operand) : NULL;
        if (!root)
            continue;
        if (loses_track(op) || (a->gave_up && tuff_is(op, TUFF_WRITES)))
            raise_contents(a, root, TUFF_DIVERGENT);
        else if (tuff_is(op, TUFF_WRITES))
            raise_contents(a, root, weaker(control, weakest_operand(a, op, op->operand_count)));
    }
}

static tuff_uniformity at_most_subgroup(tuff_uniformity level)
{
    return level == TUFF_DIVERGENT ? TUFF_SUBGROUP_UNIFORM : level;
}

static tuff_uniformity collective_level(const analysis *a, const tuff_op *op)
{
    if (op->code == TUFF_GPU_ALL_REDUCE)
        return TUFF_WORKGROUP_UNIFORM;
    if (op->code == TUFF_GPU_SUBGROUP_REDUCE)
        return tuff_get(op, TUFF_KEY_CLUSTER_SIZE) ? TUFF_DIVERGENT : TUFF_SUBGROUP_UNIFORM;
    if (op->code == TUFF_GPU_SUBGROUP_BROADCAST)
        return at_most_subgroup(operand_level(a, op, 0));
    switch (op->info->spirv) {
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
        return at_most_subgroup(operand_level(a, op, 0));
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpGroupNonUniformBallot:
        return TUFF_SUBGROUP_UNIFORM;
    default:
        break;
    }
    const tuff_attr *operation = tuff_get(op, TUFF_KEY_GROUP_OPERATION);
    bool reduces = operation && operation->bits == SpvGroupOperationReduce &&
                   op->info->spirv != SpvOpGroupNonUniformBallotBitCount;
    return reduces ? TUFF_SUBGROUP_UNIFORM : TUFF_DIVERGENT;
}

static tuff_uniformity result_level(const analysis *a, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_GPU_THREAD_ID: /* the folder has removed those on an axis of one thread */
    case TUFF_GPU_GLOBAL_ID:
    case TUFF_GPU_LANE_ID:
        return TUFF_DIVERGENT;
    case TUFF_GPU_SUBGROUP_ID:
        return TUFF_SUBGROUP_UNIFORM;
    case TUFF_SPIRV_MLIR_ADDRESSOF:
    case TUFF_MEMREF_GET_GLOBAL:
        return tuff_map_get(&a->written_globals, global_name(op)) ? TUFF_DIVERGENT
                                                                  : TUFF_WORKGROUP_UNIFORM;
    case TUFF_SPIRV_IMAGE_READ:
        return weakest_operand(a, op, op->operand_count);
    default:
        break;
    }
    if (tuff_is(op, TUFF_CONVERGENT))
        return collective_level(a, op);
    bool is_repeatable = tuff_is(op, TUFF_PURE | TUFF_READS | TUFF_ALLOCATES) &&
                         !tuff_is(op, TUFF_WRITES) && op->region_count == 0 &&
                         !(tuff_get_bits(op, TUFF_KEY_MEMORY_ACCESS) & SpvMemoryAccessVolatileMask);
    return is_repeatable ? weakest_operand(a, op, op->operand_count) : TUFF_DIVERGENT;
}

static void visit_block(analysis *a, const tuff_block *block, tuff_uniformity control);

static void visit_choice(analysis *a, const tuff_op *op, tuff_uniformity control)
{
    tuff_uniformity choice = operand_level(a, op, 0);
    for (uint32_t i = 0; i < op->region_count; i++) {
        const tuff_block *arm = tuff_body(op, i);
        if (!arm)
            continue;
        visit_block(a, arm, weaker(control, choice));
        flow(a, arm->last, 0, tuff_results(op), choice);
    }
}

static tuff_uniformity carried_floor(const analysis *a)
{
    return a->gave_up ? TUFF_DIVERGENT : TUFF_WORKGROUP_UNIFORM;
}

static void visit_for(analysis *a, const tuff_op *op, tuff_uniformity control)
{
    const tuff_block *body = tuff_body(op, 0);
    tuff_uniformity trips = weakest_operand(a, op, TUFF_LOOP_INITIAL);
    raise_value(
        a, tuff_for_counter(op),
        weaker(operand_level(a, op, TUFF_LOOP_LOWER), operand_level(a, op, TUFF_LOOP_STEP)));
    flow(a, op, TUFF_LOOP_INITIAL, tuff_carried_arguments(op), carried_floor(a));
    visit_block(a, body, weaker(control, trips));
    flow(a, body->last, 0, tuff_carried_arguments(op), TUFF_WORKGROUP_UNIFORM);
    flow(a, op, TUFF_LOOP_INITIAL, tuff_results(op), trips);
    flow(a, body->last, 0, tuff_results(op), trips);
}

static void visit_while(analysis *a, const tuff_op *op, tuff_uniformity control)
{
    const tuff_block *before = tuff_body(op, TUFF_WHILE_BEFORE),
                     *after = tuff_body(op, TUFF_WHILE_AFTER);
    const tuff_op *test = before->last;
    flow(a, op, 0, tuff_arguments(before), carried_floor(a));
    visit_block(a, before, weaker(weaker(control, carried_floor(a)), operand_level(a, test, 0)));
    tuff_uniformity trips = operand_level(a, test, 0);
    flow(a, test, 1, tuff_arguments(after), TUFF_WORKGROUP_UNIFORM);
    flow(a, test, 1, tuff_results(op), trips);
    visit_block(a, after, weaker(control, trips));
    flow(a, after->last, 0, tuff_arguments(before), TUFF_WORKGROUP_UNIFORM);
}

/* Nothing is known of how the op runs its regions. */
static void visit_other_regions(analysis *a, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i]) {
            raise_values(a, tuff_arguments(block), TUFF_DIVERGENT);
            visit_block(a, block, TUFF_DIVERGENT);
        }
}

bool tuff_has_uniform_control(const tuff_uniformities *all, const tuff_op *op)
{
    if (op->code == TUFF_SCF_WHILE)
        op = tuff_body(op, TUFF_WHILE_BEFORE)->last;
    for (uint32_t i = 0; i < (op->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : 1); i++)
        if (tuff_uniformity_of(all, tuff_operand(op, i)) != TUFF_WORKGROUP_UNIFORM)
            return false;
    return true;
}

bool tuff_waits_for_workgroup(const tuff_op *op)
{
    return op->code == TUFF_GPU_BARRIER || op->code == TUFF_GPU_ALL_REDUCE ||
           (op->code == TUFF_SPIRV_CONTROL_BARRIER &&
            tuff_get_bits(op, TUFF_KEY_EXECUTION_SCOPE) == SpvScopeWorkgroup);
}

/* `control` is the level of the choices that bring a thread to the block. */
static void visit_block(analysis *a, const tuff_block *block, tuff_uniformity control)
{
    TUFF_EACH_OP (op, block) {
        note_private_writes(a, op, control);
        if (control != TUFF_WORKGROUP_UNIFORM && !a->gave_up && tuff_waits_for_workgroup(op))
            TUFF_PUSH(a->b->scratch, &a->result.stray_barriers, op);
        if (control == TUFF_DIVERGENT && tuff_is(op, TUFF_CONVERGENT))
            tuff_map_put(a->b->scratch, &a->result.partly_reached, op, op);
        if (op->code == TUFF_SCF_IF || op->code == TUFF_SCF_INDEX_SWITCH) {
            visit_choice(a, op, control);
        } else if (op->code == TUFF_SCF_FOR) {
            visit_for(a, op, control);
        } else if (op->code == TUFF_SCF_WHILE) {
            visit_while(a, op, control);
        } else {
            visit_other_regions(a, op);
            if (op->result_count != 0)
                raise_values(a, tuff_results(op), result_level(a, op));
        }
    }
}

tuff_uniformities tuff_analyze_uniformity(tuff_builder *b, const tuff_op *kernel)
{
    uint32_t count = b->module->value_count;
    analysis a = {
        b, {.levels = {TUFF_NEW(b->scratch, uint8_t, count), count, count}}, .changed = true};
    for (int sweep = 0; a.changed; sweep++) {
        a.changed = false;
        a.gave_up = sweep >= PATIENT_SWEEPS;
        if (!a.gave_up)
            a.result.stray_barriers.count = 0;
        visit_block(&a, tuff_body(kernel, 0), TUFF_WORKGROUP_UNIFORM);
    }
    return a.result;
}
