/* A kernel's descriptors: their bindings, their decorations, and the target's limits on them. */
#include "passes/memory/binder.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/spirv_attributes.h"

#include <inttypes.h>
#include <stdlib.h>

/* Bindings. */

static int compare_bindings(const void *a, const void *b)
{
    const tuff_kernel_memory *x = *(tuff_kernel_memory *const *)a,
                             *y = *(tuff_kernel_memory *const *)b;
    const uint32_t xs[] = {x->parameter.set, x->parameter.binding, x->argument};
    const uint32_t ys[] = {y->parameter.set, y->parameter.binding, y->argument};
    size_t i = 0;
    while (i + 1 < TUFF_COUNT(xs) && xs[i] == ys[i])
        i++;
    return (xs[i] > ys[i]) - (xs[i] < ys[i]);
}

/* Returns the first binding of set 0 that lies after all of theirs. */
static uint32_t number_arguments(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    tuff_kernel_memory **resources =
        TUFF_NEW(b->scratch, tuff_kernel_memory *, binder->argument_count + 1);
    uint32_t count = 0, unused = 0;
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_parameter *p = &binder->arguments[i].parameter;
        if (!tuff_is_resource(p))
            continue;
        p->binding = p->binding == TUFF_ABSENT ? count : p->binding;
        unused = p->set == 0 ? (uint32_t)tuff_max(unused, p->binding + 1) : unused;
        resources[count++] = &binder->arguments[i];
        if (p->set >= b->target->maxBoundDescriptorSets)
            tuff_unsupported(b->module, binder->kernel,
                             "has argument %u in set %u, but the target's maxBoundDescriptorSets "
                             "is %u",
                             i, p->set, b->target->maxBoundDescriptorSets);
    }
    qsort(resources, count, sizeof *resources, compare_bindings);
    for (uint32_t i = 1; i < count; i++) {
        const tuff_parameter *p = &resources[i - 1]->parameter, *q = &resources[i]->parameter;
        if (p->set == q->set && p->binding == q->binding)
            tuff_invalid(b->module, binder->kernel,
                         "has both argument %u and argument %u at set %u, binding %u",
                         resources[i - 1]->argument, resources[i]->argument, p->set, p->binding);
    }
    return unused;
}

/* Limits. */

#define CHECK_LIMIT(binder, needed, what, limit) \
    check_limit(binder, needed, what, #limit, (binder)->b->target->limit)

static void check_limit(const tuff_binder *binder, uint64_t needed, const char *what,
                        const char *name, uint32_t limit)
{
    if (needed > limit)
        tuff_unsupported(binder->b->module, binder->kernel,
                         "needs %" PRIu64 " %s, but the target's %s is %u", needed, what, name,
                         limit);
}

static void check_range(const tuff_binder *binder, const tuff_kernel_memory *memory)
{
    const tuff_parameter *p = &memory->parameter;
    uint64_t bytes = p->kind == TUFF_PARAMETER_MEMREF ? tuff_static_extent(tuff_buffer_type(memory))
                                                      : p->block_bytes;
    if (p->kind == TUFF_PARAMETER_UNIFORM_BLOCK)
        CHECK_LIMIT(binder, bytes, "bytes in one uniform buffer", maxUniformBufferRange);
    /* A target that nobody chose has the least range of any device. The launch checks the real one.
     */
    else if (bytes != UINT64_MAX && (binder->b->module->target_was_given || bytes > UINT32_MAX))
        CHECK_LIMIT(binder, bytes, "bytes in one storage buffer", maxStorageBufferRange);
}

static void check_limits(const tuff_binder *binder)
{
    uint64_t of[TUFF_PARAMETER_SHARED_BYTES + 1] = {0};
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        const tuff_kernel_memory *memory = &binder->arguments[i];
        if (tuff_is_used(memory) && !memory->parameter.has_address) {
            of[memory->parameter.kind] += (uint64_t)tuff_max(memory->parameter.array_size, 1);
            check_range(binder, memory);
        }
    }
    uint32_t own = (binder->constants_binding != TUFF_ABSENT) + (binder->messages.count > 0);
    CHECK_LIMIT(binder, of[TUFF_PARAMETER_MEMREF] + of[TUFF_PARAMETER_STORAGE_BLOCK] + own,
                own ? "storage buffers, with those for its constants or messages"
                    : "storage buffers",
                maxPerStageDescriptorStorageBuffers);
    CHECK_LIMIT(binder, of[TUFF_PARAMETER_UNIFORM_BLOCK], "uniform buffers",
                maxPerStageDescriptorUniformBuffers);
    CHECK_LIMIT(binder, of[TUFF_PARAMETER_SAMPLED_IMAGE] + of[TUFF_PARAMETER_COMBINED_IMAGE],
                "sampled images", maxPerStageDescriptorSampledImages);
    CHECK_LIMIT(binder, of[TUFF_PARAMETER_SAMPLER] + of[TUFF_PARAMETER_COMBINED_IMAGE], "samplers",
                maxPerStageDescriptorSamplers);
    CHECK_LIMIT(binder, of[TUFF_PARAMETER_STORAGE_IMAGE], "storage images",
                maxPerStageDescriptorStorageImages);
}

/* Sharing. */

static bool is_storage(const tuff_kernel_memory *memory)
{
    tuff_parameter_kind kind = memory->parameter.kind;
    return kind == TUFF_PARAMETER_MEMREF || kind == TUFF_PARAMETER_STORAGE_BLOCK ||
           kind == TUFF_PARAMETER_STORAGE_IMAGE;
}

static bool is_unproved(const tuff_kernel_memory *memory)
{
    return is_storage(memory) && tuff_is_used(memory) && !memory->parameter.required.distinct;
}

static void find_sharing(tuff_binder *binder)
{
    /* All the arguments that are not known to be distinct count as one memory. */
    tuff_kernel_memory pool = {0};
    uint32_t members = 0;
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        const tuff_kernel_memory *memory = &binder->arguments[i];
        if (is_unproved(memory)) {
            members += (uint32_t)tuff_max(memory->parameter.array_size, 1);
            tuff_add_usage(&pool, memory);
        }
    }
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        memory->may_overlap = is_unproved(memory) && members > 1 && tuff_is_written(&pool);
    }
    tuff_plan_order(binder, &pool);
}

/* Drivers move a load from a NonWritable buffer past any store, even one that is Aliased with it.
 * That is harmless if the kernel has only one such store, and ends with it. */
static bool ends_with_its_only_store(const tuff_binder *binder)
{
    uint32_t count = binder->accesses.count;
    for (uint32_t i = 0; i < binder->argument_count; i++)
        if (tuff_is_written(&binder->arguments[i]) &&
            binder->arguments[i].parameter.kind != TUFF_PARAMETER_MEMREF)
            return false;
    for (uint32_t i = 0; i < count; i++) {
        const tuff_memory_access *access = &binder->accesses.items[i];
        if (tuff_is(access->op, TUFF_WRITES) && tuff_is_buffer(access->memory) &&
            (i + 1 < count || !tuff_is_scalar(access->type) ||
             tuff_enclosing_with(access->op, TUFF_LOOP)))
            return false;
    }
    return binder->barriers.count == 0 && binder->atomic_order == 0;
}

/* Device addresses. */

static bool spills_constants(const tuff_binder *binder)
{
    return binder->indexes_constants ||
           binder->constant_words > binder->b->target->maxPushConstantsSize / TUFF_WORD_BYTES;
}

static bool asks_for_address(const tuff_binder *binder, const tuff_kernel_memory *memory)
{
    const tuff_attr *space = tuff_buffer_type(memory)->space;
    return tuff_argument_attr(binder->kernel, memory->argument, TUFF_BY_ADDRESS_ATTR) ||
           (space && space->enumeration == &tuff_storage_class_enum &&
            space->bits == SpvStorageClassPhysicalStorageBuffer);
}

/* For the memrefs that ask for one, and for the last of those that are too many to bind. */
static void choose_addresses(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    const char *what = "a PhysicalStorageBuffer address";
    uint64_t bindings = binder->messages.count > 0;
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        const tuff_parameter *p = &memory->parameter;
        bool is_memref = p->kind == TUFF_PARAMETER_MEMREF;
        if (!tuff_is_used(memory) || (!is_memref && p->kind != TUFF_PARAMETER_STORAGE_BLOCK))
            continue;
        if (!is_memref || !asks_for_address(binder, memory)) {
            bindings += (uint64_t)tuff_max(p->array_size, 1);
            continue;
        }
        TUFF_REQUIRE(b, binder->kernel, bufferDeviceAddress, what);
        TUFF_REQUIRE(b, binder->kernel, shaderInt64, what);
        if (p->array_size)
            tuff_unsupported(b->module, binder->kernel, "cannot take an array of buffers as %s",
                             what);
        tuff_pass_by_address(binder, memory);
    }
    for (uint32_t i = binder->argument_count; tuff_target_has_addresses(b->target) && i-- > 0;) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        const tuff_parameter *p = &memory->parameter;
        if (bindings + spills_constants(binder) > b->target->maxPerStageDescriptorStorageBuffers &&
            p->kind == TUFF_PARAMETER_MEMREF && tuff_is_used(memory) && !p->array_size &&
            !p->has_address) {
            tuff_pass_by_address(binder, memory);
            bindings--;
        }
    }
}

void tuff_plan_resources(tuff_binder *binder)
{
    uint32_t unused = number_arguments(binder);
    choose_addresses(binder);
    bool spills = spills_constants(binder);
    binder->constants_binding = spills ? unused++ : TUFF_ABSENT;
    binder->messages_binding = binder->messages.count > 0 ? unused : TUFF_ABSENT;
    check_limits(binder);
    find_sharing(binder);
    binder->stores_last = ends_with_its_only_store(binder);
    if (binder->constant_words > 0)
        binder->constants =
            tuff_add_word_block(binder, "constants", binder->constants_binding,
                                binder->constant_words, spills ? TUFF_NON_WRITABLE : NULL);
}

/* Declarations. */

static tuff_backing declare(tuff_binder *binder, const char *stem, const tuff_type *pointer)
{
    tuff_cursor resume = tuff_prologue_begin(binder);
    tuff_op *global = tuff_add_global(binder->b, binder->kernel, stem, pointer);
    tuff_value *address = tuff_address_of(binder->b, global);
    tuff_prologue_end(binder, resume);
    return (tuff_backing){.global = global, .pointer = address};
}

static void decorate(tuff_builder *b, tuff_op *global, const char *decoration, bool applies)
{
    if (applies)
        tuff_set_named(b->module, global, decoration, tuff_unit_attr(b->ctx));
}

tuff_value *tuff_add_word_block(tuff_binder *binder, const char *name, uint32_t binding,
                                uint32_t words, const char *decoration)
{
    tuff_builder *b = binder->b;
    const tuff_type *array = tuff_array_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_I32), words);
    SpvStorageClass storage_class =
        binding == TUFF_ABSENT ? SpvStorageClassPushConstant : SpvStorageClassStorageBuffer;
    const tuff_type *block = tuff_wrap_in_struct(b->ctx, array);
    tuff_backing storage = declare(binder, name, tuff_pointer_type(b->ctx, block, storage_class));
    if (binding != TUFF_ABSENT)
        tuff_bind_global(b->ctx, storage.global, 0, binding);
    decorate(b, storage.global, decoration, decoration != NULL);
    return storage.pointer;
}

tuff_backing *tuff_declare_argument(tuff_binder *binder, tuff_kernel_memory *memory,
                                    const tuff_type *pointer)
{
    tuff_builder *b = binder->b;
    tuff_backing storage = declare(binder, tuff_argument_stem(b, memory->argument, ""), pointer);
    tuff_bind_global(b->ctx, storage.global, memory->parameter.set, memory->parameter.binding);
    TUFF_PUSH(b->scratch, &memory->storages, storage);
    return &memory->storages.items[memory->storages.count - 1];
}

bool tuff_is_non_writable(const tuff_binder *binder, const tuff_kernel_memory *memory)
{
    return !tuff_is_written(memory) && (!memory->may_overlap || binder->stores_last);
}

static void decorate_argument(tuff_binder *binder, const tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    bool is_written = tuff_is_written(memory);
    bool is_image = memory->parameter.kind == TUFF_PARAMETER_STORAGE_IMAGE;
    for (uint32_t i = 0; i < memory->storages.count; i++) {
        tuff_op *global = memory->storages.items[i].global;
        decorate(b, global, TUFF_NON_WRITABLE, tuff_is_non_writable(binder, memory));
        decorate(b, global, TUFF_NON_READABLE, is_image && is_written && !memory->has_loads);
        decorate(b, global, TUFF_ALIASED,
                 memory->may_overlap || (is_written && memory->storages.count > 1));
        decorate(b, global, TUFF_COHERENT, memory->is_coherent);
    }
}

static const tuff_attr *number_attr(tuff_context *ctx, uint32_t number)
{
    return number == TUFF_ABSENT ? NULL : tuff_int_attr(ctx, TUFF_I32, number);
}

/* Adds to an argument's attributes its part of the signature. */
static const tuff_attr *describe(tuff_context *ctx, const tuff_attr *attrs,
                                 const tuff_kernel_memory *memory)
{
    const tuff_parameter *p = &memory->parameter;
    const tuff_attr *unit = tuff_unit_attr(ctx), *binding = NULL, *global = NULL;
    if (tuff_is_resource(p) && !p->has_address) {
        const tuff_interface_var_abi abi = {p->set, p->binding, TUFF_ABSENT};
        binding = tuff_interface_var_abi_attr(ctx, &abi);
        global = tuff_flat_reference(ctx, memory->storages.items[0].global);
    }
    const tuff_entry settings[] = {
        {TUFF_BINDING_ATTR, binding},
        {TUFF_GLOBAL_ATTR, global},
        {TUFF_READS_ATTR, memory->has_loads || memory->atomics ? unit : NULL},
        {TUFF_WRITES_ATTR, tuff_is_written(memory) ? unit : NULL},
        {TUFF_ALIGNMENT_ATTR,
         p->required.alignment ? number_attr(ctx, p->required.alignment) : NULL},
        {TUFF_ADDRESS_WORD_ATTR, p->has_address ? number_attr(ctx, p->address_word) : NULL},
        {TUFF_FIRST_WORD_ATTR, number_attr(ctx, p->first_word)},
        {TUFF_SPECIALIZATION_ATTR, number_attr(ctx, p->specialization)},
    };
    return tuff_dictionary_with_all(ctx, attrs, settings, TUFF_COUNT(settings));
}

void tuff_finish_resources(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    tuff_op *kernel = binder->kernel;
    const tuff_attr **attrs = tuff_all_argument_attrs(b->module, kernel);
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        if (memory->parameter.kind == TUFF_PARAMETER_MEMREF && memory->storages.count == 0) {
            const tuff_type *lane = tuff_scalar_type(b->ctx, memory->parameter.scalar);
            tuff_storage_for(binder, memory, tuff_cell_for(binder, memory, lane));
        }
        if (is_storage(memory))
            decorate_argument(binder, memory);
        attrs[i] = describe(b->ctx, attrs[i], memory);
    }
    tuff_set_all_argument_attrs(b->module, kernel, attrs);
    const tuff_entry settings[] = {
        {TUFF_BOUND_ATTR, tuff_unit_attr(b->ctx)},
        {TUFF_CONSTANT_WORDS_ATTR,
         binder->constant_words > 0 ? number_attr(b->ctx, binder->constant_words) : NULL},
        {TUFF_CONSTANTS_BINDING_ATTR, number_attr(b->ctx, binder->constants_binding)},
        {TUFF_MESSAGES_BINDING_ATTR, number_attr(b->ctx, binder->messages_binding)},
    };
    kernel->extra = tuff_dictionary_with_all(b->ctx, kernel->extra, settings, TUFF_COUNT(settings));
}
