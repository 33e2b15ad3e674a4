/* The vector dialect: operand groups, enumerations, and vectors as lists of lanes. */
#ifndef TUFF_IR_DIALECT_VECTOR_H
#define TUFF_IR_DIALECT_VECTOR_H

#include "ir/dialect/arith.h"

/* A position is the op's TUFF_KEY_STATIC_POSITION, with TUFF_DYNAMIC for each operand here. A
 * static -1 gives poison. */
enum { TUFF_EXTRACT_SOURCE, TUFF_EXTRACT_POSITION };
enum { TUFF_INSERT_PART, TUFF_INSERT_TARGET, TUFF_INSERT_POSITION };

enum { TUFF_VECTOR_LOAD_BASE, TUFF_VECTOR_LOAD_INDICES };
enum { TUFF_VECTOR_STORE_VALUE, TUFF_VECTOR_STORE_BASE, TUFF_VECTOR_STORE_INDICES };
enum { TUFF_READ_BASE, TUFF_READ_INDICES, TUFF_READ_PADDING, TUFF_READ_MASK };
enum { TUFF_WRITE_VALUE, TUFF_WRITE_BASE, TUFF_WRITE_INDICES, TUFF_WRITE_MASK };
/* maskedload, maskedstore, expandload and compressstore. A load's lanes are what passes through. */
enum { TUFF_MASKED_BASE, TUFF_MASKED_INDICES, TUFF_MASKED_MASK, TUFF_MASKED_LANES };
/* gather and scatter. */
enum {
    TUFF_GATHER_BASE,
    TUFF_GATHER_INDICES,
    TUFF_GATHER_OFFSETS,
    TUFF_GATHER_MASK,
    TUFF_GATHER_LANES
};

/* A vector.print with no TUFF_KEY_PUNCTUATION ends the line. */
typedef enum tuff_punctuation {
    TUFF_NO_PUNCTUATION,
    TUFF_PUNCTUATION_NEWLINE,
    TUFF_PUNCTUATION_COMMA,
    TUFF_PUNCTUATION_OPEN,
    TUFF_PUNCTUATION_CLOSE
} tuff_punctuation;

extern const char *const tuff_punctuation_marks[];

enum { TUFF_ITERATOR_PARALLEL, TUFF_ITERATOR_REDUCTION };

/* TUFF_KEY_KIND is a tuff_combining_kind. */
extern const tuff_enum tuff_vector_kind_enum, tuff_punctuation_enum, tuff_iterator_type_enum;

/* The lanes of a vector of any rank, in row-major order; a scalar is its own only lane. This
 * looks through constants and vector.from_elements, and otherwise makes a vector.to_elements. The
 * list lasts as long as the scratch arena. */
tuff_values tuff_to_lanes(tuff_builder *b, tuff_value *value);
/* The other way round. */
tuff_value *tuff_from_lanes(tuff_builder *b, const tuff_type *type, tuff_values lanes);

/* Replaces the uses of a vector. Each vector.to_elements of it is erased, and any other user gets
 * a vector made at the cursor. */
void tuff_replace_with_lanes(tuff_builder *b, tuff_value *vector, tuff_values lanes);
/* Replaces a vector.to_elements whose lanes are known. It has too many results for a fold. */
bool tuff_forward_lanes(tuff_builder *b, tuff_op *op);

/* The first lane that a vector.extract or vector.insert reaches, or else one of these. */
enum { TUFF_LANE_UNKNOWN = -1, TUFF_LANE_POISON = -2 };
int64_t tuff_first_lane(const tuff_op *op);

/* The axes of a transfer's vector that are no broadcast, in the order of the memref's dimensions,
 * which is also the order of the mask's. Returns how many there are. */
uint32_t tuff_transfer_axes(const tuff_attr *map, uint32_t axes[TUFF_MAX_RANK]);

/* The extent of each iterator of a verified vector.contract. Returns how many there are. */
uint32_t tuff_contraction_sizes(const tuff_op *op, int64_t sizes[TUFF_MAX_RANK]);

/* Whether neighbours along the memref's last dimension are known to be neighbours in memory. */
bool tuff_has_unit_stride(const tuff_type *memref);

/* A vector.load and a vector.store. */
tuff_value *tuff_vector_load(tuff_builder *b, const tuff_type *type, tuff_value *base,
                             tuff_values indices);
tuff_op *tuff_vector_store(tuff_builder *b, tuff_value *vector, tuff_value *base,
                           tuff_values indices);

#endif
