/* Runs the entry function on the user's data: each --input is its next argument, and each --output
 * saves a result or else one of its last memref arguments. */
#include "backend/interp/print.h"
#include "tools/input.h"
#include "tools/run/npy.h"
#include "tools/run/run.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct argument {
    tuff_here here;
    uint32_t number;
    tuff_datum value;
} argument;

static _Noreturn TUFF_PRINTF(2) void refuse(const argument *a, const char *format, ...)
{
    tuff_module *module = tuff_module_of(a->here.thread);
    tuff_text why = {.arena = &module->scratch};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&why, format, arguments);
    va_end(arguments);
    tuff_fail_at(module, TUFF_INVALID, a->here.site->op->location, "argument %u of '%s' is %s: %s",
                 a->number, tuff_symbol_name(a->here.site->op),
                 tuff_show_type(module, a->value.type), why.bytes);
}

/* NULL for a type that no array can hold. */
static const tuff_type *scalar_in(const tuff_type *type)
{
    const tuff_type *scalar = tuff_is_memref(type) ? type->element : tuff_lane_type(type);
    return tuff_is_scalar(scalar) ? scalar : NULL;
}

/* Inputs. */

static bool looks_like_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return (end > text && !*end) || strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

static uint64_t read_float(const argument *a, const char *text)
{
    tuff_scalar format = TUFF_F64;
    tuff_scalar_of(a->value.type, &format);
    char *end;
    errno = 0;
    double value = format == TUFF_F32 ? strtof(text, &end) : strtod(text, &end);
    uint64_t bits = tuff_float_to_bits(format, value);
    bool overflows = isinf(tuff_float_from_bits(format, bits)) && (errno || !isinf(value));
    if (*end || overflows)
        refuse(a, "'%s' is not such a number", text);
    return bits;
}

static uint64_t read_integer(const argument *a, const char *text)
{
    unsigned width = a->value.type->width;
    if (width == 1 && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        return text[0] == 't';
    char *end;
    errno = 0;
    int base = strpbrk(text, "xX") ? 16 : 10;
    bool is_negative = strchr(text, '-') != NULL;
    uint64_t bits = is_negative ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
    bool fits = is_negative ? tuff_sign_extend(bits, width) == (int64_t)bits
                            : tuff_truncate(bits, width) == bits;
    if (*end || errno || !fits)
        refuse(a, "'%s' is not such a number", text);
    return tuff_truncate(bits, width);
}

typedef struct file_reading {
    tuff_arena *arena;
    tuff_input file;
    tuff_array array;
    const char *problem;
} file_reading;

static void decode_file(void *data)
{
    file_reading *r = data;
    r->problem = tuff_npy_read(r->arena, r->file.bytes, r->file.size, &r->array);
}

static tuff_array read_array(const argument *a, const char *path)
{
    tuff_module *module = tuff_module_of(a->here.thread);
    file_reading reading = {&module->scratch};
    if (!tuff_input_read(&reading.file, TUFF_RUN, path))
        tuff_stop(module, TUFF_IO_ERROR);
    tuff_status status = tuff_guard(&module->ctx->heap, decode_file, &reading);
    tuff_input_release(&reading.file);
    if (status != TUFF_OK)
        tuff_escape(&module->ctx->heap, status);
    if (reading.problem)
        refuse(a, "cannot use '%s': %s", path, reading.problem);
    return reading.array;
}

static void check_array(const argument *a, const char *path, const tuff_array *array)
{
    tuff_arena *arena = tuff_temporaries(a->here.thread);
    const tuff_type *type = a->value.type;
    tuff_array wanted = tuff_array_of(scalar_in(type));
    if (!tuff_array_holds(array, scalar_in(type)))
        refuse(a, "expected dtype %s, but '%s' has %s", tuff_show_dtype(arena, &wanted), path,
               tuff_show_dtype(arena, array));
    bool agrees = type->kind == TUFF_TYPE_UNRANKED_MEMREF || array->rank == type->rank;
    for (uint32_t axis = 0; agrees && axis < type->rank; axis++)
        agrees = type->sizes[axis] == TUFF_DYNAMIC || type->sizes[axis] == array->sizes[axis];
    if (!agrees)
        refuse(a, "expected shape %s, but '%s' has %s",
               tuff_show_sizes(arena, type->rank, type->sizes), path,
               tuff_show_sizes(arena, array->rank, array->sizes));
}

static void allocate(const argument *a, uint32_t rank, const int64_t *sizes)
{
    tuff_descriptor *memref = tuff_descriptor_of(a->value);
    memref->rank = rank;
    for (uint32_t axis = 0; axis < rank; axis++)
        memref->axes[axis].size = sizes[axis];
    tuff_lay_out_as_typed(a->here, a->value, UINT32_MAX);
    tuff_allocate_for(a->here, a->value, TUFF_ON_HEAP);
}

static void pass_input(const argument *a, const char *text)
{
    const tuff_type *type = a->value.type;
    if (looks_like_number(text)) {
        if (!tuff_is_scalar(type))
            refuse(a, "it needs a .npy file, not the number %s", text);
        *a->value.bits =
            type->kind == TUFF_TYPE_FLOAT ? read_float(a, text) : read_integer(a, text);
        return;
    }
    tuff_array array = read_array(a, text);
    check_array(a, text, &array);
    if (tuff_is_memref(type)) {
        allocate(a, array.rank, array.sizes);
        tuff_scatter_elements(a->here, a->value, array.data);
        return;
    }
    for (size_t lane = 0; lane < tuff_register_count(type); lane++)
        a->value.bits[lane] =
            tuff_read_scalar(array.data + lane * array.item_size, scalar_in(type));
}

/* The size along that axis of every input of the argument's rank; TUFF_DYNAMIC if there is none. */
static int64_t common_size(const argument *a, uint32_t input_count, uint32_t axis)
{
    int64_t size = TUFF_DYNAMIC;
    for (uint32_t i = 0; i < input_count; i++) {
        tuff_datum input = tuff_input_at(a->here.thread, a->here.site, i);
        if (!tuff_is_memref(input.type) || tuff_descriptor_of(input)->rank != a->value.type->rank)
            continue;
        if (size != TUFF_DYNAMIC && size != tuff_descriptor_of(input)->axes[axis].size)
            return TUFF_DYNAMIC;
        size = tuff_descriptor_of(input)->axes[axis].size;
    }
    return size;
}

static void pass_zeros(const argument *a, uint32_t input_count)
{
    const tuff_type *type = a->value.type;
    int64_t sizes[TUFF_MAX_RANK] = {0};
    if (type->kind != TUFF_TYPE_MEMREF)
        refuse(a, "it needs an --input");
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        sizes[axis] = type->sizes[axis] != TUFF_DYNAMIC ? type->sizes[axis]
                                                        : common_size(a, input_count, axis);
        if (sizes[axis] == TUFF_DYNAMIC)
            refuse(a,
                   "the inputs do not settle the size of its dimension %u, so give it an "
                   "--input of the right shape too",
                   axis);
    }
    allocate(a, type->rank, sizes);
}

/* Outputs. */

void tuff_save_file(tuff_session *session, const char *path, const tuff_text *contents)
{
    if (!tuff_add_output(&session->outputs, path, contents))
        tuff_stop(&session->module, TUFF_IO_ERROR);
}

static void save(tuff_here here, tuff_datum value, const char *path)
{
    tuff_arena *arena = tuff_temporaries(here.thread);
    tuff_array array = tuff_array_of(scalar_in(value.type));
    if (tuff_is_memref(value.type)) {
        array.data = tuff_gather_elements(here, value);
        for (; array.rank < tuff_descriptor_of(value)->rank; array.rank++)
            array.sizes[array.rank] = tuff_descriptor_of(value)->axes[array.rank].size;
    } else {
        size_t lanes = tuff_register_count(value.type);
        unsigned char *data = tuff_alloc(arena, lanes, array.item_size);
        for (size_t lane = 0; lane < lanes; lane++)
            tuff_write_scalar(data + lane * array.item_size, scalar_in(value.type),
                              value.bits[lane]);
        array.data = data;
        for (; array.rank < value.type->rank; array.rank++)
            array.sizes[array.rank] = value.type->sizes[array.rank];
    }
    tuff_text file = {.arena = arena};
    tuff_npy_write(&file, &array);
    tuff_save_file(tuff_session_of(here.thread), path, &file);
}

static void print_result(tuff_here here, tuff_datum value)
{
    if (tuff_is_memref(value.type)) {
        tuff_print_memref(here, value, false);
        return;
    }
    tuff_text text = {.arena = tuff_temporaries(here.thread)};
    tuff_append_value(&text, value);
    tuff_append(&text, "\n");
    tuff_write_text(here.thread, here.site, &text);
}

/* The number of the first of the last `count` memref arguments; fails if there are fewer. */
static uint32_t first_saved_argument(tuff_here here, size_t count)
{
    uint32_t first = here.site->input_count;
    for (size_t found = 0; found < count; found += tuff_is_memref(here.site->inputs[first].type))
        if (first-- == 0)
            tuff_fail_at(tuff_module_of(here.thread), TUFF_INVALID, here.site->op->location,
                         "'%s' has too few results and memref arguments for every --output",
                         tuff_symbol_name(here.site->op));
    return first;
}

static void pass_arguments(tuff_here here, const tuff_run_settings *s, uint32_t first_saved)
{
    const tuff_site *call = here.site;
    if (s->input_count > call->input_count)
        tuff_fail_at(tuff_module_of(here.thread), TUFF_INVALID, call->op->location,
                     "'%s' takes %u arguments, but there are %zu of --input",
                     tuff_symbol_name(call->op), call->input_count, s->input_count);
    for (uint32_t i = 0; i < call->input_count; i++) {
        argument a = {here, i, tuff_input_at(here.thread, call, i)};
        tuff_arena_mark mark = tuff_arena_save(tuff_temporaries(here.thread));
        if (!scalar_in(a.value.type))
            refuse(&a, "only numbers, vectors and memrefs of numbers can be given");
        if (i < s->input_count)
            pass_input(&a, s->inputs[i]);
        else if (i >= first_saved)
            pass_zeros(&a, (uint32_t)s->input_count);
        else
            refuse(&a, "it needs an --input");
        tuff_arena_restore(tuff_temporaries(here.thread), mark);
    }
}

void tuff_run_entry(tuff_session *session, const tuff_op *function)
{
    const tuff_run_settings *s = &session->settings;
    tuff_thread *t = &session->machine.host_thread;
    tuff_types results = tuff_outputs_of(tuff_get(function, TUFF_KEY_FUNCTION_TYPE)->type);
    for (uint32_t i = 0; i < results.count; i++)
        if (!scalar_in(results.items[i]))
            tuff_unsupported(&session->module, function,
                             "returns %s, which cannot be shown or saved",
                             tuff_show_type(&session->module, results.items[i]));
    tuff_here here = {t, tuff_machine_prepare(&session->machine, function)};
    uint32_t first_saved = first_saved_argument(
        here, s->output_count > results.count ? s->output_count - results.count : 0);
    pass_arguments(here, s, first_saved);

    tuff_machine_run(&session->machine);
    tuff_wait_for_gpu(session, function->location);

    size_t saved = 0;
    for (uint32_t i = 0; i < results.count; i++) {
        if (saved < s->output_count)
            save(here, tuff_output_at(t, here.site, i), s->outputs[saved++]);
        else
            print_result(here, tuff_output_at(t, here.site, i));
    }
    for (uint32_t i = first_saved; i < here.site->input_count; i++)
        if (tuff_is_memref(here.site->inputs[i].type))
            save(here, tuff_input_at(t, here.site, i), s->outputs[saved++]);
}
