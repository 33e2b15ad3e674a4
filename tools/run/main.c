/* tuff-run: reads a program, compiles its kernels for a device, and runs it. */
#include "compiler/pipeline.h"
#include "compiler/pipeline_text.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/tensor.h"
#include "ir/kernel/interface.h"
#include "ir/syntax.h"
#include "support/system.h"
#include "tools/input.h"
#include "tools/options.h"
#include "tools/run/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INTERPRETER "interpreter"

/* Devices and targets. */

static void list_device(void *user, const tuff_device_info *info)
{
    (void)user;
    printf("%u: %s (%s, Vulkan %u.%u, %" PRIu64 " MiB)%s\n", info->index, info->name, info->kind,
           info->vulkan_major, info->vulkan_minor, info->memory_bytes >> 20,
           info->is_default ? ", the default" : "");
}

static int list_devices(void)
{
    tuff_failure failure;
    tuff_status status = tuff_device_list(list_device, NULL, &failure);
    puts(INTERPRETER ": runs kernels on the CPU, with no driver");
    if (status != TUFF_OK)
        return tuff_tool_error(TUFF_RUN, "%s", failure.message);
    return TUFF_EXIT_SUCCESS;
}

/* The interpreter takes what the largest GPUs do. */
static void describe_interpreter(tuff_target *target)
{
    enum { INVOCATIONS = 1024, SHARED_BYTES = 256 << 10 };
    tuff_target_init_default(target);
    target->maxComputeWorkGroupInvocations = INVOCATIONS;
    target->maxComputeSharedMemorySize = SHARED_BYTES;
}

static bool open_device(tuff_session *session)
{
    if (session->settings.uses_interpreter)
        describe_interpreter(&session->native);
    else if (!session->gpu.device && !tuff_open_gpu(session))
        return false;
    session->module.flags.fallback = &session->native;
    return true;
}

static const char *device_name(const tuff_session *session)
{
    return session->settings.uses_interpreter ? INTERPRETER : tuff_device_name(session->gpu.device);
}

static int read_target(tuff_session *session)
{
    const char *text = session->settings.target;
    if (!text)
        return TUFF_EXIT_SUCCESS;
    bool is_native = strncmp(text + strspn(text, " \t"), "native", strlen("native")) == 0;
    if (is_native && !open_device(session))
        return TUFF_EXIT_FAILURE;
    session->module.flags.target = &session->target;
    return tuff_read_target_option(TUFF_RUN, text, is_native ? &session->native : NULL,
                                   &session->target);
}

static int print_target(tuff_session *session)
{
    const tuff_target *given = session->module.flags.target;
    if (!given && !open_device(session))
        return TUFF_EXIT_FAILURE;
    char text[TUFF_TARGET_TEXT_MAX];
    tuff_target_format_file(given ? given : &session->native,
                            given ? session->settings.target : device_name(session), text,
                            sizeof text);
    (void)fputs(text, stdout); /* tuff_tool_finish checks it */
    return TUFF_EXIT_SUCCESS;
}

/* Compiling. */

static void run_pass(tuff_module *module, const char *name)
{
    tuff_pass_pipeline pipeline = {module->ctx, &module->arena, &(tuff_pass_list){0}};
    const char *problem = tuff_pipeline_add_pass(&pipeline, name, NULL);
    if (problem)
        tuff_fail_at(module, TUFF_INTERNAL, (tuff_location){0}, "%s", problem);
    tuff_run_named_passes(module, pipeline.passes.items, pipeline.passes.count, NULL);
}

static const tuff_op *find_op(const tuff_op *root, bool (*matches)(const tuff_op *op))
{
    TUFF_EACH_NESTED_OP (op, root)
        if (matches(op))
            return op;
    return NULL;
}

static bool is_launch(const tuff_op *op)
{
    return op->code == TUFF_GPU_LAUNCH || op->code == TUFF_GPU_LAUNCH_FUNC;
}

static bool is_bound_kernel(const tuff_op *op)
{
    return tuff_is_kernel(op) && tuff_get_named(op, TUFF_BOUND_ATTR);
}

static bool is_subgroup_op(const tuff_op *op)
{
    return tuff_is(op, TUFF_CONVERGENT) && op->code != TUFF_GPU_BARRIER &&
           op->code != TUFF_GPU_ALL_REDUCE;
}

static void lower_for_interpreter(tuff_module *module)
{
    const tuff_op *lowered = find_op(module->root, tuff_is_lowered_launch);
    if (!lowered)
        lowered = find_op(module->root, is_bound_kernel);
    if (lowered)
        tuff_fail_at(module, TUFF_UNSUPPORTED, lowered->location,
                     "this kernel is already lowered, and the interpreter needs its source");
    run_pass(module, "gpu-kernel-outlining");
    /* Only structured control flow says where the lanes of a subgroup come together again. */
    if (find_op(module->root, is_subgroup_op))
        run_pass(module, "structure-control-flow");
    tuff_lower_for_interpreter(module, true);
}

static void lower_for_gpu(tuff_session *session)
{
    tuff_module *module = &session->module;
    bool needs_lowering = find_op(module->root, is_launch) || tuff_may_hold_tensors(module);
    if ((needs_lowering || find_op(module->root, tuff_is_lowered_launch)) && !open_device(session))
        tuff_stop(module, TUFF_NO_DEVICE);
    if (needs_lowering)
        run_pass(module, "vulkan-pipeline");
    tuff_lower_for_interpreter(module, false);
}

static bool is_runnable(const tuff_op *op)
{
    return op->code == TUFF_FUNC_FUNC && tuff_body(op, 0) && !tuff_is_device_code(op->block);
}

/* One in the outermost module wins over one in a nested module. */
static const tuff_op *find_entry(tuff_module *module, const char *name)
{
    const tuff_op *root = module->root, *found = NULL;
    tuff_text names = {.arena = &module->scratch};
    for (const tuff_op *op = root; op; op = tuff_next_symbol(op, root)) {
        if (!is_runnable(op))
            continue;
        if (strcmp(tuff_symbol_name(op), name) == 0 && (!found || tuff_parent(op) == root))
            found = op;
        if (names.size < 200)
            tuff_appendf(&names, "%s%s", names.size ? ", " : "", tuff_symbol_name(op));
    }
    if (!found)
        tuff_fail_at(module, TUFF_INVALID, (tuff_location){1},
                     "there is no host function '%s' to run%s%s", name,
                     names.size ? "; --entry takes one of: " : "", names.size ? names.bytes : "");
    return found;
}

/* Running. */

static void write_output(void *user, const tuff_site *site, const char *text, size_t size)
{
    tuff_session *session = user;
    tuff_wait_for_gpu(session, site->op->location);
    if (fwrite(text, 1, size, stdout) != size)
        tuff_stop(&session->module, TUFF_IO_ERROR); /* tuff_tool_finish says why */
}

static void compile_and_run(void *data)
{
    tuff_session *session = data;
    const tuff_run_settings *s = &session->settings;
    tuff_module *module = &session->module;
    const char *entry = s->entry ? s->entry + (s->entry[0] == '@') : "main";
    tuff_parse(module);
    tuff_verify(module, module->root);
    find_entry(module, entry);

    if (s->offload)
        run_pass(module, "offload-parallel-loops");
    if (s->uses_interpreter)
        lower_for_interpreter(module);
    else
        lower_for_gpu(session);
    if (session->gpu.device)
        session->machine.options.host.device = &tuff_gpu_calls;
    tuff_run_entry(session, find_entry(module, entry));
}

/* After a fault too: what the kernels printed may explain it. */
static void finish_work(void *data)
{
    tuff_wait_for_gpu(data, (tuff_location){0});
}

static void report_after_output(void *tool, const tuff_report *report)
{
    (void)fflush(stdout); /* tuff_tool_finish checks it */
    tuff_print_report(tool, report);
}

static int run_program(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    tuff_input input;
    if (!tuff_input_read(&input, TUFF_RUN, s->input))
        return TUFF_EXIT_FAILURE;
    session->module.source = (tuff_source){input.name, input.bytes, input.size};
    bool succeeded = tuff_try(&session->module, compile_and_run, session) == TUFF_OK;
    succeeded &= tuff_guard(&session->ctx.heap, finish_work, session) == TUFF_OK;
    if (succeeded && s->profile)
        tuff_print_profile(&session->gpu.profile);
    if (succeeded && s->trace)
        succeeded = tuff_try(&session->module, tuff_write_trace, session) == TUFF_OK;
    tuff_input_release(&input);
    return succeeded ? TUFF_EXIT_SUCCESS : TUFF_EXIT_FAILURE;
}

static int run(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    if (s->list_devices)
        return list_devices();
    session->module.flags = s->flags;
    int status = read_target(session);
    if (status != TUFF_EXIT_SUCCESS)
        return status;
    if (s->print_target)
        return print_target(session);
    if ((s->device || s->check || s->print_device) && !open_device(session))
        return TUFF_EXIT_FAILURE;
    if (s->print_device)
        printf("device: %s\n", device_name(session));
    return run_program(session);
}

int main(int argc, char **argv)
{
    tuff_system_ignore_write_signals();
    tuff_session session = {0};
    int status;
    if (tuff_read_settings(&session.settings, argc, argv, &status)) {
        const tuff_machine_options options = {{&session, write_output, tuff_link_helper},
                                              session.settings.subgroup_size,
                                              session.settings.check};
        tuff_context_init(&session.ctx, NULL);
        session.ctx.on_report = report_after_output;
        session.ctx.report_user = (void *)TUFF_RUN;
        tuff_module_init(&session.module, &session.ctx);
        tuff_machine_init(&session.machine, &session.module, &options);
        session.outputs = (tuff_outputs){TUFF_RUN, &session.ctx.arena};
        status = tuff_tool_finish(TUFF_RUN, run(&session));
        status = tuff_finish_outputs(&session.outputs, status);
        tuff_machine_release(&session.machine);
        tuff_close_gpu(&session);
        tuff_module_release(&session.module);
        tuff_context_release(&session.ctx);
    } else {
        status = tuff_tool_finish(TUFF_RUN, status);
    }
    free(session.settings.inputs);
    free(session.settings.outputs);
    return status;
}
