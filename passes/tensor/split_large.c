/* --split-large-tensors: on a target that has only descriptors, an op on a tensor that none can
 * span is cut in two, again and again, until its pieces fit.
 *
 *   %y = linalg.generic ins(%w) outs(%e)   ->   %a = linalg.generic ins(%w[:512]) outs(%e[:512])
 *                                               %b = linalg.generic ins(%w[512:]) outs(%e[512:])
 *                                               %y = %a and %b, inserted into %e
 *
 * Fusion leaves the slices of such a tensor to the host, where they are views or copies. A cut
 * depends only on the size, so the next op finds the pieces that it wants, and fuses with those.
 * Each rewrite makes a loop or a tensor smaller, or leaves one large input fewer. */
#include "ir/affine_expr.h"
#include "ir/dialect/affine.h"
#include "ir/kernel/kernel.h"
#include "passes/analysis/ranges.h"
#include "passes/optimize/optimize.h"
#include "passes/pass.h"
#include "passes/tensor/nest.h"

/* Subscripts from `first` up to `end`, which is TUFF_DYNAMIC for all there are. */
typedef struct interval {
    int64_t first, end;
} interval;

bool tuff_is_past_range(const tuff_target *target, const tuff_type *type)
{
    enum { LARGEST_DISTANCE = 256 }; /* from a bound address to the first element */
    if (!type->sizes || !type->element || tuff_target_has_addresses(target))
        return false;
    int64_t bytes = tuff_storage_bytes(type->element);
    for (uint32_t axis = 0; axis < type->rank; axis++)
        bytes *= type->sizes[axis] == TUFF_DYNAMIC ? 1 : type->sizes[axis];
    return bytes >
           tuff_max((int64_t)target->maxStorageBufferRange - LARGEST_DISTANCE, LARGEST_DISTANCE);
}

static bool is_large(const tuff_builder *b, const tuff_value *value)
{
    return tuff_is_tensor(value->type) && tuff_is_past_range(b->target, value->type);
}

/* The largest power of two below it. */
static int64_t cut_of(int64_t size)
{
    int64_t cut = 1;
    while (2 * cut < size)
        cut *= 2;
    return cut;
}

/* Pieces. A box has an interval for each axis. */

static void whole_box(const tuff_type *type, interval *box)
{
    for (uint32_t axis = 0; axis < type->rank; axis++)
        box[axis] = (interval){0, type->sizes[axis]};
}

static tuff_slice slice_for(tuff_builder *b, tuff_value *whole, const interval *box)
{
    uint32_t rank = whole->type->rank;
    tuff_value **all = TUFF_NEW(b->scratch, tuff_value *, 3 * rank);
    for (uint32_t axis = 0; axis < rank; axis++) {
        all[axis] = tuff_const_index(b, box[axis].first);
        all[rank + axis] = box[axis].end == TUFF_DYNAMIC
                               ? tuff_tensor_size(b, whole, axis)
                               : tuff_const_index(b, box[axis].end - box[axis].first);
        all[2 * rank + axis] = tuff_const_index(b, 1);
    }
    return (tuff_slice){{all, rank}, {all + rank, rank}, {all + 2 * rank, rank}};
}

/* The axis along which the tensor was put together from two pieces, by join_halves; or -1. */
static int joined_axis(const tuff_map *joins, const tuff_value *tensor)
{
    return (int)(uintptr_t)tuff_map_get(joins, tensor) - 1;
}

static tuff_value *piece_of(tuff_builder *b, const tuff_map *joins, tuff_value *tensor,
                            interval *box)
{
    for (int axis; (axis = joined_axis(joins, tensor)) >= 0;) {
        tuff_value *high = tuff_operand(tensor->op, TUFF_INSERT_SOURCE);
        tuff_value *low =
            tuff_operand(tuff_operand(tensor->op, TUFF_INSERT_DESTINATION)->op, TUFF_INSERT_SOURCE);
        int64_t cut = low->type->sizes[axis];
        if (box[axis].end == TUFF_DYNAMIC || (box[axis].first < cut && box[axis].end > cut))
            break;
        tensor = box[axis].first < cut ? low : high;
        if (box[axis].first >= cut)
            box[axis] = (interval){box[axis].first - cut, box[axis].end - cut};
    }
    int64_t sizes[TUFF_MAX_RANK];
    for (uint32_t axis = 0; axis < tensor->type->rank; axis++)
        sizes[axis] =
            box[axis].end == TUFF_DYNAMIC ? TUFF_DYNAMIC : box[axis].end - box[axis].first;
    const tuff_type *type =
        tuff_tensor_type(b->ctx, tensor->type->element, tensor->type->rank, sizes);
    if (type == tensor->type)
        return tensor;
    tuff_slice slice = slice_for(b, tensor, box);
    if (tuff_made_by(tensor, TUFF_TENSOR_EMPTY))
        return tuff_tensor_empty(b, type, slice.sizes);
    return tuff_make_slice(b, TUFF_TENSOR_EXTRACT_SLICE, type, TUFF_VALUES(tensor), slice, NULL);
}

static tuff_value *join_halves(tuff_builder *b, tuff_map *joins, tuff_value *like, uint32_t axis,
                               tuff_value *low, tuff_value *high)
{
    interval box[TUFF_MAX_RANK];
    whole_box(like->type, box);
    int64_t cut = low->type->sizes[axis], size = cut + high->type->sizes[axis];
    tuff_value *whole = tuff_tensor_empty_like(b, like, like->type->element);
    for (int half = 0; half < 2; half++) {
        box[axis] = half ? (interval){cut, size} : (interval){0, cut};
        tuff_value *piece = half ? high : low;
        tuff_slice slice = slice_for(b, piece, box);
        whole = tuff_make_slice(b, TUFF_TENSOR_INSERT_SLICE, whole->type, TUFF_VALUES(piece, whole),
                                slice, NULL);
    }
    tuff_map_put(b->scratch, joins, whole, (void *)(uintptr_t)(axis + 1));
    return whole;
}

/* Cutting a loop. */

/* Bounds on the values of an expression over a box of loops. */
static interval values_of(const tuff_attr *expression, const interval *loops)
{
    if (expression->variant == TUFF_AFFINE_EXPR_DIMENSION)
        return loops[expression->bits];
    if (expression->count == 0)
        return (interval){(int64_t)expression->bits, (int64_t)expression->bits + 1};
    interval x = values_of(expression->items[0], loops), y = values_of(expression->items[1], loops);
    bool is_sum = expression->variant == TUFF_AFFINE_EXPR_ADD;
    if (x.end <= x.first || y.end <= y.first) /* unknown, or empty */
        return (interval){0, TUFF_DYNAMIC};
    if (is_sum)
        return (interval){x.first + y.first, x.end + y.end - 1};
    if (expression->variant == TUFF_AFFINE_EXPR_MUL) {
        int64_t from = x.first * y.first, to = (x.end - 1) * y.first;
        return (interval){tuff_min(from, to), tuff_max(from, to) + 1};
    }
    if (expression->variant == TUFF_AFFINE_EXPR_FLOORDIV && x.first >= 0 && y.first > 0)
        return (interval){x.first / y.first, (x.end - 1) / y.first + 1};
    return (interval){0, TUFF_DYNAMIC};
}

static void whole_loops(const tuff_linalg *nest, interval *loops)
{
    for (uint32_t k = 0; k < nest->loop_count; k++)
        loops[k] = (interval){0, tuff_static_loop_size(nest, k)};
}

/* The longest loop that moves along the axis, if a part of it reaches only a part of that; or -1.
 */
static int loop_along(const tuff_linalg *nest, uint32_t operand, uint32_t axis)
{
    interval loops[TUFF_MAX_LOOPS];
    whole_loops(nest, loops);
    const tuff_attr *subscript = nest->maps[operand]->items[axis];
    if (values_of(subscript, loops).end == TUFF_DYNAMIC ||
        tuff_operand(nest->op, operand)->type->sizes[axis] == TUFF_DYNAMIC)
        return -1;
    int best = -1;
    for (uint32_t k = 0; k < nest->loop_count; k++)
        if ((tuff_loops_in(subscript) >> k & 1) && loops[k].end > (best < 0 ? 1 : loops[best].end))
            best = (int)k;
    return best;
}

/* That of the first large operand: where it was joined, or else along its outermost axis. */
static int loop_to_cut(const tuff_builder *b, const tuff_map *joins, const tuff_linalg *nest)
{
    int loop = -1;
    for (uint32_t i = 0; i < nest->op->operand_count && loop < 0; i++) {
        const tuff_value *operand = tuff_operand(nest->op, i);
        if (!is_large(b, operand))
            continue;
        if (joined_axis(joins, operand) >= 0)
            loop = loop_along(nest, i, (uint32_t)joined_axis(joins, operand));
        for (uint32_t axis = 0; axis < operand->type->rank && loop < 0; axis++)
            loop = loop_along(nest, i, axis);
    }
    return loop;
}

/* A copy of the op for one part of a loop. */
static tuff_op *part_of(tuff_builder *b, const tuff_map *joins, const tuff_linalg *nest,
                        uint32_t loop, interval part)
{
    tuff_context *ctx = b->ctx;
    interval loops[TUFF_MAX_LOOPS];
    whole_loops(nest, loops);
    loops[loop] = part;
    const tuff_attr *shifted[TUFF_MAX_LOOPS];
    for (uint32_t k = 0; k < nest->loop_count; k++)
        shifted[k] = tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD, tuff_affine_dimension(ctx, k),
                                        tuff_affine_constant(ctx, loops[k].first));
    tuff_op *copy = tuff_clone_op(b->module, nest->op, &(tuff_map){0});
    const tuff_attr **maps = TUFF_NEW(b->scratch, const tuff_attr *, copy->operand_count);
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        tuff_value *operand = tuff_operand(copy, i);
        interval box[TUFF_MAX_RANK];
        const tuff_attr *subscripts[TUFF_MAX_RANK];
        whole_box(operand->type, box);
        for (uint32_t axis = 0; axis < operand->type->rank; axis++) {
            const tuff_attr *subscript = nest->maps[i]->items[axis];
            interval reached = values_of(subscript, loops);
            bool moves = (tuff_loops_in(subscript) >> loop & 1) && reached.end != TUFF_DYNAMIC;
            if (moves && subscript->variant == TUFF_AFFINE_EXPR_DIMENSION)
                box[axis] = reached;
            else if (moves && box[axis].end != TUFF_DYNAMIC) /* its bounds may be too wide */
                box[axis] =
                    (interval){tuff_max(reached.first, 0), tuff_min(reached.end, box[axis].end)};
            subscripts[axis] = tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD,
                                                  tuff_affine_substitute(ctx, subscript, shifted),
                                                  tuff_affine_constant(ctx, -box[axis].first));
        }
        maps[i] = tuff_affine_map(ctx, nest->loop_count, 0, subscripts, operand->type->rank);
        if (operand->type->rank > 0)
            tuff_set_operand(copy, i, piece_of(b, joins, operand, box));
        if (i >= nest->input_count)
            copy->results[i - nest->input_count]->type = tuff_operand(copy, i)->type;
    }
    tuff_set(copy, TUFF_KEY_INDEXING_MAPS, tuff_array_attr(ctx, maps, copy->operand_count));
    tuff_insert(b, copy);
    tuff_builder inside = *b;
    TUFF_EACH_NESTED_OP (op, copy) {
        if (op->code != TUFF_LINALG_INDEX || tuff_get_bits(op, TUFF_KEY_DIM) != loop)
            continue;
        tuff_value *uses = tuff_detach_uses(b->module, tuff_result(op));
        tuff_after(&inside, op);
        tuff_replace_uses(uses,
                          tuff_binary_int(&inside, TUFF_ARITH_ADDI, tuff_result(op), part.first));
    }
    return copy;
}

/* The axis of an operand whose subscript is just that loop; or -1. */
static int axis_of(const tuff_attr *map, uint32_t loop)
{
    for (size_t axis = 0; axis < map->count; axis++)
        if (map->items[axis]->variant == TUFF_AFFINE_EXPR_DIMENSION &&
            map->items[axis]->bits == loop)
            return (int)axis;
    return -1;
}

/* Whether the parts of a loop write different elements of every output. */
static bool is_parallel(const tuff_linalg *nest, uint32_t loop)
{
    for (uint32_t i = nest->input_count; i < nest->op->operand_count; i++)
        if (axis_of(nest->maps[i], loop) < 0)
            return false;
    return true;
}

/* Terms that must be taken in order keep it only if their outermost loop is the one to be cut. */
static uint32_t keeping_order(tuff_builder *b, const tuff_linalg *nest, uint32_t loop)
{
    uint32_t outermost = 0;
    if (is_parallel(nest, loop))
        return loop;
    while (is_parallel(nest, outermost) || tuff_static_loop_size(nest, outermost) == 1)
        outermost++;
    if (outermost == loop)
        return loop;
    const tuff_nest *terms = tuff_nest_of(tuff_new_shapes(b), nest->op);
    bool needs_order = terms->kind == TUFF_IN_ORDER || terms->nan_order != TUFF_NANS_IN_ANY_ORDER;
    return needs_order ? outermost : loop;
}

/* The halves of an output are joined along one axis, so the loop must move along no other. */
static bool can_cut(const tuff_linalg *nest, uint32_t loop)
{
    for (uint32_t i = nest->input_count; i < nest->op->operand_count; i++) {
        const tuff_attr *map = nest->maps[i];
        for (uint32_t axis = 0; axis < map->count; axis++)
            if ((tuff_loops_in(map->items[axis]) >> loop & 1) && (int)axis != axis_of(map, loop))
                return false;
    }
    return tuff_static_loop_size(nest, loop) > 1;
}

/* The second half of a reduction starts from the result of the first. */
static bool cut_loop(tuff_builder *b, tuff_map *joins, tuff_op *op, const tuff_linalg *nest,
                     uint32_t loop)
{
    if (!can_cut(nest, loop))
        return false;
    int64_t size = tuff_static_loop_size(nest, loop);
    tuff_op *low = part_of(b, joins, nest, loop, (interval){0, cut_of(size)});
    tuff_op *high = part_of(b, joins, nest, loop, (interval){cut_of(size), size});
    for (uint32_t i = 0, operand = nest->input_count; i < op->result_count; i++, operand++) {
        int axis = axis_of(nest->maps[operand], loop);
        tuff_value *whole = high->results[i];
        if (axis < 0)
            tuff_set_operand(high, operand, low->results[i]);
        else
            whole = join_halves(b, joins, tuff_operand(op, operand), (uint32_t)axis,
                                low->results[i], whole);
        tuff_replace_uses(op->results[i], whole);
    }
    tuff_erase_op(op);
    return true;
}

/* Cutting what the body reads with tensor.extract. */

static void limit_to_loop(const tuff_value *value, tuff_range *range, void *data)
{
    const tuff_op *index = tuff_made_by(value, TUFF_LINALG_INDEX);
    int64_t size =
        index ? tuff_static_loop_size(data, (uint32_t)tuff_get_bits(index, TUFF_KEY_DIM)) : 0;
    if (size > 0)
        *range = (tuff_range){0, size - 1};
}

/* Makes it read that part of its tensor, or the nearest element of it. */
static void confine(tuff_builder *b, const tuff_map *joins, tuff_op *extract, tuff_op *generic,
                    interval *box)
{
    tuff_value *tensor = tuff_operand(extract, TUFF_EXTRACT_TENSOR);
    tuff_before(b, extract);
    for (uint32_t axis = 0; axis < tensor->type->rank; axis++) {
        if (box[axis].first == 0 && box[axis].end == tensor->type->sizes[axis])
            continue;
        tuff_value *at = tuff_operand(extract, TUFF_EXTRACT_INDICES + axis);
        at = tuff_binary_int(b, TUFF_ARITH_MAXSI, at, box[axis].first);
        at = tuff_binary_int(b, TUFF_ARITH_MINSI, at, box[axis].end - 1);
        tuff_set_operand(extract, TUFF_EXTRACT_INDICES + axis,
                         tuff_binary_int(b, TUFF_ARITH_SUBI, at, box[axis].first));
    }
    tuff_before(b, generic);
    tuff_set_operand(extract, TUFF_EXTRACT_TENSOR, piece_of(b, joins, tensor, box));
}

/* As for padding, whose subscripts follow the loops. */
static bool confine_to_reach(tuff_builder *b, const tuff_map *joins, tuff_op *extract,
                             tuff_op *generic, tuff_linalg nest)
{
    const tuff_type *type = tuff_operand(extract, TUFF_EXTRACT_TENSOR)->type;
    tuff_ranges ranges = {b, .limit = limit_to_loop, .data = &nest};
    interval box[TUFF_MAX_RANK];
    whole_box(type, box);
    bool shrinks = false;
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        int64_t last = type->sizes[axis] - 1;
        if (type->sizes[axis] == TUFF_DYNAMIC)
            continue;
        tuff_range range =
            tuff_range_of(&ranges, tuff_operand(extract, TUFF_EXTRACT_INDICES + axis));
        box[axis] = (interval){tuff_min(tuff_max(range.min, 0), last),
                               tuff_min(tuff_max(range.max, 0), last) + 1};
        shrinks |= box[axis].end - box[axis].first <= last;
    }
    if (shrinks)
        confine(b, joins, extract, generic, box);
    return shrinks;
}

/* Whether the op can run with a wrong element from the extract, and its results be thrown away. */
static bool can_run_twice(tuff_builder *b, const tuff_op *extract, const tuff_linalg *nest)
{
    bool starts_afresh = nest->reductions == 0 && extract->block == nest->body;
    for (uint32_t i = nest->input_count; i < nest->op->operand_count; i++)
        starts_afresh &= !nest->body->arguments[i]->uses;
    if (!starts_afresh)
        return false;
    tuff_map wrong = {0}; /* the ops that depend on it */
    tuff_map_put(b->scratch, &wrong, extract, &wrong);
    for (const tuff_op *op = extract->next; op != nest->body->last; op = op->next) {
        for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
            for (uint32_t i = 0; i < inner->operand_count; i++)
                if (tuff_operand(inner, i)->op && tuff_map_get(&wrong, tuff_operand(inner, i)->op))
                    tuff_map_put(b->scratch, &wrong, op, &wrong);
        if (tuff_map_get(&wrong, op) && op->code != TUFF_TENSOR_EXTRACT &&
            !tuff_is_speculatable(b, op))
            return false;
    }
    return true;
}

static uint32_t first_long_axis(const tuff_type *type)
{
    uint32_t axis = 0;
    while (type->sizes[axis] <= 1)
        axis++;
    return axis;
}

/* A gather runs on each half of its table, and the second keeps what the first found. */
static void cut_table(tuff_builder *b, const tuff_map *joins, tuff_op *extract, tuff_op *op,
                      const tuff_linalg *nest)
{
    const tuff_type *type = tuff_operand(extract, TUFF_EXTRACT_TENSOR)->type;
    uint32_t axis = first_long_axis(type);
    int64_t cut = cut_of(type->sizes[axis]);
    tuff_map copies = {0};
    tuff_before(b, op);
    tuff_op *low = tuff_insert(b, tuff_clone_op(b->module, op, &copies));
    interval box[TUFF_MAX_RANK] = {0};
    whole_box(type, box);
    box[axis].end = cut;
    confine(b, joins, tuff_mapped(&copies, tuff_result(extract))->op, low, box);

    tuff_op *yield = nest->body->last;
    tuff_before(b, yield);
    tuff_value *is_low =
        tuff_cmpi_int(b, TUFF_SLT, tuff_operand(extract, TUFF_EXTRACT_INDICES + axis), cut);
    const tuff_attr **maps =
        TUFF_NEW(b->scratch, const tuff_attr *, op->operand_count + op->result_count);
    memcpy(maps, nest->maps, op->operand_count * sizeof *maps);
    memcpy(maps + op->operand_count, nest->maps + nest->input_count,
           op->result_count * sizeof *maps);
    tuff_set(op, TUFF_KEY_INDEXING_MAPS,
             tuff_array_attr(b->ctx, maps, op->operand_count + op->result_count));
    tuff_values inputs = tuff_group_values(b->module, op, TUFF_LINALG_INPUTS);
    tuff_set_group(b->module, op, TUFF_LINALG_INPUTS,
                   tuff_joined_values(b->module, inputs, tuff_results(low)));
    for (uint32_t i = 0; i < op->result_count; i++) {
        tuff_value *found = nest->body->arguments[nest->input_count + i];
        tuff_add_argument(b->module, nest->body, found->type);
        tuff_set_operand(yield, i, tuff_select(b, is_low, found, tuff_operand(yield, i)));
    }
    whole_box(type, box);
    box[axis].first = cut;
    confine(b, joins, extract, op, box);
}

/* One that cannot run twice reads either half, and so takes a buffer for each piece. */
static void choose_half(tuff_builder *b, const tuff_map *joins, tuff_op *extract, tuff_op *generic)
{
    const tuff_type *type = tuff_operand(extract, TUFF_EXTRACT_TENSOR)->type;
    uint32_t axis = first_long_axis(type);
    int64_t cut = cut_of(type->sizes[axis]);
    tuff_before(b, extract);
    tuff_value *is_low =
        tuff_cmpi_int(b, TUFF_SLT, tuff_operand(extract, TUFF_EXTRACT_INDICES + axis), cut);
    tuff_op *branch = tuff_if_begin(b, is_low, TUFF_TYPES(type->element)), *halves[2];
    halves[0] = tuff_insert(b, tuff_clone_op(b->module, extract, &(tuff_map){0}));
    tuff_if_else(b, branch, tuff_results(halves[0]));
    halves[1] = tuff_insert(b, tuff_clone_op(b->module, extract, &(tuff_map){0}));
    tuff_replace_op(extract, tuff_end(b, branch, tuff_results(halves[1])));
    for (int half = 0; half < 2; half++) {
        interval box[TUFF_MAX_RANK] = {0};
        whole_box(type, box);
        box[axis] = half ? (interval){cut, type->sizes[axis]} : (interval){0, cut};
        confine(b, joins, halves[half], generic, box);
    }
}

/* An input that no loop can cut, as with `i mod n`, is gathered. */
static void gather_input(tuff_builder *b, tuff_op *op, const tuff_linalg *nest, uint32_t input)
{
    tuff_value *tensor = tuff_operand(op, input), *loops[TUFF_MAX_LOOPS], *at[TUFF_MAX_RANK];
    const tuff_attr *map = nest->maps[input];
    tuff_set_operand(op, input, tuff_tensor_empty_like(b, tensor, tensor->type->element));
    tuff_at_start(b, nest->body);
    for (uint32_t k = 0; k < nest->loop_count; k++)
        loops[k] = tuff_linalg_index(b, k);
    for (uint32_t axis = 0; axis < map->count; axis++)
        at[axis] =
            tuff_expand_affine(b, map, map->items[axis], (tuff_values){loops, nest->loop_count});
    tuff_replace_uses(nest->body->arguments[input],
                      tuff_tensor_extract(b, tensor, (tuff_values){at, tensor->type->rank}));
}

static bool split(tuff_builder *b, tuff_op *op, void *joins)
{
    if (op->code != TUFF_LINALG_GENERIC || op->result_count == 0)
        return false;
    tuff_linalg nest = tuff_linalg_of(b->ctx, op);
    int loop = loop_to_cut(b, joins, &nest);
    if (loop >= 0 && cut_loop(b, joins, op, &nest, keeping_order(b, &nest, (uint32_t)loop)))
        return true;
    for (uint32_t i = 0; i < nest.input_count; i++)
        if (is_large(b, tuff_operand(op, i)) && nest.body->arguments[i]->uses) {
            gather_input(b, op, &nest, i);
            return true;
        }
    TUFF_EACH_NESTED_OP (inner, op) {
        if (inner->code != TUFF_TENSOR_EXTRACT || !is_large(b, tuff_operand(inner, 0)) ||
            tuff_is_defined_inside(tuff_operand(inner, 0), op))
            continue;
        if (confine_to_reach(b, joins, inner, op, nest))
            return true;
        if (can_run_twice(b, inner, &nest))
            cut_table(b, joins, inner, op, &nest);
        else
            choose_half(b, joins, inner, op);
        return true;
    }
    return false;
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    if (tuff_is_device_code(function->block) || tuff_target_has_addresses(b->target))
        return;
    if (tuff_rewrite_all(b, function, split, &(tuff_map){0}))
        tuff_erase_dead_ops(function);
}

const tuff_pass tuff_pass_split_large_tensors = {
    .name = "split-large-tensors",
    .summary = "Cut the ops on tensors that no descriptor can span into pieces",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run,
    .concerns = tuff_is_generic,
};
