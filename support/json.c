/* JSON, as in RFC 8259. */
#include "support/json.h"

#include <string.h>

static bool is_one_of(const tuff_json *json, const char *set)
{
    return !json->is_malformed && json->next < json->end && *json->next && strchr(set, *json->next);
}

static bool is_at(tuff_json *json, const char *set)
{
    while (is_one_of(json, " \t\r\n"))
        json->next++;
    return is_one_of(json, set);
}

char tuff_json_peek(tuff_json *json)
{
    return is_at(json, "{[\"-0123456789tfn") ? *json->next : 0;
}

static bool accept(tuff_json *json, const char *mark)
{
    bool is_there = is_at(json, mark);
    json->next += is_there;
    return is_there;
}

static void expect(tuff_json *json, const char *mark)
{
    if (!accept(json, mark))
        json->is_malformed = true;
}

static bool has_more(tuff_json *json, const char *open, const char *close, uint32_t *count)
{
    if (*count == 0)
        expect(json, open);
    if (accept(json, close))
        return false;
    if ((*count)++ > 0)
        expect(json, ",");
    return !json->is_malformed;
}

const char *tuff_json_member(tuff_json *json, uint32_t *count)
{
    if (!has_more(json, "{", "}", count))
        return NULL;
    const char *name = tuff_json_string(json);
    expect(json, ":");
    return json->is_malformed ? NULL : name;
}

bool tuff_json_element(tuff_json *json, uint32_t *count)
{
    return has_more(json, "[", "]", count);
}

/* The place of the next character in `set`, which it must be in. */
static uint32_t take(tuff_json *json, const char *set)
{
    json->is_malformed = !is_one_of(json, set);
    return json->is_malformed ? 0 : (uint32_t)(strchr(set, *json->next++) - set);
}

static uint32_t read_code_unit(tuff_json *json)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t digit = take(json, "0123456789abcdefABCDEF");
        unit = unit << 4 | (digit < 16 ? digit : digit - 6);
    }
    return unit;
}

/* What follows a backslash, as UTF-8. */
static void read_escape(tuff_json *json, tuff_text *text)
{
    uint32_t point = (uint32_t) "\"\\/\b\f\n\r\t"[take(json, "\"\\/bfnrtu")];
    if (point == 0)
        point = read_code_unit(json);
    if ((point & 0xFC00) == 0xD800) {
        take(json, "\\");
        take(json, "u");
        point = 0x10000 + ((point & 0x3FF) << 10 | (read_code_unit(json) & 0x3FF));
    }
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    uint8_t byte = (uint8_t)((more ? 0xFF80U >> more : 0) | point >> 6 * more);
    tuff_append_bytes(text, &byte, 1);
    while (more-- > 0)
        tuff_append_bytes(text, &(uint8_t){0x80 | (point >> 6 * more & 0x3F)}, 1);
}

const char *tuff_json_string(tuff_json *json)
{
    tuff_text text = {.arena = json->arena};
    expect(json, "\"");
    while (!json->is_malformed) {
        const char *start = json->next;
        while (json->next < json->end && *json->next != '"' && *json->next != '\\')
            json->next++;
        tuff_append_bytes(&text, start, (size_t)(json->next - start));
        if (take(json, "\"\\") == 0)
            break;
        read_escape(json, &text);
    }
    return text.bytes ? text.bytes : "";
}

int64_t tuff_json_size(tuff_json *json)
{
    static const char digits[] = "0123456789";
    int64_t size = 0;
    is_at(json, digits);
    do
        size = size * 10 + take(json, digits);
    while (is_one_of(json, digits) && size < INT64_MAX / 10);
    return size;
}

/* It counts brackets, so that depth takes no stack. */
void tuff_json_skip(tuff_json *json)
{
    static const char in_word[] = "+-.0123456789EINaefilnrstuy";
    size_t depth = 0;
    do {
        if (is_at(json, "\"")) {
            tuff_json_string(json);
        } else if (accept(json, "{[")) {
            depth++;
        } else if (depth > 0 && accept(json, "]}")) {
            depth--;
        } else if (depth == 0 || !accept(json, ",:")) {
            do
                take(json, in_word);
            while (is_one_of(json, in_word));
        }
    } while (depth > 0 && !json->is_malformed);
}
