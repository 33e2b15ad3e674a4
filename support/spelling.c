/* Suggestions by Levenshtein distance, blind to case. */
#include "support/spelling.h"

#include <string.h>

enum { LONGEST_NAME = 63 };

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t edit_distance(const char *typed, size_t length, const char *known)
{
    uint8_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = (uint8_t)i;
    for (; *known; known++) {
        int diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            int replaced = diagonal + (lower(typed[i - 1]) != lower(*known));
            diagonal = row[i];
            row[i] = (uint8_t)tuff_min(replaced, tuff_min(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

void tuff_spelling_offer(tuff_spelling *spelling, const char *known)
{
    if (spelling->length > LONGEST_NAME || strlen(known) > LONGEST_NAME)
        return;
    size_t distance = edit_distance(spelling->typed, spelling->length, known);
    if (distance <= 1 + spelling->length / 4 &&
        (!spelling->best || distance < spelling->distance)) {
        spelling->best = known;
        spelling->distance = distance;
    }
}
