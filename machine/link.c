/* Binds code to what carries it out: names to actions, and instructions to their quickest forms. */
#include "machine/code.h"

#include <string.h>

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
