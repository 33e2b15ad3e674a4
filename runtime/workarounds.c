/* The faults of support/faults.def that the runtime deals with. */
#include "runtime/workarounds.h"

void tuff_drop_faulty_abilities(tuff_target *target)
{
    enum { FILLED_LANES = 16, MATRIX_LANES = 8 };
    if (target->overstatesSubgroups && target->subgroupSize > FILLED_LANES) {
        target->subgroupSize = target->minSubgroupSize = target->maxSubgroupSize = FILLED_LANES;
        target->computeFullSubgroups = false; /* it could only be asked for at the reported size */
    }
    if (target->crashesOnWideMatrices && target->maxSubgroupSize != MATRIX_LANES)
        target->cooperativeMatrix = false;
}

static uint32_t first_free_binding(const tuff_signature *signature)
{
    int64_t last =
        signature->constants_binding == TUFF_ABSENT ? -1 : (int64_t)signature->constants_binding;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (signature->parameters[i].set == 0 && signature->parameters[i].binding != TUFF_ABSENT)
            last = tuff_max(last, signature->parameters[i].binding);
    return (uint32_t)(last + 1);
}

static bool has_array(const tuff_kernel *kernel)
{
    bool found = false;
    for (uint32_t i = 0; i < kernel->signature.parameter_count; i++)
        found |= kernel->signature.parameters[i].array_size > 0;
    return found;
}

/* Only in tuff's own modules, of whose form the patch knows enough. */
static uint32_t kinds_to_change(const tuff_kernel *kernel, const tuff_target *target)
{
    bool must_fuse = kernel->signature.needs[TUFF_FEATURE_splitsFma];
    uint32_t wanted = (target->foldsZeros ? TUFF_HIDE_QUOTIENTS : 0) |
                      (target->foldsZeroTerms ? TUFF_HIDE_TERMS : 0) |
                      (target->misfoldsExtrema ? TUFF_HIDE_EXTREMA : 0) |
                      (target->foldsFactors && must_fuse ? TUFF_HIDE_FACTORS : 0) |
                      (target->crashesOnFarShuffles ? TUFF_HIDE_LANES : 0) |
                      (target->overwritesSubscripts ? TUFF_HIDE_SUBSCRIPTS : 0) |
                      (target->misroundsUnsigned ? TUFF_SPLIT_CONVERSIONS : 0) |
                      (target->readsIdleLanes && has_array(kernel) ? TUFF_MARK_CHOICES : 0);
    return wanted && kernel->reflection.signature_text ? wanted & tuff_kinds_in(kernel->code) : 0;
}

tuff_status tuff_plan_patch(tuff_kernel *kernel, tuff_failure *failure)
{
    const tuff_device *device = kernel->object.device;
    const tuff_target *target = &device->abilities.target;
    tuff_signature *signature = &kernel->signature;
    tuff_patch *patch = &kernel->patch;
    patch->preserved_widths =
        signature->unpreserved_widths & tuff_target_float_widths(target, TUFF_PRESERVE_SPECIALS);
    patch->drops_fences = target->takesFencesForBarriers && kernel->reflection.has_fences;
    patch->checks_loops = target->endsLongLoops && kernel->reflection.has_loops;
    patch->kinds = kinds_to_change(kernel, target);
    if (patch->preserved_widths || patch->kinds || patch->drops_fences || patch->checks_loops)
        patch->entry_point = kernel->reflection.entry_point;
    if (!patch->checks_loops)
        return TUFF_OK;
    if (signature->messages_binding == TUFF_ABSENT)
        signature->messages_binding = first_free_binding(signature);
    patch->messages_binding = signature->messages_binding;
    return tuff_reflection_add_buffer(&kernel->reflection, &device->allocator,
                                      patch->messages_binding)
               ? TUFF_OK
               : TUFF_FAIL_NO_MEMORY(failure);
}

tuff_status tuff_check_subgroup_numbers(const tuff_kernel *kernel, const uint32_t size[3],
                                        tuff_failure *failure)
{
    const tuff_target *target = &kernel->object.device->abilities.target;
    uint32_t lanes = tuff_target_most_subgroup(target);
    bool reads_wrong = kernel->reflection.reads_subgroup_count ||
                       (kernel->reflection.reads_subgroup_id && size[1] * size[2] > 1);
    if (!target->miscountsSubgroups || !reads_wrong || size[0] % lanes == 0)
        return TUFF_OK;
    return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                     "kernel '%s' cannot run on this driver, which %s (miscountsSubgroups); make "
                     "its workgroup's x size a multiple of %u",
                     kernel->signature.name,
                     tuff_fault_of(TUFF_FEATURE_miscountsSubgroups)->symptom, (unsigned)lanes);
}
