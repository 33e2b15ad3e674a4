/* vulkanLaunch: reads the arguments, binds them, and records a dispatch for each piece of the grid.
 */
#include "runtime/binding.h"

#include <inttypes.h>
#include <string.h>

/* A launch of this many threads is worth sending to an idle device at once. */
enum { LARGE_LAUNCH = 1 << 20 };

_Static_assert(sizeof(VkDescriptorBufferInfo) == sizeof(VkDescriptorImageInfo),
               "an array of tuff_descriptor_info serves as an array of either");

static void *carve(char **scratch, size_t count, size_t size)
{
    *scratch += count * size;
    return *scratch - count * size;
}

tuff_status tuff_launch_take_scratch(tuff_launch *launch, tuff_rt_list *memory)
{
    const tuff_kernel *kernel = launch->kernel;
    tuff_stream *stream = launch->stream;
    size_t words = (size_t)kernel->signature.constant_words + kernel->specialization_count;
    size_t bytes = kernel->operand_count * (sizeof *launch->operands + sizeof *launch->hosts) +
                   kernel->descriptor_count * sizeof *launch->descriptors +
                   kernel->slot_count * sizeof *launch->writes + words * sizeof(uint32_t);
    if (!tuff_rt_reserve(&stream->object.device->allocator, memory, bytes + 1, 1))
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    char *scratch = memory->items;
    launch->operands = carve(&scratch, kernel->operand_count, sizeof *launch->operands);
    launch->descriptors = carve(&scratch, kernel->descriptor_count, sizeof *launch->descriptors);
    launch->writes = carve(&scratch, kernel->slot_count, sizeof *launch->writes);
    launch->hosts = carve(&scratch, kernel->operand_count, sizeof *launch->hosts);
    launch->constants = memset(scratch, 0, words * sizeof(uint32_t));
    launch->specializations = launch->constants + kernel->signature.constant_words;
    return TUFF_OK;
}

tuff_status tuff_launch_read_grid(tuff_launch *launch, const int64_t grid[3])
{
    const tuff_signature *signature = &launch->kernel->signature;
    const uint32_t *limits =
        launch->stream->object.device->abilities.target.maxComputeWorkGroupCount;
    tuff_failure *failure = &launch->stream->failure;
    int64_t largest = signature->index_bits == 32 ? INT32_MAX : UINT32_MAX;
    for (int axis = 0; axis < 3; axis++) {
        if (grid[axis] < 0 || grid[axis] > largest)
            return TUFF_FAIL(failure, TUFF_INVALID,
                             "kernel '%s': the grid's %c size is %" PRId64
                             ", but must be 0 to %" PRId64,
                             signature->name, "xyz"[axis], grid[axis], largest);
        if (signature->grid_limit[axis] && grid[axis] > signature->grid_limit[axis])
            return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                             "kernel '%s': the grid's %c size is %" PRId64
                             ", but its 32-bit indices are exact only up to %" PRIu32
                             "; compile it with +index64",
                             signature->name, "xyz"[axis], grid[axis],
                             signature -> grid_limit[axis]);
        if (grid[axis] > limits[axis] && !signature->can_split[axis])
            return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                             "kernel '%s': the grid's %c size of %" PRId64
                             " is above the device's maxComputeWorkGroupCount of %" PRIu32
                             ", and this kernel cannot run in pieces",
                             signature->name, "xyz"[axis], grid[axis], limits[axis]);
        launch->grid[axis] = (uint32_t)grid[axis];
        launch->is_empty |= grid[axis] == 0;
        launch->workgroup_threads *= (uint64_t)tuff_max(signature->workgroup_size[axis], 1);
        if (signature->grid_size_word[axis] != TUFF_ABSENT)
            launch->constants[signature->grid_size_word[axis]] = launch->grid[axis];
    }
    return TUFF_OK;
}

static tuff_status use_operands(const tuff_launch *launch, tuff_batch *batch)
{
    tuff_failure *failure = &launch->stream->failure;
    tuff_status status = tuff_batch_keep(batch, &launch->kernel->object, failure);
    for (uint32_t i = 0; i < launch->operand_count && status == TUFF_OK; i++) {
        const tuff_launch_operand *operand = &launch->operands[i];
        if (!operand->route->access)
            continue;
        const VkDescriptorBufferInfo *bound = &operand->bound;
        if (operand->is_memory)
            status = tuff_batch_use(batch, operand->view.buffer, bound->offset, bound->range,
                                    tuff_launch_writes(operand), failure);
        if (operand->image)
            status =
                tuff_batch_use_image(batch, operand->image, tuff_launch_writes(operand), failure);
        if (operand->sampler && status == TUFF_OK)
            status = tuff_batch_keep(batch, &operand->sampler->object, failure);
    }
    return status;
}

static tuff_status use_extra(const tuff_launch *launch, tuff_batch *batch,
                             const tuff_descriptor_slot *slot, tuff_buffer *buffer, bool writes)
{
    if (!buffer)
        return TUFF_OK;
    launch->descriptors[slot->first_descriptor].buffer =
        (VkDescriptorBufferInfo){buffer->handle, buffer->offset, buffer->padded_size};
    return tuff_batch_use(batch, buffer, buffer->offset, buffer->padded_size, writes,
                          &launch->stream->failure);
}

tuff_status tuff_launch_use_all(const tuff_launch *launch, tuff_batch *batch,
                                tuff_launch_extras own)
{
    if (launch->binding) {
        tuff_hazards_note_all(&batch->hazards);
        return tuff_batch_keep(batch, &launch->binding->object, &launch->stream->failure);
    }
    tuff_status status = use_operands(launch, batch);
    if (status == TUFF_OK)
        status = use_extra(launch, batch, launch->kernel->constants_slot, own.constants, false);
    if (status == TUFF_OK)
        status = use_extra(launch, batch, launch->kernel->messages_slot, own.messages, true);
    return status;
}

static void describe_writes(const tuff_launch *launch, const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < launch->kernel->slot_count; i++) {
        const tuff_descriptor_slot *slot = &launch->kernel->slots[i];
        const tuff_descriptor_info *first = &launch->descriptors[slot->first_descriptor];
        launch->writes[i] = (VkWriteDescriptorSet){
            TUFF_VK(WRITE_DESCRIPTOR_SET),         .dstSet = sets[slot->declared->set],
            .dstBinding = slot->declared->binding, .descriptorCount = slot->count,
            .descriptorType = slot->type,          .pImageInfo = &first->image,
            .pBufferInfo = &first->buffer,
        };
    }
}

tuff_status tuff_launch_write_sets(const tuff_launch *launch, tuff_batch *batch,
                                   VkDescriptorSet *sets)
{
    const tuff_kernel *kernel = launch->kernel;
    const tuff_device *device = kernel->object.device;
    tuff_status status = tuff_batch_allocate_sets(batch, kernel, sets, &launch->stream->failure);
    if (status != TUFF_OK)
        return status;
    describe_writes(launch, sets);
    device->vk.UpdateDescriptorSets(device->handle, kernel->slot_count, launch->writes, 0, NULL);
    return TUFF_OK;
}

static tuff_status record_descriptors(const tuff_launch *launch)
{
    const tuff_kernel *kernel = launch->kernel;
    const tuff_device *device = kernel->object.device;
    tuff_batch *batch = launch->stream->batch;
    if (kernel->pushes_descriptors) {
        describe_writes(launch, &(VkDescriptorSet){VK_NULL_HANDLE});
        device->vk.CmdPushDescriptorSetKHR(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                           kernel->layout, 0, kernel->slot_count, launch->writes);
        return TUFF_OK;
    }
    VkDescriptorSet own[TUFF_MOST_SETS], *sets = launch->binding ? launch->binding->sets : own;
    tuff_status status = launch->binding ? TUFF_OK : tuff_launch_write_sets(launch, batch, sets);
    if (status != TUFF_OK)
        return status;
    device->vk.CmdBindDescriptorSets(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     kernel->layout, 0, kernel->set_count, sets, 0, NULL);
    return TUFF_OK;
}

/* Whether the batch already has these bytes bound. From now on it is taken to have them. */
static bool is_bound(char *remembered, bool has_pipeline, const void *wanted, size_t bytes)
{
    if (bytes > TUFF_REMEMBERED_BYTES)
        return false;
    if (bytes == 0 || (has_pipeline && memcmp(remembered, wanted, bytes) == 0))
        return true;
    memcpy(remembered, wanted, bytes);
    return false;
}

/* Binds only what differs from the last launch: a loop's launches often differ in little. */
static tuff_status record_state(const tuff_launch *launch, VkPipeline pipeline)
{
    const tuff_kernel *kernel = launch->kernel;
    const tuff_vulkan_driver *vk = &kernel->object.device->vk;
    tuff_batch *batch = launch->stream->batch;
    bool has_pipeline = batch->pipeline == pipeline;
    if (!has_pipeline)
        vk->CmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!is_bound(batch->constants, has_pipeline, launch->constants, kernel->push_bytes))
        vk->CmdPushConstants(batch->commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             kernel->push_bytes, launch->constants);
    tuff_status status = TUFF_OK;
    if (!is_bound(batch->descriptors, has_pipeline, launch->descriptors,
                  kernel->descriptor_count * sizeof *launch->descriptors))
        status = record_descriptors(launch);
    batch->pipeline = status == TUFF_OK ? pipeline : VK_NULL_HANDLE;
    return status;
}

static tuff_status record_dispatch(const tuff_launch *launch, VkPipeline pipeline,
                                   const uint32_t size[3], tuff_launch_extras own)
{
    tuff_stream *stream = launch->stream;
    const tuff_kernel *kernel = launch->kernel;
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = tuff_launch_use_all(launch, stream->batch, own);
    if (status == TUFF_OK)
        status = record_state(launch, pipeline);
    if (status != TUFF_OK)
        return status;
    tuff_stream_order(stream, kernel->descriptors_of_type[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] == 0);
    kernel->object.device->vk.CmdDispatch(stream->batch->commands, size[0], size[1], size[2]);
    if (own.messages)
        tuff_stream_complete_later(
            stream, (tuff_completion){TUFF_COMPLETE_MESSAGES,
                                      .as.messages = {kernel, (uint32_t *)own.messages->mapping}});
    return TUFF_OK;
}

tuff_status tuff_launch_make_extras(const tuff_launch *launch, tuff_launch_extras *own)
{
    tuff_stream *stream = launch->stream;
    tuff_device *device = stream->object.device;
    const tuff_kernel *kernel = launch->kernel;
    const size_t header_bytes = 2 * sizeof(uint32_t);
    tuff_status status = TUFF_OK;
    if (kernel->messages_slot) {
        uint64_t bytes = kernel->prints ? TUFF_MESSAGE_WORDS * sizeof(uint32_t) : header_bytes;
        status =
            tuff_buffer_make(device, &device->heaps.host, bytes, &own->messages, &stream->failure);
        if (status == TUFF_OK)
            memset(own->messages->mapping, 0, header_bytes);
    }
    if (kernel->constants_slot && status == TUFF_OK) {
        uint64_t bytes = kernel->signature.constant_words * sizeof(uint32_t);
        status = tuff_buffer_make(device, &device->heaps.device, bytes, &own->constants,
                                  &stream->failure);
        if (status == TUFF_OK)
            status = tuff_stream_upload(stream, own->constants, 0, launch->constants, bytes);
    }
    return status;
}

static tuff_status dispatch_piece(const tuff_launch *launch, VkPipeline pipeline,
                                  const uint32_t first[3], const uint32_t *limits)
{
    const tuff_signature *signature = &launch->kernel->signature;
    uint32_t size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (uint32_t)tuff_min(launch->grid[axis] - first[axis], limits[axis]);
        if (signature->grid_base_word[axis] != TUFF_ABSENT)
            launch->constants[signature->grid_base_word[axis]] = first[axis];
    }
    tuff_launch_extras own = {0};
    tuff_status status = !launch->binding                 ? tuff_launch_make_extras(launch, &own)
                         : launch->kernel->constants_slot ? tuff_binding_update_constants(launch)
                                                          : TUFF_OK;
    if (status == TUFF_OK)
        status = record_dispatch(launch, pipeline, size,
                                 launch->binding ? launch->binding->extras : own);
    tuff_buffer_release(own.constants);
    tuff_buffer_release(own.messages);
    if (status != TUFF_OK)
        return status;
    return tuff_stream_close(launch->stream,
                             (tuff_timing){TUFF_WORK_LAUNCH, signature->name,
                                           .continues = first[0] || first[1] || first[2]});
}

/* Steps to the next piece, as an odometer does; false after the last. */
static bool next_piece(const uint32_t grid[3], const uint32_t *limits, uint32_t first[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (grid[axis] - first[axis] > limits[axis]) {
            first[axis] += limits[axis];
            return true;
        }
        first[axis] = 0;
    }
    return false;
}

tuff_status tuff_launch_dispatch(const tuff_launch *launch)
{
    tuff_stream *stream = launch->stream;
    const uint32_t *limits = stream->object.device->abilities.target.maxComputeWorkGroupCount;
    VkPipeline pipeline;
    tuff_status status =
        tuff_kernel_pipeline(launch->kernel, launch->specializations, &pipeline, &stream->failure);
    uint32_t first[3] = {0};
    for (bool has_piece = true; has_piece && status == TUFF_OK;
         has_piece = next_piece(launch->grid, limits, first))
        status = dispatch_piece(launch, pipeline, first, limits);
    double threads =
        (double)launch->workgroup_threads * launch->grid[0] * launch->grid[1] * launch->grid[2];
    if (status == TUFF_OK && threads >= LARGE_LAUNCH && !stream->recording &&
        stream->submitted == stream->retired)
        status = tuff_stream_flush(stream);
    return status;
}

tuff_status tuff_launch_check_kernel(tuff_stream *stream, const tuff_kernel *kernel)
{
    if (!stream)
        return TUFF_INVALID;
    if (!kernel)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "the kernel to launch is NULL");
    if (kernel->object.device != stream->object.device)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "kernel '%s' belongs to another device",
                         kernel->signature.name);
    return TUFF_OK;
}

tuff_status vulkanLaunch(tuff_stream *stream, tuff_kernel *kernel, int64_t grid_x, int64_t grid_y,
                         int64_t grid_z, const tuff_argument *arguments, size_t count)
{
    tuff_status status = tuff_launch_check_kernel(stream, kernel);
    if (status != TUFF_OK)
        return status;
    tuff_launch launch = {.stream = stream, .kernel = kernel, .workgroup_threads = 1};
    status = tuff_launch_take_scratch(&launch, &stream->scratch);
    if (status == TUFF_OK)
        status = tuff_launch_read_grid(&launch, (const int64_t[]){grid_x, grid_y, grid_z});
    if (status == TUFF_OK)
        status = tuff_launch_read_arguments(&launch, arguments, count);
    if (status != TUFF_OK || launch.is_empty)
        return status;
    status = tuff_launch_upload_hosts(&launch);
    if (status == TUFF_OK)
        status = tuff_launch_bind(&launch);
    if (status == TUFF_OK)
        status = tuff_launch_dispatch(&launch);
    if (status == TUFF_OK)
        status = tuff_launch_download_hosts(&launch);
    tuff_launch_release_hosts(&launch);
    return status;
}
