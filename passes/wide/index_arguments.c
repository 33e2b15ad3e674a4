/* --bound-index-arguments: records the grids and the small indices that a kernel is launched with,
 * and passes any other index as an i64, unless it is a size.
 *
 *   gpu.func @k(%seed: index)   ->   gpu.func @k(%wide: i64) {
 *                                      %seed = arith.index_cast %wide : i64 to index
 *
 * A launch passes an index in one word, and is refused if it does not fit. That suits a size, which
 * memory and time keep small, and lets the kernel compute with it in 32 bits. A size is a number
 * that the host takes from the shapes of memrefs or computes the grid from, or that the kernel
 * computes a subscript or the end of a loop from. */
#include "passes/wide/wide.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/interface.h"
#include "passes/launch/parameters.h"

enum { MAX_DEPTH = 16, LARGEST_TILE = 1 << 20 };

static bool is_function_argument(const tuff_value *value)
{
    return !value->op && tuff_is(value->block->region->op, TUFF_FUNCTION);
}

static bool is_long_step(const tuff_value *value)
{
    int64_t number;
    return tuff_constant_int(value, &number) && number > LARGEST_TILE;
}

/* The operands that an op's result grows with: the first so many. */
static uint32_t growing_operand_count(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_SELECT:
    case TUFF_ARITH_REMSI:
    case TUFF_ARITH_REMUI:
    case TUFF_ARITH_ANDI:
    case TUFF_ARITH_XORI:
    case TUFF_ARITH_SHRSI:
    case TUFF_ARITH_SHRUI:
    case TUFF_INDEX_REMS:
    case TUFF_INDEX_REMU:
    case TUFF_INDEX_AND:
    case TUFF_INDEX_XOR:
    case TUFF_INDEX_SHRS:
    case TUFF_INDEX_SHRU:
        return 0;
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_FLOORDIVSI:
        return is_long_step(tuff_operand(op, 1)) ? 0 : op->operand_count;
    case TUFF_ARITH_SUBI:
    case TUFF_INDEX_SUB: /* a difference of large numbers may be small */
        return tuff_constant_of(tuff_operand(op, 1)) != NULL;
    default:
        return tuff_is(op, TUFF_PURE) && op->region_count == 0 ? op->operand_count : 0;
    }
}

/* Adds a size to the set, with all that it grows with. */
static void add_size(tuff_builder *b, tuff_map *sizes, tuff_value *value, uint32_t depth)
{
    if (value->type->kind != TUFF_TYPE_INDEX || depth == MAX_DEPTH || tuff_map_get(sizes, value))
        return;
    tuff_map_put(b->scratch, sizes, value, value);
    for (uint32_t i = 0; value->op && i < growing_operand_count(value->op); i++)
        add_size(b, sizes, tuff_operand(value->op, i), depth + 1);
}

/* Or a part of a view. */
static bool is_subscript(const tuff_op *op, uint32_t i)
{
    uint32_t memref = tuff_memref_operand(op);
    return i > memref && op->region_count == 0 &&
           (tuff_is(op, TUFF_VIEW) || i <= memref + tuff_operand(op, memref)->type->rank);
}

/* In a way that a large number would make it run for too long. */
static bool ends_loop(const tuff_op *op, uint32_t i)
{
    if (op->code == TUFF_AFFINE_FOR)
        return tuff_operand_group(op, TUFF_LOOP_LOWER).count == 0 &&
               i < tuff_operand_group(op, 1).count;
    if (op->code != TUFF_SCF_FOR || i != TUFF_LOOP_UPPER)
        return false;
    const tuff_value *step = tuff_operand(op, TUFF_LOOP_STEP);
    return !is_function_argument(tuff_operand(op, TUFF_LOOP_LOWER)) &&
           !is_function_argument(step) && !is_long_step(step);
}

static tuff_map find_sizes(tuff_builder *b, const tuff_launches *launches)
{
    tuff_map sizes = {0};
    for (uint32_t i = 0; i < launches->ops.count; i++)
        for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
            add_size(b, &sizes, tuff_group_operand(launches->ops.items[i], TUFF_LAUNCH_GRID + axis),
                     0);
    TUFF_EACH_NESTED_OP (op, launches->kernel)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (is_subscript(op, i) || ends_loop(op, i))
                add_size(b, &sizes, tuff_operand(op, i), 0);
    return sizes;
}

static bool is_small(tuff_range range)
{
    return range.min >= -TUFF_LEAST_INDEX_LIMIT && range.max <= TUFF_LEAST_INDEX_LIMIT;
}

/* Whether it is small, or is made of such numbers and the sizes of memrefs with no product. */
static bool follows_shapes(tuff_ranges *ranges, const tuff_value *value, uint32_t depth)
{
    const tuff_op *op = value->op;
    if (tuff_made_by(value, TUFF_MEMREF_DIM) || is_small(tuff_range_of(ranges, value)))
        return true;
    if (!op || !op->info->eval || op->operand_count != 2 || depth == MAX_DEPTH / 2 ||
        op->code == TUFF_ARITH_MULI || op->code == TUFF_ARITH_SHLI)
        return false;
    return follows_shapes(ranges, tuff_operand(op, 0), depth + 1) &&
           follows_shapes(ranges, tuff_operand(op, 1), depth + 1);
}

static const tuff_value *argument_of(const tuff_op *launch, const tuff_value *parameter)
{
    return tuff_operand(launch, tuff_operand_for(launch, parameter));
}

/* `sizes` is filled at need. */
static bool needs_two_words(tuff_ranges *ranges, const tuff_launches *launches,
                            const tuff_value *parameter, tuff_map *sizes)
{
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        const tuff_value *argument = argument_of(launches->ops.items[i], parameter);
        if (follows_shapes(ranges, argument, 0))
            continue;
        if (sizes->count == 0)
            *sizes = find_sizes(ranges->b, launches);
        if (tuff_constant_of(argument) ||
            !(tuff_map_get(sizes, argument) || tuff_map_get(sizes, parameter)))
            return true;
    }
    return false;
}

static void record_grid(tuff_builder *b, const tuff_launches *launches)
{
    int64_t grid[TUFF_AXIS_COUNT] = {0};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        for (uint32_t i = 0; i < launches->ops.count; i++) {
            const tuff_value *value =
                tuff_group_operand(launches->ops.items[i], TUFF_LAUNCH_GRID + axis);
            int64_t size;
            grid[axis] = tuff_constant_int(value, &size) ? tuff_max(grid[axis], size) : INT64_MAX;
        }
        grid[axis] = grid[axis] > INT32_MAX ? 0 : grid[axis];
    }
    tuff_set_named(b->module, launches->kernel, TUFF_LARGEST_GRID_ATTR,
                   tuff_ints_attr(b->ctx, TUFF_I32, grid, TUFF_AXIS_COUNT));
}

static void bound_argument(tuff_ranges *ranges, const tuff_launches *launches,
                           tuff_value *parameter, tuff_map *sizes, const tuff_attr **attrs)
{
    tuff_builder *b = ranges->b;
    const tuff_type *wide =
        tuff_with_element(b->ctx, parameter->type, tuff_scalar_type(b->ctx, TUFF_I64));
    if (parameter->type->kind == TUFF_TYPE_VECTOR) { /* nothing bounds its lanes */
        tuff_retype_parameter(b, launches, parameter, wide, TUFF_ARITH_INDEX_CAST);
        return;
    }
    tuff_range all = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        tuff_range range = tuff_range_of(ranges, argument_of(launches->ops.items[i], parameter));
        all = (tuff_range){tuff_min(all.min, range.min), tuff_max(all.max, range.max)};
    }
    if (is_small(all))
        *attrs = tuff_dictionary_with(
            b->ctx, *attrs, TUFF_LAUNCHED_RANGE_ATTR,
            tuff_ints_attr(b->ctx, TUFF_I32, (int64_t[]){all.min, all.max}, 2));
    else if (needs_two_words(ranges, launches, parameter, sizes))
        tuff_retype_parameter(b, launches, parameter, wide, TUFF_ARITH_INDEX_CAST);
}

static void bound_arguments(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_ranges ranges = {b};
    tuff_launches_list all = tuff_find_launches(b, root);
    for (uint32_t i = 0; i < all.count; i++) {
        const tuff_launches *launches = all.items[i];
        if (tuff_target_of(b->module, launches->kernel)->index64)
            continue;
        record_grid(b, launches);
        tuff_values parameters = tuff_leading_arguments(launches->kernel);
        tuff_map sizes = {0};
        const tuff_attr **attrs = tuff_all_argument_attrs(b->module, launches->kernel);
        for (uint32_t k = 0; k < parameters.count; k++)
            if (tuff_holds_indices(parameters.items[k]) && parameters.items[k]->uses &&
                !tuff_argument_attr(launches->kernel, k, TUFF_WORKGROUP_SIZE_ATTR))
                bound_argument(&ranges, launches, parameters.items[k], &sizes, &attrs[k]);
        tuff_set_all_argument_attrs(b->module, launches->kernel, attrs);
    }
}

const tuff_pass tuff_pass_bound_index_arguments = {
    .name = "bound-index-arguments",
    .summary = "Record how large a kernel's grid and indices can be, and pass large ones as i64",
    .scope = TUFF_ON_MODULE,
    .run = bound_arguments,
};
