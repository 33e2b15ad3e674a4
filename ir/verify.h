/* The part of the verifier that looks at one op alone. */
#ifndef TUFF_IR_VERIFY_H
#define TUFF_IR_VERIFY_H

#include "ir/ir.h"

/* Checks the op's operands, results, attributes, regions and successors against its row. */
void tuff_verify_shape(tuff_module *module, const tuff_op *op);

/* Stands where the parser could not read an op. The verifier passes over all that depends on it. */
extern const tuff_op_info tuff_lost_op;

#endif
