/* Reductions and scans within a subgroup: by the instruction where there is one, else by shuffles.
 */
#include "passes/collective/collective.h"
#include "passes/expansions/formula.h"

tuff_value *tuff_combine(tuff_builder *b, const tuff_reduction *how, tuff_value *x, tuff_value *y)
{
    if (!how->region)
        return tuff_binary(b, how->combiner, x, y);
    tuff_map copies = {0};
    tuff_map_put(b->scratch, &copies, how->region->arguments[0], x);
    tuff_map_put(b->scratch, &copies, how->region->arguments[1], y);
    for (const tuff_op *op = how->region->first; op != how->region->last; op = op->next)
        tuff_insert(b, tuff_clone_op(b->module, op, &copies));
    return tuff_mapped(&copies, tuff_operand(how->region->last, 0));
}

/* By the instruction. */

static bool needs_keys(const tuff_reduction *how, const tuff_type *type)
{
    return type->kind == TUFF_TYPE_FLOAT && how->combiner != TUFF_ARITH_ADDF &&
           how->combiner != TUFF_ARITH_MULF && !how->as_instruction;
}

static bool is_clustered(const tuff_collective *c, const tuff_reduction *how)
{
    return how->cluster != 0 && how->cluster != c->most;
}

static bool has_instruction(const tuff_collective *c, const tuff_reduction *how,
                            const tuff_type *type)
{
    const tuff_target *target = c->b->target;
    bool is_wide = tuff_width_at(c->b, type) > 32;
    if (how->region || how->stride > 1 || (is_wide && needs_keys(how, type)))
        return false;
    if (is_wide && type->kind != TUFF_TYPE_FLOAT &&
        !(target->shaderSubgroupExtendedTypes && target->shaderInt64))
        return false;
    return is_clustered(c, how) ? target->subgroupClustered : target->subgroupArithmetic;
}

static tuff_value *instruction(tuff_collective *c, const tuff_reduction *how, tuff_opcode combiner,
                               tuff_value *x)
{
    tuff_opcode code = tuff_group_op_for(combiner);
    if (!is_clustered(c, how))
        return tuff_group_op(c, code, x->type, TUFF_VALUES(x), how->operation);
    tuff_value *size = tuff_member_index(c->b, how->cluster);
    return tuff_group_op(c, code, x->type, TUFF_VALUES(x, size), SpvGroupOperationClusteredReduce);
}

/* A narrow signed integer goes to the top of its word, where the word's extremes are its own. */
static tuff_value *reduce_integers(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    unsigned width = tuff_width_at(b, x->type);
    bool is_signed = how->combiner == TUFF_ARITH_MINSI || how->combiner == TUFF_ARITH_MAXSI;
    unsigned shift = is_signed && width < 32 ? 32 - width : 0;
    tuff_value *word = tuff_resize(b, x, tuff_integer_type(b->ctx, tuff_max(width, 32)), false);
    word = instruction(c, how, how->combiner, tuff_binary_int(b, TUFF_ARITH_SHLI, word, shift));
    return tuff_resize(b, tuff_binary_int(b, TUFF_ARITH_SHRUI, word, shift), x->type, false);
}

/* Takes the bits of floats to signed integers in the same order, -0 below +0; and back. */
static tuff_value *reorder(tuff_builder *b, tuff_value *bits)
{
    tuff_value *sign = tuff_binary_int(b, TUFF_ARITH_SHRSI, bits, 31);
    return tuff_binary(b, TUFF_ARITH_XORI, bits, tuff_binary_int(b, TUFF_ARITH_SHRUI, sign, 1));
}

/* The float instructions promise little about NaNs and zeros, so integers are compared instead.
 * Both of their extremes are NaNs: one for a NaN that must win, and one for a NaN that must lose.
 */
static tuff_value *reduce_keys(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    bool greatest = how->combiner == TUFF_ARITH_MAXIMUMF || how->combiner == TUFF_ARITH_MAXNUMF;
    bool nan_wins = how->combiner == TUFF_ARITH_MAXIMUMF || how->combiner == TUFF_ARITH_MINIMUMF;
    tuff_value *key = reorder(b, tuff_words_of(b, x).high);
    tuff_value *extreme = tuff_const_i32(b, greatest == nan_wins ? INT32_MAX : INT32_MIN);
    key = tuff_select(b, tuff_is_nan(b, x), extreme, key);
    key = instruction(c, how, greatest ? TUFF_ARITH_MAXSI : TUFF_ARITH_MINSI, key);
    return tuff_float_of(b, (tuff_float_words){reorder(b, key)});
}

/* The instruction starts from +0, so it loses the sign of a sum of only -0. */
static tuff_value *add_keeping_sign(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    tuff_value *sum = instruction(c, how, TUFF_ARITH_ADDF, x), *high = tuff_words_of(b, x).high;
    tuff_value *are_all_negative =
        is_clustered(c, how)
            ? tuff_cmpi_int(b, TUFF_SLT, instruction(c, how, TUFF_ARITH_ANDI, high), 0)
            : tuff_vote(c, TUFF_SPIRV_GROUP_ALL, tuff_cmpi_int(b, TUFF_SLT, high, 0));
    return tuff_select(b, are_all_negative, f_neg(b, f_abs(b, sum)), sum);
}

static tuff_value *reduce_natively(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    if (x->type->kind != TUFF_TYPE_FLOAT)
        return reduce_integers(c, how, x);
    const tuff_type *type = x->type->width < 32 ? tuff_scalar_type(c->b->ctx, TUFF_F32) : x->type;
    tuff_value *wide = tuff_cast(c->b, TUFF_ARITH_EXTF, x, type);
    if (needs_keys(how, type))
        wide = reduce_keys(c, how, wide);
    else if (how->combiner == TUFF_ARITH_ADDF && how->operation == SpvGroupOperationReduce &&
             !how->as_instruction && !c->b->module->flags.fast_math)
        wide = add_keeping_sign(c, how, wide);
    else
        wide = instruction(c, how, how->combiner, wide);
    return tuff_cast(c->b, TUFF_ARITH_TRUNCF, wide, x->type);
}

/* By shuffles. A shuffle from a lane that is not active gives nothing of use, so unless all are,
 * each lane must know which are its peers: active, in its cluster, and on its stride. */

static tuff_value *butterfly(tuff_collective *c, const tuff_reduction *how, tuff_value *x,
                             uint32_t stride, uint32_t span)
{
    for (uint32_t distance = stride; distance < span; distance *= 2) {
        tuff_value *mask = tuff_const_i32(c->b, distance);
        x = tuff_combine(c->b, how, x, tuff_shuffle(c, x, TUFF_SHUFFLE_XOR, mask));
    }
    return x;
}

typedef struct peers {
    uint32_t stride;
    tuff_value *lane, *start;             /* this lane, and the first of its cluster */
    tuff_value *count;                    /* the lanes, if all are active; or else: */
    tuff_value *words[TUFF_BALLOT_WORDS]; /* a bit for each active lane on the stride */
} peers;

/* In one word of a ballot, the bits of the lanes that are a multiple of the stride away. */
static tuff_value *stride_mask(tuff_builder *b, const peers *among, uint32_t word)
{
    uint32_t pattern = 0;
    for (uint32_t bit = 0; bit < 32; bit += among->stride)
        pattern |= UINT32_C(1) << bit;
    tuff_value *from_word = tuff_binary_int(b, TUFF_ARITH_SUBI, among->lane, 32 * word);
    tuff_value *first = tuff_binary_int(b, TUFF_ARITH_ANDI, from_word, among->stride - 1);
    tuff_value *mask = tuff_binary(b, TUFF_ARITH_SHLI, tuff_const_i32(b, pattern), first);
    if (among->stride <= 32)
        return mask;
    tuff_value *is_in_word = tuff_cmpi_int(b, TUFF_ULT, first, 32);
    return tuff_select(b, is_in_word, mask, tuff_const_i32(b, 0));
}

static peers find_peers(tuff_collective *c, uint32_t stride, uint32_t span)
{
    tuff_builder *b = c->b;
    peers among = {stride, tuff_subgroup_query(c, TUFF_GPU_LANE_ID)};
    among.start =
        tuff_binary_int(b, TUFF_ARITH_ANDI, among.lane, span == c->most ? 0 : -(int64_t)span);
    if (c->converged && c->is_full) {
        among.count = tuff_subgroup_query(c, TUFF_GPU_SUBGROUP_SIZE);
        return among;
    }
    tuff_value *const *active = tuff_ballot(c, tuff_const_bool(b, true)).items;
    for (uint32_t i = 0; i < tuff_ballot_words(c); i++)
        among.words[i] = tuff_binary(b, TUFF_ARITH_ANDI, active[i], stride_mask(b, &among, i));
    return among;
}

/* The last peer below the lane `end`. If there is none, a number below among->start. */
static tuff_value *last_peer_below(tuff_collective *c, const peers *among, tuff_value *end)
{
    tuff_builder *b = c->b;
    if (!among->count)
        return tuff_last_bit_below(c, among->words, end);
    tuff_value *last = tuff_binary_int(b, TUFF_ARITH_ADDI,
                                       tuff_binary(b, TUFF_ARITH_MINSI, end, among->count), -1);
    tuff_value *distance = tuff_binary(b, TUFF_ARITH_SUBI, last, among->lane);
    tuff_value *off_stride = tuff_binary_int(b, TUFF_ARITH_ANDI, distance, among->stride - 1);
    return tuff_binary(b, TUFF_ARITH_SUBI, last, off_stride);
}

/* A lane that has no such peer reads itself. */
static tuff_value *read_peer(tuff_collective *c, const peers *among, tuff_value *x,
                             tuff_value *peer)
{
    tuff_value *exists = tuff_cmpi(c->b, TUFF_SGE, peer, among->start);
    return tuff_shuffle(c, x, TUFF_SHUFFLE_IDX, tuff_select(c->b, exists, peer, among->lane));
}

/* Pointer jumping: each lane holds the total of a run of peers that ends with itself, and knows the
 * peer before that run. A step joins that peer's run to its own, which doubles it. */
static tuff_value *inclusive_scan(tuff_collective *c, const tuff_reduction *how, const peers *among,
                                  tuff_value *x, uint32_t span)
{
    tuff_builder *b = c->b;
    tuff_value *before = last_peer_below(c, among, among->lane);
    for (uint32_t run = among->stride; run < span; run *= 2) {
        tuff_value *joined = tuff_combine(b, how, read_peer(c, among, x, before), x);
        x = tuff_select(b, tuff_cmpi(b, TUFF_SGE, before, among->start), joined, x);
        if (2 * run < span)
            before = among->count ? tuff_binary_int(b, TUFF_ARITH_SUBI, before, run)
                                  : read_peer(c, among, before, before);
    }
    return x;
}

static tuff_value *reduce_by_shuffles(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    tuff_builder *b = c->b;
    uint32_t stride = (uint32_t)tuff_max(how->stride, 1);
    uint32_t span = how->cluster ? how->cluster * stride : c->most;
    bool reduces = how->operation == SpvGroupOperationReduce;
    bool has_known_span = how->cluster != 0 || c->least == c->most;
    if (reduces && !how->region && has_known_span && c->converged && c->is_full)
        return butterfly(c, how, x, stride, span);

    peers among = find_peers(c, stride, span);
    tuff_value *scan = inclusive_scan(c, how, &among, x, span);
    if (how->operation == SpvGroupOperationInclusiveScan)
        return scan;
    tuff_value *end = reduces ? tuff_binary_int(b, TUFF_ARITH_ADDI, among.start, span) : among.lane;
    tuff_value *last = last_peer_below(c, &among, end);
    tuff_value *total = read_peer(c, &among, scan, last);
    if (reduces)
        return total;
    uint64_t bits = tuff_scan_identity(how->combiner, tuff_lane_scalar(x->type), x->type->width);
    tuff_value *identity = tuff_const_bits(b, x->type, bits);
    return tuff_select(b, tuff_cmpi(b, TUFF_SGE, last, among.start), total, identity);
}

bool tuff_can_reduce_subgroup(const tuff_collective *c, const tuff_reduction *how,
                              const tuff_type *type)
{
    bool knows_peers = c->b->target->subgroupBallot || (c->converged && c->is_full);
    return has_instruction(c, how, type) || (tuff_can_shuffle(c) && knows_peers);
}

tuff_value *tuff_reduce_subgroup(tuff_collective *c, const tuff_reduction *how, tuff_value *x)
{
    if (how->cluster == 1)
        return x;
    if (has_instruction(c, how, x->type))
        return reduce_natively(c, how, x);
    if (c->is_emulated || tuff_can_reduce_subgroup(c, how, x->type))
        return reduce_by_shuffles(c, how, x);
    c->falls_short = true;
    return x;
}
