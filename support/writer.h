/* Builds text in a caller's buffer, as snprintf does: what does not fit is counted and dropped. */
#ifndef TUFF_SUPPORT_WRITER_H
#define TUFF_SUPPORT_WRITER_H

#include "support/common.h"

#include <stdarg.h>
#include <string.h>

typedef struct tuff_writer {
    char *text; /* always terminated, unless the capacity is 0 */
    size_t capacity;
    size_t length; /* of all that was written, kept or not */
} tuff_writer;

enum { TUFF_DIGITS_CAPACITY = 21 };

/* These write a number so that its NUL is the last byte of `digits`, and return its start. */
static inline char *tuff_unsigned_digits(char digits[TUFF_DIGITS_CAPACITY], uint64_t number)
{
    char *first = digits + TUFF_DIGITS_CAPACITY - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) != 0);
    return first;
}

static inline char *tuff_int_digits(char digits[TUFF_DIGITS_CAPACITY], int64_t number)
{
    char *first =
        tuff_unsigned_digits(digits, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
    if (number < 0)
        *--first = '-';
    return first;
}

tuff_writer tuff_writer_over(char *text, size_t capacity);
/* For bytes that do not all fit. */
void tuff_writer_add_cut(tuff_writer *writer, const char *bytes, size_t size);

/* These three are many times as fast as a format. */
static inline void tuff_writer_add_bytes(tuff_writer *writer, const char *bytes, size_t size)
{
    if (writer->length + size >= writer->capacity) {
        tuff_writer_add_cut(writer, bytes, size);
        return;
    }
    char *end = writer->text + writer->length;
    writer->length += size;
    memcpy(end, bytes, size);
    end[size] = '\0';
}

static inline void tuff_writer_add_text(tuff_writer *writer, const char *text)
{
    tuff_writer_add_bytes(writer, text, strlen(text));
}

void tuff_writer_add_int(tuff_writer *writer, int64_t number);
void tuff_writer_add(tuff_writer *writer, const char *format, ...) TUFF_PRINTF(2);
void tuff_writer_add_list(tuff_writer *writer, const char *format, va_list arguments);

#endif
