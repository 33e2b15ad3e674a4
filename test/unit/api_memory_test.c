/* The public API: fails each allocation in turn, and finds a status and no leak every time. */
#include "ir/context.h"
#include "test/unit/api_fixture.h"

#include <stdlib.h>

typedef struct faulty_heap {
    size_t requests, failing_request, live_bytes;
} faulty_heap;

static void *allocate(void *user, size_t size)
{
    faulty_heap *heap = user;
    if (++heap->requests == heap->failing_request)
        return NULL;
    heap->live_bytes += size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    ((faulty_heap *)user)->live_bytes -= size;
    free(memory);
}

static const char program[] =
    "#row = affine_map<(i) -> (i * 2 + 1)>\n"
    "func.func @main(%data: memref<?xf16>, %n: index) {\n"
    "  %c1 = arith.constant 1 : index\n"
    "  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)\n"
    "             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {\n"
    "    %i = affine.apply #row(%bx)\n"
    "    %pair = vector.load %data[%i] : memref<?xf16>, vector<2xf16>\n"
    "    %sum = vector.reduction <add>, %pair : vector<2xf16> into f16\n"
    "    %is_first = arith.cmpi eq, %bx, %tx : index\n"
    "    cf.cond_br %is_first, ^store, ^done\n"
    "  ^store:\n"
    "    memref.store %sum, %data[%bx] : memref<?xf16>\n"
    "    cf.br ^done\n"
    "  ^done:\n"
    "    gpu.terminator\n"
    "  }\n"
    "  return\n"
    "}\n";

static tuff_status parse_lower_and_print(tuff_context *context)
{
    tuff_module *module;
    const char *text;
    tuff_status status = tuff_module_parse(context, "p", program, sizeof program - 1, &module);
    if (status == TUFF_OK)
        status = tuff_module_run_passes(module, "vulkan-pipeline", NULL);
    return status == TUFF_OK ? tuff_module_print(module, 0, &text) : status;
}

static void add_sum(void *user, tuff_builder *b, tuff_op *root)
{
    (void)user;
    (void)root;
    api_build_sum(b);
}

static tuff_status build_in_a_pass_and_compile(tuff_context *context)
{
    tuff_pass_definition pass = {sizeof pass, "add-sum", .run = add_sum};
    tuff_module *module;
    tuff_spirv *spirv;
    tuff_status status = tuff_context_add_pass(context, &pass);
    if (status == TUFF_OK)
        status = tuff_module_create(context, &module);
    if (status == TUFF_OK)
        status = tuff_module_run_passes(module, "add-sum", NULL);
    return status == TUFF_OK ? tuff_module_compile(module, NULL, &spirv) : status;
}

static tuff_status (*const scenarios[])(tuff_context *context) = {parse_lower_and_print,
                                                                  build_in_a_pass_and_compile};

/* Returns whether the request that was to fail was made. */
static bool fails_cleanly(tuff_status (*scenario)(tuff_context *context), size_t failing_request)
{
    faulty_heap heap = {.failing_request = failing_request};
    tuff_allocator allocator = {allocate, release, &heap};
    tuff_context_options options = {sizeof options, .allocator = &allocator};
    tuff_context *context;
    tuff_status status = tuff_context_create(&options, &context);
    if (status == TUFF_OK) {
        context->heap.exact = true; /* each request to an arena reaches the allocator */
        status = scenario(context);
    }
    bool has_failed = heap.requests >= failing_request;
    ck_assert_msg(status == (has_failed ? TUFF_NO_MEMORY : TUFF_OK), "request %zu: %s",
                  failing_request, tuff_context_error(context));
    if (has_failed)
        assert_contains(tuff_context_error(context), "memory");
    tuff_context_destroy(context);
    ck_assert_uint_eq(heap.live_bytes, 0);
    return has_failed;
}

START_TEST(each_allocation_can_fail)
{
    size_t request = 1;
    while (fails_cleanly(scenarios[_i], request))
        request++;
    ck_assert_uint_gt(request, 100);
}
END_TEST

START_TEST(small_modules_take_little_memory_however_many)
{
    enum { MODULES = 100, MOST_BYTES_EACH = 128 << 10 };
    faulty_heap heap = {0};
    tuff_allocator allocator = {allocate, release, &heap};
    tuff_context_options options = {.size = sizeof options, .allocator = &allocator};
    tuff_context *context;
    ck_assert_int_eq(tuff_context_create(&options, &context), TUFF_OK);
    for (int i = 0; i < MODULES; i++)
        ck_assert_int_eq(parse_lower_and_print(context), TUFF_OK);
    ck_assert_uint_lt(heap.live_bytes / MODULES, MOST_BYTES_EACH);
    tuff_context_destroy(context);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_allocation_can_fail, 0, TUFF_COUNT(scenarios));
    tcase_add_test(tests, small_modules_take_little_memory_however_many);
}
