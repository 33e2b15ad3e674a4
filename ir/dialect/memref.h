/* The memref dialect: operand groups, accessors and build helpers. */
#ifndef TUFF_IR_DIALECT_MEMREF_H
#define TUFF_IR_DIALECT_MEMREF_H

#include "ir/dialect/arith.h"
#include "ir/dialect/shaped.h"

/* Marks that tensors leave behind. The first is also on a function's argument that was a tensor,
 * if others were memrefs. */
#define TUFF_TENSOR_ATTR "tuff.tensor"           /* on a memref.alloc: it starts undefined */
#define TUFF_EXTERN_ATTR "tuff.extern"           /* on a memref.global: weights fill it */
#define TUFF_INITIALIZER_ATTR "tuff.initializer" /* on a function: it runs once, at load */

/* On an extern global or a function whose type was changed: the one that its users know. */
#define TUFF_DECLARED_ATTR "tuff.declared_type"

/* Operand groups. A view's source is always group 0. */
enum { TUFF_ALLOC_SIZES, TUFF_ALLOC_SYMBOLS };
enum { TUFF_LOAD_MEMREF, TUFF_LOAD_INDICES }; /* generic_atomic_rmw and prefetch too */
enum { TUFF_STORE_VALUE, TUFF_STORE_MEMREF, TUFF_STORE_INDICES }; /* atomic_rmw too */
enum { TUFF_COPY_SOURCE, TUFF_COPY_TARGET };
enum { TUFF_VIEW_BYTE_SHIFT = 1, TUFF_VIEW_SIZES };

/* The results of extract_strided_metadata. The strides follow the sizes. */
enum { TUFF_METADATA_BASE, TUFF_METADATA_OFFSET, TUFF_METADATA_SIZES };

/* An op that reaches memory at subscripts has one memref operand, and its subscripts follow it.
 * This is that operand's number; the operand count, if the op has no memref. */
uint32_t tuff_memref_operand(const tuff_op *op);

/* The memref that this one is a view of; NULL if it is not a view. */
tuff_value *tuff_viewed_memref(const tuff_value *memref);
/* What `memref` is a view of, through any number of views. */
tuff_value *tuff_memref_root(tuff_value *memref);

/* Whether its elements are known to lie in row-major order with no gaps. */
bool tuff_is_contiguous(const tuff_type *memref);

/* The bytes from a memref's base to the end of its last element; UINT64_MAX if its type does not
 * settle them. The count stops at 2^62. */
uint64_t tuff_static_extent(const tuff_type *memref);

/* Checks the sizes in that operand group, and the symbols in the next, against the op's result. */
void tuff_verify_allocated(tuff_module *module, const tuff_op *op, uint32_t sizes_group);

tuff_value *tuff_memref_load(tuff_builder *b, tuff_value *memref, tuff_values indices);
tuff_op *tuff_memref_store(tuff_builder *b, tuff_value *value, tuff_value *memref,
                           tuff_values indices);
/* A constant, where the type has the size. */
tuff_value *tuff_memref_dim(tuff_builder *b, tuff_value *memref, uint32_t dimension);
/* `code` is TUFF_MEMREF_ALLOC or TUFF_MEMREF_ALLOCA. */
tuff_value *tuff_memref_allocate(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                                 tuff_values dynamic_sizes);
/* Keeps the rank. Constants among the values go into the type. */
tuff_value *tuff_memref_subview(tuff_builder *b, tuff_value *source, tuff_values offsets,
                                tuff_values sizes, tuff_values strides);
/* Takes a value for every size and stride, and uses those that `type` leaves dynamic. */
tuff_value *tuff_memref_reinterpret(tuff_builder *b, tuff_value *source, const tuff_type *type,
                                    tuff_value *offset, tuff_values sizes, tuff_values strides);
tuff_op *tuff_memref_metadata(tuff_builder *b, tuff_value *memref);
/* A private memref.global, placed before `next`. Its `value` may be NULL. */
tuff_op *tuff_memref_global(tuff_builder *b, tuff_block *block, tuff_op *next,
                            const tuff_attr *name, const tuff_type *type, const tuff_attr *value);
tuff_value *tuff_get_global(tuff_builder *b, const tuff_op *global);

/* What follows the subscripts of a memref.prefetch or an affine.prefetch. */
void tuff_parse_prefetch_hints(tuff_parser *p, tuff_parsed_op *op);
void tuff_print_prefetch_hints(tuff_printer *p, const tuff_op *op);
void tuff_verify_prefetch_hints(tuff_module *module, const tuff_op *op);

#endif
