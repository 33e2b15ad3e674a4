/* What a kernel may take for granted about its arguments. Code that needs more than is promised
 * comes in two variants, and a specialization constant that the runtime sets at each launch picks
 * one, so the driver compiles only that. */
#ifndef TUFF_PASSES_LAUNCH_VARIANT_H
#define TUFF_PASSES_LAUNCH_VARIANT_H

#include "ir/builder.h"
#include "ir/kernel/interface.h"

/* The widest access, and so the largest alignment that is of use. */
enum { TUFF_WIDE_BYTES = 16 };

/* An i1 that is true only in a launch for which all of the kernel's assumptions hold. */
tuff_value *tuff_fast_variant(tuff_builder *b, tuff_op *kernel);

/* These add an assumption about argument `i`: see tuff_assumptions. */
void tuff_assume_distinct(tuff_builder *b, tuff_op *kernel, uint32_t i);
void tuff_assume_alignment(tuff_builder *b, tuff_op *kernel, uint32_t i, uint32_t bytes);

/* Has launches refused that lack the alignment, unless the argument's type rules it out. */
void tuff_require_alignment(tuff_builder *b, tuff_op *kernel, uint32_t i, uint32_t bytes);

/* Whether the static offset and strides of a memref allow that alignment. If `surely`, whether
 * they are all static, so that an aligned base settles it. */
bool tuff_layout_is_aligned(const tuff_type *memref, uint32_t bytes, bool surely);

#endif
