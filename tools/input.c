/* Reads a tool's input, and shows where in it a diagnostic points. */
#include "tools/input.h"

#include "passes/schedule/tuning.h"
#include "support/system.h"
#include "tools/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 1 << 16,
    LARGEST_INPUT = 1 << 30,
    SHOWN_AROUND_CARET = 120 /* bytes to each side: generated lines can be megabytes long */
};

/* Room for all of a file whose size is known, as a pipe's is not. */
static size_t first_capacity(FILE *file)
{
    long start = ftell(file);
    if (start < 0 || fseek(file, 0, SEEK_END) != 0)
        return FIRST_CAPACITY;
    long size = ftell(file) - start;
    (void)fseek(file, start, SEEK_SET);
    return size > FIRST_CAPACITY && size < LARGEST_INPUT ? (size_t)size + 1 : FIRST_CAPACITY;
}

/* Returns 0 or an errno. */
static int read_all(FILE *file, tuff_input *input)
{
    for (size_t capacity = first_capacity(file); capacity <= LARGEST_INPUT; capacity *= 2) {
        char *bytes =
            input->bytes ? realloc(input->bytes, capacity) : tuff_system_allocate(capacity);
        if (!bytes)
            return ENOMEM;
        input->bytes = bytes;
        input->size += fread(bytes + input->size, 1, capacity - input->size, file);
        if (ferror(file))
            return errno;
        if (input->size < capacity) {
            bytes[input->size] = '\0';
            return 0;
        }
    }
    return EFBIG;
}

bool tuff_input_read(tuff_input *input, const char *tool, const char *path)
{
    bool is_file = path && strcmp(path, "-") != 0;
    *input = (tuff_input){.name = is_file ? path : "<stdin>"};
    FILE *file = is_file ? fopen(path, "rb") : stdin;
    int problem = file ? read_all(file, input) : errno;
    if (file && is_file)
        (void)fclose(file);
    if (!problem)
        return true;
    tuff_tool_error(tool, "cannot read '%s': %s", input->name,
                    problem == EFBIG ? "an input must be smaller than 1 GiB" : strerror(problem));
    tuff_input_release(input);
    return false;
}

void tuff_input_release(tuff_input *input)
{
    free(input->bytes);
    input->bytes = NULL;
}

const char *tuff_severity_name(tuff_severity kind)
{
    static const char *const names[] = {[TUFF_SEVERITY_ERROR] = "error",
                                        [TUFF_SEVERITY_WARNING] = "warning",
                                        [TUFF_SEVERITY_NOTE] = "note",
                                        [TUFF_SEVERITY_REMARK] = "remark"};
    return names[kind];
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Control characters from the input must not reach a terminal. */
static char printable(char byte)
{
    return ((unsigned char)byte < ' ' && byte != '\t') || byte == '\x7F' ? '?' : byte;
}

static void print_excerpt(const char *line, size_t size, size_t caret)
{
    caret = caret < size ? caret : size;
    size_t first = caret > SHOWN_AROUND_CARET ? caret - SHOWN_AROUND_CARET : 0;
    size_t end = size - caret > SHOWN_AROUND_CARET ? caret + SHOWN_AROUND_CARET : size;
    while (first < caret && continues_character(line[first]))
        first++;
    while (end > caret && end < size && continues_character(line[end]))
        end--;

    char shown[2 * SHOWN_AROUND_CARET + 1] = "", indent[SHOWN_AROUND_CARET + 1] = "";
    for (size_t i = first, width = 0; i < end; i++) {
        shown[i - first] = printable(line[i]);
        if (i < caret && !continues_character(line[i]))
            indent[width++] = line[i] == '\t' ? '\t' : ' ';
    }
    fprintf(stderr, "%s%s%s\n%s%s^\n", first ? "..." : "", shown, end < size ? "..." : "",
            first ? "   " : "", indent);
}

void tuff_print_text(const char *text)
{
    while (*text) {
        int run = 0;
        while (text[run] && (text[run] == '\n' || printable(text[run]) == text[run]))
            run++;
        fprintf(stderr, "%.*s%s", run, text, text[run] ? "?" : "");
        text += run + (text[run] != '\0');
    }
}

void tuff_print_report(void *tool, const tuff_report *report)
{
    (void)fflush(stdout); /* so that the two streams keep their order on a terminal */
    tuff_print_text(report->file ? report->file : tool);
    if (report->file)
        fprintf(stderr, ":%u:%u", (unsigned)report->line, (unsigned)report->column);
    fprintf(stderr, ": %s: ", tuff_severity_name(report->kind));
    tuff_print_text(report->message);
    fputc('\n', stderr);
    if (report->source_line)
        print_excerpt(report->source_line, report->source_line_size,
                      report->column ? report->column - 1 : 0);
}

void tuff_print_diagnostic(const char *tool, const tuff_input *source, const tuff_diagnostic *d)
{
    tuff_report report = {d->severity, d->message, d->file, d->line, d->column};
    const char *line =
        d->file && source->bytes && strcmp(d->file, source->name) == 0 ? source->bytes : NULL;
    if (line && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    for (uint32_t number = 1; line && number < d->line; number++)
        if ((line = strchr(line, '\n')))
            line++;
    report.source_line = line;
    report.source_line_size = line ? strcspn(line, "\r\n") : 0;
    tuff_print_report((void *)tool, &report);
}

tuff_tuning *tuff_input_tuning(tuff_arena *arena, const char *tool, const char *path)
{
    tuff_tuning *tuning = TUFF_NEW(arena, tuff_tuning, 1);
    tuning->arena = arena;
    if (!path)
        return tuning;
    tuff_input file;
    if (!tuff_input_read(&file, tool, path))
        return NULL;
    tuff_report report = {TUFF_SEVERITY_ERROR, .file = path, .column = 1};
    report.message = tuff_read_tuning(tuning, file.bytes, file.size, &report.line);
    tuff_input_release(&file);
    if (report.message)
        tuff_print_report((void *)tool, &report);
    return report.message ? NULL : tuning;
}
