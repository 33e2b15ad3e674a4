/* One file an entry, so that processes never merge or lock anything: a file appears whole, by a
 * rename, and the least recently used go when the folder outgrows its limit. A file is its data
 * and then a trailer, which a damaged or foreign file will not match. */
#include "runtime/disk_cache.h"

#include "support/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".pipeline"

enum {
    VERSION = 1,
    KEY_DIGITS = 32,
    NAME_CAPACITY = 96,
    DISK_BLOCK = 4096,
    MOST_FILES = 4096, /* so that measuring the folder stays quick */
    DEFAULT_LIMIT = 256 << 20
};

typedef struct trailer {
    char magic[12];
    uint32_t version;
    XXH128_hash_t key;
    uint64_t size, checksum;
} trailer;

typedef struct entry {
    char name[NAME_CAPACITY];
    uint64_t size;
    int64_t used;
} entry;

typedef struct census {
    const tuff_allocator *allocator;
    tuff_rt_list entries;
    uint64_t bytes;
} census;

void *tuff_rt_read_file(const tuff_allocator *allocator, const char *path, size_t limit,
                        size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    tuff_rt_list bytes = {0};
    int problem = 0;
    while (!problem && !feof(file)) {
        if (!tuff_rt_reserve(allocator, &bytes, 4 * (size_t)DISK_BLOCK, 1)) {
            problem = ENOMEM;
            break;
        }
        bytes.count +=
            fread((char *)bytes.items + bytes.count, 1, bytes.capacity - bytes.count, file);
        problem = ferror(file) ? errno : bytes.count > limit ? EFBIG : 0;
    }
    (void)fclose(file);
    *size = bytes.count;
    if (!problem)
        return bytes.items;
    tuff_rt_free(allocator, bytes.items);
    errno = problem;
    return NULL;
}

void tuff_disk_cache_init(tuff_disk_cache *cache, const tuff_device_options *options)
{
    char home[TUFF_PATH_CAPACITY];
    const size_t room = sizeof cache->directory - NAME_CAPACITY - 1;
    size_t length = 0;
    if (options->disk_cache && options->cache_directory)
        length = (size_t)snprintf(cache->directory, room, "%s", options->cache_directory);
    else if (options->disk_cache && tuff_system_cache_directory(home, sizeof home))
        length = (size_t)snprintf(cache->directory, room, "%s/tuff", home);
    if (length == 0 || length >= room)
        cache->directory[0] = '\0';
    cache->limit = options->cache_bytes ? options->cache_bytes : DEFAULT_LIMIT;
    atomic_init(&cache->unchecked_bytes, cache->limit / 2); /* so that the first write measures */
}

static void path_of(const tuff_disk_cache *cache, XXH128_hash_t key, char *path)
{
    (void)snprintf(path, TUFF_PATH_CAPACITY, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX,
                   cache->directory, (uint64_t)key.high64, (uint64_t)key.low64);
}

static trailer trailer_of(XXH128_hash_t key, const void *data, size_t size)
{
    return (trailer){"tuff-cache", VERSION, key, size, XXH3_64bits(data, size)};
}

void *tuff_disk_cache_load(const tuff_disk_cache *cache, const tuff_allocator *allocator,
                           XXH128_hash_t key, size_t *size)
{
    char path[TUFF_PATH_CAPACITY];
    path_of(cache, key, path);
    char *data = tuff_rt_read_file(allocator, path, cache->limit, size);
    if (data && *size >= sizeof(trailer)) {
        *size -= sizeof(trailer);
        trailer expected = trailer_of(key, data, *size);
        if (memcmp(data + *size, &expected, sizeof expected) == 0) {
            tuff_system_touch(path);
            return data;
        }
    }
    tuff_rt_free(allocator, data);
    *size = 0;
    return NULL;
}

/* Counts entries, and the temporary files of writers that died, and no one else's files. */
static void count_file(void *user, const tuff_file_info *file)
{
    census *found = user;
    if (strspn(file->name, "0123456789abcdef") != KEY_DIGITS ||
        strlen(file->name) >= NAME_CAPACITY ||
        strncmp(file->name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0)
        return;
    entry e = {.size = tuff_round_up(file->size, DISK_BLOCK), .used = file->changed};
    memcpy(e.name, file->name, strlen(file->name) + 1);
    if (tuff_rt_append(found->allocator, &found->entries, &e, sizeof e))
        found->bytes += e.size;
}

static int compare_use(const void *a, const void *b)
{
    int64_t first = ((const entry *)a)->used, second = ((const entry *)b)->used;
    return (first > second) - (first < second);
}

static void trim(const tuff_disk_cache *cache, const tuff_allocator *allocator, uint64_t limit)
{
    census found = {.allocator = allocator};
    tuff_system_list_files(cache->directory, count_file, &found);
    entry *entries = found.entries.items;
    size_t count = found.entries.count;
    if (found.bytes > limit || count > MOST_FILES)
        qsort(entries, count, sizeof *entries, compare_use);
    for (size_t i = 0; found.bytes > limit || count - i > MOST_FILES; i++) {
        char path[TUFF_PATH_CAPACITY];
        (void)snprintf(path, sizeof path, "%s/%s", cache->directory, entries[i].name);
        (void)remove(path);
        found.bytes -= entries[i].size;
    }
    tuff_rt_free(allocator, entries);
}

void tuff_disk_cache_store(tuff_disk_cache *cache, const tuff_allocator *allocator,
                           XXH128_hash_t key, const void *data, size_t size)
{
    /* Trimming leaves an eighth free, and comes again when that may have been used up. */
    uint64_t slack = cache->limit / 8, on_disk = tuff_round_up(size + sizeof(trailer), DISK_BLOCK);
    char *contents = on_disk <= cache->limit - slack
                         ? tuff_rt_allocate(allocator, size + sizeof(trailer))
                         : NULL;
    if (!contents)
        return;
    trailer end = trailer_of(key, data, size);
    memcpy(contents, data, size);
    memcpy(contents + size, &end, sizeof end);
    char path[TUFF_PATH_CAPACITY];
    path_of(cache, key, path);
    bool is_stored = tuff_system_make_directory(cache->directory) &&
                     tuff_system_replace_file(path, contents, size + sizeof end);
    tuff_rt_free(allocator, contents);
    if (is_stored && atomic_fetch_add(&cache->unchecked_bytes, on_disk) + on_disk > slack) {
        atomic_store(&cache->unchecked_bytes, 0);
        trim(cache, allocator, cache->limit - slack);
    }
}
