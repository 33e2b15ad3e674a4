/* The entry point of every unit test. CK_FORK=no runs the tests in one process, for a debugger. */
#include "test/unit/unit.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 300 }; /* a guard against a hang, with room for sanitizers */

int main(int argc, char **argv)
{
    (void)argc;
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);

    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
