/* The linalg dialect. Each structured op, named or generic, is a nest of loops around a body. */
#ifndef TUFF_IR_DIALECT_LINALG_H
#define TUFF_IR_DIALECT_LINALG_H

#include "ir/dialect/tensor.h"

enum { TUFF_MAX_LOOPS = 32 };

/* Operand groups. Softmax, pack and unpack, which are not structured, have one of each. */
enum { TUFF_LINALG_INPUTS, TUFF_LINALG_OUTPUTS };
enum { TUFF_PACK_PADDING = 2, TUFF_PACK_TILES, TUFF_UNPACK_TILES = 2 };

/* A structured op. Its operands are the inputs and then the outputs. They are all tensors, and it
 * has a result for each output, or all memrefs; but an input may also be a scalar. */
typedef struct tuff_linalg {
    const tuff_op *op;
    uint32_t input_count, output_count, loop_count;
    uint32_t reductions;          /* a bit for each loop that is one */
    const tuff_attr *const *maps; /* for each operand, from the loops to its subscripts */
    /* Has an argument for each operand, and a linalg.yield of a value for each output. A
     * linalg.index in it has its loop in TUFF_KEY_DIM. */
    tuff_block *body;
} tuff_linalg;

/* Whether it is a structured op. */
static inline bool tuff_is_linalg(const tuff_op *op)
{
    return op->info->linalg != NULL;
}

/* The structured op in whose body an op lies, at any depth; NULL if there is none. */
static inline tuff_op *tuff_enclosing_linalg(const tuff_op *op)
{
    return tuff_enclosing_with(op, TUFF_PURE_ON_TENSORS);
}

tuff_linalg tuff_linalg_of(tuff_context *ctx, const tuff_op *op);
uint32_t tuff_linalg_input_count(const tuff_op *op);

/* The operand's axis that gives a loop its size: the first whose subscript is just that loop, and
 * a static one if there is one. */
typedef struct tuff_operand_axis {
    uint32_t operand, axis;
} tuff_operand_axis;

tuff_operand_axis tuff_loop_axis(const tuff_linalg *nest, uint32_t loop);
int64_t tuff_static_loop_size(const tuff_linalg *nest, uint32_t loop); /* or TUFF_DYNAMIC */
tuff_value *tuff_loop_size(tuff_builder *b, const tuff_linalg *nest, uint32_t loop);

/* Makes a linalg.generic with a map for each operand, and leaves the cursor in its body. */
tuff_op *tuff_generic_begin(tuff_builder *b, tuff_values inputs, tuff_values outputs,
                            const tuff_attr *const *maps, uint32_t reductions);
/* Yields the values, leaves the cursor after the op, and returns its results. */
tuff_values tuff_generic_end(tuff_builder *b, tuff_op *generic, tuff_values yielded);
/* With the cursor directly in a body, not in a region inside it. */
tuff_value *tuff_linalg_index(tuff_builder *b, uint32_t loop);

/* For each axis of a pack's or an unpack's packed side but the tiles, the plain side's axis. */
void tuff_packed_order(const tuff_op *op, uint32_t order[TUFF_MAX_RANK]);

extern const tuff_enum tuff_linalg_iterator_enum, tuff_type_fn_enum, tuff_elementwise_enum;

#endif
