/* Leaves host code that upstream can turn into LLVM's dialect. A call's attributes do not survive
 * that, so each kernel becomes a constant, and each launch becomes
 *
 *   call @vulkanLaunchPacked(%spirv_address, %spirv_bytes, %words_address)
 *
 * The words have 64 bits: the grid, and then for each argument a scalar's bits, or a memref's
 * address, offset, rank, sizes and strides. runtime/mlir/session.c reads them. A launch ends with
 * its results on the host, so the gpu dialect's memory is the host's, and nothing is left to await.
 */
#include "ir/dialect/gpu.h"
#include "ir/kernel/kernel.h"
#include "passes/host/host.h"

typedef struct lowering {
    tuff_op *root;
    tuff_map constants; /* SPIR-V to the global that holds it */
    tuff_op *callee;
} lowering;

static tuff_op *add_global(tuff_builder *b, tuff_op *root, const char *stem, const tuff_attr *value)
{
    const tuff_attr *name = tuff_fresh_name(b->module, root, stem);
    return tuff_make_global(b, tuff_body(root, 0), NULL, name, value->type, value);
}

static void call(tuff_builder *b, const tuff_op *function, tuff_values operands)
{
    const tuff_attr *callee = tuff_flat_reference(b->ctx, function);
    tuff_make(b, &(tuff_draft){TUFF_FUNC_CALL, .operands = operands,
                               .attrs = {{TUFF_KEY_CALLEE, callee}}});
}

static tuff_value *address_of(tuff_builder *b, tuff_value *memref)
{
    return tuff_apply(b, TUFF_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                      tuff_scalar_type(b->ctx, TUFF_INDEX), TUFF_VALUES(memref));
}

static const tuff_op *constant_for(tuff_builder *b, lowering *l, const tuff_attr *spirv)
{
    tuff_op *global = tuff_map_get(&l->constants, spirv);
    if (global)
        return global;
    int64_t bytes = spirv->count;
    tuff_attr dense = *spirv;
    dense.kind = TUFF_ATTR_DENSE;
    dense.type = tuff_tensor_type(b->ctx, tuff_integer_type(b->ctx, 8), 1, &bytes);
    global = add_global(b, l->root, "spirv", tuff_intern_attr(b->ctx, &dense));
    tuff_set(global, TUFF_KEY_CONSTANT, tuff_unit_attr(b->ctx));
    tuff_map_put(b->scratch, &l->constants, spirv, global);
    return global;
}

static void add_words(tuff_builder *b, const tuff_op *launch, tuff_value *argument,
                      tuff_value_list *words)
{
    const tuff_type *type = argument->type;
    if (type->kind == TUFF_TYPE_MEMREF && !tuff_is_handle(type->element) &&
        !tuff_is_memref(type->element)) {
        tuff_values parts = tuff_results(tuff_memref_metadata(b, argument));
        TUFF_PUSH(b->scratch, words, address_of(b, argument));
        TUFF_PUSH(b->scratch, words, parts.items[TUFF_METADATA_OFFSET]);
        TUFF_PUSH(b->scratch, words, tuff_const_index(b, type->rank));
        for (uint32_t i = TUFF_METADATA_SIZES; i < parts.count; i++)
            TUFF_PUSH(b->scratch, words, parts.items[i]);
    } else if (type->kind == TUFF_TYPE_FLOAT) {
        TUFF_PUSH(
            b->scratch, words,
            tuff_cast(b, TUFF_ARITH_BITCAST, argument, tuff_integer_type(b->ctx, type->width)));
    } else if (tuff_is_integer_or_index(type) && type->variant == TUFF_SIGNLESS) {
        TUFF_PUSH(b->scratch, words, argument);
    } else {
        tuff_unsupported(b->module, launch,
                         "takes %s, but only numbers and ranked memrefs of them pass through LLVM",
                         tuff_show_type(b->module, type));
    }
}

tuff_op *tuff_declare_function(tuff_builder *b, const tuff_op *table, const char *stem,
                               const tuff_type *type)
{
    tuff_draft draft = {TUFF_FUNC_FUNC};
    draft.attrs[0] = (tuff_setting){TUFF_KEY_SYM_NAME, tuff_fresh_name(b->module, table, stem)};
    draft.attrs[1] = (tuff_setting){TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(b->ctx, type)};
    draft.attrs[2] = (tuff_setting){TUFF_KEY_SYM_VISIBILITY, tuff_string_attr(b->ctx, "private")};
    tuff_op *function = tuff_new_op(b->module, b->location, &draft);
    tuff_place_op(b->module, function, tuff_body(table, 0), NULL);
    return function;
}

static const tuff_op *declare_callee(tuff_builder *b, lowering *l)
{
    const tuff_type *index = tuff_scalar_type(b->ctx, TUFF_INDEX);
    if (!l->callee)
        l->callee = tuff_declare_function(
            b, l->root, "vulkanLaunchPacked",
            tuff_function_type(b->ctx, TUFF_TYPES(index, index, index), TUFF_NO_TYPES));
    return l->callee;
}

static void lower_launch(tuff_builder *b, lowering *l, tuff_op *launch)
{
    tuff_value_list words = {0};
    for (uint32_t i = 0; i < launch->operand_count; i++)
        add_words(b, launch, tuff_operand(launch, i), &words);

    const tuff_type *word = tuff_integer_type(b->ctx, 64);
    int64_t count = words.count;
    tuff_value *packed =
        tuff_memref_allocate(b, TUFF_MEMREF_ALLOC,
                             tuff_memref_type(b->ctx, word, 1, &count, NULL, NULL), TUFF_NO_VALUES);
    for (uint32_t i = 0; i < words.count; i++)
        tuff_memref_store(b, tuff_resize(b, words.items[i], word, true), packed,
                          TUFF_VALUES(tuff_const_index(b, i)));

    const tuff_attr *spirv = tuff_get_named(launch, "spirv_blob");
    tuff_value *address = address_of(b, tuff_get_global(b, constant_for(b, l, spirv)));
    call(b, declare_callee(b, l),
         TUFF_VALUES(address, tuff_const_index(b, spirv->count), address_of(b, packed)));
    tuff_deallocate(b, packed);
    tuff_erase_op(launch);
}

static void fill(tuff_builder *b, tuff_value *memref, tuff_value *value)
{
    tuff_op *loops[TUFF_MAX_RANK];
    tuff_value *indices[TUFF_MAX_RANK];
    uint32_t rank = memref->type->rank;
    for (uint32_t i = 0; i < rank; i++) {
        tuff_value *size = tuff_memref_dim(b, memref, i);
        loops[i] =
            tuff_for_begin(b, tuff_const_index(b, 0), size, tuff_const_index(b, 1), TUFF_NO_VALUES);
        indices[i] = tuff_arguments(tuff_body(loops[i], 0)).items[0];
    }
    tuff_memref_store(b, value, memref, (tuff_values){indices, rank});
    for (uint32_t i = rank; i-- > 0;)
        tuff_end(b, loops[i], TUFF_NO_VALUES);
}

static bool lower_memory_op(tuff_builder *b, tuff_op *op)
{
    tuff_value_list results = {0};
    if (op->code == TUFF_GPU_ALLOC)
        TUFF_PUSH(b->scratch, &results,
                  tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, op->results[0]->type,
                                       tuff_group_values(b->module, op, TUFF_GPU_ALLOC_SIZES)));
    else if (op->code == TUFF_GPU_DEALLOC)
        tuff_deallocate(b, tuff_group_operand(op, TUFF_GPU_DEALLOC_MEMREF));
    else if (op->code == TUFF_GPU_MEMCPY)
        tuff_copy_memref(b, tuff_group_operand(op, TUFF_GPU_MEMCPY_SOURCE),
                         tuff_group_operand(op, TUFF_GPU_MEMCPY_TARGET));
    else if (op->code == TUFF_GPU_MEMSET)
        fill(b, tuff_group_operand(op, TUFF_GPU_MEMSET_TARGET),
             tuff_group_operand(op, TUFF_GPU_MEMSET_VALUE));
    else if (op->code != TUFF_GPU_WAIT && op->code != TUFF_GPU_HOST_REGISTER &&
             op->code != TUFF_GPU_HOST_UNREGISTER)
        return false;
    if (results.count < op->result_count) /* the token */
        TUFF_PUSH(b->scratch, &results, tuff_poison(b, op->results[results.count]->type));
    tuff_replace_op(op, TUFF_VALUES_IN(results));
    return true;
}

static bool lower_op(tuff_builder *b, tuff_op *op, void *data)
{
    lowering *l = data;
    if (op->code == TUFF_MEMREF_GLOBAL && tuff_get_named(op, TUFF_EXTERN_ATTR))
        tuff_unsupported(b->module, op,
                         "is filled from weights, which only tuff-run and tuff/program.h load");
    if (op->code == TUFF_GPU_LAUNCH_FUNC)
        tuff_unsupported(b->module, op, "has no SPIR-V yet; run --vulkan-pipeline first");
    if (op->code == TUFF_BUILTIN_MODULE)
        tuff_unsupported(b->module, op, "is nested, which upstream cannot translate to LLVM");
    if (op->code == TUFF_GPU_MODULE)
        tuff_erase_op(op);
    else if (tuff_is_lowered_launch(op))
        lower_launch(b, l, op);
    else
        return lower_memory_op(b, op);
    return true;
}

/* Nothing loads such a program, so the first function to be called does. */
static void call_initializers(tuff_builder *b, tuff_op *root)
{
    tuff_op_list initializers = {0}, entries = {0};
    TUFF_EACH_OP (op, tuff_body(root, 0)) {
        if (op->code != TUFF_FUNC_FUNC || !tuff_body(op, 0))
            continue;
        if (tuff_get_named(op, TUFF_INITIALIZER_ATTR))
            TUFF_PUSH(b->scratch, &initializers, op);
        else
            TUFF_PUSH(b->scratch, &entries, op);
    }
    if (initializers.count == 0)
        return;
    const tuff_type *flag = tuff_tensor_type(b->ctx, tuff_integer_type(b->ctx, 1), 0, NULL);
    const tuff_op *global =
        add_global(b, root, "is_fresh", tuff_dense_attr(b->ctx, flag, &(uint64_t){1}, 1));
    for (uint32_t i = 0; i < entries.count; i++) {
        tuff_at_start(b, tuff_body(entries.items[i], 0));
        tuff_value *no = tuff_const_bool(b, false);
        tuff_after(b, no->op);
        tuff_value *is_fresh = tuff_get_global(b, global);
        tuff_op *branch =
            tuff_if_begin(b, tuff_memref_load(b, is_fresh, TUFF_NO_VALUES), TUFF_NO_TYPES);
        tuff_memref_store(b, no, is_fresh, TUFF_NO_VALUES);
        for (uint32_t k = 0; k < initializers.count; k++)
            call(b, initializers.items[k], TUFF_NO_VALUES);
        tuff_end(b, branch, TUFF_NO_VALUES);
    }
    for (uint32_t k = 0; k < initializers.count; k++)
        tuff_set_named(b->module, initializers.items[k], TUFF_INITIALIZER_ATTR, NULL);
}

static void lower_launches(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_rewrite_all(b, root, lower_op, &(lowering){.root = root});
    call_initializers(b, root);
    tuff_erase_dead_ops(root);
}

const tuff_pass tuff_pass_lower_vulkan_launches = {
    .name = "lower-vulkan-launches",
    .summary = "Turn lowered launches into calls that upstream's --convert-to-llvm keeps whole",
    .scope = TUFF_ON_MODULE,
    .run = lower_launches,
};
