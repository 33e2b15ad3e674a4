/* Asserts on the host that run-time sizes agree, so that kernels may rely on them.
 *
 *   %same = arith.cmpi eq, %rows_of_b, %columns_of_a
 *   cf.assert %same, "'matmul' has operand #1, whose dimension 0 differs from ..."
 *   linalg.generic ...
 *
 * What is static the verifier has checked. An offset that was read from a tensor is left to the
 * kernel, since the host would have to wait for the device to see it. */
#include "passes/tensor/normalize.h"

#include "ir/affine_expr.h"
#include "ir/dialect/affine.h"
#include "passes/tensor/group.h"

void tuff_check(tuff_builder *b, const tuff_op *op, tuff_value *holds, const char *format, ...)
{
    if (tuff_is_constant_int(holds, -1) || tuff_enclosing_linalg(op))
        return;
    const tuff_attr *source = tuff_get_named(op, TUFF_SOURCE_OP_ATTR);
    tuff_text message = {.arena = b->scratch};
    tuff_appendf(&message, "'%s' ",
                 source && source->kind == TUFF_ATTR_STRING ? source->text : op->info->name);
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&message, format, arguments);
    va_end(arguments);
    tuff_assert(b, holds, message.bytes);
}

static tuff_value *either(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ORI, x, y);
}

/* Whether the subscript is below `size`, and not negative, where it is least and where greatest. */
static tuff_value *stays_inside(tuff_builder *b, const tuff_attr *map, const tuff_attr *subscript,
                                tuff_value *const *loop_sizes, tuff_value *size)
{
    tuff_value *inside = tuff_const_bool(b, true), *corner[TUFF_MAX_LOOPS];
    for (int grows = 0; grows < 2; grows++) {
        uint32_t at_end = tuff_affine_trend(subscript, grows);
        for (uint32_t i = 0; i < map->variant; i++)
            corner[i] = at_end >> i & 1 ? tuff_binary_int(b, TUFF_ARITH_SUBI, loop_sizes[i], 1)
                                        : tuff_const_index(b, 0);
        tuff_value *reached =
            tuff_expand_affine(b, map, subscript, (tuff_values){corner, map->variant});
        inside = tuff_both(b, inside, tuff_cmpi(b, TUFF_ULT, reached, size));
    }
    return inside;
}

static void check_nest(tuff_builder *b, const tuff_op *op)
{
    tuff_linalg nest = tuff_linalg_of(b->ctx, op);
    tuff_value *sizes[TUFF_MAX_LOOPS] = {0}, *is_empty = tuff_const_bool(b, false);
    for (uint32_t i = 0; i < nest.loop_count; i++) {
        sizes[i] = tuff_loop_size(b, &nest, i);
        is_empty = either(b, is_empty, tuff_cmpi_int(b, TUFF_EQ, sizes[i], 0));
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        for (uint32_t axis = 0; axis < nest.maps[i]->count; axis++) {
            const tuff_attr *subscript = nest.maps[i]->items[axis];
            tuff_value *size = tuff_tensor_size(b, tuff_operand(op, i), axis);
            if (subscript->variant == TUFF_AFFINE_EXPR_DIMENSION) {
                tuff_operand_axis other = tuff_loop_axis(&nest, (uint32_t)subscript->bits);
                tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, size, sizes[subscript->bits]),
                           "needs one size in dimension %u of operand #%u and dimension %u of "
                           "operand #%u",
                           other.axis, other.operand, axis, i);
                continue;
            }
            tuff_value *inside = stays_inside(b, nest.maps[i], subscript, sizes, size);
            tuff_check(b, op, either(b, is_empty, inside),
                       "runs out of bounds in dimension %u of operand #%u", axis, i);
        }
}

static void check_slice(tuff_builder *b, const tuff_op *op, const tuff_map *from_data)
{
    tuff_slice slice = tuff_slice_of(b, op);
    uint32_t dropped = tuff_dropped_dimensions(op);
    for (uint32_t i = 0, kept = 0; i < slice.sizes.count; i++) {
        tuff_value *first = slice.offsets.items[i], *count = slice.sizes.items[i];
        tuff_value *step = slice.strides.items[i];
        if (!(dropped >> i & 1) && tuff_inserts_slice(op)) {
            tuff_value *given = tuff_tensor_size(b, tuff_slice_part(op), kept++);
            tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, given, count),
                       "has a source of another size than its slice in dimension %u", i);
        }
        if (tuff_map_get(from_data, first))
            first = tuff_const_index(b, 0);
        if (tuff_map_get(from_data, step) ||
            (first != slice.offsets.items[i] && !tuff_is_constant_int(step, 1)))
            step = tuff_const_index(b, 0);
        tuff_value *size = tuff_tensor_size(b, tuff_slice_whole(op), i);
        tuff_value *steps = tuff_binary_int(b, TUFF_ARITH_SUBI, count, 1);
        tuff_value *last =
            tuff_binary(b, TUFF_ARITH_ADDI, first, tuff_binary(b, TUFF_ARITH_MULI, steps, step));
        tuff_value *inside = tuff_cmpi_int(b, TUFF_SGT, count, 0);
        inside = tuff_both(b, inside, tuff_cmpi(b, TUFF_ULT, first, size));
        inside = tuff_both(b, inside, tuff_cmpi(b, TUFF_ULT, last, size));
        tuff_check(b, op, either(b, inside, tuff_cmpi_int(b, TUFF_EQ, count, 0)),
                   "runs out of bounds in dimension %u", i);
    }
}

static void check_expansion(tuff_builder *b, const tuff_op *op)
{
    for (uint32_t i = 0; i < tuff_operand(op, 0)->type->rank; i++) {
        tuff_value *size = tuff_tensor_size(b, tuff_operand(op, 0), i);
        tuff_check(b, op, tuff_expansion_fits(b, op, i, size),
                   "has sizes whose product is not the size of dimension %u", i);
    }
}

/* A cast's result, or a materialization's destination, must have the sizes of its source. */
static void check_same_sizes(tuff_builder *b, const tuff_op *op, tuff_value *target)
{
    tuff_value *source = tuff_operand(op, 0);
    if (!tuff_is_ranked(source->type) || !tuff_is_ranked(target->type))
        return;
    for (uint32_t i = 0; i < source->type->rank; i++) {
        tuff_value *size = tuff_tensor_size(b, source, i);
        tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, size, tuff_tensor_size(b, target, i)),
                   "cannot change the size of dimension %u", i);
    }
}

static bool is_all_static(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_type *type = tuff_operand(op, i)->type;
        if (!tuff_is_ranked(type) || tuff_dynamic_size_count(type) > 0)
            return false;
    }
    return true;
}

/* Returns whether the op is of a kind that it checks. */
static bool check_op(tuff_builder *b, const tuff_op *op, const tuff_map *from_data)
{
    if (op->code == TUFF_LINALG_GENERIC)
        check_nest(b, op);
    else if (op->code == TUFF_TENSOR_EXTRACT_SLICE || op->code == TUFF_TENSOR_INSERT_SLICE)
        check_slice(b, op, from_data);
    else if (op->code == TUFF_TENSOR_EXPAND_SHAPE)
        check_expansion(b, op);
    else if (op->code == TUFF_TENSOR_CAST)
        check_same_sizes(b, op, tuff_result(op));
    else if (op->code == TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
        check_same_sizes(b, op, tuff_operand(op, TUFF_MATERIALIZE_DESTINATION));
    else
        return false;
    return true;
}

bool tuff_check_sizes(tuff_builder *b, tuff_op *function)
{
    tuff_map from_data = {0}; /* the scalars that depend on a tensor's elements */
    bool has_built = false;
    for (tuff_op *op = tuff_walk_into(function, function); op;) {
        bool reads_data = op->code == TUFF_TENSOR_EXTRACT;
        for (uint32_t i = 0; i < op->operand_count && from_data.count > 0; i++)
            reads_data |= tuff_map_get(&from_data, tuff_operand(op, i)) != NULL;
        for (uint32_t i = 0; reads_data && i < op->result_count; i++)
            if (tuff_is_scalar(op->results[i]->type))
                tuff_map_put(b->scratch, &from_data, op->results[i], op);
        if (!is_all_static(op)) {
            tuff_before(b, op);
            has_built |= check_op(b, op, &from_data);
        }
        /* A group has been through this, and must hold no assertion. */
        bool is_closed = tuff_is_linalg(op) || tuff_is_group(op);
        op = is_closed ? tuff_walk_past(op, function) : tuff_walk_into(op, function);
    }
    return has_built;
}
