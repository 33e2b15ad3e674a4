/* A tool's output files, of which a run replaces all or none. */
#ifndef TUFF_TOOLS_OUTPUTS_H
#define TUFF_TOOLS_OUTPUTS_H

#include "support/containers.h"
#include "support/system.h"

typedef struct tuff_pending_output {
    const char *path;
    tuff_staged_file staged;
} tuff_pending_output;

typedef struct tuff_used_file {
    const char *path;
    tuff_file_identity identity;
    bool is_output;
} tuff_used_file;

/* Starts as {tool, arena}. */
typedef struct tuff_outputs {
    const char *tool;
    tuff_arena *arena;
    TUFF_LIST(tuff_pending_output) files;
    TUFF_LIST(tuff_used_file) used;
} tuff_outputs;

/* Before any work: names a file that the run reads, where NULL or "-" is standard input; the one
 * that a target's text names, if it does; and, after those, one that it will write. The last
 * returns false after reporting that this would replace an input or another output. */
void tuff_note_input(tuff_outputs *outputs, const char *path);
void tuff_note_target(tuff_outputs *outputs, const char *text);
void tuff_note_weights(tuff_outputs *outputs, const char *path); /* with an index's shards */
bool tuff_note_output(tuff_outputs *outputs, const char *path);

/* Writes the file beside its place. Returns false after reporting a failure. */
bool tuff_add_output(tuff_outputs *outputs, const char *path, const tuff_text *contents);

/* The same for a file that must outlast a failure, and so takes its place at once. */
bool tuff_write_output_now(tuff_outputs *outputs, const char *path, const tuff_text *contents);

/* Puts them in their places if the run has succeeded, or else removes them. Returns its status. */
int tuff_finish_outputs(tuff_outputs *outputs, int exit_status);

#endif
