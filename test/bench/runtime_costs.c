/* What the runtime costs beside raw Vulkan, on the same SPIR-V and in the same run. The sides take
 * turns, each figure is a median, and every result is checked.
 *
 *     runtime-costs SAXPY.spv
 *     runtime-costs --start LABEL CACHE-FOLDER KERNEL.spv...
 */
#include "runtime/disk_cache.h"
#include "support/system.h"
#include "test/bench/raw_vulkan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 256,
    LAUNCHES = 10000,
    ROUND_TRIPS = 200,
    TRANSFER_BYTES = 256 << 20,
    SAMPLES = 11,
    MOST_ARGUMENTS = 8
};

typedef struct bench {
    tuff_failure failure;
    tuff_device *device;
    tuff_stream *stream;
    tuff_kernel *kernel;
    tuff_buffer *x[2], *y, *large;
    tuff_recording *recording;
    uint32_t launches; /* that have run */

    raw_device *raw;
    raw_kernel *raw_kernel;
    raw_buffer *raw_operands[2], *raw_large;
    char *from, *to;
} bench;

typedef void trial(bench *b);

static void require(bool condition, const char *message)
{
    if (!condition) {
        (void)fprintf(stderr, "runtime-costs: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void must(const bench *b, tuff_status status)
{
    if (status != TUFF_OK)
        require(false, b->failure.message[0] ? b->failure.message : tuff_stream_error(b->stream));
}

static double seconds(void)
{
    return (double)tuff_system_clock() * 1e-9;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Fills `medians` with each trial's time. The first round only warms up. */
static void measure(bench *b, trial *const *trials, size_t count, double *medians)
{
    double samples[8][1 + SAMPLES];
    for (int round = 0; round <= SAMPLES; round++) {
        for (size_t i = 0; i < count; i++) {
            double start = seconds();
            trials[i](b);
            samples[i][round] = seconds() - start;
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(samples[i] + 1, SAMPLES, sizeof(double), compare);
        medians[i] = samples[i][1 + SAMPLES / 2];
    }
}

/* Each launch's arguments differ from the last one's, so that nothing stays bound. */
static void enqueue(bench *b, int count)
{
    for (int i = 0; i < count; i++) {
        uint32_t threads = THREADS + (uint32_t)i % 2;
        const tuff_argument arguments[] = {tuff_argument_buffer(b->x[i % 2]),
                                           tuff_argument_buffer(b->y),
                                           tuff_argument_host(&threads, sizeof threads)};
        must(b, vulkanLaunch(b->stream, b->kernel, 1, 1, 1, arguments, TUFF_COUNT(arguments)));
    }
}

static void run(bench *b, int count)
{
    enqueue(b, count);
    must(b, tuff_stream_synchronize(b->stream));
    b->launches += (uint32_t)count;
}

static void run_raw(bench *b, uint32_t count)
{
    raw_run(b->raw, b->raw_kernel, b->raw_operands, THREADS, (const uint32_t[]){1, 1, 1}, count);
}

static void chain(bench *b)
{
    run(b, LAUNCHES);
}

static void chain_raw(bench *b)
{
    run_raw(b, LAUNCHES);
}

static void chain_replayed(bench *b)
{
    must(b, tuff_stream_replay(b->stream, b->recording));
    must(b, tuff_stream_synchronize(b->stream));
    b->launches += LAUNCHES;
}

static void round_trips(bench *b)
{
    for (int i = 0; i < ROUND_TRIPS; i++)
        run(b, 1);
}

static void round_trips_raw(bench *b)
{
    for (int i = 0; i < ROUND_TRIPS; i++)
        run_raw(b, 1);
}

static void upload(bench *b)
{
    must(b, tuff_stream_upload(b->stream, b->large, 0, b->from, TRANSFER_BYTES));
    must(b, tuff_stream_synchronize(b->stream));
}

static void download(bench *b)
{
    must(b, tuff_stream_download(b->stream, b->to, b->large, 0, TRANSFER_BYTES));
    must(b, tuff_stream_synchronize(b->stream));
}

static void upload_raw(bench *b)
{
    raw_upload(b->raw, b->raw_large, b->from, TRANSFER_BYTES);
}

static void download_raw(bench *b)
{
    raw_download(b->raw, b->raw_large, b->to, TRANSFER_BYTES);
}

static void copy_on_host(bench *b)
{
    memcpy(b->to, b->from, TRANSFER_BYTES);
}

static void prepare_launches(bench *b, const char *path)
{
    const tuff_allocator heap = {0};
    size_t bytes;
    uint32_t *words = tuff_rt_read_file(&heap, path, SIZE_MAX, &bytes);
    require(words, "cannot read the kernel");
    b->raw_kernel = raw_create_kernel(b->raw, words, bytes, 2, 1);
    must(b, tuff_kernel_create(b->device, words, bytes, NULL, &b->kernel, &b->failure));
    tuff_rt_free(&heap, words);

    const float zeros[THREADS] = {0}, half = 0.5F;
    for (int i = 0; i < 2; i++) {
        b->raw_operands[i] = raw_create_buffer(b->raw, sizeof zeros);
        raw_upload(b->raw, b->raw_operands[i], zeros, sizeof zeros);
        must(b, tuff_buffer_create(b->device, sizeof zeros, &b->x[i], &b->failure));
        must(b, tuff_stream_fill(b->stream, b->x[i], 0, sizeof zeros, &half, sizeof half));
    }
    must(b, tuff_buffer_create(b->device, sizeof zeros, &b->y, &b->failure));
    must(b, tuff_stream_upload(b->stream, b->y, 0, zeros, sizeof zeros));
    must(b, tuff_stream_begin_recording(b->stream));
    enqueue(b, LAUNCHES);
    must(b, tuff_stream_end_recording(b->stream, &b->recording));
}

static void report(const char *work, double ours, double theirs, const char *unit, const char *peer)
{
    printf("%-28s %8.2f %-4s %8.2f %-10s %5.2fx\n", work, ours, unit, theirs, peer, ours / theirs);
}

static void bench_launches(bench *b, const char *path)
{
    trial *const trials[] = {chain, chain_raw, chain_replayed, round_trips, round_trips_raw};
    double t[TUFF_COUNT(trials)];
    prepare_launches(b, path);
    measure(b, trials, TUFF_COUNT(trials), t);
    float sum; /* each launch adds 1 */
    must(b, tuff_stream_download(b->stream, &sum, b->y, (THREADS - 1) * sizeof sum, sizeof sum));
    must(b, tuff_stream_synchronize(b->stream));
    require(sum == (float)b->launches, "the launches gave a wrong sum");
    report("a dependent launch", t[0] * 1e6 / LAUNCHES, t[1] * 1e6 / LAUNCHES, "us", "raw Vulkan");
    report("the same, replayed", t[2] * 1e6 / LAUNCHES, t[1] * 1e6 / LAUNCHES, "us", "raw Vulkan");
    report("launch and wait", t[3] * 1e6 / ROUND_TRIPS, t[4] * 1e6 / ROUND_TRIPS, "us",
           "raw Vulkan");
}

static void bench_transfers(bench *b)
{
    trial *const trials[] = {upload, download, copy_on_host, upload_raw, download_raw};
    double t[TUFF_COUNT(trials)];
    b->from = malloc(TRANSFER_BYTES);
    b->to = calloc(1, TRANSFER_BYTES);
    require(b->from && b->to, "out of memory");
    for (uint32_t i = 0; i < TRANSFER_BYTES; i++)
        b->from[i] = (char)(i * 2654435761U >> 24);
    b->raw_large = raw_create_buffer(b->raw, TRANSFER_BYTES);
    must(b, tuff_buffer_create(b->device, TRANSFER_BYTES, &b->large, &b->failure));
    upload(b);
    download(b);
    require(memcmp(b->to, b->from, TRANSFER_BYTES) == 0, "a transfer changed the data");
    measure(b, trials, TUFF_COUNT(trials), t);
    const double gigabytes = TRANSFER_BYTES * 1e-9;
    report("upload of 256 MiB", gigabytes / t[0], gigabytes / t[2], "GB/s", "memcpy");
    report("", gigabytes / t[0], gigabytes / t[3], "GB/s", "raw Vulkan");
    report("download of 256 MiB", gigabytes / t[1], gigabytes / t[2], "GB/s", "memcpy");
    report("", gigabytes / t[1], gigabytes / t[4], "GB/s", "raw Vulkan");
    free(b->from);
    free(b->to);
}

/* A launch in a recording builds the pipeline and runs nothing. */
static void build_pipeline(bench *b, const char *path)
{
    tuff_kernel *kernel;
    must(b, tuff_kernel_load(b->device, path, NULL, &kernel, &b->failure));
    size_t count = tuff_kernel_argument_count(kernel);
    require(count <= MOST_ARGUMENTS, "a kernel has too many arguments");
    uint32_t constant = 0;
    tuff_argument arguments[MOST_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        arguments[i] = tuff_kernel_reads(kernel, i)
                           ? tuff_argument_buffer(b->y)
                           : tuff_argument_host(&constant, sizeof constant);
    must(b, vulkanLaunch(b->stream, kernel, 1, 1, 1, arguments, count));
    tuff_kernel_destroy(kernel);
}

static void bench_start(bench *b, const char *label, char **paths, int count)
{
    must(b, tuff_buffer_create(b->device, THREADS, &b->y, &b->failure));
    must(b, tuff_stream_begin_recording(b->stream));
    double start = seconds();
    for (int i = 0; i < count; i++)
        build_pipeline(b, paths[i]);
    printf("%d pipelines, %-15s %8.2f ms\n", count, label, (seconds() - start) * 1e3);
}

int main(int argc, char **argv)
{
    bool is_start = argc > 4 && strcmp(argv[1], "--start") == 0;
    require(is_start || argc == 2, "run this through tuff-bench runtime");
    bench b = {.raw = is_start ? NULL : raw_open()};
    const tuff_device_options options = {sizeof options, b.raw ? raw_device_name(b.raw) : NULL,
                                         .disk_cache = is_start,
                                         .cache_directory = is_start ? argv[3] : NULL};
    must(&b, tuff_device_create(&options, &b.device, &b.failure));
    must(&b, tuff_stream_create(b.device, NULL, &b.stream, &b.failure));
    if (is_start) {
        bench_start(&b, argv[2], argv + 4, argc - 4);
    } else {
        require(strcmp(raw_device_name(b.raw), tuff_device_name(b.device)) == 0,
                "the two sides chose different devices");
        printf("The runtime on %s\n", tuff_device_name(b.device));
        bench_launches(&b, argv[1]);
        bench_transfers(&b);
    }
    tuff_recording_destroy(b.recording);
    tuff_buffer_destroy(b.x[0]);
    tuff_buffer_destroy(b.x[1]);
    tuff_buffer_destroy(b.y);
    tuff_buffer_destroy(b.large);
    tuff_kernel_destroy(b.kernel);
    tuff_stream_destroy(b.stream);
    tuff_device_destroy(b.device);
    return EXIT_SUCCESS;
}
