/* Command lines in the manner of LLVM's tools: one dash or two, and `--name=value` or
 * `--name value`. A flag also takes `=true` or `=false`. */
#ifndef TUFF_TOOLS_OPTIONS_H
#define TUFF_TOOLS_OPTIONS_H

#include "support/target.h"

enum { TUFF_EXIT_SUCCESS = 0, TUFF_EXIT_FAILURE = 1, TUFF_EXIT_USAGE = 2 };

/* Set one of `flag`, `value` and `take`. A row with no name is a heading in the help. */
typedef struct tuff_option {
    const char *name;       /* without dashes */
    const char *value_name; /* such as FILE; NULL if it takes no value, or only after `=` */
    const char *help;       /* NULL hides the row */
    bool *flag;
    const char **value; /* the last one given */
    /* Called for each use, with NULL for no value. Returns false after reporting a problem. */
    bool (*take)(void *user, const struct tuff_option *option, const char *value);
    bool *is_given;             /* may be NULL */
    const char *const *choices; /* the only values that it takes, ending with NULL; may be NULL */
} tuff_option;

typedef struct tuff_command {
    const char *name;
    const char *synopsis; /* the help's opening: what follows "Usage: NAME " */
    const tuff_option *options;
    size_t option_count;
    const char **input; /* receives the one argument that is not an option, if there is one */
    void *user;
} tuff_command;

/* Returns true if the tool should go on. Otherwise it has answered --help or --version, or
 * reported wrong usage, and `*exit_status` is what the tool should return. */
bool tuff_command_parse(const tuff_command *command, int argc, char *const *argv, int *exit_status);

/* Both print "TOOL: error: ..." and return the exit status that goes with it. */
int tuff_tool_error(const char *tool, const char *format, ...) TUFF_PRINTF(2);
int tuff_usage_error(const char *tool, const char *format, ...) TUFF_PRINTF(2);

/* Reads the value of --target, and returns an exit status. A target that is written wrongly is
 * wrong usage; a file that is missing or damaged is an error in the input. */
int tuff_read_target_option(const char *tool, const char *text, const tuff_target *native,
                            tuff_target *target);

/* Flushes standard output. Returns `exit_status`, or reports a failure if any of it was lost. */
int tuff_tool_finish(const char *tool, int exit_status);

#endif
