/* Extern globals get their contents from files of weights, as a program is compiled or loaded. */
#ifndef TUFF_MACHINE_WEIGHTS_H
#define TUFF_MACHINE_WEIGHTS_H

#include "machine/code.h"
#include "support/weights.h"

static inline uint64_t tuff_global_bytes(const tuff_global *global)
{
    return (uint64_t)tuff_multiply_static(tuff_element_count(global->type),
                                          tuff_storage_bytes(global->type->element));
}

/* Gives it its elements, which are borrowed unless they must be packed or unpacked. Those of 2 or 4
 * bits may come either way. Returns NULL, or what is wrong. */
const char *tuff_fill_extern(tuff_arena *arena, tuff_global *global, const void *elements,
                             uint64_t size);

/* Adds the files to `weights`, which must outlive the code, and fills each extern global from them.
 * Returns NULL, or what is wrong; then `*site` is the global's, if there is one to blame. */
const char *tuff_fill_externs(const tuff_code *code, tuff_weights *weights,
                              const char *const *paths, size_t path_count, const tuff_site **site);

#endif
