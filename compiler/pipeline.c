/* The standard pipeline, top to bottom. */
#include "compiler/pipeline.h"

#include <string.h>

/* clang-format off */
static const tuff_pass *const standard[] = {
    /* Launches become kernels, each with its workgroup size. */
    &tuff_pass_attach_target,
    &tuff_pass_gpu_kernel_outlining,
    &tuff_pass_complete_kernel_arguments,
    &tuff_pass_set_workgroup_size,
    &tuff_pass_analyze_launches,

    /* A kernel becomes one function of structured control flow. */
    &tuff_pass_lower_affine,
    &tuff_pass_structure_control_flow,
    &tuff_pass_inline,
    &tuff_pass_lower_parallel_loops,
    &tuff_pass_check_barriers,

    /* Its arithmetic becomes scalar. */
    &tuff_pass_convert_index_to_arith,
    &tuff_pass_apply_fast_math,
    &tuff_pass_lower_matrices,
    &tuff_pass_lower_vector,
    &tuff_pass_scalarize_vectors,

    /* Each access gets one index, and the optimiser runs. */
    &tuff_pass_lower_collectives,
    &tuff_pass_fold_memref_views,
    &tuff_pass_canonicalize,
    &tuff_pass_unroll_loops,
    &tuff_pass_promote_private_arrays,
    &tuff_pass_loop_invariant_code_motion,
    &tuff_pass_cse,
    &tuff_pass_promote_loop_accesses,

    /* Memrefs become resources, and what the target lacks is emulated. */
    &tuff_pass_assign_bindings,
    &tuff_pass_form_dot_products,
    &tuff_pass_legalize_arithmetic,
    &tuff_pass_decorate_layout,

    /* The optimiser tidies what that made. */
    &tuff_pass_canonicalize,
    &tuff_pass_loop_invariant_code_motion,
    &tuff_pass_cse,

    /* Descriptors are indexed as the target allows. */
    &tuff_pass_lower_nonuniform_access,

    &tuff_pass_convert_gpu_launch_to_vulkan_launch,
};

/* The passes that end a stage. Each can be named alone, and then runs all that it needs. */
static const char *const stage_ends[] = {
    "assign-bindings",
    "decorate-layout",
    "lower-nonuniform-access",
    "convert-gpu-launch-to-vulkan-launch",
};

static const tuff_pass *const for_interpreter[] = {
    &tuff_pass_lower_affine,
    &tuff_pass_lower_parallel_loops,
    &tuff_pass_lower_vector,
    &tuff_pass_expand_strided_metadata,
    NULL,
};
/* clang-format on */

const tuff_pass *const tuff_all_passes[] = {
#define TUFF_PASS(name) &tuff_pass_##name,
#include "passes/passes.def"
#undef TUFF_PASS
    NULL};

/* On the root: the pass that ended the last stage that the module has been through. */
#define STAGE_ATTR "tuff.stage"
/* Beside it: the version of all that the stages leave in a module. */
#define VERSION_ATTR "tuff.version"
enum { LOWERED_VERSION = 1 };

enum { STANDARD_COUNT = TUFF_COUNT(standard) };

/* The number of standard passes up to and including the end of that stage; 0 if it is none. */
static uint32_t passes_through(const char *stage)
{
    bool is_stage = false;
    for (size_t i = 0; i < TUFF_COUNT(stage_ends); i++)
        is_stage |= strcmp(stage_ends[i], stage) == 0;
    for (uint32_t i = 0; is_stage && i < STANDARD_COUNT; i++)
        if (strcmp(standard[i]->name, stage) == 0)
            return i + 1;
    return 0;
}

static void check_version(tuff_module *module)
{
    const tuff_attr *version = tuff_get_named(module->root, VERSION_ATTR);
    if (version && (version->kind != TUFF_ATTR_INTEGER || version->bits != LOWERED_VERSION))
        tuff_unsupported(module, module->root,
                         "has " VERSION_ATTR
                         " %s; this release reads lowered modules of version %d",
                         tuff_show_attr(module, version), LOWERED_VERSION);
}

static uint32_t passes_done(tuff_module *module)
{
    check_version(module);
    const tuff_attr *stage = tuff_get_named(module->root, STAGE_ATTR);
    if (!stage)
        return 0;
    uint32_t count = stage->kind == TUFF_ATTR_STRING ? passes_through(stage->text) : 0;
    if (count == 0)
        tuff_invalid(module, module->root, "has an unknown " STAGE_ATTR ", %s",
                     tuff_show_attr(module, stage));
    return count;
}

/* What the module still needs of the standard passes from `first` up to `end`. */
static tuff_pass_plan plan_for(tuff_module *module, uint32_t first, uint32_t end,
                               tuff_pass_use uses[STANDARD_COUNT], const tuff_pass_hooks *hooks)
{
    tuff_pass_plan plan = {uses, .kernels_only = true, .hooks = hooks};
    for (uint32_t i = (uint32_t)tuff_max(first, passes_done(module)); i < end; i++)
        if (!standard[i]->optimizes || !module->flags.skip_optimizer)
            uses[plan.count++] = (tuff_pass_use){standard[i]};
    return plan;
}

/* Runs what is still to do of the first `end` standard passes. `options` are for the last. */
static void advance(tuff_module *module, uint32_t end, const char *options,
                    const tuff_pass_hooks *hooks)
{
    tuff_pass_use uses[STANDARD_COUNT];
    tuff_pass_plan plan = plan_for(module, 0, end, uses, hooks);
    if (plan.count == 0)
        return;
    uses[plan.count - 1].options = options;
    tuff_run_passes(module, &plan);
    tuff_set_named(module, module->root, STAGE_ATTR,
                   tuff_string_attr(module->ctx, standard[end - 1]->name));
    tuff_set_named(module, module->root, VERSION_ATTR,
                   tuff_int_attr(module->ctx, TUFF_I64, LOWERED_VERSION));
}

/* Of the passes on the whole module with which the pipeline begins. */
static uint32_t module_pass_count(void)
{
    uint32_t count = 0;
    while (standard[count]->scope == TUFF_ON_MODULE)
        count++;
    return count;
}

void tuff_settle_kernels(tuff_module *module, const tuff_pass_hooks *hooks)
{
    tuff_pass_use uses[STANDARD_COUNT];
    tuff_pass_plan plan = plan_for(module, 0, module_pass_count(), uses, hooks);
    tuff_run_passes(module, &plan);
}

void tuff_lower_gpu_module(tuff_module *module, tuff_op *gpu_module, const tuff_pass_hooks *hooks)
{
    tuff_pass_use uses[STANDARD_COUNT];
    tuff_pass_plan plan = plan_for(module, module_pass_count(), STANDARD_COUNT - 1, uses, hooks);
    tuff_run_passes_in(module, &plan, gpu_module);
}

static void run_whole_pipeline(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)root;
    (void)use;
    advance(b->module, STANDARD_COUNT, NULL, NULL);
}

const tuff_pass tuff_pass_vulkan_pipeline = {
    .name = "vulkan-pipeline",
    .summary = "Run every stage: kernels become SPIR-V, and launches calls of vulkanLaunch",
    .scope = TUFF_ON_MODULE,
    .run = run_whole_pipeline,
};

static uint32_t passes_implied_by(const tuff_pass *pass)
{
    return pass == &tuff_pass_vulkan_pipeline ? STANDARD_COUNT : passes_through(pass->name);
}

void tuff_run_named_passes(tuff_module *module, const tuff_pass_use *passes, uint32_t count,
                           const tuff_pass_hooks *hooks)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t end = passes_implied_by(passes[i].pass);
        if (end != 0)
            advance(module, end, passes[i].options, hooks);
        else
            tuff_run_passes(module, &(tuff_pass_plan){&passes[i], 1, .hooks = hooks});
    }
}

void tuff_lower_for_interpreter(tuff_module *module, bool kernels_too)
{
    check_version(module);
    tuff_pass_use uses[TUFF_COUNT(for_interpreter)];
    tuff_pass_plan plan = {uses, .host_only = !kernels_too};
    for (const tuff_pass *const *pass = for_interpreter; *pass; pass++)
        uses[plan.count++] = (tuff_pass_use){*pass};
    tuff_run_passes(module, &plan);
}
