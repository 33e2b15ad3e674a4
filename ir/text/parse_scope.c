/* What the names of values and blocks stand for. Each name holds its own binding, and a region
 * undoes the bindings that it made, so no lookup depends on how deep or how large scopes are. */
#include "ir/text/parser.h"

static const char *text_at(const tuff_parser *p, uint32_t position)
{
    return p->start + position - 1;
}

static inline void bind(tuff_parser *p, tuff_lexeme *name, tuff_name_binding binding)
{
    TUFF_PUSH(&p->lasting, &p->shadowed, ((tuff_shadowed){name, name->binding}));
    binding.level = p->level;
    name->binding = binding;
}

static _Noreturn void fail_with_note(tuff_parser *p, const char *at, const char *message,
                                     uint32_t other, const char *note)
{
    tuff_report_at(p->module, TUFF_SEVERITY_ERROR, tuff_location_at(p, at), "%s", message);
    tuff_report_at(p->module, TUFF_SEVERITY_NOTE, (tuff_location){.position = other}, "%s", note);
    tuff_stop(p->module, TUFF_INVALID);
}

tuff_scope tuff_open_scope(tuff_parser *p, bool isolated)
{
    tuff_scope scope = {p->shadowed.count, p->forward_uses.count, p->isolated_level};
    if (p->level++ > TUFF_MAX_NESTING)
        tuff_unsupported_at(p, p->token.text, "regions nest more than %d deep", TUFF_MAX_NESTING);
    if (isolated)
        p->isolated_level = p->level;
    return scope;
}

/* Reports each undefined name once, and goes on. */
static void check_forward_uses(tuff_parser *p, uint32_t first)
{
    for (uint32_t i = first; i < p->forward_uses.count; i++) {
        const tuff_forward_use *use = p->forward_uses.items[i];
        tuff_lexeme *name =
            use->placeholder ? tuff_lexeme_of(p, use->name.text, use->name.size) : NULL;
        if (!name || !name->forward_uses)
            continue;
        name->forward_uses = NULL;
        if (name->is_lost || p->module->error_count >= TUFF_MAX_ERRORS)
            continue;
        tuff_report_at(p->module, TUFF_SEVERITY_ERROR, (tuff_location){use->name.position},
                       "use of undefined value '%.*s'", TUFF_SHOW_TOKEN(*name));
        if (p->module->status == TUFF_OK)
            p->module->status = TUFF_INVALID;
    }
    p->forward_uses.count = first;
}

void tuff_close_scope(tuff_parser *p, tuff_scope scope)
{
    for (uint32_t i = scope.shadowed_count; i < p->shadowed.count; i++) {
        tuff_lexeme *name = p->shadowed.items[i].name;
        if (name->binding.count == 0)
            tuff_undefined(p, "use of undefined block", text_at(p, name->binding.position),
                           name->size);
        name->binding = p->shadowed.items[i].binding;
    }
    if (p->isolated_level == p->level)
        check_forward_uses(p, scope.forward_use_count);
    p->shadowed.count = scope.shadowed_count;
    p->isolated_level = scope.outer_isolated_level;
    p->level--;
}

static _Noreturn void reject_use(tuff_parser *p, const tuff_name_binding *binding,
                                 const tuff_value_name *name, const tuff_type *type)
{
    if (name->result >= binding->count)
        tuff_error_at(p, name->text, "'%.*s' has no result #%u: it names only %u",
                      TUFF_SHOW_TOKEN(*name), name->result, binding->count);
    const char *message =
        tuff_format(p->arena, "'%.*s' is used as '%s', but its type is '%s'",
                    TUFF_SHOW_TOKEN(*name), tuff_show_type(p->module, type),
                    tuff_show_type(p->module, binding->values[name->result]->type));
    fail_with_note(p, name->text, message, binding->position, "defined here");
}

static tuff_value *bound_value(tuff_parser *p, const tuff_name_binding *binding,
                               const tuff_value_name *name, const tuff_type *type)
{
    if (name->result >= binding->count || (type && binding->values[name->result]->type != type))
        reject_use(p, binding, name, type);
    return binding->values[name->result];
}

tuff_value *tuff_use_value(tuff_parser *p, const tuff_value_name *name, const tuff_type *type)
{
    tuff_lexeme *lexeme = tuff_lexeme_of(p, name->text, name->size);
    if (lexeme->binding.level > 0)
        return bound_value(p, &lexeme->binding, name, type);
    if (!type)
        tuff_undefined(p, "use of undefined value", name->text, name->size);
    tuff_forward_use *use = TUFF_NEW(&p->lasting, tuff_forward_use, 1);
    *use = (tuff_forward_use){*name, tuff_new_placeholder(p->module, type), lexeme->forward_uses};
    lexeme->forward_uses = use;
    TUFF_PUSH(&p->lasting, &p->forward_uses, use);
    return use->placeholder;
}

static _Noreturn void reject_redefinition(tuff_parser *p, const tuff_lexeme *name, const char *at)
{
    fail_with_note(p, at, tuff_format(p->arena, "redefinition of '%.*s'", TUFF_SHOW_TOKEN(*name)),
                   name->binding.position, "first defined here");
}

void tuff_define_values(tuff_parser *p, const tuff_value_name *name, tuff_value *const *values,
                        uint32_t count)
{
    tuff_lexeme *lexeme = tuff_lexeme_of(p, name->text, name->size);
    if (lexeme->binding.level >= p->isolated_level)
        reject_redefinition(p, lexeme, name->text);
    bind(p, lexeme,
         (tuff_name_binding){.values = values, .count = count, .position = name->position});
    for (uint32_t i = 0; i < count; i++)
        values[i]->name = name->position;
    if (lexeme->is_lost) /* the uses so far meant a definition that an error took away */
        lexeme->forward_uses = NULL;
    for (tuff_forward_use *use = lexeme->forward_uses; use; use = use->next) {
        tuff_value *value = bound_value(p, &lexeme->binding, &use->name, use->placeholder->type);
        tuff_replace_uses(use->placeholder, value);
        use->placeholder = NULL;
    }
    lexeme->forward_uses = NULL;
}

static tuff_lexeme *parse_label(tuff_parser *p, tuff_block *fresh)
{
    if (!tuff_sees_sigil(p, '^'))
        tuff_expected(p, "a block's ^name");
    tuff_lexeme *name = tuff_lexeme_of(p, p->token.text, p->token.size);
    if (name->binding.level != p->level) {
        tuff_block *block = fresh ? fresh : tuff_new_block(p->module, NULL, TUFF_NO_TYPES);
        uint32_t position = tuff_location_at(p, p->token.text).position;
        bind(p, name, (tuff_name_binding){.block = block, .position = position});
    }
    tuff_advance(p);
    return name;
}

tuff_block *tuff_parse_block_use(tuff_parser *p)
{
    return parse_label(p, NULL)->binding.block;
}

tuff_block *tuff_parse_block_definition(tuff_parser *p, tuff_block *fresh)
{
    const char *at = p->token.text;
    tuff_lexeme *name = parse_label(p, fresh);
    if (name->binding.count > 0)
        reject_redefinition(p, name, at);
    name->binding.count = 1;
    name->binding.position = tuff_location_at(p, at).position;
    return name->binding.block;
}
