/* An application whose kernel was compiled as it was built. It links only tuff's runtime. */
#include "kernels.h"

#include <stdio.h>

enum { ROWS = 3, COLUMNS = 4 };

typedef struct gpu {
    tuff_device *device;
    tuff_stream *stream;
    tuff_kernel *kernel;
    tuff_buffer *matrix, *sums;
} gpu;

static bool gpu_init(gpu *g, tuff_failure *failure)
{
    return tuff_device_create(NULL, &g->device, failure) == TUFF_OK &&
           sum_rows_create(g->device, &g->kernel, failure) == TUFF_OK &&
           tuff_buffer_create(g->device, sizeof(float[ROWS][COLUMNS]), &g->matrix, failure) ==
               TUFF_OK &&
           tuff_buffer_create(g->device, sizeof(float[ROWS]), &g->sums, failure) == TUFF_OK &&
           tuff_stream_create(g->device, NULL, &g->stream, failure) == TUFF_OK;
}

static void gpu_release(gpu *g)
{
    tuff_stream_destroy(g->stream);
    tuff_buffer_destroy(g->sums);
    tuff_buffer_destroy(g->matrix);
    tuff_kernel_destroy(g->kernel);
    tuff_device_destroy(g->device);
}

static bool halve_row_sums(const gpu *g, float sums[ROWS])
{
    const float matrix[ROWS][COLUMNS] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
    int64_t workgroups = (ROWS + sum_rows_threads_x - 1) / sum_rows_threads_x;
    /* Each memref is its buffer and then its dynamic sizes. */
    return tuff_stream_upload(g->stream, g->matrix, 0, matrix, sizeof matrix) == TUFF_OK &&
           sum_rows_launch(g->stream, g->kernel, workgroups, 1, 1, g->matrix, ROWS, COLUMNS, 0.5f,
                           g->sums, ROWS) == TUFF_OK &&
           tuff_stream_download(g->stream, sums, g->sums, 0, sizeof(float[ROWS])) == TUFF_OK &&
           tuff_stream_synchronize(g->stream) == TUFF_OK;
}

int main(void)
{
    gpu g = {0};
    tuff_failure failure;
    float sums[ROWS];
    bool is_fine = gpu_init(&g, &failure) && halve_row_sums(&g, sums);
    if (is_fine)
        printf("%g %g %g\n", sums[0], sums[1], sums[2]);
    else
        fprintf(stderr, "%s\n", g.stream ? tuff_stream_error(g.stream) : failure.message);
    gpu_release(&g);
    return is_fine ? 0 : 1;
}
