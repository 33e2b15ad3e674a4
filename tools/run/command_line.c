/* tuff-run's options. */
#include "backend/interp/launch.h"
#include "passes/resource/nonuniform.h"
#include "tools/options.h"
#include "tools/run/run.h"

#include <stdlib.h>
#include <string.h>

static bool take_word(void *user, const tuff_option *option, const char *value)
{
    tuff_run_settings *s = user;
    tuff_strings *words = strcmp(option->name, "input") == 0     ? &s->inputs
                          : strcmp(option->name, "output") == 0  ? &s->outputs
                          : strcmp(option->name, "weights") == 0 ? &s->weights
                                                                 : &s->libraries;
    words->items[words->count++] = value;
    return true;
}

static bool take_subgroup_size(void *user, const tuff_option *option, const char *value)
{
    char *end;
    unsigned long size = strtoul(value, &end, 10);
    if (*end || size > TUFF_MAX_SUBGROUP || !tuff_is_power_of_two(size)) {
        tuff_usage_error(TUFF_RUN, "--%s takes a power of two from 1 to %d, not '%s'", option->name,
                         TUFF_MAX_SUBGROUP, value);
        return false;
    }
    ((tuff_run_settings *)user)->subgroup_size = (uint32_t)size;
    return true;
}

/* NULL if the options go together. */
static const char *find_conflict(const tuff_run_settings *s)
{
    if (s->check && s->device && strcmp(s->device, "interpreter") != 0)
        return "--check runs kernels in the interpreter, so it takes no other --device";
    if (s->subgroup_size && !s->uses_interpreter)
        return "--subgroup-size needs --device=interpreter or --check; for a Vulkan device, use "
               "--target=native,subgroupSize=N";
    if ((s->profile || s->trace || s->tune) && s->uses_interpreter)
        return "--profile, --trace and --tune time a Vulkan device, not the interpreter";
    return NULL;
}

bool tuff_read_settings(tuff_run_settings *s, int argc, char *const *argv, int *exit_status)
{
    const char *result_type;
    /* clang-format off */
    const tuff_option options[] = {
        {.help = "Running"},
        {"entry", "NAME", "The function to run (main)", .value = &s->entry},
        {"e", "NAME", "The same", .value = &s->entry},
        {"entry-point-result", "TYPE", .value = &result_type}, /* mlir-runner must be told */
        {"input", "DATA", "Its next argument: a number or a .npy file", .take = take_word},
        {"output", "FILE", "Save its next result, or memref argument, as .npy", .take = take_word},
        {"weights", "FILE", "Fill extern globals from safetensors, their index.json, or .npz", .take = take_word},
        {"shared-libs", "FILE,...", "Find functions with no body in these libraries", .take = take_word},
        {"device", "DEVICE", "An index, a part of a name, or 'interpreter'", .value = &s->device},
        {"print-device", NULL, "Name the device before running", &s->print_device},
        {"no-cache", NULL, "Do not keep pipelines on disk", &s->no_cache},

        {.help = "Compiling"},
        {"target", "TARGET", "native (the default), or a target as for tuff-opt",
         .value = &s->target},
        {"O0", NULL, "Do not optimise kernels", &s->flags.skip_optimizer},
        {"g", NULL, "Put names and source lines in the SPIR-V", &s->flags.debug_info},
        {"fast-math", NULL, "Let floats be reassociated, fused and approximated", &s->flags.fast_math},
        {"demote-f64", NULL, "Do the f64 arithmetic of kernels in f32", &s->flags.demote_f64},
        {"require-device", NULL, "Fail if any work would stay on the host", &s->flags.require_device},
        {"nonuniform", "STRATEGY", "Force one way to index descriptor arrays",
         .value = &s->flags.nonuniform, .choices = tuff_nonuniform_strategies},
        {"tuning", "FILE", "Use the schedules in a tuning file", .value = &s->tuning},
        {"tune", NULL, "First time other schedules, and put the best in that file", &s->tune},
        {"offload-parallel-loops", NULL, "Turn the host's parallel loops into launches", &s->offload},

        {.help = "Finding faults and measuring"},
        {"check", NULL, "Interpret kernels, and report races and other faults", &s->check},
        {"subgroup-size", "N", "The interpreter's subgroup size (32)", .take = take_subgroup_size},
        {"benchmark", NULL, "Then call it again for a second, and print the median time", &s->benchmark},
        {"profile", NULL, "Print each kernel's launches, device time and bytes copied", &s->profile},
        {"trace", "FILE", "Write a timeline that Perfetto opens", .value = &s->trace},

        {.help = "Devices"},
        {"list-devices", NULL, "List the devices, and exit", &s->list_devices},
        {"print-target", NULL, "Print the device's target as a file, and exit", &s->print_target},
    };
    /* clang-format on */
    const tuff_command command = {
        TUFF_RUN,
        "[FILE|-] [OPTION...]\n"
        "Runs a program, in MLIR or compiled, with its kernels on a Vulkan device.\n"
        "With no FILE, it reads standard input.",
        options,
        TUFF_COUNT(options),
        &s->input,
        s,
    };
    s->inputs.items = calloc((size_t)argc + 1, sizeof *s->inputs.items);
    s->outputs.items = calloc((size_t)argc + 1, sizeof *s->outputs.items);
    s->weights.items = calloc((size_t)argc + 1, sizeof *s->weights.items);
    s->libraries.items = calloc((size_t)argc + 1, sizeof *s->libraries.items);
    if (!s->inputs.items || !s->outputs.items || !s->weights.items || !s->libraries.items) {
        *exit_status = tuff_tool_error(TUFF_RUN, "out of memory");
        return false;
    }
    if (!tuff_command_parse(&command, argc, argv, exit_status))
        return false;
    s->uses_interpreter = s->check || (s->device && strcmp(s->device, "interpreter") == 0);
    if (s->tune && !s->tuning)
        s->tuning = "tuff.tuning";
    const char *conflict = find_conflict(s);
    if (conflict)
        *exit_status = tuff_usage_error(TUFF_RUN, "%s", conflict);
    return !conflict;
}

void tuff_release_settings(tuff_run_settings *s)
{
    free(s->inputs.items);
    free(s->outputs.items);
    free(s->weights.items);
    free(s->libraries.items);
}
