/* compile-in-process KERNEL.mlir KERNEL.glsl: prints the seconds of CPU time that one compile takes
 * in tuff, with a new context each time; then, if it was built with shaderc, in one long-lived
 * shaderc compiler, without its optimiser and with it. */
#include "tools/input.h"
#include "tuff/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef TUFF_HAVE_SHADERC
#include <shaderc/shaderc.h>
#endif

enum { BATCHES = 31, CLOCKS_PER_BATCH = CLOCKS_PER_SEC / 25 };

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "compile-in-process: %s\n", message);
    exit(1);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef struct contender {
    void (*compile)(const void *job);
    const void *job;
    double times[BATCHES];
} contender;

static double time_batch(const contender *c)
{
    clock_t start = clock(), spent;
    int count = 0;
    do {
        for (int k = 0; k < 8; k++, count++)
            c->compile(c->job);
    } while ((spent = clock() - start) < CLOCKS_PER_BATCH);
    return (double)spent / CLOCKS_PER_SEC / count;
}

/* They take turns, so that a slow spell of the machine slows them all. */
static void print_median_times(contender *all, size_t count)
{
    for (int batch = 0; batch < BATCHES; batch++)
        for (size_t i = 0; i < count; i++)
            all[i].times[batch] = time_batch(&all[i]);
    for (size_t i = 0; i < count; i++) {
        qsort(all[i].times, BATCHES, sizeof *all[i].times, compare_times);
        printf("%.9f\n", all[i].times[BATCHES / 2]);
    }
}

static void compile_with_tuff(const void *job)
{
    const tuff_input *source = job;
    tuff_context *context = NULL;
    tuff_module *module = NULL;
    tuff_spirv *spirv = NULL;
    if (tuff_context_create(NULL, &context) != TUFF_OK ||
        tuff_module_parse(context, source->name, source->bytes, source->size, &module) != TUFF_OK ||
        tuff_module_compile(module, NULL, &spirv) != TUFF_OK || tuff_spirv_kernel_count(spirv) != 1)
        fail(tuff_context_error(context));
    tuff_context_destroy(context);
}

#ifdef TUFF_HAVE_SHADERC
typedef struct shaderc_job {
    const tuff_input *source;
    shaderc_compiler_t compiler;
    shaderc_compile_options_t options;
} shaderc_job;

static void compile_with_shaderc(const void *data)
{
    const shaderc_job *job = data;
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(job->compiler, job->source->bytes, job->source->size,
                                 shaderc_compute_shader, job->source->name, "main", job->options);
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        fail(shaderc_result_get_error_message(result));
    shaderc_result_release(result);
}

static void compare(const tuff_input *mlir, const tuff_input *glsl)
{
    shaderc_job plain = {glsl, shaderc_compiler_initialize(), shaderc_compile_options_initialize()};
    shaderc_job optimising = {glsl, plain.compiler, shaderc_compile_options_initialize()};
    shaderc_compile_options_set_optimization_level(optimising.options,
                                                   shaderc_optimization_level_performance);
    contender all[] = {{compile_with_tuff, mlir},
                       {compile_with_shaderc, &plain},
                       {compile_with_shaderc, &optimising}};
    print_median_times(all, sizeof all / sizeof *all);
    shaderc_compile_options_release(optimising.options);
    shaderc_compile_options_release(plain.options);
    shaderc_compiler_release(plain.compiler);
}
#else
static void compare(const tuff_input *mlir, const tuff_input *glsl)
{
    (void)glsl;
    print_median_times(&(contender){compile_with_tuff, mlir}, 1);
}
#endif

int main(int argc, char **argv)
{
    tuff_input mlir, glsl;
    if (argc != 3 || !tuff_input_read(&mlir, argv[0], argv[1]) ||
        !tuff_input_read(&glsl, argv[0], argv[2]))
        fail("usage: compile-in-process KERNEL.mlir KERNEL.glsl");
    compare(&mlir, &glsl);
    tuff_input_release(&glsl);
    tuff_input_release(&mlir);
    return 0;
}
