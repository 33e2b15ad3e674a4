/* Gives buffers offsets in arenas, so that no two that are live at once overlap. */
#ifndef TUFF_PASSES_HOST_PLANNER_H
#define TUFF_PASSES_HOST_PLANNER_H

#include "support/containers.h"

typedef struct tuff_planned_buffer {
    uint32_t first, last; /* the steps in which it is live */
    uint64_t size;        /* above 0. Offsets are sums of sizes, and so keep their alignment */
    uint32_t arena;       /* these two are the answer */
    uint64_t offset;
} tuff_planned_buffer;

typedef struct tuff_memory_plan {
    tuff_planned_buffer *buffers;
    uint32_t buffer_count, step_count;
    /* For each step, whether it could run together with those since the last that could not. Such
     * steps get separate memory wherever that takes no more in all. */
    const bool *is_independent;
    uint64_t arena_limit; /* only a larger buffer makes arenas larger */
} tuff_memory_plan;

typedef TUFF_LIST(uint64_t) tuff_arena_sizes;
typedef TUFF_LIST(uint32_t) tuff_buffer_numbers;

/* Places the buffers, and may lengthen their lives. The sum of all sizes must be below 2^62. */
tuff_arena_sizes tuff_plan_memory(tuff_arena *scratch, const tuff_memory_plan *plan);

/* A buffer, and those that lie directly under it at some step. */
typedef struct tuff_stacked_buffer {
    uint32_t number;
    tuff_buffer_numbers below;
} tuff_stacked_buffer;

/* The buffers of a finished plan with one arena, from the bottom up. Whatever their real sizes are,
 * each can then start where the highest of those below it ends. */
tuff_stacked_buffer *tuff_stack_buffers(tuff_arena *scratch, const tuff_memory_plan *plan);

#endif
