/* Finds attention in its decomposed form, by following single values back through the bodies:
 *
 *   s = anything of (q . k)    m = max s    e = exp(s - m)    o = (e / sum e) . v
 *
 * Casts, copies and reshapes may stand anywhere between. That the steps agree on which element is
 * which follows from their being members of one domain. */
#include "passes/tensor/group.h"

#include "ir/dialect/arith.h"

#include <math.h>

enum {
    MAX_STEPS = 24,
    MAX_DISTANCE = 400,
    MAX_HEAD_SIZE = 128,
    LEAST_SHARED_BYTES = 32768,
    LEAST_LANES = 4,
    MOST_LANES = 64, /* on matrix units */
    MANY_KEYS = 32,
    MANY_SCORES = 1 << 28
};

/* Rounding to fewer bits is a quantisation, which a program asks for, and no loss to be spared. */
static bool is_precise(const tuff_value *value)
{
    return value->type->width >= 16;
}

static bool is_cast(const tuff_value *value)
{
    return (tuff_made_by(value, TUFF_ARITH_EXTF) || tuff_made_by(value, TUFF_ARITH_TRUNCF)) &&
           is_precise(value);
}

const tuff_value *tuff_without_float_casts(const tuff_value *value)
{
    while (value->op && is_cast(value))
        value = tuff_operand(value->op, 0);
    return value;
}

/* The operand that a scalar of a body is an element of, but for casts; or NULL. */
static tuff_value *tensor_behind(const tuff_value *scalar)
{
    scalar = tuff_without_float_casts(scalar);
    const tuff_op *owner = scalar->block ? scalar->block->region->op : NULL;
    return owner && owner->code == TUFF_LINALG_GENERIC ? tuff_operand(owner, scalar->index) : NULL;
}

/* The scalar, or the result of a reduction, that a value is a copy of. */
static tuff_value *origin_of(tuff_shapes *s, tuff_value *value)
{
    for (uint32_t step = 0; step < MAX_STEPS; step++) {
        const tuff_op *op = value->op;
        if (op && (is_cast(value) || tuff_is_reshape(op)))
            value = tuff_operand(op, 0);
        else if (op && op->code == TUFF_LINALG_GENERIC && !tuff_is_reduction(s, op))
            value = tuff_operand(tuff_body(op, 0)->last, value->index);
        else if (!op && tensor_behind(value))
            value = tensor_behind(value);
        else
            break;
    }
    return value;
}

/* The origin of one operand of the op that made `value`; NULL if that has another code. */
static tuff_value *part_of(tuff_shapes *s, const tuff_value *value, tuff_opcode code, uint32_t i)
{
    return value && tuff_made_by(value, code) && is_precise(value)
               ? origin_of(s, tuff_operand(value->op, i))
               : NULL;
}

static double number_in(tuff_shapes *s, tuff_value *value)
{
    value = origin_of(s, value);
    return value->type->kind == TUFF_TYPE_FLOAT ? tuff_constant_float(&s->host, value) : NAN;
}

/* Infinity, which suits no reduction here, if it is no constant. */
static double start_of(tuff_shapes *s, const tuff_value *reduced)
{
    const tuff_nest *nest = tuff_nest_of(s, reduced->op);
    tuff_value *start = origin_of(s, tuff_operand(reduced->op, nest->linalg.input_count));
    return tuff_constant_of(start) && tuff_is_scalar(start->type) ? number_in(s, start) : INFINITY;
}

/* Whether a maximum's start can be above a finite score of that type. */
static bool can_exceed_scores(double start, const tuff_type *type)
{
    tuff_scalar scalar = tuff_lane_scalar(type);
    return start > tuff_float_from_bits(scalar, tuff_float_to_bits(scalar, -INFINITY) - 1);
}

/* The origin of the terms, if `value` is their sum or their maximum and nothing more; or NULL. */
static tuff_value *reduced_in(tuff_shapes *s, const tuff_value *value, bool is_sum)
{
    if (!value || !value->op || !tuff_is_reduction(s, value->op) || value->index != 0)
        return NULL;
    const tuff_nest *nest = tuff_nest_of(s, value->op);
    tuff_opcode code = tuff_operand(nest->linalg.body->last, 0)->op
                           ? tuff_operand(nest->linalg.body->last, 0)->op->code
                           : TUFF_FOREIGN;
    double start = start_of(s, value);
    bool suits = is_sum ? code == TUFF_ARITH_ADDF && start >= 0 && start < 0x1p-25
                        : (code == TUFF_ARITH_MAXIMUMF || code == TUFF_ARITH_MAXNUMF) &&
                              (start <= -0x1p15 || (isnan(start) && code == TUFF_ARITH_MAXNUMF));
    return suits && nest->kind != TUFF_IN_ORDER && nest->accumulations[0].terms.count == 1
               ? origin_of(s, nest->accumulations[0].terms.items[0])
               : NULL;
}

/* The tensor that `weight` is a softmax of; or NULL. A row that is all masked gives zeros, and not
 * NaNs, if its maximum starts from a finite number and its sum from one too small to change 1. */
static tuff_value *softmax_input(tuff_shapes *s, tuff_value *weight, tuff_attention *found)
{
    tuff_value *power = part_of(s, weight, TUFF_ARITH_DIVF, 0);
    tuff_value *sum = part_of(s, weight, TUFF_ARITH_DIVF, 1);
    tuff_value *difference = part_of(s, power, TUFF_MATH_EXP, 0);
    tuff_value *score = part_of(s, difference, TUFF_ARITH_SUBF, 0);
    tuff_value *maximum = part_of(s, difference, TUFF_ARITH_SUBF, 1);
    /* JAX takes the maximum with minus infinity once more. */
    for (uint32_t i = 0; i < 2 && maximum && tuff_made_by(maximum, TUFF_ARITH_MAXIMUMF); i++)
        if (number_in(s, tuff_operand(maximum->op, i)) == -INFINITY)
            maximum = origin_of(s, tuff_operand(maximum->op, !i));
    bool is_softmax =
        score && reduced_in(s, sum, true) == power && reduced_in(s, maximum, false) == score;
    if (!is_softmax)
        return NULL;
    double start = start_of(s, maximum);
    found->least_max = can_exceed_scores(start, maximum->type->element) ? start : -INFINITY;
    found->least_sum = isfinite(start) ? start_of(s, sum) : 0;
    return tensor_behind(tuff_operand(difference->op, 0));
}

static tuff_op *product_behind(tuff_shapes *s, const tuff_value *value, uint32_t *budget)
{
    tuff_op *op = value->op;
    if (!op || *budget == 0 || (op->code != TUFF_LINALG_GENERIC && !tuff_is_reshape(op)))
        return NULL;
    --*budget;
    if (tuff_is_reduction(s, op))
        return tuff_nest_of(s, op)->contraction.factors[0] ? op : NULL;
    tuff_op *found = NULL;
    for (uint32_t i = 0; i < op->operand_count && !found; i++)
        found = product_behind(s, tuff_operand(op, i), budget);
    return found;
}

/* Makes members of all that lies between the products. Fusion has checked those in a group. */
static bool gather_steps(tuff_domain *d, const tuff_op *second, bool is_checked)
{
    uint32_t distance = 0, reductions = 0;
    for (tuff_op *op = d->root->linalg.op->next; op != second; op = op->next) {
        if (!op || distance++ == MAX_DISTANCE)
            return false;
        bool is_step = op->code == TUFF_LINALG_GENERIC || tuff_is_reshape(op);
        if (!is_step || !tuff_reads_member(d, op))
            continue;
        if (op->code == TUFF_LINALG_GENERIC && !tuff_nest_of(d->shapes, op)->writes_each_once)
            return false;
        if (!is_checked && !tuff_fits_domain(d, op))
            return false;
        tuff_add_member(d, op);
        reductions += tuff_is_reduction(d->shapes, op);
    }
    for (uint32_t i = 0; i < d->members.count; i++)
        for (uint32_t k = 0; k < d->members.items[i]->op->result_count; k++)
            TUFF_EACH_USE (use, d->members.items[i]->op->results[k])
                if (use->user != second && !tuff_map_get(&d->by_op, use->user) &&
                    use->user->code != TUFF_TENSOR_DIM)
                    return false;
    return reductions == 2;
}

/* It must sum over the keys, and take the same values for every query. */
static bool takes_weights_in_place(const tuff_attention *found, const tuff_nest *second)
{
    tuff_domain *d = found->domain;
    const tuff_op *op = second->linalg.op;
    const tuff_contraction *c = &second->contraction;
    uint32_t weights = c->operands[!found->value_side], head = c->sides[found->value_side];
    for (uint32_t i = 0; i < op->operand_count; i++)
        if ((i == weights) != (tuff_member_of(d, tuff_operand(op, i)) != NULL))
            return false;

    uint32_t queries = d->root->contraction.sides[found->query_side];
    uint32_t keys = d->root->contraction.sides[!found->query_side];
    const tuff_expr **loops = tuff_solve_loops(d->anywhere, op);
    for (uint32_t i = 0; i < second->linalg.loop_count; i++) {
        uint32_t loop = UINT32_C(1) << i;
        if ((loops[i] == NULL) != ((loop & head) != 0))
            return false;
        uint32_t forbidden = loop & second->reduced                ? d->root->parallel & ~keys
                             : loop & c->sides[!found->value_side] ? keys
                                                                   : keys | queries;
        if (loops[i] && tuff_varies_along(d, loops[i], forbidden))
            return false;
    }
    return memcmp(tuff_subscripts_of(d->shapes, second, weights, loops),
                  tuff_subscripts_at(d->anywhere, tuff_operand(op, weights)),
                  second->linalg.maps[weights]->count * sizeof *loops) == 0;
}

static bool is_head_size(const tuff_nest *nest, uint32_t loops)
{
    for (uint32_t rest = loops; rest; rest &= rest - 1)
        if (tuff_static_loop_size(&nest->linalg, tuff_trailing_zeros(rest)) <= 0)
            return false;
    return tuff_trips_of(nest, loops) <= MAX_HEAD_SIZE;
}

static bool fits_f32(const tuff_value *tensor)
{
    return tensor->type->element->kind == TUFF_TYPE_FLOAT && tensor->type->element->width <= 32;
}

static bool has_kernel_for_attention(const tuff_target *target)
{
    return target->subgroupShuffle && target->subgroupSize >= LEAST_LANES &&
           tuff_target_full_subgroup(target, target->subgroupSize) &&
           target->maxComputeSharedMemorySize >= LEAST_SHARED_BYTES;
}

/* A subgroup holds a matrix of outputs, and a few of its lanes share each query. */
static const tuff_matrix_shape *units_for(const tuff_target *target, const tuff_nest *first,
                                          const tuff_nest *second, int64_t head)
{
    const tuff_matrix_shape *units = tuff_units_for(target, first);
    int64_t lanes = target->subgroupSize;
    bool suits = units && units == tuff_units_for(target, second) && units->c == TUFF_MATRIX_F32 &&
                 units->k <= 16 && lanes >= units->m && lanes <= MOST_LANES &&
                 units->m * head <= TUFF_ATTENTION_OUTPUTS * lanes;
    return suits ? units : NULL;
}

/* Units have time to spare for a few queries. Without them, a long head leaves room for only small
 * tiles, which are slower than three kernels until the scores are too many to store. */
static bool is_worth_one_kernel(const tuff_attention *found, const tuff_nest *first,
                                const tuff_nest *second, int64_t head)
{
    bool are_products = tuff_is_matrix_product(first) && tuff_is_matrix_product(second);
    int64_t depth = tuff_trips_of(first, first->reduced);
    if (found->units)
        return are_products ||
               (tuff_trips_of(second, second->reduced) >= MANY_KEYS && tuff_min(depth, head) >= 16);
    return are_products && (tuff_max(depth, head) <= MAX_HEAD_SIZE / 2 ||
                            tuff_trips_of(first, first->parallel) >= MANY_SCORES);
}

tuff_attention *tuff_find_attention(tuff_shapes *s, tuff_op *product)
{
    const tuff_nest *second = tuff_nest_of(s, product);
    const tuff_target *target = s->host.target;
    if (!second->contraction.factors[0] || !has_kernel_for_attention(target))
        return NULL;
    tuff_attention found = {0};
    for (uint32_t side = 0; side < 2 && !found.scores; side++) {
        found.scores = softmax_input(s, origin_of(s, second->contraction.factors[side]), &found);
        found.value_side = !side;
    }
    tuff_op *op = found.scores ? product_behind(s, found.scores, &(uint32_t){MAX_STEPS}) : NULL;
    const tuff_nest *first = op ? tuff_nest_of(s, op) : NULL;
    if (!first || op->block != product->block || !fits_f32(tuff_result(op)) ||
        !fits_f32(found.scores) || !fits_f32(tuff_result(product)) ||
        !is_head_size(first, first->reduced) ||
        !is_head_size(second, second->contraction.sides[found.value_side]))
        return NULL;

    int64_t head = tuff_trips_of(second, second->contraction.sides[found.value_side]);
    found.units = units_for(target, first, second, head);

    /* Once it is a group, it stays one whatever is learnt about its sizes. */
    const tuff_attr *grouped = tuff_get_named(op, TUFF_QUERIES_ATTR);
    if (!grouped && !is_worth_one_kernel(&found, first, second, head))
        return NULL;
    for (; found.query_side < 2; found.query_side++) {
        if (grouped && grouped->bits != found.query_side)
            continue;
        found.domain = tuff_new_domain(s, op, first->contraction.sides[!found.query_side]);
        if (!gather_steps(found.domain, product, grouped != NULL))
            continue;
        const tuff_member *scores = tuff_member_of(found.domain, found.scores);
        if (scores && scores->stage == 0 && (grouped || takes_weights_in_place(&found, second)))
            return tuff_duplicate(s->algebra.arena, &found, sizeof found);
    }
    return NULL;
}
