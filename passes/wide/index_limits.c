/* Which ops on indices are exact in 32 bits, and the limits on a launch that make them so.
 *
 * A guard such as `block_id * 256 + thread_id < n` could pass 32 bits, but only in a launch of more
 * than 2^31 threads. So the kernel's signature limits the grid, and the runtime checks that. Limits
 * are tried from the loosest, and none is so tight that an ordinary launch would meet it. */
#include "passes/wide/wide.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/interface.h"

/* A grid that no launch in the module fixes may always be this large. */
enum { LEAST_GRID_LIMIT = 1 << 17 };

/* Ops. */

static bool is_short_count(tuff_range count)
{
    return count.min >= 0 && count.max < 32;
}

static bool is_exact_loop(tuff_ranges *ranges, const tuff_op *loop)
{
    tuff_range lower = tuff_range_at(ranges, loop, TUFF_LOOP_LOWER);
    tuff_range upper = tuff_range_at(ranges, loop, TUFF_LOOP_UPPER);
    tuff_range step = tuff_range_at(ranges, loop, TUFF_LOOP_STEP);
    bool (*fits)(tuff_range) =
        tuff_for_is_unsigned(loop) ? tuff_fits_unsigned_word : tuff_fits_signed_word;
    return fits(lower) && fits(upper) && fits(step) &&
           fits((tuff_range){0, upper.max - 1 + step.max});
}

static bool is_exact_switch(tuff_ranges *ranges, const tuff_op *choice)
{
    const tuff_attr *cases = tuff_get(choice, TUFF_KEY_CASES);
    bool is_exact = tuff_fits_signed_word(tuff_range_at(ranges, choice, 0));
    for (size_t i = 0; i < cases->count; i++)
        is_exact &= cases->ints[i] >= INT32_MIN && cases->ints[i] <= INT32_MAX;
    return is_exact;
}

static bool divides_unsigned(const tuff_op *op)
{
    return op->code == TUFF_ARITH_DIVUI || op->code == TUFF_ARITH_REMUI ||
           op->code == TUFF_ARITH_CEILDIVUI || op->code == TUFF_ARITH_SHRUI;
}

static bool is_exact_binary(const tuff_op *op, tuff_range x, tuff_range y)
{
    bool are_signed = tuff_fits_signed_word(x) && tuff_fits_signed_word(y);
    bool are_unsigned = tuff_fits_unsigned_word(x) && tuff_fits_unsigned_word(y);
    uint64_t predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    switch (op->code) {
    case TUFF_ARITH_SHLI:
        return is_short_count(y);
    case TUFF_ARITH_SHRSI:
        return is_short_count(y) && tuff_fits_signed_word(x);
    case TUFF_ARITH_SHRUI:
        return is_short_count(y) && tuff_fits_unsigned_word(x);
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_REMUI:
    case TUFF_ARITH_CEILDIVUI: /* in either width, a negative divisor is above the dividend */
        return are_unsigned || (are_signed && x.min >= 0);
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_REMSI:
    case TUFF_ARITH_CEILDIVSI:
    case TUFF_ARITH_FLOORDIVSI:
        return are_signed && (x.min > INT32_MIN || y.min >= 0);
    case TUFF_ARITH_MINSI:
    case TUFF_ARITH_MAXSI:
        return are_signed;
    case TUFF_ARITH_MINUI:
    case TUFF_ARITH_MAXUI:
        return are_signed || are_unsigned;
    case TUFF_ARITH_CMPI:
        return are_signed || (are_unsigned && (predicate <= TUFF_NE || predicate >= TUFF_ULT));
    default:
        return false;
    }
}

/* The operands that an op stores or prints: the first so many. */
static uint32_t data_operand_count(const tuff_op *op)
{
    if (op->code == TUFF_GPU_PRINTF)
        return op->operand_count;
    return tuff_is(op, TUFF_WRITES) && op->operand_count > 1 && tuff_memref_operand(op) == 1;
}

static bool is_atomic_on_index(const tuff_op *op)
{
    return tuff_is(op, TUFF_READS) && tuff_is(op, TUFF_WRITES) && op->result_count == 1 &&
           tuff_holds_indices(tuff_result(op));
}

static bool is_exact_arithmetic(tuff_ranges *ranges, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
    case TUFF_ARITH_MULI:
    case TUFF_ARITH_ANDI:
    case TUFF_ARITH_ORI:
    case TUFF_ARITH_XORI:
        return true;
    case TUFF_ARITH_INDEX_CAST:
        return tuff_result(op)->type->width <= 32 ||
               tuff_fits_signed_word(tuff_range_at(ranges, op, 0));
    case TUFF_ARITH_INDEX_CASTUI:
        return tuff_result(op)->type->width <= 32 ||
               tuff_fits_unsigned_word(tuff_range_at(ranges, op, 0));
    case TUFF_MATH_ABSI:
        return tuff_fits_signed_word(tuff_range_at(ranges, op, 0));
    default:
        if (op->operand_count != 2)
            return false;
        tuff_range x = tuff_range_at(ranges, op, 0);
        return is_exact_binary(op, x, tuff_range_at(ranges, op, 1));
    }
}

/* A subscript needs only its low word, since no memory is larger. */
bool tuff_is_exact_in_words(tuff_ranges *ranges, const tuff_op *op)
{
    if (op->operand_count == 0)
        return true;
    bool takes_index = tuff_holds_indices(tuff_operand(op, 0));
    if (op->info->eval)
        return !takes_index || is_exact_arithmetic(ranges, op);
    if (op->code == TUFF_SCF_FOR)
        return !takes_index || is_exact_loop(ranges, op);
    if (op->code == TUFF_SCF_INDEX_SWITCH)
        return is_exact_switch(ranges, op);
    for (uint32_t i = 0; i < data_operand_count(op); i++)
        if (tuff_holds_indices(tuff_operand(op, i)) &&
            !tuff_fits_signed_word(tuff_range_at(ranges, op, i)))
            return false;
    return !is_atomic_on_index(op);
}

/* Limits. */

typedef struct limits {
    const tuff_op *kernel;
    int64_t grid[TUFF_AXIS_COUNT];
    tuff_range *parameters; /* of each index, and of the sizes of each memref */
} limits;

static bool is_parameter(const tuff_op *kernel, const tuff_value *value)
{
    return value->block == tuff_body(kernel, 0) &&
           value->index < tuff_leading_arguments(kernel).count;
}

static uint32_t axis_of(const tuff_op *query)
{
    return (uint32_t)tuff_get_bits(query, TUFF_KEY_DIMENSION);
}

/* The axis along which a value is a workgroup size that only the launch gives; else -1. */
static int64_t sized_axis(const limits *l, const tuff_value *value)
{
    const tuff_attr *axis =
        is_parameter(l->kernel, value)
            ? tuff_argument_attr(l->kernel, value->index, TUFF_WORKGROUP_SIZE_ATTR)
            : NULL;
    return axis && axis->kind == TUFF_ATTR_INTEGER ? (int64_t)axis->bits : -1;
}

/* For a product of such a size, and a count of workgroups along its axis. */
static int64_t most_threads_in(const limits *l, const tuff_op *product)
{
    for (uint32_t i = 0; i < 2; i++) {
        const tuff_op *count = tuff_operand(product, i)->op;
        if (count && (count->code == TUFF_GPU_BLOCK_ID || count->code == TUFF_GPU_GRID_DIM) &&
            sized_axis(l, tuff_operand(product, 1 - i)) == axis_of(count))
            return l->grid[axis_of(count)] * TUFF_NOMINAL_THREADS;
    }
    return INT64_MAX;
}

static tuff_range limit_of_op(const limits *l, const tuff_op *op, tuff_range range)
{
    switch (op->code) {
    case TUFF_GPU_BLOCK_ID:
        return (tuff_range){0, l->grid[axis_of(op)] - 1};
    case TUFF_GPU_GRID_DIM:
        return (tuff_range){0, l->grid[axis_of(op)]};
    case TUFF_GPU_GLOBAL_ID: {
        bool is_fixed = tuff_get(l->kernel, TUFF_KEY_KNOWN_BLOCK_SIZE) != NULL;
        bool is_given = false;
        for (uint32_t i = 0; !is_fixed && i < tuff_body(l->kernel, 0)->argument_count; i++)
            is_given |= sized_axis(l, tuff_body(l->kernel, 0)->arguments[i]) == axis_of(op);
        int64_t threads = is_given ? TUFF_NOMINAL_THREADS : tuff_most_threads(op);
        return (tuff_range){0, l->grid[axis_of(op)] * threads - 1};
    }
    case TUFF_ARITH_MULI:
        return (tuff_range){INT64_MIN, most_threads_in(l, op)};
    case TUFF_MEMREF_DIM:
    case TUFF_MEMREF_EXTRACT_STRIDED_METADATA:
    case TUFF_VECTOR_TO_ELEMENTS: {
        const tuff_value *whole = tuff_operand(op, 0);
        bool is_size = tuff_is_memref(whole->type) && range.min >= 0;
        if (is_parameter(l->kernel, whole) && (is_size || tuff_holds_indices(whole)))
            return l->parameters[whole->index];
        return tuff_is_memref(whole->type) ? (tuff_range){INT32_MIN, INT32_MAX} : range;
    }
    default:
        return range;
    }
}

static void limit_range(const tuff_value *value, tuff_range *range, void *data)
{
    const limits *l = data;
    tuff_range limit = *range;
    if (value->op)
        limit = limit_of_op(l, value->op, *range);
    else if (sized_axis(l, value) >= 0)
        limit = (tuff_range){1, TUFF_MOST_THREADS};
    else if (is_parameter(l->kernel, value) && tuff_holds_indices(value))
        limit = l->parameters[value->index];
    range->min = tuff_max(range->min, limit.min);
    range->max = tuff_min(range->max, limit.max);
}

static tuff_ranges *ranges_within(tuff_builder *b, const limits *l)
{
    limits *copy = tuff_duplicate(b->scratch, l, sizeof *l);
    copy->parameters = tuff_duplicate(b->scratch, l->parameters,
                                      tuff_leading_arguments(l->kernel).count * sizeof(tuff_range));
    tuff_ranges *ranges = TUFF_NEW_RAW(b->scratch, tuff_ranges);
    *ranges = (tuff_ranges){b, .limit = limit_range, .follows_control = true, .data = copy};
    tuff_ranges_reserve(ranges);
    return ranges;
}

static bool are_same_limits(const limits *x, const limits *y)
{
    bool are_same = memcmp(x->grid, y->grid, sizeof x->grid) == 0;
    for (uint32_t i = tuff_leading_arguments(x->kernel).count; i-- > 0;)
        are_same &= x->parameters[i].min == y->parameters[i].min &&
                    x->parameters[i].max == y->parameters[i].max;
    return are_same;
}

/* The operands that an op is not exact for. A store or a cast costs little in 64 bits, and is no
 * reason for a limit. */
static uint32_t costly_operand_count(const tuff_op *op)
{
    if (op->code == TUFF_SCF_FOR)
        return TUFF_LOOP_INITIAL;
    return op->info->eval && op->operand_count == 2 ? 2 : 0;
}

/* The grid at which the op's operands would fit, if they grow in proportion to it. */
static int64_t fitting_grid(tuff_ranges *ranges, const tuff_op *op)
{
    int64_t grid = INT32_MAX;
    for (uint32_t i = 0; i < costly_operand_count(op); i++) {
        tuff_range range = tuff_range_at(ranges, op, i);
        int64_t magnitude = tuff_max(range.max, ~range.min), fitting = INT64_C(1) << 31;
        for (; magnitude > INT32_MAX; magnitude /= 2)
            fitting /= 2;
        grid = tuff_min(grid, fitting);
    }
    return grid;
}

/* An argument that is divided as an unsigned number, perhaps after rounding up, is a count. */
static void note_count(const tuff_op *op, limits *l)
{
    const tuff_value *x = tuff_operand(op, 0);
    while (tuff_made_by(x, TUFF_ARITH_ADDI) && tuff_constant_of(tuff_operand(x->op, 1)))
        x = tuff_operand(x->op, 0);
    if (divides_unsigned(op) && is_parameter(l->kernel, x) &&
        !tuff_argument_attr(l->kernel, x->index, TUFF_LAUNCHED_RANGE_ATTR))
        l->parameters[x->index].min = 0;
}

/* What the module's own launches need of an axis, or else what any launch may ask for. */
static int64_t least_grid(tuff_module *module, const tuff_op *kernel, uint32_t axis)
{
    enum { LARGEST_WORKGROUP = 2048 };
    const int64_t *sizes =
        tuff_kernel_numbers(module, kernel, kernel->extra, TUFF_LARGEST_GRID_ATTR, TUFF_AXIS_COUNT);
    if (!sizes || sizes[axis] <= 0)
        return LEAST_GRID_LIMIT;
    bool is_fixed = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE) != NULL;
    int64_t weight = is_fixed ? 1 : LARGEST_WORKGROUP / TUFF_NOMINAL_THREADS;
    return tuff_min(tuff_min(sizes[axis], INT32_MAX) * weight, INT32_MAX);
}

/* The steps by which limits tighten. */

typedef struct search {
    tuff_builder *b;
    limits limits;
    tuff_op_list inexact;  /* with no limits */
    tuff_ranges *any_grid; /* what holds with none on the grid */
} search;

static void fit_grid(search *s)
{
    limits *l = &s->limits;
    for (uint32_t i = 0; i < s->inexact.count; i++) {
        int64_t grid = fitting_grid(s->any_grid, s->inexact.items[i]);
        for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
            if (grid >= least_grid(s->b->module, l->kernel, axis))
                l->grid[axis] = tuff_min(l->grid[axis], grid);
        note_count(s->inexact.items[i], l);
    }
}

/* A half leaves room to add a constant, or two such values. */
static void halve_grid(search *s)
{
    limits *l = &s->limits;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
        l->grid[axis] = tuff_max(l->grid[axis] / 2, least_grid(s->b->module, l->kernel, axis));
}

static void halve_indices(search *s)
{
    for (uint32_t i = 0; i < tuff_leading_arguments(s->limits.kernel).count; i++) {
        tuff_range *range = &s->limits.parameters[i];
        *range =
            (tuff_range){tuff_max(range->min, ~TUFF_LEAST_INDEX_LIMIT), TUFF_LEAST_INDEX_LIMIT};
    }
}

/* An argument may be the size of a tile, so the grid is fitted again. */
static void take_launched_indices(search *s)
{
    limits *l = &s->limits;
    for (uint32_t i = 0; i < tuff_leading_arguments(l->kernel).count; i++) {
        const int64_t *launched =
            tuff_kernel_numbers(s->b->module, l->kernel, tuff_argument_attrs(l->kernel, i),
                                TUFF_LAUNCHED_RANGE_ATTR, 2);
        if (launched && launched[0] <= launched[1] && launched[0] >= INT32_MIN &&
            launched[1] <= INT32_MAX)
            l->parameters[i] = (tuff_range){launched[0], launched[1]};
    }
    l->grid[0] = l->grid[1] = l->grid[2] = INT32_MAX;
    s->any_grid = ranges_within(s->b, l);
    fit_grid(s);
    halve_grid(s);
}

static void take_launched_grid(search *s)
{
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t least = least_grid(s->b->module, s->limits.kernel, axis);
        if (least != LEAST_GRID_LIMIT)
            s->limits.grid[axis] = least;
    }
}

static void (*const steps[])(search *s) = {fit_grid, halve_grid, halve_indices,
                                           take_launched_indices, take_launched_grid};

static void record(tuff_builder *b, tuff_op *kernel, const limits *l)
{
    if (tuff_min(l->grid[0], tuff_min(l->grid[1], l->grid[2])) < INT32_MAX)
        tuff_set_named(b->module, kernel, TUFF_GRID_LIMIT_ATTR,
                       tuff_ints_attr(b->ctx, TUFF_I32, l->grid, TUFF_AXIS_COUNT));
    tuff_values parameters = tuff_leading_arguments(kernel);
    const tuff_attr **attrs = NULL;
    for (uint32_t i = 0; i < parameters.count; i++) {
        const tuff_value *parameter = parameters.items[i];
        const int64_t limit[] = {l->parameters[i].min, l->parameters[i].max};
        bool gives_indices =
            tuff_holds_indices(parameter) || (parameter->type->kind == TUFF_TYPE_MEMREF &&
                                              tuff_dynamic_size_count(parameter->type) > 0);
        if (!gives_indices || !parameter->uses || (limit[0] == INT32_MIN && limit[1] == INT32_MAX))
            continue;
        attrs = attrs ? attrs : tuff_all_argument_attrs(b->module, kernel);
        attrs[i] = tuff_dictionary_with(b->ctx, attrs[i], TUFF_INDEX_LIMIT_ATTR,
                                        tuff_ints_attr(b->ctx, TUFF_I32, limit, 2));
    }
    if (attrs)
        tuff_set_all_argument_attrs(b->module, kernel, attrs);
}

static uint32_t count_costly(tuff_ranges *ranges, tuff_op_list ops)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ops.count; i++)
        count +=
            costly_operand_count(ops.items[i]) && !tuff_is_exact_in_words(ranges, ops.items[i]);
    return count;
}

tuff_op_list tuff_limit_launches(tuff_builder *b, tuff_op *kernel, tuff_ranges *ranges)
{
    uint32_t count = tuff_leading_arguments(kernel).count;
    tuff_range *parameters = TUFF_NEW(b->scratch, tuff_range, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = (tuff_range){INT32_MIN, INT32_MAX};
    search s = {b, {kernel, {INT32_MAX, INT32_MAX, INT32_MAX}, parameters}};
    s.any_grid = ranges_within(b, &s.limits);
    TUFF_EACH_NESTED_OP (op, kernel)
        if (!tuff_is_exact_in_words(s.any_grid, op))
            TUFF_PUSH(b->scratch, &s.inexact, op);

    uint32_t fewest = 0;
    for (uint32_t i = 0; i < s.inexact.count; i++)
        fewest += costly_operand_count(s.inexact.items[i]) != 0;
    const limits *tried = s.any_grid->data;
    tuff_ranges *best = s.any_grid;
    for (size_t i = 0; i < TUFF_COUNT(steps) && fewest > 0; i++) {
        steps[i](&s);
        if (are_same_limits(&s.limits, tried))
            continue;
        tuff_ranges *tighter = ranges_within(b, &s.limits);
        tried = tighter->data;
        uint32_t costly = count_costly(tighter, s.inexact);
        if (costly < fewest) {
            fewest = costly;
            best = tighter;
        }
    }
    *ranges = *best;
    record(b, kernel, ranges->data);

    tuff_op_list rest = {0};
    for (uint32_t i = 0; i < s.inexact.count; i++)
        if (!tuff_is_exact_in_words(ranges, s.inexact.items[i]))
            TUFF_PUSH(b->scratch, &rest, s.inexact.items[i]);
    return rest;
}
