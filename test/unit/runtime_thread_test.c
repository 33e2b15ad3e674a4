/* Eight threads share a device, a kernel and a buffer, each with a stream of its own. */
#include "test/unit/rig.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 40, WORDS = 16 };

typedef struct worker {
    pthread_t thread;
    tuff_device *device;
    const rig_spirv *code;
    tuff_buffer *shared;
    tuff_event *is_filled;
    int number, wrong;
} worker;

/* The offset gives several pipelines, so that threads race to build them. */
static bool run_round(const worker *w, tuff_stream *stream, int round)
{
    tuff_kernel *add = NULL;
    tuff_buffer *own = NULL;
    const int64_t size = 1;
    uint32_t word = 0, start = (uint32_t)round % 4;
    bool ok = !tuff_kernel_create(w->device, w->code->words, w->code->bytes, NULL, &add, NULL) &&
              !tuff_buffer_create(w->device, 4, &own, NULL);
    const tuff_argument arguments[] = {
        tuff_argument_memref(
            (tuff_memref){w->shared, NULL, 4 * start, TUFF_I32, .rank = 1, .sizes = &size}),
        tuff_argument_buffer(own), tuff_argument_int(TUFF_I32, w->number)};
    ok = ok && !vulkanLaunch(stream, add, 1, 1, 1, arguments, 3) &&
         !rig_add(stream, add, own, own, round) && !tuff_stream_download(stream, &word, own, 0, 4);
    tuff_buffer_destroy(own);
    tuff_kernel_destroy(add);
    return !tuff_stream_synchronize(stream) && ok && word == start + (uint32_t)(w->number + round);
}

static void *work(void *user)
{
    worker *w = user;
    tuff_stream *stream;
    w->wrong = tuff_stream_create(w->device, NULL, &stream, NULL) ||
               tuff_stream_wait(stream, w->is_filled);
    for (int round = 0; round < ROUNDS && !w->wrong; round++)
        w->wrong += !run_round(w, stream, round);
    tuff_stream_destroy(stream);
    return NULL;
}

START_TEST(eight_threads_share_a_device)
{
    const tuff_device_options options = {sizeof options, .disk_cache = true,
                                         .cache_directory =
                                             TUFF_BINARY_DIR "/test/unit/thread-cache"};
    const rig_spirv code = rig_assemble("add", RIG_ADD_SIGNATURE);
    mock.is_discrete = _i != RIG_AS_IT_IS;
    rig r;
    ck_assert_int_eq(rig_create_device(&options, &r.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &r.stream, NULL), TUFF_OK);
    tuff_buffer *shared = rig_counting_buffer(r, 0, WORDS);
    tuff_event *is_filled;
    RIG_OK(r, tuff_event_create(r.stream, &is_filled));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.device = r.device,
                              .code = &code,
                              .shared = shared,
                              .is_filled = is_filled,
                              .number = 1000 * i};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        ck_assert_int_eq(workers[i].wrong, 0);
    }
    ck_assert_int_le(mock.pipelines, 4);
    tuff_event_destroy(is_filled);
    tuff_buffer_destroy(shared);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, eight_threads_share_a_device, 0, RIG_VULKAN_1_0);
}
