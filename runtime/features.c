/* A target is always read from the VkDeviceCreateInfo that made the device, ours or an
 * application's, so it cannot claim a feature that is not enabled. */
#include "runtime/features.h"

#include "runtime/workarounds.h"

#include <string.h>

enum { NEVER = 255, MOST_OFFERED_SHAPES = 256 };
enum { AMD_VENDOR = 0x1002, NVIDIA_VENDOR = 0x10de, ARM_VENDOR = 0x13b5 };

/* The members are the sources that support/target.def names. */
typedef struct tuff_vk_features {
    VkPhysicalDeviceFeatures core;
#define GROUP(member, type, ...) VkPhysicalDevice##type member;
#define ABSENT(member, ...)   \
    struct {                  \
        VkBool32 __VA_ARGS__; \
    } member;
#include "runtime/features.def"
    VkPhysicalDeviceFloatControlsProperties float_controls;
    struct {
        VkBool32 index64, storageBufferStorageClass, cpuDevice;
        VkBool32 denormBehaviorIndependence, roundingModeIndependence, packHalfRoundsToEven;
        VkBool32 subgroupBasic, subgroupVote, subgroupArithmetic, subgroupBallot, subgroupShuffle;
        VkBool32 subgroupShuffleRelative, subgroupClustered, subgroupQuad;
#define TUFF_FAULT(name, ...) VkBool32 name;
#include "support/target.def"
    } derived;
} tuff_vk_features;

/* The same for limits. */
typedef struct limit_sources {
    VkPhysicalDeviceLimits limits;
    struct {
        uint32_t subgroupSize, minSubgroupSize, maxSubgroupSize, shaderCoreCount;
    } derived;
} limit_sources;

typedef struct group {
    const char *extension;
    uint8_t possible, core;
    uint16_t offset, size;
    VkStructureType type;
    VkStructureType merged_type; /* of the struct that holds all of a version's features */
    uint16_t merged_offset;
} group;

static const group groups[] = {
#define ROW(member, type, structure, extension, possible, core)           \
    "VK_" #extension, possible, core, offsetof(tuff_vk_features, member), \
        sizeof(VkPhysicalDevice##type), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##structure
#define GROUP(...) {ROW(__VA_ARGS__, NEVER), VK_STRUCTURE_TYPE_MAX_ENUM, 0},
#define PROMOTED(member, type, structure, extension, possible, core, first) \
    {ROW(member, type, structure, extension, possible, core),               \
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_##core##_FEATURES,          \
     offsetof(VkPhysicalDeviceVulkan1##core##Features, first)},
#include "runtime/features.def"
};

static const uint16_t feature_offsets[TUFF_FEATURE_COUNT] = {
    0,
#define TUFF_FEATURE(name, source, ...) offsetof(tuff_vk_features, source.name),
#include "support/target.def"
};

/* Extensions that have no feature struct. */
enum { STORAGE_CLASS, MAINTENANCE3, FLOAT_CONTROLS, SPIRV_1_4, PUSH_DESCRIPTOR, PORTABILITY };
static const group plain_extensions[] = {
    [STORAGE_CLASS] = {VK_KHR_STORAGE_BUFFER_STORAGE_CLASS_EXTENSION_NAME, 0, 1},
    [MAINTENANCE3] = {VK_KHR_MAINTENANCE_3_EXTENSION_NAME, 0, 1},
    [FLOAT_CONTROLS] = {VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, 0, 2},
    [SPIRV_1_4] = {VK_KHR_SPIRV_1_4_EXTENSION_NAME, 1, 2},
    [PUSH_DESCRIPTOR] = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, 0, NEVER},
    [PORTABILITY] = {"VK_KHR_portability_subset", 0, NEVER},
};

static void *at_offset(tuff_vk_features *features, size_t offset)
{
    return (char *)features + offset;
}

static void link_after(void *head, void *added)
{
    VkBaseOutStructure *first = head, *second = added;
    second->pNext = first->pNext;
    first->pNext = second;
}

static unsigned usable_minor(const tuff_vulkan_driver *vk,
                             const VkPhysicalDeviceProperties *properties)
{
    int64_t both = tuff_min(VK_API_VERSION_MINOR(vk->api_version),
                            VK_API_VERSION_MINOR(properties->apiVersion));
    return (unsigned)tuff_min(both, TUFF_LAST_VULKAN_MINOR);
}

static bool is_enabled(const group *g, const VkDeviceCreateInfo *info, unsigned minor)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], g->extension) == 0)
            return true;
    return minor >= g->core;
}

static void read_enabled_features(tuff_vk_features *features, const VkDeviceCreateInfo *info)
{
    const size_t header = sizeof(VkBaseInStructure);
    if (info->pEnabledFeatures)
        features->core = *info->pEnabledFeatures;
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
            features->core = ((const VkPhysicalDeviceFeatures2 *)link)->features;
        for (const group *g = groups; g < groups + TUFF_COUNT(groups); g++) {
            size_t first = link->sType == g->type ? header : g->merged_offset;
            if (link->sType == g->type || link->sType == g->merged_type)
                memcpy(at_offset(features, g->offset + header), (const char *)link + first,
                       g->size - header);
        }
    }
}

static void derive_subgroups(tuff_vk_features *features,
                             const VkPhysicalDeviceSubgroupProperties *subgroups)
{
    bool can_compute = subgroups->supportedStages & VK_SHADER_STAGE_COMPUTE_BIT;
    VkSubgroupFeatureFlags bits = can_compute ? subgroups->supportedOperations : 0;
    features->derived.subgroupBasic = bits & VK_SUBGROUP_FEATURE_BASIC_BIT;
    features->derived.subgroupVote = bits & VK_SUBGROUP_FEATURE_VOTE_BIT;
    features->derived.subgroupArithmetic = bits & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    features->derived.subgroupBallot = bits & VK_SUBGROUP_FEATURE_BALLOT_BIT;
    features->derived.subgroupShuffle = bits & VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    features->derived.subgroupShuffleRelative = bits & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    features->derived.subgroupClustered = bits & VK_SUBGROUP_FEATURE_CLUSTERED_BIT;
    features->derived.subgroupQuad = bits & VK_SUBGROUP_FEATURE_QUAD_BIT;
}

/* Kernels run at the device's usual size if it has no other, or can be held to it. */
static void derive_subgroup_sizes(tuff_abilities *abilities, limit_sources *sources, uint32_t usual,
                                  const VkPhysicalDeviceSubgroupSizeControlProperties *control,
                                  bool has_control)
{
    uint32_t least = control->minSubgroupSize ? control->minSubgroupSize : usual;
    uint32_t most = control->maxSubgroupSize ? control->maxSubgroupSize : usual;
    if (has_control && least != most &&
        control->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)
        abilities->pinned_subgroups = control->maxComputeWorkgroupSubgroups;
    sources->derived.subgroupSize = least == most || abilities->pinned_subgroups ? usual : 0;
    sources->derived.minSubgroupSize = least ? least : 1;
    sources->derived.maxSubgroupSize = most ? most : 128;
}

static tuff_known_driver identify(const VkPhysicalDeviceProperties *device,
                                  const VkPhysicalDeviceDriverProperties *driver)
{
    if (driver->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY ||
        (driver->driverID == 0 && device->vendorID == NVIDIA_VENDOR))
        return TUFF_DRIVER_NVIDIA;
    if (strstr(device->deviceName, "SwiftShader"))
        return TUFF_DRIVER_SWIFTSHADER;
    if (!tuff_is_lavapipe(device->deviceName))
        return TUFF_DRIVER_OTHER;
    bool is_fixed = device->driverVersion >= VK_MAKE_API_VERSION(0, 26, 2, 0);
    return is_fixed ? TUFF_DRIVER_MESA : TUFF_DRIVER_MESA_22;
}

/* Only vendors' extensions tell it. A driver passes over a struct that it does not know. */
static uint32_t count_cores(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                            uint32_t vendor)
{
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        TUFF_VK(PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        TUFF_VK(PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)};
    VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM arm = {
        TUFF_VK(PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM)};
    VkPhysicalDeviceProperties2 all = {TUFF_VK(PHYSICAL_DEVICE_PROPERTIES_2)};
    all.pNext = vendor == NVIDIA_VENDOR ? (void *)&nvidia
                : vendor == AMD_VENDOR  ? (void *)&amd
                : vendor == ARM_VENDOR  ? (void *)&arm
                                        : NULL;
    if (all.pNext && vk->GetPhysicalDeviceProperties2)
        vk->GetPhysicalDeviceProperties2(physical, &all);
    return nvidia.shaderSMCount + amd.activeComputeUnitCount + arm.shaderCoreCount;
}

static void read_properties(tuff_abilities *abilities, tuff_vk_features *features,
                            limit_sources *sources, const tuff_vulkan_driver *vk,
                            VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
    unsigned minor = usable_minor(vk, &abilities->properties);
    VkPhysicalDeviceProperties2 all = {TUFF_VK(PHYSICAL_DEVICE_PROPERTIES_2)};
    VkPhysicalDeviceSubgroupProperties subgroups = {TUFF_VK(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
    VkPhysicalDeviceSubgroupSizeControlProperties control = {
        TUFF_VK(PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES)};
    VkPhysicalDevicePushDescriptorPropertiesKHR push = {
        TUFF_VK(PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR)};
    VkPhysicalDeviceMaintenance3Properties sizes = {
        TUFF_VK(PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES), .maxMemoryAllocationSize = UINT64_MAX};
    VkPhysicalDeviceFloatControlsProperties floats = {
        TUFF_VK(PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES)};
    VkPhysicalDeviceDriverProperties driver = {TUFF_VK(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
    VkPhysicalDeviceMaintenance4Properties buffers = {
        TUFF_VK(PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES), .maxBufferSize = UINT64_MAX};
    if (minor >= 1)
        link_after(&all, &subgroups);
    if (minor >= 2)
        link_after(&all, &driver);
    if (minor >= 3 || features->maintenance4.maintenance4)
        link_after(&all, &buffers);
    if (minor >= 3 || features->size_control.subgroupSizeControl)
        link_after(&all, &control);
    if (is_enabled(&plain_extensions[PUSH_DESCRIPTOR], info, minor))
        link_after(&all, &push);
    if (is_enabled(&plain_extensions[MAINTENANCE3], info, minor))
        link_after(&all, &sizes);
    if (is_enabled(&plain_extensions[FLOAT_CONTROLS], info, minor))
        link_after(&all, &floats);
    if (vk->GetPhysicalDeviceProperties2)
        vk->GetPhysicalDeviceProperties2(physical, &all);

    abilities->push_descriptors = push.maxPushDescriptors;
    abilities->largest_allocation = sizes.maxMemoryAllocationSize;
    abilities->largest_buffer = buffers.maxBufferSize;
    sources->derived.shaderCoreCount = count_cores(vk, physical, abilities->properties.vendorID);
    features->derived.cpuDevice = abilities->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    features->float_controls = floats;
    features->derived.denormBehaviorIndependence =
        floats.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    features->derived.roundingModeIndependence =
        floats.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    features->derived.storageBufferStorageClass =
        is_enabled(&plain_extensions[STORAGE_CLASS], info, minor);
    tuff_known_driver known = abilities->driver = identify(&abilities->properties, &driver);
    features->derived.packHalfRoundsToEven = known == TUFF_DRIVER_NVIDIA;
#define TUFF_FAULT(name, ...) \
    features->derived.name = tuff_fault_of(TUFF_FEATURE_##name)->drivers & known;
#include "support/target.def"
    derive_subgroups(features, &subgroups);
    derive_subgroup_sizes(abilities, sources, subgroups.subgroupSize, &control,
                          features->size_control.subgroupSizeControl);
}

#ifdef VK_KHR_cooperative_matrix
static bool find_matrix_type(VkComponentTypeKHR component, tuff_matrix_type *type)
{
    static const VkComponentTypeKHR components[TUFF_MATRIX_TYPE_COUNT] = {
        [TUFF_MATRIX_F16] = VK_COMPONENT_TYPE_FLOAT16_KHR,
        [TUFF_MATRIX_F32] = VK_COMPONENT_TYPE_FLOAT32_KHR,
        [TUFF_MATRIX_F64] = VK_COMPONENT_TYPE_FLOAT64_KHR,
        [TUFF_MATRIX_S8] = VK_COMPONENT_TYPE_SINT8_KHR,
        [TUFF_MATRIX_S16] = VK_COMPONENT_TYPE_SINT16_KHR,
        [TUFF_MATRIX_S32] = VK_COMPONENT_TYPE_SINT32_KHR,
        [TUFF_MATRIX_U8] = VK_COMPONENT_TYPE_UINT8_KHR,
        [TUFF_MATRIX_U16] = VK_COMPONENT_TYPE_UINT16_KHR,
        [TUFF_MATRIX_U32] = VK_COMPONENT_TYPE_UINT32_KHR,
#ifdef VK_KHR_shader_bfloat16
        [TUFF_MATRIX_BF16] = VK_COMPONENT_TYPE_BFLOAT16_KHR,
#endif
    };
    for (*type = 0; *type < TUFF_MATRIX_TYPE_COUNT; ++*type)
        if (components[*type] == component)
            return true;
    return false;
}

static tuff_status read_matrix_shapes(tuff_target *target, const tuff_vulkan_driver *vk,
                                      VkPhysicalDevice physical, tuff_failure *failure)
{
    const char *call = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR get_shapes =
        (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)vk->GetInstanceProcAddr(vk->instance,
                                                                                       call);
    VkCooperativeMatrixPropertiesKHR offered[MOST_OFFERED_SHAPES];
    uint32_t count = MOST_OFFERED_SHAPES;
    for (uint32_t i = 0; i < count; i++)
        offered[i] = (VkCooperativeMatrixPropertiesKHR){TUFF_VK(COOPERATIVE_MATRIX_PROPERTIES_KHR)};
    tuff_status status = tuff_driver_status(get_shapes(physical, &count, offered), call, failure);
    for (uint32_t i = 0; status == TUFF_OK && i < count; i++) {
        const VkCooperativeMatrixPropertiesKHR *p = &offered[i];
        tuff_matrix_shape shape = {.m = p->MSize, .n = p->NSize, .k = p->KSize};
        if (p->scope == VK_SCOPE_SUBGROUP_KHR && !p->saturatingAccumulation &&
            find_matrix_type(p->AType, &shape.a) && find_matrix_type(p->BType, &shape.b) &&
            find_matrix_type(p->CType, &shape.c) && find_matrix_type(p->ResultType, &shape.result))
            tuff_target_add_matrix_shape(target, shape);
    }
    return status;
}
#endif

tuff_status tuff_abilities_read(tuff_abilities *abilities, const tuff_vulkan_driver *vk,
                                VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                tuff_failure *failure)
{
    memset(abilities, 0, sizeof *abilities);
    vk->GetPhysicalDeviceProperties(physical, &abilities->properties);
    tuff_vk_features features = {0};
    limit_sources sources = {.limits = abilities->properties.limits};
    read_enabled_features(&features, info);
    read_properties(abilities, &features, &sources, vk, physical, info);

    tuff_target *target = &abilities->target;
    unsigned minor = usable_minor(vk, &abilities->properties);
    target->vulkan_version = TUFF_VERSION(1, minor);
    target->spirv_version = tuff_spirv_version_of(target->vulkan_version);
    if (minor == 1 && is_enabled(&plain_extensions[SPIRV_1_4], info, minor))
        target->spirv_version = TUFF_VERSION(1, 4);
#define TUFF_FEATURE(name, source, ...) target->name = features.source.name != 0;
#define TUFF_LIMIT(name, source, ...) target->name = sources.source.name;
#define TUFF_AXES(name, source, ...) memcpy(target->name, sources.source.name, sizeof target->name);
#include "support/target.def"
    tuff_drop_faulty_abilities(target);
    tuff_target_settle(target);
#ifdef VK_KHR_cooperative_matrix
    if (target->cooperativeMatrix)
        return read_matrix_shapes(target, vk, physical, failure);
#endif
    (void)failure;
    return TUFF_OK;
}

/* A VkDeviceCreateInfo, with all that it points to. */
typedef struct request {
    VkDeviceCreateInfo info;
    const char *extensions[TUFF_COUNT(groups) + TUFF_COUNT(plain_extensions)];
    tuff_vk_features features;
} request;

/* Asks for the extension if it is offered and not yet core. False if it is not to be had. */
static bool request_extension(request *r, const group *g, const tuff_extensions *offered,
                              unsigned minor)
{
    if (minor >= g->core)
        return true;
    if (minor < g->possible || !tuff_extensions_include(offered, g->extension))
        return false;
    r->extensions[r->info.enabledExtensionCount++] = g->extension;
    return true;
}

static void link_group(void *head, tuff_vk_features *features, const group *g)
{
    VkBaseOutStructure *link = at_offset(features, g->offset);
    link->sType = g->type;
    link_after(head, link);
}

static void request_features(request *r, const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                             const tuff_extensions *offered)
{
    VkPhysicalDeviceProperties properties;
    vk->GetPhysicalDeviceProperties(physical, &properties);
    unsigned minor = usable_minor(vk, &properties);
    tuff_vk_features supported = {0};
    vk->GetPhysicalDeviceFeatures(physical, &supported.core);
    if (vk->GetPhysicalDeviceFeatures2) { /* which these extensions all depend on */
        VkPhysicalDeviceFeatures2 all = {TUFF_VK(PHYSICAL_DEVICE_FEATURES_2)};
        for (size_t i = 0; i < TUFF_COUNT(plain_extensions); i++)
            request_extension(r, &plain_extensions[i], offered, minor);
        for (const group *g = groups; g < groups + TUFF_COUNT(groups); g++) {
            if (request_extension(r, g, offered, minor)) {
                link_group(&all, &supported, g);
                link_group(&r->info, &r->features, g);
            }
        }
        vk->GetPhysicalDeviceFeatures2(physical, &all);
    }
    /* Some features that a target does not name, robust access above all, would cost speed. */
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        memcpy(at_offset(&r->features, feature_offsets[feature]),
               at_offset(&supported, feature_offsets[feature]), sizeof(VkBool32));
    /* With the model but not that scope, a device takes no atomic of a kernel that has neither. */
    if (!supported.memory_model.vulkanMemoryModelDeviceScope && !supported.matrix.cooperativeMatrix)
        r->features.memory_model.vulkanMemoryModel = VK_FALSE;
    /* But a CPU driver runs kernels in this process, where a stray store could land anywhere. */
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        r->features.core.robustBufferAccess = supported.core.robustBufferAccess;
}

tuff_status tuff_abilities_enable(tuff_abilities *abilities, const tuff_vulkan_driver *vk,
                                  VkPhysicalDevice physical, uint32_t queue_family,
                                  VkDevice *device, tuff_failure *failure)
{
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {TUFF_VK(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = queue_family, .queueCount = 1,
                                           .pQueuePriorities = &priority};
    request r = {.info = {TUFF_VK(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue, .ppEnabledExtensionNames = r.extensions,
                          .pEnabledFeatures = &r.features.core}};
    tuff_extensions offered;
    tuff_status status = tuff_driver_extensions(vk, physical, &offered, failure);
    if (status == TUFF_OK) {
        request_features(&r, vk, physical, &offered);
        status = tuff_abilities_read(abilities, vk, physical, &r.info, failure);
    }
    tuff_rt_free(vk->allocator, offered.items);
    if (status != TUFF_OK)
        return status;
    VkDevice made;
    VkResult result = vk->CreateDevice(physical, &r.info, NULL, &made);
    if (result == VK_SUCCESS)
        *device = made;
    return tuff_driver_status(result, "vkCreateDevice", failure);
}
