/* A recording is a batch that is never submitted: a secondary command buffer, with its own
 * barriers, that other batches run. */
#include "runtime/stream.h"

static void finalize(tuff_object *object)
{
    tuff_batch_release(&((tuff_recording *)object)->batch);
}

tuff_status tuff_stream_begin_recording(tuff_stream *stream)
{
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
    tuff_recording *made = stream->recording;
    if (!made)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "the stream is not recording");
    stream->recording = NULL;
    stream->batch = NULL;
    tuff_status status = tuff_batch_end(&made->batch, &stream->failure);
    *recording = tuff_object_hand_out(made, status);
    return status;
}

void tuff_recording_destroy(tuff_recording *recording)
{
    tuff_object_take_back(recording);
}

tuff_status tuff_stream_replay(tuff_stream *stream, tuff_recording *recording)
{
    tuff_device *device = stream->object.device;
    if (!recording || recording->object.device != device)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "a stream can replay only a recording of its own device");
    const tuff_rt_list *messages = &recording->batch.completions;
    tuff_status status = tuff_stream_refuse_in_recording(stream, "replay");
    if (status == TUFF_OK)
        status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = tuff_batch_keep(stream->batch, &recording->object, &stream->failure);
    if (status != TUFF_OK)
        return status;
    tuff_batch *batch = stream->batch;
    if (!tuff_rt_reserve(&device->allocator, &batch->completions, messages->count + 1,
                         sizeof(tuff_completion)))
        return TUFF_FAIL_NO_MEMORY(&stream->failure);

    batch->hazards.has_conflict = batch->command_count > 0; /* it may touch anything */
    tuff_stream_order(stream, false);
    device->vk.CmdExecuteCommands(batch->commands, 1, &recording->batch.commands);
    batch->hazards = (tuff_hazards){0}; /* it ended with a barrier */
    batch->pipeline = VK_NULL_HANDLE;
    for (size_t i = 0; i < messages->count; i++)
        tuff_stream_complete_later(stream, ((const tuff_completion *)messages->items)[i]);
    status = tuff_stream_close(stream, (tuff_timing){TUFF_WORK_REPLAY});
    if (status != TUFF_OK)
        return status;
    if (messages->count > 0) /* they must be read before the next replay writes over them */
        return tuff_stream_drain(stream);
    return recording->batch.command_count >= stream->batch_limit ? tuff_stream_flush(stream)
                                                                 : TUFF_OK;
}
