/* Turns operands into descriptors and constants, and tests what the kernel assumes of them. */
#include "runtime/launch.h"

#include <inttypes.h>

static const VkPhysicalDeviceLimits *limits_of(const tuff_launch *launch)
{
    return &launch->stream->object.device->abilities.properties.limits;
}

static tuff_status refuse_range(const tuff_launch *launch, const tuff_launch_operand *operand,
                                int64_t bytes, const char *limit_name, uint32_t limit)
{
    return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                       "it spans %" PRId64 " bytes, which is above the device's %s of %" PRIu32,
                       bytes, limit_name, limit);
}

static tuff_status refuse_address(const tuff_launch *launch, const tuff_launch_operand *operand,
                                  int64_t multiple)
{
    return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                       "it must start at a multiple of %" PRId64 " bytes", multiple);
}

/* Gives the kernel those bytes of the operand's VkBuffer. */
static void bind(const tuff_launch *launch, tuff_launch_operand *operand, uint64_t start,
                 uint64_t bytes)
{
    operand->bound = (VkDescriptorBufferInfo){operand->view.buffer->handle, start, bytes};
    if (!operand->parameter->has_address) {
        tuff_launch_descriptor(launch, operand)->buffer = operand->bound;
        return;
    }
    const tuff_device *device = launch->stream->object.device;
    const VkBufferDeviceAddressInfo info = {TUFF_VK(BUFFER_DEVICE_ADDRESS_INFO),
                                            .buffer = operand->bound.buffer};
    uint64_t address = device->vk.GetBufferDeviceAddress(device->handle, &info) + start;
    launch->constants[operand->parameter->address_word] = (uint32_t)address;
    launch->constants[operand->parameter->address_word + 1] = (uint32_t)(address >> 32);
}

/* A block's length is its descriptor's, so the descriptor covers it exactly. */
static tuff_status bind_block(const tuff_launch *launch, tuff_launch_operand *operand)
{
    const tuff_view *view = &operand->view;
    const VkPhysicalDeviceLimits *limits = limits_of(launch);
    bool is_uniform = operand->parameter->kind == TUFF_PARAMETER_UNIFORM_BLOCK;
    uint64_t alignment = is_uniform ? limits->minUniformBufferOffsetAlignment
                                    : limits->minStorageBufferOffsetAlignment;
    uint32_t limit = is_uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    uint64_t start = view->buffer->offset + (uint64_t)(view->base + view->begin);
    uint64_t bytes = (uint64_t)tuff_max(view->end - view->begin, 1);
    if (start % alignment != 0)
        return refuse_address(launch, operand, (int64_t)alignment);
    if (operand->parameter->block_bytes > bytes || operand->parameter->block_stride == 0)
        bytes = tuff_round_up(bytes, 4);
    if (bytes > limit)
        return refuse_range(launch, operand, (int64_t)bytes,
                            is_uniform ? "maxUniformBufferRange" : "maxStorageBufferRange", limit);
    bind(launch, operand, start, bytes);
    return TUFF_OK;
}

static bool has_dynamic_offset(const tuff_parameter *parameter)
{
    return parameter->offset == TUFF_DYNAMIC || parameter->array_size > 0;
}

/* Moves the base by whole elements, leaving the elements where they are. */
static void move_base(tuff_launch_operand *operand, int64_t elements)
{
    tuff_view *view = &operand->view;
    int64_t bytes = elements * view->element_bytes;
    view->base += bytes;
    view->begin -= bytes;
    view->end -= bytes;
    view->offset -= elements;
    operand->shift += elements;
}

/* The bytes that the kernel can reach from the bound address. */
static int64_t reach_of(const tuff_launch *launch, const tuff_launch_operand *operand)
{
    int64_t range =
        operand->parameter->has_address ? INT64_MAX : limits_of(launch)->maxStorageBufferRange;
    return range & -TUFF_BUFFER_PADDING;
}

/* Gives the view the offset that the kernel needs: its static one, or one within its reach. */
static tuff_status settle_base(const tuff_launch *launch, tuff_launch_operand *operand)
{
    tuff_view *view = &operand->view;
    if (view->begin == view->end)
        return TUFF_OK;
    if (has_dynamic_offset(operand->parameter)) {
        int64_t reach = reach_of(launch, operand) - TUFF_HEAP_ALIGNMENT;
        int64_t step = operand->parameter->keeps_offset ? TUFF_SHIFT_MULTIPLE : 1;
        if (view->begin < 0 || view->end > tuff_min(reach, INT32_MAX))
            move_base(operand, view->begin / view->element_bytes & -step);
        return TUFF_OK;
    }
    int64_t wanted = operand->parameter->offset;
    if (wanted >= 0 && wanted <= view->offset + view->base / view->element_bytes) {
        move_base(operand, view->offset - wanted);
        if (view->begin >= 0)
            return TUFF_OK;
    }
    return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                       "its elements cannot be reached with the kernel's static offset of %" PRId64,
                       wanted);
}

/* The descriptor runs from the base to the end of the buffer, which is as far as the kernel could
 * reach on a CPU by reinterpreting the memref. */
static tuff_status bind_memref(const tuff_launch *launch, tuff_launch_operand *operand)
{
    const tuff_parameter *parameter = operand->parameter;
    tuff_view *view = &operand->view;
    const VkPhysicalDeviceLimits *limits = limits_of(launch);
    int64_t rest = (int64_t)view->buffer->size - view->base;
    if (parameter->needs_whole_buffer && rest > reach_of(launch, operand) - TUFF_HEAP_ALIGNMENT)
        return TUFF_REFUSE(launch, operand, TUFF_UNSUPPORTED,
                           "the kernel reinterprets it, and its buffer of %" PRId64
                           " bytes is above the device's maxStorageBufferRange of %" PRIu32,
                           rest, limits->maxStorageBufferRange);
    tuff_status status = settle_base(launch, operand);
    if (status != TUFF_OK)
        return status;
    int64_t assumed = tuff_min(tuff_max(parameter->required.alignment, parameter->fast.alignment),
                               TUFF_HEAP_ALIGNMENT);
    int64_t alignment = tuff_max(
        tuff_max((int64_t)limits->minStorageBufferOffsetAlignment, TUFF_BUFFER_PADDING), assumed);
    int64_t base = (int64_t)view->buffer->offset + view->base;
    operand->distance = base & (alignment - 1);
    int64_t start = base - operand->distance, reach = reach_of(launch, operand);
    if (operand->distance + view->end > reach)
        return refuse_range(launch, operand, operand->distance + view->end, "maxStorageBufferRange",
                            limits->maxStorageBufferRange);
    int64_t bytes =
        tuff_min((int64_t)(view->buffer->offset + view->buffer->padded_size) - start, reach);
    bind(launch, operand, (uint64_t)start, (uint64_t)bytes);

    uint32_t place = operand->route->specialization;
    bool is_specialized = place != TUFF_ABSENT && parameter->array_size == 0;
    int64_t unit = is_specialized                  ? tuff_scalar_bytes(parameter->scalar)
                   : has_dynamic_offset(parameter) ? view->element_bytes
                                                   : alignment;
    if (operand->distance != 0 && operand->distance % unit != 0)
        return refuse_address(launch, operand, unit);
    if (is_specialized) {
        launch->specializations[place] = (uint32_t)operand->distance;
        return TUFF_OK;
    }
    if (operand->distance != 0) {
        move_base(operand, -operand->distance / unit);
        operand->distance = 0;
    }
    if (place != TUFF_ABSENT)
        launch->specializations[place] |= view->offset != parameter->offset;
    return TUFF_OK;
}

static tuff_status put_shape(const tuff_launch *launch, const tuff_launch_operand *operand)
{
    const tuff_parameter *parameter = operand->parameter;
    const tuff_view *view = &operand->view;
    uint32_t word = parameter->first_word, nowhere = TUFF_ABSENT;
    if (word != TUFF_ABSENT && operand->element != TUFF_ABSENT)
        word += operand->element *
                (tuff_parameter_words(parameter, launch->kernel->signature.index_bits) /
                 parameter->array_size);
    tuff_status status = TUFF_OK;
    int64_t shift = parameter->keeps_offset ? operand->shift : 0;
    if (has_dynamic_offset(parameter))
        status = tuff_launch_put_index(launch, operand, "the offset", view->offset + shift, &word);
    for (uint32_t i = 0; i < view->rank && status == TUFF_OK; i++)
        if (parameter->sizes[i] == TUFF_DYNAMIC)
            status =
                tuff_launch_put_limited_index(launch, operand, "the size", view->sizes[i], &word);
    for (uint32_t i = 0; i < view->rank && status == TUFF_OK; i++)
        if (parameter->strides[i] == TUFF_DYNAMIC)
            status = tuff_launch_put_index(launch, operand, "the stride", view->strides[i], &word);
    if (status == TUFF_OK && parameter->keeps_offset)
        status = tuff_launch_put_index(launch, operand, "the offset", shift, &word);
    if (status == TUFF_OK && operand->route->access && view->end > INT32_MAX)
        status = tuff_launch_put_index(launch, operand, "the last element's place",
                                       (operand->distance + view->end) / view->element_bytes - 1,
                                       &nowhere);
    return status;
}

static tuff_status bind_operand(const tuff_launch *launch, tuff_launch_operand *operand)
{
    bool is_used = operand->route->access;
    if (operand->parameter->kind == TUFF_PARAMETER_MEMREF) {
        tuff_status status = is_used ? bind_memref(launch, operand) : TUFF_OK;
        return status == TUFF_OK ? put_shape(launch, operand) : status;
    }
    if (!is_used)
        return TUFF_OK;
    if (operand->is_memory)
        return bind_block(launch, operand);
    if (operand->sampler && !operand->sampler_handle)
        operand->sampler_handle = operand->sampler->handle;
    tuff_launch_descriptor(launch, operand)->image = (VkDescriptorImageInfo){
        operand->sampler_handle, operand->image ? operand->image->view : VK_NULL_HANDLE,
        VK_IMAGE_LAYOUT_GENERAL};
    return TUFF_OK;
}

static bool is_aligned(const tuff_launch_operand *operand, uint32_t alignment)
{
    const tuff_view *view = &operand->view;
    if (alignment == 0)
        return true;
    int64_t first = operand->distance + view->offset * view->element_bytes;
    uint64_t bits = view->begin == view->end ? 0 : (uint64_t)first;
    /* Even a stride that no subscript steps over counts, since the kernel may compute with it. */
    for (uint32_t i = 0; i + 1 < view->rank; i++)
        bits |= (uint64_t)(view->strides[i] * view->element_bytes);
    return (bits & (alignment - 1)) == 0;
}

static bool is_bound_memory(const tuff_launch_operand *operand)
{
    return operand->is_memory && operand->route->access;
}

/* The next operand, from `other` on, whose span overlaps this one's while either is written. */
static const tuff_launch_operand *find_neighbour(const tuff_launch *launch,
                                                 const tuff_launch_operand *operand,
                                                 const tuff_launch_operand *other)
{
    for (; other < launch->operands + launch->operand_count; other++)
        if (other != operand && is_bound_memory(other) &&
            (tuff_launch_writes(operand) || tuff_launch_writes(other)) &&
            tuff_views_may_overlap(&operand->view, &other->view))
            return other;
    return NULL;
}

/* Spans that overlap are not enough to refuse: two halves of a matrix share no element. */
static tuff_status require_distinct(const tuff_launch *launch, const tuff_launch_operand *operand)
{
    const tuff_launch_operand *other = find_neighbour(launch, operand, launch->operands);
    for (; other; other = find_neighbour(launch, operand, other + 1)) {
        bool overlap;
        if (tuff_views_overlap(&operand->view, &other->view,
                               &launch->stream->object.device->allocator, &overlap) != TUFF_OK)
            return TUFF_FAIL_NO_MEMORY(&launch->stream->failure);
        if (overlap)
            return TUFF_REFUSE(
                launch, operand, TUFF_INVALID,
                "it overlaps argument %td, but the kernel declares it distinct (llvm.noalias)",
                other->parameter - launch->kernel->signature.parameters);
    }
    return TUFF_OK;
}

static tuff_status check_assumptions(const tuff_launch *launch, const tuff_launch_operand *operand,
                                     bool *is_fast)
{
    const tuff_assumptions *required = &operand->parameter->required,
                           *fast = &operand->parameter->fast;
    if (!is_aligned(operand, required->alignment))
        return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                           "the kernel needs its first element and its rows aligned to %" PRIu32
                           " bytes",
                           required->alignment);
    *is_fast = *is_fast && is_aligned(operand, fast->alignment) &&
               !(fast->distinct && find_neighbour(launch, operand, launch->operands));
    return required->distinct ? require_distinct(launch, operand) : TUFF_OK;
}

tuff_status tuff_launch_bind(tuff_launch *launch)
{
    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < launch->operand_count && status == TUFF_OK; i++)
        status = bind_operand(launch, &launch->operands[i]);
    bool is_fast = true;
    for (uint32_t i = 0; i < launch->operand_count && status == TUFF_OK; i++)
        if (is_bound_memory(&launch->operands[i]))
            status = check_assumptions(launch, &launch->operands[i], &is_fast);
    if (launch->kernel->fast_specialization != TUFF_ABSENT)
        launch->specializations[launch->kernel->fast_specialization] = is_fast;
    return status;
}
