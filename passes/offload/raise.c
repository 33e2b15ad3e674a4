/* --raise-contractions: gives sums of products that are written as loops the schedules of linalg.
 *
 *   scf.parallel (%i, %j) ... {              ->   %sums = linalg.generic ins(%a, %b) outs(%c) ...
 *     scf.for %k ... {                            bufferization.materialize_in_destination %sums
 * ... %c[%i, %j] += %a[%i, %k] * %b[%k, %j]
 *
 * The sum may also be carried by the inner loops, with any arithmetic before and after them. */
#include "ir/affine_expr.h"
#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "passes/control/control.h"
#include "passes/offload/dependence.h"
#include "passes/tensor/nest.h"

enum { MAX_AXES = 12, MAX_OPS = 64, LEAST_TERMS = 4096 };

typedef struct loop_nest {
    tuff_builder *b;
    tuff_op *outer, *store;
    tuff_op *carrying, *innermost; /* the first is the outermost loop with a result, or NULL */
    uint32_t axis_count, parallel; /* the second has a bit for each axis of an scf.parallel */
    tuff_value *counters[MAX_AXES], *extents[MAX_AXES];
    tuff_op_list ops;       /* the loads and the arithmetic, in order */
    tuff_map subscripts;    /* for an index, its affine expression in the axes */
    tuff_value *sum, *next; /* before and after a term */
    uint32_t reduced;
} loop_nest;

/* Reading the nest. */

static const tuff_attr *subscript_of(const loop_nest *n, const tuff_value *index)
{
    int64_t number;
    return tuff_constant_int(index, &number) ? tuff_affine_constant(n->b->ctx, number)
                                             : tuff_map_get(&n->subscripts, index);
}

static void note_subscript(loop_nest *n, const tuff_op *op)
{
    bool is_product = op->code == TUFF_ARITH_MULI;
    if ((!is_product && op->code != TUFF_ARITH_ADDI) ||
        tuff_result(op)->type->kind != TUFF_TYPE_INDEX)
        return;
    const tuff_attr *x = subscript_of(n, tuff_operand(op, 0)),
                    *y = subscript_of(n, tuff_operand(op, 1));
    if (x && y && (!is_product || tuff_is_symbolic(x) || tuff_is_symbolic(y)))
        tuff_map_put(n->b->scratch, &n->subscripts, tuff_result(op),
                     tuff_affine_binary(n->b->ctx,
                                        is_product ? TUFF_AFFINE_EXPR_MUL : TUFF_AFFINE_EXPR_ADD, x,
                                        y));
}

static bool is_invariant(const loop_nest *n, const tuff_value *value)
{
    return tuff_constant_of(value) || !tuff_is_defined_inside(value, n->outer);
}

static bool add_axes(loop_nest *n, const tuff_op *loop)
{
    bool is_parallel = loop->code == TUFF_SCF_PARALLEL;
    uint32_t count = is_parallel ? tuff_body(loop, 0)->argument_count : 1;
    if (n->axis_count + count > MAX_AXES || loop->result_count > !is_parallel ||
        (!is_parallel && tuff_for_is_unsigned(loop)))
        return false;
    for (uint32_t i = 0; i < count; i++, n->axis_count++) {
        tuff_value *extent = tuff_operand(loop, count + i);
        if (!tuff_is_constant_int(tuff_operand(loop, i), 0) || !is_invariant(n, extent) ||
            !tuff_is_constant_int(tuff_operand(loop, 2 * count + i), 1) ||
            extent->type->kind != TUFF_TYPE_INDEX)
            return false;
        n->counters[n->axis_count] = tuff_body(loop, 0)->arguments[i];
        n->extents[n->axis_count] = extent;
        n->parallel |= (uint32_t)is_parallel << n->axis_count;
        n->reduced |= loop->result_count << n->axis_count;
        tuff_map_put(n->b->scratch, &n->subscripts, n->counters[n->axis_count],
                     tuff_affine_dimension(n->b->ctx, n->axis_count));
    }
    return true;
}

static bool is_affine_access(const loop_nest *n, tuff_op *op)
{
    tuff_access access;
    if ((op->code != TUFF_MEMREF_LOAD && op->code != TUFF_MEMREF_STORE) ||
        !tuff_access_of(op, &access) || !is_invariant(n, access.memref) ||
        !tuff_is_scalar(access.value->type) || access.memref->type->space)
        return false;
    for (uint32_t i = access.indices.first; i < op->operand_count; i++)
        if (!subscript_of(n, tuff_operand(op, i)))
            return false;
    return true;
}

static bool is_scalar_arithmetic(const tuff_op *op)
{
    bool is_scalar = tuff_is(op, TUFF_PURE) && op->region_count == 0 && op->result_count == 1;
    for (uint32_t i = 0; is_scalar && i < op->operand_count; i++)
        is_scalar = tuff_is_scalar(tuff_operand(op, i)->type);
    return is_scalar && tuff_is_scalar(tuff_result(op)->type);
}

/* A loop that carries the sum hands it straight to the one inside it. */
static bool passes_sum_on(const tuff_op *loop, const tuff_op *inner)
{
    const tuff_block *body = tuff_body(loop, 0);
    return inner->result_count == 1 &&
           tuff_operand(inner, TUFF_LOOP_INITIAL) == body->arguments[1] &&
           tuff_has_one_use(body->arguments[1]) && tuff_has_one_use(tuff_result(inner)) &&
           tuff_operand(body->last, 0) == tuff_result(inner);
}

static bool read_loop(loop_nest *n, tuff_op *loop)
{
    if (!add_axes(n, loop))
        return false;
    n->innermost = loop;
    n->carrying = n->carrying || loop->result_count == 0 ? n->carrying : loop;
    const tuff_block *body = tuff_body(loop, 0);
    for (tuff_op *op = body->first; op != body->last; op = op->next) {
        if (op->code == TUFF_SCF_FOR || op->code == TUFF_SCF_PARALLEL) {
            if (n->innermost != loop || (loop->result_count > 0 && !passes_sum_on(loop, op)) ||
                !read_loop(n, op))
                return false;
        } else if (op->code == TUFF_MEMREF_STORE) {
            if (n->store || op->next != body->last || !is_affine_access(n, op))
                return false;
            n->store = op;
        } else if (n->ops.count < MAX_OPS &&
                   (is_affine_access(n, op) || is_scalar_arithmetic(op))) {
            note_subscript(n, op);
            TUFF_PUSH(n->b->scratch, &n->ops, op);
        } else {
            return false;
        }
    }
    return true;
}

static tuff_value *memref_of(const tuff_op *access)
{
    return tuff_operand(access, tuff_memref_operand(access));
}

static const tuff_attr *map_of(const loop_nest *n, const tuff_op *access, uint32_t axis_count)
{
    const tuff_attr *subscripts[TUFF_MAX_RANK];
    uint32_t rank = memref_of(access)->type->rank, first = access->operand_count - rank;
    for (uint32_t i = 0; i < rank; i++)
        subscripts[i] = subscript_of(n, tuff_operand(access, first + i));
    return tuff_affine_map(n->b->ctx, axis_count, 0, subscripts, rank);
}

/* Whether it loads the element that is stored, and nothing has been stored there since. */
static bool loads_result(const loop_nest *n, const tuff_op *op)
{
    return op->code == TUFF_MEMREF_LOAD && op->block == n->store->block &&
           memref_of(op) == memref_of(n->store) &&
           map_of(n, op, n->axis_count) == map_of(n, n->store, n->axis_count);
}

/* The axes that are subscripts of an access on their own. */
static uint32_t plain_axes(const tuff_attr *map)
{
    uint32_t axes = 0;
    for (uint32_t i = 0; i < map->count; i++)
        if (map->items[i]->variant == TUFF_AFFINE_EXPR_DIMENSION)
            axes |= UINT32_C(1) << map->items[i]->bits;
    return axes;
}

static bool adds_product(const tuff_value *next, const tuff_value *sum)
{
    const tuff_op *add = next->op;
    if (!add || (add->code != TUFF_ARITH_ADDF && add->code != TUFF_ARITH_ADDI) ||
        (tuff_operand(add, 0) != sum && tuff_operand(add, 1) != sum) || !tuff_has_one_use(sum))
        return false;
    const tuff_value *term = tuff_operand(add, tuff_operand(add, 0) == sum);
    term = tuff_made_by(term, TUFF_ARITH_EXTF) ? tuff_operand(term->op, 0) : term;
    return tuff_made_by(term, TUFF_ARITH_MULF) || tuff_made_by(term, TUFF_ARITH_MULI);
}

static bool find_sum(loop_nest *n)
{
    const tuff_attr *stored = map_of(n, n->store, n->axis_count);
    uint32_t kept = plain_axes(stored), all = (UINT32_C(1) << n->axis_count) - 1;
    if (n->carrying) {
        n->sum = tuff_body(n->innermost, 0)->arguments[1];
        n->next = tuff_operand(tuff_body(n->innermost, 0)->last, 0);
    } else {
        n->reduced = all & ~kept;
        n->next = tuff_operand(n->store, TUFF_STORE_VALUE);
        for (uint32_t i = 0; i < n->ops.count; i++)
            if (loads_result(n, n->ops.items[i]) && n->sum)
                return false;
            else if (loads_result(n, n->ops.items[i]))
                n->sum = tuff_result(n->ops.items[i]);
    }
    return n->store->block == (n->carrying ? n->carrying->block : tuff_body(n->innermost, 0)) &&
           n->reduced && n->reduced == (all & ~kept) && !(n->reduced & n->parallel) &&
           (uint32_t)__builtin_popcount(kept) == stored->count && n->sum &&
           adds_product(n->next, n->sum);
}

/* The ops that a value is computed from, as bits. The sum comes from none. */
static uint64_t ops_behind(const loop_nest *n, const tuff_value *value)
{
    uint64_t needed = 0;
    for (uint32_t i = n->ops.count; i-- > 0;) {
        const tuff_value *result = tuff_result(n->ops.items[i]);
        bool is_needed = result == value;
        for (uint32_t k = i + 1; k < n->ops.count; k++)
            if (needed >> k & 1 && n->ops.items[k]->code != TUFF_MEMREF_LOAD)
                for (uint32_t j = 0; j < n->ops.items[k]->operand_count; j++)
                    is_needed |= tuff_operand(n->ops.items[k], j) == result;
        needed |= (uint64_t)(is_needed && result != n->sum) << i;
    }
    return needed;
}

/* Linalg takes each loop's extent from an operand. A small nest is not worth a launch. */
static bool suits_linalg(const loop_nest *n)
{
    uint32_t known = ~n->reduced;
    uint64_t needed = ops_behind(n, n->next);
    for (uint32_t i = 0; i < n->ops.count; i++)
        if (needed >> i & 1 && n->ops.items[i]->code == TUFF_MEMREF_LOAD)
            known |= plain_axes(map_of(n, n->ops.items[i], n->axis_count));
    double terms = 1;
    for (uint32_t i = 0; i < n->axis_count; i++) {
        int64_t extent = LEAST_TERMS;
        tuff_constant_int(n->extents[i], &extent);
        terms *= (double)tuff_max(extent, 0);
    }
    return known == UINT32_MAX && terms >= LEAST_TERMS;
}

/* Whether the loops may read what they have written. */

static bool loads_operand(const loop_nest *n, const tuff_op *op)
{
    return op->code == TUFF_MEMREF_LOAD && !loads_result(n, op);
}

static bool reads_result(const loop_nest *n)
{
    tuff_allocation_site result = tuff_allocation_site_of(memref_of(n->store));
    for (uint32_t i = 0; i < n->ops.count; i++)
        if (loads_operand(n, n->ops.items[i]) &&
            tuff_allocation_site_of(memref_of(n->ops.items[i])).identity == result.identity)
            return true;
    return false;
}

/* Whether several parallel iterations load the same elements, so that overlap would be a race. */
static tuff_value *is_shared(const loop_nest *n, const tuff_op *load)
{
    tuff_builder *b = n->b;
    uint32_t sharing = n->parallel & ~tuff_loops_in(map_of(n, load, n->axis_count));
    tuff_value *any = tuff_const_bool(b, false);
    for (uint32_t i = 0; i < n->axis_count; i++)
        if (sharing >> i & 1)
            any = tuff_binary(b, TUFF_ARITH_ORI, any, tuff_cmpi_int(b, TUFF_SGT, n->extents[i], 1));
    return any;
}

/* A condition that the result overlaps no operand, nor itself; NULL if that is known. */
static tuff_value *check_operands(const loop_nest *n)
{
    tuff_allocation_site result = tuff_allocation_site_of(memref_of(n->store));
    bool is_all_parallel = (n->parallel | n->reduced) == (UINT32_C(1) << n->axis_count) - 1;
    tuff_value *holds = is_all_parallel ? NULL : tuff_check_layout(n->b, memref_of(n->store));
    for (uint32_t i = 0; i < n->ops.count; i++) {
        const tuff_op *op = n->ops.items[i];
        tuff_value *shared = loads_operand(n, op) ? is_shared(n, op) : NULL;
        if (!shared || tuff_is_constant_int(shared, -1))
            continue;
        tuff_allocation_site read = tuff_allocation_site_of(memref_of(op));
        tuff_value *apart = tuff_check_apart(n->b, &read, &result);
        if (apart)
            holds = tuff_both(n->b, holds, tuff_binary(n->b, TUFF_ARITH_ORI, apart, shared));
    }
    return holds;
}

/* Writing linalg. */

/* The part of a memref that an access reaches. */
static tuff_value *part_for(const loop_nest *n, const tuff_op *access)
{
    tuff_builder *b = n->b;
    tuff_value *memref = memref_of(access), *parts[3][TUFF_MAX_RANK];
    const tuff_attr *map = map_of(n, access, n->axis_count);
    bool is_whole = true;
    for (uint32_t i = 0; i < map->count; i++) {
        bool is_plain = map->items[i]->variant == TUFF_AFFINE_EXPR_DIMENSION;
        int64_t extent = TUFF_DYNAMIC;
        parts[0][i] = tuff_const_index(b, 0);
        parts[1][i] = is_plain ? n->extents[map->items[i]->bits] : tuff_memref_dim(b, memref, i);
        parts[2][i] = tuff_const_index(b, 1);
        is_whole &= !is_plain ||
                    (tuff_constant_int(parts[1][i], &extent) && extent == memref->type->sizes[i]);
    }
    return is_whole ? memref
                    : tuff_memref_subview(b, memref, (tuff_values){parts[0], map->count},
                                          (tuff_values){parts[1], map->count},
                                          (tuff_values){parts[2], map->count});
}

/* A generic over the first axes, with the store's map for its output, that computes `value`. In it,
 * `sum` stands for the element of `sums`. That is its output if it reduces, and else an input. */
static tuff_value *compute(const loop_nest *n, uint32_t axis_count, tuff_value *value,
                           tuff_value *sums, const tuff_value *sum)
{
    tuff_builder *b = n->b;
    uint64_t needed = ops_behind(n, value);
    bool reduces = axis_count == n->axis_count;
    tuff_value *operands[MAX_OPS + 2];
    const tuff_value *elements[MAX_OPS + 2];
    const tuff_attr *maps[MAX_OPS + 2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < n->ops.count; i++)
        if (needed >> i & 1 && n->ops.items[i]->code == TUFF_MEMREF_LOAD) {
            operands[count] = tuff_to_tensor(b, part_for(n, n->ops.items[i]));
            maps[count] = map_of(n, n->ops.items[i], axis_count);
            elements[count++] = tuff_result(n->ops.items[i]);
        }
    for (uint32_t i = 0; i < (reduces ? 1 : 2); i++) {
        operands[count] = i ? tuff_tensor_empty_like(b, sums, value->type) : sums;
        maps[count] = map_of(n, n->store, axis_count);
        elements[count++] = i ? NULL : sum;
    }

    tuff_op *generic =
        tuff_generic_begin(b, (tuff_values){operands, count - 1}, TUFF_VALUES(operands[count - 1]),
                           maps, reduces ? n->reduced : 0);
    tuff_map copies = {0};
    for (uint32_t i = 0; i < count; i++)
        if (elements[i])
            tuff_map_put(b->scratch, &copies, elements[i], b->cursor.block->arguments[i]);
    for (uint32_t i = 0; i < axis_count; i++)
        tuff_map_put(b->scratch, &copies, n->counters[i], tuff_linalg_index(b, i));
    for (uint32_t i = 0; i < n->ops.count; i++)
        if (needed >> i & 1 && n->ops.items[i]->code != TUFF_MEMREF_LOAD)
            tuff_insert(b, tuff_clone_op(b->module, n->ops.items[i], &copies));
    tuff_value *copy = tuff_map_get(&copies, value);
    tuff_value *result = tuff_generic_end(b, generic, TUFF_VALUES(copy ? copy : value)).items[0];
    tuff_erase_dead_ops(generic);
    return result;
}

static void write_linalg(loop_nest *n)
{
    tuff_builder *b = n->b;
    tuff_value *has_results = tuff_const_bool(b, true);
    for (uint32_t i = 0; i < n->axis_count; i++) {
        if (tuff_constant_of(n->extents[i])) {
            n->extents[i] = tuff_const(b, tuff_constant_of(n->extents[i]));
        } else if (n->reduced >> i & 1) {
            n->extents[i] = tuff_binary_int(b, TUFF_ARITH_MAXSI, n->extents[i], 0);
        } else {
            has_results = tuff_binary(b, TUFF_ARITH_ANDI, has_results,
                                      tuff_cmpi_int(b, TUFF_SGT, n->extents[i], 0));
        }
    }
    tuff_op *branch =
        tuff_constant_of(has_results) ? NULL : tuff_if_begin(b, has_results, TUFF_NO_TYPES);
    tuff_value *memref = part_for(n, n->store), *sums = tuff_to_tensor(b, memref);
    uint32_t kept = memref->type->rank;
    if (n->carrying)
        sums = compute(n, kept, tuff_operand(n->carrying, TUFF_LOOP_INITIAL), sums, NULL);
    sums = compute(n, n->axis_count, n->next, sums, n->sum);
    if (n->carrying)
        sums = compute(n, kept, tuff_operand(n->store, TUFF_STORE_VALUE), sums,
                       tuff_result(n->carrying));
    tuff_materialize(b, sums, memref);
    if (branch)
        tuff_end(b, branch, TUFF_NO_VALUES);
}

static bool raise_nest(tuff_builder *b, tuff_op *loop)
{
    loop_nest n = {b, loop};
    bool is_loop = loop->code == TUFF_SCF_FOR || loop->code == TUFF_SCF_PARALLEL;
    if (!is_loop || loop->result_count > 0 || tuff_is_device_code(loop->block) ||
        tuff_enclosing(loop, TUFF_SCF_PARALLEL) || tuff_enclosing(loop, TUFF_SCF_FORALL) ||
        tuff_enclosing_linalg(loop) || !read_loop(&n, loop) || !n.store || !find_sum(&n) ||
        !suits_linalg(&n) || reads_result(&n))
        return false;
    tuff_before(b, loop);
    tuff_value *are_apart = check_operands(&n);
    tuff_op *branch = are_apart ? tuff_if_begin(b, are_apart, TUFF_NO_TYPES) : NULL;
    write_linalg(&n);
    if (branch) {
        tuff_if_else(b, branch, TUFF_NO_VALUES);
        tuff_insert(b, loop);
        tuff_end(b, branch, TUFF_NO_VALUES);
    } else {
        tuff_erase_op(loop);
    }
    return true;
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_lower_affine(b, function);
    for (tuff_op *op = function; op;) {
        tuff_op *past = tuff_walk_past(op, function);
        op = raise_nest(b, op) ? past : tuff_walk_into(op, function);
    }
}

const tuff_pass tuff_pass_raise_contractions = {
    .name = "raise-contractions",
    .summary = "Turn sums of products in host loops into linalg",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .run = run,
};
