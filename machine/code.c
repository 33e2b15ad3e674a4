/* The sizes of values, the names of actions, and the last step in making code. */
#include "machine/code.h"

#include <string.h>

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

bool tuff_is_handle_type(const tuff_type *type)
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

const tuff_named_action *tuff_find_action(const char *name, tuff_action *act)
{
    static const tuff_named_action *const tables[] = {tuff_value_actions, tuff_memref_actions,
                                                      tuff_view_actions, tuff_print_actions};
    for (size_t i = 0; i < TUFF_COUNT(tables); i++)
        for (const tuff_named_action *row = tables[i]; row->name; row++)
            if (name ? strcmp(row->name, name) == 0 : row->act == act)
                return row;
    return NULL;
}

static tuff_operation operation_for(tuff_eval_fn *eval, tuff_lane lane)
{
    static const struct {
        tuff_eval_fn *eval;
        uint8_t format, operation;
    } rows[] = {
#define TUFF_INLINE(eval, format) {tuff_eval_##eval, TUFF_ON_##format, TUFF_DO_##eval##_##format},
#include "machine/inline.def"
#undef TUFF_INLINE
    };
    uint8_t operand = lane.operand;
    if (operand == TUFF_INDEX)
        operand = lane.operand_bits == 32 ? TUFF_I32 : TUFF_I64;
    else if (operand == TUFF_I64 && lane.operand_bits != 64) /* an odd width, which must wrap */
        operand = TUFF_ON_ANY;
    for (size_t i = 0; i < TUFF_COUNT(rows); i++)
        if (rows[i].eval == eval && (rows[i].format == operand || rows[i].format == TUFF_ON_ANY))
            return rows[i].operation;
    return TUFF_DO_EVAL;
}

void tuff_finish_code(tuff_arena *arena, tuff_code *code)
{
    for (uint32_t i = code->instructions.count; i-- > 0;) { /* a loop after its body */
        tuff_instruction *instruction = &code->instructions.items[i];
        tuff_site *site = code->site_of.items[i];
        if (instruction->operation == TUFF_DO_EVAL)
            instruction->operation = operation_for(site->eval, instruction->lane);
        else if (instruction->operation == TUFF_DO_ENTER_LOOP)
            site->detail = tuff_plan_strips(arena, code, i);
    }
}
