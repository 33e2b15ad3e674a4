/* The memory planner, on random lifetimes and on those that networks have. */
#include "passes/host/planner.h"
#include "test/unit/unit.h"

enum { MOST = 60, TRIALS = 300 };

static uint32_t next_random(uint32_t *state, uint32_t bound)
{
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % bound;
}

static bool collide(const tuff_planned_buffer *a, const tuff_planned_buffer *b)
{
    return a->first <= b->last && b->first <= a->last && a->arena == b->arena &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static void require_apart(const tuff_memory_plan *plan)
{
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        for (uint32_t k = 0; k < i; k++)
            if (collide(&plan->buffers[i], &plan->buffers[k]))
                ck_abort_msg("buffers %u and %u overlap", i, k);
}

static uint64_t largest_live_set(const tuff_memory_plan *plan)
{
    uint64_t largest = 0;
    for (uint32_t step = 0; step < plan->step_count; step++) {
        uint64_t live = 0;
        for (uint32_t i = 0; i < plan->buffer_count; i++)
            if (plan->buffers[i].first <= step && step <= plan->buffers[i].last)
                live += plan->buffers[i].size;
        largest = live > largest ? live : largest;
    }
    return largest;
}

/* Each step makes a buffer, and most of those die soon. */
static tuff_memory_plan random_plan(tuff_arena *scratch, uint32_t *random, uint64_t limit)
{
    uint32_t count = 1 + next_random(random, MOST);
    tuff_planned_buffer *buffers = TUFF_NEW(scratch, tuff_planned_buffer, count);
    bool *is_independent = TUFF_NEW(scratch, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t life = 1 + next_random(random, next_random(random, 8) ? 3 : MOST);
        buffers[i] = (tuff_planned_buffer){i, (uint32_t)tuff_min(i + life, count - 1),
                                           1 + next_random(random, 16)};
        is_independent[i] = next_random(random, 3) == 0;
    }
    return (tuff_memory_plan){buffers, count, count, is_independent, limit};
}

static void check_peaks(void *scratch)
{
    uint32_t random = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        tuff_memory_plan plan = random_plan(scratch, &random, UINT32_MAX);
        uint64_t bound = largest_live_set(&plan);
        tuff_arena_sizes sizes = tuff_plan_memory(scratch, &plan);
        require_apart(&plan);
        ck_assert_uint_eq(sizes.count, 1);
        ck_assert_uint_le(4 * sizes.items[0], 5 * bound);
    }
}

static void check_limits(void *scratch)
{
    uint32_t random = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        tuff_memory_plan plan = random_plan(scratch, &random, 20);
        tuff_arena_sizes sizes = tuff_plan_memory(scratch, &plan);
        require_apart(&plan);
        for (const tuff_planned_buffer *b = plan.buffers; b < plan.buffers + plan.buffer_count;
             b++) {
            ck_assert_uint_le(b->offset + b->size, sizes.items[b->arena]);
            ck_assert_uint_le(sizes.items[b->arena], 20);
        }
    }
}

static void check_stacks(void *scratch)
{
    uint32_t random = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        tuff_memory_plan plan = random_plan(scratch, &random, UINT32_MAX);
        tuff_plan_memory(scratch, &plan);
        const tuff_stacked_buffer *stack = tuff_stack_buffers(scratch, &plan);
        for (uint32_t i = 0; i < plan.buffer_count; i++) {
            tuff_planned_buffer *buffer = &plan.buffers[stack[i].number];
            buffer->size = next_random(&random, 100) + 1;
            buffer->offset = 0;
            for (uint32_t k = 0; k < stack[i].below.count; k++) {
                const tuff_planned_buffer *under = &plan.buffers[stack[i].below.items[k]];
                if (buffer->offset < under->offset + under->size)
                    buffer->offset = under->offset + under->size;
            }
        }
        require_apart(&plan);
    }
}

/* Steps 1 and 2 are independent, and there is room to keep them so. */
static void check_independent(void *scratch)
{
    tuff_planned_buffer buffers[] = {{0, 1, 1}, {2, 3, 1}, {4, 4, 2}};
    const bool is_independent[] = {false, false, true, false, false};
    tuff_memory_plan plan = {buffers, 3, 5, is_independent, UINT32_MAX};
    ck_assert_uint_eq(tuff_plan_memory(scratch, &plan).items[0], 2);
    ck_assert_uint_ne(buffers[0].offset, buffers[1].offset);
}

/* As in training, where each activation is kept for the way back. */
static void check_many_live(void *scratch)
{
    enum { COUNT = 20000 };
    tuff_planned_buffer *buffers = TUFF_NEW(scratch, tuff_planned_buffer, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        buffers[i] = (tuff_planned_buffer){i, 2 * COUNT - 1 - i, 1 + i % 4};
    tuff_memory_plan plan = {buffers, COUNT, 2 * COUNT, TUFF_NEW(scratch, bool, 2 * COUNT),
                             UINT32_MAX};
    ck_assert_uint_eq(tuff_plan_memory(scratch, &plan).items[0], COUNT / 4 * 10);
}

static void run(void (*check)(void *scratch))
{
    tuff_arena_heap heap = {tuff_system_allocator};
    tuff_arena scratch = {&heap};
    ck_assert_int_eq(tuff_guard(&heap, check, &scratch), TUFF_OK);
    tuff_arena_release(&scratch);
    tuff_arena_heap_release(&heap);
}

START_TEST(live_buffers_are_apart_and_close_to_the_least_memory)
{
    run(check_peaks);
}
END_TEST

START_TEST(no_arena_passes_the_limit)
{
    run(check_limits);
}
END_TEST

START_TEST(stacked_buffers_are_apart_at_any_sizes)
{
    run(check_stacks);
}
END_TEST

START_TEST(independent_steps_share_no_memory_where_there_is_room)
{
    run(check_independent);
}
END_TEST

START_TEST(thousands_of_live_buffers_leave_no_gap)
{
    run(check_many_live);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, live_buffers_are_apart_and_close_to_the_least_memory);
    tcase_add_test(tests, no_arena_passes_the_limit);
    tcase_add_test(tests, stacked_buffers_are_apart_at_any_sizes);
    tcase_add_test(tests, independent_steps_share_no_memory_where_there_is_room);
    tcase_add_test(tests, thousands_of_live_buffers_leave_no_gap);
}
