/* What the files of --offload-parallel-loops share. Each loop here is an scf.parallel. */
#ifndef TUFF_PASSES_OFFLOAD_OFFLOAD_H
#define TUFF_PASSES_OFFLOAD_OFFLOAD_H

#include "passes/analysis/alias.h"
#include "passes/analysis/ranges.h"
#include "passes/pass.h"

enum { TUFF_MAX_OFFLOADED_AXES = 16 };

/* Replaces the loop by a launch, or else says why not. */
bool tuff_offload_loop(tuff_builder *b, tuff_op *loop);

/* Why a loop stays on the host. */
typedef struct tuff_obstacle {
    const tuff_op *op; /* NULL if there is none */
    const char *reason;
} tuff_obstacle;

/* An op in the loop that a kernel for the target could not run as the host does. */
tuff_obstacle tuff_find_obstacle(tuff_builder *b, const tuff_op *loop);
/* The same for one op that is no call, and has no regions. */
tuff_obstacle tuff_find_obstacle_at(tuff_builder *b, const tuff_op *op);

/* Whether a vector access could take the scalar of `access` with those after it. */
bool tuff_can_widen(const tuff_access *access);
/* If an scf.for only loads, and some loads run along memory with its counter, makes it take four
 * iterations at a time, with a vector load for each of those. */
void tuff_widen_loads(tuff_builder *b, tuff_op *loop);

/* The iterations that one thread runs together: `columns` neighbours along the axis in which
 * memory is contiguous, by `rows` along another. */
typedef struct tuff_thread_tile {
    uint32_t column_axis, row_axis;
    uint32_t columns, rows;
} tuff_thread_tile;

typedef enum tuff_loop_family {
    TUFF_THREAD_FOR_EACH_TILE,
    TUFF_WORKGROUP_FOR_EACH_ITERATION, /* whose threads stride over the tiles of the loop inside */
    TUFF_STRIDED_REDUCTION             /* all threads stride over the tiles */
} tuff_loop_family;

/* All that is chosen about a loop's launch. The rest follows from this and the loop. */
typedef struct tuff_loop_schedule {
    tuff_loop_family family;
    tuff_thread_tile tile;
    uint32_t threads;           /* in a workgroup: a power of two */
    uint32_t threads_along_row; /* of those, if a tile has several rows */
    uint32_t most_workgroups;   /* of a reduction */
} tuff_loop_schedule;

tuff_loop_schedule tuff_choose_loop_schedule(tuff_builder *b, const tuff_op *loop);

/* The parallel loop in a block that has nothing else but pure ops and no reductions; or NULL. */
tuff_op *tuff_only_inner_loop(const tuff_block *block);

/* Emits a whole tile of the loop's body, whose first iteration has those counters. Returns what
 * its iterations give to the loop's reductions, combined. */
tuff_values tuff_emit_tile(tuff_builder *b, const tuff_op *loop, tuff_thread_tile tile,
                           tuff_values counters);

#endif
