/* The vocabulary that float expansions are written in. Values are scalars, f32 or f64. A name that
 * ends in `c` takes a constant where its sibling takes a value. */
#ifndef TUFF_PASSES_EXPANSIONS_FORMULA_H
#define TUFF_PASSES_EXPANSIONS_FORMULA_H

#include "ir/dialect/arith.h"

#include <math.h>

static inline bool is_double(const tuff_value *x)
{
    return x->type->width == 64;
}

static inline tuff_value *f_add(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ADDF, x, y);
}

static inline tuff_value *f_sub(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_SUBF, x, y);
}

static inline tuff_value *f_mul(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_MULF, x, y);
}

static inline tuff_value *f_div(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_DIVF, x, y);
}

/* x * y + z. Its flag lets a device round once or twice, so no formula relies on either. */
static inline tuff_value *f_mad(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *z)
{
    const tuff_attr *flags =
        tuff_enum_attr(b->ctx, &tuff_fastmath_enum, b->fastmath | TUFF_FAST_AFN);
    return tuff_compute(b, &(tuff_draft){TUFF_MATH_FMA, .operands = TUFF_VALUES(x, y, z),
                                         .results = TUFF_TYPES(x->type),
                                         .attrs = {{TUFF_KEY_FASTMATH, flags}}});
}

static inline tuff_value *f_addc(tuff_builder *b, tuff_value *x, double y)
{
    return f_add(b, x, tuff_const_float(b, x->type, y));
}

static inline tuff_value *f_subc(tuff_builder *b, double x, tuff_value *y)
{
    return f_sub(b, tuff_const_float(b, y->type, x), y);
}

static inline tuff_value *f_mulc(tuff_builder *b, tuff_value *x, double y)
{
    return f_mul(b, x, tuff_const_float(b, x->type, y));
}

static inline tuff_value *f_divc(tuff_builder *b, double x, tuff_value *y)
{
    return f_div(b, tuff_const_float(b, y->type, x), y);
}

static inline tuff_value *f_madc(tuff_builder *b, tuff_value *x, double y, tuff_value *z)
{
    return f_mad(b, x, tuff_const_float(b, x->type, y), z);
}

static inline tuff_value *f_abs(tuff_builder *b, tuff_value *x)
{
    return tuff_unary(b, TUFF_MATH_ABSF, x);
}

static inline tuff_value *f_neg(tuff_builder *b, tuff_value *x)
{
    return tuff_unary(b, TUFF_ARITH_NEGF, x);
}

static inline tuff_value *f_sqrt(tuff_builder *b, tuff_value *x)
{
    return tuff_unary(b, TUFF_MATH_SQRT, x);
}

/* A math op with the flags that leave it the device's own instruction. */
static inline tuff_value *f_instruction(tuff_builder *b, tuff_opcode code, tuff_value *x)
{
    const tuff_attr *flags =
        tuff_enum_attr(b->ctx, &tuff_fastmath_enum, TUFF_FAST_AFN | TUFF_FAST_NSZ);
    return tuff_compute(b, &(tuff_draft){code, .operands = TUFF_VALUES(x),
                                         .results = TUFF_TYPES(x->type),
                                         .attrs = {{TUFF_KEY_FASTMATH, flags}}});
}

/* Of a finite number. */
static inline tuff_value *f_floor(tuff_builder *b, tuff_value *x)
{
    return f_instruction(b, TUFF_MATH_FLOOR, x);
}

/* An integer that is nearest to x * factor, or nearly so. */
static inline tuff_value *f_nearest(tuff_builder *b, tuff_value *x, double factor)
{
    return f_floor(b, f_madc(b, x, factor, tuff_const_float(b, x->type, 0.5)));
}

static inline tuff_value *f_cmpc(tuff_builder *b, tuff_float_predicate predicate, tuff_value *x,
                                 double y)
{
    return tuff_cmpf(b, predicate, x, tuff_const_float(b, x->type, y));
}

static inline tuff_value *f_selectc(tuff_builder *b, tuff_value *condition, double x, tuff_value *y)
{
    return tuff_select(b, condition, tuff_const_float(b, y->type, x), y);
}

static inline tuff_value *has_fraction(tuff_builder *b, tuff_value *x)
{
    return tuff_cmpf(b, TUFF_F_UNE, x, tuff_unary(b, TUFF_MATH_FLOOR, x));
}

/* These two turn a NaN into the bound. */
static inline tuff_value *f_at_most(tuff_builder *b, tuff_value *x, double bound)
{
    return f_selectc(b, f_cmpc(b, TUFF_F_UGT, x, bound), bound, x);
}

static inline tuff_value *f_at_least(tuff_builder *b, tuff_value *x, double bound)
{
    return f_selectc(b, f_cmpc(b, TUFF_F_ULT, x, bound), bound, x);
}

/* Tables of coefficients: one entry for f32, then one for f64. */

typedef struct tuff_coefficients {
    const double *items;
    uint32_t count;
} tuff_coefficients;

#define TUFF_TERMS(...)                                                            \
    {                                                                              \
        (const double[]){__VA_ARGS__}, TUFF_COUNT(((const double[]){__VA_ARGS__})) \
    }

static inline const double *terms_for(const tuff_value *x, const tuff_coefficients table[2])
{
    return table[is_double(x)].items;
}

tuff_value *tuff_polynomial(tuff_builder *b, tuff_value *x, const tuff_coefficients table[2]);
/* x + x^3 P(x^2) */
tuff_value *tuff_odd_polynomial(tuff_builder *b, tuff_value *x, const tuff_coefficients table[2]);

/* The bits of a float, in i32s, so that f64 needs no i64. */

typedef struct tuff_float_words {
    tuff_value *high; /* starts with the sign, for a 16-bit float too */
    tuff_value *low;  /* NULL but for f64 */
} tuff_float_words;

typedef struct tuff_float_format {
    unsigned exponent_shift; /* in the high word */
    int bias;
} tuff_float_format;

tuff_float_format tuff_float_format_of(const tuff_type *type);
tuff_float_words tuff_words_of(tuff_builder *b, tuff_value *x);
tuff_value *tuff_float_of(tuff_builder *b, tuff_float_words words);

/* An integer of 64 bits. */
tuff_value *tuff_join_words(tuff_builder *b, tuff_value *high, tuff_value *low,
                            const tuff_type *type);

tuff_value *tuff_is_negative(tuff_builder *b, tuff_value *x); /* by its sign bit */
tuff_value *tuff_is_nan(tuff_builder *b, tuff_value *x);
tuff_value *tuff_negate_if(tuff_builder *b, tuff_value *condition, tuff_value *x);
/* x, negated if the sign bit of `sign` is set. */
tuff_value *tuff_times_sign(tuff_builder *b, tuff_value *x, tuff_value *sign);

/* 2^n, for an i32 in the normal range; and x * 2^n, for one of up to twice that size. */
tuff_value *tuff_power_of_two(tuff_builder *b, const tuff_type *type, tuff_value *n);
tuff_value *tuff_scale(tuff_builder *b, tuff_value *x, tuff_value *n);

typedef struct tuff_float_parts {
    tuff_value *fraction, *exponent;
} tuff_float_parts;

/* A positive finite x as fraction * 2^exponent, with least <= fraction < 2 * least. */
tuff_float_parts tuff_decompose(tuff_builder *b, tuff_value *x, double least);

/* A number as an unevaluated sum, for half as many digits again as its type has. After
 * any of these the head has only half the type's digits, so a product of heads is exact. */
typedef struct tuff_pair {
    tuff_value *head, *tail;
} tuff_pair;

tuff_value *tuff_leading_digits(tuff_builder *b, tuff_value *x);
tuff_pair tuff_split_pair(tuff_builder *b, tuff_value *x);
tuff_pair tuff_pair_product(tuff_builder *b, tuff_pair x, tuff_pair y);
/* The first must be the larger, or zero. */
tuff_pair tuff_pair_sum(tuff_builder *b, tuff_pair x, tuff_pair y);

#endif
