/* --profile and --trace: the device's timings, as a table and as a timeline. */
#include "tools/run/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tuff_span_of_work {
    const tuff_account *account;
    uint64_t start_ns, end_ns, bytes;
};

tuff_account *tuff_account_for(tuff_profile *profile, const char *name, bool is_kernel)
{
    tuff_account **link = &profile->accounts;
    for (; *link; link = &(*link)->next)
        if ((*link)->is_kernel == is_kernel && strcmp((*link)->name, name) == 0)
            return *link;
    size_t size = strlen(name) + 1;
    tuff_account *account = *link = calloc(1, sizeof *account + size);
    if (!account) {
        profile->is_incomplete = true;
        return NULL;
    }
    account->name = memcpy(account + 1, name, size);
    account->is_kernel = is_kernel;
    return account;
}

static void add_to_timeline(tuff_profile *profile, struct tuff_span_of_work span)
{
    if (profile->timeline_count == profile->timeline_capacity) {
        size_t capacity = 2 * profile->timeline_capacity + 64;
        void *larger = realloc(profile->timeline, capacity * sizeof span);
        if (!larger) {
            profile->is_incomplete = true;
            return;
        }
        profile->timeline = larger;
        profile->timeline_capacity = capacity;
    }
    profile->timeline[profile->timeline_count++] = span;
}

void tuff_record_timing(void *user, const tuff_timing *timing)
{
    tuff_profile *profile = user;
    tuff_account *account =
        tuff_account_for(profile, timing->name, timing->kind == TUFF_WORK_LAUNCH);
    if (!account)
        return;
    account->calls += !timing->continues;
    account->nanoseconds += timing->end_ns - timing->start_ns;
    account->uploaded += timing->kind == TUFF_WORK_UPLOAD ? timing->bytes : 0;
    account->downloaded += timing->kind == TUFF_WORK_DOWNLOAD ? timing->bytes : 0;
    if (profile->keeps_timeline)
        add_to_timeline(profile, (struct tuff_span_of_work){account, timing->start_ns,
                                                            timing->end_ns, timing->bytes});
}

static void print_accounts(const tuff_profile *profile, bool of_kernels, int width)
{
    (void)fprintf(stderr, "%-*s %10s %12s %12s %14s %14s\n", width,
                  of_kernels ? "kernel" : "transfer", of_kernels ? "launches" : "calls",
                  "device ms", "us each", "bytes in", "bytes out");
    for (const tuff_account *a = profile->accounts; a; a = a->next)
        if (a->is_kernel == of_kernels && a->calls)
            (void)fprintf(stderr, "%-*s %10" PRIu64 " %12.3f %12.2f %14" PRIu64 " %14" PRIu64 "\n",
                          width, a->name, a->calls, (double)a->nanoseconds / 1e6,
                          (double)a->nanoseconds / 1e3 / (double)a->calls, a->uploaded,
                          a->downloaded);
}

void tuff_print_profile(const tuff_profile *profile)
{
    int width = (int)strlen("transfer");
    for (const tuff_account *account = profile->accounts; account; account = account->next)
        width = (int)tuff_max(width, (int64_t)strlen(account->name));
    (void)fflush(stdout);
    print_accounts(profile, true, width);
    print_accounts(profile, false, width);
    if (profile->is_incomplete)
        (void)fputs("some work is missing: there was no memory to record it\n", stderr);
}

static void append_json_string(tuff_text *json, const char *string)
{
    tuff_append(json, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        tuff_appendf(json, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    tuff_append(json, "\"");
}

/* Chrome's trace event format, in which times are microseconds. */
void tuff_write_trace(void *data)
{
    tuff_session *session = data;
    const tuff_profile *profile = &session->gpu.profile;
    if (profile->is_incomplete)
        tuff_escape(&session->ctx.heap, TUFF_NO_MEMORY);
    tuff_text json = {.arena = &session->module.scratch};
    tuff_append(&json,
                "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"
                "{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": 1, \"args\": {\"name\": ");
    append_json_string(&json, session->gpu.device ? tuff_device_name(session->gpu.device) : "none");
    tuff_append(&json, "}}");
    for (size_t i = 0; i < profile->timeline_count; i++) {
        const struct tuff_span_of_work *span = &profile->timeline[i];
        tuff_append(&json, ",\n{\"ph\": \"X\", \"name\": ");
        append_json_string(&json, span->account->name);
        tuff_appendf(&json,
                     ", \"cat\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %.3f, \"dur\": %.3f, "
                     "\"args\": {\"bytes\": %" PRIu64 "}}",
                     span->account->is_kernel ? "kernel" : "transfer", (double)span->start_ns / 1e3,
                     (double)(span->end_ns - span->start_ns) / 1e3, span->bytes);
    }
    tuff_append(&json, "\n]}\n");
    tuff_save_file(session, session->settings.trace, &json);
}

void tuff_release_profile(tuff_profile *profile)
{
    while (profile->accounts) {
        tuff_account *account = profile->accounts;
        profile->accounts = account->next;
        free(account);
    }
    free(profile->timeline);
}
