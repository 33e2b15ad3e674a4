/* Elements of 2 or 4 bits, packed with the first in the lowest bits, or else in a byte each. */
#ifndef TUFF_SUPPORT_PACKING_H
#define TUFF_SUPPORT_PACKING_H

#include "support/arena.h"
#include "support/types.h"

enum { TUFF_PACKED_WORD_BYTES = 4 };

static inline bool tuff_is_packable(const tuff_type *element)
{
    return element->width == 2 || element->width == 4;
}

/* Each takes a type of static shape. The size is that of whole words. */
uint64_t tuff_packed_bytes(const tuff_type *type);
/* Whether that is the size of its elements packed, and not a byte each. */
bool tuff_is_packed_size(const tuff_type *type, uint64_t size);
unsigned char tuff_packed_element(const tuff_type *type, const unsigned char *packed, uint64_t i);
unsigned char *tuff_pack_bits(tuff_arena *arena, const tuff_type *type, const unsigned char *bytes);
unsigned char *tuff_unpack_bits(tuff_arena *arena, const tuff_type *type,
                                const unsigned char *packed);

#endif
