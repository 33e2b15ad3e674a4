/* Any bytes get a message or are weights, and each tensor in them gets a message or can be read. */
#include "support/weights.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

typedef struct trial {
    tuff_weights weights;
    const char *file;
    size_t size;
} trial;

static void read_all(void *data)
{
    trial *t = data;
    if (tuff_weights_add_bytes(&t->weights, "no-such-folder/weights", t->file, t->size))
        return;
    const tuff_type f32 = {TUFF_TYPE_FLOAT, 32}, any = {TUFF_TYPE_UNRANKED_MEMREF, .element = &f32};
    for (uint32_t i = 0; i < t->weights.tensors.count; i++) {
        const tuff_stored_tensor *tensor = t->weights.tensors.items[i];
        const void *elements;
        uint64_t size;
        if (!tuff_weights_find(&t->weights, tensor->name, &any, &elements, &size) && size % 4 != 0)
            fuzz_fail("a tensor of f32 has %zu bytes", (size_t)size);
        if (!tensor->problem) /* for the sanitizer */
            tuff_duplicate(t->weights.arena, tensor->array.data, tuff_array_bytes(&tensor->array));
    }
    tuff_weights_find(&t->weights, "absent", &any, &(const void *){NULL}, &(uint64_t){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *file = fuzz_string(data, size);
    tuff_arena_heap heap = {.allocator = tuff_system_allocator, .exact = true};
    tuff_arena arena = {.heap = &heap};
    trial t = {{&arena}, file, size};
    if (tuff_guard(&heap, read_all, &t) != TUFF_OK)
        fuzz_fail("a file of %zu bytes asks for too much memory", size);
    tuff_weights_release(&t.weights);
    tuff_arena_release(&arena);
    free(file);
    return 0;
}
