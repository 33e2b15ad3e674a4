/* --profile and --trace: the device's timings, as a table and as a timeline. */
#include "tools/run/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_ALIGNED_LABEL = 72 };

/* Counting. */

void tuff_start_profile(tuff_session *session)
{
    tuff_profile *profile = &session->profile;
    profile->launch_count = session->program->code->launches.count;
    profile->launches = TUFF_NEW(&session->ctx.arena, tuff_account, profile->launch_count + 1);
    profile->keeps_timeline = session->settings.trace != NULL;
}

static void add_to_timeline(tuff_profile *profile, tuff_timing timing)
{
    if (profile->timeline_count == profile->timeline_capacity) {
        size_t capacity = 2 * profile->timeline_capacity + 64;
        void *larger = realloc(profile->timeline, capacity * sizeof timing);
        if (!larger) {
            profile->is_incomplete = true;
            return;
        }
        profile->timeline = larger;
        profile->timeline_capacity = capacity;
    }
    profile->timeline[profile->timeline_count++] = timing;
}

static void count_bytes(tuff_account *account, const tuff_timing *timing)
{
    account->uploaded += timing->kind == TUFF_WORK_UPLOAD ? timing->bytes : 0;
    account->downloaded += timing->kind == TUFF_WORK_DOWNLOAD ? timing->bytes : 0;
}

/* The runtime's names of transfers are constants. */
void tuff_record_timing(void *session, const tuff_timing *timing)
{
    tuff_profile *profile = &((tuff_session *)session)->profile;
    const tuff_linked_launch *launch = timing->tag;
    if (!profile->launches)
        return;
    tuff_account *account = &profile->transfers[timing->kind];
    account->place.label = timing->name;
    count_bytes(account, timing);
    if (launch) {
        count_bytes(&profile->launches[launch->number], timing);
        profile->launches[launch->number].place = launch->place;
    }
    if (launch && timing->kind == TUFF_WORK_LAUNCH)
        account = &profile->launches[launch->number];
    account->calls += !timing->continues;
    account->nanoseconds += timing->end_ns - timing->start_ns;
    tuff_timing labelled = *timing;
    labelled.name = account->place.label;
    if (profile->keeps_timeline)
        add_to_timeline(profile, labelled);
}

/* The table. A row has all the launches with one label, and below it one for each of their places.
 */

typedef struct row {
    tuff_account total;
    const tuff_account *places;
    uint32_t place_count;
} row;

static void add_account(tuff_account *total, const tuff_account *part)
{
    total->calls += part->calls;
    total->nanoseconds += part->nanoseconds;
    total->uploaded += part->uploaded;
    total->downloaded += part->downloaded;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_place(const void *first, const void *second)
{
    const tuff_launch_site *a = first, *b = second;
    return a->line != b->line ? compare(a->line, b->line) : compare(a->column, b->column);
}

static int by_label(const void *first, const void *second)
{
    int order =
        strcmp(((const tuff_launch_site *)first)->label, ((const tuff_launch_site *)second)->label);
    return order ? order : by_place(first, second);
}

static int by_time(const void *first, const void *second)
{
    return compare(((const row *)second)->total.nanoseconds,
                   ((const row *)first)->total.nanoseconds);
}

static uint32_t make_rows(tuff_profile *profile, row *rows)
{
    tuff_account *accounts = profile->launches, *last = NULL;
    uint32_t count = 0, row_count = 0;
    for (uint32_t i = 0; i < profile->launch_count; i++)
        if (accounts[i].calls)
            accounts[count++] = accounts[i];
    qsort(accounts, count, sizeof *accounts, by_label);
    for (uint32_t i = 0; i < count; i++) {
        tuff_account account = accounts[i];
        if (!last || strcmp(last->place.label, account.place.label) != 0)
            rows[row_count++] = (row){{account.place}, last ? last + 1 : accounts};
        if (!last || by_label(last, &account) != 0) {
            last = last ? last + 1 : accounts;
            *last = (tuff_account){account.place};
            rows[row_count - 1].place_count++;
        }
        add_account(last, &account);
        add_account(&rows[row_count - 1].total, &account);
    }
    qsort(rows, row_count, sizeof *rows, profile->call_count ? by_time : by_place);
    return row_count;
}

static void print_account(const tuff_profile *profile, int width, const char *label,
                          const tuff_account *a, bool has_place)
{
    double calls = profile->call_count ? (double)profile->call_count : 1;
    tuff_print_text(label);
    (void)fprintf(stderr, "%*s %10.10g %12.3f %12.2f %14.0f %14.0f",
                  (int)tuff_max(width - (int64_t)strlen(label), 0), "", (double)a->calls / calls,
                  (double)a->nanoseconds / 1e6 / calls,
                  (double)a->nanoseconds / 1e3 / (double)a->calls, (double)a->uploaded / calls,
                  (double)a->downloaded / calls);
    if (has_place && a->place.file) {
        const char *slash = strrchr(a->place.file, '/');
        (void)fputs("  ", stderr);
        tuff_print_text(slash ? slash + 1 : a->place.file);
        (void)fprintf(stderr, ":%" PRIu32, a->place.line);
    }
    (void)fputc('\n', stderr);
}

static void print_heading(int width, const char *subject, const char *calls)
{
    (void)fprintf(stderr, "%-*s %10s %12s %12s %14s %14s\n", width, subject, calls, "device ms",
                  "us each", "bytes in", "bytes out");
}

void tuff_print_profile(tuff_session *session)
{
    tuff_profile *profile = &session->profile;
    row *rows = TUFF_NEW(&session->ctx.arena, row, profile->launch_count + 1);
    uint32_t count = make_rows(profile, rows);
    int width = (int)strlen("transfer");
    tuff_account total = {0};
    for (const row *r = rows; r < rows + count; r++) {
        width = (int)tuff_max(
            width, tuff_min((int64_t)strlen(r->total.place.label), WIDEST_ALIGNED_LABEL));
        add_account(&total, &r->total);
    }
    (void)fflush(stdout);
    print_heading(width, "kernel", "launches");
    for (const row *r = rows; r < rows + count; r++) {
        print_account(profile, width, r->total.place.label, &r->total, r->place_count == 1);
        for (uint32_t i = 0; r->place_count > 1 && i < r->place_count; i++)
            print_account(profile, width, "", &r->places[i], true);
    }
    if (profile->call_count && count > 1)
        print_account(profile, width, "all", &total, false);
    print_heading(width, "transfer", "calls");
    for (size_t kind = TUFF_WORK_UPLOAD; kind < TUFF_COUNT(profile->transfers); kind++)
        if (profile->transfers[kind].calls)
            print_account(profile, width, profile->transfers[kind].place.label,
                          &profile->transfers[kind], false);
}

/* The timeline. */

/* The length of the UTF-8 sequence that starts there; 0 if it is malformed. */
static size_t character_length(const unsigned char *c)
{
    size_t length = *c < 0x80   ? 1
                    : *c < 0xC2 ? 0
                    : *c < 0xE0 ? 2
                    : *c < 0xF0 ? 3
                    : *c < 0xF5 ? 4
                                : 0;
    unsigned least = *c == 0xE0 ? 0xA0 : *c == 0xF0 ? 0x90 : 0x80;
    unsigned most = *c == 0xED ? 0x9F : *c == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xBF)
        if (c[i] < least || c[i] > most)
            return 0;
    return length;
}

/* A name may be any bytes, but JSON must be UTF-8. */
static void append_json_string(tuff_text *json, const char *string)
{
    tuff_append(json, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c;) {
        size_t length = character_length(c);
        if (length == 0 || *c < ' ' || *c == '"' || *c == '\\')
            tuff_appendf(json, "\\u%04x", length ? *c : 0xFFFD);
        else
            tuff_append_bytes(json, c, length);
        c += length ? length : 1;
    }
    tuff_append(json, "\"");
}

/* Chrome's trace event format, in which times are microseconds. */
void tuff_write_trace(tuff_session *session)
{
    const tuff_profile *profile = &session->profile;
    if (profile->is_incomplete)
        tuff_escape(&session->ctx.heap, TUFF_NO_MEMORY);
    tuff_text json = {.arena = &session->module.scratch};
    tuff_append(&json,
                "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"
                "{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": 1, \"args\": {\"name\": ");
    append_json_string(&json, session->device ? tuff_device_name(session->device) : "none");
    tuff_append(&json, "}}");
    for (size_t i = 0; i < profile->timeline_count; i++) {
        const tuff_timing *span = &profile->timeline[i];
        tuff_append(&json, ",\n{\"ph\": \"X\", \"name\": ");
        append_json_string(&json, span->name);
        tuff_appendf(&json,
                     ", \"cat\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %.3f, \"dur\": %.3f, "
                     "\"args\": {\"bytes\": %" PRIu64 "}}",
                     span->kind == TUFF_WORK_LAUNCH ? "kernel" : "transfer",
                     (double)span->start_ns / 1e3, (double)(span->end_ns - span->start_ns) / 1e3,
                     span->bytes);
    }
    tuff_append(&json, "\n]}\n");
    tuff_save_file(session, session->settings.trace, &json);
}
