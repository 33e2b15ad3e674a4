/* Integer ops that SPIR-V lacks, or has only for some operands or widths. */
#include "passes/expansions/expansions.h"

static tuff_value *to_i32(tuff_builder *b, tuff_value *x, bool is_signed)
{
    return tuff_resize(b, x, tuff_scalar_type(b->ctx, TUFF_I32), is_signed);
}

static unsigned width_of(const tuff_builder *b, const tuff_op *op)
{
    return tuff_width_at(b, tuff_result(op)->type);
}

/* Division. */

/* Whether it divides 64 bits by a constant that leaves a remainder of 32. */
static bool has_short_divisor(tuff_builder *b, const tuff_op *op)
{
    uint64_t divisor;
    return width_of(b, op) == 64 && tuff_constant_lanes(b, tuff_operand(op, 1), &divisor) &&
           divisor != 0 && divisor <= INT32_MAX;
}

/* A short remainder is worked out in 32 bits, which is cheaper. */
static tuff_value *remainder_after(tuff_builder *b, const tuff_op *op, tuff_value *quotient)
{
    const tuff_type *type = quotient->type;
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    if (has_short_divisor(b, op)) {
        quotient = to_i32(b, quotient, false);
        x = to_i32(b, x, false);
        y = to_i32(b, y, false);
    }
    tuff_value *multiple = tuff_binary(b, TUFF_ARITH_MULI, quotient, y);
    return tuff_resize(b, tuff_binary(b, TUFF_ARITH_SUBI, x, multiple), type, true);
}

/* Without maintenance8, OpSRem gives poison for a negative operand. */
bool tuff_expand_remainder(tuff_builder *b, tuff_op *op)
{
    bool is_signed = op->code == TUFF_ARITH_REMSI;
    if ((!is_signed || b->target->maintenance8) && !has_short_divisor(b, op))
        return false;
    tuff_value *quotient = tuff_binary(b, is_signed ? TUFF_ARITH_DIVSI : TUFF_ARITH_DIVUI,
                                       tuff_operand(op, 0), tuff_operand(op, 1));
    return tuff_replace(op, remainder_after(b, op, quotient));
}

/* An inexact quotient was rounded toward zero. It is negative if the remainder and the divisor
 * differ in sign. */
bool tuff_expand_rounded_division(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    bool is_signed = op->code != TUFF_ARITH_CEILDIVUI, down = op->code == TUFF_ARITH_FLOORDIVSI;
    uint64_t divisor;
    if (down && tuff_constant_lanes(b, y, &divisor) && tuff_is_power_of_two(divisor) &&
        tuff_sign_extend(divisor, tuff_width_at(b, y->type)) > 0)
        return tuff_replace(op,
                            tuff_binary_int(b, TUFF_ARITH_SHRSI, x, tuff_trailing_zeros(divisor)));

    tuff_value *quotient = tuff_binary(b, is_signed ? TUFF_ARITH_DIVSI : TUFF_ARITH_DIVUI, x, y);
    tuff_value *rest = remainder_after(b, op, quotient);
    tuff_value *moves = tuff_cmpi_int(b, TUFF_NE, rest, 0);
    if (is_signed) {
        tuff_value *signs = tuff_binary(b, TUFF_ARITH_XORI, rest, y);
        tuff_value *wrong_way = tuff_cmpi_int(b, down ? TUFF_SLT : TUFF_SGE, signs, 0);
        moves = tuff_binary(b, TUFF_ARITH_ANDI, moves, wrong_way);
    }
    tuff_value *moved = tuff_binary_int(b, TUFF_ARITH_ADDI, quotient, down ? -1 : 1);
    return tuff_replace(op, tuff_select(b, moves, moved, quotient));
}

/* Extended results. The instructions are kept for 32 bits, where drivers are used to them. */

static bool replace_both(tuff_op *op, tuff_value *first, tuff_value *second)
{
    tuff_replace_op(op, TUFF_VALUES(first, second));
    return true;
}

bool tuff_expand_addui_extended(tuff_builder *b, tuff_op *op)
{
    if (width_of(b, op) == 32)
        return false;
    tuff_value *sum = tuff_binary(b, TUFF_ARITH_ADDI, tuff_operand(op, 0), tuff_operand(op, 1));
    return replace_both(op, sum, tuff_cmpi(b, TUFF_ULT, sum, tuff_operand(op, 0)));
}

static tuff_value *low_half(tuff_builder *b, tuff_value *x)
{
    return tuff_binary_int(b, TUFF_ARITH_ANDI, x, UINT32_MAX);
}

static tuff_value *multiply_add(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *z)
{
    return tuff_binary(b, TUFF_ARITH_ADDI, tuff_binary(b, TUFF_ARITH_MULI, x, y), z);
}

/* Long multiplication in base 2^32. `shift` takes the high digit, with or without its sign. */
static tuff_value *high_product(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_opcode shift)
{
    tuff_value *x0 = low_half(b, x), *x1 = tuff_binary_int(b, shift, x, 32);
    tuff_value *y0 = low_half(b, y), *y1 = tuff_binary_int(b, shift, y, 32);
    tuff_value *lowest = tuff_binary(b, TUFF_ARITH_MULI, x0, y0);
    tuff_value *first = multiply_add(b, x1, y0, tuff_binary_int(b, TUFF_ARITH_SHRUI, lowest, 32));
    tuff_value *second = multiply_add(b, x0, y1, low_half(b, first));
    tuff_value *high = multiply_add(b, x1, y1, tuff_binary_int(b, shift, first, 32));
    return tuff_binary(b, TUFF_ARITH_ADDI, high, tuff_binary_int(b, shift, second, 32));
}

bool tuff_expand_mul_extended(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    bool is_signed = op->code == TUFF_ARITH_MULSI_EXTENDED;
    unsigned width = width_of(b, op);
    if (width == 32)
        return false;
    if (width == 64) {
        tuff_value *high = high_product(b, x, y, is_signed ? TUFF_ARITH_SHRSI : TUFF_ARITH_SHRUI);
        return replace_both(op, tuff_binary(b, TUFF_ARITH_MULI, x, y), high);
    }
    tuff_value *wide_x = to_i32(b, x, is_signed), *wide_y = to_i32(b, y, is_signed);
    tuff_value *product = tuff_binary(b, TUFF_ARITH_MULI, wide_x, wide_y);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, product, width);
    tuff_value *low = tuff_resize(b, product, x->type, false);
    return replace_both(op, low, tuff_resize(b, upper, x->type, false));
}

/* Counting bits, which Vulkan does only in 32. */

static tuff_value *high_word(tuff_builder *b, tuff_value *x)
{
    return to_i32(b, tuff_binary_int(b, TUFF_ARITH_SHRUI, x, 32), false);
}

static bool replace_by_count(tuff_builder *b, tuff_op *op, tuff_value *count)
{
    return tuff_replace(op, tuff_resize(b, count, tuff_result(op)->type, false));
}

bool tuff_expand_ctpop(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    if (width_of(b, op) == 32)
        return false;
    tuff_value *low = tuff_unary(b, TUFF_MATH_CTPOP, to_i32(b, x, false));
    tuff_value *high = tuff_unary(b, TUFF_MATH_CTPOP, high_word(b, x));
    return replace_by_count(b, op, tuff_binary(b, TUFF_ARITH_ADDI, low, high));
}

/* The highest bit of 0 is found at -1, which makes its count the width. */
bool tuff_expand_ctlz(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    unsigned width = width_of(b, op);
    tuff_value *place = tuff_unary(b, TUFF_SPIRV_GL_FIND_U_MSB, to_i32(b, x, false));
    if (width == 64) {
        tuff_value *high = high_word(b, x);
        tuff_value *in_high = tuff_unary(b, TUFF_SPIRV_GL_FIND_U_MSB, high);
        tuff_value *above = tuff_binary_int(b, TUFF_ARITH_ADDI, in_high, 32);
        place = tuff_select(b, tuff_cmpi_int(b, TUFF_NE, high, 0), above, place);
    }
    tuff_value *top = tuff_const_i32(b, width - 1);
    return replace_by_count(b, op, tuff_binary(b, TUFF_ARITH_SUBI, top, place));
}

/* Subtracting 1 sets just the trailing zeros, of all the bits that were clear. A narrow value is
 * counted in a word, with a bit set above it.
 */
bool tuff_expand_cttz(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    unsigned width = width_of(b, op);
    if (width < 32)
        x = tuff_binary_int(b, TUFF_ARITH_ORI, to_i32(b, x, false), INT64_C(1) << width);
    tuff_value *below = tuff_binary_int(b, TUFF_ARITH_ADDI, x, -1);
    tuff_value *zeros = tuff_binary(b, TUFF_ARITH_ANDI, below, tuff_not(b, x));
    return replace_by_count(b, op, tuff_unary(b, TUFF_MATH_CTPOP, zeros));
}

/* Integer powers, by repeated squaring in the order that upstream has. */

static tuff_value *unrolled_power(tuff_builder *b, tuff_opcode multiply, tuff_value *power,
                                  tuff_value *base, uint64_t exponent)
{
    for (; exponent; exponent >>= 1, base = tuff_binary(b, multiply, base, base))
        if (exponent & 1)
            power = tuff_binary(b, multiply, power, base);
    return power;
}

/* factor * base^exponent, for an unsigned exponent. */
static tuff_value *power_of(tuff_builder *b, tuff_opcode multiply, tuff_value *factor,
                            tuff_value *base, tuff_value *exponent)
{
    enum { POWER, BASE, REST };
    uint64_t known;
    if (tuff_constant_lanes(b, exponent, &known))
        return unrolled_power(b, multiply, factor, base, known);

    tuff_op *loop = tuff_while_begin(b, TUFF_VALUES(factor, base, exponent),
                                     TUFF_TYPES(base->type, base->type, exponent->type));
    tuff_values state = tuff_arguments(b->cursor.block);
    state = tuff_while_do(b, loop, tuff_cmpi_int(b, TUFF_NE, state.items[REST], 0), state);
    tuff_value *is_odd =
        tuff_resize(b, state.items[REST], tuff_scalar_type(b->ctx, TUFF_I1), false);
    tuff_value *product = tuff_binary(b, multiply, state.items[POWER], state.items[BASE]);
    tuff_value *power = tuff_select(b, is_odd, product, state.items[POWER]);
    tuff_value *square = tuff_binary(b, multiply, state.items[BASE], state.items[BASE]);
    tuff_value *rest = tuff_binary_int(b, TUFF_ARITH_SHRUI, state.items[REST], 1);
    return tuff_end(b, loop, TUFF_VALUES(power, square, rest)).items[POWER];
}

/* With a negative exponent the result is a fraction, and so 0, unless the base is 1 or -1. */
bool tuff_expand_ipowi(tuff_builder *b, tuff_op *op)
{
    tuff_value *base = tuff_operand(op, 0), *exponent = tuff_operand(op, 1);
    tuff_value *is_unit = tuff_cmpi_int(b, TUFF_EQ, tuff_unary(b, TUFF_MATH_ABSI, base), 1);
    tuff_value *is_natural = tuff_cmpi_int(b, TUFF_SGE, exponent, 0);
    tuff_value *is_whole = tuff_binary(b, TUFF_ARITH_ORI, is_natural, is_unit);
    tuff_value *factor = tuff_resize(b, is_whole, base->type, false);
    tuff_value *magnitude = tuff_unary(b, TUFF_MATH_ABSI, exponent);
    return tuff_replace(op, power_of(b, TUFF_ARITH_MULI, factor, base, magnitude));
}

bool tuff_expand_fpowi(tuff_builder *b, tuff_op *op)
{
    tuff_value *base = tuff_operand(op, 0), *exponent = tuff_operand(op, 1);
    if (tuff_width_at(b, exponent->type) < 32)
        exponent = to_i32(b, exponent, true);
    tuff_value *one = tuff_const_float(b, base->type, 1);
    tuff_value *magnitude = tuff_unary(b, TUFF_MATH_ABSI, exponent);
    tuff_value *power = power_of(b, TUFF_ARITH_MULF, one, base, magnitude);
    tuff_value *reciprocal = f_div(b, one, power);
    tuff_value *is_negative = tuff_cmpi_int(b, TUFF_SLT, exponent, 0);
    return tuff_replace(op, tuff_select(b, is_negative, reciprocal, power));
}
