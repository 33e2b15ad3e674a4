/* A lowered kernel as a SPIR-V module. */
#ifndef TUFF_BACKEND_SPIRV_EMIT_H
#define TUFF_BACKEND_SPIRV_EMIT_H

#include "ir/ir.h"

typedef struct tuff_binary_module {
    const uint32_t *words;
    size_t word_count;
    const tuff_signature *signature; /* as its kernel's attributes give it */
} tuff_binary_module;

/* Compiles for the target recorded around the kernel. The result is in the scratch arena. */
tuff_binary_module tuff_emit_spirv(tuff_module *module, const tuff_op *kernel);

#endif
