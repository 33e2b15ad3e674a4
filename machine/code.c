/* What the machine knows of types. */
#include "machine/code.h"

enum { MAX_VALUE_REGISTERS = 1 << 20 };

static uint32_t registers_for(int64_t count, const tuff_type *element)
{
    if (count < 0 || count > MAX_VALUE_REGISTERS)
        return 0;
    int64_t total = count * tuff_register_count(element);
    return total <= MAX_VALUE_REGISTERS ? (uint32_t)total : 0;
}

static uint32_t registers_for_members(const tuff_type *type)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t count = tuff_register_count(type->members[i]);
        total += count;
        if (count == 0 || total > MAX_VALUE_REGISTERS)
            return 0;
    }
    return total;
}

uint32_t tuff_register_count(const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_INTEGER:
        return type->width >= 1 && type->width <= 64;
    case TUFF_TYPE_INDEX:
    case TUFF_TYPE_FLOAT:
    case TUFF_TYPE_FUNCTION:
    case TUFF_TYPE_ASYNC_TOKEN:
    case TUFF_TYPE_SPIRV_IMAGE:
    case TUFF_TYPE_SAMPLER:
        return 1;
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE:
        return 2;
    case TUFF_TYPE_VECTOR:
    case TUFF_TYPE_MMA_MATRIX:
        return registers_for(tuff_element_count(type), type->element);
    case TUFF_TYPE_SPIRV_ARRAY:
        return registers_for(type->length, type->element);
    case TUFF_TYPE_MEMREF:
    case TUFF_TYPE_TENSOR:
        return tuff_register_count(type->element) ? tuff_descriptor_size(type->rank) : 0;
    case TUFF_TYPE_UNRANKED_MEMREF:
    case TUFF_TYPE_UNRANKED_TENSOR:
        return tuff_register_count(type->element) ? tuff_descriptor_size(TUFF_MAX_RANK) : 0;
    case TUFF_TYPE_SPIRV_POINTER:
        return sizeof(tuff_pointer) / sizeof(uint64_t);
    case TUFF_TYPE_SPIRV_STRUCT:
        return registers_for_members(type);
    default:
        return 0;
    }
}

uint64_t tuff_element_bytes(const tuff_type *element)
{
    if (tuff_is_scalar(tuff_lane_type(element)))
        return (uint64_t)tuff_storage_bytes(element);
    return tuff_register_count(element) * sizeof(uint64_t);
}

bool tuff_is_image_or_sampler(const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_SPIRV_ARRAY)
        type = type->element;
    return type->kind == TUFF_TYPE_SPIRV_IMAGE || type->kind == TUFF_TYPE_SAMPLER ||
           type->kind == TUFF_TYPE_SPIRV_SAMPLED_IMAGE;
}

const tuff_type_facts *tuff_facts_of(const tuff_code *code, const tuff_type *type)
{
    static const tuff_type_facts unknown = {"an unknown type"};
    const tuff_type_facts *facts = tuff_map_get(&code->facts, type);
    return facts ? facts : &unknown;
}
