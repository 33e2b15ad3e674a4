/* Between the machine's registers and the public API's arguments. */
#include "program/instance.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_ADDRESS (UINT64_C(1) << 60)

/* An integer of an odd width travels as it is stored. */
static bool scalar_for(const tuff_type *type, tuff_scalar *scalar)
{
    if (!tuff_is_scalar(type))
        return false;
    return tuff_scalar_of(type, scalar) ||
           (type->width <= 64 &&
            tuff_scalar_of(&(tuff_type){TUFF_TYPE_INTEGER, 8 * (uint32_t)tuff_storage_bytes(type)},
                           scalar));
}

bool tuff_describe_type(const tuff_type *type, tuff_argument_type *description)
{
    const tuff_type *element = tuff_has_descriptor(type) ? type->element : type;
    *description = (tuff_argument_type){TUFF_ARGUMENT_BYTES};
    if (!scalar_for(tuff_lane_type(element), &description->scalar) || !tuff_register_count(type))
        return false;
    if (tuff_has_descriptor(type)) {
        description->kind = TUFF_ARGUMENT_MEMREF;
        description->lanes =
            (uint32_t)(tuff_element_bytes(element) / tuff_scalar_bytes(description->scalar));
        description->rank = tuff_is_ranked(type) ? type->rank : TUFF_UNRANKED;
        description->sizes = type->sizes;
    } else {
        description->kind = tuff_is_scalar(type) ? TUFF_ARGUMENT_SCALAR : TUFF_ARGUMENT_BYTES;
        description->lanes = tuff_register_count(type);
    }
    return true;
}

/* Out. */

size_t tuff_export_bytes(tuff_datum value)
{
    return tuff_register_count(value.type) * sizeof *value.bits;
}

tuff_argument tuff_export_value(tuff_datum value, void *bytes)
{
    tuff_argument_type type;
    tuff_describe_type(value.type, &type);
    if (type.kind == TUFF_ARGUMENT_SCALAR)
        return tuff_argument_int(type.scalar, (int64_t)*value.bits);
    if (type.kind == TUFF_ARGUMENT_BYTES) {
        size_t size = tuff_scalar_bytes(type.scalar);
        for (size_t lane = 0; lane < type.lanes; lane++)
            memcpy((char *)bytes + lane * size, &value.bits[lane], size);
        return tuff_argument_host(bytes, type.lanes * size);
    }
    const tuff_descriptor *memref = tuff_descriptor_of(value);
    int64_t *sizes = bytes, *strides = sizes + memref->rank;
    for (int64_t axis = 0; axis < memref->rank; axis++) {
        sizes[axis] = memref->axes[axis].size;
        strides[axis] = memref->axes[axis].stride;
    }
    return tuff_argument_memref((tuff_memref){.byte_offset = memref->base,
                                              .scalar = type.scalar,
                                              .lanes = type.lanes,
                                              .rank = (uint32_t)memref->rank,
                                              .offset = memref->offset,
                                              .sizes = sizes,
                                              .strides = strides});
}

/* In. */

void tuff_refuse_import(const tuff_import *import, const char *format, ...)
{
    tuff_text why = {.arena = tuff_temporaries(import->here.thread)};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&why, format, arguments);
    va_end(arguments);
    tuff_fail(import->here, TUFF_INVALID, "%s %u of '%s' is %s: %s", import->role, import->number,
              import->function, tuff_type_text(import->here.thread, import->value.type), why.bytes);
}

/* The two are stored alike. */
static void require_scalar(const tuff_import *import, tuff_scalar given, tuff_scalar wanted)
{
    if ((given == TUFF_INDEX ? TUFF_I64 : given) != (wanted == TUFF_INDEX ? TUFF_I64 : wanted))
        tuff_refuse_import(import, "it was given %s",
                           (unsigned)given < TUFF_SCALAR_COUNT ? tuff_scalar_name(given)
                                                               : "an unknown type");
}

static void import_lanes(const tuff_import *import, const tuff_argument_type *type,
                         const tuff_argument *given)
{
    const tuff_type *lane = tuff_lane_type(import->value.type);
    const tuff_bytes *bytes = &given->as.bytes;
    size_t size = tuff_scalar_bytes(type->scalar);
    if (given->kind == TUFF_ARGUMENT_SCALAR && type->kind == TUFF_ARGUMENT_SCALAR) {
        require_scalar(import, given->as.scalar.type, type->scalar);
        *import->value.bits = tuff_truncate(given->as.scalar.bits, lane->width);
        return;
    }
    if (given->kind != TUFF_ARGUMENT_BYTES || bytes->buffer || !bytes->host ||
        bytes->size != type->lanes * size)
        tuff_refuse_import(import, "it needs %s%zu bytes of host memory",
                           type->kind == TUFF_ARGUMENT_SCALAR ? "a scalar, or " : "",
                           type->lanes * size);
    for (size_t i = 0; i < type->lanes; i++)
        import->value.bits[i] = tuff_read_scalar(
            (const unsigned char *)bytes->host + bytes->byte_offset + i * size, lane);
}

/* Untyped memory settles one dynamic size. */
static tuff_memref memref_over(const tuff_import *import, const tuff_argument_type *type,
                               const tuff_bytes *bytes, int64_t *sizes)
{
    int64_t unit = (int64_t)tuff_element_bytes(import->value.type->element), *open = NULL;
    if (type->rank == TUFF_UNRANKED || tuff_dynamic_size_count(import->value.type) > 1)
        tuff_refuse_import(import, "its bytes do not settle its shape, so it needs a memref");
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        sizes[axis] = type->sizes[axis];
        if (sizes[axis] == TUFF_DYNAMIC)
            open = &sizes[axis];
        else
            unit = tuff_multiply_static(unit, sizes[axis]);
    }
    if (open && unit > 0 ? bytes->size % (uint64_t)unit != 0 : bytes->size != (uint64_t)unit)
        tuff_refuse_import(import, "it needs %s%" PRId64 " bytes, but was given %" PRIu64,
                           open ? "a multiple of " : "", unit, bytes->size);
    if (open)
        *open = unit > 0 ? (int64_t)(bytes->size / (uint64_t)unit) : 0;
    return (tuff_memref){bytes->buffer, bytes->host, bytes->byte_offset, type->scalar,
                         type->lanes,   type->rank,  .sizes = sizes};
}

static void import_shape(const tuff_import *import, const tuff_argument_type *type,
                         const tuff_memref *given)
{
    tuff_descriptor *memref = tuff_descriptor_of(import->value);
    require_scalar(import, given->scalar, type->scalar);
    if (given->rank > TUFF_MAX_RANK || (given->rank > 0 && !given->sizes) ||
        tuff_max(given->lanes, 1) != type->lanes)
        tuff_refuse_import(import, "its rank, sizes or lanes are not valid");
    bool agrees = type->rank == TUFF_UNRANKED || type->rank == given->rank;
    for (uint32_t axis = 0; agrees && axis < given->rank; axis++)
        agrees = given->sizes[axis] >= 0 &&
                 (type->rank == TUFF_UNRANKED || type->sizes[axis] == TUFF_DYNAMIC ||
                  type->sizes[axis] == given->sizes[axis]);
    if (!agrees)
        tuff_refuse_import(
            import, "it was given the shape %s",
            tuff_show_sizes(tuff_temporaries(import->here.thread), given->rank, given->sizes));
    memref->rank = given->rank;
    for (uint32_t axis = 0; axis < given->rank; axis++)
        memref->axes[axis] =
            (struct tuff_axis){given->sizes[axis], given->strides ? given->strides[axis] : 0};
    if (!given->strides)
        tuff_lay_out_densely(import->here, memref);
    memref->offset = given->offset;
}

tuff_outside_memory tuff_import_value(const tuff_import *import, const tuff_argument *given)
{
    tuff_argument_type type;
    if (!tuff_describe_type(import->value.type, &type))
        tuff_refuse_import(import, "only numbers, vectors and memrefs of them can be given");
    if (type.kind != TUFF_ARGUMENT_MEMREF) {
        import_lanes(import, &type, given);
        return (tuff_outside_memory){0};
    }
    if (given->kind != TUFF_ARGUMENT_MEMREF && given->kind != TUFF_ARGUMENT_BYTES)
        tuff_refuse_import(import, "it needs a memref, a buffer or host memory");
    int64_t sizes[TUFF_MAX_RANK];
    tuff_memref memref = given->kind == TUFF_ARGUMENT_MEMREF
                             ? given->as.memref
                             : memref_over(import, &type, &given->as.bytes, sizes);
    import_shape(import, &type, &memref);
    uint64_t size = tuff_fit_memref(import->here, import->value);
    uint64_t before = tuff_descriptor_of(import->value)->base;
    uint64_t base = memref.byte_offset + (memref.buffer ? 0 : (uintptr_t)memref.host);
    if (size == 0)
        return (tuff_outside_memory){0};
    if (!memref.buffer && !memref.host)
        tuff_refuse_import(import, "its memory is NULL");
    if (memref.buffer && !import->here.thread->machine->host.device)
        tuff_refuse_import(import, "it is in a buffer, but the program has no device");
    if (memref.byte_offset > LARGEST_ADDRESS || base < before ||
        (memref.buffer && base - before + size > tuff_buffer_size(memref.buffer)))
        tuff_refuse_import(import, "it reaches outside its memory");
    return (tuff_outside_memory){memref.buffer, {base - before, base - before + size}};
}

/* Memory. */

tuff_allocation *tuff_borrow(tuff_here here, tuff_outside_memory memory, const tuff_type *element)
{
    tuff_allocation sketch = {.size = tuff_length_of(memory.extent), .key = here.site};
    if (!memory.buffer) {
        sketch.bytes = (unsigned char *)(uintptr_t)memory.extent.begin;
        sketch.is_borrowed = sketch.bytes != NULL;
        sketch.uses = TUFF_FOR_HOST | TUFF_TEMPORARY;
    }
    tuff_allocation *allocation = tuff_allocate(here, &sketch, element);
    if (memory.buffer)
        *tuff_residency_of(here, allocation) =
            (tuff_residency){{memory.buffer}, .owner = TUFF_CALLERS_BUFFER, .is_filled = true};
    return allocation;
}

tuff_allocation *tuff_move_to_copy(tuff_here here, tuff_datum memref)
{
    tuff_datum old = tuff_copy_descriptor(here, memref);
    tuff_lay_out_as_typed(here, memref, UINT32_MAX);
    tuff_allocation *copy = tuff_allocate_for(here, memref, TUFF_ON_HEAP);
    tuff_copy_elements(here, memref, old);
    return copy;
}

/* Callbacks. */

static tuff_argument lend_to_callback(tuff_here here, tuff_datum value)
{
    tuff_argument argument = tuff_export_value(
        value, tuff_alloc(tuff_temporaries(here.thread), tuff_export_bytes(value), 1));
    if (argument.kind != TUFF_ARGUMENT_MEMREF)
        return argument;
    tuff_extent extent = tuff_extent_of(here, value);
    tuff_allocation *memory = tuff_live_allocation(here, tuff_descriptor_of(value)->handle);
    tuff_reach(here, memory, extent, memory->is_constant ? TUFF_TO_READ : TUFF_TO_WRITE);
    argument.as.memref.host = memory->bytes;
    return argument;
}

void tuff_act_callback(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    const tuff_callback *callback = site->detail;
    tuff_argument *values =
        TUFF_NEW(tuff_temporaries(t), tuff_argument, site->input_count + site->output_count + 1);
    tuff_argument *results = values + site->input_count;
    tuff_forbid_replay(here);
    for (uint32_t i = 0; i < site->input_count; i++)
        values[i] = lend_to_callback(here, tuff_input_at(t, site, i));
    tuff_status status =
        callback->call(callback->user, values, site->input_count, results, site->output_count);
    if (status != TUFF_OK)
        tuff_fail(here, status, "the callback '%s' failed", callback->name);
    for (uint32_t i = 0; i < site->output_count; i++) {
        const tuff_import import = {here, callback->name, "result", i, tuff_output_at(t, site, i)};
        tuff_outside_memory memory = tuff_import_value(&import, &results[i]);
        if (!tuff_has_descriptor(import.value.type))
            continue;
        tuff_descriptor_of(import.value)->base += memory.buffer ? memory.extent.begin : 0;
        memory.extent.begin = memory.buffer ? 0 : memory.extent.begin;
        tuff_allocation *borrowed = tuff_borrow(here, memory, import.value.type->element);
        tuff_descriptor_of(import.value)->handle = borrowed->handle;
        tuff_move_to_copy(here, import.value);
        tuff_free_allocation(t->machine, borrowed, NULL);
    }
}
