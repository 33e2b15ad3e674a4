/* Makes images and samplers, and moves texels to and from the host. */
#include "runtime/image.h"

#include "runtime/stream.h"

#include <inttypes.h>
#include <string.h>

static const tuff_format_facts formats[] = {
#define FORMAT(name, vulkan, spirv, ...) \
    [TUFF_FORMAT_##name] = {#name, VK_FORMAT_##vulkan, SpvImageFormat##spirv, __VA_ARGS__}
    FORMAT(RGBA32F, R32G32B32A32_SFLOAT, Rgba32f, 16, false),
    FORMAT(RG32F, R32G32_SFLOAT, Rg32f, 8, false),
    FORMAT(R32F, R32_SFLOAT, R32f, 4, false),
    FORMAT(RGBA16F, R16G16B16A16_SFLOAT, Rgba16f, 8, false),
    FORMAT(R16F, R16_SFLOAT, R16f, 2, false),
    FORMAT(RGBA8, R8G8B8A8_UNORM, Rgba8, 4, false),
    FORMAT(R8, R8_UNORM, R8, 1, false),
    FORMAT(RGBA32I, R32G32B32A32_SINT, Rgba32i, 16, true),
    FORMAT(R32I, R32_SINT, R32i, 4, true),
    FORMAT(RGBA32UI, R32G32B32A32_UINT, Rgba32ui, 16, true),
    FORMAT(R32UI, R32_UINT, R32ui, 4, true),
    FORMAT(RGBA8I, R8G8B8A8_SINT, Rgba8i, 4, true),
    FORMAT(RGBA8UI, R8G8B8A8_UINT, Rgba8ui, 4, true),
#undef FORMAT
};

static VkImageSubresourceRange all_levels(const tuff_image *image)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = image->levels,
                                     .layerCount = 1};
}

tuff_status tuff_batch_use_image(tuff_batch *batch, tuff_image *image, bool writes,
                                 tuff_failure *failure)
{
    tuff_hazards_note(&batch->hazards,
                      (tuff_resource_access){(uint64_t)image->handle, 0, UINT64_MAX, writes});
    return tuff_batch_keep(batch, &image->object, failure);
}

static void finalize_image(tuff_object *object)
{
    tuff_image *image = (tuff_image *)object;
    tuff_device *device = object->device;
    device->vk.DestroyImageView(device->handle, image->view, NULL);
    device->vk.DestroyImage(device->handle, image->handle, NULL);
    tuff_heap_free(device, image->range);
}

static tuff_status describe(tuff_image *image, const tuff_image_options *options,
                            tuff_failure *failure)
{
    const tuff_device *device = image->object.device;
    uint32_t limit = device->abilities.properties.limits.maxImageDimension2D;
    uint32_t longest = (uint32_t)tuff_max(options->width, options->height);
    image->width = options->width;
    image->height = options->height;
    image->levels = options->levels ? options->levels : 1;
    if ((size_t)options->format >= TUFF_COUNT(formats))
        return TUFF_FAIL(failure, TUFF_INVALID, "%d is not an image format", (int)options->format);
    if (image->width == 0 || image->height == 0 || image->levels > 32 ||
        longest >> (image->levels - 1) == 0)
        return TUFF_FAIL(failure, TUFF_INVALID,
                         "there is no image of %" PRIu32 " by %" PRIu32 " texels with %" PRIu32
                         " levels",
                         image->width, image->height, image->levels);
    if (longest > limit)
        return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                         "an image's side of %" PRIu32
                         " is above the device's maxImageDimension2D of %" PRIu32,
                         longest, limit);
    image->format = &formats[options->format]; /* every device can sample and copy all of these */
    VkFormatProperties properties;
    device->vk.GetPhysicalDeviceFormatProperties(device->physical, image->format->vulkan,
                                                 &properties);
    image->features = properties.optimalTilingFeatures;
    return TUFF_OK;
}

static tuff_status give_memory(tuff_image *image, tuff_failure *failure)
{
    tuff_device *device = image->object.device;
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image->handle, &needs);
    uint64_t slack = needs.alignment > TUFF_HEAP_ALIGNMENT ? needs.alignment : 0;
    tuff_status status = tuff_heap_allocate(device, &device->heaps.images, needs.memoryTypeBits,
                                            needs.size + slack, &image->range, failure);
    if (status != TUFF_OK)
        return status;
    return TUFF_CALL(device, failure, BindImageMemory, image->handle, image->range->block->memory,
                     tuff_round_up(image->range->offset, needs.alignment));
}

static tuff_status create_handles(tuff_image *image, tuff_failure *failure)
{
    tuff_device *device = image->object.device;
    VkImageCreateInfo info = {
        TUFF_VK(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image->format->vulkan,
        .extent = {image->width, image->height, 1},
        .mipLevels = image->levels,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    if (image->features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    tuff_status status = TUFF_CREATE(device, failure, Image, &info, &image->handle);
    if (status == TUFF_OK)
        status = give_memory(image, failure);
    const VkImageViewCreateInfo view = {TUFF_VK(IMAGE_VIEW_CREATE_INFO), .image = image->handle,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
                                        .subresourceRange = all_levels(image)};
    return status == TUFF_OK ? TUFF_CREATE(device, failure, ImageView, &view, &image->view)
                             : status;
}

static tuff_status clear(tuff_stream *stream, tuff_image *image)
{
    tuff_status status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = tuff_batch_use_image(stream->batch, image, true, &stream->failure);
    if (status != TUFF_OK)
        return status;
    const tuff_vulkan_driver *vk = &image->object.device->vk;
    const VkImageMemoryBarrier layout = {
        TUFF_VK(IMAGE_MEMORY_BARRIER),
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = all_levels(image),
    };
    tuff_batch *batch = stream->batch;
    tuff_stream_order(stream, false);
    vk->CmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                           VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &layout);
    vk->CmdClearColorImage(batch->commands, image->handle, VK_IMAGE_LAYOUT_GENERAL,
                           &(VkClearColorValue){{0}}, 1, &layout.subresourceRange);
    batch->fresh_bytes += image->range->size;
    return tuff_stream_close(
        stream, (tuff_timing){TUFF_WORK_FILL, .bytes = (uint64_t)image->width * image->height *
                                                       image->format->texel_bytes});
}

tuff_status tuff_image_create(tuff_stream *stream, const tuff_image_options *options,
                              tuff_image **image)
{
    *image = NULL;
    if (!stream)
        return TUFF_INVALID;
    tuff_image_options settings;
    tuff_status status = tuff_stream_refuse_in_recording(stream, "make an image");
    if (status == TUFF_OK)
        status = tuff_rt_read_options(&settings, sizeof settings, options, &stream->failure);
    if (status != TUFF_OK)
        return status;
    tuff_image *made = tuff_object_create(stream->object.device, sizeof *made, finalize_image);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    status = describe(made, &settings, &stream->failure);
    if (status == TUFF_OK)
        status = create_handles(made, &stream->failure);
    if (status == TUFF_OK)
        status = clear(stream, made);
    *image = tuff_object_hand_out(made, status);
    return status;
}

void tuff_image_destroy(tuff_image *image)
{
    tuff_object_take_back(image);
}

/* All that an upload and a download of a level share, up to the copy itself. */
static tuff_status open_transfer(tuff_stream *stream, tuff_work_kind kind, tuff_image *image,
                                 uint32_t level, const void *host, uint64_t bytes,
                                 tuff_staging *staging, VkBufferImageCopy *region)
{
    if (!image || !host || image->object.device != stream->object.device)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "copying texels needs host memory and an image of the stream's device");
    if (level >= image->levels)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID, "the image has no level %" PRIu32, level);
    VkExtent3D extent = {(uint32_t)tuff_max(image->width >> level, 1),
                         (uint32_t)tuff_max(image->height >> level, 1), 1};
    uint64_t needed = (uint64_t)extent.width * extent.height * image->format->texel_bytes;
    if (bytes != needed)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "level %" PRIu32 " of the image has %" PRIu32 " by %" PRIu32
                         " %s texels, which is %" PRIu64 " bytes, not %" PRIu64,
                         level, extent.width, extent.height, image->format->name, needed, bytes);
    tuff_status status = tuff_stream_open(stream, bytes, staging);
    if (status == TUFF_OK)
        status =
            tuff_batch_use_image(stream->batch, image, kind == TUFF_WORK_UPLOAD, &stream->failure);
    if (status != TUFF_OK)
        return status;
    *region = (VkBufferImageCopy){staging->offset,
                                  .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                  .imageExtent = extent};
    tuff_stream_order(stream, false);
    return TUFF_OK;
}

tuff_status tuff_stream_upload_image(tuff_stream *stream, tuff_image *to, uint32_t level,
                                     const void *from, uint64_t bytes)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_staging staging;
    VkBufferImageCopy region;
    tuff_status status = tuff_stream_await_host_memory(stream, from, bytes);
    if (status == TUFF_OK)
        status = open_transfer(stream, TUFF_WORK_UPLOAD, to, level, from, bytes, &staging, &region);
    if (status != TUFF_OK)
        return status;
    memcpy(staging.mapping, from, bytes);
    stream->object.device->vk.CmdCopyBufferToImage(stream->batch->commands, staging.handle,
                                                   to->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    return tuff_stream_close(stream, (tuff_timing){TUFF_WORK_UPLOAD, .bytes = bytes});
}

tuff_status tuff_stream_download_image(tuff_stream *stream, void *to, tuff_image *from,
                                       uint32_t level, uint64_t bytes)
{
    if (!stream)
        return TUFF_INVALID;
    tuff_staging staging;
    VkBufferImageCopy region;
    tuff_status status = tuff_stream_refuse_in_recording(stream, "download");
    if (status == TUFF_OK)
        status =
            open_transfer(stream, TUFF_WORK_DOWNLOAD, from, level, to, bytes, &staging, &region);
    if (status != TUFF_OK)
        return status;
    stream->object.device->vk.CmdCopyImageToBuffer(
        stream->batch->commands, from->handle, VK_IMAGE_LAYOUT_GENERAL, staging.handle, 1, &region);
    tuff_stream_complete_later(
        stream,
        (tuff_completion){TUFF_COMPLETE_DOWNLOAD, .as.download = {to, staging.mapping, bytes}});
    return tuff_stream_close(stream, (tuff_timing){TUFF_WORK_DOWNLOAD, .bytes = bytes});
}

static void finalize_sampler(tuff_object *object)
{
    tuff_sampler *sampler = (tuff_sampler *)object;
    tuff_device *device = object->device;
    atomic_fetch_sub(&device->samplers, !!sampler->handle + !!sampler->for_integers);
    device->vk.DestroySampler(device->handle, sampler->handle, NULL);
    device->vk.DestroySampler(device->handle, sampler->for_integers, NULL);
}

static tuff_status create_sampler(tuff_device *device, const VkSamplerCreateInfo *info,
                                  VkSampler *handle, tuff_failure *failure)
{
    uint32_t limit = device->abilities.properties.limits.maxSamplerAllocationCount;
    tuff_status status =
        atomic_fetch_add(&device->samplers, 1) < limit
            ? TUFF_CREATE(device, failure, Sampler, info, handle)
            : TUFF_FAIL(failure, TUFF_NO_MEMORY,
                        "the device's maxSamplerAllocationCount of %" PRIu32 " is used up", limit);
    atomic_fetch_sub(&device->samplers, status != TUFF_OK);
    return status;
}

tuff_status tuff_sampler_create(tuff_device *device, const tuff_sampler_options *options,
                                tuff_sampler **sampler, tuff_failure *failure)
{
    static const VkSamplerAddressMode edges[] = {
        [TUFF_EDGE_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [TUFF_EDGE_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [TUFF_EDGE_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        [TUFF_EDGE_ZERO] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    *sampler = NULL;
    tuff_sampler_options settings;
    tuff_status status = tuff_rt_read_options(&settings, sizeof settings, options, failure);
    if (status == TUFF_OK)
        status = tuff_device_health(device, failure);
    if (status != TUFF_OK)
        return status;
    if ((size_t)settings.edge >= TUFF_COUNT(edges))
        return TUFF_FAIL(failure, TUFF_INVALID, "%d is not a sampler's edge", (int)settings.edge);
    tuff_sampler *made = tuff_object_create(device, sizeof *made, finalize_sampler);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(failure);
    made->blends = settings.linear || settings.linear_levels;
    VkFilter filter = settings.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode edge = edges[settings.edge];
    VkSamplerCreateInfo info = {
        TUFF_VK(SAMPLER_CREATE_INFO),
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode =
            settings.linear_levels ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = edge,
        .addressModeV = edge,
        .addressModeW = edge,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    status = create_sampler(device, &info, &made->handle, failure);
    info.borderColor = VK_BORDER_COLOR_INT_TRANSPARENT_BLACK;
    if (status == TUFF_OK && settings.edge == TUFF_EDGE_ZERO && !made->blends)
        status = create_sampler(device, &info, &made->for_integers, failure);
    *sampler = tuff_object_hand_out(made, status);
    return status;
}

void tuff_sampler_destroy(tuff_sampler *sampler)
{
    tuff_object_take_back(sampler);
}
