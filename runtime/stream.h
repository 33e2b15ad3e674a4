/* A stream is a ring of batches: one gathers commands while the device runs the others.
 *
 * A command is added in four steps. tuff_stream_open makes room; tuff_batch_use and its kin name
 * what the command touches; tuff_stream_order adds any barrier; and, once it is recorded,
 * tuff_stream_close counts it. A failure before the third step has added no work. */
#ifndef TUFF_RUNTIME_STREAM_H
#define TUFF_RUNTIME_STREAM_H

#include "runtime/batch.h"

enum { TUFF_STREAM_BATCHES = 4, TUFF_STAGING_BYTES = 4 << 20 };
enum {
    TUFF_FIRST_BATCH_COMMANDS = 16
}; /* an idle device should start soon; later batches double */

struct tuff_recording {
    tuff_object object;
    tuff_batch batch;
    tuff_rt_list segments; /* its finished command buffers */
    tuff_status status;    /* a failure between segments spoils it */
};

struct tuff_stream {
    tuff_object object;
    tuff_stream_options options;
    tuff_failure failure;
    const void *tag;

    /* Batch n is in place n % TUFF_STREAM_BATCHES. */
    tuff_batch ring[TUFF_STREAM_BATCHES];
    uint64_t submitted, retired;
    tuff_batch *batch; /* that takes commands: the next of the ring, a recording's, or NULL */
    tuff_recording *recording;
    uint32_t batch_limit;
    size_t pending_downloads;

    tuff_status fault; /* for the next synchronize to report */
    tuff_failure fault_message;
    tuff_diagnostic assertion; /* the last such fault that had a place */
    tuff_failure assertion_file;
    tuff_failure loss; /* of the device, once the stream has met it */
    bool has_timestamp;
    uint64_t last_timestamp, elapsed_ticks;
    tuff_rt_list scratch, text; /* of bytes: for a launch, and for a kernel's message */
};

/* A piece of host memory that the device can reach, and that lasts as long as the open batch. */
typedef struct tuff_staging {
    VkBuffer handle;
    uint64_t offset;
    char *mapping;
} tuff_staging;

/* Afterwards `stream->batch` takes a command and one completion. `staging` may be NULL. */
tuff_status tuff_stream_open(tuff_stream *stream, uint64_t staging_bytes, tuff_staging *staging);
void tuff_stream_order(tuff_stream *stream, bool is_plain_launch);
void tuff_stream_complete_later(tuff_stream *stream, tuff_completion completion);
tuff_status tuff_stream_close(tuff_stream *stream, tuff_timing work);

/* Submits all and waits for it, but leaves any fault for tuff_stream_synchronize. */
tuff_status tuff_stream_drain(tuff_stream *stream);

/* Drains the stream if a download is still to write any of this host memory. */
tuff_status tuff_stream_await_host_memory(tuff_stream *stream, const void *memory, uint64_t bytes);

/* Fails if the stream is recording; `what` says what cannot be done then. */
tuff_status tuff_stream_refuse_in_recording(tuff_stream *stream, const char *what);

/* Keeps the first thing that goes wrong as work runs. */
void tuff_stream_note_fault(tuff_stream *stream, tuff_status status, const tuff_failure *message);

/* recording.c: after each command. If the current segment is full, it begins the next. */
tuff_status tuff_recording_continue(tuff_recording *recording, tuff_failure *failure);

/* recording.c: NULL if it is another kind of object. */
const tuff_recording *tuff_as_recording(const tuff_object *object);

/* loss.c: returns `status`. If the device is lost, the message names the kernels in flight. */
tuff_status tuff_stream_explain_loss(tuff_stream *stream, tuff_status status);

/* completion.c: does the host's part of a batch that the device has finished. */
void tuff_stream_complete(tuff_stream *stream, const tuff_batch *batch);

#endif
