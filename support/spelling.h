/* Finds the known name that a mistyped one was probably meant to be. */
#ifndef TUFF_SUPPORT_SPELLING_H
#define TUFF_SUPPORT_SPELLING_H

#include "support/common.h"

/* Fill in `typed` and `length`, offer every known name, then read `best`. */
typedef struct tuff_spelling {
    const char *typed;
    size_t length;
    const char *best; /* NULL while no name has come close */
    size_t distance;
} tuff_spelling;

void tuff_spelling_offer(tuff_spelling *spelling, const char *known);

#endif
