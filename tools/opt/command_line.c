/* tuff-opt's options, with one for each pass, and the rules for combining them. */
#include "passes/resource/nonuniform.h"
#include "tools/opt/driver.h"
#include "tools/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLUGIN_OPTION "load-pass-plugin"

static const char *const emit_kinds[] = {
    [TUFF_EMIT_MLIR] = "mlir", [TUFF_EMIT_SPIRV] = "spirv",     [TUFF_EMIT_ASM] = "spirv-asm",
    [TUFF_EMIT_C] = "c",       [TUFF_EMIT_PROGRAM] = "program", NULL};

static const char synopsis[] =
    "[FILE|-] [--PASS...] [OPTION...]\n\n"
    "Reads MLIR, runs passes on it, and writes MLIR, SPIR-V, a program or a C header.\n\n"
    "  tuff-opt kernel.mlir --emit=spirv -o kernel.spv\n"
    "  tuff-opt program.mlir --vulkan-pipeline --mlir-print-ir-after-all";

/* The options that need more than storing. */
typedef struct choices {
    tuff_driver *driver;
    const char *emit, *target, *plugin;
    bool generic_form, locations, local_scope;
    bool print_target, list_passes, verify_each_is_given, no_threads;
} choices;

typedef TUFF_LIST(tuff_option) option_list;

static bool is_fine(const tuff_driver *driver, const char *problem)
{
    if (problem)
        tuff_usage_error(driver->tool, "%s", problem);
    return !problem;
}

static bool take_pass(void *user, const tuff_option *option, const char *value)
{
    tuff_driver *driver = ((choices *)user)->driver;
    return is_fine(driver, tuff_pipeline_add_pass(&driver->pipeline, option->name, value));
}

static bool take_pipeline(void *user, const tuff_option *option, const char *value)
{
    (void)option;
    tuff_driver *driver = ((choices *)user)->driver;
    return is_fine(driver, tuff_pipeline_add_text(&driver->pipeline, value));
}

static bool take_weights(void *user, const tuff_option *option, const char *value)
{
    (void)option;
    tuff_driver *driver = ((choices *)user)->driver;
    TUFF_PUSH(&driver->arena, &driver->settings.weights, value);
    return true;
}

static bool take_target(void *user, const tuff_option *option, const char *value)
{
    (void)option;
    choices *c = user;
    TUFF_PUSH(&c->driver->arena, &c->driver->settings.targets,
              ((tuff_program_target){c->target = value}));
    return true;
}

/* Returns an exit status. */
static int read_program_targets(tuff_driver *driver)
{
    const tuff_opt_settings *s = &driver->settings;
    int status = TUFF_EXIT_SUCCESS;
    for (uint32_t i = 0; i < s->targets.count && status == TUFF_EXIT_SUCCESS; i++) {
        tuff_target *target = TUFF_NEW(&driver->arena, tuff_target, 1);
        status = tuff_read_target_option(driver->tool, s->targets.items[i].name, NULL, target);
        s->targets.items[i].target = target;
    }
    return status;
}

static bool take_elision(void *user, const tuff_option *option, const char *value)
{
    tuff_driver *driver = ((choices *)user)->driver;
    tuff_print_options *print = &driver->settings.print;
    bool of_resources = strstr(option->name, "resource") != NULL;
    print->flags |= of_resources ? TUFF_ELIDE_RESOURCES : TUFF_ELIDE_ELEMENTS;
    *(of_resources ? &print->longest_resource : &print->most_elements) = strtoull(value, NULL, 10);
    return value[strspn(value, "0123456789")] == '\0' ||
           is_fine(driver, tuff_format(&driver->arena, "--%s needs a number, not '%s'",
                                       option->name, value));
}

/* It stays loaded, since the context holds its functions. */
static bool load_plugin(tuff_driver *driver, const char *path)
{
    const char *reason = "it does not define tuff_plugin_set_up";
    void *library = tuff_system_load_library(path, &reason);
    void *symbol = library ? tuff_system_find_symbol(library, "tuff_plugin_set_up") : NULL;
    tuff_status (*set_up)(tuff_context * context);
    memcpy(&set_up, &symbol, sizeof symbol);
    tuff_note_input(&driver->outputs, path);
    if (symbol && set_up(driver->ctx) == TUFF_OK)
        return true;
    tuff_tool_error(driver->tool, "cannot load the plugin '%s': %s", path,
                    symbol ? "it could not add its ops and passes" : reason);
    return false;
}

/* Before the other options, since their passes are among those. */
static bool load_plugins(tuff_driver *driver, int argc, char *const *argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *name = argv[i] + strspn(argv[i], "-"), *rest = name + strcspn(name, "=");
        if (name == argv[i] || !tuff_lists_name(PLUGIN_OPTION, name, (size_t)(rest - name)))
            continue;
        const char *path = *rest ? rest + 1 : argv[++i];
        if (path && *path && !load_plugin(driver, path))
            return false;
    }
    return true;
}

static const char *describe_pass(tuff_arena *arena, const tuff_pass *pass)
{
    const char *summary = pass->summary ? pass->summary : "";
    return pass->options ? tuff_format(arena, "%s (options: %s)", summary, pass->options) : summary;
}

static option_list list_options(choices *c)
{
    tuff_driver *driver = c->driver;
    tuff_opt_settings *s = &driver->settings;
    /* clang-format off */
    const tuff_option fixed[] = {
        {.help = "Output:"},
        {"emit", "KIND", "mlir (the default), or compile to spirv, spirv-asm, program or c", .value = &c->emit,
         .choices = emit_kinds},
        {"o", "FILE", "Write to FILE, and only if all goes well", .value = &s->output},
        {"output-dir", "DIR", "Write a file for each kernel", .value = &s->output_directory},
        {"kernel", "NAME", "Emit this kernel: NAME or MODULE::NAME", .value = &s->kernel},
        {"all-kernels", NULL, "Emit all the kernels, back to back", &s->all_kernels},
        {"entry", "NAME", "Emit this host function, and not all the public ones", .value = &s->entry},
        {"weights", "FILE", "Put the extern globals' tensors inside the program", .take = take_weights},
        {"c-prefix", "TEXT", "Start the names in a C header with TEXT", .value = &s->c_prefix},
        {"validate", NULL, "Check the SPIR-V with SPIRV-Tools", &s->validate},

        {.help = "Compiling:"},
        {"target", "TARGET", "vulkan1.0 to vulkan1.4, default, a profile such as android2022,\n"
                             "or @FILE, then changes:\n"
                             "vulkan1.1,+shaderInt64,maxPushConstantsSize=256", .take = take_target},
        {"print-target", NULL, "Print all of the target, and stop", &c->print_target},
        {"O0", NULL, "Do not optimise", &s->flags.skip_optimizer},
        {"fast-math", NULL, "Let floats be reassociated, fused and approximated", &s->flags.fast_math},
        {"demote-f64", NULL, "Do the f64 arithmetic of kernels in f32", &s->flags.demote_f64},
        {"require-device", NULL, "Fail if any work would stay on the host", &s->flags.require_device},
        {"tuning", "FILE", "Use the schedules that tuff-run --tune found", .value = &s->tuning},
        {"g", NULL, "Put names and source lines in the SPIR-V", &s->flags.debug_info},
        {"nonuniform", "STRATEGY", "Force one way to index descriptor arrays", .value = &s->flags.nonuniform,
         .choices = tuff_nonuniform_strategies},
        {"allow-unregistered-dialect", NULL, "Keep ops of unknown dialects", &driver->ctx->allow_unregistered},

        {.help = "Looking inside:"},
        {"mlir-print-op-generic", NULL, "Print ops in generic form", &c->generic_form},
        {"mlir-print-debuginfo", NULL, "Print locations", &c->locations},
        {"mlir-print-local-scope", NULL, "Print no aliases and no resources", &c->local_scope},
        {"mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more elements", .take = take_elision},
        {"mlir-elide-resource-strings-if-larger", "N", "Leave out resources of more characters", .take = take_elision},
        {"mlir-print-ir-before-all", NULL, "Print the IR before each pass", &s->print_before_all},
        {"mlir-print-ir-after-all", NULL, "Print the IR after each pass", &s->print_after_all},
        {"mlir-print-ir-before", "PASSES", "Print it before these passes", .value = &s->print_before},
        {"mlir-print-ir-after", "PASSES", "Print it after these passes", .value = &s->print_after},
        {"mlir-print-ir-after-change", NULL, "Of those, only after the ones that changed it", &s->print_only_changes},
        {"mlir-print-ir-after-failure", NULL, "Print it after a pass that fails", &s->print_after_failure},
        {"mlir-print-ir-tree-dir", "DIR", "Print it to files under DIR", .value = &s->dump_directory},
        {"mlir-print-ir-module-scope", NULL, "Print the whole module each time", &s->print_whole_module},
        {"mlir-timing", NULL, "Print the time that each pass took", &s->timing},
        {"mlir-pass-statistics", NULL, "Print the ops that each pass found and left", &s->statistics},
        {"dump-pass-pipeline", NULL, "Print the pipeline before it runs", &s->print_pipeline},
        {"mlir-pass-pipeline-crash-reproducer", "FILE", "If a pass fails or crashes, write its input and pipeline", .value = &s->crash_reproducer},
        {"mlir-generate-reproducer", "FILE", "Write those in any case", .value = &s->reproducer},
        {"run-reproducer", NULL, "Run the pipeline that the input holds", &s->run_reproducer},
        {"mlir-disable-threading", NULL, NULL, &c->no_threads}, /* tuff has none */

        {.help = "Testing:"},
        {"verify-each", NULL, "Verify after each pass; the default for --emit=mlir", &s->verify_each, .is_given = &c->verify_each_is_given},
        {"split-input-file", NULL, "Take each piece between '// -----' lines alone", &s->split_input},
        {"verify-diagnostics", NULL, "Compare diagnostics with expected-error comments", &s->verify_diagnostics},

        {.help = "Passes, which run in the order given, as --PASS or --PASS='option=1 other=2':"},
        {"pass-pipeline", "LIST", "Such as 'builtin.module(gpu.module(cse),PASS{option=1})'", .take = take_pipeline},
        {PLUGIN_OPTION, "FILE", "Add the ops and passes of a shared library", .value = &c->plugin},
        {"list-passes", NULL, "Print only the passes, and stop", &c->list_passes},
    };
    /* clang-format on */
    option_list options = {0};
    for (size_t i = 0; i < TUFF_COUNT(fixed); i++)
        TUFF_PUSH(&driver->arena, &options, fixed[i]);
    const tuff_pass *pass;
    for (size_t n = 0; (pass = tuff_nth_pass(driver->pipeline.known, n).pass); n++) {
        tuff_option option = {pass->name, NULL, describe_pass(&driver->arena, pass),
                              .take = take_pass};
        TUFF_PUSH(&driver->arena, &options, option);
    }
    return options;
}

static tuff_emit emit_named(const char *kind)
{
    tuff_emit emit = 0;
    while (strcmp(kind, emit_kinds[emit]) != 0)
        emit++;
    return emit;
}

static bool is_identifier(const char *text)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    return !text[strspn(text, allowed)] && strspn(text, "0123456789") == 0;
}

static const char *find_conflict(const tuff_opt_settings *s)
{
    bool is_spirv = s->emit == TUFF_EMIT_SPIRV || s->emit == TUFF_EMIT_ASM;
    if (s->output && s->output_directory)
        return "give -o or --output-dir, not both";
    if (s->kernel && s->all_kernels)
        return "give --kernel or --all-kernels, not both";
    if (s->output_directory && !is_spirv)
        return "--output-dir needs --emit=spirv or --emit=spirv-asm";
    if (s->output_directory && s->split_input)
        return "--output-dir cannot keep the pieces of --split-input-file apart";
    if ((s->kernel || s->all_kernels) && !is_spirv && s->emit != TUFF_EMIT_C)
        return "--kernel and --all-kernels need --emit=spirv, spirv-asm or c";
    if ((s->entry || s->weights.count) &&
        (is_spirv || s->emit == TUFF_EMIT_MLIR || s->kernel || s->all_kernels))
        return "--entry and --weights need --emit=program, or --emit=c with no choice of kernels";
    if (s->emit == TUFF_EMIT_PROGRAM && s->split_input)
        return "--emit=program cannot keep the pieces of --split-input-file apart";
    if (*s->c_prefix && (s->emit != TUFF_EMIT_C || !is_identifier(s->c_prefix)))
        return "--c-prefix needs --emit=c, and must be a C identifier";
    return NULL;
}

/* A misspelt name would otherwise print nothing, in silence. */
static const char *check_pass_names(const tuff_driver *driver, const char *names)
{
    tuff_pass_pipeline trial = driver->pipeline;
    trial.passes = (tuff_pass_list){0};
    return names ? tuff_pipeline_add_text(&trial, names) : NULL;
}

/* Emitting runs the pipeline itself, but for the last step, which would remove the kernels. */
static void drop_final_pipeline(tuff_pass_list *passes)
{
    if (passes->count > 0 && passes->items[passes->count - 1].pass == &tuff_pass_vulkan_pipeline)
        passes->count--;
}

static void list_passes(tuff_driver *driver)
{
    const tuff_pass *pass;
    for (size_t n = 0; (pass = tuff_nth_pass(driver->pipeline.known, n).pass); n++)
        printf("--%-37s %s\n", pass->name, describe_pass(&driver->arena, pass));
}

static void print_target(const tuff_target *target, const char *title)
{
    char text[TUFF_TARGET_TEXT_MAX];
    tuff_target_format_file(target, title, text, sizeof text);
    fputs(text, stdout);
}

bool tuff_read_command_line(tuff_driver *driver, int argc, char *const *argv, int *exit_status)
{
    tuff_opt_settings *s = &driver->settings;
    s->c_prefix = "";
    *exit_status = TUFF_EXIT_FAILURE;
    if (!load_plugins(driver, argc, argv))
        return false;
    choices c = {.driver = driver};
    option_list options = list_options(&c);
    tuff_command command = {driver->tool, synopsis, options.items, options.count, &s->input, &c};
    if (!tuff_command_parse(&command, argc, argv, exit_status))
        return false;

    *exit_status = TUFF_EXIT_USAGE;
    s->emit = c.emit ? emit_named(c.emit) : s->output_directory ? TUFF_EMIT_SPIRV : TUFF_EMIT_MLIR;
    if (!is_fine(driver, find_conflict(s)) ||
        !is_fine(driver, check_pass_names(driver, s->print_before)) ||
        !is_fine(driver, check_pass_names(driver, s->print_after)))
        return false;
    s->print.flags |= (c.generic_form ? TUFF_PRINT_GENERIC : 0) |
                      (c.locations ? TUFF_PRINT_LOCATIONS : 0) |
                      (c.local_scope ? TUFF_PRINT_LOCAL_SCOPE : 0);
    if (s->entry && s->entry[0] == '@')
        s->entry++;
    if (s->emit != TUFF_EMIT_MLIR)
        drop_final_pipeline(&driver->pipeline.passes);
    if (!c.verify_each_is_given)
        s->verify_each = s->emit == TUFF_EMIT_MLIR;

    const char *target = c.target ? c.target : "default";
    *exit_status = tuff_read_target_option(driver->tool, target, NULL, &s->target);
    if (*exit_status == TUFF_EXIT_SUCCESS && s->emit == TUFF_EMIT_PROGRAM)
        *exit_status = read_program_targets(driver);
    if (*exit_status != TUFF_EXIT_SUCCESS)
        return false;
    for (uint32_t i = 0; i < s->targets.count; i++)
        tuff_note_target(&driver->outputs, s->targets.items[i].name);
    s->flags.target = c.target ? &s->target : NULL;

    if (c.list_passes)
        list_passes(driver);
    if (c.print_target)
        print_target(&s->target, target);
    return !c.list_passes && !c.print_target;
}
