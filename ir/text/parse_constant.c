/* Reads numbers, alone and as the elements of dense attributes. */
#include "ir/text/decimal.h"
#include "ir/text/parser.h"

#include <inttypes.h>

/* A number as it was written. Its type may come after it. */
typedef struct literal {
    tuff_token token;
    bool negative;
    uint64_t magnitude; /* of an integer */
} literal;

static literal parse_literal(tuff_parser *p)
{
    literal number = {.negative = tuff_accept(p, "-")};
    number.token = p->token;
    if (number.token.kind == TUFF_TOKEN_INTEGER)
        number.magnitude = tuff_parse_unsigned(p, UINT64_MAX);
    else if (number.token.kind == TUFF_TOKEN_FLOAT)
        tuff_advance(p);
    else
        tuff_expected(p, "a number");
    return number;
}

static _Noreturn void reject(tuff_parser *p, literal number, const char *fault,
                             const tuff_type *type)
{
    tuff_error_at(p, number.token.text, "%s%.*s %s '%s'", number.negative ? "-" : "",
                  TUFF_SHOW_TOKEN(number.token), fault, tuff_show_type(p->module, type));
}

static uint64_t float_bits(tuff_parser *p, literal number, const tuff_type *type)
{
    tuff_token token = number.token;
    if (token.kind == TUFF_TOKEN_FLOAT) {
        unsigned format = tuff_evaluated_as(type);
        double magnitude = tuff_read_decimal(token.text);
        if (format == TUFF_F8E8M0FNU) /* a literal goes to the nearest power of two */
            magnitude = magnitude * 4 / 3;
        return tuff_float_to_bits(format, number.negative ? -magnitude : magnitude);
    }
    if (token.size <= 2 || token.text[1] != 'x')
        reject(p, number, "needs a decimal point to be of type", type);
    if (number.negative || number.magnitude != tuff_truncate(number.magnitude, type->width))
        reject(p, number, "is not a bit pattern of", type);
    return number.magnitude;
}

/* A signless integer may be written as a signed or as an unsigned one. */
static uint64_t integer_bits(tuff_parser *p, literal number, const tuff_type *type)
{
    if (number.token.kind == TUFF_TOKEN_FLOAT)
        reject(p, number, "is a float, and cannot be of type", type);
    uint64_t half = UINT64_C(1) << (type->width - 1), most = half - 1;
    if (number.negative)
        most = type->variant == TUFF_UNSIGNED ? 0 : half;
    else if (type->kind == TUFF_TYPE_INTEGER && type->variant != TUFF_SIGNED)
        most += half;
    if (number.magnitude > most)
        reject(p, number, "is out of range for", type);
    return tuff_truncate(number.negative ? 0 - number.magnitude : number.magnitude, type->width);
}

static uint64_t bits_of(tuff_parser *p, literal number, const tuff_type *type)
{
    if (!tuff_is_scalar(type))
        reject(p, number, "is a scalar, and needs dense<...> around it to be of type", type);
    return type->kind == TUFF_TYPE_FLOAT ? float_bits(p, number, type)
                                         : integer_bits(p, number, type);
}

uint64_t tuff_parse_scalar(tuff_parser *p, const tuff_type *type)
{
    if (tuff_is_bool(type) && tuff_accept(p, "true"))
        return 1;
    if (tuff_is_bool(type) && tuff_accept(p, "false"))
        return 0;
    return bits_of(p, parse_literal(p), type);
}

const tuff_attr *tuff_parse_number_attr(tuff_parser *p)
{
    literal number = parse_literal(p);
    if (p->token.text == p->previous_end && (*p->token.text | 32) == 'e')
        tuff_error_at(p, number.token.text, "a float needs a decimal point, as in 1.0e-5");
    tuff_scalar implied = number.token.kind == TUFF_TOKEN_FLOAT ? TUFF_F64 : TUFF_I64;
    const tuff_type *type =
        tuff_accept(p, ":") ? tuff_parse_type(p) : tuff_scalar_type(p->ctx, implied);
    return tuff_scalar_attr(p->ctx, type, bits_of(p, number, type));
}

int64_t tuff_array_element(const tuff_type *type, uint64_t bits)
{
    bool extends = type->kind != TUFF_TYPE_FLOAT && !tuff_is_bool(type);
    return extends ? tuff_sign_extend(bits, type->width) : (int64_t)bits;
}

const tuff_attr *tuff_parse_array_elements(tuff_parser *p, const tuff_type *element,
                                           const char *closer)
{
    tuff_int_list ints = {0};
    for (uint32_t i = 0; tuff_list_goes_on(p, i, closer); i++)
        TUFF_PUSH(p->arena, &ints, tuff_array_element(element, tuff_parse_scalar(p, element)));
    return tuff_intern_attr(p->ctx, &(tuff_attr){.kind = TUFF_ATTR_DENSE_ARRAY,
                                                 .type = element,
                                                 .ints = ints.items,
                                                 .count = ints.count});
}

const tuff_attr *tuff_parse_dense_array(tuff_parser *p)
{
    tuff_expect(p, "<");
    const char *at = p->token.text;
    const tuff_type *element = tuff_parse_type(p);
    if (element->kind != TUFF_TYPE_INTEGER && element->kind != TUFF_TYPE_FLOAT)
        tuff_error_at(p, at, "a dense array holds integers or floats");
    if (!tuff_sees(p, ">"))
        tuff_expect(p, ":");
    return tuff_parse_array_elements(p, element, ">");
}

void tuff_check_elements_type(tuff_parser *p, const tuff_type *type, const char *at)
{
    bool is_shaped = type->kind == TUFF_TYPE_VECTOR || type->kind == TUFF_TYPE_TENSOR ||
                     type->kind == TUFF_TYPE_MEMREF;
    bool has_numbers =
        is_shaped && (tuff_is_scalar(type->element) || type->element->kind == TUFF_TYPE_COMPLEX ||
                      tuff_is_double_pair(type->element));
    if (!has_numbers || tuff_dynamic_size_count(type) > 0)
        tuff_error_at(p, at, "dense elements need a static shape of numbers, not '%s'",
                      tuff_show_type(p->module, type));
}

static size_t element_size(const tuff_type *type)
{
    return (size_t)tuff_storage_bytes(type->element);
}

static void parse_number(tuff_parser *p, const tuff_type *type, tuff_text *bytes)
{
    uint64_t bits = tuff_parse_scalar(p, type);
    uint8_t little_endian[8];
    for (size_t i = 0; i < sizeof little_endian; i++)
        little_endian[i] = (uint8_t)(bits >> 8 * i);
    tuff_append_bytes(bytes, little_endian, (size_t)tuff_storage_bytes(type));
}

/* A number, or (re, im). */
static void parse_element(tuff_parser *p, const tuff_type *type, tuff_text *bytes)
{
    const tuff_type *element = type->element;
    if (tuff_is_scalar(element)) {
        parse_number(p, element, bytes);
        return;
    }
    const tuff_type *part =
        element->element ? element->element : tuff_scalar_type(p->ctx, element->variant);
    tuff_expect(p, "(");
    parse_number(p, part, bytes);
    tuff_expect(p, ",");
    parse_number(p, part, bytes);
    tuff_expect(p, ")");
}

static void parse_rows(tuff_parser *p, const tuff_type *type, uint32_t axis, tuff_text *bytes)
{
    const char *at = p->token.text;
    if (tuff_accept(p, "[") != (axis < type->rank))
        tuff_error_at(p, at, "the brackets must nest %u deep for '%s'", type->rank,
                      tuff_show_type(p->module, type));
    if (axis == type->rank) {
        parse_element(p, type, bytes);
        return;
    }
    uint32_t count = 0;
    for (; tuff_list_goes_on(p, count, "]"); count++)
        parse_rows(p, type, axis + 1, bytes);
    if (count != type->sizes[axis])
        tuff_error_at(p, at, "this list has %u elements, but '%s' needs %" PRId64, count,
                      tuff_show_type(p->module, type), type->sizes[axis]);
}

/* Upstream packs the hex form of i1 eight to a byte, and has 0x00 or 0xFF for a splat. */
static tuff_text unpack_bits(tuff_parser *p, tuff_text packed, size_t count)
{
    if (packed.size == 1 && (packed.bytes[0] == '\0' || packed.bytes[0] == '\xFF'))
        count = 1;
    else if (packed.size != (count + 7) / 8)
        return packed;
    tuff_text bytes = {.bytes = tuff_alloc(&p->ctx->arena, count + 1, 1), .size = count};
    for (size_t i = 0; i < count; i++)
        bytes.bytes[i] = (char)((uint8_t)packed.bytes[i / 8] >> i % 8 & 1);
    return bytes;
}

const tuff_attr *tuff_raw_elements(tuff_parser *p, const tuff_type *type, char *data,
                                   size_t data_size, const char *at)
{
    size_t size = element_size(type), count = (size_t)tuff_element_count(type);
    tuff_text bytes = {.size = data_size};
    bytes.bytes = data;
    if (tuff_is_bool(type->element))
        bytes = unpack_bits(p, bytes, count);
    if (bytes.size != size && bytes.size != size * count)
        tuff_error_at(p, at, "the string has %zu bytes, but '%s' needs %zu", bytes.size,
                      tuff_show_type(p->module, type), size * count);
    bool is_padded = tuff_is_scalar(type->element) && type->element->width != 8 * size;
    uint64_t used = is_padded ? tuff_truncate(UINT64_MAX, type->element->width) : 0;
    for (size_t i = 0; is_padded && i < bytes.size; i++)
        bytes.bytes[i] = (char)((uint8_t)bytes.bytes[i] & used >> 8 * (i % size));
    return tuff_adopt_attr(p->ctx, &(tuff_attr){TUFF_ATTR_DENSE, .type = type, .text = bytes.bytes,
                                                .count = count == 0 ? 0 : bytes.size});
}

static const tuff_attr *parse_elements(tuff_parser *p, const tuff_type *type)
{
    tuff_text bytes = {.arena = p->arena};
    if (p->token.kind == TUFF_TOKEN_STRING) {
        const char *at = p->token.text;
        char *data = tuff_parse_hex_string(p, &bytes.size);
        return tuff_raw_elements(p, type, data, bytes.size, at);
    }
    if (tuff_sees(p, "["))
        parse_rows(p, type, 0, &bytes);
    else if (!tuff_sees(p, ">") || tuff_element_count(type) > 0)
        parse_element(p, type, &bytes);
    return tuff_intern_attr(p->ctx,
                            &(tuff_attr){TUFF_ATTR_DENSE, .type = type, .text = bytes.bytes,
                                         .count = tuff_element_count(type) == 0 ? 0 : bytes.size});
}

/* The '>' after the elements that start at `at`, or the end of the source. */
static const char *end_of_elements(tuff_parser *p, const char *at)
{
    for (;;) {
        at += strcspn(at, ">/\":");
        if (*at == '"')
            at = tuff_skip_string(p, at);
        else if (at[0] == '/' && at[1] == '/')
            at = tuff_skip_space(p, at);
        else
            return at;
    }
}

static const tuff_attr *parse_dense_of_type(tuff_parser *p, const tuff_type *type)
{
    tuff_expect(p, "<");
    const tuff_attr *dense = parse_elements(p, type);
    tuff_expect(p, ">");
    return dense;
}

static const tuff_attr *parse_resource_of_type(tuff_parser *p, const tuff_type *type)
{
    tuff_expect(p, "<");
    const tuff_attr *name = tuff_parse_key(p);
    tuff_expect(p, ">");
    tuff_attr sketch = {
        .kind = TUFF_ATTR_RESOURCE, .type = type, .text = name->text, .count = name->count};
    return tuff_intern_attr(p->ctx, &sketch);
}

/* The elements can only be read with their type, so this looks ahead to it and comes back. */
static const tuff_attr *parse_with_type(tuff_parser *p,
                                        const tuff_attr *(*parse)(tuff_parser *, const tuff_type *))
{
    if (!tuff_sees(p, "<"))
        tuff_expected(p, "'<'");
    const char *first = p->token.text;
    tuff_lex_from(p, end_of_elements(p, first));
    tuff_expect(p, ">");
    tuff_expect(p, ":");
    const char *at = p->token.text;
    const tuff_type *type = tuff_parse_type(p);
    const char *end = p->previous_end;
    tuff_check_elements_type(p, type, at);
    tuff_lex_from(p, first);
    const tuff_attr *attr = parse(p, type);
    tuff_lex_from(p, end);
    return attr;
}

const tuff_attr *tuff_parse_dense(tuff_parser *p)
{
    return parse_with_type(p, parse_dense_of_type);
}

const tuff_attr *tuff_parse_dense_resource(tuff_parser *p)
{
    return parse_with_type(p, parse_resource_of_type);
}

const tuff_attr *tuff_parse_attr_of_type(tuff_parser *p, const tuff_type *type)
{
    if (tuff_sees_sigil(p, '#'))
        return tuff_parse_attr(p);
    tuff_check_elements_type(p, type, p->token.text);
    if (tuff_accept(p, "dense_resource"))
        return parse_resource_of_type(p, type);
    tuff_expect(p, "dense");
    return parse_dense_of_type(p, type);
}
