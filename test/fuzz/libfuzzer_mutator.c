/* Gives libFuzzer a target's own mutations, for most of its turns. */
#include "test/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t random = seed;
    return fuzz_random(&random, 5) == 0 ? LLVMFuzzerMutate(data, size, capacity)
                                        : fuzz_mutate(data, size, capacity, &random);
}
