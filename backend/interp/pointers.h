/* The values of the spirv dialect's pointers. */
#ifndef TUFF_BACKEND_INTERP_POINTERS_H
#define TUFF_BACKEND_INTERP_POINTERS_H

#include "backend/interp/memory.h"

typedef struct tuff_pointer {
    uint64_t handle;
    tuff_extent bytes; /* from its target to the end of the memory that holds it */
    /* The target's type with its offsets and strides, which a launch fills in for a block. It is 0
     * where the target lies in memory as it would in registers. */
    uint64_t layout;
} tuff_pointer;

static inline tuff_pointer *tuff_pointer_of(tuff_datum pointer)
{
    return (tuff_pointer *)pointer.bits;
}

/* An image, a sampler, both together, or an array of one of those. */
bool tuff_is_handle_type(const tuff_type *type);

/* A pointer to a copy of those registers. An array of blocks is such a copy of their pointers. */
tuff_pointer tuff_point_to_copy(tuff_here here, const uint64_t *registers, size_t count);
uint64_t *tuff_pointed_registers(tuff_here here, const tuff_pointer *pointer);

/* Gives a kernel's argument its layout, and checks that its memory can hold that. */
void tuff_bind_pointer(tuff_here here, const tuff_op *kernel, uint32_t argument, tuff_datum value);

#endif
