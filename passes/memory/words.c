/* Scalars to and from words. */
#include "passes/memory/words.h"

#include "passes/expansions/formula.h"

/* arith takes no integer that is marked as signed or unsigned. */
static const tuff_type *signless(tuff_builder *b, const tuff_type *type)
{
    return type->kind == TUFF_TYPE_INTEGER ? tuff_integer_type(b->ctx, type->width) : type;
}

static tuff_value *resign(tuff_builder *b, tuff_value *x, const tuff_type *type)
{
    return tuff_cast(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, x, type);
}

tuff_value *tuff_word_of(tuff_builder *b, tuff_value *scalar, uint32_t word)
{
    const tuff_type *i32 = tuff_scalar_type(b->ctx, TUFF_I32), *type = signless(b, scalar->type);
    tuff_value *x = resign(b, scalar, type);
    if (type->kind == TUFF_TYPE_FLOAT && type->width == 64) {
        tuff_float_words words = tuff_words_of(b, x);
        return word ? words.high : words.low;
    }
    if (type->kind == TUFF_TYPE_FLOAT)
        x = tuff_cast(b, TUFF_ARITH_BITCAST, x, tuff_integer_type(b->ctx, type->width));
    if (word == 1) /* of an index that has 32 bits, this is its sign */
        x = tuff_binary_int(b, TUFF_ARITH_SHRSI, x, tuff_min(32, tuff_width_at(b, type) - 1));
    return tuff_resize(b, x, i32, type->kind == TUFF_TYPE_INDEX);
}

static tuff_value *from_two_words(tuff_builder *b, const tuff_type *type, tuff_value *low,
                                  tuff_value *high)
{
    if (type->kind == TUFF_TYPE_FLOAT)
        return tuff_float_of(b, (tuff_float_words){high, low});
    tuff_value *lower = tuff_resize(b, low, type, false);
    tuff_value *upper = tuff_binary_int(b, TUFF_ARITH_SHLI, tuff_resize(b, high, type, false), 32);
    return tuff_binary(b, TUFF_ARITH_ORI, upper, lower);
}

tuff_value *tuff_from_words(tuff_builder *b, const tuff_type *type, tuff_value *low,
                            tuff_value *high)
{
    const tuff_type *plain = signless(b, type);
    tuff_value *x;
    if (tuff_width_at(b, plain) == 64) {
        x = from_two_words(b, plain, low, high);
    } else if (plain->kind == TUFF_TYPE_FLOAT) {
        tuff_value *bits = tuff_resize(b, low, tuff_integer_type(b->ctx, plain->width), false);
        x = tuff_cast(b, TUFF_ARITH_BITCAST, bits, plain);
    } else {
        x = tuff_resize(b, low, plain, true);
    }
    return resign(b, x, type);
}

tuff_value *tuff_same_bits(tuff_builder *b, tuff_value *scalar, const tuff_type *type)
{
    if (scalar->type == type)
        return scalar;
    const tuff_type *plain = signless(b, type);
    tuff_value *x = resign(b, scalar, signless(b, scalar->type));
    if (x->type->width == plain->width &&
        (x->type->kind == TUFF_TYPE_FLOAT || plain->kind == TUFF_TYPE_FLOAT))
        return resign(b, tuff_cast(b, TUFF_ARITH_BITCAST, x, plain), type);
    /* What has fewer than 8 bits lies in the low ones of a byte, under zeros. */
    if (x->type->kind == TUFF_TYPE_FLOAT || plain->kind == TUFF_TYPE_FLOAT)
        return tuff_from_words(b, type, tuff_word_of(b, x, 0), NULL);
    x = tuff_resize(b, x, plain, x->type->width >= 8);
    return resign(b, x, type);
}

tuff_types tuff_lane_types(tuff_builder *b, const tuff_type *vector)
{
    uint32_t count = (uint32_t)tuff_element_count(vector);
    const tuff_type **types = TUFF_NEW(b->scratch, const tuff_type *, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = tuff_lane_type(vector);
    return (tuff_types){types, count};
}
