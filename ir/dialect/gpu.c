/* The gpu dialect: modules, ids, barriers, printing, and the host's ops on device memory. */
#include "ir/dialect/gpu_shapes.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/spirv_attributes.h"
#include "support/message.h"

/* Modules and terminators. */

static void parse_module(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    if (tuff_accept(p, "<")) {
        tuff_parsed_set(op, TUFF_KEY_OFFLOADING_HANDLER, tuff_parse_attr(p));
        tuff_expect(p, ">");
    }
    if (tuff_sees(p, "["))
        tuff_parsed_set(op, TUFF_KEY_TARGETS, tuff_parse_attr(p));
    tuff_parse_attr_dict(p, op, "attributes");
    tuff_region *body = tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    if (!body->first)
        tuff_new_block(tuff_parser_module(p), body, TUFF_NO_TYPES);
}

static void print_module(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *handler = tuff_get(op, TUFF_KEY_OFFLOADING_HANDLER);
    const tuff_attr *targets = tuff_get(op, TUFF_KEY_TARGETS);
    tuff_print(p, " %n", tuff_get(op, TUFF_KEY_SYM_NAME));
    if (handler)
        tuff_print(p, "<%a>", handler);
    if (targets)
        tuff_print(p, " %a", targets);
    tuff_print_attr_dict(
        p, op, "attributes",
        TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_OFFLOADING_HANDLER, TUFF_KEY_TARGETS));
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], 0);
}

static void verify_module(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *targets = tuff_get(op, TUFF_KEY_TARGETS);
    if (!tuff_body(op, 0) || tuff_body(op, 0)->argument_count != 0)
        tuff_invalid(module, op, "needs a body of one block with no arguments");
    if (targets && targets->count == 0)
        tuff_invalid(module, op, "has an empty list of targets");
}

static const tuff_shape module_shape = {
    .attrs = {{TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING},
              {TUFF_KEY_TARGETS, TUFF_ATTR_ARRAY, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_OFFLOADING_HANDLER, TUFF_ANY_ATTR, TUFF_MAY_BE_ABSENT}},
    .regions = 1,
    .parse = parse_module,
    .print = print_module,
    .verify = verify_module,
};

static const tuff_op *require_parent(tuff_module *module, const tuff_op *op, tuff_opcode code)
{
    const tuff_op *parent = tuff_parent(op);
    if (!parent || parent->code != code)
        tuff_invalid(module, op, "must be directly inside a '%s'", tuff_rows[code]->name);
    return parent;
}

static void require_operand_types(tuff_module *module, const tuff_op *op, tuff_types expected)
{
    if (op->operand_count != expected.count)
        tuff_invalid(module, op, "has %u operands, but %u are expected", op->operand_count,
                     expected.count);
    for (uint32_t i = 0; i < expected.count; i++) {
        const tuff_type *type = tuff_operand(op, i)->type;
        if (type != expected.items[i])
            tuff_invalid(module, op, "operand #%u has type '%s', but '%s' is expected", i,
                         tuff_show_type(module, type), tuff_show_type(module, expected.items[i]));
    }
}

static void verify_return(tuff_module *module, const tuff_op *op)
{
    const tuff_op *function = require_parent(module, op, TUFF_GPU_FUNC);
    const tuff_type *type = tuff_get(function, TUFF_KEY_FUNCTION_TYPE)->type;
    if (type->kind == TUFF_TYPE_FUNCTION) /* else the function itself is reported */
        require_operand_types(module, op, tuff_outputs_of(type));
}

static void verify_yield(tuff_module *module, const tuff_op *op)
{
    const tuff_op *reduction = require_parent(module, op, TUFF_GPU_ALL_REDUCE);
    require_operand_types(module, op, tuff_types_of(module, tuff_results(reduction)));
}

static void verify_terminator(tuff_module *module, const tuff_op *op)
{
    require_parent(module, op, TUFF_GPU_LAUNCH);
}

static const tuff_step returned_values[] = {
    ATTR_DICT, IF_GROUP(0, OPERANDS(0), LITERAL(":"), TYPES(0)), {TUFF_STEP_END}};

static const tuff_shape return_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}}, .syntax = returned_values, .verify = verify_return};

static const tuff_shape yield_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}}, .syntax = returned_values, .verify = verify_yield};

static const tuff_shape terminator_shape = {.syntax = SYNTAX(ATTR_DICT),
                                            .verify = verify_terminator};

/* Ids and sizes. */

const tuff_enum tuff_dimension_enum = {
    "gpu", "dim", (const tuff_enum_case[]){{"x", 0}, {"y", 1}, {"z", 2}, {NULL, 0}},
    .is_spaced = true};

/* clang-format off */
#define UPPER_BOUND_SLOT   {TUFF_KEY_UPPER_BOUND, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_INDEX}
#define UPPER_BOUND_SYNTAX IF_ATTR(UPPER_BOUND, LITERAL("upper_bound"), ATTR(UPPER_BOUND)), ATTR_DICT
/* clang-format on */

static const tuff_shape axis_query = {
    .results = {{TUFF_AN_INDEX}},
    .attrs = {{TUFF_KEY_DIMENSION, TUFF_ATTR_ENUM, .enumeration = &tuff_dimension_enum},
              UPPER_BOUND_SLOT},
    .syntax = SYNTAX(ENUM_NAME(DIMENSION), UPPER_BOUND_SYNTAX),
};

static const tuff_shape lane_query = {
    .results = {{TUFF_AN_INDEX}},
    .attrs = {UPPER_BOUND_SLOT},
    .syntax = SYNTAX(UPPER_BOUND_SYNTAX),
};

static const tuff_shape subgroup_query = {
    .results = {{TUFF_AN_INDEX}},
    .attrs = {UPPER_BOUND_SLOT},
    .syntax = SYNTAX(UPPER_BOUND_SYNTAX, LITERAL(":"), TYPES(TUFF_RESULT(0))),
};

/* The kernel whose parameters can be used at the cursor, or NULL. */
static const tuff_op *kernel_at(const tuff_builder *b)
{
    const tuff_op *owner = b->cursor.block->region->op;
    if (!tuff_is(owner, TUFF_ISOLATED))
        owner = tuff_enclosing_with(owner, TUFF_ISOLATED);
    return owner && tuff_is_kernel(owner) ? owner : NULL;
}

/* What the kernel says of its workgroup's size along the op's axis; 0 if nothing. */
static int64_t known_size(const tuff_op *kernel, const tuff_op *op)
{
    const tuff_attr *sizes = kernel ? tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE) : NULL;
    return sizes ? sizes->ints[tuff_get_bits(op, TUFF_KEY_DIMENSION)] : 0;
}

static tuff_value *fold_thread_id(tuff_builder *b, tuff_op *op)
{
    return known_size(kernel_at(b), op) == 1 ? tuff_const_index(b, 0) : NULL;
}

static tuff_value *fold_block_dim(tuff_builder *b, tuff_op *op)
{
    const tuff_op *kernel = kernel_at(b);
    if (!kernel)
        return NULL;
    if (known_size(kernel, op) > 0)
        return tuff_const_index(b, known_size(kernel, op));

    uint64_t axis = tuff_get_bits(op, TUFF_KEY_DIMENSION);
    tuff_values parameters = tuff_leading_arguments(kernel);
    for (uint32_t i = 0; i < parameters.count; i++) {
        const tuff_attr *role = tuff_argument_attr(kernel, i, TUFF_WORKGROUP_SIZE_ATTR);
        if (role && role->bits == axis && parameters.items[i]->type->kind == TUFF_TYPE_INDEX)
            return parameters.items[i];
    }
    uint32_t size = tuff_entry_point_abi_of(b->module, kernel).workgroup_size[axis];
    return size ? tuff_const_index(b, size) : NULL;
}

tuff_value *tuff_gpu_id(tuff_builder *b, tuff_opcode code, uint32_t axis)
{
    const tuff_attr *dimension = tuff_enum_attr(b->ctx, &tuff_dimension_enum, axis);
    return tuff_compute(b,
                        &(tuff_draft){.code = code,
                                      .results = TUFF_TYPES(tuff_scalar_type(b->ctx, TUFF_INDEX)),
                                      .attrs = {{TUFF_KEY_DIMENSION, dimension}}});
}

tuff_value *tuff_linear_thread_id(tuff_builder *b)
{
    tuff_value *linear = tuff_gpu_id(b, TUFF_GPU_THREAD_ID, TUFF_AXIS_COUNT - 1);
    for (uint32_t axis = TUFF_AXIS_COUNT - 1; axis-- > 0;) {
        tuff_value *size = tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, axis);
        tuff_value *id = tuff_gpu_id(b, TUFF_GPU_THREAD_ID, axis);
        tuff_value *scaled = tuff_binary(b, TUFF_ARITH_MULI, linear, size);
        linear = tuff_binary(b, TUFF_ARITH_ADDI, scaled, id);
    }
    return linear;
}

tuff_value *tuff_workgroup_threads(tuff_builder *b)
{
    tuff_value *count = tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, 0);
    for (uint32_t axis = 1; axis < TUFF_AXIS_COUNT; axis++)
        count = tuff_binary(b, TUFF_ARITH_MULI, count, tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, axis));
    return count;
}

/* Barriers, dynamic shared memory and printing. */

static const tuff_shape barrier_shape = {.syntax = SYNTAX(ATTR_DICT)};

void tuff_barrier(tuff_builder *b)
{
    tuff_make(b, &(tuff_draft){.code = TUFF_GPU_BARRIER});
}

static void verify_shared_memory(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (type->rank != 1 || type->sizes[0] != TUFF_DYNAMIC ||
        type->element != tuff_scalar_type(module->ctx, TUFF_I8) ||
        tuff_space_of(type) != TUFF_SPACE_WORKGROUP)
        tuff_invalid(module, op, "gives a 'memref<?xi8, #gpu.address_space<workgroup>>', not '%s'",
                     tuff_show_type(module, type));
}

static const tuff_shape shared_memory_shape = {
    .results = {{TUFF_A_MEMREF}},
    .syntax = SYNTAX(ATTR_DICT, LITERAL(":"), TYPES(TUFF_RESULT(0))),
    .verify = verify_shared_memory,
};

static void parse_printf(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_FORMAT, tuff_parse_string(p));
    tuff_parse_attr_dict(p, op, NULL);
    if (tuff_accept(p, ","))
        tuff_parse_typed_operands(p, op, 0);
}

static void print_printf(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %a", tuff_get(op, TUFF_KEY_FORMAT));
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_FORMAT));
    if (op->operand_count > 0) {
        tuff_print(p, ", ");
        tuff_print_typed_operands(p, op, tuff_operand_group(op, 0));
    }
}

static void verify_printf(tuff_module *module, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_type *type = tuff_operand(op, i)->type;
        if (!tuff_is_scalar(type))
            tuff_invalid(module, op, "prints integers, indices and floats, but operand #%u is '%s'",
                         i, tuff_show_type(module, type));
    }
}

tuff_message tuff_printf_message(tuff_module *module, tuff_arena *arena, const tuff_op *op)
{
    tuff_scalar *scalars = TUFF_NEW(arena, tuff_scalar, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!tuff_scalar_of(tuff_operand(op, i)->type, &scalars[i]))
            tuff_unsupported(module, op, "cannot print %s",
                             tuff_show_type(module, tuff_operand(op, i)->type));
    tuff_message message = {.text = tuff_get(op, TUFF_KEY_FORMAT)->text,
                            .argument_count = op->operand_count,
                            .arguments = scalars};

    const uint32_t *zeros = TUFF_NEW(arena, uint32_t, tuff_message_words(&message, 32));
    tuff_writer nowhere = tuff_writer_over(NULL, 0);
    const char *conversion = tuff_message_format(&nowhere, &message, zeros, 32);
    if (conversion)
        tuff_invalid(module, op, "has %u operand%s, and no number to print for '%.*s'",
                     op->operand_count, op->operand_count == 1 ? "" : "s",
                     (int)strcspn(conversion, " \n"), conversion);
    return message;
}

static const tuff_shape printf_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {{TUFF_KEY_FORMAT, TUFF_ATTR_STRING}},
    .parse = parse_printf,
    .print = print_printf,
    .verify = verify_printf,
};

/* The host's ops. */

static void verify_alloc(tuff_module *module, const tuff_op *op)
{
    tuff_verify_allocated(module, op, TUFF_GPU_ALLOC_SIZES);
}

static const tuff_shape alloc_shape = {
    .operands = {ASYNC_DEPENDENCIES,
                 {TUFF_AN_INDEX, TUFF_VARIADIC},
                 {TUFF_AN_INDEX, TUFF_VARIADIC}},
    .results = {{TUFF_A_MEMREF}, ASYNC_TOKEN},
    .attrs = {{TUFF_KEY_HOST_SHARED, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT}},
    .segmented = true,
    .syntax = SYNTAX(ASYNC(0), IF_ATTR(HOST_SHARED, LITERAL("host_shared")), LITERAL("("),
                     OPERANDS(1), LITERAL(")"), IF_GROUP(2, SUBSCRIPTS(2)), ATTR_DICT, LITERAL(":"),
                     TYPES(TUFF_RESULT(0))),
    .verify = verify_alloc,
};

static const tuff_shape dealloc_shape = {
    .operands = {ASYNC_DEPENDENCIES, {TUFF_A_MEMREF}},
    .results = {ASYNC_TOKEN},
    .syntax = SYNTAX(ASYNC(0), OPERANDS(1), ATTR_DICT, LITERAL(":"), TYPES(1)),
};

static const tuff_step target_and_source[] = {
    ASYNC(0), OPERANDS(1),  LITERAL(","), OPERANDS(2), LITERAL(":"),
    TYPES(1), LITERAL(","), TYPES(2),     ATTR_DICT,   {TUFF_STEP_END}};

static void verify_memcpy(tuff_module *module, const tuff_op *op)
{
    const tuff_type *target = tuff_group_operand(op, TUFF_GPU_MEMCPY_TARGET)->type;
    const tuff_type *source = tuff_group_operand(op, TUFF_GPU_MEMCPY_SOURCE)->type;
    bool agree = target->element == source->element && target->rank == source->rank;
    for (uint32_t i = 0; agree && i < target->rank; i++)
        agree = target->sizes[i] == source->sizes[i] || target->sizes[i] == TUFF_DYNAMIC ||
                source->sizes[i] == TUFF_DYNAMIC;
    if (!agree)
        tuff_invalid(module, op,
                     "cannot copy '%s' to '%s', which has another shape or element type",
                     tuff_show_type(module, source), tuff_show_type(module, target));
}

static const tuff_shape memcpy_shape = {
    .operands = {ASYNC_DEPENDENCIES, {TUFF_A_MEMREF}, {TUFF_A_MEMREF}},
    .results = {ASYNC_TOKEN},
    .syntax = target_and_source,
    .verify = verify_memcpy,
};

static const tuff_shape memset_shape = {
    .operands = {ASYNC_DEPENDENCIES, {TUFF_A_MEMREF}, {TUFF_ELEMENT_OF, .of = 1}},
    .results = {ASYNC_TOKEN},
    .syntax = target_and_source,
};

static const tuff_shape wait_shape = {
    .operands = {ASYNC_DEPENDENCIES},
    .results = {ASYNC_TOKEN},
    .syntax = SYNTAX(ASYNC(0), ATTR_DICT),
};

static void verify_register(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_operand(op, 0)->type;
    if (type->kind != TUFF_TYPE_UNRANKED_MEMREF)
        tuff_invalid(module, op, "takes an unranked memref, not '%s'; use memref.cast",
                     tuff_show_type(module, type));
}

static const tuff_shape register_shape = {
    .operands = {{TUFF_ANY_MEMREF}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = verify_register,
};

static const tuff_shape set_device_shape = {
    .operands = {{TUFF_INT32}},
    .syntax = SYNTAX(ATTR_DICT, OPERANDS(0)),
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/gpu.def"
