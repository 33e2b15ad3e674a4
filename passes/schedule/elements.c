/* Computes one element of any tensor in a group, by running the bodies that lead to it. Integers
 * that follow from the indices stay expressions, so that subscripts and guards simplify. Both
 * sides of an scf.if are computed, each under its guard, so that neighbouring elements still lie
 * in one block. */
#include "passes/schedule/codegen.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/memref.h"
#include "passes/control/control.h"

/* One of the first two is there. */
typedef struct element {
    tuff_value *value;
    const tuff_expr *index;
    const tuff_type *type;
} element;

static element *element_at(tuff_codegen *c, tuff_value *tensor, tuff_exprs subscripts);
static void run_op(tuff_codegen *c, tuff_frame *frame, tuff_op *op);

static element *new_element(tuff_codegen *c, element e)
{
    element *made = TUFF_NEW_RAW(c->b->scratch, element);
    *made = e;
    return made;
}

static bool can_be_expression(const tuff_type *type)
{
    return tuff_is_integer_or_index(type) && type->width >= 32;
}

static element *of_value(tuff_codegen *c, tuff_value *value)
{
    int64_t number;
    bool is_number = can_be_expression(value->type) && tuff_constant_int(value, &number);
    return new_element(c, (element){value, is_number ? tuff_number(c, number) : NULL, value->type});
}

static tuff_value *value_of(tuff_codegen *c, const element *e)
{
    if (e->value)
        return e->value;
    return e->index->count ? tuff_resize(c->b, tuff_index_value(c, e->index), e->type, true)
                           : tuff_const_int(c->b, e->type, e->index->constant);
}

/* NULL for an integer that is only a value. */
static const tuff_expr *index_of(tuff_codegen *c, const element *e)
{
    static const char is_unknown;
    if (e->index || e->type->kind != TUFF_TYPE_INDEX)
        return e->index;
    const tuff_expr *known = tuff_memoized(c, e->value, &is_unknown, NULL);
    return known ? known
                 : tuff_memoize(c, e->value, &is_unknown, NULL,
                                (void *)tuff_expr_unknown(c->a, e->value));
}

/* Frames. */

static bool is_in_group(const tuff_codegen *c, const tuff_value *value)
{
    return value->op && tuff_parent(value->op) == c->group->op;
}

static void define(tuff_codegen *c, tuff_frame *frame, const tuff_value *of, element *e)
{
    tuff_map_put(c->b->scratch, &frame->values, of, e);
}

/* A scalar from outside any body: the host's, or one that the group reads from a tensor. */
static element *outer_scalar(tuff_codegen *c, tuff_value *value)
{
    if (tuff_made_by(value, TUFF_ARITH_CONSTANT))
        return of_value(c, tuff_const(c->b, tuff_constant_of(value)));
    if (!is_in_group(c, value)) {
        bool is_index = value->type->kind == TUFF_TYPE_INDEX;
        const tuff_expr *index = is_index ? tuff_host_index(c->shapes, value) : NULL;
        index = index && tuff_has_small_products(c, index) ? index : NULL;
        return new_element(c, (element){value, index, value->type});
    }
    element *known = tuff_memoized(c, value, c, NULL);
    if (known)
        return known;
    tuff_frame frame = {0};
    tuff_value *guard = c->guard;
    c->guard = NULL;
    run_op(c, &frame, value->op);
    c->guard = guard;
    return tuff_memoize(c, value, c, NULL, tuff_map_get(&frame.values, value));
}

static element *scalar_in(tuff_codegen *c, tuff_frame *frame, tuff_value *value)
{
    element *e = tuff_map_get(&frame->values, value);
    return e ? e : outer_scalar(c, value);
}

static tuff_value *operand_in(tuff_codegen *c, tuff_frame *frame, const tuff_op *op, uint32_t i)
{
    return value_of(c, scalar_in(c, frame, tuff_operand(op, i)));
}

/* Subscripts. */

/* One that comes from data is kept inside its tensor, so that bad data cannot reach other memory.
 */
static const tuff_expr *checked(tuff_codegen *c, const tuff_expr *subscript, const tuff_expr *size)
{
    return subscript->min > INT64_MIN / 4 + 1 ? subscript : tuff_clamp(c, subscript, size);
}

static tuff_exprs through_slice(tuff_codegen *c, const tuff_op *op, tuff_exprs subscripts)
{
    tuff_slice slice = tuff_slice_of(&c->shapes->host, op);
    tuff_exprs sizes = tuff_sizes_of(c->shapes, tuff_operand(op, 0));
    uint32_t dropped = tuff_dropped_dimensions(op);
    const tuff_expr **moved = tuff_new_exprs(c->shapes, slice.offsets.count);
    for (uint32_t i = 0; i < slice.offsets.count; i++) {
        moved[i] = index_of(c, outer_scalar(c, slice.offsets.items[i]));
        if (!(dropped >> i & 1)) {
            const tuff_expr *stride = index_of(c, outer_scalar(c, slice.strides.items[i]));
            moved[i] =
                tuff_expr_add(c->a, moved[i], 1, tuff_expr_multiply(c->a, *subscripts++, stride));
        }
        moved[i] = checked(c, moved[i], sizes[i]);
    }
    return moved;
}

static element *extract(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    tuff_value *tensor = tuff_operand(op, 0);
    tuff_exprs sizes = tuff_sizes_of(c->shapes, tensor);
    const tuff_expr **subscripts = tuff_new_exprs(c->shapes, tensor->type->rank);
    for (uint32_t i = 0; i < tensor->type->rank; i++)
        subscripts[i] =
            checked(c, index_of(c, scalar_in(c, frame, tuff_operand(op, 1 + i))), sizes[i]);
    return element_at(c, tensor, subscripts);
}

/* Ops on indices. */

static const tuff_expr *applied(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_MAP);
    const tuff_expr **inputs = tuff_new_exprs(c->shapes, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        inputs[i] = index_of(c, scalar_in(c, frame, tuff_operand(op, i)));
    bool is_exact = true;
    const tuff_expr *result =
        tuff_affine_expr(c->a, map->items[0], inputs, inputs + map->variant, &is_exact);
    return is_exact ? result : NULL;
}

static const tuff_expr *divided(tuff_codegen *c, tuff_opcode code, const tuff_expr *x,
                                const tuff_expr *y)
{
    if (!tuff_expr_can_divide(x, y) || (x->min < 0 && code != TUFF_ARITH_FLOORDIVSI))
        return NULL;
    tuff_division division = tuff_expr_divide_down(c->a, x, y);
    return code == TUFF_ARITH_REMUI || code == TUFF_ARITH_REMSI ? division.remainder
                                                                : division.quotient;
}

/* The result as an expression; NULL if it is none. */
static const tuff_expr *computed_index(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    if (op->code == TUFF_LINALG_INDEX)
        return frame->loops[tuff_get_bits(op, TUFF_KEY_DIM)];
    if (op->code == TUFF_AFFINE_APPLY)
        return applied(c, frame, op);
    if (op->code == TUFF_TENSOR_DIM) {
        uint64_t axis = tuff_constant_of(tuff_operand(op, 1))->bits;
        tuff_value *tensor = tuff_operand(op, 0);
        return axis < tensor->type->rank ? tuff_sizes_of(c->shapes, tensor)[axis]
                                         : tuff_number(c, 0);
    }
    const tuff_expr *in[2] = {0};
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (i >= TUFF_COUNT(in) || !can_be_expression(tuff_operand(op, i)->type) ||
            !(in[i] = index_of(c, scalar_in(c, frame, tuff_operand(op, i)))))
            return NULL;
    if (op->code == TUFF_ARITH_INDEX_CAST || op->code == TUFF_ARITH_EXTSI ||
        op->code == TUFF_ARITH_TRUNCI)
        return in[0];
    if (op->operand_count != 2)
        return NULL;
    switch (op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
        return tuff_expr_add(c->a, in[0], op->code == TUFF_ARITH_ADDI ? 1 : -1, in[1]);
    case TUFF_ARITH_MULI:
        /* Products of sums could grow without end. */
        return in[0]->count * in[1]->count <= 4 &&
                       (!in[0]->count || !in[1]->count ||
                        (tuff_expr_is_bounded(in[0]) && tuff_expr_is_bounded(in[1])))
                   ? tuff_expr_multiply(c->a, in[0], in[1])
                   : NULL;
    case TUFF_ARITH_DIVUI:
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_FLOORDIVSI:
    case TUFF_ARITH_REMUI:
    case TUFF_ARITH_REMSI:
        return divided(c, op->code, in[0], in[1]);
    case TUFF_ARITH_ANDI: /* what a remainder by a power of two is folded to */
        return !in[1]->count && in[1]->constant < INT32_MAX && in[1]->constant > 0 &&
                       tuff_is_power_of_two(in[1]->constant + 1)
                   ? divided(c, TUFF_ARITH_REMUI, in[0], tuff_expr_scale(c->a, in[1], 1, 1))
                   : NULL;
    default:
        return NULL;
    }
}

/* An ordering of two expressions whose ranges are known; NULL for any other comparison. */
static tuff_value *compared_indices(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    const tuff_expr *x = scalar_in(c, frame, tuff_operand(op, 0))->index;
    const tuff_expr *y = scalar_in(c, frame, tuff_operand(op, 1))->index;
    uint64_t predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    if (!x || !y || predicate < TUFF_SLT || !tuff_expr_is_bounded(x) || !tuff_expr_is_bounded(y))
        return NULL;
    bool is_unsigned = predicate >= TUFF_ULT;
    if (is_unsigned && (y->min < 0 || (x->min < 0 && predicate != TUFF_ULT)))
        return NULL;
    predicate -= is_unsigned ? TUFF_ULT - TUFF_SLT : 0;
    const tuff_expr *low = predicate >= TUFF_SGT ? y : x, *high = predicate >= TUFF_SGT ? x : y;
    bool takes_equal = predicate == TUFF_SLE || predicate == TUFF_SGE;
    tuff_value *holds = tuff_is_less(c, low, tuff_expr_scale(c->a, high, 1, takes_equal));
    return is_unsigned
               ? tuff_logic(c, TUFF_ARITH_ANDI, tuff_is_less(c, tuff_number(c, -1), x), holds)
               : holds;
}

/* Other ops. */

static tuff_values run_block(tuff_codegen *c, tuff_frame *frame, const tuff_block *block)
{
    for (tuff_op *op = block->first; op != block->last; op = op->next)
        run_op(c, frame, op);
    tuff_value **passed = TUFF_NEW(c->b->scratch, tuff_value *, block->last->operand_count + 1);
    for (uint32_t i = 0; i < block->last->operand_count; i++)
        passed[i] = operand_in(c, frame, block->last, i);
    return (tuff_values){passed, block->last->operand_count};
}

static void run_both_sides(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    tuff_value *outer = c->guard, *condition = operand_in(c, frame, op, 0);
    tuff_values sides[2] = {0};
    for (uint32_t i = 0; i < 2 && tuff_body(op, i); i++) {
        tuff_value *taken =
            i ? tuff_logic(c, TUFF_ARITH_XORI, condition, tuff_const_bool(c->b, true)) : condition;
        c->guard = tuff_join_guards(c, outer, taken);
        if (!tuff_is_constant_int(taken, 0))
            sides[i] = run_block(c, frame, tuff_body(op, i));
    }
    c->guard = outer;
    assert(op->result_count == 0 || sides[0].items || sides[1].items);
    for (uint32_t i = 0; i < op->result_count; i++)
        define(c, frame, op->results[i],
               of_value(c, sides[0].items && sides[1].items
                               ? tuff_select(c->b, condition, sides[0].items[i], sides[1].items[i])
                               : sides[sides[0].items == NULL].items[i]));
}

/* A copy of the op, and of its regions as they are run here. */
static tuff_values copy_op(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    tuff_builder *b = c->b;
    tuff_map copies = {0};
    for (uint32_t i = 0; i < op->operand_count; i++)
        tuff_map_put(b->scratch, &copies, tuff_operand(op, i), operand_in(c, frame, op, i));
    if (op->region_count == 0) {
        tuff_copy_op(b, op, &copies);
        tuff_value **results = TUFF_NEW(b->scratch, tuff_value *, op->result_count + 1);
        for (uint32_t i = 0; i < op->result_count; i++)
            results[i] = tuff_mapped(&copies, op->results[i]);
        return (tuff_values){results, op->result_count};
    }
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, op, &copies));
    tuff_cursor resume = b->cursor;
    for (uint32_t i = 0; i < op->region_count; i++) {
        const tuff_block *from = tuff_body(op, i);
        tuff_block *to = tuff_body(copy, i);
        if (!from)
            continue;
        for (uint32_t k = 0; k < from->argument_count; k++)
            define(c, frame, from->arguments[k], of_value(c, to->arguments[k]));
        tuff_op *stale = to->last->prev;
        b->cursor = (tuff_cursor){to, to->last};
        tuff_values passed = run_block(c, frame, from);
        for (uint32_t k = 0; k < passed.count; k++)
            tuff_set_operand(to->last, k, passed.items[k]);
        for (tuff_op *before; stale; stale = before) {
            before = stale->prev;
            tuff_erase_op(stale);
        }
    }
    b->cursor = resume;
    return tuff_results(copy);
}

/* What could trap, assert or never end must not run where its guard fails. */
static tuff_values copy_op_if(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    tuff_value *guard = c->guard;
    if (!guard || (tuff_is(op, TUFF_PURE) && !tuff_is(op, TUFF_MAY_TRAP)))
        return copy_op(c, frame, op);
    tuff_builder *b = c->b;
    tuff_types types = tuff_types_of(b->module, tuff_results(op));
    tuff_op *branch = tuff_if_begin(b, guard, types);
    c->guard = NULL;
    tuff_if_else(b, branch, copy_op(c, frame, op));
    c->guard = guard;
    tuff_value **zeros = TUFF_NEW(b->scratch, tuff_value *, types.count + 1);
    for (uint32_t i = 0; i < types.count; i++)
        zeros[i] = tuff_const_bits(b, types.items[i], 0);
    return tuff_end(b, branch, (tuff_values){zeros, types.count});
}

static element *simple_result(tuff_codegen *c, tuff_frame *frame, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (op->code == TUFF_TENSOR_EXTRACT)
        return extract(c, frame, op);
    if (can_be_expression(type)) {
        const tuff_expr *index = computed_index(c, frame, op);
        bool fits =
            index && (type->width == 64 || (index->min >= INT32_MIN && index->max <= INT32_MAX));
        if (op->code == TUFF_LINALG_INDEX || op->code == TUFF_TENSOR_DIM)
            tuff_accept_products(c, index);
        else /* a hash of a size, say, is left to the body's own ops */
            fits = fits && tuff_has_small_products(c, index);
        return fits ? new_element(c, (element){NULL, index, type}) : NULL;
    }
    tuff_value *truth = op->code == TUFF_ARITH_CMPI ? compared_indices(c, frame, op) : NULL;
    if (tuff_is_bool(type) && (op->code == TUFF_ARITH_ANDI || op->code == TUFF_ARITH_ORI ||
                               op->code == TUFF_ARITH_XORI)) {
        tuff_value *x = operand_in(c, frame, op, 0), *y = operand_in(c, frame, op, 1);
        truth = tuff_logic(c, op->code, x, y);
    }
    return truth ? of_value(c, truth) : NULL;
}

static void run_op(tuff_codegen *c, tuff_frame *frame, tuff_op *op)
{
    if (op->code == TUFF_TENSOR_EMPTY) /* only its elements are asked for */
        return;
    if (op->code == TUFF_SCF_IF) {
        run_both_sides(c, frame, op);
        return;
    }
    element *simple =
        op->result_count == 1 && !op->region_count ? simple_result(c, frame, op) : NULL;
    if (simple) {
        define(c, frame, tuff_result(op), simple);
        return;
    }
    tuff_values results = copy_op_if(c, frame, op);
    for (uint32_t i = 0; i < results.count; i++)
        define(c, frame, op->results[i], of_value(c, results.items[i]));
}

/* Bodies. */

static element *member_at(tuff_codegen *c, tuff_point *point, tuff_value *value);

static element *operand_at(tuff_codegen *c, const tuff_frame *frame, uint32_t i)
{
    tuff_value *operand = tuff_operand(frame->nest->linalg.op, i);
    if (!tuff_is_tensor(operand->type))
        return outer_scalar(c, operand);
    if (frame->point && tuff_member_of(frame->point->domain, operand))
        return member_at(c, frame->point, operand);
    return element_at(c, operand, tuff_subscripts_of(c->shapes, frame->nest, i, frame->loops));
}

static bool can_run(const tuff_frame *frame, const tuff_op *op)
{
    if (op->result_count > 0 && tuff_map_get(&frame->values, tuff_result(op)))
        return false;
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op)) {
        if (!frame->loops && (inner->code == TUFF_LINALG_INDEX || inner->code == TUFF_CF_ASSERT))
            return false;
        for (uint32_t i = 0; i < inner->operand_count; i++)
            if (tuff_defining_block(tuff_operand(inner, i)) == op->block &&
                !tuff_map_get(&frame->values, tuff_operand(inner, i)))
                return false;
    }
    return true;
}

void tuff_run_frame(tuff_codegen *c, tuff_frame *frame, int input)
{
    const tuff_nest *nest = frame->nest;
    const tuff_block *body = nest->linalg.body;
    uint32_t operands = nest->reduced ? nest->linalg.input_count : body->argument_count;
    for (uint32_t i = 0; i < operands && frame->loops; i++)
        if (tuff_reads_operand(nest, i) &&
            (input == TUFF_ALL_INPUTS || input == (int)i || nest->linalg.maps[i]->count == 0))
            define(c, frame, body->arguments[i], operand_at(c, frame, i));
    for (tuff_op *op = body->first; op != body->last; op = op->next)
        if (!nest->reduced || can_run(frame, op))
            run_op(c, frame, op);
}

void tuff_set_in_frame(tuff_codegen *c, tuff_frame *frame, const tuff_value *of, tuff_value *value)
{
    define(c, frame, of, of_value(c, value));
}

tuff_value *tuff_in_frame(tuff_codegen *c, tuff_frame *frame, tuff_value *of)
{
    return value_of(c, scalar_in(c, frame, of));
}

tuff_value *tuff_factor_at(tuff_codegen *c, const tuff_nest *nest, uint32_t side, tuff_exprs loops)
{
    tuff_frame frame = {nest, loops};
    tuff_run_frame(c, &frame, (int)nest->contraction.operands[side]);
    return tuff_in_frame(c, &frame, tuff_narrow_factor(nest, side));
}

/* Runs a parallel generic, and remembers all its results under a key. */
static element *run_generic(tuff_codegen *c, tuff_frame frame, const tuff_value *wanted,
                            const void *key)
{
    const tuff_linalg *linalg = &frame.nest->linalg;
    tuff_run_frame(c, &frame, TUFF_ALL_INPUTS);
    element *found = NULL;
    for (uint32_t i = 0; i < linalg->output_count; i++) {
        element *e = scalar_in(c, &frame, tuff_operand(linalg->body->last, i));
        tuff_memoize(c, linalg->op->results[i], key, c->guard, e);
        found = linalg->op->results[i] == wanted ? e : found;
    }
    return found;
}

static element *generic_at(tuff_codegen *c, tuff_value *result, tuff_exprs subscripts)
{
    const tuff_nest *nest = tuff_nest_of(c->shapes, result->op);
    tuff_exprs loops = tuff_iteration_writing(c->shapes, result, subscripts);
    const tuff_expr *key = tuff_linearize(c->a, loops, nest->extents, nest->linalg.loop_count);
    element *known = tuff_memoized(c, result, key, c->guard);
    return known ? known : run_generic(c, (tuff_frame){nest, loops}, result, key);
}

static element *element_at(tuff_codegen *c, tuff_value *tensor, tuff_exprs subscripts)
{
    const tuff_op *op = tensor->op;
    if (tuff_made_by(tensor, TUFF_TENSOR_EMPTY))
        return of_value(c, tuff_const_bits(c->b, tensor->type->element, 0));
    if (!is_in_group(c, tensor) && c->is_survey)
        return of_value(c, tuff_load_element(c, tensor, subscripts));
    if (is_in_group(c, tensor) && op->code == TUFF_BUFFERIZATION_TO_TENSOR)
        return of_value(c, tuff_load_element(c, tuff_operand(op, 0), subscripts));
    if (is_in_group(c, tensor) && op->code == TUFF_LINALG_GENERIC &&
        !tuff_is_reduction(c->shapes, op))
        return generic_at(c, tensor, subscripts);
    if (is_in_group(c, tensor) && op->code == TUFF_TENSOR_EXTRACT_SLICE)
        return element_at(c, tuff_operand(op, 0), through_slice(c, op, subscripts));
    if (is_in_group(c, tensor) && tuff_is_reshape(op))
        return element_at(c, tuff_operand(op, 0),
                          tuff_reshape_indices(c->shapes, op, subscripts, false));
    tuff_invalid(c->b->module, c->group->op, "reads a tensor that its kernel cannot reach");
}

/* Members. */

static tuff_point *holder_of(tuff_point *point, const tuff_value *member)
{
    return tuff_member_of(point->domain, member)->is_wide ? point : point->row;
}

static element *member_at(tuff_codegen *c, tuff_point *point, tuff_value *value)
{
    while (tuff_is_reshape(value->op))
        value = tuff_operand(value->op, 0);
    point = holder_of(point, value);
    element *known = tuff_memoized(c, value, point, NULL);
    if (known)
        return known;
    const tuff_nest *nest = tuff_nest_of(c->shapes, value->op);
    if (nest->reduced)
        tuff_invalid(c->b->module, value->op, "is used by its group before it is complete");
    return run_generic(c, (tuff_frame){nest, tuff_loops_at(point, value->op), point}, value, point);
}

tuff_value *tuff_value_at(tuff_codegen *c, tuff_point *point, tuff_value *member)
{
    return value_of(c, member_at(c, point, member));
}

void tuff_set_value_at(tuff_codegen *c, tuff_point *point, tuff_value *member, tuff_value *value)
{
    tuff_memoize(c, member, holder_of(point, member), NULL, of_value(c, value));
}

tuff_value *tuff_start_at(tuff_codegen *c, tuff_point *point, const tuff_op *reduction,
                          uint32_t result)
{
    const tuff_nest *nest = tuff_nest_of(c->shapes, reduction);
    const tuff_frame frame = {nest, tuff_loops_at(point, reduction), point};
    return value_of(c, operand_at(c, &frame, nest->linalg.input_count + result));
}

void tuff_store_outputs(tuff_codegen *c, tuff_point *point, bool wide, tuff_value *guard)
{
    for (uint32_t i = 0; i < c->group->outputs.count; i++) {
        const tuff_output *output = &c->group->outputs.items[i];
        if (tuff_member_of(point->domain, output->value)->is_wide != wide)
            continue;
        tuff_value *value = tuff_value_at(c, point, output->value);
        tuff_value *target = c->is_survey ? output->value : output->memref;
        tuff_exprs subscripts = tuff_subscripts_at(point, output->value);
        while (is_in_group(c, target) && target->op->code == TUFF_MEMREF_SUBVIEW) {
            subscripts = through_slice(c, target->op, subscripts);
            target = tuff_operand(target->op, 0);
        }
        tuff_store_element(c, value, target, subscripts, guard);
    }
}
