/* The state of one run of tuff-opt, and the parts that the run is made of. */
#ifndef TUFF_TOOLS_OPT_DRIVER_H
#define TUFF_TOOLS_OPT_DRIVER_H

#include "compiler/pipeline_text.h"
#include "compiler/to_program.h"
#include "ir/syntax.h"
#include "passes/manager.h"
#include "tools/input.h"
#include "tools/outputs.h"

typedef enum tuff_emit {
    TUFF_EMIT_MLIR,
    TUFF_EMIT_SPIRV,
    TUFF_EMIT_ASM,
    TUFF_EMIT_C,
    TUFF_EMIT_PROGRAM
} tuff_emit;

typedef struct tuff_opt_settings {
    const char *input, *output, *output_directory, *kernel, *c_prefix;
    const char *print_before, *print_after; /* pass names, with commas between */
    const char *entry;
    TUFF_LIST(const char *) weights;
    TUFF_LIST(tuff_program_target) targets; /* all that were given; only a program takes several */
    tuff_emit emit;
    const char *tuning;
    const char *dump_directory, *reproducer, *crash_reproducer;
    tuff_print_options print;
    tuff_compile_flags flags;
    tuff_target target; /* what the flags point to, if one was given */
    bool all_kernels, validate, split_input, verify_diagnostics, verify_each;
    bool print_before_all, print_after_all, print_only_changes, print_after_failure;
    bool print_whole_module, print_pipeline, timing, statistics, run_reproducer;
} tuff_opt_settings;

typedef struct tuff_output_file {
    const char *path;
    tuff_text contents;
} tuff_output_file;

typedef struct tuff_timer {
    const char *name;
    uint64_t nanoseconds;
    uint64_t runs, ops_before, ops_after; /* of a pass, for its statistics */
} tuff_timer;

typedef struct tuff_expectation {
    tuff_severity kind;
    uint32_t line;       /* of the diagnostic; 0 if it has no place */
    tuff_location place; /* of the comment */
    const char *text;
    bool is_met;
} tuff_expectation;

typedef struct tuff_driver {
    const char *tool;
    tuff_context *ctx;
    tuff_arena arena; /* for the whole run */
    tuff_opt_settings settings;
    tuff_pass_pipeline pipeline;
    tuff_input input;
    tuff_module *module; /* the piece of the input that is being worked on */

    /* Nothing is written until all has succeeded. */
    tuff_text output;
    TUFF_LIST(tuff_output_file) files;

    TUFF_LIST(tuff_timer) timers;
    uint64_t last_tick;
    struct {
        const tuff_pass *pass; /* that is running; or NULL */
        const tuff_op *op;
        uint64_t fingerprint;
    } current;
    tuff_map dump_counts; /* of each directory, by its name's attribute */

    TUFF_LIST(tuff_expectation) expectations;
    bool met_expectations;
    tuff_outputs outputs;
} tuff_driver;

/* command_line.c. As tuff_command_parse, returns false if the run ends here. */
bool tuff_read_command_line(tuff_driver *driver, int argc, char *const *argv, int *exit_status);

/* observe.c. A tick charges the time since the last one to `name`. */
tuff_pass_hooks tuff_observer(tuff_driver *driver);
void tuff_tick(tuff_driver *driver, const char *name);
void tuff_print_timers(const tuff_driver *driver);
void tuff_print_statistics(const tuff_driver *driver);
/* After a piece has failed, and outside its guard. */
void tuff_dump_failure(tuff_driver *driver);
/* For a file that is written at once, whatever becomes of the run. Gives errno as the reason. */
_Noreturn void tuff_cannot_write(tuff_driver *driver, const char *path);

/* reproducer.c. The first goes before a piece's passes, and the second after all of its work. The
 * last gives the command line's passes and then the module's own, and takes the module's flags. */
void tuff_prepare_reproducers(tuff_driver *driver, const tuff_pass_list *passes);
void tuff_settle_reproducer(tuff_driver *driver, bool succeeded);
tuff_pass_list tuff_take_reproducer(tuff_driver *driver);

/* emit.c. Adds the module to the output, in the form that was asked for. */
void tuff_emit_module(tuff_driver *driver, const tuff_pass_hooks *hooks);
void tuff_validate_launches(tuff_module *module);

/* emit_program.c. The second leaves the module as it is. */
void tuff_emit_program(tuff_driver *driver, const tuff_pass_hooks *hooks, tuff_text *out);
void tuff_emit_c_functions(tuff_driver *driver, const tuff_pass_hooks *hooks);

/* expectations.c. Between these two, diagnostics are compared with the module's expected-error
 * comments, and only the differences are printed. The second returns whether there were none. */
void tuff_expect_diagnostics(tuff_driver *driver);
bool tuff_check_expectations(tuff_driver *driver);

#endif
