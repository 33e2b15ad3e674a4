/* What shared-libs.mlir calls. */
#include <stdint.h>

#pragma GCC visibility push(default)

typedef struct vector {
    float *allocated, *aligned;
    int64_t offset, size, stride;
} vector;

typedef struct unranked {
    int64_t rank;
    const vector *descriptor;
} unranked;

float blend(int8_t a, float x, int64_t b, double y);
int32_t scale_second(float *allocated, float *aligned, int64_t offset, int64_t size, int64_t stride,
                     int64_t rank, const vector *other, float by);
double sum(const unranked *values) __asm__("_mlir_ciface_sum");

float blend(int8_t a, float x, int64_t b, double y)
{
    return (float)(a * (double)x + (double)b * y);
}

int32_t scale_second(float *allocated, float *aligned, int64_t offset, int64_t size, int64_t stride,
                     int64_t rank, const vector *other, float by)
{
    (void)allocated;
    aligned[offset + stride] *= by;
    return (int32_t)(rank - size * other->size);
}

double sum(const unranked *values)
{
    const vector *v = values->descriptor;
    double total = 0;
    for (int64_t i = 0; i < v->size; i++)
        total += v->aligned[v->offset + i * v->stride];
    return total;
}
