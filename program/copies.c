/* Copies and fills of whole memrefs, on whichever side needs the fewest transfers. */
#include "program/instance.h"

#include <stdlib.h>

enum {
    LARGE = 64 << 10, /* less is no burden for the host, which may well want it next */
    RANGES_A_COMMAND = 1 << 14
};

typedef struct side {
    tuff_datum memref;
    tuff_allocation *allocation;
    tuff_extent bytes;
    bool is_dense;
} side;

static side side_of(tuff_here here, tuff_datum memref)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    return (side){memref, tuff_live_allocation(here, descriptor->handle),
                  tuff_extent_of(here, memref), tuff_is_dense(descriptor)};
}

static bool has_buffer(side s)
{
    return s.allocation->residency && s.allocation->residency->memory.buffer;
}

static bool is_only_on_device(tuff_here here, side s)
{
    return (s.allocation->residency || s.allocation->key) &&
           !tuff_extent_covering(&tuff_residency_of(here, s.allocation)->current, s.bytes);
}

static int by_stride(const void *a, const void *b)
{
    int64_t x = ((const struct tuff_axis *)a)->stride, y = ((const struct tuff_axis *)b)->stride;
    return (x > y) - (x < y);
}

/* Vulkan leaves a copy undefined if it writes a byte twice. */
static bool can_write_on_device(side s)
{
    const tuff_descriptor *memref = tuff_descriptor_of(s.memref);
    struct tuff_axis axes[TUFF_MAX_RANK];
    size_t count = 0;
    for (const struct tuff_axis *axis = memref->axes; axis < memref->axes + memref->rank; axis++)
        if (axis->size > 1)
            axes[count++] = (struct tuff_axis){axis->size, tuff_max(axis->stride, -axis->stride)};
    qsort(axes, count, sizeof *axes, by_stride);
    int64_t reach = 0;
    for (size_t i = 0; i < count; reach += (axes[i].size - 1) * axes[i].stride, i++)
        if (axes[i].stride <= reach)
            return false;
    return tuff_is_scalar(tuff_lane_type(s.memref.type->element));
}

static tuff_buffer *buffer_to_write(tuff_here here, side s)
{
    tuff_extent replaced = s.is_dense ? s.bytes : (tuff_extent){0};
    if (s.allocation->is_constant)
        tuff_note_write(here, s.allocation);
    return tuff_move_to_device(here, s.allocation, TUFF_ACCESS_WRITE, replaced)->memory.buffer;
}

static tuff_buffer *buffer_to_read(tuff_here here, side s)
{
    return tuff_move_to_device(here, s.allocation, TUFF_ACCESS_READ, (tuff_extent){0})
        ->memory.buffer;
}

/* The two do not overlap. */
static void copy_runs(tuff_here here, side to, side from)
{
    tuff_buffer *source = buffer_to_read(here, from), *target = buffer_to_write(here, to);
    int64_t outer_rank = tuff_first_run(here, to.memref, 0).outer_rank;
    tuff_run_walk read = tuff_first_run(here, from.memref, outer_rank);
    tuff_run_walk written = tuff_first_run(here, to.memref, read.outer_rank);
    uint64_t size = tuff_element_bytes(to.memref.type->element);
    uint32_t capacity = (uint32_t)tuff_min((int64_t)read.left, RANGES_A_COMMAND);
    tuff_copy_range *ranges = TUFF_NEW(tuff_temporaries(here.thread), tuff_copy_range, capacity);
    while (read.left) {
        uint32_t count = 0;
        for (; read.left && count < capacity; tuff_next_run(&read), tuff_next_run(&written))
            ranges[count++] =
                (tuff_copy_range){read.memref->base + (uint64_t)read.first * size,
                                  written.memref->base + (uint64_t)written.first * size,
                                  (uint64_t)read.length * size};
        tuff_require_success(here, tuff_stream_copy_ranges(tuff_instance_of(here.thread)->stream,
                                                           target, source, ranges, count));
    }
}

/* Gives a dense memref a temporary allocation. */
static side make_temporary(tuff_here here, tuff_datum memref)
{
    tuff_lay_out_densely(here, tuff_descriptor_of(memref));
    tuff_allocate_for(here, memref, TUFF_ON_HEAP)->uses = TUFF_TEMPORARY;
    return side_of(here, memref);
}

static void copy_between_buffers(tuff_here here, side to, side from)
{
    if (to.allocation != from.allocation || to.bytes.end <= from.bytes.begin ||
        from.bytes.end <= to.bytes.begin) {
        copy_runs(here, to, from);
        return;
    }
    side between = make_temporary(here, tuff_copy_descriptor(here, from.memref));
    copy_runs(here, between, from);
    copy_runs(here, to, between);
    tuff_free_allocation(here.thread->machine, between.allocation, NULL);
}

static void download_into(tuff_here here, side to, side from)
{
    tuff_stream *stream = tuff_instance_of(here.thread)->stream;
    tuff_forbid_replay(here);
    tuff_buffer *source = buffer_to_read(here, from);
    unsigned char *target = tuff_reach_to_replace(here, to.allocation, to.bytes);
    tuff_stream_tag(stream, from.allocation->residency->writer);
    tuff_status status =
        tuff_stream_download(stream, target, source, from.bytes.begin, tuff_length_of(from.bytes));
    tuff_stream_tag(stream, NULL);
    tuff_require_success(here, status);
    tuff_wait_for_device(here);
}

static void upload_from(tuff_here here, side to, side from)
{
    const unsigned char *source = tuff_reach(here, from.allocation, from.bytes, TUFF_TO_READ);
    tuff_buffer *target = buffer_to_write(here, to);
    tuff_require_success(here,
                         tuff_stream_upload(tuff_instance_of(here.thread)->stream, target,
                                            to.bytes.begin, source, tuff_length_of(to.bytes)));
}

static bool is_wanted_on_device(tuff_here here, side s)
{
    return is_only_on_device(here, s) ||
           ((s.allocation->uses & TUFF_FOR_DEVICE) && tuff_length_of(s.bytes) >= LARGE);
}

bool tuff_copy_on_device(tuff_here here, tuff_datum to_memref, tuff_datum from_memref)
{
    side to = side_of(here, to_memref), from = side_of(here, from_memref);
    bool are_dense = to.is_dense && from.is_dense, is_there = is_only_on_device(here, from);
    bool is_wanted = is_wanted_on_device(here, to);
    if (!can_write_on_device(to))
        return false;
    if (is_there && (to.allocation->uses & TUFF_FOR_HOST) && !is_wanted && !has_buffer(to)) {
        if (are_dense)
            download_into(here, to, from);
        return are_dense;
    }
    /* A tensor that is made from an argument or a global is as likely to be used there. */
    bool is_tensor_work = (to.allocation->uses & TUFF_FOR_TENSORS) && from.allocation->key;
    if (is_there || is_tensor_work || (is_wanted && (has_buffer(from) || !are_dense)))
        copy_between_buffers(here, to, from);
    else if (is_wanted)
        upload_from(here, to, from);
    return is_there || is_tensor_work || is_wanted;
}

/* A strided memref is copied from one filled run, which each of its outer axes repeats. */
bool tuff_fill_on_device(tuff_here here, tuff_datum memref, const unsigned char *element)
{
    side to = side_of(here, memref), filled = to;
    if (!is_wanted_on_device(here, to) || !can_write_on_device(to))
        return false;
    int64_t outer_rank = tuff_first_run(here, memref, 0).outer_rank;
    if (!to.is_dense) {
        tuff_datum run = tuff_copy_descriptor(here, memref);
        for (int64_t axis = 0; axis < outer_rank; axis++)
            tuff_descriptor_of(run)->axes[axis].size = 1;
        filled = make_temporary(here, run);
    }
    tuff_buffer *buffer = buffer_to_write(here, filled);
    tuff_require_success(here, tuff_stream_fill(tuff_instance_of(here.thread)->stream, buffer,
                                                filled.bytes.begin, tuff_length_of(filled.bytes),
                                                element, tuff_element_bytes(memref.type->element)));
    if (to.is_dense)
        return true;
    for (int64_t axis = 0; axis < outer_rank; axis++)
        tuff_descriptor_of(filled.memref)->axes[axis] =
            (struct tuff_axis){tuff_descriptor_of(memref)->axes[axis].size, 0};
    copy_runs(here, to, filled);
    tuff_free_allocation(here.thread->machine, filled.allocation, NULL);
    return true;
}
