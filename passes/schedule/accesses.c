/* A kernel's loads and stores. Each is asked for as one element. Those that turn out to fill an
 * aligned vector under one guard are then made as one, so no family needs to know when that is. */
#include "passes/schedule/codegen.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"

static bool is_dense(const tuff_value *shaped)
{
    return shaped->type->kind == TUFF_TYPE_TENSOR || !shaped->type->layout;
}

static uint32_t rank_of(const tuff_element_access *access)
{
    uint32_t rank = access->memref->type->rank;
    return is_dense(access->memref) ? rank > 0 : rank;
}

static tuff_element_access *new_access(tuff_codegen *c, tuff_value *shaped, tuff_exprs subscripts,
                                       const tuff_expr *number, tuff_value *guard)
{
    tuff_element_access *access = TUFF_NEW(c->b->scratch, tuff_element_access, 1);
    *access = (tuff_element_access){shaped, subscripts, number, guard};
    if (is_dense(shaped))
        access->subscripts = &access->number;
    return access;
}

static const tuff_expr *number_of(tuff_codegen *c, tuff_value *shaped, tuff_exprs subscripts)
{
    return tuff_linearize(c->a, subscripts, tuff_sizes_of(c->shapes, shaped), shaped->type->rank);
}

/* A dense memref is seen as 1-D, where the divisions of a reshape have cancelled. */
static tuff_value *view_of(tuff_codegen *c, tuff_value *memref)
{
    const tuff_type *type = memref->type;
    if (!is_dense(memref) || type->rank <= 1)
        return memref;
    tuff_value *view = tuff_memoized(c, memref, NULL, NULL);
    if (view)
        return view;
    tuff_builder *b = c->b;
    int64_t count = tuff_element_count(type);
    tuff_value *zero = tuff_const_index(b, 0), *one = tuff_const_index(b, 1);
    tuff_value *size = one;
    for (uint32_t i = 0; i < type->rank; i++)
        size = tuff_binary(b, TUFF_ARITH_MULI, size, tuff_memref_dim(b, memref, i));
    const tuff_type *flat = tuff_memref_type(b->ctx, type->element, 1, &count, NULL, type->space);
    view = tuff_memref_reinterpret(b, memref, flat, zero, TUFF_VALUES(size), TUFF_VALUES(one));
    return tuff_memoize(c, memref, NULL, NULL, view);
}

static tuff_values subscript_values(tuff_codegen *c, const tuff_element_access *access)
{
    tuff_value **values = TUFF_NEW(c->b->scratch, tuff_value *, rank_of(access) + 1);
    for (uint32_t i = 0; i < rank_of(access); i++)
        values[i] = tuff_index_value(c, access->subscripts[i]);
    return (tuff_values){values, rank_of(access)};
}

static const tuff_expr *last_subscript(const tuff_element_access *access)
{
    return access->subscripts[rank_of(access) - 1];
}

/* Finding vectors. */

typedef struct neighbours {
    tuff_table table;
    tuff_element_access *run[TUFF_VECTOR_BYTES];
} neighbours;

static uint64_t hash_of(const tuff_element_access *access)
{
    return tuff_mix(tuff_mix(tuff_mix(0, (uintptr_t)access->memref), (uintptr_t)access->number),
                    (uintptr_t)access->guard);
}

static bool is_same_access(const void *item, const void *key)
{
    const tuff_element_access *x = item, *y = key;
    return !x->is_done && x->memref == y->memref && x->number == y->number &&
           x->guard == y->guard && (!x->load || x->load->block == y->load->block);
}

static neighbours index_accesses(tuff_codegen *c, const tuff_element_accesses *accesses)
{
    neighbours n = {0};
    tuff_table_reserve(c->b->scratch, &n.table, accesses->count);
    for (uint32_t i = 0; i < accesses->count; i++)
        tuff_table_add(c->b->scratch, &n.table, hash_of(accesses->items[i]), accesses->items[i]);
    return n;
}

static bool fills_vector(tuff_codegen *c, neighbours *n, const tuff_element_access *access,
                         int64_t width)
{
    const tuff_expr *last = last_subscript(access);
    int64_t lane = last->constant & (width - 1), count = tuff_element_count(access->memref->type);
    if (tuff_expr_stride(last) % width != 0 || (count != TUFF_DYNAMIC && count < width))
        return false;
    for (int64_t i = 0; i < width; i++) {
        tuff_element_access key = *access;
        key.number = tuff_expr_scale(c->a, access->number, 1, i - lane);
        n->run[i] = tuff_table_find(&n->table, hash_of(&key), is_same_access, &key);
        if (!n->run[i] || last_subscript(n->run[i]) != tuff_expr_scale(c->a, last, 1, i - lane))
            return false;
    }
    return true;
}

/* The widest vector around an access that the kernel reads or writes whole. Marks it as done. */
static uint32_t take_run(tuff_codegen *c, neighbours *n, tuff_element_access *access)
{
    const tuff_type *type = access->memref->type, *element = type->element;
    bool has_lanes =
        rank_of(access) > 0 && tuff_has_unit_stride(type) && element->kind != TUFF_TYPE_INDEX;
    int64_t width = has_lanes ? TUFF_VECTOR_BYTES / tuff_storage_bytes(element) : 1;
    while (width > 1 && !fills_vector(c, n, access, width))
        width /= 2;
    if (width == 1)
        n->run[0] = access;
    for (int64_t i = 0; i < width; i++)
        n->run[i]->is_done = true;
    return (uint32_t)width;
}

static tuff_value *load_lanes(tuff_builder *b, tuff_value *memref, tuff_values at, int64_t count)
{
    if (count == 1)
        return tuff_memref_load(b, memref, at);
    return tuff_vector_load(b, tuff_vector_1d_type(b->ctx, memref->type->element, count), memref,
                            at);
}

tuff_value *tuff_pack_halves(tuff_builder *b, tuff_value *const pair[2])
{
    tuff_value *both =
        tuff_from_lanes(b, tuff_vector_1d_type(b->ctx, pair[0]->type, 2), (tuff_values){pair, 2});
    return tuff_apply(b, TUFF_SPIRV_GL_PACK_HALF2X16, tuff_scalar_type(b->ctx, TUFF_I32),
                      TUFF_VALUES(both));
}

/* Lanes that are all rounded from f32 to f16, converted two at a time; or NULL. */
static tuff_value *packed_halves(tuff_builder *b, tuff_values lanes, const tuff_type *type)
{
    if (!b->target->packHalfRoundsToEven || lanes.count > TUFF_VECTOR_BYTES ||
        type->element != tuff_scalar_type(b->ctx, TUFF_F16))
        return NULL;
    tuff_value *singles[TUFF_VECTOR_BYTES] = {0}, *words[TUFF_VECTOR_BYTES];
    for (uint32_t i = 0; i < lanes.count; i++) {
        const tuff_op *rounding = tuff_made_by(lanes.items[i], TUFF_ARITH_TRUNCF);
        if (!rounding || tuff_get(rounding, TUFF_KEY_ROUNDINGMODE) ||
            tuff_operand(rounding, 0)->type->width != 32)
            return NULL;
        singles[i] = tuff_operand(rounding, 0);
    }
    for (uint32_t i = 0; i < lanes.count / 2; i++)
        words[i] = tuff_pack_halves(b, singles + 2 * i);
    tuff_value *all = tuff_from_lanes(
        b, tuff_vector_1d_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_I32), lanes.count / 2),
        (tuff_values){words, lanes.count / 2});
    return tuff_apply(b, TUFF_VECTOR_BITCAST, type, TUFF_VALUES(all));
}

static void store_lanes(tuff_builder *b, tuff_values lanes, tuff_value *memref, tuff_values at)
{
    const tuff_type *type = tuff_vector_1d_type(b->ctx, memref->type->element, lanes.count);
    if (lanes.count == 1) {
        tuff_memref_store(b, lanes.items[0], memref, at);
        return;
    }
    tuff_value *packed = packed_halves(b, lanes, type);
    tuff_vector_store(b, packed ? packed : tuff_from_lanes(b, type, lanes), memref, at);
}

tuff_values tuff_load_run(tuff_codegen *c, tuff_value *memref, const tuff_expr *at, int64_t count)
{
    return tuff_to_lanes(c->b,
                         load_lanes(c->b, memref, TUFF_VALUES(tuff_index_value(c, at)), count));
}

void tuff_store_run(tuff_codegen *c, tuff_values lanes, tuff_value *memref, const tuff_expr *at)
{
    store_lanes(c->b, lanes, memref, TUFF_VALUES(tuff_index_value(c, at)));
}

/* Loads. */

static bool is_output(const tuff_codegen *c, const tuff_value *memref)
{
    for (uint32_t i = 0; i < c->group->outputs.count; i++)
        if (c->group->outputs.items[i].memref == memref)
            return true;
    return false;
}

bool tuff_updates_in_place(const tuff_codegen *c)
{
    for (uint32_t i = 0; i < c->loads.count; i++)
        if (c->loads.items[i]->is_written)
            return true;
    return false;
}

tuff_value *tuff_load_element(tuff_codegen *c, tuff_value *shaped, tuff_exprs subscripts)
{
    const tuff_type *element = shaped->type->element;
    bool is_written = is_output(c, shaped);
    tuff_value *guard =
        is_written ? tuff_join_guards(c, c->guard, tuff_join_guards(c, c->owns_row, c->owns_column))
                   : c->guard;
    if (tuff_element_count(shaped->type) == 0 || (guard && tuff_constant_of(guard)))
        return tuff_const_bits(c->b, element, 0);
    const tuff_expr *number = number_of(c, shaped, subscripts);
    tuff_value *known = tuff_memoized(c, shaped, number, guard);
    if (known)
        return known;
    tuff_element_access *access = new_access(c, shaped, subscripts, number, guard);
    access->is_written = is_written;
    TUFF_PUSH(c->b->scratch, &c->loads, access);
    if (c->is_survey)
        return tuff_new_placeholder(c->b->module, element);
    if (rank_of(access) > 0) {
        const tuff_expr *last = last_subscript(access);
        if (c->guard)
            tuff_allow_large_products(c, last);
        access->base = tuff_index_value(c, tuff_expr_scale(c->a, last, 1, -last->constant));
    }
    access->view = view_of(c, shaped);
    tuff_value *loaded = tuff_memref_load(c->b, access->view, subscript_values(c, access));
    access->load = loaded->op;
    return tuff_memoize(c, shaped, number, guard, loaded);
}

/* Where its guard fails a load reads the first element, which needs no branch; but a memref of
 * dynamic size may have none, and another thread may be writing it. */
static tuff_value *load_if(tuff_builder *b, const tuff_element_access *access, tuff_value **at,
                           uint32_t width)
{
    tuff_values subscripts = {at, rank_of(access)};
    if (access->guard &&
        (access->is_written || tuff_element_count(access->memref->type) == TUFF_DYNAMIC)) {
        const tuff_type *element = access->memref->type->element;
        const tuff_type *type = width > 1 ? tuff_vector_1d_type(b->ctx, element, width) : element;
        tuff_op *branch = tuff_if_begin(b, access->guard, TUFF_TYPES(type));
        tuff_if_else(b, branch, TUFF_VALUES(load_lanes(b, access->view, subscripts, width)));
        return tuff_end(b, branch, TUFF_VALUES(tuff_const_bits(b, type, 0))).items[0];
    }
    for (uint32_t i = 0; i < subscripts.count && access->guard; i++)
        at[i] = tuff_select(b, access->guard, at[i], tuff_const_index(b, 0));
    return load_lanes(b, access->view, subscripts, width);
}

/* Loads are listed in order, so the first of a vector that is met comes before the others. */
void tuff_finish_loads(tuff_codegen *c)
{
    tuff_builder *b = c->b;
    neighbours n = index_accesses(c, &c->loads);
    tuff_map replaced = {0};
    for (uint32_t i = 0; i < c->loads.count; i++) {
        tuff_element_access *access = c->loads.items[i];
        uint32_t width = access->is_done ? 0 : take_run(c, &n, access);
        if (width == 0 || (width == 1 && !access->guard))
            continue;
        tuff_before(b, access->load);
        tuff_value *at[TUFF_MAX_RANK] = {0};
        for (uint32_t k = 0; k < rank_of(access); k++)
            at[k] = tuff_operand(access->load, 1 + k);
        if (width > 1)
            at[rank_of(access) - 1] =
                tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_mapped(&replaced, access->base),
                                last_subscript(n.run[0])->constant);
        tuff_element_access current = *access;
        current.guard = access->guard ? tuff_mapped(&replaced, access->guard) : NULL;
        tuff_values lanes = tuff_to_lanes(b, load_if(b, &current, at, width));
        for (uint32_t k = 0; k < width; k++) {
            tuff_map_put(b->scratch, &replaced, tuff_result(n.run[k]->load), lanes.items[k]);
            tuff_replace_op(n.run[k]->load, TUFF_VALUES(lanes.items[k]));
        }
    }
    c->loads.count = 0;
}

/* An earlier call may have taken its op out: two operands can share elements. */
static bool is_awaited(const tuff_map *waiting, const tuff_value *value)
{
    return tuff_map_get(waiting, value) || (value->op && !value->op->block);
}

tuff_op_list tuff_postpone_uses_of_loads(tuff_codegen *c, const tuff_op *mark)
{
    tuff_arena *scratch = c->b->scratch;
    tuff_map guards = {0}, waiting = {0};
    for (uint32_t i = 0; i < c->loads.count; i++)
        if (c->loads.items[i]->guard)
            tuff_map_put(scratch, &guards, c->loads.items[i]->load, c->loads.items[i]->guard);
    tuff_op_list postponed = {0};
    for (tuff_op *op = mark ? mark->next : c->b->cursor.block->first, *next;
         op != c->b->cursor.before; op = next) {
        next = op->next;
        const tuff_value *guard = tuff_map_get(&guards, op);
        bool waits = op->region_count > 0 || (guard && is_awaited(&waiting, guard));
        for (uint32_t i = 0; i < op->operand_count; i++)
            waits |= is_awaited(&waiting, tuff_operand(op, i));
        for (uint32_t i = 0; i < op->result_count && (waits || op->code == TUFF_MEMREF_LOAD); i++)
            tuff_map_put(scratch, &waiting, op->results[i], op);
        if (waits) {
            tuff_detach_op(op);
            TUFF_PUSH(scratch, &postponed, op);
        }
    }
    return postponed;
}

/* Stores. */

void tuff_store_element(tuff_codegen *c, tuff_value *value, tuff_value *shaped,
                        tuff_exprs subscripts, tuff_value *guard)
{
    if (guard && tuff_is_constant_int(guard, 0))
        return;
    tuff_element_access *access =
        new_access(c, shaped, subscripts, number_of(c, shaped, subscripts), guard);
    access->stored = value;
    TUFF_PUSH(c->b->scratch, &c->stores, access);
}

void tuff_flush_stores(tuff_codegen *c)
{
    tuff_builder *b = c->b;
    neighbours n = index_accesses(c, &c->stores);
    for (uint32_t i = 0; i < c->stores.count; i++)
        view_of(c, c->stores.items[i]->memref);
    tuff_op *branch = NULL;
    for (uint32_t i = 0; i < c->stores.count; i++) {
        tuff_element_access *access = c->stores.items[i];
        if (access->is_done)
            continue;
        if (branch && tuff_operand(branch, 0) != access->guard) {
            tuff_end(b, branch, TUFF_NO_VALUES);
            branch = NULL;
        }
        uint32_t width = take_run(c, &n, access);
        tuff_value *lanes[TUFF_VECTOR_BYTES];
        for (uint32_t k = 0; k < width; k++)
            lanes[k] = n.run[k]->stored;
        tuff_values at = subscript_values(c, n.run[0]);
        if (access->guard && !branch)
            branch = tuff_if_begin(b, access->guard, TUFF_NO_TYPES);
        store_lanes(b, (tuff_values){lanes, width}, view_of(c, access->memref), at);
    }
    if (branch)
        tuff_end(b, branch, TUFF_NO_VALUES);
    c->stores.count = 0;
}
