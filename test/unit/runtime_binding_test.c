/* Bindings, slices, copies of many ranges, and what a kernel says of its arguments. */
#include "test/unit/rig.h"

enum { COUNT = 8 };

START_TEST(a_binding_takes_new_scalars_and_grids)
{
    mock.grid_limit = 3;
    rig r = rig_open(_i, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *from = rig_counting_buffer(r, 0, COUNT), *to = rig_counting_buffer(r, 0, COUNT);
    tuff_argument arguments[] = {tuff_argument_buffer(from), tuff_argument_buffer(to),
                                 tuff_argument_int(TUFF_I32, 0)};
    tuff_binding *binding;
    RIG_OK(r, tuff_binding_create(r.stream, add, arguments, 3, &binding));
    tuff_buffer_destroy(from);
    tuff_kernel_destroy(add);
    arguments[0] = arguments[1] = tuff_argument_buffer(NULL);
    for (int count = COUNT; count > 0; count--) {
        arguments[2] = tuff_argument_int(TUFF_I32, 100 * (int64_t)count);
        RIG_OK(r, tuff_binding_launch(r.stream, binding, count, 1, 1, arguments, 3));
    }
    arguments[2] = tuff_argument_f32(1);
    RIG_FAILS(r, tuff_binding_launch(r.stream, binding, 1, 1, 1, arguments, 3), TUFF_INVALID,
              "expected i32");
    tuff_binding_destroy(binding);
    for (uint32_t i = 0; i < COUNT; i++)
        ck_assert_uint_eq(rig_word(r, to, i), i + 100 * (i + 1));
    tuff_buffer_destroy(to);
    rig_close(r);
}
END_TEST

START_TEST(slices_are_ordered_by_their_bytes)
{
    enum { WORDS = 64, BYTES = 4 * WORDS };
    rig r = rig_open(_i, NULL);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *whole = rig_counting_buffer(r, 0, (size_t)3 * WORDS), *parts[3];
    for (uint64_t i = 0; i < 3; i++)
        ck_assert_int_eq(tuff_buffer_slice(whole, i * BYTES, BYTES, &parts[i], NULL), TUFF_OK);
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    long barriers = mock.barriers;
    RIG_OK(r, rig_add(r.stream, add, parts[2], parts[0], 1));
    RIG_OK(r, rig_add(r.stream, add, parts[2], parts[1], 2));
    ck_assert_int_eq(mock.barriers, barriers);
    RIG_OK(r, rig_add(r.stream, add, parts[1], parts[2], 4));
    ck_assert_int_eq(mock.barriers, barriers + 1);
    ck_assert_uint_eq(rig_word(r, parts[2], 0), 2 * WORDS + 6);
    ck_assert_uint_eq(rig_word(r, whole, 0), 2 * WORDS + 1);
    for (int i = 0; i < 3; i++)
        tuff_buffer_destroy(parts[i]);
    ck_assert_int_eq(tuff_buffer_slice(whole, 4, 4, parts, NULL), TUFF_INVALID);
    ck_assert_int_eq(tuff_buffer_slice(whole, BYTES, 2 * BYTES + 1, parts, NULL), TUFF_INVALID);
    tuff_buffer_destroy(whole);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

START_TEST(copies_many_ranges)
{
    rig r = rig_open(RIG_DISCRETE, NULL);
    tuff_buffer *from = rig_counting_buffer(r, 10, COUNT), *to = rig_counting_buffer(r, 0, COUNT);
    tuff_copy_range ranges[] = {{28, 0, 4}, {0, 12, 8}};
    RIG_OK(r, tuff_stream_copy_ranges(r.stream, to, from, ranges, 2));
    ck_assert(rig_word(r, to, 0) == 17 && rig_word(r, to, 1) == 1 && rig_word(r, to, 4) == 11);
    ranges[0].bytes = 8;
    RIG_FAILS(r, tuff_stream_copy_ranges(r.stream, to, from, ranges, 2), TUFF_INVALID,
              "do not fit");
    tuff_buffer_destroy(from);
    tuff_buffer_destroy(to);
    rig_close(r);
}
END_TEST

START_TEST(describes_and_prepares_kernels)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_kernel *kernels[] = {rig_kernel(r, "add", RIG_ADD_SIGNATURE), rig_kernel(r, "copy", NULL)};
    tuff_argument_type type;
    ck_assert(tuff_kernel_argument_type(kernels[0], 1, &type) && type.kind == TUFF_ARGUMENT_MEMREF);
    ck_assert(type.scalar == TUFF_I32 && type.rank == 1 && type.sizes[0] == TUFF_DYNAMIC);
    ck_assert(tuff_kernel_argument_type(kernels[0], 2, &type) && type.kind == TUFF_ARGUMENT_SCALAR);
    ck_assert(tuff_kernel_argument_type(kernels[1], 0, &type) && type.kind == TUFF_ARGUMENT_BYTES);
    ck_assert(!tuff_kernel_argument_type(kernels[0], 3, &type));

    tuff_kernels_prepare(kernels, 2);
    ck_assert_int_eq(mock.pipelines, 2);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, COUNT);
    RIG_OK(r, rig_add(r.stream, kernels[0], buffer, buffer, 1));
    ck_assert_int_eq(mock.pipelines, 2);
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(kernels[0]);
    tuff_kernel_destroy(kernels[1]);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_binding_takes_new_scalars_and_grids, 0, RIG_KINDS);
    tcase_add_loop_test(tests, slices_are_ordered_by_their_bytes, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, copies_many_ranges);
    tcase_add_test(tests, describes_and_prepares_kernels);
}
