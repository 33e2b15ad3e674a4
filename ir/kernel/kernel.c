/* Finding kernels, their parameters' attributes, and their targets. */
#include "ir/kernel/kernel.h"

#include "ir/kernel/spirv_attributes.h"
#include "support/capability.h"

bool tuff_is_kernel(const tuff_op *op)
{
    return op->code == TUFF_GPU_FUNC && tuff_get(op, TUFF_KEY_GPU_KERNEL);
}

tuff_op_list tuff_kernels(const tuff_module *module, tuff_arena *arena)
{
    tuff_op_list kernels = {0};
    for (tuff_op *op = module->root; op; op = tuff_next_symbol(op, module->root))
        if (tuff_is_kernel(op))
            TUFF_PUSH(arena, &kernels, op);
    return kernels;
}

tuff_op *tuff_next_symbol(const tuff_op *op, const tuff_op *root)
{
    return tuff_is(op, TUFF_SYMBOL_TABLE) ? tuff_walk_into(op, root) : tuff_walk_past(op, root);
}

const tuff_attr *tuff_argument_attrs(const tuff_op *function, uint32_t i)
{
    const tuff_attr *all = tuff_get(function, TUFF_KEY_ARG_ATTRS);
    return all && i < all->count ? all->items[i] : NULL;
}

const tuff_attr *tuff_argument_attr(const tuff_op *function, uint32_t i, const char *name)
{
    return tuff_dictionary_get(tuff_argument_attrs(function, i), name);
}

static const tuff_type *type_of_function(const tuff_op *function)
{
    return tuff_get(function, TUFF_KEY_FUNCTION_TYPE)->type;
}

void tuff_set_all_argument_attrs(tuff_module *module, tuff_op *function,
                                 const tuff_attr **dictionaries)
{
    const tuff_attr *empty = tuff_intern_attr(module->ctx, &(tuff_attr){TUFF_ATTR_DICTIONARY});
    uint32_t count = type_of_function(function)->input_count;
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        dictionaries[i] = dictionaries[i] ? dictionaries[i] : empty;
        any |= dictionaries[i] != empty;
    }
    tuff_set(function, TUFF_KEY_ARG_ATTRS,
             any ? tuff_array_attr(module->ctx, dictionaries, count) : NULL);
}

const tuff_attr **tuff_all_argument_attrs(tuff_module *module, const tuff_op *function)
{
    const tuff_attr *all = tuff_get(function, TUFF_KEY_ARG_ATTRS);
    uint32_t count = type_of_function(function)->input_count;
    const tuff_attr **dictionaries = TUFF_NEW(&module->scratch, const tuff_attr *, count);
    for (uint32_t i = 0; all && i < count && i < all->count; i++)
        dictionaries[i] = all->items[i];
    return dictionaries;
}

void tuff_set_argument_attr(tuff_module *module, tuff_op *function, uint32_t i, const char *name,
                            const tuff_attr *value)
{
    const tuff_attr **dictionaries = tuff_all_argument_attrs(module, function);
    dictionaries[i] = tuff_dictionary_with(module->ctx, dictionaries[i], name, value);
    tuff_set_all_argument_attrs(module, function, dictionaries);
}

void tuff_mark_arguments(tuff_module *module, tuff_op *function, const bool *chosen,
                         const char *name)
{
    uint32_t count = type_of_function(function)->input_count;
    if (!memchr(chosen, true, count))
        return;
    const tuff_attr **dictionaries = tuff_all_argument_attrs(module, function);
    for (uint32_t i = 0; i < count; i++)
        if (chosen[i])
            dictionaries[i] = tuff_dictionary_with(module->ctx, dictionaries[i], name,
                                                   tuff_unit_attr(module->ctx));
    tuff_set_all_argument_attrs(module, function, dictionaries);
}

tuff_values tuff_add_parameters(tuff_module *module, tuff_op *function, tuff_types types)
{
    const tuff_type *old = type_of_function(function);
    tuff_block *body = tuff_body(function, 0);
    tuff_values added = tuff_insert_arguments(module, body, old->input_count, types);
    tuff_types inputs =
        tuff_types_of(module, (tuff_values){body->arguments, old->input_count + types.count});
    const tuff_type *wider = tuff_function_type(module->ctx, inputs, tuff_outputs_of(old));
    tuff_set(function, TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(module->ctx, wider));
    tuff_set_all_argument_attrs(module, function, tuff_all_argument_attrs(module, function));
    return added;
}

static const tuff_attr *own_target(const tuff_op *op)
{
    const tuff_attr *declared = tuff_dictionary_get(op->extra, TUFF_TARGET_ATTR);
    if (!declared)
        declared = tuff_dictionary_get(op->extra, "spirv.target_env");
    const tuff_attr *list = declared ? NULL : tuff_get(op, TUFF_KEY_TARGETS);
    for (size_t i = 0; !declared && list && i < list->count; i++)
        if (list->items[i]->kind == TUFF_ATTR_TARGET_ENV)
            declared = list->items[i];
    return declared;
}

/* Moves `*op` out to the nearest module that declares a target, and returns that; or NULL. */
static const tuff_attr *declared_target(const tuff_op **op)
{
    for (; *op; *op = tuff_parent(*op)) {
        const tuff_attr *declared = tuff_is(*op, TUFF_SYMBOL_TABLE) ? own_target(*op) : NULL;
        if (declared)
            return declared;
    }
    return NULL;
}

const tuff_op *tuff_target_declarer(const tuff_op *op)
{
    declared_target(&op);
    return op;
}

static void read_target(tuff_module *module, const tuff_op *op, const tuff_attr *declared,
                        tuff_target *target)
{
    char error[256];
    if (declared->kind == TUFF_ATTR_TARGET_ENV)
        tuff_apply_target_env(declared, target);
    else if (declared->kind != TUFF_ATTR_STRING || declared->text[0] == '@')
        tuff_invalid(module, op,
                     "has a target that is neither a #spirv.target_env nor a string "
                     "such as \"vulkan1.2,+shaderInt64\"");
    else if (tuff_target_parse(target, declared->text, NULL, error, sizeof error) != TUFF_OK)
        tuff_invalid(module, op, "has a bad " TUFF_TARGET_ATTR ": %s", error);
}

static void remember_target(tuff_context *ctx, const tuff_attr *text, const tuff_target *target)
{
    if (!tuff_map_get(&ctx->targets, text))
        tuff_map_put(&ctx->arena, &ctx->targets, text,
                     tuff_duplicate(&ctx->arena, target, sizeof *target));
}

static const tuff_target *target_around(tuff_module *module, const tuff_op *op)
{
    const tuff_compile_flags *flags = &module->flags;
    const tuff_op *declarer = op;
    const tuff_attr *declared = flags->target ? NULL : declared_target(&declarer);
    const tuff_target *base = flags->target ? flags->target : flags->fallback;

    /* Only what was read from an attribute is worth keeping: the flags may change. */
    bool is_complete = declared && declared->kind == TUFF_ATTR_STRING;
    tuff_target *target = is_complete ? tuff_map_get(&module->ctx->targets, declared) : NULL;
    if (target)
        return target;
    target = TUFF_NEW_RAW(&module->arena, tuff_target);
    if (base)
        *target = *base;
    else
        tuff_target_init_default(target);
    if (declared)
        read_target(module, declarer, declared, target);
    if (flags->fallback)
        tuff_target_add_costly_faults(target, flags->fallback);
    tuff_target_limit_to_build(target);
    if (is_complete)
        remember_target(module->ctx, declared, target);
    return target;
}

const tuff_target *tuff_target_of(tuff_module *module, const tuff_op *op)
{
    const tuff_target *target = target_around(module, op);
    const tuff_op *kernel = op->code == TUFF_GPU_FUNC ? op : tuff_enclosing(op, TUFF_GPU_FUNC);
    if (!kernel || !tuff_dictionary_get(kernel->extra, TUFF_INDEX64_ATTR) || !target->shaderInt64)
        return target;
    tuff_target *wide = tuff_duplicate(&module->arena, target, sizeof *target);
    wide->index64 = true;
    return wide;
}

void tuff_record_target(tuff_module *module, tuff_op *op)
{
    const tuff_target *target = tuff_target_of(module, op);
    char *text = tuff_alloc_raw(&module->scratch, TUFF_TARGET_TEXT_MAX, 1);
    size_t size = tuff_target_format(target, text, TUFF_TARGET_TEXT_MAX);
    const tuff_attr *recorded = tuff_bytes_attr(module->ctx, text, size);
    tuff_set_named(module, op, TUFF_TARGET_ATTR, recorded);
    /* The text would read back as the same target, so it never has to be read. */
    remember_target(module->ctx, recorded, target);
}
