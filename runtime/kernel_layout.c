/* Matches a kernel's signature with the bindings that its code uses, checks them against the
 * device, and makes the Vulkan layouts. */
#include "runtime/kernel.h"

#include <inttypes.h>

enum { MOST_OPERANDS = 1 << 20 }; /* also bounds a binding's number, by which drivers size tables */

/* VK_DESCRIPTOR_TYPE_MAX_ENUM for a parameter that is not a descriptor. */
static VkDescriptorType descriptor_type(tuff_parameter_kind kind)
{
    switch (kind) {
    case TUFF_PARAMETER_MEMREF:
    case TUFF_PARAMETER_STORAGE_BLOCK:
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case TUFF_PARAMETER_UNIFORM_BLOCK:
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case TUFF_PARAMETER_SAMPLED_IMAGE:
        return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case TUFF_PARAMETER_STORAGE_IMAGE:
        return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case TUFF_PARAMETER_SAMPLER:
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    case TUFF_PARAMETER_COMBINED_IMAGE:
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    default:
        return VK_DESCRIPTOR_TYPE_MAX_ENUM;
    }
}

tuff_status tuff_kernel_check_limit(const tuff_kernel *kernel, uint64_t needed,
                                    const char *limit_name, uint32_t limit, tuff_failure *failure)
{
    if (needed <= limit)
        return TUFF_OK;
    return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                     "kernel '%s' needs %s to be %" PRIu64 ", and the device's is %" PRIu32,
                     kernel->signature.name, limit_name, needed, limit);
}

static tuff_status fail_mismatch(const tuff_kernel *kernel, tuff_failure *failure)
{
    return TUFF_FAIL(failure, TUFF_INVALID, "kernel '%s': its signature does not match its code",
                     kernel->signature.name);
}

static tuff_status add_slots(tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_parameter *resources = kernel->reflection.resources.items;
    for (size_t i = 0; i < kernel->reflection.resources.count; i++) {
        if (resources[i].access == 0)
            continue;
        tuff_descriptor_slot slot = {&resources[i], descriptor_type(resources[i].kind),
                                     kernel->descriptor_count,
                                     (uint32_t)tuff_max(resources[i].array_size, 1)};
        if (resources[i].set >= TUFF_MOST_SETS || resources[i].binding >= MOST_OPERANDS ||
            slot.count > MOST_OPERANDS - kernel->descriptor_count)
            return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                             "kernel '%s' has too many descriptors, or too high a set or binding",
                             kernel->signature.name);
        kernel->slots[kernel->slot_count++] = slot;
        kernel->descriptor_count += slot.count;
        kernel->descriptors_of_type[slot.type] += slot.count;
        kernel->set_count = resources[i].set + 1;
    }
    return TUFF_OK;
}

/* Takes the slot that matches a parameter, if there is one, and counts it. */
static const tuff_descriptor_slot *claim_slot(const tuff_kernel *kernel,
                                              const tuff_parameter *parameter, uint32_t *claimed)
{
    for (const tuff_descriptor_slot *slot = kernel->slots;
         slot < kernel->slots + kernel->slot_count; slot++) {
        if (slot->declared->set == parameter->set &&
            slot->declared->binding == parameter->binding &&
            slot->type == descriptor_type(parameter->kind) &&
            slot->count == tuff_max(parameter->array_size, 1)) {
            ++*claimed;
            return slot;
        }
    }
    return NULL;
}

static uint32_t add_specialization(tuff_kernel *kernel, uint32_t id)
{
    if (id == TUFF_ABSENT)
        return TUFF_ABSENT;
    uint32_t place = kernel->specialization_count++;
    kernel->specializations[place] =
        (VkSpecializationMapEntry){id, place * sizeof(uint32_t), sizeof(uint32_t)};
    return place;
}

static tuff_status add_routes(tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_signature *signature = &kernel->signature;
    uint32_t claimed = 0;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const tuff_parameter *parameter = &signature->parameters[i];
        tuff_route *route = &kernel->routes[i];
        route->slot = claim_slot(kernel, parameter, &claimed);
        if (route->slot || parameter->has_address)
            route->access = parameter->access ? parameter->access : TUFF_ACCESS_READ;
        route->specialization = add_specialization(kernel, parameter->specialization);
        kernel->operand_count += (uint32_t)tuff_max(parameter->array_size, 1);
        if (kernel->operand_count > MOST_OPERANDS ||
            (parameter->has_address &&
             !kernel->object.device->abilities.target.bufferDeviceAddress))
            return fail_mismatch(kernel, failure);
    }
    kernel->fast_specialization = add_specialization(kernel, signature->fast_specialization);
    tuff_parameter own = {.kind = TUFF_PARAMETER_STORAGE_BLOCK,
                          .binding = signature->constants_binding};
    kernel->constants_slot = claim_slot(kernel, &own, &claimed);
    own.binding = signature->messages_binding;
    kernel->messages_slot = claim_slot(kernel, &own, &claimed);
    if (signature->constants_binding == TUFF_ABSENT)
        kernel->push_bytes = signature->constant_words * 4;
    if (claimed != kernel->slot_count || kernel->reflection.push_bytes > kernel->push_bytes)
        return fail_mismatch(kernel, failure);
    return TUFF_OK;
}

static tuff_status check_limits(const tuff_kernel *kernel, tuff_failure *failure)
{
    const VkPhysicalDeviceLimits *limits = &kernel->object.device->abilities.properties.limits;
    const uint32_t *count = kernel->descriptors_of_type;
    uint32_t combined = count[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
    const struct {
        const char *name;
        uint32_t limit, needed;
    } rows[] = {
#define ROW(limit, needed) {#limit, limits->limit, needed}
#define ROWS(kind, needed) \
    ROW(maxPerStageDescriptor##kind, needed), ROW(maxDescriptorSet##kind, needed)
        ROW(maxPushConstantsSize, kernel->push_bytes),
        ROW(maxBoundDescriptorSets, kernel->set_count),
        ROWS(StorageBuffers, count[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER]),
        ROWS(UniformBuffers, count[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER]),
        ROWS(StorageImages, count[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE]),
        ROWS(SampledImages, count[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + combined),
        ROWS(Samplers, count[VK_DESCRIPTOR_TYPE_SAMPLER] + combined),
        ROW(maxPerStageResources, kernel->descriptor_count - count[VK_DESCRIPTOR_TYPE_SAMPLER]),
#undef ROWS
#undef ROW
    };
    tuff_status status = TUFF_OK;
    for (size_t i = 0; i < TUFF_COUNT(rows) && status == TUFF_OK; i++)
        status =
            tuff_kernel_check_limit(kernel, rows[i].needed, rows[i].name, rows[i].limit, failure);
    return status;
}

static tuff_status create_set_layouts(tuff_kernel *kernel, tuff_failure *failure)
{
    tuff_device *device = kernel->object.device;
    VkDescriptorSetLayoutBinding *bindings =
        tuff_rt_allocate(&device->allocator, kernel->slot_count * sizeof *bindings);
    if (!bindings)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status = TUFF_OK;
    const tuff_descriptor_slot *slot = kernel->slots, *end = slot + kernel->slot_count;
    for (uint32_t set = 0; set < kernel->set_count && status == TUFF_OK; set++) {
        VkDescriptorSetLayoutCreateInfo info = {TUFF_VK(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .pBindings = bindings};
        if (kernel->pushes_descriptors)
            info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
        for (; slot < end && slot->declared->set == set; slot++)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                slot->declared->binding, slot->type, slot->count, VK_SHADER_STAGE_COMPUTE_BIT};
        status =
            TUFF_CREATE(device, failure, DescriptorSetLayout, &info, &kernel->set_layouts[set]);
    }
    tuff_rt_free(&device->allocator, bindings);
    return status;
}

static tuff_status create_layouts(tuff_kernel *kernel, tuff_failure *failure)
{
    tuff_device *device = kernel->object.device;
    kernel->pushes_descriptors =
        kernel->set_count == 1 && kernel->descriptor_count <= device->abilities.push_descriptors;
    tuff_status status = create_set_layouts(kernel, failure);
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->push_bytes};
    const VkPipelineLayoutCreateInfo info = {
        TUFF_VK(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = kernel->set_count,
        .pSetLayouts = kernel->set_layouts, .pushConstantRangeCount = range.size > 0,
        .pPushConstantRanges = &range};
    return status == TUFF_OK ? TUFF_CREATE(device, failure, PipelineLayout, &info, &kernel->layout)
                             : status;
}

tuff_status tuff_kernel_lay_out(tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_allocator *allocator = &kernel->object.device->allocator;
    size_t parameters = kernel->signature.parameter_count;
    kernel->slots =
        tuff_rt_allocate(allocator, kernel->reflection.resources.count * sizeof *kernel->slots);
    kernel->routes = tuff_rt_allocate(allocator, parameters * sizeof *kernel->routes);
    kernel->specializations =
        tuff_rt_allocate(allocator, (parameters + 1) * sizeof *kernel->specializations);
    if (!kernel->slots || !kernel->routes || !kernel->specializations)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status = add_slots(kernel, failure);
    if (status == TUFF_OK)
        status = add_routes(kernel, failure);
    if (status == TUFF_OK)
        status = check_limits(kernel, failure);
    return status == TUFF_OK ? create_layouts(kernel, failure) : status;
}
