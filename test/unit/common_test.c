/* The arithmetic in support/common.h. */
#include "support/common.h"
#include "test/unit/unit.h"

START_TEST(truncates_at_both_ends_of_the_range)
{
    ck_assert_uint_eq(tuff_truncate(0xFF, 1), 1);
    ck_assert_uint_eq(tuff_truncate(UINT64_MAX, 64), UINT64_MAX);
}
END_TEST

START_TEST(extends_the_sign)
{
    ck_assert_int_eq(tuff_sign_extend(1, 1), -1);
    ck_assert_int_eq(tuff_sign_extend(0x17F, 8), 127);
    ck_assert_int_eq(tuff_sign_extend(UINT64_C(1) << 63, 64), INT64_MIN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, truncates_at_both_ends_of_the_range);
    tcase_add_test(tests, extends_the_sign);
}
