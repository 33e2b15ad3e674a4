/* --verify-diagnostics. A comment such as `expected-error @+1 {{text}}` asks for a diagnostic of
 * that kind, on that line, that contains the text. Only a note may come without being asked for. */
#include "tools/opt/driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stands for a line until the first one below that has no expectation is reached. */
#define LINE_BELOW UINT32_MAX

typedef struct scanner {
    tuff_driver *driver;
    const char *at, *line_end;
    uint32_t line, last_plain_line;
    uint32_t settled; /* the expectations before this one know their lines */
} scanner;

TUFF_PRINTF(3)
static void complain(tuff_driver *driver, tuff_report place, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    place.kind = TUFF_SEVERITY_ERROR;
    place.message = message;
    tuff_print_report((void *)driver->tool, &place);
    driver->met_expectations = false;
}

static tuff_report place_of(const tuff_driver *driver, const tuff_expectation *expectation)
{
    tuff_report place = {0};
    tuff_locate(driver->module, expectation->place, &place);
    return place;
}

static bool accept(scanner *s, const char *text)
{
    const char *at = s->at + strspn(s->at, " \t");
    if (strncmp(at, text, strlen(text)) != 0)
        return false;
    s->at = at + strlen(text);
    return true;
}

/* Moves past the next `text` on the line, if there is one. */
static bool skip_past(scanner *s, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = s->at; (size_t)(s->line_end - at) >= length; at++) {
        if (memcmp(at, text, length) == 0) {
            s->at = at + length;
            return true;
        }
    }
    return false;
}

static uint32_t scan_line_number(scanner *s)
{
    if (accept(s, "@below"))
        return LINE_BELOW;
    if (accept(s, "@above"))
        return s->last_plain_line;
    if (accept(s, "@unknown"))
        return 0;
    if (!accept(s, "@+") && !accept(s, "@-"))
        return s->line;
    char *end;
    uint32_t offset = (uint32_t)strtol(s->at - 1, &end, 10);
    s->at = end;
    return s->line + offset;
}

/* The text runs to the last }} of the line, so that it may hold braces. */
static const char *scan_text(scanner *s)
{
    const char *start = accept(s, "{{") ? s->at : NULL, *end = NULL;
    while (start && skip_past(s, "}}"))
        end = --s->at - 1;
    return end ? tuff_duplicate(&s->driver->arena, start, (size_t)(end - start)) : NULL;
}

/* Just after "expected-". Returns false if this is mere prose. */
static bool scan_expectation(scanner *s)
{
    tuff_driver *driver = s->driver;
    size_t offset = (size_t)(s->at - driver->module->source.text) - strlen("expected-");
    tuff_expectation expectation = {.place = {.position = (uint32_t)offset + 1}};
    while (!accept(s, tuff_severity_name(expectation.kind)))
        if (expectation.kind++ == TUFF_SEVERITY_REMARK)
            return false;
    bool is_pattern = accept(s, "-re");
    expectation.line = scan_line_number(s);
    expectation.text = scan_text(s);
    if (expectation.text && is_pattern)
        complain(driver, place_of(driver, &expectation),
                 "regular expressions are not supported here; give a part of the message");
    else if (expectation.text)
        TUFF_PUSH(&driver->arena, &driver->expectations, expectation);
    return expectation.text != NULL;
}

static void scan_line(scanner *s)
{
    while (skip_past(s, "expected-"))
        if (scan_expectation(s))
            return;
    s->last_plain_line = s->line;
    for (; s->settled < s->driver->expectations.count; s->settled++) {
        tuff_expectation *expectation = &s->driver->expectations.items[s->settled];
        if (expectation->line == LINE_BELOW)
            expectation->line = s->line;
    }
}

static void compare_report(void *user, const tuff_report *report)
{
    tuff_driver *driver = user;
    bool is_here = report->file && strcmp(report->file, driver->input.name) == 0;
    bool is_repeat = false;
    for (uint32_t i = 0; i < driver->expectations.count; i++) {
        tuff_expectation *expectation = &driver->expectations.items[i];
        if (expectation->kind != report->kind ||
            expectation->line != (is_here ? report->line : 0) ||
            !strstr(report->message, expectation->text))
            continue;
        if (!expectation->is_met) {
            expectation->is_met = true;
            return;
        }
        is_repeat = true;
    }
    if (!is_repeat && report->kind != TUFF_SEVERITY_NOTE)
        complain(driver, *report, "unexpected %s: %s", tuff_severity_name(report->kind),
                 report->message);
}

void tuff_expect_diagnostics(tuff_driver *driver)
{
    const tuff_source *source = &driver->module->source;
    const char *end = source->text + source->size;
    driver->expectations.count = 0;
    driver->met_expectations = true;
    scanner s = {.driver = driver, .at = source->text, .line = source->lines_before + 1};
    for (; s.at < end; s.at = s.line_end + 1, s.line++) {
        const char *newline = memchr(s.at, '\n', (size_t)(end - s.at));
        s.line_end = newline ? newline : end;
        scan_line(&s);
    }
    driver->ctx->on_report = compare_report;
    driver->ctx->report_user = driver;
}

bool tuff_check_expectations(tuff_driver *driver)
{
    driver->ctx->on_report = tuff_print_report;
    driver->ctx->report_user = (void *)driver->tool;
    for (uint32_t i = 0; i < driver->expectations.count; i++) {
        const tuff_expectation *expectation = &driver->expectations.items[i];
        if (!expectation->is_met)
            complain(driver, place_of(driver, expectation), "expected %s \"%s\" was not produced",
                     tuff_severity_name(expectation->kind), expectation->text);
    }
    return driver->met_expectations;
}
