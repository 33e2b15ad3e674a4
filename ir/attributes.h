/* Attributes: the constant data of ops. They are interned like types. */
#ifndef TUFF_IR_ATTRIBUTES_H
#define TUFF_IR_ATTRIBUTES_H

#include "ir/types.h"
#include "support/floats.h"

#include <string.h>

/* Each kind lists the fields that it uses. `count` is the length of `text`, `items` or `ints`. */
typedef enum tuff_attr_kind {
    TUFF_ATTR_UNIT,
    TUFF_ATTR_INTEGER,     /* type, bits: zero-extended. A boolean is an i1 */
    TUFF_ATTR_FLOAT,       /* type, bits: in the type's own format */
    TUFF_ATTR_STRING,      /* text, with a NUL behind it */
    TUFF_ATTR_TYPE,        /* type */
    TUFF_ATTR_ARRAY,       /* items */
    TUFF_ATTR_DICTIONARY,  /* items: name, value, name, value..., sorted by name */
    TUFF_ATTR_SYMBOL,      /* items: the strings of @a::@b */
    TUFF_ATTR_DENSE_ARRAY, /* type: the element's; ints: sign-extended, or a float's bits */
    TUFF_ATTR_DENSE,       /* type; text: little-endian elements, unpadded; one if all are equal */
    TUFF_ATTR_RESOURCE,    /* type; text: the name of a blob among the module's resources */
    TUFF_ATTR_STRIDED,     /* ints: the offset, then the strides */
    TUFF_ATTR_AFFINE_EXPR, /* variant: a tuff_affine_kind; bits: a constant or position; items */
    TUFF_ATTR_AFFINE_MAP,  /* variant: dimensions; bits: symbols; items: the results */
    TUFF_ATTR_INTEGER_SET, /* the same; items: expression, boolean (true: == 0, false: >= 0)... */
    TUFF_ATTR_ENUM,        /* enumeration, bits: a case's value, or several for flags */
    TUFF_ATTR_LOCATION,    /* variant: a tuff_location_kind; items */
    TUFF_ATTR_ENTRY_POINT_ABI,   /* text: the bytes of a tuff_entry_point_abi */
    TUFF_ATTR_INTERFACE_VAR_ABI, /* text: the bytes of a tuff_interface_var_abi */
    TUFF_ATTR_TARGET_ENV, /* items: strings, with its text and with the bytes of a tuff_target */
    TUFF_ATTR_OPAQUE      /* text: all of it, as written but for aliases; type, if it has one */
} tuff_attr_kind;

typedef enum tuff_affine_kind {
    TUFF_AFFINE_EXPR_CONSTANT,
    TUFF_AFFINE_EXPR_DIMENSION,
    TUFF_AFFINE_EXPR_SYMBOL,
    TUFF_AFFINE_EXPR_ADD,
    TUFF_AFFINE_EXPR_MUL,
    TUFF_AFFINE_EXPR_MOD,
    TUFF_AFFINE_EXPR_FLOORDIV,
    TUFF_AFFINE_EXPR_CEILDIV
} tuff_affine_kind;

/* Each kind lists its items. */
typedef enum tuff_location_kind {
    TUFF_LOCATION_UNKNOWN,
    TUFF_LOCATION_FILE,      /* file, line, column, and perhaps an end line and column */
    TUFF_LOCATION_NAME,      /* name, and perhaps a location */
    TUFF_LOCATION_CALL_SITE, /* callee, caller */
    TUFF_LOCATION_FUSED      /* metadata (unit if there is none), then locations */
} tuff_location_kind;

typedef struct tuff_enum_case {
    const char *name;
    uint32_t value;
} tuff_enum_case;

/* An enumeration that has an attribute of its own, such as #arith.fastmath<nnan,ninf>. */
typedef struct tuff_enum {
    const char *dialect, *mnemonic; /* no dialect: generic form shows a plain integer */
    const tuff_enum_case *cases;    /* ends with a NULL name */
    bool is_flags;
    bool is_spaced;        /* spelt #gpu<dim x> */
    uint8_t integer_width; /* of that plain integer */
} tuff_enum;

struct tuff_attr {
    tuff_attr_kind kind;
    uint32_t variant;
    uint64_t bits;
    const tuff_type *type;
    const tuff_enum *enumeration;
    size_t count;
    union {
        const char *text;
        const tuff_attr *const *items;
        const int64_t *ints;
    };
    uint32_t id;         /* dense, in order of creation */
    uint32_t depth;      /* of the attributes nested in it, so that recursion can be bounded */
    uint64_t name_sizes; /* of a dictionary: a bit for the size of each name, modulo 64 */
};

typedef TUFF_LIST(const tuff_attr *) tuff_attr_list;
typedef TUFF_LIST(int64_t) tuff_int_list;

/* Copies what `sketch` points to. */
const tuff_attr *tuff_intern_attr(tuff_context *ctx, const tuff_attr *sketch);
/* For a string or dense elements that may be large: keeps `text`, which lies in the context's arena
 * and has a NUL behind it. */
const tuff_attr *tuff_adopt_attr(tuff_context *ctx, const tuff_attr *sketch);

const tuff_attr *tuff_unit_attr(tuff_context *ctx);
const tuff_attr *tuff_bool_attr(tuff_context *ctx, bool value);
/* An integer or a float, from its bits. Those beyond the type's width are dropped. */
const tuff_attr *tuff_scalar_attr(tuff_context *ctx, const tuff_type *type, uint64_t bits);
const tuff_attr *tuff_int_attr(tuff_context *ctx, tuff_scalar scalar, int64_t value);
const tuff_attr *tuff_string_attr(tuff_context *ctx, const char *string);
const tuff_attr *tuff_bytes_attr(tuff_context *ctx, const void *bytes, size_t size);
const tuff_attr *tuff_attr_for_type(tuff_context *ctx, const tuff_type *type);
const tuff_attr *tuff_array_attr(tuff_context *ctx, const tuff_attr *const *items, size_t count);
/* @name, or @table::@name if `table` is given. Both are strings. */
const tuff_attr *tuff_symbol_attr(tuff_context *ctx, const tuff_attr *table, const tuff_attr *name);
const tuff_attr *tuff_ints_attr(tuff_context *ctx, tuff_scalar scalar, const int64_t *ints,
                                size_t count);
const tuff_attr *tuff_strided_attr(tuff_context *ctx, int64_t offset, const int64_t *strides,
                                   uint32_t rank);
const tuff_attr *tuff_location_attr(tuff_context *ctx, tuff_location_kind kind,
                                    const tuff_attr *const *items, size_t count);
const tuff_attr *tuff_enum_attr(tuff_context *ctx, const tuff_enum *enumeration, uint32_t value);
/* `count` is 1, for equal elements, or all of them. */
const tuff_attr *tuff_dense_attr(tuff_context *ctx, const tuff_type *type, const uint64_t *elements,
                                 size_t count);

/* An integer, sign-extended. */
int64_t tuff_int_of(const tuff_attr *integer);
/* The bits of one element of a dense attribute; of a scalar attribute, its bits. */
uint64_t tuff_element_of(const tuff_attr *constant, size_t index);
bool tuff_is_splat(const tuff_attr *dense);
/* NULL if no case has that value. */
const char *tuff_enum_name(const tuff_enum *enumeration, uint32_t value);

/* As strcmp. Most names differ in their first byte, which spares the call. */
static inline int tuff_compare_names(const char *a, const char *b)
{
    return *a != *b ? (unsigned char)*a - (unsigned char)*b : strcmp(a, b);
}

const tuff_attr *tuff_dictionary_search(const tuff_attr *dictionary, const char *name, size_t size);

/* Most names that are asked for are absent, and their size alone shows that. */
static inline const tuff_attr *tuff_dictionary_find(const tuff_attr *dictionary, const char *name,
                                                    size_t size)
{
    return dictionary->name_sizes >> size % 64 & 1 ? tuff_dictionary_search(dictionary, name, size)
                                                   : NULL;
}

/* An empty dictionary may be NULL from here on, and the last two return NULL for one. */
static inline const tuff_attr *tuff_dictionary_get(const tuff_attr *dictionary, const char *name)
{
    return dictionary ? tuff_dictionary_find(dictionary, name, strlen(name)) : NULL;
}

typedef struct tuff_entry {
    const char *name;
    const tuff_attr *value; /* NULL removes the name */
} tuff_entry;

const tuff_attr *tuff_dictionary_with(tuff_context *ctx, const tuff_attr *dictionary,
                                      const char *name, const tuff_attr *value);
/* The entries have distinct names. */
const tuff_attr *tuff_dictionary_with_all(tuff_context *ctx, const tuff_attr *dictionary,
                                          const tuff_entry *entries, size_t entry_count);

/* The enumerations that types use. Cases of the second are SpvStorageClass values. */
extern const tuff_enum tuff_address_space_enum, tuff_storage_class_enum;
enum { TUFF_GPU_SPACE_GLOBAL = 1, TUFF_GPU_SPACE_WORKGROUP, TUFF_GPU_SPACE_PRIVATE };

#endif
