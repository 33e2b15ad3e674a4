/* The memory behind tensors, and the globals that hold them.
 *
 * A collector frees the tensors that no register or global names. It takes any word on the stack
 * for a handle, which at worst keeps a tensor for each register.
 *
 * An update hands the old tensor's bytes to the new one, and leaves a note of what it replaced. If
 * the old one is ever used again, it is rebuilt from those notes. This is Baker's "shallow
 * binding": a chain of updates works in place, with no analysis that could be wrong. */
#include "backend/interp/tensors.h"

#include <string.h>

enum { LEAST_GARBAGE = 4 << 20 }; /* bytes that are allocated between two collections */

typedef struct tuff_tensor_heap {
    uint64_t allowance; /* bytes until the next collection */
    uint64_t **stored;  /* by global: the registers of what was last stored there, or NULL */
} tuff_tensor_heap;

static tuff_tensor_heap *heap_of(tuff_machine *machine)
{
    if (!machine->tensors) {
        tuff_tensor_heap *heap = TUFF_NEW(&machine->arena, tuff_tensor_heap, 1);
        heap->stored = TUFF_NEW(&machine->arena, uint64_t *, machine->code->globals.count);
        machine->tensors = heap;
    }
    return machine->tensors;
}

/* Collecting. */

static void mark(const tuff_machine *machine, bool *is_named, uint64_t word)
{
    if ((uint32_t)word >= machine->allocations.count)
        return;
    const tuff_allocation *found = machine->allocations.items[(uint32_t)word];
    if (found->handle != word)
        return;
    for (; found && !is_named[(uint32_t)found->handle]; found = found->successor)
        is_named[(uint32_t)found->handle] = true;
}

static uint64_t cost_of(uint64_t size)
{
    return size + sizeof(tuff_allocation);
}

/* Returns the bytes that it had to look at or keep. */
static uint64_t collect(tuff_thread *t)
{
    tuff_machine *machine = t->machine;
    bool *is_named = TUFF_NEW(tuff_temporaries(t), bool, machine->allocations.count);
    for (size_t i = 0; i < machine->stack_capacity; i++)
        mark(machine, is_named, machine->stack[i]);
    for (uint32_t i = 0; i < machine->code->globals.count; i++)
        if (machine->tensors->stored[i])
            mark(machine, is_named, machine->tensors->stored[i][0]);

    uint64_t kept = machine->stack_capacity * sizeof *machine->stack + machine->allocations.count;
    for (uint32_t i = 0; i < machine->allocations.count; i++) {
        tuff_allocation *allocation = machine->allocations.items[i];
        if (is_named[i])
            kept += cost_of(allocation->bytes ? allocation->size : 0);
        else if (allocation->uses & TUFF_COLLECTED)
            tuff_free_allocation(machine, allocation, NULL);
    }
    return kept;
}

/* Before that many bytes are allocated. A kernel's registers are not on the stack. */
static void make_room(tuff_thread *t, uint64_t bytes)
{
    tuff_tensor_heap *heap = heap_of(t->machine);
    if (bytes <= heap->allowance)
        heap->allowance -= bytes;
    else if (!t->launch)
        heap->allowance = collect(t) + LEAST_GARBAGE;
}

/* New tensors. */

tuff_allocation *tuff_new_tensor(tuff_here here, tuff_datum tensor)
{
    tuff_lay_out_as_typed(here, tensor, UINT32_MAX);
    if (tuff_is_ranked(tensor.type))
        tuff_check_against_type(here, tensor);
    make_room(here.thread, cost_of(tuff_fit_memref(here, tensor)));
    bool is_memref = tuff_is_memref(tensor.type);
    tuff_allocation *made =
        tuff_allocate_for(here, tensor, is_memref ? TUFF_ON_HEAP : TUFF_FOR_PROGRAM);
    if (!is_memref || !here.thread->machine->code->stores_memrefs)
        made->uses |= TUFF_COLLECTED;
    return made;
}

static size_t descriptor_bytes(tuff_datum shaped)
{
    return tuff_descriptor_size(tuff_descriptor_of(shaped)->rank) * sizeof *shaped.bits;
}

tuff_allocation *tuff_new_tensor_like(tuff_here here, tuff_datum tensor, tuff_datum like)
{
    if (tuff_is_ranked(tensor.type) && tuff_descriptor_of(like)->rank != tensor.type->rank)
        tuff_check_against_type(here, (tuff_datum){like.bits, tensor.type});
    memcpy(tensor.bits, like.bits, descriptor_bytes(like));
    return tuff_new_tensor(here, tensor);
}

void tuff_new_copy(tuff_here here, tuff_datum to, tuff_datum from)
{
    tuff_new_tensor_like(here, to, from);
    tuff_copy_elements(here, to, from);
}

/* Updates. A tensor's successor is a note, whose bytes are a descriptor and then the elements that
 * were there, and whose key is their type. The note's successor is the next tensor. */

static void rebuild(tuff_here here, tuff_allocation *old)
{
    tuff_allocation_list notes = {0};
    const tuff_allocation *newest = old;
    for (; newest->successor; newest = newest->successor->successor)
        TUFF_PUSH(tuff_temporaries(here.thread), &notes, newest->successor);
    tuff_provide_bytes(here, old);
    memcpy(old->bytes, newest->bytes, old->size);
    old->readable = tuff_all_of(old);
    old->successor = NULL;
    old->rebuild = NULL;
    old->note_bytes = 0;
    while (notes.count > 0) {
        const tuff_allocation *note = notes.items[--notes.count];
        tuff_datum part = {(uint64_t *)(void *)note->bytes, note->key};
        tuff_descriptor_of(part)->handle = old->handle;
        tuff_scatter_elements(here, part, note->bytes + descriptor_bytes(part));
    }
}

static tuff_allocation *supersede(tuff_here here, tuff_allocation *old, tuff_datum part,
                                  uint64_t note_size)
{
    const unsigned char *replaced = tuff_gather_elements(here, part);
    tuff_allocation sketch = {
        .size = note_size, .uses = TUFF_COLLECTED, .key = part.type, .lifetime = TUFF_FOR_PROGRAM};
    tuff_allocation *note = tuff_allocate(here, &sketch, NULL);
    size_t header = descriptor_bytes(part);
    memcpy(note->bytes, part.bits, header);
    memcpy(note->bytes + header, replaced, note_size - header);

    tuff_reach(here, old, tuff_all_of(old), TUFF_TO_READ);
    note->successor = tuff_allocate(here, old, part.type->element);
    old->bytes = NULL;
    old->readable = old->writable = (tuff_extent){0};
    old->successor = note;
    old->rebuild = rebuild;
    return note->successor;
}

/* A chain ends in a copy once its notes outgrow the tensor, so an old tensor keeps little alive. */
void tuff_update_tensor(tuff_here here, tuff_datum old, tuff_datum part,
                        const unsigned char *packed)
{
    tuff_datum result = tuff_output_at(here.thread, here.site, 0);
    tuff_descriptor *where = tuff_descriptor_of(part), *made = tuff_descriptor_of(result);
    tuff_allocation *allocation = tuff_live_allocation(here, where->handle);
    uint64_t note_size = descriptor_bytes(part) +
                         tuff_count_elements(here, where) * tuff_element_bytes(part.type->element);
    uint64_t cost = cost_of(cost_of(note_size)), note_bytes = allocation->note_bytes + cost;
    if (allocation->uses & TUFF_COLLECTED && note_bytes < allocation->size) {
        make_room(here.thread, cost);
        allocation = supersede(here, allocation, part, note_size);
        allocation->note_bytes = note_bytes;
        tuff_copy_registers(result, old.bits);
        made->handle = allocation->handle;
    } else {
        tuff_new_copy(here, result, old);
    }
    where->handle = made->handle;
    where->base = made->base;
    where->offset += made->offset - tuff_descriptor_of(old)->offset;
    tuff_scatter_elements(here, part, packed);
}

/* Globals. One that holds a scalar or a vector starts as an array of its lanes. */

void tuff_act_load_global(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum result = tuff_output_at(t, site, 0);
    const uint64_t *stored = heap_of(t->machine)->stored[site->option];
    if (stored) {
        tuff_copy_registers(result, stored);
        return;
    }
    tuff_allocation *allocation = tuff_global_allocation(here, site->option);
    const tuff_type *type = t->machine->code->globals.items[site->option]->type;
    if (tuff_has_descriptor(result.type)) {
        *tuff_descriptor_of(result) = (tuff_descriptor){allocation->handle};
        tuff_read_sizes(here, (tuff_datum){result.bits, type}, &(uint32_t){0});
        tuff_lay_out_densely(here, tuff_descriptor_of(result));
        return;
    }
    const unsigned char *bytes =
        tuff_reach(here, allocation, tuff_all_of(allocation), TUFF_TO_READ);
    for (size_t lane = 0; lane < tuff_register_count(result.type); lane++)
        result.bits[lane] = tuff_read_scalar(bytes + lane * allocation->granule, type->element);
}

/* An argument or a weight is copied, since its owner may free it. */
void tuff_act_store_global(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum value = tuff_input_at(t, site, 0);
    uint64_t **stored = &heap_of(t->machine)->stored[site->option];
    if (!*stored)
        *stored = TUFF_NEW(&t->machine->arena, uint64_t, tuff_register_count(value.type));
    tuff_datum kept = {*stored, value.type};
    if (tuff_is_tensor(value.type) &&
        !(tuff_live_allocation(here, tuff_descriptor_of(value)->handle)->uses & TUFF_COLLECTED))
        tuff_new_copy(here, kept, value);
    else
        tuff_copy_registers(kept, value.bits);
}
