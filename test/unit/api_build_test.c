/* The public API: building, inspecting, rewriting and compiling IR. */
#include "test/unit/api_fixture.h"
#include "tuff/runtime.h"
#include "tuff/validate.h"

static api_fixture parse(const char *text)
{
    api_fixture f = api_fixture_create();
    tuff_status status = tuff_module_parse(f.context, "test.mlir", text, strlen(text), &f.module);
    ck_assert_msg(status == TUFF_OK, "%s", tuff_context_error(f.context));
    f.b = tuff_module_builder(f.module);
    return f;
}

static tuff_op *find(api_fixture f, const char *name)
{
    tuff_op *root = tuff_module_root(f.module), *op = root;
    while (op && strcmp(tuff_op_name(op), name) != 0)
        op = tuff_op_walk(op, root);
    ck_assert_ptr_nonnull(op);
    return op;
}

static tuff_spirv *compile(api_fixture f, const char *target)
{
    tuff_spirv *spirv;
    tuff_compile_options options = {.size = sizeof options, .target = target};
    tuff_status status = tuff_module_compile(f.module, &options, &spirv);
    ck_assert_msg(status == TUFF_OK, "%s", tuff_context_error(f.context));
    const tuff_spirv_kernel *kernel = tuff_spirv_kernel_at(spirv, 0);
    tuff_failure failure;
    status = tuff_validate(kernel->words, kernel->word_count, target, &failure);
    ck_assert_msg(status == TUFF_OK, "%s", failure.message);
    return spirv;
}

START_TEST(a_built_kernel_runs)
{
    api_fixture f = api_fixture_create();
    api_build_sum(f.b);
    const tuff_spirv_kernel *code = tuff_spirv_kernel_at(compile(f, "vulkan1.0"), 0);
    tuff_module_destroy(f.module);

    tuff_device *device;
    tuff_stream *stream;
    tuff_kernel *kernel;
    ck_assert_int_eq(tuff_device_create(NULL, &device, NULL), TUFF_OK);
    ck_assert_int_eq(tuff_stream_create(device, NULL, &stream, NULL), TUFF_OK);
    ck_assert_int_eq(
        tuff_kernel_create(device, code->words, 4 * code->word_count, NULL, &kernel, NULL),
        TUFF_OK);
    float data[] = {1, 20, 300}, sum = 0;
    tuff_argument arguments[] = {tuff_argument_host(data, sizeof data), tuff_argument_f32(10),
                                 tuff_argument_host(&sum, sizeof sum)};
    ck_assert_int_eq(vulkanLaunch(stream, kernel, 1, 1, 1, arguments, 3), TUFF_OK);
    ck_assert_float_eq(sum, 333);
    tuff_kernel_destroy(kernel);
    tuff_stream_destroy(stream);
    tuff_device_destroy(device);
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(reports_the_signature)
{
    api_fixture f = api_fixture_create();
    api_build_sum(f.b);
    tuff_spirv *spirv = compile(f, NULL);
    const tuff_spirv_kernel *kernel = tuff_spirv_kernel_at(spirv, 0);
    ck_assert_uint_eq(tuff_spirv_kernel_count(spirv), 1);
    ck_assert_str_eq(kernel->name, "sum");
    ck_assert_uint_eq(kernel->parameter_count, 3);
    ck_assert_uint_eq(kernel->workgroup_size[0], 1);
    ck_assert_uint_eq(kernel->constants_binding, TUFF_NOT_BOUND);

    const tuff_spirv_parameter *data = tuff_spirv_parameter_at(spirv, 0, 0);
    const tuff_spirv_parameter *floor = tuff_spirv_parameter_at(spirv, 0, 1);
    const tuff_spirv_parameter *sum = tuff_spirv_parameter_at(spirv, 0, 2);
    ck_assert(data->binding == 0 && data->is_read && !data->is_written);
    ck_assert(floor->binding == TUFF_NOT_BOUND && tuff_type_is(floor->type, TUFF_F32));
    ck_assert(sum->binding == 1 && sum->is_written);
    ck_assert_int_eq(tuff_type_size(data->type, 0), TUFF_DYNAMIC);
    ck_assert_ptr_null(tuff_spirv_parameter_at(spirv, 0, 3));
    ck_assert_ptr_null(tuff_spirv_kernel_at(spirv, 1));
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(reports_the_layout_of_a_struct)
{
    api_fixture f = api_fixture_create();
    const tuff_type *type = tuff_type_parse(
        f.b, "!spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<!spirv.struct<(vector<3xf32>, f32, "
             "vector<2xf32>)>>)>, StorageBuffer>");
    ck_assert_int_eq(tuff_type_member_offset(tuff_type_element(type), 1), -1);
    tuff_op *kernel = tuff_build_kernel(f.b, "particles", &type, 1, (uint32_t[]){1, 1, 1});
    tuff_build_end(f.b, kernel, NULL, 0);

    type = tuff_spirv_parameter_at(compile(f, "vulkan1.1"), 0, 0)->type;
    const tuff_type *block = tuff_type_element(type), *array = tuff_type_member(block, 1);
    ck_assert_int_eq(tuff_type_member_offset(block, 1), 16);
    ck_assert_int_eq(tuff_type_form(array), TUFF_FORM_ARRAY);
    ck_assert_int_eq(tuff_type_array_stride(array), 32);
    ck_assert_int_eq(tuff_type_member_offset(tuff_type_element(array), 1), 12);
    ck_assert_int_eq(tuff_type_member_offset(tuff_type_element(array), 2), 16);
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(a_refused_module_compiles_for_another_target)
{
    api_fixture f = api_fixture_create();
    const tuff_type *f64 = tuff_type_scalar(f.b, TUFF_F64);
    const tuff_type *cell = tuff_type_memref(f.b, f64, NULL, 0, TUFF_MEMORY_DEVICE);
    tuff_builder_set_location(f.b, "wide.toy", 7, 2);
    tuff_op *kernel = tuff_build_kernel(f.b, "wide", &cell, 1, (uint32_t[]){1, 1, 1});
    tuff_value *x = tuff_build_load(f.b, tuff_op_argument(kernel, 0), NULL, 0);
    x = tuff_build_binary(f.b, TUFF_MULTIPLY, x, x);
    tuff_build_store(f.b, x, tuff_op_argument(kernel, 0), NULL, 0);
    tuff_build_end(f.b, kernel, NULL, 0);

    tuff_spirv *spirv;
    tuff_compile_options options = {.size = sizeof options, .target = "vulkan1.1"};
    ck_assert_int_eq(tuff_module_compile(f.module, &options, &spirv), TUFF_UNSUPPORTED);
    ck_assert_ptr_null(spirv);
    assert_contains(tuff_context_error(f.context), "wide.toy:7:2: error:");
    assert_contains(tuff_context_error(f.context), "shaderFloat64");
    compile(f, "vulkan1.1,+shaderFloat64");
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(builds_any_op_from_parts)
{
    api_fixture f = api_fixture_create();
    tuff_builder *b = f.b;
    const tuff_type *pair = tuff_type_vector(b, tuff_type_scalar(b, TUFF_I32), (int64_t[]){2}, 1);
    tuff_op *function = tuff_build_op(b, &(tuff_op_parts){sizeof(tuff_op_parts), "func.func"});
    tuff_op_set_attr(b, function, "sym_name", tuff_attr_string(b, "swap"));
    tuff_op_set_attr(b, function, "function_type",
                     tuff_attr_type(b, tuff_type_function(b, &pair, 1, &pair, 1)));
    tuff_builder_move_to_end(b, tuff_op_add_block(b, function, 0, &pair, 1));

    tuff_value *x = tuff_op_argument(function, 0);
    tuff_op_parts parts = {sizeof parts,          "vector.shuffle", (tuff_value *[]){x, x}, 2,
                           .result_types = &pair, .result_count = 1};
    tuff_op *shuffle = tuff_build_op(b, &parts);
    tuff_op_set_attr(b, shuffle, "mask", tuff_attr_ints(b, TUFF_I64, (int64_t[]){1, 0}, 2));
    x = tuff_op_result(shuffle, 0);
    x = tuff_build_apply(b, "func.call", &x, 1);
    tuff_op_set_attr(b, tuff_value_op(x), "callee", tuff_attr_string(b, "swap"));
    tuff_build_end(b, function, &x, 1);

    assert_contains(api_print(f), "vector.shuffle %arg0, %arg0 [1, 0]");
    assert_contains(api_print(f), "call @swap(%0)");
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(converts_between_all_number_types)
{
    for (tuff_scalar to = 0; to < TUFF_SCALAR_COUNT; to++) {
        api_fixture f = api_fixture_create();
        const tuff_type *from = tuff_type_scalar(f.b, (tuff_scalar)_i);
        tuff_op *kernel = tuff_build_kernel(f.b, "k", &from, 1, (uint32_t[]){1, 1, 1});
        const tuff_type *type = tuff_type_scalar(f.b, to);
        tuff_value *x = tuff_build_convert(f.b, tuff_op_argument(kernel, 0), type, to % 2);
        ck_assert_ptr_eq(tuff_value_type(x), type);
        tuff_build_end(f.b, kernel, NULL, 0);
        api_print(f);
        tuff_context_destroy(f.context);
    }
}
END_TEST

static const char small_function[] = "func.func @f(%x: i32) -> i1 {\n"
                                     "  %seven = arith.constant -7 : i32\n"
                                     "  %sum = arith.addi %x, %seven {note = 1.5 : f32} : i32\n"
                                     "  %less = arith.cmpi slt, %sum, %seven : i32\n"
                                     "  return %less : i1\n"
                                     "}";

START_TEST(inspects_ops)
{
    api_fixture f = parse(small_function);
    tuff_op *constant = find(f, "arith.constant"), *add = tuff_op_next(constant);
    int64_t integer;
    double real;
    ck_assert(tuff_attr_as_int(tuff_op_attr(constant, "value"), &integer) && integer == -7);
    ck_assert(tuff_attr_as_float(tuff_op_attr(add, "note"), &real) && real == 1.5);
    ck_assert_str_eq(tuff_op_attr_name(add, 0), "note");
    ck_assert_ptr_null(tuff_op_attr_name(add, 1));
    ck_assert_str_eq(tuff_attr_as_string(tuff_op_attr(tuff_op_next(add), "predicate")), "slt");
    ck_assert_ptr_eq(tuff_op_operand(add, 0), tuff_op_argument(tuff_op_parent(add), 0));
    ck_assert_ptr_eq(tuff_value_op(tuff_op_operand(add, 1)), constant);
    ck_assert_str_eq(tuff_type_print(f.b, tuff_value_type(tuff_op_result(add, 0))), "i32");

    int uses = 0;
    for (const tuff_use *use = tuff_value_first_use(tuff_op_result(constant, 0)); use;
         use = tuff_use_next(use))
        uses += tuff_op_operand(tuff_use_op(use), 1) == tuff_op_result(constant, 0);
    ck_assert_int_eq(uses, 2);
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(rewrites_a_clone_and_leaves_the_original)
{
    api_fixture original = parse(small_function), f = original;
    ck_assert_int_eq(tuff_module_clone(original.module, &f.module), TUFF_OK);
    f.b = tuff_module_builder(f.module);
    tuff_op *add = find(f, "arith.addi"), *compare = tuff_op_next(add);
    tuff_builder_move_before(f.b, add);
    tuff_value *x = tuff_op_operand(add, 0);
    tuff_value *square = tuff_build_binary(f.b, TUFF_MULTIPLY, x, x);
    tuff_op_replace(f.b, add, &square, 1);
    tuff_op *copy = tuff_op_clone(f.b, compare);
    tuff_op_set_attr(f.b, copy, "predicate", tuff_attr_string(f.b, "uge"));
    tuff_op_set_operand(f.b, copy, 1, x);
    tuff_value_replace_uses(f.b, tuff_op_result(compare, 0), tuff_op_result(copy, 0));
    tuff_op_replace(f.b, compare, NULL, 0);
    tuff_op_move(f.b, find(f, "arith.constant"));

    assert_contains(api_print(f), "%0 = arith.muli %arg0, %arg0 : i32\n"
                                  "    %1 = arith.cmpi uge, %0, %arg0 : i32\n"
                                  "    %c-7_i32 = arith.constant -7 : i32\n"
                                  "    return %1 : i1");
    assert_contains(api_print(original), "arith.addi");
    tuff_context_destroy(f.context);
}
END_TEST

START_TEST(a_moved_constant_is_not_shared_with_its_old_function)
{
    api_fixture f = parse("func.func @to(%x: i32) -> i32 {\n  return %x : i32\n}\n"
                          "func.func @from() -> i32 {\n"
                          "  %c = arith.constant 7 : i32\n  return %c : i32\n}\n");
    ck_assert_int_eq(tuff_module_run_passes(f.module, "canonicalize", NULL), TUFF_OK);
    tuff_op *seven = find(f, "arith.constant"), *new_user = find(f, "func.return");
    tuff_value *value = tuff_op_result(seven, 0);
    tuff_builder_move_before(f.b, tuff_op_next(seven));
    tuff_value_replace_uses(f.b, value, tuff_op_result(tuff_op_clone(f.b, seven), 0));
    tuff_builder_move_before(f.b, new_user);
    tuff_op_move(f.b, seven);
    tuff_op_set_operand(f.b, new_user, 0, value);

    ck_assert_int_eq(tuff_module_run_passes(f.module, "canonicalize", NULL), TUFF_OK);
    assert_contains(api_print(f), "@from() -> i32 {\n    %c7_i32 = arith.constant 7 : i32");
    tuff_context_destroy(f.context);
}
END_TEST

static void tag_op(void *user, tuff_builder *b, tuff_op *op)
{
    ++*(int *)user;
    tuff_op_set_attr(b, op, "toy.tag", tuff_attr_string(b, tuff_builder_pass_option(b, "text")));
}

START_TEST(runs_an_embedders_pass_beside_ours)
{
    api_fixture f = parse("func.func @a() { %dead = arith.constant 1 : i32 return }\n"
                          "func.func @b() { return }\n"
                          "gpu.module @m { func.func @c() { return } }");
    int runs = 0;
    tuff_pass_definition tag = {sizeof tag, "tag", "Tag an op", "text", tag_op, &runs};
    ck_assert_int_eq(tuff_context_add_pass(f.context, &tag), TUFF_OK);
    ck_assert_int_eq(tuff_context_add_pass(f.context, &tag), TUFF_INVALID);
    ck_assert_int_eq(tuff_module_run_passes(f.module, "tga", NULL), TUFF_INVALID);
    assert_contains(tuff_context_error(f.context), "unknown pass 'tga'");

    const char *pipeline = "builtin.module(func.func(tag{text=seen}),canonicalize)";
    ck_assert_int_eq(tuff_module_run_passes(f.module, pipeline, NULL), TUFF_OK);
    ck_assert_int_eq(runs, 2);
    assert_contains(api_print(f), "@a() attributes {toy.tag = \"seen\"} {\n    return");
    assert_contains(api_print(f), "@c() {");
    tuff_context_destroy(f.context);
}
END_TEST

static void keep_diagnostic(void *user, const tuff_diagnostic *diagnostic)
{
    ck_assert_str_eq(diagnostic->file, "bad.mlir");
    *(tuff_diagnostic *)user = *diagnostic;
}

START_TEST(hands_diagnostics_to_a_callback)
{
    tuff_diagnostic seen = {TUFF_SEVERITY_REMARK};
    tuff_context_options options = {sizeof options, .on_diagnostic = keep_diagnostic, &seen};
    tuff_context *context;
    tuff_module *module;
    ck_assert_int_eq(tuff_context_create(&options, &context), TUFF_OK);
    const char text[] = "func.func @f() {\n  return %x : i32\n}";
    ck_assert_int_eq(tuff_module_parse(context, "bad.mlir", text, sizeof text - 1, &module),
                     TUFF_INVALID);
    ck_assert_ptr_null(module);
    ck_assert(seen.severity == TUFF_SEVERITY_ERROR && seen.line == 2 && seen.column == 10);
    tuff_context_destroy(context);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_built_kernel_runs);
    tcase_add_test(tests, reports_the_signature);
    tcase_add_test(tests, reports_the_layout_of_a_struct);
    tcase_add_test(tests, a_refused_module_compiles_for_another_target);
    tcase_add_test(tests, builds_any_op_from_parts);
    tcase_add_loop_test(tests, converts_between_all_number_types, 0, TUFF_SCALAR_COUNT);
    tcase_add_test(tests, inspects_ops);
    tcase_add_test(tests, rewrites_a_clone_and_leaves_the_original);
    tcase_add_test(tests, a_moved_constant_is_not_shared_with_its_old_function);
    tcase_add_test(tests, runs_an_embedders_pass_beside_ours);
    tcase_add_test(tests, hands_diagnostics_to_a_callback);
}
