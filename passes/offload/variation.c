/* How the values in a parallel loop change from one iteration to its neighbours. */
#include "passes/offload/variation.h"

#include "ir/dialect/scf.h"

static const tuff_axis_set every_axis = (UINT32_C(1) << TUFF_MAX_OFFLOADED_AXES) - 1;

typedef struct variation {
    tuff_axis_set axes;      /* along which a value changes */
    tuff_axis_set unit_axes; /* along which it grows by one at each iteration */
} variation;

static variation variation_of(const tuff_variations *a, const tuff_value *value)
{
    const variation *known = tuff_map_get(&a->variations, value);
    return known ? *known : (variation){0};
}

static tuff_axis_set axes_of_operands(const tuff_variations *a, const tuff_op *op, tuff_span span)
{
    tuff_axis_set axes = 0;
    for (uint32_t i = 0; i < span.count; i++)
        axes |= variation_of(a, tuff_operand(op, span.first + i)).axes;
    return axes;
}

tuff_axis_set tuff_varying_axes(const tuff_variations *a, const tuff_op *op)
{
    bool is_shareable =
        op->region_count == 0 && !tuff_is(op, TUFF_WRITES) && tuff_is(op, TUFF_PURE | TUFF_READS);
    return is_shareable ? axes_of_operands(a, op, (tuff_span){0, op->operand_count}) : every_axis;
}

tuff_axis_set tuff_axes_of_control(const tuff_variations *a, const tuff_op *op)
{
    if (op->code != TUFF_SCF_FOR && op->code != TUFF_SCF_IF)
        return every_axis;
    return axes_of_operands(a, op,
                            (tuff_span){0, op->code == TUFF_SCF_FOR ? TUFF_LOOP_INITIAL : 1});
}

static void set_variation(tuff_variations *a, tuff_values values, variation v)
{
    for (uint32_t i = 0; i < values.count; i++)
        tuff_map_put(a->b->scratch, &a->variations, values.items[i],
                     tuff_duplicate(a->b->scratch, &v, sizeof v));
}

static tuff_axis_set unit_axes_of(const tuff_variations *a, const tuff_op *op)
{
    if (op->code != TUFF_ARITH_ADDI && op->code != TUFF_ARITH_SUBI)
        return 0;
    variation x = variation_of(a, tuff_operand(op, 0)), y = variation_of(a, tuff_operand(op, 1));
    return (x.unit_axes & ~y.axes) | (op->code == TUFF_ARITH_ADDI ? y.unit_axes & ~x.axes : 0);
}

tuff_variations tuff_analyze_variation(tuff_builder *b, const tuff_op *loop)
{
    tuff_variations a = {b, loop};
    tuff_span steps = tuff_operand_group(loop, TUFF_LOOP_STEP);
    for (uint32_t i = 0; i < steps.count; i++) {
        tuff_axis_set axis = UINT32_C(1) << i;
        bool is_unit = tuff_is_constant_int(tuff_operand(loop, steps.first + i), 1);
        set_variation(&a, TUFF_VALUES(tuff_body(loop, 0)->arguments[i]),
                      (variation){axis, is_unit ? axis : 0});
    }
    TUFF_EACH_NESTED_OP (op, loop) {
        a.size++;
        set_variation(&a, tuff_results(op),
                      (variation){tuff_varying_axes(&a, op), unit_axes_of(&a, op)});
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                set_variation(&a, tuff_arguments(block), (variation){every_axis});
        if (op->code == TUFF_SCF_FOR)
            set_variation(&a, TUFF_VALUES(tuff_for_counter(op)),
                          (variation){tuff_axes_of_control(&a, op)});
    }
    return a;
}

tuff_axis_set tuff_axes_of_place(const tuff_variations *a, const tuff_access *access)
{
    return axes_of_operands(a, access->op, (tuff_span){access->stores, 1 + access->indices.count});
}

tuff_axis_set tuff_contiguous_axes(const tuff_variations *a, const tuff_access *access)
{
    if (!tuff_can_widen(access))
        return 0;
    const tuff_op *op = access->op;
    return variation_of(a, tuff_operand(op, op->operand_count - 1)).unit_axes &
           ~axes_of_operands(a, op, (tuff_span){access->stores, access->indices.count});
}

tuff_axis_set tuff_axes_of_path(const tuff_variations *a, const tuff_op *op)
{
    tuff_axis_set axes = 0;
    for (op = tuff_parent(op); op != a->loop; op = tuff_parent(op))
        axes |= tuff_axes_of_control(a, op);
    return axes;
}
