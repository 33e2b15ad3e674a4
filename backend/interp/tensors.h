/* Tensors in the interpreter, which runs them as they are written.
 *
 * In registers a tensor is a descriptor, as a memref is. It is dense, and covers its allocation. No
 * op changes what a tensor holds, so any number of registers may name one allocation. */
#ifndef TUFF_BACKEND_INTERP_TENSORS_H
#define TUFF_BACKEND_INTERP_TENSORS_H

#include "backend/interp/interpreter.h"

/* tensor_memory.c */

/* Gives zeroed memory to a tensor whose rank and sizes are set, until nothing names it. */
tuff_allocation *tuff_new_tensor(tuff_here here, tuff_datum tensor);
/* The same, with the sizes of `like`; the second copies its elements too. */
tuff_allocation *tuff_new_tensor_like(tuff_here here, tuff_datum tensor, tuff_datum like);
void tuff_new_copy(tuff_here here, tuff_datum to, tuff_datum from);
/* Output 0 is `old`, but with `packed` in `part`, a view of it. This takes time for just the part.
 */
void tuff_update_tensor(tuff_here here, tuff_datum old, tuff_datum part,
                        const unsigned char *packed);

/* Their sites' option is a global's number. A tensor constant is a global too. */
void tuff_act_load_global(tuff_thread *t, const tuff_site *site);
void tuff_act_store_global(tuff_thread *t, const tuff_site *site);

/* tensor_ops.c */

/* An op with an `eval`, on each element. */
void tuff_act_elementwise(tuff_thread *t, const tuff_site *site);
/* Makes the result of a tensor.pad, with all but its padding. */
void tuff_start_padding(tuff_here here);

/* Entry i of a list that has an input from `*next` for each of its dynamic entries. */
int64_t tuff_mixed_input(tuff_here here, tuff_key key, uint32_t i, uint32_t *next);

/* Steps through the subscripts below `sizes`, the last fastest. Returns how many leading ones kept
 * their value, plus 1 for the one that grew; or 0 after the end. */
static inline uint32_t tuff_next_point(int64_t *point, const int64_t *sizes, uint32_t rank)
{
    for (; rank > 0 && ++point[rank - 1] == sizes[rank - 1]; rank--)
        point[rank - 1] = 0;
    return rank;
}

/* nests.c: an op whose body runs at each point of a nest of loops. Those are the structured ops,
 * tensor.generate and tensor.pad. Each operand has a cursor: a memref of its one current element.
 */

typedef struct tuff_nest_operand {
    tuff_registers given; /* as the op has it */
    tuff_registers whole; /* the same, or a copy of an input that the op may write */
    tuff_registers cursor;
    const tuff_attr *map; /* from the loops to its subscripts */
    bool is_linear;
} tuff_nest_operand;

typedef struct tuff_loop_nest {
    uint32_t loop_count, input_count, operand_count;
    tuff_nest_operand *operands; /* but for scalars */
    int32_t state;               /* registers: a tuff_nest_state */
} tuff_loop_nest;

typedef struct tuff_nest_state {
    uint64_t has_point;
    /* For each loop its counter; then its size; then for each operand how far a step moves it. */
    int64_t numbers[];
} tuff_nest_state;

/* The detail of their sites is the nest. They move to the first point, and to the next. */
void tuff_act_begin_nest(tuff_thread *t, const tuff_site *site);
void tuff_act_step_nest(tuff_thread *t, const tuff_site *site);

#endif
