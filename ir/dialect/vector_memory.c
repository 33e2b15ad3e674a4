/* The vector dialect: loads, stores and transfers. */
#include "ir/affine_expr.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/vector_shapes.h"

/* clang-format off */
#define ALIGNMENT_SLOT    {TUFF_KEY_ALIGNMENT, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I64}
#define NONTEMPORAL_SLOT  {TUFF_KEY_NONTEMPORAL, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I1}
#define MEMREF_AND_INDICES {TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}
#define RANKED_AND_INDICES {TUFF_RANKED}, {TUFF_AN_INDEX, TUFF_VARIADIC}
/* clang-format on */

/* Checks the memref in operand group `base`, the subscripts after it, and the alignment. */
static const tuff_type *verify_address(tuff_module *module, const tuff_op *op, uint32_t base)
{
    const tuff_type *memref = tuff_group_operand(op, base)->type;
    tuff_verify_subscripts(module, op, memref, tuff_operand_group(op, base + 1).count);
    const tuff_attr *alignment = tuff_get(op, TUFF_KEY_ALIGNMENT);
    if (alignment && (tuff_int_of(alignment) < 0 || !tuff_is_power_of_two(alignment->bits)))
        tuff_invalid(module, op, "needs an alignment that is a power of two");
    return memref;
}

static void require_access(tuff_module *module, const tuff_op *op, bool is_legal,
                           const tuff_type *memref, const tuff_type *vector, const char *rule)
{
    if (!is_legal)
        tuff_invalid(module, op, "cannot access '%s' as '%s': %s", tuff_show_type(module, memref),
                     tuff_show_type(module, vector), rule);
}

/* Plain and masked accesses. */

static void verify_plain_access(tuff_module *module, const tuff_op *op)
{
    bool is_load = op->code == TUFF_VECTOR_LOAD;
    const tuff_type *vector = is_load ? tuff_result(op)->type : tuff_operand(op, 0)->type;
    const tuff_type *memref =
        verify_address(module, op, is_load ? TUFF_VECTOR_LOAD_BASE : TUFF_VECTOR_STORE_BASE);
    if (memref->element == vector)
        return;
    require_access(module, op, memref->element == vector->element, memref, vector,
                   "the element types differ");
    require_access(module, op, memref->rank >= vector->rank, memref, vector,
                   "the vector has the higher rank");
    require_access(module, op, tuff_element_count(vector) == 1 || tuff_has_unit_stride(memref),
                   memref, vector, "the last stride must be 1");
}

const tuff_shape tuff_vector_load_shape = {
    .operands = {MEMREF_AND_INDICES},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {NONTEMPORAL_SLOT, ALIGNMENT_SLOT},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(1), ATTR_DICT, SOURCE_AND_RESULT(",")),
    .verify = verify_plain_access,
};

const tuff_shape tuff_vector_store_shape = {
    .operands = {{TUFF_A_VECTOR}, MEMREF_AND_INDICES},
    .attrs = {NONTEMPORAL_SLOT, ALIGNMENT_SLOT},
    .syntax = SYNTAX(TWO_OPERANDS, SUBSCRIPTS(2), ATTR_DICT, LITERAL(":"), TYPES(1), LITERAL(","),
                     TYPES(0)),
    .verify = verify_plain_access,
};

tuff_value *tuff_vector_load(tuff_builder *b, const tuff_type *type, tuff_value *base,
                             tuff_values indices)
{
    return tuff_apply(b, TUFF_VECTOR_LOAD, type,
                      tuff_joined_values(b->module, TUFF_VALUES(base), indices));
}

tuff_op *tuff_vector_store(tuff_builder *b, tuff_value *vector, tuff_value *base,
                           tuff_values indices)
{
    tuff_values operands = tuff_joined_values(b->module, TUFF_VALUES(vector, base), indices);
    return tuff_make_plain(b, TUFF_VECTOR_STORE, operands, TUFF_NO_TYPES);
}

bool tuff_has_unit_stride(const tuff_type *memref)
{
    int64_t strides[TUFF_MAX_RANK], offset;
    return tuff_strides_of(memref, strides, &offset) &&
           (memref->rank == 0 || strides[memref->rank - 1] == 1);
}

/* The last operand is the vector that is stored, or that passes through. */
static void verify_masked_access(tuff_module *module, const tuff_op *op)
{
    const tuff_type *memref = verify_address(module, op, TUFF_MASKED_BASE);
    const tuff_type *vector = tuff_ranked_operand(module, op, op->operand_count - 1);
    require_access(module, op, memref->element == vector->element, memref, vector,
                   "the element types differ");
}

const tuff_shape tuff_vector_masked_load_shape = {
    .operands = {MEMREF_AND_INDICES, {TUFF_BOOL_SHAPED_AS, .of = 3}, {TUFF_A_VECTOR}},
    .results = {{TUFF_SAME_AS, .of = 3}},
    .attrs = {ALIGNMENT_SLOT},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(1), LITERAL(","), OPERANDS(2), LITERAL(","),
                     OPERANDS(3), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(","), TYPES(2),
                     LITERAL(","), TYPES(3), LITERAL("into"), TYPES(TUFF_RESULT(0))),
    .verify = verify_masked_access,
};

const tuff_shape tuff_vector_masked_store_shape = {
    .operands = {MEMREF_AND_INDICES, {TUFF_BOOL_SHAPED_AS, .of = 3}, {TUFF_A_VECTOR}},
    .attrs = {ALIGNMENT_SLOT},
    .syntax =
        SYNTAX(OPERANDS(0), SUBSCRIPTS(1), LITERAL(","), OPERANDS(2), LITERAL(","), OPERANDS(3),
               ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(","), TYPES(2), LITERAL(","), TYPES(3)),
    .verify = verify_masked_access,
};

static void verify_gather(tuff_module *module, const tuff_op *op)
{
    verify_masked_access(module, op);
    const tuff_value *offsets = tuff_group_operand(op, TUFF_GATHER_OFFSETS);
    const tuff_type *vector = tuff_group_operand(op, TUFF_GATHER_LANES)->type;
    tuff_require_type(module, op, "offsets", offsets,
                      tuff_with_element(module->ctx, vector, tuff_lane_type(offsets->type)));
}

/* clang-format off */
#define GATHER_OPERANDS {TUFF_INTEGER_LIKE}, {TUFF_BOOL_SHAPED_AS, .of = 4}, {TUFF_A_VECTOR}
/* clang-format on */
#define GATHER_SYNTAX                                                                         \
    OPERANDS(0), SUBSCRIPTS(1), SUBSCRIPTS(2), LITERAL(","), OPERANDS(3), LITERAL(","),       \
        OPERANDS(4), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(","), TYPES(2), LITERAL(","), \
        TYPES(3), LITERAL(","), TYPES(4)

const tuff_shape tuff_vector_gather_shape = {
    .operands = {RANKED_AND_INDICES, GATHER_OPERANDS},
    .results = {{TUFF_SAME_AS, .of = 4}},
    .attrs = {ALIGNMENT_SLOT},
    .syntax = SYNTAX(GATHER_SYNTAX, LITERAL("into"), TYPES(TUFF_RESULT(0))),
    .verify = verify_gather,
};

const tuff_shape tuff_vector_scatter_shape = {
    .operands = {MEMREF_AND_INDICES, GATHER_OPERANDS},
    .attrs = {ALIGNMENT_SLOT},
    .syntax = SYNTAX(GATHER_SYNTAX),
    .verify = verify_gather,
};

/* Transfers. Their map takes a memref's subscripts to the vector's axes; a 0 is a broadcast. Where
 * the memref's elements are vectors, it covers only the axes before theirs. */

uint32_t tuff_transfer_axes(const tuff_attr *map, uint32_t axes[TUFF_MAX_RANK])
{
    uint32_t count = 0;
    for (uint32_t dimension = 0; dimension < map->variant; dimension++)
        for (uint32_t axis = 0; axis < map->count; axis++)
            if (map->items[axis]->variant == TUFF_AFFINE_EXPR_DIMENSION &&
                map->items[axis]->bits == dimension)
                axes[count++] = axis;
    return count;
}

const tuff_type *tuff_transfer_mask_type(tuff_context *ctx, const tuff_attr *map,
                                         const tuff_type *vector)
{
    uint32_t axes[TUFF_MAX_RANK];
    uint32_t rank = tuff_transfer_axes(map, axes);
    int64_t sizes[TUFF_MAX_RANK] = {1};
    for (uint32_t i = 0; i < rank; i++)
        sizes[i] = vector->sizes[axes[i]];
    return tuff_vector_type(ctx, tuff_scalar_type(ctx, TUFF_I1), rank ? rank : 1, sizes);
}

/* Why a transfer between these types cannot have the map; NULL if it can. */
static const char *flaw_of_map(const tuff_attr *map, const tuff_type *memref,
                               const tuff_type *vector)
{
    if (map->kind != TUFF_ATTR_AFFINE_MAP || map->variant != memref->rank || map->bits != 0)
        return "the permutation map needs a dimension for each of the memref's, and no symbols";
    if (map->count + memref->element->rank != vector->rank)
        return "the permutation map needs a result for each dimension of the vector";
    uint32_t used = 0;
    for (size_t axis = 0; axis < map->count; axis++) {
        const tuff_attr *result = map->items[axis];
        if (result->variant == TUFF_AFFINE_EXPR_CONSTANT && result->bits == 0)
            continue;
        if (result->variant != TUFF_AFFINE_EXPR_DIMENSION || used >> result->bits & 1)
            return "each result of the permutation map must be 0 or a distinct dimension";
        used |= 1U << result->bits;
    }
    return NULL;
}

/* The memref's last dimensions, in order. NULL if it has too few. */
static const tuff_attr *default_map(tuff_context *ctx, const tuff_type *memref,
                                    const tuff_type *vector)
{
    uint32_t count = vector->rank - memref->element->rank;
    if (vector->rank < memref->element->rank || count > memref->rank)
        return NULL;
    const tuff_attr *results[TUFF_MAX_RANK];
    for (uint32_t axis = 0; axis < count; axis++)
        results[axis] = tuff_affine_dimension(ctx, memref->rank - count + axis);
    return tuff_affine_map(ctx, memref->rank, 0, results, count);
}

static const tuff_attr *default_in_bounds(tuff_context *ctx, const tuff_attr *map)
{
    const tuff_attr *flags[TUFF_MAX_RANK];
    for (size_t axis = 0; axis < map->count; axis++)
        flags[axis] = tuff_bool_attr(ctx, false);
    return tuff_array_attr(ctx, flags, map->count);
}

/* Fills in what the text of a transfer may leave out. */
static void complete_transfer(tuff_parser *p, tuff_parsed_op *op, const tuff_type *memref,
                              const tuff_type *vector, uint32_t mask_group)
{
    tuff_context *ctx = tuff_parser_context(p);
    if ((memref->kind != TUFF_TYPE_MEMREF && memref->kind != TUFF_TYPE_TENSOR) ||
        vector->kind != TUFF_TYPE_VECTOR)
        tuff_parse_error(p, "'%s' needs a ranked memref or tensor, and a vector", op->info->name);
    const tuff_attr *map = tuff_parsed_get(op, TUFF_KEY_PERMUTATION_MAP);
    map = map ? map : default_map(ctx, memref, vector);
    const char *flaw = map ? flaw_of_map(map, memref, vector)
                           : "the vector has the higher rank, so a permutation_map is needed";
    if (flaw)
        tuff_fail_at(tuff_parser_module(p), TUFF_INVALID, op->location, "in '%s', %s",
                     op->info->name, flaw);
    tuff_parsed_set(op, TUFF_KEY_PERMUTATION_MAP, map);
    if (!tuff_parsed_get(op, TUFF_KEY_IN_BOUNDS))
        tuff_parsed_set(op, TUFF_KEY_IN_BOUNDS, default_in_bounds(ctx, map));
    tuff_type_group(p, op, mask_group, tuff_transfer_mask_type(ctx, map, vector));
}

static void print_transfer_attrs(tuff_printer *p, const tuff_op *op, const tuff_type *memref,
                                 const tuff_type *vector)
{
    tuff_context *ctx = tuff_printer_module(p)->ctx;
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    tuff_key hidden[3] = {TUFF_NO_KEY}, *next = hidden;
    if (tuff_get(op, TUFF_KEY_IN_BOUNDS) == default_in_bounds(ctx, map))
        *next++ = TUFF_KEY_IN_BOUNDS;
    if (map == default_map(ctx, memref, vector))
        *next = TUFF_KEY_PERMUTATION_MAP;
    tuff_print_attr_dict(p, op, NULL, hidden);
}

static void verify_transfer(tuff_module *module, const tuff_op *op, uint32_t base,
                            const tuff_type *vector, const tuff_value *mask)
{
    const tuff_type *memref = verify_address(module, op, base), *item = memref->element;
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    const char *flaw = flaw_of_map(map, memref, vector);
    require_access(module, op, !flaw, memref, vector, flaw);
    require_access(module, op, tuff_lane_type(item) == vector->element, memref, vector,
                   "the element types differ");
    for (uint32_t axis = 0; axis < item->rank; axis++)
        require_access(module, op, item->sizes[axis] == vector->sizes[map->count + axis], memref,
                       vector, "the vector's last dimensions must be those of an element");

    const tuff_attr *in_bounds = tuff_get(op, TUFF_KEY_IN_BOUNDS);
    bool is_well_formed = in_bounds->count == map->count;
    for (size_t axis = 0; axis < in_bounds->count; axis++)
        is_well_formed &= in_bounds->items[axis]->kind == TUFF_ATTR_INTEGER &&
                          tuff_is_bool(in_bounds->items[axis]->type);
    if (!is_well_formed)
        tuff_invalid(module, op, "needs %zu booleans in 'in_bounds'", map->count);
    if (mask)
        tuff_require_type(module, op, "mask", mask,
                          tuff_transfer_mask_type(module->ctx, map, vector));
}

static const tuff_step read_operands[] = {OPERANDS(0),
                                          SUBSCRIPTS(1),
                                          LITERAL(","),
                                          OPERANDS(2),
                                          IF_GROUP(3, LITERAL(","), OPERANDS(3)),
                                          {TUFF_STEP_END}};

static void parse_transfer_read(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, read_operands);
    tuff_parse_steps(p, op, SYNTAX(ATTR_DICT, LITERAL(":"), TYPES(TUFF_READ_BASE), LITERAL(",")));
    const tuff_type *vector = tuff_parse_type(p);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, vector);
    complete_transfer(p, op, op->types[TUFF_READ_BASE].items[0], vector, TUFF_READ_MASK);
}

static void print_transfer_read(tuff_printer *p, const tuff_op *op)
{
    const tuff_type *memref = tuff_operand(op, TUFF_READ_BASE)->type;
    tuff_print_steps(p, op, read_operands);
    print_transfer_attrs(p, op, memref, tuff_result(op)->type);
    tuff_print(p, " : %t, %t", memref, tuff_result(op)->type);
}

static void verify_transfer_read(tuff_module *module, const tuff_op *op)
{
    verify_transfer(module, op, TUFF_READ_BASE, tuff_result(op)->type,
                    tuff_group_operand(op, TUFF_READ_MASK));
}

const tuff_shape tuff_vector_transfer_read_shape = {
    .operands = {RANKED_AND_INDICES, {TUFF_ELEMENT_OF, .of = 0}, {TUFF_A_VECTOR, TUFF_OPTIONAL}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {{TUFF_KEY_PERMUTATION_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_IN_BOUNDS, TUFF_ATTR_ARRAY}},
    .segmented = true,
    .parse = parse_transfer_read,
    .print = print_transfer_read,
    .verify = verify_transfer_read,
};

static const tuff_step write_operands[] = {
    TWO_OPERANDS, SUBSCRIPTS(2), IF_GROUP(3, LITERAL(","), OPERANDS(3)), {TUFF_STEP_END}};

static void parse_transfer_write(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, write_operands);
    tuff_parse_steps(p, op, SYNTAX(ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(","), TYPES(1)));
    const tuff_type *base = op->types[TUFF_WRITE_BASE].items[0];
    if (tuff_is_tensor(base))
        TUFF_PUSH(tuff_parser_arena(p), &op->results, base);
    complete_transfer(p, op, base, op->types[TUFF_WRITE_VALUE].items[0], TUFF_WRITE_MASK);
}

static void print_transfer_write(tuff_printer *p, const tuff_op *op)
{
    const tuff_type *vector = tuff_operand(op, TUFF_WRITE_VALUE)->type;
    const tuff_type *memref = tuff_operand(op, TUFF_WRITE_BASE)->type;
    tuff_print_steps(p, op, write_operands);
    print_transfer_attrs(p, op, memref, vector);
    tuff_print(p, " : %t, %t", vector, memref);
}

static void verify_transfer_write(tuff_module *module, const tuff_op *op)
{
    const tuff_type *vector = tuff_operand(op, TUFF_WRITE_VALUE)->type;
    verify_transfer(module, op, TUFF_WRITE_BASE, vector, tuff_group_operand(op, TUFF_WRITE_MASK));
    const tuff_attr *map = tuff_get(op, TUFF_KEY_PERMUTATION_MAP);
    uint32_t axes[TUFF_MAX_RANK];
    if (tuff_transfer_axes(map, axes) != map->count && tuff_element_count(vector) > 1)
        tuff_invalid(module, op, "cannot have a broadcast in its permutation map");
    if (op->result_count != tuff_is_tensor(tuff_operand(op, TUFF_WRITE_BASE)->type))
        tuff_invalid(module, op, "has a result just if it writes a tensor");
}

const tuff_shape tuff_vector_transfer_write_shape = {
    .operands = {{TUFF_A_VECTOR}, RANKED_AND_INDICES, {TUFF_A_VECTOR, TUFF_OPTIONAL}},
    .results = {{TUFF_SAME_AS, TUFF_OPTIONAL, TUFF_WRITE_BASE}},
    .attrs = {{TUFF_KEY_PERMUTATION_MAP, TUFF_ATTR_AFFINE_MAP},
              {TUFF_KEY_IN_BOUNDS, TUFF_ATTR_ARRAY}},
    .segmented = true,
    .parse = parse_transfer_write,
    .print = print_transfer_write,
    .verify = verify_transfer_write,
};

/* vector.type_cast. */

/* The size of a memref along an axis, where the axes of its elements follow its own. */
static int64_t joint_size(const tuff_type *memref, uint32_t axis)
{
    return axis < memref->rank ? memref->sizes[axis] : memref->element->sizes[axis - memref->rank];
}

static void verify_type_cast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    require_access(module, op,
                   tuff_dynamic_size_count(from) == 0 && tuff_is_contiguous(from) &&
                       tuff_is_contiguous(to),
                   from, to, "both must be static and contiguous");
    require_access(module, op, from->space == to->space, from, to, "the memory spaces differ");
    require_access(module, op, tuff_lane_type(from->element) == tuff_lane_type(to->element), from,
                   to, "the element types differ");
    uint32_t rank = from->rank + from->element->rank;
    bool agree = rank == to->rank + to->element->rank;
    for (uint32_t axis = 0; agree && axis < rank; axis++)
        agree = joint_size(from, axis) == joint_size(to, axis);
    require_access(module, op, agree, from, to, "the shapes differ");
}

const tuff_shape tuff_vector_type_cast_shape = {
    .operands = {{TUFF_A_MEMREF}},
    .results = {{TUFF_A_MEMREF}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, SOURCE_AND_RESULT("to")),
    .verify = verify_type_cast,
};
