/* Interval arithmetic on signed numbers, with trailing zeros beside it. A result that could wrap
 * gets the whole range of its type. A value is at first recorded as unknown, which breaks cycles
 * through loops, and a question that leads too far back is answered so too. */
#include "passes/analysis/ranges.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "passes/analysis/flow.h"

enum { MAX_DEPTH = 48, MAX_RECURRENCE_STEPS = 16, MAX_GUARDS = 8, MAX_GUESSES = 256 };

void tuff_ranges_reserve(tuff_ranges *ranges)
{
    ranges->id_count = ranges->b->module->value_count;
    ranges->by_id = TUFF_NEW(ranges->b->scratch, tuff_range *, ranges->id_count);
}

static inline const tuff_range *recall(const tuff_ranges *ranges, const tuff_value *value)
{
    return value->id < ranges->id_count ? ranges->by_id[value->id]
                                        : tuff_map_get(&ranges->known, value);
}

static void remember(tuff_ranges *ranges, const tuff_value *value, tuff_range *range)
{
    if (value->id < ranges->id_count)
        ranges->by_id[value->id] = range;
    else
        tuff_map_put(ranges->b->scratch, &ranges->known, value, range);
}

static tuff_range whole(unsigned width, uint32_t zeros)
{
    int64_t max = width > 0 && width < 64 ? (INT64_C(1) << (width - 1)) - 1 : INT64_MAX;
    return (tuff_range){-max - 1, max, zeros};
}

static tuff_range fitted(unsigned width, int64_t min, int64_t max, uint32_t zeros)
{
    tuff_range all = whole(width, zeros);
    return min < all.min || max > all.max ? all : (tuff_range){min, max, zeros};
}

static uint32_t fewer_zeros(tuff_range x, tuff_range y)
{
    return x.zeros < y.zeros ? x.zeros : y.zeros;
}

static tuff_range either(tuff_range x, tuff_range y)
{
    return (tuff_range){tuff_min(x.min, y.min), tuff_max(x.max, y.max), fewer_zeros(x, y)};
}

static tuff_range sum(unsigned width, tuff_range x, tuff_range y, bool subtracts)
{
    int64_t min = 0, max = 0;
    bool wraps = subtracts ? __builtin_sub_overflow(x.min, y.max, &min) ||
                                 __builtin_sub_overflow(x.max, y.min, &max)
                           : __builtin_add_overflow(x.min, y.min, &min) ||
                                 __builtin_add_overflow(x.max, y.max, &max);
    return wraps ? whole(width, fewer_zeros(x, y)) : fitted(width, min, max, fewer_zeros(x, y));
}

static tuff_range product(unsigned width, tuff_range x, tuff_range y)
{
    uint32_t zeros = (uint32_t)tuff_min(x.zeros + y.zeros, 64);
    int64_t a, b, c, d;
    if (__builtin_mul_overflow(x.min, y.min, &a) || __builtin_mul_overflow(x.min, y.max, &b) ||
        __builtin_mul_overflow(x.max, y.min, &c) || __builtin_mul_overflow(x.max, y.max, &d))
        return whole(width, zeros);
    return fitted(width, tuff_min(tuff_min(a, b), tuff_min(c, d)),
                  tuff_max(tuff_max(a, b), tuff_max(c, d)), zeros);
}

/* Rounded down, or toward zero. */
static tuff_range quotient(unsigned width, tuff_range x, tuff_range y, bool is_signed)
{
    bool is_power = y.min == y.max && y.min > 0 && tuff_is_power_of_two((uint64_t)y.min);
    uint32_t known = (uint32_t)tuff_min(x.zeros, width);
    uint32_t zeros = is_power && known > y.zeros ? known - y.zeros : 0;
    if (x.min >= 0 && y.min > 0)
        return (tuff_range){x.min / y.max, x.max / y.min, zeros};
    if (!is_signed)
        return x.min >= 0 ? (tuff_range){0, x.max, zeros} : whole(width, zeros);
    if (y.min > 0)
        return (tuff_range){x.min / y.min - (x.min % y.min != 0), tuff_max(x.max, 0) / y.min,
                            zeros};
    if (x.min == INT64_MIN)
        return whole(width, zeros);
    int64_t magnitude = tuff_max(x.max, -x.min);
    return fitted(width, -magnitude, magnitude, zeros);
}

static tuff_range quotient_rounded_up(unsigned width, tuff_range x, tuff_range y, bool is_signed)
{
    tuff_range result = quotient(width, x, y, is_signed);
    if (y.min > 1 && result.max < whole(width, 0).max)
        result.max++;
    return result;
}

static tuff_range remainder_of(unsigned width, tuff_range x, tuff_range y, bool is_signed)
{
    tuff_range result = whole(width, fewer_zeros(x, y));
    if (y.min >= 0 && y.max > 0)
        result = (tuff_range){is_signed ? 1 - y.max : 0, y.max - 1, result.zeros};
    if (x.min >= 0)
        result = (tuff_range){0, tuff_min(x.max, result.max), result.zeros};
    else if (is_signed)
        result = (tuff_range){tuff_max(x.min, result.min), tuff_min(tuff_max(x.max, 0), result.max),
                              result.zeros};
    return result;
}

static tuff_range shifted(tuff_opcode code, unsigned width, tuff_range x, tuff_range count)
{
    if (count.min != count.max || count.min < 0 || count.min >= tuff_min(width, 63)) {
        if (code == TUFF_ARITH_SHLI)
            return whole(width, x.zeros);
        bool stays_within = x.min >= 0 || code == TUFF_ARITH_SHRSI;
        return stays_within ? either(x, (tuff_range){0}) : whole(width, 0);
    }
    int64_t factor = INT64_C(1) << count.min;
    tuff_range power = {factor, factor, (uint32_t)count.min};
    if (code == TUFF_ARITH_SHLI)
        return product(width, x, power);
    tuff_range result = quotient(width, x, power, code == TUFF_ARITH_SHRSI);
    if (x.min < 0 && code == TUFF_ARITH_SHRUI && count.min > 0)
        return (tuff_range){0, whole(width, 0).max >> (count.min - 1), result.zeros};
    return result;
}

static tuff_range bitwise(tuff_opcode code, unsigned width, tuff_range x, tuff_range y)
{
    if (code == TUFF_ARITH_ANDI) {
        uint32_t zeros = x.zeros > y.zeros ? x.zeros : y.zeros;
        if (x.min < 0 && y.min < 0)
            return whole(width, zeros);
        return (tuff_range){0, tuff_min(x.min < 0 ? y.max : x.max, y.min < 0 ? x.max : y.max),
                            zeros};
    }
    if (x.min < 0 || y.min < 0)
        return whole(width, fewer_zeros(x, y));
    int64_t ones = x.max | y.max;
    for (unsigned shift = 1; shift < 64; shift *= 2)
        ones |= ones >> shift;
    return (tuff_range){0, ones, fewer_zeros(x, y)};
}

static tuff_range extremum(tuff_opcode code, tuff_range x, tuff_range y)
{
    bool is_unsigned = code == TUFF_ARITH_MINUI || code == TUFF_ARITH_MAXUI;
    if (code == TUFF_ARITH_MINUI && (x.min < 0) != (y.min < 0))
        return (tuff_range){0, x.min < 0 ? y.max : x.max, fewer_zeros(x, y)};
    if (is_unsigned && (x.min < 0 || y.min < 0))
        return either(x, y);
    if (code == TUFF_ARITH_MINSI || code == TUFF_ARITH_MINUI)
        return (tuff_range){tuff_min(x.min, y.min), tuff_min(x.max, y.max), fewer_zeros(x, y)};
    return (tuff_range){tuff_max(x.min, y.min), tuff_max(x.max, y.max), fewer_zeros(x, y)};
}

/* The part of `x` for which `x predicate y` can hold. */
static tuff_range compared(tuff_range x, unsigned predicate, tuff_range y)
{
    tuff_range part = x;
    bool is_unsigned = predicate == TUFF_ULT || predicate == TUFF_ULE;
    if (predicate == TUFF_SLT || predicate == TUFF_SLE || (is_unsigned && y.min >= 0)) {
        bool is_strict = predicate == TUFF_SLT || predicate == TUFF_ULT;
        part.max = tuff_min(x.max, y.max - (is_strict && y.max > INT64_MIN));
        part.min = is_unsigned ? tuff_max(x.min, 0) : x.min;
    } else if (predicate == TUFF_SGT || predicate == TUFF_SGE) {
        part.min = tuff_max(x.min, y.min + (predicate == TUFF_SGT && y.min < INT64_MAX));
    }
    return part.min <= part.max ? part : x;
}

/* The part of a value's range in which a condition has that outcome. */
static tuff_range given(tuff_ranges *ranges, const tuff_value *value, tuff_range range,
                        const tuff_value *condition, bool holds, unsigned depth)
{
    const tuff_op *op = ranges->follows_control ? condition->op : NULL;
    if (op && op->code == (holds ? TUFF_ARITH_ANDI : TUFF_ARITH_ORI) && depth < MAX_GUARDS / 2) {
        range = given(ranges, value, range, tuff_operand(op, 0), holds, depth + 1);
        return given(ranges, value, range, tuff_operand(op, 1), holds, depth + 1);
    }
    if (!op || op->code != TUFF_ARITH_CMPI ||
        (tuff_operand(op, 0) != value && tuff_operand(op, 1) != value))
        return range;
    static const uint8_t negated[] = {TUFF_NE,  TUFF_EQ,  TUFF_SGE, TUFF_SGT, TUFF_SLE,
                                      TUFF_SLT, TUFF_UGE, TUFF_UGT, TUFF_ULE, TUFF_ULT};
    unsigned predicate = (unsigned)tuff_get_bits(op, TUFF_KEY_PREDICATE);
    bool is_left = tuff_operand(op, 0) == value;
    predicate = holds ? predicate : negated[predicate];
    return compared(range, is_left ? predicate : tuff_mirrored_predicate(predicate),
                    tuff_range_of(ranges, tuff_operand(op, is_left)));
}

static TUFF_RARE tuff_range guarded_range(tuff_ranges *ranges, const tuff_op *op,
                                          const tuff_value *value)
{
    tuff_range range = tuff_range_of(ranges, value);
    if (range.min == range.max)
        return range;
    const tuff_block *home = tuff_defining_block(value);
    for (int level = 0; level < MAX_GUARDS && op->block != home; level++) {
        const tuff_op *parent = tuff_parent(op);
        if (parent->code == TUFF_SCF_IF)
            range = given(ranges, value, range, tuff_operand(parent, 0),
                          op->block == tuff_body(parent, TUFF_IF_THEN), 0);
        op = parent;
    }
    return range;
}

tuff_range tuff_range_at(tuff_ranges *ranges, const tuff_op *op, uint32_t i)
{
    const tuff_value *value = tuff_operand(op, i);
    if (ranges->follows_control && op->block != tuff_defining_block(value))
        return guarded_range(ranges, op, value);
    return tuff_range_of(ranges, value);
}

static tuff_range of_cast(tuff_ranges *ranges, const tuff_op *op, unsigned width)
{
    tuff_range x = tuff_range_at(ranges, op, 0);
    unsigned from = tuff_width_at(ranges->b, tuff_operand(op, 0)->type);
    bool fills_with_zeros = op->code == TUFF_ARITH_EXTUI || op->code == TUFF_ARITH_INDEX_CASTUI;
    if (fills_with_zeros && x.min < 0 && from < width)
        return (tuff_range){0, (int64_t)tuff_truncate(UINT64_MAX, from), x.zeros};
    return fitted(width, x.min, x.max, x.zeros);
}

/* A size along the axis that `query` reads, if the function declares it; else `fallback`. */
static int64_t known_size(const tuff_op *query, tuff_key key, int64_t fallback)
{
    const tuff_op *function = tuff_enclosing_with(query, TUFF_FUNCTION);
    const tuff_attr *sizes = function ? tuff_get(function, key) : NULL;
    uint64_t axis = tuff_get_bits(query, TUFF_KEY_DIMENSION);
    return sizes && axis < sizes->count && sizes->ints[axis] > 0 ? sizes->ints[axis] : fallback;
}

int64_t tuff_most_threads(const tuff_op *query)
{
    return known_size(query, TUFF_KEY_KNOWN_BLOCK_SIZE, TUFF_MOST_THREADS);
}

static tuff_range of_gpu_query(const tuff_op *op, unsigned width)
{
    int64_t most_blocks = tuff_min(whole(width, 0).max, UINT32_MAX);
    if (op->code == TUFF_GPU_THREAD_ID)
        return (tuff_range){0, tuff_most_threads(op) - 1};
    int64_t blocks = known_size(op, TUFF_KEY_KNOWN_GRID_SIZE, most_blocks);
    switch (op->code) {
    case TUFF_GPU_BLOCK_DIM:
        return (tuff_range){1, tuff_most_threads(op)};
    case TUFF_GPU_BLOCK_ID:
        return (tuff_range){0, blocks - 1};
    case TUFF_GPU_GRID_DIM:
        return (tuff_range){blocks == most_blocks ? 1 : blocks, blocks};
    case TUFF_GPU_GLOBAL_ID:
        return fitted(width, 0, blocks * tuff_most_threads(op) - 1, 0);
    case TUFF_GPU_LANE_ID:
    case TUFF_GPU_SUBGROUP_SIZE:
        return (tuff_range){0, 128}; /* the bits of a ballot */
    default:
        return (tuff_range){0, TUFF_MOST_THREADS};
    }
}

static bool is_size(const tuff_value *value)
{
    const tuff_op *op = value->op;
    return op->code == TUFF_MEMREF_DIM ||
           (value->index >= TUFF_METADATA_SIZES &&
            value->index < TUFF_METADATA_SIZES + tuff_operand(op, 0)->type->rank);
}

static tuff_range of_choice(tuff_ranges *ranges, const tuff_value *value, unsigned width)
{
    tuff_range result = {INT64_MAX, INT64_MIN, 64};
    for (uint32_t i = 0; i < value->op->region_count; i++) {
        const tuff_block *arm = tuff_body(value->op, i);
        if (!arm || !arm->last || arm->last->code != TUFF_SCF_YIELD)
            return whole(width, 0); /* it is being built */
        result = either(result, tuff_range_at(ranges, arm->last, value->index));
    }
    return result;
}

/* What the scf.condition of a loop passes as its value i; NULL while the loop is being built. */
static const tuff_value *forwarded(const tuff_op *loop, uint32_t i)
{
    const tuff_op *test = tuff_body(loop, TUFF_WHILE_BEFORE)->last;
    return test && test->code == TUFF_SCF_CONDITION ? tuff_operand(test, i + 1) : NULL;
}

/* A carried value that starts as a multiple, and has multiples added to it, stays one. */
static uint32_t zeros_of_carried(tuff_ranges *ranges, const tuff_op *loop, uint32_t i)
{
    const tuff_block *end = tuff_body(loop, loop->region_count - 1);
    if (!end || !end->last || end->last->code != TUFF_SCF_YIELD)
        return 0;
    const tuff_value *carried = tuff_carried_arguments(loop).items[i];
    const tuff_value *next = tuff_operand(end->last, i);
    tuff_range terms = tuff_range_at(ranges, loop, tuff_initial_operands(loop).first + i);
    for (int step = 0; step < MAX_RECURRENCE_STEPS && next != carried; step++) {
        const tuff_op *op = next->op;
        if (loop->code == TUFF_SCF_WHILE && next->block == end) {
            next = forwarded(loop, next->index);
        } else if (op && (op->code == TUFF_ARITH_ADDI || op->code == TUFF_ARITH_SUBI)) {
            bool is_right = tuff_operand(op, 1) == carried;
            terms = either(terms, tuff_range_at(ranges, op, !is_right));
            next = tuff_operand(op, is_right);
        }
    }
    return next == carried ? terms.zeros : fewer_zeros(terms, tuff_range_of(ranges, next));
}

/* By induction: a value that starts in a range, and that no iteration takes out of it, stays there.
 * The guesses are what fits 31 bits, and what fits 32. */
static tuff_range of_carried(tuff_ranges *ranges, const tuff_op *loop, uint32_t i, unsigned width)
{
    uint32_t zeros = zeros_of_carried(ranges, loop, i);
    if (!ranges->follows_control || width < 64)
        return whole(width, zeros);
    tuff_range start = tuff_range_at(ranges, loop, tuff_initial_operands(loop).first + i);
    tuff_ranges *outermost = ranges;
    while (outermost->outer)
        outermost = outermost->outer;
    for (int is_signed = start.min < 0; is_signed <= 1; is_signed++) {
        tuff_range guess = {is_signed ? INT32_MIN : 0, INT32_MAX};
        if (start.min < guess.min || start.max > guess.max || outermost->guesses == MAX_GUESSES)
            break;
        outermost->guesses++;
        tuff_ranges trial = {ranges->b,      .data = ranges->data,   .limit = ranges->limit,
                             .loop = loop,   .depth = ranges->depth, .follows_control = true,
                             .outer = ranges};
        remember(&trial, tuff_carried_arguments(loop).items[i], &guess);
        tuff_range all =
            either(start, tuff_range_at(&trial, tuff_body(loop, loop->region_count - 1)->last, i));
        if (all.min >= guess.min && all.max <= guess.max)
            return (tuff_range){all.min, all.max, zeros};
    }
    return whole(width, zeros);
}

/* For an scf.for, or an axis of an scf.parallel. */
static tuff_range of_counter(tuff_ranges *ranges, const tuff_op *loop, uint32_t axis,
                             unsigned width)
{
    tuff_range lower =
        tuff_range_at(ranges, loop, tuff_operand_group(loop, TUFF_LOOP_LOWER).first + axis);
    tuff_range upper =
        tuff_range_at(ranges, loop, tuff_operand_group(loop, TUFF_LOOP_UPPER).first + axis);
    tuff_range step =
        tuff_range_at(ranges, loop, tuff_operand_group(loop, TUFF_LOOP_STEP).first + axis);
    tuff_range all = whole(width, fewer_zeros(lower, step));
    if (upper.max <= lower.min || (tuff_for_is_unsigned(loop) && (upper.min < 0 || lower.min < 0)))
        return all;
    /* A step that is not positive is undefined, unless it counts as unsigned. */
    bool may_wrap = (step.min <= 0 && tuff_for_is_unsigned(loop)) || step.max <= 0 ||
                    upper.max - 1 > all.max - step.max;
    return (tuff_range){may_wrap ? all.min : lower.min, upper.max - 1, all.zeros};
}

static tuff_range of_loop_value(tuff_ranges *ranges, const tuff_op *loop, const tuff_value *value,
                                unsigned width)
{
    if (loop->code == TUFF_SCF_FOR) {
        if (value == tuff_for_counter(loop))
            return of_counter(ranges, loop, 0, width);
        return of_carried(ranges, loop, value->index - !value->op, width);
    }
    if (value->block == tuff_body(loop, TUFF_WHILE_BEFORE))
        return of_carried(ranges, loop, value->index, width);
    const tuff_value *source = forwarded(loop, value->index);
    if (!source)
        return whole(width, 0);
    tuff_range range = tuff_range_of(ranges, source);
    const tuff_value *goes_on = tuff_operand(tuff_body(loop, TUFF_WHILE_BEFORE)->last, 0);
    return given(ranges, source, range, goes_on, !value->op, 0);
}

static tuff_range of_binary(tuff_ranges *ranges, const tuff_op *op, unsigned width)
{
    tuff_range x = tuff_range_at(ranges, op, 0), y = tuff_range_at(ranges, op, 1);
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
        return sum(width, x, y, op->code == TUFF_ARITH_SUBI);
    case TUFF_ARITH_MULI:
        return product(width, x, y);
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_FLOORDIVSI:
        return quotient(width, x, y, op->code != TUFF_ARITH_DIVUI);
    case TUFF_ARITH_CEILDIVSI:
    case TUFF_ARITH_CEILDIVUI:
        return quotient_rounded_up(width, x, y, op->code == TUFF_ARITH_CEILDIVSI);
    case TUFF_ARITH_REMSI:
    case TUFF_ARITH_REMUI:
        return remainder_of(width, x, y, op->code == TUFF_ARITH_REMSI);
    case TUFF_ARITH_SHLI:
    case TUFF_ARITH_SHRSI:
    case TUFF_ARITH_SHRUI:
        return shifted(op->code, width, x, y);
    case TUFF_ARITH_ANDI:
    case TUFF_ARITH_ORI:
    case TUFF_ARITH_XORI:
        return bitwise(op->code, width, x, y);
    case TUFF_ARITH_MINSI:
    case TUFF_ARITH_MINUI:
    case TUFF_ARITH_MAXSI:
    case TUFF_ARITH_MAXUI:
        return extremum(op->code, x, y);
    default:
        return whole(width, 0);
    }
}

static tuff_range work_out(tuff_ranges *ranges, const tuff_value *value, unsigned width)
{
    const tuff_op *op = tuff_owner_of(value);
    if (!op)
        return whole(width, 0);
    if (op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_WHILE)
        return of_loop_value(ranges, op, value, width);
    if (!value->op)
        return op->code == TUFF_SCF_PARALLEL ? of_counter(ranges, op, value->index, width)
                                             : whole(width, 0);
    switch (op->code) {
    case TUFF_SCF_IF:
    case TUFF_SCF_INDEX_SWITCH:
        return of_choice(ranges, value, width);
    case TUFF_UB_POISON:
        return ranges->follows_control ? (tuff_range){0} : whole(width, 0);
    case TUFF_ARITH_SELECT: {
        tuff_range yes = tuff_range_at(ranges, op, 1), no = tuff_range_at(ranges, op, 2);
        yes = given(ranges, tuff_operand(op, 1), yes, tuff_operand(op, 0), true, 0);
        return either(yes, given(ranges, tuff_operand(op, 2), no, tuff_operand(op, 0), false, 0));
    }
    case TUFF_ARITH_EXTSI:
    case TUFF_ARITH_EXTUI:
    case TUFF_ARITH_TRUNCI:
    case TUFF_ARITH_INDEX_CAST:
    case TUFF_ARITH_INDEX_CASTUI:
        return of_cast(ranges, op, width);
    case TUFF_GPU_THREAD_ID:
    case TUFF_GPU_BLOCK_DIM:
    case TUFF_GPU_BLOCK_ID:
    case TUFF_GPU_GRID_DIM:
    case TUFF_GPU_GLOBAL_ID:
    case TUFF_GPU_LANE_ID:
    case TUFF_GPU_SUBGROUP_ID:
    case TUFF_GPU_SUBGROUP_SIZE:
    case TUFF_GPU_NUM_SUBGROUPS:
        return of_gpu_query(op, width);
    case TUFF_MEMREF_DIM:
    case TUFF_MEMREF_EXTRACT_STRIDED_METADATA:
        return is_size(value) ? (tuff_range){0, whole(width, 0).max} : whole(width, 0);
    default:
        if (op->operand_count == 2 && tuff_operand(op, 0)->type == value->type &&
            tuff_operand(op, 1)->type == value->type)
            return of_binary(ranges, op, width);
        return whole(width, 0);
    }
}

/* Works out the ops of a block in order, up to `last`, so that none is far from what is known. */
static void catch_up(tuff_ranges *ranges, const tuff_op *last)
{
    const tuff_op *op = tuff_map_get(&ranges->known, last->block);
    ranges->is_catching_up = true;
    ranges->depth = 0;
    for (op = op ? op : last->block->first; op && op != last->next; op = op->next)
        for (uint32_t i = 0; i < op->result_count; i++)
            if (tuff_is_integer_or_index(op->results[i]->type))
                tuff_range_of(ranges, op->results[i]);
    ranges->depth = MAX_DEPTH;
    ranges->is_catching_up = false;
    tuff_map_put(ranges->b->scratch, &ranges->known, last->block, last);
}

static TUFF_RARE tuff_range find_range(tuff_ranges *ranges, const tuff_value *value)
{
    unsigned width = tuff_width_at(ranges->b, value->type);
    if (width == 0 || width > 64)
        return whole(64, 0);
    int64_t number = 0;
    if (tuff_constant_int(value, &number)) {
        number = tuff_sign_extend((uint64_t)number, width);
        return (tuff_range){number, number, tuff_trailing_zeros((uint64_t)number)};
    }
    if (ranges->outer && !tuff_is_defined_inside(value, ranges->loop))
        return tuff_range_of(ranges->outer, value);
    if (ranges->depth == MAX_DEPTH && ranges->follows_control && !ranges->outer &&
        !ranges->is_catching_up && value->op) {
        catch_up(ranges, value->op);
        if (recall(ranges, value))
            return *recall(ranges, value);
    }
    if (ranges->depth == MAX_DEPTH)
        return whole(width, 0);

    tuff_range *known = TUFF_NEW_RAW(ranges->b->scratch, tuff_range);
    *known = whole(width, 0);
    remember(ranges, value, known);
    ranges->depth++;
    tuff_range range = work_out(ranges, value, width);
    ranges->depth--;
    if (ranges->limit)
        ranges->limit(value, &range, ranges->data);
    uint32_t assumed = ranges->assumed_zeros ? ranges->assumed_zeros(value, ranges->data) : 0;
    range.zeros = range.min == range.max ? tuff_trailing_zeros((uint64_t)range.min)
                                         : (uint32_t)tuff_max(assumed, range.zeros);
    *known = range;
    return range;
}

tuff_range tuff_range_of(tuff_ranges *ranges, const tuff_value *value)
{
    const tuff_range *known = recall(ranges, value);
    return known ? *known : find_range(ranges, value);
}
