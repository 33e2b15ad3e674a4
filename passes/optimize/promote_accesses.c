/* Keeps a place that every iteration of a loop stores to in a register: it is loaded before the
 * loop and stored after it. Its accesses are pointed at a private variable, which is then promoted.
 *
 *   scf.for ... {                    ->   %first = memref.load %c[%i]
 *     %v = memref.load %c[%i]             %sum = scf.for ... iter_args(%v = %first) {
 *     memref.store %v + %x, %c[%i]          scf.yield %v + %x
 *   }                                     }
 *                                         memref.store %sum, %c[%i]
 *
 * Nothing else in the loop may reach the place. Where only another parameter of the kernel could,
 * the loop is kept in both forms, and the launch picks the fast one if the buffers are apart. */
#include "passes/optimize/optimize.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/launch/variant.h"

enum { MAX_ACCESSES = 512, MAX_OFFSET = 1 << 20 };

/* The accesses of one loop to one storage. */
typedef struct group {
    tuff_allocation_site allocation;
    bool varies; /* something reaches it at a place that changes */
    TUFF_LIST(tuff_access) accesses;
    const tuff_block *home; /* of its first store */
} group;

typedef TUFF_LIST(group *) group_list;

typedef struct survey {
    group_list groups;
    uint32_t parameters, unknowns; /* the groups of those kinds */
} survey;

/* The last subscript, as a value plus a constant. */
typedef struct position {
    const tuff_value *base;
    int64_t offset;
} position;

static position position_of(const tuff_access *access)
{
    if (access->indices.count == 0)
        return (position){0};
    const tuff_value *index = tuff_operand(access->op, access->op->operand_count - 1);
    const tuff_op *sum = tuff_made_by(index, TUFF_ARITH_ADDI);
    int64_t offset = 0;
    if (!tuff_constant_int(sum ? tuff_operand(sum, 1) : index, &offset) || offset < -MAX_OFFSET ||
        offset > MAX_OFFSET)
        return (position){index, 0};
    return (position){sum ? tuff_operand(sum, 0) : NULL, offset};
}

static bool uses_values_of(const tuff_op *op, tuff_span operands, const tuff_op *loop)
{
    for (uint32_t i = 0; i < operands.count; i++)
        if (tuff_is_defined_inside(tuff_operand(op, operands.first + i), loop))
            return true;
    return false;
}

static void add_to_group(tuff_builder *b, survey *s, tuff_map *known, const tuff_op *loop,
                         tuff_op *op, tuff_value *memory)
{
    tuff_allocation_site allocation = tuff_allocation_site_of(memory);
    group *g = tuff_map_get(known, allocation.identity);
    if (!g) {
        g = TUFF_NEW(b->scratch, group, 1);
        g->allocation = allocation;
        tuff_map_put(b->scratch, known, allocation.identity, g);
        TUFF_PUSH(b->scratch, &s->groups, g);
        s->parameters += allocation.kind == TUFF_ALLOCATION_PARAMETER;
        s->unknowns += allocation.kind == TUFF_ALLOCATION_UNKNOWN;
    }
    tuff_access access;
    g->varies = g->varies || !tuff_access_of(op, &access) || g->accesses.count == MAX_ACCESSES ||
                !tuff_is_scalar(tuff_lane_type(access.value->type)) ||
                uses_values_of(op, (tuff_span){access.stores, 1 + access.indices.count}, loop);
    if (g->varies)
        return;
    TUFF_PUSH(b->scratch, &g->accesses, access);
    if (access.stores && !g->home)
        g->home = op->block;
}

/* Finds no groups in a loop with a fence. */
static survey survey_loop(tuff_builder *b, tuff_op *loop, const tuff_map *harmless)
{
    survey s = {0};
    tuff_map known = {0};
    TUFF_EACH_NESTED_OP (op, loop) {
        if (tuff_is_fence(op))
            return (survey){0};
        if (!tuff_is(op, TUFF_READS | TUFF_WRITES) || (harmless && tuff_map_get(harmless, op)))
            continue;
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (tuff_is_memory(tuff_operand(op, i)))
                add_to_group(b, &s, &known, loop, op, tuff_operand(op, i));
    }
    return s;
}

/* Whether they are a known number of elements apart. */
static bool are_comparable(const tuff_access *x, const tuff_access *y)
{
    if (x->memref != y->memref || x->value->type != y->value->type ||
        position_of(x).base != position_of(y).base)
        return false;
    if (position_of(x).offset != position_of(y).offset && !tuff_has_unit_stride(x->memref->type))
        return false;
    for (uint32_t i = 0; i + 1 < x->indices.count; i++)
        if (tuff_operand(x->op, x->indices.first + i) != tuff_operand(y->op, y->indices.first + i))
            return false;
    return true;
}

/* The first store in the group's home block to the same place as `access`; NULL if there is none.
 */
static const tuff_access *store_for(const group *g, const tuff_access *access)
{
    for (uint32_t i = 0; i < g->accesses.count; i++) {
        const tuff_access *other = &g->accesses.items[i];
        if (other->stores && other->op->block == g->home &&
            position_of(other).offset == position_of(access).offset)
            return other;
    }
    return NULL;
}

/* The places must be equal or apart, and each must be stored to whenever any is reached: a store
 * that the program would not have made could undo that of another thread. */
static bool can_promote(const group *g, const tuff_op *loop)
{
    if (g->varies || !g->home)
        return false;
    const tuff_op *innermost = g->home->region->op;
    for (const tuff_op *op = innermost; op != loop; op = tuff_parent(op))
        if (op->code != TUFF_SCF_FOR || uses_values_of(op, (tuff_span){0, TUFF_LOOP_INITIAL}, loop))
            return false;

    const tuff_access *first = &g->accesses.items[0];
    const tuff_type *type = first->value->type;
    bool is_element = type == first->memref->type->element;
    if (!is_element && (type->rank != 1 || !tuff_is_scalar(first->memref->type->element)))
        return false;
    int64_t width = is_element ? 1 : type->sizes[0];
    for (uint32_t i = 0; i < g->accesses.count; i++) {
        const tuff_access *access = &g->accesses.items[i];
        if (!are_comparable(first, access) || !tuff_contains(innermost, access->op) ||
            (position_of(access).offset - position_of(first).offset) % width != 0 ||
            !store_for(g, access))
            return false;
    }
    return true;
}

/* Whether the loops from `loop` in to the group's home all run. */
static tuff_value *is_reached(tuff_builder *b, const group *g, const tuff_op *loop)
{
    tuff_value *all = tuff_const_bool(b, true);
    for (const tuff_op *op = g->home->region->op; op != tuff_parent(loop); op = tuff_parent(op)) {
        tuff_value *runs =
            tuff_cmpi(b, tuff_for_is_unsigned(op) ? TUFF_ULT : TUFF_SLT,
                      tuff_operand(op, TUFF_LOOP_LOWER), tuff_operand(op, TUFF_LOOP_UPPER));
        all = tuff_binary(b, TUFF_ARITH_ANDI, runs, all);
    }
    return all;
}

/* An scf.if at the cursor, with nothing in it yet but its terminator, which is returned. */
static tuff_op *make_guard(tuff_builder *b, tuff_value *condition)
{
    tuff_op *guard = tuff_if_begin(b, condition, TUFF_NO_TYPES);
    tuff_end(b, guard, TUFF_NO_VALUES);
    return tuff_body(guard, TUFF_IF_THEN)->last;
}

typedef struct variable {
    tuff_value *memref;
    bool is_loaded;
} variable;

static void promote_group(tuff_builder *b, const group *g, tuff_op *loop)
{
    tuff_before(b, loop);
    tuff_value *reached = is_reached(b, g, loop);
    tuff_op *prologue = make_guard(b, reached);
    tuff_after(b, loop);
    tuff_op *epilogue = make_guard(b, reached);

    variable *variables = TUFF_NEW(b->scratch, variable, g->accesses.count);
    for (uint32_t i = 0; i < g->accesses.count; i++) {
        const tuff_access *access = &g->accesses.items[i], *store = store_for(g, access);
        variable *v = &variables[store - g->accesses.items];
        if (!v->memref) {
            tuff_before(b, tuff_parent(prologue));
            const tuff_type *type =
                tuff_memref_type(b->ctx, access->value->type, 0, NULL, NULL, NULL);
            v->memref = tuff_memref_allocate(b, TUFF_MEMREF_ALLOCA, type, TUFF_NO_VALUES);
            tuff_before(b, epilogue);
            tuff_value *last = tuff_memref_load(b, v->memref, TUFF_NO_VALUES);
            tuff_set_operand(tuff_insert(b, tuff_clone_op(b->module, store->op, &(tuff_map){0})), 0,
                             last);
        }
        if (!access->stores && !v->is_loaded) {
            tuff_before(b, prologue);
            tuff_op *load = tuff_insert(b, tuff_clone_op(b->module, access->op, &(tuff_map){0}));
            tuff_memref_store(b, tuff_result(load), v->memref, TUFF_NO_VALUES);
            v->is_loaded = true;
        }
        tuff_before(b, access->op);
        if (access->stores)
            tuff_memref_store(b, tuff_operand(access->op, 0), v->memref, TUFF_NO_VALUES);
        else
            tuff_replace_uses(access->value, tuff_memref_load(b, v->memref, TUFF_NO_VALUES));
    }
    for (uint32_t i = 0; i < g->accesses.count; i++)
        tuff_erase_op(g->accesses.items[i].op);
}

/* Puts the loop in the fast arm of a branch, and a copy in the other. */
static void keep_fallback_copy(tuff_builder *b, tuff_op *kernel, tuff_op *loop)
{
    tuff_before(b, loop);
    tuff_value *is_fast = tuff_fast_variant(b, kernel);
    tuff_before(b, loop);
    tuff_op *branch = tuff_if_begin(b, is_fast, tuff_types_of(b->module, tuff_results(loop)));
    for (uint32_t i = 0; i < loop->result_count; i++)
        tuff_replace_uses(loop->results[i], branch->results[i]);
    tuff_if_else(b, branch, tuff_results(tuff_insert(b, loop)));
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, loop, &(tuff_map){0}));
    tuff_end(b, branch, tuff_results(copy));
}

typedef struct promotion {
    tuff_builder *b;
    tuff_op *root;
    const tuff_map *harmless;
    bool has_changed;
} promotion;

/* Returns whether the loop is now in the fast variant, as it may have been already. */
static bool promote_loop(promotion *p, tuff_op *loop, bool is_fast)
{
    survey s = survey_loop(p->b, loop, p->harmless);
    if (s.unknowns > 0 && s.groups.count > 1)
        return is_fast;
    /* Proved groups come second, so that the fallback copy is the loop as it was written. */
    for (int proved = 0; proved < 2; proved++)
        for (uint32_t i = 0; i < s.groups.count; i++) {
            const group *g = s.groups.items[i];
            bool needs_check = g->allocation.kind == TUFF_ALLOCATION_PARAMETER && s.parameters > 1;
            if (needs_check == proved || !can_promote(g, loop))
                continue;
            if (needs_check && !is_fast)
                keep_fallback_copy(p->b, p->root, loop);
            if (needs_check)
                tuff_assume_distinct(p->b, p->root, g->allocation.root->index);
            is_fast |= needs_check;
            promote_group(p->b, g, loop);
            p->has_changed = true;
        }
    return is_fast;
}

/* Outer loops first, which keeps a place in its register for longest. */
static void promote_inside(promotion *p, tuff_op *op, bool is_fast)
{
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            for (tuff_op *inner = block->first, *next = NULL; inner; inner = next) {
                next = inner->next;
                if (inner->region_count > 0)
                    promote_inside(p, inner,
                                   inner->code == TUFF_SCF_FOR ? promote_loop(p, inner, is_fast)
                                                               : is_fast);
            }
}

void tuff_promote_loop_accesses(tuff_builder *b, tuff_op *root, const tuff_map *harmless)
{
    promotion p = {b, root, harmless};
    promote_inside(&p, root, false);
    if (p.has_changed)
        tuff_promote_private_arrays(b, root);
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_promote_loop_accesses(b, kernel, NULL);
}

const tuff_pass tuff_pass_promote_loop_accesses = {
    .name = "promote-loop-accesses",
    .summary = "Keep a place that a loop keeps loading and storing in a register",
    .scope = TUFF_ON_KERNELS,
    .optimizes = true,
    .run = run,
};
