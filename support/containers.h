/* Lists, text and hash tables in an arena. Each starts as {0}. */
#ifndef TUFF_SUPPORT_CONTAINERS_H
#define TUFF_SUPPORT_CONTAINERS_H

#include "support/arena.h"

#include <stdarg.h>
#include <string.h>

#define TUFF_LIST(type)           \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

/* Evaluates `list` more than once. `item` must not push to the same list. */
#define TUFF_PUSH(arena, list, item)                                                             \
    ((list)->count == (list)->capacity                                                           \
         ? (void)((list)->items =                                                                \
                      tuff_grow(arena, (list)->items, &(list)->capacity, sizeof *(list)->items)) \
         : (void)0,                                                                              \
     (list)->items[(list)->count] = (item), (void)(list)->count++)

/* A larger copy of a full array. */
void *tuff_grow(tuff_arena *arena, const void *items, uint32_t *capacity, size_t item_size);

/* Bytes with a NUL behind them, once anything is appended. Starts as {.arena = arena}. */
typedef struct tuff_text {
    tuff_arena *arena;
    char *bytes;
    size_t size, capacity;
} tuff_text;

/* Makes room for `size` more bytes and a NUL, and returns where they go. */
char *tuff_reserve_text(tuff_text *text, size_t size);
void tuff_append_bytes(tuff_text *text, const void *bytes, size_t size);
void tuff_append(tuff_text *text, const char *string);
void tuff_append_int(tuff_text *text, int64_t number);
void tuff_appendf(tuff_text *text, const char *format, ...) TUFF_PRINTF(2);
void tuff_appendv(tuff_text *text, const char *format, va_list arguments);
char *tuff_format(tuff_arena *arena, const char *format, ...) TUFF_PRINTF(2);

/* For keys, most of which are too short to be worth a call of memcmp. */
static inline bool tuff_same_bytes(const void *a, const void *b, size_t size)
{
    enum { WORD = sizeof(uint64_t) };
    const char *x = a, *y = b;
    if (size < WORD) {
        while (size > 0 && x[size - 1] == y[size - 1])
            size--;
        return size == 0;
    }
    for (size_t i = 0; i < size - WORD; i += WORD)
        if (memcmp(x + i, y + i, WORD) != 0)
            return false;
    return memcmp(x + size - WORD, y + size - WORD, WORD) == 0;
}

uint64_t tuff_hash(const void *bytes, size_t size, uint64_t seed);

#define TUFF_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15) /* its fraction, in 64 bits */

/* Adds one word to a hash, for keys of a few fields. A product's best bits are its highest, and the
 * swap brings them to where a table looks. */
static inline uint64_t tuff_mix(uint64_t hash, uint64_t word)
{
    return __builtin_bswap64((hash ^ word) * TUFF_GOLDEN_RATIO);
}

/* A set of items that the caller hashes and compares. Nothing is ever removed. */
typedef struct tuff_table {
    struct tuff_table_slot {
        uint64_t hash;
        void *item;
    } * slots;
    uint32_t count, capacity;
} tuff_table;

typedef bool tuff_matches_fn(const void *item, const void *key);

static inline void *tuff_table_find(const tuff_table *table, uint64_t hash,
                                    tuff_matches_fn *matches, const void *key)
{
    if (table->capacity == 0)
        return NULL;
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = (uint32_t)hash & mask; table->slots[i].item; i = (i + 1) & mask)
        if (table->slots[i].hash == hash && matches(table->slots[i].item, key))
            return table->slots[i].item;
    return NULL;
}

/* Makes room for that many items in all, so that adding them moves none. */
void tuff_table_reserve(tuff_arena *arena, tuff_table *table, uint32_t count);
void tuff_table_grow(tuff_arena *arena, tuff_table *table);

/* For a table that has room. */
static inline void tuff_table_fill(tuff_table *table, uint64_t hash, void *item)
{
    uint32_t mask = table->capacity - 1, i = (uint32_t)hash & mask;
    while (table->slots[i].item)
        i = (i + 1) & mask;
    table->slots[i] = (struct tuff_table_slot){hash, item};
    table->count++;
}

static inline void tuff_table_add(tuff_arena *arena, tuff_table *table, uint64_t hash, void *item)
{
    if (table->count == table->capacity / 2)
        tuff_table_grow(arena, table);
    tuff_table_fill(table, hash, item);
}

/* A map from an address that is not NULL to an address. A missing key gives NULL. As with
 * bsearch, whether a value is const is for the caller to know. */
typedef struct tuff_map {
    struct tuff_map_entry {
        const void *key;
        void *value;
    } * entries;
    uint32_t count, capacity;
} tuff_map;

void tuff_map_reserve(tuff_arena *arena, tuff_map *map, uint32_t count);
void *tuff_map_get(const tuff_map *map, const void *key);
void tuff_map_put(tuff_arena *arena, tuff_map *map, const void *key, const void *value);

/* A map whose keys are pairs of addresses, of which the second may be NULL. */
typedef struct tuff_pair_map {
    tuff_table entries;
} tuff_pair_map;

void *tuff_map_get_pair(const tuff_pair_map *map, const void *first, const void *second);
void tuff_map_put_pair(tuff_arena *arena, tuff_pair_map *map, const void *first, const void *second,
                       const void *value);

#endif
