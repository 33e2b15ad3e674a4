/* The linalg ops that are more than one nest of loops: softmax, pack and unpack. */
#include "ir/dialect/linalg_rows.h"

#include "ir/dialect/structured.h"

#define TYPED(g) LITERAL("("), OPERANDS(g), LITERAL(":"), TYPES(g), LITERAL(")")

static void verify_softmax(tuff_module *module, const tuff_op *op)
{
    const tuff_type *input = tuff_operand(op, 0)->type, *output = tuff_operand(op, 1)->type;
    if (input->kind != output->kind || input->element != output->element ||
        input->element->kind != TUFF_TYPE_FLOAT || !tuff_may_have_same_sizes(input, output))
        tuff_invalid(module, op, "needs one shape and float type, but has %s and %s",
                     tuff_show_type(module, input), tuff_show_type(module, output));
    if (tuff_get_bits(op, TUFF_KEY_DIMENSION) >= input->rank)
        tuff_invalid(module, op, "needs a dimension below %u", input->rank);
    tuff_verify_passed(module, op, (tuff_span){1, tuff_is_tensor(output)}, tuff_results(op),
                       "its results");
}

const tuff_shape tuff_softmax_shape = {
    .operands = {{TUFF_RANKED}, {TUFF_RANKED}},
    .results = {{TUFF_A_TENSOR, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_DIMENSION, TUFF_ATTR_INTEGER, .scalar = TUFF_I64}},
    .syntax = SYNTAX(ATTR_DICT, LITERAL("dimension"), LITERAL("("), ATTR(DIMENSION), LITERAL(")"),
                     LITERAL("ins"), TYPED(0), LITERAL("outs"), TYPED(1),
                     IF_GROUP(TUFF_RESULT(0), LITERAL("->"), TYPES(TUFF_RESULT(0)))),
    .verify = verify_softmax,
};

void tuff_packed_order(const tuff_op *op, uint32_t order[TUFF_MAX_RANK])
{
    const tuff_attr *permutation = tuff_get(op, TUFF_KEY_OUTER_DIMS_PERM);
    for (uint32_t i = 0; i < TUFF_MAX_RANK; i++)
        order[i] = permutation && i < permutation->count ? (uint32_t)permutation->ints[i] : i;
}

static void verify_packing(tuff_module *module, const tuff_op *op)
{
    bool packs = op->code == TUFF_LINALG_PACK;
    const tuff_type *plain = tuff_operand(op, !packs)->type,
                    *packed = tuff_operand(op, packs)->type;
    const tuff_attr *tiled = tuff_get(op, TUFF_KEY_INNER_DIMS_POS);
    const tuff_attr *permutation = tuff_get(op, TUFF_KEY_OUTER_DIMS_PERM);
    tuff_verify_axes(module, op, TUFF_KEY_INNER_DIMS_POS, plain->rank);
    if (permutation && permutation->count > 0 &&
        tuff_verify_axes(module, op, TUFF_KEY_OUTER_DIMS_PERM, plain->rank) !=
            (1U << plain->rank) - 1)
        tuff_invalid(module, op, "needs a permutation of %u dimensions", plain->rank);
    const int64_t *tiles =
        tuff_verify_mixed_list(module, op, TUFF_KEY_STATIC_INNER_TILES,
                               packs ? TUFF_PACK_TILES : TUFF_UNPACK_TILES, (uint32_t)tiled->count);

    int64_t outer[TUFF_MAX_RANK], sizes[2 * TUFF_MAX_RANK];
    memcpy(outer, plain->sizes, plain->rank * sizeof *outer);
    for (size_t i = 0; i < tiled->count; i++) {
        int64_t *size = &outer[tiled->ints[i]], tile = sizes[plain->rank + i] = tiles[i];
        if (tile == 0)
            tuff_invalid(module, op, "cannot have a tile of size 0");
        bool is_known = *size != TUFF_DYNAMIC && tile != TUFF_DYNAMIC;
        if (is_known && *size % tile != 0 && packs && !tuff_group_operand(op, TUFF_PACK_PADDING))
            tuff_invalid(module, op, "needs a padding value, since its tiles are not all full");
        *size = is_known ? *size / tile + (*size % tile != 0) : TUFF_DYNAMIC;
    }
    uint32_t order[TUFF_MAX_RANK];
    tuff_packed_order(op, order);
    for (uint32_t i = 0; i < plain->rank; i++)
        sizes[i] = outer[order[i]];
    const tuff_type *expected =
        tuff_tensor_type(module->ctx, plain->element, plain->rank + (uint32_t)tiled->count, sizes);
    if (plain->element != packed->element || !tuff_may_have_same_sizes(packed, expected))
        tuff_invalid(module, op, "needs the packed type %s, not %s",
                     tuff_show_type(module, expected), tuff_show_type(module, packed));
}

/* clang-format off */
#define PACKING(tiles, ...) \
    .results = {{TUFF_SAME_AS, .of = TUFF_LINALG_OUTPUTS}}, \
    .attrs = {{TUFF_KEY_OUTER_DIMS_PERM, TUFF_ATTR_DENSE_ARRAY, TUFF_MAY_BE_ABSENT, TUFF_I64}, \
              TUFF_INDEX_LIST(INNER_DIMS_POS), TUFF_INDEX_LIST(STATIC_INNER_TILES)}, \
    .syntax = SYNTAX( \
        __VA_ARGS__, \
        IF_ATTR(OUTER_DIMS_PERM, LITERAL("outer_dims_perm"), LITERAL("="), ATTR(OUTER_DIMS_PERM)), \
        LITERAL("inner_dims_pos"), LITERAL("="), ATTR(INNER_DIMS_POS), \
        LITERAL("inner_tiles"), LITERAL("="), MIXED_LIST(tiles, STATIC_INNER_TILES, "[]"), \
        LITERAL("into"), OPERANDS(1), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("->"), TYPES(1)), \
    .verify = verify_packing
/* clang-format on */

const tuff_shape tuff_pack_shape = {
    .operands = {{TUFF_A_TENSOR}, {TUFF_A_TENSOR}, {TUFF_ELEMENT_OF, TUFF_OPTIONAL}, TUFF_INDICES},
    .segmented = true,
    PACKING(TUFF_PACK_TILES, OPERANDS(0),
            IF_GROUP(TUFF_PACK_PADDING, LITERAL("padding_value"), TYPED(TUFF_PACK_PADDING))),
};

const tuff_shape tuff_unpack_shape = {
    .operands = {{TUFF_A_TENSOR}, {TUFF_A_TENSOR}, TUFF_INDICES},
    PACKING(TUFF_UNPACK_TILES, OPERANDS(0)),
};
