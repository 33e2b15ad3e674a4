/* The std430, std140 and scalar layouts: Vulkan's "Offset and Stride Assignment". */
#include "ir/kernel/layout.h"

#include "ir/dialect/spirv.h"
#include "ir/kernel/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* From the least strict. */
typedef enum rules { SCALAR, STD430, STD140, RULES_COUNT } rules;

static const char *const rule_names[RULES_COUNT] = {"scalar", "std430", "std140"};

enum { STD140_ALIGNMENT = 16 };

typedef struct measure {
    const tuff_type *type;
    uint64_t end; /* of its last byte, with no padding; a runtime array counts as empty */
    uint32_t alignment[RULES_COUNT];
    uint32_t tail_stride;
} measure;

typedef struct layouter {
    tuff_module *module;
    const tuff_op *op;
    const tuff_target *target;
    rules chosen;      /* for what is not given */
    rules loosest;     /* that the target accepts */
    rules kept;        /* the strictest that all parts so far keep */
    tuff_map measures; /* of structs, through which alone a type can be reached many times */
} layouter;

static const measure *measure_of(layouter *l, const tuff_type *type);

static bool is_array(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_SPIRV_ARRAY || type->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY;
}

/* Only the scalar layout puts a member in the padding of a struct or an array. */
static uint64_t padded_size(const measure *m, rules r)
{
    bool is_padded = r != SCALAR && (is_array(m->type) || m->type->kind == TUFF_TYPE_SPIRV_STRUCT);
    return is_padded ? tuff_round_up(m->end, m->alignment[r]) : m->end;
}

static void align_as_aggregate(measure *whole, const measure *part)
{
    for (int r = 0; r < RULES_COUNT; r++)
        whole->alignment[r] = (uint32_t)tuff_max(whole->alignment[r], part->alignment[r]);
    whole->alignment[STD140] = (uint32_t)tuff_max(whole->alignment[STD140], STD140_ALIGNMENT);
}

static measure measure_numbers(const layouter *l, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    int64_t lanes = tuff_element_count(type);
    tuff_scalar scalar;
    if (!tuff_scalar_of(lane, &scalar) || scalar == TUFF_I1 || scalar == TUFF_INDEX || lanes > 4)
        tuff_unsupported(l->module, l->op, "has a block with %s in it, which no buffer can hold",
                         tuff_show_type(l->module, type));
    uint32_t bytes = lane->width / 8, padded = (uint32_t)tuff_storage_bytes(type);
    return (measure){type, bytes * (uint64_t)lanes, {bytes, padded, padded}};
}

static _Noreturn void reject_alignment(const layouter *l, const char *what, uint64_t given,
                                       const measure *m)
{
    const char *remedy = given % m->alignment[SCALAR] != 0 ? ""
                         : given % m->alignment[STD430] != 0
                             ? " without scalarBlockLayout"
                             : " without uniformBufferStandardLayout";
    tuff_unsupported(
        l->module, l->op, "gives %s the %s %" PRIu64 ", which must be a multiple of %u%s",
        tuff_show_type(l->module, m->type), what, given, m->alignment[l->loosest], remedy);
}

static const measure *measure_part(layouter *l, const tuff_type *type, bool may_have_tail)
{
    const measure *part = measure_of(l, type);
    if (part->tail_stride && !(may_have_tail && type->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY))
        tuff_invalid(l->module, l->op,
                     "has a runtime array that is not the last member of its block");
    return part;
}

static measure measure_array(layouter *l, const tuff_type *type)
{
    const measure *element = measure_part(l, type->element, false);
    measure array = {type};
    align_as_aggregate(&array, element);
    uint64_t stride =
        type->stride ? type->stride : tuff_round_up(element->end, array.alignment[l->chosen]);
    if (stride % array.alignment[l->loosest] != 0)
        reject_alignment(l, "stride", stride, &array);
    while (stride % array.alignment[l->kept] != 0)
        l->kept--;
    if (stride < element->end)
        tuff_invalid(l->module, l->op, "has %s, whose elements take %" PRIu64 " bytes",
                     tuff_show_type(l->module, type), element->end);
    tuff_type sketch = *type;
    sketch.element = element->type;
    sketch.stride = (uint32_t)stride;
    array.type = tuff_intern_type(l->module->ctx, &sketch);
    if (type->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY)
        array.tail_stride = sketch.stride;
    else
        array.end = stride * (type->length - 1) + (l->chosen == SCALAR ? element->end : stride);
    return array;
}

/* From Vulkan 1.1 a vector needs only its scalars aligned, if it keeps within 16 bytes. */
static bool is_aligned(const layouter *l, const measure *member, uint64_t offset, rules r)
{
    bool is_relaxed = member->type->kind == TUFF_TYPE_VECTOR &&
                      l->target->vulkan_version >= TUFF_VERSION(1, 1) &&
                      (offset % 16 == 0 || offset % 16 + member->end <= 16);
    return offset % member->alignment[is_relaxed ? SCALAR : r] == 0;
}

typedef struct extent {
    uint64_t start, end;
    const measure *member;
} extent;

static int compare_starts(const void *a, const void *b)
{
    uint64_t x = ((const extent *)a)->start, y = ((const extent *)b)->start;
    return (x > y) - (x < y);
}

static void check_overlap(layouter *l, const tuff_type *type, extent *extents)
{
    if (type->count > 1)
        qsort(extents, type->count, sizeof *extents, compare_starts);
    for (uint32_t i = 1; i < type->count; i++) {
        if (extents[i].start < extents[i - 1].end)
            tuff_invalid(l->module, l->op,
                         "has %s, whose member at offset %" PRIu64 " overlaps the one at %" PRIu64,
                         tuff_show_type(l->module, type), extents[i].start, extents[i - 1].start);
        while (extents[i].start <
               extents[i - 1].start + padded_size(extents[i - 1].member, l->kept))
            l->kept--;
    }
}

static measure measure_struct(layouter *l, const tuff_type *type)
{
    tuff_arena *arena = &l->module->scratch;
    if (type->count == 0)
        tuff_unsupported(l->module, l->op, "has a block with an empty struct in it");
    const tuff_type **members = TUFF_NEW(arena, const tuff_type *, type->count);
    tuff_placement *placements = TUFF_NEW(arena, tuff_placement, type->count);
    extent *extents = TUFF_NEW(arena, extent, type->count);
    measure whole = {0};
    uint64_t next = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const measure *member = measure_part(l, type->members[i], i + 1 == type->count);
        uint64_t offset = type->placements[i].offset;
        if (offset == TUFF_ABSENT)
            offset = tuff_round_up(next, member->alignment[l->chosen]);
        else if (!is_aligned(l, member, offset, l->loosest))
            reject_alignment(l, "offset", offset, member);
        while (!is_aligned(l, member, offset, l->kept))
            l->kept--;
        extents[i].member = member;
        next = offset + padded_size(member, l->chosen);
        members[i] = member->type;
        placements[i] = (tuff_placement){(uint32_t)offset, type->placements[i].decorations};
        extents[i].start = offset;
        extents[i].end =
            member->tail_stride ? UINT64_MAX : offset + padded_size(member, l->loosest);
        whole.end = (uint64_t)tuff_max((int64_t)whole.end, (int64_t)(offset + member->end));
        whole.tail_stride = member->tail_stride;
        align_as_aggregate(&whole, member);
    }
    check_overlap(l, type, extents);
    tuff_type sketch = *type;
    sketch.members = members;
    sketch.placements = placements;
    sketch.variant = TUFF_NO_BLOCK;
    whole.type = tuff_intern_type(l->module->ctx, &sketch);
    return whole;
}

static const measure *measure_of(layouter *l, const tuff_type *type)
{
    bool is_struct = type->kind == TUFF_TYPE_SPIRV_STRUCT;
    measure *m = is_struct ? tuff_map_get(&l->measures, type) : NULL;
    if (m)
        return m;
    m = TUFF_NEW_RAW(&l->module->scratch, measure);
    *m = is_array(type) ? measure_array(l, type)
         : is_struct    ? measure_struct(l, type)
                        : measure_numbers(l, type);
    if (m->end > INT32_MAX)
        tuff_unsupported(l->module, l->op, "has a block of more than %d bytes", INT32_MAX);
    if (is_struct)
        tuff_map_put(&l->module->scratch, &l->measures, type, m);
    return m;
}

static void choose_rules(layouter *l, const tuff_attr *name, bool is_uniform)
{
    bool needs_std140 = is_uniform && !l->target->uniformBufferStandardLayout;
    l->loosest = l->target->scalarBlockLayout ? SCALAR : needs_std140 ? STD140 : STD430;
    l->chosen = l->kept = is_uniform ? STD140 : STD430;
    for (const tuff_op *op = l->op; op && !name; op = tuff_parent(op))
        name = tuff_dictionary_get(op->extra, TUFF_LAYOUT_ATTR);
    if (!name)
        return;
    for (l->chosen = SCALAR; l->chosen < RULES_COUNT; l->chosen++)
        if (name->kind == TUFF_ATTR_STRING && strcmp(name->text, rule_names[l->chosen]) == 0)
            break;
    if (l->chosen == RULES_COUNT)
        tuff_invalid(l->module, l->op,
                     "needs \"std430\", \"std140\" or \"scalar\" for " TUFF_LAYOUT_ATTR ", not %s",
                     tuff_show_attr(l->module, name));
    if (l->chosen < l->loosest)
        tuff_unsupported(l->module, l->op, "needs %s for the %s layout, but the target lacks it",
                         l->chosen == SCALAR ? "scalarBlockLayout" : "uniformBufferStandardLayout",
                         rule_names[l->chosen]);
}

bool tuff_needs_layout(uint32_t storage_class)
{
    return storage_class == SpvStorageClassStorageBuffer ||
           storage_class == SpvStorageClassPhysicalStorageBuffer ||
           storage_class == SpvStorageClassUniform || storage_class == SpvStorageClassPushConstant;
}

tuff_block_layout tuff_lay_out_block(tuff_module *module, const tuff_op *op,
                                     const tuff_type *pointer, const tuff_attr *rules_name)
{
    const tuff_type *pointee = pointer->element;
    const tuff_type *given = is_array(pointee) ? pointee->element : pointee;
    if (given->kind != TUFF_TYPE_SPIRV_STRUCT)
        tuff_unsupported(module, op, "has %s, but a buffer must hold a !spirv.struct",
                         tuff_show_type(module, pointer));
    bool is_storage =
        pointer->variant == SpvStorageClassStorageBuffer || given->variant == TUFF_BUFFER_BLOCK;
    layouter l = {module, op, tuff_target_of(module, op)};
    choose_rules(&l, rules_name, !is_storage && pointer->variant == SpvStorageClassUniform);
    const measure *m = measure_of(&l, given);
    if (m->tail_stride && !is_storage)
        tuff_unsupported(module, op, "has a runtime array outside a storage buffer");

    bool is_old_style = is_storage && !l.target->storageBufferStorageClass;
    tuff_type sketch = *m->type;
    sketch.variant = is_old_style ? TUFF_BUFFER_BLOCK : TUFF_BLOCK;
    const tuff_type *block = tuff_intern_type(module->ctx, &sketch);
    if (is_array(pointee)) {
        sketch = *pointee;
        sketch.element = block;
        sketch.stride = 0; /* descriptors lie in no memory */
    }
    uint32_t storage_class = is_old_style ? SpvStorageClassUniform
                             : is_storage ? SpvStorageClassStorageBuffer
                                          : pointer->variant;
    pointer = tuff_pointer_type(module->ctx, tuff_intern_type(module->ctx, &sketch), storage_class);
    tuff_feature needs = l.kept == SCALAR ? TUFF_FEATURE_scalarBlockLayout : TUFF_FEATURE_none;
    if (l.kept == STD430 && storage_class == SpvStorageClassUniform && !is_storage)
        needs = l.target->uniformBufferStandardLayout ? TUFF_FEATURE_uniformBufferStandardLayout
                                                      : TUFF_FEATURE_scalarBlockLayout;
    return (tuff_block_layout){pointer, block, (uint32_t)m->end, m->tail_stride, needs};
}

const tuff_type *tuff_without_layout(tuff_module *module, const tuff_type *type, tuff_map *known)
{
    if (!is_array(type) && type->kind != TUFF_TYPE_SPIRV_STRUCT)
        return type;
    const tuff_type *plain = tuff_map_get(known, type);
    if (plain)
        return plain;
    tuff_type sketch = *type;
    if (is_array(type)) {
        sketch.element = tuff_without_layout(module, type->element, known);
        sketch.stride = 0;
    } else {
        const tuff_type **members = TUFF_NEW(&module->scratch, const tuff_type *, type->count);
        tuff_placement *placements = TUFF_NEW(&module->scratch, tuff_placement, type->count);
        for (uint32_t i = 0; i < type->count; i++) {
            members[i] = tuff_without_layout(module, type->members[i], known);
            placements[i].offset = TUFF_ABSENT;
        }
        sketch.members = members;
        sketch.placements = placements;
        sketch.variant = TUFF_NO_BLOCK;
    }
    plain = tuff_intern_type(module->ctx, &sketch);
    tuff_map_put(&module->scratch, known, type, plain);
    return plain;
}
