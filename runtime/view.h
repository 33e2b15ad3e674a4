/* Strided memory, on the host or in a buffer: which bytes it covers. */
#ifndef TUFF_RUNTIME_VIEW_H
#define TUFF_RUNTIME_VIEW_H

#include "runtime/base.h"

typedef struct tuff_view {
    tuff_buffer *buffer; /* NULL for host memory */
    int64_t base;        /* an offset in the buffer, or a host address */
    int64_t element_bytes;
    int64_t begin, end; /* the bytes from its first element to its last, counted from the base */
    int64_t offset;
    uint32_t rank;
    int64_t sizes[TUFF_MAX_RANK], strides[TUFF_MAX_RANK];
} tuff_view;

/* Sets `begin` and `end`, which are both 0 if the view is empty. False if they are out of all
 * reason, so that arithmetic on a measured view cannot overflow. */
bool tuff_view_measure(tuff_view *view);

/* Sets the strides of a dense row-major view; false as above. */
bool tuff_view_make_dense(tuff_view *view);

/* Visits each stretch of adjacent elements, by its distance from the base. */
void tuff_view_each_run(const tuff_view *view, void (*visit)(void *user, int64_t at, int64_t bytes),
                        void *user);

/* For views in buffers: whether their first-to-last spans overlap. */
bool tuff_views_may_overlap(const tuff_view *a, const tuff_view *b);

/* For views that may overlap: whether they do. Takes time in proportion to their elements. */
tuff_status tuff_views_overlap(const tuff_view *a, const tuff_view *b,
                               const tuff_allocator *allocator, bool *overlap);

#endif
