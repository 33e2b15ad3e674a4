/* The spirv dialect's cooperative matrices. */
#include "ir/dialect/spirv_matrix.h"

#include "ir/dialect/gpu.h"
#include "ir/syntax.h"

/* Built against headers that lack them, the ops can be read and printed, but not emitted. */
#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
#define MATRIX_INSTRUCTION(name) SpvOpCooperativeMatrix##name##KHR
#else
#define MATRIX_INSTRUCTION(name) SpvOpNop
#endif

const tuff_enum tuff_matrix_layout_enum = {
    "spirv", "coop_matrix_layout_khr",
    (const tuff_enum_case[]){{"RowMajor", false}, {"ColumnMajor", true}, {NULL, 0}}};

const tuff_enum tuff_matrix_operands_enum = {
    "spirv", "cooperative_matrix_operands_khr",
    (const tuff_enum_case[]){{"None", 0},
                             {"ASigned", TUFF_MATRIX_A_SIGNED},
                             {"BSigned", TUFF_MATRIX_B_SIGNED},
                             {"CSigned", TUFF_MATRIX_C_SIGNED},
                             {"ResultSigned", TUFF_MATRIX_RESULT_SIGNED},
                             {"AccSat", TUFF_MATRIX_SATURATES},
                             {NULL, 0}},
    .is_flags = true};

static const tuff_type *require_matrix(tuff_module *module, const tuff_op *op,
                                       const tuff_type *type)
{
    if (type->kind != TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX)
        tuff_invalid(module, op, "needs a '!spirv.coopmatrix', not '%s'",
                     tuff_show_type(module, type));
    return type;
}

static void verify_access(tuff_module *module, const tuff_op *op)
{
    require_matrix(module, op, (op->result_count ? tuff_result(op) : tuff_operand(op, 1))->type);
    const tuff_type *pointer = tuff_operand(op, 0)->type;
    if (!tuff_is_scalar(tuff_lane_type(pointer->element)))
        tuff_invalid(module, op, "needs a pointer to a scalar or a vector, not '%s'",
                     tuff_show_type(module, pointer));
    bool is_aligned = tuff_get_bits(op, TUFF_KEY_MEMORY_OPERAND) & SpvMemoryAccessAlignedMask;
    if (is_aligned != (tuff_get(op, TUFF_KEY_ALIGNMENT) != NULL))
        tuff_invalid(module, op, "takes an alignment with 'Aligned', and only then");
}

/* clang-format off */
#define ACCESS_SLOTS \
    {TUFF_KEY_MATRIX_LAYOUT, TUFF_ATTR_ENUM, .enumeration = &tuff_matrix_layout_enum}, \
    {TUFF_KEY_MEMORY_OPERAND, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT, \
     .enumeration = &tuff_memory_access_enum}, \
    {TUFF_KEY_ALIGNMENT, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I32}
#define ACCESS_SYNTAX \
    LITERAL(","), ATTR(MATRIX_LAYOUT), IF_ATTR(MEMORY_OPERAND, LITERAL(","), ATTR(MEMORY_OPERAND)), \
    IF_ATTR(ALIGNMENT, LITERAL(","), ATTR(ALIGNMENT)), ATTR_DICT, LITERAL(":"), TYPES(0), \
    LITERAL(","), TYPES(1)
/* clang-format on */

static const tuff_shape load = {
    .operands = {{TUFF_A_POINTER}, {TUFF_INT32}},
    .results = {{TUFF_ANY}},
    .attrs = {ACCESS_SLOTS},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), ACCESS_SYNTAX, LITERAL("->"),
                     TYPES(TUFF_RESULT(0))),
    .verify = verify_access,
};

static const tuff_shape store = {
    .operands = {{TUFF_A_POINTER}, {TUFF_ANY}, {TUFF_INT32}},
    .attrs = {ACCESS_SLOTS},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2),
                     ACCESS_SYNTAX, LITERAL(","), TYPES(2)),
    .verify = verify_access,
};

static void verify_product(tuff_module *module, const tuff_op *op)
{
    tuff_verify_matrix_product(module, op, TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX);
}

static const tuff_shape product = {
    .operands = {{TUFF_ANY}, {TUFF_ANY}, {TUFF_ANY}},
    .results = {{TUFF_SAME_AS, .of = 2}},
    .attrs = {{TUFF_KEY_MATRIX_OPERANDS, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT,
               .enumeration = &tuff_matrix_operands_enum}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2),
                     IF_ATTR(MATRIX_OPERANDS, LITERAL(","), ATTR(MATRIX_OPERANDS)), ATTR_DICT,
                     LITERAL(":"), TYPES(0), LITERAL(","), TYPES(1), LITERAL("->"), TYPES(2)),
    .verify = verify_product,
};

static void verify_length(tuff_module *module, const tuff_op *op)
{
    require_matrix(module, op, tuff_get(op, TUFF_KEY_COOPERATIVE_MATRIX_TYPE)->type);
}

static const tuff_shape length = {
    .results = {{TUFF_INT32}},
    .attrs = {{TUFF_KEY_COOPERATIVE_MATRIX_TYPE, TUFF_ATTR_TYPE}},
    .syntax = SYNTAX(ATTR_DICT, LITERAL(":"), ATTR(COOPERATIVE_MATRIX_TYPE)),
    .verify = verify_length,
};

/* Scalars have arith.extf and arith.truncf, so this takes only matrices. */
static void verify_conversion(tuff_module *module, const tuff_op *op)
{
    const tuff_type *from = require_matrix(module, op, tuff_operand(op, 0)->type);
    const tuff_type *to = require_matrix(module, op, tuff_result(op)->type);
    if (from->element->kind != TUFF_TYPE_FLOAT || to->element->kind != TUFF_TYPE_FLOAT ||
        from->element == to->element || from->variant != to->variant ||
        from->sizes[0] != to->sizes[0] || from->sizes[1] != to->sizes[1])
        tuff_invalid(module, op, "must change the width of a matrix's floats, and nothing else");
}

static const tuff_shape conversion = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("to"),
                     TYPES(TUFF_RESULT(0))),
    .verify = verify_conversion,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/spirv_matrix.def"

const tuff_type *tuff_signless_element(tuff_context *ctx, const tuff_type *matrix)
{
    const tuff_type *element = matrix->element;
    return element->kind == TUFF_TYPE_INTEGER ? tuff_integer_type(ctx, element->width) : element;
}

const tuff_type *tuff_cooperative_type(tuff_context *ctx, const tuff_type *matrix)
{
    return tuff_intern_type(
        ctx, &(tuff_type){TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX, .variant = matrix->variant, .rank = 2,
                          .element = tuff_signless_element(ctx, matrix), .sizes = matrix->sizes});
}

static tuff_setting layout_setting(tuff_context *ctx, bool column_major)
{
    return (tuff_setting){TUFF_KEY_MATRIX_LAYOUT,
                          tuff_enum_attr(ctx, &tuff_matrix_layout_enum, column_major)};
}

tuff_value *tuff_cooperative_load(tuff_builder *b, const tuff_type *type, tuff_value *pointer,
                                  tuff_value *stride, bool column_major)
{
    return tuff_compute(b, &(tuff_draft){TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_LOAD,
                                         .operands = TUFF_VALUES(pointer, stride),
                                         .results = TUFF_TYPES(type),
                                         .attrs = {layout_setting(b->ctx, column_major)}});
}

void tuff_cooperative_store(tuff_builder *b, tuff_value *pointer, tuff_value *matrix,
                            tuff_value *stride, bool column_major)
{
    tuff_make(b, &(tuff_draft){TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_STORE,
                               .operands = TUFF_VALUES(pointer, matrix, stride),
                               .attrs = {layout_setting(b->ctx, column_major)}});
}
