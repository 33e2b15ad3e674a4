/* The public API: contexts, and what they own. */
#include "compiler/api/api.h"

#include "support/options.h"

#include <stdio.h>
#include <string.h>

enum { KNOWN_FLAGS = TUFF_ALLOW_UNREGISTERED_OPS };

const char *tuff_release(void)
{
    return TUFF_RELEASE;
}

static void forward_report(void *user, const tuff_report *report)
{
    const tuff_host *host = user;
    tuff_diagnostic diagnostic = {report->kind, report->message, report->file, report->line,
                                  report->column};
    if (host->on_diagnostic)
        host->on_diagnostic(host->user, &diagnostic);
}

tuff_status tuff_context_create(const tuff_context_options *given, tuff_context **context)
{
    if (!context)
        return TUFF_INVALID;
    *context = NULL;
    tuff_context_options options;
    if (tuff_copy_options(&options, sizeof options, given) ||
        options.flags & ~(uint64_t)KNOWN_FLAGS)
        return TUFF_INVALID;
    const tuff_allocator *allocator =
        options.allocator ? options.allocator : &tuff_system_allocator;
    if (!allocator->allocate || !allocator->release)
        return TUFF_INVALID;
    tuff_host *host = allocator->allocate(allocator->user, sizeof *host);
    if (!host)
        return TUFF_NO_MEMORY;

    *host = (tuff_host){.on_diagnostic = options.on_diagnostic, .user = options.user};
    tuff_context_init(&host->ctx, allocator);
    host->ctx.allow_unregistered = options.flags & TUFF_ALLOW_UNREGISTERED_OPS;
    host->ctx.on_report = forward_report;
    host->ctx.report_user = host;
    *context = &host->ctx;
    return TUFF_OK;
}

void tuff_context_destroy(tuff_context *context)
{
    if (!context)
        return;
    tuff_host *host = tuff_host_of(context);
    if (host->running > 0) {
        tuff_context_refuse(context, __func__, "a pass is running in the context");
        return;
    }
    while (host->owned)
        tuff_disown(context, host->owned);
    tuff_context_release(context);
    tuff_allocator allocator = context->heap.allocator;
    allocator.release(allocator.user, host, sizeof *host);
}

const char *tuff_context_error(const tuff_context *context)
{
    return context ? context->last_error
                   : "error: there is no context: its options were wrong, or memory ran out";
}

static void report_error(tuff_context *ctx, const char *function, const char *message)
{
    tuff_module nowhere;
    tuff_module_init(&nowhere, ctx);
    tuff_report_at(&nowhere, TUFF_SEVERITY_ERROR, (tuff_location){0}, "%s%s%s", function,
                   *function ? ": " : "", message);
}

tuff_status tuff_context_refuse(tuff_context *ctx, const char *function, const char *format, ...)
{
    char message[sizeof ctx->last_error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (ctx)
        report_error(ctx, function, message);
    return TUFF_INVALID;
}

typedef struct errand {
    tuff_module module;
    void (*body)(tuff_module *module, void *data);
    void *data;
} errand;

static void run_errand(void *data)
{
    errand *e = data;
    e->body(&e->module, e->data);
}

tuff_status tuff_context_try(tuff_context *ctx, void (*body)(tuff_module *module, void *data),
                             void *data)
{
    errand e = {.body = body, .data = data};
    tuff_module_init(&e.module, ctx);
    tuff_status status = tuff_try(&e.module, run_errand, &e);
    tuff_module_release(&e.module);
    return status;
}

void *tuff_own(tuff_context *ctx, size_t size, void (*release)(tuff_owned *self))
{
    tuff_host *host = tuff_host_of(ctx);
    tuff_owned *owned = ctx->heap.allocator.allocate(ctx->heap.allocator.user, size);
    if (!owned) {
        report_error(ctx, "", "out of memory");
        return NULL;
    }
    memset(owned, 0, size);
    *owned = (tuff_owned){host->owned, &host->owned, size, release};
    if (owned->next)
        owned->next->link = &owned->next;
    host->owned = owned;
    return owned;
}

void tuff_disown(tuff_context *ctx, tuff_owned *owned)
{
    *owned->link = owned->next;
    if (owned->next)
        owned->next->link = owned->link;
    owned->release(owned);
    ctx->heap.allocator.release(ctx->heap.allocator.user, owned, owned->size);
}
