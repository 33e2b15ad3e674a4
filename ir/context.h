/* A context owns types and attributes, and a module owns ops. Both report through diagnostics. */
#ifndef TUFF_IR_CONTEXT_H
#define TUFF_IR_CONTEXT_H

#include "ir/attributes.h"
#include "support/target.h"

typedef struct tuff_op tuff_op;
typedef struct tuff_module tuff_module;

/* Limits that keep recursion, time and memory in bounds. */
enum {
    TUFF_MAX_NESTING = 200, /* of regions, and of types and attributes */
    TUFF_MAX_ERRORS = 50,   /* that the parser and the verifier report of one module */
    TUFF_MAX_LANES = 1 << 16,
    TUFF_MAX_EXPANDED_OPS = 1 << 21 /* in one function, after inlining and unrolling */
};

typedef struct tuff_location {
    uint32_t position;       /* one more than a byte offset in the module's source; 0: none */
    const tuff_attr *origin; /* its loc(...), or NULL */
} tuff_location;

typedef struct tuff_report {
    tuff_severity kind;
    const char *message;
    const char *file;        /* NULL if it has no place */
    uint32_t line, column;   /* from 1; columns count bytes */
    const char *source_line; /* without its line end; NULL if the text is not at hand */
    size_t source_line_size;
} tuff_report;

enum { TUFF_RECENT = 64 };

struct tuff_context {
    tuff_arena_heap heap;
    tuff_arena arena;
    tuff_table types, attrs;
    uint32_t attr_count;
    uint64_t type_kinds;                         /* a bit for each kind that `types` holds */
    const tuff_type *scalars[TUFF_SCALAR_COUNT]; /* made at first use */
    const tuff_attr *unit;                       /* likewise */
    /* What passes ask for over and over. These spare a visit to the large tables. */
    const tuff_attr *recent_scalars[TUFF_RECENT], *recent_strings[TUFF_RECENT];
    tuff_map foreign_ops;     /* a name's attribute to its tuff_op_info */
    tuff_map targets;         /* by the string attribute that spells one out */
    tuff_map ignored_opcodes; /* by pass: a bit for each that is known not to concern it */
    bool allow_unregistered;
    void (*on_report)(void *user, const tuff_report *report);
    void *report_user;
    char last_error[1024]; /* a module's first: "file:line:col: error: message", cut to fit */
};

typedef struct tuff_source {
    const char *name, *text; /* the text has a NUL behind it */
    size_t size;
    uint32_t lines_before; /* in its file, where that was split */
} tuff_source;

typedef struct tuff_line {
    uint32_t start, lines_before;
} tuff_line;

typedef struct tuff_compile_flags {
    bool skip_optimizer; /* -O0 */
    bool fast_math, demote_f64;
    bool debug_info;             /* -g */
    bool require_device;         /* work that stays on the host is an error */
    const char *nonuniform;      /* a forced strategy, or NULL */
    const tuff_target *target;   /* wins over the module's own; NULL if none was given */
    const tuff_target *fallback; /* for what the module does not say; NULL: the default target */
    struct tuff_tuning *tuning;  /* schedules that were timed; or NULL */
} tuff_compile_flags;

enum { TUFF_OPCODE_WORDS = 9 };

struct tuff_module {
    tuff_context *ctx;
    tuff_arena arena;   /* ops, for the module's life; compiler/to_spirv.c rewinds it */
    tuff_arena scratch; /* emptied after each pass */
    tuff_op *root;      /* a builtin.module */
    tuff_source source;
    tuff_line *lines;       /* those at even steps through the source, so that any is soon found */
    uint32_t indexed_lines; /* how many of them have been needed */
    const tuff_attr *resources; /* a dictionary of blobs as strings, alignment first; or NULL */
    /* Those for other tools: a dictionary of owners, each with a dictionary; or NULL. */
    const tuff_attr *external_resources;
    tuff_compile_flags flags;
    bool target_was_given; /* in the flags, before it was recorded in the module */
    bool exports_kernels;  /* they are the output, and not only what its host code launches */
    uint32_t value_count;  /* the next value's id */
    const tuff_op *numbered_part; /* last numbered alone; NULL while no id repeats */
    uint32_t value_limit;         /* of that count, while passes run; else 0 */
    uint32_t device_index_bits;   /* in the kernel that a pass is on: 64 until it is bound */
    uint32_t spirv_holders; /* kernels and launches, which may each hold SPIR-V; 0 until counted */
    uint64_t opcodes[TUFF_OPCODE_WORDS]; /* a bit for each kind of op that it has ever held */
    bool has_held_tensors;
    tuff_pair_map suffixes;   /* the last that was added to each stem in each symbol table */
    tuff_map source_elements; /* for messages: the complex type that an element type now holds */
    uint32_t error_count;
    tuff_status status; /* once it is not TUFF_OK, the module can only be released */
};

/* These allocate nothing. `allocator` may be NULL. Neither object may move afterwards. */
void tuff_context_init(tuff_context *ctx, const tuff_allocator *allocator);
void tuff_context_release(tuff_context *ctx);
void tuff_module_init(tuff_module *module, tuff_context *ctx);
void tuff_module_release(tuff_module *module);

/* Makes room for the module's `lines`, since a report must not allocate. */
void tuff_index_lines(tuff_module *module);

/* The edge of the compiler: runs `body` under a guard, and marks the module if it fails. Every
 * other function in ir/, passes/ and backend/ must run inside one. */
tuff_status tuff_try(tuff_module *module, void (*body)(void *data), void *data);

/* Runs `body` in a guard that is inside that one. Returns false if it failed with an error, so that
 * the caller can look for others before it stops. The module keeps the status of the first. */
bool tuff_recover(tuff_module *module, void (*body)(void *data), void *data);

/* Reports and goes on. A place in the source is followed by a note at its loc(...), if any. */
void tuff_report_at(tuff_module *module, tuff_severity kind, tuff_location location,
                    const char *format, ...) TUFF_PRINTF(4);

/* Says what stays on the host and why: a remark, or under flags.require_device a failure. */
void tuff_report_host_work(tuff_module *module, tuff_location location, const char *format, ...)
    TUFF_PRINTF(3);

/* Reports an error and jumps to the guard. For an error with notes, report each, then stop. */
_Noreturn void tuff_fail_at(tuff_module *module, tuff_status status, tuff_location location,
                            const char *format, ...) TUFF_PRINTF(4);
_Noreturn void tuff_stop(tuff_module *module, tuff_status status);

/* Fills in the place of a report, but for the size of its line: the source if there is one, else
 * the location's origin. */
void tuff_locate(tuff_module *module, tuff_location location, tuff_report *place);

#endif
