/* The public API: each misuse gives a status and a message. */
#include "ir/op_info.h"
#include "test/unit/api_fixture.h"

/* A builder inside a kernel, with its parameters at hand. */
typedef struct scene {
    api_fixture f;
    tuff_builder *b;
    tuff_op *kernel;
    tuff_value *integer, *real, *memref;
} scene;

static scene set_scene_in(api_fixture f)
{
    scene s = {f, f.b};
    const tuff_type *types[3];
    types[0] = tuff_type_scalar(s.b, TUFF_I32);
    types[1] = tuff_type_scalar(s.b, TUFF_F32);
    types[2] = tuff_type_parse(s.b, "memref<4xf32>");
    s.kernel = tuff_build_kernel(s.b, "k", types, 3, (uint32_t[]){1, 1, 1});
    s.integer = tuff_op_argument(s.kernel, 0);
    s.real = tuff_op_argument(s.kernel, 1);
    s.memref = tuff_op_argument(s.kernel, 2);
    tuff_builder_set_location(s.b, "front.toy", 4, 9);
    return s;
}

static scene set_scene(void)
{
    return set_scene_in(api_fixture_create());
}

static void expect_error(scene s, const char *message)
{
    tuff_build_end(s.b, s.kernel, NULL, 0);
    tuff_spirv *spirv;
    ck_assert_int_ne(tuff_module_compile(s.f.module, NULL, &spirv), TUFF_OK);
    assert_contains(tuff_context_error(s.f.context), message);
    tuff_context_destroy(s.f.context);
}

START_TEST(keeps_the_first_error)
{
    scene s = set_scene();
    tuff_value *sum = tuff_build_binary(s.b, TUFF_ADD, s.integer, s.real);
    ck_assert_ptr_null(tuff_build_binary(s.b, TUFF_ADD, sum, sum));
    ck_assert_ptr_null(tuff_type_scalar(s.b, TUFF_F32));
    expect_error(s, "front.toy:4:9: error: tuff_build_binary: the types differ: i32 and f32");
}
END_TEST

START_TEST(refuses_bad_arguments)
{
    scene s = set_scene();
    tuff_build_load(s.b, NULL, NULL, 0);
    expect_error(s, "tuff_build_load: a value is NULL");
    s = set_scene();
    tuff_build_load(s.b, s.real, NULL, 0);
    expect_error(s, "f32 is not a ranked memref");
    s = set_scene();
    tuff_build_store(s.b, s.real, s.memref, &s.integer, 1);
    expect_error(s, "front.toy:4:9: error: 'memref.store' op");
    s = set_scene();
    tuff_build_binary(s.b, TUFF_XOR, s.real, s.real);
    expect_error(s, "does not apply to f32");
    s = set_scene();
    tuff_build_int(s.b, tuff_type_scalar(s.b, TUFF_I8), 256);
    expect_error(s, "256 does not fit in i8");
    s = set_scene();
    tuff_type_vector(s.b, tuff_value_type(s.memref), (int64_t[]){2}, 1);
    expect_error(s, "vector");
    s = set_scene();
    tuff_build_convert(s.b, s.memref, tuff_value_type(s.real), true);
    expect_error(s, "memref<4xf32> does not convert to f32");
    s = set_scene();
    tuff_build_op(s.b, &(tuff_op_parts){.name = "gpu.barrier"});
    expect_error(s, "`size`");
}
END_TEST

START_TEST(refuses_what_belongs_elsewhere)
{
    scene s = set_scene();
    api_fixture sibling = s.f;
    ck_assert_int_eq(tuff_module_create(s.f.context, &sibling.module), TUFF_OK);
    sibling.b = tuff_module_builder(sibling.module);
    tuff_build_binary(s.b, TUFF_ADD, s.real, set_scene_in(sibling).real);
    expect_error(s, "a value is from another module");

    scene stranger = set_scene();
    s = set_scene();
    tuff_build_float(s.b, tuff_value_type(stranger.real), 1);
    expect_error(s, "a type is from another context");
    tuff_context_destroy(stranger.f.context);
}
END_TEST

START_TEST(refuses_broken_structure)
{
    scene s = set_scene();
    tuff_value *sum = tuff_build_binary(s.b, TUFF_ADD, s.real, s.real);
    tuff_op_replace(s.b, tuff_value_op(sum), NULL, 0);
    tuff_build_binary(s.b, TUFF_ADD, sum, sum);
    expect_error(s, "a value has been erased");

    s = set_scene();
    sum = tuff_build_binary(s.b, TUFF_ADD, s.real, s.real);
    tuff_build_binary(s.b, TUFF_MULTIPLY, sum, sum);
    tuff_op_replace(s.b, tuff_value_op(sum), NULL, 0);
    expect_error(s, "a 'arith.mulf' still uses a value of this 'arith.addf'");

    s = set_scene();
    tuff_value *always = tuff_build_binary(s.b, TUFF_EQUAL, s.integer, s.integer);
    tuff_build_if(s.b, always, NULL, 0);
    expect_error(s, "tuff_build_end: the cursor is in another op, a 'scf.if'");

    s = set_scene();
    always = tuff_build_binary(s.b, TUFF_EQUAL, s.integer, s.integer);
    tuff_op *branch = tuff_build_if(s.b, always, NULL, 0);
    sum = tuff_build_binary(s.b, TUFF_ADD, s.real, s.real);
    tuff_build_end(s.b, branch, NULL, 0);
    tuff_build_binary(s.b, TUFF_ADD, sum, sum);
    expect_error(s, "'arith.addf' op");

    s = set_scene();
    tuff_op_move(s.b, s.kernel);
    expect_error(s, "the cursor is inside the op");
}
END_TEST

START_TEST(bounds_nesting)
{
    scene s = set_scene();
    tuff_value *always = tuff_build_binary(s.b, TUFF_EQUAL, s.integer, s.integer);
    tuff_op *branch = NULL;
    for (int i = 0; i < 2 * TUFF_MAX_NESTING; i++)
        branch = tuff_build_if(s.b, always, NULL, 0);
    for (; branch != s.kernel; branch = tuff_op_parent(branch))
        tuff_build_end(s.b, branch, NULL, 0);
    expect_error(s, "regions deep");
}
END_TEST

START_TEST(takes_null_for_anything)
{
    tuff_module *module;
    tuff_spirv *spirv;
    ck_assert_int_eq(tuff_context_create(NULL, NULL), TUFF_INVALID);
    ck_assert_int_eq(tuff_module_create(NULL, &module), TUFF_INVALID);
    api_build_sum(tuff_module_builder(module));
    ck_assert_int_eq(tuff_module_compile(module, NULL, &spirv), TUFF_INVALID);
    ck_assert_int_eq(tuff_module_run_passes(NULL, NULL, NULL), TUFF_INVALID);
    ck_assert_int_eq(tuff_context_add_op(NULL, NULL), TUFF_INVALID);
    ck_assert_ptr_null(tuff_op_walk(NULL, NULL));
    assert_contains(tuff_context_error(NULL), "no context");
    tuff_spirv_destroy(spirv);
    tuff_module_destroy(module);
    tuff_context_destroy(NULL);
}
END_TEST

START_TEST(takes_options_of_any_age)
{
    struct {
        tuff_context_options known;
        uint64_t newer;
    } options = {{.size = sizeof options}};
    tuff_context *context;
    ck_assert_int_eq(tuff_context_create(&options.known, &context), TUFF_OK);
    tuff_context_destroy(context);
    options.newer = 1;
    ck_assert_int_eq(tuff_context_create(&options.known, &context), TUFF_INVALID);
    options.known = (tuff_context_options){.size = sizeof(size_t), .flags = UINT64_MAX};
    ck_assert_int_eq(tuff_context_create(&options.known, &context), TUFF_OK);
    tuff_context_destroy(context);
}
END_TEST

static void destroy_module(void *user, tuff_builder *b, tuff_op *op)
{
    (void)b;
    (void)op;
    tuff_module_destroy(user);
}

static void erase_own_op(void *user, tuff_builder *b, tuff_op *op)
{
    (void)user;
    tuff_op_replace(b, op, NULL, 0);
}

static void erase_first_op(void *user, tuff_builder *b, tuff_op *op)
{
    erase_own_op(user, b, tuff_block_first_op(tuff_op_block(op, 0)));
}

static const struct {
    void (*run)(void *user, tuff_builder *b, tuff_op *op);
    const char *message;
} bad_passes[] = {
    {destroy_module, "a pass is running on the module"},
    {erase_own_op, "is not inside the 'gpu.func' that may be changed"},
    {erase_first_op, "terminator"},
};

START_TEST(a_pass_cannot_break_the_compiler)
{
    scene s = set_scene();
    tuff_build_end(s.b, s.kernel, NULL, 0);
    tuff_pass_definition pass = {sizeof pass, "bad", .run = bad_passes[_i].run, s.f.module};
    ck_assert_int_eq(tuff_context_add_pass(s.f.context, &pass), TUFF_OK);
    ck_assert_int_eq(tuff_module_run_passes(s.f.module, "gpu.module(gpu.func(bad)),cse", NULL),
                     TUFF_INVALID);
    expect_error(s, bad_passes[_i].message);
}
END_TEST

static uint32_t below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

static void set_random_attrs(tuff_builder *b, tuff_op *op, const tuff_shape *shape, uint64_t *state)
{
    static const char *const texts[] = {"unit",
                                        "0 : i32",
                                        "1",
                                        "\"x\"",
                                        "@k",
                                        "f32",
                                        "() -> ()",
                                        "[]",
                                        "[1]",
                                        "array<i64: 1>",
                                        "array<i32>",
                                        "dense<1> : vector<2xi32>",
                                        "affine_map<(d0) -> (d0)>",
                                        "#gpu<dim x>"};
    for (const tuff_slot_shape *slot = shape->attrs;
         slot < shape->attrs + TUFF_MAX_SLOTS && slot->key != TUFF_NO_KEY; slot++) {
        if (slot->presence != TUFF_REQUIRED && below(state, 4) != 0)
            continue;
        /* Mostly of the right kind, so as to get past the first checks. */
        const tuff_attr *value = NULL;
        for (int tries = 0; tries < 20 && (!value || value->kind != slot->kind); tries++)
            value = tuff_attr_parse(b, texts[below(state, TUFF_COUNT(texts))]);
        if (slot->enumeration && below(state, 8) != 0)
            value = tuff_attr_string(b, slot->enumeration->cases[0].name);
        tuff_op_set_attr(b, op, tuff_key_names[slot->key], value);
    }
}

static void build_random_op(scene s, const tuff_op_info *info, uint64_t *state)
{
    tuff_value *values[] = {s.integer, s.real, s.memref, tuff_build_id(s.b, TUFF_ID_THREAD, 0),
                            NULL};
    values[4] = tuff_build_int(s.b, tuff_type_parse(s.b, "vector<2xi32>"), 1);
    tuff_value *operands[TUFF_MAX_GROUPS];
    const tuff_type *types[2];
    uint32_t groups[TUFF_MAX_GROUPS] = {0};
    tuff_op_parts parts = {sizeof parts, info->name, operands, below(state, 4), groups, 0, types};
    parts.result_count = below(state, 3);
    parts.region_count = below(state, 8) == 0 ? below(state, 3) : 0;
    while (info->shape->segmented && parts.group_count < TUFF_MAX_GROUPS &&
           info->shape->operands[parts.group_count].constraint != TUFF_NO_MORE)
        parts.group_count++;
    for (size_t i = 0; i < parts.operand_count; i++) {
        operands[i] = values[below(state, TUFF_COUNT(values))];
        groups[parts.group_count ? below(state, (uint32_t)parts.group_count) : 0]++;
    }
    for (size_t i = 0; i < TUFF_COUNT(types); i++)
        types[i] = tuff_value_type(values[below(state, TUFF_COUNT(values))]);
    tuff_op *op = tuff_build_op(s.b, &parts);
    set_random_attrs(s.b, op, info->shape, state);
    for (size_t i = 0; i < tuff_op_region_count(op) && below(state, 4) != 0; i++) {
        tuff_builder_move_to_end(s.b, tuff_op_add_block(s.b, op, i, types, below(state, 3)));
        if (below(state, 2) == 0)
            tuff_build_end(s.b, op, operands, below(state, (uint32_t)parts.operand_count + 1));
        tuff_builder_move_after(s.b, op);
    }
}

/* Text cannot spell some of what the API can build, so the verifier must not count on the parser.
 */
START_TEST(any_op_from_random_parts_compiles_or_is_refused)
{
    uint64_t state = 1;
    for (int round = 0; round < 40; round++) {
        for (tuff_opcode code = TUFF_FOREIGN + 1; code < TUFF_OPCODE_COUNT; code++) {
            scene s = set_scene();
            build_random_op(s, tuff_rows[code], &state);
            tuff_build_end(s.b, s.kernel, NULL, 0);
            const char *text;
            tuff_spirv *spirv;
            tuff_module_print(s.f.module, 0, &text);
            tuff_status status = tuff_module_compile(s.f.module, NULL, &spirv);
            if (status == TUFF_INTERNAL ||
                (status != TUFF_OK) != (*tuff_context_error(s.f.context) != 0))
                ck_abort_msg("%s\n%s", tuff_context_error(s.f.context), text ? text : "");
            tuff_context_destroy(s.f.context);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keeps_the_first_error);
    tcase_add_test(tests, refuses_bad_arguments);
    tcase_add_test(tests, refuses_what_belongs_elsewhere);
    tcase_add_test(tests, refuses_broken_structure);
    tcase_add_test(tests, bounds_nesting);
    tcase_add_test(tests, takes_null_for_anything);
    tcase_add_test(tests, takes_options_of_any_age);
    tcase_add_loop_test(tests, a_pass_cannot_break_the_compiler, 0, TUFF_COUNT(bad_passes));
    tcase_add_test(tests, any_op_from_random_parts_compiles_or_is_refused);
}
