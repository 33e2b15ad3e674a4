/* NumPy's .npy files, of format versions 1 to 3. */
#ifndef TUFF_SUPPORT_NPY_H
#define TUFF_SUPPORT_NPY_H

#include "support/containers.h"
#include "support/types.h"

typedef struct tuff_array {
    char kind;          /* NumPy's letter: b, i, u, f, c, V... */
    uint32_t item_size; /* in bytes */
    uint32_t rank;
    int64_t sizes[TUFF_MAX_RANK];
    const unsigned char *data; /* row-major and little-endian */
    const char *minifloat;     /* MLIR's name for the elements, if the file says which it holds */
    bool is_packed;            /* two elements to a byte */
} tuff_array;

/* Returns NULL, or what is wrong with the file. The elements may be the file's own bytes. */
const char *tuff_npy_read(tuff_arena *arena, const char *file, size_t size, tuff_array *array);
void tuff_npy_write(tuff_text *file, const tuff_array *array);

/* An array with no shape or data yet, in the dtype that a scalar type is saved as. NumPy has no
 * bfloat16 of its own: the packages that add one save it as two raw bytes, and so does this. */
tuff_array tuff_array_of(const tuff_type *scalar);
/* UINT64_MAX if it is beyond any file. */
uint64_t tuff_array_bytes(const tuff_array *array);
/* NULL if the array can be a value of that type, and else how `subject` differs. A signless integer
 * takes either signedness. */
const char *tuff_array_mismatch(tuff_arena *arena, const tuff_array *array, const tuff_type *type,
                                const char *subject);

/* As Python shows them: float32, and (4, 8). A dynamic size is `?`. */
const char *tuff_show_dtype(tuff_arena *arena, const tuff_array *array);
const char *tuff_show_sizes(tuff_arena *arena, uint32_t rank, const int64_t *sizes);

#endif
