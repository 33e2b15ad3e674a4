/* However a file of the pipeline cache is damaged, it gives what was stored, or nothing. The input
 * is what is stored, and also says what damage is done. */
#include "runtime/disk_cache.h"
#include "support/system.h"
#include "test/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

static const tuff_allocator allocator = {0};
static const XXH128_hash_t key = {1, 2};

static void remember_path(void *path, const tuff_file_info *file)
{
    snprintf(path, TUFF_PATH_CAPACITY, "%s/%s", FUZZ_FOLDER, file->name);
}

static void overwrite(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        fuzz_fail("cannot write %s", path);
}

static bool loads(const tuff_disk_cache *cache, const uint8_t *stored, size_t stored_size)
{
    size_t size;
    void *loaded = tuff_disk_cache_load(cache, &allocator, key, &size);
    bool is_hit = loaded != NULL;
    if (is_hit && (size != stored_size || memcmp(loaded, stored, size) != 0))
        fuzz_fail("the cache gave what was never stored");
    tuff_rt_free(&allocator, loaded);
    return is_hit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tuff_disk_cache cache;
    tuff_disk_cache_init(
        &cache, &(tuff_device_options){.disk_cache = true, .cache_directory = FUZZ_FOLDER});
    tuff_disk_cache_store(&cache, &allocator, key, data, size);
    if (!loads(&cache, data, size))
        fuzz_fail("the cache lost what was stored");

    char path[TUFF_PATH_CAPACITY] = "";
    tuff_system_list_files(FUZZ_FOLDER, remember_path, path);
    size_t file_size;
    uint8_t *file = tuff_rt_read_file(&allocator, path, SIZE_MAX, &file_size);
    if (!file)
        fuzz_fail("cannot read %s", path);
    uint64_t random = XXH3_64bits(data, size);
    overwrite(path, file, fuzz_mutate(file, file_size, file_size, &random));
    loads(&cache, data, size);
    /* The input may itself be a sound entry, which is data and then a trailer. */
    size_t trailer_size = file_size - size;
    overwrite(path, data, size);
    loads(&cache, data, size - trailer_size);
    tuff_rt_free(&allocator, file);
    return 0;
}
