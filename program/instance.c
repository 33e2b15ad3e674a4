/* An instance's life: its stream, its reports, and the initializers that run before its first call.
 */
#include "program/instance.h"

#include "support/options.h"
#include "support/system.h"

#include <string.h>

/* The stream. */

static void report_stream_failure(tuff_here here)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    const tuff_diagnostic *assertion = tuff_stream_assertion(instance->stream);
    if (assertion)
        tuff_deliver(&instance->reporter, assertion);
    else
        tuff_diagnose(here.thread, here.site, TUFF_SEVERITY_ERROR, "%s",
                      tuff_stream_error(instance->stream));
}

void tuff_require_success(tuff_here here, tuff_status status)
{
    tuff_instance_of(here.thread)->is_busy = true;
    if (status == TUFF_OK)
        return;
    report_stream_failure(here);
    tuff_halt(here.thread, status);
}

void tuff_wait_for_device(tuff_here here)
{
    tuff_instance *instance = tuff_instance_of(here.thread);
    tuff_forbid_replay(here);
    if (instance->is_busy)
        tuff_require_success(here, tuff_stream_synchronize(instance->stream));
    instance->is_busy = false;
}

/* No download may outlive its memory, and what the kernels print or assert may explain a fault. */
static void recover(tuff_instance *instance)
{
    tuff_end_launch(instance);
    (void)tuff_abandon_recording(instance);
    tuff_status status = instance->is_busy ? tuff_stream_synchronize(instance->stream) : TUFF_OK;
    if (status == TUFF_PROGRAM_FAULT)
        report_stream_failure((tuff_here){&instance->machine.host_thread});
    instance->is_busy = status == TUFF_INTERRUPTED;
}

tuff_status tuff_instance_try(tuff_instance *instance, void (*body)(void *data), void *data,
                              tuff_error *error)
{
    tuff_machine *machine = &instance->machine;
    if (instance->is_running)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_INVALID,
                             "a callback cannot use its own instance");
    tuff_arena_mark mark = tuff_arena_save(&machine->scratch);
    instance->reporter =
        (tuff_reporter){error, instance->options.on_diagnostic, instance->options.user};
    instance->is_running = true;
    tuff_status status =
        tuff_conclude(&instance->reporter, tuff_guard(machine->arena.heap, body, data), NULL);
    if (status != TUFF_OK)
        recover(instance);
    tuff_machine_end(machine);
    tuff_arena_restore(&machine->scratch, mark);
    instance->is_running = instance->is_interrupted = false;
    return status;
}

static void wait(void *data)
{
    tuff_instance *instance = data;
    instance->is_busy = instance->stream != NULL; /* the application may have added work */
    tuff_wait_for_device((tuff_here){&instance->machine.host_thread});
}

tuff_status tuff_instance_wait(tuff_instance *instance, tuff_error *error)
{
    if (!instance)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_INVALID, "the instance is NULL");
    return tuff_instance_try(instance, wait, instance, error);
}

tuff_stream *tuff_instance_stream(const tuff_instance *instance)
{
    return instance ? instance->stream : NULL;
}

/* Initializers. */

static void drop_global(tuff_machine *machine, uint32_t number)
{
    if (machine->globals[number])
        tuff_free_allocation(machine, machine->globals[number], NULL);
    machine->globals[number] = NULL;
}

/* The device lets go of a buffer only once the work on it is done. */
static void run_initializer(tuff_instance *instance, uint32_t number)
{
    tuff_machine *machine = &instance->machine;
    tuff_here here = tuff_machine_begin(machine, machine->code->entry_points.items[number]);
    tuff_machine_run(machine);
    tuff_machine_end(machine);
    for (uint32_t i = 0; i < machine->code->globals.count; i++) {
        tuff_shared_global *shared = &instance->program->shared[i];
        if (machine->code->globals.items[i]->last_use != number + 1)
            continue;
        drop_global(machine, i);
        if (!shared->is_borrowed) {
            tuff_buffer_destroy(shared->buffer);
            shared->buffer = NULL;
        }
    }
    tuff_release_spares(instance);
    tuff_wait_for_device(here);
}

/* What the initializers wrote becomes the program's, so that later instances start from it. Nothing
 * here can fail, so a program is set up wholly or not at all. */
static void share_global(tuff_instance *instance, tuff_global *global, tuff_allocation *allocation)
{
    tuff_shared_global *shared = &instance->program->shared[global->number];
    tuff_residency *r = allocation->residency;
    if (r && r->memory.buffer) {
        *shared = (tuff_shared_global){r->memory.buffer, .is_only_on_device = true};
        r->owner = TUFF_PROGRAMS_BUFFER;
    } else {
        global->contents = shared->bytes = allocation->bytes;
        global->contents_size = allocation->size;
        allocation->is_borrowed = true;
    }
    drop_global(&instance->machine, global->number);
}

static void share_globals(tuff_instance *instance)
{
    tuff_machine *machine = &instance->machine;
    const tuff_code *code = machine->code;
    tuff_here here = {&machine->host_thread};
    for (uint32_t i = 0; machine->globals && i < code->globals.count; i++) {
        tuff_allocation *allocation = machine->globals[i];
        if (allocation && allocation->is_written && allocation->residency &&
            allocation->residency->memory.buffer)
            tuff_move_to_device(here, allocation, TUFF_ACCESS_READ, (tuff_extent){0});
    }
    tuff_wait_for_device(here);
    for (uint32_t i = 0; machine->globals && i < code->globals.count; i++)
        if (machine->globals[i] && machine->globals[i]->is_written)
            share_global(instance, code->globals.items[i], machine->globals[i]);
}

/* Where globals can hold memrefs, which are one machine's own, each instance runs the initializers.
 */
static void set_up(void *data)
{
    tuff_instance *instance = data;
    tuff_program *program = instance->program;
    const tuff_code *code = program->code;
    tuff_thread *t = &instance->machine.host_thread;
    for (uint32_t i = 0; i < code->globals.count; i++)
        if (code->globals.items[i]->is_extern)
            tuff_fail((tuff_here){t, code->globals.items[i]->site}, TUFF_INVALID,
                      "the tensor '%s' is extern, but no weights were given",
                      code->globals.items[i]->name);
    if (program->kernels.count > 1)
        tuff_kernels_prepare(program->kernels.items, program->kernels.count);
    for (uint32_t i = code->entry_points.count; i-- > 0;)
        if (code->entry_points.items[i]->is_initializer)
            run_initializer(instance, i);
    if (code->stores_memrefs || code->interpreter)
        return;
    share_globals(instance);
    program->is_set_up = true;
}

/* Life. */

static void report(void *user, const tuff_diagnostic *diagnostic)
{
    tuff_deliver(&((tuff_instance *)user)->reporter, diagnostic);
}

static void write_text(void *user, const tuff_site *site, const char *text, size_t size)
{
    tuff_instance *instance = user;
    tuff_wait_for_device((tuff_here){&instance->machine.host_thread, site});
    if (instance->options.print && !instance->options.print(instance->options.user, text, size))
        tuff_fail((tuff_here){&instance->machine.host_thread, site}, TUFF_IO_ERROR,
                  "what the program prints cannot be written");
}

static void print_for_kernel(void *user, const char *text, size_t size)
{
    const tuff_instance_options *options = &((tuff_instance *)user)->options;
    if (options->print)
        (void)options->print(options->user, text, size);
}

static void pass_timing(void *user, const tuff_timing *timing)
{
    const tuff_instance_options *options = &((tuff_instance *)user)->options;
    options->profile(options->user, timing);
}

/* A yes holds for the rest of the call, so that it does not wait as it recovers. */
static bool is_interrupted(void *user)
{
    enum { POLL_NANOSECONDS = 15000000 }; /* a little less than the stream's */
    tuff_instance *instance = user;
    uint64_t now = tuff_system_clock();
    if (instance->is_running && !instance->is_interrupted &&
        now - instance->last_poll >= POLL_NANOSECONDS) {
        instance->last_poll = now;
        instance->is_interrupted = instance->options.is_interrupted(instance->options.user);
    }
    return instance->is_interrupted;
}

void tuff_instance_release(tuff_instance *instance)
{
    if (--instance->references > 0)
        return;
    tuff_program *program = instance->program;
    tuff_stream_destroy(instance->stream);
    tuff_forget_replays(instance);
    tuff_forget_bindings(instance);
    tuff_machine_release(&instance->machine);
    tuff_release_spares(instance);
    for (size_t i = 0; i < TUFF_COUNT(instance->samplers); i++)
        tuff_sampler_destroy(instance->samplers[i]);
    tuff_arena_heap_release(&instance->heap);
    tuff_host_free(&program->heap, instance, sizeof *instance);
    tuff_program_destroy(program);
}

void tuff_instance_destroy(tuff_instance *instance)
{
    if (instance)
        tuff_instance_release(instance);
}

static tuff_status start(tuff_instance *instance, tuff_error *error)
{
    static const tuff_device_calls device_calls = {tuff_reach_on_host, tuff_copy_on_device,
                                                   tuff_fill_on_device, tuff_release_residency};
    tuff_program *program = instance->program;
    const tuff_instance_options *given = &instance->options;
    bool (*poll)(void *user) = given->is_interrupted ? is_interrupted : NULL;
    const tuff_machine_host host = {instance, report, write_text,
                                    program->device ? &device_calls : NULL, poll};
    const tuff_stream_options options = {sizeof options, print_for_kernel,
                                         given->profile ? pass_timing : NULL, instance, poll};
    instance->heap = (tuff_arena_heap){program->heap.allocator};
    tuff_machine_init(&instance->machine, program->code,
                      program->interpreter_heap ? program->interpreter_heap : &instance->heap,
                      &host);
    tuff_failure failure;
    tuff_status status =
        program->device ? tuff_stream_create(program->device, &options, &instance->stream, &failure)
                        : TUFF_OK;
    if (status != TUFF_OK)
        return tuff_conclude(&(tuff_reporter){error, given->on_diagnostic, given->user}, status,
                             failure.message);
    tuff_mutex_lock(&program->setup_lock);
    if (!program->is_set_up)
        status = tuff_instance_try(instance, set_up, instance, error);
    tuff_mutex_unlock(&program->setup_lock);
    return status;
}

tuff_status tuff_instance_create(tuff_program *program, const tuff_instance_options *options,
                                 tuff_instance **instance, tuff_error *error)
{
    *instance = NULL;
    tuff_instance_options settings;
    const char *problem =
        program ? tuff_copy_options(&settings, sizeof settings, options) : "the program is NULL";
    if (problem)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_INVALID, problem);
    tuff_instance *made = tuff_host_allocate(&program->heap, sizeof *made);
    if (!made)
        return tuff_conclude(&(tuff_reporter){error}, TUFF_NO_MEMORY, NULL);
    atomic_fetch_add(&program->references, 1);
    made->program = program;
    made->references = 1;
    made->options = settings;
    tuff_status status = start(made, error);
    if (status == TUFF_OK)
        *instance = made;
    else
        tuff_instance_release(made);
    return status;
}
