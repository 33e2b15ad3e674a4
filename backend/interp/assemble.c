/* The pieces of a routine's code: registers, constants, instructions, sites and labels. */
#include "backend/interp/translator.h"

#include "ir/dialect/memref.h"

enum { MAX_FRAME_REGISTERS = 1 << 24 };

/* What the machine needs to know of types and places, so that it never asks the IR. */

void tuff_note_type(tuff_translator *tr, const tuff_type *type)
{
    if (!type || tuff_map_get(&tr->code->facts, type))
        return;
    tuff_type_facts *facts = TUFF_NEW(tr->arena, tuff_type_facts, 1);
    facts->text = tuff_format(tr->arena, "%s", tuff_show_type(tr->module, type));
    if (type->kind == TUFF_TYPE_MEMREF && type->layout)
        facts->layout = !tuff_strides_of(type, facts->strides, &facts->offset) ? TUFF_OTHER_MAP
                        : type->layout->kind == TUFF_ATTR_STRIDED              ? TUFF_STRIDED_LAYOUT
                                                                               : TUFF_LINEAR_MAP;
    tuff_map_put(tr->arena, &tr->code->facts, type, facts);
    tuff_note_type(tr, type->element);
    for (uint32_t i = 0; i < type->count; i++)
        tuff_note_type(tr, type->members[i]);
}

static tuff_position position_of(tuff_module *module, tuff_location location)
{
    tuff_report place = {0};
    tuff_locate(module, location, &place);
    return (tuff_position){place.file, place.line, place.column};
}

static void note_position(tuff_translator *tr, tuff_site *site)
{
    tuff_location location = site->op->location;
    site->position = position_of(tr->module, location);
    if (location.position != 0)
        site->origin = position_of(tr->module, (tuff_location){.origin = location.origin});
}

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
void tuff_translate_constant(tuff_translator *tr, const tuff_op *op)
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

/* Instructions and sites. */

void tuff_add_instruction(tuff_translator *tr, tuff_instruction instruction, tuff_site *site)
{
    TUFF_PUSH(tr->arena, &tr->code->instructions, instruction);
    TUFF_PUSH(tr->arena, &tr->code->site_of, site);
}

tuff_site *tuff_bare_site(tuff_translator *tr, const tuff_op *op, tuff_action *act)
{
    tuff_site *site = TUFF_NEW(tr->arena, tuff_site, 1);
    *site = (tuff_site){op->info->name, .op = op, .act = act, .number = tr->code->sites.count};
    note_position(tr, site);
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

tuff_registers tuff_place_of(const tuff_translator *tr, const tuff_value *value)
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
        site->inputs[i] = tuff_place_of(tr, tuff_operand(op, i));
    for (uint32_t i = 0; i < op->result_count; i++)
        site->outputs[i] = tuff_place_of(tr, op->results[i]);
    return site;
}

void tuff_add_site(tuff_translator *tr, tuff_site *site)
{
    bool waits = site->sync_point != TUFF_ALONE;
    tr->routine->has_sync_points |= waits;
    tr->subgroup_sync_points += site->sync_point == TUFF_WITH_SUBGROUP;
    tuff_add_instruction(tr, (tuff_instruction){waits ? TUFF_DO_SYNC : TUFF_DO_ACT}, site);
}

static bool is_checked(const tuff_translator *tr)
{
    return tr->routine->is_kernel && tr->code->interpreter->check;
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

tuff_label tuff_new_label(tuff_translator *tr)
{
    TUFF_PUSH(tr->scratch, &tr->labels, 0);
    return (tuff_label)tr->labels.count - 1;
}

void tuff_put_label(tuff_translator *tr, tuff_label label)
{
    tr->labels.items[label] = tr->code->instructions.count;
}
