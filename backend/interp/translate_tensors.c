/* Translates the ops on tensors that are more than one action, or that share a memref op's. */
#include "backend/interp/tensors.h"
#include "backend/interp/translator.h"
#include "ir/affine_expr.h"
#include "ir/dialect/linalg.h"

static tuff_action *action_of(tuff_opcode code)
{
    return tuff_find_action(tuff_rows[code]->name, NULL)->act;
}

/* Nests. */

static bool is_linear(const tuff_attr *expression)
{
    bool linear =
        expression->kind == TUFF_ATTR_AFFINE_MAP || expression->variant <= TUFF_AFFINE_EXPR_MUL;
    for (size_t i = 0; linear && i < expression->count; i++)
        linear = is_linear(expression->items[i]);
    return linear;
}

static tuff_registers new_place(tuff_translator *tr, const tuff_op *op, const tuff_type *type)
{
    return (tuff_registers){tuff_new_registers(tr, op, tuff_size_in_registers(tr, op, type)), type};
}

static tuff_registers add_cursor(tuff_translator *tr, tuff_loop_nest *nest, const tuff_op *op,
                                 const tuff_value *given, const tuff_attr *map)
{
    tuff_nest_operand *operand = &nest->operands[nest->operand_count++];
    *operand = (tuff_nest_operand){tuff_place_of(tr, given), .map = map, is_linear(map)};
    operand->whole = new_place(tr, op, given->type);
    operand->cursor = new_place(
        tr, op, tuff_memref_type(tr->module->ctx, given->type->element, 0, NULL, NULL, NULL));
    return operand->cursor;
}

static void access_cursor(tuff_translator *tr, const tuff_op *op, tuff_registers cursor,
                          const tuff_value *element, bool is_store)
{
    tuff_registers *places = TUFF_NEW(tr->arena, tuff_registers, 2);
    places[0] = tuff_place_of(tr, element);
    places[1] = cursor;
    tuff_site *site =
        tuff_bare_site(tr, op, action_of(is_store ? TUFF_MEMREF_STORE : TUFF_MEMREF_LOAD));
    site->inputs = places + !is_store;
    site->input_count = 1 + is_store;
    site->outputs = places;
    site->output_count = !is_store;
    tuff_add_access(tr, site, is_store);
}

/* Gives the body's arguments their elements. An output on tensors is the result, a copy of it. */
static void load_arguments(tuff_translator *tr, tuff_loop_nest *nest, const tuff_linalg *linalg)
{
    const tuff_op *op = linalg->op;
    for (uint32_t i = 0, first_result = op->operand_count - op->result_count; i < op->operand_count;
         i++) {
        tuff_value *argument = linalg->body->arguments[i];
        const tuff_value *whole =
            i < first_result ? tuff_operand(op, i) : op->results[i - first_result];
        if (!tuff_has_descriptor(whole->type)) {
            tuff_place_values_at(tr, TUFF_VALUES(argument), tuff_register_of(tr, whole));
            continue;
        }
        tuff_registers cursor = add_cursor(tr, nest, op, whole, linalg->maps[i]);
        tuff_place_values(tr, op, TUFF_VALUES(argument));
        if (argument->uses)
            access_cursor(tr, op, cursor, argument, false);
    }
}

static void add_nest_site(tuff_translator *tr, const tuff_op *op, tuff_action *act,
                          const tuff_loop_nest *nest)
{
    tuff_site *site = tuff_site_of(tr, op, act);
    site->detail = nest;
    tuff_add_site(tr, site);
}

bool tuff_is_nest(const tuff_op *op)
{
    return tuff_is_linalg(op) || op->code == TUFF_TENSOR_GENERATE || op->code == TUFF_TENSOR_PAD;
}

/*        begin
 * start: jump to end unless there is a point
 *        loads; the body; stores; step
 *        jump to start */
tuff_open_nest tuff_begin_nest(tuff_translator *tr, const tuff_op *op)
{
    tuff_context *ctx = tr->module->ctx;
    tuff_linalg linalg = tuff_is_linalg(op) ? tuff_linalg_of(ctx, op) : (tuff_linalg){0};
    tuff_loop_nest *nest = TUFF_NEW(tr->arena, tuff_loop_nest, 1);
    uint32_t most = linalg.op ? op->operand_count : 1;
    nest->loop_count = linalg.op ? linalg.loop_count : tuff_result(op)->type->rank;
    nest->operands = TUFF_NEW(tr->arena, tuff_nest_operand, most);
    nest->state = tuff_new_registers(tr, op, 1 + nest->loop_count * (2 + most));
    tuff_place_values(tr, op, tuff_results(op));
    add_nest_site(tr, op, tuff_act_begin_nest, nest);

    tuff_label start = tuff_new_label(tr), end = tuff_new_label(tr);
    tuff_put_label(tr, start);
    tuff_add_instruction(tr, (tuff_instruction){TUFF_DO_JUMP_UNLESS, .a = nest->state, .c = end},
                         NULL);
    tuff_open_nest open = {nest, start, end, tr->counters};
    if (linalg.op) {
        load_arguments(tr, nest, &linalg);
        tr->counters = nest->state + 1;
    } else {
        add_cursor(tr, nest, op, tuff_result(op), tuff_identity_map(ctx, nest->loop_count));
        tuff_place_values_at(tr, tuff_arguments(tuff_body(op, 0)), nest->state + 1);
    }
    return open;
}

void tuff_end_nest(tuff_translator *tr, const tuff_op *op, tuff_open_nest open)
{
    tuff_loop_nest *nest = open.nest;
    tr->counters = open.outer_counters;
    const tuff_op *yield = tuff_body(op, 0)->last;
    nest->input_count = nest->operand_count - yield->operand_count;
    for (uint32_t i = 0; i < yield->operand_count; i++)
        access_cursor(tr, op, nest->operands[nest->input_count + i].cursor, tuff_operand(yield, i),
                      true);
    add_nest_site(tr, op, tuff_act_step_nest, nest);
    tuff_add_instruction(tr, (tuff_instruction){TUFF_DO_JUMP, .c = open.start}, NULL);
    tuff_put_label(tr, open.end);
}

/* Other ops. */

static tuff_action *action_for(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_TENSOR_CAST:
    case TUFF_TENSOR_BITCAST:
        return action_of(TUFF_MEMREF_CAST);
    case TUFF_TENSOR_DIM:
        return action_of(TUFF_MEMREF_DIM);
    case TUFF_TENSOR_RANK:
        return action_of(TUFF_MEMREF_RANK);
    case TUFF_TENSOR_RESHAPE:
        return action_of(TUFF_MEMREF_RESHAPE);
    case TUFF_TENSOR_EXTRACT:
        return action_of(TUFF_MEMREF_LOAD);
    case TUFF_ARITH_CONSTANT:
        return tuff_is_tensor(tuff_result(op)->type) ? tuff_act_load_global : NULL;
    default:
        return op->info->eval && op->operand_count > 0 && tuff_is_tensor(tuff_operand(op, 0)->type)
                   ? tuff_act_elementwise
                   : NULL;
    }
}

bool tuff_translate_tensor_op(tuff_translator *tr, const tuff_op *op)
{
    if (op->code == TUFF_LINALG_INDEX) {
        int32_t loop = (int32_t)tuff_get_bits(op, TUFF_KEY_DIM);
        tuff_place_values_at(tr, tuff_results(op), tr->counters + loop);
        return true;
    }
    bool is_retyped =
        tuff_changes_sign(tr->module->ctx, op) && tuff_is_tensor(tuff_result(op)->type);
    tuff_action *act = is_retyped ? action_of(TUFF_MEMREF_CAST) : action_for(op);
    if (!act)
        return false;
    tuff_place_values(tr, op, tuff_results(op));
    tuff_site *site = tuff_site_of(tr, op, act);
    if (act == tuff_act_elementwise) {
        tuff_require_computable(tr, op);
        site->eval = op->info->eval;
        site->lane = tuff_lane_of(op, 64);
    } else if (act == tuff_act_load_global) {
        site->option = tuff_global_number(tr, op, op);
    }
    if (op->code == TUFF_TENSOR_EXTRACT)
        tuff_add_access(tr, site, false);
    else
        tuff_add_site(tr, site);
    return true;
}
