/* Memory that is freed all at once. A request never fails: the arena jumps instead. */
#ifndef TUFF_SUPPORT_ARENA_H
#define TUFF_SUPPORT_ARENA_H

#include "support/common.h"

#include <setjmp.h>

/* What a context's arenas share: where memory comes from, and where a failure goes. */
typedef struct tuff_heap {
    tuff_allocator allocator;
    jmp_buf *escape;    /* set by tuff_guard */
    tuff_status status; /* of the last jump */
    bool exact;         /* one allocation a request, for sanitizers and fault tests */
} tuff_heap;

typedef struct tuff_chunk tuff_chunk;

/* Starts as {.heap = heap}. */
typedef struct tuff_arena {
    tuff_heap *heap;
    tuff_chunk *chunk, *spare;
    char *next, *end;
} tuff_arena;

typedef struct tuff_arena_mark {
    tuff_chunk *chunk;
    char *next;
} tuff_arena_mark;

/* malloc and free. */
extern const tuff_allocator tuff_system_allocator;

/* Runs `body`, and returns the status of the jump that ended it, or TUFF_OK. Guards nest. */
tuff_status tuff_guard(tuff_heap *heap, void (*body)(void *data), void *data);
_Noreturn void tuff_escape(tuff_heap *heap, tuff_status status);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *tuff_alloc(tuff_arena *arena, size_t count, size_t size);
#define TUFF_NEW(arena, type, count) ((type *)tuff_alloc(arena, count, sizeof(type)))
/* The same, for a caller that fills it all. */
void *tuff_alloc_raw(tuff_arena *arena, size_t count, size_t size);

/* A copy with a NUL behind it. */
void *tuff_duplicate(tuff_arena *arena, const void *bytes, size_t size);

bool tuff_arena_contains(const tuff_arena *arena, const void *pointer);

tuff_arena_mark tuff_arena_save(const tuff_arena *arena);
void tuff_arena_restore(tuff_arena *arena, tuff_arena_mark mark);
void tuff_arena_release(tuff_arena *arena);

#endif
