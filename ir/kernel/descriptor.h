/* The kinds of descriptor, and what it takes to index an array of each. */
#ifndef TUFF_IR_KERNEL_DESCRIPTOR_H
#define TUFF_IR_KERNEL_DESCRIPTOR_H

#include "ir/ir.h"

#include <spirv/unified1/spirv.h>

typedef struct tuff_descriptor_kind {
    const char *name; /* plural, for messages */
    SpvCapability dynamic_indexing, non_uniform_indexing;
} tuff_descriptor_kind;

/* The same for the base of a spirv.AccessChain, whose first index then picks a descriptor. NULL
 * for any other op. */
const tuff_descriptor_kind *tuff_indexed_descriptors(const tuff_op *op);

#endif
