/* Chooses the order in which a temporary's axes lie in memory. A convolution wants channels last,
 * so that its loads along the sum are vectors; other ops keep the order of what they read. */
#include "passes/tensor/fusion.h"

#include "ir/affine_expr.h"

enum { LEAST_PACKED_CHANNELS = 16, CHANNEL_MULTIPLE = 4 };

/* The last axis from `first` to below `end` with a size other than 1; -1 if there is none. */
static int last_long_axis(const tuff_type *type, uint32_t first, uint32_t end)
{
    while (end > first && type->sizes[end - 1] == 1)
        end--;
    return end > first ? (int)end - 1 : -1;
}

static int natural_minor(const tuff_value *tensor)
{
    return last_long_axis(tensor->type, 0, tensor->type->rank);
}

tuff_tensor_plan *tuff_plan_of(tuff_fusion *f, const tuff_value *tensor)
{
    tuff_tensor_plan *plan = tuff_map_get(&f->plans, tensor);
    if (!plan) {
        plan = TUFF_NEW(f->b->scratch, tuff_tensor_plan, 1);
        plan->minor = natural_minor(tensor);
        tuff_map_put(f->b->scratch, &f->plans, tensor, plan);
    }
    return plan;
}

/* -1 if it is the natural one. */
static int unusual_minor(tuff_fusion *f, const tuff_value *value)
{
    int minor = value->type->kind == TUFF_TYPE_TENSOR ? tuff_plan_of(f, value)->minor : -1;
    return minor < 0 || minor == natural_minor(value) ? -1 : minor;
}

bool tuff_is_permuted(tuff_fusion *f, const tuff_value *tensor)
{
    return !tuff_plan_of(f, tensor)->is_for_host && unusual_minor(f, tensor) >= 0;
}

/* The last axis of an operand whose subscript is one of these loops; -1 if there is none. */
static int axis_along(const tuff_nest *nest, uint32_t operand, uint32_t loops)
{
    const tuff_attr *map = nest->linalg.maps[operand];
    for (size_t i = map->count; i-- > 0;)
        if (map->items[i]->variant == TUFF_AFFINE_EXPR_DIMENSION &&
            (tuff_loops_in(map->items[i]) & loops))
            return (int)i;
    return -1;
}

/* The factor of a convolution that is its image; -1 for any other op. */
static int image_side(const tuff_nest *nest)
{
    for (int side = 0; side < 2 && tuff_is_matrix_product(nest); side++)
        if (tuff_has_window(nest, nest->contraction.operands[side]))
            return side;
    return -1;
}

/* The loop along the channels of a window's input, as a bit; 0 if they are not minor and need not
 * be made so. */
static uint32_t channel_loop(tuff_fusion *f, const tuff_nest *nest)
{
    const tuff_op *op = nest->linalg.op;
    int side = image_side(nest);
    uint32_t image = side >= 0 ? nest->contraction.operands[side] : 0;
    if (!nest->contraction.factors[0] || !tuff_has_window(nest, image))
        return 0;
    int axis = side >= 0 ? axis_along(nest, image, nest->reduced)
                         : tuff_plan_of(f, tuff_operand(op, image))->minor;
    const tuff_attr *subscript = axis >= 0 ? nest->linalg.maps[image]->items[axis] : NULL;
    if (!subscript || subscript->variant != TUFF_AFFINE_EXPR_DIMENSION)
        return 0;
    const tuff_expr *channels = nest->extents[subscript->bits];
    bool is_worth_it = tuff_expr_is_multiple(channels, CHANNEL_MULTIPLE) &&
                       tuff_expr_estimate(channels) >= LEAST_PACKED_CHANNELS;
    return is_worth_it ? tuff_loops_in(subscript) : 0;
}

/* A window of one element makes a plain product, which can read vectors along the image's rows. */
static bool reads_rows_as_vectors(tuff_fusion *f, const tuff_nest *nest, uint32_t image,
                                  uint32_t channels)
{
    const tuff_value *tensor = tuff_operand(nest->linalg.op, image);
    int minor = tuff_plan_of(f, tensor)->minor;
    if (minor < 0 || tuff_trips_of(nest, nest->reduced & ~channels) != 1)
        return false;
    const tuff_attr *subscript = nest->linalg.maps[image]->items[minor];
    uint32_t along = tuff_loops_in(subscript) & nest->parallel;
    int64_t size = tensor->type->sizes[minor];
    return along && size == tuff_trips_of(nest, along) &&
           size * tuff_storage_bytes(tensor->type->element) % TUFF_VECTOR_BYTES == 0;
}

int tuff_wanted_minor(tuff_fusion *f, const tuff_op *generic, uint32_t operand)
{
    const tuff_nest *nest = tuff_nest_of(f->shapes, generic);
    uint32_t channels = channel_loop(f, nest);
    int wanted = axis_along(nest, operand, channels);
    if (wanted < 0)
        return -1;
    /* A filter with its output channels minor is as good. */
    int side = image_side(nest), minor = tuff_plan_of(f, tuff_operand(generic, operand))->minor;
    bool is_filter = side >= 0 && operand == nest->contraction.operands[!side];
    if (side >= 0 && !is_filter && reads_rows_as_vectors(f, nest, operand, channels))
        return -1;
    if (is_filter && minor == axis_along(nest, operand, nest->contraction.sides[!side]))
        return -1;
    return wanted == minor ? -1 : wanted;
}

/* The loop, as a bit, along which a generic's results are best written; or 0. */
static uint32_t minor_loop(tuff_fusion *f, const tuff_nest *nest)
{
    const tuff_op *op = nest->linalg.op;
    int side = image_side(nest);
    if (tuff_is_matrix_product(nest))
        return side >= 0 ? nest->contraction.sides[!side] : 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        int minor = unusual_minor(f, tuff_operand(op, i));
        if (minor >= 0)
            return tuff_loops_in(nest->linalg.maps[i]->items[minor]);
    }
    TUFF_EACH_NESTED_OP (read, op) {
        int minor =
            read->code == TUFF_TENSOR_EXTRACT ? unusual_minor(f, tuff_operand(read, 0)) : -1;
        if (minor >= 0 && tuff_operand(read, 0)->type->rank == nest->linalg.loop_count)
            return UINT32_C(1) << minor; /* as in padding and joining */
    }
    /* A transposition keeps the order of its source. */
    const tuff_value *first = tuff_operand(op, 0);
    bool transposes = nest->linalg.input_count == 1 && !nest->reduced &&
                      first->type->rank == nest->linalg.loop_count && natural_minor(first) >= 0;
    return transposes ? tuff_loops_in(nest->linalg.maps[0]->items[natural_minor(first)]) : 0;
}

static int minor_of_view(const tuff_op *view, uint32_t minor)
{
    const tuff_type *from = tuff_operand(view, 0)->type, *to = tuff_result(view)->type;
    if (view->code == TUFF_TENSOR_CAST)
        return (int)minor;
    if (view->code == TUFF_TENSOR_EXTRACT_SLICE)
        return from->rank == to->rank ? (int)minor : -1;
    uint32_t starts[TUFF_MAX_RANK + 1], group = 0;
    tuff_reassociation_starts(view, starts);
    if (view->code == TUFF_TENSOR_EXPAND_SHAPE)
        return last_long_axis(to, starts[minor], starts[minor + 1]);
    while (group < to->rank && starts[group + 1] <= minor)
        group++;
    return group < to->rank && last_long_axis(from, starts[group], starts[group + 1]) == (int)minor
               ? (int)group
               : -1;
}

void tuff_choose_layouts(tuff_fusion *f, const tuff_op *op)
{
    const tuff_nest *nest = op->code == TUFF_LINALG_GENERIC ? tuff_nest_of(f->shapes, op) : NULL;
    for (uint32_t i = 0; i < op->result_count; i++) {
        int minor = nest ? axis_along(nest, nest->linalg.input_count + i,
                                      minor_loop(f, nest) & nest->parallel)
                         : unusual_minor(f, tuff_operand(op, 0));
        minor = nest || minor < 0 ? minor : minor_of_view(op, (uint32_t)minor);
        if (minor >= 0 && op->results[i]->type->sizes[minor] != 1)
            tuff_plan_of(f, op->results[i])->minor = minor;
    }
}

/* The axis of a tensor that lies at `place` in memory. */
static uint32_t axis_at(uint32_t place, uint32_t rank, int minor)
{
    return minor < 0 || place < (uint32_t)minor ? place
           : place == rank - 1                  ? (uint32_t)minor
                                                : place + 1;
}

tuff_value *tuff_permuted_empty(tuff_builder *b, tuff_value *tensor, int minor)
{
    const tuff_type *type = tensor->type;
    int64_t numbers[TUFF_MAX_RANK];
    tuff_value *sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++) {
        numbers[i] = type->sizes[axis_at(i, type->rank, minor)];
        sizes[i] = tuff_tensor_size(b, tensor, axis_at(i, type->rank, minor));
    }
    return tuff_tensor_empty(b, tuff_tensor_type(b->ctx, type->element, type->rank, numbers),
                             (tuff_values){sizes, type->rank});
}

tuff_value *tuff_copy_tensor(tuff_builder *b, tuff_value *tensor, tuff_value *empty, int minor,
                             bool is_to_memory)
{
    uint32_t rank = tensor->type->rank;
    const tuff_attr *plain[TUFF_MAX_RANK], *permuted[TUFF_MAX_RANK], *maps[2];
    for (uint32_t i = 0; i < rank; i++) {
        plain[i] = tuff_affine_dimension(b->ctx, i);
        permuted[i] = tuff_affine_dimension(b->ctx, axis_at(i, rank, minor));
    }
    maps[!is_to_memory] = tuff_affine_map(b->ctx, rank, 0, plain, rank);
    maps[is_to_memory] = tuff_affine_map(b->ctx, rank, 0, permuted, rank);
    tuff_op *copy = tuff_generic_begin(b, TUFF_VALUES(tensor), TUFF_VALUES(empty), maps, 0);
    return tuff_generic_end(b, copy, TUFF_VALUES(b->cursor.block->arguments[0])).items[0];
}
