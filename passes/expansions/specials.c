/* Infinities and NaNs. Without shaderFloatControls2, a device may assume that a GLSL.std.450
 * instruction neither takes nor gives one, so a select supplies those results:
 *
 *     %y = math.floor %x
 * becomes
 *     %y = select(|%x| < inf, math.floor %x fastmath<afn>, %x) */
#include "passes/expansions/expansions.h"

bool tuff_trusts_instruction(const tuff_builder *b, const tuff_op *op)
{
    return b->target->shaderFloatControls2 || tuff_has_fastmath(op, TUFF_FAST_AFN) ||
           tuff_has_fastmath(op, TUFF_FAST_NNAN | TUFF_FAST_NINF);
}

static tuff_value *is_between(tuff_builder *b, tuff_value *x, double lower, double upper)
{
    tuff_value *is_above = f_cmpc(b, TUFF_F_OGT, x, lower);
    return tuff_binary(b, TUFF_ARITH_ANDI, is_above, f_cmpc(b, TUFF_F_OLT, x, upper));
}

/* For sqrt, rsqrt, exp2, and the roundings to whole numbers. */
bool tuff_guard_instruction(tuff_builder *b, tuff_op *op)
{
    if (tuff_trusts_instruction(b, op))
        return false;
    tuff_value *x = tuff_operand(op, 0), *special = x;
    double lower = -INFINITY, upper = INFINITY;
    if (op->code == TUFF_MATH_RSQRT) {
        special = tuff_times_sign(b, tuff_const_float(b, x->type, INFINITY), x);
        special = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, x, 0), special, x);
        special = f_selectc(b, f_cmpc(b, TUFF_F_OEQ, x, INFINITY), 0, special);
    }
    if (op->code == TUFF_MATH_SQRT || op->code == TUFF_MATH_RSQRT) {
        lower = 0;
        special = f_selectc(b, f_cmpc(b, TUFF_F_OLT, x, 0), NAN, special);
    }
    if (op->code == TUFF_MATH_EXP2) {
        upper = tuff_float_format_of(x->type).bias + 1;
        special = f_selectc(b, f_cmpc(b, TUFF_F_OGT, x, 0), INFINITY, x);
        special = f_selectc(b, f_cmpc(b, TUFF_F_OLT, x, 0), 0, special);
    }
    tuff_value *ordinary = f_instruction(b, op->code, x);
    return tuff_replace(op, tuff_select(b, is_between(b, x, lower, upper), ordinary, special));
}

bool tuff_expand_absf(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    if (tuff_trusts_instruction(b, op))
        return false;
    if (tuff_promote(b, op, true))
        return true;
    tuff_float_words words = tuff_words_of(b, x);
    words.high = tuff_binary_int(b, TUFF_ARITH_ANDI, words.high, INT32_MAX);
    return tuff_replace(op, tuff_float_of(b, words));
}
