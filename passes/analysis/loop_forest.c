/* Natural loops, found from the innermost outwards. A union-find collapses each finished loop into
 * its header, so every edge is followed once (Tarjan, "Testing flow graph reducibility"). */
#include "passes/analysis/loop_forest.h"

#include "ir/dominance.h"

typedef struct search {
    tuff_module *module;
    tuff_dominance tree;
    tuff_flow_node *nodes;
    uint32_t *collapsed; /* by block number: itself, or a header of a loop around it */
    TUFF_LIST(uint32_t) pending;
} search;

static uint32_t outermost_header(search *s, uint32_t block)
{
    while (s->collapsed[block] != block)
        block = s->collapsed[block] = s->collapsed[s->collapsed[block]];
    return block;
}

static void count_edges(search *s, const tuff_block *block)
{
    const tuff_dominance_node *node = &s->tree.nodes[block->number];
    for (uint32_t i = 0; i < node->predecessors.count; i++) {
        const tuff_block *from = node->predecessors.items[i];
        if (s->tree.nodes[from->number].rank < node->rank) {
            s->nodes[block->number].entries++;
            continue;
        }
        if (!tuff_dominates(&s->tree, block, from))
            tuff_unsupported(s->module, from->last,
                             "closes a loop that can be entered at more than one block; "
                             "irreducible control flow cannot be structured");
        s->nodes[block->number].repeats++;
        TUFF_PUSH(&s->module->scratch, &s->pending, from->number);
    }
}

/* Goes backwards from the pending blocks, which branch to the header. */
static void collect_loop(search *s, uint32_t header)
{
    while (s->pending.count > 0) {
        uint32_t member = outermost_header(s, s->pending.items[--s->pending.count]);
        if (member == header)
            continue;
        s->collapsed[member] = header;
        s->nodes[member].loop = &s->nodes[header];
        const tuff_block_list *predecessors = &s->tree.nodes[member].predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++)
            TUFF_PUSH(&s->module->scratch, &s->pending, predecessors->items[i]->number);
    }
}

static void hang_from_dominator(search *s, tuff_flow_node *node)
{
    node->loop_depth = node->loop ? node->loop->loop_depth + 1 : 0;
    if (node->loop_depth > TUFF_MAX_NESTING)
        tuff_unsupported(s->module, node->block->last, "is inside more than %d loops",
                         TUFF_MAX_NESTING);

    tuff_flow_node *dominator = &s->nodes[s->tree.nodes[node->block->number].parent->number];
    tuff_flow_node *left = NULL; /* the outermost loop that holds the dominator but not the node */
    for (tuff_flow_node *loop = dominator->repeats ? dominator : dominator->loop;
         loop != node->loop; loop = loop->loop)
        left = loop;
    tuff_flow_node **list = left ? &left->exits : &dominator->children;
    node->parent = left ? NULL : dominator;
    node->sibling = *list;
    *list = node;
}

tuff_flow_node *tuff_find_loops(tuff_module *module, tuff_region *region)
{
    search s = {module, tuff_dominance_of(&module->scratch, region)};
    uint32_t count = region->last->number + 1;
    s.nodes = TUFF_NEW(&module->scratch, tuff_flow_node, count);
    s.collapsed = TUFF_NEW(&module->scratch, uint32_t, count);
    for (tuff_block *block = region->first, *next = NULL; block; block = next) {
        next = block->next;
        s.nodes[block->number].block = block;
        s.collapsed[block->number] = block->number;
        if (!tuff_is_reachable(&s.tree, block))
            tuff_erase_block(block);
    }

    const tuff_block_list *order = &s.tree.order;
    for (uint32_t i = order->count; i-- > 0;) {
        count_edges(&s, order->items[i]);
        collect_loop(&s, order->items[i]->number);
    }
    for (uint32_t i = 1; i < order->count; i++)
        hang_from_dominator(&s, &s.nodes[order->items[i]->number]);
    return s.nodes;
}
