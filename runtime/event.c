/* Events. A device's streams share one queue, and each batch ends with a full barrier, so work that
 * has been submitted is already ordered before all that is submitted later. An event therefore
 * submits its stream's work, and needs a fence only for the host's sake. */
#include "runtime/stream.h"

struct tuff_event {
    tuff_object object;
    VkFence fence;
    bool is_submitted;
};

static void finalize(tuff_object *object)
{
    tuff_event *event = (tuff_event *)object;
    if (event->is_submitted) /* almost always long ago */
        tuff_device_outwait(object->device, event->fence);
    object->device->vk.DestroyFence(object->device->handle, event->fence, NULL);
}

tuff_status tuff_event_create(tuff_stream *stream, tuff_event **event)
{
    *event = NULL;
    if (!stream)
        return TUFF_INVALID;
    tuff_device *device = stream->object.device;
    tuff_status status = tuff_stream_flush(stream);
    if (status != TUFF_OK)
        return status;
    tuff_event *made = tuff_object_create(device, sizeof *made, finalize);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    const VkFenceCreateInfo info = {TUFF_VK(FENCE_CREATE_INFO)};
    status = TUFF_CREATE(device, &stream->failure, Fence, &info, &made->fence);
    /* The next batch ends after the event, so by keeping it spares tuff_event_destroy a wait. */
    if (status == TUFF_OK)
        status = tuff_stream_open(stream, 0, NULL);
    if (status == TUFF_OK)
        status = tuff_batch_keep(stream->batch, &made->object, &stream->failure);
    if (status == TUFF_OK)
        status = tuff_device_submit(device, VK_NULL_HANDLE, made->fence, &stream->failure);
    made->is_submitted = status == TUFF_OK;
    *event = tuff_object_hand_out(made, status);
    return status;
}

void tuff_event_destroy(tuff_event *event)
{
    tuff_object_take_back(event);
}

tuff_status tuff_stream_wait(tuff_stream *stream, tuff_event *event)
{
    if (!stream)
        return TUFF_INVALID;
    if (!event || event->object.device != stream->object.device)
        return TUFF_FAIL(&stream->failure, TUFF_INVALID,
                         "a stream can wait only for an event of its own device");
    return tuff_device_health(stream->object.device, &stream->failure);
}

tuff_status tuff_event_wait(tuff_event *event, uint64_t timeout_ns, bool *is_reached,
                            tuff_failure *failure)
{
    if (!event)
        return TUFF_FAIL(failure, TUFF_INVALID, "the event is NULL");
    tuff_device *device = event->object.device;
    VkResult result =
        device->vk.WaitForFences(device->handle, 1, &event->fence, VK_TRUE, timeout_ns);
    tuff_status status = tuff_device_status(device, result, "vkWaitForFences", failure);
    if (status == TUFF_OK)
        status = tuff_device_health(device, failure);
    if (is_reached)
        *is_reached = status == TUFF_OK && result == VK_SUCCESS;
    return status;
}
