/* Uploads, downloads, copies and fills of buffers. Host memory goes through the stream's staging
 * ring a piece at a time, so the host's copy of one piece overlaps the device's copy of the last.
 */
#include "runtime/bulk_copy.h"
#include "runtime/stream.h"

#include <inttypes.h>
#include <string.h>

enum {
    SOURCE = VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
    DESTINATION = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    FILL_SEED_BYTES = 64 << 10
};

/* Some bytes of a buffer, by their offset in its VkBuffer. */
typedef struct place {
    tuff_buffer *buffer;
    uint64_t offset;
} place;

static place place_in(tuff_buffer *buffer, uint64_t offset)
{
    return (place){buffer, buffer->offset + offset};
}

static place advance(place start, uint64_t bytes)
{
    return (place){start.buffer, start.offset + bytes};
}

static tuff_status check_range(tuff_stream *stream, const char *action, const tuff_buffer *buffer,
                               VkBufferUsageFlags usage, uint64_t offset, uint64_t bytes)
{
    const char *objection = tuff_buffer_objection(buffer, stream->object.device, usage);
    if (objection)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "%s: %s", action, objection);
    if (offset > buffer->size || bytes > buffer->size - offset)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "%s: %" PRIu64 " bytes at offset %" PRIu64
                         " do not fit a buffer of %" PRIu64,
                         action, bytes, offset, buffer->size);
    return tuff_device_health(stream->object.device, &stream->failure);
}

static tuff_status check_host(tuff_stream *stream, const char *action, const void *memory,
                              uint64_t bytes)
{
    if (!memory && bytes > 0)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "%s: the host memory is NULL", action);
    return tuff_stream_await_host_memory(stream, memory, bytes);
}

static tuff_status use(tuff_stream *stream, place at, uint64_t bytes, bool writes)
{
    return tuff_batch_use(stream->batch, at.buffer, at.offset, bytes, writes, &stream->failure);
}

static void record_copy(tuff_stream *stream, VkBuffer to, VkBuffer from, VkBufferCopy region)
{
    tuff_stream_order(stream, false);
    stream->object.device->vk.CmdCopyBuffer(stream->batch->commands, from, to, 1, &region);
}

/* Closes one of the commands that a call makes. */
static tuff_status close_piece(tuff_stream *stream, tuff_timing *work, uint64_t bytes)
{
    work->bytes = bytes;
    tuff_status status = tuff_stream_close(stream, *work);
    work->continues = true;
    return status;
}

/* Uploads `bytes` that repeat the first `period` bytes of `from`. */
static tuff_status upload_piece(tuff_stream *stream, place to, const char *from, uint64_t period,
                                uint64_t bytes, tuff_timing *work)
{
    tuff_staging staging;
    tuff_status status = tuff_stream_open(stream, bytes, &staging);
    if (status == TUFF_OK)
        status = use(stream, to, bytes, true);
    if (status != TUFF_OK)
        return status;
    for (uint64_t done = 0; done < bytes; done += period)
        tuff_rt_bulk_copy(staging.mapping + done, from, period);
    record_copy(stream, to.buffer->handle, staging.handle,
                (VkBufferCopy){staging.offset, to.offset, bytes});
    return close_piece(stream, work, bytes);
}

static tuff_status download_piece(tuff_stream *stream, char *to, place from, uint64_t bytes,
                                  tuff_timing *work)
{
    tuff_staging staging;
    tuff_status status = tuff_stream_open(stream, bytes, &staging);
    if (status == TUFF_OK)
        status = use(stream, from, bytes, false);
    if (status != TUFF_OK)
        return status;
    record_copy(stream, staging.handle, from.buffer->handle,
                (VkBufferCopy){from.offset, staging.offset, bytes});
    tuff_stream_complete_later(
        stream,
        (tuff_completion){TUFF_COMPLETE_DOWNLOAD, .as.download = {to, staging.mapping, bytes}});
    return close_piece(stream, work, bytes);
}

static tuff_status copy_piece(tuff_stream *stream, place to, place from, uint64_t bytes,
                              tuff_timing *work)
{
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = use(stream, from, bytes, false);
    if (status == TUFF_OK)
        status = use(stream, to, bytes, true);
    if (status != TUFF_OK)
        return status;
    record_copy(stream, to.buffer->handle, from.buffer->handle,
                (VkBufferCopy){from.offset, to.offset, bytes});
    return close_piece(stream, work, bytes);
}

/* Where memory is unified, a buffer that no work is using needs no command at all. */
static bool is_in_reach(const tuff_stream *stream, tuff_buffer *buffer)
{
    return buffer->mapping && !buffer->whole && !stream->recording && !stream->options.profile &&
           tuff_object_is_idle(&buffer->object);
}

static uint64_t next_piece(uint64_t done, uint64_t bytes)
{
    return bytes - done < TUFF_STAGING_BYTES ? bytes - done : TUFF_STAGING_BYTES;
}

tuff_status tuff_stream_upload(tuff_stream *stream, tuff_buffer *to, uint64_t offset,
                               const void *from, uint64_t bytes)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_status status = check_range(stream, "upload", to, DESTINATION, offset, bytes);
    if (status == TUFF_OK)
        status = check_host(stream, "upload", from, bytes);
    if (status != TUFF_OK || bytes == 0)
        return status;
    if (is_in_reach(stream, to)) {
        memmove(to->mapping + offset, from, bytes);
        return TUFF_OK;
    }
    tuff_timing work = {TUFF_WORK_UPLOAD};
    for (uint64_t done = 0; done < bytes && status == TUFF_OK; done += TUFF_STAGING_BYTES) {
        uint64_t piece = next_piece(done, bytes);
        status = upload_piece(stream, place_in(to, offset + done), (const char *)from + done, piece,
                              piece, &work);
    }
    return status;
}

tuff_status tuff_stream_download(tuff_stream *stream, void *to, tuff_buffer *from, uint64_t offset,
                                 uint64_t bytes)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_device *device = stream->object.device;
    tuff_status status = tuff_stream_refuse_in_recording(stream, "download");
    if (status == TUFF_OK)
        status = check_range(stream, "download", from, SOURCE, offset, bytes);
    if (status != TUFF_OK || bytes == 0)
        return status;
    if (!to || (is_in_reach(stream, from) && tuff_heap_is_cached(device, from->range))) {
        status = check_host(stream, "download", to, bytes);
        if (status == TUFF_OK && to)
            memmove(to, from->mapping + offset, bytes);
        return status;
    }
    tuff_timing work = {TUFF_WORK_DOWNLOAD};
    for (uint64_t done = 0; done < bytes && status == TUFF_OK; done += TUFF_STAGING_BYTES)
        status = download_piece(stream, (char *)to + done, place_in(from, offset + done),
                                next_piece(done, bytes), &work);
    return status;
}

/* Vulkan leaves a copy onto itself undefined. */
static tuff_status copy_through_temporary(tuff_stream *stream, place to, place from, uint64_t bytes,
                                          tuff_timing *work)
{
    tuff_device *device = stream->object.device;
    tuff_buffer *temporary;
    tuff_status status =
        tuff_buffer_make(device, &device->heaps.device, bytes, &temporary, &stream->failure);
    if (status == TUFF_OK)
        status = copy_piece(stream, place_in(temporary, 0), from, bytes, work);
    if (status == TUFF_OK)
        status = copy_piece(stream, to, place_in(temporary, 0), bytes, work);
    tuff_buffer_release(temporary);
    return status;
}

tuff_status tuff_stream_copy(tuff_stream *stream, tuff_buffer *to, uint64_t to_offset,
                             tuff_buffer *from, uint64_t from_offset, uint64_t bytes)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_status status =
        check_range(stream, "a copy's destination", to, DESTINATION, to_offset, bytes);
    if (status == TUFF_OK)
        status = check_range(stream, "a copy's source", from, SOURCE, from_offset, bytes);
    if (status != TUFF_OK || bytes == 0)
        return status;
    place target = place_in(to, to_offset), source = place_in(from, from_offset);
    tuff_timing work = {TUFF_WORK_COPY};
    if (to->handle == from->handle && target.offset < source.offset + bytes &&
        source.offset < target.offset + bytes)
        return copy_through_temporary(stream, target, source, bytes, &work);
    return copy_piece(stream, target, source, bytes, &work);
}

/* From the first byte that the ranges touch on one side to the last. */
typedef struct span {
    uint64_t begin, end;
} span;

static tuff_status widen(tuff_stream *stream, span *all, const tuff_buffer *buffer,
                         VkBufferUsageFlags usage, uint64_t offset, uint64_t bytes)
{
    all->begin = offset < all->begin ? offset : all->begin;
    all->end = offset + bytes > all->end ? offset + bytes : all->end;
    return bytes ? check_range(stream, "a copy's range", buffer, usage, offset, bytes)
                 : TUFF_FAIL(&stream->failure, TUFF_INVALID, "a copy's range is empty");
}

tuff_status tuff_stream_copy_ranges(tuff_stream *stream, tuff_buffer *to, tuff_buffer *from,
                                    const tuff_copy_range *ranges, uint32_t count)
{
    if (!stream)
        return TUFF_INVALID;
    if (!ranges || count == 0)
        return count ? TUFF_FAIL(&stream->failure, TUFF_INVALID, "a copy's ranges are NULL")
                     : TUFF_OK;
    tuff_device *device = stream->object.device;
    if (!tuff_rt_reserve(&device->allocator, &stream->scratch, count * sizeof(VkBufferCopy), 1))
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    VkBufferCopy *regions = stream->scratch.items;
    span read = {UINT64_MAX}, written = {UINT64_MAX};
    uint64_t total = 0;
    for (const tuff_copy_range *r = ranges; r < ranges + count; total += r++->bytes) {
        tuff_status status = widen(stream, &read, from, SOURCE, r->from_offset, r->bytes);
        if (status == TUFF_OK)
            status = widen(stream, &written, to, DESTINATION, r->to_offset, r->bytes);
        if (status != TUFF_OK)
            return status;
        regions[r - ranges] =
            (VkBufferCopy){from->offset + r->from_offset, to->offset + r->to_offset, r->bytes};
    }
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = use(stream, place_in(from, read.begin), read.end - read.begin, false);
    if (status == TUFF_OK)
        status = use(stream, place_in(to, written.begin), written.end - written.begin, true);
    if (status != TUFF_OK)
        return status;
    tuff_stream_order(stream, false);
    device->vk.CmdCopyBuffer(stream->batch->commands, from->handle, to->handle, count, regions);
    return close_piece(stream, &(tuff_timing){TUFF_WORK_COPY}, total);
}

/* The shortest prefix of 1, 2 or 4 bytes whose repetition is the pattern; else all of it. */
static size_t period_of(const char *pattern, size_t size)
{
    for (size_t period = 1; period <= 4; period *= 2)
        if (size % period == 0 && memcmp(pattern, pattern + period, size - period) == 0)
            return period;
    return size;
}

static tuff_status fill_piece(tuff_stream *stream, place to, uint32_t word, uint64_t bytes,
                              tuff_timing *work)
{
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = use(stream, to, bytes, true);
    if (status != TUFF_OK)
        return status;
    tuff_stream_order(stream, false);
    stream->object.device->vk.CmdFillBuffer(stream->batch->commands, to.buffer->handle, to.offset,
                                            bytes, word);
    return close_piece(stream, work, bytes);
}

/* The device fills only aligned words, so the odd bytes at either end are uploaded. */
static tuff_status fill_by_words(tuff_stream *stream, place to, uint64_t bytes, const char *pattern,
                                 size_t period, tuff_timing *work)
{
    char repeated[8];
    for (size_t i = 0; i < sizeof repeated; i++)
        repeated[i] = pattern[i % period];
    uint64_t head = (uint64_t)tuff_min((int64_t)(-to.offset % 4), (int64_t)bytes),
             tail = (bytes - head) % 4;
    uint32_t word;
    memcpy(&word, repeated + head, sizeof word);
    tuff_status status = head > 0 ? upload_piece(stream, to, repeated, head, head, work) : TUFF_OK;
    if (status == TUFF_OK && bytes > head + tail)
        status = fill_piece(stream, advance(to, head), word, bytes - head - tail, work);
    if (status == TUFF_OK && tail > 0)
        status = upload_piece(stream, advance(to, bytes - tail), repeated + head, tail, tail, work);
    return status;
}

/* Uploads a seed, and then copies what is filled so far to after itself. */
static tuff_status fill_by_doubling(tuff_stream *stream, place to, uint64_t bytes,
                                    const char *pattern, size_t period, tuff_timing *work)
{
    uint64_t done =
        (uint64_t)tuff_min((int64_t)tuff_round_up(FILL_SEED_BYTES, period), (int64_t)bytes);
    tuff_status status = upload_piece(stream, to, pattern, period, done, work);
    for (; done < bytes && status == TUFF_OK; done *= 2)
        status = copy_piece(stream, advance(to, done), to,
                            (uint64_t)tuff_min((int64_t)done, (int64_t)(bytes - done)), work);
    return status;
}

tuff_status tuff_stream_fill(tuff_stream *stream, tuff_buffer *to, uint64_t offset, uint64_t bytes,
                             const void *pattern, size_t pattern_bytes)
{
    if (!stream)
        return TUFF_INVALID;
    if (!pattern || pattern_bytes == 0 || bytes % pattern_bytes != 0)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "fill: it needs a pattern whose size divides its %" PRIu64 " bytes",
                         bytes);
    tuff_status status = check_host(stream, "fill", pattern, pattern_bytes);
    size_t period = period_of(pattern, pattern_bytes);
    bool is_by_words = 4 % period == 0;
    if (status == TUFF_OK)
        status = check_range(stream, "fill", to, is_by_words ? DESTINATION : DESTINATION | SOURCE,
                             offset, bytes);
    if (status != TUFF_OK || bytes == 0)
        return status;
    tuff_timing work = {TUFF_WORK_FILL};
    if (is_by_words)
        return fill_by_words(stream, place_in(to, offset), bytes, pattern, period, &work);
    return fill_by_doubling(stream, place_in(to, offset), bytes, pattern, period, &work);
}
