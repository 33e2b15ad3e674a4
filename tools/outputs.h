/* A tool's output files, of which a run replaces all or none. */
#ifndef TUFF_TOOLS_OUTPUTS_H
#define TUFF_TOOLS_OUTPUTS_H

#include "support/containers.h"
#include "support/system.h"

typedef struct tuff_pending_output {
    const char *path;
    tuff_staged_file staged;
} tuff_pending_output;

/* Starts as {tool, arena}. */
typedef struct tuff_outputs {
    const char *tool;
    tuff_arena *arena;
    TUFF_LIST(tuff_pending_output) files;
} tuff_outputs;

/* Writes the file beside its place. Returns false after reporting a failure. */
bool tuff_add_output(tuff_outputs *outputs, const char *path, const tuff_text *contents);

/* Puts them in their places if the run has succeeded, or else removes them. Returns its status. */
int tuff_finish_outputs(tuff_outputs *outputs, int exit_status);

#endif
