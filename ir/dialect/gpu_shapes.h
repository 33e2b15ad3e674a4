/* The shapes that gpu.def takes from gpu_launch.c and gpu_collective.c. */
#ifndef TUFF_IR_DIALECT_GPU_SHAPES_H
#define TUFF_IR_DIALECT_GPU_SHAPES_H

#include "ir/dialect/gpu.h"
#include "ir/syntax.h"

/* clang-format off */
#define ASYNC_DEPENDENCIES {TUFF_TOKEN, TUFF_VARIADIC}
#define ASYNC_TOKEN        {TUFF_TOKEN, TUFF_OPTIONAL}
/* clang-format on */

extern const tuff_shape tuff_gpu_func_shape, tuff_gpu_launch_shape, tuff_gpu_launch_func_shape;

extern const tuff_shape tuff_gpu_shuffle_shape, tuff_gpu_rotate_shape, tuff_gpu_broadcast_shape,
    tuff_gpu_subgroup_reduce_shape, tuff_gpu_all_reduce_shape;

extern const tuff_shape tuff_gpu_mma_load_shape, tuff_gpu_mma_store_shape,
    tuff_gpu_mma_compute_shape, tuff_gpu_mma_constant_shape, tuff_gpu_mma_elementwise_shape;

#endif
