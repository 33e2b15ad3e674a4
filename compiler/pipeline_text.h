/* Pipelines as text, in upstream's syntax: builtin.module(gpu.module(cse),a-pass{option=1}). */
#ifndef TUFF_COMPILER_PIPELINE_TEXT_H
#define TUFF_COMPILER_PIPELINE_TEXT_H

#include "passes/pass.h"

typedef TUFF_LIST(tuff_pass_use) tuff_pass_list;

typedef struct tuff_pass_pipeline {
    tuff_context *ctx;
    tuff_arena *arena;
    const tuff_pass_list *known; /* the embedder's passes, beside the built-in ones */
    tuff_pass_list passes;
} tuff_pass_pipeline;

/* Both append to the pipeline and return NULL, or else return what is wrong. Call them inside a
 * guard. `options` may be NULL. */
const char *tuff_pipeline_add_text(tuff_pass_pipeline *pipeline, const char *text);
const char *tuff_pipeline_add_pass(tuff_pass_pipeline *pipeline, const char *name,
                                   const char *options);

/* On one line, or else on one for each pass. */
const char *tuff_pipeline_text(tuff_arena *arena, const tuff_pass_list *passes, bool has_lines);

/* The built-in passes and then the known ones, in turn; no pass after the last. */
tuff_pass_use tuff_nth_pass(const tuff_pass_list *known, size_t n);
tuff_pass_use tuff_find_pass(const tuff_pass_list *known, const char *name);

/* Whether the name is in a list with commas or spaces between its names. The list may be NULL. */
bool tuff_lists_name(const char *list, const char *name, size_t length);

#endif
