/* Checks a launch's images and samplers against the kernel, and against each other. */
#include "runtime/launch.h"

static const char *objection_to_image(const tuff_image *image, const tuff_parameter *declared)
{
    if (image->format->is_integer != (declared->scalar == TUFF_I32))
        return "one of the kernel and the image has integer texels, and the other does not";
    if (declared->image_format != SpvImageFormatUnknown &&
        declared->image_format != image->format->spirv)
        return "the kernel declares another format";
    if ((image->format->spirv >= SpvImageFormatRgba32ui) != declared->has_unsigned_texels)
        return declared->has_unsigned_texels ? "the kernel's texels are unsigned"
                                             : "the kernel's texels are signed";
    if (declared->kind == TUFF_PARAMETER_STORAGE_IMAGE &&
        !(image->features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT))
        return "the device has no storage images of this format";
    return NULL;
}

static tuff_status refuse(const tuff_launch *launch, const tuff_launch_operand *image,
                          const char *objection)
{
    return TUFF_REFUSE(launch, image, TUFF_INVALID, "the image is %s, and %s",
                       image->image->format->name, objection);
}

/* Also picks the sampler's handle: a border's colour is of one kind of number. */
static tuff_status pair(const tuff_launch *launch, const tuff_launch_operand *image,
                        tuff_launch_operand *sampler)
{
    if (sampler->sampler->blends &&
        !(image->image->features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        return refuse(launch, image, "the device cannot blend texels of this format");
    bool is_integer = image->image->format->is_integer && sampler->sampler->for_integers;
    VkSampler handle = is_integer ? sampler->sampler->for_integers : sampler->sampler->handle;
    if (sampler->sampler_handle && sampler->sampler_handle != handle)
        return refuse(launch, image,
                      "its sampler's border cannot serve both integers and floats; pass the "
                      "sampler twice");
    sampler->sampler_handle = handle;
    return TUFF_OK;
}

static bool is_at(const tuff_launch_operand *operand, const tuff_descriptor_place *place)
{
    return operand->route->slot && operand->parameter->set == place->set &&
           operand->parameter->binding == place->binding &&
           (place->element == TUFF_ABSENT || place->element == operand->element);
}

static tuff_status pair_all(const tuff_launch *launch, const tuff_sampling *sampling)
{
    tuff_launch_operand *end = launch->operands + launch->operand_count;
    tuff_status status = TUFF_OK;
    for (tuff_launch_operand *sampler = launch->operands; sampler < end; sampler++) {
        if (!sampler->sampler || !is_at(sampler, &sampling->sampler))
            continue;
        for (const tuff_launch_operand *image = launch->operands; image < end; image++)
            if (status == TUFF_OK && image->image && is_at(image, &sampling->image))
                status = pair(launch, image, sampler);
    }
    return status;
}

tuff_status tuff_launch_check_images(const tuff_launch *launch)
{
    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < launch->operand_count && status == TUFF_OK; i++) {
        tuff_launch_operand *operand = &launch->operands[i];
        if (!operand->image || !operand->route->slot)
            continue;
        const char *objection = objection_to_image(operand->image, operand->route->slot->declared);
        if (objection)
            status = refuse(launch, operand, objection);
        else if (operand->sampler)
            status = pair(launch, operand, operand);
    }
    const tuff_rt_list *samplings = &launch->kernel->reflection.samplings;
    for (size_t i = 0; i < samplings->count && status == TUFF_OK; i++)
        status = pair_all(launch, (const tuff_sampling *)samplings->items + i);
    return status;
}
