/* The public API: building whole programs, and running them. */
#include "test/unit/api_fixture.h"
#include "tuff/program.h"

#define TYPES(...) ((const tuff_type *[]){__VA_ARGS__})
#define VALUES(...) ((tuff_value *[]){__VA_ARGS__})

/* Calls `main` with one argument, and reads its one result. */
static void run(api_fixture f, tuff_argument argument, void *to, size_t bytes)
{
    tuff_compiled *compiled;
    const tuff_compile_options options = {sizeof options, .target = "vulkan1.0"};
    tuff_module_compile_program(f.module, &options, &compiled);
    ck_assert_msg(compiled, "%s", tuff_context_error(f.context));
    tuff_program *program;
    tuff_instance *instance = NULL;
    tuff_call_result *result = NULL;
    tuff_error error;
    ck_assert_msg(!tuff_program_create(tuff_compiled_bytes(compiled), tuff_compiled_size(compiled),
                                       NULL, &program, &error) &&
                      !tuff_instance_create(program, NULL, &instance, &error) &&
                      !tuff_call(instance, "main", &argument, 1, &result, 1, &error) &&
                      !tuff_result_read(result, to, bytes, &error),
                  "%s", error.message);
    tuff_result_destroy(result);
    tuff_instance_destroy(instance);
    tuff_program_destroy(program);
    tuff_context_destroy(f.context);
}

/* The steps that the Collatz sequence takes from n to 1. */
static tuff_op *build_collatz(tuff_builder *b, const tuff_type *i32)
{
    tuff_op *function = tuff_build_function(b, "collatz", tuff_type_function(b, &i32, 1, &i32, 1));
    tuff_value *zero = tuff_build_int(b, i32, 0), *one = tuff_build_int(b, i32, 1);
    tuff_op *loop = tuff_build_while(b, VALUES(tuff_op_argument(function, 0), zero), 2);
    tuff_block *body =
        tuff_build_do(b, loop, tuff_build_binary(b, TUFF_LESS, one, tuff_op_argument(loop, 0)));
    tuff_value *n = tuff_block_argument(body, 0), *three = tuff_build_int(b, i32, 3);
    tuff_value *is_even =
        tuff_build_binary(b, TUFF_EQUAL, tuff_build_binary(b, TUFF_AND, n, one), zero);
    tuff_value *half = tuff_build_binary(b, TUFF_SHIFT_RIGHT, n, one);
    tuff_value *more =
        tuff_build_binary(b, TUFF_ADD, tuff_build_binary(b, TUFF_MULTIPLY, n, three), one);
    tuff_value *next = tuff_build_select(b, is_even, half, more);
    tuff_build_end(b, loop,
                   VALUES(next, tuff_build_binary(b, TUFF_ADD, tuff_block_argument(body, 1), one)),
                   2);
    tuff_build_end(b, function, VALUES(tuff_op_result(loop, 1)), 1);
    return function;
}

START_TEST(builds_functions_and_loops)
{
    api_fixture f = api_fixture_create();
    tuff_builder *b = f.b;
    const tuff_type *i32 = tuff_type_scalar(b, TUFF_I32), *index = tuff_type_scalar(b, TUFF_INDEX);
    tuff_op *collatz = build_collatz(b, i32);
    tuff_op *function = tuff_build_function(b, "main", tuff_type_function(b, &index, 1, &i32, 1));
    tuff_op *loop = tuff_build_parallel(b, VALUES(tuff_op_argument(function, 0)), 1,
                                        VALUES(tuff_build_int(b, i32, 0)), 1);
    tuff_op *call = tuff_build_call(
        b, collatz, VALUES(tuff_build_convert(b, tuff_op_argument(loop, 0), i32, true)), 1);
    tuff_build_reduce(b, loop, &(tuff_operator){TUFF_MAXIMUM}, VALUES(tuff_op_result(call, 0)), 1);
    tuff_build_end(b, function, VALUES(tuff_op_result(loop, 0)), 1);
    int32_t longest;
    run(f, tuff_argument_int(TUFF_INDEX, 30), &longest, sizeof longest);
    ck_assert_int_eq(longest, 111); /* from 27 */
}
END_TEST

START_TEST(builds_launches_and_memory)
{
    api_fixture f = api_fixture_create();
    tuff_builder *b = f.b;
    const tuff_type *f32 = tuff_type_scalar(b, TUFF_F32);
    const tuff_type *row =
        tuff_type_memref(b, f32, &(int64_t){TUFF_DYNAMIC}, 1, TUFF_MEMORY_DEVICE);
    tuff_op *kernel = tuff_build_kernel(b, "sum", TYPES(row, row), 2, (const uint32_t[]){4, 1, 1});
    tuff_value *i = tuff_build_id(b, TUFF_ID_THREAD, 0);
    tuff_value *sum = tuff_build_workgroup_reduce(
        b, TUFF_ADD, tuff_build_load(b, tuff_op_argument(kernel, 0), &i, 1));
    tuff_build_store(b, sum, tuff_op_argument(kernel, 1), &i, 1);
    tuff_build_end(b, kernel, NULL, 0);

    tuff_op *newline =
        tuff_build_declaration(b, "printNewline", tuff_type_function(b, NULL, 0, NULL, 0));
    tuff_op *function = tuff_build_function(b, "main", tuff_type_function(b, &row, 1, &row, 1));
    tuff_value *x = tuff_op_argument(function, 0), *n = tuff_build_size(b, x, 0);
    tuff_value *one = tuff_build_int(b, tuff_type_scalar(b, TUFF_INDEX), 1);
    tuff_value *sums = tuff_build_allocation(b, row, &n, 1),
               *y = tuff_build_allocation(b, row, &n, 1);
    tuff_build_launch(b, kernel, VALUES(one, one, one), VALUES(x, sums), 2);
    tuff_op *loop = tuff_build_parallel(b, &n, 1, NULL, 0);
    i = tuff_op_argument(loop, 0);
    tuff_value *part = tuff_build_load(b, x, &i, 1), *whole = tuff_build_load(b, sums, &i, 1);
    tuff_build_store(b, tuff_build_binary(b, TUFF_DIVIDE, part, whole), y, &i, 1);
    tuff_build_end(b, loop, NULL, 0);
    tuff_build_deallocation(b, sums);
    tuff_build_call(b, newline, NULL, 0);
    tuff_build_end(b, function, &y, 1);
    float parts[] = {1, 1, 2, 4}, shares[4];
    run(f, tuff_argument_host(parts, sizeof parts), shares, sizeof shares);
    ck_assert(shares[0] == 0.125f && shares[3] == 0.5f);
}
END_TEST

START_TEST(builds_linalg_on_tensors)
{
    static const float weights[] = {1, -2, 3, -4};
    api_fixture f = api_fixture_create();
    tuff_builder *b = f.b;
    const tuff_type *f32 = tuff_type_scalar(b, TUFF_F32);
    const tuff_type *rows = tuff_type_tensor(b, f32, (const int64_t[]){TUFF_DYNAMIC, 2}, 2);
    tuff_op *function = tuff_build_function(b, "main", tuff_type_function(b, &rows, 1, &rows, 1));
    tuff_value *x = tuff_op_argument(function, 0), *zero = tuff_build_float(b, f32, 0);
    tuff_value *w = tuff_build_constant(b, tuff_type_tensor(b, f32, (const int64_t[]){2, 2}, 2),
                                        weights, sizeof weights);
    tuff_value *empty = tuff_build_allocation(b, rows, VALUES(tuff_build_size(b, x, 0)), 1);
    tuff_value *zeros = tuff_op_result(tuff_build_linalg(b, "linalg.fill", &zero, 1, empty), 0);
    tuff_value *y =
        tuff_op_result(tuff_build_linalg(b, "linalg.matmul", VALUES(x, w), 2, zeros), 0);
    const tuff_attr *same = tuff_attr_parse(b, "affine_map<(i, j) -> (i, j)>");
    tuff_op *relu =
        tuff_build_generic(b, VALUES(y, empty), 1, 1, (const tuff_attr *[]){same, same}, 0);
    tuff_build_end(b, relu,
                   VALUES(tuff_build_binary(b, TUFF_MAXIMUM, tuff_op_argument(relu, 0), zero)), 1);
    tuff_build_end(b, function, VALUES(tuff_op_result(relu, 0)), 1);
    float inputs[] = {1, 2, -1, 0}, outputs[4];
    run(f, tuff_argument_host(inputs, sizeof inputs), outputs, sizeof outputs);
    ck_assert(outputs[0] == 7 && outputs[1] == 0 && outputs[2] == 0 && outputs[3] == 2);
}
END_TEST

START_TEST(refuses_misuse)
{
    static const char *const messages[] = {
        "takes 2 inputs, not 1", "whose name says what it computes", "3 bytes do not make",
        "is not a 'gpu.func'",   "not directly in that 'scf.while'", "is not an affine_map"};
    api_fixture f = api_fixture_create();
    tuff_builder *b = f.b;
    const tuff_type *type = tuff_type_parse(b, "tensor<2x2xf32>");
    tuff_op *function = tuff_build_function(b, "main", tuff_type_function(b, &type, 1, NULL, 0));
    tuff_value *x = tuff_op_argument(function, 0);
    const void *made =
        _i == 0   ? (void *)tuff_build_linalg(b, "linalg.matmul", &x, 1, x)
        : _i == 1 ? (void *)tuff_build_linalg(b, "linalg.generic", &x, 1, x)
        : _i == 2 ? (void *)tuff_build_constant(b, type, "abc", 3)
        : _i == 3 ? (void *)tuff_build_launch(b, function, VALUES(x, x, x), NULL, 0)
        : _i == 4 ? (void *)tuff_build_do(b, function, x)
                  : (void *)tuff_build_generic(b, &x, 0, 1,
                                               (const tuff_attr *[]){tuff_attr_string(b, "")}, 0);
    ck_assert_ptr_null(made);
    ck_assert_int_eq(tuff_module_verify(f.module), TUFF_INVALID);
    assert_contains(tuff_context_error(f.context), messages[_i]);
    tuff_context_destroy(f.context);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, builds_functions_and_loops);
    tcase_add_test(tests, builds_launches_and_memory);
    tcase_add_test(tests, builds_linalg_on_tensors);
    tcase_add_loop_test(tests, refuses_misuse, 0, 6);
}
