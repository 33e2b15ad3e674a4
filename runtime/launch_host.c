/* Host memory as an operand. Operands whose spans overlap share one temporary buffer, in which they
 * overlap just as they do on the host. What a kernel writes is uploaded too, unless it is marked
 * `discard`, since the kernel may leave some of it alone. */
#include "runtime/launch.h"

#include <stdlib.h>
#include <string.h>

/* A kernel counts from the base, so that needs a place even where no element lies. */
static int64_t lowest_address(const tuff_launch_operand *operand)
{
    return operand->view.base + tuff_min(operand->view.begin, 0);
}

static int compare_addresses(const void *a, const void *b)
{
    int64_t first = lowest_address(*(tuff_launch_operand *const *)a),
            second = lowest_address(*(tuff_launch_operand *const *)b);
    return (first > second) - (first < second);
}

static tuff_status upload_group(const tuff_launch *launch, tuff_launch_operand **group,
                                uint32_t count, int64_t end)
{
    tuff_stream *stream = launch->stream;
    tuff_device *device = stream->object.device;
    int64_t shift = lowest_address(group[0]), needed_begin = end, needed_end = 0;
    if (count > 1)
        shift -= shift % TUFF_BUFFER_PADDING; /* each member keeps its alignment */
    tuff_buffer *buffer;
    tuff_status status = tuff_buffer_make(device, &device->heaps.device, (uint64_t)(end - shift),
                                          &buffer, &stream->failure);
    if (status != TUFF_OK)
        return status;
    for (uint32_t i = 0; i < count; i++) {
        tuff_view *view = &group[i]->view;
        if (!group[i]->discard) {
            needed_begin = tuff_min(needed_begin, view->base + view->begin);
            needed_end = tuff_max(needed_end, view->base + view->end);
        }
        view->buffer = buffer;
        view->base -= shift;
        group[i]->host_shift = shift;
    }
    if (needed_begin >= needed_end)
        return TUFF_OK;
    return tuff_stream_upload(stream, buffer, (uint64_t)(needed_begin - shift),
                              (const void *)(uintptr_t)needed_begin,
                              (uint64_t)(needed_end - needed_begin));
}

tuff_status tuff_launch_upload_hosts(tuff_launch *launch)
{
    tuff_launch_operand **hosts = launch->hosts;
    for (tuff_launch_operand *operand = launch->operands;
         operand < launch->operands + launch->operand_count; operand++) {
        if (!operand->is_host || !operand->route->access)
            continue;
        if (launch->stream->recording && tuff_launch_writes(operand))
            return TUFF_REFUSE(launch, operand, TUFF_INVALID,
                               "a recorded launch cannot write host memory; give it a buffer");
        hosts[launch->host_count++] = operand;
    }
    if (launch->host_count > 1)
        qsort(hosts, launch->host_count, sizeof *hosts, compare_addresses);
    tuff_status status = TUFF_OK;
    for (uint32_t first = 0, next; first < launch->host_count && status == TUFF_OK; first = next) {
        int64_t end = hosts[first]->view.base + hosts[first]->view.end;
        for (next = first + 1; next < launch->host_count && lowest_address(hosts[next]) < end;
             next++)
            end = tuff_max(end, hosts[next]->view.base + hosts[next]->view.end);
        status = upload_group(launch, hosts + first, next - first, end);
    }
    return status;
}

typedef struct scatter {
    char *host_base;
    const char *copy;
    int64_t copy_begin;
    int64_t covered;
} scatter;

static void count_run(void *user, int64_t at, int64_t bytes)
{
    scatter *s = user;
    if (at == s->copy_begin + s->covered)
        s->covered += bytes;
}

static void scatter_run(void *user, int64_t at, int64_t bytes)
{
    const scatter *s = user;
    memcpy(s->host_base + at, s->copy + (at - s->copy_begin), (size_t)bytes);
}

/* The gaps in a strided view are not the launch's to write: another thread may own them. */
static tuff_status download_operand(tuff_stream *stream, const tuff_launch_operand *operand)
{
    const tuff_view *view = &operand->view;
    const tuff_allocator *allocator = &stream->object.device->allocator;
    uint64_t offset = (uint64_t)(view->base + view->begin),
             bytes = (uint64_t)(view->end - view->begin);
    scatter s = {.host_base = (char *)(uintptr_t)(view->base + operand->host_shift),
                 .copy_begin = view->begin};
    tuff_view_each_run(view, count_run, &s);
    if ((uint64_t)s.covered == bytes)
        return tuff_stream_download(stream, s.host_base + view->begin, view->buffer, offset, bytes);

    char *copy = tuff_rt_allocate(allocator, bytes);
    if (!copy)
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    tuff_status status = tuff_stream_download(stream, copy, view->buffer, offset, bytes);
    tuff_status drained = tuff_stream_drain(stream);
    s.copy = copy;
    if (status == TUFF_OK && drained == TUFF_OK)
        tuff_view_each_run(view, scatter_run, &s);
    tuff_rt_free(allocator, copy);
    return status != TUFF_OK ? status : drained;
}

tuff_status tuff_launch_download_hosts(tuff_launch *launch)
{
    tuff_status status = TUFF_OK;
    bool has_results = false;
    for (uint32_t i = 0; i < launch->host_count && status == TUFF_OK; i++) {
        const tuff_launch_operand *operand = launch->hosts[i];
        if (!tuff_launch_writes(operand) || operand->view.begin == operand->view.end)
            continue;
        if (!has_results && operand->view.buffer->mapping) /* once idle, it is read in place */
            status = tuff_stream_drain(launch->stream);
        has_results = true;
        if (status == TUFF_OK)
            status = download_operand(launch->stream, operand);
    }
    if (!has_results)
        return status;
    if (status == TUFF_OK)
        return tuff_stream_synchronize(launch->stream);
    (void)tuff_stream_drain(launch->stream); /* the caller is about to take its memory back */
    return status;
}

void tuff_launch_release_hosts(tuff_launch *launch)
{
    for (uint32_t i = 0; i < launch->host_count; i++)
        if (i == 0 || launch->hosts[i]->view.buffer != launch->hosts[i - 1]->view.buffer)
            tuff_buffer_release(launch->hosts[i]->view.buffer);
}
