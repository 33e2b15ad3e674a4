/* A memref's elements: where they lie, how they are stored, and work on all of them at once. */
#include "machine/memory.h"

#include <inttypes.h>
#include <string.h>

/* No allocation comes near this, and sums of a few such numbers cannot overflow. */
#define FAR (INT64_C(1) << 56)

/* Storage. Like the devices that it shares memory with, the host is little-endian. */

static bool is_numeric(const tuff_type *type)
{
    return tuff_is_scalar(tuff_lane_type(type));
}

uint64_t tuff_read_scalar(const unsigned char *bytes, const tuff_type *scalar)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)tuff_storage_bytes(scalar));
    return tuff_truncate(bits, scalar->width);
}

void tuff_write_scalar(unsigned char *bytes, const tuff_type *scalar, uint64_t bits)
{
    memcpy(bytes, &bits, (size_t)tuff_storage_bytes(scalar));
}

/* Where a lane lies in a stored value, whose rows may be padded. */
static size_t lane_position(const tuff_type *type, size_t lane)
{
    size_t scalar_bytes = (size_t)tuff_storage_bytes(tuff_lane_type(type));
    if (type->rank < 2)
        return lane * scalar_bytes;
    size_t row_lanes = (size_t)type->sizes[type->rank - 1];
    size_t rows = (size_t)tuff_element_count(type) / row_lanes;
    size_t row_bytes = (size_t)tuff_storage_bytes(type) / rows;
    return lane / row_lanes * row_bytes + lane % row_lanes * scalar_bytes;
}

void tuff_decode(tuff_datum to, const unsigned char *bytes)
{
    uint32_t count = tuff_register_count(to.type);
    if (!is_numeric(to.type)) {
        memcpy(to.bits, bytes, count * sizeof *to.bits);
        return;
    }
    const tuff_type *scalar = tuff_lane_type(to.type);
    unsigned width = tuff_lane_bits(scalar);
    for (uint32_t lane = 0; lane < count; lane++) {
        uint64_t bits = tuff_read_scalar(bytes + lane_position(to.type, lane), scalar);
        to.bits[lane] = tuff_truncate(bits, width);
    }
}

void tuff_encode(unsigned char *bytes, tuff_datum from)
{
    uint32_t count = tuff_register_count(from.type);
    if (!is_numeric(from.type)) {
        memcpy(bytes, from.bits, count * sizeof *from.bits);
        return;
    }
    const tuff_type *scalar = tuff_lane_type(from.type);
    for (uint32_t lane = 0; lane < count; lane++)
        tuff_write_scalar(bytes + lane_position(from.type, lane), scalar, from.bits[lane]);
}

/* Shapes. */

/* The product, held within FAR of zero. */
static int64_t bounded_product(int64_t a, int64_t b)
{
    double estimate = (double)a * (double)b;
    return estimate > (double)FAR ? FAR : estimate < (double)-FAR ? -FAR : a * b;
}

static void append_sizes(tuff_text *text, const tuff_descriptor *memref)
{
    for (int64_t axis = 0; axis < memref->rank; axis++)
        tuff_appendf(text, "%" PRId64 "x", memref->axes[axis].size);
}

const char *tuff_show_shape(tuff_here here, tuff_datum memref)
{
    tuff_text text = {.arena = tuff_temporaries(here.thread)};
    append_sizes(&text, tuff_descriptor_of(memref));
    /* Only the memref's own spelling tells a complex number from what holds it. */
    const char *source = strstr(tuff_type_text(here.thread, memref.type), "complex<");
    if (source && !tuff_is_memref(memref.type->element))
        tuff_append_bytes(&text, source, strcspn(source, ">") + 1);
    else
        tuff_append(&text, tuff_type_text(here.thread, memref.type->element));
    return text.bytes;
}

uint64_t tuff_count_elements(tuff_here here, const tuff_descriptor *memref)
{
    int64_t count = 1;
    for (int64_t axis = 0; axis < memref->rank; axis++) {
        int64_t size = memref->axes[axis].size;
        if (size < 0)
            tuff_fault(here.thread, here.site,
                       "dimension %" PRId64 " has the negative size %" PRId64, axis, size);
        count = bounded_product(count, size);
    }
    return (uint64_t)count;
}

void tuff_read_sizes(tuff_here here, tuff_datum memref, uint32_t *next)
{
    tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    descriptor->rank = memref.type->rank;
    for (uint32_t axis = 0; axis < memref.type->rank; axis++) {
        int64_t size = memref.type->sizes[axis];
        if (size == TUFF_DYNAMIC && *next == here.site->input_count)
            tuff_refuse_op(here, "needs static sizes");
        descriptor->axes[axis].size =
            size == TUFF_DYNAMIC ? tuff_int_input(here.thread, here.site, (*next)++) : size;
    }
}

void tuff_lay_out_densely(tuff_here here, tuff_descriptor *memref)
{
    tuff_count_elements(here, memref);
    int64_t stride = 1;
    for (int64_t axis = memref->rank; axis-- > 0;) {
        memref->axes[axis].stride = stride;
        stride = bounded_product(stride, memref->axes[axis].size);
    }
    memref->offset = 0;
}

void tuff_lay_out_as_typed(tuff_here here, tuff_datum memref, uint32_t next)
{
    const tuff_type *type = memref.type;
    tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    tuff_lay_out_densely(here, descriptor);
    const tuff_type_facts *facts = tuff_facts_of(here.thread->machine->code, type);
    if (facts->layout == TUFF_NO_LAYOUT)
        return;
    if (facts->layout == TUFF_OTHER_MAP)
        tuff_refuse_op(here, "needs a strided layout");
    const int64_t *strides = facts->strides, offset = facts->offset;
    bool has_symbols = next < here.site->input_count;
    if (has_symbols && facts->layout != TUFF_STRIDED_LAYOUT)
        tuff_refuse_op(here, "can take symbols only for a strided<> layout");
    if (offset != TUFF_DYNAMIC)
        descriptor->offset = offset;
    else if (has_symbols)
        descriptor->offset = tuff_int_input(here.thread, here.site, next++);
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        if (strides[axis] != TUFF_DYNAMIC)
            descriptor->axes[axis].stride = strides[axis];
        else if (has_symbols)
            descriptor->axes[axis].stride = tuff_int_input(here.thread, here.site, next++);
    }
}

tuff_datum tuff_lay_out_result(tuff_here here, uint32_t first_input)
{
    tuff_datum memref = tuff_output_at(here.thread, here.site, 0);
    tuff_read_sizes(here, memref, &first_input);
    tuff_lay_out_as_typed(here, memref, first_input);
    return memref;
}

tuff_datum tuff_copy_descriptor(tuff_here here, tuff_datum memref)
{
    size_t size = tuff_descriptor_size(tuff_descriptor_of(memref)->rank) * sizeof *memref.bits;
    return (tuff_datum){tuff_duplicate(tuff_temporaries(here.thread), memref.bits, size),
                        memref.type};
}

bool tuff_is_dense(const tuff_descriptor *memref)
{
    int64_t stride = 1;
    for (int64_t axis = memref->rank; axis-- > 0;) {
        if (memref->axes[axis].size != 1 && memref->axes[axis].stride != stride)
            return false;
        stride = bounded_product(stride, memref->axes[axis].size);
    }
    return true;
}

bool tuff_same_shape(const tuff_descriptor *a, const tuff_descriptor *b)
{
    if (a->rank != b->rank)
        return false;
    for (int64_t axis = 0; axis < a->rank; axis++)
        if (a->axes[axis].size != b->axes[axis].size)
            return false;
    return true;
}

const char *tuff_layout_mismatch(tuff_here here, tuff_datum memref)
{
    const tuff_descriptor *actual = tuff_descriptor_of(memref);
    const tuff_type_facts *facts = tuff_facts_of(here.thread->machine->code, memref.type);
    if (tuff_count_elements(here, actual) == 0 || facts->layout == TUFF_OTHER_MAP)
        return NULL;
    if (facts->offset != TUFF_DYNAMIC && facts->offset != actual->offset)
        return tuff_format(tuff_temporaries(here.thread), "the offset %" PRId64, actual->offset);
    int64_t dense = 1;
    for (uint32_t axis = memref.type->rank; axis-- > 0;) {
        struct tuff_axis found = actual->axes[axis];
        int64_t stride = facts->layout == TUFF_NO_LAYOUT ? dense : facts->strides[axis];
        if (found.size > 1 && stride != TUFF_DYNAMIC && stride != found.stride)
            return tuff_format(tuff_temporaries(here.thread),
                               "the stride %" PRId64 " in dimension %u", found.stride, axis);
        dense = bounded_product(dense, found.size);
    }
    return NULL;
}

void tuff_check_against_type(tuff_here here, tuff_datum memref)
{
    const tuff_descriptor *actual = tuff_descriptor_of(memref);
    const tuff_type *type = memref.type;
    bool agrees = actual->rank == type->rank;
    for (uint32_t axis = 0; agrees && axis < type->rank; axis++)
        agrees = type->sizes[axis] == TUFF_DYNAMIC || type->sizes[axis] == actual->axes[axis].size;
    if (!agrees)
        tuff_fault(here.thread, here.site, "a %s of %s is not a %s", tuff_noun_for(type),
                   tuff_show_shape(here, memref), tuff_type_text(here.thread, type));
    const char *mismatch = tuff_layout_mismatch(here, memref);
    if (mismatch)
        tuff_fault(here.thread, here.site, "a memref with %s is not a %s", mismatch,
                   tuff_type_text(here.thread, type));
}

/* Addresses. */

/* The distances from the base of the lowest element and of the place after the highest. */
static void find_bounds(const tuff_descriptor *memref, int64_t *low, int64_t *high)
{
    *low = bounded_product(memref->offset, 1);
    *high = *low + 1;
    for (int64_t axis = 0; axis < memref->rank; axis++) {
        int64_t reach = bounded_product(memref->axes[axis].size - 1, memref->axes[axis].stride);
        *(reach < 0 ? low : high) += reach;
    }
}

uint64_t tuff_fit_memref(tuff_here here, tuff_datum memref)
{
    tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    uint64_t count = tuff_count_elements(here, descriptor);
    int64_t low = 0, high = 0;
    if (count)
        find_bounds(descriptor, &low, &high);
    low = tuff_min(low, 0);
    int64_t element_bytes = (int64_t)tuff_element_bytes(memref.type->element);
    int64_t size = bounded_product(high - low, element_bytes);
    if (size >= TUFF_MAX_ALLOCATION && size < FAR)
        tuff_fault(here.thread, here.site,
                   "cannot allocate %s: its %" PRIu64 " elements take %" PRId64 " bytes",
                   tuff_show_shape(here, memref), count, size);
    if (size == FAR)
        tuff_fault(here.thread, here.site, "cannot allocate %s: no address space holds it",
                   tuff_show_shape(here, memref));
    descriptor->base = (uint64_t)(-low * element_bytes);
    return (uint64_t)size;
}

tuff_allocation *tuff_allocate_for(tuff_here here, tuff_datum memref, tuff_lifetime lifetime)
{
    tuff_allocation *allocation =
        tuff_allocate_bytes(here, tuff_fit_memref(here, memref), memref.type->element, lifetime);
    tuff_descriptor_of(memref)->handle = allocation->handle;
    return allocation;
}

tuff_allocation *tuff_global_allocation(tuff_here here, uint32_t number)
{
    tuff_machine *machine = here.thread->machine;
    if (machine->globals[number])
        return machine->globals[number];
    const tuff_global *global = machine->code->globals.items[number];
    tuff_datum memref = {
        TUFF_NEW(tuff_temporaries(here.thread), uint64_t, tuff_descriptor_size(global->type->rank)),
        global->type};
    tuff_read_sizes(here, memref, &(uint32_t){here.site->input_count});
    tuff_lay_out_as_typed(here, memref, UINT32_MAX);
    const tuff_allocation sketch = {
        .size = tuff_fit_memref(here, memref),
        .contents = global->contents,
        .contents_size = global->contents_size,
        .lifetime = TUFF_FOR_PROGRAM,
        .is_constant = global->is_constant,
        .key = global,
    };
    return machine->globals[number] = tuff_allocate(here, &sketch, global->type->element);
}

static tuff_extent bytes_between(tuff_here here, tuff_datum memref,
                                 const tuff_allocation *allocation, int64_t low, int64_t high)
{
    int64_t size = (int64_t)tuff_element_bytes(memref.type->element);
    int64_t base = bounded_product((int64_t)tuff_descriptor_of(memref)->base, 1);
    int64_t begin = base + bounded_product(low, size), end = base + bounded_product(high, size);
    if (begin < 0 || end > (int64_t)allocation->size)
        tuff_fault(here.thread, here.site,
                   "out of bounds: a view of %s reaches bytes %" PRId64 " to %" PRId64
                   " of an allocation of %" PRIu64,
                   tuff_show_shape(here, memref), begin, end - 1, allocation->size);
    return (tuff_extent){(uint64_t)begin, (uint64_t)end};
}

tuff_extent tuff_extent_of(tuff_here here, tuff_datum memref)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    const tuff_allocation *allocation = tuff_live_allocation(here, descriptor->handle);
    if (tuff_count_elements(here, descriptor) == 0)
        return (tuff_extent){0};
    int64_t low, high;
    find_bounds(descriptor, &low, &high);
    return bytes_between(here, memref, allocation, low, high);
}

static unsigned char *reach_elements(tuff_here here, tuff_datum memref, int64_t first,
                                     int64_t count, tuff_access_kind how,
                                     const unsigned char *stored)
{
    tuff_allocation *allocation = tuff_live_allocation(here, tuff_descriptor_of(memref)->handle);
    first = bounded_product(first, 1);
    tuff_extent extent = bytes_between(here, memref, allocation, first, first + count);
    return tuff_reach_observed(here, allocation, extent, how, stored);
}

unsigned char *tuff_reach_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                                   tuff_access_kind how)
{
    return reach_elements(here, memref, first, count, how, NULL);
}

void tuff_store_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                         const unsigned char *bytes)
{
    memcpy(reach_elements(here, memref, first, count, TUFF_TO_WRITE, bytes), bytes,
           (size_t)count * tuff_element_bytes(memref.type->element));
}

const char *tuff_show_subscripts(tuff_here here, tuff_datum memref, const int64_t *subscripts)
{
    tuff_text text = {.arena = tuff_temporaries(here.thread)};
    tuff_append(&text, "[");
    for (int64_t axis = 0; axis < tuff_descriptor_of(memref)->rank; axis++)
        tuff_appendf(&text, "%s%" PRId64, axis ? ", " : "", subscripts[axis]);
    tuff_append(&text, "]");
    return text.bytes;
}

int64_t tuff_element_offset(tuff_here here, tuff_datum memref, const int64_t *subscripts)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    tuff_live_allocation(here, descriptor->handle);
    int64_t element = bounded_product(descriptor->offset, 1);
    for (int64_t axis = 0; axis < descriptor->rank; axis++) {
        if (subscripts[axis] < 0 || subscripts[axis] >= descriptor->axes[axis].size)
            tuff_fault(here.thread, here.site, "out of bounds: '%s' at %s of a %s of %s",
                       here.site->name, tuff_show_subscripts(here, memref, subscripts),
                       tuff_noun_for(memref.type), tuff_show_shape(here, memref));
        element += bounded_product(subscripts[axis], descriptor->axes[axis].stride);
    }
    return element;
}

void tuff_read_subscripts(tuff_here here, tuff_datum memref, uint32_t first,
                          int64_t subscripts[TUFF_MAX_RANK])
{
    for (uint32_t axis = 0; axis < memref.type->rank; axis++)
        subscripts[axis] = tuff_int_input(here.thread, here.site, first + axis);
}

int64_t tuff_subscripted_element(tuff_here here, tuff_datum memref, uint32_t first)
{
    int64_t subscripts[TUFF_MAX_RANK] = {0};
    tuff_read_subscripts(here, memref, first, subscripts);
    return tuff_element_offset(here, memref, subscripts);
}

/* All the elements. */

tuff_run_walk tuff_first_run(tuff_here here, tuff_datum memref, int64_t outer_rank)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    tuff_extent_of(here, memref);
    tuff_run_walk walk = {descriptor, descriptor->rank, .first = descriptor->offset, .length = 1};
    uint64_t count = tuff_count_elements(here, descriptor);
    if (count == 0)
        return walk;
    for (; walk.outer_rank > outer_rank; walk.outer_rank--) {
        struct tuff_axis axis = descriptor->axes[walk.outer_rank - 1];
        if (axis.size != 1 && axis.stride != walk.length)
            break;
        walk.length *= axis.size;
    }
    walk.left = count / (uint64_t)walk.length;
    return walk;
}

void tuff_next_run(tuff_run_walk *walk)
{
    walk->left--;
    for (int64_t i = walk->outer_rank; i-- > 0;) {
        struct tuff_axis axis = walk->memref->axes[i];
        if (++walk->subscripts[i] < axis.size) {
            walk->first += axis.stride;
            return;
        }
        walk->first -= (axis.size - 1) * axis.stride;
        walk->subscripts[i] = 0;
    }
}

unsigned char *tuff_gather_elements(tuff_here here, tuff_datum memref)
{
    size_t size = tuff_element_bytes(memref.type->element);
    tuff_run_walk walk = tuff_first_run(here, memref, 0);
    unsigned char *packed =
        tuff_alloc(tuff_temporaries(here.thread), walk.left * (size_t)walk.length + 1, size);
    for (unsigned char *to = packed; walk.left; tuff_next_run(&walk)) {
        size_t run_bytes = (size_t)walk.length * size;
        memcpy(to, tuff_reach_elements(here, memref, walk.first, walk.length, TUFF_TO_READ),
               run_bytes);
        to += run_bytes;
    }
    return packed;
}

void tuff_scatter_elements(tuff_here here, tuff_datum memref, const unsigned char *packed)
{
    size_t size = tuff_element_bytes(memref.type->element);
    for (tuff_run_walk walk = tuff_first_run(here, memref, 0); walk.left; tuff_next_run(&walk)) {
        tuff_store_elements(here, memref, walk.first, walk.length, packed);
        packed += (size_t)walk.length * size;
    }
}

void tuff_fill_elements(tuff_here here, tuff_datum memref, tuff_datum value)
{
    size_t size = tuff_element_bytes(memref.type->element);
    unsigned char *pattern = tuff_alloc(tuff_temporaries(here.thread), 1, size);
    tuff_encode(pattern, value);
    const tuff_device_calls *device = here.thread->machine->host.device;
    tuff_run_walk walk = tuff_first_run(here, memref, 0);
    if (walk.left && device && device->fill(here, memref, pattern))
        return;
    for (; walk.left; tuff_next_run(&walk))
        tuff_repeat(tuff_reach_elements(here, memref, walk.first, walk.length, TUFF_TO_WRITE),
                    (size_t)walk.length * size, pattern, size);
}

void tuff_copy_elements(tuff_here here, tuff_datum to, tuff_datum from)
{
    const tuff_descriptor *target = tuff_descriptor_of(to), *source = tuff_descriptor_of(from);
    tuff_extent target_bytes = tuff_extent_of(here, to), source_bytes = tuff_extent_of(here, from);
    if (!tuff_same_shape(target, source)) {
        uint64_t size = tuff_element_bytes(to.type->element);
        tuff_fault(here.thread, here.site,
                   "cannot copy %s (%" PRIu64 " bytes) to %s (%" PRIu64 " bytes)",
                   tuff_show_shape(here, from), tuff_count_elements(here, source) * size,
                   tuff_show_shape(here, to), tuff_count_elements(here, target) * size);
    }
    const tuff_device_calls *device = here.thread->machine->host.device;
    if (tuff_length_of(source_bytes) == 0 || (device && device->copy(here, to, from)))
        return;
    if (!tuff_is_dense(target) || !tuff_is_dense(source)) {
        tuff_scatter_elements(here, to, tuff_gather_elements(here, from));
        return;
    }
    const unsigned char *bytes = tuff_reach_observed(
        here, tuff_live_allocation(here, source->handle), source_bytes, TUFF_TO_READ, NULL);
    memmove(tuff_reach_observed(here, tuff_live_allocation(here, target->handle), target_bytes,
                                TUFF_TO_WRITE, NULL),
            bytes, tuff_length_of(source_bytes));
}
