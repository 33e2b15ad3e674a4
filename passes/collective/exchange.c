/* Moving values between the lanes of a subgroup. */
#include "passes/collective/collective.h"
#include "passes/expansions/formula.h"

static const tuff_type *word_type(tuff_builder *b)
{
    return tuff_scalar_type(b->ctx, TUFF_I32);
}

tuff_value *tuff_subgroup_query(tuff_collective *c, tuff_opcode code)
{
    tuff_builder *b = c->b;
    c->uses_subgroups = true;
    if (code == TUFF_GPU_SUBGROUP_SIZE && c->least == c->most)
        return tuff_const_i32(b, c->most);
    if (c->is_emulated)
        return tuff_emulated_query(c, code);
    tuff_value *index = tuff_apply(b, code, tuff_scalar_type(b->ctx, TUFF_INDEX), TUFF_NO_VALUES);
    return tuff_resize(b, index, word_type(b), false);
}

tuff_value *tuff_group_op(tuff_collective *c, tuff_opcode code, const tuff_type *type,
                          tuff_values operands, SpvGroupOperation operation)
{
    tuff_builder *b = c->b;
    c->uses_subgroups = true;
    tuff_op *op = tuff_make_plain(b, code, operands, TUFF_TYPES(type));
    tuff_set(op, TUFF_KEY_EXECUTION_SCOPE,
             tuff_enum_attr(b->ctx, &tuff_scope_enum, SpvScopeSubgroup));
    if (tuff_slot_of(op->info->shape, TUFF_KEY_GROUP_OPERATION) >= 0)
        tuff_set(op, TUFF_KEY_GROUP_OPERATION,
                 tuff_enum_attr(b->ctx, &tuff_group_operation_enum, operation));
    return tuff_result(op);
}

/* Words. An f32 is one as it is. */

tuff_packed tuff_pack(tuff_builder *b, tuff_value *x)
{
    unsigned width = tuff_width_at(b, x->type);
    if (x->type->kind == TUFF_TYPE_FLOAT) {
        if (width == 32)
            return (tuff_packed){{x}, 1};
        if (width == 64) {
            tuff_float_words words = tuff_words_of(b, x);
            return (tuff_packed){{words.low, words.high}, 2};
        }
        x = tuff_cast(b, TUFF_ARITH_BITCAST, x, tuff_integer_type(b->ctx, width));
    }
    tuff_value *low = tuff_resize(b, x, word_type(b), false);
    if (width <= 32)
        return (tuff_packed){{low}, 1};
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, x, 32);
    return (tuff_packed){{low, tuff_resize(b, upper, word_type(b), false)}, 2};
}

tuff_value *tuff_unpack(tuff_builder *b, tuff_packed packed, const tuff_type *type)
{
    tuff_value *low = packed.words[0], *high = packed.words[1];
    if (low->type == type)
        return low;
    if (type->kind == TUFF_TYPE_FLOAT) {
        if (packed.count == 2)
            return tuff_float_of(b, (tuff_float_words){high, low});
        tuff_value *bits = tuff_resize(b, low, tuff_integer_type(b->ctx, type->width), false);
        return tuff_cast(b, TUFF_ARITH_BITCAST, bits, type);
    }
    return packed.count == 1 ? tuff_resize(b, low, type, false)
                             : tuff_join_words(b, high, low, type);
}

/* An op that takes a value and then one or two numbers, on each word. */
static tuff_value *exchange(tuff_collective *c, tuff_opcode code, tuff_value *x, tuff_value *first,
                            tuff_value *second)
{
    tuff_packed packed = tuff_pack(c->b, x);
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *operands[] = {packed.words[i], first, second};
        packed.words[i] =
            tuff_group_op(c, code, operands[0]->type, (tuff_values){operands, second ? 3 : 2}, 0);
    }
    return tuff_unpack(c->b, packed, x->type);
}

/* Shuffles. */

bool tuff_can_shuffle(const tuff_collective *c)
{
    return c->is_emulated || c->b->target->subgroupShuffle || c->b->target->subgroupShuffleRelative;
}

tuff_value *tuff_source_lane(tuff_collective *c, tuff_shuffle_mode mode, tuff_value *amount)
{
    static const tuff_opcode steps[] = {[TUFF_SHUFFLE_XOR] = TUFF_ARITH_XORI,
                                        [TUFF_SHUFFLE_DOWN] = TUFF_ARITH_ADDI,
                                        [TUFF_SHUFFLE_UP] = TUFF_ARITH_SUBI};
    if (mode == TUFF_SHUFFLE_IDX)
        return amount;
    return tuff_binary(c->b, steps[mode], tuff_subgroup_query(c, TUFF_GPU_LANE_ID), amount);
}

/* Any lane is either above this one or not. */
static tuff_value *read_relatively(tuff_collective *c, tuff_value *x, tuff_value *source)
{
    tuff_builder *b = c->b;
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    tuff_value *offset = tuff_binary(b, TUFF_ARITH_SUBI, source, lane);
    tuff_value *distance = tuff_unary(b, TUFF_MATH_ABSI, offset);
    tuff_value *above = exchange(c, TUFF_SPIRV_GROUP_SHUFFLE_DOWN, x, distance, NULL);
    tuff_value *below = exchange(c, TUFF_SPIRV_GROUP_SHUFFLE_UP, x, distance, NULL);
    return tuff_select(b, tuff_cmpi_int(b, TUFF_SGT, offset, 0), above, below);
}

tuff_value *tuff_shuffle(tuff_collective *c, tuff_value *x, tuff_shuffle_mode mode,
                         tuff_value *amount)
{
    static const tuff_opcode instructions[] = {[TUFF_SHUFFLE_XOR] = TUFF_SPIRV_GROUP_SHUFFLE_XOR,
                                               [TUFF_SHUFFLE_DOWN] = TUFF_SPIRV_GROUP_SHUFFLE_DOWN,
                                               [TUFF_SHUFFLE_UP] = TUFF_SPIRV_GROUP_SHUFFLE_UP,
                                               [TUFF_SHUFFLE_IDX] = TUFF_SPIRV_GROUP_SHUFFLE};
    const tuff_target *target = c->b->target;
    bool is_relative = mode == TUFF_SHUFFLE_UP || mode == TUFF_SHUFFLE_DOWN;
    c->falls_short |= !tuff_can_shuffle(c);
    if (is_relative ? target->subgroupShuffleRelative : target->subgroupShuffle)
        return exchange(c, instructions[mode], x, amount, NULL);
    tuff_value *source = tuff_source_lane(c, mode, amount);
    if (c->is_emulated)
        return tuff_emulated_shuffle(c, x, source);
    if (target->subgroupShuffle)
        return exchange(c, TUFF_SPIRV_GROUP_SHUFFLE, x, source, NULL);
    return read_relatively(c, x, source);
}

tuff_value *tuff_rotate(tuff_collective *c, tuff_value *x, tuff_value *distance, uint32_t cluster)
{
    tuff_builder *b = c->b;
    if (cluster == c->most)
        cluster = 0;
    if (cluster ? b->target->shaderSubgroupRotateClustered : b->target->shaderSubgroupRotate)
        return exchange(c, TUFF_SPIRV_GROUP_ROTATE_KHR, x, distance,
                        cluster ? tuff_member_index(b, cluster) : NULL);
    tuff_value *size =
        cluster ? tuff_const_i32(b, cluster) : tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE);
    tuff_value *lane = tuff_subgroup_query(c, TUFF_GPU_LANE_ID);
    tuff_value *ahead = tuff_binary(b, TUFF_ARITH_ADDI, lane, distance);
    tuff_value *changed = tuff_binary(b, TUFF_ARITH_XORI, lane, ahead);
    tuff_value *within =
        tuff_binary(b, TUFF_ARITH_ANDI, changed, tuff_binary_int(b, TUFF_ARITH_ADDI, size, -1));
    return tuff_shuffle(c, x, TUFF_SHUFFLE_IDX, tuff_binary(b, TUFF_ARITH_XORI, lane, within));
}

tuff_value *tuff_swap_in_quad(tuff_collective *c, tuff_value *x, uint32_t direction)
{
    if (c->b->target->subgroupQuad)
        return exchange(c, TUFF_SPIRV_GROUP_QUAD_SWAP, x, tuff_member_index(c->b, direction), NULL);
    return tuff_shuffle(c, x, TUFF_SHUFFLE_XOR, tuff_const_i32(c->b, direction + 1));
}

/* Broadcasts. Upstream's spirv dialect cannot spell them all, so the emitter takes the gpu op. */

static tuff_value *broadcast_natively(tuff_collective *c, tuff_value *x, tuff_value *lane)
{
    tuff_builder *b = c->b;
    const tuff_attr *kind = tuff_enum_attr(b->ctx, &tuff_broadcast_type_enum,
                                           lane ? TUFF_SPECIFIC_LANE : TUFF_FIRST_ACTIVE_LANE);
    tuff_packed packed = tuff_pack(b, x);
    for (uint32_t i = 0; i < packed.count; i++) {
        tuff_value *operands[] = {packed.words[i], lane};
        packed.words[i] = tuff_compute(
            b, &(tuff_draft){TUFF_GPU_SUBGROUP_BROADCAST, .operands = {operands, lane ? 2 : 1},
                             .results = TUFF_TYPES(operands[0]->type),
                             .attrs = {{TUFF_KEY_BROADCAST_TYPE, kind}}});
    }
    c->uses_subgroups = true;
    return tuff_unpack(b, packed, x->type);
}

static tuff_value *choose_among_broadcasts(tuff_collective *c, tuff_value *x, tuff_value *lane)
{
    tuff_value *chosen = x;
    for (uint32_t i = 0; i < c->most; i++) {
        tuff_value *offered = broadcast_natively(c, x, tuff_const_i32(c->b, i));
        chosen = tuff_select(c->b, tuff_cmpi_int(c->b, TUFF_EQ, lane, i), offered, chosen);
    }
    return chosen;
}

/* The instruction takes a variable lane only with subgroupBroadcastDynamicId, and is then no
 * faster than a shuffle. */
tuff_value *tuff_broadcast_lane(tuff_collective *c, tuff_value *x, tuff_value *lane)
{
    bool has_ballot = c->b->target->subgroupBallot;
    if (has_ballot && (!lane || tuff_constant_of(lane)))
        return broadcast_natively(c, x, lane);
    if (has_ballot && !tuff_can_shuffle(c))
        return choose_among_broadcasts(c, x, lane);
    return tuff_shuffle(c, x, TUFF_SHUFFLE_IDX, lane ? lane : tuff_first_active_lane(c));
}
