/* Validation and disassembly of SPIR-V, by SPIRV-Tools: the library tuff::validate.
 *
 * Neither function keeps anything, and any number of threads may call them at once. */
#ifndef TUFF_VALIDATE_H
#define TUFF_VALIDATE_H

#include "tuff/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Checks a module by the rules of a target, written as for the compiler; NULL is the default one.
 * `failure` may be NULL. */
TUFF_API tuff_status tuff_validate(const uint32_t *words, size_t word_count, const char *target,
                                   tuff_failure *failure);

/* On success, calls `take` once with the module's text, which lasts for that call. */
TUFF_API tuff_status tuff_disassemble(const uint32_t *words, size_t word_count,
                                      void (*take)(void *user, const char *text, size_t length),
                                      void *user, tuff_failure *failure);

#ifdef __cplusplus
}
#endif

#endif
