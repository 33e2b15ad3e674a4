/* Loads, stores, texel accesses and barriers: all that depends on the memory model. */
#include "backend/spirv/emitter.h"

uint32_t tuff_enum_operand(tuff_emitter *e, const tuff_attr *attr)
{
    uint32_t value = (uint32_t)attr->bits;
    if (attr->enumeration == &tuff_scope_enum) {
        /* The same threads, by the name that needs no further feature. */
        if (value == SpvScopeDevice || value == SpvScopeQueueFamily)
            value = e->vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice;
        if (value == SpvScopeSubgroup) {
            tuff_need_capability(e, SpvCapabilityGroupNonUniform, "subgroups");
            e->has_subgroup_ops = true;
        }
    } else if (attr->enumeration != &tuff_memory_semantics_enum) {
        return value;
    } else if (e->vulkan_memory_model) {
        if (value & (SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask))
            value |= SpvMemorySemanticsMakeAvailableMask;
        if (value & (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask))
            value |= SpvMemorySemanticsMakeVisibleMask;
    }
    return tuff_word_id(e, value);
}

/* --assign-bindings has given those that need to order less a form of their own. */
static void emit_barrier(tuff_emitter *e)
{
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask |
                         SpvMemorySemanticsWorkgroupMemoryMask |
                         SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask;
    uint32_t scope = tuff_word_id(e, SpvScopeWorkgroup);
    uint32_t order =
        tuff_enum_operand(e, tuff_enum_attr(e->ctx, &tuff_memory_semantics_enum, semantics));
    tuff_put(e, TUFF_SECTION_CODE, SpvOpControlBarrier, TUFF_WORDS(scope, scope, order));
}

/* Under the Vulkan memory model, barriers order only the accesses that are marked as shared. */
static bool is_marked_shared(const tuff_emitter *e, const tuff_value *pointer)
{
    if (!e->vulkan_memory_model)
        return false;
    if (pointer->type->variant == SpvStorageClassPhysicalStorageBuffer) {
        while (tuff_made_by(pointer, TUFF_SPIRV_ACCESS_CHAIN))
            pointer = tuff_operand(pointer->op, 0);
        const tuff_placement *member = pointer->type->element->placements;
        return !member || member->decorations >> SpvDecorationCoherent & 1;
    }
    const tuff_op *global = tuff_global_behind(pointer);
    return pointer->type->variant == SpvStorageClassWorkgroup ||
           (global && tuff_dictionary_get(global->extra, TUFF_COHERENT));
}

/* Writes an op whose first `count` operands are made, and which ends with a mask, if any. */
static void finish_pointer_access(tuff_emitter *e, const tuff_op *op, uint32_t *operands,
                                  uint32_t count, tuff_key mask_key)
{
    uint32_t mask = (uint32_t)tuff_get_bits(op, mask_key);
    uint32_t alignment = (uint32_t)tuff_get_bits(op, TUFF_KEY_ALIGNMENT);
    const tuff_type *pointer = tuff_operand(op, 0)->type;
    /* An access through an address must state it. */
    if (pointer->variant == SpvStorageClassPhysicalStorageBuffer && alignment == 0 &&
        tuff_is_scalar(tuff_lane_type(pointer->element))) {
        mask |= SpvMemoryAccessAlignedMask;
        alignment = (uint32_t)tuff_storage_bytes(pointer->element);
    }
    if (is_marked_shared(e, tuff_operand(op, 0)))
        mask |= SpvMemoryAccessNonPrivatePointerMask;
    if (mask != 0)
        operands[count++] = mask;
    if (mask & SpvMemoryAccessAlignedMask)
        operands[count++] = alignment;
    if (op->result_count == 0) {
        tuff_put(e, TUFF_SECTION_CODE, op->info->spirv, operands, count);
        return;
    }
    uint32_t type = tuff_type_id(e, tuff_result(op)->type);
    tuff_set_value_id(e, tuff_result(op),
                      tuff_put_value(e, op->info->spirv, type, operands, count));
}

static void emit_atomic_load(tuff_emitter *e, const tuff_op *op)
{
    uint32_t type = tuff_type_id(e, tuff_result(op)->type);
    uint32_t pointer = tuff_value_id(e, tuff_operand(op, 0));
    bool is_shared = tuff_operand(op, 0)->type->variant == SpvStorageClassWorkgroup;
    uint32_t scope =
        tuff_enum_operand(e, tuff_enum_attr(e->ctx, &tuff_scope_enum,
                                            is_shared ? SpvScopeWorkgroup : SpvScopeDevice));
    uint32_t relaxed = tuff_word_id(e, SpvMemorySemanticsMaskNone);
    tuff_set_value_id(
        e, tuff_result(op),
        tuff_put_value(e, SpvOpAtomicLoad, type, TUFF_WORDS(pointer, scope, relaxed)));
}

static void emit_pointer_access(tuff_emitter *e, const tuff_op *op)
{
    uint32_t operands[4];
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[i] = tuff_value_id(e, tuff_operand(op, i));
    finish_pointer_access(e, op, operands, op->operand_count, TUFF_KEY_MEMORY_ACCESS);
}

/* The layout stands before the stride, which is the last operand. */
static void emit_matrix_access(tuff_emitter *e, const tuff_op *op)
{
    uint32_t operands[6], count = 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        if (i + 1 == op->operand_count)
            operands[count++] =
                tuff_word_id(e, (uint32_t)tuff_get_bits(op, TUFF_KEY_MATRIX_LAYOUT));
        operands[count++] = tuff_value_id(e, tuff_operand(op, i));
    }
    finish_pointer_access(e, op, operands, count, TUFF_KEY_MEMORY_OPERAND);
}

static uint32_t retyped(tuff_emitter *e, uint32_t value, uint32_t from, uint32_t to)
{
    return from == to ? value : tuff_put_value(e, SpvOpBitcast, to, TUFF_WORDS(value));
}

static void emit_texel_access(tuff_emitter *e, const tuff_op *op)
{
    bool writes = op->result_count == 0;
    const tuff_value *texel = writes ? tuff_operand(op, 2) : tuff_result(op);
    const tuff_type *image = tuff_operand(op, 0)->type;
    if (image->kind == TUFF_TYPE_SPIRV_SAMPLED_IMAGE)
        image = image->element;
    uint32_t ours = tuff_type_id(e, texel->type);
    uint32_t theirs =
        tuff_type_id(e, tuff_with_element(e->ctx, texel->type, tuff_texel_scalar(e, image)));
    tuff_need_instruction(e, op);

    uint32_t operands[5], count = 0;
    operands[count++] = tuff_value_id(e, tuff_operand(op, 0));
    operands[count++] = tuff_value_id(e, tuff_operand(op, 1));
    if (writes)
        operands[count++] = retyped(e, tuff_value_id(e, texel), ours, theirs);
    if (op->operand_count > count) {
        operands[count++] = SpvImageOperandsLodMask;
        operands[count++] = tuff_value_id(e, tuff_operand(op, op->operand_count - 1));
    } else if (e->vulkan_memory_model && image->image.sampled == TUFF_IMAGE_FOR_STORAGE) {
        operands[count++] = SpvImageOperandsNonPrivateTexelMask;
    }
    if (writes) {
        tuff_put(e, TUFF_SECTION_CODE, op->info->spirv, operands, count);
        return;
    }
    uint32_t read = tuff_put_value(e, op->info->spirv, theirs, operands, count);
    tuff_set_value_id(e, texel, retyped(e, read, theirs, ours));
}

bool tuff_emit_access(tuff_emitter *e, const tuff_op *op)
{
    if (!op->info->spirv && op->code != TUFF_GPU_BARRIER)
        return false;
    if (op->code == TUFF_GPU_BARRIER)
        emit_barrier(e);
    else if (op->code == TUFF_SPIRV_LOAD && op->extra && tuff_get_named(op, TUFF_ATOMIC_LOAD))
        emit_atomic_load(e, op);
    else if (op->code == TUFF_SPIRV_LOAD || op->code == TUFF_SPIRV_STORE)
        emit_pointer_access(e, op);
    else if (tuff_get(op, TUFF_KEY_MATRIX_LAYOUT))
        emit_matrix_access(e, op);
    else if (tuff_slot_of(op->info->shape, TUFF_KEY_IMAGE_OPERANDS) >= 0)
        emit_texel_access(e, op);
    else
        return false;
    return true;
}
