/* What the passes that manage memory on the host share. */
#ifndef TUFF_PASSES_HOST_HOST_H
#define TUFF_PASSES_HOST_HOST_H

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "passes/analysis/alias.h"
#include "passes/pass.h"
#include "passes/tensor/group.h"

#define TUFF_ARENA_ATTR "tuff.arena" /* on a memref.alloc */

static inline bool tuff_is_tensor_view(const tuff_op *op)
{
    return op->code == TUFF_TENSOR_EXTRACT_SLICE || op->code == TUFF_TENSOR_COLLAPSE_SHAPE ||
           op->code == TUFF_TENSOR_EXPAND_SHAPE || op->code == TUFF_TENSOR_CAST;
}

static inline bool tuff_runs_one_region_once(const tuff_op *op)
{
    return op->code == TUFF_SCF_IF || op->code == TUFF_SCF_INDEX_SWITCH ||
           op->code == TUFF_SCF_EXECUTE_REGION || op->code == TUFF_MEMREF_ALLOCA_SCOPE;
}

/* Whether it is control flow that one host thread follows. */
static inline bool tuff_runs_in_order(const tuff_op *op)
{
    return tuff_is_structured(op) || tuff_runs_one_region_once(op);
}

/* Of launches that stand side by side and do not depend on each other, joins those that it can. */
void tuff_join_launches(tuff_builder *b, tuff_op_list launches);

static inline void tuff_mark_distinct(tuff_builder *b, tuff_op *op)
{
    tuff_set_named(b->module, op, TUFF_DISTINCT_BUFFERS_ATTR, tuff_unit_attr(b->ctx));
}

/* A memref.alloc for a tensor, whose contents start undefined. */
static inline tuff_value *tuff_allocate_buffer(tuff_builder *b, const tuff_type *type,
                                               tuff_values dynamic_sizes)
{
    tuff_value *memref = tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, type, dynamic_sizes);
    tuff_set_named(b->module, memref->op, TUFF_TENSOR_ATTR, tuff_unit_attr(b->ctx));
    return memref;
}

static inline void tuff_copy_memref(tuff_builder *b, tuff_value *from, tuff_value *to)
{
    if (from != to)
        tuff_make_plain(b, TUFF_MEMREF_COPY, TUFF_VALUES(from, to), TUFF_NO_TYPES);
}

static inline void tuff_deallocate(tuff_builder *b, tuff_value *memref)
{
    tuff_make_plain(b, TUFF_MEMREF_DEALLOC, TUFF_VALUES(memref), TUFF_NO_TYPES);
}

/* A private memref.global for a tensor, before `next`. A scalar is held in a memref of rank 0. */
tuff_op *tuff_make_global(tuff_builder *b, tuff_block *block, tuff_op *next, const tuff_attr *name,
                          const tuff_type *held, const tuff_attr *value);

/* A private func.func with no body, at the end of `table`, under a fresh name. */
tuff_op *tuff_declare_function(tuff_builder *b, const tuff_op *table, const char *stem,
                               const tuff_type *type);

#endif
