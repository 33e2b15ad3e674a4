/* The faults of support/faults.def that the runtime deals with. */
#ifndef TUFF_RUNTIME_WORKAROUNDS_H
#define TUFF_RUNTIME_WORKAROUNDS_H

#include "runtime/kernel.h"

/* Takes from a device's target what its driver claims and does not deliver. */
void tuff_drop_faulty_abilities(tuff_target *target);

/* Decides the kernel's patch, once it has its signature and before it is laid out. */
tuff_status tuff_plan_patch(tuff_kernel *kernel, tuff_failure *failure);

/* Refuses a kernel that would read wrong numbers of subgroups, in workgroups of that size. */
tuff_status tuff_check_subgroup_numbers(const tuff_kernel *kernel, const uint32_t size[3],
                                        tuff_failure *failure);

#endif
