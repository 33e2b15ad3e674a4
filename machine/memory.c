/* Allocations: their lives, and their bytes on the host. */
#include "machine/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_FREES = 1024 }; /* a freed record waits this long, so that a fault can cite it */

#define GENERATION (UINT64_C(1) << 32)

static bool uses_malloc(const tuff_arena_heap *heap)
{
    return heap->allocator.allocate == tuff_system_allocator.allocate;
}

/* calloc leaves the pages of a large allocation alone until they are used. */
void *tuff_host_allocate(const tuff_arena_heap *heap, size_t size)
{
    const tuff_allocator *allocator = &heap->allocator;
    if (uses_malloc(heap))
        return calloc(size + !size, 1);
    void *memory = allocator->allocate(allocator->user, size + !size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *tuff_host_allocate_or_halt(const tuff_thread *t, size_t size)
{
    void *memory = tuff_host_allocate(t->machine->arena.heap, size);
    if (!memory)
        tuff_halt(t, TUFF_NO_MEMORY);
    return memory;
}

void tuff_host_free(const tuff_arena_heap *heap, void *memory, size_t size)
{
    const tuff_allocator *allocator = &heap->allocator;
    if (uses_malloc(heap))
        free(memory);
    else if (memory)
        allocator->release(allocator->user, memory, size + !size);
}

static tuff_allocation *take_record(tuff_machine *machine)
{
    if (machine->freed_count > REMEMBERED_FREES) {
        tuff_allocation *record = machine->oldest_freed;
        machine->oldest_freed = record->next;
        machine->freed_count--;
        record->handle += GENERATION;
        return record;
    }
    tuff_allocation *record = TUFF_NEW(&machine->arena, tuff_allocation, 1);
    record->handle = machine->allocations.count;
    TUFF_PUSH(&machine->arena, &machine->allocations, record);
    return record;
}

void tuff_repeat(unsigned char *bytes, size_t size, const void *pattern, size_t pattern_bytes)
{
    if (size)
        memcpy(bytes, pattern, pattern_bytes);
    for (size_t done = pattern_bytes; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

void tuff_provide_bytes(tuff_here here, tuff_allocation *allocation)
{
    if (allocation->bytes)
        return;
    if (allocation->is_constant && allocation->contents &&
        allocation->contents_size == allocation->size) {
        allocation->bytes = (unsigned char *)allocation->contents;
        allocation->is_borrowed = true;
        return;
    }
    allocation->bytes = tuff_host_allocate(tuff_temporaries(here.thread)->heap, allocation->size);
    if (!allocation->bytes)
        tuff_fail(here, TUFF_NO_MEMORY, "cannot allocate %" PRIu64 " bytes", allocation->size);
    if (allocation->contents)
        tuff_repeat(allocation->bytes, allocation->size, allocation->contents,
                    allocation->contents_size);
}

tuff_allocation *tuff_allocate(tuff_here here, const tuff_allocation *sketch,
                               const tuff_type *element)
{
    tuff_machine *machine = here.thread->machine;
    if (sketch->size >= TUFF_MAX_ALLOCATION)
        tuff_fault(here.thread, here.site, "cannot allocate %" PRIu64 " bytes", sketch->size);
    tuff_allocation *allocation = take_record(machine);
    uint64_t handle = allocation->handle;
    *allocation = *sketch;
    allocation->handle = handle;
    allocation->is_alive = true;
    allocation->run = machine->run_count;
    allocation->granule = element ? (uint32_t)tuff_element_bytes(tuff_lane_type(element)) : 1;
    if (allocation->lifetime == TUFF_ON_HEAP) {
        allocation->older = machine->newest_on_heap;
        if (allocation->older)
            allocation->older->newer = &allocation->older;
        allocation->newer = &machine->newest_on_heap;
        machine->newest_on_heap = allocation;
    }
    if (!machine->host.device) {
        tuff_provide_bytes(here, allocation);
        allocation->readable = tuff_all_of(allocation);
    }
    return allocation;
}

tuff_allocation *tuff_allocate_bytes(tuff_here here, uint64_t size, const tuff_type *element,
                                     tuff_lifetime lifetime)
{
    return tuff_allocate(here, &(tuff_allocation){.size = size, .lifetime = lifetime}, element);
}

void tuff_keep_allocation(tuff_allocation *allocation)
{
    if (!allocation->newer)
        return;
    *allocation->newer = allocation->older;
    if (allocation->older)
        allocation->older->newer = allocation->newer;
    allocation->newer = NULL;
}

void tuff_free_allocation(tuff_machine *machine, tuff_allocation *allocation, const tuff_site *at)
{
    tuff_keep_allocation(allocation);
    if (allocation->residency)
        machine->host.device->release(machine, allocation);
    free(allocation->history);
    if (!allocation->is_borrowed)
        tuff_host_free(machine->arena.heap, allocation->bytes, allocation->size);
    *allocation = (tuff_allocation){
        .handle = allocation->handle + GENERATION,
        .lifetime = allocation->lifetime,
        .freed_at = at,
    };
    if (machine->freed_count++)
        machine->newest_freed->next = allocation;
    else
        machine->oldest_freed = allocation;
    machine->newest_freed = allocation;
}

void tuff_free_chain(tuff_machine *machine, tuff_allocation **chain, const tuff_site *at)
{
    while (*chain) {
        tuff_allocation *allocation = *chain;
        *chain = allocation->next;
        tuff_free_allocation(machine, allocation, at);
    }
}

tuff_allocation *tuff_allocation_at(const tuff_machine *machine, uint64_t handle)
{
    tuff_allocation *record = machine->allocations.items[(uint32_t)handle];
    return record->handle == handle ? record : NULL;
}

tuff_allocation *tuff_live_allocation(tuff_here here, uint64_t handle)
{
    tuff_allocation *record = here.thread->machine->allocations.items[(uint32_t)handle];
    if (record->handle == handle)
        return record;
    const char *name = here.site->name;
    if (handle == 0)
        tuff_fault(here.thread, here.site, "'%s' uses a memref or an image that was never set",
                   name);

    bool is_remembered = record->handle == handle + GENERATION && record->freed_at;
    bool was_scoped = is_remembered && record->lifetime != TUFF_ON_HEAP;
    tuff_diagnose(here.thread, here.site, TUFF_SEVERITY_ERROR, "'%s' uses memory after %s", name,
                  was_scoped ? "the end of its alloca's scope" : "its dealloc");
    if (is_remembered)
        tuff_diagnose(here.thread, record->freed_at, TUFF_SEVERITY_NOTE,
                      was_scoped ? "this is the scope" : "it was freed here");
    tuff_halt(here.thread, TUFF_PROGRAM_FAULT);
}

/* Accesses. */

void tuff_note_write(tuff_here here, tuff_allocation *allocation)
{
    if (allocation->is_constant)
        tuff_fault(here.thread, here.site, "'%s' writes to a constant global", here.site->name);
    allocation->is_written = true;
}

unsigned char *tuff_reach(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                          tuff_access_kind how)
{
    const tuff_device_calls *device = here.thread->machine->host.device;
    bool to_write = how != TUFF_TO_READ;
    if (allocation->bytes &&
        tuff_covers(to_write ? allocation->writable : allocation->readable, extent))
        return allocation->bytes + extent.begin;
    if (allocation->rebuild)
        allocation->rebuild(here, allocation);
    if (device)
        device->reach(here, allocation, extent, to_write);
    if (to_write)
        tuff_note_write(here, allocation);
    if (to_write && !device)
        allocation->writable = tuff_all_of(allocation);
    return allocation->bytes + extent.begin;
}

unsigned char *tuff_reach_observed(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                                   tuff_access_kind how, const unsigned char *stored)
{
    const tuff_thread_observer *observer = here.thread->observer;
    if (observer && observer->check_access)
        observer->check_access(here, allocation, extent, how, stored);
    return tuff_reach(here, allocation, extent, how);
}

tuff_pointer tuff_point_to_copy(tuff_here here, const uint64_t *registers, size_t count)
{
    tuff_allocation *copy =
        tuff_allocate_bytes(here, count * sizeof *registers, NULL, TUFF_ON_HEAP);
    memcpy(tuff_reach(here, copy, tuff_all_of(copy), TUFF_TO_WRITE), registers, copy->size);
    copy->is_constant = true;
    copy->writable = (tuff_extent){0};
    return (tuff_pointer){copy->handle, {0, copy->size}};
}

uint64_t *tuff_pointed_registers(tuff_here here, const tuff_pointer *pointer)
{
    return (void *)(tuff_live_allocation(here, pointer->handle)->bytes + pointer->bytes.begin);
}
