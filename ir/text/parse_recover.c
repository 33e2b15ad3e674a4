/* Goes on after an error, so that one run reports all that are independent. The faulty op is passed
 * over, and a mark stands in its place. The names in its text count as lost: an op that needs one
 * fails in silence, since its error would only echo the first. */
#include "ir/text/parser.h"
#include "ir/verify.h"

/* Where an op starts, and what the parser knew there. */
typedef struct attempt {
    tuff_parser *p;
    tuff_block *block;
    bool (*parse_next)(tuff_parser *p, tuff_block *block);
    const char *at;
    bool is_resuming; /* the token at hand is not yet the one at `at` */
    uint32_t shadowed_count, forward_use_count;
} attempt;

static void parse_rest(void *data)
{
    attempt *a = data;
    tuff_parser *p = a->p;
    if (a->is_resuming)
        tuff_lex_from(p, a->at);
    do {
        a->at = p->token.text;
        a->shadowed_count = p->shadowed.count;
        a->forward_use_count = p->forward_uses.count;
    } while (a->parse_next(p, a->block));
}

static size_t indentation_at(const tuff_parser *p, const char *at)
{
    while (at > p->start && at[-1] != '\n' && at[-1] != '\r')
        at--;
    return strspn(at, " \t");
}

static const char *past_name(const char *at)
{
    while (tuff_char_is(*++at, TUFF_CHAR_NAME))
        continue;
    return at;
}

/* Not so a line that goes on with an op, such as one with `outs` or `default`. */
static bool may_start_op(const char *at)
{
    static const char *const undotted[] = {"return", "call", "module"};
    if (!tuff_char_is(*at, TUFF_CHAR_LETTER))
        return *at != '\0' && strchr("%\"^#!", *at);
    size_t size = (size_t)(past_name(at) - at);
    for (size_t i = 0; i < TUFF_COUNT(undotted); i++)
        if (size == strlen(undotted[i]) && memcmp(at, undotted[i], size) == 0)
            return true;
    return memchr(at, '.', size) != NULL;
}

/* Where the text that starts at `first` ends, by its braces and its indentation; or NULL. */
static const char *skip_op(tuff_parser *p, const char *first, const char *fault)
{
    size_t indentation = indentation_at(p, first);
    int64_t open = 0;
    for (const char *at = first; at < p->end; at++) {
        if (*at == '"') {
            while (++at < p->end && !strchr("\"\r\n", *at))
                at += at[0] == '\\' && at[1] == '"';
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (*at != '\0' && strchr("%^#!", *at)) {
            tuff_lexeme_of(p, at, (size_t)(past_name(at) - at))->is_lost = true;
        } else if ((open += (*at == '{') - (*at == '}')) < 0) {
            return at >= fault && at > first ? at : NULL;
        }
        if (at >= p->end || (*at != '\n' && *at != '\r') || open > 0)
            continue;
        const char *next = tuff_skip_space(p, at);
        if (next >= fault && may_start_op(next) && indentation_at(p, next) <= indentation)
            return next;
        at = next - 1;
    }
    return open == 0 && first < p->end && p->level == 1 ? p->end : NULL;
}

static void forget_since(tuff_parser *p, const attempt *a)
{
    while (p->shadowed.count > a->shadowed_count) {
        tuff_shadowed old = p->shadowed.items[--p->shadowed.count];
        old.name->binding = old.binding;
    }
    while (p->forward_uses.count > a->forward_use_count) {
        tuff_value_name name = p->forward_uses.items[--p->forward_uses.count]->name;
        tuff_lexeme_of(p, name.text, name.size)->forward_uses = NULL;
    }
}

void tuff_parse_each(tuff_parser *p, tuff_block *block,
                     bool (*parse_next)(tuff_parser *p, tuff_block *block))
{
    attempt a = {p, block, parse_next};
    /* Each place to resume at takes stack. A deeper error skips the op around it. */
    enum { DEEPEST_RECOVERY = 32 };
    if (p->level > DEEPEST_RECOVERY) {
        parse_rest(&a);
        return;
    }
    tuff_parse_frame *frame = p->frame;
    uint32_t level = p->level, isolated_level = p->isolated_level;
    while (!tuff_recover(p->module, parse_rest, &a)) {
        p->frame = frame;
        p->level = level;
        p->isolated_level = isolated_level;
        p->depth = 0;
        /* A token with no size is one that the lexer rejected. */
        bool was_aside = p->start != p->module->source.text;
        const char *fault = was_aside ? a.at + 1 : p->token.text + (p->token.size == 0);
        p->start = p->module->source.text;
        p->end = p->start + p->module->source.size;
        forget_since(p, &a);
        tuff_location place = tuff_location_at(p, a.at);
        a.at = p->is_stuck ? NULL : skip_op(p, a.at, fault > a.at ? fault : a.at + 1);
        a.is_resuming = true;
        p->is_stuck = a.at == NULL;
        if (p->is_stuck)
            tuff_stop(p->module, TUFF_INVALID);
        tuff_place_op(p->module,
                      tuff_new_op(p->module, place, &(tuff_draft){.info = &tuff_lost_op}), block,
                      NULL);
    }
}
