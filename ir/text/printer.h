/* What the files of the printer share. */
#ifndef TUFF_IR_TEXT_PRINTER_H
#define TUFF_IR_TEXT_PRINTER_H

#include "ir/syntax.h"
#include "ir/text/words.h"
#include "ir/value_stack.h"

#include <string.h>

/* The next number for each kind of name. */
typedef struct tuff_name_counters {
    uint32_t values, arguments, suffixes;
} tuff_name_counters;

enum { TUFF_ALIAS_KINDS = 3 };

struct tuff_printer {
    tuff_module *module;
    tuff_text *out;
    tuff_arena *arena;
    unsigned flags;
    uint64_t most_elements; /* of a constant that is shown */
    uint32_t indent;
    const char *default_dialect;

    tuff_value_stack named; /* each one's note is its name */
    tuff_name_counters next;
    tuff_map plain_names; /* for each name of a constant, the last value that had it unsuffixed */

    /* Only for a whole module: */
    tuff_text *definitions; /* of the aliases used so far */
    tuff_map aliases, spellings;
    uint32_t alias_counts[TUFF_ALIAS_KINDS];
};

/* Leaves the NUL behind the text to the end of printing. */
static inline char *tuff_room_for(tuff_printer *p, size_t size)
{
    tuff_text *out = p->out;
    return out->size + size < out->capacity ? out->bytes + out->size : tuff_reserve_text(out, size);
}

static inline void tuff_spell_bytes(tuff_printer *p, const char *bytes, size_t size)
{
    tuff_text *out = p->out;
    memcpy(tuff_room_for(p, size), bytes, size);
    out->size += size;
}

/* For a word of a few bytes, which is not worth a call of strlen and one of memcpy. */
static inline void tuff_spell_short(tuff_printer *p, const char *word)
{
    enum { LONGEST = 64 };
    char *room = tuff_room_for(p, LONGEST);
    size_t size = 0;
    for (; word[size] != '\0' && size < LONGEST; size++)
        room[size] = word[size];
    p->out->size += size;
}

static inline void tuff_spell(tuff_printer *p, const char *text)
{
    tuff_spell_bytes(p, text, strlen(text));
}

static inline void tuff_spell_char(tuff_printer *p, char c)
{
    tuff_spell_bytes(p, &c, 1);
}

/* The comma before each item of a list but the first. */
static inline void tuff_spell_comma(tuff_printer *p, size_t i)
{
    if (i > 0)
        tuff_spell(p, ", ");
}

/* print_text.c */

void tuff_spell_unsigned(tuff_printer *p, uint64_t number);
void tuff_spell_int(tuff_printer *p, int64_t number);
void tuff_spell_string(tuff_printer *p, const char *bytes, size_t size);
void tuff_spell_hex_string(tuff_printer *p, const char *bytes, size_t size);
/* Bare if it is a word, else in quotes. */
void tuff_spell_key(tuff_printer *p, const char *name, size_t size);
/* In a whole module, what was printed from `start` on can be printed again by its key. */
void tuff_remember_spelling(tuff_printer *p, const void *key, size_t start);
bool tuff_recall_spelling(tuff_printer *p, const void *key);

/* print_type.c */

void tuff_spell_type(tuff_printer *p, const tuff_type *type);
void tuff_spell_types(tuff_printer *p, tuff_types types);
/* What follows an arrow. */
void tuff_spell_result_types(tuff_printer *p, tuff_types types);

/* print_attr.c, print_affine.c */

void tuff_spell_attr(tuff_printer *p, const tuff_attr *attr);
/* Without the type of an i64 or an f64. */
void tuff_spell_short_attr(tuff_printer *p, const tuff_attr *attr);
void tuff_spell_entry(tuff_printer *p, const char *name, const tuff_attr *value);
void tuff_spell_scalar(tuff_printer *p, const tuff_type *type, uint64_t bits);
void tuff_spell_array_elements(tuff_printer *p, const tuff_attr *array);
void tuff_spell_enum_name(tuff_printer *p, const tuff_enum *enumeration, uint32_t value);
void tuff_spell_location(tuff_printer *p, const tuff_attr *location); /* what goes in loc() */
void tuff_spell_affine_expr(tuff_printer *p, const tuff_attr *expression);
void tuff_spell_affine_map(tuff_printer *p, const tuff_attr *map);
void tuff_spell_integer_set(tuff_printer *p, const tuff_attr *set);

/* print_names.c */

/* Names the values and blocks that lie directly in the op's regions. */
void tuff_name_regions(tuff_printer *p, const tuff_op *op);
void tuff_name_results(tuff_printer *p, const tuff_op *op);
void tuff_spell_value(tuff_printer *p, const tuff_value *value);
/* "%0:2 = ", or nothing. */
void tuff_spell_results(tuff_printer *p, const tuff_op *op);

/* print_resources.c. Leaves out those whose text has more characters than `longest`. */
void tuff_spell_resources(tuff_printer *p, uint64_t longest);

/* print_op.c */

/* NULL if slot `i` is absent and has no default. */
const tuff_attr *tuff_slot_or_default(tuff_printer *p, const tuff_op *op, uint32_t i);

/* Custom form leaves out a default. */
static inline bool tuff_is_worth_showing(const tuff_slot_shape *slot, const tuff_attr *value)
{
    return value && (slot->presence != TUFF_DEFAULTS_TO_ZERO || value->bits != 0);
}

/* (all operands) -> all results */
void tuff_spell_op_type(tuff_printer *p, const tuff_op *op);

#endif
