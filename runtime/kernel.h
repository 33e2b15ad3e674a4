/* A kernel: its code, its signature, its descriptor layout and the pipelines made from it. */
#ifndef TUFF_RUNTIME_KERNEL_H
#define TUFF_RUNTIME_KERNEL_H

#include "runtime/device.h"
#include "runtime/patch.h"

enum {
    TUFF_MOST_SETS = 32,
    TUFF_DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1 /* the last that tuff uses */
};

/* A binding that the kernel uses. A launch fills one array of descriptors for them all. */
typedef struct tuff_descriptor_slot {
    const tuff_parameter *declared; /* as the code has it */
    VkDescriptorType type;
    uint32_t first_descriptor, count;
} tuff_descriptor_slot;

/* How one of the signature's parameters reaches the kernel. */
typedef struct tuff_route {
    const tuff_descriptor_slot *slot; /* NULL if it has no binding that is used */
    unsigned access;                  /* 0 if it is not used */
    uint32_t specialization;          /* its place among a launch's values, or TUFF_ABSENT */
} tuff_route;

typedef struct tuff_pipeline {
    struct tuff_pipeline *next;
    VkPipeline handle;
    uint32_t specializations[];
} tuff_pipeline;

struct tuff_kernel {
    tuff_object object;
    XXH128_hash_t hash;
    tuff_kernel *next_in_bucket;

    tuff_spirv_code code;
    tuff_reflection reflection;
    tuff_patch patch;
    tuff_signature signature;
    void *signature_storage;
    bool is_foreign, prints;

    tuff_route *routes;
    uint32_t operand_count; /* the parameters, with each element of an array counted */
    tuff_descriptor_slot *slots;
    const tuff_descriptor_slot *constants_slot, *messages_slot;
    uint32_t slot_count, descriptor_count, descriptors_of_type[TUFF_DESCRIPTOR_TYPES];
    VkSpecializationMapEntry *specializations;
    uint32_t specialization_count, fast_specialization;

    bool pushes_descriptors;
    uint32_t set_count, push_bytes;
    VkDescriptorSetLayout set_layouts[TUFF_MOST_SETS];
    VkPipelineLayout layout;

    tuff_mutex build_lock;
    _Atomic(tuff_pipeline *) pipelines; /* only ever added to, so readers take no lock */
};

/* NULL if it is another kind of object. */
const tuff_kernel *tuff_as_kernel(const tuff_object *object);

void tuff_kernel_table_release(tuff_kernel_table *table);

/* kernel_layout.c: fills in all from `routes` to `layout`. */
tuff_status tuff_kernel_lay_out(tuff_kernel *kernel, tuff_failure *failure);

/* pipeline.c: finds the pipeline for these values of the specialization constants, or builds it. */
tuff_status tuff_kernel_pipeline(tuff_kernel *kernel, const uint32_t *specializations,
                                 VkPipeline *pipeline, tuff_failure *failure);

/* Refuses a kernel that needs `needed` of something, where the device's limit is lower. */
tuff_status tuff_kernel_check_limit(const tuff_kernel *kernel, uint64_t needed,
                                    const char *limit_name, uint32_t limit, tuff_failure *failure);

/* Checks what is known of the workgroup against the device; NULL stands for the least. */
tuff_status tuff_kernel_check_workgroup(const tuff_kernel *kernel, const uint32_t *specializations,
                                        uint32_t size[3], tuff_failure *failure);

#endif
