/* The table of families, a schedule's text, and the conditions that every family shares. */
#include "passes/schedule/codegen.h"

#include <stdlib.h>

static const struct family {
    const char *name;
    const char *(*objection)(const tuff_survey *survey, const tuff_schedule *s);
    void (*emit)(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s);
} families[] = {
    [TUFF_LOOPS] = {"loops", tuff_loops_objection, tuff_emit_loops},
    [TUFF_PRODUCT] = {"product", tuff_product_objection, tuff_emit_product},
    [TUFF_UNITS] = {"units", tuff_product_objection, tuff_emit_product},
    [TUFF_ATTENTION] = {"attention", tuff_attention_objection, tuff_emit_attention},
};
_Static_assert(TUFF_COUNT(families) == TUFF_FAMILY_COUNT, "each family needs a row");

enum { LARGEST_NUMBER = 4096 };

static const struct field {
    const char *name;
    size_t offset;
} fields[] = {
#define FIELD(name)                          \
    {                                        \
#name, offsetof(tuff_schedule, name) \
    }
    FIELD(threads), FIELD(x),      FIELD(y),      FIELD(run),   FIELD(lanes), FIELD(stride),
    FIELD(width),   FIELD(unroll), FIELD(m),      FIELD(n),     FIELD(k),     FIELD(rows),
    FIELD(columns), FIELD(stages), FIELD(slices), FIELD(parts),
#undef FIELD
};

static int64_t *field_of(tuff_schedule *s, size_t i)
{
    return (int64_t *)(void *)((char *)s + fields[i].offset);
}

tuff_schedule tuff_plain_schedule(tuff_family family)
{
    tuff_schedule s = {family};
    for (size_t i = 0; i < TUFF_COUNT(fields); i++)
        *field_of(&s, i) = 1;
    return s;
}

const char *tuff_schedule_text(tuff_arena *arena, const tuff_schedule *s)
{
    tuff_schedule copy = *s;
    tuff_text text = {arena};
    tuff_append(&text, families[s->family].name);
    for (size_t i = 0; i < TUFF_COUNT(fields); i++)
        if (*field_of(&copy, i) != 1)
            tuff_appendf(&text, " %s=%d", fields[i].name, (int)*field_of(&copy, i));
    return text.bytes;
}

/* Steps over the word, if it is there and ends with one of `ends` or with the text. */
static bool accept(const char **text, const char *word, const char *ends)
{
    size_t size = strlen(word);
    bool is_there = strncmp(*text, word, size) == 0 && strchr(ends, (*text)[size]);
    *text += is_there ? size : 0;
    return is_there;
}

bool tuff_parse_schedule(const char *text, tuff_schedule *s)
{
    size_t i = 0;
    text += strspn(text, " \t");
    while (i < TUFF_FAMILY_COUNT && !accept(&text, families[i].name, " \t"))
        i++;
    if (i == TUFF_FAMILY_COUNT)
        return false;
    *s = tuff_plain_schedule((tuff_family)i);
    while (*(text += strspn(text, " \t"))) {
        for (i = 0; i < TUFF_COUNT(fields) && !accept(&text, fields[i].name, "=");)
            i++;
        if (i == TUFF_COUNT(fields) || *text != '=')
            return false;
        char *end;
        long number = strtol(text + 1, &end, 10);
        if (number < 1 || number > LARGEST_NUMBER)
            return false;
        *field_of(s, i) = number;
        text = end;
    }
    return true;
}

const char *tuff_schedule_objection(const tuff_survey *survey, const tuff_schedule *s)
{
    if ((s->family == TUFF_ATTENTION) != (survey->group->attention != NULL))
        return "only attention has that family, and it has no other";
    if (s->parts > 1 && (survey->passes != 1 || survey->has_wide_member || survey->is_in_order))
        return "only a single pass of reductions can have parts";
    if (s->parts > 1 && survey->buffers + survey->accumulators >
                            survey->target->maxPerStageDescriptorStorageBuffers)
        return "its parts need more buffers than the target has";
    return families[s->family].objection(survey, s);
}

void tuff_emit_schedule(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s)
{
    families[s->family].emit(c, survey, s);
}

const char *tuff_workgroup_objection(const tuff_target *target, int64_t threads, int64_t bytes)
{
    if (threads > target->maxComputeWorkGroupInvocations ||
        threads > target->maxComputeWorkGroupSize[0])
        return "it needs more threads than the target has";
    return bytes > target->maxComputeSharedMemorySize
               ? "it needs more workgroup memory than the target has"
               : NULL;
}
