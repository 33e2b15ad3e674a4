/* The spirv dialect's pointers and composites. A pointer is a memref of the bytes from its target
 * to the end of the memory that holds it. */
#include "backend/interp/code.h"
#include "backend/interp/images.h"

bool tuff_is_resource(const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_SPIRV_ARRAY)
        type = type->element;
    return type->kind == TUFF_TYPE_SPIRV_IMAGE || type->kind == TUFF_TYPE_SAMPLER ||
           type->kind == TUFF_TYPE_SPIRV_SAMPLED_IMAGE;
}

uint64_t *tuff_pointed_resource(tuff_here here, tuff_datum pointer)
{
    const tuff_descriptor *bytes = tuff_descriptor_of(pointer);
    return (void *)(tuff_live_allocation(here, bytes->handle)->bytes + bytes->base);
}

const tuff_behaviour tuff_pointer_behaviours[] = {
    {TUFF_SPIRV_COMPOSITE_CONSTRUCT, tuff_act_concatenate},
    {TUFF_SPIRV_BITCAST, tuff_act_bitcast},
    {0},
};
