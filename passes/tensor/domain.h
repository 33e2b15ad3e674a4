/* The iteration space of a kernel: rows by columns, which are loops of one op, its root. Its
 * members are the ops that have one element for each row, or for each row and column, and that
 * read other members only there. So a thread computes them all from the values that it holds. */
#ifndef TUFF_PASSES_TENSOR_DOMAIN_H
#define TUFF_PASSES_TENSOR_DOMAIN_H

#include "passes/tensor/nest.h"

typedef struct tuff_member {
    tuff_op *op;
    bool is_wide;   /* its results have an element for each column */
    uint32_t stage; /* how many reductions lie on the way to it, itself included */
} tuff_member;

typedef struct tuff_domain {
    tuff_shapes *shapes;
    const tuff_nest *root;
    tuff_axes rows, columns;
    TUFF_LIST(tuff_member *) members; /* each after those that it reads */
    tuff_map by_op;
    struct tuff_point *anywhere; /* with a variable for each loop of the root */
} tuff_domain;

/* A row and a column. */
typedef struct tuff_point {
    tuff_domain *domain;
    tuff_exprs loops;       /* of the root */
    tuff_map placed;        /* the loops of each generic, and the subscripts of each value */
    struct tuff_point *row; /* where the values that are not wide are kept */
} tuff_point;

/* `columns` are loops of the root, and its other parallel loops are the rows. */
tuff_domain *tuff_new_domain(tuff_shapes *s, tuff_op *root, uint32_t columns);

/* NULL unless a member gives the value. */
static inline const tuff_member *tuff_member_of(const tuff_domain *d, const tuff_value *value)
{
    return value->op ? tuff_map_get(&d->by_op, value->op) : NULL;
}

bool tuff_reads_member(const tuff_domain *d, const tuff_op *op);
/* What a generic or a reshape would be as a member. One that reads none is a reduction beside the
 * root. */
tuff_member tuff_as_member(const tuff_domain *d, tuff_op *op);
/* Whether it can be one. */
bool tuff_fits_domain(const tuff_domain *d, tuff_op *op);
void tuff_add_member(tuff_domain *d, tuff_op *op);

/* `row` may be NULL, for a point that keeps all its values. */
tuff_point *tuff_new_point(tuff_domain *d, tuff_exprs loops, tuff_point *row);
/* The iteration of a member, and the subscripts of its result, that belong to a point. */
tuff_exprs tuff_loops_at(tuff_point *point, const tuff_op *generic);
tuff_exprs tuff_subscripts_at(tuff_point *point, const tuff_value *value);
/* The loops of any generic that a member which it reads settles; NULL for each of the others. */
const tuff_expr **tuff_solve_loops(tuff_point *point, const tuff_op *generic);
/* Whether an index at `anywhere` changes along some of the root's loops. */
bool tuff_varies_along(const tuff_domain *d, const tuff_expr *index, uint32_t loops);

#endif
