/* Lets one thread run a tile of iterations in step, op by op. Iterations are independent, so any
 * interleaving is right. What does not differ between them is computed once, accesses to
 * neighbouring elements become one vector access, and a loop or a branch on which they agree holds
 * all of them. For a matrix product that is a register tile: each load serves a row or a column. */
#include "passes/offload/variation.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/control/control.h"
#include "passes/optimize/optimize.h"

/* The iterations of a tile are lanes, numbered row by row. */

typedef struct emitter {
    tuff_builder *b;
    tuff_variations analysis;
    tuff_thread_tile tile;
    uint32_t lane_count;
    tuff_axis_set column_axis, row_axis; /* empty, if the tile has one column or one row */
    tuff_map *lanes;                     /* for each, its copies of the body's values */
} emitter;

/* The first lane that agrees with `lane` along those axes. */
static uint32_t leader_of(const emitter *e, uint32_t lane, tuff_axis_set axes)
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
    bool differs_by_row = tuff_varying_axes(&e->analysis, access->op) & e->row_axis;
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
    tuff_axis_set axes = tuff_varying_axes(&e->analysis, op);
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
        bool is_shared = !(tuff_axes_of_control(&e->analysis, op) & (e->column_axis | e->row_axis));
        if (tuff_access_of(op, &access) &&
            (tuff_contiguous_axes(&e->analysis, &access) & e->column_axis))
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
    tuff_variations a = tuff_analyze_variation(b, loop);
    tuff_axis_set tiled = e->column_axis | e->row_axis;
    tuff_map shared = {0};
    TUFF_EACH_NESTED_OP (op, loop)
        if (tuff_is(op, TUFF_READS) &&
            (tiled & ~tuff_varying_axes(&a, op) & ~tuff_axes_of_path(&a, op)))
            tuff_map_put(b->scratch, &shared, op, op);
    tuff_promote_loop_accesses(b, loop, &shared);
}

static void define_counters(emitter *e, const tuff_op *loop, tuff_values first)
{
    tuff_builder *b = e->b;
    tuff_values steps = tuff_parallel_bounds(b, loop, TUFF_LOOP_STEP);
    for (uint32_t axis = 0; axis < first.count; axis++) {
        const tuff_value *counter = tuff_body(loop, 0)->arguments[axis];
        tuff_axis_set self = UINT32_C(1) << axis;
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

tuff_values tuff_emit_tile(tuff_builder *b, const tuff_op *loop, tuff_thread_tile tile,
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
    e.analysis = tuff_analyze_variation(b, model);
    define_counters(&e, model, counters);
    tuff_values terms = emit_block(&e, tuff_body(model, 0));
    tuff_erase_op(model);

    tuff_values sums = {terms.items, loop->result_count};
    for (uint32_t lane = 1; lane < e.lane_count && sums.count > 0; lane++)
        sums = tuff_reduce_pair(b, tuff_body(loop, 0)->last, sums,
                                tuff_values_from(terms, lane * sums.count));
    return sums;
}
