/* The affine dialect, and affine expressions as index arithmetic. */
#ifndef TUFF_IR_DIALECT_AFFINE_H
#define TUFF_IR_DIALECT_AFFINE_H

#include "ir/builder.h"

/* Operand groups. */
enum { TUFF_AFFINE_FOR_LOWER, TUFF_AFFINE_FOR_UPPER, TUFF_AFFINE_FOR_INITIAL };
enum { TUFF_AFFINE_INDICES, TUFF_AFFINE_BASIS }; /* of linearize_index and delinearize_index */

/* The operand of a load, a store or a prefetch that is its memref. The map's inputs follow it. */
static inline uint32_t tuff_affine_memref_operand(tuff_opcode code)
{
    return code == TUFF_AFFINE_STORE || code == TUFF_AFFINE_VECTOR_STORE;
}

/* The dimensions and symbols of a map or a set. */
static inline uint32_t tuff_affine_input_count(const tuff_attr *map)
{
    return map->variant + (uint32_t)map->bits;
}

/* Computes `expression`, which is part of the map or set `map`. `inputs` are its dimensions, then
 * its symbols. Division rounds as the expression says, and a remainder is never negative. */
tuff_value *tuff_expand_affine(tuff_builder *b, const tuff_attr *map, const tuff_attr *expression,
                               tuff_values inputs);
/* Every result of a map, in the scratch arena. */
tuff_values tuff_expand_affine_map(tuff_builder *b, const tuff_attr *map, tuff_values inputs);
/* The least or the greatest of the values, as `extreme` is arith.minsi or arith.maxsi. */
tuff_value *tuff_extreme_of(tuff_builder *b, tuff_opcode extreme, tuff_values values);
/* The result of an affine.apply, affine.min or affine.max. */
tuff_value *tuff_expand_affine_op(tuff_builder *b, const tuff_op *op);
/* x floordiv y, x ceildiv y, x mod y and so on. A divisor must be positive. */
tuff_value *tuff_affine_operation(tuff_builder *b, tuff_affine_kind kind, tuff_value *x,
                                  tuff_value *y);

#endif
