/* A signature as text. One walk over its fields serves for both writing and reading, so the two
 * cannot drift apart. Fields come in a fixed order, and one that has its usual value is left out:
 *
 *     tuff-signature 1 "scale" parameters=2 x=64 y=1 z=1 words=2;
 *     f32 scalar word=0; f32 memref binding=0 access=3 rank=1 sizes=? strides=1 word=1;
 */
#include "support/signature.h"

#include "support/writer.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "tuff-signature"
#define DAMAGED "its signature is damaged"

enum { VERSION = 2, STORAGE_PER_CHARACTER = 16, MOST_WORDS = 1 << 24 };

static const char *const scalar_names[TUFF_SCALAR_COUNT] = {"i1",    "i8",  "i16",  "i32", "i64",
                                                            "index", "f16", "bf16", "f32", "f64"};
static const char *const kind_names[] = {
    "scalar",        "memref",  "storage-block",  "uniform-block",  "sampled-image",
    "storage-image", "sampler", "combined-image", "workgroup-size", "shared-bytes"};

const char *tuff_scalar_name(tuff_scalar scalar)
{
    return scalar_names[scalar];
}

unsigned tuff_scalar_bytes(tuff_scalar scalar)
{
    static const uint8_t bytes[TUFF_SCALAR_COUNT] = {1, 1, 2, 4, 8, 8, 2, 2, 4, 8};
    return bytes[scalar];
}

uint32_t tuff_scalar_words(tuff_scalar scalar, uint32_t index_bits)
{
    return scalar == TUFF_INDEX ? index_bits / 32 : (tuff_scalar_bytes(scalar) + 3) / 4;
}

uint32_t tuff_parameter_words(const tuff_parameter *parameter, uint32_t index_bits)
{
    if (parameter->kind == TUFF_PARAMETER_SCALAR)
        return parameter->lanes * tuff_scalar_words(parameter->scalar, index_bits);
    if (parameter->kind != TUFF_PARAMETER_MEMREF)
        return 0;
    uint32_t indices = parameter->offset == TUFF_DYNAMIC || parameter->array_size > 0;
    indices += parameter->keeps_offset;
    for (uint32_t i = 0; i < parameter->rank; i++)
        indices += (parameter->sizes[i] == TUFF_DYNAMIC) + (parameter->strides[i] == TUFF_DYNAMIC);
    return indices * (index_bits / 32) * (uint32_t)tuff_max(parameter->array_size, 1);
}

typedef struct codec {
    tuff_writer *writer; /* NULL when reading */
    const char *at;
    char *storage;
    size_t room;
    bool failed; /* from then on, reading gives zeros */
} codec;

static bool take(codec *c, const char *text)
{
    size_t length = strlen(text);
    if (c->failed || strncmp(c->at, text, length) != 0)
        return false;
    c->at += length;
    return true;
}

static inline void literal(codec *c, const char *text)
{
    if (c->writer)
        tuff_writer_add_text(c->writer, text);
    else if (!take(c, text))
        c->failed = true;
}

/* Room for an array that is being read; NULL when writing, or if the text is too short for it. */
static void *reserve(codec *c, uint64_t count, size_t size)
{
    uint64_t bytes = tuff_round_up(count * size, sizeof(int64_t));
    if (c->writer)
        return NULL;
    if (c->failed || bytes > c->room) {
        c->failed = true;
        return NULL;
    }
    c->room -= bytes;
    c->storage += bytes;
    return c->storage - bytes;
}

static void number(codec *c, int64_t *value)
{
    if (c->writer) {
        if (*value == TUFF_DYNAMIC)
            literal(c, "?");
        else
            tuff_writer_add_int(c->writer, *value);
        return;
    }
    *value = TUFF_DYNAMIC;
    if (take(c, "?"))
        return;
    bool is_negative = take(c, "-");
    size_t digits = strspn(c->at, "0123456789");
    uint64_t magnitude = 0;
    for (size_t i = 0; i < digits; i++)
        magnitude = magnitude * 10 + (uint64_t)(*c->at++ - '0');
    c->failed |= digits == 0 || digits > 19 || magnitude > INT64_MAX;
    *value = c->failed ? 0 : is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
}

/* Whether the field is there. */
static bool key(codec *c, const char *name, bool is_wanted)
{
    if (c->writer) {
        if (is_wanted) {
            tuff_writer_add_text(c->writer, " ");
            tuff_writer_add_text(c->writer, name);
            tuff_writer_add_text(c->writer, "=");
        }
        return is_wanted;
    }
    const char *start = c->at;
    if (take(c, " ") && take(c, name) && take(c, "="))
        return true;
    c->at = start;
    return false;
}

static void code_field(codec *c, const char *name, uint32_t *value, uint32_t usual)
{
    int64_t wide = c->writer ? *value : usual;
    if (key(c, name, true))
        number(c, &wide);
    c->failed |= wide < 0 || wide > UINT32_MAX;
    *value = c->failed ? 0 : (uint32_t)wide;
}

static inline void field(codec *c, const char *name, uint32_t *value, uint32_t usual)
{
    if (!c->writer || *value != usual)
        code_field(c, name, value, usual);
}

static void flag(codec *c, const char *name, bool *value, bool usual)
{
    uint32_t wide = *value;
    field(c, name, &wide, usual);
    *value = wide != 0;
}

static void numbers(codec *c, const char *name, const int64_t **values, uint32_t count)
{
    int64_t *stored = reserve(c, count, sizeof *stored);
    if (stored)
        *values = stored;
    if (count > 0 && !key(c, name, true))
        c->failed = true;
    for (uint32_t i = 0; i < count && !c->failed; i++) {
        int64_t value = c->writer ? (*values)[i] : 0;
        if (i > 0)
            literal(c, ",");
        number(c, &value);
        if (stored)
            stored[i] = value;
    }
}

static unsigned choice(codec *c, unsigned value, const char *const *names, size_t count)
{
    literal(c, " ");
    if (c->writer) {
        literal(c, names[value]);
        return value;
    }
    size_t length = strcspn(c->at, " ;");
    for (unsigned i = 0; i < count; i++)
        if (strlen(names[i]) == length && take(c, names[i]))
            return i;
    c->failed = true;
    return 0;
}

/* Bytes that might upset a disassembler or this grammar are a tilde and two letters, A to P. */
static void write_string(codec *c, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at >= '~' || *at == '"' || *at == '\\')
            tuff_writer_add(c->writer, "~%c%c", 'A' + *at / 16, 'A' + *at % 16);
        else
            tuff_writer_add_bytes(c->writer, (const char *)at, 1);
    }
}

static const char *read_string(codec *c)
{
    const char *end = c->at + strcspn(c->at, "\"");
    char *text = reserve(c, (size_t)(end - c->at) + 1, 1);
    if (!text)
        return "";
    char *next = text;
    while (c->at < end) {
        bool is_escape = c->at[0] == '~' && end - c->at >= 3;
        *next++ = (char)(is_escape ? (c->at[1] - 'A') * 16 + c->at[2] - 'A' : c->at[0]);
        c->at += is_escape ? 3 : 1;
    }
    *next = '\0';
    return text;
}

static void string(codec *c, const char **text)
{
    literal(c, " \"");
    if (c->writer)
        write_string(c, *text ? *text : "");
    else
        *text = read_string(c);
    literal(c, "\"");
}

static void features(codec *c, bool needs[TUFF_FEATURE_COUNT])
{
    if (c->writer) {
        for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++) {
            if (needs[feature]) {
                tuff_writer_add_text(c->writer, tuff_fault_of(feature) ? " -" : " +");
                tuff_writer_add_text(c->writer, tuff_feature_name(feature));
            }
        }
        return;
    }
    while (take(c, " +") || take(c, " -")) {
        size_t length = strcspn(c->at, " ;");
        tuff_feature feature = tuff_feature_named(c->at, length);
        c->failed |= feature == TUFF_FEATURE_none;
        needs[feature] = true;
        c->at += length;
    }
}

static void walk_parameter(codec *c, tuff_parameter *p)
{
    p->scalar = choice(c, p->scalar, scalar_names, TUFF_SCALAR_COUNT);
    p->kind = choice(c, p->kind, kind_names, TUFF_COUNT(kind_names));
    field(c, "lanes", &p->lanes, 1);
    field(c, "array", &p->array_size, 0);
    field(c, "set", &p->set, 0);
    field(c, "binding", &p->binding, TUFF_ABSENT);
    field(c, "access", &p->access, 0);
    field(c, "rank", &p->rank, 0);
    numbers(c, "sizes", &p->sizes, p->rank);
    numbers(c, "strides", &p->strides, p->rank);
    if (key(c, "offset", p->offset != 0))
        number(c, &p->offset);
    field(c, "word", &p->first_word, TUFF_ABSENT);
    flag(c, "keeps-offset", &p->keeps_offset, false);
    flag(c, "whole-buffer", &p->needs_whole_buffer, false);
    flag(c, "address", &p->has_address, false);
    field(c, "address-word", &p->address_word, 0);
    field(c, "specialization", &p->specialization, TUFF_ABSENT);
    field(c, "axis", &p->axis, 0);
    field(c, "bytes", &p->block_bytes, 0);
    field(c, "stride", &p->block_stride, 0);
    field(c, "format", &p->image_format, 0);
    flag(c, "distinct", &p->required.distinct, false);
    field(c, "alignment", &p->required.alignment, 0);
    flag(c, "fast-distinct", &p->fast.distinct, false);
    field(c, "fast-alignment", &p->fast.alignment, 0);
    p->is_limited = key(c, "limit", p->is_limited);
    if (p->is_limited) {
        number(c, &p->least);
        literal(c, ",");
        number(c, &p->most);
    }
    literal(c, ";");
}

static void walk_message(codec *c, tuff_message *m)
{
    string(c, &m->text);
    string(c, &m->file);
    flag(c, "assertion", &m->is_assertion, false);
    field(c, "line", &m->line, 0);
    field(c, "column", &m->column, 0);
    field(c, "arguments", &m->argument_count, 0);
    tuff_scalar *stored = reserve(c, m->argument_count, sizeof *stored);
    if (stored)
        m->arguments = stored;
    for (uint32_t i = 0; i < m->argument_count && !c->failed; i++) {
        tuff_scalar type =
            choice(c, c->writer ? m->arguments[i] : 0, scalar_names, TUFF_SCALAR_COUNT);
        if (stored)
            stored[i] = type;
    }
    literal(c, ";");
}

static void walk_kernel(codec *c, tuff_signature *s)
{
    static const char axis_keys[3][5][8] = {{"x", "base-x", "grid-x", "split-x", "limit-x"},
                                            {"y", "base-y", "grid-y", "split-y", "limit-y"},
                                            {"z", "base-z", "grid-z", "split-z", "limit-z"}};
    string(c, &s->name);
    field(c, "parameters", &s->parameter_count, 0);
    field(c, "index", &s->index_bits, 32);
    for (int axis = 0; axis < 3; axis++) {
        field(c, axis_keys[axis][0], &s->workgroup_size[axis], 0);
        field(c, axis_keys[axis][1], &s->grid_base_word[axis], TUFF_ABSENT);
        field(c, axis_keys[axis][2], &s->grid_size_word[axis], TUFF_ABSENT);
        flag(c, axis_keys[axis][3], &s->can_split[axis], true);
        field(c, axis_keys[axis][4], &s->grid_limit[axis], 0);
    }
    field(c, "shared", &s->workgroup_bytes, 0);
    field(c, "subgroup", &s->subgroup_size, 0);
    field(c, "least-subgroup", &s->least_subgroup, 0);
    field(c, "most-subgroup", &s->most_subgroup, 0);
    flag(c, "full-subgroups", &s->needs_full_subgroups, false);
    field(c, "words", &s->constant_words, 0);
    field(c, "constants-binding", &s->constants_binding, TUFF_ABSENT);
    field(c, "fast", &s->fast_specialization, TUFF_ABSENT);
    field(c, "messages-binding", &s->messages_binding, TUFF_ABSENT);
    field(c, "messages", &s->message_count, 0);
    field(c, "unpreserved", &s->unpreserved_widths, 0);
    features(c, s->needs);
    literal(c, ";");
}

static void walk_signature(codec *c, tuff_signature *s)
{
    walk_kernel(c, s);
    tuff_parameter *parameters = reserve(c, s->parameter_count, sizeof *parameters);
    for (uint32_t i = 0; i < s->parameter_count && !c->failed; i++) {
        tuff_parameter parameter = c->writer ? s->parameters[i] : (tuff_parameter){0};
        walk_parameter(c, &parameter);
        if (parameters)
            parameters[i] = parameter;
    }
    tuff_message *messages = reserve(c, s->message_count, sizeof *messages);
    for (uint32_t i = 0; i < s->message_count && !c->failed; i++) {
        tuff_message message = c->writer ? s->messages[i] : (tuff_message){0};
        walk_message(c, &message);
        if (messages)
            messages[i] = message;
    }
    s->parameters = parameters;
    s->messages = messages;
}

size_t tuff_signature_format(const tuff_signature *signature, char *text, size_t capacity)
{
    tuff_writer writer = tuff_writer_over(text, capacity);
    tuff_signature copy = *signature;
    tuff_writer_add_text(&writer, MAGIC " ");
    tuff_writer_add_int(&writer, VERSION);
    walk_signature(&(codec){.writer = &writer}, &copy);
    return writer.length;
}

static bool fits_constants(const tuff_signature *s, uint32_t first_word, uint32_t words)
{
    return words == 0 || first_word == TUFF_ABSENT ||
           (uint64_t)first_word + words <= s->constant_words;
}

static bool is_alignment(uint32_t alignment)
{
    return alignment == 0 || tuff_is_power_of_two(alignment);
}

static bool is_sound_parameter(const tuff_signature *s, const tuff_parameter *p)
{
    bool has_lanes = p->kind == TUFF_PARAMETER_SCALAR || p->kind == TUFF_PARAMETER_MEMREF;
    if (p->rank > TUFF_MAX_RANK || p->lanes > MOST_WORDS || (has_lanes && p->lanes == 0) ||
        p->array_size > MOST_WORDS || p->axis > 2)
        return false;
    if (p->has_address && (p->kind != TUFF_PARAMETER_MEMREF || p->array_size > 0 ||
                           (uint64_t)p->address_word + 2 > s->constant_words))
        return false;
    for (uint32_t i = 0; i < p->rank; i++)
        if (p->sizes[i] < 0 && p->sizes[i] != TUFF_DYNAMIC)
            return false;
    return is_alignment(p->required.alignment) && is_alignment(p->fast.alignment) &&
           fits_constants(s, p->first_word, tuff_parameter_words(p, s->index_bits));
}

/* All that the runtime would otherwise have to doubt at each launch. */
static bool is_sound(const tuff_signature *s)
{
    if ((s->index_bits != 32 && s->index_bits != 64) || s->constant_words > MOST_WORDS)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!fits_constants(s, s->grid_base_word[axis], 1) ||
            !fits_constants(s, s->grid_size_word[axis], 1))
            return false;
    for (uint32_t i = 0; i < s->parameter_count; i++)
        if (!is_sound_parameter(s, &s->parameters[i]))
            return false;
    return true;
}

bool tuff_signature_is_in(const char *text)
{
    return strncmp(text, MAGIC " ", sizeof MAGIC) == 0;
}

size_t tuff_signature_storage(const char *text)
{
    return strlen(text) * STORAGE_PER_CHARACTER;
}

const char *tuff_signature_parse(tuff_signature *signature, const char *text, void *storage)
{
    codec c = {.at = text, .storage = storage, .room = tuff_signature_storage(text)};
    int64_t version;
    literal(&c, MAGIC " ");
    number(&c, &version);
    if (!c.failed && version > VERSION)
        return "its signature was written by a later version of tuff";
    *signature = (tuff_signature){0};
    walk_signature(&c, signature);
    return c.failed || *c.at || version < 1 || !is_sound(signature) ? DAMAGED : NULL;
}
