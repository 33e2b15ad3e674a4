/* Builds text in a caller's buffer. */
#include "support/writer.h"

#include <stdio.h>
#include <string.h>

tuff_writer tuff_writer_over(char *text, size_t capacity)
{
    if (capacity > 0)
        text[0] = '\0';
    return (tuff_writer){.text = text, .capacity = capacity};
}

void tuff_writer_add_text(tuff_writer *writer, const char *text)
{
    size_t length = writer->length, capacity = writer->capacity;
    char *kept = writer->text;
    for (; *text && length + 1 < capacity; text++)
        kept[length++] = *text;
    if (length < capacity)
        kept[length] = '\0';
    writer->length = *text ? length + strlen(text) : length;
}

void tuff_writer_add_int(tuff_writer *writer, int64_t number)
{
    char digits[TUFF_DIGITS_CAPACITY];
    tuff_writer_add_text(writer, tuff_int_digits(digits, number));
}

void tuff_writer_add_list(tuff_writer *writer, const char *format, va_list arguments)
{
    bool has_room = writer->length < writer->capacity;
    char *end = has_room ? writer->text + writer->length : NULL;
    int added = vsnprintf(end, has_room ? writer->capacity - writer->length : 0, format, arguments);
    if (added > 0)
        writer->length += (size_t)added;
}

void tuff_writer_add(tuff_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tuff_writer_add_list(writer, format, arguments);
    va_end(arguments);
}
