/* --pack-buffers: a kernel that uses more buffers than the target can bind gets the smallest of
 * them in one. The host copies them in before each launch, and those that are written out again.
 *
 *                                         %pack = memref.alloc() : memref<32xi8>
 *   gpu.launch_func @k args(%a, %b)  ->   memref.copy %a, (a view of %pack at 0)
 *                                         memref.copy %b, (a view of %pack at 16)
 *                                         gpu.launch_func @k args(%a, %b, %pack)
 *
 * The old arguments stay, and take no binding, so that the kernel can work out the same views from
 * their shapes. Where that is not enough, as with arrays of buffers, all go into the pack, at
 * places that the host works out for each launch and lists in a table. A target with buffer device
 * addresses needs none of this. */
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
        TUFF_EACH_USE (use, views.items[i]) {
            const tuff_op *user = use->user;
            bool picks_buffer =
                user->code == TUFF_MEMREF_LOAD && tuff_is_memref(tuff_result(user)->type);
            if (picks_buffer || (tuff_is(user, TUFF_VIEW) && tuff_use_index(use) == 0))
                TUFF_PUSH(b->scratch, &views, tuff_result(user));
            else if (tuff_is(user, TUFF_READS) && !tuff_is(user, TUFF_WRITES))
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
            op->code == TUFF_VECTOR_PRINT || tuff_may_check_geometry(op))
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
    bool has_unproved_write = false, has_own_bindings = false, has_arrays = false;
    buffer_list all = {0};
    for (uint32_t i = 0; i < parameters.count; i++) {
        tuff_parameter p = tuff_describe_parameter(b->module, kernel, i);
        bool is_global = tuff_argument_attr(kernel, i, TUFF_STANDS_FOR_ATTR) != NULL;
        unsigned access = is_global ? TUFF_ACCESS_WRITE : access_to(b, parameters.items[i]);
        words += tuff_parameter_words(&p, target->index64 ? 64 : 32);
        has_arrays |= p.array_size > 0;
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
    return bindings + (has_arrays || words * sizeof(uint32_t) > target->maxPushConstantsSize);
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

static tuff_value *add_row_parameter(tuff_builder *b, tuff_op *kernel, tuff_scalar element)
{
    const tuff_type *type = row_of(b, tuff_scalar_type(b->ctx, element));
    tuff_value *row = tuff_add_parameters(b->module, kernel, TUFF_TYPES(type)).items[0];
    tuff_set_argument_attr(b->module, kernel, row->index, TUFF_DISTINCT_ATTR,
                           tuff_unit_attr(b->ctx));
    tuff_require_alignment(b, kernel, row->index, TUFF_WIDE_BYTES);
    tuff_at_start(b, tuff_body(kernel, 0));
    b->location = kernel->location;
    return row;
}

/* Gives the memref's uses a view of the pack. Returns where its slot ends. */
static tuff_value *redirect(tuff_builder *b, tuff_value *memref, tuff_value *pack,
                            tuff_value *start)
{
    tuff_value *uses = tuff_detach_uses(b->module, memref);
    slot s = slot_for(b, memref, start);
    tuff_replace_uses(uses, view_of(b, pack, &s, memref->type));
    return s.end;
}

static void unpack_in_kernel(tuff_builder *b, tuff_op *kernel, buffer_list packed)
{
    tuff_value *pack = add_row_parameter(b, kernel, TUFF_I8), *start = tuff_const_index(b, 0);
    for (uint32_t i = 0; i < packed.count; i++)
        start = redirect(b, packed.items[i].parameter, pack, start);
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

/* Packing by a table, which has an entry for each memref, in or out of an array. Memrefs with one
 * base share a slot, so they overlap in the pack as they did before. */

static bool is_array(const tuff_value *parameter)
{
    return tuff_is_memref(parameter->type->element);
}

static int64_t entries_for(const tuff_value *parameter)
{
    return is_array(parameter) ? parameter->type->sizes[0] : 1;
}

/* False if a buffer is used in a way that the table cannot serve. */
static bool list_all(tuff_builder *b, const tuff_op *kernel, buffer_list *all)
{
    tuff_values parameters = tuff_leading_arguments(kernel);
    for (uint32_t i = 0; i < parameters.count; i++) {
        tuff_parameter p = tuff_describe_parameter(b->module, kernel, i);
        tuff_value *parameter = parameters.items[i];
        if (p.binding != TUFF_ABSENT || tuff_argument_attr(kernel, i, TUFF_STANDS_FOR_ATTR))
            return false;
        unsigned access = p.kind == TUFF_PARAMETER_MEMREF ? access_to(b, parameter) : 0;
        TUFF_EACH_USE (use, parameter)
            if (access && p.array_size && use->user->code != TUFF_MEMREF_LOAD)
                return false;
        if (access)
            TUFF_PUSH(b->scratch, all, ((buffer){parameter, access & TUFF_ACCESS_WRITE}));
    }
    return true;
}

/* An entry counts in units of TUFF_WIDE_BYTES, which shows the kernel that slots are aligned. */
static tuff_value *start_at(tuff_builder *b, tuff_value *table, tuff_value *entry)
{
    tuff_value *units = tuff_memref_load(b, table, TUFF_VALUES(entry));
    return tuff_binary_int(b, TUFF_ARITH_MULI, tuff_resize(b, units, entry->type, true),
                           TUFF_WIDE_BYTES);
}

static void look_up_in_kernel(tuff_builder *b, tuff_op *kernel, buffer_list all)
{
    tuff_value *pack = add_row_parameter(b, kernel, TUFF_I8);
    tuff_value *table = add_row_parameter(b, kernel, TUFF_I32);
    for (int64_t i = 0, first = 0; i < all.count; first += entries_for(all.items[i++].parameter)) {
        tuff_value *parameter = all.items[i].parameter;
        if (!is_array(parameter)) {
            tuff_at_start(b, tuff_body(kernel, 0));
            redirect(b, parameter, pack, start_at(b, table, tuff_const_index(b, first)));
            continue;
        }
        TUFF_EACH_USE (use, parameter) {
            tuff_after(b, use->user);
            tuff_value *entry = tuff_binary_int(b, TUFF_ARITH_ADDI,
                                                tuff_operand(use->user, TUFF_LOAD_INDICES), first);
            redirect(b, tuff_result(use->user), pack, start_at(b, table, entry));
        }
    }
}

typedef struct packer {
    tuff_value *bases, *extents; /* in bytes, for each entry */
    tuff_value *table, *pack;
} packer;

typedef enum phase { MEASURING, COPYING_IN, COPYING_OUT } phase;

static tuff_op *loop_to(tuff_builder *b, int64_t end, tuff_values initial)
{
    tuff_value *zero = tuff_const_index(b, 0), *one = tuff_const_index(b, 1);
    return tuff_for_begin(b, zero, tuff_const_index(b, end), one, initial);
}

static void visit_memref(tuff_builder *b, const packer *p, phase now, tuff_value *memref,
                         tuff_value *entry)
{
    if (now == MEASURING) {
        tuff_value *base = tuff_apply(b, TUFF_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, entry->type,
                                      TUFF_VALUES(memref));
        tuff_value *extent = tuff_binary_int(b, TUFF_ARITH_MULI, slot_for(b, memref, base).elements,
                                             tuff_storage_bytes(memref->type->element));
        tuff_memref_store(b, base, p->bases, TUFF_VALUES(entry));
        tuff_memref_store(b, extent, p->extents, TUFF_VALUES(entry));
        return;
    }
    slot s = slot_for(b, memref, start_at(b, p->table, entry));
    tuff_value *view = view_of(b, p->pack, &s, memref->type);
    tuff_copy_memref(b, now == COPYING_IN ? memref : view, now == COPYING_IN ? view : memref);
}

static void visit_all(tuff_builder *b, const packer *p, phase now, buffer_list all,
                      tuff_values arguments)
{
    for (int64_t i = 0, first = 0; i < all.count; first += entries_for(all.items[i++].parameter)) {
        tuff_value *memref = arguments.items[all.items[i].parameter->index];
        if (now == COPYING_OUT && !all.items[i].is_written)
            continue;
        tuff_op *loop = loop_to(b, entries_for(memref), TUFF_NO_VALUES);
        if (is_array(memref))
            memref = tuff_memref_load(b, memref, TUFF_VALUES(tuff_for_counter(loop)));
        visit_memref(b, p, now, memref,
                     tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_for_counter(loop), first));
        tuff_end(b, loop, TUFF_NO_VALUES);
    }
}

/* Fills in the table, and returns the pack's size. */
static tuff_value *assign_slots(tuff_builder *b, const packer *p, int64_t count)
{
    tuff_value *zero = tuff_const_index(b, 0);
    tuff_op *each = loop_to(b, count, TUFF_VALUES(zero));
    tuff_value *k = tuff_for_counter(each), *used = tuff_carried_arguments(each).items[0];
    tuff_value *base = tuff_memref_load(b, p->bases, TUFF_VALUES(k));

    /* The first entry with this base, and the furthest that any reaches. */
    tuff_op *others = loop_to(b, count, TUFF_VALUES(k, zero));
    tuff_value *j = tuff_for_counter(others), *const *found = tuff_carried_arguments(others).items;
    tuff_value *distance =
        tuff_binary(b, TUFF_ARITH_SUBI, base, tuff_memref_load(b, p->bases, TUFF_VALUES(j)));
    tuff_value *extent = tuff_memref_load(b, p->extents, TUFF_VALUES(j));
    tuff_value *is_same = tuff_cmpi_int(b, TUFF_EQ, distance, 0);
    tuff_value *is_apart = tuff_cmpi(b, TUFF_UGE, distance, extent);
    tuff_assert(b, tuff_binary(b, TUFF_ARITH_ORI, is_same, is_apart),
                "buffers that overlap with different bases cannot be packed into one binding");
    tuff_value *first = tuff_binary(b, TUFF_ARITH_MINUI, found[0], tuff_select(b, is_same, j, k));
    extent = tuff_binary(b, TUFF_ARITH_MAXUI, found[1], tuff_select(b, is_same, extent, zero));
    found = tuff_end(b, others, TUFF_VALUES(first, extent)).items;

    const tuff_type *word = p->table->type->element;
    tuff_memref_store(b, tuff_resize(b, used, word, false), p->table, TUFF_VALUES(k));
    tuff_memref_store(b, tuff_memref_load(b, p->table, TUFF_VALUES(found[0])), p->table,
                      TUFF_VALUES(k));
    tuff_value *units = tuff_binary_int(b, TUFF_ARITH_CEILDIVUI, found[1], TUFF_WIDE_BYTES);
    units = tuff_select(b, tuff_cmpi(b, TUFF_EQ, found[0], k), units, zero);
    used = tuff_end(b, each, TUFF_VALUES(tuff_binary(b, TUFF_ARITH_ADDI, used, units))).items[0];
    return tuff_binary_int(b, TUFF_ARITH_MULI, used, TUFF_WIDE_BYTES);
}

static tuff_value *allocate_row(tuff_builder *b, tuff_scalar element, tuff_value *length)
{
    return tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, row_of(b, tuff_scalar_type(b->ctx, element)),
                                TUFF_VALUES(length));
}

static void pack_by_table(tuff_builder *b, tuff_op *launch, buffer_list all)
{
    tuff_values arguments = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
    int64_t count = 0;
    for (uint32_t i = 0; i < all.count; i++)
        count += entries_for(all.items[i].parameter);
    tuff_before(b, launch);
    packer p = {allocate_row(b, TUFF_INDEX, tuff_const_index(b, count))};
    p.extents = allocate_row(b, TUFF_INDEX, tuff_const_index(b, count));
    p.table = allocate_row(b, TUFF_I32, tuff_const_index(b, count));
    visit_all(b, &p, MEASURING, all, arguments);
    p.pack = allocate_row(b, TUFF_I8, assign_slots(b, &p, count));
    visit_all(b, &p, COPYING_IN, all, arguments);
    tuff_set_group(b->module, launch, TUFF_LAUNCH_ARGUMENTS,
                   tuff_joined_values(b->module, arguments, TUFF_VALUES(p.pack, p.table)));
    tuff_after(b, launch);
    visit_all(b, &p, COPYING_OUT, all, arguments);
    tuff_value *const rows[] = {p.bases, p.extents, p.table, p.pack};
    for (size_t i = 0; i < TUFF_COUNT(rows); i++)
        tuff_deallocate(b, rows[i]);
}

static void pack_buffers(tuff_builder *b, const tuff_launches *launches)
{
    const tuff_target *target = tuff_target_of(b->module, launches->kernel);
    uint64_t limit = target->maxPerStageDescriptorStorageBuffers;
    tuff_values parameters = tuff_leading_arguments(launches->kernel);
    uint64_t most = OWN_BINDINGS;
    for (uint32_t i = 0; i < parameters.count; i++)
        most += parameters.items[i]->type->kind == TUFF_TYPE_MEMREF
                    ? (uint64_t)entries_for(parameters.items[i])
                    : 1;
    if (tuff_target_has_addresses(target) || most <= limit)
        return;
    buffer_list packed = {0};
    uint64_t bindings = survey(b, launches->kernel, &packed);
    if (bindings <= limit)
        return;
    if (bindings - limit >= packed.count) {
        buffer_list all = {0};
        if (!list_all(b, launches->kernel, &all) || all.count == 0)
            return;
        look_up_in_kernel(b, launches->kernel, all);
        for (uint32_t i = 0; i < launches->ops.count; i++)
            pack_by_table(b, launches->ops.items[i], all);
        return;
    }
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
