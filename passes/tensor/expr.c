/* Index expressions. Their coefficients wrap, as index arithmetic does; their ranges saturate. */
#include "passes/tensor/expr.h"

#define UNBOUNDED (INT64_C(1) << 61)
#define LARGEST_SIZE (INT64_C(1) << 36)

static int64_t saturate(double bound)
{
    return bound >= (double)UNBOUNDED ? UNBOUNDED : bound <= -(double)UNBOUNDED ? -UNBOUNDED : 0;
}

static int64_t bound_times(int64_t x, int64_t y)
{
    int64_t limit = saturate((double)x * (double)y);
    return limit ? limit : x * y;
}

static int64_t bound_plus(int64_t x, int64_t y)
{
    return tuff_max(-UNBOUNDED, tuff_min(x + y, UNBOUNDED));
}

static int64_t times_plus(int64_t x, int64_t y, int64_t z)
{
    return (int64_t)((uint64_t)x * (uint64_t)y + (uint64_t)z);
}

static int64_t gcd(int64_t x, int64_t y)
{
    uint64_t m = x < 0 ? -(uint64_t)x : (uint64_t)x, n = y < 0 ? -(uint64_t)y : (uint64_t)y;
    while (n != 0) {
        uint64_t rest = m % n;
        m = n;
        n = rest;
    }
    return m > INT64_MAX ? 1 : (int64_t)m;
}

bool tuff_expr_is_bounded(const tuff_expr *x)
{
    return x->min > -UNBOUNDED && x->max < UNBOUNDED;
}

/* Interning. */

typedef struct sum {
    int64_t constant;
    const tuff_term *terms;
    uint32_t count;
} sum;

static bool is_same_expr(const void *item, const void *key)
{
    const tuff_expr *x = item;
    const sum *y = key;
    return x->constant == y->constant && x->count == y->count &&
           (x->count == 0 || memcmp(x->terms, y->terms, x->count * sizeof *x->terms) == 0);
}

/* A side of the range that is once unbounded stays so. */
static void find_range(tuff_expr *x)
{
    x->min = x->max = bound_times(x->constant, 1);
    for (uint32_t i = 0; i < x->count; i++) {
        int64_t p = bound_times(x->terms[i].factor, x->terms[i].atom->min);
        int64_t q = bound_times(x->terms[i].factor, x->terms[i].atom->max);
        int64_t low = tuff_min(p, q), high = tuff_max(p, q);
        x->min = tuff_min(x->min, low) == -UNBOUNDED ? -UNBOUNDED : bound_plus(x->min, low);
        x->max = tuff_max(x->max, high) == UNBOUNDED ? UNBOUNDED : bound_plus(x->max, high);
    }
}

static const tuff_expr *intern(tuff_algebra *a, sum s)
{
    uint64_t hash = tuff_mix(1, (uint64_t)s.constant);
    for (uint32_t i = 0; i < s.count; i++)
        hash = tuff_mix(tuff_mix(hash, (uint64_t)s.terms[i].factor), s.terms[i].atom->id);
    tuff_expr *x = tuff_table_find(&a->exprs, hash, is_same_expr, &s);
    if (x)
        return x;
    x = tuff_alloc_raw(a->arena, 1, sizeof *x + s.count * sizeof *s.terms);
    *x = (tuff_expr){s.constant, .count = s.count};
    for (uint32_t i = 0; i < s.count; i++)
        x->terms[i] = s.terms[i];
    find_range(x);
    tuff_table_add(a->arena, &a->exprs, hash, x);
    return x;
}

const tuff_expr *tuff_expr_number(tuff_algebra *a, int64_t number)
{
    return intern(a, (sum){number});
}

static const tuff_expr *of_term(tuff_algebra *a, tuff_term term)
{
    return term.atom && term.factor ? intern(a, (sum){0, &term, 1})
                                    : tuff_expr_number(a, term.factor);
}

static const tuff_expr *of_atom(tuff_algebra *a, const tuff_atom *atom)
{
    return of_term(a, (tuff_term){1, atom});
}

/* A quotient and its remainder share their operands, so a walk that forgot its answers would take
 * time that doubles with each reshape. */
struct tuff_atom_answers {
    bool has_estimate, depends;
    int64_t estimate, slope;
    const tuff_expr *sloped, *depended; /* the variables that were last asked about */
};

static tuff_atom *new_atom(tuff_algebra *a, tuff_atom sketch)
{
    tuff_atom *atom = TUFF_NEW_RAW(a->arena, tuff_atom);
    *atom = sketch;
    atom->answers = TUFF_NEW(a->arena, struct tuff_atom_answers, 1);
    atom->id = a->atom_count++;
    return atom;
}

static bool is_same_atom(const void *item, const void *key)
{
    const tuff_atom *x = item, *y = key;
    return x->kind == y->kind && x->x == y->x && x->y == y->y && x->head == y->head &&
           x->rest == y->rest;
}

static void find_bounds(tuff_algebra *a, tuff_atom *atom);

static const tuff_atom *intern_atom(tuff_algebra *a, tuff_atom sketch)
{
    uint64_t hash = tuff_mix(tuff_mix(sketch.kind, (uintptr_t)sketch.x ^ (uintptr_t)sketch.head),
                             (uintptr_t)sketch.y ^ (uintptr_t)sketch.rest);
    tuff_atom *atom = tuff_table_find(&a->atoms, hash, is_same_atom, &sketch);
    if (!atom) {
        atom = new_atom(a, sketch);
        tuff_table_add(a->arena, &a->atoms, hash, atom);
        find_bounds(a, atom);
    }
    return atom;
}

const tuff_expr *tuff_expr_variable(tuff_algebra *a, tuff_value *value, const tuff_expr *extent)
{
    if (extent->max <= 1)
        return tuff_expr_number(a, 0);
    tuff_atom atom = {.value = value, .max = tuff_min(extent->max - 1, UNBOUNDED >> 16)};
    atom.first = tuff_expr_number(a, 0);
    atom.last = tuff_expr_scale(a, extent, 1, -1);
    return of_atom(a, new_atom(a, atom));
}

const tuff_expr *tuff_expr_size(tuff_algebra *a, tuff_value *value)
{
    tuff_atom *atom = new_atom(a, (tuff_atom){.value = value, .max = LARGEST_SIZE});
    return atom->first = atom->last = of_atom(a, atom);
}

const tuff_expr *tuff_expr_unknown(tuff_algebra *a, tuff_value *value)
{
    return of_atom(a,
                   new_atom(a, (tuff_atom){.value = value, .min = -UNBOUNDED, .max = UNBOUNDED}));
}

/* Sums and products. */

const tuff_expr *tuff_expr_add(tuff_algebra *a, const tuff_expr *x, int64_t factor,
                               const tuff_expr *y)
{
    if (factor == 1 && tuff_expr_is(x, 0))
        return y;
    tuff_term few[16], *terms = few;
    if (x->count + y->count > TUFF_COUNT(few))
        terms = TUFF_NEW(a->arena, tuff_term, x->count + y->count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < x->count || j < y->count;) {
        uint32_t left = i < x->count ? x->terms[i].atom->id : UINT32_MAX;
        uint32_t right = j < y->count ? y->terms[j].atom->id : UINT32_MAX;
        tuff_term term = left <= right ? x->terms[i++] : (tuff_term){0, y->terms[j].atom};
        if (right <= left)
            term.factor = times_plus(y->terms[j++].factor, factor, term.factor);
        if (term.factor != 0)
            terms[count++] = term;
    }
    return intern(a, (sum){times_plus(y->constant, factor, x->constant), terms, count});
}

const tuff_expr *tuff_expr_scale(tuff_algebra *a, const tuff_expr *x, int64_t factor,
                                 int64_t offset)
{
    return tuff_expr_add(a, &(tuff_expr){offset}, factor, x);
}

static const tuff_atom *head_of(const tuff_atom *atom)
{
    return atom->head ? atom->head : atom;
}

static const tuff_atom *multiply_atoms(tuff_algebra *a, const tuff_atom *x, const tuff_atom *y)
{
    if (!x || !y)
        return x ? x : y;
    if (head_of(y)->id < head_of(x)->id)
        return multiply_atoms(a, y, x);
    const tuff_atom *rest = multiply_atoms(a, x->rest, y);
    return intern_atom(a, (tuff_atom){TUFF_ATOM_PRODUCT, .head = head_of(x), .rest = rest});
}

/* Its constant comes last. */
static tuff_term term_of(const tuff_expr *x, uint32_t i)
{
    return i < x->count ? x->terms[i] : (tuff_term){x->constant};
}

const tuff_expr *tuff_expr_multiply(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    const tuff_expr *product = tuff_expr_scale(a, x, y->constant, 0);
    for (uint32_t j = 0; j < y->count; j++)
        for (uint32_t i = 0; i < x->count + (x->constant != 0); i++) {
            tuff_term term = term_of(x, i);
            term.atom = multiply_atoms(a, term.atom, y->terms[j].atom);
            product = tuff_expr_add(a, product, y->terms[j].factor, of_term(a, term));
        }
    return product;
}

/* Bounds. */

/* The most or the least that it can be, in terms of sizes; NULL if that is not known. */
static const tuff_expr *extreme(tuff_algebra *a, const tuff_expr *x, bool is_most)
{
    const tuff_expr *bound = tuff_expr_number(a, x->constant);
    for (uint32_t i = 0; i < x->count && bound; i++) {
        const tuff_term *term = &x->terms[i];
        const tuff_expr *end = (term->factor > 0) == is_most ? term->atom->last : term->atom->first;
        bound = end ? tuff_expr_add(a, bound, term->factor, end) : NULL;
    }
    return bound;
}

static bool is_invariant(const tuff_atom *atom)
{
    return atom->last && atom->first == atom->last;
}

static bool has_only_sizes(const tuff_expr *x)
{
    for (uint32_t i = 0; i < x->count; i++)
        if (!is_invariant(x->terms[i].atom))
            return false;
    return true;
}

static void find_bounds(tuff_algebra *a, tuff_atom *atom)
{
    const tuff_atom *head = atom->head, *rest = atom->rest;
    const tuff_expr *x = atom->x, *y = atom->y;
    if (head && (head->min < 0 || rest->min < 0)) {
        atom->min = -UNBOUNDED;
        atom->max = UNBOUNDED;
        return;
    }
    if (head)
        atom->max = bound_times(head->max, rest->max);
    else if (atom->kind == TUFF_ATOM_REMAINDER)
        atom->max = y->max - (y->max < UNBOUNDED);
    else
        atom->max = x->max < UNBOUNDED ? tuff_max(x->max, 0) / tuff_max(y->min, 1) : UNBOUNDED;

    if (head ? is_invariant(head) && is_invariant(rest) : has_only_sizes(x) && has_only_sizes(y)) {
        atom->first = atom->last = of_atom(a, atom);
        return;
    }
    atom->first = tuff_expr_number(a, 0);
    if (head) {
        atom->last =
            head->last && rest->last ? tuff_expr_multiply(a, head->last, rest->last) : NULL;
    } else if (has_only_sizes(y)) {
        const tuff_expr *most = extreme(a, x, true);
        atom->last = atom->kind == TUFF_ATOM_REMAINDER ? tuff_expr_scale(a, y, 1, -1)
                     : most                            ? tuff_expr_divide(a, most, y).quotient
                                                       : NULL;
    }
}

bool tuff_expr_is_below(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    if (x->max < y->min)
        return true;
    if (y->count == 0 && x->max < LARGEST_SIZE)
        return false;
    const tuff_expr *most = extreme(a, tuff_expr_add(a, x, -1, y), true);
    return most && most->max < 0;
}

/* Division. */

/* The factors that two products share. */
static const tuff_atom *common_atoms(tuff_algebra *a, const tuff_atom *x, const tuff_atom *y)
{
    if (!x || !y)
        return NULL;
    if (head_of(x) == head_of(y))
        return multiply_atoms(a, head_of(x), common_atoms(a, x->rest, y->rest));
    return head_of(x)->id < head_of(y)->id ? common_atoms(a, x->rest, y)
                                           : common_atoms(a, x, y->rest);
}

/* `x` has all the factors of `y`. */
static const tuff_atom *divide_atoms(tuff_algebra *a, const tuff_atom *x, const tuff_atom *y)
{
    if (!y)
        return x;
    if (head_of(x) == head_of(y))
        return divide_atoms(a, x->rest, y->rest);
    return multiply_atoms(a, head_of(x), divide_atoms(a, x->rest, y));
}

/* False unless the division is exact. */
static bool divide_terms(tuff_algebra *a, tuff_term x, tuff_term y, tuff_term *quotient)
{
    if (x.factor % y.factor != 0 || common_atoms(a, x.atom, y.atom) != y.atom)
        return false;
    *quotient = (tuff_term){x.factor / y.factor, divide_atoms(a, x.atom, y.atom)};
    return true;
}

/* Takes the multiples of a positive term out of `x`. The remainder may be of any size. */
static tuff_division split(tuff_algebra *a, const tuff_expr *x, tuff_term y)
{
    int64_t whole = y.atom ? 0 : x->constant / y.factor - (x->constant % y.factor < 0);
    const tuff_expr *quotient = tuff_expr_number(a, whole);
    for (uint32_t i = 0; i < x->count; i++) {
        tuff_term part;
        if (divide_terms(a, x->terms[i], y, &part))
            quotient = tuff_expr_add(a, quotient, 1, of_term(a, part));
    }
    return (tuff_division){quotient,
                           tuff_expr_add(a, x, -1, tuff_expr_multiply(a, quotient, of_term(a, y)))};
}

static tuff_division as_atoms(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    const tuff_atom *quotient = intern_atom(a, (tuff_atom){TUFF_ATOM_QUOTIENT, .x = x, .y = y});
    const tuff_atom *remainder = intern_atom(a, (tuff_atom){TUFF_ATOM_REMAINDER, .x = x, .y = y});
    return (tuff_division){of_atom(a, quotient), of_atom(a, remainder)};
}

static bool is_positive_term(const tuff_expr *x)
{
    return x->count + (x->constant != 0) == 1 && term_of(x, 0).factor > 0 && x->min >= 0;
}

/* (g p + s) / (g h) is p / h, if s is below g. */
static bool cancel_factor(tuff_algebra *a, const tuff_expr *x, tuff_term y, tuff_division *result)
{
    for (uint32_t i = 0; i < x->count; i++) {
        tuff_term g = {gcd(x->terms[i].factor, y.factor),
                       common_atoms(a, x->terms[i].atom, y.atom)};
        tuff_term h;
        if ((g.factor == 1 && !g.atom) || !divide_terms(a, y, g, &h))
            continue;
        tuff_division parts = split(a, x, g);
        if (parts.remainder->min < 0 || !tuff_expr_is_below(a, parts.remainder, of_term(a, g)))
            continue;
        *result = tuff_expr_divide(a, parts.quotient, of_term(a, h));
        result->remainder = tuff_expr_add(a, parts.remainder, 1,
                                          tuff_expr_multiply(a, result->remainder, of_term(a, g)));
        return true;
    }
    return false;
}

/* (p + u / v) / y is (p v + u) / (v y), for a quotient among the terms of `x`. NULL where these
 * could be far larger than any tensor: each transposing reshape would multiply them again. */
static const tuff_expr *divide_once(tuff_algebra *a, const tuff_expr *x, const tuff_atom *quotient,
                                    const tuff_expr *y)
{
    enum { SMALL_DIVISOR = 1 << 20 };
    const tuff_expr *others = tuff_expr_add(a, x, -1, of_atom(a, quotient));
    const tuff_expr *dividend =
        tuff_expr_add(a, quotient->x, 1, tuff_expr_multiply(a, others, quotient->y));
    const tuff_expr *divisor = tuff_expr_multiply(a, quotient->y, y);
    if (others->count > 0 && dividend->max >= LARGEST_SIZE && divisor->max > SMALL_DIVISOR)
        return NULL;
    return tuff_expr_divide(a, dividend, divisor).quotient;
}

/* For an `x` that is not negative, and has no multiple of `y` among its terms. A digit of a number
 * gets one form, (u / v) mod w, however it was reached. */
static tuff_division divide_rest(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    if (tuff_expr_is_below(a, x, y))
        return (tuff_division){tuff_expr_number(a, 0), x};
    tuff_division result;
    if (cancel_factor(a, x, term_of(y, 0), &result))
        return result;

    const tuff_atom *only = x->count && x == of_atom(a, x->terms[0].atom) ? x->terms[0].atom : NULL;
    tuff_term times;
    if (only && only->kind == TUFF_ATOM_REMAINDER && is_positive_term(only->y) &&
        divide_terms(a, term_of(only->y, 0), term_of(y, 0), &times)) {
        result = tuff_expr_divide(a, only->x, y);
        result.quotient = tuff_expr_divide(a, result.quotient, of_term(a, times)).remainder;
        return result;
    }

    result = as_atoms(a, x, y);
    for (uint32_t i = 0; i < x->count; i++) {
        const tuff_atom *inner = x->terms[i].atom;
        if (inner->kind == TUFF_ATOM_QUOTIENT && x->terms[i].factor == 1 && inner->x->min >= 0) {
            const tuff_expr *quotient = divide_once(a, x, inner, y);
            result.quotient = quotient ? quotient : result.quotient;
            break;
        }
    }
    return result;
}

static tuff_division divide(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    if (!is_positive_term(y))
        return as_atoms(a, x, y);
    tuff_term divisor = term_of(y, 0);
    tuff_division parts = split(a, x, divisor);
    const tuff_expr *rest = parts.remainder;
    if (rest->count == 0 && rest->constant < 0 && rest->constant >= -divisor.factor)
        return (tuff_division){tuff_expr_scale(a, parts.quotient, 1, -1),
                               tuff_expr_add(a, rest, 1, y)};
    if (rest->min < 0 && (divisor.atom || rest->min <= -LARGEST_SIZE))
        return as_atoms(a, x, y);
    int64_t borrowed = rest->min < 0 ? (divisor.factor - 1 - rest->min) / divisor.factor : 0;
    tuff_division result = divide_rest(a, tuff_expr_add(a, rest, borrowed, y), y);
    result.quotient =
        tuff_expr_add(a, tuff_expr_scale(a, parts.quotient, 1, -borrowed), 1, result.quotient);
    return result;
}

/* The lanes of a tile ask for the same few divisions again and again. */
tuff_division tuff_expr_divide(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    if (y->count == 0 && y->constant <= 1) /* nothing is read where a size is 0 */
        return (tuff_division){x, tuff_expr_number(a, 0)};
    const tuff_division *known = tuff_map_get_pair(&a->divisions, y, x);
    if (known)
        return *known;
    tuff_division result = divide(a, x, y);
    tuff_map_put_pair(a->arena, &a->divisions, y, x,
                      tuff_duplicate(a->arena, &result, sizeof result));
    return result;
}

/* No constant makes up for a term that falls with a dynamic size, so each such term borrows
 * multiples of itself: -2 i is 3 (-i) + i. */
tuff_division tuff_expr_divide_down(tuff_algebra *a, const tuff_expr *x, const tuff_expr *y)
{
    if (x->min >= 0 || y->count > 0 || y->constant <= 1)
        return tuff_expr_divide(a, x, y);
    const tuff_expr *rest = split(a, x, term_of(y, 0)).remainder;
    const tuff_expr *borrowed = tuff_expr_number(a, 0);
    for (uint32_t i = 0; i < rest->count && rest->min <= -LARGEST_SIZE; i++)
        if (rest->terms[i].factor < 0)
            borrowed = tuff_expr_add(a, borrowed, 1 - rest->terms[i].factor / y->constant,
                                     of_atom(a, rest->terms[i].atom));
    tuff_division result = tuff_expr_divide(a, tuff_expr_add(a, x, y->constant, borrowed), y);
    result.quotient = tuff_expr_add(a, result.quotient, -1, borrowed);
    return result;
}

bool tuff_expr_can_divide(const tuff_expr *x, const tuff_expr *y)
{
    if (y->count == 0)
        return y->constant > 0 && y->constant < LARGEST_SIZE && x->min > -LARGEST_SIZE &&
               x->max < UNBOUNDED;
    return x->min >= 0 && y->min >= 0 && tuff_expr_is_bounded(x) && tuff_expr_is_bounded(y);
}

tuff_division tuff_expr_divide_by(tuff_algebra *a, const tuff_expr *x, int64_t y)
{
    return tuff_expr_divide(a, x, tuff_expr_number(a, y));
}

const tuff_expr *tuff_expr_divide_up(tuff_algebra *a, const tuff_expr *x, int64_t y)
{
    return tuff_expr_divide_by(a, tuff_expr_scale(a, x, 1, y - 1), y).quotient;
}

/* Row-major order. */

static bool has_term(const tuff_expr *x, const tuff_expr *term)
{
    for (uint32_t i = 0; i < x->count; i++)
        if (x->terms[i].atom == term->terms[0].atom)
            return x->terms[i].factor == term->terms[0].factor;
    return false;
}

/* What `high` v + u mod v comes to, if `high` is the digit above that remainder; or NULL. */
static const tuff_expr *join_digits(tuff_algebra *a, const tuff_atom *high, const tuff_atom *low)
{
    const tuff_expr *above = tuff_expr_divide(a, low->x, low->y).quotient;
    if (above->count != 1)
        return NULL;
    bool is_top = high == above->terms[0].atom;
    if (!is_top && (high->kind != TUFF_ATOM_REMAINDER || !has_term(high->x, above)))
        return NULL;
    const tuff_expr *others = tuff_expr_add(a, is_top ? of_atom(a, high) : high->x, -1, above);
    const tuff_expr *number = tuff_expr_add(a, low->x, 1, tuff_expr_multiply(a, others, low->y));
    return is_top ? number
                  : tuff_expr_divide(a, number, tuff_expr_multiply(a, high->y, low->y)).remainder;
}

/* Puts two neighbouring digits of one number together, if `x` has such a pair; or NULL. */
static const tuff_expr *join_a_pair(tuff_algebra *a, const tuff_expr *x, tuff_term term)
{
    const tuff_atom *factors = term.atom;
    while (factors && head_of(factors)->kind != TUFF_ATOM_REMAINDER)
        factors = factors->rest;
    if (!factors || term.factor <= 0 || !is_positive_term(head_of(factors)->y))
        return NULL;
    const tuff_atom *low = head_of(factors);
    const tuff_expr *weight = of_term(a, (tuff_term){term.factor, divide_atoms(a, term.atom, low)});
    const tuff_expr *next_weight = tuff_expr_multiply(a, weight, low->y);
    for (uint32_t i = 0; i < x->count && is_positive_term(next_weight); i++) {
        tuff_term high;
        if (!divide_terms(a, x->terms[i], term_of(next_weight, 0), &high) || high.factor != 1 ||
            !high.atom)
            continue;
        const tuff_expr *joined = join_digits(a, high.atom, low);
        if (!joined)
            continue;
        const tuff_expr *pair = tuff_expr_add(a, of_term(a, term), 1, of_term(a, x->terms[i]));
        return tuff_expr_add(a, tuff_expr_add(a, x, -1, pair), 1,
                             tuff_expr_multiply(a, joined, weight));
    }
    return NULL;
}

const tuff_expr *tuff_linearize(tuff_algebra *a, tuff_exprs indices, tuff_exprs sizes,
                                uint32_t count)
{
    const tuff_expr *linear = count ? indices[0] : tuff_expr_number(a, 0);
    for (uint32_t i = 1; i < count; i++)
        linear = tuff_expr_add(a, indices[i], 1, tuff_expr_multiply(a, linear, sizes[i]));
    /* Each join removes a division, so this ends. */
    for (uint32_t i = 0; i < linear->count && count > 1;) {
        const tuff_expr *joined = join_a_pair(a, linear, linear->terms[i]);
        i = joined ? 0 : i + 1;
        linear = joined ? joined : linear;
    }
    return linear;
}

void tuff_delinearize(tuff_algebra *a, const tuff_expr *linear, tuff_exprs sizes, uint32_t count,
                      const tuff_expr **indices)
{
    uint32_t outermost = 0;
    while (outermost < count && tuff_expr_is(sizes[outermost], 1))
        indices[outermost++] = tuff_expr_number(a, 0);
    for (uint32_t i = count; i-- > outermost;) {
        tuff_division digit = i > outermost ? tuff_expr_divide(a, linear, sizes[i])
                                            : (tuff_division){.remainder = linear};
        indices[i] = digit.remainder;
        linear = digit.quotient;
    }
}

const tuff_expr *tuff_expr_product(tuff_algebra *a, tuff_exprs sizes, uint32_t count)
{
    const tuff_expr *product = tuff_expr_number(a, 1);
    for (uint32_t i = 0; i < count; i++)
        product = tuff_expr_multiply(a, product, sizes[i]);
    return product;
}

/* Questions. */

bool tuff_term_multiplies_sizes(tuff_term term)
{
    return is_invariant(term.atom) && (term.atom->head || term.factor > 1 || term.factor < -1);
}

bool tuff_term_is_within(tuff_algebra *a, tuff_term term, const tuff_expr *product)
{
    tuff_term whole = term_of(product, 0);
    return common_atoms(a, whole.atom, term.atom) == term.atom && term.factor <= whole.factor &&
           term.factor >= -whole.factor;
}

int64_t tuff_expr_stride(const tuff_expr *x)
{
    int64_t stride = 0;
    for (uint32_t i = 0; i < x->count; i++)
        stride = gcd(stride, x->terms[i].factor);
    return stride;
}

bool tuff_expr_is_multiple(const tuff_expr *x, int64_t n)
{
    return tuff_expr_stride(x) % n == 0 && x->constant % n == 0;
}

static int64_t estimate_atom(const tuff_atom *atom)
{
    struct tuff_atom_answers *known = atom->answers;
    if (known->has_estimate)
        return known->estimate;
    if (atom->head)
        known->estimate = bound_times(estimate_atom(atom->head), estimate_atom(atom->rest));
    else if (atom->kind == TUFF_ATOM_QUOTIENT)
        known->estimate = tuff_expr_estimate(atom->x) / tuff_max(tuff_expr_estimate(atom->y), 1);
    else
        known->estimate = tuff_min(atom->max, TUFF_TYPICAL_SIZE);
    known->has_estimate = true;
    return known->estimate;
}

int64_t tuff_expr_estimate(const tuff_expr *size)
{
    int64_t total = bound_times(size->constant, 1);
    for (uint32_t i = 0; i < size->count; i++)
        total = bound_plus(total,
                           bound_times(size->terms[i].factor, estimate_atom(size->terms[i].atom)));
    return total;
}

static int64_t slope_of_atom(const tuff_atom *atom, const tuff_expr *variable)
{
    if (atom->head)
        return bound_plus(
            bound_times(slope_of_atom(atom->head, variable), estimate_atom(atom->rest)),
            bound_times(slope_of_atom(atom->rest, variable), estimate_atom(atom->head)));
    if (atom->kind == TUFF_ATOM_VALUE)
        return atom == variable->terms[0].atom;
    struct tuff_atom_answers *known = atom->answers;
    if (known->sloped != variable) {
        int64_t slope = tuff_expr_slope(atom->x, variable), base = tuff_expr_estimate(atom->y);
        base = tuff_max(base, 1);
        known->slope = atom->kind == TUFF_ATOM_QUOTIENT ? slope / base : slope % base;
        known->sloped = variable;
    }
    return known->slope;
}

int64_t tuff_expr_slope(const tuff_expr *x, const tuff_expr *variable)
{
    int64_t slope = 0;
    for (uint32_t i = 0; i < x->count && variable->count; i++)
        slope = bound_plus(
            slope, bound_times(x->terms[i].factor, slope_of_atom(x->terms[i].atom, variable)));
    return slope;
}

static bool atom_depends_on(const tuff_atom *atom, const tuff_expr *variable)
{
    if (atom->head)
        return atom_depends_on(atom->head, variable) || atom_depends_on(atom->rest, variable);
    if (atom->kind == TUFF_ATOM_VALUE)
        return atom == variable->terms[0].atom;
    struct tuff_atom_answers *known = atom->answers;
    if (known->depended != variable) {
        known->depends =
            tuff_expr_depends_on(atom->x, variable) || tuff_expr_depends_on(atom->y, variable);
        known->depended = variable;
    }
    return known->depends;
}

bool tuff_expr_depends_on(const tuff_expr *x, const tuff_expr *variable)
{
    for (uint32_t i = 0; i < x->count && variable->count; i++)
        if (atom_depends_on(x->terms[i].atom, variable))
            return true;
    return false;
}
