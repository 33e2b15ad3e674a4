/* A machine's life, the sizes of values, and faults. */
#include "backend/interp/launch.h"
#include "backend/interp/pointers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_STACK_REGISTERS = 1 << 25,
    MAX_VALUE_REGISTERS = 1 << 20,
};

void tuff_machine_init(tuff_machine *machine, tuff_module *module,
                       const tuff_machine_options *options)
{
    *machine = (tuff_machine){
        .module = module,
        .options = *options,
        .arena = {.heap = &module->ctx->heap},
        .host_thread = {.machine = machine, .index_bits = 64},
    };
}

void tuff_machine_release(tuff_machine *machine)
{
    for (uint32_t i = 0; i < machine->allocations.count; i++)
        if (machine->allocations.items[i]->bytes)
            tuff_free_allocation(machine, machine->allocations.items[i], NULL);
    free(machine->invocation_frames);
    free(machine->stack);
    tuff_arena_release(&machine->arena);
}

void tuff_reserve_stack(tuff_thread *t, const tuff_site *site, size_t registers)
{
    tuff_machine *machine = t->machine;
    if (registers > MAX_STACK_REGISTERS)
        tuff_fault(t, site, "stack overflow: %u nested calls take more than %zu MiB",
                   machine->call_depth, MAX_STACK_REGISTERS * sizeof(uint64_t) >> 20);
    size_t capacity = (size_t)tuff_min(2 * (int64_t)registers + 1024, MAX_STACK_REGISTERS);
    uint64_t *stack = realloc(machine->stack, capacity * sizeof *stack);
    if (!stack)
        tuff_escape(machine->arena.heap, TUFF_NO_MEMORY);
    memset(stack + machine->stack_capacity, 0,
           (capacity - machine->stack_capacity) * sizeof *stack);
    machine->stack = stack;
    machine->stack_capacity = capacity;
}

const tuff_site *tuff_machine_prepare(tuff_machine *machine, const tuff_op *function)
{
    /* Allocation 0 stands behind every memref that was never set, and matches no handle. */
    tuff_allocation *none = TUFF_NEW(&machine->arena, tuff_allocation, 1);
    none->handle = UINT64_MAX;
    TUFF_PUSH(&machine->arena, &machine->allocations, none);

    tuff_routine start = {0};
    const tuff_site *call = tuff_translate(machine, function, &start);
    tuff_reserve_stack(&machine->host_thread, call, tuff_frame_extent(&start));
    machine->host_thread.registers = tuff_open_frame(&start, machine->stack);
    return call;
}

void tuff_machine_run(tuff_machine *machine)
{
    machine->host_thread.next = 0;
    tuff_resume(&machine->host_thread);
}

static uint32_t registers_for(int64_t count, const tuff_type *element)
{
    if (count < 0 || count > MAX_VALUE_REGISTERS)
        return 0;
    int64_t total = count * tuff_register_count(element);
    return total <= MAX_VALUE_REGISTERS ? (uint32_t)total : 0;
}

static uint32_t registers_for_members(const tuff_type *type)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t count = tuff_register_count(type->members[i]);
        total += count;
        if (count == 0 || total > MAX_VALUE_REGISTERS)
            return 0;
    }
    return total;
}

uint32_t tuff_register_count(const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_INTEGER:
        return type->width >= 1 && type->width <= 64;
    case TUFF_TYPE_INDEX:
    case TUFF_TYPE_FLOAT:
    case TUFF_TYPE_FUNCTION:
    case TUFF_TYPE_ASYNC_TOKEN:
    case TUFF_TYPE_SPIRV_IMAGE:
    case TUFF_TYPE_SAMPLER:
        return 1;
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE:
        return 2;
    case TUFF_TYPE_VECTOR:
    case TUFF_TYPE_MMA_MATRIX:
        return registers_for(tuff_element_count(type), type->element);
    case TUFF_TYPE_SPIRV_ARRAY:
        return registers_for(type->length, type->element);
    case TUFF_TYPE_MEMREF:
        return tuff_register_count(type->element) ? tuff_descriptor_size(type->rank) : 0;
    case TUFF_TYPE_UNRANKED_MEMREF:
        return tuff_register_count(type->element) ? tuff_descriptor_size(TUFF_MAX_RANK) : 0;
    case TUFF_TYPE_SPIRV_POINTER:
        return sizeof(tuff_pointer) / sizeof(uint64_t);
    case TUFF_TYPE_SPIRV_STRUCT:
        return registers_for_members(type);
    default:
        return 0;
    }
}

void tuff_copy_registers(tuff_datum to, const uint64_t *from)
{
    memmove(to.bits, from, tuff_register_count(to.type) * sizeof *from);
}

static void report_fault(const tuff_thread *t, const tuff_site *site, const char *format,
                         va_list arguments)
{
    tuff_text message = {.arena = tuff_temporaries(t)};
    tuff_appendv(&message, format, arguments);
    if (t->launch)
        tuff_appendf(&message, ", in %s",
                     tuff_show_thread(message.arena, t->launch, t->launch->workgroup, t->number));
    tuff_report_at(tuff_module_of(t), TUFF_SEVERITY_ERROR, site->op->location, "%s", message.bytes);
    if (t->launch && t->launch->checker)
        tuff_note_unwritten_read(t);
}

void tuff_report_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_fault(t, site, format, arguments);
    va_end(arguments);
}

void tuff_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_fault(t, site, format, arguments);
    va_end(arguments);
    tuff_stop(tuff_module_of(t), TUFF_PROGRAM_FAULT);
}
