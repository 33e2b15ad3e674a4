/* Numbers, strings and formats. */
#include "ir/text/printer.h"

static const char hex_digits[] = "0123456789ABCDEF";

/* With snprintf, reading and printing a module takes about a quarter longer. */
void tuff_spell_unsigned(tuff_printer *p, uint64_t number)
{
    size_t size = 1;
    for (uint64_t power = 10; number >= power && ++size < 20;)
        power *= 10;
    char *digits = tuff_room_for(p, size);
    p->out->size += size;
    for (; size > 1; number /= 10)
        digits[--size] = (char)('0' + number % 10);
    digits[0] = (char)('0' + number);
}

void tuff_spell_int(tuff_printer *p, int64_t number)
{
    if (number < 0)
        tuff_spell_char(p, '-');
    tuff_spell_unsigned(p, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static void spell_hex(tuff_printer *p, const char *bytes, size_t size)
{
    char *digits = tuff_room_for(p, 2 * size);
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = hex_digits[(unsigned char)bytes[i] >> 4];
        digits[2 * i + 1] = hex_digits[bytes[i] & 15];
    }
    p->out->size += 2 * size;
}

void tuff_spell_string(tuff_printer *p, const char *bytes, size_t size)
{
    char *start = tuff_room_for(p, 3 * size + 2), *next = start;
    *next++ = '"';
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c < ' ' || c > '~' || c == '"') {
            *next++ = '\\';
            *next++ = hex_digits[c >> 4];
            *next++ = hex_digits[c & 15];
            continue;
        }
        if (c == '\\')
            *next++ = '\\';
        *next++ = (char)c;
    }
    *next++ = '"';
    p->out->size += (size_t)(next - start);
}

void tuff_spell_hex_string(tuff_printer *p, const char *bytes, size_t size)
{
    tuff_spell(p, "\"0x");
    spell_hex(p, bytes, size);
    tuff_spell_char(p, '"');
}

void tuff_spell_key(tuff_printer *p, const char *name, size_t size)
{
    bool is_word = size > 0 && tuff_char_is(name[0], TUFF_CHAR_LETTER);
    for (size_t i = 1; is_word && i < size; i++)
        is_word = tuff_char_is(name[i], TUFF_CHAR_WORD);
    if (is_word)
        tuff_spell_bytes(p, name, size);
    else
        tuff_spell_string(p, name, size);
}

static void spell_values(tuff_printer *p, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_value(p, values.items[i]);
    }
}

static void spell_argument(tuff_printer *p, char letter, va_list *arguments)
{
    switch (letter) {
    case 's':
        tuff_spell(p, va_arg(*arguments, const char *));
        break;
    case 'd':
        tuff_spell_int(p, va_arg(*arguments, int64_t));
        break;
    case 'v':
        tuff_spell_value(p, va_arg(*arguments, const tuff_value *));
        break;
    case 'V':
        spell_values(p, va_arg(*arguments, tuff_values));
        break;
    case 't':
        tuff_spell_type(p, va_arg(*arguments, const tuff_type *));
        break;
    case 'T':
        tuff_spell_types(p, va_arg(*arguments, tuff_types));
        break;
    case 'a':
        tuff_spell_attr(p, va_arg(*arguments, const tuff_attr *));
        break;
    case 'n': {
        const tuff_attr *name = va_arg(*arguments, const tuff_attr *);
        tuff_spell_char(p, '@');
        tuff_spell_key(p, name->text, name->count);
        break;
    }
    case 'b':
        tuff_spell(p, "^bb");
        tuff_spell_unsigned(p, va_arg(*arguments, const tuff_block *)->number);
        break;
    default:
        tuff_spell_char(p, letter);
    }
}

void tuff_print(tuff_printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format == '%')
            spell_argument(p, *++format, &arguments);
        else
            tuff_spell_char(p, *format);
    }
    va_end(arguments);
}

void tuff_print_newline(tuff_printer *p)
{
    char *line = tuff_room_for(p, 1 + 2 * p->indent);
    line[0] = '\n';
    memset(line + 1, ' ', 2 * p->indent);
    p->out->size += 1 + 2 * p->indent;
}

tuff_module *tuff_printer_module(tuff_printer *p)
{
    return p->module;
}

static const char *show(tuff_module *module, const tuff_type *type, const tuff_attr *attr)
{
    tuff_text text = {.arena = &module->scratch};
    tuff_printer p = {.module = module, .out = &text, .arena = &module->scratch};
    if (type)
        tuff_spell_type(&p, type);
    else
        tuff_spell_attr(&p, attr);
    text.bytes[text.size] = '\0';
    return text.bytes;
}

const char *tuff_show_type(tuff_module *module, const tuff_type *type)
{
    const tuff_type *element = tuff_map_get(&module->source_elements, type->element);
    bool has_changed = element && (tuff_is_memref(type) || tuff_is_tensor(type));
    return show(module, has_changed ? tuff_with_element(module->ctx, type, element) : type, NULL);
}

const char *tuff_show_attr(tuff_module *module, const tuff_attr *attr)
{
    return show(module, NULL, attr);
}

typedef struct spelling {
    const char *text;
    size_t size;
} spelling;

bool tuff_recall_spelling(tuff_printer *p, const void *key)
{
    const spelling *known = tuff_map_get(&p->spellings, key);
    if (known)
        tuff_spell_bytes(p, known->text, known->size);
    return known != NULL;
}

void tuff_remember_spelling(tuff_printer *p, const void *key, size_t start)
{
    if (!p->definitions)
        return;
    spelling *known = TUFF_NEW_RAW(p->arena, spelling);
    size_t size = p->out->size - start;
    *known = (spelling){tuff_duplicate(p->arena, p->out->bytes + start, size), size};
    tuff_map_put(p->arena, &p->spellings, key, known);
}
