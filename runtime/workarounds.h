/* The faults of support/faults.def that the runtime deals with. */
#ifndef TUFF_RUNTIME_WORKAROUNDS_H
#define TUFF_RUNTIME_WORKAROUNDS_H

#include "support/target.h"

/* Takes from a device's target what its driver claims and does not deliver. */
void tuff_drop_faulty_abilities(tuff_target *target);

#endif
