/* What the files of the linalg dialect share. */
#ifndef TUFF_IR_DIALECT_LINALG_ROWS_H
#define TUFF_IR_DIALECT_LINALG_ROWS_H

#include "ir/dialect/linalg.h"

/* The cases of #linalg.elementwise_kind, by the number of their operands. */
typedef enum tuff_scalar_function {
    TUFF_FN_EXP,
    TUFF_FN_LOG,
    TUFF_FN_ABS,
    TUFF_FN_CEIL,
    TUFF_FN_FLOOR,
    TUFF_FN_NEGF,
    TUFF_FN_RECIPROCAL,
    TUFF_FN_ROUND,
    TUFF_FN_SQRT,
    TUFF_FN_RSQRT,
    TUFF_FN_SQUARE,
    TUFF_FN_TANH,
    TUFF_FN_ERF,
    TUFF_FN_ADD,
    TUFF_FN_SUB,
    TUFF_FN_MUL,
    TUFF_FN_DIV,
    TUFF_FN_DIV_UNSIGNED,
    TUFF_FN_MAX,
    TUFF_FN_MIN,
    TUFF_FN_MAX_UNSIGNED,
    TUFF_FN_MIN_UNSIGNED,
    TUFF_FN_POWF,
    TUFF_FN_SELECT
} tuff_scalar_function;

/* What a body yields. Inputs are cast to the output's type, but for TUFF_BODY_FUNCTION. */
typedef enum tuff_body_form {
    TUFF_BODY_WRITTEN,  /* what its text says */
    TUFF_BODY_COPY,     /* a */
    TUFF_BODY_FUNCTION, /* function(a, ...) */
    TUFF_BODY_POOL,     /* function(out, a) */
    TUFF_BODY_PRODUCT,  /* out + a * b, or out + (a - a_zero) * (b - b_zero) */
    TUFF_BODY_RANDOM    /* a hash of the indices and the seed c, from a to b */
} tuff_body_form;

typedef struct tuff_linalg_row {
    /* The loops, a colon, and each operand's subscripts with commas between, one letter each. D, H
     * and W stand for d, h and w times a stride, plus z, y and x times a dilation. If this is NULL,
     * the maps follow from the op's attributes, or else are identities. */
    const char *subscripts;
    tuff_body_form form;
    tuff_scalar_function function; /* unless the op has a TUFF_KEY_KIND */
} tuff_linalg_row;

/* The array of maps that an op has without a TUFF_KEY_INDEXING_MAPS. */
const tuff_attr *tuff_default_maps(tuff_context *ctx, const tuff_op *op);
/* The inputs that a named op takes; `kind` may be NULL. */
uint32_t tuff_named_input_count(const tuff_op_info *info, const tuff_attr *kind);
/* How many strides and dilations it takes. */
uint32_t tuff_window_rank(const tuff_op_info *info);

/* Fills the block at the cursor, which has an argument for each operand of a named op. */
void tuff_build_named_body(tuff_builder *b, const tuff_op_info *info, const tuff_attr *kind,
                           const tuff_attr *cast);

/* What an operand is in the body. */
static inline const tuff_type *tuff_body_type(const tuff_type *operand)
{
    return tuff_is_ranked(operand) ? operand->element : operand;
}

void tuff_verify_linalg(tuff_module *module, const tuff_op *op);

extern const tuff_shape tuff_softmax_shape, tuff_pack_shape, tuff_unpack_shape;

#endif
