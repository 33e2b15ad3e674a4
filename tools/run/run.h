/* What the parts of tuff-run share. They run under the module's guard. */
#ifndef TUFF_TOOLS_RUN_RUN_H
#define TUFF_TOOLS_RUN_RUN_H

#include "backend/interp/interpreter.h"
#include "program/instance.h"
#include "tools/input.h"
#include "tools/outputs.h"

#define TUFF_RUN "tuff-run"

/* The values of an option that may be repeated. */
typedef struct tuff_strings {
    const char **items;
    size_t count;
} tuff_strings;

typedef struct tuff_run_settings {
    const char *input, *target, *device, *entry, *trace, *tuning;
    tuff_strings inputs, outputs, weights, libraries;
    tuff_compile_flags flags;
    uint32_t subgroup_size;
    bool uses_interpreter, check, profile, benchmark, tune, offload, no_cache;
    bool list_devices, print_target, print_device;
} tuff_run_settings;

/* The device's work for one launch in the program, or of one kind of transfer. */
typedef struct tuff_account {
    tuff_launch_site place;
    uint64_t calls, nanoseconds;
    uint64_t uploaded, downloaded; /* bytes; a kernel answers for its arguments */
} tuff_account;

/* The runtime's callbacks fill this, and no jump may cross the runtime. So the timeline is from
 * malloc. */
typedef struct tuff_profile {
    tuff_account *launches; /* by their number; NULL while nothing is to be counted */
    uint32_t launch_count;
    tuff_account transfers[TUFF_WORK_REPLAY + 1];
    uint64_t call_count; /* of the entry function, if the figures are to be for each; else 0 */
    tuff_timing *timeline;
    size_t timeline_count, timeline_capacity;
    bool keeps_timeline, is_incomplete;
} tuff_profile;

/* An argument of the entry function, and what must be released with it. */
typedef struct tuff_entry_input {
    tuff_input file;
    tuff_array array;
    tuff_buffer *buffer;
} tuff_entry_input;

typedef struct tuff_session {
    tuff_run_settings settings;
    uint64_t start_time;
    tuff_context ctx;
    tuff_module module;
    tuff_input source;
    tuff_target native, target;
    tuff_interpreter interpreter;

    tuff_device *device; /* NULL until it is opened */
    tuff_program *program;
    tuff_instance *instance;
    bool is_quiet; /* what the program prints is dropped */

    const tuff_callable *entry;
    tuff_entry_input *inputs;
    tuff_argument *arguments;
    tuff_call_result **results;

    struct tuff_tuning *tuning; /* or NULL */
    struct tuner *tuner;
    TUFF_LIST(void *) libraries;
    tuff_profile profile;
    tuff_outputs outputs;
} tuff_session;

/* command_line.c. Returns as tuff_command_parse does. Release the settings either way. */
bool tuff_read_settings(tuff_run_settings *s, int argc, char *const *argv, int *exit_status);
void tuff_release_settings(tuff_run_settings *s);

/* main.c */

/* Stops unless it is TUFF_OK. The library has reported why. */
void tuff_require_ok(tuff_session *session, tuff_status status);
_Noreturn void tuff_refuse_entry(tuff_session *session, const char *format, ...) TUFF_PRINTF(2);
void tuff_save_file(tuff_session *session, const char *path, const tuff_text *contents);

/* Compiles the program if need be, and finds its entry. */
void tuff_load(tuff_session *session, const char *entry);
void tuff_start_instance(tuff_session *session,
                         void (*profile)(void *session, const tuff_timing *));
/* Undoes those two and the reading of the inputs. It needs no guard. */
void tuff_unload(tuff_session *session);

/* entry.c: the entry function, on the data that the settings name. */

void tuff_read_inputs(tuff_session *session);
void tuff_move_inputs_to_device(tuff_session *session);
/* Drops the last call's results first. */
void tuff_call_entry(tuff_session *session);
tuff_array tuff_read_result(tuff_session *session, tuff_call_result *result, tuff_arena *arena);
void tuff_write_outputs(tuff_session *session);
void tuff_release_entry(tuff_session *session); /* needs no guard */

/* libraries.c: they stay loaded. The second is a tuff_program_source's find_callback. */
void tuff_load_libraries(tuff_session *session);
tuff_callback tuff_find_native(void *user, tuff_here call, const char *name, tuff_arena *arena);

/* benchmark.c: follows the first call, which took that long. */
void tuff_benchmark(tuff_session *session, uint64_t first_call_ns);

/* tune.c: fills the session's tuning, and saves it. */
void tuff_tune(tuff_session *session, const char *entry);

/* profile.c */

void tuff_start_profile(tuff_session *session);
void tuff_record_timing(void *session, const tuff_timing *timing);
void tuff_print_profile(tuff_session *session);
void tuff_write_trace(tuff_session *session);

#endif
