/* Finding the launches of kernels. */
#ifndef TUFF_PASSES_ANALYSIS_LAUNCHES_H
#define TUFF_PASSES_ANALYSIS_LAUNCHES_H

#include "ir/builder.h"

typedef struct tuff_launches {
    tuff_op *kernel;
    tuff_op_list ops;
} tuff_launches;

typedef TUFF_LIST(tuff_launches *) tuff_launches_list;

/* For each kernel that the host code in `root` launches, in the scratch arena. */
tuff_launches_list tuff_find_launches(tuff_builder *b, tuff_op *root);

#endif
