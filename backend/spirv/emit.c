/* One kernel's module: its function first, then the entry point, which depends on what that used.
 */
#include "backend/spirv/emit.h"

#include "backend/spirv/emitter.h"
#include "ir/kernel/interface.h"
#include "support/capability.h"

#include <string.h>

enum { HEADER_WORDS = 5, UNREGISTERED_GENERATOR = 0, MAX_IDS = 0x3fffff };
enum { USUAL_DECLARATIONS = 64 }; /* of a small kernel */

/* Cooperative matrices need it. So does the scope of a whole device, where the model is enabled
 * but only its own name for that scope is. */
static bool needs_vulkan_memory_model(const tuff_emitter *e)
{
    bool lacks_scope = e->target->vulkanMemoryModel && !e->target->vulkanMemoryModelDeviceScope;
    if (!e->target->cooperativeMatrix && !lacks_scope)
        return false;
    TUFF_EACH_NESTED_OP (op, e->kernel) {
        if (op->result_count != 0 &&
            tuff_result(op)->type->kind == TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX)
            return true;
        const tuff_attr *scope = lacks_scope ? tuff_get(op, TUFF_KEY_MEMORY_SCOPE) : NULL;
        if (scope && (scope->bits == SpvScopeDevice || scope->bits == SpvScopeQueueFamily))
            return true;
    }
    return false;
}

static uint32_t emit_function(tuff_emitter *e)
{
    const tuff_block *body = tuff_body(e->kernel, 0);
    if (body->next)
        tuff_unsupported(e->module, e->kernel,
                         "still holds branches; run --structure-control-flow");
    uint32_t nothing = tuff_put_unique(e, SpvOpTypeVoid, 0, NULL, 0);
    uint32_t type = tuff_put_unique(e, SpvOpTypeFunction, 0, TUFF_WORDS(nothing));
    uint32_t function = tuff_new_id(e);
    e->label = tuff_new_id(e);
    tuff_put(e, TUFF_SECTION_PROLOGUE, SpvOpFunction,
             TUFF_WORDS(nothing, function, SpvFunctionControlMaskNone, type));
    tuff_put(e, TUFF_SECTION_PROLOGUE, SpvOpLabel, TUFF_WORDS(e->label));
    tuff_emit_name(e, function, e->signature->name);
    tuff_emit_block(e, body);
    e->op = e->kernel;
    tuff_put(e, TUFF_SECTION_CODE, SpvOpReturn, NULL, 0);
    tuff_put(e, TUFF_SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
    return function;
}

static void emit_entry_point(tuff_emitter *e, uint32_t function)
{
    if (e->vulkan_memory_model)
        tuff_need_capability(e, SpvCapabilityVulkanMemoryModel, "its memory model");
    tuff_put(e, TUFF_SECTION_ENTRY, SpvOpMemoryModel,
             TUFF_WORDS(e->has_addresses ? SpvAddressingModelPhysicalStorageBuffer64
                                         : SpvAddressingModelLogical,
                        e->vulkan_memory_model ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450));
    tuff_open_instruction entry = tuff_open(e, TUFF_SECTION_ENTRY, SpvOpEntryPoint);
    tuff_add_word(e, entry, SpvExecutionModelGLCompute);
    tuff_add_word(e, entry, function);
    tuff_add_string(e, entry, e->signature->name);
    for (uint32_t i = 0; i < e->interface.count; i++)
        tuff_add_word(e, entry, e->interface.items[i]);
    tuff_close(e, entry);
}

/* A size that comes at launch is the WorkgroupSize constant, which wins over LocalSize, and which
 * needs no feature. */
static void emit_workgroup_size(tuff_emitter *e, uint32_t function)
{
    const uint32_t *size = e->signature->workgroup_size;
    uint32_t mode[5] = {function, SpvExecutionModeLocalSize};
    for (int axis = 0; axis < 3; axis++)
        mode[2 + axis] = size[axis] ? size[axis] : 1;
    tuff_put(e, TUFF_SECTION_ENTRY, SpvOpExecutionMode, mode, TUFF_COUNT(mode));
    if (size[0] && size[1] && size[2])
        return;
    uint32_t axes[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        axes[axis] = tuff_workgroup_size_id(e, axis);
    uint32_t type =
        tuff_type_id(e, tuff_vector_1d_type(e->ctx, tuff_scalar_type(e->ctx, TUFF_I32), 3));
    uint32_t id = tuff_put_unique(e, SpvOpSpecConstantComposite, type, axes, 3);
    tuff_decorate_with(e, id, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
}

/* Subgroup ops after, or in, divergent control flow are to see the lanes that the source says. */
static void emit_reconvergence(tuff_emitter *e, uint32_t function)
{
    if (!e->has_subgroup_ops)
        return;
    SpvExecutionMode mode = SpvExecutionModeSubgroupUniformControlFlowKHR;
    const char *extension = "SPV_KHR_subgroup_uniform_control_flow";
#ifdef TUFF_HAVE_FLOAT_CONTROLS2 /* which came into the headers together with this mode */
    if (e->target->shaderMaximalReconvergence) {
        mode = SpvExecutionModeMaximallyReconvergesKHR;
        extension = "SPV_KHR_maximal_reconvergence";
    }
#endif
    if (!tuff_target_has(e->target, tuff_extension_feature(extension)))
        return;
    tuff_need_extension(e, extension);
    tuff_put(e, TUFF_SECTION_ENTRY, SpvOpExecutionMode, TUFF_WORDS(function, mode));
}

static void emit_signature(tuff_emitter *e)
{
    tuff_signature signature = *e->signature;
    memcpy(signature.needs, e->needs, sizeof e->needs);
    signature.unpreserved_widths = e->unpreserved_widths;
    if (e->has_subgroup_ops && signature.subgroup_size == 0) {
        signature.least_subgroup =
            (uint32_t)tuff_max(signature.least_subgroup, tuff_target_least_subgroup(e->target));
        signature.most_subgroup = tuff_target_most_subgroup(e->target);
    }
    char usual[1024];
    char *text = usual;
    size_t size = tuff_signature_format(&signature, usual, sizeof usual) + 1;
    if (size > sizeof usual) {
        text = tuff_alloc_raw(e->arena, size, 1);
        tuff_signature_format(&signature, text, size);
    }
    tuff_put_string(e, TUFF_SECTION_STRINGS, SpvOpSourceExtension, 0, text);
}

static tuff_binary_module join_sections(const tuff_emitter *e)
{
    if (e->id_count > MAX_IDS)
        tuff_unsupported(e->module, e->kernel, "needs %u SPIR-V ids; the most is %d", e->id_count,
                         MAX_IDS);
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, e->target->spirv_version,
                                           UNREGISTERED_GENERATOR, e->id_count};
    size_t count = HEADER_WORDS;
    for (int i = 0; i < TUFF_SECTION_COUNT; i++)
        count += e->sections[i].count;
    uint32_t *words = tuff_alloc_raw(e->arena, count, sizeof(uint32_t));
    memcpy(words, header, sizeof header);
    uint32_t *next = words + HEADER_WORDS;
    for (int i = 0; i < TUFF_SECTION_COUNT; next += e->sections[i++].count)
        if (e->sections[i].count != 0)
            memcpy(next, e->sections[i].items, e->sections[i].count * sizeof(uint32_t));
    return (tuff_binary_module){words, count, e->signature};
}

tuff_binary_module tuff_emit_spirv(tuff_module *module, const tuff_op *kernel)
{
    tuff_emitter e = {.module = module,
                      .ctx = module->ctx,
                      .arena = &module->scratch,
                      .target = tuff_target_of(module, kernel),
                      .kernel = kernel,
                      .op = kernel,
                      .id_count = 1};
    module->device_index_bits = tuff_bound_index_bits(e.target);
    if (!tuff_is_numbered(module, kernel))
        tuff_number_values(module, kernel);
    e.value_ids = TUFF_NEW(e.arena, uint32_t, module->value_count);
    tuff_table_reserve(e.arena, &e.unique, USUAL_DECLARATIONS);
    tuff_map_reserve(e.arena, &e.known, USUAL_DECLARATIONS);
    e.signature = tuff_kernel_signature(module, kernel);
    memcpy(e.needs, e.signature->needs, sizeof e.needs);
    e.vulkan_memory_model = needs_vulkan_memory_model(&e);
    tuff_need_capability(&e, SpvCapabilityShader, "a kernel");

    uint32_t function = emit_function(&e);
    emit_entry_point(&e, function);
    emit_workgroup_size(&e, function);
    tuff_emit_float_modes(&e, function);
    emit_reconvergence(&e, function);
    emit_signature(&e);
    return join_sections(&e);
}
