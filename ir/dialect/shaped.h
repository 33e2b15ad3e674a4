/* What the memref and tensor dialects share: sizes, slices and reshapes. */
#ifndef TUFF_IR_DIALECT_SHAPED_H
#define TUFF_IR_DIALECT_SHAPED_H

#include "ir/builder.h"

/* Operand groups of subview, reinterpret_cast and extract_slice. */
enum { TUFF_SLICE_OFFSETS = 1, TUFF_SLICE_SIZES, TUFF_SLICE_STRIDES };
enum { TUFF_EXPAND_OUTPUT_SHAPE = 1 };

static inline bool tuff_inserts_slice(const tuff_op *op)
{
    return op->code == TUFF_TENSOR_INSERT_SLICE || op->code == TUFF_TENSOR_PARALLEL_INSERT_SLICE;
}

/* One of those three groups, for any slice. An insert_slice has its destination before them. */
static inline uint32_t tuff_slice_group(const tuff_op *slice, uint32_t group)
{
    return group + tuff_inserts_slice(slice);
}

/* The larger side of a slice, and the smaller. */
static inline tuff_value *tuff_slice_whole(const tuff_op *slice)
{
    return tuff_operand(slice, tuff_inserts_slice(slice));
}

static inline tuff_value *tuff_slice_part(const tuff_op *slice)
{
    return tuff_inserts_slice(slice) ? tuff_operand(slice, 0) : tuff_result(slice);
}

/* The axes of size 1 that the smaller side of a slice leaves out, as bits. */
uint32_t tuff_dropped_dimensions(const tuff_op *slice);

/* Index values, one for each axis of the larger side. */
typedef struct tuff_slice {
    tuff_values offsets, sizes, strides;
} tuff_slice;

/* Of a subview, an extract_slice, an insert_slice or a parallel_insert_slice. */
tuff_slice tuff_slice_of(tuff_builder *b, const tuff_op *slice);
/* Makes one of those with the result `type`. `wholes` are the operands before the offsets. The
 * three lists of `numbers` say which values are static; where one is NULL, the constants are. */
tuff_value *tuff_make_slice(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                            tuff_values wholes, tuff_slice slice, const int64_t *const numbers[3]);

/* A dense array with TUFF_DYNAMIC for each operand of `group`, as index values. */
tuff_values tuff_mixed_values(tuff_builder *b, const tuff_op *op, tuff_key key, uint32_t group);
/* Just one of them. */
tuff_value *tuff_mixed_value(tuff_builder *b, const tuff_op *op, tuff_key key, uint32_t group,
                             uint32_t i);
/* The value of each constant that is not negative, and TUFF_DYNAMIC for the others. */
void tuff_static_values(tuff_values values, int64_t numbers[TUFF_MAX_RANK]);
/* The values for which `numbers` has TUFF_DYNAMIC, in the scratch arena. */
tuff_values tuff_dynamic_values(tuff_builder *b, tuff_values values, const int64_t *numbers);
/* How many of the first `count` numbers are TUFF_DYNAMIC. */
uint32_t tuff_count_dynamic(const int64_t *numbers, size_t count);

/* Where each group of a reassociation starts, and then where the last one ends. */
void tuff_reassociation_starts(const tuff_op *reshape, uint32_t starts[TUFF_MAX_RANK + 1]);
const tuff_attr *tuff_reassociation_attr(tuff_context *ctx, const uint32_t *starts, uint32_t count);
/* Whether the sizes into which an expand_shape splits an axis of that `size` are right for it. */
tuff_value *tuff_expansion_fits(tuff_builder *b, const tuff_op *expansion, uint32_t axis,
                                tuff_value *size);

/* Arithmetic on sizes, strides and offsets that may be TUFF_DYNAMIC. It wraps. */
int64_t tuff_static_sum(int64_t a, int64_t b);
int64_t tuff_static_product(int64_t a, int64_t b);

/* Whether two of those can be equal at run time. */
static inline bool tuff_may_be_equal(int64_t a, int64_t b)
{
    return a == b || a == TUFF_DYNAMIC || b == TUFF_DYNAMIC;
}

/* Either type may be unranked. */
bool tuff_may_have_same_sizes(const tuff_type *a, const tuff_type *b);
/* The tensor type with the shape and the element of a memref or a tensor. */
const tuff_type *tuff_contents_type(tuff_context *ctx, const tuff_type *shaped);

tuff_value *tuff_fold_shape_cast(tuff_builder *b, tuff_op *op);
tuff_value *tuff_fold_rank(tuff_builder *b, tuff_op *op);

/* Rules. */

/* Fails unless there are as many subscripts as the type has dimensions. */
void tuff_verify_subscripts(tuff_module *module, const tuff_op *op, const tuff_type *shaped,
                            uint32_t count);
/* The same for the operands that give its dynamic sizes. */
void tuff_verify_dynamic_sizes(tuff_module *module, const tuff_op *op, const tuff_type *shaped,
                               uint32_t count);
/* Returns the numbers of a list that has `length` entries, and an operand for each dynamic one. */
const int64_t *tuff_verify_mixed_list(tuff_module *module, const tuff_op *op, tuff_key key,
                                      uint32_t group, uint32_t length);
/* The three lists of a slice of `whole`, and that it stays inside as far as they say. */
void tuff_verify_slice(tuff_module *module, const tuff_op *op, const tuff_type *whole);
void tuff_verify_reassociation(tuff_module *module, const tuff_op *op, const tuff_type *fewer,
                               const tuff_type *more);
void tuff_verify_output_shape(tuff_module *module, const tuff_op *expansion);
/* The second operand of a memref.reshape or a tensor.reshape. */
void tuff_verify_shape_operand(tuff_module *module, const tuff_op *op);
/* The dense array must name distinct axes below `rank`, which are returned as bits. */
uint32_t tuff_verify_axes(tuff_module *module, const tuff_op *op, tuff_key key, uint32_t rank);

/* Pieces of shapes, for a file that includes ir/syntax.h. */

/* clang-format off */
#define TUFF_INDICES          {TUFF_AN_INDEX, TUFF_VARIADIC}
#define TUFF_INDEX_LIST(key)  {TUFF_KEY_##key, TUFF_ATTR_DENSE_ARRAY, TUFF_REQUIRED, TUFF_I64}
#define TUFF_FLAG(key)        {TUFF_KEY_##key, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}
#define TUFF_SLICE_SLOTS \
    TUFF_INDEX_LIST(STATIC_OFFSETS), TUFF_INDEX_LIST(STATIC_SIZES), TUFF_INDEX_LIST(STATIC_STRIDES)
#define TUFF_SLICE_SYNTAX(g) \
    MIXED_LIST(g, STATIC_OFFSETS, "[]"), MIXED_LIST((g) + 1, STATIC_SIZES, "[]"), \
    MIXED_LIST((g) + 2, STATIC_STRIDES, "[]")
#define TUFF_CONVERSION(to)   ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(to), TYPES(TUFF_RESULT(0))
/* clang-format on */

extern const tuff_step tuff_collapse_syntax[], tuff_expand_syntax[], tuff_reshape_syntax[],
    tuff_dim_syntax[];

#endif
