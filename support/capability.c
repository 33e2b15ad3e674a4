/* The table of SPIR-V capabilities and extensions. */
#include "support/capability.h"

#include <string.h>

#define NEVER UINT32_MAX
#define SINCE(minor) TUFF_VERSION(1, minor)
#define CORE(name, feature)                                         \
    {                                                               \
        SpvCapability##name, #name, TUFF_FEATURE_##feature, NULL, 0 \
    }
#define EXTENDED(name, feature, extension, core_version)                                    \
    {                                                                                       \
        SpvCapability##name, #name, TUFF_FEATURE_##feature, "SPV_" #extension, core_version \
    }
#define FLOAT_CONTROL(name)                                                  \
    EXTENDED(name, shader##name##Float32, KHR_float_controls, SINCE(4)),     \
        EXTENDED(name, shader##name##Float16, KHR_float_controls, SINCE(4)), \
        EXTENDED(name, shader##name##Float64, KHR_float_controls, SINCE(4))
#define INDEXING(kind)                                                                 \
    CORE(kind##ArrayDynamicIndexing, shader##kind##ArrayDynamicIndexing),              \
        EXTENDED(kind##ArrayNonUniformIndexing, shader##kind##ArrayNonUniformIndexing, \
                 EXT_descriptor_indexing, SINCE(5))

static const tuff_capability capabilities[] = {
    CORE(Shader, none),
    CORE(Matrix, none),
    CORE(ImageQuery, none),
    CORE(Int8, shaderInt8),
    CORE(Int16, shaderInt16),
    CORE(Int64, shaderInt64),
    CORE(Float16, shaderFloat16),
    CORE(Float64, shaderFloat64),
    CORE(Int64Atomics, shaderBufferInt64Atomics),
    CORE(Int64Atomics, shaderSharedInt64Atomics),
    CORE(StorageImageExtendedFormats, shaderStorageImageExtendedFormats),
    CORE(StorageImageReadWithoutFormat, shaderStorageImageReadWithoutFormat),
    CORE(StorageImageWriteWithoutFormat, shaderStorageImageWriteWithoutFormat),
    CORE(GroupNonUniform, subgroupBasic),
    CORE(GroupNonUniformVote, subgroupVote),
    CORE(GroupNonUniformArithmetic, subgroupArithmetic),
    CORE(GroupNonUniformBallot, subgroupBallot),
    CORE(GroupNonUniformShuffle, subgroupShuffle),
    CORE(GroupNonUniformShuffleRelative, subgroupShuffleRelative),
    CORE(GroupNonUniformClustered, subgroupClustered),
    CORE(GroupNonUniformQuad, subgroupQuad),
    EXTENDED(GroupNonUniformRotateKHR, shaderSubgroupRotate, KHR_subgroup_rotate, NEVER),
    EXTENDED(StorageBuffer8BitAccess, storageBuffer8BitAccess, KHR_8bit_storage, SINCE(5)),
    EXTENDED(UniformAndStorageBuffer8BitAccess, uniformAndStorageBuffer8BitAccess, KHR_8bit_storage,
             SINCE(5)),
    EXTENDED(StoragePushConstant8, storagePushConstant8, KHR_8bit_storage, SINCE(5)),
    EXTENDED(StorageBuffer16BitAccess, storageBuffer16BitAccess, KHR_16bit_storage, SINCE(3)),
    EXTENDED(StorageUniform16, uniformAndStorageBuffer16BitAccess, KHR_16bit_storage, SINCE(3)),
    EXTENDED(StoragePushConstant16, storagePushConstant16, KHR_16bit_storage, SINCE(3)),
    EXTENDED(VariablePointersStorageBuffer, variablePointersStorageBuffer, KHR_variable_pointers,
             SINCE(3)),
    EXTENDED(VariablePointers, variablePointers, KHR_variable_pointers, SINCE(3)),
    EXTENDED(WorkgroupMemoryExplicitLayoutKHR, workgroupMemoryExplicitLayout,
             KHR_workgroup_memory_explicit_layout, NEVER),
    EXTENDED(PhysicalStorageBufferAddresses, bufferDeviceAddress, KHR_physical_storage_buffer,
             SINCE(5)),
    EXTENDED(VulkanMemoryModel, vulkanMemoryModel, KHR_vulkan_memory_model, SINCE(5)),
    EXTENDED(VulkanMemoryModelDeviceScope, vulkanMemoryModelDeviceScope, KHR_vulkan_memory_model,
             SINCE(5)),
    FLOAT_CONTROL(SignedZeroInfNanPreserve),
    FLOAT_CONTROL(DenormPreserve),
    FLOAT_CONTROL(DenormFlushToZero),
    FLOAT_CONTROL(RoundingModeRTE),
    FLOAT_CONTROL(RoundingModeRTZ),
    INDEXING(StorageBuffer),
    INDEXING(UniformBuffer),
    INDEXING(SampledImage),
    INDEXING(StorageImage),
    EXTENDED(ShaderNonUniform, shaderStorageBufferArrayNonUniformIndexing, EXT_descriptor_indexing,
             SINCE(5)),
    EXTENDED(ShaderNonUniform, shaderSampledImageArrayNonUniformIndexing, EXT_descriptor_indexing,
             SINCE(5)),
    EXTENDED(ShaderNonUniform, shaderStorageImageArrayNonUniformIndexing, EXT_descriptor_indexing,
             SINCE(5)),
    EXTENDED(ShaderNonUniform, shaderUniformBufferArrayNonUniformIndexing, EXT_descriptor_indexing,
             SINCE(5)),
    EXTENDED(RuntimeDescriptorArray, runtimeDescriptorArray, EXT_descriptor_indexing, SINCE(5)),
    EXTENDED(DotProduct, shaderIntegerDotProduct, KHR_integer_dot_product, SINCE(6)),
    EXTENDED(DotProductInputAll, shaderIntegerDotProduct, KHR_integer_dot_product, SINCE(6)),
    EXTENDED(DotProductInput4x8Bit, shaderIntegerDotProduct, KHR_integer_dot_product, SINCE(6)),
    EXTENDED(DotProductInput4x8BitPacked, shaderIntegerDotProduct, KHR_integer_dot_product,
             SINCE(6)),
    EXTENDED(AtomicFloat32AddEXT, shaderBufferFloat32AtomicAdd, EXT_shader_atomic_float_add, NEVER),
    EXTENDED(AtomicFloat32AddEXT, shaderSharedFloat32AtomicAdd, EXT_shader_atomic_float_add, NEVER),
    EXTENDED(AtomicFloat64AddEXT, shaderBufferFloat64AtomicAdd, EXT_shader_atomic_float_add, NEVER),
    EXTENDED(AtomicFloat64AddEXT, shaderSharedFloat64AtomicAdd, EXT_shader_atomic_float_add, NEVER),
    EXTENDED(AtomicFloat32MinMaxEXT, shaderBufferFloat32AtomicMinMax,
             EXT_shader_atomic_float_min_max, NEVER),
    EXTENDED(AtomicFloat32MinMaxEXT, shaderSharedFloat32AtomicMinMax,
             EXT_shader_atomic_float_min_max, NEVER),
#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
    EXTENDED(CooperativeMatrixKHR, cooperativeMatrix, KHR_cooperative_matrix, NEVER),
#endif
#ifdef TUFF_HAVE_BFLOAT16
    EXTENDED(BFloat16TypeKHR, shaderBFloat16Type, KHR_bfloat16, NEVER),
    EXTENDED(BFloat16CooperativeMatrixKHR, shaderBFloat16CooperativeMatrix, KHR_bfloat16, NEVER),
#endif
#ifdef TUFF_HAVE_FLOAT_CONTROLS2
    EXTENDED(FloatControls2, shaderFloatControls2, KHR_float_controls2, NEVER),
#endif
#ifdef TUFF_HAVE_FMA
    EXTENDED(FMAKHR, shaderFmaFloat32, KHR_fma, NEVER),
    EXTENDED(FMAKHR, shaderFmaFloat16, KHR_fma, NEVER),
    EXTENDED(FMAKHR, shaderFmaFloat64, KHR_fma, NEVER),
#endif
};

/* Extensions that bring no capability. */
static const struct {
    const char *name;
    tuff_feature feature;
} extensions[] = {
    {"SPV_KHR_storage_buffer_storage_class", TUFF_FEATURE_storageBufferStorageClass},
    {"SPV_KHR_subgroup_uniform_control_flow", TUFF_FEATURE_shaderSubgroupUniformControlFlow},
    {"SPV_KHR_maximal_reconvergence", TUFF_FEATURE_shaderMaximalReconvergence},
};

const tuff_capability *tuff_capability_find(const tuff_target *target, SpvCapability code)
{
    const tuff_capability *first = NULL;
    for (size_t i = 0; i < TUFF_COUNT(capabilities); i++) {
        if (capabilities[i].code != code)
            continue;
        if (tuff_target_has(target, capabilities[i].feature))
            return &capabilities[i];
        if (!first)
            first = &capabilities[i];
    }
    return first;
}

const char *tuff_capability_extension(const tuff_capability *capability, uint32_t spirv_version)
{
    return spirv_version < capability->core_version ? capability->extension : NULL;
}

tuff_feature tuff_extension_feature(const char *extension)
{
    for (size_t i = 0; i < TUFF_COUNT(extensions); i++)
        if (strcmp(extension, extensions[i].name) == 0)
            return extensions[i].feature;
    return TUFF_FEATURE_none;
}

/* A capability that became core is also known by its old name, which ends in KHR or EXT. */
static bool is_name_of(const char *known, const char *name, size_t length)
{
    size_t stem = strlen(known);
    if (length < stem || memcmp(name, known, stem) != 0)
        return false;
    return length == stem || (length == stem + 3 && (memcmp(name + stem, "KHR", 3) == 0 ||
                                                     memcmp(name + stem, "EXT", 3) == 0));
}

bool tuff_target_declare(tuff_target *target, const char *name, size_t length)
{
    if (is_name_of("ShaderNonUniform", name, length))
        return true; /* it does not say of which kind of resource */
    bool is_known = false;
    for (size_t i = 0; i < TUFF_COUNT(capabilities); i++)
        if (is_name_of(capabilities[i].name, name, length)) {
            tuff_target_set(target, capabilities[i].feature, true);
            is_known = true;
        }
    for (size_t i = 0; i < TUFF_COUNT(extensions); i++)
        if (is_name_of(extensions[i].name, name, length)) {
            tuff_target_set(target, extensions[i].feature, true);
            is_known = true;
        }
    return is_known;
}

void tuff_target_limit_to_build(tuff_target *target)
{
#ifndef TUFF_HAVE_COOPERATIVE_MATRIX
    target->cooperativeMatrix = false;
#endif
#ifndef TUFF_HAVE_BFLOAT16
    target->shaderBFloat16Type = false;
#endif
#ifndef TUFF_HAVE_FLOAT_CONTROLS2 /* these two came in one release */
    target->shaderFloatControls2 = target->shaderMaximalReconvergence = false;
#endif
#ifndef TUFF_HAVE_FMA
    target->shaderFmaFloat16 = target->shaderFmaFloat32 = target->shaderFmaFloat64 = false;
#endif
    tuff_target_settle(target);
}
