/* gpu.printf and cf.assert in kernels: records in a buffer that the runtime reads. See
 * tuff_message. A thread whose assertion fails goes on, since others may wait for it. */
#include "passes/memory/binder.h"

#include "passes/memory/words.h"

static tuff_value *word_pointer(tuff_binder *binder, tuff_value *buffer, tuff_value *word)
{
    return tuff_access_chain(binder->b, buffer, TUFF_VALUES(binder->first_member, word));
}

static void lower_assertion(tuff_binder *binder, tuff_value *buffer, tuff_op *op, uint32_t number)
{
    tuff_builder *b = binder->b;
    tuff_op *failure = tuff_if_begin(b, tuff_not(b, tuff_operand(op, 0)), TUFF_NO_TYPES);
    tuff_value *pointer = word_pointer(binder, buffer, tuff_const_i32(b, TUFF_ASSERTION_WORD));
    tuff_value *mark = tuff_const_i32(b, number + 1);
    tuff_value *none = tuff_const_i32(b, 0);
    tuff_spirv_atomic(b, TUFF_SPIRV_ATOMIC_COMPARE_EXCHANGE, pointer, TUFF_VALUES(mark, none));
    tuff_end(b, failure, TUFF_NO_VALUES);
}

static tuff_value_list record_of(tuff_builder *b, const tuff_op *op, uint32_t number)
{
    tuff_message message = tuff_printf_message(b->module, b->scratch, op);
    tuff_value_list words = {0};
    tuff_value *first = tuff_const_i32(b, number);
    TUFF_PUSH(b->scratch, &words, first);
    for (uint32_t i = 0; i < message.argument_count; i++) {
        tuff_value *argument = tuff_operand(op, i);
        for (uint32_t k = 0; k * 32 < tuff_width_at(b, argument->type); k++) {
            tuff_value *word = tuff_word_of(b, argument, k);
            TUFF_PUSH(b->scratch, &words, word);
        }
    }
    return words;
}

static void lower_printf(tuff_binder *binder, tuff_value *buffer, tuff_op *op, uint32_t number)
{
    tuff_builder *b = binder->b;
    tuff_value_list words = record_of(b, op, number);
    tuff_value *counter = word_pointer(binder, buffer, tuff_const_i32(b, TUFF_CLAIMED_WORD));
    tuff_value *size = tuff_const_i32(b, words.count);
    tuff_value *start = tuff_spirv_atomic(b, TUFF_SPIRV_ATOMIC_I_ADD, counter, TUFF_VALUES(size));
    int64_t room = TUFF_MESSAGE_WORDS - TUFF_FIRST_RECORD_WORD - (int64_t)words.count;
    tuff_op *fits = tuff_if_begin(b, tuff_cmpi_int(b, TUFF_ULE, start, room), TUFF_NO_TYPES);
    for (uint32_t i = 0; i < words.count; i++) {
        tuff_value *at = tuff_binary_int(b, TUFF_ARITH_ADDI, start, TUFF_FIRST_RECORD_WORD + i);
        tuff_spirv_store(b, word_pointer(binder, buffer, at), words.items[i]);
    }
    /* The count must never wrap round to the records that are there. */
    tuff_if_else(b, fits, TUFF_NO_VALUES);
    tuff_value *ceiling = tuff_const_i32(b, INT32_MAX);
    tuff_spirv_atomic(b, TUFF_SPIRV_ATOMIC_U_MIN, counter, TUFF_VALUES(ceiling));
    tuff_end(b, fits, TUFF_NO_VALUES);
}

void tuff_lower_messages(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    uint32_t count = binder->messages.count;
    if (count == 0)
        return;
    tuff_value *buffer = tuff_add_word_block(binder, "messages", binder->messages_binding, 0, NULL);
    const tuff_attr **messages = TUFF_NEW(b->scratch, const tuff_attr *, count);
    for (uint32_t i = 0; i < count; i++) {
        tuff_op *op = binder->messages.items[i];
        messages[i] = tuff_message_attr(b->module, op);
        tuff_before(b, op);
        if (op->code == TUFF_GPU_PRINTF)
            lower_printf(binder, buffer, op, i);
        else
            lower_assertion(binder, buffer, op, i);
        tuff_erase_op(op);
    }
    tuff_set_named(b->module, binder->kernel, TUFF_MESSAGES_ATTR,
                   tuff_array_attr(b->ctx, messages, count));
}
