/* What every unit test includes. Each NAME_test.c is an executable, and main.c is its entry. */
#ifndef TUFF_TEST_UNIT_H
#define TUFF_TEST_UNIT_H

#include <check.h>

/* Defined by each test file: calls tcase_add_test for each of its tests. */
void add_tests(TCase *tests);

#endif
