/* Loads kernels, and shares those whose code is the same. */
#include "runtime/kernel.h"

#include "runtime/workarounds.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 30, IDLE_KERNELS_KEPT = 256 };

static void finalize(tuff_object *object)
{
    tuff_kernel *kernel = (tuff_kernel *)object;
    tuff_device *device = object->device;
    for (tuff_pipeline *pipeline = kernel->pipelines, *next; pipeline; pipeline = next) {
        next = pipeline->next;
        device->vk.DestroyPipeline(device->handle, pipeline->handle, NULL);
        tuff_rt_free(&device->allocator, pipeline);
    }
    device->vk.DestroyPipelineLayout(device->handle, kernel->layout, NULL);
    for (uint32_t set = 0; set < kernel->set_count; set++)
        device->vk.DestroyDescriptorSetLayout(device->handle, kernel->set_layouts[set], NULL);
    tuff_rt_free(&device->allocator, kernel->specializations);
    tuff_rt_free(&device->allocator, kernel->slots);
    tuff_rt_free(&device->allocator, kernel->routes);
    tuff_rt_free(&device->allocator, kernel->signature_storage);
    tuff_reflection_release(&kernel->reflection, &device->allocator);
    tuff_mutex_release(&kernel->build_lock);
}

const tuff_kernel *tuff_as_kernel(const tuff_object *object)
{
    return object->finalize == finalize ? (const tuff_kernel *)object : NULL;
}

static tuff_status read_signature(tuff_kernel *kernel, tuff_failure *failure)
{
    const char *text = kernel->reflection.signature_text;
    kernel->signature_storage =
        tuff_rt_allocate(&kernel->object.device->allocator, tuff_signature_storage(text));
    if (!kernel->signature_storage)
        return TUFF_FAIL_NO_MEMORY(failure);
    const char *problem = tuff_signature_parse(&kernel->signature, text, kernel->signature_storage);
    if (problem)
        return TUFF_FAIL(failure, TUFF_INVALID, "kernel '%s': %s", kernel->reflection.name,
                         problem);
    for (uint32_t i = 0; i < kernel->signature.message_count; i++)
        kernel->prints |= !kernel->signature.messages[i].is_assertion;
    tuff_status status = TUFF_OK;
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT && status == TUFF_OK; feature++)
        if (kernel->signature.needs[feature])
            status = tuff_spirv_require(&kernel->object.device->abilities.target, feature,
                                        kernel->reflection.name, failure);
    return status;
}

/* Another compiler's kernel takes its bindings, and then its push constants as a run of words. */
static tuff_status invent_signature(tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_reflection *found = &kernel->reflection;
    size_t count = found->resources.count;
    tuff_parameter *parameters =
        tuff_rt_allocate(&kernel->object.device->allocator, (count + 1) * sizeof *parameters);
    if (!parameters)
        return TUFF_FAIL_NO_MEMORY(failure);
    if (count > 0)
        memcpy(parameters, found->resources.items, count * sizeof *parameters);
    parameters[count] = (tuff_parameter){.kind = TUFF_PARAMETER_SCALAR,
                                         .scalar = TUFF_I32,
                                         .lanes = found->push_bytes / 4,
                                         .binding = TUFF_ABSENT,
                                         .specialization = TUFF_ABSENT};
    kernel->is_foreign = true;
    kernel->signature_storage = parameters;
    kernel->signature = (tuff_signature){
        .parameter_count = (uint32_t)count + (found->push_bytes > 0),
        .parameters = parameters,
        .index_bits = 32,
        .workgroup_size = {found->workgroup_size[0], found->workgroup_size[1],
                           found->workgroup_size[2]},
        .workgroup_bytes = found->workgroup_bytes,
        .needs_full_subgroups = found->uses_matrices,
        .constant_words = found->push_bytes / 4,
        .constants_binding = TUFF_ABSENT,
        .grid_base_word = {TUFF_ABSENT, TUFF_ABSENT, TUFF_ABSENT},
        .grid_size_word = {TUFF_ABSENT, TUFF_ABSENT, TUFF_ABSENT},
        .fast_specialization = TUFF_ABSENT,
        .messages_binding = TUFF_ABSENT,
    };
    return TUFF_OK;
}

static tuff_status init_kernel(tuff_kernel *kernel, const char *name, tuff_failure *failure)
{
    tuff_device *device = kernel->object.device;
    tuff_status status = tuff_spirv_reflect(kernel->code, name, &device->abilities.target,
                                            &device->allocator, &kernel->reflection, failure);
    if (status == TUFF_OK)
        status = kernel->reflection.signature_text ? read_signature(kernel, failure)
                                                   : invent_signature(kernel, failure);
    kernel->signature.name = name;
    uint32_t size[3];
    if (status == TUFF_OK)
        status = tuff_kernel_check_workgroup(kernel, NULL, size, failure);
    if (status == TUFF_OK)
        status = tuff_plan_patch(kernel, failure);
    return status == TUFF_OK ? tuff_kernel_lay_out(kernel, failure) : status;
}

/* The kernel's copy of its code lies right behind it. */
static tuff_status build_kernel(tuff_device *device, tuff_spirv_code module, const char *name,
                                tuff_kernel **built, tuff_failure *failure)
{
    size_t bytes = module.count * sizeof *module.words;
    tuff_kernel *kernel = tuff_object_create(device, sizeof *kernel + bytes, finalize);
    *built = kernel;
    if (!kernel)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_mutex_init(&kernel->build_lock);
    char *copy = memcpy(kernel + 1, module.words, bytes);
    kernel->code = (tuff_spirv_code){(const uint32_t *)copy, module.count};
    return init_kernel(kernel, copy + (name - (const char *)module.words), failure);
}

/* Drops the kernels that only the table holds. */
static void sweep(tuff_kernel_table *table)
{
    for (size_t bucket = 0; bucket < TUFF_KERNEL_BUCKETS; bucket++) {
        for (tuff_kernel **link = &table->buckets[bucket]; *link;) {
            tuff_kernel *kernel = *link;
            if (tuff_object_is_idle(&kernel->object)) {
                *link = kernel->next_in_bucket;
                table->count--;
                tuff_object_release(&kernel->object);
            } else {
                link = &kernel->next_in_bucket;
            }
        }
    }
    table->count_after_sweep = table->count;
}

void tuff_kernel_table_release(tuff_kernel_table *table)
{
    sweep(table);
}

static tuff_status find_or_build(tuff_device *device, tuff_spirv_code module, const char *name,
                                 tuff_kernel **kernel, tuff_failure *failure)
{
    tuff_kernel_table *table = &device->kernels;
    XXH128_hash_t hash = XXH3_128bits_withSeed(module.words, module.count * sizeof *module.words,
                                               XXH3_64bits(name, strlen(name)));
    tuff_kernel **bucket = &table->buckets[hash.low64 % TUFF_KERNEL_BUCKETS];
    tuff_status status = TUFF_OK;
    tuff_mutex_lock(&table->lock);
    *kernel = *bucket;
    while (*kernel && !XXH128_isEqual((*kernel)->hash, hash))
        *kernel = (*kernel)->next_in_bucket;
    if (!*kernel) {
        if (table->count >= 2 * table->count_after_sweep + IDLE_KERNELS_KEPT)
            sweep(table);
        status = build_kernel(device, module, name, kernel, failure);
        if (status == TUFF_OK) {
            (*kernel)->hash = hash;
            (*kernel)->next_in_bucket = *bucket;
            *bucket = *kernel;
            table->count++;
        }
    }
    if (status == TUFF_OK)
        tuff_object_retain(&(*kernel)->object);
    tuff_mutex_unlock(&table->lock);
    return status;
}

tuff_status tuff_kernel_create(tuff_device *device, const void *spirv, size_t bytes,
                               const char *entry, tuff_kernel **kernel, tuff_failure *failure)
{
    *kernel = NULL;
    tuff_status status = tuff_device_health(device, failure);
    if (status != TUFF_OK)
        return status;
    if (!spirv || bytes == 0)
        return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V is empty");
    uint32_t *words = tuff_rt_allocate(&device->allocator, bytes);
    if (!words)
        return TUFF_FAIL_NO_MEMORY(failure);
    memcpy(words, spirv, bytes);
    tuff_spirv_code module;
    const char *name;
    status =
        tuff_spirv_find_module((tuff_spirv_code){words, bytes / 4}, entry, &module, &name, failure);
    if (status == TUFF_OK && bytes % 4 != 0)
        status = TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V is not a whole number of words");
    if (status == TUFF_OK)
        status = find_or_build(device, module, name, kernel, failure);
    tuff_rt_free(&device->allocator, words);
    *kernel = tuff_object_hand_out(*kernel, status);
    return status;
}

tuff_status tuff_kernel_load(tuff_device *device, const char *path, const char *entry,
                             tuff_kernel **kernel, tuff_failure *failure)
{
    *kernel = NULL;
    if (!device || !path)
        return TUFF_FAIL(failure, TUFF_INVALID, "the device or the path is NULL");
    size_t bytes;
    void *spirv = tuff_rt_read_file(&device->allocator, path, LARGEST_FILE, &bytes);
    if (!spirv) {
        int reason = errno;
        return TUFF_FAIL(failure, reason == ENOMEM ? TUFF_NO_MEMORY : TUFF_IO_ERROR,
                         "cannot read '%s': %s", path, strerror(reason));
    }
    tuff_failure inner;
    tuff_status status = tuff_kernel_create(device, spirv, bytes, entry, kernel, &inner);
    tuff_rt_free(&device->allocator, spirv);
    return status == TUFF_OK ? TUFF_OK : TUFF_FAIL(failure, status, "%s: %s", path, inner.message);
}

void tuff_kernel_destroy(tuff_kernel *kernel)
{
    tuff_object_take_back(kernel);
}

const char *tuff_kernel_name(const tuff_kernel *kernel)
{
    return kernel->signature.name;
}

size_t tuff_kernel_argument_count(const tuff_kernel *kernel)
{
    return kernel->signature.parameter_count;
}

bool tuff_kernel_argument_type(const tuff_kernel *kernel, size_t argument, tuff_argument_type *type)
{
    if (!kernel || argument >= kernel->signature.parameter_count)
        return false;
    const tuff_parameter *p = &kernel->signature.parameters[argument];
    *type = (tuff_argument_type){TUFF_ARGUMENT_IMAGE, p->scalar, p->lanes,
                                 p->array_size,       p->rank,   p->sizes};
    if (p->kind == TUFF_PARAMETER_MEMREF)
        type->kind = TUFF_ARGUMENT_MEMREF;
    else if (p->kind == TUFF_PARAMETER_SCALAR)
        type->kind =
            p->lanes > 1 || kernel->is_foreign ? TUFF_ARGUMENT_BYTES : TUFF_ARGUMENT_SCALAR;
    else if (p->kind == TUFF_PARAMETER_STORAGE_BLOCK || p->kind == TUFF_PARAMETER_UNIFORM_BLOCK)
        *type = (tuff_argument_type){TUFF_ARGUMENT_BYTES, .array_size = p->array_size};
    else if (p->kind == TUFF_PARAMETER_WORKGROUP_SIZE || p->kind == TUFF_PARAMETER_SHARED_BYTES)
        *type = (tuff_argument_type){TUFF_ARGUMENT_SCALAR, TUFF_INDEX, 1};
    return true;
}

static unsigned access_of(const tuff_kernel *kernel, size_t argument)
{
    return argument < kernel->signature.parameter_count ? kernel->routes[argument].access : 0;
}

bool tuff_kernel_reads(const tuff_kernel *kernel, size_t argument)
{
    return access_of(kernel, argument) & TUFF_ACCESS_READ;
}

bool tuff_kernel_writes(const tuff_kernel *kernel, size_t argument)
{
    return access_of(kernel, argument) & TUFF_ACCESS_WRITE;
}
