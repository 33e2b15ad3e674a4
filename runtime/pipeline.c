/* Builds a kernel's pipelines at first use: one for each set of specialization constants. */
#include "runtime/kernel.h"

#include "runtime/workarounds.h"

#include <inttypes.h>
#include <string.h>

/* What VkPipelineCacheHeaderVersionOne holds, which a driver's data must begin with. */
static VkPipelineCacheHeaderVersionOne cache_header(const tuff_device *device)
{
    const VkPhysicalDeviceProperties *properties = &device->abilities.properties;
    VkPipelineCacheHeaderVersionOne header = {sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                              properties->vendorID, properties->deviceID};
    memcpy(header.pipelineCacheUUID, properties->pipelineCacheUUID, VK_UUID_SIZE);
    return header;
}

static size_t specialization_bytes(const tuff_kernel *kernel)
{
    return kernel->specialization_count * sizeof(uint32_t);
}

/* The most lanes that the kernel's subgroups will have: the device's usual number, or the nearest
 * that suits the kernel if the device can be held to it. */
static uint32_t choose_lanes(const tuff_kernel *kernel)
{
    const tuff_abilities *abilities = &kernel->object.device->abilities;
    const tuff_signature *signature = &kernel->signature;
    int64_t lanes = tuff_target_most_subgroup(&abilities->target);
    if (abilities->pinned_subgroups == 0)
        return (uint32_t)lanes;
    lanes = tuff_max(lanes, signature->least_subgroup);
    lanes = signature->most_subgroup ? tuff_min(lanes, signature->most_subgroup) : lanes;
    return signature->subgroup_size ? signature->subgroup_size : (uint32_t)lanes;
}

static tuff_status check_subgroups(const tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_abilities *abilities = &kernel->object.device->abilities;
    const tuff_target *target = &abilities->target;
    const tuff_signature *signature = &kernel->signature;
    uint32_t pinned = signature->subgroup_size, lanes = choose_lanes(kernel);
    uint32_t least = pinned ? pinned : signature->least_subgroup,
             most = pinned ? pinned : signature->most_subgroup;
    uint32_t fewest = abilities->pinned_subgroups ? lanes : tuff_target_least_subgroup(target);
    if (tuff_is_power_of_two(lanes) && lanes >= target->minSubgroupSize &&
        lanes <= target->maxSubgroupSize && least <= fewest && (most == 0 || most >= lanes))
        return TUFF_OK;
    return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                     "kernel '%s' needs a subgroupSize of %" PRIu32 " to %" PRIu32
                     ", which the device cannot promise (it has %" PRIu32 " to %" PRIu32 ")",
                     signature->name, least, most, target->minSubgroupSize,
                     target->maxSubgroupSize);
}

tuff_status tuff_kernel_check_workgroup(const tuff_kernel *kernel, const uint32_t *specializations,
                                        uint32_t size[3], tuff_failure *failure)
{
    static const char *const names[3] = {"maxComputeWorkGroupSize[0]", "maxComputeWorkGroupSize[1]",
                                         "maxComputeWorkGroupSize[2]"};
    const tuff_signature *signature = &kernel->signature;
    const tuff_target *target = &kernel->object.device->abilities.target;
    uint64_t shared_bytes = signature->workgroup_bytes, invocations = 1;
    memcpy(size, signature->workgroup_size, sizeof signature->workgroup_size);
    for (uint32_t i = 0; specializations && i < signature->parameter_count; i++) {
        uint32_t place = kernel->routes[i].specialization;
        if (place != TUFF_ABSENT && signature->parameters[i].kind == TUFF_PARAMETER_WORKGROUP_SIZE)
            size[signature->parameters[i].axis] = specializations[place];
        if (place != TUFF_ABSENT && signature->parameters[i].kind == TUFF_PARAMETER_SHARED_BYTES)
            shared_bytes += specializations[place];
    }
    tuff_status status = check_subgroups(kernel, failure);
    for (int axis = 0; axis < 3 && status == TUFF_OK; axis++) {
        status = tuff_kernel_check_limit(kernel, size[axis], names[axis],
                                         target->maxComputeWorkGroupSize[axis], failure);
        invocations *= size[axis];
    }
    if (status == TUFF_OK)
        status = tuff_kernel_check_limit(kernel, invocations, "maxComputeWorkGroupInvocations",
                                         target->maxComputeWorkGroupInvocations, failure);
    if (status == TUFF_OK)
        status = tuff_kernel_check_limit(kernel, shared_bytes, "maxComputeSharedMemorySize",
                                         target->maxComputeSharedMemorySize, failure);
    return status;
}

/* A kernel that can tell its subgroup's size is held to the one that the target declares. Left
 * alone, some devices report one size and run another. */
static tuff_status shape_subgroups(const tuff_kernel *kernel, const uint32_t size[3],
                                   VkPipelineShaderStageCreateInfo *stage,
                                   VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *pin,
                                   tuff_failure *failure)
{
    const tuff_abilities *abilities = &kernel->object.device->abilities;
    const tuff_signature *signature = &kernel->signature;
    uint32_t lanes = choose_lanes(kernel);
    if (!kernel->reflection.uses_subgroups)
        return TUFF_OK;
    if (size[0] % lanes == 0 && abilities->target.computeFullSubgroups)
        stage->flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (size[0] % lanes != 0 && signature->needs_full_subgroups)
        return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                         "kernel '%s' needs full subgroups, but its workgroup's x size of %" PRIu32
                         " is not a multiple of the subgroupSize of %" PRIu32,
                         signature->name, size[0], lanes);
    if (signature->needs_full_subgroups && !stage->flags &&
        kernel->code.words[1] < TUFF_VERSION(1, 6)) /* from which they are full unasked */
        return tuff_spirv_require(&abilities->target, TUFF_FEATURE_computeFullSubgroups,
                                  signature->name, failure);
    if (abilities->pinned_subgroups == 0)
        return tuff_check_subgroup_numbers(kernel, size, failure);
    pin->requiredSubgroupSize = lanes;
    stage->pNext = pin;
    uint64_t subgroups = tuff_round_up((uint64_t)size[0] * size[1] * size[2], lanes) / lanes;
    return tuff_kernel_check_limit(kernel, subgroups, "maxComputeWorkgroupSubgroups",
                                   abilities->pinned_subgroups, failure);
}

static tuff_status compile(tuff_kernel *kernel, VkComputePipelineCreateInfo *info,
                           VkPipelineCache cache, VkPipeline *pipeline, tuff_failure *failure)
{
    tuff_device *device = kernel->object.device;
    tuff_spirv_code module = kernel->code;
    uint32_t *patched = NULL;
    if (kernel->patch.entry_point) {
        patched = tuff_rt_allocate(&device->allocator,
                                   tuff_patched_size(module, &kernel->patch) * sizeof *patched);
        if (!patched)
            return TUFF_FAIL_NO_MEMORY(failure);
        module = tuff_patch_module(module, &kernel->patch, patched);
    }
    const VkShaderModuleCreateInfo code = {TUFF_VK(SHADER_MODULE_CREATE_INFO),
                                           .codeSize = module.count * sizeof(uint32_t),
                                           .pCode = module.words};
    tuff_failure inner;
    tuff_status status = TUFF_CREATE(device, &inner, ShaderModule, &code, &info->stage.module);
    tuff_rt_free(&device->allocator, patched);
    if (status == TUFF_OK)
        status = TUFF_CALL(device, &inner, CreateComputePipelines, cache, 1, info, NULL, pipeline);
    device->vk.DestroyShaderModule(device->handle, info->stage.module, NULL);
    return status == TUFF_OK ? TUFF_OK
                             : TUFF_FAIL(failure, status, "kernel '%s': %s", kernel->signature.name,
                                         inner.message);
}

static XXH128_hash_t cache_key(const tuff_kernel *kernel, const uint32_t *specializations)
{
    const tuff_device *device = kernel->object.device;
    const VkPhysicalDeviceProperties *properties = &device->abilities.properties;
    const uint64_t parts[] = {kernel->hash.low64,
                              kernel->hash.high64,
                              XXH3_64bits(specializations, specialization_bytes(kernel)),
                              XXH3_64bits(properties->pipelineCacheUUID, VK_UUID_SIZE),
                              properties->vendorID,
                              properties->deviceID,
                              properties->driverVersion,
                              kernel->pushes_descriptors};
    return XXH3_128bits(parts, sizeof parts);
}

/* Stores the driver's data if it is more than the `known` bytes that were loaded. */
static void save_cache(tuff_device *device, VkPipelineCache cache, XXH128_hash_t key, size_t known)
{
    size_t size;
    if (device->vk.GetPipelineCacheData(device->handle, cache, &size, NULL) != VK_SUCCESS ||
        size <= known)
        return;
    void *data = tuff_rt_allocate(&device->allocator, size);
    if (data && device->vk.GetPipelineCacheData(device->handle, cache, &size, data) == VK_SUCCESS)
        tuff_disk_cache_store(&device->disk_cache, &device->allocator, key, data, size);
    tuff_rt_free(&device->allocator, data);
}

/* Each pipeline has a VkPipelineCache to itself, so that its file holds nothing else. */
static tuff_status compile_through_disk(tuff_kernel *kernel, VkComputePipelineCreateInfo *info,
                                        VkPipeline *pipeline, tuff_failure *failure)
{
    tuff_device *device = kernel->object.device;
    XXH128_hash_t key = cache_key(kernel, info->stage.pSpecializationInfo->pData);
    VkPipelineCacheHeaderVersionOne header = cache_header(device);
    size_t size = 0;
    void *data = tuff_disk_cache_load(&device->disk_cache, &device->allocator, key, &size);
    if (!data || size < sizeof header || memcmp(data, &header, sizeof header) != 0)
        size = 0;
    const VkPipelineCacheCreateInfo stored = {TUFF_VK(PIPELINE_CACHE_CREATE_INFO),
                                              .initialDataSize = size,
                                              .pInitialData = size ? data : NULL};
    VkPipelineCache cache;
    (void)TUFF_CREATE(device, NULL, PipelineCache, &stored, &cache);
    tuff_rt_free(&device->allocator, data);
    tuff_status status = compile(kernel, info, cache, pipeline, failure);
    if (status == TUFF_OK && cache)
        save_cache(device, cache, key, size);
    device->vk.DestroyPipelineCache(device->handle, cache, NULL);
    return status;
}

static tuff_status build(tuff_kernel *kernel, const uint32_t *specializations, VkPipeline *pipeline,
                         tuff_failure *failure)
{
    const VkSpecializationInfo constants = {kernel->specialization_count, kernel->specializations,
                                            specialization_bytes(kernel), specializations};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pin = {
        TUFF_VK(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)};
    VkComputePipelineCreateInfo info = {
        TUFF_VK(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = {TUFF_VK(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = kernel->signature.name, .pSpecializationInfo = &constants},
        .layout = kernel->layout,
    };
    uint32_t size[3];
    tuff_status status = tuff_kernel_check_workgroup(kernel, specializations, size, failure);
    if (status == TUFF_OK)
        status = shape_subgroups(kernel, size, &info.stage, &pin, failure);
    if (status != TUFF_OK)
        return status;
    if (kernel->object.device->disk_cache.directory[0])
        return compile_through_disk(kernel, &info, pipeline, failure);
    return compile(kernel, &info, VK_NULL_HANDLE, pipeline, failure);
}

static bool find(tuff_kernel *kernel, const uint32_t *specializations, VkPipeline *pipeline)
{
    for (const tuff_pipeline *known = kernel->pipelines; known; known = known->next) {
        if (memcmp(known->specializations, specializations, specialization_bytes(kernel)) == 0) {
            *pipeline = known->handle;
            return true;
        }
    }
    return false;
}

static tuff_status add(tuff_kernel *kernel, const uint32_t *specializations, VkPipeline *pipeline,
                       tuff_failure *failure)
{
    const tuff_allocator *allocator = &kernel->object.device->allocator;
    tuff_pipeline *added =
        tuff_rt_allocate(allocator, sizeof *added + specialization_bytes(kernel));
    if (!added)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status = build(kernel, specializations, pipeline, failure);
    if (status != TUFF_OK) {
        tuff_rt_free(allocator, added);
        return status;
    }
    added->next = kernel->pipelines;
    added->handle = *pipeline;
    memcpy(added->specializations, specializations, specialization_bytes(kernel));
    kernel->pipelines = added;
    return TUFF_OK;
}

tuff_status tuff_kernel_pipeline(tuff_kernel *kernel, const uint32_t *specializations,
                                 VkPipeline *pipeline, tuff_failure *failure)
{
    if (find(kernel, specializations, pipeline))
        return TUFF_OK;
    tuff_mutex_lock(&kernel->build_lock);
    tuff_status status = find(kernel, specializations, pipeline)
                             ? TUFF_OK
                             : add(kernel, specializations, pipeline, failure);
    tuff_mutex_unlock(&kernel->build_lock);
    return status;
}

/* Most launches pass aligned memory that does not overlap. A size that comes with the launch cannot
 * be guessed. */
static void prepare(void *kernels, size_t number)
{
    tuff_kernel *kernel = ((tuff_kernel *const *)kernels)[number];
    if (!kernel)
        return;
    for (uint32_t i = 0; i < kernel->signature.parameter_count; i++)
        if (kernel->signature.parameters[i].kind == TUFF_PARAMETER_WORKGROUP_SIZE ||
            kernel->signature.parameters[i].kind == TUFF_PARAMETER_SHARED_BYTES)
            return;
    const tuff_allocator *allocator = &kernel->object.device->allocator;
    uint32_t *specializations = tuff_rt_allocate(allocator, specialization_bytes(kernel));
    if (!specializations)
        return;
    if (kernel->fast_specialization != TUFF_ABSENT)
        specializations[kernel->fast_specialization] = true;
    (void)tuff_kernel_pipeline(kernel, specializations, &(VkPipeline){VK_NULL_HANDLE}, NULL);
    tuff_rt_free(allocator, specializations);
}

void tuff_kernels_prepare(tuff_kernel *const *kernels, size_t count)
{
    tuff_system_run_in_parallel(prepare, (void *)kernels, kernels ? count : 0);
}
