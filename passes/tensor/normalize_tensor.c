/* Turns the ops that move or make elements into generics that fetch each element of the result.
 *
 *   %r = tensor.pad %t low[1] high[0] { tensor.yield %zero }
 *
 *   %r = linalg.generic {...} outs(%empty) {
 *     %i = linalg.index 0
 *     %x = scf.if (%i >= 1) { tensor.extract %t[%i - 1] } else { %zero }
 *     linalg.yield %x
 *   } */
#include "passes/tensor/normalize.h"

#include "ir/affine_expr.h"
#include "ir/dialect/scf.h"

/* A tensor.from_elements with more is built element by element: each choice costs every thread. */
enum { MOST_CHOSEN_ELEMENTS = 64 };

/* Starts the generic for the result of `op`, and returns the subscripts of the element at hand. */
static tuff_values fetch_begin(tuff_builder *b, const tuff_op *op, tuff_values sizes)
{
    const tuff_type *type = tuff_result(op)->type;
    for (uint32_t i = 0; i < type->rank; i++)
        if (type->sizes[i] != TUFF_DYNAMIC)
            tuff_check(b, op, tuff_cmpi_int(b, TUFF_EQ, sizes.items[i], type->sizes[i]),
                       "does not give the size %lld that its type has in dimension %u",
                       (long long)type->sizes[i], i);
    tuff_filling_begin(b, op, tuff_tensor_empty(b, type, sizes));
    tuff_value **subscripts = TUFF_NEW(b->scratch, tuff_value *, type->rank);
    for (uint32_t i = 0; i < type->rank; i++)
        subscripts[i] = tuff_linalg_index(b, i);
    return (tuff_values){subscripts, type->rank};
}

static bool fetch_end(tuff_builder *b, tuff_op *op, tuff_value *element)
{
    tuff_replace_op(op, tuff_generic_end(b, b->cursor.block->region->op, TUFF_VALUES(element)));
    return true;
}

/* The sizes of a result whose dynamic ones are the op's operands from `first` on. */
static tuff_values given_sizes(tuff_builder *b, const tuff_op *op, uint32_t first)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_value **sizes = TUFF_NEW(b->scratch, tuff_value *, type->rank);
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = type->sizes[i] == TUFF_DYNAMIC ? tuff_operand(op, first++)
                                                  : tuff_const_index(b, type->sizes[i]);
    return (tuff_values){sizes, type->rank};
}

static tuff_value *add(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ADDI, x, y);
}

/* `inside && x predicate y` */
static tuff_value *and_if(tuff_builder *b, tuff_value *inside, tuff_int_predicate predicate,
                          tuff_value *x, tuff_value *y)
{
    return tuff_binary(b, TUFF_ARITH_ANDI, inside, tuff_cmpi(b, predicate, x, y));
}

/* Starts an scf.if that gives an element of `source` if `inside` holds, and goes to its else. */
static tuff_op *extract_or_else(tuff_builder *b, tuff_value *inside, tuff_value *source,
                                tuff_value *const *subscripts)
{
    tuff_op *branch = tuff_if_begin(b, inside, TUFF_TYPES(source->type->element));
    tuff_value *element =
        tuff_tensor_extract(b, source, (tuff_values){subscripts, source->type->rank});
    tuff_if_else(b, branch, TUFF_VALUES(element));
    return branch;
}

static bool may_be_positive(const tuff_value *value)
{
    int64_t number;
    return !tuff_constant_int(value, &number) || number > 0;
}

static bool generalize_pad(tuff_builder *b, tuff_op *op)
{
    tuff_value *source = tuff_operand(op, 0), *ends[TUFF_MAX_RANK] = {0},
               *sizes[TUFF_MAX_RANK] = {0};
    tuff_values low = tuff_mixed_values(b, op, TUFF_KEY_STATIC_LOW, TUFF_PAD_LOW);
    tuff_values high = tuff_mixed_values(b, op, TUFF_KEY_STATIC_HIGH, TUFF_PAD_HIGH);
    for (uint32_t i = 0; i < low.count; i++) {
        ends[i] = add(b, tuff_tensor_size(b, source, i), low.items[i]);
        sizes[i] = add(b, ends[i], high.items[i]);
    }
    tuff_values at = fetch_begin(b, op, (tuff_values){sizes, low.count});
    tuff_value *inside = tuff_const_bool(b, true), *from[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < at.count; i++) {
        if (may_be_positive(low.items[i]))
            inside = and_if(b, inside, TUFF_SGE, at.items[i], low.items[i]);
        if (may_be_positive(high.items[i]))
            inside = and_if(b, inside, TUFF_SLT, at.items[i], ends[i]);
        from[i] = tuff_binary(b, TUFF_ARITH_SUBI, at.items[i], low.items[i]);
    }
    tuff_op *branch = extract_or_else(b, inside, source, from);
    tuff_values padding = tuff_splice_block(b, tuff_body(op, 0), at);
    return fetch_end(b, op, tuff_end(b, branch, padding).items[0]);
}

/* A search among the pieces from `first` up to `end`, each of which begins at its start. */
static tuff_value *fetch_from_pieces(tuff_builder *b, const tuff_op *op, tuff_values at,
                                     tuff_value *const *starts, uint32_t first, uint32_t end)
{
    uint32_t axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_DIM), middle = (first + end) / 2;
    if (middle == first) {
        tuff_value **from = tuff_duplicate(b->scratch, at.items, at.count * sizeof *at.items);
        from[axis] = tuff_binary(b, TUFF_ARITH_SUBI, from[axis], starts[first]);
        return tuff_tensor_extract(b, tuff_operand(op, first), (tuff_values){from, at.count});
    }
    tuff_op *branch = tuff_if_begin(b, tuff_cmpi(b, TUFF_SLT, at.items[axis], starts[middle]),
                                    TUFF_TYPES(tuff_result(op)->type->element));
    tuff_if_else(b, branch, TUFF_VALUES(fetch_from_pieces(b, op, at, starts, first, middle)));
    return tuff_end(b, branch, TUFF_VALUES(fetch_from_pieces(b, op, at, starts, middle, end)))
        .items[0];
}

/* A kernel takes only so many buffers, so more pieces are joined in two steps. */
enum { MOST_PIECES = 256 };

static tuff_value *concat_of(tuff_builder *b, const tuff_op *op, tuff_span pieces)
{
    uint32_t axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_DIM);
    const tuff_type *whole = tuff_result(op)->type;
    int64_t *sizes = tuff_duplicate(b->scratch, whole->sizes, whole->rank * sizeof *sizes);
    tuff_values operands = tuff_span_values(b->module, op, pieces);
    sizes[axis] = 0;
    for (uint32_t i = 0; i < operands.count; i++)
        sizes[axis] = tuff_add_static(sizes[axis], operands.items[i]->type->sizes[axis]);
    const tuff_type *type = tuff_tensor_type(b->ctx, whole->element, whole->rank, sizes);
    return tuff_compute(b, &(tuff_draft){TUFF_TENSOR_CONCAT, .operands = operands,
                                         .results = TUFF_TYPES(type),
                                         .attrs = {{TUFF_KEY_DIM, tuff_get(op, TUFF_KEY_DIM)}}});
}

static bool split_concat(tuff_builder *b, tuff_op *op)
{
    tuff_value_list parts = {0};
    for (uint32_t first = 0; first < op->operand_count; first += MOST_PIECES) {
        uint32_t count = (uint32_t)tuff_min(op->operand_count - first, MOST_PIECES);
        TUFF_PUSH(b->scratch, &parts, concat_of(b, op, (tuff_span){first, count}));
    }
    tuff_splice_operands(b->module, op, (tuff_span){0, op->operand_count}, TUFF_VALUES_IN(parts));
    return true;
}

static bool generalize_concat(tuff_builder *b, tuff_op *op)
{
    if (op->operand_count > MOST_PIECES)
        return split_concat(b, op);
    uint32_t axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_DIM), rank = tuff_result(op)->type->rank;
    tuff_value **starts = TUFF_NEW(b->scratch, tuff_value *, op->operand_count);
    tuff_value *sizes[TUFF_MAX_RANK] = {0};
    sizes[axis] = tuff_const_index(b, 0);
    for (uint32_t k = 0; k < op->operand_count; k++) {
        starts[k] = sizes[axis];
        for (uint32_t i = 0; i < rank; i++) {
            tuff_value *size = tuff_tensor_size(b, tuff_operand(op, k), i);
            if (i != axis && k > 0)
                tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, size, sizes[i]),
                           "has operands #0 and #%u, which differ in dimension %u", k, i);
            else
                sizes[i] = i == axis ? add(b, sizes[i], size) : size;
        }
    }
    tuff_values at = fetch_begin(b, op, (tuff_values){sizes, rank});
    return fetch_end(b, op, fetch_from_pieces(b, op, at, starts, 0, op->operand_count));
}

/* For each axis of the plain side of a pack or an unpack: its tile, or NULL, and the axes of the
 * packed side that count the tiles and step through one. */
typedef struct tiling {
    tuff_value *tile, *size;
    uint32_t outer, inner;
} tiling;

static void find_tiling(tuff_builder *b, const tuff_op *op, tiling axes[TUFF_MAX_RANK])
{
    bool packs = op->code == TUFF_LINALG_PACK;
    tuff_value *plain = tuff_operand(op, !packs), *packed = tuff_operand(op, packs);
    tuff_values tiles = tuff_mixed_values(b, op, TUFF_KEY_STATIC_INNER_TILES,
                                          packs ? TUFF_PACK_TILES : TUFF_UNPACK_TILES);
    uint32_t rank = plain->type->rank, order[TUFF_MAX_RANK];
    tuff_packed_order(op, order);
    for (uint32_t i = 0; i < rank; i++)
        axes[order[i]] = (tiling){.size = tuff_tensor_size(b, plain, order[i]), .outer = i};
    for (uint32_t i = 0; i < tiles.count; i++) {
        tiling *axis = &axes[tuff_get(op, TUFF_KEY_INNER_DIMS_POS)->ints[i]];
        axis->tile = tiles.items[i];
        axis->inner = rank + i;
        tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, tuff_tensor_size(b, packed, rank + i), axis->tile),
                   "has a packed dimension %u that differs from its tile", rank + i);
    }
    bool may_pad = !packs || tuff_group_operand(op, TUFF_PACK_PADDING);
    for (uint32_t i = 0; i < rank; i++) {
        tuff_value *covered = tuff_tensor_size(b, packed, axes[i].outer);
        if (axes[i].tile)
            covered = tuff_binary(b, TUFF_ARITH_MULI, covered, axes[i].tile);
        tuff_int_predicate fits = axes[i].tile && may_pad ? TUFF_SGE : TUFF_EQ;
        tuff_check(b, op, tuff_cmpi(b, fits, covered, axes[i].size),
                   "has tiles that do not match the size of dimension %u", i);
    }
}

static bool generalize_pack(tuff_builder *b, tuff_op *op)
{
    tiling axes[TUFF_MAX_RANK];
    find_tiling(b, op, axes);
    tuff_value *source = tuff_operand(op, 0), *padding = tuff_group_operand(op, TUFF_PACK_PADDING);
    tuff_values at = fetch_begin(b, op, tuff_tensor_sizes(b, tuff_operand(op, 1)));
    tuff_value *inside = tuff_const_bool(b, true), *from[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < source->type->rank; i++) {
        from[i] = at.items[axes[i].outer];
        if (!axes[i].tile)
            continue;
        from[i] =
            add(b, tuff_binary(b, TUFF_ARITH_MULI, from[i], axes[i].tile), at.items[axes[i].inner]);
        if (padding)
            inside = and_if(b, inside, TUFF_SLT, from[i], axes[i].size);
    }
    if (!padding)
        return fetch_end(b, op,
                         tuff_tensor_extract(b, source, (tuff_values){from, source->type->rank}));
    tuff_op *branch = extract_or_else(b, inside, source, from);
    return fetch_end(b, op, tuff_end(b, branch, TUFF_VALUES(padding)).items[0]);
}

static bool generalize_unpack(tuff_builder *b, tuff_op *op)
{
    tiling axes[TUFF_MAX_RANK];
    find_tiling(b, op, axes);
    tuff_value *source = tuff_operand(op, 0), *from[TUFF_MAX_RANK];
    tuff_values at = fetch_begin(b, op, tuff_tensor_sizes(b, tuff_operand(op, 1)));
    for (uint32_t i = 0; i < at.count; i++) {
        from[axes[i].outer] = at.items[i];
        if (!axes[i].tile)
            continue;
        from[axes[i].outer] = tuff_binary(b, TUFF_ARITH_DIVUI, at.items[i], axes[i].tile);
        from[axes[i].inner] = tuff_binary(b, TUFF_ARITH_REMUI, at.items[i], axes[i].tile);
    }
    return fetch_end(b, op,
                     tuff_tensor_extract(b, source, (tuff_values){from, source->type->rank}));
}

/* Of a gather or a scatter: the element of the whole that lies at `at` in the picked tensor. */
static tuff_values picked_place(tuff_builder *b, const tuff_op *op, tuff_values at)
{
    bool gathers = op->code == TUFF_TENSOR_GATHER;
    const tuff_attr *chosen = tuff_get(op, gathers ? TUFF_KEY_GATHER_DIMS : TUFF_KEY_SCATTER_DIMS);
    tuff_value *coordinates = tuff_operand(op, op->operand_count - 1);
    uint32_t rank = tuff_operand(op, !gathers)->type->rank, leading = coordinates->type->rank - 1;
    tuff_value **place = TUFF_NEW(b->scratch, tuff_value *, rank);
    for (uint32_t i = 0, next = leading, k = 0; i < rank; i++) {
        if (k == chosen->count || chosen->ints[k] != i) {
            place[i] = at.items[next++];
            continue;
        }
        tuff_value *which = tuff_const_index(b, k++);
        tuff_values where =
            tuff_joined_values(b->module, (tuff_values){at.items, leading}, TUFF_VALUES(which));
        place[i] = tuff_resize(b, tuff_tensor_extract(b, coordinates, where), which->type, true);
        next += at.count == leading + rank;
    }
    return (tuff_values){place, rank};
}

static tuff_values picked_sizes(tuff_builder *b, const tuff_op *op, tuff_key key,
                                const tuff_type *picked)
{
    tuff_value *whole = tuff_operand(op, op->operand_count - 2);
    tuff_values leading = tuff_tensor_sizes(b, tuff_operand(op, op->operand_count - 1));
    bool keeps_chosen = picked->rank == --leading.count + whole->type->rank;
    const tuff_attr *chosen = tuff_get(op, key);
    tuff_value_list sizes = {0};
    for (uint32_t i = 0, k = 0; i < whole->type->rank; i++) {
        bool is_chosen = k < chosen->count && chosen->ints[k] == i;
        k += is_chosen;
        if (!is_chosen || keeps_chosen)
            TUFF_PUSH(b->scratch, &sizes,
                      is_chosen ? tuff_const_index(b, 1) : tuff_tensor_size(b, whole, i));
    }
    return tuff_joined_values(b->module, leading, TUFF_VALUES_IN(sizes));
}

static bool generalize_gather(tuff_builder *b, tuff_op *op)
{
    tuff_values at =
        fetch_begin(b, op, picked_sizes(b, op, TUFF_KEY_GATHER_DIMS, tuff_result(op)->type));
    return fetch_end(b, op, tuff_tensor_extract(b, tuff_operand(op, 0), picked_place(b, op, at)));
}

/* A generic chooses what it reads, but not where it writes. So this one is a nest of loops. */
static bool lower_scatter(tuff_builder *b, tuff_op *op)
{
    tuff_value *source = tuff_operand(op, TUFF_INSERT_SOURCE), *counters[TUFF_MAX_RANK];
    tuff_report_host_op(b, op, "chooses where it writes");
    tuff_values sizes = picked_sizes(b, op, TUFF_KEY_SCATTER_DIMS, source->type);
    for (uint32_t i = 0; i < sizes.count; i++)
        tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, tuff_tensor_size(b, source, i), sizes.items[i]),
                   "has a source of the wrong size in dimension %u", i);
    tuff_values whole =
        tuff_nest_begin(b, TUFF_NO_VALUES, sizes, TUFF_NO_VALUES,
                        TUFF_VALUES(tuff_operand(op, TUFF_INSERT_DESTINATION)), counters);
    tuff_values at = {counters, sizes.count};
    tuff_value *element = tuff_tensor_extract(b, source, at);
    tuff_value *next = tuff_tensor_insert(b, element, whole.items[0], picked_place(b, op, at));
    tuff_replace_op(op, tuff_nest_end(b, sizes.count, TUFF_VALUES(next)));
    return true;
}

/* To rank 1, or from it to `type`, which takes `sizes`. */
static tuff_value *regroup(tuff_builder *b, tuff_value *source, const tuff_type *type,
                           tuff_values sizes)
{
    if (source->type == type)
        return source;
    uint32_t fewer = (uint32_t)tuff_min(source->type->rank, type->rank);
    uint32_t more = (uint32_t)tuff_max(source->type->rank, type->rank);
    tuff_draft draft = {
        TUFF_TENSOR_COLLAPSE_SHAPE, .operands = TUFF_VALUES(source), .results = TUFF_TYPES(type),
        .attrs = {{TUFF_KEY_REASSOCIATION,
                   tuff_reassociation_attr(b->ctx, (const uint32_t[]){0, more}, fewer)}}};
    if (type->rank > source->type->rank) {
        draft.code = TUFF_TENSOR_EXPAND_SHAPE;
        draft.operands = tuff_joined_values(b->module, draft.operands,
                                            tuff_dynamic_values(b, sizes, type->sizes));
        draft.attrs[1] = (tuff_setting){TUFF_KEY_STATIC_OUTPUT_SHAPE,
                                        tuff_ints_attr(b->ctx, TUFF_I64, type->sizes, type->rank)};
    }
    return tuff_compute(b, &draft);
}

static const tuff_type *flat_type(tuff_builder *b, const tuff_type *type)
{
    return tuff_collapsed_type(b->ctx, type, (const uint32_t[]){0, type->rank}, 1);
}

/* A view of all elements in a row, and a view of that. */
static bool lower_reshape(tuff_builder *b, tuff_op *op)
{
    tuff_value *source = tuff_operand(op, 0), *shape = tuff_operand(op, 1), *sizes[TUFF_MAX_RANK];
    while (!tuff_is_ranked(source->type) && tuff_made_by(source, TUFF_TENSOR_CAST))
        source = tuff_operand(source->op, 0);
    int64_t rank = shape->type->sizes[0], numbers[TUFF_MAX_RANK];
    if (!tuff_is_ranked(source->type) || rank == TUFF_DYNAMIC || rank > TUFF_MAX_RANK)
        tuff_unsupported(b->module, op, "needs ranks that are known, and at most %d",
                         TUFF_MAX_RANK);
    const tuff_type *type = tuff_result(op)->type;
    for (uint32_t i = 0; i < rank; i++) {
        tuff_value *which = tuff_const_index(b, i);
        sizes[i] =
            tuff_resize(b, tuff_tensor_extract(b, shape, TUFF_VALUES(which)), which->type, true);
        numbers[i] = tuff_is_ranked(type) ? type->sizes[i] : TUFF_DYNAMIC;
    }
    const tuff_type *ranked = tuff_tensor_type(b->ctx, type->element, (uint32_t)rank, numbers);
    tuff_value *flat = regroup(b, source, flat_type(b, source->type), TUFF_VALUES(shape));
    flat = tuff_cast(b, TUFF_TENSOR_CAST, flat, flat_type(b, ranked));
    if (rank == 1)
        tuff_check(b, op, tuff_cmpi(b, TUFF_EQ, tuff_tensor_size(b, flat, 0), sizes[0]),
                   "cannot change the number of elements");
    tuff_value *result = regroup(b, flat, ranked, (tuff_values){sizes, (uint32_t)rank});
    return tuff_replace(op, tuff_cast(b, TUFF_TENSOR_CAST, result, type));
}

/* One of the two types is a signless integer. */
static tuff_value *with_bits_of(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    return tuff_cast(b,
                     x->type->kind == type->kind ? TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST
                                                 : TUFF_ARITH_BITCAST,
                     x, type);
}

static bool generalize_bitcast(tuff_builder *b, tuff_op *op)
{
    tuff_value *source = tuff_operand(op, 0);
    const tuff_type *type = tuff_result(op)->type;
    const tuff_type *shaped = tuff_is_ranked(type) ? type : source->type;
    source = tuff_cast(b, TUFF_TENSOR_CAST, source,
                       tuff_with_element(b->ctx, shaped, source->type->element));
    if (source->type->element != type->element) {
        if (!tuff_is_ranked(shaped))
            tuff_unsupported(b->module, op, "needs a tensor with a rank");
        const tuff_attr *all = tuff_identity_map(b->ctx, shaped->rank), *maps[] = {all, all};
        tuff_value *empty = tuff_tensor_empty_like(b, source, type->element);
        tuff_op *generic =
            tuff_stand_in_begin(b, op, TUFF_VALUES(source), TUFF_VALUES(empty), maps, 0);
        tuff_value *x = b->cursor.block->arguments[0];
        x = with_bits_of(b, with_bits_of(b, x, tuff_integer_type(b->ctx, x->type->width)),
                         type->element);
        source = tuff_generic_end(b, generic, TUFF_VALUES(x)).items[0];
    }
    return tuff_replace(op, tuff_cast(b, TUFF_TENSOR_CAST, source, type));
}

/* A destination that is a memref's own tensor stands for that memref, which must be written. */
static bool lower_materialize(tuff_builder *b, tuff_op *op)
{
    tuff_value *source = tuff_operand(op, TUFF_MATERIALIZE_SOURCE);
    const tuff_op *owner =
        tuff_made_by(tuff_operand(op, TUFF_MATERIALIZE_DESTINATION), TUFF_BUFFERIZATION_TO_TENSOR);
    if (owner && tuff_get(owner, TUFF_KEY_WRITABLE))
        tuff_materialize(b, source, tuff_operand(owner, 0));
    return tuff_replace(op, tuff_cast(b, TUFF_TENSOR_CAST, source, tuff_result(op)->type));
}

bool tuff_generalize_tensor_op(tuff_builder *b, tuff_op *op)
{
    switch (op->code) {
    case TUFF_TENSOR_PAD:
        return generalize_pad(b, op);
    case TUFF_TENSOR_CONCAT:
        return generalize_concat(b, op);
    case TUFF_TENSOR_GATHER:
        return generalize_gather(b, op);
    case TUFF_TENSOR_SCATTER:
        return lower_scatter(b, op);
    case TUFF_TENSOR_RESHAPE:
        return lower_reshape(b, op);
    case TUFF_TENSOR_BITCAST:
        return generalize_bitcast(b, op);
    case TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST:
        return tuff_changes_sign(b->ctx, op) && generalize_bitcast(b, op);
    case TUFF_LINALG_PACK:
        return generalize_pack(b, op);
    case TUFF_LINALG_UNPACK:
        return generalize_unpack(b, op);
    case TUFF_TENSOR_GENERATE: {
        tuff_values at = fetch_begin(b, op, given_sizes(b, op, 0));
        return fetch_end(b, op, tuff_splice_block(b, tuff_body(op, 0), at).items[0]);
    }
    case TUFF_TENSOR_SPLAT:
        fetch_begin(b, op, given_sizes(b, op, 1));
        return fetch_end(b, op, tuff_operand(op, 0));
    case TUFF_BUFFERIZATION_ALLOC_TENSOR: {
        tuff_value *copied = tuff_group_operand(op, TUFF_ALLOC_TENSOR_COPY);
        return tuff_replace(
            op,
            copied ? copied : tuff_tensor_empty(b, tuff_result(op)->type, given_sizes(b, op, 0)));
    }
    case TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
        return op->result_count > 0 && lower_materialize(b, op);
    default:
        return false;
    }
}

/* Constants and lists of elements. */

static bool fill_with_constant(tuff_builder *b, tuff_op *op, const tuff_attr *splat)
{
    const tuff_type *type = splat->type;
    tuff_filling_begin(b, op, tuff_apply(b, TUFF_TENSOR_EMPTY, type, TUFF_NO_VALUES));
    return fetch_end(b, op, tuff_const_element(b, splat, 0));
}

static const tuff_attr *constant_elements(tuff_builder *b, const tuff_op *op)
{
    uint64_t *bits = TUFF_NEW(b->scratch, uint64_t, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_attr *constant = tuff_constant_of(tuff_operand(op, i));
        if (!constant || constant->kind == TUFF_ATTR_DENSE)
            return NULL;
        bits[i] = constant->bits;
    }
    return tuff_dense_attr(b->ctx, tuff_result(op)->type, bits, op->operand_count);
}

static bool insert_each(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_value *tensor = tuff_apply(b, TUFF_TENSOR_EMPTY, type, TUFF_NO_VALUES), *at[TUFF_MAX_RANK];
    for (uint32_t k = 0; k < op->operand_count; k++) {
        int64_t rest = k;
        for (uint32_t i = type->rank; i-- > 0; rest /= type->sizes[i])
            at[i] = tuff_const_index(b, rest % type->sizes[i]);
        tensor = tuff_tensor_insert(b, tuff_operand(op, k), tensor, (tuff_values){at, type->rank});
    }
    return tuff_replace(op, tensor);
}

static bool choose_each(tuff_builder *b, tuff_op *op)
{
    tuff_values sizes = given_sizes(b, op, 0), at = fetch_begin(b, op, sizes);
    tuff_value *place = tuff_const_index(b, 0), *element = tuff_operand(op, 0);
    for (uint32_t i = 0; i < at.count; i++)
        place = add(b, tuff_binary(b, TUFF_ARITH_MULI, place, sizes.items[i]), at.items[i]);
    for (uint32_t k = 1; k < op->operand_count; k++)
        element = tuff_select(b, tuff_cmpi_int(b, TUFF_EQ, place, k), tuff_operand(op, k), element);
    return fetch_end(b, op, element);
}

bool tuff_generalize_elements(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    bool is_list = op->code == TUFF_TENSOR_FROM_ELEMENTS;
    if (!is_list && (op->code != TUFF_ARITH_CONSTANT || !tuff_is_tensor(tuff_result(op)->type)))
        return false;
    const tuff_attr *constant = is_list ? constant_elements(b, op) : tuff_get(op, TUFF_KEY_VALUE);
    if (!constant)
        return op->operand_count > MOST_CHOSEN_ELEMENTS ? insert_each(b, op) : choose_each(b, op);
    if (tuff_is_splat(constant))
        return fill_with_constant(b, op, constant);
    return is_list && tuff_replace(op, tuff_const(b, constant));
}
