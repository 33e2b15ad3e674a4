/* Extern globals get their contents from files of weights, as a program is compiled or loaded. */
#ifndef TUFF_MACHINE_WEIGHTS_H
#define TUFF_MACHINE_WEIGHTS_H

#include "machine/code.h"
#include "support/weights.h"

/* Adds the files to `weights`, which must outlive the code, and fills each extern global from them.
 * Returns NULL, or what is wrong; then `*site` is the global's, if there is one to blame. */
const char *tuff_fill_externs(const tuff_code *code, tuff_weights *weights,
                              const char *const *paths, size_t path_count, const tuff_site **site);

#endif
