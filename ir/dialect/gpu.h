/* The gpu dialect: operand groups, enumerations, attributions, and ops that passes build. */
#ifndef TUFF_IR_DIALECT_GPU_H
#define TUFF_IR_DIALECT_GPU_H

#include "ir/dialect/arith.h"
#include "support/signature.h"

enum { TUFF_AXIS_COUNT = 3 };

/* An op that can be async takes its dependencies first, and gives its token last. */
enum { TUFF_ASYNC_DEPENDENCIES };

/* gpu.launch and gpu.launch_func. Each size is three groups: add the axis. Only gpu.launch_func
 * has the last two groups, and its sizes may be i32 or i64 as well as index. */
enum {
    TUFF_LAUNCH_GRID = 1,
    TUFF_LAUNCH_BLOCK = TUFF_LAUNCH_GRID + TUFF_AXIS_COUNT,
    TUFF_LAUNCH_CLUSTER = TUFF_LAUNCH_BLOCK + TUFF_AXIS_COUNT,
    TUFF_LAUNCH_SHARED_BYTES = TUFF_LAUNCH_CLUSTER + TUFF_AXIS_COUNT,
    TUFF_LAUNCH_ARGUMENTS,
    TUFF_LAUNCH_ASYNC_OBJECT
};

/* The arguments of a gpu.launch's body: add the axis. The last two exist only with clusters. */
enum {
    TUFF_LAUNCH_BLOCK_ID = 0,
    TUFF_LAUNCH_THREAD_ID = 3,
    TUFF_LAUNCH_GRID_DIM = 6,
    TUFF_LAUNCH_BLOCK_DIM = 9,
    TUFF_LAUNCH_CLUSTER_ID = 12,
    TUFF_LAUNCH_CLUSTER_DIM = 15
};

enum { TUFF_GPU_ALLOC_SIZES = 1, TUFF_GPU_ALLOC_SYMBOLS };
enum { TUFF_GPU_DEALLOC_MEMREF = 1 };
enum { TUFF_GPU_MEMCPY_TARGET = 1, TUFF_GPU_MEMCPY_SOURCE };
enum { TUFF_GPU_MEMSET_TARGET = 1, TUFF_GPU_MEMSET_VALUE };
enum { TUFF_SHUFFLE_VALUE, TUFF_SHUFFLE_OFFSET, TUFF_SHUFFLE_WIDTH };
enum { TUFF_SUBGROUP_BROADCAST_VALUE, TUFF_SUBGROUP_BROADCAST_LANE };

/* The `variant` of a matrix type. */
enum { TUFF_MATRIX_USE_A, TUFF_MATRIX_USE_B, TUFF_MATRIX_USE_C };

typedef enum tuff_shuffle_mode {
    TUFF_SHUFFLE_XOR,
    TUFF_SHUFFLE_DOWN,
    TUFF_SHUFFLE_UP,
    TUFF_SHUFFLE_IDX
} tuff_shuffle_mode;

enum { TUFF_FIRST_ACTIVE_LANE, TUFF_SPECIFIC_LANE };

/* TUFF_KEY_DIMENSION is an axis, from 0; TUFF_KEY_OP is a tuff_combining_kind. */
extern const tuff_enum tuff_dimension_enum, tuff_shuffle_mode_enum, tuff_broadcast_type_enum,
    tuff_all_reduce_op_enum, tuff_mma_elementwise_enum;

/* For every reduction, of this dialect or the vector dialect: the arith op that the attribute `key`
 * names for values of `type`. Fails at `op` if there is none. */
tuff_opcode tuff_reduction_combiner(tuff_module *module, const tuff_op *op, tuff_key key,
                                    const tuff_type *type);

/* The lanes that the op's constant width or cluster needs a subgroup to have; 0 for other ops. */
uint64_t tuff_lanes_spanned(const tuff_op *op);
/* `size`, doubled until it holds what each op inside `root` spans, or is the largest there is. */
enum { TUFF_COMMON_SUBGROUP = 32, TUFF_MAX_SUBGROUP = 128 };
uint32_t tuff_subgroup_to_fit(const tuff_op *root, uint32_t size);

/* The arith op that a gpu.subgroup_mma_elementwise applies. An integer negation is an arith.subi
 * with one operand. */
tuff_opcode tuff_mma_elementwise_op(const tuff_op *op);

/* The element type of a factor of gpu.subgroup_mma_compute that does not widen to that of the sum,
 * or NULL. Such an op verifies, as upstream, but has no meaning. */
const tuff_type *tuff_mma_misfit_factor(const tuff_op *op);

/* Checks the uses and sizes of a product's three operands, which must be matrices of that kind. */
void tuff_verify_matrix_product(tuff_module *module, const tuff_op *op, tuff_type_kind kind);

/* The entry arguments of a gpu.func or a gpu.launch are its parameters or ids, then its workgroup
 * attributions, then its private ones. Any other function has only parameters. */
tuff_values tuff_leading_arguments(const tuff_op *op);
tuff_values tuff_workgroup_attributions(const tuff_op *op);
tuff_values tuff_private_attributions(const tuff_op *op);

/* A new memref<LENGTH x element> in workgroup memory, after the last workgroup attribution. */
tuff_value *tuff_add_workgroup_attribution(tuff_module *module, tuff_op *op,
                                           const tuff_type *element, int64_t length);

/* Attributes of the parameters that set-workgroup-size adds. The second is also on a kernel whose
 * dynamic shared memory has a constant size. */
#define TUFF_WORKGROUP_SIZE_ATTR "tuff.workgroup_size"
#define TUFF_SHARED_BYTES_ATTR "tuff.shared_bytes"

/* On a kernel that has fewer threads than its launches ask for, each doing the work of several.
 * That is offered up to the size that every desktop GPU has. */
#define TUFF_COARSENED_ATTR "tuff.coarsened"
enum { TUFF_MOST_COARSENED_THREADS = 1024 };

/* On a launch, in any of its forms: what a profile calls it. */
#define TUFF_LABEL_ATTR "tuff.label"

/* The function that a gpu.launch_func names. */
tuff_op *tuff_launched_kernel(const tuff_op *launch);

/* Whether it is the call of vulkanLaunch that a launch becomes. */
bool tuff_is_lowered_launch(const tuff_op *op);

/* Fails if a launch has clusters, which Vulkan lacks. */
void tuff_refuse_clusters(tuff_module *module, const tuff_op *launch);

/* What a gpu.printf prints. Fails unless its operands can serve every conversion of its format. */
tuff_message tuff_printf_message(tuff_module *module, tuff_arena *arena, const tuff_op *op);

/* gpu.thread_id, block_id, block_dim, grid_dim or global_id. */
tuff_value *tuff_gpu_id(tuff_builder *b, tuff_opcode code, uint32_t axis);
/* The thread's number in its workgroup, x fastest, and how many threads that has. */
tuff_value *tuff_linear_thread_id(tuff_builder *b);
tuff_value *tuff_workgroup_threads(tuff_builder *b);
void tuff_barrier(tuff_builder *b);

/* A gpu.launch. It leaves the cursor in the body, before the terminator. */
tuff_op *tuff_launch_begin(tuff_builder *b, tuff_value *const grid[TUFF_AXIS_COUNT],
                           tuff_value *const block[TUFF_AXIS_COUNT]);

#endif
