/* Making types. They are interned in a context and never change, so equality is ==. */
#ifndef TUFF_IR_TYPES_H
#define TUFF_IR_TYPES_H

#include "support/containers.h"
#include "support/types.h"

typedef struct tuff_context tuff_context;

typedef TUFF_LIST(const tuff_type *) tuff_type_list;

#define TUFF_TYPES(...)                               \
    ((tuff_types){(const tuff_type *[]){__VA_ARGS__}, \
                  TUFF_COUNT(((const tuff_type *[]){__VA_ARGS__}))})
#define TUFF_TYPES_IN(list) ((tuff_types){(list).items, (list).count})

/* Copies what `sketch` points to. */
const tuff_type *tuff_intern_type(tuff_context *ctx, const tuff_type *sketch);

const tuff_type *tuff_scalar_type(tuff_context *ctx, tuff_scalar scalar);
const tuff_type *tuff_integer_type(tuff_context *ctx, uint32_t width);
const tuff_type *tuff_minifloat_type(tuff_context *ctx, unsigned format);
const tuff_type *tuff_vector_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes);
const tuff_type *tuff_vector_1d_type(tuff_context *ctx, const tuff_type *element, int64_t lanes);
const tuff_type *tuff_tensor_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes);
const tuff_type *tuff_memref_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes, const tuff_attr *layout,
                                  const tuff_attr *space);
const tuff_type *tuff_function_type(tuff_context *ctx, tuff_types inputs, tuff_types results);
const tuff_type *tuff_pointer_type(tuff_context *ctx, const tuff_type *pointee,
                                   uint32_t storage_class);

/* `element` in the shape of `type`; just `element` if `type` is a scalar. */
const tuff_type *tuff_with_element(tuff_context *ctx, const tuff_type *type,
                                   const tuff_type *element);

/* A memref's strides and offset, in elements. False if its layout is not strided. */
bool tuff_strides_of(const tuff_type *memref, int64_t strides[TUFF_MAX_RANK], int64_t *offset);

typedef enum tuff_space { TUFF_SPACE_GLOBAL, TUFF_SPACE_WORKGROUP, TUFF_SPACE_PRIVATE } tuff_space;

/* From any spelling: #gpu.address_space, #spirv.storage_class or a number. Memory
 * that is neither a workgroup's nor a thread's is global. */
tuff_space tuff_space_of(const tuff_type *memref);

static inline bool tuff_is_tensor(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_TENSOR || type->kind == TUFF_TYPE_UNRANKED_TENSOR;
}

/* The element of a vector or a tensor, or the type itself: what an arith op computes with. */
static inline const tuff_type *tuff_number_type(const tuff_type *type)
{
    return tuff_is_tensor(type) ? type->element : tuff_lane_type(type);
}

#endif
