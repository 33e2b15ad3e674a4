/* Works on a kernel's very wide vectors in loops, where lower-vector would write out every lane.
 *
 *     %x = vector.load %a[%i]            for %j: %array[%j] = %a[%i + %j]
 *     %y = math.tanh %x             =>   for %j: %b[%j] = math.tanh %array[%j]
 *     vector.store %y, %b[%c0]
 *
 * A store, a reduction or an extraction computes each lane that it needs from a formula: a tree of
 * ops whose lanes each depend on one lane of each operand. A formula's leaves are private arrays.
 * An op of any other kind keeps its vectors, and the ops that make them. */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "passes/control/control.h"
#include "passes/vector/lowering.h"

enum { WIDEST_UNROLLED = 1024, LARGEST_FORMULA = 64 };

typedef struct wide {
    uint32_t formula_size; /* 0 if its op gives no formula */
    tuff_value *array;
} wide;

typedef struct roller {
    tuff_builder *b;
    tuff_map vectors; /* to a `wide` */
} roller;

typedef struct position {
    tuff_value *along[TUFF_MAX_RANK];
} position;

static bool is_wide(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_VECTOR &&
           tuff_element_count(value->type) > WIDEST_UNROLLED;
}

static wide *wide_of(roller *r, const tuff_value *vector)
{
    wide *found = tuff_map_get(&r->vectors, vector);
    if (!found)
        tuff_map_put(r->b->scratch, &r->vectors, vector, found = TUFF_NEW(r->b->scratch, wide, 1));
    return found;
}

static tuff_values begin_lanes(tuff_builder *b, const tuff_type *vector, position *at,
                               tuff_values initial)
{
    tuff_value *sizes[TUFF_MAX_RANK];
    for (uint32_t axis = 0; axis < vector->rank; axis++)
        sizes[axis] = tuff_const_index(b, vector->sizes[axis]);
    return tuff_nest_begin(b, TUFF_NO_VALUES, (tuff_values){sizes, vector->rank}, TUFF_NO_VALUES,
                           initial, at->along);
}

/* Memory. */

static bool is_plain_access(const tuff_op *op, tuff_opcode plain, tuff_opcode transfer)
{
    if (op->code != plain && op->code != transfer)
        return false;
    const tuff_type *memref = tuff_operand(op, op->result_count == 0)->type;
    return tuff_is_memref(memref) && tuff_is_scalar(memref->element) &&
           (op->code == plain || !tuff_group_operand(op, TUFF_READ_MASK));
}

/* Stores `stored`, or else loads. Past the memref's end a transfer does nothing, or gives padding.
 */
static tuff_value *access_lane(tuff_builder *b, const tuff_op *op, const position *at,
                               tuff_value *stored)
{
    uint32_t base = stored != NULL;
    tuff_value *memref = tuff_operand(op, base), *subscripts[TUFF_MAX_RANK], *is_inside = NULL;
    const tuff_type *vector = (stored ? tuff_operand(op, 0) : tuff_result(op))->type;
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    uint32_t rank = memref->type->rank, axes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        subscripts[i] = tuff_operand(op, base + 1 + i);
    for (uint32_t i = map ? tuff_transfer_axes(map, axes) : vector->rank; i-- > 0;) {
        uint32_t axis = map ? axes[i] : i;
        uint32_t to = map ? (uint32_t)map->items[axis]->bits : rank - vector->rank + axis;
        subscripts[to] = tuff_binary(b, TUFF_ARITH_ADDI, subscripts[to], at->along[axis]);
        if (!map || tuff_get(op, TUFF_KEY_IN_BOUNDS)->items[axis]->bits)
            continue;
        tuff_value *fits = tuff_cmpi(b, TUFF_ULT, subscripts[to], tuff_memref_dim(b, memref, to));
        is_inside = is_inside ? tuff_binary(b, TUFF_ARITH_ANDI, is_inside, fits) : fits;
    }
    tuff_op *guard =
        is_inside ? tuff_if_begin(b, is_inside, (tuff_types){&vector->element, !stored}) : NULL;
    if (stored) {
        tuff_memref_store(b, stored, memref, (tuff_values){subscripts, rank});
        if (guard)
            tuff_end(b, guard, TUFF_NO_VALUES);
        return NULL;
    }
    tuff_value *loaded = tuff_memref_load(b, memref, (tuff_values){subscripts, rank});
    if (!guard)
        return loaded;
    tuff_if_else(b, guard, TUFF_VALUES(loaded));
    return tuff_end(b, guard, TUFF_VALUES(tuff_group_operand(op, TUFF_READ_PADDING))).items[0];
}

/* Formulas. */

static bool is_read(const tuff_op *op)
{
    return is_plain_access(op, TUFF_VECTOR_LOAD, TUFF_VECTOR_TRANSFER_READ);
}

static bool has_formula(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_CONSTANT:
        return tuff_is_splat(tuff_constant_of(tuff_result(op)));
    case TUFF_VECTOR_BROADCAST:
    case TUFF_VECTOR_FMA:
    case TUFF_VECTOR_SHAPE_CAST:
    case TUFF_VECTOR_STEP:
    case TUFF_VECTOR_TRANSPOSE:
        return true;
    default:
        return is_read(op) || (tuff_is(op, TUFF_LANEWISE) && tuff_is(op, TUFF_PURE));
    }
}

/* Which lane of an operand gives lane `at` of the result. */
static position source_position(tuff_builder *b, const tuff_op *op, const tuff_type *source,
                                const position *at)
{
    const tuff_type *result = tuff_result(op)->type;
    position from = {0};
    if (op->code == TUFF_VECTOR_TRANSPOSE) {
        for (uint32_t axis = 0; axis < source->rank; axis++)
            from.along[tuff_get(op, TUFF_KEY_PERMUTATION)->ints[axis]] = at->along[axis];
    } else if (op->code == TUFF_VECTOR_SHAPE_CAST) {
        tuff_value *lane = at->along[0];
        for (uint32_t axis = 1; axis < result->rank; axis++)
            lane = tuff_binary(b, TUFF_ARITH_ADDI,
                               tuff_binary_int(b, TUFF_ARITH_MULI, lane, result->sizes[axis]),
                               at->along[axis]);
        for (uint32_t axis = source->rank; axis-- > 0;) {
            from.along[axis] = tuff_binary_int(b, TUFF_ARITH_REMUI, lane, source->sizes[axis]);
            lane = tuff_binary_int(b, TUFF_ARITH_DIVUI, lane, source->sizes[axis]);
        }
    } else {
        for (uint32_t axis = 0; axis < source->rank; axis++)
            from.along[axis] = source->sizes[axis] == 1
                                   ? tuff_const_index(b, 0)
                                   : at->along[result->rank - source->rank + axis];
    }
    return from;
}

static tuff_value *lane_of(roller *r, tuff_value *value, const position *at);

static tuff_value *evaluate(roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    const tuff_type *element = tuff_result(op)->type->element;
    if (is_read(op))
        return access_lane(b, op, at, NULL);
    if (op->code == TUFF_VECTOR_STEP)
        return at->along[0];
    if (op->code == TUFF_ARITH_CONSTANT)
        return tuff_const_bits(b, element, tuff_element_of(tuff_constant_of(tuff_result(op)), 0));
    tuff_value **operands = TUFF_NEW(b->scratch, tuff_value *, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        operands[i] = tuff_operand(op, i);
        if (operands[i]->type->kind != TUFF_TYPE_VECTOR)
            continue;
        position from = source_position(b, op, operands[i]->type, at);
        operands[i] = lane_of(r, operands[i], &from);
    }
    if (op->code == TUFF_VECTOR_FMA)
        return tuff_apply(b, TUFF_MATH_FMA, element, (tuff_values){operands, op->operand_count});
    if (!tuff_is(op, TUFF_LANEWISE))
        return operands[0];
    tuff_draft draft = tuff_lane_draft(op, operands, &element);
    return tuff_compute(b, &draft);
}

/* It is filled where the vector is defined, so before memory can change. */
static void make_array(roller *r, tuff_value *vector, wide *w)
{
    tuff_builder *outer = r->b, b = *outer;
    const tuff_type *type = vector->type;
    if (vector->op)
        tuff_after(&b, vector->op);
    else
        tuff_at_start(&b, vector->block);
    w->array = tuff_memref_allocate(
        &b, TUFF_MEMREF_ALLOCA,
        tuff_memref_type(b.ctx, type->element, type->rank, type->sizes, NULL, NULL),
        TUFF_NO_VALUES);
    position at = {0};
    if (w->formula_size == 0) {
        for (uint32_t axis = 0; axis < type->rank; axis++)
            at.along[axis] = tuff_const_index(&b, 0);
        tuff_vector_store(&b, vector, w->array, (tuff_values){at.along, type->rank});
        return;
    }
    r->b = &b;
    begin_lanes(&b, type, &at, TUFF_NO_VALUES);
    tuff_memref_store(&b, evaluate(r, vector->op, &at), w->array,
                      (tuff_values){at.along, type->rank});
    tuff_nest_end(&b, type->rank, TUFF_NO_VALUES);
    r->b = outer;
    w->formula_size = 1;
}

static tuff_value *lane_of(roller *r, tuff_value *value, const position *at)
{
    wide *w = wide_of(r, value);
    if (!w->array && w->formula_size > 0 && !is_read(value->op))
        return evaluate(r, value->op, at);
    if (!w->array)
        make_array(r, value, w);
    return tuff_memref_load(r->b, w->array, (tuff_values){at->along, value->type->rank});
}

static void note_formula(roller *r, const tuff_op *op)
{
    wide *w = wide_of(r, tuff_result(op));
    w->formula_size = 1;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (is_wide(tuff_operand(op, i)))
            w->formula_size += wide_of(r, tuff_operand(op, i))->formula_size;
    if (w->formula_size > LARGEST_FORMULA)
        make_array(r, tuff_result(op), w);
}

/* The ops that use formulas. Each has its vector first. */

static void roll_write(roller *r, tuff_op *op)
{
    tuff_value *vector = tuff_operand(op, 0);
    position at = {0};
    begin_lanes(r->b, vector->type, &at, TUFF_NO_VALUES);
    access_lane(r->b, op, &at, lane_of(r, vector, &at));
    tuff_nest_end(r->b, vector->type->rank, TUFF_NO_VALUES);
    tuff_erase_op(op);
}

static void roll_reduction(roller *r, tuff_op *op)
{
    tuff_builder *b = r->b;
    tuff_value *vector = tuff_operand(op, 0);
    const tuff_type *element = vector->type->element;
    tuff_opcode combiner = tuff_reduction_combiner(b->module, op, TUFF_KEY_KIND, element);
    tuff_value *first =
        op->operand_count > 1 ? tuff_operand(op, 1) : tuff_empty_total(b, combiner, element);
    position at = {0};
    tuff_value *total = begin_lanes(b, vector->type, &at, TUFF_VALUES(first)).items[0];
    tuff_value *term = lane_of(r, vector, &at);
    b->fastmath = (uint32_t)tuff_get_bits(op, TUFF_KEY_FASTMATH);
    total = tuff_binary(b, combiner, total, term);
    b->fastmath = 0;
    tuff_replace_op(op, tuff_nest_end(b, 1, TUFF_VALUES(total)));
}

static void roll_extract(roller *r, tuff_op *op)
{
    const tuff_attr *place = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    position at = {0};
    for (size_t axis = 0; axis < place->count; axis++)
        at.along[axis] = tuff_const_index(r->b, place->ints[axis]);
    tuff_replace(op, lane_of(r, tuff_operand(op, 0), &at));
}

/* What is built for a user goes before it. The store that fills an array has no formula. */
static void roll_op(roller *r, tuff_op *op)
{
    if (op->result_count == 1 && is_wide(tuff_result(op)) && has_formula(op))
        note_formula(r, op);
    if (op->operand_count == 0 || !is_wide(tuff_operand(op, 0)) ||
        wide_of(r, tuff_operand(op, 0))->formula_size == 0)
        return;
    tuff_before(r->b, op);
    if (is_plain_access(op, TUFF_VECTOR_STORE, TUFF_VECTOR_TRANSFER_WRITE))
        roll_write(r, op);
    else if (op->code == TUFF_VECTOR_REDUCTION)
        roll_reduction(r, op);
    else if (op->code == TUFF_VECTOR_EXTRACT && tuff_is_scalar(tuff_result(op)->type) &&
             tuff_first_lane(op) >= 0)
        roll_extract(r, op);
}

static void roll_vectors(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    roller r = {b};
    for (tuff_op *op = tuff_walk_into(kernel, kernel), *next; op; op = next) {
        next =
            op->code == TUFF_VECTOR_MASK ? tuff_walk_past(op, kernel) : tuff_walk_into(op, kernel);
        roll_op(&r, op);
    }
    if (r.vectors.count > 0)
        tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_roll_wide_vectors = {
    .name = "roll-wide-vectors",
    .summary = "Work on a kernel's vectors of more than 1,024 lanes in loops",
    .scope = TUFF_ON_KERNELS,
    .run = roll_vectors,
    .concerns = tuff_is_of_vector_dialect,
};
