/* What the files of --fold-memref-views share. */
#ifndef TUFF_PASSES_MEMORY_PLACE_H
#define TUFF_PASSES_MEMORY_PLACE_H

#include "passes/analysis/ranges.h"
#include "passes/geometry.h"
#include "passes/pass.h"

/* Memory that is not a view of other memory. */
typedef struct tuff_root {
    tuff_value *memref;  /* for an array of buffers, the array */
    tuff_value *flat;    /* all of it in one dimension; NULL for an array of buffers */
    tuff_op *allocation; /* the op that this stands for, if there is one */
} tuff_root;

/* What a memref value comes to. All the values are indices. */
typedef struct tuff_place {
    tuff_value *root;       /* its number among the kernel's roots; negative for poison */
    tuff_value *descriptor; /* which buffer, if the root is an array of them */
    tuff_value *shift;      /* the bytes from the root's base to this memref's */
    tuff_geometry geometry;
    tuff_value *flat; /* the root's or the buffer's, unless control flow chooses it */
} tuff_place;

typedef struct tuff_view_folder {
    tuff_builder *b;
    tuff_op *kernel;
    tuff_map places;            /* of memref values */
    tuff_pair_map shared_roots; /* the place of each global, and of dynamic shared memory */
    TUFF_LIST(tuff_root) roots;
    tuff_ranges ranges;
    bool has_shifts, has_descriptors; /* whether control flow must carry them */
    tuff_map seams;                   /* the casts that tuff_carry_places made */
    tuff_map choices;                 /* what tuff_possible_roots has found */
    tuff_map last_search;             /* the root for which it last came to each value */
    tuff_value_list pending;          /* in that search */
} tuff_view_folder;

/* Roots. These move the cursor. */

/* For a parameter, an attribution, or the result of an op that takes no memref. */
tuff_place *tuff_place_root(tuff_view_folder *f, tuff_value *memref);
/* For a memref that was loaded from an array of buffers. */
tuff_place *tuff_place_buffer(tuff_view_folder *f, const tuff_place *array, tuff_value *descriptor);
/* The memory of `flat`, from `shift` bytes in, as one dimension of `element`. */
tuff_value *tuff_flat_as(tuff_builder *b, tuff_value *flat, tuff_value *shift,
                         const tuff_type *element);

/* Control flow. */

/* Makes an scf op carry the parts of places in place of ranked memrefs. It leaves a seam,
 * a builtin.unrealized_conversion_cast, wherever one is taken apart or put together. */
void tuff_carry_places(tuff_view_folder *f, tuff_op *op);
tuff_values tuff_place_parts(tuff_view_folder *f, const tuff_type *type, const tuff_place *place);
tuff_place *tuff_place_from_parts(tuff_view_folder *f, const tuff_type *type, tuff_values parts);
tuff_place *tuff_select_place(tuff_view_folder *f, const tuff_op *select, const tuff_place *x,
                              const tuff_place *y);
/* The numbers that a place's root can have, once no seam takes a memref apart. */
const tuff_int_list *tuff_possible_roots(tuff_view_folder *f, tuff_value *root);

#endif
