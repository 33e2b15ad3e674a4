/* Each block is studied alone, in a walk backwards and a walk forwards.
 *
 * A tensor that is read from a memref stays there, unless that memory may be written while the
 * tensor is needed. A tensor that is bound for a memref is made there, if nothing looks at that
 * memory in between and no other tensor there is still needed. Together these update a global in
 * place. */
#include "passes/host/lifetimes.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/interface.h"

/* Memory in one class overlaps none in another. */
typedef enum memory_class { NEVER_WRITTEN, STATE, OTHER_MEMORY, CLASS_COUNT } memory_class;

typedef struct place {
    memory_class class;
    const void *allocation; /* NULL: anywhere in its class */
} place;

static place place_of(const tuff_lifetimes *l, tuff_value *memref)
{
    tuff_allocation_site allocation = tuff_allocation_site_of(memref);
    const tuff_op *op = tuff_made_by(allocation.root, TUFF_MEMREF_GET_GLOBAL);
    const tuff_attr *name = op ? tuff_get(op, TUFF_KEY_NAME) : NULL;
    if (op && tuff_get(tuff_resolve(op, name), TUFF_KEY_CONSTANT))
        return (place){NEVER_WRITTEN, name};
    if (op && tuff_map_get(&l->globals->state, name)) {
        bool may_change = l->is_initializer || tuff_map_get(&l->globals->changing, name);
        return (place){may_change ? STATE : NEVER_WRITTEN, name};
    }
    const tuff_op *owner = allocation.root->op ? NULL : allocation.root->block->region->op;
    bool is_known = allocation.kind == TUFF_ALLOCATION_DISTINCT ||
                    (owner && owner->code == TUFF_FUNC_FUNC &&
                     tuff_argument_attr(owner, allocation.root->index, TUFF_DISTINCT_ATTR));
    return (place){OTHER_MEMORY, is_known ? allocation.identity : NULL};
}

static bool may_share_memory(const tuff_lifetimes *l, tuff_value *memref, tuff_value *other)
{
    place a = place_of(l, memref), b = place_of(l, other);
    return a.class == b.class && (!a.allocation || !b.allocation || a.allocation == b.allocation);
}

/* The largest number that has been noted for each place. */
typedef struct record {
    tuff_map by_allocation;
    uint32_t anywhere[CLASS_COUNT], somewhere[CLASS_COUNT];
} record;

static void raise_to(uint32_t *number, uint32_t least)
{
    *number = *number > least ? *number : least;
}

static void note(tuff_arena *scratch, record *r, place p, uint32_t number)
{
    uint32_t *own =
        p.allocation ? tuff_map_get(&r->by_allocation, p.allocation) : &r->anywhere[p.class];
    if (!own) {
        own = TUFF_NEW(scratch, uint32_t, 1);
        tuff_map_put(scratch, &r->by_allocation, p.allocation, own);
    }
    raise_to(own, number);
    raise_to(&r->somewhere[p.class], number);
}

/* For all places that may overlap `p`. */
static uint32_t largest(const record *r, place p)
{
    if (!p.allocation)
        return r->somewhere[p.class];
    const uint32_t *own = tuff_map_get(&r->by_allocation, p.allocation);
    return (uint32_t)tuff_max(own ? *own : 0, r->anywhere[p.class]);
}

typedef struct access {
    place place;
    bool writes;
} access;

/* An op of the block, with all that is nested in it. */
typedef struct step {
    uint32_t position;
    tuff_value_list tensors;
    TUFF_LIST(access) accesses;
    /* Of the memref of a to_tensor or a materialize_in_destination. */
    uint32_t previous_access, next_write;
} step;

static step *step_of(const tuff_lifetimes *l, const tuff_op *op)
{
    return tuff_map_get(&l->steps, op);
}

uint32_t tuff_position_in_block(const tuff_lifetimes *l, const tuff_op *op)
{
    const step *s = step_of(l, op);
    return s ? s->position : 0;
}

tuff_values tuff_tensors_read_by(const tuff_lifetimes *l, const tuff_op *op)
{
    return TUFF_VALUES_IN(step_of(l, op)->tensors);
}

tuff_tensor_life *tuff_tensor_life_of(tuff_lifetimes *l, const tuff_block *block,
                                      const tuff_value *tensor)
{
    tuff_tensor_life *life = tuff_map_get_pair(&l->lives, block, tensor);
    if (!life) {
        life = TUFF_NEW(l->b->scratch, tuff_tensor_life, 1);
        tuff_map_put_pair(l->b->scratch, &l->lives, block, tensor, life);
    }
    return life;
}

static void add_effects(tuff_lifetimes *l, step *s, const tuff_op *op, const tuff_op *outer)
{
    tuff_arena *scratch = l->b->scratch;
    bool is_idle = tuff_is(op, TUFF_PURE | TUFF_NESTED_EFFECTS);
    bool writes = tuff_is(op, TUFF_WRITES) || !tuff_is(op, TUFF_READS);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *value = tuff_operand(op, i);
        if (tuff_is_tensor(value->type) && !tuff_is_shape_query(op) &&
            !tuff_is_defined_inside(value, outer))
            TUFF_PUSH(scratch, &s->tensors, value);
        if (tuff_is_memref(value->type) && !is_idle)
            TUFF_PUSH(scratch, &s->accesses, ((access){place_of(l, value), writes}));
    }
    if (op->code != TUFF_FUNC_CALL && op->code != TUFF_FUNC_CALL_INDIRECT)
        return;
    TUFF_PUSH(scratch, &s->accesses, ((access){{OTHER_MEMORY}, true}));
    if (op->code != TUFF_FUNC_CALL || tuff_body(tuff_resolve(op, tuff_get(op, TUFF_KEY_CALLEE)), 0))
        TUFF_PUSH(scratch, &s->accesses, ((access){{STATE}, true}));
}

/* The memref that an op turns into a tensor, or stores one in; else NULL. */
static tuff_value *memref_of(const tuff_op *op)
{
    if (op->code == TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
        return tuff_operand(op, TUFF_MATERIALIZE_DESTINATION);
    return op->code == TUFF_BUFFERIZATION_TO_TENSOR ? tuff_operand(op, 0) : NULL;
}

static void list_steps(tuff_lifetimes *l, const tuff_block *block)
{
    record accessed = {0};
    uint32_t position = 0;
    TUFF_EACH_OP (op, block) {
        step *s = TUFF_NEW(l->b->scratch, step, 1);
        tuff_map_put(l->b->scratch, &l->steps, op, s);
        s->position = ++position;
        for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
            add_effects(l, s, inner, op);
        if (memref_of(op))
            s->previous_access = largest(&accessed, place_of(l, memref_of(op)));
        for (uint32_t i = 0; i < s->accesses.count; i++)
            note(l->b->scratch, &accessed, s->accesses.items[i].place, position);
    }
}

static void pass_back(tuff_lifetimes *l, tuff_op *op, const tuff_value *result)
{
    tuff_tensor_life *life = tuff_tensor_life_of(l, op->block, result);
    raise_to(&life->last, tuff_position_in_block(l, op));
    if (tuff_is_tensor_view(op))
        raise_to(&tuff_tensor_life_of(l, op->block, tuff_operand(op, 0))->last, life->last);
    const tuff_value *old = tuff_updated_tensor(result);
    if (old && life->store)
        tuff_tensor_life_of(l, op->block, old)->store = life->store;
}

static void walk_backwards(tuff_lifetimes *l, const tuff_block *block)
{
    record written = {0}; /* positions are inverted, so that the largest is the nearest */
    for (tuff_op *op = block->last; op; op = op->prev) {
        step *s = step_of(l, op);
        if (memref_of(op))
            s->next_write = ~largest(&written, place_of(l, memref_of(op)));
        for (uint32_t i = 0; i < s->accesses.count; i++)
            if (s->accesses.items[i].writes)
                note(l->b->scratch, &written, s->accesses.items[i].place, ~s->position);
        for (uint32_t i = 0; i < s->tensors.count; i++)
            raise_to(&tuff_tensor_life_of(l, block, s->tensors.items[i])->last, s->position);
        if (op->code == TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
            tuff_tensor_life_of(l, block, tuff_operand(op, TUFF_MATERIALIZE_SOURCE))->store = op;
        for (uint32_t i = 0; i < op->result_count; i++)
            if (tuff_is_tensor(op->results[i]->type))
                pass_back(l, op, op->results[i]);
    }
}

static bool can_hold(const tuff_type *memref, const tuff_type *tensor)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (memref->kind != TUFF_TYPE_MEMREF || tensor->kind != TUFF_TYPE_TENSOR || memref->space ||
        !tuff_strides_of(memref, strides, &offset))
        return false;
    for (uint32_t i = 0; i < memref->rank; i++)
        if (memref->sizes[i] != tensor->sizes[i])
            return false;
    return true;
}

/* Whether no other tensor that `op` reads is in `memref` than the one that `result` updates. */
static bool reads_only_updated(tuff_lifetimes *l, const tuff_value *result, tuff_value *memref)
{
    const tuff_value *old = tuff_updated_tensor(result);
    tuff_values read = tuff_tensors_read_by(l, result->op);
    for (uint32_t i = 0; i < read.count; i++) {
        tuff_value *home = tuff_tensor_life_of(l, result->op->block, read.items[i])->home;
        if (old && read.items[i] == old && home == memref && !tuff_is_tensor_view(old->op))
            old = NULL;
        else if (home && may_share_memory(l, home, memref))
            return false;
    }
    return true;
}

/* The memref that the result of a group or of an insertion can be made in; or NULL. */
static tuff_value *destination_of(tuff_lifetimes *l, const tuff_value *result, const record *needed)
{
    const tuff_op *op = result->op;
    const tuff_tensor_life *life = tuff_tensor_life_of(l, op->block, result);
    if (!life->store || !(tuff_is_group(op) || tuff_updated_tensor(result)))
        return NULL;
    const step *store = step_of(l, life->store);
    tuff_value *memref = memref_of(life->store);
    uint32_t now = tuff_position_in_block(l, op),
             needed_until = largest(needed, place_of(l, memref));
    bool is_stored = tuff_operand(life->store, TUFF_MATERIALIZE_SOURCE) == result;
    bool is_late = memref->op && memref->op->block == op->block &&
                   tuff_position_in_block(l, memref->op) >= now;
    if (is_late || !can_hold(memref->type, result->type) || store->previous_access >= now ||
        life->last >= (is_stored ? store->next_write : store->position) || needed_until > now)
        return NULL;
    return needed_until < now || reads_only_updated(l, result, memref) ? memref : NULL;
}

static tuff_value *home_of(tuff_lifetimes *l, const tuff_value *result, const record *needed)
{
    const tuff_op *op = result->op;
    if (tuff_is_tensor_view(op))
        return tuff_tensor_life_of(l, op->block, tuff_operand(op, 0))->home;
    if (op->code != TUFF_BUFFERIZATION_TO_TENSOR)
        return destination_of(l, result, needed);
    bool lasts = tuff_tensor_life_of(l, op->block, result)->last < step_of(l, op)->next_write;
    return lasts && can_hold(memref_of(op)->type, result->type) ? memref_of(op) : NULL;
}

static bool is_fixed(tuff_lifetimes *l, const tuff_value *result)
{
    const tuff_op *op = result->op;
    if (op->code == TUFF_BUFFERIZATION_TO_TENSOR)
        return tuff_tensor_life_of(l, op->block, result)->home &&
               tuff_made_by(memref_of(op), TUFF_MEMREF_GET_GLOBAL) &&
               !memref_of(op)->type->layout && place_of(l, memref_of(op)).class == NEVER_WRITTEN;
    bool all_are = tuff_runs_one_region_once(op) && !tuff_is_group(op);
    for (uint32_t i = 0; i < op->region_count && all_are; i++) {
        const tuff_value *yielded = tuff_operand(tuff_body(op, i)->last, result->index);
        all_are = tuff_tensor_life_of(l, tuff_defining_block(yielded), yielded)->is_fixed;
    }
    return all_are;
}

static void study_regions(tuff_lifetimes *l, const tuff_op *owner);

static void walk_forwards(tuff_lifetimes *l, const tuff_block *block)
{
    record needed = {0};
    TUFF_EACH_OP (op, block) {
        if (!tuff_is_group(op))
            study_regions(l, op);
        for (uint32_t i = 0; i < op->result_count; i++) {
            if (!tuff_is_tensor(op->results[i]->type))
                continue;
            tuff_tensor_life *life = tuff_tensor_life_of(l, block, op->results[i]);
            life->home = home_of(l, op->results[i], &needed);
            life->is_fixed = is_fixed(l, op->results[i]);
            if (life->home)
                note(l->b->scratch, &needed, place_of(l, life->home), life->last);
        }
    }
}

static void study_regions(tuff_lifetimes *l, const tuff_op *owner)
{
    for (uint32_t i = 0; i < owner->region_count; i++) {
        TUFF_EACH_BLOCK (block, &owner->regions[i]) {
            list_steps(l, block);
            walk_backwards(l, block);
            walk_forwards(l, block);
        }
    }
}

tuff_lifetimes tuff_find_lifetimes(tuff_builder *b, const tuff_globals *globals, tuff_op *function)
{
    tuff_lifetimes l = {b, globals, tuff_get_named(function, TUFF_INITIALIZER_ATTR) != NULL};
    const tuff_block *entry = tuff_body(function, 0);
    for (uint32_t i = 0; i < entry->argument_count; i++)
        tuff_tensor_life_of(&l, entry, entry->arguments[i])->is_fixed = true;
    study_regions(&l, function);
    return l;
}
