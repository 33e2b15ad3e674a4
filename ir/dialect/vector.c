/* The vector dialect: the ops that move lanes about, and printing. */
#include "ir/dialect/vector_shapes.h"

#include <inttypes.h>

/* Checks that the dialect's files share. */

void tuff_require_type(tuff_module *module, const tuff_op *op, const char *what,
                       const tuff_value *value, const tuff_type *expected)
{
    if (value->type != expected)
        tuff_invalid(module, op, "needs its %s to have type '%s', not '%s'", what,
                     tuff_show_type(module, expected), tuff_show_type(module, value->type));
}

void tuff_require_vector(tuff_module *module, const tuff_op *op, const char *what,
                         const tuff_value *value, const tuff_type *element, uint32_t rank,
                         const int64_t *sizes, bool or_scalar)
{
    bool is_scalar = or_scalar && rank == 0 && value->type->kind != TUFF_TYPE_VECTOR;
    tuff_require_type(module, op, what, value,
                      is_scalar ? element : tuff_vector_type(module->ctx, element, rank, sizes));
}

const tuff_type *tuff_ranked_operand(tuff_module *module, const tuff_op *op, uint32_t i)
{
    const tuff_type *type = tuff_operand(op, i)->type;
    if (type->kind != TUFF_TYPE_VECTOR || type->rank == 0)
        tuff_invalid(module, op, "needs a vector of rank 1 or more as operand #%u, not '%s'", i,
                     tuff_show_type(module, type));
    return type;
}

const tuff_type *tuff_parsed_vector_type(tuff_parser *p, const tuff_parsed_op *op, uint32_t group)
{
    const tuff_type *type = op->types[group].items[0];
    if (type->kind != TUFF_TYPE_VECTOR)
        tuff_parse_error(p, "'%s' needs a vector type, not '%s'", op->info->name,
                         tuff_show_type(tuff_parser_module(p), type));
    return type;
}

void tuff_infer_vector_result(tuff_parser *p, tuff_parsed_op *op, const tuff_type *element,
                              uint32_t rank, const int64_t *sizes)
{
    const tuff_type *type = tuff_vector_type(tuff_parser_context(p), element, rank, sizes);
    int64_t lanes = tuff_element_count(type);
    if (lanes < 1 || lanes > TUFF_MAX_LANES)
        tuff_parse_error(p, "'%s' would give %" PRId64 " elements, but a vector has 1 to %d",
                         op->info->name, lanes, TUFF_MAX_LANES);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, type);
}

static void copy_sizes(int64_t sizes[TUFF_MAX_RANK], const tuff_type *vector)
{
    for (uint32_t axis = 0; axis < vector->rank; axis++)
        sizes[axis] = vector->sizes[axis];
}

/* For an op that gives its first operand back whenever the types agree. */
static tuff_value *fold_same_type(tuff_builder *b, tuff_op *op)
{
    (void)b;
    return tuff_operand(op, 0)->type == tuff_result(op)->type ? tuff_operand(op, 0) : NULL;
}

/* vector.extract and vector.insert. */

static void verify_position(tuff_module *module, const tuff_op *op, const tuff_type *whole,
                            const tuff_value *part, uint32_t dynamic_count)
{
    const tuff_attr *position = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    if (position->count > whole->rank)
        tuff_invalid(module, op, "has %zu indices for a vector of rank %u", position->count,
                     whole->rank);
    uint32_t depth = (uint32_t)position->count;
    for (uint32_t axis = 0; axis < depth; axis++) {
        int64_t at = position->ints[axis];
        if (at == TUFF_DYNAMIC)
            dynamic_count--;
        else if (at < -1 || at >= whole->sizes[axis])
            tuff_invalid(module, op, "has the index %" PRId64 " for a dimension of size %" PRId64,
                         at, whole->sizes[axis]);
    }
    if (dynamic_count != 0)
        tuff_invalid(module, op, "needs one operand for each dynamic index of its position");
    tuff_require_vector(module, op, op->code == TUFF_VECTOR_EXTRACT ? "result" : "value", part,
                        whole->element, whole->rank - depth,
                        depth ? whole->sizes + depth : whole->sizes, true);
}

static void verify_extract(tuff_module *module, const tuff_op *op)
{
    verify_position(module, op, tuff_operand(op, TUFF_EXTRACT_SOURCE)->type, tuff_result(op),
                    op->operand_count - TUFF_EXTRACT_POSITION);
}

static void verify_insert(tuff_module *module, const tuff_op *op)
{
    verify_position(module, op, tuff_result(op)->type, tuff_operand(op, TUFF_INSERT_PART),
                    op->operand_count - TUFF_INSERT_POSITION);
}

static const tuff_shape extract_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_ANY}},
    .attrs = {INT_LIST_SLOT(STATIC_POSITION)},
    .syntax = SYNTAX(OPERANDS(0), MIXED_LIST(1, STATIC_POSITION, "[]"), ATTR_DICT, LITERAL(":"),
                     TYPES(TUFF_RESULT(0)), LITERAL("from"), TYPES(0)),
    .verify = verify_extract,
};

static const tuff_shape insert_shape = {
    .operands = {{TUFF_ANY}, {TUFF_A_VECTOR}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_SAME_AS, .of = 1}},
    .attrs = {INT_LIST_SLOT(STATIC_POSITION)},
    .syntax = SYNTAX(TWO_OPERANDS, MIXED_LIST(2, STATIC_POSITION, "[]"), ATTR_DICT, LITERAL(":"),
                     TYPES(0), LITERAL("into"), TYPES(1)),
    .verify = verify_insert,
};

int64_t tuff_first_lane(const tuff_op *op)
{
    const tuff_attr *position = tuff_get(op, TUFF_KEY_STATIC_POSITION);
    uint32_t operand = op->code == TUFF_VECTOR_INSERT ? TUFF_INSERT_TARGET : TUFF_EXTRACT_SOURCE;
    const tuff_type *whole = tuff_operand(op, operand++)->type;
    int64_t lane = 0;
    for (uint32_t axis = 0; axis < whole->rank; axis++) {
        int64_t at = axis < position->count ? position->ints[axis] : 0;
        if (at == TUFF_DYNAMIC && !tuff_constant_int(tuff_operand(op, operand++), &at))
            return TUFF_LANE_UNKNOWN;
        if (at < 0 || at >= whole->sizes[axis])
            return TUFF_LANE_POISON;
        lane = lane * whole->sizes[axis] + at;
    }
    return lane;
}

static tuff_value *fold_extract(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_value *source = tuff_operand(op, TUFF_EXTRACT_SOURCE);
    const tuff_attr *constant = tuff_constant_of(source);
    int64_t lane = tuff_first_lane(op);
    if (source->type == type)
        return source;
    if (!source->op || lane < 0)
        return NULL;
    if (source->op->code == TUFF_VECTOR_INSERT && tuff_first_lane(source->op) == lane &&
        tuff_operand(source->op, TUFF_INSERT_PART)->type == type)
        return tuff_operand(source->op, TUFF_INSERT_PART);
    if (!tuff_is_scalar(type))
        return NULL;
    if (constant && constant->kind == TUFF_ATTR_DENSE)
        return tuff_const_bits(b, type, tuff_element_of(constant, (size_t)lane));
    if (source->op->code == TUFF_VECTOR_BROADCAST && tuff_operand(source->op, 0)->type == type)
        return tuff_operand(source->op, 0);
    return source->op->code == TUFF_VECTOR_FROM_ELEMENTS ? tuff_operand(source->op, (uint32_t)lane)
                                                         : NULL;
}

/* An insertion of all of the vector, or of what is there already. */
static tuff_value *fold_insert(tuff_builder *b, tuff_op *op)
{
    tuff_value *target = tuff_operand(op, TUFF_INSERT_TARGET);
    const tuff_op *extract = tuff_made_by(tuff_operand(op, TUFF_INSERT_PART), TUFF_VECTOR_EXTRACT);
    int64_t lane = tuff_first_lane(op);
    if (extract && tuff_operand(extract, TUFF_EXTRACT_SOURCE) == target && lane >= 0 &&
        tuff_first_lane(extract) == lane)
        return target;
    return fold_same_type(b, op);
}

/* vector.from_elements and vector.to_elements. */

static void require_lane_count(tuff_module *module, const tuff_op *op, const tuff_value *vector,
                               uint32_t count)
{
    if (count != tuff_element_count(vector->type))
        tuff_invalid(module, op, "has %u elements, but '%s' has %" PRId64, count,
                     tuff_show_type(module, vector->type), tuff_element_count(vector->type));
}

static void verify_from_elements(tuff_module *module, const tuff_op *op)
{
    require_lane_count(module, op, tuff_result(op), op->operand_count);
}

static const tuff_shape from_elements_shape = {
    .operands = {{TUFF_ELEMENT_OF, TUFF_VARIADIC, TUFF_RESULT(0)}},
    .results = {{TUFF_A_VECTOR}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_from_elements,
};

/* Constant lanes stay as they are, since a kernel has no vector constants once it is scalar. */
static tuff_value *fold_from_elements(tuff_builder *b, tuff_op *op)
{
    (void)b;
    const tuff_op *split = tuff_made_by(tuff_operand(op, 0), TUFF_VECTOR_TO_ELEMENTS);
    if (!split || tuff_operand(split, 0)->type != tuff_result(op)->type)
        return NULL;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_operand(op, i) != split->results[i])
            return NULL;
    return tuff_operand(split, 0);
}

static const tuff_step to_elements_syntax[] = {
    OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0), {TUFF_STEP_END}};

static void parse_to_elements(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, to_elements_syntax);
    const tuff_type *type = tuff_parsed_vector_type(p, op, 0);
    for (int64_t lanes = tuff_element_count(type); lanes > 0; lanes--)
        TUFF_PUSH(tuff_parser_arena(p), &op->results, type->element);
}

static void print_to_elements(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, to_elements_syntax);
}

static void verify_to_elements(tuff_module *module, const tuff_op *op)
{
    require_lane_count(module, op, tuff_operand(op, 0), op->result_count);
}

static const tuff_shape to_elements_shape = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_ELEMENT_OF, TUFF_VARIADIC, 0}},
    .parse = parse_to_elements,
    .print = print_to_elements,
    .verify = verify_to_elements,
};

/* Slices. */

/* An attribute such as `offsets = [0, 2]`, which must have `count` integers. */
static void read_integers(tuff_module *module, const tuff_op *op, tuff_key key, size_t count,
                          int64_t *integers)
{
    const tuff_attr *list = tuff_get(op, key);
    if (list->count != count)
        tuff_invalid(module, op, "needs %zu %s, not %zu", count, tuff_key_names[key], list->count);
    for (size_t i = 0; i < count; i++) {
        if (list->items[i]->kind != TUFF_ATTR_INTEGER)
            tuff_invalid(module, op, "needs integers as its %s", tuff_key_names[key]);
        integers[i] = tuff_int_of(list->items[i]);
    }
}

/* `sizes` has the rank of `whole`. */
static void verify_slice(tuff_module *module, const tuff_op *op, const tuff_type *whole,
                         const int64_t *sizes, size_t offset_count, size_t stride_count)
{
    int64_t offsets[TUFF_MAX_RANK], strides[TUFF_MAX_RANK];
    read_integers(module, op, TUFF_KEY_OFFSETS, offset_count, offsets);
    read_integers(module, op, TUFF_KEY_STRIDES, stride_count, strides);
    for (size_t i = 0; i < stride_count; i++)
        if (strides[i] != 1)
            tuff_invalid(module, op, "needs strides of 1");
    for (size_t i = 0; i < offset_count; i++)
        if (offsets[i] < 0 || sizes[i] < 1 || offsets[i] > whole->sizes[i] - sizes[i])
            tuff_invalid(module, op,
                         "has a slice of %" PRId64 " at offset %" PRId64
                         " that does not fit dimension %zu of '%s'",
                         sizes[i], offsets[i], i, tuff_show_type(module, whole));
}

static void verify_extract_slice(tuff_module *module, const tuff_op *op)
{
    const tuff_type *whole = tuff_ranked_operand(module, op, 0);
    size_t count = tuff_get(op, TUFF_KEY_OFFSETS)->count;
    if (count > whole->rank)
        tuff_invalid(module, op, "has %zu offsets for a vector of rank %u", count, whole->rank);
    int64_t sizes[TUFF_MAX_RANK];
    copy_sizes(sizes, whole);
    read_integers(module, op, TUFF_KEY_SIZES, count, sizes);
    verify_slice(module, op, whole, sizes, count, count);
    tuff_require_vector(module, op, "result", tuff_result(op), whole->element, whole->rank, sizes,
                        false);
}

static void verify_insert_slice(tuff_module *module, const tuff_op *op)
{
    const tuff_type *part = tuff_ranked_operand(module, op, 0);
    const tuff_type *whole = tuff_ranked_operand(module, op, 1);
    if (part->rank > whole->rank || part->element != whole->element)
        tuff_invalid(module, op, "cannot insert '%s' into '%s'", tuff_show_type(module, part),
                     tuff_show_type(module, whole));
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t missing = whole->rank - part->rank;
    for (uint32_t axis = 0; axis < whole->rank; axis++)
        sizes[axis] = axis < missing ? 1 : part->sizes[axis - missing];
    verify_slice(module, op, whole, sizes, whole->rank, part->rank);
}

static const tuff_step conversion_syntax[] = {
    OPERANDS(0), ATTR_DICT, SOURCE_AND_RESULT("to"), {TUFF_STEP_END}};

static const tuff_shape extract_slice_shape = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {{TUFF_KEY_OFFSETS, TUFF_ATTR_ARRAY},
              {TUFF_KEY_SIZES, TUFF_ATTR_ARRAY},
              {TUFF_KEY_STRIDES, TUFF_ATTR_ARRAY}},
    .syntax = conversion_syntax,
    .verify = verify_extract_slice,
};

static const tuff_shape insert_slice_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_A_VECTOR}},
    .results = {{TUFF_SAME_AS, .of = 1}},
    .attrs = {{TUFF_KEY_OFFSETS, TUFF_ATTR_ARRAY}, {TUFF_KEY_STRIDES, TUFF_ATTR_ARRAY}},
    .syntax = SYNTAX(TWO_OPERANDS, ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("into"), TYPES(1)),
    .verify = verify_insert_slice,
};

/* Conversions. */

static void require_conversion(tuff_module *module, const tuff_op *op, bool is_legal,
                               const char *rule)
{
    if (!is_legal)
        tuff_invalid(module, op, "cannot make '%s' from '%s': %s",
                     tuff_show_type(module, tuff_result(op)->type),
                     tuff_show_type(module, tuff_operand(op, 0)->type), rule);
}

static void require_same_element(tuff_module *module, const tuff_op *op)
{
    require_conversion(module, op,
                       tuff_lane_type(tuff_operand(op, 0)->type) == tuff_result(op)->type->element,
                       "the element types differ");
}

static void verify_broadcast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    require_same_element(module, op);
    require_conversion(module, op, from->rank <= to->rank, "the rank cannot fall");
    for (uint32_t axis = 0; axis < from->rank; axis++) {
        int64_t size = from->sizes[axis];
        require_conversion(module, op, size == 1 || size == to->sizes[to->rank - from->rank + axis],
                           "only a dimension of size 1 can be stretched");
    }
}

static void verify_shape_cast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    require_same_element(module, op);
    require_conversion(module, op, tuff_element_count(from) == tuff_element_count(to),
                       "the numbers of elements differ");
}

static void verify_bitcast(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    require_conversion(module, op, from->rank == to->rank, "the ranks differ");
    for (uint32_t axis = 0; axis + 1 < from->rank; axis++)
        require_conversion(module, op, from->sizes[axis] == to->sizes[axis],
                           "only the last dimension may change");
    require_conversion(module, op,
                       tuff_element_count(from) * from->element->width ==
                           tuff_element_count(to) * to->element->width,
                       "the numbers of bits differ");
}

static const tuff_shape broadcast_shape = {.operands = {{TUFF_ANY}},
                                           .results = {{TUFF_A_VECTOR}},
                                           .syntax = conversion_syntax,
                                           .verify = verify_broadcast};

static const tuff_shape shape_cast_shape = {.operands = {{TUFF_A_VECTOR}},
                                            .results = {{TUFF_A_VECTOR}},
                                            .syntax = conversion_syntax,
                                            .verify = verify_shape_cast};

static const tuff_shape bitcast_shape = {.operands = {{TUFF_A_VECTOR}},
                                         .results = {{TUFF_A_VECTOR}},
                                         .syntax = conversion_syntax,
                                         .verify = verify_bitcast};

/* Permutations. */

static void verify_transpose(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = tuff_operand(op, 0)->type;
    const tuff_attr *permutation = tuff_get(op, TUFF_KEY_PERMUTATION);
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t seen = 0;
    for (uint32_t i = 0; i < from->rank && i < permutation->count; i++) {
        uint64_t axis = (uint64_t)permutation->ints[i];
        if (axis < from->rank) {
            seen |= 1U << axis;
            sizes[i] = from->sizes[axis];
        }
    }
    if (permutation->count != from->rank || seen != (1U << from->rank) - 1)
        tuff_invalid(module, op, "needs a permutation of the %u dimensions of '%s'", from->rank,
                     tuff_show_type(module, from));
    tuff_require_vector(module, op, "result", tuff_result(op), from->element, from->rank, sizes,
                        false);
}

static const tuff_shape transpose_shape = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {INT_LIST_SLOT(PERMUTATION)},
    .syntax =
        SYNTAX(OPERANDS(0), LITERAL(","), ATTR(PERMUTATION), ATTR_DICT, SOURCE_AND_RESULT("to")),
    .verify = verify_transpose,
};

/* A shuffle takes a 0-D vector as one of a single element. */
static int64_t leading_size(const tuff_type *vector)
{
    return vector->rank ? vector->sizes[0] : 1;
}

/* The shape of `vector` with another leading size. Returns its rank. */
static uint32_t with_leading_size(const tuff_type *vector, int64_t size,
                                  int64_t sizes[TUFF_MAX_RANK])
{
    copy_sizes(sizes, vector);
    sizes[0] = size;
    return vector->rank ? vector->rank : 1;
}

static const tuff_step shuffle_syntax[] = {TWO_OPERANDS, ATTR(MASK),   ATTR_DICT, LITERAL(":"),
                                           TYPES(0),     LITERAL(","), TYPES(1),  {TUFF_STEP_END}};

static void parse_shuffle(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, shuffle_syntax);
    const tuff_type *first = tuff_parsed_vector_type(p, op, 0);
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank =
        with_leading_size(first, (int64_t)tuff_parsed_get(op, TUFF_KEY_MASK)->count, sizes);
    tuff_infer_vector_result(p, op, first->element, rank, sizes);
}

static void print_shuffle(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, shuffle_syntax);
}

static void verify_shuffle(tuff_module *module, const tuff_op *op)
{
    const tuff_type *first = tuff_operand(op, 0)->type, *second = tuff_operand(op, 1)->type;
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank = with_leading_size(first, leading_size(second), sizes);
    tuff_require_vector(module, op, "second operand", tuff_operand(op, 1), first->element,
                        first->rank, sizes, false);

    const tuff_attr *mask = tuff_get(op, TUFF_KEY_MASK);
    int64_t choices = leading_size(first) + leading_size(second);
    for (size_t i = 0; i < mask->count; i++)
        if (mask->ints[i] < -1 || mask->ints[i] >= choices)
            tuff_invalid(module, op, "picks element %" PRId64 ", but its operands have %" PRId64,
                         mask->ints[i], choices);
    sizes[0] = (int64_t)mask->count;
    tuff_require_vector(module, op, "result", tuff_result(op), first->element, rank, sizes, false);
}

static const tuff_shape shuffle_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_A_VECTOR}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {INT_LIST_SLOT(MASK)},
    .parse = parse_shuffle,
    .print = print_shuffle,
    .verify = verify_shuffle,
};

static void require_doubled(tuff_module *module, const tuff_op *op, const char *what,
                            const tuff_value *whole, const tuff_type *half)
{
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank = with_leading_size(half, leading_size(half), sizes);
    sizes[rank - 1] *= 2;
    tuff_require_vector(module, op, what, whole, half->element, rank, sizes, false);
}

static void verify_interleave(tuff_module *module, const tuff_op *op)
{
    require_doubled(module, op, "result", tuff_result(op), tuff_operand(op, 0)->type);
}

static void verify_deinterleave(tuff_module *module, const tuff_op *op)
{
    require_conversion(module, op, tuff_result(op)->type->rank > 0, "a result cannot be 0-D");
    require_doubled(module, op, "operand", tuff_operand(op, 0), tuff_result(op)->type);
}

static const tuff_shape interleave_shape = {
    .operands = {{TUFF_A_VECTOR}, {TUFF_SAME_AS, .of = 0}},
    .results = {{TUFF_A_VECTOR}},
    .syntax = SYNTAX(TWO_OPERANDS, ATTR_DICT, SOURCE_AND_RESULT("->")),
    .verify = verify_interleave,
};

static const tuff_shape deinterleave_shape = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_A_VECTOR}, {TUFF_SAME_AS, .of = TUFF_RESULT(0)}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, SOURCE_AND_RESULT("->")),
    .verify = verify_deinterleave,
};

static void verify_step(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (type->rank != 1 || type->element->kind != TUFF_TYPE_INDEX)
        tuff_invalid(module, op, "gives a 1-D vector of index, not '%s'",
                     tuff_show_type(module, type));
}

static const tuff_shape step_shape = {
    .results = {{TUFF_A_VECTOR}},
    .syntax = SYNTAX(ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_step,
};

/* vector.print. */

const tuff_enum tuff_punctuation_enum = {
    "vector", "punctuation",
    (const tuff_enum_case[]){{"no_punctuation", TUFF_NO_PUNCTUATION},
                             {"newline", TUFF_PUNCTUATION_NEWLINE},
                             {"comma", TUFF_PUNCTUATION_COMMA},
                             {"open", TUFF_PUNCTUATION_OPEN},
                             {"close", TUFF_PUNCTUATION_CLOSE},
                             {NULL, 0}}};

const char *const tuff_punctuation_marks[] = {
    [TUFF_NO_PUNCTUATION] = "",      [TUFF_PUNCTUATION_NEWLINE] = "\n",
    [TUFF_PUNCTUATION_COMMA] = ", ", [TUFF_PUNCTUATION_OPEN] = "( ",
    [TUFF_PUNCTUATION_CLOSE] = " )",
};

static bool has_punctuation(const tuff_op *op)
{
    const tuff_attr *punctuation = tuff_get(op, TUFF_KEY_PUNCTUATION);
    return punctuation && punctuation->bits != TUFF_PUNCTUATION_NEWLINE;
}

static const tuff_step printed_value[] = {
    IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0)),
    IF_ATTR(STRING_LITERAL, LITERAL("str"), ATTR(STRING_LITERAL)),
    {TUFF_STEP_END}};
static const tuff_step printed_punctuation[] = {
    IF_ATTR(PUNCTUATION, LITERAL("punctuation"), ATTR(PUNCTUATION)), {TUFF_STEP_END}};

static void parse_print(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, printed_value);
    tuff_parse_steps(p, op, printed_punctuation);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_print(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, printed_value);
    if (has_punctuation(op))
        tuff_print_steps(p, op, printed_punctuation);
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_STRING_LITERAL, TUFF_KEY_PUNCTUATION));
}

static void verify_print(tuff_module *module, const tuff_op *op)
{
    if (tuff_get(op, TUFF_KEY_STRING_LITERAL) && (op->operand_count > 0 || has_punctuation(op)))
        tuff_invalid(module, op, "cannot print a string together with a value or punctuation");
    const tuff_value *value = tuff_group_operand(op, 0);
    if (value && !tuff_is_scalar(tuff_lane_type(value->type)))
        tuff_invalid(module, op, "prints numbers and vectors, not '%s'",
                     tuff_show_type(module, value->type));
}

static const tuff_shape print_shape = {
    .operands = {{TUFF_ANY, TUFF_OPTIONAL}},
    .attrs = {{TUFF_KEY_PUNCTUATION, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT,
               .enumeration = &tuff_punctuation_enum},
              {TUFF_KEY_STRING_LITERAL, TUFF_ATTR_STRING, TUFF_MAY_BE_ABSENT}},
    .parse = parse_print,
    .print = print_print,
    .verify = verify_print,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/vector.def"
