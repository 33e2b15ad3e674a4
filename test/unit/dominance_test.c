/* The dominator tree of random graphs, against the definition of dominance. */
#include "ir/dominance.h"
#include "test/unit/unit.h"

enum { BLOCKS = 12, GRAPHS = 400 };

/* Marks what can be reached from `block` without passing `avoided`. */
static void reach(const tuff_block *block, const tuff_block *avoided, bool *reached)
{
    if (block == avoided || reached[block->number])
        return;
    reached[block->number] = true;
    for (uint32_t i = 0; i < block->last->successor_count; i++)
        reach(block->last->rare->successors[i], avoided, reached);
}

static uint32_t next_random(uint32_t *state, uint32_t bound)
{
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % bound;
}

static void fill_at_random(tuff_module *module, tuff_region *region, uint32_t *random)
{
    tuff_block *blocks[BLOCKS], *successors[3];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = tuff_new_block(module, region, TUFF_NO_TYPES);
    for (int i = 0; i < BLOCKS; i++) {
        for (size_t k = 0; k < TUFF_COUNT(successors); k++)
            successors[k] = blocks[1 + next_random(random, BLOCKS - 1)];
        tuff_draft branch = {.code = TUFF_CF_BR,
                             .successors = successors,
                             .successor_count = 1 + next_random(random, TUFF_COUNT(successors))};
        tuff_place_op(module, tuff_new_op(module, (tuff_location){0}, &branch), blocks[i], NULL);
    }
}

static void check_graphs(void *module)
{
    uint32_t random = 1;
    for (int graph = 0; graph < GRAPHS; graph++) {
        tuff_region region = {0};
        fill_at_random(module, &region, &random);
        tuff_dominance tree = tuff_dominance_of(&((tuff_module *)module)->scratch, &region);
        TUFF_EACH_BLOCK (a, &region) {
            bool reached[BLOCKS] = {0};
            reach(region.first, a, reached);
            TUFF_EACH_BLOCK (b, &region)
                if (tuff_dominates(&tree, a, b) == reached[b->number])
                    ck_abort_msg("graph %d: blocks %u and %u", graph, a->number, b->number);
        }
    }
}

START_TEST(a_block_dominates_what_cannot_be_reached_without_it)
{
    tuff_context ctx;
    tuff_module module;
    tuff_context_init(&ctx, NULL);
    tuff_module_init(&module, &ctx);
    ck_assert_int_eq(tuff_try(&module, check_graphs, &module), TUFF_OK);
    tuff_module_release(&module);
    tuff_context_release(&ctx);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_block_dominates_what_cannot_be_reached_without_it);
}
