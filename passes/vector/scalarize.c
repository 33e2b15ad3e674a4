/* Makes all the arithmetic and control flow of a kernel scalar, as a GPU runs it anyway. It needs
 * structured control flow, and what lower-vector leaves.
 *
 *   %s = arith.addf %x, %y : vector<2xf32>   ->   %s0 = arith.addf %x0, %y0 : f32
 *                                                 %s1 = arith.addf %x1, %y1 : f32
 *
 * One walk keeps a list of lanes for each vector. An op on vectors is done on the lists, and its
 * result becomes a stand-in that has only a list. An op that needs a real vector, such as a store,
 * gets a vector.from_elements; one that gives a real vector gets a vector.to_elements. */
#include "passes/vector/scalarize.h"

#include "ir/dialect/scf.h"
#include "passes/vector/lowering.h"

typedef struct scalarizer {
    tuff_builder *b;
    tuff_map lanes; /* a vector to an array of its lanes, which no other vector shares */
    int64_t spent;
} scalarizer;

static bool is_vector(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_VECTOR;
}

static uint32_t lane_count(const tuff_value *value)
{
    return (uint32_t)tuff_element_count(value->type);
}

static bool is_stand_in(const tuff_value *value)
{
    return !value->op && !value->block;
}

static tuff_value **copy_lanes(scalarizer *s, tuff_values lanes)
{
    return tuff_duplicate(s->b->scratch, lanes.items, lanes.count * sizeof *lanes.items);
}

static tuff_values lanes_of(scalarizer *s, tuff_value *value)
{
    if (!is_vector(value))
        return tuff_to_lanes(s->b, value);
    tuff_value **lanes = tuff_map_get(&s->lanes, value);
    if (!lanes) {
        /* Taken apart where it is defined, so that every use can share the lanes. */
        tuff_builder at = *s->b;
        if (value->op)
            tuff_after(&at, value->op);
        else
            tuff_at_start(&at, value->block);
        lanes = copy_lanes(s, tuff_to_lanes(&at, value));
        tuff_map_put(s->b->scratch, &s->lanes, value, lanes);
    }
    return (tuff_values){lanes, lane_count(value)};
}

static tuff_value **new_lanes(scalarizer *s, const tuff_op *op, uint32_t count)
{
    tuff_spend_lanes(s->b->module, op, count, &s->spent);
    return TUFF_NEW(s->b->scratch, tuff_value *, count);
}

/* The value that has those lanes, which it keeps. */
static tuff_value *stand_in(scalarizer *s, const tuff_type *type, tuff_value **lanes)
{
    if (type->kind != TUFF_TYPE_VECTOR)
        return lanes[0];
    tuff_value *value = tuff_new_placeholder(s->b->module, type);
    tuff_map_put(s->b->scratch, &s->lanes, value, lanes);
    return value;
}

static void replace(scalarizer *s, tuff_op *op, tuff_value **lanes)
{
    tuff_replace(op, stand_in(s, tuff_result(op)->type, lanes));
}

/* Lanewise ops. */

tuff_draft tuff_lane_draft(const tuff_op *op, tuff_value *const *operands,
                           const tuff_type *const *types)
{
    tuff_draft draft = {.info = op->info,
                        .operands = {operands, op->operand_count},
                        .results = {types, op->result_count}};
    for (uint32_t i = 0; i < op->slot_count && i < TUFF_MAX_SETTINGS; i++)
        draft.attrs[i] = (tuff_setting){op->info->shape->attrs[i].key, op->slots[i]};
    return draft;
}

/* One lane of `op`. Its results go to `lanes`, a list for each. */
static void compute_lane(scalarizer *s, const tuff_op *op, tuff_draft *draft, tuff_value ***lanes,
                         uint32_t lane)
{
    if (op->result_count == 1) {
        lanes[0][lane] = tuff_compute(s->b, draft);
        return;
    }
    const tuff_op *scalar = tuff_make(s->b, draft);
    for (uint32_t i = 0; i < op->result_count; i++)
        lanes[i][lane] = scalar->results[i];
}

/* A result that is a scalar, such as whether a shuffle was valid, is the same in every lane. */
static void scalarize_lanewise(scalarizer *s, tuff_op *op)
{
    tuff_arena *scratch = s->b->scratch;
    tuff_values *sources = TUFF_NEW(scratch, tuff_values, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        sources[i] = lanes_of(s, tuff_operand(op, i));

    uint32_t count = lane_count(tuff_result(op));
    const tuff_type **types = TUFF_NEW(scratch, const tuff_type *, op->result_count);
    tuff_value ***lanes = TUFF_NEW(scratch, tuff_value **, op->result_count);
    for (uint32_t i = 0; i < op->result_count; i++) {
        types[i] = tuff_lane_type(op->results[i]->type);
        lanes[i] = new_lanes(s, op, count);
    }
    tuff_value **operands = TUFF_NEW(scratch, tuff_value *, op->operand_count);
    tuff_draft draft = tuff_lane_draft(op, operands, types);

    for (uint32_t lane = 0; lane < count; lane++) {
        for (uint32_t i = 0; i < op->operand_count; i++)
            operands[i] = sources[i].items[sources[i].count > 1 ? lane : 0];
        compute_lane(s, op, &draft, lanes, lane);
    }
    for (uint32_t i = 0; i < op->result_count; i++)
        tuff_replace_uses(op->results[i], stand_in(s, op->results[i]->type, lanes[i]));
    tuff_erase_op(op);
}

/* Extracting and inserting. A position picks one of the equal parts that a vector divides into. */

/* The number of that part, where it is known only at run time. */
static tuff_value *picked_part(tuff_builder *b, const tuff_op *op, const tuff_type *whole,
                               uint32_t first_operand)
{
    const tuff_attr *position = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    tuff_value *part = tuff_const_index(b, 0);
    for (size_t axis = 0; axis < position->count; axis++) {
        tuff_value *at = position->ints[axis] == TUFF_DYNAMIC
                             ? tuff_operand(op, first_operand++)
                             : tuff_const_index(b, position->ints[axis]);
        tuff_value *scaled = tuff_binary_int(b, TUFF_ARITH_MULI, part, whole->sizes[axis]);
        part = tuff_binary(b, TUFF_ARITH_ADDI, scaled, at);
    }
    return part;
}

static void scalarize_extract(scalarizer *s, tuff_op *op)
{
    tuff_builder *b = s->b;
    tuff_value *source = tuff_operand(op, TUFF_EXTRACT_SOURCE);
    tuff_values whole = lanes_of(s, source);
    uint32_t count = lane_count(tuff_result(op));
    int64_t first = tuff_first_lane(op);
    tuff_value **lanes = new_lanes(s, op, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = whole.items[tuff_max(first, 0) + i];
    if (first != TUFF_LANE_UNKNOWN) {
        replace(s, op, lanes);
        return;
    }

    tuff_spend_lanes(b->module, op, whole.count, &s->spent);
    tuff_value *picked = picked_part(b, op, source->type, TUFF_EXTRACT_POSITION);
    for (uint32_t part = 1; part < whole.count / count; part++) {
        tuff_value *is_picked = tuff_cmpi_int(b, TUFF_EQ, picked, part);
        for (uint32_t i = 0; i < count; i++)
            lanes[i] = tuff_select(b, is_picked, whole.items[part * count + i], lanes[i]);
    }
    replace(s, op, lanes);
}

/* The last user of a stand-in takes over its list, so that a chain of insertions copies nothing. */
static tuff_value **changeable_lanes(scalarizer *s, const tuff_op *op, tuff_value *vector)
{
    if (is_stand_in(vector) && tuff_has_one_use(vector))
        return tuff_map_get(&s->lanes, vector);
    tuff_spend_lanes(s->b->module, op, lane_count(vector), &s->spent);
    return copy_lanes(s, lanes_of(s, vector));
}

static void scalarize_insert(scalarizer *s, tuff_op *op)
{
    tuff_builder *b = s->b;
    tuff_value *target = tuff_operand(op, TUFF_INSERT_TARGET);
    tuff_values part = lanes_of(s, tuff_operand(op, TUFF_INSERT_PART));
    tuff_value **lanes = changeable_lanes(s, op, target);
    int64_t first = tuff_first_lane(op);
    for (uint32_t i = 0; first >= 0 && i < part.count; i++)
        lanes[first + i] = part.items[i];
    if (first != TUFF_LANE_UNKNOWN) {
        replace(s, op, lanes);
        return;
    }

    tuff_spend_lanes(b->module, op, lane_count(target), &s->spent);
    tuff_value *picked = picked_part(b, op, target->type, TUFF_INSERT_POSITION);
    for (uint32_t start = 0; start < lane_count(target); start += part.count) {
        tuff_value *is_picked = tuff_cmpi_int(b, TUFF_EQ, picked, start / part.count);
        for (uint32_t i = 0; i < part.count; i++)
            lanes[start + i] = tuff_select(b, is_picked, part.items[i], lanes[start + i]);
    }
    replace(s, op, lanes);
}

/* Control flow carries each lane on its own. */

static bool lane_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    (void)data;
    if (type->kind != TUFF_TYPE_VECTOR)
        return false;
    for (int64_t lanes = tuff_element_count(type); lanes > 0; lanes--)
        TUFF_PUSH(b->scratch, parts, type->element);
    return true;
}

/* A yielded vector has not been reached yet, so it gets a vector.to_elements for the walk to meet.
 */
static void split_vector(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    scalarizer *s = data;
    tuff_spend_lanes(b->module, b->cursor.before, lane_count(whole), &s->spent);
    bool is_yielded = tuff_is(b->cursor.before, TUFF_TERMINATOR);
    tuff_values lanes = is_yielded ? tuff_to_lanes(b, whole) : lanes_of(s, whole);
    for (uint32_t i = 0; i < lanes.count; i++)
        TUFF_PUSH(b->scratch, parts, lanes.items[i]);
}

static tuff_value *join_vector(tuff_builder *b, const tuff_type *type, tuff_values parts,
                               void *data)
{
    (void)b;
    return stand_in(data, type, copy_lanes(data, parts));
}

/* The walk. */

static void scalarize_bitcast(scalarizer *s, tuff_op *op)
{
    tuff_value *result = tuff_result(op);
    tuff_value **lanes = new_lanes(s, op, lane_count(result));
    tuff_bitcast_lanes(s->b, lanes_of(s, tuff_operand(op, 0)), result->type->element, lanes,
                       lane_count(result));
    replace(s, op, lanes);
}

static void scalarize_print(scalarizer *s, tuff_op *op)
{
    tuff_print_lanes(s->b, op,
                     op->operand_count ? lanes_of(s, tuff_operand(op, 0)) : TUFF_NO_VALUES);
    tuff_erase_op(op);
}

static void rebuild_vector_operands(scalarizer *s, tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *value = tuff_operand(op, i);
        if (!is_vector(value) ||
            !(is_stand_in(value) || tuff_constant_of(value) || tuff_made_by(value, TUFF_UB_POISON)))
            continue;
        tuff_spend_lanes(s->b->module, op, lane_count(value), &s->spent);
        tuff_set_operand(op, i, tuff_from_lanes(s->b, value->type, lanes_of(s, value)));
    }
}

static bool is_lanewise_on_vectors(const tuff_op *op)
{
    return tuff_is(op, TUFF_LANEWISE) && op->result_count > 0 && is_vector(tuff_result(op));
}

static void scalarize_op(scalarizer *s, tuff_op *op)
{
    switch (op->code) {
    case TUFF_VECTOR_FROM_ELEMENTS:
        replace(s, op, copy_lanes(s, tuff_operands(s->b->module, op)));
        break;
    case TUFF_VECTOR_TO_ELEMENTS:
        tuff_replace_op(op, lanes_of(s, tuff_operand(op, 0)));
        break;
    case TUFF_VECTOR_EXTRACT:
        scalarize_extract(s, op);
        break;
    case TUFF_VECTOR_INSERT:
        scalarize_insert(s, op);
        break;
    case TUFF_VECTOR_BITCAST:
        scalarize_bitcast(s, op);
        break;
    case TUFF_VECTOR_PRINT:
        scalarize_print(s, op);
        break;
    default:
        if (tuff_is_structured(op))
            tuff_split_carried_values(s->b, op,
                                      &(tuff_splitter){lane_types, split_vector, join_vector, s});
        else if (is_lanewise_on_vectors(op))
            scalarize_lanewise(s, op);
        else
            rebuild_vector_operands(s, op);
    }
}

/* What is built for an op goes before it, where the walk has been. */
static void scalarize_region(scalarizer *s, const tuff_region *region)
{
    TUFF_EACH_BLOCK (block, region) {
        for (tuff_op *op = block->first; op; op = op->next) {
            tuff_before(s->b, op);
            scalarize_op(s, op);
            for (uint32_t i = 0; i < op->region_count; i++)
                scalarize_region(s, &op->regions[i]);
        }
    }
}

static bool has_vectors(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (is_vector(tuff_operand(op, i)))
            return true;
    return op->code == TUFF_VECTOR_PRINT || (op->result_count > 0 && is_vector(tuff_result(op)));
}

static bool holds_vectors(const tuff_module *module, const tuff_op *kernel)
{
    if (tuff_may_hold_type(module, TUFF_TYPE_VECTOR) || tuff_may_hold(module, TUFF_VECTOR_PRINT))
        TUFF_EACH_NESTED_OP (op, kernel)
            if (has_vectors(op))
                return true;
    return false;
}

static void scalarize_kernel(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (!holds_vectors(b->module, kernel))
        return;
    TUFF_EACH_NESTED_OP (op, kernel)
        if (op->successor_count > 0)
            tuff_unsupported(b->module, op, "must be removed by --structure-control-flow first");
    scalarize_region(&(scalarizer){.b = b}, &kernel->regions[0]);
    tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_scalarize_vectors = {
    .name = "scalarize-vectors",
    .summary = "Do a kernel's vector arithmetic and control flow lane by lane",
    .scope = TUFF_ON_KERNELS,
    .run = scalarize_kernel,
};
