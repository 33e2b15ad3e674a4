/* The cf dialect: branches between blocks, and assertions. */
#ifndef TUFF_IR_DIALECT_CF_H
#define TUFF_IR_DIALECT_CF_H

#include "ir/ir.h"

/* Operand 0 of a cf.cond_br or a cf.switch selects a successor. That of a true condition is first.
 * A switch has its default first, so successor i + 1 is case i. */
enum { TUFF_BRANCH_SELECTOR, TUFF_BRANCH_FIRST_OPERANDS, TUFF_BRANCH_OTHER_OPERANDS };

/* For each successor of a branch, the operands that it is passed. In the scratch arena. */
const tuff_span *tuff_successor_operands(tuff_module *module, const tuff_op *branch);

/* The value of a cf.switch's case i, zero-extended. */
static inline uint64_t tuff_case_bits(const tuff_op *choice, uint32_t i)
{
    return tuff_element_of(tuff_get(choice, TUFF_KEY_CASE_VALUES), i);
}

#endif
