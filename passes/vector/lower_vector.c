/* Narrows the vector dialect to a few simple ops, in host code and in kernels alike.
 *
 *   %s = vector.reduction <add>, %v   ->   %e:2 = vector.to_elements %v
 *                                          %s = arith.addf %e#0, %e#1
 *
 * What is left: constants, lanewise ops, from_elements, to_elements, extract, insert, bitcast,
 * type_cast, print, and loads and stores of one row of scalars. Every other op becomes scalar work
 * between a to_elements of each operand and a from_elements of each result; where two of those meet
 * they cancel. It makes only ops that it leaves alone, so it ends.
 *
 * `checked` is for code whose subscripts will be checked: it spends a few ops to keep them in
 * bounds even if a dynamic stride is negative. A device reaches the same addresses without. */
#include "ir/dialect/memref.h"
#include "passes/vector/lowering.h"

void tuff_spend_lanes(tuff_module *module, const tuff_op *op, int64_t lanes, int64_t *spent)
{
    *spent += lanes;
    if (*spent > TUFF_MAX_EXPANDED_OPS)
        tuff_unsupported(
            module, op,
            "takes its function past %d scalar operations; use smaller vectors in a loop",
            TUFF_MAX_EXPANDED_OPS);
}

/* Masks. */

/* Whether `x` is known to be true only if `y` is: both are `bound > constant`, perhaps under one
 * more condition, and the constant of `x` is the larger. */
static bool implies(const tuff_value *x, const tuff_value *y)
{
    if (x == y)
        return true;
    if (tuff_made_by(x, TUFF_ARITH_ANDI) && tuff_made_by(y, TUFF_ARITH_ANDI) &&
        tuff_operand(x->op, 0) == tuff_operand(y->op, 0)) {
        x = tuff_operand(x->op, 1);
        y = tuff_operand(y->op, 1);
    }
    int64_t x_position, y_position;
    return tuff_made_by(x, TUFF_ARITH_CMPI) && tuff_made_by(y, TUFF_ARITH_CMPI) &&
           tuff_get_bits(x->op, TUFF_KEY_PREDICATE) == TUFF_SGT &&
           tuff_get_bits(y->op, TUFF_KEY_PREDICATE) == TUFF_SGT &&
           tuff_operand(x->op, 0) == tuff_operand(y->op, 0) &&
           tuff_constant_int(tuff_operand(x->op, 1), &x_position) &&
           tuff_constant_int(tuff_operand(y->op, 1), &y_position) && y_position >= 0 &&
           x_position >= y_position && x_position <= TUFF_MAX_LANES;
}

tuff_value *tuff_all_set(tuff_builder *b, tuff_values flags)
{
    tuff_value *last = flags.items[flags.count - 1], *all = last;
    for (uint32_t i = 0; i + 1 < flags.count; i++)
        if (!implies(last, flags.items[i]))
            all = tuff_binary(b, TUFF_ARITH_ANDI, all, flags.items[i]);
    return all;
}

tuff_value *tuff_mask_bound(tuff_builder *b, const tuff_op *op, uint32_t axis)
{
    const tuff_attr *constants = tuff_get(op, TUFF_KEY_MASK_DIM_SIZES);
    return constants ? tuff_const_index(b, constants->ints[axis]) : tuff_operand(op, axis);
}

/* vector.create_mask and vector.constant_mask. Each axis in turn splits the lanes made so far. */
static void lower_mask_maker(const tuff_vector_job *job)
{
    tuff_builder *b = job->b;
    const tuff_type *type = tuff_result(job->op)->type;
    job->lanes[0] = tuff_const_bool(b, true);
    int64_t count = 1;
    for (uint32_t axis = 0; axis == 0 || axis < type->rank; axis++) {
        int64_t size = type->rank ? type->sizes[axis] : 1;
        tuff_value *bound = tuff_mask_bound(b, job->op, axis);
        tuff_value **below = TUFF_NEW(b->scratch, tuff_value *, size);
        for (int64_t position = 0; position < size; position++)
            below[position] = tuff_cmpi_int(b, TUFF_SGT, bound, position);
        count *= size;
        for (int64_t lane = count; lane-- > 0;)
            job->lanes[lane] =
                tuff_binary(b, TUFF_ARITH_ANDI, job->lanes[lane / size], below[lane % size]);
    }
}

/* The small ops. */

static void lower_step(const tuff_vector_job *job)
{
    for (int64_t lane = 0; lane < tuff_result(job->op)->type->sizes[0]; lane++)
        job->lanes[lane] = tuff_const_index(job->b, lane);
}

static void lower_shape_cast(const tuff_vector_job *job)
{
    tuff_start_from_operand(job, 0);
}

/* The driver. */

typedef struct driver {
    int64_t spent;
    bool checks_bounds;
} driver;

static bool is_one_row(const tuff_op *op)
{
    const tuff_type *vector = (op->result_count ? tuff_result(op) : tuff_operand(op, 0))->type;
    const tuff_type *memref = tuff_operand(op, tuff_memref_operand(op))->type;
    return vector->rank == 1 && vector->sizes[0] > 1 && memref->element != vector;
}

/* NULL for an op that stays. */
static tuff_vector_lowering *lowering_of(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_VECTOR_BROADCAST:
    case TUFF_VECTOR_TRANSPOSE:
    case TUFF_VECTOR_SHUFFLE:
    case TUFF_VECTOR_INTERLEAVE:
    case TUFF_VECTOR_DEINTERLEAVE:
    case TUFF_VECTOR_EXTRACT_STRIDED_SLICE:
    case TUFF_VECTOR_INSERT_STRIDED_SLICE:
        return tuff_lower_permutation;
    case TUFF_VECTOR_SHAPE_CAST:
        return lower_shape_cast;
    case TUFF_VECTOR_STEP:
        return lower_step;
    case TUFF_VECTOR_CREATE_MASK:
    case TUFF_VECTOR_CONSTANT_MASK:
        return lower_mask_maker;
    case TUFF_VECTOR_REDUCTION:
    case TUFF_VECTOR_MULTI_REDUCTION:
        return tuff_lower_reduction;
    case TUFF_VECTOR_SCAN:
        return tuff_lower_scan;
    case TUFF_VECTOR_OUTERPRODUCT:
        return tuff_lower_outerproduct;
    case TUFF_VECTOR_CONTRACT:
        return tuff_lower_contraction;
    case TUFF_VECTOR_LOAD:
    case TUFF_VECTOR_STORE:
        return is_one_row(op) ? NULL : tuff_lower_plain_access;
    case TUFF_VECTOR_MASKEDLOAD:
    case TUFF_VECTOR_MASKEDSTORE:
    case TUFF_VECTOR_EXPANDLOAD:
    case TUFF_VECTOR_COMPRESSSTORE:
        return tuff_lower_masked_access;
    case TUFF_VECTOR_GATHER:
    case TUFF_VECTOR_SCATTER:
        return tuff_lower_gather;
    case TUFF_VECTOR_TRANSFER_READ:
    case TUFF_VECTOR_TRANSFER_WRITE:
        return tuff_lower_transfer;
    default:
        return NULL;
    }
}

static int64_t lanes_of_value(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_VECTOR ? tuff_element_count(value->type) : 1;
}

/* About how many scalar ops it takes. */
static int64_t work_of(const tuff_op *op)
{
    int64_t work = 1, sizes[TUFF_MAX_RANK];
    if (op->code == TUFF_VECTOR_CONTRACT) {
        for (uint32_t i = tuff_contraction_sizes(op, sizes); i-- > 0;)
            work *= sizes[i];
        return 2 * work;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        work = tuff_max(work, lanes_of_value(tuff_operand(op, i)));
    return op->result_count ? tuff_max(work, lanes_of_value(tuff_result(op))) : work;
}

/* Returns the lanes of all the op's results. */
static tuff_value **compute_lanes(tuff_builder *b, const tuff_op *op, tuff_value *const *mask,
                                  driver *d)
{
    tuff_spend_lanes(b->module, op, work_of(op), &d->spent);
    int64_t count = 0;
    for (uint32_t i = 0; i < op->result_count; i++)
        count += lanes_of_value(op->results[i]);
    tuff_vector_job job = {b, op, mask, TUFF_NEW(b->scratch, tuff_value *, count),
                           d->checks_bounds};
    lowering_of(op)(&job);
    return job.lanes;
}

static void replace_with_lanes(tuff_builder *b, tuff_op *op, tuff_value *const *lanes)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        uint32_t count = (uint32_t)lanes_of_value(op->results[i]);
        tuff_replace_with_lanes(b, op->results[i], (tuff_values){lanes, count});
        lanes += count;
    }
    tuff_erase_op(op);
}

static void lower_masking(tuff_builder *b, tuff_op *op, driver *d)
{
    const tuff_op *masked = tuff_body(op, 0)->first;
    tuff_value *passed = tuff_group_operand(op, 1);
    if (masked->code == TUFF_VECTOR_YIELD) {
        if (passed)
            tuff_replace(op, tuff_select(b, tuff_operand(op, 0), tuff_operand(masked, 0), passed));
        else
            tuff_replace_op(op, tuff_operands(b->module, masked));
        return;
    }
    tuff_values mask = tuff_to_lanes(b, tuff_operand(op, 0));
    b->fastmath = (uint32_t)tuff_get_bits(masked, TUFF_KEY_FASTMATH);
    tuff_value **lanes = compute_lanes(b, masked, mask.items, d);
    tuff_values others = passed ? tuff_to_lanes(b, passed) : TUFF_NO_VALUES;
    for (uint32_t i = 0; i < others.count; i++)
        lanes[i] = tuff_select(b, mask.items[i], lanes[i], others.items[i]);
    replace_with_lanes(b, op, lanes);
}

bool tuff_is_of_vector_dialect(tuff_opcode code)
{
    return tuff_is_in_dialect(code, "vector");
}

static bool is_lowered(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_MASK || op->code == TUFF_VECTOR_FMA || lowering_of(op);
}

static bool lower_op(tuff_builder *b, tuff_op *op, void *d)
{
    if (!is_lowered(op))
        return false;
    if (op->code == TUFF_VECTOR_FMA)
        tuff_replace(
            op, tuff_apply(b, TUFF_MATH_FMA, tuff_result(op)->type, tuff_operands(b->module, op)));
    else if (op->code == TUFF_VECTOR_MASK)
        lower_masking(b, op, d);
    else
        replace_with_lanes(b, op, compute_lanes(b, op, NULL, d));
    return true;
}

static void lower_vectors(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    driver d = {.checks_bounds = tuff_pass_option(b, use, "checked") != NULL};
    if (tuff_rewrite_all(b, function, lower_op, &d))
        tuff_erase_dead_ops(function);
}

const tuff_pass tuff_pass_lower_vector = {
    .name = "lower-vector",
    .summary = "Expand transfers, masks, permutations and reductions of vectors into simple ops",
    .options = "checked",
    .scope = TUFF_ON_FUNCTIONS,
    .run = lower_vectors,
    .concerns = tuff_is_of_vector_dialect,
};
