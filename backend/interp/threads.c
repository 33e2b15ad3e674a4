/* A kernel's threads: their ids, and the memory that they and their workgroups own. */
#include "backend/interp/launch.h"

#include <inttypes.h>

static uint64_t workgroup_id(const tuff_simulation *launch, uint64_t workgroup, uint32_t axis)
{
    for (uint32_t i = 0; i < axis; i++)
        workgroup /= launch->grid[i];
    return workgroup % launch->grid[axis];
}

uint32_t tuff_thread_id(const tuff_simulation *launch, uint32_t thread, uint32_t axis)
{
    for (uint32_t i = 0; i < axis; i++)
        thread /= launch->block[i];
    return thread % launch->block[axis];
}

const char *tuff_show_thread(tuff_arena *arena, const tuff_simulation *launch, uint64_t workgroup,
                             uint32_t thread)
{
    return tuff_format(arena,
                       "thread (%u, %u, %u) of workgroup (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                       tuff_thread_id(launch, thread, 0), tuff_thread_id(launch, thread, 1),
                       tuff_thread_id(launch, thread, 2), workgroup_id(launch, workgroup, 0),
                       workgroup_id(launch, workgroup, 1), workgroup_id(launch, workgroup, 2));
}

static uint64_t answer(const tuff_thread *t, const tuff_op *query)
{
    const tuff_simulation *launch = t->launch;
    uint32_t axis = (uint32_t)tuff_get_bits(query, TUFF_KEY_DIMENSION);
    switch (query->code) {
    case TUFF_GPU_THREAD_ID:
        return tuff_thread_id(launch, t->number, axis);
    case TUFF_GPU_BLOCK_ID:
        return workgroup_id(launch, launch->workgroup, axis);
    case TUFF_GPU_BLOCK_DIM:
        return launch->block[axis];
    case TUFF_GPU_GRID_DIM:
        return launch->grid[axis];
    case TUFF_GPU_GLOBAL_ID:
        return workgroup_id(launch, launch->workgroup, axis) * launch->block[axis] +
               tuff_thread_id(launch, t->number, axis);
    case TUFF_GPU_LANE_ID:
        return tuff_lane_number(t);
    case TUFF_GPU_SUBGROUP_ID:
        return t->number / launch->subgroup_size;
    case TUFF_GPU_SUBGROUP_SIZE:
        return launch->subgroup_size;
    default:
        return (launch->thread_count + launch->subgroup_size - 1) / launch->subgroup_size;
    }
}

static void query(tuff_thread *t, const tuff_site *site)
{
    tuff_set_int_output(t, site, 0, (int64_t)answer(t, site->op));
}

/* The memory of workgroups and threads. */

tuff_allocation *tuff_find_owned(const tuff_thread *t, tuff_lifetime owner, const void *key)
{
    tuff_allocation *allocation = owner == TUFF_FOR_WORKGROUP ? t->launch->shared : t->privates;
    while (allocation && allocation->key != key)
        allocation = allocation->next;
    return allocation;
}

void tuff_add_owned(tuff_here here, tuff_allocation *allocation, const void *key)
{
    tuff_simulation *launch = here.thread->launch;
    allocation->key = key;
    allocation->is_private = allocation->lifetime == TUFF_FOR_THREAD;
    tuff_allocation **chain = allocation->is_private ? &here.thread->privates : &launch->shared;
    allocation->next = *chain;
    *chain = allocation;
    if (allocation->is_private)
        return;
    uint64_t total = 0;
    for (const tuff_allocation *shared = launch->shared; shared; shared = shared->next)
        total += shared->size;
    if (total > launch->shared_limit)
        tuff_unsupported(tuff_module_of(here.thread), here.site->op,
                         "brings the workgroup's memory to %" PRIu64
                         " bytes, but the target's maxComputeSharedMemorySize is %u",
                         total, launch->shared_limit);
}

static void dynamic_shared_memory(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_allocation *allocation = tuff_find_owned(t, TUFF_FOR_WORKGROUP, t->launch);
    if (!allocation) {
        allocation = tuff_allocate_bytes(here, t->launch->shared_bytes, NULL, TUFF_FOR_WORKGROUP);
        tuff_add_owned(here, allocation, t->launch);
    }
    tuff_descriptor *memref = tuff_descriptor_of(tuff_output_at(t, site, 0));
    *memref = (tuff_descriptor){allocation->handle, .rank = 1};
    memref->axes[0] = (struct tuff_axis){(int64_t)allocation->size, 1};
}

const tuff_behaviour tuff_thread_behaviours[] = {
    {TUFF_GPU_THREAD_ID, query},
    {TUFF_GPU_BLOCK_ID, query},
    {TUFF_GPU_BLOCK_DIM, query},
    {TUFF_GPU_GRID_DIM, query},
    {TUFF_GPU_GLOBAL_ID, query},
    {TUFF_GPU_LANE_ID, query},
    {TUFF_GPU_SUBGROUP_ID, query},
    {TUFF_GPU_SUBGROUP_SIZE, query},
    {TUFF_GPU_NUM_SUBGROUPS, query},
    {TUFF_GPU_DYNAMIC_SHARED_MEMORY, dynamic_shared_memory},
    {0},
};
