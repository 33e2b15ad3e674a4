/* Dominators by the algorithm of Lengauer and Tarjan (1979), with path compression. Vertices are
 * the reachable blocks, numbered from 1 in the preorder of a depth-first search; 0 is none. */
#include "ir/dominance.h"

typedef struct vertex {
    tuff_block *block;
    uint32_t parent, next_successor;
    uint32_t semi, dominator;
    uint32_t ancestor, best;      /* in the forest of the vertices that are done */
    uint32_t bucket, next_member; /* the list of the vertices whose semidominator this is */
} vertex;

typedef struct search {
    tuff_dominance tree;
    vertex *vertices;
    uint32_t count;
    uint32_t *vertex_of; /* by block number */
    uint32_t *path;
} search;

static uint32_t add_vertex(search *s, tuff_block *block, uint32_t parent)
{
    uint32_t v = s->vertex_of[block->number] = ++s->count;
    s->vertices[v] = (vertex){.block = block, .parent = parent, .semi = v, .best = v};
    return v;
}

/* Finds the vertices and their predecessors, and lists the blocks in postorder. */
static void explore(tuff_arena *arena, search *s, tuff_block *entry)
{
    for (uint32_t v = add_vertex(s, entry, 0); v != 0;) {
        vertex *from = &s->vertices[v];
        const tuff_op *last = from->block->last;
        if (!last || from->next_successor == last->successor_count) {
            TUFF_PUSH(arena, &s->tree.order, from->block);
            v = from->parent;
            continue;
        }
        tuff_block *to = last->rare->successors[from->next_successor++];
        TUFF_PUSH(arena, &s->tree.nodes[to->number].predecessors, from->block);
        if (s->vertex_of[to->number] == 0)
            v = add_vertex(s, to, v);
    }
}

/* The vertex with the least semidominator on the way from `v` up its tree of the forest. */
static uint32_t best_above(search *s, uint32_t v)
{
    vertex *all = s->vertices;
    uint32_t length = 0;
    for (uint32_t u = v; all[all[u].ancestor].ancestor != 0; u = all[u].ancestor)
        s->path[length++] = u;
    while (length > 0) {
        vertex *u = &all[s->path[--length]];
        const vertex *above = &all[u->ancestor];
        if (all[above->best].semi < all[u->best].semi)
            u->best = above->best;
        u->ancestor = above->ancestor;
    }
    return all[v].best;
}

static void find_dominators(search *s)
{
    vertex *all = s->vertices;
    for (uint32_t w = s->count; w > 1; w--) {
        const tuff_block_list *predecessors = &s->tree.nodes[all[w].block->number].predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            uint32_t best = best_above(s, s->vertex_of[predecessors->items[i]->number]);
            all[w].semi = (uint32_t)tuff_min(all[w].semi, all[best].semi);
        }
        all[w].next_member = all[all[w].semi].bucket;
        all[all[w].semi].bucket = w;
        uint32_t parent = all[w].ancestor = all[w].parent;
        for (uint32_t v = all[parent].bucket; v != 0; v = all[v].next_member) {
            uint32_t best = best_above(s, v);
            all[v].dominator = all[best].semi < all[v].semi ? best : parent;
        }
        all[parent].bucket = 0;
    }
    for (uint32_t w = 2; w <= s->count; w++) {
        if (all[w].dominator != all[w].semi)
            all[w].dominator = all[all[w].dominator].dominator;
        s->tree.nodes[all[w].block->number].parent = all[all[w].dominator].block;
    }
}

/* Reverses the order, in which a block then follows its dominator, and lays out the subtrees. */
static void number_tree(search *s)
{
    tuff_dominance_node *nodes = s->tree.nodes;
    tuff_block **order = s->tree.order.items;
    for (uint32_t i = 0; i < s->count; i++) {
        tuff_dominance_node *node = &nodes[order[i]->number];
        node->rank = s->count - 1 - i;
        node->size++;
        if (node->parent)
            nodes[node->parent->number].size += node->size;
    }
    for (uint32_t v = 1; v <= s->count; v++)
        order[nodes[s->vertices[v].block->number].rank] = s->vertices[v].block;
    uint32_t *next_free = s->vertex_of;
    for (uint32_t i = 0; i < s->count; i++) {
        tuff_dominance_node *node = &nodes[order[i]->number];
        if (node->parent) {
            node->first = next_free[node->parent->number];
            next_free[node->parent->number] += node->size;
        }
        next_free[order[i]->number] = node->first + 1;
    }
}

tuff_dominance tuff_dominance_of(tuff_arena *arena, const tuff_region *region)
{
    uint32_t count = tuff_number_blocks(region);
    search s = {0};
    s.tree.nodes = TUFF_NEW(arena, tuff_dominance_node, count);
    s.vertices = TUFF_NEW(arena, vertex, count + 1);
    s.vertex_of = TUFF_NEW(arena, uint32_t, count);
    s.path = TUFF_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        s.tree.nodes[i].rank = TUFF_ABSENT;
    if (count > 0) {
        explore(arena, &s, region->first);
        find_dominators(&s);
        number_tree(&s);
    }
    return s.tree;
}

bool tuff_dominates(const tuff_dominance *tree, const tuff_block *a, const tuff_block *b)
{
    const tuff_dominance_node *above = &tree->nodes[a->number], *below = &tree->nodes[b->number];
    return !tuff_is_reachable(tree, b) || below->first - above->first < above->size;
}
