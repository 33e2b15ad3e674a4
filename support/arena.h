/* Memory that is freed all at once. A request never fails: the arena jumps instead. */
#ifndef TUFF_SUPPORT_ARENA_H
#define TUFF_SUPPORT_ARENA_H

#include "support/common.h"

#include <setjmp.h>

typedef struct tuff_chunk tuff_chunk;

/* What a context's arenas share: where memory comes from, and where a failure goes. */
typedef struct tuff_arena_heap {
    tuff_allocator allocator;
    char *slab;         /* one allocation that is cut into the first small chunks; or NULL */
    size_t slab_used;   /* the bytes that have been cut */
    tuff_chunk *idle;   /* those of its chunks that were given back */
    jmp_buf *escape;    /* set by tuff_guard */
    tuff_status status; /* of the last jump */
    bool exact;         /* one allocation a request, for sanitizers and fault tests */
} tuff_arena_heap;

/* Starts as {.heap = heap}. */
typedef struct tuff_arena {
    tuff_arena_heap *heap;
    tuff_chunk *chunk, *spare;
    char *next, *end;
    size_t expected_bytes; /* if it is known to come to that much, it skips the smaller chunks */
} tuff_arena;

typedef struct tuff_arena_mark {
    tuff_chunk *chunk;
    char *next;
} tuff_arena_mark;

enum { TUFF_ARENA_ALIGNMENT = 8 };

/* malloc and free. */
extern const tuff_allocator tuff_system_allocator;

/* After all its arenas. */
void tuff_arena_heap_release(tuff_arena_heap *heap);

/* Runs `body`, and returns the status of the jump that ended it, or TUFF_OK. Guards nest. */
tuff_status tuff_guard(tuff_arena_heap *heap, void (*body)(void *data), void *data);
_Noreturn void tuff_escape(tuff_arena_heap *heap, tuff_status status);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *tuff_alloc(tuff_arena *arena, size_t count, size_t size);
#define TUFF_NEW(arena, type, count) ((type *)tuff_alloc(arena, count, sizeof(type)))

void *tuff_alloc_in_new_chunk(tuff_arena *arena, size_t count, size_t size);

/* The same, for a caller that fills it all. */
static inline void *tuff_alloc_raw(tuff_arena *arena, size_t count, size_t size)
{
    size_t bytes, room = (size_t)((uintptr_t)arena->end - (uintptr_t)arena->next);
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= room)
        return tuff_alloc_in_new_chunk(arena, count, size);
    void *memory = arena->next;
    arena->next += tuff_round_up(bytes, TUFF_ARENA_ALIGNMENT);
    return memory;
}

/* For one object, which the caller assigns whole. */
#define TUFF_NEW_RAW(arena, type) ((type *)tuff_alloc_raw(arena, 1, sizeof(type)))

/* A copy with a NUL behind it. */
void *tuff_duplicate(tuff_arena *arena, const void *bytes, size_t size);

bool tuff_arena_contains(const tuff_arena *arena, const void *pointer);

static inline tuff_arena_mark tuff_arena_save(const tuff_arena *arena)
{
    return (tuff_arena_mark){arena->chunk, arena->next};
}

void tuff_arena_drop_chunks(tuff_arena *arena, const tuff_chunk *kept);

/* Frees all that was allocated after the mark. */
static inline void tuff_arena_restore(tuff_arena *arena, tuff_arena_mark mark)
{
    if (arena->chunk != mark.chunk)
        tuff_arena_drop_chunks(arena, mark.chunk);
    arena->next = mark.next;
}

void tuff_arena_release(tuff_arena *arena);

#endif
