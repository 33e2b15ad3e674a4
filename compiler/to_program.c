/* Lowers a module for each target, and translates its host code. */
#include "compiler/to_program.h"

#include "compiler/pipeline.h"
#include "compiler/selection.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/tensor.h"
#include "ir/kernel/interface.h"
#include "machine/file.h"
#include "machine/weights.h"
#include "tuff/compiler.h"

static const tuff_op *find_op(const tuff_module *module, bool (*matches)(const tuff_op *op))
{
    TUFF_EACH_NESTED_OP (op, module->root)
        if (matches(op))
            return op;
    return NULL;
}

static bool is_launch(const tuff_op *op)
{
    return op->code == TUFF_GPU_LAUNCH || op->code == TUFF_GPU_LAUNCH_FUNC;
}

static bool needs_lowering(const tuff_module *module)
{
    return tuff_may_hold_tensors(module) || find_op(module, is_launch);
}

bool tuff_may_launch(const tuff_module *module)
{
    return needs_lowering(module) || find_op(module, tuff_is_lowered_launch);
}

static void run_pass(tuff_module *module, const tuff_pass *pass, const tuff_pass_hooks *hooks)
{
    tuff_run_named_passes(module, &(tuff_pass_use){pass}, 1, hooks);
}

/* For a device. */

typedef struct compilation {
    const tuff_program_plan *plan;
    tuff_text *out;
    tuff_module *original, **copies; /* the second by target */
    tuff_weights weights;
    tuff_variant_list variants;
} compilation;

static tuff_code *compile_for(compilation *c, tuff_module *module, const tuff_target *target)
{
    const tuff_program_plan *plan = c->plan;
    module->flags.target = target;
    if (needs_lowering(module))
        run_pass(module, &tuff_pass_vulkan_pipeline, plan->hooks);
    if (plan->check)
        plan->check(module);
    tuff_lower_for_machine(module, false);
    tuff_code *code = tuff_translate(module, tuff_select_functions(module, plan->entry), NULL);
    const tuff_site *site;
    const char *problem = plan->weight_file_count
                              ? tuff_fill_externs(code, &c->weights, plan->weight_files,
                                                  plan->weight_file_count, &site)
                              : NULL;
    if (problem)
        tuff_fail_at(module, TUFF_INVALID, site ? site->op->location : (tuff_location){0}, "%s",
                     problem);
    return code;
}

/* A target's file has a title, which is too long to serve. */
static const char *name_of(const tuff_program_target *target)
{
    return !target->name                ? "its own target"
           : strchr(target->name, '\n') ? "a target file"
                                        : target->name;
}

static void compile_all(void *data)
{
    compilation *c = data;
    const tuff_program_plan *plan = c->plan;
    for (size_t i = 0; i < plan->target_count; i++) {
        bool needs_copy = plan->keeps_module || i + 1 < plan->target_count;
        tuff_status status = needs_copy ? tuff_module_clone(c->original, &c->copies[i]) : TUFF_OK;
        if (status != TUFF_OK)
            tuff_stop(c->original, status);
        tuff_module *module = needs_copy ? c->copies[i] : c->original;
        module->flags = c->original->flags;
        tuff_variant variant = {name_of(&plan->targets[i]),
                                compile_for(c, module, plan->targets[i].target)};
        TUFF_PUSH(c->weights.arena, &c->variants, variant);
    }
    tuff_write_program(c->weights.arena, c->variants, c->out);
}

void tuff_compile_program(tuff_module *module, const tuff_program_plan *plan, tuff_text *out)
{
    tuff_arena arena = {.heap = &module->ctx->heap};
    if (tuff_select_functions(module, plan->entry).count == 0)
        tuff_fail_at(module, TUFF_INVALID, module->root->location,
                     "there is no public host function to make a program of");
    compilation c = {
        plan, out, module, TUFF_NEW(&module->arena, tuff_module *, plan->target_count), {&arena}};
    tuff_status status = tuff_guard(arena.heap, compile_all, &c);
    for (size_t i = 0; i < plan->target_count; i++)
        tuff_module_destroy(c.copies[i]);
    tuff_weights_release(&c.weights);
    tuff_arena_release(&arena);
    if (status != TUFF_OK)
        tuff_escape(&module->ctx->heap, status);
}

/* For the interpreter. */

static bool is_lowered(const tuff_op *op)
{
    return tuff_is_kernel(op) && tuff_get_named(op, TUFF_BOUND_ATTR);
}

static bool is_subgroup_op(const tuff_op *op)
{
    return tuff_is(op, TUFF_CONVERGENT) && op->code != TUFF_GPU_BARRIER &&
           op->code != TUFF_GPU_ALL_REDUCE;
}

tuff_code *tuff_compile_for_interpreter(tuff_interpreter *interpreter, const char *entry)
{
    tuff_module *module = interpreter->module;
    const tuff_op *lowered = find_op(module, tuff_is_lowered_launch);
    if (!lowered)
        lowered = find_op(module, is_lowered);
    if (lowered)
        tuff_fail_at(module, TUFF_UNSUPPORTED, lowered->location,
                     "this kernel is already lowered, and the interpreter needs its source");
    run_pass(module, &tuff_pass_gpu_kernel_outlining, NULL);
    /* Only structured control flow says where the lanes of a subgroup come together again. */
    if (find_op(module, is_subgroup_op))
        run_pass(module, &tuff_pass_structure_control_flow, NULL);
    tuff_lower_for_machine(module, true);
    return tuff_translate(module, tuff_select_functions(module, entry), interpreter);
}
