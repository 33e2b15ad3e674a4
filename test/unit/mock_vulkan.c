/* The mock's functions. Each passes its call on to the loader. */
#include "test/unit/mock_vulkan.h"

#include "support/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

mock_vulkan mock;

static void *allocate(void *user, size_t size)
{
    (void)user;
    if (++mock.allocations == mock.failing_allocation)
        return NULL;
    mock.host_bytes += (long)size;
    if ((long)size > mock.largest_allocation)
        mock.largest_allocation = (long)size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    (void)user;
    mock.host_bytes -= (long)size;
    free(memory);
}

const tuff_allocator mock_allocator = {allocate, release, NULL};

static VkResult injected_failure(void)
{
    if (++mock.calls != mock.failing_call)
        return VK_SUCCESS;
    mock.is_lost = mock.failure == VK_ERROR_DEVICE_LOST;
    return mock.failure;
}

/* clang-format off */
#define EACH_KIND(X) \
    X(Buffer) X(CommandPool) X(DescriptorPool) X(DescriptorSetLayout) X(Fence) X(Image) X(ImageView) \
    X(PipelineCache) X(PipelineLayout) X(QueryPool) X(Sampler) X(ShaderModule)

#define EACH_PLAIN_CALL(X) \
    X(AllocateCommandBuffers, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    X(AllocateDescriptorSets, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    X(BeginCommandBuffer, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    X(BindBufferMemory, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(BindImageMemory, (VkDevice a, VkImage b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(EndCommandBuffer, (VkCommandBuffer a), (a)) \
    X(EnumerateInstanceExtensionProperties, (const char *a, uint32_t *b, VkExtensionProperties *c), (a, b, c)) \
    X(EnumerateInstanceVersion, (uint32_t *a), (a)) \
    X(EnumeratePhysicalDevices, (VkInstance a, uint32_t *b, VkPhysicalDevice *c), (a, b, c)) \
    X(GetPipelineCacheData, (VkDevice a, VkPipelineCache b, size_t *c, void *d), (a, b, c, d)) \
    X(MapMemory, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f), (a, b, c, d, e, f)) \
    X(ResetCommandPool, (VkDevice a, VkCommandPool b, VkCommandPoolResetFlags c), (a, b, c)) \
    X(ResetFences, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c))
/* clang-format on */

#define DEFINE_PLAIN_CALL(name, parameters, arguments) \
    static VkResult mock##name parameters              \
    {                                                  \
        VkResult result = injected_failure();          \
        return result ? result : vk##name arguments;   \
    }
EACH_PLAIN_CALL(DEFINE_PLAIN_CALL)

/* A call that fails leaves rubbish in its result, as a driver may. */
#define MAKE(made, call) \
    (memset(made, 0x5a, sizeof *(made)), count_object(injected_failure() ? mock.failure : (call)))

static VkResult count_object(VkResult result)
{
    mock.objects += result == VK_SUCCESS;
    return result;
}

#define DEFINE_DESTROY(kind)                                        \
    static void mockDestroy##kind(VkDevice device, Vk##kind handle, \
                                  const VkAllocationCallbacks *c)   \
    {                                                               \
        mock.objects -= handle != VK_NULL_HANDLE;                   \
        vkDestroy##kind(device, handle, c);                         \
    }
#define DEFINE_KIND(kind)                                                               \
    static VkResult mockCreate##kind(VkDevice device, const Vk##kind##CreateInfo *info, \
                                     const VkAllocationCallbacks *c, Vk##kind *made)    \
    {                                                                                   \
        count_details(info);                                                            \
        return MAKE(made, vkCreate##kind(device, info, c, made));                       \
    }                                                                                   \
    DEFINE_DESTROY(kind)

static void count_details(const void *info)
{
    VkStructureType type = *(const VkStructureType *)info;
    if (type == VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO)
        mock.warm_caches += ((const VkPipelineCacheCreateInfo *)info)->initialDataSize > 0;
    if (type == VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO)
        mock.integer_borders += ((const VkSamplerCreateInfo *)info)->borderColor ==
                                VK_BORDER_COLOR_INT_TRANSPARENT_BLACK;
}

EACH_KIND(DEFINE_KIND)
DEFINE_DESTROY(Pipeline)

static VkResult mockCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                           const VkComputePipelineCreateInfo *info,
                                           const VkAllocationCallbacks *c, VkPipeline *made)
{
    mock.pipelines++;
    return MAKE(made, vkCreateComputePipelines(device, cache, count, info, c, made));
}

static VkResult mockAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                   const VkAllocationCallbacks *c, VkDeviceMemory *made)
{
    if (mock.has_full_heap && info->memoryTypeIndex != 0) {
        mock.full_heap_tries++;
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkResult result = MAKE(made, vkAllocateMemory(device, info, c, made));
    mock.device_blocks += result == VK_SUCCESS;
    return result;
}

/* Lavapipe has one type, in one heap. */
static void mockGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                                  VkPhysicalDeviceMemoryProperties *memory)
{
    vkGetPhysicalDeviceMemoryProperties(physical, memory);
    if (!mock.has_full_heap)
        return;
    memory->memoryTypeCount = memory->memoryHeapCount = 2;
    memory->memoryHeaps[1] = memory->memoryHeaps[0];
    memory->memoryTypes[1] = (VkMemoryType){memory->memoryTypes[0].propertyFlags, 1};
    memory->memoryTypes[0].propertyFlags &= ~(uint32_t)VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
}

static void mockGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                            VkMemoryRequirements *needs)
{
    vkGetBufferMemoryRequirements(device, buffer, needs);
    needs->memoryTypeBits |= mock.has_full_heap ? 2 : 0;
}

enum { TIMESTAMP_BITS = 36 };

static void mockGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                                       VkQueueFamilyProperties *families)
{
    vkGetPhysicalDeviceQueueFamilyProperties(physical, count, families);
    if (families && mock.timestamp_step)
        families->timestampValidBits = TIMESTAMP_BITS;
}

static VkResult mockGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                        uint32_t count, size_t bytes, void *results,
                                        VkDeviceSize stride, VkQueryResultFlags flags)
{
    VkResult result = injected_failure();
    if (result == VK_SUCCESS)
        result = vkGetQueryPoolResults(device, pool, first, count, bytes, results, stride, flags);
    for (uint32_t i = 0; i < count && mock.timestamp_step; i++)
        ((uint64_t *)results)[i] =
            tuff_truncate(mock.timestamp += mock.timestamp_step, TIMESTAMP_BITS);
    return result;
}

static void mockFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *c)
{
    mock.objects -= memory != VK_NULL_HANDLE;
    mock.device_blocks -= memory != VK_NULL_HANDLE;
    vkFreeMemory(device, memory, c);
}

static VkResult mockCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                 const VkAllocationCallbacks *c, VkDevice *made)
{
    return MAKE(made, vkCreateDevice(physical, info, c, made));
}

static void mockDestroyDevice(VkDevice device, const VkAllocationCallbacks *c)
{
    mock.objects--;
    vkDestroyDevice(device, c);
}

static VkBool32 complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         VkDebugUtilsMessageTypeFlagsEXT types,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    (void)fprintf(stderr, "%s\n", data->pMessage);
    mock.complaints++;
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
    VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    .pfnUserCallback = complain,
};

static VkDebugUtilsMessengerEXT messenger;

static VkResult create_validated_instance(const VkInstanceCreateInfo *asked, VkInstance *made)
{
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[8] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                 VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkValidationFeatureEnableEXT synchronization =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, NULL, 1,
                                              &synchronization};
    VkInstanceCreateInfo info = *asked;
    for (uint32_t i = 0; i < asked->enabledExtensionCount; i++)
        extensions[2 + i] = asked->ppEnabledExtensionNames[i];
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount += 2;
    info.ppEnabledExtensionNames = extensions;
    VkResult result = vkCreateInstance(&info, NULL, made);
    if (result != VK_SUCCESS)
        return result;
    PFN_vkVoidFunction create = vkGetInstanceProcAddr(*made, "vkCreateDebugUtilsMessengerEXT");
    return ((PFN_vkCreateDebugUtilsMessengerEXT)create)(*made, &messenger_info, NULL, &messenger);
}

static VkResult mockCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *c,
                                   VkInstance *made)
{
    return MAKE(made, mock.validates ? create_validated_instance(info, made)
                                     : vkCreateInstance(info, c, made));
}

static void mockDestroyInstance(VkInstance instance, const VkAllocationCallbacks *c)
{
    if (mock.validates) {
        PFN_vkVoidFunction destroy =
            vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(instance, messenger, NULL);
    }
    mock.objects--;
    vkDestroyInstance(instance, c);
}

static VkResult mockEnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                       uint32_t *count,
                                                       VkExtensionProperties *found)
{
    VkResult result = injected_failure();
    if (result == VK_SUCCESS && !mock.is_vulkan_1_0)
        return vkEnumerateDeviceExtensionProperties(physical, layer, count, found);
    *count = 0;
    return result;
}

static void mockGetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                            VkPhysicalDeviceProperties *properties)
{
    vkGetPhysicalDeviceProperties(physical, properties);
    if (mock.is_discrete)
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (mock.binding_range)
        properties->limits.maxStorageBufferRange = mock.binding_range;
    if (mock.grid_limit)
        properties->limits.maxComputeWorkGroupCount[0] = mock.grid_limit;
    if (mock.is_unknown)
        memcpy(properties->deviceName, "unknown", sizeof "unknown");
    if (mock.change_limits)
        mock.change_limits(&properties->limits);
}

static void mockGetPhysicalDeviceProperties2KHR(VkPhysicalDevice physical,
                                                VkPhysicalDeviceProperties2 *properties)
{
    vkGetPhysicalDeviceProperties2(physical, properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext)
        if (mock.buffer_size &&
            link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES)
            ((VkPhysicalDeviceMaintenance4Properties *)link)->maxBufferSize = mock.buffer_size;
}

static void mockGetPhysicalDeviceFeatures2KHR(VkPhysicalDevice physical,
                                              VkPhysicalDeviceFeatures2 *features)
{
    vkGetPhysicalDeviceFeatures2(physical, features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext)
        if (mock.lacks_full_subgroups &&
            link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES)
            ((VkPhysicalDeviceSubgroupSizeControlFeatures *)link)->computeFullSubgroups = VK_FALSE;
}

static VkResult mockQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                                VkFence fence)
{
    VkResult result = mock.is_lost ? VK_ERROR_DEVICE_LOST : injected_failure();
    mock.submits++;
    return result ? result : vkQueueSubmit(queue, count, info, fence);
}

static VkResult mockWaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                                  VkBool32 all, uint64_t timeout)
{
    VkResult result = mock.is_lost ? VK_ERROR_DEVICE_LOST : injected_failure();
    return result            ? result
           : mock.is_stalled ? VK_TIMEOUT
                             : vkWaitForFences(device, count, fences, all, timeout);
}

static void mockCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                                   VkPipelineStageFlags after, VkDependencyFlags flags,
                                   uint32_t memory_count, const VkMemoryBarrier *memory,
                                   uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                   uint32_t image_count, const VkImageMemoryBarrier *images)
{
    mock.barriers++;
    vkCmdPipelineBarrier(commands, before, after, flags, memory_count, memory, buffer_count,
                         buffers, image_count, images);
}

static void mockCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                              const VkBufferCopy *regions)
{
    mock.copies++;
    vkCmdCopyBuffer(commands, from, to, count, regions);
}

static PFN_vkVoidFunction mockGetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction find_mock(const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } mocks[] = {
#define ROW(name) {"vk" #name, (PFN_vkVoidFunction)mock##name},
#define PLAIN_ROW(name, ...) ROW(name)
#define KIND_ROWS(kind) ROW(Create##kind) ROW(Destroy##kind)
        /* clang-format off */
        EACH_PLAIN_CALL(PLAIN_ROW) EACH_KIND(KIND_ROWS) KIND_ROWS(Instance) KIND_ROWS(Device)
        ROW(CreateComputePipelines) ROW(DestroyPipeline) ROW(AllocateMemory) ROW(FreeMemory)
        ROW(EnumerateDeviceExtensionProperties) ROW(GetPhysicalDeviceProperties) ROW(QueueSubmit)
        ROW(WaitForFences) ROW(CmdPipelineBarrier) ROW(CmdCopyBuffer) ROW(GetDeviceProcAddr)
        ROW(GetPhysicalDeviceMemoryProperties) ROW(GetBufferMemoryRequirements)
        ROW(GetPhysicalDeviceQueueFamilyProperties) ROW(GetQueryPoolResults)
        ROW(GetPhysicalDeviceProperties2KHR) ROW(GetPhysicalDeviceFeatures2KHR)
        /* clang-format on */
    };
    for (size_t i = 0; i < TUFF_COUNT(mocks); i++)
        if (strcmp(name, mocks[i].name) == 0)
            return mocks[i].function;
    return NULL;
}

static PFN_vkVoidFunction mockGetDeviceProcAddr(VkDevice device, const char *name)
{
    PFN_vkVoidFunction function = find_mock(name);
    return function ? function : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction mock_get_instance_proc_addr(VkInstance instance, const char *name)
{
    if (mock.is_vulkan_1_0 &&
        (strcmp(name, "vkEnumerateInstanceVersion") == 0 || strstr(name, "2KHR")))
        return NULL;
    PFN_vkVoidFunction function = find_mock(name);
    return function ? function : vkGetInstanceProcAddr(instance, name);
}
