/* --unroll-loops: unrolls loops with constant bounds in full, inner ones first.
 *
 *   scf.for %i = %c0 to %c2 step %c1 {   ->   memref.store %x, %p[%c0]
 *     memref.store %x, %p[%i]                 memref.store %x, %p[%c1]
 *   }
 *
 * It takes those that are small, and those whose counters are all that keeps a private array out of
 * registers. Other loops are left to the driver, which knows its registers. An array that stays in
 * memory gains nothing from longer code, so a first walk, which changes nothing, finds those. A
 * budget bounds the growth of a function. */
#include "passes/optimize/optimize.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "passes/control/control.h"

#include <stdlib.h>

/* In ops, once unrolled. */
enum { DEFAULT_LIMIT = 64, LIMIT_FOR_ARRAYS = 1 << 14, BUDGET = 1 << 16 };
/* Of memory that stays memory. A driver's time grows faster than their number: lavapipe takes most
 * of a minute for a thousand. */
enum { MOST_ACCESSES = 256 };

/* A set of the loops around a place, by depth: those whose counters a value is computed from. */
typedef uint64_t loop_set;
enum { MAX_DEPTH = 63 };
static const loop_set from_elsewhere = UINT64_C(1) << MAX_DEPTH;

/* An access to an array that could be in registers, and the loops that its subscripts come from. */
typedef struct need {
    tuff_value *array;
    loop_set loops;
} need;

typedef struct unroller {
    tuff_builder *b;
    loop_set *sources; /* by value id, with all bits flipped so that zero knows nothing */
    uint32_t value_count;
    TUFF_LIST(need) needs;
    tuff_map stays_in_memory; /* of arrays */
    uint64_t limit, budget;
    uint64_t accesses; /* of other memory, in the loops so far */
    bool is_trial, may_have_arrays;
} unroller;

static loop_set sources_of(const unroller *u, const tuff_op *op, tuff_span operands)
{
    loop_set sources = 0;
    for (uint32_t i = 0; i < operands.count; i++) {
        const tuff_value *value = tuff_operand(op, operands.first + i);
        if (!tuff_constant_of(value))
            sources |= value->id < u->value_count ? ~u->sources[value->id] : from_elsewhere;
    }
    return sources;
}

static void note_op(unroller *u, tuff_op *op)
{
    tuff_access access;
    if (op->info->eval && op->result_count == 1) {
        u->sources[tuff_result(op)->id] = ~sources_of(u, op, (tuff_span){0, op->operand_count});
    } else if (tuff_access_of(op, &access)) {
        loop_set sources = sources_of(u, op, access.indices);
        tuff_allocation_site allocation = tuff_allocation_site_of(access.memref);
        if (tuff_promotable_lanes(allocation) == 0 ||
            tuff_map_get(&u->stays_in_memory, allocation.root))
            u->accesses++;
        else if (sources & from_elsewhere)
            tuff_map_put(u->b->scratch, &u->stays_in_memory, allocation.root, op);
        else if (sources != 0)
            TUFF_PUSH(u->b->scratch, &u->needs, ((need){allocation.root, sources}));
    }
}

static void unroll(tuff_builder *b, tuff_op *loop, uint64_t trips)
{
    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_before(b, loop);
    const tuff_block *body = tuff_body(loop, 0);
    tuff_value **arguments = TUFF_NEW(b->scratch, tuff_value *, body->argument_count);
    tuff_values carried = tuff_span_values(b->module, loop, tuff_initial_operands(loop));
    tuff_value *step = tuff_operand(loop, TUFF_LOOP_STEP);
    tuff_map map = {0};
    for (uint64_t trip = 0; trip < trips; trip++) {
        arguments[0] = trip == 0 ? tuff_operand(loop, TUFF_LOOP_LOWER)
                                 : tuff_binary(b, TUFF_ARITH_ADDI, arguments[0], step);
        for (uint32_t i = 0; i < carried.count; i++)
            arguments[i + 1] = carried.items[i];
        carried = tuff_copy_block(b, body, (tuff_values){arguments, body->argument_count}, &map);
    }
    tuff_replace_op(loop, carried);
    tuff_arena_restore(b->scratch, mark);
}

static uint64_t visit_regions(unroller *u, tuff_op *op, uint32_t depth);

/* These two return the ops that there are afterwards. */
static uint64_t visit_loop(unroller *u, tuff_op *loop, uint32_t depth)
{
    uint64_t trips = 0;
    tuff_before(u->b, loop);
    if (depth == MAX_DEPTH || !tuff_trip_count(u->b, loop, &trips) || trips > BUDGET)
        return 1 + visit_regions(u, loop, depth);

    loop_set self = UINT64_C(1) << depth;
    u->sources[tuff_for_counter(loop)->id] = ~self;
    uint64_t earlier = u->accesses;
    uint32_t first_need = u->needs.count;
    uint64_t size = visit_regions(u, loop, depth + 1), unrolled = size * trips;
    uint64_t accesses = (u->accesses - earlier) * trips;
    bool is_affordable = unrolled <= LIMIT_FOR_ARRAYS && accesses <= MOST_ACCESSES;
    bool unrolls = false;
    for (uint32_t i = first_need; i < u->needs.count; i++) {
        const need *n = &u->needs.items[i];
        unrolls |= (n->loops & self) && is_affordable;
        if ((n->loops & self) && unrolled > u->limit && !is_affordable)
            tuff_map_put(u->b->scratch, &u->stays_in_memory, n->array, loop);
    }
    if ((unrolled > u->limit && !unrolls) || unrolled > u->budget)
        return 1 + size;
    u->budget -= unrolled;
    u->accesses = earlier + accesses;
    if (!u->is_trial)
        unroll(u->b, loop, trips);
    return unrolled;
}

static uint64_t visit_regions(unroller *u, tuff_op *op, uint32_t depth)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            for (tuff_op *inner = block->first, *next = NULL; inner; inner = next) {
                next = inner->next;
                if (u->may_have_arrays && !inner->pooled)
                    note_op(u, inner);
                if (inner->code == TUFF_SCF_FOR)
                    size += visit_loop(u, inner, depth);
                else
                    size += 1 + (inner->region_count ? visit_regions(u, inner, depth) : 0);
            }
    return size;
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    uint32_t count = b->module->value_count;
    unroller u = {b,
                  TUFF_NEW(b->scratch, loop_set, count),
                  count,
                  .limit = DEFAULT_LIMIT,
                  .budget = BUDGET,
                  .is_trial = true};
    const char *limit = tuff_pass_option(b, use, "limit");
    if (limit) {
        char *end = NULL;
        u.limit = strtoull(limit, &end, 10);
        if (*limit < '0' || *limit > '9' || *end != '\0')
            tuff_fail_at(b->module, TUFF_INVALID, (tuff_location){0},
                         "the limit of unroll-loops must be a number of ops, not '%s'", limit);
    }
    if (!tuff_may_hold(b->module, TUFF_SCF_FOR))
        return;
    u.may_have_arrays = tuff_may_hold(b->module, TUFF_MEMREF_ALLOCA) ||
                        (tuff_is_kernel(function) && tuff_private_attributions(function).count > 0);
    visit_regions(&u, function, 0);
    if (u.budget == BUDGET)
        return;
    u.is_trial = false;
    u.budget = BUDGET;
    visit_regions(&u, function, 0);
}

const tuff_pass tuff_pass_unroll_loops = {
    .name = "unroll-loops",
    .summary = "Unroll constant loops that are small, or that index private arrays",
    .options = "limit",
    .scope = TUFF_ON_FUNCTIONS,
    .optimizes = true,
    .run = run,
};
