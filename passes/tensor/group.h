/* A group: the ops that become one kernel, in an scf.execute_region. */
#ifndef TUFF_PASSES_TENSOR_GROUP_H
#define TUFF_PASSES_TENSOR_GROUP_H

#include "passes/tensor/domain.h"

enum { TUFF_VECTOR_BYTES = 16 }; /* of the widest access that a kernel makes */

/* On a group: a string that names its ops and shapes. */
#define TUFF_GROUP_ATTR "tuff.group"
/* On the generic in a group whose loops its kernel runs over. */
#define TUFF_ROOT_ATTR "tuff.root"
/* On the first product of a fused attention: which factor, 0 or 1, has the queries. */
#define TUFF_QUERIES_ATTR "tuff.queries"
/* On a launch of a group's kernel, until --order-launches has given it its place. */
#define TUFF_UNORDERED_ATTR "tuff.unordered"
/* On a loop: no op in it gets a group. See passes/offload/small_ops.c. */
#define TUFF_SMALL_OPS_ATTR "tuff.small_ops"
enum { TUFF_SMALL_TILE = 1024 }; /* the most iterations of such an op */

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

/* A product of queries and keys, a softmax of the scores, and a product of that with values. */
typedef struct tuff_attention {
    tuff_domain *domain;            /* of the first product, with the keys as columns */
    tuff_value *scores;             /* the member that the softmax takes */
    double least_max, least_sum;    /* what its maximum and its sum start from */
    uint32_t query_side;            /* the factor of the first product that has the queries */
    uint32_t value_side;            /* that of the second which has the values */
    const tuff_matrix_shape *units; /* if both products run on them */
} tuff_attention;

enum { TUFF_ATTENTION_OUTPUTS = 64 }; /* the most that a thread holds */

/* The attention that ends in this product, if nothing else uses its steps; or NULL. */
tuff_attention *tuff_find_attention(tuff_shapes *s, tuff_op *product);
/* What a value was before it was widened or rounded. */
const tuff_value *tuff_without_float_casts(const tuff_value *value);

typedef struct tuff_output {
    tuff_value *value;  /* of a member */
    tuff_value *memref; /* where it goes; NULL before bufferization */
} tuff_output;

typedef struct tuff_fused_group {
    tuff_op *op;
    tuff_domain *domain;
    tuff_attention *attention; /* that ends in the root; or NULL */
    TUFF_LIST(tuff_output) outputs;
} tuff_fused_group;

/* With the host's cursor before the group. Fails if it is not what fusion makes. */
tuff_fused_group *tuff_read_group(tuff_shapes *s, tuff_op *group);

#endif
