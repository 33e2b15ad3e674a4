/* How the iterations of a parallel loop are shared out among threads. */
#ifndef TUFF_PASSES_OFFLOAD_SCHEDULE_H
#define TUFF_PASSES_OFFLOAD_SCHEDULE_H

#include "passes/offload/offload.h"

enum {
    TUFF_MOST_OFFLOADED_THREADS = 256, /* in a workgroup */
    TUFF_REDUCING_WORKGROUPS = 1024    /* enough to fill a large GPU once */
};

/* A tile's number is read as digits, each of which counts along an axis. */
typedef struct tuff_digit {
    uint32_t axis;
    tuff_value *base;
    int64_t iterations; /* that one unit of it stands for */
} tuff_digit;

typedef struct tuff_schedule {
    tuff_op *loop;
    tuff_values lower, steps, trips;
    tuff_tile tile;
    TUFF_LIST(tuff_digit) digits; /* the fastest first */
    tuff_value *tiles;            /* the product of their bases */
    bool has_edges;               /* tiles that reach past the last iteration */
} tuff_schedule;

/* A schedule whose tiles are single iterations. Set its tile, then number the tiles. */
tuff_schedule tuff_count_trips(tuff_builder *b, tuff_op *loop);
void tuff_number_tiles(tuff_builder *b, tuff_schedule *s);

/* A thread's `progress` is whether it has results for the loop's reductions yet, and then those
 * results. With no reductions it is empty. These two return it. */
tuff_values tuff_run_tile(tuff_builder *b, const tuff_schedule *s, tuff_value *n,
                          tuff_values progress);
/* Runs the tiles `first`, `first + stride` and so on. */
tuff_values tuff_stride_over_tiles(tuff_builder *b, const tuff_schedule *s, tuff_value *first,
                                   tuff_value *stride);
/* How many of the threads that do so have any work. They are the first ones. */
tuff_value *tuff_busy_threads(tuff_builder *b, const tuff_schedule *s);

/* A gpu.launch along one axis, and a thread's numbers in it. */
typedef struct tuff_offloaded {
    tuff_op *op;
    tuff_value *workgroup, *local, *global;
} tuff_offloaded;

/* The threads in each workgroup: a power of two. */
uint32_t tuff_offload_threads(const tuff_target *target);
/* The first leaves the cursor inside the launch, and the second after it. */
tuff_offloaded tuff_offload_begin(tuff_builder *b, tuff_value *workgroups);
void tuff_offload_end(tuff_builder *b, const tuff_offloaded *l);

/* For a loop with reductions. Leaves its results without uses. */
void tuff_launch_reduction(tuff_builder *b, const tuff_schedule *s);

static inline tuff_value *tuff_groups_of(tuff_builder *b, tuff_value *count, int64_t size)
{
    return tuff_binary_int(b, TUFF_ARITH_CEILDIVUI, count, size);
}

#endif
