/* --lower-complex: a complex number becomes the integer that has its bytes, with the real part in
 * the low half, and each op works on the two parts.
 *
 *   %z = memref.load %m[] : memref<complex<f32>>       %z = memref.load %m[] : memref<i64>
 *   %x = complex.re %z : complex<f32>              ->  %low = arith.trunci %z : i64 to i32
 *                                                      %x = arith.bitcast %low : i32 to f32
 *
 * No integer is wide enough for a complex<f64>, which becomes a vector<2xf64>.
 * So memory, tensors, calls and control flow keep their shapes, and no later pass knows the type.
 * A number that goes from one complex op to the next is never joined. */
#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"
#include "passes/expansions/formula.h"
#include "passes/pass.h"

/* Types. */

static const tuff_type *lowered_type(tuff_builder *b, const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_COMPLEX)
        return type->variant == TUFF_F64
                   ? tuff_vector_1d_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_F64), 2)
                   : tuff_integer_type(b->ctx, type->width);
    if (type->element)
        return tuff_with_element(b->ctx, type, lowered_type(b, type->element));
    if (type->kind != TUFF_TYPE_FUNCTION)
        return type;
    const tuff_type **members = TUFF_NEW(b->scratch, const tuff_type *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = lowered_type(b, type->members[i]);
    tuff_type sketch = *type;
    sketch.members = members;
    return tuff_intern_type(b->ctx, &sketch);
}

/* `sources` gives each new type of element its old one, or itself if it has several. */
static void lower_values(tuff_builder *b, tuff_values values, tuff_map *sources)
{
    for (uint32_t i = 0; i < values.count; i++) {
        const tuff_type *old = values.items[i]->type, *type = lowered_type(b, old);
        values.items[i]->type = type;
        if (!tuff_is_memref(type) && !tuff_is_tensor(type))
            continue;
        const tuff_type *known = tuff_map_get(sources, type->element);
        tuff_map_put(&b->module->arena, sources, type->element,
                     (void *)(known && known != old->element ? type : old)->element);
    }
}

static void lower_types(tuff_builder *b, tuff_op *op, tuff_map *sources)
{
    const tuff_attr *own = tuff_get(op, TUFF_KEY_FUNCTION_TYPE);
    if (op->code == TUFF_FUNC_FUNC && lowered_type(b, own->type) != own->type)
        tuff_set_named(b->module, op, TUFF_DECLARED_ATTR, own);
    lower_values(b, tuff_results(op), sources);
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            lower_values(b, tuff_arguments(block), sources);
    for (uint32_t i = 0; i < op->slot_count; i++) {
        if (!op->slots[i] || !op->slots[i]->type)
            continue;
        tuff_attr sketch = *op->slots[i];
        sketch.type = lowered_type(b, sketch.type);
        if (sketch.type != op->slots[i]->type)
            tuff_set(op, op->info->shape->attrs[i].key, tuff_intern_attr(b->ctx, &sketch));
    }
}

/* The body of a named op follows from its types, which are about to change. */
static bool generalize(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (!tuff_is_linalg(op) || op->code == TUFF_LINALG_GENERIC)
        return false;
    const tuff_type *output = tuff_operand(op, op->operand_count - 1)->type;
    if (output->element->kind != TUFF_TYPE_COMPLEX)
        return false;
    tuff_linalg nest = tuff_linalg_of(b->ctx, op);
    tuff_values operands = tuff_operands(b->module, op);
    tuff_op *generic = tuff_generic_begin(b, (tuff_values){operands.items, nest.input_count},
                                          tuff_values_from(operands, nest.input_count), nest.maps,
                                          nest.reductions);
    tuff_block *body = tuff_body(generic, 0);
    for (uint32_t i = 0; i < nest.body->argument_count; i++)
        tuff_replace_uses(nest.body->arguments[i], body->arguments[i]);
    tuff_move_ops(b->module, nest.body->first, NULL, body, NULL);
    tuff_replace_op(op, tuff_results(generic));
    return true;
}

/* Arithmetic. */

typedef struct parts {
    tuff_value *re, *im;
} parts;

static tuff_value *is_zero(tuff_builder *b, tuff_value *x)
{
    return f_cmpc(b, TUFF_F_OEQ, x, 0);
}

/* The product, but a zero `x` stays one even if the factor is infinite. */
static tuff_value *scaled(tuff_builder *b, tuff_value *x, tuff_value *factor)
{
    tuff_value *product = f_mul(b, x, factor);
    return tuff_select(b, is_zero(b, x), x, product);
}

static parts choose(tuff_builder *b, tuff_value *condition, parts x, parts y)
{
    tuff_value *re = tuff_select(b, condition, x.re, y.re);
    return (parts){re, tuff_select(b, condition, x.im, y.im)};
}

static parts each(tuff_builder *b, tuff_opcode code, parts x, parts y)
{
    tuff_value *re = tuff_binary(b, code, x.re, y.re);
    return (parts){re, tuff_binary(b, code, x.im, y.im)};
}

static parts times_i(tuff_builder *b, parts x)
{
    return (parts){f_neg(b, x.im), x.re};
}

static parts over_i(tuff_builder *b, parts x)
{
    return (parts){x.im, f_neg(b, x.re)};
}

static parts multiply(tuff_builder *b, parts x, parts y)
{
    parts straight = each(b, TUFF_ARITH_MULF, x, y);
    parts crossed = each(b, TUFF_ARITH_MULF, x, (parts){y.im, y.re});
    tuff_value *re = f_sub(b, straight.re, straight.im);
    return (parts){re, f_add(b, crossed.re, crossed.im)};
}

/* Smith's method, which squares nothing. Both are first turned by a right angle if that makes the
 * divisor's real part the larger. */
static parts divide(tuff_builder *b, parts x, parts y)
{
    tuff_value *size = f_abs(b, y.re);
    tuff_value *turns = tuff_cmpf(b, TUFF_F_OLT, size, f_abs(b, y.im));
    x = choose(b, turns, over_i(b, x), x);
    y = choose(b, turns, over_i(b, y), y);
    tuff_value *slope = f_div(b, y.im, y.re);
    slope = tuff_select(b, is_zero(b, y.im), y.im, slope);
    tuff_value *divisor = f_add(b, y.re, f_mul(b, y.im, slope));
    tuff_value *re = f_add(b, x.re, scaled(b, slope, x.im));
    tuff_value *im = f_sub(b, x.im, scaled(b, slope, x.re));
    return each(b, TUFF_ARITH_DIVF, (parts){re, im}, (parts){divisor, divisor});
}

/* The larger part is taken out of the root, so that no square overflows. */
static tuff_value *modulus(tuff_builder *b, parts x)
{
    tuff_value *re = f_abs(b, x.re), *im = f_abs(b, x.im), *one = tuff_const_float(b, re->type, 1);
    tuff_value *larger = tuff_binary(b, TUFF_ARITH_MAXIMUMF, re, im);
    tuff_value *ratio = f_div(b, tuff_binary(b, TUFF_ARITH_MINIMUMF, re, im), larger);
    ratio = tuff_select(b, tuff_cmpf(b, TUFF_F_OEQ, re, im), one, ratio);
    return f_mul(b, larger, tuff_unary(b, TUFF_MATH_SQRT, f_add(b, f_mul(b, ratio, ratio), one)));
}

static parts exponential(tuff_builder *b, parts x)
{
    tuff_value *size = tuff_unary(b, TUFF_MATH_EXP, x.re);
    tuff_value *re = f_mul(b, tuff_unary(b, TUFF_MATH_COS, x.im), size);
    return (parts){re, scaled(b, tuff_unary(b, TUFF_MATH_SIN, x.im), size)};
}

static parts logarithm(tuff_builder *b, parts x)
{
    tuff_value *re = tuff_unary(b, TUFF_MATH_LOG, modulus(b, x));
    return (parts){re, tuff_binary(b, TUFF_MATH_ATAN2, x.im, x.re)};
}

/* The larger part of the root is found with no cancellation, and the other from it. */
static parts square_root(tuff_builder *b, parts x)
{
    tuff_value *half = f_mulc(b, modulus(b, x), 0.5);
    tuff_value *larger =
        tuff_unary(b, TUFF_MATH_SQRT, f_add(b, half, f_mulc(b, f_abs(b, x.re), 0.5)));
    tuff_value *height = f_abs(b, x.im);
    tuff_value *smaller = f_div(b, height, f_mulc(b, larger, 2));
    smaller = tuff_select(b, is_zero(b, height), height, smaller);
    parts root = choose(b, f_cmpc(b, TUFF_F_OLT, x.re, 0), (parts){smaller, larger},
                        (parts){larger, smaller});
    return (parts){root.re, tuff_binary(b, TUFF_MATH_COPYSIGN, root.im, x.im)};
}

/* f(re + i im), from the value and the slope that f has at re. */
static parts wave(tuff_builder *b, tuff_value *value, tuff_value *slope, tuff_value *im)
{
    tuff_value *re = scaled(b, value, tuff_unary(b, TUFF_MATH_COSH, im));
    return (parts){re, scaled(b, slope, tuff_unary(b, TUFF_MATH_SINH, im))};
}

static tuff_value *are_equal(tuff_builder *b, parts x, parts y)
{
    tuff_value *re = tuff_cmpf(b, TUFF_F_OEQ, x.re, y.re);
    return tuff_binary(b, TUFF_ARITH_ANDI, re, tuff_cmpf(b, TUFF_F_OEQ, x.im, y.im));
}

static parts real_number(tuff_builder *b, const tuff_type *type, double value)
{
    tuff_value *re = tuff_const_float(b, type, value);
    return (parts){re, tuff_const_float(b, type, 0)};
}

static parts power(tuff_builder *b, parts x, parts y)
{
    parts zero = real_number(b, x.re->type, 0), one = real_number(b, x.re->type, 1);
    parts result = exponential(b, multiply(b, y, logarithm(b, x)));
    tuff_value *is_positive = f_cmpc(b, TUFF_F_OGT, y.re, 0);
    result = choose(b, tuff_binary(b, TUFF_ARITH_ANDI, are_equal(b, x, zero), is_positive), zero,
                    result);
    return choose(b, are_equal(b, y, zero), one, result);
}

/* exp(a) cos(b) - 1 is expm1(a) cos(b) - 2 sin(b / 2)^2, in which nothing cancels near 0. */
static parts exponential_minus_one(tuff_builder *b, parts x)
{
    tuff_value *half = tuff_unary(b, TUFF_MATH_SIN, f_mulc(b, x.im, 0.5));
    tuff_value *cosine = tuff_unary(b, TUFF_MATH_COS, x.im);
    tuff_value *re = f_mul(b, tuff_unary(b, TUFF_MATH_EXPM1, x.re), cosine);
    re = f_sub(b, re, f_mulc(b, f_mul(b, half, half), 2));
    return (parts){re, exponential(b, x).im};
}

/* Near 0, |1 + z|^2 - 1 is found without adding the 1. */
static parts logarithm_of_one_plus(tuff_builder *b, parts x)
{
    parts result = logarithm(b, (parts){f_addc(b, x.re, 1), x.im});
    tuff_value *excess = f_mul(b, x.re, f_addc(b, x.re, 2));
    excess = f_add(b, excess, f_mul(b, x.im, x.im));
    tuff_value *near = f_mulc(b, tuff_unary(b, TUFF_MATH_LOG1P, excess), 0.5);
    tuff_value *is_near = f_cmpc(b, TUFF_F_OLT, f_abs(b, excess), 0.5);
    return (parts){tuff_select(b, is_near, near, result.re), result.im};
}

/* By the rule for a sum, from tanh(a) and tan(b), neither of which overflows. */
static parts hyperbolic_tangent(tuff_builder *b, parts x)
{
    tuff_value *h = tuff_unary(b, TUFF_MATH_TANH, x.re), *t = tuff_unary(b, TUFF_MATH_TAN, x.im);
    tuff_value *c = tuff_unary(b, TUFF_MATH_COSH, x.re), *both = f_mul(b, h, t);
    tuff_value *re = f_add(b, h, f_mul(b, both, t)), *im = f_div(b, f_div(b, t, c), c);
    tuff_value *divisor = f_addc(b, f_mul(b, both, both), 1);
    return each(b, TUFF_ARITH_DIVF, (parts){re, im}, (parts){divisor, divisor});
}

/* -i log((x + iy) / sqrt(x^2 + y^2)) */
static parts angle_between(tuff_builder *b, parts y, parts x)
{
    parts square = multiply(b, x, x);
    parts length = square_root(b, each(b, TUFF_ARITH_ADDF, square, multiply(b, y, y)));
    parts point = each(b, TUFF_ARITH_ADDF, x, times_i(b, y));
    return over_i(b, logarithm(b, divide(b, point, length)));
}

/* A result that is not complex has no imaginary part. */
static parts compute(tuff_builder *b, tuff_opcode code, parts x, parts y)
{
    switch (code) {
    case TUFF_COMPLEX_RE:
        return (parts){x.re};
    case TUFF_COMPLEX_IM:
        return (parts){x.im};
    case TUFF_COMPLEX_ABS:
        return (parts){modulus(b, x)};
    case TUFF_COMPLEX_ANGLE:
        return (parts){tuff_binary(b, TUFF_MATH_ATAN2, x.im, x.re)};
    case TUFF_COMPLEX_EQ:
        return (parts){are_equal(b, x, y)};
    case TUFF_COMPLEX_NEQ:
        return (parts){tuff_not(b, are_equal(b, x, y))};
    case TUFF_COMPLEX_ADD:
        return each(b, TUFF_ARITH_ADDF, x, y);
    case TUFF_COMPLEX_SUB:
        return each(b, TUFF_ARITH_SUBF, x, y);
    case TUFF_COMPLEX_MUL:
        return multiply(b, x, y);
    case TUFF_COMPLEX_DIV:
        return divide(b, x, y);
    case TUFF_COMPLEX_NEG:
        x.re = f_neg(b, x.re);
        return (parts){x.re, f_neg(b, x.im)};
    case TUFF_COMPLEX_CONJ:
        return (parts){x.re, f_neg(b, x.im)};
    case TUFF_COMPLEX_EXP:
        return exponential(b, x);
    case TUFF_COMPLEX_LOG:
        return logarithm(b, x);
    case TUFF_COMPLEX_SQRT:
        return square_root(b, x);
    case TUFF_COMPLEX_RSQRT:
        x = square_root(b, x);
        return divide(b, real_number(b, x.re->type, 1), x);
    case TUFF_COMPLEX_SIGN: {
        tuff_value *size = modulus(b, x);
        parts unit = each(b, TUFF_ARITH_DIVF, x, (parts){size, size});
        return choose(b, is_zero(b, size), x, unit);
    }
    case TUFF_COMPLEX_SIN:
    case TUFF_COMPLEX_COS: {
        tuff_value *sine = tuff_unary(b, TUFF_MATH_SIN, x.re);
        tuff_value *cosine = tuff_unary(b, TUFF_MATH_COS, x.re);
        return code == TUFF_COMPLEX_SIN ? wave(b, sine, cosine, x.im)
                                        : wave(b, cosine, f_neg(b, sine), x.im);
    }
    case TUFF_COMPLEX_EXPM1:
        return exponential_minus_one(b, x);
    case TUFF_COMPLEX_LOG1P:
        return logarithm_of_one_plus(b, x);
    case TUFF_COMPLEX_TANH:
        return hyperbolic_tangent(b, x);
    case TUFF_COMPLEX_TAN:
        return over_i(b, hyperbolic_tangent(b, times_i(b, x)));
    case TUFF_COMPLEX_ATAN2:
        return angle_between(b, x, y);
    default:
        return power(b, x, y);
    }
}

/* Between parts and what holds them. `joined` has the parts of each whole that was made here. */

static parts split(tuff_builder *b, const tuff_map *joined, tuff_value *whole,
                   const tuff_type *part)
{
    const parts *known = tuff_map_get(joined, whole);
    if (known && known->re->type == part)
        return *known;
    if (whole->type->kind == TUFF_TYPE_VECTOR) {
        tuff_values lanes = tuff_to_lanes(b, whole);
        return (parts){lanes.items[0], lanes.items[1]};
    }
    const tuff_type *half = tuff_integer_type(b->ctx, part->width);
    tuff_value *re = tuff_cast(b, TUFF_ARITH_BITCAST, tuff_resize(b, whole, half, false), part);
    tuff_value *high = tuff_binary_int(b, TUFF_ARITH_SHRUI, whole, part->width);
    return (parts){re, tuff_cast(b, TUFF_ARITH_BITCAST, tuff_resize(b, high, half, false), part)};
}

static tuff_value *join(tuff_builder *b, parts x, const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_VECTOR)
        return tuff_from_lanes(b, type, TUFF_VALUES(x.re, x.im));
    const tuff_type *half = tuff_integer_type(b->ctx, type->width / 2);
    tuff_value *low = tuff_resize(b, tuff_cast(b, TUFF_ARITH_BITCAST, x.re, half), type, false);
    tuff_value *high = tuff_resize(b, tuff_cast(b, TUFF_ARITH_BITCAST, x.im, half), type, false);
    high = tuff_binary_int(b, TUFF_ARITH_SHLI, high, half->width);
    return tuff_binary(b, TUFF_ARITH_ORI, high, low);
}

static void expand(tuff_builder *b, tuff_map *joined, tuff_op *op, const tuff_type *part)
{
    parts x;
    tuff_before(b, op);
    if (op->code == TUFF_COMPLEX_BITCAST) {
        x = (parts){tuff_cast(b, TUFF_ARITH_BITCAST, tuff_operand(op, 0), tuff_result(op)->type)};
    } else if (op->code == TUFF_COMPLEX_POWI) {
        x = split(b, joined, tuff_operand(op, 0), part);
        tuff_value *n = tuff_cast(b, TUFF_ARITH_SITOFP, tuff_operand(op, 1), part);
        x = power(b, x, (parts){n, tuff_const_float(b, part, 0)});
    } else if (op->code == TUFF_COMPLEX_CONSTANT) {
        const tuff_attr *const *items = tuff_get(op, TUFF_KEY_VALUE)->items;
        x.re = tuff_const(b, items[0]);
        x.im = tuff_const(b, items[1]);
    } else if (op->code == TUFF_COMPLEX_CREATE) {
        x = (parts){tuff_operand(op, 0), tuff_operand(op, 1)};
    } else {
        x = split(b, joined, tuff_operand(op, 0), part);
        parts y = op->operand_count > 1 ? split(b, joined, tuff_operand(op, 1), part) : x;
        x = compute(b, op->code, x, y);
    }
    tuff_value *result = x.im ? join(b, x, tuff_result(op)->type) : x.re;
    if (x.im)
        tuff_map_put(b->scratch, joined, result, tuff_duplicate(b->scratch, &x, sizeof x));
    tuff_replace(op, result);
}

typedef struct pending {
    tuff_op *op;
    const tuff_type *part;
} pending;

static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    if (!tuff_may_hold_type(b->module, TUFF_TYPE_COMPLEX))
        return;
    tuff_rewrite_all(b, root, generalize, NULL);
    TUFF_LIST(pending) ops = {0};
    TUFF_EACH_NESTED_OP (op, root) {
        if (!tuff_is_in_dialect(op->code, "complex"))
            continue;
        const tuff_type *type = tuff_result(op)->type;
        if (type->kind != TUFF_TYPE_COMPLEX)
            type = tuff_operand(op, 0)->type;
        TUFF_PUSH(b->scratch, &ops, ((pending){op, tuff_scalar_type(b->ctx, type->variant)}));
    }
    tuff_map sources = {0};
    TUFF_EACH_NESTED_OP (op, root)
        lower_types(b, op, &sources);
    if (b->module->source_elements.count == 0)
        b->module->source_elements = sources;
    tuff_map joined = {0};
    for (uint32_t i = 0; i < ops.count; i++)
        expand(b, &joined, ops.items[i].op, ops.items[i].part);
    if (ops.count > 0)
        tuff_erase_dead_ops(root);
}

const tuff_pass tuff_pass_lower_complex = {
    .name = "lower-complex",
    .summary = "Hold each complex number in an integer, and compute with its two parts",
    .scope = TUFF_ON_MODULE,
    .run = run,
};
