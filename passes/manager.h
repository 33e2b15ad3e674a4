/* Runs a list of passes over a module. */
#ifndef TUFF_PASSES_MANAGER_H
#define TUFF_PASSES_MANAGER_H

#include "passes/pass.h"

typedef struct tuff_pass_hooks {
    bool verify_each;
    /* Around each run of a pass on one op of its scope. Either may be NULL. */
    void (*before)(void *user, const tuff_pass *pass, const tuff_op *op);
    void (*after)(void *user, const tuff_pass *pass, const tuff_op *op);
    void *user;
} tuff_pass_hooks;

typedef struct tuff_pass_plan {
    const tuff_pass_use *passes;
    uint32_t count;
    bool kernels_only;            /* narrows the scopes that have other device functions */
    bool host_only;               /* narrows it to functions outside any gpu.module */
    const tuff_pass_hooks *hooks; /* may be NULL */
} tuff_pass_plan;

/* Neighbouring passes of one scope all run on one function before the next is touched, while it
 * is in the cache; and all those on device code run on one gpu.module before the next. */
void tuff_run_passes(tuff_module *module, const tuff_pass_plan *plan);

/* For passes on device code alone. */
void tuff_run_passes_in(tuff_module *module, const tuff_pass_plan *plan, tuff_op *gpu_module);

#endif
