/* The affine dialect. */
#include "ir/syntax.h"

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/affine.def"
