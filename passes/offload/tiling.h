/* Emitting a schedule: the tiles of a parallel loop, and the launches that run them. */
#ifndef TUFF_PASSES_OFFLOAD_TILING_H
#define TUFF_PASSES_OFFLOAD_TILING_H

#include "passes/offload/offload.h"

/* A tile's number is read as digits, each of which counts along an axis. */
typedef struct tuff_digit {
    uint32_t axis;
    tuff_value *base;
    int64_t iterations; /* that one unit of it stands for */
} tuff_digit;

typedef struct tuff_tiling {
    tuff_op *loop;
    tuff_values lower, steps, trips;
    tuff_thread_tile tile;
    TUFF_LIST(tuff_digit) digits; /* the fastest first */
    tuff_value *tiles;            /* the product of their bases */
    bool has_edges;               /* tiles that reach past the last iteration */
} tuff_tiling;

/* Counts and numbers the loop's tiles, at the cursor. */
tuff_tiling tuff_tile_loop(tuff_builder *b, tuff_op *loop, tuff_thread_tile tile,
                           const tuff_loop_schedule *schedule);

/* A thread's `progress` is whether it has results for the loop's reductions yet, and then those
 * results. With no reductions it is empty. These two return it. */
tuff_values tuff_run_tile(tuff_builder *b, const tuff_tiling *s, tuff_value *n,
                          tuff_values progress);
/* Runs the tiles `first`, `first + stride` and so on. */
tuff_values tuff_stride_over_tiles(tuff_builder *b, const tuff_tiling *s, tuff_value *first,
                                   tuff_value *stride);
/* How many of the threads that do so have any work. They are the first ones. */
tuff_value *tuff_busy_threads(tuff_builder *b, const tuff_tiling *s);

/* A gpu.launch along one axis, and a thread's numbers in it. */
typedef struct tuff_offloaded {
    tuff_op *op;
    tuff_value *workgroup, *local, *global;
    uint32_t threads;
} tuff_offloaded;

/* The first leaves the cursor inside the launch, and the second after it. */
tuff_offloaded tuff_offload_begin(tuff_builder *b, tuff_value *workgroups, uint32_t threads);
void tuff_offload_end(tuff_builder *b, const tuff_offloaded *l);

/* For a loop with reductions. Leaves its results without uses. */
void tuff_launch_reduction(tuff_builder *b, tuff_op *loop, const tuff_loop_schedule *schedule);

static inline tuff_value *tuff_groups_of(tuff_builder *b, tuff_value *count, int64_t size)
{
    return tuff_binary_int(b, TUFF_ARITH_CEILDIVUI, count, size);
}

#endif
