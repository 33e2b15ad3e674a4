/* Reads from the body of a reduction how its terms may be put together. */
#include "passes/tensor/nest.h"

#include "ir/dialect/arith.h"

/* What a value of the body is computed from: an operand's bit, or one of these. */
enum { MAX_TOLD_OPERANDS = 29, FROM_OTHER = 1 << 29, FROM_ACCUMULATOR = 1 << 30 };

typedef struct body {
    tuff_arena *arena;
    tuff_nest *nest;
    tuff_map sources; /* of each value */
} body;

static uint32_t sources_of(const body *b, const tuff_value *value)
{
    return (uint32_t)(uintptr_t)tuff_map_get(&b->sources, value);
}

static void set_sources(body *b, const tuff_value *value, uint32_t sources)
{
    tuff_map_put(b->arena, &b->sources, value, (void *)(uintptr_t)sources);
}

static bool is_accumulated(const body *b, const tuff_value *value)
{
    return sources_of(b, value) & FROM_ACCUMULATOR;
}

/* False if an op with an effect looks at an accumulator. */
static bool find_sources(body *b)
{
    const tuff_linalg *linalg = &b->nest->linalg;
    for (uint32_t i = 0; i < linalg->body->argument_count; i++)
        set_sources(b, linalg->body->arguments[i],
                    i >= linalg->input_count      ? FROM_ACCUMULATOR
                    : linalg->maps[i]->count == 0 ? 0
                    : i < MAX_TOLD_OPERANDS       ? UINT32_C(1) << i
                                                  : FROM_OTHER);
    for (tuff_op *op = linalg->body->first; op != linalg->body->last; op = op->next) {
        uint32_t sources = op->code == TUFF_LINALG_INDEX || op->region_count ? FROM_OTHER : 0;
        for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
            for (uint32_t i = 0; i < inner->operand_count; i++)
                sources |= sources_of(b, tuff_operand(inner, i));
        if (op->result_count == 0 && (sources & FROM_ACCUMULATOR))
            return false;
        for (uint32_t i = 0; i < op->result_count; i++)
            set_sources(b, op->results[i], sources);
    }
    return true;
}

static tuff_value *accumulator(const body *b, uint32_t result)
{
    return b->nest->linalg.body->arguments[b->nest->linalg.input_count + result];
}

static tuff_value *yielded(const body *b, uint32_t result)
{
    return tuff_operand(b->nest->linalg.body->last, result);
}

/* (sum + x) + y, with any one combiner. */
static bool find_combiner(const body *b, uint32_t result, tuff_accumulation *found)
{
    tuff_value *value = yielded(b, result);
    *found = (tuff_accumulation){value->op ? value->op->code : TUFF_FOREIGN};
    if (!tuff_is_combiner(found->combiner))
        return false;
    while (tuff_made_by(value, found->combiner)) {
        uint32_t side = is_accumulated(b, tuff_operand(value->op, 1));
        tuff_value *term = tuff_operand(value->op, !side);
        if (is_accumulated(b, term))
            return false;
        TUFF_PUSH(b->arena, &found->terms, term);
        value = tuff_operand(value->op, side);
    }
    return value == accumulator(b, result);
}

/* Selections. */

static bool is_extremum(const tuff_op *op)
{
    tuff_opcode code = op->code;
    return tuff_is_combiner(code) && code != TUFF_ARITH_ADDF && code != TUFF_ARITH_ADDI &&
           code != TUFF_ARITH_MULF && code != TUFF_ARITH_MULI && code != TUFF_ARITH_ANDI &&
           code != TUFF_ARITH_ORI && code != TUFF_ARITH_XORI;
}

/* The one value besides its accumulator that a result can become; NULL if there is not just one. */
static tuff_value *find_candidate(const body *b, uint32_t result)
{
    const tuff_op *op = yielded(b, result)->op;
    if (!op || (op->code != TUFF_ARITH_SELECT && !is_extremum(op)))
        return NULL;
    tuff_value *x = tuff_operand(op, op->operand_count - 2);
    tuff_value *y = tuff_operand(op, op->operand_count - 1);
    tuff_value *other = x == accumulator(b, result) ? y : y == accumulator(b, result) ? x : NULL;
    return other && !is_accumulated(b, other) ? other : NULL;
}

/* A set of cases has a bit for each way in which two candidates can compare with their
 * accumulators: a value with the extreme so far, and its index with that of the extreme. */
enum {
    LESS = 0000007,
    EQUAL = 0000070,
    GREATER = 0000700,
    NEW_NAN = 0007000, /* only the value is a NaN */
    TWO_NANS = 0070000,
    OLD_NAN = 0700000, /* only the extreme so far is */
    EARLIER = 0111111,
    SAME_PLACE = 0222222,
    LATER = 0444444,
    ORDERED = LESS | EQUAL | GREATER,
    UNORDERED = NEW_NAN | TWO_NANS | OLD_NAN,
    ALL_CASES = ORDERED | UNORDERED
};

typedef struct selection {
    const body *b;
    tuff_value *candidates[2];
    bool is_signed[2], is_unsigned[2]; /* in some ordering of that candidate */
    bool asks_more;                    /* than how candidates compare with their accumulators */
} selection;

static void note_sign(selection *s, uint32_t result, bool is_unsigned)
{
    (is_unsigned ? s->is_unsigned : s->is_signed)[result] = true;
}

static uint32_t cases_of_comparison(selection *s, const tuff_op *comparison)
{
    static const uint32_t cases[2][3] = {{LESS, EQUAL, GREATER}, {EARLIER, SAME_PLACE, LATER}};
    tuff_value *x = tuff_operand(comparison, 0), *y = tuff_operand(comparison, 1);
    const char *name = tuff_enum_name(tuff_get(comparison, TUFF_KEY_PREDICATE)->enumeration,
                                      (uint32_t)tuff_get_bits(comparison, TUFF_KEY_PREDICATE));
    bool always = strstr(name, "ord") || strstr(name, "true");
    bool if_less = always || strstr(name, "lt") || strstr(name, "le") || strstr(name, "ne");
    bool if_equal = always || strstr(name, "eq") || strstr(name, "le") || strstr(name, "ge");
    bool if_greater = always || strstr(name, "gt") || strstr(name, "ge") || strstr(name, "ne");
    bool if_unordered =
        comparison->code == TUFF_ARITH_CMPF && (name[0] == 'u' || strstr(name, "true"));
    if (x == y && (x == s->candidates[0] || x == accumulator(s->b, 0))) {
        uint32_t nans = TWO_NANS | (x == s->candidates[0] ? NEW_NAN : OLD_NAN);
        return (if_equal ? ALL_CASES & ~nans : 0) | (if_unordered ? nans : 0);
    }
    for (uint32_t i = 0; i < s->b->nest->linalg.output_count; i++) {
        bool is_mirrored = x == accumulator(s->b, i) && y == s->candidates[i];
        if (!is_mirrored && (x != s->candidates[i] || y != accumulator(s->b, i)))
            continue;
        if (if_less != if_greater)
            note_sign(s, i, comparison->code == TUFF_ARITH_CMPI && name[0] == 'u');
        return (if_less ? cases[i][is_mirrored ? 2 : 0] : 0) | (if_equal ? cases[i][1] : 0) |
               (if_greater ? cases[i][is_mirrored ? 0 : 2] : 0) | (if_unordered ? UNORDERED : 0);
    }
    s->asks_more = true;
    return 0;
}

/* Those in which a condition holds. */
static uint32_t cases_of(selection *s, const tuff_value *condition, uint32_t depth)
{
    const tuff_op *op = condition->op;
    if (op && (op->code == TUFF_ARITH_CMPF || op->code == TUFF_ARITH_CMPI))
        return cases_of_comparison(s, op);
    if (!op || depth == 0 || (op->code != TUFF_ARITH_ANDI && op->code != TUFF_ARITH_ORI)) {
        s->asks_more = true;
        return 0;
    }
    uint32_t x = cases_of(s, tuff_operand(op, 0), depth - 1);
    uint32_t y = cases_of(s, tuff_operand(op, 1), depth - 1);
    return op->code == TUFF_ARITH_ANDI ? x & y : x | y;
}

/* Those in which a result becomes its candidate. */
static uint32_t cases_taken(selection *s, uint32_t result)
{
    enum { MAX_CONDITION_DEPTH = 4 };
    const tuff_op *op = yielded(s->b, result)->op;
    tuff_opcode code = op->code;
    if (code == TUFF_ARITH_SELECT) {
        uint32_t cases = cases_of(s, tuff_operand(op, 0), MAX_CONDITION_DEPTH);
        return tuff_operand(op, 1) == s->candidates[result] ? cases : ALL_CASES & ~cases;
    }
    s->asks_more |= result > 0;
    note_sign(s, result, code == TUFF_ARITH_MAXUI || code == TUFF_ARITH_MINUI);
    bool is_maximum = code == TUFF_ARITH_MAXIMUMF || code == TUFF_ARITH_MAXNUMF ||
                      code == TUFF_ARITH_MAXSI || code == TUFF_ARITH_MAXUI;
    bool spreads_nans = code == TUFF_ARITH_MAXIMUMF || code == TUFF_ARITH_MINIMUMF;
    return (is_maximum ? GREATER : LESS) | (spreads_nans ? NEW_NAN : OLD_NAN);
}

/* Whether it is the index of the only loop that is reduced. */
static bool is_own_index(const tuff_nest *nest, const tuff_value *value)
{
    if (tuff_made_by(value, TUFF_ARITH_INDEX_CAST) && value->type->width >= 32)
        value = tuff_operand(value->op, 0);
    return tuff_made_by(value, TUFF_LINALG_INDEX) &&
           nest->reduced == UINT32_C(1) << tuff_get_bits(value->op, TUFF_KEY_DIM);
}

/* Whether the index goes with the extreme, and its ties do not depend on the order. */
static bool follows_extreme(selection *s, uint32_t better)
{
    const tuff_value *index = s->candidates[1];
    uint32_t taken = cases_taken(s, 1) & ORDERED, ties = taken & EQUAL & ~SAME_PLACE;
    bool keeps_first = !(taken & EQUAL) && tuff_operand(yielded(s->b, 1)->op, 1) == index &&
                       is_own_index(s->b->nest, index);
    bool breaks_ties = (ties == (EQUAL & EARLIER) || ties == (EQUAL & LATER)) &&
                       tuff_is_integer_or_index(index->type);
    s->b->nest->keeps_first = keeps_first;
    return (taken & ~EQUAL) == better && (keeps_first || breaks_ties) && index != s->candidates[0];
}

/* Their order does not matter if a NaN is above all numbers, or below them, or is passed over; and
 * if the index, where it is used, goes with it and treats two NaNs as any other tie. */
static tuff_nan_order nan_order_of(selection *s)
{
    const tuff_op *generic = s->b->nest->linalg.op;
    if (s->candidates[0]->type->kind != TUFF_TYPE_FLOAT)
        return TUFF_NANS_IN_ANY_ORDER;
    uint32_t taken = cases_taken(s, 0) & (NEW_NAN | OLD_NAN);
    bool is_ranked = taken == NEW_NAN || taken == OLD_NAN || taken == 0, stays = taken == NEW_NAN;
    if (generic->result_count == 2 && generic->results[1]->uses) {
        uint32_t index = cases_taken(s, 1), ties = (index & EQUAL) * (TWO_NANS / EQUAL);
        is_ranked &= (index & UNORDERED) == (taken | ties) || !((index & UNORDERED) | taken);
        stays &= !(index & (OLD_NAN | TWO_NANS));
    }
    return is_ranked ? TUFF_NANS_IN_ANY_ORDER : stays ? TUFF_NANS_STAY : TUFF_NANS_PASS;
}

/* A maximum written with a select, or an argmax. */
static bool find_selection(const body *b)
{
    tuff_nest *nest = b->nest;
    uint32_t count = nest->linalg.output_count;
    selection s = {b};
    for (uint32_t i = 0; i < count; i++) {
        if (i >= TUFF_COUNT(s.candidates) || !(s.candidates[i] = find_candidate(b, i)))
            return false;
        nest->accumulations[i] = (tuff_accumulation){0};
        TUFF_PUSH(b->arena, &nest->accumulations[i].terms, s.candidates[i]);
    }
    uint32_t better = cases_taken(&s, 0) & (LESS | GREATER);
    if ((better != LESS && better != GREATER) || (count == 2 && !follows_extreme(&s, better)))
        return false;
    nest->nan_order = nan_order_of(&s);
    return !s.asks_more && !(s.is_signed[0] && s.is_unsigned[0]) &&
           !(s.is_signed[1] && s.is_unsigned[1]);
}

/* Contractions. */

static void find_contraction(const body *b)
{
    tuff_nest *nest = b->nest;
    const tuff_accumulation *sum = &nest->accumulations[0];
    bool is_float = sum->combiner == TUFF_ARITH_ADDF;
    if (nest->linalg.output_count != 1 || sum->terms.count != 1 ||
        (!is_float && sum->combiner != TUFF_ARITH_ADDI))
        return;
    const tuff_value *term = sum->terms.items[0];
    if (tuff_made_by(term, TUFF_ARITH_EXTF))
        term = tuff_operand(term->op, 0);
    const tuff_op *product = tuff_made_by(term, is_float ? TUFF_ARITH_MULF : TUFF_ARITH_MULI);
    if (!product || product->block != nest->linalg.body || term->type->kind == TUFF_TYPE_INDEX)
        return;

    tuff_contraction c;
    uint32_t loops[2];
    for (uint32_t i = 0; i < 2; i++) {
        c.factors[i] = tuff_operand(product, i);
        uint32_t sources = sources_of(b, c.factors[i]);
        if (!tuff_is_power_of_two(sources) || sources >= FROM_OTHER)
            return;
        c.operands[i] = tuff_trailing_zeros(sources);
        loops[i] = tuff_loops_in(nest->linalg.maps[c.operands[i]]) & nest->parallel;
    }
    c.sides[0] = loops[0] & ~loops[1];
    c.sides[1] = loops[1] & ~loops[0];
    nest->contraction = c;
}

void tuff_classify_reduction(tuff_arena *arena, tuff_nest *nest)
{
    body b = {arena, nest};
    nest->accumulations = TUFF_NEW(arena, tuff_accumulation, nest->linalg.output_count);
    if (!nest->writes_each_once || !find_sources(&b))
        return;
    bool all_combine = true, has_assertion = false;
    for (uint32_t i = 0; i < nest->linalg.output_count; i++)
        all_combine &= find_combiner(&b, i, &nest->accumulations[i]);
    TUFF_EACH_NESTED_OP (op, nest->linalg.op)
        has_assertion |= op->code == TUFF_CF_ASSERT;
    nest->kind = all_combine ? TUFF_COMBINING : find_selection(&b) ? TUFF_SELECTING : TUFF_IN_ORDER;
    if (all_combine && !has_assertion)
        find_contraction(&b);
}
