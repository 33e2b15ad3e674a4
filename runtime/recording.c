/* A recording is a batch that is never submitted: secondary command buffers, with their own
 * barriers, that other batches run. Drivers copy such a buffer when it is run, so a long recording
 * is cut into segments, and the device starts on the first while the host copies the rest. */
#include "runtime/stream.h"

/* Where the first segments end. They are short, so that an idle device starts soon. */
static const uint32_t early_ends[] = {32, 128};

static void finalize(tuff_object *object)
{
    tuff_recording *recording = (tuff_recording *)object;
    tuff_batch_release(&recording->batch);
    tuff_rt_free(&object->device->allocator, recording->segments.items);
}

const tuff_recording *tuff_as_recording(const tuff_object *object)
{
    return object->finalize == finalize ? (const tuff_recording *)object : NULL;
}

static tuff_status end_segment(tuff_recording *recording, tuff_failure *failure)
{
    tuff_batch *batch = &recording->batch;
    if (recording->status != TUFF_OK)
        return TUFF_FAIL(failure, recording->status, "the recording has failed");
    if (!tuff_rt_append(&batch->device->allocator, &recording->segments, &batch->commands,
                        sizeof batch->commands))
        return TUFF_FAIL_NO_MEMORY(failure);
    return tuff_batch_end(batch, failure);
}

tuff_status tuff_recording_continue(tuff_recording *recording, tuff_failure *failure)
{
    size_t number = recording->segments.count;
    uint32_t length = number < TUFF_COUNT(early_ends) ? early_ends[number] : TUFF_BATCH_COMMANDS;
    if (recording->batch.command_count % length != 0)
        return TUFF_OK;
    recording->status = end_segment(recording, failure);
    recording->batch.commands = VK_NULL_HANDLE;
    if (recording->status == TUFF_OK)
        recording->status = tuff_batch_begin(&recording->batch, failure);
    return recording->status;
}

tuff_status tuff_stream_begin_recording(tuff_stream *stream)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_status status = tuff_stream_refuse_in_recording(stream, "begin another recording");
    if (status == TUFF_OK) /* a recorded upload may read what a download is still to write */
        status =
            stream->pending_downloads > 0 ? tuff_stream_drain(stream) : tuff_stream_flush(stream);
    if (status != TUFF_OK)
        return status;
    tuff_recording *recording =
        tuff_object_create(stream->object.device, sizeof *recording, finalize);
    if (!recording)
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    recording->batch.device = stream->object.device;
    recording->batch.is_recording = true;
    status = tuff_batch_begin(&recording->batch, &stream->failure);
    if (status != TUFF_OK) {
        tuff_object_release(&recording->object);
        return status;
    }
    stream->recording = recording;
    stream->batch = &recording->batch;
    return TUFF_OK;
}

tuff_status tuff_stream_end_recording(tuff_stream *stream, tuff_recording **recording)
{
    *recording = NULL;
    if (!stream)
        return TUFF_INVALID;
    tuff_recording *made = stream->recording;
    if (!made)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "the stream is not recording");
    stream->recording = NULL;
    stream->batch = NULL;
    tuff_status status = end_segment(made, &stream->failure);
    *recording = tuff_object_hand_out(made, status);
    return status;
}

void tuff_recording_destroy(tuff_recording *recording)
{
    tuff_object_take_back(recording);
}

static tuff_status replay_segment(tuff_stream *stream, tuff_recording *recording, size_t index)
{
    tuff_device *device = stream->object.device;
    bool is_last = index + 1 == recording->segments.count;
    const tuff_completion *messages = recording->batch.completions.items;
    size_t message_count = is_last ? recording->batch.completions.count : 0;
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = tuff_batch_keep(stream->batch, &recording->object, &stream->failure);
    if (status != TUFF_OK)
        return status;
    tuff_batch *batch = stream->batch;
    if (!tuff_rt_reserve(&device->allocator, &batch->completions, message_count + 1,
                         sizeof *messages))
        return TUFF_FAIL_NO_MEMORY(&stream->failure);

    tuff_hazards_note_all(&batch->hazards);
    tuff_stream_order(stream, !recording->batch.has_other_work);
    device->vk.CmdExecuteCommands(batch->commands, 1,
                                  (const VkCommandBuffer *)recording->segments.items + index);
    batch->pipeline = VK_NULL_HANDLE;
    for (size_t i = 0; i < message_count; i++)
        tuff_stream_complete_later(stream, messages[i]);
    return tuff_stream_close(stream, (tuff_timing){TUFF_WORK_REPLAY, .continues = index > 0});
}

static bool prints(const tuff_recording *recording)
{
    const tuff_completion *messages = recording->batch.completions.items;
    for (size_t i = 0; i < recording->batch.completions.count; i++)
        if (messages[i].as.messages.kernel->prints)
            return true;
    return false;
}

tuff_status tuff_stream_replay(tuff_stream *stream, tuff_recording *recording)
{
    if (!stream)
        return TUFF_INVALID;
    if (!recording || recording->object.device != stream->object.device)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "a stream can replay only a recording of its own device");
    tuff_status status = tuff_stream_refuse_in_recording(stream, "replay");
    bool was_idle = stream->submitted == stream->retired;
    bool is_long = recording->batch.command_count >= TUFF_FIRST_BATCH_COMMANDS;
    for (size_t i = 0, count = recording->segments.count; i < count && status == TUFF_OK; i++) {
        status = replay_segment(stream, recording, i);
        bool is_short = !is_long || (i < TUFF_COUNT(early_ends) && i + 1 < count);
        if (status == TUFF_OK && (was_idle || !is_short))
            status = tuff_stream_flush(stream);
    }
    /* What it prints must be read before the next replay writes over it. */
    return status == TUFF_OK && prints(recording) ? tuff_stream_drain(stream) : status;
}
