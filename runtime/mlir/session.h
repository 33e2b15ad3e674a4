/* What the calling conventions for upstream share. The calls have no context and no status, so this
 * alone in tuff keeps a device for the whole process, and on a failure prints and exits with 1. */
#ifndef TUFF_RUNTIME_MLIR_SESSION_H
#define TUFF_RUNTIME_MLIR_SESSION_H

#include "support/common.h"

typedef struct session_binding {
    uint32_t set, binding;
    void *memory;
    uint64_t bytes;
} session_binding;

typedef struct session_launch {
    const void *spirv;
    size_t spirv_bytes;
    const char *entry;
    int64_t grid[3];
    session_binding *bindings;
    size_t binding_count;
    const int64_t *words; /* in place of bindings: see passes/host/lower_launches.c */
} session_launch;

_Noreturn void session_die(const char *format, ...) TUFF_PRINTF(1);

/* As realloc, but it never returns NULL. */
void *session_resize(void *memory, size_t bytes);

/* Returns when the results are in host memory. Any thread may call it. */
void session_run(const session_launch *launch);

#endif
