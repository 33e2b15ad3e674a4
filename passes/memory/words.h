/* Scalars as the 32-bit words that every target can store. */
#ifndef TUFF_PASSES_MEMORY_WORDS_H
#define TUFF_PASSES_MEMORY_WORDS_H

#include "ir/builder.h"

/* Word 0 or 1 of a scalar as it lies in memory. A narrow one is extended with zeros. */
tuff_value *tuff_word_of(tuff_builder *b, tuff_value *scalar, uint32_t word);

/* The scalar in the low bytes of `low`, whatever lies above them. Only a scalar that computes with
 * 64 bits needs `high`. */
tuff_value *tuff_from_words(tuff_builder *b, const tuff_type *type, tuff_value *low,
                            tuff_value *high);

/* The same bits as another scalar type of that size in memory. */
tuff_value *tuff_same_bits(tuff_builder *b, tuff_value *scalar, const tuff_type *type);

/* The type of each lane of a vector, in the scratch arena. */
tuff_types tuff_lane_types(tuff_builder *b, const tuff_type *vector);

#endif
