/* The translation of one routine. Each file below uses only those before it, and translate.c all.
 */
#ifndef TUFF_BACKEND_INTERP_TRANSLATOR_H
#define TUFF_BACKEND_INTERP_TRANSLATOR_H

#include "backend/interp/interpreter.h"

/* A function whose body is being translated. */
typedef struct tuff_open_function {
    const tuff_op *function;
    const struct tuff_open_function *caller;
} tuff_open_function;

/* What the translations of all the routines share. */
typedef struct tuff_translation {
    tuff_module *module;
    tuff_code *code;
    tuff_map routine_of, global_of; /* by their ops */
    tuff_map declarations;          /* a function with no body to its site */
    tuff_pair_map kernels;          /* SPIR-V and an entry's name to a number, plus 1 */
    const tuff_behaviour *behaviours[TUFF_OPCODE_COUNT];
    const tuff_named_action *actions[TUFF_OPCODE_COUNT]; /* found at first use */
    uint32_t inlined_ops;                                /* in host code */
    uint32_t initializer; /* the number, plus 1, of the one that is being translated; or 0 */
} tuff_translation;

typedef struct tuff_translator {
    tuff_translation *whole;
    tuff_module *module;
    tuff_code *code;
    tuff_arena *arena, *scratch;
    tuff_routine *routine;

    tuff_map places;    /* a value to its first register; an inlined call overwrites its callee's */
    tuff_map constants; /* an attribute to the same */
    TUFF_LIST(uint64_t) constant_bits; /* from the highest register down */
    TUFF_LIST(uint32_t) labels;        /* the instruction at each */
    const tuff_open_function *open_function;
    int32_t counters; /* the registers of the innermost structured op's loops */
    uint32_t depth;   /* of regions and inlined calls */
    uint32_t inlined_ops, subgroup_sync_points;
} tuff_translator;

typedef int32_t tuff_label;

/* assemble.c */

void tuff_note_type(tuff_translator *tr, const tuff_type *type);

/* Registers. Those of several values lie side by side. */

uint32_t tuff_size_in_registers(tuff_translator *tr, const tuff_op *op, const tuff_type *type);
int32_t tuff_new_registers(tuff_translator *tr, const tuff_op *op, uint32_t count);
int32_t tuff_place_values(tuff_translator *tr, const tuff_op *op, tuff_values values);
void tuff_place_values_at(tuff_translator *tr, tuff_values values, int32_t first);
int32_t tuff_register_of(const tuff_translator *tr, const tuff_value *value);
tuff_registers tuff_place_of(const tuff_translator *tr, const tuff_value *value);
int32_t tuff_constant_register(tuff_translator *tr, uint64_t bits);
void tuff_translate_constant(tuff_translator *tr, const tuff_op *op);

/* Instructions. */

void tuff_add_instruction(tuff_translator *tr, tuff_instruction instruction, tuff_site *site);
/* A site with no inputs or outputs; with an output in one register; with the op's operands and
 * results, which must have their registers. */
tuff_site *tuff_bare_site(tuff_translator *tr, const tuff_op *op, tuff_action *act);
tuff_site *tuff_site_on(tuff_translator *tr, const tuff_op *op, tuff_action *act,
                        tuff_registers place);
tuff_site *tuff_site_of(tuff_translator *tr, const tuff_op *op, tuff_action *act);
/* An instruction that runs the site's action, or that waits there. */
void tuff_add_site(tuff_translator *tr, tuff_site *site);

/* The same for a site like a memref.load's or a memref.store's, which may get a quicker one. */
void tuff_add_access(tuff_translator *tr, tuff_site *site, bool is_store);
/* Fails unless the op's operands and first result are made of scalars that tuff computes with. */
void tuff_require_computable(tuff_translator *tr, const tuff_op *op);

tuff_routine *tuff_routine_for(tuff_translator *tr, const tuff_op *function);
tuff_label tuff_new_label(tuff_translator *tr);
void tuff_put_label(tuff_translator *tr, tuff_label label);

/* translate_tables.c */

/* Gives the site what its action needs of the op's attributes. */
void tuff_note_attributes(tuff_translator *tr, tuff_site *site);
/* The number of the global that `user` names. */
uint32_t tuff_global_number(tuff_translator *tr, const tuff_op *user, const tuff_op *op);
/* Lists a call of a function that has no body, as a launch or as a call. */
void tuff_note_external_call(tuff_translator *tr, tuff_site *call, const tuff_op *function);

/* translate_tensors.c */

/* A structured op, a tensor.generate or a tensor.pad: loops around its one block. That is
 * translated between the two calls, and leaves what it yields where that is. */
typedef struct tuff_open_nest {
    struct tuff_loop_nest *nest;
    tuff_label start, end;
    int32_t outer_counters;
} tuff_open_nest;

bool tuff_is_nest(const tuff_op *op);
tuff_open_nest tuff_begin_nest(tuff_translator *tr, const tuff_op *op);
void tuff_end_nest(tuff_translator *tr, const tuff_op *op, tuff_open_nest open);
/* False for an op that it leaves to the others. */
bool tuff_translate_tensor_op(tuff_translator *tr, const tuff_op *op);

/* translate_ops.c */

/* Any op that has no control flow of its own. Returns the site of its behaviour, if it has one. */
tuff_site *tuff_translate_plain_op(tuff_translator *tr, const tuff_op *op);

/* translate_control.c */

/* A function's body, whose arguments have their registers. It leaves its results from register
 * `results`. */
void tuff_translate_body(tuff_translator *tr, const tuff_op *function, int32_t results);

#endif
