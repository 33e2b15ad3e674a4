/* Makes ops at a cursor. What returns a value folds as it builds, so it may add no op. */
#ifndef TUFF_IR_BUILDER_H
#define TUFF_IR_BUILDER_H

#include "ir/ir.h"

typedef struct tuff_cursor {
    tuff_block *block;
    tuff_op *before; /* NULL: at the end */
} tuff_cursor;

struct tuff_builder {
    tuff_context *ctx;
    tuff_module *module;
    tuff_arena *scratch;
    const tuff_target *target; /* in a pass on device code */
    bool is_on_device;         /* wherever the cursor goes; if not, that depends on the block */
    tuff_cursor cursor;
    tuff_location location;
    uint32_t fastmath; /* the flags given to each float op that the helpers below make */
};

enum tuff_fastmath {
    TUFF_FAST_REASSOC = 1,
    TUFF_FAST_NNAN = 2,
    TUFF_FAST_NINF = 4,
    TUFF_FAST_NSZ = 8,
    TUFF_FAST_ARCP = 16,
    TUFF_FAST_CONTRACT = 32,
    TUFF_FAST_AFN = 64,
    TUFF_FAST_ALL = 127
};

tuff_builder tuff_builder_for(tuff_module *module);

/* The first two also take the op's location and fastmath flags. */
static inline void tuff_before(tuff_builder *b, tuff_op *op)
{
    const tuff_attr *flags = op->fastmath_slot < 0 ? NULL : op->slots[op->fastmath_slot];
    b->cursor = (tuff_cursor){op->block, op};
    b->location = op->location;
    b->fastmath = flags ? (uint32_t)flags->bits : 0;
}

void tuff_after(tuff_builder *b, tuff_op *op);
void tuff_at_start(tuff_builder *b, tuff_block *block);
void tuff_at_end(tuff_builder *b, tuff_block *block);

/* These never fold. tuff_insert takes a new op, or moves one. */
tuff_op *tuff_insert(tuff_builder *b, tuff_op *op);
tuff_op *tuff_make(tuff_builder *b, const tuff_draft *draft);
tuff_op *tuff_make_plain(tuff_builder *b, tuff_opcode code, tuff_values operands,
                         tuff_types results);

/* An op with one result. */
tuff_value *tuff_compute(tuff_builder *b, const tuff_draft *draft);
tuff_value *tuff_apply(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                       tuff_values operands);

/* If `op` folds, with the cursor before it, fills in a value for each result. It evaluates
 * constant operands through the row's `eval`, and otherwise asks its `fold`. */
enum { TUFF_MAX_FOLDED = 2 };
bool tuff_fold(tuff_builder *b, tuff_op *op, tuff_value *results[TUFF_MAX_FOLDED]);
/* How an op with an `eval` is evaluated, where an index has that many bits. */
tuff_lane tuff_lane_of(const tuff_op *op, unsigned index_bits);

/* Constants are shared, at the start of their function. A vector type gives a splat. */
tuff_value *tuff_const(tuff_builder *b, const tuff_attr *value);
tuff_value *tuff_const_bits(tuff_builder *b, const tuff_type *type, uint64_t bits);
tuff_value *tuff_const_int(tuff_builder *b, const tuff_type *type, int64_t value);
tuff_value *tuff_const_float(tuff_builder *b, const tuff_type *type, double value);
tuff_value *tuff_const_index(tuff_builder *b, int64_t value);
tuff_value *tuff_const_i32(tuff_builder *b, int64_t value);
tuff_value *tuff_const_bool(tuff_builder *b, bool value);
/* Makes an arith.constant the shared one, or else replaces it by that. */
void tuff_share_constant(tuff_module *module, tuff_op *constant);
/* Any value of a type, where none will be used: ub.poison. */
tuff_value *tuff_poison(tuff_builder *b, const tuff_type *type);

/* The result has the type of the first operand. */
tuff_value *tuff_unary(tuff_builder *b, tuff_opcode code, tuff_value *x);
tuff_value *tuff_binary(tuff_builder *b, tuff_opcode code, tuff_value *x, tuff_value *y);
tuff_value *tuff_binary_int(tuff_builder *b, tuff_opcode code, tuff_value *x, int64_t y);
tuff_value *tuff_not(tuff_builder *b, tuff_value *x);
tuff_value *tuff_cmpi(tuff_builder *b, tuff_int_predicate predicate, tuff_value *x, tuff_value *y);
tuff_value *tuff_cmpi_int(tuff_builder *b, tuff_int_predicate predicate, tuff_value *x, int64_t y);
tuff_value *tuff_cmpf(tuff_builder *b, tuff_float_predicate predicate, tuff_value *x,
                      tuff_value *y);
tuff_value *tuff_select(tuff_builder *b, tuff_value *condition, tuff_value *x, tuff_value *y);
/* An `arith.andi` of conditions. Either may be NULL, which always holds. */
tuff_value *tuff_both(tuff_builder *b, tuff_value *x, tuff_value *y);
/* `x` itself if it has the type already. */
tuff_value *tuff_cast(tuff_builder *b, tuff_opcode code, tuff_value *x, const tuff_type *type);
/* Between any two integer or index types, or between floats of different widths. */
tuff_value *tuff_resize(tuff_builder *b, tuff_value *x, const tuff_type *type, bool is_signed);

/* A cf.assert, unless the condition is the constant true. */
void tuff_assert(tuff_builder *b, tuff_value *holds, const char *message);

/* Structured control flow. Each _begin leaves the cursor inside the op; each later call ends the
 * block at the cursor with the values given; each _end leaves the cursor after the op. */

tuff_op *tuff_if_begin(tuff_builder *b, tuff_value *condition, tuff_types results);
void tuff_if_else(tuff_builder *b, tuff_op *branch,
                  tuff_values yielded); /* optional, if no results */

/* The body's arguments are the counter, then the carried values. */
tuff_op *tuff_for_begin(tuff_builder *b, tuff_value *lower, tuff_value *upper, tuff_value *step,
                        tuff_values initial);

tuff_op *tuff_while_begin(tuff_builder *b, tuff_values initial, tuff_types results);
/* Returns the arguments of the second region, which are also the results. */
tuff_values tuff_while_do(tuff_builder *b, tuff_op *loop, tuff_value *condition,
                          tuff_values forwarded);

/* Region 0 is the default, where the cursor starts; region i + 1 is case i. */
tuff_op *tuff_switch_begin(tuff_builder *b, tuff_value *index, const int64_t *cases, uint32_t count,
                           tuff_types results);
void tuff_switch_case(tuff_builder *b, tuff_op *choice, uint32_t i, tuff_values yielded);

/* Ends any of the four, and returns its results. */
tuff_values tuff_end(tuff_builder *b, tuff_op *op, tuff_values yielded);

#endif
