/* What a group's constraint says about its types. The parser infers by it, and the verifier checks.
 */
#ifndef TUFF_IR_CONSTRAINT_H
#define TUFF_IR_CONSTRAINT_H

#include "ir/op_info.h"

/* An operand group, or a TUFF_RESULT. */
static inline const tuff_group_shape *tuff_group_shape_of(const tuff_shape *shape, uint32_t group)
{
    return group < TUFF_MAX_GROUPS ? &shape->operands[group]
                                   : &shape->results[group - TUFF_MAX_GROUPS];
}

static inline bool tuff_is_derived(tuff_constraint constraint)
{
    return constraint >= TUFF_SAME_AS;
}

/* The one type that meets a constraint, or NULL if several do. A derived one needs its `source`. */
const tuff_type *tuff_implied_type(tuff_context *ctx, tuff_constraint constraint,
                                   const tuff_type *source);

/* These two are for constraints that are not derived. */
bool tuff_meets(const tuff_type *type, tuff_constraint constraint);
const char *tuff_describe_constraint(tuff_constraint constraint);

#endif
