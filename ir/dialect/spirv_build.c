/* Building and following the resources of the spirv dialect. */
#include "ir/dialect/spirv.h"

static tuff_op *add_symbol(tuff_builder *b, tuff_op *kernel, const char *stem, tuff_opcode code,
                           tuff_setting setting)
{
    const tuff_attr *name = tuff_fresh_name(b->module, tuff_parent(kernel), stem);
    tuff_op *op = tuff_new_op(b->module, b->location,
                              &(tuff_draft){code, .attrs = {{TUFF_KEY_SYM_NAME, name}, setting}});
    tuff_place_op(b->module, op, kernel->block, kernel);
    return op;
}

tuff_op *tuff_add_global(tuff_builder *b, tuff_op *kernel, const char *stem,
                         const tuff_type *pointer)
{
    return add_symbol(b, kernel, stem, TUFF_SPIRV_GLOBAL_VARIABLE,
                      (tuff_setting){TUFF_KEY_TYPE, tuff_attr_for_type(b->ctx, pointer)});
}

tuff_op *tuff_add_spec_constant(tuff_builder *b, tuff_op *kernel, const char *stem, uint32_t id,
                                const tuff_attr *default_value)
{
    tuff_op *op = add_symbol(b, kernel, stem, TUFF_SPIRV_SPEC_CONSTANT,
                             (tuff_setting){TUFF_KEY_DEFAULT_VALUE, default_value});
    tuff_set_named(b->module, op, TUFF_SPEC_ID, tuff_int_attr(b->ctx, TUFF_I64, id));
    return op;
}

void tuff_bind_global(tuff_context *ctx, tuff_op *global, uint32_t set, uint32_t binding)
{
    tuff_set(global, TUFF_KEY_DESCRIPTOR_SET, tuff_int_attr(ctx, TUFF_I32, set));
    tuff_set(global, TUFF_KEY_BINDING, tuff_int_attr(ctx, TUFF_I32, binding));
}

static tuff_value *without_operands(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                                    tuff_key key, const tuff_attr *value)
{
    return tuff_result(
        tuff_make(b, &(tuff_draft){code, .results = TUFF_TYPES(type), .attrs = {{key, value}}}));
}

tuff_value *tuff_address_of(tuff_builder *b, const tuff_op *global)
{
    return without_operands(b, TUFF_SPIRV_MLIR_ADDRESSOF, tuff_get(global, TUFF_KEY_TYPE)->type,
                            TUFF_KEY_VARIABLE, tuff_flat_reference(b->ctx, global));
}

tuff_value *tuff_reference_of(tuff_builder *b, const tuff_op *spec_constant)
{
    return without_operands(b, TUFF_SPIRV_MLIR_REFERENCEOF,
                            tuff_get(spec_constant, TUFF_KEY_DEFAULT_VALUE)->type,
                            TUFF_KEY_SPEC_CONST, tuff_flat_reference(b->ctx, spec_constant));
}

tuff_op *tuff_referenced_symbol(const tuff_op *op)
{
    return tuff_resolve(op, op->slots[0]);
}

tuff_op *tuff_global_behind(const tuff_value *pointer)
{
    while (tuff_made_by(pointer, TUFF_SPIRV_ACCESS_CHAIN))
        pointer = tuff_operand(pointer->op, 0);
    const tuff_op *address = tuff_made_by(pointer, TUFF_SPIRV_MLIR_ADDRESSOF);
    return address ? tuff_referenced_symbol(address) : NULL;
}

tuff_value *tuff_variable(tuff_builder *b, const tuff_type *type)
{
    const tuff_attr *function =
        tuff_enum_attr(b->ctx, &tuff_storage_class_enum, SpvStorageClassFunction);
    return without_operands(b, TUFF_SPIRV_VARIABLE,
                            tuff_pointer_type(b->ctx, type, SpvStorageClassFunction),
                            TUFF_KEY_STORAGE_CLASS, function);
}

tuff_value *tuff_member_index(tuff_builder *b, uint32_t member)
{
    const tuff_attr *value = tuff_int_attr(b->ctx, TUFF_I32, member);
    return without_operands(b, TUFF_SPIRV_CONSTANT, value->type, TUFF_KEY_VALUE, value);
}

const tuff_type *tuff_part_type(const tuff_type *composite, int64_t index)
{
    if (index < 0 && index != TUFF_DYNAMIC)
        return NULL;
    switch (composite->kind) {
    case TUFF_TYPE_SPIRV_STRUCT:
        return index >= 0 && index < composite->count ? composite->members[index] : NULL;
    case TUFF_TYPE_SPIRV_ARRAY:
        return index < composite->length ? composite->element : NULL;
    case TUFF_TYPE_VECTOR:
        return composite->rank == 1 && index < composite->sizes[0] ? composite->element : NULL;
    case TUFF_TYPE_SPIRV_RUNTIME_ARRAY:
    case TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX:
        return composite->element;
    default:
        return NULL;
    }
}

/* An array takes any index: one past its end is a fault only if the access runs. */
const tuff_type *tuff_indexed_type(const tuff_type *composite, const tuff_value *index)
{
    bool names_member = composite->kind == TUFF_TYPE_SPIRV_STRUCT && index->type->width == 32 &&
                        tuff_made_by(index, TUFF_SPIRV_CONSTANT);
    return tuff_part_type(
        composite, names_member ? (int64_t)tuff_get_bits(index->op, TUFF_KEY_VALUE) : TUFF_DYNAMIC);
}

tuff_value *tuff_access_chain(tuff_builder *b, tuff_value *base, tuff_values indices)
{
    tuff_value **operands = TUFF_NEW(b->scratch, tuff_value *, indices.count + 1);
    const tuff_type *part = base->type->element;
    operands[0] = base;
    for (uint32_t i = 0; i < indices.count; i++) {
        tuff_value *index = indices.items[i];
        if (index->type->kind == TUFF_TYPE_INDEX)
            index = tuff_resize(b, index, tuff_integer_type(b->ctx, b->module->device_index_bits),
                                true);
        operands[i + 1] = index;
        part = tuff_indexed_type(part, index);
    }
    return tuff_apply(b, TUFF_SPIRV_ACCESS_CHAIN,
                      tuff_pointer_type(b->ctx, part, base->type->variant),
                      (tuff_values){operands, indices.count + 1});
}

tuff_value *tuff_spirv_load(tuff_builder *b, tuff_value *pointer)
{
    return tuff_apply(b, TUFF_SPIRV_LOAD, pointer->type->element, TUFF_VALUES(pointer));
}

void tuff_spirv_store(tuff_builder *b, tuff_value *pointer, tuff_value *value)
{
    tuff_make_plain(b, TUFF_SPIRV_STORE, TUFF_VALUES(pointer, value), TUFF_NO_TYPES);
}

tuff_value *tuff_spirv_atomic(tuff_builder *b, tuff_opcode code, tuff_value *pointer,
                              tuff_values operands)
{
    tuff_op *op = tuff_make_plain(b, code, operands, TUFF_TYPES(pointer->type->element));
    tuff_splice_operands(b->module, op, (tuff_span){0, 0}, TUFF_VALUES(pointer));
    bool is_shared = pointer->type->variant == SpvStorageClassWorkgroup;
    tuff_set(
        op, TUFF_KEY_MEMORY_SCOPE,
        tuff_enum_attr(b->ctx, &tuff_scope_enum, is_shared ? SpvScopeWorkgroup : SpvScopeDevice));
    for (uint32_t i = 1; i < op->slot_count; i++)
        op->slots[i] =
            tuff_enum_attr(b->ctx, &tuff_memory_semantics_enum, SpvMemorySemanticsMaskNone);
    return tuff_result(op);
}

void tuff_control_barrier(tuff_builder *b, SpvScope scope, uint32_t memory)
{
    const tuff_attr *threads = tuff_enum_attr(b->ctx, &tuff_scope_enum, scope);
    const tuff_attr *order = tuff_enum_attr(b->ctx, &tuff_memory_semantics_enum,
                                            SpvMemorySemanticsAcquireReleaseMask | memory);
    tuff_make(b, &(tuff_draft){TUFF_SPIRV_CONTROL_BARRIER,
                               .attrs = {{TUFF_KEY_EXECUTION_SCOPE, threads},
                                         {TUFF_KEY_MEMORY_SCOPE, threads},
                                         {TUFF_KEY_MEMORY_SEMANTICS, order}}});
}
