/* What a pass is, and the pieces that passes share. */
#ifndef TUFF_PASSES_PASS_H
#define TUFF_PASSES_PASS_H

#include "ir/builder.h"

typedef enum tuff_pass_scope {
    TUFF_ON_MODULE,           /* once, on the root */
    TUFF_ON_FUNCTIONS,        /* each function with a body; in the standard pipeline, each kernel */
    TUFF_ON_DEVICE_FUNCTIONS, /* the same, but only in a gpu.module */
    TUFF_ON_HOST_FUNCTIONS,   /* each other one */
    TUFF_ON_KERNELS,
    TUFF_ON_GPU_MODULES
} tuff_pass_scope;

typedef struct tuff_pass tuff_pass;

/* A pass in a pipeline. */
typedef struct tuff_pass_use {
    const tuff_pass *pass;
    const char *options; /* "a=1 b", as in a pipeline string; may be NULL */
    void *data;          /* for an embedder's pass */
    /* The ops that it is nested under, from the root down. It runs only there. */
    const tuff_op_info *const *anchors;
    uint32_t anchor_count;
    /* If it ends a stage: how the set of legal ops changes, as in "-cf +cf.assert". Each word is a
     * dialect or an op, and a later one wins. All ops are legal at first. */
    const char *legal;
} tuff_pass_use;

/* With the cursor before `op`; returns whether it changed anything. It may erase `op`, and ops
 * after it, but none before. After a change the walk resumes at the first op that it built, or at
 * `op` if that is still there, so it must come to an end. Regions are entered after a `false`. */
typedef bool tuff_rewrite_fn(tuff_builder *b, tuff_op *op, void *data);

struct tuff_pass {
    const char *name, *summary;
    const char *options; /* the names that it takes, with spaces between; or NULL */
    tuff_pass_scope scope;
    bool optimizes;   /* the standard pipeline leaves it out under -O0 */
    bool ignores_ids; /* of values, which spares a walk to number them */
    /* One of these two. `run` is given the op of its scope. Unless that is a gpu.module, the
     * values in it are numbered. */
    tuff_rewrite_fn *rewrite;
    void (*run)(tuff_builder *b, tuff_op *op, const tuff_pass_use *use);
    /* If this is given, the pass is skipped unless the module may hold an op that it accepts. */
    bool (*concerns)(tuff_opcode code);
};

#define TUFF_PASS(name) extern const tuff_pass tuff_pass_##name;
#include "passes/passes.def"
#undef TUFF_PASS

/* Applies `rewrite` to the ops inside `root`, in order. Returns whether any changed. */
bool tuff_rewrite_all(tuff_builder *b, tuff_op *root, tuff_rewrite_fn *rewrite, void *data);
/* Runs another pass on `op`, from within a pass. */
void tuff_run_pass_on(tuff_builder *b, tuff_op *op, const tuff_pass_use *use);

/* An option's value, in the scratch arena: "" for a bare name, NULL if it is not given. */
const char *tuff_pass_option(tuff_builder *b, const tuff_pass_use *use, const char *name);

/* Replaces an op that has one result. Returns true, for a rewrite to return. */
bool tuff_replace(tuff_op *op, tuff_value *value);

static inline bool tuff_has_used_result(const tuff_op *op)
{
    if (op->result_count == 1)
        return tuff_result(op)->uses != NULL;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (op->results[i]->uses)
            return true;
    return false;
}

/* Whether the op, with all inside it, could go if its results were unused. */
bool tuff_is_removable(const tuff_op *op);
/* Erases the removable ops inside `root` whose results are unused. */
void tuff_erase_dead_ops(tuff_op *root);

/* Fails, naming the feature, unless `present`: TUFF_REQUIRE(b, op, shaderInt64, "i64"). */
void tuff_require(tuff_builder *b, const tuff_op *op, bool present, const char *feature,
                  const char *what);
#define TUFF_REQUIRE(b, op, feature, what) tuff_require(b, op, (b)->target->feature, #feature, what)

/* How values of one type travel as values of others. */
typedef struct tuff_splitter {
    /* False for a value that stays as it is. Lists grow in the scratch arena. */
    bool (*part_types)(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data);
    void (*split)(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data);
    tuff_value *(*join)(tuff_builder *b, const tuff_type *type, tuff_values parts, void *data);
    void *data;
} tuff_splitter;

/* Makes an scf.if, for, while or index_switch carry parts: it splits before the op and before
 * each terminator, and joins at the start of each block and after the op. Returns whether any
 * value was split. */
bool tuff_split_carried_values(tuff_builder *b, tuff_op *op, const tuff_splitter *splitter);

#endif
