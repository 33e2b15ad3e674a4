/* Affine expressions. Each rule either shrinks an expression or moves a constant towards its root,
 * so they end. One whose constants would overflow is not applied. */
#include "ir/affine_expr.h"

typedef const tuff_attr *expr;

static expr leaf(tuff_context *ctx, tuff_affine_kind kind, uint64_t bits)
{
    return tuff_intern_attr(
        ctx, &(tuff_attr){.kind = TUFF_ATTR_AFFINE_EXPR, .variant = kind, .bits = bits});
}

const tuff_attr *tuff_affine_constant(tuff_context *ctx, int64_t value)
{
    return leaf(ctx, TUFF_AFFINE_EXPR_CONSTANT, (uint64_t)value);
}

const tuff_attr *tuff_affine_dimension(tuff_context *ctx, uint32_t position)
{
    return leaf(ctx, TUFF_AFFINE_EXPR_DIMENSION, position);
}

const tuff_attr *tuff_affine_symbol(tuff_context *ctx, uint32_t position)
{
    return leaf(ctx, TUFF_AFFINE_EXPR_SYMBOL, position);
}

const tuff_attr *tuff_affine_map(tuff_context *ctx, uint32_t dimensions, uint32_t symbols,
                                 const tuff_attr *const *results, size_t count)
{
    return tuff_intern_attr(ctx, &(tuff_attr){.kind = TUFF_ATTR_AFFINE_MAP,
                                              .variant = dimensions,
                                              .bits = symbols,
                                              .items = results,
                                              .count = count});
}

const tuff_attr *tuff_projection_map(tuff_context *ctx, uint32_t dimensions, const uint32_t *which,
                                     uint32_t count)
{
    expr results[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < count; i++)
        results[i] = tuff_affine_dimension(ctx, which ? which[i] : i);
    return tuff_affine_map(ctx, dimensions, 0, results, count);
}

const tuff_attr *tuff_identity_map(tuff_context *ctx, uint32_t rank)
{
    return tuff_projection_map(ctx, rank, NULL, rank);
}

const tuff_attr *tuff_affine_substitute(tuff_context *ctx, const tuff_attr *expression,
                                        const tuff_attr *const *dimensions)
{
    if (expression->variant == TUFF_AFFINE_EXPR_DIMENSION)
        return dimensions[expression->bits];
    if (expression->count == 0)
        return expression;
    expr x = tuff_affine_substitute(ctx, expression->items[0], dimensions);
    expr y = tuff_affine_substitute(ctx, expression->items[1], dimensions);
    return tuff_affine_binary(ctx, (tuff_affine_kind)expression->variant, x, y);
}

uint32_t tuff_affine_trend(const tuff_attr *expression, bool grows)
{
    if (expression->variant == TUFF_AFFINE_EXPR_DIMENSION)
        return grows && expression->bits < 32 ? 1U << expression->bits : 0;
    if (expression->count == 0)
        return 0;
    expr x = expression->items[0], y = expression->items[1];
    if (expression->variant == TUFF_AFFINE_EXPR_ADD)
        return tuff_affine_trend(x, grows) | tuff_affine_trend(y, grows);
    return tuff_affine_trend(x, grows != ((int64_t)y->bits < 0));
}

bool tuff_is_symbolic(const tuff_attr *expression)
{
    if (expression->count == 0)
        return expression->variant != TUFF_AFFINE_EXPR_DIMENSION;
    return tuff_is_symbolic(expression->items[1]) && tuff_is_symbolic(expression->items[0]);
}

bool tuff_is_identity_map(const tuff_attr *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (map->items[i]->variant != TUFF_AFFINE_EXPR_DIMENSION || map->items[i]->bits != i)
            return false;
    return map->count == map->variant;
}

static bool is_constant(expr x)
{
    return x->variant == TUFF_AFFINE_EXPR_CONSTANT;
}

static int64_t value_of(expr constant)
{
    return (int64_t)constant->bits;
}

/* Whether x is that operation with a constant on its right. */
static bool is_by_constant(expr x, tuff_affine_kind kind)
{
    return x->variant == kind && is_constant(x->items[1]);
}

static expr by_constant(tuff_context *ctx, tuff_affine_kind kind, expr x, int64_t y)
{
    return tuff_affine_binary(ctx, kind, x, tuff_affine_constant(ctx, y));
}

static uint64_t magnitude(int64_t n)
{
    return n < 0 ? 0 - (uint64_t)n : (uint64_t)n;
}

static uint64_t gcd(uint64_t a, uint64_t b)
{
    return b == 0 ? a : gcd(b, a % b);
}

/* A number that divides every value of x. */
static uint64_t known_divisor(expr x)
{
    if (x->count == 0)
        return is_constant(x) ? magnitude(value_of(x)) : 1;
    uint64_t left = known_divisor(x->items[0]), right = known_divisor(x->items[1]), product;
    switch (x->variant) {
    case TUFF_AFFINE_EXPR_MUL:
        return __builtin_mul_overflow(left, right, &product) ? 1 : product;
    case TUFF_AFFINE_EXPR_ADD:
    case TUFF_AFFINE_EXPR_MOD:
        return gcd(left, right);
    default:
        return is_constant(x->items[1]) && right != 0 && left % right == 0 ? left / right : 1;
    }
}

static bool is_multiple(expr x, int64_t n)
{
    return known_divisor(x) % magnitude(n) == 0;
}

/* Rules that sums and products share: constants combine, and move outwards and to the right. */
static expr gather_constants(tuff_context *ctx, tuff_affine_kind kind, expr x, expr y)
{
    bool inner = is_by_constant(x, kind);
    if (is_constant(y) && (inner || is_constant(x))) {
        int64_t a = value_of(inner ? x->items[1] : x), both;
        if (kind == TUFF_AFFINE_EXPR_ADD ? __builtin_add_overflow(a, value_of(y), &both)
                                         : __builtin_mul_overflow(a, value_of(y), &both))
            return NULL;
        return inner ? by_constant(ctx, kind, x->items[0], both) : tuff_affine_constant(ctx, both);
    }
    if (!inner)
        return NULL;
    return tuff_affine_binary(ctx, kind, tuff_affine_binary(ctx, kind, x->items[0], y),
                              x->items[1]);
}

static bool belongs_on_the_right(expr x, expr y)
{
    return !is_constant(y) && (is_constant(x) || (tuff_is_symbolic(x) && !tuff_is_symbolic(y)));
}

/* Splits x into a term and its constant factor. */
static expr term_of(expr x, int64_t *factor)
{
    bool scaled = is_by_constant(x, TUFF_AFFINE_EXPR_MUL);
    *factor = scaled ? value_of(x->items[1]) : 1;
    return scaled ? x->items[0] : x;
}

/* q, if y is -(x floordiv q) * q. */
static expr modulus_in(expr x, expr y)
{
    int64_t factor;
    expr term = term_of(y, &factor);
    bool by_symbol = factor == -1 && term->variant == TUFF_AFFINE_EXPR_MUL;
    expr quotient = by_symbol ? term->items[0] : term;
    if (quotient->variant != TUFF_AFFINE_EXPR_FLOORDIV || quotient->items[0] != x)
        return NULL;
    expr q = quotient->items[1];
    if (by_symbol)
        return q == term->items[1] ? q : NULL;
    return is_constant(q) && value_of(q) > 0 && factor == -value_of(q) ? q : NULL;
}

static expr simplify_sum(tuff_context *ctx, expr x, expr y)
{
    if (belongs_on_the_right(x, y))
        return tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD, y, x);
    if (is_constant(y))
        return value_of(y) == 0 ? x : gather_constants(ctx, TUFF_AFFINE_EXPR_ADD, x, y);
    int64_t a, b, both;
    expr term = term_of(x, &a);
    if (term == term_of(y, &b) && !__builtin_add_overflow(a, b, &both))
        return by_constant(ctx, TUFF_AFFINE_EXPR_MUL, term, both);
    expr gathered = gather_constants(ctx, TUFF_AFFINE_EXPR_ADD, x, y);
    if (gathered)
        return gathered;
    expr modulus = modulus_in(x, y);
    return modulus ? tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_MOD, x, modulus) : NULL;
}

static expr simplify_product(tuff_context *ctx, expr x, expr y)
{
    if (belongs_on_the_right(x, y))
        return tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_MUL, y, x);
    if (is_constant(y) && (value_of(y) == 0 || value_of(y) == 1))
        return value_of(y) == 0 ? y : x;
    return gather_constants(ctx, TUFF_AFFINE_EXPR_MUL, x, y);
}

static expr simplify_quotient(tuff_context *ctx, tuff_affine_kind kind, expr x, int64_t n)
{
    if (n == 1)
        return x;
    if (is_constant(x)) {
        int64_t remainder = value_of(x) % n;
        int rounding = kind == TUFF_AFFINE_EXPR_CEILDIV ? remainder > 0 : -(remainder < 0);
        return tuff_affine_constant(ctx, value_of(x) / n + rounding);
    }
    if (is_by_constant(x, TUFF_AFFINE_EXPR_MUL) && value_of(x->items[1]) % n == 0)
        return by_constant(ctx, TUFF_AFFINE_EXPR_MUL, x->items[0], value_of(x->items[1]) / n);
    if (kind == TUFF_AFFINE_EXPR_FLOORDIV && x->variant == TUFF_AFFINE_EXPR_ADD &&
        (is_multiple(x->items[1], n) || is_multiple(x->items[0], n))) {
        expr left = by_constant(ctx, kind, x->items[0], n);
        expr right = by_constant(ctx, kind, x->items[1], n);
        return tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD, left, right);
    }
    return NULL;
}

static expr simplify_remainder(tuff_context *ctx, expr x, int64_t n)
{
    if (is_constant(x)) {
        int64_t remainder = value_of(x) % n;
        return tuff_affine_constant(ctx, remainder < 0 ? remainder + n : remainder);
    }
    if (is_multiple(x, n))
        return tuff_affine_constant(ctx, 0);
    if (x->variant == TUFF_AFFINE_EXPR_ADD)
        for (int side = 0; side < 2; side++)
            if (is_multiple(x->items[side], n))
                return by_constant(ctx, TUFF_AFFINE_EXPR_MOD, x->items[1 - side], n);
    if (is_by_constant(x, TUFF_AFFINE_EXPR_MOD) && value_of(x->items[1]) > 0 &&
        value_of(x->items[1]) % n == 0)
        return by_constant(ctx, TUFF_AFFINE_EXPR_MOD, x->items[0], n);
    return NULL;
}

static expr simplify(tuff_context *ctx, tuff_affine_kind kind, expr x, expr y)
{
    if (kind == TUFF_AFFINE_EXPR_ADD)
        return simplify_sum(ctx, x, y);
    if (kind == TUFF_AFFINE_EXPR_MUL)
        return simplify_product(ctx, x, y);
    if (!is_constant(y) || value_of(y) < 1)
        return NULL;
    if (kind == TUFF_AFFINE_EXPR_MOD)
        return simplify_remainder(ctx, x, value_of(y));
    return simplify_quotient(ctx, kind, x, value_of(y));
}

const tuff_attr *tuff_affine_binary(tuff_context *ctx, tuff_affine_kind kind, const tuff_attr *x,
                                    const tuff_attr *y)
{
    assert(x && y);
    expr simpler = simplify(ctx, kind, x, y);
    if (simpler)
        return simpler;
    bool commutes = kind == TUFF_AFFINE_EXPR_ADD || kind == TUFF_AFFINE_EXPR_MUL;
    bool swap = commutes && x->count == 0 && !is_constant(x) && x->variant == y->variant &&
                x->bits > y->bits;
    expr sides[2] = {swap ? y : x, swap ? x : y};
    return tuff_intern_attr(
        ctx,
        &(tuff_attr){.kind = TUFF_ATTR_AFFINE_EXPR, .variant = kind, .items = sides, .count = 2});
}
