/* What a driver that tuff does not know is found to do. */
#ifndef TUFF_RUNTIME_PROBE_H
#define TUFF_RUNTIME_PROBE_H

#include "runtime/base.h"

/* Whether it rounds a fused multiply-add twice. */
tuff_status tuff_probe_fma(tuff_device *device, bool *is_split, tuff_failure *failure);

#endif
