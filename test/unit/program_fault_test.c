/* Each allocation and each Vulkan call of a program's life fails in turn. */
#include "test/unit/program_fixture.h"

enum { ALLOCATIONS_FAIL, CALLS_FAIL, KINDS };

/* It runs, is recorded and is replayed; and then host code and a callback come between. */
static tuff_status make_calls(tuff_instance *instance, tuff_error *error)
{
    float x[PROGRAM_LENGTH] = {1, 2, 3, 4}, y[PROGRAM_LENGTH];
    tuff_argument argument = tuff_argument_host(x, sizeof x);
    tuff_status status = TUFF_OK;
    for (int call = 0; call < 4 && status == TUFF_OK; call++) {
        tuff_call_result *result;
        status = call < 3 ? program_step(instance, argument, 1, &result, error)
                          : tuff_call(instance, "reversed_step", &argument, 1, &result, 1, error);
        if (status == TUFF_OK)
            status = tuff_result_read(result, y, sizeof y, error);
        if (status == TUFF_OK)
            ck_assert_float_eq(y[call < 3 ? 3 : 0], program_expected(4, 1, 3));
        tuff_result_destroy(result);
    }
    return status;
}

static void check_failure(tuff_status status, tuff_error *error, int *failures)
{
    ck_assert_msg(status == TUFF_NO_MEMORY && *error->message, "%d: %s", status, error->message);
    *error->message = '\0';
    ++*failures;
}

/* Only one thing fails, so whatever it hit must work when it is tried again. */
static void run_once(const tuff_compiled *compiled, tuff_device *device, int *failures)
{
    tuff_program *program;
    tuff_instance *instance;
    tuff_error error = {""};
    tuff_status status = program_open(compiled, device, &program, &error);
    if (status != TUFF_OK) {
        check_failure(status, &error, failures);
        return;
    }
    if ((status = tuff_instance_create(program, NULL, &instance, &error)) != TUFF_OK) {
        check_failure(status, &error, failures);
        PROGRAM_OK(tuff_instance_create(program, NULL, &instance, &error), error);
    }
    if ((status = make_calls(instance, &error)) != TUFF_OK) {
        check_failure(status, &error, failures);
        PROGRAM_OK(make_calls(instance, &error), error);
    }
    tuff_instance_destroy(instance);
    tuff_program_destroy(program);
}

START_TEST(survives_each_failure_in_turn)
{
    long *failing = _i == ALLOCATIONS_FAIL ? &mock.failing_allocation : &mock.failing_call;
    const atomic_long *made = _i == ALLOCATIONS_FAIL ? &mock.allocations : &mock.calls;
    tuff_context *context;
    tuff_compiled *compiled = program_compile(&context, NULL);
    rig r = {0};
    mock.is_discrete = true;
    mock.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    ck_assert_int_eq(rig_create_device(NULL, &r.device, NULL), TUFF_OK);
    int failures = 0;
    run_once(compiled, r.device, &failures); /* the device keeps the pipelines from here on */
    for (long turn = 1; *made >= *failing; turn++) {
        *failing = *made + turn;
        run_once(compiled, r.device, &failures);
    }
    *failing = 0;
    ck_assert_int_gt(failures, 30);
    tuff_context_destroy(context);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, survives_each_failure_in_turn, 0, KINDS);
}
