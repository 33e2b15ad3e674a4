#include "test/bench/raw_vulkan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#define MUST(call) must(call, #call)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum { MAX_DEVICES = 16, MAX_BINDINGS = 8, MAX_ARRAY = 64, MAX_EXTENSIONS = 1024 };

struct raw_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    size_t bytes;
};

struct raw_kernel {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* only with an array, which may be past the limit of push descriptors */
    uint32_t bindings, array_size;
};

struct raw_device {
    VkPhysicalDevice gpu;
    VkPhysicalDeviceProperties properties;
    VkDevice vk;
    VkQueue queue;
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps;
    PFN_vkCmdPushDescriptorSetKHR push_descriptors;
    raw_buffer staging;
    void *mapped;
};

static void must(VkResult result, const char *call)
{
    if (result < VK_SUCCESS) {
        (void)fprintf(stderr, "%s failed with %d\n", call, result);
        exit(1);
    }
}

static void *allocate_host(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        must(VK_ERROR_OUT_OF_HOST_MEMORY, "calloc");
    return memory;
}

static double now(void)
{
    struct timespec time;
    (void)timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void pick_gpu(raw_device *device)
{
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO),
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO),
                                       .pApplicationInfo = &application};
    VkInstance instance;
    MUST(vkCreateInstance(&info, NULL, &instance));
    VkPhysicalDevice gpus[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    MUST(vkEnumeratePhysicalDevices(instance, &count, gpus));
    if (count == 0)
        must(VK_ERROR_INITIALIZATION_FAILED, "finding a device");
    for (uint32_t i = 0; i <= count; i++) {
        device->gpu = gpus[i % count];
        vkGetPhysicalDeviceProperties(device->gpu, &device->properties);
        if (device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
            break;
    }
}

static bool has_extension(const raw_device *device, const char *name)
{
    VkExtensionProperties *all = allocate_host(MAX_EXTENSIONS * sizeof *all);
    uint32_t count = MAX_EXTENSIONS;
    MUST(vkEnumerateDeviceExtensionProperties(device->gpu, NULL, &count, all));
    while (count != 0 && strcmp(all[count - 1].extensionName, name) != 0)
        count--;
    free(all);
    return count != 0;
}

/* With every feature that the baselines use, and none that checks bounds. */
static void create_device(raw_device *device)
{
    const char *extensions[3] = {"VK_KHR_push_descriptor"};
    uint32_t count = 1;
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &v13};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &v12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), &v11};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT), features.pNext};
    if (has_extension(device, "VK_EXT_shader_atomic_float")) {
        extensions[count++] = "VK_EXT_shader_atomic_float";
        features.pNext = &atomics;
    }
#ifdef VK_KHR_cooperative_matrix
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
        TYPE(PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR), features.pNext};
    if (has_extension(device, "VK_KHR_cooperative_matrix")) {
        extensions[count++] = "VK_KHR_cooperative_matrix";
        features.pNext = &matrices;
    }
#endif
    vkGetPhysicalDeviceFeatures2(device->gpu, &features);
    features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;
#ifdef VK_KHR_cooperative_matrix
    matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
#endif
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),       &features,
        .queueCreateInfoCount = 1,      .pQueueCreateInfos = &queue,
        .enabledExtensionCount = count, .ppEnabledExtensionNames = extensions};
    MUST(vkCreateDevice(device->gpu, &info, NULL, &device->vk));
}

raw_device *raw_open(void)
{
    raw_device *device = allocate_host(sizeof *device);
    pick_gpu(device);
    create_device(device);
    VkDevice vk = device->vk;
    vkGetDeviceQueue(vk, 0, 0, &device->queue);
    device->push_descriptors =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(vk, "vkCmdPushDescriptorSetKHR");
    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandBufferCount = 1};
    MUST(vkCreateCommandPool(vk, &pool, NULL, &commands.commandPool));
    MUST(vkAllocateCommandBuffers(vk, &commands, &device->commands));
    MUST(vkCreateFence(vk, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL, &device->fence));
    const VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO),
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    MUST(vkCreateQueryPool(vk, &queries, NULL, &device->timestamps));
    return device;
}

const char *raw_device_name(const raw_device *device)
{
    return device->properties.deviceName;
}

bool raw_device_is_cpu(const raw_device *device)
{
    return device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static raw_buffer allocate(const raw_device *device, size_t bytes, VkMemoryPropertyFlags wanted)
{
    raw_buffer result = {.bytes = bytes};
    const VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = bytes,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    MUST(vkCreateBuffer(device->vk, &info, NULL, &result.buffer));
    VkMemoryRequirements needed;
    VkPhysicalDeviceMemoryProperties offered;
    vkGetBufferMemoryRequirements(device->vk, result.buffer, &needed);
    vkGetPhysicalDeviceMemoryProperties(device->gpu, &offered);
    uint32_t type = 0;
    while (!(needed.memoryTypeBits >> type & 1) ||
           (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
        if (++type == offered.memoryTypeCount)
            must(VK_ERROR_FEATURE_NOT_PRESENT, "finding a memory type");
    const VkMemoryAllocateInfo allocation = {
        TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needed.size, .memoryTypeIndex = type};
    MUST(vkAllocateMemory(device->vk, &allocation, NULL, &result.memory));
    MUST(vkBindBufferMemory(device->vk, result.buffer, result.memory, 0));
    return result;
}

raw_buffer *raw_create_buffer(raw_device *device, size_t bytes)
{
    raw_buffer *buffer = allocate_host(sizeof *buffer);
    *buffer = allocate(device, bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    return buffer;
}

static void begin(const raw_device *device)
{
    MUST(vkBeginCommandBuffer(device->commands,
                              &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
}

static void submit_and_wait(const raw_device *device)
{
    const VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                               .pCommandBuffers = &device->commands};
    MUST(vkQueueSubmit(device->queue, 1, &info, device->fence));
    MUST(vkWaitForFences(device->vk, 1, &device->fence, VK_TRUE, UINT64_MAX));
    MUST(vkResetFences(device->vk, 1, &device->fence));
}

static void reserve_staging(raw_device *device, size_t bytes)
{
    if (device->staging.bytes >= bytes)
        return;
    vkDestroyBuffer(device->vk, device->staging.buffer, NULL);
    vkFreeMemory(device->vk, device->staging.memory, NULL);
    device->staging = allocate(
        device, bytes, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    MUST(vkMapMemory(device->vk, device->staging.memory, 0, bytes, 0, &device->mapped));
}

static void copy(const raw_device *device, VkBuffer from, VkBuffer to, size_t bytes)
{
    begin(device);
    vkCmdCopyBuffer(device->commands, from, to, 1, &(VkBufferCopy){.size = bytes});
    MUST(vkEndCommandBuffer(device->commands));
    submit_and_wait(device);
}

void raw_upload(raw_device *device, raw_buffer *buffer, const void *data, size_t bytes)
{
    reserve_staging(device, bytes);
    memcpy(device->mapped, data, bytes);
    copy(device, device->staging.buffer, buffer->buffer, bytes);
}

void raw_download(raw_device *device, raw_buffer *buffer, void *data, size_t bytes)
{
    reserve_staging(device, bytes);
    copy(device, buffer->buffer, device->staging.buffer, bytes);
    memcpy(data, device->mapped, bytes);
}

static VkDescriptorSet allocate_set(const raw_device *device, VkDescriptorSetLayout layout)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_ARRAY + MAX_BINDINGS};
    const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                             .poolSizeCount = 1, .pPoolSizes = &size};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    VkDescriptorSet set;
    MUST(vkCreateDescriptorPool(device->vk, &pool, NULL, &info.descriptorPool));
    MUST(vkAllocateDescriptorSets(device->vk, &info, &set));
    return set;
}

static void create_layout(const raw_device *device, raw_kernel *kernel)
{
    VkDescriptorSetLayoutBinding slots[MAX_BINDINGS];
    for (uint32_t i = 0; i < kernel->bindings; i++)
        slots[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                  i == 0 ? kernel->array_size : 1,
                                                  VK_SHADER_STAGE_COMPUTE_BIT};
    bool pushes = kernel->array_size == 1;
    const VkDescriptorSetLayoutCreateInfo set_info = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
        .flags = pushes ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
        .bindingCount = kernel->bindings, .pBindings = slots};
    VkDescriptorSetLayout set;
    MUST(vkCreateDescriptorSetLayout(device->vk, &set_info, NULL, &set));
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                             .pSetLayouts = &set, .pushConstantRangeCount = 1,
                                             .pPushConstantRanges = &range};
    MUST(vkCreatePipelineLayout(device->vk, &info, NULL, &kernel->layout));
    if (!pushes)
        kernel->set = allocate_set(device, set);
}

raw_kernel *raw_create_kernel(raw_device *device, const uint32_t *words, size_t bytes,
                              uint32_t bindings, uint32_t array_size)
{
    raw_kernel *kernel = allocate_host(sizeof *kernel);
    *kernel = (raw_kernel){.bindings = bindings, .array_size = array_size};
    create_layout(device, kernel);
    const VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = bytes,
                                           .pCode = words};
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = kernel->layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    MUST(vkCreateShaderModule(device->vk, &code, NULL, &info.stage.module));
    MUST(vkCreateComputePipelines(device->vk, VK_NULL_HANDLE, 1, &info, NULL, &kernel->pipeline));
    return kernel;
}

static void record_dispatches(const raw_device *device, const raw_kernel *kernel,
                              raw_buffer *const *buffers, uint32_t constant, const uint32_t grid[3],
                              uint32_t repeat)
{
    VkDescriptorBufferInfo ranges[MAX_ARRAY + MAX_BINDINGS], *range = ranges;
    VkWriteDescriptorSet writes[MAX_BINDINGS];
    for (uint32_t i = 0; i < kernel->bindings; i++) {
        uint32_t parts = i == 0 ? kernel->array_size : 1;
        writes[i] = (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET),
                                           .dstSet = kernel->set,
                                           .dstBinding = i,
                                           .descriptorCount = parts,
                                           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           .pBufferInfo = range};
        size_t size = buffers[i]->bytes / parts;
        for (uint32_t k = 0; k < parts; k++)
            *range++ = (VkDescriptorBufferInfo){buffers[i]->buffer, k * size, size};
    }
    VkCommandBuffer commands = device->commands;
    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkMemoryBarrier barrier = {
        TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdBindPipeline(commands, compute, kernel->pipeline);
    if (kernel->set) {
        vkUpdateDescriptorSets(device->vk, kernel->bindings, writes, 0, NULL);
        vkCmdBindDescriptorSets(commands, compute, kernel->layout, 0, 1, &kernel->set, 0, NULL);
    }
    for (uint32_t i = 0; i < repeat; i++) {
        if (!kernel->set)
            device->push_descriptors(commands, compute, kernel->layout, 0, kernel->bindings,
                                     writes);
        vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           sizeof constant, &constant);
        vkCmdDispatch(commands, grid[0], grid[1], grid[2]);
        vkCmdPipelineBarrier(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
    }
}

raw_times raw_run(raw_device *device, const raw_kernel *kernel, raw_buffer *const *buffers,
                  uint32_t constant, const uint32_t grid[3], uint32_t repeat)
{
    double start = now();
    begin(device);
    vkCmdResetQueryPool(device->commands, device->timestamps, 0, 2);
    vkCmdWriteTimestamp(device->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, device->timestamps, 0);
    record_dispatches(device, kernel, buffers, constant, grid, repeat);
    vkCmdWriteTimestamp(device->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, device->timestamps,
                        1);
    MUST(vkEndCommandBuffer(device->commands));
    double recorded = now();
    submit_and_wait(device);
    double finished = now();
    uint64_t ticks[2];
    MUST(vkGetQueryPoolResults(device->vk, device->timestamps, 0, 2, sizeof ticks, ticks,
                               sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    double nanoseconds = (double)(ticks[1] - ticks[0]) * device->properties.limits.timestampPeriod;
    return (raw_times){recorded - start, finished - recorded, nanoseconds * 1e-9};
}
