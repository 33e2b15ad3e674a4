/* Translates a module to code for the machine: its entry points, and each routine that they need.
 */
#include "backend/interp/translator.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"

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
        tuff_site *site = tuff_site_on(tr, kernel, act, tuff_place_of(tr, values.items[i]));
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
static void note_source_types(tuff_translator *tr, const tuff_op *function, tuff_site *site)
{
    const tuff_attr *declared = tuff_get_named(function, TUFF_DECLARED_ATTR);
    uint32_t count = site->input_count + site->output_count;
    bool is_declared =
        declared && declared->kind == TUFF_ATTR_TYPE && declared->type->count == count;
    int64_t *flags = TUFF_NEW(tr->arena, int64_t, count);
    site->ints = flags;
    for (uint32_t i = 0; i < count; i++) {
        const tuff_type *type = is_declared ? declared->type->members[i] : NULL;
        type = type && type->element ? type->element : type;
        if (type && type->kind == TUFF_TYPE_COMPLEX && type->width >= 64)
            flags[i] |= TUFF_WAS_COMPLEX;
        if (i < site->input_count && tuff_argument_attr(function, i, TUFF_TENSOR_ATTR))
            flags[i] |= TUFF_WAS_TENSOR;
        site->int_count = flags[i] ? i + 1 : site->int_count;
    }
}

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
    note_source_types(&tr, function, site);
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
        tuff_launch_behaviours, tuff_thread_behaviours, tuff_collective_behaviours,
        tuff_matrix_behaviours, tuff_image_behaviours,  tuff_pointer_behaviours,
        tuff_tensor_behaviours,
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
