/* Lowers every affine op to arith, scf, memref and vector ops. It makes no affine op, so it ends.
 *
 *   %v = affine.load %m[%i + 1]   ->   %j = arith.addi %i, %c1
 *                                      %v = memref.load %m[%j]
 */
#include "passes/control/control.h"

#include "ir/dialect/affine.h"
#include "ir/dialect/arith.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"

/* The results of one of the op's maps, whose inputs start at that operand. */
static tuff_values apply_map(tuff_builder *b, const tuff_op *op, tuff_key key, uint32_t first)
{
    const tuff_attr *map = tuff_get(op, key);
    tuff_span inputs = {first, tuff_affine_input_count(map)};
    return tuff_expand_affine_map(b, map, tuff_span_values(b->module, op, inputs));
}

static tuff_values subscripts_of_lane(tuff_builder *b, tuff_values first, const tuff_type *vector,
                                      int64_t lane)
{
    tuff_value **subscripts = TUFF_NEW(b->scratch, tuff_value *, first.count);
    for (uint32_t i = first.count, axis = vector->rank; i-- > 0;) {
        int64_t size = axis > 0 ? vector->sizes[--axis] : 1;
        subscripts[i] = tuff_binary_int(b, TUFF_ARITH_ADDI, first.items[i], lane % size);
        lane /= size;
    }
    return (tuff_values){subscripts, first.count};
}

/* vector.load and vector.store need a last stride of 1. With any other, each lane goes alone. */
static tuff_value *load_vector(tuff_builder *b, const tuff_type *type, tuff_value *memref,
                               tuff_values first)
{
    if (tuff_has_unit_stride(memref->type))
        return tuff_vector_load(b, type, memref, first);
    tuff_value_list lanes = {0};
    for (int64_t i = 0; i < tuff_element_count(type); i++) {
        tuff_value *lane = tuff_memref_load(b, memref, subscripts_of_lane(b, first, type, i));
        TUFF_PUSH(b->scratch, &lanes, lane);
    }
    return tuff_from_lanes(b, type, TUFF_VALUES_IN(lanes));
}

static void store_vector(tuff_builder *b, tuff_value *vector, tuff_value *memref, tuff_values first)
{
    if (tuff_has_unit_stride(memref->type)) {
        tuff_vector_store(b, vector, memref, first);
        return;
    }
    tuff_values lanes = tuff_to_lanes(b, vector);
    for (uint32_t i = 0; i < lanes.count; i++)
        tuff_memref_store(b, lanes.items[i], memref, subscripts_of_lane(b, first, vector->type, i));
}

static void lower_access(tuff_builder *b, tuff_op *op)
{
    uint32_t position = tuff_affine_memref_operand(op->code);
    tuff_value *memref = tuff_operand(op, position);
    tuff_value *moved = op->result_count > 0 ? tuff_result(op) : tuff_operand(op, 0);
    bool is_vector = op->code == TUFF_AFFINE_VECTOR_LOAD || op->code == TUFF_AFFINE_VECTOR_STORE;
    if (is_vector && moved->type->rank > memref->type->rank) /* which upstream does not verify */
        tuff_unsupported(b->module, op, "needs a memref of at least its vector's rank");
    tuff_values indices = apply_map(b, op, TUFF_KEY_MAP, position + 1);
    if (op->code == TUFF_AFFINE_LOAD)
        tuff_replace_uses(moved, tuff_memref_load(b, memref, indices));
    else if (op->code == TUFF_AFFINE_VECTOR_LOAD)
        tuff_replace_uses(moved, load_vector(b, moved->type, memref, indices));
    else if (op->code == TUFF_AFFINE_STORE)
        tuff_memref_store(b, moved, memref, indices);
    else
        store_vector(b, moved, memref, indices);
    tuff_erase_op(op);
}

static void lower_for(tuff_builder *b, tuff_op *op)
{
    uint32_t upper_inputs = tuff_operand_group(op, TUFF_AFFINE_FOR_UPPER).first;
    tuff_value *lower =
        tuff_extreme_of(b, TUFF_ARITH_MAXSI, apply_map(b, op, TUFF_KEY_LOWER_BOUND_MAP, 0));
    tuff_value *upper = tuff_extreme_of(b, TUFF_ARITH_MINSI,
                                        apply_map(b, op, TUFF_KEY_UPPER_BOUND_MAP, upper_inputs));
    tuff_value *step = tuff_const(b, tuff_get(op, TUFF_KEY_STEP));
    tuff_values initial = tuff_group_values(b->module, op, TUFF_AFFINE_FOR_INITIAL);

    tuff_op *loop = tuff_for_begin(b, lower, upper, step, initial);
    tuff_values yielded = tuff_splice_block(b, tuff_body(op, 0), tuff_arguments(b->cursor.block));
    tuff_replace_op(op, tuff_end(b, loop, yielded));
}

static void lower_if(tuff_builder *b, tuff_op *op)
{
    const tuff_attr *set = tuff_get(op, TUFF_KEY_CONDITION);
    tuff_values inputs = tuff_operands(b->module, op);
    tuff_value *condition = NULL;
    for (size_t i = 0; i < set->count; i += 2) {
        tuff_value *value = tuff_expand_affine(b, set, set->items[i], inputs);
        tuff_value *holds =
            tuff_cmpi_int(b, set->items[i + 1]->bits ? TUFF_EQ : TUFF_SGE, value, 0);
        condition = condition ? tuff_binary(b, TUFF_ARITH_ANDI, condition, holds) : holds;
    }
    if (!condition)
        condition = tuff_const_bool(b, true);

    tuff_op *branch = tuff_if_begin(b, condition, tuff_types_of(b->module, tuff_results(op)));
    tuff_values yielded = tuff_splice_block(b, tuff_body(op, 0), TUFF_NO_VALUES);
    if (tuff_body(op, 1)) {
        tuff_if_else(b, branch, yielded);
        yielded = tuff_splice_block(b, tuff_body(op, 1), TUFF_NO_VALUES);
    }
    tuff_replace_op(op, tuff_end(b, branch, yielded));
}

static tuff_opcode combiner_of(const tuff_op *loop, uint32_t i)
{
    const tuff_attr *kind = tuff_get(loop, TUFF_KEY_REDUCTIONS)->items[i];
    return tuff_atomic_combiner_of((tuff_atomic_kind)kind->bits, loop->results[i]->type);
}

static tuff_values initial_values(tuff_builder *b, const tuff_op *loop)
{
    tuff_value **initial = TUFF_NEW(b->scratch, tuff_value *, loop->result_count);
    for (uint32_t i = 0; i < loop->result_count; i++) {
        tuff_opcode combiner = combiner_of(loop, i);
        const tuff_type *type = loop->results[i]->type;
        /* Upstream's empty sum is +0, although -0 is the neutral value. */
        initial[i] = combiner == TUFF_ARITH_ADDF ? tuff_const_bits(b, type, 0)
                                                 : tuff_neutral(b, combiner, type);
    }
    return (tuff_values){initial, loop->result_count};
}

static void make_reduce(tuff_builder *b, const tuff_op *loop, tuff_values values)
{
    tuff_op *reduce =
        tuff_make(b, &(tuff_draft){TUFF_SCF_REDUCE, .operands = values, .regions = values.count});
    for (uint32_t i = 0; i < values.count; i++) {
        const tuff_type *type = values.items[i]->type;
        tuff_block *body = tuff_new_block(b->module, &reduce->regions[i], TUFF_TYPES(type, type));
        tuff_at_end(b, body);
        tuff_value *combined =
            tuff_binary(b, combiner_of(loop, i), body->arguments[0], body->arguments[1]);
        tuff_make_plain(b, TUFF_SCF_REDUCE_RETURN, TUFF_VALUES(combined), TUFF_NO_TYPES);
    }
}

/* The extreme of the next `count` candidates, which are taken from the list. */
static tuff_value *take_bound(tuff_builder *b, tuff_opcode extreme, tuff_values *candidates,
                              uint64_t count)
{
    tuff_values group = {candidates->items, (uint32_t)count};
    *candidates = tuff_values_from(*candidates, group.count);
    return tuff_extreme_of(b, extreme, group);
}

static void lower_parallel(tuff_builder *b, tuff_op *op)
{
    uint32_t upper_inputs = tuff_affine_input_count(tuff_get(op, TUFF_KEY_LOWER_BOUNDS_MAP));
    tuff_values starts = apply_map(b, op, TUFF_KEY_LOWER_BOUNDS_MAP, 0);
    tuff_values ends = apply_map(b, op, TUFF_KEY_UPPER_BOUNDS_MAP, upper_inputs);
    tuff_value_list lower = {0}, upper = {0}, steps = {0};
    for (uint32_t i = 0; i < tuff_body(op, 0)->argument_count; i++) {
        uint64_t start_count = tuff_element_of(tuff_get(op, TUFF_KEY_LOWER_BOUNDS_GROUPS), i);
        uint64_t end_count = tuff_element_of(tuff_get(op, TUFF_KEY_UPPER_BOUNDS_GROUPS), i);
        int64_t step = tuff_int_of(tuff_get(op, TUFF_KEY_STEPS)->items[i]);
        TUFF_PUSH(b->scratch, &lower, take_bound(b, TUFF_ARITH_MAXSI, &starts, start_count));
        TUFF_PUSH(b->scratch, &upper, take_bound(b, TUFF_ARITH_MINSI, &ends, end_count));
        TUFF_PUSH(b->scratch, &steps, tuff_const_index(b, step));
    }
    if (steps.count == 0) { /* it runs once, and an scf.parallel needs a dimension */
        TUFF_PUSH(b->scratch, &lower, tuff_const_index(b, 0));
        TUFF_PUSH(b->scratch, &upper, tuff_const_index(b, 1));
        steps = upper;
    }

    tuff_values initial = initial_values(b, op);
    tuff_op *loop = tuff_parallel_begin(b, TUFF_VALUES_IN(lower), TUFF_VALUES_IN(upper),
                                        TUFF_VALUES_IN(steps), initial);
    make_reduce(b, op, tuff_splice_block(b, tuff_body(op, 0), tuff_arguments(b->cursor.block)));
    tuff_replace_op(op, tuff_results(loop));
}

/* The sizes of all but the outermost of `rank` dimensions. That one bounds no arithmetic. */
static tuff_values inner_sizes(tuff_builder *b, const tuff_op *op, uint32_t rank)
{
    tuff_values basis = tuff_mixed_values(b, op, TUFF_KEY_STATIC_BASIS, TUFF_AFFINE_BASIS);
    return tuff_values_from(basis, rank > 0 && basis.count == rank);
}

static void lower_delinearize(tuff_builder *b, tuff_op *op)
{
    tuff_values sizes = inner_sizes(b, op, op->result_count);
    tuff_value *rest = tuff_operand(op, 0);
    for (uint32_t i = sizes.count; i > 0; i--) {
        tuff_value *size = sizes.items[i - 1];
        tuff_replace_uses(op->results[i],
                          tuff_affine_operation(b, TUFF_AFFINE_EXPR_MOD, rest, size));
        rest = tuff_affine_operation(b, TUFF_AFFINE_EXPR_FLOORDIV, rest, size);
    }
    if (op->result_count > 0)
        tuff_replace_uses(op->results[0], rest);
    tuff_erase_op(op);
}

static void lower_linearize(tuff_builder *b, tuff_op *op)
{
    uint32_t rank = tuff_operand_group(op, TUFF_AFFINE_INDICES).count;
    tuff_values sizes = inner_sizes(b, op, rank);
    tuff_value *linear = rank > 0 ? tuff_operand(op, 0) : tuff_const_index(b, 0);
    for (uint32_t i = 1; i < rank; i++) {
        tuff_value *scaled = tuff_binary(b, TUFF_ARITH_MULI, linear, sizes.items[i - 1]);
        linear = tuff_binary(b, TUFF_ARITH_ADDI, scaled, tuff_operand(op, i));
    }
    tuff_replace(op, linear);
}

static void lower_apply(tuff_builder *b, tuff_op *op)
{
    tuff_replace(op, tuff_expand_affine_op(b, op));
}

static void drop_hint(tuff_builder *b, tuff_op *op)
{
    (void)b;
    tuff_erase_op(op);
}

/* An affine.yield goes with its parent. */
static void (*const lowerings[])(tuff_builder *b, tuff_op *op) = {
    [TUFF_AFFINE_APPLY] = lower_apply,
    [TUFF_AFFINE_DELINEARIZE_INDEX] = lower_delinearize,
    [TUFF_AFFINE_FOR] = lower_for,
    [TUFF_AFFINE_IF] = lower_if,
    [TUFF_AFFINE_LINEARIZE_INDEX] = lower_linearize,
    [TUFF_AFFINE_LOAD] = lower_access,
    [TUFF_AFFINE_MAX] = lower_apply,
    [TUFF_AFFINE_MIN] = lower_apply,
    [TUFF_AFFINE_PARALLEL] = lower_parallel,
    [TUFF_AFFINE_PREFETCH] = drop_hint,
    [TUFF_AFFINE_STORE] = lower_access,
    [TUFF_AFFINE_VECTOR_LOAD] = lower_access,
    [TUFF_AFFINE_VECTOR_STORE] = lower_access,
};

static bool has_lowering(tuff_opcode code)
{
    return code < TUFF_COUNT(lowerings) && lowerings[code];
}

static bool lower(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (!has_lowering(op->code))
        return false;
    lowerings[op->code](b, op);
    return true;
}

void tuff_lower_affine(tuff_builder *b, tuff_op *root)
{
    tuff_rewrite_all(b, root, lower, NULL);
}

const tuff_pass tuff_pass_lower_affine = {
    .name = "lower-affine",
    .summary = "Lower affine ops to arith, scf, memref and vector ops",
    .scope = TUFF_ON_FUNCTIONS,
    .rewrite = lower,
    .concerns = has_lowering,
};
