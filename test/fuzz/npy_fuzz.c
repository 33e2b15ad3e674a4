/* Any bytes get a message or are an array, and an array reads back as it was written. */
#include "support/npy.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

typedef struct trial {
    tuff_arena arena;
    const char *file;
    size_t size;
} trial;

static size_t bytes_of(const tuff_array *array)
{
    size_t bytes = array->item_size;
    for (uint32_t i = 0; i < array->rank; i++)
        bytes *= (size_t)array->sizes[i];
    return bytes;
}

static void read_and_write(void *data)
{
    trial *t = data;
    tuff_array array, again;
    if (tuff_npy_read(&t->arena, t->file, t->size, &array))
        return;
    tuff_text file = {.arena = &t->arena};
    tuff_npy_write(&file, &array);
    const char *problem = tuff_npy_read(&t->arena, file.bytes, file.size, &again);
    if (problem || again.kind != array.kind || again.rank != array.rank ||
        bytes_of(&again) != bytes_of(&array) ||
        memcmp(again.data, array.data, bytes_of(&array)) != 0)
        fuzz_fail("an array of %s does not read back: %s", tuff_show_dtype(&t->arena, &array),
                  problem ? problem : "it differs");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *file = fuzz_string(data, size);
    tuff_arena_heap heap = {.allocator = tuff_system_allocator, .exact = true};
    trial t = {{.heap = &heap}, file, size};
    if (tuff_guard(&heap, read_and_write, &t) != TUFF_OK)
        fuzz_fail("a file of %zu bytes asks for too much memory", size);
    tuff_arena_release(&t.arena);
    free(file);
    return 0;
}
