/* Tiles in workgroup memory, and the ops of matrix units. */
#include "passes/schedule/tiles.h"

#include "ir/dialect/gpu.h"

enum {
    SUM_BYTES = 4,
    SUM_PADDING = 8,
    SUM_RUN = 8,
    STORED_AT_ONCE = 8 /* vectors, which fill the banks */
};

typedef struct tuff_fetched_run {
    tuff_values lanes;
    const tuff_expr *at; /* of the first, in the tile */
    tuff_value *guard;   /* for a thread that is left over */
} fetched_run;

tuff_tile tuff_tile_of(const tuff_type *element, int64_t lines, int64_t depth, bool is_depth_minor)
{
    int64_t pitch =
        (is_depth_minor ? depth : lines) + TUFF_VECTOR_BYTES / tuff_storage_bytes(element);
    return (tuff_tile){element,        lines, depth,
                       is_depth_minor, pitch, pitch * (is_depth_minor ? lines : depth)};
}

static const tuff_expr *place_in(tuff_codegen *c, const tuff_tile *tile, const tuff_expr *line,
                                 const tuff_expr *depth)
{
    return tile->is_depth_minor ? tuff_scaled_plus(c, line, tile->pitch, depth)
                                : tuff_scaled_plus(c, depth, tile->pitch, line);
}

/* Fetching. */

/* Index 0 of each pair is for the lines, and 1 for the depth. */
static fetched_run fetch_run(tuff_codegen *c, const tuff_tile *tile,
                             const tuff_operand_source *source, const tuff_expr *const blocks[2],
                             const tuff_expr *number, int64_t width)
{
    const int64_t sizes[] = {tile->lines, tile->depth};
    const tuff_expr *const extents[] = {source->lines, source->depth};
    uint32_t minor = source->is_depth_minor;
    int64_t widths[] = {1, 1};
    widths[minor] = width;
    tuff_division place = tuff_expr_divide_by(c->a, number, sizes[minor] / width);
    /* Short lines that are stored at once lie far enough apart to have banks of their own. */
    int64_t in_line = sizes[minor] / width;
    if (tile->is_depth_minor == minor && STORED_AT_ONCE % in_line == 0 &&
        sizes[!minor] % STORED_AT_ONCE == 0) {
        tuff_division group = tuff_expr_divide_by(c->a, place.quotient, STORED_AT_ONCE);
        tuff_division turn = tuff_expr_divide_by(c->a, group.remainder, STORED_AT_ONCE / in_line);
        place.quotient =
            tuff_scaled_plus(c, group.quotient, STORED_AT_ONCE,
                             tuff_scaled_plus(c, turn.remainder, in_line, turn.quotient));
    }
    const tuff_expr *runs[2];
    runs[minor] = place.remainder;
    runs[!minor] = place.quotient;

    tuff_value **lanes = TUFF_NEW(c->b->scratch, tuff_value *, width);
    for (int64_t lane = 0; lane < width; lane++) {
        tuff_clamped at[2];
        for (uint32_t i = 0; i < 2; i++)
            at[i] =
                tuff_lane_index(c, tuff_scaled_plus(c, blocks[i], sizes[i] / widths[i], runs[i]),
                                widths[i], lane % widths[i], extents[i]);
        lanes[lane] = tuff_resize(c->b, source->at(source->data, at[0].index, at[1].index),
                                  tile->element, true);
        if (at[1].guard)
            lanes[lane] = tuff_select(c->b, at[1].guard, lanes[lane],
                                      tuff_const_bits(c->b, tile->element, 0));
    }
    return (fetched_run){{lanes, (uint32_t)width},
                         place_in(c, tile, tuff_expr_scale(c->a, runs[0], widths[0], 0),
                                  tuff_expr_scale(c->a, runs[1], widths[1], 0))};
}

tuff_fetched tuff_fetch(tuff_codegen *c, const tuff_tile *tile, const tuff_operand_source *source,
                        const tuff_expr *line_block, const tuff_expr *depth_block)
{
    tuff_fetched fetched = {tile, .is_transposed = tile->is_depth_minor != source->is_depth_minor};
    const tuff_op *mark =
        c->b->cursor.before ? c->b->cursor.before->prev : c->b->cursor.block->last;
    int64_t width = tuff_min(source->width, source->is_depth_minor ? tile->depth : tile->lines);
    /* Narrower runs leave no thread idle, but a narrow store needs a word to itself. */
    while (tile->element->width >= 32 && width > 1 &&
           tile->lines * tile->depth < width * c->threads)
        width /= 2;
    int64_t count = tile->lines * tile->depth / width;
    for (int64_t first = 0; first < count; first += c->threads) {
        tuff_clamped number = tuff_lane_index(c, tuff_expr_scale(c->a, c->thread, 1, first), 1, 0,
                                              tuff_number(c, count));
        fetched_run run = fetch_run(c, tile, source, (const tuff_expr *[]){line_block, depth_block},
                                    number.index, width);
        run.guard = number.guard;
        TUFF_PUSH(c->b->scratch, &fetched.runs, run);
    }
    fetched.postponed = tuff_postpone_uses_of_loads(c, mark);
    return fetched;
}

/* Narrow lanes that one condition selects are stored whole on each side, and never unpacked. */
static void store_selected(tuff_codegen *c, tuff_values lanes, tuff_value *memory,
                           const tuff_expr *at)
{
    assert(lanes.count > 0);
    const tuff_op *first = tuff_made_by(lanes.items[0], TUFF_ARITH_SELECT);
    tuff_value *sides[2][TUFF_VECTOR_BYTES] = {0};
    bool is_shared = first && lanes.items[0]->type->width < 32;
    for (uint32_t i = 0; i < lanes.count && is_shared; i++) {
        const tuff_op *select = tuff_made_by(lanes.items[i], TUFF_ARITH_SELECT);
        is_shared = select && tuff_operand(select, 0) == tuff_operand(first, 0) &&
                    tuff_constant_of(tuff_operand(select, 2));
        for (uint32_t side = 0; side < 2 && is_shared; side++)
            sides[side][i] = tuff_operand(select, 1 + side);
    }
    if (!is_shared) {
        tuff_store_run(c, lanes, memory, at);
        return;
    }
    tuff_index_value(c, at);
    tuff_op *branch = tuff_if_begin(c->b, tuff_operand(first, 0), TUFF_NO_TYPES);
    store_selected(c, (tuff_values){sides[0], lanes.count}, memory, at);
    tuff_if_else(c->b, branch, TUFF_NO_VALUES);
    tuff_store_run(c, (tuff_values){sides[1], lanes.count}, memory, at);
    tuff_end(c->b, branch, TUFF_NO_VALUES);
}

void tuff_stage(tuff_codegen *c, const tuff_fetched *fetched, const tuff_expr *copy)
{
    const tuff_tile *tile = fetched->tile;
    for (uint32_t i = 0; i < fetched->postponed.count; i++)
        tuff_insert(c->b, fetched->postponed.items[i]);
    for (uint32_t i = 0; i < fetched->runs.count; i++) {
        const fetched_run *run = &fetched->runs.items[i];
        const tuff_expr *at = tuff_scaled_plus(c, copy, tile->size, run->at);
        tuff_op *branch = run->guard ? tuff_if_begin(c->b, run->guard, TUFF_NO_TYPES) : NULL;
        if (!fetched->is_transposed)
            store_selected(c, run->lanes, tile->memory, at);
        for (uint32_t k = 0; k < run->lanes.count && fetched->is_transposed; k++)
            tuff_store_run(c, TUFF_VALUES(run->lanes.items[k]), tile->memory,
                           tuff_expr_scale(c->a, at, 1, k * tile->pitch));
        if (branch)
            tuff_end(c->b, branch, TUFF_NO_VALUES);
    }
}

/* Products in threads' registers. */

tuff_clamped tuff_line_of(tuff_codegen *c, const tuff_share *share, const tuff_expr *block,
                          int64_t i, const tuff_expr *extent)
{
    int64_t run = tuff_run_of(share);
    const tuff_expr *first = tuff_scaled_plus(c, block, share->tile->lines / run, share->own);
    return tuff_lane_index(c, tuff_expr_scale(c->a, first, 1, i / run * share->peers), run, i % run,
                           extent);
}

static tuff_value **load_lines(tuff_codegen *c, const tuff_share *share, const tuff_expr *depth)
{
    tuff_value **lines = TUFF_NEW(c->b->scratch, tuff_value *, share->lines);
    int64_t run = tuff_run_of(share);
    for (int64_t i = 0; i < share->lines; i += run) {
        const tuff_expr *line = tuff_expr_scale(c->a, share->own, run, i * share->peers);
        tuff_values loaded =
            tuff_load_run(c, share->tile->memory, place_in(c, share->tile, line, depth), run);
        memcpy(lines + i, loaded.items, run * sizeof *lines);
    }
    return lines;
}

void tuff_multiply_in_threads(tuff_codegen *c, const tuff_share sides[2], const tuff_expr *first,
                              int64_t count, tuff_value **sums)
{
    int64_t columns = sides[1].lines;
    for (int64_t k = 0; k < count; k++) {
        const tuff_expr *depth = tuff_expr_scale(c->a, first, 1, k);
        tuff_value **left = load_lines(c, &sides[0], depth);
        tuff_value **right = load_lines(c, &sides[1], depth);
        for (int64_t i = 0; i < sides[0].lines * columns; i++)
            sums[i] = tuff_multiply_add(c->b, left[i / columns], right[i % columns], sums[i]);
    }
}

/* Packing. */

typedef struct packed {
    tuff_codegen *c;
    tuff_value *buffer;
    const tuff_expr **batch;
    bool is_depth_minor;
} packed;

static tuff_exprs packed_subscripts(const packed *p, const tuff_expr *line, const tuff_expr *depth)
{
    const tuff_expr **subscripts = tuff_new_exprs(p->c->shapes, 3);
    subscripts[0] = *p->batch;
    subscripts[1] = p->is_depth_minor ? line : depth;
    subscripts[2] = p->is_depth_minor ? depth : line;
    return subscripts;
}

static tuff_value *packed_at(void *data, const tuff_expr *line, const tuff_expr *depth)
{
    const packed *p = data;
    return tuff_load_element(p->c, p->buffer, packed_subscripts(p, line, depth));
}

bool tuff_is_ragged(const tuff_operand_source *source)
{
    return !tuff_expr_is_multiple(source->is_depth_minor ? source->depth : source->lines,
                                  source->width);
}

tuff_value *tuff_pack_operand(tuff_codegen *c, tuff_operand_source *source,
                              const tuff_type *element, const tuff_expr *batches,
                              const tuff_expr **batch)
{
    enum { THREADS = 128 };
    bool is_depth_minor = source->is_depth_minor;
    const tuff_expr **minor = is_depth_minor ? &source->depth : &source->lines;
    const tuff_expr *runs[] = {batches, is_depth_minor ? source->lines : source->depth,
                               tuff_expr_divide_up(c->a, *minor, source->width)};
    const tuff_expr *padded = tuff_expr_scale(c->a, runs[2], source->width, 0);
    packed *p = TUFF_NEW(c->b->scratch, packed, 1);
    *p = (packed){
        c, tuff_scratch_buffer(c, element, (const tuff_expr *[]){runs[0], runs[1], padded}, 3),
        batch, is_depth_minor};

    const tuff_expr *count = tuff_expr_product(c->a, runs, 3), *at[3];
    tuff_kernel_begin(c, tuff_expr_divide_up(c->a, count, THREADS), THREADS, false);
    tuff_clamped run =
        tuff_lane_index(c, tuff_scaled_plus(c, c->workgroup, THREADS, c->thread), 1, 0, count);
    tuff_delinearize(c->a, run.index, runs, 3, at);
    *batch = at[0];
    for (int64_t i = 0; i < source->width; i++) {
        tuff_clamped from = tuff_lane_index(c, at[2], source->width, i, *minor);
        const tuff_expr *to = tuff_expr_scale(c->a, at[2], source->width, i);
        tuff_value *value = is_depth_minor ? source->at(source->data, at[1], from.index)
                                           : source->at(source->data, from.index, at[1]);
        if (from.guard)
            value = tuff_select(c->b, from.guard, value, tuff_const_bits(c->b, element, 0));
        tuff_store_element(c, value, p->buffer,
                           is_depth_minor ? packed_subscripts(p, at[1], to)
                                          : packed_subscripts(p, to, at[1]),
                           run.guard);
    }
    tuff_kernel_end(c, ", padded copy");
    *minor = padded;
    source->at = packed_at;
    source->data = p;
    return p->buffer;
}

/* Matrices. */

const tuff_type *tuff_matrix_type_of(tuff_context *ctx, const tuff_type *element, uint32_t use,
                                     int64_t rows, int64_t columns)
{
    if (element->width == 8)
        element = tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_INTEGER, 8, TUFF_SIGNED});
    return tuff_intern_type(ctx,
                            &(tuff_type){TUFF_TYPE_MMA_MATRIX, .variant = use, .rank = 2,
                                         .element = element, .sizes = (int64_t[]){rows, columns}});
}

tuff_value *tuff_load_matrix(tuff_codegen *c, const tuff_type *type, tuff_value *memory,
                             const tuff_expr *at, int64_t pitch, bool is_transposed)
{
    tuff_context *ctx = c->b->ctx;
    const tuff_draft draft = {
        TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX, .operands = TUFF_VALUES(memory, tuff_index_value(c, at)),
        .results = TUFF_TYPES(type),
        .attrs = {{TUFF_KEY_LEAD_DIMENSION, tuff_int_attr(ctx, TUFF_INDEX, pitch)},
                  {TUFF_KEY_TRANSPOSE, is_transposed ? tuff_unit_attr(ctx) : NULL}}};
    return tuff_compute(c->b, &draft);
}

void tuff_store_matrix(tuff_codegen *c, tuff_value *matrix, tuff_value *memory, const tuff_expr *at,
                       int64_t pitch)
{
    const tuff_draft draft = {
        TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX,
        .operands = TUFF_VALUES(matrix, memory, tuff_index_value(c, at)),
        .attrs = {{TUFF_KEY_LEAD_DIMENSION, tuff_int_attr(c->b->ctx, TUFF_INDEX, pitch)}}};
    tuff_make(c->b, &draft);
}

tuff_value *tuff_load_factor(tuff_codegen *c, const tuff_tile *tile, const tuff_expr *copy,
                             uint32_t use, const tuff_expr *line, int64_t lines, int64_t at_depth,
                             int64_t depth)
{
    bool is_left = use == TUFF_MATRIX_USE_A;
    const tuff_type *type = tuff_matrix_type_of(c->b->ctx, tile->element, use,
                                                is_left ? lines : depth, is_left ? depth : lines);
    const tuff_expr *at = place_in(c, tile, line, tuff_number(c, at_depth));
    return tuff_load_matrix(c, type, tile->memory, tuff_scaled_plus(c, copy, tile->size, at),
                            tile->pitch, is_left != tile->is_depth_minor);
}

tuff_value *tuff_zero_matrix(tuff_builder *b, const tuff_type *element, uint32_t use, int64_t rows,
                             int64_t columns)
{
    const tuff_type *type = tuff_matrix_type_of(b->ctx, element, use, rows, columns);
    tuff_value *zero = tuff_const_bits(b, element, 0);
    if (type->element != element)
        zero = tuff_cast(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, zero, type->element);
    return tuff_apply(b, TUFF_GPU_SUBGROUP_MMA_CONSTANT_MATRIX, type, TUFF_VALUES(zero));
}

tuff_value *tuff_matrix_product(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *sum)
{
    return tuff_apply(b, TUFF_GPU_SUBGROUP_MMA_COMPUTE, sum->type, TUFF_VALUES(x, y, sum));
}

int64_t tuff_unpacking_bytes(int64_t subgroups, int64_t rows, int64_t columns)
{
    return subgroups * rows * (columns + SUM_PADDING) * SUM_BYTES;
}

/* A loop, so that the code of `take` is there only once. */
void tuff_unpack_sums(tuff_codegen *c, tuff_values matrices, const tuff_expr *extent,
                      tuff_sums_fn *take, void *data)
{
    tuff_builder *b = c->b;
    const tuff_type *type = matrices.items[0]->type;
    int64_t rows = type->sizes[0], columns = type->sizes[1], pitch = columns + SUM_PADDING;
    int64_t width = SUM_RUN;
    while (!tuff_expr_is_multiple(extent, width) || rows * columns % (width * c->subgroup) != 0)
        width /= 2;
    int64_t runs = rows * columns / width;
    tuff_value *memory =
        tuff_shared_view(c, type->element, 0, c->threads / c->subgroup * rows * pitch);
    tuff_division id = tuff_expr_divide_by(c->a, c->thread, c->subgroup);
    const tuff_expr *own = tuff_expr_scale(c->a, id.quotient, rows * pitch, 0), *turn;

    tuff_op *loop = tuff_loop_begin(c, tuff_number(c, matrices.count), TUFF_NO_VALUES, &turn);
    tuff_barrier(b);
    for (uint32_t i = 0; i < matrices.count; i++) {
        tuff_op *branch = tuff_if_begin(b, tuff_cmpi_int(b, TUFF_EQ, tuff_index_value(c, turn), i),
                                        TUFF_NO_TYPES);
        tuff_store_matrix(c, matrices.items[i], memory, own, pitch);
        tuff_end(b, branch, TUFF_NO_VALUES);
    }
    tuff_barrier(b);
    for (int64_t first = 0; first < runs; first += c->subgroup) {
        tuff_division place = tuff_expr_divide_by(
            c->a, tuff_expr_scale(c->a, id.remainder, 1, first), columns / width);
        const tuff_expr *at = tuff_scaled_plus(c, place.quotient, pitch,
                                               tuff_scaled_plus(c, place.remainder, width, own));
        take(data, tuff_scaled_plus(c, turn, rows, place.quotient), place.remainder,
             tuff_load_run(c, memory, at, width));
    }
    tuff_flush_stores(c);
    tuff_end(b, loop, TUFF_NO_VALUES);
}
