/* Shorthands that make a launch's arguments. */
#include "runtime/buffer.h"

#include <string.h>

tuff_argument tuff_argument_int(tuff_scalar type, int64_t value)
{
    return (tuff_argument){TUFF_ARGUMENT_SCALAR, .as.scalar = {type, (uint64_t)value}};
}

tuff_argument tuff_argument_f32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (tuff_argument){TUFF_ARGUMENT_SCALAR, .as.scalar = {TUFF_F32, bits}};
}

tuff_argument tuff_argument_f64(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (tuff_argument){TUFF_ARGUMENT_SCALAR, .as.scalar = {TUFF_F64, bits}};
}

tuff_argument tuff_argument_buffer(tuff_buffer *buffer)
{
    if (!buffer) /* the launch will refuse it, as memory that is nowhere */
        return (tuff_argument){TUFF_ARGUMENT_BYTES, .as.bytes.size = UINT64_MAX};
    return (tuff_argument){TUFF_ARGUMENT_BYTES,
                           .as.bytes = {.buffer = buffer, .size = buffer->size}};
}

tuff_argument tuff_argument_host(void *memory, size_t bytes)
{
    return (tuff_argument){TUFF_ARGUMENT_BYTES, .as.bytes = {.host = memory, .size = bytes}};
}

tuff_argument tuff_argument_memref(tuff_memref memref)
{
    return (tuff_argument){TUFF_ARGUMENT_MEMREF, .as.memref = memref};
}

tuff_argument tuff_argument_image(tuff_image *image, tuff_sampler *sampler)
{
    return (tuff_argument){TUFF_ARGUMENT_IMAGE, .as.image = {image, sampler}};
}

tuff_argument tuff_argument_array(const tuff_argument *elements, size_t count)
{
    return (tuff_argument){TUFF_ARGUMENT_ARRAY, .as.array = {elements, count}};
}
