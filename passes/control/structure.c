/* Turns reducible branches into scf.if, scf.index_switch and scf.while. No block is copied.
 *
 *     cf.cond_br %c, ^then, ^join(%x)   ->   %r = scf.if %c {
 *   ^then:                                     %y = ...
 *     %y = ...                                 scf.yield %y
 *     cf.br ^join(%y)                        } else { scf.yield %x }
 *   ^join(%r):
 *
 * Blocks are emitted in an order that has every forward edge point ahead. A block with one edge to
 * it goes into the arm of its branch. Any other edge is recorded in values, its target's number and
 * its arguments, and stays in flight until the target comes up. That block runs under a test of the
 * number, unless every edge in flight is one of its own. A loop is an scf.while that repeats while
 * the edge in flight leads to its header. So threads that part at a branch are together again at
 * the block where their paths join, which a barrier there relies on.
 *
 * Past a fixed depth nothing more goes into arms: blocks follow one another, each under its test.
 * A long chain of early exits therefore stays shallow. */
#include "passes/control/control.h"

#include "ir/dialect/cf.h"
#include "passes/analysis/loop_forest.h"

enum { MAX_ARM_DEPTH = 12 };

/* A thread takes one edge at a time, so all blocks share the slots that hold their arguments. */
enum { TARGET_SLOT };

/* The edges that a thread may be taking at some point of the new code. */
typedef struct flight {
    uint32_t edges;
    tuff_value **slots; /* NULL where none of those edges has a value */
} flight;

typedef struct structurer {
    tuff_builder *b;
    tuff_flow_node *nodes;
    uint32_t exit;       /* the number that stands for leaving the region */
    uint32_t **slots_of; /* by number: the slot of each argument */
    tuff_type_list slot_types;
    uint32_t depth, depth_allowed;
} structurer;

typedef TUFF_LIST(tuff_flow_node *) node_list;

static flight emit_sequence(structurer *s, tuff_flow_node *first, bool is_loop_body, flight in);

/* Slots. */

/* The slots of one type, and how many of them the signature at hand has taken. */
typedef struct slot_pool {
    TUFF_LIST(uint32_t) slots;
    uint32_t taken, taken_by;
} slot_pool;

static void assign_slots(structurer *s, tuff_map *pools, uint32_t number, tuff_types types)
{
    tuff_arena *arena = s->b->scratch;
    s->slots_of[number] = TUFF_NEW(arena, uint32_t, types.count);
    for (uint32_t i = 0; i < types.count; i++) {
        slot_pool *pool = tuff_map_get(pools, types.items[i]);
        if (!pool) {
            pool = TUFF_NEW(arena, slot_pool, 1);
            tuff_map_put(arena, pools, types.items[i], pool);
        }
        if (pool->taken_by != number)
            pool->taken = 0;
        pool->taken_by = number;
        if (pool->taken == pool->slots.count) {
            TUFF_PUSH(arena, &pool->slots, s->slot_types.count);
            TUFF_PUSH(arena, &s->slot_types, types.items[i]);
        }
        s->slots_of[number][i] = pool->slots.items[pool->taken++];
    }
}

static flight new_flight(structurer *s, uint32_t edges)
{
    return (flight){edges, TUFF_NEW(s->b->scratch, tuff_value *, s->slot_types.count)};
}

static flight take_edge(structurer *s, uint32_t target, const tuff_op *branch, tuff_span passed)
{
    flight out = new_flight(s, 1);
    out.slots[TARGET_SLOT] = tuff_const_i32(s->b, target);
    for (uint32_t i = 0; i < passed.count; i++)
        out.slots[s->slots_of[target][i]] = tuff_operand(branch, passed.first + i);
    return out;
}

static tuff_value *value_in(structurer *s, flight in, uint32_t slot)
{
    return in.slots[slot] ? in.slots[slot] : tuff_poison(s->b, s->slot_types.items[slot]);
}

static tuff_values arguments_for(structurer *s, uint32_t target, uint32_t count, flight in)
{
    tuff_value **values = TUFF_NEW(s->b->scratch, tuff_value *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = value_in(s, in, s->slots_of[target][i]);
    return (tuff_values){values, count};
}

static tuff_value *leads_to(structurer *s, flight in, const tuff_flow_node *node)
{
    return tuff_cmpi_int(s->b, TUFF_EQ, in.slots[TARGET_SLOT], node->block->number);
}

/* Values that leave a new op. */

/* Makes `value`, from region `source` of `op`, a result. Other arms give poison. */
static tuff_value *pass_out(structurer *s, tuff_op *op, uint32_t source, tuff_value *value)
{
    tuff_builder *b = s->b;
    for (uint32_t i = 0; i < op->region_count; i++) {
        tuff_block *body = tuff_body(op, i);
        tuff_before(b, body->last);
        if (i == source)
            tuff_append_operand(b->module, body->last, value);
        else if (op->code == TUFF_SCF_WHILE)
            tuff_add_argument(b->module, body, value->type);
        else
            tuff_append_operand(b->module, body->last, tuff_poison(b, value->type));
    }
    return tuff_add_result(b->module, op, value->type);
}

static void export_value(structurer *s, tuff_op *op, uint32_t source, tuff_value *value)
{
    tuff_value *result = NULL;
    for (tuff_use *use = value->uses, *next = NULL; use; use = next) {
        next = use->next;
        if (tuff_contains(op, use->user))
            continue;
        if (!result) {
            /* Passing it out adds a use, and may move others. */
            result = pass_out(s, op, source, value);
            next = value->uses;
            continue;
        }
        tuff_set_operand(use->user, tuff_use_index(use), result);
    }
}

/* A block that is still to come may use a value that has gone into `op`. It then runs only after
 * the arm that defines the value, or after a last iteration that does. */
static void finish_op(structurer *s, tuff_op *op)
{
    uint32_t regions = op->code == TUFF_SCF_WHILE ? 1 : op->region_count;
    for (uint32_t i = 0; i < regions; i++) {
        tuff_block *body = tuff_body(op, i);
        for (uint32_t k = 0; k < body->argument_count; k++)
            export_value(s, op, i, body->arguments[k]);
        for (tuff_op *inner = body->first, *next = NULL; inner; inner = next) {
            next = inner->next;
            if (tuff_is(inner, TUFF_CONSTANT) || inner->code == TUFF_FUNC_CONSTANT)
                tuff_place_op(s->b->module, inner, op->block, op);
            else
                for (uint32_t k = 0; k < inner->result_count; k++)
                    export_value(s, op, i, inner->results[k]);
        }
    }
    tuff_after(s->b, op);
    s->depth--;
}

static void start_op(structurer *s, const tuff_op *op)
{
    if (++s->depth > s->depth_allowed)
        tuff_fail_at(s->b->module, TUFF_UNSUPPORTED, op->location,
                     "control flow nests more than %d deep", TUFF_MAX_NESTING);
}

/* Choices: an scf.if or an scf.index_switch. */

static void enter_arm(structurer *s, tuff_op *choice, uint32_t i)
{
    tuff_at_end(s->b, tuff_body(choice, i)
                          ? tuff_body(choice, i)
                          : tuff_new_block(s->b->module, &choice->regions[i], TUFF_NO_TYPES));
}

static tuff_value *join_slot(structurer *s, tuff_op *choice, const flight *arms, uint32_t slot)
{
    tuff_value *only = NULL;
    bool differs = false;
    for (uint32_t i = 0; i < choice->region_count; i++) {
        tuff_value *value = arms[i].slots[slot];
        differs |= value && only && value != only;
        only = value ? value : only;
    }
    if (!only || (!differs && !tuff_is_defined_inside(only, choice)))
        return only;
    for (uint32_t i = 0; i < choice->region_count; i++) {
        tuff_op *yield = tuff_body(choice, i)->last;
        tuff_before(s->b, yield);
        tuff_append_operand(s->b->module, yield, value_in(s, arms[i], slot));
    }
    return tuff_add_result(s->b->module, choice, only->type);
}

static flight join_arms(structurer *s, tuff_op *choice, const flight *arms)
{
    flight out = new_flight(s, 0);
    for (uint32_t i = 0; i < choice->region_count; i++) {
        enter_arm(s, choice, i);
        tuff_make_plain(s->b, TUFF_SCF_YIELD, TUFF_NO_VALUES, TUFF_NO_TYPES);
        out.edges += arms[i].edges;
    }
    for (uint32_t slot = 0; slot < s->slot_types.count; slot++)
        out.slots[slot] = join_slot(s, choice, arms, slot);
    finish_op(s, choice);
    return out;
}

static bool has_repeated_case(tuff_builder *b, const tuff_op *branch)
{
    tuff_map seen = {0};
    for (uint32_t i = 0; i + 1 < branch->successor_count; i++) {
        const tuff_attr *value =
            tuff_int_attr(b->ctx, TUFF_I64, (int64_t)tuff_case_bits(branch, i));
        if (tuff_map_get(&seen, value))
            return true;
        tuff_map_put(b->scratch, &seen, value, &seen);
    }
    return false;
}

static tuff_op *begin_switch(tuff_builder *b, const tuff_op *branch)
{
    tuff_value *flag = tuff_operand(branch, TUFF_BRANCH_SELECTOR);
    uint32_t count = branch->successor_count - 1, width = flag->type->width;
    int64_t *cases = TUFF_NEW(b->scratch, int64_t, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = tuff_sign_extend(tuff_case_bits(branch, i), width);
    if (width <= tuff_index_bits(b->module, b->cursor.block) && !has_repeated_case(b, branch)) {
        tuff_value *index = tuff_resize(b, flag, tuff_scalar_type(b->ctx, TUFF_INDEX), true);
        return tuff_switch_begin(b, index, cases, count, TUFF_NO_TYPES);
    }

    /* An index cannot tell the cases apart, so switch on the position of the first that matches. */
    tuff_value *position = tuff_const_index(b, count);
    for (uint32_t i = count; i-- > 0;) {
        tuff_value *matches = tuff_cmpi_int(b, TUFF_EQ, flag, cases[i]);
        position = tuff_select(b, matches, tuff_const_index(b, i), position);
        cases[i] = i;
    }
    return tuff_switch_begin(b, position, cases, count, TUFF_NO_TYPES);
}

/* Blocks. */

static bool goes_into_arm(const structurer *s, const tuff_flow_node *from, const tuff_flow_node *to)
{
    return s->depth < MAX_ARM_DEPTH && from->block->last->successor_count > 1 &&
           to->parent == from && to->entries == 1;
}

static flight emit_choice(structurer *s, const tuff_flow_node *node, tuff_op *branch)
{
    tuff_builder *b = s->b;
    uint32_t count = branch->successor_count;
    const tuff_span *passed = tuff_successor_operands(b->module, branch);
    flight *arms = TUFF_NEW(b->scratch, flight, count);
    bool *nests = TUFF_NEW(b->scratch, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = branch->rare->successors[i]->number;
        arms[i] = take_edge(s, target, branch, passed[i]);
        nests[i] = goes_into_arm(s, node, &s->nodes[target]);
    }

    tuff_op *choice = branch->code == TUFF_CF_SWITCH
                          ? begin_switch(b, branch)
                          : tuff_if_begin(b, tuff_operand(branch, 0), TUFF_NO_TYPES);
    tuff_erase_op(branch);
    start_op(s, choice);
    for (uint32_t i = 0; i < count; i++) {
        enter_arm(s, choice, i);
        if (nests[i])
            arms[i] =
                emit_sequence(s, &s->nodes[branch->rare->successors[i]->number], false, arms[i]);
    }
    return join_arms(s, choice, arms);
}

/* Moves a block to the cursor, with all that goes into the arms of its branch. The blocks that
 * follow it are added to `agenda`. */
static flight emit_block(structurer *s, const tuff_flow_node *node, flight in, node_list *agenda)
{
    tuff_builder *b = s->b;
    tuff_block *block = node->block;
    tuff_op *branch = block->last;
    for (tuff_flow_node *child = node->children; child; child = child->sibling)
        if (!goes_into_arm(s, node, child))
            TUFF_PUSH(b->scratch, agenda, child);
    if (node != s->nodes) {
        tuff_values arguments = arguments_for(s, block->number, block->argument_count, in);
        for (uint32_t i = 0; i < arguments.count; i++)
            tuff_replace_uses(block->arguments[i], arguments.items[i]);
        tuff_move_ops(b->module, block->first, branch, b->cursor.block, b->cursor.before);
    }

    b->location = branch->location;
    if (branch->successor_count > 1)
        return emit_choice(s, node, branch);
    tuff_erase_op(branch);
    if (branch->successor_count == 0)
        return take_edge(s, s->exit, branch, (tuff_span){0, branch->operand_count});
    return take_edge(s, branch->rare->successors[0]->number, branch,
                     tuff_successor_operands(b->module, branch)[0]);
}

static flight emit_loop(structurer *s, tuff_flow_node *header, flight in, node_list *agenda)
{
    tuff_builder *b = s->b;
    uint32_t number = header->block->number, count = header->block->argument_count;
    for (tuff_flow_node *exit = header->exits; exit; exit = exit->sibling)
        TUFF_PUSH(b->scratch, agenda, exit);

    b->location = header->block->last->location;
    tuff_op *loop = tuff_while_begin(b, arguments_for(s, number, count, in), TUFF_NO_TYPES);
    start_op(s, loop);
    flight start = new_flight(s, header->entries);
    for (uint32_t i = 0; i < count; i++)
        start.slots[s->slots_of[number][i]] = b->cursor.block->arguments[i];
    flight end = emit_sequence(s, header, true, start);

    tuff_while_do(b, loop, leads_to(s, end, header), TUFF_NO_VALUES);
    tuff_op *repeat = tuff_make_plain(b, TUFF_SCF_YIELD, TUFF_NO_VALUES, TUFF_NO_TYPES);
    flight again = new_flight(s, header->repeats), out = new_flight(s, end.edges - header->repeats);
    for (uint32_t slot = 0; slot < s->slot_types.count; slot++) {
        if (!end.slots[slot])
            continue;
        out.slots[slot] = pass_out(s, loop, 0, end.slots[slot]);
        again.slots[slot] = repeat->block->arguments[out.slots[slot]->index];
    }
    tuff_before(b, repeat);
    tuff_splice_operands(b->module, repeat, (tuff_span){0}, arguments_for(s, number, count, again));
    finish_op(s, loop);
    return out;
}

static flight emit_node(structurer *s, tuff_flow_node *node, flight in, node_list *agenda)
{
    return node->repeats > 0 ? emit_loop(s, node, in, agenda) : emit_block(s, node, in, agenda);
}

/* For a node that only some of the edges in flight lead to. */
static flight emit_guarded(structurer *s, tuff_flow_node *node, flight in, node_list *agenda)
{
    bool takes_followers = s->depth < MAX_ARM_DEPTH;
    s->b->location = node->block->last->location;
    tuff_op *guard = tuff_if_begin(s->b, leads_to(s, in, node), TUFF_NO_TYPES);
    start_op(s, guard);
    flight taken = {node->entries, in.slots}, passed = {in.edges - node->entries, in.slots};
    taken =
        takes_followers ? emit_sequence(s, node, false, taken) : emit_node(s, node, taken, agenda);
    return join_arms(s, guard, (const flight[]){taken, passed});
}

/* Emits a node and all that hangs from it. Each level of recursion is inside one more op. */
static flight emit_sequence(structurer *s, tuff_flow_node *first, bool is_loop_body, flight in)
{
    node_list agenda = {0};
    in = is_loop_body ? emit_block(s, first, in, &agenda) : emit_node(s, first, in, &agenda);
    while (agenda.count > 0) {
        tuff_flow_node *node = agenda.items[--agenda.count];
        in = in.edges == node->entries ? emit_node(s, node, in, &agenda)
                                       : emit_guarded(s, node, in, &agenda);
    }
    return in;
}

/* Regions. */

/* The terminator that leaves a region of `op`, and the types that it passes. False for an op whose
 * regions are not ours to change. */
static bool find_exit(tuff_module *module, const tuff_op *op, tuff_opcode *code, tuff_types *types)
{
    switch (op->code) {
    case TUFF_FUNC_FUNC:
    case TUFF_GPU_FUNC:
        *code = op->code == TUFF_GPU_FUNC ? TUFF_GPU_RETURN : TUFF_FUNC_RETURN;
        *types = tuff_outputs_of(tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type);
        return true;
    case TUFF_GPU_LAUNCH:
        *code = TUFF_GPU_TERMINATOR;
        *types = TUFF_NO_TYPES;
        return true;
    case TUFF_SCF_EXECUTE_REGION:
    case TUFF_GPU_ALL_REDUCE:
        *code = op->code == TUFF_GPU_ALL_REDUCE ? TUFF_GPU_YIELD : TUFF_SCF_YIELD;
        *types = tuff_types_of(module, tuff_results(op));
        return true;
    default:
        return false;
    }
}

static bool is_unstructured(const tuff_op *op)
{
    return op->code == TUFF_CF_BR || op->code == TUFF_CF_COND_BR || op->code == TUFF_CF_SWITCH ||
           op->code == TUFF_UB_UNREACHABLE;
}

static bool needs_structure(const tuff_region *region)
{
    const tuff_block *entry = region->first;
    return entry && (entry->next || (entry->last && is_unstructured(entry->last)));
}

/* A ub.unreachable leaves the region, with no values: nothing can tell. */
void tuff_structure_region(tuff_builder *b, tuff_region *region)
{
    tuff_opcode exit_code = TUFF_FOREIGN;
    tuff_types results = {0};
    if (!needs_structure(region) || !find_exit(b->module, region->op, &exit_code, &results))
        return;
    TUFF_EACH_BLOCK (block, region)
        if (block->last->code != exit_code && !is_unstructured(block->last))
            tuff_unsupported(b->module, block->last, "cannot end a block that is to be structured");
    tuff_lower_affine(b, region->op);

    uint32_t around = tuff_nesting_of(region->op);
    structurer s = {b, .exit = tuff_number_blocks(region),
                    .depth_allowed = around < TUFF_MAX_NESTING ? TUFF_MAX_NESTING - around : 0};
    s.nodes = tuff_find_loops(b->module, region);
    s.slots_of = TUFF_NEW(b->scratch, uint32_t *, s.exit + 1);
    TUFF_PUSH(b->scratch, &s.slot_types, tuff_scalar_type(b->ctx, TUFF_I32));
    tuff_map pools = {0};
    for (const tuff_block *block = region->first->next; block; block = block->next)
        assign_slots(&s, &pools, block->number, tuff_types_of(b->module, tuff_arguments(block)));
    assign_slots(&s, &pools, s.exit, results);

    tuff_at_end(b, region->first);
    flight out = emit_sequence(&s, s.nodes, false, new_flight(&s, 0));
    tuff_make_plain(b, exit_code, arguments_for(&s, s.exit, results.count, out), TUFF_NO_TYPES);
    while (region->last != region->first)
        tuff_erase_block(region->last);
}

void tuff_structure_all(tuff_builder *b, tuff_op *root)
{
    for (tuff_op *op = root; op; op = tuff_walk_into(op, root))
        for (uint32_t i = 0; i < op->region_count; i++)
            if (needs_structure(&op->regions[i]))
                tuff_structure_region(b, &op->regions[i]);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_structure_all(b, function);
}

const tuff_pass tuff_pass_structure_control_flow = {
    .name = "structure-control-flow",
    .summary = "Turn cf branches into scf.if, scf.index_switch and scf.while",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run,
};
