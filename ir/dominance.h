/* The dominator tree of a region's blocks. */
#ifndef TUFF_IR_DOMINANCE_H
#define TUFF_IR_DOMINANCE_H

#include "ir/ir.h"

typedef struct tuff_dominance_node {
    tuff_block *parent; /* the immediate dominator; NULL for the entry and the unreachable */
    tuff_block_list predecessors; /* the reachable ones, once for each edge */
    uint32_t rank;                /* its place in `order`; TUFF_ABSENT if it is unreachable */
    uint32_t first, size;         /* its subtree, as a run in a preorder of the tree */
} tuff_dominance_node;

typedef struct tuff_dominance {
    tuff_dominance_node *nodes; /* by block number */
    tuff_block_list order;      /* the reachable blocks in reverse postorder */
} tuff_dominance;

/* Numbers the region's blocks. Takes near-linear time, and does not recurse. */
tuff_dominance tuff_dominance_of(tuff_arena *arena, const tuff_region *region);

static inline bool tuff_is_reachable(const tuff_dominance *tree, const tuff_block *block)
{
    return tree->nodes[block->number].rank != TUFF_ABSENT;
}

/* A block dominates itself, and every block dominates an unreachable one. */
bool tuff_dominates(const tuff_dominance *tree, const tuff_block *a, const tuff_block *b);

#endif
