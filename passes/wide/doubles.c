/* f64 where a target lacks it.
 *
 * --apply-demote-f64 does each op on f64 in f32, if --demote-f64 asks for that. The casts between
 * two such ops fold, so only those at memory and arguments are left, which keep their layout.
 *
 *   %y = math.sqrt %x : f64   ->   %s = arith.truncf %x : f64 to f32
 *                                  %r = math.sqrt %s : f32
 *                                  %y = arith.extf %r : f32 to f64
 *
 * --emulate-f64-casts then does those casts exactly, on the words that memory holds. */
#include "passes/pass.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/expansions/formula.h"

enum {
    F32_INFINITY = 0x7f800000,
    F32_NAN = 0x7fc00000,
    F64_INFINITY = 0x7ff00000, /* its high word */
    REBIAS = 1023 - 127
};

static bool is_f64(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_FLOAT && type->width == 64;
}

static const tuff_type *f32_type(tuff_builder *b)
{
    return tuff_scalar_type(b->ctx, TUFF_F32);
}

/* Demotion. */

static bool demoted_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    (void)data;
    if (is_f64(type))
        TUFF_PUSH(b->scratch, parts, f32_type(b));
    return is_f64(type);
}

static void demote(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    (void)data;
    TUFF_PUSH(b->scratch, parts, tuff_cast(b, TUFF_ARITH_TRUNCF, whole, f32_type(b)));
}

static tuff_value *promote(tuff_builder *b, const tuff_type *type, tuff_values parts, void *data)
{
    (void)data;
    return tuff_cast(b, TUFF_ARITH_EXTF, parts.items[0], type);
}

/* A cast to or from f32 is what demotion leaves, and a bitcast keeps all 64 bits. */
static bool computes_in_f64(const tuff_op *op)
{
    bool has_f32 = false, has_f64 = false;
    for (uint32_t i = 0; i < op->operand_count + op->result_count; i++) {
        const tuff_value *value =
            i < op->operand_count ? tuff_operand(op, i) : op->results[i - op->operand_count];
        has_f64 |= is_f64(value->type);
        has_f32 |= value->type->kind == TUFF_TYPE_FLOAT && value->type->width == 32;
    }
    return has_f64 && !has_f32 && op->code != TUFF_ARITH_BITCAST &&
           (op->info->eval || op->code == TUFF_GPU_YIELD || tuff_is(op, TUFF_CONVERGENT));
}

/* Makes each an f32, which its uses get through a cast at the cursor. */
static void demote_definitions(tuff_builder *b, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_value *value = values.items[i];
        if (!is_f64(value->type))
            continue;
        tuff_op *cast =
            tuff_make_plain(b, TUFF_ARITH_EXTF, TUFF_VALUES(value), TUFF_TYPES(value->type));
        tuff_replace_uses(value, tuff_result(cast));
        tuff_set_operand(cast, 0, value);
        value->type = f32_type(b);
    }
}

static bool demote_op(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (tuff_is_structured(op))
        return tuff_split_carried_values(b, op, &(tuff_splitter){demoted_types, demote, promote});
    tuff_value *folded[TUFF_MAX_FOLDED];
    if (op->code == TUFF_ARITH_TRUNCF && tuff_fold(b, op, folded))
        return tuff_replace(op, folded[0]);
    if (!computes_in_f64(op))
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (is_f64(tuff_operand(op, i)->type))
            tuff_set_operand(op, i,
                             tuff_cast(b, TUFF_ARITH_TRUNCF, tuff_operand(op, i), f32_type(b)));
    tuff_after(b, op);
    demote_definitions(b, tuff_results(op));
    if (op->region_count > 0 && tuff_body(op, 0)) {
        tuff_at_start(b, tuff_body(op, 0));
        demote_definitions(b, tuff_arguments(tuff_body(op, 0)));
    }
    return true;
}

static void apply_demotion(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (b->module->flags.demote_f64 && tuff_rewrite_all(b, kernel, demote_op, NULL))
        tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_apply_demote_f64 = {
    .name = "apply-demote-f64",
    .summary = "Under --demote-f64, do a kernel's f64 arithmetic in f32",
    .scope = TUFF_ON_KERNELS,
    .run = apply_demotion,
};

/* Casts in integer arithmetic. */

/* To nearest, and ties to even. */
static tuff_value *round_to_f32(tuff_builder *b, tuff_float_words x)
{
    enum { SPARE_DIGITS = 6, LOST_DIGITS = 23 }; /* of the fraction, when it is cut to 29 */
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, x.high, INT32_MAX);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_ANDI, size, (1 << 20) - 1);
    upper = tuff_binary_int(b, TUFF_ARITH_ORI, upper, 1 << 20);
    upper = tuff_binary_int(b, TUFF_ARITH_SHLI, upper, 32 - LOST_DIGITS);
    tuff_value *lower = tuff_binary_int(b, TUFF_ARITH_SHRUI, x.low, LOST_DIGITS);
    tuff_value *lost = tuff_binary_int(b, TUFF_ARITH_ANDI, x.low, (1 << LOST_DIGITS) - 1);
    lower = tuff_binary(b, TUFF_ARITH_ORI, lower, tuff_binary_int(b, TUFF_ARITH_MINUI, lost, 1));
    tuff_value *digits = tuff_binary(b, TUFF_ARITH_ORI, upper, lower);

    /* One less than the exponent field, since the leading digit adds one. */
    tuff_value *exponent = tuff_binary_int(b, TUFF_ARITH_SHRUI, size, 20);
    exponent = tuff_binary_int(b, TUFF_ARITH_SUBI, exponent, REBIAS + 1);
    tuff_value *shift = tuff_binary(b, TUFF_ARITH_SUBI, tuff_const_i32(b, SPARE_DIGITS), exponent);
    shift = tuff_binary_int(b, TUFF_ARITH_MAXSI, shift, SPARE_DIGITS);
    shift = tuff_binary_int(b, TUFF_ARITH_MINSI, shift, 31);
    exponent = tuff_binary_int(b, TUFF_ARITH_MAXSI, exponent, 0);
    exponent = tuff_binary_int(b, TUFF_ARITH_MINSI, exponent, 254);

    tuff_value *parity = tuff_binary(b, TUFF_ARITH_SHRUI, digits, shift);
    parity = tuff_binary_int(b, TUFF_ARITH_ANDI, parity, 1);
    tuff_value *unit = tuff_binary(b, TUFF_ARITH_SHLI, tuff_const_i32(b, 1), shift);
    tuff_value *nearly_half = tuff_binary_int(b, TUFF_ARITH_SUBI, unit, 1);
    nearly_half = tuff_binary_int(b, TUFF_ARITH_SHRUI, nearly_half, 1);
    digits = tuff_binary(b, TUFF_ARITH_ADDI, digits, nearly_half);
    digits = tuff_binary(b, TUFF_ARITH_ADDI, digits, parity);
    digits = tuff_binary(b, TUFF_ARITH_SHRUI, digits, shift);
    tuff_value *bits = tuff_binary_int(b, TUFF_ARITH_SHLI, exponent, 23);
    bits = tuff_binary(b, TUFF_ARITH_ADDI, bits, digits);
    bits = tuff_binary_int(b, TUFF_ARITH_MINUI, bits, F32_INFINITY);

    size = tuff_binary(b, TUFF_ARITH_ORI, size, tuff_binary_int(b, TUFF_ARITH_MINUI, x.low, 1));
    tuff_value *is_nan = tuff_cmpi_int(b, TUFF_UGT, size, F64_INFINITY);
    bits = tuff_select(b, is_nan, tuff_const_i32(b, F32_NAN), bits);
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_ANDI, x.high, INT32_MIN);
    return tuff_float_of(b, (tuff_float_words){tuff_binary(b, TUFF_ARITH_ORI, bits, sign)});
}

static tuff_float_words widen_to_f64(tuff_builder *b, tuff_value *x)
{
    tuff_value *word = tuff_words_of(b, x).high;
    tuff_value *size = tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MAX);
    /* A subnormal moves up until it has the least normal exponent. */
    tuff_value *shift = tuff_binary_int(b, TUFF_ARITH_SUBI, tuff_unary(b, TUFF_MATH_CTLZ, size), 8);
    shift = tuff_binary_int(b, TUFF_ARITH_MAXSI, shift, 0);
    tuff_value *normal = tuff_binary(b, TUFF_ARITH_SHLI, size, shift);
    tuff_value *rebias = tuff_binary(b, TUFF_ARITH_SUBI, tuff_const_i32(b, REBIAS), shift);
    rebias = tuff_binary_int(b, TUFF_ARITH_SHLI, rebias, 20);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, normal, 3);
    tuff_value *high = tuff_binary(b, TUFF_ARITH_ADDI, upper, rebias);
    tuff_value *special = tuff_binary_int(b, TUFF_ARITH_ORI, upper, F64_INFINITY);
    high = tuff_select(b, tuff_cmpi_int(b, TUFF_UGE, size, F32_INFINITY), special, high);
    high = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, size, 0), size, high);
    high =
        tuff_binary(b, TUFF_ARITH_ORI, high, tuff_binary_int(b, TUFF_ARITH_ANDI, word, INT32_MIN));
    return (tuff_float_words){high, tuff_binary_int(b, TUFF_ARITH_SHLI, normal, 29)};
}

static bool is_bitcast(const tuff_op *op)
{
    return op && (op->code == TUFF_ARITH_BITCAST || op->code == TUFF_SPIRV_BITCAST);
}

/* Of an f64 that was made from words or from a narrower float; else none. */
static tuff_float_words words_behind(tuff_builder *b, const tuff_value *x)
{
    const tuff_type *word = tuff_scalar_type(b->ctx, TUFF_I32);
    if (tuff_made_by(x, TUFF_ARITH_EXTF))
        return widen_to_f64(b, tuff_cast(b, TUFF_ARITH_EXTF, tuff_operand(x->op, 0), f32_type(b)));
    tuff_value *source = is_bitcast(x->op) ? tuff_operand(x->op, 0) : NULL;
    if (source && source->type == tuff_scalar_type(b->ctx, TUFF_I64)) {
        tuff_value *high =
            tuff_resize(b, tuff_binary_int(b, TUFF_ARITH_SHRUI, source, 32), word, false);
        return (tuff_float_words){high, tuff_resize(b, source, word, false)};
    }
    if (!source || source->type->element != word)
        return (tuff_float_words){0};
    tuff_values lanes = tuff_to_lanes(b, source);
    return (tuff_float_words){lanes.items[1], lanes.items[0]};
}

static bool emulate_cast(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (op->operand_count != 1 || !is_f64(tuff_operand(op, 0)->type) || op->result_count != 1)
        return false;
    tuff_value *folded[TUFF_MAX_FOLDED];
    if (tuff_fold(b, op, folded))
        return tuff_replace(op, folded[0]);
    const tuff_type *type = tuff_result(op)->type;
    bool rounds = op->code == TUFF_ARITH_TRUNCF && type == f32_type(b) &&
                  tuff_get_bits(op, TUFF_KEY_ROUNDINGMODE) == TUFF_ROUND_TO_NEAREST_EVEN;
    bool gives_words = is_bitcast(op) && tuff_lane_type(type)->width >= 32 &&
                       tuff_lane_type(type)->kind == TUFF_TYPE_INTEGER;
    tuff_float_words x = {0};
    if (rounds || gives_words)
        x = words_behind(b, tuff_operand(op, 0));
    if (!x.high)
        return false;
    if (rounds)
        return tuff_replace(op, round_to_f32(b, x));
    if (type->kind != TUFF_TYPE_VECTOR)
        return tuff_replace(op, tuff_join_words(b, x.high, x.low, type));
    tuff_replace_with_lanes(b, tuff_result(op), TUFF_VALUES(x.low, x.high));
    tuff_erase_op(op);
    return true;
}

static void emulate_casts(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (!b->target->shaderFloat64)
        tuff_rewrite_all(b, kernel, emulate_cast, NULL);
}

const tuff_pass tuff_pass_emulate_f64_casts = {
    .name = "emulate-f64-casts",
    .summary = "Convert between f32 and the f64 in memory by integer ops, if the target lacks f64",
    .scope = TUFF_ON_KERNELS,
    .run = emulate_casts,
};
