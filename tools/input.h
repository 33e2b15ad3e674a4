/* A tool's input, and diagnostics about it. */
#ifndef TUFF_TOOLS_INPUT_H
#define TUFF_TOOLS_INPUT_H

#include "ir/context.h"

typedef struct tuff_input {
    const char *name;
    char *bytes; /* from malloc, with a NUL behind them */
    size_t size;
} tuff_input;

/* Reads a whole file; NULL or "-" is standard input. Returns false after reporting a failure. */
bool tuff_input_read(tuff_input *input, const char *tool, const char *path);
void tuff_input_release(tuff_input *input);

/* The tuning in a file, or an empty one for NULL. Returns NULL after reporting a failure. */
struct tuff_tuning *tuff_input_tuning(tuff_arena *arena, const char *tool, const char *path);

/* A context's on_report: prints the message, the source line and a caret to standard error.
 * `tool` is a string, which stands in for a missing place. */
void tuff_print_report(void *tool, const tuff_report *report);

/* The same for a running program's, which shows the line if it is in `source`. */
void tuff_print_diagnostic(const char *tool, const tuff_input *source, const tuff_diagnostic *d);

/* To standard error, without its control characters. */
void tuff_print_text(const char *text);

const char *tuff_severity_name(tuff_severity kind);

#endif
