/* The lives of contexts and modules, and their diagnostics. */
#include "ir/context.h"

#include <stdio.h>
#include <string.h>

/* Messages are made on the stack, so that running out of memory can be reported too. */
enum { MESSAGE_BYTES = 2048 };

void tuff_context_init(tuff_context *ctx, const tuff_allocator *allocator)
{
    *ctx = (tuff_context){.heap.allocator = allocator ? *allocator : tuff_system_allocator};
    ctx->arena.heap = &ctx->heap;
}

void tuff_context_release(tuff_context *ctx)
{
    tuff_arena_release(&ctx->arena);
    tuff_arena_heap_release(&ctx->heap);
}

void tuff_module_init(tuff_module *module, tuff_context *ctx)
{
    *module = (tuff_module){
        .ctx = ctx, .arena.heap = &ctx->heap, .scratch.heap = &ctx->heap, .device_index_bits = 64};
}

void tuff_module_release(tuff_module *module)
{
    tuff_arena_release(&module->arena);
    tuff_arena_release(&module->scratch);
}

/* Counts lines from the last that was asked for, since most callers go through a file in order. */
static void find_line(const tuff_source *source, size_t offset, tuff_line_cache *cache)
{
    if (cache->end != 0 && offset >= cache->start && offset <= cache->end)
        return;
    const char *at = source->text + offset, *line = source->text + cache->start;
    while (line > at) {
        line--;
        while (line > source->text && line[-1] != '\n')
            line--;
        cache->lines_before--;
    }
    for (const char *next; (next = memchr(line, '\n', (size_t)(at - line))); line = next + 1)
        cache->lines_before++;
    const char *newline = memchr(at, '\n', source->size - offset);
    cache->start = (size_t)(line - source->text);
    cache->end = newline ? (size_t)(newline - source->text) : source->size;
}

static void locate_in_source(const tuff_source *source, uint32_t position, tuff_line_cache *cache,
                             tuff_report *place)
{
    size_t offset = position - 1 < source->size ? position - 1 : source->size;
    find_line(source, offset, cache);
    const char *at = source->text + offset;
    const char *line = source->text + cache->start, *line_end = source->text + cache->end;
    if (line == source->text && offset >= 3 && memcmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    if (line_end > line && line_end[-1] == '\r')
        line_end--;
    place->file = source->name;
    place->line = source->lines_before + cache->lines_before + 1;
    place->column = (uint32_t)(at - line) + 1;
    place->source_line = line;
    place->source_line_size = (size_t)(line_end - line);
}

/* The file location that stands first in `origin`, or NULL. */
static const tuff_attr *file_location_in(const tuff_attr *origin)
{
    if (!origin || origin->kind != TUFF_ATTR_LOCATION)
        return NULL;
    if (origin->variant == TUFF_LOCATION_FILE)
        return origin;
    const tuff_attr *found = NULL;
    for (size_t i = 0; i < origin->count && !found; i++)
        found = file_location_in(origin->items[i]);
    return found;
}

void tuff_locate(tuff_module *module, tuff_location location, tuff_report *place)
{
    *place = (tuff_report){.kind = place->kind, .message = place->message};
    if (location.position != 0 && module->source.text) {
        locate_in_source(&module->source, location.position, &module->line_cache, place);
        return;
    }
    const tuff_attr *file = file_location_in(location.origin);
    if (file) {
        place->file = file->items[0]->text;
        place->line = file->count > 1 ? (uint32_t)file->items[1]->bits : 0;
        place->column = file->count > 2 ? (uint32_t)file->items[2]->bits : 0;
    }
}

static void remember_error(tuff_context *ctx, const tuff_report *report)
{
    size_t room = sizeof ctx->last_error;
    int fitting = (int)room / 4 * 3;
    if (report->file)
        (void)snprintf(ctx->last_error, room, "%.200s:%u:%u: error: %.*s", report->file,
                       report->line, report->column, fitting, report->message);
    else
        (void)snprintf(ctx->last_error, room, "error: %.*s", fitting, report->message);
}

static void deliver(tuff_module *module, tuff_severity kind, tuff_location location,
                    const char *message)
{
    tuff_context *ctx = module->ctx;
    tuff_report report = {.kind = kind, .message = message};
    tuff_locate(module, location, &report);
    if (kind == TUFF_SEVERITY_ERROR && (module->error_count++ == 0 || module->status == TUFF_OK))
        remember_error(ctx, &report);
    if (ctx->on_report)
        ctx->on_report(ctx->report_user, &report);
}

static void report_with_origin(tuff_module *module, tuff_severity kind, tuff_location location,
                               const char *format, va_list arguments)
{
    char message[MESSAGE_BYTES];
    (void)vsnprintf(message, sizeof message, format, arguments);
    deliver(module, kind, location, message);
    if (kind != TUFF_SEVERITY_NOTE && location.position != 0 && file_location_in(location.origin))
        deliver(module, TUFF_SEVERITY_NOTE, (tuff_location){.origin = location.origin},
                "the op was generated from here");
}

void tuff_report_at(tuff_module *module, tuff_severity kind, tuff_location location,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_with_origin(module, kind, location, format, arguments);
    va_end(arguments);
}

void tuff_report_host_work(tuff_module *module, tuff_location location, const char *format, ...)
{
    bool is_error = module->flags.require_device;
    va_list arguments;
    va_start(arguments, format);
    report_with_origin(module, is_error ? TUFF_SEVERITY_ERROR : TUFF_SEVERITY_REMARK, location,
                       format, arguments);
    va_end(arguments);
    if (is_error)
        tuff_stop(module, TUFF_UNSUPPORTED);
}

void tuff_fail_at(tuff_module *module, tuff_status status, tuff_location location,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_with_origin(module, TUFF_SEVERITY_ERROR, location, format, arguments);
    va_end(arguments);
    tuff_stop(module, status);
}

void tuff_stop(tuff_module *module, tuff_status status)
{
    if (module->status == TUFF_OK)
        module->status = status;
    tuff_escape(&module->ctx->heap, module->status);
}

bool tuff_recover(tuff_module *module, void (*body)(void *data), void *data)
{
    tuff_status status = tuff_guard(&module->ctx->heap, body, data);
    if (status == TUFF_NO_MEMORY || (status != TUFF_OK && module->error_count >= TUFF_MAX_ERRORS))
        tuff_escape(&module->ctx->heap, status);
    return status == TUFF_OK;
}

tuff_status tuff_try(tuff_module *module, void (*body)(void *data), void *data)
{
    if (module->status != TUFF_OK)
        return module->status;
    tuff_status status = tuff_guard(&module->ctx->heap, body, data);
    if (status == TUFF_NO_MEMORY && module->status == TUFF_OK)
        deliver(module, TUFF_SEVERITY_ERROR, (tuff_location){0}, "out of memory");
    if (status != TUFF_OK)
        module->status = status;
    return module->status;
}
