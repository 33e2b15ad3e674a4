/* Chooses how the iterations of a parallel loop are shared out among threads. It builds nothing. */
#include "passes/offload/variation.h"

#include "ir/dialect/scf.h"

enum {
    BYTES_PER_THREAD = 16,
    MAX_ROWS = 8,
    MOST_THREADS = 256,         /* in a workgroup */
    THREADS_ALONG_A_ROW = 32,   /* of a workgroup whose tiles have several rows */
    REDUCING_WORKGROUPS = 2048, /* enough to fill a large GPU twice, which evens out its end */
    MAX_TILED_OPS = 2048,       /* in a body, times the iterations of its tile */
    LEAST_THREADS = 1 << 15     /* that a GPU needs to be busy: rows must leave so many */
};

/* What the accesses of a body say for an axis. One in an inner loop counts for much more. */
typedef struct merits {
    uint64_t contiguous, strided;
    uint32_t widest;     /* the bytes of the widest element that is contiguous */
    tuff_axis_set reuse; /* the axes that could share a contiguous load in an inner loop */
} merits;

static void weigh_access(const tuff_variations *a, const tuff_access *access, merits *axes,
                         uint32_t rank)
{
    bool repeats = tuff_enclosing_with(access->op, TUFF_LOOP) != a->loop;
    uint64_t weight = (repeats ? 64 : 2) + access->stores;
    tuff_axis_set changing = tuff_axes_of_place(a, access),
                  contiguous = tuff_contiguous_axes(a, access);
    for (uint32_t i = 0; i < rank; i++) {
        if (!(contiguous >> i & 1)) {
            axes[i].strided += changing >> i & 1 ? weight : 0;
            continue;
        }
        axes[i].contiguous += weight;
        if (tuff_axes_of_path(a, access->op) >> i & 1)
            continue;
        axes[i].widest = (uint32_t)tuff_max(axes[i].widest, (access->value->type->width + 7) / 8);
        if (repeats && !access->stores)
            axes[i].reuse |= ~changing & ~tuff_axes_of_path(a, access->op);
    }
}

/* The iterations along an axis; TUFF_DYNAMIC if they are not known. */
static int64_t trips_along(const tuff_op *loop, uint32_t axis)
{
    int64_t bounds[TUFF_LOOP_INITIAL], span;
    for (uint32_t group = 0; group < TUFF_LOOP_INITIAL; group++)
        if (!tuff_constant_int(tuff_operand(loop, tuff_operand_group(loop, group).first + axis),
                               &bounds[group]))
            return TUFF_DYNAMIC;
    if (__builtin_sub_overflow(bounds[TUFF_LOOP_UPPER], bounds[TUFF_LOOP_LOWER], &span) ||
        bounds[TUFF_LOOP_STEP] <= 0)
        return TUFF_DYNAMIC;
    return span > 0 ? (span - 1) / bounds[TUFF_LOOP_STEP] + 1 : 0;
}

static bool has_trips(const tuff_op *loop, uint32_t axis, int64_t least)
{
    int64_t count = trips_along(loop, axis);
    return count == TUFF_DYNAMIC || count >= least;
}

/* The rows that leave enough threads. Sizes that are not known are taken to be large. */
static uint32_t affordable_rows(const tuff_op *loop, uint32_t columns)
{
    double threads = 1.0 / columns;
    for (uint32_t i = 0; i < tuff_body(loop, 0)->argument_count; i++) {
        int64_t count = trips_along(loop, i);
        if (count == TUFF_DYNAMIC)
            return MAX_ROWS;
        threads *= (double)count;
    }
    uint32_t rows = MAX_ROWS;
    while (rows > 1 && threads / rows < LEAST_THREADS)
        rows /= 2;
    return rows;
}

static tuff_thread_tile choose_tile(tuff_builder *b, const tuff_op *loop, bool allow_rows)
{
    uint32_t rank = tuff_body(loop, 0)->argument_count;
    tuff_variations a = tuff_analyze_variation(b, loop);
    merits axes[TUFF_MAX_OFFLOADED_AXES] = {0};
    TUFF_EACH_NESTED_OP (op, loop) {
        tuff_access access;
        if (tuff_access_of(op, &access))
            weigh_access(&a, &access, axes, rank);
    }
    tuff_thread_tile tile = {.column_axis = rank - 1, .columns = 1, .rows = 1};
    for (uint32_t i = rank; i-- > 0;)
        if (axes[i].contiguous > axes[tile.column_axis].contiguous)
            tile.column_axis = i;

    /* More columns would spread the accesses that are not contiguous over more memory. */
    const merits *best = &axes[tile.column_axis];
    uint32_t columns = best->widest ? BYTES_PER_THREAD / best->widest : 1;
    if (best->strided > best->contiguous || !has_trips(loop, tile.column_axis, columns) ||
        a.size > MAX_TILED_OPS / columns)
        return tile;
    tile.columns = columns;

    uint32_t rows = allow_rows ? affordable_rows(loop, columns) : 1;
    while (rows > 1 && (a.size > MAX_TILED_OPS / columns / rows || rows * columns > 64))
        rows /= 2;
    for (uint32_t i = 0; i < rank; i++)
        if (rows > 1 && (best->reuse >> i & 1) && has_trips(loop, i, rows)) {
            tile.row_axis = i;
            tile.rows = rows;
        }
    return tile;
}

static uint32_t workgroup_threads(const tuff_target *target)
{
    uint32_t size = MOST_THREADS;
    while (size > 1 && (size > target->maxComputeWorkGroupInvocations ||
                        size > target->maxComputeWorkGroupSize[0]))
        size /= 2;
    return size;
}

tuff_loop_schedule tuff_choose_loop_schedule(tuff_builder *b, const tuff_op *loop)
{
    const tuff_op *inner = tuff_only_inner_loop(tuff_body(loop, 0));
    tuff_loop_schedule s = {.threads = workgroup_threads(b->target),
                            .threads_along_row = THREADS_ALONG_A_ROW,
                            .most_workgroups = REDUCING_WORKGROUPS};
    s.family = inner                     ? TUFF_WORKGROUP_FOR_EACH_ITERATION
               : loop->result_count == 0 ? TUFF_THREAD_FOR_EACH_TILE
                                         : TUFF_STRIDED_REDUCTION;
    s.tile = choose_tile(b, inner ? inner : loop, s.family == TUFF_THREAD_FOR_EACH_TILE);
    return s;
}
