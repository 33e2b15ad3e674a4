/* Votes and ballots. A target that lacks their instructions gets them from reductions. */
#include "ir/dialect/vector.h"
#include "passes/collective/collective.h"

tuff_value *tuff_vote(tuff_collective *c, tuff_opcode code, tuff_value *predicate)
{
    tuff_builder *b = c->b;
    bool needs_all = code == TUFF_SPIRV_GROUP_ALL;
    if (b->target->subgroupVote)
        return tuff_group_op(c, code, predicate->type, TUFF_VALUES(predicate), 0);
    if (!b->target->subgroupBallot && !c->is_emulated)
        return tuff_reduce_subgroup(
            c, &(tuff_reduction){needs_all ? TUFF_ARITH_ANDI : TUFF_ARITH_ORI}, predicate);
    tuff_values words = tuff_ballot(c, needs_all ? tuff_not(b, predicate) : predicate);
    tuff_value *any = words.items[0];
    for (uint32_t i = 1; i < tuff_ballot_words(c); i++)
        any = tuff_binary(b, TUFF_ARITH_ORI, any, words.items[i]);
    return tuff_cmpi_int(b, needs_all ? TUFF_EQ : TUFF_NE, any, 0);
}

static tuff_value *is_same_everywhere(tuff_collective *c, tuff_value *x)
{
    tuff_builder *b = c->b;
    bool is_float = x->type->kind == TUFF_TYPE_FLOAT;
    if (!b->target->subgroupVote) {
        tuff_value *first = tuff_broadcast_lane(c, x, NULL);
        tuff_value *is_same =
            is_float ? tuff_cmpf(b, TUFF_F_OEQ, x, first) : tuff_cmpi(b, TUFF_EQ, x, first);
        return tuff_vote(c, TUFF_SPIRV_GROUP_ALL, is_same);
    }
    /* Floats are compared as numbers, and integers word by word. */
    if (is_float && x->type->width < 32)
        x = tuff_cast(b, TUFF_ARITH_EXTF, x, tuff_scalar_type(b->ctx, TUFF_F32));
    tuff_packed packed = is_float ? (tuff_packed){{x}, 1} : tuff_pack(b, x);
    tuff_value *all = tuff_const_bool(b, true);
    for (uint32_t i = 0; i < packed.count; i++)
        all = tuff_binary(b, TUFF_ARITH_ANDI, all,
                          tuff_group_op(c, TUFF_SPIRV_GROUP_ALL_EQUAL, all->type,
                                        TUFF_VALUES(packed.words[i]), 0));
    return all;
}

tuff_value *tuff_all_equal(tuff_collective *c, tuff_values lanes)
{
    tuff_value *all = tuff_const_bool(c->b, true);
    for (uint32_t i = 0; i < lanes.count; i++)
        all = tuff_binary(c->b, TUFF_ARITH_ANDI, all, is_same_everywhere(c, lanes.items[i]));
    return all;
}

tuff_values tuff_ballot(tuff_collective *c, tuff_value *predicate)
{
    tuff_builder *b = c->b;
    tuff_value *zero = tuff_const_i32(b, 0);
    if (b->target->subgroupBallot) {
        const tuff_type *type = tuff_vector_1d_type(b->ctx, zero->type, TUFF_BALLOT_WORDS);
        return tuff_to_lanes(
            b, tuff_group_op(c, TUFF_SPIRV_GROUP_BALLOT, type, TUFF_VALUES(predicate), 0));
    }
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    tuff_value *own_word = tuff_binary_int(b, TUFF_ARITH_SHRUI, lane, 5);
    tuff_value *place = tuff_binary_int(b, TUFF_ARITH_ANDI, lane, 31);
    tuff_value *bit =
        tuff_binary(b, TUFF_ARITH_SHLI, tuff_resize(b, predicate, lane->type, false), place);
    tuff_value **words = TUFF_NEW(b->scratch, tuff_value *, TUFF_BALLOT_WORDS);
    for (uint32_t i = 0; i < TUFF_BALLOT_WORDS; i++) {
        words[i] = zero;
        if (i >= tuff_ballot_words(c))
            continue;
        tuff_value *share = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, own_word, i), bit, zero);
        words[i] = c->is_emulated
                       ? tuff_emulated_ballot(c, share, i)
                       : tuff_reduce_subgroup(c, &(tuff_reduction){TUFF_ARITH_ORI}, share);
    }
    return (tuff_values){words, TUFF_BALLOT_WORDS};
}

/* Reading a ballot. */

/* Word i, without the bits of the lanes from `end` on. */
static tuff_value *word_below(tuff_builder *b, tuff_value *const *words, uint32_t i,
                              tuff_value *end)
{
    tuff_value *past = tuff_binary_int(b, TUFF_ARITH_SUBI, end, 32 * i);
    tuff_value *count = tuff_binary_int(b, TUFF_ARITH_MAXSI, past, 0);
    tuff_value *shift = tuff_binary_int(b, TUFF_ARITH_MINSI, count, 31);
    tuff_value *dropped = tuff_binary(b, TUFF_ARITH_SHLI, tuff_const_i32(b, -1), shift);
    tuff_value *kept = tuff_binary(b, TUFF_ARITH_ANDI, words[i], tuff_not(b, dropped));
    return tuff_select(b, tuff_cmpi_int(b, TUFF_SGE, past, 32), words[i], kept);
}

tuff_value *tuff_last_bit_below(tuff_collective *c, tuff_value *const *words, tuff_value *end)
{
    tuff_builder *b = c->b;
    tuff_value *last = tuff_unary(b, TUFF_SPIRV_GL_FIND_U_MSB, word_below(b, words, 0, end));
    for (uint32_t i = 1; i < tuff_ballot_words(c); i++) {
        tuff_value *word = word_below(b, words, i, end);
        tuff_value *place = tuff_binary_int(b, TUFF_ARITH_ADDI,
                                            tuff_unary(b, TUFF_SPIRV_GL_FIND_U_MSB, word), 32 * i);
        last = tuff_select(b, tuff_cmpi_int(b, TUFF_NE, word, 0), place, last);
    }
    return last;
}

static tuff_value *first_bit(tuff_collective *c, tuff_value *const *words)
{
    tuff_builder *b = c->b;
    tuff_value *first = tuff_const_i32(b, -1);
    for (uint32_t i = tuff_ballot_words(c); i-- > 0;) {
        tuff_value *place =
            tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_unary(b, TUFF_MATH_CTTZ, words[i]), 32 * i);
        first = tuff_select(b, tuff_cmpi_int(b, TUFF_NE, words[i], 0), place, first);
    }
    return first;
}

tuff_value *tuff_first_active_lane(tuff_collective *c)
{
    if (c->converged && (c->is_full || c->is_emulated))
        return tuff_const_i32(c->b, 0);
    return first_bit(c, tuff_ballot(c, tuff_const_bool(c->b, true)).items);
}

static tuff_value *count_bits(tuff_collective *c, tuff_value *const *words,
                              SpvGroupOperation operation)
{
    tuff_builder *b = c->b;
    tuff_value *end = tuff_subgroup_query(
        c, operation == SpvGroupOperationReduce ? TUFF_GPU_SUBGROUP_SIZE : TUFF_GPU_LANE_ID);
    end = tuff_binary_int(b, TUFF_ARITH_ADDI, end, operation == SpvGroupOperationInclusiveScan);
    tuff_value *count = tuff_const_i32(b, 0);
    for (uint32_t i = 0; i < tuff_ballot_words(c); i++)
        count = tuff_binary(b, TUFF_ARITH_ADDI, count,
                            tuff_unary(b, TUFF_MATH_CTPOP, word_below(b, words, i, end)));
    return count;
}

tuff_value *tuff_query_ballot(tuff_collective *c)
{
    tuff_value *ballot = tuff_operand(c->op, 0);
    SpvGroupOperation operation = (SpvGroupOperation)tuff_get_bits(c->op, TUFF_KEY_GROUP_OPERATION);
    if (c->b->target->subgroupBallot)
        return tuff_group_op(c, c->op->code, ballot->type->element, TUFF_VALUES(ballot), operation);
    tuff_value *const *words = tuff_to_lanes(c->b, ballot).items;
    if (c->op->code == TUFF_SPIRV_GROUP_BALLOT_BIT_COUNT)
        return count_bits(c, words, operation);
    if (c->op->code == TUFF_SPIRV_GROUP_BALLOT_FIND_LSB)
        return first_bit(c, words);
    return tuff_last_bit_below(c, words, tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE));
}
