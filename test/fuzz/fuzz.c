/* What the fuzz targets and their drivers share. */
#include "test/fuzz/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("fault: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

char *fuzz_string(const uint8_t *data, size_t size)
{
    char *text = malloc(size + 1);
    if (!text)
        fuzz_fail("out of memory");
    if (size > 0)
        memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

/* Knuth's linear congruential generator for MMIX. Its high bits are the good ones. */
size_t fuzz_random(uint64_t *state, size_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return bound == 0 ? 0 : (size_t)(*state >> 33) % bound;
}

size_t fuzz_apply(fuzz_edit edit, uint8_t *data, size_t size, size_t capacity)
{
    size_t new_size = size - edit.old_size + edit.text_size;
    if (new_size > capacity)
        return size;
    char *text = fuzz_string(edit.text, edit.text_size);
    memmove(data + edit.at + edit.text_size, data + edit.at + edit.old_size,
            size - edit.at - edit.old_size);
    memcpy(data + edit.at, text, edit.text_size);
    free(text);
    return new_size;
}
