/* A loaded program: what all of its instances share. */
#ifndef TUFF_PROGRAM_PROGRAM_H
#define TUFF_PROGRAM_PROGRAM_H

#include "machine/images.h"
#include "support/weights.h"
#include "tuff/program.h"

#include <stdatomic.h>

/* A global's one copy on the device, which an instance must not write. */
typedef struct tuff_shared_global {
    tuff_buffer *buffer;
    bool is_borrowed;       /* the buffer is the application's */
    bool is_only_on_device; /* the global's contents are not its value */
    void *bytes;            /* that an initializer left on the host, and now are its contents */
    uint64_t offset;        /* among the small constants, if it is one */
} tuff_shared_global;

typedef struct tuff_callable {
    tuff_function description;
    const tuff_entry_point *entry;
} tuff_callable;

/* The detail of a launch's site. */
typedef struct tuff_linked_launch {
    tuff_launch_site place;
    tuff_kernel *kernel;
    uint32_t number; /* among the code's launches */
} tuff_linked_launch;

struct tuff_program {
    atomic_size_t references;
    tuff_arena_heap heap;
    tuff_arena arena;
    tuff_mapped_file file;
    tuff_weights weights;

    tuff_code *code;
    tuff_arena_heap *interpreter_heap; /* where the interpreter's own actions jump; or NULL */
    tuff_device *device;
    bool owns_device;
    TUFF_LIST(tuff_kernel *) kernels;
    TUFF_LIST(tuff_callable) functions;
    tuff_table by_name;

    tuff_mutex setup_lock; /* held while an instance starts */
    bool is_set_up;
    tuff_mutex sharing_lock; /* over each shared global's buffer */
    tuff_shared_global *shared;
    tuff_buffer *small_constants; /* of which their buffers are slices */
};

/* What tuff-run needs beyond the public options. */
typedef struct tuff_program_source {
    const char *path; /* to map, unless there are bytes; and what to call it in a message */
    const void *bytes;
    size_t size;
    tuff_code *code; /* the interpreter's, in place of a file */
    tuff_arena_heap *interpreter_heap;
    /* Called for the device, if the program needs one and the options have none. */
    tuff_device *(*open_device)(void *user);
    void (*on_diagnostic)(void *user, const tuff_diagnostic *diagnostic);
    void *user;
    /* If set, it is asked for each called function that is not in the options. Zeros mean none. */
    tuff_callback (*find_callback)(void *user, tuff_here call, const char *name, tuff_arena *arena);
} tuff_program_source;

/* program.c */

tuff_status tuff_program_open(const tuff_program_source *source,
                              const tuff_program_options *options, tuff_program **program,
                              tuff_error *error);

/* The names of its first functions, for a message. */
const char *tuff_show_functions(tuff_arena *arena, const tuff_program *program);

/* Where diagnostics go during one call of the API. */
typedef struct tuff_reporter {
    tuff_error *error; /* takes the first error */
    void (*on_diagnostic)(void *user, const tuff_diagnostic *diagnostic);
    void *user;
    bool has_error;
} tuff_reporter;

void tuff_deliver(tuff_reporter *reporter, const tuff_diagnostic *diagnostic);
/* Returns the status, after an error with this message unless it is TUFF_OK or has had one. NULL
 * stands for the lack of memory, which an arena leaves unexplained. */
tuff_status tuff_conclude(tuff_reporter *reporter, tuff_status status, const char *message);

/* helpers.c, resource_helpers.c: the external functions that every program can call. */

typedef struct tuff_helper {
    const char *name; /* one that ends in `*` takes any ending */
    /* A letter for each parameter, `>`, and one for each result; helpers.c lists the letters. */
    const char *signature;
    tuff_action *act;
    const char *text; /* for one that only prints it */
} tuff_helper;

extern const tuff_helper tuff_resource_helpers[]; /* ends with a NULL name */

void tuff_link_helper(tuff_thread *t, const tuff_site *declaration, tuff_site *call);
/* C++ prints an int8_t as a character. */
typedef enum tuff_element_style {
    TUFF_AS_NUMBERS,
    TUFF_AS_CHARACTERS,
    TUFF_AS_COMPLEX
} tuff_element_style;

void tuff_print_memref(tuff_here here, tuff_datum memref, tuff_element_style style);
tuff_image_format tuff_runtime_format(const tuff_texel_format *format);

/* The actions of a launch, and of a call whose detail is a tuff_callback. */
tuff_action tuff_act_launch, tuff_act_callback;

/* values.c: between registers and the public API's arguments. */

/* False for a type that cannot cross the API. */
bool tuff_describe_type(const tuff_type *type, tuff_argument_type *description);

/* A scalar, or a vector whose bytes are put in `bytes`; a memref with no memory yet, whose sizes
 * and strides are put there. It takes tuff_export_bytes. */
tuff_argument tuff_export_value(tuff_datum value, void *bytes);
size_t tuff_export_bytes(tuff_datum value);

/* The memory that a memref from outside lies in: addresses on the host, or offsets in a buffer. */
typedef struct tuff_outside_memory {
    tuff_buffer *buffer;
    tuff_extent extent;
} tuff_outside_memory;

/* Sets the value, or fails with a message that calls it `role` `number` of `function`. A memref
 * gets no handle, has its base counted from the start of the extent, and may lack its type's
 * layout.
 */
typedef struct tuff_import {
    tuff_here here;
    const char *function, *role;
    uint32_t number;
    tuff_datum value;
} tuff_import;

tuff_outside_memory tuff_import_value(const tuff_import *import, const tuff_argument *given);
_Noreturn void tuff_refuse_import(const tuff_import *import, const char *format, ...)
    TUFF_PRINTF(2);

/* An allocation over that memory, which stays its owner's. */
tuff_allocation *tuff_borrow(tuff_here here, tuff_outside_memory memory, const tuff_type *element);

/* Points the memref at a copy of its elements, with its type's own layout. */
tuff_allocation *tuff_move_to_copy(tuff_here here, tuff_datum memref);

#endif
