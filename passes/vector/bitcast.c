/* vector.bitcast on lanes: shifts split a wide lane into narrow ones, or join them. */
#include "passes/memory/words.h"
#include "passes/vector/scalarize.h"

/* Between a scalar and the integer of its width. */
static tuff_value *reinterpret(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    if (x->type->kind == TUFF_TYPE_INDEX || type->kind == TUFF_TYPE_INDEX)
        return tuff_resize(b, x, type, true);
    return tuff_same_bits(b, x, type);
}

static tuff_value *bits_of(tuff_builder *b, tuff_value *x)
{
    return reinterpret(b, x, tuff_integer_type(b->ctx, x->type->width));
}

void tuff_bitcast_lanes(tuff_builder *b, tuff_values from, const tuff_type *element,
                        tuff_value **to, uint32_t to_count)
{
    const tuff_type *integer = tuff_integer_type(b->ctx, element->width);
    int64_t from_width = from.items[0]->type->width, to_width = element->width;
    for (uint32_t lane = 0; lane < to_count; lane++) {
        int64_t first_bit = lane * to_width;
        tuff_value *bits = NULL;
        for (int64_t i = first_bit / from_width; i * from_width < first_bit + to_width; i++) {
            int64_t shift = i * from_width - first_bit;
            tuff_value *part = bits_of(b, from.items[i]);
            part = tuff_binary_int(b, TUFF_ARITH_SHRUI, part, tuff_max(-shift, 0));
            part = tuff_resize(b, part, integer, false);
            part = tuff_binary_int(b, TUFF_ARITH_SHLI, part, tuff_max(shift, 0));
            bits = bits ? tuff_binary(b, TUFF_ARITH_ORI, bits, part) : part;
        }
        assert(bits);
        to[lane] = reinterpret(b, bits, element);
    }
}
