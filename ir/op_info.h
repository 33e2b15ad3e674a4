/* What is known about each op: one row, which parser, printer, verifier, folder, interpreter and
 * emitter all read. Operand groups, results, regions and attributes are in upstream's order. */
#ifndef TUFF_IR_OP_INFO_H
#define TUFF_IR_OP_INFO_H

#include "ir/context.h"
#include "support/evaluate.h"

typedef struct tuff_value tuff_value;
typedef struct tuff_builder tuff_builder;
typedef struct tuff_parser tuff_parser;
typedef struct tuff_printer tuff_printer;
typedef struct tuff_parsed_op tuff_parsed_op;

typedef enum tuff_opcode {
    TUFF_FOREIGN, /* an embedder's op or an unknown one, with a row that the context owns */
#define TUFF_OP(code, ...) TUFF_##code,
#include "ir/dialect/all.def"
#undef TUFF_OP
    TUFF_OPCODE_COUNT
} tuff_opcode;

/* The names of the attributes that ops have slots for. */
typedef enum tuff_key {
    TUFF_NO_KEY,
#define TUFF_KEY(key, name) TUFF_KEY_##key,
#include "ir/keys.def"
#undef TUFF_KEY
    TUFF_KEY_COUNT
} tuff_key;

extern const char *const tuff_key_names[TUFF_KEY_COUNT];

/* An op with none of the first six, nor the last, has effects that nothing may be assumed about. */
enum tuff_trait {
    TUFF_PURE = 1 << 0,           /* no effect: it may be removed or merged */
    TUFF_READS = 1 << 1,          /* the memory of its memref or pointer operands */
    TUFF_WRITES = 1 << 2,         /* the same memory */
    TUFF_ALLOCATES = 1 << 3,      /* its result is new memory: it may be removed, but not merged */
    TUFF_NESTED_EFFECTS = 1 << 4, /* only those of the ops in its regions */
    TUFF_CONVERGENT = 1 << 5,     /* threads run it together: never hoisted, sunk or merged */
    TUFF_MAY_TRAP = 1 << 6,       /* pure, but undefined for some operands: never speculated */
    TUFF_COMMUTATIVE = 1 << 7,
    TUFF_LANEWISE = 1 << 8, /* on vectors, the scalar op in each lane; a scalar operand is shared */
    TUFF_CONSTANT = 1 << 9, /* its result is its first slot, TUFF_KEY_VALUE */
    TUFF_VIEW = 1 << 10,    /* its first result is the memory of its first operand */
    TUFF_TERMINATOR = 1 << 11,
    TUFF_ISOLATED = 1 << 12, /* its regions use no value from outside */
    TUFF_SYMBOL = 1 << 13,   /* named by its TUFF_KEY_SYM_NAME */
    TUFF_SYMBOL_TABLE = 1 << 14,
    TUFF_FUNCTION = 1 << 15, /* has TUFF_KEY_FUNCTION_TYPE, and a body that may be empty */
    TUFF_SINGLE_BLOCK = 1 << 16,
    TUFF_NO_TERMINATOR = 1 << 17,
    TUFF_LOOP = 1 << 18,        /* its regions may run more than once */
    TUFF_DEVICE_ONLY = 1 << 19, /* has a meaning only in a kernel */
    TUFF_HOST_ONLY = 1 << 20,
    /* With results it works on tensors, and has only the effects of the ops in its regions. */
    TUFF_PURE_ON_TENSORS = 1 << 21
};

/* What the type of an operand or result may be. A _LIKE is that scalar or a vector of it; for
 * arith and math, also a tensor of it. */
typedef enum tuff_constraint {
    TUFF_NO_MORE,
    TUFF_ANY,
    TUFF_BOOL,
    TUFF_INT32,
    TUFF_AN_INDEX,
    TUFF_TOKEN, /* these four name one type, which the parser need not be told */
    TUFF_INTEGER_OR_INDEX,
    TUFF_BOOL_LIKE,
    TUFF_INTEGER_LIKE,       /* index too */
    TUFF_FIXED_INTEGER_LIKE, /* not index */
    TUFF_FLOAT_LIKE,
    TUFF_NUMBER_LIKE,
    TUFF_A_VECTOR,
    TUFF_A_MEMREF,
    TUFF_ANY_MEMREF, /* ranked or not */
    TUFF_A_TENSOR,
    TUFF_ANY_TENSOR,
    TUFF_RANKED, /* a tensor or a memref */
    TUFF_A_POINTER,
    /* The rest derive the type from the group that `of` names. */
    TUFF_SAME_AS,
    TUFF_ELEMENT_OF, /* of a shaped type or a pointer; a scalar is its own element */
    TUFF_BOOL_SHAPED_AS
} tuff_constraint;

typedef enum tuff_arity { TUFF_ONE, TUFF_OPTIONAL, TUFF_VARIADIC } tuff_arity;

enum { TUFF_MAX_GROUPS = 14, TUFF_MAX_RESULT_GROUPS = 4, TUFF_MAX_SLOTS = 11 };

/* Operand groups are numbered from 0, and result groups from here. */
#define TUFF_RESULT(group) (TUFF_MAX_GROUPS + (group))

typedef struct tuff_group_shape {
    uint8_t constraint, arity, of;
} tuff_group_shape;

typedef enum tuff_presence {
    TUFF_REQUIRED,
    TUFF_MAY_BE_ABSENT,
    TUFF_DEFAULTS_TO_ZERO, /* absent in the IR when it is zero, but generic form shows it */
    TUFF_IMPLIED /* if it is absent, generic form shows what the shape's `implied` gives */
} tuff_presence;

/* In place of a tuff_attr_kind. */
enum { TUFF_ANY_ATTR = 255 };

typedef struct tuff_slot_shape {
    uint8_t key, kind, presence;
    uint8_t scalar;      /* of an integer or a dense array: a tuff_scalar */
    bool is_discardable; /* generic form shows it in {...}, not among the properties */
    const tuff_enum *enumeration;
} tuff_slot_shape;

/* One step of a custom syntax; ir/syntax.h has a macro for each. */
typedef struct tuff_step {
    uint8_t kind, subject;
    const char *text;
} tuff_step;

/* The structure and syntax of a family of ops. */
typedef struct tuff_shape {
    tuff_group_shape operands[TUFF_MAX_GROUPS], results[TUFF_MAX_RESULT_GROUPS];
    tuff_slot_shape attrs[TUFF_MAX_SLOTS];
    bool segmented; /* several operand groups vary: generic form has operandSegmentSizes */
    uint8_t regions, successors;
    bool more_regions, more_successors; /* those counts are only the least */
    const char *default_dialect;        /* whose prefix may be left out in its regions */

    const tuff_step *syntax; /* or else this pair; with neither, only generic form */
    void (*parse)(tuff_parser *p, tuff_parsed_op *op);
    void (*print)(tuff_printer *p, const tuff_op *op);
    const tuff_attr *(*implied)(tuff_context *ctx, const tuff_op *op);

    /* The rules that the above cannot state. Runs once the op and all inside it have their shape,
     * and so have the symbols that it may refer to. */
    void (*verify)(tuff_module *module, const tuff_op *op);
} tuff_shape;

typedef struct tuff_op_info {
    tuff_opcode code;
    uint32_t traits;
    const char *name;
    const tuff_shape *shape;
    tuff_eval_fn *eval;
    /* A simpler value for the op's only result, or NULL. It may build ops at the cursor, each
     * simpler than this one, and may reorder the op's operands. */
    tuff_value *(*fold)(tuff_builder *b, tuff_op *op);
    /* The instruction that takes the same operands and is right for every one that is legal at
     * emission: a SpvOp, another for i1 operands, or a GLSLstd450. */
    uint16_t spirv, spirv_bool, glsl;
    const struct tuff_linalg_row *linalg; /* of a structured op: its maps and its body */
} tuff_op_info;

#define TUFF_OP(code, ...) extern const tuff_op_info tuff_row_##code;
#include "ir/dialect/all.def"
#undef TUFF_OP

/* A dialect's source file defines TUFF_OP as this, and includes its .def after its shapes. */
#define TUFF_DEFINE_ROW(opcode, ...) \
    const tuff_op_info tuff_row_##opcode = {.code = TUFF_##opcode, .name = __VA_ARGS__};

extern const tuff_op_info *const tuff_rows[TUFF_OPCODE_COUNT];

static inline bool tuff_is_in_dialect(tuff_opcode code, const char *dialect)
{
    const char *name = code == TUFF_FOREIGN ? "" : tuff_rows[code]->name;
    size_t size = strlen(dialect);
    return *name == *dialect && strncmp(name, dialect, size) == 0 && name[size] == '.';
}

/* A built-in op, or one that was registered with the context. NULL if there is neither. */
const tuff_op_info *tuff_find_op(tuff_context *ctx, const char *name, size_t size);
/* Copies `row`, and gives it the shape that accepts anything if it has none. */
const tuff_op_info *tuff_add_foreign_op(tuff_context *ctx, const tuff_op_info *row);

/* Any operands, results, regions and successors, in generic form. */
extern const tuff_shape tuff_open_shape;

#endif
