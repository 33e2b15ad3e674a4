/* Choosing a device, loading kernels, allocating, and the cache on disk. */
#include "support/system.h"
#include "support/target.h"
#include "test/unit/rig.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>

#define CACHE TUFF_BINARY_DIR "/test/unit/pipeline-cache"

static void keep_default_name(void *user, const tuff_device_info *info)
{
    if (info->is_default)
        (void)snprintf(user, 256, "%s", info->name);
}

START_TEST(chooses_a_device_by_index_or_name)
{
    char name[256] = "";
    tuff_failure failure;
    tuff_device *device;
    ck_assert_int_eq(tuff_device_list(keep_default_name, name, NULL), TUFF_OK);
    const char *choices[] = {NULL, "0", name + 1, "LavaPipe"};
    for (size_t i = 0; i < TUFF_COUNT(choices); i++) {
        ck_assert_int_eq(
            tuff_device_create(&(tuff_device_options){sizeof(tuff_device_options), choices[i]},
                               &device, NULL),
            TUFF_OK);
        ck_assert_str_eq(tuff_device_name(device), name);
        tuff_device_destroy(device);
    }
    ck_assert_int_eq(tuff_device_create(&(tuff_device_options){sizeof(tuff_device_options), "63"},
                                        &device, &failure),
                     TUFF_NO_DEVICE);
    ck_assert_ptr_null(device);
    RIG_CONTAINS(failure.message, name);
    ck_assert_int_eq(tuff_device_create(&(tuff_device_options){0}, &device, &failure),
                     TUFF_INVALID);
}
END_TEST

START_TEST(finds_whether_an_unknown_driver_splits_fma)
{
    bool splits[2];
    for (int is_unknown = 0; is_unknown < 2; is_unknown++) {
        mock.is_unknown = is_unknown;
        mock.pipelines = 0;
        rig r = rig_open(RIG_AS_IT_IS, NULL);
        ck_assert_int_eq(mock.pipelines, is_unknown);
        splits[is_unknown] = strstr(tuff_device_target(r.device), "+splitsFma") != NULL;
        rig_close(r);
    }
    ck_assert_int_eq(splits[1], splits[0]);
}
END_TEST

START_TEST(a_failure_carries_through_later_calls)
{
    tuff_stream *stream;
    tuff_buffer *buffer;
    tuff_kernel *kernel;
    tuff_failure failure;
    ck_assert_int_eq(tuff_stream_create(NULL, NULL, &stream, &failure), TUFF_INVALID);
    ck_assert_int_eq(tuff_buffer_create(NULL, 4, &buffer, &failure), TUFF_INVALID);
    ck_assert_str_eq(failure.message, "the device is NULL");
    ck_assert_int_eq(tuff_kernel_load(NULL, "a.spv", NULL, &kernel, &failure), TUFF_INVALID);
    ck_assert_int_eq(tuff_stream_upload(stream, buffer, 0, "abcd", 4), TUFF_INVALID);
    ck_assert_int_eq(vulkanLaunch(stream, kernel, 1, 1, 1, NULL, 0), TUFF_INVALID);
    ck_assert_int_eq(tuff_stream_synchronize(stream), TUFF_INVALID);
    ck_assert_str_eq(tuff_stream_error(stream), "the stream is NULL");
}
END_TEST

START_TEST(describes_what_is_enabled)
{
    rig r = rig_open(_i, NULL);
    tuff_target target;
    ck_assert_int_eq(tuff_target_parse(&target, tuff_device_target(r.device), NULL, NULL, 0),
                     TUFF_OK);
    bool is_modern = _i != RIG_VULKAN_1_0;
    ck_assert_int_eq(target.spirv_version, is_modern ? TUFF_VERSION(1, 6) : TUFF_VERSION(1, 0));
    ck_assert(target.shaderInt64 && !target.index64);
    ck_assert(target.shaderInt8 == is_modern && target.subgroupBallot == is_modern &&
              (target.subgroupSize > 0) == is_modern);
    rig_close(r);
}
END_TEST

static void expect_refusal(rig r, const void *spirv, size_t bytes, const char *entry,
                           tuff_status status, const char *message)
{
    tuff_kernel *kernel;
    tuff_failure failure;
    ck_assert_int_eq(tuff_kernel_create(r.device, spirv, bytes, entry, &kernel, &failure), status);
    ck_assert_ptr_null(kernel);
    RIG_CONTAINS(failure.message, message);
}

START_TEST(refuses_a_module_by_what_it_lacks)
{
    enum { VERSION_WORD = 1, FIRST_CAPABILITY_WORD = 6 };
    rig r = rig_open(RIG_VULKAN_1_0, NULL);
    rig_spirv spirv = rig_assemble("copy", NULL);
    spirv.words[FIRST_CAPABILITY_WORD] = SpvCapabilityInt8;
    expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_UNSUPPORTED,
                   "kernel 'copy' needs shaderInt8");
    spirv.words[VERSION_WORD] = TUFF_VERSION(1, 3);
    expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_UNSUPPORTED,
                   "needs SPIR-V 1.3, and the device takes 1.0");
    static const char *const cases[][2] = {
        {"x=64 y=64 z=64;", "maxComputeWorkGroupInvocations"},
        {"x=1 y=1 z=1 shared=1000000;", "maxComputeSharedMemorySize"},
        {"x=1 y=1 z=1 +shaderInt64 +maintenance8;", "needs maintenance8"},
        {"x=1 y=1 z=1 least-subgroup=4 most-subgroup=64;", "subgroupSize of 4 to 64"},
        {"x=1 y=1 z=1 subgroup=32;", "subgroupSize of 32"},
        {"parameters=2 words=5000; i32 memref binding=0; i32 memref binding=1;",
         "maxPushConstantsSize"},
    };
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) {
        spirv = rig_assemble("copy", cases[i][0]);
        expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_UNSUPPORTED, cases[i][1]);
    }
    rig_close(r);
}
END_TEST

#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
START_TEST(refuses_a_matrix_that_the_device_lacks)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    rig_spirv spirv = rig_assemble("matrix", NULL);
    bool has_matrices = strstr(tuff_device_target(r.device), "+cooperativeMatrix");
    expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_UNSUPPORTED,
                   has_matrices ? "cooperativeMatrix of 3x5" : "needs cooperativeMatrix");
    spirv = rig_assemble("matrix-of-doubles", NULL);
    expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_UNSUPPORTED,
                   has_matrices ? "cooperativeMatrix of 8x8xf64" : "needs cooperativeMatrix");
    rig_close(r);
}
END_TEST
#endif

START_TEST(refuses_what_is_not_a_whole_module)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    rig_spirv spirv = rig_assemble("copy", "parameters=1; i32 memref binding=0;");
    expect_refusal(r, spirv.words, spirv.bytes, NULL, TUFF_INVALID,
                   "signature does not match its code");
    expect_refusal(r, "; SPIR-V\n", 9, NULL, TUFF_INVALID, "not binary SPIR-V");
    expect_refusal(r, spirv.words, spirv.bytes, "paste", TUFF_INVALID,
                   "no kernel named 'paste'; its kernels are 'copy'");
    for (size_t bytes = 4; bytes < spirv.bytes; bytes++)
        expect_refusal(r, spirv.words, bytes, NULL, TUFF_INVALID, "cut short");
    tuff_kernel *kernel;
    tuff_failure failure;
    ck_assert_int_eq(tuff_kernel_load(r.device, "absent.spv", NULL, &kernel, &failure),
                     TUFF_IO_ERROR);
    RIG_CONTAINS(failure.message, "cannot read 'absent.spv'");
    rig_close(r);
}
END_TEST

/* Loading builds no pipeline, so the driver never sees these. */
START_TEST(reads_a_damaged_module_safely)
{
    tuff_device *device;
    ck_assert_int_eq(rig_create_device(NULL, &device, NULL), TUFF_OK);
    rig_spirv spirv = _i ? rig_assemble("sample", NULL) : rig_assemble("add", RIG_ADD_SIGNATURE);
    static const uint32_t changes[] = {1, 2, 0x10, 0x100, 0x10000, 0x30000, UINT32_MAX};
    int refused = 0;
    for (size_t i = 0; i < spirv.bytes / 4 * TUFF_COUNT(changes); i++) {
        spirv.words[i / TUFF_COUNT(changes)] ^= changes[i % TUFF_COUNT(changes)];
        tuff_kernel *kernel;
        refused +=
            tuff_kernel_create(device, spirv.words, spirv.bytes, NULL, &kernel, NULL) != TUFF_OK;
        tuff_kernel_destroy(kernel);
        spirv.words[i / TUFF_COUNT(changes)] ^= changes[i % TUFF_COUNT(changes)];
    }
    ck_assert_int_gt(refused, 100);
    ck_assert_int_lt(mock.objects, 1000); /* idle kernels do not pile up */
    tuff_device_destroy(device);
    ck_assert(mock.objects == 0 && mock.host_bytes == 0);
}
END_TEST

START_TEST(takes_memory_by_a_modules_size_and_not_by_its_bound)
{
    enum { BOUND_WORD = 3, LARGEST_BOUND = 0x3fffff };
    tuff_device *device;
    ck_assert_int_eq(rig_create_device(NULL, &device, NULL), TUFF_OK);
    rig_spirv spirv = rig_assemble("add", RIG_ADD_SIGNATURE);
    spirv.words[BOUND_WORD] = LARGEST_BOUND;
    mock.largest_allocation = 0;
    tuff_kernel *kernel;
    ck_assert_int_eq(tuff_kernel_create(device, spirv.words, spirv.bytes, NULL, &kernel, NULL),
                     TUFF_OK);
    ck_assert_int_lt(mock.largest_allocation, 1 << 20);
    tuff_kernel_destroy(kernel);
    tuff_device_destroy(device);
}
END_TEST

START_TEST(finds_a_kernel_among_modules_in_a_file)
{
    const char *path = TUFF_BINARY_DIR "/test/unit/two-kernels.spv";
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    rig_spirv first = rig_assemble("copy", NULL), second = rig_assemble("add", RIG_ADD_SIGNATURE);
    memcpy((char *)first.words + first.bytes, second.words, second.bytes);
    expect_refusal(r, first.words, first.bytes + second.bytes, NULL, TUFF_INVALID,
                   "name one of 'copy', 'add'");
    ck_assert(tuff_system_replace_file(path, first.words, first.bytes + second.bytes));
    tuff_kernel *loaded, *alone = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    ck_assert_int_eq(tuff_kernel_load(r.device, path, "add", &loaded, NULL), TUFF_OK);
    ck_assert_ptr_eq(loaded, alone);
    tuff_kernel_destroy(loaded);
    tuff_kernel_destroy(alone);
    rig_close(r);
}
END_TEST

START_TEST(suballocates_without_overlap)
{
    enum { LIVE = 6000 }; /* more than the allocations that a device promises */
    static tuff_buffer *buffers[LIVE];
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    uint32_t random = 1, wrong = 0;
    for (int step = 0; step < 5 * LIVE; step++) {
        random = random * 1664525 + 1013904223;
        size_t place = step < LIVE ? (size_t)step : (random >> 8) % LIVE;
        tuff_buffer_destroy(buffers[place]);
        wrong += tuff_buffer_create(r.device, (random >> 18) >> (random >> 4 & 7), &buffers[place],
                                    NULL) != TUFF_OK;
        memset(tuff_buffer_mapping(buffers[place]), (int)place, tuff_buffer_size(buffers[place]));
    }
    ck_assert_uint_le(tuff_device_peak_bytes(r.device), 16 << 20); /* for some 12 MiB in use */
    ck_assert_int_le(mock.device_blocks, 8);
    for (size_t place = 0; place < LIVE; place++) {
        const uint8_t *bytes = tuff_buffer_mapping(buffers[place]);
        for (uint64_t i = 0; i < tuff_buffer_size(buffers[place]); i += 50)
            wrong += bytes[i] != (uint8_t)place;
        tuff_buffer_destroy(buffers[place]);
    }
    ck_assert_uint_eq(wrong, 0);
    tuff_failure failure;
    ck_assert_int_eq(tuff_buffer_create(r.device, UINT64_MAX, &buffers[0], &failure),
                     TUFF_NO_MEMORY);
    RIG_CONTAINS(failure.message, "18446744073709551615 bytes");
    rig_close(r);
}
END_TEST

START_TEST(bounds_the_memory_of_temporaries_in_flight)
{
    rig r = rig_open(RIG_DISCRETE, NULL);
    for (int i = 0; i < 100; i++) {
        tuff_buffer *temporary;
        ck_assert_int_eq(tuff_buffer_create(r.device, 65 << 20, &temporary, NULL), TUFF_OK);
        RIG_OK(r, tuff_stream_fill(r.stream, temporary, 0, 4, "a", 1));
        tuff_buffer_destroy(temporary);
        ck_assert_int_le(mock.device_blocks, 5);
    }
    rig_close(r);
}
END_TEST

typedef struct cache_visit {
    enum { COUNT, REMOVE, CUT_SHORT, FLIP_A_BIT } action;
    int files;
} cache_visit;

static void visit_cache_file(void *user, const tuff_file_info *file)
{
    cache_visit *visit = user;
    char path[4096], contents[4096] = "";
    (void)snprintf(path, sizeof path, CACHE "/%s", file->name);
    FILE *stream = fopen(path, "rb");
    size_t size = fread(contents, 1, sizeof contents, stream);
    (void)fclose(stream);
    contents[20] ^= 1;
    if (visit->action == REMOVE)
        ck_assert_int_eq(remove(path), 0);
    else if (visit->action != COUNT)
        ck_assert(tuff_system_replace_file(path, contents, visit->action == CUT_SHORT ? 9 : size));
    visit->files++;
}

static int visit_cache(int action)
{
    cache_visit visit = {action};
    tuff_system_list_files(CACHE, visit_cache_file, &visit);
    return visit.files;
}

/* Builds pipelines on a new device; returns how many came from the disk. */
static long run_with_cache(tuff_device_options options, uint64_t pipelines)
{
    rig r;
    mock.warm_caches = 0;
    ck_assert_int_eq(rig_create_device(&options, &r.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &r.stream, NULL), TUFF_OK);
    tuff_kernel *kernel = rig_kernel(r, "probe",
                                     "parameters=3 x=1 y=1 z=1 words=8; i32 memref binding=0;"
                                     " i32 memref binding=1 access=2 rank=1 sizes=11 strides=1; "
                                     "index shared-bytes specialization=1;");
    for (uint32_t i = 0; i < pipelines; i++) {
        uint32_t word = 0, seen[11];
        const tuff_argument arguments[] = {tuff_argument_host(&word, 4),
                                           tuff_argument_host(seen, sizeof seen),
                                           tuff_argument_int(TUFF_INDEX, i)};
        RIG_OK(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 3));
        ck_assert_uint_eq(seen[9], i);
    }
    tuff_kernel_destroy(kernel);
    rig_close(r);
    return mock.warm_caches;
}

START_TEST(keeps_pipelines_on_disk_when_asked)
{
    tuff_device_options options = {sizeof options, .cache_directory = CACHE};
    visit_cache(REMOVE);
    run_with_cache(options, 1);
    ck_assert_int_eq(visit_cache(COUNT), 0);
    options.disk_cache = true;
    ck_assert_int_eq(run_with_cache(options, 2), 0);
    ck_assert_int_eq(run_with_cache(options, 3), 2);
    for (int damage = CUT_SHORT; damage <= FLIP_A_BIT; damage++) {
        ck_assert_int_eq(visit_cache(damage), 3);
        ck_assert_int_eq(run_with_cache(options, 3), 0);
    }
    ck_assert_int_eq(run_with_cache(options, 3), 3);

    ck_assert(tuff_system_replace_file(CACHE "/notes.txt", "mine", 4));
    options.cache_bytes = 5 * 4096;
    run_with_cache(options, 9);
    ck_assert_int_eq(remove(CACHE "/notes.txt"), 0);
    ck_assert_int_eq(visit_cache(COUNT), 4);
    options.cache_directory = TUFF_SOURCE_DIR "/CMakeLists.txt/not-a-folder";
    ck_assert_int_eq(run_with_cache(options, 1), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, chooses_a_device_by_index_or_name);
    tcase_add_test(tests, finds_whether_an_unknown_driver_splits_fma);
    tcase_add_test(tests, a_failure_carries_through_later_calls);
    tcase_add_loop_test(tests, describes_what_is_enabled, RIG_DISCRETE, RIG_KINDS);
    tcase_add_test(tests, refuses_a_module_by_what_it_lacks);
#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
    tcase_add_test(tests, refuses_a_matrix_that_the_device_lacks);
#endif
    tcase_add_test(tests, refuses_what_is_not_a_whole_module);
    tcase_add_loop_test(tests, reads_a_damaged_module_safely, 0, 2);
    tcase_add_test(tests, takes_memory_by_a_modules_size_and_not_by_its_bound);
    tcase_add_test(tests, finds_a_kernel_among_modules_in_a_file);
    tcase_add_test(tests, suballocates_without_overlap);
    tcase_add_test(tests, bounds_the_memory_of_temporaries_in_flight);
    tcase_add_test(tests, keeps_pipelines_on_disk_when_asked);
}
