/* --emulate-i64: for a target without sound 64-bit integers, computes each in two words.
 *
 *   %s = arith.addi %x, %y : i64   ->   %s0 = arith.addi %x0, %y0 : i32
 *                                       %carry = arith.cmpi ult, %s0, %y0 : i32
 *                                       %s1 = %x1 + %y1 + %carry
 *
 * It needs legal arithmetic, and leaves it so. A result that only arithmetic uses has its words
 * noted, and its op dies once that is emulated too. Any other is joined again by a spirv.Bitcast,
 * which later ops look through. Where ranges show that a value fits one word, its high word is zero
 * or its sign, and the ops that take it have a short form.
 *
 * The walk revisits what it builds: division and control flow become simpler ops on i64. */
#include "passes/wide/wide.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/control/control.h"
#include "passes/expansions/formula.h"
#include "passes/workarounds/workarounds.h"

typedef struct words {
    tuff_value *low, *high;
} words;

typedef struct emulator {
    tuff_ranges ranges;
    words *noted; /* by id, for the `value_count` values that the kernel came with */
    uint32_t value_count;
    bool has_noted;
} emulator;

static bool is_i64(const tuff_builder *b, const tuff_type *type)
{
    return type->width == 64 &&
           (type->kind == TUFF_TYPE_INDEX ? b->target->index64 : type->kind == TUFF_TYPE_INTEGER);
}

static const tuff_type *word_type(tuff_builder *b)
{
    return tuff_scalar_type(b->ctx, TUFF_I32);
}

/* For any type of 64 bits. */
static words split(const emulator *e, tuff_value *x)
{
    if (x->id < e->value_count && e->noted[x->id].low)
        return e->noted[x->id];
    tuff_builder *b = e->ranges.b;
    uint64_t bits;
    if (tuff_constant_lanes(b, x, &bits)) {
        tuff_value *low = tuff_const_bits(b, word_type(b), (uint32_t)bits);
        return (words){low, tuff_const_bits(b, word_type(b), bits >> 32)};
    }
    const tuff_type *pair = tuff_vector_1d_type(b->ctx, word_type(b), 2);
    if (tuff_made_by(x, TUFF_SPIRV_BITCAST) && tuff_operand(x->op, 0)->type == pair)
        x = tuff_operand(x->op, 0);
    tuff_values lanes = tuff_to_lanes(b, tuff_cast(b, TUFF_SPIRV_BITCAST, x, pair));
    return (words){lanes.items[0], lanes.items[1]};
}

static tuff_value *join(tuff_builder *b, words x, const tuff_type *type)
{
    const tuff_type *pair = tuff_vector_1d_type(b->ctx, word_type(b), 2);
    return tuff_cast(b, TUFF_SPIRV_BITCAST, tuff_from_lanes(b, pair, TUFF_VALUES(x.low, x.high)),
                     type);
}

static words extend(tuff_builder *b, tuff_value *low, bool is_signed)
{
    return (words){low, is_signed ? tuff_binary_int(b, TUFF_ARITH_SHRSI, low, 31)
                                  : tuff_const_i32(b, 0)};
}

static bool is_zero_extended(words x)
{
    return tuff_is_constant_int(x.high, 0);
}

static bool is_sign_extended(words x)
{
    int64_t low;
    if (tuff_constant_int(x.low, &low))
        return tuff_is_constant_int(x.high, low < 0 ? -1 : 0);
    return tuff_made_by(x.high, TUFF_ARITH_SHRSI) && tuff_operand(x.high->op, 0) == x.low &&
           tuff_is_constant_int(tuff_operand(x.high->op, 1), 31);
}

/* Arithmetic on words. */

static words each_word(tuff_builder *b, tuff_opcode code, words x, words y)
{
    tuff_value *low = tuff_binary(b, code, x.low, y.low);
    return (words){low, tuff_binary(b, code, x.high, y.high)};
}

static words choose(tuff_builder *b, tuff_value *condition, words x, words y)
{
    tuff_value *low = tuff_select(b, condition, x.low, y.low);
    return (words){low, tuff_select(b, condition, x.high, y.high)};
}

/* Or subtracts. */
static words add(tuff_builder *b, tuff_opcode code, words x, words y)
{
    words sum = each_word(b, code, x, y);
    tuff_value *carries = code == TUFF_ARITH_ADDI ? tuff_cmpi(b, TUFF_ULT, sum.low, y.low)
                                                  : tuff_cmpi(b, TUFF_ULT, x.low, y.low);
    sum.high = tuff_binary(b, code, sum.high, tuff_resize(b, carries, word_type(b), false));
    return sum;
}

static words negate_if(tuff_builder *b, tuff_value *condition, words x)
{
    tuff_value *zero = tuff_const_i32(b, 0);
    return choose(b, condition, add(b, TUFF_ARITH_SUBI, (words){zero, zero}, x), x);
}

static tuff_value *is_negative(tuff_builder *b, words x)
{
    return tuff_cmpi_int(b, TUFF_SLT, x.high, 0);
}

static words magnitude(tuff_builder *b, words x)
{
    return negate_if(b, is_negative(b, x), x);
}

static words multiply(tuff_builder *b, words x, words y)
{
    tuff_op *lowest = tuff_make_plain(b, TUFF_ARITH_MULUI_EXTENDED, TUFF_VALUES(x.low, y.low),
                                      TUFF_TYPES(word_type(b), word_type(b)));
    words across = each_word(b, TUFF_ARITH_MULI, x, (words){y.high, y.low});
    tuff_value *middle = tuff_binary(b, TUFF_ARITH_ADDI, across.low, across.high);
    tuff_value *high = tuff_binary(b, TUFF_ARITH_ADDI, lowest->results[1], middle);
    /* If the high word turns out to be unused, this is all that stays. */
    return (words){tuff_binary(b, TUFF_ARITH_MULI, x.low, y.low), high};
}

static tuff_value *compare(tuff_builder *b, tuff_int_predicate predicate, words x, words y)
{
    bool is_signed = predicate >= TUFF_SLT && predicate <= TUFF_SGE;
    tuff_int_predicate of_lows = is_signed ? predicate + TUFF_ULT - TUFF_SLT : predicate;
    if (is_sign_extended(x) && is_sign_extended(y))
        return tuff_cmpi(b, predicate, x.low, y.low);
    tuff_value *lows = tuff_cmpi(b, of_lows, x.low, y.low);
    tuff_value *highs = tuff_cmpi(b, predicate, x.high, y.high);
    return tuff_select(b, tuff_cmpi(b, TUFF_EQ, x.high, y.high), lows, highs);
}

/* The bits that a shift of `word` by 0 to 31 places passes to its neighbour. */
static tuff_value *spill(tuff_builder *b, tuff_opcode opposite, tuff_value *word, tuff_value *count)
{
    int64_t known;
    if (tuff_constant_int(count, &known))
        return known ? tuff_binary_int(b, opposite, word, 32 - known) : count;
    tuff_value *first = tuff_binary_int(b, opposite, word, 1);
    return tuff_binary(b, opposite, first, tuff_binary_int(b, TUFF_ARITH_XORI, count, 31));
}

/* Bits move from the word `from` to the word `to`. */
static words shift(tuff_builder *b, tuff_opcode code, words x, tuff_value *count)
{
    bool is_left = code == TUFF_ARITH_SHLI;
    tuff_value *from = is_left ? x.low : x.high, *to = is_left ? x.high : x.low;
    tuff_value *part = tuff_binary_int(b, TUFF_ARITH_ANDI, count, 31);
    tuff_value *moved = tuff_binary(b, code, from, part);
    tuff_value *kept = tuff_binary(b, is_left ? code : TUFF_ARITH_SHRUI, to, part);
    tuff_value *passed = spill(b, is_left ? TUFF_ARITH_SHRUI : TUFF_ARITH_SHLI, from, part);
    words near = {moved, tuff_binary(b, TUFF_ARITH_ORI, kept, passed)};
    words far = {extend(b, from, code == TUFF_ARITH_SHRSI).high, moved};
    words result = choose(b, tuff_cmpi_int(b, TUFF_ULT, count, 32), near, far);
    return is_left ? result : (words){result.high, result.low};
}

static tuff_value *leading_zeros(tuff_builder *b, words x)
{
    tuff_value *in_high = tuff_unary(b, TUFF_MATH_CTLZ, x.high);
    tuff_value *in_low = tuff_unary(b, TUFF_MATH_CTLZ, x.low);
    tuff_value *in_both = tuff_binary_int(b, TUFF_ARITH_ADDI, in_low, 32);
    return tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, x.high, 0), in_both, in_high);
}

/* Division. */

/* Long division in base 2, with a step for each digit that the quotient can have. */
static words divide_bit_by_bit(tuff_builder *b, words x, words y, bool gives_remainder)
{
    enum { REST, DIVISOR, QUOTIENT };
    const tuff_type *i64 = tuff_scalar_type(b->ctx, TUFF_I64);
    tuff_value *above_y = leading_zeros(b, y);
    tuff_value *gap = tuff_binary(b, TUFF_ARITH_SUBI, above_y, leading_zeros(b, x));
    gap = tuff_binary_int(b, TUFF_ARITH_MAXSI, gap, 0);
    tuff_value *rest = join(b, x, i64);
    tuff_value *divisor = join(b, shift(b, TUFF_ARITH_SHLI, y, gap), i64);
    tuff_value *quotient = tuff_const_int(b, i64, 0), *first = tuff_const_i32(b, 0);
    tuff_value *steps = tuff_binary_int(b, TUFF_ARITH_ADDI, gap, 1);
    tuff_op *loop =
        tuff_for_begin(b, first, steps, tuff_const_i32(b, 1), TUFF_VALUES(rest, divisor, quotient));
    tuff_value *const *now = tuff_carried_arguments(loop).items;
    tuff_value *goes_in = tuff_cmpi(b, TUFF_UGE, now[REST], now[DIVISOR]);
    rest = tuff_binary(b, TUFF_ARITH_SUBI, now[REST], now[DIVISOR]);
    rest = tuff_select(b, goes_in, rest, now[REST]);
    divisor = tuff_binary_int(b, TUFF_ARITH_SHRUI, now[DIVISOR], 1);
    quotient = tuff_binary_int(b, TUFF_ARITH_SHLI, now[QUOTIENT], 1);
    quotient = tuff_binary(b, TUFF_ARITH_ORI, quotient, tuff_resize(b, goes_in, i64, false));
    tuff_values results = tuff_end(b, loop, TUFF_VALUES(rest, divisor, quotient));
    tuff_value *result = results.items[gives_remainder ? REST : QUOTIENT];
    tuff_value *low = tuff_resize(b, result, word_type(b), false);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHRUI, result, 32);
    return (words){low, tuff_resize(b, upper, word_type(b), false)};
}

/* For divui and remui. Most operands turn out to be small. */
static words divide(tuff_builder *b, tuff_opcode code, words x, words y)
{
    if (is_zero_extended(x) && is_zero_extended(y))
        return extend(b, tuff_binary(b, code, x.low, y.low), false);
    tuff_value *highs = tuff_binary(b, TUFF_ARITH_ORI, x.high, y.high);
    tuff_op *branch = tuff_if_begin(b, tuff_cmpi_int(b, TUFF_EQ, highs, 0),
                                    TUFF_TYPES(word_type(b), word_type(b)));
    words result = extend(b, tuff_binary(b, code, x.low, y.low), false);
    tuff_if_else(b, branch, TUFF_VALUES(result.low, result.high));
    result = divide_bit_by_bit(b, x, y, code == TUFF_ARITH_REMUI);
    tuff_values results = tuff_end(b, branch, TUFF_VALUES(result.low, result.high));
    return (words){results.items[0], results.items[1]};
}

static words unsigned_magnitude(tuff_builder *b, words x)
{
    return is_sign_extended(x) ? extend(b, tuff_unary(b, TUFF_MATH_ABSI, x.low), false)
                               : magnitude(b, x);
}

static words divide_signed(tuff_builder *b, bool gives_remainder, words x, words y)
{
    words dividend = unsigned_magnitude(b, x), divisor = unsigned_magnitude(b, y);
    words size =
        divide(b, gives_remainder ? TUFF_ARITH_REMUI : TUFF_ARITH_DIVUI, dividend, divisor);
    words sign = gives_remainder ? x : each_word(b, TUFF_ARITH_XORI, x, y);
    return negate_if(b, is_negative(b, sign), size);
}

/* Floats. */

/* An f32 is rounded once, from the first 32 digits and a last one that stands for all the rest. */
static tuff_value *unsigned_to_float(tuff_builder *b, words x, const tuff_type *type)
{
    if (type->width == 64) {
        tuff_value *upper = f_mulc(b, tuff_cast(b, TUFF_ARITH_UITOFP, x.high, type), 0x1p32);
        return f_add(b, upper, tuff_cast(b, TUFF_ARITH_UITOFP, x.low, type));
    }
    tuff_value *zeros = tuff_unary(b, TUFF_MATH_CTLZ, x.high);
    words at_top = shift(b, TUFF_ARITH_SHLI, x, zeros);
    tuff_value *sticky = tuff_binary_int(b, TUFF_ARITH_MINUI, at_top.low, 1);
    tuff_value *digits = tuff_binary(b, TUFF_ARITH_ORI, at_top.high, sticky);
    tuff_value *rounded = tuff_cast(b, TUFF_ARITH_UITOFP, digits, type);
    tuff_value *exponent = tuff_binary(b, TUFF_ARITH_SUBI, tuff_const_i32(b, 32), zeros);
    return f_mul(b, rounded, tuff_power_of_two(b, type, exponent));
}

static tuff_value *to_float(tuff_builder *b, bool is_signed, words x, const tuff_type *type)
{
    if (is_zero_extended(x))
        return tuff_cast(b, TUFF_ARITH_UITOFP, x.low, type);
    if (!is_signed)
        return unsigned_to_float(b, x, type);
    if (is_sign_extended(x))
        return tuff_cast(b, TUFF_ARITH_SITOFP, x.low, type);
    tuff_value *size = unsigned_to_float(b, magnitude(b, x), type);
    return tuff_negate_if(b, is_negative(b, x), size);
}

/* Each step is exact. */
static words from_float(tuff_builder *b, tuff_value *x)
{
    tuff_value *size = f_abs(b, x);
    tuff_value *upper = f_floor(b, f_mulc(b, size, 0x1p-32));
    tuff_value *lower = f_sub(b, size, f_mulc(b, upper, 0x1p32));
    tuff_value *low = tuff_cast(b, TUFF_ARITH_FPTOUI, lower, word_type(b));
    words whole = {low, tuff_cast(b, TUFF_ARITH_FPTOUI, upper, word_type(b))};
    return negate_if(b, f_cmpc(b, TUFF_F_OLT, x, 0), whole);
}

/* Ops. */

static words of_binary(tuff_builder *b, tuff_opcode code, words x, words y)
{
    switch (code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
        return add(b, code, x, y);
    case TUFF_ARITH_MULI:
        return multiply(b, x, y);
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_REMUI:
        return divide(b, code, x, y);
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_REMSI:
        return divide_signed(b, code == TUFF_ARITH_REMSI, x, y);
    case TUFF_ARITH_SHLI:
    case TUFF_ARITH_SHRSI:
    case TUFF_ARITH_SHRUI:
        return shift(b, code, x, y.low);
    case TUFF_ARITH_MINSI:
        return choose(b, compare(b, TUFF_SLT, x, y), x, y);
    case TUFF_ARITH_MINUI:
        return choose(b, compare(b, TUFF_ULT, x, y), x, y);
    case TUFF_ARITH_MAXSI:
        return choose(b, compare(b, TUFF_SGT, x, y), x, y);
    case TUFF_ARITH_MAXUI:
        return choose(b, compare(b, TUFF_UGT, x, y), x, y);
    default: /* and, or, xor */
        return each_word(b, code, x, y);
    }
}

static words of_unary(const emulator *e, tuff_opcode code, tuff_value *x)
{
    tuff_builder *b = e->ranges.b;
    if (code == TUFF_ARITH_FPTOSI || code == TUFF_ARITH_FPTOUI)
        return from_float(b, x);
    if (code == TUFF_MATH_ABSI)
        return unsigned_magnitude(b, split(e, x));
    if (tuff_width_at(b, x->type) == 64) /* only its type changes */
        return split(e, x);
    bool is_signed = code == TUFF_ARITH_EXTSI || code == TUFF_ARITH_INDEX_CAST;
    return extend(b, tuff_resize(b, x, word_type(b), is_signed), is_signed);
}

/* For an op whose result has 64 bits, or is a number made of them. */
static words words_of_result(const emulator *e, const tuff_op *op)
{
    tuff_builder *b = e->ranges.b;
    if (op->operand_count == 1)
        return of_unary(e, op->code, tuff_operand(op, 0));
    words x = split(e, tuff_operand(op, op->operand_count - 2));
    words y = split(e, tuff_operand(op, op->operand_count - 1));
    return op->code == TUFF_ARITH_SELECT ? choose(b, tuff_operand(op, 0), x, y)
                                         : of_binary(b, op->code, x, y);
}

static bool computes(const tuff_op *op)
{
    return op->info->eval && !tuff_is_in_dialect(op->code, "spirv");
}

static bool may_stay_wide(const tuff_builder *b, const tuff_op *op)
{
    return b->target->shaderInt64 && tuff_only_makes_addresses(op);
}

/* Whether nothing will want the op's result whole, as the users of a float do. What a division
 * builds must be walked again, as only a replacement is. */
static bool can_stay_split(const emulator *e, const tuff_op *op)
{
    if (tuff_result(op)->id >= e->value_count || !is_i64(e->ranges.b, tuff_result(op)->type) ||
        tuff_is(op, TUFF_MAY_TRAP))
        return false;
    TUFF_EACH_USE (use, tuff_result(op))
        if (!computes(use->user) || may_stay_wide(e->ranges.b, use->user))
            return false;
    return true;
}

/* Returns whether the op has been replaced. */
static bool emulate_op(emulator *e, tuff_op *op)
{
    tuff_builder *b = e->ranges.b;
    const tuff_type *type = tuff_result(op)->type;
    if (op->code == TUFF_ARITH_SITOFP || op->code == TUFF_ARITH_UITOFP) {
        words x = split(e, tuff_operand(op, 0));
        return tuff_replace(op, to_float(b, op->code == TUFF_ARITH_SITOFP, x, type));
    }
    if (op->code == TUFF_ARITH_CMPI) {
        words x = split(e, tuff_operand(op, 0));
        words y = split(e, tuff_operand(op, 1));
        return tuff_replace(op, compare(b, tuff_get_bits(op, TUFF_KEY_PREDICATE), x, y));
    }
    words result = words_of_result(e, op);
    if (tuff_width_at(b, type) < 64)
        return tuff_replace(op, tuff_resize(b, result.low, type, true));
    tuff_range range = tuff_range_of(&e->ranges, tuff_result(op));
    if (tuff_fits_signed_word(range) || tuff_fits_unsigned_word(range))
        result = extend(b, result.low, range.min < 0);
    if (!can_stay_split(e, op))
        return tuff_replace(op, join(b, result, type));
    e->noted[tuff_result(op)->id] = result;
    e->has_noted = true;
    return false;
}

/* Control flow. */

static void convert_to_while(tuff_builder *b, tuff_op *loop)
{
    tuff_values initial = tuff_joined_values(b->module, TUFF_VALUES(tuff_operand(loop, 0)),
                                             tuff_group_values(b->module, loop, TUFF_LOOP_INITIAL));
    tuff_op *copy = tuff_while_begin(b, initial, tuff_types_of(b->module, initial));
    tuff_values state = tuff_arguments(b->cursor.block);
    tuff_value *goes_on = tuff_cmpi(b, tuff_for_is_unsigned(loop) ? TUFF_ULT : TUFF_SLT,
                                    state.items[0], tuff_operand(loop, TUFF_LOOP_UPPER));
    state = tuff_while_do(b, copy, goes_on, state);
    tuff_values yielded = tuff_splice_block(b, tuff_body(loop, 0), state);
    tuff_value *next =
        tuff_binary(b, TUFF_ARITH_ADDI, state.items[0], tuff_operand(loop, TUFF_LOOP_STEP));
    state = tuff_end(b, copy, tuff_joined_values(b->module, TUFF_VALUES(next), yielded));
    tuff_replace_op(loop, tuff_values_from(state, 1));
}

static bool carried_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    (void)data;
    for (int i = 0; i < 2 && is_i64(b, type); i++)
        TUFF_PUSH(b->scratch, parts, word_type(b));
    return is_i64(b, type);
}

/* The walk may not have reached `whole` yet. */
static void split_carried(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    (void)data;
    for (int64_t place = 0; place < 64; place += 32) {
        tuff_value *part = tuff_binary_int(b, TUFF_ARITH_SHRUI, whole, place);
        TUFF_PUSH(b->scratch, parts, tuff_resize(b, part, word_type(b), false));
    }
}

static tuff_value *join_carried(tuff_builder *b, const tuff_type *type, tuff_values parts,
                                void *data)
{
    (void)data;
    return join(b, (words){parts.items[0], parts.items[1]}, type);
}

static bool involves_i64(const tuff_builder *b, const tuff_op *op)
{
    bool does = false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        does |= is_i64(b, tuff_operand(op, i)->type);
    for (uint32_t i = 0; i < op->result_count; i++)
        does |= is_i64(b, op->results[i]->type);
    return does;
}

static bool emulate(tuff_builder *b, tuff_op *op, void *e)
{
    if (!involves_i64(b, op) || may_stay_wide(b, op))
        return false;
    b->fastmath = 0;
    if (op->code == TUFF_SCF_FOR && is_i64(b, tuff_for_counter(op)->type)) {
        convert_to_while(b, op);
        return true;
    }
    if (tuff_is_structured(op))
        return tuff_split_carried_values(
            b, op, &(tuff_splitter){carried_types, split_carried, join_carried});
    if (op->code == TUFF_UB_POISON)
        return tuff_replace(op, tuff_const_int(b, tuff_result(op)->type, 0));
    bool changes_sign = op->code == TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST &&
                        op->operand_count == 1 && op->result_count == 1 &&
                        is_i64(b, tuff_operand(op, 0)->type) && is_i64(b, tuff_result(op)->type);
    return (computes(op) || changes_sign) && emulate_op(e, op);
}

static bool makes_i64(const tuff_builder *b, const tuff_op *kernel)
{
    TUFF_EACH_NESTED_OP (op, kernel)
        for (uint32_t i = 0; i < op->result_count; i++)
            if (is_i64(b, op->results[i]->type))
                return true;
    return false;
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (!tuff_emulates_i64(b->target) || !makes_i64(b, kernel))
        return;
    uint32_t count = b->module->value_count;
    emulator e = {{b, .follows_control = true}, TUFF_NEW(b->scratch, words, count), count};
    /* A joined value hides its range, so all are worked out first. */
    tuff_ranges_reserve(&e.ranges);
    TUFF_EACH_NESTED_OP (op, kernel)
        if (op->result_count == 1 && is_i64(b, tuff_result(op)->type))
            tuff_range_of(&e.ranges, tuff_result(op));
    if (!tuff_rewrite_all(b, kernel, emulate, &e) && !e.has_noted)
        return;
    tuff_run_pass_on(b, kernel, &(tuff_pass_use){&tuff_pass_legalize_arithmetic});
    if (b->target->miscomputesInt64)
        tuff_guard_words(b, kernel);
}

const tuff_pass tuff_pass_emulate_i64 = {
    .name = "emulate-i64",
    .summary = "Compute 64-bit integers in two words, if the target lacks them or gets them wrong",
    .scope = TUFF_ON_KERNELS,
    .run = run,
};
