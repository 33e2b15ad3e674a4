/* First fit, largest first: each buffer takes the lowest offset that is free for all of its life.
 * If some then reach above the largest live set, they move up in the order and all are placed
 * again, a few times. A segment tree over the steps holds what is taken, as runs of bytes. Runs
 * that touch are merged, so a search is short even where thousands of buffers are live. */
#include "passes/host/planner.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 16 };

typedef struct run {
    uint64_t begin, end;
} run;

typedef TUFF_LIST(run) run_list; /* in order, and apart */

/* A range of steps. Node n has the children 2n and 2n + 1, and the leaves come last. */
typedef struct node {
    run_list throughout; /* of the buffers whose lives this node is a piece of */
    run_list somewhere;  /* of those, and of all in the nodes under it */
} node;

typedef struct packer {
    tuff_arena *scratch;
    node *nodes;
    uint32_t leaves;
    uint64_t capacity; /* arena k has the addresses from k times this */
    TUFF_LIST(run_list *) to_avoid, to_fill;
} packer;

static uint32_t leaves_for(const tuff_memory_plan *plan)
{
    uint32_t leaves = 1;
    while (leaves < plan->step_count)
        leaves *= 2;
    return leaves;
}

/* The number of runs that end before `address`. */
static uint32_t runs_before(const run_list *list, uint64_t address)
{
    uint32_t low = 0, high = list->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list->items[middle].end < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_run(tuff_arena *scratch, run_list *list, run added)
{
    uint32_t first = runs_before(list, added.begin), end = first, count = list->count;
    for (; end < count && list->items[end].begin <= added.end; end++) {
        added.begin = (uint64_t)tuff_min((int64_t)added.begin, (int64_t)list->items[end].begin);
        added.end = (uint64_t)tuff_max((int64_t)added.end, (int64_t)list->items[end].end);
    }
    TUFF_PUSH(scratch, list, added);
    memmove(list->items + first + 1, list->items + end, (count - end) * sizeof(run));
    list->items[first] = added;
    list->count = first + 1 + count - end;
}

/* Lists what a buffer must keep clear of, and where its own run then goes. */
static void find_lists(packer *p, const tuff_planned_buffer *buffer, uint32_t n, uint32_t first,
                       uint32_t steps)
{
    if (buffer->last < first || buffer->first >= first + steps)
        return;
    node *here = &p->nodes[n];
    TUFF_PUSH(p->scratch, &p->to_fill, &here->somewhere);
    if (buffer->first <= first && first + steps - 1 <= buffer->last) {
        TUFF_PUSH(p->scratch, &p->to_avoid, &here->somewhere);
        TUFF_PUSH(p->scratch, &p->to_fill, &here->throughout);
        return;
    }
    TUFF_PUSH(p->scratch, &p->to_avoid, &here->throughout);
    find_lists(p, buffer, 2 * n, first, steps / 2);
    find_lists(p, buffer, 2 * n + 1, first + steps / 2, steps / 2);
}

static uint64_t lowest_gap(const packer *p, uint64_t size)
{
    uint64_t address = 0, before;
    do {
        before = address;
        if (address % p->capacity + size > p->capacity)
            address = tuff_round_up(address, p->capacity);
        for (uint32_t i = 0; i < p->to_avoid.count; i++) {
            const run_list *list = p->to_avoid.items[i];
            for (uint32_t k = runs_before(list, address + 1);
                 k < list->count && list->items[k].begin < address + size; k++)
                address = list->items[k].end;
        }
    } while (address != before);
    return address;
}

static void place(packer *p, tuff_planned_buffer *buffer)
{
    p->to_avoid.count = p->to_fill.count = 0;
    find_lists(p, buffer, 1, 0, p->leaves);
    uint64_t address = lowest_gap(p, buffer->size);
    for (uint32_t i = 0; i < p->to_fill.count; i++)
        add_run(p->scratch, p->to_fill.items[i], (run){address, address + buffer->size});
    buffer->arena = (uint32_t)(address / p->capacity);
    buffer->offset = address % p->capacity;
}

/* A buffer with a larger key comes first. */
typedef struct ranked {
    double key;
    uint32_t number;
} ranked;

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void pack(tuff_arena *scratch, const tuff_memory_plan *plan, const ranked *order)
{
    packer p = {scratch, .leaves = leaves_for(plan), .capacity = plan->arena_limit};
    p.nodes = TUFF_NEW(scratch, node, 2 * (size_t)p.leaves);
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        p.capacity = (uint64_t)tuff_max((int64_t)p.capacity, (int64_t)plan->buffers[i].size);
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        place(&p, &plan->buffers[order[i].number]);
}

static tuff_arena_sizes arena_sizes(tuff_arena *scratch, const tuff_memory_plan *plan)
{
    tuff_arena_sizes sizes = {0};
    for (uint32_t i = 0; i < plan->buffer_count; i++) {
        const tuff_planned_buffer *buffer = &plan->buffers[i];
        while (sizes.count <= buffer->arena)
            TUFF_PUSH(scratch, &sizes, 0);
        if (sizes.items[buffer->arena] < buffer->offset + buffer->size)
            sizes.items[buffer->arena] = buffer->offset + buffer->size;
    }
    return sizes;
}

/* The bytes that are live at each step. */
typedef struct load {
    uint64_t *live, *born, peak;
} load;

static load measure_load(tuff_arena *scratch, const tuff_memory_plan *plan)
{
    load l = {TUFF_NEW(scratch, uint64_t, plan->step_count + 1),
              TUFF_NEW(scratch, uint64_t, plan->step_count)};
    for (uint32_t i = 0; i < plan->buffer_count; i++) {
        l.born[plan->buffers[i].first] += plan->buffers[i].size;
        l.live[plan->buffers[i].last + 1] -= plan->buffers[i].size;
    }
    for (uint32_t step = 0; step < plan->step_count; step++) {
        l.live[step] += l.born[step] + (step ? l.live[step - 1] : 0);
        l.peak = l.live[step] > l.peak ? l.live[step] : l.peak;
    }
    return l;
}

static tuff_memory_plan copy_of(tuff_arena *scratch, const tuff_memory_plan *plan)
{
    tuff_memory_plan copy = *plan;
    copy.buffers =
        tuff_duplicate(scratch, plan->buffers, plan->buffer_count * sizeof *copy.buffers);
    return copy;
}

/* A copy in which independent steps keep their buffers to the end of the last, as far as that makes
 * no live set larger than the largest. */
static tuff_memory_plan with_longer_lives(tuff_arena *scratch, const tuff_memory_plan *plan,
                                          const load *l)
{
    uint32_t *ends = TUFF_NEW(scratch, uint32_t, plan->step_count);
    for (uint32_t first = 0, last; first < plan->step_count; first = last + 1) {
        uint64_t bytes = l->live[first];
        for (last = first; last + 1 < plan->step_count && plan->is_independent[last + 1]; last++)
            if ((bytes += l->born[last + 1]) > l->peak)
                break;
        for (uint32_t step = first; step <= last; step++)
            ends[step] = last;
    }
    tuff_memory_plan longer = copy_of(scratch, plan);
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        longer.buffers[i].last = ends[longer.buffers[i].last];
    return longer;
}

/* Packs `trial`, and gives `best` its buffers whenever they take less than `*least`. */
static void search(tuff_arena *scratch, const tuff_memory_plan *trial, uint64_t peak,
                   tuff_planned_buffer *best, uint64_t *least)
{
    ranked *order = TUFF_NEW(scratch, ranked, trial->buffer_count);
    for (uint32_t i = 0; i < trial->buffer_count; i++)
        order[i] = (ranked){(double)trial->buffers[i].size, i};
    for (int round = 0; round<ROUNDS && * least> peak; round++) {
        tuff_arena_mark mark = tuff_arena_save(scratch);
        qsort(order, trial->buffer_count, sizeof *order, compare_ranked);
        pack(scratch, trial, order);
        tuff_arena_sizes sizes = arena_sizes(scratch, trial);
        uint64_t *starts = TUFF_NEW(scratch, uint64_t, sizes.count + 1);
        for (uint32_t i = 0; i < sizes.count; i++)
            starts[i + 1] = starts[i] + sizes.items[i];
        if (starts[sizes.count] < *least) {
            *least = starts[sizes.count];
            memcpy(best, trial->buffers, trial->buffer_count * sizeof *best);
        }
        for (uint32_t i = 0; i < trial->buffer_count; i++) {
            const tuff_planned_buffer *buffer = &trial->buffers[order[i].number];
            if (starts[buffer->arena] + buffer->offset + buffer->size > peak)
                order[i].key *= 2;
        }
        tuff_arena_restore(scratch, mark);
    }
}

tuff_arena_sizes tuff_plan_memory(tuff_arena *scratch, const tuff_memory_plan *plan)
{
    load l = measure_load(scratch, plan);
    tuff_memory_plan exact = copy_of(scratch, plan), longer = with_longer_lives(scratch, plan, &l);
    uint64_t least = UINT64_MAX;
    search(scratch, &longer, l.peak, plan->buffers, &least);
    search(scratch, &exact, l.peak, plan->buffers, &least);
    return arena_sizes(scratch, plan);
}

/* Stacking. A second segment tree holds the top buffer of each range of steps that has just one.
 * A buffer replaces all the ranges that it rests on, so there are few such pairs in all. */

enum { NO_BUFFER = 0, SEVERAL = -1 }; /* any other entry is a buffer's number plus 1 */

typedef struct stacker {
    tuff_arena *scratch;
    int64_t *tops;
    const tuff_planned_buffer *buffer;
    tuff_stacked_buffer *stacked;
} stacker;

static void cover(stacker *s, uint32_t n, uint32_t first, uint32_t steps)
{
    if (s->buffer->last < first || s->buffer->first >= first + steps)
        return;
    bool is_whole = s->buffer->first <= first && first + steps - 1 <= s->buffer->last;
    int64_t top = s->tops[n];
    tuff_buffer_numbers *below = &s->stacked->below;
    if (top == SEVERAL || !is_whole) {
        if (top != SEVERAL)
            s->tops[2 * (size_t)n] = s->tops[2 * (size_t)n + 1] = top;
        cover(s, 2 * n, first, steps / 2);
        cover(s, 2 * n + 1, first + steps / 2, steps / 2);
    } else if (top != NO_BUFFER && (!below->count || below->items[below->count - 1] != top - 1)) {
        TUFF_PUSH(s->scratch, below, (uint32_t)(top - 1));
    }
    s->tops[n] = is_whole ? (int64_t)s->stacked->number + 1 : SEVERAL;
}

tuff_stacked_buffer *tuff_stack_buffers(tuff_arena *scratch, const tuff_memory_plan *plan)
{
    uint32_t leaves = leaves_for(plan);
    ranked *order = TUFF_NEW(scratch, ranked, plan->buffer_count);
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        order[i] = (ranked){-(double)plan->buffers[i].offset, i};
    qsort(order, plan->buffer_count, sizeof *order, compare_ranked);
    tuff_stacked_buffer *stack = TUFF_NEW(scratch, tuff_stacked_buffer, plan->buffer_count);
    int64_t *tops = TUFF_NEW(scratch, int64_t, 2 * (size_t)leaves);
    for (uint32_t i = 0; i < plan->buffer_count; i++) {
        stack[i].number = order[i].number;
        cover(&(stacker){scratch, tops, &plan->buffers[order[i].number], &stack[i]}, 1, 0, leaves);
    }
    return stack;
}
