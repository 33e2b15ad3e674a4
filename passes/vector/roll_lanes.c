/* One lane of a wide vector, at a position that is known only at run time. It is computed from a
 * formula: a tree of ops whose lanes each depend on few lanes of their operands. The leaves are
 * private arrays, and tables of constants. */
#include "passes/vector/roll.h"

#include "passes/vector/scalarize.h"

enum { LARGEST_FORMULA = 64, TABLE_LANES = 1 << 14 /* which one SPIR-V instruction holds */ };

typedef tuff_lane_position position;

typedef struct wide {
    uint32_t formula_size; /* 0 if its op gives no formula */
    tuff_value *array;
    tuff_op *tables[TUFF_MAX_LANES / TABLE_LANES]; /* of a constant, or of a shuffle's mask */
} wide;

static wide *wide_of(tuff_roller *r, const tuff_value *vector)
{
    wide *found = tuff_map_get(&r->vectors, vector);
    if (!found)
        tuff_map_put(r->b->scratch, &r->vectors, vector, found = TUFF_NEW(r->b->scratch, wide, 1));
    return found;
}

tuff_values tuff_lanes_begin(tuff_builder *b, const int64_t *sizes, uint32_t rank, position *at,
                             tuff_values initial)
{
    tuff_value *ends[TUFF_MAX_RANK];
    for (uint32_t axis = 0; axis < rank; axis++)
        ends[axis] = tuff_const_index(b, sizes[axis]);
    return tuff_nest_begin(b, TUFF_NO_VALUES, (tuff_values){ends, rank}, TUFF_NO_VALUES, initial,
                           at->along);
}

const tuff_type *tuff_lane_array_type(tuff_builder *b, const tuff_type *type)
{
    return tuff_memref_type(b->ctx, tuff_lane_type(type), type->rank, type->sizes, NULL, NULL);
}

tuff_value *tuff_new_lane_array(tuff_builder *b, const tuff_type *type)
{
    return tuff_memref_allocate(b, TUFF_MEMREF_ALLOCA, tuff_lane_array_type(b, type),
                                TUFF_NO_VALUES);
}

tuff_values tuff_origin_of(tuff_builder *b, const tuff_value *array)
{
    tuff_value **zeros = TUFF_NEW(b->scratch, tuff_value *, array->type->rank);
    for (uint32_t axis = 0; axis < array->type->rank; axis++)
        zeros[axis] = tuff_const_index(b, 0);
    return (tuff_values){zeros, array->type->rank};
}

/* Memory. */

typedef struct access {
    uint32_t base;                       /* the memref's operand, which the subscripts follow */
    tuff_value *vector;                  /* what is read or written */
    tuff_value *offsets, *mask, *passed; /* each may be NULL */
} access;

static bool has_offsets(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_GATHER || op->code == TUFF_VECTOR_SCATTER;
}

/* Its last operands are a mask, and the lanes that it stores or that pass through. */
static bool is_masked(const tuff_op *op)
{
    return op->code == TUFF_VECTOR_MASKEDLOAD || op->code == TUFF_VECTOR_MASKEDSTORE ||
           has_offsets(op) || tuff_packs_lanes(op);
}

static access describe_access(const tuff_op *op)
{
    uint32_t last = op->operand_count - 1;
    if (is_masked(op))
        return (access){0, tuff_operand(op, last),
                        has_offsets(op) ? tuff_operand(op, last - 2) : NULL,
                        tuff_operand(op, last - 1), tuff_operand(op, last)};
    bool stores = op->code == TUFF_VECTOR_STORE || op->code == TUFF_VECTOR_TRANSFER_WRITE;
    return (access){stores, stores ? tuff_operand(op, 0) : tuff_result(op),
                    .mask = tuff_is_transfer(op) ? tuff_group_operand(op, TUFF_READ_MASK) : NULL};
}

tuff_value *tuff_accessed_vector(const tuff_op *op)
{
    if (op->code != TUFF_VECTOR_LOAD && op->code != TUFF_VECTOR_STORE && !tuff_is_transfer(op) &&
        !is_masked(op))
        return NULL;
    access a = describe_access(op);
    const tuff_type *memref = tuff_operand(op, a.base)->type;
    bool is_simple = tuff_is_memref(memref) && tuff_is_scalar(memref->element) &&
                     (a.offsets ? memref->rank == 1
                                : tuff_is_transfer(op) || a.vector->type->rank <= memref->rank) &&
                     (!tuff_packs_lanes(op) || a.vector->type->rank == 1);
    return is_simple ? a.vector : NULL;
}

/* The mask of a transfer has the axes of the memref, and none for a broadcast. */
static position position_in_mask(tuff_builder *b, const tuff_attr *map, const position *at)
{
    if (!map)
        return *at;
    position in_mask = {{tuff_const_index(b, 0)}};
    uint32_t axes[TUFF_MAX_RANK];
    for (uint32_t i = tuff_transfer_axes(map, axes); i-- > 0;)
        in_mask.along[i] = at->along[axes[i]];
    return in_mask;
}

/* A lane that is masked off, or past the end of a transfer's memref, is not accessed. */
tuff_value *tuff_access_lane(tuff_roller *r, const tuff_op *op, const position *at,
                             const position *distance)
{
    tuff_builder *b = r->b;
    access a = describe_access(op);
    tuff_value *stored = op->result_count == 0 ? tuff_rolled_lane(r, a.vector, at) : NULL;
    tuff_value *memref = tuff_operand(op, a.base), *subscripts[TUFF_MAX_RANK] = {0};
    const tuff_type *vector = a.vector->type;
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    position in_mask = position_in_mask(b, map, at);
    tuff_value *is_inside = a.mask ? tuff_rolled_lane(r, a.mask, &in_mask) : NULL;
    uint32_t rank = memref->type->rank, axes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        subscripts[i] = tuff_operand(op, a.base + 1 + i);
    if (a.offsets) {
        tuff_value *offset =
            tuff_resize(b, tuff_rolled_lane(r, a.offsets, at), subscripts[0]->type, true);
        subscripts[0] = tuff_binary(b, TUFF_ARITH_ADDI, subscripts[0], offset);
    }
    for (uint32_t i = map ? tuff_transfer_axes(map, axes) : vector->rank; !a.offsets && i-- > 0;) {
        uint32_t axis = map ? axes[i] : i;
        uint32_t to = map ? (uint32_t)map->items[axis]->bits : rank - vector->rank + axis;
        subscripts[to] = tuff_binary(b, TUFF_ARITH_ADDI, subscripts[to], distance->along[axis]);
        if (!map || tuff_get(op, TUFF_KEY_IN_BOUNDS)->items[axis]->bits)
            continue;
        tuff_value *fits = tuff_cmpi(b, TUFF_ULT, subscripts[to], tuff_memref_dim(b, memref, to));
        is_inside = tuff_both(b, is_inside, fits);
    }
    tuff_op *guard =
        is_inside ? tuff_if_begin(b, is_inside, (tuff_types){&vector->element, !stored}) : NULL;
    if (stored) {
        tuff_memref_store(b, stored, memref, (tuff_values){subscripts, rank});
        if (guard)
            tuff_end(b, guard, TUFF_NO_VALUES);
        return NULL;
    }
    tuff_value *loaded = tuff_memref_load(b, memref, (tuff_values){subscripts, rank});
    if (!guard)
        return loaded;
    tuff_if_else(b, guard, TUFF_VALUES(loaded));
    tuff_value *other =
        a.passed ? tuff_rolled_lane(r, a.passed, at) : tuff_group_operand(op, TUFF_READ_PADDING);
    return tuff_end(b, guard, TUFF_VALUES(other)).items[0];
}

static bool is_read(const tuff_op *op)
{
    return op->result_count == 1 && tuff_accessed_vector(op) && !tuff_packs_lanes(op);
}

/* Tables. */

static tuff_value *clamped(tuff_builder *b, tuff_value *index, int64_t size)
{
    return tuff_binary_int(b, TUFF_ARITH_MINUI, index, size - 1);
}

static tuff_value *row_major_lane(tuff_builder *b, const tuff_type *vector, const position *at)
{
    tuff_value *lane = tuff_const_index(b, 0);
    for (uint32_t axis = 0; axis < vector->rank; axis++) {
        tuff_value *row = tuff_binary_int(b, TUFF_ARITH_MULI, lane, vector->sizes[axis]);
        lane = tuff_binary(b, TUFF_ARITH_ADDI, row, at->along[axis]);
    }
    return lane;
}

/* Holds `count` lanes of a constant, or of a shuffle's mask, from `first`. */
static tuff_op *make_table(tuff_roller *r, const tuff_op *op, int64_t first, int64_t count)
{
    tuff_builder *b = r->b;
    const tuff_attr *mask = tuff_get(op, TUFF_KEY_MASK);
    const tuff_type *element =
        mask ? tuff_scalar_type(b->ctx, TUFF_I32) : tuff_result(op)->type->element;
    uint64_t *lanes = TUFF_NEW(b->scratch, uint64_t, count);
    for (int64_t i = 0; i < count; i++) /* in a mask, -1 is poison */
        lanes[i] = mask ? (uint64_t)tuff_max(mask->ints[first + i], 0)
                        : tuff_constant_element(b->module, op, op->slots[0], (size_t)(first + i));
    const tuff_attr *contents =
        tuff_dense_attr(b->ctx, tuff_tensor_type(b->ctx, element, 1, &count), lanes, (size_t)count);
    const tuff_attr *space =
        tuff_enum_attr(b->ctx, &tuff_address_space_enum, TUFF_GPU_SPACE_PRIVATE);
    const tuff_attr *name = tuff_fresh_name(b->module, tuff_parent(r->kernel), "lanes");
    const tuff_type *type = tuff_memref_type(b->ctx, element, 1, &count, NULL, space);
    tuff_op *table = tuff_memref_global(b, r->kernel->block, r->kernel, name, type, contents);
    tuff_set(table, TUFF_KEY_CONSTANT, tuff_unit_attr(b->ctx));
    return table;
}

static tuff_value *look_up(tuff_roller *r, const tuff_op *op, int64_t count, tuff_value *lane)
{
    tuff_builder *b = r->b;
    tuff_op **table = wide_of(r, tuff_result(op))->tables;
    tuff_value *found = NULL;
    for (int64_t first = 0; first < count; first += TABLE_LANES, table++) {
        int64_t size = tuff_min(count - first, TABLE_LANES);
        *table = *table ? *table : make_table(r, op, first, size);
        tuff_value *index = clamped(b, tuff_binary_int(b, TUFF_ARITH_SUBI, lane, first), size);
        tuff_value *entry = tuff_memref_load(b, tuff_get_global(b, *table), TUFF_VALUES(index));
        found =
            found ? tuff_select(b, tuff_cmpi_int(b, TUFF_UGE, lane, first), entry, found) : entry;
    }
    return found;
}

/* Formulas. Where a lane comes from one of two operands, both are read, each inside its bounds. */

static tuff_value *operand_lane(tuff_roller *r, const tuff_op *op, uint32_t i, const position *at)
{
    tuff_value *operand = tuff_operand(op, i);
    return operand->type->kind == TUFF_TYPE_VECTOR ? tuff_rolled_lane(r, operand, at) : operand;
}

/* The leading axes that a vector.insert or vector.extract names. A place outside the vector gives
 * poison, so it may as well be the last. */
static position named_position(tuff_builder *b, const tuff_op *op, uint32_t whole)
{
    const tuff_attr *place = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    position at = {0};
    for (uint32_t axis = 0, next = whole + 1; axis < place->count; axis++) {
        tuff_value *index = place->ints[axis] == TUFF_DYNAMIC
                                ? tuff_operand(op, next++)
                                : tuff_const_index(b, place->ints[axis]);
        at.along[axis] = clamped(b, index, tuff_operand(op, whole)->type->sizes[axis]);
    }
    return at;
}

/* For an op with one source: which of its lanes gives lane `at` of a result. */
static position source_position(tuff_builder *b, const tuff_value *result, const position *at)
{
    const tuff_op *op = result->op;
    const tuff_type *source = tuff_operand(op, 0)->type;
    uint32_t rank = result->type->rank;
    position from = *at;
    switch (op->code) {
    case TUFF_VECTOR_TRANSPOSE:
        for (uint32_t axis = 0; axis < rank; axis++)
            from.along[tuff_get(op, TUFF_KEY_PERMUTATION)->ints[axis]] = at->along[axis];
        return from;
    case TUFF_VECTOR_SHAPE_CAST: {
        tuff_value *lane = row_major_lane(b, result->type, at);
        for (uint32_t axis = source->rank; axis-- > 0;) {
            from.along[axis] = tuff_binary_int(b, TUFF_ARITH_REMUI, lane, source->sizes[axis]);
            lane = tuff_binary_int(b, TUFF_ARITH_DIVUI, lane, source->sizes[axis]);
        }
        return from;
    }
    case TUFF_VECTOR_DEINTERLEAVE: {
        tuff_value *even = tuff_binary_int(b, TUFF_ARITH_MULI, at->along[rank - 1], 2);
        from.along[rank - 1] = tuff_binary_int(b, TUFF_ARITH_ADDI, even, result->index);
        return from;
    }
    case TUFF_VECTOR_EXTRACT_STRIDED_SLICE:
        for (uint32_t axis = 0; axis < rank; axis++)
            from.along[axis] =
                tuff_binary_int(b, TUFF_ARITH_ADDI, at->along[axis], tuff_slice_offset(op, axis));
        return from;
    case TUFF_VECTOR_EXTRACT:
        from = named_position(b, op, TUFF_EXTRACT_SOURCE);
        for (uint32_t axis = 0; axis < rank; axis++)
            from.along[source->rank - rank + axis] = at->along[axis];
        return from;
    default: /* vector.broadcast */
        for (uint32_t axis = 0; axis < source->rank; axis++)
            from.along[axis] = source->sizes[axis] == 1 ? tuff_const_index(b, 0)
                                                        : at->along[rank - source->rank + axis];
        return from;
    }
}

/* vector.insert and vector.insert_strided_slice. */
static tuff_value *inserted_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    const tuff_type *part = tuff_operand(op, TUFF_INSERT_PART)->type;
    uint32_t rank = tuff_result(op)->type->rank, missing = rank - part->rank;
    bool is_slice = op->code == TUFF_VECTOR_INSERT_STRIDED_SLICE;
    position start = is_slice ? (position){0} : named_position(b, op, TUFF_INSERT_TARGET),
             from = {0};
    tuff_value *is_inside = tuff_const_bool(b, true);
    for (uint32_t axis = 0; axis < rank; axis++) {
        if (!start.along[axis])
            start.along[axis] = tuff_const_index(b, is_slice ? tuff_slice_offset(op, axis) : 0);
        int64_t size = axis < missing ? 1 : part->sizes[axis - missing];
        tuff_value *inner = tuff_binary(b, TUFF_ARITH_SUBI, at->along[axis], start.along[axis]);
        is_inside =
            tuff_binary(b, TUFF_ARITH_ANDI, is_inside, tuff_cmpi_int(b, TUFF_ULT, inner, size));
        if (axis >= missing)
            from.along[axis - missing] = clamped(b, inner, size);
    }
    tuff_value *inserted = operand_lane(r, op, TUFF_INSERT_PART, &from);
    return tuff_select(b, is_inside, inserted, operand_lane(r, op, TUFF_INSERT_TARGET, at));
}

static tuff_value *shuffled_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    tuff_value *pick = look_up(r, op, tuff_result(op)->type->sizes[0], at->along[0]), *lanes[2];
    pick = tuff_resize(b, pick, at->along[0]->type, false);
    int64_t sizes[2];
    for (uint32_t i = 0; i < 2; i++) {
        const tuff_type *source = tuff_operand(op, i)->type;
        sizes[i] = source->rank ? source->sizes[0] : 1;
        position from = *at;
        from.along[0] =
            clamped(b, tuff_binary_int(b, TUFF_ARITH_SUBI, pick, i * sizes[0]), sizes[i]);
        lanes[i] = operand_lane(r, op, i, &from);
    }
    return tuff_select(b, tuff_cmpi_int(b, TUFF_ULT, pick, sizes[0]), lanes[0], lanes[1]);
}

static tuff_value *interleaved_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    uint32_t last = tuff_result(op)->type->rank - 1;
    position from = *at;
    from.along[last] = tuff_binary_int(b, TUFF_ARITH_SHRUI, at->along[last], 1);
    tuff_value *even = operand_lane(r, op, 0, &from), *odd = operand_lane(r, op, 1, &from);
    tuff_value *parity = tuff_binary_int(b, TUFF_ARITH_ANDI, at->along[last], 1);
    return tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, parity, 0), even, odd);
}

/* A lane is several of the source's, or a part of one. */
static tuff_value *bitcast_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    tuff_builder *b = r->b;
    const tuff_type *type = tuff_result(op)->type, *source = tuff_operand(op, 0)->type->element;
    uint32_t last = type->rank - 1, width = type->element->width;
    uint32_t joined = (uint32_t)tuff_max(width / source->width, 1);
    uint32_t parts = (uint32_t)tuff_max(source->width / width, 1);
    tuff_value *first = tuff_binary_int(b, TUFF_ARITH_DIVUI, at->along[last], parts);
    first = tuff_binary_int(b, TUFF_ARITH_MULI, first, joined);
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, joined + parts), **to = lanes + joined;
    for (uint32_t i = 0; i < joined; i++) {
        position from = *at;
        from.along[last] = tuff_binary_int(b, TUFF_ARITH_ADDI, first, i);
        lanes[i] = operand_lane(r, op, 0, &from);
    }
    tuff_bitcast_lanes(b, (tuff_values){lanes, joined}, type->element, to, parts);
    tuff_value *part = tuff_binary_int(b, TUFF_ARITH_REMUI, at->along[last], parts), *lane = to[0];
    for (uint32_t i = 1; i < parts; i++)
        lane = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, part, i), to[i], lane);
    return lane;
}

static tuff_value *outer_product_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    tuff_value *x = operand_lane(r, op, 0, at);
    tuff_value *y = operand_lane(r, op, 1, &(position){{at->along[1]}});
    return tuff_add_product(r->b, op, x, y,
                            op->operand_count > 2 ? operand_lane(r, op, 2, at) : NULL);
}

static tuff_value *mask_lane(tuff_builder *b, const tuff_op *op, const position *at)
{
    tuff_value *all = tuff_const_bool(b, true);
    for (uint32_t axis = 0; axis < tuff_result(op)->type->rank; axis++)
        all = tuff_binary(b, TUFF_ARITH_ANDI, all,
                          tuff_cmpi(b, TUFF_SLT, at->along[axis], tuff_mask_bound(b, op, axis)));
    return all;
}

static tuff_value *constant_lane(tuff_roller *r, const tuff_op *op, const position *at)
{
    const tuff_type *type = tuff_result(op)->type;
    if (tuff_is_splat(op->slots[0]))
        return tuff_const_bits(r->b, type->element, tuff_element_of(op->slots[0], 0));
    return look_up(r, op, tuff_element_count(type), row_major_lane(r->b, type, at));
}

static tuff_value *lanewise_lane(tuff_roller *r, const tuff_value *result, const position *at)
{
    tuff_builder *b = r->b;
    const tuff_op *op = result->op;
    tuff_value **operands = TUFF_NEW(b->scratch, tuff_value *, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        operands[i] = operand_lane(r, op, i, at);
    const tuff_type **types = TUFF_NEW(b->scratch, const tuff_type *, op->result_count);
    for (uint32_t i = 0; i < op->result_count; i++)
        types[i] = op->results[i]->type->element;
    if (op->code == TUFF_VECTOR_FMA)
        return tuff_apply(b, TUFF_MATH_FMA, types[0], (tuff_values){operands, op->operand_count});
    tuff_draft draft = tuff_lane_draft(op, operands, types);
    return op->result_count == 1 ? tuff_compute(b, &draft)
                                 : tuff_make(b, &draft)->results[result->index];
}

bool tuff_has_lane_formula(const tuff_op *op)
{
    switch (op->code) {
    case TUFF_VECTOR_BITCAST: {
        uint32_t from = tuff_operand(op, 0)->type->element->width;
        uint32_t to = tuff_result(op)->type->element->width;
        return from != 0 && to != 0 && (from % to == 0 || to % from == 0);
    }
    case TUFF_ARITH_CONSTANT:
    case TUFF_VECTOR_BROADCAST:
    case TUFF_VECTOR_CONSTANT_MASK:
    case TUFF_VECTOR_CREATE_MASK:
    case TUFF_VECTOR_DEINTERLEAVE:
    case TUFF_VECTOR_EXTRACT:
    case TUFF_VECTOR_EXTRACT_STRIDED_SLICE:
    case TUFF_VECTOR_FMA:
    case TUFF_VECTOR_INSERT:
    case TUFF_VECTOR_INSERT_STRIDED_SLICE:
    case TUFF_VECTOR_INTERLEAVE:
    case TUFF_VECTOR_OUTERPRODUCT:
    case TUFF_VECTOR_SHAPE_CAST:
    case TUFF_VECTOR_SHUFFLE:
    case TUFF_VECTOR_STEP:
    case TUFF_VECTOR_TRANSPOSE:
        return true;
    default:
        return is_read(op) || (tuff_is(op, TUFF_LANEWISE) && tuff_is(op, TUFF_PURE));
    }
}

tuff_value *tuff_formula_lane(tuff_roller *r, const tuff_value *result, const position *at)
{
    const tuff_op *op = result->op;
    assert(op); /* an argument has no formula */
    switch (op->code) {
    case TUFF_ARITH_CONSTANT:
        return constant_lane(r, op, at);
    case TUFF_VECTOR_BITCAST:
        return bitcast_lane(r, op, at);
    case TUFF_VECTOR_CONSTANT_MASK:
    case TUFF_VECTOR_CREATE_MASK:
        return mask_lane(r->b, op, at);
    case TUFF_VECTOR_INSERT:
    case TUFF_VECTOR_INSERT_STRIDED_SLICE:
        return inserted_lane(r, op, at);
    case TUFF_VECTOR_INTERLEAVE:
        return interleaved_lane(r, op, at);
    case TUFF_VECTOR_OUTERPRODUCT:
        return outer_product_lane(r, op, at);
    case TUFF_VECTOR_SHUFFLE:
        return shuffled_lane(r, op, at);
    case TUFF_VECTOR_STEP:
        return at->along[0];
    default:
        if (is_read(op))
            return tuff_access_lane(r, op, at, at);
        if (op->code == TUFF_VECTOR_FMA || tuff_is(op, TUFF_LANEWISE))
            return lanewise_lane(r, result, at);
        position from = source_position(r->b, result, at);
        return operand_lane(r, op, 0, &from);
    }
}

/* Arrays. */

/* It is filled where the vector is defined, so before memory can change. */
tuff_value *tuff_lane_array_of(tuff_roller *r, tuff_value *vector)
{
    wide *w = wide_of(r, vector);
    if (w->array)
        return w->array;
    tuff_builder *outer = r->b, b = *outer;
    const tuff_type *type = vector->type;
    if (vector->op)
        tuff_after(&b, vector->op);
    else
        tuff_at_start(&b, vector->block);
    b.fastmath = 0; /* each op of a formula has its own flags */
    w->array = tuff_new_lane_array(&b, type);
    if (w->formula_size == 0) {
        tuff_vector_store(&b, vector, w->array, tuff_origin_of(&b, w->array));
        return w->array;
    }
    position at = {0};
    r->b = &b;
    tuff_lanes_begin(&b, type->sizes, type->rank, &at, TUFF_NO_VALUES);
    tuff_memref_store(&b, tuff_formula_lane(r, vector, &at), w->array,
                      (tuff_values){at.along, type->rank});
    tuff_nest_end(&b, type->rank, TUFF_NO_VALUES);
    r->b = outer;
    w->formula_size = 1;
    return w->array;
}

tuff_value *tuff_rolled_lane(tuff_roller *r, tuff_value *vector, const position *at)
{
    const wide *w = wide_of(r, vector);
    if (!w->array && w->formula_size > 0 && !is_read(vector->op))
        return tuff_formula_lane(r, vector, at);
    return tuff_memref_load(r->b, tuff_lane_array_of(r, vector),
                            (tuff_values){at->along, vector->type->rank});
}

void tuff_note_formula(tuff_roller *r, const tuff_op *op)
{
    uint32_t size = 1;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_wide_vector(tuff_operand(op, i)->type))
            size += wide_of(r, tuff_operand(op, i))->formula_size;
    if (op->code == TUFF_VECTOR_BITCAST)
        size *= (uint32_t)tuff_max(tuff_element_count(tuff_operand(op, 0)->type) /
                                       tuff_element_count(tuff_result(op)->type),
                                   1);
    for (uint32_t i = 0; i < op->result_count; i++) {
        wide_of(r, op->results[i])->formula_size = size;
        if (size > LARGEST_FORMULA)
            tuff_lane_array_of(r, op->results[i]);
    }
}

void tuff_note_array(tuff_roller *r, const tuff_value *vector, tuff_value *array)
{
    *wide_of(r, vector) = (wide){1, array};
}

bool tuff_is_rolled(tuff_roller *r, const tuff_value *vector)
{
    return tuff_is_wide_vector(vector->type) && wide_of(r, vector)->formula_size > 0;
}
