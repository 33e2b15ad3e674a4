/* What the tests of the public compiler API start from. */
#include "test/unit/api_fixture.h"

api_fixture api_fixture_create(void)
{
    api_fixture f;
    ck_assert_int_eq(tuff_context_create(NULL, &f.context), TUFF_OK);
    ck_assert_int_eq(tuff_module_create(f.context, &f.module), TUFF_OK);
    f.b = tuff_module_builder(f.module);
    return f;
}

const char *api_print(api_fixture f)
{
    const char *text;
    tuff_status status = tuff_module_print(f.module, 0, &text);
    ck_assert_msg(status == TUFF_OK, "%s", tuff_context_error(f.context));
    return text;
}

/* The sum of data[i] for each i, with `floor` in place of what is less, plus the count. */
static tuff_value *build_total(tuff_builder *b, tuff_value *data, tuff_value *floor)
{
    const tuff_type *f32 = tuff_value_type(floor), *index = tuff_type_scalar(b, TUFF_INDEX);
    tuff_value *zero = tuff_build_int(b, index, 0);
    tuff_value *one = tuff_build_int(b, index, 1);
    tuff_value *count = tuff_build_size(b, data, 0);
    tuff_value *start = tuff_build_convert(b, count, f32, false);

    tuff_op *loop = tuff_build_for(b, zero, count, one, &start, 1);
    tuff_value *i = tuff_op_argument(loop, 0);
    tuff_value *element = tuff_build_load(b, data, &i, 1);
    tuff_value *is_less = tuff_build_binary(b, TUFF_LESS, element, floor);
    tuff_op *choice = tuff_build_if(b, is_less, &f32, 1);
    tuff_build_else(b, choice, &floor, 1);
    tuff_build_end(b, choice, &element, 1);
    tuff_value *sum =
        tuff_build_binary(b, TUFF_ADD, tuff_op_argument(loop, 1), tuff_op_result(choice, 0));
    tuff_build_end(b, loop, &sum, 1);
    return tuff_op_result(loop, 0);
}

void api_build_sum(tuff_builder *b)
{
    tuff_builder_set_location(b, "sum.toy", 3, 5);
    const tuff_type *f32 = tuff_type_scalar(b, TUFF_F32), *parameters[3] = {NULL, f32};
    parameters[0] = tuff_type_memref(b, f32, (int64_t[]){TUFF_DYNAMIC}, 1, TUFF_MEMORY_DEVICE);
    parameters[2] = tuff_type_memref(b, f32, NULL, 0, TUFF_MEMORY_DEVICE);
    tuff_op *kernel = tuff_build_kernel(b, "sum", parameters, 3, (uint32_t[]){1, 1, 1});
    tuff_value *total = build_total(b, tuff_op_argument(kernel, 0), tuff_op_argument(kernel, 1));

    const tuff_type *cell = tuff_type_memref(b, f32, (int64_t[]){1}, 1, TUFF_MEMORY_WORKGROUP);
    tuff_value *shared = tuff_build_variable(b, cell);
    tuff_value *thread = tuff_build_id(b, TUFF_ID_THREAD, 0);
    tuff_build_store(b, total, shared, &thread, 1);
    tuff_build_barrier(b);
    total = tuff_build_load(b, shared, &thread, 1);
    tuff_build_store(b, total, tuff_op_argument(kernel, 2), NULL, 0);
    tuff_build_end(b, kernel, NULL, 0);
}
