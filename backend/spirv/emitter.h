/* The state of one module as it is written, shared by the parts of the emitter. Types, constants
 * and variables are declared at their first use, so a module holds only what its kernel needs. */
#ifndef TUFF_BACKEND_SPIRV_EMITTER_H
#define TUFF_BACKEND_SPIRV_EMITTER_H

#include "ir/dialect/spirv.h"

typedef TUFF_LIST(uint32_t) tuff_words;

/* In the order in which they stand in a module. */
typedef enum tuff_section {
    TUFF_SECTION_CAPABILITIES,
    TUFF_SECTION_EXTENSIONS,
    TUFF_SECTION_IMPORTS,
    TUFF_SECTION_ENTRY, /* the memory model, the entry point and its execution modes */
    TUFF_SECTION_STRINGS,
    TUFF_SECTION_NAMES,
    TUFF_SECTION_DECORATIONS,
    TUFF_SECTION_DECLARATIONS,
    TUFF_SECTION_PROLOGUE, /* the start of the function, with its variables */
    TUFF_SECTION_CODE,
    TUFF_SECTION_COUNT
} tuff_section;

typedef struct tuff_emitter {
    tuff_module *module;
    tuff_context *ctx;
    tuff_arena *arena;
    const tuff_target *target;
    const tuff_op *kernel;
    const tuff_signature *signature;
    const tuff_op *op; /* being written: where an error points */

    tuff_words sections[TUFF_SECTION_COUNT];
    uint32_t id_count;
    uint32_t *value_ids; /* by a value's id; 0 until it has one */
    tuff_map known;      /* a type, a constant, a global or a file name to its id */
    tuff_table unique;   /* declarations that may stand only once, by their words */
    tuff_words capabilities;
    TUFF_LIST(const char *) extensions;
    bool needs[TUFF_FEATURE_COUNT]; /* that neither of those tells; they go in the signature */
    tuff_words interface;
    uint32_t builtins[SpvBuiltInSubgroupLocalInvocationId + 1];
    uint32_t glsl;         /* the imported instruction set */
    uint32_t float_widths; /* a bit for each of 16, 32 and 64 that is in use */
    uint32_t mode_widths[TUFF_FLOAT_MODE_COUNT]; /* those of them that each mode bears on */
    uint32_t unpreserved_widths;                 /* as in the signature */
    uint32_t label;                              /* of the block being written */
    bool vulkan_memory_model, has_addresses, has_subgroup_ops;
} tuff_emitter;

/* words.c */

#define TUFF_WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, (uint32_t)TUFF_COUNT(((const uint32_t[]){__VA_ARGS__}))

static inline uint32_t tuff_new_id(tuff_emitter *e)
{
    return e->id_count++;
}

/* One whole instruction. The second is for code that has a result, whose id it returns. */
void tuff_put(tuff_emitter *e, tuff_section section, SpvOp code, const uint32_t *operands,
              uint32_t count);
uint32_t tuff_put_value(tuff_emitter *e, SpvOp code, uint32_t type, const uint32_t *operands,
                        uint32_t count);
/* The id of a type (`type` is 0) or a constant, which is declared unless it has been. */
uint32_t tuff_put_unique(tuff_emitter *e, SpvOp code, uint32_t type, const uint32_t *operands,
                         uint32_t count);

/* An instruction in pieces. Only one may be open in a section. */
typedef struct tuff_open_instruction {
    tuff_words *words;
    uint32_t start;
} tuff_open_instruction;

tuff_open_instruction tuff_open(tuff_emitter *e, tuff_section section, SpvOp code);
void tuff_add_word(tuff_emitter *e, tuff_open_instruction instruction, uint32_t word);
void tuff_add_string(tuff_emitter *e, tuff_open_instruction instruction, const char *text);
void tuff_close(tuff_emitter *e, tuff_open_instruction instruction);
/* An instruction that ends with a string, after `id` unless that is 0. */
void tuff_put_string(tuff_emitter *e, tuff_section section, SpvOp code, uint32_t id,
                     const char *text);

void tuff_decorate(tuff_emitter *e, uint32_t id, SpvDecoration decoration);
void tuff_decorate_with(tuff_emitter *e, uint32_t id, SpvDecoration decoration, uint32_t value);

/* 0 if nothing has been remembered under the key. */
static inline uint32_t tuff_recall(const tuff_emitter *e, const void *key)
{
    return (uint32_t)(uintptr_t)tuff_map_get(&e->known, key);
}

uint32_t tuff_remember(tuff_emitter *e, const void *key, uint32_t id);

/* capabilities.c: each fails, naming the feature, if the target lacks it. */

void tuff_need_feature(tuff_emitter *e, tuff_feature feature, const char *what);
void tuff_need_capability(tuff_emitter *e, SpvCapability capability, const char *what);
void tuff_need_extension(tuff_emitter *e, const char *extension);
/* All that an op's instruction needs, given its operands. */
void tuff_need_instruction(tuff_emitter *e, const tuff_op *op);
/* All that a variable of this pointer type needs. */
void tuff_need_storage(tuff_emitter *e, const tuff_type *pointer);

/* types.c */

uint32_t tuff_type_id(tuff_emitter *e, const tuff_type *type);
/* The same for the element of a cooperative matrix. */
uint32_t tuff_component_id(tuff_emitter *e, const tuff_type *type);
uint32_t tuff_scalar_type_id(tuff_emitter *e, tuff_scalar scalar);
/* The type that an image's texels have in SPIR-V, where integers have a sign. */
const tuff_type *tuff_texel_scalar(tuff_emitter *e, const tuff_type *image);
unsigned tuff_device_width(const tuff_emitter *e, const tuff_type *scalar);
/* A scalar as the operands of a constant or a switch; returns how many words it takes. */
uint32_t tuff_literal_words(const tuff_emitter *e, const tuff_type *type, uint64_t bits,
                            uint32_t words[2]);
uint32_t tuff_word_id(tuff_emitter *e, uint32_t word);
/* A scalar, vector or array of them, from a scalar or dense attribute. */
uint32_t tuff_constant_id(tuff_emitter *e, const tuff_type *type, const tuff_attr *value);

/* variables.c */

uint32_t tuff_global_id(tuff_emitter *e, const tuff_op *global);
uint32_t tuff_spec_constant_id(tuff_emitter *e, const tuff_op *spec_constant);
uint32_t tuff_emit_variable(tuff_emitter *e, const tuff_op *op);
/* The size of the workgroup along an axis, as an i32. */
uint32_t tuff_workgroup_size_id(tuff_emitter *e, uint32_t axis);
/* An op that reads an id or a size; 0 if it is no such op. */
uint32_t tuff_emit_builtin(tuff_emitter *e, const tuff_op *op);

/* instructions.c */

uint32_t tuff_value_id(tuff_emitter *e, const tuff_value *value);
void tuff_set_value_id(tuff_emitter *e, const tuff_value *value, uint32_t id);
uint32_t tuff_emit_cmpi(tuff_emitter *e, tuff_int_predicate predicate, uint32_t x, uint32_t y);
/* An op that has no regions. */
void tuff_emit_instruction(tuff_emitter *e, const tuff_op *op);

/* accesses.c: an op that touches memory or an image, or orders such ops. Returns false if it is
 * none of those. */
bool tuff_emit_access(tuff_emitter *e, const tuff_op *op);
/* An enumeration of the spirv dialect as an operand. */
uint32_t tuff_enum_operand(tuff_emitter *e, const tuff_attr *attr);

/* floats.c */

/* After each instruction that computes; `id` is its result. */
void tuff_control_floats(tuff_emitter *e, const tuff_op *op, uint32_t id);
void tuff_emit_float_modes(tuff_emitter *e, uint32_t function);

/* control.c: all of a block but its terminator. */
void tuff_emit_block(tuff_emitter *e, const tuff_block *block);

/* debug.c: these do nothing without -g. */
void tuff_emit_line(tuff_emitter *e, const tuff_op *op);
void tuff_emit_name(tuff_emitter *e, uint32_t id, const char *name);
void tuff_emit_value_name(tuff_emitter *e, uint32_t id, const tuff_value *value);

#endif
