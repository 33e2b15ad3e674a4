/* A call of vulkanLaunch: the machine's values become the runtime's arguments. */
#include "program/instance.h"

#include <string.h>

/* A constant global that the kernel may write. Its stores may never run, so that is no error yet:
 * it gets a copy, which is compared afterwards. */
typedef struct guarded {
    uint32_t number;
    const void *original;
    void *copy;
    size_t size;
} guarded;

typedef TUFF_LIST(guarded) guarded_list;

/* One argument on its way. */
typedef struct marshaller {
    tuff_here here;
    tuff_kernel *kernel;
    uint32_t number;
    guarded_list *constants;
    unsigned access;
    const tuff_bound_launch *bound; /* NULL if the launch has no long array */
} marshaller;

static tuff_argument pass_numbers(const marshaller *p, tuff_datum value)
{
    tuff_thread *t = p->here.thread;
    const tuff_type *scalar =
        tuff_lane_type(tuff_is_memref(value.type) ? value.type->element : value.type);
    if (!tuff_held_as(scalar, &(tuff_scalar){0}))
        tuff_fault(t, p->here.site, "argument %u of '%s' has %s, which no kernel can take",
                   p->number, tuff_kernel_name(p->kernel), tuff_type_text(t, value.type));
    return tuff_export_value(value,
                             tuff_alloc_raw(tuff_temporaries(t), tuff_export_bytes(value), 1));
}

static tuff_residency *make_resident(const marshaller *p, uint64_t handle)
{
    tuff_allocation *allocation = tuff_live_allocation(p->here, handle);
    return tuff_move_to_device(p->here, allocation, p->access, (tuff_extent){0});
}

/* The runtime takes a kernel to touch its buffer from the memref's base to the end. So a view of an
 * arena is given a buffer that ends with it, and launches on other views need no barrier. */
static tuff_buffer *confine(const marshaller *p, tuff_datum memref, tuff_buffer *buffer)
{
    tuff_instance *instance = tuff_instance_of(p->here.thread);
    const tuff_allocation *allocation =
        tuff_live_allocation(p->here, tuff_descriptor_of(memref)->handle);
    uint64_t end = allocation->uses & TUFF_FOR_TENSORS ? tuff_extent_of(p->here, memref).end : 0;
    if (end == 0 || end == allocation->size)
        return buffer;
    TUFF_PUSH(&instance->machine.arena, &instance->slices, NULL);
    tuff_buffer **slice = &instance->slices.items[instance->slices.count - 1];
    tuff_failure failure;
    tuff_status status = tuff_buffer_slice(buffer, 0, end, slice, &failure);
    if (status != TUFF_OK)
        tuff_fail(p->here, status, "%s", failure.message);
    return *slice;
}

static void *guard_constant(const marshaller *p, tuff_allocation *constant)
{
    tuff_arena *temporaries = tuff_temporaries(p->here.thread);
    tuff_forbid_replay(p->here);
    const void *original = tuff_reach(p->here, constant, tuff_all_of(constant), TUFF_TO_READ);
    void *copy = tuff_duplicate(temporaries, original, constant->size);
    TUFF_PUSH(temporaries, p->constants, ((guarded){p->number, original, copy, constant->size}));
    return copy;
}

static void check_constants(tuff_here here, const tuff_kernel *kernel, guarded_list constants)
{
    for (uint32_t i = 0; i < constants.count; i++) {
        tuff_wait_for_device(here);
        if (memcmp(constants.items[i].original, constants.items[i].copy, constants.items[i].size) !=
            0)
            tuff_fault(here.thread, here.site, "'%s' writes to its argument %u, a constant global",
                       tuff_kernel_name(kernel), constants.items[i].number);
    }
}

static tuff_argument pass_memref(const marshaller *p, tuff_datum value)
{
    tuff_argument argument = pass_numbers(p, value);
    uint64_t handle = tuff_descriptor_of(value)->handle;
    tuff_allocation *allocation = tuff_live_allocation(p->here, handle);
    if (allocation->is_constant && (p->access & TUFF_ACCESS_WRITE) && allocation->size > 0)
        argument.as.memref.host = guard_constant(p, allocation);
    else
        argument.as.memref.buffer = confine(p, value, make_resident(p, handle)->memory.buffer);
    return argument;
}

static tuff_sampler *pass_sampler(const marshaller *p, uint64_t bits)
{
    static const tuff_sampler_edge edges[] = {[TUFF_CLAMP] = TUFF_EDGE_CLAMP,
                                              [TUFF_REPEAT] = TUFF_EDGE_REPEAT,
                                              [TUFF_MIRROR] = TUFF_EDGE_MIRROR,
                                              [TUFF_ZERO] = TUFF_EDGE_ZERO};
    tuff_instance *instance = tuff_instance_of(p->here.thread);
    if (!(bits & TUFF_SAMPLER_IS_SET))
        tuff_fault(p->here.thread, p->here.site, "argument %u has a sampler that was never set",
                   p->number);
    const tuff_sampler_options options = {sizeof options, bits & TUFF_SAMPLER_LINEAR,
                                          bits & TUFF_SAMPLER_LINEAR_LEVELS,
                                          edges[bits / TUFF_SAMPLER_EDGE]};
    tuff_failure failure;
    if (!instance->samplers[bits] &&
        tuff_sampler_create(instance->program->device, &options, &instance->samplers[bits],
                            &failure) != TUFF_OK)
        tuff_fault(p->here.thread, p->here.site, "%s", failure.message);
    return instance->samplers[bits];
}

static tuff_argument pass(const marshaller *p, tuff_datum value);

static tuff_argument pass_array(const marshaller *p, tuff_datum first, size_t count)
{
    tuff_argument *elements = TUFF_NEW(tuff_temporaries(p->here.thread), tuff_argument, count);
    for (size_t i = 0; i < count; i++, first.bits += tuff_register_count(first.type))
        elements[i] = pass(p, first);
    return tuff_argument_array(elements, count);
}

static tuff_argument pass_memrefs(const marshaller *p, tuff_datum array)
{
    if (p->bound && p->bound->binding)
        return tuff_argument_array(NULL, 0);
    tuff_datum element = {(void *)tuff_gather_elements(p->here, array), array.type->element};
    size_t count = tuff_count_elements(p->here, tuff_descriptor_of(array));
    tuff_argument argument = pass_array(p, element, count);
    if (p->bound)
        tuff_watch_bound_memory(p->here, tuff_descriptor_of(array)->handle);
    for (size_t i = 0; p->bound && i < count;
         i++, element.bits += tuff_register_count(element.type))
        tuff_watch_bound_memory(p->here, tuff_descriptor_of(element)->handle);
    return argument;
}

static tuff_argument pass_block(const marshaller *p, const tuff_pointer *block)
{
    return (tuff_argument){TUFF_ARGUMENT_BYTES,
                           .as.bytes = {make_resident(p, block->handle)->memory.buffer, NULL,
                                        block->bytes.begin, block->bytes.end - block->bytes.begin}};
}

static tuff_argument pass_pointer(const marshaller *p, tuff_datum value)
{
    const tuff_type *target = value.type->element;
    if (target->kind == TUFF_TYPE_SPIRV_STRUCT)
        return pass_block(p, tuff_pointer_of(value));
    uint64_t *registers = tuff_pointed_registers(p->here, tuff_pointer_of(value));
    if (tuff_is_image_or_sampler(target))
        return pass(p, (tuff_datum){registers, target});
    tuff_argument *blocks =
        TUFF_NEW(tuff_temporaries(p->here.thread), tuff_argument, target->length);
    for (uint32_t i = 0; i < target->length; i++)
        blocks[i] = pass_block(p, (const tuff_pointer *)registers + i);
    return tuff_argument_array(blocks, target->length);
}

static tuff_argument pass(const marshaller *p, tuff_datum value)
{
    const tuff_type *element = value.type->element;
    switch (value.type->kind) {
    case TUFF_TYPE_MEMREF:
    case TUFF_TYPE_UNRANKED_MEMREF:
        return tuff_is_memref(element) ? pass_memrefs(p, value) : pass_memref(p, value);
    case TUFF_TYPE_SPIRV_ARRAY:
        return pass_array(p, (tuff_datum){value.bits, element}, value.type->length);
    case TUFF_TYPE_SPIRV_POINTER:
        return pass_pointer(p, value);
    case TUFF_TYPE_SPIRV_IMAGE:
        return tuff_argument_image(make_resident(p, value.bits[0])->image, NULL);
    case TUFF_TYPE_SAMPLER:
        return tuff_argument_image(NULL, pass_sampler(p, value.bits[0]));
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE: {
        tuff_sampler *sampler = pass_sampler(p, value.bits[1]);
        return tuff_argument_image(make_resident(p, value.bits[0])->image, sampler);
    }
    default:
        return pass_numbers(p, value);
    }
}

void tuff_end_launch(tuff_instance *instance)
{
    while (instance->slices.count > 0)
        tuff_buffer_destroy(instance->slices.items[--instance->slices.count]);
    tuff_stream_tag(instance->stream, instance->launch = NULL);
}

static void pass_all(marshaller p, tuff_argument *arguments, uint32_t count)
{
    for (; p.number < count; p.number++) {
        p.access = (tuff_kernel_reads(p.kernel, p.number) ? TUFF_ACCESS_READ : 0) |
                   (tuff_kernel_writes(p.kernel, p.number) ? TUFF_ACCESS_WRITE : 0);
        arguments[p.number] =
            pass(&p, tuff_input_at(p.here.thread, p.here.site, TUFF_GRID_INPUTS + p.number));
    }
}

void tuff_act_launch(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_instance *instance = tuff_instance_of(t);
    tuff_kernel *kernel = (instance->launch = site->detail)->kernel;
    tuff_stream *stream = instance->stream;
    tuff_bound_launch *bound = tuff_find_binding(here);
    uint32_t count = site->input_count - TUFF_GRID_INPUTS;
    tuff_argument *arguments = tuff_alloc_raw(tuff_temporaries(t), count + 1, sizeof *arguments);
    guarded_list constants = {0};
    tuff_stream_tag(stream, instance->launch);
    pass_all((marshaller){here, kernel, .constants = &constants, .bound = bound}, arguments, count);
    /* If it cannot be bound, it is launched in the plain way. */
    if (bound && constants.count == 0 && ++bound->launches == 2)
        (void)tuff_binding_create(stream, kernel, arguments, count, &bound->binding);
    int64_t x = tuff_int_input(t, site, 0), y = tuff_int_input(t, site, 1),
            z = tuff_int_input(t, site, 2);
    tuff_require_success(
        here, bound && bound->binding
                  ? tuff_binding_launch(stream, bound->binding, x, y, z, arguments, count)
                  : vulkanLaunch(stream, kernel, x, y, z, arguments, count));
    instance->launches++;
    tuff_end_launch(instance);
    check_constants(here, kernel, constants);
}
