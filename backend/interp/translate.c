/* Translates functions to register form: routines, registers, constants, and the ops that have no
 * control flow. */
#include "backend/interp/translator.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/spirv.h"
#include "ir/kernel/kernel.h"

enum {
    MAX_FRAME_REGISTERS = 1 << 24,
    MAX_INLINE_LANES = 8, /* a longer vector is quicker in one loop than an instruction a lane */
};

/* Registers. */

uint32_t tuff_size_in_registers(tuff_translator *tr, const tuff_op *op, const tuff_type *type)
{
    uint32_t size = tuff_register_count(type);
    if (size == 0)
        tuff_unsupported(tr->module, op, "has a value of type %s, which cannot be run",
                         tuff_show_type(tr->module, type));
    tuff_note_type(tr, type);
    return size;
}

static void require_room(tuff_translator *tr, const tuff_op *op, uint32_t count)
{
    if ((uint64_t)tr->routine->frame_size + tr->constant_bits.count + count > MAX_FRAME_REGISTERS)
        tuff_unsupported(tr->module, op, "brings the values of its function past %d scalars",
                         MAX_FRAME_REGISTERS);
}

int32_t tuff_new_registers(tuff_translator *tr, const tuff_op *op, uint32_t count)
{
    require_room(tr, op, count);
    tr->routine->frame_size += count;
    return (int32_t)(tr->routine->frame_size - count);
}

static void remember(tuff_translator *tr, tuff_map *map, const void *key, int32_t first)
{
    tuff_map_put(tr->scratch, map, key, (void *)(intptr_t)first);
}

void tuff_place_values_at(tuff_translator *tr, tuff_values values, int32_t first)
{
    for (uint32_t i = 0; i < values.count; i++) {
        remember(tr, &tr->places, values.items[i], first);
        first += (int32_t)tuff_register_count(values.items[i]->type);
    }
}

int32_t tuff_place_values(tuff_translator *tr, const tuff_op *op, tuff_values values)
{
    int32_t first = (int32_t)tr->routine->frame_size;
    for (uint32_t i = 0; i < values.count; i++)
        tuff_new_registers(tr, op, tuff_size_in_registers(tr, op, values.items[i]->type));
    tuff_place_values_at(tr, values, first);
    return first;
}

int32_t tuff_register_of(const tuff_translator *tr, const tuff_value *value)
{
    return (int32_t)(intptr_t)tuff_map_get(&tr->places, value);
}

int32_t tuff_constant_register(tuff_translator *tr, uint64_t bits)
{
    TUFF_PUSH(tr->scratch, &tr->constant_bits, bits);
    return -(int32_t)(TUFF_FRAME_HEADER + tr->constant_bits.count);
}

/* Poison is zeros, which for a memref is one that was never set. */
static void translate_constant(tuff_translator *tr, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    const tuff_attr *value = op->code == TUFF_UB_POISON ? NULL : tuff_get(op, TUFF_KEY_VALUE);
    const void *key = value ? (const void *)value : type;
    int32_t first = (int32_t)(intptr_t)tuff_map_get(&tr->constants, key);
    if (first == 0) {
        uint32_t count = tuff_size_in_registers(tr, op, type);
        require_room(tr, op, count);
        for (uint32_t lane = count; lane-- > 0;) {
            uint64_t bits = value ? tuff_constant_element(tr->module, op, value, lane) : 0;
            first = tuff_constant_register(tr, bits);
        }
        remember(tr, &tr->constants, key, first);
    }
    tuff_place_values_at(tr, tuff_results(op), first);
}

/* Sites. */

void tuff_add_instruction(tuff_translator *tr, tuff_instruction instruction, tuff_site *site)
{
    TUFF_PUSH(tr->arena, &tr->code->instructions, instruction);
    TUFF_PUSH(tr->arena, &tr->code->site_of, site);
}

tuff_site *tuff_bare_site(tuff_translator *tr, const tuff_op *op, tuff_action *act)
{
    tuff_site *site = TUFF_NEW(tr->arena, tuff_site, 1);
    *site = (tuff_site){op->info->name, .op = op, .act = act, .number = tr->code->sites.count};
    tuff_note_position(tr, site);
    TUFF_PUSH(tr->arena, &tr->code->sites, site);
    return site;
}

tuff_site *tuff_site_on(tuff_translator *tr, const tuff_op *op, tuff_action *act,
                        tuff_registers place)
{
    tuff_site *site = tuff_bare_site(tr, op, act);
    site->output_count = 1;
    site->outputs = tuff_duplicate(tr->arena, &place, sizeof place);
    return site;
}

static tuff_registers place_of(const tuff_translator *tr, const tuff_value *value)
{
    return (tuff_registers){tuff_register_of(tr, value), value->type};
}

tuff_site *tuff_site_of(tuff_translator *tr, const tuff_op *op, tuff_action *act)
{
    tuff_site *site = tuff_bare_site(tr, op, act);
    site->input_count = op->operand_count;
    site->output_count = op->result_count;
    site->inputs = TUFF_NEW(tr->arena, tuff_registers, op->operand_count);
    site->outputs = TUFF_NEW(tr->arena, tuff_registers, op->result_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        site->inputs[i] = place_of(tr, tuff_operand(op, i));
    for (uint32_t i = 0; i < op->result_count; i++)
        site->outputs[i] = place_of(tr, op->results[i]);
    return site;
}

void tuff_add_site(tuff_translator *tr, tuff_site *site)
{
    bool meets = site->sync_point != TUFF_ALONE;
    tr->routine->has_sync_points |= meets;
    tr->subgroup_sync_points += site->sync_point == TUFF_WITH_SUBGROUP;
    tuff_add_instruction(tr, (tuff_instruction){meets ? TUFF_DO_MEET : TUFF_DO_ACT}, site);
}

/* Ops with an instruction of their own. */

static bool is_checked(const tuff_translator *tr)
{
    return tr->routine->is_kernel && tr->code->interpreter->check;
}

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

void tuff_require_computable(tuff_translator *tr, const tuff_op *op)
{
    for (uint32_t i = 0; i <= op->operand_count; i++) {
        const tuff_value *value = i < op->operand_count ? tuff_operand(op, i) : tuff_result(op);
        const tuff_type *lane =
            tuff_is_tensor(value->type) ? value->type->element : tuff_lane_type(value->type);
        if (!tuff_held_as(lane, &(tuff_scalar){0}))
            tuff_unsupported(tr->module, op, "cannot compute with %s",
                             tuff_show_type(tr->module, value->type));
    }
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

/* It is quicker for a scalar that has the same bits in a register and in memory. */
void tuff_add_access(tuff_translator *tr, tuff_site *site, bool is_store)
{
    tuff_registers memref = site->inputs[is_store ? TUFF_STORE_MEMREF : TUFF_LOAD_MEMREF];
    tuff_registers value = is_store ? site->inputs[TUFF_STORE_VALUE] : site->outputs[0];
    uint32_t width = value.type->width;
    if (is_checked(tr) || !tuff_is_scalar(value.type) || width < 8 ||
        !tuff_is_power_of_two(width)) {
        tuff_add_site(tr, site);
        return;
    }

    tuff_instruction access = {
        (is_store ? TUFF_DO_STORE_8 : TUFF_DO_LOAD_8) + tuff_trailing_zeros(width / 8),
        .result = value.first,
        .a = memref.first,
        .b = (int32_t)memref.type->rank,
        .c = (int32_t)tr->code->index_registers.count,
    };
    for (uint32_t i = site->input_count - memref.type->rank; i < site->input_count; i++)
        TUFF_PUSH(tr->arena, &tr->code->index_registers, site->inputs[i].first);
    tuff_add_instruction(tr, access, site);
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
            remember(tr, &tr->places, op->results[i], tuff_register_of(tr, tuff_operand(op, i)));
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
        translate_constant(tr, op);
    else if (computes_lanes(op))
        translate_lanewise(tr, op);
    else if (!translate_alias(tr, op))
        return translate_behaviour(tr, op);
    return NULL;
}

/* Routines. */

tuff_routine *tuff_routine_for(tuff_translator *tr, const tuff_op *function)
{
    tuff_code *program = tr->code;
    tuff_routine *routine = tuff_map_get(&tr->whole->routine_of, function);
    if (routine)
        return routine;
    routine = TUFF_NEW(tr->arena, tuff_routine, 1);
    routine->function = function;
    routine->name = tuff_symbol_name(function);
    routine->is_kernel = tuff_is_device_code(function->block);
    TUFF_PUSH(tr->arena, &program->routines, routine);
    routine->number = program->routines.count;
    tuff_map_put(tr->arena, &tr->whole->routine_of, function, routine);
    return routine;
}

static tuff_registers *place_types(tuff_translator *tr, const tuff_op *op, tuff_types types)
{
    tuff_registers *places = TUFF_NEW(tr->arena, tuff_registers, types.count);
    for (uint32_t i = 0; i < types.count; i++) {
        uint32_t size = tuff_size_in_registers(tr, op, types.items[i]);
        places[i] = (tuff_registers){tuff_new_registers(tr, op, size), types.items[i]};
    }
    return places;
}

/* A site on a function's parameters and results, which become the first registers of the frame. */
static tuff_site *site_of_signature(tuff_translator *tr, const tuff_op *function)
{
    const tuff_type *type = tuff_get(function, TUFF_KEY_FUNCTION_TYPE)->type;
    tuff_site *site = tuff_bare_site(tr, function, NULL);
    site->input_count = type->input_count;
    site->output_count = type->count - type->input_count;
    site->inputs = place_types(tr, function, tuff_inputs_of(type));
    tr->routine->parameter_size = tr->routine->frame_size;
    site->outputs = place_types(tr, function, tuff_outputs_of(type));
    return site;
}

static void translate_attributions(tuff_translator *tr, const tuff_op *kernel, tuff_values values,
                                   tuff_action *act)
{
    tuff_place_values(tr, kernel, values);
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_site *site = tuff_site_on(tr, kernel, act, place_of(tr, values.items[i]));
        site->detail = values.items[i];
        tuff_add_site(tr, site);
    }
}

static void translate_kernel_entry(tuff_translator *tr, const tuff_op *kernel)
{
    tr->routine->target = tuff_target_of(tr->module, kernel);
    translate_attributions(tr, kernel, tuff_workgroup_attributions(kernel),
                           tuff_act_workgroup_attribution);
    translate_attributions(tr, kernel, tuff_private_attributions(kernel),
                           tuff_act_private_attribution);
}

static void finish_routine(tuff_translator *tr)
{
    tuff_routine *routine = tr->routine;
    for (uint32_t i = routine->entry; i < tr->code->instructions.count; i++) {
        tuff_instruction *instruction = &tr->code->instructions.items[i];
        if (instruction->operation >= TUFF_DO_JUMP && instruction->operation <= TUFF_DO_REPEAT_LOOP)
            instruction->c = (int32_t)tr->labels.items[instruction->c];
        else if (instruction->operation == TUFF_DO_CALL)
            instruction->c = (int32_t)routine->frame_size;
    }
    uint32_t count = tr->constant_bits.count;
    uint64_t *constants = TUFF_NEW(tr->arena, uint64_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        constants[i] = tr->constant_bits.items[count - 1 - i];
    routine->constants = constants;
    routine->constant_size = count;
}

static tuff_translator translator_for(tuff_translation *whole, tuff_routine *routine)
{
    tuff_module *module = whole->module;
    routine->entry = whole->code->instructions.count;
    return (tuff_translator){whole, module, whole->code, &module->arena, &module->scratch, routine};
}

static void translate_routine(tuff_translation *whole, tuff_routine *routine)
{
    tuff_translator tr = translator_for(whole, routine);
    tuff_arena_mark mark = tuff_arena_save(tr.scratch);
    const tuff_op *function = routine->function;
    tuff_site *signature = site_of_signature(&tr, function);
    tuff_instruction leave = {routine->is_kernel ? TUFF_DO_STOP : TUFF_DO_RETURN,
                              .a = (int32_t)routine->parameter_size,
                              .b = (int32_t)(routine->frame_size - routine->parameter_size)};
    if (tuff_body(function, 0)) {
        tuff_place_values_at(&tr, tuff_leading_arguments(function), 0);
        if (routine->is_kernel)
            translate_kernel_entry(&tr, function);
        tuff_translate_body(&tr, function, leave.a);
    } else {
        tuff_note_external_call(&tr, signature, function);
        tuff_add_site(&tr, signature);
    }
    tuff_add_instruction(&tr, leave, NULL);
    finish_routine(&tr);
    tuff_arena_restore(tr.scratch, mark);
}

/* With each routine that it is the first to need. */
static void translate_entry_point(tuff_translation *whole, const tuff_op *function,
                                  bool is_initializer)
{
    tuff_code *code = whole->code;
    uint32_t translated = code->routines.count;
    tuff_entry_point *entry = TUFF_NEW(&whole->module->arena, tuff_entry_point, 1);
    tuff_translator tr = translator_for(whole, &entry->start);
    TUFF_PUSH(tr.arena, &code->entry_points, entry);
    whole->initializer = is_initializer && !code->stores_memrefs ? code->entry_points.count : 0;

    tuff_site *site = site_of_signature(&tr, function);
    entry->start.name = tuff_symbol_name(function);
    entry->call = site;
    entry->is_initializer = is_initializer;
    tuff_instruction call = {TUFF_DO_CALL, .result = (int32_t)entry->start.parameter_size};
    call.b = tuff_constant_register(&tr, tuff_routine_for(&tr, function)->number);
    tuff_add_instruction(&tr, call, site);
    tuff_add_instruction(&tr, (tuff_instruction){TUFF_DO_STOP}, NULL);
    finish_routine(&tr);
    for (; translated < code->routines.count; translated++)
        translate_routine(whole, code->routines.items[translated]);
}

static bool stores_memref(const tuff_op *op)
{
    return op->code == TUFF_MEMREF_STORE &&
           !tuff_is_scalar(tuff_lane_type(tuff_operand(op, TUFF_STORE_VALUE)->type));
}

/* Initializers come last and in reverse, so the first routine to name a global is the last to run
 * that does. */
tuff_code *tuff_translate(tuff_module *module, tuff_op_list functions,
                          tuff_interpreter *interpreter)
{
    static const tuff_behaviour *const tables[] = {
        tuff_launch_behaviours, tuff_collective_behaviours, tuff_matrix_behaviours,
        tuff_image_behaviours,  tuff_pointer_behaviours,    tuff_tensor_behaviours,
    };
    tuff_translation *whole = TUFF_NEW(&module->scratch, tuff_translation, 1);
    tuff_code *code = whole->code = TUFF_NEW(&module->arena, tuff_code, 1);
    whole->module = module;
    code->interpreter = interpreter;
    for (size_t i = 0; i < TUFF_COUNT(tables); i++)
        for (const tuff_behaviour *row = tables[i]; row->code; row++)
            whole->behaviours[row->code] = row;

    tuff_op_list initializers = {0};
    TUFF_EACH_NESTED_OP (op, module->root) {
        code->stores_memrefs |= stores_memref(op);
        if (op->code != TUFF_FUNC_FUNC || !tuff_get_named(op, TUFF_INITIALIZER_ATTR))
            continue;
        if (!tuff_body(op, 0) || tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type->count != 0)
            tuff_invalid(module, op,
                         "is an initializer, so needs a body, and no arguments or results");
        TUFF_PUSH(&module->scratch, &initializers, op);
    }
    for (uint32_t i = 0; i < functions.count; i++)
        translate_entry_point(whole, functions.items[i], false);
    for (uint32_t i = initializers.count; i-- > 0;)
        translate_entry_point(whole, initializers.items[i], true);
    tuff_finish_code(&module->arena, code);
    return code;
}
