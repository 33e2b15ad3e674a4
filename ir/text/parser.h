/* What the files of the parser share. It descends recursively, one token ahead. */
#ifndef TUFF_IR_TEXT_PARSER_H
#define TUFF_IR_TEXT_PARSER_H

#include "ir/syntax.h"
#include "ir/text/words.h"

#include <string.h>

typedef enum tuff_token_kind {
    TUFF_TOKEN_END,
    TUFF_TOKEN_WORD,
    TUFF_TOKEN_NAME, /* with one of the sigils % ^ @ # ! */
    TUFF_TOKEN_INTEGER,
    TUFF_TOKEN_FLOAT,
    TUFF_TOKEN_STRING,
    TUFF_TOKEN_PUNCTUATION
} tuff_token_kind;

typedef struct tuff_token {
    const char *text;
    uint32_t size;
    tuff_token_kind kind;
} tuff_token;

/* For "%.*s" in a message. */
#define TUFF_SHOW_TOKEN(token) (int)tuff_min((token).size, 80), (token).text

/* What a %name or a ^name stands for. */
typedef struct tuff_name_binding {
    tuff_value *const *values;
    tuff_block *block;
    uint32_t count;    /* of values; for a block, 1 once its label has been seen */
    uint32_t level;    /* the depth of its region; 0 if the name is not bound */
    uint32_t position; /* of its definition, or of a block's first use */
} tuff_name_binding;

/* A use of a value that is not defined yet. */
typedef struct tuff_forward_use {
    tuff_value_name name;
    tuff_value *placeholder; /* NULL once the value is defined */
    struct tuff_forward_use *next;
} tuff_forward_use;

/* A piece of the source that has a meaning: a name with its sigil, an op's name, or a type. */
typedef struct tuff_lexeme {
    const char *text;
    uint32_t size;
    bool is_lost; /* it was in the text of an op that could not be read */
    union {
        struct { /* %name, ^name */
            tuff_name_binding binding;
            tuff_forward_use *forward_uses;
        };
        struct { /* an alias, or a type as it was spelt */
            const tuff_attr *attr;
            const tuff_type *type;
            size_t expansion; /* the bytes of text that its aliases stand for */
            uint32_t depth;
        };
        struct { /* an op's name */
            const tuff_op_info *info;
            uint32_t group_count;
        };
    };
} tuff_lexeme;

typedef struct tuff_shadowed {
    tuff_lexeme *name;
    tuff_name_binding binding;
} tuff_shadowed;

/* A loc(...) after an op or an argument. Its alias may be defined later in the file. */
typedef struct tuff_late_location {
    const tuff_attr *attr; /* NULL for an alias */
    tuff_token alias;
    const tuff_attr **origin; /* where it goes; NULL if that is nowhere */
} tuff_late_location;

/* The op that is being read at one depth of regions. Its lists start in the room behind it. */
enum { TUFF_FRAME_ROOM = 4 };
typedef struct tuff_parse_frame {
    tuff_parsed_op op;
    struct tuff_parse_frame *inner;
    uint32_t group_count;
    uint32_t given_results; /* a bit for each result group that a step has typed */
    bool is_async, is_generic;
    const tuff_attr *properties, *segment_sizes;
    tuff_value_name names[TUFF_MAX_GROUPS][TUFF_FRAME_ROOM];
    const tuff_type *types[TUFF_MAX_GROUPS + 1][TUFF_FRAME_ROOM];
} tuff_parse_frame;

struct tuff_parser {
    tuff_token token;
    const char *previous_end; /* of the token before */
    const char *start, *end;
    tuff_location elsewhere; /* of all errors, if that text is not the source */
    tuff_context *ctx;
    tuff_module *module;
    tuff_arena *arena;  /* rewound after each op */
    tuff_arena lasting; /* until the parse ends */
    tuff_table lexemes;
    bool is_stuck; /* after an error, it cannot tell where the next op starts */

    uint32_t depth, deepest; /* of types and attributes */
    size_t expansion;        /* the bytes of text that the aliases used so far stand for */

    uint32_t level, isolated_level; /* of the current region, and of the nearest isolated one */
    tuff_parse_frame *frame;
    TUFF_LIST(tuff_shadowed) shadowed;
    TUFF_LIST(tuff_forward_use *) forward_uses;
    TUFF_LIST(tuff_late_location *) late_locations;
};

/* lexer.c */

void tuff_lex_from(tuff_parser *p, const char *at);
/* Has `read` take all of another text, which stands at `at` in this one, and comes back. */
void tuff_parse_aside(tuff_parser *p, const char *text, const char *at,
                      void (*read)(tuff_parser *p, void *result), void *result);
/* The first byte of the token after the current one. */
char tuff_peek(const tuff_parser *p);
/* Past the end of the string that starts at `quote`. */
const char *tuff_skip_string(tuff_parser *p, const char *quote);
const char *tuff_skip_space(const tuff_parser *p, const char *at);
tuff_lexeme *tuff_lexeme_of(tuff_parser *p, const char *text, size_t size);
uint64_t tuff_parse_unsigned(tuff_parser *p, uint64_t most);
/* The bytes of a string of the form "0x...", in the context's arena, with a NUL behind them. */
char *tuff_parse_hex_string(tuff_parser *p, size_t *size);
/* A word or a string. */
const tuff_attr *tuff_parse_key(tuff_parser *p);

tuff_location tuff_location_at(const tuff_parser *p, const char *at);
_Noreturn void tuff_error_at(tuff_parser *p, const char *at, const char *format, ...)
    TUFF_PRINTF(3);
_Noreturn void tuff_unsupported_at(tuff_parser *p, const char *at, const char *format, ...)
    TUFF_PRINTF(3);
/* "WHAT 'name'", unless the name was lost to an earlier error. */
_Noreturn void tuff_undefined(tuff_parser *p, const char *what, const char *at, uint32_t size);
/* "expected WHAT, found ..." */
_Noreturn void tuff_expected(tuff_parser *p, const char *what);

static inline void tuff_advance(tuff_parser *p)
{
    tuff_lex_from(p, p->token.text + p->token.size);
}

static inline bool tuff_token_is(tuff_token token, const char *text)
{
    uint32_t i = 0;
    while (text[i] != '\0' && text[i] == token.text[i])
        i++;
    return text[i] == '\0' && i == token.size;
}

/* parse_alias.c */

/* Around each type or attribute that may hold others. */
void tuff_enter_nesting(tuff_parser *p);
void tuff_leave_nesting(tuff_parser *p);
void tuff_parse_alias_definition(tuff_parser *p);
/* Whether the #name or !name at hand is an alias, and not a dialect's. */
bool tuff_sees_alias(const tuff_parser *p);
const tuff_lexeme *tuff_parse_alias(tuff_parser *p);
/* Counts a use, at `at`, of all that the lexeme stands for. */
void tuff_expand_lexeme(tuff_parser *p, const tuff_lexeme *lexeme, const char *at);
/* The token at hand and any brackets that touch it, as a string, with aliases written out. */
const tuff_attr *tuff_parse_opaque_text(tuff_parser *p);

/* parse_type.c, parse_spirv_type.c */

bool tuff_sees_type(tuff_parser *p);
/* A function type, or an alias of one, as two lists. */
void tuff_parse_op_type(tuff_parser *p, tuff_type_list *inputs, tuff_type_list *results);
/* The 4x?x of a shaped type. Returns the rank. */
uint32_t tuff_parse_sizes(tuff_parser *p, int64_t sizes[TUFF_MAX_RANK]);
/* The <16x16xf16 of either kind of matrix. */
void tuff_parse_matrix_shape(tuff_parser *p, tuff_type *sketch, int64_t sizes[TUFF_MAX_RANK]);
/* NULL, with nothing read, for a type that tuff keeps as text. */
const tuff_type *tuff_parse_spirv_type(tuff_parser *p);

/* parse_attr.c, parse_constant.c, parse_affine.c, parse_location.c */

const tuff_attr *tuff_parse_dictionary(tuff_parser *p);
/* Sorts the names and values that alternate in `entries`. `at` is where they were written. */
const tuff_attr *tuff_make_dictionary(tuff_parser *p, tuff_attr_list entries, const char *at);
uint32_t tuff_parse_bracketed_enum(tuff_parser *p, const tuff_enum *enumeration); /* <name> */
bool tuff_sees_enum_name(const tuff_parser *p, const tuff_enum *enumeration);
const tuff_attr *tuff_parse_number_attr(tuff_parser *p);
/* A number, true or false, as the bits of a scalar of that type. */
uint64_t tuff_parse_scalar(tuff_parser *p, const tuff_type *type);
/* The elements of a dense array, up to and including `closer`. */
const tuff_attr *tuff_parse_array_elements(tuff_parser *p, const tuff_type *element,
                                           const char *closer);
/* A scalar's bits, as a dense array holds them. */
int64_t tuff_array_element(const tuff_type *type, uint64_t bits);
void tuff_check_elements_type(tuff_parser *p, const tuff_type *type, const char *at);
/* From upstream's bytes, which lie in the context's arena with a NUL behind them. */
const tuff_attr *tuff_raw_elements(tuff_parser *p, const tuff_type *type, char *data,
                                   size_t data_size, const char *at);
/* Each of these starts after its keyword. */
const tuff_attr *tuff_parse_dense_array(tuff_parser *p);
const tuff_attr *tuff_parse_dense(tuff_parser *p);
const tuff_attr *tuff_parse_dense_resource(tuff_parser *p);
const tuff_attr *tuff_parse_affine_map(tuff_parser *p);
const tuff_attr *tuff_parse_integer_set(tuff_parser *p);
const tuff_attr *tuff_parse_location(tuff_parser *p);
/* NULL if there is none. The caller says where it goes. */
tuff_late_location *tuff_parse_trailing_location(tuff_parser *p);
void tuff_resolve_late_locations(tuff_parser *p);

/* parse_spirv_attr.c, spirv_names.c */

/* NULL, with nothing read, for an attribute that tuff keeps as text. */
const tuff_attr *tuff_parse_spirv_attr(tuff_parser *p);
/* Each name has a NUL behind it, and the last has two. */
extern const char tuff_spirv_capability_names[], tuff_spirv_extension_names[];

/* parse_pieces.c */

/* Reads a %name into its place at the end of the list. */
tuff_value_name *tuff_add_name(tuff_parser *p, tuff_name_list *names);

/* parse_scope.c */

typedef struct tuff_scope {
    uint32_t shadowed_count, forward_use_count, outer_isolated_level;
} tuff_scope;

tuff_scope tuff_open_scope(tuff_parser *p, bool isolated);
void tuff_close_scope(tuff_parser *p, tuff_scope scope);
void tuff_define_values(tuff_parser *p, const tuff_value_name *name, tuff_value *const *values,
                        uint32_t count);
/* With a NULL type, the value must be defined already. */
tuff_value *tuff_use_value(tuff_parser *p, const tuff_value_name *name, const tuff_type *type);
tuff_block *tuff_parse_block_use(tuff_parser *p);
/* `fresh`, if it is given, becomes the block of a name that has had no use. */
tuff_block *tuff_parse_block_definition(tuff_parser *p, tuff_block *fresh);

/* parse_file.c, and ir/bytecode/file.c */

#define TUFF_BYTECODE_MAGIC "ML\xEFR"
void tuff_read_bytecode(tuff_parser *p, tuff_source source, tuff_block *top);
/* For tuff_parse_aside. */
void tuff_read_type(tuff_parser *p, void *type);
void tuff_read_attr(tuff_parser *p, void *attr);

/* parse_recover.c */

/* Calls `parse_next`, which adds an op to the block, until it returns false. After an error it goes
 * on with the next op if it can, and leaves the module failed. */
void tuff_parse_each(tuff_parser *p, tuff_block *block,
                     bool (*parse_next)(tuff_parser *p, tuff_block *block));

/* parse_op.c, parse_op_name.c, parse_finish.c */

tuff_parse_frame *tuff_new_frame(tuff_parser *p);
void tuff_parse_op(tuff_parser *p, tuff_block *block);
const tuff_lexeme *tuff_parse_op_name(tuff_parser *p);
/* Gives an attribute to its slot. False if the op has none of that name. */
bool tuff_parsed_set_named(tuff_parser *p, tuff_parsed_op *op, const tuff_attr *name,
                           const tuff_attr *value);
void tuff_parsed_add_properties(tuff_parser *p, tuff_parse_frame *frame,
                                const tuff_attr *properties);
/* Fails, or makes up a row, for a name that tuff does not know. */
const tuff_op_info *tuff_generic_op_named(tuff_parser *p, const tuff_attr *name);
/* Both make the op that the frame describes. */
tuff_op *tuff_finish_generic_op(tuff_parser *p, const tuff_parse_frame *frame,
                                tuff_values operands);
tuff_op *tuff_finish_op(tuff_parser *p, tuff_parse_frame *frame);
_Noreturn void tuff_parsed_op_error(tuff_parser *p, const tuff_parsed_op *op, const char *format,
                                    ...) TUFF_PRINTF(3);

/* Every tuff_parsed_op is the first member of a frame. */
static inline tuff_parse_frame *tuff_parse_frame_of(tuff_parsed_op *op)
{
    return (tuff_parse_frame *)op;
}

#endif
