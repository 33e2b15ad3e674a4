/* Iterations are independent if each memref that they write has an axis along which every access
 * stays in the iteration's own tile:
 *
 *   subscript = slope * counter + (the same invariants) + (less than slope * step, in all)
 *
 * A subview adds its offsets, and bounds by its sizes whatever is not understood inside it. */
#include "passes/offload/dependence.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "passes/geometry.h"
#include "passes/tensor/nest.h"

#include <math.h>

enum { MAX_DEPTH = 8 }; /* of the arithmetic in a subscript */

/* Aliases. */

static const tuff_op *function_taking(const tuff_value *memref)
{
    const tuff_op *owner = memref->op ? NULL : memref->block->region->op;
    return owner && owner->code == TUFF_FUNC_FUNC && memref->block == tuff_body(owner, 0) ? owner
                                                                                          : NULL;
}

static bool is_apart_from(const tuff_allocation_site *x, const tuff_allocation_site *y)
{
    bool is_known = y->kind == TUFF_ALLOCATION_DISTINCT || function_taking(y->root);
    const tuff_op *function = function_taking(x->root);
    if (function)
        return is_known && tuff_argument_attr(function, x->root->index, "llvm.noalias");
    bool is_new = x->root->op && tuff_is(x->root->op, TUFF_ALLOCATES);
    return x->kind == TUFF_ALLOCATION_DISTINCT && (y->kind == x->kind || (is_new && is_known));
}

static bool are_apart(const tuff_allocation_site *x, const tuff_allocation_site *y)
{
    return x->identity != y->identity && (is_apart_from(x, y) || is_apart_from(y, x));
}

/* Subscripts. */

/* slope * counter + fixed + something from min to max */
typedef struct reach {
    const tuff_expr *fixed;
    double slope, min, max;
} reach;

/* Memory from outside the loop. */
typedef struct shared_memory {
    tuff_allocation_site site;
    tuff_value *base; /* the view of it that `axes` are of; NULL if accesses disagree */
    reach axes[TUFF_MAX_RANK];
    bool is_written;
} shared_memory;

typedef struct survey {
    tuff_ranges *ranges;
    const tuff_op *outer, *loop;
    tuff_algebra algebra;
    TUFF_LIST(shared_memory) memories;
} survey;

static reach between(survey *s, double min, double max)
{
    return (reach){tuff_expr_number(&s->algebra, 0), 0, min, max};
}

static const tuff_expr *symbol_for(survey *s, tuff_value *index)
{
    tuff_algebra *a = &s->algebra;
    if (!tuff_map_get_pair(&a->symbols, index, NULL))
        tuff_map_put_pair(a->arena, &a->symbols, index, NULL, tuff_expr_unknown(a, index));
    return tuff_map_get_pair(&a->symbols, index, NULL);
}

/* x + factor * y. Numbers too large for a double to hold exactly leave it unbounded. */
static reach plus(survey *s, reach x, int64_t factor, reach y)
{
    double f = (double)factor;
    x.slope += f * y.slope;
    x.min += f * (factor < 0 ? y.max : y.min);
    x.max += f * (factor < 0 ? y.min : y.max);
    if (!(fabs(x.slope) < 0x1p40 && x.min > -0x1p40 && x.max < 0x1p40))
        return between(s, -INFINITY, INFINITY);
    x.fixed = tuff_expr_add(&s->algebra, x.fixed, factor, y.fixed);
    return x;
}

static reach reach_of(survey *s, tuff_value *index, uint32_t depth)
{
    const tuff_op *op = depth < MAX_DEPTH ? index->op : NULL;
    reach none = between(s, 0, 0);
    int64_t factor;
    if (index == tuff_for_counter(s->loop))
        return (reach){none.fixed, 1};
    if (!tuff_constant_of(index) && !tuff_is_defined_inside(index, s->loop))
        return (reach){symbol_for(s, index)};
    if (op && (op->code == TUFF_ARITH_ADDI || op->code == TUFF_ARITH_SUBI)) {
        reach x = reach_of(s, tuff_operand(op, 0), depth + 1);
        return plus(s, x, op->code == TUFF_ARITH_ADDI ? 1 : -1,
                    reach_of(s, tuff_operand(op, 1), depth + 1));
    }
    if (op && op->code == TUFF_ARITH_MULI && tuff_constant_int(tuff_operand(op, 1), &factor))
        return plus(s, none, factor, reach_of(s, tuff_operand(op, 0), depth + 1));
    tuff_range range = tuff_range_of(s->ranges, index);
    /* A counter that steps by 8 to 64 ends at 56. */
    int64_t last = range.zeros < 32 ? range.max & -(INT64_C(1) << range.zeros) : range.max;
    return plus(s, none, 1, between(s, (double)range.min, (double)last));
}

static void forget(survey *s, reach axes[TUFF_MAX_RANK])
{
    for (uint32_t i = 0; i < TUFF_MAX_RANK; i++)
        axes[i] = between(s, -INFINITY, INFINITY);
}

/* Turns subscripts of a subview into those of its source. */
static void leave_subview(survey *s, tuff_op *subview, reach axes[TUFF_MAX_RANK])
{
    tuff_builder b = *s->ranges->b;
    tuff_before(&b, subview);
    tuff_slice slice = tuff_slice_of(&b, subview);
    uint32_t dropped = tuff_dropped_dimensions(subview), kept = tuff_result(subview)->type->rank;
    for (uint32_t i = slice.sizes.count; i-- > 0;) {
        reach inside = dropped >> i & 1 ? between(s, 0, 0) : axes[--kept];
        int64_t stride = 1;
        if (!tuff_constant_int(slice.strides.items[i], &stride))
            inside = between(s, -INFINITY, INFINITY);
        else if (inside.slope == 0)
            inside = between(s, 0, (double)tuff_range_of(s->ranges, slice.sizes.items[i]).max - 1);
        axes[i] = plus(s, reach_of(s, slice.offsets.items[i], 0), stride, inside);
    }
}

/* Returns the memref that `axes` then describe; NULL if a view may reach outside its source. */
static tuff_value *leave_views(survey *s, tuff_value *memref, reach axes[TUFF_MAX_RANK])
{
    for (; tuff_viewed_memref(memref); memref = tuff_viewed_memref(memref)) {
        tuff_opcode code = memref->op->code;
        if (code == TUFF_MEMREF_SUBVIEW)
            leave_subview(s, memref->op, axes);
        else if (code == TUFF_MEMREF_CAST && tuff_is_ranked(tuff_operand(memref->op, 0)->type))
            continue;
        else if (!tuff_is_defined_inside(memref, s->outer))
            return memref;
        else if (code == TUFF_MEMREF_COLLAPSE_SHAPE || code == TUFF_MEMREF_EXPAND_SHAPE)
            forget(s, axes);
        else
            return NULL;
    }
    return memref;
}

/* Accesses. */

static void merge_use(shared_memory *m, const shared_memory *used)
{
    m->base = m->base == used->base ? m->base : NULL;
    m->is_written |= used->is_written;
    for (uint32_t i = 0; i < TUFF_MAX_RANK; i++) {
        reach x = m->axes[i], y = used->axes[i];
        bool are_aligned = x.slope == y.slope && x.fixed == y.fixed;
        m->axes[i] =
            (reach){x.fixed, are_aligned ? x.slope : 0, fmin(x.min, y.min), fmax(x.max, y.max)};
    }
}

static void note_access(survey *s, const tuff_op *op, uint32_t operand)
{
    shared_memory used = {tuff_allocation_site_of(tuff_operand(op, operand))};
    const tuff_op *maker = used.site.root->op;
    if (maker && tuff_is(maker, TUFF_ALLOCATES) && tuff_contains(s->loop, maker))
        return;
    used.is_written =
        op->code == TUFF_MEMREF_COPY ? operand == TUFF_COPY_TARGET : tuff_is(op, TUFF_WRITES);
    forget(s, used.axes);
    if (op->code == TUFF_MEMREF_LOAD || op->code == TUFF_MEMREF_STORE)
        for (uint32_t i = operand + 1; i < op->operand_count; i++)
            used.axes[i - operand - 1] = reach_of(s, tuff_operand(op, i), 0);
    used.base = leave_views(s, tuff_operand(op, operand), used.axes);

    for (uint32_t i = 0; i < s->memories.count; i++)
        if (s->memories.items[i].site.identity == used.site.identity) {
            merge_use(&s->memories.items[i], &used);
            return;
        }
    TUFF_PUSH(s->algebra.arena, &s->memories, used);
}

/* False if an op has effects that it cannot place. */
static bool note_accesses(survey *s)
{
    TUFF_EACH_NESTED_OP (op, s->loop) {
        bool is_access = tuff_is(op, TUFF_READS | TUFF_WRITES);
        if (!is_access && tuff_is_fence(op) && op->code != TUFF_CF_ASSERT &&
            op->code != TUFF_MEMREF_DEALLOC)
            return false;
        for (uint32_t i = 0; is_access && i < op->operand_count; i++)
            if (tuff_is_memref(tuff_operand(op, i)->type))
                note_access(s, op, i);
    }
    return true;
}

static bool is_tiled(const shared_memory *m, int64_t step)
{
    for (uint32_t i = 0; m->base && i < m->base->type->rank; i++)
        if (m->axes[i].slope != 0 &&
            m->axes[i].max - m->axes[i].min < fabs(m->axes[i].slope) * (double)step)
            return true;
    return false;
}

bool tuff_is_independent(tuff_ranges *ranges, const tuff_op *outer, const tuff_op *loop)
{
    survey s = {ranges, outer, loop, {ranges->b->scratch}};
    int64_t step = tuff_max(tuff_range_of(ranges, tuff_operand(loop, TUFF_LOOP_STEP)).min, 1);
    if (loop->result_count > 0 || tuff_for_is_unsigned(loop) ||
        tuff_for_counter(loop)->type->kind != TUFF_TYPE_INDEX || !note_accesses(&s))
        return false;
    for (uint32_t i = 0; i < s.memories.count; i++) {
        const shared_memory *m = &s.memories.items[i];
        if (tuff_is_defined_inside(m->site.root, outer) || (m->is_written && !is_tiled(m, step)) ||
            tuff_is_past_range(ranges->b->target, m->site.root->type))
            return false;
    }
    return true;
}

/* Checks at run time. */

/* No two elements coincide if each axis steps over all that those with shorter steps span. */
tuff_value *tuff_check_layout(tuff_builder *b, tuff_value *memref)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    if (tuff_is_contiguous(memref->type))
        return NULL;
    if (!tuff_strides_of(memref->type, strides, &offset))
        return tuff_const_bool(b, false);
    tuff_geometry g = tuff_geometry_of(b, memref);
    tuff_value *zero = tuff_const_index(b, 0), *holds = tuff_const_bool(b, true);
    for (uint32_t i = 0; i < g.rank; i++) {
        tuff_value *span = zero;
        for (uint32_t k = 0; k < g.rank; k++) {
            if (k == i)
                continue;
            tuff_value *steps = tuff_binary_int(b, TUFF_ARITH_SUBI, g.sizes[k], 1);
            tuff_value *further = tuff_binary(b, TUFF_ARITH_MULI, steps, g.strides[k]);
            tuff_value *is_shorter = tuff_cmpi(b, TUFF_SLE, g.strides[k], g.strides[i]);
            span = tuff_binary(b, TUFF_ARITH_ADDI, span, tuff_select(b, is_shorter, further, zero));
        }
        tuff_value *is_single = tuff_cmpi_int(b, TUFF_SLE, g.sizes[i], 1);
        span = tuff_binary_int(b, TUFF_ARITH_MAXSI, span, 0);
        tuff_value *steps_over = tuff_cmpi(b, TUFF_SGT, g.strides[i], span);
        holds = tuff_both(b, holds, tuff_binary(b, TUFF_ARITH_ORI, is_single, steps_over));
    }
    return tuff_is_constant_int(holds, -1) ? NULL : holds;
}

static tuff_value *allocation_number(tuff_builder *b, tuff_value *memref)
{
    tuff_value *address = tuff_apply(b, TUFF_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                     tuff_scalar_type(b->ctx, TUFF_INDEX), TUFF_VALUES(memref));
    return tuff_binary_int(b, TUFF_ARITH_DIVUI, address, TUFF_MAX_ALLOCATION);
}

tuff_value *tuff_check_apart(tuff_builder *b, const tuff_allocation_site *x,
                             const tuff_allocation_site *y)
{
    if (are_apart(x, y))
        return NULL;
    tuff_value *first = allocation_number(b, x->root), *second = allocation_number(b, y->root);
    return tuff_cmpi(b, TUFF_NE, first, second);
}

tuff_value *tuff_check_overlaps(tuff_ranges *ranges, const tuff_op *outer)
{
    tuff_builder *b = ranges->b;
    survey s = {ranges, outer, outer, {b->scratch}};
    tuff_value *holds = NULL;
    note_accesses(&s);
    for (uint32_t i = 0; i < s.memories.count; i++) {
        const shared_memory *x = &s.memories.items[i];
        if (x->is_written)
            holds = tuff_both(b, holds, tuff_check_layout(b, x->base));
        for (const shared_memory *y = s.memories.items; y < x; y++)
            if (x->is_written || y->is_written)
                holds = tuff_both(b, holds, tuff_check_apart(b, &x->site, &y->site));
    }
    return holds;
}
