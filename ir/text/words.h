/* The spellings that parser and printer share. */
#ifndef TUFF_IR_TEXT_WORDS_H
#define TUFF_IR_TEXT_WORDS_H

#include "ir/op_info.h"

enum tuff_char_class {
    TUFF_CHAR_DIGIT = 1,
    TUFF_CHAR_LETTER = 2, /* or an underscore */
    TUFF_CHAR_WORD = 4,   /* may follow the first letter of a word */
    TUFF_CHAR_NAME = 8,   /* may be in a name with a sigil */
    TUFF_CHAR_SPACE = 16,
    TUFF_CHAR_HEX = 32,
    TUFF_CHAR_ALONE = 64 /* always a token by itself */
};

extern const uint8_t tuff_char_classes[256];

static inline bool tuff_char_is(char c, unsigned classes)
{
    return (tuff_char_classes[(unsigned char)c] & classes) != 0;
}

/* Enumerations that are only parts of types. */
extern const tuff_enum tuff_mma_use_enum, tuff_matrix_use_enum, tuff_block_kind_enum,
    tuff_member_decoration_enum;

/* The operands of an image type after its element, in order. */
enum { TUFF_IMAGE_FIELD_COUNT = 6 };
typedef struct tuff_image_field {
    const tuff_enum *enumeration;
    size_t offset; /* in a tuff_image_traits */
} tuff_image_field;
extern const tuff_image_field tuff_image_fields[TUFF_IMAGE_FIELD_COUNT];

/* How each operation of an affine expression is written, by its tuff_affine_kind. */
extern const char *const tuff_affine_operators[TUFF_AFFINE_EXPR_CEILDIV + 1];

/* The step after the optional steps that `step` opens. */
const tuff_step *tuff_skip_optional_steps(const tuff_step *step);

#endif
