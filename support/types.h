/* Types as plain data, which the IR interns and a compiled program stores. */
#ifndef TUFF_SUPPORT_TYPES_H
#define TUFF_SUPPORT_TYPES_H

#include "support/signature.h"

typedef struct tuff_attr tuff_attr;
typedef struct tuff_type tuff_type;

/* Each kind lists the fields that it uses. The others are zero. */
typedef enum tuff_type_kind {
    TUFF_TYPE_NONE,
    TUFF_TYPE_INTEGER,         /* width; variant: a tuff_signedness */
    TUFF_TYPE_INDEX,           /* width: 64, as in memory */
    TUFF_TYPE_FLOAT,           /* width; variant: TUFF_BRAIN_FLOAT, or a minifloat's format */
    TUFF_TYPE_VECTOR,          /* element, rank, sizes */
    TUFF_TYPE_TENSOR,          /* element, rank, sizes */
    TUFF_TYPE_UNRANKED_TENSOR, /* element */
    TUFF_TYPE_MEMREF, /* element, rank, sizes, layout (NULL: identity), space (NULL: default) */
    TUFF_TYPE_UNRANKED_MEMREF, /* element, space */
    TUFF_TYPE_FUNCTION,        /* count, members: inputs, then results; input_count */
    TUFF_TYPE_ASYNC_TOKEN,     /* !gpu.async.token */
    TUFF_TYPE_MMA_MATRIX,      /* !gpu.mma_matrix: element, rank, sizes; variant: 0 to 2, A to C */
    TUFF_TYPE_SPIRV_POINTER,   /* element; variant: a SpvStorageClass */
    TUFF_TYPE_SPIRV_ARRAY,     /* element, length, stride (0: none) */
    TUFF_TYPE_SPIRV_RUNTIME_ARRAY, /* element, stride */
    TUFF_TYPE_SPIRV_STRUCT, /* count, members, placements; variant: a tuff_block_kind; text: its
                               name */
    TUFF_TYPE_SPIRV_IMAGE,  /* element, image */
    TUFF_TYPE_SPIRV_SAMPLED_IMAGE,      /* element: the image */
    TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX, /* element, rank, sizes; variant as for an MMA matrix */
    TUFF_TYPE_SAMPLER,                  /* !tuff.sampler; variant: TUFF_SAMPLER_AS_STRUCT */
    TUFF_TYPE_COMPLEX,                  /* width: of both parts; variant: their tuff_scalar */
    TUFF_TYPE_OPAQUE                    /* text: all of it, as it was written */
} tuff_type_kind;

typedef enum tuff_signedness { TUFF_SIGNLESS, TUFF_SIGNED, TUFF_UNSIGNED } tuff_signedness;
enum { TUFF_BRAIN_FLOAT = 1 };
/* Upstream has no sampler type, and allows no foreign type inside a spirv one. So a sampler has a
 * second spelling, which it reads anywhere: !spirv.struct<tuff.sampler, ()>. */
enum { TUFF_SAMPLER_AS_STRUCT = 1 };
typedef enum tuff_block_kind { TUFF_NO_BLOCK, TUFF_BLOCK, TUFF_BUFFER_BLOCK } tuff_block_kind;

/* Where a struct's member lies, and how it may be used. */
typedef struct tuff_placement {
    uint32_t offset;      /* TUFF_ABSENT until it is laid out */
    uint32_t decorations; /* bit n is SpvDecoration n; only those below 32 that take no operand */
} tuff_placement;

/* The operands of OpTypeImage. */
typedef struct tuff_image_traits {
    uint8_t dimension, depth, arrayed, multisampled, sampled, format;
    uint8_t unused[2]; /* no padding, since types are compared as bytes */
} tuff_image_traits;

/* Values of `sampled`. */
enum { TUFF_IMAGE_FOR_SAMPLING = 1, TUFF_IMAGE_FOR_STORAGE = 2 };

struct tuff_type {
    tuff_type_kind kind;
    uint32_t width, variant;
    uint32_t rank, count, input_count, length, stride;
    tuff_image_traits image;
    const tuff_type *element;
    const tuff_attr *layout, *space, *text;
    const int64_t *sizes;
    const tuff_type *const *members;
    const tuff_placement *placements;
    uint64_t id; /* dense, in order of creation */
};

typedef struct tuff_types {
    const tuff_type *const *items;
    uint32_t count;
} tuff_types;

/* False for a type that is not one of the scalars of the public API. */
bool tuff_scalar_of(const tuff_type *type, tuff_scalar *scalar);
/* The same, but a minifloat or an integer of 2 to 7 bits is held in the low bits of an i8. False
 * for a type that tuff does not compute with. */
bool tuff_held_as(const tuff_type *type, tuff_scalar *scalar);
/* The format in which a number is evaluated. Integers are evaluated by their width alone, so one of
 * an odd width passes for an i64. */
tuff_scalar tuff_evaluated_as(const tuff_type *type);

/* The product of the sizes: 1 for a scalar, TUFF_DYNAMIC if one is. The parser bounds it. */
int64_t tuff_element_count(const tuff_type *type);
uint32_t tuff_dynamic_size_count(const tuff_type *type);

/* The bytes that a scalar, or a vector of them, takes as the element of a memref. As upstream
 * does, this pads a vector's last dimension to a power of two. */
int64_t tuff_storage_bytes(const tuff_type *type);

/* Arithmetic in which a dynamic operand, or an overflow, gives a dynamic result. */
int64_t tuff_add_static(int64_t a, int64_t b);
int64_t tuff_multiply_static(int64_t a, int64_t b);

/* A vector's element, or the type itself. */
static inline const tuff_type *tuff_lane_type(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_VECTOR ? type->element : type;
}

static inline bool tuff_is_bool(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_INTEGER && type->width == 1;
}

static inline bool tuff_is_integer_or_index(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_INTEGER || type->kind == TUFF_TYPE_INDEX;
}

static inline bool tuff_is_scalar(const tuff_type *type)
{
    return tuff_is_integer_or_index(type) || type->kind == TUFF_TYPE_FLOAT;
}

static inline bool tuff_is_minifloat(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_FLOAT && type->width <= 8;
}

/* vector<2xf64>, which holds a complex<f64>. */
static inline bool tuff_is_double_pair(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_VECTOR && type->rank == 1 && type->sizes[0] == 2 &&
           type->element->kind == TUFF_TYPE_FLOAT && type->element->width == 64;
}

static inline bool tuff_is_memref(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_MEMREF || type->kind == TUFF_TYPE_UNRANKED_MEMREF;
}

/* Whether it is a tensor or a memref that has a rank. */
static inline bool tuff_is_ranked(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_TENSOR || type->kind == TUFF_TYPE_MEMREF;
}

/* Whether it names a resource or a place in one. SPIR-V lets no such value through a phi. */
static inline bool tuff_is_handle(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_SPIRV_POINTER || type->kind == TUFF_TYPE_SPIRV_IMAGE ||
           type->kind == TUFF_TYPE_SPIRV_SAMPLED_IMAGE || type->kind == TUFF_TYPE_SAMPLER;
}

static inline tuff_types tuff_inputs_of(const tuff_type *function)
{
    return (tuff_types){function->members, function->input_count};
}

static inline tuff_types tuff_outputs_of(const tuff_type *function)
{
    return (tuff_types){function->members + function->input_count,
                        function->count - function->input_count};
}

#endif
