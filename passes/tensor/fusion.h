/* What the files of --fuse-tensors share. */
#ifndef TUFF_PASSES_TENSOR_FUSION_H
#define TUFF_PASSES_TENSOR_FUSION_H

#include "passes/tensor/group.h"

/* A group while it is being formed. */
typedef struct tuff_group_plan {
    tuff_domain *domain;
    tuff_attention *attention;
    tuff_op_list ops;       /* that have it as their home, in order */
    tuff_value_list inputs; /* the tensors in memory that they read */
    bool is_constant;
    bool is_closed; /* something outside has used it, so no later op can join */
} tuff_group_plan;

/* An op that a kernel can compute. One with no home is computed again by each group that uses it.
 */
typedef struct tuff_node {
    tuff_group_plan *home;
    tuff_value_list sources; /* what it uses from outside itself, but for sizes */
    tuff_value_list repeats; /* a source with a node, for each further place where it is read */
    bool is_constant;        /* it depends on nothing but weights and constants */
    bool only_moves;         /* it copies, pads or gathers elements, and computes none */
    uint32_t cost;           /* in ops */
} tuff_node;

/* What is decided about a tensor. */
typedef struct tuff_tensor_plan {
    bool is_stored;
    bool is_for_host;   /* so it keeps its shape */
    int minor;          /* the axis whose neighbours are, or should be, neighbours in memory */
    tuff_value *stored; /* the result of its group, once that is built */
} tuff_tensor_plan;

typedef struct tuff_fusion {
    tuff_builder *b;
    tuff_shapes *shapes;
    tuff_op_list ops; /* that have nodes, in order */
    tuff_map nodes, plans;
    tuff_map attentions; /* by each of their ops */
    TUFF_LIST(tuff_group_plan *) groups;
} tuff_fusion;

static inline tuff_node *tuff_node_of(const tuff_fusion *f, const tuff_value *value)
{
    return value->op ? tuff_map_get(&f->nodes, value->op) : NULL;
}

/* layout.c */

tuff_tensor_plan *tuff_plan_of(tuff_fusion *f, const tuff_value *tensor);
/* Gives the results of a generic or a view their minor axes. */
void tuff_choose_layouts(tuff_fusion *f, const tuff_op *op);
/* The axis that a convolution would have minor in an operand, if it is not so yet; or -1. */
int tuff_wanted_minor(tuff_fusion *f, const tuff_op *generic, uint32_t operand);
/* Whether it is stored with its minor axis moved last. */
bool tuff_is_permuted(tuff_fusion *f, const tuff_value *tensor);
/* A generic that copies, at the cursor: as it is; with `minor` moved last; or the other way. */
tuff_value *tuff_copy_tensor(tuff_builder *b, tuff_value *tensor, tuff_value *empty, int minor,
                             bool is_to_memory);
/* A tensor.empty with the sizes of `tensor`, and `minor` moved last unless that is -1. */
tuff_value *tuff_permuted_empty(tuff_builder *b, tuff_value *tensor, int minor);

/* broadcasts.c */

/* Makes a contraction read only the first of a batch in which an operand repeats. */
void tuff_fold_broadcast_batch(tuff_shapes *s, tuff_op *generic);

/* build_groups.c */

/* Makes each group an op, and erases the ops that they replace. */
void tuff_build_groups(tuff_fusion *f, tuff_op *function);

#endif
