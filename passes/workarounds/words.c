/* miscomputesInt64. --emulate-i64 leaves 64 bits only where a value is loaded, stored or the like,
 * behind a cast to or from two words. From a test of the low word's last bit, the driver would
 * still find its way back to the whole value, so that bit passes through a minimum. */
#include "ir/dialect/vector.h"
#include "passes/workarounds/workarounds.h"

static bool makes_addresses(const tuff_op *op, unsigned steps_left)
{
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_MULI:
    case TUFF_ARITH_SHLI:
    case TUFF_ARITH_ORI:
    case TUFF_ARITH_EXTUI:
    case TUFF_ARITH_EXTSI:
    case TUFF_ARITH_INDEX_CAST:
    case TUFF_ARITH_INDEX_CASTUI:
        break;
    default:
        return op->code == TUFF_SPIRV_CONVERT_U_TO_PTR || op->code == TUFF_SPIRV_ACCESS_CHAIN;
    }
    TUFF_EACH_USE (use, tuff_result(op))
        if (steps_left == 0 || !makes_addresses(use->user, steps_left - 1))
            return false;
    return true;
}

bool tuff_only_makes_addresses(const tuff_op *op)
{
    enum { MOST_STEPS = 6 };
    return makes_addresses(op, MOST_STEPS);
}

static tuff_value *hide_last_bit(tuff_builder *b, tuff_value *word)
{
    tuff_value *at_top = tuff_binary_int(b, TUFF_ARITH_SHLI, word, 31);
    tuff_value *bit = tuff_binary_int(b, TUFF_ARITH_MINUI, at_top, 1);
    return tuff_binary(b, TUFF_ARITH_ORI, tuff_binary_int(b, TUFF_ARITH_ANDI, word, ~1), bit);
}

/* With shaderInt64 the cast becomes shifts, for the reason that passes/expansions/formula.c gives.
 */
static void guard_split(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0), *low, *high;
    const tuff_type *pair = tuff_result(op)->type;
    if (x->type->kind == TUFF_TYPE_FLOAT) {
        tuff_float_words words = tuff_words_of(b, x);
        low = words.low;
        high = words.high;
    } else {
        low = tuff_resize(b, x, pair->element, false);
        high = tuff_resize(b, tuff_binary_int(b, TUFF_ARITH_SHRUI, x, 32), pair->element, false);
    }
    tuff_replace(op, tuff_from_lanes(b, pair, TUFF_VALUES(hide_last_bit(b, low), high)));
}

static void guard_join(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_values words = tuff_to_lanes(b, tuff_operand(op, 0));
    tuff_replace(op, type->kind == TUFF_TYPE_FLOAT
                         ? tuff_float_of(b, (tuff_float_words){words.items[1], words.items[0]})
                         : tuff_join_words(b, words.items[1], words.items[0], type));
}

void tuff_guard_words(tuff_builder *b, tuff_op *kernel)
{
    const tuff_type *pair = tuff_vector_1d_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_I32), 2);
    tuff_op_list casts = {0};
    TUFF_EACH_NESTED_OP (op, kernel)
        if (op->code == TUFF_SPIRV_BITCAST)
            TUFF_PUSH(b->scratch, &casts, op);
    for (uint32_t i = 0; i < casts.count; i++) {
        tuff_op *op = casts.items[i];
        const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
        tuff_before(b, op);
        if (to == pair && tuff_is_scalar(from) &&
            (b->target->shaderInt64 || from->kind == TUFF_TYPE_FLOAT))
            guard_split(b, op);
        else if (from == pair && tuff_is_scalar(to) && b->target->shaderInt64)
            guard_join(b, op);
    }
    if (casts.count > 0)
        tuff_erase_dead_ops(kernel);
}
