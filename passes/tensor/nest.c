/* Sizes and loop nests. */
#include "passes/tensor/nest.h"

enum {
    MAX_HOST_DEPTH = 8,
    NARROW_SIDE = 8 /* up to here a product is bound by memory, and is run as a reduction */
};

tuff_shapes *tuff_new_shapes(const tuff_builder *b)
{
    tuff_shapes *s = TUFF_NEW(b->scratch, tuff_shapes, 1);
    s->host = *b;
    s->algebra.arena = b->scratch;
    return s;
}

const tuff_expr **tuff_new_exprs(tuff_shapes *s, uint32_t count)
{
    return TUFF_NEW(s->algebra.arena, const tuff_expr *, count + 1);
}

bool tuff_is_generic(tuff_opcode code)
{
    return code == TUFF_LINALG_GENERIC;
}

/* Sizes. */

/* Every dim op that asks for one axis of one value gets the same symbol. */
static const tuff_expr *symbol_for(tuff_shapes *s, tuff_value *index, bool is_size)
{
    const tuff_op *op = index->op;
    bool is_dim = op && (op->code == TUFF_TENSOR_DIM || op->code == TUFF_MEMREF_DIM) &&
                  tuff_constant_of(tuff_operand(op, 1));
    const void *key = is_dim ? tuff_operand(op, 0) : index;
    const void *axis = is_dim ? tuff_constant_of(tuff_operand(op, 1)) : NULL;
    tuff_algebra *a = &s->algebra;
    const tuff_expr *symbol = tuff_map_get_pair(&a->symbols, key, axis);
    if (!symbol || (is_size && symbol->min < 0)) {
        symbol = is_size || is_dim ? tuff_expr_size(a, index) : tuff_expr_unknown(a, index);
        tuff_map_put_pair(a->arena, &a->symbols, key, axis, symbol);
    }
    return symbol;
}

static const tuff_expr *host_index(tuff_shapes *s, tuff_value *index, bool is_size, uint32_t depth)
{
    tuff_algebra *a = &s->algebra;
    int64_t number;
    if (tuff_constant_int(index, &number))
        return tuff_expr_number(a, number);
    const tuff_expr *known = tuff_map_get_pair(&a->symbols, index, NULL);
    bool is_product = tuff_made_by(index, TUFF_ARITH_MULI);
    if ((known && known->min >= 0) || depth == MAX_HOST_DEPTH ||
        !(is_product || (!is_size && tuff_made_by(index, TUFF_ARITH_ADDI))))
        return symbol_for(s, index, is_size && depth == 0);
    const tuff_expr *x = host_index(s, tuff_operand(index->op, 0), is_size, depth + 1);
    const tuff_expr *y = host_index(s, tuff_operand(index->op, 1), is_size, depth + 1);
    if (x->min < 0 || y->min < 0)
        return symbol_for(s, index, is_size && depth == 0);
    return is_product ? tuff_expr_multiply(a, x, y) : tuff_expr_add(a, x, 1, y);
}

const tuff_expr *tuff_host_index(tuff_shapes *s, tuff_value *index)
{
    return host_index(s, index, false, 0);
}

tuff_exprs tuff_sizes_of(tuff_shapes *s, tuff_value *shaped)
{
    const tuff_expr **sizes = tuff_map_get(&s->sizes, shaped);
    if (sizes)
        return sizes;
    const tuff_type *type = shaped->type;
    sizes = tuff_new_exprs(s, type->rank);
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = type->sizes[i] == TUFF_DYNAMIC
                       ? host_index(s, tuff_tensor_size(&s->host, shaped, i), true, 0)
                       : tuff_expr_number(&s->algebra, type->sizes[i]);
    tuff_map_put(s->algebra.arena, &s->sizes, shaped, sizes);
    return sizes;
}

int64_t tuff_bytes_in(tuff_shapes *s, tuff_value *shaped)
{
    const tuff_type *type = shaped->type;
    const tuff_expr *count = tuff_expr_product(&s->algebra, tuff_sizes_of(s, shaped), type->rank);
    return tuff_expr_estimate(
        tuff_expr_scale(&s->algebra, count, tuff_storage_bytes(type->element), 0));
}

bool tuff_is_reshape(const tuff_op *op)
{
    return (op->code == TUFF_TENSOR_COLLAPSE_SHAPE || op->code == TUFF_TENSOR_EXPAND_SHAPE ||
            op->code == TUFF_TENSOR_CAST) &&
           tuff_operand(op, 0)->type->kind == TUFF_TYPE_TENSOR &&
           tuff_result(op)->type->kind == TUFF_TYPE_TENSOR;
}

tuff_exprs tuff_reshape_indices(tuff_shapes *s, const tuff_op *reshape, tuff_exprs indices,
                                bool to_result)
{
    if (reshape->code == TUFF_TENSOR_CAST)
        return indices;
    bool expands = reshape->code == TUFF_TENSOR_EXPAND_SHAPE;
    tuff_value *more = expands ? tuff_result(reshape) : tuff_operand(reshape, 0);
    tuff_value *fewer = expands ? tuff_operand(reshape, 0) : tuff_result(reshape);
    tuff_exprs sizes = tuff_sizes_of(s, more);
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(reshape, starts);

    const tuff_expr **moved = tuff_new_exprs(s, more->type->rank);
    for (uint32_t i = 0; i < more->type->rank; i++)
        moved[i] = tuff_expr_number(&s->algebra, 0);
    for (uint32_t i = 0; i < fewer->type->rank; i++) {
        uint32_t first = starts[i], count = starts[i + 1] - first;
        if (expands == to_result)
            tuff_delinearize(&s->algebra, indices[i], sizes + first, count, moved + first);
        else
            moved[i] = tuff_linearize(&s->algebra, indices + first, sizes + first, count);
    }
    return moved;
}

/* Nests. */

uint32_t tuff_loops_in(const tuff_attr *map)
{
    if (map->kind == TUFF_ATTR_AFFINE_EXPR && map->variant == TUFF_AFFINE_EXPR_DIMENSION)
        return UINT32_C(1) << map->bits;
    uint32_t loops = 0;
    for (size_t i = 0; i < map->count; i++)
        loops |= tuff_loops_in(map->items[i]);
    return loops;
}

static bool has_each_loop_once(const tuff_nest *nest, uint32_t operand)
{
    const tuff_attr *map = nest->linalg.maps[operand];
    const tuff_type *type = tuff_operand(nest->linalg.op, operand)->type;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < map->count; i++) {
        const tuff_attr *subscript = map->items[i];
        bool is_zero = subscript->variant == TUFF_AFFINE_EXPR_CONSTANT && subscript->bits == 0;
        uint32_t loop = tuff_loops_in(subscript) & (nest->parallel | nest->reduced);
        if (is_zero ? type->sizes[i] != 1
                    : subscript->variant != TUFF_AFFINE_EXPR_DIMENSION || (seen & loop))
            return false;
        seen |= loop;
    }
    return seen == nest->parallel;
}

const tuff_nest *tuff_nest_of(tuff_shapes *s, const tuff_op *generic)
{
    tuff_nest *nest = tuff_map_get(&s->nests, generic);
    if (nest)
        return nest;
    nest = TUFF_NEW(s->algebra.arena, tuff_nest, 1);
    tuff_map_put(s->algebra.arena, &s->nests, generic, nest);
    nest->linalg = tuff_linalg_of(s->host.ctx, generic);
    const tuff_linalg *linalg = &nest->linalg;

    const tuff_expr **extents = tuff_new_exprs(s, linalg->loop_count);
    uint32_t written = linalg->output_count ? tuff_loops_in(linalg->maps[linalg->input_count]) : 0;
    for (uint32_t i = 0; i < linalg->loop_count; i++) {
        tuff_operand_axis axis = tuff_loop_axis(linalg, i);
        extents[i] = tuff_sizes_of(s, tuff_operand(generic, axis.operand))[axis.axis];
        if (tuff_static_loop_size(linalg, i) != 1)
            *(written >> i & 1 ? &nest->parallel : &nest->reduced) |= UINT32_C(1) << i;
    }
    nest->extents = extents;
    nest->writes_each_once = linalg->output_count > 0;
    for (uint32_t i = linalg->input_count; i < generic->operand_count; i++)
        nest->writes_each_once &= has_each_loop_once(nest, i);
    if (nest->reduced)
        tuff_classify_reduction(s->algebra.arena, nest);
    return nest;
}

const tuff_expr *tuff_affine_expr(tuff_algebra *a, const tuff_attr *expression,
                                  tuff_exprs dimensions, tuff_exprs symbols, bool *is_exact)
{
    tuff_affine_kind kind = expression->variant;
    if (kind == TUFF_AFFINE_EXPR_CONSTANT)
        return tuff_expr_number(a, (int64_t)expression->bits);
    if (kind == TUFF_AFFINE_EXPR_DIMENSION || kind == TUFF_AFFINE_EXPR_SYMBOL)
        return (kind == TUFF_AFFINE_EXPR_SYMBOL ? symbols : dimensions)[expression->bits];
    const tuff_expr *x = tuff_affine_expr(a, expression->items[0], dimensions, symbols, is_exact);
    const tuff_expr *y = tuff_affine_expr(a, expression->items[1], dimensions, symbols, is_exact);
    if (kind == TUFF_AFFINE_EXPR_ADD)
        return tuff_expr_add(a, x, 1, y);
    if (kind == TUFF_AFFINE_EXPR_MUL)
        return tuff_expr_multiply(a, x, y);
    if (kind == TUFF_AFFINE_EXPR_CEILDIV)
        x = tuff_expr_add(a, x, 1, tuff_expr_scale(a, y, 1, -1));
    *is_exact &= tuff_expr_can_divide(x, y);
    tuff_division division = tuff_expr_divide_down(a, x, y);
    return kind == TUFF_AFFINE_EXPR_MOD ? division.remainder : division.quotient;
}

tuff_exprs tuff_subscripts_of(tuff_shapes *s, const tuff_nest *nest, uint32_t operand,
                              tuff_exprs loops)
{
    const tuff_attr *map = nest->linalg.maps[operand];
    const tuff_expr **subscripts = tuff_new_exprs(s, (uint32_t)map->count);
    for (size_t i = 0; i < map->count; i++)
        subscripts[i] = tuff_affine_expr(&s->algebra, map->items[i], loops, loops, &(bool){true});
    return subscripts;
}

tuff_axes tuff_axes_of(tuff_shapes *s, const tuff_nest *nest, uint32_t loops, const int64_t *keys)
{
    tuff_axes axes = {0};
    for (; loops; loops &= loops - 1) {
        uint32_t loop = tuff_trailing_zeros(loops), at = axes.count++;
        for (; keys && at > 0 && keys[axes.loops[at - 1]] < keys[loop]; at--)
            axes.loops[at] = axes.loops[at - 1];
        axes.loops[at] = (uint8_t)loop;
    }
    for (uint32_t i = 0; i < axes.count; i++)
        axes.extents[i] = nest->extents[axes.loops[i]];
    axes.total = tuff_expr_product(&s->algebra, axes.extents, axes.count);
    return axes;
}

const tuff_expr *tuff_number_along(tuff_shapes *s, const tuff_axes *axes, tuff_exprs loops)
{
    const tuff_expr *indices[TUFF_MAX_LOOPS];
    for (uint32_t i = 0; i < axes->count; i++)
        indices[i] = loops[axes->loops[i]];
    return tuff_linearize(&s->algebra, indices, axes->extents, axes->count);
}

void tuff_set_along(tuff_shapes *s, const tuff_axes *axes, const tuff_expr *number,
                    const tuff_expr **loops)
{
    const tuff_expr *indices[TUFF_MAX_LOOPS];
    tuff_delinearize(&s->algebra, number, axes->extents, axes->count, indices);
    for (uint32_t i = 0; i < axes->count; i++)
        loops[axes->loops[i]] = indices[i];
}

const tuff_expr **tuff_first_iteration(tuff_shapes *s, const tuff_nest *nest)
{
    const tuff_expr **loops = tuff_new_exprs(s, nest->linalg.loop_count);
    const tuff_expr *zero = tuff_expr_number(&s->algebra, 0);
    for (uint32_t i = 0; i < nest->linalg.loop_count; i++)
        loops[i] = zero;
    return loops;
}

tuff_exprs tuff_any_iteration(tuff_shapes *s, const tuff_nest *nest)
{
    const tuff_expr **loops = tuff_new_exprs(s, nest->linalg.loop_count);
    for (uint32_t i = 0; i < nest->linalg.loop_count; i++) {
        tuff_value *index =
            tuff_new_placeholder(s->host.module, tuff_scalar_type(s->host.ctx, TUFF_INDEX));
        loops[i] = tuff_expr_variable(&s->algebra, index, nest->extents[i]);
    }
    return loops;
}

tuff_exprs tuff_iteration_writing(tuff_shapes *s, const tuff_value *result, tuff_exprs subscripts)
{
    const tuff_nest *nest = tuff_nest_of(s, result->op);
    const tuff_attr *map = nest->linalg.maps[nest->linalg.input_count + result->index];
    const tuff_expr **loops = tuff_first_iteration(s, nest);
    for (size_t i = 0; i < map->count; i++)
        if (tuff_loops_in(map->items[i]) & nest->parallel)
            loops[map->items[i]->bits] = subscripts[i];
    return loops;
}

int64_t tuff_trips_of(const tuff_nest *nest, uint32_t loops)
{
    double trips = 1;
    for (; loops; loops &= loops - 1)
        trips *= (double)tuff_expr_estimate(nest->extents[tuff_trailing_zeros(loops)]);
    return trips < 0x1p56 ? (int64_t)trips : INT64_C(1) << 56;
}

bool tuff_is_matrix_product(const tuff_nest *nest)
{
    const tuff_contraction *c = &nest->contraction;
    return c->factors[0] && tuff_trips_of(nest, nest->reduced) > 0 &&
           tuff_trips_of(nest, c->sides[0]) > NARROW_SIDE &&
           tuff_trips_of(nest, c->sides[1]) > NARROW_SIDE;
}

tuff_value *tuff_narrow_factor(const tuff_nest *nest, uint32_t side)
{
    tuff_value *factor = nest->contraction.factors[side];
    bool is_widened =
        tuff_made_by(factor, TUFF_ARITH_EXTF) || tuff_made_by(factor, TUFF_ARITH_EXTSI);
    return is_widened ? tuff_operand(factor->op, 0) : factor;
}

const tuff_matrix_shape *tuff_units_for(const tuff_target *target, const tuff_nest *nest)
{
    tuff_scalar left, right, sum;
    if (!tuff_target_full_subgroup(target, target->subgroupSize) ||
        !tuff_scalar_of(tuff_narrow_factor(nest, 0)->type, &left) ||
        !tuff_scalar_of(tuff_narrow_factor(nest, 1)->type, &right) || left != right ||
        !tuff_scalar_of(nest->accumulations[0].terms.items[0]->type, &sum))
        return NULL;
    tuff_matrix_type total = left == TUFF_I8 ? TUFF_MATRIX_S32 : TUFF_MATRIX_F32;
    if (left == TUFF_I8 ? sum != TUFF_I32
                        : (left != TUFF_F16 && left != TUFF_BF16) || sum == TUFF_F64)
        return NULL;
    const tuff_matrix_shape *best = NULL;
    for (uint32_t i = 0; i < target->matrix_shape_count; i++) {
        const tuff_matrix_shape *shape = &target->matrix_shapes[i];
        const tuff_matrix_component *factor = &tuff_matrix_components[shape->a];
        bool suits = factor->scalar == left && !factor->is_unsigned &&
                     tuff_target_has(target, factor->feature) && shape->b == shape->a &&
                     shape->c == total && shape->result == total && 16 % shape->m == 0 &&
                     16 % shape->n == 0 && 32 % shape->k == 0 && shape->n >= 8 && shape->k >= 8;
        if (suits && (!best || shape->m * shape->n * shape->k > best->m * best->n * best->k))
            best = shape;
    }
    return best;
}

bool tuff_has_window(const tuff_nest *nest, uint32_t operand)
{
    const tuff_attr *map = nest->linalg.maps[operand];
    for (size_t i = 0; i < map->count && nest->reduced; i++)
        if (map->items[i]->variant == TUFF_AFFINE_EXPR_ADD)
            return true;
    return false;
}
