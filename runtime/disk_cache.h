/* A bounded folder of files, named by hash, that processes share. It is only ever a help: each
 * failure is a miss, or a write that did not happen. */
#ifndef TUFF_RUNTIME_DISK_CACHE_H
#define TUFF_RUNTIME_DISK_CACHE_H

#include "runtime/base.h"

#include <xxhash.h>

enum { TUFF_PATH_CAPACITY = 4096 };

typedef struct tuff_disk_cache {
    char directory[TUFF_PATH_CAPACITY]; /* empty if the cache is off */
    uint64_t limit;
    atomic_uint_least64_t unchecked_bytes; /* written since the folder was last measured */
} tuff_disk_cache;

void tuff_disk_cache_init(tuff_disk_cache *cache, const tuff_device_options *options);

/* Returns what was stored under the key, for the caller to free, or NULL. */
void *tuff_disk_cache_load(const tuff_disk_cache *cache, const tuff_allocator *allocator,
                           XXH128_hash_t key, size_t *size);
void tuff_disk_cache_store(tuff_disk_cache *cache, const tuff_allocator *allocator,
                           XXH128_hash_t key, const void *data, size_t size);

/* All of a file of at most `limit` bytes, for the caller to free; or NULL, with errno set. */
void *tuff_rt_read_file(const tuff_allocator *allocator, const char *path, size_t limit,
                        size_t *size);

#endif
