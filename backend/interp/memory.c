/* Allocations: their lives, and which of their bytes are current on the host and on the device. */
#include "backend/interp/launch.h"
#include "ir/dialect/gpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    REMEMBERED_FREES = 1024, /* a freed record waits this long, so that a fault can cite it */
    LEAST_UPLOAD = 256,
    LEAST_DOWNLOAD = 64 << 10, /* this much takes little longer than the wait for one byte */
};

#define GENERATION (UINT64_C(1) << 32)

static tuff_allocation *take_record(tuff_machine *machine)
{
    if (machine->freed_count > REMEMBERED_FREES) {
        tuff_allocation *record = machine->oldest_freed;
        machine->oldest_freed = record->next;
        machine->freed_count--;
        *record = (tuff_allocation){.handle = record->handle + GENERATION};
        return record;
    }
    tuff_allocation *record = TUFF_NEW(&machine->arena, tuff_allocation, 1);
    record->handle = machine->allocations.count;
    TUFF_PUSH(&machine->arena, &machine->allocations, record);
    return record;
}

tuff_allocation *tuff_allocate_bytes(tuff_here here, uint64_t size, const tuff_type *element,
                                     tuff_lifetime lifetime)
{
    tuff_machine *machine = here.thread->machine;
    tuff_allocation *allocation = take_record(machine);
    allocation->bytes = size < TUFF_MAX_ALLOCATION ? calloc(size ? size : 1, 1) : NULL;
    if (!allocation->bytes)
        tuff_fault(here.thread, here.site, "cannot allocate %" PRIu64 " bytes", size);
    allocation->size = size;
    allocation->current = (tuff_extent){0, size};
    allocation->lifetime = lifetime;
    allocation->granule = element ? (uint32_t)tuff_element_bytes(tuff_lane_type(element)) : 1;
    return allocation;
}

void tuff_free_allocation(tuff_machine *machine, tuff_allocation *allocation, const tuff_op *at)
{
    const tuff_machine_host *host = &machine->options.host;
    if (allocation->on_device)
        host->device->destroy(host->user, allocation);
    free(allocation->history);
    free(allocation->bytes);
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

void tuff_free_chain(tuff_machine *machine, tuff_allocation **chain, const tuff_op *at)
{
    while (*chain) {
        tuff_allocation *allocation = *chain;
        *chain = allocation->next;
        tuff_free_allocation(machine, allocation, at);
    }
}

tuff_allocation *tuff_live_allocation(tuff_here here, uint64_t handle)
{
    tuff_allocation *record = here.thread->machine->allocations.items[(uint32_t)handle];
    if (record->handle == handle)
        return record;
    const tuff_op *op = here.site->op;
    const char *name = tuff_is_lowered_launch(op) ? "gpu.launch_func" : op->info->name;
    if (handle == 0)
        tuff_fault(here.thread, here.site, "'%s' uses a memref or an image that was never set",
                   name);

    bool is_remembered = record->handle == handle + GENERATION && record->freed_at;
    bool was_scoped = is_remembered && record->lifetime != TUFF_ON_HEAP;
    tuff_report_fault(here.thread, here.site, "'%s' uses memory after %s", name,
                      was_scoped ? "the end of its alloca's scope" : "its dealloc");
    if (is_remembered)
        tuff_report_at(tuff_module_of(here.thread), TUFF_SEVERITY_NOTE, record->freed_at->location,
                       was_scoped ? "this is the scope" : "it was freed here");
    tuff_stop(tuff_module_of(here.thread), TUFF_PROGRAM_FAULT);
}

/* Extents. */

static uint64_t length_of(tuff_extent extent)
{
    return extent.end - extent.begin;
}

static bool covers(tuff_extent outer, tuff_extent inner)
{
    return length_of(inner) == 0 || (outer.begin <= inner.begin && inner.end <= outer.end);
}

static tuff_extent all_of(const tuff_allocation *allocation)
{
    return (tuff_extent){0, allocation->size};
}

/* `old`, grown to cover `wanted`. An end that has to move does so by at least the old length. */
static tuff_extent grown(tuff_extent old, tuff_extent wanted, uint64_t step, uint64_t limit)
{
    int64_t length = (int64_t)length_of(old);
    int64_t begin = (int64_t)(wanted.begin / step * step);
    int64_t end = (int64_t)tuff_round_up(wanted.end, step);
    if (length) {
        int64_t old_begin = (int64_t)old.begin, old_end = (int64_t)old.end;
        begin = wanted.begin < old.begin ? tuff_min(begin, old_begin - length) : old_begin;
        end = wanted.end > old.end ? tuff_max(end, old_end + length) : old_end;
    }
    return (tuff_extent){(uint64_t)tuff_max(begin, 0), (uint64_t)tuff_min(end, (int64_t)limit)};
}

/* Transfers. */

static const tuff_machine_host *host_of(tuff_here here)
{
    return &here.thread->machine->options.host;
}

static void download(tuff_here here, tuff_allocation *allocation, tuff_extent extent)
{
    const tuff_machine_host *host = host_of(here);
    if (length_of(extent))
        host->device->download(host->user, here.site, allocation->bytes + extent.begin, allocation,
                               extent);
}

static void make_current(tuff_here here, tuff_allocation *allocation, tuff_extent wanted)
{
    tuff_extent old = allocation->current;
    if (covers(old, wanted))
        return;
    tuff_extent current = allocation->picture.format
                              ? all_of(allocation)
                              : grown(old, wanted, LEAST_DOWNLOAD, allocation->size);
    if (length_of(old)) {
        download(here, allocation, (tuff_extent){current.begin, old.begin});
        download(here, allocation, (tuff_extent){old.end, current.end});
    } else {
        download(here, allocation, current);
    }
    allocation->current = current;
}

static void refuse_constant(tuff_here here, const tuff_allocation *allocation)
{
    if (allocation->is_constant)
        tuff_fault(here.thread, here.site, "'%s' writes to a constant global",
                   here.site->op->info->name);
}

unsigned char *tuff_reach(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                          tuff_touch touch)
{
    if (touch == TUFF_TO_READ) {
        make_current(here, allocation, extent);
        return allocation->bytes + extent.begin;
    }
    refuse_constant(here, allocation);
    if (!covers(allocation->written, extent)) {
        tuff_extent written = allocation->picture.format ? all_of(allocation)
                                                         : grown(allocation->written, extent,
                                                                 LEAST_UPLOAD, allocation->size);
        make_current(here, allocation, written);
        allocation->written = written;
    }
    return allocation->bytes + extent.begin;
}

unsigned char *tuff_access(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                           tuff_touch touch, const unsigned char *stored)
{
    if (here.thread->launch && here.thread->launch->checker)
        tuff_check_access(here, allocation, extent, touch, stored);
    return tuff_reach(here, allocation, extent, touch);
}

/* As tuff_access, for bytes that are all about to be replaced. */
static unsigned char *reach_to_replace(tuff_here here, tuff_allocation *allocation,
                                       tuff_extent extent)
{
    if (covers(extent, all_of(allocation)))
        allocation->current = extent;
    return tuff_access(here, allocation, extent, TUFF_TO_WRITE, NULL);
}

/* `replaced` is about to be written there. What nobody has written is zero on both sides. */
static void create_on_device(tuff_here here, tuff_allocation *allocation, tuff_extent replaced)
{
    const tuff_machine_host *host = host_of(here);
    tuff_extent all = all_of(allocation);
    if (allocation->on_device)
        return;
    allocation->on_device = host->device->create(host->user, here.site, allocation);
    if (allocation->is_constant)
        host->device->upload(host->user, here.site, allocation, all, allocation->bytes);
    else if (!allocation->picture.format && !covers(allocation->written, all) &&
             !covers(replaced, all))
        host->device->fill(host->user, here.site, allocation, all, &(uint8_t){0}, 1);
}

static void update_device(tuff_here here, tuff_allocation *allocation, tuff_extent replaced)
{
    const tuff_machine_host *host = host_of(here);
    tuff_extent missing = allocation->written;
    create_on_device(here, allocation, replaced);
    if (!covers(replaced, missing))
        host->device->upload(host->user, here.site, allocation, missing,
                             allocation->bytes + missing.begin);
    allocation->written = (tuff_extent){0};
}

void *tuff_move_to_device(tuff_here here, tuff_allocation *allocation, unsigned access)
{
    if (access)
        update_device(here, allocation, (tuff_extent){0});
    else
        create_on_device(here, allocation, (tuff_extent){0});
    if (access & TUFF_ACCESS_WRITE)
        allocation->current = (tuff_extent){0};
    return allocation->on_device;
}

/* Whether those bytes are better written on the device. If so, it is now ready for that. */
static bool replace_on_device(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                              bool source_is_there)
{
    if (!host_of(here)->device)
        return false;
    bool is_large = length_of(extent) >= LEAST_DOWNLOAD;
    bool is_wanted_there = allocation->prefers_device && (is_large || source_is_there);
    if (covers(allocation->current, extent) && !is_wanted_there)
        return false;
    refuse_constant(here, allocation);
    update_device(here, allocation, extent);
    allocation->current = (tuff_extent){0};
    return true;
}

void tuff_copy_bytes(tuff_here here, tuff_allocation *to, uint64_t to_begin, tuff_allocation *from,
                     tuff_extent extent)
{
    const tuff_machine_host *host = host_of(here);
    tuff_extent target = {to_begin, to_begin + length_of(extent)};
    if (length_of(extent) == 0)
        return;
    bool is_on_device = !covers(from->current, extent);
    if (is_on_device)
        update_device(here, from, (tuff_extent){0});
    if (replace_on_device(here, to, target, is_on_device)) {
        if (is_on_device)
            host->device->copy(host->user, here.site, to, to_begin, from, extent);
        else
            host->device->upload(host->user, here.site, to, target, from->bytes + extent.begin);
    } else if (is_on_device) {
        host->device->download(host->user, here.site, reach_to_replace(here, to, target), from,
                               extent);
    } else {
        const unsigned char *source = tuff_access(here, from, extent, TUFF_TO_READ, NULL);
        memmove(reach_to_replace(here, to, target), source, length_of(extent));
    }
}

void tuff_repeat(unsigned char *bytes, size_t size, const void *pattern, size_t pattern_bytes)
{
    if (size)
        memcpy(bytes, pattern, pattern_bytes);
    for (size_t done = pattern_bytes; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

void tuff_fill_bytes(tuff_here here, tuff_allocation *to, tuff_extent extent, const void *pattern,
                     size_t pattern_bytes)
{
    const tuff_machine_host *host = host_of(here);
    if (replace_on_device(here, to, extent, false))
        host->device->fill(host->user, here.site, to, extent, pattern, pattern_bytes);
    else
        tuff_repeat(reach_to_replace(here, to, extent), length_of(extent), pattern, pattern_bytes);
}
