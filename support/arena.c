/* Arenas, and the jump that stands in for every check of an allocation. */
#include "support/arena.h"

#include "support/system.h"

#include <stdlib.h>
#include <string.h>

/* The slab holds all that a small kernel needs. Its chunks pass from arena to arena while they are
 * in the cache, and malloc keeps one block this large for the next context, where it would hand
 * many smaller ones back to the system and fault their pages in again. */
enum { SLAB_BYTES = 256 << 10, SMALL_CHUNK_BYTES = 16 << 10 };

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

tuff_status tuff_guard(tuff_arena_heap *heap, void (*body)(void *data), void *data)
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

void tuff_escape(tuff_arena_heap *heap, tuff_status status)
{
    heap->status = status;
    longjmp(*heap->escape, 1);
}

void tuff_arena_heap_release(tuff_arena_heap *heap)
{
    if (heap->slab)
        heap->allocator.release(heap->allocator.user, heap->slab, SLAB_BYTES);
}

static void *allocate(tuff_arena_heap *heap, size_t size)
{
    void *memory = heap->allocator.allocate(heap->allocator.user, size);
    if (!memory)
        tuff_escape(heap, TUFF_NO_MEMORY);
    return memory;
}

/* NULL if all of them are in use. */
static tuff_chunk *take_from_slab(tuff_arena_heap *heap)
{
    tuff_chunk *chunk = heap->idle;
    if (chunk) {
        heap->idle = chunk->older;
    } else if (heap->slab_used < SLAB_BYTES) {
        if (!heap->slab)
            heap->slab = allocate(heap, SLAB_BYTES);
        chunk = (tuff_chunk *)(heap->slab + heap->slab_used);
        chunk->size = SMALL_CHUNK_BYTES;
        heap->slab_used += SMALL_CHUNK_BYTES;
    }
    return chunk;
}

static void release_chunk(tuff_arena_heap *heap, tuff_chunk *chunk)
{
    if (!chunk)
        return;
    if (heap->slab && (uintptr_t)chunk - (uintptr_t)heap->slab < SLAB_BYTES) {
        chunk->older = heap->idle;
        heap->idle = chunk;
    } else {
        heap->allocator.release(heap->allocator.user, chunk, chunk->size);
    }
}

/* Chunks double, so that no arena is mostly empty, until they are huge pages, which are several
 * times as cheap to fault in. */
static size_t next_chunk_size(const tuff_arena *arena)
{
    if (!arena->chunk)
        return SMALL_CHUNK_BYTES;
    size_t size = 2 * arena->chunk->size;
    if (size < arena->expected_bytes)
        size = tuff_round_up(arena->expected_bytes, SMALL_CHUNK_BYTES);
    return size < TUFF_HUGE_PAGE_BYTES / 2 ? size : TUFF_HUGE_PAGE_BYTES;
}

static tuff_chunk *take_chunk(tuff_arena *arena, size_t needed)
{
    tuff_arena_heap *heap = arena->heap;
    tuff_chunk *chunk = arena->spare;
    if (chunk && chunk->size >= needed) {
        arena->spare = NULL;
        return chunk;
    }
    bool is_small =
        needed <= SMALL_CHUNK_BYTES && (!arena->chunk || arena->chunk->size == SMALL_CHUNK_BYTES);
    if (is_small && !heap->exact && (chunk = take_from_slab(heap)))
        return chunk;
    size_t size = heap->exact || needed > next_chunk_size(arena) ? needed : next_chunk_size(arena);
    chunk = allocate(heap, size);
    chunk->size = size;
    return chunk;
}

TUFF_RARE void *tuff_alloc_in_new_chunk(tuff_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / 8 / size)
        tuff_escape(arena->heap, TUFF_NO_MEMORY);
    size_t bytes = tuff_round_up(count * size, TUFF_ARENA_ALIGNMENT);
    tuff_chunk *chunk = take_chunk(arena, sizeof(tuff_chunk) + bytes);
    chunk->older = arena->chunk;
    arena->chunk = chunk;
    arena->next = (char *)(chunk + 1) + bytes;
    arena->end = (char *)chunk + chunk->size;
    return chunk + 1;
}

void *tuff_alloc(tuff_arena *arena, size_t count, size_t size)
{
    return memset(tuff_alloc_raw(arena, count, size), 0, count * size);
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

/* The largest chunk that is given up stays as a spare, since the next pass will want as much. */
void tuff_arena_drop_chunks(tuff_arena *arena, const tuff_chunk *kept)
{
    while (arena->chunk != kept) {
        tuff_chunk *chunk = arena->chunk;
        arena->chunk = chunk->older;
        if (arena->heap->exact || (arena->spare && arena->spare->size >= chunk->size)) {
            release_chunk(arena->heap, chunk);
        } else {
            release_chunk(arena->heap, arena->spare);
            arena->spare = chunk;
        }
    }
    arena->end = kept ? (char *)arena->chunk + kept->size : NULL;
}

void tuff_arena_release(tuff_arena *arena)
{
    tuff_arena_restore(arena, (tuff_arena_mark){0});
    release_chunk(arena->heap, arena->spare);
    arena->spare = NULL;
}
