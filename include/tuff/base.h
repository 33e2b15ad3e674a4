/* What the compiler and the runtime have in common: statuses, scalar types and allocators. */
#ifndef TUFF_BASE_H
#define TUFF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TUFF_API __attribute__((visibility("default")))
#else
#define TUFF_API
#endif

/* A size, stride or offset that is known only at run time. */
#define TUFF_DYNAMIC INT64_MIN

/* Values are only appended. Treat one that you do not know as a failure. */
typedef enum tuff_status {
    TUFF_OK = 0,
    TUFF_INVALID,       /* malformed input, or a misuse of the API */
    TUFF_UNSUPPORTED,   /* valid, but beyond tuff, the target or the device */
    TUFF_NO_MEMORY,     /* on the host or on the device */
    TUFF_NO_DEVICE,     /* no Vulkan driver, or no device that matches */
    TUFF_DEVICE_LOST,   /* final: destroy the device and all that was made from it */
    TUFF_PROGRAM_FAULT, /* the program failed as it ran: an assertion, an access out of bounds */
    TUFF_IO_ERROR,
    TUFF_INTERNAL,   /* a bug in tuff or in a driver */
    TUFF_INTERRUPTED /* by the caller's is_interrupted */
} tuff_status;

typedef enum tuff_severity {
    TUFF_SEVERITY_ERROR,
    TUFF_SEVERITY_WARNING,
    TUFF_SEVERITY_NOTE, /* adds to the diagnostic before it */
    TUFF_SEVERITY_REMARK
} tuff_severity;

typedef struct tuff_diagnostic {
    tuff_severity severity;
    const char *message;
    const char *file;      /* NULL if it has no place */
    uint32_t line, column; /* from 1 */
} tuff_diagnostic;

/* In memory an i1 takes one byte, and an index eight. */
typedef enum tuff_scalar {
    TUFF_I1,
    TUFF_I8,
    TUFF_I16,
    TUFF_I32,
    TUFF_I64,
    TUFF_INDEX,
    TUFF_F16,
    TUFF_BF16,
    TUFF_F32,
    TUFF_F64,
    TUFF_SCALAR_COUNT
} tuff_scalar;

/* Why a call failed. */
typedef struct tuff_failure {
    char message[1024];
} tuff_failure;

/* `allocate` returns memory aligned as malloc's is, or NULL. `release` is given the same size. */
typedef struct tuff_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} tuff_allocator;

#endif
