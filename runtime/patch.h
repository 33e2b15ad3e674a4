/* Changes to a module that only the device at hand calls for. */
#ifndef TUFF_RUNTIME_PATCH_H
#define TUFF_RUNTIME_PATCH_H

#include "runtime/reflect.h"

#include <string.h>

/* In place of the number of an assertion, in the message buffer. */
#define TUFF_LOOPS_WERE_CUT UINT32_MAX

enum { TUFF_PATCH_WORDS = 256 }; /* that a module may gain */

typedef struct tuff_patch {
    const uint32_t *entry_point; /* its instruction; NULL if the module stays as it is */
    uint32_t preserved_widths;   /* the floats that get SignedZeroInfNanPreserve */
    bool drops_fences;
    bool checks_loops; /* and reports to this buffer of set 0: */
    uint32_t messages_binding;
} tuff_patch;

/* For a module that has been reflected. The result is in `words`. */
tuff_spirv_code tuff_patch_module(tuff_spirv_code code, const tuff_patch *patch, uint32_t *words);

#endif
