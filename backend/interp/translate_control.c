/* Translates regions, branches, loops and calls to jumps.
 *
 * Code is laid out in source order, with the end of each iteration after all of a loop's body. So
 * among the waiting lanes of a subgroup, those at the earliest instruction must go on first. */
#include "backend/interp/translator.h"
#include "ir/dialect/cf.h"
#include "ir/dialect/scf.h"
#include "ir/dominance.h"

enum {
    NOWHERE = -1, /* for operands that can stay where they are */
    MAX_DEPTH = TUFF_MAX_NESTING + 100,
    /* Inlining on the host is only for speed. */
    MAX_HOST_INLINE_DEPTH = 24,
    MAX_HOST_INLINE_OPS = 100,
    MAX_HOST_INLINED_TOTAL = 1 << 16,
};

/* Where a region's terminators leave their operands, and then go. */
typedef struct region_exit {
    int32_t registers;
    tuff_label label;
    tuff_label if_false; /* for an scf.condition */
} region_exit;

/* The blocks of a region, by number. */
typedef struct block_entry {
    tuff_label label;
    int32_t arguments;
} block_entry;

static void translate_op(tuff_translator *tr, const tuff_op *op);

/* Jumps and moves. */

static void jump_on(tuff_translator *tr, tuff_operation operation, int32_t a, int32_t b,
                    tuff_label label)
{
    tuff_add_instruction(tr, (tuff_instruction){operation, .a = a, .b = b, .c = label}, NULL);
}

static void jump(tuff_translator *tr, tuff_label label)
{
    jump_on(tr, TUFF_DO_JUMP, 0, 0, label);
}

static void move(tuff_translator *tr, int32_t to, int32_t from, int32_t count)
{
    tuff_instruction instruction = {count == 1 ? TUFF_DO_MOVE : TUFF_DO_MOVE_RUN, .result = to,
                                    .a = from, .b = count};
    if (to != from && count != 0)
        tuff_add_instruction(tr, instruction, NULL);
}

static int32_t operand_register(const tuff_translator *tr, const tuff_op *op, uint32_t i)
{
    return tuff_register_of(tr, tuff_operand(op, i));
}

static int32_t operand_size(const tuff_op *op, uint32_t i)
{
    return (int32_t)tuff_register_count(tuff_operand(op, i)->type);
}

static int32_t span_size(const tuff_op *op, tuff_span span)
{
    int32_t size = 0;
    for (uint32_t i = span.first; i < span.first + span.count; i++)
        size += operand_size(op, i);
    return size;
}

/* Moves operands to neighbouring registers, all at once: a loop may swap the values it carries. */
static void move_operands(tuff_translator *tr, const tuff_op *op, tuff_span span, int32_t to)
{
    bool is_clobbered = false;
    int32_t end = to;
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        int32_t from = operand_register(tr, op, i);
        is_clobbered |= from >= to && from < end;
        end += operand_size(op, i);
    }
    int32_t staging = is_clobbered ? tuff_new_registers(tr, op, (uint32_t)(end - to)) : to;
    int32_t next = staging;
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        move(tr, next, operand_register(tr, op, i), operand_size(op, i));
        next += operand_size(op, i);
    }
    move(tr, to, staging, end - to);
}

/* Blocks and regions. */

static void take_edge(tuff_translator *tr, const tuff_op *branch, const block_entry *blocks,
                      uint32_t successor, tuff_span operands)
{
    block_entry target = blocks[branch->rare->successors[successor]->number];
    move_operands(tr, branch, operands, target.arguments);
    jump(tr, target.label);
}

static void translate_branch(tuff_translator *tr, const tuff_op *branch, const block_entry *blocks)
{
    const tuff_span *operands = tuff_successor_operands(tr->module, branch);
    tuff_label *edges = TUFF_NEW(tr->scratch, tuff_label, branch->successor_count);
    for (uint32_t i = 1; i < branch->successor_count; i++) {
        int32_t selector = operand_register(tr, branch, TUFF_BRANCH_SELECTOR);
        uint64_t value = branch->code == TUFF_CF_SWITCH ? tuff_case_bits(branch, i - 1) : 0;
        edges[i] = tuff_new_label(tr);
        jump_on(tr, TUFF_DO_JUMP_IF_EQUAL, selector, tuff_constant_register(tr, value), edges[i]);
    }
    for (uint32_t i = 0; i < branch->successor_count; i++) {
        if (i > 0)
            tuff_put_label(tr, edges[i]);
        take_edge(tr, branch, blocks, i, operands[i]);
    }
}

static void translate_block(tuff_translator *tr, const tuff_block *block, const block_entry *blocks,
                            region_exit exit, bool is_last)
{
    for (const tuff_op *op = block->first; op != block->last; op = op->next)
        translate_op(tr, op);

    const tuff_op *last = block->last;
    if (blocks && tuff_is_in_dialect(last->code, "cf")) {
        translate_branch(tr, last, blocks);
    } else if (last->code == TUFF_FOREIGN || last->code == TUFF_UB_UNREACHABLE) {
        tuff_translate_plain_op(tr, last);
    } else {
        if (exit.registers != NOWHERE)
            move_operands(tr, last, tuff_yielded_operands(last), exit.registers);
        if (last->code == TUFF_SCF_CONDITION)
            jump_on(tr, TUFF_DO_JUMP_UNLESS, operand_register(tr, last, 0), 0, exit.if_false);
        if (!is_last)
            jump(tr, exit.label);
    }
}

/* Reverse postorder puts each definition before its uses, and leaves out what cannot be reached. */
static void translate_blocks(tuff_translator *tr, const tuff_region *region, region_exit exit)
{
    tuff_block_list order = tuff_dominance_of(tr->scratch, region).order;
    block_entry *blocks = TUFF_NEW(tr->scratch, block_entry, region->last->number + 1);
    for (uint32_t i = 1; i < order.count; i++) {
        block_entry *entry = &blocks[order.items[i]->number];
        entry->label = tuff_new_label(tr);
        entry->arguments = tuff_place_values(tr, region->op, tuff_arguments(order.items[i]));
    }
    for (uint32_t i = 0; i < order.count; i++) {
        if (i > 0)
            tuff_put_label(tr, blocks[order.items[i]->number].label);
        translate_block(tr, order.items[i], blocks, exit, i + 1 == order.count);
    }
}

/* The entry block's arguments must have their registers. The code that follows is the exit. */
static void translate_region(tuff_translator *tr, const tuff_op *op, uint32_t i, region_exit exit)
{
    const tuff_region *region = &op->regions[i];
    if (++tr->depth > MAX_DEPTH)
        tuff_unsupported(tr->module, op, "is nested in more than %d calls and regions", MAX_DEPTH);
    exit.label = tuff_new_label(tr);
    if (region->first != region->last)
        translate_blocks(tr, region, exit);
    else if (region->first)
        translate_block(tr, region->first, NULL, exit, true);
    tuff_put_label(tr, exit.label);
    tr->depth--;
}

static bool has_own_allocas(const tuff_op *scope)
{
    TUFF_EACH_NESTED_OP (op, scope)
        if (op->code == TUFF_MEMREF_ALLOCA)
            return true;
    return false;
}

/* As translate_region, and frees the allocas that the region makes. */
static void translate_scope(tuff_translator *tr, const tuff_op *op, region_exit exit)
{
    if (!tuff_may_hold(tr->module, TUFF_MEMREF_ALLOCA) || !has_own_allocas(op)) {
        translate_region(tr, op, 0, exit);
        return;
    }
    tuff_registers height = {tuff_new_registers(tr, op, 1),
                             tuff_scalar_type(tr->module->ctx, TUFF_INDEX)};
    tuff_note_type(tr, height.type);
    tuff_add_site(tr, tuff_site_on(tr, op, tuff_act_open_scope, height));
    translate_region(tr, op, 0, exit);
    tuff_add_site(tr, tuff_site_on(tr, op, tuff_act_close_scope, height));
}

static region_exit exit_to_results(tuff_translator *tr, const tuff_op *op)
{
    return (region_exit){tuff_place_values(tr, op, tuff_results(op))};
}

/* Choices. */

static void translate_if(tuff_translator *tr, const tuff_op *op)
{
    region_exit exit = exit_to_results(tr, op);
    tuff_label otherwise = tuff_new_label(tr), end = tuff_new_label(tr);
    jump_on(tr, TUFF_DO_JUMP_UNLESS, operand_register(tr, op, 0), 0, otherwise);
    translate_region(tr, op, TUFF_IF_THEN, exit);
    if (tuff_body(op, TUFF_IF_ELSE))
        jump(tr, end);
    tuff_put_label(tr, otherwise);
    translate_region(tr, op, TUFF_IF_ELSE, exit);
    tuff_put_label(tr, end);
}

static void translate_index_switch(tuff_translator *tr, const tuff_op *op)
{
    region_exit exit = exit_to_results(tr, op);
    const int64_t *cases = tuff_get(op, TUFF_KEY_CASES)->ints;
    tuff_label *starts = TUFF_NEW(tr->scratch, tuff_label, op->region_count);
    for (uint32_t i = 1; i < op->region_count; i++) {
        starts[i] = tuff_new_label(tr);
        int32_t value = tuff_constant_register(tr, (uint64_t)cases[i - 1]);
        jump_on(tr, TUFF_DO_JUMP_IF_EQUAL, operand_register(tr, op, 0), value, starts[i]);
    }
    tuff_label end = tuff_new_label(tr);
    for (uint32_t i = 0; i < op->region_count; i++) {
        if (i > 0) {
            jump(tr, end);
            tuff_put_label(tr, starts[i]);
        }
        translate_region(tr, op, i, exit);
    }
    tuff_put_label(tr, end);
}

/* Loops. */

/* The lanes of a subgroup start each iteration together. */
static void reconverge(tuff_translator *tr, const tuff_op *loop, uint32_t earlier)
{
    if (tr->subgroup_sync_points == earlier)
        return;
    tuff_site *site = tuff_bare_site(tr, loop, NULL);
    site->sync_point = TUFF_WITH_SUBGROUP;
    tuff_add_site(tr, site);
}

static bool may_keep_allocas(const tuff_translator *tr, const tuff_op *loop)
{
    for (uint32_t i = 0; i < loop->result_count; i++)
        if (tuff_is_memref(loop->results[i]->type))
            return true;
    return tr->code->stores_memrefs;
}

static void translate_for(tuff_translator *tr, const tuff_op *op)
{
    const tuff_type *type = tuff_for_counter(op)->type;
    tuff_instruction test = {
        TUFF_DO_ENTER_LOOP,
        {.operand_bits = type->width, .mode = tuff_for_is_unsigned(op)},
        .result = tuff_place_values(tr, op, tuff_arguments(tuff_body(op, 0))),
        .a = operand_register(tr, op, TUFF_LOOP_UPPER),
        .b = operand_register(tr, op, TUFF_LOOP_STEP),
    };
    region_exit exit = {test.result + 1};
    tuff_place_values_at(tr, tuff_results(op), exit.registers);
    move(tr, test.result, operand_register(tr, op, TUFF_LOOP_LOWER), 1);
    move_operands(tr, op, tuff_initial_operands(op), exit.registers);

    tuff_label body = tuff_new_label(tr), end = tuff_new_label(tr);
    test.c = end;
    tuff_site *site = tuff_site_of(tr, op, tuff_act_refuse_step);
    tuff_add_instruction(tr, test, site);
    tuff_put_label(tr, body);
    uint32_t sync_points = tr->subgroup_sync_points;
    if (may_keep_allocas(tr, op))
        translate_region(tr, op, 0, exit);
    else
        translate_scope(tr, op, exit);
    reconverge(tr, op, sync_points);
    site->option = (uint32_t)span_size(op, tuff_initial_operands(op));
    test.operation = TUFF_DO_REPEAT_LOOP;
    test.c = body;
    tuff_add_instruction(tr, test, NULL);
    tuff_put_label(tr, end);
}

static void translate_while(tuff_translator *tr, const tuff_op *op)
{
    region_exit to_before = {tuff_place_values(tr, op, tuff_carried_arguments(op))};
    region_exit to_after = exit_to_results(tr, op);
    tuff_place_values_at(tr, tuff_arguments(tuff_body(op, TUFF_WHILE_AFTER)), to_after.registers);
    move_operands(tr, op, tuff_initial_operands(op), to_before.registers);

    tuff_label start = tuff_new_label(tr);
    to_after.if_false = tuff_new_label(tr);
    uint32_t sync_points = tr->subgroup_sync_points;
    tuff_put_label(tr, start);
    translate_region(tr, op, TUFF_WHILE_BEFORE, to_after);
    translate_region(tr, op, TUFF_WHILE_AFTER, to_before);
    reconverge(tr, op, sync_points);
    jump(tr, start);
    tuff_put_label(tr, to_after.if_false);
}

static void translate_nest(tuff_translator *tr, const tuff_op *op)
{
    tuff_open_nest open = tuff_begin_nest(tr, op);
    translate_scope(tr, op, (region_exit){NOWHERE});
    tuff_end_nest(tr, op, open);
}

/* Regions that combine values. */

/* Nothing runs between the load and the store, so the update is atomic. */
static void translate_atomic(tuff_translator *tr, const tuff_op *op)
{
    int32_t old = tuff_place_values(tr, op, tuff_results(op));
    tuff_place_values_at(tr, tuff_arguments(tuff_body(op, 0)), old);
    tuff_add_site(tr, tuff_site_of(tr, op, tuff_act_begin_atomic));
    tuff_site *store = tuff_site_of(tr, op, tuff_act_end_atomic);
    store->outputs[0].first =
        tuff_new_registers(tr, op, tuff_register_count(tuff_result(op)->type));
    translate_region(tr, op, 0, (region_exit){store->outputs[0].first});
    tuff_add_site(tr, store);
}

static void translate_all_reduce(tuff_translator *tr, const tuff_op *op)
{
    tuff_site *site = tuff_translate_plain_op(tr, op);
    if (!tuff_body(op, 0))
        return;
    tuff_combiner_code *combiner = TUFF_NEW(tr->arena, tuff_combiner_code, 1);
    site->detail = combiner;
    combiner->operands = tuff_place_values(tr, op, tuff_arguments(tuff_body(op, 0)));
    tuff_label end = tuff_new_label(tr);
    jump(tr, end);
    combiner->entry = tr->code->instructions.count;
    translate_region(tr, op, 0, (region_exit){combiner->operands});
    tuff_add_instruction(tr, (tuff_instruction){TUFF_DO_STOP}, NULL);
    tuff_put_label(tr, end);
}

/* Calls. */

void tuff_translate_body(tuff_translator *tr, const tuff_op *function, int32_t results)
{
    tuff_open_function open = {function, tr->open_function};
    tr->open_function = &open;
    translate_scope(tr, function, (region_exit){results});
    tr->open_function = open.caller;
}

static bool is_open(const tuff_translator *tr, const tuff_op *function)
{
    for (const tuff_open_function *open = tr->open_function; open; open = open->caller)
        if (open->function == function)
            return true;
    return false;
}

static uint32_t count_ops(const tuff_op *function, uint32_t enough)
{
    uint32_t count = 0;
    TUFF_EACH_NESTED_OP (op, function)
        if (++count > enough)
            break;
    return count;
}

static void inline_call(tuff_translator *tr, const tuff_op *call, const tuff_op *callee)
{
    tuff_values parameters = tuff_arguments(tuff_body(callee, 0));
    if (parameters.count != call->operand_count)
        tuff_unsupported(tr->module, call, "calls '%s', which has attributions",
                         tuff_symbol_name(callee));
    for (uint32_t i = 0; i < parameters.count; i++)
        tuff_place_values_at(tr, TUFF_VALUES(parameters.items[i]), operand_register(tr, call, i));
    const tuff_op *exit = tuff_body(callee, 0)->last;
    if (exit->code != TUFF_FUNC_RETURN) {
        tuff_translate_body(tr, callee, tuff_place_values(tr, call, tuff_results(call)));
        return;
    }
    tuff_translate_body(tr, callee, NOWHERE);
    for (uint32_t i = 0; i < call->result_count; i++)
        tuff_place_values_at(tr, TUFF_VALUES(call->results[i]), operand_register(tr, exit, i));
}

static void translate_device_call(tuff_translator *tr, const tuff_op *call, const tuff_op *callee)
{
    const char *name = tuff_symbol_name(callee);
    if (!tuff_body(callee, 0))
        tuff_unsupported(tr->module, call, "calls '%s' from a kernel, and it has no body", name);
    if (is_open(tr, callee))
        tuff_unsupported(tr->module, call, "calls '%s' recursively, which a kernel cannot", name);
    tr->inlined_ops += count_ops(callee, TUFF_MAX_EXPANDED_OPS);
    if (tr->inlined_ops > TUFF_MAX_EXPANDED_OPS)
        tuff_unsupported(tr->module, call, "makes its kernel longer than %d ops",
                         TUFF_MAX_EXPANDED_OPS);
    inline_call(tr, call, callee);
}

static void call_routine(tuff_translator *tr, const tuff_op *op, int32_t callee,
                         tuff_span arguments)
{
    tuff_instruction call = {TUFF_DO_CALL, .b = callee};
    call.a = tuff_new_registers(tr, op, (uint32_t)span_size(op, arguments));
    call.result = tuff_place_values(tr, op, tuff_results(op));
    move_operands(tr, op, arguments, call.a);
    tuff_add_instruction(tr, call, tuff_bare_site(tr, op, NULL));
}

static bool is_worth_inlining(tuff_translator *tr, const tuff_op *callee)
{
    uint32_t size = count_ops(callee, MAX_HOST_INLINE_OPS);
    if (size > MAX_HOST_INLINE_OPS || tr->depth > MAX_HOST_INLINE_DEPTH ||
        tr->whole->inlined_ops > MAX_HOST_INLINED_TOTAL || is_open(tr, callee))
        return false;
    tr->whole->inlined_ops += size;
    return true;
}

static void translate_call(tuff_translator *tr, const tuff_op *op)
{
    const tuff_op *callee = tuff_resolve(op, tuff_get(op, TUFF_KEY_CALLEE));
    if (tr->routine->is_kernel) {
        translate_device_call(tr, op, callee);
    } else if (!tuff_body(callee, 0)) {
        tuff_place_values(tr, op, tuff_results(op));
        tuff_site *site = tuff_site_of(tr, op, NULL);
        tuff_note_external_call(tr, site, callee);
        tuff_add_site(tr, site);
    } else if (is_worth_inlining(tr, callee)) {
        inline_call(tr, op, callee);
    } else {
        int32_t number = tuff_constant_register(tr, tuff_routine_for(tr, callee)->number);
        call_routine(tr, op, number, (tuff_span){0, op->operand_count});
    }
}

static void translate_op(tuff_translator *tr, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_SCF_IF:
        translate_if(tr, op);
        break;
    case TUFF_SCF_INDEX_SWITCH:
        translate_index_switch(tr, op);
        break;
    case TUFF_SCF_FOR:
        translate_for(tr, op);
        break;
    case TUFF_SCF_WHILE:
        translate_while(tr, op);
        break;
    case TUFF_SCF_EXECUTE_REGION:
        translate_region(tr, op, 0, exit_to_results(tr, op));
        break;
    case TUFF_MEMREF_ALLOCA_SCOPE:
        translate_scope(tr, op, exit_to_results(tr, op));
        break;
    case TUFF_MEMREF_GENERIC_ATOMIC_RMW:
        translate_atomic(tr, op);
        break;
    case TUFF_GPU_ALL_REDUCE:
        translate_all_reduce(tr, op);
        break;
    case TUFF_FUNC_CALL:
        translate_call(tr, op);
        break;
    case TUFF_FUNC_CALL_INDIRECT:
        if (tr->routine->is_kernel)
            tuff_unsupported(tr->module, op, "cannot be used in a kernel");
        call_routine(tr, op, operand_register(tr, op, 0), (tuff_span){1, op->operand_count - 1});
        break;
    default:
        if (tr->code->interpreter && tuff_is_nest(op))
            translate_nest(tr, op);
        else
            tuff_translate_plain_op(tr, op);
    }
}
