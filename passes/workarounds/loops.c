/* work-around-loops: gives loops the forms that the target's driver gets right.
 *
 *     scf.for %i = %lower to %upper step %step { ... }
 * becomes
 *     %span = maxsi(%upper, %lower) - %lower
 *     scf.for unsigned %n = 0 to %span step %step { %i = %n + %lower ... }
 *
 * It runs last, so that it sees the loops that other passes make and none undoes its work. */
#include "ir/dialect/arith.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"
#include "passes/analysis/ranges.h"
#include "passes/pass.h"

/* crashesOnBooleanPhis: a boolean goes around a loop as a word. From a word of 0 or 1 the driver
 * can find its way back to the boolean, so true is the size of the grid. */

static bool word_for_boolean(tuff_builder *b, const tuff_type *type, tuff_type_list *parts,
                             void *data)
{
    (void)data;
    if (!tuff_is_bool(type))
        return false;
    TUFF_PUSH(b->scratch, parts, tuff_scalar_type(b->ctx, TUFF_I32));
    return true;
}

/* Any word but 0 is true. So a region that only passed a boolean on still does nothing else. */
static void to_word(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    (void)data;
    const tuff_op *test = tuff_made_by(whole, TUFF_ARITH_CMPI);
    tuff_value *zero = tuff_const_i32(b, 0);
    if (test && tuff_get_bits(test, TUFF_KEY_PREDICATE) == TUFF_NE &&
        tuff_operand(test, 1) == zero) {
        TUFF_PUSH(b->scratch, parts, tuff_operand(test, 0));
        return;
    }
    tuff_value *size = tuff_resize(b, tuff_gpu_id(b, TUFF_GPU_GRID_DIM, 0), zero->type, false);
    tuff_value *word = tuff_select(b, whole, size, zero);
    TUFF_PUSH(b->scratch, parts, word);
}

static tuff_value *from_word(tuff_builder *b, const tuff_type *type, tuff_values parts, void *data)
{
    (void)type, (void)data;
    return tuff_cmpi_int(b, TUFF_NE, parts.items[0], 0);
}

static bool carries_boolean(const tuff_op *loop)
{
    bool carries = false;
    for (uint32_t i = 0; i < loop->operand_count; i++)
        carries |= tuff_is_bool(tuff_operand(loop, i)->type);
    return carries;
}

/* miscountsSignedLoops and miscomparesInt64: a loop counts from zero, without a sign. If its steps
 * are so long that a few of them overflow, as in the driver's unrolling, it counts the steps. */

enum { LONG_STEP = 1 << 24 };

static bool has_long_steps(const tuff_builder *b, const tuff_op *loop)
{
    int64_t step;
    return b->target->miscountsSignedLoops &&
           tuff_constant_int(tuff_operand(loop, TUFF_LOOP_STEP), &step) &&
           (uint64_t)step >= LONG_STEP;
}

static bool must_count_from_zero(tuff_ranges *ranges, const tuff_op *loop)
{
    const tuff_builder *b = ranges->b;
    const tuff_value *lower = tuff_operand(loop, TUFF_LOOP_LOWER);
    if (has_long_steps(b, loop))
        return true;
    if (tuff_for_is_unsigned(loop))
        return false;
    return (b->target->miscomparesInt64 && tuff_width_at(b, lower->type) == 64) ||
           (b->target->miscountsSignedLoops && tuff_range_of(ranges, lower).min < 0);
}

/* In the loop, what was the counter becomes `code` of it and `operand`. */
static void derive_counter(tuff_builder *b, tuff_op *loop, tuff_opcode code, tuff_value *operand)
{
    tuff_value *counter = tuff_for_counter(loop);
    tuff_at_start(b, tuff_body(loop, 0));
    tuff_op *op =
        tuff_make_plain(b, code, TUFF_VALUES(operand, operand), TUFF_TYPES(operand->type));
    tuff_replace_uses(counter, tuff_result(op));
    tuff_set_operand(op, 0, counter);
}

static void count_steps(tuff_builder *b, tuff_op *loop)
{
    tuff_value *span = tuff_operand(loop, TUFF_LOOP_UPPER);
    tuff_value *step = tuff_operand(loop, TUFF_LOOP_STEP);
    tuff_before(b, loop);
    tuff_value *has_any = tuff_binary_int(b, TUFF_ARITH_MINUI, span, 1);
    tuff_value *last = tuff_binary(b, TUFF_ARITH_SUBI, span, has_any);
    tuff_value *later = tuff_binary(b, TUFF_ARITH_DIVUI, last, step);
    tuff_set_operand(loop, TUFF_LOOP_UPPER, tuff_binary(b, TUFF_ARITH_ADDI, later, has_any));
    tuff_set_operand(loop, TUFF_LOOP_STEP, tuff_const_int(b, step->type, 1));
    derive_counter(b, loop, TUFF_ARITH_MULI, step);
}

static void count_from_zero(tuff_builder *b, tuff_op *loop)
{
    tuff_value *lower = tuff_operand(loop, TUFF_LOOP_LOWER);
    tuff_opcode larger = tuff_for_is_unsigned(loop) ? TUFF_ARITH_MAXUI : TUFF_ARITH_MAXSI;
    tuff_value *end = tuff_binary(b, larger, tuff_operand(loop, TUFF_LOOP_UPPER), lower);
    tuff_set_operand(loop, TUFF_LOOP_UPPER, tuff_binary(b, TUFF_ARITH_SUBI, end, lower));
    tuff_set_operand(loop, TUFF_LOOP_LOWER, tuff_const_int(b, lower->type, 0));
    tuff_set(loop, TUFF_KEY_UNSIGNED_CMP, tuff_unit_attr(b->ctx));
    derive_counter(b, loop, TUFF_ARITH_ADDI, lower);
    if (has_long_steps(b, loop))
        count_steps(b, loop);
}

/* Any order that an scf.while tests may be a counter's, and the driver can find a signed one in an
 * unsigned one. It cannot see through an extremum. */

static bool is_loop(tuff_opcode code)
{
    return code == TUFF_SCF_FOR || code == TUFF_SCF_WHILE;
}

static bool may_end_while(const tuff_op *op)
{
    if (op->code != TUFF_ARITH_CMPI)
        return false;
    tuff_int_predicate predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    while (op && !is_loop(op->code))
        op = tuff_parent(op);
    return op && op->code == TUFF_SCF_WHILE && predicate != TUFF_EQ && predicate != TUFF_NE;
}

static void hide_comparison(tuff_builder *b, tuff_op *op)
{
    static const tuff_opcode extrema[] = {
        [TUFF_SLT] = TUFF_ARITH_MINSI, [TUFF_SGE] = TUFF_ARITH_MINSI, [TUFF_SGT] = TUFF_ARITH_MAXSI,
        [TUFF_SLE] = TUFF_ARITH_MAXSI, [TUFF_ULT] = TUFF_ARITH_MINUI, [TUFF_UGE] = TUFF_ARITH_MINUI,
        [TUFF_UGT] = TUFF_ARITH_MAXUI, [TUFF_ULE] = TUFF_ARITH_MAXUI};
    tuff_int_predicate predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    tuff_value *x = tuff_operand(op, 0), *y = tuff_operand(op, 1);
    tuff_op *extremum =
        tuff_make_plain(b, extrema[predicate], TUFF_VALUES(x, y), TUFF_TYPES(x->type));
    bool is_strict = predicate == TUFF_SLT || predicate == TUFF_SGT || predicate == TUFF_ULT ||
                     predicate == TUFF_UGT;
    tuff_replace(op, tuff_cmpi(b, is_strict ? TUFF_NE : TUFF_EQ, tuff_result(extremum), y));
}

/* misfoldsAfterLoops. The driver's last optimiser, which finds how a loop ends when the first has
 * not, cannot negate or invert 2^31 - 1. So no scf.while is known to end: its condition is inverted
 * if a square is 5, which none is, modulo 8. */

static bool has_hidden_end(const tuff_op *condition)
{
    const tuff_op *op = tuff_made_by(tuff_operand(condition, 0), TUFF_ARITH_XORI);
    for (int steps = 0; op && op->operand_count == 2 && steps < 3; steps++)
        op = tuff_operand(op, steps == 0)->op;
    return op && op->code == TUFF_GPU_GRID_DIM;
}

static void hide_end(tuff_builder *b, tuff_op *loop)
{
    tuff_op *condition = tuff_body(loop, TUFF_WHILE_BEFORE)->last;
    if (has_hidden_end(condition))
        return;
    tuff_before(b, loop);
    tuff_value *unknown = tuff_gpu_id(b, TUFF_GPU_GRID_DIM, 0);
    tuff_value *square = tuff_binary(b, TUFF_ARITH_MULI, unknown, unknown);
    tuff_value *never = tuff_cmpi_int(b, TUFF_EQ, square, 5);
    tuff_before(b, condition);
    tuff_op *hidden =
        tuff_make_plain(b, TUFF_ARITH_XORI, TUFF_VALUES(tuff_operand(condition, 0), never),
                        TUFF_TYPES(never->type));
    tuff_set_operand(condition, 0, tuff_result(hidden));
}

/* losesLoopResults. The driver goes on computing for threads that have left a loop, and only a phi
 * keeps what they had. */

static bool computes_its_result(const tuff_op *loop)
{
    const tuff_op *last = tuff_body(loop, TUFF_WHILE_BEFORE)->last;
    for (uint32_t i = 0; i < loop->result_count; i++) {
        const tuff_op *maker = tuff_operand(last, i + 1)->op;
        /* A branch's result is a phi too, and stays right if nothing before it is carried. */
        if (loop->results[i]->uses && maker && tuff_parent(maker) == loop &&
            (maker->region_count == 0 || loop->operand_count > 0))
            return true;
    }
    return false;
}

/* Moves a region's ops to the cursor. Returns what its terminator takes. */
static tuff_values inline_region(tuff_builder *b, tuff_block *block, tuff_values arguments)
{
    for (uint32_t i = 0; i < block->argument_count; i++)
        tuff_replace_uses(block->arguments[i], arguments.items[i]);
    tuff_move_ops(b->module, block->first, block->last, b->cursor.block, b->cursor.before);
    return tuff_operands(b->module, block->last);
}

/* The new loop carries the old one's condition and results too, and leaves from its header. */
static tuff_op *carry_results(tuff_builder *b, tuff_op *old)
{
    tuff_before(b, old);
    tuff_value_list initial = {0};
    for (uint32_t i = 0; i <= old->result_count; i++) {
        tuff_value *first =
            i ? tuff_poison(b, old->results[i - 1]->type) : tuff_const_bool(b, true);
        TUFF_PUSH(b->scratch, &initial, first);
    }
    tuff_values state =
        tuff_joined_values(b->module, TUFF_VALUES_IN(initial), tuff_operands(b->module, old));
    tuff_op *loop = tuff_while_begin(b, state, tuff_types_of(b->module, state));
    state = tuff_arguments(b->cursor.block);
    state = tuff_values_from(tuff_while_do(b, loop, state.items[0], state), initial.count);

    tuff_values tested = inline_region(b, tuff_body(old, TUFF_WHILE_BEFORE), state);
    tuff_op *goes_on = tuff_if_begin(b, tested.items[0], tuff_types_of(b->module, state));
    tuff_if_else(b, goes_on,
                 inline_region(b, tuff_body(old, TUFF_WHILE_AFTER), tuff_values_from(tested, 1)));
    state = tuff_end(b, goes_on, state);
    state = tuff_end(b, loop, tuff_joined_values(b->module, tested, state));
    tuff_replace_op(old, (tuff_values){state.items + 1, old->result_count});
    return loop;
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list loops = {0}, signed_loops = {0}, tests = {0};
    tuff_ranges ranges = {b};
    tuff_at_start(b, tuff_body(kernel, 0));
    TUFF_EACH_NESTED_OP (op, kernel) {
        if (is_loop(op->code))
            TUFF_PUSH(b->scratch, &loops, op);
        if (op->code == TUFF_SCF_FOR && must_count_from_zero(&ranges, op))
            TUFF_PUSH(b->scratch, &signed_loops, op);
        if (b->target->miscountsSignedLoops && may_end_while(op))
            TUFF_PUSH(b->scratch, &tests, op);
    }
    for (uint32_t i = 0; i < signed_loops.count; i++) {
        tuff_before(b, signed_loops.items[i]);
        count_from_zero(b, signed_loops.items[i]);
    }
    for (uint32_t i = 0; i < tests.count; i++) {
        tuff_before(b, tests.items[i]);
        hide_comparison(b, tests.items[i]);
    }
    bool has_split = false;
    for (uint32_t i = 0; i < loops.count; i++) {
        tuff_op *loop = loops.items[i];
        if (b->target->losesLoopResults && loop->code == TUFF_SCF_WHILE &&
            computes_its_result(loop))
            loop = carry_results(b, loop);
        if (b->target->misfoldsAfterLoops && loop->code == TUFF_SCF_WHILE)
            hide_end(b, loop);
        if (b->target->crashesOnBooleanPhis && carries_boolean(loop))
            has_split |= tuff_split_carried_values(
                b, loop, &(tuff_splitter){word_for_boolean, to_word, from_word});
    }
    if (has_split)
        tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_work_around_loops = {
    .name = "work-around-loops",
    .summary = "Give loops the forms that the target's driver gets right",
    .scope = TUFF_ON_KERNELS,
    .run = run,
    .concerns = is_loop,
};
