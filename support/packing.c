/* Between packed elements and a byte for each. */
#include "support/packing.h"

#include <string.h>

uint64_t tuff_packed_bytes(const tuff_type *type)
{
    uint64_t bits = (uint64_t)tuff_element_count(type) * type->element->width;
    return tuff_round_up(bits, 8 * TUFF_PACKED_WORD_BYTES) / 8;
}

bool tuff_is_packed_size(const tuff_type *type, uint64_t size)
{
    uint64_t count = (uint64_t)tuff_element_count(type);
    return tuff_is_packable(type->element) && size != count &&
           size == (count * type->element->width + 7) / 8;
}

unsigned char tuff_packed_element(const tuff_type *type, const unsigned char *packed, uint64_t i)
{
    unsigned width = type->element->width;
    return (unsigned char)(packed[i * width / 8] >> i * width % 8 & ((1U << width) - 1));
}

/* Eight elements, a byte each, become `width` bytes: pairs are joined, then pairs of those. */
static inline uint64_t pack_eight(uint64_t x, unsigned width)
{
    x &= UINT64_C(0x0101010101010101) * ((1U << width) - 1);
    x = (x | x >> (8 - width)) & UINT64_C(0x0001000100010001) * ((1U << 2 * width) - 1);
    x = (x | x >> (16 - 2 * width)) & UINT64_C(0x0000000100000001) * ((1U << 4 * width) - 1);
    return x | x >> (32 - 4 * width);
}

unsigned char *tuff_pack_bits(tuff_arena *arena, const tuff_type *type, const unsigned char *bytes)
{
    uint64_t count = (uint64_t)tuff_element_count(type), size = tuff_packed_bytes(type);
    unsigned width = type->element->width;
    unsigned char *packed = tuff_alloc_raw(arena, size + sizeof(uint64_t), 1), *next = packed;
    uint64_t eight;
    for (; count >= sizeof eight; count -= sizeof eight, bytes += sizeof eight, next += width) {
        memcpy(&eight, bytes, sizeof eight);
        eight = pack_eight(eight, width);
        memcpy(next, &eight, sizeof(uint32_t));
    }
    eight = 0;
    while (count-- > 0)
        eight = eight << 8 | bytes[count];
    eight = tuff_truncate(pack_eight(eight, width), 8 * width);
    memcpy(next, &eight, sizeof eight);
    return packed;
}

unsigned char *tuff_unpack_bits(tuff_arena *arena, const tuff_type *type,
                                const unsigned char *packed)
{
    uint64_t count = (uint64_t)tuff_element_count(type);
    unsigned char *bytes = tuff_alloc_raw(arena, count + 1, 1);
    for (uint64_t i = 0; i < count; i++)
        bytes[i] = tuff_packed_element(type, packed, i);
    return bytes;
}
