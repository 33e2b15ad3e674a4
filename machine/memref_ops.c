/* Actions that make, free, read and write memory. */
#include "machine/memory.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ALLOCAS = 1 << 22 };

/* Inputs. A gpu op's tokens are not among them. */
enum { LOAD_MEMREF };
enum { STORE_VALUE, STORE_MEMREF, STORE_INDICES };

/* Allocation. */

void tuff_act_get_global(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_descriptor *memref = tuff_descriptor_of(tuff_lay_out_result(here, 0));
    memref->handle = tuff_global_allocation(here, site->option)->handle;
    memref->base = 0;
}

void tuff_act_alloca(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    if (t->alloca_count == MAX_ALLOCAS)
        tuff_fault(t, site, "stack overflow: %d allocas are alive; use memref.alloca_scope",
                   MAX_ALLOCAS);
    tuff_allocation *allocation =
        tuff_allocate_for(here, tuff_lay_out_result(here, 0), TUFF_ON_STACK);
    allocation->is_private = t->observer != NULL;
    allocation->next = t->allocas;
    t->allocas = allocation;
    t->alloca_count++;
}

void tuff_act_open_scope(tuff_thread *t, const tuff_site *site)
{
    *tuff_output_at(t, site, 0).bits = t->alloca_count;
}

void tuff_act_close_scope(tuff_thread *t, const tuff_site *site)
{
    for (; t->alloca_count > *tuff_output_at(t, site, 0).bits; t->alloca_count--) {
        tuff_allocation *allocation = t->allocas;
        t->allocas = allocation->next;
        tuff_free_allocation(t->machine, allocation, site);
    }
}

static void allocate(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_allocate_for(here, tuff_lay_out_result(here, 0), TUFF_ON_HEAP)->uses = site->option;
}

void tuff_free_input(tuff_thread *t, const tuff_site *site, uint32_t input)
{
    uint64_t handle = tuff_descriptor_of(tuff_input_at(t, site, input))->handle;
    tuff_allocation *allocation = tuff_live_allocation((tuff_here){t, site}, handle);
    if (allocation->lifetime != TUFF_ON_HEAP)
        tuff_fault(t, site, "'%s' frees %s", site->name,
                   allocation->lifetime == TUFF_ON_STACK ? "an alloca" : "a global");
    tuff_free_allocation(t->machine, allocation, site);
}

static void deallocate(tuff_thread *t, const tuff_site *site)
{
    tuff_free_input(t, site, 0);
}

/* The first `count` elements of a memref of rank 1. */
static tuff_datum start_of(tuff_here here, tuff_datum memref, int64_t count)
{
    memref = tuff_copy_descriptor(here, memref);
    tuff_descriptor_of(memref)->axes[0].size = count;
    return memref;
}

static void reallocate(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum from = tuff_input_at(t, site, 0), to = tuff_lay_out_result(here, 1);
    tuff_allocate_for(here, to, TUFF_ON_HEAP);
    int64_t kept =
        tuff_min(tuff_descriptor_of(from)->axes[0].size, tuff_descriptor_of(to)->axes[0].size);
    tuff_copy_elements(here, start_of(here, to, kept), start_of(here, from, kept));
    deallocate(t, site);
}

/* Single elements. */

static unsigned char *reach_element(tuff_here here, uint32_t input, tuff_access_kind how)
{
    tuff_datum memref = tuff_input_at(here.thread, here.site, input);
    return tuff_reach_elements(here, memref, tuff_subscripted_element(here, memref, input + 1), 1,
                               how);
}

static void load(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_decode(tuff_output_at(t, site, 0), reach_element(here, LOAD_MEMREF, TUFF_TO_READ));
}

static void store(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum memref = tuff_input_at(t, site, STORE_MEMREF);
    unsigned char *bytes =
        tuff_alloc(tuff_temporaries(t), 1, tuff_element_bytes(memref.type->element));
    tuff_encode(bytes, tuff_input_at(t, site, STORE_VALUE));
    tuff_store_elements(here, memref, tuff_subscripted_element(here, memref, STORE_INDICES), 1,
                        bytes);
}

static void update_atomically(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    unsigned char *bytes = reach_element(here, STORE_MEMREF, TUFF_TO_UPDATE_ATOMICALLY);
    tuff_datum old = tuff_output_at(t, site, 0);
    tuff_decode(old, bytes);
    uint64_t value = *tuff_input_at(t, site, STORE_VALUE).bits;
    if (site->eval)
        tuff_evaluate(t, site, site->eval, &site->lane, (uint64_t[]){*old.bits, value, 0}, &value);
    tuff_encode(bytes, (tuff_datum){&value, old.type});
}

void tuff_act_begin_atomic(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_decode(tuff_output_at(t, site, 0),
                reach_element(here, LOAD_MEMREF, TUFF_TO_UPDATE_ATOMICALLY));
}

void tuff_act_end_atomic(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_encode(reach_element(here, LOAD_MEMREF, TUFF_TO_UPDATE_ATOMICALLY),
                tuff_output_at(t, site, 0));
}

/* Vectors of neighbouring elements. */

/* Where one row of a vector.load or a vector.store starts. As on a CPU, a row may run on into the
 * memref's next one, but not past its end. */
static int64_t find_row(tuff_here here, uint32_t input, const tuff_type *vector, int64_t row)
{
    tuff_datum memref = tuff_input_at(here.thread, here.site, input);
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    int64_t subscripts[TUFF_MAX_RANK] = {0};
    tuff_read_subscripts(here, memref, input + 1, subscripts);
    for (uint32_t back = 2; back <= vector->rank && back <= memref.type->rank; back++) {
        int64_t *subscript = &subscripts[memref.type->rank - back];
        *subscript = (int64_t)((uint64_t)*subscript + row % vector->sizes[vector->rank - back]);
        row /= vector->sizes[vector->rank - back];
    }
    int64_t first = tuff_element_offset(here, memref, subscripts);
    int64_t lanes = vector->rank ? vector->sizes[vector->rank - 1] : 1;
    int64_t bytes = (int64_t)tuff_element_bytes(vector->element);
    bool stays_in_row = memref.type->rank && subscripts[memref.type->rank - 1] + lanes <=
                                                 descriptor->axes[memref.type->rank - 1].size;
    if (!stays_in_row &&
        descriptor->base + (uint64_t)((first + lanes) * bytes) > tuff_extent_of(here, memref).end)
        tuff_fault(here.thread, here.site,
                   "out of bounds: '%s' of %" PRId64 " lanes at %s of a memref of %s",
                   here.site->name, lanes, tuff_show_subscripts(here, memref, subscripts),
                   tuff_show_shape(here, memref));
    return first;
}

static void transfer_vector(tuff_here here, uint32_t input, tuff_datum vector, bool is_store)
{
    tuff_datum memref = tuff_input_at(here.thread, here.site, input);
    const tuff_type *scalar = vector.type->element;
    int64_t lanes = vector.type->rank ? vector.type->sizes[vector.type->rank - 1] : 1;
    size_t size = tuff_element_bytes(scalar);
    unsigned char *staged = tuff_alloc(tuff_temporaries(here.thread), (size_t)lanes, size);
    for (int64_t row = 0; row < tuff_element_count(vector.type) / lanes; row++) {
        int64_t first = find_row(here, input, vector.type, row);
        uint64_t *bits = vector.bits + row * lanes;
        if (is_store) {
            for (int64_t lane = 0; lane < lanes; lane++)
                tuff_encode(staged + lane * size, (tuff_datum){bits + lane, scalar});
            tuff_store_elements(here, memref, first, lanes, staged);
        } else {
            const unsigned char *bytes =
                tuff_reach_elements(here, memref, first, lanes, TUFF_TO_READ);
            for (int64_t lane = 0; lane < lanes; lane++)
                tuff_decode((tuff_datum){bits + lane, scalar}, bytes + lane * size);
        }
    }
}

static void load_vector(tuff_thread *t, const tuff_site *site)
{
    if (site->inputs[LOAD_MEMREF].type->element == site->outputs[0].type)
        load(t, site);
    else
        transfer_vector((tuff_here){t, site}, LOAD_MEMREF, tuff_output_at(t, site, 0), false);
}

static void store_vector(tuff_thread *t, const tuff_site *site)
{
    tuff_datum vector = tuff_input_at(t, site, STORE_VALUE);
    if (site->inputs[STORE_MEMREF].type->element == vector.type)
        store(t, site);
    else
        transfer_vector((tuff_here){t, site}, STORE_MEMREF, vector, true);
}

/* Whole memrefs. */

static void copy(tuff_thread *t, const tuff_site *site)
{
    tuff_copy_elements((tuff_here){t, site}, tuff_input_at(t, site, 1), tuff_input_at(t, site, 0));
}

static void transfer(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum target = tuff_input_at(t, site, 0);
    tuff_allocation *allocation = tuff_live_allocation(here, tuff_descriptor_of(target)->handle);
    if (!(allocation->uses & TUFF_FOR_DEVICE))
        allocation->uses |= TUFF_FOR_HOST;
    tuff_copy_elements(here, target, tuff_input_at(t, site, 1));
}

static void fill(tuff_thread *t, const tuff_site *site)
{
    tuff_fill_elements((tuff_here){t, site}, tuff_input_at(t, site, 0), tuff_input_at(t, site, 1));
}

/* Device work takes effect in order, and the host waits for it when it touches the result. So
 * tokens carry nothing, and every memref is as good as registered. */
const tuff_named_action tuff_memref_actions[] = {
    {"memref.alloc", allocate},
    {"memref.alloca", tuff_act_alloca},
    {"memref.realloc", reallocate},
    {"memref.dealloc", deallocate},
    {"memref.get_global", tuff_act_get_global},
    {"memref.load", load},
    {"memref.store", store},
    {"memref.atomic_rmw", update_atomically},
    {"memref.copy", copy},
    {"memref.prefetch"},
    {"vector.load", load_vector},
    {"vector.store", store_vector},
    {"gpu.alloc", allocate},
    {"gpu.dealloc", deallocate},
    {"gpu.memcpy", transfer},
    {"gpu.memset", fill},
    {"gpu.wait"},
    {"gpu.host_register"},
    {"gpu.host_unregister"},
    {"gpu.set_default_device"},
    {"open scope", tuff_act_open_scope},
    {"close scope", tuff_act_close_scope},
    {"begin atomic", tuff_act_begin_atomic},
    {"end atomic", tuff_act_end_atomic},
    {0},
};
