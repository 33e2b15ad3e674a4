/* Checks of what an embedder hands to a builder, and the guarded steps that all building is made
 * of. */
#include "compiler/api/api.h"

#include <stdio.h>

bool tuff_is_sound(const tuff_builder *b)
{
    return b && b->module->status == TUFF_OK;
}

bool tuff_builder_refuse(tuff_builder *b, const char *function, const char *format, ...)
{
    if (!tuff_is_sound(b))
        return false;
    char message[sizeof b->ctx->last_error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tuff_report_at(b->module, TUFF_SEVERITY_ERROR, b->location, "%s: %s", function, message);
    b->module->status = TUFF_INVALID;
    return false;
}

bool tuff_check_given(tuff_builder *b, const char *function, const void *pointer, const char *what)
{
    if (!pointer)
        tuff_builder_refuse(b, function, "%s is NULL", what);
    return pointer && tuff_is_sound(b);
}

bool tuff_check_array(tuff_builder *b, const char *function, const void *items, size_t count)
{
    if (count > INT32_MAX)
        return tuff_builder_refuse(b, function, "a count of %zu is too large", count);
    return count == 0 ? tuff_is_sound(b) : tuff_check_given(b, function, items, "an array");
}

static bool check_interned(tuff_builder *b, const char *function, const void *item,
                           const char *what)
{
    return tuff_check_given(b, function, item, what) &&
           (tuff_arena_contains(&b->ctx->arena, item) ||
            tuff_builder_refuse(b, function, "%s is from another context", what));
}

bool tuff_check_types(tuff_builder *b, const char *function, const tuff_type *const *types,
                      size_t count)
{
    bool is_fine = tuff_check_array(b, function, types, count);
    for (size_t i = 0; is_fine && i < count; i++)
        is_fine = check_interned(b, function, types[i], "a type");
    return is_fine;
}

bool tuff_check_attr(tuff_builder *b, const char *function, const tuff_attr *attr)
{
    return check_interned(b, function, attr, "an attribute");
}

/* Whether `owner` is the scope, or inside it. `item` is what the embedder gave. */
static bool check_scope(tuff_builder *b, const char *function, const tuff_op *owner,
                        const void *item, const char *what)
{
    const tuff_hosted_module *hosted = tuff_hosted(b->module);
    const tuff_op *scope = hosted->callout.is_running ? hosted->callout.scope : b->module->root;
    if (!scope)
        return tuff_builder_refuse(b, function, "an op's verifier cannot change the module");
    if (owner && tuff_contains(scope, owner))
        return true;
    if (!tuff_arena_contains(&b->module->arena, item))
        return tuff_builder_refuse(b, function, "%s is from another module", what);
    if (item == scope || (owner && tuff_contains(b->module->root, owner)))
        return tuff_builder_refuse(b, function, "%s is not inside the '%s' that may be changed",
                                   what, scope->info->name);
    return tuff_builder_refuse(b, function, "%s has been erased", what);
}

bool tuff_check_values(tuff_builder *b, const char *function, tuff_value *const *values,
                       size_t count)
{
    bool is_fine = tuff_check_array(b, function, values, count);
    for (size_t i = 0; is_fine && i < count; i++)
        is_fine = tuff_check_given(b, function, values[i], "a value") &&
                  check_scope(b, function, tuff_block_parent(tuff_defining_block(values[i])),
                              values[i], "a value");
    return is_fine;
}

bool tuff_check_op(tuff_builder *b, const char *function, const tuff_op *op)
{
    return tuff_check_given(b, function, op, "the op") &&
           check_scope(b, function, tuff_parent(op), op, "the op");
}

bool tuff_check_owner(tuff_builder *b, const char *function, const tuff_op *op)
{
    return tuff_check_given(b, function, op, "the op") &&
           check_scope(b, function, op, op, "the op");
}

bool tuff_check_block(tuff_builder *b, const char *function, const tuff_block *block)
{
    return tuff_check_given(b, function, block, "a block") &&
           check_scope(b, function, tuff_block_parent(block), block, "a block");
}

bool tuff_check_cursor(tuff_builder *b, const char *function)
{
    const char *what = "the block at the cursor";
    return tuff_is_sound(b) && tuff_check_given(b, function, b->cursor.block, what) &&
           check_scope(b, function, tuff_block_parent(b->cursor.block), b->cursor.block, what);
}

bool tuff_attempt(tuff_builder *b, void (*body)(void *data), void *data)
{
    if (!b)
        return false;
    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_status status = tuff_try(b->module, body, data);
    tuff_arena_restore(b->scratch, mark);
    return status == TUFF_OK;
}

typedef struct step {
    tuff_builder *b;
    const void *input;
    tuff_region *region;
    union {
        const tuff_attr *attr;
        tuff_op *op;
        tuff_block *block;
    };
} step;

static void intern_attr(void *data)
{
    step *s = data;
    s->attr = tuff_intern_attr(s->b->ctx, s->input);
}

const tuff_attr *tuff_try_attr(tuff_builder *b, const tuff_attr *sketch)
{
    step s = {b, sketch};
    return tuff_attempt(b, intern_attr, &s) ? s.attr : NULL;
}

static void make_op(void *data)
{
    step *s = data;
    tuff_hosted(s->b->module)->is_verified = false;
    s->op = tuff_make(s->b, s->input);
}

tuff_op *tuff_try_make(tuff_builder *b, const tuff_draft *draft)
{
    step s = {b, draft};
    return tuff_attempt(b, make_op, &s) ? s.op : NULL;
}

static void make_block(void *data)
{
    step *s = data;
    tuff_hosted(s->b->module)->is_verified = false;
    s->block = tuff_new_block(s->b->module, s->region, *(const tuff_types *)s->input);
}

tuff_block *tuff_try_block(tuff_builder *b, tuff_region *region, tuff_types arguments)
{
    step s = {b, &arguments, region};
    return tuff_attempt(b, make_block, &s) ? s.block : NULL;
}
