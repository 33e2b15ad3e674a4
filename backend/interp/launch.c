/* Runs a kernel: its workgroups one after another, and in each the threads in turn.
 *
 * A thread runs until it finishes or comes to a sync point. Once none in a subgroup can run, the
 * lanes at the earliest sync point go on, which is maximal reconvergence. Once none in the
 * workgroup can run, all must be at the same barrier. */
#include "backend/interp/launch.h"

#include "ir/kernel/kernel.h"
#include "ir/kernel/spirv_attributes.h"

#include <inttypes.h>
#include <string.h>

/* Scheduling. */

static void advance(tuff_thread *t)
{
    t->waiting = tuff_resume(t);
    t->is_finished = !t->waiting;
    if (t->is_finished)
        tuff_free_chain(t->machine, &t->privates, NULL);
}

static bool waits_with(const tuff_thread *t, tuff_sync_point sync_point)
{
    return t->waiting && t->waiting->sync_point == sync_point;
}

/* Takes lanes past the subgroup's earliest sync point. False if none of its lanes is at one. */
static bool pass_subgroup_sync_point(tuff_simulation *launch, tuff_thread *lanes, uint32_t count)
{
    tuff_thread *first = NULL;
    for (tuff_thread *t = lanes; t < lanes + count; t++)
        if (waits_with(t, TUFF_WITH_SUBGROUP) && (!first || t->next < first->next))
            first = t;
    if (!first)
        return false;
    const tuff_site *site = first->waiting;
    for (uint32_t lane = 0; lane < launch->subgroup_size; lane++) {
        bool is_here = lane < count && lanes[lane].waiting == site;
        launch->lanes[lane] = is_here ? &lanes[lane] : NULL;
        if (is_here)
            lanes[lane].waiting = NULL;
    }
    if (site->act)
        tuff_perform(first, site);
    return true;
}

static void run_subgroup(tuff_simulation *launch, uint32_t first)
{
    tuff_thread *lanes = launch->threads + first;
    uint32_t count = (uint32_t)tuff_min(launch->subgroup_size, launch->thread_count - first);
    do {
        for (tuff_thread *t = lanes; t < lanes + count; t++)
            if (!t->waiting && !t->is_finished)
                advance(t);
    } while (pass_subgroup_sync_point(launch, lanes, count));
}

static _Noreturn void refuse_divergence(const tuff_thread *present, const tuff_thread *absent)
{
    const tuff_simulation *launch = present->launch;
    const tuff_site *site = present->waiting;
    uint32_t count = 0;
    for (uint32_t i = 0; i < launch->thread_count; i++)
        count += launch->threads[i].waiting == site;
    tuff_diagnose(
        present, site, TUFF_SEVERITY_ERROR,
        "only %u of the workgroup's %u threads reach this %s: thread (%u, %u, %u) %s", count,
        launch->thread_count, site->op->info->name, tuff_thread_id(launch, absent->number, 0),
        tuff_thread_id(launch, absent->number, 1), tuff_thread_id(launch, absent->number, 2),
        absent->waiting ? "waits elsewhere" : "has returned");
    if (absent->waiting)
        tuff_report_at(tuff_module_of(present), TUFF_SEVERITY_NOTE, absent->waiting->op->location,
                       "it waits here");
    tuff_stop(tuff_module_of(present), TUFF_PROGRAM_FAULT);
}

/* False if all the threads have finished. */
static bool pass_workgroup_sync_point(tuff_simulation *launch)
{
    tuff_thread *threads = launch->threads, *end = threads + launch->thread_count;
    const tuff_site *site = threads->waiting;
    for (tuff_thread *t = threads; t < end; t++)
        if (t->waiting != site)
            refuse_divergence(site ? threads : t, site ? t : threads);
    if (!site)
        return false;
    for (tuff_thread *t = threads; t < end; t++)
        t->waiting = NULL;
    tuff_perform(threads, site);
    return true;
}

static void pass_barrier(tuff_thread *t, const tuff_site *site)
{
    if (t->launch->checker && site->sync_point == TUFF_WITH_SUBGROUP)
        tuff_unsupported(tuff_module_of(t), site->op, "can be checked only at Workgroup scope");
    if (t->launch->checker)
        tuff_check_end_epoch(t);
}

static void run_workgroup(tuff_simulation *launch)
{
    for (uint32_t i = 0; i < launch->thread_count; i++) {
        launch->threads[i].next = launch->kernel->entry;
        launch->threads[i].is_finished = false;
    }
    if (launch->checker)
        tuff_check_begin_workgroup(launch->threads);
    do {
        for (uint32_t first = 0; first < launch->thread_count; first += launch->subgroup_size)
            run_subgroup(launch, first);
    } while (pass_workgroup_sync_point(launch));
    if (launch->checker)
        tuff_check_end_epoch(launch->threads);
    tuff_free_chain(launch->threads->machine, &launch->shared, NULL);
}

/* Setting up. */

static int64_t launch_operand(tuff_here here, uint32_t group)
{
    tuff_span span = tuff_operand_group(here.site->op, group);
    return span.count ? tuff_int_input(here.thread, here.site, span.first) : 0;
}

static void expect_size(tuff_here here, const char *what, uint32_t axis, int64_t launched,
                        int64_t declared)
{
    const tuff_routine *kernel = here.site->detail;
    if (declared != 0 && declared != launched)
        tuff_fault(here.thread, here.site,
                   "the launch has a %s size of %" PRId64 " in %c, but '%s' declares %" PRId64,
                   what, launched, "xyz"[axis], tuff_symbol_name(kernel->function), declared);
}

static int64_t known_size(const tuff_op *kernel, tuff_key key, uint32_t axis)
{
    const tuff_attr *sizes = tuff_get(kernel, key);
    return sizes && axis < sizes->count ? sizes->ints[axis] : 0;
}

static bool has_run_time_size(const tuff_op *kernel, uint32_t axis)
{
    for (uint32_t i = 0; i < tuff_leading_arguments(kernel).count; i++) {
        const tuff_attr *mark = tuff_argument_attr(kernel, i, TUFF_WORKGROUP_SIZE_ATTR);
        if (mark && mark->bits == axis)
            return true;
    }
    return false;
}

static void read_grid(tuff_here here, tuff_simulation *launch)
{
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size = launch_operand(here, TUFF_LAUNCH_GRID + axis);
        if (size < 0 || size > UINT32_MAX)
            tuff_fault(here.thread, here.site, "the grid cannot have a size of %" PRId64 " in %c",
                       size, "xyz"[axis]);
        expect_size(here, "grid", axis, size,
                    known_size(launch->kernel->function, TUFF_KEY_KNOWN_GRID_SIZE, axis));
        launch->grid[axis] = (uint64_t)size;
    }
}

static void read_workgroup_shape(tuff_here here, tuff_simulation *launch)
{
    tuff_module *module = tuff_module_of(here.thread);
    const tuff_op *kernel = launch->kernel->function;
    const tuff_target *target = launch->kernel->target;
    tuff_entry_point_abi abi = tuff_entry_point_abi_of(module, kernel);
    int64_t limit = tuff_max(target->maxComputeWorkGroupInvocations, TUFF_MOST_COARSENED_THREADS);
    limit = tuff_min(limit, TUFF_MAX_INVOCATIONS);
    int64_t threads = 1;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size = launch_operand(here, TUFF_LAUNCH_BLOCK + axis);
        expect_size(here, "workgroup", axis, size,
                    known_size(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE, axis));
        if (!has_run_time_size(kernel, axis))
            expect_size(here, "workgroup", axis, size, abi.workgroup_size[axis]);
        if (size < 1 || size > INT32_MAX)
            tuff_fault(here.thread, here.site,
                       "a workgroup cannot have a size of %" PRId64 " in %c", size, "xyz"[axis]);
        threads *= size;
        if (threads > limit)
            tuff_fault(here.thread, here.site,
                       "a workgroup of %" PRId64
                       " threads is more than the target's maxComputeWorkGroupInvocations, %u",
                       threads, target->maxComputeWorkGroupInvocations);
        launch->block[axis] = (uint32_t)size;
    }
    launch->thread_count = (uint32_t)threads;
    launch->shared_limit = target->maxComputeSharedMemorySize;
    launch->shared_bytes = (uint32_t)launch_operand(here, TUFF_LAUNCH_SHARED_BYTES);

    launch->subgroup_size = abi.subgroup_size
                                ? abi.subgroup_size
                                : here.thread->machine->code->interpreter->subgroup_size;
    if (launch->subgroup_size == 0) /* with the functions that a gpu.func may call */
        launch->subgroup_size = tuff_subgroup_to_fit(
            kernel->code == TUFF_GPU_FUNC ? tuff_parent(kernel) : kernel,
            target->subgroupSize ? target->subgroupSize : TUFF_COMMON_SUBGROUP);
    if (launch->subgroup_size > TUFF_MAX_SUBGROUP || !tuff_is_power_of_two(launch->subgroup_size))
        tuff_unsupported(module, kernel, "asks for subgroups of %u", launch->subgroup_size);
}

static void pass_arguments(tuff_here here, uint64_t *frame)
{
    tuff_span arguments = tuff_operand_group(here.site->op, TUFF_LAUNCH_ARGUMENTS);
    for (uint32_t i = 0; i < arguments.count; i++) {
        tuff_datum argument = tuff_input_at(here.thread, here.site, arguments.first + i);
        uint32_t size = tuff_register_count(argument.type);
        memcpy(frame, argument.bits, size * sizeof *frame);
        if (tuff_is_memref(argument.type)) {
            tuff_live_allocation(here, tuff_descriptor_of(argument)->handle);
        } else if (argument.type->kind == TUFF_TYPE_SPIRV_POINTER) {
            const tuff_routine *kernel = here.site->detail;
            tuff_bind_pointer(here, kernel->function, i, (tuff_datum){frame, argument.type});
        }
        frame += size;
    }
}

static const char *show_own_thread(const tuff_thread *t)
{
    return tuff_show_thread(tuff_temporaries(t), t->launch, t->launch->workgroup, t->number);
}

/* Returns their frames. Threads with no sync point run one after another, so they can share one. */
static tuff_allocation *make_threads(tuff_here here, tuff_simulation *launch)
{
    static const tuff_thread_observer plain = {show_own_thread};
    static const tuff_thread_observer checking = {show_own_thread, tuff_note_unwritten_read,
                                                  tuff_check_access};
    tuff_machine *machine = here.thread->machine;
    const tuff_thread_observer *observer = machine->code->interpreter->check ? &checking : &plain;
    size_t extent = tuff_frame_extent(launch->kernel);
    uint32_t frames = launch->kernel->has_sync_points ? launch->thread_count : 1;
    tuff_allocation *registers =
        tuff_allocate_bytes(here, frames * extent * sizeof(uint64_t), NULL, TUFF_ON_HEAP);
    uint64_t *memory = (void *)registers->bytes;
    launch->threads = TUFF_NEW(tuff_temporaries(here.thread), tuff_thread, launch->thread_count);
    uint64_t *frame = NULL;
    for (uint32_t i = 0; i < launch->thread_count; i++) {
        if (i < frames) {
            frame = tuff_open_frame(launch->kernel, memory + i * extent);
            pass_arguments(here, frame);
        }
        launch->threads[i] =
            (tuff_thread){machine, frame, .observer = observer, .launch = launch, .number = i};
    }
    return registers;
}

static void run_launch(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_machine *machine = t->machine;
    tuff_simulation launch = {.kernel = site->detail};
    if (tuff_operand_group(site->op, TUFF_LAUNCH_CLUSTER).count)
        tuff_unsupported(tuff_module_of(t), site->op, "has clusters, which Vulkan lacks");
    read_grid(here, &launch);
    if (launch.grid[0] == 0 || launch.grid[1] == 0 || launch.grid[2] == 0)
        return;
    read_workgroup_shape(here, &launch);
    tuff_allocation *frames = make_threads(here, &launch);
    launch.checker = machine->code->interpreter->check ? tuff_check_begin_launch(machine) : NULL;

    for (uint64_t z = 0; z < launch.grid[2]; z++)
        for (uint64_t y = 0; y < launch.grid[1]; y++)
            for (uint64_t x = 0; x < launch.grid[0]; x++, launch.workgroup++)
                run_workgroup(&launch);

    if (launch.checker)
        tuff_check_end_launch(launch.checker);
    tuff_free_allocation(machine, frames, NULL);
}

const tuff_behaviour tuff_launch_behaviours[] = {
    {TUFF_GPU_LAUNCH_FUNC, run_launch},
    {TUFF_GPU_BARRIER, pass_barrier, TUFF_WITH_WORKGROUP},
    {TUFF_SPIRV_CONTROL_BARRIER, pass_barrier, TUFF_WITH_WORKGROUP},
    {TUFF_SPIRV_MEMORY_BARRIER},
    {0},
};
