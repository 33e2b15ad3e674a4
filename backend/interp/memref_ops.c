/* Actions that make, free, read and write memory. */
#include "backend/interp/launch.h"
#include "ir/dialect/arith.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ALLOCAS = 1 << 22 };

/* Allocation. */

/* Lays out output 0, taking what its type leaves open from the inputs at `next`. */
static tuff_datum lay_out_result(tuff_here here, uint32_t next)
{
    tuff_datum memref = tuff_output_at(here.thread, here.site, 0);
    tuff_read_sizes(here, memref, &next);
    tuff_lay_out_as_typed(here, memref, next);
    return memref;
}

static void point_at(tuff_datum memref, const tuff_allocation *allocation)
{
    tuff_descriptor_of(memref)->handle = allocation->handle;
    tuff_descriptor_of(memref)->base = 0;
}

static void initialize(tuff_here here, tuff_allocation *allocation, const tuff_op *global)
{
    tuff_module *module = tuff_module_of(here.thread);
    const tuff_attr *value = tuff_get(global, TUFF_KEY_INITIAL_VALUE);
    const tuff_type *type = tuff_get(global, TUFF_KEY_TYPE)->type;
    if (!value && allocation->lifetime == TUFF_FOR_PROGRAM)
        tuff_unsupported(module, here.site->op, "uses '%s', which is declared but not defined",
                         tuff_symbol_name(global));
    if (!value || value->kind == TUFF_ATTR_UNIT)
        return;
    if (!tuff_is_scalar(type->element) || type->layout)
        tuff_unsupported(module, global, "can have a value only as a plain memref of scalars");

    tuff_extent all = {0, allocation->size};
    unsigned char *bytes = tuff_reach(here, allocation, all, TUFF_TO_WRITE);
    size_t count = allocation->size / allocation->granule;
    if (count > 1 && value->kind == TUFF_ATTR_DENSE && tuff_is_splat(value))
        count = 1;
    for (size_t i = 0; i < count; i++)
        tuff_write_scalar(bytes + i * allocation->granule, type->element,
                          tuff_constant_element(module, global, value, i));
    if (count == 1)
        tuff_repeat(bytes + allocation->granule, allocation->size - allocation->granule, bytes,
                    allocation->granule);
    allocation->is_initialized = true;
    allocation->is_constant = tuff_get(global, TUFF_KEY_CONSTANT) != NULL;
    if (allocation->is_constant)
        allocation->written = (tuff_extent){0};
}

/* Gives output 0 the memory that a workgroup or a thread keeps for `key`. Returns it if new. */
static tuff_allocation *use_owned(tuff_here here, tuff_lifetime owner, const void *key)
{
    tuff_datum memref = lay_out_result(here, 0);
    tuff_allocation *allocation = tuff_find_owned(here.thread, owner, key);
    if (allocation) {
        point_at(memref, allocation);
        return NULL;
    }
    allocation = tuff_allocate_for(here, memref, owner);
    tuff_add_owned(here, allocation, key);
    return allocation;
}

void tuff_act_workgroup_attribution(tuff_thread *t, const tuff_site *site)
{
    use_owned((tuff_here){t, site}, TUFF_FOR_WORKGROUP, site->detail);
}

void tuff_act_private_attribution(tuff_thread *t, const tuff_site *site)
{
    use_owned((tuff_here){t, site}, TUFF_FOR_THREAD, site->detail);
}

static bool is_shared(const tuff_thread *t, const tuff_type *memref)
{
    return t->launch && tuff_space_of(memref) == TUFF_SPACE_WORKGROUP;
}

static void get_global(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    const tuff_op *global = site->detail;
    const tuff_type *type = site->outputs[0].type;
    if (is_shared(t, type) || (t->launch && tuff_space_of(type) == TUFF_SPACE_PRIVATE)) {
        tuff_allocation *made =
            use_owned(here, is_shared(t, type) ? TUFF_FOR_WORKGROUP : TUFF_FOR_THREAD, global);
        if (made)
            initialize(here, made, global);
        return;
    }
    tuff_datum memref = lay_out_result(here, 0);
    tuff_allocation *allocation = tuff_map_get(&t->machine->globals, global);
    if (!allocation) {
        allocation = tuff_allocate_for(here, memref, TUFF_FOR_PROGRAM);
        tuff_map_put(&t->machine->arena, &t->machine->globals, global, allocation);
        initialize(here, allocation, global);
    }
    point_at(memref, allocation);
}

static void allocate_on_stack(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    if (is_shared(t, site->outputs[0].type)) {
        use_owned(here, TUFF_FOR_WORKGROUP, site);
        return;
    }
    if (t->alloca_count == MAX_ALLOCAS)
        tuff_fault(t, site, "stack overflow: %d allocas are alive; use memref.alloca_scope",
                   MAX_ALLOCAS);
    tuff_allocation *allocation = tuff_allocate_for(here, lay_out_result(here, 0), TUFF_ON_STACK);
    allocation->is_private = t->launch != NULL;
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
        tuff_free_allocation(t->machine, allocation, site->op);
    }
}

/* A kernel has no heap: there, the memory lasts as long as the thread. */
static void allocate(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    if (t->launch)
        use_owned(here, is_shared(t, site->outputs[0].type) ? TUFF_FOR_WORKGROUP : TUFF_FOR_THREAD,
                  site);
    else
        tuff_allocate_for(here, lay_out_result(here, 0), TUFF_ON_HEAP);
}

static void allocate_for_device(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum memref = lay_out_result(here, tuff_group(site->op, TUFF_GPU_ALLOC_SIZES).first);
    tuff_allocate_for(here, memref, TUFF_ON_HEAP)->prefers_device =
        !tuff_get(site->op, TUFF_KEY_HOST_SHARED);
}

static void free_input(tuff_thread *t, const tuff_site *site, uint32_t input)
{
    uint64_t handle = tuff_descriptor_of(tuff_input_at(t, site, input))->handle;
    tuff_allocation *allocation = tuff_live_allocation((tuff_here){t, site}, handle);
    if (allocation->lifetime != TUFF_ON_HEAP)
        tuff_fault(t, site, "'%s' frees %s", site->op->info->name,
                   allocation->lifetime == TUFF_ON_STACK ? "an alloca" : "a global");
    tuff_free_allocation(t->machine, allocation, site->op);
}

static void deallocate(tuff_thread *t, const tuff_site *site)
{
    if (!t->launch)
        free_input(t, site, site->input_count - 1);
}

static void reallocate(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum old = tuff_input_at(t, site, 0);
    tuff_extent kept = tuff_extent_of(here, old);
    tuff_allocation *allocation = tuff_allocate_for(here, lay_out_result(here, 1), TUFF_ON_HEAP);
    if (kept.end - kept.begin > allocation->size)
        kept.end = kept.begin + allocation->size;
    tuff_copy_bytes(here, allocation, 0,
                    tuff_live_allocation(here, tuff_descriptor_of(old)->handle), kept);
    free_input(t, site, 0);
}

/* Single elements. */

static unsigned char *reach_element(tuff_here here, uint32_t input, tuff_touch touch)
{
    tuff_datum memref = tuff_input_at(here.thread, here.site, input);
    return tuff_reach_elements(here, memref, tuff_subscripted_element(here, memref, input + 1), 1,
                               touch);
}

static void load(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_decode(here, tuff_output_at(t, site, 0),
                reach_element(here, TUFF_LOAD_MEMREF, TUFF_TO_READ));
}

static void store(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum memref = tuff_input_at(t, site, TUFF_STORE_MEMREF);
    unsigned char *bytes =
        tuff_alloc(tuff_temporaries(t), 1, tuff_element_bytes(memref.type->element));
    tuff_encode(here, bytes, tuff_input_at(t, site, TUFF_STORE_VALUE));
    tuff_store_elements(here, memref, tuff_subscripted_element(here, memref, TUFF_STORE_INDICES), 1,
                        bytes);
}

static void update_atomically(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    unsigned char *bytes = reach_element(here, TUFF_STORE_MEMREF, TUFF_TO_UPDATE_ATOMICALLY);
    tuff_datum old = tuff_output_at(t, site, 0);
    tuff_decode(here, old, bytes);
    tuff_opcode combiner =
        tuff_atomic_combiner_of(tuff_get_bits(site->op, TUFF_KEY_KIND), old.type);
    uint64_t value = *tuff_input_at(t, site, TUFF_STORE_VALUE).bits;
    if (combiner != TUFF_FOREIGN)
        value = tuff_evaluate_lane(t, site, combiner, old.type, old.type, *old.bits, value);
    tuff_encode(here, bytes, (tuff_datum){&value, old.type});
}

void tuff_act_begin_atomic(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_decode(here, tuff_output_at(t, site, 0),
                reach_element(here, TUFF_LOAD_MEMREF, TUFF_TO_UPDATE_ATOMICALLY));
}

void tuff_act_end_atomic(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_encode(here, reach_element(here, TUFF_LOAD_MEMREF, TUFF_TO_UPDATE_ATOMICALLY),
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
    int64_t first = tuff_element_at(here, memref, subscripts);
    int64_t lanes = vector->rank ? vector->sizes[vector->rank - 1] : 1;
    int64_t bytes = (int64_t)tuff_element_bytes(vector->element);
    bool stays_in_row = memref.type->rank && subscripts[memref.type->rank - 1] + lanes <=
                                                 descriptor->axes[memref.type->rank - 1].size;
    if (!stays_in_row &&
        descriptor->base + (uint64_t)((first + lanes) * bytes) > tuff_extent_of(here, memref).end)
        tuff_fault(here.thread, here.site,
                   "out of bounds: '%s' of %" PRId64 " lanes at %s of a memref of %s",
                   here.site->op->info->name, lanes, tuff_show_subscripts(here, memref, subscripts),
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
                tuff_encode(here, staged + lane * size, (tuff_datum){bits + lane, scalar});
            tuff_store_elements(here, memref, first, lanes, staged);
        } else {
            const unsigned char *bytes =
                tuff_reach_elements(here, memref, first, lanes, TUFF_TO_READ);
            for (int64_t lane = 0; lane < lanes; lane++)
                tuff_decode(here, (tuff_datum){bits + lane, scalar}, bytes + lane * size);
        }
    }
}

static void load_vector(tuff_thread *t, const tuff_site *site)
{
    if (site->inputs[TUFF_VECTOR_LOAD_BASE].type->element == site->outputs[0].type)
        load(t, site);
    else
        transfer_vector((tuff_here){t, site}, TUFF_VECTOR_LOAD_BASE, tuff_output_at(t, site, 0),
                        false);
}

static void store_vector(tuff_thread *t, const tuff_site *site)
{
    tuff_datum vector = tuff_input_at(t, site, TUFF_VECTOR_STORE_VALUE);
    if (site->inputs[TUFF_VECTOR_STORE_BASE].type->element == vector.type)
        store(t, site);
    else
        transfer_vector((tuff_here){t, site}, TUFF_VECTOR_STORE_BASE, vector, true);
}

/* Whole memrefs. A gpu op's tokens come before these operands. */

static void copy(tuff_thread *t, const tuff_site *site)
{
    tuff_copy_elements((tuff_here){t, site}, tuff_input_at(t, site, TUFF_COPY_TARGET),
                       tuff_input_at(t, site, TUFF_COPY_SOURCE));
}

static tuff_datum group_input(const tuff_thread *t, const tuff_site *site, uint32_t group)
{
    return tuff_input_at(t, site, tuff_group(site->op, group).first);
}

static void copy_for_device(tuff_thread *t, const tuff_site *site)
{
    tuff_copy_elements((tuff_here){t, site}, group_input(t, site, TUFF_GPU_MEMCPY_TARGET),
                       group_input(t, site, TUFF_GPU_MEMCPY_SOURCE));
}

static void fill(tuff_thread *t, const tuff_site *site)
{
    tuff_fill_elements((tuff_here){t, site}, group_input(t, site, TUFF_GPU_MEMSET_TARGET),
                       group_input(t, site, TUFF_GPU_MEMSET_VALUE));
}

/* Device work takes effect in order, and the host waits for it when it touches the result. So
 * tokens carry nothing, and every memref is as good as registered. */
const tuff_behaviour tuff_memref_behaviours[] = {
    {TUFF_MEMREF_ALLOC, allocate},
    {TUFF_MEMREF_ALLOCA, allocate_on_stack},
    {TUFF_MEMREF_REALLOC, reallocate},
    {TUFF_MEMREF_DEALLOC, deallocate},
    {TUFF_MEMREF_GET_GLOBAL, get_global},
    {TUFF_MEMREF_LOAD, load},
    {TUFF_MEMREF_STORE, store},
    {TUFF_MEMREF_ATOMIC_RMW, update_atomically},
    {TUFF_MEMREF_COPY, copy},
    {TUFF_MEMREF_PREFETCH},
    {TUFF_VECTOR_LOAD, load_vector},
    {TUFF_VECTOR_STORE, store_vector},
    {TUFF_GPU_ALLOC, allocate_for_device},
    {TUFF_GPU_DEALLOC, deallocate},
    {TUFF_GPU_MEMCPY, copy_for_device},
    {TUFF_GPU_MEMSET, fill},
    {TUFF_GPU_WAIT},
    {TUFF_GPU_HOST_REGISTER},
    {TUFF_GPU_HOST_UNREGISTER},
    {TUFF_GPU_SET_DEFAULT_DEVICE},
    {0},
};
