/* Works on a kernel's very wide vectors in loops, where lower-vector would write out every lane.
 *
 *     %x = vector.load %a[%i]            for %j: %array[%j] = %a[%i + %j]
 *     %y = math.tanh %x             =>   for %j: %b[%j] = math.tanh %array[%j]
 *     vector.store %y, %b[%c0]
 *
 * A store, a reduction, a scan or a contraction becomes a loop, which computes each lane that it
 * needs from a formula (roll_lanes.c). Its results are private arrays, which are also what control
 * flow carries. An op of any other kind keeps its vectors, and loads them from such arrays. */
#include "passes/vector/roll.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/scf.h"

typedef tuff_lane_position position;

static tuff_value *load_whole(tuff_builder *b, const tuff_type *type, tuff_value *array)
{
    return tuff_is_scalar(type) ? tuff_memref_load(b, array, TUFF_NO_VALUES)
                                : tuff_vector_load(b, type, array, tuff_origin_of(b, array));
}

/* Control flow carries an array in place of a wide vector. Each place that passes one on has an
 * array of its own, which outlives the region, and is read as soon as it arrives. */

static bool array_for_vector(tuff_builder *b, const tuff_type *type, tuff_type_list *parts,
                             void *kernel)
{
    (void)kernel;
    if (!tuff_is_wide_vector(type))
        return false;
    TUFF_PUSH(b->scratch, parts, tuff_lane_array_type(b, type));
    return true;
}

static void to_array(tuff_builder *b, tuff_value *vector, tuff_value_list *parts, void *kernel)
{
    tuff_builder at_entry = *b;
    tuff_at_start(&at_entry, tuff_body(kernel, 0));
    tuff_value *array = tuff_new_lane_array(&at_entry, vector->type);
    tuff_vector_store(b, vector, array, tuff_origin_of(b, array));
    TUFF_PUSH(b->scratch, parts, array);
}

static tuff_value *from_array(tuff_builder *b, const tuff_type *type, tuff_values parts,
                              void *kernel)
{
    (void)kernel;
    return load_whole(b, type, parts.items[0]);
}

/* Arrays of totals. */

/* A new array that starts as a vector or a scalar. */
static tuff_value *copy_to_array(tuff_roller *r, tuff_value *value)
{
    tuff_builder *b = r->b;
    const tuff_type *type = value->type;
    tuff_value *array = tuff_new_lane_array(b, type);
    position at = {0};
    tuff_lanes_begin(b, type->sizes, type->rank, &at, TUFF_NO_VALUES);
    tuff_memref_store(b, tuff_is_scalar(type) ? value : tuff_rolled_lane(r, value, &at), array,
                      (tuff_values){at.along, type->rank});
    tuff_nest_end(b, type->rank, TUFF_NO_VALUES);
    return array;
}

static tuff_value *contents_of(tuff_roller *r, const tuff_type *type, tuff_value *array)
{
    tuff_value *loaded = load_whole(r->b, type, array);
    tuff_note_array(r, loaded, array);
    return loaded;
}

/* The position without the axes in `reduced`. */
static tuff_values kept_axes(tuff_builder *b, const position *at, uint32_t rank, uint32_t reduced)
{
    tuff_value_list kept = {0};
    for (uint32_t axis = 0; axis < rank; axis++)
        if (!(reduced >> axis & 1))
            TUFF_PUSH(b->scratch, &kept, at->along[axis]);
    return TUFF_VALUES_IN(kept);
}

/* Combines a term into a total, unless `mask`, which may be NULL, is off at `at`. */
static void add_term(tuff_roller *r, const tuff_op *op, tuff_value *term, tuff_value *totals,
                     tuff_values which, tuff_value *mask, const position *at)
{
    tuff_builder *b = r->b;
    tuff_value *total = tuff_memref_load(b, totals, which);
    b->fastmath = (uint32_t)tuff_get_bits(op, TUFF_KEY_FASTMATH);
    tuff_value *next = tuff_binary(b, tuff_vector_combiner(b, op), total, term);
    b->fastmath = 0;
    if (mask)
        next = tuff_select(b, tuff_rolled_lane(r, mask, at), next, total);
    tuff_memref_store(b, next, totals, which);
}

/* The ops that become loops. Terms are taken in the order that lower-vector has. */

static void roll_write(tuff_roller *r, tuff_op *op)
{
    const tuff_type *vector = tuff_accessed_vector(op)->type;
    position at = {0};
    tuff_lanes_begin(r->b, vector->sizes, vector->rank, &at, TUFF_NO_VALUES);
    tuff_access_lane(r, op, &at, &at);
    tuff_nest_end(r->b, vector->rank, TUFF_NO_VALUES);
    tuff_erase_op(op);
}

/* vector.expandload and vector.compressstore. */
static void roll_packing(tuff_roller *r, tuff_op *op)
{
    tuff_builder *b = r->b;
    const tuff_type *vector = tuff_accessed_vector(op)->type;
    tuff_value *array = op->result_count ? tuff_new_lane_array(b, vector) : NULL;
    tuff_value *zero = tuff_const_index(b, 0);
    position at = {0};
    tuff_value *count = tuff_lanes_begin(b, vector->sizes, 1, &at, TUFF_VALUES(zero)).items[0];
    tuff_value *loaded = tuff_access_lane(r, op, &at, &(position){{count}});
    if (array)
        tuff_memref_store(b, loaded, array, TUFF_VALUES(at.along[0]));
    tuff_value *is_set = tuff_rolled_lane(r, tuff_group_operand(op, TUFF_MASKED_MASK), &at);
    count = tuff_select(b, is_set, tuff_binary_int(b, TUFF_ARITH_ADDI, count, 1), count);
    tuff_nest_end(b, 1, TUFF_VALUES(count));
    tuff_replace_op(op, array ? TUFF_VALUES(contents_of(r, vector, array)) : TUFF_NO_VALUES);
}

/* vector.reduction and vector.multi_reduction. */
static void roll_reduction(tuff_roller *r, tuff_op *op, tuff_value *mask)
{
    tuff_builder *b = r->b;
    tuff_value *vector = tuff_operand(op, 0);
    tuff_value *first = op->operand_count > 1 ? tuff_operand(op, 1)
                                              : tuff_empty_total(b, tuff_vector_combiner(b, op),
                                                                 vector->type->element);
    tuff_value *totals = copy_to_array(r, first);
    uint32_t rank = vector->type->rank, order[TUFF_MAX_RANK] = {0};
    uint32_t reduced = tuff_order_reduced_axes(op, order);
    position at = {0}, step = {0};
    for (uint32_t i = 0; i < rank; i++) {
        tuff_lanes_begin(b, &vector->type->sizes[order[i]], 1, &step, TUFF_NO_VALUES);
        at.along[order[i]] = step.along[0];
    }
    tuff_value *term = tuff_rolled_lane(r, vector, &at);
    add_term(r, op, term, totals, kept_axes(b, &at, rank, reduced), mask, &at);
    tuff_nest_end(b, rank, TUFF_NO_VALUES);
    tuff_replace(op, contents_of(r, first->type, totals));
}

static void roll_scan(tuff_roller *r, tuff_op *op)
{
    tuff_builder *b = r->b;
    tuff_value *vector = tuff_operand(op, 0), *initial = tuff_operand(op, 1);
    uint32_t rank = vector->type->rank, axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_REDUCTION_DIM);
    bool is_inclusive = tuff_get_bits(op, TUFF_KEY_INCLUSIVE);
    tuff_value *totals = copy_to_array(r, initial), *all = tuff_new_lane_array(b, vector->type);
    position at = {0};
    tuff_lanes_begin(b, vector->type->sizes, rank, &at, TUFF_NO_VALUES);
    position from = at;
    if (!is_inclusive)
        from.along[axis] = tuff_binary_int(
            b, TUFF_ARITH_SUBI, tuff_binary_int(b, TUFF_ARITH_MAXSI, at.along[axis], 1), 1);
    tuff_values line = kept_axes(b, &at, rank, 1U << axis);
    tuff_value *term = tuff_rolled_lane(r, vector, &from);
    tuff_value *total = tuff_memref_load(b, totals, line);
    tuff_value *next = tuff_binary(b, tuff_vector_combiner(b, op), total, term);
    total = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, at.along[axis], 0),
                        is_inclusive ? term : total, next);
    tuff_memref_store(b, total, totals, line);
    tuff_memref_store(b, total, all, (tuff_values){at.along, rank});
    tuff_nest_end(b, rank, TUFF_NO_VALUES);
    tuff_value *scanned = contents_of(r, vector->type, all);
    tuff_replace_op(op, TUFF_VALUES(scanned, contents_of(r, initial->type, totals)));
}

/* The subscripts of a contraction's operand `i` when its iterators are `at`. */
static tuff_values contracted(tuff_builder *b, const tuff_op *op, uint32_t i, const position *at)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_INDEXING_MAPS)->items[i];
    tuff_value_list subscripts = {0};
    for (size_t axis = 0; axis < map->count; axis++)
        TUFF_PUSH(b->scratch, &subscripts, at->along[map->items[axis]->bits]);
    return TUFF_VALUES_IN(subscripts);
}

static void roll_op(tuff_roller *r, tuff_op *op, tuff_value *mask);

static void roll_contraction(tuff_roller *r, tuff_op *op, tuff_value *mask)
{
    tuff_builder *b = r->b;
    tuff_value *accumulator = tuff_operand(op, 2), *first = accumulator, *factors[2];
    const tuff_type *type = accumulator->type;
    if (!mask && tuff_adds_accumulator_last(b, op)) {
        first = tuff_const_bits(b, type, 0);
        tuff_note_formula(r, first->op);
    }
    tuff_value *totals = copy_to_array(r, first);
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank = tuff_contraction_sizes(op, sizes);
    position at = {0};
    tuff_lanes_begin(b, sizes, rank, &at, TUFF_NO_VALUES);
    for (uint32_t i = 0; i < 2; i++) {
        tuff_value *array = tuff_lane_array_of(r, tuff_operand(op, i));
        factors[i] =
            tuff_widen_factor(b, op, tuff_memref_load(b, array, contracted(b, op, i, &at)));
    }
    tuff_value *product = tuff_add_product(b, op, factors[0], factors[1], NULL);
    add_term(r, op, product, totals, contracted(b, op, 2, &at), mask, &at);
    tuff_nest_end(b, rank, TUFF_NO_VALUES);
    tuff_value *sum = contents_of(r, type, totals);
    if (first == accumulator) {
        tuff_replace(op, sum);
        return;
    }
    tuff_op *last =
        tuff_make_plain(b, TUFF_ARITH_ADDF, TUFF_VALUES(sum, accumulator), TUFF_TYPES(type));
    tuff_replace(op, tuff_result(last));
    roll_op(r, last, NULL);
}

/* For an op with a formula that takes a few lanes of a wide vector. */
static void roll_part(tuff_roller *r, tuff_op *op)
{
    if (tuff_is_scalar(tuff_result(op)->type)) {
        tuff_replace(op, tuff_formula_lane(r, tuff_result(op), &(position){0}));
        return;
    }
    tuff_cursor after = {op->block, op->next};
    tuff_note_formula(r, op);
    for (uint32_t i = 0; i < op->result_count; i++) {
        tuff_value *array = tuff_lane_array_of(r, op->results[i]);
        r->b->cursor = after;
        tuff_replace_uses(op->results[i], contents_of(r, op->results[i]->type, array));
    }
}

/* For an op that is written out lane by lane, so that the formulas of its operands are not. */
static void load_operands(tuff_roller *r, tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *vector = tuff_operand(op, i);
        if (tuff_is_rolled(r, vector) && vector->op->operand_count > 0)
            tuff_set_operand(op, i, load_whole(r->b, vector->type, tuff_lane_array_of(r, vector)));
    }
}

static bool takes_rolled_vector(tuff_roller *r, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_rolled(r, tuff_operand(op, i)))
            return true;
    return false;
}

static bool reduces(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_REDUCTION || op->code == TUFF_VECTOR_MULTI_REDUCTION;
}

/* The op takes the place of the vector.mask around it. */
static void roll_masking(tuff_roller *r, tuff_op *masking)
{
    tuff_op *op = tuff_body(masking, 0)->first;
    tuff_value *mask = tuff_operand(masking, 0);
    bool is_transfer =
        tuff_is_transfer(op) && tuff_accessed_vector(op) && !tuff_group_operand(op, TUFF_READ_MASK);
    bool is_wide = tuff_is_wide_vector((is_transfer ? tuff_accessed_vector(op) : mask)->type);
    bool is_loop = (reduces(op) || op->code == TUFF_VECTOR_CONTRACT) && takes_rolled_vector(r, op);
    if (!is_wide || !(is_transfer || is_loop) || tuff_group_operand(masking, 1)) {
        load_operands(r, masking);
        return;
    }
    tuff_place_op(r->b->module, op, masking->block, masking);
    tuff_replace_op(masking, tuff_results(op));
    if (is_transfer)
        tuff_set_group(r->b->module, op, TUFF_READ_MASK, TUFF_VALUES(mask));
    roll_op(r, op, mask);
}

/* What is built for a user goes before it. The store that fills an array has no formula. */
static void roll_op(tuff_roller *r, tuff_op *op, tuff_value *mask)
{
    tuff_before(r->b, op);
    r->b->fastmath = 0;
    bool has_formula = op->result_count > 0 && tuff_has_lane_formula(op);
    if (has_formula && tuff_is_wide_vector(tuff_result(op)->type))
        tuff_note_formula(r, op);
    else if (op->code == TUFF_VECTOR_MASK)
        roll_masking(r, op);
    else if (!takes_rolled_vector(r, op))
        return;
    else if (has_formula)
        roll_part(r, op);
    else if (reduces(op))
        roll_reduction(r, op, mask);
    else if (op->code == TUFF_VECTOR_CONTRACT)
        roll_contraction(r, op, mask);
    else if (op->code == TUFF_VECTOR_SCAN)
        roll_scan(r, op);
    else if (!tuff_accessed_vector(op))
        load_operands(r, op);
    else if (tuff_packs_lanes(op))
        roll_packing(r, op);
    else
        roll_write(r, op);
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
    tuff_roller r = {b, kernel};
    for (tuff_op *op = tuff_walk_into(kernel, kernel), *next; op; op = next) {
        next =
            op->code == TUFF_VECTOR_MASK ? tuff_walk_past(op, kernel) : tuff_walk_into(op, kernel);
        roll_op(&r, op, NULL);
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
