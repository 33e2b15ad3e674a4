/* Lets one thread run a tile of iterations in step, op by op. Iterations are independent, so any
 * interleaving is right. What does not differ between them is computed once, accesses to
 * neighbouring elements become one vector access, and a loop or a branch on which they agree holds
 * all of them. For a matrix product that is a register tile: each load serves a row or a column. */
#include "passes/offload/offload.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/control/control.h"
#include "passes/optimize/optimize.h"

enum {
    BYTES_PER_THREAD = 16,
    MAX_ROWS = 8,
    MAX_TILED_OPS = 2048,   /* in a body, times the iterations of its tile */
    LEAST_THREADS = 1 << 15 /* that a GPU needs to be busy: rows must leave so many */
};

/* The axes along which a value changes, as bits. */
typedef uint32_t axis_set;
static const axis_set every_axis = (UINT32_C(1) << TUFF_MAX_OFFLOADED_AXES) - 1;

typedef struct variation {
    axis_set axes;
    axis_set unit_axes; /* along which it grows by one at each iteration */
} variation;

typedef struct analysis {
    tuff_builder *b;
    const tuff_op *loop;
    tuff_map variations; /* of the values in the loop */
    uint32_t size;       /* its ops */
} analysis;

static variation variation_of(const analysis *a, const tuff_value *value)
{
    const variation *known = tuff_map_get(&a->variations, value);
    return known ? *known : (variation){0};
}

static axis_set axes_of_operands(const analysis *a, const tuff_op *op, tuff_span span)
{
    axis_set axes = 0;
    for (uint32_t i = 0; i < span.count; i++)
        axes |= variation_of(a, tuff_operand(op, span.first + i)).axes;
    return axes;
}

/* The axes along which iterations need the op done again. */
static axis_set axes_of(const analysis *a, const tuff_op *op)
{
    bool is_shareable =
        op->region_count == 0 && !tuff_is(op, TUFF_WRITES) && tuff_is(op, TUFF_PURE | TUFF_READS);
    return is_shareable ? axes_of_operands(a, op, (tuff_span){0, op->operand_count}) : every_axis;
}

/* The axes along which iterations may take different paths through an op with regions. */
static axis_set axes_of_control(const analysis *a, const tuff_op *op)
{
    if (op->code != TUFF_SCF_FOR && op->code != TUFF_SCF_IF)
        return every_axis;
    return axes_of_operands(a, op,
                            (tuff_span){0, op->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : 1});
}

static void set_variation(analysis *a, tuff_values values, variation v)
{
    for (uint32_t i = 0; i < values.count; i++)
        tuff_map_put(a->b->scratch, &a->variations, values.items[i],
                     tuff_duplicate(a->b->scratch, &v, sizeof v));
}

static axis_set unit_axes_of(const analysis *a, const tuff_op *op)
{
    if (op->code != TUFF_ARITH_ADDI && op->code != TUFF_ARITH_SUBI)
        return 0;
    variation x = variation_of(a, tuff_operand(op, 0)), y = variation_of(a, tuff_operand(op, 1));
    return (x.unit_axes & ~y.axes) | (op->code == TUFF_ARITH_ADDI ? y.unit_axes & ~x.axes : 0);
}

static analysis analyze(tuff_builder *b, const tuff_op *loop)
{
    analysis a = {b, loop};
    tuff_span steps = tuff_group(loop, TUFF_LOOP_STEP);
    for (uint32_t i = 0; i < steps.count; i++) {
        axis_set axis = UINT32_C(1) << i;
        bool is_unit = tuff_is_constant_int(tuff_operand(loop, steps.first + i), 1);
        set_variation(&a, TUFF_VALUES(tuff_body(loop, 0)->arguments[i]),
                      (variation){axis, is_unit ? axis : 0});
    }
    TUFF_EACH_NESTED_OP (op, loop) {
        a.size++;
        set_variation(&a, tuff_results(op), (variation){axes_of(&a, op), unit_axes_of(&a, op)});
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                set_variation(&a, tuff_arguments(block), (variation){every_axis});
        if (op->code == TUFF_SCF_FOR)
            set_variation(&a, TUFF_VALUES(tuff_for_counter(op)),
                          (variation){axes_of_control(&a, op)});
    }
    return a;
}

static axis_set axes_of_place(const analysis *a, const tuff_access *access)
{
    return axes_of_operands(a, access->op, (tuff_span){access->stores, 1 + access->indices.count});
}

/* The axes along which neighbouring iterations reach neighbouring scalars. */
static axis_set contiguous_axes(const analysis *a, const tuff_access *access)
{
    if (!tuff_can_widen(access))
        return 0;
    const tuff_op *op = access->op;
    return variation_of(a, tuff_operand(op, op->operand_count - 1)).unit_axes &
           ~axes_of_operands(a, op, (tuff_span){access->stores, access->indices.count});
}

/* The axes along which iterations may differ in whether, or how often, they reach the op. */
static axis_set axes_of_path(const analysis *a, const tuff_op *op)
{
    axis_set axes = 0;
    for (op = tuff_parent(op); op != a->loop; op = tuff_parent(op))
        axes |= axes_of_control(a, op);
    return axes;
}

/* Choosing a tile. */

/* What the accesses of a body say for an axis. One in an inner loop counts for much more. */
typedef struct merits {
    uint64_t contiguous, strided;
    uint32_t widest; /* the bytes of the widest element that is contiguous */
    axis_set reuse;  /* the axes that could share a contiguous load in an inner loop */
} merits;

static void weigh_access(const analysis *a, const tuff_access *access, merits *axes, uint32_t rank)
{
    bool repeats = tuff_enclosing_with(access->op, TUFF_LOOP) != a->loop;
    uint64_t weight = (repeats ? 64 : 2) + access->stores;
    axis_set changing = axes_of_place(a, access), contiguous = contiguous_axes(a, access);
    for (uint32_t i = 0; i < rank; i++) {
        if (!(contiguous >> i & 1)) {
            axes[i].strided += changing >> i & 1 ? weight : 0;
            continue;
        }
        axes[i].contiguous += weight;
        if (axes_of_path(a, access->op) >> i & 1)
            continue;
        axes[i].widest = (uint32_t)tuff_max(axes[i].widest, access->value->type->width / 8);
        if (repeats && !access->stores)
            axes[i].reuse |= ~changing & ~axes_of_path(a, access->op);
    }
}

static bool has_trips(tuff_values trips, uint32_t axis, int64_t least)
{
    int64_t count = 0;
    return !tuff_constant_int(trips.items[axis], &count) || count >= least;
}

/* The rows that leave enough threads. Sizes that are not known are taken to be large. */
static uint32_t affordable_rows(tuff_values trips, uint32_t columns)
{
    double threads = 1.0 / columns;
    for (uint32_t i = 0; i < trips.count; i++) {
        int64_t count = 0;
        if (!tuff_constant_int(trips.items[i], &count))
            return MAX_ROWS;
        threads *= (double)count;
    }
    uint32_t rows = MAX_ROWS;
    while (rows > 1 && threads / rows < LEAST_THREADS)
        rows /= 2;
    return rows;
}

tuff_tile tuff_choose_tile(tuff_builder *b, const tuff_op *loop, tuff_values trips, bool allow_rows)
{
    analysis a = analyze(b, loop);
    merits axes[TUFF_MAX_OFFLOADED_AXES] = {0};
    TUFF_EACH_NESTED_OP (op, loop) {
        tuff_access access;
        if (tuff_access_of(op, &access))
            weigh_access(&a, &access, axes, trips.count);
    }
    tuff_tile tile = {.column_axis = trips.count - 1, .columns = 1, .rows = 1};
    for (uint32_t i = trips.count; i-- > 0;)
        if (axes[i].contiguous > axes[tile.column_axis].contiguous)
            tile.column_axis = i;

    /* More columns would spread the accesses that are not contiguous over more memory. */
    const merits *best = &axes[tile.column_axis];
    uint32_t columns = best->widest ? BYTES_PER_THREAD / best->widest : 1;
    if (best->strided > best->contiguous || !has_trips(trips, tile.column_axis, columns) ||
        a.size > MAX_TILED_OPS / columns)
        return tile;
    tile.columns = columns;

    uint32_t rows = allow_rows ? affordable_rows(trips, columns) : 1;
    while (rows > 1 && (a.size > MAX_TILED_OPS / columns / rows || rows * columns > 64))
        rows /= 2;
    for (uint32_t i = 0; i < trips.count; i++)
        if (rows > 1 && (best->reuse >> i & 1) && has_trips(trips, i, rows)) {
            tile.row_axis = i;
            tile.rows = rows;
        }
    return tile;
}

/* Emitting a tile. Its iterations are lanes, numbered row by row. */

typedef struct emitter {
    tuff_builder *b;
    analysis analysis;
    tuff_tile tile;
    uint32_t lane_count;
    axis_set column_axis, row_axis; /* empty, if the tile has one column or one row */
    tuff_map *lanes;                /* for each, its copies of the body's values */
} emitter;

/* The first lane that agrees with `lane` along those axes. */
static uint32_t leader_of(const emitter *e, uint32_t lane, axis_set axes)
{
    uint32_t column = lane % e->tile.columns;
    return (axes & e->row_axis ? lane - column : 0) + (axes & e->column_axis ? column : 0);
}

static void define(emitter *e, uint32_t lane, const tuff_value *value, tuff_value *copy)
{
    tuff_map_put(e->b->scratch, &e->lanes[lane], value, copy);
}

/* Each lane's copies of some operands, one lane after another. */
static tuff_values gather(emitter *e, const tuff_op *op, tuff_span span, uint32_t first_lane,
                          uint32_t lane_count)
{
    tuff_value_list copies = {0};
    for (uint32_t lane = first_lane; lane < first_lane + lane_count; lane++)
        for (uint32_t i = 0; i < span.count; i++)
            TUFF_PUSH(e->b->scratch, &copies,
                      tuff_mapped(&e->lanes[lane], tuff_operand(op, span.first + i)));
    return TUFF_VALUES_IN(copies);
}

/* The other way round. */
static void scatter(emitter *e, tuff_values values, tuff_values copies)
{
    for (uint32_t i = 0; i < copies.count; i++)
        define(e, i / values.count, values.items[i % values.count], copies.items[i]);
}

static void emit_wide_access(emitter *e, const tuff_access *access)
{
    tuff_builder *b = e->b;
    uint32_t columns = e->tile.columns;
    const tuff_type *type = tuff_vector_1d_type(b->ctx, access->value->type, columns);
    bool differs_by_row = axes_of(&e->analysis, access->op) & e->row_axis;
    tuff_values loaded = {0};
    for (uint32_t first = 0; first < e->lane_count; first += columns) {
        tuff_value *memref = tuff_mapped(&e->lanes[first], access->memref);
        tuff_values indices = gather(e, access->op, access->indices, first, 1);
        if (access->stores) {
            tuff_values row = gather(e, access->op, (tuff_span){0, 1}, first, columns);
            tuff_vector_store(b, tuff_from_lanes(b, type, row), memref, indices);
            continue;
        }
        if (first == 0 || differs_by_row)
            loaded = tuff_to_lanes(b, tuff_vector_load(b, type, memref, indices));
        for (uint32_t column = 0; column < columns; column++)
            define(e, first + column, access->value, loaded.items[column]);
    }
}

static void emit_copies(emitter *e, const tuff_op *op)
{
    axis_set axes = axes_of(&e->analysis, op);
    for (uint32_t lane = 0; lane < e->lane_count; lane++) {
        uint32_t leader = leader_of(e, lane, axes);
        if (leader == lane)
            tuff_copy_op(e->b, op, &e->lanes[lane]);
        else
            for (uint32_t i = 0; i < op->result_count; i++)
                define(e, lane, op->results[i], tuff_mapped(&e->lanes[leader], op->results[i]));
    }
}

static tuff_values emit_block(emitter *e, const tuff_block *block);

static void emit_shared_loop(emitter *e, const tuff_op *op)
{
    tuff_values bounds = gather(e, op, (tuff_span){0, TUFF_LOOP_INITIAL}, 0, 1);
    tuff_op *loop = tuff_for_begin(e->b, bounds.items[TUFF_LOOP_LOWER],
                                   bounds.items[TUFF_LOOP_UPPER], bounds.items[TUFF_LOOP_STEP],
                                   gather(e, op, tuff_initial_operands(op), 0, e->lane_count));
    tuff_set(loop, TUFF_KEY_UNSIGNED_CMP, tuff_get(op, TUFF_KEY_UNSIGNED_CMP));
    for (uint32_t lane = 0; lane < e->lane_count; lane++)
        define(e, lane, tuff_for_counter(op), tuff_for_counter(loop));
    scatter(e, tuff_carried_arguments(op), tuff_carried_arguments(loop));
    tuff_values yielded = emit_block(e, tuff_body(op, 0));
    scatter(e, tuff_results(op), tuff_end(e->b, loop, yielded));
}

static void emit_shared_branch(emitter *e, const tuff_op *op)
{
    tuff_builder *b = e->b;
    tuff_op *branch = tuff_if_begin(b, tuff_mapped(e->lanes, tuff_operand(op, 0)), TUFF_NO_TYPES);
    tuff_values yielded = emit_block(e, tuff_body(op, TUFF_IF_THEN));
    for (uint32_t i = 0; i < yielded.count; i++)
        tuff_add_result(b->module, branch, yielded.items[i]->type);
    if (tuff_body(op, TUFF_IF_ELSE)) {
        tuff_if_else(b, branch, yielded);
        yielded = emit_block(e, tuff_body(op, TUFF_IF_ELSE));
    }
    scatter(e, tuff_results(op), tuff_end(b, branch, yielded));
}

/* Returns what each lane passes to the terminator. */
static tuff_values emit_block(emitter *e, const tuff_block *block)
{
    for (tuff_op *op = block->first; op != block->last; op = op->next) {
        tuff_access access;
        e->b->location = op->location;
        bool is_shared = !(axes_of_control(&e->analysis, op) & (e->column_axis | e->row_axis));
        if (tuff_access_of(op, &access) &&
            (contiguous_axes(&e->analysis, &access) & e->column_axis))
            emit_wide_access(e, &access);
        else if (is_shared && op->code == TUFF_SCF_FOR)
            emit_shared_loop(e, op);
        else if (is_shared && op->code == TUFF_SCF_IF)
            emit_shared_branch(e, op);
        else
            emit_copies(e, op);
    }
    return gather(e, block->last, tuff_yielded_operands(block->last), 0, e->lane_count);
}

/* A load that two lanes share reads nothing that the loop stores: if one lane stored there, the
 * other's load would race with it. So such loads do not keep a sum out of a register. */
static void promote_sums(emitter *e, tuff_op *loop)
{
    tuff_builder *b = e->b;
    analysis a = analyze(b, loop);
    axis_set tiled = e->column_axis | e->row_axis;
    tuff_map shared = {0};
    TUFF_EACH_NESTED_OP (op, loop)
        if (tuff_is(op, TUFF_READS) && (tiled & ~axes_of(&a, op) & ~axes_of_path(&a, op)))
            tuff_map_put(b->scratch, &shared, op, op);
    tuff_promote_loop_accesses(b, loop, &shared);
}

static void define_counters(emitter *e, const tuff_op *loop, tuff_values first)
{
    tuff_builder *b = e->b;
    tuff_values steps = tuff_parallel_bounds(b, loop, TUFF_LOOP_STEP);
    for (uint32_t axis = 0; axis < first.count; axis++) {
        const tuff_value *counter = tuff_body(loop, 0)->arguments[axis];
        axis_set self = UINT32_C(1) << axis;
        for (uint32_t lane = 0; lane < e->lane_count; lane++) {
            uint32_t leader = leader_of(e, lane, self);
            if (leader != lane) {
                define(e, lane, counter, tuff_mapped(&e->lanes[leader], (tuff_value *)counter));
                continue;
            }
            uint32_t distance = self == e->row_axis ? lane / e->tile.columns : lane;
            tuff_value *offset = tuff_binary_int(b, TUFF_ARITH_MULI, steps.items[axis], distance);
            define(e, lane, counter, tuff_binary(b, TUFF_ARITH_ADDI, first.items[axis], offset));
        }
    }
}

tuff_values tuff_emit_tile(tuff_builder *b, const tuff_op *loop, tuff_tile tile,
                           tuff_values counters)
{
    emitter e = {b, .tile = tile, .lane_count = tile.rows * tile.columns};
    e.column_axis = tile.columns > 1 ? UINT32_C(1) << tile.column_axis : 0;
    e.row_axis = tile.rows > 1 ? UINT32_C(1) << tile.row_axis : 0;
    e.lanes = TUFF_NEW(b->scratch, tuff_map, e.lane_count);

    /* Promotion is right only in a whole tile, so it works on a copy. */
    tuff_op *model = tuff_insert(b, tuff_clone_op(b->module, loop, &(tuff_map){0}));
    promote_sums(&e, model);
    TUFF_EACH_NESTED_OP (op, model)
        if (op->code == TUFF_SCF_FOR && tuff_enclosing(op, TUFF_SCF_PARALLEL) == model)
            tuff_widen_loads(b, op);
    tuff_after(b, model);
    e.analysis = analyze(b, model);
    define_counters(&e, model, counters);
    tuff_values terms = emit_block(&e, tuff_body(model, 0));
    tuff_erase_op(model);

    tuff_values sums = {terms.items, loop->result_count};
    for (uint32_t lane = 1; lane < e.lane_count && sums.count > 0; lane++)
        sums = tuff_reduce_pair(b, tuff_body(loop, 0)->last, sums,
                                tuff_values_from(terms, lane * sums.count));
    return sums;
}
