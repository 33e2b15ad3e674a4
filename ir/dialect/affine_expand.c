/* Affine expressions as index arithmetic. */
#include "ir/dialect/affine.h"

static tuff_value *floor_remainder(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    tuff_value *remainder = tuff_binary(b, TUFF_ARITH_REMSI, x, y);
    tuff_value *is_negative = tuff_cmpi_int(b, TUFF_SLT, remainder, 0);
    tuff_value *corrected = tuff_binary(b, TUFF_ARITH_ADDI, remainder, y);
    return tuff_select(b, is_negative, corrected, remainder);
}

tuff_value *tuff_affine_operation(tuff_builder *b, tuff_affine_kind kind, tuff_value *x,
                                  tuff_value *y)
{
    if (kind == TUFF_AFFINE_EXPR_ADD)
        return tuff_binary(b, TUFF_ARITH_ADDI, x, y);
    if (kind == TUFF_AFFINE_EXPR_MUL)
        return tuff_binary(b, TUFF_ARITH_MULI, x, y);

    int64_t divisor = 0;
    if (tuff_constant_int(y, &divisor) && divisor <= 0)
        tuff_fail_at(b->module, TUFF_INVALID, b->location,
                     "an affine expression divides by %lld, which is not positive",
                     (long long)divisor);
    if (kind == TUFF_AFFINE_EXPR_CEILDIV)
        return tuff_binary(b, TUFF_ARITH_CEILDIVSI, x, y);

    /* In two's complement a mask and a shift round down, whatever the sign of x. */
    bool is_power = divisor <= INT32_MAX && tuff_is_power_of_two((uint64_t)divisor);
    if (kind == TUFF_AFFINE_EXPR_MOD)
        return is_power ? tuff_binary_int(b, TUFF_ARITH_ANDI, x, divisor - 1)
                        : floor_remainder(b, x, y);
    return is_power
               ? tuff_binary_int(b, TUFF_ARITH_SHRSI, x, tuff_trailing_zeros((uint64_t)divisor))
               : tuff_binary(b, TUFF_ARITH_FLOORDIVSI, x, y);
}

/* Recursion is bounded by the depth that the parser allows an attribute. */
tuff_value *tuff_expand_affine(tuff_builder *b, const tuff_attr *map, const tuff_attr *expression,
                               tuff_values inputs)
{
    switch (expression->variant) {
    case TUFF_AFFINE_EXPR_CONSTANT:
        return tuff_const_index(b, (int64_t)expression->bits);
    case TUFF_AFFINE_EXPR_DIMENSION:
        return inputs.items[expression->bits];
    case TUFF_AFFINE_EXPR_SYMBOL:
        return inputs.items[map->variant + expression->bits];
    default: {
        tuff_value *x = tuff_expand_affine(b, map, expression->items[0], inputs);
        tuff_value *y = tuff_expand_affine(b, map, expression->items[1], inputs);
        return tuff_affine_operation(b, (tuff_affine_kind)expression->variant, x, y);
    }
    }
}

tuff_values tuff_expand_affine_map(tuff_builder *b, const tuff_attr *map, tuff_values inputs)
{
    tuff_value **results = TUFF_NEW(b->scratch, tuff_value *, map->count);
    for (size_t i = 0; i < map->count; i++)
        results[i] = tuff_expand_affine(b, map, map->items[i], inputs);
    return (tuff_values){results, (uint32_t)map->count};
}

tuff_value *tuff_extreme_of(tuff_builder *b, tuff_opcode extreme, tuff_values values)
{
    tuff_value *result = values.items[0];
    for (uint32_t i = 1; i < values.count; i++)
        result = tuff_binary(b, extreme, result, values.items[i]);
    return result;
}

tuff_value *tuff_expand_affine_op(tuff_builder *b, const tuff_op *op)
{
    tuff_opcode extreme = op->code == TUFF_AFFINE_MIN ? TUFF_ARITH_MINSI : TUFF_ARITH_MAXSI;
    tuff_values results =
        tuff_expand_affine_map(b, tuff_get(op, TUFF_KEY_MAP), tuff_operands(b->module, op));
    return tuff_extreme_of(b, extreme, results);
}
