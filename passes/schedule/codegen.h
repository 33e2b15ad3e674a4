/* What the families of schedules build kernels from. A family emits a skeleton, and asks here for
 * "the operand at these indices" and "the results at these indices". Fusion, padding, convolution
 * and dequantisation are all behind those two questions. */
#ifndef TUFF_PASSES_SCHEDULE_CODEGEN_H
#define TUFF_PASSES_SCHEDULE_CODEGEN_H

#include "passes/schedule/schedule.h"

/* A load or a store of one element, until neighbours are merged into vectors. */
typedef struct tuff_element_access {
    tuff_value *memref;      /* of the host */
    tuff_exprs subscripts;   /* one, if the memref is dense */
    const tuff_expr *number; /* of the element, in row-major order */
    tuff_value *guard;
    tuff_op *load;
    tuff_value *view, *base; /* of a load: what it reads, and its last subscript less a constant */
    tuff_value *stored;
    bool is_done, is_written; /* the second: the kernel stores to the memref too */
} tuff_element_access;

typedef TUFF_LIST(tuff_element_access *) tuff_element_accesses;

/* A guard is an i1 that says where something may be done; NULL is one that always holds. */
typedef struct tuff_codegen {
    tuff_builder *b;
    tuff_shapes *shapes;
    tuff_algebra *a;
    const tuff_fused_group *group;
    tuff_op *launch;           /* NULL while the cursor is on the host */
    int64_t threads, subgroup; /* the second is 0 unless the kernel relies on it */
    const tuff_expr *thread, *workgroup;
    tuff_value *shared; /* all its workgroup memory, as bytes */
    int64_t shared_bytes;
    tuff_value *guard; /* of the element that is being computed */
    /* Whether the thread's row and column are its own, and not repeats of the last. In an update in
     * place, only the owner of an element may read it. */
    tuff_value *owns_row, *owns_column;
    tuff_table known;
    tuff_map tests; /* for a comparison, the expression that it finds negative */
    tuff_element_accesses loads, stores;
    bool is_survey; /* accesses are only noted */
} tuff_codegen;

/* kernel.c */

/* Starts a launch at the host's cursor, and moves into it. */
void tuff_kernel_begin(tuff_codegen *c, const tuff_expr *workgroups, int64_t threads,
                       bool uses_subgroups);
void tuff_kernel_end(tuff_codegen *c, const char *suffix);
/* A temporary, allocated at the host's cursor. */
tuff_value *tuff_scratch_buffer(tuff_codegen *c, const tuff_type *element, tuff_exprs sizes,
                                uint32_t rank);
/* A 1-D view of workgroup memory. Views may overlap. */
tuff_value *tuff_shared_view(tuff_codegen *c, const tuff_type *element, int64_t at, int64_t count);
/* The value of the lane whose number differs in those bits. */
tuff_value *tuff_shuffle_xor(tuff_codegen *c, tuff_value *value, int64_t bits);
/* A loop from 0 to `trips`. */
tuff_op *tuff_loop_begin(tuff_codegen *c, const tuff_expr *trips, tuff_values carried,
                         const tuff_expr **counter);
/* Asks the driver not to unroll it, which would take the registers of other workgroups. */
void tuff_keep_rolled(tuff_codegen *c, tuff_op *loop);
tuff_values tuff_carried_in(const tuff_op *loop);

/* What was computed under a key, if that is still in scope at the cursor; or NULL. */
void *tuff_memoized(tuff_codegen *c, const void *x, const void *y, const void *z);
void *tuff_memoize(tuff_codegen *c, const void *x, const void *y, const void *z, void *what);

/* indices.c */

tuff_value *tuff_index_value(tuff_codegen *c, const tuff_expr *x);
/* That fails the call where sizes multiply to more than 2^30. This says whether such a product in
 * `x` would take as large a tensor, or is in an index that was accepted as the schedule's own. */
bool tuff_has_small_products(tuff_codegen *c, const tuff_expr *x);
void tuff_accept_products(tuff_codegen *c, const tuff_expr *x);
/* Lifts the limit for an address, which may lie far outside its tensor where a guard fails. */
void tuff_allow_large_products(tuff_codegen *c, const tuff_expr *x);
tuff_value *tuff_is_less(tuff_codegen *c, const tuff_expr *x, const tuff_expr *y);
/* An `arith.andi`, `ori` or `xori` of booleans, made once. */
tuff_value *tuff_logic(tuff_codegen *c, tuff_opcode code, tuff_value *x, tuff_value *y);
tuff_value *tuff_join_guards(tuff_codegen *c, tuff_value *guard, tuff_value *other);
/* `x` if it is below `extent`, which must be positive, and otherwise the last index that is. */
const tuff_expr *tuff_clamp(tuff_codegen *c, const tuff_expr *x, const tuff_expr *extent);

/* An index that is safe to read at, and whether it is the one that was asked for. */
typedef struct tuff_clamped {
    const tuff_expr *index;
    tuff_value *guard;
} tuff_clamped;

/* Lane `lane` of the `run`th run of `width` indices. Lanes stay neighbours if the extent allows. */
tuff_clamped tuff_lane_index(tuff_codegen *c, const tuff_expr *run, int64_t width, int64_t lane,
                             const tuff_expr *extent);

static inline const tuff_expr *tuff_number(tuff_codegen *c, int64_t number)
{
    return tuff_expr_number(c->a, number);
}

/* x * factor + y */
static inline const tuff_expr *tuff_scaled_plus(tuff_codegen *c, const tuff_expr *x, int64_t factor,
                                                const tuff_expr *y)
{
    return tuff_expr_add(c->a, y, factor, x);
}

/* accesses.c */

tuff_value *tuff_load_element(tuff_codegen *c, tuff_value *shaped, tuff_exprs subscripts);
/* It is made by the next tuff_flush_stores. */
void tuff_store_element(tuff_codegen *c, tuff_value *value, tuff_value *shaped,
                        tuff_exprs subscripts, tuff_value *guard);
void tuff_flush_stores(tuff_codegen *c);
/* Whether the kernel so far reads memory that it writes. */
bool tuff_updates_in_place(const tuff_codegen *c);
/* Once the kernel is complete: makes vectors of its loads, and applies their guards. */
void tuff_finish_loads(tuff_codegen *c);
/* Takes out the ops after `mark` that would wait for a load there, to be put back later. */
tuff_op_list tuff_postpone_uses_of_loads(tuff_codegen *c, const tuff_op *mark);
/* Two f32s as the f16s of one word, in the rounding that the driver has for that. */
tuff_value *tuff_pack_halves(tuff_builder *b, tuff_value *const pair[2]);
/* Neighbouring elements of a 1-D memref. */
tuff_values tuff_load_run(tuff_codegen *c, tuff_value *memref, const tuff_expr *at, int64_t count);
void tuff_store_run(tuff_codegen *c, tuff_values lanes, tuff_value *memref, const tuff_expr *at);

/* elements.c */

/* A member's value at a point. That of a reduction must have been set. */
tuff_value *tuff_value_at(tuff_codegen *c, tuff_point *point, tuff_value *member);
void tuff_set_value_at(tuff_codegen *c, tuff_point *point, tuff_value *member, tuff_value *value);
/* The element that a reduction starts from. */
tuff_value *tuff_start_at(tuff_codegen *c, tuff_point *point, const tuff_op *reduction,
                          uint32_t result);
/* Stores the group's outputs that are wide, or those that are not. */
void tuff_store_outputs(tuff_codegen *c, tuff_point *point, bool wide, tuff_value *guard);

/* One iteration of a body. Only the ops whose operands are there are computed. */
typedef struct tuff_frame {
    const tuff_nest *nest;
    tuff_exprs loops;  /* NULL: it reads no operand */
    tuff_point *point; /* if the op is a member */
    tuff_map values;
} tuff_frame;

void tuff_set_in_frame(tuff_codegen *c, tuff_frame *frame, const tuff_value *of, tuff_value *value);
/* With every input, or with only this one and the scalars. */
enum { TUFF_ALL_INPUTS = -1 };
void tuff_run_frame(tuff_codegen *c, tuff_frame *frame, int input);
tuff_value *tuff_in_frame(tuff_codegen *c, tuff_frame *frame, tuff_value *of);
/* A factor of a contraction, before it is widened. */
tuff_value *tuff_factor_at(tuff_codegen *c, const tuff_nest *nest, uint32_t side, tuff_exprs loops);

/* accumulate.c */

/* What a reduction keeps for a result: f32 for a sum of narrower floats. */
const tuff_type *tuff_accumulator_type(tuff_context *ctx, const tuff_nest *nest, uint32_t result);
/* sum + x * y, which may be fused. */
tuff_value *tuff_multiply_add(tuff_builder *b, tuff_value *x, tuff_value *y, tuff_value *sum);
/* Each works on the accumulators of one reduction, in place. */
void tuff_start_accumulators(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                             tuff_value **accumulators);
void tuff_accumulate(tuff_codegen *c, tuff_point *point, const tuff_nest *nest,
                     tuff_value **accumulators);
void tuff_merge_accumulators(tuff_codegen *c, const tuff_nest *nest, tuff_value **accumulators,
                             tuff_value *const *others);
/* Once all of a row is merged: a selection that needs its NaNs in order gets them so. */
void tuff_retake_if_nan(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                        tuff_value **accumulators);
/* Sets the reduction's results at the row. */
void tuff_finish_accumulators(tuff_codegen *c, tuff_point *row, const tuff_nest *nest,
                              tuff_value *const *accumulators);

/* The families. */

/* Emits the group's kernels, as its family does. */
void tuff_emit_schedule(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s);

/* What the parts of a split reduction leave for a second kernel: for each accumulator of each
 * reduction, a buffer of parts by rows. */
typedef struct tuff_partials {
    tuff_axes rows;
    int64_t count;
    tuff_value_list buffers;
} tuff_partials;

/* loops.c */
void tuff_emit_loops(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s);
/* Allocates them, at the host's cursor. */
tuff_partials tuff_partials_begin(tuff_codegen *c, const tuff_axes *rows, int64_t count);
void tuff_store_partial(tuff_codegen *c, const tuff_partials *partials, uint32_t accumulator,
                        const tuff_expr *part, tuff_exprs loops, tuff_value *value,
                        tuff_value *guard);
/* Emits the second kernel, and frees them. */
void tuff_partials_end(tuff_codegen *c, const tuff_partials *partials);

/* product.c, attention.c */
void tuff_emit_product(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s);
void tuff_emit_attention(tuff_codegen *c, const tuff_survey *survey, const tuff_schedule *s);

#endif
