/* Reads from a SPIR-V module what a host must know to launch one of its kernels. */
#ifndef TUFF_RUNTIME_REFLECT_H
#define TUFF_RUNTIME_REFLECT_H

#include "runtime/base.h"
#include "support/signature.h"
#include "support/target.h"

typedef struct tuff_spirv_code {
    const uint32_t *words;
    size_t count;
} tuff_spirv_code;

typedef struct tuff_reflection {
    const char *name;           /* in the code, as is the next */
    const char *signature_text; /* NULL in another compiler's module */
    /* A tuff_parameter for each binding, in order. Its access is 0 if the kernel never uses it. */
    tuff_rt_list resources;
    uint32_t push_bytes;
    uint32_t workgroup_size[3], workgroup_bytes;
    bool uses_subgroups, uses_matrices;
} tuff_reflection;

/* Finds, among modules that lie back to back, the one that holds the entry point (or the only one
 * there is, for NULL). Checks that all is made of whole instructions. */
tuff_status tuff_spirv_find_module(tuff_spirv_code all, const char *entry, tuff_spirv_code *module,
                                   const char **name, tuff_failure *failure);

/* Refuses the named kernel if the target lacks the feature. */
tuff_status tuff_spirv_require(const tuff_target *target, tuff_feature feature, const char *name,
                               tuff_failure *failure);

/* Refuses a module that the target cannot run. The caller frees `resources.items`, in any case. */
tuff_status tuff_spirv_reflect(tuff_spirv_code module, const char *name, const tuff_target *target,
                               const tuff_allocator *allocator, tuff_reflection *reflection,
                               tuff_failure *failure);

#endif
