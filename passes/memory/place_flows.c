/* Memrefs that pass through selects, branches and loops. SPIR-V has no pointer that could, so each
 * travels as the integers of its place. */
#include "passes/memory/place.h"

#include "passes/analysis/flow.h"

enum { MOST_PARTS = 4 + 2 * TUFF_MAX_RANK };

/* The fields of a place that a memref's type does not settle. */
typedef struct fields {
    tuff_value **items[MOST_PARTS];
    uint32_t count;
} fields;

static fields open_fields(tuff_view_folder *f, const tuff_geometry *known, tuff_place *place)
{
    fields open = {{&place->root}, 1};
    if (f->has_descriptors)
        open.items[open.count++] = &place->descriptor;
    if (f->has_shifts)
        open.items[open.count++] = &place->shift;
    if (!known->offset)
        open.items[open.count++] = &place->geometry.offset;
    for (uint32_t i = 0; i < known->rank; i++) {
        if (!known->sizes[i])
            open.items[open.count++] = &place->geometry.sizes[i];
        if (!known->strides[i])
            open.items[open.count++] = &place->geometry.strides[i];
    }
    return open;
}

/* A place with only what `type` settles. */
static tuff_place *blank_place(tuff_view_folder *f, const tuff_type *type, fields *open)
{
    tuff_place *place = TUFF_NEW(f->b->scratch, tuff_place, 1);
    place->descriptor = place->shift = tuff_const_index(f->b, 0);
    place->geometry = tuff_static_geometry(f->b, type);
    *open = open_fields(f, &place->geometry, place);
    return place;
}

tuff_values tuff_place_parts(tuff_view_folder *f, const tuff_type *type, const tuff_place *place)
{
    tuff_geometry known = tuff_static_geometry(f->b, type);
    tuff_place copy = *place;
    fields open = open_fields(f, &known, &copy);
    tuff_value **parts = TUFF_NEW(f->b->scratch, tuff_value *, open.count);
    for (uint32_t i = 0; i < open.count; i++)
        parts[i] = *open.items[i];
    return (tuff_values){parts, open.count};
}

tuff_place *tuff_place_from_parts(tuff_view_folder *f, const tuff_type *type, tuff_values parts)
{
    fields open;
    tuff_place *place = blank_place(f, type, &open);
    for (uint32_t i = 0; i < open.count; i++)
        *open.items[i] = parts.items[i];
    return place;
}

tuff_place *tuff_select_place(tuff_view_folder *f, const tuff_op *select, const tuff_place *x,
                              const tuff_place *y)
{
    tuff_builder *b = f->b;
    if (x->geometry.rank != y->geometry.rank)
        tuff_unsupported(b->module, select, "in a kernel cannot choose between ranks %u and %u",
                         x->geometry.rank, y->geometry.rank);
    const tuff_type *type = tuff_ranked_type(b->ctx, tuff_result(select)->type, x->geometry.rank);
    tuff_values xs = tuff_place_parts(f, type, x);
    tuff_values ys = tuff_place_parts(f, type, y);
    tuff_value *parts[MOST_PARTS] = {0};
    tuff_value *condition = tuff_operand(select, 0);
    /* Not folded, since tuff_possible_roots must be able to follow it. */
    parts[0] = tuff_result(tuff_make_plain(
        b, TUFF_ARITH_SELECT, TUFF_VALUES(condition, x->root, y->root), TUFF_TYPES(x->root->type)));
    for (uint32_t i = 1; i < xs.count; i++)
        parts[i] = tuff_select(b, condition, xs.items[i], ys.items[i]);
    return tuff_place_from_parts(f, type, (tuff_values){parts, xs.count});
}

static bool part_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    if (type->kind != TUFF_TYPE_MEMREF)
        return false;
    fields open;
    blank_place(data, type, &open);
    for (uint32_t i = 0; i < open.count; i++)
        TUFF_PUSH(b->scratch, parts, tuff_scalar_type(b->ctx, TUFF_INDEX));
    return true;
}

static void split(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    tuff_type_list types = {0};
    part_types(b, whole->type, &types, data);
    tuff_op *cast = tuff_make_plain(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, TUFF_VALUES(whole),
                                    TUFF_TYPES_IN(types));
    tuff_map_put(b->scratch, &((tuff_view_folder *)data)->seams, cast, cast);
    for (uint32_t i = 0; i < cast->result_count; i++)
        TUFF_PUSH(b->scratch, parts, cast->results[i]);
}

static tuff_value *join(tuff_builder *b, const tuff_type *type, tuff_values parts, void *data)
{
    tuff_op *cast =
        tuff_make_plain(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, parts, TUFF_TYPES(type));
    tuff_map_put(b->scratch, &((tuff_view_folder *)data)->seams, cast, cast);
    return tuff_result(cast);
}

void tuff_carry_places(tuff_view_folder *f, tuff_op *op)
{
    tuff_before(f->b, op);
    tuff_split_carried_values(f->b, op, &(tuff_splitter){part_types, split, join, f});
}

/* The constants that a root may be, and their numbers. */
typedef struct choice {
    tuff_value_list constants;
    tuff_int_list numbers;
} choice;

/* An earlier answer stands in for all that lies behind its root, so a chain is walked once. */
const tuff_int_list *tuff_possible_roots(tuff_view_folder *f, tuff_value *root)
{
    tuff_arena *arena = f->b->scratch;
    choice *found = tuff_map_get(&f->choices, root);
    if (found)
        return &found->numbers;
    found = TUFF_NEW(arena, choice, 1);
    TUFF_PUSH(arena, &f->pending, root);
    while (f->pending.count > 0) {
        tuff_value *value = f->pending.items[--f->pending.count];
        if (tuff_map_get(&f->last_search, value) == root)
            continue;
        tuff_map_put(arena, &f->last_search, value, root);
        const choice *known = tuff_map_get(&f->choices, value);
        int64_t number;
        if (tuff_constant_int(value, &number)) {
            TUFF_PUSH(arena, &found->constants, value);
            if (number >= 0)
                TUFF_PUSH(arena, &found->numbers, number);
        } else if (known) {
            for (uint32_t i = known->constants.count; i-- > 0;)
                TUFF_PUSH(arena, &f->pending, known->constants.items[i]);
        } else {
            tuff_add_sources(arena, value, &f->pending);
        }
    }
    tuff_map_put(arena, &f->choices, root, found);
    return &found->numbers;
}
