/* Interval arithmetic on signed numbers, with trailing zeros beside it. A result that could wrap
 * gets the whole range of its type. A value is at first recorded as unknown, which breaks cycles
 * through loops, and a question that leads too far back is answered so too. */
#include "passes/analysis/ranges.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"

enum { MAX_DEPTH = 48, MAX_RECURRENCE_STEPS = 16 };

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

/* Whether its magnitude needs no more bits than that, so that our own arithmetic cannot wrap. */
static bool is_within(tuff_range x, unsigned bits)
{
    return x.min >= -(INT64_C(1) << bits) && x.max <= INT64_C(1) << bits;
}

static tuff_range sum(unsigned width, tuff_range x, tuff_range y, bool subtracts)
{
    if (!is_within(x, 61) || !is_within(y, 61))
        return whole(width, fewer_zeros(x, y));
    return subtracts ? fitted(width, x.min - y.max, x.max - y.min, fewer_zeros(x, y))
                     : fitted(width, x.min + y.min, x.max + y.max, fewer_zeros(x, y));
}

static tuff_range product(unsigned width, tuff_range x, tuff_range y)
{
    uint32_t zeros = (uint32_t)tuff_min(x.zeros + y.zeros, 64);
    if (!is_within(x, 31) || !is_within(y, 31))
        return whole(width, zeros);
    int64_t a = x.min * y.min, b = x.min * y.max, c = x.max * y.min, d = x.max * y.max;
    return fitted(width, tuff_min(tuff_min(a, b), tuff_min(c, d)),
                  tuff_max(tuff_max(a, b), tuff_max(c, d)), zeros);
}

static tuff_range quotient(unsigned width, tuff_range x, tuff_range y)
{
    bool is_power = y.min == y.max && y.min > 0 && tuff_is_power_of_two((uint64_t)y.min);
    uint32_t known = (uint32_t)tuff_min(x.zeros, width);
    uint32_t zeros = is_power && known > y.zeros ? known - y.zeros : 0;
    if (x.min < 0 || y.min <= 0)
        return whole(width, zeros);
    return (tuff_range){x.min / y.max, x.max / y.min, zeros};
}

static tuff_range remainder_of(unsigned width, tuff_range x, tuff_range y, bool is_signed)
{
    tuff_range result = whole(width, fewer_zeros(x, y));
    if (y.min >= 0 && y.max > 0)
        result = (tuff_range){is_signed ? 1 - y.max : 0, y.max - 1, result.zeros};
    if (x.min >= 0)
        result = (tuff_range){0, tuff_min(x.max, result.max), result.zeros};
    return result;
}

static tuff_range shifted(tuff_opcode code, unsigned width, tuff_range x, tuff_range count)
{
    if (count.min != count.max || count.min < 0 || count.min >= tuff_min(width, 63)) {
        if (code == TUFF_ARITH_SHLI)
            return whole(width, x.zeros);
        return x.min >= 0 ? (tuff_range){0, x.max} : whole(width, 0);
    }
    int64_t factor = INT64_C(1) << count.min;
    tuff_range power = {factor, factor, (uint32_t)count.min};
    if (code == TUFF_ARITH_SHLI)
        return product(width, x, power);
    tuff_range result = quotient(width, x, power);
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

static tuff_range of_operand(tuff_ranges *ranges, const tuff_op *op, uint32_t i)
{
    return tuff_range_of(ranges, tuff_operand(op, i));
}

static tuff_range of_cast(tuff_ranges *ranges, const tuff_op *op, unsigned width)
{
    tuff_range x = of_operand(ranges, op, 0);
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

static tuff_range of_gpu_query(const tuff_op *op, unsigned width)
{
    const int64_t most_threads = 1 << 16; /* far past any device's workgroup */
    int64_t threads = known_size(op, TUFF_KEY_KNOWN_BLOCK_SIZE, most_threads);
    int64_t blocks = known_size(op, TUFF_KEY_KNOWN_GRID_SIZE, 0);
    switch (op->code) {
    case TUFF_GPU_THREAD_ID:
        return (tuff_range){0, threads - 1};
    case TUFF_GPU_BLOCK_DIM:
        return (tuff_range){1, threads};
    case TUFF_GPU_BLOCK_ID:
        return (tuff_range){0, blocks ? blocks - 1 : whole(width, 0).max};
    case TUFF_GPU_GRID_DIM:
        return blocks ? (tuff_range){blocks, blocks} : (tuff_range){1, whole(width, 0).max};
    case TUFF_GPU_GLOBAL_ID:
        return blocks ? fitted(width, 0, blocks * threads - 1, 0) : whole(width, 0);
    default:
        return (tuff_range){0, most_threads};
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
        result = either(result, of_operand(ranges, arm->last, value->index));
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
    tuff_range terms = of_operand(ranges, loop, tuff_initial_operands(loop).first + i);
    for (int step = 0; step < MAX_RECURRENCE_STEPS && next != carried; step++) {
        const tuff_op *op = next->op;
        if (loop->code == TUFF_SCF_WHILE && next->block == end) {
            next = forwarded(loop, next->index);
        } else if (op && (op->code == TUFF_ARITH_ADDI || op->code == TUFF_ARITH_SUBI)) {
            bool is_right = tuff_operand(op, 1) == carried;
            terms = either(terms, of_operand(ranges, op, !is_right));
            next = tuff_operand(op, is_right);
        }
    }
    return next == carried ? terms.zeros : fewer_zeros(terms, tuff_range_of(ranges, next));
}

/* For an scf.for, or an axis of an scf.parallel. */
static tuff_range of_counter(tuff_ranges *ranges, const tuff_op *loop, uint32_t axis,
                             unsigned width)
{
    tuff_range lower = of_operand(ranges, loop, tuff_group(loop, TUFF_LOOP_LOWER).first + axis);
    tuff_range upper = of_operand(ranges, loop, tuff_group(loop, TUFF_LOOP_UPPER).first + axis);
    tuff_range step = of_operand(ranges, loop, tuff_group(loop, TUFF_LOOP_STEP).first + axis);
    tuff_range all = whole(width, fewer_zeros(lower, step));
    if (upper.max <= lower.min || (tuff_for_is_unsigned(loop) && (upper.min < 0 || lower.min < 0)))
        return all;
    bool may_wrap = step.min <= 0 || upper.max - 1 > all.max - step.max;
    return (tuff_range){may_wrap ? all.min : lower.min, upper.max - 1, all.zeros};
}

static tuff_range of_loop_value(tuff_ranges *ranges, const tuff_op *loop, const tuff_value *value,
                                unsigned width)
{
    if (loop->code == TUFF_SCF_FOR) {
        if (value == tuff_for_counter(loop))
            return of_counter(ranges, loop, 0, width);
        return whole(width, zeros_of_carried(ranges, loop, value->index - !value->op));
    }
    if (value->block == tuff_body(loop, TUFF_WHILE_BEFORE))
        return whole(width, zeros_of_carried(ranges, loop, value->index));
    const tuff_value *source = forwarded(loop, value->index);
    return source ? tuff_range_of(ranges, source) : whole(width, 0);
}

static tuff_range of_binary(tuff_ranges *ranges, const tuff_op *op, unsigned width)
{
    tuff_range x = of_operand(ranges, op, 0), y = of_operand(ranges, op, 1);
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
        return sum(width, x, y, op->code == TUFF_ARITH_SUBI);
    case TUFF_ARITH_MULI:
        return product(width, x, y);
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_FLOORDIVSI:
        return quotient(width, x, y);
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
    const tuff_block *block = value->block;
    const tuff_op *op = block && block->region ? block->region->op : value->op;
    if (op && (op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_WHILE))
        return of_loop_value(ranges, op, value, width);
    if (!value->op)
        return op && op->code == TUFF_SCF_PARALLEL ? of_counter(ranges, op, value->index, width)
                                                   : whole(width, 0);
    switch (op->code) {
    case TUFF_SCF_IF:
    case TUFF_SCF_INDEX_SWITCH:
        return of_choice(ranges, value, width);
    case TUFF_ARITH_SELECT: {
        tuff_range chosen = of_operand(ranges, op, 1);
        return either(chosen, of_operand(ranges, op, 2));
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

tuff_range tuff_range_of(tuff_ranges *ranges, const tuff_value *value)
{
    unsigned width = tuff_width_at(ranges->b, value->type);
    if (width == 0 || width > 64)
        return whole(64, 0);
    int64_t number = 0;
    if (tuff_constant_int(value, &number)) {
        number = tuff_sign_extend((uint64_t)number, width);
        return (tuff_range){number, number, tuff_trailing_zeros((uint64_t)number)};
    }
    /* A launch has narrower indices than the code around it, whose facts do not hold there. */
    const tuff_block *home = tuff_defining_block(value);
    if (ranges->depth == MAX_DEPTH ||
        (!ranges->b->is_on_device && home && home != ranges->b->cursor.block &&
         tuff_is_device_code(home) != tuff_is_device_code(ranges->b->cursor.block)))
        return whole(width, 0);
    tuff_range *known = tuff_map_get(&ranges->known, value);
    if (known)
        return *known;

    known = TUFF_NEW_RAW(ranges->b->scratch, tuff_range);
    *known = whole(width, 0);
    tuff_map_put(ranges->b->scratch, &ranges->known, value, known);
    ranges->depth++;
    tuff_range range = work_out(ranges, value, width);
    ranges->depth--;
    uint32_t assumed = ranges->assumed_zeros ? ranges->assumed_zeros(value, ranges->data) : 0;
    range.zeros = range.min == range.max ? tuff_trailing_zeros((uint64_t)range.min)
                                         : (uint32_t)tuff_max(assumed, range.zeros);
    *known = range;
    return range;
}
