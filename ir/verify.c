/* The verifier. One walk checks the structure of everything, and then each op's own rules run.
 *
 * The walk takes a region's blocks in the preorder of their dominator tree, and keeps the values
 * that dominate the op at hand on a stack. So a use is right exactly if its value is on the stack,
 * above the nearest isolated op.
 *
 * After an error it goes on with the next op. Rules rest on what has been checked before them, so
 * none runs for an op that holds a faulty one, lies in one, or computes from one. */
#include "ir/verify.h"

#include "ir/dominance.h"
#include "ir/value_stack.h"

typedef struct verifier {
    tuff_module *module;
    tuff_arena *arena;
    const tuff_op *root;
    tuff_value_stack visible;
    uint32_t floor; /* of the values that the nearest isolated op lets through */
    uint32_t depth;
    TUFF_LIST(const tuff_op *) with_rules;
    uint32_t next_rule;
    tuff_map faulty, holders; /* the ops that failed or compute from one; the ops around them */
    bool lacks_symbol;        /* one of those may be a symbol that others refer to */
} verifier;

const tuff_op_info tuff_lost_op = {TUFF_FOREIGN, .name = "tuff.lost", .shape = &tuff_open_shape};

static void check_op(verifier *v, const tuff_op *op);
static void check_regions(verifier *v, const tuff_op *op);

static bool is_unknown(const tuff_op *op)
{
    return op->code == TUFF_FOREIGN && op->info->shape == &tuff_open_shape && !op->info->traits;
}

static _Noreturn void reject_use(verifier *v, const tuff_op *op, uint32_t i, const char *fault)
{
    const tuff_value *value = tuff_operand(op, i);
    tuff_location definition = value->op ? value->op->location : (tuff_location){value->name};
    tuff_report_at(v->module, TUFF_SEVERITY_ERROR, op->location, "'%s' op operand #%u %s",
                   op->info->name, i, fault);
    if (definition.position != 0 || definition.origin)
        tuff_report_at(v->module, TUFF_SEVERITY_NOTE, definition, "defined here");
    tuff_stop(v->module, TUFF_INVALID);
}

/* When only part of a module is checked, what lies around that part is taken on trust. */
static bool is_from_around(const verifier *v, const tuff_op *op, const tuff_value *value)
{
    return tuff_defining_block(value) && v->floor == 0 &&
           (op == v->root || !tuff_is(v->root, TUFF_ISOLATED)) &&
           !tuff_is_defined_inside(value, v->root);
}

static void check_operands(verifier *v, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_use *use = &op->operands[i];
        if (use->user != op || !use->link || *use->link != use)
            reject_use(v, op, i, "is not in its value's list of uses");
        if (!tuff_is_stacked(&v->visible, use->value)) {
            if (v->module->status != TUFF_OK && !tuff_defining_block(use->value))
                tuff_stop(v->module, TUFF_INVALID); /* the parser has said that it is undefined */
            if (!is_from_around(v, op, use->value))
                reject_use(v, op, i, "does not dominate this use");
        } else if (use->value->id < v->floor) {
            reject_use(v, op, i, "is defined outside the function or module that uses it");
        }
    }
}

static inline void define(verifier *v, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++)
        tuff_push_value(v->arena, &v->visible, values.items[i], 0);
}

/* Ends the scope of the values above `height`. By now their users are in the cache. */
static void undefine(verifier *v, uint32_t height)
{
    for (uint32_t i = height; i < v->visible.count && v->module->status == TUFF_OK; i++) {
        const tuff_value *value = v->visible.items[i].value;
        TUFF_EACH_USE (use, value)
            if (use->value != value || !use->user->block)
                tuff_invalid(v->module, value->op ? value->op : value->block->region->op,
                             "has a value that a lost op still uses");
    }
    tuff_pop_values(&v->visible, height);
}

static void check_ending(verifier *v, const tuff_op *owner, const tuff_block *block)
{
    const tuff_op *last = block->last;
    bool may_lack = tuff_is(owner, TUFF_NO_TERMINATOR) ||
                    (owner->code == TUFF_FOREIGN && block->region->first == block->region->last);
    if (!last && !may_lack)
        tuff_invalid(v->module, owner, "has an empty block, which needs a terminator");
    if (!last)
        return;
    if (!may_lack && !tuff_is(last, TUFF_TERMINATOR) && !is_unknown(last))
        tuff_invalid(v->module, last, "ends its block, but is not a terminator");
    for (uint32_t i = 0; i < last->successor_count; i++) {
        if (last->rare->successors[i]->region != block->region)
            tuff_invalid(v->module, last, "branches to a block of another region");
        if (last->rare->successors[i] == block->region->first)
            tuff_invalid(v->module, last, "branches to the entry block");
    }
}

static TUFF_RARE void note_fault(verifier *v, const tuff_op *op)
{
    for (const tuff_op *around = op; (around = tuff_parent(around));)
        tuff_map_put(v->arena, &v->holders, around, v);
    TUFF_LIST(const tuff_op *) pending = {0};
    tuff_map_put(v->arena, &v->faulty, op, v);
    TUFF_PUSH(v->arena, &pending, op);
    while (pending.count > 0) {
        tuff_values results = tuff_results(pending.items[--pending.count]);
        for (uint32_t i = 0; i < results.count; i++)
            TUFF_EACH_USE (use, results.items[i])
                if (!tuff_map_get(&v->faulty, use->user)) {
                    tuff_map_put(v->arena, &v->faulty, use->user, v);
                    TUFF_PUSH(v->arena, &pending, use->user);
                }
    }
}

typedef struct progress {
    verifier *v;
    const tuff_block *block;
    const tuff_op *op; /* at hand */
    uint32_t height;   /* of the stack before it */
} progress;

static void check_ops(void *data)
{
    progress *at = data;
    verifier *v = at->v;
    for (const tuff_op *op = at->op; op; op = at->op = tuff_next_op(op)) {
        at->height = v->visible.count;
        if (op->info == &tuff_lost_op)
            tuff_stop(v->module, TUFF_INVALID);
        if (op->block != at->block || (op->next ? op->next->prev : at->block->last) != op)
            tuff_invalid(v->module, op, "is not linked into its block");
        if (op->next && (tuff_is(op, TUFF_TERMINATOR) || op->successor_count > 0) &&
            op->next->info != &tuff_lost_op)
            tuff_invalid(v->module, op, "must be the last op of its block");
        check_op(v, op);
        define(v, tuff_results(op));
    }
}

static void check_inside(void *data)
{
    const progress *at = data;
    check_regions(at->v, at->op);
}

static void check_block(verifier *v, const tuff_op *owner, const tuff_block *block)
{
    define(v, tuff_arguments(block));
    uint32_t floor = v->floor, depth = v->depth;
    for (progress at = {v, block, block->first}; !tuff_recover(v->module, check_ops, &at);
         at.op = at.op->next) {
        v->lacks_symbol |= tuff_is(owner, TUFF_SYMBOL_TABLE) || tuff_is(at.op, TUFF_SYMBOL);
        note_fault(v, at.op);
        if (v->depth == depth) /* its regions were not reached, and may have errors of their own */
            tuff_recover(v->module, check_inside, &at);
        v->floor = floor;
        v->depth = depth;
        tuff_pop_values(&v->visible, at.height);
        define(v, tuff_results(at.op));
    }
}

static void define_all(verifier *v, const tuff_block *block)
{
    define(v, tuff_arguments(block));
    TUFF_EACH_OP (op, block)
        define(v, tuff_results(op));
}

/* Where dominance means nothing, any value of the region may be used. */
static void check_unordered(verifier *v, const tuff_region *region, const tuff_dominance *tree)
{
    TUFF_EACH_BLOCK (block, region)
        define_all(v, block);
    TUFF_EACH_BLOCK (block, region)
        if (!tree || !tuff_is_reachable(tree, block))
            check_block(v, region->op, block);
}

static void check_graph(verifier *v, const tuff_region *region)
{
    tuff_dominance tree = tuff_dominance_of(v->arena, region);
    uint32_t count = tuff_number_blocks(region), outside = v->visible.count;
    const tuff_block **preorder = TUFF_NEW(v->arena, const tuff_block *, tree.order.count);
    uint32_t *height_after = TUFF_NEW(v->arena, uint32_t, count);
    for (uint32_t i = 0; i < tree.order.count; i++)
        preorder[tree.nodes[tree.order.items[i]->number].first] = tree.order.items[i];
    for (uint32_t i = 0; i < tree.order.count; i++) {
        const tuff_block *block = preorder[i], *parent = tree.nodes[block->number].parent;
        undefine(v, parent ? height_after[parent->number] : outside);
        check_block(v, region->op, block);
        height_after[block->number] = v->visible.count;
    }
    undefine(v, outside);
    if (tree.order.count < count)
        check_unordered(v, region, &tree);
}

static void check_region(verifier *v, const tuff_op *op, const tuff_region *region)
{
    uint32_t outside = v->visible.count;
    bool has_one_block = region->first == region->last;
    if (!has_one_block && tuff_is(op, TUFF_SINGLE_BLOCK))
        tuff_invalid(v->module, op, "can have only one block in a region");
    TUFF_EACH_BLOCK (block, region)
        check_ending(v, op, block);
    if (!has_one_block)
        check_graph(v, region);
    else if (is_unknown(op))
        check_unordered(v, region, NULL);
    else if (region->first)
        check_block(v, op, region->first);
    undefine(v, outside);
}

static void check_regions(verifier *v, const tuff_op *op)
{
    if (v->depth++ > TUFF_MAX_NESTING)
        tuff_unsupported(v->module, op, "is nested more than %d deep", TUFF_MAX_NESTING);
    uint32_t floor = v->floor;
    if (tuff_is(op, TUFF_ISOLATED))
        v->floor = v->visible.count;
    for (uint32_t i = 0; i < op->region_count; i++)
        check_region(v, op, &op->regions[i]);
    v->floor = floor;
    v->depth--;
}

static bool any_is_symbol(const tuff_attr *const *attrs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (attrs[i] && attrs[i]->kind == TUFF_ATTR_SYMBOL)
            return true;
    return false;
}

static bool may_look_elsewhere(const tuff_op *op)
{
    return op->code == TUFF_FOREIGN || any_is_symbol(op->slots, op->slot_count) ||
           (op->extra && any_is_symbol(op->extra->items, op->extra->count));
}

static TUFF_RARE bool rests_on_fault(const verifier *v, const tuff_op *op)
{
    if (tuff_map_get(&v->holders, op) || (v->lacks_symbol && may_look_elsewhere(op)))
        return true;
    while (op && !tuff_map_get(&v->faulty, op))
        op = tuff_parent(op);
    return op != NULL;
}

static void apply_next_rules(void *data)
{
    verifier *v = data;
    for (; v->next_rule < v->with_rules.count; v->next_rule++) {
        const tuff_op *op = v->with_rules.items[v->next_rule];
        if (v->faulty.count == 0 || !rests_on_fault(v, op))
            op->info->shape->verify(v->module, op);
    }
}

static void apply_rules(verifier *v, uint32_t first)
{
    for (v->next_rule = first; !tuff_recover(v->module, apply_next_rules, v); v->next_rule++)
        note_fault(v, v->with_rules.items[v->next_rule]);
    v->with_rules.count = first;
}

/* Runs the rules of a function's ops while those are in the cache, unless one has to wait until
 * the rest of the module has its shape. */
static void apply_rules_early(verifier *v, uint32_t first)
{
    const tuff_op **ops = v->with_rules.items;
    for (uint32_t i = first; i < v->with_rules.count; i++)
        if (may_look_elsewhere(ops[i]))
            return;
    apply_rules(v, first);
}

static void check_op(verifier *v, const tuff_op *op)
{
    uint32_t first_rule = v->with_rules.count;
    check_operands(v, op);
    tuff_verify_shape(v->module, op);
    if (op->info->shape->verify)
        TUFF_PUSH(v->arena, &v->with_rules, op);
    if (op->region_count == 0)
        return;
    check_regions(v, op);
    if (tuff_is(op, TUFF_FUNCTION))
        apply_rules_early(v, first_rule);
}

void tuff_verify(tuff_module *module, const tuff_op *op)
{
    verifier v = {.module = module, .arena = &module->scratch, .root = op};
    tuff_arena_mark start = tuff_arena_save(v.arena);
    check_op(&v, op);
    apply_rules(&v, 0);
    if (v.faulty.count > 0)
        tuff_stop(module, TUFF_INVALID);
    tuff_arena_restore(v.arena, start);
}
