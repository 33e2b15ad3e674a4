/* Streams: transfers, ordering, events, recordings, profiles, and an application's own objects. */
#include "test/unit/rig.h"

#include <stdlib.h>

START_TEST(moves_more_than_the_staging_ring_holds)
{
    enum { WORDS = (21 << 20) / 4 + 3 };
    rig r = rig_open(_i, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 5, WORDS);
    ck_assert_int_eq(tuff_buffer_mapping(buffer) != NULL, _i == RIG_AS_IT_IS);
    uint32_t *words = calloc(WORDS, sizeof *words), wrong = 0;
    RIG_OK(r, tuff_stream_download(r.stream, words, buffer, 4, (WORDS - 1) * sizeof *words));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    for (uint32_t i = 0; i < WORDS - 1; i++)
        wrong += words[i] != 6 + i;
    ck_assert_uint_eq(wrong, 0);
    RIG_FAILS(r, tuff_stream_upload(r.stream, buffer, 1, words, WORDS * sizeof *words),
              TUFF_INVALID, "do not fit");
    RIG_FAILS(r, tuff_stream_download(r.stream, NULL, buffer, 0, 4), TUFF_INVALID, "NULL");
    free(words);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

enum { MODEL_BYTES = 200000 };

static void expect_contents(rig r, tuff_buffer *buffer, const char *model)
{
    char *seen = malloc(MODEL_BYTES);
    RIG_OK(r, tuff_stream_download(r.stream, seen, buffer, 0, MODEL_BYTES));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    ck_assert_int_eq(memcmp(seen, model, MODEL_BYTES), 0);
    free(seen);
}

START_TEST(fills_and_copies_as_the_host_would)
{
    static const char *const patterns[] = {"a", "bc", "def", "ghij", "klklklkl", "mnopqrst"};
    rig r = rig_open(RIG_DISCRETE, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, MODEL_BYTES / 4);
    char *model = malloc(MODEL_BYTES);
    RIG_OK(r, tuff_stream_download(r.stream, model, buffer, 0, MODEL_BYTES));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    for (size_t i = 0; i < 4 * TUFF_COUNT(patterns); i++) {
        const char *pattern = patterns[i / 4];
        size_t size = strlen(pattern), bytes = size * (i % 3 == 0 ? 1 : 997 * i + 1), offset = i;
        RIG_OK(r, tuff_stream_fill(r.stream, buffer, offset, bytes, pattern, size));
        for (size_t j = 0; j < bytes; j++)
            model[offset + j] = pattern[j % size];
        RIG_OK(r, tuff_stream_copy(r.stream, buffer, 7 * i, buffer, 90, 150));
        memmove(model + 7 * i, model + 90, 150);
        expect_contents(r, buffer, model);
    }
    RIG_FAILS(r, tuff_stream_fill(r.stream, buffer, 0, 7, "ab", 2), TUFF_INVALID, "divides");
    free(model);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

START_TEST(orders_uses_of_host_memory)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *idle = rig_counting_buffer(r, 9, 1), *busy = rig_counting_buffer(r, 1, 1),
                *copy = rig_counting_buffer(r, 0, 1);
    uint32_t word = 0;
    RIG_OK(r, rig_add(r.stream, add, busy, busy, 1));
    RIG_OK(r, tuff_stream_download(r.stream, &word, busy, 0, 4));
    RIG_OK(r, tuff_stream_upload(r.stream, copy, 0, &word, 4));
    ck_assert_uint_eq(rig_word(r, copy, 0), 2);
    RIG_OK(r, rig_add(r.stream, add, busy, busy, 1));
    RIG_OK(r, tuff_stream_download(r.stream, &word, busy, 0, 4));
    RIG_OK(r, tuff_stream_download(r.stream, &word, idle, 0, 4));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    ck_assert_uint_eq(word, 9);
    tuff_buffer_destroy(idle);
    tuff_buffer_destroy(busy);
    tuff_buffer_destroy(copy);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

START_TEST(puts_barriers_only_between_dependent_launches)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *b[4];
    for (int i = 0; i < 4; i++)
        b[i] = rig_counting_buffer(r, 0, 2);
    for (int i = 1; i < 4; i++)
        RIG_OK(r, rig_add(r.stream, add, b[0], b[i], i));
    ck_assert_int_eq(mock.barriers, 0);
    RIG_OK(r, rig_add(r.stream, add, b[1], b[0], 10)); /* reads a write, and writes a read */
    RIG_OK(r, rig_add(r.stream, add, b[2], b[3], 10));
    ck_assert_int_eq(mock.barriers, 1);
    ck_assert_int_eq(mock.submits, 0);
    ck_assert_uint_eq(rig_word(r, b[0], 1), 12);
    ck_assert_uint_eq(rig_word(r, b[3], 1), 13);
    for (int i = 0; i < 4; i++)
        tuff_buffer_destroy(b[i]);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

/* The validation layer finds any hazard that is left open; the model finds any wrong order. */
START_TEST(keeps_random_work_in_order)
{
    enum { BUFFERS = 90, STEPS = 1200 };
    rig r = rig_open(_i, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *buffers[BUFFERS];
    uint32_t model[BUFFERS], random = 1;
    for (uint32_t i = 0; i < BUFFERS; i++)
        buffers[i] = rig_counting_buffer(r, model[i] = i, 1);
    for (uint32_t step = 0; step < STEPS; step++) {
        random = random * 1664525 + 1013904223;
        uint32_t from = (random >> 8) % BUFFERS, to = (random >> 16) % BUFFERS,
                 choice = random >> 28;
        if (step > STEPS - BUFFERS) /* a run with no hazard, longer than the list of accesses */
            choice = 15, from = 0, to = STEPS - step;
        if (choice == 0)
            RIG_OK(r, tuff_stream_upload(r.stream, buffers[to], 0, &step, 4));
        else if (choice == 1)
            RIG_OK(r, tuff_stream_fill(r.stream, buffers[to], 0, 4, &step, 4));
        else if (choice == 2)
            RIG_OK(r, tuff_stream_copy(r.stream, buffers[to], 0, buffers[from], 0, 4));
        else
            RIG_OK(r, rig_add(r.stream, add, buffers[from], buffers[to], 3));
        model[to] = choice < 2 ? step : model[from] + (choice == 2 ? 0 : 3);
    }
    for (uint32_t i = 0; i < BUFFERS; i++) {
        ck_assert_uint_eq(rig_word(r, buffers[i], 0), model[i]);
        tuff_buffer_destroy(buffers[i]);
    }
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

START_TEST(orders_streams_by_events)
{
    rig r = rig_open(RIG_DISCRETE, NULL), second = r;
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &second.stream, NULL), TUFF_OK);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *buffer = rig_counting_buffer(r, 1, 1);
    tuff_event *event;
    RIG_OK(r, rig_add(r.stream, add, buffer, buffer, 10));
    RIG_OK(r, tuff_event_create(r.stream, &event));
    RIG_OK(second, tuff_stream_wait(second.stream, event));
    RIG_OK(second, rig_add(second.stream, add, buffer, buffer, 100));
    ck_assert_uint_eq(rig_word(second, buffer, 0), 111);
    bool is_reached = false;
    ck_assert_int_eq(tuff_event_wait(event, UINT64_MAX, &is_reached, NULL), TUFF_OK);
    ck_assert(is_reached);
    tuff_event_destroy(event);
    tuff_stream_destroy(second.stream);
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

START_TEST(replays_a_recording)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *sum = rig_counting_buffer(r, 0, 1), *reset = rig_counting_buffer(r, 0, 1);
    tuff_recording *recording;
    uint32_t word = 50;
    RIG_OK(r, tuff_stream_begin_recording(r.stream));
    RIG_OK(r, tuff_stream_upload(r.stream, reset, 0, &word, 4));
    for (int i = 0; i < 600; i++)
        RIG_OK(r, rig_add(r.stream, add, sum, sum, 1));
    RIG_OK(r, rig_add(r.stream, add, reset, reset, 1));
    RIG_FAILS(r, tuff_stream_synchronize(r.stream), TUFF_INVALID, "recording");
    RIG_FAILS(r, tuff_stream_download(r.stream, &word, sum, 0, 4), TUFF_INVALID, "recording");
    RIG_OK(r, tuff_stream_end_recording(r.stream, &recording));
    word = 0;
    ck_assert_uint_eq(rig_word(r, sum, 0), 0);
    for (int i = 0; i < 3; i++) {
        RIG_OK(r, rig_add(r.stream, add, sum, sum, 1000));
        RIG_OK(r, tuff_stream_replay(r.stream, recording));
    }
    tuff_recording_destroy(recording);
    tuff_kernel_destroy(add);
    ck_assert_uint_eq(rig_word(r, sum, 0), 4800);
    ck_assert_uint_eq(rig_word(r, reset, 0), 51);
    tuff_buffer_destroy(sum);
    tuff_buffer_destroy(reset);
    RIG_OK(r, tuff_stream_begin_recording(r.stream)); /* and never ended */
    rig_close(r);
}
END_TEST

typedef struct profile {
    char names[128];
    uint64_t bytes, end_ns;
} profile;

static void gather_timing(void *user, const tuff_timing *timing)
{
    profile *p = user;
    ck_assert(p->end_ns <= timing->start_ns && timing->start_ns <= timing->end_ns);
    strncat(p->names, timing->continues ? "+" : timing->name, 16);
    p->bytes += timing->bytes;
    p->end_ns = timing->end_ns;
}

START_TEST(times_each_piece_of_work)
{
    profile p = {0};
    mock.grid_limit = 4;
    rig r = rig_open(RIG_AS_IT_IS, &(tuff_stream_options){sizeof(tuff_stream_options),
                                                          .profile = gather_timing, .user = &p});
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 10);
    RIG_OK(r, rig_add(r.stream, add, buffer, buffer, 1));
    ck_assert_uint_eq(rig_word(r, buffer, 9), 10);
    ck_assert_str_eq(p.names, "uploadadd++download");
    ck_assert_uint_eq(p.bytes, 44);
    ck_assert_uint_gt(p.end_ns, 0);
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

START_TEST(keeps_devices_apart)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL), other;
    ck_assert_int_eq(tuff_device_create(NULL, &other.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(other.device, NULL, &other.stream, NULL), TUFF_OK);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *theirs = rig_counting_buffer(other, 7, 1);
    RIG_FAILS(r, rig_add(r.stream, add, theirs, theirs, 1), TUFF_INVALID,
              "argument 0: the buffer belongs to another device");
    RIG_FAILS(other, rig_add(other.stream, add, theirs, theirs, 1), TUFF_INVALID,
              "kernel 'add' belongs to another device");
    ck_assert_uint_eq(rig_word(other, theirs, 0), 7);
    tuff_buffer_destroy(theirs);
    tuff_kernel_destroy(add);
    tuff_stream_destroy(other.stream);
    tuff_device_destroy(other.device);
    rig_close(r);
}
END_TEST

/* An application's own Vulkan objects. */
typedef struct application {
    tuff_vulkan_options vulkan;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words;
    int locks, unlocks;
} application;

static void count_lock(void *user)
{
    ((application *)user)->locks++;
}

static void count_unlock(void *user)
{
    ((application *)user)->unlocks++;
}

static void open_application(application *app, const VkDeviceCreateInfo *device_info)
{
    tuff_vulkan_options *v = &app->vulkan;
    *v = (tuff_vulkan_options){sizeof *v,
                               .api_version = VK_API_VERSION_1_2,
                               .device_info = device_info,
                               .lock_queue = count_lock,
                               .unlock_queue = count_unlock,
                               .user = app};
    const VkApplicationInfo about = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = v->api_version};
    ck_assert(!vkCreateInstance(
        &(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &about},
        NULL, &v->instance));
    ck_assert(vkEnumeratePhysicalDevices(v->instance, &(uint32_t){1}, &v->physical_device) >= 0);
    ck_assert(!vkCreateDevice(v->physical_device, device_info, NULL, &v->device));
    vkGetDeviceQueue(v->device, 0, 0, &v->queue);
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 64,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    ck_assert(!vkCreateBuffer(v->device, &buffer, NULL, &app->buffer));
    /* Lavapipe's first type of memory can be mapped. */
    ck_assert(!vkAllocateMemory(
        v->device,
        &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = 4096},
        NULL, &app->memory));
    ck_assert(!vkBindBufferMemory(v->device, app->buffer, app->memory, 0));
    ck_assert(!vkMapMemory(v->device, app->memory, 0, 64, 0, (void **)&app->words));
}

START_TEST(adopts_a_device_and_a_buffer)
{
    const VkPhysicalDeviceVulkan12Features enabled = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .shaderInt8 = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &enabled,
                                            .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    application app = {0};
    open_application(&app, &device_info);
    rig r;
    ck_assert_int_eq(tuff_device_adopt(&app.vulkan, NULL, &r.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &r.stream, NULL), TUFF_OK);
    RIG_CONTAINS(
        tuff_device_target(r.device),
        "\nvulkan1.2\nspirvVersion=1.5\n+shaderInt8\n-shaderInt16\n-shaderInt64\n-shaderFloat16\n");

    tuff_buffer *buffer;
    ck_assert_int_eq(tuff_buffer_adopt(r.device, app.buffer, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 20,
                                       8, &buffer, NULL),
                     TUFF_OK);
    memset(app.words, 0, 64);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    RIG_OK(r, rig_add(r.stream, add, buffer, buffer, 3));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    RIG_SAME(app.words + 4, ((uint32_t[]){0, 3, 3, 0}), 16);
    ck_assert(app.locks == 1 && app.unlocks == 1);
    RIG_FAILS(r, tuff_stream_upload(r.stream, buffer, 0, "abcd", 4), TUFF_INVALID,
              "VkBufferUsageFlags");
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(add);
    rig_close(r);

    vkDestroyBuffer(app.vulkan.device, app.buffer, NULL);
    vkFreeMemory(app.vulkan.device, app.memory, NULL);
    vkDestroyDevice(app.vulkan.device, NULL);
    vkDestroyInstance(app.vulkan.instance, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, moves_more_than_the_staging_ring_holds, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, fills_and_copies_as_the_host_would);
    tcase_add_loop_test(tests, orders_uses_of_host_memory, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, puts_barriers_only_between_dependent_launches);
    tcase_add_loop_test(tests, keeps_random_work_in_order, 0, RIG_KINDS);
    tcase_add_test(tests, orders_streams_by_events);
    tcase_add_loop_test(tests, replays_a_recording, 0, RIG_KINDS);
    tcase_add_test(tests, times_each_piece_of_work);
    tcase_add_test(tests, keeps_devices_apart);
    tcase_add_test(tests, adopts_a_device_and_a_buffer);
}
