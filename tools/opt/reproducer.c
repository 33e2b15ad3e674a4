/* Reproducers, in upstream's form: the module before its passes, with the pipeline among its
 * external resources. One for a crash is staged before the passes run, so that all that is left to
 * do in a signal handler is to rename it. */
#include "tools/opt/driver.h"
#include "tools/options.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define OWNER "mlir_reproducer"
/* Upstream rejects a key under its own name that it does not know. */
#define FLAGS_OWNER "tuff_reproducer"

/* Global, for the handler. */
static tuff_crash_handlers displaced;
static tuff_staged_file staged;

static void keep_on_crash(int signal)
{
    (void)tuff_system_place_staged(&staged);
    tuff_system_catch_crashes(NULL, &displaced);
    (void)raise(signal);
}

/* The flags that decide what passes do, and their names in a reproducer. */
typedef struct named_flag {
    const char *name;
    size_t offset;
} named_flag;

static const named_flag named_flags[] = {
    {"O0", offsetof(tuff_compile_flags, skip_optimizer)},
    {"fast_math", offsetof(tuff_compile_flags, fast_math)},
    {"demote_f64", offsetof(tuff_compile_flags, demote_f64)},
    {"g", offsetof(tuff_compile_flags, debug_info)},
    {"require_device", offsetof(tuff_compile_flags, require_device)},
};

static const tuff_attr *with_string(tuff_context *ctx, const tuff_attr *entries, const char *name,
                                    const char *text)
{
    return text ? tuff_dictionary_with(ctx, entries, name, tuff_string_attr(ctx, text)) : entries;
}

static const tuff_attr *flags_as_entries(tuff_context *ctx, const tuff_compile_flags *flags)
{
    char target[TUFF_TARGET_TEXT_MAX];
    if (flags->target)
        tuff_target_format(flags->target, target, sizeof target);
    const tuff_attr *entries = with_string(ctx, NULL, "target", flags->target ? target : NULL);
    entries = with_string(ctx, entries, "nonuniform", flags->nonuniform);
    for (const named_flag *each = named_flags; each < named_flags + TUFF_COUNT(named_flags); each++)
        if (*((const bool *)flags + each->offset))
            entries = tuff_dictionary_with(ctx, entries, each->name, tuff_bool_attr(ctx, true));
    return entries;
}

static tuff_text reproducer_text(tuff_driver *driver, tuff_pass_list passes)
{
    tuff_module *module = driver->module;
    tuff_context *ctx = driver->ctx;
    passes.capacity = passes.count; /* so that it grows as a copy */
    if (driver->settings.emit != TUFF_EMIT_MLIR)
        TUFF_PUSH(&driver->arena, &passes, (tuff_pass_use){&tuff_pass_vulkan_pipeline});
    const tuff_attr *run = tuff_dictionary_with(ctx, NULL, "verify_each",
                                                tuff_bool_attr(ctx, driver->settings.verify_each));
    run = with_string(ctx, run, "pipeline", tuff_pipeline_text(&driver->arena, &passes, false));
    const tuff_attr *own = module->external_resources;
    const tuff_entry entries[] = {{OWNER, run},
                                  {FLAGS_OWNER, flags_as_entries(ctx, &module->flags)}};
    module->external_resources = tuff_dictionary_with_all(ctx, own, entries, TUFF_COUNT(entries));
    tuff_text text = {.arena = &driver->arena};
    tuff_print_op(module, module->root, (tuff_print_options){TUFF_PRINT_LOCATIONS}, &text);
    module->external_resources = own;
    return text;
}

void tuff_prepare_reproducers(tuff_driver *driver, const tuff_pass_list *passes)
{
    const tuff_opt_settings *s = &driver->settings;
    if (!s->reproducer && !s->crash_reproducer)
        return;
    tuff_text text = reproducer_text(driver, *passes);
    if (s->reproducer && !tuff_write_output_now(&driver->outputs, s->reproducer, &text))
        tuff_stop(driver->module, TUFF_IO_ERROR);
    if (!s->crash_reproducer)
        return;
    if (!tuff_system_stage_file(&staged, s->crash_reproducer, text.bytes, text.size))
        tuff_cannot_write(driver, s->crash_reproducer);
    if (staged.path)
        tuff_system_catch_crashes(keep_on_crash, &displaced);
}

void tuff_settle_reproducer(tuff_driver *driver, bool succeeded)
{
    if (!staged.path)
        return;
    tuff_system_catch_crashes(NULL, &displaced);
    const char *path = driver->settings.crash_reproducer;
    if (succeeded)
        tuff_system_discard_file(&staged);
    else if (tuff_system_commit_file(&staged))
        fprintf(stderr, "%s: note: reproducer generated at '%s'\n", driver->tool, path);
    else
        tuff_tool_error(driver->tool, "cannot write '%s': %s", path, strerror(errno));
}

static const char *string_in(const tuff_attr *entries, const char *name)
{
    const tuff_attr *value = tuff_dictionary_get(entries, name);
    return value && value->kind == TUFF_ATTR_STRING ? value->text : NULL;
}

static void take_flags(tuff_driver *driver, const tuff_attr *entries)
{
    tuff_module *module = driver->module;
    for (const named_flag *each = named_flags; each < named_flags + TUFF_COUNT(named_flags); each++)
        if (tuff_dictionary_get(entries, each->name) == tuff_bool_attr(driver->ctx, true))
            *((bool *)&module->flags + each->offset) = true;
    if (!module->flags.nonuniform)
        module->flags.nonuniform = string_in(entries, "nonuniform");
    const char *text = module->flags.target ? NULL : string_in(entries, "target");
    if (!text)
        return;
    char problem[256] = "it names a file";
    tuff_target *target = TUFF_NEW(&driver->arena, tuff_target, 1);
    if (*text == '@' || tuff_target_parse(target, text, NULL, problem, sizeof problem) != TUFF_OK)
        tuff_fail_at(module, TUFF_INVALID, module->root->location,
                     "the reproducer has a bad target: %s", problem);
    module->flags.target = target;
}

tuff_pass_list tuff_take_reproducer(tuff_driver *driver)
{
    tuff_module *module = driver->module;
    const tuff_attr *all = module->external_resources;
    const char *text = string_in(tuff_dictionary_get(all, OWNER), "pipeline");
    tuff_pass_pipeline pipeline = driver->pipeline;
    pipeline.passes.capacity = pipeline.passes.count;
    const char *problem = text ? tuff_pipeline_add_text(&pipeline, text) : "the file has none";
    if (problem)
        tuff_fail_at(module, TUFF_INVALID, module->root->location,
                     "cannot run the reproducer's pipeline: %s", problem);
    take_flags(driver, tuff_dictionary_get(all, FLAGS_OWNER));
    const tuff_entry gone[] = {{OWNER}, {FLAGS_OWNER}};
    module->external_resources = tuff_dictionary_with_all(driver->ctx, all, gone, TUFF_COUNT(gone));
    return pipeline.passes;
}
