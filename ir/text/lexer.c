/* Tokens, and errors at them. The source has a NUL behind it, which ends every scan. */
#include "ir/text/parser.h"

tuff_location tuff_location_at(const tuff_parser *p, const char *at)
{
    if (p->start != p->module->source.text)
        return p->elsewhere;
    return (tuff_location){.position = (uint32_t)(at - p->start) + 1};
}

static _Noreturn void fail(tuff_parser *p, tuff_status status, const char *at, const char *format,
                           va_list arguments)
{
    tuff_text message = {.arena = p->arena};
    tuff_appendv(&message, format, arguments);
    tuff_fail_at(p->module, status, tuff_location_at(p, at), "%s", message.bytes);
}

void tuff_error_at(tuff_parser *p, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(p, TUFF_INVALID, at, format, arguments);
}

void tuff_unsupported_at(tuff_parser *p, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(p, TUFF_UNSUPPORTED, at, format, arguments);
}

/* If the token at hand is on a later line, the fault is more likely at the end of the last. */
static const char *place_of_fault(const tuff_parser *p)
{
    size_t gap = (size_t)(p->token.text - p->previous_end);
    bool later = p->token.kind == TUFF_TOKEN_END || memchr(p->previous_end, '\n', gap);
    return later && p->previous_end > p->start ? p->previous_end : p->token.text;
}

void tuff_parse_error(tuff_parser *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(p, TUFF_INVALID, place_of_fault(p), format, arguments);
}

void tuff_undefined(tuff_parser *p, const char *what, const char *at, uint32_t size)
{
    if (tuff_lexeme_of(p, at, size)->is_lost)
        tuff_stop(p->module, TUFF_INVALID);
    tuff_error_at(p, at, "%s '%.*s'", what, (int)tuff_min(size, 80), at);
}

void tuff_expected(tuff_parser *p, const char *what)
{
    if (p->token.kind == TUFF_TOKEN_END)
        tuff_parse_error(p, "expected %s, but the input ends here", what);
    tuff_parse_error(p, "expected %s, found '%.*s'", what, TUFF_SHOW_TOKEN(p->token));
}

/* The length of a no-break space or a byte-order mark, which editors and browsers leave behind. */
static size_t invisible_space(const char *at)
{
    return strncmp(at, "\xC2\xA0", 2) == 0 ? 2 : strncmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Dashes, curly quotes and arrows, U+2000 to U+223F: what a word processor makes of MLIR. */
static bool is_typographic(const char *at)
{
    return at[0] == '\xE2' && (unsigned char)at[1] >= 0x80 && (unsigned char)at[1] <= 0x88;
}

static bool is_foreign_letter(const char *at)
{
    /* The bytes from 0xF8 are in no UTF-8 text. */
    return (unsigned char)*at >= 0x80 && (unsigned char)*at < 0xF8 && !invisible_space(at) &&
           !is_typographic(at);
}

const char *tuff_skip_space(const tuff_parser *p, const char *at)
{
    for (;;) {
        while (tuff_char_is(*at, TUFF_CHAR_SPACE))
            at++;
        if (at[0] == '/' && at[1] == '/') {
            do
                at += strcspn(at + 1, "\n\r") + 1;
            while (*at == '\0' && at < p->end);
        } else if ((unsigned char)*at >= 0x80 && invisible_space(at)) {
            at += invisible_space(at);
        } else {
            return at;
        }
    }
}

static inline const char *skip_class(const char *at, unsigned classes)
{
    while (tuff_char_is(*at, classes))
        at++;
    return at;
}

static inline const char *skip_letters(const char *at, unsigned classes)
{
    at = skip_class(at, classes);
    while ((unsigned char)*at >= 0x80 && is_foreign_letter(at))
        at = skip_class(at + 1, classes);
    return at;
}

const char *tuff_skip_string(tuff_parser *p, const char *quote)
{
    for (const char *at = quote + 1;; at++) {
        at += strcspn(at, "\"\\\n\r");
        if (*at == '"')
            return at + 1;
        if (*at == '\n' || *at == '\r' || at == p->end)
            tuff_error_at(p, quote, "this string has no closing quote");
        if (*at != '\\')
            continue;
        bool named = at[1] && strchr("\"\\nt", at[1]);
        if (!named && !(tuff_char_is(at[1], TUFF_CHAR_HEX) && tuff_char_is(at[2], TUFF_CHAR_HEX)))
            tuff_error_at(p, at, "unknown escape: use \\n, \\t, \\\", \\\\ or two hex digits");
        at++;
    }
}

static const char *skip_number(const char *at, tuff_token_kind *kind)
{
    *kind = TUFF_TOKEN_INTEGER;
    if (at[0] == '0' && at[1] == 'x' && tuff_char_is(at[2], TUFF_CHAR_HEX))
        return skip_class(at + 2, TUFF_CHAR_HEX);
    at = skip_class(at, TUFF_CHAR_DIGIT);
    if (*at != '.')
        return at;
    *kind = TUFF_TOKEN_FLOAT;
    at = skip_class(at + 1, TUFF_CHAR_DIGIT);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return tuff_char_is(*exponent, TUFF_CHAR_DIGIT) ? skip_class(exponent, TUFF_CHAR_DIGIT) : at;
}

static const char *skip_name(tuff_parser *p, const char *sigil)
{
    const char *at = sigil + 1, *end;
    if (*sigil == '@')
        end = *at == '"' ? tuff_skip_string(p, at) : skip_letters(at, TUFF_CHAR_WORD);
    else if (tuff_char_is(*at, TUFF_CHAR_DIGIT))
        end = skip_class(at, TUFF_CHAR_DIGIT);
    else
        end = skip_letters(at, TUFF_CHAR_NAME);
    if (end == at)
        tuff_error_at(p, sigil, "expected a name after '%c'", *sigil);
    return end;
}

static _Noreturn void reject_character(tuff_parser *p, const char *at)
{
    if (is_typographic(at))
        tuff_error_at(p, at, "unexpected character '%.3s': quotes, dashes and arrows must be ASCII",
                      at);
    if (*at == '\x1B')
        tuff_error_at(p, at, "unexpected escape character: remove the terminal's colour codes");
    if (*at > ' ' && *at < 127)
        tuff_error_at(p, at, "unexpected character '%c'%s", *at,
                      *at == '/' || *at == ';' ? "; a comment starts with //" : "");
    tuff_error_at(p, at, "unexpected byte 0x%02X: this is not MLIR text in UTF-8",
                  (unsigned char)*at);
}

static const char *skip_token(tuff_parser *p, const char *at, tuff_token_kind *kind)
{
    *kind = TUFF_TOKEN_PUNCTUATION;
    switch (*at) {
    case '-':
        return at + 1 + (at[1] == '>');
    case '{':
        return at + (at[1] == '-' && at[2] == '#' ? 3 : 1);
    case '%':
    case '^':
    case '@':
    case '!':
    case '#':
        if (at[0] == '#' && at[1] == '-' && at[2] == '}')
            return at + 3;
        *kind = TUFF_TOKEN_NAME;
        return skip_name(p, at);
    case '"':
        *kind = TUFF_TOKEN_STRING;
        return tuff_skip_string(p, at);
    default:
        if (tuff_char_is(*at, TUFF_CHAR_ALONE))
            return at + 1;
        if (tuff_char_is(*at, TUFF_CHAR_DIGIT))
            return skip_number(at, kind);
        if (tuff_char_is(*at, TUFF_CHAR_LETTER) || is_foreign_letter(at)) {
            *kind = TUFF_TOKEN_WORD;
            return skip_letters(at, TUFF_CHAR_WORD);
        }
        if (at != p->end)
            reject_character(p, at);
        *kind = TUFF_TOKEN_END;
        return at;
    }
}

static TUFF_RARE void lex_any_token(tuff_parser *p, const char *at)
{
    at = tuff_skip_space(p, at);
    p->token = (tuff_token){at};
    p->token.size = (uint32_t)(skip_token(p, at, &p->token.kind) - at);
}

/* Nine tokens in ten are a single mark, or an ASCII word or %name. Those need no call. */
void tuff_lex_from(tuff_parser *p, const char *at)
{
    p->previous_end = at;
    at = skip_class(at, TUFF_CHAR_SPACE);
    const char *end = at + 1;
    tuff_token_kind kind = TUFF_TOKEN_END;
    if (tuff_char_is(*at, TUFF_CHAR_ALONE)) {
        kind = TUFF_TOKEN_PUNCTUATION;
    } else if (tuff_char_is(*at, TUFF_CHAR_LETTER)) {
        kind = TUFF_TOKEN_WORD;
        end = skip_class(end, TUFF_CHAR_WORD);
    } else if (*at == '%' && tuff_char_is(*end, TUFF_CHAR_NAME)) {
        kind = TUFF_TOKEN_NAME;
        end =
            skip_class(end, tuff_char_is(*end, TUFF_CHAR_DIGIT) ? TUFF_CHAR_DIGIT : TUFF_CHAR_NAME);
    }
    if (kind == TUFF_TOKEN_END || (unsigned char)*end >= 0x80)
        lex_any_token(p, at);
    else
        p->token = (tuff_token){at, (uint32_t)(end - at), kind};
}

void tuff_parse_aside(tuff_parser *p, const char *text, const char *at,
                      void (*read)(tuff_parser *p, void *result), void *result)
{
    const char *start = p->start, *end = p->end, *next = p->previous_end;
    p->elsewhere = tuff_location_at(p, at);
    p->start = text;
    p->end = text + strlen(text);
    tuff_lex_from(p, text);
    read(p, result);
    if (p->token.kind != TUFF_TOKEN_END)
        tuff_expected(p, "nothing more");
    p->start = start;
    p->end = end;
    tuff_lex_from(p, next);
}

char tuff_peek(const tuff_parser *p)
{
    return *tuff_skip_space(p, p->token.text + p->token.size);
}

bool tuff_sees(tuff_parser *p, const char *text)
{
    return *p->token.text == *text && tuff_token_is(p->token, text);
}

bool tuff_accept(tuff_parser *p, const char *text)
{
    if (!tuff_sees(p, text))
        return false;
    tuff_advance(p);
    return true;
}

static TUFF_RARE _Noreturn void reject_without(tuff_parser *p, const char *text)
{
    tuff_expected(p, tuff_format(p->arena, "'%s'", text));
}

void tuff_expect(tuff_parser *p, const char *text)
{
    if (!tuff_token_is(p->token, text))
        reject_without(p, text);
    tuff_advance(p);
}

bool tuff_sees_sigil(tuff_parser *p, char sigil)
{
    return *p->token.text == sigil;
}

bool tuff_sees_integer(tuff_parser *p)
{
    return p->token.kind == TUFF_TOKEN_INTEGER || tuff_sees(p, "-");
}

bool tuff_list_goes_on(tuff_parser *p, uint32_t i, const char *closer)
{
    if (tuff_accept(p, closer))
        return false;
    if (i > 0 && !tuff_accept(p, ","))
        tuff_expected(p, tuff_format(p->arena, "',' or '%s'", closer));
    return true;
}

/* Text that fits a word, as most names do, is its own hash, so it need not be compared. */
enum { SELF_HASHED = sizeof(uint64_t) };

static inline uint64_t hash_of_lexeme(const tuff_parser *p, const char *text, size_t size)
{
    static const uint8_t ones_then_zeros[2 * SELF_HASHED] = {255, 255, 255, 255,
                                                             255, 255, 255, 255};
    if (size > SELF_HASHED)
        return tuff_hash(text, size, 0);
    uint64_t bytes = 0, mask;
    if (p->end - text >= SELF_HASHED)
        memcpy(&bytes, text, SELF_HASHED);
    else
        memcpy(&bytes, text, size);
    memcpy(&mask, ones_then_zeros + SELF_HASHED - size, sizeof mask);
    return tuff_mix(0, bytes & mask); /* which loses nothing */
}

static bool lexeme_matches(const void *item, const void *key)
{
    const tuff_lexeme *lexeme = item;
    const tuff_token *wanted = key;
    return lexeme->size == wanted->size &&
           (wanted->size <= SELF_HASHED ||
            tuff_same_bytes(lexeme->text, wanted->text, wanted->size));
}

static TUFF_RARE tuff_lexeme *add_lexeme(tuff_parser *p, tuff_token token, uint64_t hash)
{
    tuff_lexeme *lexeme = TUFF_NEW_RAW(&p->lasting, tuff_lexeme);
    *lexeme = (tuff_lexeme){token.text, token.size};
    tuff_table_add(&p->lasting, &p->lexemes, hash, lexeme);
    return lexeme;
}

tuff_lexeme *tuff_lexeme_of(tuff_parser *p, const char *text, size_t size)
{
    tuff_token key = {.text = text, .size = (uint32_t)size};
    uint64_t hash = hash_of_lexeme(p, text, size);
    tuff_lexeme *lexeme = tuff_table_find(&p->lexemes, hash, lexeme_matches, &key);
    return lexeme ? lexeme : add_lexeme(p, key, hash);
}

/* Of a decimal or hex digit. */
static unsigned digit_value(char c)
{
    return (unsigned)(c & 15) + (c > '9' ? 9 : 0);
}

static uint8_t hex_pair(const char *digits)
{
    return (uint8_t)(digit_value(digits[0]) << 4 | digit_value(digits[1]));
}

uint64_t tuff_parse_unsigned(tuff_parser *p, uint64_t most)
{
    tuff_token token = p->token;
    if (token.kind != TUFF_TOKEN_INTEGER)
        tuff_expected(p, "an integer");
    bool is_hex = token.size > 2 && token.text[1] == 'x';
    uint64_t number = 0;
    for (uint32_t i = is_hex ? 2 : 0; i < token.size; i++)
        if (__builtin_mul_overflow(number, is_hex ? 16 : 10, &number) ||
            __builtin_add_overflow(number, digit_value(token.text[i]), &number) || number > most)
            tuff_error_at(p, token.text, "the integer %.*s is too large", TUFF_SHOW_TOKEN(token));
    tuff_advance(p);
    return number;
}

int64_t tuff_parse_int(tuff_parser *p)
{
    if (tuff_accept(p, "-"))
        return (int64_t)(0 - tuff_parse_unsigned(p, UINT64_C(1) << 63));
    return (int64_t)tuff_parse_unsigned(p, INT64_MAX);
}

/* The text between the quotes, which the lexer has checked. */
static const tuff_attr *unescape(tuff_parser *p, const char *text, size_t size)
{
    if (!memchr(text, '\\', size))
        return tuff_bytes_attr(p->ctx, text, size);
    char *bytes = tuff_alloc(p->arena, size, 1);
    size_t count = 0;
    for (const char *at = text; at < text + size; at++) {
        if (*at != '\\')
            bytes[count++] = *at;
        else if (tuff_char_is(*++at, TUFF_CHAR_HEX))
            bytes[count++] = (char)hex_pair(at++);
        else
            bytes[count++] = *at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
    }
    return tuff_bytes_attr(p->ctx, bytes, count);
}

const tuff_attr *tuff_parse_string(tuff_parser *p)
{
    if (p->token.kind != TUFF_TOKEN_STRING)
        tuff_expected(p, "a string");
    const tuff_attr *string = unescape(p, p->token.text + 1, p->token.size - 2);
    tuff_advance(p);
    return string;
}

/* The token at hand from its byte `first` on, bare or in quotes. */
static const tuff_attr *parse_identifier(tuff_parser *p, uint32_t first)
{
    const char *text = p->token.text + first;
    size_t size = p->token.size - first;
    const tuff_attr *name =
        *text == '"' ? unescape(p, text + 1, size - 2) : tuff_bytes_attr(p->ctx, text, size);
    if (name->count == 0 || strlen(name->text) != name->count)
        tuff_error_at(p, p->token.text, "a name cannot be empty or hold a NUL");
    tuff_advance(p);
    return name;
}

const tuff_attr *tuff_parse_key(tuff_parser *p)
{
    if (p->token.kind != TUFF_TOKEN_WORD && p->token.kind != TUFF_TOKEN_STRING)
        tuff_expected(p, "a name");
    return parse_identifier(p, 0);
}

const tuff_attr *tuff_parse_symbol_name(tuff_parser *p)
{
    if (!tuff_sees_sigil(p, '@'))
        tuff_expected(p, "a symbol's @name");
    return parse_identifier(p, 1);
}

enum { HEX_BLOCK = 32 };

/* Returns whether all were hex digits. With a constant count, compilers make vector code of it. */
static inline bool decode_hex(const char *restrict digits, char *restrict bytes, size_t count)
{
    uint8_t values[2 * HEX_BLOCK] = {0}, faults = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        uint8_t digit = (uint8_t)(digits[i] - '0'), letter = (uint8_t)((digits[i] | 32) - 'a');
        faults |= digit > 9 && letter > 5;
        values[i] = digit <= 9 ? digit : (uint8_t)(letter + 10);
    }
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)(values[2 * i] << 4 | values[2 * i + 1]);
    return !faults;
}

char *tuff_parse_hex_string(tuff_parser *p, size_t *size)
{
    tuff_token token = p->token;
    bool is_hex = strncmp(token.text, "\"0x", 3) == 0 && token.size % 2 == 0;
    size_t count = *size = is_hex ? (token.size - 4) / 2 : 0, done = 0;
    char *bytes = tuff_alloc_raw(&p->ctx->arena, count + 1, 1);
    for (; done + HEX_BLOCK <= count; done += HEX_BLOCK)
        is_hex &= decode_hex(token.text + 3 + 2 * done, bytes + done, HEX_BLOCK);
    if (!is_hex || !decode_hex(token.text + 3 + 2 * done, bytes + done, count - done))
        tuff_error_at(p, token.text, "expected a string of \"0x\" and pairs of hex digits");
    bytes[count] = '\0';
    tuff_advance(p);
    return bytes;
}
