/* What the files of --normalize-tensors share. */
#ifndef TUFF_PASSES_TENSOR_NORMALIZE_H
#define TUFF_PASSES_TENSOR_NORMALIZE_H

#include "ir/dialect/linalg.h"
#include "passes/control/control.h"

#define TUFF_SOURCE_OP_ATTR "tuff.op" /* on a generic: the op that it stands for, as "matmul" */

/* Whether an operand or a result is a tensor. */
bool tuff_touches_tensor(const tuff_op *op);

/* For an op that is about to become loops on the host. The reason follows "it". */
void tuff_report_host_op(tuff_builder *b, const tuff_op *op, const char *reason);

/* Inlines the calls inside `root` that pass tensors or are in a linalg body, where it can. */
void tuff_inline_tensor_calls(tuff_builder *b, tuff_op *root);

/* Rewrites that turn ops into generics. The last is for constants and tensor.from_elements, and
 * comes after folding, which can read their elements. */
bool tuff_generalize_linalg(tuff_builder *b, tuff_op *op);
bool tuff_generalize_tensor_op(tuff_builder *b, tuff_op *op);
bool tuff_generalize_elements(tuff_builder *b, tuff_op *op, void *data);

/* tuff_generic_begin, for a generic that stands for `source`. */
tuff_op *tuff_stand_in_begin(tuff_builder *b, const tuff_op *source, tuff_values inputs,
                             tuff_values outputs, const tuff_attr *const *maps,
                             uint32_t reductions);
/* One that has no inputs, and gives each element of `output`. */
tuff_op *tuff_filling_begin(tuff_builder *b, const tuff_op *source, tuff_value *output);

/* Asserts at the cursor, unless the condition is known or the cursor is in a linalg body. The
 * message follows the op's name. */
void tuff_check(tuff_builder *b, const tuff_op *op, tuff_value *holds, const char *format, ...)
    TUFF_PRINTF(4);
/* Asserts what the ops that are left in `function` need of their sizes. Returns whether any did. */
bool tuff_check_sizes(tuff_builder *b, tuff_op *function);

#endif
