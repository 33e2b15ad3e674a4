/* What a kernel's barriers and atomics must order, and so which buffers are coherent.
 *
 * In MLIR each of them orders all memory. A fence on buffers is slow, so memory is ordered only if
 * it may be accessed on both sides of the op, and written on one. Ops are compared by their times:
 * their order in the kernel, in which all the ops of a loop are at once. */
#include "passes/memory/binder.h"

enum {
    BUFFERS = SpvMemorySemanticsUniformMemoryMask,
    IMAGES = SpvMemorySemanticsImageMemoryMask,
    WORKGROUP = SpvMemorySemanticsWorkgroupMemoryMask
};

static void extend(tuff_period *period, tuff_period more)
{
    if (more.first != 0 && (period->first == 0 || more.first < period->first))
        period->first = more.first;
    period->last = (uint32_t)tuff_max(period->last, more.last);
}

void tuff_add_usage(tuff_kernel_memory *whole, const tuff_kernel_memory *part)
{
    whole->has_loads |= part->has_loads;
    whole->has_stores |= part->has_stores;
    whole->atomics += part->atomics;
    extend(&whole->accessed, part->accessed);
    extend(&whole->written, part->written);
}

void tuff_note_usage(tuff_binder *binder, tuff_kernel_memory *memory, const tuff_op *op,
                     bool writes, tuff_period when)
{
    bool is_atomic = tuff_is_atomic(op);
    tuff_add_usage(memory, &(tuff_kernel_memory){.has_loads = !writes,
                                                 .has_stores = writes && !is_atomic,
                                                 .atomics = is_atomic,
                                                 .accessed = when,
                                                 .written = writes ? when : (tuff_period){0}});
    if (!is_atomic || !tuff_is_shared(memory))
        return;
    extend(&binder->releases, when);
    if (tuff_has_used_result(op))
        extend(&binder->acquires, when);
    if (tuff_is_buffer(memory))
        extend(&binder->buffer_atomics, when);
}

/* Whether an access up to the time `release` and one from the time `acquire` on may conflict. */
static bool conflicts(const tuff_kernel_memory *memory, uint32_t release, uint32_t acquire)
{
    return tuff_is_written(memory) &&
           ((memory->written.first <= release && memory->accessed.last >= acquire) ||
            (memory->accessed.first <= release && memory->written.last >= acquire));
}

/* A thread learns of another's atomic only from the result of its own. A workgroup may also raise
 * a flag for someone outside the kernel, once a barrier has gathered its stores. */
static bool is_published(const tuff_binder *binder, const tuff_kernel_memory *memory)
{
    bool is_one_atomic = !memory->has_loads && !memory->has_stores && memory->atomics == 1;
    if (binder->acquires.first != 0 && !is_one_atomic &&
        conflicts(memory, binder->releases.last, binder->acquires.first))
        return true;
    if (!memory->has_stores || memory->storage_class == SpvStorageClassWorkgroup)
        return false;
    for (uint32_t i = 0; i < binder->barriers.count; i++) {
        uint32_t time = binder->barriers.items[i].time;
        if (memory->written.first <= time && time <= binder->buffer_atomics.last)
            return true;
    }
    return false;
}

/* Returns whether threads may pass data through the memory. */
static bool order_buffer(tuff_binder *binder, const tuff_kernel_memory *memory, uint32_t mask)
{
    bool is_ordered = is_published(binder, memory);
    binder->atomic_order |= is_ordered ? mask : 0;
    bool is_shared = is_ordered;
    for (uint32_t i = 0; i < binder->barriers.count; i++) {
        tuff_timed_barrier *barrier = &binder->barriers.items[i];
        if (!is_ordered && !conflicts(memory, barrier->time, barrier->time))
            continue;
        is_shared = true;
        /* Reads in a loop, before writes after it: one fence there does for all its turns. */
        if (barrier->loop && memory->written.first > barrier->time)
            barrier->order_after_loop |= mask;
        else
            barrier->order |= mask;
    }
    return is_shared;
}

void tuff_plan_order(tuff_binder *binder, const tuff_kernel_memory *overlapping)
{
    if (binder->barriers.count == 0 && binder->acquires.first == 0)
        return;
    for (uint32_t i = 0; i < binder->locals.count; i++)
        if (tuff_is_shared(binder->locals.items[i]) &&
            is_published(binder, binder->locals.items[i]))
            binder->atomic_order |= WORKGROUP;
    if (tuff_get_named(binder->kernel, TUFF_UNSHARED_BUFFERS_ATTR))
        return;
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        bool is_image = memory->parameter.kind == TUFF_PARAMETER_STORAGE_IMAGE;
        memory->is_coherent = order_buffer(binder, memory->may_overlap ? overlapping : memory,
                                           is_image ? IMAGES : BUFFERS);
    }
}

void tuff_lower_barriers(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    const tuff_op *fenced_loop = NULL;
    for (uint32_t i = 0; i < binder->barriers.count; i++) {
        const tuff_timed_barrier *barrier = &binder->barriers.items[i];
        if (barrier->op->code != TUFF_GPU_BARRIER)
            continue;
        tuff_before(b, barrier->op);
        tuff_control_barrier(b, SpvScopeWorkgroup, WORKGROUP | barrier->order);
        tuff_erase_op(barrier->op);
        if (barrier->order_after_loop & ~barrier->order && barrier->loop != fenced_loop) {
            fenced_loop = barrier->loop;
            tuff_after(b, barrier->loop);
            tuff_control_barrier(b, SpvScopeWorkgroup, WORKGROUP | barrier->order_after_loop);
        }
    }
}
