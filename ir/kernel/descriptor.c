/* The kinds of descriptor. */
#include "ir/kernel/descriptor.h"

#define INDEXING(kind) \
    SpvCapability##kind##ArrayDynamicIndexing, SpvCapability##kind##ArrayNonUniformIndexing

static const tuff_descriptor_kind storage_buffers = {"storage buffers", INDEXING(StorageBuffer)};
static const tuff_descriptor_kind uniform_buffers = {"uniform buffers", INDEXING(UniformBuffer)};
static const tuff_descriptor_kind storage_images = {"storage images", INDEXING(StorageImage)};
static const tuff_descriptor_kind sampled_images = {"sampled images", INDEXING(SampledImage)};
static const tuff_descriptor_kind samplers = {"samplers", INDEXING(SampledImage)};

static const tuff_descriptor_kind *descriptor_array_kind(const tuff_type *pointer)
{
    if (pointer->element->kind != TUFF_TYPE_SPIRV_ARRAY)
        return NULL;
    const tuff_type *item = pointer->element->element;
    switch (item->kind) {
    case TUFF_TYPE_SPIRV_STRUCT:
        if (item->variant == TUFF_NO_BLOCK)
            return NULL;
        return pointer->variant == SpvStorageClassUniform && item->variant == TUFF_BLOCK
                   ? &uniform_buffers
                   : &storage_buffers;
    case TUFF_TYPE_SPIRV_IMAGE:
        return item->image.sampled == TUFF_IMAGE_FOR_STORAGE ? &storage_images : &sampled_images;
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE:
        return &sampled_images;
    case TUFF_TYPE_SAMPLER:
        return &samplers;
    default:
        return NULL;
    }
}

const tuff_descriptor_kind *tuff_indexed_descriptors(const tuff_op *op)
{
    return op->code == TUFF_SPIRV_ACCESS_CHAIN ? descriptor_array_kind(tuff_operand(op, 0)->type)
                                               : NULL;
}
