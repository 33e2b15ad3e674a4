/* The part of upstream's spirv dialect that spells resources, and single instructions for which
 * no other dialect has an op. Enumerations have SPIR-V's own values. */
#ifndef TUFF_IR_DIALECT_SPIRV_H
#define TUFF_IR_DIALECT_SPIRV_H

#include "ir/builder.h"

#include <spirv/unified1/spirv.h>

extern const tuff_enum tuff_scope_enum, tuff_memory_semantics_enum, tuff_memory_access_enum,
    tuff_image_operands_enum, tuff_packed_format_enum;

#define TUFF_SCOPE_SLOT(key)                                                \
    {                                                                       \
        key, TUFF_ATTR_ENUM, TUFF_REQUIRED, .enumeration = &tuff_scope_enum \
    }

/* Decorations: unit attributes of a spirv.GlobalVariable. */
#define TUFF_NON_WRITABLE "non_writable"
#define TUFF_NON_READABLE "non_readable"
#define TUFF_ALIASED "aliased"
#define TUFF_COHERENT "coherent"
#define TUFF_VOLATILE "volatile"
/* A decoration of the result of any op. */
#define TUFF_NON_UNIFORM "non_uniform"

/* On a Private global or a spirv.Variable, of a scalar, a vector or an array of either: its first
 * contents, as a dense attribute with one element for each scalar. */
#define TUFF_INITIAL_VALUE "tuff.initial_value"
/* On a Workgroup global of array type: the symbol of a spirv.SpecConstant that holds a number of
 * bytes. The array has as many elements as that takes, and at least one, whatever its type says. */
#define TUFF_SIZED_BY "tuff.sized_by"
/* On a spirv.Load of an integer: it is a relaxed atomic, for which upstream has no op. */
#define TUFF_ATOMIC_LOAD "tuff.atomic"
/* On a spirv.SpecConstant. */
#define TUFF_SPEC_ID "spec_id"

/* These two declare a symbol just before `kernel`, under a fresh name that starts with `stem`. */
tuff_op *tuff_add_global(tuff_builder *b, tuff_op *kernel, const char *stem,
                         const tuff_type *pointer);
tuff_op *tuff_add_spec_constant(tuff_builder *b, tuff_op *kernel, const char *stem, uint32_t id,
                                const tuff_attr *default_value);
void tuff_bind_global(tuff_context *ctx, tuff_op *global, uint32_t set, uint32_t binding);

tuff_value *tuff_address_of(tuff_builder *b, const tuff_op *global);
tuff_value *tuff_reference_of(tuff_builder *b, const tuff_op *spec_constant);
/* What a spirv.mlir.addressof or a spirv.mlir.referenceof names. */
tuff_op *tuff_referenced_symbol(const tuff_op *op);
/* The global that a pointer leads into, through access chains; NULL if it is none. */
tuff_op *tuff_global_behind(const tuff_value *pointer);

/* A variable of the function. It may be made anywhere: the emitter moves it to the top. */
tuff_value *tuff_variable(tuff_builder *b, const tuff_type *type);
/* A spirv.Constant: what an index into a struct must be. */
tuff_value *tuff_member_index(tuff_builder *b, uint32_t member);
/* An index of type `index` is cast to an integer of the same width. */
tuff_value *tuff_access_chain(tuff_builder *b, tuff_value *base, tuff_values indices);
tuff_value *tuff_spirv_load(tuff_builder *b, tuff_value *pointer);
void tuff_spirv_store(tuff_builder *b, tuff_value *pointer, tuff_value *value);
/* A relaxed atomic, at the scope that the pointer's storage class calls for; it returns the old
 * value. An exchange with a comparison takes the new value, then the expected one. */
tuff_value *tuff_spirv_atomic(tuff_builder *b, tuff_opcode code, tuff_value *pointer,
                              tuff_values operands);

/* Waits for the threads of `scope`, and orders the memory that a SpvMemorySemanticsMask names. */
void tuff_control_barrier(tuff_builder *b, SpvScope scope, uint32_t memory);

/* The type of one part of a struct, an array, a vector or a matrix; NULL if there is no such part.
 * `index` is TUFF_DYNAMIC if it is not a constant. */
const tuff_type *tuff_part_type(const tuff_type *composite, int64_t index);
/* The same, for an index of an access chain. */
const tuff_type *tuff_indexed_type(const tuff_type *composite, const tuff_value *index);

#endif
