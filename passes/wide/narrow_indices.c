/* --narrow-indices: leaves a kernel that gives the same results whether an index has 64 bits or 32,
 * as it has once bindings are assigned. Whatever needs a high word is computed in i64.
 *
 *   %p = arith.muli %i, %factor : index       %w = arith.index_cast %i : index to i64
 *   %h = arith.remui %p, %c1000 : index   ->  %p = arith.muli %w, %factor : i64
 *   memref.load %x[%h]                        %h = arith.remui %p, %c1000 : i64
 *                                             %s = arith.index_cast %h : i64 to index
 *                                             memref.load %x[%s]
 *
 * Most kernels stay as they are: sums and products that end in subscripts need only low words, and
 * ranges show that the rest fits. From each op for which neither holds, a walk goes back to values
 * that do fit, and changes the types on the way. A second walk adds the casts. */
#include "passes/wide/wide.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/analysis/flow.h"

typedef struct widener {
    tuff_builder *b;
    tuff_ranges ranges;
    tuff_op_list ops; /* that take and give i64, leaving aside what they only carry */
    tuff_map is_wide_op;
    tuff_value_list values; /* the indices that become i64 */
    bool *is_wide;          /* by id, for the `value_count` values before any cast */
    uint32_t value_count;
    tuff_map casts;         /* the last that was made of each value */
    tuff_value_list wanted; /* indices whose high words are needed, and not yet looked at */
} widener;

/* Finding what is wide. */

static bool is_wide(const widener *w, const tuff_value *value)
{
    return value->id < w->value_count && w->is_wide[value->id];
}

static void widen_value(widener *w, tuff_value *value)
{
    if (!value || !tuff_holds_indices(value) || is_wide(w, value))
        return;
    w->is_wide[value->id] = true;
    TUFF_PUSH(w->b->scratch, &w->values, value);
}

/* Of the first operands, which a wide op takes as i64. Subscripts come after. */
static uint32_t wide_operand_count(const tuff_op *op)
{
    return op->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : tuff_memref_operand(op);
}

static void widen_op(widener *w, tuff_op *op)
{
    if (tuff_map_get(&w->is_wide_op, op))
        return;
    tuff_map_put(w->b->scratch, &w->is_wide_op, op, op);
    TUFF_PUSH(w->b->scratch, &w->ops, op);
    for (uint32_t i = 0, count = wide_operand_count(op); i < count; i++)
        TUFF_PUSH(w->b->scratch, &w->wanted, tuff_operand(op, i));
    for (uint32_t i = 0; i < op->result_count && !tuff_is_structured(op); i++)
        widen_value(w, op->results[i]);
    if (op->region_count == 1 && op->code != TUFF_SCF_INDEX_SWITCH)
        widen_value(w, tuff_body(op, 0)->arguments[0]);
    if (op->code == TUFF_MEMREF_GENERIC_ATOMIC_RMW)
        widen_op(w, tuff_body(op, 0)->last);
}

static void want_high_word(widener *w, tuff_value *value)
{
    if (!tuff_holds_indices(value) || is_wide(w, value) || tuff_constant_of(value))
        return;
    tuff_range range = tuff_range_of(&w->ranges, value);
    tuff_op *op = tuff_owner_of(value);
    if (tuff_fits_signed_word(range) || tuff_fits_unsigned_word(range) ||
        tuff_is(op, TUFF_FUNCTION) || op->code == TUFF_FOREIGN)
        return;
    if (!tuff_is_structured(op) || (op->code == TUFF_SCF_FOR && value == tuff_for_counter(op))) {
        widen_op(w, op);
        return;
    }
    widen_value(w, value);
    widen_value(w, tuff_counterpart_of(value));
    tuff_add_sources(w->b->scratch, value, &w->wanted);
}

/* If only its last step can pass 31 bits, a loop from zero or above can compare as unsigned. */
static bool count_unsigned(widener *w, tuff_op *loop)
{
    if (loop->code != TUFF_SCF_FOR || tuff_for_is_unsigned(loop))
        return false;
    for (uint32_t i = 0; i < TUFF_LOOP_INITIAL; i++) {
        tuff_range range = tuff_range_at(&w->ranges, loop, i);
        if (!tuff_fits_signed_word(range) || (i == TUFF_LOOP_LOWER && range.min < 0))
            return false;
    }
    tuff_before(w->b, loop);
    tuff_value *upper = tuff_operand(loop, TUFF_LOOP_UPPER);
    tuff_range_of(&w->ranges, tuff_for_counter(loop)); /* while that is easy to see */
    tuff_set_operand(loop, TUFF_LOOP_UPPER, tuff_binary_int(w->b, TUFF_ARITH_MAXSI, upper, 0));
    tuff_set(loop, TUFF_KEY_UNSIGNED_CMP, tuff_unit_attr(w->b->ctx));
    return true;
}

/* Rewriting. */

static const tuff_type *with_scalar(tuff_builder *b, const tuff_type *type, tuff_scalar scalar)
{
    return tuff_with_element(b->ctx, type, tuff_scalar_type(b->ctx, scalar));
}

static tuff_value *converted(widener *w, tuff_value *value, tuff_scalar scalar)
{
    tuff_builder *b = w->b;
    const tuff_type *type = with_scalar(b, value->type, scalar);
    if (value->type == type)
        return value;
    tuff_values lanes = tuff_to_lanes(b, value);
    tuff_value **results = TUFF_NEW(b->scratch, tuff_value *, lanes.count);
    for (uint32_t i = 0; i < lanes.count; i++) {
        bool is_signed = tuff_range_of(&w->ranges, lanes.items[i]).min < 0;
        results[i] = tuff_resize(b, lanes.items[i], tuff_lane_type(type), is_signed);
    }
    return tuff_from_lanes(b, type, (tuff_values){results, lanes.count});
}

/* An index takes eight bytes in memory, so its memory may as well hold i64. */
static void access_as_i64(tuff_builder *b, tuff_op *op)
{
    uint32_t i = tuff_memref_operand(op);
    tuff_type type = *tuff_operand(op, i)->type;
    type.element = with_scalar(b, type.element, TUFF_I64);
    tuff_set_operand(op, i,
                     tuff_cast(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, tuff_operand(op, i),
                               tuff_intern_type(b->ctx, &type)));
}

/* A switch takes only an index, so it gets the number of the case. */
static void number_cases(tuff_builder *b, tuff_op *choice)
{
    const tuff_attr *cases = tuff_get(choice, TUFF_KEY_CASES);
    int64_t *numbers = TUFF_NEW(b->scratch, int64_t, cases->count);
    tuff_value *chosen = tuff_const_index(b, -1);
    for (size_t i = 0; i < cases->count; i++) {
        numbers[i] = (int64_t)i;
        tuff_value *matches = tuff_cmpi_int(b, TUFF_EQ, tuff_operand(choice, 0), cases->ints[i]);
        chosen = tuff_select(b, matches, tuff_const_index(b, numbers[i]), chosen);
    }
    tuff_set_operand(choice, 0, chosen);
    tuff_set(choice, TUFF_KEY_CASES, tuff_ints_attr(b->ctx, TUFF_I64, numbers, cases->count));
}

static tuff_value *wide_global_id(widener *w, const tuff_op *op)
{
    tuff_builder *b = w->b;
    uint32_t axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_DIMENSION);
    tuff_value *workgroup = converted(w, tuff_gpu_id(b, TUFF_GPU_BLOCK_ID, axis), TUFF_I64);
    tuff_value *size = converted(w, tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, axis), TUFF_I64);
    tuff_value *thread = converted(w, tuff_gpu_id(b, TUFF_GPU_THREAD_ID, axis), TUFF_I64);
    return tuff_binary(b, TUFF_ARITH_ADDI, tuff_binary(b, TUFF_ARITH_MULI, workgroup, size),
                       thread);
}

/* For the wide ops that have no form on i64. */
static void respell(widener *w, tuff_op *op)
{
    tuff_builder *b = w->b;
    tuff_before(b, op);
    if (op->code == TUFF_ARITH_INDEX_CAST || op->code == TUFF_ARITH_INDEX_CASTUI)
        tuff_replace(op, tuff_resize(b, tuff_operand(op, 0), tuff_result(op)->type,
                                     op->code == TUFF_ARITH_INDEX_CAST));
    else if (op->code == TUFF_GPU_GLOBAL_ID)
        tuff_replace(op, wide_global_id(w, op));
    else if (op->code == TUFF_SCF_INDEX_SWITCH)
        number_cases(b, op);
    else if (tuff_memref_operand(op) < op->operand_count && !tuff_is_structured(op))
        access_as_i64(b, op);
}

static void convert_operands(widener *w, tuff_op *op)
{
    tuff_before(w->b, op);
    uint32_t wide_count = tuff_map_get(&w->is_wide_op, op) ? wide_operand_count(op) : 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *operand = tuff_operand(op, i);
        if (!tuff_holds_indices(operand) && !is_wide(w, operand))
            continue;
        const tuff_value *destination = tuff_destination_of(op, i);
        bool wants_i64 = destination ? is_wide(w, destination) : i < wide_count;
        if (wants_i64 == is_wide(w, operand))
            continue;
        tuff_value *cast = tuff_map_get(&w->casts, operand);
        if (!cast || tuff_defining_block(cast) != op->block) {
            cast = converted(w, operand, wants_i64 ? TUFF_I64 : TUFF_INDEX);
            tuff_map_put(w->b->scratch, &w->casts, operand, cast);
        }
        tuff_set_operand(op, i, cast);
    }
}

static void narrow_indices(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (b->target->index64 || b->module->device_index_bits == 32)
        return;
    widener w = {b};
    tuff_op_list inexact = tuff_limit_launches(b, kernel, &w.ranges);
    if (inexact.count == 0)
        return;
    uint32_t left = 0;
    for (uint32_t i = 0; i < inexact.count; i++)
        if (!count_unsigned(&w, inexact.items[i]))
            inexact.items[left++] = inexact.items[i];
    w.value_count = b->module->value_count;
    w.is_wide = TUFF_NEW(b->scratch, bool, w.value_count);
    for (uint32_t i = 0; i < left; i++)
        widen_op(&w, inexact.items[i]);
    while (w.wanted.count > 0)
        want_high_word(&w, w.wanted.items[--w.wanted.count]);

    for (uint32_t i = 0; i < w.values.count; i++)
        w.values.items[i]->type = with_scalar(b, w.values.items[i]->type, TUFF_I64);
    TUFF_EACH_NESTED_OP (op, kernel)
        convert_operands(&w, op);
    for (uint32_t i = 0; i < w.ops.count; i++)
        respell(&w, w.ops.items[i]);
}

const tuff_pass tuff_pass_narrow_indices = {
    .name = "narrow-indices",
    .summary = "Compute in i64 whatever 32-bit indices could get wrong",
    .scope = TUFF_ON_KERNELS,
    .run = narrow_indices,
};
