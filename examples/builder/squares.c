/* The smallest front end: builds a kernel that squares an array, compiles it and runs it. */
#include <tuff/ir.h>
#include <tuff/runtime.h>

#include <stdio.h>

enum { COUNT = 8 };

/* No call is checked: the module keeps the first error, and compiling reports it. */
static void build_kernel(tuff_builder *b)
{
    const tuff_type *f32 = tuff_type_scalar(b, TUFF_F32);
    const tuff_type *array = tuff_type_memref(b, f32, (int64_t[]){COUNT}, 1, TUFF_MEMORY_DEVICE);
    tuff_op *kernel = tuff_build_kernel(b, "square", &array, 1, (uint32_t[]){COUNT, 1, 1});
    tuff_value *data = tuff_op_argument(kernel, 0);
    tuff_value *i = tuff_build_id(b, TUFF_ID_GLOBAL, 0);
    tuff_value *x = tuff_build_load(b, data, &i, 1);
    tuff_value *square = tuff_build_binary(b, TUFF_MULTIPLY, x, x);
    tuff_build_store(b, square, data, &i, 1);
    tuff_build_end(b, kernel, NULL, 0);
}

static tuff_status run(tuff_device *device, const tuff_spirv_kernel *code)
{
    tuff_failure failure;
    tuff_kernel *kernel = NULL;
    tuff_stream *stream = NULL;
    tuff_status status = tuff_kernel_create(
        device, code->words, code->word_count * sizeof *code->words, NULL, &kernel, &failure);
    if (status == TUFF_OK)
        status = tuff_stream_create(device, NULL, &stream, &failure);

    float data[COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};
    tuff_argument argument = tuff_argument_host(data, sizeof data);
    if (status == TUFF_OK)
        status = vulkanLaunch(stream, kernel, 1, 1, 1, &argument, 1);

    if (status != TUFF_OK)
        fprintf(stderr, "%s\n", stream ? tuff_stream_error(stream) : failure.message);
    for (int i = 0; status == TUFF_OK && i < COUNT; i++)
        printf("%g%c", data[i], i + 1 < COUNT ? ' ' : '\n');
    tuff_stream_destroy(stream);
    tuff_kernel_destroy(kernel);
    return status;
}

int main(void)
{
    tuff_failure failure;
    tuff_device *device;
    if (tuff_device_create(NULL, &device, &failure) != TUFF_OK) {
        fprintf(stderr, "%s\n", failure.message);
        return 1;
    }

    tuff_context *context;
    tuff_module *module;
    tuff_spirv *spirv;
    tuff_context_create(NULL, &context);
    tuff_module_create(context, &module);
    build_kernel(tuff_module_builder(module));
    tuff_compile_options options = {.size = sizeof options, .target = tuff_device_target(device)};
    tuff_status status = tuff_module_compile(module, &options, &spirv);
    if (status == TUFF_OK)
        status = run(device, tuff_spirv_kernel_at(spirv, 0));
    else
        fprintf(stderr, "%s\n", tuff_context_error(context));

    tuff_context_destroy(context); /* with its module and SPIR-V */
    tuff_device_destroy(device);
    return status == TUFF_OK ? 0 : 1;
}
