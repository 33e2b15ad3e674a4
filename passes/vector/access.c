/* Vector accesses of every kind, as plain loads and stores.
 *
 * Each is cut into rows. A contiguous row is one vector.load or vector.store, so that it can become
 * a wide access. If some of its lanes may be masked off or out of bounds, that happens under a test
 * for the whole row; failing that, each lane is tested and accessed alone, as are all
 * those of a tensor. */
#include "ir/dialect/memref.h"
#include "ir/dialect/tensor.h"
#include "passes/vector/lowering.h"

/* Elements of a memref along one of its dimensions. */
typedef struct row {
    bool is_store;
    tuff_value *memref, *start[TUFF_MAX_RANK];
    uint32_t dimension; /* means nothing for a memref of rank 0 */
    uint32_t count;
    tuff_value **items;         /* what is stored, or passes through; a load replaces them */
    tuff_value *const *offsets; /* of each item from the start; NULL for 0, 1, 2... */
    const tuff_attr *alignment; /* of the start, or NULL */
    tuff_value **updated;       /* if `memref` is a tensor that is written: its latest version */

    /* What must hold for an item to be accessed. Each may be NULL. */
    tuff_value *guard;       /* an i1 for the whole row */
    tuff_value *limit;       /* that its subscript must be below */
    tuff_value *const *mask; /* an i1 for each item */
} row;

static bool is_always(const tuff_value *condition)
{
    return !condition || tuff_is_constant_int(condition, -1);
}

static bool is_never(const tuff_value *condition)
{
    return condition && tuff_is_constant_int(condition, 0);
}

static tuff_values subscripts(const row *r)
{
    return (tuff_values){r->start, r->memref->type->rank};
}

static void access_item(tuff_builder *b, const row *r, uint32_t k)
{
    assert(r->items);
    row item = *r;
    tuff_value *condition = tuff_both(b, r->guard, r->mask ? r->mask[k] : NULL);
    if (is_never(condition))
        return;
    if (subscripts(r).count > 0) {
        tuff_value **along = &item.start[r->dimension];
        tuff_value *offset = r->offsets ? r->offsets[k] : tuff_const_index(b, k);
        *along = tuff_binary(b, TUFF_ARITH_ADDI, *along, offset);
        if (r->limit)
            condition = tuff_both(b, condition, tuff_cmpi(b, TUFF_ULT, *along, r->limit));
    }
    if (is_never(condition))
        return;

    tuff_value **value = r->is_store ? r->updated : &r->items[k]; /* that the access replaces */
    tuff_types types = value && *value ? (tuff_types){&(*value)->type, 1} : TUFF_NO_TYPES;
    tuff_op *test = is_always(condition) ? NULL : tuff_if_begin(b, condition, types);
    if (!value) {
        tuff_memref_store(b, r->items[k], r->memref, subscripts(&item));
        if (test)
            tuff_end(b, test, TUFF_NO_VALUES);
        return;
    }
    tuff_value *made = r->is_store ? tuff_tensor_insert(b, r->items[k], *value, subscripts(&item))
                       : tuff_is_tensor(r->memref->type)
                           ? tuff_tensor_extract(b, r->memref, subscripts(&item))
                           : tuff_memref_load(b, r->memref, subscripts(&item));
    if (test) {
        tuff_if_else(b, test, TUFF_VALUES(made));
        made = tuff_end(b, test, TUFF_VALUES(*value)).items[0];
    }
    *value = made;
}

static void access_items(tuff_builder *b, const row *r)
{
    for (uint32_t k = 0; k < r->count; k++)
        access_item(b, r, k);
}

/* Returns the lanes that were loaded; none for a store. */
static tuff_values access_whole(tuff_builder *b, const row *r)
{
    const tuff_type *type = tuff_vector_1d_type(b->ctx, r->memref->type->element, r->count);
    if (r->is_store) {
        tuff_value *vector = tuff_from_lanes(b, type, (tuff_values){r->items, r->count});
        tuff_set(tuff_vector_store(b, vector, r->memref, subscripts(r)), TUFF_KEY_ALIGNMENT,
                 r->alignment);
        return TUFF_NO_VALUES;
    }
    tuff_value *vector = tuff_vector_load(b, type, r->memref, subscripts(r));
    tuff_set(vector->op, TUFF_KEY_ALIGNMENT, r->alignment);
    return tuff_to_lanes(b, vector);
}

/* Whether every item is to be accessed. The comparisons are unsigned, and so also fail for a
 * negative start. */
static tuff_value *is_whole(tuff_builder *b, const row *r)
{
    tuff_value *whole = r->guard;
    if (r->mask)
        whole = tuff_both(b, whole, tuff_all_set(b, (tuff_values){r->mask, r->count}));
    if (r->limit) {
        tuff_value *has_room = tuff_cmpi_int(b, TUFF_UGE, r->limit, r->count);
        tuff_value *last_start = tuff_binary_int(b, TUFF_ARITH_SUBI, r->limit, r->count);
        tuff_value *fits = tuff_cmpi(b, TUFF_ULE, r->start[r->dimension], last_start);
        whole = tuff_both(b, whole, tuff_both(b, has_room, fits));
    }
    return whole;
}

static bool is_contiguous(const row *r)
{
    const tuff_type *type = r->memref->type;
    return r->count > 1 && !r->offsets && r->dimension + 1 == type->rank && tuff_is_memref(type) &&
           tuff_is_scalar(type->element) && tuff_has_unit_stride(type);
}

static void access_row(tuff_builder *b, const row *r)
{
    tuff_value *whole = is_contiguous(r) ? is_whole(b, r) : tuff_const_bool(b, false);
    if (is_never(whole)) {
        access_items(b, r);
        return;
    }
    tuff_values items = {r->items, r->is_store ? 0 : r->count}, loaded;
    if (is_always(whole)) {
        loaded = access_whole(b, r);
    } else {
        tuff_op *test = tuff_if_begin(b, whole, tuff_types_of(b->module, items));
        tuff_if_else(b, test, access_whole(b, r));
        if (r->mask || r->limit)
            access_items(b, r);
        loaded = tuff_end(b, test, items);
    }
    for (uint32_t k = 0; k < loaded.count; k++)
        r->items[k] = loaded.items[k];
}

/* The row along the last dimension that starts at the op's subscripts. */
static row first_row(const tuff_op *op)
{
    bool writes = op->code == TUFF_VECTOR_TRANSFER_WRITE;
    uint32_t base = writes || op->code == TUFF_VECTOR_STORE; /* after the vector, or else first */
    row r = {.is_store = writes || op->result_count == 0,
             .memref = tuff_operand(op, base),
             .alignment = tuff_get(op, TUFF_KEY_ALIGNMENT)};
    for (uint32_t i = 0; i < r.memref->type->rank; i++) {
        r.start[i] = tuff_operand(op, base + 1 + i);
        r.dimension = i;
    }
    return r;
}

static void flatten_tensor(tuff_builder *b, row *r)
{
    tuff_value *start = tuff_const_index(b, 0);
    for (uint32_t i = 0; i < r->memref->type->rank; i++) {
        start = tuff_binary(b, TUFF_ARITH_MULI, start, tuff_tensor_size(b, r->memref, i));
        start = tuff_binary(b, TUFF_ARITH_ADDI, start, r->start[i]);
    }
    const uint32_t all[] = {0, r->memref->type->rank};
    r->memref = tuff_compute(
        b, &(tuff_draft){
               TUFF_TENSOR_COLLAPSE_SHAPE, .operands = TUFF_VALUES(r->memref),
               .results = TUFF_TYPES(tuff_collapsed_type(b->ctx, r->memref->type, all, 1)),
               .attrs = {{TUFF_KEY_REASSOCIATION, tuff_reassociation_attr(b->ctx, all, 1)}}});
    r->start[0] = start;
    r->dimension = 0;
}

/* A row may run on past the end of its dimension, as a pointer would. This takes it to a 1-D view
 * of all the memref, where those subscripts are in bounds. A negative stride puts the start of that
 * view before the memref's first element. */
static void flatten(const tuff_vector_job *job, row *r)
{
    tuff_builder *b = job->b;
    const tuff_type *type = r->memref->type;
    int64_t strides[TUFF_MAX_RANK], offset;
    if (type->rank < 2 || !tuff_has_unit_stride(type) || !tuff_strides_of(type, strides, &offset))
        return;
    tuff_value **metadata = tuff_memref_metadata(b, r->memref)->results;
    tuff_value *one = tuff_const_index(b, 1), *length = one;
    tuff_value *start = tuff_const_index(b, 0), *first = metadata[TUFF_METADATA_OFFSET];
    for (uint32_t i = 0; i < type->rank; i++) {
        tuff_value *stride = strides[i] == TUFF_DYNAMIC
                                 ? metadata[TUFF_METADATA_SIZES + type->rank + i]
                                 : tuff_const_index(b, strides[i]);
        tuff_value *last = tuff_binary(b, TUFF_ARITH_SUBI, tuff_memref_dim(b, r->memref, i), one);
        tuff_value *reach = tuff_binary(b, TUFF_ARITH_MULI, last, stride);
        if (strides[i] == TUFF_DYNAMIC ? job->checks_bounds && type->layout : strides[i] < 0) {
            tuff_value *back = tuff_binary_int(b, TUFF_ARITH_MINSI, reach, 0);
            first = tuff_binary(b, TUFF_ARITH_ADDI, first, back);
            start = tuff_binary(b, TUFF_ARITH_SUBI, start, back);
            reach = tuff_apply(b, TUFF_MATH_ABSI, reach->type, TUFF_VALUES(reach));
            offset = TUFF_DYNAMIC;
        }
        length = tuff_binary(b, TUFF_ARITH_ADDI, length, reach);
        start = tuff_binary(b, TUFF_ARITH_ADDI, start,
                            tuff_binary(b, TUFF_ARITH_MULI, r->start[i], stride));
    }
    const int64_t size = TUFF_DYNAMIC, unit = 1;
    const tuff_type *flat = tuff_memref_type(
        b->ctx, type->element, 1, &size, tuff_strided_attr(b->ctx, offset, &unit, 1), type->space);
    r->memref =
        tuff_memref_reinterpret(b, r->memref, flat, first, TUFF_VALUES(length), TUFF_VALUES(one));
    r->start[0] = start;
    r->dimension = 0;
}

static tuff_value **copy_of(tuff_builder *b, tuff_values values)
{
    return tuff_duplicate(b->scratch, values.items, values.count * sizeof *values.items);
}

/* The items of an access: the lanes of `vector`, in the place of the result if the op has one. */
static tuff_value **items_from(const tuff_vector_job *job, tuff_value *vector)
{
    tuff_values lanes = tuff_to_lanes(job->b, vector);
    if (job->op->result_count == 0)
        return copy_of(job->b, lanes);
    for (uint32_t i = 0; i < lanes.count; i++)
        job->lanes[i] = lanes.items[i];
    return job->lanes;
}

/* What the alignment of a vector's first row says of every row. */
static const tuff_attr *alignment_of_rows(tuff_context *ctx, const row *first, uint32_t outer_rank)
{
    const tuff_type *memref = first->memref->type;
    int64_t strides[TUFF_MAX_RANK], offset;
    if (!first->alignment || outer_rank >= memref->rank ||
        !tuff_strides_of(memref, strides, &offset))
        return NULL;
    uint64_t multiples = first->alignment->bits;
    for (uint32_t i = 0; i < outer_rank; i++) {
        int64_t stride = strides[memref->rank - 2 - i];
        multiples |= (uint64_t)(stride == TUFF_DYNAMIC ? 1 : stride) *
                     (uint64_t)tuff_storage_bytes(memref->element);
    }
    return tuff_int_attr(ctx, TUFF_I64, INT64_C(1) << tuff_trailing_zeros(multiples));
}

/* Accesses each row of a vector whose axes are the memref's last dimensions. */
static void access_rows(const tuff_vector_job *job, row first, const tuff_type *vector)
{
    tuff_builder *b = job->b;
    uint32_t rank = first.memref->type->rank, outer_rank = vector->rank ? vector->rank - 1 : 0;
    if (vector->rank > rank && tuff_element_count(vector) > 1)
        tuff_unsupported(b->module, job->op, "has a vector of higher rank than its memref");
    first.count = vector->rank ? (uint32_t)vector->sizes[outer_rank] : 1;

    int64_t at[TUFF_MAX_RANK] = {0};
    do {
        row r = first;
        for (uint32_t axis = 0; axis < outer_rank; axis++) {
            if (at[axis] == 0)
                continue;
            tuff_value **subscript = &r.start[rank - vector->rank + axis];
            *subscript = tuff_binary_int(b, TUFF_ARITH_ADDI, *subscript, at[axis]);
        }
        if (r.mask)
            flatten(job, &r);
        access_row(b, &r);
        first.items += first.count;
        first.mask = first.mask ? first.mask + first.count : NULL;
        first.alignment = alignment_of_rows(b->ctx, &first, outer_rank);
    } while (tuff_next_position(at, vector->sizes, outer_rank));
}

/* A vector.load or vector.store that is not one row of scalars already. */
void tuff_lower_plain_access(const tuff_vector_job *job)
{
    row r = first_row(job->op);
    tuff_value *vector = r.is_store ? tuff_operand(job->op, 0) : tuff_result(job->op);
    if (r.memref->type->element != vector->type) {
        r.items = r.is_store ? items_from(job, vector) : job->lanes;
        access_rows(job, r, vector->type);
    } else if (r.is_store) {
        tuff_memref_store(job->b, vector, r.memref, subscripts(&r));
    } else {
        items_from(job, tuff_memref_load(job->b, r.memref, subscripts(&r)));
    }
}

/* Each lane's offset is the number of lanes before it that are on. */
static tuff_value **packed_offsets(tuff_builder *b, const row *r)
{
    tuff_value **offsets = TUFF_NEW(b->scratch, tuff_value *, r->count);
    offsets[0] = tuff_const_index(b, 0);
    for (uint32_t k = 1; k < r->count; k++) {
        tuff_value *step = tuff_resize(b, r->mask[k - 1], offsets[0]->type, false);
        offsets[k] = tuff_binary(b, TUFF_ARITH_ADDI, offsets[k - 1], step);
    }
    return offsets;
}

void tuff_lower_masked_access(const tuff_vector_job *job)
{
    const tuff_op *op = job->op;
    tuff_value *vector = tuff_group_operand(op, TUFF_MASKED_LANES);
    row r = first_row(op);
    r.mask = tuff_operand_lanes(job, tuff_operand_group(op, TUFF_MASKED_MASK).first);
    r.items = items_from(job, vector);
    if (op->code == TUFF_VECTOR_MASKEDLOAD || op->code == TUFF_VECTOR_MASKEDSTORE) {
        access_rows(job, r, vector->type);
        return;
    }
    r.count = (uint32_t)tuff_element_count(vector->type);
    r.offsets = packed_offsets(job->b, &r);
    flatten(job, &r);
    access_row(job->b, &r);
}

/* The lanes that are on in both the op's own mask, if it has one, and that of a vector.mask. */
static tuff_value *const *joint_mask(const tuff_vector_job *job, uint32_t group)
{
    tuff_value *own = tuff_group_operand(job->op, group);
    if (!own)
        return job->mask;
    tuff_values lanes = tuff_to_lanes(job->b, own);
    tuff_value **joint = copy_of(job->b, lanes);
    for (uint32_t i = 0; job->mask && i < lanes.count; i++)
        joint[i] = tuff_both(job->b, joint[i], job->mask[i]);
    return joint;
}

/* And scatter, whose lanes are stored in order. */
void tuff_lower_gather(const tuff_vector_job *job)
{
    tuff_builder *b = job->b;
    tuff_values given = tuff_to_lanes(b, tuff_group_operand(job->op, TUFF_GATHER_OFFSETS));
    tuff_value **offsets = copy_of(b, given);
    for (uint32_t k = 0; k < given.count; k++)
        offsets[k] = tuff_resize(b, offsets[k], tuff_scalar_type(b->ctx, TUFF_INDEX), true);

    row r = first_row(job->op);
    r.count = given.count;
    r.offsets = offsets;
    r.mask = joint_mask(job, TUFF_GATHER_MASK);
    r.items = items_from(job, tuff_group_operand(job->op, TUFF_GATHER_LANES));
    if (tuff_is_memref(r.memref->type))
        flatten(job, &r);
    else if (r.memref->type->rank > 1)
        flatten_tensor(b, &r);
    access_row(b, &r);
}

/* Transfers. The elements that one touches form a tile, whose axes are in the memref's order
 * however the vector permutes or repeats them. */

typedef struct tile {
    uint32_t rank, count;
    uint32_t axes[TUFF_MAX_RANK];       /* of the vector */
    uint32_t dimensions[TUFF_MAX_RANK]; /* of the memref */
    int64_t sizes[TUFF_MAX_RANK];
    tuff_value *limits[TUFF_MAX_RANK]; /* NULL along an axis that is promised to be in bounds */
    tuff_value **items;
} tile;

static tile tile_of(tuff_builder *b, const tuff_op *op, tuff_value *memref, const tuff_type *vector)
{
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    tile t = {.count = 1};
    t.rank = tuff_transfer_axes(map, t.axes);
    for (uint32_t i = 0; i < t.rank; i++) {
        t.dimensions[i] = (uint32_t)map->items[t.axes[i]]->bits;
        t.sizes[i] = vector->sizes[t.axes[i]];
        t.count *= (uint32_t)t.sizes[i];
        if (!tuff_get(op, TUFF_KEY_IN_BOUNDS)->items[t.axes[i]]->bits)
            t.limits[i] = tuff_is_tensor(memref->type)
                              ? tuff_tensor_size(b, memref, t.dimensions[i])
                              : tuff_memref_dim(b, memref, t.dimensions[i]);
    }
    t.items = TUFF_NEW(b->scratch, tuff_value *, t.count);
    return t;
}

static void access_tile(tuff_builder *b, const tile *t, row first)
{
    uint32_t outer_rank = t->rank ? t->rank - 1 : 0;
    first.items = t->items;
    first.count = t->rank ? (uint32_t)t->sizes[outer_rank] : 1;
    first.dimension = t->dimensions[outer_rank];
    first.limit = t->limits[outer_rank];

    int64_t at[TUFF_MAX_RANK] = {0};
    do {
        row r = first;
        for (uint32_t i = 0; i < outer_rank; i++) {
            tuff_value **subscript = &r.start[t->dimensions[i]];
            *subscript = tuff_binary_int(b, TUFF_ARITH_ADDI, *subscript, at[i]);
            if (t->limits[i])
                r.guard = tuff_both(b, r.guard, tuff_cmpi(b, TUFF_ULT, *subscript, t->limits[i]));
        }
        access_row(b, &r);
        first.items += first.count;
        first.mask = first.mask ? first.mask + first.count : NULL;
    } while (tuff_next_position(at, t->sizes, outer_rank));
}

/* The item of the tile that is at position `at` of the vector. */
static uint32_t item_at(const tile *t, const int64_t *at)
{
    int64_t item = 0;
    for (uint32_t i = 0; i < t->rank; i++)
        item = item * t->sizes[i] + at[t->axes[i]];
    return (uint32_t)item;
}

static void write_transfer(const tuff_vector_job *job, row r)
{
    const tuff_type *vector = tuff_operand(job->op, TUFF_WRITE_VALUE)->type;
    const tuff_type *item = r.memref->type->element;
    tile t = tile_of(job->b, job->op, r.memref, vector);
    tuff_values lanes = {tuff_operand_lanes(job, TUFF_WRITE_VALUE),
                         (uint32_t)tuff_element_count(item)};
    int64_t at[TUFF_MAX_RANK] = {0};
    do {
        t.items[item_at(&t, at)] = tuff_from_lanes(job->b, item, lanes);
        lanes.items += lanes.count;
    } while (tuff_next_position(at, vector->sizes, vector->rank - item->rank));
    r.mask = joint_mask(job, TUFF_WRITE_MASK);
    if (job->op->result_count > 0)
        *(r.updated = job->lanes) = r.memref;
    access_tile(job->b, &t, r);
}

static void read_transfer(const tuff_vector_job *job, row r)
{
    const tuff_type *vector = tuff_result(job->op)->type;
    tile t = tile_of(job->b, job->op, r.memref, vector);
    for (uint32_t i = 0; i < t.count; i++)
        t.items[i] = tuff_group_operand(job->op, TUFF_READ_PADDING);
    r.mask = joint_mask(job, TUFF_READ_MASK);
    access_tile(job->b, &t, r);

    tuff_value **next = job->lanes;
    int64_t at[TUFF_MAX_RANK] = {0};
    do {
        tuff_values lanes = tuff_to_lanes(job->b, t.items[item_at(&t, at)]);
        for (uint32_t i = 0; i < lanes.count; i++)
            *next++ = lanes.items[i];
    } while (tuff_next_position(at, vector->sizes, vector->rank - r.memref->type->element->rank));
}

void tuff_lower_transfer(const tuff_vector_job *job)
{
    row r = first_row(job->op);
    if (r.is_store)
        write_transfer(job, r);
    else
        read_transfer(job, r);
}
