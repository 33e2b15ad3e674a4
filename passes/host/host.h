/* What the passes that give tensors their memory share. */
#ifndef TUFF_PASSES_HOST_HOST_H
#define TUFF_PASSES_HOST_HOST_H

#include "passes/analysis/alias.h"
#include "passes/pass.h"

#define TUFF_ARENA_ATTR "tuff.arena" /* on a memref.alloc */

static inline void tuff_mark_distinct(tuff_builder *b, tuff_op *op)
{
    tuff_set_named(b->module, op, TUFF_DISTINCT_BUFFERS_ATTR, tuff_unit_attr(b->ctx));
}

static inline void tuff_deallocate(tuff_builder *b, tuff_value *memref)
{
    tuff_make_plain(b, TUFF_MEMREF_DEALLOC, TUFF_VALUES(memref), TUFF_NO_TYPES);
}

#endif
