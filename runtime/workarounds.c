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
