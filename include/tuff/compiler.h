/* The compiler: contexts, modules, passes and SPIR-V. tuff/ir.h builds and inspects the IR.
 *
 * Ownership. What a _create, _parse, _clone or _compile call gives you is yours until you pass it
 * to _destroy, which accepts NULL; on failure it is NULL. Destroying a context destroys all that
 * was made from it. Nothing that you pass in is kept, but callbacks and their `user`.
 *
 * Threads. A context, with all that was made from it, is for one thread at a time. Contexts share
 * nothing, so each thread may have its own.
 *
 * Errors. Bad input, a misuse and a failed allocation each give a status, and a message in
 * tuff_context_error. A module keeps its first error: later calls on it do nothing and return that
 * status again. The library never prints, exits or aborts. A callback must return normally.
 *
 * Options. `size` is the sizeof the struct, whose fields are only ever appended. Zero means the
 * default, and NULL options mean all defaults. */
#ifndef TUFF_COMPILER_H
#define TUFF_COMPILER_H

#include "tuff/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tuff_context tuff_context;
typedef struct tuff_module tuff_module;
typedef struct tuff_spirv tuff_spirv;
typedef struct tuff_compiled tuff_compiled;
typedef struct tuff_type tuff_type;

/* The library's release, such as "0.1.0". */
TUFF_API const char *tuff_release(void);

/* Contexts */

enum tuff_context_flag {
    TUFF_ALLOW_UNREGISTERED_OPS = 1 /* keep ops and types of unknown dialects */
};

typedef struct tuff_context_options {
    size_t size;
    uint64_t flags;
    const tuff_allocator *allocator; /* for all of the context's memory; NULL: malloc */
    /* `diagnostic` lasts for the call, which must not use the context. */
    void (*on_diagnostic)(void *user, const tuff_diagnostic *diagnostic);
    void *user;
} tuff_context_options;

TUFF_API tuff_status tuff_context_create(const tuff_context_options *options,
                                         tuff_context **context);
TUFF_API void tuff_context_destroy(tuff_context *context);

/* The last error, as "file:line:column: error: message". It lasts until the next one. Never NULL:
 * for a NULL context it says that there is none. */
TUFF_API const char *tuff_context_error(const tuff_context *context);

/* Modules */

TUFF_API tuff_status tuff_module_create(tuff_context *context, tuff_module **module);

/* Reads and verifies MLIR text or bytecode. Diagnostics call it `name`. */
TUFF_API tuff_status tuff_module_parse(tuff_context *context, const char *name, const char *text,
                                       size_t length, tuff_module **module);
TUFF_API tuff_status tuff_module_clone(tuff_module *module, tuff_module **copy);
TUFF_API void tuff_module_destroy(tuff_module *module);

/* The module's first error, or else whether its IR is valid. Cloning, printing, running passes and
 * compiling all verify first. */
TUFF_API tuff_status tuff_module_verify(tuff_module *module);

enum tuff_text_flag { TUFF_TEXT_GENERIC = 1, TUFF_TEXT_LOCATIONS = 2 };

/* The module as MLIR. The text lasts until the module is printed again or destroyed. */
TUFF_API tuff_status tuff_module_print(tuff_module *module, uint64_t flags, const char **text);

/* Compiling */

enum tuff_compile_flag {
    TUFF_COMPILE_UNOPTIMIZED = 1,    /* -O0 */
    TUFF_COMPILE_FAST_MATH = 2,      /* --fast-math */
    TUFF_COMPILE_DEBUG_INFO = 4,     /* -g */
    TUFF_COMPILE_REQUIRE_DEVICE = 8, /* --require-device */
    TUFF_COMPILE_DEMOTE_F64 = 16     /* --demote-f64 */
};

typedef struct tuff_compile_options {
    size_t size;
    uint64_t flags;
    /* As for --target, or the text of a target file, as tuff_device_target gives. NULL: the
     * module's own target, or else the default. */
    const char *target;
    const char *kernel; /* give only this one, as NAME or MODULE::NAME; NULL: all */

    /* Only for tuff_module_compile_program. */
    const char *function;               /* give only this one; NULL: all that are public */
    const char *const *further_targets; /* for devices that do not fit `target`, in order */
    size_t further_target_count;
    const char *const *weight_files; /* whose tensors go inside the program */
    size_t weight_file_count;
} tuff_compile_options;

/* Changes the module by a list of passes, written as for --pass-pipeline: "my-pass,cse" or
 * "builtin.module(gpu.module(my-pass{option=1}))". A mistake in the list harms nothing. */
TUFF_API tuff_status tuff_module_run_passes(tuff_module *module, const char *pipeline,
                                            const tuff_compile_options *options);

/* Compiles each kernel to a SPIR-V module. `module` is left as it was, even if the target refuses
 * it, and may be destroyed before the result. */
TUFF_API tuff_status tuff_module_compile(tuff_module *module, const tuff_compile_options *options,
                                         tuff_spirv **spirv);

/* The same for the whole module, with its host code. The bytes are a program's file, for
 * tuff/program.h, and last as long as `compiled`. */
TUFF_API tuff_status tuff_module_compile_program(tuff_module *module,
                                                 const tuff_compile_options *options,
                                                 tuff_compiled **compiled);
TUFF_API const void *tuff_compiled_bytes(const tuff_compiled *compiled);
TUFF_API size_t tuff_compiled_size(const tuff_compiled *compiled);
TUFF_API void tuff_compiled_destroy(tuff_compiled *compiled);

/* Compiled kernels
 *
 * What these return lasts as long as `spirv`. A number out of range gives 0 or NULL. */

TUFF_API void tuff_spirv_destroy(tuff_spirv *spirv);
TUFF_API size_t tuff_spirv_kernel_count(const tuff_spirv *spirv);

/* The compiler owns these two structs, and may append fields to them. */
typedef struct tuff_spirv_kernel {
    const char *name;
    const uint32_t *words; /* with the signature inside: all that tuff_kernel_create needs */
    size_t word_count;
    uint32_t workgroup_size[3]; /* 0 where it is an argument of the launch */
    uint32_t workgroup_bytes;
    size_t parameter_count;
    uint32_t constant_bytes;    /* scalars and dynamic shapes */
    uint32_t constants_binding; /* their buffer in set 0, or TUFF_NOT_BOUND for push constants */
} tuff_spirv_kernel;

#define TUFF_NOT_BOUND UINT32_MAX

typedef struct tuff_spirv_parameter {
    const tuff_type *type;    /* a struct in it has its offsets and strides; see tuff/ir.h */
    uint32_t set, binding;    /* TUFF_NOT_BOUND for a scalar */
    uint32_t constant_offset; /* in bytes, of a scalar or of a memref's dynamic shape */
    bool is_read, is_written;
} tuff_spirv_parameter;

TUFF_API const tuff_spirv_kernel *tuff_spirv_kernel_at(const tuff_spirv *spirv, size_t kernel);
TUFF_API const tuff_spirv_parameter *tuff_spirv_parameter_at(const tuff_spirv *spirv, size_t kernel,
                                                             size_t parameter);

#ifdef __cplusplus
}
#endif

#endif
