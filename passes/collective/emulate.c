/* Subgroups that the device knows nothing of: each is a run of threads of the workgroup, and its
 * lanes meet in workgroup memory. Every other collective is made of this shuffle and this ballot.
 */
#include "passes/collective/collective.h"

tuff_value *tuff_emulated_query(tuff_collective *c, tuff_opcode code)
{
    tuff_builder *b = c->b;
    if (code == TUFF_GPU_LANE_ID)
        return tuff_binary_int(b, TUFF_ARITH_ANDI, tuff_thread_number(b), c->most - 1);
    tuff_value *threads =
        code == TUFF_GPU_SUBGROUP_ID
            ? tuff_thread_number(b)
            : tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_thread_count(b), c->most - 1);
    return tuff_binary_int(b, TUFF_ARITH_SHRUI, threads, tuff_trailing_zeros(c->most));
}

static tuff_value *first_thread(tuff_collective *c)
{
    return tuff_binary_int(c->b, TUFF_ARITH_ANDI, tuff_thread_number(c->b), -(int64_t)c->most);
}

/* A lane that does not exist gives the value of one that does. */
tuff_value *tuff_emulated_shuffle(tuff_collective *c, tuff_value *x, tuff_value *source)
{
    tuff_builder *b = c->b;
    tuff_slots array = tuff_share_all(c, x);
    tuff_value *lane = tuff_binary_int(b, TUFF_ARITH_ANDI, source, c->most - 1);
    tuff_value *slot = tuff_binary(b, TUFF_ARITH_ORI, first_thread(c), lane);
    tuff_value *last = tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_thread_count(b), -1);
    slot = tuff_binary(b, TUFF_ARITH_MINUI, slot, last);
    return tuff_release_slots(b, &array, tuff_load_slot(b, &array, slot));
}

tuff_value *tuff_emulated_ballot(tuff_collective *c, tuff_value *bit, uint32_t word)
{
    tuff_builder *b = c->b;
    tuff_value *zero = tuff_const_i32(b, 0), *one = tuff_const_i32(b, 1);
    tuff_value *active = tuff_map_get(&c->masks, c->op);
    tuff_slots array = tuff_share_all(c, active ? tuff_select(b, active, bit, zero) : bit);
    tuff_value *first = tuff_binary_int(b, TUFF_ARITH_ADDI, first_thread(c), 32 * word);
    tuff_value *end = tuff_binary_int(b, TUFF_ARITH_ADDI, first, tuff_min(c->most, 32));
    end = tuff_binary(b, TUFF_ARITH_MINUI, end, tuff_thread_count(b));
    const tuff_reduction either = {TUFF_ARITH_ORI};
    return tuff_release_slots(b, &array,
                              tuff_accumulate_slots(b, &either, &array, zero, first, end, one));
}
