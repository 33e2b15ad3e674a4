/* The standard pipeline, and passes by name. Call these inside tuff_try, on a verified module. */
#ifndef TUFF_COMPILER_PIPELINE_H
#define TUFF_COMPILER_PIPELINE_H

#include "passes/manager.h"

/* Every built-in pass, ending with NULL. */
extern const tuff_pass *const tuff_all_passes[];

/* Runs passes that a user named. One that ends a stage of the
 * standard pipeline first runs whichever stages before it the module has not been through. */
void tuff_run_named_passes(tuff_module *module, const tuff_pass_use *passes, uint32_t count,
                           const tuff_pass_hooks *hooks);

/* These take a module from whatever stage it is at to the form that the emitter reads, with no
 * record of that stage. The first settles which kernels there are. The second then lowers those of
 * one gpu.module. */
void tuff_settle_kernels(tuff_module *module, const tuff_pass_hooks *hooks);
void tuff_lower_gpu_module(tuff_module *module, tuff_op *gpu_module, const tuff_pass_hooks *hooks);

/* Leaves only the ops that the machine can be given, in host code or in all of it. */
void tuff_lower_for_machine(tuff_module *module, bool kernels_too);

#endif
