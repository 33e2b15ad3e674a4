/* One run of tuff-opt: read the input, take each piece through its passes, write the output. */
#include "tuff/driver.h"

#include "compiler/api/api.h"
#include "compiler/pipeline.h"
#include "ir/syntax.h"
#include "support/system.h"
#include "tools/opt/driver.h"
#include "tools/options.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SPLIT_MARKER "// -----"

static void compile_piece(void *data)
{
    tuff_driver *driver = data;
    tuff_module *module = driver->module;
    if (driver->settings.verify_diagnostics)
        tuff_expect_diagnostics(driver);
    tuff_parse(module);
    tuff_tick(driver, "Parser");
    tuff_verify(module, module->root);
    tuff_tick(driver, "Verifier");

    tuff_pass_hooks hooks = tuff_observer(driver);
    const tuff_opt_settings *s = &driver->settings;
    tuff_pass_list passes =
        s->run_reproducer ? tuff_take_reproducer(driver) : driver->pipeline.passes;
    if (s->print_pipeline)
        fprintf(stderr, "Pass Manager with %u passes:\n%s\n\n", passes.count,
                tuff_pipeline_text(&driver->arena, &passes, true));
    tuff_prepare_reproducers(driver, &passes);
    tuff_run_named_passes(module, passes.items, passes.count, &hooks);
    tuff_emit_module(driver, &hooks);
}

/* A piece that fails adds nothing to the output. */
static bool process_piece(tuff_driver *driver, tuff_source source)
{
    if (tuff_module_allocate(driver->ctx, &driver->module) != TUFF_OK)
        return false;
    driver->module->source = source;
    driver->module->flags = driver->settings.flags;
    size_t size_before = driver->output.size;
    bool succeeded = tuff_try(driver->module, compile_piece, driver) == TUFF_OK;
    tuff_settle_reproducer(driver, succeeded);
    if (!succeeded) {
        tuff_dump_failure(driver);
        driver->current.pass = NULL;
        driver->output.size = size_before;
        driver->files.count = 0;
    }
    if (driver->settings.verify_diagnostics)
        succeeded = tuff_check_expectations(driver);
    tuff_module_destroy(driver->module);
    return succeeded;
}

/* The start of the first line after this one that is a marker, or else `end`. Counts the lines. */
static char *find_marker(char *at, char *end, uint32_t *lines)
{
    while ((at = memchr(at, '\n', (size_t)(end - at)))) {
        ++*lines;
        at++;
        if (strncmp(at + strspn(at, " \t"), SPLIT_MARKER, strlen(SPLIT_MARKER)) == 0)
            return at;
    }
    return end;
}

static bool process_input(tuff_driver *driver)
{
    char *start = driver->input.bytes, *input_end = start + driver->input.size;
    uint32_t lines = 0;
    bool succeeded = true;
    for (;;) {
        tuff_source source = {.name = driver->input.name, .text = start, .lines_before = lines};
        char *end =
            driver->settings.split_input ? find_marker(start, input_end, &lines) : input_end;
        source.size = (size_t)(end - start);
        char displaced = *end;
        *end = '\0';
        succeeded &= process_piece(driver, source);
        *end = displaced;
        if (end == input_end)
            return succeeded;
        if (driver->settings.emit != TUFF_EMIT_SPIRV)
            tuff_append(&driver->output, SPLIT_MARKER "\n");
        start = end;
    }
}

static int write_file(tuff_driver *driver, const char *path, const tuff_text *contents)
{
    return tuff_add_output(&driver->outputs, path, contents) ? TUFF_EXIT_SUCCESS
                                                             : TUFF_EXIT_FAILURE;
}

static int write_directory(tuff_driver *driver, const char *directory)
{
    if (!tuff_system_make_directory(directory))
        return tuff_tool_error(driver->tool, "cannot make the directory '%s': %s", directory,
                               strerror(errno));
    int status = TUFF_EXIT_SUCCESS;
    for (uint32_t i = 0; i < driver->files.count && status == TUFF_EXIT_SUCCESS; i++)
        status = write_file(driver, driver->files.items[i].path, &driver->files.items[i].contents);
    return status;
}

static bool writes_file(const tuff_opt_settings *s)
{
    return s->output && strcmp(s->output, "-") != 0;
}

/* Standard output gets the pieces that succeeded, as from mlir-opt. Files get all or nothing. */
static int write_output(tuff_driver *driver, bool succeeded)
{
    const tuff_opt_settings *s = &driver->settings;
    const tuff_text *output = &driver->output;
    bool is_file = writes_file(s);
    if (!is_file && output->size > 0)
        (void)fwrite(output->bytes, 1, output->size, stdout); /* tuff_tool_finish checks it */
    if (!succeeded)
        return TUFF_EXIT_FAILURE;
    if (s->output_directory)
        return write_directory(driver, s->output_directory);
    return is_file ? write_file(driver, s->output, output) : TUFF_EXIT_SUCCESS;
}

typedef struct invocation {
    tuff_driver *driver;
    int argc;
    char *const *argv;
    int exit_status;
} invocation;

static void run(void *data)
{
    invocation *call = data;
    tuff_driver *driver = call->driver;
    if (!tuff_read_command_line(driver, call->argc, call->argv, &call->exit_status))
        return;
    call->exit_status = TUFF_EXIT_FAILURE;
    tuff_opt_settings *s = &driver->settings;
    if (s->tuning &&
        !(s->flags.tuning = tuff_input_tuning(&driver->arena, driver->tool, s->tuning)))
        return;
    driver->last_tick = tuff_system_clock();
    tuff_note_input(&driver->outputs, s->input);
    if (s->tuning)
        tuff_note_input(&driver->outputs, s->tuning);
    for (uint32_t i = 0; i < s->weights.count; i++)
        tuff_note_weights(&driver->outputs, s->weights.items[i]);
    if ((writes_file(s) && !tuff_note_output(&driver->outputs, s->output)) ||
        !tuff_note_output(&driver->outputs, s->reproducer) ||
        !tuff_note_output(&driver->outputs, s->crash_reproducer) ||
        !tuff_input_read(&driver->input, driver->tool, s->input))
        return;
    tuff_tick(driver, "Input");
    call->exit_status = write_output(driver, process_input(driver));
    tuff_tick(driver, "Output");
    if (driver->settings.timing)
        tuff_print_timers(driver);
    if (driver->settings.statistics)
        tuff_print_statistics(driver);
}

static int run_in(tuff_context *ctx, const char *tool, int argc, char *const *argv)
{
    tuff_driver driver = {.tool = tool, .ctx = ctx, .arena = {.heap = &ctx->heap}};
    driver.outputs = (tuff_outputs){tool, &driver.arena};
    driver.output.arena = &driver.arena;
    driver.pipeline = (tuff_pass_pipeline){ctx, &driver.arena, &tuff_host_of(ctx)->passes};
    invocation call = {&driver, argc, argv, TUFF_EXIT_FAILURE};
    if (tuff_guard(&ctx->heap, run, &call) != TUFF_OK)
        call.exit_status = tuff_tool_error(tool, "out of memory");
    int exit_status =
        tuff_finish_outputs(&driver.outputs, tuff_tool_finish(tool, call.exit_status));
    tuff_input_release(&driver.input);
    tuff_arena_release(&driver.arena);
    return exit_status;
}

int tuff_opt_main(int argc, char *const *argv,
                  tuff_status (*set_up)(tuff_context *context, void *user), void *user)
{
    const char *tool = argc > 0 ? tuff_system_file_name(argv[0]) : "tuff-opt";
    tuff_system_prepare_streams();

    tuff_context *ctx;
    if (tuff_context_create(NULL, &ctx) != TUFF_OK)
        return tuff_tool_error(tool, "out of memory");
    ctx->on_report = tuff_print_report;
    ctx->report_user = (void *)tool;
    int exit_status = !set_up || set_up(ctx, user) == TUFF_OK
                          ? run_in(ctx, tool, argc, argv)
                          : tuff_tool_error(tool, "cannot add its ops and passes");
    tuff_context_destroy(ctx);
    return exit_status;
}
