/* Lists, text and hash tables. What they outgrow stays in the arena, which at most doubles their
 * cost. Tables probe linearly, and are at most half full. */
#include "support/containers.h"

#include "support/writer.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    FIRST_LIST_CAPACITY = 8,
    FIRST_TABLE_CAPACITY = 16,
    SMALL_TABLE = 256,
    FIRST_TEXT_CAPACITY = 128
};

static uint32_t doubled(tuff_arena *arena, uint32_t capacity, uint32_t first)
{
    if (capacity > UINT32_MAX / 2)
        tuff_escape(arena->heap, TUFF_NO_MEMORY);
    return capacity ? capacity * 2 : first;
}

void *tuff_grow(tuff_arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t larger = doubled(arena, *capacity, FIRST_LIST_CAPACITY);
    void *copy = tuff_alloc_raw(arena, larger, item_size);
    if (*capacity != 0)
        memcpy(copy, items, *capacity * item_size);
    *capacity = larger;
    return copy;
}

char *tuff_reserve_text(tuff_text *text, size_t size)
{
    if (size >= text->capacity - text->size) {
        size_t capacity = 2 * text->capacity + size + FIRST_TEXT_CAPACITY;
        char *bytes = tuff_alloc_raw(text->arena, capacity, 1);
        if (text->size != 0)
            memcpy(bytes, text->bytes, text->size);
        text->bytes = bytes;
        text->capacity = capacity;
    }
    return text->bytes + text->size;
}

void tuff_append_bytes(tuff_text *text, const void *bytes, size_t size)
{
    char *end = tuff_reserve_text(text, size);
    if (size != 0)
        memcpy(end, bytes, size);
    end[size] = '\0';
    text->size += size;
}

void tuff_append(tuff_text *text, const char *string)
{
    tuff_append_bytes(text, string, strlen(string));
}

/* Several times as fast as printf. */
void tuff_append_int(tuff_text *text, int64_t number)
{
    char digits[TUFF_DIGITS_CAPACITY];
    tuff_append(text, tuff_int_digits(digits, number));
}

void tuff_appendv(tuff_text *text, const char *format, va_list arguments)
{
    char *end = tuff_reserve_text(text, 0);
    size_t room = text->capacity - text->size;
    va_list first_try;
    va_copy(first_try, arguments);
    size_t size = (size_t)tuff_max(vsnprintf(end, room, format, first_try), 0);
    va_end(first_try);
    if (size >= room)
        (void)vsnprintf(tuff_reserve_text(text, size), size + 1, format, arguments);
    text->size += size;
}

void tuff_appendf(tuff_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(text, format, arguments);
    va_end(arguments);
}

char *tuff_format(tuff_arena *arena, const char *format, ...)
{
    tuff_text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

uint64_t tuff_hash(const void *bytes, size_t size, uint64_t seed)
{
    return tuff_mix(seed, XXH3_64bits(bytes, size));
}

/* A small table skips a size, since most that grow once grow again. */
static uint32_t larger_table(tuff_arena *arena, uint32_t capacity)
{
    return doubled(arena, capacity < SMALL_TABLE ? 2 * capacity : capacity, FIRST_TABLE_CAPACITY);
}

static TUFF_RARE void resize_table(tuff_arena *arena, tuff_table *table, uint32_t capacity)
{
    tuff_table larger = {TUFF_NEW(arena, struct tuff_table_slot, capacity), 0, capacity};
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->slots[i].item)
            tuff_table_fill(&larger, table->slots[i].hash, table->slots[i].item);
    *table = larger;
}

static uint32_t capacity_for(tuff_arena *arena, uint32_t capacity, uint32_t count)
{
    while (capacity / 2 < count)
        capacity = doubled(arena, capacity, FIRST_TABLE_CAPACITY);
    return capacity;
}

void tuff_table_reserve(tuff_arena *arena, tuff_table *table, uint32_t count)
{
    uint32_t capacity = capacity_for(arena, table->capacity, count);
    if (capacity != table->capacity)
        resize_table(arena, table, capacity);
}

void tuff_table_grow(tuff_arena *arena, tuff_table *table)
{
    resize_table(arena, table, larger_table(arena, table->capacity));
}

/* The entry with that key, or the empty one where it belongs. Keys often lie at even steps, and the
 * very highest bits of their product with the golden ratio spread those evenly. */
static inline struct tuff_map_entry *find_entry(const tuff_map *map, const void *key)
{
    uint64_t fraction = (uintptr_t)key * TUFF_GOLDEN_RATIO >> 32;
    size_t mask = map->capacity - 1, i = (size_t)(fraction * map->capacity >> 32);
    while (map->entries[i].key != key && map->entries[i].key)
        i = (i + 1) & mask;
    return &map->entries[i];
}

void *tuff_map_get(const tuff_map *map, const void *key)
{
    return map->capacity ? find_entry(map, key)->value : NULL;
}

static inline void fill_entry(tuff_map *map, const void *key, void *value)
{
    struct tuff_map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct tuff_map_entry){key, value};
}

static void resize_map(tuff_arena *arena, tuff_map *map, uint32_t capacity)
{
    tuff_map larger = {TUFF_NEW(arena, struct tuff_map_entry, capacity), map->count, capacity};
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *find_entry(&larger, map->entries[i].key) = map->entries[i];
    *map = larger;
}

void tuff_map_reserve(tuff_arena *arena, tuff_map *map, uint32_t count)
{
    uint32_t capacity = capacity_for(arena, map->capacity, count);
    if (capacity != map->capacity)
        resize_map(arena, map, capacity);
}

static TUFF_RARE void grow_and_put(tuff_arena *arena, tuff_map *map, const void *key, void *value)
{
    resize_map(arena, map, larger_table(arena, map->capacity));
    fill_entry(map, key, value);
}

void tuff_map_put(tuff_arena *arena, tuff_map *map, const void *key, const void *value)
{
    if (map->count == map->capacity / 2)
        grow_and_put(arena, map, key, (void *)value);
    else
        fill_entry(map, key, (void *)value);
}

typedef struct pair_entry {
    const void *first, *second;
    void *value;
} pair_entry;

static bool has_same_pair(const void *item, const void *key)
{
    const pair_entry *a = item, *b = key;
    return a->first == b->first && a->second == b->second;
}

static uint64_t hash_pair(const void *first, const void *second)
{
    return tuff_mix(tuff_mix(0, (uintptr_t)first), (uintptr_t)second);
}

static pair_entry *find_pair(const tuff_pair_map *map, const void *first, const void *second)
{
    return tuff_table_find(&map->entries, hash_pair(first, second), has_same_pair,
                           &(pair_entry){first, second});
}

void *tuff_map_get_pair(const tuff_pair_map *map, const void *first, const void *second)
{
    const pair_entry *entry = find_pair(map, first, second);
    return entry ? entry->value : NULL;
}

void tuff_map_put_pair(tuff_arena *arena, tuff_pair_map *map, const void *first, const void *second,
                       const void *value)
{
    pair_entry *entry = find_pair(map, first, second);
    if (!entry) {
        entry = TUFF_NEW_RAW(arena, pair_entry);
        tuff_table_add(arena, &map->entries, hash_pair(first, second), entry);
    }
    *entry = (pair_entry){first, second, (void *)value};
}
