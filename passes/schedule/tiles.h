/* What products and attention share: tiles of operands in workgroup memory, and matrix units. */
#ifndef TUFF_PASSES_SCHEDULE_TILES_H
#define TUFF_PASSES_SCHEDULE_TILES_H

#include "passes/schedule/codegen.h"

/* A block of an operand: `lines` rows or columns of the result, by `depth` terms of the sum. */
typedef struct tuff_tile {
    const tuff_type *element;
    int64_t lines, depth;
    bool is_depth_minor;
    int64_t pitch, size; /* in elements, with padding that spreads the lines over the banks */
    tuff_value *memory;
} tuff_tile;

tuff_tile tuff_tile_of(const tuff_type *element, int64_t lines, int64_t depth, bool is_depth_minor);

static inline int64_t tuff_tile_bytes(const tuff_tile *tile)
{
    return tile->size * tuff_storage_bytes(tile->element);
}

/* An operand. Past its last line a tile repeats that; past its depth a tile has zeros. */
typedef struct tuff_operand_source {
    tuff_value *(*at)(void *data, const tuff_expr *line, const tuff_expr *depth);
    void *data;
    const tuff_expr *lines, *depth;
    bool is_depth_minor; /* as it lies in memory */
    int64_t width;       /* the elements that make a vector there */
} tuff_operand_source;

/* A thread's share of a tile, on its way. */
typedef struct tuff_fetched {
    const tuff_tile *tile;
    TUFF_LIST(struct tuff_fetched_run) runs;
    bool is_transposed;
    tuff_op_list postponed;
} tuff_fetched;

/* Starts the loads of a block. Nothing waits for them until it is staged, in one of the tile's
 * copies. */
tuff_fetched tuff_fetch(tuff_codegen *c, const tuff_tile *tile, const tuff_operand_source *source,
                        const tuff_expr *line_block, const tuff_expr *depth_block);
void tuff_stage(tuff_codegen *c, const tuff_fetched *fetched, const tuff_expr *copy);

/* Whether its lines in memory do not start at whole vectors. */
bool tuff_is_ragged(const tuff_operand_source *source);
/* Launches a copy of it with padding so that they do, and makes `source` read that. `*batch` is
 * the batch that the source gives. Returns the buffer, for the caller to free. */
tuff_value *tuff_pack_operand(tuff_codegen *c, tuff_operand_source *source,
                              const tuff_type *element, const tuff_expr *batches,
                              const tuff_expr **batch);

/* The lines of a tile that one of its `peers` takes. A thread's lines come in runs, which it loads
 * as vectors, and its neighbour has the next run. */
typedef struct tuff_share {
    const tuff_tile *tile;
    const tuff_expr *own; /* the thread's or subgroup's place among them */
    int64_t peers, lines;
} tuff_share;

enum { TUFF_LONGEST_RUN = 4 };

static inline int64_t tuff_run_of(const tuff_share *share)
{
    return tuff_min(share->lines, TUFF_LONGEST_RUN);
}

/* A thread's `i`th line in a block of an operand that has `extent` lines. */
tuff_clamped tuff_line_of(tuff_codegen *c, const tuff_share *share, const tuff_expr *block,
                          int64_t i, const tuff_expr *extent);
/* Adds `count` terms, from the depth `first`, to the sum for each pair of a thread's lines. The
 * depths of a tile's second copy follow those of its first. */
void tuff_multiply_in_threads(tuff_codegen *c, const tuff_share sides[2], const tuff_expr *first,
                              int64_t count, tuff_value **sums);

/* Matrices. `use` is a TUFF_MATRIX_USE. */

const tuff_type *tuff_matrix_type_of(tuff_context *ctx, const tuff_type *element, uint32_t use,
                                     int64_t rows, int64_t columns);
tuff_value *tuff_load_matrix(tuff_codegen *c, const tuff_type *type, tuff_value *memory,
                             const tuff_expr *at, int64_t pitch, bool is_transposed);
void tuff_store_matrix(tuff_codegen *c, tuff_value *matrix, tuff_value *memory, const tuff_expr *at,
                       int64_t pitch);
/* The factor that has `lines` by `depth` of a tile, from a line and a depth. */
tuff_value *tuff_load_factor(tuff_codegen *c, const tuff_tile *tile, const tuff_expr *copy,
                             uint32_t use, const tuff_expr *line, int64_t lines, int64_t at_depth,
                             int64_t depth);
tuff_value *tuff_zero_matrix(tuff_builder *b, const tuff_type *element, uint32_t use, int64_t rows,
                             int64_t columns);
tuff_value *tuff_matrix_product(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *sum);

/* Takes neighbouring sums of one row of a subgroup's block: the `run`th run of that many. */
typedef void tuff_sums_fn(void *data, const tuff_expr *row, const tuff_expr *run, tuff_values sums);

/* Units hide which lane has which element, so sums reach `take` through workgroup memory, from its
 * start, one matrix at a time. The matrices lie one below the other, in a result with `extent`
 * columns. */
void tuff_unpack_sums(tuff_codegen *c, tuff_values matrices, const tuff_expr *extent,
                      tuff_sums_fn *take, void *data);
int64_t tuff_unpacking_bytes(int64_t subgroups, int64_t rows, int64_t columns);

#endif
