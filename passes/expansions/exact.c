/* Float ops with exact results, which the like-named instructions do not give. */
#include "passes/expansions/expansions.h"

/* Classification. */

bool tuff_expand_cmpf(tuff_builder *b, tuff_op *op)
{
    uint64_t predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    if (predicate != TUFF_F_ORD && predicate != TUFF_F_UNO)
        return false;
    tuff_value *x = tuff_is_nan(b, tuff_operand(op, 0));
    tuff_value *y = tuff_is_nan(b, tuff_operand(op, 1));
    tuff_value *either = tuff_binary(b, TUFF_ARITH_ORI, x, y);
    return tuff_replace(op, predicate == TUFF_F_UNO ? either : tuff_not(b, either));
}

/* Otherwise a driver may take IsNan and IsInf to be false, and compare as if there were no NaNs. */
static bool preserves_special_values(const tuff_target *target, const tuff_type *type)
{
    if (type->width == 16)
        return target->shaderSignedZeroInfNanPreserveFloat16 && !tuff_is_emulated(target, type);
    return type->width == 32 ? target->shaderSignedZeroInfNanPreserveFloat32
                             : target->shaderSignedZeroInfNanPreserveFloat64;
}

/* As an f32 it is of the same class, unless it is subnormal. */
static bool classify_minifloat(tuff_builder *b, tuff_op *op, tuff_value *x)
{
    const tuff_narrow_float *format = tuff_narrow_float_of(x->type->variant);
    tuff_value *single = tuff_cast(b, TUFF_ARITH_EXTF, x, tuff_scalar_type(b->ctx, TUFF_F32));
    bool asks_normal = op->code == TUFF_MATH_ISNORMAL;
    tuff_value *holds = tuff_apply(b, asks_normal ? TUFF_MATH_ISFINITE : op->code,
                                   tuff_result(op)->type, TUFF_VALUES(single));
    if (asks_normal)
        holds = tuff_binary(b, TUFF_ARITH_ANDI, holds,
                            f_cmpc(b, TUFF_F_OGE, f_abs(b, single), tuff_least_normal(format)));
    return tuff_replace(op, holds);
}

bool tuff_expand_classification(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    if (tuff_is_minifloat(x->type))
        return classify_minifloat(b, op, x);
    if (op->info->spirv && preserves_special_values(b->target, x->type))
        return false;
    int64_t least_normal = INT64_C(1) << tuff_float_format_of(x->type).exponent_shift;
    int64_t infinity = (INT64_C(1) << 31) - least_normal;
    tuff_float_words words = tuff_words_of(b, x);
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, words.high, INT32_MAX);
    if (op->code == TUFF_MATH_ISFINITE)
        return tuff_replace(op, tuff_cmpi_int(b, TUFF_ULT, size, infinity));
    if (op->code == TUFF_MATH_ISNORMAL) {
        tuff_value *above = tuff_binary_int(b, TUFF_ARITH_SUBI, size, least_normal);
        return tuff_replace(op, tuff_cmpi_int(b, TUFF_ULT, above, infinity - least_normal));
    }
    if (words.low)
        size = tuff_binary(b, TUFF_ARITH_ORI, size,
                           tuff_binary_int(b, TUFF_ARITH_MINUI, words.low, 1));
    return tuff_replace(
        op, tuff_cmpi_int(b, op->code == TUFF_MATH_ISNAN ? TUFF_UGT : TUFF_EQ, size, infinity));
}

/* Extrema. */

/* Of two equal numbers, the one that is greater or less if they are zeros. */
static tuff_value *break_tie(tuff_builder *b, tuff_value *x, tuff_value *y, bool greatest)
{
    tuff_float_words words = tuff_words_of(b, x), other = tuff_words_of(b, y);
    words.high =
        tuff_binary(b, greatest ? TUFF_ARITH_ANDI : TUFF_ARITH_ORI, words.high, other.high);
    return tuff_float_of(b, words);
}

/* One comparison serves against a constant, such as the zero of a rectifier. */
static tuff_value *extremum_with_constant(tuff_builder *b, tuff_value *x, tuff_value *y,
                                          bool greatest, bool nan_wins)
{
    static const tuff_float_predicate x_wins[2][2][2] = {
        {{TUFF_F_OLT, TUFF_F_OLE}, {TUFF_F_OGT, TUFF_F_OGE}},
        {{TUFF_F_ULT, TUFF_F_ULE}, {TUFF_F_UGT, TUFF_F_UGE}},
    };
    bool x_wins_ties = (signbit(tuff_constant_float(b, y)) != 0) == greatest;
    return tuff_select(b, tuff_cmpf(b, x_wins[nan_wins][greatest][x_wins_ties], x, y), x, y);
}

/* Only minimumf and maximumf give a NaN for one NaN, and put -0 below +0. */
bool tuff_expand_extremum(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    bool greatest = op->code == TUFF_ARITH_MAXIMUMF || op->code == TUFF_ARITH_MAXNUMF;
    bool nan_wins = op->code == TUFF_ARITH_MAXIMUMF || op->code == TUFF_ARITH_MINIMUMF;
    bool orders_zeros = nan_wins && !tuff_has_fastmath(op, TUFF_FAST_NSZ);
    if (!orders_zeros && tuff_has_fastmath(op, TUFF_FAST_NNAN) && tuff_trusts_instruction(b, op))
        return false;
    bool trusts_nans = preserves_special_values(b->target, x->type);
    if (trusts_nans && !isnan(tuff_constant_float(b, y)))
        return tuff_replace(op, extremum_with_constant(b, x, y, greatest, nan_wins));

    tuff_value *is_beyond = tuff_cmpf(b, greatest ? TUFF_F_OGT : TUFF_F_OLT, y, x);
    tuff_value *by_nan = tuff_is_nan(b, nan_wins ? y : x);
    tuff_value *result = tuff_select(b, tuff_binary(b, TUFF_ARITH_ORI, is_beyond, by_nan), y, x);
    if (!trusts_nans)
        result = tuff_select(b, tuff_is_nan(b, nan_wins ? x : y), x, result);
    if (orders_zeros) {
        tuff_value *is_tie = tuff_cmpf(b, TUFF_F_OEQ, x, y);
        result = tuff_select(b, is_tie, break_tie(b, x, y, greatest), result);
    }
    return tuff_replace(op, result);
}

/* The order of the bounds is MLIR 22's. */
bool tuff_expand_clampf(tuff_builder *b, tuff_op *op)
{
    b->fastmath = (uint32_t)tuff_get_bits(op, TUFF_KEY_FASTMATH);
    tuff_value *limited =
        tuff_binary(b, TUFF_ARITH_MINIMUMF, tuff_operand(op, 0), tuff_operand(op, 1));
    return tuff_replace(op, tuff_binary(b, TUFF_ARITH_MAXIMUMF, limited, tuff_operand(op, 2)));
}

/* Signs, rounding and remainders. */

static tuff_value *with_sign(tuff_builder *b, tuff_value *x, tuff_value *sign)
{
    tuff_float_words words = tuff_words_of(b, x);
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, words.high, INT32_MAX);
    tuff_value *bit = tuff_binary_int(b, TUFF_ARITH_ANDI, tuff_words_of(b, sign).high, INT32_MIN);
    words.high = tuff_binary(b, TUFF_ARITH_ORI, size, bit);
    return tuff_float_of(b, words);
}

bool tuff_expand_copysign(tuff_builder *b, tuff_op *op)
{
    return tuff_replace(op, with_sign(b, tuff_operand(op, 0), tuff_operand(op, 1)));
}

bool tuff_round_from_floor(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *size = f_abs(b, x);
    b->fastmath = TUFF_FAST_NSZ;
    tuff_value *whole = tuff_unary(b, TUFF_MATH_FLOOR, size);
    b->fastmath = 0;
    if (op->code == TUFF_MATH_TRUNC)
        return tuff_replace(op, with_sign(b, whole, x));
    tuff_value *fraction = f_sub(b, size, whole);
    tuff_value *goes_up = f_cmpc(b, TUFF_F_OGE, fraction, 0.5);
    if (op->code == TUFF_MATH_ROUNDEVEN) {
        tuff_value *is_odd = has_fraction(b, f_mulc(b, whole, 0.5));
        goes_up = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, fraction, 0.5), is_odd, goes_up);
    }
    whole = tuff_select(b, goes_up, f_addc(b, whole, 1), whole);
    return tuff_replace(op, with_sign(b, whole, x));
}

/* No instruction promises the sign of a zero, and Round breaks ties as it likes. */
bool tuff_expand_rounding(tuff_builder *b, tuff_op *op)
{
    if (!op->info->glsl)
        return tuff_round_from_floor(b, op);
    if (tuff_has_fastmath(op, TUFF_FAST_NSZ))
        return tuff_guard_instruction(b, op);
    tuff_value *x = tuff_operand(op, 0);
    b->fastmath = TUFF_FAST_NSZ;
    tuff_value *whole = tuff_unary(b, op->code, x);
    return tuff_replace(op, with_sign(b, whole, x));
}

/* Binary long division, a step for each digit of the quotient. What is left is always less than
 * twice the multiple that is taken from it, so each subtraction is exact. */
static tuff_value *reduce_by_halves(tuff_builder *b, tuff_value *x, tuff_value *first_multiple,
                                    tuff_value *divisor)
{
    enum { REST, MULTIPLE };
    tuff_op *loop =
        tuff_while_begin(b, TUFF_VALUES(x, first_multiple), TUFF_TYPES(x->type, x->type));
    tuff_values state = tuff_arguments(b->cursor.block);
    state = tuff_while_do(b, loop, tuff_cmpf(b, TUFF_F_OGE, state.items[MULTIPLE], divisor), state);
    tuff_value *rest = state.items[REST], *multiple = state.items[MULTIPLE];
    tuff_value *fits = tuff_cmpf(b, TUFF_F_OGE, rest, multiple);
    rest = tuff_select(b, fits, f_sub(b, rest, multiple), rest);
    multiple = f_mulc(b, multiple, 0.5);
    return tuff_end(b, loop, TUFF_VALUES(rest, multiple)).items[REST];
}

bool tuff_expand_remf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = f_abs(b, tuff_operand(op, 0)), *y = f_abs(b, tuff_operand(op, 1));
    tuff_value *is_finite = f_cmpc(b, TUFF_F_OLT, x, INFINITY);
    tuff_value *is_defined =
        tuff_binary(b, TUFF_ARITH_ANDI, is_finite, f_cmpc(b, TUFF_F_OGT, y, 0));
    tuff_value *divides =
        tuff_binary(b, TUFF_ARITH_ANDI, is_defined, tuff_cmpf(b, TUFF_F_OGE, x, y));

    tuff_value *exponent = tuff_decompose(b, x, 1).exponent;
    tuff_value *aligned = tuff_scale(b, tuff_decompose(b, y, 1).fraction, exponent);
    tuff_value *first_multiple = f_selectc(b, tuff_not(b, divides), -1, aligned);
    tuff_value *rest = reduce_by_halves(b, x, first_multiple, y);
    tuff_value *result = tuff_times_sign(b, rest, tuff_operand(op, 0));
    return tuff_replace(op, f_selectc(b, tuff_not(b, is_defined), NAN, result));
}
