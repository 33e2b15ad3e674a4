/* Arenas, and the jump that stands in for every check of an allocation. */
#include "support/arena.h"

#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, FIRST_CHUNK_BYTES = 8 << 10, LARGEST_CHUNK_BYTES = TUFF_HUGE_PAGE_BYTES };

struct tuff_chunk {
    tuff_chunk *older;
    size_t size; /* with this header */
};

static void *system_allocate(void *user, size_t size)
{
    (void)user;
    return tuff_system_allocate(size);
}

static void system_release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

const tuff_allocator tuff_system_allocator = {system_allocate, system_release, NULL};

tuff_status tuff_guard(tuff_heap *heap, void (*body)(void *data), void *data)
{
    jmp_buf *const outer = heap->escape;
    jmp_buf here;
    if (setjmp(here) != 0) {
        heap->escape = outer;
        return heap->status;
    }
    heap->escape = &here;
    body(data);
    heap->escape = outer;
    return TUFF_OK;
}

void tuff_escape(tuff_heap *heap, tuff_status status)
{
    heap->status = status;
    longjmp(*heap->escape, 1);
}

static void release_chunk(const tuff_arena *arena, tuff_chunk *chunk)
{
    if (chunk)
        arena->heap->allocator.release(arena->heap->allocator.user, chunk, chunk->size);
}

/* Chunks grow fourfold, so that a small module stays small and a large one makes few calls. */
static size_t next_chunk_size(const tuff_arena *arena, size_t needed)
{
    if (arena->heap->exact)
        return needed;
    size_t size = arena->chunk ? arena->chunk->size * 4 : FIRST_CHUNK_BYTES;
    if (size > LARGEST_CHUNK_BYTES)
        size = LARGEST_CHUNK_BYTES;
    return size > needed ? size : needed;
}

/* Starts a new chunk, with an allocation. */
static TUFF_RARE void *alloc_in_new_chunk(tuff_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / 4 / size)
        tuff_escape(arena->heap, TUFF_NO_MEMORY);
    size_t bytes = tuff_round_up(count * size, ALIGNMENT);
    size_t needed = sizeof(tuff_chunk) + bytes;
    tuff_chunk *chunk = arena->spare;
    if (chunk && chunk->size >= needed) {
        arena->spare = NULL;
    } else {
        size_t chunk_size = next_chunk_size(arena, needed);
        chunk = arena->heap->allocator.allocate(arena->heap->allocator.user, chunk_size);
        if (!chunk)
            tuff_escape(arena->heap, TUFF_NO_MEMORY);
        chunk->size = chunk_size;
    }
    chunk->older = arena->chunk;
    arena->chunk = chunk;
    arena->next = (char *)(chunk + 1) + bytes;
    arena->end = (char *)chunk + chunk->size;
    return chunk + 1;
}

static inline void *bump(tuff_arena *arena, size_t count, size_t size)
{
    size_t bytes, room = (size_t)((uintptr_t)arena->end - (uintptr_t)arena->next);
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= room)
        return alloc_in_new_chunk(arena, count, size);
    void *memory = arena->next;
    arena->next += (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    return memory;
}

void *tuff_alloc_raw(tuff_arena *arena, size_t count, size_t size)
{
    return bump(arena, count, size);
}

void *tuff_alloc(tuff_arena *arena, size_t count, size_t size)
{
    return memset(bump(arena, count, size), 0, count * size);
}

void *tuff_duplicate(tuff_arena *arena, const void *bytes, size_t size)
{
    char *copy = tuff_alloc_raw(arena, size + 1, 1);
    if (size != 0)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

bool tuff_arena_contains(const tuff_arena *arena, const void *pointer)
{
    for (const tuff_chunk *chunk = arena->chunk; chunk; chunk = chunk->older)
        if ((uintptr_t)pointer - (uintptr_t)chunk < chunk->size)
            return true;
    return false;
}

tuff_arena_mark tuff_arena_save(const tuff_arena *arena)
{
    return (tuff_arena_mark){arena->chunk, arena->next};
}

/* The largest chunk that is given up stays as a spare, since the next pass will want as much. */
void tuff_arena_restore(tuff_arena *arena, tuff_arena_mark mark)
{
    while (arena->chunk != mark.chunk) {
        tuff_chunk *chunk = arena->chunk;
        arena->chunk = chunk->older;
        if (arena->heap->exact || (arena->spare && arena->spare->size >= chunk->size)) {
            release_chunk(arena, chunk);
        } else {
            release_chunk(arena, arena->spare);
            arena->spare = chunk;
        }
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? (char *)mark.chunk + mark.chunk->size : NULL;
}

void tuff_arena_release(tuff_arena *arena)
{
    tuff_arena_restore(arena, (tuff_arena_mark){0});
    release_chunk(arena, arena->spare);
    arena->spare = NULL;
}
