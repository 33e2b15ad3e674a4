/* A machine's life, and its runs. */
#include "machine/memory.h"

void tuff_machine_init(tuff_machine *machine, const tuff_code *code, tuff_arena_heap *heap,
                       const tuff_machine_host *host)
{
    *machine = (tuff_machine){
        .code = code,
        .host = *host,
        .arena = {.heap = heap},
        .scratch = {.heap = heap},
        .host_thread = {.machine = machine},
    };
}

void tuff_machine_release(tuff_machine *machine)
{
    for (uint32_t i = 0; i < machine->allocations.count; i++)
        if (machine->allocations.items[i]->is_alive)
            tuff_free_allocation(machine, machine->allocations.items[i], NULL);
    tuff_host_free(machine->arena.heap, machine->stack,
                   machine->stack_capacity * sizeof *machine->stack);
    tuff_arena_release(&machine->scratch);
    tuff_arena_release(&machine->arena);
}

/* Allocation 0 stands behind every memref that was never set, and matches no handle. */
static void prepare(tuff_machine *machine)
{
    machine->globals = TUFF_NEW(&machine->arena, tuff_allocation *, machine->code->globals.count);
    tuff_allocation *none = TUFF_NEW(&machine->arena, tuff_allocation, 1);
    none->handle = UINT64_MAX;
    TUFF_PUSH(&machine->arena, &machine->allocations, none);
}

tuff_here tuff_machine_begin(tuff_machine *machine, const tuff_entry_point *entry)
{
    tuff_thread *t = &machine->host_thread;
    if (machine->allocations.count == 0)
        prepare(machine);
    machine->run_count++;
    machine->call_depth = 0;
    if (tuff_frame_extent(&entry->start) > machine->stack_capacity)
        tuff_reserve_stack(t, entry->call, tuff_frame_extent(&entry->start));
    t->registers = tuff_open_frame(&entry->start, machine->stack);
    t->next = entry->start.entry;
    return (tuff_here){t, entry->call};
}

void tuff_machine_run(tuff_machine *machine)
{
    tuff_resume(&machine->host_thread);
}

void tuff_machine_end(tuff_machine *machine)
{
    tuff_free_chain(machine, &machine->host_thread.allocas, NULL);
    machine->host_thread.alloca_count = 0;
    while (machine->newest_on_heap && !machine->code->stores_memrefs)
        tuff_free_allocation(machine, machine->newest_on_heap, NULL);
}
