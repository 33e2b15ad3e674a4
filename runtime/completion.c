/* The host's part of finished work: downloads, kernels' messages, and timings. */
#include "runtime/bulk_copy.h"
#include "runtime/stream.h"
#include "support/message.h"

#include <inttypes.h>
#include <string.h>

static bool print_record(tuff_stream *stream, const tuff_message *message, const uint32_t *words,
                         uint32_t index_bits)
{
    tuff_rt_list *text = &stream->text;
    for (;;) {
        tuff_writer writer = tuff_writer_over(text->items, text->capacity);
        tuff_message_format(&writer, message, words, index_bits);
        if (writer.length < text->capacity) {
            stream->options.print(stream->options.user, text->items, writer.length);
            return true;
        }
        if (!tuff_rt_reserve(&stream->object.device->allocator, text, writer.length + 1, 1))
            return false;
    }
}

static uint32_t longest_record(const tuff_signature *signature)
{
    int64_t longest = 0;
    for (uint32_t i = 0; i < signature->message_count; i++)
        longest =
            tuff_max(longest, tuff_message_words(&signature->messages[i], signature->index_bits));
    return (uint32_t)longest + 1;
}

static tuff_status print_records(tuff_stream *stream, const tuff_signature *signature,
                                 const uint32_t *words, tuff_failure *failure)
{
    const uint32_t capacity = TUFF_MESSAGE_WORDS - TUFF_FIRST_RECORD_WORD,
                   claimed = words[TUFF_CLAIMED_WORD];
    const uint32_t *records = words + TUFF_FIRST_RECORD_WORD;
    /* A record that would not fit was not written, so the last few words may hold anything. */
    int64_t end = claimed <= capacity ? claimed : (int64_t)capacity - longest_record(signature);
    for (int64_t at = 0; at < end;) {
        const tuff_message *message =
            records[at] < signature->message_count ? &signature->messages[records[at]] : NULL;
        const uint32_t *values = records + at + 1;
        if (message)
            at += 1 + (int64_t)tuff_message_words(message, signature->index_bits);
        if (!message || at > capacity)
            return TUFF_FAIL(failure, TUFF_PROGRAM_FAULT, "kernel '%s' wrote over its own messages",
                             signature->name);
        if (!message->is_assertion && !print_record(stream, message, values, signature->index_bits))
            return TUFF_FAIL_NO_MEMORY(failure);
    }
    if (claimed > capacity)
        return TUFF_FAIL(failure, TUFF_NO_MEMORY,
                         "kernel '%s' printed more than the %" PRIu32
                         " words that one launch can hold; the rest is lost",
                         signature->name, capacity);
    return TUFF_OK;
}

static void report_assertion(tuff_stream *stream, const tuff_signature *signature, uint32_t number)
{
    if (stream->fault != TUFF_OK)
        return;
    tuff_failure place = {""}, failure;
    const tuff_message *message =
        number < signature->message_count ? &signature->messages[number] : NULL;
    if (message && message->file[0])
        tuff_rt_explain(&place, "%s:%" PRIu32 ":%" PRIu32 ": ", message->file, message->line,
                        message->column);
    if (number + 1 == TUFF_LOOPS_WERE_CUT)
        tuff_rt_explain(&failure,
                        "kernel '%s' ran too long for this driver, which %s (endsLongLoops)",
                        signature->name, tuff_fault_of(TUFF_FEATURE_endsLongLoops)->symptom);
    else
        tuff_rt_explain(&failure, "%sassertion failed in kernel '%s': %s", place.message,
                        signature->name, message ? message->text : "");
    tuff_stream_note_fault(stream, TUFF_PROGRAM_FAULT, &failure);
    if (!message || !message->file[0])
        return;
    tuff_rt_explain(&stream->assertion_file, "%s", message->file);
    stream->assertion = (tuff_diagnostic){
        TUFF_SEVERITY_ERROR, stream->fault_message.message + strlen(place.message),
        stream->assertion_file.message, message->line, message->column};
}

/* A recording uses the words again. A later replay may be running, so an assertion that it is yet
 * to fail must not be wiped out. */
static void deliver_messages(tuff_stream *stream, const tuff_kernel *kernel, uint32_t *words)
{
    if (words[TUFF_ASSERTION_WORD] != 0) {
        report_assertion(stream, &kernel->signature, words[TUFF_ASSERTION_WORD] - 1);
        words[TUFF_ASSERTION_WORD] = 0;
    }
    if (kernel->prints && stream->options.print) {
        tuff_failure failure;
        tuff_status status = print_records(stream, &kernel->signature, words, &failure);
        if (status != TUFF_OK)
            tuff_stream_note_fault(stream, status, &failure);
    }
    if (kernel->prints)
        words[TUFF_CLAIMED_WORD] = 0;
}

/* The device's counter may wrap within a minute, so the steps between its readings are added up.
 * A step of nearly its whole range is a small one backward. */
static uint64_t nanoseconds(tuff_stream *stream, uint64_t ticks)
{
    const tuff_device *device = stream->object.device;
    uint64_t range = tuff_truncate(UINT64_MAX, device->timestamp_bits);
    uint64_t step = (ticks - stream->last_timestamp) & range;
    if (!stream->has_timestamp || step < range - range / 1024) {
        stream->elapsed_ticks += stream->has_timestamp ? step : 0;
        stream->last_timestamp = ticks;
        stream->has_timestamp = true;
    }
    double period = device->abilities.properties.limits.timestampPeriod;
    return (uint64_t)((double)stream->elapsed_ticks * period);
}

static void deliver_timing(tuff_stream *stream, const tuff_batch *batch, uint32_t command,
                           tuff_timing timing)
{
    static const char *const names[] = {[TUFF_WORK_UPLOAD] = "upload",
                                        [TUFF_WORK_DOWNLOAD] = "download",
                                        [TUFF_WORK_COPY] = "copy",
                                        [TUFF_WORK_FILL] = "fill",
                                        [TUFF_WORK_REPLAY] = "replay"};
    if (batch->timestamps) {
        uint64_t ticks[2];
        tuff_failure failure;
        tuff_status status =
            TUFF_CALL(batch->device, &failure, GetQueryPoolResults, batch->timestamps, 2 * command,
                      2, sizeof ticks, ticks, sizeof ticks[0],
                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        if (status != TUFF_OK) {
            tuff_stream_note_fault(stream, status, &failure);
            return;
        }
        timing.start_ns = nanoseconds(stream, ticks[0]);
        timing.end_ns = nanoseconds(stream, ticks[1]);
    }
    if (!timing.name)
        timing.name = names[timing.kind];
    stream->options.profile(stream->options.user, &timing);
}

void tuff_stream_complete(tuff_stream *stream, const tuff_batch *batch)
{
    uint32_t timed = 0;
    for (size_t i = 0; i < batch->completions.count; i++) {
        const tuff_completion *c = (const tuff_completion *)batch->completions.items + i;
        if (c->kind == TUFF_COMPLETE_TIMING) {
            deliver_timing(stream, batch, timed++, c->as.timing);
        } else if (c->kind == TUFF_COMPLETE_MESSAGES) {
            deliver_messages(stream, c->as.messages.kernel, c->as.messages.words);
        } else if (c->as.download.to) {
            tuff_rt_bulk_copy(c->as.download.to, c->as.download.from, c->as.download.bytes);
            stream->pending_downloads--;
        }
    }
}
