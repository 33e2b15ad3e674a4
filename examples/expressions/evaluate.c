/* Compiles each argument, at run time, into one fused kernel, and runs it on two arrays:
 *
 *   evaluate 'x + y' 'sqrt(x * x + y * y)' */
#include "front_end.h"

#include <tuff/runtime.h>

#include <stdio.h>

enum { COUNT = 4 };

typedef struct engine {
    tuff_context *context;
    tuff_device *device;
    tuff_stream *stream;
} engine;

static bool succeeds(tuff_status status, const char *message)
{
    if (status != TUFF_OK)
        fprintf(stderr, "%s\n", message);
    return status == TUFF_OK;
}

/* NULL after printing an error. */
static tuff_kernel *compile(const engine *e, const char *source)
{
    tuff_module *module;
    tuff_spirv *spirv;
    tuff_module_create(e->context, &module);
    build_expression(tuff_module_builder(module), source);
    tuff_compile_options options = {.size = sizeof options,
                                    .target = tuff_device_target(e->device)};
    tuff_status status = tuff_module_compile(module, &options, &spirv);
    tuff_module_destroy(module);
    if (!succeeds(status, tuff_context_error(e->context)))
        return NULL;

    const tuff_spirv_kernel *code = tuff_spirv_kernel_at(spirv, 0);
    tuff_kernel *kernel;
    tuff_failure failure;
    status = tuff_kernel_create(e->device, code->words, code->word_count * sizeof *code->words,
                                NULL, &kernel, &failure);
    tuff_spirv_destroy(spirv);
    return succeeds(status, failure.message) ? kernel : NULL;
}

static bool evaluate(const engine *e, const char *source)
{
    tuff_kernel *kernel = compile(e, source);
    if (!kernel)
        return false;
    float x[COUNT] = {3, 5, 8, 7}, y[COUNT] = {4, 12, 15, 24}, result[COUNT] = {0};
    tuff_argument arguments[] = {tuff_argument_host(x, sizeof x), tuff_argument_host(y, sizeof y),
                                 tuff_argument_host(result, sizeof result)};
    int64_t workgroups = (COUNT + THREADS - 1) / THREADS;
    tuff_status status = vulkanLaunch(e->stream, kernel, workgroups, 1, 1, arguments, 3);
    tuff_kernel_destroy(kernel);
    if (!succeeds(status, tuff_stream_error(e->stream)))
        return false;

    printf("%s =", source);
    for (int i = 0; i < COUNT; i++)
        printf(" %.4g", result[i]);
    printf("\n");
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: evaluate EXPRESSION...\n");
        return 2;
    }
    engine e = {0};
    tuff_failure failure;
    bool is_fine =
        succeeds(tuff_context_create(NULL, &e.context), "out of memory") &&
        succeeds(tuff_device_create(NULL, &e.device, &failure), failure.message) &&
        succeeds(tuff_stream_create(e.device, NULL, &e.stream, &failure), failure.message);
    for (int i = 1; is_fine && i < argc; i++)
        is_fine = evaluate(&e, argv[i]);
    tuff_stream_destroy(e.stream);
    tuff_device_destroy(e.device);
    tuff_context_destroy(e.context);
    return is_fine ? 0 : 1;
}
