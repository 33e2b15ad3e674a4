/* The arith dialect: its enumerations, the ways to combine values that reductions, scans and
 * atomics share, and the pieces that identities are written with. */
#ifndef TUFF_IR_DIALECT_ARITH_H
#define TUFF_IR_DIALECT_ARITH_H

#include "ir/builder.h"

extern const tuff_enum tuff_fastmath_enum, tuff_overflow_enum, tuff_atomic_kind_enum;
extern const tuff_enum tuff_index_predicate_enum;
extern const tuff_enum_case tuff_int_predicate_cases[];

/* The math and index dialects share these. */
extern const tuff_shape tuff_float_unary_shape, tuff_float_binary_shape, tuff_integer_binary_shape;
extern const tuff_step tuff_cast_syntax[];
void tuff_verify_index_cast(tuff_module *module, const tuff_op *op);
/* That the first result has the lanes of the last operand. */
void tuff_verify_same_lanes(tuff_module *module, const tuff_op *op);

#define TUFF_FASTMATH_SLOT                                        \
    {                                                             \
        TUFF_KEY_FASTMATH, TUFF_ATTR_ENUM, TUFF_DEFAULTS_TO_ZERO, \
            .enumeration = &tuff_fastmath_enum                    \
    }
#define TUFF_FASTMATH_SYNTAX IF_ATTR(FASTMATH, LITERAL("fastmath"), ATTR(FASTMATH))

static inline bool tuff_has_fastmath(const tuff_op *op, uint32_t flags)
{
    return (tuff_get_bits(op, TUFF_KEY_FASTMATH) & flags) == flags;
}

/* Whether an arith.divf may go by way of a reciprocal. */
static inline bool tuff_may_divide_loosely(const tuff_op *op)
{
    return tuff_get_bits(op, TUFF_KEY_FASTMATH) & (TUFF_FAST_ARCP | TUFF_FAST_AFN);
}

enum { TUFF_ARITHMETIC = TUFF_PURE | TUFF_LANEWISE };

enum tuff_overflow { TUFF_NO_SIGNED_WRAP = 1, TUFF_NO_UNSIGNED_WRAP = 2 };

/* Of memref.atomic_rmw and affine.parallel, in upstream's numbering. */
typedef enum tuff_atomic_kind {
    TUFF_ATOMIC_ADDF,
    TUFF_ATOMIC_ADDI,
    TUFF_ATOMIC_ANDI,
    TUFF_ATOMIC_ASSIGN,
    TUFF_ATOMIC_MAXIMUMF,
    TUFF_ATOMIC_MAXNUMF,
    TUFF_ATOMIC_MAXS,
    TUFF_ATOMIC_MAXU,
    TUFF_ATOMIC_MINIMUMF,
    TUFF_ATOMIC_MINNUMF,
    TUFF_ATOMIC_MINS,
    TUFF_ATOMIC_MINU,
    TUFF_ATOMIC_MULF,
    TUFF_ATOMIC_MULI,
    TUFF_ATOMIC_ORI,
    TUFF_ATOMIC_XORI
} tuff_atomic_kind;

/* Of vector and gpu reductions. */
typedef enum tuff_combining_kind {
    TUFF_COMBINE_ADD,
    TUFF_COMBINE_MUL,
    TUFF_COMBINE_MINUI,
    TUFF_COMBINE_MINSI,
    TUFF_COMBINE_MINNUMF,
    TUFF_COMBINE_MAXUI,
    TUFF_COMBINE_MAXSI,
    TUFF_COMBINE_MAXNUMF,
    TUFF_COMBINE_AND,
    TUFF_COMBINE_OR,
    TUFF_COMBINE_XOR,
    TUFF_COMBINE_MINIMUMF,
    TUFF_COMBINE_MAXIMUMF
} tuff_combining_kind;

/* The cases of both #vector.kind and #gpu<all_reduce_op>. */
extern const tuff_enum_case tuff_combining_cases[];

/* A combiner is the opcode of an associative and commutative arith op, so tuff_binary applies it.
 * These give TUFF_FOREIGN for a kind that does not suit the lanes of `type`, and for `assign`. */
tuff_opcode tuff_combiner_of(tuff_combining_kind kind, const tuff_type *type);
tuff_opcode tuff_atomic_combiner_of(tuff_atomic_kind kind, const tuff_type *type);
bool tuff_is_combiner(tuff_opcode code);

/* The value that leaves any other as it is: -0.0 for addf, and NaN for minnumf. An index has the
 * width that it has at the cursor. Where the builder's flags or --fast-math rule out a NaN or an
 * infinity, the first gives the last number that they allow. */
tuff_value *tuff_neutral(tuff_builder *b, tuff_opcode code, const tuff_type *type);
uint64_t tuff_neutral_bits(tuff_opcode code, tuff_scalar scalar, unsigned width);

/* tuff_evaluated_as, for the lanes of `type`. */
tuff_scalar tuff_lane_scalar(const tuff_type *type);
/* The bits that arithmetic on the lanes of `type` has at the cursor. */
unsigned tuff_width_at(const tuff_builder *b, const tuff_type *type);
/* The tuff_int_predicate that gives the same answer with its operands swapped. */
unsigned tuff_mirrored_predicate(unsigned predicate);
/* For a constant with the same bits in each lane: those that count at the cursor. */
bool tuff_read_lanes(const tuff_builder *b, const tuff_value *value, uint64_t *bits);
static inline bool tuff_constant_lanes(const tuff_builder *b, const tuff_value *value,
                                       uint64_t *bits)
{
    return tuff_constant_of(value) && tuff_read_lanes(b, value, bits);
}

/* For such a float constant, its number. NaN for any other value. */
double tuff_constant_float(const tuff_builder *b, const tuff_value *value);
/* An integer constant from the bits that count at the cursor. */
tuff_value *tuff_const_wrapped(tuff_builder *b, const tuff_type *type, uint64_t bits);
/* Exchanges the first two operands if only the first is a constant, and returns whether it did.
 * tuff_fold has done so for a commutative op before it asks the row. */
bool tuff_move_constant_right(tuff_op *op);

#endif
