/* The gpu dialect: what threads do together. Shuffles, reductions and matrices. */
#include "ir/dialect/gpu_shapes.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/spirv_group.h"
#include "ir/dialect/vector.h"

/* clang-format off */
#define FLAG(key)   {TUFF_KEY_##key, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}
#define I32(key, presence) {TUFF_KEY_##key, TUFF_ATTR_INTEGER, presence, TUFF_I32}
/* clang-format on */

uint64_t tuff_lanes_spanned(const tuff_op *op)
{
    int64_t width;
    switch (op->code) {
    case TUFF_GPU_SHUFFLE:
        return tuff_constant_int(tuff_operand(op, TUFF_SHUFFLE_WIDTH), &width) ? (uint32_t)width
                                                                               : 0;
    case TUFF_GPU_ROTATE:
        return tuff_get_bits(op, TUFF_KEY_WIDTH);
    case TUFF_GPU_SUBGROUP_REDUCE:
        return tuff_get_bits(op, TUFF_KEY_CLUSTER_SIZE) *
               (uint64_t)tuff_max((int64_t)tuff_get_bits(op, TUFF_KEY_CLUSTER_STRIDE), 1);
    case TUFF_SPIRV_GROUP_QUAD_SWAP:
        return 4;
    default:
        return op->code == TUFF_SPIRV_GROUP_ROTATE_KHR ||
                       tuff_group_combiner(op->code) != TUFF_FOREIGN
                   ? tuff_group_cluster_size(op)
                   : 0;
    }
}

uint32_t tuff_subgroup_to_fit(const tuff_op *root, uint32_t size)
{
    TUFF_EACH_NESTED_OP (op, root)
        while (tuff_is(op, TUFF_CONVERGENT) && size < TUFF_MAX_SUBGROUP &&
               size < tuff_lanes_spanned(op))
            size *= 2;
    return size;
}

/* Shuffles. */

const tuff_enum tuff_shuffle_mode_enum = {"gpu", "shuffle_mode",
                                          (const tuff_enum_case[]){{"xor", TUFF_SHUFFLE_XOR},
                                                                   {"down", TUFF_SHUFFLE_DOWN},
                                                                   {"up", TUFF_SHUFFLE_UP},
                                                                   {"idx", TUFF_SHUFFLE_IDX},
                                                                   {NULL, 0}},
                                          .is_spaced = true};

const tuff_enum tuff_broadcast_type_enum = {
    "gpu", "broadcast",
    (const tuff_enum_case[]){{"first_active_lane", TUFF_FIRST_ACTIVE_LANE},
                             {"specific_lane", TUFF_SPECIFIC_LANE},
                             {NULL, 0}},
    .is_spaced = true};

static void verify_exchanged(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_operand(op, 0)->type;
    if (tuff_lane_type(type)->kind == TUFF_TYPE_INDEX ||
        (type->kind == TUFF_TYPE_VECTOR && type->rank != 1))
        tuff_invalid(module, op, "takes an integer, a float or a 1-D vector of them, not '%s'",
                     tuff_show_type(module, type));
}

static void require_power_of_two(tuff_module *module, const tuff_op *op, tuff_key key)
{
    const tuff_attr *number = tuff_get(op, key);
    if (number && (tuff_int_of(number) < 0 || !tuff_is_power_of_two(number->bits)))
        tuff_invalid(module, op, "needs a power of two as its '%s', not %d", tuff_key_names[key],
                     (int)tuff_int_of(number));
}

const tuff_shape tuff_gpu_shuffle_shape = {
    .operands = {{TUFF_NUMBER_LIKE}, {TUFF_INT32}, {TUFF_INT32}},
    .results = {{TUFF_SAME_AS, .of = 0}, {TUFF_BOOL}},
    .attrs = {{TUFF_KEY_MODE, TUFF_ATTR_ENUM, .enumeration = &tuff_shuffle_mode_enum}},
    .syntax = SYNTAX(ENUM_NAME(MODE), OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","),
                     OPERANDS(2), ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_exchanged,
};

static void verify_rotate(tuff_module *module, const tuff_op *op)
{
    verify_exchanged(module, op);
    require_power_of_two(module, op, TUFF_KEY_WIDTH);
    int width = (int)tuff_get_bits(op, TUFF_KEY_WIDTH);
    int offset = (int)tuff_int_of(tuff_get(op, TUFF_KEY_OFFSET));
    if (offset < 0 || offset >= width)
        tuff_invalid(module, op, "needs an offset from 0 to %d, not %d", width - 1, offset);
}

const tuff_shape tuff_gpu_rotate_shape = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_SAME_AS, .of = 0}, {TUFF_BOOL}},
    .attrs = {I32(OFFSET, TUFF_REQUIRED), I32(WIDTH, TUFF_REQUIRED)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), ATTR(OFFSET), LITERAL(","), ATTR(WIDTH), ATTR_DICT,
                     LITERAL(":"), TYPES(0)),
    .verify = verify_rotate,
};

static void verify_broadcast(tuff_module *module, const tuff_op *op)
{
    bool is_specific = tuff_get_bits(op, TUFF_KEY_BROADCAST_TYPE) == TUFF_SPECIFIC_LANE;
    if (is_specific != (tuff_group_operand(op, TUFF_SUBGROUP_BROADCAST_LANE) != NULL))
        tuff_invalid(module, op, "takes a lane with 'specific_lane', and only then");
}

const tuff_shape tuff_gpu_broadcast_shape = {
    .operands = {{TUFF_ANY}, {TUFF_INT32, TUFF_OPTIONAL}},
    .results = {{TUFF_SAME_AS, .of = 0}},
    .attrs = {{TUFF_KEY_BROADCAST_TYPE, TUFF_ATTR_ENUM, .enumeration = &tuff_broadcast_type_enum}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), ENUM_NAME(BROADCAST_TYPE), IF_GROUP(1, OPERANDS(1)),
                     ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_broadcast,
};

/* Reductions. */

const tuff_enum tuff_all_reduce_op_enum = {"gpu", "all_reduce_op", tuff_combining_cases,
                                           .is_spaced = true};

tuff_opcode tuff_reduction_combiner(tuff_module *module, const tuff_op *op, tuff_key key,
                                    const tuff_type *type)
{
    uint32_t kind = (uint32_t)tuff_get_bits(op, key);
    tuff_opcode combiner = tuff_combiner_of(kind, type);
    if (combiner == TUFF_FOREIGN)
        tuff_invalid(module, op, "cannot combine values of type '%s' with '%s'",
                     tuff_show_type(module, type), tuff_enum_name(&tuff_all_reduce_op_enum, kind));
    return combiner;
}

static const tuff_step reduced_value[] = {
    OPERANDS(0), IF_ATTR(UNIFORM, LITERAL("uniform")), {TUFF_STEP_END}};
static const tuff_step reduction_type[] = {LITERAL(":"), FUNCTION_TYPE, {TUFF_STEP_END}};

/* `add %x uniform`, where only the operand must be there. */
static void parse_reduction_head(tuff_parser *p, tuff_parsed_op *op)
{
    if (!tuff_sees_sigil(p, '%')) {
        uint32_t kind = tuff_parse_enum_name(p, &tuff_all_reduce_op_enum);
        tuff_parsed_set(op, TUFF_KEY_OP,
                        tuff_enum_attr(tuff_parser_context(p), &tuff_all_reduce_op_enum, kind));
    }
    tuff_parse_steps(p, op, reduced_value);
}

static void print_reduction_head(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *kind = tuff_get(op, TUFF_KEY_OP);
    if (kind)
        tuff_print(p, " %s", tuff_enum_name(kind->enumeration, (uint32_t)kind->bits));
    tuff_print_steps(p, op, reduced_value);
}

static void parse_reduction_tail(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_steps(p, op, reduction_type);
}

static void print_reduction_tail(tuff_printer *p, const tuff_op *op)
{
    tuff_print_attr_dict(
        p, op, NULL,
        TUFF_KEYS(TUFF_KEY_OP, TUFF_KEY_UNIFORM, TUFF_KEY_CLUSTER_SIZE, TUFF_KEY_CLUSTER_STRIDE));
    tuff_print_steps(p, op, reduction_type);
}

static void parse_subgroup_reduce(tuff_parser *p, tuff_parsed_op *op)
{
    parse_reduction_head(p, op);
    tuff_parse_steps(p, op,
                     SYNTAX(IF_ATTR(CLUSTER_SIZE, LITERAL("cluster"), LITERAL("("), LITERAL("size"),
                                    LITERAL("="), ATTR(CLUSTER_SIZE))));
    if (tuff_parsed_get(op, TUFF_KEY_CLUSTER_SIZE))
        tuff_parse_steps(p, op,
                         SYNTAX(IF_ATTR(CLUSTER_STRIDE, LITERAL(","), LITERAL("stride"),
                                        LITERAL("="), ATTR(CLUSTER_STRIDE)),
                                LITERAL(")")));
    if (!tuff_parsed_get(op, TUFF_KEY_CLUSTER_STRIDE))
        tuff_parsed_set(op, TUFF_KEY_CLUSTER_STRIDE,
                        tuff_int_attr(tuff_parser_context(p), TUFF_I32, 1));
    parse_reduction_tail(p, op);
}

static void print_subgroup_reduce(tuff_printer *p, const tuff_op *op)
{
    print_reduction_head(p, op);
    if (tuff_get(op, TUFF_KEY_CLUSTER_SIZE)) {
        int64_t stride = (int64_t)tuff_get_bits(op, TUFF_KEY_CLUSTER_STRIDE);
        tuff_print(p, " cluster(size = %d", (int64_t)tuff_get_bits(op, TUFF_KEY_CLUSTER_SIZE));
        if (stride > 1)
            tuff_print(p, ", stride = %d", stride);
        tuff_print(p, ")");
    }
    print_reduction_tail(p, op);
}

static void verify_subgroup_reduce(tuff_module *module, const tuff_op *op)
{
    verify_exchanged(module, op);
    tuff_reduction_combiner(module, op, TUFF_KEY_OP, tuff_result(op)->type);
    require_power_of_two(module, op, TUFF_KEY_CLUSTER_SIZE);
    require_power_of_two(module, op, TUFF_KEY_CLUSTER_STRIDE);
    if (tuff_get_bits(op, TUFF_KEY_CLUSTER_STRIDE) > 1 && !tuff_get(op, TUFF_KEY_CLUSTER_SIZE))
        tuff_invalid(module, op, "has a cluster stride but no cluster size");
}

/* A stride that is absent is 1. */
const tuff_shape tuff_gpu_subgroup_reduce_shape = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_SAME_AS, .of = 0}},
    .attrs = {{TUFF_KEY_OP, TUFF_ATTR_ENUM, .enumeration = &tuff_all_reduce_op_enum},
              FLAG(UNIFORM),
              I32(CLUSTER_SIZE, TUFF_MAY_BE_ABSENT),
              I32(CLUSTER_STRIDE, TUFF_MAY_BE_ABSENT)},
    .parse = parse_subgroup_reduce,
    .print = print_subgroup_reduce,
    .verify = verify_subgroup_reduce,
};

static void parse_all_reduce(tuff_parser *p, tuff_parsed_op *op)
{
    parse_reduction_head(p, op);
    tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    parse_reduction_tail(p, op);
}

static void print_all_reduce(tuff_printer *p, const tuff_op *op)
{
    print_reduction_head(p, op);
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], 0);
    print_reduction_tail(p, op);
}

static void verify_all_reduce(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    const tuff_block *body = tuff_body(op, 0);
    if (type->kind != TUFF_TYPE_INTEGER && type->kind != TUFF_TYPE_FLOAT)
        tuff_invalid(module, op, "takes an integer or a float, not '%s'",
                     tuff_show_type(module, type));
    if ((body != NULL) == (tuff_get(op, TUFF_KEY_OP) != NULL))
        tuff_invalid(module, op, "needs either an operation, such as 'add', or a body");
    if (!body) {
        tuff_reduction_combiner(module, op, TUFF_KEY_OP, type);
        return;
    }
    if (body->argument_count != 2 || body->arguments[0]->type != type ||
        body->arguments[1]->type != type)
        tuff_invalid(module, op, "needs a body with two arguments of type '%s'",
                     tuff_show_type(module, type));
    TUFF_EACH_BLOCK (block, &op->regions[0])
        if (block->last->successor_count == 0 && block->last->code != TUFF_GPU_YIELD)
            tuff_invalid(module, block->last, "cannot end a 'gpu.all_reduce'; use 'gpu.yield'");
}

const tuff_shape tuff_gpu_all_reduce_shape = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_SAME_AS, .of = 0}},
    .attrs = {{TUFF_KEY_OP, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT,
               .enumeration = &tuff_all_reduce_op_enum},
              FLAG(UNIFORM)},
    .regions = 1,
    .parse = parse_all_reduce,
    .print = print_all_reduce,
    .verify = verify_all_reduce,
};

/* Matrices. */

static const tuff_type *require_matrix(tuff_module *module, const tuff_op *op,
                                       const tuff_value *value)
{
    if (value->type->kind != TUFF_TYPE_MMA_MATRIX)
        tuff_invalid(module, op, "needs a '!gpu.mma_matrix', not '%s'",
                     tuff_show_type(module, value->type));
    return value->type;
}

/* The memref is operand `base`, and its indices follow. */
static void verify_matrix_memory(tuff_module *module, const tuff_op *op, uint32_t base)
{
    const tuff_type *memref = tuff_operand(op, base)->type;
    tuff_verify_subscripts(module, op, memref, op->operand_count - base - 1);
    if (!tuff_has_unit_stride(memref))
        tuff_invalid(module, op, "needs a memref whose last stride is 1, not '%s'",
                     tuff_show_type(module, memref));
    if (!tuff_is_scalar(tuff_lane_type(memref->element)) || memref->element->rank > 1)
        tuff_invalid(module, op, "needs a memref of numbers or of 1-D vectors, not '%s'",
                     tuff_show_type(module, memref));
}

static void verify_matrix_load(tuff_module *module, const tuff_op *op)
{
    require_matrix(module, op, tuff_result(op));
    verify_matrix_memory(module, op, 0);
}

static void verify_matrix_store(tuff_module *module, const tuff_op *op)
{
    if (require_matrix(module, op, tuff_operand(op, 0))->variant != TUFF_MATRIX_USE_C)
        tuff_invalid(module, op, "can store only a \"COp\" matrix");
    verify_matrix_memory(module, op, 1);
}

const tuff_shape tuff_gpu_mma_load_shape = {
    .operands = {{TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_LEAD_DIMENSION, TUFF_ATTR_INTEGER, .scalar = TUFF_INDEX}, FLAG(TRANSPOSE)},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(1), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("->"),
                     TYPES(TUFF_RESULT(0))),
    .verify = verify_matrix_load,
};

const tuff_shape tuff_gpu_mma_store_shape = {
    .operands = {{TUFF_ANY}, {TUFF_A_MEMREF}, {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_LEAD_DIMENSION, TUFF_ATTR_INTEGER, .scalar = TUFF_INDEX}, FLAG(TRANSPOSE)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), SUBSCRIPTS(2), ATTR_DICT, LITERAL(":"),
                     TYPES(0), LITERAL(","), TYPES(1)),
    .verify = verify_matrix_store,
};

void tuff_verify_matrix_product(tuff_module *module, const tuff_op *op, tuff_type_kind kind)
{
    const tuff_type *a = tuff_operand(op, 0)->type, *b = tuff_operand(op, 1)->type;
    const tuff_type *c = tuff_operand(op, 2)->type;
    if (a->kind != kind || b->kind != kind || c->kind != kind)
        tuff_invalid(module, op, "needs three matrices");
    if (a->variant != TUFF_MATRIX_USE_A || b->variant != TUFF_MATRIX_USE_B ||
        c->variant != TUFF_MATRIX_USE_C)
        tuff_invalid(module, op, "needs its operands in the order \"AOp\", \"BOp\", \"COp\"");
    if (a->sizes[1] != b->sizes[0] || a->sizes[0] != c->sizes[0] || b->sizes[1] != c->sizes[1])
        tuff_invalid(module, op, "cannot multiply '%s' by '%s' into '%s'",
                     tuff_show_type(module, a), tuff_show_type(module, b),
                     tuff_show_type(module, c));
}

static void verify_matrix_product(tuff_module *module, const tuff_op *op)
{
    tuff_verify_matrix_product(module, op, TUFF_TYPE_MMA_MATRIX);
}

const tuff_type *tuff_mma_misfit_factor(const tuff_op *op)
{
    const tuff_type *sum = tuff_result(op)->type->element;
    for (uint32_t i = 0; i < 2; i++) {
        const tuff_type *factor = tuff_operand(op, i)->type->element;
        bool is_alike =
            factor->kind == TUFF_TYPE_FLOAT ? factor == sum : factor->width == sum->width;
        if (factor->kind != sum->kind || (!is_alike && factor->width >= sum->width))
            return factor;
    }
    return NULL;
}

const tuff_shape tuff_gpu_mma_compute_shape = {
    .operands = {{TUFF_ANY}, {TUFF_ANY}, {TUFF_ANY}},
    .results = {{TUFF_SAME_AS, .of = 2}},
    .attrs = {FLAG(A_TRANSPOSE), FLAG(B_TRANSPOSE)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2), ATTR_DICT,
                     LITERAL(":"), TYPES(0), LITERAL(","), TYPES(1), LITERAL("->"), TYPES(2)),
    .verify = verify_matrix_product,
};

static const tuff_step constant_syntax[] = {
    OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0)), {TUFF_STEP_END}};

static void parse_matrix_constant(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_operand(p, op, 0);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    const tuff_type *type = tuff_parse_type(p);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, type);
    tuff_type_group(p, op, 0, type->element ? type->element : type);
}

static void print_matrix_constant(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, constant_syntax);
}

static void verify_matrix_constant(tuff_module *module, const tuff_op *op)
{
    const tuff_type *element = require_matrix(module, op, tuff_result(op))->element;
    if (tuff_operand(op, 0)->type != element)
        tuff_invalid(module, op, "needs a value of type '%s'", tuff_show_type(module, element));
}

const tuff_shape tuff_gpu_mma_constant_shape = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .parse = parse_matrix_constant,
    .print = print_matrix_constant,
    .verify = verify_matrix_constant,
};

/* Each case's value is its place, here and in the table below. */
const tuff_enum tuff_mma_elementwise_enum = {"gpu", "mma_element_wise",
                                             (const tuff_enum_case[]){{"addf", 0},
                                                                      {"mulf", 1},
                                                                      {"subf", 2},
                                                                      {"maxf", 3},
                                                                      {"minf", 4},
                                                                      {"divf", 5},
                                                                      {"addi", 6},
                                                                      {"muli", 7},
                                                                      {"subi", 8},
                                                                      {"divs", 9},
                                                                      {"divu", 10},
                                                                      {"negatef", 11},
                                                                      {"negates", 12},
                                                                      {"extf", 13},
                                                                      {NULL, 0}},
                                             .is_spaced = true};

static const struct elementwise {
    tuff_opcode code;
    uint32_t operands;
    tuff_type_kind element;
} elementwise_ops[] = {
    {TUFF_ARITH_ADDF, 2, TUFF_TYPE_FLOAT},     {TUFF_ARITH_MULF, 2, TUFF_TYPE_FLOAT},
    {TUFF_ARITH_SUBF, 2, TUFF_TYPE_FLOAT},     {TUFF_ARITH_MAXIMUMF, 2, TUFF_TYPE_FLOAT},
    {TUFF_ARITH_MINIMUMF, 2, TUFF_TYPE_FLOAT}, {TUFF_ARITH_DIVF, 2, TUFF_TYPE_FLOAT},
    {TUFF_ARITH_ADDI, 2, TUFF_TYPE_INTEGER},   {TUFF_ARITH_MULI, 2, TUFF_TYPE_INTEGER},
    {TUFF_ARITH_SUBI, 2, TUFF_TYPE_INTEGER},   {TUFF_ARITH_DIVSI, 2, TUFF_TYPE_INTEGER},
    {TUFF_ARITH_DIVUI, 2, TUFF_TYPE_INTEGER},  {TUFF_ARITH_NEGF, 1, TUFF_TYPE_FLOAT},
    {TUFF_ARITH_SUBI, 1, TUFF_TYPE_INTEGER},   {TUFF_ARITH_EXTF, 1, TUFF_TYPE_FLOAT},
};

tuff_opcode tuff_mma_elementwise_op(const tuff_op *op)
{
    return elementwise_ops[tuff_get_bits(op, TUFF_KEY_OP_TYPE)].code;
}

static void verify_matrix_elementwise(tuff_module *module, const tuff_op *op)
{
    uint32_t kind = (uint32_t)tuff_get_bits(op, TUFF_KEY_OP_TYPE);
    const struct elementwise *rule = &elementwise_ops[kind];
    const char *name = tuff_enum_name(&tuff_mma_elementwise_enum, kind);
    if (op->operand_count != rule->operands)
        tuff_invalid(module, op, "has %u operands, but '%s' takes %u", op->operand_count, name,
                     rule->operands);

    const tuff_type *from = require_matrix(module, op, tuff_operand(op, 0));
    const tuff_type *to = require_matrix(module, op, tuff_result(op));
    bool widens = to->element->kind == TUFF_TYPE_FLOAT &&
                  to->element->width > from->element->width && to->sizes[0] == from->sizes[0] &&
                  to->sizes[1] == from->sizes[1];
    if (tuff_operand(op, op->operand_count - 1)->type != from)
        tuff_invalid(module, op, "needs operands of one type");
    if (from->element->kind != rule->element ||
        (rule->code == TUFF_ARITH_EXTF ? !widens : to != from))
        tuff_invalid(module, op, "cannot make '%s' from '%s' with '%s'", tuff_show_type(module, to),
                     tuff_show_type(module, from), name);
}

const tuff_shape tuff_gpu_mma_elementwise_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_OP_TYPE, TUFF_ATTR_ENUM, .enumeration = &tuff_mma_elementwise_enum}},
    .syntax = SYNTAX(ENUM_NAME(OP_TYPE), OPERANDS(0), ATTR_DICT, LITERAL(":"), FUNCTION_TYPE),
    .verify = verify_matrix_elementwise,
};
