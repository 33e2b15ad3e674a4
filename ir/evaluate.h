/* What the scalar ops compute, as upstream's CPU lowering does. Each is a tuff_eval_fn. The common
 * ones are inline, so that a caller with a constant lane gets just the machine's instruction.
 *
 * Only undefined behaviour is an error. Poison, which a program may compute and then not use, is
 * an arbitrary value. */
#ifndef TUFF_IR_EVALUATE_H
#define TUFF_IR_EVALUATE_H

#include "ir/dialect/arith.h"

#include <math.h>
#include <string.h>

/* Floats are computed as doubles. One holds more than twice the digits of any narrower format, so
 * rounding a sum, product, quotient or root first to double does not change it. */

static inline uint64_t tuff_sign_bit(unsigned width)
{
    return UINT64_C(1) << (width - 1);
}

static inline bool tuff_compare_ints(unsigned predicate, unsigned width, uint64_t x, uint64_t y)
{
    switch (predicate) {
    case TUFF_EQ:
        return x == y;
    case TUFF_NE:
        return x != y;
    case TUFF_SLT:
        return tuff_sign_extend(x, width) < tuff_sign_extend(y, width);
    case TUFF_SLE:
        return tuff_sign_extend(x, width) <= tuff_sign_extend(y, width);
    case TUFF_SGT:
        return tuff_sign_extend(x, width) > tuff_sign_extend(y, width);
    case TUFF_SGE:
        return tuff_sign_extend(x, width) >= tuff_sign_extend(y, width);
    case TUFF_ULT:
        return x < y;
    case TUFF_ULE:
        return x <= y;
    case TUFF_UGT:
        return x > y;
    default:
        return x >= y;
    }
}

/* A predicate's number is the set of outcomes that satisfy it, but for `ueq` to `uno`, which are
 * numbered one lower. */
static inline bool tuff_compare_floats(unsigned predicate, double x, double y)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };
    unsigned outcomes = predicate;
    if (predicate >= TUFF_F_UEQ && predicate != TUFF_F_TRUE)
        outcomes = predicate == TUFF_F_UNO ? UNORDERED : predicate + 1;
    return (outcomes & (x == y ? EQUAL : x > y ? GREATER : x < y ? LESS : UNORDERED)) != 0;
}

/* Defines tuff_eval_NAME. In `value`, `lane` and `in` are in scope, and these name operands. */
#define TUFF_EVAL(name, value)                                                            \
    static inline const char *tuff_eval_##name(const tuff_lane *lane, const uint64_t *in, \
                                               uint64_t *out)                             \
    {                                                                                     \
        *out = tuff_truncate((uint64_t)(value), lane->result_bits);                       \
        return NULL;                                                                      \
    }
#define TUFF_EVAL_FLOAT(name, value) TUFF_EVAL(name, tuff_float_to_bits(lane->result, value))
#define TUFF_SIGNED_IN(i) tuff_sign_extend(in[i], lane->operand_bits)
#define TUFF_FLOAT_IN(i) tuff_float_from_bits(lane->first, in[i])
#define TUFF_SHIFT_IN(i) (in[i] & (lane->result_bits > 32 ? 63 : 31))

/* clang-format off */
TUFF_EVAL(addi, in[0] + in[1])
TUFF_EVAL(subi, in[0] - in[1])
TUFF_EVAL(muli, in[0] * in[1])
TUFF_EVAL(andi, in[0] & in[1])
TUFF_EVAL(ori, in[0] | in[1])
TUFF_EVAL(xori, in[0] ^ in[1])
TUFF_EVAL(shli, in[0] << TUFF_SHIFT_IN(1))
TUFF_EVAL(shrui, in[0] >> TUFF_SHIFT_IN(1))
TUFF_EVAL(shrsi, TUFF_SIGNED_IN(0) >> TUFF_SHIFT_IN(1))
TUFF_EVAL(minui, in[0] < in[1] ? in[0] : in[1])
TUFF_EVAL(maxui, in[0] > in[1] ? in[0] : in[1])
TUFF_EVAL(minsi, tuff_min(TUFF_SIGNED_IN(0), TUFF_SIGNED_IN(1)))
TUFF_EVAL(maxsi, tuff_max(TUFF_SIGNED_IN(0), TUFF_SIGNED_IN(1)))
TUFF_EVAL(cmpi, tuff_compare_ints(lane->mode, lane->operand_bits, in[0], in[1]))
TUFF_EVAL(select, in[0] ? in[1] : in[2])
TUFF_EVAL(signed_cast, TUFF_SIGNED_IN(0))
TUFF_EVAL(unsigned_cast, in[0]) /* also truncation, and a bitcast */

TUFF_EVAL_FLOAT(addf, TUFF_FLOAT_IN(0) + TUFF_FLOAT_IN(1))
TUFF_EVAL_FLOAT(subf, TUFF_FLOAT_IN(0) - TUFF_FLOAT_IN(1))
TUFF_EVAL_FLOAT(mulf, TUFF_FLOAT_IN(0) * TUFF_FLOAT_IN(1))
TUFF_EVAL_FLOAT(divf, TUFF_FLOAT_IN(0) / TUFF_FLOAT_IN(1))
TUFF_EVAL_FLOAT(extf, TUFF_FLOAT_IN(0))
TUFF_EVAL_FLOAT(sqrt, sqrt(TUFF_FLOAT_IN(0)))
TUFF_EVAL(negf, in[0] ^ tuff_sign_bit(lane->result_bits))
TUFF_EVAL(absf, in[0] & ~tuff_sign_bit(lane->result_bits))
TUFF_EVAL(cmpf, tuff_compare_floats(lane->mode, TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1)))
/* clang-format on */

#define TUFF_DIVISION_BY_ZERO "division by zero"

static inline const char *tuff_eval_divui(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    (void)lane;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    *out = in[0] / in[1];
    return NULL;
}

static inline const char *tuff_eval_remui(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    (void)lane;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    *out = in[0] % in[1];
    return NULL;
}

static inline const char *tuff_eval_divsi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    unsigned width = lane->result_bits;
    if (in[1] == 0)
        return TUFF_DIVISION_BY_ZERO;
    if (TUFF_SIGNED_IN(1) == -1 && in[0] == tuff_sign_bit(width) && width > 1)
        return "overflow in signed division";
    *out = tuff_truncate((uint64_t)(TUFF_SIGNED_IN(0) / TUFF_SIGNED_IN(1)), width);
    return NULL;
}

static inline const char *tuff_eval_remsi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    int64_t divisor = TUFF_SIGNED_IN(1);
    if (divisor == 0)
        return TUFF_DIVISION_BY_ZERO;
    int64_t rest = divisor == -1 ? 0 : TUFF_SIGNED_IN(0) % divisor;
    *out = tuff_truncate((uint64_t)rest, lane->result_bits);
    return NULL;
}

tuff_eval_fn tuff_eval_ceildivui, tuff_eval_ceildivsi, tuff_eval_floordivsi;
tuff_eval_fn tuff_eval_addui_extended, tuff_eval_mului_extended, tuff_eval_mulsi_extended;
tuff_eval_fn tuff_eval_minimumf, tuff_eval_maximumf, tuff_eval_minnumf, tuff_eval_maxnumf;
tuff_eval_fn tuff_eval_remf, tuff_eval_truncf;
tuff_eval_fn tuff_eval_sitofp, tuff_eval_uitofp, tuff_eval_fptosi, tuff_eval_fptoui;

#endif
