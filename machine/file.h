/* A compiled program's file: code for one or more targets. docs/formats.md describes it. */
#ifndef TUFF_MACHINE_FILE_H
#define TUFF_MACHINE_FILE_H

#include "machine/code.h"

typedef struct tuff_variant {
    const char *target; /* what to call it in a message */
    tuff_code *code;
} tuff_variant;

typedef TUFF_LIST(tuff_variant) tuff_variant_list;

/* Whether the bytes start as such a file does, of whatever version. */
bool tuff_is_program_file(const void *bytes, size_t size);

/* Appends the file. No code may need the interpreter. */
void tuff_write_program(tuff_arena *scratch, tuff_variant_list list, tuff_text *out);

/* Sets the size and the checksum in a file's header. */
void tuff_seal_program(void *bytes, size_t size);

/* What it gives lies in the arena, or in the file's own bytes. For a file that it cannot read, it
 * sets `*problem` and jumps to the arena's guard. */
tuff_variant_list tuff_read_program(tuff_arena *arena, const void *bytes, size_t size,
                                    const char **problem);

#endif
