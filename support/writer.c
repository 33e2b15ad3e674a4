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

void tuff_writer_add_cut(tuff_writer *writer, const char *bytes, size_t size)
{
    if (writer->length < writer->capacity) {
        memcpy(writer->text + writer->length, bytes, writer->capacity - writer->length - 1);
        writer->text[writer->capacity - 1] = '\0';
    }
    writer->length += size;
}

void tuff_writer_add_int(tuff_writer *writer, int64_t number)
{
    if (number >= 0 && number <= 9) {
        tuff_writer_add_bytes(writer, &(char){(char)('0' + number)}, 1);
        return;
    }
    char digits[TUFF_DIGITS_CAPACITY];
    const char *first = tuff_int_digits(digits, number);
    tuff_writer_add_bytes(writer, first, (size_t)(digits + TUFF_DIGITS_CAPACITY - 1 - first));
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
