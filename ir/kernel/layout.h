/* Where the parts of a struct or an array lie in a buffer. */
#ifndef TUFF_IR_KERNEL_LAYOUT_H
#define TUFF_IR_KERNEL_LAYOUT_H

#include "ir/ir.h"

/* "std430", "std140" or "scalar": on a kernel's argument or a global, or on any op around one.
 * Without it, uniform buffers take std140 and all others std430. */
#define TUFF_LAYOUT_ATTR "tuff.layout"

typedef struct tuff_block_layout {
    /* The pointer's type with every offset and stride in it, and its struct marked as a block. A
     * storage buffer is in whichever storage class the target has for one. */
    const tuff_type *pointer;
    const tuff_type *block; /* that struct */
    uint32_t bytes;         /* up to its end, or to the start of its trailing runtime array */
    uint32_t tail_stride;   /* of that array; 0 if it has none */
    tuff_feature needs;     /* of a device, if the layout is looser than the usual one */
} tuff_block_layout;

/* Whether memory of that SpvStorageClass is seen by the host, and so needs a layout. */
bool tuff_needs_layout(uint32_t storage_class);

/* For a pointer to a struct, or to an array of descriptors of one. Offsets and strides that are
 * given stay, if the target allows them. `rules_name` is the argument's TUFF_LAYOUT_ATTR, or
 * NULL. Errors are reported at `op`. */
tuff_block_layout tuff_lay_out_block(tuff_module *module, const tuff_op *op,
                                     const tuff_type *pointer, const tuff_attr *rules_name);

/* `type` with no offset, stride or block in it. `known` remembers results in the scratch arena. */
const tuff_type *tuff_without_layout(tuff_module *module, const tuff_type *type, tuff_map *known);

#endif
