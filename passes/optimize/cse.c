/* Value numbering. A pure op, a linalg op on tensors or an assertion on the host is replaced by an
 * equal one that dominates it. A load is replaced by
 * an earlier load or store of the same place, unless something between may have written there.
 *
 *   %a = memref.load %m[%i]   ->   %a = memref.load %m[%i]
 *   %b = memref.load %m[%i]        %s = arith.addf %a, %a
 *   %s = arith.addf %a, %b
 *
 * A clock ticks at each write, and each kind of memory keeps the time of its last. A loop's writes
 * count at its start too, since they come before its next iteration. */
#include "ir/dialect/vector.h"
#include "passes/analysis/alias.h"
#include "passes/pass.h"

#include <string.h>

/* A block, while the walk is in it or in blocks that it dominates. */
typedef struct scope {
    bool is_open;
    const tuff_op *barrier; /* the op around it whose regions may not use values from outside */
} scope;

typedef struct entry {
    tuff_op *op;
    const scope *scope;
    uint64_t time;
} entry;

typedef struct numbering {
    tuff_builder *b;
    tuff_table computed, accessed; /* of entries */
    uint64_t clock;
    uint64_t any_write, unknown_write, parameter_write, fence;
    tuff_map writes; /* the identity of distinct allocation, to the time of its last write */
} numbering;

/* Whether they differ only in their operands and in what their regions hold. */
static bool are_alike(const tuff_op *x, const tuff_op *y)
{
    if (x->info != y->info || x->operand_count != y->operand_count ||
        x->result_count != y->result_count || x->extra != y->extra ||
        x->rare->properties != y->rare->properties || x->region_count != y->region_count)
        return false;
    const tuff_shape *shape = x->info->shape;
    if (memcmp(x->slots, y->slots, x->slot_count * sizeof *x->slots) != 0 ||
        (x->rare->group_sizes && memcmp(x->rare->group_sizes, y->rare->group_sizes,
                                        tuff_group_count(shape) * sizeof(uint32_t)) != 0))
        return false;
    for (uint32_t i = 0; i < x->result_count; i++)
        if (x->results[i]->type != y->results[i]->type)
            return false;
    return true;
}

/* Walks both in step, and pairs the values that they define. Each block ends with a terminator, so
 * walks that agree have the same nesting. */
static bool have_same_bodies(const tuff_op *x_root, const tuff_op *y_root, tuff_arena *arena)
{
    tuff_map matches = {0};
    const tuff_op *x = x_root, *y = y_root;
    for (; x && y; x = tuff_walk_into(x, x_root), y = tuff_walk_into(y, y_root)) {
        if (!are_alike(x, y))
            return false;
        for (uint32_t i = 0; i < x->operand_count; i++)
            if (tuff_mapped(&matches, tuff_operand(x, i)) != tuff_operand(y, i))
                return false;
        for (uint32_t i = 0; i < x->result_count; i++)
            tuff_map_put(arena, &matches, x->results[i], y->results[i]);
        for (uint32_t r = 0; r < x->region_count; r++) {
            const tuff_block *a = tuff_body(x, r), *b = tuff_body(y, r);
            if (!a || !b || a->next || b->next || a->argument_count != b->argument_count)
                return false;
            for (uint32_t i = 0; i < a->argument_count; i++)
                tuff_map_put(arena, &matches, a->arguments[i], b->arguments[i]);
        }
    }
    return !x && !y;
}

typedef struct computation {
    const tuff_op *op;
    tuff_arena *arena;
} computation;

static bool computes_same(const void *item, const void *key)
{
    const computation *wanted = key;
    const tuff_op *x = ((const entry *)item)->op, *y = wanted->op;
    if (x->region_count > 0)
        return have_same_bodies(x, y, wanted->arena);
    if (x->code == TUFF_CF_ASSERT) /* the second cannot fail, whatever its message */
        return y->code == TUFF_CF_ASSERT && tuff_operand(x, 0) == tuff_operand(y, 0);
    if (!are_alike(x, y))
        return false;
    if (x->operand_count == 2 && tuff_is(x, TUFF_COMMUTATIVE) &&
        tuff_operand(x, 0) == tuff_operand(y, 1) && tuff_operand(x, 1) == tuff_operand(y, 0))
        return true;
    for (uint32_t i = 0; i < x->operand_count; i++)
        if (tuff_operand(x, i) != tuff_operand(y, i))
            return false;
    return true;
}

/* The operands are summed into one word, by position unless their order does not matter. */
static inline uint64_t hash_operands(const tuff_op *op, uint32_t first, uint64_t seed)
{
    uint64_t factor = tuff_is(op, TUFF_COMMUTATIVE) ? 1 : TUFF_GOLDEN_RATIO, sum = 0;
    for (uint32_t i = first; i < op->operand_count; i++) {
        uint64_t id = tuff_operand(op, i)->id;
        sum = sum * factor + (id * id << 32 | id);
    }
    return tuff_mix(seed, sum);
}

static uint64_t hash_computation(const tuff_op *op)
{
    if (op->code == TUFF_CF_ASSERT)
        return hash_operands(op, 0, op->code);
    uint64_t seed = tuff_result(op)->type->id << 16 | op->code;
    for (uint32_t i = 0; i < op->slot_count; i++)
        if (op->slots[i])
            seed = tuff_mix(seed, op->slots[i]->id);
    if (op->region_count > 0)
        TUFF_EACH_NESTED_OP (inner, op)
            for (uint32_t i = 0; i < inner->operand_count; i++) {
                const tuff_value *value = tuff_operand(inner, i);
                seed = tuff_mix(seed, tuff_is_defined_inside(value, op) ? inner->code : value->id);
            }
    return hash_operands(op, 0, seed);
}

static bool accesses_same(const void *item, const void *key)
{
    const tuff_access *y = key;
    tuff_access x;
    tuff_access_of(((const entry *)item)->op, &x);
    if (x.memref != y->memref || x.value->type != y->value->type)
        return false;
    for (uint32_t i = 0; i < x.indices.count; i++)
        if (tuff_operand(x.op, x.indices.first + i) != tuff_operand(y->op, y->indices.first + i))
            return false;
    return true;
}

static bool is_visible(const entry *found, const scope *here)
{
    return found && found->scope->is_open && found->scope->barrier == here->barrier;
}

/* `found` is the entry with the same key, if there is one. It is reused. */
static inline void record(numbering *n, tuff_table *table, uint64_t hash, entry *found, tuff_op *op,
                          const scope *here)
{
    entry *slot = found ? found : TUFF_NEW_RAW(n->b->scratch, entry);
    *slot = (entry){op, here, n->clock};
    if (!found)
        tuff_table_add(n->b->scratch, table, hash, slot);
}

static void number_computation(numbering *n, tuff_op *op, const scope *here)
{
    /* A stored vector may just have taken the place of a load. */
    if (op->code == TUFF_VECTOR_TO_ELEMENTS) {
        tuff_before(n->b, op);
        if (tuff_forward_lanes(n->b, op))
            return;
    }
    uint64_t hash = hash_computation(op);
    entry *found =
        tuff_table_find(&n->computed, hash, computes_same, &(computation){op, n->b->scratch});
    if (is_visible(found, here))
        tuff_replace_op(op, tuff_results(found->op));
    else
        record(n, &n->computed, hash, found, op, here);
}

static void note_write(numbering *n, tuff_value *memory)
{
    tuff_allocation_site allocation = tuff_allocation_site_of(memory);
    n->any_write = ++n->clock;
    if (allocation.kind == TUFF_ALLOCATION_UNKNOWN) {
        n->unknown_write = n->clock;
    } else if (allocation.kind == TUFF_ALLOCATION_PARAMETER) {
        n->parameter_write = n->clock;
    } else {
        uint64_t *time = tuff_duplicate(n->b->scratch, &n->clock, sizeof n->clock);
        tuff_map_put(n->b->scratch, &n->writes, allocation.identity, time);
    }
}

static void note_effects(numbering *n, const tuff_op *op)
{
    if (tuff_is_fence(op)) {
        n->any_write = n->fence = ++n->clock;
        /* A call may have kept the address of private memory; a barrier cannot reach it. */
        if (!tuff_is(op, TUFF_CONVERGENT))
            n->unknown_write = n->clock;
    }
    if (tuff_is(op, TUFF_WRITES))
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (tuff_is_memory(tuff_operand(op, i)))
                note_write(n, tuff_operand(op, i));
}

static bool is_unchanged_since(const numbering *n, tuff_value *memref, uint64_t time)
{
    tuff_allocation_site allocation = tuff_allocation_site_of(memref);
    if (allocation.kind == TUFF_ALLOCATION_UNKNOWN)
        return n->any_write <= time;
    if (n->unknown_write > time || (allocation.kind != TUFF_ALLOCATION_PRIVATE && n->fence > time))
        return false;
    const uint64_t *written = allocation.kind == TUFF_ALLOCATION_PARAMETER
                                  ? &n->parameter_write
                                  : tuff_map_get(&n->writes, allocation.identity);
    return !written || *written <= time;
}

static void number_access(numbering *n, const tuff_access *access, const scope *here)
{
    tuff_op *op = access->op;
    uint64_t hash = hash_operands(op, access->stores, access->value->type->id);
    entry *found = tuff_table_find(&n->accessed, hash, accesses_same, access);
    if (access->stores) {
        note_write(n, access->memref);
    } else if (is_visible(found, here) && is_unchanged_since(n, access->memref, found->time)) {
        tuff_access earlier;
        tuff_access_of(found->op, &earlier);
        tuff_replace(op, earlier.value);
        return;
    }
    record(n, &n->accessed, hash, found, op, here);
}

static bool is_pure_nest(const tuff_op *op)
{
    if (!tuff_is(op, TUFF_PURE_ON_TENSORS) || op->result_count == 0)
        return false;
    TUFF_EACH_NESTED_OP (inner, op)
        if (!tuff_is(inner, TUFF_PURE | TUFF_NESTED_EFFECTS) && inner->code != TUFF_LINALG_INDEX)
            return false;
    return true;
}

static void number_regions(numbering *n, tuff_op *op, const tuff_op *barrier);

static void number_block(numbering *n, const tuff_block *block, const scope *here)
{
    for (tuff_op *op = tuff_first_unpooled(block), *next = NULL; op; op = next) {
        next = tuff_next_op(op);
        tuff_access access;
        if (op->region_count > 0) {
            number_regions(n, op, here->barrier);
            if (is_pure_nest(op))
                number_computation(n, op, here);
        } else if (op->code == TUFF_CF_ASSERT && !tuff_is_device_code(block))
            number_computation(n, op, here);
        else if (!tuff_is(op, TUFF_PURE) && tuff_access_of(op, &access))
            number_access(n, &access, here);
        else if (!tuff_is(op, TUFF_PURE) || tuff_is(op, TUFF_CONVERGENT))
            note_effects(n, op);
        else if (op->result_count > 0)
            number_computation(n, op, here);
    }
}

/* Of a region with several blocks, only the first is taken to dominate the others. */
static void number_region(numbering *n, const tuff_region *region, const tuff_op *barrier)
{
    scope *first = NULL;
    TUFF_EACH_BLOCK (block, region) {
        scope *here = TUFF_NEW_RAW(n->b->scratch, scope);
        *here = (scope){true, barrier};
        number_block(n, block, here);
        if (region->first->next)
            n->any_write = n->unknown_write = ++n->clock;
        if (first)
            here->is_open = false;
        else
            first = here;
    }
    if (first)
        first->is_open = false;
}

static void number_regions(numbering *n, tuff_op *op, const tuff_op *barrier)
{
    if (tuff_is(op, TUFF_ISOLATED) || op->code == TUFF_GPU_LAUNCH)
        barrier = op;
    note_effects(n, op);
    if (tuff_is(op, TUFF_LOOP | TUFF_PURE_ON_TENSORS) && n->accessed.count > 0)
        TUFF_EACH_NESTED_OP (inner, op)
            note_effects(n, inner);
    for (uint32_t i = 0; i < op->region_count; i++)
        number_region(n, &op->regions[i], barrier);
    note_effects(n, op);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    numbering n = {b};
    tuff_table_reserve(b->scratch, &n.computed, b->module->value_count);
    number_region(&n, &function->regions[0], function);
}

const tuff_pass tuff_pass_cse = {
    .name = "cse",
    .summary = "Merge equal computations, and loads that nothing writes between",
    .scope = TUFF_ON_FUNCTIONS,
    .optimizes = true,
    .run = run,
};
