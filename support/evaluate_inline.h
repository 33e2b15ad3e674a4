/* The common evaluations, inline, so that a caller with a constant lane gets just the machine's
 * instruction. Each tuff_inline_NAME is what tuff_eval_NAME does. */
#ifndef TUFF_SUPPORT_EVALUATE_INLINE_H
#define TUFF_SUPPORT_EVALUATE_INLINE_H

#include "support/evaluate.h"
#include "support/floats.h"

#include <math.h>

/* Floats are computed as doubles. One holds more than twice the digits of any narrower format, so
 * rounding a sum, product, quotient or root first to double does not change it. */

/* Defines an evaluation. In `value`, `lane` and `in` are in scope, and these name operands. */
#define TUFF_DEFINE_EVAL(function, value)                                          \
    const char *function(const tuff_lane *lane, const uint64_t *in, uint64_t *out) \
    {                                                                              \
        *out = tuff_truncate((uint64_t)(value), lane->result_bits);                \
        return NULL;                                                               \
    }
#define TUFF_EVAL_INLINE(name, value) static inline TUFF_DEFINE_EVAL(tuff_inline_##name, value)
#define TUFF_FLOAT_OUT(value) tuff_float_to_bits(lane->result, value)
#define TUFF_SIGNED_IN(i) tuff_sign_extend(in[i], lane->operand_bits)
#define TUFF_FLOAT_IN(i) tuff_float_from_bits(lane->first, in[i])
/* Not every minifloat has a sign bit that can be changed alone. */
#define TUFF_WITH_SIGN(bits, value) \
    (lane->result >= TUFF_FIRST_MINIFLOAT ? TUFF_FLOAT_OUT(value) : (bits))
#define TUFF_SHIFT_IN(i) (in[i] & (lane->result_bits > 32 ? 63 : 31))

/* clang-format off */
TUFF_EVAL_INLINE(addi, in[0] + in[1])
TUFF_EVAL_INLINE(subi, in[0] - in[1])
TUFF_EVAL_INLINE(muli, in[0] * in[1])
TUFF_EVAL_INLINE(andi, in[0] & in[1])
TUFF_EVAL_INLINE(ori, in[0] | in[1])
TUFF_EVAL_INLINE(xori, in[0] ^ in[1])
TUFF_EVAL_INLINE(shli, in[0] << TUFF_SHIFT_IN(1))
TUFF_EVAL_INLINE(shrui, in[0] >> TUFF_SHIFT_IN(1))
TUFF_EVAL_INLINE(shrsi, TUFF_SIGNED_IN(0) >> TUFF_SHIFT_IN(1))
TUFF_EVAL_INLINE(minui, in[0] < in[1] ? in[0] : in[1])
TUFF_EVAL_INLINE(maxui, in[0] > in[1] ? in[0] : in[1])
TUFF_EVAL_INLINE(minsi, tuff_min(TUFF_SIGNED_IN(0), TUFF_SIGNED_IN(1)))
TUFF_EVAL_INLINE(maxsi, tuff_max(TUFF_SIGNED_IN(0), TUFF_SIGNED_IN(1)))
TUFF_EVAL_INLINE(cmpi, tuff_compare_ints(lane->mode, lane->operand_bits, in[0], in[1]))
TUFF_EVAL_INLINE(select, in[0] ? in[1] : in[2])
TUFF_EVAL_INLINE(signed_cast, TUFF_SIGNED_IN(0))
TUFF_EVAL_INLINE(unsigned_cast, in[0]) /* also truncation, and a bitcast */

TUFF_EVAL_INLINE(addf, TUFF_FLOAT_OUT(TUFF_FLOAT_IN(0) + TUFF_FLOAT_IN(1)))
TUFF_EVAL_INLINE(subf, TUFF_FLOAT_OUT(TUFF_FLOAT_IN(0) - TUFF_FLOAT_IN(1)))
TUFF_EVAL_INLINE(mulf, TUFF_FLOAT_OUT(TUFF_FLOAT_IN(0) * TUFF_FLOAT_IN(1)))
TUFF_EVAL_INLINE(divf, TUFF_FLOAT_OUT(TUFF_FLOAT_IN(0) / TUFF_FLOAT_IN(1)))
TUFF_EVAL_INLINE(extf, TUFF_FLOAT_OUT(TUFF_FLOAT_IN(0)))
TUFF_EVAL_INLINE(sqrt, TUFF_FLOAT_OUT(sqrt(TUFF_FLOAT_IN(0))))
TUFF_EVAL_INLINE(negf, TUFF_WITH_SIGN(in[0] ^ tuff_sign_bit(lane->result_bits), -TUFF_FLOAT_IN(0)))
TUFF_EVAL_INLINE(absf, TUFF_WITH_SIGN(in[0] & ~tuff_sign_bit(lane->result_bits),
                                      fabs(TUFF_FLOAT_IN(0))))
TUFF_EVAL_INLINE(cmpf, tuff_compare_floats(lane->mode, TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1)))
/* clang-format on */

#define TUFF_DIVISION_BY_ZERO "division by zero"

static inline const char *tuff_inline_divui(const tuff_lane *lane, const uint64_t *in,
                                            uint64_t *out)
{
    (void)lane;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    *out = in[0] / in[1];
    return NULL;
}

static inline const char *tuff_inline_remui(const tuff_lane *lane, const uint64_t *in,
                                            uint64_t *out)
{
    (void)lane;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    *out = in[0] % in[1];
    return NULL;
}

static inline const char *tuff_inline_divsi(const tuff_lane *lane, const uint64_t *in,
                                            uint64_t *out)
{
    unsigned width = lane->result_bits;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    if (TUFF_SIGNED_IN(1) == -1 && in[0] == tuff_sign_bit(width) && width > 1)
        return "overflow in signed division";
    *out = tuff_truncate((uint64_t)(TUFF_SIGNED_IN(0) / TUFF_SIGNED_IN(1)), width);
    return NULL;
}

static inline const char *tuff_inline_remsi(const tuff_lane *lane, const uint64_t *in,
                                            uint64_t *out)
{
    int64_t divisor = TUFF_SIGNED_IN(1);
    if (divisor == 0)
        return TUFF_DIVISION_BY_ZERO;
    int64_t rest = divisor == -1 ? 0 : TUFF_SIGNED_IN(0) % divisor;
    *out = tuff_truncate((uint64_t)rest, lane->result_bits);
    return NULL;
}

#endif
