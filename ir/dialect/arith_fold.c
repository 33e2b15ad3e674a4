/* The identities of the arith dialect. They hold for every operand, NaNs and signed zeros too,
 * unless the op's fastmath flags rule those out. What they build has no overflow flags.
 *
 * Folding ends, because a rule either returns a value that exists, or builds one op whose operands
 * lie nearer to the function's inputs, or turns a subtraction or division by a constant into an
 * addition or multiplication, which no rule turns back. No rule brings in a type or a kind of op
 * that a target could lack. */
#include "ir/dialect/arith_fold.h"

#include "ir/dialect/arith.h"

#include <math.h>

static tuff_value *left(const tuff_op *op)
{
    return tuff_operand(op, 0);
}

static tuff_value *right(const tuff_op *op)
{
    return tuff_operand(op, 1);
}

static const tuff_type *type_of(const tuff_op *op)
{
    return tuff_result(op)->type;
}

static bool is_int(const tuff_builder *b, const tuff_value *value, int64_t number)
{
    uint64_t bits;
    return tuff_constant_lanes(b, value, &bits) &&
           bits == tuff_truncate((uint64_t)number, tuff_width_at(b, value->type));
}

static bool is_neutral(const tuff_builder *b, tuff_opcode combiner, const tuff_value *value)
{
    uint64_t bits;
    return tuff_constant_lanes(b, value, &bits) &&
           bits == tuff_neutral_bits(combiner, tuff_lane_scalar(value->type),
                                     tuff_width_at(b, value->type));
}

/* The op that made `value` from something and a constant, if it has that code. */
static tuff_op *with_constant(const tuff_builder *b, const tuff_value *value, tuff_opcode code,
                              uint64_t *bits)
{
    tuff_op *maker = tuff_made_by(value, code);
    return maker && tuff_constant_lanes(b, right(maker), bits) ? maker : NULL;
}

/* Integers. */

/* For any integer combiner: x op neutral is x, and (x op c) op d is x op (c op d). */
static tuff_value *fold_monoid(tuff_builder *b, tuff_op *op)
{
    uint64_t outer, inner;
    if (!tuff_constant_lanes(b, right(op), &outer))
        return NULL;
    if (outer == tuff_neutral_bits(op->code, TUFF_I64, tuff_width_at(b, type_of(op))))
        return left(op);
    tuff_op *first = with_constant(b, left(op), op->code, &inner);
    /* Down a chain that was never folded, the recursion would be as deep as the chain is long. */
    if (!first || with_constant(b, left(first), op->code, &inner))
        return NULL;
    tuff_value *both = tuff_binary(b, op->code, right(first), right(op));
    return tuff_binary(b, op->code, left(first), both);
}

tuff_value *tuff_fold_addi(tuff_builder *b, tuff_op *op)
{
    for (uint32_t i = 0; i < 2; i++) {
        tuff_op *difference = tuff_made_by(tuff_operand(op, i), TUFF_ARITH_SUBI);
        if (difference && right(difference) == tuff_operand(op, 1 - i))
            return left(difference);
    }
    return fold_monoid(b, op);
}

/* The operand of `op` that is not `value`; NULL if neither is. */
static tuff_value *other_operand(const tuff_op *op, const tuff_value *value)
{
    return left(op) == value ? right(op) : right(op) == value ? left(op) : NULL;
}

tuff_value *tuff_fold_subi(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = left(op), *y = right(op);
    uint64_t bits;
    if (x == y)
        return tuff_const_int(b, x->type, 0);
    if (tuff_constant_lanes(b, y, &bits))
        return tuff_binary(b, TUFF_ARITH_ADDI, x, tuff_const_wrapped(b, y->type, -bits));
    tuff_op *difference = tuff_made_by(y, TUFF_ARITH_SUBI);
    if (difference && left(difference) == x)
        return right(difference);
    tuff_op *sum = tuff_made_by(x, TUFF_ARITH_ADDI);
    return sum ? other_operand(sum, y) : NULL;
}

tuff_value *tuff_fold_muli(tuff_builder *b, tuff_op *op)
{
    return is_int(b, right(op), 0) ? right(op) : fold_monoid(b, op);
}

tuff_value *tuff_fold_xori(tuff_builder *b, tuff_op *op)
{
    if (left(op) == right(op))
        return tuff_const_int(b, type_of(op), 0);
    tuff_op *inner = tuff_made_by(left(op), TUFF_ARITH_XORI);
    tuff_value *rest = inner ? other_operand(inner, right(op)) : NULL;
    return rest ? rest : fold_monoid(b, op);
}

/* And, or, and the integer extrema. The complement of the neutral element swallows any other. */
tuff_value *tuff_fold_lattice(tuff_builder *b, tuff_op *op)
{
    uint64_t bits;
    if (left(op) == right(op))
        return left(op);
    if (tuff_constant_lanes(b, right(op), &bits)) {
        unsigned width = tuff_width_at(b, type_of(op));
        if (tuff_truncate(~bits, width) == tuff_neutral_bits(op->code, TUFF_I64, width))
            return right(op);
    }
    return fold_monoid(b, op);
}

/* Reads `value` as x & mask, where it is a field of x that was shifted out and back, or masked.
 * Returns x. */
static tuff_value *field_of(const tuff_builder *b, tuff_value *value, uint64_t *mask)
{
    uint64_t up = 0, down, kept = UINT64_MAX;
    tuff_op *raised = with_constant(b, value, TUFF_ARITH_SHLI, &up);
    tuff_value *inner = raised ? left(raised) : value;
    tuff_op *masked = with_constant(b, inner, TUFF_ARITH_ANDI, &kept);
    inner = masked ? left(masked) : inner;
    tuff_op *cut = tuff_made_by(inner, TUFF_ARITH_EXTUI) ? left(inner->op)->op : NULL;
    if (cut && cut->code == TUFF_ARITH_TRUNCI && left(cut)->type == inner->type) {
        kept = tuff_truncate(kept, tuff_width_at(b, type_of(cut)));
        inner = left(cut);
    }
    *mask = kept;
    if (!raised)
        return inner;
    tuff_op *lowered = with_constant(b, inner, TUFF_ARITH_SHRUI, &down);
    bool is_back = lowered && down == up && up < tuff_width_at(b, value->type);
    *mask = is_back ? kept << up : UINT64_MAX;
    return is_back ? left(lowered) : value;
}

/* Two fields of one value are one field, so a word that was cut into lanes is joined for free. */
tuff_value *tuff_fold_ori(tuff_builder *b, tuff_op *op)
{
    uint64_t first, second;
    tuff_value *whole = field_of(b, left(op), &first);
    if (whole != field_of(b, right(op), &second))
        return tuff_fold_lattice(b, op);
    return tuff_binary(b, TUFF_ARITH_ANDI, whole,
                       tuff_const_wrapped(b, whole->type, first | second));
}

tuff_value *tuff_fold_quotient(tuff_builder *b, tuff_op *op)
{
    return is_int(b, right(op), 1) ? left(op) : NULL;
}

tuff_value *tuff_fold_remainder(tuff_builder *b, tuff_op *op)
{
    if (is_int(b, right(op), 1))
        return tuff_const_int(b, type_of(op), 0);
    tuff_op *inner = tuff_made_by(left(op), op->code);
    return inner && right(inner) == right(op) ? left(op) : NULL;
}

tuff_value *tuff_fold_shift(tuff_builder *b, tuff_op *op)
{
    return is_int(b, right(op), 0) || is_int(b, left(op), 0) ? left(op) : NULL;
}

/* An equality between a constant and a boolean, which may have been extended. */
static tuff_value *fold_boolean_test(tuff_builder *b, tuff_op *op, bool is_equality)
{
    tuff_op *extension = tuff_made_by(left(op), TUFF_ARITH_EXTUI);
    tuff_value *flag = extension ? left(extension) : left(op);
    bool against_true = is_int(b, right(op), 1);
    if (flag->type != type_of(op) || !(against_true || is_int(b, right(op), 0)))
        return NULL;
    return against_true == is_equality ? flag : tuff_not(b, flag);
}

unsigned tuff_mirrored_predicate(unsigned predicate)
{
    static const uint8_t mirrored[] = {TUFF_EQ,  TUFF_NE,  TUFF_SGT, TUFF_SGE, TUFF_SLT,
                                       TUFF_SLE, TUFF_UGT, TUFF_UGE, TUFF_ULT, TUFF_ULE};
    return mirrored[predicate];
}

tuff_value *tuff_fold_cmpi(tuff_builder *b, tuff_op *op)
{
    const tuff_attr *attr = tuff_get(op, TUFF_KEY_PREDICATE);
    unsigned predicate = (unsigned)attr->bits;
    if (tuff_move_constant_right(op)) {
        predicate = tuff_mirrored_predicate(predicate);
        tuff_set(op, TUFF_KEY_PREDICATE, tuff_enum_attr(b->ctx, attr->enumeration, predicate));
    }
    if (left(op) == right(op))
        return tuff_const_bits(b, type_of(op), tuff_compare_ints(predicate, 64, 0, 0));
    uint64_t bound;
    if (!tuff_constant_lanes(b, right(op), &bound))
        return NULL;
    if (predicate == TUFF_EQ || predicate == TUFF_NE)
        return fold_boolean_test(b, op, predicate == TUFF_EQ);

    /* An order that gives one answer at both ends of the type gives it everywhere. */
    unsigned width = tuff_width_at(b, left(op)->type);
    uint64_t least = predicate < TUFF_ULT ? tuff_sign_bit(width) : 0;
    bool answer = tuff_compare_ints(predicate, width, least, bound);
    if (answer != tuff_compare_ints(predicate, width, tuff_truncate(~least, width), bound))
        return NULL;
    return tuff_const_bits(b, type_of(op), answer);
}

tuff_value *tuff_fold_select(tuff_builder *b, tuff_op *op)
{
    tuff_value *condition = tuff_operand(op, 0), *x = tuff_operand(op, 1), *y = tuff_operand(op, 2);
    uint64_t bits;
    if (tuff_constant_lanes(b, condition, &bits))
        return bits ? x : y;
    if (x == y || tuff_made_by(y, TUFF_UB_POISON))
        return x;
    if (tuff_made_by(x, TUFF_UB_POISON))
        return y;
    if (x->type == condition->type && is_int(b, x, 1) && is_int(b, y, 0))
        return condition;
    if (x->type == condition->type && is_int(b, x, 0) && is_int(b, y, 1))
        return tuff_not(b, condition);
    tuff_op *negation = with_constant(b, condition, TUFF_ARITH_XORI, &bits);
    if (negation && bits && !tuff_made_by(left(negation), TUFF_ARITH_XORI))
        return tuff_select(b, left(negation), y, x);
    return NULL;
}

/* Floats. */

tuff_value *tuff_fold_addf(tuff_builder *b, tuff_op *op)
{
    double y = tuff_constant_float(b, right(op));
    return y == 0 && (signbit(y) || tuff_has_fastmath(op, TUFF_FAST_NSZ)) ? left(op) : NULL;
}

tuff_value *tuff_fold_subf(tuff_builder *b, tuff_op *op)
{
    double y = tuff_constant_float(b, right(op));
    return y == 0 && (!signbit(y) || tuff_has_fastmath(op, TUFF_FAST_NSZ)) ? left(op) : NULL;
}

tuff_value *tuff_fold_mulf(tuff_builder *b, tuff_op *op)
{
    double y = tuff_constant_float(b, right(op));
    if (y == 0 && tuff_has_fastmath(op, TUFF_FAST_NNAN | TUFF_FAST_NSZ))
        return right(op);
    return y == 1 ? left(op) : NULL;
}

/* The reciprocal of a power of two is exact. It must be a normal number: a device may flush. */
tuff_value *tuff_fold_divf(tuff_builder *b, tuff_op *op)
{
    double y = tuff_constant_float(b, right(op));
    double limit = tuff_lane_scalar(type_of(op)) == TUFF_F16 ? 0x1p14 : 0x1p126;
    int exponent;
    if (!(fabs(y) <= limit && fabs(y) >= 1 / limit) ||
        tuff_is_minifloat(tuff_number_type(type_of(op))))
        return NULL;
    if (fabs(frexp(y, &exponent)) != 0.5 && !tuff_has_fastmath(op, TUFF_FAST_ARCP))
        return NULL;
    return tuff_binary(b, TUFF_ARITH_MULF, left(op), tuff_const_float(b, type_of(op), 1 / y));
}

tuff_value *tuff_fold_negf(tuff_builder *b, tuff_op *op)
{
    (void)b;
    tuff_op *inner = tuff_made_by(left(op), TUFF_ARITH_NEGF);
    return inner ? left(inner) : NULL;
}

tuff_value *tuff_fold_extremum(tuff_builder *b, tuff_op *op)
{
    return left(op) == right(op) || is_neutral(b, op->code, right(op)) ? left(op) : NULL;
}

tuff_value *tuff_fold_cmpf(tuff_builder *b, tuff_op *op)
{
    unsigned predicate = (unsigned)tuff_get_bits(op, TUFF_KEY_PREDICATE);
    bool tests_nan = predicate == TUFF_F_ORD || predicate == TUFF_F_UNO;
    if (predicate == TUFF_F_FALSE || predicate == TUFF_F_TRUE ||
        (tests_nan && tuff_has_fastmath(op, TUFF_FAST_NNAN)))
        return tuff_const_bits(b, type_of(op), tuff_compare_floats(predicate, 0, 0));
    return NULL;
}

/* Casts. */

static unsigned lane_width(const tuff_value *value)
{
    return tuff_lane_type(value->type)->width;
}

/* The op that made the operand of a cast. A chain of casts folds by recursion, so it is followed
 * only through the 64 widths that tuff computes with. */
static tuff_op *previous_cast(const tuff_op *op)
{
    return lane_width(left(op)) <= 64 ? left(op)->op : NULL;
}

/* Two extensions are one. After extui the sign is clear, so an extsi there is an extui. */
tuff_value *tuff_fold_extension(tuff_builder *b, tuff_op *op)
{
    tuff_op *inner = previous_cast(op);
    if (!inner || (inner->code != op->code && inner->code != TUFF_ARITH_EXTUI))
        return NULL;
    return tuff_cast(b, inner->code, left(inner), type_of(op));
}

tuff_value *tuff_fold_trunci(tuff_builder *b, tuff_op *op)
{
    tuff_op *inner = previous_cast(op);
    if (!inner || (inner->code != TUFF_ARITH_TRUNCI && inner->code != TUFF_ARITH_EXTUI &&
                   inner->code != TUFF_ARITH_EXTSI))
        return NULL;
    bool widens = lane_width(left(inner)) < lane_width(tuff_result(op));
    return tuff_cast(b, widens ? inner->code : TUFF_ARITH_TRUNCI, left(inner), type_of(op));
}

tuff_value *tuff_fold_truncf(tuff_builder *b, tuff_op *op)
{
    (void)b;
    tuff_op *inner = tuff_made_by(left(op), TUFF_ARITH_EXTF);
    return inner && left(inner)->type == type_of(op) ? left(inner) : NULL;
}

/* There and back, through a type that loses nothing. */
tuff_value *tuff_fold_index_cast(tuff_builder *b, tuff_op *op)
{
    tuff_op *inner = left(op)->op;
    if (!inner || (inner->code != TUFF_ARITH_INDEX_CAST && inner->code != TUFF_ARITH_INDEX_CASTUI))
        return NULL;
    bool lossless = tuff_width_at(b, left(op)->type) >= tuff_width_at(b, type_of(op));
    return left(inner)->type == type_of(op) && lossless ? left(inner) : NULL;
}

tuff_value *tuff_fold_bitcast(tuff_builder *b, tuff_op *op)
{
    if (left(op)->type == type_of(op))
        return left(op);
    tuff_op *inner = tuff_made_by(left(op), TUFF_ARITH_BITCAST);
    if (!inner || tuff_made_by(left(inner), TUFF_ARITH_BITCAST))
        return NULL;
    return tuff_cast(b, TUFF_ARITH_BITCAST, left(inner), type_of(op));
}
