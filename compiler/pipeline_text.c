/* Between a pipeline string and a flat list of passes, each with the ops that it is nested under.
 */
#include "compiler/pipeline_text.h"

#include "compiler/pipeline.h"
#include "support/spelling.h"

#include <string.h>

#define SPACE " \t\r\n"

enum { DEEPEST_NESTING = 16 };

typedef struct reader {
    tuff_pass_pipeline *pipeline;
    const char *at;
    const tuff_op_info *anchors[DEEPEST_NESTING];
    uint32_t depth;
} reader;

tuff_pass_use tuff_nth_pass(const tuff_pass_list *known, size_t n)
{
    for (const tuff_pass *const *pass = tuff_all_passes; *pass; pass++)
        if (n-- == 0)
            return (tuff_pass_use){.pass = *pass};
    return n < known->count ? known->items[n] : (tuff_pass_use){0};
}

tuff_pass_use tuff_find_pass(const tuff_pass_list *known, const char *name)
{
    tuff_pass_use use;
    for (size_t n = 0; (use = tuff_nth_pass(known, n)).pass; n++)
        if (strcmp(use.pass->name, name) == 0)
            break;
    return use;
}

bool tuff_lists_name(const char *list, const char *name, size_t length)
{
    while (list && *list) {
        size_t size = strcspn(list, ", ");
        if (size == length && memcmp(list, name, length) == 0)
            return true;
        list += size + strspn(list + size, ", ");
    }
    return false;
}

static const char *check_options(tuff_arena *arena, const tuff_pass *pass, const char *options)
{
    for (const char *at = options; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        size_t length = strcspn(at, " =");
        if (tuff_lists_name(pass->options, at, length))
            continue;
        return tuff_format(arena, "the pass '%s' has no option '%.*s'; it takes %s", pass->name,
                           (int)length, at, pass->options ? pass->options : "none");
    }
    return NULL;
}

static const char *with_plain_spaces(tuff_arena *arena, const char *text)
{
    char *copy = tuff_duplicate(arena, text, strlen(text));
    for (char *at = copy; (at = strpbrk(at, SPACE)); at++)
        *at = ' ';
    return copy;
}

const char *tuff_pipeline_add_pass(tuff_pass_pipeline *pipeline, const char *name,
                                   const char *options)
{
    tuff_pass_use use = tuff_find_pass(pipeline->known, name);
    if (use.pass) {
        use.options = options ? with_plain_spaces(pipeline->arena, options) : NULL;
        TUFF_PUSH(pipeline->arena, &pipeline->passes, use);
        return options ? check_options(pipeline->arena, use.pass, use.options) : NULL;
    }
    tuff_spelling spelling = {.typed = name, .length = strlen(name)};
    for (size_t n = 0; (use = tuff_nth_pass(pipeline->known, n)).pass; n++)
        tuff_spelling_offer(&spelling, use.pass->name);
    if (spelling.best)
        return tuff_format(pipeline->arena, "unknown pass '%s'; did you mean '%s'?", name,
                           spelling.best);
    return tuff_format(pipeline->arena, "unknown pass '%s'", name);
}

static bool accept(reader *r, char token)
{
    r->at += strspn(r->at, SPACE);
    if (*r->at != token)
        return false;
    r->at += token != '\0';
    return true;
}

static const char *expected(const reader *r, const char *what)
{
    if (!*r->at)
        return tuff_format(r->pipeline->arena, "expected %s at the end of the pipeline", what);
    return tuff_format(r->pipeline->arena, "expected %s in the pipeline, at '%.40s'", what, r->at);
}

/* Gives the last pass the anchors that are open, less the builtin.module that is the root. */
static const char *anchor_pass(const reader *r)
{
    tuff_arena *arena = r->pipeline->arena;
    tuff_pass_use *use = &r->pipeline->passes.items[r->pipeline->passes.count - 1];
    const tuff_op_info **anchors = TUFF_NEW(arena, const tuff_op_info *, r->depth);
    for (uint32_t i = 0; i < r->depth; i++) {
        const tuff_op_info *anchor = r->anchors[i];
        if (anchor && (i > 0 || anchor->code != TUFF_BUILTIN_MODULE))
            anchors[use->anchor_count++] = anchor;
    }
    use->anchors = anchors;
    bool is_embedders = use->data != NULL;
    if (use->anchor_count > 0 && use->pass->scope == TUFF_ON_MODULE && !is_embedders)
        return tuff_format(arena, "the pass '%s' runs on the whole module, not under '%s'",
                           use->pass->name, anchors[use->anchor_count - 1]->name);
    return NULL;
}

static const char *read_pass(reader *r, const char *name)
{
    const char *options = NULL;
    if (accept(r, '{')) {
        const char *start = r->at;
        r->at += strcspn(start, "}");
        options = tuff_duplicate(r->pipeline->arena, start, (size_t)(r->at - start));
        if (!accept(r, '}'))
            return expected(r, "'}'");
    }
    const char *problem = tuff_pipeline_add_pass(r->pipeline, name, options);
    return problem ? problem : anchor_pass(r);
}

static const char *open_anchor(reader *r, const char *name)
{
    tuff_arena *arena = r->pipeline->arena;
    const tuff_op_info *info = tuff_find_op(r->pipeline->ctx, name, strlen(name));
    if (strcmp(name, "any") != 0 && (!info || !(info->traits & TUFF_ISOLATED)))
        return tuff_format(arena, "passes nest under a module or a function, not under '%s'", name);
    if (r->depth == DEEPEST_NESTING)
        return tuff_format(arena, "the pipeline nests more than %d deep", DEEPEST_NESTING);
    r->anchors[r->depth++] = info;
    return NULL;
}

/* Reads any anchors that open, and then a pass unless the innermost is empty. */
static const char *read_element(reader *r)
{
    for (;;) {
        r->at += strspn(r->at, SPACE);
        size_t length = strcspn(r->at, "(){}," SPACE);
        if (length == 0)
            return expected(r, "the name of a pass");
        const char *name = tuff_duplicate(r->pipeline->arena, r->at, length);
        r->at += length;
        if (!accept(r, '('))
            return read_pass(r, name);
        const char *problem = open_anchor(r, name);
        if (problem || r->at[strspn(r->at, SPACE)] == ')')
            return problem;
    }
}

const char *tuff_pipeline_add_text(tuff_pass_pipeline *pipeline, const char *text)
{
    reader r = {.pipeline = pipeline, .at = text};
    if (accept(&r, '\0'))
        return NULL;
    do {
        const char *problem = read_element(&r);
        if (problem)
            return problem;
        while (r.depth > 0 && accept(&r, ')'))
            r.depth--;
    } while (accept(&r, ','));
    if (r.depth > 0)
        return expected(&r, "',' or ')'");
    return accept(&r, '\0') ? NULL : expected(&r, "','");
}

static void start_line(tuff_text *text, bool has_lines, uint32_t depth)
{
    if (has_lines)
        tuff_appendf(text, "\n%*s", 2 * (int)depth, "");
}

const char *tuff_pipeline_text(tuff_arena *arena, const tuff_pass_list *passes, bool has_lines)
{
    tuff_text text = {.arena = arena};
    tuff_append(&text, "builtin.module(");
    for (uint32_t i = 0, depth = 0; i < passes->count; i++) {
        const tuff_pass_use *use = &passes->items[i], *next = use + 1;
        for (; depth < use->anchor_count; depth++) {
            start_line(&text, has_lines, depth + 1);
            tuff_appendf(&text, "%s(", use->anchors[depth]->name);
        }
        start_line(&text, has_lines, depth + 1);
        tuff_appendf(&text, use->options ? "%s{%s}" : "%s", use->pass->name, use->options);
        uint32_t shared = 0;
        while (i + 1 < passes->count && shared < depth && shared < next->anchor_count &&
               next->anchors[shared] == use->anchors[shared])
            shared++;
        for (; depth > shared; depth--) {
            start_line(&text, has_lines, depth);
            tuff_append(&text, ")");
        }
        tuff_append(&text, i + 1 < passes->count ? "," : "");
    }
    start_line(&text, has_lines, 0);
    tuff_append(&text, ")");
    return text.bytes;
}
