/* Each member's iteration follows from the root's: from the subscripts of a member that it reads,
 * and for the loops that those leave open, from the number of the row or of the column. */
#include "passes/tensor/domain.h"

static uint32_t loops_of(const tuff_axes *axes)
{
    uint32_t loops = 0;
    for (uint32_t i = 0; i < axes->count; i++)
        loops |= UINT32_C(1) << axes->loops[i];
    return loops;
}

static void append(tuff_domain *d, tuff_member member)
{
    tuff_arena *arena = d->shapes->algebra.arena;
    tuff_member *added = tuff_duplicate(arena, &member, sizeof member);
    TUFF_PUSH(arena, &d->members, added);
    tuff_map_put(arena, &d->by_op, member.op, added);
}

tuff_domain *tuff_new_domain(tuff_shapes *s, tuff_op *root, uint32_t columns)
{
    tuff_domain *d = TUFF_NEW(s->algebra.arena, tuff_domain, 1);
    d->shapes = s;
    d->root = tuff_nest_of(s, root);
    d->rows = tuff_axes_of(s, d->root, d->root->parallel & ~columns, NULL);
    d->columns = tuff_axes_of(s, d->root, columns, NULL);
    d->anywhere = tuff_new_point(d, tuff_any_iteration(s, d->root), NULL);
    append(d, (tuff_member){root, (columns & d->root->parallel) != 0,
                            (columns & d->root->reduced) != 0});
    return d;
}

tuff_point *tuff_new_point(tuff_domain *d, tuff_exprs loops, tuff_point *row)
{
    tuff_point *point = TUFF_NEW(d->shapes->algebra.arena, tuff_point, 1);
    *point = (tuff_point){d, loops, .row = row ? row : point};
    return point;
}

bool tuff_reads_member(const tuff_domain *d, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_member_of(d, tuff_operand(op, i)))
            return true;
    return false;
}

/* The operand that settles the most loops: a wide member, or else any. -1 if none is a member. */
static int anchor_of(const tuff_domain *d, const tuff_op *op)
{
    int anchor = -1;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_member *member = tuff_member_of(d, tuff_operand(op, i));
        if (member && member->is_wide)
            return (int)i;
        anchor = member && anchor < 0 ? (int)i : anchor;
    }
    return anchor;
}

/* The loops that are numbered by the column. */
static uint32_t open_loops(const tuff_domain *d, const tuff_nest *nest)
{
    int anchor = anchor_of(d, nest->linalg.op);
    if (anchor < 0)
        return nest->reduced;
    uint32_t open = nest->parallel | nest->reduced;
    const tuff_attr *map = nest->linalg.maps[anchor];
    for (size_t i = 0; i < map->count; i++)
        if (map->items[i]->variant == TUFF_AFFINE_EXPR_DIMENSION)
            open &= ~tuff_loops_in(map->items[i]);
    return open;
}

tuff_member tuff_as_member(const tuff_domain *d, tuff_op *op)
{
    tuff_member member = {op};
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_member *read = tuff_member_of(d, tuff_operand(op, i));
        member.is_wide |= read && read->is_wide;
        member.stage = read && read->stage > member.stage ? read->stage : member.stage;
    }
    if (op->code != TUFF_LINALG_GENERIC)
        return member;
    const tuff_nest *nest = tuff_nest_of(d->shapes, op);
    member.is_wide = !nest->reduced && (member.is_wide || open_loops(d, nest));
    member.stage += nest->reduced != 0;
    return member;
}

void tuff_add_member(tuff_domain *d, tuff_op *op)
{
    append(d, tuff_as_member(d, op));
}

const tuff_expr **tuff_solve_loops(tuff_point *point, const tuff_op *generic)
{
    tuff_shapes *s = point->domain->shapes;
    const tuff_nest *nest = tuff_nest_of(s, generic);
    const tuff_expr **loops = tuff_first_iteration(s, nest);
    uint32_t unknown = nest->parallel | nest->reduced;
    for (uint32_t rest = unknown; rest; rest &= rest - 1)
        loops[tuff_trailing_zeros(rest)] = NULL;
    int anchor = anchor_of(point->domain, generic);
    if (anchor < 0)
        return loops;
    const tuff_attr *map = nest->linalg.maps[anchor];
    tuff_exprs subscripts = tuff_subscripts_at(point, tuff_operand(generic, (uint32_t)anchor));
    for (size_t i = 0; i < map->count; i++)
        if (map->items[i]->variant == TUFF_AFFINE_EXPR_DIMENSION &&
            (unknown & tuff_loops_in(map->items[i])))
            loops[map->items[i]->bits] = subscripts[i];
    return loops;
}

static void number_loops(tuff_point *point, const tuff_axes *along, const tuff_nest *nest,
                         uint32_t numbered, const tuff_expr **loops)
{
    if (!numbered)
        return;
    tuff_shapes *s = point->domain->shapes;
    tuff_axes axes = tuff_axes_of(s, nest, numbered, NULL);
    tuff_set_along(s, &axes, tuff_number_along(s, along, point->loops), loops);
}

tuff_exprs tuff_loops_at(tuff_point *point, const tuff_op *generic)
{
    const tuff_domain *d = point->domain;
    if (generic == d->root->linalg.op)
        return point->loops;
    const tuff_expr **loops = tuff_map_get(&point->placed, generic);
    if (loops)
        return loops;
    const tuff_nest *nest = tuff_nest_of(d->shapes, generic);
    loops = tuff_solve_loops(point, generic);
    if (anchor_of(d, generic) < 0)
        number_loops(point, &d->rows, nest, nest->parallel, loops);
    number_loops(point, &d->columns, nest, open_loops(d, nest), loops);
    tuff_map_put(d->shapes->algebra.arena, &point->placed, generic, loops);
    return loops;
}

tuff_exprs tuff_subscripts_at(tuff_point *point, const tuff_value *value)
{
    tuff_shapes *s = point->domain->shapes;
    tuff_exprs subscripts = tuff_map_get(&point->placed, value);
    if (subscripts)
        return subscripts;
    const tuff_op *op = value->op;
    if (op->code == TUFF_LINALG_GENERIC) {
        const tuff_nest *nest = tuff_nest_of(s, op);
        subscripts = tuff_subscripts_of(s, nest, nest->linalg.input_count + value->index,
                                        tuff_loops_at(point, op));
    } else {
        subscripts =
            tuff_reshape_indices(s, op, tuff_subscripts_at(point, tuff_operand(op, 0)), true);
    }
    tuff_map_put(s->algebra.arena, &point->placed, value, subscripts);
    return subscripts;
}

bool tuff_varies_along(const tuff_domain *d, const tuff_expr *index, uint32_t loops)
{
    for (; loops; loops &= loops - 1)
        if (tuff_expr_depends_on(index, d->anywhere->loops[tuff_trailing_zeros(loops)]))
            return true;
    return false;
}

/* Whether an op can be a member. */

static bool has_count(const tuff_domain *d, const tuff_nest *nest, uint32_t loops,
                      const tuff_axes *like)
{
    return tuff_axes_of(d->shapes, nest, loops, NULL).total == like->total;
}

static bool reads_members_in_place(const tuff_domain *d, const tuff_nest *nest, tuff_exprs loops)
{
    const tuff_op *op = nest->linalg.op;
    TUFF_EACH_NESTED_OP (inner, op)
        if (tuff_reads_member(d, inner))
            return false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_value *operand = tuff_operand(op, i);
        if (tuff_member_of(d, operand) && memcmp(tuff_subscripts_of(d->shapes, nest, i, loops),
                                                 tuff_subscripts_at(d->anywhere, operand),
                                                 operand->type->rank * sizeof *loops) != 0)
            return false;
    }
    return true;
}

/* Whether a thread meets the terms of its one reduced loop in their order. A schedule may nest
 * several loops of columns in any way. */
static bool is_walked_in_order(const tuff_domain *d, const tuff_nest *nest, tuff_exprs loops)
{
    return d->columns.count == 1 &&
           loops[tuff_trailing_zeros(nest->reduced)] == d->anywhere->loops[d->columns.loops[0]];
}

/* Whether its terms are numbered as the root's are. */
static bool has_order_of_columns(const tuff_domain *d, const tuff_nest *nest, tuff_exprs loops)
{
    tuff_axes own = tuff_axes_of(d->shapes, nest, nest->reduced, NULL);
    return tuff_number_along(d->shapes, &own, loops) ==
           tuff_number_along(d->shapes, &d->columns, d->anywhere->loops);
}

/* Its reduced loops must be the columns, and its start must be known before it runs. */
static bool reduces_columns(const tuff_domain *d, const tuff_nest *nest, tuff_exprs loops)
{
    if (nest->keeps_first && !is_walked_in_order(d, nest, loops))
        return false;
    if (nest->nan_order != TUFF_NANS_IN_ANY_ORDER && !has_order_of_columns(d, nest, loops))
        return false;
    for (uint32_t i = 0; i < nest->linalg.loop_count; i++)
        if (tuff_varies_along(d, loops[i],
                              loops_of(nest->reduced >> i & 1 ? &d->rows : &d->columns)))
            return false;
    for (uint32_t i = nest->linalg.input_count; i < nest->linalg.op->operand_count; i++) {
        const tuff_member *start = tuff_member_of(d, tuff_operand(nest->linalg.op, i));
        if (start && start->is_wide)
            return false;
    }
    return true;
}

bool tuff_fits_domain(const tuff_domain *d, tuff_op *op)
{
    /* A factor of 0 makes unlike counts and subscripts equal. */
    if (tuff_expr_is(d->rows.total, 0) || tuff_expr_is(d->columns.total, 0))
        return false;
    int anchor = anchor_of(d, op);
    if (op->code != TUFF_LINALG_GENERIC)
        return anchor == 0 && tuff_is_reshape(op);
    const tuff_nest *nest = tuff_nest_of(d->shapes, op);
    uint32_t open = open_loops(d, nest);
    bool reads_wide = anchor >= 0 && tuff_member_of(d, tuff_operand(op, (uint32_t)anchor))->is_wide;
    if (anchor < 0 && (!nest->reduced || !has_count(d, nest, nest->parallel, &d->rows)))
        return false;
    if (open ? reads_wide || d->columns.count == 0 || !has_count(d, nest, open, &d->columns)
             : nest->reduced && !reads_wide)
        return false;
    tuff_exprs loops = tuff_loops_at(d->anywhere, op);
    return reads_members_in_place(d, nest, loops) &&
           (!nest->reduced || reduces_columns(d, nest, loops));
}
