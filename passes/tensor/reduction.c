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

/* What a condition asks about the pairs of a candidate and its accumulator. */
enum { STRICTLY_BETTER = 1, AS_GOOD = 2, EARLIER = 4, ELSE = 8 };

static uint32_t question_in(const body *b, const tuff_op *comparison, tuff_value *const *candidates)
{
    tuff_value *x = tuff_operand(comparison, 0), *y = tuff_operand(comparison, 1);
    if (x == y && (x == candidates[0] || x == accumulator(b, 0)))
        return 0; /* a test for NaN */
    const char *name = tuff_enum_name(tuff_get(comparison, TUFF_KEY_PREDICATE)->enumeration,
                                      (uint32_t)tuff_get_bits(comparison, TUFF_KEY_PREDICATE));
    bool is_strict = strstr(name, "gt") || strstr(name, "lt");
    bool is_order = is_strict || strstr(name, "ge") || strstr(name, "le");
    for (uint32_t i = 0; i < b->nest->linalg.output_count; i++) {
        tuff_value *so_far = accumulator(b, i);
        if ((x != candidates[i] || y != so_far) && (y != candidates[i] || x != so_far))
            continue;
        if (i == 1)
            return is_order ? EARLIER : ELSE;
        return is_strict ? STRICTLY_BETTER : is_order || strstr(name, "eq") ? AS_GOOD : ELSE;
    }
    return ELSE;
}

static uint32_t questions_in(const body *b, const tuff_value *condition,
                             tuff_value *const *candidates, uint32_t depth)
{
    const tuff_op *op = condition->op;
    if (op && (op->code == TUFF_ARITH_CMPF || op->code == TUFF_ARITH_CMPI))
        return question_in(b, op, candidates);
    if (!op || depth == 0 || (op->code != TUFF_ARITH_ANDI && op->code != TUFF_ARITH_ORI))
        return ELSE;
    return questions_in(b, tuff_operand(op, 0), candidates, depth - 1) |
           questions_in(b, tuff_operand(op, 1), candidates, depth - 1);
}

/* Whether it is the index of the only loop that is reduced. */
static bool is_own_index(const tuff_nest *nest, const tuff_value *value)
{
    if (tuff_made_by(value, TUFF_ARITH_INDEX_CAST) && value->type->width >= 32)
        value = tuff_operand(value->op, 0);
    return tuff_made_by(value, TUFF_LINALG_INDEX) &&
           nest->reduced == UINT32_C(1) << tuff_get_bits(value->op, TUFF_KEY_DIM);
}

/* A maximum written with a select, or an argmax whose ties do not depend on the order. */
static bool find_selection(const body *b)
{
    enum { MAX_CONDITION_DEPTH = 4 };
    tuff_nest *nest = b->nest;
    uint32_t count = nest->linalg.output_count;
    tuff_value *candidates[2];
    for (uint32_t i = 0; i < count; i++)
        if (i >= TUFF_COUNT(candidates) || !(candidates[i] = find_candidate(b, i)))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        const tuff_op *op = yielded(b, i)->op;
        nest->accumulations[i] = (tuff_accumulation){0};
        TUFF_PUSH(b->arena, &nest->accumulations[i].terms, candidates[i]);
        if (i == 0 && is_extremum(op))
            continue;
        if (is_extremum(op))
            return false;
        uint32_t asked = questions_in(b, tuff_operand(op, 0), candidates, MAX_CONDITION_DEPTH);
        bool keeps_first = asked == STRICTLY_BETTER && tuff_operand(op, 1) == candidates[i] &&
                           is_own_index(nest, candidates[i]);
        bool breaks_ties = asked == (STRICTLY_BETTER | AS_GOOD | EARLIER) &&
                           tuff_is_integer_or_index(candidates[i]->type);
        if (!(keeps_first || breaks_ties ||
              (i == 0 && (asked == STRICTLY_BETTER || asked == AS_GOOD))))
            return false;
    }
    return true;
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
