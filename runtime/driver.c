/* Makes the instance, loads functions, and lists and chooses physical devices. */
#include "runtime/driver.h"

#include "support/target.h"
#include "support/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64, MOST_QUEUE_FAMILIES = 32 };

#define LOAD(vk, name, symbol) (PFN_vk##name)(vk)->GetInstanceProcAddr((vk)->instance, "vk" symbol)

typedef struct candidate {
    VkPhysicalDevice physical;
    uint32_t queue_family;
    VkPhysicalDeviceType type;
    uint64_t merit; /* its kind, and then its version of Vulkan */
} candidate;

typedef struct candidates {
    uint32_t count, best;
    candidate items[MOST_DEVICES];
} candidates;

static const struct {
    const char *name;
    int preference;
} device_kinds[] = {
    [VK_PHYSICAL_DEVICE_TYPE_OTHER] = {"other", 0},
    [VK_PHYSICAL_DEVICE_TYPE_CPU] = {"CPU", 1},
    [VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU] = {"virtual GPU", 2},
    [VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU] = {"integrated GPU", 3},
    [VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU] = {"discrete GPU", 4},
};

static tuff_status fail_no_driver(tuff_failure *failure)
{
    return TUFF_FAIL(failure, TUFF_NO_DEVICE,
                     "no Vulkan device was found; install your GPU's Vulkan driver, or lavapipe "
                     "(mesa-vulkan-drivers) to run on the CPU");
}

tuff_status tuff_driver_status(VkResult result, const char *call, tuff_failure *failure)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return TUFF_FAIL(failure, TUFF_NO_MEMORY, "out of host memory (in %s)", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return TUFF_FAIL(failure, TUFF_NO_MEMORY, "out of device memory (in %s)", call);
    case VK_ERROR_DEVICE_LOST:
        return TUFF_FAIL(failure, TUFF_DEVICE_LOST, "the device was lost (in %s)", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return fail_no_driver(failure);
    case VK_ERROR_LAYER_NOT_PRESENT:
        return TUFF_FAIL(failure, TUFF_NO_DEVICE, "a Vulkan layer that was asked for is missing");
    default:
        if (result >= VK_SUCCESS)
            return TUFF_OK;
        return TUFF_FAIL(failure, TUFF_INTERNAL, "the driver's %s failed with VkResult %d", call,
                         (int)result);
    }
}

static VkResult enumerate_extensions(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                                     tuff_extensions *list)
{
    if (physical)
        return vk->EnumerateDeviceExtensionProperties(physical, NULL, &list->count, list->items);
    PFN_vkEnumerateInstanceExtensionProperties enumerate =
        LOAD(vk, EnumerateInstanceExtensionProperties, "EnumerateInstanceExtensionProperties");
    return enumerate(NULL, &list->count, list->items);
}

tuff_status tuff_driver_extensions(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                                   tuff_extensions *extensions, tuff_failure *failure)
{
    *extensions = (tuff_extensions){0};
    VkResult result = enumerate_extensions(vk, physical, extensions);
    if (result == VK_SUCCESS) {
        extensions->items =
            tuff_rt_allocate(vk->allocator, extensions->count * sizeof *extensions->items);
        if (!extensions->items)
            return TUFF_FAIL_NO_MEMORY(failure);
        result = enumerate_extensions(vk, physical, extensions);
    }
    return tuff_driver_status(result, "the list of extensions", failure);
}

bool tuff_extensions_include(const tuff_extensions *extensions, const char *name)
{
    for (uint32_t i = 0; i < extensions->count; i++)
        if (strcmp(extensions->items[i].extensionName, name) == 0)
            return true;
    return false;
}

/* The latest version that the loader, these headers and tuff all know. */
static tuff_status find_api_version(tuff_vulkan_driver *vk, tuff_failure *failure)
{
    uint32_t version = VK_API_VERSION_1_0;
    PFN_vkEnumerateInstanceVersion enumerate =
        LOAD(vk, EnumerateInstanceVersion, "EnumerateInstanceVersion");
    VkResult result = enumerate ? enumerate(&version) : VK_SUCCESS;
    int64_t known =
        tuff_min(VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE), TUFF_LAST_VULKAN_MINOR);
    vk->api_version = VK_MAKE_API_VERSION(0, 1, tuff_min(VK_API_VERSION_MINOR(version), known), 0);
    return tuff_driver_status(result, "vkEnumerateInstanceVersion", failure);
}

static tuff_status create_instance(tuff_vulkan_driver *vk, const tuff_extensions *offered,
                                   tuff_failure *failure)
{
    const char *names[2];
    const VkApplicationInfo application = {TUFF_VK(APPLICATION_INFO), .pEngineName = "tuff",
                                           .apiVersion = vk->api_version};
    VkInstanceCreateInfo info = {TUFF_VK(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                                 .ppEnabledExtensionNames = names};
    if (tuff_extensions_include(offered, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME))
        names[info.enabledExtensionCount++] =
            VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    if (tuff_extensions_include(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        names[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR; /* or MoltenVK is hidden */
    }
    VkInstance instance;
    PFN_vkCreateInstance create = LOAD(vk, CreateInstance, "CreateInstance");
    VkResult result = create(&info, NULL, &instance);
    if (result == VK_SUCCESS) {
        vk->instance = instance;
        vk->owns_instance = true;
    }
    return tuff_driver_status(result, "vkCreateInstance", failure);
}

static void load_instance(tuff_vulkan_driver *vk)
{
#define INSTANCE(name) vk->name = LOAD(vk, name, #name);
#include "runtime/driver.def"
    /* The extension's names serve Vulkan 1.0 devices too. They are NULL unless it is enabled. */
    vk->GetPhysicalDeviceFeatures2 =
        LOAD(vk, GetPhysicalDeviceFeatures2, "GetPhysicalDeviceFeatures2KHR");
    vk->GetPhysicalDeviceProperties2 =
        LOAD(vk, GetPhysicalDeviceProperties2, "GetPhysicalDeviceProperties2KHR");
    if (!vk->GetPhysicalDeviceFeatures2 && vk->api_version >= VK_API_VERSION_1_1) {
        vk->GetPhysicalDeviceFeatures2 =
            LOAD(vk, GetPhysicalDeviceFeatures2, "GetPhysicalDeviceFeatures2");
        vk->GetPhysicalDeviceProperties2 =
            LOAD(vk, GetPhysicalDeviceProperties2, "GetPhysicalDeviceProperties2");
    }
}

tuff_status tuff_driver_init(tuff_vulkan_driver *vk, const tuff_allocator *allocator,
                             const tuff_vulkan_options *options, tuff_failure *failure)
{
    *vk = (tuff_vulkan_driver){.allocator = allocator,
                               .GetInstanceProcAddr = options->get_instance_proc_addr};
    if (!vk->GetInstanceProcAddr)
        vk->GetInstanceProcAddr = vkGetInstanceProcAddr;
    tuff_status status = TUFF_OK;
    if (options->device) {
        vk->instance = options->instance;
        vk->api_version = options->api_version;
    } else {
        tuff_extensions offered;
        status = tuff_driver_extensions(vk, VK_NULL_HANDLE, &offered, failure);
        if (status == TUFF_OK)
            status = find_api_version(vk, failure);
        if (status == TUFF_OK)
            status = create_instance(vk, &offered, failure);
        tuff_rt_free(allocator, offered.items);
    }
    if (status == TUFF_OK)
        load_instance(vk);
    return status;
}

void tuff_driver_release(tuff_vulkan_driver *vk)
{
    if (vk->owns_instance)
        vk->DestroyInstance(vk->instance, NULL);
}

void tuff_driver_load_device(tuff_vulkan_driver *vk, VkDevice device)
{
#define DEVICE(name) vk->name = (PFN_vk##name)vk->GetDeviceProcAddr(device, "vk" #name);
#include "runtime/driver.def"
    if (!vk->GetBufferDeviceAddress)
        vk->GetBufferDeviceAddress = (PFN_vkGetBufferDeviceAddress)vk->GetDeviceProcAddr(
            device, "vkGetBufferDeviceAddressKHR");
}

bool tuff_driver_queue_family(const tuff_vulkan_driver *vk, VkPhysicalDevice physical,
                              uint32_t family, VkQueueFamilyProperties *properties)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    if (family < count)
        *properties = families[family];
    return family < count;
}

static void consider(const tuff_vulkan_driver *vk, VkPhysicalDevice physical, candidates *list)
{
    VkPhysicalDeviceProperties properties;
    vk->GetPhysicalDeviceProperties(physical, &properties);
    candidate c = {.physical = physical};
    if (properties.deviceType < TUFF_COUNT(device_kinds))
        c.type = properties.deviceType;
    c.merit = (uint64_t)device_kinds[c.type].preference << 32 |
              VK_API_VERSION_MINOR(properties.apiVersion);
    VkQueueFamilyProperties family;
    /* One that cannot draw is best: there NVIDIA runs more workgroups' shared memory in a core. */
    int best = 0;
    for (uint32_t i = 0; tuff_driver_queue_family(vk, physical, i, &family); i++) {
        int merit = !(family.queueFlags & VK_QUEUE_COMPUTE_BIT)                               ? 0
                    : family.queueFlags & VK_QUEUE_GRAPHICS_BIT || !family.timestampValidBits ? 1
                                                                                              : 2;
        c.queue_family = merit > best ? i : c.queue_family;
        best = merit > best ? merit : best;
    }
    if (best == 0)
        return;
    list->items[list->count] = c;
    if (c.merit > list->items[list->best].merit)
        list->best = list->count;
    list->count++;
}

static tuff_status find_candidates(const tuff_vulkan_driver *vk, candidates *list,
                                   tuff_failure *failure)
{
    VkPhysicalDevice all[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    list->count = list->best = 0;
    VkResult result = vk->EnumeratePhysicalDevices(vk->instance, &count, all);
    if (result == VK_ERROR_INITIALIZATION_FAILED) /* the loader's word for drivers with no device */
        return fail_no_driver(failure);
    if (result < VK_SUCCESS)
        return tuff_driver_status(result, "vkEnumeratePhysicalDevices", failure);
    for (uint32_t i = 0; i < count; i++)
        consider(vk, all[i], list);
    return list->count > 0 ? TUFF_OK : fail_no_driver(failure);
}

static bool contains_in_any_case(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

bool tuff_is_lavapipe(const char *device_name)
{
    return strstr(device_name, "llvmpipe"); /* as it calls itself */
}

static bool is_wanted(const char *wanted, uint32_t index, const char *name)
{
    /* Longer numbers, such as 4090, are parts of names. */
    if (strlen(wanted) <= 2 && wanted[strspn(wanted, "0123456789")] == '\0')
        return strtoul(wanted, NULL, 10) == index;
    return contains_in_any_case(name, wanted) ||
           (tuff_is_lavapipe(name) && contains_in_any_case("lavapipe", wanted));
}

tuff_status tuff_driver_choose(const tuff_vulkan_driver *vk, const char *wanted,
                               VkPhysicalDevice *chosen, uint32_t *queue_family,
                               tuff_failure *failure)
{
    candidates list;
    tuff_status status = find_candidates(vk, &list, failure);
    if (status != TUFF_OK)
        return status;
    char names[512];
    tuff_writer writer = tuff_writer_over(names, sizeof names);
    for (uint32_t i = 0; i < list.count; i++) {
        VkPhysicalDeviceProperties properties;
        vk->GetPhysicalDeviceProperties(list.items[i].physical, &properties);
        if (wanted && *wanted ? is_wanted(wanted, i, properties.deviceName) : i == list.best) {
            *chosen = list.items[i].physical;
            *queue_family = list.items[i].queue_family;
            return TUFF_OK;
        }
        tuff_writer_add(&writer, "%s%u: %s", i > 0 ? "; " : "", (unsigned)i, properties.deviceName);
    }
    return TUFF_FAIL(failure, TUFF_NO_DEVICE, "no device matches '%s'; the devices are %s", wanted,
                     names);
}

static uint64_t device_memory_bytes(const tuff_vulkan_driver *vk, VkPhysicalDevice physical)
{
    VkPhysicalDeviceMemoryProperties memory;
    vk->GetPhysicalDeviceMemoryProperties(physical, &memory);
    uint64_t largest = 0;
    for (const VkMemoryHeap *h = memory.memoryHeaps;
         h < memory.memoryHeaps + memory.memoryHeapCount; h++)
        if (h->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && h->size > largest)
            largest = h->size;
    return largest;
}

tuff_status tuff_device_list(void (*visit)(void *user, const tuff_device_info *info), void *user,
                             tuff_failure *failure)
{
    if (!visit)
        return TUFF_FAIL(failure, TUFF_INVALID, "the function to visit devices with is NULL");
    const tuff_allocator allocator = {0};
    tuff_vulkan_driver vk;
    candidates list;
    tuff_status status = tuff_driver_init(&vk, &allocator, &(tuff_vulkan_options){0}, failure);
    if (status == TUFF_OK)
        status = find_candidates(&vk, &list, failure);
    for (uint32_t i = 0; status == TUFF_OK && i < list.count; i++) {
        VkPhysicalDeviceProperties properties;
        vk.GetPhysicalDeviceProperties(list.items[i].physical, &properties);
        const tuff_device_info info = {
            .index = i,
            .name = properties.deviceName,
            .kind = device_kinds[list.items[i].type].name,
            .vulkan_major = VK_API_VERSION_MAJOR(properties.apiVersion),
            .vulkan_minor = VK_API_VERSION_MINOR(properties.apiVersion),
            .memory_bytes = device_memory_bytes(&vk, list.items[i].physical),
            .is_default = i == list.best,
        };
        visit(user, &info);
    }
    tuff_driver_release(&vk);
    return status;
}
