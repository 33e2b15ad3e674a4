/* The parts of scalarize-vectors that work on lanes alone. */
#ifndef TUFF_PASSES_VECTOR_SCALARIZE_H
#define TUFF_PASSES_VECTOR_SCALARIZE_H

#include "ir/builder.h"

/* Fills `to` with `to_count` lanes of type `element` that have the bits of `from`. The first lane
 * is the least significant. */
void tuff_bitcast_lanes(tuff_builder *b, tuff_values from, const tuff_type *element,
                        tuff_value **to, uint32_t to_count);

/* Makes a gpu.printf that writes what the vector.print would. `lanes` are those of its operand. */
void tuff_print_lanes(tuff_builder *b, const tuff_op *print, tuff_values lanes);

#endif
