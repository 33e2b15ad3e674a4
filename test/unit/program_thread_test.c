/* Threads that each call one program through an instance of their own. */
#include "test/unit/program_fixture.h"

#include <pthread.h>

enum { THREADS = 8, CALLS = 30 };

typedef struct caller {
    pthread_t thread;
    tuff_program *program;
    float seed;
    int right;
} caller;

static void *make_calls(void *data)
{
    caller *c = data;
    tuff_instance *instance;
    tuff_instance_create(c->program, NULL, &instance, NULL);
    float sum = 0, total[64];
    tuff_call_result *result;
    for (int call = 0; call < CALLS; call++) {
        float x[PROGRAM_LENGTH] = {0, c->seed + (float)call}, y[PROGRAM_LENGTH];
        program_step(instance, tuff_argument_host(x, sizeof x), 2, &result, NULL);
        c->right += tuff_result_read(result, y, sizeof y, NULL) == TUFF_OK &&
                    y[1] == program_expected(x[1], 2, 1);
        sum += program_expected(x[1], 2, 1);
        tuff_result_destroy(result);
    }
    tuff_call(instance, "whole_total", NULL, 0, &result, 1, NULL);
    c->right += tuff_result_read(result, total, sizeof total, NULL) == TUFF_OK && total[1] == sum;
    tuff_result_destroy(result);
    tuff_instance_destroy(instance);
    return NULL;
}

START_TEST(eight_threads_share_a_program)
{
    rig r = {0};
    tuff_context *context;
    tuff_program *program;
    tuff_error error;
    ck_assert_int_eq(rig_create_device(NULL, &r.device, NULL), TUFF_OK);
    PROGRAM_OK(program_open(program_compile(&context, NULL), r.device, &program, &error), error);
    caller callers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (caller){.program = program, .seed = 100 * (float)i};
        ck_assert_int_eq(pthread_create(&callers[i].thread, NULL, make_calls, &callers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(callers[i].thread, NULL);
        ck_assert_int_eq(callers[i].right, CALLS + 1);
    }
    tuff_program_destroy(program);
    tuff_context_destroy(context);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, eight_threads_share_a_program);
}
