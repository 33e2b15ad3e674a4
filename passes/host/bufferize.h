/* What the files of --bufferize share. */
#ifndef TUFF_PASSES_HOST_BUFFERIZE_H
#define TUFF_PASSES_HOST_BUFFERIZE_H

#include "ir/dialect/tensor.h"
#include "passes/host/host.h"

/* Globals: globals.c */

typedef struct tuff_globals {
    tuff_map state;    /* the names of the mutable ml_program globals, which no memref reached */
    tuff_map changing; /* those of them that may be stored after the program is loaded */
    tuff_pair_map constants; /* a symbol table and a tensor attribute, to the global that has it */
} tuff_globals;

/* Makes each ml_program.global in `root` a memref.global. */
tuff_globals tuff_lower_globals(tuff_builder *b, tuff_op *root);
/* Makes the constants, loads and stores of a function to_tensor and materialize_in_destination. */
void tuff_lower_global_accesses(tuff_builder *b, tuff_globals *globals, tuff_op *function);

/* Fewer kinds of op, still on tensors: prepare.c and loops.c */

/* Returns a map from each new tensor that a group yields to a tensor.empty of its sizes. */
tuff_map tuff_prepare_tensors(tuff_builder *b, tuff_op *function);
/* The tensor whose memory `result` could take over, if nothing else needed that; or NULL. */
tuff_value *tuff_updated_tensor(const tuff_value *result);
/* The tensor.insert_slice that a group yields as `result`; NULL if it yields a new tensor. */
tuff_op *tuff_yielded_insertion(const tuff_value *result);

/* Whether it reads only the shape of its tensor, which outlasts the memory. */
static inline bool tuff_is_shape_query(const tuff_op *op)
{
    return op->code == TUFF_TENSOR_DIM || op->code == TUFF_TENSOR_RANK;
}

/* Memrefs for tensors: memrefs.c */

/* With an identity-layout memref in place of a tensor, inside a function type too. */
const tuff_type *tuff_bufferized_type(tuff_context *ctx, const tuff_type *type);
/* An allocation with the identity layout and the shape of a tensor or a memref. */
tuff_value *tuff_allocate_like(tuff_builder *b, tuff_value *shaped);
/* What a tensor view, or the slice of an insert_slice, is of `memref`. NULL if that takes a memref
 * with the identity layout. */
tuff_value *tuff_view_like(tuff_builder *b, const tuff_op *view, tuff_value *memref);

#endif
