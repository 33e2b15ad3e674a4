/* The spirv dialect's subgroup ops. */
#ifndef TUFF_IR_DIALECT_SPIRV_GROUP_H
#define TUFF_IR_DIALECT_SPIRV_GROUP_H

#include "ir/dialect/spirv.h"

/* Its cases are SpvGroupOperation values. */
extern const tuff_enum tuff_group_operation_enum;

/* The arith op that a reduction or scan combines with; TUFF_FOREIGN for any other op. */
tuff_opcode tuff_group_combiner(tuff_opcode code);
/* The other way round, for any type but i1. */
tuff_opcode tuff_group_op_for(tuff_opcode combiner);
/* What the first lane gets from an exclusive scan. It is not always the neutral element. */
uint64_t tuff_scan_identity(tuff_opcode combiner, tuff_scalar scalar, unsigned width);

/* The cluster size of a reduction or a rotation; 0 if it has none. */
uint32_t tuff_group_cluster_size(const tuff_op *op);
/* For an arith.constant or a spirv.Constant that is an integer. */
bool tuff_spirv_constant_int(const tuff_value *value, int64_t *number);

#endif
