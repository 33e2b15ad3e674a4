/* A schedule: how a group's work is dealt out to threads. It is plain data, which a group carries
 * as a string such as "product m=128 n=128 k=8 rows=16 columns=8 stages=2". */
#ifndef TUFF_PASSES_SCHEDULE_SCHEDULE_H
#define TUFF_PASSES_SCHEDULE_SCHEDULE_H

#include "passes/tensor/group.h"

#define TUFF_SCHEDULE_ATTR "tuff.schedule"

/* Each has a row in `families`, in schedule.c. */
typedef enum tuff_family {
    TUFF_LOOPS,
    TUFF_PRODUCT,
    TUFF_UNITS,
    TUFF_ATTENTION,
    TUFF_FAMILY_COUNT
} tuff_family;

/* A number that the text leaves out is 1. */
typedef struct tuff_schedule {
    tuff_family family;
    int64_t parts; /* workgroups that share a reduction; a second kernel adds up what they found */

    /* Loops. A thread takes `x` rows along the minor axis by `y` along the next. */
    int64_t threads, x, y;
    int64_t run;    /* if above 1, the threads that lie along the minor axis before the next */
    int64_t lanes;  /* the threads that share a row */
    int64_t stride; /* between those threads */
    int64_t width;  /* the neighbouring columns that a thread takes at once */
    int64_t unroll; /* how many times it does that in one round of its loop */

    /* The others. A workgroup takes `m` by `n` results, `k` terms at a time. */
    int64_t m, n, k;
    int64_t rows, columns; /* of those, what a thread takes; on matrix units, a subgroup */
    /* In attention without units, `columns` is the number of lanes that share a query. */
    int64_t stages; /* the copies of each tile in workgroup memory */
    int64_t slices; /* on units, the pieces of `k` for an operand that does not lie along the sum */
} tuff_schedule;

typedef TUFF_LIST(tuff_schedule) tuff_schedule_list;

/* How an access to memory moves with each loop of a root, in elements. */
typedef struct tuff_pattern {
    int64_t bytes; /* of the whole tensor; 0 if there is no such access */
    int64_t element_bytes;
    int64_t slopes[TUFF_MAX_LOOPS];
} tuff_pattern;

/* What a schedule is chosen from. Each pattern is that of the largest tensor. */
typedef struct tuff_survey {
    const tuff_fused_group *group;
    const tuff_target *target;
    tuff_shapes *shapes;
    tuff_pattern read, written;
    tuff_pattern factors[2]; /* of a contraction */
    tuff_pattern scoring[2]; /* of attention's first product */
    uint32_t cost;           /* the ops of one element */
    uint32_t buffers, accumulators, accumulator_bytes, passes;
    bool has_wide_member, is_in_order;
} tuff_survey;

/* survey.c */

tuff_survey tuff_survey_group(tuff_builder *host, tuff_shapes *s, const tuff_fused_group *group);
/* Whether an access moves least along one of `loops`, and not one of `others`. */
bool tuff_is_minor_in(const tuff_pattern *p, uint32_t loops, uint32_t others);

/* The loops of a root, as the loops family numbers them. */
typedef struct tuff_loop_axes {
    tuff_axes all, x, y; /* the rows; their minor axis; and the others */
    tuff_axes columns;
    bool reads_along_columns;
    bool transposes; /* the minor axis of `y` is that of what it reads */
} tuff_loop_axes;

tuff_loop_axes tuff_loop_axes_of(const tuff_survey *survey);

/* Those of a contraction. The results are written along `n`. */
typedef struct tuff_product_axes {
    tuff_axes batch, sides[2], depth; /* `m` is sides[0] */
    uint32_t factors[2];              /* the factor of each side */
    bool is_depth_minor[2];
} tuff_product_axes;

/* `first` is the factor that has the rows, or -1 for the one that suits what is written. */
tuff_product_axes tuff_product_axes_of(tuff_shapes *s, const tuff_nest *nest,
                                       const tuff_pattern factors[2], const tuff_pattern *written,
                                       int first);

/* schedule.c */

tuff_schedule tuff_plain_schedule(tuff_family family);
const char *tuff_schedule_text(tuff_arena *arena, const tuff_schedule *s);
bool tuff_parse_schedule(const char *text, tuff_schedule *s);
/* Why a group cannot run so on its target; NULL if it can. */
const char *tuff_schedule_objection(const tuff_survey *survey, const tuff_schedule *s);

const char *tuff_workgroup_objection(const tuff_target *target, int64_t threads, int64_t bytes);

/* Each family's own conditions. */
const char *tuff_loops_objection(const tuff_survey *survey, const tuff_schedule *s);
const char *tuff_product_objection(const tuff_survey *survey, const tuff_schedule *s);
const char *tuff_attention_objection(const tuff_survey *survey, const tuff_schedule *s);

/* choose.c */

/* Schedules that the group can run with, the most promising first. There is always one. */
tuff_schedule_list tuff_candidates(const tuff_survey *survey, uint32_t most);
/* For the kernel that adds up `parts` partial results of each row. */
tuff_schedule tuff_schedule_for_partials(const tuff_target *target, const tuff_axes *rows,
                                         int64_t parts, int64_t accumulator_bytes);

static inline int64_t tuff_divide_up(int64_t x, int64_t y)
{
    return (x + y - 1) / y;
}

#endif
