/* MLIR text, and the pieces that a dialect's syntax is made of. An error jumps to the guard. */
#ifndef TUFF_IR_SYNTAX_H
#define TUFF_IR_SYNTAX_H

#include "ir/ir.h"

/* Reads module->source, text or bytecode, into module->root, and does not verify it. */
void tuff_parse(tuff_module *module);
/* One type or attribute, alone in a string. */
const tuff_type *tuff_type_from_text(tuff_module *module, const char *text);
const tuff_attr *tuff_attr_from_text(tuff_module *module, const char *text);

enum tuff_print_flags {
    TUFF_PRINT_GENERIC = 1,
    TUFF_PRINT_LOCATIONS = 2,
    TUFF_PRINT_LOCAL_SCOPE = 4, /* no aliases and no resources */
    TUFF_ELIDE_ELEMENTS = 8,
    TUFF_ELIDE_RESOURCES = 16
};

typedef struct tuff_print_options {
    unsigned flags;
    /* With the flags that elide: the most elements of a constant, and characters of a resource. */
    uint64_t most_elements, longest_resource;
} tuff_print_options;

void tuff_print_op(tuff_module *module, const tuff_op *op, tuff_print_options options,
                   tuff_text *out);

/* Steps that parser and printer both walk. The printer puts in the spaces, as upstream does. A
 * type that no step gives comes from the group's constraint. `g` is an operand group, or for
 * types also a TUFF_RESULT; `key` is a tuff_key without its prefix. */
enum tuff_step_kind {
    TUFF_STEP_END,
    TUFF_STEP_LITERAL,
    TUFF_STEP_OPERANDS,
    TUFF_STEP_TYPES,
    TUFF_STEP_FUNCTION_TYPE,
    TUFF_STEP_ATTR,
    TUFF_STEP_ENUM_NAME,
    TUFF_STEP_ENUM_STRING,
    TUFF_STEP_SYMBOL_NAME,
    TUFF_STEP_ATTR_DICT,
    TUFF_STEP_MIXED_LIST,
    TUFF_STEP_REGION,
    TUFF_STEP_SUCCESSOR,
    TUFF_STEP_IF_GROUP,
    TUFF_STEP_IF_ATTR,
    TUFF_STEP_END_IF,
    TUFF_STEP_ASYNC
};

/* clang-format off */
#define SYNTAX(...)       (const tuff_step[]){__VA_ARGS__, {TUFF_STEP_END}}
#define LITERAL(text)     {TUFF_STEP_LITERAL, 0, text}       /* punctuation or a keyword */
#define OPERANDS(g)       {TUFF_STEP_OPERANDS, g}            /* with commas between */
#define TYPES(g)          {TUFF_STEP_TYPES, g}
#define FUNCTION_TYPE     {TUFF_STEP_FUNCTION_TYPE}          /* (all operands) -> all results */
/* As its slot's kind has it: an integer without its type, a dense array as [1, 2], an enumeration
 * as <name>, a type or symbol or any other attribute as it is. */
#define ATTR(key)         {TUFF_STEP_ATTR, TUFF_KEY_##key}
#define ENUM_NAME(key)    {TUFF_STEP_ENUM_NAME, TUFF_KEY_##key}   /* name */
#define ENUM_STRING(key)  {TUFF_STEP_ENUM_STRING, TUFF_KEY_##key} /* "name" */
#define SYMBOL_NAME(key)  {TUFF_STEP_SYMBOL_NAME, TUFF_KEY_##key} /* @name, kept as a string */
#define ATTR_DICT         {TUFF_STEP_ATTR_DICT}              /* what no other step shows */
#define KEYWORD_ATTR_DICT {TUFF_STEP_ATTR_DICT, 0, "attributes"}
/* [%a, 4]: a dense array with TUFF_DYNAMIC for each operand. `brackets` is "[]" or "()". */
#define MIXED_LIST(g, key, brackets) {TUFF_STEP_MIXED_LIST, TUFF_KEY_##key, brackets}, OPERANDS(g)
#define REGION(i)         {TUFF_STEP_REGION, i}
#define SUCCESSOR(i)      {TUFF_STEP_SUCCESSOR, i}
/* Steps that are there if the group has members, or the attribute is present. The parser decides
 * by the first of them. A unit attribute is present if they are. */
#define IF_GROUP(g, ...)  {TUFF_STEP_IF_GROUP, g}, __VA_ARGS__, {TUFF_STEP_END_IF}
#define IF_ATTR(key, ...) {TUFF_STEP_IF_ATTR, TUFF_KEY_##key}, __VA_ARGS__, {TUFF_STEP_END_IF}
#define ASYNC(g)          {TUFF_STEP_ASYNC, g}               /* async [%t]: a token is the last result */
#define SUBSCRIPTS(g)     LITERAL("["), OPERANDS(g), LITERAL("]")
/* clang-format on */

/* Parsing by hand. */

/* A %name that has been read. */
typedef struct tuff_value_name {
    const char *text;
    uint32_t size, result; /* the 1 of %x#1 */
    uint32_t position;
} tuff_value_name;

typedef TUFF_LIST(tuff_value_name) tuff_name_list;

/* An argument of a region's entry block, declared ahead of the region. */
typedef struct tuff_declared {
    tuff_value_name name; /* empty, in a function that has no body */
    const tuff_type *type;
    const tuff_attr *attrs;              /* a dictionary, or NULL */
    struct tuff_late_location *location; /* NULL if it has none */
} tuff_declared;

typedef TUFF_LIST(tuff_declared) tuff_declared_list;

/* What a parse function gathers. Lists grow in tuff_parser_arena. Afterwards the parser checks
 * each group's names against its types, which where there are none come from its constraint.
 * Results that were not given come from theirs. */
struct tuff_parsed_op {
    const tuff_op_info *info;
    tuff_location location;
    uint32_t named_results; /* on the left of the = */
    tuff_name_list names[TUFF_MAX_GROUPS];
    tuff_type_list types[TUFF_MAX_GROUPS];
    tuff_type_list results;
    const tuff_attr *slots[TUFF_MAX_SLOTS], *extra;
    TUFF_LIST(tuff_region *) regions;
    tuff_block_list successors;
};

tuff_module *tuff_parser_module(tuff_parser *p);
tuff_context *tuff_parser_context(tuff_parser *p);
tuff_arena *tuff_parser_arena(tuff_parser *p); /* lasts until the op is made */
_Noreturn void tuff_parse_error(tuff_parser *p, const char *format, ...) TUFF_PRINTF(2);

/* `text` is one punctuation token or a keyword. */
bool tuff_sees(tuff_parser *p, const char *text);
bool tuff_accept(tuff_parser *p, const char *text);
void tuff_expect(tuff_parser *p, const char *text);
/* Whether the next token starts with that character: % ^ @ # ! or ". */
bool tuff_sees_sigil(tuff_parser *p, char sigil);
bool tuff_sees_integer(tuff_parser *p); /* or a minus sign */
/* For `for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)`, after the opening bracket. */
bool tuff_list_goes_on(tuff_parser *p, uint32_t i, const char *closer);

int64_t tuff_parse_int(tuff_parser *p);
const tuff_attr *tuff_parse_string(tuff_parser *p);
const tuff_attr *tuff_parse_symbol_name(tuff_parser *p);                     /* a string */
uint32_t tuff_parse_enum_name(tuff_parser *p, const tuff_enum *enumeration); /* bare or quoted */
const tuff_op_info *tuff_parse_op_info(tuff_parser *p);                      /* from an op's name */
const tuff_attr *tuff_parse_attr(tuff_parser *p);
/* dense<...> or dense_resource<...>, with no type behind it. */
const tuff_attr *tuff_parse_attr_of_type(tuff_parser *p, const tuff_type *type);
/* (i, j) -> (j, i), with no affine_map<> around it. */
const tuff_attr *tuff_parse_bare_affine_map(tuff_parser *p);
const tuff_type *tuff_parse_type(tuff_parser *p);
void tuff_parse_types(tuff_parser *p, tuff_type_list *types); /* one or more */
void tuff_parse_arrow_types(tuff_parser *p,
                            tuff_type_list *types); /* -> t, -> (t, u), or nothing */

tuff_value_name tuff_parse_name(tuff_parser *p);
void tuff_parse_operand(tuff_parser *p, tuff_parsed_op *op, uint32_t group);
void tuff_parse_operands(tuff_parser *p, tuff_parsed_op *op, uint32_t group); /* none or more */
/* %a, %b : t, u */
void tuff_parse_typed_operands(tuff_parser *p, tuff_parsed_op *op, uint32_t group);
/* Gives the type to each name in the group that has none yet. */
void tuff_type_group(tuff_parser *p, tuff_parsed_op *op, uint32_t group, const tuff_type *type);
/* ^name, which is added to the op; and its (%a : t) if there is one, which is added to the group.
 */
void tuff_parse_successor(tuff_parser *p, tuff_parsed_op *op, uint32_t group);
/* %name: type {attrs} loc(...), the last two optional. */
tuff_declared tuff_parse_declared(tuff_parser *p);
/* (%a = %x, %b = %y): the left sides are declared, without types; the right join the group. */
void tuff_parse_assignments(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                            tuff_declared_list *declared);

void tuff_parsed_set(tuff_parsed_op *op, tuff_key key, const tuff_attr *value);
const tuff_attr *tuff_parsed_get(const tuff_parsed_op *op, tuff_key key);
/* Each entry of the dictionary goes to its slot, or else among the op's other attributes. */
void tuff_parsed_add_all(tuff_parser *p, tuff_parsed_op *op, const tuff_attr *given);
/* private, public or nested, if one is there. */
void tuff_parse_visibility(tuff_parser *p, tuff_parsed_op *op);
/* If there is one. `keyword`, such as "attributes", comes before it unless it is NULL. */
void tuff_parse_attr_dict(tuff_parser *p, tuff_parsed_op *op, const char *keyword);

/* Adds a region to the op. With no `arguments`, the entry block may have a label that declares
 * some. A last block that lacks a terminator gets an `implicit` one, unless that is TUFF_FOREIGN.
 */
tuff_region *tuff_parse_region(tuff_parser *p, tuff_parsed_op *op,
                               const tuff_declared_list *arguments, tuff_opcode implicit);
tuff_region *tuff_add_empty_region(tuff_parser *p, tuff_parsed_op *op);

/* Affine expressions over %values and symbol(%values), up to and including `closer`. The values
 * join the group, dimensions first. Returns their map. With no closer, one expression is read. */
const tuff_attr *tuff_parse_affine_values(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                                          const char *closer);
/* (%a: t {attrs}) -> (u {attrs}): sets the op's function type, arg_attrs and res_attrs. */
void tuff_parse_function_signature(tuff_parser *p, tuff_parsed_op *op,
                                   tuff_declared_list *arguments);
/* Runs steps from a parse function, for the regular parts of an irregular op. */
void tuff_parse_steps(tuff_parser *p, tuff_parsed_op *op, const tuff_step *steps);

/* Printing by hand. The op's name has been printed, with no space after it. */

/* %s text, %d an int64_t, %v a value, %V a tuff_values, %t a type, %T a tuff_types, %a an
 * attribute, %n a string attribute as @name, %b a block's label. */
void tuff_print(tuff_printer *p, const char *format, ...);
tuff_module *tuff_printer_module(tuff_printer *p);
void tuff_print_newline(tuff_printer *p); /* and the op's indentation */
void tuff_print_attr_without_type(tuff_printer *p, const tuff_attr *attr);
/* %a: t {attrs}, and its location if those are shown. `attrs` may be NULL. */
void tuff_print_argument(tuff_printer *p, const tuff_value *argument, const tuff_attr *attrs);
/* What follows its type. */
void tuff_print_argument_tail(tuff_printer *p, const tuff_value *argument, const tuff_attr *attrs);
void tuff_print_operands(tuff_printer *p, const tuff_op *op, tuff_span span);
void tuff_print_operand_types(tuff_printer *p, const tuff_op *op, tuff_span span);
void tuff_print_typed_operands(tuff_printer *p, const tuff_op *op, tuff_span span);
void tuff_print_arrow_types(tuff_printer *p, tuff_types types); /* " -> t", or nothing */
void tuff_print_successor(tuff_printer *p, const tuff_op *op, uint32_t i, tuff_span operands);
void tuff_print_assignments(tuff_printer *p, tuff_values declared, const tuff_op *op,
                            tuff_span span);
void tuff_print_affine_values(tuff_printer *p, const tuff_attr *map, const tuff_op *op,
                              uint32_t first_operand);
void tuff_print_function_signature(tuff_printer *p, const tuff_op *op);
void tuff_print_steps(tuff_printer *p, const tuff_op *op, const tuff_step *steps);

/* " {...}", or nothing. `shown` lists the keys to leave out, and may be NULL. */
#define TUFF_KEYS(...) ((const tuff_key[]){__VA_ARGS__, TUFF_NO_KEY})
void tuff_print_attr_dict(tuff_printer *p, const tuff_op *op, const char *keyword,
                          const tuff_key *shown);

enum tuff_region_flags {
    TUFF_HIDE_ARGUMENTS = 1,
    TUFF_HIDE_TERMINATOR = 2 /* if it has no operands, regions or attributes */
};
/* From the opening brace. */
void tuff_print_region(tuff_printer *p, const tuff_region *region, unsigned flags);

#endif
