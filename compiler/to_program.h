/* Compiling a whole module, with its host code. Call these inside tuff_try, on a verified module,
 * which they may use up. */
#ifndef TUFF_COMPILER_TO_PROGRAM_H
#define TUFF_COMPILER_TO_PROGRAM_H

#include "backend/interp/interpreter.h"
#include "passes/manager.h"

typedef struct tuff_program_target {
    const char *name;          /* as it was given, or NULL; "" for a program that is run at once */
    const tuff_target *target; /* NULL: the module's own */
} tuff_program_target;

typedef struct tuff_program_plan {
    const char *entry;                  /* NULL: every public function */
    const tuff_program_target *targets; /* one or more; several need a module of the public API's */
    size_t target_count;
    const char *const *weight_files; /* to put inside */
    size_t weight_file_count;
    bool keeps_module; /* it is left as it is, and must be one of the public API's */
    const tuff_pass_hooks *hooks;
    void (*check)(tuff_module *lowered); /* may be NULL */
} tuff_program_plan;

/* Whether the module launches kernels, or will once it is lowered. */
bool tuff_may_launch(const tuff_module *module);

/* Appends the program's file. */
void tuff_compile_program(tuff_module *module, const tuff_program_plan *plan, tuff_text *out);

/* Code that runs the module as it stands, kernels too. */
tuff_code *tuff_compile_for_interpreter(tuff_interpreter *interpreter, const char *entry);

#endif
