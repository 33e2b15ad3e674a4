/* Weights of 2 or 4 bits, which come a byte each, are packed into words.
 *
 *   linalg.generic ins(%w : tensor<8x64xi4>)
 *
 *   %words = linalg.generic ins(%w, %shifts) outs(%zeros : tensor<8x8xi32>)
 *   %same = linalg.generic ins(%words) outs(%empty : tensor<8x64xi4>)
 *   linalg.generic ins(%same)
 *
 * The first is a reduction of constants, so it runs once, when the program is loaded. The second is
 * elementwise, so it is fused into the kernel that reads it. */
#include "ir/affine_expr.h"
#include "ir/dialect/tensor.h"
#include "passes/tensor/normalize.h"

enum { WORD_BITS = 32 };

#define PACKING "pack_bits"

static bool can_be_packed(const tuff_value *tensor)
{
    const tuff_type *type = tensor->type, *element = type->element;
    if (type->kind != TUFF_TYPE_TENSOR || (element->width != 2 && element->width != 4))
        return false;
    const tuff_op *load = tuff_made_by(tensor, TUFF_ML_PROGRAM_GLOBAL_LOAD);
    bool is_constant =
        load ? !tuff_get(tuff_global_of(load), TUFF_KEY_IS_MUTABLE)
             : tuff_made_by(tensor, TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST) || tuff_constant_of(tensor);
    return is_constant && (tuff_is_minifloat(element) || element->variant == TUFF_SIGNLESS) &&
           tuff_element_count(type) > 1 && type->rank < TUFF_MAX_RANK &&
           type->sizes[type->rank - 1] % (WORD_BITS / element->width) == 0;
}

/* The identity on `rank` of the loops, but for the last subscript. */
static const tuff_attr *map_ending_in(tuff_context *ctx, uint32_t loops, uint32_t rank,
                                      const tuff_attr *last)
{
    const tuff_attr *results[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        results[i] = i + 1 < rank ? tuff_affine_dimension(ctx, i) : last;
    return tuff_affine_map(ctx, loops, 0, results, rank);
}

/* Where in its word the element lies that a loop is at. */
static tuff_value *shift_at(tuff_builder *b, uint32_t loop, uint32_t width)
{
    tuff_value *place =
        tuff_binary_int(b, TUFF_ARITH_REMUI, tuff_linalg_index(b, loop), WORD_BITS / width);
    place = tuff_resize(b, place, tuff_integer_type(b->ctx, WORD_BITS), false);
    return tuff_binary_int(b, TUFF_ARITH_MULI, place, width);
}

static tuff_value *end(tuff_builder *b, tuff_op *generic, const char *name, tuff_value *yielded)
{
    tuff_set_named(b->module, generic, TUFF_SOURCE_OP_ATTR, tuff_string_attr(b->ctx, name));
    return tuff_generic_end(b, generic, TUFF_VALUES(yielded)).items[0];
}

/* The place of each element of a word. */
static tuff_value *all_shifts(tuff_builder *b, uint32_t width)
{
    uint64_t shifts[WORD_BITS];
    int64_t count = WORD_BITS / width;
    for (int64_t i = 0; i < count; i++)
        shifts[i] = (uint64_t)i * width;
    const tuff_type *type =
        tuff_tensor_type(b->ctx, tuff_integer_type(b->ctx, WORD_BITS), 1, &count);
    return tuff_const(b, tuff_dense_attr(b->ctx, type, shifts, (size_t)count));
}

static tuff_value *pack(tuff_builder *b, tuff_value *weights)
{
    tuff_context *ctx = b->ctx;
    uint32_t rank = weights->type->rank, width = weights->type->element->width;
    int64_t per_word = WORD_BITS / width;
    int64_t *sizes = tuff_duplicate(b->scratch, weights->type->sizes, rank * sizeof *sizes);
    sizes[rank - 1] /= per_word;
    const tuff_type *type = tuff_tensor_type(ctx, tuff_integer_type(ctx, WORD_BITS), rank, sizes);
    tuff_value *empty = tuff_apply(b, TUFF_TENSOR_EMPTY, type, TUFF_NO_VALUES);
    const tuff_attr *identity = tuff_identity_map(ctx, rank);
    tuff_op *fill = tuff_generic_begin(b, TUFF_NO_VALUES, TUFF_VALUES(empty), &identity, 0);
    tuff_value *zeros = end(b, fill, "fill", tuff_const_i32(b, 0));

    const tuff_attr *place = tuff_affine_dimension(ctx, rank - 1);
    place =
        tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_MUL, place, tuff_affine_constant(ctx, per_word));
    place = tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD, place, tuff_affine_dimension(ctx, rank));
    const tuff_attr *maps[] = {map_ending_in(ctx, rank + 1, rank, place),
                               tuff_projection_map(ctx, rank + 1, &rank, 1),
                               tuff_projection_map(ctx, rank + 1, NULL, rank)};
    tuff_op *generic = tuff_generic_begin(b, TUFF_VALUES(weights, all_shifts(b, width)),
                                          TUFF_VALUES(zeros), maps, 1U << rank);
    tuff_value *element = tuff_body(generic, 0)->arguments[0],
               *word = tuff_body(generic, 0)->arguments[2];
    tuff_value *bits = tuff_cast(b, TUFF_ARITH_BITCAST, element, tuff_integer_type(ctx, width));
    bits = tuff_resize(b, bits, word->type, false);
    bits = tuff_binary(b, TUFF_ARITH_SHLI, bits, tuff_body(generic, 0)->arguments[1]);
    return end(b, generic, PACKING, tuff_binary(b, TUFF_ARITH_ORI, word, bits));
}

static tuff_value *unpack(tuff_builder *b, tuff_value *words, const tuff_type *type)
{
    tuff_context *ctx = b->ctx;
    uint32_t rank = type->rank, width = type->element->width;
    const tuff_attr *place = tuff_affine_dimension(ctx, rank - 1);
    place = tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_FLOORDIV, place,
                               tuff_affine_constant(ctx, WORD_BITS / width));
    const tuff_attr *maps[] = {map_ending_in(ctx, rank, rank, place), tuff_identity_map(ctx, rank)};
    tuff_value *empty = tuff_apply(b, TUFF_TENSOR_EMPTY, type, TUFF_NO_VALUES);
    tuff_op *generic = tuff_generic_begin(b, TUFF_VALUES(words), TUFF_VALUES(empty), maps, 0);
    tuff_value *bits = tuff_binary(b, TUFF_ARITH_SHRUI, tuff_body(generic, 0)->arguments[0],
                                   shift_at(b, rank - 1, width));
    bits = tuff_resize(b, bits, tuff_integer_type(ctx, width), false);
    return end(b, generic, "unpack_bits", tuff_cast(b, TUFF_ARITH_BITCAST, bits, type->element));
}

bool tuff_pack_weights(tuff_builder *b, tuff_op *generic)
{
    for (uint32_t i = 0; i < tuff_linalg_input_count(generic); i++) {
        tuff_value *weights = tuff_operand(generic, i);
        if (!can_be_packed(weights))
            continue;
        if (tuff_get_named(generic, TUFF_SOURCE_OP_ATTR) == tuff_string_attr(b->ctx, PACKING))
            return false;
        tuff_set_operand(generic, i, unpack(b, pack(b, weights), weights->type));
        return true;
    }
    return false;
}
