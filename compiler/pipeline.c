/* The standard pipeline, top to bottom.
 *
 *   %y = linalg.matmul ins(%a, %b) ...   ->   call @vulkanLaunch(%gx, %gy, %gz, %a, %b, %y)
 *   gpu.launch ... { ... }                        {spirv_blob = "..."}, for each kernel
 */
#include "compiler/pipeline.h"

#include <string.h>

enum { MAX_STAGE_PASSES = 10 };

typedef struct stage {
    const char *name;
    const tuff_pass *passes[MAX_STAGE_PASSES];
    const char *legal; /* in what its last pass ran on: see tuff_pass_use */
    /* Its name is a flag that runs all stages up to here, and a value of tuff.stage. Any other
     * stage may run again, and must then change nothing. */
    bool is_recorded;
} stage;

/* clang-format off */

/* On host code. They settle which kernels there are. */
static const stage host_stages[] = {
    {"target",
     {&tuff_pass_attach_target}},

    {"normalize",
     {&tuff_pass_lower_complex,
      &tuff_pass_normalize_tensors},
     "-complex -linalg +linalg.generic +linalg.index +linalg.yield -tensor +tensor.empty +tensor.dim "
     "+tensor.rank +tensor.extract +tensor.insert +tensor.extract_slice +tensor.insert_slice "
     "+tensor.collapse_shape +tensor.expand_shape +tensor.cast"},

    {"fuse",
     {&tuff_pass_find_small_ops,
      &tuff_pass_split_large_tensors,
      &tuff_pass_fuse_tensors,
      &tuff_pass_hoist_constants}},

    {"schedule",
     {&tuff_pass_choose_schedules}},

    {"bufferize",
     {&tuff_pass_bufferize},
     "-ml_program -bufferization +bufferization.to_tensor +bufferization.materialize_in_destination"},

    {"emit-kernels",
     {&tuff_pass_emit_kernels,
      &tuff_pass_order_launches,
      &tuff_pass_offload_small_ops},
     "-linalg -tensor -bufferization"},

    {"plan-memory",
     {&tuff_pass_pack_elements,
      &tuff_pass_plan_memory}},

    {"outline",
     {&tuff_pass_gpu_kernel_outlining,
      &tuff_pass_complete_kernel_arguments,
      &tuff_pass_set_workgroup_size,
      &tuff_pass_address_large_buffers,
      &tuff_pass_analyze_launches,
      &tuff_pass_merge_kernels,
      &tuff_pass_bound_index_arguments},
     "-gpu.launch -gpu.terminator"},

    /* Last, since it is left out where the host code is not kept. */
    {"fit-buffers",
     {&tuff_pass_pack_buffers}},
};

/* On each kernel. They leave the form that the emitter reads. */
static const stage kernel_stages[] = {
    {"structure",
     {&tuff_pass_lower_affine,
      &tuff_pass_structure_control_flow,
      &tuff_pass_inline,
      &tuff_pass_lower_parallel_loops,
      &tuff_pass_check_barriers},
     "-affine -cf +cf.assert -func.call -ub.unreachable -memref.alloca_scope "
     "-scf +scf.if +scf.for +scf.while +scf.index_switch +scf.yield +scf.condition"},

    {"scalarize",
     {&tuff_pass_convert_index_to_arith,
      &tuff_pass_apply_fast_math,
      &tuff_pass_lower_matrices,
      &tuff_pass_roll_wide_vectors,
      &tuff_pass_lower_vector,
      &tuff_pass_scalarize_vectors,
      &tuff_pass_apply_demote_f64},
     "-index -vector +vector.load +vector.store +vector.from_elements +vector.to_elements "
     "+vector.type_cast"},

    {"optimize",
     {&tuff_pass_lower_collectives,
      &tuff_pass_coarsen_threads,
      &tuff_pass_fold_memref_views,
      &tuff_pass_canonicalize,
      &tuff_pass_unroll_loops,
      &tuff_pass_promote_private_arrays,
      &tuff_pass_loop_invariant_code_motion,
      &tuff_pass_cse,
      &tuff_pass_promote_loop_accesses},
     "-gpu.all_reduce -gpu.subgroup_reduce"},

    {"assign-bindings",
     {&tuff_pass_narrow_indices,
      &tuff_pass_assign_bindings},
     "-memref -vector.load -vector.store -vector.type_cast -gpu.printf -cf.assert",
     .is_recorded = true},

    {"decorate-layout",
     {&tuff_pass_drop_signedness,
      &tuff_pass_form_dot_products,
      &tuff_pass_emulate_f64_casts,
      &tuff_pass_legalize_arithmetic,
      &tuff_pass_emulate_i64,
      &tuff_pass_decorate_layout},
     .is_recorded = true},

    {"lower-nonuniform-access",
     {&tuff_pass_canonicalize,
      &tuff_pass_loop_invariant_code_motion,
      &tuff_pass_cse,
      &tuff_pass_lower_nonuniform_access},
     .is_recorded = true},

    {"workarounds",
     {&tuff_pass_work_around_accesses,
      &tuff_pass_work_around_loops}},
};

/* On host code again, for a program that keeps it. */
static const stage launch_stages[] = {
    {"convert-gpu-launch-to-vulkan-launch",
     {&tuff_pass_convert_gpu_launch_to_vulkan_launch},
     "-gpu.launch_func",
     .is_recorded = true},
};

static const tuff_pass *const for_machine[] = {
    &tuff_pass_lower_complex,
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

/* On the root: the last recorded stage that the module has been through. */
#define STAGE_ATTR "tuff.stage"
/* Beside it: the version of all that the stages leave in a module. */
#define VERSION_ATTR "tuff.version"
enum { LOWERED_VERSION = 1 };

/* Stages are numbered from 0 across the three tables. */
enum {
    FIRST_KERNEL_STAGE = TUFF_COUNT(host_stages),
    FIRST_LAUNCH_STAGE = FIRST_KERNEL_STAGE + TUFF_COUNT(kernel_stages),
    STAGE_COUNT = FIRST_LAUNCH_STAGE + TUFF_COUNT(launch_stages)
};

static const stage *stage_at(uint32_t i)
{
    if (i < FIRST_KERNEL_STAGE)
        return &host_stages[i];
    return i < FIRST_LAUNCH_STAGE ? &kernel_stages[i - FIRST_KERNEL_STAGE]
                                  : &launch_stages[i - FIRST_LAUNCH_STAGE];
}

/* The number of stages up to and including the one of that name; 0 if there is none. */
static uint32_t stages_through(const char *name)
{
    for (uint32_t i = 0; i < STAGE_COUNT; i++)
        if (strcmp(stage_at(i)->name, name) == 0)
            return i + 1;
    return 0;
}

static uint32_t stages_through_recorded(const char *name)
{
    uint32_t count = stages_through(name);
    return count > 0 && stage_at(count - 1)->is_recorded ? count : 0;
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

static uint32_t stages_done(tuff_module *module)
{
    check_version(module);
    const tuff_attr *name = tuff_get_named(module->root, STAGE_ATTR);
    if (!name)
        return 0;
    uint32_t count = name->kind == TUFF_ATTR_STRING ? stages_through_recorded(name->text) : 0;
    if (count == 0)
        tuff_invalid(module, module->root, "has an unknown " STAGE_ATTR ", %s",
                     tuff_show_attr(module, name));
    return count;
}

/* What a run of stages is asked to do. */
typedef struct request {
    const tuff_pass_hooks *hooks;
    tuff_op *gpu_module;        /* NULL: all of the module */
    const tuff_pass_use *named; /* a pass that a user gave with its options; or NULL */
} request;

/* Runs those of the stages from `first` up to `end`, all of one table, that the module has not been
 * through. */
static void run_stages(tuff_module *module, uint32_t first, uint32_t end, request r)
{
    tuff_pass_use uses[STAGE_COUNT * MAX_STAGE_PASSES];
    bool on_kernels = first == FIRST_KERNEL_STAGE;
    tuff_pass_plan plan = {uses, 0, on_kernels, !on_kernels, r.hooks};
    for (uint32_t i = (uint32_t)tuff_max(first, stages_done(module)); i < end; i++) {
        const stage *s = stage_at(i);
        uint32_t before = plan.count;
        for (uint32_t k = 0; k < MAX_STAGE_PASSES && s->passes[k]; k++)
            if (!s->passes[k]->optimizes || !module->flags.skip_optimizer)
                uses[plan.count++] = (tuff_pass_use){s->passes[k]};
        if (plan.count == before)
            continue;
        tuff_pass_use *last = &uses[plan.count - 1];
        last->legal = s->legal ? s->legal : "";
        last->options = r.named && r.named->pass == last->pass ? r.named->options : NULL;
    }
    if (r.gpu_module)
        tuff_run_passes_in(module, &plan, r.gpu_module);
    else
        tuff_run_passes(module, &plan);
}

void tuff_settle_kernels(tuff_module *module, const tuff_pass_hooks *hooks)
{
    module->exports_kernels = true;
    run_stages(module, 0, FIRST_KERNEL_STAGE - 1, (request){hooks});
}

void tuff_lower_gpu_module(tuff_module *module, tuff_op *gpu_module, const tuff_pass_hooks *hooks)
{
    run_stages(module, FIRST_KERNEL_STAGE, FIRST_LAUNCH_STAGE, (request){hooks, gpu_module});
}

/* Takes the module through the first `end` stages, and records the last that can be. */
static void advance(tuff_module *module, uint32_t end, request r)
{
    if (stages_done(module) >= end)
        return;
    run_stages(module, 0, (uint32_t)tuff_min(end, FIRST_KERNEL_STAGE), r);
    run_stages(module, FIRST_KERNEL_STAGE, (uint32_t)tuff_min(end, FIRST_LAUNCH_STAGE), r);
    run_stages(module, FIRST_LAUNCH_STAGE, end, r);
    while (end > 0 && !stage_at(end - 1)->is_recorded)
        end--;
    if (end == 0)
        return;
    tuff_set_named(module, module->root, STAGE_ATTR,
                   tuff_string_attr(module->ctx, stage_at(end - 1)->name));
    tuff_set_named(module, module->root, VERSION_ATTR,
                   tuff_int_attr(module->ctx, TUFF_I64, LOWERED_VERSION));
}

/* The number of stages that a use of --vulkan-pipeline asks for. */
static uint32_t stages_wanted(tuff_module *module, const tuff_pass_use *use)
{
    tuff_builder b = tuff_builder_for(module);
    const char *last = tuff_pass_option(&b, use, "until");
    uint32_t count = last ? stages_through(last) : STAGE_COUNT;
    if (count > 0)
        return count;
    tuff_text names = {.arena = &module->scratch};
    for (uint32_t i = 0; i < STAGE_COUNT; i++)
        tuff_appendf(&names, "%s%s", i ? ", " : "", stage_at(i)->name);
    tuff_fail_at(module, TUFF_INVALID, (tuff_location){0}, "unknown stage '%s'; it is one of %s",
                 last, names.bytes);
}

static void run_whole_pipeline(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)root;
    advance(b->module, stages_wanted(b->module, use), (request){0});
}

const tuff_pass tuff_pass_vulkan_pipeline = {
    .name = "vulkan-pipeline",
    .summary = "Run every stage: kernels become SPIR-V, and launches calls of vulkanLaunch",
    .options = "until",
    .scope = TUFF_ON_MODULE,
    .run = run_whole_pipeline,
};

void tuff_run_named_passes(tuff_module *module, const tuff_pass_use *passes, uint32_t count,
                           const tuff_pass_hooks *hooks)
{
    /* No other pass knows complex numbers. */
    if (count > 0 && tuff_may_hold_type(module, TUFF_TYPE_COMPLEX))
        tuff_run_passes(module, &(tuff_pass_plan){&(tuff_pass_use){&tuff_pass_lower_complex}, 1});
    for (uint32_t i = 0; i < count; i++) {
        const tuff_pass *pass = passes[i].pass;
        uint32_t end = pass == &tuff_pass_vulkan_pipeline ? stages_wanted(module, &passes[i])
                                                          : stages_through_recorded(pass->name);
        if (end != 0)
            advance(module, end, (request){hooks, .named = &passes[i]});
        else
            tuff_run_passes(module, &(tuff_pass_plan){&passes[i], 1, .hooks = hooks});
    }
}

void tuff_lower_for_machine(tuff_module *module, bool kernels_too)
{
    check_version(module);
    /* The interpreter's kernels have no stack, so it must know which function each call reaches. */
    if (kernels_too && tuff_may_hold(module, TUFF_FUNC_CALL_INDIRECT))
        tuff_run_passes(module, &(tuff_pass_plan){&(tuff_pass_use){&tuff_pass_inline}, 1});
    tuff_pass_use uses[TUFF_COUNT(for_machine)];
    tuff_pass_plan plan = {uses, .host_only = !kernels_too};
    for (const tuff_pass *const *pass = for_machine; *pass; pass++)
        uses[plan.count++] =
            (tuff_pass_use){*pass, *pass == &tuff_pass_lower_vector ? "checked" : NULL};
    tuff_run_passes(module, &plan);
}
