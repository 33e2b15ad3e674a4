/* Changing a kernel's parameters together with its launches. */
#ifndef TUFF_PASSES_LAUNCH_PARAMETERS_H
#define TUFF_PASSES_LAUNCH_PARAMETERS_H

#include "ir/dialect/gpu.h"
#include "passes/analysis/launches.h"

/* Its number among the operands of a launch. */
static inline uint32_t tuff_operand_for(const tuff_op *launch, const tuff_value *parameter)
{
    return tuff_operand_group(launch, TUFF_LAUNCH_ARGUMENTS).first + parameter->index;
}

/* Each launch casts its argument to `type`, and the kernel casts it back, both with that op. */
void tuff_retype_parameter(tuff_builder *b, const tuff_launches *launches, tuff_value *parameter,
                           const tuff_type *type, tuff_opcode cast);

#endif
