/* A SPIR-V file and a header, as version 1 of each wrote them, still launch: y = 2 x + y. */
#include "test/formats/1/saxpy.inc"
#include "test/formats/2/scale.inc"
#include "test/unit/unit.h"

enum { COUNT = 8 };

START_TEST(a_stored_module_and_a_stored_header_launch)
{
    tuff_device *device;
    tuff_stream *stream;
    tuff_kernel *from_file, *from_header;
    tuff_buffer *x, *y;
    float values[COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
    ck_assert_int_eq(tuff_device_create(NULL, &device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(device, NULL, &stream, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_buffer_create(device, sizeof values, &x, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_buffer_create(device, sizeof values, &y, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_upload(stream, x, 0, values, sizeof values), TUFF_OK);
    ck_assert_int_eq(tuff_stream_upload(stream, y, 0, values, sizeof values), TUFF_OK);

    const char *path = TUFF_SOURCE_DIR "/test/formats/1/saxpy.spv";
    const tuff_argument arguments[] = {tuff_argument_buffer(x), tuff_argument_buffer(y)};
    ck_assert_int_eq(tuff_kernel_load(device, path, NULL, &from_file, NULL), TUFF_OK);
    ck_assert_int_eq(vulkanLaunch(stream, from_file, 1, 1, 1, arguments, 2), TUFF_OK);
    ck_assert_int_eq(main_kernel_create(device, &from_header, NULL), TUFF_OK);
    ck_assert_int_eq(main_kernel_launch(stream, from_header, 1, 1, 1, x, y), TUFF_OK);

    ck_assert_int_eq(tuff_stream_download(stream, values, y, 0, sizeof values), TUFF_OK);
    ck_assert_int_eq(tuff_stream_synchronize(stream), TUFF_OK);
    for (int i = 0; i < COUNT; i++)
        ck_assert_float_eq(values[i], 5.0F * (float)i);
    tuff_kernel_destroy(from_file);
    tuff_kernel_destroy(from_header);
    tuff_buffer_destroy(x);
    tuff_buffer_destroy(y);
    tuff_stream_destroy(stream);
    tuff_device_destroy(device);
}
END_TEST

START_TEST(a_stored_header_calls_its_function)
{
    tuff_program *program;
    tuff_instance *instance;
    float values[] = {1, 2, 3};
    ck_assert_int_eq(scale_program_create(NULL, &program, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_instance_create(program, NULL, &instance, NULL), TUFF_OK);
    ck_assert_int_eq(scale_call(instance, tuff_argument_host(values, sizeof values), 5, NULL),
                     TUFF_OK);
    ck_assert(values[0] == 5 && values[2] == 15);
    tuff_instance_destroy(instance);
    tuff_program_destroy(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stored_header_calls_its_function);
    tcase_add_test(tests, a_stored_module_and_a_stored_header_launch);
}
