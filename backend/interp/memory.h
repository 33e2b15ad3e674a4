/* The interpreter's memory: allocations, memrefs into them, and their copies on a device.
 *
 * An allocation's bytes are current on the host within one extent, and elsewhere only on the
 * device. Within that extent lies another, which the host has written and the device lacks. Both
 * grow on demand by doubling, so a scan costs few transfers and a single element a small one. */
#ifndef TUFF_BACKEND_INTERP_MEMORY_H
#define TUFF_BACKEND_INTERP_MEMORY_H

#include "backend/interp/machine.h"

#define TUFF_MAX_ALLOCATION (INT64_C(1) << 39)

typedef enum tuff_lifetime {
    TUFF_ON_HEAP,
    TUFF_ON_STACK,
    TUFF_FOR_PROGRAM,
    TUFF_FOR_WORKGROUP,
    TUFF_FOR_THREAD
} tuff_lifetime;

/* An image's levels lie one after another, each with no gaps between rows. */
typedef struct tuff_picture {
    const struct tuff_texel_format *format; /* NULL if the allocation is not an image */
    uint32_t width, height, levels;
} tuff_picture;

struct tuff_allocation {
    uint64_t handle; /* its index, and above that a generation, which changes when it is freed */
    tuff_extent current, written;
    unsigned char *bytes; /* from calloc; NULL once it is freed */
    uint64_t size;

    uint32_t granule; /* the bytes of one scalar */
    tuff_lifetime lifetime;
    bool is_constant, is_initialized;
    bool is_private;     /* to one thread of a kernel */
    bool prefers_device; /* it came from gpu.alloc */
    tuff_picture picture;
    void *on_device;
    struct tuff_history *history; /* from calloc, while a checked kernel runs: one a granule */

    const void *key; /* what a workgroup or a thread has it for */
    const tuff_op *freed_at;
    tuff_allocation *next; /* in its owner's chain, or among the freed */
};

/* A memref in registers, ranked or not. Element (i, j) lies `offset + i * stride + j * stride`
 * elements after the base, which is `base` bytes into the allocation. */
typedef struct tuff_descriptor {
    uint64_t handle; /* 0 in a memref that was never set */
    uint64_t base;
    int64_t offset, rank;
    struct tuff_axis {
        int64_t size, stride;
    } axes[];
} tuff_descriptor;

typedef enum tuff_touch { TUFF_TO_READ, TUFF_TO_WRITE, TUFF_TO_UPDATE_ATOMICALLY } tuff_touch;

/* Where an op is running, which every function here needs for its faults. */
typedef struct tuff_here {
    tuff_thread *thread;
    const tuff_site *site;
} tuff_here;

static inline tuff_descriptor *tuff_descriptor_of(tuff_datum memref)
{
    return (tuff_descriptor *)memref.bits;
}

/* Of its base. It is made up, so that a program's output does not depend on malloc. */
static inline uint64_t tuff_address_of_base(const tuff_descriptor *memref)
{
    return (uint32_t)memref->handle * (uint64_t)TUFF_MAX_ALLOCATION + memref->base;
}

static inline uint32_t tuff_descriptor_size(int64_t rank)
{
    return (uint32_t)((sizeof(tuff_descriptor) + (size_t)rank * sizeof(struct tuff_axis)) /
                      sizeof(uint64_t));
}

/* Allocations: memory.c */

/* Zeroed. `element` gives the granule, and may be NULL for bytes. */
tuff_allocation *tuff_allocate_bytes(tuff_here here, uint64_t size, const tuff_type *element,
                                     tuff_lifetime lifetime);
void tuff_free_allocation(tuff_machine *machine, tuff_allocation *allocation, const tuff_op *at);
/* Frees a chain, and leaves it empty. */
void tuff_free_chain(tuff_machine *machine, tuff_allocation **chain, const tuff_op *at);
/* Faults if the handle is stale. */
tuff_allocation *tuff_live_allocation(tuff_here here, uint64_t handle);

/* The host's current copy of those bytes, which must lie in the allocation. */
unsigned char *tuff_reach(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                          tuff_touch touch);
/* The same for an access that a checked launch must know of. `stored` is as in tuff_check_access.
 */
unsigned char *tuff_access(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                           tuff_touch touch, const unsigned char *stored);
/* The device's copy, for a kernel with those TUFF_ACCESS bits. One that only writes may write a
 * part, so it too gets what the host has written. */
void *tuff_move_to_device(tuff_here here, tuff_allocation *allocation, unsigned access);

/* These two work on whichever side needs the fewest transfers. The copy's extents may overlap. */
void tuff_copy_bytes(tuff_here here, tuff_allocation *to, uint64_t to_begin, tuff_allocation *from,
                     tuff_extent extent);
void tuff_fill_bytes(tuff_here here, tuff_allocation *to, tuff_extent extent, const void *pattern,
                     size_t pattern_bytes);

/* Fills host memory, whose size is a multiple of the pattern's. */
void tuff_repeat(unsigned char *bytes, size_t size, const void *pattern, size_t pattern_bytes);

/* Elements: elements.c */

uint64_t tuff_element_bytes(const tuff_type *element);
/* Between memory and registers. */
void tuff_decode(tuff_here here, tuff_datum to, const unsigned char *bytes);
void tuff_encode(tuff_here here, unsigned char *bytes, tuff_datum from);
uint64_t tuff_read_scalar(const unsigned char *bytes, const tuff_type *scalar);
void tuff_write_scalar(unsigned char *bytes, const tuff_type *scalar, uint64_t bits);

/* Sets its rank and sizes from its type, and where that has none from the inputs at `*next`. */
void tuff_read_sizes(tuff_here here, tuff_datum memref, uint32_t *next);
/* Gives `memref` a dense, row-major layout from offset 0. Its rank and sizes must be set. */
void tuff_lay_out_densely(tuff_here here, tuff_descriptor *memref);
/* The same, but for what its type says. The layout's symbols are the inputs from `next`, if any. */
void tuff_lay_out_as_typed(tuff_here here, tuff_datum memref, uint32_t next);
/* Points a memref whose layout is set at a new allocation that just holds it. */
tuff_allocation *tuff_allocate_for(tuff_here here, tuff_datum memref, tuff_lifetime lifetime);
/* Faults if the descriptor contradicts what the type knows. */
void tuff_check_against_type(tuff_here here, tuff_datum memref);

/* The bytes of `count` neighbouring elements, from the one that many elements after the base. */
unsigned char *tuff_reach_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                                   tuff_touch touch);
void tuff_store_elements(tuff_here here, tuff_datum memref, int64_t first, int64_t count,
                         const unsigned char *bytes);
/* Checks subscripts, one for each axis, and gives their element's distance from the base. */
int64_t tuff_element_at(tuff_here here, tuff_datum memref, const int64_t *subscripts);
/* The same for subscripts that are the site's inputs from `first`. */
int64_t tuff_subscripted_element(tuff_here here, tuff_datum memref, uint32_t first);
void tuff_read_subscripts(tuff_here here, tuff_datum memref, uint32_t first,
                          int64_t subscripts[TUFF_MAX_RANK]);
/* The bytes from its lowest element to the end of its highest, checked against the allocation. */
tuff_extent tuff_extent_of(tuff_here here, tuff_datum memref);
/* Whether its elements lie in row-major order with no gaps. */
bool tuff_is_dense(const tuff_descriptor *memref);
uint64_t tuff_count_elements(tuff_here here, const tuff_descriptor *memref);
bool tuff_same_shape(const tuff_descriptor *a, const tuff_descriptor *b);
/* Such as [2, 5] and 4x8xf32, among the temporaries. */
const char *tuff_show_subscripts(tuff_here here, tuff_datum memref, const int64_t *subscripts);
const char *tuff_show_shape(tuff_here here, tuff_datum memref);

/* All the elements in row-major order, among the temporaries; and the other way. */
unsigned char *tuff_gather_elements(tuff_here here, tuff_datum memref);
void tuff_scatter_elements(tuff_here here, tuff_datum memref, const unsigned char *packed);
void tuff_fill_elements(tuff_here here, tuff_datum memref, tuff_datum value);
/* Faults unless the shapes agree. */
void tuff_copy_elements(tuff_here here, tuff_datum to, tuff_datum from);

#endif
