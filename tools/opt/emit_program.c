/* The outputs that hold host code: a program's file, and its functions in a C header. */
#include "backend/c/header.h"
#include "compiler/selection.h"
#include "compiler/to_program.h"
#include "machine/file.h"
#include "tools/opt/driver.h"

#include <string.h>

void tuff_emit_program(tuff_driver *driver, const tuff_pass_hooks *hooks, tuff_text *out)
{
    const tuff_opt_settings *s = &driver->settings;
    bool has_several = s->emit == TUFF_EMIT_PROGRAM && s->targets.count > 1;
    const tuff_program_target one = {s->targets.count ? s->targets.items[s->targets.count - 1].name
                                                      : NULL,
                                     driver->module->flags.target};
    const tuff_program_plan plan = {
        .entry = s->entry,
        .targets = has_several ? s->targets.items : &one,
        .target_count = has_several ? s->targets.count : 1,
        .weight_files = s->weights.items,
        .weight_file_count = s->weights.count,
        .keeps_module = s->emit == TUFF_EMIT_C,
        .hooks = hooks,
        .check = s->validate ? tuff_validate_launches : NULL,
    };
    tuff_compile_program(driver->module, &plan, out);
    tuff_tick(driver, "Host code");
}

/* The input's name, without its folder and its ending. */
static const char *stem_of(tuff_driver *driver)
{
    const char *path = driver->settings.input;
    const char *name = !path || strcmp(path, "-") == 0 ? "stdin" : tuff_system_file_name(path);
    const char *dot = strrchr(name, '.');
    return tuff_duplicate(&driver->arena, name,
                          dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

void tuff_emit_c_functions(tuff_driver *driver, const tuff_pass_hooks *hooks)
{
    tuff_module *module = driver->module;
    tuff_text file = {.arena = &driver->arena};
    tuff_emit_program(driver, hooks, &file);
    const tuff_code *code =
        tuff_read_program(&driver->arena, file.bytes, file.size, &(const char *){NULL}).items->code;
    const char **labels =
        tuff_label_symbols(module, tuff_select_functions(module, driver->settings.entry));
    const char *prefix = driver->settings.c_prefix;
    tuff_c_header_begin_program(
        module, tuff_c_name(module, prefix, tuff_safe_name(&driver->arena, stem_of(driver))), &file,
        &driver->output);
    for (uint32_t i = 0; i < code->entry_points.count; i++)
        if (!code->entry_points.items[i]->is_initializer)
            tuff_c_header_add_function(module, code, i, tuff_c_name(module, prefix, labels[i]),
                                       &driver->output);
    tuff_c_header_end_program(&driver->output);
}
