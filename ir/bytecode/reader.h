/* What the files of the bytecode reader share. The format is upstream's, of versions 0 to 6. It
 * holds most dialects' attributes and types as text, so the reader works inside a parser. */
#ifndef TUFF_IR_BYTECODE_READER_H
#define TUFF_IR_BYTECODE_READER_H

#include "ir/text/parser.h"

/* The versions at which the format changed. */
enum {
    TUFF_WITH_DIALECT_VERSIONS = 1,
    TUFF_WITH_REGION_SECTIONS,
    TUFF_WITH_USE_ORDERS,
    TUFF_WITH_OPTIONAL_LOCATIONS,
    TUFF_WITH_PROPERTIES,
    TUFF_WITH_NATIVE_SEGMENTS,
    TUFF_LATEST_BYTECODE = TUFF_WITH_NATIVE_SEGMENTS
};

typedef enum tuff_bytecode_section {
    TUFF_SECTION_STRINGS,
    TUFF_SECTION_DIALECTS,
    TUFF_SECTION_ENTRIES,
    TUFF_SECTION_ENTRY_SIZES,
    TUFF_SECTION_OPS,
    TUFF_SECTION_RESOURCES,
    TUFF_SECTION_RESOURCE_SIZES,
    TUFF_SECTION_DIALECT_VERSION,
    TUFF_SECTION_PROPERTIES,
    TUFF_SECTION_COUNT
} tuff_bytecode_section;

typedef struct tuff_bytecode tuff_bytecode;

/* Part of the file, read from the front. Reading past its end is an error. */
typedef struct tuff_byte_range {
    tuff_bytecode *file;
    const char *at, *end;
} tuff_byte_range;

/* An attribute or a type, which is decoded at its first use. */
typedef struct tuff_bytecode_entry {
    tuff_byte_range bytes;
    const char *dialect;
    bool is_text;
    const void *decoded;
    uint32_t depth;  /* of the entries nested in it */
    uint64_t weight; /* how many there would be if none were shared */
} tuff_bytecode_entry;

typedef struct tuff_bytecode_op_name {
    const char *name;
    bool was_registered; /* with the writer, which then encoded its properties by its definition */
    const tuff_op_info *info;
} tuff_bytecode_op_name;

struct tuff_bytecode {
    tuff_parser *p;
    const char *start, *end;
    tuff_location place; /* the file itself */
    uint64_t version;
    TUFF_LIST(tuff_byte_range) strings, properties;
    TUFF_LIST(const char *) dialects;
    TUFF_LIST(tuff_bytecode_op_name) op_names;
    TUFF_LIST(tuff_bytecode_entry) entries; /* the attributes, and then the types */
    uint32_t attr_count;
    tuff_attr_list resource_names;
    size_t promised;               /* the blocks and values that regions have declared */
    tuff_bytecode_entry *decoding; /* the innermost, or NULL */
};

/* bytes.c */

_Noreturn void tuff_damaged(const tuff_byte_range *in, const char *what);
tuff_byte_range tuff_take_bytes(tuff_byte_range *in, uint64_t size);
uint8_t tuff_take_byte(tuff_byte_range *in);
uint64_t tuff_take_number(tuff_byte_range *in);
int64_t tuff_take_signed(tuff_byte_range *in);
/* A number whose lowest bit is a flag. */
uint64_t tuff_take_flagged(tuff_byte_range *in, bool *flag);
/* Of things that each take at least a byte of what is left. */
uint32_t tuff_checked_count(const tuff_byte_range *in, uint64_t count);
uint32_t tuff_take_count(tuff_byte_range *in);
uint32_t tuff_checked_index(const tuff_byte_range *in, uint64_t index, uint32_t count);
/* Bytes that follow their size. */
tuff_byte_range tuff_take_blob(tuff_byte_range *in);
tuff_byte_range tuff_take_section(tuff_byte_range *in, tuff_bytecode_section *section);
/* The string of that index, as an attribute. */
const tuff_attr *tuff_string_at(const tuff_byte_range *in, uint64_t index);
/* Returns the string, which must be fit for a key or a symbol. */
const tuff_attr *tuff_checked_name(const tuff_byte_range *in, const tuff_attr *string);
void tuff_expect_end(const tuff_byte_range *in);

static inline size_t tuff_bytes_left(const tuff_byte_range *in)
{
    return (size_t)(in->end - in->at);
}

/* entries.c. Each takes an index, and gives what it stands for. */

const tuff_attr *tuff_attr_at(const tuff_byte_range *in, uint64_t index);
const tuff_attr *tuff_take_attr(tuff_byte_range *in);
const tuff_attr *tuff_take_attr_of_kind(tuff_byte_range *in, tuff_attr_kind kind);
const tuff_type *tuff_type_at(const tuff_byte_range *in, uint64_t index);
const tuff_type *tuff_take_type(tuff_byte_range *in);

/* ops.c. Reads the ops of the file into `top`. */
void tuff_take_ops(tuff_byte_range *in, tuff_block *top);

#endif
