/* A target as text. A line and a file share one grammar: a starting point, then changes, parted by
 * commas or line ends. A file adds a versioned first line and comments. */
#include "support/spelling.h"
#include "support/target_profile.h"
#include "support/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FILE_MAGIC "tuff-target"
#define UTF8_MARK "\xef\xbb\xbf"

enum { FILE_VERSION = 1, LONGEST_ITEM = 255, LONGEST_PATH = 4095, LONGEST_FILE = 1 << 24 };

typedef struct limit_row {
    const char *name;
    uint16_t offset, count;
} limit_row;

static const limit_row limits[] = {
#define TUFF_LIMIT(name, ...) {#name, offsetof(tuff_target, name), 1},
#define TUFF_AXES(name, ...) {#name, offsetof(tuff_target, name), 3},
#include "support/target.def"
};

static const char *const presets[] = {"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3",
                                      "vulkan1.4"};

typedef struct reader {
    tuff_target target;
    const tuff_target *native;
    const char *at;
    const char *file; /* NULL while reading a line */
    unsigned line;
    char item[LONGEST_ITEM + 1]; /* the current one, without its blanks */
    tuff_writer error;
    tuff_status status;
} reader;

static bool fail(reader *r, const char *format, ...) TUFF_PRINTF(2);
static bool fail(reader *r, const char *format, ...)
{
    if (r->status != TUFF_OK)
        return false;
    r->status = TUFF_INVALID;
    if (r->file)
        tuff_writer_add(&r->error, "%s:%u: ", r->file, r->line);
    va_list arguments;
    va_start(arguments, format);
    tuff_writer_add_list(&r->error, format, arguments);
    va_end(arguments);
    return false;
}

/* False at the end of the text, or after an error. */
static bool next_item(reader *r)
{
    size_t length = 0;
    for (; *r->at; r->at++) {
        char c = *r->at;
        if (c == ',' || c == '\n' || c == '\r' || c == '#') {
            if (length > 0)
                break;
            if (c == '#')
                r->at += strcspn(r->at, "\r\n") - 1;
            r->line += c == '\n' || (c == '\r' && r->at[1] != '\n');
        } else if (c != ' ' && c != '\t') {
            if (length == LONGEST_ITEM)
                return fail(r, "'%.20s...' is too long to be part of a target", r->item);
            r->item[length++] = c;
        }
    }
    r->item[length] = '\0';
    return length > 0;
}

static bool take(const char **at, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*at, prefix, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool take_number(const char **at, uint32_t *number)
{
    const char *start = *at;
    uint64_t value = 0;
    for (; **at >= '0' && **at <= '9' && value <= UINT32_MAX; ++*at)
        value = value * 10 + (uint64_t)(**at - '0');
    *number = (uint32_t)value;
    return *at != start && value <= UINT32_MAX;
}

static bool take_matrix_type(const char **at, tuff_matrix_type *type)
{
    if (!take(at, ":"))
        return false;
    for (*type = 0; *type < TUFF_MATRIX_TYPE_COUNT; ++*type)
        if (take(at, tuff_matrix_components[*type].name))
            return true;
    return false;
}

static const limit_row *limit_named(const char *name)
{
    for (size_t i = 0; i < TUFF_COUNT(limits); i++)
        if (strcmp(name, limits[i].name) == 0)
            return &limits[i];
    return NULL;
}

static bool fail_unknown(reader *r, const char *what, const char *name)
{
    if (tuff_feature_named(name, strlen(name)) != TUFF_FEATURE_none)
        return fail(r, "'%s' is a feature: write +%s or -%s", name, name, name);
    if (limit_named(name))
        return fail(r, "'%s' is a limit: write %s=NUMBER", name, name);
    tuff_spelling spelling = {.typed = name, .length = strlen(name)};
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        tuff_spelling_offer(&spelling, tuff_feature_name(feature));
    for (size_t i = 0; i < TUFF_COUNT(limits); i++)
        tuff_spelling_offer(&spelling, limits[i].name);
    if (spelling.best)
        return fail(r, "unknown %s '%s'; did you mean '%s'?", what, name, spelling.best);
    return fail(r, "unknown %s '%s'", what, name);
}

static bool read_limit(reader *r, const limit_row *limit, const char *value)
{
    uint32_t *numbers = (uint32_t *)((char *)&r->target + limit->offset);
    const char *at = value;
    bool is_valid = take_number(&at, &numbers[0]);
    bool has_axes = *at == 'x';
    for (unsigned i = 1; is_valid && i < limit->count; i++) {
        numbers[i] = numbers[0];
        is_valid = !has_axes || (take(&at, "x") && take_number(&at, &numbers[i]));
    }
    if (!is_valid || *at)
        return fail(r, "%s takes %s below 2^32, not '%s'", limit->name,
                    limit->count == 1 ? "a whole number" : "XxYxZ, three whole numbers", value);
    if (numbers == &r->target.subgroupSize && numbers[0] == 0)
        return true;
    bool is_subgroup_size = numbers == &r->target.subgroupSize ||
                            numbers == &r->target.minSubgroupSize ||
                            numbers == &r->target.maxSubgroupSize;
    if (is_subgroup_size && (!tuff_is_power_of_two(numbers[0]) || numbers[0] > 128))
        return fail(r, "%s is a power of two from 1 to 128, not %s", limit->name, value);
    return true;
}

static bool read_version(reader *r, const char *value, unsigned last_minor, uint32_t *version)
{
    const char *at = value;
    uint32_t minor;
    if (!take(&at, "1.") || !take_number(&at, &minor) || *at || minor > last_minor)
        return fail(r, "%s is 1.0 to 1.%u here, not '%s'", r->item, last_minor, value);
    *version = TUFF_VERSION(1, minor);
    return true;
}

static bool read_api_version(reader *r, const char *value)
{
    if (!read_version(r, value, TUFF_LAST_VULKAN_MINOR, &r->target.vulkan_version))
        return false;
    r->target.spirv_version = tuff_spirv_version_of(r->target.vulkan_version);
    return true;
}

static bool read_spirv_version(reader *r, const char *value)
{
    unsigned last = TUFF_VERSION_MINOR(tuff_spirv_version_of(r->target.vulkan_version));
    if (r->target.vulkan_version == TUFF_VERSION(1, 1))
        last = 4; /* with VK_KHR_spirv_1_4 */
    return read_version(r, value, last, &r->target.spirv_version);
}

static bool read_matrix_shape(reader *r, const char *value)
{
    tuff_matrix_shape shape;
    const char *at = value;
    bool has_sizes = take_number(&at, &shape.m) && take(&at, "x") && take_number(&at, &shape.n) &&
                     take(&at, "x") && take_number(&at, &shape.k);
    if (!has_sizes || !take_matrix_type(&at, &shape.a) || !take_matrix_type(&at, &shape.b) ||
        !take_matrix_type(&at, &shape.c) || !take_matrix_type(&at, &shape.result) || *at)
        return fail(r, "a matrix is MxNxK:A:B:C:RESULT, as in 16x16x16:f16:f16:f32:f32, not '%s'",
                    value);
    if (!tuff_target_add_matrix_shape(&r->target, shape))
        return fail(r, "a target holds at most %d matrix shapes", TUFF_MAX_MATRIX_SHAPES);
    tuff_target_set(&r->target, TUFF_FEATURE_cooperativeMatrix, true);
    return true;
}

static bool read_change(reader *r)
{
    char *name = r->item;
    if (*name == '+' || *name == '-') {
        tuff_feature feature = tuff_feature_named(name + 1, strlen(name + 1));
        /* Files of version 1 list sequentialAtomics, which no code relies on. */
        if (feature == TUFF_FEATURE_none && strcmp(name + 1, "sequentialAtomics") != 0)
            return fail_unknown(r, "target feature", name + 1);
        tuff_target_set(&r->target, feature, *name == '+');
        return true;
    }
    char *value = strchr(name, '=');
    if (!value)
        return fail_unknown(r, "change to a target", name);
    *value++ = '\0';
    if (strcmp(name, "apiVersion") == 0)
        return read_api_version(r, value);
    if (strcmp(name, "spirvVersion") == 0)
        return read_spirv_version(r, value);
    if (strcmp(name, "matrix") == 0)
        return read_matrix_shape(r, value);
    const limit_row *limit = limit_named(name);
    return limit ? read_limit(r, limit, value) : fail_unknown(r, "target limit", name);
}

static bool read_changes(reader *r)
{
    while (next_item(r))
        if (!read_change(r))
            return false;
    if (r->target.minSubgroupSize > r->target.maxSubgroupSize)
        return fail(r, "minSubgroupSize is above maxSubgroupSize");
    return r->status == TUFF_OK;
}

static bool read_starting_point(reader *r)
{
    for (unsigned minor = 0; minor < TUFF_COUNT(presets); minor++) {
        if (strcmp(r->item, presets[minor]) == 0) {
            tuff_target_init_preset(&r->target, minor);
            return true;
        }
    }
    if (strcmp(r->item, "default") == 0) {
        tuff_target_init_default(&r->target);
        return true;
    }
    const char *named = tuff_named_target(r->item);
    if (named)
        return tuff_target_parse(&r->target, named, NULL, (char[1]){0}, 1) == TUFF_OK;
    if (strcmp(r->item, "native") != 0)
        return fail(r,
                    "unknown target '%s'; a target starts with vulkan1.0 to vulkan1.4, default, "
                    "native%s or @FILE",
                    r->item, tuff_target_names);
    if (!r->native)
        return fail(r, "the target 'native' needs a device; save one with "
                       "'tuff-run --print-target > FILE' and use @FILE");
    r->target = *r->native;
    return true;
}

/* The current item is the file's first. */
static bool read_file_items(reader *r)
{
    const char *at = r->item;
    uint32_t version;
    if (!take(&at, FILE_MAGIC) || !take_number(&at, &version) || *at)
        return fail(r, "not a target file: it must start with '" FILE_MAGIC " %d'", FILE_VERSION);
    if (version != FILE_VERSION)
        return fail(r, "this target file has version %" PRIu32 ", and this tuff reads version %d",
                    version, FILE_VERSION);
    next_item(r);
    return read_starting_point(r) && read_changes(r);
}

static void start_text(reader *r, const char *text)
{
    r->at = text;
    r->line = 1;
    take(&r->at, UTF8_MARK);
    next_item(r);
}

typedef struct file_job {
    reader *r;
    const char *path, *profile;
    FILE *file;
    tuff_arena arena;
} file_job;

static void read_contents(void *data)
{
    file_job *job = data;
    reader *r = job->r;
    tuff_text text = {.arena = &job->arena};
    for (size_t got = 1; got > 0 && text.size <= LONGEST_FILE; text.size += got)
        got = fread(tuff_reserve_text(&text, BUFSIZ), 1, BUFSIZ, job->file);
    if (ferror(job->file))
        return;
    text.bytes[text.size] = '\0';
    const char *start = text.bytes;
    take(&start, UTF8_MARK);
    tuff_json json = {&job->arena, start, text.bytes + text.size};
    if (text.size > LONGEST_FILE) {
        fail(r, "'%s' is too long to be a target file", job->path);
    } else if (strlen(text.bytes) != text.size) {
        fail(r, "'%s' is not a target file: it is not UTF-8 text. If it is UTF-16, convert it",
             job->path);
    } else if (tuff_json_peek(&json) == '{' || job->profile) {
        const char *problem = tuff_read_profile(&r->target, json, job->profile);
        if (problem)
            fail(r, "%s: %s", job->path, problem);
    } else {
        r->file = job->path;
        start_text(r, start);
        read_file_items(r);
        r->file = r->at = NULL;
    }
}

static bool read_file(reader *r, const char *path, const char *profile)
{
    tuff_arena_heap heap = {tuff_system_allocator};
    file_job job = {r, path, profile, fopen(path, "rb"), {&heap}};
    tuff_status status = job.file ? tuff_guard(&heap, read_contents, &job) : TUFF_IO_ERROR;
    if (status != TUFF_OK || ferror(job.file)) {
        fail(r, "cannot read the target file '%s': %s", path, strerror(errno));
        r->status = status == TUFF_OK ? TUFF_IO_ERROR : status;
    }
    if (job.file)
        (void)fclose(job.file);
    tuff_arena_release(&job.arena);
    tuff_arena_heap_release(&heap);
    return r->status == TUFF_OK;
}

static bool read_target(reader *r, const char *text)
{
    if (take(&text, "@")) {
        char path[LONGEST_PATH + 1];
        size_t length = strcspn(text, ",");
        if (length > LONGEST_PATH)
            return fail(r, "the target file's name is too long");
        memcpy(path, text, length);
        path[length] = '\0';
        text += length;
        char profile[LONGEST_ITEM + 1] = "";
        if (take(&text, ",profile=")) {
            length = strcspn(text, ",");
            (void)snprintf(profile, sizeof profile, "%.*s", (int)length, text);
            text += length;
        }
        if (!read_file(r, path, *profile ? profile : NULL))
            return false;
        r->at = text;
        return read_changes(r);
    }
    start_text(r, text);
    if (strncmp(r->item, FILE_MAGIC, strlen(FILE_MAGIC)) != 0)
        return read_starting_point(r) && read_changes(r);
    r->file = "target";
    return read_file_items(r);
}

tuff_status tuff_target_parse(tuff_target *target, const char *text, const tuff_target *native,
                              char *error, size_t error_capacity)
{
    reader r = {.native = native, .error = tuff_writer_over(error, error_capacity)};
    if (!read_target(&r, text))
        return r.status;
    tuff_target_settle(&r.target);
    *target = r.target;
    return TUFF_OK;
}

static const uint32_t *limit_in(const tuff_target *target, const limit_row *limit)
{
    return (const uint32_t *)((const char *)target + limit->offset);
}

/* Writes what differs from `base`, or everything if that is NULL. */
static void write_target(tuff_writer *w, const tuff_target *target, const tuff_target *base,
                         char separator)
{
    tuff_writer_add_text(w, presets[TUFF_VERSION_MINOR(target->vulkan_version)]);
    if (!base || target->spirv_version != base->spirv_version)
        tuff_writer_add(w, "%cspirvVersion=1.%u", separator,
                        TUFF_VERSION_MINOR(target->spirv_version));
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++) {
        bool on = tuff_target_has(target, feature);
        if (base && on == tuff_target_has(base, feature))
            continue;
        tuff_writer_add_bytes(w, (const char[]){separator, on ? '+' : '-'}, 2);
        tuff_writer_add_text(w, tuff_feature_name(feature));
    }
    for (const limit_row *limit = limits; limit < limits + TUFF_COUNT(limits); limit++) {
        const uint32_t *numbers = limit_in(target, limit);
        if (base && memcmp(numbers, limit_in(base, limit), limit->count * sizeof *numbers) == 0)
            continue;
        tuff_writer_add_bytes(w, &separator, 1);
        tuff_writer_add_text(w, limit->name);
        for (unsigned i = 0; i < limit->count; i++) {
            tuff_writer_add_bytes(w, i == 0 ? "=" : "x", 1);
            tuff_writer_add_int(w, numbers[i]);
        }
    }
    for (uint32_t i = 0; i < target->matrix_shape_count; i++) {
        const tuff_matrix_shape *s = &target->matrix_shapes[i];
        tuff_writer_add(w, "%cmatrix=%" PRIu32 "x%" PRIu32 "x%" PRIu32 ":%s:%s:%s:%s", separator,
                        s->m, s->n, s->k, tuff_matrix_components[s->a].name,
                        tuff_matrix_components[s->b].name, tuff_matrix_components[s->c].name,
                        tuff_matrix_components[s->result].name);
    }
}

size_t tuff_target_format(const tuff_target *target, char *text, size_t capacity)
{
    tuff_target preset;
    tuff_target_init_preset(&preset, TUFF_VERSION_MINOR(target->vulkan_version));
    tuff_writer w = tuff_writer_over(text, capacity);
    write_target(&w, target, &preset, ',');
    return w.length;
}

size_t tuff_target_format_file(const tuff_target *target, const char *title, char *text,
                               size_t capacity)
{
    tuff_writer w = tuff_writer_over(text, capacity);
    int title_length = (int)tuff_min((int64_t)strcspn(title, "\r\n"), 512);
    tuff_writer_add(&w, FILE_MAGIC " %d\n# %.*s\n", FILE_VERSION, title_length, title);
    write_target(&w, target, NULL, '\n');
    tuff_writer_add(&w, "\n");
    return w.length;
}
