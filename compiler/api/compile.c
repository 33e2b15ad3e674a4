/* The public API: running passes, and compiling to SPIR-V and to programs. */
#include "compiler/api/api.h"

#include "compiler/pipeline.h"
#include "compiler/selection.h"
#include "compiler/to_program.h"
#include "compiler/to_spirv.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/layout.h"
#include "support/options.h"

#include <string.h>

enum {
    KNOWN_FLAGS = TUFF_COMPILE_UNOPTIMIZED | TUFF_COMPILE_FAST_MATH | TUFF_COMPILE_DEBUG_INFO |
                  TUFF_COMPILE_DEMOTE_F64 | TUFF_COMPILE_REQUIRE_DEVICE
};

typedef struct compiled_kernel {
    tuff_spirv_kernel kernel;
    tuff_spirv_parameter *parameters;
} compiled_kernel;

struct tuff_spirv {
    tuff_owned owned;
    tuff_context *ctx;
    tuff_arena arena;
    compiled_kernel *kernels;
    size_t kernel_count;
};

struct tuff_compiled {
    tuff_owned owned;
    tuff_context *ctx;
    tuff_arena arena;
    tuff_text file;
};

/* One call that runs passes. */
typedef struct job {
    tuff_module *module;
    tuff_compile_options options;
    tuff_target target;
    tuff_compile_flags flags;
    const char *pipeline_text;
    tuff_pass_pipeline pipeline;
    tuff_spirv *spirv;
    tuff_compiled *compiled;
} job;

static tuff_status prepare(job *j, const char *function, const tuff_compile_options *options)
{
    tuff_context *ctx = j->module->ctx;
    if (tuff_hosted(j->module)->callout.is_running)
        return tuff_context_refuse(ctx, function, "a pass is already running on the module");
    tuff_status status = tuff_module_verify(j->module);
    if (status != TUFF_OK)
        return status;
    const char *problem = tuff_copy_options(&j->options, sizeof j->options, options);
    if (problem || j->options.flags & ~(uint64_t)KNOWN_FLAGS)
        return tuff_context_refuse(ctx, function, "%s", problem ? problem : "a flag is unknown");

    j->flags =
        (tuff_compile_flags){.skip_optimizer = j->options.flags & TUFF_COMPILE_UNOPTIMIZED,
                             .fast_math = j->options.flags & TUFF_COMPILE_FAST_MATH,
                             .demote_f64 = j->options.flags & TUFF_COMPILE_DEMOTE_F64,
                             .debug_info = j->options.flags & TUFF_COMPILE_DEBUG_INFO,
                             .require_device = j->options.flags & TUFF_COMPILE_REQUIRE_DEVICE,
                             .target = j->options.target ? &j->target : NULL};
    tuff_failure failure;
    if (j->options.target)
        status = tuff_target_parse(&j->target, j->options.target, NULL, failure.message,
                                   sizeof failure.message);
    if (status != TUFF_OK)
        tuff_context_refuse(ctx, function, "%s", failure.message);
    return status;
}

static void read_pipeline(tuff_module *nowhere, void *data)
{
    job *j = data;
    const char *problem = tuff_pipeline_add_text(&j->pipeline, j->pipeline_text);
    if (problem)
        tuff_fail_at(nowhere, TUFF_INVALID, (tuff_location){0}, "%s", problem);
}

static void run_pipeline(void *data)
{
    job *j = data;
    tuff_run_named_passes(j->module, j->pipeline.passes.items, j->pipeline.passes.count, NULL);
}

tuff_status tuff_module_run_passes(tuff_module *module, const char *pipeline,
                                   const tuff_compile_options *options)
{
    if (!module || !pipeline)
        return tuff_context_refuse(module ? module->ctx : NULL, __func__, "an argument is NULL");
    tuff_context *ctx = module->ctx;
    tuff_arena arena = {.heap = &ctx->heap};
    job j = {module, .pipeline_text = pipeline, {ctx, &arena, &tuff_host_of(ctx)->passes}};
    tuff_status status = prepare(&j, __func__, options);
    if (status == TUFF_OK)
        status = tuff_context_try(ctx, read_pipeline, &j);
    if (status == TUFF_OK) {
        tuff_builder *b = tuff_module_builder(module);
        module->flags = j.flags;
        if (tuff_attempt(b, run_pipeline, &j))
            tuff_at_end(b, tuff_body(module->root, 0));
        module->flags = (tuff_compile_flags){0};
        status = module->status;
    }
    tuff_arena_release(&arena);
    return status;
}

static const tuff_type *laid_out_type(tuff_module *module, const tuff_op *kernel, uint32_t i)
{
    const tuff_type *type = tuff_body(kernel, 0)->arguments[i]->type;
    if (type->kind != TUFF_TYPE_SPIRV_POINTER || !tuff_needs_layout(type->variant))
        return type;
    const tuff_attr *rules = tuff_argument_attr(kernel, i, TUFF_LAYOUT_ATTR);
    return tuff_lay_out_block(module, kernel, type, rules).pointer;
}

static tuff_spirv_parameter describe_parameter(tuff_module *module, const tuff_op *kernel,
                                               const tuff_parameter *parameter, uint32_t i)
{
    bool is_bound = parameter->binding != TUFF_ABSENT;
    bool has_words = parameter->first_word != TUFF_ABSENT;
    return (tuff_spirv_parameter){.type = laid_out_type(module, kernel, i),
                                  .set = is_bound ? parameter->set : TUFF_NOT_BOUND,
                                  .binding = is_bound ? parameter->binding : TUFF_NOT_BOUND,
                                  .constant_offset =
                                      has_words ? parameter->first_word * 4 : TUFF_NOT_BOUND,
                                  .is_read = parameter->access & TUFF_ACCESS_READ,
                                  .is_written = parameter->access & TUFF_ACCESS_WRITE};
}

static void keep_kernel(void *data, uint32_t index, const tuff_op *op, tuff_binary_module binary)
{
    const job *j = data;
    tuff_arena *arena = &j->spirv->arena;
    compiled_kernel *out = &j->spirv->kernels[index];
    const tuff_signature *signature = binary.signature;
    tuff_spirv_kernel *kernel = &out->kernel;
    kernel->name = tuff_duplicate(arena, signature->name, strlen(signature->name));
    kernel->words = tuff_duplicate(arena, binary.words, binary.word_count * sizeof *binary.words);
    kernel->word_count = binary.word_count;
    memcpy(kernel->workgroup_size, signature->workgroup_size, sizeof kernel->workgroup_size);
    kernel->workgroup_bytes = signature->workgroup_bytes;
    kernel->constant_bytes = signature->constant_words * 4;
    kernel->constants_binding = signature->constants_binding;
    kernel->parameter_count = signature->parameter_count;
    out->parameters = TUFF_NEW(arena, tuff_spirv_parameter, signature->parameter_count);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        out->parameters[i] = describe_parameter(j->module, op, &signature->parameters[i], i);
}

static void compile(void *data)
{
    job *j = data;
    tuff_module *module = j->module;
    tuff_spirv *spirv = j->spirv;
    tuff_require_kernels_in_place(module);
    tuff_settle_kernels(module, NULL);
    tuff_op_list kernels = tuff_select_kernels(module, j->options.kernel);
    spirv->kernels = TUFF_NEW(&spirv->arena, compiled_kernel, kernels.count);
    spirv->kernel_count = kernels.count;
    tuff_compile_kernels(module, kernels, NULL, keep_kernel, j);
}

static void release_spirv(tuff_owned *owned)
{
    tuff_arena_release(&((tuff_spirv *)owned)->arena);
}

/* `j->module` is a copy, which may be used up. */
static tuff_status compile_copy(job *j, tuff_spirv **spirv)
{
    tuff_context *ctx = j->module->ctx;
    j->spirv = tuff_own(ctx, sizeof *j->spirv, release_spirv);
    if (!j->spirv)
        return TUFF_NO_MEMORY;
    j->spirv->ctx = ctx;
    j->spirv->arena.heap = &ctx->heap;
    j->module->flags = j->flags;
    tuff_status status = tuff_try(j->module, compile, j);
    if (status == TUFF_OK)
        *spirv = j->spirv;
    else
        tuff_spirv_destroy(j->spirv);
    return status;
}

tuff_status tuff_module_compile(tuff_module *module, const tuff_compile_options *options,
                                tuff_spirv **spirv)
{
    if (spirv)
        *spirv = NULL;
    if (!module || !spirv)
        return tuff_context_refuse(module ? module->ctx : NULL, __func__, "an argument is NULL");
    job j = {module};
    tuff_status status = prepare(&j, __func__, options);
    if (status == TUFF_OK)
        status = tuff_module_clone(module, &j.module);
    if (status != TUFF_OK)
        return status;
    status = compile_copy(&j, spirv);
    tuff_module_destroy(j.module);
    return status;
}

void tuff_spirv_destroy(tuff_spirv *spirv)
{
    if (spirv)
        tuff_disown(spirv->ctx, &spirv->owned);
}

size_t tuff_spirv_kernel_count(const tuff_spirv *spirv)
{
    return spirv ? spirv->kernel_count : 0;
}

const tuff_spirv_kernel *tuff_spirv_kernel_at(const tuff_spirv *spirv, size_t kernel)
{
    return spirv && kernel < spirv->kernel_count ? &spirv->kernels[kernel].kernel : NULL;
}

const tuff_spirv_parameter *tuff_spirv_parameter_at(const tuff_spirv *spirv, size_t kernel,
                                                    size_t parameter)
{
    const tuff_spirv_kernel *owner = tuff_spirv_kernel_at(spirv, kernel);
    if (!owner || parameter >= owner->parameter_count)
        return NULL;
    return &spirv->kernels[kernel].parameters[parameter];
}

/* Programs. */

static void compile_program(void *data)
{
    const job *j = data;
    const tuff_compile_options *o = &j->options;
    size_t count = 1 + (o->further_targets ? o->further_target_count : 0);
    tuff_program_target *targets = TUFF_NEW(&j->module->arena, tuff_program_target, count);
    targets[0] = (tuff_program_target){o->target, j->flags.target};
    for (size_t i = 1; i < count; i++) {
        tuff_target *target = TUFF_NEW(&j->module->arena, tuff_target, 1);
        const char *text = o->further_targets[i - 1] ? o->further_targets[i - 1] : "";
        tuff_failure failure;
        if (tuff_target_parse(target, text, NULL, failure.message, sizeof failure.message) !=
            TUFF_OK)
            tuff_fail_at(j->module, TUFF_INVALID, (tuff_location){0}, "%s", failure.message);
        targets[i] = (tuff_program_target){text, target};
    }
    const tuff_program_plan plan = {o->function, targets, count, o->weight_files,
                                    o->weight_files ? o->weight_file_count : 0};
    tuff_compile_program(j->module, &plan, &j->compiled->file);
}

static void release_compiled(tuff_owned *owned)
{
    tuff_arena_release(&((tuff_compiled *)owned)->arena);
}

tuff_status tuff_module_compile_program(tuff_module *module, const tuff_compile_options *options,
                                        tuff_compiled **compiled)
{
    if (compiled)
        *compiled = NULL;
    if (!module || !compiled)
        return tuff_context_refuse(module ? module->ctx : NULL, __func__, "an argument is NULL");
    job j = {module};
    tuff_status status = prepare(&j, __func__, options);
    if (status != TUFF_OK)
        return status;
    tuff_compiled *made = j.compiled = tuff_own(module->ctx, sizeof *made, release_compiled);
    if (!made)
        return TUFF_NO_MEMORY;
    made->ctx = module->ctx;
    made->arena.heap = &module->ctx->heap;
    made->file.arena = &made->arena;
    status = tuff_module_clone(module, &j.module);
    if (status == TUFF_OK) {
        j.module->flags = j.flags;
        status = tuff_try(j.module, compile_program, &j);
        tuff_module_destroy(j.module);
    }
    if (status == TUFF_OK)
        *compiled = made;
    else
        tuff_compiled_destroy(made);
    return status;
}

const void *tuff_compiled_bytes(const tuff_compiled *compiled)
{
    return compiled ? compiled->file.bytes : NULL;
}

size_t tuff_compiled_size(const tuff_compiled *compiled)
{
    return compiled ? compiled->file.size : 0;
}

void tuff_compiled_destroy(tuff_compiled *compiled)
{
    if (compiled)
        tuff_disown(compiled->ctx, &compiled->owned);
}
