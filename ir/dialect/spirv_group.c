/* The spirv dialect's subgroup ops: their shapes, and the arith ops behind the reductions. */
#include "ir/dialect/spirv_group.h"

#include "ir/dialect/arith.h"
#include "ir/syntax.h"

static const tuff_enum_case group_operation_cases[] = {
    {"Reduce", SpvGroupOperationReduce},
    {"InclusiveScan", SpvGroupOperationInclusiveScan},
    {"ExclusiveScan", SpvGroupOperationExclusiveScan},
    {"ClusteredReduce", SpvGroupOperationClusteredReduce},
    {NULL},
};

const tuff_enum tuff_group_operation_enum = {"spirv", "group_operation", group_operation_cases};

static const struct {
    tuff_opcode code, combiner;
} reductions[] = {
    {TUFF_SPIRV_GROUP_I_ADD, TUFF_ARITH_ADDI},
    {TUFF_SPIRV_GROUP_I_MUL, TUFF_ARITH_MULI},
    {TUFF_SPIRV_GROUP_S_MIN, TUFF_ARITH_MINSI},
    {TUFF_SPIRV_GROUP_S_MAX, TUFF_ARITH_MAXSI},
    {TUFF_SPIRV_GROUP_U_MIN, TUFF_ARITH_MINUI},
    {TUFF_SPIRV_GROUP_U_MAX, TUFF_ARITH_MAXUI},
    {TUFF_SPIRV_GROUP_BITWISE_AND, TUFF_ARITH_ANDI},
    {TUFF_SPIRV_GROUP_BITWISE_OR, TUFF_ARITH_ORI},
    {TUFF_SPIRV_GROUP_BITWISE_XOR, TUFF_ARITH_XORI},
    {TUFF_SPIRV_GROUP_F_ADD, TUFF_ARITH_ADDF},
    {TUFF_SPIRV_GROUP_F_MUL, TUFF_ARITH_MULF},
    {TUFF_SPIRV_GROUP_F_MIN, TUFF_ARITH_MINNUMF},
    {TUFF_SPIRV_GROUP_F_MAX, TUFF_ARITH_MAXNUMF},
    {TUFF_SPIRV_GROUP_LOGICAL_AND, TUFF_ARITH_ANDI},
    {TUFF_SPIRV_GROUP_LOGICAL_OR, TUFF_ARITH_ORI},
    {TUFF_SPIRV_GROUP_LOGICAL_XOR, TUFF_ARITH_XORI},
};

tuff_opcode tuff_group_combiner(tuff_opcode code)
{
    for (size_t i = 0; i < TUFF_COUNT(reductions); i++)
        if (reductions[i].code == code)
            return reductions[i].combiner;
    return TUFF_FOREIGN;
}

tuff_opcode tuff_group_op_for(tuff_opcode combiner)
{
    for (size_t i = 0; i < TUFF_COUNT(reductions); i++)
        if (reductions[i].combiner == combiner)
            return reductions[i].code;
    return TUFF_FOREIGN;
}

uint64_t tuff_scan_identity(tuff_opcode combiner, tuff_scalar scalar, unsigned width)
{
    switch (combiner) {
    case TUFF_ARITH_ADDF:
        return 0;
    case TUFF_ARITH_MINNUMF:
        return tuff_neutral_bits(TUFF_ARITH_MINIMUMF, scalar, width);
    case TUFF_ARITH_MAXNUMF:
        return tuff_neutral_bits(TUFF_ARITH_MAXIMUMF, scalar, width);
    default:
        return tuff_neutral_bits(combiner, scalar, width);
    }
}

bool tuff_spirv_constant_int(const tuff_value *value, int64_t *number)
{
    const tuff_op *maker = tuff_made_by(value, TUFF_SPIRV_CONSTANT);
    if (!maker || value->type->kind != TUFF_TYPE_INTEGER)
        return tuff_constant_int(value, number);
    *number = tuff_int_of(tuff_get(maker, TUFF_KEY_VALUE));
    return true;
}

static const tuff_value *cluster_operand(const tuff_op *op)
{
    return tuff_group_operand(op, op->code == TUFF_SPIRV_GROUP_ROTATE_KHR ? 2 : 1);
}

uint32_t tuff_group_cluster_size(const tuff_op *op)
{
    const tuff_value *operand = cluster_operand(op);
    int64_t size;
    bool known = operand && tuff_spirv_constant_int(operand, &size);
    return known && size > 0 && size <= INT32_MAX ? (uint32_t)size : 0;
}

/* Verifiers. */

static void verify_scope(tuff_module *module, const tuff_op *op)
{
    if (tuff_get_bits(op, TUFF_KEY_EXECUTION_SCOPE) != SpvScopeSubgroup)
        tuff_unsupported(module, op,
                         "must have the scope Subgroup, the only one that Vulkan allows");
}

static void verify_cluster(tuff_module *module, const tuff_op *op)
{
    verify_scope(module, op);
    if (cluster_operand(op) && !tuff_is_power_of_two(tuff_group_cluster_size(op)))
        tuff_invalid(module, op, "needs a constant power of two as its cluster size");
}

static bool is_clustered(const tuff_op *op)
{
    return tuff_get_bits(op, TUFF_KEY_GROUP_OPERATION) == SpvGroupOperationClusteredReduce;
}

static void verify_reduction(tuff_module *module, const tuff_op *op)
{
    verify_cluster(module, op);
    if (is_clustered(op) != (cluster_operand(op) != NULL))
        tuff_invalid(module, op, "takes a cluster size with ClusteredReduce, and only then");
}

static void verify_ballot_type(tuff_module *module, const tuff_op *op, const tuff_type *type)
{
    verify_scope(module, op);
    if (type != tuff_vector_1d_type(module->ctx, tuff_scalar_type(module->ctx, TUFF_I32), 4))
        tuff_invalid(module, op, "needs its ballot to be a vector<4xi32>, not %s",
                     tuff_show_type(module, type));
}

static void verify_ballot(tuff_module *module, const tuff_op *op)
{
    verify_ballot_type(module, op, tuff_result(op)->type);
}

static void verify_ballot_query(tuff_module *module, const tuff_op *op)
{
    verify_ballot_type(module, op, tuff_operand(op, 0)->type);
    if (is_clustered(op))
        tuff_invalid(module, op, "cannot count in clusters");
}

static void verify_quad_swap(tuff_module *module, const tuff_op *op)
{
    int64_t direction;
    verify_scope(module, op);
    if (!tuff_spirv_constant_int(tuff_operand(op, 1), &direction) || direction < 0 || direction > 2)
        tuff_invalid(module, op, "needs the constant 0, 1 or 2 as its direction");
}

/* Shapes. */

/* clang-format off */
#define COLLECTIVE     (TUFF_CONVERGENT | TUFF_DEVICE_ONLY)
#define SCOPE_SLOT     TUFF_SCOPE_SLOT(TUFF_KEY_EXECUTION_SCOPE)
#define OPERATION_SLOT {TUFF_KEY_GROUP_OPERATION, TUFF_ATTR_ENUM, .enumeration = &tuff_group_operation_enum}
#define SCOPED_VALUE   ATTR(EXECUTION_SCOPE), OPERANDS(0)
#define GROUPED_VALUE  ATTR(EXECUTION_SCOPE), ATTR(GROUP_OPERATION), OPERANDS(0)
#define CLUSTER(g)     LITERAL("cluster_size"), LITERAL("("), OPERANDS(g), LITERAL(")")
#define COLON          ATTR_DICT, LITERAL(":")
#define RESULT_TYPE    TYPES(TUFF_RESULT(0))
/* clang-format on */

static const tuff_step predicate_syntax[] = {SCOPED_VALUE, COLON, RESULT_TYPE, {TUFF_STEP_END}};
static const tuff_step query_syntax[] = {SCOPED_VALUE, COLON,       TYPES(0),
                                         LITERAL(","), RESULT_TYPE, {TUFF_STEP_END}};

static const tuff_shape election = {
    .results = {{TUFF_BOOL}},
    .attrs = {SCOPE_SLOT},
    .syntax = SYNTAX(ATTR(EXECUTION_SCOPE), COLON, RESULT_TYPE),
    .verify = verify_scope,
};

static const tuff_shape vote = {
    .operands = {{TUFF_BOOL}},
    .results = {{TUFF_BOOL}},
    .attrs = {SCOPE_SLOT},
    .syntax = predicate_syntax,
    .verify = verify_scope,
};

static const tuff_shape equality_vote = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_BOOL}},
    .attrs = {SCOPE_SLOT},
    .syntax = query_syntax,
    .verify = verify_scope,
};

static const tuff_shape ballot = {
    .operands = {{TUFF_BOOL}},
    .results = {{TUFF_A_VECTOR}},
    .attrs = {SCOPE_SLOT},
    .syntax = predicate_syntax,
    .verify = verify_ballot,
};

static const tuff_shape ballot_count = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_INTEGER_OR_INDEX}},
    .attrs = {SCOPE_SLOT, OPERATION_SLOT},
    .syntax = SYNTAX(GROUPED_VALUE, COLON, TYPES(0), LITERAL("->"), RESULT_TYPE),
    .verify = verify_ballot_query,
};

static const tuff_shape ballot_search = {
    .operands = {{TUFF_A_VECTOR}},
    .results = {{TUFF_INTEGER_OR_INDEX}},
    .attrs = {SCOPE_SLOT},
    .syntax = query_syntax,
    .verify = verify_ballot_query,
};

static const tuff_shape exchange = {
    .operands = {{TUFF_NUMBER_LIKE}, {TUFF_INTEGER_OR_INDEX}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {SCOPE_SLOT},
    .syntax =
        SYNTAX(SCOPED_VALUE, LITERAL(","), OPERANDS(1), COLON, TYPES(0), LITERAL(","), TYPES(1)),
    .verify = verify_scope,
};

static const tuff_shape quad_swap = {
    .operands = {{TUFF_NUMBER_LIKE}, {TUFF_INTEGER_OR_INDEX}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {SCOPE_SLOT},
    .syntax = SYNTAX(SCOPED_VALUE, OPERANDS(1), COLON, TYPES(0), LITERAL(","), TYPES(1)),
    .verify = verify_quad_swap,
};

static const tuff_shape rotation = {
    .operands = {{TUFF_NUMBER_LIKE},
                 {TUFF_INTEGER_OR_INDEX},
                 {TUFF_INTEGER_OR_INDEX, TUFF_OPTIONAL}},
    .results = {{TUFF_SAME_AS}},
    .attrs = {SCOPE_SLOT},
    .syntax = SYNTAX(SCOPED_VALUE, LITERAL(","), OPERANDS(1), IF_GROUP(2, LITERAL(","), CLUSTER(2)),
                     COLON, TYPES(0), LITERAL(","), TYPES(1), IF_GROUP(2, LITERAL(","), TYPES(2)),
                     LITERAL("->"), RESULT_TYPE),
    .verify = verify_cluster,
};

static const tuff_step reduction_syntax[] = {GROUPED_VALUE,
                                             IF_GROUP(1, CLUSTER(1)),
                                             COLON,
                                             TYPES(0),
                                             IF_GROUP(1, LITERAL(","), TYPES(1)),
                                             LITERAL("->"),
                                             RESULT_TYPE,
                                             {TUFF_STEP_END}};

#define REDUCTION_OF(constraint)                                        \
    .operands = {{constraint}, {TUFF_INTEGER_OR_INDEX, TUFF_OPTIONAL}}, \
    .results = {{TUFF_SAME_AS}}, .attrs = {SCOPE_SLOT, OPERATION_SLOT}, \
    .syntax = reduction_syntax, .verify = verify_reduction

static const tuff_shape integer_reduction = {REDUCTION_OF(TUFF_FIXED_INTEGER_LIKE)};
static const tuff_shape float_reduction = {REDUCTION_OF(TUFF_FLOAT_LIKE)};
static const tuff_shape logical_reduction = {REDUCTION_OF(TUFF_BOOL_LIKE)};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/spirv_group.def"
