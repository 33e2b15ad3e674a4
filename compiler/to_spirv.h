/* Compiling kernels to SPIR-V, which uses their module up. */
#ifndef TUFF_COMPILER_TO_SPIRV_H
#define TUFF_COMPILER_TO_SPIRV_H

#include "backend/spirv/emit.h"
#include "passes/manager.h"

/* Takes the kernel with that place in the list. Neither it nor its binary outlives the call, and
 * nor does anything put in the module's arenas meanwhile. */
typedef void tuff_spirv_sink(void *user, uint32_t index, const tuff_op *kernel,
                             tuff_binary_module binary);

/* For kernels in the module's order, after tuff_settle_kernels. The module can then only be
 * released. */
void tuff_compile_kernels(tuff_module *module, tuff_op_list kernels, const tuff_pass_hooks *hooks,
                          tuff_spirv_sink *sink, void *user);

#endif
