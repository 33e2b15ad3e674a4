/* A kernel as it runs in the interpreter, and the checks on it. */
#ifndef TUFF_BACKEND_INTERP_LAUNCH_H
#define TUFF_BACKEND_INTERP_LAUNCH_H

#include "backend/interp/interpreter.h"
#include "ir/dialect/gpu.h"

enum { TUFF_MAX_INVOCATIONS = 2048, TUFF_TRACE_SITE_BITS = 20 };

/* One access to memory, as the checker remembers it. */
typedef struct tuff_trace {
    uint32_t epoch; /* 0: there was none */
    unsigned site : TUFF_TRACE_SITE_BITS;
    unsigned thread : 11;
    unsigned by_subgroup : 1; /* a matrix op, which all of the thread's subgroup performs */
} tuff_trace;

/* A barrier ends an epoch, and so does the end of a workgroup. */
typedef struct tuff_checker {
    uint32_t epoch;
    TUFF_LIST(uint32_t) first_epochs; /* of each workgroup so far */
    tuff_allocation_list watched;     /* those that outlive a workgroup and have a history */
    tuff_trace unwritten_read;        /* the first; reported unless a race explains it */
    const char *unwritten_place;
} tuff_checker;

struct tuff_simulation {
    const tuff_routine *kernel;
    uint64_t grid[TUFF_AXIS_COUNT];
    uint32_t block[TUFF_AXIS_COUNT];
    uint32_t thread_count, subgroup_size;
    uint32_t shared_bytes, shared_limit; /* the dynamic part; the most for all of it */

    uint64_t workgroup; /* the one that is running, x fastest */
    tuff_thread *threads;
    tuff_allocation *shared;

    /* At a sync point of a subgroup: its lanes, with NULL for each that is not there. */
    tuff_thread *lanes[TUFF_MAX_SUBGROUP];
    tuff_checker *checker; /* NULL unless the launch is checked */
};

static inline uint32_t tuff_lane_number(const tuff_thread *t)
{
    return t->number % t->launch->subgroup_size;
}

/* threads.c */

/* Along an axis, from its number in the workgroup. */
uint32_t tuff_thread_id(const tuff_simulation *launch, uint32_t thread, uint32_t axis);
/* Such as "thread (3, 0, 0) of workgroup (1, 0, 0)". */
const char *tuff_show_thread(tuff_arena *arena, const tuff_simulation *launch, uint64_t workgroup,
                             uint32_t thread);

/* The memory that the thread's workgroup, or the thread itself, has for `key`. NULL at first. */
tuff_allocation *tuff_find_owned(const tuff_thread *t, tuff_lifetime owner, const void *key);
void tuff_add_owned(tuff_here here, tuff_allocation *allocation, const void *key);

/* pointers.c: gives an argument its layout, and checks that its memory can hold that. */
void tuff_bind_pointer(tuff_here here, const tuff_op *kernel, uint32_t argument, tuff_datum value);

/* check.c. The first gives the launch->checker that the others need. */

tuff_checker *tuff_check_begin_launch(tuff_machine *machine);
void tuff_check_begin_workgroup(const tuff_thread *t);
void tuff_check_end_epoch(const tuff_thread *t);
void tuff_check_end_launch(tuff_checker *checker);
void tuff_check_access(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                       tuff_access_kind how, const unsigned char *stored);
/* Adds a note to a fault that an earlier read of unwritten memory may have caused. */
void tuff_note_unwritten_read(const tuff_thread *t);

#endif
