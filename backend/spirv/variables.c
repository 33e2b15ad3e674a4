/* Global and function variables, specialization constants, and built-in inputs. */
#include "backend/spirv/emitter.h"

static uint32_t declare_spec_constant(tuff_emitter *e, const tuff_attr *value)
{
    uint32_t operands[4] = {tuff_type_id(e, value->type)};
    operands[1] = tuff_new_id(e);
    if (tuff_is_bool(value->type))
        tuff_put(e, TUFF_SECTION_DECLARATIONS,
                 value->bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, operands, 2);
    else
        tuff_put(e, TUFF_SECTION_DECLARATIONS, SpvOpSpecConstant, operands,
                 2 + tuff_literal_words(e, value->type, value->bits, operands + 2));
    return operands[1];
}

/* Kept by number, since the workgroup size may be one that the code reads too. */
static uint32_t numbered_spec_constant(tuff_emitter *e, uint32_t number, const tuff_attr *value)
{
    const tuff_attr *key = tuff_int_attr(e->ctx, TUFF_I32, number);
    uint32_t id = tuff_recall(e, key);
    if (id != 0)
        return id;
    id = declare_spec_constant(e, value);
    tuff_decorate_with(e, id, SpvDecorationSpecId, number);
    return tuff_remember(e, key, id);
}

uint32_t tuff_spec_constant_id(tuff_emitter *e, const tuff_op *spec_constant)
{
    uint32_t id = tuff_recall(e, spec_constant);
    if (id != 0)
        return id;
    const tuff_attr *number = tuff_get_named(spec_constant, TUFF_SPEC_ID);
    const tuff_attr *value = tuff_get(spec_constant, TUFF_KEY_DEFAULT_VALUE);
    id = number ? numbered_spec_constant(e, (uint32_t)number->bits, value)
                : declare_spec_constant(e, value);
    tuff_emit_name(e, id, tuff_symbol_name(spec_constant));
    return tuff_remember(e, spec_constant, id);
}

uint32_t tuff_workgroup_size_id(tuff_emitter *e, uint32_t axis)
{
    const tuff_signature *signature = e->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const tuff_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == TUFF_PARAMETER_WORKGROUP_SIZE && parameter->axis == axis)
            return numbered_spec_constant(e, parameter->specialization,
                                          tuff_int_attr(e->ctx, TUFF_I32, 1));
    }
    return tuff_word_id(e, signature->workgroup_size[axis]);
}

static uint32_t specialized(tuff_emitter *e, tuff_scalar type, const uint32_t *operands,
                            uint32_t count)
{
    return tuff_put_unique(e, SpvOpSpecConstantOp, tuff_scalar_type_id(e, type), operands, count);
}

/* A pointer to an array of max(1, ceil(bytes / size of an element)) elements. */
static uint32_t sized_pointer_type(tuff_emitter *e, const tuff_type *pointer, uint32_t bytes)
{
    const tuff_type *element = pointer->element->element;
    uint32_t element_bytes = (uint32_t)tuff_storage_bytes(element);
    uint32_t size = tuff_word_id(e, element_bytes), slack = tuff_word_id(e, element_bytes - 1);
    uint32_t zero = tuff_word_id(e, 0), one = tuff_word_id(e, 1);
    uint32_t padded = specialized(e, TUFF_I32, TUFF_WORDS(SpvOpIAdd, bytes, slack));
    uint32_t count = specialized(e, TUFF_I32, TUFF_WORDS(SpvOpUDiv, padded, size));
    uint32_t is_empty = specialized(e, TUFF_I1, TUFF_WORDS(SpvOpIEqual, count, zero));
    uint32_t length = specialized(e, TUFF_I32, TUFF_WORDS(SpvOpSelect, is_empty, one, count));
    uint32_t array =
        tuff_put_unique(e, SpvOpTypeArray, 0, TUFF_WORDS(tuff_type_id(e, element), length));
    return tuff_put_unique(e, SpvOpTypePointer, 0, TUFF_WORDS(pointer->variant, array));
}

static uint32_t declare_variable(tuff_emitter *e, uint32_t type, SpvStorageClass storage_class,
                                 uint32_t initializer)
{
    bool is_local = storage_class == SpvStorageClassFunction;
    uint32_t id = tuff_new_id(e);
    const uint32_t operands[] = {type, id, storage_class, initializer};
    tuff_put(e, is_local ? TUFF_SECTION_PROLOGUE : TUFF_SECTION_DECLARATIONS, SpvOpVariable,
             operands, initializer ? 4 : 3);
    /* Before 1.4 an entry point lists its inputs alone. */
    if (storage_class == SpvStorageClassInput ||
        (!is_local && e->target->spirv_version >= TUFF_VERSION(1, 4)))
        TUFF_PUSH(e->arena, &e->interface, id);
    return id;
}

static void decorate_global(tuff_emitter *e, uint32_t id, const tuff_op *global)
{
    static const struct {
        const char *attr;
        SpvDecoration decoration;
    } decorations[] = {
        {TUFF_NON_WRITABLE, SpvDecorationNonWritable},
        {TUFF_NON_READABLE, SpvDecorationNonReadable},
        {TUFF_ALIASED, SpvDecorationAliased},
        {TUFF_COHERENT, SpvDecorationCoherent},
        {TUFF_VOLATILE, SpvDecorationVolatile},
    };
    if (tuff_get(global, TUFF_KEY_BINDING)) {
        tuff_decorate_with(e, id, SpvDecorationDescriptorSet,
                           (uint32_t)tuff_get_bits(global, TUFF_KEY_DESCRIPTOR_SET));
        tuff_decorate_with(e, id, SpvDecorationBinding,
                           (uint32_t)tuff_get_bits(global, TUFF_KEY_BINDING));
    }
    for (size_t i = 0; i < TUFF_COUNT(decorations); i++) {
        /* Under the Vulkan memory model it is each access that says so. */
        if (e->vulkan_memory_model && (decorations[i].decoration == SpvDecorationCoherent ||
                                       decorations[i].decoration == SpvDecorationVolatile))
            continue;
        if (tuff_dictionary_get(global->extra, decorations[i].attr))
            tuff_decorate(e, id, decorations[i].decoration);
    }
}

static uint32_t named_spec_constant(tuff_emitter *e, const tuff_op *from,
                                    const tuff_attr *reference)
{
    return tuff_spec_constant_id(e, tuff_resolve(from, reference));
}

uint32_t tuff_global_id(tuff_emitter *e, const tuff_op *global)
{
    uint32_t id = tuff_recall(e, global);
    if (id != 0)
        return id;
    const tuff_type *pointer = tuff_get(global, TUFF_KEY_TYPE)->type;
    const tuff_attr *size = tuff_dictionary_get(global->extra, TUFF_SIZED_BY);
    const tuff_attr *contents = tuff_dictionary_get(global->extra, TUFF_INITIAL_VALUE);
    const tuff_attr *initializer = tuff_get(global, TUFF_KEY_INITIALIZER);
    tuff_need_storage(e, pointer);
    uint32_t type = size ? sized_pointer_type(e, pointer, named_spec_constant(e, global, size))
                         : tuff_type_id(e, pointer);
    uint32_t first_value = 0;
    if (contents)
        first_value = tuff_constant_id(e, pointer->element, contents);
    else if (initializer)
        first_value = named_spec_constant(e, global, initializer);
    id = declare_variable(e, type, pointer->variant, first_value);
    decorate_global(e, id, global);
    tuff_emit_name(e, id, tuff_symbol_name(global));
    return tuff_remember(e, global, id);
}

/* Its first value is stored where the op stands, which may be in a loop. */
uint32_t tuff_emit_variable(tuff_emitter *e, const tuff_op *op)
{
    const tuff_type *pointer = tuff_result(op)->type;
    const tuff_attr *contents = tuff_dictionary_get(op->extra, TUFF_INITIAL_VALUE);
    uint32_t id = declare_variable(e, tuff_type_id(e, pointer), SpvStorageClassFunction, 0);
    if (contents || op->operand_count != 0) {
        uint32_t value = contents ? tuff_constant_id(e, pointer->element, contents)
                                  : tuff_value_id(e, tuff_operand(op, 0));
        tuff_put(e, TUFF_SECTION_CODE, SpvOpStore, TUFF_WORDS(id, value));
    }
    return id;
}

/* Those without axes describe subgroups. */
static const struct {
    tuff_opcode code;
    SpvBuiltIn builtin;
} builtins[] = {
    {TUFF_GPU_THREAD_ID, SpvBuiltInLocalInvocationId},
    {TUFF_GPU_BLOCK_ID, SpvBuiltInWorkgroupId},
    {TUFF_GPU_BLOCK_DIM, SpvBuiltInWorkgroupSize},
    {TUFF_GPU_GRID_DIM, SpvBuiltInNumWorkgroups},
    {TUFF_GPU_GLOBAL_ID, SpvBuiltInGlobalInvocationId},
    {TUFF_GPU_LANE_ID, SpvBuiltInSubgroupLocalInvocationId},
    {TUFF_GPU_SUBGROUP_ID, SpvBuiltInSubgroupId},
    {TUFF_GPU_SUBGROUP_SIZE, SpvBuiltInSubgroupSize},
    {TUFF_GPU_NUM_SUBGROUPS, SpvBuiltInNumSubgroups},
};

static uint32_t load_builtin(tuff_emitter *e, SpvBuiltIn builtin, uint32_t type)
{
    if (e->builtins[builtin] == 0) {
        uint32_t pointer =
            tuff_put_unique(e, SpvOpTypePointer, 0, TUFF_WORDS(SpvStorageClassInput, type));
        e->builtins[builtin] = declare_variable(e, pointer, SpvStorageClassInput, 0);
        tuff_decorate_with(e, e->builtins[builtin], SpvDecorationBuiltIn, builtin);
    }
    return tuff_put_value(e, SpvOpLoad, type, TUFF_WORDS(e->builtins[builtin]));
}

static uint32_t read_builtin(tuff_emitter *e, const tuff_op *op, SpvBuiltIn builtin)
{
    const tuff_attr *axis = tuff_get(op, TUFF_KEY_DIMENSION);
    if (!axis) {
        tuff_need_capability(e, SpvCapabilityGroupNonUniform, "subgroups");
        return load_builtin(e, builtin, tuff_scalar_type_id(e, TUFF_I32));
    }
    if (builtin == SpvBuiltInWorkgroupSize)
        return tuff_workgroup_size_id(e, (uint32_t)axis->bits);
    /* A vector type in the context would make passes search each later kernel for vectors. */
    uint32_t word = tuff_scalar_type_id(e, TUFF_I32);
    uint32_t axes =
        load_builtin(e, builtin, tuff_put_unique(e, SpvOpTypeVector, 0, TUFF_WORDS(word, 3)));
    return tuff_put_value(e, SpvOpCompositeExtract, word, TUFF_WORDS(axes, (uint32_t)axis->bits));
}

uint32_t tuff_emit_builtin(tuff_emitter *e, const tuff_op *op)
{
    for (size_t i = 0; i < TUFF_COUNT(builtins); i++) {
        if (builtins[i].code != op->code)
            continue;
        uint32_t word = read_builtin(e, op, builtins[i].builtin);
        if (e->module->device_index_bits == 32)
            return word;
        return tuff_put_value(e, SpvOpUConvert, tuff_scalar_type_id(e, TUFF_INDEX),
                              TUFF_WORDS(word));
    }
    return 0;
}
