/* Launches that take an array of memrefs. While the array, its elements and the other memory stay
 * as they were, a launch uses the runtime's binding of them, and looks at no element. */
#include "program/instance.h"

#include <string.h>

enum { FEWEST_ELEMENTS = 8 }; /* that are worth it */

static bool is_array(const tuff_type *type)
{
    return tuff_is_memref(type) && tuff_is_memref(type->element);
}

static void forget(tuff_instance *instance, tuff_bound_launch *bound)
{
    tuff_binding_destroy(bound->binding);
    tuff_host_free(instance->machine.arena.heap, bound->key, bound->key_words * sizeof *bound->key);
    *bound = (tuff_bound_launch){0};
}

void tuff_forget_bindings(tuff_instance *instance)
{
    for (size_t i = 0; i < TUFF_COUNT(instance->bound); i++)
        forget(instance, &instance->bound[i]);
    instance->has_stale_bindings = false;
}

static bool has_long_array(tuff_here here)
{
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum input = tuff_input_at(here.thread, here.site, i);
        if (is_array(input.type) &&
            tuff_count_elements(here, tuff_descriptor_of(input)) >= FEWEST_ELEMENTS)
            return true;
    }
    return false;
}

/* The registers of all that is not a number. */
static uint64_t *make_key(tuff_here here, size_t *words)
{
    TUFF_LIST(uint64_t) key = {0};
    for (uint32_t i = 0; i < here.site->input_count; i++) {
        tuff_datum input = tuff_input_at(here.thread, here.site, i);
        for (uint32_t k = 0;
             !tuff_is_scalar(tuff_lane_type(input.type)) && k < tuff_register_count(input.type);
             k++)
            TUFF_PUSH(tuff_temporaries(here.thread), &key, input.bits[k]);
    }
    *words = key.count;
    return key.items;
}

tuff_bound_launch *tuff_find_binding(tuff_here here)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    if (!instance->machine.code->stores_memrefs || !has_long_array(here))
        return NULL;
    if (instance->has_stale_bindings)
        tuff_forget_bindings(instance);
    size_t words;
    const uint64_t *key = make_key(here, &words);
    for (tuff_bound_launch *bound = instance->bound;
         bound < instance->bound + TUFF_COUNT(instance->bound); bound++)
        if (bound->site == here.site && memcmp(bound->key, key, words * sizeof *key) == 0)
            return bound;
    tuff_bound_launch *oldest =
        &instance->bound[instance->bound_count++ % TUFF_COUNT(instance->bound)];
    forget(instance, oldest);
    uint64_t *kept = tuff_host_allocate_or_halt(here.thread, words * sizeof *key);
    *oldest = (tuff_bound_launch){here.site, memcpy(kept, key, words * sizeof *key), words};
    return oldest;
}

/* With its windows shut, the host's next write is seen. A launch that writes has shut the other. */
void tuff_watch_bound_memory(tuff_here here, uint64_t handle)
{
    tuff_allocation *allocation = tuff_live_allocation(here, handle);
    tuff_residency_of(here, allocation)->is_bound = true;
    allocation->writable = (tuff_extent){0};
}
