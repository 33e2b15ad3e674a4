/* Folds ops, shares constants, simplifies control flow, and erases what is dead.
 *
 *   %t = gpu.thread_id x        ->   %t = gpu.thread_id x
 *   %q = arith.divsi %t, %c16        %q = arith.shrui %t, %c4
 *   scf.if %true { ... }             ...
 *
 * One walk suffices: operands are simple before their users are reached. A branch or a loop is
 * looked at before its regions, which constants may do away with, and again after them. Every rule
 * removes an op or a result, or is one of the folds, which end. */
#include "passes/optimize/optimize.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/control/control.h"

bool tuff_trip_count(const tuff_builder *b, const tuff_op *loop, uint64_t *count)
{
    uint64_t lower = 0, upper = 0, step = 0;
    if (!tuff_constant_lanes(b, tuff_operand(loop, TUFF_LOOP_LOWER), &lower) ||
        !tuff_constant_lanes(b, tuff_operand(loop, TUFF_LOOP_UPPER), &upper) ||
        !tuff_constant_lanes(b, tuff_operand(loop, TUFF_LOOP_STEP), &step))
        return false;
    /* With their sign bits flipped, signed bounds compare as unsigned ones. */
    unsigned width = tuff_width_at(b, tuff_for_counter(loop)->type);
    uint64_t sign = tuff_for_is_unsigned(loop) ? 0 : tuff_sign_bit(width);
    lower ^= sign;
    upper ^= sign;
    *count = 0;
    if (lower >= upper)
        return true;
    if (step == 0 || (step & sign))
        return false;
    *count = (upper - lower - 1) / step + 1;
    uint64_t last = lower + (*count - 1) * step;
    return step <= tuff_truncate(UINT64_MAX, width) - last;
}

/* Before the regions. Each of these returns whether the op has left its place. */

static bool replace_by_region(tuff_builder *b, tuff_op *op, uint32_t region, tuff_values arguments)
{
    tuff_block *body = tuff_body(op, region);
    tuff_replace_op(op, body ? tuff_splice_block(b, body, arguments) : TUFF_NO_VALUES);
    return true;
}

static bool take_constant_choice(tuff_builder *b, tuff_op *op)
{
    uint64_t bits = 0;
    if (!tuff_constant_lanes(b, tuff_operand(op, 0), &bits) && op->region_count > 1)
        return false;
    if (op->code == TUFF_SCF_IF)
        return replace_by_region(b, op, bits ? TUFF_IF_THEN : TUFF_IF_ELSE, TUFF_NO_VALUES);
    const tuff_attr *cases = tuff_get(op, TUFF_KEY_CASES);
    int64_t chosen = tuff_sign_extend(bits, tuff_width_at(b, tuff_operand(op, 0)->type));
    uint32_t region = (uint32_t)cases->count;
    while (region > 0 && cases->ints[region - 1] != chosen)
        region--;
    return replace_by_region(b, op, region, TUFF_NO_VALUES);
}

static bool take_short_loop(tuff_builder *b, tuff_op *loop)
{
    uint64_t trips = 0;
    bool is_empty = tuff_operand(loop, TUFF_LOOP_LOWER) == tuff_operand(loop, TUFF_LOOP_UPPER);
    if (!is_empty && (!tuff_trip_count(b, loop, &trips) || trips > 1))
        return false;
    if (trips == 0) {
        tuff_replace_op(loop, tuff_span_values(b->module, loop, tuff_initial_operands(loop)));
        return true;
    }
    tuff_value_list arguments = {0};
    for (uint32_t i = 0; i < loop->operand_count; i++)
        if (i == TUFF_LOOP_LOWER || i >= TUFF_LOOP_INITIAL)
            TUFF_PUSH(b->scratch, &arguments, tuff_operand(loop, i));
    return replace_by_region(b, loop, 0, TUFF_VALUES_IN(arguments));
}

/* What a loop passes to its next iteration as value i, as its first region knows it. */
static tuff_value *next_value(const tuff_op *loop, uint32_t i)
{
    const tuff_block *end = tuff_body(loop, loop->region_count - 1);
    tuff_value *next = tuff_operand(end->last, i);
    if (loop->code == TUFF_SCF_WHILE && next->block == end)
        return tuff_operand(tuff_body(loop, TUFF_WHILE_BEFORE)->last, next->index + 1);
    return next;
}

/* Leaves the values that never change without uses, for the sweep. */
static void bypass_invariants(tuff_op *loop)
{
    tuff_values carried = tuff_carried_arguments(loop);
    for (uint32_t i = 0; i < carried.count; i++) {
        tuff_value *initial = tuff_operand(loop, tuff_initial_operands(loop).first + i);
        tuff_value *next = next_value(loop, i);
        if (next != initial && next != carried.items[i])
            continue;
        tuff_replace_uses(carried.items[i], initial);
        if (loop->code == TUFF_SCF_FOR)
            tuff_replace_uses(loop->results[i], initial);
    }
    if (loop->code != TUFF_SCF_WHILE)
        return;
    const tuff_block *before = tuff_body(loop, TUFF_WHILE_BEFORE);
    for (uint32_t i = 0; i < loop->result_count; i++) {
        tuff_value *forwarded = tuff_operand(before->last, i + 1);
        if (tuff_defining_block(forwarded) == before)
            continue;
        tuff_replace_uses(tuff_body(loop, TUFF_WHILE_AFTER)->arguments[i], forwarded);
        tuff_replace_uses(loop->results[i], forwarded);
    }
}

static bool fold(tuff_ranges *ranges, tuff_op *op)
{
    tuff_builder *b = ranges->b;
    if (op->code == TUFF_ARITH_CONSTANT) {
        if (!op->extra)
            tuff_share_constant(b->module, op);
        return !op->extra;
    }
    if (op->code == TUFF_VECTOR_TO_ELEMENTS)
        return tuff_forward_lanes(b, op);
    tuff_value *folded[TUFF_MAX_FOLDED];
    if (tuff_fold(b, op, folded)) {
        tuff_replace_op(op, (tuff_values){folded, op->result_count});
        return true;
    }
    tuff_value *simpler = op->result_count == 1 ? tuff_simplify_with_ranges(ranges, op) : NULL;
    return simpler && tuff_replace(op, simpler);
}

static bool simplify(tuff_ranges *ranges, tuff_op *op)
{
    switch (op->code) {
    case TUFF_SCF_IF:
    case TUFF_SCF_INDEX_SWITCH:
        return take_constant_choice(ranges->b, op);
    case TUFF_SCF_FOR:
        bypass_invariants(op);
        return take_short_loop(ranges->b, op);
    case TUFF_SCF_WHILE:
        bypass_invariants(op);
        return false;
    case TUFF_CF_ASSERT:
        if (!tuff_is_constant_int(tuff_operand(op, 0), -1))
            return false;
        tuff_erase_op(op);
        return true;
    default:
        return fold(ranges, op);
    }
}

static bool may_simplify(const tuff_op *op)
{
    return !op->pooled && (op->region_count > 0 || op->code == TUFF_CF_ASSERT ||
                           (op->result_count > 0 && (op->info->fold || tuff_is(op, TUFF_PURE))));
}

/* After the regions. */

/* What an arm gives as result i, if that is at hand before the choice; else NULL. */
static tuff_value *yielded_from_outside(const tuff_op *choice, uint32_t arm, uint32_t i)
{
    const tuff_block *body = tuff_body(choice, arm);
    tuff_value *value = tuff_operand(body->last, i);
    return tuff_defining_block(value) == body ? NULL : value;
}

/* The one value from outside that the arms give as result i, poison aside; else NULL. */
static tuff_value *common_result(const tuff_op *choice, uint32_t i)
{
    tuff_value *common = NULL;
    for (uint32_t arm = 0; arm < choice->region_count; arm++) {
        if (tuff_made_by(tuff_operand(tuff_body(choice, arm)->last, i), TUFF_UB_POISON))
            continue;
        tuff_value *value = yielded_from_outside(choice, arm, i);
        if (!value || (common && value != common))
            return NULL;
        common = value;
    }
    return common;
}

static void bypass_choice(tuff_builder *b, tuff_op *choice)
{
    for (uint32_t i = 0; i < choice->result_count; i++) {
        tuff_value *result = choice->results[i];
        tuff_value *value = result->uses ? common_result(choice, i) : NULL;
        if (!value && result->uses && choice->code == TUFF_SCF_IF && tuff_is_scalar(result->type)) {
            tuff_value *yes = yielded_from_outside(choice, TUFF_IF_THEN, i);
            tuff_value *no = yielded_from_outside(choice, TUFF_IF_ELSE, i);
            value = yes && no ? tuff_select(b, tuff_operand(choice, 0), yes, no) : NULL;
        }
        if (value)
            tuff_replace_uses(result, value);
    }
}

void tuff_bypass_unchanged(tuff_builder *b, tuff_op *op)
{
    tuff_before(b, op);
    if (op->code == TUFF_SCF_IF || op->code == TUFF_SCF_INDEX_SWITCH)
        bypass_choice(b, op);
    else if (op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_WHILE)
        bypass_invariants(op);
}

/* Its first region, which is simple already, runs once. */
static void take_single_pass(tuff_builder *b, tuff_op *loop)
{
    tuff_block *before = tuff_body(loop, TUFF_WHILE_BEFORE);
    if (!tuff_is_constant_int(tuff_operand(before->last, 0), 0))
        return;
    tuff_values passed = tuff_splice_block(b, before, tuff_operands(b->module, loop));
    tuff_replace_op(loop, tuff_values_from(passed, 1));
}

static void simplify_regions(tuff_ranges *ranges, tuff_op *op);

static void simplify_block(tuff_ranges *ranges, tuff_block *block)
{
    tuff_builder *b = ranges->b;
    for (tuff_op *op = tuff_first_unpooled(block); op;) {
        if (!may_simplify(op)) {
            op = tuff_next_op(op);
            continue;
        }
        tuff_op *previous = op->prev;
        tuff_before(b, op);
        if (simplify(ranges, op)) {
            /* What took its place is next. New constants go first in a block, and need nothing. */
            op = previous ? previous->next : block->first;
            continue;
        }
        if (op->region_count > 0) {
            simplify_regions(ranges, op);
            tuff_bypass_unchanged(b, op);
            if (op->code == TUFF_SCF_WHILE)
                take_single_pass(b, op);
        }
        op = tuff_next_op(op);
    }
}

/* Regions nest only so deep, which bounds the recursion. */
static void simplify_regions(tuff_ranges *ranges, tuff_op *op)
{
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            simplify_block(ranges, block);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_ranges ranges = {b};
    tuff_ranges_reserve(&ranges);
    simplify_regions(&ranges, function);
    tuff_sweep_function(b, function);
}

const tuff_pass tuff_pass_canonicalize = {
    .name = "canonicalize",
    .summary = "Fold ops, simplify control flow and index arithmetic, and erase dead code",
    .scope = TUFF_ON_FUNCTIONS,
    .optimizes = true,
    .run = run,
};
