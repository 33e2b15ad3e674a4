/* Changes to a module that only the device at hand calls for. */
#ifndef TUFF_RUNTIME_PATCH_H
#define TUFF_RUNTIME_PATCH_H

#include "runtime/reflect.h"

#include <string.h>

/* In place of the number of an assertion, in the message buffer. */
#define TUFF_LOOPS_WERE_CUT UINT32_MAX

/* Kinds of scalar instruction, whose operands a driver must not find to be constants. */
enum { TUFF_HIDE_QUOTIENTS = 1, TUFF_HIDE_TERMS = 2, TUFF_HIDE_EXTREMA = 4 };

typedef struct tuff_patch {
    const uint32_t *entry_point; /* its instruction; NULL if the module stays as it is */
    uint32_t preserved_widths;   /* the floats that get SignedZeroInfNanPreserve */
    uint32_t hidden;             /* those kinds */
    bool drops_fences;
    bool checks_loops; /* and reports to this buffer of set 0: */
    uint32_t messages_binding;
} tuff_patch;

/* Those that a module has. */
uint32_t tuff_kinds_in(tuff_spirv_code code);

/* The most words that the module may have afterwards. */
static inline size_t tuff_patched_size(tuff_spirv_code code, const tuff_patch *patch)
{
    return code.count * (patch->hidden ? 6 : 1) + 320;
}

/* For a module that has been reflected. The result is in `words`. */
tuff_spirv_code tuff_patch_module(tuff_spirv_code code, const tuff_patch *patch, uint32_t *words);

#endif
