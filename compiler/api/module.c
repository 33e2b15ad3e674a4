/* The public API: making, verifying, copying and printing modules. */
#include "compiler/api/api.h"

#include "ir/syntax.h"

#include <string.h>

_Static_assert((int)TUFF_TEXT_GENERIC == TUFF_PRINT_GENERIC &&
                   (int)TUFF_TEXT_LOCATIONS == TUFF_PRINT_LOCATIONS,
               "the public flags are the printer's");

static void release_module(tuff_owned *owned)
{
    tuff_hosted_module *hosted = (tuff_hosted_module *)owned;
    tuff_arena_release(&hosted->printed);
    tuff_module_release(&hosted->module);
}

tuff_status tuff_module_allocate(tuff_context *ctx, tuff_module **module)
{
    tuff_hosted_module *hosted = tuff_own(ctx, sizeof *hosted, release_module);
    *module = hosted ? &hosted->module : NULL;
    if (!hosted)
        return TUFF_NO_MEMORY;
    tuff_module_init(&hosted->module, ctx);
    hosted->builder = tuff_builder_for(&hosted->module);
    hosted->printed.heap = &ctx->heap;
    return TUFF_OK;
}

void tuff_module_destroy(tuff_module *module)
{
    if (!module)
        return;
    tuff_hosted_module *hosted = tuff_hosted(module);
    if (hosted->callout.is_running)
        tuff_builder_refuse(&hosted->builder, __func__, "a pass is running on the module");
    else
        tuff_disown(module->ctx, &hosted->owned);
}

/* How a new module gets its root. */
typedef struct origin {
    tuff_module *module;
    tuff_source source;
    const tuff_module *original;
} origin;

static tuff_status make_module(tuff_context *ctx, void (*fill)(void *origin), origin *from,
                               tuff_module **module)
{
    tuff_status status = tuff_module_allocate(ctx, &from->module);
    if (status != TUFF_OK)
        return status;
    tuff_hosted_module *hosted = tuff_hosted(from->module);
    if (!tuff_attempt(&hosted->builder, fill, from)) {
        status = from->module->status;
        tuff_module_destroy(from->module);
        return status;
    }
    hosted->is_verified = true;
    tuff_at_end(&hosted->builder, tuff_body(from->module->root, 0));
    *module = from->module;
    return TUFF_OK;
}

static void fill_empty(void *data)
{
    tuff_module *module = ((origin *)data)->module;
    module->root = tuff_new_op(module, (tuff_location){0}, &(tuff_draft){TUFF_BUILTIN_MODULE});
    tuff_new_block(module, module->root->regions, TUFF_NO_TYPES);
}

tuff_status tuff_module_create(tuff_context *context, tuff_module **module)
{
    if (module)
        *module = NULL;
    if (!context || !module)
        return tuff_context_refuse(context, __func__, "an argument is NULL");
    return make_module(context, fill_empty, &(origin){0}, module);
}

static void keep_source(tuff_module *module, tuff_source source)
{
    source.name = tuff_duplicate(&module->arena, source.name, strlen(source.name));
    source.text = tuff_duplicate(&module->arena, source.text, source.size);
    module->source = source;
}

static void fill_from_text(void *data)
{
    origin *from = data;
    keep_source(from->module, from->source);
    tuff_parse(from->module);
    tuff_verify(from->module, from->module->root);
}

tuff_status tuff_module_parse(tuff_context *context, const char *name, const char *text,
                              size_t length, tuff_module **module)
{
    if (module)
        *module = NULL;
    if (!context || !name || !text || !module)
        return tuff_context_refuse(context, __func__, "an argument is NULL");
    if (length >= UINT32_MAX)
        return tuff_context_refuse(context, __func__, "the text is too long");
    return make_module(context, fill_from_text, &(origin){.source = {name, text, length}}, module);
}

static void fill_from_original(void *data)
{
    origin *from = data;
    tuff_module *copy = from->module;
    if (from->original->source.text)
        keep_source(copy, from->original->source);
    tuff_index_lines(copy);
    copy->resources = from->original->resources;
    copy->external_resources = from->original->external_resources;
    tuff_map copies = {0};
    tuff_map_reserve(&copy->scratch, &copies, from->original->value_count);
    copy->root = tuff_clone_op(copy, from->original->root, &copies);
}

tuff_status tuff_module_clone(tuff_module *module, tuff_module **copy)
{
    if (copy)
        *copy = NULL;
    if (!module || !copy)
        return tuff_context_refuse(module ? module->ctx : NULL, __func__, "an argument is NULL");
    tuff_status status = tuff_module_verify(module);
    if (status != TUFF_OK)
        return status;
    return make_module(module->ctx, fill_from_original, &(origin){.original = module}, copy);
}

/* The parser bounds the depth of what it reads, and much relies on that. */
static void check_depth(tuff_module *module, const tuff_op *op, uint32_t depth)
{
    if (op->region_count > 0 && depth > TUFF_MAX_NESTING)
        tuff_unsupported(module, op, "is nested more than %d regions deep", TUFF_MAX_NESTING);
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            TUFF_EACH_OP (inner, block)
                check_depth(module, inner, depth + 1);
}

void tuff_check_nesting(tuff_module *module, const tuff_op *op)
{
    uint32_t depth = 0;
    for (const tuff_op *outer = tuff_parent(op); outer; outer = tuff_parent(outer))
        depth++;
    check_depth(module, op, depth);
}

void tuff_verify_hosted(tuff_module *module, const tuff_op *op)
{
    tuff_hosted_module *hosted = tuff_hosted(module);
    if (hosted->is_verified)
        return;
    tuff_check_nesting(module, op);
    tuff_number_values(module, op);
    tuff_verify(module, op);
    hosted->is_verified = true;
}

static void verify_module(void *data)
{
    tuff_module *module = data;
    const tuff_op *scope = tuff_hosted(module)->callout.scope;
    tuff_verify_hosted(module, scope ? scope : module->root);
}

tuff_status tuff_module_verify(tuff_module *module)
{
    if (!module)
        return TUFF_INVALID;
    tuff_hosted_module *hosted = tuff_hosted(module);
    if (hosted->callout.is_running && !hosted->callout.scope)
        tuff_builder_refuse(&hosted->builder, __func__,
                            "an op's verifier cannot use the whole module");
    tuff_attempt(&hosted->builder, verify_module, module);
    return module->status;
}

typedef struct printing {
    tuff_module *module;
    unsigned flags;
    tuff_text text;
} printing;

static void print_module(void *data)
{
    printing *p = data;
    tuff_print_op(p->module, p->module->root, (tuff_print_options){p->flags}, &p->text);
}

tuff_status tuff_module_print(tuff_module *module, uint64_t flags, const char **text)
{
    if (text)
        *text = NULL;
    if (!module || !text)
        return tuff_context_refuse(module ? module->ctx : NULL, __func__, "an argument is NULL");
    if (flags & ~(uint64_t)(TUFF_TEXT_GENERIC | TUFF_TEXT_LOCATIONS))
        return tuff_context_refuse(module->ctx, __func__, "a flag is unknown");
    tuff_hosted_module *hosted = tuff_hosted(module);
    tuff_arena_release(&hosted->printed);
    printing p = {module, (unsigned)flags, {.arena = &hosted->printed}};
    if (tuff_module_verify(module) == TUFF_OK && tuff_attempt(&hosted->builder, print_module, &p))
        *text = p.text.bytes;
    return module->status;
}
