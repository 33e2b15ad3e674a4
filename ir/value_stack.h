/* The values that are in scope during a walk. A value's id is its place on the stack while it is
 * there, so finding it needs no table, whatever the ids were. Popping gives it its own id back. */
#ifndef TUFF_IR_VALUE_STACK_H
#define TUFF_IR_VALUE_STACK_H

#include "ir/ir.h"

typedef struct tuff_stacked {
    tuff_value *value;
    uint32_t own_id;
    uint32_t note; /* for the stack's owner */
} tuff_stacked;

typedef TUFF_LIST(tuff_stacked) tuff_value_stack;

static inline void tuff_push_value(tuff_arena *arena, tuff_value_stack *stack, tuff_value *value,
                                   uint32_t note)
{
    TUFF_PUSH(arena, stack, ((tuff_stacked){value, value->id, note}));
    value->id = stack->count - 1;
}

static inline bool tuff_is_stacked(const tuff_value_stack *stack, const tuff_value *value)
{
    return value->id < stack->count && stack->items[value->id].value == value;
}

static inline void tuff_pop_values(tuff_value_stack *stack, uint32_t remaining)
{
    while (stack->count > remaining) {
        const tuff_stacked *top = &stack->items[--stack->count];
        top->value->id = top->own_id;
    }
}

#endif
