/* The loops of a region's blocks, and an order in which structured code can run those blocks. */
#ifndef TUFF_PASSES_ANALYSIS_LOOP_FOREST_H
#define TUFF_PASSES_ANALYSIS_LOOP_FOREST_H

#include "ir/ir.h"

typedef struct tuff_flow_node tuff_flow_node;

struct tuff_flow_node {
    tuff_block *block;
    uint32_t entries, repeats; /* its incoming edges: from before it, and back from its own loop */
    tuff_flow_node *loop;      /* the header of the innermost loop around it, not counting itself */
    uint32_t loop_depth;

    /* The dominator tree, but a block that a loop's exit leads to hangs from that loop's header,
     * among its `exits`. Each list has the block that runs last at its head. */
    tuff_flow_node *children, *exits, *sibling;
    const tuff_flow_node *parent; /* whose `children` it is among, or NULL */
};

/* One node for each block, by number, in the scratch arena. Erases the blocks that cannot be
 * reached. Fails if a loop can be entered at more than one block. */
tuff_flow_node *tuff_find_loops(tuff_module *module, tuff_region *region);

#endif
