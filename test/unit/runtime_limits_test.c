/* Devices that are poorer than lavapipe, and what Vulkan forbids but lavapipe would run. */
#include "support/target.h"
#include "test/unit/rig.h"

START_TEST(uses_another_heap_when_one_is_full)
{
    mock.has_full_heap = true;
    rig r = rig_open(_i, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 7, 1000);
    ck_assert_uint_eq(rig_word(r, buffer, 999), 1006);
    ck_assert_int_gt(mock.full_heap_tries, 0);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

static size_t lowered_limit;

static void lower_to_one(VkPhysicalDeviceLimits *limits)
{
    memcpy((char *)limits + lowered_limit, &(uint32_t){1}, sizeof(uint32_t));
}

static const struct {
    const char *kernel, *name;
    size_t offset;
} limits[] = {
#define ROW(kernel, name)                                     \
    {                                                         \
        kernel, #name, offsetof(VkPhysicalDeviceLimits, name) \
    }
    ROW("copy", maxPerStageResources),
    ROW("copy", maxDescriptorSetStorageBuffers),
    ROW("sample", maxDescriptorSetSampledImages),
#undef ROW
};

START_TEST(names_the_limit_that_a_kernel_is_past)
{
    lowered_limit = limits[_i].offset;
    mock.change_limits = lower_to_one;
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    rig_spirv spirv = rig_assemble(limits[_i].kernel, NULL);
    tuff_kernel *kernel;
    tuff_failure failure;
    ck_assert_int_eq(
        tuff_kernel_create(r.device, spirv.words, spirv.bytes, NULL, &kernel, &failure),
        TUFF_UNSUPPORTED);
    RIG_CONTAINS(failure.message, limits[_i].name);
    rig_close(r);
}
END_TEST

START_TEST(names_the_limit_on_allocations)
{
    lowered_limit = offsetof(VkPhysicalDeviceLimits, maxMemoryAllocationCount);
    mock.change_limits = lower_to_one;
    tuff_device *device;
    tuff_buffer *first, *second;
    tuff_failure failure;
    ck_assert_int_eq(rig_create_device(NULL, &device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_buffer_create(device, 4 << 20, &first, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_buffer_create(device, 4 << 20, &second, &failure), TUFF_NO_MEMORY);
    RIG_CONTAINS(failure.message, "maxMemoryAllocationCount");
    tuff_buffer_destroy(first);
    tuff_device_destroy(device);
}
END_TEST

START_TEST(names_the_limit_on_a_buffer)
{
    mock.buffer_size = 64 << 20;
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_buffer *buffer;
    tuff_failure failure;
    ck_assert_int_eq(tuff_buffer_create(r.device, mock.buffer_size + 1, &buffer, &failure),
                     TUFF_NO_MEMORY);
    RIG_CONTAINS(failure.message, "maxBufferSize is 67108864");
    ck_assert_int_eq(tuff_buffer_create(r.device, mock.buffer_size, &buffer, NULL), TUFF_OK);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

/* VUID 10770: before SPIR-V 1.6, subgroups are full only if the pipeline asks for that. */
START_TEST(runs_on_full_subgroups_or_not_at_all)
{
    enum { VERSION_WORD = 1 };
    mock.lacks_full_subgroups = true;
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    rig_spirv spirv = rig_assemble("subgroups", "x=64 y=1 z=1 full-subgroups=1;");
    for (uint32_t minor = 5; minor <= 6; minor++) {
        spirv.words[VERSION_WORD] = TUFF_VERSION(1, minor);
        tuff_kernel *kernel;
        ck_assert_int_eq(
            tuff_kernel_create(r.device, spirv.words, spirv.bytes, NULL, &kernel, NULL), TUFF_OK);
        if (minor < 6)
            RIG_FAILS(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, NULL, 0), TUFF_UNSUPPORTED,
                      "needs computeFullSubgroups");
        else
            RIG_OK(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, NULL, 0));
        tuff_kernel_destroy(kernel);
    }
    rig_close(r);
}
END_TEST

START_TEST(names_the_kernels_in_flight_when_the_device_is_lost)
{
    rig r;
    ck_assert_int_eq(rig_create_device(NULL, &r.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &r.stream, NULL), TUFF_OK);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 10);
    RIG_OK(r, rig_add(r.stream, add, buffer, buffer, 1));
    mock.is_lost = true;
    RIG_FAILS(r, tuff_stream_synchronize(r.stream), TUFF_DEVICE_LOST, "in flight were 'add'");
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

static void keep_end(void *last, const tuff_timing *timing)
{
    ck_assert(*(uint64_t *)last <= timing->start_ns && timing->start_ns < timing->end_ns);
    *(uint64_t *)last = timing->end_ns;
}

START_TEST(times_grow_though_the_counter_wraps)
{
    uint64_t last = 0;
    mock.timestamp_step = UINT64_C(1) << 34;
    rig r = rig_open(RIG_AS_IT_IS, &(tuff_stream_options){sizeof(tuff_stream_options),
                                                          .profile = keep_end, .user = &last});
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *buffer;
    ck_assert_int_eq(tuff_buffer_create(r.device, 4, &buffer, NULL), TUFF_OK);
    for (int i = 0; i < 8; i++)
        RIG_OK(r, rig_add(r.stream, add, buffer, buffer, 1));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    ck_assert_uint_eq(last, 15 * mock.timestamp_step);
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

/* `border` samples an unsigned image of no declared format, outside its edge. */
START_TEST(gives_integer_images_their_sign_and_border)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_kernel *kernel = rig_kernel(r, "border", NULL);
    tuff_sampler *sampler;
    const tuff_sampler_options edge = {sizeof edge, .edge = TUFF_EDGE_ZERO};
    ck_assert_int_eq(tuff_sampler_create(r.device, &edge, &sampler, NULL), TUFF_OK);
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        const tuff_image_options options = {
            sizeof options, is_signed ? TUFF_FORMAT_R32I : TUFF_FORMAT_R32UI, 1, 1, 1};
        tuff_image *image;
        uint32_t texel = 7;
        RIG_OK(r, tuff_image_create(r.stream, &options, &image));
        RIG_OK(r, tuff_stream_upload_image(r.stream, image, 0, &texel, sizeof texel));
        const tuff_argument arguments[] = {tuff_argument_image(image, sampler),
                                           tuff_argument_host(&texel, sizeof texel)};
        if (is_signed)
            RIG_FAILS(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 2), TUFF_INVALID,
                      "the kernel's texels are unsigned");
        else
            RIG_OK(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 2));
        ck_assert_uint_eq(texel, is_signed ? 7 : 0);
        tuff_image_destroy(image);
    }
    ck_assert_int_eq(mock.integer_borders, 1);
    tuff_sampler_destroy(sampler);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, uses_another_heap_when_one_is_full, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, names_the_limit_that_a_kernel_is_past, 0, TUFF_COUNT(limits));
    tcase_add_test(tests, names_the_limit_on_allocations);
    tcase_add_test(tests, names_the_limit_on_a_buffer);
    tcase_add_test(tests, runs_on_full_subgroups_or_not_at_all);
    tcase_add_test(tests, names_the_kernels_in_flight_when_the_device_is_lost);
    tcase_add_test(tests, times_grow_though_the_counter_wraps);
    tcase_add_test(tests, gives_integer_images_their_sign_and_border);
}
