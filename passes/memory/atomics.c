/* memref.atomic_rmw and generic_atomic_rmw: one instruction where the target has it, and otherwise
 * a loop that compares and swaps the cell which holds the value. */
#include "passes/memory/address.h"

#include "ir/dialect/memref.h"
#include "passes/memory/words.h"

/* TUFF_FOREIGN where there is no instruction. */
static const tuff_opcode integer_instructions[TUFF_ATOMIC_XORI + 1] = {
    [TUFF_ATOMIC_ADDI] = TUFF_SPIRV_ATOMIC_I_ADD,      [TUFF_ATOMIC_ANDI] = TUFF_SPIRV_ATOMIC_AND,
    [TUFF_ATOMIC_ASSIGN] = TUFF_SPIRV_ATOMIC_EXCHANGE, [TUFF_ATOMIC_MAXS] = TUFF_SPIRV_ATOMIC_S_MAX,
    [TUFF_ATOMIC_MAXU] = TUFF_SPIRV_ATOMIC_U_MAX,      [TUFF_ATOMIC_MINS] = TUFF_SPIRV_ATOMIC_S_MIN,
    [TUFF_ATOMIC_MINU] = TUFF_SPIRV_ATOMIC_U_MIN,      [TUFF_ATOMIC_ORI] = TUFF_SPIRV_ATOMIC_OR,
    [TUFF_ATOMIC_XORI] = TUFF_SPIRV_ATOMIC_XOR,
};

static tuff_atomic_kind kind_of(const tuff_op *op)
{
    return (tuff_atomic_kind)tuff_get_bits(op, TUFF_KEY_KIND);
}

bool tuff_has_float_atomic(const tuff_binder *binder, const tuff_memory_access *access)
{
    const tuff_target *target = binder->b->target;
    bool in_buffer = tuff_is_buffer(access->memory);
    if (access->op->code != TUFF_MEMREF_ATOMIC_RMW || kind_of(access->op) != TUFF_ATOMIC_ADDF)
        return false;
    if (access->type->width == 64)
        return in_buffer ? target->shaderBufferFloat64AtomicAdd
                         : target->shaderSharedFloat64AtomicAdd;
    return access->type->width == 32 && (in_buffer ? target->shaderBufferFloat32AtomicAdd
                                                   : target->shaderSharedFloat32AtomicAdd);
}

/* Builds the value that takes the place of `old`. A region moves to the cursor. */
static tuff_value *update(tuff_builder *b, tuff_op *op, tuff_value *old)
{
    if (op->code == TUFF_MEMREF_ATOMIC_RMW) {
        tuff_value *operand = tuff_operand(op, TUFF_STORE_VALUE);
        tuff_opcode combiner = tuff_atomic_combiner_of(kind_of(op), old->type);
        return combiner == TUFF_FOREIGN ? operand : tuff_binary(b, combiner, old, operand);
    }
    tuff_block *body = tuff_body(op, 0);
    tuff_replace_uses(body->arguments[0], old);
    tuff_move_ops(b->module, body->first, body->last, b->cursor.block, b->cursor.before);
    return tuff_operand(body->last, 0);
}

/* Orders the thread's other accesses around the atomic, if the kernel could tell. */
static tuff_value *instruction(tuff_binder *binder, tuff_opcode code, tuff_value *pointer,
                               tuff_values operands)
{
    tuff_builder *b = binder->b;
    tuff_value *old = tuff_spirv_atomic(b, code, pointer, operands);
    if (binder->atomic_order != 0) {
        uint32_t order = SpvMemorySemanticsAcquireReleaseMask | binder->atomic_order;
        bool compares = code == TUFF_SPIRV_ATOMIC_COMPARE_EXCHANGE;
        tuff_set(old->op, compares ? TUFF_KEY_EQUAL_SEMANTICS : TUFF_KEY_SEMANTICS,
                 tuff_enum_attr(b->ctx, &tuff_memory_semantics_enum, order));
    }
    return old;
}

/* `below` is NULL if the value fills its cell. */
static tuff_value *value_in(tuff_builder *b, tuff_value *cell, tuff_value *below,
                            const tuff_type *type)
{
    if (!below)
        return tuff_same_bits(b, cell, type);
    return tuff_from_words(b, type, tuff_binary(b, TUFF_ARITH_SHRUI, cell, below), NULL);
}

static tuff_value *with_value(tuff_builder *b, tuff_value *cell, tuff_value *below, tuff_value *old,
                              tuff_value *value)
{
    if (!below)
        return tuff_same_bits(b, value, cell->type);
    tuff_value *old_bits = tuff_word_of(b, old, 0);
    tuff_value *new_bits = tuff_word_of(b, value, 0);
    tuff_value *change = tuff_binary(b, TUFF_ARITH_XORI, old_bits, new_bits);
    return tuff_binary(b, TUFF_ARITH_XORI, cell, tuff_binary(b, TUFF_ARITH_SHLI, change, below));
}

/* It compares bits, so a NaN cannot keep it going. The first load is only a guess. */
static tuff_value *compare_and_swap(tuff_address *a, tuff_value *pointer)
{
    tuff_builder *b = a->binder->b;
    const tuff_type *type = a->access->type, *cell = pointer->type->element;
    tuff_value *below = tuff_bytes_of(type) < TUFF_WORD_BYTES ? tuff_bits_below(a, 0) : NULL;
    tuff_value *guess = tuff_spirv_load(b, pointer);
    tuff_set_named(b->module, guess->op, TUFF_ATOMIC_LOAD, tuff_unit_attr(b->ctx));
    tuff_op *loop = tuff_while_begin(b, TUFF_VALUES(guess), TUFF_TYPES(cell));
    tuff_value *expected = tuff_body(loop, 0)->arguments[0];
    tuff_value *old = value_in(b, expected, below, type);
    tuff_value *desired = with_value(b, expected, below, old, update(b, a->access->op, old));
    tuff_value *found = instruction(a->binder, TUFF_SPIRV_ATOMIC_COMPARE_EXCHANGE, pointer,
                                    TUFF_VALUES(desired, expected));
    tuff_value *failed = tuff_cmpi(b, TUFF_NE, found, expected);
    tuff_values retry = tuff_while_do(b, loop, failed, TUFF_VALUES(found));
    return value_in(b, tuff_end(b, loop, retry).items[0], below, type);
}

static void require_wide_atomics(tuff_builder *b, const tuff_memory_access *access,
                                 const tuff_type *cell)
{
    if (tuff_is_buffer(access->memory))
        TUFF_REQUIRE(b, access->op, shaderBufferInt64Atomics, "a 64-bit atomic");
    else
        TUFF_REQUIRE(b, access->op, shaderSharedInt64Atomics, "a 64-bit atomic");
    if (cell->width != 64)
        tuff_unsupported(b->module, access->op,
                         "has 64 bits, so its workgroup memory cannot also hold narrower elements");
}

/* A sum whose old value nobody reads can be added a word at a time, since sums commute. */
static bool add_in_words(tuff_address *a)
{
    tuff_builder *b = a->binder->b;
    const tuff_memory_access *access = a->access;
    const tuff_op *op = access->op;
    if (access->type->width != 64 || op->code != TUFF_MEMREF_ATOMIC_RMW ||
        kind_of(op) != TUFF_ATOMIC_ADDI || tuff_result(op)->uses ||
        (tuff_is_buffer(access->memory) ? b->target->shaderBufferInt64Atomics
                                        : b->target->shaderSharedInt64Atomics))
        return false;
    const tuff_type *word = tuff_scalar_type(b->ctx, TUFF_I32);
    const tuff_backing *storage = tuff_storage_for(a->binder, access->memory, word);
    tuff_value *first = tuff_cell_pointer(a, storage, 0);
    if (first->type->element != word)
        return false;
    tuff_value *low = tuff_word_of(b, tuff_operand(op, TUFF_STORE_VALUE), 0);
    tuff_value *high = tuff_word_of(b, tuff_operand(op, TUFF_STORE_VALUE), 1);
    tuff_value *old = instruction(a->binder, TUFF_SPIRV_ATOMIC_I_ADD, first, TUFF_VALUES(low));
    tuff_value *carry = tuff_cmpi(b, TUFF_ULT, tuff_binary(b, TUFF_ARITH_ADDI, old, low), low);
    high = tuff_binary(b, TUFF_ARITH_ADDI, high, tuff_resize(b, carry, word, false));
    tuff_value *second = tuff_cell_pointer(a, storage, TUFF_WORD_BYTES);
    instruction(a->binder, TUFF_SPIRV_ATOMIC_I_ADD, second, TUFF_VALUES(high));
    return true;
}

static tuff_value *update_shared(tuff_address *a)
{
    tuff_binder *binder = a->binder;
    tuff_builder *b = binder->b;
    const tuff_memory_access *access = a->access;
    const tuff_type *type = access->type;
    const tuff_type *best = tuff_has_float_atomic(binder, access)
                                ? type
                                : tuff_integer_type(b->ctx, (uint32_t)tuff_max(type->width, 32));
    const tuff_backing *storage = tuff_storage_for(binder, access->memory, best);
    tuff_value *pointer = tuff_cell_pointer(a, storage, 0);
    const tuff_type *cell = pointer->type->element;
    tuff_opcode code = TUFF_FOREIGN;
    if (cell->kind == TUFF_TYPE_FLOAT)
        code = TUFF_SPIRV_EXT_ATOMIC_F_ADD;
    else if (type->width == 64)
        require_wide_atomics(b, access, cell);
    if (cell->kind != TUFF_TYPE_FLOAT && access->op->code == TUFF_MEMREF_ATOMIC_RMW &&
        cell->width == type->width)
        code = integer_instructions[kind_of(access->op)];
    if (code == TUFF_FOREIGN)
        return compare_and_swap(a, pointer);
    tuff_value *operand = tuff_same_bits(b, tuff_operand(access->op, TUFF_STORE_VALUE), cell);
    return tuff_same_bits(b, instruction(binder, code, pointer, TUFF_VALUES(operand)), type);
}

static tuff_value *update_private(tuff_address *a)
{
    tuff_value *old = tuff_load_lanes(a, a->access->type).items[0];
    tuff_value *value = update(a->binder->b, a->access->op, old);
    tuff_store_lanes(a, TUFF_VALUES(value));
    return old;
}

void tuff_lower_atomic(tuff_binder *binder, const tuff_memory_access *access)
{
    tuff_address address = tuff_address_of_access(binder, access, false);
    if (!tuff_is_shared(access->memory))
        tuff_replace(access->op, update_private(&address));
    else if (add_in_words(&address))
        tuff_erase_op(access->op);
    else
        tuff_replace(access->op, update_shared(&address));
}
