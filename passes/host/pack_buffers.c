/* --pack-buffers: a kernel that uses more buffers than the target can bind gets the smallest of
 * them in one. The host copies them in before each launch, and those that are written out again.
 *
 *                                         %pack = memref.alloc() : memref<32xi8>
 *   gpu.launch_func @k args(%a, %b)  ->   memref.copy %a, (a view of %pack at 0)
 *                                         memref.copy %b, (a view of %pack at 16)
 *                                         gpu.launch_func @k args(%a, %b, %pack)
 *
 * The old arguments stay, and take no binding, so that the kernel can work out the same views from
 * their shapes. A target with buffer device addresses needs none of this. */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "passes/analysis/launches.h"
#include "passes/geometry.h"
#include "passes/host/host.h"
#include "passes/launch/variant.h"

#include <stdlib.h>

enum { OWN_BINDINGS = 2 }; /* that a kernel may need for its constants and its messages */

typedef struct buffer {
    tuff_value *parameter;
    bool is_written, is_distinct;
    double cost; /* the bytes that packing it would copy */
} buffer;

typedef TUFF_LIST(buffer) buffer_list;

/* TUFF_ACCESS bits. A memref that goes where this cannot follow may be written. */
static unsigned access_to(tuff_builder *b, tuff_value *parameter)
{
    unsigned access = 0;
    tuff_value_list views = {0};
    TUFF_PUSH(b->scratch, &views, parameter);
    for (uint32_t i = 0; i < views.count; i++) {
        const tuff_type *element = views.items[i]->type->element;
        TUFF_EACH_USE (use, views.items[i]) {
            const tuff_op *user = use->user;
            if (tuff_is(user, TUFF_VIEW) && tuff_use_index(use) == 0)
                TUFF_PUSH(b->scratch, &views, tuff_result(user));
            else if (tuff_is(user, TUFF_READS) && !tuff_is(user, TUFF_WRITES) &&
                     !(element && tuff_is_memref(element)))
                access |= TUFF_ACCESS_READ;
            else if (user->code != TUFF_MEMREF_DIM)
                access |= TUFF_ACCESS_WRITE;
        }
    }
    return access;
}

static bool may_send_messages(const tuff_op *kernel)
{
    TUFF_EACH_NESTED_OP (op, kernel)
        if (op->code == TUFF_GPU_PRINTF || op->code == TUFF_CF_ASSERT ||
            op->code == TUFF_VECTOR_PRINT)
            return true;
    return false;
}

/* Lists the buffers that could be packed, and returns how many bindings the kernel may need. */
static uint64_t survey(tuff_builder *b, const tuff_op *kernel, buffer_list *candidates)
{
    const tuff_target *target = tuff_target_of(b->module, kernel);
    tuff_values parameters = tuff_leading_arguments(kernel);
    uint64_t bindings = may_send_messages(kernel);
    uint64_t words = tuff_get_named(kernel, TUFF_GRID_FITS_ATTR) ? 0 : 2 * TUFF_AXIS_COUNT;
    bool has_unproved_write = false, has_own_bindings = false;
    buffer_list all = {0};
    for (uint32_t i = 0; i < parameters.count; i++) {
        tuff_parameter p = tuff_describe_parameter(b->module, kernel, i);
        bool is_global = tuff_argument_attr(kernel, i, TUFF_STANDS_FOR_ATTR) != NULL;
        unsigned access = is_global ? TUFF_ACCESS_WRITE : access_to(b, parameters.items[i]);
        words += tuff_parameter_words(&p, target->index64 ? 64 : 32);
        has_own_bindings |= p.binding != TUFF_ABSENT;
        if (!access || (p.kind != TUFF_PARAMETER_MEMREF && p.kind != TUFF_PARAMETER_STORAGE_BLOCK))
            continue;
        bindings += (uint64_t)tuff_max(p.array_size, 1);
        bool is_written = access & TUFF_ACCESS_WRITE;
        has_unproved_write |= is_written && !p.required.distinct;
        if (p.kind != TUFF_PARAMETER_MEMREF || p.array_size || is_global)
            continue;
        double bytes = (double)tuff_static_extent(parameters.items[i]->type);
        const buffer one = {parameters.items[i], is_written, p.required.distinct,
                            is_written ? 2 * bytes : bytes};
        TUFF_PUSH(b->scratch, &all, one);
    }
    for (uint32_t i = 0; i < all.count && !has_own_bindings; i++)
        if (all.items[i].is_distinct || (!all.items[i].is_written && !has_unproved_write))
            TUFF_PUSH(b->scratch, candidates, all.items[i]);
    return bindings + (words * sizeof(uint32_t) > target->maxPushConstantsSize);
}

static int compare_costs(const void *left, const void *right)
{
    const buffer *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->parameter->index < b->parameter->index ? -1 : 1;
}

/* Where a memref lies in the pack, with its own offset and strides. */
typedef struct slot {
    tuff_geometry geometry;
    tuff_value *start, *elements, *end;
} slot;

static slot slot_for(tuff_builder *b, tuff_value *memref, tuff_value *start)
{
    slot s = {tuff_geometry_of(b, memref), start};
    s.elements = tuff_binary_int(b, TUFF_ARITH_ADDI, s.geometry.offset, 1);
    for (uint32_t i = 0; i < s.geometry.rank; i++) {
        tuff_value *steps = tuff_binary_int(b, TUFF_ARITH_SUBI, s.geometry.sizes[i], 1);
        tuff_value *reach = tuff_binary(b, TUFF_ARITH_MULI, steps, s.geometry.strides[i]);
        reach = tuff_binary_int(b, TUFF_ARITH_MAXSI, reach, 0);
        s.elements = tuff_binary(b, TUFF_ARITH_ADDI, s.elements, reach);
    }
    int64_t element_bytes = tuff_storage_bytes(memref->type->element);
    tuff_value *bytes = tuff_binary_int(b, TUFF_ARITH_MULI, s.elements, element_bytes);
    bytes = tuff_binary_int(b, TUFF_ARITH_ADDI, bytes, TUFF_WIDE_BYTES - 1);
    bytes = tuff_binary_int(b, TUFF_ARITH_ANDI, bytes, -TUFF_WIDE_BYTES);
    s.end = tuff_binary(b, TUFF_ARITH_ADDI, start, bytes);
    return s;
}

static const tuff_type *row_of(tuff_builder *b, const tuff_type *element)
{
    return tuff_memref_type(b->ctx, element, 1, (const int64_t[]){TUFF_DYNAMIC}, NULL, NULL);
}

static tuff_value *view_of(tuff_builder *b, tuff_value *pack, const slot *s, const tuff_type *type)
{
    tuff_value *row = tuff_apply(b, TUFF_MEMREF_VIEW, row_of(b, type->element),
                                 TUFF_VALUES(pack, s->start, s->elements));
    tuff_type moved = *row->type;
    moved.space = type->space;
    row = tuff_cast(b, TUFF_MEMREF_MEMORY_SPACE_CAST, row, tuff_intern_type(b->ctx, &moved));
    const tuff_geometry *g = &s->geometry;
    return tuff_memref_reinterpret(b, row, type, g->offset, (tuff_values){g->sizes, g->rank},
                                   (tuff_values){g->strides, g->rank});
}

static void unpack_in_kernel(tuff_builder *b, tuff_op *kernel, buffer_list packed)
{
    const tuff_type *type = row_of(b, tuff_scalar_type(b->ctx, TUFF_I8));
    tuff_value *pack = tuff_add_parameters(b->module, kernel, TUFF_TYPES(type)).items[0];
    tuff_set_argument_attr(b->module, kernel, pack->index, TUFF_DISTINCT_ATTR,
                           tuff_unit_attr(b->ctx));
    tuff_require_alignment(b, kernel, pack->index, TUFF_WIDE_BYTES);
    tuff_at_start(b, tuff_body(kernel, 0));
    b->location = kernel->location;
    slot s = {.end = tuff_const_index(b, 0)};
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *parameter = packed.items[i].parameter;
        tuff_value *uses = tuff_new_placeholder(b->module, parameter->type);
        tuff_replace_uses(parameter, uses);
        s = slot_for(b, parameter, s.end);
        tuff_replace_uses(uses, view_of(b, pack, &s, parameter->type));
    }
}

static void pack_at_launch(tuff_builder *b, tuff_op *launch, buffer_list packed)
{
    tuff_values arguments = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
    slot *slots = TUFF_NEW(b->scratch, slot, packed.count);
    tuff_before(b, launch);
    tuff_value *bytes = tuff_const_index(b, 0);
    for (uint32_t i = 0; i < packed.count; i++) {
        slots[i] = slot_for(b, arguments.items[packed.items[i].parameter->index], bytes);
        bytes = slots[i].end;
    }
    const tuff_type *type = row_of(b, tuff_scalar_type(b->ctx, TUFF_I8));
    tuff_value *pack = tuff_allocate_buffer(b, type, TUFF_VALUES(bytes));
    tuff_set_group(b->module, launch, TUFF_LAUNCH_ARGUMENTS,
                   tuff_joined_values(b->module, arguments, TUFF_VALUES(pack)));
    tuff_after(b, launch);
    tuff_deallocate(b, pack);
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *memref = arguments.items[packed.items[i].parameter->index];
        tuff_before(b, launch);
        tuff_value *view = view_of(b, pack, &slots[i], memref->type);
        tuff_copy_memref(b, memref, view);
        tuff_after(b, launch);
        if (packed.items[i].is_written)
            tuff_copy_memref(b, view, memref);
    }
}

static void pack_buffers(tuff_builder *b, const tuff_launches *launches)
{
    const tuff_target *target = tuff_target_of(b->module, launches->kernel);
    uint64_t limit = target->maxPerStageDescriptorStorageBuffers;
    if (tuff_target_has_addresses(target) ||
        tuff_leading_arguments(launches->kernel).count + OWN_BINDINGS <= limit)
        return;
    buffer_list packed = {0};
    uint64_t bindings = survey(b, launches->kernel, &packed);
    if (bindings <= limit || bindings - limit >= packed.count)
        return;
    qsort(packed.items, packed.count, sizeof *packed.items, compare_costs);
    packed.count = (uint32_t)(bindings - limit) + 1;
    unpack_in_kernel(b, launches->kernel, packed);
    for (uint32_t i = 0; i < launches->ops.count; i++)
        pack_at_launch(b, launches->ops.items[i], packed);
}

static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_launches_list all = tuff_find_launches(b, root);
    for (uint32_t i = 0; i < all.count; i++)
        pack_buffers(b, all.items[i]);
}

const tuff_pass tuff_pass_pack_buffers = {
    .name = "pack-buffers",
    .summary = "Pass a kernel several buffers in one, if it has more than the target can bind",
    .scope = TUFF_ON_MODULE,
    .run = run,
};
