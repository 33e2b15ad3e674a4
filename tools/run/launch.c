/* A call of vulkanLaunch: the interpreter's values become the runtime's arguments. */
#include "backend/interp/pointers.h"
#include "tools/run/run.h"

enum { GRID_OPERANDS = 3 };

typedef struct linked_kernel {
    tuff_kernel *kernel;
    tuff_account *account; /* NULL without a profile */
    bool has_warned;
} linked_kernel;

/* One argument on its way. */
typedef struct passage {
    tuff_here here;
    linked_kernel *callee;
    uint32_t number;
    unsigned access;
} passage;

static _Noreturn void refuse(const passage *p, const tuff_type *type)
{
    tuff_fault(p->here.thread, p->here.site, "argument %u of '%s' has %s, which no kernel can take",
               p->number, tuff_kernel_name(p->callee->kernel),
               tuff_show_type(tuff_module_of(p->here.thread), type));
}

static tuff_scalar scalar_of(const passage *p, const tuff_type *type)
{
    tuff_scalar scalar;
    if (!tuff_scalar_of(tuff_lane_type(type), &scalar))
        refuse(p, type);
    return scalar;
}

/* It is no error, since the kernel's stores may never run. */
static void warn_of_write(const passage *p)
{
    p->callee->has_warned = true;
    tuff_report_at(tuff_module_of(p->here.thread), TUFF_SEVERITY_WARNING,
                   p->here.site->op->location,
                   "argument %u of '%s' is a constant global, which the kernel may write; "
                   "--check finds whether it does",
                   p->number, tuff_kernel_name(p->callee->kernel));
}

static tuff_resident *make_resident(const passage *p, uint64_t handle)
{
    tuff_allocation *allocation = tuff_live_allocation(p->here, handle);
    if (allocation->is_constant && (p->access & TUFF_ACCESS_WRITE) && !p->callee->has_warned)
        warn_of_write(p);
    tuff_resident *resident = tuff_move_to_device(p->here, allocation, p->access);
    if (p->access & TUFF_ACCESS_WRITE)
        resident->writer = p->callee->account;
    return resident;
}

static tuff_argument pass_memref(const passage *p, tuff_datum value)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(value);
    size_t rank = (size_t)descriptor->rank;
    int64_t *numbers = TUFF_NEW(tuff_temporaries(p->here.thread), int64_t, 2 * rank + 1);
    for (size_t axis = 0; axis < rank; axis++) {
        numbers[axis] = descriptor->axes[axis].size;
        numbers[rank + axis] = descriptor->axes[axis].stride;
    }
    tuff_scalar scalar = scalar_of(p, value.type->element);
    return tuff_argument_memref((tuff_memref){
        .buffer = make_resident(p, descriptor->handle)->buffer,
        .byte_offset = descriptor->base,
        .scalar = scalar,
        .lanes = (uint32_t)(tuff_element_bytes(value.type->element) / tuff_scalar_bytes(scalar)),
        .rank = (uint32_t)rank,
        .offset = descriptor->offset,
        .sizes = numbers,
        .strides = numbers + rank,
    });
}

static tuff_argument pass_vector(const passage *p, tuff_datum value)
{
    size_t size = tuff_scalar_bytes(scalar_of(p, value.type));
    size_t lanes = tuff_register_count(value.type);
    unsigned char *bytes = tuff_alloc(tuff_temporaries(p->here.thread), lanes, size);
    for (size_t lane = 0; lane < lanes; lane++)
        tuff_write_scalar(bytes + lane * size, value.type->element, value.bits[lane]);
    return tuff_argument_host(bytes, lanes * size);
}

static tuff_sampler *pass_sampler(const passage *p, uint64_t bits)
{
    static const tuff_sampler_edge edges[] = {[TUFF_CLAMP] = TUFF_EDGE_CLAMP,
                                              [TUFF_REPEAT] = TUFF_EDGE_REPEAT,
                                              [TUFF_MIRROR] = TUFF_EDGE_MIRROR,
                                              [TUFF_ZERO] = TUFF_EDGE_ZERO};
    tuff_gpu *gpu = &tuff_session_of(p->here.thread)->gpu;
    if (!(bits & TUFF_SAMPLER_IS_SET))
        tuff_fault(p->here.thread, p->here.site, "argument %u has a sampler that was never set",
                   p->number);
    const tuff_sampler_options options = {sizeof options, bits & TUFF_SAMPLER_LINEAR,
                                          bits & TUFF_SAMPLER_LINEAR_LEVELS,
                                          edges[bits / TUFF_SAMPLER_EDGE]};
    tuff_failure failure;
    if (!gpu->samplers[bits] &&
        tuff_sampler_create(gpu->device, &options, &gpu->samplers[bits], &failure) != TUFF_OK)
        tuff_fault(p->here.thread, p->here.site, "%s", failure.message);
    return gpu->samplers[bits];
}

static tuff_argument pass(const passage *p, tuff_datum value);

static tuff_argument pass_array(const passage *p, tuff_datum first, size_t count)
{
    tuff_argument *elements = TUFF_NEW(tuff_temporaries(p->here.thread), tuff_argument, count);
    for (size_t i = 0; i < count; i++, first.bits += tuff_register_count(first.type))
        elements[i] = pass(p, first);
    return tuff_argument_array(elements, count);
}

static tuff_argument pass_block(const passage *p, const tuff_pointer *block)
{
    return (tuff_argument){TUFF_ARGUMENT_BYTES,
                           .as.bytes = {make_resident(p, block->handle)->buffer, NULL,
                                        block->bytes.begin, block->bytes.end - block->bytes.begin}};
}

static tuff_argument pass_pointer(const passage *p, tuff_datum value)
{
    const tuff_type *target = value.type->element;
    if (target->kind == TUFF_TYPE_SPIRV_STRUCT)
        return pass_block(p, tuff_pointer_of(value));
    uint64_t *registers = tuff_pointed_registers(p->here, tuff_pointer_of(value));
    if (tuff_is_handle_type(target))
        return pass(p, (tuff_datum){registers, target});
    tuff_argument *blocks =
        TUFF_NEW(tuff_temporaries(p->here.thread), tuff_argument, target->length);
    for (uint32_t i = 0; i < target->length; i++)
        blocks[i] = pass_block(p, (const tuff_pointer *)registers + i);
    return tuff_argument_array(blocks, target->length);
}

static tuff_argument pass(const passage *p, tuff_datum value)
{
    const tuff_type *element = value.type->element;
    switch (value.type->kind) {
    case TUFF_TYPE_MEMREF:
    case TUFF_TYPE_UNRANKED_MEMREF:
        if (!tuff_is_memref(element))
            return pass_memref(p, value);
        return pass_array(p, (tuff_datum){(void *)tuff_gather_elements(p->here, value), element},
                          tuff_count_elements(p->here, tuff_descriptor_of(value)));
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
    case TUFF_TYPE_VECTOR:
        return pass_vector(p, value);
    default:
        return tuff_argument_int(scalar_of(p, value.type), (int64_t)*value.bits);
    }
}

static void launch(tuff_thread *t, const tuff_site *site)
{
    tuff_session *session = tuff_session_of(t);
    tuff_gpu *gpu = &session->gpu;
    linked_kernel *callee = (linked_kernel *)site->detail;
    uint64_t uploaded_before = gpu->uploaded;
    uint32_t count = site->input_count - GRID_OPERANDS;
    tuff_argument *arguments = TUFF_NEW(tuff_temporaries(t), tuff_argument, count);
    for (uint32_t i = 0; i < count; i++) {
        passage p = {{t, site}, callee, i};
        p.access = (tuff_kernel_reads(callee->kernel, i) ? TUFF_ACCESS_READ : 0) |
                   (tuff_kernel_writes(callee->kernel, i) ? TUFF_ACCESS_WRITE : 0);
        arguments[i] = pass(&p, tuff_input_at(t, site, GRID_OPERANDS + i));
    }
    if (callee->account)
        callee->account->uploaded += gpu->uploaded - uploaded_before;
    tuff_require_success(session, site->op->location,
                         vulkanLaunch(gpu->stream, callee->kernel, tuff_int_input(t, site, 0),
                                      tuff_int_input(t, site, 1), tuff_int_input(t, site, 2),
                                      arguments, count));
}

void tuff_link_launch(tuff_session *session, tuff_site *call)
{
    tuff_module *module = &session->module;
    tuff_gpu *gpu = &session->gpu;
    const tuff_attr *blob = tuff_get_named(call->op, "spirv_blob");
    const tuff_attr *entry = tuff_get_named(call->op, "spirv_entry_point");
    if (blob->kind != TUFF_ATTR_STRING || (entry && entry->kind != TUFF_ATTR_STRING))
        tuff_invalid(module, call->op, "needs strings as its spirv_blob and spirv_entry_point");
    for (uint32_t i = 0; i < GRID_OPERANDS; i++)
        if (i >= call->input_count || !tuff_is_integer_or_index(call->inputs[i].type))
            tuff_invalid(module, call->op, "must pass three grid sizes first");
    if (call->op->result_count)
        tuff_invalid(module, call->op, "launches a kernel, which has no results");

    linked_kernel *callee = TUFF_NEW(&module->arena, linked_kernel, 1);
    TUFF_PUSH(&module->arena, &gpu->kernels, NULL);
    tuff_failure failure;
    tuff_status status = tuff_kernel_create(gpu->device, blob->text, blob->count,
                                            entry ? entry->text : NULL, &callee->kernel, &failure);
    if (status != TUFF_OK)
        tuff_fail_at(module, status, call->op->location, "%s", failure.message);
    gpu->kernels.items[gpu->kernels.count - 1] = callee->kernel;
    if (session->settings.profile)
        callee->account = tuff_account_for(&gpu->profile, tuff_kernel_name(callee->kernel), true);
    call->act = launch;
    call->detail = callee;
}
