/* Affine expressions and maps. An expression is simplified as it is made, by upstream's rules, so
 * that both read the same map from the same text. */
#ifndef TUFF_IR_AFFINE_EXPR_H
#define TUFF_IR_AFFINE_EXPR_H

#include "ir/attributes.h"

const tuff_attr *tuff_affine_constant(tuff_context *ctx, int64_t value);
const tuff_attr *tuff_affine_dimension(tuff_context *ctx, uint32_t position);
const tuff_attr *tuff_affine_symbol(tuff_context *ctx, uint32_t position);
/* One factor of a product, and any divisor, must be symbolic. */
const tuff_attr *tuff_affine_binary(tuff_context *ctx, tuff_affine_kind kind, const tuff_attr *x,
                                    const tuff_attr *y);
const tuff_attr *tuff_affine_map(tuff_context *ctx, uint32_t dimensions, uint32_t symbols,
                                 const tuff_attr *const *results, size_t count);

/* The map from that many dimensions to those that `which` lists; NULL lists the first `count`. */
const tuff_attr *tuff_projection_map(tuff_context *ctx, uint32_t dimensions, const uint32_t *which,
                                     uint32_t count);
const tuff_attr *tuff_identity_map(tuff_context *ctx, uint32_t rank);
/* The expression with one of `dimensions` in place of each of its own. */
const tuff_attr *tuff_affine_substitute(tuff_context *ctx, const tuff_attr *expression,
                                        const tuff_attr *const *dimensions);
/* A bit for each of the first 32 dimensions that it grows with, or else that it shrinks with. */
uint32_t tuff_affine_trend(const tuff_attr *expression, bool grows);

/* Whether it has no dimension in it. */
bool tuff_is_symbolic(const tuff_attr *expression);
bool tuff_is_identity_map(const tuff_attr *map);

#endif
