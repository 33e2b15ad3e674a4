/* Decodes the attributes and types of bytecode. Those of the builtin dialect have an encoding, and
 * the others are text. A compound type is spelt out and parsed, so that one set of rules holds. */
#include "ir/bytecode/reader.h"

#include <inttypes.h>

enum { MOST_UNSHARED = 1 << 20 }; /* entries that one may stand for, beyond the file's size */

typedef enum attr_code {
    ARRAY,
    DICTIONARY,
    STRING,
    TYPED_STRING,
    FLAT_SYMBOL,
    SYMBOL,
    TYPE,
    UNIT,
    INTEGER,
    FLOAT,
    CALL_SITE,
    FILE_PLACE,
    FUSED,
    FUSED_WITH_METADATA,
    NAMED_PLACE,
    UNKNOWN_PLACE,
    RESOURCE,
    DENSE_ARRAY,
    DENSE,
    DENSE_STRINGS,
    SPARSE,
    DISTINCT,
    FILE_RANGE
} attr_code;

/* For each code of a builtin type, its text. Each % stands for the next part of its encoding: i an
 * integer's width and sign, t a type, T a list of them, s sizes and a an attribute. An m is an
 * attribute too, which is encoded first and shown at the M. A v is a list that says which sizes are
 * scalable. */
static const char *const type_texts[] = {
    "%i",
    "index",
    "(%T) -> (%T)",
    "bf16",
    "f16",
    "f32",
    "f64",
    "f80",
    "f128",
    "complex<%t>",
    "memref<%s%t, %a>",
    "%mmemref<%s%t, %a, %M>",
    "none",
    "tensor<%s%t>",
    "%mtensor<%s%t, %M>",
    "tuple<%T>",
    "memref<*x%t>",
    "%mmemref<*x%t, %M>",
    "tensor<*x%t>",
    "vector<%s%t>",
    "%vvector<[%s%t]>",
};

static void append_type_part(tuff_byte_range *in, char part, const tuff_attr **early,
                             tuff_text *text)
{
    static const char *const signs[] = {"i", "si", "ui", "?"};
    tuff_module *module = in->file->p->module;
    if (part == 'i') {
        uint64_t number = tuff_take_number(in);
        tuff_appendf(text, "%s%" PRIu64, signs[number & 3], number >> 2);
    } else if (part == 'm') {
        *early = tuff_take_attr(in);
    } else if (part == 'a' || part == 'M') {
        tuff_append(text, tuff_show_attr(module, part == 'a' ? tuff_take_attr(in) : *early));
    } else if (part == 'v') {
        tuff_take_blob(in);
    } else if (part == 's') {
        for (uint32_t count = tuff_take_count(in); count > 0; count--) {
            int64_t size = tuff_take_signed(in);
            tuff_appendf(text, size == TUFF_DYNAMIC ? "?x" : "%" PRId64 "x", size);
        }
    } else {
        for (uint32_t i = 0, count = part == 'T' ? tuff_take_count(in) : 1; i < count; i++)
            tuff_appendf(text, i > 0 ? ", %s" : "%s", tuff_show_type(module, tuff_take_type(in)));
    }
}

static const char *spell_type(tuff_byte_range *in)
{
    uint32_t code = tuff_checked_index(in, tuff_take_number(in), TUFF_COUNT(type_texts));
    tuff_text text = {.arena = &in->file->p->lasting}; /* the parser remembers spellings */
    const tuff_attr *early = NULL;
    for (const char *at = type_texts[code]; *at; at++) {
        if (*at == '%')
            append_type_part(in, *++at, &early, &text);
        else
            tuff_append_bytes(&text, at, 1);
    }
    return text.bytes;
}

/* Attributes. */

static const tuff_attr *take_name(tuff_byte_range *in)
{
    return tuff_checked_name(in, tuff_take_attr_of_kind(in, TUFF_ATTR_STRING));
}

static const tuff_attr *take_collection(tuff_byte_range *in, attr_code code)
{
    tuff_parser *p = in->file->p;
    tuff_attr_list items = {0};
    if (code != ARRAY && code != DICTIONARY)
        TUFF_PUSH(p->arena, &items, take_name(in));
    for (uint32_t count = code == FLAT_SYMBOL ? 0 : tuff_take_count(in); count > 0; count--) {
        if (code == DICTIONARY)
            TUFF_PUSH(p->arena, &items, take_name(in));
        TUFF_PUSH(p->arena, &items,
                  code == SYMBOL ? tuff_take_attr_of_kind(in, TUFF_ATTR_SYMBOL)->items[0]
                                 : tuff_take_attr(in));
    }
    if (code == DICTIONARY)
        return tuff_make_dictionary(p, items, p->start);
    return tuff_intern_attr(p->ctx, &(tuff_attr){code == ARRAY ? TUFF_ATTR_ARRAY : TUFF_ATTR_SYMBOL,
                                                 .items = items.items, .count = items.count});
}

/* A line, a column, and for a range an end column or both ends. */
static const tuff_attr *take_place(tuff_byte_range *in, attr_code code)
{
    tuff_context *ctx = in->file->p->ctx;
    const tuff_attr *zero = tuff_int_attr(ctx, TUFF_I64, 0);
    const tuff_attr *items[5] = {tuff_take_attr_of_kind(in, TUFF_ATTR_STRING), zero, zero};
    uint32_t count = code == FILE_PLACE ? 2 : tuff_checked_index(in, tuff_take_number(in), 5);
    for (uint32_t i = 1; i <= count; i++)
        items[i] = tuff_int_attr(ctx, TUFF_I64, (uint32_t)tuff_take_number(in));
    if (count == 3) {
        items[4] = items[3];
        items[3] = items[1];
    }
    return tuff_location_attr(ctx, TUFF_LOCATION_FILE, items, count > 2 ? 5 : 3);
}

static const tuff_attr *take_nested_location(tuff_byte_range *in, attr_code code)
{
    tuff_parser *p = in->file->p;
    bool is_fused = code == FUSED || code == FUSED_WITH_METADATA;
    tuff_attr_list items = {0};
    if (code != CALL_SITE)
        TUFF_PUSH(p->arena, &items,
                  is_fused ? tuff_unit_attr(p->ctx) : tuff_take_attr_of_kind(in, TUFF_ATTR_STRING));
    for (uint32_t count = is_fused ? tuff_take_count(in) : 2 - items.count; count > 0; count--)
        TUFF_PUSH(p->arena, &items, tuff_take_attr_of_kind(in, TUFF_ATTR_LOCATION));
    if (code == FUSED_WITH_METADATA)
        items.items[0] = tuff_take_attr(in);
    if (code == NAMED_PLACE && items.items[1]->variant == TUFF_LOCATION_UNKNOWN)
        items.count = 1;
    tuff_location_kind kind = is_fused            ? TUFF_LOCATION_FUSED
                              : code == CALL_SITE ? TUFF_LOCATION_CALL_SITE
                                                  : TUFF_LOCATION_NAME;
    return tuff_location_attr(p->ctx, kind, items.items, items.count);
}

static const tuff_type *take_scalar_type(tuff_byte_range *in)
{
    const tuff_type *type = tuff_take_type(in);
    if (!tuff_is_scalar(type))
        tuff_damaged(in, "a number has a type that is none");
    return type;
}

static const tuff_attr *take_dense_array(tuff_byte_range *in)
{
    tuff_parser *p = in->file->p;
    const tuff_type *type = take_scalar_type(in);
    uint32_t count = tuff_take_count(in);
    tuff_byte_range data = tuff_take_blob(in);
    if (type->kind == TUFF_TYPE_INDEX)
        tuff_damaged(in, "a dense array holds indices");
    int64_t *ints = TUFF_NEW(p->arena, int64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        for (uint32_t shift = 0; shift < type->width; shift += 8)
            bits |= (uint64_t)tuff_take_byte(&data) << shift;
        ints[i] = tuff_array_element(type, tuff_truncate(bits, type->width));
    }
    return tuff_intern_attr(
        p->ctx, &(tuff_attr){TUFF_ATTR_DENSE_ARRAY, .type = type, .ints = ints, .count = count});
}

static const tuff_attr *take_elements(tuff_byte_range *in, attr_code code)
{
    tuff_bytecode *file = in->file;
    tuff_parser *p = file->p;
    const tuff_type *type = tuff_take_type(in);
    tuff_check_elements_type(p, type, p->start);
    if (code == RESOURCE) {
        uint32_t index = tuff_checked_index(in, tuff_take_number(in), file->resource_names.count);
        const tuff_attr *name = file->resource_names.items[index];
        return tuff_intern_attr(p->ctx, &(tuff_attr){TUFF_ATTR_RESOURCE, .type = type,
                                                     .text = name->text, .count = name->count});
    }
    tuff_byte_range data = tuff_take_blob(in);
    size_t size = tuff_bytes_left(&data);
    return tuff_raw_elements(p, type, tuff_duplicate(&p->ctx->arena, data.at, size), size,
                             p->start);
}

/* Kept as text, as the parser keeps it. */
static const tuff_attr *take_typed_string(tuff_byte_range *in)
{
    tuff_module *module = in->file->p->module;
    const char *text = tuff_show_attr(module, tuff_string_at(in, tuff_take_number(in)));
    return tuff_intern_attr(module->ctx, &(tuff_attr){TUFF_ATTR_OPAQUE, .type = tuff_take_type(in),
                                                      .text = text, .count = strlen(text)});
}

static const tuff_attr *decode_attr(tuff_byte_range *in)
{
    tuff_parser *p = in->file->p;
    attr_code code = (attr_code)tuff_checked_index(in, tuff_take_number(in), FILE_RANGE + 1);
    switch (code) {
    case ARRAY:
    case DICTIONARY:
    case FLAT_SYMBOL:
    case SYMBOL:
        return take_collection(in, code);
    case STRING:
        return tuff_string_at(in, tuff_take_number(in));
    case TYPED_STRING:
        return take_typed_string(in);
    case TYPE:
        return tuff_attr_for_type(p->ctx, tuff_take_type(in));
    case UNIT:
        return tuff_unit_attr(p->ctx);
    case INTEGER:
    case FLOAT: {
        const tuff_type *type = take_scalar_type(in);
        return tuff_scalar_attr(
            p->ctx, type, type->width <= 8 ? tuff_take_byte(in) : (uint64_t)tuff_take_signed(in));
    }
    case FILE_PLACE:
    case FILE_RANGE:
        return take_place(in, code);
    case CALL_SITE:
    case FUSED:
    case FUSED_WITH_METADATA:
    case NAMED_PLACE:
        return take_nested_location(in, code);
    case UNKNOWN_PLACE:
        return tuff_location_attr(p->ctx, TUFF_LOCATION_UNKNOWN, NULL, 0);
    case DENSE_ARRAY:
        return take_dense_array(in);
    case DENSE:
    case RESOURCE:
        return take_elements(in, code);
    default:
        tuff_unsupported_at(p, p->start, "%s are not supported in bytecode",
                            code == DISTINCT ? "distinct attributes"
                                             : "sparse elements and strings");
    }
}

static const void *decode(tuff_bytecode_entry *entry, bool is_type)
{
    tuff_byte_range in = entry->bytes;
    tuff_parser *p = in.file->p;
    if (entry->is_text && (tuff_bytes_left(&in) == 0 || in.end[-1] != '\0'))
        tuff_damaged(&in, "a text has no end");
    if (!entry->is_text && strcmp(entry->dialect, "builtin") != 0)
        tuff_unsupported_at(p, p->start,
                            "the dialect '%.40s' has an encoding that tuff cannot read",
                            entry->dialect);
    const void *decoded = entry->is_text || is_type ? NULL : decode_attr(&in);
    if (!decoded)
        tuff_parse_aside(p, entry->is_text ? in.at : spell_type(&in), p->start,
                         is_type ? tuff_read_type : tuff_read_attr, &decoded);
    if (!entry->is_text)
        tuff_expect_end(&in);
    return decoded;
}

/* Entries share their parts, so a small file could stand for something deep or vast. */
static const void *entry_at(tuff_bytecode *file, uint32_t index)
{
    tuff_parser *p = file->p;
    tuff_bytecode_entry *entry = &file->entries.items[index], *outer = file->decoding;
    if (!entry->decoded) {
        file->decoding = entry;
        entry->weight = 1;
        tuff_enter_nesting(p);
        p->deepest = p->depth;
        entry->decoded = decode(entry, index >= file->attr_count);
        entry->depth = (uint32_t)tuff_max(entry->depth, entry->is_text ? p->deepest - p->depth : 0);
        tuff_leave_nesting(p);
        file->decoding = outer;
    }
    if (!outer)
        return entry->decoded;
    outer->depth = (uint32_t)tuff_max(outer->depth, entry->depth + 1);
    outer->weight += entry->weight;
    if (outer->depth >= TUFF_MAX_NESTING ||
        outer->weight > MOST_UNSHARED + (size_t)(file->end - file->start))
        tuff_unsupported_at(p, p->start, "an attribute or a type is too deep or too large");
    return entry->decoded;
}

const tuff_attr *tuff_attr_at(const tuff_byte_range *in, uint64_t index)
{
    return entry_at(in->file, tuff_checked_index(in, index, in->file->attr_count));
}

const tuff_attr *tuff_take_attr(tuff_byte_range *in)
{
    return tuff_attr_at(in, tuff_take_number(in));
}

const tuff_attr *tuff_take_attr_of_kind(tuff_byte_range *in, tuff_attr_kind kind)
{
    const tuff_attr *attr = tuff_take_attr(in);
    if (attr->kind != kind)
        tuff_damaged(in, "an attribute is of the wrong kind");
    return attr;
}

const tuff_type *tuff_type_at(const tuff_byte_range *in, uint64_t index)
{
    tuff_bytecode *file = in->file;
    return entry_at(file,
                    file->attr_count +
                        tuff_checked_index(in, index, file->entries.count - file->attr_count));
}

const tuff_type *tuff_take_type(tuff_byte_range *in)
{
    return tuff_type_at(in, tuff_take_number(in));
}
