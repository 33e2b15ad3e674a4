/* The sizes of types. */
#include "support/types.h"

bool tuff_scalar_of(const tuff_type *type, tuff_scalar *scalar)
{
    bool is_float = type->kind == TUFF_TYPE_FLOAT;
    if (type->kind == TUFF_TYPE_COMPLEX)
        return false;
    switch (type->width) {
    case 1:
        *scalar = TUFF_I1;
        return true;
    case 8:
        *scalar = TUFF_I8;
        return !is_float;
    case 16:
        *scalar = !is_float ? TUFF_I16 : type->variant == TUFF_BRAIN_FLOAT ? TUFF_BF16 : TUFF_F16;
        return true;
    case 32:
        *scalar = is_float ? TUFF_F32 : TUFF_I32;
        return true;
    case 64:
        *scalar = is_float ? TUFF_F64 : type->kind == TUFF_TYPE_INDEX ? TUFF_INDEX : TUFF_I64;
        return true;
    default:
        return false;
    }
}

bool tuff_held_as(const tuff_type *type, tuff_scalar *scalar)
{
    *scalar = TUFF_I8;
    return (type->width > 1 && type->width <= 8) || tuff_scalar_of(type, scalar);
}

tuff_scalar tuff_evaluated_as(const tuff_type *type)
{
    tuff_scalar scalar;
    if (tuff_scalar_of(type, &scalar))
        return scalar;
    return tuff_is_minifloat(type) ? (tuff_scalar)type->variant : TUFF_I64;
}

int64_t tuff_add_static(int64_t a, int64_t b)
{
    bool overflows = b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b;
    return a == TUFF_DYNAMIC || b == TUFF_DYNAMIC || overflows ? TUFF_DYNAMIC : a + b;
}

int64_t tuff_multiply_static(int64_t a, int64_t b)
{
    if (a == TUFF_DYNAMIC || b == TUFF_DYNAMIC)
        return TUFF_DYNAMIC;
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? TUFF_DYNAMIC : product;
}

int64_t tuff_element_count(const tuff_type *type)
{
    int64_t count = 1;
    for (uint32_t i = 0; i < type->rank; i++)
        count = tuff_multiply_static(count, type->sizes[i]);
    return count;
}

uint32_t tuff_dynamic_size_count(const tuff_type *type)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->rank; i++)
        count += type->sizes[i] == TUFF_DYNAMIC;
    return count;
}

static int64_t next_power_of_two(int64_t n)
{
    return n <= 1 ? 1 : INT64_C(2) << (63 - __builtin_clzll((uint64_t)n - 1));
}

int64_t tuff_storage_bytes(const tuff_type *type)
{
    int64_t bytes = next_power_of_two((tuff_lane_type(type)->width + 7) / 8);
    if (type->kind == TUFF_TYPE_VECTOR)
        for (uint32_t i = 0; i < type->rank; i++)
            bytes *= i + 1 == type->rank ? next_power_of_two(type->sizes[i]) : type->sizes[i];
    return bytes;
}
