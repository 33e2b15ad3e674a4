/* Turns each gpu.launch into a kernel in a gpu.module of its own, and a gpu.launch_func.
 *
 *   gpu.launch ... {             ->   gpu.launch_func @f_kernel::@f_kernel ... args(%v, %m)
 *     memref.store %v, %m[%tx]        gpu.module @f_kernel {
 *   }                                   gpu.func @f_kernel(%v, %m) kernel { ... }
 *                                     }
 *
 * A value from outside becomes a parameter, in the order of first use, unless the kernel can have
 * it for nothing: a constant, also after folding, or a size of a memref that it is passed. The
 * functions and globals that the body names are copied into the new module. */
#include "ir/dialect/gpu.h"
#include "ir/kernel/interface.h"
#include "passes/launch/fold_producers.h"

typedef struct outliner {
    tuff_builder *b;
    tuff_map settled;
    tuff_map last_module; /* a host function to the last module that was made for it */
} outliner;

/* The values that a launch's body takes from outside. */
typedef struct captures {
    tuff_value_list passed, sunk;
    tuff_map seen;
} captures;

/* A global that can change, or that is filled at run time, is the host's. So the kernel is passed
 * it, and gets no copy. */
static bool is_hosts_global(const tuff_op *symbol)
{
    return symbol->code == TUFF_MEMREF_GLOBAL &&
           !(tuff_get(symbol, TUFF_KEY_CONSTANT) && tuff_get(symbol, TUFF_KEY_INITIAL_VALUE)) &&
           tuff_space_of(tuff_get(symbol, TUFF_KEY_TYPE)->type) == TUFF_SPACE_GLOBAL;
}

/* The region of a gpu.all_reduce can use no value from outside. */
static void require_access_to_globals(tuff_module *module, const tuff_op *op)
{
    if (tuff_enclosing(op, TUFF_GPU_ALL_REDUCE))
        tuff_unsupported(module, op,
                         "cannot reach a global of the host from inside a 'gpu.all_reduce'");
}

/* Has `root` take that global from a value, and pass it to each function of `table` that it calls.
 */
static void pass_on(tuff_module *module, const tuff_op *root, const tuff_op *table,
                    const tuff_attr *name, tuff_value *global)
{
    TUFF_EACH_NESTED_OP (op, root) {
        if (op->code == TUFF_MEMREF_GET_GLOBAL && tuff_get(op, TUFF_KEY_NAME) == name)
            tuff_replace_uses(tuff_result(op), global);
        if (op->code == TUFF_FUNC_CALL &&
            tuff_body(tuff_find_symbol(table, tuff_get(op, TUFF_KEY_CALLEE)->items[0]), 0)) {
            require_access_to_globals(module, op);
            tuff_append_operand(module, op, global);
        }
    }
}

/* Gives each function of `table` a parameter for the global that `read` names. */
static void pass_through_calls(tuff_builder *b, tuff_op *launch, const tuff_op *table,
                               const tuff_op *read)
{
    const tuff_attr *name = tuff_get(read, TUFF_KEY_NAME);
    tuff_before(b, launch);
    tuff_value *global =
        tuff_result(tuff_insert(b, tuff_clone_op(b->module, read, &(tuff_map){0})));
    pass_on(b->module, launch, table, name, global);
    TUFF_EACH_OP (function, tuff_body(table, 0))
        if (function->code == TUFF_FUNC_FUNC && tuff_body(function, 0))
            pass_on(b->module, function, table, name,
                    tuff_add_parameters(b->module, function, TUFF_TYPES(global->type)).items[0]);
}

static bool reads_hosts_global(const tuff_op *op, const tuff_op *table)
{
    return op->code == TUFF_MEMREF_GET_GLOBAL &&
           !tuff_find_symbol(table, tuff_get(op, TUFF_KEY_NAME)->items[0]);
}

/* `table` has the copies of all else that the launch names. */
static void capture_globals(tuff_builder *b, tuff_op *launch, const tuff_op *table)
{
    tuff_op_list reads = {0};
    const tuff_op *const roots[] = {launch, table};
    for (size_t i = 0; i < TUFF_COUNT(roots); i++)
        TUFF_EACH_NESTED_OP (op, roots[i])
            if (reads_hosts_global(op, table))
                TUFF_PUSH(b->scratch, &reads, op);
    for (uint32_t i = 0; i < reads.count; i++) {
        tuff_op *read = reads.items[i];
        require_access_to_globals(b->module, read);
        if (tuff_contains(launch, read)) {
            tuff_place_op(b->module, read, launch->block, launch);
            continue;
        }
        if (tuff_result(read)->uses)
            pass_through_calls(b, launch, table, read);
        tuff_erase_op(read);
    }
}

static bool is_free_constant(const tuff_value *value)
{
    return tuff_constant_of(value) || tuff_made_by(value, TUFF_UB_POISON);
}

/* No launch can pass a matrix or a function, so the kernel computes those that it can itself. */
static bool must_sink(const tuff_value *value)
{
    const tuff_op *op = value->op;
    if (value->type->kind == TUFF_TYPE_FUNCTION)
        return op && (op->code == TUFF_FUNC_CONSTANT || op->code == TUFF_ARITH_SELECT);
    return value->type->kind == TUFF_TYPE_MMA_MATRIX && op && tuff_is(op, TUFF_DEVICE_ONLY) &&
           !tuff_is(op, TUFF_READS);
}

static tuff_value *sink_value(tuff_builder *b, tuff_op *launch, tuff_value *value, tuff_map *copies,
                              uint32_t depth)
{
    tuff_op *op = value->op;
    if (!must_sink(value) || tuff_map_get(copies, value) || depth == TUFF_MAX_NESTING ||
        tuff_contains(launch, op))
        return tuff_mapped(copies, value);
    for (uint32_t i = 0; i < op->operand_count; i++)
        sink_value(b, launch, tuff_operand(op, i), copies, depth + 1);
    return tuff_result(tuff_insert(b, tuff_clone_op(b->module, op, copies)));
}

static void sink_values(tuff_builder *b, tuff_op *launch)
{
    tuff_map copies = {0};
    tuff_at_start(b, tuff_body(launch, 0));
    TUFF_EACH_NESTED_OP (op, launch)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (must_sink(tuff_operand(op, i)))
                tuff_set_operand(op, i, sink_value(b, launch, tuff_operand(op, i), &copies, 0));
}

static bool is_size_of_captured(const captures *found, const tuff_value *value)
{
    return tuff_made_by(value, TUFF_MEMREF_DIM) &&
           tuff_operand(value->op, 0)->type->kind == TUFF_TYPE_MEMREF &&
           tuff_map_get(&found->seen, tuff_operand(value->op, 0)) &&
           tuff_constant_of(tuff_operand(value->op, 1));
}

static bool is_new_capture(tuff_builder *b, captures *found, tuff_value *value)
{
    if (tuff_map_get(&found->seen, value))
        return false;
    tuff_map_put(b->scratch, &found->seen, value, value);
    return true;
}

/* What is sunk is listed after the values that it uses. */
static captures find_captures(outliner *o, tuff_op *launch)
{
    tuff_builder *b = o->b;
    TUFF_EACH_NESTED_OP (op, launch)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (!tuff_is_defined_inside(tuff_operand(op, i), launch))
                tuff_fold_producers(b, op, i, &o->settled);

    captures found = {0};
    tuff_value_list others = {0};
    TUFF_EACH_NESTED_OP (op, launch) {
        if (op->code == TUFF_GPU_LAUNCH)
            tuff_unsupported(b->module, op, "is inside another launch; only the host can launch");
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_operand(op, i);
            if (tuff_is_defined_inside(value, launch) || !is_new_capture(b, &found, value))
                continue;
            tuff_value_list *list = is_free_constant(value) ? &found.sunk : &others;
            TUFF_PUSH(b->scratch, list, value);
        }
    }
    for (uint32_t i = 0; i < others.count; i++) {
        tuff_value *value = others.items[i];
        if (!is_size_of_captured(&found, value)) {
            TUFF_PUSH(b->scratch, &found.passed, value);
            continue;
        }
        if (is_new_capture(b, &found, tuff_operand(value->op, 1)))
            TUFF_PUSH(b->scratch, &found.sunk, tuff_operand(value->op, 1));
        TUFF_PUSH(b->scratch, &found.sunk, value);
    }
    return found;
}

/* Copies into `table` each symbol that `root` names, and those that the copies name. */
static void copy_symbols(tuff_builder *b, tuff_op *root, tuff_op *table)
{
    tuff_op_list pending = {0};
    TUFF_PUSH(b->scratch, &pending, root);
    for (uint32_t i = 0; i < pending.count; i++) {
        TUFF_EACH_NESTED_OP (op, pending.items[i]) {
            for (uint32_t slot = 0; slot < op->slot_count; slot++) {
                const tuff_attr *reference = op->slots[slot];
                if (!reference || reference->kind != TUFF_ATTR_SYMBOL || reference->count != 1 ||
                    tuff_find_symbol(table, reference->items[0]))
                    continue;
                tuff_op *symbol = tuff_resolve(op, reference);
                if (!symbol || is_hosts_global(symbol))
                    continue;
                tuff_op *copy = tuff_clone_op(b->module, symbol, &(tuff_map){0});
                tuff_place_op(b->module, copy, tuff_body(table, 0), NULL);
                TUFF_PUSH(b->scratch, &pending, symbol);
            }
        }
    }
}

/* A function that is used as a value can take no parameter for a global, so it is inlined. */
static void inline_function_values(tuff_builder *b, tuff_op *launch, tuff_op *table)
{
    bool has_value = false, passes_global = false;
    TUFF_EACH_NESTED_OP (op, launch)
        has_value |= op->code == TUFF_FUNC_CONSTANT;
    TUFF_EACH_NESTED_OP (op, table) {
        has_value |= op->code == TUFF_FUNC_CONSTANT;
        passes_global |= reads_hosts_global(op, table);
    }
    if (!has_value || !passes_global)
        return;
    tuff_run_pass_on(b, launch, &(tuff_pass_use){&tuff_pass_inline});
    while (tuff_body(table, 0)->last)
        tuff_erase_op(tuff_body(table, 0)->last);
    copy_symbols(b, launch, table);
}

/* The name that the launch asks for, or else `otherwise`. */
static const char *chosen_name(const tuff_op *launch, tuff_key key, const char *otherwise)
{
    const tuff_attr *hint = tuff_get(launch, key);
    return hint ? hint->items[0]->text : otherwise;
}

/* It follows the launch's function, and the modules of earlier launches there. */
static tuff_op *make_module(outliner *o, tuff_op *launch)
{
    tuff_builder *b = o->b;
    tuff_op *container = tuff_enclosing_with(launch, TUFF_SYMBOL_TABLE);
    if (container->code != TUFF_BUILTIN_MODULE)
        tuff_unsupported(b->module, launch, "is in device code; only the host can launch");
    tuff_set_named(b->module, container, "gpu.container_module", tuff_unit_attr(b->ctx));

    tuff_op *function = launch;
    while (tuff_parent(function) != container)
        function = tuff_parent(function);
    enum { LONGEST_NAME = 1000 }; /* every symbol of every kernel repeats it */
    const tuff_attr *own =
        tuff_is(function, TUFF_SYMBOL) ? tuff_get(function, TUFF_KEY_SYM_NAME) : NULL;
    const char *stem = tuff_format(b->scratch, "%s_kernel",
                                   own && own->count <= LONGEST_NAME ? own->text : "launch");
    stem = chosen_name(launch, TUFF_KEY_MODULE, chosen_name(launch, TUFF_KEY_FUNCTION, stem));
    const tuff_attr *name = tuff_fresh_name(b->module, container, stem);

    tuff_op *table =
        tuff_new_op(b->module, launch->location,
                    &(tuff_draft){TUFF_GPU_MODULE, .attrs = {{TUFF_KEY_SYM_NAME, name}}});
    tuff_new_block(b->module, &table->regions[0], TUFF_NO_TYPES);
    const tuff_op *earlier = tuff_map_get(&o->last_module, function);
    tuff_place_op(b->module, table, function->block, (earlier ? earlier : function)->next);
    tuff_map_put(b->scratch, &o->last_module, function, table);
    return table;
}

/* An empty kernel, first in `table`, with the launch's attributions after its parameters. */
static tuff_op *make_kernel(tuff_builder *b, const tuff_op *launch, tuff_op *table,
                            tuff_values passed, tuff_map *inside)
{
    const char *stem = chosen_name(launch, TUFF_KEY_FUNCTION, tuff_symbol_name(table));
    const tuff_type *type =
        tuff_function_type(b->ctx, tuff_types_of(b->module, passed), TUFF_NO_TYPES);
    tuff_draft draft = {TUFF_GPU_FUNC,
                        .attrs = {{TUFF_KEY_SYM_NAME, tuff_fresh_name(b->module, table, stem)},
                                  {TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(b->ctx, type)},
                                  {TUFF_KEY_GPU_KERNEL, tuff_unit_attr(b->ctx)},
                                  {TUFF_KEY_WORKGROUP_ATTRIBUTIONS,
                                   tuff_get(launch, TUFF_KEY_WORKGROUP_ATTRIBUTIONS)}}};
    tuff_at_start(b, tuff_body(table, 0));
    tuff_op *kernel = tuff_make(b, &draft);
    if (tuff_get_named(launch, TUFF_UNSHARED_BUFFERS_ATTR))
        tuff_set_named(b->module, kernel, TUFF_UNSHARED_BUFFERS_ATTR, tuff_unit_attr(b->ctx));

    tuff_block *entry = tuff_new_block(b->module, &kernel->regions[0], TUFF_NO_TYPES);
    const tuff_values lists[] = {passed, tuff_workgroup_attributions(launch),
                                 tuff_private_attributions(launch)};
    for (size_t i = 0; i < TUFF_COUNT(lists); i++) {
        for (uint32_t k = 0; k < lists[i].count; k++) {
            const tuff_value *outer = lists[i].items[k];
            tuff_value *argument = tuff_add_argument(b->module, entry, outer->type);
            argument->name = outer->name;
            tuff_map_put(b->scratch, inside, outer, argument);
        }
    }
    return kernel;
}

static void make_ids(tuff_builder *b, const tuff_op *launch, tuff_map *inside)
{
    static const tuff_opcode queries[] = {
        [TUFF_LAUNCH_BLOCK_ID] = TUFF_GPU_BLOCK_ID,
        [TUFF_LAUNCH_THREAD_ID] = TUFF_GPU_THREAD_ID,
        [TUFF_LAUNCH_GRID_DIM] = TUFF_GPU_GRID_DIM,
        [TUFF_LAUNCH_BLOCK_DIM] = TUFF_GPU_BLOCK_DIM,
    };
    tuff_values ids = tuff_leading_arguments(launch);
    for (uint32_t i = 0; i < ids.count; i++) {
        uint32_t axis = i % TUFF_AXIS_COUNT;
        if (ids.items[i]->uses)
            tuff_map_put(b->scratch, inside, ids.items[i], tuff_gpu_id(b, queries[i - axis], axis));
    }
}

/* Moves the launch's body to the cursor, which is at the end of the kernel's only block. */
static void move_body(tuff_builder *b, tuff_op *launch, tuff_op *kernel, const tuff_map *inside)
{
    tuff_block *entry = tuff_body(launch, 0);
    TUFF_EACH_NESTED_OP (op, launch)
        for (uint32_t i = 0; i < op->operand_count; i++)
            tuff_set_operand(op, i, tuff_mapped(inside, tuff_operand(op, i)));
    tuff_move_ops(b->module, entry->first, NULL, b->cursor.block, NULL);
    tuff_erase_block(entry);
    tuff_move_blocks(&launch->regions[0], &kernel->regions[0]);

    TUFF_EACH_BLOCK (block, &kernel->regions[0]) {
        tuff_op *last = block->last;
        if (last->code != TUFF_GPU_TERMINATOR)
            continue;
        tuff_before(b, last);
        tuff_make(b, &(tuff_draft){TUFF_GPU_RETURN});
        tuff_erase_op(last);
    }
}

static void replace_launch(tuff_builder *b, tuff_op *launch, const tuff_op *kernel,
                           tuff_values passed)
{
    uint32_t group_sizes[TUFF_MAX_GROUPS] = {0};
    for (uint32_t group = 0; group < TUFF_LAUNCH_ARGUMENTS; group++)
        group_sizes[group] = tuff_operand_group(launch, group).count;
    const tuff_attr *reference =
        tuff_symbol_attr(b->ctx, tuff_get(tuff_parent(kernel), TUFF_KEY_SYM_NAME),
                         tuff_get(kernel, TUFF_KEY_SYM_NAME));
    tuff_before(b, launch);
    tuff_op *call = tuff_make(
        b, &(tuff_draft){TUFF_GPU_LAUNCH_FUNC, .operands = tuff_operands(b->module, launch),
                         .group_sizes = group_sizes,
                         .results = tuff_types_of(b->module, tuff_results(launch)),
                         .attrs = {{TUFF_KEY_KERNEL, reference}}});
    tuff_set_group(b->module, call, TUFF_LAUNCH_ARGUMENTS, passed);
    tuff_set_named(b->module, call, TUFF_LABEL_ATTR, tuff_get_named(launch, TUFF_LABEL_ATTR));
    tuff_replace_op(launch, tuff_results(call));
}

static void outline(outliner *o, tuff_op *launch)
{
    tuff_builder *b = o->b;
    tuff_refuse_clusters(b->module, launch);
    tuff_op *table = make_module(o, launch);
    if (tuff_may_hold(b->module, TUFF_GPU_SUBGROUP_MMA_CONSTANT_MATRIX) ||
        tuff_may_hold(b->module, TUFF_FUNC_CONSTANT))
        sink_values(b, launch);
    copy_symbols(b, launch, table);
    if (tuff_may_hold(b->module, TUFF_FUNC_CONSTANT))
        inline_function_values(b, launch, table);
    if (tuff_may_hold(b->module, TUFF_MEMREF_GET_GLOBAL))
        capture_globals(b, launch, table);
    captures found = find_captures(o, launch);

    tuff_map inside = {0};
    b->location = launch->location;
    tuff_op *kernel = make_kernel(b, launch, table, TUFF_VALUES_IN(found.passed), &inside);
    tuff_at_end(b, tuff_body(kernel, 0));
    for (uint32_t i = 0; i < found.sunk.count; i++)
        tuff_insert(b, tuff_clone_op(b->module, found.sunk.items[i]->op, &inside));
    make_ids(b, launch, &inside);
    move_body(b, launch, kernel, &inside);
    replace_launch(b, launch, kernel, TUFF_VALUES_IN(found.passed));
}

static bool is_launch(tuff_opcode code)
{
    return code == TUFF_GPU_LAUNCH;
}

static void outline_launches(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list launches = {0}, matrices = {0};
    TUFF_EACH_NESTED_OP (op, root) {
        if (is_launch(op->code))
            TUFF_PUSH(b->scratch, &launches, op);
        else if (op->result_count == 1 && tuff_result(op)->type->kind == TUFF_TYPE_MMA_MATRIX &&
                 !tuff_is_device_code(op->block))
            TUFF_PUSH(b->scratch, &matrices, op);
    }
    outliner o = {.b = b};
    for (uint32_t i = 0; i < launches.count; i++)
        outline(&o, launches.items[i]);
    for (uint32_t i = matrices.count; i-- > 0;)
        if (!tuff_has_used_result(matrices.items[i]) &&
            tuff_is(matrices.items[i], TUFF_DEVICE_ONLY))
            tuff_erase_op(matrices.items[i]);
}

const tuff_pass tuff_pass_gpu_kernel_outlining = {
    .name = "gpu-kernel-outlining",
    .summary = "Turn each gpu.launch into a kernel and a gpu.launch_func",
    .scope = TUFF_ON_MODULE,
    .concerns = is_launch,
    .run = outline_launches,
};
