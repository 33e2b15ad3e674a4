/* tuff/program.h, under the validation layer. */
#include "test/unit/program_fixture.h"

#include <stdlib.h>

typedef struct fixture {
    rig r;
    tuff_context *context;
    tuff_compiled *compiled;
    tuff_program *program;
    tuff_instance *instance;
    tuff_error error;
} fixture;

typedef struct vector {
    float items[PROGRAM_LENGTH];
} vector;

static fixture open_fixture(int kind)
{
    fixture f = {rig_open(kind, NULL)};
    f.compiled = program_compile(&f.context, NULL);
    PROGRAM_OK(program_open(f.compiled, f.r.device, &f.program, &f.error), f.error);
    PROGRAM_OK(tuff_instance_create(f.program, NULL, &f.instance, &f.error), f.error);
    return f;
}

static void close_fixture(fixture *f)
{
    tuff_program_destroy(f->program); /* first, since any order must do */
    tuff_instance_destroy(f->instance);
    tuff_context_destroy(f->context);
    rig_close(f->r);
}

static tuff_argument on_host(vector *x)
{
    return tuff_argument_host(x, sizeof *x);
}

static tuff_call_result *step(fixture *f, tuff_argument x, float factor)
{
    tuff_call_result *result;
    PROGRAM_OK(program_step(f->instance, x, factor, &result, &f->error), f->error);
    return result;
}

static vector take(fixture *f, tuff_call_result *result)
{
    vector y;
    PROGRAM_OK(tuff_result_read(result, &y, sizeof y, &f->error), f->error);
    tuff_result_destroy(result);
    return y;
}

static void expect_step(fixture *f, tuff_call_result *result, vector x, float factor)
{
    vector y = take(f, result);
    for (int i = 0; i < PROGRAM_LENGTH; i++)
        ck_assert_float_eq(y.items[i], program_expected(x.items[i], factor, i));
}

static float get_total(fixture *f, int64_t i)
{
    tuff_argument index = tuff_argument_int(TUFF_INDEX, i);
    tuff_call_result *result;
    float total;
    PROGRAM_OK(tuff_call(f->instance, "get_total", &index, 1, &result, 1, &f->error), f->error);
    PROGRAM_OK(tuff_result_read(result, &total, sizeof total, &f->error), f->error);
    tuff_result_destroy(result);
    return total;
}

static void set_element(fixture *f, const char *function, int64_t i, float value)
{
    const tuff_argument arguments[] = {tuff_argument_int(TUFF_INDEX, i), tuff_argument_f32(value)};
    PROGRAM_OK(tuff_call(f->instance, function, arguments, 2, NULL, 0, &f->error), f->error);
}

static tuff_buffer *buffer_of(fixture *f, vector x)
{
    tuff_buffer *buffer;
    ck_assert_int_eq(tuff_buffer_create(f->r.device, sizeof x, &buffer, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_upload(tuff_instance_stream(f->instance), buffer, 0, &x, sizeof x),
                     TUFF_OK);
    return buffer;
}

START_TEST(lists_its_functions)
{
    fixture f = open_fixture(RIG_AS_IT_IS);
    const tuff_function *function = tuff_program_function_at(f.program, 0);
    ck_assert_ptr_eq(function, tuff_program_function(f.program, "step"));
    ck_assert(function->argument_count == 2 && function->result_count == 1);
    const tuff_argument_type *x = &function->arguments[0], *factor = &function->arguments[1];
    ck_assert(x->kind == TUFF_ARGUMENT_MEMREF && x->scalar == TUFF_F32 && x->rank == 1);
    ck_assert(x->sizes[0] == TUFF_DYNAMIC && factor->kind == TUFF_ARGUMENT_SCALAR);
    ck_assert_int_eq(tuff_program_function(f.program, "whole_total")->results[0].sizes[0], 64);
    ck_assert_ptr_null(tuff_program_function(f.program, "add"));
    ck_assert_ptr_null(tuff_program_function(f.program, "double_bias"));
    ck_assert_ptr_null(tuff_program_function_at(f.program, 8));
    close_fixture(&f);
}
END_TEST

START_TEST(takes_new_host_data_in_each_call)
{
    fixture f = open_fixture(_i);
    float total = 0;
    for (int call = 0; call < 8; call++) {
        vector x = {{(float)call, 1, 2, 3}};
        float factor = call < 5 ? 2 : 3;
        expect_step(&f, step(&f, on_host(&x), factor), x, factor);
        total += program_expected(x.items[0], factor, 0);
    }
    ck_assert_float_eq(get_total(&f, 0), total);
    close_fixture(&f);
}
END_TEST

START_TEST(a_replay_allocates_and_copies_nothing)
{
    fixture f = open_fixture(RIG_DISCRETE);
    vector x = {{1, 2, 3, 4}};
    tuff_buffer *buffer = buffer_of(&f, x);
    for (int call = 0; call < 12;
         call++) { /* each batch of the stream's ring is made at first use */
        tuff_result_destroy(step(&f, tuff_argument_buffer(buffer), 2));
        PROGRAM_OK(tuff_instance_wait(f.instance, &f.error), f.error);
    }
    long allocations = mock.allocations, copies = mock.copies, barriers = mock.barriers;
    for (int call = 0; call < 10; call++)
        tuff_result_destroy(step(&f, tuff_argument_buffer(buffer), 2));
    ck_assert_int_eq(mock.allocations, allocations);
    ck_assert_int_eq(mock.copies, copies);
    ck_assert_int_le(mock.barriers - barriers, 10); /* one between calls; the rest are recorded */
    expect_step(&f, step(&f, tuff_argument_buffer(buffer), 2), x, 2);
    ck_assert_float_eq(get_total(&f, 0), 23 * program_expected(1, 2, 0));
    tuff_buffer_destroy(buffer);
    close_fixture(&f);
}
END_TEST

START_TEST(views_of_an_arena_need_no_barrier_between)
{
    fixture f = open_fixture(RIG_AS_IT_IS);
    vector x = {{1, 2, 3, 4}};
    tuff_buffer *buffer = buffer_of(&f, x);
    expect_step(&f, step(&f, tuff_argument_buffer(buffer), 1), x, 1);
    PROGRAM_OK(tuff_instance_wait(f.instance, &f.error), f.error);
    long barriers = mock.barriers;
    tuff_call_result *result = step(&f, tuff_argument_buffer(buffer), 2);
    ck_assert_int_eq(mock.barriers - barriers, 2); /* before the third and the fourth launch */
    expect_step(&f, result, x, 2);
    tuff_buffer_destroy(buffer);
    close_fixture(&f);
}
END_TEST

START_TEST(held_results_keep_their_values)
{
    enum { CALLS = 12 };
    fixture f = open_fixture(_i);
    for (int round = 0; round < 3; round++) {
        tuff_call_result *results[CALLS];
        for (int call = 0; call < CALLS; call++)
            results[call] = step(&f, on_host(&(vector){{(float)(call + round)}}), 1);
        for (int call = 0; call < CALLS; call++)
            expect_step(&f, results[call], (vector){{(float)(call + round)}}, 1);
    }
    tuff_call_result *total;
    float before[64], after[64];
    PROGRAM_OK(tuff_call(f.instance, "whole_total", NULL, 0, &total, 1, &f.error), f.error);
    PROGRAM_OK(tuff_result_read(total, before, sizeof before, &f.error), f.error);
    take(&f, step(&f, on_host(&(vector){{5}}), 1));
    tuff_instance_destroy(f.instance);
    f.instance = NULL;
    PROGRAM_OK(tuff_result_read(total, after, sizeof after, &f.error), f.error);
    ck_assert_float_eq(before[0], after[0]);
    tuff_result_destroy(total);
    close_fixture(&f);
}
END_TEST

START_TEST(a_result_is_the_next_argument)
{
    fixture f = open_fixture(_i);
    vector x = {{1, 1, 1, 1}};
    tuff_call_result *result = step(&f, on_host(&x), -1);
    for (int call = 0; call < 10; call++) {
        tuff_call_result *next = step(&f, tuff_result_value(result), -1);
        tuff_result_destroy(result);
        result = next;
    }
    ck_assert_float_eq(take(&f, result).items[3], 1 + 11 * 600);
    close_fixture(&f);
}
END_TEST

START_TEST(written_arguments_come_back)
{
    fixture f = open_fixture(_i);
    vector x = {{1, 2, 3, 4}}, sum = {{0}};
    tuff_argument arguments[] = {on_host(&x), on_host(&sum)};
    for (int call = 1; call <= 4; call++) {
        PROGRAM_OK(tuff_call(f.instance, "accumulate", arguments, 2, NULL, 0, &f.error), f.error);
        ck_assert_float_eq(sum.items[3], 4 * (float)call);
    }
    arguments[0] = arguments[1];
    PROGRAM_OK(tuff_call(f.instance, "accumulate", arguments, 2, NULL, 0, &f.error), f.error);
    ck_assert_float_eq(sum.items[3], 32);

    const int64_t size = 2, stride = 2; /* which the function's type does not have */
    tuff_memref even = {NULL, &x, .scalar = TUFF_F32, .rank = 1, .sizes = &size, &stride},
                odd = even;
    odd.offset = 1;
    arguments[0] = tuff_argument_memref(even);
    arguments[1] = tuff_argument_memref(odd);
    for (int call = 0; call < 3; call++)
        PROGRAM_OK(tuff_call(f.instance, "accumulate", arguments, 2, NULL, 0, &f.error), f.error);
    ck_assert(x.items[0] == 1 && x.items[1] == 5 && x.items[2] == 3 && x.items[3] == 13);
    close_fixture(&f);
}
END_TEST

START_TEST(replays_see_what_host_code_did_to_globals)
{
    fixture f = open_fixture(_i);
    vector x = {{1}};
    for (int call = 0; call < 6; call++) {
        set_element(&f, "set_total", 0, 10 * (float)call);
        for (int repeat = 0; repeat <= call % 3; repeat++)
            take(&f, step(&f, on_host(&x), 1));
        ck_assert_float_eq(get_total(&f, 0), (float)(10 * call + 3 * (1 + call % 3)));
    }
    set_element(&f, "set_doubled", 0, 50);
    for (int call = 0; call < 3; call++)
        ck_assert_float_eq(take(&f, step(&f, on_host(&x), 1)).items[0], 53);

    fixture other = f;
    long blocks = mock.device_blocks;
    PROGRAM_OK(tuff_instance_create(f.program, NULL, &other.instance, &f.error), f.error);
    ck_assert_int_eq(mock.device_blocks, blocks);
    expect_step(&other, step(&other, on_host(&x), 1), x, 1);
    ck_assert_float_eq(get_total(&other, 0), 3);
    tuff_instance_destroy(other.instance);
    close_fixture(&f);
}
END_TEST

START_TEST(calls_back)
{
    fixture f = open_fixture(_i);
    vector x = {{1, 2, 3, 4}};
    tuff_argument argument = on_host(&x);
    tuff_call_result *result;
    for (int call = 0; call < 3; call++) {
        PROGRAM_OK(tuff_call(f.instance, "reversed_step", &argument, 1, &result, 1, &f.error),
                   f.error);
        vector y = take(&f, result);
        ck_assert(y.items[0] == program_expected(4, 1, 3) &&
                  y.items[3] == program_expected(1, 1, 0));
    }
    argument = tuff_argument_host(&x, sizeof(float));
    ck_assert_int_eq(tuff_call(f.instance, "reversed_step", &argument, 1, &result, 1, &f.error),
                     TUFF_INVALID);
    ck_assert_str_eq(f.error.message, "the callback 'reverse' failed");
    ck_assert_ptr_null(result);
    close_fixture(&f);
}
END_TEST

static void expect_refusal(fixture *f, const char *function, tuff_argument argument,
                           tuff_status status, const char *part)
{
    tuff_call_result *result;
    const tuff_argument arguments[] = {argument, tuff_argument_f32(1)};
    size_t count = strcmp(function, "step") == 0 ? 2 : 1;
    ck_assert_int_eq(tuff_call(f->instance, function, arguments, count, &result, 1, &f->error),
                     status);
    RIG_CONTAINS(f->error.message, part);
    ck_assert_ptr_null(result);
}

START_TEST(goes_on_after_failed_calls)
{
    fixture f = open_fixture(_i);
    vector x = {{1, 2, 3, 4}};
    tuff_buffer *buffer = buffer_of(&f, x);
    tuff_memref five = {buffer, .scalar = TUFF_F32, .rank = 1, .sizes = &(int64_t){5}};
    expect_refusal(&f, "stop", on_host(&x), TUFF_INVALID, "no function 'stop'; it has: step, ");
    expect_refusal(&f, "whole_total", on_host(&x), TUFF_INVALID, "takes 0 arguments");
    expect_refusal(&f, "step", tuff_argument_host(&x, 6), TUFF_INVALID, "multiple of 4 bytes");
    expect_refusal(&f, "step", tuff_argument_host(NULL, 4), TUFF_INVALID, "its memory is NULL");
    expect_refusal(&f, "step", tuff_argument_f32(1), TUFF_INVALID, "it needs a memref");
    expect_refusal(&f, "step", tuff_argument_memref(five), TUFF_INVALID, "outside its memory");
    five.scalar = TUFF_I32;
    expect_refusal(&f, "step", tuff_argument_memref(five), TUFF_INVALID, "it was given i32");
    expect_refusal(&f, "get_total", tuff_argument_int(TUFF_INDEX, 64), TUFF_PROGRAM_FAULT,
                   "out of bounds");
    ck_assert(strcmp(f.error.file, "program.mlir") == 0 && f.error.line == 62 &&
              f.error.column == 12);

    for (int call = 0; call < 6; call++) {
        float value = call == 4 ? -1 : 1;
        tuff_argument argument = tuff_argument_host(&value, sizeof value);
        PROGRAM_OK(tuff_call(f.instance, "require_positive", &argument, 1, NULL, 0, &f.error),
                   f.error);
    }
    ck_assert_int_eq(tuff_instance_wait(f.instance, &f.error), TUFF_PROGRAM_FAULT);
    ck_assert(strcmp(f.error.file, "program.mlir") == 0 && f.error.line == 91);
    ck_assert_str_eq(f.error.message,
                     "assertion failed in kernel 'require_positive_kernel': it is not positive");
    expect_step(&f, step(&f, tuff_argument_buffer(buffer), 1), x, 1);
    tuff_buffer_destroy(buffer);
    close_fixture(&f);
}
END_TEST

START_TEST(memory_stays_flat)
{
    fixture f = {0};
    ck_assert_int_eq(rig_create_device(NULL, &f.r.device, NULL), TUFF_OK);
    f.compiled = program_compile(&f.context, NULL);
    PROGRAM_OK(program_open(f.compiled, f.r.device, &f.program, &f.error), f.error);
    PROGRAM_OK(tuff_instance_create(f.program, NULL, &f.instance, &f.error), f.error);
    const char *asked = getenv("TUFF_SOAK_CALLS");
    long calls = asked ? strtol(asked, NULL, 10) : 6000, host_bytes = 0, blocks = 0, failures = 0;
    float x[64] = {0};
    for (long call = 1; call <= calls; call++) { /* half of them replayed, and half of new shapes */
        size_t count = call % 2 ? 4 : 1 + (size_t)call % 61;
        tuff_call_result *result;
        failures += program_step(f.instance, tuff_argument_host(x, count * sizeof *x), 1, &result,
                                 NULL) != TUFF_OK;
        tuff_result_destroy(result);
        if (call != calls / 2 && call != calls)
            continue;
        PROGRAM_OK(tuff_instance_wait(f.instance, &f.error), f.error);
        host_bytes = mock.host_bytes - host_bytes;
        blocks = mock.device_blocks - blocks;
    }
    ck_assert_int_eq(failures, 0);
    ck_assert_int_le(host_bytes, 4096);
    ck_assert_int_le(blocks, 0);
    close_fixture(&f);
}
END_TEST

static void expect_bad_file(const void *bytes, size_t size, tuff_status status, const char *part)
{
    tuff_program *program;
    tuff_error error;
    ck_assert_int_eq(tuff_program_create(bytes, size, NULL, &program, &error), status);
    RIG_CONTAINS(error.message, part);
    ck_assert_ptr_null(program);
}

START_TEST(says_what_is_wrong_with_a_file)
{
    enum { VERSION = 8, HEADER = 40 };
    tuff_context *context;
    tuff_compiled *compiled = program_compile(&context, NULL);
    size_t size = tuff_compiled_size(compiled);
    unsigned char *file = memcpy(malloc(size), tuff_compiled_bytes(compiled), size);
    expect_bad_file(NULL, 0, TUFF_INVALID, "not a compiled program");
    expect_bad_file("func.func @main()", 17, TUFF_INVALID, "not a compiled program");
    for (size_t kept = 1; kept < size; kept += 1 + kept / 4)
        expect_bad_file(file, kept, TUFF_INVALID, "truncated");
    for (size_t at = HEADER; at < size; at += 97) {
        file[at] ^= 4;
        expect_bad_file(file, size, TUFF_INVALID, "damaged");
        file[at] ^= 4;
    }
    expect_bad_file(file, size, TUFF_UNSUPPORTED, "'reverse' has no body");
    file[VERSION] = 99;
    expect_bad_file(file, size, TUFF_UNSUPPORTED, "version 99, which is newer");
    free(file);
    tuff_context_destroy(context);
}
END_TEST

static bool is_stalled(void *user)
{
    (void)user;
    return mock.is_stalled;
}

START_TEST(goes_on_after_an_interrupted_wait)
{
    fixture f = open_fixture(_i);
    const tuff_instance_options options = {sizeof options, .is_interrupted = is_stalled};
    tuff_instance_destroy(f.instance);
    PROGRAM_OK(tuff_instance_create(f.program, &options, &f.instance, &f.error), f.error);
    for (int call = 0; call < 4; call++) {
        vector x = {{1, 2, 3, (float)call}}, y = {0};
        tuff_call_result *result = step(&f, on_host(&x), 2);
        mock.is_stalled = true;
        ck_assert_int_eq(tuff_result_read(result, &y, sizeof y, &f.error), TUFF_INTERRUPTED);
        mock.is_stalled = false;
        expect_step(&f, result, x, 2);
        ck_assert_float_eq(y.items[1], 0); /* the download was dropped */
    }
    close_fixture(&f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lists_its_functions);
    tcase_add_loop_test(tests, takes_new_host_data_in_each_call, 0, RIG_KINDS);
    tcase_add_test(tests, a_replay_allocates_and_copies_nothing);
    tcase_add_test(tests, views_of_an_arena_need_no_barrier_between);
    tcase_add_loop_test(tests, held_results_keep_their_values, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, a_result_is_the_next_argument, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, written_arguments_come_back, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, replays_see_what_host_code_did_to_globals, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, calls_back, RIG_DISCRETE, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, goes_on_after_failed_calls, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, goes_on_after_an_interrupted_wait, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, memory_stays_flat);
    tcase_add_test(tests, says_what_is_wrong_with_a_file);
}
