/* The enumerations of the arith dialect, and the ways to combine values that reductions, scans and
 * atomics share. */
#ifndef TUFF_IR_DIALECT_ARITH_H
#define TUFF_IR_DIALECT_ARITH_H

#include "ir/builder.h"

extern const tuff_enum tuff_fastmath_enum, tuff_overflow_enum, tuff_atomic_kind_enum;

#define TUFF_FASTMATH_SLOT                                        \
    {                                                             \
        TUFF_KEY_FASTMATH, TUFF_ATTR_ENUM, TUFF_DEFAULTS_TO_ZERO, \
            .enumeration = &tuff_fastmath_enum                    \
    }
#define TUFF_FASTMATH_SYNTAX IF_ATTR(FASTMATH, LITERAL("fastmath"), ATTR(FASTMATH))

enum tuff_overflow { TUFF_NO_SIGNED_WRAP = 1, TUFF_NO_UNSIGNED_WRAP = 2 };

/* Of arith.truncf. This and the next are numbered as upstream numbers them. */
typedef enum tuff_rounding {
    TUFF_ROUND_TO_NEAREST_EVEN,
    TUFF_ROUND_DOWNWARD,
    TUFF_ROUND_UPWARD,
    TUFF_ROUND_TOWARD_ZERO,
    TUFF_ROUND_TO_NEAREST_AWAY
} tuff_rounding;

/* Of memref.atomic_rmw and affine.parallel. */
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
 * width that it has at the cursor. */
tuff_value *tuff_neutral(tuff_builder *b, tuff_opcode combiner, const tuff_type *type);
uint64_t tuff_neutral_bits(tuff_opcode combiner, tuff_scalar scalar, unsigned width);

/* The bits that arithmetic on the lanes of `type` has at the cursor. */
unsigned tuff_width_at(const tuff_builder *b, const tuff_type *type);

#endif
