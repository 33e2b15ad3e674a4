/* The host's time for a call of a one-kernel program, beside vulkanLaunch of the same kernel. Each
 * figure is a median over batches that fit the stream's ring, so it holds no wait for the device.
 */
#include "support/system.h"
#include "tuff/compiler.h"
#include "tuff/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CALLS = 100, SAMPLES = 101 };
typedef enum way { LAUNCHED, REPLAYED, RUN, WAY_COUNT } way;

static const char source[] =
    "func.func @add(%x: memref<1xi32>, %amount: i32) {\n"
    "  %c1 = arith.constant 1 : index\n"
    "  gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1)\n"
    "             threads(%a, %b, %c) in (%ga = %c1, %gb = %c1, %gc = %c1) {\n"
    "    %old = memref.load %x[%i] : memref<1xi32>\n"
    "    %new = arith.addi %old, %amount : i32\n"
    "    memref.store %new, %x[%i] : memref<1xi32>\n"
    "    gpu.terminator\n"
    "  }\n"
    "  return\n"
    "}\n";

static void must(tuff_status status, const char *what)
{
    if (status != TUFF_OK) {
        (void)fprintf(stderr, "call-costs: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

/* A new scalar in each call keeps it from being replayed. Returns what it added. */
static uint32_t time_batch(tuff_instance *instance, tuff_kernel *kernel, tuff_buffer *x, way how,
                           uint64_t *nanoseconds)
{
    uint32_t sum = 0;
    uint64_t start = tuff_system_clock();
    for (uint32_t i = 1; i <= CALLS; i++) {
        uint32_t amount = how == REPLAYED ? 0x1000 : i;
        const tuff_argument arguments[] = {tuff_argument_buffer(x),
                                           tuff_argument_int(TUFF_I32, amount)};
        must(how == LAUNCHED
                 ? vulkanLaunch(tuff_instance_stream(instance), kernel, 1, 1, 1, arguments, 2)
                 : tuff_call(instance, "add", arguments, 2, NULL, 0, NULL),
             "launch");
        sum += amount;
    }
    *nanoseconds = tuff_system_clock() - start;
    must(tuff_instance_wait(instance, NULL), "wait");
    return sum;
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void measure(tuff_instance *instance, tuff_kernel *kernel, tuff_buffer *x)
{
    static const char *const names[] = {"vulkanLaunch", "tuff_call, replayed", "tuff_call, run"};
    uint64_t times[WAY_COUNT][SAMPLES];
    uint32_t expected = 0, actual = 0;
    tuff_stream *stream = tuff_instance_stream(instance);
    must(tuff_stream_upload(stream, x, 0, &actual, sizeof actual), "upload");
    for (int sample = 0; sample < SAMPLES; sample++)
        for (way how = 0; how < WAY_COUNT; how++)
            expected += time_batch(instance, kernel, x, how, &times[how][sample]);
    must(tuff_stream_download(stream, &actual, x, 0, sizeof actual), "download");
    must(tuff_stream_synchronize(stream) || actual != expected, "get the right sum");
    for (way how = 0; how < WAY_COUNT; how++) {
        qsort(times[how], SAMPLES, sizeof **times, compare);
        uint64_t median = times[how][SAMPLES / 2];
        printf("%-20s %6.2f us of the host's time\n", names[how], (double)median / 1e3 / CALLS);
    }
}

int main(void)
{
    tuff_context *context;
    tuff_module *module;
    tuff_compiled *compiled;
    tuff_spirv *spirv;
    const tuff_compile_options options = {sizeof options, .target = "vulkan1.0"};
    must(tuff_context_create(NULL, &context) ||
             tuff_module_parse(context, "add", source, strlen(source), &module) ||
             tuff_module_compile_program(module, &options, &compiled) ||
             tuff_module_compile(module, &options, &spirv),
         "compile");
    const tuff_spirv_kernel *code = tuff_spirv_kernel_at(spirv, 0);
    tuff_program *program;
    tuff_instance *instance = NULL;
    tuff_kernel *kernel = NULL;
    tuff_buffer *x = NULL;
    must(tuff_program_create(tuff_compiled_bytes(compiled), tuff_compiled_size(compiled), NULL,
                             &program, NULL) ||
             tuff_instance_create(program, NULL, &instance, NULL) ||
             tuff_kernel_create(tuff_program_device(program), code->words, 4 * code->word_count,
                                NULL, &kernel, NULL) ||
             tuff_buffer_create(tuff_program_device(program), sizeof(uint32_t), &x, NULL),
         "load");
    measure(instance, kernel, x);
    tuff_buffer_destroy(x);
    tuff_kernel_destroy(kernel);
    tuff_instance_destroy(instance);
    tuff_program_destroy(program);
    tuff_context_destroy(context);
    return 0;
}
