/* Steps through the points of a structured op, a tensor.generate or a tensor.pad, in the order of
 * its loops. The loads, the body and the stores between two steps are ordinary instructions. */
#include "backend/interp/tensors.h"
#include "ir/dialect/linalg.h"

#include <inttypes.h>
#include <string.h>

/* A nest's registers. */
typedef struct walk {
    tuff_here here;
    const tuff_loop_nest *nest;
    tuff_nest_state *state;
    int64_t *point, *sizes, *strides;
} walk;

static walk walk_at(tuff_thread *t, const tuff_site *site)
{
    const tuff_loop_nest *nest = site->detail;
    tuff_nest_state *state = (tuff_nest_state *)(t->registers + nest->state);
    int64_t *sizes = state->numbers + nest->loop_count;
    return (walk){{t, site}, nest, state, state->numbers, sizes, sizes + nest->loop_count};
}

static tuff_datum datum_at(const walk *w, tuff_registers place)
{
    return (tuff_datum){w->here.thread->registers + place.first, place.type};
}

/* Subscripts. Sums and products wrap. */

static int64_t evaluate(const walk *w, const tuff_attr *expression, const int64_t *point)
{
    if (expression->variant == TUFF_AFFINE_EXPR_CONSTANT)
        return (int64_t)expression->bits;
    if (expression->variant == TUFF_AFFINE_EXPR_DIMENSION)
        return point[expression->bits];
    int64_t x = evaluate(w, expression->items[0], point);
    int64_t y = evaluate(w, expression->items[1], point);
    if (expression->variant == TUFF_AFFINE_EXPR_ADD)
        return (int64_t)((uint64_t)x + (uint64_t)y);
    if (expression->variant == TUFF_AFFINE_EXPR_MUL)
        return (int64_t)((uint64_t)x * (uint64_t)y);
    if (y <= 0)
        tuff_fault(w->here.thread, w->here.site, "an indexing map divides by %" PRId64, y);
    if (expression->variant == TUFF_AFFINE_EXPR_MOD)
        return x % y + (x % y < 0 ? y : 0);
    return x / y + (expression->variant == TUFF_AFFINE_EXPR_CEILDIV ? x % y > 0 : -(x % y < 0));
}

/* Faults if it is out of bounds. */
static int64_t element_at(const walk *w, const tuff_nest_operand *operand, const int64_t *point)
{
    int64_t subscripts[TUFF_MAX_RANK];
    for (size_t axis = 0; axis < operand->map->count; axis++)
        subscripts[axis] = evaluate(w, operand->map->items[axis], point);
    return tuff_element_offset(w->here, datum_at(w, operand->whole), subscripts);
}

/* A linear subscript is greatest and least at two corners, so only those need a check. */
static void check_corners(const walk *w, const tuff_nest_operand *operand)
{
    for (size_t axis = 0; axis < operand->map->count; axis++) {
        const tuff_attr *subscript = operand->map->items[axis];
        int64_t low[TUFF_MAX_LOOPS] = {0}, high[TUFF_MAX_LOOPS] = {0};
        for (uint32_t loop = 0; loop < w->nest->loop_count; loop++) {
            int64_t before = evaluate(w, subscript, high);
            high[loop] = w->sizes[loop] - 1;
            if (evaluate(w, subscript, high) < before) {
                low[loop] = high[loop];
                high[loop] = 0;
            }
        }
        element_at(w, operand, low);
        element_at(w, operand, high);
    }
}

/* A stride is from the end of the inner loops to the next point. */
static void place_cursor(const walk *w, const tuff_nest_operand *operand, int64_t *strides)
{
    const tuff_descriptor *whole = tuff_descriptor_of(datum_at(w, operand->whole));
    int64_t point[TUFF_MAX_LOOPS] = {0}, first = element_at(w, operand, point), end = first;
    *tuff_descriptor_of(datum_at(w, operand->cursor)) =
        (tuff_descriptor){whole->handle, whole->base, first};
    if (!operand->is_linear)
        return;
    check_corners(w, operand);
    for (uint32_t loop = w->nest->loop_count; loop-- > 0;) {
        point[loop] = w->sizes[loop] > 1;
        int64_t step = element_at(w, operand, point) - first;
        point[loop] = 0;
        strides[loop] = first + step - end;
        end += step * (w->sizes[loop] - 1);
    }
}

/* A loop has the size of each axis whose subscript is just that loop. */
static void measure_loops(const walk *w)
{
    tuff_datum givers[TUFF_MAX_LOOPS] = {0};
    for (uint32_t i = 0; i < w->nest->operand_count; i++) {
        const tuff_attr *map = w->nest->operands[i].map;
        tuff_datum whole = datum_at(w, w->nest->operands[i].whole);
        for (size_t axis = 0; axis < map->count; axis++) {
            if (map->items[axis]->variant != TUFF_AFFINE_EXPR_DIMENSION)
                continue;
            uint64_t loop = map->items[axis]->bits;
            int64_t size = tuff_descriptor_of(whole)->axes[axis].size;
            if (givers[loop].type && size != w->sizes[loop])
                tuff_fault(w->here.thread, w->here.site,
                           "the sizes disagree: loop %" PRIu64 " of '%s' is %" PRId64
                           " long in %s, and %" PRId64 " in %s",
                           loop, w->here.site->name, w->sizes[loop],
                           tuff_show_shape(w->here, givers[loop]), size,
                           tuff_show_shape(w->here, whole));
            givers[loop] = whole;
            w->sizes[loop] = size;
        }
    }
}

static void step(const walk *w)
{
    const tuff_loop_nest *nest = w->nest;
    uint32_t grown = tuff_next_point(w->point, w->sizes, nest->loop_count);
    w->state->has_point = grown > 0;
    for (uint32_t i = 0; grown > 0 && i < nest->operand_count; i++) {
        const tuff_nest_operand *operand = &nest->operands[i];
        int64_t *element = &tuff_descriptor_of(datum_at(w, operand->cursor))->offset;
        *element = operand->is_linear ? *element + w->strides[i * nest->loop_count + grown - 1]
                                      : element_at(w, operand, w->point);
    }
}

/* The body of a tensor.pad does not run where its source lies. */
static bool is_in_source(const walk *w)
{
    const tuff_site *site = w->here.site;
    if (site->op->code != TUFF_TENSOR_PAD)
        return false;
    const tuff_descriptor *source = tuff_descriptor_of(tuff_input_at(w->here.thread, site, 0));
    for (uint32_t axis = 0, next = 1; axis < w->nest->loop_count; axis++) {
        int64_t low = tuff_mixed_input(w->here, TUFF_KEY_STATIC_LOW, axis, &next);
        if (w->point[axis] < low || w->point[axis] - low >= source->axes[axis].size)
            return false;
    }
    return true;
}

static void make_results(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    if (site->op->code == TUFF_TENSOR_PAD) {
        tuff_start_padding(here);
    } else if (site->op->code == TUFF_TENSOR_GENERATE) {
        tuff_new_tensor(here, tuff_lay_out_result(here, 0));
    } else {
        for (uint32_t i = 0; i < site->output_count; i++)
            tuff_new_copy(here, tuff_output_at(t, site, i),
                          tuff_input_at(t, site, site->input_count - site->output_count + i));
    }
}

static bool may_be_written(const walk *w, tuff_datum input)
{
    for (uint32_t i = w->nest->input_count; i < w->nest->operand_count; i++)
        if (tuff_descriptor_of(datum_at(w, w->nest->operands[i].given))->handle ==
            tuff_descriptor_of(input)->handle)
            return true;
    return false;
}

/* On the host an op reads its inputs as they were before it. In a kernel it is just loops. */
static void take_operands(const walk *w)
{
    for (uint32_t i = 0; i < w->nest->operand_count; i++) {
        tuff_datum given = datum_at(w, w->nest->operands[i].given);
        tuff_datum whole = datum_at(w, w->nest->operands[i].whole);
        tuff_copy_registers(whole, given.bits);
        if (i >= w->nest->input_count || w->here.thread->launch || !may_be_written(w, given))
            continue;
        tuff_type dense = *whole.type;
        dense.kind = TUFF_TYPE_TENSOR;
        dense.layout = NULL;
        tuff_new_copy(w->here, (tuff_datum){whole.bits, &dense}, given);
    }
}

void tuff_act_begin_nest(tuff_thread *t, const tuff_site *site)
{
    walk w = walk_at(t, site);
    make_results(t, site);
    take_operands(&w);
    measure_loops(&w);
    w.state->has_point = true;
    for (uint32_t loop = 0; loop < w.nest->loop_count; loop++) {
        w.point[loop] = 0;
        w.state->has_point &= w.sizes[loop] > 0;
    }
    for (size_t i = 0; w.state->has_point && i < w.nest->operand_count; i++)
        place_cursor(&w, &w.nest->operands[i], w.strides + i * w.nest->loop_count);
    if (w.state->has_point && is_in_source(&w))
        tuff_act_step_nest(t, site);
}

void tuff_act_step_nest(tuff_thread *t, const tuff_site *site)
{
    walk w = walk_at(t, site);
    do
        step(&w);
    while (w.state->has_point && is_in_source(&w));
}
