/* A fuzz target is a file NAME_fuzz.c. It is linked with libFuzzer, or else with replay.c. */
#ifndef TUFF_TEST_FUZZ_H
#define TUFF_TEST_FUZZ_H

#include "support/common.h"

/* Aborts if the input shows a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Changes an input in place, and returns its new size. A target links mutate_bytes.c for this, or
 * mutate_mlir.c. */
size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *random);

_Noreturn void fuzz_fail(const char *format, ...) TUFF_PRINTF(1);

/* A copy from malloc, with a NUL behind it and no byte more. */
char *fuzz_string(const uint8_t *data, size_t size);

/* A number below `bound`, or 0 if that is 0. */
size_t fuzz_random(uint64_t *state, size_t bound);

/* Puts `text`, which may lie in `data`, in place of `old_size` bytes, if there is room. Returns the
 * new size. */
typedef struct fuzz_edit {
    size_t at, old_size;
    const void *text;
    size_t text_size;
} fuzz_edit;
size_t fuzz_apply(fuzz_edit edit, uint8_t *data, size_t size, size_t capacity);

#endif
