/* Options structs in the public API start with their own size, so that they can grow. */
#ifndef TUFF_SUPPORT_OPTIONS_H
#define TUFF_SUPPORT_OPTIONS_H

#include "support/common.h"

#include <string.h>

/* Fills our options from a caller's, which may be NULL, older or newer. Returns NULL, or what is
 * wrong with them. */
static inline const char *tuff_copy_options(void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    if (!theirs)
        return NULL;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof their_size)
        return "set the options' `size` to their sizeof";
    for (size_t i = size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return "an option is newer than this library";
    memcpy(ours, theirs, their_size < size ? their_size : size);
    return NULL;
}

#endif
