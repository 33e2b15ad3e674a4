/* The Vulkan device, and the copies of the interpreter's allocations on it. */
#include "tools/options.h"
#include "tools/run/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_for_kernel(void *user, const char *text, size_t length)
{
    (void)user;
    (void)fwrite(text, 1, length, stdout); /* tuff_tool_finish checks it */
}

bool tuff_open_gpu(tuff_session *session)
{
    const tuff_run_settings *s = &session->settings;
    tuff_gpu *gpu = &session->gpu;
    const tuff_device_options device = {sizeof device, s->device, .disk_cache = !s->no_cache};
    const tuff_stream_options stream = {sizeof stream, print_for_kernel,
                                        s->profile || s->trace ? tuff_record_timing : NULL,
                                        &gpu->profile};
    gpu->profile.keeps_timeline = s->trace != NULL;
    tuff_failure failure;
    tuff_status status = tuff_device_create(&device, &gpu->device, &failure);
    if (status == TUFF_OK)
        status = tuff_stream_create(gpu->device, &stream, &gpu->stream, &failure);
    if (status == TUFF_OK)
        status = tuff_target_parse(&session->native, tuff_device_target(gpu->device), NULL,
                                   failure.message, sizeof failure.message);
    if (status != TUFF_OK)
        tuff_tool_error(TUFF_RUN, "%s%s", failure.message,
                        status == TUFF_NO_DEVICE ? " (--device=interpreter needs no driver)" : "");
    return status == TUFF_OK;
}

void tuff_close_gpu(tuff_session *session)
{
    tuff_gpu *gpu = &session->gpu;
    tuff_stream_destroy(gpu->stream);
    for (uint32_t i = 0; i < gpu->kernels.count; i++)
        tuff_kernel_destroy(gpu->kernels.items[i]);
    for (size_t i = 0; i < TUFF_COUNT(gpu->samplers); i++)
        tuff_sampler_destroy(gpu->samplers[i]);
    tuff_device_destroy(gpu->device);
    tuff_release_profile(&gpu->profile);
}

/* Failures. */

/* The position in the source of a line and a column; 0 if it has no such line. */
static uint32_t position_of(const tuff_source *source, uint32_t line, uint32_t column)
{
    const char *at = source->text;
    for (; line > 1 && at; line--)
        if ((at = strchr(at, '\n')))
            at++;
    if (!at || column == 0 || column > strcspn(at, "\n") + 1)
        return 0;
    return (uint32_t)(at - source->text) + column;
}

/* Reports `file:line:column: text` at that place. False if the message has none. */
static bool report_assertion(tuff_module *module, const char *message)
{
    for (const char *colon = message; (colon = strchr(colon, ':')); colon++) {
        char *end;
        uint32_t line = (uint32_t)strtoul(colon + 1, &end, 10);
        uint32_t column = line && *end == ':' ? (uint32_t)strtoul(end + 1, &end, 10) : 0;
        if (column == 0 || strncmp(end, ": ", 2) != 0)
            continue;
        tuff_report report = {.line = line, .column = column};
        report.file = tuff_duplicate(&module->scratch, message, (size_t)(colon - message));
        uint32_t position = position_of(&module->source, line, column);
        if (position && strcmp(report.file, module->source.name) == 0)
            tuff_locate(module, (tuff_location){position}, &report);
        report.message = end + 2;
        module->ctx->on_report(module->ctx->report_user, &report);
        return true;
    }
    return false;
}

void tuff_require_success(tuff_session *session, tuff_location location, tuff_status status)
{
    session->gpu.is_busy = true;
    if (status == TUFF_OK)
        return;
    const char *message = tuff_stream_error(session->gpu.stream);
    if (status == TUFF_PROGRAM_FAULT && report_assertion(&session->module, message))
        tuff_stop(&session->module, status);
    tuff_fail_at(&session->module, status, location, "%s", message);
}

void tuff_wait_for_gpu(tuff_session *session, tuff_location location)
{
    if (session->gpu.is_busy)
        tuff_require_success(session, location, tuff_stream_synchronize(session->gpu.stream));
    session->gpu.is_busy = false;
}

/* Allocations. An image always travels whole. */

static tuff_resident *resident_of(const tuff_allocation *allocation)
{
    return allocation->on_device;
}

static void *create(void *user, const tuff_site *site, const tuff_allocation *allocation)
{
    tuff_session *session = user;
    const tuff_picture *picture = &allocation->picture;
    tuff_resident made = {0};
    if (picture->format) {
        const tuff_image_options options = {sizeof options, tuff_runtime_format(picture->format),
                                            picture->width, picture->height, picture->levels};
        tuff_require_success(session, site->op->location,
                             tuff_image_create(session->gpu.stream, &options, &made.image));
    } else {
        tuff_failure failure;
        tuff_status status =
            tuff_buffer_create(session->gpu.device, allocation->size, &made.buffer, &failure);
        if (status != TUFF_OK)
            tuff_fail_at(&session->module, status, site->op->location, "%s", failure.message);
    }
    tuff_resident *resident = malloc(sizeof *resident);
    if (!resident) {
        tuff_buffer_destroy(made.buffer);
        tuff_image_destroy(made.image);
        tuff_escape(&session->ctx.heap, TUFF_NO_MEMORY);
    }
    *resident = made;
    return resident;
}

static void destroy(void *user, const tuff_allocation *allocation)
{
    (void)user;
    tuff_buffer_destroy(resident_of(allocation)->buffer);
    tuff_image_destroy(resident_of(allocation)->image);
    free(allocation->on_device);
}

static void upload(void *user, const tuff_site *site, const tuff_allocation *to, tuff_extent extent,
                   const void *from)
{
    tuff_session *session = user;
    tuff_stream *stream = session->gpu.stream;
    tuff_status status = TUFF_OK;
    if (!to->picture.format)
        status = tuff_stream_upload(stream, resident_of(to)->buffer, extent.begin, from,
                                    extent.end - extent.begin);
    for (uint32_t i = 0; i < to->picture.levels && status == TUFF_OK; i++) {
        tuff_extent level = tuff_level_of(&to->picture, i).bytes;
        status =
            tuff_stream_upload_image(stream, resident_of(to)->image, i,
                                     (const char *)from + level.begin, level.end - level.begin);
    }
    tuff_require_success(session, site->op->location, status);
    session->gpu.uploaded += extent.end - extent.begin;
}

static void download(void *user, const tuff_site *site, void *to, const tuff_allocation *from,
                     tuff_extent extent)
{
    tuff_session *session = user;
    tuff_stream *stream = session->gpu.stream;
    const tuff_resident *resident = resident_of(from);
    tuff_status status = TUFF_OK;
    if (!from->picture.format)
        status = tuff_stream_download(stream, to, resident->buffer, extent.begin,
                                      extent.end - extent.begin);
    for (uint32_t i = 0; i < from->picture.levels && status == TUFF_OK; i++) {
        tuff_extent level = tuff_level_of(&from->picture, i).bytes;
        status = tuff_stream_download_image(stream, (char *)to + level.begin, resident->image, i,
                                            level.end - level.begin);
    }
    tuff_require_success(session, site->op->location, status);
    tuff_wait_for_gpu(session, site->op->location);
    if (resident->writer)
        resident->writer->downloaded += extent.end - extent.begin;
}

static void copy(void *user, const tuff_site *site, const tuff_allocation *to, uint64_t to_begin,
                 const tuff_allocation *from, tuff_extent extent)
{
    tuff_session *session = user;
    tuff_require_success(session, site->op->location,
                         tuff_stream_copy(session->gpu.stream, resident_of(to)->buffer, to_begin,
                                          resident_of(from)->buffer, extent.begin,
                                          extent.end - extent.begin));
}

static void fill(void *user, const tuff_site *site, const tuff_allocation *to, tuff_extent extent,
                 const void *pattern, size_t pattern_bytes)
{
    tuff_session *session = user;
    tuff_require_success(session, site->op->location,
                         tuff_stream_fill(session->gpu.stream, resident_of(to)->buffer,
                                          extent.begin, extent.end - extent.begin, pattern,
                                          pattern_bytes));
}

const tuff_device_calls tuff_gpu_calls = {create, destroy, upload, download, copy, fill};
