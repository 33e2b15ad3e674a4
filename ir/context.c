/* The lives of contexts and modules, and their diagnostics. */
#include "ir/context.h"

#include <stdio.h>
#include <string.h>

/* Messages are made on the stack, so that running out of memory can be reported too. */
enum { MESSAGE_BYTES = 2048 };
enum { LINE_INDEX_STEP = 512 };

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

void tuff_index_lines(tuff_module *module)
{
    size_t count = module->source.size / LINE_INDEX_STEP + 1;
    module->lines = tuff_alloc_raw(&module->arena, count, sizeof *module->lines);
    module->lines[0] = (tuff_line){0};
    module->indexed_lines = 1;
}

/* Follows `line`, which holds the byte at `from`, to the one that holds the byte at `to`. */
static tuff_line advance(const char *text, tuff_line line, size_t from, size_t to)
{
    for (const char *end; (end = memchr(text + from, '\n', to - from)); line.lines_before++)
        from = line.start = (uint32_t)(end + 1 - text);
    return line;
}

static tuff_line line_at(tuff_module *module, size_t offset)
{
    const char *text = module->source.text;
    if (!module->lines)
        return advance(text, (tuff_line){0}, 0, offset);
    size_t step = offset / LINE_INDEX_STEP;
    for (size_t i; (i = module->indexed_lines) <= step; module->indexed_lines++)
        module->lines[i] =
            advance(text, module->lines[i - 1], (i - 1) * LINE_INDEX_STEP, i * LINE_INDEX_STEP);
    return advance(text, module->lines[step], step * LINE_INDEX_STEP, offset);
}

static void locate_in_source(tuff_module *module, uint32_t position, tuff_report *place)
{
    const tuff_source *source = &module->source;
    size_t offset = position - 1 < source->size ? position - 1 : source->size;
    tuff_line line = line_at(module, offset);
    if (line.start == 0 && offset >= 3 && memcmp(source->text, "\xEF\xBB\xBF", 3) == 0)
        line.start = 3;
    place->file = source->name;
    place->line = source->lines_before + line.lines_before + 1;
    place->column = (uint32_t)(offset - line.start) + 1;
    place->source_line = source->text + line.start;
}

static size_t size_of_line(const tuff_source *source, const char *line)
{
    size_t rest = source->size - (size_t)(line - source->text);
    const char *end = memchr(line, '\n', rest);
    size_t size = end ? (size_t)(end - line) : rest;
    return size - (size > 0 && line[size - 1] == '\r');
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
        locate_in_source(module, location.position, place);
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
    if (report.source_line)
        report.source_line_size = size_of_line(&module->source, report.source_line);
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
