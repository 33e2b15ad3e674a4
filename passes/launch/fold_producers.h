/* Finding the constants among a launch's operands, before any optimiser has run on host code. */
#ifndef TUFF_PASSES_LAUNCH_FOLD_PRODUCERS_H
#define TUFF_PASSES_LAUNCH_FOLD_PRODUCERS_H

#include "passes/pass.h"

/* Folds the ops that compute operand `i` of `op`, and returns that operand as it then is.
 * `settled` starts empty, and keeps a series of calls from trying any op twice. */
tuff_value *tuff_fold_producers(tuff_builder *b, tuff_op *op, uint32_t i, tuff_map *settled);

#endif
