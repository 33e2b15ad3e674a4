/* Integer arithmetic made cheaper by what is known of its operands. Each rule gives a value that
 * exists, or moves one way along signed division, unsigned division, shift or mask. */
#include "passes/optimize/optimize.h"

#include "ir/dialect/arith.h"

typedef struct operands {
    const tuff_op *op;
    tuff_value *left, *right;
    tuff_range x, y;
} operands;

typedef tuff_value *rule(tuff_ranges *ranges, const operands *in);

static bool is_power_of_two(tuff_range range)
{
    return range.min == range.max && range.min > 0 && tuff_is_power_of_two((uint64_t)range.min);
}

static tuff_value *simplify_quotient(tuff_ranges *ranges, const operands *in)
{
    tuff_builder *b = ranges->b;
    tuff_opcode code = in->op->code;
    bool is_natural = in->x.min >= 0 && in->y.min >= 0;
    if (is_natural && in->x.max < in->y.min)
        return tuff_const_int(b, in->left->type, 0);
    if (is_power_of_two(in->y) && (code == TUFF_ARITH_DIVUI || is_natural))
        return tuff_binary_int(b, TUFF_ARITH_SHRUI, in->left, in->y.zeros);
    if (is_power_of_two(in->y) && (code == TUFF_ARITH_FLOORDIVSI || in->x.zeros >= in->y.zeros))
        return tuff_binary_int(b, TUFF_ARITH_SHRSI, in->left, in->y.zeros);
    if (is_natural && code != TUFF_ARITH_DIVUI)
        return tuff_binary(b, TUFF_ARITH_DIVUI, in->left, in->right);
    return NULL;
}

static tuff_value *simplify_ceiling(tuff_ranges *ranges, const operands *in)
{
    bool is_natural = in->x.min >= 0 && in->y.min >= 0;
    return is_natural ? tuff_binary(ranges->b, TUFF_ARITH_CEILDIVUI, in->left, in->right) : NULL;
}

static tuff_value *simplify_remainder(tuff_ranges *ranges, const operands *in)
{
    tuff_builder *b = ranges->b;
    tuff_opcode code = in->op->code;
    bool is_natural = in->x.min >= 0 && in->y.min >= 0;
    if (is_natural && in->x.max < in->y.min)
        return in->left;
    if (is_power_of_two(in->y) &&
        (code == TUFF_ARITH_REMUI || is_natural || in->x.zeros >= in->y.zeros))
        return tuff_binary_int(b, TUFF_ARITH_ANDI, in->left, in->y.min - 1);
    if (is_natural && code != TUFF_ARITH_REMUI)
        return tuff_binary(b, TUFF_ARITH_REMUI, in->left, in->right);
    return NULL;
}

static tuff_value *simplify_mask(tuff_ranges *ranges, const operands *in)
{
    uint64_t limit = (uint64_t)in->y.min + 1;
    if (in->y.min != in->y.max || in->y.min <= 0 || !tuff_is_power_of_two(limit))
        return NULL;
    if (in->x.zeros >= tuff_trailing_zeros(limit))
        return tuff_const_int(ranges->b, in->left->type, 0);
    return in->x.min >= 0 && in->x.max <= in->y.min ? in->left : NULL;
}

static tuff_value *simplify_extremum(tuff_ranges *ranges, const operands *in)
{
    (void)ranges;
    tuff_opcode code = in->op->code;
    bool is_min = code == TUFF_ARITH_MINSI || code == TUFF_ARITH_MINUI;
    if ((code == TUFF_ARITH_MINUI || code == TUFF_ARITH_MAXUI) && (in->x.min < 0 || in->y.min < 0))
        return NULL;
    if (in->x.max <= in->y.min)
        return is_min ? in->left : in->right;
    if (in->y.max <= in->x.min)
        return is_min ? in->right : in->left;
    return NULL;
}

static bool compares(unsigned predicate, int64_t x, int64_t y)
{
    return tuff_compare_ints(predicate, 64, (uint64_t)x, (uint64_t)y);
}

/* A comparison of a constant with a choice between two is a test of what chose. */
static tuff_value *simplify_chosen(tuff_ranges *ranges, unsigned predicate, const operands *in)
{
    const tuff_op *select = tuff_made_by(in->left, TUFF_ARITH_SELECT);
    if (!select || in->y.min != in->y.max)
        return NULL;
    tuff_range yes = tuff_range_of(ranges, tuff_operand(select, 1));
    tuff_range no = tuff_range_of(ranges, tuff_operand(select, 2));
    if (yes.min != yes.max || no.min != no.max)
        return NULL;
    bool if_yes = compares(predicate, yes.min, in->y.min);
    if (if_yes == compares(predicate, no.min, in->y.min))
        return tuff_const_bool(ranges->b, if_yes);
    return if_yes ? tuff_operand(select, 0) : tuff_not(ranges->b, tuff_operand(select, 0));
}

static tuff_value *simplify_comparison(tuff_ranges *ranges, const operands *in)
{
    unsigned predicate = (unsigned)tuff_get_bits(in->op, TUFF_KEY_PREDICATE);
    bool is_decided = false;
    if (predicate == TUFF_EQ || predicate == TUFF_NE)
        is_decided = in->x.max < in->y.min || in->y.max < in->x.min;
    else if (predicate < TUFF_ULT || (in->x.min >= 0 && in->y.min >= 0))
        is_decided =
            compares(predicate, in->x.min, in->y.max) == compares(predicate, in->x.max, in->y.min);
    if (is_decided)
        return tuff_const_bool(ranges->b, compares(predicate, in->x.min, in->y.max));
    return simplify_chosen(ranges, predicate, in);
}

static TUFF_RARE tuff_value *apply(rule *simplify, tuff_ranges *ranges, const tuff_op *op)
{
    operands in = {op, tuff_operand(op, 0), tuff_operand(op, 1)};
    if (!tuff_is_integer_or_index(in.left->type) || in.left->type->width > 64)
        return NULL;
    in.x = tuff_range_of(ranges, in.left);
    in.y = tuff_range_of(ranges, in.right);
    return simplify(ranges, &in);
}

static TUFF_RARE tuff_value *simplify_grid_query(tuff_ranges *ranges, const tuff_op *op)
{
    tuff_range range = tuff_range_of(ranges, tuff_result(op));
    return range.min == range.max ? tuff_const_index(ranges->b, range.min) : NULL;
}

tuff_value *tuff_simplify_with_ranges(tuff_ranges *ranges, tuff_op *op)
{
    switch (op->code) {
    case TUFF_GPU_BLOCK_ID:
    case TUFF_GPU_GRID_DIM:
    case TUFF_GPU_GLOBAL_ID:
        return simplify_grid_query(ranges, op);
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_FLOORDIVSI:
        return apply(simplify_quotient, ranges, op);
    case TUFF_ARITH_REMSI:
    case TUFF_ARITH_REMUI:
        return apply(simplify_remainder, ranges, op);
    case TUFF_ARITH_CEILDIVSI:
        return apply(simplify_ceiling, ranges, op);
    case TUFF_ARITH_ANDI:
        return tuff_is_bool(tuff_result(op)->type) ? NULL : apply(simplify_mask, ranges, op);
    case TUFF_ARITH_MINSI:
    case TUFF_ARITH_MINUI:
    case TUFF_ARITH_MAXSI:
    case TUFF_ARITH_MAXUI:
        return apply(simplify_extremum, ranges, op);
    case TUFF_ARITH_CMPI:
        return apply(simplify_comparison, ranges, op);
    default:
        return NULL;
    }
}
