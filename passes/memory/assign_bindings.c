/* --assign-bindings. Needs a kernel whose views are folded and whose arithmetic is scalar.
 * Afterwards it uses no memref and none of its arguments, which stay as its signature.
 *
 *   %v = memref.load %x[%i]   ->   %x = spirv.mlir.addressof @arg0
 *                                  %p = spirv.AccessChain %x[%c0, %i]
 *                                  %v = spirv.Load "StorageBuffer" %p
 *
 * One walk finds what the kernel does with each memory. From that follow the bindings, the words of
 * the constants and the storage types, and then each access is lowered on its own. */
#include "passes/memory/binder.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/layout.h"
#include "support/writer.h"

tuff_cursor tuff_prologue_begin(tuff_binder *binder)
{
    tuff_cursor resume = binder->b->cursor;
    binder->b->cursor = (tuff_cursor){binder->prologue_end->block, binder->prologue_end};
    return resume;
}

void tuff_prologue_end(tuff_binder *binder, tuff_cursor resume)
{
    binder->b->cursor = resume;
}

const char *tuff_argument_stem(tuff_builder *b, uint32_t argument, const char *suffix)
{
    size_t capacity = sizeof "arg" + TUFF_DIGITS_CAPACITY + strlen(suffix);
    tuff_writer stem = tuff_writer_over(tuff_alloc_raw(b->scratch, capacity, 1), capacity);
    tuff_writer_add_text(&stem, "arg");
    tuff_writer_add_int(&stem, argument);
    tuff_writer_add_text(&stem, suffix);
    return stem.text;
}

tuff_kernel_memory *tuff_kernel_memory_of(const tuff_binder *binder, tuff_value *memref)
{
    tuff_value *root = tuff_memref_root(memref);
    if (tuff_made_by(root, TUFF_MEMREF_LOAD))
        root = tuff_operand(root->op, TUFF_LOAD_MEMREF);
    return tuff_map_get(&binder->memories, root);
}

static void add_local(tuff_binder *binder, tuff_value *root)
{
    tuff_builder *b = binder->b;
    tuff_kernel_memory *memory = TUFF_NEW(b->scratch, tuff_kernel_memory, 1);
    const tuff_block *entry = tuff_body(binder->kernel, 0);
    uint32_t first_private =
        entry->argument_count - tuff_private_attributions(binder->kernel).count;
    bool is_shared =
        root->op ? tuff_space_of(root->type) == TUFF_SPACE_WORKGROUP : root->index < first_private;
    *memory = (tuff_kernel_memory){
        .root = root, .argument = TUFF_ABSENT, .largest_item = TUFF_WIDE_BYTES};
    memory->storage_class = is_shared                                    ? SpvStorageClassWorkgroup
                            : tuff_made_by(root, TUFF_MEMREF_GET_GLOBAL) ? SpvStorageClassPrivate
                                                                         : SpvStorageClassFunction;
    TUFF_PUSH(b->scratch, &binder->locals, memory);
    tuff_map_put(b->scratch, &binder->memories, root, memory);
}

static void add_arguments(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    tuff_values all = tuff_arguments(tuff_body(binder->kernel, 0));
    binder->argument_count = tuff_leading_arguments(binder->kernel).count;
    binder->arguments = TUFF_NEW(b->scratch, tuff_kernel_memory, binder->argument_count);
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        *memory = (tuff_kernel_memory){all.items[i], SpvStorageClassStorageBuffer, i,
                                       tuff_describe_parameter(b->module, binder->kernel, i)};
        tuff_parameter *p = &memory->parameter;
        tuff_map_put(b->scratch, &binder->memories, memory->root, memory);
        if (p->kind != TUFF_PARAMETER_MEMREF && tuff_is_resource(p))
            tuff_survey_handle(binder, memory);
        if (p->kind == TUFF_PARAMETER_MEMREF && p->lanes > 1) {
            /* A vector is aligned by nature, as a scalar is. */
            uint32_t natural = tuff_alignment_of((uint64_t)p->lanes * tuff_scalar_bytes(p->scalar));
            p->required.alignment = (uint32_t)tuff_max(p->required.alignment, natural);
        }
    }
    for (uint32_t i = binder->argument_count; i < all.count; i++)
        add_local(binder, all.items[i]);
}

static void add_access(tuff_binder *binder, tuff_op *op, uint32_t time)
{
    tuff_value *memref = tuff_operand(op, tuff_memref_operand(op));
    tuff_memory_access access = {op, tuff_kernel_memory_of(binder, memref),
                                 .element = memref->type->element};
    access.type = (op->result_count > 0 ? tuff_result(op) : tuff_operand(op, 0))->type;
    for (const tuff_value *view = memref; view; view = tuff_viewed_memref(view)) {
        if (tuff_made_by(view, TUFF_MEMREF_VIEW))
            access.view = view->op;
        if (tuff_made_by(view, TUFF_MEMREF_LOAD))
            access.buffer = view->op;
    }
    binder->has_matrices |= access.type->kind == TUFF_TYPE_MMA_MATRIX;
    tuff_note_usage(binder, access.memory, op, tuff_is(op, TUFF_WRITES), (tuff_period){time, time});
    TUFF_PUSH(binder->b->scratch, &binder->accesses, access);
}

/* What a type takes with no padding, or else INT32_MAX. Types share parts, so sizes are kept. */
static int64_t least_bytes(tuff_binder *binder, const tuff_type *type)
{
    int64_t *bytes = tuff_map_get(&binder->sizes, type);
    if (bytes)
        return *bytes;
    bytes = TUFF_NEW(binder->b->scratch, int64_t, 1);
    if (tuff_is_scalar(tuff_lane_type(type)))
        *bytes = tuff_element_count(type) * tuff_bytes_of(tuff_lane_type(type));
    if (type->kind == TUFF_TYPE_SPIRV_ARRAY)
        *bytes = type->length * least_bytes(binder, type->element);
    for (uint32_t i = 0; type->kind == TUFF_TYPE_SPIRV_STRUCT && i < type->count; i++)
        *bytes += least_bytes(binder, type->members[i]);
    *bytes = tuff_min(*bytes, INT32_MAX);
    tuff_map_put(binder->b->scratch, &binder->sizes, type, bytes);
    return *bytes;
}

/* A spirv.GlobalVariable that the kernel came with. The runtime binds only what the signature
 * lists. */
static void note_global(tuff_binder *binder, const tuff_op *op)
{
    uint32_t storage_class = tuff_result(op)->type->variant;
    if (tuff_needs_layout(storage_class) || storage_class == SpvStorageClassUniformConstant)
        tuff_unsupported(binder->b->module, op,
                         "names a resource that no launch can bind; make its pointer an argument "
                         "of the kernel");
    const tuff_op *global = tuff_referenced_symbol(op);
    if (storage_class == SpvStorageClassWorkgroup && !tuff_map_get(&binder->sizes, global)) {
        tuff_map_put(binder->b->scratch, &binder->sizes, global, binder);
        binder->workgroup_bytes += (uint64_t)least_bytes(binder, tuff_result(op)->type->element);
    }
}

static void survey(tuff_binder *binder, tuff_op *op, tuff_op *loop, uint32_t time)
{
    tuff_arena *arena = binder->b->scratch;
    bool gives_memref = op->result_count > 0 && tuff_is_memref(tuff_result(op)->type);
    bool takes_memref = tuff_memref_operand(op) < op->operand_count;
    binder->has_wide_indices |= op->result_count > 0 && tuff_may_be_wide(tuff_result(op));
    switch (op->code) {
    case TUFF_GPU_BLOCK_ID:
    case TUFF_GPU_GLOBAL_ID:
    case TUFF_GPU_GRID_DIM:
        TUFF_PUSH(arena, &binder->grid_ids, op);
        break;
    case TUFF_GPU_PRINTF:
    case TUFF_CF_ASSERT:
        TUFF_PUSH(arena, &binder->messages, op);
        break;
    case TUFF_MEMREF_DIM:
    case TUFF_MEMREF_EXTRACT_STRIDED_METADATA:
        TUFF_PUSH(arena, &binder->queries, op);
        break;
    case TUFF_GPU_BARRIER:
    case TUFF_SPIRV_CONTROL_BARRIER:
    case TUFF_SPIRV_MEMORY_BARRIER:
        loop = loop && tuff_parent(loop) == binder->kernel ? loop : NULL;
        TUFF_PUSH(arena, &binder->barriers, ((tuff_timed_barrier){op, loop, time}));
        break;
    case TUFF_SPIRV_MLIR_ADDRESSOF:
        note_global(binder, op);
        break;
    default:
        if (gives_memref && !takes_memref)
            add_local(binder, tuff_result(op));
        else if (takes_memref && !gives_memref)
            add_access(binder, op, time);
    }
}

static void survey_all(tuff_binder *binder)
{
    tuff_op *loop = NULL, *after_loop = NULL; /* the outermost one */
    uint32_t time = 0;
    TUFF_EACH_NESTED_OP (op, binder->kernel) {
        if (!loop || op == after_loop) {
            time++;
            loop = tuff_is(op, TUFF_LOOP) ? op : NULL;
            after_loop = loop ? tuff_walk_past(loop, binder->kernel) : NULL;
        }
        survey(binder, op, loop, time);
    }
}

static void lower_accesses(tuff_binder *binder)
{
    for (uint32_t i = 0; i < binder->accesses.count; i++) {
        const tuff_memory_access *access = &binder->accesses.items[i];
        tuff_before(binder->b, access->op);
        if (tuff_is_atomic(access->op))
            tuff_lower_atomic(binder, access);
        else if (access->type->kind == TUFF_TYPE_MMA_MATRIX)
            tuff_lower_matrix_access(binder, access);
        else
            tuff_lower_access(binder, access);
    }
    if (binder->has_matrices)
        tuff_rewrite_all(binder->b, binder->kernel, tuff_drop_matrix_cast, NULL);
}

static void assign_bindings(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (tuff_get_named(kernel, TUFF_BOUND_ATTR))
        return;
    b->module->device_index_bits = tuff_bound_index_bits(b->target);
    tuff_binder binder = {.b = b, .kernel = kernel};
    add_arguments(&binder);
    survey_all(&binder);

    /* The second of these only marks the end of the prologue. */
    tuff_at_start(b, tuff_body(kernel, 0));
    b->location = kernel->location;
    binder.first_member = tuff_member_index(b, 0);
    binder.prologue_end = tuff_member_index(b, 0)->op;

    tuff_plan_constants(&binder);
    tuff_plan_resources(&binder);
    tuff_plan_accesses(&binder);
    tuff_declare_locals(&binder);

    lower_accesses(&binder);
    tuff_lower_barriers(&binder);
    for (uint32_t i = 0; i < binder.argument_count; i++)
        if (tuff_is_resource(&binder.arguments[i].parameter) &&
            binder.arguments[i].parameter.kind != TUFF_PARAMETER_MEMREF)
            tuff_bind_handle(&binder, &binder.arguments[i]);
    tuff_lower_messages(&binder);
    tuff_lower_constants(&binder);
    tuff_finish_resources(&binder);
    tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_assign_bindings = {
    .name = "assign-bindings",
    .summary = "Turn a kernel's arguments and memory into SPIR-V variables, and its accesses into "
               "loads and stores of them",
    .scope = TUFF_ON_KERNELS,
    .run = assign_bindings,
};
