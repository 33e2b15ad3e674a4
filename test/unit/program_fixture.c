#include "test/unit/program_fixture.h"

#include "support/system.h"

tuff_compiled *program_compile(tuff_context **context, const tuff_compile_options *options)
{
    const tuff_compile_options plain = {sizeof plain, .target = "vulkan1.0"};
    tuff_mapped_file source;
    tuff_module *module;
    tuff_compiled *compiled = NULL;
    ck_assert(tuff_system_map_file(&source, TUFF_SOURCE_DIR "/test/unit/program.mlir"));
    ck_assert_int_eq(tuff_context_create(NULL, context), TUFF_OK);
    tuff_module_parse(*context, "program.mlir", source.bytes, source.size, &module);
    tuff_module_compile_program(module, options ? options : &plain, &compiled);
    ck_assert_msg(compiled, "%s", tuff_context_error(*context));
    tuff_module_destroy(module);
    tuff_system_unmap_file(&source);
    return compiled;
}

/* It gives a view of its own argument, backward. */
static tuff_status reverse(void *user, const tuff_argument *arguments, size_t count,
                           tuff_argument *results, size_t result_count)
{
    static const int64_t backward = -1;
    (void)user;
    if (count != 1 || result_count != 1 || arguments->as.memref.sizes[0] != PROGRAM_LENGTH)
        return TUFF_INVALID;
    *results = *arguments;
    results->as.memref.offset += PROGRAM_LENGTH - 1;
    results->as.memref.strides = &backward;
    return TUFF_OK;
}

tuff_status program_open(const tuff_compiled *compiled, tuff_device *device, tuff_program **program,
                         tuff_error *error)
{
    static const float bias[64] = {0, 100, 200, 300};
    const tuff_weight weight = {"bias", NULL, bias, sizeof bias};
    const tuff_callback callback = {"reverse", reverse};
    const tuff_program_options options = {
        sizeof options, device, &mock_allocator, .weights = &weight, 1, &callback, 1};
    return tuff_program_create(tuff_compiled_bytes(compiled), tuff_compiled_size(compiled),
                               &options, program, error);
}

tuff_status program_step(tuff_instance *instance, tuff_argument x, float factor,
                         tuff_call_result **result, tuff_error *error)
{
    const tuff_argument arguments[] = {x, tuff_argument_f32(factor)};
    return tuff_call(instance, "step", arguments, 2, result, 1, error);
}
