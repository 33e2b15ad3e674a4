/* Runs whole programs: their host code, kernels, weights and state. It needs the runtime, and no
 * compiler. `tuff-opt --emit=program` and tuff_module_compile_program make what it loads.
 *
 * Ownership. What a _create or _load call gives you, and each result of a call, is yours until you
 * pass it to _destroy, which accepts NULL; on failure it is NULL. Destroy them in any order.
 *
 * Threads. A program may be used by any number of threads at once. An instance, with its results,
 * is for one thread at a time.
 *
 * Errors. A call that can fail fills in a tuff_error, which may be NULL. It leaves the program and
 * the instance usable, unless the device is lost. The library never prints, exits or aborts.
 *
 * Options are as in runtime.h. A callback must return normally, and not use its own instance. */
#ifndef TUFF_PROGRAM_H
#define TUFF_PROGRAM_H

#include "tuff/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tuff_program tuff_program;
typedef struct tuff_instance tuff_instance;
typedef struct tuff_call_result tuff_call_result;

typedef struct tuff_error {
    char message[1024];
    char file[256];        /* of the source that the program came from; "" if it has no place */
    uint32_t line, column; /* from 1 */
} tuff_error;

/* Programs */

/* An extern global's elements, dense and in row-major order. They are borrowed for the program's
 * life and never written. `elements` is all of a buffer, or host memory. Elements of 2 or 4 bits
 * come a byte each or packed, as `bytes` shows; a buffer must have them as the program does. */
typedef struct tuff_weight {
    const char *name;
    tuff_buffer *buffer;
    const void *elements;
    uint64_t bytes;
} tuff_weight;

/* A function that the program declares with no body. Its memrefs come as host memory, which it may
 * write during the call. It gives its results as tuff_call takes arguments, and they are copied.
 * Instances on several threads may call it at once. */
typedef struct tuff_callback {
    const char *name;
    tuff_status (*call)(void *user, const tuff_argument *arguments, size_t count,
                        tuff_argument *results, size_t result_count);
    void *user;
} tuff_callback;

typedef struct tuff_program_options {
    size_t size;
    tuff_device *device; /* which must outlive the program. NULL: it opens the default one */
    const tuff_allocator *allocator; /* for host memory; called from any thread */

    /* safetensors files, an index.json of them, or .npz files. They are mapped, so must not be
     * changed in place while the program lives. */
    const char *const *weight_files;
    size_t weight_file_count;
    const tuff_weight *weights; /* these win over the files */
    size_t weight_count;

    const tuff_callback *callbacks; /* these win over the built-in helpers of the same name */
    size_t callback_count;

    /* Weights whose `elements` are a whole .npy file, so that their dtypes and shapes are checked
     * as a file's are. A bf16 may be a uint16 here. */
    const tuff_weight *npy_weights;
    size_t npy_weight_count;
} tuff_program_options;

/* The program's first target that the device fits is used. The file is mapped, as weights are. */
TUFF_API tuff_status tuff_program_load(const char *path, const tuff_program_options *options,
                                       tuff_program **program, tuff_error *error);
/* The same for a file's bytes, which are borrowed for the program's life. */
TUFF_API tuff_status tuff_program_create(const void *bytes, size_t size,
                                         const tuff_program_options *options,
                                         tuff_program **program, tuff_error *error);
TUFF_API void tuff_program_destroy(tuff_program *program);

/* NULL if none was given, and the program has no kernels. */
TUFF_API tuff_device *tuff_program_device(const tuff_program *program);

/* The library owns this struct, and may append fields to it. A tensor is described as a memref. */
typedef struct tuff_function {
    const char *name;
    size_t argument_count, result_count;
    const tuff_argument_type *arguments, *results;
} tuff_function;

/* What these return lasts as long as the program. They return NULL if there is no such function. */
TUFF_API const tuff_function *tuff_program_function_at(const tuff_program *program, size_t number);
TUFF_API const tuff_function *tuff_program_function(const tuff_program *program, const char *name);

/* Instances */

/* A place in the program that launches a kernel. */
typedef struct tuff_launch_site {
    const char *label; /* the ops and shapes that the kernel computes, or else its name */
    const char *file;  /* NULL if it is not known */
    uint32_t line, column;
} tuff_launch_site;

typedef struct tuff_instance_options {
    size_t size;
    /* What host code and kernels print, in order; and what helpers write to standard error. If
     * the first returns false for host code, the call ends with TUFF_IO_ERROR. */
    bool (*print)(void *user, const char *text, size_t length);
    void (*print_error)(void *user, const char *text, size_t length);
    /* Each error, with its notes, and each warning. */
    void (*on_diagnostic)(void *user, const tuff_diagnostic *diagnostic);
    /* As for a stream. The tag is NULL, or the tuff_launch_site that the work was done for. */
    void (*profile)(void *user, const tuff_timing *timing);
    void *user;
    bool never_replay; /* so that a profile shows each launch */
    /* Asked about every 20 ms while host code runs or waits, on the calling thread, so it can read
     * a flag that another thread or a signal handler sets. If it says so, the call gives
     * TUFF_INTERRUPTED. Kernels that have been launched run to their end. */
    bool (*is_interrupted)(void *user);
} tuff_instance_options;

/* An instance has its own stream and mutable globals. A program's first instance also builds the
 * pipelines and runs the initializers. Constant weights go to the device once, for all of them. */
TUFF_API tuff_status tuff_instance_create(tuff_program *program,
                                          const tuff_instance_options *options,
                                          tuff_instance **instance, tuff_error *error);
TUFF_API void tuff_instance_destroy(tuff_instance *instance);

/* The stream that its calls work on; NULL if the program has no device. */
TUFF_API tuff_stream *tuff_instance_stream(const tuff_instance *instance);

/* Calls a function. Arguments are given as to vulkanLaunch, a tensor as a memref. Untyped memory
 * serves for a dense one with at most one dynamic size. Buffers are borrowed, and not copied.
 *
 * Host memory is read during the call, and if the function writes it, the call waits and copies it
 * back. Otherwise the call waits only where host code needs what the device computes. */
TUFF_API tuff_status tuff_call(tuff_instance *instance, const char *function,
                               const tuff_argument *arguments, size_t count,
                               tuff_call_result **results, size_t result_count, tuff_error *error);

/* Waits for all of the instance's work, and reports what went wrong as it ran. */
TUFF_API tuff_status tuff_instance_wait(tuff_instance *instance, tuff_error *error);

/* Results */

/* A scalar, a vector's host bytes, or a memref, which lies in a buffer if the program has a device.
 * It lasts as long as the result, shares memory with no other, and can be a later call's argument.
 */
TUFF_API tuff_argument tuff_result_value(const tuff_call_result *result);

/* What its elements take; 0 for NULL. */
TUFF_API size_t tuff_result_bytes(const tuff_call_result *result);

/* Waits for the result, and copies its elements in row-major order. `bytes` is what they take. */
TUFF_API tuff_status tuff_result_read(tuff_call_result *result, void *to, size_t bytes,
                                      tuff_error *error);
TUFF_API void tuff_result_destroy(tuff_call_result *result);

#ifdef __cplusplus
}
#endif

#endif
