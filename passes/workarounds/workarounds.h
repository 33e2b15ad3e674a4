/* Rewrites that keep a kernel clear of its driver's faults, which support/faults.def lists. */
#ifndef TUFF_PASSES_WORKAROUNDS_WORKAROUNDS_H
#define TUFF_PASSES_WORKAROUNDS_WORKAROUNDS_H

#include "passes/expansions/expansions.h"

/* arithmetic.c */

typedef struct tuff_workaround {
    tuff_feature fault;
    tuff_expansion *rewrite;
} tuff_workaround;

/* By opcode. Legalizing offers them each scalar op, those of its own expansions too, so a
 * workaround sees every spelling and may build any op. */
extern const tuff_workaround tuff_arithmetic_workarounds[TUFF_OPCODE_COUNT];

static inline bool tuff_work_around(tuff_builder *b, tuff_op *op)
{
    const tuff_workaround *way = &tuff_arithmetic_workarounds[op->code];
    return way->rewrite && tuff_target_has(b->target, way->fault) && way->rewrite(b, op);
}

/* words.c */

static inline bool tuff_emulates_i64(const tuff_target *target)
{
    return (!target->shaderInt64 && !target->index64) || target->miscomputesInt64;
}

/* Such an op may stay in 64 bits, since nothing tests a bit of what it makes. */
bool tuff_only_makes_addresses(const tuff_op *op);
void tuff_guard_words(tuff_builder *b, tuff_op *kernel);

/* fma.c */

tuff_expansion tuff_fuse_by_hand;

#endif
