/* The C side of python_costs.py: the calls that the package makes, with no Python around them. */
#include "tuff/program.h"

enum { LENGTH = 4 };

TUFF_API tuff_instance *open_instance(const void *code, size_t size);
TUFF_API bool call_sum(tuff_instance *instance, int count, float *x, float *y, float *sum);

/* It lasts as long as the process. NULL on failure. */
tuff_instance *open_instance(const void *code, size_t size)
{
    tuff_program *program;
    tuff_instance *instance = NULL;
    if (tuff_program_create(code, size, NULL, &program, NULL) == TUFF_OK)
        (void)tuff_instance_create(program, NULL, &instance, NULL);
    return instance;
}

/* Leaves the results on the device if `sum` is NULL. */
bool call_sum(tuff_instance *instance, int count, float *x, float *y, float *sum)
{
    const size_t bytes = LENGTH * sizeof *x;
    const tuff_argument arguments[] = {tuff_argument_host(x, bytes), tuff_argument_host(y, bytes)};
    bool failed = false;
    for (int i = 0; i < count && !failed; i++) {
        tuff_call_result *result;
        failed = tuff_call(instance, "sum", arguments, 2, &result, 1, NULL) ||
                 (sum && tuff_result_read(result, sum, bytes, NULL));
        tuff_result_destroy(result);
    }
    return !failed;
}
