/* Opens, submits and retires a stream's batches. */
#include "runtime/stream.h"

#include <string.h>

enum {
    MOST_FRESH_BYTES = 64 << 20, /* buffers are freed only when their batch is retired */
    STAGING_ALIGNMENT = 64,
    POLL_NANOSECONDS = 20000000
};

static tuff_batch *batch_at(tuff_stream *stream, uint64_t number)
{
    return &stream->ring[number % TUFF_STREAM_BATCHES];
}

void tuff_stream_note_fault(tuff_stream *stream, tuff_status status, const tuff_failure *message)
{
    if (stream->fault == TUFF_OK) {
        stream->fault = status;
        stream->fault_message = *message;
        stream->assertion.file = NULL;
    }
}

static void cancel_downloads(tuff_stream *stream, tuff_batch *batch)
{
    tuff_completion *completions = batch->completions.items;
    for (size_t i = 0; i < batch->completions.count; i++) {
        if (completions[i].kind == TUFF_COMPLETE_DOWNLOAD && completions[i].as.download.to) {
            completions[i].as.download.to = NULL;
            stream->pending_downloads--;
        }
    }
}

static tuff_status wait_for_fence(tuff_stream *stream, VkFence fence)
{
    tuff_device *device = stream->object.device;
    const tuff_stream_options *options = &stream->options;
    uint64_t timeout = options->is_interrupted ? POLL_NANOSECONDS : UINT64_MAX;
    for (;;) {
        VkResult result = device->vk.WaitForFences(device->handle, 1, &fence, VK_TRUE, timeout);
        if (result != VK_TIMEOUT)
            return tuff_device_status(device, result, "vkWaitForFences", &stream->failure);
        if (options->is_interrupted && options->is_interrupted(options->user))
            return TUFF_FAIL(&stream->failure, TUFF_INTERRUPTED, "the wait was interrupted");
    }
}

/* A wait that fails, with the device still there, leaves the batch in flight. */
static tuff_status retire_oldest(tuff_stream *stream)
{
    tuff_device *device = stream->object.device;
    tuff_batch *batch = batch_at(stream, stream->retired);
    tuff_status status = wait_for_fence(stream, batch->fence);
    if (status == TUFF_OK)
        status = tuff_device_health(device, &stream->failure);
    if (status != TUFF_OK)
        return tuff_stream_explain_loss(stream, status);
    tuff_stream_complete(stream, batch);
    tuff_batch_reset(batch);
    stream->retired++;
    return TUFF_OK;
}

static tuff_status submit(tuff_stream *stream)
{
    tuff_batch *batch = stream->batch;
    if (!batch)
        return TUFF_OK;
    stream->batch = NULL;
    tuff_status status = tuff_batch_end(batch, &stream->failure);
    if (status == TUFF_OK)
        status = tuff_device_submit(batch->device, batch->commands, batch->fence, &stream->failure);
    if (status == TUFF_OK) {
        stream->submitted++;
        return TUFF_OK;
    }
    tuff_stream_explain_loss(stream, status);
    tuff_stream_note_fault(stream, status, &stream->failure); /* earlier calls' work is lost too */
    cancel_downloads(stream, batch);
    tuff_batch_reset(batch);
    return status;
}

static tuff_status begin_next_batch(tuff_stream *stream)
{
    tuff_status status = TUFF_OK;
    if (stream->submitted - stream->retired == TUFF_STREAM_BATCHES)
        status = retire_oldest(stream);
    tuff_batch *batch = batch_at(stream, stream->submitted);
    if (status == TUFF_OK)
        status = tuff_batch_begin(batch, &stream->failure);
    if (status == TUFF_OK)
        stream->batch = batch;
    return status;
}

/* What the ring cannot hold gets a buffer of its own, as does all that a recording keeps. */
static tuff_status take_own_staging(tuff_stream *stream, uint64_t bytes, tuff_staging *staging)
{
    tuff_device *device = stream->object.device;
    tuff_buffer *buffer;
    tuff_status status =
        tuff_buffer_make(device, &device->heaps.host, bytes, &buffer, &stream->failure);
    if (status != TUFF_OK)
        return status;
    *staging = (tuff_staging){buffer->handle, buffer->offset, buffer->mapping};
    stream->batch->fresh_bytes += bytes;
    status = tuff_batch_keep(stream->batch, &buffer->object, &stream->failure);
    tuff_buffer_release(buffer);
    return status;
}

static tuff_status take_staging(tuff_stream *stream, uint64_t bytes, tuff_staging *staging)
{
    tuff_batch *batch = stream->batch;
    if (stream->recording || bytes > TUFF_STAGING_BYTES)
        return take_own_staging(stream, bytes, staging);
    if (!batch->staging) {
        tuff_status status =
            tuff_buffer_make(batch->device, &batch->device->heaps.host, TUFF_STAGING_BYTES,
                             &batch->staging, &stream->failure);
        if (status != TUFF_OK)
            return status;
    }
    const tuff_buffer *ring = batch->staging;
    *staging = (tuff_staging){ring->handle, ring->offset + batch->staging_used,
                              ring->mapping + batch->staging_used};
    batch->staging_used += tuff_round_up(bytes, STAGING_ALIGNMENT);
    return TUFF_OK;
}

tuff_status tuff_stream_open(tuff_stream *stream, uint64_t staging_bytes, tuff_staging *staging)
{
    tuff_device *device = stream->object.device;
    if (stream->recording && stream->recording->status != TUFF_OK)
        return TUFF_FAIL(&stream->failure, stream->recording->status, "the recording has failed");
    tuff_status status = tuff_device_health(device, &stream->failure);
    if (status == TUFF_OK && stream->batch && !stream->recording &&
        stream->batch->staging_used + staging_bytes > TUFF_STAGING_BYTES)
        status = submit(stream);
    if (status == TUFF_OK && !stream->batch)
        status = begin_next_batch(stream);
    if (status != TUFF_OK)
        return tuff_stream_explain_loss(stream, status);
    if (!tuff_rt_reserve(&device->allocator, &stream->batch->completions, 2,
                         sizeof(tuff_completion)))
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    return staging ? take_staging(stream, staging_bytes, staging) : TUFF_OK;
}

static bool is_profiling(const tuff_stream *stream)
{
    return stream->options.profile && !stream->recording;
}

static void write_timestamp(const tuff_batch *batch, uint32_t query)
{
    if (batch->timestamps)
        batch->device->vk.CmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                            batch->timestamps, query);
}

void tuff_stream_order(tuff_stream *stream, bool is_plain_launch)
{
    tuff_batch *batch = stream->batch;
    if (batch->command_count > 0 && is_profiling(stream))
        batch->hazards.has_conflict = true;
    batch->has_other_work |= !is_plain_launch;
    tuff_barrier_record(batch->device, batch->commands,
                        tuff_hazards_resolve(&batch->hazards, is_plain_launch));
    write_timestamp(batch, 2 * batch->command_count);
}

void tuff_stream_complete_later(tuff_stream *stream, tuff_completion completion)
{
    tuff_rt_list *list = &stream->batch->completions;
    ((tuff_completion *)list->items)[list->count++] = completion;
    stream->pending_downloads += completion.kind == TUFF_COMPLETE_DOWNLOAD;
}

tuff_status tuff_stream_close(tuff_stream *stream, tuff_timing work)
{
    tuff_batch *batch = stream->batch;
    write_timestamp(batch, 2 * batch->command_count + 1);
    work.tag = stream->tag;
    if (is_profiling(stream))
        tuff_stream_complete_later(stream,
                                   (tuff_completion){TUFF_COMPLETE_TIMING, .as.timing = work});
    batch->command_count++;
    if (stream->recording)
        return tuff_recording_continue(stream->recording, &stream->failure);
    if (batch->command_count >= stream->batch_limit) {
        stream->batch_limit = (uint32_t)tuff_min(2 * stream->batch_limit, TUFF_BATCH_COMMANDS);
        return submit(stream);
    }
    bool is_full =
        batch->staging_used >= TUFF_STAGING_BYTES || batch->fresh_bytes >= MOST_FRESH_BYTES;
    return is_full ? submit(stream) : TUFF_OK;
}

tuff_status tuff_stream_drain(tuff_stream *stream)
{
    tuff_status status = tuff_stream_flush(stream);
    while (status == TUFF_OK && stream->retired < stream->submitted)
        status = retire_oldest(stream);
    stream->batch_limit = TUFF_FIRST_BATCH_COMMANDS;
    if (status == TUFF_OK)
        return TUFF_OK;
    /* The caller will take its memory back, so nothing may write to it later. */
    if (stream->pending_downloads > 0)
        tuff_stream_note_fault(stream, status, &stream->failure);
    for (int i = 0; i < TUFF_STREAM_BATCHES; i++)
        cancel_downloads(stream, &stream->ring[i]);
    return status;
}

tuff_status tuff_stream_await_host_memory(tuff_stream *stream, const void *memory, uint64_t bytes)
{
    uintptr_t begin = (uintptr_t)memory;
    for (int i = 0; i < TUFF_STREAM_BATCHES && stream->pending_downloads > 0; i++) {
        const tuff_completion *completions = stream->ring[i].completions.items;
        for (size_t j = 0; j < stream->ring[i].completions.count; j++) {
            if (completions[j].kind != TUFF_COMPLETE_DOWNLOAD)
                continue;
            uintptr_t to = (uintptr_t)completions[j].as.download.to;
            if (to < begin + bytes && begin < to + completions[j].as.download.bytes)
                return tuff_stream_drain(stream);
        }
    }
    return TUFF_OK;
}

tuff_status tuff_stream_refuse_in_recording(tuff_stream *stream, const char *what)
{
    if (stream->recording)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "a stream that is recording cannot %s",
                         what);
    return TUFF_OK;
}

tuff_status tuff_stream_flush(tuff_stream *stream)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_status status = tuff_device_health(stream->object.device, &stream->failure);
    if (status == TUFF_OK)
        status = tuff_stream_refuse_in_recording(stream, "submit work or wait for it");
    return status == TUFF_OK ? submit(stream) : tuff_stream_explain_loss(stream, status);
}

tuff_status tuff_stream_synchronize(tuff_stream *stream)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_status status = tuff_stream_drain(stream);
    if (stream->recording)
        return status;
    if (stream->fault != TUFF_OK && status != TUFF_DEVICE_LOST) {
        status = stream->fault;
        stream->failure = stream->fault_message;
    }
    stream->fault = TUFF_OK;
    return status;
}

static void finalize(tuff_object *object)
{
    tuff_stream *stream = (tuff_stream *)object;
    if (stream->recording) {
        tuff_object_release(&stream->recording->object);
        stream->recording = NULL;
        stream->batch = NULL;
    }
    stream->options.is_interrupted = NULL;
    (void)tuff_stream_drain(stream);
    for (uint64_t number = stream->retired; number < stream->submitted; number++)
        tuff_device_outwait(object->device, batch_at(stream, number)->fence);
    for (int i = 0; i < TUFF_STREAM_BATCHES; i++)
        tuff_batch_release(&stream->ring[i]);
    tuff_rt_free(&object->device->allocator, stream->scratch.items);
    tuff_rt_free(&object->device->allocator, stream->text.items);
}

tuff_status tuff_stream_create(tuff_device *device, const tuff_stream_options *options,
                               tuff_stream **stream, tuff_failure *failure)
{
    *stream = NULL;
    tuff_stream_options settings;
    tuff_status status = tuff_rt_read_options(&settings, sizeof settings, options, failure);
    if (status == TUFF_OK)
        status = tuff_device_health(device, failure);
    if (status != TUFF_OK)
        return status;
    tuff_stream *made = tuff_object_create(device, sizeof *made, finalize);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    made->options = settings;
    made->batch_limit = TUFF_FIRST_BATCH_COMMANDS;
    for (int i = 0; i < TUFF_STREAM_BATCHES; i++) {
        made->ring[i].device = device;
        made->ring[i].is_timed = settings.profile && device->timestamp_bits > 0;
    }
    *stream = tuff_object_hand_out(made, TUFF_OK);
    return TUFF_OK;
}

void tuff_stream_destroy(tuff_stream *stream)
{
    tuff_object_take_back(stream);
}

const char *tuff_stream_error(const tuff_stream *stream)
{
    return stream ? stream->failure.message : "the stream is NULL";
}

const tuff_diagnostic *tuff_stream_assertion(const tuff_stream *stream)
{
    bool is_last_failure = stream && stream->assertion.file &&
                           strcmp(stream->failure.message, stream->fault_message.message) == 0;
    return is_last_failure ? &stream->assertion : NULL;
}

void tuff_stream_tag(tuff_stream *stream, const void *tag)
{
    if (stream)
        stream->tag = tag;
}
