/* tuff-run: reads a program, compiles its kernels for a device, and runs it. */
#include "compiler/pipeline.h"
#include "compiler/selection.h"
#include "compiler/to_program.h"
#include "ir/syntax.h"
#include "machine/file.h"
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

static bool open_gpu(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    const tuff_device_options options = {sizeof options, s->device, .disk_cache = !s->no_cache};
    tuff_failure failure;
    tuff_status status = tuff_device_create(&options, &session->device, &failure);
    if (status == TUFF_OK)
        status = tuff_target_parse(&session->native, tuff_device_target(session->device), NULL,
                                   failure.message, sizeof failure.message);
    if (status != TUFF_OK)
        tuff_tool_error(TUFF_RUN, "%s%s", failure.message,
                        status == TUFF_NO_DEVICE ? " (--device=interpreter needs no driver)" : "");
    return status == TUFF_OK;
}

static bool open_device(tuff_session *session)
{
    if (session->settings.uses_interpreter)
        describe_interpreter(&session->native);
    else if (!session->device && !open_gpu(session))
        return false;
    session->module.flags.fallback = &session->native;
    return true;
}

static const char *device_name(const tuff_session *session)
{
    return session->settings.uses_interpreter ? INTERPRETER : tuff_device_name(session->device);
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

/* Reporting. */

static void report(void *session, const tuff_diagnostic *diagnostic)
{
    tuff_print_diagnostic(TUFF_RUN, &((tuff_session *)session)->source, diagnostic);
}

void tuff_require_ok(tuff_session *session, tuff_status status)
{
    if (status != TUFF_OK)
        tuff_stop(&session->module, status);
}

void tuff_refuse_entry(tuff_session *session, const char *format, ...)
{
    tuff_position at = session->entry ? session->entry->entry->call->position : (tuff_position){0};
    tuff_text why = {.arena = &session->ctx.arena};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&why, format, arguments);
    va_end(arguments);
    report(session,
           &(tuff_diagnostic){TUFF_SEVERITY_ERROR, why.bytes, at.file, at.line, at.column});
    tuff_stop(&session->module, TUFF_INVALID);
}

void tuff_save_file(tuff_session *session, const char *path, const tuff_text *contents)
{
    if (!tuff_add_output(&session->outputs, path, contents))
        tuff_stop(&session->module, TUFF_IO_ERROR);
}

/* tuff_tool_finish says why it failed. */
static bool print(void *session, const char *text, size_t length)
{
    return ((tuff_session *)session)->is_quiet || fwrite(text, 1, length, stdout) == length;
}

static void print_error(void *session, const char *text, size_t length)
{
    if (!((tuff_session *)session)->is_quiet)
        (void)fwrite(text, 1, length, stderr);
}

/* Loading. */

static tuff_device *provide_device(void *session)
{
    return open_device(session) ? ((tuff_session *)session)->device : NULL;
}

static void compile(tuff_session *session, const char *entry, tuff_program_source *source)
{
    const tuff_run_settings *s = &session->settings;
    tuff_module *module = &session->module;
    module->source =
        (tuff_source){session->source.name, session->source.bytes, session->source.size};
    tuff_parse(module);
    tuff_verify(module, module->root);
    tuff_select_functions(module, entry);
    const tuff_pass_use offloading[] = {{&tuff_pass_raise_contractions},
                                        {&tuff_pass_offload_parallel_loops}};
    if (s->offload)
        tuff_run_named_passes(module, offloading, TUFF_COUNT(offloading), NULL);
    if (s->uses_interpreter) {
        session->interpreter = (tuff_interpreter){module, s->subgroup_size, s->check};
        source->code = tuff_compile_for_interpreter(&session->interpreter, entry);
        source->interpreter_heap = &session->ctx.heap;
        return;
    }
    if (tuff_may_launch(module) && !open_device(session))
        tuff_stop(module, TUFF_NO_DEVICE);
    const tuff_program_plan plan = {entry, &(tuff_program_target){"", module->flags.target}, 1};
    tuff_text file = {.arena = &session->ctx.arena};
    tuff_compile_program(module, &plan, &file);
    source->bytes = file.bytes;
    source->size = file.size;
}

/* A compiled program in a regular file is mapped, and not read: it may hold its weights. */
static bool is_compiled_file(const char *path)
{
    tuff_mapped_file file = {0};
    bool is_compiled = path && strcmp(path, "-") != 0 && tuff_system_map_file(&file, path) &&
                       tuff_is_program_file(file.bytes, file.size);
    tuff_system_unmap_file(&file);
    return is_compiled;
}

static void refuse_compile_options(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    if (s->uses_interpreter)
        tuff_refuse_entry(session,
                          "the program is already compiled, and the interpreter needs its source");
    if (s->target || s->offload || s->flags.skip_optimizer || s->flags.fast_math ||
        s->flags.demote_f64 || s->flags.debug_info || s->flags.nonuniform ||
        s->flags.require_device || s->tuning)
        tuff_refuse_entry(session,
                          "the program is already compiled; give the options for that to tuff-opt");
}

void tuff_load(tuff_session *session, const char *entry)
{
    const tuff_run_settings *s = &session->settings;
    tuff_program_source source = {s->input, .open_device = provide_device, report, session,
                                  tuff_find_native};
    if (!session->source.bytes && !is_compiled_file(s->input) &&
        !tuff_input_read(&session->source, TUFF_RUN, s->input))
        tuff_stop(&session->module, TUFF_IO_ERROR);
    if (!session->source.bytes ||
        tuff_is_program_file(session->source.bytes, session->source.size)) {
        refuse_compile_options(session);
        source.bytes = session->source.bytes;
        source.size = session->source.size;
    } else {
        compile(session, entry, &source);
    }
    const tuff_program_options options = {sizeof options, session->device,
                                          .weight_files = s->weights.items, s->weights.count};
    tuff_require_ok(session, tuff_program_open(&source, &options, &session->program, NULL));
    session->entry = (const tuff_callable *)tuff_program_function(session->program, entry);
    if (!session->entry)
        tuff_refuse_entry(session,
                          "there is no host function '%s' to run; --entry takes one of: %s", entry,
                          tuff_show_functions(&session->ctx.arena, session->program));
}

void tuff_unload(tuff_session *session)
{
    tuff_release_entry(session);
    tuff_instance_destroy(session->instance);
    tuff_program_destroy(session->program);
    session->instance = NULL;
    session->program = NULL;
    session->entry = NULL;
    session->inputs = NULL;
    session->results = NULL;
    tuff_compile_flags flags = session->module.flags;
    tuff_module_release(&session->module);
    tuff_module_init(&session->module, &session->ctx);
    session->module.flags = flags;
}

/* Running. */

void tuff_start_instance(tuff_session *session, void (*profile)(void *session, const tuff_timing *))
{
    const tuff_instance_options options = {sizeof options, print,   print_error,
                                           report,         profile, session};
    tuff_require_ok(session,
                    tuff_instance_create(session->program, &options, &session->instance, NULL));
}

/* --tune adds to the file if it is there, and otherwise makes it. */
static void read_tuning(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    FILE *file = s->tune ? fopen(s->tuning, "rb") : NULL;
    session->tuning =
        tuff_input_tuning(&session->ctx.arena, TUFF_RUN, file || !s->tune ? s->tuning : NULL);
    if (file)
        (void)fclose(file);
    if (!session->tuning)
        tuff_stop(&session->module, TUFF_INVALID);
    session->module.flags.tuning = session->tuning;
}

static void note_files(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    tuff_outputs *files = &session->outputs;
    tuff_note_input(files, s->input);
    tuff_note_target(files, s->target);
    for (size_t i = 0; i < s->inputs.count; i++)
        tuff_note_input(files, s->inputs.items[i]);
    for (size_t i = 0; i < s->weights.count; i++)
        tuff_note_weights(files, s->weights.items[i]);
    if (s->tuning && !s->tune)
        tuff_note_input(files, s->tuning);
    bool are_free =
        tuff_note_output(files, s->tune ? s->tuning : NULL) && tuff_note_output(files, s->trace);
    for (size_t i = 0; are_free && i < s->outputs.count; i++)
        are_free = tuff_note_output(files, s->outputs.items[i]);
    if (!are_free)
        tuff_stop(&session->module, TUFF_IO_ERROR);
}

static void run_program(void *data)
{
    tuff_session *session = data;
    const tuff_run_settings *s = &session->settings;
    bool is_timed = s->profile || s->trace;
    const char *entry = s->entry ? s->entry + (s->entry[0] == '@') : "main";
    tuff_load_libraries(session);
    note_files(session);
    if (s->tuning)
        read_tuning(session);
    if (s->tune)
        tuff_tune(session, entry);
    tuff_load(session, entry);
    tuff_read_inputs(session);
    if (is_timed && !s->benchmark)
        tuff_start_profile(session);
    tuff_start_instance(session, is_timed ? tuff_record_timing : NULL);
    if (s->benchmark && session->device)
        tuff_move_inputs_to_device(session);
    tuff_call_entry(session);
    tuff_require_ok(session, tuff_instance_wait(session->instance, NULL));
    uint64_t first_call = tuff_system_clock() - session->start_time;
    tuff_write_outputs(session);
    if (s->benchmark)
        tuff_benchmark(session, first_call);
    if (s->profile)
        tuff_print_profile(session);
    if (s->trace)
        tuff_write_trace(session);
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
    return tuff_try(&session->module, run_program, session) == TUFF_OK ? TUFF_EXIT_SUCCESS
                                                                       : TUFF_EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    tuff_system_prepare_streams();
    tuff_session session = {.start_time = tuff_system_clock()};
    int status;
    if (tuff_read_settings(&session.settings, argc, argv, &status)) {
        tuff_context_init(&session.ctx, NULL);
        session.ctx.on_report = tuff_print_report;
        session.ctx.report_user = (void *)TUFF_RUN;
        tuff_module_init(&session.module, &session.ctx);
        session.outputs = (tuff_outputs){TUFF_RUN, &session.ctx.arena};
        status = tuff_tool_finish(TUFF_RUN, run(&session));
        status = tuff_finish_outputs(&session.outputs, status);
        tuff_unload(&session);
        tuff_device_destroy(session.device);
        free(session.profile.timeline);
        tuff_input_release(&session.source);
        tuff_module_release(&session.module);
        tuff_context_release(&session.ctx);
    } else {
        status = tuff_tool_finish(TUFF_RUN, status);
    }
    tuff_release_settings(&session.settings);
    return status;
}
