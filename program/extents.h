/* A set of bytes as a few extents. It grows by doubling, so a scan costs few transfers, and a
 * single element a small one. */
#ifndef TUFF_PROGRAM_EXTENTS_H
#define TUFF_PROGRAM_EXTENTS_H

#include "machine/memory.h"

enum { TUFF_MOST_EXTENTS = 8 };

/* In order, and apart. Zero is empty. */
typedef struct tuff_extent_set {
    uint32_t count;
    tuff_extent items[TUFF_MOST_EXTENTS];
} tuff_extent_set;

/* The set's extent that covers `wanted`; NULL if there is none. */
const tuff_extent *tuff_extent_covering(const tuff_extent_set *set, tuff_extent wanted);

/* What to add so that the set covers `wanted`: whole steps of bytes, up to `limit`. */
tuff_extent tuff_extent_to_add(const tuff_extent_set *set, tuff_extent wanted, uint64_t step,
                               uint64_t limit);

/* Takes what that gave, or anything that covers a member, or anything at all if it is empty. */
void tuff_add_extent(tuff_extent_set *set, tuff_extent extent);

#endif
