/* The memory that a kernel's workgroups and threads make for themselves. */
#include "backend/interp/launch.h"

/* Gives output 0 the memory that a workgroup or a thread keeps for `key`. If it is new, it starts
 * as `global` does, which may be NULL. */
static void use_owned(tuff_here here, tuff_lifetime owner, const void *key,
                      const tuff_global *global)
{
    tuff_datum memref = tuff_lay_out_result(here, 0);
    tuff_allocation sketch = {.size = tuff_fit_memref(here, memref), .lifetime = owner};
    tuff_allocation *allocation = tuff_find_owned(here.thread, owner, key);
    if (global) {
        sketch.contents = global->contents;
        sketch.contents_size = global->contents_size;
        sketch.is_constant = global->is_constant;
    }
    if (!allocation) {
        allocation = tuff_allocate(here, &sketch, memref.type->element);
        tuff_add_owned(here, allocation, key);
    }
    tuff_descriptor_of(memref)->handle = allocation->handle;
}

void tuff_act_workgroup_attribution(tuff_thread *t, const tuff_site *site)
{
    use_owned((tuff_here){t, site}, TUFF_FOR_WORKGROUP, site->detail, NULL);
}

void tuff_act_private_attribution(tuff_thread *t, const tuff_site *site)
{
    use_owned((tuff_here){t, site}, TUFF_FOR_THREAD, site->detail, NULL);
}

static bool is_shared(const tuff_site *site)
{
    return tuff_space_of(site->outputs[0].type) == TUFF_SPACE_WORKGROUP;
}

static void get_global(tuff_thread *t, const tuff_site *site)
{
    const tuff_global *global = t->machine->code->globals.items[site->option];
    if (is_shared(site) || tuff_space_of(global->type) == TUFF_SPACE_PRIVATE)
        use_owned((tuff_here){t, site}, is_shared(site) ? TUFF_FOR_WORKGROUP : TUFF_FOR_THREAD,
                  global, global);
    else
        tuff_act_get_global(t, site);
}

/* A kernel has no heap: there, the memory lasts as long as the thread. */
static void allocate(tuff_thread *t, const tuff_site *site)
{
    use_owned((tuff_here){t, site}, is_shared(site) ? TUFF_FOR_WORKGROUP : TUFF_FOR_THREAD, site,
              NULL);
}

static void allocate_on_stack(tuff_thread *t, const tuff_site *site)
{
    if (is_shared(site))
        allocate(t, site);
    else
        tuff_act_alloca(t, site);
}

const tuff_behaviour tuff_kernel_memory_behaviours[] = {
    {TUFF_MEMREF_ALLOC, allocate},
    {TUFF_MEMREF_ALLOCA, allocate_on_stack},
    {TUFF_MEMREF_DEALLOC},
    {TUFF_MEMREF_GET_GLOBAL, get_global},
    {0},
};
