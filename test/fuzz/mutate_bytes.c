/* Mutations that know nothing of a format. */
#include "test/fuzz/fuzz.h"

size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
    uint8_t byte = (uint8_t)fuzz_random(random, 256);
    fuzz_edit edit = {.at = fuzz_random(random, size), .text = &byte, .text_size = 1};
    size_t length = fuzz_random(random, (size_t)tuff_min(16, (int64_t)(size - edit.at)) + 1);
    switch (fuzz_random(random, 4)) {
    case 0:
        edit = (fuzz_edit){edit.at, length, data, 0};
        break;
    case 1:
        edit = (fuzz_edit){fuzz_random(random, size), 0, data + edit.at, length};
        break;
    default:
        edit.old_size = size > 0;
    }
    return fuzz_apply(edit, data, size, capacity);
}
