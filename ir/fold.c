/* Folding: an op on constants is evaluated, and any other is offered to its row's identities. */
#include "ir/dialect/arith.h"

#include <math.h>

enum { MAX_EVALUATED_OPERANDS = 3, MAX_EVALUATED_LANES = 1024 };

static unsigned width_of(const tuff_type *type, unsigned index_bits)
{
    const tuff_type *lane = tuff_lane_type(type);
    return lane->kind == TUFF_TYPE_INDEX ? index_bits : lane->width;
}

static unsigned index_bits_at(const tuff_builder *b)
{
    return b->is_on_device ? b->module->device_index_bits
                           : tuff_index_bits(b->module, b->cursor.block);
}

unsigned tuff_width_at(const tuff_builder *b, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    return lane->kind == TUFF_TYPE_INDEX ? index_bits_at(b) : lane->width;
}

tuff_scalar tuff_lane_scalar(const tuff_type *type)
{
    return tuff_evaluated_as(tuff_lane_type(type));
}

tuff_lane tuff_lane_of(const tuff_op *op, unsigned index_bits)
{
    const tuff_type *result = tuff_result(op)->type;
    const tuff_type *first = op->operand_count ? tuff_operand(op, 0)->type : result;
    const tuff_type *last =
        op->operand_count ? tuff_operand(op, op->operand_count - 1)->type : result;
    if (tuff_is_tensor(first)) {
        first = first->element;
        last = last->element;
        result = result->element;
    }
    return (tuff_lane){
        .operand = tuff_lane_scalar(last),
        .result = tuff_lane_scalar(result),
        .first = tuff_lane_scalar(first),
        .operand_bits = width_of(last, index_bits),
        .result_bits = width_of(result, index_bits),
        .first_bits = width_of(first, index_bits),
        .mode = tuff_get_bits(op, TUFF_KEY_PREDICATE) | tuff_get_bits(op, TUFF_KEY_PRED) |
                tuff_get_bits(op, TUFF_KEY_ROUNDINGMODE),
    };
}

static bool fits_a_word(const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    return tuff_is_scalar(lane) && lane->width >= 1 && lane->width <= 64;
}

/* The attribute of a constant whose elements are at hand, or NULL. */
static inline const tuff_attr *elements_of(const tuff_value *value)
{
    const tuff_attr *constant = tuff_constant_of(value);
    bool known =
        constant && (constant->kind == TUFF_ATTR_INTEGER || constant->kind == TUFF_ATTR_FLOAT ||
                     constant->kind == TUFF_ATTR_DENSE);
    return known && fits_a_word(value->type) ? constant : NULL;
}

static bool has_equal_lanes(const tuff_attr *constant)
{
    return constant->kind != TUFF_ATTR_DENSE || tuff_is_splat(constant);
}

static TUFF_RARE bool read_splat(const tuff_builder *b, const tuff_value *value, uint64_t *bits)
{
    const tuff_attr *constant = elements_of(value);
    if (!constant || !tuff_is_splat(constant))
        return false;
    *bits = tuff_truncate(tuff_element_of(constant, 0), tuff_width_at(b, value->type));
    return true;
}

bool tuff_read_lanes(const tuff_builder *b, const tuff_value *value, uint64_t *bits)
{
    const tuff_attr *constant = tuff_constant_of(value);
    if (constant->kind != TUFF_ATTR_INTEGER && constant->kind != TUFF_ATTR_FLOAT)
        return read_splat(b, value, bits);
    if (value->type->width < 1 || value->type->width > 64)
        return false;
    *bits = tuff_truncate(constant->bits, tuff_width_at(b, value->type));
    return true;
}

double tuff_constant_float(const tuff_builder *b, const tuff_value *value)
{
    uint64_t bits;
    if (!tuff_constant_lanes(b, value, &bits))
        return NAN;
    return tuff_float_from_bits(tuff_lane_scalar(value->type), bits);
}

/* A narrow index is sign-extended, so that -1 has one spelling. */
static tuff_value *constant_from(tuff_builder *b, const tuff_type *type, uint64_t *lanes,
                                 size_t count)
{
    if (tuff_lane_type(type)->kind == TUFF_TYPE_INDEX) {
        unsigned width = tuff_width_at(b, type);
        for (size_t i = 0; i < count; i++)
            lanes[i] = (uint64_t)tuff_sign_extend(lanes[i], width);
    }
    if (count == 1)
        return tuff_const_bits(b, type, lanes[0]);
    return tuff_const(b, tuff_dense_attr(b->ctx, type, lanes, count));
}

tuff_value *tuff_const_wrapped(tuff_builder *b, const tuff_type *type, uint64_t bits)
{
    return constant_from(b, type, &bits, 1);
}

/* An op whose behaviour is undefined stays, for the interpreter to report if it is reached. */
static bool evaluate(tuff_builder *b, const tuff_op *op, tuff_value **results)
{
    const tuff_attr *operands[MAX_EVALUATED_OPERANDS];
    size_t count = 1;
    if (op->operand_count > MAX_EVALUATED_OPERANDS || !fits_a_word(tuff_result(op)->type))
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        operands[i] = elements_of(tuff_operand(op, i));
        if (!operands[i])
            return false;
        if (!has_equal_lanes(operands[i]))
            count = (size_t)tuff_element_count(tuff_result(op)->type);
    }
    if (count > MAX_EVALUATED_LANES)
        return false;

    unsigned index_bits = index_bits_at(b);
    tuff_lane lane = tuff_lane_of(op, index_bits);
    uint64_t single[TUFF_MAX_FOLDED];
    uint64_t *lanes = count == 1 ? single : TUFF_NEW(b->scratch, uint64_t, TUFF_MAX_FOLDED * count);
    for (size_t k = 0; k < count; k++) {
        uint64_t in[MAX_EVALUATED_OPERANDS], out[TUFF_MAX_FOLDED];
        for (uint32_t i = 0; i < op->operand_count; i++) {
            uint64_t bits = tuff_element_of(operands[i], has_equal_lanes(operands[i]) ? 0 : k);
            in[i] = tuff_truncate(bits, width_of(tuff_operand(op, i)->type, index_bits));
        }
        if (op->info->eval(&lane, in, out))
            return false;
        for (uint32_t r = 0; r < op->result_count; r++)
            lanes[r * count + k] = out[r];
    }
    for (uint32_t r = 0; r < op->result_count; r++)
        results[r] = constant_from(b, op->results[r]->type, lanes + r * count, count);
    return true;
}

bool tuff_move_constant_right(tuff_op *op)
{
    tuff_value *left = tuff_operand(op, 0), *right = tuff_operand(op, 1);
    if (!tuff_constant_of(left) || tuff_constant_of(right))
        return false;
    tuff_set_operand(op, 0, right);
    tuff_set_operand(op, 1, left);
    return true;
}

static inline bool apply_identities(tuff_builder *b, tuff_op *op, tuff_value **results)
{
    if (!op->info->fold || op->result_count != 1)
        return false;
    results[0] = op->info->fold(b, op);
    return results[0] != NULL;
}

static TUFF_RARE bool fold_from_constant(tuff_builder *b, tuff_op *op, tuff_value **results)
{
    if (op->info->eval && evaluate(b, op, results))
        return true;
    if (tuff_is(op, TUFF_COMMUTATIVE) && op->operand_count == 2)
        tuff_move_constant_right(op);
    return apply_identities(b, op, results);
}

bool tuff_fold(tuff_builder *b, tuff_op *op, tuff_value *results[TUFF_MAX_FOLDED])
{
    if (op->result_count == 0 || op->result_count > TUFF_MAX_FOLDED)
        return false;
    if (b->module->has_held_tensors && op->info->eval && tuff_is_tensor(tuff_result(op)->type))
        return false;
    if (op->operand_count == 0 || tuff_constant_of(tuff_operand(op, 0)))
        return fold_from_constant(b, op, results);
    return apply_identities(b, op, results);
}
