/* The SPIR-V variables behind memrefs. A buffer's binding can be declared once for each type that
 * suits an access. Any other memory has one type, so that must suit them all. */
#include "passes/memory/address.h"

#include "ir/dialect/memref.h"

#include <inttypes.h>

const tuff_type *tuff_array_type(tuff_context *ctx, const tuff_type *item, uint32_t length)
{
    tuff_type_kind kind = length ? TUFF_TYPE_SPIRV_ARRAY : TUFF_TYPE_SPIRV_RUNTIME_ARRAY;
    return tuff_intern_type(ctx, &(tuff_type){.kind = kind, .element = item, .length = length});
}

const tuff_type *tuff_wrap_in_struct(tuff_context *ctx, const tuff_type *member)
{
    const tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_STRUCT,
                              .count = 1,
                              .members = &member,
                              .placements = &(tuff_placement){TUFF_ABSENT}};
    return tuff_intern_type(ctx, &sketch);
}

const tuff_type *tuff_cell_for(const tuff_binder *binder, const tuff_kernel_memory *memory,
                               const tuff_type *lane)
{
    const tuff_target *target = binder->b->target;
    bool is_local = !tuff_is_buffer(memory);
    bool stores_8 = is_local || target->storageBuffer8BitAccess;
    bool stores_16 = is_local || target->storageBuffer16BitAccess;
    tuff_scalar cell;
    tuff_held_as(lane, &cell);
    if (cell == TUFF_INDEX)
        cell = target->index64 ? TUFF_I64 : TUFF_I32;
    else if (tuff_scalar_bytes(cell) == 8)
        cell = (cell == TUFF_I64 ? target->shaderInt64 : target->shaderFloat64) ? cell : TUFF_I32;
    else if (tuff_scalar_bytes(cell) == 1)
        cell = stores_8 && target->shaderInt8 ? TUFF_I8 : TUFF_I32;
    else if (tuff_scalar_bytes(cell) == 2 &&
             !(cell == TUFF_F16 && stores_16 && target->shaderFloat16))
        cell = stores_16 && target->shaderInt16 ? TUFF_I16 : TUFF_I32;
    return tuff_scalar_type(binder->b->ctx, cell);
}

const tuff_backing *tuff_storage_for(tuff_binder *binder, tuff_kernel_memory *memory,
                                     const tuff_type *item)
{
    for (uint32_t i = 0; i < memory->storages.count; i++)
        if (memory->storages.items[i].item == item || !tuff_is_buffer(memory))
            return &memory->storages.items[i];
    tuff_builder *b = binder->b;
    if (memory->parameter.has_address)
        return tuff_duplicate(b->scratch, &(tuff_backing){item}, sizeof(tuff_backing));
    const tuff_type *pointee = tuff_wrap_in_struct(b->ctx, tuff_array_type(b->ctx, item, 0));
    if (memory->parameter.array_size)
        pointee = tuff_array_type(b->ctx, pointee, memory->parameter.array_size);
    const tuff_type *pointer = tuff_pointer_type(b->ctx, pointee, SpvStorageClassStorageBuffer);
    tuff_backing *storage = tuff_declare_argument(binder, memory, pointer);
    storage->item = item;
    return storage;
}

static const tuff_type *local_item(const tuff_binder *binder, const tuff_kernel_memory *memory)
{
    tuff_context *ctx = binder->b->ctx;
    const tuff_type *word = tuff_scalar_type(ctx, TUFF_I32);
    const tuff_type *cell = memory->is_mixed ? word : tuff_cell_for(binder, memory, memory->lane);
    /* A thread's own arrays may become registers, where NVIDIA keeps stray bits above a narrow
     * integer. */
    if (!tuff_is_shared(memory))
        return cell->kind == TUFF_TYPE_INTEGER && cell->width < 32 ? word : cell;
    /* A wide item costs each narrow store two atomics, which two lanes are not worth. */
    uint32_t bytes = (uint32_t)tuff_min(memory->widest_access, memory->largest_item);
    if (memory->needs_integers || (cell->width < 32 && bytes > TUFF_WORD_BYTES))
        cell = cell->width == 64 ? tuff_scalar_type(ctx, TUFF_I64) : word;
    uint32_t cells = bytes / tuff_bytes_of(cell);
    return cells > 1 && bytes > TUFF_WORD_BYTES ? tuff_vector_1d_type(ctx, cell, cells) : cell;
}

/* The bytes from the base of a memref of static shape to the end of its last element. */
static uint64_t static_bytes(tuff_binder *binder, const tuff_type *type)
{
    uint64_t bytes = tuff_static_extent(type);
    if (bytes == UINT64_MAX)
        tuff_unsupported(binder->b->module, binder->kernel,
                         "has memory of type %s, whose size is not known when it is compiled",
                         tuff_show_type(binder->b->module, type));
    return bytes;
}

/* A global's contents as cells, which are little-endian like its elements. */
static const tuff_attr *contents_as(tuff_builder *b, const tuff_op *global, const tuff_type *cell,
                                    int64_t count)
{
    const tuff_attr *contents = tuff_get(global, TUFF_KEY_INITIAL_VALUE);
    const tuff_type *type = tuff_get(global, TUFF_KEY_TYPE)->type;
    if (type->layout)
        tuff_unsupported(b->module, global, "needs the identity layout, for a kernel to use it");
    uint64_t *cells = TUFF_NEW(b->scratch, uint64_t, count);
    uint32_t size = tuff_bytes_of(type->element), cell_size = tuff_bytes_of(cell);
    const unsigned char *bytes = contents->kind == TUFF_ATTR_DENSE
                                     ? (const unsigned char *)contents->text
                                     : tuff_resource_bytes(b->module, global, contents);
    for (size_t at = 0; at < size * (size_t)tuff_element_count(type); at++) {
        uint64_t byte = bytes[tuff_is_splat(contents) ? at % size : at];
        cells[at / cell_size] |= byte << 8 * (at % cell_size);
    }
    const tuff_type tensor = {
        .kind = TUFF_TYPE_TENSOR, .element = cell, .rank = 1, .sizes = &count};
    return tuff_dense_attr(b->ctx, tuff_intern_type(b->ctx, &tensor), cells, (size_t)count);
}

static void initialize(tuff_binder *binder, const tuff_kernel_memory *memory, const tuff_op *global,
                       tuff_op *variable)
{
    tuff_builder *b = binder->b;
    enum { MOST_CONSTITUENTS = UINT16_MAX - 3 }; /* of one OpConstantComposite */
    const tuff_attr *contents = tuff_get(global, TUFF_KEY_INITIAL_VALUE);
    const tuff_type *type = memory->root->type;
    const tuff_type *array = tuff_get(variable, TUFF_KEY_TYPE)->type->element;
    if (tuff_is_written(memory) && tuff_get(global, TUFF_KEY_CONSTANT))
        tuff_invalid(b->module, global, "is constant, but the kernel '%s' writes it",
                     tuff_symbol_name(binder->kernel));
    if (tuff_is_written(memory) && tuff_space_of(type) == TUFF_SPACE_GLOBAL)
        tuff_unsupported(b->module, global,
                         "is written by the kernel '%s', which has no launch here to pass it a "
                         "buffer; make it an argument",
                         tuff_symbol_name(binder->kernel));
    if (!contents && tuff_space_of(type) == TUFF_SPACE_GLOBAL)
        tuff_unsupported(b->module, global, "is only declared, and kernels are never linked");
    if (!contents || contents->kind == TUFF_ATTR_UNIT)
        return;
    if (tuff_is_shared(memory))
        tuff_unsupported(b->module, global, "is in workgroup memory, which has no initial value");
    if (array->length > MOST_CONSTITUENTS)
        tuff_unsupported(b->module, global,
                         "is too large for a table in the kernel '%s'; make it an argument",
                         tuff_symbol_name(binder->kernel));
    tuff_set_named(b->module, variable, TUFF_INITIAL_VALUE,
                   contents_as(b, global, array->element, array->length));
}

/* NULL if the launch gives the size. */
static const tuff_attr *fixed_shared_bytes(const tuff_binder *binder)
{
    const tuff_attr *bytes = tuff_get_named(binder->kernel, TUFF_SHARED_BYTES_ATTR);
    return bytes && bytes->kind == TUFF_ATTR_INTEGER ? bytes : NULL;
}

static tuff_kernel_memory *shared_bytes_argument(const tuff_binder *binder)
{
    for (uint32_t i = 0; i < binder->argument_count; i++)
        if (binder->arguments[i].parameter.kind == TUFF_PARAMETER_SHARED_BYTES)
            return &binder->arguments[i];
    return NULL;
}

tuff_value *tuff_dynamic_shared_bytes(tuff_binder *binder)
{
    tuff_kernel_memory *argument = shared_bytes_argument(binder);
    const tuff_attr *fixed = fixed_shared_bytes(binder);
    return argument ? tuff_specialized(binder, argument)
                    : tuff_const_index(binder->b, fixed ? tuff_int_of(fixed) : 0);
}

/* Returns the bytes that it takes, if they are known. */
static uint64_t declare_local(tuff_binder *binder, tuff_kernel_memory *memory)
{
    enum { MOST_PRIVATE_BYTES = 1 << 26 };
    tuff_builder *b = binder->b;
    const tuff_op *op = memory->root->op;
    bool is_dynamic = tuff_made_by(memory->root, TUFF_GPU_DYNAMIC_SHARED_MEMORY) != NULL;
    const tuff_attr *fixed = fixed_shared_bytes(binder);
    uint64_t bytes = !is_dynamic ? static_bytes(binder, memory->root->type)
                     : fixed     ? fixed->bits
                                 : 0;
    if (!tuff_is_shared(memory) && bytes > MOST_PRIVATE_BYTES)
        tuff_unsupported(b->module, op ? op : binder->kernel,
                         "takes %" PRIu64 " bytes for each thread, but at most %d are supported",
                         bytes, MOST_PRIVATE_BYTES);
    tuff_backing storage = {local_item(binder, memory)};
    bytes = tuff_round_up(bytes, tuff_bytes_of(storage.item));
    int64_t length = tuff_min((int64_t)(bytes / tuff_bytes_of(storage.item)), INT32_MAX);
    const tuff_type *array = tuff_array_type(b->ctx, storage.item, (uint32_t)tuff_max(length, 1));

    if (memory->storage_class == SpvStorageClassFunction) {
        storage.pointer = tuff_variable(b, array);
    } else {
        const tuff_attr *name = op ? tuff_get(op, TUFF_KEY_NAME) : NULL;
        const char *stem = name ? name->items[0]->text : "workgroup";
        const tuff_type *pointer = tuff_pointer_type(b->ctx, array, memory->storage_class);
        storage.global = tuff_add_global(b, binder->kernel, stem, pointer);
        storage.pointer = tuff_address_of(b, storage.global);
        if (name)
            initialize(binder, memory, tuff_resolve(op, name), storage.global);
    }
    const tuff_kernel_memory *size = is_dynamic ? shared_bytes_argument(binder) : NULL;
    if (size)
        tuff_set_named(b->module, storage.global, TUFF_SIZED_BY,
                       tuff_flat_reference(b->ctx, size->constant));
    TUFF_PUSH(b->scratch, &memory->storages, storage);
    return bytes;
}

void tuff_declare_locals(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    uint64_t shared = binder->workgroup_bytes;
    tuff_cursor resume = tuff_prologue_begin(binder);
    for (uint32_t i = 0; i < binder->locals.count; i++) {
        tuff_kernel_memory *memory = binder->locals.items[i];
        uint64_t bytes = tuff_is_used(memory) ? declare_local(binder, memory) : 0;
        shared += tuff_is_shared(memory) ? bytes : 0;
    }
    tuff_prologue_end(binder, resume);
    if (shared > b->target->maxComputeSharedMemorySize)
        tuff_unsupported(b->module, binder->kernel,
                         "needs %" PRIu64 " bytes of workgroup memory, but the target's "
                         "maxComputeSharedMemorySize is %u",
                         shared, b->target->maxComputeSharedMemorySize);
    if (shared > 0)
        tuff_set_named(b->module, binder->kernel, TUFF_WORKGROUP_BYTES_ATTR,
                       tuff_int_attr(b->ctx, TUFF_I32, (int64_t)shared));
}
