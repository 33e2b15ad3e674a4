/* The spirv dialect's pointers, variables, atomics and composites. */
#include "backend/interp/launch.h"

#include "ir/dialect/spirv.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/layout.h"

#include <inttypes.h>
#include <string.h>

enum { REGISTER_BYTES = sizeof(uint64_t) };

static const tuff_type *layout_of(const tuff_pointer *pointer)
{
    return (const tuff_type *)(uintptr_t)pointer->layout;
}

void tuff_bind_pointer(tuff_here here, const tuff_op *kernel, uint32_t argument, tuff_datum value)
{
    tuff_pointer *pointer = tuff_pointer_of(value);
    if (tuff_is_image_or_sampler(value.type->element))
        return;
    tuff_block_layout layout =
        tuff_lay_out_block(tuff_module_of(here.thread), kernel, value.type,
                           tuff_argument_attr(kernel, argument, TUFF_LAYOUT_ATTR));
    pointer->layout = (uintptr_t)layout.pointer->element;
    uint64_t size = pointer->bytes.end - pointer->bytes.begin;
    if (layout.pointer->element == layout.block && size < layout.bytes)
        tuff_fault(here.thread, here.site,
                   "argument %u has %" PRIu64 " bytes, and its struct takes %u", argument, size,
                   layout.bytes);
}

/* The parts of composites. */

static uint64_t part_count(const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_SPIRV_STRUCT:
        return type->count;
    case TUFF_TYPE_SPIRV_ARRAY:
        return type->length;
    case TUFF_TYPE_SPIRV_RUNTIME_ARRAY:
        return UINT32_MAX;
    default:
        return (uint64_t)tuff_element_count(type);
    }
}

static const tuff_type *part_of(const tuff_type *type, uint64_t i)
{
    return type->kind == TUFF_TYPE_SPIRV_STRUCT ? type->members[i] : type->element;
}

static uint64_t registers_before(const tuff_type *type, uint64_t part)
{
    if (type->kind != TUFF_TYPE_SPIRV_STRUCT)
        return part * tuff_register_count(type->element);
    uint64_t count = 0;
    for (uint64_t i = 0; i < part; i++)
        count += tuff_register_count(type->members[i]);
    return count;
}

static uint64_t bytes_before(const tuff_type *layout, uint64_t part)
{
    if (layout->kind == TUFF_TYPE_SPIRV_STRUCT)
        return layout->placements[part].offset;
    return part * (layout->kind == TUFF_TYPE_VECTOR ? tuff_element_bytes(layout->element)
                                                    : layout->stride);
}

static tuff_pointer point_to_part(tuff_here here, tuff_pointer whole, const tuff_type *type,
                                  uint64_t part)
{
    const tuff_type *layout = layout_of(&whole);
    tuff_pointer pointer = whole;
    if (layout && layout->kind == TUFF_TYPE_SPIRV_ARRAY && layout->stride == 0)
        pointer = ((const tuff_pointer *)tuff_pointed_registers(here, &whole))[part];
    else if (layout)
        pointer.bytes.begin += bytes_before(layout, part);
    else
        pointer.bytes.begin += registers_before(type, part) * REGISTER_BYTES;
    pointer.layout = layout ? (uintptr_t)part_of(layout, part) : 0;
    return pointer;
}

static void follow_chain(tuff_thread *t, const tuff_site *site)
{
    tuff_pointer pointer = *tuff_pointer_of(tuff_input_at(t, site, 0));
    const tuff_type *type = site->inputs[0].type->element;
    for (uint32_t i = 1; i < site->input_count; i++) {
        int64_t part = tuff_int_input(t, site, i);
        if (part < 0 || (uint64_t)part >= part_count(type))
            tuff_fault(t, site, "out of bounds: index %" PRId64 " into %s", part,
                       tuff_show_type(tuff_module_of(t), type));
        pointer = point_to_part((tuff_here){t, site}, pointer, type, (uint64_t)part);
        type = part_of(type, (uint64_t)part);
    }
    *tuff_pointer_of(tuff_output_at(t, site, 0)) = pointer;
}

/* The registers of the part that the op's indices name. */
static uint64_t *named_part(const tuff_site *site, tuff_datum whole)
{
    const tuff_attr *indices = tuff_get(site->op, TUFF_KEY_INDICES);
    for (size_t i = 0; i < indices->count; i++) {
        whole.bits += registers_before(whole.type, indices->items[i]->bits);
        whole.type = part_of(whole.type, indices->items[i]->bits);
    }
    return whole.bits;
}

static void extract_part(tuff_thread *t, const tuff_site *site)
{
    tuff_copy_registers(tuff_output_at(t, site, 0), named_part(site, tuff_input_at(t, site, 0)));
}

static void insert_part(tuff_thread *t, const tuff_site *site)
{
    tuff_datum part = tuff_input_at(t, site, 0), whole = tuff_output_at(t, site, 0);
    tuff_copy_registers(whole, tuff_input_at(t, site, 1).bits);
    tuff_copy_registers((tuff_datum){named_part(site, whole), part.type}, part.bits);
}

/* Memory. */

static unsigned char *reach(tuff_here here, tuff_pointer pointer, uint64_t size,
                            tuff_access_kind how, const void *stored)
{
    tuff_allocation *allocation = tuff_live_allocation(here, pointer.handle);
    tuff_extent wanted = {pointer.bytes.begin, pointer.bytes.begin + size};
    if (wanted.begin > pointer.bytes.end || wanted.end > pointer.bytes.end)
        tuff_fault(here.thread, here.site,
                   "out of bounds: '%s' of bytes %" PRIu64 " to %" PRIu64
                   ", in a buffer that ends at %" PRIu64,
                   here.site->op->info->name, wanted.begin, wanted.end - 1, pointer.bytes.end);
    return tuff_reach_observed(here, allocation, wanted, how, stored);
}

static void transfer(tuff_here here, tuff_pointer pointer, tuff_datum value, tuff_access_kind how)
{
    if (pointer.layout && !tuff_is_scalar(value.type)) {
        for (uint64_t i = 0; i < part_count(value.type); i++) {
            const tuff_type *part = part_of(value.type, i);
            transfer(here, point_to_part(here, pointer, value.type, i),
                     (tuff_datum){value.bits, part}, how);
            value.bits += tuff_register_count(part);
        }
        return;
    }
    size_t size = pointer.layout ? tuff_element_bytes(value.type)
                                 : tuff_register_count(value.type) * (size_t)REGISTER_BYTES;
    if (how == TUFF_TO_WRITE) {
        memcpy(reach(here, pointer, size, how, value.bits), value.bits, size);
    } else {
        *value.bits = 0;
        memcpy(value.bits, reach(here, pointer, size, how, NULL), size);
    }
}

static void load(tuff_thread *t, const tuff_site *site)
{
    transfer((tuff_here){t, site}, *tuff_pointer_of(tuff_input_at(t, site, 0)),
             tuff_output_at(t, site, 0), TUFF_TO_READ);
}

static void store(tuff_thread *t, const tuff_site *site)
{
    transfer((tuff_here){t, site}, *tuff_pointer_of(tuff_input_at(t, site, 0)),
             tuff_input_at(t, site, 1), TUFF_TO_WRITE);
}

/* Points output 0 at the memory that the workgroup or the thread has for `variable`. */
static tuff_pointer use_variable(tuff_here here, const tuff_op *variable, const void *key)
{
    tuff_datum result = tuff_output_at(here.thread, here.site, 0);
    uint32_t storage = result.type->variant;
    uint64_t size = tuff_register_count(result.type->element) * (uint64_t)REGISTER_BYTES;
    bool is_own = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
    if (!here.thread->launch || size == 0 || (!is_own && storage != SpvStorageClassWorkgroup) ||
        tuff_get_named(variable, TUFF_INITIAL_VALUE) || tuff_get(variable, TUFF_KEY_INITIALIZER))
        tuff_unsupported(tuff_module_of(here.thread), here.site->op,
                         "can be interpreted only in a kernel, for plain Function, Private or "
                         "Workgroup memory");
    tuff_lifetime owner = is_own ? TUFF_FOR_THREAD : TUFF_FOR_WORKGROUP;
    tuff_allocation *allocation = tuff_find_owned(here.thread, owner, key);
    if (!allocation) {
        allocation = tuff_allocate_bytes(here, size, NULL, owner);
        allocation->granule = REGISTER_BYTES;
        tuff_add_owned(here, allocation, key);
    }
    return *tuff_pointer_of(result) = (tuff_pointer){allocation->handle, {0, size}};
}

static void make_variable(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_pointer pointer = use_variable(here, site->op, site);
    if (site->input_count)
        transfer(here, pointer, tuff_input_at(t, site, 0), TUFF_TO_WRITE);
}

static void address_global(tuff_thread *t, const tuff_site *site)
{
    use_variable((tuff_here){t, site}, site->detail, site->detail);
}

static void update_atomically(tuff_thread *t, const tuff_site *site)
{
    tuff_datum old = tuff_output_at(t, site, 0);
    unsigned char *bytes = reach((tuff_here){t, site}, *tuff_pointer_of(tuff_input_at(t, site, 0)),
                                 tuff_element_bytes(old.type), TUFF_TO_UPDATE_ATOMICALLY, NULL);
    *old.bits = tuff_read_scalar(bytes, old.type);
    uint64_t value = *tuff_input_at(t, site, 1).bits;
    tuff_opcode combiner = tuff_equivalent_of(site->op->code);
    if (combiner != TUFF_FOREIGN)
        value = tuff_evaluate_lane(t, site, combiner, old.type, old.type, *old.bits, value);
    if (site->input_count < 3 || *old.bits == *tuff_input_at(t, site, 2).bits)
        tuff_write_scalar(bytes, old.type, value);
}

static void pack_halves(tuff_thread *t, const tuff_site *site)
{
    const uint64_t *pair = tuff_input_at(t, site, 0).bits;
    uint64_t low = tuff_float_to_bits(TUFF_F16, tuff_float_from_bits(TUFF_F32, pair[0]));
    uint64_t high = tuff_float_to_bits(TUFF_F16, tuff_float_from_bits(TUFF_F32, pair[1]));
    *tuff_output_at(t, site, 0).bits = high << 16 | low;
}

const tuff_behaviour tuff_pointer_behaviours[] = {
    {TUFF_SPIRV_VARIABLE, make_variable},
    {TUFF_SPIRV_MLIR_ADDRESSOF, address_global},
    {TUFF_SPIRV_ACCESS_CHAIN, follow_chain},
    {TUFF_SPIRV_LOAD, load},
    {TUFF_SPIRV_STORE, store},
    {TUFF_SPIRV_ATOMIC_I_ADD, update_atomically},
    {TUFF_SPIRV_ATOMIC_I_SUB, update_atomically},
    {TUFF_SPIRV_ATOMIC_AND, update_atomically},
    {TUFF_SPIRV_ATOMIC_OR, update_atomically},
    {TUFF_SPIRV_ATOMIC_XOR, update_atomically},
    {TUFF_SPIRV_ATOMIC_S_MIN, update_atomically},
    {TUFF_SPIRV_ATOMIC_S_MAX, update_atomically},
    {TUFF_SPIRV_ATOMIC_U_MIN, update_atomically},
    {TUFF_SPIRV_ATOMIC_U_MAX, update_atomically},
    {TUFF_SPIRV_ATOMIC_EXCHANGE, update_atomically},
    {TUFF_SPIRV_ATOMIC_COMPARE_EXCHANGE, update_atomically},
    {TUFF_SPIRV_EXT_ATOMIC_F_ADD, update_atomically},
    {TUFF_SPIRV_COMPOSITE_CONSTRUCT, tuff_act_concatenate},
    {TUFF_SPIRV_COMPOSITE_EXTRACT, extract_part},
    {TUFF_SPIRV_COMPOSITE_INSERT, insert_part},
    {TUFF_SPIRV_BITCAST, tuff_act_bitcast},
    {TUFF_SPIRV_GL_PACK_HALF2X16, pack_halves},
    {0},
};
