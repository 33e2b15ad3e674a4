/* Index expressions: however they are simplified, they keep their values and their ranges. */
#include "passes/tensor/expr.h"
#include "test/unit/unit.h"

enum { VARIABLES = 3, SIZES = 2, STEPS = 12, TRIALS = 3000 };

typedef struct trial {
    tuff_algebra algebra;
    uint32_t random;
    tuff_value values[VARIABLES + SIZES];
    int64_t numbers[VARIABLES + SIZES];
} trial;

static int64_t below(trial *t, int64_t bound)
{
    t->random = t->random * 1664525 + 1013904223;
    return (t->random >> 16) % bound;
}

static int64_t value_of(const trial *t, const tuff_expr *x);

static int64_t atom_value(const trial *t, const tuff_atom *atom)
{
    if (atom->value)
        return t->numbers[atom->value - t->values];
    if (atom->head)
        return atom_value(t, atom->head) * atom_value(t, atom->rest);
    int64_t x = value_of(t, atom->x), y = value_of(t, atom->y);
    if (x < 0 || y <= 0)
        ck_abort_msg("a kernel would divide %lld by %lld", (long long)x, (long long)y);
    return atom->kind == TUFF_ATOM_QUOTIENT ? x / y : x % y;
}

static int64_t value_of(const trial *t, const tuff_expr *x)
{
    int64_t sum = x->constant;
    for (uint32_t i = 0; i < x->count; i++)
        sum += x->terms[i].factor * atom_value(t, x->terms[i].atom);
    return sum;
}

static void run_trial(trial *t)
{
    tuff_algebra *a = &t->algebra;
    const tuff_expr *pool[VARIABLES + STEPS], *sizes[SIZES + 2];
    for (int i = 0; i < SIZES; i++) {
        t->numbers[VARIABLES + i] = 1 + below(t, 6);
        sizes[i] = tuff_expr_size(a, &t->values[VARIABLES + i]);
    }
    sizes[SIZES] = tuff_expr_number(a, 2 + below(t, 7));
    sizes[SIZES + 1] = tuff_expr_number(a, 1 << below(t, 5));
    for (int i = 0; i < VARIABLES; i++) {
        const tuff_expr *first = sizes[below(t, SIZES + 2)];
        const tuff_expr *extent = tuff_expr_multiply(a, first, sizes[SIZES + below(t, 2)]);
        t->numbers[i] = below(t, value_of(t, extent));
        pool[i] = tuff_expr_variable(a, &t->values[i], extent);
    }
    for (int i = VARIABLES; i < VARIABLES + STEPS; i++) {
        const tuff_expr *x = pool[below(t, i)];
        const tuff_expr *y = pool[below(t, i)], *size = sizes[below(t, SIZES + 2)];
        int64_t p = value_of(t, x), q = value_of(t, y), n = value_of(t, size), want;
        int64_t choice = tuff_expr_can_divide(x, size) ? below(t, 4) : 3, rest = (p % n + n) % n;
        if (choice == 0) {
            pool[i] = tuff_expr_divide(a, x, size).quotient;
            want = (p - rest) / n;
        } else if (choice == 1) {
            pool[i] = tuff_expr_divide(a, x, size).remainder;
            want = rest;
        } else if (choice == 2) {
            pool[i] = tuff_linearize(a, (const tuff_expr *[]){x, y},
                                     (const tuff_expr *[]){size, size}, 2);
            want = p * n + q;
        } else {
            int64_t factor = below(t, 5) - 1;
            pool[i] = tuff_expr_scale(a, tuff_expr_add(a, x, factor, y), 1, -1);
            want = p + factor * q - 1;
        }
        if (value_of(t, pool[i]) != want || want < pool[i]->min || want > pool[i]->max ||
            (tuff_expr_is_below(a, pool[i], size) && want >= n))
            ck_abort_msg("step %d of kind %d should give %lld", i, (int)choice, (long long)want);
    }
}

static void run_trials(void *arena)
{
    for (uint32_t seed = 0; seed < TRIALS; seed++)
        run_trial(&(trial){{arena}, seed * 2654435761U});
}

static void check_round_trips(void *arena)
{
    tuff_algebra a = {arena};
    tuff_value values[3];
    const tuff_expr *n = tuff_expr_size(&a, &values[0]), *indices[4];
    const tuff_expr *sizes[] = {tuff_expr_number(&a, 6), n, tuff_expr_number(&a, 7),
                                tuff_expr_number(&a, 16)};
    const tuff_expr *runs = tuff_expr_divide_by(&a, tuff_expr_product(&a, sizes, 4), 4).quotient;
    const tuff_expr *first = tuff_expr_scale(&a, tuff_expr_variable(&a, &values[1], runs), 4, 0);
    tuff_delinearize(&a, first, sizes, 4, indices);
    ck_assert_ptr_eq(tuff_linearize(&a, indices, sizes, 4), first);

    /* The lanes of an aligned vector differ only in their last index. */
    const tuff_expr *others[4];
    tuff_delinearize(&a, tuff_expr_scale(&a, first, 1, 3), sizes, 4, others);
    ck_assert_ptr_eq(others[2], indices[2]);
    ck_assert_ptr_eq(others[3], tuff_expr_scale(&a, indices[3], 1, 3));
    ck_assert(tuff_expr_is_below(&a, indices[0], sizes[0]));
}

static void run(void (*check)(void *arena))
{
    tuff_arena_heap heap = {tuff_system_allocator};
    tuff_arena arena = {&heap};
    ck_assert_int_eq(tuff_guard(&heap, check, &arena), TUFF_OK);
    tuff_arena_release(&arena);
    tuff_arena_heap_release(&heap);
}

START_TEST(random_expressions_keep_their_values)
{
    run(run_trials);
}
END_TEST

START_TEST(a_reshape_and_its_inverse_cancel)
{
    run(check_round_trips);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_expressions_keep_their_values);
    tcase_add_test(tests, a_reshape_and_its_inverse_cancel);
}
