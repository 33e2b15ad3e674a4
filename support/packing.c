/* Between packed elements and a byte for each. */
#include "support/packing.h"

uint64_t tuff_packed_bytes(const tuff_type *type)
{
    uint64_t bits = (uint64_t)tuff_element_count(type) * type->element->width;
    return tuff_round_up(bits, 8 * TUFF_PACKED_WORD_BYTES) / 8;
}

unsigned char *tuff_pack_bits(tuff_arena *arena, const tuff_type *type, const unsigned char *bytes)
{
    uint64_t count = (uint64_t)tuff_element_count(type), width = type->element->width;
    unsigned char *packed = tuff_alloc(arena, tuff_packed_bytes(type) + 1, 1);
    for (uint64_t i = 0; i < count; i++)
        packed[i * width / 8] |= (unsigned char)((bytes[i] & ((1U << width) - 1)) << i * width % 8);
    return packed;
}

unsigned char *tuff_unpack_bits(tuff_arena *arena, const tuff_type *type,
                                const unsigned char *packed)
{
    uint64_t count = (uint64_t)tuff_element_count(type), width = type->element->width;
    unsigned char *bytes = tuff_alloc_raw(arena, count + 1, 1);
    for (uint64_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)(packed[i * width / 8] >> i * width % 8 & ((1U << width) - 1));
    return bytes;
}
