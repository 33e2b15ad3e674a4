/* Aliases, and the text of unknown dialects that they may appear in. A chain of aliases can stand
 * for something exponentially large or very deep, so each use counts as if it were written out. */
#include "ir/text/parser.h"

enum { EXPANSION_FLOOR = 32 << 20, EXPANSION_RATIO = 32 };

static void reach_depth(tuff_parser *p, uint32_t depth, const char *at)
{
    if (depth > TUFF_MAX_NESTING)
        tuff_unsupported_at(p, at, "types and attributes nest more than %d deep", TUFF_MAX_NESTING);
    if (depth > p->deepest)
        p->deepest = depth;
}

void tuff_enter_nesting(tuff_parser *p)
{
    reach_depth(p, ++p->depth, p->token.text);
}

void tuff_leave_nesting(tuff_parser *p)
{
    p->depth--;
}

void tuff_expand_lexeme(tuff_parser *p, const tuff_lexeme *lexeme, const char *at)
{
    reach_depth(p, p->depth + lexeme->depth, at);
    size_t most = EXPANSION_FLOOR + (size_t)(p->end - p->start) * EXPANSION_RATIO;
    p->expansion += lexeme->expansion;
    if (p->expansion > most)
        tuff_unsupported_at(p, at, "aliases expand to more than %zu MB of text", most >> 20);
}

void tuff_parse_alias_definition(tuff_parser *p)
{
    tuff_token name = p->token;
    if (memchr(name.text, '.', name.size))
        tuff_error_at(p, name.text, "the alias '%.*s' cannot have a '.' in its name",
                      TUFF_SHOW_TOKEN(name));
    tuff_lexeme *alias = tuff_lexeme_of(p, name.text, name.size);
    if (alias->attr || alias->type)
        tuff_error_at(p, name.text, "redefinition of alias '%.*s'", TUFF_SHOW_TOKEN(name));
    tuff_advance(p);
    tuff_expect(p, "=");
    size_t expansion_before = p->expansion;
    const char *first = p->token.text;
    p->deepest = 0;
    if (*name.text == '#')
        alias->attr = tuff_parse_attr(p);
    else
        alias->type = tuff_parse_type(p);
    alias->depth = p->deepest > 0 ? p->deepest - 1 : 0;
    alias->expansion = p->expansion - expansion_before + (size_t)(p->previous_end - first);
    /* Locations stay shared, in memory and when they are printed. */
    if (alias->attr && alias->attr->kind == TUFF_ATTR_LOCATION)
        p->expansion = expansion_before;
}

bool tuff_sees_alias(const tuff_parser *p)
{
    tuff_token name = p->token;
    return name.text[name.size] != '<' && !memchr(name.text, '.', name.size);
}

const tuff_lexeme *tuff_parse_alias(tuff_parser *p)
{
    tuff_token name = p->token;
    const tuff_lexeme *alias = tuff_lexeme_of(p, name.text, name.size);
    if (!alias->attr && !alias->type)
        tuff_undefined(p, "undefined alias", name.text, name.size);
    tuff_expand_lexeme(p, alias, name.text);
    tuff_advance(p);
    return alias;
}

/* Copies a #name or a !name, or what it stands for. Returns its end. */
static const char *copy_name(tuff_parser *p, const char *at, tuff_text *text)
{
    const char *end = at + 1;
    while (tuff_char_is(*end, TUFF_CHAR_NAME) && !(end[0] == '-' && end[1] == '>'))
        end++;
    const tuff_lexeme *alias = tuff_lexeme_of(p, at, (size_t)(end - at));
    if (*end == '<' || (!alias->attr && !alias->type)) {
        tuff_append_bytes(text, at, (size_t)(end - at));
        return end;
    }
    tuff_expand_lexeme(p, alias, at);
    tuff_append(text, alias->attr ? tuff_show_attr(p->module, alias->attr)
                                  : tuff_show_type(p->module, alias->type));
    return end;
}

/* Copies what is at `at`, with one space for any run of spaces and comments. Returns its end. */
static const char *copy_piece(tuff_parser *p, const char *at, tuff_text *text)
{
    const char *end = tuff_skip_space(p, at);
    if (end != at) {
        if (!strchr("<([", text->bytes[text->size - 1]) && !strchr(">)],", *end))
            tuff_append(text, " ");
        return end;
    }
    if (*at == '#' || *at == '!')
        return copy_name(p, at, text);
    bool is_arrow = at[0] == '-' && at[1] == '>';
    end = *at == '"' ? tuff_skip_string(p, at) : at + 1 + is_arrow;
    while (tuff_char_is(*at, TUFF_CHAR_WORD) && tuff_char_is(*end, TUFF_CHAR_WORD))
        end++;
    tuff_append_bytes(text, at, (size_t)(end - at));
    return end;
}

static const char *copy_brackets(tuff_parser *p, const char *first, tuff_text *text)
{
    static const char openers[] = "<([{", closers[] = ">)]}";
    TUFF_LIST(char) awaited = {0};
    const char *at = first;
    do {
        if (*at == '\0')
            tuff_error_at(p, first, "this '%c' is never closed", *first);
        const char *opener = strchr(openers, *at);
        bool is_comparison = at[1] == '=' && awaited.count > 0 && (*at == '<' || *at == '>') &&
                             awaited.items[awaited.count - 1] == ')';
        if (opener && !is_comparison)
            TUFF_PUSH(p->arena, &awaited, closers[opener - openers]);
        else if (strchr(closers, *at) && !is_comparison && awaited.count > 0 &&
                 awaited.items[--awaited.count] != *at)
            tuff_error_at(p, at, "expected '%c', found '%c'", awaited.items[awaited.count], *at);
        at = copy_piece(p, at, text);
    } while (awaited.count > 0);
    return at;
}

const tuff_attr *tuff_parse_opaque_text(tuff_parser *p)
{
    tuff_text text = {.arena = p->arena};
    tuff_append_bytes(&text, p->token.text, p->token.size);
    const char *at = p->token.text + p->token.size;
    if (*at == '[' && p->token.kind == TUFF_TOKEN_WORD)
        at = copy_brackets(p, at, &text);
    if (*at == '<')
        at = copy_brackets(p, at, &text);
    tuff_lex_from(p, at);
    return tuff_bytes_attr(p->ctx, text.bytes, text.size);
}
