/* Reads attributes: the containers, enumerations and layouts here, and the rest by dispatch. */
#include "ir/text/parser.h"

#include <stdlib.h>

#define TUFF_ENUM(name) extern const tuff_enum name; /* NOLINT(readability-redundant-*) */
#include "ir/dialect/enums.def"
#undef TUFF_ENUM

static const tuff_enum *const enumerations[] = {
#define TUFF_ENUM(name) &(name),
#include "ir/dialect/enums.def"
#undef TUFF_ENUM
};

static const tuff_enum_case *case_named(const tuff_enum *enumeration, tuff_token name)
{
    for (const tuff_enum_case *option = enumeration->cases; option->name; option++)
        if (tuff_token_is(name, option->name))
            return option;
    return NULL;
}

static uint32_t value_named(tuff_parser *p, const tuff_enum *enumeration, tuff_token name)
{
    const tuff_enum_case *found = case_named(enumeration, name);
    if (found)
        return found->value;
    tuff_text options = {.arena = p->arena};
    for (const tuff_enum_case *option = enumeration->cases; option->name; option++)
        tuff_appendf(&options, "%s%s", options.size ? ", " : "one of ", option->name);
    tuff_expected(p, options.bytes);
}

bool tuff_sees_enum_name(const tuff_parser *p, const tuff_enum *enumeration)
{
    return case_named(enumeration, p->token) != NULL;
}

/* The case in the string at hand; for flags, the cases with bars between. */
static uint32_t quoted_value(tuff_parser *p, const tuff_enum *enumeration)
{
    const char *at = p->token.text;
    uint32_t value = 0;
    do {
        at += 1 + strspn(at + 1, " ");
        uint32_t size = (uint32_t)strcspn(at, enumeration->is_flags ? "|\" " : "\"");
        value |= value_named(p, enumeration, (tuff_token){.text = at, .size = size});
        at += size + strspn(at + size, " ");
    } while (*at != '"');
    return value;
}

uint32_t tuff_parse_enum_name(tuff_parser *p, const tuff_enum *enumeration)
{
    uint32_t value = 0;
    do {
        value |= p->token.kind == TUFF_TOKEN_STRING ? quoted_value(p, enumeration)
                                                    : value_named(p, enumeration, p->token);
        tuff_advance(p);
    } while (enumeration->is_flags && tuff_accept(p, "|"));
    return value;
}

uint32_t tuff_parse_bracketed_enum(tuff_parser *p, const tuff_enum *enumeration)
{
    tuff_expect(p, "<");
    uint32_t value = tuff_parse_enum_name(p, enumeration);
    while (enumeration->is_flags && tuff_accept(p, ","))
        value |= tuff_parse_enum_name(p, enumeration);
    tuff_expect(p, ">");
    return value;
}

/* Whether the text at hand starts as #dialect.mnemonic or #dialect<mnemonic does. */
static bool sees_enum(const tuff_parser *p, const tuff_enum *enumeration)
{
    const char *at = p->token.text + 1;
    if (!enumeration->dialect || *enumeration->dialect != *at)
        return false;
    size_t size = strlen(enumeration->dialect);
    if (strncmp(at, enumeration->dialect, size) != 0 || (at[size] != '.' && at[size] != '<'))
        return false;
    at = at[size] == '<' ? tuff_skip_space(p, at + size + 1) : at + size + 1;
    size = strlen(enumeration->mnemonic);
    return strncmp(at, enumeration->mnemonic, size) == 0 && !tuff_char_is(at[size], TUFF_CHAR_WORD);
}

static const tuff_attr *parse_enum(tuff_parser *p, const tuff_enum *enumeration)
{
    bool mnemonic_inside = !memchr(p->token.text, '.', p->token.size);
    tuff_advance(p);
    if (mnemonic_inside) {
        tuff_expect(p, "<");
        tuff_advance(p);
    }
    uint32_t value = mnemonic_inside && !tuff_sees(p, "<")
                         ? tuff_parse_enum_name(p, enumeration)
                         : tuff_parse_bracketed_enum(p, enumeration);
    if (mnemonic_inside)
        tuff_expect(p, ">");
    return tuff_enum_attr(p->ctx, enumeration, value);
}

static const tuff_attr *parse_opaque(tuff_parser *p)
{
    const tuff_attr *text = tuff_parse_opaque_text(p);
    tuff_attr sketch = {.kind = TUFF_ATTR_OPAQUE, .text = text->text, .count = text->count};
    if (tuff_accept(p, ":"))
        sketch.type = tuff_parse_type(p);
    return tuff_intern_attr(p->ctx, &sketch);
}

static const tuff_attr *parse_dialect_attr(tuff_parser *p)
{
    if (tuff_sees_alias(p))
        return tuff_parse_alias(p)->attr;
    for (size_t i = 0; i < TUFF_COUNT(enumerations); i++)
        if (sees_enum(p, enumerations[i]))
            return parse_enum(p, enumerations[i]);
    const tuff_attr *attr = tuff_parse_spirv_attr(p);
    return attr ? attr : parse_opaque(p);
}

static const tuff_attr *parse_array(tuff_parser *p)
{
    tuff_attr_list items = {0};
    tuff_expect(p, "[");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "]"); i++) {
        const tuff_attr *item = tuff_parse_attr(p);
        TUFF_PUSH(p->arena, &items, item);
    }
    return tuff_array_attr(p->ctx, items.items, items.count);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(const tuff_attr *const *)a)->text, (*(const tuff_attr *const *)b)->text);
}

const tuff_attr *tuff_make_dictionary(tuff_parser *p, tuff_attr_list entries, const char *at)
{
    if (entries.count > 2)
        qsort(entries.items, entries.count / 2, 2 * sizeof *entries.items, compare_entries);
    for (uint32_t i = 2; i < entries.count; i += 2)
        if (entries.items[i] == entries.items[i - 2])
            tuff_error_at(p, at, "duplicate key '%s'", entries.items[i]->text);
    return tuff_intern_attr(
        p->ctx,
        &(tuff_attr){.kind = TUFF_ATTR_DICTIONARY, .items = entries.items, .count = entries.count});
}

/* In a dictionary, a colon after a string can only start its type. That is kept as text. */
static const tuff_attr *parse_entry_value(tuff_parser *p)
{
    bool is_typed_string = p->token.kind == TUFF_TOKEN_STRING && tuff_peek(p) == ':';
    return is_typed_string ? parse_opaque(p) : tuff_parse_attr(p);
}

const tuff_attr *tuff_parse_dictionary(tuff_parser *p)
{
    const char *at = p->token.text;
    tuff_attr_list entries = {0};
    tuff_expect(p, "{");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "}"); i++) {
        const tuff_attr *name = tuff_parse_key(p);
        const tuff_attr *value =
            tuff_accept(p, "=") ? parse_entry_value(p) : tuff_unit_attr(p->ctx);
        TUFF_PUSH(p->arena, &entries, name);
        TUFF_PUSH(p->arena, &entries, value);
    }
    return tuff_make_dictionary(p, entries, at);
}

static const tuff_attr *parse_symbol(tuff_parser *p)
{
    tuff_attr_list path = {0};
    for (;;) {
        const tuff_attr *name = tuff_parse_symbol_name(p);
        TUFF_PUSH(p->arena, &path, name);
        if (!tuff_sees(p, ":") || tuff_peek(p) != ':')
            break;
        tuff_advance(p);
        tuff_advance(p);
    }
    return tuff_intern_attr(
        p->ctx, &(tuff_attr){.kind = TUFF_ATTR_SYMBOL, .items = path.items, .count = path.count});
}

static int64_t parse_stride(tuff_parser *p)
{
    const char *at = p->token.text;
    if (tuff_accept(p, "?"))
        return TUFF_DYNAMIC;
    int64_t stride = tuff_parse_int(p);
    if (stride == TUFF_DYNAMIC)
        tuff_error_at(p, at, "this stride or offset is too large");
    return stride;
}

static const tuff_attr *parse_strided(tuff_parser *p)
{
    int64_t strides[TUFF_MAX_RANK], offset = 0;
    uint32_t rank = 0;
    tuff_expect(p, "<");
    tuff_expect(p, "[");
    for (; tuff_list_goes_on(p, rank, "]"); rank++) {
        if (rank == TUFF_MAX_RANK)
            tuff_unsupported_at(p, p->token.text, "a layout has at most %d strides", TUFF_MAX_RANK);
        strides[rank] = parse_stride(p);
    }
    if (tuff_accept(p, ",")) {
        tuff_expect(p, "offset");
        tuff_expect(p, ":");
        offset = parse_stride(p);
    }
    tuff_expect(p, ">");
    return tuff_strided_attr(p->ctx, offset, strides, rank);
}

static const struct {
    const char *keyword;
    const tuff_attr *(*parse)(tuff_parser *p);
} keyword_attrs[] = {{"array", tuff_parse_dense_array},
                     {"dense", tuff_parse_dense},
                     {"dense_resource", tuff_parse_dense_resource},
                     {"strided", parse_strided},
                     {"affine_map", tuff_parse_affine_map},
                     {"affine_set", tuff_parse_integer_set},
                     {"loc", tuff_parse_location}};

static const tuff_attr *parse_word_attr(tuff_parser *p)
{
    for (size_t i = 0; i < TUFF_COUNT(keyword_attrs); i++)
        if (tuff_accept(p, keyword_attrs[i].keyword))
            return keyword_attrs[i].parse(p);
    if (tuff_accept(p, "true"))
        return tuff_bool_attr(p->ctx, true);
    if (tuff_accept(p, "false"))
        return tuff_bool_attr(p->ctx, false);
    if (tuff_accept(p, "unit"))
        return tuff_unit_attr(p->ctx);
    if (tuff_sees(p, "sparse") || tuff_sees(p, "distinct"))
        return parse_opaque(p);
    if (!tuff_sees_type(p))
        tuff_expected(p, "an attribute");
    return tuff_attr_for_type(p->ctx, tuff_parse_type(p));
}

static const tuff_attr *parse_any(tuff_parser *p)
{
    if (tuff_sees_integer(p) || p->token.kind == TUFF_TOKEN_FLOAT)
        return tuff_parse_number_attr(p);
    switch (*p->token.text) {
    case '"':
        return tuff_parse_string(p);
    case '[':
        return parse_array(p);
    case '{':
        return tuff_parse_dictionary(p);
    case '@':
        return parse_symbol(p);
    case '#':
        return parse_dialect_attr(p);
    default:
        return parse_word_attr(p);
    }
}

const tuff_attr *tuff_parse_attr(tuff_parser *p)
{
    tuff_enter_nesting(p);
    const tuff_attr *attr = parse_any(p);
    tuff_leave_nesting(p);
    return attr;
}
