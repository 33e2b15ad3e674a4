/* What each thing in a module asks of the target. Nothing is declared that the target lacks. */
#include "backend/spirv/emitter.h"
#include "ir/kernel/descriptor.h"
#include "support/capability.h"

#include <string.h>

static void check_feature(tuff_emitter *e, tuff_feature feature, const char *what)
{
    if (!tuff_target_has(e->target, feature))
        tuff_lacks(e->module, e->op, tuff_feature_name(feature), what);
}

void tuff_need_feature(tuff_emitter *e, tuff_feature feature, const char *what)
{
    check_feature(e, feature, what);
    e->needs[feature] = true;
}

void tuff_need_extension(tuff_emitter *e, const char *extension)
{
    for (uint32_t i = 0; i < e->extensions.count; i++)
        if (strcmp(e->extensions.items[i], extension) == 0)
            return;
    check_feature(e, tuff_extension_feature(extension), extension);
    TUFF_PUSH(e->arena, &e->extensions, extension);
    tuff_put_string(e, TUFF_SECTION_EXTENSIONS, SpvOpExtension, 0, extension);
}

void tuff_need_capability(tuff_emitter *e, SpvCapability capability, const char *what)
{
    for (uint32_t i = 0; i < e->capabilities.count; i++)
        if (e->capabilities.items[i] == capability)
            return;
    const tuff_capability *row = tuff_capability_find(e->target, capability);
    check_feature(e, row->feature, what);
    TUFF_PUSH(e->arena, &e->capabilities, capability);
    tuff_put(e, TUFF_SECTION_CAPABILITIES, SpvOpCapability, TUFF_WORDS(capability));
    const char *extension = tuff_capability_extension(row, e->target->spirv_version);
    if (extension)
        tuff_need_extension(e, extension);
}

/* SPIR-V numbers the instructions of one capability in a run. */
static const struct {
    SpvOp first, last;
    SpvCapability capability;
} instruction_runs[] = {
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformElect, SpvCapabilityGroupNonUniform},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAllEqual, SpvCapabilityGroupNonUniformVote},
    {SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformBallotFindMSB,
     SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor,
     SpvCapabilityGroupNonUniformShuffle},
    {SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown,
     SpvCapabilityGroupNonUniformShuffleRelative},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor,
     SpvCapabilityGroupNonUniformArithmetic},
    {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap,
     SpvCapabilityGroupNonUniformQuad},
    {SpvOpGroupNonUniformRotateKHR, SpvOpGroupNonUniformRotateKHR,
     SpvCapabilityGroupNonUniformRotateKHR},
    {SpvOpImageQuerySizeLod, SpvOpImageQuerySize, SpvCapabilityImageQuery},
    {SpvOpSDot, SpvOpSUDotAccSat, SpvCapabilityDotProduct},
};

static void need_listed_capability(tuff_emitter *e, const tuff_op *op)
{
    SpvOp code = op->info->spirv;
    if (tuff_get_bits(op, TUFF_KEY_GROUP_OPERATION) == SpvGroupOperationClusteredReduce) {
        tuff_need_capability(e, SpvCapabilityGroupNonUniformClustered, "a clustered reduction");
        return;
    }
    for (size_t i = 0; i < TUFF_COUNT(instruction_runs); i++)
        if (code >= instruction_runs[i].first && code <= instruction_runs[i].last)
            tuff_need_capability(e, instruction_runs[i].capability, op->info->name);
}

static void need_subgroup_type(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *lane = tuff_lane_type(tuff_operand(op, 0)->type);
    unsigned width = tuff_device_width(e, lane);
    if (width != 1 && width != 32 && !(width == 64 && lane->kind == TUFF_TYPE_FLOAT))
        tuff_need_feature(e, TUFF_FEATURE_shaderSubgroupExtendedTypes,
                          "a subgroup op on a narrow or a 64-bit type");
}

/* One capability stands for two features, so the one for this storage class is checked too. */
#define BY_STORAGE(name) \
    (is_shared ? TUFF_FEATURE_shaderShared##name : TUFF_FEATURE_shaderBuffer##name)

static void need_atomic(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *pointer = tuff_operand(op, 0)->type;
    bool is_shared = pointer->variant == SpvStorageClassWorkgroup;
    bool is_wide = pointer->element->width == 64;
    if (op->code == TUFF_SPIRV_EXT_ATOMIC_F_ADD) {
        const char *what = "an atomic float addition";
        tuff_need_feature(e, is_wide ? BY_STORAGE(Float64AtomicAdd) : BY_STORAGE(Float32AtomicAdd),
                          what);
        tuff_need_capability(
            e, is_wide ? SpvCapabilityAtomicFloat64AddEXT : SpvCapabilityAtomicFloat32AddEXT, what);
    } else if (pointer->element->kind == TUFF_TYPE_FLOAT) {
        tuff_need_feature(e, is_wide ? BY_STORAGE(Float64Atomics) : BY_STORAGE(Float32Atomics),
                          "a float atomic");
    } else if (is_wide) {
        tuff_need_feature(e, BY_STORAGE(Int64Atomics), "an i64 atomic");
        tuff_need_capability(e, SpvCapabilityInt64Atomics, "an i64 atomic");
    }
}

static void need_descriptor_index(tuff_emitter *e, const tuff_op *op)
{
    const tuff_descriptor_kind *kind = tuff_indexed_descriptors(op);
    const tuff_value *index = tuff_operand(op, 1);
    if (!kind || tuff_constant_of(index) || tuff_made_by(index, TUFF_SPIRV_CONSTANT))
        return;
    const char *what = tuff_format(e->arena, "a variable index into %s", kind->name);
    bool varies = tuff_get_named(op, TUFF_NON_UNIFORM);
    tuff_need_capability(e, varies ? kind->non_uniform_indexing : kind->dynamic_indexing, what);
}

static void need_image_format(tuff_emitter *e, const tuff_op *op, SpvCapability without_format)
{
    if (tuff_operand(op, 0)->type->image.format == SpvImageFormatUnknown)
        tuff_need_capability(e, without_format, "a storage image of Unknown format");
}

void tuff_need_instruction(tuff_emitter *e, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_SPIRV_LOAD:
    case TUFF_SPIRV_STORE:
        return;
    case TUFF_SPIRV_ACCESS_CHAIN:
        need_descriptor_index(e, op);
        return;
    case TUFF_SPIRV_IMAGE_READ:
        need_image_format(e, op, SpvCapabilityStorageImageReadWithoutFormat);
        return;
    case TUFF_SPIRV_IMAGE_WRITE:
        need_image_format(e, op, SpvCapabilityStorageImageWriteWithoutFormat);
        return;
    case TUFF_SPIRV_GROUP_ROTATE_KHR:
        if (op->operand_count == 3)
            tuff_need_feature(e, TUFF_FEATURE_shaderSubgroupRotateClustered,
                              "a clustered rotation");
        break;
    case TUFF_SPIRV_S_DOT:
    case TUFF_SPIRV_SU_DOT:
    case TUFF_SPIRV_U_DOT:
        tuff_need_capability(e,
                             tuff_get(op, TUFF_KEY_FORMAT)
                                 ? SpvCapabilityDotProductInput4x8BitPacked
                                 : SpvCapabilityDotProductInput4x8Bit,
                             "an integer dot product");
        break;
    default:
        break;
    }
    need_listed_capability(e, op);
    if (op->operand_count != 0 && tuff_is(op, TUFF_CONVERGENT) &&
        tuff_get(op, TUFF_KEY_EXECUTION_SCOPE))
        need_subgroup_type(e, op);
    if (tuff_is(op, TUFF_WRITES) && tuff_get(op, TUFF_KEY_MEMORY_SCOPE))
        need_atomic(e, op);
}

/* A bit for each width of scalar in the type: widths are powers of two. */
static uint32_t widths_in(const tuff_type *type)
{
    uint32_t widths = type->element ? widths_in(type->element) : type->width;
    for (uint32_t i = 0; i < type->count; i++)
        widths |= widths_in(type->members[i]);
    return widths;
}

void tuff_need_storage(tuff_emitter *e, const tuff_type *pointer)
{
    const tuff_type *block = pointer->element;
    if (block->kind == TUFF_TYPE_SPIRV_ARRAY)
        block = block->element;
    SpvCapability bytes, halves;
    if (pointer->variant == SpvStorageClassPhysicalStorageBuffer) {
        tuff_need_capability(e, SpvCapabilityPhysicalStorageBufferAddresses, "a device address");
        e->has_addresses = true;
    }
    if (pointer->variant == SpvStorageClassStorageBuffer ||
        pointer->variant == SpvStorageClassPhysicalStorageBuffer) {
        if (e->target->spirv_version < TUFF_VERSION(1, 3))
            tuff_need_extension(e, "SPV_KHR_storage_buffer_storage_class");
        bytes = SpvCapabilityStorageBuffer8BitAccess;
        halves = SpvCapabilityStorageBuffer16BitAccess;
    } else if (pointer->variant == SpvStorageClassUniform) {
        bytes = SpvCapabilityUniformAndStorageBuffer8BitAccess;
        halves = block->variant == TUFF_BUFFER_BLOCK ? SpvCapabilityStorageBuffer16BitAccess
                                                     : SpvCapabilityStorageUniform16;
    } else if (pointer->variant == SpvStorageClassPushConstant) {
        bytes = SpvCapabilityStoragePushConstant8;
        halves = SpvCapabilityStoragePushConstant16;
    } else {
        return;
    }
    uint32_t widths = widths_in(block);
    if (widths & 8)
        tuff_need_capability(e, bytes, "8-bit values in a buffer");
    if (widths & 16)
        tuff_need_capability(e, halves, "16-bit values in a buffer");
}
