/* The ops in which threads exchange values. Each action runs once for all that wait at it, as the
 * first of them. Values are combined in the order of their threads. */
#include "backend/interp/launch.h"
#include "ir/dialect/arith.h"
#include "ir/dialect/spirv_group.h"

#include <inttypes.h>

#define EACH_ACTIVE_LANE(lane, launch)                                \
    for (uint32_t lane = 0; lane < (launch)->subgroup_size; (lane)++) \
        if ((launch)->lanes[lane])

/* NULL if there is no such lane, or it is not at the sync point. */
static const tuff_thread *active_lane(const tuff_simulation *launch, int64_t lane)
{
    return lane >= 0 && lane < launch->subgroup_size ? launch->lanes[lane] : NULL;
}

/* Reading another lane. */

/* What a lane gets from one that is not there is unspecified. Here it keeps its own value. */
static void read_lane(const tuff_thread *t, const tuff_site *site, int64_t lane)
{
    const tuff_thread *source = active_lane(t->launch, lane);
    tuff_copy_registers(tuff_output_at(t, site, 0),
                        tuff_input_at(source ? source : t, site, 0).bits);
}

static void read_lane_within(const tuff_thread *t, const tuff_site *site, int64_t lane,
                             int64_t width)
{
    if (width > t->launch->subgroup_size)
        tuff_fault(t, site, "a width of %" PRId64 " is more than the subgroup's size, %u", width,
                   t->launch->subgroup_size);
    bool is_valid = tuff_lane_number(t) < width && lane >= 0 && lane < width;
    read_lane(t, site, is_valid ? lane : -1);
    tuff_set_int_output(t, site, 1, is_valid);
}

static int64_t shuffled_lane(tuff_shuffle_mode mode, int64_t lane, int64_t offset)
{
    switch (mode) {
    case TUFF_SHUFFLE_XOR:
        return lane ^ offset;
    case TUFF_SHUFFLE_DOWN:
        return lane + offset;
    case TUFF_SHUFFLE_UP:
        return lane - offset;
    default:
        return offset;
    }
}

static void shuffle(tuff_thread *first, const tuff_site *site)
{
    tuff_shuffle_mode mode = tuff_get_bits(site->op, TUFF_KEY_MODE);
    EACH_ACTIVE_LANE (lane, first->launch) {
        const tuff_thread *t = first->launch->lanes[lane];
        int64_t source = shuffled_lane(mode, lane, tuff_int_input(t, site, TUFF_SHUFFLE_OFFSET));
        read_lane_within(t, site, source, tuff_int_input(t, site, TUFF_SHUFFLE_WIDTH));
    }
}

static void rotate(tuff_thread *first, const tuff_site *site)
{
    int64_t offset = (int64_t)tuff_get_bits(site->op, TUFF_KEY_OFFSET);
    int64_t width = tuff_int_of(tuff_get(site->op, TUFF_KEY_WIDTH));
    EACH_ACTIVE_LANE (lane, first->launch)
        read_lane_within(first->launch->lanes[lane], site, (lane + offset) % width, width);
}

static void broadcast(tuff_thread *first, const tuff_site *site)
{
    EACH_ACTIVE_LANE (lane, first->launch) {
        const tuff_thread *t = first->launch->lanes[lane];
        int64_t source =
            site->input_count > 1 ? tuff_int_input(t, site, 1) : tuff_lane_number(first);
        if (!active_lane(t->launch, source))
            tuff_fault(t, site, "the broadcast is from lane %" PRId64 ", which is not active",
                       source);
        read_lane(t, site, source);
    }
}

/* The spirv dialect's shuffles and rotation, which say nothing of validity. */
static int64_t exchanged_lane(const tuff_thread *t, const tuff_site *site)
{
    int64_t lane = tuff_lane_number(t), operand = (uint32_t)*tuff_input_at(t, site, 1).bits;
    switch (site->op->code) {
    case TUFF_SPIRV_GROUP_SHUFFLE_XOR:
        return shuffled_lane(TUFF_SHUFFLE_XOR, lane, operand);
    case TUFF_SPIRV_GROUP_SHUFFLE_UP:
        return shuffled_lane(TUFF_SHUFFLE_UP, lane, operand);
    case TUFF_SPIRV_GROUP_SHUFFLE_DOWN:
        return shuffled_lane(TUFF_SHUFFLE_DOWN, lane, operand);
    case TUFF_SPIRV_GROUP_QUAD_SWAP:
        return lane ^ (operand + 1);
    case TUFF_SPIRV_GROUP_ROTATE_KHR: {
        int64_t cluster = tuff_group_cluster_size(site->op);
        int64_t size = cluster ? cluster : t->launch->subgroup_size;
        return lane - lane % size + (lane + operand) % size;
    }
    default:
        return operand;
    }
}

static void exchange(tuff_thread *first, const tuff_site *site)
{
    EACH_ACTIVE_LANE (lane, first->launch) {
        const tuff_thread *t = first->launch->lanes[lane];
        read_lane(t, site, exchanged_lane(t, site));
    }
}

/* Votes and ballots. */

enum { BALLOT_WORDS = 4, WORD_BITS = 32 };

static void give_to_all(const tuff_thread *first, const tuff_site *site, const uint64_t *value)
{
    EACH_ACTIVE_LANE (lane, first->launch)
        tuff_copy_registers(tuff_output_at(first->launch->lanes[lane], site, 0), value);
}

static void elect(tuff_thread *first, const tuff_site *site)
{
    give_to_all(first, site, &(uint64_t){false});
    tuff_set_int_output(first, site, 0, true);
}

static bool are_equal(tuff_datum x, const uint64_t *y)
{
    const tuff_type *type = tuff_lane_type(x.type);
    tuff_scalar format = tuff_evaluated_as(type);
    bool is_float = type->kind == TUFF_TYPE_FLOAT;
    for (uint32_t i = 0; i < tuff_register_count(x.type); i++)
        if (is_float ? tuff_float_from_bits(format, x.bits[i]) != tuff_float_from_bits(format, y[i])
                     : x.bits[i] != y[i])
            return false;
    return true;
}

static void vote(tuff_thread *first, const tuff_site *site)
{
    bool all = true, any = false;
    EACH_ACTIVE_LANE (lane, first->launch) {
        tuff_datum value = tuff_input_at(first->launch->lanes[lane], site, 0);
        bool agrees = site->op->code == TUFF_SPIRV_GROUP_ALL_EQUAL
                          ? are_equal(value, tuff_input_at(first, site, 0).bits)
                          : *value.bits;
        all &= agrees;
        any |= agrees;
    }
    give_to_all(first, site, &(uint64_t){site->op->code == TUFF_SPIRV_GROUP_ANY ? any : all});
}

static void ballot(tuff_thread *first, const tuff_site *site)
{
    uint64_t words[BALLOT_WORDS] = {0};
    EACH_ACTIVE_LANE (lane, first->launch)
        words[lane / WORD_BITS] |= *tuff_input_at(first->launch->lanes[lane], site, 0).bits
                                   << lane % WORD_BITS;
    give_to_all(first, site, words);
}

/* Looks only at the bits of lanes that the subgroup has; a scan, at those up to its own. */
static void read_ballot(tuff_thread *t, const tuff_site *site)
{
    uint64_t operation = tuff_get_bits(site->op, TUFF_KEY_GROUP_OPERATION);
    uint32_t end = operation == SpvGroupOperationReduce
                       ? t->launch->subgroup_size
                       : tuff_lane_number(t) + (operation == SpvGroupOperationInclusiveScan);
    int64_t count = 0, lowest = -1, highest = -1;
    for (uint32_t lane = 0; lane < end; lane++) {
        if (!(tuff_input_at(t, site, 0).bits[lane / WORD_BITS] >> lane % WORD_BITS & 1))
            continue;
        lowest = count++ ? lowest : lane;
        highest = lane;
    }
    tuff_opcode code = site->op->code;
    tuff_set_int_output(t, site, 0,
                        code == TUFF_SPIRV_GROUP_BALLOT_BIT_COUNT  ? count
                        : code == TUFF_SPIRV_GROUP_BALLOT_FIND_LSB ? lowest
                                                                   : highest);
}

/* Combining. */

static void accumulate(const tuff_thread *t, const tuff_site *site, tuff_opcode combiner,
                       tuff_datum total, const uint64_t *value)
{
    const tuff_type *scalar = tuff_lane_type(total.type);
    for (uint32_t i = 0; i < tuff_register_count(total.type); i++)
        total.bits[i] =
            tuff_evaluate_lane(t, site, combiner, scalar, scalar, total.bits[i], value[i]);
}

/* A cluster is `size` lanes that lie `stride` apart. */
static void reduce_clusters(const tuff_thread *first, const tuff_site *site, tuff_opcode combiner,
                            uint64_t size, uint64_t stride)
{
    const tuff_simulation *launch = first->launch;
    uint64_t span = size ? size * stride : launch->subgroup_size;
    if (span > launch->subgroup_size)
        tuff_fault(first, site, "a cluster spans %" PRIu64 " lanes, but the subgroup has %u", span,
                   launch->subgroup_size);
    const tuff_thread *leaders[TUFF_MAX_SUBGROUP] = {0};
    EACH_ACTIVE_LANE (lane, launch) {
        const tuff_thread *t = launch->lanes[lane];
        const tuff_thread **leader = &leaders[lane / span * span + lane % stride];
        if (*leader)
            accumulate(t, site, combiner, tuff_output_at(*leader, site, 0),
                       tuff_input_at(t, site, 0).bits);
        else
            read_lane(*leader = t, site, lane);
    }
    EACH_ACTIVE_LANE (lane, launch) {
        const tuff_thread *leader = leaders[lane / span * span + lane % stride];
        if (leader != launch->lanes[lane])
            tuff_copy_registers(tuff_output_at(launch->lanes[lane], site, 0),
                                tuff_output_at(leader, site, 0).bits);
    }
}

static tuff_opcode named_combiner(const tuff_site *site)
{
    return tuff_combiner_of(tuff_get_bits(site->op, TUFF_KEY_OP), site->outputs[0].type);
}

static void reduce_subgroup(tuff_thread *first, const tuff_site *site)
{
    uint64_t stride = tuff_get_bits(site->op, TUFF_KEY_CLUSTER_STRIDE);
    reduce_clusters(first, site, named_combiner(site),
                    tuff_get_bits(site->op, TUFF_KEY_CLUSTER_SIZE), stride ? stride : 1);
}

static void reduce_or_scan(tuff_thread *first, const tuff_site *site)
{
    tuff_opcode combiner = tuff_group_combiner(site->op->code);
    uint64_t operation = tuff_get_bits(site->op, TUFF_KEY_GROUP_OPERATION);
    if (operation == SpvGroupOperationReduce || operation == SpvGroupOperationClusteredReduce) {
        reduce_clusters(first, site, combiner, tuff_group_cluster_size(site->op), 1);
        return;
    }
    const tuff_type *type = site->outputs[0].type;
    tuff_scalar scalar = tuff_evaluated_as(tuff_lane_type(type));
    uint32_t size = tuff_register_count(type);
    tuff_datum total = {TUFF_NEW(tuff_temporaries(first), uint64_t, size), type};
    for (uint32_t i = 0; i < size; i++)
        total.bits[i] = tuff_scan_identity(combiner, scalar, tuff_lane_bits(type));
    EACH_ACTIVE_LANE (lane, first->launch) {
        const tuff_thread *t = first->launch->lanes[lane];
        tuff_copy_registers(tuff_output_at(t, site, 0), total.bits);
        if (t == first)
            tuff_copy_registers(total, tuff_input_at(t, site, 0).bits);
        else
            accumulate(t, site, combiner, total, tuff_input_at(t, site, 0).bits);
        if (operation == SpvGroupOperationInclusiveScan)
            tuff_copy_registers(tuff_output_at(t, site, 0), total.bits);
    }
}

static void accumulate_by_region(tuff_thread *t, const tuff_site *site, tuff_datum total,
                                 const uint64_t *value)
{
    const tuff_combiner_code *code = site->detail;
    tuff_datum left = {t->registers + code->operands, total.type};
    tuff_copy_registers(left, total.bits);
    tuff_copy_registers((tuff_datum){left.bits + tuff_register_count(total.type), total.type},
                        value);
    uint32_t next = t->next;
    t->next = code->entry;
    const tuff_site *sync_point = tuff_resume(t);
    if (sync_point)
        tuff_invalid(tuff_module_of(t), sync_point->op, "cannot be used inside a gpu.all_reduce");
    t->next = next;
    tuff_copy_registers(total, left.bits);
}

/* It orders memory too, as every way to compute it on a device does. */
static void reduce_workgroup(tuff_thread *first, const tuff_site *site)
{
    const tuff_simulation *launch = first->launch;
    tuff_datum total = tuff_output_at(first, site, 0);
    tuff_copy_registers(total, tuff_input_at(first, site, 0).bits);
    for (uint32_t i = 1; i < launch->thread_count; i++) {
        const uint64_t *value = tuff_input_at(&launch->threads[i], site, 0).bits;
        if (site->detail)
            accumulate_by_region(first, site, total, value);
        else
            accumulate(first, site, named_combiner(site), total, value);
    }
    for (uint32_t i = 1; i < launch->thread_count; i++)
        tuff_copy_registers(tuff_output_at(&launch->threads[i], site, 0), total.bits);
    if (launch->checker)
        tuff_check_end_epoch(first);
}

const tuff_behaviour tuff_collective_behaviours[] = {
    {TUFF_GPU_SHUFFLE, shuffle, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_ROTATE, rotate, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_BROADCAST, broadcast, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_REDUCE, reduce_subgroup, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_ALL_REDUCE, reduce_workgroup, TUFF_WITH_WORKGROUP},
    {TUFF_SPIRV_GROUP_ELECT, elect, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_ALL, vote, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_ANY, vote, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_ALL_EQUAL, vote, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BALLOT, ballot, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BROADCAST, broadcast, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_SHUFFLE, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_SHUFFLE_XOR, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_SHUFFLE_UP, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_SHUFFLE_DOWN, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_QUAD_SWAP, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_ROTATE_KHR, exchange, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_I_ADD, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_I_MUL, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_S_MIN, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_S_MAX, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_U_MIN, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_U_MAX, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BITWISE_AND, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BITWISE_OR, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BITWISE_XOR, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_F_ADD, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_F_MUL, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_F_MIN, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_F_MAX, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_LOGICAL_AND, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_LOGICAL_OR, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_LOGICAL_XOR, reduce_or_scan, TUFF_WITH_SUBGROUP},
    {TUFF_SPIRV_GROUP_BALLOT_BIT_COUNT, read_ballot},
    {TUFF_SPIRV_GROUP_BALLOT_FIND_LSB, read_ballot},
    {TUFF_SPIRV_GROUP_BALLOT_FIND_MSB, read_ballot},
    {0},
};
