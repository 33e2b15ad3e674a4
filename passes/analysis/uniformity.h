/* Which values of a kernel are the same in all the threads that compute them together. */
#ifndef TUFF_PASSES_ANALYSIS_UNIFORMITY_H
#define TUFF_PASSES_ANALYSIS_UNIFORMITY_H

#include "ir/builder.h"

/* From the strongest claim to the weakest. */
typedef enum tuff_uniformity {
    TUFF_WORKGROUP_UNIFORM,
    TUFF_SUBGROUP_UNIFORM,
    TUFF_DIVERGENT
} tuff_uniformity;

typedef struct tuff_uniformities {
    TUFF_LIST(uint8_t) levels;   /* by a value's id */
    tuff_op_list stray_barriers; /* the ops that wait for a workgroup, but that only some reach */
    tuff_map partly_reached; /* the convergent ops that only some lanes of a subgroup may reach */
} tuff_uniformities;

/* For a kernel whose control flow is structured. The result is in the scratch arena. */
tuff_uniformities tuff_analyze_uniformity(tuff_builder *b, const tuff_op *kernel);

/* Whether the threads of a workgroup all go the same way through a branch or a loop. */
bool tuff_has_uniform_control(const tuff_uniformities *all, const tuff_op *op);

/* Whether every thread of the workgroup must reach the op. */
bool tuff_waits_for_workgroup(const tuff_op *op);

/* A value that was made after the analysis is divergent, unless it is a constant. */
tuff_uniformity tuff_uniformity_of(const tuff_uniformities *all, const tuff_value *value);

/* Gives a later value the level of the one that it stands for. */
void tuff_copy_uniformity(tuff_builder *b, tuff_uniformities *all, const tuff_value *from,
                          const tuff_value *to);

#endif
