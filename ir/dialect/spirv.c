/* The shapes and syntax of the spirv dialect. */
#include "ir/dialect/spirv.h"

#include "ir/dialect/spirv_verify.h"
#include "ir/syntax.h"

#include <spirv/unified1/GLSL.std.450.h>

#define SCOPE(name)           \
    {                         \
#name, SpvScope##name \
    }
const tuff_enum tuff_scope_enum = {"spirv", "scope",
                                   (const tuff_enum_case[]){SCOPE(CrossDevice),
                                                            SCOPE(Device),
                                                            SCOPE(Workgroup),
                                                            SCOPE(Subgroup),
                                                            SCOPE(Invocation),
                                                            SCOPE(QueueFamily),
                                                            {0}}};

#define SEMANTICS(name)                       \
    {                                         \
#name, SpvMemorySemantics##name##Mask \
    }
const tuff_enum tuff_memory_semantics_enum = {"spirv", "memory_semantics",
                                              (const tuff_enum_case[]){{"None", 0},
                                                                       SEMANTICS(Acquire),
                                                                       SEMANTICS(Release),
                                                                       SEMANTICS(AcquireRelease),
                                                                       SEMANTICS(UniformMemory),
                                                                       SEMANTICS(WorkgroupMemory),
                                                                       SEMANTICS(ImageMemory),
                                                                       {0}},
                                              .is_flags = true};

#define ACCESS(name)                       \
    {                                      \
#name, SpvMemoryAccess##name##Mask \
    }
const tuff_enum tuff_memory_access_enum = {
    "spirv", "memory_access",
    (const tuff_enum_case[]){
        {"None", 0}, ACCESS(Volatile), ACCESS(Aligned), ACCESS(Nontemporal), {0}},
    .is_flags = true};

const tuff_enum tuff_image_operands_enum = {
    "spirv", "image_operands",
    (const tuff_enum_case[]){{"None", 0}, {"Lod", SpvImageOperandsLodMask}, {0}}, .is_flags = true};

const tuff_enum tuff_packed_format_enum = {
    "spirv", "packed_vector_format",
    (const tuff_enum_case[]){
        {"PackedVectorFormat4x8Bit", SpvPackedVectorFormatPackedVectorFormat4x8BitKHR}, {0}}};

#define RESULT TUFF_RESULT(0)
#define NAME_SLOT                           \
    {                                       \
        TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING \
    }
#define NUMBER_SLOT(key)                                     \
    {                                                        \
        key, TUFF_ATTR_INTEGER, TUFF_MAY_BE_ABSENT, TUFF_I32 \
    }
#define SEMANTICS_SLOT(key)                                             \
    {                                                                   \
        key, TUFF_ATTR_ENUM, .enumeration = &tuff_memory_semantics_enum \
    }
#define ENUM_SLOT(key, cases)                                            \
    {                                                                    \
        key, TUFF_ATTR_ENUM, TUFF_MAY_BE_ABSENT, .enumeration = &(cases) \
    }

static const tuff_attr *parse_number(tuff_parser *p, tuff_scalar scalar)
{
    int64_t number = tuff_parse_int(p);
    if (number < 0 || number > INT32_MAX)
        tuff_parse_error(p, "expected a number from 0 to %d", INT32_MAX);
    return tuff_int_attr(tuff_parser_context(p), scalar, number);
}

static void parse_global_variable(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    if (tuff_accept(p, "initializer"))
        tuff_parse_steps(p, op, SYNTAX(LITERAL("("), ATTR(INITIALIZER), LITERAL(")")));
    if (tuff_accept(p, "bind")) {
        tuff_expect(p, "(");
        tuff_parsed_set(op, TUFF_KEY_DESCRIPTOR_SET, parse_number(p, TUFF_I32));
        tuff_expect(p, ",");
        tuff_parsed_set(op, TUFF_KEY_BINDING, parse_number(p, TUFF_I32));
        tuff_expect(p, ")");
    }
    tuff_parse_attr_dict(p, op, NULL);
    tuff_parse_steps(p, op, SYNTAX(LITERAL(":"), ATTR(TYPE)));
}

static void print_global_variable(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *set = tuff_get(op, TUFF_KEY_DESCRIPTOR_SET);
    const tuff_attr *initializer = tuff_get(op, TUFF_KEY_INITIALIZER);
    tuff_print(p, " %n", tuff_get(op, TUFF_KEY_SYM_NAME));
    if (initializer)
        tuff_print(p, " initializer(%a)", initializer);
    if (set)
        tuff_print(p, " bind(%d, %d)", tuff_int_of(set),
                   tuff_int_of(tuff_get(op, TUFF_KEY_BINDING)));
    tuff_print_attr_dict(p, op, NULL,
                         TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_TYPE, TUFF_KEY_INITIALIZER,
                                   TUFF_KEY_DESCRIPTOR_SET, TUFF_KEY_BINDING));
    tuff_print(p, " : %t", tuff_get(op, TUFF_KEY_TYPE)->type);
}

static const tuff_shape global_variable = {
    .attrs = {{TUFF_KEY_TYPE, TUFF_ATTR_TYPE},
              NAME_SLOT,
              {TUFF_KEY_INITIALIZER, TUFF_ATTR_SYMBOL, TUFF_MAY_BE_ABSENT},
              NUMBER_SLOT(TUFF_KEY_BINDING),
              NUMBER_SLOT(TUFF_KEY_DESCRIPTOR_SET)},
    .parse = parse_global_variable,
    .print = print_global_variable,
    .verify = tuff_verify_global_variable,
};

static void parse_spec_constant(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    if (tuff_accept(p, TUFF_SPEC_ID)) {
        tuff_expect(p, "(");
        op->extra = tuff_dictionary_with(tuff_parser_context(p), NULL, TUFF_SPEC_ID,
                                         parse_number(p, TUFF_I64));
        tuff_expect(p, ")");
    }
    tuff_expect(p, "=");
    tuff_parsed_set(op, TUFF_KEY_DEFAULT_VALUE, tuff_parse_attr(p));
}

static void print_spec_constant(tuff_printer *p, const tuff_op *op)
{
    const tuff_attr *id = tuff_get_named(op, TUFF_SPEC_ID);
    tuff_print(p, " %n", tuff_get(op, TUFF_KEY_SYM_NAME));
    if (id)
        tuff_print(p, " " TUFF_SPEC_ID "(%d)", tuff_int_of(id));
    tuff_print(p, " = %a", tuff_get(op, TUFF_KEY_DEFAULT_VALUE));
}

static const tuff_shape spec_constant = {
    .attrs = {NAME_SLOT, {TUFF_KEY_DEFAULT_VALUE, TUFF_ANY_ATTR}},
    .parse = parse_spec_constant,
    .print = print_spec_constant,
    .verify = tuff_verify_spec_constant,
};

static const tuff_shape address_of = {
    .results = {{TUFF_A_POINTER}},
    .attrs = {{TUFF_KEY_VARIABLE, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR(VARIABLE), ATTR_DICT, LITERAL(":"), TYPES(RESULT)),
    .verify = tuff_verify_symbol_use,
};

static const tuff_shape reference_of = {
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_SPEC_CONST, TUFF_ATTR_SYMBOL}},
    .syntax = SYNTAX(ATTR(SPEC_CONST), ATTR_DICT, LITERAL(":"), TYPES(RESULT)),
    .verify = tuff_verify_symbol_use,
};

static const tuff_type *parse_pointer_type(tuff_parser *p)
{
    const tuff_type *type = tuff_parse_type(p);
    if (type->kind != TUFF_TYPE_SPIRV_POINTER)
        tuff_parse_error(p, "expected a !spirv.ptr");
    return type;
}

static void parse_variable(tuff_parser *p, tuff_parsed_op *op)
{
    if (tuff_accept(p, "init"))
        tuff_parse_steps(p, op, SYNTAX(LITERAL("("), OPERANDS(0), LITERAL(")")));
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    const tuff_type *pointer = parse_pointer_type(p);
    tuff_type_group(p, op, 0, pointer->element);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, pointer);
    tuff_parsed_set(
        op, TUFF_KEY_STORAGE_CLASS,
        tuff_enum_attr(tuff_parser_context(p), &tuff_storage_class_enum, pointer->variant));
}

static void print_variable(tuff_printer *p, const tuff_op *op)
{
    if (op->operand_count != 0)
        tuff_print(p, " init(%v)", tuff_operand(op, 0));
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_STORAGE_CLASS));
    tuff_print(p, " : %t", tuff_result(op)->type);
}

static const tuff_shape variable = {
    .operands = {{TUFF_ELEMENT_OF, TUFF_OPTIONAL, RESULT}},
    .results = {{TUFF_A_POINTER}},
    .attrs = {{TUFF_KEY_STORAGE_CLASS, TUFF_ATTR_ENUM, .enumeration = &tuff_storage_class_enum}},
    .parse = parse_variable,
    .print = print_variable,
    .verify = tuff_verify_variable,
};

static void parse_constant(tuff_parser *p, tuff_parsed_op *op)
{
    const tuff_attr *value = tuff_parse_attr(p);
    if (!value->type || value->kind == TUFF_ATTR_TYPE)
        tuff_parse_error(p, "a spirv.Constant must be a scalar or a vector");
    tuff_parsed_set(op, TUFF_KEY_VALUE, value);
    TUFF_PUSH(tuff_parser_arena(p), &op->results, value->type);
}

static void print_constant(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %a", tuff_get(op, TUFF_KEY_VALUE));
}

static const tuff_shape constant = {
    .results = {{TUFF_NUMBER_LIKE}},
    .attrs = {{TUFF_KEY_VALUE, TUFF_ANY_ATTR}},
    .parse = parse_constant,
    .print = print_constant,
    .verify = tuff_verify_spirv_constant,
};

static const tuff_shape access_chain = {
    .operands = {{TUFF_A_POINTER}, {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_A_POINTER}},
    .syntax = SYNTAX(OPERANDS(0), SUBSCRIPTS(1), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL(","),
                     TYPES(1), LITERAL("->"), TYPES(RESULT)),
    .verify = tuff_verify_access_chain,
};

/* "StorageClass" %pointer, %value ["Aligned", 4] : type. A load has no value. */
static void parse_access(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_context *ctx = tuff_parser_context(p);
    bool is_store = op->info->code == TUFF_SPIRV_STORE;
    uint32_t storage_class = tuff_parse_enum_name(p, &tuff_storage_class_enum);
    tuff_parse_operand(p, op, 0);
    if (is_store)
        tuff_parse_steps(p, op, SYNTAX(LITERAL(","), OPERANDS(1)));
    if (tuff_accept(p, "[")) {
        tuff_parse_steps(p, op, SYNTAX(ENUM_STRING(MEMORY_ACCESS)));
        if (tuff_accept(p, ","))
            tuff_parsed_set(op, TUFF_KEY_ALIGNMENT, parse_number(p, TUFF_I32));
        tuff_expect(p, "]");
    }
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    tuff_type_group(p, op, 0, tuff_pointer_type(ctx, tuff_parse_type(p), storage_class));
}

static void print_access(tuff_printer *p, const tuff_op *op)
{
    const tuff_type *pointer = tuff_operand(op, 0)->type;
    const tuff_attr *alignment = tuff_get(op, TUFF_KEY_ALIGNMENT);
    tuff_print(p, " \"%s\" ", tuff_enum_name(&tuff_storage_class_enum, pointer->variant));
    tuff_print_operands(p, op, (tuff_span){0, op->operand_count});
    if (tuff_get(op, TUFF_KEY_MEMORY_ACCESS)) {
        tuff_print(p, " ");
        tuff_print_steps(p, op, SYNTAX(LITERAL("["), ENUM_STRING(MEMORY_ACCESS)));
        if (alignment)
            tuff_print(p, ", %d", tuff_int_of(alignment));
        tuff_print(p, "]");
    }
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_MEMORY_ACCESS, TUFF_KEY_ALIGNMENT));
    tuff_print(p, " : %t", pointer->element);
}

#define ACCESS_SHAPE                                                      \
    .attrs = {ENUM_SLOT(TUFF_KEY_MEMORY_ACCESS, tuff_memory_access_enum), \
              NUMBER_SLOT(TUFF_KEY_ALIGNMENT)},                           \
    .parse = parse_access, .print = print_access, .verify = tuff_verify_pointer_access

static const tuff_shape load = {
    .operands = {{TUFF_A_POINTER}}, .results = {{TUFF_ELEMENT_OF}}, ACCESS_SHAPE};
static const tuff_shape store = {.operands = {{TUFF_A_POINTER}, {TUFF_ELEMENT_OF}}, ACCESS_SHAPE};

static const tuff_shape control_barrier = {
    .attrs = {TUFF_SCOPE_SLOT(TUFF_KEY_EXECUTION_SCOPE), TUFF_SCOPE_SLOT(TUFF_KEY_MEMORY_SCOPE),
              SEMANTICS_SLOT(TUFF_KEY_MEMORY_SEMANTICS)},
    .syntax = SYNTAX(ATTR(EXECUTION_SCOPE), LITERAL(","), ATTR(MEMORY_SCOPE), LITERAL(","),
                     ATTR(MEMORY_SEMANTICS), ATTR_DICT),
    .verify = tuff_verify_memory_order,
};

static const tuff_shape memory_barrier = {
    .attrs = {TUFF_SCOPE_SLOT(TUFF_KEY_MEMORY_SCOPE), SEMANTICS_SLOT(TUFF_KEY_MEMORY_SEMANTICS)},
    .syntax = SYNTAX(ATTR(MEMORY_SCOPE), LITERAL(","), ATTR(MEMORY_SEMANTICS), ATTR_DICT),
    .verify = tuff_verify_memory_order,
};

static const tuff_shape atomic = {
    .operands = {{TUFF_A_POINTER}, {TUFF_ELEMENT_OF}},
    .results = {{TUFF_ELEMENT_OF}},
    .attrs = {TUFF_SCOPE_SLOT(TUFF_KEY_MEMORY_SCOPE), SEMANTICS_SLOT(TUFF_KEY_SEMANTICS)},
    .syntax = SYNTAX(ATTR(MEMORY_SCOPE), ATTR(SEMANTICS), OPERANDS(0), LITERAL(","), OPERANDS(1),
                     ATTR_DICT, LITERAL(":"), TYPES(0)),
    .verify = tuff_verify_spirv_atomic,
};

static const tuff_shape compare_exchange = {
    .operands = {{TUFF_A_POINTER}, {TUFF_ELEMENT_OF}, {TUFF_ELEMENT_OF}},
    .results = {{TUFF_ELEMENT_OF}},
    .attrs = {TUFF_SCOPE_SLOT(TUFF_KEY_MEMORY_SCOPE), SEMANTICS_SLOT(TUFF_KEY_EQUAL_SEMANTICS),
              SEMANTICS_SLOT(TUFF_KEY_UNEQUAL_SEMANTICS)},
    .syntax = SYNTAX(ATTR(MEMORY_SCOPE), ATTR(EQUAL_SEMANTICS), ATTR(UNEQUAL_SEMANTICS),
                     OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2), ATTR_DICT,
                     LITERAL(":"), TYPES(0)),
    .verify = tuff_verify_spirv_atomic,
};

static const tuff_shape composite_construct = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), FUNCTION_TYPE),
    .verify = tuff_verify_composite_construct,
};

static void parse_composite_extract(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, SYNTAX(OPERANDS(0), ATTR(INDICES), LITERAL(":"), TYPES(0)));
    const tuff_type *part =
        tuff_part_at(op->types[0].items[0], tuff_parsed_get(op, TUFF_KEY_INDICES));
    if (!part)
        tuff_parse_error(p, "the indices of a spirv.CompositeExtract name no part of its operand");
    TUFF_PUSH(tuff_parser_arena(p), &op->results, part);
}

static void print_composite_extract(tuff_printer *p, const tuff_op *op)
{
    const tuff_value *composite = tuff_operand(op, 0);
    tuff_print(p, " %v%a : %t", composite, tuff_get(op, TUFF_KEY_INDICES), composite->type);
}

static const tuff_shape composite_extract = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .attrs = {{TUFF_KEY_INDICES, TUFF_ATTR_ARRAY}},
    .parse = parse_composite_extract,
    .print = print_composite_extract,
    .verify = tuff_verify_composite_part,
};

static const tuff_shape composite_insert = {
    .operands = {{TUFF_ANY}, {TUFF_ANY}},
    .results = {{TUFF_SAME_AS, .of = 1}},
    .attrs = {{TUFF_KEY_INDICES, TUFF_ATTR_ARRAY}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), ATTR(INDICES), LITERAL(":"), TYPES(0),
                     LITERAL("into"), TYPES(1)),
    .verify = tuff_verify_composite_part,
};

static void verify_address_cast(tuff_module *module, const tuff_op *op)
{
    if (tuff_operand(op, 0)->type != tuff_scalar_type(module->ctx, TUFF_I64) ||
        tuff_result(op)->type->variant != SpvStorageClassPhysicalStorageBuffer)
        tuff_invalid(module, op, "turns an i64 into a PhysicalStorageBuffer pointer");
}

static const tuff_shape address_cast = {
    .operands = {{TUFF_INTEGER_OR_INDEX}},
    .results = {{TUFF_A_POINTER}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("to"), TYPES(RESULT)),
    .verify = verify_address_cast,
};

static const tuff_shape bitcast = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_NUMBER_LIKE}},
    .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("to"), TYPES(RESULT)),
    .verify = tuff_verify_spirv_bitcast,
};

static void parse_image_of(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)));
    const tuff_type *sampled = op->types[0].items[0];
    if (sampled->kind != TUFF_TYPE_SPIRV_SAMPLED_IMAGE)
        tuff_parse_error(p, "expected a !spirv.sampled_image");
    TUFF_PUSH(tuff_parser_arena(p), &op->results, sampled->element);
}

static void print_image_of(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)));
}

static const tuff_shape image_of = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .parse = parse_image_of,
    .print = print_image_of,
    .verify = tuff_verify_image_pairing,
};

static const tuff_shape sampled_image = {
    .operands = {{TUFF_ANY}, {TUFF_ANY}},
    .results = {{TUFF_ANY}},
    .verify = tuff_verify_image_pairing,
};

#define IMAGE_OPERANDS(g)                                                             \
    IF_ATTR(IMAGE_OPERANDS, LITERAL("["), ENUM_STRING(IMAGE_OPERANDS), LITERAL("]")), \
        IF_GROUP(g, LITERAL(","), OPERANDS(g)), ATTR_DICT, LITERAL(":")

static const tuff_shape texel_read = {
    .operands = {{TUFF_ANY}, {TUFF_NUMBER_LIKE}, {TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_NUMBER_LIKE}},
    .attrs = {ENUM_SLOT(TUFF_KEY_IMAGE_OPERANDS, tuff_image_operands_enum)},
    .syntax =
        SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), IMAGE_OPERANDS(2), TYPES(0), LITERAL(","),
               TYPES(1), IF_GROUP(2, LITERAL(","), TYPES(2)), LITERAL("->"), TYPES(RESULT)),
    .verify = tuff_verify_texel_access,
};

static const tuff_shape texel_write = {
    .operands = {{TUFF_ANY}, {TUFF_NUMBER_LIKE}, {TUFF_NUMBER_LIKE}, {TUFF_ANY, TUFF_VARIADIC}},
    .attrs = {ENUM_SLOT(TUFF_KEY_IMAGE_OPERANDS, tuff_image_operands_enum)},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2),
                     IMAGE_OPERANDS(3), TYPES(0), LITERAL(","), TYPES(1), LITERAL(","), TYPES(2),
                     IF_GROUP(3, LITERAL(","), TYPES(3))),
    .verify = tuff_verify_texel_access,
};

#define CONVERSION_SYNTAX \
    SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("->"), TYPES(RESULT))

static const tuff_shape image_size = {
    .operands = {{TUFF_ANY}},
    .results = {{TUFF_A_VECTOR}},
    .syntax = CONVERSION_SYNTAX,
    .verify = tuff_verify_image_size,
};

static const tuff_shape image_level_size = {
    .operands = {{TUFF_ANY}, {TUFF_INT32}},
    .results = {{TUFF_A_VECTOR}},
    .verify = tuff_verify_image_size,
};

/* These take cooperative matrices too, so the constraints cannot state their types. */
#define UNARY(check)                                                                        \
    {                                                                                       \
        .operands = {{TUFF_ANY}}, .results = {{TUFF_SAME_AS}},                              \
        .syntax = SYNTAX(OPERANDS(0), ATTR_DICT, LITERAL(":"), TYPES(0)), .verify = (check) \
    }
#define BINARY(check)                                                                          \
    {                                                                                          \
        .operands = {{TUFF_ANY}, {TUFF_SAME_AS}}, .results = {{TUFF_SAME_AS}},                 \
        .syntax =                                                                              \
            SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), ATTR_DICT, LITERAL(":"), TYPES(0)), \
        .verify = (check)                                                                      \
    }

static const tuff_shape float_unary = UNARY(tuff_verify_float_instruction);
static const tuff_shape float_binary = BINARY(tuff_verify_float_instruction);
static const tuff_shape integer_unary = UNARY(tuff_verify_integer_instruction);
static const tuff_shape integer_binary = BINARY(tuff_verify_integer_instruction);

static const tuff_shape float_ternary = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_SAME_AS}, {TUFF_SAME_AS}},
    .results = {{TUFF_SAME_AS}},
    .syntax = SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), LITERAL(","), OPERANDS(2), ATTR_DICT,
                     LITERAL(":"), TYPES(0)),
};

static const tuff_shape load_exponent = {
    .operands = {{TUFF_FLOAT_LIKE}, {TUFF_FIXED_INTEGER_LIKE}},
    .results = {{TUFF_SAME_AS}},
    .syntax = SYNTAX(ATTR_DICT, OPERANDS(0), LITERAL(":"), TYPES(0), LITERAL(","), OPERANDS(1),
                     LITERAL(":"), TYPES(1), LITERAL("->"), TYPES(RESULT)),
    .verify = tuff_verify_load_exponent,
};

static const tuff_shape half_packing = {
    .operands = {{TUFF_NUMBER_LIKE}},
    .results = {{TUFF_NUMBER_LIKE}},
    .syntax = CONVERSION_SYNTAX,
    .verify = tuff_verify_half_packing,
};

static const tuff_shape dot = {
    .operands = {{TUFF_FIXED_INTEGER_LIKE}, {TUFF_SAME_AS}},
    .results = {{TUFF_INT32}},
    .attrs = {ENUM_SLOT(TUFF_KEY_FORMAT, tuff_packed_format_enum)},
    .syntax =
        SYNTAX(OPERANDS(0), LITERAL(","), OPERANDS(1), IF_ATTR(FORMAT, LITERAL(","), ATTR(FORMAT)),
               ATTR_DICT, LITERAL(":"), TYPES(0), LITERAL("->"), TYPES(RESULT)),
    .verify = tuff_verify_dot,
};

#define TUFF_OP TUFF_DEFINE_ROW
#include "ir/dialect/spirv.def"
