/* What lies behind the public compiler API, and the checks that its functions share.
 *
 * No jump may leave a public function. So each one checks its arguments with plain returns, and
 * does all that allocates inside tuff_try or tuff_context_try. */
#ifndef TUFF_COMPILER_API_API_H
#define TUFF_COMPILER_API_API_H

#include "compiler/pipeline_text.h"
#include "tuff/ir.h"

/* A member of the list of what a context must destroy. It starts the object. */
typedef struct tuff_owned {
    struct tuff_owned *next, **link;
    size_t size;
    void (*release)(struct tuff_owned *self);
} tuff_owned;

/* A context that the API made. */
typedef struct tuff_host {
    tuff_context ctx;
    void (*on_diagnostic)(void *user, const tuff_diagnostic *diagnostic);
    void *user;
    tuff_pass_list passes;
    tuff_owned *owned;
    uint32_t running; /* passes and verifiers of the embedder's that have not returned */
} tuff_host;

/* What the embedder's code is doing to a module, from inside the compiler. */
typedef struct tuff_callout {
    bool is_running;
    const tuff_op *scope;      /* whose insides may change; NULL in an op's verifier */
    const tuff_pass_use *pass; /* NULL there too */
} tuff_callout;

/* A module that the API made. */
typedef struct tuff_hosted_module {
    tuff_owned owned;
    tuff_module module;
    tuff_builder builder;
    tuff_arena printed;
    bool is_verified;
    tuff_callout callout;
} tuff_hosted_module;

static inline tuff_host *tuff_host_of(tuff_context *ctx)
{
    return (tuff_host *)ctx;
}

static inline tuff_hosted_module *tuff_hosted(tuff_module *module)
{
    return (tuff_hosted_module *)((char *)module - offsetof(tuff_hosted_module, module));
}

/* Zeroed memory that the context frees, after calling `release`, unless tuff_disown does so first.
 * NULL, with the failure reported, if there is none. */
void *tuff_own(tuff_context *ctx, size_t size, void (*release)(tuff_owned *self));
void tuff_disown(tuff_context *ctx, tuff_owned *owned);

/* A module with no root yet. */
tuff_status tuff_module_allocate(tuff_context *ctx, tuff_module **module);

/* As tuff_try, for work that must not harm any module: `body` gets an empty one to fail on. */
tuff_status tuff_context_try(tuff_context *ctx, void (*body)(tuff_module *module, void *data),
                             void *data);

/* Both report a misuse and do not jump. The second also makes it the module's error, at the
 * builder's location, and returns false. */
tuff_status tuff_context_refuse(tuff_context *ctx, const char *function, const char *format, ...)
    TUFF_PRINTF(3);
bool tuff_builder_refuse(tuff_builder *b, const char *function, const char *format, ...)
    TUFF_PRINTF(3);

/* Whether the builder may be used at all, and whether these may be used with it. Each refuses what
 * may not. An op or a block must be inside the scope, or for tuff_check_owner be the scope. */
bool tuff_is_sound(const tuff_builder *b);
bool tuff_check_given(tuff_builder *b, const char *function, const void *pointer, const char *what);
bool tuff_check_array(tuff_builder *b, const char *function, const void *items, size_t count);
bool tuff_check_types(tuff_builder *b, const char *function, const tuff_type *const *types,
                      size_t count);
bool tuff_check_attr(tuff_builder *b, const char *function, const tuff_attr *attr);
bool tuff_check_values(tuff_builder *b, const char *function, tuff_value *const *values,
                       size_t count);
bool tuff_check_op(tuff_builder *b, const char *function, const tuff_op *op);
bool tuff_check_owner(tuff_builder *b, const char *function, const tuff_op *op);
bool tuff_check_block(tuff_builder *b, const char *function, const tuff_block *block);
bool tuff_check_cursor(tuff_builder *b, const char *function);

/* These take what has been checked, and give NULL if the module has failed or now fails. */
const tuff_attr *tuff_try_attr(tuff_builder *b, const tuff_attr *sketch);
tuff_op *tuff_try_make(tuff_builder *b, const tuff_draft *draft);
tuff_block *tuff_try_block(tuff_builder *b, tuff_region *region, tuff_types arguments);

/* Gives the op's region a block, and moves there. Returns the op, which may be NULL. */
tuff_op *tuff_try_enter(tuff_builder *b, tuff_op *op, uint32_t region, tuff_types arguments);
/* Refuses a name that is no op's. */
const tuff_op_info *tuff_try_find_op(tuff_builder *b, const char *function, const char *name);

/* tuff_try for a body that leaves nothing in the scratch arena. Returns whether it succeeded. */
bool tuff_attempt(tuff_builder *b, void (*body)(void *data), void *data);

/* Both run inside a guard. The second does nothing if no embedder has changed the module. */
void tuff_check_nesting(tuff_module *module, const tuff_op *op);
void tuff_verify_hosted(tuff_module *module, const tuff_op *op);

#endif
