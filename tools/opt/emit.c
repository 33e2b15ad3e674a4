/* Turns a module into the output that was asked for. */
#include "backend/c/header.h"
#include "compiler/pipeline.h"
#include "compiler/selection.h"
#include "compiler/to_spirv.h"
#include "ir/dialect/tensor.h"
#include "ir/kernel/kernel.h"
#include "ir/syntax.h"
#include "tools/opt/driver.h"
#include "tuff/validate.h"

#include <string.h>

#ifdef TUFF_HAVE_SPIRV_TOOLS

/* `op` is the kernel, or a launch that holds its SPIR-V. */
static void validate(tuff_module *module, const tuff_op *op, tuff_binary_module binary)
{
    char text[TUFF_TARGET_TEXT_MAX];
    tuff_target_format(tuff_target_of(module, op), text, sizeof text);
    tuff_failure failure;
    tuff_status status = tuff_validate(binary.words, binary.word_count, text, &failure);
    if (status == TUFF_UNSUPPORTED)
        tuff_fail_at(module, status, op->location, "cannot validate the SPIR-V: %s",
                     failure.message);
    if (status != TUFF_OK)
        tuff_fail_at(module, TUFF_INTERNAL, op->location, "the SPIR-V is not valid: %s",
                     failure.message);
}

typedef struct listing {
    tuff_text *out;
    const char *text;
    size_t length;
    tuff_status status;
} listing;

static void append_listing(void *data)
{
    listing *l = data;
    tuff_append_bytes(l->out, l->text, l->length);
}

/* The guard keeps a jump from crossing tuff_disassemble. */
static void take_listing(void *user, const char *text, size_t length)
{
    listing *l = user;
    l->text = text;
    l->length = length;
    l->status = tuff_guard(l->out->arena->heap, append_listing, l);
}

static void disassemble(tuff_module *module, const tuff_op *op, tuff_binary_module binary,
                        tuff_text *out)
{
    listing l = {.out = out};
    tuff_failure failure;
    if (tuff_disassemble(binary.words, binary.word_count, take_listing, &l, &failure) != TUFF_OK)
        tuff_fail_at(module, TUFF_INTERNAL, op->location, "cannot disassemble the SPIR-V: %s",
                     failure.message);
    if (l.status != TUFF_OK)
        tuff_escape(out->arena->heap, l.status);
}

#else

static void validate(tuff_module *module, const tuff_op *op, tuff_binary_module binary)
{
    (void)binary;
    tuff_fail_at(module, TUFF_UNSUPPORTED, op->location,
                 "--validate and --emit=spirv-asm need SPIRV-Tools, which this build lacks");
}

static void disassemble(tuff_module *module, const tuff_op *op, tuff_binary_module binary,
                        tuff_text *out)
{
    (void)out;
    validate(module, op, binary);
}

#endif

void tuff_validate_launches(tuff_module *module)
{
    tuff_map seen = {0};
    TUFF_EACH_NESTED_OP (op, module->root) {
        const tuff_attr *blob = tuff_get_named(op, "spirv_blob");
        if (!blob || blob->kind != TUFF_ATTR_STRING || tuff_map_get(&seen, blob))
            continue;
        tuff_map_put(&module->scratch, &seen, blob, op);
        const uint32_t *words = tuff_duplicate(&module->scratch, blob->text, blob->count);
        validate(module, op, (tuff_binary_module){words, blob->count / sizeof *words});
    }
}

static bool has_c_functions(const tuff_driver *driver)
{
    const tuff_opt_settings *s = &driver->settings;
    return s->emit == TUFF_EMIT_C && !s->kernel && !s->all_kernels &&
           (s->entry || tuff_select_functions(driver->module, NULL).count > 0);
}

static tuff_op_list choose_kernels(const tuff_driver *driver)
{
    const tuff_opt_settings *s = &driver->settings;
    tuff_module *module = driver->module;
    tuff_op_list kernels = tuff_select_kernels(module, s->kernel);
    if (s->all_kernels || s->emit == TUFF_EMIT_MLIR || has_c_functions(driver))
        return kernels;
    if (kernels.count == 0)
        tuff_fail_at(module, TUFF_INVALID, module->root->location, "there is no kernel to emit");
    if (kernels.count > 1 && s->emit == TUFF_EMIT_SPIRV && !s->output_directory)
        tuff_fail_at(module, TUFF_INVALID, kernels.items[1]->location,
                     "there are several kernels (%s): give --kernel=NAME, --all-kernels or "
                     "--output-dir=DIR",
                     tuff_show_kernels(module, kernels));
    return kernels;
}

static tuff_text *add_file(tuff_driver *driver, const char *label)
{
    const tuff_opt_settings *s = &driver->settings;
    const char *path = tuff_format(&driver->arena, "%s/%s.%s", s->output_directory, label,
                                   s->emit == TUFF_EMIT_ASM ? "spvasm" : "spv");
    tuff_output_file file = {path, {.arena = &driver->arena}};
    TUFF_PUSH(&driver->arena, &driver->files, file);
    return &driver->files.items[driver->files.count - 1].contents;
}

typedef struct emission {
    tuff_driver *driver;
    const char **labels; /* NULL if the output needs none */
} emission;

static void put_kernel(void *data, uint32_t index, const tuff_op *kernel, tuff_binary_module binary)
{
    const emission *e = data;
    tuff_driver *driver = e->driver;
    const char *label = e->labels ? e->labels[index] : NULL;
    const tuff_opt_settings *s = &driver->settings;
    tuff_module *module = driver->module;
    tuff_tick(driver, "SPIR-V emitter");
    if (s->validate) {
        validate(module, kernel, binary);
        tuff_tick(driver, "SPIR-V validator");
    }
    tuff_text *out = s->output_directory ? add_file(driver, label) : &driver->output;
    if (s->emit == TUFF_EMIT_SPIRV)
        tuff_append_bytes(out, binary.words, binary.word_count * sizeof *binary.words);
    else if (s->emit == TUFF_EMIT_ASM)
        disassemble(module, kernel, binary, out);
    else if (s->emit == TUFF_EMIT_C)
        tuff_c_header_add(module, kernel, binary, tuff_c_name(module, s->c_prefix, label), out);
    tuff_tick(driver, "Output");
}

static void emit_kernels(tuff_driver *driver, const tuff_pass_hooks *hooks)
{
    const tuff_opt_settings *s = &driver->settings;
    tuff_module *module = driver->module;
    tuff_settle_kernels(module, hooks);
    tuff_op_list kernels = choose_kernels(driver);
    bool needs_labels = s->output_directory || s->emit == TUFF_EMIT_C;
    emission e = {driver, needs_labels ? tuff_label_symbols(module, kernels) : NULL};
    if (kernels.count > 1 && !s->output_directory) /* a guess, which saves copying as it grows */
        tuff_reserve_text(&driver->output, 2 * module->source.size);
    tuff_compile_kernels(module, kernels, hooks, put_kernel, &e);
}

void tuff_emit_module(tuff_driver *driver, const tuff_pass_hooks *hooks)
{
    const tuff_opt_settings *s = &driver->settings;
    if (s->emit == TUFF_EMIT_PROGRAM) {
        tuff_emit_program(driver, hooks, &driver->output);
        return;
    }
    if (s->emit == TUFF_EMIT_C)
        tuff_c_header_begin(&driver->output);
    if (has_c_functions(driver)) {
        tuff_emit_c_functions(driver, hooks);
        /* Only host code knows how to launch the kernels that tuff makes of tensors. */
        if (s->entry || tuff_may_hold_tensors(driver->module))
            return;
    }
    if (s->emit != TUFF_EMIT_MLIR) {
        if (!has_c_functions(driver))
            tuff_require_kernels_in_place(driver->module);
        emit_kernels(driver, hooks);
        return;
    }
    tuff_print_op(driver->module, driver->module->root, s->print, &driver->output);
    tuff_tick(driver, "Output");
    if (s->validate) {
        tuff_validate_launches(driver->module);
        emit_kernels(driver, NULL);
    }
}
