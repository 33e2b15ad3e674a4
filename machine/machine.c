/* A machine's life, its runs, and faults. */
#include "machine/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STACK_REGISTERS = 1 << 25, MESSAGE_BYTES = 2048 };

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

static bool uses_malloc(const tuff_arena_heap *heap)
{
    return heap->allocator.allocate == tuff_system_allocator.allocate;
}

/* calloc leaves the pages of a large allocation alone until they are used. */
void *tuff_host_allocate(const tuff_arena_heap *heap, size_t size)
{
    const tuff_allocator *allocator = &heap->allocator;
    if (uses_malloc(heap))
        return calloc(size + !size, 1);
    void *memory = allocator->allocate(allocator->user, size + !size);
    return memory ? memset(memory, 0, size) : NULL;
}

void tuff_host_free(const tuff_arena_heap *heap, void *memory, size_t size)
{
    const tuff_allocator *allocator = &heap->allocator;
    if (uses_malloc(heap))
        free(memory);
    else if (memory)
        allocator->release(allocator->user, memory, size + !size);
}

void tuff_reserve_stack(tuff_thread *t, const tuff_site *site, size_t registers)
{
    tuff_machine *machine = t->machine;
    if (registers > MAX_STACK_REGISTERS)
        tuff_fault(t, site, "stack overflow: %u nested calls take more than %zu MiB",
                   machine->call_depth, MAX_STACK_REGISTERS * sizeof(uint64_t) >> 20);
    size_t capacity = (size_t)tuff_min(2 * (int64_t)registers + 1024, MAX_STACK_REGISTERS);
    uint64_t *stack = tuff_host_allocate(machine->arena.heap, capacity * sizeof *stack);
    if (!stack)
        tuff_halt(t, TUFF_NO_MEMORY);
    if (machine->stack)
        memcpy(stack, machine->stack, machine->stack_capacity * sizeof *stack);
    tuff_host_free(machine->arena.heap, machine->stack, machine->stack_capacity * sizeof *stack);
    machine->stack = stack;
    machine->stack_capacity = capacity;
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

void tuff_copy_registers(tuff_datum to, const uint64_t *from)
{
    memmove(to.bits, from, tuff_register_count(to.type) * sizeof *from);
}

/* Faults. */

static void report(const tuff_machine *machine, tuff_severity severity, tuff_position at,
                   const char *message)
{
    machine->host.report(machine->host.user,
                         &(tuff_diagnostic){severity, message, at.file, at.line, at.column});
}

static void tell(const tuff_thread *t, const tuff_site *site, tuff_severity severity,
                 const char *format, va_list arguments)
{
    const tuff_thread_observer *observer = severity == TUFF_SEVERITY_ERROR ? t->observer : NULL;
    char message[MESSAGE_BYTES];
    size_t size = (size_t)vsnprintf(message, sizeof message, format, arguments);
    if (observer && size < sizeof message)
        (void)snprintf(message + size, sizeof message - size, ", in %s", observer->show_thread(t));
    report(t->machine, severity, site ? site->position : (tuff_position){0}, message);
    if (site && site->origin.file && severity != TUFF_SEVERITY_NOTE)
        report(t->machine, TUFF_SEVERITY_NOTE, site->origin, "the op was generated from here");
    if (observer && observer->explain_fault)
        observer->explain_fault(t);
}

void tuff_tell(const tuff_thread *t, const tuff_site *site, tuff_severity severity,
               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(t, site, severity, format, arguments);
    va_end(arguments);
}

void tuff_halt(const tuff_thread *t, tuff_status status)
{
    tuff_escape(t->machine->arena.heap, status);
}

void tuff_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(t, site, TUFF_SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    tuff_halt(t, TUFF_PROGRAM_FAULT);
}

void tuff_fail(tuff_here here, tuff_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(here.thread, here.site, TUFF_SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    tuff_halt(here.thread, status);
}

void tuff_refuse_op(tuff_here here, const char *reason)
{
    tuff_fail(here, TUFF_UNSUPPORTED, "'%s' op %s", here.site->name, reason);
}
