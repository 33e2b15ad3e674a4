/* Long use ends with the memory that it began with. */
#define _POSIX_C_SOURCE 200809L

#include "test/unit/rig.h"

#include <stdlib.h>

enum { LAUNCHES = 1000000, CYCLES = 100000, WARM_UP = 5000 };

typedef struct footprint {
    long host_bytes, objects;
} footprint;

static footprint settled_footprint(rig r)
{
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    return (footprint){mock.host_bytes, mock.objects};
}

/* A cycle also allocates a buffer, and frees it while the launch still needs it. */
static void launch_many(rig r, tuff_kernel *add, tuff_buffer *sum, int launches, bool are_cycles)
{
    tuff_status status = TUFF_OK;
    for (int i = 0; i < launches && status == TUFF_OK; i++) {
        tuff_buffer *temporary = NULL;
        if (are_cycles)
            status = tuff_buffer_create(r.device, 4 + 4 * (uint64_t)(i % 300), &temporary, NULL);
        const tuff_argument arguments[] = {tuff_argument_buffer(sum),
                                           tuff_argument_buffer(temporary ? temporary : sum),
                                           tuff_argument_int(TUFF_I32, 1)};
        if (status == TUFF_OK)
            status = vulkanLaunch(r.stream, add, 1, 1, 1, arguments, 3);
        tuff_buffer_destroy(temporary);
    }
    RIG_OK(r, status);
}

START_TEST(ends_with_the_memory_that_it_began_with)
{
    setenv("LP_NUM_THREADS", "0", 1); /* or lavapipe wakes a thread for each launch */
    rig r;
    ck_assert_int_eq(rig_create_device(NULL, &r.device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(r.device, NULL, &r.stream, NULL), TUFF_OK);
    tuff_kernel *add = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *sum = rig_counting_buffer(r, 0, 1);
    launch_many(r, add, sum, WARM_UP, true);
    footprint before = settled_footprint(r);
    launch_many(r, add, sum, LAUNCHES, false);
    launch_many(r, add, sum, CYCLES, true);
    footprint after = settled_footprint(r);
    ck_assert_int_eq(after.host_bytes, before.host_bytes);
    ck_assert_int_eq(after.objects, before.objects);
    ck_assert_uint_eq(rig_word(r, sum, 0), LAUNCHES);
    tuff_buffer_destroy(sum);
    tuff_kernel_destroy(add);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ends_with_the_memory_that_it_began_with);
}
