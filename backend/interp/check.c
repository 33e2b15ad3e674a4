/* Finds data races and reads of unwritten memory.
 *
 * Two accesses are ordered if one thread made both, or if a barrier of their workgroup lies between
 * them. Workgroups run one after another and barriers number the epochs, so an earlier access is
 * unordered if it is from an earlier workgroup, or from another thread in this epoch. It is enough
 * to keep two of each kind for each scalar: the oldest that a later access could race with, and one
 * by a different thread. What is found does not depend on the order in which threads ran. */
#include "backend/interp/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ACCESS_KINDS = TUFF_TO_UPDATE_ATOMICALLY + 1, MAX_SITES = 1 << TUFF_TRACE_SITE_BITS };

typedef struct tuff_history {
    tuff_trace traces[ACCESS_KINDS][2];
} tuff_history;

static const char *const access_names[ACCESS_KINDS] = {"read", "write", "atomic update"};

tuff_checker *tuff_check_begin_launch(tuff_machine *machine)
{
    if (machine->code->sites.count > MAX_SITES)
        tuff_fail_at(machine->code->interpreter->module, TUFF_UNSUPPORTED, (tuff_location){0},
                     "a program of more than %d ops is too long to check", MAX_SITES);
    if (!machine->checker)
        machine->checker = TUFF_NEW(&machine->arena, tuff_checker, 1);
    machine->checker->epoch = 1;
    machine->checker->first_epochs.count = 0;
    return machine->checker;
}

void tuff_check_end_launch(tuff_checker *checker)
{
    while (checker->watched.count) {
        tuff_allocation *allocation = checker->watched.items[--checker->watched.count];
        free(allocation->history);
        allocation->history = NULL;
    }
}

void tuff_check_begin_workgroup(const tuff_thread *t)
{
    tuff_checker *checker = t->launch->checker;
    TUFF_PUSH(&t->machine->arena, &checker->first_epochs, checker->epoch);
}

/* Reports. */

static const tuff_site *site_of(const tuff_thread *t, tuff_trace trace)
{
    return t->machine->code->sites.items[trace.site];
}

static const char *show_author(const tuff_thread *t, tuff_trace trace)
{
    const tuff_checker *checker = t->launch->checker;
    uint32_t workgroup = checker->first_epochs.count - 1;
    while (checker->first_epochs.items[workgroup] > trace.epoch)
        workgroup--;
    return tuff_show_thread(tuff_temporaries(t), t->launch, workgroup, trace.thread);
}

/* Such as "element 3 of 64 in workgroup memory". */
static const char *show_place(tuff_arena *arena, const tuff_allocation *allocation, uint64_t index)
{
    const char *memory = allocation->is_private                       ? "private memory"
                         : allocation->lifetime == TUFF_FOR_WORKGROUP ? "workgroup memory"
                         : allocation->image_shape.format             ? "an image"
                                                                      : "a buffer";
    return tuff_format(arena, "%s %" PRIu64 " of %" PRIu64 " in %s",
                       allocation->granule == 1 ? "byte" : "element", index,
                       allocation->size / allocation->granule, memory);
}

static void report_unwritten_read(const tuff_thread *t, tuff_severity kind, const char *prefix)
{
    const tuff_checker *checker = t->launch->checker;
    tuff_report_at(tuff_module_of(t), kind, site_of(t, checker->unwritten_read)->op->location,
                   "%sread of %s, which nothing wrote, in %s", prefix, checker->unwritten_place,
                   show_author(t, checker->unwritten_read));
}

void tuff_note_unwritten_read(const tuff_thread *t)
{
    if (t->launch->checker->unwritten_read.epoch)
        report_unwritten_read(t, TUFF_SEVERITY_NOTE, "the cause may be this ");
}

/* A read of workgroup memory that is not written yet may be half of a race, which says more. So it
 * is reported only when its epoch ends. */
void tuff_check_end_epoch(const tuff_thread *t)
{
    tuff_checker *checker = t->launch->checker;
    if (checker->unwritten_read.epoch) {
        report_unwritten_read(t, TUFF_SEVERITY_ERROR, "");
        tuff_stop(tuff_module_of(t), TUFF_PROGRAM_FAULT);
    }
    if (++checker->epoch == 0)
        tuff_unsupported(tuff_module_of(t), t->launch->kernel->function,
                         "passes too many barriers in one launch to be checked");
}

static _Noreturn void report_race(tuff_here here, const char *place, tuff_access_kind how,
                                  tuff_trace other, tuff_access_kind other_how)
{
    const tuff_thread *t = here.thread;
    tuff_checker *checker = t->launch->checker;
    bool is_nearby = other.epoch == checker->epoch;
    checker->unwritten_read = (tuff_trace){0};
    tuff_diagnose(t, here.site, TUFF_SEVERITY_ERROR, "data race: %s of %s", access_names[how],
                  place);
    tuff_report_at(tuff_module_of(t), TUFF_SEVERITY_NOTE, site_of(t, other)->op->location,
                   "it races with this %s in %s: %s", access_names[other_how],
                   show_author(t, other),
                   is_nearby ? "no barrier lies between them" : "nothing orders two workgroups");
    tuff_stop(tuff_module_of(t), TUFF_PROGRAM_FAULT);
}

/* Histories. */

static bool is_from_earlier_workgroup(const tuff_checker *checker, tuff_trace trace)
{
    return trace.epoch != 0 &&
           trace.epoch < checker->first_epochs.items[checker->first_epochs.count - 1];
}

static bool are_unordered(const tuff_simulation *launch, tuff_trace earlier, tuff_trace now)
{
    if (earlier.epoch != now.epoch)
        return is_from_earlier_workgroup(launch->checker, earlier);
    if (earlier.by_subgroup || now.by_subgroup)
        return earlier.thread / launch->subgroup_size != now.thread / launch->subgroup_size;
    return earlier.thread != now.thread;
}

static void record(const tuff_simulation *launch, tuff_trace kept[2], tuff_trace now)
{
    if (is_from_earlier_workgroup(launch->checker, kept[0]))
        return;
    if (kept[0].epoch != now.epoch)
        kept[0] = now;
    else if (are_unordered(launch, kept[0], now))
        kept[1] = now;
}

static tuff_history *history_of(tuff_here here, tuff_allocation *allocation)
{
    if (allocation->history)
        return allocation->history;
    allocation->history = calloc(allocation->size / allocation->granule + 1, sizeof(tuff_history));
    if (!allocation->history)
        tuff_fault(here.thread, here.site, "no memory to check a buffer of %" PRIu64 " bytes",
                   allocation->size);
    if (!allocation->is_private && allocation->lifetime != TUFF_FOR_WORKGROUP)
        TUFF_PUSH(&here.thread->machine->arena, &here.thread->launch->checker->watched, allocation);
    return allocation->history;
}

static void check_was_written(tuff_here here, const tuff_allocation *allocation, uint64_t index,
                              tuff_trace now)
{
    const tuff_history *history = &allocation->history[index];
    tuff_checker *checker = here.thread->launch->checker;
    bool starts_undefined = !allocation->contents &&
                            (allocation->is_private || allocation->lifetime == TUFF_FOR_WORKGROUP);
    if (!starts_undefined || history->traces[TUFF_TO_WRITE][0].epoch ||
        checker->unwritten_read.epoch)
        return;
    checker->unwritten_read = now;
    checker->unwritten_place = show_place(&here.thread->machine->arena, allocation, index);
    if (allocation->is_private)
        tuff_check_end_epoch(here.thread);
}

void tuff_check_access(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                       tuff_access_kind how, const unsigned char *stored)
{
    if (allocation->is_constant || extent.begin == extent.end)
        return;
    const tuff_simulation *launch = here.thread->launch;
    tuff_trace now = {launch->checker->epoch, here.site->number, here.thread->number,
                      here.site->sync_point == TUFF_WITH_SUBGROUP};
    /* Threads that all store the same value do each other no harm. */
    bool repeats =
        stored && !memcmp(stored, allocation->bytes + extent.begin, extent.end - extent.begin);
    tuff_history *histories = history_of(here, allocation);
    for (uint64_t i = extent.begin / allocation->granule; i * allocation->granule < extent.end;
         i++) {
        for (tuff_access_kind other = 0; other < (tuff_access_kind)ACCESS_KINDS; other++) {
            if (other == how && (how != TUFF_TO_WRITE || repeats))
                continue;
            for (int k = 0; k < 2; k++)
                if (are_unordered(launch, histories[i].traces[other][k], now))
                    report_race(here, show_place(tuff_temporaries(here.thread), allocation, i), how,
                                histories[i].traces[other][k], other);
        }
        if (how != TUFF_TO_WRITE)
            check_was_written(here, allocation, i, now);
        record(launch, histories[i].traces[how], now);
    }
}
