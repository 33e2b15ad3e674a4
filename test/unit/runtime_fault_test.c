/* Fails the first Vulkan call or allocation, then the second, and so on. Each run must end in the
 * right result or in an explained failure, and must leak nothing. */
#include "test/unit/rig.h"

typedef struct run {
    const rig_spirv *add_code, *sample_code;
    tuff_status status;
    tuff_failure failure;
    tuff_device *device;
    tuff_stream *stream;
    tuff_kernel *add, *sample;
    tuff_buffer *buffer;
    tuff_image *texture, *result;
    tuff_sampler *sampler;
    tuff_recording *recording;
    tuff_event *event;
    uint32_t words[2];
    float texel[4];
} run;

/* Makes the call unless an earlier one has failed. */
#define STEP(r, call) ((r)->status = (r)->status == TUFF_OK ? (call) : (r)->status)

static void ignore_timing(void *user, const tuff_timing *timing)
{
    (void)user, (void)timing;
}

static void use_buffers(run *r)
{
    STEP(r, tuff_kernel_create(r->device, r->add_code->words, r->add_code->bytes, NULL, &r->add,
                               &r->failure));
    STEP(r, tuff_buffer_create(r->device, 8, &r->buffer, &r->failure));
    STEP(r, tuff_stream_fill(r->stream, r->buffer, 0, 8, (uint32_t[]){1, 2}, 8));
    STEP(r, tuff_stream_begin_recording(r->stream));
    STEP(r, rig_add(r->stream, r->add, r->buffer, r->buffer, 10));
    STEP(r, tuff_stream_end_recording(r->stream, &r->recording));
    for (int i = 0; i < 4; i++) { /* enough batches to go round the ring */
        STEP(r, tuff_stream_replay(r->stream, r->recording));
        STEP(r, tuff_stream_flush(r->stream));
    }
    STEP(r, tuff_event_create(r->stream, &r->event));
    STEP(r, tuff_event_wait(r->event, UINT64_MAX, NULL, &r->failure));
    const tuff_argument arguments[] = {tuff_argument_buffer(r->buffer),
                                       tuff_argument_host(r->words, 8),
                                       tuff_argument_int(TUFF_I32, 100)};
    STEP(r, vulkanLaunch(r->stream, r->add, 2, 1, 1, arguments, 3));
    if (r->status == TUFF_OK)
        RIG_SAME(r->words, ((uint32_t[]){141, 142}), 8);
}

static void use_images(run *r)
{
    const tuff_image_options options = {sizeof options, TUFF_FORMAT_RGBA32F, 1, 1};
    STEP(r, tuff_kernel_create(r->device, r->sample_code->words, r->sample_code->bytes, NULL,
                               &r->sample, &r->failure));
    STEP(r, tuff_sampler_create(r->device, NULL, &r->sampler, &r->failure));
    STEP(r, tuff_image_create(r->stream, &options, &r->texture));
    STEP(r, tuff_image_create(r->stream, &options, &r->result));
    STEP(r, tuff_stream_upload_image(r->stream, r->texture, 0, (float[]){1, 2, 3, 4}, 16));
    const tuff_argument pair[] = {tuff_argument_image(r->texture, NULL),
                                  tuff_argument_image(r->texture, NULL)};
    const tuff_argument arguments[] = {tuff_argument_array(pair, 2),
                                       tuff_argument_image(NULL, r->sampler),
                                       tuff_argument_image(r->result, NULL)};
    STEP(r, vulkanLaunch(r->stream, r->sample, 1, 1, 1, arguments, 3));
    STEP(r, tuff_stream_download_image(r->stream, r->texel, r->result, 0, 16));
    STEP(r, tuff_stream_synchronize(r->stream));
    if (r->status == TUFF_OK)
        ck_assert_float_eq(r->texel[3], 8);
}

static void check_failure(const run *r, tuff_status expected)
{
    const char *message = r->failure.message[0] ? r->failure.message : tuff_stream_error(r->stream);
    ck_assert_msg(r->status == expected, "call %ld, allocation %ld: status %d: %s",
                  mock.failing_call, mock.failing_allocation, r->status, message);
    RIG_CONTAINS(message, expected == TUFF_NO_MEMORY ? "memory" : "lost");
    if (expected == TUFF_DEVICE_LOST && r->stream)
        ck_assert_int_eq(tuff_stream_synchronize(r->stream), TUFF_DEVICE_LOST);
}

static tuff_status run_once(run r, tuff_status expected)
{
    const tuff_device_options device = {sizeof device, .disk_cache = true,
                                        .cache_directory =
                                            TUFF_BINARY_DIR "/test/unit/fault-cache"};
    const tuff_stream_options stream = {sizeof stream, .profile = ignore_timing};
    mock.calls = mock.allocations = 0;
    mock.is_lost = false;
    STEP(&r, rig_create_device(&device, &r.device, &r.failure));
    STEP(&r, tuff_stream_create(r.device, &stream, &r.stream, &r.failure));
    use_buffers(&r);
    use_images(&r);
    if (r.status != TUFF_OK)
        check_failure(&r, expected);
    tuff_event_destroy(r.event);
    tuff_recording_destroy(r.recording);
    tuff_sampler_destroy(r.sampler);
    tuff_image_destroy(r.texture);
    tuff_image_destroy(r.result);
    tuff_buffer_destroy(r.buffer);
    tuff_kernel_destroy(r.add);
    tuff_kernel_destroy(r.sample);
    rig_close((rig){r.device, r.stream});
    return r.status;
}

enum { CALLS_RUN_OUT_OF_MEMORY, CALLS_LOSE_THE_DEVICE, ALLOCATIONS_FAIL, FAULT_KINDS };

START_TEST(survives_each_failure_in_turn)
{
    const rig_spirv add = rig_assemble("add", RIG_ADD_SIGNATURE),
                    sample = rig_assemble("sample", NULL);
    long *failing = _i == ALLOCATIONS_FAIL ? &mock.failing_allocation : &mock.failing_call;
    const atomic_long *made = _i == ALLOCATIONS_FAIL ? &mock.allocations : &mock.calls;
    mock.is_discrete = true;
    mock.failure =
        _i == CALLS_LOSE_THE_DEVICE ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    tuff_device *keeper; /* or the loader would unload the driver after each run */
    ck_assert_int_eq(tuff_device_create(NULL, &keeper, NULL), TUFF_OK);
    int failures = 0;
    tuff_status status;
    do {
        ++*failing;
        status = run_once((run){&add, &sample},
                          _i == CALLS_LOSE_THE_DEVICE ? TUFF_DEVICE_LOST : TUFF_NO_MEMORY);
        failures += status != TUFF_OK;
    } while (*made >= *failing);
    ck_assert_int_eq(status, TUFF_OK);
    ck_assert_int_gt(failures, 40);
    tuff_device_destroy(keeper);
}
END_TEST

START_TEST(goes_on_after_a_failed_submission)
{
    rig r = rig_open(RIG_DISCRETE, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 1, 1);
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    RIG_OK(r, tuff_stream_fill(r.stream, buffer, 0, 4, "a", 1));
    mock.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    mock.failing_call = mock.calls + 2;
    RIG_FAILS(r, tuff_stream_flush(r.stream), TUFF_NO_MEMORY, "vkQueueSubmit");
    RIG_FAILS(r, tuff_stream_synchronize(r.stream), TUFF_NO_MEMORY,
              "vkQueueSubmit"); /* the fill was lost */
    ck_assert_uint_eq(rig_word(r, buffer, 0), 1);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, survives_each_failure_in_turn, 0, FAULT_KINDS);
    tcase_add_test(tests, goes_on_after_a_failed_submission);
}
