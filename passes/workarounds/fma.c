/* splitsFma: x * y + z with one rounding, from sums and products alone.
 *
 * The product is taken exactly, as two numbers. All but the last addition then lose nothing that
 * matters, since the one before it rounds to odd (Boldo and Melquiond, "Emulation of a FMA and
 * correctly rounded sums", 2008). */
#include "ir/kernel/interface.h"
#include "passes/workarounds/workarounds.h"

static int digits_of(const tuff_value *x)
{
    return is_double(x) ? 53 : 24;
}

/* The rounded sum, and its error. */
static tuff_pair exact_sum(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    tuff_value *sum = f_add(b, x, y), *from_y = f_sub(b, sum, x);
    tuff_value *x_error = f_sub(b, x, f_sub(b, sum, from_y));
    return (tuff_pair){sum, f_add(b, x_error, f_sub(b, y, from_y))};
}

static tuff_pair halves(tuff_builder *b, tuff_value *x)
{
    tuff_value *spread = f_mulc(b, x, ldexp(1, (digits_of(x) + 1) / 2) + 1);
    tuff_value *head = f_sub(b, spread, f_sub(b, spread, x));
    return (tuff_pair){head, f_sub(b, x, head)};
}

/* The rounded product, and its error. */
static tuff_pair exact_product(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    tuff_pair xs = halves(b, x), ys = halves(b, y);
    tuff_value *product = f_mul(b, x, y);
    tuff_value *error = f_sub(b, f_mul(b, xs.head, ys.head), product);
    error = f_add(b, error, f_mul(b, xs.head, ys.tail));
    error = f_add(b, error, f_mul(b, xs.tail, ys.head));
    return (tuff_pair){product, f_add(b, error, f_mul(b, xs.tail, ys.tail))};
}

/* An inexact sum goes to whichever neighbour is odd: toward zero, and then with its last bit set.
 */
static tuff_value *odd_sum(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    tuff_pair sum = exact_sum(b, x, y);
    tuff_value *went_outward = f_cmpc(b, TUFF_F_OLT, tuff_times_sign(b, sum.tail, sum.head), 0);
    tuff_value *inward = f_mulc(b, sum.head, 1 - ldexp(1, -digits_of(x)));
    tuff_float_words words = tuff_words_of(b, tuff_select(b, went_outward, inward, sum.head));
    tuff_value **last = words.low ? &words.low : &words.high;
    *last = tuff_binary_int(b, TUFF_ARITH_ORI, *last, 1);
    tuff_value *odd = tuff_float_of(b, words);
    return tuff_select(b, f_cmpc(b, TUFF_F_ONE, sum.tail, 0), odd, sum.head);
}

/* A product of f32s is exact in f64. */
static tuff_value *fuse_in_f64(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *z)
{
    const tuff_type *f64 = tuff_scalar_type(b->ctx, TUFF_F64);
    tuff_value *wide_x = tuff_cast(b, TUFF_ARITH_EXTF, x, f64);
    tuff_value *product = f_mul(b, wide_x, tuff_cast(b, TUFF_ARITH_EXTF, y, f64));
    tuff_value *sum = odd_sum(b, product, tuff_cast(b, TUFF_ARITH_EXTF, z, f64));
    return tuff_cast(b, TUFF_ARITH_TRUNCF, sum, x->type);
}

static tuff_value *is_ordinary(tuff_builder *b, tuff_value *size)
{
    tuff_value *is_positive = f_cmpc(b, TUFF_F_OGT, size, 0);
    return tuff_binary(b, TUFF_ARITH_ANDI, is_positive, f_cmpc(b, TUFF_F_OLT, size, INFINITY));
}

/* The factors are scaled to between 1 and 2, and the addend with them, so that nothing overflows or
 * underflows. An addend far below the product counts only by its sign, and one far above it wins.
 */
static tuff_value *fuse_scaled(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *z)
{
    int farthest = 2 * digits_of(x) + 4,
        least_exponent = 2 - 2 * tuff_float_format_of(x->type).bias;
    tuff_value *x_size = f_abs(b, x), *y_size = f_abs(b, y), *z_size = f_abs(b, z);
    tuff_float_parts xs = tuff_decompose(b, x_size, 1), ys = tuff_decompose(b, y_size, 1);
    tuff_float_parts zs = tuff_decompose(b, z_size, 1);
    tuff_value *plain_product = f_mul(b, x, y);
    tuff_value *exponent = tuff_binary(b, TUFF_ARITH_ADDI, xs.exponent, ys.exponent);
    tuff_value *distance = tuff_binary(b, TUFF_ARITH_SUBI, zs.exponent, exponent);
    distance = tuff_binary_int(b, TUFF_ARITH_MAXSI, distance, -farthest);
    tuff_value *addend = tuff_times_sign(b, zs.fraction, z);
    addend = f_mul(b, addend, tuff_power_of_two(b, x->type, distance));

    tuff_pair product =
        exact_product(b, tuff_times_sign(b, xs.fraction, plain_product), ys.fraction);
    tuff_pair sum = exact_sum(b, addend, product.head);
    tuff_value *result = f_add(b, sum.head, odd_sum(b, sum.tail, product.tail));
    result = tuff_scale(b, result, tuff_binary_int(b, TUFF_ARITH_MAXSI, exponent, least_exponent));

    result = tuff_select(b, tuff_cmpi_int(b, TUFF_SGT, distance, farthest), z, result);
    result = tuff_select(b, f_cmpc(b, TUFF_F_OLT, z_size, INFINITY), result, z);
    result = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, z, 0), plain_product, result);
    tuff_value *x_is_ordinary = is_ordinary(b, x_size);
    tuff_value *both = tuff_binary(b, TUFF_ARITH_ANDI, x_is_ordinary, is_ordinary(b, y_size));
    return tuff_select(b, both, result, f_add(b, plain_product, z));
}

/* On any driver, an fma in f32 would round once before the narrow type does. The product is exact
 * in f32, unless that of two bf16s overflows, and then so is any finite result. */
static tuff_value *fuse_in_f32(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *z)
{
    const tuff_type *narrow = x->type, *f32 = tuff_scalar_type(b->ctx, TUFF_F32);
    x = tuff_cast(b, TUFF_ARITH_EXTF, x, f32);
    y = tuff_cast(b, TUFF_ARITH_EXTF, y, f32);
    z = tuff_cast(b, TUFF_ARITH_EXTF, z, f32);
    tuff_value *product = f_mul(b, x, y), *sum = odd_sum(b, product, z);
    if (narrow->variant == TUFF_BRAIN_FLOAT) {
        tuff_value *fused = tuff_apply(b, TUFF_MATH_FMA, f32, TUFF_VALUES(x, y, z));
        sum = tuff_select(b, is_ordinary(b, f_abs(b, product)), sum, fused);
    }
    return tuff_cast(b, TUFF_ARITH_TRUNCF, sum, narrow);
}

bool tuff_fuse_by_hand(tuff_builder *b, tuff_op *op)
{
    const tuff_target *target = b->target;
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1), *z = tuff_operand(op, 2);
    bool has_instruction = is_double(x) ? target->shaderFmaFloat64 : target->shaderFmaFloat32;
    /* A formula's x * small + x may round twice, but not lose its product to underflow. */
    bool may_split = tuff_has_fastmath(op, TUFF_FAST_AFN) && !(target->splitsFma && z == x);
    if (may_split || tuff_has_fastmath(op, TUFF_FAST_CONTRACT))
        return false;
    if (x->type->width < 32)
        return tuff_replace(op, fuse_in_f32(b, x, y, z));
    if (has_instruction)
        return false;
    if (!target->splitsFma) {
        tuff_note_need(b->module, tuff_enclosing_with(op, TUFF_FUNCTION), TUFF_FEATURE_splitsFma);
        return false;
    }
    bool widens = !is_double(x) && target->shaderFloat64;
    return tuff_replace(op, widens ? fuse_in_f64(b, x, y, z) : fuse_scaled(b, x, y, z));
}
