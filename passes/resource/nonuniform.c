/* Makes every index into an array of descriptors legal for the target.
 *
 *   %p = spirv.AccessChain %table[%i, ...]   ->   scf.for %k = 0 to N {
 *   %v = spirv.Load %p                              scf.if %k == %i {
 *                                                     %p = spirv.AccessChain %table[%k, ...]
 *                                                     %v = spirv.Load %p
 *
 * Needs bindings to be assigned. A *choice* is an access chain whose first index picks a
 * descriptor, and an *access* is an op that uses what a choice leads to. An index that the target
 * takes as it is stays. Any other is marked NonUniform, or its accesses move into a *section* in
 * which it is uniform, and which each thread runs exactly once:
 *
 *   waterfall  do { f = BroadcastFirst(i); if (f == i) access(table[f]); } while (f != i)
 *   counted    for (k = 0; k < N; k++) if (k == i) access(table[k]);
 *   switch     switch (i) { case 0: access(table[0]); ... }
 *
 * The waterfall follows LLPC's steps: trace each index to its source, share equal sources, and
 * redo the way from there to the descriptor inside the loop. The walk goes on into a new section,
 * where the choices that were dealt with are settled, so it ends. */
#include "passes/resource/nonuniform.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv.h"
#include "ir/kernel/descriptor.h"
#include "passes/analysis/uniformity.h"
#include "passes/pass.h"
#include "support/capability.h"

#include <string.h>

/* An access with several choices takes the last strategy here first: a switch copies its section,
 * and a copy of a settled choice would not be known as one. */
typedef enum strategy { PLAIN, NATIVE, WATERFALL, COUNTED, SWITCH, STRATEGY_COUNT } strategy;

const char *const tuff_nonuniform_strategies[STRATEGY_COUNT + 1] = {"auto", "native", "waterfall",
                                                                    "counted", "switch"};

enum {
    MAX_CHOICES = 2,     /* of one access: an image and a sampler */
    MAX_TRACE = 6,       /* the ops from a key to an index */
    MAX_GAP = 24,        /* the ops between two accesses that share a section */
    MAX_COPIED_LOOP = 64 /* the ops of a loop that a switch may copy */
};

typedef struct lowering {
    tuff_builder *b;
    tuff_uniformities uniformities;
    tuff_uniformity plain_level; /* the weakest that dynamic indexing takes */
    strategy forced;
    tuff_map settled;
} lowering;

typedef struct choices {
    tuff_op *items[MAX_CHOICES];
    uint32_t count;
} choices;

typedef struct section {
    strategy how;
    tuff_value *keys[MAX_CHOICES]; /* the values that it makes uniform */
    uint32_t key_count;
    uint32_t length;          /* of the array, for a counted loop or a switch */
    tuff_op_list ops;         /* in order, and in one block */
    tuff_map members;         /* the same, as a set */
    tuff_value_list escaping; /* their results that are used after it */
    bool has_effects;         /* so far, as ops are gathered */
} section;

static bool is_handle(const tuff_value *value)
{
    return tuff_is_handle(value->type);
}

static bool makes_handle(const tuff_op *op)
{
    return op->result_count == 1 && is_handle(tuff_result(op));
}

/* The choice behind a handle; for an image with its sampler, behind the image. NULL if none is. */
static tuff_op *choice_behind(const tuff_value *handle)
{
    while (is_handle(handle) && handle->op && handle->op->operand_count != 0) {
        if (tuff_indexed_descriptors(handle->op))
            return handle->op;
        handle = tuff_operand(handle->op, 0);
    }
    return NULL;
}

/* Every access takes its handle first. */
static choices choices_of(const tuff_op *op)
{
    choices found = {0};
    if (op->operand_count == 0 || makes_handle(op) || op->region_count != 0 ||
        tuff_is(op, TUFF_TERMINATOR))
        return found;
    const tuff_value *handle = tuff_operand(op, 0);
    const tuff_op *pair = tuff_made_by(handle, TUFF_SPIRV_SAMPLED_IMAGE);
    tuff_op *behind[] = {choice_behind(handle), pair ? choice_behind(tuff_operand(pair, 1)) : NULL};
    for (uint32_t i = 0; i < MAX_CHOICES; i++)
        if (behind[i])
            found.items[found.count++] = behind[i];
    return found;
}

static bool has_capability(const lowering *l, SpvCapability capability)
{
    return tuff_target_has(l->b->target, tuff_capability_find(l->b->target, capability)->feature);
}

static bool is_uniform(const lowering *l, const tuff_value *value)
{
    return tuff_uniformity_of(&l->uniformities, value) <= l->plain_level;
}

static void require_capability(const lowering *l, const tuff_op *choice, SpvCapability capability,
                               const char *what)
{
    if (!has_capability(l, capability))
        tuff_lacks(l->b->module, choice,
                   tuff_feature_name(tuff_capability_find(l->b->target, capability)->feature),
                   what);
}

static void require_strategy(const lowering *l, const tuff_op *choice, strategy how)
{
    const tuff_descriptor_kind *kind = tuff_indexed_descriptors(choice);
    const char *what = tuff_format(l->b->scratch, "the %s strategy on %s",
                                   tuff_nonuniform_strategies[how], kind->name);
    if (how != SWITCH)
        require_capability(l, choice, kind->dynamic_indexing, what);
    if (how == NATIVE)
        require_capability(l, choice, kind->non_uniform_indexing, what);
    if (how == WATERFALL) {
        TUFF_REQUIRE(l->b, choice, subgroupBallot, what);
        tuff_require(l->b, choice, l->plain_level == TUFF_SUBGROUP_UNIFORM,
                     "a minSubgroupSize above 1", what);
    }
}

static strategy strategy_for(const lowering *l, const tuff_op *choice)
{
    const tuff_descriptor_kind *kind = tuff_indexed_descriptors(choice);
    const tuff_value *index = tuff_operand(choice, 1);
    if (tuff_constant_of(index) || tuff_made_by(index, TUFF_SPIRV_CONSTANT) ||
        tuff_map_get(&l->settled, choice))
        return PLAIN;
    bool is_dynamic = has_capability(l, kind->dynamic_indexing);
    if (is_uniform(l, index))
        return is_dynamic ? PLAIN : SWITCH;
    if (l->forced != PLAIN) {
        require_strategy(l, choice, l->forced);
        return l->forced;
    }
    if (!is_dynamic)
        return SWITCH;
    if (has_capability(l, kind->non_uniform_indexing))
        return NATIVE;
    return l->b->target->subgroupBallot && l->plain_level == TUFF_SUBGROUP_UNIFORM ? WATERFALL
                                                                                   : COUNTED;
}

/* The strategy that the op needs next, and the choices that need it. */
static strategy next_strategy(const lowering *l, const tuff_op *op, choices *needing)
{
    choices all = choices_of(op);
    strategy next = PLAIN;
    for (uint32_t i = 0; i < all.count; i++) {
        strategy how = strategy_for(l, all.items[i]);
        if (how > next)
            needing->count = 0;
        if (how >= next) {
            next = how;
            needing->items[needing->count++] = all.items[i];
        }
    }
    return next;
}

static bool is_invariant(const tuff_op *choice, const tuff_op *loop)
{
    return !tuff_is_defined_inside(tuff_operand(choice, 1), loop);
}

/* A section around a whole loop runs once for each index, and not once in each iteration. This is
 * next_strategy for the first access in the loop whose indices do not change in it. */
static strategy strategy_around(const lowering *l, const tuff_op *loop, choices *needing)
{
    strategy found = PLAIN;
    uint32_t size = 0;
    TUFF_EACH_NESTED_OP (op, loop) {
        if (tuff_is(op, TUFF_CONVERGENT))
            return PLAIN;
        size++;
        if (found != PLAIN)
            continue;
        needing->count = 0;
        strategy how = next_strategy(l, op, needing);
        if (how > NATIVE && is_invariant(needing->items[0], loop) &&
            is_invariant(needing->items[needing->count - 1], loop))
            found = how;
    }
    return found == SWITCH && size > MAX_COPIED_LOOP ? PLAIN : found;
}

/* Marks each handle between the choice and the access, the last above all. */
static bool mark_non_uniform(lowering *l, const tuff_op *op, const tuff_op *choice)
{
    bool leads_there = op == choice;
    for (uint32_t i = 0; op != choice && i < op->operand_count; i++) {
        const tuff_value *operand = tuff_operand(op, i);
        if (is_handle(operand) && operand->op && mark_non_uniform(l, operand->op, choice)) {
            tuff_set_named(l->b->module, operand->op, TUFF_NON_UNIFORM, tuff_unit_attr(l->b->ctx));
            leads_there = true;
        }
    }
    return leads_there;
}

/* Steps back through ops that keep different values different, so that the loop runs no more often
 * for it, and indices such as i and i + 1 meet in one source. */
static tuff_value *source_of(const lowering *l, tuff_value *index)
{
    for (int step = 0; step < MAX_TRACE && index->op; step++) {
        const tuff_op *op = index->op;
        tuff_value *earlier = NULL;
        if (op->code == TUFF_ARITH_INDEX_CAST || op->code == TUFF_ARITH_INDEX_CASTUI)
            earlier = tuff_operand(op, 0);
        else if (op->code == TUFF_ARITH_ADDI || op->code == TUFF_ARITH_SUBI ||
                 op->code == TUFF_ARITH_XORI || op->code == TUFF_ARITH_MULI ||
                 op->code == TUFF_ARITH_SHLI)
            for (uint32_t i = 0; i < 2; i++)
                if (is_uniform(l, tuff_operand(op, i)))
                    earlier = tuff_operand(op, 1 - i);
        bool is_word =
            earlier && (earlier->type->kind == TUFF_TYPE_INDEX ? l->b->module->device_index_bits
                                                               : earlier->type->width) == 32;
        if (!is_word)
            break;
        index = earlier;
    }
    return index;
}

static bool is_key(const section *s, const tuff_value *value)
{
    return value == s->keys[0] || value == s->keys[1];
}

/* Whether the value would be uniform if the keys were. */
static bool follows_from_keys(const lowering *l, const section *s, const tuff_value *value,
                              int depth)
{
    if (is_key(s, value) || is_uniform(l, value))
        return true;
    const tuff_op *op = value->op;
    if (depth == 0 || !op || !tuff_is(op, TUFF_LANEWISE) || op->result_count != 1)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!follows_from_keys(l, s, tuff_operand(op, i), depth - 1))
            return false;
    return true;
}

static uint32_t array_length(const tuff_op *choice)
{
    return tuff_operand(choice, 0)->type->element->length;
}

static bool covers(const lowering *l, const section *s, const tuff_op *choice)
{
    const tuff_value *index = tuff_operand(choice, 1);
    if (s->how == WATERFALL)
        return follows_from_keys(l, s, index, MAX_TRACE);
    return is_key(s, index) && array_length(choice) == s->length;
}

static bool is_covered_choice(const lowering *l, const section *s, const tuff_op *op)
{
    return tuff_indexed_descriptors(op) && strategy_for(l, op) == s->how && covers(l, s, op);
}

static void settle(lowering *l, tuff_op *choice)
{
    tuff_map_put(l->b->scratch, &l->settled, choice, choice);
}

static void pick_keys(const lowering *l, section *s, const choices *needing)
{
    const tuff_op *first = needing->items[0], *last = needing->items[needing->count - 1];
    s->key_count = 1;
    s->length = array_length(first);
    s->keys[0] =
        s->how == WATERFALL ? source_of(l, tuff_operand(first, 1)) : tuff_operand(first, 1);
    if (s->how != WATERFALL || covers(l, s, last))
        return;
    tuff_value *first_key = s->keys[0];
    s->keys[0] = source_of(l, tuff_operand(last, 1));
    if (!covers(l, s, first))
        s->keys[s->key_count++] = first_key;
}

static void add_member(lowering *l, section *s, tuff_op *op)
{
    TUFF_PUSH(l->b->scratch, &s->ops, op);
    tuff_map_put(l->b->scratch, &s->members, op, op);
    s->has_effects |= !tuff_is_removable(op);
}

/* Whether the op could as well run before the section. */
static bool can_go_first(const section *s, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_operand(op, i)->op && tuff_map_get(&s->members, tuff_operand(op, i)->op))
            return false;
    if (op->code != TUFF_SPIRV_LOAD)
        return tuff_is(op, TUFF_PURE);
    if (!s->has_effects && !tuff_get(op, TUFF_KEY_MEMORY_ACCESS))
        return true;
    const tuff_op *global = tuff_global_behind(tuff_operand(op, 0));
    return makes_handle(op) || tuff_operand(op, 0)->type->variant == SpvStorageClassPushConstant ||
           (global && tuff_get_named(global, TUFF_NON_WRITABLE) &&
            !tuff_get_named(global, TUFF_ALIASED));
}

/* Takes in the later accesses that the keys cover, with what must stay between them. */
static void gather(lowering *l, section *s, tuff_op *first)
{
    add_member(l, s, first);
    if (tuff_is(first, TUFF_CONVERGENT) || first->region_count != 0)
        return;
    uint32_t kept = 1, gap = 0;
    for (tuff_op *op = first->next, *next; gap < MAX_GAP; op = next, gap++) {
        next = op->next;
        if (tuff_is(op, TUFF_TERMINATOR | TUFF_CONVERGENT) || op->region_count != 0)
            break;
        choices needing = {0};
        strategy how = next_strategy(l, op, &needing);
        if (how == s->how && needing.count > 0 && covers(l, s, needing.items[0]) &&
            covers(l, s, needing.items[needing.count - 1])) {
            add_member(l, s, op);
            kept = s->ops.count;
            gap = 0;
        } else if (how == PLAIN && can_go_first(s, op)) {
            tuff_place_op(l->b->module, op, first->block, first);
        } else if (how == PLAIN && (!makes_handle(op) ||
                                    (tuff_has_one_use(tuff_result(op)) &&
                                     tuff_result(op)->uses->user == next && !makes_handle(next)))) {
            add_member(l, s, op);
        } else {
            break;
        }
    }
    while (s->ops.count > kept)
        tuff_map_put(l->b->scratch, &s->members, s->ops.items[--s->ops.count], NULL);
}

static void find_escaping(lowering *l, section *s)
{
    for (uint32_t i = 0; i < s->ops.count; i++)
        for (uint32_t k = 0; k < s->ops.items[i]->result_count; k++) {
            tuff_value *result = s->ops.items[i]->results[k];
            const tuff_use *use = result->uses;
            while (use && tuff_map_get(&s->members, use->user))
                use = use->next;
            if (use)
                TUFF_PUSH(l->b->scratch, &s->escaping, result);
        }
}

/* One copy of a section, in which the keys have stand-ins. */
typedef struct instance {
    tuff_map copies; /* of the section's own values */
    tuff_map redone; /* an index or a handle to the same, made from the stand-ins */
} instance;

/* A copy of `value`'s op at the cursor, with other operands. */
static tuff_value *remake(lowering *l, instance *in, tuff_value *value, tuff_value *const *operands)
{
    tuff_map unused = {0};
    tuff_op *copy = tuff_insert(l->b, tuff_clone_op(l->b->module, value->op, &unused));
    for (uint32_t i = 0; i < copy->operand_count; i++)
        tuff_set_operand(copy, i, operands[i]);
    tuff_map_put(l->b->scratch, &in->redone, value, tuff_result(copy));
    return tuff_result(copy);
}

static tuff_value *redo_index(lowering *l, instance *in, tuff_value *value)
{
    tuff_value *known = tuff_map_get(&in->redone, value);
    if (known || is_uniform(l, value))
        return known ? known : tuff_mapped(&in->copies, value);
    tuff_value **operands = TUFF_NEW(l->b->scratch, tuff_value *, value->op->operand_count);
    for (uint32_t i = 0; i < value->op->operand_count; i++)
        operands[i] = redo_index(l, in, tuff_operand(value->op, i));
    return remake(l, in, value, operands);
}

/* A handle that comes from no covered choice, such as a uniform sampler, stays where it is. */
static tuff_value *redo_handle(lowering *l, const section *s, instance *in, tuff_value *value)
{
    tuff_value *known = tuff_map_get(&in->redone, value);
    const tuff_op *op = value->op;
    if (known || !op || !is_handle(value) || op->region_count != 0)
        return known ? known : tuff_mapped(&in->copies, value);
    bool is_covered = is_covered_choice(l, s, op);
    bool differs = false;
    tuff_value **operands = TUFF_NEW(l->b->scratch, tuff_value *, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *old = tuff_operand(op, i);
        operands[i] = is_covered && i == 1 ? redo_index(l, in, old) : redo_handle(l, s, in, old);
        differs |= operands[i] != old;
    }
    if (!differs && !tuff_map_get(&s->members, op))
        return value;
    tuff_value *handle = remake(l, in, value, operands);
    if (is_covered || tuff_map_get(&l->settled, op))
        settle(l, handle->op);
    return handle;
}

static void copy_uniformities(lowering *l, tuff_values from, tuff_values to)
{
    for (uint32_t i = 0; i < from.count; i++)
        tuff_copy_uniformity(l->b, &l->uniformities, from.items[i], to.items[i]);
}

/* With the cursor before the copy of a member, makes it and all inside it use the stand-ins. */
static void redirect(lowering *l, const section *s, instance *in, const tuff_op *member,
                     tuff_op *root)
{
    tuff_op *copy = root;
    for (const tuff_op *op = member; op; op = tuff_walk_into(op, member)) {
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *operand = tuff_operand(op, i);
            if (is_handle(operand) && !tuff_is_defined_inside(operand, member))
                tuff_set_operand(copy, i, redo_handle(l, s, in, operand));
        }
        if (is_covered_choice(l, s, op) && is_invariant(op, member)) {
            tuff_set_operand(copy, 1, redo_index(l, in, tuff_operand(op, 1)));
            settle(l, copy);
        } else if (tuff_map_get(&l->settled, op)) {
            settle(l, copy);
        }
        copy_uniformities(l, tuff_results(op), tuff_results(copy));
        for (uint32_t i = 0; i < op->region_count; i++)
            if (tuff_body(op, i))
                copy_uniformities(l, tuff_arguments(tuff_body(op, i)),
                                  tuff_arguments(tuff_body(copy, i)));
        copy = tuff_walk_into(copy, root);
    }
}

/* Returns what stands for the escaping values in this copy. */
static tuff_values instantiate(lowering *l, const section *s, tuff_value *const *stand_ins)
{
    tuff_builder *b = l->b;
    instance in = {0};
    for (uint32_t i = 0; i < s->key_count; i++)
        tuff_map_put(b->scratch, &in.redone, s->keys[i], stand_ins[i]);
    for (uint32_t i = 0; i < s->ops.count; i++) {
        const tuff_op *op = s->ops.items[i];
        if (makes_handle(op))
            continue; /* its user makes it again */
        tuff_op *copy = tuff_clone_op(b->module, op, &in.copies);
        redirect(l, s, &in, op, copy);
        tuff_insert(b, copy);
    }
    tuff_value **results = TUFF_NEW(b->scratch, tuff_value *, s->escaping.count);
    for (uint32_t i = 0; i < s->escaping.count; i++)
        results[i] = tuff_mapped(&in.copies, s->escaping.items[i]);
    return (tuff_values){results, s->escaping.count};
}

static tuff_values placeholders_for(tuff_builder *b, const section *s)
{
    tuff_value **values = TUFF_NEW(b->scratch, tuff_value *, s->escaping.count);
    for (uint32_t i = 0; i < s->escaping.count; i++)
        values[i] = tuff_poison(b, s->escaping.items[i]->type);
    return (tuff_values){values, s->escaping.count};
}

static tuff_values instantiate_if(lowering *l, const section *s, tuff_value *condition,
                                  tuff_value *const *stand_ins, tuff_values otherwise)
{
    tuff_builder *b = l->b;
    tuff_op *branch = tuff_if_begin(b, condition, tuff_types_of(b->module, otherwise));
    tuff_values results = instantiate(l, s, stand_ins);
    if (results.count != 0)
        tuff_if_else(b, branch, results);
    return tuff_end(b, branch, otherwise);
}

static tuff_values build_waterfall(lowering *l, const section *s)
{
    tuff_builder *b = l->b;
    const tuff_type *word = tuff_scalar_type(b->ctx, TUFF_I32);
    const tuff_attr *first_lane =
        tuff_enum_attr(b->ctx, &tuff_broadcast_type_enum, TUFF_FIRST_ACTIVE_LANE);
    tuff_value *own[MAX_CHOICES], *stand_ins[MAX_CHOICES];
    for (uint32_t i = 0; i < s->key_count; i++)
        own[i] = tuff_resize(b, s->keys[i], word, true);
    tuff_values nothing_yet = placeholders_for(b, s);

    tuff_op *loop = tuff_while_begin(b, TUFF_NO_VALUES, tuff_types_of(b->module, nothing_yet));
    tuff_value *hit = tuff_const_bool(b, true);
    for (uint32_t i = 0; i < s->key_count; i++) {
        tuff_value *first = tuff_compute(
            b, &(tuff_draft){TUFF_GPU_SUBGROUP_BROADCAST, .operands = TUFF_VALUES(own[i]),
                             .results = TUFF_TYPES(word),
                             .attrs = {{TUFF_KEY_BROADCAST_TYPE, first_lane}}});
        tuff_value *matches = tuff_cmpi(b, TUFF_EQ, first, own[i]);
        hit = tuff_binary(b, TUFF_ARITH_ANDI, matches, hit);
        stand_ins[i] = tuff_resize(b, first, s->keys[i]->type, true);
    }
    tuff_values results = instantiate_if(l, s, hit, stand_ins, nothing_yet);
    /* Not through the folder, which would make a second comparison of it. */
    tuff_value *yes = tuff_const_bool(b, true);
    tuff_op *missed =
        tuff_make_plain(b, TUFF_ARITH_XORI, TUFF_VALUES(hit, yes), TUFF_TYPES(hit->type));
    tuff_while_do(b, loop, tuff_result(missed), results);
    return tuff_end(b, loop, TUFF_NO_VALUES);
}

static tuff_values build_counted_loop(lowering *l, const section *s)
{
    tuff_builder *b = l->b;
    tuff_value *zero = tuff_const_i32(b, 0), *one = tuff_const_i32(b, 1);
    tuff_value *length = tuff_const_i32(b, s->length);
    tuff_value *own = tuff_resize(b, s->keys[0], zero->type, true);
    tuff_op *loop = tuff_for_begin(b, zero, length, one, placeholders_for(b, s));
    tuff_values arguments = tuff_arguments(tuff_body(loop, 0));
    tuff_value *hit = tuff_cmpi(b, TUFF_EQ, arguments.items[0], own);
    tuff_value *stand_in = tuff_resize(b, arguments.items[0], s->keys[0]->type, true);
    return tuff_end(b, loop, instantiate_if(l, s, hit, &stand_in, tuff_values_from(arguments, 1)));
}

/* The last element is the default, so an index past the end stays inside the array. */
static tuff_values build_switch(lowering *l, const section *s)
{
    tuff_builder *b = l->b;
    if ((uint64_t)s->length * s->ops.count + b->module->value_count > TUFF_MAX_EXPANDED_OPS)
        tuff_unsupported(b->module, s->ops.items[0],
                         "needs switches over descriptors of more than %d ops; the target would "
                         "have to allow dynamic indexing",
                         TUFF_MAX_EXPANDED_OPS);
    uint32_t last = s->length - 1;
    int64_t *cases = TUFF_NEW(b->scratch, int64_t, last);
    for (uint32_t i = 0; i < last; i++)
        cases[i] = i;
    tuff_value *index = tuff_resize(b, s->keys[0], tuff_scalar_type(b->ctx, TUFF_INDEX), true);
    tuff_op *choice = tuff_switch_begin(b, index, cases, last,
                                        tuff_types_of(b->module, TUFF_VALUES_IN(s->escaping)));
    tuff_value *stand_in = tuff_const_int(b, s->keys[0]->type, last);
    tuff_values results = instantiate(l, s, &stand_in);
    for (uint32_t i = 0; i < last; i++) {
        tuff_switch_case(b, choice, i, results);
        stand_in = tuff_const_int(b, s->keys[0]->type, i);
        results = instantiate(l, s, &stand_in);
    }
    return tuff_end(b, choice, results);
}

static bool lower_access(tuff_builder *b, tuff_op *op, void *data)
{
    lowering *l = data;
    choices needing = {0};
    section s = {tuff_is(op, TUFF_LOOP) ? strategy_around(l, op, &needing)
                                        : next_strategy(l, op, &needing)};
    if (s.how <= NATIVE) {
        for (uint32_t i = 0; s.how == NATIVE && i < needing.count; i++)
            mark_non_uniform(l, op, needing.items[i]);
        return false;
    }
    pick_keys(l, &s, &needing);
    gather(l, &s, op);
    find_escaping(l, &s);
    tuff_before(b, op);
    tuff_values results = s.how == WATERFALL ? build_waterfall(l, &s)
                          : s.how == COUNTED ? build_counted_loop(l, &s)
                                             : build_switch(l, &s);
    copy_uniformities(l, TUFF_VALUES_IN(s.escaping), results);
    for (uint32_t i = 0; i < results.count; i++)
        tuff_replace_uses(s.escaping.items[i], results.items[i]);
    for (uint32_t i = 0; i < s.ops.count; i++)
        tuff_erase_op(s.ops.items[i]);
    return true;
}

static strategy forced_strategy(tuff_builder *b, const tuff_pass_use *use)
{
    const char *name = tuff_pass_option(b, use, "strategy");
    if (!name)
        name = b->module->flags.nonuniform;
    for (int how = 0; how < STRATEGY_COUNT; how++)
        if (!name || strcmp(name, tuff_nonuniform_strategies[how]) == 0)
            return (strategy)how;
    tuff_fail_at(b->module, TUFF_INVALID, (tuff_location){0},
                 "unknown strategy '%s'; it is one of auto, native, waterfall, counted and switch",
                 name);
}

static bool indexes_descriptors(const tuff_op *kernel)
{
    TUFF_EACH_NESTED_OP (op, kernel)
        if (op->code == TUFF_SPIRV_ACCESS_CHAIN && tuff_indexed_descriptors(op))
            return true;
    return false;
}

static void lower_nonuniform_access(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    lowering l = {b, .forced = forced_strategy(b, use)};
    if (!indexes_descriptors(kernel))
        return;
    l.uniformities = tuff_analyze_uniformity(b, kernel);
    bool has_subgroups = b->target->subgroupBasic && tuff_target_least_subgroup(b->target) > 1;
    l.plain_level = has_subgroups ? TUFF_SUBGROUP_UNIFORM : TUFF_WORKGROUP_UNIFORM;
    if (tuff_rewrite_all(b, kernel, lower_access, &l))
        tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_lower_nonuniform_access = {
    .name = "lower-nonuniform-access",
    .summary =
        "Make indices into descriptor arrays legal: strategy=native|waterfall|counted|switch",
    .options = "strategy",
    .scope = TUFF_ON_KERNELS,
    .run = lower_nonuniform_access,
};
