/* The machine's memory: allocations, and memrefs into them. */
#ifndef TUFF_MACHINE_MEMORY_H
#define TUFF_MACHINE_MEMORY_H

#include "machine/machine.h"

typedef enum tuff_lifetime {
    TUFF_ON_HEAP,
    TUFF_ON_STACK,
    TUFF_FOR_PROGRAM,
    TUFF_FOR_WORKGROUP,
    TUFF_FOR_THREAD
} tuff_lifetime;

/* An image's levels lie one after another, each with no gaps between rows. */
typedef struct tuff_image_shape {
    const struct tuff_texel_format *format; /* NULL if the allocation is not an image */
    uint32_t width, height, levels;
} tuff_image_shape;

/* What is known of an allocation's use. It is the option of the site that makes it. */
enum {
    TUFF_FOR_DEVICE = 1,  /* it came from gpu.alloc, or holds a tensor */
    TUFF_FOR_HOST = 2,    /* it is the host's side of a transfer */
    TUFF_FOR_TENSORS = 4, /* it starts undefined, and kernels keep to the views that they get */
    TUFF_TEMPORARY = 8,   /* the run that makes it frees it */
    TUFF_COLLECTED = 16   /* the interpreter frees it once nothing names it */
};

struct tuff_allocation {
    uint64_t handle; /* its index, and above that a generation, which changes when it is freed */
    tuff_extent readable, writable; /* windows in which an access needs no book-keeping */
    unsigned char *bytes;           /* NULL until the host needs them, if there is a device */
    uint64_t size;
    const unsigned char *contents; /* that it starts with, as a global does; NULL for zeros */
    uint64_t contents_size;

    uint32_t granule; /* the bytes of one scalar */
    uint32_t uses;
    tuff_lifetime lifetime;
    bool is_alive, is_constant, is_written;
    bool is_borrowed; /* its bytes are somebody else's */
    bool is_private;  /* to one thread of a kernel */
    tuff_image_shape image_shape;
    uint64_t run;                     /* that made it */
    struct tuff_residency *residency; /* the device's */
    struct tuff_history *history;     /* from calloc, while a checked kernel runs: one a granule */

    /* If the interpreter has updated a tensor in place: how the old one gets its bytes back. */
    void (*rebuild)(tuff_here here, tuff_allocation *allocation);
    tuff_allocation *successor;
    uint64_t note_bytes; /* of the updates that led to it */

    const void *key; /* its global; or what a caller, a workgroup or a thread has it for */
    const tuff_site *freed_at;
    tuff_allocation *next;           /* in its owner's chain, or among the freed */
    tuff_allocation *older, **newer; /* on the heap; the second is the link that leads here */
};

static inline uint64_t tuff_length_of(tuff_extent extent)
{
    return extent.end - extent.begin;
}

static inline bool tuff_covers(tuff_extent outer, tuff_extent inner)
{
    return tuff_length_of(inner) == 0 || (outer.begin <= inner.begin && inner.end <= outer.end);
}

static inline tuff_extent tuff_all_of(const tuff_allocation *allocation)
{
    return (tuff_extent){0, allocation->size};
}

static inline tuff_pointer *tuff_pointer_of(tuff_datum pointer)
{
    return (tuff_pointer *)pointer.bits;
}

static inline tuff_descriptor *tuff_descriptor_of(tuff_datum memref)
{
    return (tuff_descriptor *)memref.bits;
}

/* Of its base. It is made up, so that a program's output does not depend on malloc. */
static inline uint64_t tuff_address_of_base(const tuff_descriptor *memref)
{
    return (uint32_t)memref->handle * (uint64_t)TUFF_MAX_ALLOCATION + memref->base;
}

/* Allocations: memory.c */

/* Zeroed memory from the heap's allocator, or NULL; and its release, which takes NULL. */
void *tuff_host_allocate(const tuff_arena_heap *heap, size_t size);
void *tuff_host_allocate_or_halt(const tuff_thread *t, size_t size);
void tuff_host_free(const tuff_arena_heap *heap, void *memory, size_t size);

/* `sketch` gives the size, the lifetime and perhaps more. `element` gives the granule, and may be
 * NULL for bytes. */
tuff_allocation *tuff_allocate(tuff_here here, const tuff_allocation *sketch,
                               const tuff_type *element);
tuff_allocation *tuff_allocate_bytes(tuff_here here, uint64_t size, const tuff_type *element,
                                     tuff_lifetime lifetime);
/* The end of the run no longer frees it. */
void tuff_keep_allocation(tuff_allocation *allocation);
void tuff_free_allocation(tuff_machine *machine, tuff_allocation *allocation, const tuff_site *at);
/* Frees a chain, and leaves it empty. */
void tuff_free_chain(tuff_machine *machine, tuff_allocation **chain, const tuff_site *at);
/* If the handle is stale, the first gives NULL and the second faults. */
tuff_allocation *tuff_allocation_at(const tuff_machine *machine, uint64_t handle);
tuff_allocation *tuff_live_allocation(tuff_here here, uint64_t handle);

/* Gives it its bytes on the host, with its first contents, unless it has them. */
void tuff_provide_bytes(tuff_here here, tuff_allocation *allocation);
/* Faults if it is constant, and else notes that it is written. */
void tuff_note_write(tuff_here here, tuff_allocation *allocation);
/* The host's current copy of those bytes, which must lie in the allocation. */
unsigned char *tuff_reach(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                          tuff_access_kind how);
/* The same for an access that the thread's observer must know of. */
unsigned char *tuff_reach_observed(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                                   tuff_access_kind how, const unsigned char *stored);

/* A pointer to a copy of those registers. An array of blocks is such a copy of their pointers. */
tuff_pointer tuff_point_to_copy(tuff_here here, const uint64_t *registers, size_t count);
uint64_t *tuff_pointed_registers(tuff_here here, const tuff_pointer *pointer);

/* Fills host memory, whose size is a multiple of the pattern's. */
void tuff_repeat(unsigned char *bytes, size_t size, const void *pattern, size_t pattern_bytes);

/* Elements: elements.c */

/* Between memory and registers. */
void tuff_decode(tuff_datum to, const unsigned char *bytes);
void tuff_encode(unsigned char *bytes, tuff_datum from);
uint64_t tuff_read_scalar(const unsigned char *bytes, const tuff_type *scalar);
void tuff_write_scalar(unsigned char *bytes, const tuff_type *scalar, uint64_t bits);

/* Sets its rank and sizes from its type, and where that has none from the inputs at `*next`. */
void tuff_read_sizes(tuff_here here, tuff_datum memref, uint32_t *next);
/* Gives `memref` a dense, row-major layout from offset 0. Its rank and sizes must be set. */
void tuff_lay_out_densely(tuff_here here, tuff_descriptor *memref);
/* The same, but for what its type says. The layout's symbols are the inputs from `next`, if any. */
void tuff_lay_out_as_typed(tuff_here here, tuff_datum memref, uint32_t next);
/* Lays out output 0, taking what its type leaves open from the inputs. */
tuff_datum tuff_lay_out_result(tuff_here here, uint32_t first_input);
/* The size of an allocation that just holds a memref whose layout is set. Sets its base there. */
uint64_t tuff_fit_memref(tuff_here here, tuff_datum memref);
/* Points a memref whose layout is set at a new allocation that just holds it. */
tuff_allocation *tuff_allocate_for(tuff_here here, tuff_datum memref, tuff_lifetime lifetime);
/* The memory of the code's global of that number, which is made at first use. */
tuff_allocation *tuff_global_allocation(tuff_here here, uint32_t number);
/* NULL if the descriptor has the offset and strides that the type knows, and else what it has. */
const char *tuff_layout_mismatch(tuff_here here, tuff_datum memref);
/* Faults if the descriptor contradicts what the type knows. */
void tuff_check_against_type(tuff_here here, tuff_datum memref);

/* The bytes of `count` neighbouring elements, from the one that many elements after the base. */
unsigned char *tuff_reach_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                                   tuff_access_kind how);
void tuff_store_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                         const unsigned char *bytes);
/* Checks subscripts, one for each axis, and gives their element's distance from the base. */
int64_t tuff_element_offset(tuff_here here, tuff_datum memref, const int64_t *subscripts);
/* The same for subscripts that are the site's inputs from `first`. */
int64_t tuff_subscripted_element(tuff_here here, tuff_datum memref, uint32_t first);
void tuff_read_subscripts(tuff_here here, tuff_datum memref, uint32_t first,
                          int64_t subscripts[TUFF_MAX_RANK]);
/* The bytes from its lowest element to the end of its highest, checked against the allocation. */
tuff_extent tuff_extent_of(tuff_here here, tuff_datum memref);
/* Another descriptor of the same elements, among the temporaries. */
tuff_datum tuff_copy_descriptor(tuff_here here, tuff_datum memref);
/* Whether its elements lie in row-major order with no gaps. */
bool tuff_is_dense(const tuff_descriptor *memref);
uint64_t tuff_count_elements(tuff_here here, const tuff_descriptor *memref);
bool tuff_same_shape(const tuff_descriptor *a, const tuff_descriptor *b);
/* Such as [2, 5] and 4x8xf32, among the temporaries. */
const char *tuff_show_subscripts(tuff_here here, tuff_datum memref, const int64_t *subscripts);
const char *tuff_show_shape(tuff_here here, tuff_datum memref);

/* The runs of neighbouring elements in a memref, in row-major order. */
typedef struct tuff_run_walk {
    const tuff_descriptor *memref;
    int64_t outer_rank, subscripts[TUFF_MAX_RANK];
    int64_t first, length; /* in elements; the first is counted from the base */
    uint64_t left;         /* runs */
} tuff_run_walk;

/* No run crosses the first `outer_rank` axes. */
tuff_run_walk tuff_first_run(tuff_here here, tuff_datum memref, int64_t outer_rank);
void tuff_next_run(tuff_run_walk *walk);

/* All the elements in row-major order, among the temporaries; and the other way. */
unsigned char *tuff_gather_elements(tuff_here here, tuff_datum memref);
void tuff_scatter_elements(tuff_here here, tuff_datum memref, const unsigned char *packed);
void tuff_fill_elements(tuff_here here, tuff_datum memref, tuff_datum value);
/* Faults unless the shapes agree. */
void tuff_copy_elements(tuff_here here, tuff_datum to, tuff_datum from);

#endif
