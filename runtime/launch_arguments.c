/* Checks each argument against its parameter. Scalars go straight to the constants; all else
 * becomes an operand. */
#include "runtime/launch.h"
#include "support/writer.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_ADDRESS (UINT64_C(1) << 60)

void tuff_launch_explain(const tuff_launch *launch, const tuff_launch_operand *operand,
                         const char *format, ...)
{
    tuff_failure *failure = &launch->stream->failure;
    const tuff_signature *signature = &launch->kernel->signature;
    tuff_writer writer = tuff_writer_over(failure->message, sizeof failure->message);
    tuff_writer_add(&writer, "kernel '%s', argument %td", signature->name,
                    operand->parameter - signature->parameters);
    if (operand->element != TUFF_ABSENT)
        tuff_writer_add(&writer, ", element %" PRIu32, operand->element);
    tuff_writer_add(&writer, ": ");
    va_list arguments;
    va_start(arguments, format);
    tuff_writer_add_list(&writer, format, arguments);
    va_end(arguments);
}

static const char *scalar_name(tuff_scalar scalar)
{
    return (unsigned)scalar < TUFF_SCALAR_COUNT ? tuff_scalar_name(scalar) : "an unknown type";
}

static tuff_status refuse_kind(const tuff_launch *launch, const tuff_launch_operand *operand,
                               const char *expected, const tuff_argument *given)
{
    static const char *const kinds[] = {"a scalar", "a memref", "untyped memory",
                                        "an image or a sampler", "an array"};
    const char *kind = (size_t)given->kind < TUFF_COUNT(kinds) ? kinds[given->kind]
                                                               : "an unknown kind of argument";
    return TUFF_REFUSE(launch, operand, TUFF_INVALID, "expected %s, but got %s", expected,
                       given->kind == TUFF_ARGUMENT_SCALAR ? scalar_name(given->as.scalar.type)
                                                           : kind);
}

static void put_words(const tuff_launch *launch, uint64_t bits, uint32_t count, uint32_t *word)
{
    for (uint32_t i = 0; i < count && *word != TUFF_ABSENT; i++)
        launch->constants[(*word)++] = (uint32_t)(bits >> 32 * i);
}

tuff_status tuff_launch_put_index(const tuff_launch *launch, const tuff_launch_operand *operand,
                                  const char *what, int64_t value, uint32_t *word)
{
    uint32_t bits = launch->kernel->signature.index_bits;
    if (tuff_sign_extend((uint64_t)value, bits) != value)
        return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                           "%s %" PRId64
                           " does not fit a 32-bit index; compile the kernel with +index64",
                           what, value);
    put_words(launch, (uint64_t)value, bits / 32, word);
    return TUFF_OK;
}

tuff_status tuff_launch_put_limited_index(const tuff_launch *launch,
                                          const tuff_launch_operand *operand, const char *what,
                                          int64_t value, uint32_t *word)
{
    const tuff_parameter *p = operand->parameter;
    if (p->is_limited && (value < p->least || value > p->most))
        return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                           "%s is %" PRId64 ", but the kernel's 32-bit indices are exact only for "
                           "%" PRId64 " to %" PRId64 "; compile it with +index64",
                           what, value, p->least, p->most);
    return tuff_launch_put_index(launch, operand, what, value, word);
}

static tuff_status put_scalar(const tuff_launch *launch, const tuff_launch_operand *operand,
                              uint64_t bits, uint32_t *word)
{
    tuff_scalar type = operand->parameter->scalar;
    if (type == TUFF_INDEX)
        return tuff_launch_put_limited_index(launch, operand, "the value", (int64_t)bits, word);
    unsigned width = type == TUFF_I1 ? 1 : 8 * tuff_scalar_bytes(type);
    put_words(launch, tuff_truncate(bits, width), (width + 31) / 32, word);
    return TUFF_OK;
}

static tuff_status read_lanes(const tuff_launch *launch, const tuff_launch_operand *operand,
                              const tuff_bytes *given)
{
    const tuff_parameter *parameter = operand->parameter;
    uint64_t lane_bytes = tuff_scalar_bytes(parameter->scalar),
             needed = parameter->lanes * lane_bytes;
    /* A C struct that mirrors another compiler's push constants may end in padding. */
    uint64_t most = launch->kernel->is_foreign ? tuff_round_up(needed, 16) : needed;
    if (given->buffer || !given->host || given->size < needed || given->size > most)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "expected %" PRIu64 " bytes of host memory", needed);
    const char *lanes = (const char *)given->host + given->byte_offset;
    tuff_status status = tuff_stream_await_host_memory(launch->stream, lanes, needed);
    uint32_t word = parameter->first_word;
    for (uint32_t i = 0; i < parameter->lanes && status == TUFF_OK; i++) {
        uint64_t bits = 0; /* a little-endian host is assumed */
        memcpy(&bits, lanes + i * lane_bytes, lane_bytes);
        status = put_scalar(launch, operand, bits, &word);
    }
    return status;
}

static tuff_status read_scalar(const tuff_launch *launch, const tuff_launch_operand *operand,
                               const tuff_argument *given)
{
    const tuff_parameter *parameter = operand->parameter;
    if (given->kind == TUFF_ARGUMENT_BYTES)
        return read_lanes(launch, operand, &given->as.bytes);
    if (parameter->lanes > 1 || launch->kernel->is_foreign)
        return refuse_kind(launch, operand,
                           launch->kernel->is_foreign ? "push constants, as host bytes"
                                                      : "a vector, as host bytes",
                           given);
    /* The compiler may have chosen to pass an index in two words. */
    if (given->kind != TUFF_ARGUMENT_SCALAR ||
        (given->as.scalar.type != parameter->scalar &&
         (given->as.scalar.type != TUFF_INDEX || parameter->scalar != TUFF_I64)))
        return refuse_kind(launch, operand, scalar_name(parameter->scalar), given);
    uint32_t word = parameter->first_word;
    return put_scalar(launch, operand, given->as.scalar.bits, &word);
}

/* One axis of the workgroup, or its dynamic memory. */
static tuff_status read_size(tuff_launch *launch, const tuff_launch_operand *operand,
                             const tuff_argument *given)
{
    if (given->kind != TUFF_ARGUMENT_SCALAR || (unsigned)given->as.scalar.type > TUFF_INDEX)
        return refuse_kind(launch, operand, "an integer", given);
    int64_t size =
        tuff_sign_extend(given->as.scalar.bits, 8 * tuff_scalar_bytes(given->as.scalar.type));
    if (size < 0 || size > INT32_MAX)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "%" PRId64 " cannot be the size of a workgroup or of its memory", size);
    if (operand->parameter->kind == TUFF_PARAMETER_WORKGROUP_SIZE) {
        const tuff_signature *signature = &launch->kernel->signature;
        uint32_t axis = operand->parameter->axis, limit = signature->grid_limit[axis];
        int64_t most = (int64_t)(limit ? limit : INT32_MAX) * TUFF_NOMINAL_THREADS;
        if (signature->index_bits == 32 && size * launch->grid[axis] > most)
            return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                               "the kernel's 32-bit indices are exact only for %" PRId64
                               " threads along %c; compile it with +index64",
                               most, "xyz"[axis]);
        launch->workgroup_threads *= (uint64_t)size;
    }
    launch->is_empty |= operand->parameter->kind == TUFF_PARAMETER_WORKGROUP_SIZE && size == 0;
    if (operand->route->specialization != TUFF_ABSENT)
        launch->specializations[operand->route->specialization] = (uint32_t)size;
    return TUFF_OK;
}

static tuff_status refuse_size(const tuff_launch *launch, const tuff_launch_operand *operand)
{
    return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                       "its sizes, strides or offset are negative or beyond any memory");
}

/* Puts a measured view in its memory, and checks that it lies inside. */
static tuff_status place_view(const tuff_launch *launch, tuff_launch_operand *operand,
                              tuff_buffer *buffer, void *host, uint64_t byte_offset)
{
    tuff_view *view = &operand->view;
    bool is_empty = view->begin == view->end;
    if (byte_offset > LARGEST_ADDRESS)
        return refuse_size(launch, operand);
    view->buffer = buffer;
    view->base = is_empty ? 0 : (int64_t)(byte_offset + (buffer ? 0 : (uintptr_t)host));
    operand->is_host = !buffer;
    if (!buffer)
        return host || is_empty ? TUFF_OK
                                : TUFF_REFUSE(launch, operand, TUFF_INVALID, "its memory is NULL");
    VkBufferUsageFlags usage = operand->parameter->kind == TUFF_PARAMETER_UNIFORM_BLOCK
                                   ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                               : operand->parameter->has_address
                                   ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
                                   : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    const char *objection = tuff_buffer_objection(buffer, launch->stream->object.device, usage);
    if (objection)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID, "%s", objection);
    if (view->base + view->begin < 0 || view->base + view->end > (int64_t)buffer->size)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "it covers bytes %" PRId64 " to %" PRId64 " of a buffer of %" PRIu64,
                           view->base + view->begin, view->base + view->end, buffer->size);
    return TUFF_OK;
}

static tuff_status read_view(const tuff_launch *launch, tuff_launch_operand *operand,
                             const tuff_memref *memref)
{
    tuff_view *view = &operand->view;
    if (memref->rank > TUFF_MAX_RANK || (memref->rank > 0 && !memref->sizes) ||
        (unsigned)memref->scalar >= TUFF_SCALAR_COUNT)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "its rank, sizes or element type is not valid");
    view->element_bytes = tuff_scalar_bytes(memref->scalar) * tuff_max(memref->lanes, 1);
    view->offset = memref->offset;
    view->rank = memref->rank;
    for (uint32_t i = 0; i < view->rank; i++) {
        if (memref->sizes[i] < 0)
            return refuse_size(launch, operand);
        view->sizes[i] = memref->sizes[i];
        view->strides[i] = memref->strides ? memref->strides[i] : 0;
    }
    if ((!memref->strides && !tuff_view_make_dense(view)) || !tuff_view_measure(view))
        return refuse_size(launch, operand);
    operand->discard = memref->discard;
    return place_view(launch, operand, memref->buffer, memref->host, memref->byte_offset);
}

/* Reads untyped memory as a dense view of these sizes, of which the first may be dynamic. */
static tuff_status read_bytes(const tuff_launch *launch, tuff_launch_operand *operand,
                              const tuff_bytes *given, const tuff_parameter *shape)
{
    if (!given->buffer && !given->host && given->size > 0)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID, "its memory is NULL");
    int64_t sizes[TUFF_MAX_RANK];
    uint64_t row_bytes = (uint64_t)tuff_scalar_bytes(shape->scalar) * shape->lanes;
    for (uint32_t i = 0; i < shape->rank; i++) {
        sizes[i] = shape->sizes[i];
        if (sizes[i] != TUFF_DYNAMIC)
            row_bytes *= (uint64_t)sizes[i];
        else if (i > 0)
            return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                               "its size %" PRIu32 " is dynamic, so it must be given as a memref",
                               i);
    }
    bool has_rows = shape->rank > 0 && sizes[0] == TUFF_DYNAMIC && row_bytes > 0;
    if (has_rows ? given->size % row_bytes != 0 : given->size != row_bytes)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "expected %s%" PRIu64 " bytes, but got %" PRIu64,
                           has_rows ? "a multiple of " : "", row_bytes, given->size);
    if (shape->rank > 0 && sizes[0] == TUFF_DYNAMIC)
        sizes[0] = has_rows ? (int64_t)(given->size / row_bytes) : 0;
    const tuff_memref memref = {given->buffer, given->host, given->byte_offset, shape->scalar,
                                shape->lanes,  shape->rank, .sizes = sizes};
    return read_view(launch, operand, &memref);
}

static tuff_status check_shape(const tuff_launch *launch, const tuff_launch_operand *operand)
{
    const tuff_parameter *parameter = operand->parameter;
    const tuff_view *view = &operand->view;
    if (view->rank != parameter->rank)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "expected a memref of rank %" PRIu32 ", but got rank %" PRIu32,
                           parameter->rank, view->rank);
    for (uint32_t i = 0; i < view->rank; i++)
        if (parameter->sizes[i] != TUFF_DYNAMIC && parameter->sizes[i] != view->sizes[i])
            return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                               "expected size %" PRId64 " in dimension %" PRIu32
                               ", but got %" PRId64,
                               parameter->sizes[i], i, view->sizes[i]);
    for (uint32_t i = 0; i < view->rank; i++) {
        bool is_stepped = view->sizes[i] > 1 && view->begin != view->end;
        if (is_stepped && parameter->strides[i] != TUFF_DYNAMIC &&
            parameter->strides[i] != view->strides[i])
            return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                               "expected stride %" PRId64 " in dimension %" PRIu32
                               ", but got %" PRId64,
                               parameter->strides[i], i, view->strides[i]);
    }
    return TUFF_OK;
}

static tuff_status read_memref(const tuff_launch *launch, tuff_launch_operand *operand,
                               const tuff_argument *given)
{
    const tuff_parameter *parameter = operand->parameter;
    const tuff_memref *memref = &given->as.memref;
    tuff_status status;
    if (given->kind == TUFF_ARGUMENT_BYTES)
        status = read_bytes(launch, operand, &given->as.bytes, parameter);
    else if (given->kind != TUFF_ARGUMENT_MEMREF)
        status = refuse_kind(launch, operand, "a memref", given);
    else if (memref->scalar != parameter->scalar)
        status = TUFF_REFUSE(launch, operand, TUFF_INVALID, "expected elements of %s, but got %s",
                             scalar_name(parameter->scalar), scalar_name(memref->scalar));
    else if (tuff_max(memref->lanes, 1) != parameter->lanes)
        status = TUFF_REFUSE(launch, operand, TUFF_INVALID,
                             "expected elements of %" PRIu32 " lanes, but got %" PRId64,
                             parameter->lanes, tuff_max(memref->lanes, 1));
    else
        status = read_view(launch, operand, memref);
    return status == TUFF_OK ? check_shape(launch, operand) : status;
}

static tuff_status read_block(const tuff_launch *launch, tuff_launch_operand *operand,
                              const tuff_argument *given)
{
    static const int64_t any_size = TUFF_DYNAMIC;
    static const tuff_parameter plain_bytes = {
        .scalar = TUFF_I8, .lanes = 1, .rank = 1, .sizes = &any_size};
    tuff_status status = given->kind == TUFF_ARGUMENT_BYTES
                             ? read_bytes(launch, operand, &given->as.bytes, &plain_bytes)
                         : given->kind == TUFF_ARGUMENT_MEMREF
                             ? read_view(launch, operand, &given->as.memref)
                             : refuse_kind(launch, operand, "a buffer or host memory", given);
    if (status != TUFF_OK)
        return status;
    int64_t bytes = operand->view.end - operand->view.begin;
    if (tuff_round_up((uint64_t)bytes, 4) < operand->parameter->block_bytes)
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "expected at least %" PRIu32 " bytes, but got %" PRId64,
                           operand->parameter->block_bytes, bytes);
    return TUFF_OK;
}

/* NULL, or why the kernel cannot use the image as its code declares it. */
static tuff_status read_image(const tuff_launch *launch, tuff_launch_operand *operand,
                              const tuff_argument *given)
{
    tuff_parameter_kind kind = operand->parameter->kind;
    bool has_image = kind != TUFF_PARAMETER_SAMPLER,
         has_sampler = !has_image || kind == TUFF_PARAMETER_COMBINED_IMAGE;
    const char *expected = !has_image    ? "a sampler"
                           : has_sampler ? "an image with a sampler"
                                         : "an image";
    if (given->kind != TUFF_ARGUMENT_IMAGE)
        return refuse_kind(launch, operand, expected, given);
    tuff_image *image = operand->image = has_image ? given->as.image.image : NULL;
    tuff_sampler *sampler = operand->sampler = has_sampler ? given->as.image.sampler : NULL;
    const tuff_device *device = launch->stream->object.device;
    if ((has_image && (!image || image->object.device != device)) ||
        (has_sampler && (!sampler || sampler->object.device != device)))
        return TUFF_REFUSE(launch, operand, TUFF_INVALID, "expected %s of the stream's device",
                           expected);
    return TUFF_OK;
}

/* The next operand, which counts only if the launch's operand_count is then raised. */
static tuff_launch_operand *next_operand(const tuff_launch *launch, uint32_t index,
                                         uint32_t element)
{
    tuff_launch_operand *operand = &launch->operands[launch->operand_count];
    memset(operand, 0, offsetof(tuff_launch_operand, view.sizes));
    operand->parameter = &launch->kernel->signature.parameters[index];
    operand->route = &launch->kernel->routes[index];
    operand->element = element;
    return operand;
}

static tuff_status read_one(tuff_launch *launch, tuff_launch_operand *operand,
                            const tuff_argument *given)
{
    switch (operand->parameter->kind) {
    case TUFF_PARAMETER_SCALAR:
        return read_scalar(launch, operand, given);
    case TUFF_PARAMETER_WORKGROUP_SIZE:
    case TUFF_PARAMETER_SHARED_BYTES:
        return read_size(launch, operand, given);
    case TUFF_PARAMETER_MEMREF:
    case TUFF_PARAMETER_STORAGE_BLOCK:
    case TUFF_PARAMETER_UNIFORM_BLOCK:
        launch->operand_count++;
        operand->is_memory = true;
        return operand->parameter->kind == TUFF_PARAMETER_MEMREF
                   ? read_memref(launch, operand, given)
                   : read_block(launch, operand, given);
    default:
        launch->operand_count++;
        return read_image(launch, operand, given);
    }
}

static tuff_status read_argument(tuff_launch *launch, uint32_t index, const tuff_argument *given)
{
    const tuff_parameter *parameter = &launch->kernel->signature.parameters[index];
    bool is_number = parameter->kind == TUFF_PARAMETER_SCALAR ||
                     parameter->kind == TUFF_PARAMETER_WORKGROUP_SIZE ||
                     parameter->kind == TUFF_PARAMETER_SHARED_BYTES;
    if (launch->binding && !is_number)
        return TUFF_OK;
    tuff_launch_operand *whole = next_operand(launch, index, TUFF_ABSENT);
    uint32_t size = whole->parameter->array_size;
    if (size == 0)
        return read_one(launch, whole, given);
    if (given->kind != TUFF_ARGUMENT_ARRAY)
        return refuse_kind(launch, whole, "an array", given);
    size_t count = given->as.array.elements ? given->as.array.count : 0;
    if (count != size)
        return TUFF_REFUSE(launch, whole, TUFF_INVALID,
                           "expected an array of %" PRIu32 ", but got %zu", size, count);
    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < size && status == TUFF_OK; i++)
        status = read_one(launch, next_operand(launch, index, i), &given->as.array.elements[i]);
    return status;
}

static bool takes_workgroup_size(const tuff_signature *signature)
{
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (signature->parameters[i].kind == TUFF_PARAMETER_WORKGROUP_SIZE)
            return true;
    return false;
}

tuff_status tuff_launch_read_arguments(tuff_launch *launch, const tuff_argument *arguments,
                                       size_t count)
{
    const tuff_signature *signature = &launch->kernel->signature;
    if (!arguments)
        count = 0;
    if (count != signature->parameter_count)
        return TUFF_FAIL(&launch->stream->failure, TUFF_INVALID,
                         "kernel '%s' takes %" PRIu32 " arguments, but got %zu%s", signature->name,
                         signature->parameter_count, count,
                         takes_workgroup_size(signature)
                             ? "; it was compiled with no fixed workgroup size, so that is among "
                               "its last arguments"
                             : "");
    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < count && status == TUFF_OK; i++)
        status = read_argument(launch, i, &arguments[i]);
    return status == TUFF_OK ? tuff_launch_check_images(launch) : status;
}
