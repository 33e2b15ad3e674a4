/* Changes to a module that only the device at hand calls for. */
#ifndef TUFF_RUNTIME_PATCH_H
#define TUFF_RUNTIME_PATCH_H

#include "runtime/reflect.h"

#include <string.h>

/* In place of the number of an assertion, in the message buffer. */
#define TUFF_LOOPS_WERE_CUT UINT32_MAX

/* Kinds of scalar instruction that a driver gets wrong: most, if it finds constants among their
 * operands. */
enum {
    TUFF_HIDE_QUOTIENTS = 1,
    TUFF_HIDE_TERMS = 2,
    TUFF_HIDE_EXTREMA = 4,
    TUFF_HIDE_FACTORS = 8,
    TUFF_HIDE_LANES = 16,
    TUFF_HIDE_SUBSCRIPTS = 32,
    TUFF_HIDE_ANY = 63,
    TUFF_SPLIT_CONVERSIONS = 64,
    TUFF_MARK_CHOICES = 128
};

typedef struct tuff_patch {
    const uint32_t *entry_point; /* its instruction; NULL if the module stays as it is */
    uint32_t preserved_widths;   /* the floats that get SignedZeroInfNanPreserve */
    uint32_t kinds;              /* those to change */
    bool drops_fences;
    bool checks_loops; /* and reports to this buffer of set 0: */
    uint32_t messages_binding;
} tuff_patch;

/* Those that a module has. */
uint32_t tuff_kinds_in(tuff_spirv_code code);

/* The words that patching the module needs. */
size_t tuff_patched_size(tuff_spirv_code code, const tuff_patch *patch);

/* For a module that has been reflected. The result is in `words`. */
tuff_spirv_code tuff_patch_module(tuff_spirv_code code, const tuff_patch *patch, uint32_t *words);

#endif
