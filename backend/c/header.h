/* Kernels as a C header, which needs only the runtime library. */
#ifndef TUFF_BACKEND_C_HEADER_H
#define TUFF_BACKEND_C_HEADER_H

#include "backend/spirv/emit.h"
#include "machine/code.h"

void tuff_c_header_begin(tuff_text *out);

/* Adds NAME_spirv, NAME_create and NAME_launch for a lowered kernel. `name` is a C identifier. */
void tuff_c_header_add(tuff_module *module, const tuff_op *kernel, tuff_binary_module binary,
                       const char *name, tuff_text *out);

/* The stem of the C names for something with that label, kept clear of tuff's own. */
const char *tuff_c_name(tuff_module *module, const char *prefix, const char *label);

/* A program's file as an array, and between these two a function for each of its entry points. */
void tuff_c_header_begin_program(tuff_module *module, const char *name, const tuff_text *file,
                                 tuff_text *out);
void tuff_c_header_add_function(tuff_module *module, const tuff_code *code, uint32_t entry_point,
                                const char *name, tuff_text *out);
void tuff_c_header_end_program(tuff_text *out);

#endif
