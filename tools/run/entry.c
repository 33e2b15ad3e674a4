/* Runs the entry function on the user's data: each --input is its next argument, and each --output
 * saves a result or else one of its last memref arguments. */
#include "machine/print.h"
#include "support/floats.h"
#include "tools/run/run.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct argument {
    tuff_session *session;
    uint32_t number;
    const tuff_type *type;
} argument;

static const tuff_site *signature_of(const tuff_session *session)
{
    return session->entry->entry->call;
}

static const char *text_of(const tuff_session *session, const tuff_type *type)
{
    return tuff_facts_of(session->program->code, type)->text;
}

static _Noreturn TUFF_PRINTF(2) void refuse(const argument *a, const char *format, ...)
{
    tuff_text why = {.arena = &a->session->ctx.arena};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&why, format, arguments);
    va_end(arguments);
    tuff_refuse_entry(a->session, "argument %u of '%s' is %s: %s", a->number,
                      a->session->entry->description.name, text_of(a->session, a->type), why.bytes);
}

/* NULL for a type that no array can hold. */
static const tuff_type *scalar_in(const tuff_type *type)
{
    const tuff_type *scalar = tuff_has_descriptor(type) ? type->element : tuff_lane_type(type);
    bool is_complex = scalar->kind == TUFF_TYPE_COMPLEX || tuff_is_double_pair(scalar);
    return tuff_is_scalar(scalar) || is_complex ? scalar : NULL;
}

/* The type of value `i`, of the arguments and then the results, as files have it. */
static const tuff_type *filed_type(tuff_session *session, uint32_t i, const tuff_type *type)
{
    if (!tuff_is_complex_value(session->entry->entry, i))
        return type;
    tuff_type *types = TUFF_NEW(&session->ctx.arena, tuff_type, 2);
    const tuff_type *held = tuff_has_descriptor(type) ? type->element : type;
    types[0] = (tuff_type){TUFF_TYPE_COMPLEX, 8 * (uint32_t)tuff_storage_bytes(held)};
    types[1] = *type;
    types[1].element = &types[0];
    return &types[held != type];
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
    tuff_scalar format = tuff_evaluated_as(a->type);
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
    unsigned width = a->type->width;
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

static void pass_array(const argument *a)
{
    const tuff_array *array = &a->session->inputs[a->number].array;
    a->session->arguments[a->number] =
        tuff_has_descriptor(a->type)
            ? tuff_argument_memref((tuff_memref){
                  .host = (void *)array->data,
                  .scalar = a->session->entry->description.arguments[a->number].scalar,
                  .lanes = a->session->entry->description.arguments[a->number].lanes,
                  .rank = array->rank,
                  .sizes = array->sizes})
            : tuff_argument_host((void *)array->data, tuff_array_bytes(array));
}

static void pass_input(const argument *a, const char *text)
{
    tuff_session *session = a->session;
    tuff_entry_input *input = &session->inputs[a->number];
    if (looks_like_number(text)) {
        if (!tuff_is_scalar(filed_type(session, a->number, a->type)))
            refuse(a, "it needs a .npy file, not the number %s", text);
        uint64_t bits =
            a->type->kind == TUFF_TYPE_FLOAT ? read_float(a, text) : read_integer(a, text);
        session->arguments[a->number] = tuff_argument_int(
            session->entry->description.arguments[a->number].scalar, (int64_t)bits);
        return;
    }
    tuff_arena *arena = &session->ctx.arena;
    if (!tuff_input_read(&input->file, TUFF_RUN, text))
        tuff_stop(&session->module, TUFF_IO_ERROR);
    const char *problem = tuff_npy_read(arena, input->file.bytes, input->file.size, &input->array);
    if (problem)
        refuse(a, "cannot use '%s': %s", text, problem);
    problem = tuff_array_mismatch(arena, &input->array, filed_type(session, a->number, a->type),
                                  tuff_format(arena, "'%s'", text));
    if (problem)
        refuse(a, "%s", problem);
    pass_array(a);
}

/* The size along that axis of every input of the argument's rank; TUFF_DYNAMIC if there is none. */
static int64_t common_size(const argument *a, uint32_t axis)
{
    const tuff_session *session = a->session;
    int64_t size = TUFF_DYNAMIC;
    for (uint32_t i = 0; i < session->settings.inputs.count; i++) {
        const tuff_array *input = &session->inputs[i].array;
        if (session->arguments[i].kind != TUFF_ARGUMENT_MEMREF || input->rank != a->type->rank)
            continue;
        if (size != TUFF_DYNAMIC && size != input->sizes[axis])
            return TUFF_DYNAMIC;
        size = input->sizes[axis];
    }
    return size;
}

static void pass_zeros(const argument *a)
{
    tuff_entry_input *input = &a->session->inputs[a->number];
    tuff_array *array = &input->array;
    if (a->type->kind != TUFF_TYPE_MEMREF)
        refuse(a, "it needs an --input");
    *array = tuff_array_of(filed_type(a->session, a->number, a->type)->element);
    for (; array->rank < a->type->rank; array->rank++) {
        int64_t size = a->type->sizes[array->rank];
        array->sizes[array->rank] = size != TUFF_DYNAMIC ? size : common_size(a, array->rank);
        if (array->sizes[array->rank] == TUFF_DYNAMIC)
            refuse(a,
                   "the inputs do not settle the size of its dimension %u, so give it an "
                   "--input of the right shape too",
                   array->rank);
    }
    uint64_t size = tuff_array_bytes(array);
    input->file.bytes = size < TUFF_MAX_ALLOCATION ? calloc(size + 1, 1) : NULL;
    if (!input->file.bytes)
        refuse(a, "there is no memory for it");
    array->data = (const unsigned char *)input->file.bytes;
    pass_array(a);
}

/* The number of the first argument that an --output saves; fails if there are too few. */
static uint32_t first_saved_argument(tuff_session *session)
{
    const tuff_site *call = signature_of(session);
    uint32_t first = call->input_count;
    for (size_t found = call->output_count; found < session->settings.outputs.count;
         found += tuff_is_memref(call->inputs[first].type))
        if (first-- == 0)
            tuff_refuse_entry(session,
                              "'%s' has too few results and memref arguments for every --output",
                              session->entry->description.name);
    return first;
}

void tuff_read_inputs(tuff_session *session)
{
    const tuff_site *call = signature_of(session);
    const tuff_strings *inputs = &session->settings.inputs;
    const char *name = session->entry->description.name;
    session->results = TUFF_NEW(&session->ctx.arena, tuff_call_result *, call->output_count + 1);
    session->inputs = TUFF_NEW(&session->ctx.arena, tuff_entry_input, call->input_count + 1);
    session->arguments = TUFF_NEW(&session->ctx.arena, tuff_argument, call->input_count + 1);
    for (uint32_t i = 0; i < call->output_count; i++)
        if (!scalar_in(call->outputs[i].type))
            tuff_refuse_entry(session, "'func.func' op returns %s, which cannot be shown or saved",
                              text_of(session, call->outputs[i].type));
    uint32_t first_saved = first_saved_argument(session);
    if (inputs->count > call->input_count)
        tuff_refuse_entry(session, "'%s' takes %u arguments, but there are %zu of --input", name,
                          call->input_count, inputs->count);
    for (uint32_t i = 0; i < call->input_count; i++) {
        argument a = {session, i, call->inputs[i].type};
        if (!scalar_in(a.type))
            refuse(&a, "only numbers, vectors and memrefs of numbers can be given");
        if (i < inputs->count)
            pass_input(&a, inputs->items[i]);
        else if (i >= first_saved)
            pass_zeros(&a);
        else
            refuse(&a, "it needs an --input");
    }
}

static void require_transfer(tuff_session *session, tuff_status status)
{
    if (status != TUFF_OK)
        tuff_refuse_entry(session, "%s",
                          tuff_stream_error(tuff_instance_stream(session->instance)));
}

void tuff_move_inputs_to_device(tuff_session *session)
{
    for (uint32_t i = 0; i < signature_of(session)->input_count; i++) {
        tuff_entry_input *input = &session->inputs[i];
        uint64_t size = tuff_array_bytes(&input->array);
        tuff_failure failure;
        if (session->arguments[i].kind != TUFF_ARGUMENT_MEMREF)
            continue;
        if (tuff_buffer_create(session->device, size, &input->buffer, &failure) != TUFF_OK)
            tuff_refuse_entry(session, "%s", failure.message);
        require_transfer(session, tuff_stream_upload(tuff_instance_stream(session->instance),
                                                     input->buffer, 0, input->array.data, size));
        session->arguments[i].as.memref.buffer = input->buffer;
    }
}

/* The call. */

static void drop_results(tuff_session *session)
{
    for (uint32_t i = 0; session->results && i < signature_of(session)->output_count; i++) {
        tuff_result_destroy(session->results[i]);
        session->results[i] = NULL;
    }
}

void tuff_call_entry(tuff_session *session)
{
    const tuff_function *function = &session->entry->description;
    drop_results(session);
    tuff_require_ok(session, tuff_call(session->instance, function->name, session->arguments,
                                       function->argument_count, session->results,
                                       function->result_count, NULL));
}

void tuff_release_entry(tuff_session *session)
{
    drop_results(session);
    for (uint32_t i = 0; session->inputs && i < signature_of(session)->input_count; i++) {
        tuff_buffer_destroy(session->inputs[i].buffer);
        tuff_input_release(&session->inputs[i].file);
    }
}

/* Outputs. */

static void save(tuff_session *session, const tuff_array *array, const char *path)
{
    tuff_text file = {.arena = &session->module.scratch};
    tuff_npy_write(&file, array);
    tuff_save_file(session, path, &file);
}

tuff_array tuff_read_result(tuff_session *session, tuff_call_result *result, tuff_arena *arena)
{
    const tuff_type *type = result->value.type;
    tuff_argument value = tuff_result_value(result);
    tuff_array array = tuff_array_of(scalar_in(type));
    bool is_memref = value.kind == TUFF_ARGUMENT_MEMREF;
    for (; array.rank < (is_memref ? value.as.memref.rank : type->rank); array.rank++)
        array.sizes[array.rank] = (is_memref ? value.as.memref.sizes : type->sizes)[array.rank];
    void *elements = tuff_alloc_raw(arena, tuff_array_bytes(&array) + 1, 1);
    tuff_require_ok(session, tuff_result_read(result, elements, tuff_array_bytes(&array), NULL));
    array.data = elements;
    return array;
}

static bool is_complex_result(const tuff_session *session, uint32_t i)
{
    return tuff_is_complex_value(session->entry->entry, signature_of(session)->input_count + i);
}

static void save_result(tuff_session *session, uint32_t i, const char *path)
{
    tuff_arena_mark mark = tuff_arena_save(&session->module.scratch);
    tuff_array array = tuff_read_result(session, session->results[i], &session->module.scratch);
    if (is_complex_result(session, i))
        array.kind = 'c';
    save(session, &array, path);
    tuff_arena_restore(&session->module.scratch, mark);
}

static void save_argument(tuff_session *session, const tuff_entry_input *input, const char *path)
{
    tuff_stream *stream = tuff_instance_stream(session->instance);
    if (input->buffer) {
        require_transfer(session,
                         tuff_stream_download(stream, (void *)input->array.data, input->buffer, 0,
                                              tuff_array_bytes(&input->array)));
        require_transfer(session, tuff_stream_synchronize(stream));
    }
    save(session, &input->array, path);
}

typedef struct shown_result {
    tuff_call_result *result;
    tuff_element_style style;
} shown_result;

static void print_result(void *data)
{
    const shown_result *shown = data;
    tuff_call_result *result = shown->result;
    tuff_here here = {&result->instance->machine.host_thread, &(tuff_site){"printing a result"}};
    if (result->allocation) {
        tuff_print_memref(here, result->value, shown->style);
        return;
    }
    tuff_text text = {.arena = tuff_temporaries(here.thread)};
    if (shown->style == TUFF_AS_COMPLEX)
        tuff_append_complex(&text, result->value.bits, tuff_element_bytes(result->value.type));
    else
        tuff_append_value(&text, result->value);
    tuff_append(&text, "\n");
    tuff_write_text(here.thread, here.site, &text);
}

void tuff_write_outputs(tuff_session *session)
{
    const tuff_site *call = signature_of(session);
    const tuff_strings *outputs = &session->settings.outputs;
    size_t saved = 0;
    for (uint32_t i = 0; i < call->output_count; i++) {
        shown_result shown = {session->results[i],
                              is_complex_result(session, i) ? TUFF_AS_COMPLEX : TUFF_AS_NUMBERS};
        if (saved < outputs->count)
            save_result(session, i, outputs->items[saved++]);
        else
            tuff_require_ok(session,
                            tuff_instance_try(session->instance, print_result, &shown, NULL));
    }
    for (uint32_t i = first_saved_argument(session); i < call->input_count; i++)
        if (tuff_is_memref(call->inputs[i].type))
            save_argument(session, &session->inputs[i], outputs->items[saved++]);
}
