/* A kernel's memory, images and samplers, bound once for many launches. */
#ifndef TUFF_RUNTIME_BINDING_H
#define TUFF_RUNTIME_BINDING_H

#include "runtime/launch.h"

struct tuff_binding {
    tuff_object object;
    tuff_batch holder; /* of the objects, and of the sets' pool; it has no commands */
    tuff_rt_list scratch;
    tuff_launch launch; /* as it was bound, with its arrays in that */
    tuff_launch_extras extras;
    VkDescriptorSet sets[TUFF_MOST_SETS];
};

/* Brings the words that a launch sets, of its scalars and its grid, to the buffer of constants. */
tuff_status tuff_binding_update_constants(const tuff_launch *launch);

#endif
