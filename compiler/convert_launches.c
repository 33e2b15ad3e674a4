/* Turns each gpu.launch_func into a call of vulkanLaunch that carries its kernel's SPIR-V. The
 * workgroup size is in the kernel by now, so only the grid stands before the arguments. This pass
 * sits above passes/ because it runs the back end.
 *
 *   gpu.launch_func @m::@k
 *       blocks in (%x, %y, %z) ... args(%a)
 *   ->
 *   call @vulkanLaunch(%x, %y, %z, %a)
 *       {spirv_blob = "...", spirv_entry_point = "k"}
 */
#include "backend/spirv/emit.h"
#include "ir/dialect/gpu.h"
#include "ir/kernel/kernel.h"
#include "passes/host/host.h"

typedef struct conversion {
    tuff_map blobs;        /* a kernel to its SPIR-V, as a string attribute */
    tuff_pair_map callees; /* a symbol table and a function type to a declaration */
} conversion;

static const tuff_attr *blob_of(tuff_builder *b, conversion *state, const tuff_op *kernel)
{
    const tuff_attr *blob = tuff_map_get(&state->blobs, kernel);
    if (blob)
        return blob;
    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_binary_module binary = tuff_emit_spirv(b->module, kernel);
    blob = tuff_bytes_attr(b->ctx, binary.words, binary.word_count * sizeof(uint32_t));
    tuff_arena_restore(b->scratch, mark);
    tuff_map_put(b->scratch, &state->blobs, kernel, blob);
    return blob;
}

static const tuff_op *callee_for(tuff_builder *b, conversion *state, const tuff_op *launch,
                                 tuff_values operands)
{
    const tuff_op *table = tuff_enclosing_with(launch, TUFF_SYMBOL_TABLE);
    const tuff_type *type =
        tuff_function_type(b->ctx, tuff_types_of(b->module, operands), TUFF_NO_TYPES);
    tuff_op *callee = tuff_map_get_pair(&state->callees, table, type);
    if (callee)
        return callee;
    callee = tuff_declare_function(b, table, "vulkanLaunch", type);
    tuff_map_put_pair(b->scratch, &state->callees, table, type, callee);
    return callee;
}

static tuff_values call_operands(tuff_builder *b, const tuff_op *launch)
{
    tuff_value_list operands = {0};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        tuff_value *size = tuff_group_operand(launch, TUFF_LAUNCH_GRID + axis);
        TUFF_PUSH(b->scratch, &operands,
                  tuff_resize(b, size, tuff_scalar_type(b->ctx, TUFF_INDEX), true));
    }
    tuff_span arguments = tuff_operand_group(launch, TUFF_LAUNCH_ARGUMENTS);
    for (uint32_t i = 0; i < arguments.count; i++)
        TUFF_PUSH(b->scratch, &operands, tuff_operand(launch, arguments.first + i));
    return TUFF_VALUES_IN(operands);
}

static void convert_launch(tuff_builder *b, conversion *state, tuff_op *launch)
{
    const tuff_op *kernel = tuff_launched_kernel(launch);
    const tuff_attr *blob = blob_of(b, state, kernel);
    tuff_before(b, launch);
    tuff_values dependencies = tuff_group_values(b->module, launch, TUFF_ASYNC_DEPENDENCIES);
    if (dependencies.count != 0)
        tuff_make_plain(b, TUFF_GPU_WAIT, dependencies, TUFF_NO_TYPES);

    tuff_values operands = call_operands(b, launch);
    const tuff_attr *name = tuff_get(callee_for(b, state, launch, operands), TUFF_KEY_SYM_NAME);
    tuff_op *call = tuff_make(
        b, &(tuff_draft){TUFF_FUNC_CALL, .operands = operands,
                         .attrs = {{TUFF_KEY_CALLEE, tuff_symbol_attr(b->ctx, NULL, name)}}});
    tuff_set_named(b->module, call, "spirv_blob", blob);
    tuff_set_named(b->module, call, "spirv_entry_point", tuff_get(kernel, TUFF_KEY_SYM_NAME));

    tuff_set_named(b->module, call, TUFF_LABEL_ATTR, tuff_get_named(launch, TUFF_LABEL_ATTR));

    tuff_values token = TUFF_NO_VALUES;
    if (launch->result_count != 0)
        token = tuff_results(tuff_make_plain(b, TUFF_GPU_WAIT, TUFF_NO_VALUES,
                                             TUFF_TYPES(tuff_result(launch)->type)));
    tuff_replace_op(launch, token);
}

/* A kernel that nothing launches is in no call, so its module stays. */
static bool is_absorbed(const conversion *state, const tuff_op *gpu_module)
{
    TUFF_EACH_OP (op, tuff_body(gpu_module, 0))
        if (tuff_is_kernel(op) && !tuff_map_get(&state->blobs, op))
            return false;
    return true;
}

static tuff_op_list find_launches(tuff_builder *b, const tuff_op *root)
{
    tuff_op_list launches = {0};
    if (tuff_may_hold(b->module, TUFF_GPU_LAUNCH_FUNC))
        TUFF_EACH_NESTED_OP (op, root)
            if (op->code == TUFF_GPU_LAUNCH_FUNC)
                TUFF_PUSH(b->scratch, &launches, op);
    return launches;
}

static void convert_launches(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list launches = find_launches(b, root), gpu_modules = {0};
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (op->code == TUFF_GPU_MODULE)
            TUFF_PUSH(b->scratch, &gpu_modules, op);
    conversion state = {0};
    for (uint32_t i = 0; i < launches.count; i++)
        convert_launch(b, &state, launches.items[i]);
    for (uint32_t i = 0; i < gpu_modules.count; i++)
        if (is_absorbed(&state, gpu_modules.items[i]))
            tuff_erase_op(gpu_modules.items[i]);
}

const tuff_pass tuff_pass_convert_gpu_launch_to_vulkan_launch = {
    .name = "convert-gpu-launch-to-vulkan-launch",
    .summary = "Turn each launch into a call of vulkanLaunch that carries its kernel's SPIR-V",
    .scope = TUFF_ON_MODULE,
    .ignores_ids = true,
    .run = convert_launches,
};
