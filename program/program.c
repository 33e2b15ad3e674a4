/* Loads a program: chooses its code for the device, and links its kernels, calls and weights. */
#include "program/program.h"

#include "machine/file.h"
#include "machine/weights.h"
#include "support/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Errors. */

void tuff_deliver(tuff_reporter *reporter, const tuff_diagnostic *diagnostic)
{
    tuff_error *error = reporter->error;
    if (diagnostic->severity == TUFF_SEVERITY_ERROR && !reporter->has_error && error) {
        (void)snprintf(error->message, sizeof error->message, "%s", diagnostic->message);
        (void)snprintf(error->file, sizeof error->file, "%s",
                       diagnostic->file ? diagnostic->file : "");
        error->line = diagnostic->line;
        error->column = diagnostic->column;
    }
    reporter->has_error |= diagnostic->severity == TUFF_SEVERITY_ERROR;
    if (reporter->on_diagnostic)
        reporter->on_diagnostic(reporter->user, diagnostic);
}

tuff_status tuff_conclude(tuff_reporter *reporter, tuff_status status, const char *message)
{
    if (!reporter->has_error && (message ? status != TUFF_OK : status == TUFF_NO_MEMORY))
        tuff_deliver(reporter, &(tuff_diagnostic){TUFF_SEVERITY_ERROR,
                                                  message ? message : "out of host memory"});
    return status;
}

/* Loading. */

typedef struct loader {
    tuff_program *program;
    tuff_program_source source;
    tuff_program_options options;
    tuff_reporter reporter;
    tuff_machine machine; /* runs nothing, but reports as a running one does */
    const char *problem;  /* with the file */
} loader;

static tuff_here at(loader *l, const tuff_site *site)
{
    return (tuff_here){&l->machine.host_thread, site};
}

static void open_device(loader *l)
{
    tuff_program *program = l->program;
    if (l->source.open_device) {
        program->device = l->source.open_device(l->source.user);
        if (!program->device)
            tuff_halt(at(l, NULL).thread, TUFF_NO_DEVICE);
        return;
    }
    const tuff_device_options options = {sizeof options, .allocator = l->options.allocator};
    tuff_failure failure;
    tuff_status status = tuff_device_create(&options, &program->device, &failure);
    if (status != TUFF_OK)
        tuff_fail(at(l, NULL), status, "%s", failure.message);
    program->owns_device = true;
}

static void release_kernels(tuff_program *program)
{
    while (program->kernels.count > 0)
        tuff_kernel_destroy(program->kernels.items[--program->kernels.count]);
}

/* After a failure, the last kernel is the one that failed. */
static tuff_status load_kernels(loader *l, const tuff_code *code, tuff_failure *failure)
{
    tuff_program *program = l->program;
    tuff_status status = TUFF_OK;
    release_kernels(program);
    if (code->kernels.count > 0 && !program->device)
        open_device(l);
    for (uint32_t i = 0; i < code->kernels.count && status == TUFF_OK; i++) {
        const tuff_kernel_code *kernel = &code->kernels.items[i];
        TUFF_PUSH(&program->arena, &program->kernels, NULL);
        status = tuff_kernel_create(program->device, kernel->spirv, kernel->size, kernel->entry,
                                    &program->kernels.items[i], failure);
    }
    return status;
}

static const tuff_site *first_launch_of(const tuff_code *code, uint32_t kernel)
{
    for (uint32_t i = 0; i < code->launches.count; i++)
        if (code->launches.items[i]->option == kernel)
            return code->launches.items[i];
    return NULL;
}

static tuff_code *choose_code(loader *l, tuff_variant_list variants)
{
    tuff_program *program = l->program;
    tuff_text reasons = {.arena = &l->machine.scratch};
    const tuff_site *site = NULL;
    for (const tuff_variant *v = variants.items; v < variants.items + variants.count; v++) {
        tuff_failure failure;
        tuff_status status = load_kernels(l, v->code, &failure);
        if (status == TUFF_OK)
            return v->code;
        site = first_launch_of(v->code, program->kernels.count - 1);
        if (status != TUFF_UNSUPPORTED || !*v->target)
            tuff_fail(at(l, site), status, "%s", failure.message);
        tuff_appendf(&reasons, "%s for %.60s, %s", reasons.size ? ";" : "", v->target,
                     failure.message);
    }
    tuff_fail(at(l, site), TUFF_UNSUPPORTED, "the device fits none of the program's targets:%s",
              reasons.bytes);
}

static tuff_code *read_code(loader *l)
{
    tuff_program *program = l->program;
    tuff_program_source *source = &l->source;
    if (source->code)
        return source->code;
    if (!source->bytes && source->path) {
        if (!tuff_system_map_file(&program->file, source->path))
            tuff_fail(at(l, NULL), TUFF_IO_ERROR, "cannot read '%s': %s", source->path,
                      strerror(errno));
        source->bytes = program->file.bytes;
        source->size = program->file.size;
    }
    return choose_code(l, tuff_read_program(&program->arena, source->bytes,
                                            source->bytes ? source->size : 0, &l->problem));
}

/* Linking. */

static void link_launch(tuff_program *program, uint32_t number)
{
    tuff_site *site = program->code->launches.items[number];
    tuff_linked_launch *launch = TUFF_NEW(&program->arena, tuff_linked_launch, 1);
    launch->number = number;
    launch->kernel = program->kernels.items[site->option];
    launch->place =
        (tuff_launch_site){site->text ? site->text : tuff_kernel_name(launch->kernel),
                           site->position.file, site->position.line, site->position.column};
    site->act = tuff_act_launch;
    site->detail = launch;
}

static void require_passable(tuff_here here, const tuff_registers *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!tuff_describe_type(values[i].type, &(tuff_argument_type){0}))
            tuff_fail(here, TUFF_UNSUPPORTED, "a callback cannot take or give %s",
                      tuff_type_text(here.thread, values[i].type));
}

static tuff_callback find_callback(loader *l, const tuff_site *call, const char *name)
{
    for (size_t i = 0; l->options.callbacks && i < l->options.callback_count; i++) {
        tuff_callback callback = l->options.callbacks[i];
        if (callback.name && callback.call && strcmp(callback.name, name) == 0)
            return (tuff_callback){name, callback.call, callback.user};
    }
    if (!l->source.find_callback)
        return (tuff_callback){0};
    return l->source.find_callback(l->source.user, at(l, call), name, &l->program->arena);
}

static void link_call(loader *l, tuff_site *call)
{
    const tuff_site *declaration = l->program->code->sites.items[call->option];
    tuff_callback callback = find_callback(l, call, declaration->text);
    if (!callback.call) {
        tuff_link_helper(at(l, call).thread, declaration, call);
        return;
    }
    require_passable(at(l, call), call->inputs, call->input_count);
    require_passable(at(l, call), call->outputs, call->output_count);
    call->act = tuff_act_callback;
    call->detail = tuff_duplicate(&l->program->arena, &callback, sizeof callback);
}

static void attach_weight(loader *l, tuff_global *global, const tuff_weight *weight)
{
    if (!weight->buffer) {
        const char *problem = tuff_fill_extern(&l->program->arena, global, weight->elements,
                                               weight->elements ? weight->bytes : 0);
        if (problem)
            tuff_fail(at(l, global->site), TUFF_INVALID, "%s", problem);
        return;
    }
    if (tuff_buffer_size(weight->buffer) != tuff_global_bytes(global))
        tuff_fail(at(l, global->site), TUFF_INVALID,
                  "the tensor '%s' takes %" PRIu64 " bytes, but was given %" PRIu64, global->name,
                  tuff_global_bytes(global), tuff_buffer_size(weight->buffer));
    if (!l->options.device)
        tuff_fail(at(l, global->site), TUFF_INVALID,
                  "the tensor '%s' is in a buffer, but no device was given", global->name);
    l->program->shared[global->number] = (tuff_shared_global){weight->buffer, true, true};
    global->is_extern = false;
}

static bool has_externs(const tuff_code *code)
{
    for (uint32_t i = 0; i < code->globals.count; i++)
        if (code->globals.items[i]->is_extern)
            return true;
    return false;
}

/* NULL if the weights have none of the global's name and type. */
static const void *given_for(loader *l, const tuff_global *global, uint64_t *size)
{
    const tuff_program_options *o = &l->options;
    for (size_t i = 0; o->weights && i < o->weight_count; i++)
        if (o->weights[i].name && strcmp(o->weights[i].name, global->name) == 0) {
            *size = o->weights[i].bytes;
            return o->weights[i].elements;
        }
    const void *elements = NULL;
    const tuff_type *type = global->declared ? global->declared : global->type;
    if (tuff_weights_have(&l->program->weights, global->name))
        (void)tuff_weights_find(&l->program->weights, global->name, type, &elements, size);
    return elements;
}

/* A program with its weights inside would run with those, whatever it is given. */
static void refuse_other_weights(loader *l)
{
    const tuff_code *code = l->program->code;
    for (uint32_t i = 0; i < code->globals.count; i++) {
        const tuff_global *own = code->globals.items[i];
        tuff_global other = *own;
        uint64_t size = 0;
        const void *elements = own->contents && own->name ? given_for(l, own, &size) : NULL;
        if (elements && !tuff_fill_extern(&l->machine.scratch, &other, elements, size) &&
            other.contents_size == own->contents_size &&
            memcmp(other.contents, own->contents, own->contents_size) != 0)
            tuff_fail(at(l, own->site), TUFF_INVALID,
                      "the tensor '%s' is inside the program, and the weights have another",
                      own->name);
    }
}

static void attach_weights(loader *l)
{
    tuff_program *program = l->program;
    const tuff_program_options *o = &l->options;
    const tuff_code *code = program->code;
    bool takes_weights = has_externs(code);
    program->shared = TUFF_NEW(&program->arena, tuff_shared_global, code->globals.count + 1);
    for (uint32_t i = 0; o->weights && i < code->globals.count; i++)
        for (const tuff_weight *weight = o->weights; weight < o->weights + o->weight_count;
             weight++)
            if (code->globals.items[i]->is_extern && weight->name &&
                strcmp(weight->name, code->globals.items[i]->name) == 0)
                attach_weight(l, code->globals.items[i], weight);
    for (size_t i = 0; o->npy_weights && i < o->npy_weight_count; i++) {
        const tuff_weight *weight = &o->npy_weights[i];
        if (!weight->name || !weight->elements)
            tuff_fail(at(l, NULL), TUFF_INVALID, "a .npy weight needs a name and host memory");
        tuff_weights_add_array(&program->weights, tuff_format(&program->arena, "%s", weight->name),
                               weight->elements, weight->bytes);
    }
    const tuff_site *site = NULL;
    size_t file_count = o->weight_files ? o->weight_file_count : 0;
    const char *problem =
        file_count || o->weight_count || o->npy_weight_count
            ? tuff_fill_externs(code, &program->weights, o->weight_files, file_count, &site)
            : NULL;
    if (problem)
        tuff_fail(at(l, site), TUFF_INVALID, "%s", problem);
    if (!takes_weights)
        refuse_other_weights(l);
}

static const tuff_argument_type *describe_values(tuff_arena *arena, const tuff_registers *values,
                                                 uint32_t count)
{
    tuff_argument_type *types = TUFF_NEW(arena, tuff_argument_type, count + 1);
    for (uint32_t i = 0; i < count; i++)
        tuff_describe_type(values[i].type, &types[i]);
    return types;
}

static bool has_name(const void *function, const void *name)
{
    return strcmp(((const tuff_function *)function)->name, name) == 0;
}

static void list_functions(tuff_program *program)
{
    tuff_arena *arena = &program->arena;
    for (uint32_t i = 0; i < program->code->entry_points.count; i++) {
        const tuff_entry_point *entry = program->code->entry_points.items[i];
        const tuff_site *call = entry->call;
        tuff_callable function = {{entry->start.name, call->input_count, call->output_count},
                                  entry};
        function.description.arguments = describe_values(arena, call->inputs, call->input_count);
        function.description.results = describe_values(arena, call->outputs, call->output_count);
        if (!entry->is_initializer)
            TUFF_PUSH(arena, &program->functions, function);
    }
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const char *name = program->functions.items[i].description.name;
        tuff_table_add(arena, &program->by_name, tuff_hash(name, strlen(name), 0),
                       &program->functions.items[i]);
    }
}

static void load(void *data)
{
    loader *l = data;
    tuff_program *program = l->program;
    tuff_code *code = read_code(l);
    l->machine.code = program->code = code;
    for (uint32_t i = 0; i < code->launches.count; i++)
        link_launch(program, i);
    for (uint32_t i = 0; i < code->calls.count; i++)
        link_call(l, code->calls.items[i]);
    attach_weights(l);
    list_functions(program);
}

static void report(void *user, const tuff_diagnostic *diagnostic)
{
    tuff_deliver(&((loader *)user)->reporter, diagnostic);
}

tuff_status tuff_program_open(const tuff_program_source *source,
                              const tuff_program_options *options, tuff_program **program,
                              tuff_error *error)
{
    *program = NULL;
    loader l = {.source = *source, .reporter = {error, source->on_diagnostic, source->user}};
    const char *problem = tuff_copy_options(&l.options, sizeof l.options, options);
    const tuff_allocator *allocator =
        l.options.allocator ? l.options.allocator : &tuff_system_allocator;
    if (problem || !allocator->allocate || !allocator->release)
        return tuff_conclude(&l.reporter, TUFF_INVALID,
                             problem ? problem : "the allocator lacks a function");
    tuff_arena_heap heap = {*allocator};
    tuff_program *made = l.program = tuff_host_allocate(&heap, sizeof *made);
    if (!made)
        return tuff_conclude(&l.reporter, TUFF_NO_MEMORY, NULL);
    atomic_init(&made->references, 1);
    made->heap = heap;
    made->arena.heap = &made->heap;
    made->weights.arena = &made->arena;
    made->interpreter_heap = source->interpreter_heap;
    made->device = l.options.device;
    tuff_mutex_init(&made->setup_lock);
    tuff_mutex_init(&made->sharing_lock);
    tuff_machine_init(&l.machine, NULL, &made->heap, &(tuff_machine_host){&l, report});

    tuff_status status = tuff_guard(&made->heap, load, &l);
    if (l.problem)
        tuff_diagnose(&l.machine.host_thread, NULL, TUFF_SEVERITY_ERROR, "cannot load '%s': %s",
                      source->path ? source->path : "the program", l.problem);
    tuff_machine_release(&l.machine);
    if (status == TUFF_OK)
        *program = made;
    else
        tuff_program_destroy(made);
    return tuff_conclude(&l.reporter, status, NULL);
}

tuff_status tuff_program_load(const char *path, const tuff_program_options *options,
                              tuff_program **program, tuff_error *error)
{
    return tuff_program_open(&(tuff_program_source){path}, options, program, error);
}

tuff_status tuff_program_create(const void *bytes, size_t size, const tuff_program_options *options,
                                tuff_program **program, tuff_error *error)
{
    return tuff_program_open(&(tuff_program_source){NULL, bytes, size}, options, program, error);
}

void tuff_program_destroy(tuff_program *program)
{
    if (!program || atomic_fetch_sub(&program->references, 1) > 1)
        return;
    for (uint32_t i = 0; program->shared && i < program->code->globals.count; i++) {
        if (!program->shared[i].is_borrowed)
            tuff_buffer_destroy(program->shared[i].buffer);
        tuff_host_free(&program->heap, program->shared[i].bytes,
                       program->code->globals.items[i]->contents_size);
    }
    tuff_buffer_destroy(program->small_constants);
    release_kernels(program);
    if (program->owns_device)
        tuff_device_destroy(program->device);
    tuff_mutex_release(&program->sharing_lock);
    tuff_mutex_release(&program->setup_lock);
    tuff_weights_release(&program->weights);
    tuff_system_unmap_file(&program->file);
    tuff_arena_release(&program->arena);
    tuff_arena_heap_release(&program->heap);
    tuff_host_free(&(tuff_arena_heap){program->heap.allocator}, program, sizeof *program);
}

tuff_device *tuff_program_device(const tuff_program *program)
{
    return program ? program->device : NULL;
}

const tuff_function *tuff_program_function_at(const tuff_program *program, size_t number)
{
    return program && number < program->functions.count
               ? &program->functions.items[number].description
               : NULL;
}

const tuff_function *tuff_program_function(const tuff_program *program, const char *name)
{
    if (!program || !name)
        return NULL;
    return tuff_table_find(&program->by_name, tuff_hash(name, strlen(name), 0), has_name, name);
}

const char *tuff_show_functions(tuff_arena *arena, const tuff_program *program)
{
    tuff_text names = {.arena = arena};
    for (uint32_t i = 0; i < program->functions.count && names.size < 200; i++)
        tuff_appendf(&names, "%s%s", i ? ", " : "", program->functions.items[i].description.name);
    return names.bytes ? names.bytes : "";
}
