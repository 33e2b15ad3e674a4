/* Works on a kernel's very wide vectors in loops, where lower-vector would write out every lane.
 *
 *     %x = vector.load %a[%i]            for %j: %array[%j] = %a[%i + %j]
 *     %y = math.tanh %x             =>   for %j: %b[%j] = math.tanh %array[%j]
 *     vector.store %y, %b[%c0]
 *
 * A store, a reduction or an extraction computes each lane that it needs from a formula: a tree of
 * ops whose lanes each depend on one lane of each operand. A formula's leaves are private arrays,
 * which are also what control flow carries. An op of any other kind keeps its vectors, and loads
 * them from such arrays. */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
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

static bool is_wide_type(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_VECTOR && tuff_element_count(type) > WIDEST_UNROLLED;
}

static bool is_wide(const tuff_value *value)
{
    return is_wide_type(value->type);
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

static tuff_value *lane_of(roller *r, tuff_value *value, const position *at);

typedef struct access {
    uint32_t base;                       /* the memref's operand, which the subscripts follow */
    tuff_value *vector;                  /* what is read or written */
    tuff_value *offsets, *mask, *passed; /* each may be NULL */
} access;

static bool is_transfer(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_TRANSFER_READ || op->code == TUFF_VECTOR_TRANSFER_WRITE;
}

static bool has_offsets(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_GATHER || op->code == TUFF_VECTOR_SCATTER;
}

/* Its last operands are a mask, and the lanes that it stores or that pass through. */
static bool is_masked(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_MASKEDLOAD || op->code == TUFF_VECTOR_MASKEDSTORE ||
           has_offsets(op);
}

static access describe_access(const tuff_op *op)
{
    uint32_t last = op->operand_count - 1;
    if (is_masked(op))
        return (access){0, tuff_operand(op, last),
                        has_offsets(op) ? tuff_operand(op, last - 2) : NULL,
                        tuff_operand(op, last - 1), tuff_operand(op, last)};
    bool stores = op->code == TUFF_VECTOR_STORE || op->code == TUFF_VECTOR_TRANSFER_WRITE;
    return (access){stores, stores ? tuff_operand(op, 0) : tuff_result(op),
                    .mask = is_transfer(op) ? tuff_group_operand(op, TUFF_READ_MASK) : NULL};
}

/* The others are left to lower-vector. */
static bool is_simple_access(const tuff_op *op)
{
    if (op->code != TUFF_VECTOR_LOAD && op->code != TUFF_VECTOR_STORE && !is_transfer(op) &&
        !is_masked(op))
        return false;
    access a = describe_access(op);
    const tuff_type *memref = tuff_operand(op, a.base)->type;
    if (!tuff_is_memref(memref) || !tuff_is_scalar(memref->element))
        return false;
    /* The mask of a transfer has the axes of the memref, and none for a broadcast. */
    if (is_transfer(op) && a.mask)
        return a.vector->type->rank == 1 && is_wide(a.mask);
    return !a.offsets || memref->rank == 1;
}

/* Stores a lane, or else loads it. One that is masked off, or past the end of a transfer's memref,
 * is not accessed. */
static tuff_value *access_lane(roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    access a = describe_access(op);
    tuff_value *stored = op->result_count == 0 ? lane_of(r, a.vector, at) : NULL;
    tuff_value *memref = tuff_operand(op, a.base), *subscripts[TUFF_MAX_RANK] = {0};
    tuff_value *is_inside = a.mask ? lane_of(r, a.mask, at) : NULL;
    const tuff_type *vector = a.vector->type;
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    uint32_t rank = memref->type->rank, axes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        subscripts[i] = tuff_operand(op, a.base + 1 + i);
    if (a.offsets) {
        tuff_value *offset = tuff_resize(b, lane_of(r, a.offsets, at), subscripts[0]->type, true);
        subscripts[0] = tuff_binary(b, TUFF_ARITH_ADDI, subscripts[0], offset);
    }
    for (uint32_t i = map ? tuff_transfer_axes(map, axes) : vector->rank; !a.offsets && i-- > 0;) {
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
    tuff_value *other =
        a.passed ? lane_of(r, a.passed, at) : tuff_group_operand(op, TUFF_READ_PADDING);
    return tuff_end(b, guard, TUFF_VALUES(other)).items[0];
}

/* A private array of that shape, which for a scalar has rank 0. */
static const tuff_type *array_type(tuff_builder *b, const tuff_type *type)
{
    return tuff_memref_type(b->ctx, tuff_lane_type(type), type->rank, type->sizes, NULL, NULL);
}

static tuff_value *new_array(tuff_builder *b, const tuff_type *type)
{
    return tuff_memref_allocate(b, TUFF_MEMREF_ALLOCA, array_type(b, type), TUFF_NO_VALUES);
}

static tuff_values origin_of(tuff_builder *b, const tuff_value *array)
{
    tuff_value **zeros = TUFF_NEW(b->scratch, tuff_value *, array->type->rank);
    for (uint32_t axis = 0; axis < array->type->rank; axis++)
        zeros[axis] = tuff_const_index(b, 0);
    return (tuff_values){zeros, array->type->rank};
}

/* Control flow carries an array in place of a wide vector. Each place that passes one on has an
 * array of its own, which outlives the region, and is read as soon as it arrives. */

static bool array_for_vector(tuff_builder *b, const tuff_type *type, tuff_type_list *parts,
                             void *kernel)
{
    (void)kernel;
    if (!is_wide_type(type))
        return false;
    TUFF_PUSH(b->scratch, parts, array_type(b, type));
    return true;
}

static void to_array(tuff_builder *b, tuff_value *vector, tuff_value_list *parts, void *kernel)
{
    tuff_builder at_entry = *b;
    tuff_at_start(&at_entry, tuff_body(kernel, 0));
    tuff_value *array = new_array(&at_entry, vector->type);
    tuff_vector_store(b, vector, array, origin_of(b, array));
    TUFF_PUSH(b->scratch, parts, array);
}

static tuff_value *from_array(tuff_builder *b, const tuff_type *type, tuff_values parts,
                              void *kernel)
{
    (void)kernel;
    return tuff_vector_load(b, type, parts.items[0], origin_of(b, parts.items[0]));
}

/* Formulas. */

static bool is_read(const tuff_op *op)
{
    return op->result_count == 1 && is_simple_access(op);
}

static bool has_formula(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_CONSTANT:
        return tuff_is_splat(tuff_constant_of(tuff_result(op)));
    case TUFF_VECTOR_INSERT:
        return tuff_is_scalar(tuff_operand(op, TUFF_INSERT_PART)->type);
    case TUFF_VECTOR_BROADCAST:
    case TUFF_VECTOR_CONSTANT_MASK:
    case TUFF_VECTOR_CREATE_MASK:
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

/* The lane that a vector.insert or vector.extract names. One outside the vector gives poison, so it
 * may as well be the last. */
static position named_position(tuff_builder *b, const tuff_op *op, uint32_t whole)
{
    const tuff_attr *place = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    const tuff_type *vector = tuff_operand(op, whole)->type;
    position at = {0};
    for (uint32_t axis = 0, next = whole + 1; axis < vector->rank; axis++) {
        tuff_value *index = place->ints[axis] == TUFF_DYNAMIC
                                ? tuff_operand(op, next++)
                                : tuff_const_index(b, place->ints[axis]);
        at.along[axis] = tuff_binary_int(b, TUFF_ARITH_MINUI, index, vector->sizes[axis] - 1);
    }
    return at;
}

/* Whether every axis of `at` compares so with that of `other`. */
static tuff_value *compare_axes(tuff_builder *b, tuff_int_predicate predicate, const position *at,
                                const position *other, uint32_t rank)
{
    tuff_value *all = tuff_const_bool(b, true);
    for (uint32_t axis = 0; axis < rank; axis++)
        all = tuff_binary(b, TUFF_ARITH_ANDI, all,
                          tuff_cmpi(b, predicate, at->along[axis], other->along[axis]));
    return all;
}

static tuff_value *mask_lane(tuff_builder *b, const tuff_op *op, const position *at)
{
    uint32_t rank = tuff_result(op)->type->rank;
    position bound = {0};
    for (uint32_t axis = 0; axis < rank; axis++)
        bound.along[axis] = tuff_mask_bound(b, op, axis);
    return compare_axes(b, TUFF_SLT, at, &bound, rank);
}

static tuff_value *evaluate(roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    const tuff_type *element = tuff_result(op)->type->element;
    if (is_read(op))
        return access_lane(r, op, at);
    if (op->code == TUFF_VECTOR_STEP)
        return at->along[0];
    if (op->code == TUFF_VECTOR_CREATE_MASK || op->code == TUFF_VECTOR_CONSTANT_MASK)
        return mask_lane(b, op, at);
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
    if (op->code == TUFF_VECTOR_INSERT) {
        position named = named_position(b, op, TUFF_INSERT_TARGET);
        tuff_value *is_named = compare_axes(b, TUFF_EQ, at, &named, tuff_result(op)->type->rank);
        return tuff_select(b, is_named, operands[TUFF_INSERT_PART], operands[TUFF_INSERT_TARGET]);
    }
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
    w->array = new_array(&b, type);
    if (!vector->op || w->formula_size == 0) {
        tuff_vector_store(&b, vector, w->array, origin_of(&b, w->array));
        return;
    }
    position at = {0};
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

/* The ops that use formulas. */

static void roll_write(roller *r, tuff_op *op, const tuff_type *vector)
{
    position at = {0};
    begin_lanes(r->b, vector, &at, TUFF_NO_VALUES);
    access_lane(r, op, &at);
    tuff_nest_end(r->b, vector->rank, TUFF_NO_VALUES);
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

static void roll_op(roller *r, tuff_op *op);

/* The totals are kept in an array, and take their terms in the order that lower-vector has. */
static void roll_multi_reduction(roller *r, tuff_op *op)
{
    tuff_builder *b = r->b;
    tuff_value *vector = tuff_operand(op, 0), *first = tuff_operand(op, 1);
    bool is_scalar = tuff_is_scalar(first->type);
    tuff_value *totals = new_array(b, first->type);
    if (is_scalar)
        tuff_memref_store(b, first, totals, TUFF_NO_VALUES);
    else
        roll_op(r, tuff_vector_store(b, first, totals, origin_of(b, totals)));
    tuff_before(b, op);

    uint32_t rank = vector->type->rank, order[TUFF_MAX_RANK] = {0};
    uint32_t reduced = tuff_order_reduced_axes(op, order);
    position at = {0};
    for (uint32_t i = 0; i < rank; i++) {
        tuff_value *size = tuff_const_index(b, vector->type->sizes[order[i]]);
        tuff_nest_begin(b, TUFF_NO_VALUES, TUFF_VALUES(size), TUFF_NO_VALUES, TUFF_NO_VALUES,
                        &at.along[order[i]]);
    }
    tuff_value_list kept = {0};
    for (uint32_t axis = 0; axis < rank; axis++)
        if (!(reduced >> axis & 1))
            TUFF_PUSH(b->scratch, &kept, at.along[axis]);
    tuff_value *term = lane_of(r, vector, &at);
    tuff_value *total = tuff_memref_load(b, totals, TUFF_VALUES_IN(kept));
    tuff_opcode combiner = tuff_reduction_combiner(b->module, op, TUFF_KEY_KIND, total->type);
    tuff_memref_store(b, tuff_binary(b, combiner, total, term), totals, TUFF_VALUES_IN(kept));
    tuff_nest_end(b, rank, TUFF_NO_VALUES);

    tuff_value *result = is_scalar ? tuff_memref_load(b, totals, TUFF_NO_VALUES)
                                   : tuff_vector_load(b, first->type, totals, origin_of(b, totals));
    tuff_replace(op, result);
    roll_op(r, result->op);
}

/* For an op that is written out lane by lane, so that the formulas of its operands are not. */
static void load_operands(roller *r, tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *vector = tuff_operand(op, i);
        wide *w = is_wide(vector) ? wide_of(r, vector) : NULL;
        if (!w || w->formula_size == 0 || (w->formula_size == 1 && !w->array))
            continue;
        if (!w->array)
            make_array(r, vector, w);
        tuff_set_operand(op, i,
                         tuff_vector_load(r->b, vector->type, w->array, origin_of(r->b, w->array)));
    }
}

/* What is built for a user goes before it. The store that fills an array has no formula. */
static void roll_op(roller *r, tuff_op *op)
{
    if (op->result_count == 1 && is_wide(tuff_result(op)) && has_formula(op)) {
        note_formula(r, op);
        return;
    }
    if (op->operand_count == 0)
        return;
    bool writes = op->result_count == 0 && is_simple_access(op);
    tuff_value *vector = writes ? describe_access(op).vector : tuff_operand(op, 0);
    bool can_roll = is_wide(vector) && wide_of(r, vector)->formula_size > 0;
    tuff_before(r->b, op);
    if (can_roll && writes) {
        roll_write(r, op, vector->type);
    } else if (can_roll && op->code == TUFF_VECTOR_REDUCTION) {
        roll_reduction(r, op);
    } else if (can_roll && op->code == TUFF_VECTOR_MULTI_REDUCTION) {
        roll_multi_reduction(r, op);
    } else if (can_roll && op->code == TUFF_VECTOR_EXTRACT &&
               tuff_is_scalar(tuff_result(op)->type)) {
        position at = named_position(r->b, op, TUFF_EXTRACT_SOURCE);
        tuff_replace(op, lane_of(r, vector, &at));
    } else {
        load_operands(r, op);
    }
}

static void roll_vectors(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    const tuff_splitter arrays = {array_for_vector, to_array, from_array, kernel};
    TUFF_EACH_NESTED_OP (op, kernel)
        if (tuff_is_structured(op)) {
            tuff_before(b, op);
            tuff_split_carried_values(b, op, &arrays);
        }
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
