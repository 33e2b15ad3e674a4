/* The functions that upstream MLIR's lowerings call, under upstream's names. */
#include "runtime/mlir/session.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* only generated code calls these */

/* A ranked memref: its sizes, and then its strides, follow the offset. */
typedef struct descriptor {
    char *allocated, *aligned;
    int64_t offset;
    int64_t shape[];
} descriptor;

static void *copy_of(const void *data, size_t bytes)
{
    return memcpy(session_resize(NULL, bytes), data, bytes);
}

/* MLIR 22: --test-vulkan-runner-pipeline */

typedef struct function {
    struct function *next;
    const struct module *module;
    char *name;
} function;

typedef struct module {
    void *spirv;
    size_t bytes;
    _Atomic(function *) functions;
} module;

/* This runs among global constructors, too early to open a device. */
TUFF_API module *mgpuModuleLoad(const void *spirv, size_t bytes)
{
    return copy_of(&(module){copy_of(spirv, bytes), bytes, NULL}, sizeof(module));
}

TUFF_API void mgpuModuleUnload(module *loaded)
{
    if (!loaded)
        return;
    for (function *f = loaded->functions, *next; f; f = next) {
        next = f->next;
        free(f->name);
        free(f);
    }
    free(loaded->spirv);
    free(loaded);
}

/* Programs call this before every launch, and never free the result. */
TUFF_API function *mgpuModuleGetFunction(module *loaded, const char *name)
{
    if (!loaded)
        session_die("the module of kernel '%s' is not loaded", name);
    for (function *f = loaded->functions; f; f = f->next)
        if (strcmp(f->name, name) == 0)
            return f;
    function *added = copy_of(
        &(function){loaded->functions, loaded, copy_of(name, strlen(name) + 1)}, sizeof(function));
    while (!atomic_compare_exchange_weak(&loaded->functions, &added->next, added))
        continue;
    return added;
}

/* A launch ends with its results on the host, so a stream has nothing to hold. */
TUFF_API void *mgpuStreamCreate(void)
{
    return session_resize(NULL, 0);
}

TUFF_API void mgpuStreamSynchronize(void *stream)
{
    (void)stream;
}

TUFF_API void mgpuStreamDestroy(void *stream)
{
    free(stream);
}

/* The workgroup's size and memory are in the SPIR-V. Each memref is two parameters: the addresses
 * of its pointer and of its size in bytes. */
TUFF_API void mgpuLaunchKernel(const function *kernel, int64_t grid_x, int64_t grid_y,
                               int64_t grid_z, int64_t block_x, int64_t block_y, int64_t block_z,
                               int32_t shared_bytes, void *stream, void **parameters, void **extra,
                               size_t count)
{
    (void)block_x, (void)block_y, (void)block_z, (void)shared_bytes, (void)stream, (void)extra;
    if (count % 2 != 0)
        session_die("kernel '%s' was not given a pointer and a size for each memref; lower with "
                    "use-bare-pointers-for-kernels and intersperse-sizes-for-kernels",
                    kernel->name);
    session_binding *bindings = session_resize(NULL, count / 2 * sizeof *bindings);
    for (size_t i = 0; i < count / 2; i++)
        bindings[i] = (session_binding){0, (uint32_t)i, *(void **)parameters[2 * i],
                                        *(size_t *)parameters[2 * i + 1]};
    session_run(&(session_launch){kernel->module->spirv,
                                  kernel->module->bytes,
                                  kernel->name,
                                  {grid_x, grid_y, grid_z},
                                  bindings,
                                  count / 2,
                                  NULL});
    free(bindings);
}

/* MLIR 19: --launch-func-to-vulkan. The shader and the name are constants of the program. */

TUFF_API session_launch *initVulkan(void)
{
    return copy_of(&(session_launch){.grid = {1, 1, 1}}, sizeof(session_launch));
}

TUFF_API void deinitVulkan(session_launch *launch)
{
    free(launch->bindings);
    free(launch);
}

TUFF_API void setBinaryShader(session_launch *launch, const void *spirv, uint32_t bytes)
{
    launch->spirv = spirv;
    launch->spirv_bytes = bytes;
}

TUFF_API void setEntryPoint(session_launch *launch, const char *name)
{
    launch->entry = name;
}

/* Programs pass 64 bits and upstream declares 32, so only the low half can be relied on. */
TUFF_API void setNumWorkGroups(session_launch *launch, int32_t x, int32_t y, int32_t z)
{
    memcpy(launch->grid, (const int64_t[]){x, y, z}, sizeof launch->grid);
}

TUFF_API void runOnVulkan(const session_launch *launch)
{
    session_run(launch);
}

/* The kernel's own type has the offset and the strides, so the binding starts at the base. */
static void bind(session_launch *launch, uint32_t set, uint32_t binding, const descriptor *memref,
                 int rank, size_t element_bytes)
{
    int64_t end = memref->offset + 1;
    bool is_empty = false;
    for (int i = 0; i < rank; i++) {
        end += tuff_max((memref->shape[i] - 1) * memref->shape[rank + i], 0);
        is_empty |= memref->shape[i] == 0;
    }
    launch->bindings =
        session_resize(launch->bindings, (launch->binding_count + 1) * sizeof *launch->bindings);
    launch->bindings[launch->binding_count++] = (session_binding){
        set, binding, memref->aligned, is_empty ? 0 : (uint64_t)end * element_bytes};
}

/* tuff's --lower-vulkan-launches */

TUFF_API void vulkanLaunchPacked(const void *spirv, size_t bytes, const int64_t *words)
{
    session_run(&(session_launch){spirv, bytes, .grid = {words[0], words[1], words[2]},
                                  .words = words + 3});
}

/* Helpers for all */

static void fill(char *first, const int64_t *sizes, const int64_t *strides, int rank,
                 const void *value, int64_t bytes)
{
    if (rank == 0)
        memcpy(first, value, (size_t)bytes);
    for (int64_t i = 0; rank > 0 && i < *sizes; i++)
        fill(first + i * *strides * bytes, sizes + 1, strides + 1, rank - 1, value, bytes);
}

#define BIND(rank, name, type)                                                          \
    TUFF_API void bindMemRef##rank##D##name(session_launch *launch, uint32_t set,       \
                                            uint32_t binding, const descriptor *memref) \
    {                                                                                   \
        bind(launch, set, binding, memref, rank, sizeof(type));                         \
    }

#define FILL(rank, name, type)                                                                   \
    TUFF_API void _mlir_ciface_fillResource##rank##D##name(const descriptor *memref, type value) \
    {                                                                                            \
        fill(memref->aligned + memref->offset * (int64_t)sizeof value, memref->shape,            \
             memref->shape + (rank), rank, &value, sizeof value);                                \
    }

#define EACH_RANK(DEFINE, name, type) \
    DEFINE(1, name, type) DEFINE(2, name, type) DEFINE(3, name, type)

EACH_RANK(BIND, Float, float)
EACH_RANK(BIND, Half, uint16_t)
EACH_RANK(BIND, Int32, int32_t)
EACH_RANK(BIND, Int16, int16_t)
EACH_RANK(BIND, Int8, int8_t)
EACH_RANK(FILL, Float, float)
EACH_RANK(FILL, Int, int32_t)
EACH_RANK(FILL, Int8, int8_t)
