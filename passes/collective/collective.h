/* The pieces that lower-collectives builds with. Values are scalars, and lane numbers are i32s. */
#ifndef TUFF_PASSES_COLLECTIVE_COLLECTIVE_H
#define TUFF_PASSES_COLLECTIVE_COLLECTIVE_H

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv_group.h"
#include "passes/analysis/uniformity.h"
#include "passes/pass.h"

enum { TUFF_MAX_WORDS = 2, TUFF_BALLOT_WORDS = 4 };

/* The kernel that is being lowered, and the op at hand. */
typedef struct tuff_collective {
    tuff_builder *b;
    tuff_op *kernel, *op;
    uint32_t least, most;  /* lanes in a subgroup */
    uint32_t most_threads; /* in a workgroup */
    uint32_t widest_span;  /* of the ops so far, in lanes */
    bool is_full;          /* every subgroup is sure to be */
    bool converged;        /* every lane that exists takes part in the op */
    bool uses_subgroups;
    bool falls_short; /* the target has no instructions for an op, whose result is thus wrong */
    bool is_emulated; /* the subgroups are those of emulate.c, and the builder's target has none */
    tuff_map masks;   /* then, for an op that not every thread takes part in: whether this does */
    tuff_value *shared_slots[TUFF_MAX_WORDS]; /* workgroup memory, for values of one word or two */
    int64_t spare_bytes;                      /* of workgroup memory */
    tuff_value *largest_array; /* of the kernel's own there that could be borrowed; or NULL */
} tuff_collective;

/* exchange.c */

/* gpu.lane_id, subgroup_size, subgroup_id or num_subgroups. */
tuff_value *tuff_subgroup_query(tuff_collective *c, tuff_opcode code);

/* A spirv.GroupNonUniform op. `operation` counts only if it has one. */
tuff_value *tuff_group_op(tuff_collective *c, tuff_opcode code, const tuff_type *type,
                          tuff_values operands, SpvGroupOperation operation);

/* Any scalar as 32-bit words, which need no feature to be exchanged or stored. */
typedef struct tuff_packed {
    tuff_value *words[TUFF_MAX_WORDS];
    uint32_t count;
} tuff_packed;

tuff_packed tuff_pack(tuff_builder *b, tuff_value *x);
tuff_value *tuff_unpack(tuff_builder *b, tuff_packed packed, const tuff_type *type);

bool tuff_can_shuffle(const tuff_collective *c);
/* The lane that a shuffle reads, and the value that it holds. */
tuff_value *tuff_source_lane(tuff_collective *c, tuff_shuffle_mode mode, tuff_value *amount);
tuff_value *tuff_shuffle(tuff_collective *c, tuff_value *x, tuff_shuffle_mode mode,
                         tuff_value *amount);
/* Within clusters of that size, or the whole subgroup for 0. */
tuff_value *tuff_rotate(tuff_collective *c, tuff_value *x, tuff_value *distance, uint32_t cluster);
tuff_value *tuff_swap_in_quad(tuff_collective *c, tuff_value *x, uint32_t direction);
/* From one lane for all; from the first active one if `lane` is NULL. */
tuff_value *tuff_broadcast_lane(tuff_collective *c, tuff_value *x, tuff_value *lane);

/* reduce.c */

typedef struct tuff_reduction {
    tuff_opcode combiner;        /* or TUFF_FOREIGN, and then: */
    const tuff_block *region;    /* of two arguments; associative, but perhaps not commutative */
    SpvGroupOperation operation; /* not ClusteredReduce */
    uint32_t cluster, stride;    /* 0 for the whole subgroup, and for neighbours */
    bool as_instruction;         /* floats may be as loose about NaNs and -0 as in SPIR-V */
} tuff_reduction;

tuff_value *tuff_combine(tuff_builder *b, const tuff_reduction *how, tuff_value *x, tuff_value *y);
bool tuff_can_reduce_subgroup(const tuff_collective *c, const tuff_reduction *how,
                              const tuff_type *type);
tuff_value *tuff_reduce_subgroup(tuff_collective *c, const tuff_reduction *how, tuff_value *x);

/* vote.c */

/* `code` is the op for all or for any. */
tuff_value *tuff_vote(tuff_collective *c, tuff_opcode code, tuff_value *predicate);
tuff_value *tuff_all_equal(tuff_collective *c, tuff_values lanes);
tuff_values tuff_ballot(tuff_collective *c, tuff_value *predicate);
tuff_value *tuff_first_active_lane(tuff_collective *c);
/* The result of the op at hand, which counts or searches a ballot, as an i32. */
tuff_value *tuff_query_ballot(tuff_collective *c);
/* The highest bit below `end` that is set in the words; -1 if none is. */
tuff_value *tuff_last_bit_below(tuff_collective *c, tuff_value *const *words, tuff_value *end);

static inline uint32_t tuff_ballot_words(const tuff_collective *c)
{
    return (uint32_t)tuff_min((c->most + 31) / 32, TUFF_BALLOT_WORDS);
}

/* slots.c */

/* An array of values of one type. */
typedef struct tuff_slots {
    tuff_value *memory;
    const tuff_type *type;
    bool reused;       /* it may be written again, once every thread has read it */
    tuff_value *saved; /* if it is borrowed: what the thread's slot held */
} tuff_slots;

void tuff_survey_workgroup_memory(tuff_collective *c);
tuff_value *tuff_thread_number(tuff_builder *b);
tuff_value *tuff_thread_count(tuff_builder *b);
/* The whole workgroup must reach these three. The second leaves each thread's value in its slot,
 * for all to read, and the third returns `result`. */
tuff_slots tuff_take_slots(tuff_collective *c, const tuff_type *type, uint32_t count);
tuff_slots tuff_share_all(tuff_collective *c, tuff_value *x);
tuff_value *tuff_release_slots(tuff_builder *b, const tuff_slots *array, tuff_value *result);
void tuff_store_slot(tuff_builder *b, const tuff_slots *array, tuff_value *slot, tuff_value *x);
tuff_value *tuff_load_slot(tuff_builder *b, const tuff_slots *array, tuff_value *slot);

/* emulate.c */

/* Any query but that of the size. */
tuff_value *tuff_emulated_query(tuff_collective *c, tuff_opcode code);
tuff_value *tuff_emulated_shuffle(tuff_collective *c, tuff_value *x, tuff_value *source);
/* One word of a ballot, to which each lane gives `bit`. */
tuff_value *tuff_emulated_ballot(tuff_collective *c, tuff_value *bit, uint32_t word);

/* lockstep.c */

/* Keeps the op from having an effect where the mask, unless it is NULL, is false. Returns the op
 * that now has its results, whose vectors are then to be scalarized. */
tuff_op *tuff_guard_op(tuff_builder *b, tuff_op *op, tuff_value *mask);
/* Makes every thread of the workgroup reach the subgroup ops among `ops`, and fills in c->masks. */
void tuff_run_in_lockstep(tuff_collective *c, const tuff_op_list *ops,
                          const tuff_uniformities *uniformities);

/* coarsen.c */

/* Whether the kernel's workgroup is larger than the target allows. */
bool tuff_is_oversized(const tuff_builder *b, const tuff_op *kernel);

/* workgroup.c */

/* Combines `total` with the slots first, first + step... below `end`. */
tuff_value *tuff_accumulate_slots(tuff_builder *b, const tuff_reduction *how,
                                  const tuff_slots *array, tuff_value *total, tuff_value *first,
                                  tuff_value *end, tuff_value *step);
tuff_value *tuff_reduce_workgroup(tuff_collective *c, const tuff_reduction *how, tuff_value *x);

#endif
