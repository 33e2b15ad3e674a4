/* Copies into the code what the machine needs to know of globals, attributes and external calls, so
 * that it never asks the IR. */
#include "backend/interp/translator.h"
#include "ir/dialect/arith.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/tensor.h"
#include "ir/dialect/vector.h"

/* Globals. */

/* Elements that lie in their attribute as they would in memory are used where they are. */
static void read_contents(tuff_translator *tr, const tuff_op *op, const tuff_attr *value,
                          tuff_global *global)
{
    if (!tuff_is_scalar(tuff_lane_type(global->type->element)) || global->type->layout)
        tuff_unsupported(tr->module, op, "can have a value only as a plain memref of scalars");
    size_t size = (size_t)tuff_storage_bytes(global->type->element);
    size_t count = (size_t)tuff_element_count(global->type);
    if (count > 1 && value->kind == TUFF_ATTR_DENSE && tuff_is_splat(value))
        count = 1;
    if (count == 0)
        return;
    global->contents_size = count * size;
    if (value->kind == TUFF_ATTR_RESOURCE) {
        global->contents = tuff_resource_bytes(tr->module, op, value);
    } else if (value->kind == TUFF_ATTR_DENSE && value->count == count * size) {
        global->contents = value->text;
    } else {
        unsigned char *bytes = tuff_alloc(&tr->module->ctx->arena, count, size);
        for (size_t i = 0; i < count; i++)
            tuff_write_scalar(bytes + i * size, global->type->element,
                              tuff_constant_element(tr->module, op, value, i));
        global->contents = bytes;
    }
}

static void describe_global(tuff_translator *tr, const tuff_op *user, const tuff_op *op,
                            tuff_global *global)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_INITIAL_VALUE);
    global->type = tuff_get(op, TUFF_KEY_TYPE)->type;
    global->is_extern = !value && tuff_get_named(op, TUFF_EXTERN_ATTR);
    const tuff_attr *declared = tuff_get_named(op, TUFF_DECLARED_ATTR);
    if (declared && declared->kind == TUFF_ATTR_TYPE && declared->type->kind == TUFF_TYPE_MEMREF) {
        global->declared = declared->type;
        tuff_note_type(tr, global->declared);
    }
    if (value && value->kind != TUFF_ATTR_UNIT)
        read_contents(tr, op, value, global);
    global->is_constant =
        tuff_get(op, TUFF_KEY_CONSTANT) && (global->contents || global->is_extern);
    bool is_local = tr->routine->is_kernel && tuff_space_of(global->type) != TUFF_SPACE_GLOBAL;
    if (!value && !global->is_extern && !is_local)
        tuff_unsupported(tr->module, user, "uses '%s', which is declared but not defined",
                         global->name);
}

/* An ml_program.global or a tensor constant. With no value, a size that is left open starts at 0.
 */
static void describe_value(tuff_translator *tr, const tuff_op *op, tuff_global *global)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    global->is_extern = tuff_is_extern(op);
    const tuff_type *type = value && value->type ? value->type : tuff_get(op, TUFF_KEY_TYPE)->type;
    int64_t sizes[TUFF_MAX_RANK];
    for (uint32_t axis = 0; axis < type->rank; axis++)
        sizes[axis] = value ? type->sizes[axis] : tuff_max(type->sizes[axis], 0);
    const tuff_type *element = tuff_is_tensor(type) ? type->element : tuff_lane_type(type);
    if (!tuff_is_scalar(tuff_lane_type(element)) || type->kind == TUFF_TYPE_UNRANKED_TENSOR)
        tuff_unsupported(tr->module, op, "cannot hold a %s", tuff_show_type(tr->module, type));
    global->type = tuff_tensor_type(tr->module->ctx, element, type->rank, sizes);
    global->is_constant = true;
    if (tuff_dynamic_size_count(global->type) > 0)
        tuff_unsupported(tr->module, op, "is extern, so it needs static sizes");
    if (value && !global->is_extern)
        read_contents(tr, op, value, global);
}

uint32_t tuff_global_number(tuff_translator *tr, const tuff_op *user, const tuff_op *op)
{
    tuff_global *global = tuff_map_get(&tr->whole->global_of, op);
    if (global)
        return global->number;
    global = TUFF_NEW(tr->arena, tuff_global, 1);
    global->name = tuff_is(op, TUFF_SYMBOL) ? tuff_symbol_name(op) : op->info->name;
    global->number = tr->code->globals.count;
    global->site = tuff_bare_site(tr, op, NULL);
    global->last_use = tr->whole->initializer;
    if (op->code == TUFF_MEMREF_GLOBAL)
        describe_global(tr, user, op, global);
    else
        describe_value(tr, op, global);
    tuff_note_type(tr, global->type);
    TUFF_PUSH(tr->arena, &tr->code->globals, global);
    tuff_map_put(tr->arena, &tr->whole->global_of, op, global);
    return global->number;
}

/* Attributes. */

static void add_ints(tuff_translator *tr, tuff_site *site, tuff_key key)
{
    const tuff_attr *more = tuff_get(site->op, key);
    int64_t *ints = TUFF_NEW(tr->arena, int64_t, site->int_count + more->count);
    for (size_t i = 0; i < site->int_count + more->count; i++)
        ints[i] = i < site->int_count ? site->ints[i] : more->ints[i - site->int_count];
    site->ints = ints;
    site->int_count += (uint32_t)more->count;
}

static uint32_t uses_of_allocation(const tuff_op *op)
{
    uint32_t uses = 0;
    if (op->code == TUFF_GPU_ALLOC && !tuff_get(op, TUFF_KEY_HOST_SHARED))
        uses = TUFF_FOR_DEVICE;
    if (tuff_get_named(op, TUFF_TENSOR_ATTR))
        uses = TUFF_FOR_DEVICE | TUFF_FOR_TENSORS;
    TUFF_EACH_USE (use, tuff_result(op))
        if ((use->user->code == TUFF_MEMREF_DEALLOC || use->user->code == TUFF_GPU_DEALLOC) &&
            use->user->block == op->block)
            uses |= TUFF_TEMPORARY;
    return uses;
}

static void note_combiner(tuff_translator *tr, tuff_site *site)
{
    const tuff_type *type = site->outputs[0].type;
    tuff_opcode combiner = tuff_atomic_combiner_of(tuff_get_bits(site->op, TUFF_KEY_KIND), type);
    tuff_scalar scalar;
    if (combiner == TUFF_FOREIGN)
        return;
    if (!tuff_held_as(type, &scalar))
        tuff_unsupported(tr->module, site->op, "cannot compute with %s",
                         tuff_show_type(tr->module, type));
    scalar = tuff_evaluated_as(type);
    uint8_t bits = (uint8_t)type->width;
    site->eval = tuff_rows[combiner]->eval;
    site->lane = (tuff_lane){scalar, scalar, bits, bits, scalar, bits};
}

static const char *printed_text(const tuff_op *print)
{
    const tuff_attr *string = tuff_get(print, TUFF_KEY_STRING_LITERAL);
    const tuff_attr *mark = tuff_get(print, TUFF_KEY_PUNCTUATION);
    return string ? string->text
                  : tuff_punctuation_marks[mark ? mark->bits : TUFF_PUNCTUATION_NEWLINE];
}

static void drop_tokens(tuff_site *site)
{
    uint32_t count = tuff_operand_group(site->op, TUFF_ASYNC_DEPENDENCIES).count;
    site->inputs += count;
    site->input_count -= count;
}

void tuff_note_attributes(tuff_translator *tr, tuff_site *site)
{
    const tuff_op *op = site->op;
    switch (op->code) {
    case TUFF_MEMREF_ALLOC:
        site->option = uses_of_allocation(op);
        break;
    case TUFF_GPU_ALLOC:
        site->option = uses_of_allocation(op);
        drop_tokens(site);
        break;
    case TUFF_GPU_DEALLOC:
    case TUFF_GPU_MEMCPY:
    case TUFF_GPU_MEMSET:
        drop_tokens(site);
        break;
    case TUFF_MEMREF_GET_GLOBAL:
        site->option = tuff_global_number(tr, op, tuff_resolve(op, tuff_get(op, TUFF_KEY_NAME)));
        break;
    case TUFF_ML_PROGRAM_GLOBAL_LOAD:
    case TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST:
    case TUFF_ML_PROGRAM_GLOBAL_STORE:
        site->option = tuff_global_number(tr, op, tuff_global_of(op));
        break;
    case TUFF_MEMREF_ATOMIC_RMW:
        note_combiner(tr, site);
        break;
    case TUFF_MEMREF_REINTERPRET_CAST:
        add_ints(tr, site, TUFF_KEY_STATIC_OFFSETS);
        add_ints(tr, site, TUFF_KEY_STATIC_SIZES);
        add_ints(tr, site, TUFF_KEY_STATIC_STRIDES);
        break;
    case TUFF_VECTOR_EXTRACT:
    case TUFF_VECTOR_INSERT:
        add_ints(tr, site, TUFF_KEY_STATIC_POSITION);
        break;
    case TUFF_CF_ASSERT:
        site->text = tuff_get(op, TUFF_KEY_MSG)->text;
        break;
    case TUFF_VECTOR_PRINT:
        site->text = printed_text(op);
        break;
    case TUFF_GPU_PRINTF:
        site->text = tuff_printf_message(tr->module, tr->arena, op).text;
        break;
    default:
        break;
    }
}

/* Calls that leave the code. */

static const char *string_on(tuff_translator *tr, const tuff_op *call, const char *name)
{
    const tuff_attr *attr = tuff_get_named(call, name);
    if (attr && attr->kind != TUFF_ATTR_STRING)
        tuff_invalid(tr->module, call, "needs a string as its %s", name);
    return attr ? attr->text : NULL;
}

static void note_launch(tuff_translator *tr, tuff_site *call)
{
    const tuff_op *op = call->op;
    tuff_kernel_code kernel = {string_on(tr, op, "spirv_blob"),
                               tuff_get_named(op, "spirv_blob")->count,
                               string_on(tr, op, "spirv_entry_point")};
    for (uint32_t i = 0; i < TUFF_GRID_INPUTS; i++)
        if (i >= call->input_count || !tuff_is_integer_or_index(call->inputs[i].type))
            tuff_invalid(tr->module, op, "must pass three grid sizes first");
    if (op->result_count)
        tuff_invalid(tr->module, op, "launches a kernel, which has no results");

    uintptr_t count = (uintptr_t)tuff_map_get_pair(&tr->whole->kernels, kernel.spirv, kernel.entry);
    if (count == 0) {
        TUFF_PUSH(tr->arena, &tr->code->kernels, kernel);
        count = tr->code->kernels.count;
        tuff_map_put_pair(tr->arena, &tr->whole->kernels, kernel.spirv, kernel.entry,
                          (void *)count);
    }
    call->name = tuff_rows[TUFF_GPU_LAUNCH_FUNC]->name;
    call->option = (uint32_t)count - 1;
    call->text = string_on(tr, op, TUFF_LABEL_ATTR);
    TUFF_PUSH(tr->arena, &tr->code->launches, call);
}

void tuff_note_external_call(tuff_translator *tr, tuff_site *call, const tuff_op *function)
{
    if (tuff_is_lowered_launch(call->op)) {
        note_launch(tr, call);
        return;
    }
    tuff_site *declaration = tuff_map_get(&tr->whole->declarations, function);
    if (!declaration) {
        declaration = tuff_bare_site(tr, function, NULL);
        declaration->text = tuff_symbol_name(function);
        tuff_map_put(tr->arena, &tr->whole->declarations, function, declaration);
    }
    call->option = declaration->number;
    TUFF_PUSH(tr->arena, &tr->code->calls, call);
}
