/* A layer between the runtime and the real driver. It counts calls, fails them on request, makes
 * the device look poorer than it is, and turns on synchronization validation. */
#ifndef TUFF_TEST_MOCK_VULKAN_H
#define TUFF_TEST_MOCK_VULKAN_H

#include "tuff/runtime_vulkan.h"

#include <stdatomic.h>

typedef struct mock_vulkan {
    bool validates;
    bool is_discrete;   /* so that memory is not unified */
    bool is_vulkan_1_0; /* with no extensions at all */
    bool has_full_heap; /* which is preferred to the real one */
    bool is_unknown;    /* by its name */
    bool lacks_full_subgroups;
    uint32_t grid_limit, binding_range, buffer_size;
    void (*change_limits)(VkPhysicalDeviceLimits *limits);
    uint64_t timestamp, timestamp_step; /* if the step is not 0, the counter has 36 bits */

    long failing_call; /* counted from 1 */
    VkResult failure;  /* a lost device stays lost */
    long failing_allocation;
    bool is_stalled; /* so that every wait times out */

    atomic_long calls, allocations;                 /* that could have failed */
    atomic_long objects, host_bytes, device_blocks; /* that are alive */
    atomic_long largest_allocation;                 /* on the host */
    atomic_long barriers, submits, full_heap_tries, copies, pipelines, warm_caches, integer_borders;
    atomic_long complaints; /* of the validation layer */
    atomic_bool is_lost;
} mock_vulkan;

/* Vulkan's functions take no context, so there is one mock for each test's process. */
extern mock_vulkan mock;
extern const tuff_allocator mock_allocator;

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL mock_get_instance_proc_addr(VkInstance instance,
                                                                     const char *name);

#endif
