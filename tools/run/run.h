/* What the parts of tuff-run share. */
#ifndef TUFF_TOOLS_RUN_RUN_H
#define TUFF_TOOLS_RUN_RUN_H

#include "backend/interp/images.h"
#include "tools/outputs.h"
#include "tuff/runtime.h"

#define TUFF_RUN "tuff-run"

typedef struct tuff_run_settings {
    const char *input, *target, *device, *entry, *trace;
    const char **inputs, **outputs; /* the entry function's data */
    size_t input_count, output_count;
    tuff_compile_flags flags;
    uint32_t subgroup_size;
    bool uses_interpreter, check, profile, offload, no_cache;
    bool list_devices, print_target, print_device;
} tuff_run_settings;

/* The device's work under one name: a kernel, or a kind of transfer. */
typedef struct tuff_account {
    const char *name;
    bool is_kernel;
    uint64_t calls, nanoseconds;
    uint64_t uploaded, downloaded; /* bytes; a kernel answers for its arguments */
    struct tuff_account *next;
} tuff_account;

/* The runtime's callbacks fill this, and no jump may cross the runtime. So it uses malloc. */
typedef struct tuff_profile {
    tuff_account *accounts;
    struct tuff_span_of_work *timeline;
    size_t timeline_count, timeline_capacity;
    bool keeps_timeline, is_incomplete;
} tuff_profile;

/* A Vulkan device, as the interpreter's host uses it. */
typedef struct tuff_gpu {
    tuff_device *device; /* NULL until it is opened */
    tuff_stream *stream;
    TUFF_LIST(tuff_kernel *) kernels;
    tuff_sampler *samplers[TUFF_SAMPLER_KINDS]; /* made at first use */
    uint64_t uploaded;                          /* bytes, so far */
    bool is_busy;
    tuff_profile profile;
} tuff_gpu;

/* The `user` of the interpreter's host. */
typedef struct tuff_session {
    tuff_run_settings settings;
    tuff_context ctx;
    tuff_module module;
    tuff_machine machine;
    tuff_target native, target;
    tuff_gpu gpu;
    tuff_outputs outputs;
} tuff_session;

static inline tuff_session *tuff_session_of(const tuff_thread *t)
{
    return t->machine->options.host.user;
}

/* command_line.c. Returns as tuff_command_parse does. `inputs` and `outputs` are from malloc. */
bool tuff_read_settings(tuff_run_settings *s, int argc, char *const *argv, int *exit_status);

/* gpu.c */

extern const tuff_device_calls tuff_gpu_calls;

/* Fills in session->native. Returns false after reporting a failure. */
bool tuff_open_gpu(tuff_session *session);
void tuff_close_gpu(tuff_session *session);
/* Waits for the work so far, so that what kernels print or assert comes first. */
void tuff_wait_for_gpu(tuff_session *session, tuff_location location);
/* Takes the status of each call on the stream, and fails at `location` unless it is TUFF_OK. */
void tuff_require_success(tuff_session *session, tuff_location location, tuff_status status);

/* An allocation's `on_device`. */
typedef struct tuff_resident {
    tuff_buffer *buffer;
    tuff_image *image;
    tuff_account *writer; /* the kernel that wrote it last, in a profile */
} tuff_resident;

/* launch.c: calls of vulkanLaunch. */

void tuff_link_launch(tuff_session *session, tuff_site *call);

/* profile.c */

/* NULL if there is no memory for it. */
tuff_account *tuff_account_for(tuff_profile *profile, const char *name, bool is_kernel);
void tuff_record_timing(void *user, const tuff_timing *timing);
void tuff_print_profile(const tuff_profile *profile);
void tuff_write_trace(void *data);
void tuff_release_profile(tuff_profile *profile);

/* helpers.c, resource_helpers.c: the external functions that a program can call. */

typedef struct tuff_helper {
    const char *name; /* one that ends in `*` takes any ending */
    /* A letter for each parameter, `>`, and one for each result; helpers.c lists the letters. */
    const char *signature;
    tuff_action *act;
    const char *text; /* for one that only prints it */
} tuff_helper;

extern const tuff_helper tuff_resource_helpers[]; /* ends with a NULL name */

void tuff_link_helper(void *user, const tuff_op *function, tuff_site *call);
void tuff_print_memref(tuff_here here, tuff_datum memref, bool as_characters);
tuff_image_format tuff_runtime_format(const tuff_texel_format *format);

/* entry.c */

/* Runs the function on the data that the settings name. */
void tuff_run_entry(tuff_session *session, const tuff_op *function);
void tuff_save_file(tuff_session *session, const char *path, const tuff_text *contents);

#endif
