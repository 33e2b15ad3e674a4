/* --complete-kernel-arguments: makes each launch pass what a Vulkan kernel cannot hold by itself.
 *
 *   gpu.launch_func @m::@k ...   ->   %t = memref.get_global @m_table
 *   gpu.func @k() {                   gpu.launch_func @m::@k ... args(%t)
 *     memref.get_global @table        gpu.func @k(%t {tuff.stands_for = @table}) {
 *
 * A kernel's own variables last for one launch, and its constant tables must be small. So a global
 * that can change, or a large one, moves to the host and becomes one more argument, which
 * --fold-memref-views puts in its place. An unranked argument gets the rank that it turns out to
 * have. A kernel that the module never launches keeps its signature. */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/interface.h"
#include "passes/geometry.h"
#include "passes/launch/parameters.h"
#include "passes/pass.h"

enum { LARGEST_TABLE_BYTES = 1 << 14 };

/* Globals. */

static bool needs_buffer(const tuff_op *global)
{
    const tuff_type *type = tuff_get(global, TUFF_KEY_TYPE)->type;
    return tuff_space_of(type) == TUFF_SPACE_GLOBAL && tuff_get(global, TUFF_KEY_INITIAL_VALUE) &&
           tuff_is_scalar(tuff_lane_type(type->element)) &&
           (!tuff_get(global, TUFF_KEY_CONSTANT) || tuff_static_extent(type) > LARGEST_TABLE_BYTES);
}

/* The function or the global that an op names; NULL if it names neither. */
static tuff_op *symbol_used_by(const tuff_op *op)
{
    tuff_key key = op->code == TUFF_MEMREF_GET_GLOBAL ? TUFF_KEY_NAME
                   : op->code == TUFF_FUNC_CONSTANT   ? TUFF_KEY_VALUE
                                                      : TUFF_KEY_CALLEE;
    const tuff_attr *name = tuff_get(op, key);
    return name ? tuff_resolve(op, name) : NULL;
}

/* The kernel, and every function and global that it can reach. */
static tuff_op_list reachable_symbols(tuff_builder *b, tuff_op *kernel)
{
    tuff_op_list reached = {0};
    tuff_map seen = {0};
    TUFF_PUSH(b->scratch, &reached, kernel);
    for (uint32_t i = 0; i < reached.count; i++) {
        const tuff_op *user = reached.items[i];
        TUFF_EACH_NESTED_OP (op, user) {
            tuff_op *symbol = symbol_used_by(op);
            if (symbol && !tuff_map_get(&seen, symbol)) {
                tuff_map_put(b->scratch, &seen, symbol, symbol);
                TUFF_PUSH(b->scratch, &reached, symbol);
            }
        }
    }
    return reached;
}

/* Those that the kernel needs as buffers, and is not passed yet. */
static tuff_op_list globals_to_pass(tuff_builder *b, tuff_op *kernel)
{
    tuff_map passed = {0};
    for (uint32_t i = 0; i < tuff_leading_arguments(kernel).count; i++) {
        const tuff_attr *name = tuff_argument_attr(kernel, i, TUFF_STANDS_FOR_ATTR);
        if (name)
            tuff_map_put(b->scratch, &passed, name, kernel);
    }
    tuff_op_list reached = reachable_symbols(b, kernel), globals = {0};
    for (uint32_t i = 0; i < reached.count; i++) {
        tuff_op *op = reached.items[i];
        if (op->code == TUFF_MEMREF_GLOBAL && needs_buffer(op) &&
            !tuff_map_get(&passed, tuff_flat_reference(b->ctx, op)))
            TUFF_PUSH(b->scratch, &globals, op);
    }
    return globals;
}

/* What the globals that can share a buffer have in common. */
static const void *contents_of(const tuff_op *global)
{
    const tuff_attr *contents = tuff_get(global, TUFF_KEY_INITIAL_VALUE);
    bool is_fixed =
        tuff_get(global, TUFF_KEY_CONSTANT) && contents && contents->kind != TUFF_ATTR_UNIT;
    return is_fixed ? (const void *)contents : global;
}

/* By their symbol table and their contents. */
static tuff_pair_map host_globals(tuff_builder *b, tuff_op *root)
{
    tuff_pair_map globals = {0};
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (op->code == TUFF_MEMREF_GLOBAL)
            tuff_map_put_pair(b->scratch, &globals, tuff_parent(op), contents_of(op), op);
    return globals;
}

/* Unless the host has an equal constant, a copy goes just before the gpu.module. */
static const tuff_attr *host_copy_of(tuff_builder *b, const tuff_op *global, tuff_pair_map *copies)
{
    tuff_op *device = tuff_parent(global);
    tuff_op *copy = tuff_map_get_pair(copies, tuff_parent(device), contents_of(global));
    if (!copy || tuff_get(copy, TUFF_KEY_TYPE) != tuff_get(global, TUFF_KEY_TYPE)) {
        tuff_map clones = {0};
        const char *stem =
            tuff_format(b->scratch, "%s_%s", tuff_symbol_name(device), tuff_symbol_name(global));
        copy = tuff_clone_op(b->module, global, &clones);
        tuff_set(copy, TUFF_KEY_SYM_NAME, tuff_fresh_name(b->module, tuff_parent(device), stem));
        tuff_place_op(b->module, copy, device->block, device);
        tuff_map_put_pair(b->scratch, copies, tuff_parent(device), contents_of(global), copy);
    }
    return tuff_flat_reference(b->ctx, copy);
}

static void add_parameters(tuff_builder *b, tuff_op *kernel, tuff_op_list globals)
{
    tuff_type_list types = {0};
    for (uint32_t i = 0; i < globals.count; i++)
        TUFF_PUSH(b->scratch, &types, tuff_get(globals.items[i], TUFF_KEY_TYPE)->type);
    tuff_values parameters = tuff_add_parameters(b->module, kernel, TUFF_TYPES_IN(types));
    const tuff_attr **attrs = tuff_all_argument_attrs(b->module, kernel);
    for (uint32_t i = 0; i < globals.count; i++)
        attrs[parameters.items[i]->index] = tuff_dictionary_with(
            b->ctx, NULL, TUFF_STANDS_FOR_ATTR, tuff_flat_reference(b->ctx, globals.items[i]));
    tuff_set_all_argument_attrs(b->module, kernel, attrs);
}

static void pass_globals(tuff_builder *b, const tuff_launches *launches, tuff_pair_map *copies)
{
    tuff_op_list globals = globals_to_pass(b, launches->kernel);
    if (globals.count == 0)
        return;
    add_parameters(b, launches->kernel, globals);
    const tuff_attr **names = TUFF_NEW(b->scratch, const tuff_attr *, globals.count);
    for (uint32_t i = 0; i < globals.count; i++)
        names[i] = host_copy_of(b, globals.items[i], copies);
    tuff_value **memrefs = TUFF_NEW(b->scratch, tuff_value *, globals.count);
    for (uint32_t k = 0; k < launches->ops.count; k++) {
        tuff_op *launch = launches->ops.items[k];
        tuff_before(b, launch);
        for (uint32_t i = 0; i < globals.count; i++) {
            const tuff_type *type = tuff_get(globals.items[i], TUFF_KEY_TYPE)->type;
            const tuff_draft draft = {TUFF_MEMREF_GET_GLOBAL, .results = TUFF_TYPES(type),
                                      .attrs = {{TUFF_KEY_NAME, names[i]}}};
            memrefs[i] = tuff_compute(b, &draft);
        }
        tuff_values old = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
        tuff_set_group(b->module, launch, TUFF_LAUNCH_ARGUMENTS,
                       tuff_joined_values(b->module, old, (tuff_values){memrefs, globals.count}));
    }
}

/* Ranks. */

/* The rank of a cast that always runs, or else of every use, if all are casts that agree; or -1. */
static int64_t rank_cast_to(const tuff_value *parameter)
{
    int64_t rank = -1;
    bool all_agree = true;
    TUFF_EACH_USE (use, parameter) {
        if (use->user->code != TUFF_MEMREF_CAST) {
            all_agree = false;
            continue;
        }
        int64_t cast_to = tuff_result(use->user)->type->rank;
        if (use->user->block == parameter->block)
            return cast_to;
        all_agree &= rank < 0 || rank == cast_to;
        rank = cast_to;
    }
    return all_agree ? rank : -1;
}

/* The rank that every launch shows, or else the one that the kernel casts to; -1 if neither. */
static int64_t rank_of(const tuff_launches *launches, const tuff_value *parameter)
{
    int64_t rank = -1;
    bool all_show = true;
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        const tuff_op *launch = launches->ops.items[i];
        const tuff_op *cast = tuff_made_by(
            tuff_operand(launch, tuff_operand_for(launch, parameter)), TUFF_MEMREF_CAST);
        all_show &= cast && (i == 0 || rank == tuff_operand(cast, 0)->type->rank);
        rank = cast ? (int64_t)tuff_operand(cast, 0)->type->rank : -1;
    }
    return all_show ? rank : rank_cast_to(parameter);
}

static void give_rank(tuff_builder *b, const tuff_launches *launches, tuff_value *parameter)
{
    int64_t rank = rank_of(launches, parameter);
    if (rank >= 0)
        tuff_retype_parameter(b, launches, parameter,
                              tuff_ranked_type(b->ctx, parameter->type, (uint32_t)rank),
                              TUFF_MEMREF_CAST);
}

static bool has_global_to_pass(const tuff_op *root)
{
    for (const tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (op->code == TUFF_MEMREF_GLOBAL && tuff_is_device_code(op->block) && needs_buffer(op))
            return true;
    return false;
}

static void complete_arguments(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_launches_list all = tuff_find_launches(b, root);
    bool has_globals = all.count > 0 && has_global_to_pass(root);
    tuff_pair_map copies = has_globals ? host_globals(b, root) : (tuff_pair_map){0};
    for (uint32_t i = 0; i < all.count; i++) {
        const tuff_launches *launches = all.items[i];
        tuff_values parameters = tuff_leading_arguments(launches->kernel);
        for (uint32_t k = 0; k < parameters.count; k++)
            if (parameters.items[k]->type->kind == TUFF_TYPE_UNRANKED_MEMREF)
                give_rank(b, launches, parameters.items[k]);
        if (has_globals)
            pass_globals(b, launches, &copies);
    }
}

const tuff_pass tuff_pass_complete_kernel_arguments = {
    .name = "complete-kernel-arguments",
    .summary = "Pass a kernel its mutable and large globals, and give unranked arguments a rank",
    .scope = TUFF_ON_MODULE,
    .run = complete_arguments,
};
