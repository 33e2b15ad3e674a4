/* Formats a gpu.printf. Each conversion is rebuilt from checked parts, so the C library never sees
 * a format that a program wrote. */
#include "support/message.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WIDEST_FIELD = 4096 };

typedef struct record {
    const tuff_message *message;
    const uint32_t *words;
    uint32_t index_bits, taken;
} record;

typedef struct value {
    tuff_scalar type;
    unsigned width;
    uint64_t bits;
} value;

uint32_t tuff_message_words(const tuff_message *message, uint32_t index_bits)
{
    uint32_t words = 0;
    for (uint32_t i = 0; i < message->argument_count; i++)
        words += tuff_scalar_words(message->arguments[i], index_bits);
    return words;
}

static bool take_value(record *r, value *v)
{
    if (r->taken == r->message->argument_count)
        return false;
    v->type = r->message->arguments[r->taken++];
    v->width = v->type == TUFF_INDEX ? r->index_bits : tuff_scalar_bytes(v->type) * 8;
    v->bits = *r->words++;
    if (v->width == 64)
        v->bits |= (uint64_t)*r->words++ << 32;
    v->bits = tuff_truncate(v->bits, v->width);
    return true;
}

static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double as_double(value v)
{
    union {
        uint64_t bits64;
        uint32_t bits32;
        double f64;
        float f32;
    } pun = {.bits64 = v.bits};
    switch (v.type) {
    case TUFF_F16:
        return half_value(v.bits);
    case TUFF_BF16:
    case TUFF_F32:
        pun.bits32 = (uint32_t)(v.bits << (32 - v.width));
        return pun.f32;
    case TUFF_F64:
        return pun.f64;
    default:
        return (double)tuff_sign_extend(v.bits, v.width);
    }
}

static long long as_integer(value v, bool is_signed)
{
    if (v.type >= TUFF_F16) {
        double real = as_double(v);
        return fabs(real) < 0x1p63 ? (long long)real : 0;
    }
    return is_signed ? tuff_sign_extend(v.bits, v.width) : (long long)v.bits;
}

/* A width or a precision: digits, or a star that takes an argument. */
static int take_field(record *r, const char **at)
{
    int64_t field = 0;
    value v;
    if (**at == '*' && take_value(r, &v)) {
        ++*at;
        return (int)tuff_max(-WIDEST_FIELD, tuff_min(as_integer(v, true), WIDEST_FIELD));
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        field = tuff_min(field * 10 + (**at - '0'), WIDEST_FIELD);
    return (int)field;
}

/* `at` follows the percent sign. Returns the end of the conversion, or NULL if it is not one. */
static const char *convert(tuff_writer *w, record *r, const char *at)
{
    const char *flags = at;
    at += strspn(at, "-+ #0");
    int flag_count = (int)tuff_min(at - flags, 8);
    int width = take_field(r, &at), precision = -1;
    if (*at == '.') {
        at++;
        precision = take_field(r, &at);
    }
    bool is_short = at[0] == 'h', is_char = is_short && at[1] == 'h';
    bool is_long = !is_short && strspn(at, "lLjzt") > 0;
    at += strspn(at, "hlLjzt");
    value v;
    if (!*at || !strchr("cdiouxXaAeEfFgG", *at) || !take_value(r, &v))
        return NULL;

    bool is_integer = strchr("diouxX", *at);
    char format[24];
    (void)snprintf(format, sizeof format, "%%%.*s*%s%s%c", flag_count, flags,
                   *at == 'c' ? "" : ".*", is_integer ? "ll" : "", *at);
    if (*at == 'c') {
        tuff_writer_add(w, format, width, (int)(unsigned char)as_integer(v, false));
    } else if (is_integer) {
        bool is_signed = *at == 'd' || *at == 'i';
        if (is_short) {
            unsigned narrow = is_char ? 8 : 16;
            v = (value){TUFF_I16, narrow,
                        tuff_truncate((uint64_t)as_integer(v, is_signed), narrow)};
        } else if (is_long && v.type == TUFF_INDEX) { /* as the host would see it in memory */
            v = (value){TUFF_I64, 64, (uint64_t)as_integer(v, true)};
        }
        tuff_writer_add(w, format, width, precision, as_integer(v, is_signed));
    } else {
        tuff_writer_add(w, format, width, precision, as_double(v));
    }
    return at + 1;
}

const char *tuff_message_format(tuff_writer *writer, const tuff_message *message,
                                const uint32_t *words, uint32_t index_bits)
{
    record r = {.message = message, .words = words, .index_bits = index_bits};
    const char *at = message->text, *copied = NULL;
    while (*at) {
        size_t plain = strcspn(at, "%");
        tuff_writer_add(writer, "%.*s", (int)plain, at);
        at += plain;
        if (!*at)
            break;
        const char *end = at[1] == '%' ? NULL : convert(writer, &r, at + 1);
        if (!end)
            tuff_writer_add(writer, "%%");
        if (!end && at[1] != '%' && !copied)
            copied = at;
        at = end ? end : at + 1 + (at[1] == '%');
    }
    return copied;
}
