/* The scf dialect: loops and choices with regions. ir/builder.h makes the common ones. */
#ifndef TUFF_IR_DIALECT_SCF_H
#define TUFF_IR_DIALECT_SCF_H

#include "ir/ir.h"

/* The operand groups of scf.for, scf.parallel and scf.forall. The last of these has operands only
 * where its three static lists hold TUFF_DYNAMIC, and its initial values are its shared_outs. */
enum { TUFF_LOOP_LOWER, TUFF_LOOP_UPPER, TUFF_LOOP_STEP, TUFF_LOOP_INITIAL };

/* The keys of those lists, by group, and then TUFF_NO_KEY. */
extern const tuff_key tuff_forall_bound_keys[];

/* Regions. An scf.if with no results may have an empty second one. An scf.index_switch has its
 * default first, so region i + 1 is item i of TUFF_KEY_CASES. */
enum { TUFF_IF_THEN, TUFF_IF_ELSE };
enum { TUFF_WHILE_BEFORE, TUFF_WHILE_AFTER };

/* The four ops that all control flow in a kernel becomes. */
static inline bool tuff_is_structured(const tuff_op *op)
{
    return op->region_count != 0 && (op->code == TUFF_SCF_IF || op->code == TUFF_SCF_INDEX_SWITCH ||
                                     op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_WHILE);
}

static inline tuff_value *tuff_for_counter(const tuff_op *loop)
{
    return tuff_body(loop, 0)->arguments[0];
}

/* Whether it compares its counter with its upper bound as unsigned numbers. */
static inline bool tuff_for_is_unsigned(const tuff_op *loop)
{
    return tuff_get(loop, TUFF_KEY_UNSIGNED_CMP) != NULL;
}

/* The operands that an scf.for or an scf.while starts with, and the arguments that take them. */
static inline tuff_span tuff_initial_operands(const tuff_op *loop)
{
    uint32_t first = loop->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : 0;
    return (tuff_span){first, loop->operand_count - first};
}

static inline tuff_values tuff_carried_arguments(const tuff_op *loop)
{
    return tuff_values_from(tuff_arguments(tuff_body(loop, 0)), loop->code == TUFF_SCF_FOR);
}

/* The arguments of an scf.forall's body that follow its counters. */
static inline tuff_values tuff_shared_outs(const tuff_op *loop)
{
    const tuff_block *body = tuff_body(loop, 0);
    return tuff_values_from(tuff_arguments(body), body->argument_count - loop->result_count);
}

/* What a region's terminator passes on: all its operands but an scf.condition's first. */
static inline tuff_span tuff_yielded_operands(const tuff_op *terminator)
{
    uint32_t first = terminator->code == TUFF_SCF_CONDITION;
    return (tuff_span){first, terminator->operand_count - first};
}

/* On an scf.for in a kernel: the driver should not unroll it. */
#define TUFF_ROLLED_ATTR "tuff.rolled"

#endif
