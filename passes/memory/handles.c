/* Arguments that are already SPIR-V resources: pointers to blocks, images and samplers. */
#include "passes/memory/binder.h"

#include "ir/kernel/layout.h"

static void note_use(tuff_binder *binder, tuff_kernel_memory *memory, const tuff_op *user)
{
    bool writes = tuff_is(user, TUFF_WRITES) || user->code == TUFF_SPIRV_IMAGE_WRITE;
    if (writes && memory->parameter.kind != TUFF_PARAMETER_STORAGE_BLOCK &&
        memory->parameter.kind != TUFF_PARAMETER_STORAGE_IMAGE)
        tuff_invalid(binder->b->module, user, "writes argument %u, which can only be read",
                     memory->argument);
    tuff_note_usage(binder, memory, user, writes, (tuff_period){1, UINT32_MAX});
}

void tuff_survey_handle(tuff_binder *binder, tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    tuff_value_list pending = {0};
    TUFF_PUSH(b->scratch, &pending, memory->root);
    while (pending.count > 0) {
        const tuff_value *handle = pending.items[--pending.count];
        TUFF_EACH_USE (use, handle) {
            tuff_op *user = use->user;
            if (tuff_is(user, TUFF_TERMINATOR) || user->region_count > 0 ||
                user->code == TUFF_ARITH_SELECT)
                tuff_unsupported(b->module, user,
                                 "cannot pass on %s; choose an index into an array instead",
                                 tuff_show_type(b->module, handle->type));
            if (user->result_count == 1 && tuff_is_handle(tuff_result(user)->type))
                TUFF_PUSH(b->scratch, &pending, tuff_result(user));
            else
                note_use(binder, memory, user);
        }
    }
}

/* An array of images cannot be loaded whole, so each element is loaded where it is taken. */
static void load_elements(tuff_builder *b, tuff_value *array, tuff_value *pointer)
{
    while (array->uses) {
        tuff_op *user = array->uses->user;
        if (user->code != TUFF_SPIRV_COMPOSITE_EXTRACT)
            tuff_unsupported(b->module, user,
                             "cannot take a whole array of images or samplers; pass a pointer to "
                             "it and use spirv.AccessChain");
        tuff_before(b, user);
        tuff_value *index = tuff_const(b, tuff_get(user, TUFF_KEY_INDICES)->items[0]);
        tuff_replace(user, tuff_spirv_load(b, tuff_access_chain(b, pointer, TUFF_VALUES(index))));
    }
}

void tuff_bind_handle(tuff_binder *binder, tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    b->location = binder->kernel->location;
    const tuff_type *type = memory->root->type;
    bool is_pointer = type->kind == TUFF_TYPE_SPIRV_POINTER;
    if (type->kind == TUFF_TYPE_SAMPLER)
        type = tuff_intern_type(b->ctx,
                                &(tuff_type){TUFF_TYPE_SAMPLER, .variant = TUFF_SAMPLER_AS_STRUCT});
    const tuff_backing *storage = tuff_declare_argument(
        binder, memory,
        is_pointer ? type : tuff_pointer_type(b->ctx, type, SpvStorageClassUniformConstant));
    const tuff_attr *rules = tuff_argument_attr(binder->kernel, memory->argument, TUFF_LAYOUT_ATTR);
    tuff_set_named(b->module, storage->global, TUFF_LAYOUT_ATTR,
                   rules ? rules : tuff_get_named(binder->kernel, TUFF_LAYOUT_ATTR));
    if (is_pointer && tuff_needs_layout(type->variant) && tuff_is_used(memory))
        tuff_note_need(b->module, binder->kernel,
                       tuff_lay_out_block(b->module, binder->kernel, type, rules).needs);
    if (is_pointer) {
        tuff_replace_uses(memory->root, storage->pointer);
    } else if (memory->parameter.array_size) {
        load_elements(b, memory->root, storage->pointer);
    } else {
        tuff_cursor resume = tuff_prologue_begin(binder);
        tuff_replace_uses(memory->root, tuff_spirv_load(b, storage->pointer));
        tuff_prologue_end(binder, resume);
    }
}
