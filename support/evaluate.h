/* What the scalar ops compute, as upstream's CPU lowering does: for the folder, the interpreter and
 * compiled programs alike.
 *
 * Only undefined behaviour is an error. Poison, which a program may compute and then not use, is
 * an arbitrary value. */
#ifndef TUFF_SUPPORT_EVALUATE_H
#define TUFF_SUPPORT_EVALUATE_H

#include "support/common.h"

/* These three have upstream's numbering. */
typedef enum tuff_int_predicate {
    TUFF_EQ,
    TUFF_NE,
    TUFF_SLT,
    TUFF_SLE,
    TUFF_SGT,
    TUFF_SGE,
    TUFF_ULT,
    TUFF_ULE,
    TUFF_UGT,
    TUFF_UGE
} tuff_int_predicate;

typedef enum tuff_float_predicate {
    TUFF_F_FALSE,
    TUFF_F_OEQ,
    TUFF_F_OGT,
    TUFF_F_OGE,
    TUFF_F_OLT,
    TUFF_F_OLE,
    TUFF_F_ONE,
    TUFF_F_ORD,
    TUFF_F_UEQ,
    TUFF_F_UGT,
    TUFF_F_UGE,
    TUFF_F_ULT,
    TUFF_F_ULE,
    TUFF_F_UNE,
    TUFF_F_UNO,
    TUFF_F_TRUE
} tuff_float_predicate;

/* Of arith.truncf. */
typedef enum tuff_rounding {
    TUFF_ROUND_TO_NEAREST_EVEN,
    TUFF_ROUND_DOWNWARD,
    TUFF_ROUND_UPWARD,
    TUFF_ROUND_TOWARD_ZERO,
    TUFF_ROUND_TO_NEAREST_AWAY
} tuff_rounding;

/* One lane of an op, for evaluation. Values are their bits, zero-extended. */
typedef struct tuff_lane {
    uint8_t operand, result;           /* tuff_scalars: of the last operand and the first result */
    uint8_t operand_bits, result_bits; /* their widths, which for an index depend on the place */
    uint8_t first, first_bits;         /* the same for the first operand */
    uint8_t mode;                      /* a predicate or a rounding mode */
} tuff_lane;

/* Returns NULL, or why the result is undefined, as in "division by zero". */
typedef const char *tuff_eval_fn(const tuff_lane *lane, const uint64_t *in, uint64_t *out);

#define TUFF_EVALUATION(name) tuff_eval_fn tuff_eval_##name;
#define TUFF_INLINE_EVALUATION TUFF_EVALUATION
#include "support/evaluations.def"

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

#endif
