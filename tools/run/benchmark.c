/* --benchmark: the median time of a call, over batches that each end with one wait. */
#include "tools/run/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH_NS = 50000000, TOTAL_NS = 1000000000, FEWEST_BATCHES = 3, MOST_PROFILED_CALLS = 50 };

static uint64_t time_batch(tuff_session *session, uint64_t calls)
{
    uint64_t start = tuff_system_clock();
    for (uint64_t i = 0; i < calls; i++)
        tuff_call_entry(session);
    tuff_require_ok(session, tuff_instance_wait(session->instance, NULL));
    return tuff_system_clock() - start + 1;
}

/* The calls that fill a batch. Finding that out also records the call and warms the device up. */
static uint64_t choose_batch(tuff_session *session)
{
    time_batch(session, 1);
    uint64_t calls = 1, elapsed;
    while ((elapsed = time_batch(session, calls)) < BATCH_NS / 4)
        calls *= 2;
    return (calls * BATCH_NS + elapsed - 1) / elapsed;
}

static int by_size(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

void tuff_benchmark(tuff_session *session, uint64_t first_call_ns)
{
    session->is_quiet = true;
    uint64_t calls = choose_batch(session), launches = session->instance->launches;
    TUFF_LIST(uint64_t) times = {0};
    for (uint64_t total = 0; total < TOTAL_NS || times.count < FEWEST_BATCHES;) {
        uint64_t elapsed = time_batch(session, calls);
        TUFF_PUSH(&session->ctx.arena, &times, elapsed);
        total += elapsed;
    }
    qsort(times.items, times.count, sizeof *times.items, by_size);
    uint64_t median = (times.items[(times.count - 1) / 2] + times.items[times.count / 2]) / 2;
    (void)fflush(stdout);
    (void)fprintf(stderr, "benchmark: %.1f us, %" PRIu64 " launches, %.1f MB, first call %.2f s\n",
                  (double)median / 1e3 / (double)calls,
                  (session->instance->launches - launches) / (calls * times.count),
                  (double)tuff_device_peak_bytes(session->device) / 1e6,
                  (double)first_call_ns / 1e9);
    if (!session->settings.profile && !session->settings.trace)
        return;
    session->instance->options.never_replay = true;
    tuff_start_profile(session);
    session->profile.call_count = (uint64_t)tuff_min(2 * (int64_t)calls, MOST_PROFILED_CALLS);
    time_batch(session, session->profile.call_count);
}
