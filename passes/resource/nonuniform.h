/* What a driver needs to know of --lower-nonuniform-access. */
#ifndef TUFF_PASSES_RESOURCE_NONUNIFORM_H
#define TUFF_PASSES_RESOURCE_NONUNIFORM_H

/* The strategies that a user may force, ending with NULL. */
extern const char *const tuff_nonuniform_strategies[];

#endif
