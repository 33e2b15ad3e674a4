/* Reads from a SPIR-V module what a host must know to launch one of its kernels. */
#ifndef TUFF_RUNTIME_REFLECT_H
#define TUFF_RUNTIME_REFLECT_H

#include "runtime/base.h"
#include "support/signature.h"
#include "support/target.h"

#include <spirv/unified1/spirv.h>

typedef struct tuff_spirv_code {
    const uint32_t *words;
    size_t count;
} tuff_spirv_code;

typedef struct tuff_spirv_instruction {
    const uint32_t *words;
    uint32_t count;
    SpvOp op;
} tuff_spirv_instruction;

static inline tuff_spirv_instruction tuff_instruction_at(tuff_spirv_code code, size_t at)
{
    uint32_t first = code.words[at];
    return (tuff_spirv_instruction){code.words + at, first >> SpvWordCountShift,
                                    first & SpvOpCodeMask};
}

/* 0 past its end. */
static inline uint32_t tuff_word(tuff_spirv_instruction in, uint32_t index)
{
    return index < in.count ? in.words[index] : 0;
}

/* Which word of an atomic is its scope, which its semantics follow; 0 for any other instruction. */
uint32_t tuff_atomic_scope_word(tuff_spirv_instruction in);

typedef struct tuff_descriptor_place {
    uint32_t set, binding;
    uint32_t element; /* TUFF_ABSENT unless it is a constant one of an array */
} tuff_descriptor_place;

/* An image and a separate sampler that the code uses together. */
typedef struct tuff_sampling {
    tuff_descriptor_place image, sampler;
} tuff_sampling;

typedef struct tuff_reflection {
    const uint32_t *entry_point; /* its instruction */
    const char *name;            /* in the code, as is the next */
    const char *signature_text;  /* NULL in another compiler's module */
    /* A tuff_parameter for each binding, in order. Its access is 0 if the kernel never uses it. */
    tuff_rt_list resources;
    tuff_rt_list samplings;
    uint32_t push_bytes;
    uint32_t workgroup_size[3], workgroup_bytes;
    bool uses_subgroups, uses_matrices, reads_subgroup_id, reads_subgroup_count;
    bool has_loops, has_fences; /* atomics and barriers count as those */
} tuff_reflection;

/* Finds, among modules that lie back to back, the one that holds the entry point (or the only one
 * there is, for NULL). Checks that all is made of whole instructions. */
tuff_status tuff_spirv_find_module(tuff_spirv_code all, const char *entry, tuff_spirv_code *module,
                                   const char **name, tuff_failure *failure);

/* Refuses the named kernel if the target lacks the feature. */
tuff_status tuff_spirv_require(const tuff_target *target, tuff_feature feature, const char *name,
                               tuff_failure *failure);

/* Adds a storage buffer that is read and written to set 0. False if there is no memory. */
bool tuff_reflection_add_buffer(tuff_reflection *reflection, const tuff_allocator *allocator,
                                uint32_t binding);
void tuff_reflection_release(tuff_reflection *reflection, const tuff_allocator *allocator);

/* Refuses a module that the target cannot run. The caller releases the reflection, in any case. */
tuff_status tuff_spirv_reflect(tuff_spirv_code module, const char *name, const tuff_target *target,
                               const tuff_allocator *allocator, tuff_reflection *reflection,
                               tuff_failure *failure);

#endif
