/* A C library stores around the cache only for copies that are larger than the cache, and it sees a
 * long transfer one piece at a time. So large pieces are streamed here. The hardware's prefetcher
 * stops at each page's end, which is why the source is also fetched by hand. */
#include "runtime/bulk_copy.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE = 64, LOOK_AHEAD = 8192, WORTH_STREAMING = 1 << 20 };

static void stream_line(char *to, const char *from)
{
    const __m128i *source = (const __m128i *)from;
    __m128i a = _mm_loadu_si128(source), b = _mm_loadu_si128(source + 1);
    __m128i c = _mm_loadu_si128(source + 2), d = _mm_loadu_si128(source + 3);
    _mm_stream_si128((__m128i *)to, a);
    _mm_stream_si128((__m128i *)to + 1, b);
    _mm_stream_si128((__m128i *)to + 2, c);
    _mm_stream_si128((__m128i *)to + 3, d);
}

/* Copies all but the end; returns how much that is. */
static size_t stream_most(char *to, const char *from, size_t bytes)
{
    if (bytes < WORTH_STREAMING)
        return 0;
    size_t done = -(uintptr_t)to % LINE;
    memcpy(to, from, done);
    for (; done + LOOK_AHEAD < bytes; done += LINE) {
        _mm_prefetch(from + done + LOOK_AHEAD, _MM_HINT_T1);
        stream_line(to + done, from + done);
    }
    _mm_sfence();
    return done;
}
#endif

void tuff_rt_bulk_copy(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    done = stream_most(to, from, bytes);
#endif
    memcpy(to + done, from + done, bytes - done);
}
