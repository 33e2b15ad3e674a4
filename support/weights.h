/* Tensors by name, from safetensors files, their index.json, and .npz files. A file is mapped, and
 * a tensor's bytes are not touched until they are used.
 *
 * Each function runs under the arena's guard, and returns NULL or what is wrong. */
#ifndef TUFF_SUPPORT_WEIGHTS_H
#define TUFF_SUPPORT_WEIGHTS_H

#include "support/npy.h"
#include "support/system.h"

typedef struct tuff_weight_file {
    const char *path;
    tuff_mapped_file contents;
} tuff_weight_file;

typedef struct tuff_stored_tensor {
    const char *name, *path;
    const char *problem; /* that only matters if the tensor is used */
    tuff_array array;
    const unsigned char *member; /* of a .npz, until it is read into `array` */
    uint64_t member_size, inflated_size;
    bool is_deflated;
    bool is_lone; /* it came in no file */
} tuff_stored_tensor;

/* From a safetensors file's metadata. */
typedef struct tuff_weight_note {
    const char *key, *text;
} tuff_weight_note;

/* Starts as {arena}. */
typedef struct tuff_weights {
    tuff_arena *arena;
    TUFF_LIST(tuff_weight_file) files;
    TUFF_LIST(tuff_stored_tensor *) tensors;
    tuff_table by_name;
    TUFF_LIST(tuff_weight_note) notes;
} tuff_weights;

const char *tuff_weights_add_file(tuff_weights *weights, const char *path);
/* The same for a file's bytes, which are kept. */
const char *tuff_weights_add_bytes(tuff_weights *weights, const char *path, const void *bytes,
                                   size_t size);

/* Adds one tensor, from the bytes of a .npy file. They and the name are kept. */
void tuff_weights_add_array(tuff_weights *weights, const char *name, const void *bytes,
                            uint64_t size);

bool tuff_weights_have(const tuff_weights *weights, const char *name);
/* The elements of the tensor of that name, which must suit a memref or a tensor of `type`.
 * Those of 2 or 4 bits may be packed, as their size shows. */
const char *tuff_weights_find(tuff_weights *weights, const char *name, const tuff_type *type,
                              const void **elements, uint64_t *size);

/* Unmaps the files. It needs no guard. */
void tuff_weights_release(tuff_weights *weights);

#endif
