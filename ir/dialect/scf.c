/* The scf dialect. */
#include "ir/syntax.h"

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/scf.def"
