/* On the host an index has 64 bits, and in a kernel 32. Counters, sizes and their sums fit, but a
 * product or a loaded value may not. Such a value is "long": the kernel has its low bits, which are
 * right for a subscript or for more sums and products. Beside it goes a twin in i64, from which any
 * op that needs the high bits is computed. Twins that nothing needs are erased. */
#include "passes/offload/offload.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"

typedef struct widener {
    tuff_builder *b;
    tuff_ranges *ranges;
    tuff_map twins; /* of the long values; one that has no twin maps to itself */
} widener;

static bool is_index(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_INDEX;
}

static bool fits(widener *w, const tuff_value *value)
{
    tuff_range range = tuff_range_of(w->ranges, value);
    return range.min >= INT32_MIN && range.max <= INT32_MAX;
}

static bool is_long(widener *w, const tuff_value *value)
{
    return is_index(value) &&
           (tuff_constant_of(value) ? !fits(w, value) : tuff_map_get(&w->twins, value) != NULL);
}

/* NULL if its high bits are lost. */
static tuff_value *twin_of(widener *w, tuff_value *value)
{
    tuff_value *twin = tuff_map_get(&w->twins, value);
    if (twin)
        return twin == value ? NULL : twin;
    return is_index(value) ? tuff_resize(w->b, value, tuff_scalar_type(w->b->ctx, TUFF_I64), true)
                           : value;
}

static bool is_cast(const tuff_op *op)
{
    return op->code == TUFF_ARITH_INDEX_CAST || op->code == TUFF_ARITH_INDEX_CASTUI;
}

static bool has_short_count(widener *w, const tuff_op *shift)
{
    tuff_range count = tuff_range_of(w->ranges, tuff_operand(shift, 1));
    return count.min >= 0 && count.max < 32;
}

/* Whether the low bits of its result come from the low bits of its operands. */
static bool needs_only_low_bits(widener *w, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
    case TUFF_ARITH_MULI:
    case TUFF_ARITH_ANDI:
    case TUFF_ARITH_ORI:
    case TUFF_ARITH_XORI:
    case TUFF_ARITH_SELECT:
        return true;
    case TUFF_ARITH_SHLI:
        return has_short_count(w, op);
    default:
        return is_cast(op) && (is_index(tuff_result(op)) || tuff_result(op)->type->width <= 32);
    }
}

/* Whether an op on indices that fit may still differ between the two widths. */
static bool depends_on_width(widener *w, const tuff_op *op)
{
    const tuff_value *first = tuff_operand(op, 0);
    if (is_cast(op) && !is_index(first))
        return !fits(w, tuff_result(op));
    if (!is_index(first))
        return false;
    bool may_be_negative = tuff_range_of(w->ranges, first).min < 0;
    switch (op->code) {
    case TUFF_ARITH_MULI:
        return !fits(w, tuff_result(op));
    case TUFF_ARITH_SHLI:
        return !fits(w, tuff_result(op)) || !has_short_count(w, op);
    case TUFF_ARITH_SHRSI:
        return !has_short_count(w, op);
    case TUFF_ARITH_SHRUI:
        return may_be_negative || !has_short_count(w, op);
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_REMUI:
    case TUFF_ARITH_CEILDIVUI:
    case TUFF_ARITH_INDEX_CASTUI:
        return may_be_negative;
    default:
        return op->result_count > 1 || (op->operand_count == 1 && !is_cast(op)); /* as ctlz */
    }
}

/* The op again, with i64 for index. NULL if an operand has no twin. */
static tuff_value *make_twin(widener *w, const tuff_op *op)
{
    tuff_builder *b = w->b;
    const tuff_type *type =
        is_index(tuff_result(op)) ? tuff_scalar_type(b->ctx, TUFF_I64) : tuff_result(op)->type;
    tuff_map operands = {0};
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *twin = twin_of(w, tuff_operand(op, i));
        if (!twin || op->result_count > 1)
            return NULL;
        if (is_cast(op))
            return tuff_resize(b, twin, type, op->code == TUFF_ARITH_INDEX_CAST);
        tuff_map_put(b->scratch, &operands, tuff_operand(op, i), twin);
    }
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, op, &operands));
    tuff_result(copy)->type = type;
    return tuff_result(copy);
}

static bool widen_arithmetic(widener *w, tuff_op *op)
{
    bool is_affected = depends_on_width(w, op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        is_affected |= is_long(w, tuff_operand(op, i));
    if (!is_affected)
        return true;

    tuff_value *result = tuff_result(op), *twin = make_twin(w, op);
    bool stays_long = is_index(result) && !fits(w, result);
    if (!needs_only_low_bits(w, op)) {
        if (!twin)
            return false;
        result = tuff_resize(w->b, twin, result->type, true);
        tuff_replace(op, result);
    }
    if (stays_long)
        tuff_map_put(w->b->scratch, &w->twins, result, twin ? twin : result);
    return true;
}

/* Subscripts, the parts of views, and the bounds of loops are taken to fit, unless they are
 * constants that do not. */
static bool takes_short_index(const tuff_op *op, uint32_t operand)
{
    if (tuff_constant_of(tuff_operand(op, operand)))
        return false;
    if (op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_PARALLEL)
        return operand < tuff_group(op, TUFF_LOOP_INITIAL).first;
    return tuff_is(op, TUFF_READS | TUFF_WRITES | TUFF_VIEW) && operand > tuff_memref_operand(op);
}

static bool widen(widener *w, tuff_op *op)
{
    if (op->info->eval && op->operand_count > 0 && tuff_is_scalar(tuff_result(op)->type))
        return widen_arithmetic(w, op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (is_long(w, tuff_operand(op, i)) && !takes_short_index(op, i))
            return false;
    if (op->code == TUFF_SCF_REDUCE)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (is_index(tuff_operand(op, i)))
                return false;
    if (!tuff_is(op, TUFF_READS) || op->result_count != 1)
        return true;
    tuff_value *loaded = tuff_result(op);
    if (is_index(loaded))
        tuff_map_put(w->b->scratch, &w->twins, loaded, loaded);
    return is_index(loaded) || tuff_lane_type(loaded->type)->kind != TUFF_TYPE_INDEX;
}

tuff_obstacle tuff_widen_indices(tuff_ranges *ranges, tuff_op *loop)
{
    widener w = {ranges->b, ranges};
    tuff_obstacle found = {0};
    for (tuff_op *op = tuff_walk_into(loop, loop), *next = NULL; op && !found.op; op = next) {
        next = tuff_walk_into(op, loop);
        tuff_before(w.b, op);
        if (!widen(&w, op))
            found = (tuff_obstacle){op, "uses an index that may need more than 32 bits"};
    }
    tuff_erase_dead_ops(loop);
    return found;
}
