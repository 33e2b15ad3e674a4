/* The bufferization dialect: where tensors and memrefs meet. */
#include "ir/dialect/tensor.h"

#include "ir/dialect/arith.h"
#include "ir/dialect/structured.h"

#define RESTRICT_AND_WRITABLE \
    IF_ATTR(RESTRICT, LITERAL("restrict")), IF_ATTR(WRITABLE, LITERAL("writable"))

static void verify_alike(tuff_module *module, const tuff_op *op, const tuff_type *a,
                         const tuff_type *b, bool may_know_more)
{
    bool agree = may_know_more
                     ? a->element == b->element && tuff_may_have_same_sizes(a, b)
                     : tuff_contents_type(module->ctx, a) == tuff_contents_type(module->ctx, b);
    if (!agree)
        tuff_invalid(module, op, "needs one shape and element type, but has %s and %s",
                     tuff_show_type(module, a), tuff_show_type(module, b));
}

static void verify_conversion(tuff_module *module, const tuff_op *op)
{
    verify_alike(module, op, tuff_operand(op, 0)->type, tuff_result(op)->type,
                 op->code == TUFF_BUFFERIZATION_CLONE);
}

static const tuff_shape to_tensor = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_ANY_TENSOR}},
    .attrs = {TUFF_FLAG(RESTRICT), TUFF_FLAG(WRITABLE)},
    .syntax = SYNTAX(OPERANDS(0), RESTRICT_AND_WRITABLE, TUFF_CONVERSION("to")),
    .verify = verify_conversion,
};

static const tuff_shape to_buffer = {
    .operands = {{TUFF_ANY_TENSOR}},
    .results = {{TUFF_ANY_MEMREF}},
    .attrs = {TUFF_FLAG(READ_ONLY)},
    .syntax = SYNTAX(OPERANDS(0), IF_ATTR(READ_ONLY, LITERAL("read_only")), TUFF_CONVERSION("to")),
    .verify = verify_conversion,
};

static const tuff_shape clone = {
    .operands = {{TUFF_ANY_MEMREF}},
    .results = {{TUFF_ANY_MEMREF}},
    .syntax = tuff_cast_syntax,
    .verify = verify_conversion,
};

static void verify_materialize(tuff_module *module, const tuff_op *op)
{
    const tuff_type *destination = tuff_operand(op, TUFF_MATERIALIZE_DESTINATION)->type;
    bool is_writable = tuff_get(op, TUFF_KEY_WRITABLE) != NULL;
    if (tuff_is_memref(destination)) {
        if (op->result_count != 0 || !is_writable)
            tuff_invalid(module, op, "writes a memref, so it needs 'writable' and has no result");
    } else if (!tuff_is_tensor(destination) || op->result_count != 1 ||
               tuff_result(op)->type != destination || is_writable ||
               tuff_get(op, TUFF_KEY_RESTRICT)) {
        tuff_invalid(module, op, "needs a memref, or else a tensor, that result type and no flags");
    }
    verify_alike(module, op, tuff_operand(op, TUFF_MATERIALIZE_SOURCE)->type, destination, true);
}

static const tuff_shape materialize = {
    .operands = {{TUFF_ANY_TENSOR}, {TUFF_ANY}},
    .results = {{TUFF_ANY_TENSOR, TUFF_OPTIONAL}},
    .attrs = {TUFF_FLAG(RESTRICT), TUFF_FLAG(WRITABLE)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL("in"), RESTRICT_AND_WRITABLE, OPERANDS(1), ATTR_DICT,
                     LITERAL(":"), FUNCTION_TYPE),
    .verify = verify_materialize,
};

static void verify_alloc_tensor(tuff_module *module, const tuff_op *op)
{
    uint32_t sizes = tuff_operand_group(op, TUFF_ALLOC_TENSOR_SIZES).count;
    if (!tuff_group_operand(op, TUFF_ALLOC_TENSOR_COPY))
        tuff_verify_dynamic_sizes(module, op, tuff_result(op)->type, sizes);
    else if (sizes > 0)
        tuff_invalid(module, op, "takes no sizes when it makes a copy");
}

static const tuff_shape alloc_tensor = {
    .operands = {TUFF_INDICES,
                 {TUFF_SAME_AS, TUFF_OPTIONAL, TUFF_RESULT(0)},
                 {TUFF_AN_INDEX, TUFF_OPTIONAL}},
    .results = {{TUFF_A_TENSOR}},
    .attrs = {{TUFF_KEY_MEMORY_SPACE, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT}},
    .segmented = true,
    .syntax = SYNTAX(LITERAL("("), OPERANDS(0), LITERAL(")"),
                     IF_GROUP(1, LITERAL("copy"), LITERAL("("), OPERANDS(1), LITERAL(")")),
                     IF_GROUP(2, LITERAL("size_hint"), LITERAL("="), OPERANDS(2)), ATTR_DICT,
                     LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_alloc_tensor,
};

static const tuff_shape dealloc_tensor = {
    .operands = {{TUFF_ANY_TENSOR}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)),
};

/* bufferization.dealloc (%a : t) if (%c) retain (%b : u) */

#define TYPED_LIST(g) LITERAL("("), OPERANDS(g), LITERAL(":"), TYPES(g), LITERAL(")")

static const tuff_step *const dealloc_syntax =
    SYNTAX(IF_GROUP(TUFF_DEALLOC_MEMREFS, TYPED_LIST(TUFF_DEALLOC_MEMREFS), LITERAL("if"),
                    LITERAL("("), OPERANDS(TUFF_DEALLOC_CONDITIONS), LITERAL(")")),
           IF_GROUP(TUFF_DEALLOC_RETAINED, LITERAL("retain"), TYPED_LIST(TUFF_DEALLOC_RETAINED)),
           ATTR_DICT);

static void parse_dealloc(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, dealloc_syntax);
    const tuff_type *flag = tuff_scalar_type(tuff_parser_context(p), TUFF_I1);
    for (uint32_t i = 0; i < op->names[TUFF_DEALLOC_RETAINED].count; i++)
        TUFF_PUSH(tuff_parser_arena(p), &op->results, flag);
}

static void print_dealloc(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, dealloc_syntax);
}

static void verify_dealloc(tuff_module *module, const tuff_op *op)
{
    if (tuff_operand_group(op, TUFF_DEALLOC_MEMREFS).count !=
            tuff_operand_group(op, TUFF_DEALLOC_CONDITIONS).count ||
        tuff_operand_group(op, TUFF_DEALLOC_RETAINED).count != op->result_count)
        tuff_invalid(module, op,
                     "needs a condition for each memref, and a result for each retained");
}

static const tuff_shape dealloc = {
    .operands = {{TUFF_ANY_MEMREF, TUFF_VARIADIC},
                 {TUFF_BOOL, TUFF_VARIADIC},
                 {TUFF_ANY_MEMREF, TUFF_VARIADIC}},
    .results = {{TUFF_BOOL, TUFF_VARIADIC}},
    .segmented = true,
    .parse = parse_dealloc,
    .print = print_dealloc,
    .verify = verify_dealloc,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/bufferization.def"
