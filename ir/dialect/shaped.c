/* What the memref and tensor dialects share: sizes, slices and reshapes. */
#include "ir/dialect/memref_views.h"

#include "ir/syntax.h"

#include <inttypes.h>

int64_t tuff_static_sum(int64_t a, int64_t b)
{
    if (a == TUFF_DYNAMIC || b == TUFF_DYNAMIC)
        return TUFF_DYNAMIC;
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

int64_t tuff_static_product(int64_t a, int64_t b)
{
    if (a != 0 && b != 0 && (a == TUFF_DYNAMIC || b == TUFF_DYNAMIC))
        return TUFF_DYNAMIC;
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

bool tuff_may_have_same_sizes(const tuff_type *a, const tuff_type *b)
{
    if (!tuff_is_ranked(a) || !tuff_is_ranked(b))
        return true;
    bool may = a->rank == b->rank;
    for (uint32_t i = 0; may && i < a->rank; i++)
        may = tuff_may_be_equal(a->sizes[i], b->sizes[i]);
    return may;
}

const tuff_type *tuff_contents_type(tuff_context *ctx, const tuff_type *shaped)
{
    if (tuff_is_ranked(shaped))
        return tuff_tensor_type(ctx, shaped->element, shaped->rank, shaped->sizes);
    return tuff_intern_type(ctx,
                            &(tuff_type){TUFF_TYPE_UNRANKED_TENSOR, .element = shaped->element});
}

tuff_value *tuff_fold_shape_cast(tuff_builder *b, tuff_op *op)
{
    (void)b;
    tuff_value *source = tuff_operand(op, 0);
    if (source->type != tuff_result(op)->type && tuff_made_by(source, op->code))
        source = tuff_operand(source->op, 0);
    return source->type == tuff_result(op)->type ? source : NULL;
}

tuff_value *tuff_fold_rank(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_operand(op, 0)->type;
    return tuff_is_ranked(type) ? tuff_const_index(b, type->rank) : NULL;
}

uint32_t tuff_count_dynamic(const int64_t *numbers, size_t count)
{
    uint32_t dynamic = 0;
    for (size_t i = 0; i < count; i++)
        dynamic += numbers[i] == TUFF_DYNAMIC;
    return dynamic;
}

void tuff_verify_subscripts(tuff_module *module, const tuff_op *op, const tuff_type *shaped,
                            uint32_t count)
{
    if (count != shaped->rank)
        tuff_invalid(module, op, "needs %u subscript%s for %s, but has %u", shaped->rank,
                     shaped->rank == 1 ? "" : "s", tuff_show_type(module, shaped), count);
}

void tuff_verify_dynamic_sizes(tuff_module *module, const tuff_op *op, const tuff_type *shaped,
                               uint32_t count)
{
    if (count != tuff_dynamic_size_count(shaped))
        tuff_invalid(module, op, "needs %u operands for the dynamic sizes of %s, but has %u",
                     tuff_dynamic_size_count(shaped), tuff_show_type(module, shaped), count);
}

/* Lists that mix numbers and operands. */

tuff_values tuff_mixed_values(tuff_builder *b, const tuff_op *op, tuff_key key, uint32_t group)
{
    const tuff_attr *list = tuff_get(op, key);
    tuff_value **values = TUFF_NEW(b->scratch, tuff_value *, list->count);
    uint32_t next = tuff_operand_group(op, group).first;
    for (size_t i = 0; i < list->count; i++)
        values[i] = list->ints[i] == TUFF_DYNAMIC ? tuff_operand(op, next++)
                                                  : tuff_const_index(b, list->ints[i]);
    return (tuff_values){values, (uint32_t)list->count};
}

tuff_value *tuff_mixed_value(tuff_builder *b, const tuff_op *op, tuff_key key, uint32_t group,
                             uint32_t i)
{
    const int64_t *numbers = tuff_get(op, key)->ints;
    if (numbers[i] != TUFF_DYNAMIC)
        return tuff_const_index(b, numbers[i]);
    return tuff_operand(op, tuff_operand_group(op, group).first + tuff_count_dynamic(numbers, i));
}

void tuff_static_values(tuff_values values, int64_t numbers[TUFF_MAX_RANK])
{
    for (uint32_t i = 0; i < values.count; i++)
        if (!tuff_constant_int(values.items[i], &numbers[i]) || numbers[i] < 0)
            numbers[i] = TUFF_DYNAMIC;
}

tuff_values tuff_dynamic_values(tuff_builder *b, tuff_values values, const int64_t *numbers)
{
    tuff_value_list dynamic = {0};
    for (uint32_t i = 0; i < values.count; i++)
        if (numbers[i] == TUFF_DYNAMIC)
            TUFF_PUSH(b->scratch, &dynamic, values.items[i]);
    return TUFF_VALUES_IN(dynamic);
}

const int64_t *tuff_verify_mixed_list(tuff_module *module, const tuff_op *op, tuff_key key,
                                      uint32_t group, uint32_t length)
{
    const tuff_attr *list = tuff_get(op, key);
    const char *what = tuff_key_names[key] + strlen("static_");
    if (list->count != length)
        tuff_invalid(module, op, "needs %u values for its %s, but has %zu", length, what,
                     list->count);
    bool may_be_negative = key == TUFF_KEY_STATIC_STRIDES || op->code == TUFF_TENSOR_PAD;
    uint32_t dynamic = 0;
    for (uint32_t i = 0; i < length; i++) {
        dynamic += list->ints[i] == TUFF_DYNAMIC;
        if (list->ints[i] < 0 && list->ints[i] != TUFF_DYNAMIC && !may_be_negative)
            tuff_invalid(module, op, "has %" PRId64 " among its %s, which cannot be negative",
                         list->ints[i], what);
    }
    if (dynamic != tuff_operand_group(op, group).count)
        tuff_invalid(module, op, "needs %u operands for its dynamic %s, but has %u", dynamic, what,
                     tuff_operand_group(op, group).count);
    return list->ints;
}

uint32_t tuff_verify_axes(tuff_module *module, const tuff_op *op, tuff_key key, uint32_t rank)
{
    const tuff_attr *list = tuff_get(op, key);
    uint32_t axes = 0;
    for (size_t i = 0; i < list->count; i++) {
        int64_t axis = list->ints[i];
        if (axis < 0 || axis >= rank || axes >> axis & 1)
            tuff_invalid(module, op, "needs distinct dimensions below %u in '%s', but has %" PRId64,
                         rank, tuff_key_names[key], axis);
        axes |= 1U << axis;
    }
    return axes;
}

/* Slices. */

static const tuff_key slice_keys[] = {TUFF_KEY_STATIC_OFFSETS, TUFF_KEY_STATIC_SIZES,
                                      TUFF_KEY_STATIC_STRIDES};

static tuff_values slice_list(tuff_builder *b, const tuff_op *slice, uint32_t group)
{
    return tuff_mixed_values(b, slice, slice_keys[group - TUFF_SLICE_OFFSETS],
                             tuff_slice_group(slice, group));
}

tuff_slice tuff_slice_of(tuff_builder *b, const tuff_op *slice)
{
    tuff_values offsets = slice_list(b, slice, TUFF_SLICE_OFFSETS);
    tuff_values sizes = slice_list(b, slice, TUFF_SLICE_SIZES);
    return (tuff_slice){offsets, sizes, slice_list(b, slice, TUFF_SLICE_STRIDES)};
}

tuff_value *tuff_make_slice(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                            tuff_values wholes, tuff_slice slice, const int64_t *const numbers[3])
{
    const tuff_values lists[] = {slice.offsets, slice.sizes, slice.strides};
    uint32_t group_sizes[TUFF_MAX_GROUPS] = {1, 1};
    tuff_draft draft = {code, .operands = wholes, .group_sizes = group_sizes,
                        .results = TUFF_TYPES(type)};
    for (uint32_t i = 0; i < TUFF_COUNT(lists); i++) {
        int64_t constants[TUFF_MAX_RANK];
        tuff_static_values(lists[i], constants);
        const int64_t *known = numbers && numbers[i] ? numbers[i] : constants;
        tuff_values dynamic = tuff_dynamic_values(b, lists[i], known);
        draft.operands = tuff_joined_values(b->module, draft.operands, dynamic);
        group_sizes[wholes.count + i] = dynamic.count;
        draft.attrs[i] =
            (tuff_setting){slice_keys[i], tuff_ints_attr(b->ctx, TUFF_I64, known, lists[i].count)};
    }
    return tuff_compute(b, &draft);
}

uint32_t tuff_dropped_dimensions(const tuff_op *slice)
{
    if (slice->code == TUFF_MEMREF_SUBVIEW)
        return tuff_dropped_by_subview(slice);
    const tuff_attr *sizes = tuff_get(slice, TUFF_KEY_STATIC_SIZES);
    const tuff_type *part = tuff_slice_part(slice)->type;
    uint32_t dropped = 0;
    for (uint32_t i = 0, kept = 0; i < sizes->count; i++) {
        if (kept < part->rank && sizes->ints[i] == part->sizes[kept])
            kept++;
        else
            dropped |= 1U << i;
    }
    return dropped;
}

static void verify_in_bounds(tuff_module *module, const tuff_op *op, uint32_t dimension,
                             int64_t size, int64_t first, int64_t count, int64_t step)
{
    if (size == TUFF_DYNAMIC || first == TUFF_DYNAMIC || count == 0)
        return;
    int64_t last = tuff_static_sum(first, tuff_static_product(tuff_static_sum(count, -1), step));
    int64_t furthest = last == TUFF_DYNAMIC ? first : tuff_max(first, last);
    if (furthest >= size)
        tuff_invalid(module, op,
                     "runs out of bounds: it reaches element %" PRId64
                     " of dimension %u, whose size is %" PRId64,
                     furthest, dimension, size);
}

void tuff_verify_slice(tuff_module *module, const tuff_op *op, const tuff_type *whole)
{
    const int64_t *lists[TUFF_COUNT(slice_keys)];
    for (uint32_t i = 0; i < TUFF_COUNT(lists); i++)
        lists[i] = tuff_verify_mixed_list(
            module, op, slice_keys[i], tuff_slice_group(op, TUFF_SLICE_OFFSETS + i), whole->rank);
    for (uint32_t i = 0; i < whole->rank; i++)
        verify_in_bounds(module, op, i, whole->sizes[i], lists[0][i], lists[1][i], lists[2][i]);
}

/* Reshapes. */

void tuff_reassociation_starts(const tuff_op *reshape, uint32_t starts[TUFF_MAX_RANK + 1])
{
    const tuff_attr *groups = tuff_get(reshape, TUFF_KEY_REASSOCIATION);
    starts[0] = 0;
    for (size_t i = 0; i < groups->count; i++)
        starts[i + 1] = starts[i] + (uint32_t)groups->items[i]->count;
}

const tuff_attr *tuff_reassociation_attr(tuff_context *ctx, const uint32_t *starts, uint32_t count)
{
    const tuff_attr *axes[TUFF_MAX_RANK], *groups[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = starts[i]; axis < starts[i + 1]; axis++)
            axes[axis] = tuff_int_attr(ctx, TUFF_I64, axis);
        groups[i] = tuff_array_attr(ctx, axes + starts[i], starts[i + 1] - starts[i]);
    }
    return tuff_array_attr(ctx, groups, count);
}

tuff_value *tuff_expansion_fits(tuff_builder *b, const tuff_op *expansion, uint32_t axis,
                                tuff_value *size)
{
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(expansion, starts);
    tuff_value *product = tuff_const_index(b, 1), *signs = tuff_const_index(b, 0);
    for (uint32_t i = starts[axis]; i < starts[axis + 1]; i++) {
        tuff_value *factor = tuff_mixed_value(b, expansion, TUFF_KEY_STATIC_OUTPUT_SHAPE,
                                              TUFF_EXPAND_OUTPUT_SHAPE, i);
        product = tuff_binary(b, TUFF_ARITH_MULI, product, factor);
        signs = tuff_binary(b, TUFF_ARITH_ORI, signs, factor);
    }
    tuff_value *is_equal = tuff_cmpi(b, TUFF_EQ, product, size);
    if (tuff_count_dynamic(tuff_get(expansion, TUFF_KEY_STATIC_OUTPUT_SHAPE)->ints + starts[axis],
                           starts[axis + 1] - starts[axis]) < 2)
        return is_equal;
    return tuff_binary(b, TUFF_ARITH_ANDI, is_equal, tuff_cmpi_int(b, TUFF_SGE, signs, 0));
}

static bool lists_each_dimension(const tuff_attr *groups, uint32_t rank)
{
    uint64_t next = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const tuff_attr *group = groups->items[i];
        if (group->kind != TUFF_ATTR_ARRAY || group->count == 0)
            return false;
        for (size_t j = 0; j < group->count; j++, next++)
            if (group->items[j]->kind != TUFF_ATTR_INTEGER || group->items[j]->bits != next)
                return false;
    }
    return next == rank;
}

void tuff_verify_reassociation(tuff_module *module, const tuff_op *op, const tuff_type *fewer,
                               const tuff_type *more)
{
    const tuff_attr *groups = tuff_get(op, TUFF_KEY_REASSOCIATION);
    if (groups->count != fewer->rank)
        tuff_invalid(module, op, "needs a group for each of the %u dimensions of %s, but has %zu",
                     fewer->rank, tuff_show_type(module, fewer), groups->count);
    if (fewer->rank == 0 && tuff_element_count(more) != 1)
        tuff_invalid(module, op, "can pair rank 0 only with dimensions of size 1");
    if (fewer->rank > 0 && !lists_each_dimension(groups, more->rank))
        tuff_invalid(module, op, "needs groups that list the %u dimensions of %s in order",
                     more->rank, tuff_show_type(module, more));
}

void tuff_verify_output_shape(tuff_module *module, const tuff_op *expansion)
{
    const tuff_type *result = tuff_result(expansion)->type;
    const int64_t *sizes = tuff_verify_mixed_list(module, expansion, TUFF_KEY_STATIC_OUTPUT_SHAPE,
                                                  TUFF_EXPAND_OUTPUT_SHAPE, result->rank);
    for (uint32_t i = 0; i < result->rank; i++)
        if (result->sizes[i] != TUFF_DYNAMIC && result->sizes[i] != sizes[i])
            tuff_invalid(module, expansion,
                         "has an output shape that differs from %s in dimension %u",
                         tuff_show_type(module, result), i);
}

void tuff_verify_shape_operand(tuff_module *module, const tuff_op *op)
{
    const tuff_type *shape = tuff_operand(op, 1)->type, *result = tuff_result(op)->type;
    if (shape->rank != 1 || !tuff_is_integer_or_index(shape->element))
        tuff_invalid(module, op, "needs a 1-D list of integers for its shape, not %s",
                     tuff_show_type(module, shape));
    if (tuff_is_ranked(result) && shape->sizes[0] != result->rank)
        tuff_invalid(module, op, "needs a shape of length %u for its result, not %s", result->rank,
                     tuff_show_type(module, shape));
}

const tuff_step tuff_collapse_syntax[] = {
    OPERANDS(0), ATTR(REASSOCIATION), TUFF_CONVERSION("into"), {TUFF_STEP_END}};

const tuff_step tuff_expand_syntax[] = {
    OPERANDS(0),
    ATTR(REASSOCIATION),
    LITERAL("output_shape"),
    MIXED_LIST(TUFF_EXPAND_OUTPUT_SHAPE, STATIC_OUTPUT_SHAPE, "[]"),
    TUFF_CONVERSION("into"),
    {TUFF_STEP_END}};

const tuff_step tuff_reshape_syntax[] = {OPERANDS(0), LITERAL("("), OPERANDS(1),   LITERAL(")"),
                                         ATTR_DICT,   LITERAL(":"), FUNCTION_TYPE, {TUFF_STEP_END}};

const tuff_step tuff_dim_syntax[] = {ATTR_DICT,    OPERANDS(0), LITERAL(","),   OPERANDS(1),
                                     LITERAL(":"), TYPES(0),    {TUFF_STEP_END}};
