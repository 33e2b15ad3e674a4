/* Choosing among a module's kernels and functions, and naming them outside it. */
#ifndef TUFF_COMPILER_SELECTION_H
#define TUFF_COMPILER_SELECTION_H

#include "ir/ir.h"

/* The one kernel that NAME or MODULE::NAME names, or all of them for NULL. In the module's arena.
 */
tuff_op_list tuff_select_kernels(tuff_module *module, const char *name);

/* The host function of that name, or all the public ones for NULL. Likewise. */
tuff_op_list tuff_select_functions(tuff_module *module, const char *name);

/* Fails if kernels have left the module for its lowered launches, where nothing selects them. */
void tuff_require_kernels_in_place(tuff_module *module);

/* The kernels as "MODULE::NAME, ...", for a message. */
const char *tuff_show_kernels(tuff_module *module, tuff_op_list kernels);

/* One that is safe for a file and in C: the name itself where it can be. */
char *tuff_safe_name(tuff_arena *arena, const char *name);

/* Such a name for each kernel or function. No two are
 * equal, in any case of letters. */
const char **tuff_label_symbols(tuff_module *module, tuff_op_list kernels);

#endif
