/* Interning types, and what follows from a type alone. */
#include "ir/context.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { USUAL_TYPES = 64 }; /* of a small kernel, by the end of the pipeline */

static const tuff_type scalar_sketches[TUFF_SCALAR_COUNT] = {
    [TUFF_I1] = {TUFF_TYPE_INTEGER, 1},   [TUFF_I8] = {TUFF_TYPE_INTEGER, 8},
    [TUFF_I16] = {TUFF_TYPE_INTEGER, 16}, [TUFF_I32] = {TUFF_TYPE_INTEGER, 32},
    [TUFF_I64] = {TUFF_TYPE_INTEGER, 64}, [TUFF_INDEX] = {TUFF_TYPE_INDEX, 64},
    [TUFF_F16] = {TUFF_TYPE_FLOAT, 16},   [TUFF_BF16] = {TUFF_TYPE_FLOAT, 16, TUFF_BRAIN_FLOAT},
    [TUFF_F32] = {TUFF_TYPE_FLOAT, 32},   [TUFF_F64] = {TUFF_TYPE_FLOAT, 64},
};

static size_t sizes_bytes(const tuff_type *type)
{
    return type->rank * sizeof *type->sizes;
}

static size_t members_bytes(const tuff_type *type)
{
    return type->count * sizeof(const tuff_type *);
}

static size_t placements_bytes(const tuff_type *type)
{
    return type->placements ? type->count * sizeof *type->placements : 0;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return size == 0 || (a && b && tuff_same_bytes(a, b, size));
}

static inline bool same_fields(const tuff_type *a, const tuff_type *b)
{
    return a->kind == b->kind && a->width == b->width && a->variant == b->variant &&
           a->rank == b->rank && a->count == b->count && a->input_count == b->input_count &&
           a->length == b->length && a->stride == b->stride && a->element == b->element &&
           a->layout == b->layout && a->space == b->space && a->text == b->text &&
           memcmp(&a->image, &b->image, sizeof a->image) == 0;
}

static inline bool same_type(const void *item, const void *key)
{
    const tuff_type *a = item, *b = key;
    return same_fields(a, b) && same_bytes(a->sizes, b->sizes, sizes_bytes(a)) &&
           same_bytes(a->members, b->members, members_bytes(a)) &&
           placements_bytes(a) == placements_bytes(b) &&
           same_bytes(a->placements, b->placements, placements_bytes(a));
}

/* Fields that seldom tell two types apart share a word. */
static uint64_t hash_type(const tuff_type *type)
{
    uint64_t image;
    memcpy(&image, &type->image, sizeof image);
    uint64_t hash = tuff_mix((uintptr_t)type->element + type->kind,
                             (uint64_t)(type->variant + type->length) << 32 |
                                 (type->width + type->stride + type->input_count));
    hash = tuff_mix(hash + image,
                    (uintptr_t)type->layout + 3 * (uintptr_t)type->space + (uintptr_t)type->text);
    for (uint32_t i = 0; i < type->rank; i++)
        hash = tuff_mix(hash, (uint64_t)type->sizes[i]);
    for (uint32_t i = 0; i < type->count; i++)
        hash = tuff_mix(hash, (uintptr_t)type->members[i]);
    for (uint32_t i = 0; type->placements && i < type->count; i++)
        hash = tuff_mix(hash, (uint64_t)type->placements[i].decorations << 32 |
                                  type->placements[i].offset);
    return hash;
}

/* Copies an array to `*memory`, and moves that past it. */
static const void *keep(char **memory, const void *array, size_t size)
{
    void *copy = *memory;
    *memory += size;
    return size != 0 ? memcpy(copy, array, size) : copy;
}

static TUFF_RARE const tuff_type *add_type(tuff_context *ctx, const tuff_type *sketch,
                                           uint64_t hash)
{
    if (ctx->types.count == 0)
        tuff_table_reserve(&ctx->arena, &ctx->types, USUAL_TYPES);
    size_t arrays = sizes_bytes(sketch) + members_bytes(sketch) + placements_bytes(sketch);
    tuff_type *type = tuff_alloc_raw(&ctx->arena, 1, sizeof *type + arrays);
    char *memory = (char *)(type + 1);
    *type = *sketch;
    type->sizes = keep(&memory, sketch->sizes, sizes_bytes(sketch));
    type->members = keep(&memory, sketch->members, members_bytes(sketch));
    if (sketch->placements)
        type->placements = keep(&memory, sketch->placements, placements_bytes(sketch));
    type->id = ctx->types.count;
    ctx->type_kinds |= UINT64_C(1) << type->kind;
    tuff_table_add(&ctx->arena, &ctx->types, hash, type);
    return type;
}

const tuff_type *tuff_intern_type(tuff_context *ctx, const tuff_type *sketch)
{
    uint64_t hash = hash_type(sketch);
    const tuff_type *known = tuff_table_find(&ctx->types, hash, same_type, sketch);
    return known ? known : add_type(ctx, sketch, hash);
}

static TUFF_RARE const tuff_type *add_scalar_type(tuff_context *ctx, tuff_scalar scalar)
{
    return ctx->scalars[scalar] = tuff_intern_type(ctx, &scalar_sketches[scalar]);
}

const tuff_type *tuff_scalar_type(tuff_context *ctx, tuff_scalar scalar)
{
    return ctx->scalars[scalar] ? ctx->scalars[scalar] : add_scalar_type(ctx, scalar);
}

const tuff_type *tuff_integer_type(tuff_context *ctx, uint32_t width)
{
    for (tuff_scalar scalar = TUFF_I1; scalar <= TUFF_I64; scalar++)
        if (scalar_sketches[scalar].width == width)
            return tuff_scalar_type(ctx, scalar);
    return tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_INTEGER, width});
}

const tuff_type *tuff_minifloat_type(tuff_context *ctx, unsigned format)
{
    uint32_t width = (uint32_t)tuff_narrow_float_of(format)->width;
    return tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_FLOAT, width, format});
}

const tuff_type *tuff_vector_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes)
{
    return tuff_intern_type(
        ctx, &(tuff_type){TUFF_TYPE_VECTOR, .element = element, .rank = rank, .sizes = sizes});
}

const tuff_type *tuff_vector_1d_type(tuff_context *ctx, const tuff_type *element, int64_t lanes)
{
    return tuff_vector_type(ctx, element, 1, &lanes);
}

const tuff_type *tuff_tensor_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes)
{
    return tuff_intern_type(
        ctx, &(tuff_type){TUFF_TYPE_TENSOR, .element = element, .rank = rank, .sizes = sizes});
}

const tuff_type *tuff_memref_type(tuff_context *ctx, const tuff_type *element, uint32_t rank,
                                  const int64_t *sizes, const tuff_attr *layout,
                                  const tuff_attr *space)
{
    return tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_MEMREF, .element = element, .rank = rank,
                                              .sizes = sizes, .layout = layout, .space = space});
}

const tuff_type *tuff_function_type(tuff_context *ctx, tuff_types inputs, tuff_types results)
{
    const tuff_type *few[32];
    uint32_t count = inputs.count + results.count;
    const tuff_type **members =
        count <= TUFF_COUNT(few) ? few : TUFF_NEW(&ctx->arena, const tuff_type *, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = i < inputs.count ? inputs.items[i] : results.items[i - inputs.count];
    return tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_FUNCTION, .count = count,
                                              .input_count = inputs.count, .members = members});
}

const tuff_type *tuff_pointer_type(tuff_context *ctx, const tuff_type *pointee,
                                   uint32_t storage_class)
{
    return tuff_intern_type(
        ctx, &(tuff_type){TUFF_TYPE_SPIRV_POINTER, .element = pointee, .variant = storage_class});
}

const tuff_type *tuff_with_element(tuff_context *ctx, const tuff_type *type,
                                   const tuff_type *element)
{
    if (!type->element)
        return element;
    tuff_type sketch = *type;
    sketch.element = element;
    return tuff_intern_type(ctx, &sketch);
}

static bool uses_dimensions(const tuff_attr *expr)
{
    return expr->variant == TUFF_AFFINE_EXPR_DIMENSION ||
           (expr->count == 2 &&
            (uses_dimensions(expr->items[0]) || uses_dimensions(expr->items[1])));
}

static int64_t static_value(const tuff_attr *expr)
{
    return expr->variant == TUFF_AFFINE_EXPR_CONSTANT ? (int64_t)expr->bits : TUFF_DYNAMIC;
}

/* Adds `factor` times `expr` to the strides and the offset, if it is linear in the dimensions. */
static bool add_linear_terms(const tuff_attr *expr, int64_t factor, int64_t *strides,
                             int64_t *offset)
{
    if (expr->variant == TUFF_AFFINE_EXPR_DIMENSION) {
        strides[expr->bits] = tuff_add_static(strides[expr->bits], factor);
        return true;
    }
    if (expr->variant == TUFF_AFFINE_EXPR_ADD)
        return add_linear_terms(expr->items[0], factor, strides, offset) &&
               add_linear_terms(expr->items[1], factor, strides, offset);
    if (!uses_dimensions(expr)) {
        *offset = tuff_add_static(*offset, tuff_multiply_static(static_value(expr), factor));
        return true;
    }
    if (expr->variant != TUFF_AFFINE_EXPR_MUL)
        return false;
    int scale = uses_dimensions(expr->items[0]);
    factor = tuff_multiply_static(factor, static_value(expr->items[scale]));
    return add_linear_terms(expr->items[!scale], factor, strides, offset);
}

bool tuff_strides_of(const tuff_type *memref, int64_t strides[TUFF_MAX_RANK], int64_t *offset)
{
    const tuff_attr *layout = memref->layout;
    *offset = 0;
    if (!layout) {
        int64_t stride = 1;
        for (uint32_t i = memref->rank; i-- > 0;) {
            strides[i] = stride;
            /* Upstream takes the strides outside an empty dimension as unknown. */
            stride = memref->sizes[i] > 0 ? tuff_multiply_static(stride, memref->sizes[i])
                                          : TUFF_DYNAMIC;
        }
        return true;
    }
    if (layout->kind == TUFF_ATTR_STRIDED) {
        *offset = layout->ints[0];
        memcpy(strides, layout->ints + 1, sizes_bytes(memref));
        return true;
    }
    memset(strides, 0, sizes_bytes(memref));
    return layout->kind == TUFF_ATTR_AFFINE_MAP && layout->count == 1 &&
           add_linear_terms(layout->items[0], 1, strides, offset);
}

/* One row for each local space, in its three spellings. Where upstream's numberings differ, a
 * number means what it does to the gpu dialect. */
static const struct {
    tuff_space space;
    uint32_t gpu, storage_class, number;
} spaces[] = {
    {TUFF_SPACE_WORKGROUP, TUFF_GPU_SPACE_WORKGROUP, SpvStorageClassWorkgroup, 3},
    {TUFF_SPACE_PRIVATE, TUFF_GPU_SPACE_PRIVATE, SpvStorageClassPrivate, 5},
    {TUFF_SPACE_PRIVATE, TUFF_ABSENT, SpvStorageClassFunction, 6},
};

tuff_space tuff_space_of(const tuff_type *memref)
{
    const tuff_attr *space = memref->space;
    if (!space)
        return TUFF_SPACE_GLOBAL;
    for (size_t i = 0; i < TUFF_COUNT(spaces); i++)
        if ((space->enumeration == &tuff_address_space_enum && space->bits == spaces[i].gpu) ||
            (space->enumeration == &tuff_storage_class_enum &&
             space->bits == spaces[i].storage_class) ||
            (space->kind == TUFF_ATTR_INTEGER && space->bits == spaces[i].number))
            return spaces[i].space;
    return TUFF_SPACE_GLOBAL;
}

const tuff_enum tuff_address_space_enum = {
    "gpu", "address_space",
    (const tuff_enum_case[]){{"global", TUFF_GPU_SPACE_GLOBAL},
                             {"workgroup", TUFF_GPU_SPACE_WORKGROUP},
                             {"private", TUFF_GPU_SPACE_PRIVATE},
                             {0}}};

#define STORAGE_CLASS(name)          \
    {                                \
#name, SpvStorageClass##name \
    }
const tuff_enum tuff_storage_class_enum = {
    "spirv", "storage_class",
    (const tuff_enum_case[]){STORAGE_CLASS(UniformConstant),
                             STORAGE_CLASS(Input),
                             STORAGE_CLASS(Uniform),
                             STORAGE_CLASS(Output),
                             STORAGE_CLASS(Workgroup),
                             STORAGE_CLASS(CrossWorkgroup),
                             STORAGE_CLASS(Private),
                             STORAGE_CLASS(Function),
                             STORAGE_CLASS(Generic),
                             STORAGE_CLASS(PushConstant),
                             STORAGE_CLASS(Image),
                             STORAGE_CLASS(StorageBuffer),
                             STORAGE_CLASS(PhysicalStorageBuffer),
                             {0}}};
