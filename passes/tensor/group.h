/* A group is an scf.execute_region around the tensor ops that run on the device together. */
#ifndef TUFF_PASSES_TENSOR_GROUP_H
#define TUFF_PASSES_TENSOR_GROUP_H

#include "ir/ir.h"

#define TUFF_GROUP_ATTR "tuff.group" /* its ops and shapes, as a string */

static inline bool tuff_is_group(const tuff_op *op)
{
    return op->code == TUFF_SCF_EXECUTE_REGION && tuff_get_named(op, TUFF_GROUP_ATTR);
}

/* NULL if the op is in none. */
static inline tuff_op *tuff_group_around(const tuff_op *op)
{
    tuff_op *around = tuff_parent(op);
    while (around && !tuff_is_group(around))
        around = tuff_parent(around);
    return around;
}

#endif
