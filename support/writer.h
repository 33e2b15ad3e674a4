/* Builds text in a caller's buffer, as snprintf does: what does not fit is counted and dropped. */
#ifndef TUFF_SUPPORT_WRITER_H
#define TUFF_SUPPORT_WRITER_H

#include "support/common.h"

#include <stdarg.h>

typedef struct tuff_writer {
    char *text; /* always terminated, unless the capacity is 0 */
    size_t capacity;
    size_t length; /* of all that was written, kept or not */
} tuff_writer;

tuff_writer tuff_writer_over(char *text, size_t capacity);
void tuff_writer_add(tuff_writer *writer, const char *format, ...) TUFF_PRINTF(2);
void tuff_writer_add_list(tuff_writer *writer, const char *format, va_list arguments);

#endif
