/* A thread's own loop along a row of memory, four iterations at a time. In a matrix product that
 * turns the loads of the left matrix into vector loads, and puts more loads in flight. */
#include "passes/offload/offload.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/control/control.h"
#include "passes/optimize/optimize.h"

enum { WIDTH = 4, MAX_BODY_OPS = 32 };

bool tuff_can_widen(const tuff_access *access)
{
    const tuff_type *type = access->value->type;
    return tuff_is_scalar(type) && type->width >= 8 && type->kind != TUFF_TYPE_INDEX &&
           access->indices.count > 0 && tuff_has_unit_stride(access->memref->type);
}

/* Whether the counter is the op's last subscript, and nothing else about it changes. */
static bool loads_along(const tuff_op *loop, tuff_op *op, tuff_access *access)
{
    if (!tuff_access_of(op, access) || !tuff_can_widen(access) ||
        tuff_operand(op, op->operand_count - 1) != tuff_for_counter(loop))
        return false;
    for (uint32_t i = 0; i + 1 < op->operand_count; i++)
        if (tuff_defining_block(tuff_operand(op, i)) == op->block)
            return false;
    return true;
}

static bool is_worth_widening(const tuff_builder *b, const tuff_op *loop)
{
    uint64_t trips = 0;
    if (tuff_for_is_unsigned(loop) ||
        !tuff_is_constant_int(tuff_operand(loop, TUFF_LOOP_STEP), 1) ||
        (tuff_trip_count(b, loop, &trips) && trips < WIDTH))
        return false;
    uint32_t size = 0;
    bool has_row = false;
    TUFF_EACH_OP (op, tuff_body(loop, 0)) {
        tuff_access access;
        if (op->region_count > 0 || tuff_is(op, TUFF_WRITES) || tuff_is_fence(op))
            return false;
        has_row |= loads_along(loop, op, &access);
        size++;
    }
    return has_row && size <= MAX_BODY_OPS;
}

/* Copies the body to the cursor for iteration `first + distance`. `rows` has what the first of the
 * iterations loaded for all of them. */
static tuff_values copy_iteration(tuff_builder *b, const tuff_op *loop, tuff_value *first,
                                  uint32_t distance, tuff_values carried, tuff_values *rows)
{
    const tuff_block *body = tuff_body(loop, 0);
    tuff_map map = {0};
    tuff_map_put(b->scratch, &map, body->arguments[0],
                 tuff_binary_int(b, TUFF_ARITH_ADDI, first, distance));
    for (uint32_t i = 0; i < carried.count; i++)
        tuff_map_put(b->scratch, &map, body->arguments[i + 1], carried.items[i]);

    for (tuff_op *op = body->first; op != body->last; op = op->next, rows++) {
        tuff_access access;
        if (!loads_along(loop, op, &access)) {
            tuff_copy_op(b, op, &map);
            continue;
        }
        if (distance == 0) {
            const tuff_type *type = tuff_vector_1d_type(b->ctx, access.value->type, WIDTH);
            tuff_values indices = tuff_mapped_operands(b, op, access.indices, &map);
            *rows = tuff_to_lanes(b, tuff_vector_load(b, type, access.memref, indices));
        }
        tuff_map_put(b->scratch, &map, access.value, rows->items[distance]);
    }
    return tuff_mapped_operands(b, body->last, tuff_yielded_operands(body->last), &map);
}

/* The loop stays, for the iterations that are left over. */
void tuff_widen_loads(tuff_builder *b, tuff_op *loop)
{
    tuff_before(b, loop);
    if (!is_worth_widening(b, loop))
        return;
    tuff_value *lower = tuff_operand(loop, TUFF_LOOP_LOWER);
    tuff_value *span = tuff_binary(b, TUFF_ARITH_SUBI, tuff_operand(loop, TUFF_LOOP_UPPER), lower);
    span = tuff_binary_int(b, TUFF_ARITH_MAXSI, span, 0);
    span = tuff_binary_int(b, TUFF_ARITH_ANDI, span, -WIDTH);
    tuff_value *middle = tuff_binary(b, TUFF_ARITH_ADDI, lower, span);

    tuff_span initial = tuff_initial_operands(loop);
    tuff_value *step = tuff_const_index(b, WIDTH);
    tuff_op *wide =
        tuff_for_begin(b, lower, middle, step, tuff_span_values(b->module, loop, initial));
    tuff_values rows[MAX_BODY_OPS] = {0}, carried = tuff_carried_arguments(wide);
    for (uint32_t distance = 0; distance < WIDTH; distance++)
        carried = copy_iteration(b, loop, tuff_for_counter(wide), distance, carried, rows);
    tuff_splice_operands(b->module, loop, initial, tuff_end(b, wide, carried));
    tuff_set_operand(loop, TUFF_LOOP_LOWER, middle);
}
