/* Says which kernels a stream had in flight when its device was lost. */
#include "runtime/stream.h"
#include "support/writer.h"

static void list_kernels(tuff_writer *list, const tuff_batch *batch)
{
    tuff_object *const *objects = batch->objects.items;
    for (size_t i = 0; i < batch->objects.count && list->length < list->capacity; i++) {
        const tuff_recording *recording = tuff_as_recording(objects[i]);
        const tuff_kernel *kernel = tuff_as_kernel(objects[i]);
        if (recording)
            list_kernels(list, &recording->batch);
        if (!kernel)
            continue;
        char quoted[128];
        tuff_writer name = tuff_writer_over(quoted, sizeof quoted);
        tuff_writer_add(&name, "'%s'", kernel->signature.name);
        if (!strstr(list->text, quoted))
            tuff_writer_add(list, "%s%s", list->length ? ", " : "", quoted);
    }
}

tuff_status tuff_stream_explain_loss(tuff_stream *stream, tuff_status status)
{
    if (status != TUFF_DEVICE_LOST)
        return status;
    if (!stream->loss.message[0]) {
        char names[384];
        tuff_writer list = tuff_writer_over(names, sizeof names);
        /* The batch after the last is among them if it was lost as it was submitted. */
        uint64_t end = stream->submitted + (stream->batch == NULL);
        for (uint64_t number = stream->retired; number < end; number++)
            list_kernels(&list, &stream->ring[number % TUFF_STREAM_BATCHES]);
        tuff_rt_explain(&stream->loss, "%s%s%s%s", stream->failure.message,
                        list.length ? "; the kernels in flight were " : "", names,
                        list.length < sizeof names ? "" : "...");
    }
    stream->failure = stream->loss;
    return status;
}
