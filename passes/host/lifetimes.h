/* For --bufferize: how long each tensor is needed, and which can live in memory that the program
 * already has, such as a global or the destination of a linalg op on memrefs. */
#ifndef TUFF_PASSES_HOST_LIFETIMES_H
#define TUFF_PASSES_HOST_LIFETIMES_H

#include "passes/host/bufferize.h"

/* A tensor, as one block sees it. The block's ops have positions from 1, which also stand for all
 * that is nested in them. */
typedef struct tuff_tensor_life {
    uint32_t last;    /* the last op that uses it or a view of it, or else the op that makes it */
    tuff_value *home; /* the memref that it is in, or is a view of; NULL if it needs a buffer */
    tuff_op *store;   /* the materialize_in_destination that it, or an update of it, is bound for */
    bool is_fixed;    /* all of an argument or of a constant, or a choice among those */
} tuff_tensor_life;

typedef struct tuff_lifetimes {
    tuff_builder *b;
    const tuff_globals *globals;
    bool is_initializer;
    tuff_pair_map lives; /* by block and tensor */
    tuff_map steps;      /* by op */
} tuff_lifetimes;

tuff_lifetimes tuff_find_lifetimes(tuff_builder *b, const tuff_globals *globals, tuff_op *function);

/* 0 for an op that was made since. */
uint32_t tuff_position_in_block(const tuff_lifetimes *l, const tuff_op *op);
/* The tensors from outside that an op reads, with those nested in it: one entry for each use. */
tuff_values tuff_tensors_read_by(const tuff_lifetimes *l, const tuff_op *op);
tuff_tensor_life *tuff_tensor_life_of(tuff_lifetimes *l, const tuff_block *block,
                                      const tuff_value *tensor);

#endif
