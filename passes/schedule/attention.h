/* Attention in one kernel, which never stores the scores (Dao et al., FlashAttention). A workgroup
 * has some queries, and walks the keys a block at a time. It keeps each query's greatest score so
 * far, and its sum and output relative to that; when the greatest rises, both are scaled down. */
#ifndef TUFF_PASSES_SCHEDULE_ATTENTION_H
#define TUFF_PASSES_SCHEDULE_ATTENTION_H

#include "passes/schedule/tiles.h"

/* What a thread keeps for each of its queries. */
enum { TUFF_GREATEST, TUFF_SUM, TUFF_STATISTICS };

typedef struct tuff_attention_job {
    tuff_codegen *c;
    const tuff_schedule *s;
    const tuff_attention *found;
    const tuff_nest *first, *second;
    const tuff_type *single;
    tuff_product_axes axes; /* of the first product: the queries are its rows */
    tuff_axes head;         /* of the values */
    tuff_tile queries, keys, values;
    bool are_values_depth_minor; /* as they lie in memory */
    int64_t threads, bytes;
    int64_t lanes, stride; /* the threads that share a query, and the distance between them */
    double slack;          /* by which a score may pass the greatest, without taking its place */

    const tuff_expr *batch, *block, *part, *lane;
    tuff_value *partials; /* if there are parts */
    tuff_pair_map places; /* of the second product, for a query and a key */
    void *own;            /* the method's */
} tuff_attention_job;

/* A way to do the two products. */
typedef struct tuff_attention_method {
    /* Sets the threads, lanes and bytes, given the tiles. Returns an objection, or NULL. */
    const char *(*plan)(tuff_attention_job *t, const tuff_target *target);
    /* Gives the tiles their memory. Returns what a thread carries from block to block. */
    tuff_values (*begin)(tuff_attention_job *t);
    /* Once they are staged; may be NULL. */
    void (*take_queries)(tuff_attention_job *t);
    /* The block's keys are staged. It stages `fetched`: its values, and the next block's keys. */
    void (*take_block)(tuff_attention_job *t, const tuff_expr *block, const tuff_fetched fetched[2],
                       tuff_value **carried);
    void (*finish)(tuff_attention_job *t, tuff_value **carried);
} tuff_attention_method;

extern const tuff_attention_method tuff_attention_on_units, tuff_attention_in_threads;

/* attention.c */

/* What the softmax takes, given the product of a query and a key. */
tuff_value *tuff_score_at(tuff_attention_job *t, const tuff_expr *query, const tuff_expr *key,
                          tuff_value *dot);
/* Turns a thread's products of one query and some keys into weights, and updates the query's
 * statistics. Returns the scale for its outputs so far. */
tuff_value *tuff_weigh(tuff_attention_job *t, const tuff_expr *query, const tuff_clamped *keys,
                       tuff_value **dots, int64_t count, tuff_value **statistics);
/* After the last block: the scale for a query's outputs, and then each of those. */
tuff_value *tuff_finish_query(tuff_attention_job *t, tuff_clamped query,
                              tuff_value *const *statistics);
void tuff_finish_output(tuff_attention_job *t, tuff_clamped query, tuff_clamped element,
                        tuff_value *output);

/* attention_mask.c */

/* One past the last block of keys that counts for any of the workgroup's queries. */
tuff_value *tuff_count_unmasked_blocks(tuff_attention_job *t, const tuff_expr *blocks);

#endif
