/* A tuning file has a header and a line for each key:
 *
 *   tuff-tuning 1
 *   matmul 4096x4096x4096 f16 +1 @5e2b09c1: units m=128 n=128 k=32 rows=64 columns=64
 */
#include "passes/schedule/tuning.h"

#include <inttypes.h>
#include <stdlib.h>

#define HEADER "tuff-tuning"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"

const char *tuff_tuning_key(const tuff_survey *survey)
{
    const tuff_pattern *patterns[] = {&survey->read, &survey->written, &survey->factors[0],
                                      &survey->factors[1]};
    uint64_t hash = tuff_mix(survey->passes, survey->has_wide_member);
    for (size_t i = 0; i < TUFF_COUNT(patterns); i++)
        for (uint32_t k = 0; k < survey->group->domain->root->linalg.loop_count; k++)
            hash = tuff_mix(hash, (uint64_t)(patterns[i]->slopes[k] * patterns[i]->element_bytes));
    const tuff_attr *label = tuff_get_named(survey->group->op, TUFF_GROUP_ATTR);
    const char *name = label->kind == TUFF_ATTR_STRING ? label->text : "";
    return tuff_format(survey->shapes->algebra.arena, "%.*s @%08" PRIx32,
                       (int)strcspn(name, "\r\n#"), name, (uint32_t)hash);
}

typedef struct span {
    const char *text;
    size_t size;
} span;

static bool has_key(const void *item, const void *key)
{
    const char *own = ((const tuff_tuned *)item)->key;
    const span *other = key;
    return strlen(own) == other->size && memcmp(own, other->text, other->size) == 0;
}

tuff_tuned *tuff_find_tuned(tuff_tuning *tuning, const char *key, size_t size, bool adds)
{
    uint64_t hash = tuff_hash(key, size, 0);
    tuff_tuned *entry = tuff_table_find(&tuning->by_key, hash, has_key, &(span){key, size});
    if (!entry && adds) {
        entry = TUFF_NEW(tuning->arena, tuff_tuned, 1);
        entry->key = tuff_duplicate(tuning->arena, key, size);
        tuff_table_add(tuning->arena, &tuning->by_key, hash, entry);
        TUFF_PUSH(tuning->arena, &tuning->entries, entry);
    }
    return entry;
}

static const char *read_header(const char *line)
{
    char *end;
    if (strncmp(line, HEADER, strlen(HEADER)) != 0)
        return "this is no tuning file, which starts with '" HEADER "' and its version";
    long version = strtol(line + strlen(HEADER), &end, 10);
    return version == TUFF_TUNING_VERSION && !end[strspn(end, BLANKS)]
               ? NULL
               : "this release reads only version 1 of tuning files";
}

static const char *read_entry(tuff_tuning *tuning, const char *line)
{
    const char *colon = strrchr(line, ':');
    tuff_schedule s;
    if (!colon || !tuff_parse_schedule(colon + 1, &s))
        return "expected a key, a colon and a schedule, such as 'loops threads=256 x=4'";
    while (colon > line && strchr(BLANKS, colon[-1]))
        colon--;
    tuff_find_tuned(tuning, line, (size_t)(colon - line), true)->schedule =
        tuff_schedule_text(tuning->arena, &s);
    return NULL;
}

const char *tuff_read_tuning(tuff_tuning *tuning, const char *text, size_t size, uint32_t *line)
{
    *line = 1;
    if (memchr(text, '\0', size))
        return "this is not UTF-8 text";
    char *rest = tuff_duplicate(tuning->arena, text, size);
    rest += strncmp(rest, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    bool has_header = false;
    for (; *rest; ++*line) {
        char *start = rest + strspn(rest, BLANKS), *end = rest + strcspn(rest, "\r\n");
        rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        start[strcspn(start, "\r\n#")] = '\0';
        const char *problem = !*start      ? NULL
                              : has_header ? read_entry(tuning, start)
                                           : read_header(start);
        if (problem)
            return problem;
        has_header |= *start != '\0';
    }
    return has_header ? NULL : read_header("");
}

void tuff_write_tuning(const tuff_tuning *tuning, const char *device, tuff_text *file)
{
    tuff_appendf(file, HEADER " %d\n# Timed on %.*s\n", TUFF_TUNING_VERSION,
                 (int)strcspn(device, "\r\n"), device);
    for (uint32_t i = 0; i < tuning->entries.count; i++) {
        const tuff_tuned *entry = tuning->entries.items[i];
        if (entry->schedule)
            tuff_appendf(file, "\n%s: %s\n", entry->key, entry->schedule);
        for (uint32_t k = 0; k < entry->candidates.count; k++) {
            const tuff_candidate *tried = &entry->candidates.items[k];
            if (tried->nanoseconds)
                tuff_appendf(file, "# %10" PRIu64 " ns  %s\n", tried->nanoseconds, tried->schedule);
        }
    }
}
