/* Translates the ops that have no control flow. */
#include "backend/interp/translator.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv.h"

/* A longer vector is quicker in one loop than with an instruction for each lane. */
enum { MAX_INLINE_LANES = 8 };

static tuff_eval_fn *eval_of(const tuff_op *op)
{
    tuff_opcode equivalent =
        tuff_is(op, TUFF_LANEWISE) ? tuff_equivalent_of(op->code) : TUFF_FOREIGN;
    return equivalent == TUFF_FOREIGN ? op->info->eval : tuff_rows[equivalent]->eval;
}

static int32_t lane_register(const tuff_site *site, uint32_t input, int32_t lane)
{
    if (input >= site->input_count)
        input = 0;
    return site->inputs[input].first +
           (site->inputs[input].type->kind == TUFF_TYPE_VECTOR ? lane : 0);
}

static void translate_lanewise(tuff_translator *tr, const tuff_op *op)
{
    tuff_require_computable(tr, op);
    tuff_place_values(tr, op, tuff_results(op));
    tuff_site *site = tuff_site_of(tr, op, tuff_act_lanewise);
    site->eval = eval_of(op);
    site->lane = tuff_lane_of(op, 64);
    int32_t lanes = (int32_t)tuff_register_count(tuff_result(op)->type);
    if (op->result_count > 1 || lanes > MAX_INLINE_LANES || site->act != tuff_act_lanewise) {
        tuff_add_site(tr, site);
        return;
    }
    for (int32_t lane = 0; lane < lanes; lane++)
        tuff_add_instruction(
            tr,
            (tuff_instruction){TUFF_DO_EVAL, site->lane, site->outputs[0].first + lane,
                               lane_register(site, 0, lane), lane_register(site, 1, lane),
                               lane_register(site, 2, lane)},
            site);
}

/* Ops whose results are, bit for bit, their operands. */
static bool translate_alias(tuff_translator *tr, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_VECTOR_TO_ELEMENTS:
    case TUFF_VECTOR_SHAPE_CAST:
        tuff_place_values_at(tr, tuff_results(op), tuff_register_of(tr, tuff_operand(op, 0)));
        return true;
    case TUFF_MEMREF_ASSUME_ALIGNMENT:
    case TUFF_MEMREF_DISTINCT_OBJECTS:
    case TUFF_MEMREF_MEMORY_SPACE_CAST:
        for (uint32_t i = 0; i < op->result_count; i++)
            tuff_place_values_at(tr, TUFF_VALUES(op->results[i]),
                                 tuff_register_of(tr, tuff_operand(op, i)));
        return true;
    default:
        return false;
    }
}

static void translate_function_value(tuff_translator *tr, const tuff_op *op)
{
    const tuff_op *function = tuff_resolve(op, tuff_get(op, TUFF_KEY_VALUE));
    if (tr->routine->is_kernel)
        tuff_unsupported(tr->module, op, "cannot be used in a kernel");
    uint32_t number = tuff_routine_for(tr, function)->number;
    tuff_place_values_at(tr, tuff_results(op), tuff_constant_register(tr, number));
}

static bool find_behaviour(tuff_translator *tr, const tuff_op *op, tuff_behaviour *found)
{
    const tuff_behaviour *row = tr->whole->behaviours[op->code];
    for (const tuff_behaviour *own = tuff_kernel_memory_behaviours; own->code; own++)
        if (own->code == op->code && tr->routine->is_kernel)
            row = own;
    const tuff_named_action **action = &tr->whole->actions[op->code];
    if (!*action && op->code != TUFF_FOREIGN)
        *action = tuff_find_action(op->info->name, NULL);
    *found = row ? *row : (tuff_behaviour){op->code, *action ? (*action)->act : NULL};
    return row ? tr->code->interpreter != NULL : *action != NULL;
}

static tuff_behaviour behaviour_of(tuff_translator *tr, const tuff_op *op)
{
    tuff_behaviour behaviour;
    bool is_known = find_behaviour(tr, op, &behaviour), is_kernel = tr->routine->is_kernel;
    if (tuff_is(op, is_kernel ? TUFF_HOST_ONLY : TUFF_DEVICE_ONLY) ||
        (behaviour.sync_point != TUFF_ALONE && !is_kernel))
        tuff_invalid(tr->module, op, "has no meaning %s a kernel", is_kernel ? "in" : "outside");
    if (!is_known)
        tuff_unsupported(tr->module, op, "cannot be run %s",
                         is_kernel ? "by the interpreter" : "on the host");
    return behaviour;
}

static tuff_site *translate_behaviour(tuff_translator *tr, const tuff_op *op)
{
    tuff_behaviour behaviour = behaviour_of(tr, op);
    tuff_place_values(tr, op, tuff_results(op));
    if (!behaviour.act)
        return NULL;
    tuff_site *site = tuff_site_of(tr, op, behaviour.act);
    site->sync_point = behaviour.sync_point;
    if (op->code == TUFF_SPIRV_CONTROL_BARRIER &&
        tuff_get_bits(op, TUFF_KEY_EXECUTION_SCOPE) == SpvScopeSubgroup)
        site->sync_point = TUFF_WITH_SUBGROUP;
    if (op->code == TUFF_GPU_LAUNCH_FUNC)
        site->detail = tuff_routine_for(tr, tuff_launched_kernel(op));
    if (op->code == TUFF_SPIRV_MLIR_ADDRESSOF)
        site->detail = tuff_referenced_symbol(op);
    tuff_note_attributes(tr, site);
    if (op->code == TUFF_MEMREF_LOAD || op->code == TUFF_MEMREF_STORE)
        tuff_add_access(tr, site, op->code == TUFF_MEMREF_STORE);
    else
        tuff_add_site(tr, site);
    return site;
}

/* An arith.select also chooses between values that have no lanes. */
static bool computes_lanes(const tuff_op *op)
{
    return eval_of(op) && (op->code != TUFF_ARITH_SELECT ||
                           tuff_held_as(tuff_lane_type(tuff_result(op)->type), &(tuff_scalar){0}));
}

tuff_site *tuff_translate_plain_op(tuff_translator *tr, const tuff_op *op)
{
    if (tr->code->interpreter && tuff_translate_tensor_op(tr, op))
        return NULL;
    if (op->code == TUFF_FUNC_CONSTANT)
        translate_function_value(tr, op);
    else if (op->code == TUFF_UB_POISON || op->code == TUFF_SPIRV_CONSTANT ||
             tuff_is(op, TUFF_CONSTANT))
        tuff_translate_constant(tr, op);
    else if (computes_lanes(op))
        translate_lanewise(tr, op);
    else if (!translate_alias(tr, op))
        return translate_behaviour(tr, op);
    return NULL;
}
