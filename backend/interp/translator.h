/* The translation of one routine, shared by translate.c and translate_control.c. */
#ifndef TUFF_BACKEND_INTERP_TRANSLATOR_H
#define TUFF_BACKEND_INTERP_TRANSLATOR_H

#include "backend/interp/code.h"

/* A function whose body is being translated. */
typedef struct tuff_expansion {
    const tuff_op *function;
    const struct tuff_expansion *caller;
} tuff_expansion;

typedef struct tuff_translator {
    tuff_machine *machine;
    tuff_module *module;
    tuff_program *program;
    tuff_arena *scratch;
    tuff_routine *routine;
    unsigned index_bits;

    tuff_map places;    /* a value to its first register; an inlined call overwrites its callee's */
    tuff_map constants; /* an attribute to the same */
    TUFF_LIST(uint64_t) constant_bits; /* from the highest register down */
    TUFF_LIST(uint32_t) labels;        /* the instruction at each */
    const tuff_expansion *expansion;
    uint32_t depth; /* of regions and inlined calls */
    uint32_t inlined_ops, subgroup_meetings;
} tuff_translator;

typedef int32_t tuff_label;

/* Registers. Those of several values lie side by side. */

uint32_t tuff_size_in_registers(tuff_translator *tr, const tuff_op *op, const tuff_type *type);
int32_t tuff_new_registers(tuff_translator *tr, const tuff_op *op, uint32_t count);
int32_t tuff_place_values(tuff_translator *tr, const tuff_op *op, tuff_values values);
void tuff_place_values_at(tuff_translator *tr, tuff_values values, int32_t first);
int32_t tuff_register_of(const tuff_translator *tr, const tuff_value *value);
int32_t tuff_constant_register(tuff_translator *tr, uint64_t bits);

/* Instructions. */

void tuff_add_instruction(tuff_translator *tr, tuff_instruction instruction, const tuff_site *site);
/* A site with no inputs or outputs; with an output in one register; with the op's operands and
 * results, which must have their registers. */
tuff_site *tuff_bare_site(tuff_translator *tr, const tuff_op *op, tuff_action *act);
tuff_site *tuff_site_on(tuff_translator *tr, const tuff_op *op, tuff_action *act,
                        tuff_registers place);
tuff_site *tuff_site_of(tuff_translator *tr, const tuff_op *op, tuff_action *act);
/* An instruction that runs the site's action, or that meets there. */
void tuff_add_site(tuff_translator *tr, const tuff_site *site);

tuff_routine *tuff_routine_for(tuff_translator *tr, const tuff_op *function);
/* Any op that has no control flow of its own. Returns the site of its behaviour, if it has one. */
tuff_site *tuff_translate_plain_op(tuff_translator *tr, const tuff_op *op);

/* translate_control.c: a function's body, whose arguments have their registers. It leaves its
 * results from register `results`. */
void tuff_translate_body(tuff_translator *tr, const tuff_op *function, int32_t results);

/* strips.c: a plan for the loop whose body is the code from instruction `body` to the end, and
 * which carries that many registers after its counter. NULL if the body is not simple enough. */
const void *tuff_plan_strips(tuff_translator *tr, tuff_instruction loop, uint32_t body,
                             int32_t carried_size);

#endif
