/* Index expressions: polynomials in loop indices, dynamic sizes, and quotients and remainders of
 * other such polynomials. They are interned and simplified as they are made, so equality is ==,
 * and a reshape that undoes another leaves no division behind. */
#ifndef TUFF_PASSES_TENSOR_EXPR_H
#define TUFF_PASSES_TENSOR_EXPR_H

#include "ir/ir.h"

typedef struct tuff_expr tuff_expr;

typedef enum tuff_atom_kind {
    TUFF_ATOM_VALUE,
    TUFF_ATOM_QUOTIENT,
    TUFF_ATOM_REMAINDER,
    TUFF_ATOM_PRODUCT
} tuff_atom_kind;

typedef struct tuff_atom {
    tuff_atom_kind kind;
    uint32_t id;                         /* in order of creation */
    tuff_value *value;                   /* an index; NULL where nothing will be emitted */
    const tuff_expr *x, *y;              /* the dividend and the divisor */
    const struct tuff_atom *head, *rest; /* of a product: its oldest factor, and the others */
    int64_t min, max;
    const tuff_expr *first, *last; /* its bounds in terms of sizes; NULL if it has none */
    struct tuff_atom_answers *answers;
} tuff_atom;

typedef struct tuff_term {
    int64_t factor;
    const tuff_atom *atom; /* NULL stands for 1 */
} tuff_term;

struct tuff_expr {
    int64_t constant, min, max;
    uint32_t count;
    tuff_term terms[]; /* by the id of their atoms */
};

/* Starts as {arena}. */
typedef struct tuff_algebra {
    tuff_arena *arena;
    tuff_table exprs, atoms;
    tuff_pair_map divisions; /* by divisor and dividend */
    tuff_pair_map symbols;   /* for the user: what a value, or an axis of one, stands for */
    uint32_t atom_count;
} tuff_algebra;

/* A list of indices or of sizes, whose length its user knows. */
typedef const tuff_expr *const *tuff_exprs;

const tuff_expr *tuff_expr_number(tuff_algebra *a, int64_t number);

/* Each call makes a new atom: an index from 0 to below `extent`; a size, which is not negative
 * and the same everywhere; or any index at all. */
const tuff_expr *tuff_expr_variable(tuff_algebra *a, tuff_value *value, const tuff_expr *extent);
const tuff_expr *tuff_expr_size(tuff_algebra *a, tuff_value *value);
const tuff_expr *tuff_expr_unknown(tuff_algebra *a, tuff_value *value);

/* x + factor * y */
const tuff_expr *tuff_expr_add(tuff_algebra *a, const tuff_expr *x, int64_t factor,
                               const tuff_expr *y);
/* x * factor + offset */
const tuff_expr *tuff_expr_scale(tuff_algebra *a, const tuff_expr *x, int64_t factor,
                                 int64_t offset);
const tuff_expr *tuff_expr_multiply(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y);

typedef struct tuff_division {
    const tuff_expr *quotient, *remainder;
} tuff_division;

/* Rounds down. It holds wherever `y` is positive and `x` is not negative. */
tuff_division tuff_expr_divide(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y);
/* The same, but if `y` is a number it also holds where `x` is negative, unless `x` has unknowns. */
tuff_division tuff_expr_divide_down(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y);
/* Whether that holds for all their values. */
bool tuff_expr_can_divide(const tuff_expr *x, const tuff_expr *y);
tuff_division tuff_expr_divide_by(tuff_algebra *a, const tuff_expr *x, int64_t y);
const tuff_expr *tuff_expr_divide_up(tuff_algebra *a, const tuff_expr *x, int64_t y);

/* Whether x < y is certain. */
bool tuff_expr_is_below(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y);
/* Whether its range is known, so that computing it cannot wrap. */
bool tuff_expr_is_bounded(const tuff_expr *x);
/* Whether a term is a product of dynamic sizes, or of one and a number. */
bool tuff_term_multiplies_sizes(tuff_term term);
/* Whether such a term is no larger than a product of sizes, if none of those is 0. */
bool tuff_term_is_within(tuff_algebra *a, tuff_term term, const tuff_expr *product);
/* The greatest common divisor of its terms' factors; 0 for a number. */
int64_t tuff_expr_stride(const tuff_expr *x);
bool tuff_expr_is_multiple(const tuff_expr *x, int64_t n);

/* How much `x` grows, most of the time, when a variable grows by 1. A dynamic size counts as
 * TUFF_TYPICAL_SIZE here, and in the estimate of a size. */
enum { TUFF_TYPICAL_SIZE = 1024 };
int64_t tuff_expr_slope(const tuff_expr *x, const tuff_expr *variable);
int64_t tuff_expr_estimate(const tuff_expr *size);
bool tuff_expr_depends_on(const tuff_expr *x, const tuff_expr *variable);

static inline bool tuff_expr_is(const tuff_expr *x, int64_t number)
{
    return x->count == 0 && x->constant == number;
}

/* Row-major order. */
const tuff_expr *tuff_expr_product(tuff_algebra *a, tuff_exprs sizes, uint32_t count);
const tuff_expr *tuff_linearize(tuff_algebra *a, tuff_exprs indices, tuff_exprs sizes,
                                uint32_t count);
void tuff_delinearize(tuff_algebra *a, const tuff_expr *linear, tuff_exprs sizes, uint32_t count,
                      const tuff_expr **indices);

#endif
