/* Kernels as a C header, which needs only the runtime library. */
#ifndef TUFF_BACKEND_C_HEADER_H
#define TUFF_BACKEND_C_HEADER_H

#include "backend/spirv/emit.h"

void tuff_c_header_begin(tuff_text *out);

/* Adds NAME_spirv, NAME_create and NAME_launch for a lowered kernel. `name` is a C identifier. */
void tuff_c_header_add(tuff_module *module, const tuff_op *kernel, tuff_binary_module binary,
                       const char *name, tuff_text *out);

#endif
