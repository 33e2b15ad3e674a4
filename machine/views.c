/* Actions on a memref's descriptor. The views that are missing here were expanded into these. */
#include "machine/memory.h"

#include <inttypes.h>
#include <string.h>

enum { VIEW_BYTE_SHIFT = 1, VIEW_SIZES };     /* inputs */
enum { METADATA_OFFSET = 1, METADATA_SIZES }; /* outputs */

static const tuff_descriptor *source_of(const tuff_thread *t, const tuff_site *site)
{
    return tuff_descriptor_of(tuff_input_at(t, site, 0));
}

/* Output 0, with the source's memory and base, no offset, and its type's rank. */
static tuff_descriptor *start_view(const tuff_thread *t, const tuff_site *site)
{
    const tuff_descriptor *source = source_of(t, site);
    tuff_descriptor *view = tuff_descriptor_of(tuff_output_at(t, site, 0));
    *view = (tuff_descriptor){source->handle, source->base, .rank = site->outputs[0].type->rank};
    return view;
}

/* Moves the base of a view whose elements differ from the source's to the source's first one. */
static void skip_offset(const tuff_thread *t, const tuff_site *site, tuff_descriptor *view)
{
    view->base +=
        (uint64_t)source_of(t, site)->offset * tuff_element_bytes(site->inputs[0].type->element);
}

static void cast(tuff_thread *t, const tuff_site *site)
{
    tuff_datum result = tuff_output_at(t, site, 0);
    const tuff_descriptor *source = source_of(t, site);
    if (source->handle == 0) {
        memset(result.bits, 0, tuff_register_count(result.type) * sizeof *result.bits);
        return;
    }
    if (tuff_is_ranked(result.type))
        tuff_check_against_type((tuff_here){t, site},
                                (tuff_datum){tuff_input_at(t, site, 0).bits, result.type});
    memcpy(result.bits, source, tuff_descriptor_size(source->rank) * sizeof *result.bits);
}

/* The site's numbers are the offset, the sizes and the strides. */
static int64_t next_mixed(const tuff_thread *t, const tuff_site *site, int64_t i, uint32_t *next)
{
    return site->ints[i] == TUFF_DYNAMIC ? tuff_int_input(t, site, (*next)++) : site->ints[i];
}

static void reinterpret(tuff_thread *t, const tuff_site *site)
{
    tuff_descriptor *view = start_view(t, site);
    uint32_t next = 1;
    view->offset = next_mixed(t, site, 0, &next);
    for (uint32_t axis = 0; axis < view->rank; axis++)
        view->axes[axis].size = next_mixed(t, site, 1 + axis, &next);
    for (uint32_t axis = 0; axis < view->rank; axis++)
        view->axes[axis].stride = next_mixed(t, site, 1 + view->rank + axis, &next);
    tuff_count_elements((tuff_here){t, site}, view);
}

static void view_bytes(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum result = tuff_output_at(t, site, 0);
    /* Bytes that became a descriptor could name memory that does not exist. */
    if (!tuff_is_scalar(tuff_lane_type(result.type->element)))
        tuff_refuse_op((tuff_here){t, site}, "can view bytes only as numbers");
    tuff_descriptor *view = start_view(t, site);
    skip_offset(t, site, view);
    view->base += (uint64_t)tuff_int_input(t, site, VIEW_BYTE_SHIFT);
    tuff_read_sizes(here, result, &(uint32_t){VIEW_SIZES});
    tuff_lay_out_densely(here, view);
}

static void view_as_vector(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_descriptor *view = start_view(t, site);
    skip_offset(t, site, view);
    tuff_read_sizes(here, tuff_output_at(t, site, 0), &(uint32_t){1});
    tuff_lay_out_densely(here, view);
}

static void reshape(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum shape = tuff_input_at(t, site, 1), result = tuff_output_at(t, site, 0);
    uint64_t rank = tuff_count_elements(here, tuff_descriptor_of(shape));
    if (rank > TUFF_MAX_RANK)
        tuff_fault(t, site, "the shape has %" PRIu64 " dimensions, and the most is %d", rank,
                   TUFF_MAX_RANK);
    const unsigned char *sizes = tuff_gather_elements(here, shape);
    const tuff_type *number = shape.type->element;
    tuff_descriptor *view = start_view(t, site);
    skip_offset(t, site, view);
    view->rank = (int64_t)rank;
    for (uint32_t axis = 0; axis < rank; axis++)
        view->axes[axis].size = tuff_sign_extend(
            tuff_read_scalar(sizes + axis * tuff_element_bytes(number), number), number->width);
    tuff_lay_out_densely(here, view);
    if (tuff_count_elements(here, view) != tuff_count_elements(here, source_of(t, site)))
        tuff_fault(t, site, "cannot reshape %s to %s",
                   tuff_show_shape(here, tuff_input_at(t, site, 0)), tuff_show_shape(here, result));
}

static void extract_metadata(tuff_thread *t, const tuff_site *site)
{
    const tuff_descriptor *source = source_of(t, site);
    uint32_t rank = site->inputs[0].type->rank;
    start_view(t, site);
    tuff_set_int_output(t, site, METADATA_OFFSET, source->offset);
    for (uint32_t axis = 0; axis < rank; axis++) {
        tuff_set_int_output(t, site, METADATA_SIZES + axis, source->axes[axis].size);
        tuff_set_int_output(t, site, METADATA_SIZES + rank + axis, source->axes[axis].stride);
    }
}

static void extract_pointer(tuff_thread *t, const tuff_site *site)
{
    tuff_set_int_output(t, site, 0, (int64_t)tuff_address_of_base(source_of(t, site)));
}

static void dimension(tuff_thread *t, const tuff_site *site)
{
    const tuff_descriptor *source = source_of(t, site);
    int64_t axis = tuff_int_input(t, site, 1);
    if (source->handle == 0)
        tuff_live_allocation((tuff_here){t, site}, source->handle);
    if (axis < 0 || axis >= source->rank)
        tuff_fault(t, site, "a %s of %s has no dimension %" PRId64,
                   tuff_noun_for(site->inputs[0].type),
                   tuff_show_shape((tuff_here){t, site}, tuff_input_at(t, site, 0)), axis);
    tuff_set_int_output(t, site, 0, source->axes[axis].size);
}

static void rank(tuff_thread *t, const tuff_site *site)
{
    tuff_set_int_output(t, site, 0, source_of(t, site)->rank);
}

const tuff_named_action tuff_view_actions[] = {
    {"memref.cast", cast},
    {"memref.reinterpret_cast", reinterpret},
    {"memref.view", view_bytes},
    {"vector.type_cast", view_as_vector},
    {"memref.reshape", reshape},
    {"memref.extract_strided_metadata", extract_metadata},
    {"memref.extract_aligned_pointer_as_index", extract_pointer},
    {"memref.dim", dimension},
    {"memref.rank", rank},
    {0},
};
