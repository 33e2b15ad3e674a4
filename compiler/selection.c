/* Finds kernels by name, and makes labels from their names, which may hold any bytes. */
#include "compiler/selection.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"

#include <string.h>

enum { KERNELS_SHOWN = 8, LONGEST_LABEL = 100 };

static const char *qualified_name(tuff_module *module, const tuff_op *kernel)
{
    return tuff_format(&module->arena, "%s::%s", tuff_symbol_name(tuff_parent(kernel)),
                       tuff_symbol_name(kernel));
}

const char *tuff_show_kernels(tuff_module *module, tuff_op_list kernels)
{
    tuff_text text = {.arena = &module->arena};
    for (uint32_t i = 0; i < kernels.count && i < KERNELS_SHOWN; i++)
        tuff_appendf(&text, "%s%s", i ? ", " : "", qualified_name(module, kernels.items[i]));
    if (kernels.count > KERNELS_SHOWN)
        tuff_appendf(&text, " and %u more", (unsigned)kernels.count - KERNELS_SHOWN);
    return kernels.count ? text.bytes : "none";
}

void tuff_require_kernels_in_place(tuff_module *module)
{
    if (!tuff_may_hold(module, TUFF_FUNC_CALL))
        return;
    TUFF_EACH_NESTED_OP (op, module->root)
        if (tuff_is_lowered_launch(op))
            tuff_fail_at(module, TUFF_INVALID, op->location,
                         "this launch has taken its kernel out of the module; compile the module "
                         "as it was before its launches were converted");
}

tuff_op_list tuff_select_kernels(tuff_module *module, const char *name)
{
    tuff_op_list all = tuff_kernels(module, &module->arena), chosen = {0};
    if (!name)
        return all;
    for (uint32_t i = 0; i < all.count; i++) {
        tuff_op *kernel = all.items[i];
        if (strcmp(tuff_symbol_name(kernel), name) == 0 ||
            strcmp(qualified_name(module, kernel), name) == 0)
            TUFF_PUSH(&module->arena, &chosen, kernel);
    }
    if (chosen.count == 0)
        tuff_fail_at(module, TUFF_INVALID, module->root->location,
                     "there is no kernel named '%s'; the module has %s", name,
                     tuff_show_kernels(module, all));
    if (chosen.count > 1)
        tuff_fail_at(module, TUFF_INVALID, chosen.items[1]->location,
                     "several kernels are named '%s'; choose one of %s", name,
                     tuff_show_kernels(module, chosen));
    return chosen;
}

static bool is_between(char c, char first, char last)
{
    return c >= first && c <= last;
}

char *tuff_safe_name(tuff_arena *arena, const char *name)
{
    const char *prefix = !*name || is_between(*name, '0', '9') ? "kernel_" : "";
    char *safe = tuff_format(arena, "%s%.*s", prefix, LONGEST_LABEL, name);
    for (char *c = safe; *c; c++)
        if (!is_between(*c, 'a', 'z') && !is_between(*c, 'A', 'Z') && !is_between(*c, '0', '9'))
            *c = '_';
    return safe;
}

/* Takes the label for `kernel` unless another has it. */
static bool claim(tuff_module *module, tuff_map *owners, const char *label, tuff_op *kernel)
{
    char *lower = tuff_duplicate(&module->arena, label, strlen(label));
    for (char *c = lower; *c; c++)
        if (is_between(*c, 'A', 'Z'))
            *c += 'a' - 'A';
    const tuff_attr *key = tuff_string_attr(module->ctx, lower);
    if (tuff_map_get(owners, key))
        return false;
    tuff_map_put(&module->arena, owners, key, kernel);
    return true;
}

const char **tuff_label_symbols(tuff_module *module, tuff_op_list kernels)
{
    tuff_arena *arena = &module->arena;
    const char **labels = TUFF_NEW(arena, const char *, kernels.count);
    tuff_map owners = {0};
    /* Names that are already safe go first, so that no made-up label takes one. */
    for (uint32_t i = 0; i < kernels.count; i++) {
        const char *name = tuff_symbol_name(kernels.items[i]);
        if (strcmp(tuff_safe_name(arena, name), name) == 0 &&
            claim(module, &owners, name, kernels.items[i]))
            labels[i] = name;
    }
    for (uint32_t i = 0; i < kernels.count; i++) {
        if (labels[i])
            continue;
        labels[i] = tuff_safe_name(arena, tuff_symbol_name(kernels.items[i]));
        while (!claim(module, &owners, labels[i], kernels.items[i]))
            labels[i] = tuff_format(arena, "%s_%u", labels[i], (unsigned)i);
    }
    return labels;
}

/* A function in the outermost module hides one of its name in a nested module. */
static bool is_callable(const tuff_module *module, const tuff_op *op)
{
    if (op->code != TUFF_FUNC_FUNC || !tuff_body(op, 0) || tuff_is_device_code(op->block))
        return false;
    const tuff_op *outer = tuff_find_symbol(module->root, tuff_get(op, TUFF_KEY_SYM_NAME));
    return !outer || outer == op || outer->code != TUFF_FUNC_FUNC || !tuff_body(outer, 0);
}

static bool is_public(const tuff_op *function)
{
    const tuff_attr *visibility = tuff_get(function, TUFF_KEY_SYM_VISIBILITY);
    return (!visibility || strcmp(visibility->text, "public") == 0) &&
           !tuff_get_named(function, TUFF_INITIALIZER_ATTR);
}

tuff_op_list tuff_select_functions(tuff_module *module, const char *name)
{
    tuff_op_list functions = {0};
    tuff_text names = {.arena = &module->scratch};
    for (tuff_op *op = module->root; op && !(name && functions.count);
         op = tuff_next_symbol(op, module->root)) {
        if (!is_callable(module, op))
            continue;
        if (name ? strcmp(tuff_symbol_name(op), name) == 0 : is_public(op))
            TUFF_PUSH(&module->arena, &functions, op);
        if (names.size < 200)
            tuff_appendf(&names, "%s%s", names.size ? ", " : "", tuff_symbol_name(op));
    }
    if (name && functions.count == 0)
        tuff_fail_at(module, TUFF_INVALID, (tuff_location){1},
                     "there is no host function '%s' to run%s%s", name,
                     names.size ? "; --entry takes one of: " : "", names.size ? names.bytes : "");
    return functions;
}
