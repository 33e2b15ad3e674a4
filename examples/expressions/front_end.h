/* A little language of array expressions, such as: sqrt(x * x + y * y) / 2
 *
 *   sum     = product {("+" | "-") product}
 *   product = factor {("*" | "/") factor}
 *   factor  = NUMBER | "x" | "y" | "-" factor | [FUNCTION] "(" sum ")"
 *
 * A function is any op of MLIR's math dialect that takes one float. */
#ifndef FRONT_END_H
#define FRONT_END_H

#include <tuff/ir.h>

enum { THREADS = 64 };

/* Builds one kernel (x, y, result) that computes the whole expression for each element. */
void build_expression(tuff_builder *b, const char *source);

#endif
