/* How the values in a parallel loop change from one iteration to its neighbours. */
#ifndef TUFF_PASSES_OFFLOAD_VARIATION_H
#define TUFF_PASSES_OFFLOAD_VARIATION_H

#include "passes/offload/offload.h"

/* Axes of the loop, as bits. */
typedef uint32_t tuff_axis_set;

typedef struct tuff_variations {
    tuff_builder *b;
    const tuff_op *loop;
    tuff_map variations; /* of the values in the loop */
    uint32_t size;       /* its ops */
} tuff_variations;

tuff_variations tuff_analyze_variation(tuff_builder *b, const tuff_op *loop);

/* The axes along which iterations need the op done again. */
tuff_axis_set tuff_varying_axes(const tuff_variations *a, const tuff_op *op);

/* The axes along which iterations may take different paths through an op with regions. */
tuff_axis_set tuff_axes_of_control(const tuff_variations *a, const tuff_op *op);

/* The axes along which an access reaches other memory. */
tuff_axis_set tuff_axes_of_place(const tuff_variations *a, const tuff_access *access);

/* The axes along which neighbouring iterations reach neighbouring scalars. */
tuff_axis_set tuff_contiguous_axes(const tuff_variations *a, const tuff_access *access);

/* The axes along which iterations may differ in whether, or how often, they reach the op. */
tuff_axis_set tuff_axes_of_path(const tuff_variations *a, const tuff_op *op);

#endif
